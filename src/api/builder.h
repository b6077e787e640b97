/* What the parts of the builder share. Its types, values and blocks are the graph's, and each module has a graph of its
 * own. The builder only checks what it is given: it neither folds nor names anything.
 *
 * Each public function starts with ENTER, which arms the module's trap. From then on it converts its arguments with
 * the helpers below, and any of them, or any allocation, may end it by raising an error. */
#ifndef BELAY_API_BUILDER_H
#define BELAY_API_BUILDER_H

#include "api/api.h"
#include "belay/builder.h"
#include "graph/constant.h"
#include "graph/instruction.h"
#include "graph/module.h"

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered" /* After an error, ENTER reads only a variable that never changes. */
#endif

struct belay_builder {
  belay_module *module;
  Value *block;
  Value *before; /* NULL for the end. */
  uint32_t line, column;
  Value *location; /* NULL until it is needed. */
};

/* Declares `self`, the module, and its `graph`. After `owner` comes what to return on failure, if anything. */
#define ENTER(owner, ...)                                                                                              \
  belay_module *const self = builder_enter(owner, __func__);                                                           \
  if (!self) return __VA_ARGS__;                                                                                       \
  if (TRAP_CAUGHT(&self->trap)) {                                                                                      \
    builder_spoil(self);                                                                                               \
    return __VA_ARGS__;                                                                                                \
  }                                                                                                                    \
  Graph *const graph __attribute__((unused)) = &self->graph

static inline belay_module *graph_owner(const Graph *graph) {
  return (belay_module *)((char *)graph - offsetof(belay_module, graph));
}
static inline belay_module *type_owner(const belay_type *type) {
  return type ? graph_owner(((const Type *)type)->graph) : NULL;
}
static inline belay_module *value_owner(const void *value_or_block) {
  return value_or_block ? graph_owner(graph_of(value_or_block)) : NULL;
}
static inline belay_module *builder_owner(const belay_builder *builder) { return builder ? builder->module : NULL; }

static inline belay_type *wrap_type(Type *type) { return (belay_type *)type; }
static inline belay_value *wrap_value(Value *value) { return (belay_value *)value; }

/* NULL if there is no module to work on. One that was read gets its graph here. */
belay_module *builder_enter(belay_module *module, const char *request);
void builder_spoil(belay_module *module);

#define NEED(module, condition, ...)                                                                                   \
  (LIKELY(condition) ? (void)0 : trap_reject(&(module)->trap, NO_POSITION, __VA_ARGS__))

/* The public enumerations repeat the IR's, in order from `first`. */
uint32_t builder_choice(belay_module *module, unsigned given, uint32_t first, uint32_t last);

String builder_string(belay_module *module, const char *text);
const char *builder_type_name(const Type *type); /* For a message. */

Type *builder_type(belay_module *module, belay_type *type);
Type *builder_sized_type(belay_module *module, belay_type *type);
Type *builder_function_type(belay_module *module, belay_type *type);
Type *builder_vector_type(Type *element, unsigned count);
Value *builder_value(belay_module *module, belay_value *value);
Value *builder_constant(belay_module *module, belay_value *value);
Value *builder_global(belay_module *module, belay_value *value);
Value *builder_function(belay_module *module, belay_value *value);
Value *builder_instruction(belay_module *module, belay_value *value);

/* As operands or successors in `function`. */
Value *const *builder_operands(const Value *function, belay_value *const *values, unsigned count);
Value *const *builder_blocks(const Value *function, belay_block *const *blocks, unsigned count);

/* The function that a builder is positioned in, or that an instruction is. */
Value *builder_body(const belay_builder *builder);
static inline Value *body_of(const Value *instruction) { return instruction->parent->parent; }

/* Puts a new instruction at the builder's position. */
Value *builder_place(belay_builder *builder, Value *instruction);

/* NULL if the builder or its function has no place in the source. */
Value *builder_location(belay_builder *builder);

#endif
