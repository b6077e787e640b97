/* Tail calls: whether a call can be one, and making it. */
#include "dag/call/call.h"
#include "dag/call/large.h"

/* How many instructions that make no code may come between a tail call and its return. */
enum { TAIL_DISTANCE = 16 };

static bool makes_no_code(const IrInst *inst) {
  if (inst->op != IR_CALL) return inst->op == IR_KEEP_ALIVE;
  IrIntrinsic intrinsic = inst->call->intrinsic;
  return intrinsic == IR_INTRINSIC_LIFETIME_END || intrinsic == IR_INTRINSIC_ASSUME ||
         intrinsic == IR_INTRINSIC_NOALIAS_SCOPE_DECL || intrinsic == IR_INTRINSIC_DBG_DECLARE ||
         intrinsic == IR_INTRINSIC_DBG_VALUE || intrinsic == IR_INTRINSIC_DBG_LABEL ||
         intrinsic == IR_INTRINSIC_DBG_ASSIGN;
}

/* Whether a cast leaves its operand's register as it is. */
static bool keeps_register(const Dag *dag, const IrInst *inst) {
  if (!ir_is_cast(inst->op)) return false;
  MachineType from = value_exact_type(dag, ir_type_of(dag->source, inst->operands[0])),
              to = value_exact_type(dag, inst->type);
  return type_is_integer(from) && type_is_integer(to) && to <= from;
}

/* If nothing but a return follows a call, perhaps in the next block, sets what it returns: 0 for nothing, and the call
 * for its result in any guise. */
static bool find_return(const Dag *dag, IrValue call, IrValue *returned) {
  const IrFunction *function = dag->source;
  IrBlockId from = ir_inst(function, call)->block;
  IrValue result = call, name = ir_inst(function, call)->next, phi = 0, phi_input = 0;
  for (unsigned steps = 0; steps < TAIL_DISTANCE; steps++) {
    const IrInst *inst = ir_inst(function, name);
    if (inst->op == IR_RET) {
      *returned = !inst->operand_count ? 0 : inst->operands[0] == phi ? phi_input : inst->operands[0];
      if (*returned == result) *returned = call;
      return true;
    }
    if (inst->op == IR_BR && !inst->operand_count && inst->block == from) {
      name = ir_block(function, ir_block(function, from)->successors[0])->first;
      if (ir_inst(function, name)->block == from) return false;
      continue;
    }
    if (inst->op == IR_PHI && !phi) {
      phi = name;
      for (uint32_t i = dag->builder->sources[from].outputs; i; i = dag->builder->inputs.items[i].next)
        phi_input = dag->builder->inputs.items[i].operand;
    } else if (keeps_register(dag, inst) && inst->operands[0] == result) {
      result = name;
    } else if (!makes_no_code(inst)) {
      return false;
    }
    name = inst->next;
  }
  return false;
}

/* The node that a value's low `size` bytes come from, as they are. */
static DagValue strip_resizing(const Dag *dag, DagValue value, unsigned size) {
  for (;;) {
    const DagNode *node = dag_node(dag, value = dag_newest(dag, value));
    bool resizes = node->op == DAG_TRUNCATE || node->op == DAG_ANY_EXTEND || node->op == DAG_ZERO_EXTEND ||
                   node->op == DAG_SIGN_EXTEND;
    if (!resizes || type_size(dag_type(dag, node->a)) < size || dag_newest(dag, node->a) >= value) return value;
    value = node->a;
  }
}

/* Whether the callee gives back an argument that is the value, or that extends it. */
static bool gives_back(Dag *dag, const Call *call, IrValue name) {
  ValueHandle value = dag->builder->values[name];
  if (!call->returned_part || !value || value_exact_type(dag, ir_type_of(dag->source, name)) == TYPE_VOID) return false;
  unsigned size = type_size(dag_type(dag, value));
  DagValue argument = call->arguments.values.items[call->returned_part - 1];
  return 8 * size <= call->result_type->bits && strip_resizing(dag, argument, size) == strip_resizing(dag, value, size);
}

static bool results_agree(const Passing *own, const Passing *callee) {
  if (own->layout.pieces.count != callee->layout.pieces.count) return false;
  for (uint32_t i = 0; i < own->layout.pieces.count; i++) {
    const AbiPiece *a = &own->layout.pieces.items[i], *b = &callee->layout.pieces.items[i];
    if (a->reg != b->reg || a->in_upper_half != b->in_upper_half) return false;
  }
  return true;
}

static uint64_t extension_flags(const IrAttributes *attributes) {
  return attributes ? attributes->flags & (BIT(IR_ZEROEXT) | BIT(IR_SIGNEXT)) : 0;
}

/* Whether the callee's return would do for the function's own. */
static bool returns_for_us(Dag *dag, const Call *call, IrValue name, IrValue returned) {
  const DagEntry *entry = dag->entry;
  const IrSignature *own = &dag->source->global->signature;
  if (entry->has_hidden_result || call->has_hidden_result)
    return entry->has_hidden_result && returned == name && own->type->element == call->result_type &&
           call->has_hidden_result;
  if (entry->gives_address_back)
    return call->arguments.parts.count && ir_has(call->arguments.parts.items->attributes, IR_SRET) &&
           !call->results.parts.count && call->arguments.values.items[0] == entry->result_address;

  const IrConstant *constant = returned ? ir_as_constant(dag->source, returned) : NULL;
  if (!returned || (constant && constant->kind == IR_CONSTANT_UNDEF && !constant->type->has_references)) {
    for (uint32_t i = 0; i < call->results.layout.pieces.count; i++)
      if (call->results.layout.pieces.items[i].reg >= FIRST_SPECIAL_REGISTER) return false;
    return !returned || !entry->results->layout.pieces.count ||
           entry->results->layout.pieces.items->reg < FIRST_SPECIAL_REGISTER;
  }
  if (extension_flags(own->result) && (extension_flags(own->result) != extension_flags(call->signature->result) ||
                                       own->type->element != call->result_type))
    return false;
  return (returned == name || gives_back(dag, call, returned)) && results_agree(entry->results, &call->results);
}

static bool passes_in(const AbiLayout *layout, Register reg) {
  for (uint32_t i = 0; i < layout->pieces.count; i++)
    if (layout->pieces.items[i].reg == reg) return true;
  return false;
}

/* Where an indirect tail call keeps its address. If the usual register carries an argument, such as a static chain,
 * it is the one that a further argument would take; or NO_REGISTER. */
static Register tail_address_register(Dag *dag, const Call *call) {
  if (!call->address || !passes_in(&call->arguments.layout, dag->target->tail_call_register))
    return dag->target->tail_call_register;
  Passing longer = {0};
  for (uint32_t i = 0; i < call->arguments.parts.count; i++)
    VEC_PUSH(dag->arena, &longer.parts, call->arguments.parts.items[i]);
  abi_describe(dag, &longer, value_ir_type(dag, dag->target->pointer_type), NULL, false);
  dag->target->place_arguments(dag, call->convention.number, false, longer.parts.items, longer.parts.count,
                               &longer.layout);
  Register spare = VEC_LAST(&longer.layout.pieces).reg;
  return call_is_variadic(call) || spare == NO_REGISTER || (dag->frame.preserved | dag->target->reserved) >> spare & 1
             ? NO_REGISTER
             : spare;
}

/* Whether the frame can be given up before the call. */
static bool can_leave_frame(Dag *dag, const Call *call, bool is_required) {
  const DagEntry *entry = dag->entry;
  RegisterSet changed = call->node->clobbers;
  if (call->arguments.layout.has_copies) return false;
  for (unsigned i = 0; i < 2; i++) {
    const AbiLayout *layout = i ? &call->results.layout : &call->arguments.layout;
    for (uint32_t j = 0; j < layout->pieces.count; j++) {
      const AbiPiece *piece = &layout->pieces.items[j];
      if (piece->type == TYPE_VOID && !is_required) return false;
      if (piece->reg >= REGISTER_LIMIT) continue;
      const DagNode *passed = i ? NULL : dag_node(dag, call->arguments.values.items[piece->part]);
      /* The epilogue restores what came in, but knows nothing of a reference that has moved since. */
      if (!passed || passed->op != DAG_INCOMING || passed->a != piece->reg || dag->info[passed - dag->nodes].block ||
          (passed->flags & DAG_REFERENCE &&
           dag->info[passed - dag->nodes].safepoint_epoch != dag->maker->here.safepoint_epoch))
        changed |= BIT(piece->reg);
    }
  }
  if (changed & dag->frame.preserved || tail_address_register(dag, call) == NO_REGISTER) return false;
  if (entry->pops != (call->convention.callee_pops && !call_is_variadic(call)) &&
      (entry->popped_bytes || call->node->popped_bytes))
    return false;
  return (entry->pops && call->convention.callee_pops) ||
         call->arguments.layout.stack_bytes <= entry->named.stack_bytes;
}

static bool is_worth_recording(const IrCall *info) {
  return info->safepoint != IR_NO_SAFEPOINT &&
         (info->safepoint != IR_IMPLIED_SAFEPOINT || info->has_deopt || info->has_transition || info->patch_bytes ||
          info->live_count || info->statepoint_id != IR_DEFAULT_STATEPOINT_ID);
}

bool call_may_be_tail(const Dag *dag, IrValue name) {
  IrTailKind tail = ir_inst(dag->source, name)->call->tail;
  IrValue returned;
  return tail == IR_MUST_TAIL || (tail == IR_TAIL && find_return(dag, name, &returned));
}

bool call_is_tail(Dag *dag, const Call *call, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  if (inst->op != IR_CALL || (inst->call->tail != IR_TAIL && inst->call->tail != IR_MUST_TAIL)) return false;
  if (inst->call->tail == IR_MUST_TAIL) {
    if (is_worth_recording(inst->call) || !can_leave_frame(dag, call, true))
      dag_reject(dag, "this musttail call cannot be made a tail call");
    return true;
  }
  IrValue returned;
  bool is_guaranteed = dag->entry->pops && call->convention.callee_pops;
  if (is_worth_recording(inst->call) || !find_return(dag, name, &returned)) return false;
  const String *disabled = ir_string_attribute(dag->source->global->signature.function, "disable-tail-calls");
  bool is_disabled = disabled ? string_equal(*disabled, STRING("true")) : dag->options->disables_tail_calls;
  if (is_disabled && !is_guaranteed) return false;
  if (call->error_address != dag->entry->error_address) return false;
  if (dag->frame.calls_returns_twice || (call->node->callee && call->node->callee->linkage == IR_LINK_EXTERN_WEAK))
    return false;
  return returns_for_us(dag, call, name, returned) && can_leave_frame(dag, call, is_guaranteed);
}

/* Stack arguments overwrite the function's own. Those were read on entry, except what is passed byval. */
void call_make_tail(Dag *dag, Call *call) {
  DagBuilder *builder = dag->builder;
  DagCall *node = call->node;
  Passing *arguments = &call->arguments;
  dag_check_stack_guard(dag);
  if (call->has_hidden_result) arguments->values.items[0] = entry_result_address(dag);
  for (uint32_t i = 0; i < arguments->parts.count; i++) {
    const AbiPart *part = &arguments->parts.items[i];
    if (!ir_has(part->attributes, IR_BYVAL)) continue;
    DagValue aside = dag_slot(dag, dag_add_slot(dag, MAX(part->size, 1), dag->target->stack_alignment), 0);
    dag_copy_bytes(dag, aside, arguments->values.items[i], part->size);
    arguments->values.items[i] = aside;
  }
  node->is_tail = true;
  node->tail_offset = (int32_t)dag->entry->popped_bytes - (int32_t)node->popped_bytes;
  node->popped_bytes = 0;
  dag->frame.tail_bytes = (uint32_t)MAX((int32_t)dag->frame.tail_bytes, -node->tail_offset);
  if (arguments->large) large_send(dag, arguments, INCOMING_SLOT, node->tail_offset);
  abi_store_pieces(dag, arguments, INCOMING_SLOT, node->tail_offset);
  call_add_operands(dag, call, tail_address_register(dag, call));
  abi_append_call(dag, DAG_CALL, node, (ArrivalVec){0});
  dag_end_block(dag, NULL, NULL, 0);
  builder->resume = builder->postponed.count = 0;
}
