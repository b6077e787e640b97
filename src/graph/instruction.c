#include "graph/instruction.h"

#include "graph/module.h"

const char *graph_op_name(const Value *instruction_or_expression) {
  unsigned op = instruction_or_expression->op;
  if (op == IR_PTRTOINT && instruction_or_expression->flags & IR_ADDRESS_ONLY) return "ptrtoaddr";
  return ir_op_name(op);
}

Value *graph_clone_instruction(const Value *instruction) {
  uint32_t count = instruction->operand_count;
  Value *made = graph_create_value(instruction->kind, instruction->op, instruction->type, NULL, count), blank = *made;
  *made = *instruction;
  made->uses = NULL;
  made->name = NULL;
  made->parent = made->next = made->previous = NULL;
  made->operands = blank.operands;
  for (uint32_t i = 0; i < count; i++) graph_link_use(&made->operands[i], made, graph_operand(instruction, i));
  if (graph_is(made, IR_PHI) || graph_is(made, IR_SWITCH)) {
    made->partners = blank.partners;
    for (uint32_t i = 0; i < count; i++) made->partners[i] = instruction->partners[i];
  }
  return made;
}

static uint32_t call_successor_count(const Value *call) {
  if (call->op != IR_CALLBR) return call->op == IR_INVOKE ? 2 : 0;
  uint32_t count = 0;
  while (count + 1 < call->operand_count &&
         graph_operand(call, call->operand_count - 2 - count)->type->kind == IR_TYPE_LABEL)
    count++;
  return count;
}

uint32_t graph_successor_count(const Value *terminator) {
  if (graph_has(terminator, IR_OP_CALL)) return call_successor_count(terminator);
  if (!graph_has(terminator, IR_OP_ENDS_BLOCK)) return 0;
  switch (terminator->op) {
  case IR_RET:
  case IR_RESUME:
  case IR_UNREACHABLE: return 0;
  case IR_BR: return terminator->operand_count == 1 ? 1 : 2;
  default: return terminator->operand_count - 1;
  }
}

Use *graph_successor(const Value *terminator, uint32_t index) {
  uint32_t last = terminator->operand_count - 1;
  if (terminator->op == IR_BR) return &terminator->operands[last - index];
  return &terminator
              ->operands[index + (graph_has(terminator, IR_OP_CALL) ? last - call_successor_count(terminator) : 1)];
}

void graph_append_pair(Value *instruction, Value *operand, Value *partner) {
  graph_append_operand(instruction, operand);
  instruction->partners[instruction->operand_count - 1] = partner;
}

Type *graph_address_type(Value *const *operands, uint32_t count) {
  Type *type = operands[0]->type;
  for (uint32_t i = 1; i < count && type->kind == IR_TYPE_POINTER; i++)
    type = graph_lanewise_type(type, operands[i]->type);
  return type;
}

Value *graph_path(Graph *graph, const uint32_t *indices, uint32_t count) {
  size_t size = sizeof(IrPath) + count * sizeof *indices;
  IrPath *path = graph_allocate(graph, size);
  path->count = count;
  memcpy(path->indices, indices, count * sizeof *indices);
  Value *string = graph_string(graph, (String){(const char *)path, size});
  graph_free(graph, path, size);
  return string;
}

uint32_t graph_allowed_flags(const Value *instruction) {
  Type *type = instruction->type;
  if (type->kind == IR_TYPE_STRUCT && !type->is_identified && type->count) {
    for (uint32_t i = 1; i < type->count; i++)
      if (type->members[i] != type->members[0]) return 0;
    type = type->members[0];
  } else {
    while (type->kind == IR_TYPE_ARRAY) type = type->element;
  }
  const IrType stand_in = {.kind = graph_is_float(graph_scalar_type(type)) ? IR_TYPE_FLOAT : IR_TYPE_INTEGER};
  return instruction->op < IR_OP_COUNT ? ir_allowed_flags(instruction->op, &stand_in) : 0;
}

/* Calls */

Value *graph_call(const CallShape *shape) {
  if (shape->type->kind != IR_TYPE_FUNCTION) graph_reject(shape->type->graph, "a call needs a function type");
  uint32_t count = shape->argument_count;
  Value *call = graph_instruction(shape->op, shape->type->element, NULL, count + shape->successor_count + 1);
  call->inner = shape->type;
  Use *use = call->operands;
  for (uint32_t i = 0; i < count; i++) graph_link_use(use++, call, shape->arguments[i]);
  for (uint32_t i = 0; i < shape->successor_count; i++) graph_link_use(use++, call, shape->successors[i]);
  graph_link_use(use, call, shape->callee);
  return call;
}

void graph_add_bundle(Value *call, String tag, Value *const *operands, uint32_t count) {
  Graph *graph = graph_of(call);
  uint32_t end = call->operand_count, start = end - 1 - call_successor_count(call), index = graph_bundle_count(call);
  graph_resize_operands(call, end + count);
  for (uint32_t i = end; count && i-- > start;) graph_set_use(&call->operands[i + count], graph_operand(call, i));
  for (uint32_t i = 0; i < count; i++) graph_set_use(&call->operands[start + i], operands[i]);

  uint32_t *sizes = ARENA_ARRAY(graph_scratch(graph), uint32_t, index + 1);
  for (uint32_t i = 0; i <= index; i++) sizes[i] = i < index ? graph_bundle_size(call, i) : count;
  Operands tags;
  operands_copy(&tags, graph, call->bundles, 1)[index] = graph_string(graph, tag);
  call->bundles = operands_end(&tags, graph_list(graph, tags.items, index + 1, sizes, (index + 1) * sizeof *sizes));
}

uint32_t graph_argument_count(const Value *call) {
  uint32_t count = call->operand_count - 1 - call_successor_count(call);
  for (uint32_t i = 0; i < graph_bundle_count(call); i++) count -= graph_bundle_size(call, i);
  return count;
}

Use *graph_find_bundle(const Value *call, String tag, uint32_t *count) {
  Use *operands = call->operands + graph_argument_count(call);
  for (uint32_t i = 0; i < graph_bundle_count(call); operands += *count, i++) {
    *count = graph_bundle_size(call, i);
    if (string_equal(graph_bytes(graph_operand(call->bundles, i)), tag)) return operands;
  }
  *count = 0;
  return NULL;
}

IrIntrinsic graph_called_intrinsic(const Value *value) {
  const Value *callee = graph_has(value, IR_OP_CALL) ? graph_callee(value) : NULL;
  return callee && graph_is_function(callee) ? callee->global->traits.intrinsic : IR_NO_INTRINSIC;
}
