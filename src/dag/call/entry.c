/* The function's own side of its convention: taking its arguments, and returning. */
#include "dag/call/call.h"
#include "dag/call/large.h"

static void forward_register(Dag *dag, RegisterSet *forwarded, MachineType type, Register reg) {
  if (reg == NO_REGISTER || *forwarded & BIT(reg)) return;
  *forwarded |= BIT(reg);
  CallOperand operand = {dag_incoming(dag, type, reg), reg};
  VEC_PUSH(dag->arena, &dag->entry->forwarded, operand);
}

/* Takes every register that a variadic argument might be in, which is where further arguments of each type would go. */
static void take_variadic_registers(Dag *dag, const Passing *named) {
  enum { MORE_THAN_ANY_BANK_TAKES = 32 };
  if (dag->builder->uses_va_start)
    dag_reject(dag, "a function cannot both read its variadic arguments and pass them on by musttail");
  const MachineType types[] = {dag->target->pointer_type, TYPE_F128, TYPE_F64};
  RegisterSet forwarded = 0;
  for (const MachineType *type = types; type < types + COUNT_OF(types); type++) {
    if (!dag_has_type(dag, *type) || dag->target->forbidden_types & BIT(*type)) continue;
    Passing all = {0};
    for (uint32_t i = 0; i < named->parts.count; i++) VEC_PUSH(dag->arena, &all.parts, named->parts.items[i]);
    for (unsigned i = 0; i < MORE_THAN_ANY_BANK_TAKES; i++)
      abi_describe(dag, &all, value_ir_type(dag, *type), NULL, true);
    dag->target->place_arguments(dag, dag->entry->convention.number, true, all.parts.items, all.parts.count,
                                 &all.layout);
    VEC_FOR_EACH (piece, &all.layout.pieces)
      if (piece->part >= named->parts.count) forward_register(dag, &forwarded, piece->type, piece->reg);
  }
  forward_register(dag, &forwarded, TYPE_I32, dag->target->vector_count_register);
}

/* Returns the address that stands for a swifterror argument, which every safepoint reports if it `is_rooted`. */
static DagValue keep_error(Dag *dag, const Passing *arguments, DagValue error, bool is_rooted) {
  DagEntry *entry = dag->entry;
  entry->error_register = abi_error_register(dag, arguments);
  entry->error_address = value_temporary(dag, value_ir_type(dag, dag->target->pointer_type));
  if (is_rooted) VEC_PUSH(dag->arena, &dag->slots.items[dag_node(dag, entry->error_address)->a].roots, 0);
  dag->frame.preserved &= ~BIT(entry->error_register);
  dag_store(dag, entry->error_address, error, DAG_ALIGNED);
  return entry->error_address;
}

static bool asks_for_context(const IrFunction *function) {
  VEC_FOR_EACH (inst, &function->insts) {
    const IrGlobal *callee = ir_is_call(inst->op) ? ir_direct_callee(function, inst) : NULL;
    if (callee && string_equal(callee->name, STRING(ASYNC_CONTEXT_INTRINSIC))) return true;
  }
  return false;
}

static void keep_context(Dag *dag, IrValue argument) {
  if (!asks_for_context(dag->source)) return;
  Value context = dag_value(dag, argument);
  dag->entry->context_address = value_temporary(dag, context.type);
  value_store(dag, dag->entry->context_address, context, 1, 0);
}

static Passing place_parameters(Dag *dag, const IrSignature *signature, AbiConvention convention,
                                bool has_hidden_result) {
  const IrType *type = signature->type;
  Passing arguments = {.extends = !convention.extends_nothing};
  VEC_RESERVE(dag->arena, &arguments.parts, (uint32_t)type->count + 1);
  if (has_hidden_result)
    abi_describe(dag, &arguments, value_ir_type(dag, dag->target->pointer_type), &abi_hidden_result, false);
  for (uint32_t i = 0; i < type->count; i++)
    if (UNLIKELY(ir_is_large(type->members[i])))
      large_describe(dag, &arguments, i + 1, ir_parameter_attributes(signature, i), false);
    else
      abi_describe(dag, &arguments, type->members[i], ir_parameter_attributes(signature, i), false);
  abi_place_arguments(dag, &arguments, convention.number, type->is_variadic);
  return arguments;
}

static bool pops_arguments(Dag *dag, const IrSignature *signature) {
  bool may_pop = signature->convention == IR_CC_TAIL || signature->convention == IR_CC_SWIFT_TAIL ||
                 (signature->convention == IR_CC_FAST && dag->options->guarantees_tail_calls);
  if (!may_pop) return false;
  AbiConvention convention = abi_convention(dag, signature->convention, 0);
  bool has_hidden_result =
      !abi_place_result(dag, &(Passing){0}, convention.number, signature, signature->type->element);
  Passing arguments = place_parameters(dag, signature, convention, has_hidden_result);
  return arguments.layout.stack_bytes || arguments.large;
}

bool call_module_pops_arguments(Dag *dag) {
  Choice *known = dag->target->module_pops_arguments;
  if (*known == CHOICE_UNSTATED) {
    bool pops = false;
    VEC_FOR_EACH (global, &dag->source->module->globals)
      pops = pops || ((*global)->kind == IR_GLOBAL_FUNCTION && pops_arguments(dag, &(*global)->signature));
    *known = pops ? CHOICE_YES : CHOICE_NO;
  }
  return *known == CHOICE_YES;
}

void dag_build_arguments(Dag *dag) {
  DagEntry *entry = dag->entry;
  DagBuilder *builder = dag->builder;
  const IrSignature *signature = &dag->source->global->signature;
  const IrType *type = signature->type;
  AbiConvention convention = entry->convention =
      abi_convention(dag, signature->convention, dag->source->global->requests.flags);
  Passing *results = entry->results = ARENA_NEW(dag->arena, Passing);
  entry->has_hidden_result = !abi_place_result(dag, results, convention.number, signature, type->element);
  Passing arguments = place_parameters(dag, signature, convention, entry->has_hidden_result);
  if (UNLIKELY(arguments.large)) large_spread(dag, &arguments);
  entry->named = arguments.layout;
  entry->pops = convention.callee_pops && !type->is_variadic;
  entry->popped_bytes = entry->pops ? abi_popped_bytes(dag, convention, &arguments.layout) : 0;
  dag->slots.items[INCOMING_SLOT].size = MAX(arguments.layout.stack_bytes, entry->popped_bytes);
  dag->frame.preserved = (convention.preserved | convention.also_saved) & ~dag->target->global_registers;
  VEC_FOR_EACH (piece, &results->layout.pieces)
    if (piece->reg < REGISTER_LIMIT) dag->frame.preserved &= ~BIT(piece->reg);

  ArrivalVec arrivals = abi_arrivals(dag, &arguments);
  DagValue first = dag->maker->instruction_start = dag->node_count;
  VEC_FOR_EACH (arrival, &arrivals) dag_incoming(dag, arrival->type, arrival->reg);
  if (builder->forwards_variadic) take_variadic_registers(dag, &arguments);
  if (builder->uses_va_start) entry->saved_variadic = dag->target->save_variadic(dag, &entry->named);
  abi_gather(dag, &arguments, arrivals, first);
  if (UNLIKELY(arguments.large)) entry->large_arguments = arena_copy(dag->arena, &arguments, sizeof arguments);

  uint32_t next = 0;
  if (entry->has_hidden_result) entry->result_address = arguments.values.items[next++];
  for (uint32_t i = 0; i < type->count; i++) {
    if (UNLIKELY(ir_is_large(type->members[i]))) {
      next += arguments.parts.items[next].value_parts;
      continue;
    }
    const IrAttributes *attributes = ir_parameter_attributes(signature, i);
    builder->values[i + 1] = dag_classify(dag, i + 1, abi_join(dag, &arguments, &next, type->members[i], attributes));
    if (ir_has(attributes, IR_SWIFTERROR))
      builder->values[i + 1] =
          keep_error(dag, &arguments, builder->values[i + 1], ir_inst(dag->source, i + 1)->flags & IR_ROOTED);
    if (ir_has(attributes, IR_SWIFTASYNC)) keep_context(dag, i + 1);
    if (ir_has(attributes, IR_SRET) && !results->parts.count && !entry->result_address)
      entry->result_address = builder->values[i + 1];
  }
  Register back = dag->target->returned_pointer;
  entry->gives_address_back = entry->result_address && back != NO_REGISTER && !(convention.preserved >> back & 1);
  if (entry->gives_address_back) dag->frame.preserved &= ~BIT(back);
  if (dag->source->handlers && entry->result_address) {
    entry->kept_result_address = value_temporary(dag, value_ir_type(dag, dag->target->pointer_type));
    dag_store(dag, entry->kept_result_address, entry->result_address, DAG_VOLATILE | DAG_ALIGNED);
  }
}

DagValue entry_result_address(Dag *dag) {
  DagValue kept = dag->entry->kept_result_address;
  return kept ? dag_load(dag, dag->target->pointer_type, kept, DAG_VOLATILE | DAG_ALIGNED) : dag->entry->result_address;
}

void dag_build_return(Dag *dag, const IrInst *inst) {
  const DagEntry *entry = dag->entry;
  dag_check_stack_guard(dag);
  DagCall *call = abi_new_call(dag);
  call->popped_bytes = entry->popped_bytes;
  if (entry->has_hidden_result && ir_is_large(ir_type_of(dag->source, inst->operands[0]))) {
    large_store(dag, entry_result_address(dag), inst->operands[0]);
  } else if (entry->has_hidden_result) {
    value_store(dag, entry_result_address(dag), dag_value(dag, inst->operands[0]), 1, 0);
  } else if (inst->operand_count) {
    Passing results = *entry->results;
    abi_split(dag, &results, dag_value(dag, inst->operands[0]), dag->source->global->signature.result);
    abi_add_operands(dag, &results, call);
  }
  if (entry->gives_address_back)
    VEC_PUSH(dag->arena, &call->operands,
             (CallOperand){dag_newest(dag, entry_result_address(dag)), dag->target->returned_pointer});
  if (entry->error_address) {
    CallOperand error = {dag_load(dag, dag->target->pointer_type, entry->error_address, DAG_ALIGNED),
                         entry->error_register};
    VEC_PUSH(dag->arena, &call->operands, error);
  }
  abi_append_call(dag, DAG_RETURN, call, (ArrivalVec){0});
  dag_end_block(dag, NULL, NULL, 0);
}
