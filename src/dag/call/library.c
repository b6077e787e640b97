/* Calls of the runtime library. */
#include "dag/call/call.h"
#include "support/words.h"

static Value call_routine(Dag *dag, const char *name, const Value *arguments, unsigned count, const IrType *result) {
  IrSignature signature = {.convention = IR_CC_C};
  if (dag->target->library_name) {
    const char *own_name = dag->target->library_name(name, &signature.convention);
    name = own_name ? own_name : name;
  }
  Call call;
  call_start(dag, &call, &signature, result, count);
  call_set_callee(dag, &call, ir_runtime_symbol(dag->source->module, dag->arena->trap, IR_GLOBAL_FUNCTION, name));
  for (unsigned i = 0; i < count; i++) call_add_argument(dag, &call, arguments[i], NULL, false);
  call_place_arguments(dag, &call);
  call_send_arguments(dag, &call);
  ArrivalVec arrivals = abi_arrivals(dag, &call.results);
  DagValue node = abi_append_call(dag, DAG_CALL, call.node, arrivals);
  return result ? dag_unpack(dag, call_receive_result(dag, &call, arrivals, node), result) : (Value){0};
}

static Value as_double(Dag *dag, Value value) {
  const IrType *wide = value_ir_type(dag, TYPE_F64);
  if (value.type->kind == IR_TYPE_INTEGER) return value_convert(dag, DAG_SIGNED_TO_FLOAT, value, wide);
  return value.type == wide ? value : value_convert(dag, DAG_FLOAT_TO_FLOAT, value, wide);
}

/* Does the work of a function that C89 lacks with one that it has. Returns false if the name is of none such. */
static bool call_c89(Dag *dag, String name, const Value *given, Value *result) {
  const IrType *wide = value_ir_type(dag, TYPE_F64);
  if (words_contain("__powisf2 __powidf2", name))
    *result = call_routine(dag, "pow", (Value[]){as_double(dag, given[0]), as_double(dag, given[1])}, 2, wide);
  else if (words_contain("exp10 exp10f", name))
    *result = call_routine(
        dag, "pow",
        (Value[]){as_double(dag, value_integer(dag, value_integer_type(dag, 32), 10)), as_double(dag, given[0])}, 2,
        wide);
  else if (words_contain("ldexpf frexpf", name))
    *result = call_routine(dag, *name.bytes == 'l' ? "ldexp" : "frexp", (Value[]){as_double(dag, given[0]), given[1]},
                           2, wide);
  else
    return false;
  if (given->type != wide) *result = value_convert(dag, DAG_FLOAT_TO_FLOAT, *result, given->type);
  return true;
}

static Value call_with_vector_integers(Dag *dag, const char *name, const Value *given, unsigned count,
                                       const IrType *result) {
  const IrType *integer = value_integer_type(dag, 128), *vector = value_ir_type(dag, TYPE_V2I64);
  Value *arguments = ARENA_ARRAY(dag->arena, Value, count);
  for (unsigned i = 0; i < count; i++)
    arguments[i] = given[i].type == integer ? value_bitcast(dag, given[i], vector) : given[i];
  Value value = call_routine(dag, name, arguments, count, result == integer ? vector : result);
  return result == integer ? value_bitcast(dag, value, integer) : value;
}

Value call_runtime_function(Dag *dag, const char *name, const Value *arguments, unsigned count, const IrType *result) {
  Value value;
  if (dag->target->has_only_c89_scaling && call_c89(dag, string_of(name), arguments, &value)) return value;
  if (dag->target->has_vector_integers) return call_with_vector_integers(dag, name, arguments, count, result);
  return call_routine(dag, name, arguments, count, result);
}
