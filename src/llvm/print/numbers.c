/* Numbers what has no name, in the orders in which LLVM comes upon it. */
#include "graph/attribute.h"
#include "llvm/print/writer.h"

/* Structs */

typedef VEC(Type *) TypeStack;

static void push_type(Writer *writer, TypeStack *stack, Type *type) {
  if (!type || type->stamp == writer->stamp) return;
  type->stamp = writer->stamp;
  type->number = UINT32_MAX;
  VEC_PUSH(&writer->arena, stack, type);
}

static void find_in_type(Writer *writer, Type *root) {
  TypeStack stack = {0};
  push_type(writer, &stack, root);
  while (stack.count) {
    Type *type = VEC_POP(&stack);
    if (type->is_identified) VEC_PUSH(&writer->arena, &writer->structs, type);
    if (type->is_identified && !type->name.length) type->number = writer->unnamed_struct_count++;
    for (uint64_t i = type->members ? type->count : 0; i--;) push_type(writer, &stack, type->members[i]);
    push_type(writer, &stack, type->element);
  }
}

/* Nodes of debug information hold no constants that could have such a type. `visit` is a stamp of this walk's own. */
static void find_in_value(Writer *writer, Value *value, uint32_t visit, unsigned depth) {
  if (!value || graph_is_placed(value) || value->stamp == visit || depth > IR_MAX_NESTING) return;
  if (value->kind == KIND_NODE && (value->op != METADATA_TUPLE || value->stamp == writer->stamp)) return;
  value->stamp = value->kind == KIND_LIST && value->stamp == writer->stamp ? value->stamp : visit;
  find_in_type(writer, value->type);
  if (value->kind != KIND_ASSEMBLY) find_in_type(writer, value->inner);
  for (uint32_t i = 0; i < value->operand_count; i++) find_in_value(writer, graph_operand(value, i), visit, depth + 1);
}

static void find_in_user(Writer *writer, const Value *user, uint32_t visit) {
  bool is_call = graph_has(user, IR_OP_CALL);
  find_in_type(writer, user->kind == KIND_GLOBAL ? user->inner : user->type);
  if (user->kind == KIND_GLOBAL) find_in_value(writer, user->attributes, visit, 0);
  for (uint32_t i = 0; i < user->operand_count; i++) find_in_value(writer, graph_operand(user, i), visit, 0);
  if (!is_call) find_in_type(writer, user->inner);
  if (is_call) find_in_value(writer, user->attributes, visit, 0);
  if (user->kind == KIND_INSTRUCTION) find_in_value(writer, user->attachments, visit, 0);
}

void number_structs(Writer *writer) {
  if (writer->knows_structs || !writer->module) return;
  writer->knows_structs = true;
  uint32_t visit = ++writer->module->graph->stamp;
  GRAPH_FOR_EACH_GLOBAL (global, writer->module) {
    find_in_user(writer, global, visit);
    GRAPH_FOR_EACH (block, global->global->blocks)
      GRAPH_FOR_EACH (instruction, block->instructions) find_in_user(writer, instruction, visit);
  }
  for (const NamedMetadata *named = writer->module->first_named; named; named = named->next)
    find_in_value(writer, named->tuple, visit, 0);
  GRAPH_FOR_EACH_GLOBAL (global, writer->module) find_in_value(writer, global->attachments, visit, 0);
}

uint32_t number_struct(void *user, const Type *type) {
  Writer *writer = user;
  number_structs(writer);
  find_in_type(writer, (Type *)type);
  return type->number;
}

/* Nodes and groups */

bool is_written_in_place(const Value *node) {
  return node->op == METADATA_EXPRESSION || node->op == METADATA_ARGUMENT_LIST;
}

static void number_node(Writer *writer, Value *root) {
  if (!root || root->kind != KIND_NODE || root->stamp == writer->stamp) return;
  VEC(Value *) stack = {0};
  VEC_PUSH(&writer->arena, &stack, root);
  while (stack.count) {
    Value *node = VEC_POP(&stack);
    if (!node || node->kind != KIND_NODE || node->stamp == writer->stamp || is_written_in_place(node)) continue;
    node->stamp = writer->stamp;
    node->number = writer->nodes.count;
    VEC_PUSH(&writer->arena, &writer->nodes, node);
    for (uint32_t i = node->operand_count; i--;) VEC_PUSH(&writer->arena, &stack, graph_operand(node, i));
  }
}

static void number_operands(Writer *writer, const Value *user) {
  for (uint32_t i = 0; user && i < user->operand_count; i++) number_node(writer, graph_operand(user, i));
}

uint32_t number_group(Writer *writer, Value *set) {
  if (!set) return 0;
  if (set->stamp == writer->stamp) return set->number;
  set->stamp = writer->stamp;
  VEC_PUSH(&writer->arena, &writer->groups, set);
  return set->number = writer->groups.count - 1;
}

void number_module(Writer *writer) {
  if (writer->knows_globals || !writer->module) return;
  writer->knows_globals = true;
  uint32_t count = 0;
  GRAPH_FOR_EACH_GLOBAL (global, writer->module) {
    if (!global->name) global->number = count++;
    if (!graph_is_function(global)) number_operands(writer, global->attachments);
    number_group(writer, graph_attributes_at(global, PLACE_FUNCTION));
  }
  for (const NamedMetadata *named = writer->module->first_named; named; named = named->next)
    number_operands(writer, named->tuple);
}

void number_nodes(Writer *writer, const Value *function) {
  number_operands(writer, function->attachments);
  GRAPH_FOR_EACH (block, function->global->blocks)
    GRAPH_FOR_EACH (instruction, block->instructions) {
      if (instruction->kind == KIND_RECORD && instruction->op != DEBUG_LABEL)
        number_node(writer, graph_operand(instruction, RECORD_VALUE));
      number_operands(writer, instruction);
      number_node(writer, instruction->location);
      number_operands(writer, instruction->attachments);
    }
}

static void number_local(Writer *writer, Value *value) {
  if (value->name || value->type->kind == IR_TYPE_VOID) return;
  value->number = writer->locals.count;
  VEC_PUSH(&writer->arena, &writer->locals, value);
}

void number_locals(Writer *writer, const Value *function) {
  writer->function = function;
  writer->locals.count = 0;
  for (uint32_t i = 0; i < function->inner->count; i++) number_local(writer, function->global->arguments[i]);
  GRAPH_FOR_EACH (block, function->global->blocks) {
    number_local(writer, block);
    GRAPH_FOR_EACH (instruction, block->instructions) number_local(writer, instruction);
  }
}
