/* The graph's metadata. A node's operands are its references, as ir/schema.h places them, and then any items. Its bytes
 * are words: which of its fields hold numbers, and then those numbers. An expression's are its operations. */
#ifndef BELAY_GRAPH_METADATA_H
#define BELAY_GRAPH_METADATA_H

#include "graph/value.h"
#include "ir/schema.h"

/* A value as metadata, which metadata is already; and back. Both take NULL. */
Value *graph_wrap(Value *value);
static inline Value *graph_unwrap(Value *metadata) {
  return metadata && metadata->kind == KIND_WRAPPER ? graph_operand(metadata, 0) : metadata;
}

static inline bool graph_is_node(const Value *value, unsigned kind) {
  return value && value->kind == KIND_NODE && value->op == kind;
}

typedef struct NodeField {
  uint8_t field;
  bool is_number;
  union {
    uint64_t number;
    Value *reference;
  };
} NodeField;

#define NUMBER_FIELD(name, value)                                                                                      \
  {                                                                                                                    \
    FIELD_##name, true, { .number = (uint64_t)(value) }                                                                \
  }
#define NODE_FIELD(name, value)                                                                                        \
  {                                                                                                                    \
    FIELD_##name, false, { .reference = (value) }                                                                      \
  }

/* `state` is 0, IS_DISTINCT or IS_TEMPORARY. A field that is FIELD_NONE is an item. */
Value *graph_node(Graph *graph, unsigned kind, unsigned state, const NodeField *fields, uint32_t count);
#define GRAPH_NODE(graph, kind, state, ...)                                                                            \
  graph_node(graph, METADATA_##kind, state, (const NodeField[]){__VA_ARGS__},                                          \
             COUNT_OF(((const NodeField[]){__VA_ARGS__})))

Value *graph_tuple(Graph *graph, unsigned state, Value *const *items, uint32_t count);
Value *graph_argument_list(Graph *graph, Value *const *items, uint32_t count);
Value *graph_debug_expression(Graph *graph, const uint64_t *words, size_t count);
Value *graph_location(Graph *graph, DebugLocation location, Value *scope, Value *inlined_at);

/* A field by its place in the node's schema. */
NodeField graph_field_at(const Value *node, unsigned index);

/* Each gives zero if the node is NULL or lacks the field, or if that holds something else. */
uint64_t graph_field_number(const Value *node, unsigned field);
Value *graph_field(const Value *node, unsigned field);

/* A node with one field changed: the same one, or a new one. The field must be one that its kind has. */
void graph_set_field(Value *node, unsigned field, Value *reference);
Value *graph_with_number(Value *node, unsigned field, uint64_t number);

/* Writes what follows a node's "=". */
typedef void ReferencePrinter(void *user, Buffer *out, const Value *metadata);
void graph_print_node(Buffer *out, const Value *node, ReferencePrinter *print_reference, void *user);

/* ---- Attachments: a list of nodes, whose bytes are their kinds in ascending order ---- */

static inline uint32_t graph_attachment_count(const Value *owner) {
  return owner->attachments ? owner->attachments->operand_count : 0;
}
static inline uint32_t graph_attachment_kind_at(const Value *list, uint32_t index) {
  return ((const uint32_t *)list->bytes)[index];
}

/* An instruction's GRAPH_DBG is its location, which is not in the list. */
Value *graph_attachment(const Value *owner, uint32_t kind);          /* The first, or NULL. */
void graph_set_attachment(Value *owner, uint32_t kind, Value *node); /* In place of any; NULL for none. */
void graph_add_attachment(Value *owner, uint32_t kind, Value *node); /* A global may have several of a kind. */

/* ---- Debug records ---- */

/* A label has only the variable. */
enum { RECORD_VARIABLE, RECORD_VALUE, RECORD_EXPRESSION, RECORD_ASSIGNMENT, RECORD_HOME, RECORD_HOME_EXPRESSION };

Value *graph_create_record(Graph *graph, DebugRecordKind kind, Value *const *operands, Value *location);

/* Returns whether there was any. */
bool graph_strip_debug_information(Module *module);

#endif
