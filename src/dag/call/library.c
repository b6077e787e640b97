/* Calls of the runtime library. */
#include "dag/call/call.h"

Value value_call(Dag *dag, const char *name, const Value *arguments, unsigned count, const IrType *result) {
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

void dag_call_library(Dag *dag, const char *name, const DagValue *arguments, unsigned argument_count,
                      const MachineType *result_types, DagValue results[], unsigned result_count) {
  Value *values = ARENA_ARRAY(dag->arena, Value, argument_count);
  for (unsigned i = 0; i < argument_count; i++) values[i] = value_of_node(dag, arguments[i]);
  const IrType **members = ARENA_ARRAY(dag->arena, const IrType *, result_count);
  for (unsigned i = 0; i < result_count; i++) members[i] = value_ir_type(dag, result_types[i]);
  const IrType *type = result_count > 1
                           ? ir_struct_type(dag->source->module, dag->arena->trap, members, result_count, false)
                       : result_count ? members[0]
                                      : NULL;
  Value result = value_call(dag, name, values, argument_count, type);
  for (unsigned i = 0; i < result_count; i++) results[i] = result.parts[i];
}
