/* The checked conversion of the public handles, and positions. */
#include "api/builder.h"

/* The public numbers never change, so a run of the IR's may grow only at its end. */
#define AGREES(public_last, number, first, last)                                                                       \
  _Static_assert((public_last) == (number) && (first) + (number) == (last), "the public enumeration and the IR's "     \
                                                                            "agree")
AGREES(BELAY_FP128, 5, IR_TYPE_HALF, IR_TYPE_FP128);
AGREES(BELAY_FREM, 17, IR_ADD, IR_FREM);
AGREES(BELAY_ADDRSPACECAST, 12, IR_TRUNC, IR_ADDRSPACECAST);
AGREES(BELAY_EXTERN_WEAK, 10, IR_LINK_EXTERNAL, IR_LINK_EXTERN_WEAK);
AGREES(BELAY_PROTECTED, 2, IR_VISIBILITY_DEFAULT, IR_VISIBILITY_PROTECTED);
AGREES(BELAY_LOCAL_EXEC, 4, IR_TLS_NONE, IR_TLS_LOCAL_EXEC);
AGREES(BELAY_SLE, 41, 0, IR_SLE);
AGREES(BELAY_REAL_TRUE, 15, IR_FALSE, IR_TRUE);
AGREES(BELAY_IS_BASE, 1 << 12, 0, IR_IS_BASE);
AGREES(BELAY_SEQ_CST, 6, IR_NOT_ATOMIC, IR_SEQ_CST);
AGREES(BELAY_RMW_FMINIMUM, 20, IR_UPDATE_XCHG, IR_UPDATE_FMINIMUM);
AGREES(BELAY_NO_TAIL, 3, IR_NO_TAIL_MARK, IR_NO_TAIL);

uint32_t builder_choice(belay_module *module, unsigned given, uint32_t first, uint32_t last) {
  NEED(module, given <= last - first, "a value is not in its enumeration");
  return first + given;
}

String builder_string(belay_module *module, const char *text) {
  NEED(module, text, "a string is NULL");
  return string_of(text);
}

const char *builder_type_name(const Type *type) {
  Buffer name = {.arena = &type->graph->arena};
  graph_print_type(&name, type, NULL, NULL);
  buffer_put8(&name, 0);
  return (const char *)name.bytes;
}

Type *builder_type(belay_module *module, belay_type *type) {
  NEED(module, type, "a type is NULL");
  NEED(module, type_owner(type) == module, "a type belongs to another module");
  return (Type *)type;
}

Type *builder_sized_type(belay_module *module, belay_type *type) {
  Type *sized = builder_type(module, type);
  NEED(module, graph_is_sized(sized), "type '%s' has no size", builder_type_name(sized));
  return sized;
}

Type *builder_function_type(belay_module *module, belay_type *type) {
  Type *function = builder_type(module, type);
  NEED(module, function->kind == IR_TYPE_FUNCTION, "'%s' is not a function type", builder_type_name(function));
  return function;
}

Value *builder_value(belay_module *module, belay_value *value) {
  NEED(module, value, "a value is NULL");
  NEED(module, value_owner(value) == module, "a value belongs to another module");
  Value *given = (Value *)value;
  return given->kind == KIND_GLOBAL && !given->global->module ? graph_operand(given, 0) : given; /* See graph_link. */
}

Value *builder_constant(belay_module *module, belay_value *value) {
  Value *constant = builder_value(module, value);
  NEED(module, graph_is_constant(constant), "a value is not a constant");
  return constant;
}

Value *builder_global(belay_module *module, belay_value *value) {
  Value *global = builder_value(module, value);
  NEED(module, global->kind == KIND_GLOBAL, "the value is not a global");
  return global;
}

Value *builder_function(belay_module *module, belay_value *value) {
  Value *function = builder_value(module, value);
  NEED(module, graph_is_function(function), "the value is not a function");
  return function;
}

Value *builder_instruction(belay_module *module, belay_value *value) {
  Value *instruction = builder_value(module, value);
  NEED(module, instruction->kind == KIND_INSTRUCTION, "the value is not an instruction");
  return instruction;
}

Value *const *builder_operands(const Value *function, belay_value *const *values, unsigned count) {
  belay_module *module = value_owner(function);
  NEED(module, values || !count, "the array of values is NULL");
  NEED(module, count < INT32_MAX / 2, "too many operands");
  Value **operands = ARENA_ARRAY(&module->graph.arena, Value *, count);
  for (unsigned i = 0; i < count; i++) {
    Value *value = operands[i] = builder_value(module, values[i]);
    const Value *home = value->kind == KIND_INSTRUCTION ? body_of(value)
                        : value->kind == KIND_ARGUMENT  ? value->parent
                                                        : function;
    NEED(module, home == function, "a value belongs to another function");
    NEED(module, value->type->kind != IR_TYPE_VOID, "an instruction that gives no value is used as one");
  }
  return operands;
}

Value *const *builder_blocks(const Value *function, belay_block *const *blocks, unsigned count) {
  belay_module *module = value_owner(function);
  NEED(module, blocks || !count, "the array of blocks is NULL");
  Value **checked = ARENA_ARRAY(&module->graph.arena, Value *, count);
  for (unsigned i = 0; i < count; i++) {
    NEED(module, blocks[i], "a block is NULL");
    NEED(module, (checked[i] = (Value *)blocks[i])->parent == function, "a block belongs to another function");
  }
  return checked;
}

/* Positions */

belay_builder *belay_builder_create(belay_module *module) {
  ENTER(module, NULL);
  belay_builder *builder = GRAPH_NEW(graph, belay_builder);
  builder->module = self;
  return builder;
}

static Value *position(belay_builder *builder, void *block) {
  NEED(builder->module, block, "the block is NULL");
  NEED(builder->module, value_owner(block) == builder->module, "the block belongs to another module");
  builder->before = builder->location = NULL;
  return builder->block = block;
}

void belay_position_at_end(belay_builder *builder, belay_block *block) {
  ENTER(builder_owner(builder));
  position(builder, block);
}

void belay_position_at_start(belay_builder *builder, belay_block *block) {
  ENTER(builder_owner(builder));
  Value *first = position(builder, block)->instructions.first;
  builder->before = first;
}

void belay_position_before(belay_builder *builder, belay_value *instruction) {
  ENTER(builder_owner(builder));
  Value *next = builder_instruction(self, instruction);
  position(builder, next->parent);
  builder->before = next;
}

belay_block *belay_insert_block(belay_builder *builder) { return builder ? (belay_block *)builder->block : NULL; }

Value *builder_body(const belay_builder *builder) {
  NEED(builder->module, builder->block, "the builder has no position");
  return builder->block->parent;
}

Value *builder_place(belay_builder *builder, Value *instruction) {
  if (builder->before)
    NEED(builder->module, !graph_has(instruction, IR_OP_ENDS_BLOCK),
         "a terminator must be the last instruction of its block");
  else
    NEED(builder->module, !graph_terminator(builder->block), "the block already has a terminator");
  if (builder->line) instruction->location = builder_location(builder);
  graph_insert(builder->block, instruction, builder->before);
  return instruction;
}
