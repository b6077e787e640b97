/* LLVM's builder of debug information. */
#ifndef BELAY_LLVM_DEBUG_DEBUG_H
#define BELAY_LLVM_DEBUG_DEBUG_H

#include "ir/dwarf.h"
#include "llvm/llvm.h"

/* What waits to be listed is kept in distinct tuples, which follow replacements. The last holds groups, each a distinct
 * tuple of an owner and what that is to list: a subprogram its retained nodes, and a unit or a file its macros. */
typedef enum Pending { PENDING_ENUMS, PENDING_GLOBALS, PENDING_IMPORTS, PENDING_GROUPS, PENDING_COUNT } Pending;

typedef struct DebugBuilder {
  Graph *graph;
  Module *module;
  Value *unit;
  Value *pending[PENDING_COUNT];
  HandleSet groups; /* By their owners. */
} DebugBuilder;

/* These are for a function whose builder is `self`. A text is two parameters, and so is a list. */
#define TEXT(name) const char *name, size_t name##_length
#define LIST(name) Value **name, unsigned name##_count
#define NODE(kind, state, ...) GRAPH_NODE(self->graph, kind, state, __VA_ARGS__)
#define N(field, number) NUMBER_FIELD(field, number)
#define R(field, node) NODE_FIELD(field, node)
#define T(field, name)                                                                                                 \
  NODE_FIELD(field, name##_length ? graph_string(self->graph, (String){name, name##_length}) : NULL)
#define L(field, name) NODE_FIELD(field, graph_tuple(self->graph, 0, name, name##_count))

/* Most things name no scope if theirs is the unit. */
#define SCOPE(scope) NODE_FIELD(SCOPE, graph_is_node(scope, METADATA_COMPILE_UNIT) ? NULL : (scope))
#define PLACE R(FILE, file), N(LINE, line)

static inline Value *debug_list_later(DebugBuilder *self, Pending list, Value *node) {
  graph_append_operand(self->pending[list], node);
  return node;
}

#endif
