#include "dag/legalize/legalize.h"

void dag_start_legalizing(Dag *dag, LibraryCaller *call_library) {
  dag->maker->rewrites = (DagRewrites){dag_promote, dag_halve, dag_expand};
  dag->legalizer = ARENA_NEW(dag->arena, DagLegalizer);
  dag->legalizer->call_library = call_library;
}

Value value_call(Dag *dag, const char *name, const Value *arguments, unsigned count, const IrType *result) {
  return dag->legalizer->call_library(dag, name, arguments, count, result);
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
