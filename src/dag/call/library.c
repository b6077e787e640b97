/* Calls of the runtime library. */
#include "dag/call/call.h"

Value call_runtime_function(Dag *dag, const char *name, const Value *arguments, unsigned count, const IrType *result) {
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
