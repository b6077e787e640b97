/* Calls of the C library that are better made in line. */
#include "dag/build/builder.h"

/* How many pairs of words a comparison may load. */
enum { COMPARED_CHUNKS = 4 };

static bool is_only_tested_for_zero(const Dag *dag, IrValue call) {
  const IrInst *next = ir_inst(dag->source, ir_inst(dag->source, call)->next);
  if (dag->builder->use_counts[call] != 1 || next->op != IR_ICMP || !ir_is_equality(next->detail) ||
      next->operands[0] != call)
    return false;
  const IrConstant *other = ir_as_constant(dag->source, next->operands[1]);
  return other && ir_constant_is_zero(other);
}

/* Bytes of a constant string are known without loading them. */
static DagValue load_chunk(Dag *dag, IrValue pointer, uint64_t offset, MachineType type) {
  const IrConstant *address = ir_as_constant(dag->source, pointer);
  const IrGlobal *global = address && address->kind == IR_CONSTANT_ADDRESS ? address->global : NULL;
  if (global && global->is_constant && (global->linkage == IR_LINK_PRIVATE || global->linkage == IR_LINK_INTERNAL) &&
      global->initializer && global->initializer->kind == IR_CONSTANT_DATA &&
      (uint64_t)address->offset < global->value_type->size &&
      (uint64_t)address->offset + offset + type_size(type) <= global->value_type->size) {
    int64_t bits = 0;
    memcpy(&bits, global->initializer->data + address->offset + offset, type_size(type));
    return dag_constant(dag, type, bits);
  }
  return dag_load(dag, type, dag_offset(dag, dag_scalar(dag, pointer), (int64_t)offset), 0);
}

/* Gives 1 if the blocks differ. The last chunk may overlap the one before it. */
static DagValue compare_blocks(Dag *dag, const IrInst *call) {
  const IrValue *arguments = ir_arguments(call);
  int64_t size;
  if (call->call->argument_count != 3 || value_exact_type(dag, call->type) != TYPE_I32) return 0;
  for (unsigned i = 0; i < 3; i++)
    if (value_exact_type(dag, ir_type_of(dag->source, arguments[i])) != dag->target->pointer_type) return 0;
  int64_t word = type_size(dag->target->pointer_type);
  if (!dag_match_constant(dag, dag_scalar(dag, arguments[2]), &size) || size <= 0 || size > COMPARED_CHUNKS * word)
    return 0;
  MachineType type = type_integer_of(8u << highest_bit((uint64_t)MIN(size, word)));
  DagValue differences = dag_constant(dag, type, 0);
  for (int64_t done = 0; done < size; done += type_size(type)) {
    uint64_t offset = (uint64_t)MIN(done, size - type_size(type));
    DagValue a = load_chunk(dag, arguments[0], offset, type), b = load_chunk(dag, arguments[1], offset, type);
    if (size == type_size(type)) return dag_resize(dag, dag_compare(dag, IR_NE, a, b), TYPE_I32, DAG_ZERO_EXTEND);
    differences = dag_binary(dag, DAG_OR, differences, dag_binary(dag, DAG_XOR, a, b));
  }
  return dag_resize(dag, dag_compare_constant(dag, IR_NE, differences, 0), TYPE_I32, DAG_ZERO_EXTEND);
}

/* Only a negative operand needs the library, to set errno. */
static DagValue take_root(Dag *dag, const IrInst *call, MachineType type) {
  if (call->call->argument_count != 1 || value_exact_type(dag, call->type) != type ||
      ir_type_of(dag->source, ir_arguments(call)[0]) != call->type)
    return 0;
  Value operand = dag_value(dag, ir_arguments(call)[0]), root = value_unary(dag, DAG_FSQRT, operand);
  if (!(ir_call_memory_effects(dag->source, call) & IR_WRITES_MEMORY)) return root.parts[0];
  DagBlockId join = dag_begin_if(dag, dag_compare_constant(dag, IR_FOLT, operand.parts[0], 0));
  dag_this_block(dag)->flags |= BLOCK_COLD;
  Value failed = value_call_math(dag, "sqrt", &operand, 1, call->type);
  dag_end_if(dag, join);
  return value_phi_after_if(dag, root, failed).parts[0];
}

static bool allows_builtin(const Dag *dag, const IrInst *call, const char *attribute) {
  const IrAttributes *own = dag->source->global->signature.function;
  return call->op == IR_CALL && call->call->tail != IR_MUST_TAIL && call->call->safepoint == IR_NO_SAFEPOINT &&
         !ir_call_has(dag->source, call, IR_NOBUILTIN) && !ir_string_attribute(own, "no-builtins") &&
         !ir_string_attribute(own, attribute);
}

bool dag_build_builtin(Dag *dag, IrValue name, const IrGlobal *callee) {
  if (callee->name.length > 6 || callee->is_defined || !dag->optimizes) return false;
  const IrInst *call = ir_inst(dag->source, name);
  DagValue result = 0;
#define IS_BUILTIN(text) (string_equal(callee->name, STRING(text)) && allows_builtin(dag, call, "no-builtin-" text))
  if (IS_BUILTIN("bcmp") || (IS_BUILTIN("memcmp") && is_only_tested_for_zero(dag, name)))
    result = compare_blocks(dag, call);
  else if (IS_BUILTIN("sqrt") || IS_BUILTIN("sqrtf"))
    result = take_root(dag, call, callee->name.length == 4 ? TYPE_F64 : TYPE_F32);
#undef IS_BUILTIN
  dag->builder->values[name] = result;
  return result != 0;
}
