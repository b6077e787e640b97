#include "analysis/alias_tags.h"

#include "ir/metadata.h"

enum { DEEPEST_TYPE = 64, REMEMBERED_ANSWERS = 1024, MOST_SCOPES = 64 };

typedef struct TypeNode TypeNode;

typedef struct Field {
  const TypeNode *type;
  uint64_t offset;
} Field;

/* A scalar type has its parent as its only field, and a root has none. Equal types are one node. */
struct TypeNode {
  uint32_t field_count, depth;
  Field fields[];
};

/* An access to a scalar of one type, at an offset in an object of another. Without types, it may be to anything. */
typedef struct Tag {
  const TypeNode *whole, *part;
  uint64_t offset;
  bool is_constant;
} Tag;

typedef struct Answer {
  MetadataId a, b;
  bool separates;
} Answer;

struct AliasTags {
  const IrModule *module;
  Arena *arena;
  Table by_id, by_contents; /* To indices in `parsed`. */
  VEC(const void *) parsed;
  Answer types[REMEMBERED_ANSWERS], scopes[REMEMBERED_ANSWERS];
};

AliasTags *alias_tags_create(const IrModule *module, Arena *arena) {
  AliasTags *tags = ARENA_NEW(arena, AliasTags);
  tags->module = module;
  tags->arena = arena;
  return tags;
}

/* ---- Parsing ---- */

typedef enum Use { AS_TYPE, AS_TAG } Use;

static bool recall(const AliasTags *tags, MetadataId id, Use use, const void **parsed) {
  uint32_t key[] = {id, use}, index = table_find(&tags->by_id, (String){(const char *)key, sizeof key});
  if (index != TABLE_ABSENT) *parsed = tags->parsed.items[index];
  return index != TABLE_ABSENT;
}

static const void *remember(AliasTags *tags, MetadataId id, Use use, const void *parsed) {
  const uint32_t key[] = {id, use};
  *table_enter(&tags->by_id, tags->arena, (String){arena_copy(tags->arena, key, sizeof key), sizeof key}) =
      tags->parsed.count;
  VEC_PUSH(tags->arena, &tags->parsed, parsed);
  return parsed;
}

/* Text may spell one node twice, so a type is known by its name and its fields. */
static const TypeNode *intern(AliasTags *tags, const TypeNode *node, size_t size, String name) {
  Buffer key = {.arena = tags->arena};
  buffer_put_string(&key, (String){(const char *)node, size});
  buffer_put_string(&key, name);
  uint32_t *index = table_enter(&tags->by_contents, tags->arena, buffer_string(&key));
  if (*index == TABLE_ABSENT) {
    *index = tags->parsed.count;
    VEC_PUSH(tags->arena, &tags->parsed, node);
  }
  return tags->parsed.items[*index];
}

/* NULL if it is in no form that we know, or too deep. Such an answer is not kept, since it may depend on `depth`. */
static const TypeNode *parse_type(AliasTags *tags, MetadataValue value, unsigned depth) {
  const void *known;
  if (value.kind != VALUE_NODE || depth == DEEPEST_TYPE) return NULL;
  if (recall(tags, value.node, AS_TYPE, &known))
    return depth + ((const TypeNode *)known)->depth < DEEPEST_TYPE ? known : NULL;
  Metadata tuple = metadata_load_tuple(tags->module, value.node, tags->arena);
  const MetadataValue *items = tuple.items.items;
  if (!tuple.items.count || items[0].kind != VALUE_STRING) return NULL;
  size_t size = sizeof(TypeNode) + tuple.items.count / 2 * sizeof(Field);
  TypeNode *node = arena_allocate_zeroed(tags->arena, size);
  for (uint32_t i = 1; i < tuple.items.count; i += 2) {
    Field *field = &node->fields[node->field_count++];
    if (!(field->type = parse_type(tags, items[i], depth + 1))) return NULL;
    if (i + 1 < tuple.items.count && items[i + 1].kind != VALUE_NUMBER) return NULL;
    field->offset = i + 1 < tuple.items.count ? items[i + 1].number : 0;
    node->depth = MAX(node->depth, field->type->depth + 1);
  }
  return remember(tags, value.node, AS_TYPE, intern(tags, node, size, items[0].string));
}

static const Tag *parse_tag(AliasTags *tags, MetadataId id) {
  const void *known;
  if (recall(tags, id, AS_TAG, &known)) return known;
  Metadata tuple = metadata_load_tuple(tags->module, id, tags->arena);
  const MetadataValue *items = tuple.items.items;
  Tag *tag = ARENA_NEW(tags->arena, Tag);
  if (tuple.items.count >= 3 && items[2].kind == VALUE_NUMBER) {
    *tag = (Tag){parse_type(tags, items[0], 0), parse_type(tags, items[1], 0), items[2].number, false};
    if (!tag->whole || !tag->part) *tag = (Tag){0};
    tag->is_constant = tag->part && tuple.items.count == 4 && items[3].kind == VALUE_NUMBER && items[3].number;
  }
  return remember(tags, id, AS_TAG, tag);
}

/* ---- Types ---- */

static const TypeNode *parent_of(const TypeNode *type) { return type->field_count ? type->fields[0].type : NULL; }

static const TypeNode *common_ancestor(const TypeNode *a, const TypeNode *b) {
  for (; a; a = parent_of(a))
    for (const TypeNode *other = b; other; other = parent_of(other))
      if (other == a) return a;
  return NULL;
}

typedef enum Nesting { NOT_WITHIN, ELSEWHERE_WITHIN, SAME_PLACE } Nesting;

/* Follows the path of one access down from its object, looking for the object of the other. */
static Nesting find_within(const Tag *outer, const Tag *inner, const TypeNode *common) {
  if (outer->whole == outer->part && outer->part == common) return SAME_PLACE;
  uint64_t offset = outer->offset;
  for (const TypeNode *type = outer->whole;;) {
    if (type == inner->whole)
      return offset == inner->offset || type == outer->part || inner->whole == inner->part ? SAME_PLACE
                                                                                           : ELSEWHERE_WITHIN;
    uint32_t after = type->field_count;
    while (after > 1 && type->fields[after - 1].offset > offset) after--;
    if (!after) return NOT_WITHIN;
    offset -= MIN(offset, type->fields[after - 1].offset);
    type = type->fields[after - 1].type;
  }
}

static bool types_separate(AliasTags *tags, MetadataId a_id, MetadataId b_id) {
  const Tag *a = parse_tag(tags, a_id), *b = parse_tag(tags, b_id);
  const TypeNode *common = common_ancestor(a->part, b->part);
  if (!common) return false;
  Nesting nesting = find_within(a, b, common);
  return (nesting ? nesting : find_within(b, a, common)) != SAME_PLACE;
}

/* ---- Scopes ---- */

static bool lists(const Metadata *list, MetadataId node) {
  VEC_FOR_EACH (item, &list->items)
    if (metadata_as_node(*item) == node) return true;
  return false;
}

/* Whether, in some domain, every scope that one access is in is one that the other keeps out of. */
static bool scopes_separate(AliasTags *tags, MetadataId scopes_id, MetadataId avoided_id) {
  Metadata scopes = metadata_load_tuple(tags->module, scopes_id, tags->arena);
  Metadata avoided = metadata_load_tuple(tags->module, avoided_id, tags->arena);
  MetadataId domains[MOST_SCOPES];
  uint64_t missed = 0;
  if (scopes.items.count > MOST_SCOPES || avoided.items.count > MOST_SCOPES) return false;
  for (uint32_t i = 0; i < scopes.items.count; i++) {
    MetadataId id = metadata_as_node(scopes.items.items[i]);
    Metadata scope = metadata_load_tuple(tags->module, id, tags->arena);
    if (scope.items.count < 2 || !(domains[i] = metadata_as_node(scope.items.items[1]))) return false;
    if (!lists(&avoided, id)) missed |= BIT(i);
  }
  for (uint32_t i = 0; i < scopes.items.count; i++) {
    bool is_whole = true;
    FOR_EACH_BIT (other, missed) is_whole &= domains[other] != domains[i];
    if (is_whole) return true;
  }
  return false;
}

/* ---- Asking ---- */

static bool ask(AliasTags *tags, Answer *answers, bool (*decide)(AliasTags *, MetadataId, MetadataId), MetadataId a,
                MetadataId b) {
  if (!a || !b) return false;
  Answer *answer = &answers[(a * 0x9e3779b1U + b * 0x85ebca6bU) >> 16 & (REMEMBERED_ANSWERS - 1)];
  if (answer->a != a || answer->b != b) *answer = (Answer){a, b, decide(tags, a, b)};
  return answer->separates;
}

bool alias_tags_separate(AliasTags *tags, const IrAttachments *a, const IrAttachments *b, bool heeds_scopes) {
  if (!a || !b) return false;
  if (ask(tags, tags->types, types_separate, ir_find_attachment(a, IR_MD_TBAA), ir_find_attachment(b, IR_MD_TBAA)))
    return true;
  if (!heeds_scopes || (a->count == 1 && a->items[0].kind == IR_MD_TBAA)) return false;
  return ask(tags, tags->scopes, scopes_separate, ir_find_attachment(a, IR_MD_ALIAS_SCOPE),
             ir_find_attachment(b, IR_MD_NOALIAS)) ||
         ask(tags, tags->scopes, scopes_separate, ir_find_attachment(b, IR_MD_ALIAS_SCOPE),
             ir_find_attachment(a, IR_MD_NOALIAS));
}

bool alias_tags_are_constant(AliasTags *tags, const IrAttachments *attachments) {
  if (!attachments) return false;
  MetadataId tag = ir_find_attachment(attachments, IR_MD_TBAA);
  return ir_find_attachment(attachments, IR_MD_INVARIANT_LOAD) || (tag && parse_tag(tags, tag)->is_constant);
}

bool alias_tags_are_typed(AliasTags *tags, const IrAttachments *attachments) {
  MetadataId id = ir_find_attachment(attachments, IR_MD_TBAA);
  const TypeNode *type = id ? parse_tag(tags, id)->part : NULL;
  return type && type->depth > 1;
}
