/* Inline assembly that has no instructions: a barrier to the compiler, through which tied operands pass unchanged. */
#include "dag/builder.h"

static bool is_blank(String text) {
  for (size_t i = 0; i < text.length; i++)
    if (!strchr(" \t\r\n", text.bytes[i])) return false;
  return true;
}

/* Takes the first of a list of constraints. */
static String next_constraint(String *list) {
  const char *comma = memchr(list->bytes, ',', list->length);
  String constraint = {list->bytes, comma ? (size_t)(comma - list->bytes) : list->length};
  size_t taken = constraint.length + (comma != NULL);
  *list = (String){list->bytes + taken, list->length - taken};
  return constraint;
}

/* The output that an input is tied to, or UINT32_MAX. */
static uint32_t tied_output(String constraint) {
  uint32_t output = 0;
  for (size_t i = 0; i < constraint.length; i++) {
    if (constraint.bytes[i] < '0' || constraint.bytes[i] > '9' || i > 4) return UINT32_MAX;
    output = 10 * output + (uint32_t)(constraint.bytes[i] - '0');
  }
  return constraint.length ? output : UINT32_MAX;
}

static Value with_output(Dag *dag, Value outputs, uint32_t index, Value input) {
  bool are_several = outputs.type->kind == IR_TYPE_STRUCT;
  if (index >= (are_several ? outputs.type->count : outputs.type->is_sized))
    dag_reject(dag, "an operand of inline assembly is tied to no output");
  const IrType *type = are_several ? outputs.type->members[index] : outputs.type;
  if (input.type != type) {
    if (ir_is_aggregate(type) || ir_is_aggregate(input.type))
      dag_reject(dag, "tied operands of inline assembly differ in type");
    input = value_bitcast(dag, input, value_integer_type(dag, input.type->bits));
    input = value_bitcast(dag, value_resize(dag, input, value_integer_type(dag, type->bits), DAG_ZERO_EXTEND), type);
  }
  if (!are_several) return input;
  IrPath *path = arena_allocate(dag->arena, sizeof(IrPath) + sizeof(uint32_t));
  path->count = 1;
  path->indices[0] = index;
  return value_with_member(dag, outputs, input, path);
}

void dag_build_assembly(Dag *dag, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  const IrInlineAsm *assembly = ir_inst(dag->source, inst->operands[0])->assembly;
  if (!is_blank(assembly->text)) dag_reject(dag, "inline assembly that has instructions is not supported");
  dag_clobber_memory(dag);

  Value outputs = value_undef(dag, inst->type);
  IndexVec results = {0}; /* For each output, which of the call's results it is; or UINT32_MAX if it is in memory. */
  uint32_t result_count = 0, argument = 0;
  for (String list = assembly->constraints; list.length && argument < inst->call->argument_count;) {
    String constraint = next_constraint(&list);
    if (string_starts_with(constraint, STRING("~")) || string_starts_with(constraint, STRING("!"))) continue;
    if (string_starts_with(constraint, STRING("="))) {
      bool is_indirect = memchr(constraint.bytes, '*', constraint.length);
      VEC_PUSH(dag->arena, &results, is_indirect ? UINT32_MAX : result_count++);
      argument += is_indirect;
      continue;
    }
    uint32_t output = tied_output(constraint);
    Value input = dag_value(dag, ir_arguments(inst)[argument++]);
    if (output < results.count && results.items[output] != UINT32_MAX)
      outputs = with_output(dag, outputs, results.items[output], input);

    /* Runtimes use this to keep an object alive. */
    if (input.count == 1 && dag_is_reference(dag, input.parts[0]))
      dag_unary(dag, DAG_KEEP_ALIVE, TYPE_VOID, input.parts[0]);
  }
  if (inst->type->is_sized) dag_define(dag, name, outputs);
}
