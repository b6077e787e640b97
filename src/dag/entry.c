/* The function's own side of its convention: taking its arguments, and returning. */
#include "dag/abi.h"

void dag_build_arguments(Dag *dag) {
  DagBuilder *builder = dag->builder;
  const IrSignature *signature = &dag->source->global->signature;
  const IrType *type = signature->type;
  AbiConvention convention = abi_convention(dag, signature->convention);
  Passing arguments = {.extends = true}, *results = builder->results = ARENA_NEW(dag->arena, Passing);
  builder->has_hidden_result = !abi_place_result(dag, results, signature, type->element);
  VEC_RESERVE(dag->arena, &arguments.parts, (uint32_t)type->count + 1);
  if (builder->has_hidden_result)
    abi_describe(dag, &arguments, value_ir_type(dag, dag->target->pointer_type), &abi_hidden_result, false);
  for (uint32_t i = 0; i < type->count; i++)
    abi_describe(dag, &arguments, type->members[i], ir_parameter_attributes(signature, i), false);
  dag->target->place_arguments(dag, signature->convention, type->is_variadic, arguments.parts.items,
                               arguments.parts.count, &arguments.layout);
  builder->named = arguments.layout;
  builder->pops = convention.callee_pops && !type->is_variadic;
  builder->popped_bytes = builder->pops ? abi_popped_bytes(dag, convention, &arguments.layout) : 0;
  dag->slots.items[INCOMING_SLOT].size = MAX(arguments.layout.stack_bytes, builder->popped_bytes);
  dag->frame.preserved = convention.preserved;
  VEC_FOR_EACH (piece, &results->layout.pieces)
    if (piece->reg < REGISTER_LIMIT) dag->frame.preserved &= ~BIT(piece->reg);

  ArrivalVec arrivals = abi_arrivals(dag, &arguments);
  DagValue first = builder->instruction_start = dag->node_count;
  VEC_FOR_EACH (arrival, &arrivals) dag_incoming(dag, arrival->type, arrival->reg);
  if (builder->uses_va_start) builder->saved_variadic = dag->target->save_variadic(dag, &builder->named);
  abi_gather(dag, &arguments, arrivals, first);

  uint32_t next = 0;
  if (builder->has_hidden_result) builder->result_address = arguments.values.items[next++];
  for (uint32_t i = 0; i < type->count; i++) {
    const IrAttributes *attributes = ir_parameter_attributes(signature, i);
    builder->values[i + 1] = dag_classify(dag, i + 1, abi_join(dag, &arguments, &next, type->members[i], attributes));
    if (ir_has(attributes, IR_SRET) && !results->parts.count && !builder->result_address)
      builder->result_address = builder->values[i + 1];
  }
  if (builder->result_address && dag->target->returned_pointer != NO_REGISTER)
    dag->frame.preserved &= ~BIT(dag->target->returned_pointer);
}

void dag_build_return(Dag *dag, const IrInst *inst) {
  DagBuilder *builder = dag->builder;
  DagCall *call = abi_new_call(dag);
  call->popped_bytes = builder->popped_bytes;
  if (inst->operand_count && builder->has_hidden_result) {
    value_store(dag, builder->result_address, dag_value(dag, inst->operands[0]), 1, 0);
  } else if (inst->operand_count) {
    Passing results = *builder->results;
    abi_split(dag, &results, dag_value(dag, inst->operands[0]), dag->source->global->signature.result);
    abi_add_operands(dag, &results, call);
  }
  if (builder->result_address && dag->target->returned_pointer != NO_REGISTER)
    VEC_PUSH(dag->arena, &call->operands,
             (CallOperand){dag_newest(dag, builder->result_address), dag->target->returned_pointer});
  abi_append_call(dag, DAG_RETURN, call, (ArrivalVec){0});
  dag_end_block(dag, NULL, NULL, 0);
}
