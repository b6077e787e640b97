/* The metadata that is attached to an instruction or a global, its !dbg aside. A list is never changed, and its nodes
 * mean the same in every function of the module. */
#ifndef BELAY_IR_ATTACHMENTS_H
#define BELAY_IR_ATTACHMENTS_H

#include "ir/op.h"
#include "support/arena.h"

/* A node of metadata; 0 is none. Ids only tell nodes apart: their order differs between text and bitcode, and text
 * that LLVM did not print may spell one node twice. */
typedef uint32_t MetadataId;

/* Those that bear on the code come first, and then the others from the most common on. */
// clang-format off
#define IR_ATTACHMENT_KINDS(X) \
  X(PROF, "prof")                   /* A branch's or a select's is in its .weights instead, */ \
  X(UNPREDICTABLE, "unpredictable") /* and these four are in an instruction's flags. */ \
  X(IS_BASE_VALUE, "is_base_value") \
  X(ROOTED, "belay.rooted") X(MAKE_IMPLICIT, "make.implicit") \
  X(OUTSIDE_FRAME, "coro.outside.frame") \
  X(PCSECTIONS, "pcsections") X(KCFI_TYPE, "kcfi_type") /* Refused. */ \
  X(ASSOCIATED, "associated") X(EXCLUDE, "exclude") X(ABSOLUTE_SYMBOL, "absolute_symbol") \
  X(TBAA, "tbaa") X(NOALIAS, "noalias") X(ALIAS_SCOPE, "alias.scope") X(NOUNDEF, "noundef") X(NONNULL, "nonnull") \
  X(RANGE, "range") X(ALIGN, "align") X(LOOP, "llvm.loop") X(TBAA_STRUCT, "tbaa.struct") \
  X(INVARIANT_LOAD, "invariant.load") X(INVARIANT_GROUP, "invariant.group") X(DEREFERENCEABLE, "dereferenceable") \
  X(DEREFERENCEABLE_OR_NULL, "dereferenceable_or_null") X(ACCESS_GROUP, "llvm.access.group") \
  X(NONTEMPORAL, "nontemporal") X(FPMATH, "fpmath") X(CALLEES, "callees") \
  X(ASSIGN_ID, "DIAssignID") X(DBG, "dbg") /* Only a global has this here. */

typedef enum IrAttachmentKind {
  IR_MD_OTHER, /* Known only by its name. */
#define X(name, spelling) IR_MD_##name,
  IR_ATTACHMENT_KINDS(X)
#undef X
  IR_MD_OPERAND, /* The node that an IR_METADATA is. */
  IR_MD_FIRST_HINT = IR_MD_TBAA,
} IrAttachmentKind;
// clang-format on

static inline bool ir_is_hint_kind(IrAttachmentKind kind) { return !kind || kind >= IR_MD_FIRST_HINT; }

typedef struct IrAttachment {
  IrAttachmentKind kind;
  MetadataId node;
  String name; /* Of IR_MD_OTHER. */
} IrAttachment;

typedef struct IrAttachments {
  const IrType *type; /* They speak of an instruction of this type and op, and lapse if a pass makes it another. */
  IrOp op;
  uint32_t count;
  IrAttachment items[];
} IrAttachments;

/* IR_MD_OTHER if the name is not that of a kind below `limit`. */
IrAttachmentKind ir_find_attachment_kind(String name, IrAttachmentKind limit);
String ir_attachment_name(const IrAttachment *attachment);

/* NULL if there are none. */
const IrAttachments *ir_make_attachments(Arena *arena, IrOp op, const IrType *type, const IrAttachment *items,
                                         uint32_t count);

/* Each of these takes NULL as the empty list. A copy needs nothing of the original's arena. */
MetadataId ir_find_attachment(const IrAttachments *list, IrAttachmentKind kind);
MetadataId ir_find_named_attachment(const IrAttachments *list, String name);
const IrAttachments *ir_copy_attachments(Arena *arena, const IrAttachments *list);
const IrAttachments *ir_common_attachments(Arena *arena, const IrAttachments *a, const IrAttachments *b);

#endif
