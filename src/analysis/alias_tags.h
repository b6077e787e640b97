/* What a front end says of aliases in metadata: the types of accesses, and their scopes. */
#ifndef BELAY_ANALYSIS_ALIAS_TAGS_H
#define BELAY_ANALYSIS_ALIAS_TAGS_H

#include "ir/module.h"

/* The nodes that one thread has parsed, and the answers that it has given. */
typedef struct AliasTags AliasTags;

AliasTags *alias_tags_create(const IrModule *module, Arena *arena);

/* Whether accesses with these attachments cannot touch the same bytes. */
bool alias_tags_separate(AliasTags *tags, const IrAttachments *a, const IrAttachments *b, bool heeds_scopes);

static inline bool alias_tags_have_scopes(const IrAttachments *list) {
  return ir_find_attachment(list, IR_MD_ALIAS_SCOPE) || ir_find_attachment(list, IR_MD_NOALIAS);
}

/* Whether an access is of something that never changes. */
bool alias_tags_are_constant(AliasTags *tags, const IrAttachments *attachments);

/* Whether it has a type of the language's own, and is not just of bytes. */
bool alias_tags_are_typed(AliasTags *tags, const IrAttachments *attachments);

#endif
