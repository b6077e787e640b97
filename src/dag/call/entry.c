/* The function's own side of its convention: taking its arguments, and returning. */
#include "dag/call/abi.h"

/* Takes every register that a variadic argument might be in, which is where further arguments would go. */
static void take_variadic_registers(Dag *dag, const Passing *named) {
  enum { MORE_THAN_ANY_BANK_TAKES = 32 };
  DagBuilder *builder = dag->builder;
  if (builder->uses_va_start)
    dag_reject(dag, "a function cannot both read its variadic arguments and pass them on by musttail");
  Passing all = {0};
  for (uint32_t i = 0; i < named->parts.count; i++) VEC_PUSH(dag->arena, &all.parts, named->parts.items[i]);
  MachineType types[2] = {dag->target->pointer_type, dag_has_type(dag, TYPE_F128) ? TYPE_F128 : TYPE_F64};
  for (unsigned i = 0; i < 2 * MORE_THAN_ANY_BANK_TAKES; i++)
    abi_describe(dag, &all, value_ir_type(dag, types[i / MORE_THAN_ANY_BANK_TAKES]), NULL, true);
  dag->target->place_arguments(dag, dag->source->global->signature.convention, true, all.parts.items, all.parts.count,
                               &all.layout);
  if (dag->target->vector_count_register != NO_REGISTER)
    VEC_PUSH(dag->arena, &all.layout.pieces,
             (AbiPiece){.part = named->parts.count, .type = TYPE_I32, .reg = dag->target->vector_count_register});
  VEC_FOR_EACH (piece, &all.layout.pieces) {
    if (piece->part < named->parts.count || piece->reg == NO_REGISTER) continue;
    CallOperand operand = {dag_incoming(dag, piece->type, piece->reg), piece->reg};
    VEC_PUSH(dag->arena, &builder->forwarded, operand);
  }
}

/* Returns the address that stands for a swifterror argument. */
static DagValue keep_error(Dag *dag, const Passing *arguments, DagValue error) {
  DagBuilder *builder = dag->builder;
  builder->error_register = abi_error_register(dag, arguments);
  builder->error_address = value_temporary(dag, value_ir_type(dag, dag->target->pointer_type));
  dag->frame.preserved &= ~BIT(builder->error_register);
  dag_store(dag, builder->error_address, error, DAG_ALIGNED);
  return builder->error_address;
}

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
  if (builder->forwards_variadic) take_variadic_registers(dag, &arguments);
  if (builder->uses_va_start) builder->saved_variadic = dag->target->save_variadic(dag, &builder->named);
  abi_gather(dag, &arguments, arrivals, first);

  uint32_t next = 0;
  if (builder->has_hidden_result) builder->result_address = arguments.values.items[next++];
  for (uint32_t i = 0; i < type->count; i++) {
    const IrAttributes *attributes = ir_parameter_attributes(signature, i);
    builder->values[i + 1] = dag_classify(dag, i + 1, abi_join(dag, &arguments, &next, type->members[i], attributes));
    if (ir_has(attributes, IR_SWIFTERROR)) builder->values[i + 1] = keep_error(dag, &arguments, builder->values[i + 1]);
    if (ir_has(attributes, IR_SRET) && !results->parts.count && !builder->result_address)
      builder->result_address = builder->values[i + 1];
  }
  Register back = dag->target->returned_pointer;
  builder->gives_address_back = builder->result_address && back != NO_REGISTER && !(convention.preserved >> back & 1);
}

void dag_build_return(Dag *dag, const IrInst *inst) {
  DagBuilder *builder = dag->builder;
  dag_check_stack_guard(dag);
  DagCall *call = abi_new_call(dag);
  call->popped_bytes = builder->popped_bytes;
  if (inst->operand_count && builder->has_hidden_result) {
    value_store(dag, builder->result_address, dag_value(dag, inst->operands[0]), 1, 0);
  } else if (inst->operand_count) {
    Passing results = *builder->results;
    abi_split(dag, &results, dag_value(dag, inst->operands[0]), dag->source->global->signature.result);
    abi_add_operands(dag, &results, call);
  }
  if (builder->gives_address_back)
    VEC_PUSH(dag->arena, &call->operands,
             (CallOperand){dag_newest(dag, builder->result_address), dag->target->returned_pointer});
  if (builder->error_address) {
    CallOperand error = {dag_load(dag, dag->target->pointer_type, builder->error_address, DAG_ALIGNED),
                         builder->error_register};
    VEC_PUSH(dag->arena, &call->operands, error);
  }
  abi_append_call(dag, DAG_RETURN, call, (ArrivalVec){0});
  dag_end_block(dag, NULL, NULL, 0);
}
