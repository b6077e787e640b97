/* Calls: ordinary, tail, to the runtime library, and those that get a stack map record. */
#include "dag/abi.h"

#define DEFAULT_STATEPOINT_ID 0xABCDEF00u

/* How many instructions that make no code may come between a tail call and its return. */
enum { TAIL_DISTANCE = 16 };

/* A call on its way to being made. */
typedef struct Call {
  DagCall *node;
  const IrSignature *signature;
  const IrType *result_type;
  AbiConvention convention;
  Passing arguments, results;
  DagValue address; /* Of the callee, if it is indirect. */
  bool forwards_variadic;
  DagValue error_address;  /* Of its swifterror argument, or 0. */
  bool has_hidden_result;  /* Its address is the first part. */
  uint32_t returned_part;  /* 1 + the index of the part marked `returned`, or 0. */
  DagValue returned_value; /* That argument, before any extension. */
} Call;

static void start_call(Dag *dag, Call *call, const IrSignature *signature, const IrType *result,
                       uint32_t argument_count) {
  *call = (Call){.node = abi_new_call(dag), .signature = signature, .result_type = result, .arguments.extends = true};
  call->convention = abi_convention(dag, signature->convention);
  call->has_hidden_result = !abi_place_result(dag, &call->results, signature, result);
  VEC_START(dag->arena, &call->arguments.parts, argument_count + call->has_hidden_result);
  VEC_START(dag->arena, &call->arguments.values, argument_count + call->has_hidden_result);
  if (!call->has_hidden_result) return;
  abi_describe(dag, &call->arguments, value_ir_type(dag, dag->target->pointer_type), &abi_hidden_result, false);
  VEC_PUSH(dag->arena, &call->arguments.values, 0);
}

static void add_argument(Dag *dag, Call *call, Value value, const IrAttributes *attributes, bool is_variadic) {
  abi_describe(dag, &call->arguments, value.type, attributes, is_variadic);
  abi_split(dag, &call->arguments, value, attributes);
}

static bool is_variadic(const Call *call) { return call->signature->type && call->signature->type->is_variadic; }

static void place_arguments(Dag *dag, Call *call) {
  Passing *arguments = &call->arguments;
  VEC_START(dag->arena, &arguments->layout.pieces, arguments->parts.count);
  dag->target->place_arguments(dag, call->signature->convention, is_variadic(call), arguments->parts.items,
                               arguments->parts.count, &arguments->layout);
  call->node->popped_bytes = is_variadic(call) ? 0 : abi_popped_bytes(dag, call->convention, &arguments->layout);
  call->node->clobbers = ~call->convention.preserved | call->convention.distrusted;
}

static void add_register_operands(Dag *dag, Call *call, Register address_place) {
  DagCall *node = call->node;
  VEC_START(dag->arena, &node->operands, call->arguments.layout.pieces.count + 1);
  node->is_indirect = call->address != 0;
  if (call->address) VEC_PUSH(dag->arena, &node->operands, (CallOperand){call->address, address_place});
  abi_add_operands(dag, &call->arguments, node);
  if (call->forwards_variadic) {
    VEC_FOR_EACH (operand, &dag->builder->forwarded) VEC_PUSH(dag->arena, &node->operands, *operand);
    return;
  }
  if (!is_variadic(call) || dag->target->vector_count_register == NO_REGISTER) return;
  unsigned count = 0;
  VEC_FOR_EACH (operand, &node->operands) count += dag->target->banks[dag_type(dag, operand->value)] != 0;
  CallOperand operand = {dag_constant(dag, TYPE_I32, count), dag->target->vector_count_register};
  VEC_PUSH(dag->arena, &node->operands, operand);
}

static void send_arguments(Dag *dag, Call *call) {
  if (call->has_hidden_result) {
    /* llc's callees store a vector there as if it were aligned to its size, though ARM's layout promises only 8. */
    uint32_t alignment = MAX(call->result_type->alignment, dag_has_type(dag, TYPE_V4I32) ? 16 : 1);
    call->arguments.values.items[0] = dag_slot(dag, dag_add_slot(dag, call->result_type->size, alignment), 0);
  }
  uint32_t stack_bytes = MAX(call->arguments.layout.stack_bytes, call->node->popped_bytes);
  dag->frame.outgoing_bytes = MAX(dag->frame.outgoing_bytes, stack_bytes);
  dag->frame.moves_stack |= call->convention.callee_pops; /* Even with nothing to pop: it may tail-call one that has. */
  abi_store_pieces(dag, &call->arguments, OUTGOING_SLOT, 0);
  add_register_operands(dag, call, IN_ANY_REGISTER);
}

static ValueHandle receive_result(Dag *dag, Call *call, ArrivalVec arrivals, DagValue node) {
  if (call->has_hidden_result)
    return dag_pack(dag, value_load(dag, call->result_type, call->arguments.values.items[0], 1, 0));
  if (call->node->assembly) {
    Value results = value_new(dag, call->result_type, arrivals.count);
    for (uint32_t i = 0; i < results.count; i++) results.parts[i] = node + i;
    return dag_pack(dag, results);
  }
  uint32_t next = 0;
  abi_gather(dag, &call->results, arrivals, node);
  return abi_join(dag, &call->results, &next, call->result_type, call->signature->result);
}

/* ---- The runtime library ---- */

Value value_call(Dag *dag, const char *name, const Value *arguments, unsigned count, const IrType *result) {
  IrSignature signature = {.convention = IR_CC_C};
  if (dag->target->library_name) {
    const char *own_name = dag->target->library_name(name, &signature.convention);
    name = own_name ? own_name : name;
  }
  Call call;
  start_call(dag, &call, &signature, result, count);
  call.node->callee = ir_runtime_symbol(dag->source->module, dag->arena->trap, IR_GLOBAL_FUNCTION, name);
  for (unsigned i = 0; i < count; i++) add_argument(dag, &call, arguments[i], NULL, false);
  place_arguments(dag, &call);
  send_arguments(dag, &call);
  ArrivalVec arrivals = abi_arrivals(dag, &call.results);
  DagValue node = abi_append_call(dag, DAG_CALL, call.node, arrivals);
  return result ? dag_unpack(dag, receive_result(dag, &call, arrivals, node), result) : (Value){0};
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

/* ---- Tail calls ---- */

static bool makes_no_code(const IrInst *inst) {
  if (inst->op != IR_CALL) return inst->op == IR_KEEP_ALIVE;
  IrIntrinsic intrinsic = inst->call->intrinsic;
  return intrinsic == IR_INTRINSIC_LIFETIME_END || intrinsic == IR_INTRINSIC_ASSUME ||
         intrinsic == IR_INTRINSIC_NOALIAS_SCOPE_DECL ||
         (intrinsic >= IR_INTRINSIC_DBG_DECLARE && intrinsic <= IR_INTRINSIC_DBG_ASSIGN);
}

/* Whether a cast leaves its operand's register as it is. */
static bool keeps_register(const Dag *dag, const IrInst *inst) {
  if (inst->op != IR_TRUNC && (inst->op < IR_PTRTOINT || inst->op > IR_ADDRSPACECAST)) return false;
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
  const DagBuilder *builder = dag->builder;
  const IrSignature *own = &dag->source->global->signature;
  if (builder->has_hidden_result || call->has_hidden_result)
    return builder->has_hidden_result && returned == name && own->type->element == call->result_type &&
           call->has_hidden_result;
  if (builder->gives_address_back)
    return call->arguments.parts.count && ir_has(call->arguments.parts.items->attributes, IR_SRET) &&
           !call->results.parts.count && call->arguments.values.items[0] == builder->result_address;

  const IrConstant *constant = returned ? ir_as_constant(dag->source, returned) : NULL;
  if (!returned || (constant && constant->kind == IR_CONSTANT_UNDEF && !constant->type->has_references)) {
    for (uint32_t i = 0; i < call->results.layout.pieces.count; i++)
      if (call->results.layout.pieces.items[i].reg >= FIRST_SPECIAL_REGISTER) return false;
    return !returned || !builder->results->layout.pieces.count ||
           builder->results->layout.pieces.items->reg < FIRST_SPECIAL_REGISTER;
  }
  if (extension_flags(own->result) && (extension_flags(own->result) != extension_flags(call->signature->result) ||
                                       own->type->element != call->result_type))
    return false;
  return (returned == name || gives_back(dag, call, returned)) && results_agree(builder->results, &call->results);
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
  dag->target->place_arguments(dag, call->signature->convention, false, longer.parts.items, longer.parts.count,
                               &longer.layout);
  Register spare = VEC_LAST(&longer.layout.pieces).reg;
  return is_variadic(call) || spare == NO_REGISTER || dag->frame.preserved >> spare & 1 ? NO_REGISTER : spare;
}

/* Whether the frame can be given up before the call. */
static bool can_leave_frame(Dag *dag, const Call *call, bool is_required) {
  const DagBuilder *builder = dag->builder;
  RegisterSet changed = call->node->clobbers;
  for (unsigned i = 0; i < 2; i++) {
    const AbiLayout *layout = i ? &call->results.layout : &call->arguments.layout;
    for (uint32_t j = 0; j < layout->pieces.count; j++) {
      const AbiPiece *piece = &layout->pieces.items[j];
      if (piece->type == TYPE_VOID && !is_required) return false;
      if (piece->reg >= REGISTER_LIMIT) continue;
      const DagNode *passed = i ? NULL : dag_node(dag, call->arguments.values.items[piece->part]);
      if (!passed || passed->op != DAG_INCOMING || passed->a != piece->reg || dag->info[passed - dag->nodes].block)
        changed |= BIT(piece->reg);
    }
  }
  if (changed & dag->frame.preserved || tail_address_register(dag, call) == NO_REGISTER) return false;
  if (builder->pops != (call->convention.callee_pops && !is_variadic(call)) &&
      (builder->popped_bytes || call->node->popped_bytes))
    return false;
  return (builder->pops && call->convention.callee_pops) ||
         call->arguments.layout.stack_bytes <= builder->named.stack_bytes;
}

static bool is_worth_recording(const IrCall *info) {
  return info->safepoint != IR_NO_SAFEPOINT &&
         (info->safepoint != IR_IMPLIED_SAFEPOINT || info->has_deopt || info->has_transition || info->patch_bytes ||
          info->live_count || info->statepoint_id != DEFAULT_STATEPOINT_ID);
}

static bool is_tail_call(Dag *dag, const Call *call, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  if (inst->op != IR_CALL || (inst->call->tail != IR_TAIL && inst->call->tail != IR_MUST_TAIL)) return false;
  if (inst->call->tail == IR_MUST_TAIL) {
    if (is_worth_recording(inst->call) || !can_leave_frame(dag, call, true))
      dag_reject(dag, "this musttail call cannot be made a tail call");
    return true;
  }
  IrValue returned;
  bool is_guaranteed = dag->builder->pops && call->convention.callee_pops;
  if ((!dag->optimizes && !is_guaranteed) || is_worth_recording(inst->call) || !find_return(dag, name, &returned))
    return false;
  const String *disabled = ir_string_attribute(dag->source->global->signature.function, "disable-tail-calls");
  if (!is_guaranteed && disabled && string_equal(*disabled, STRING("true"))) return false;
  if (call->error_address != dag->builder->error_address) return false;
  if (dag->frame.calls_returns_twice || (call->node->callee && call->node->callee->linkage == IR_LINK_EXTERN_WEAK))
    return false;
  return returns_for_us(dag, call, name, returned) && can_leave_frame(dag, call, is_guaranteed);
}

/* Stack arguments overwrite the function's own. Those were read on entry, except what is passed byval. */
static void make_tail_call(Dag *dag, Call *call) {
  DagBuilder *builder = dag->builder;
  DagCall *node = call->node;
  Passing *arguments = &call->arguments;
  dag_check_stack_guard(dag);
  if (call->has_hidden_result) arguments->values.items[0] = builder->result_address;
  for (uint32_t i = 0; i < arguments->parts.count; i++) {
    const AbiPart *part = &arguments->parts.items[i];
    if (!ir_has(part->attributes, IR_BYVAL)) continue;
    DagValue aside = dag_slot(dag, dag_add_slot(dag, MAX(part->size, 1), dag->target->stack_alignment), 0);
    dag_copy_bytes(dag, aside, arguments->values.items[i], part->size);
    arguments->values.items[i] = aside;
  }
  node->is_tail = true;
  node->tail_offset = (int32_t)builder->popped_bytes - (int32_t)node->popped_bytes;
  node->popped_bytes = 0;
  dag->frame.tail_bytes = (uint32_t)MAX((int32_t)dag->frame.tail_bytes, -node->tail_offset);
  abi_store_pieces(dag, arguments, INCOMING_SLOT, node->tail_offset);
  add_register_operands(dag, call, tail_address_register(dag, call));
  abi_append_call(dag, DAG_CALL, node, (ArrivalVec){0});
  dag_end_block(dag, NULL, NULL, 0);
  builder->resume = builder->postponed.count = 0;
}

/* ---- `returned` ---- */

/* From here on the result stands for the argument, which then need not survive the call. Only the type's own bits
 * are the same, so the register as a whole is a copy only if they fill it. */
static void reuse_returned(Dag *dag, const Call *call, const IrInst *inst, DagValue node, ValueHandle result) {
  DagBuilder *builder = dag->builder;
  const IrType *type = call->arguments.parts.items[call->returned_part - 1].whole;
  if (value_exact_type(dag, type) == TYPE_VOID || value_exact_type(dag, type) != value_exact_type(dag, inst->type))
    return;
  DagValue argument = call->returned_value;
  if (dag_is_leaf(dag_op(dag, argument)) ||
      (builder->tracks_references && (type->has_references || inst->type->has_references)))
    return;
  for (uint32_t i = call->node->is_indirect;
       result == node && type->bits >= dag_word_bits(dag) && i < call->node->operands.count; i++)
    if (call->node->operands.items[i].value == argument && call->node->operands.items[i].place < REGISTER_LIMIT)
      call->node->returned_operand = (int32_t)i;
  if (!builder->has_returned_values) flow_find_dominators(&builder->flow, dag->arena);
  builder->has_returned_values = true;
  dag->facts[argument].newer = result;
}

/* ---- Calls in the IR ---- */

/* The attributes of the call, and of the callee if the call agrees with it about their types. */
static const IrAttributes *merge_attributes(Dag *dag, const IrAttributes *own, const IrAttributes *declared) {
  if (!own || !declared || !(declared->flags & ~own->flags)) return own ? own : declared;
  IrAttributes *merged = arena_copy(dag->arena, own, sizeof *own);
  merged->flags |= declared->flags;
  merged->type = own->type ? own->type : declared->type;
  merged->alignment = own->alignment ? own->alignment : declared->alignment;
  return merged;
}

static void add_arguments(Dag *dag, Call *call, const IrInst *inst, uint32_t first, uint32_t end,
                          const IrSignature *declared) {
  const IrSignature *signature = &inst->call->signature;
  for (uint32_t i = first; i < end; i++) {
    bool is_extra = is_variadic(call) && i >= signature->type->count;
    const IrAttributes *attributes = ir_parameter_attributes(signature, i);
    if (declared && !is_extra) attributes = merge_attributes(dag, attributes, ir_parameter_attributes(declared, i));
    const IrType *type = ir_type_of(dag->source, ir_arguments(inst)[i]);
    ValueHandle handle = dag_scalar(dag, ir_arguments(inst)[i]);
    uint32_t first_part = call->arguments.parts.count;
    if (UNLIKELY(ir_has(attributes, IR_SWIFTERROR))) {
      call->error_address = handle;
      handle = dag_load(dag, dag->target->pointer_type, handle, DAG_ALIGNED);
    }
    add_argument(dag, call, handle & COMPOUND_HANDLE ? dag_unpack(dag, handle, type) : (Value){type, &handle, 1},
                 attributes, is_extra);
    if (UNLIKELY(ir_has(attributes, IR_RETURNED)) && call->arguments.parts.count == first_part + 1 &&
        inst->type->is_sized) {
      call->returned_part = first_part + 1;
      call->returned_value = handle;
    }
  }
}

static void set_callee(Dag *dag, Call *call, IrValue callee) {
  const IrConstant *constant = ir_as_constant(dag->source, callee);
  if (constant && constant->kind == IR_CONSTANT_ADDRESS && !constant->offset &&
      constant->global->tls_model == IR_TLS_NONE)
    call->node->callee = constant->global;
  else
    call->address = dag_scalar(dag, callee);
}

/* Makes the call itself, whose operands are complete, and what follows it. */
static void finish_call(Dag *dag, Call *call, IrValue name, ArrivalVec arrivals) {
  DagBuilder *builder = dag->builder;
  const IrInst *inst = ir_inst(dag->source, name);
  DagCall *node = call->node;
  node->can_unwind = !ir_call_has(dag->source, inst, IR_NOUNWIND) && (!node->assembly || node->assembly->can_unwind);
  node->never_returns = ir_call_has(dag->source, inst, IR_NORETURN);
  if (node->never_returns || ir_call_has(dag->source, inst, IR_COLD)) dag_this_block(dag)->flags |= BLOCK_COLD;
  bool has_pad = inst->op == IR_INVOKE && node->can_unwind;
  IrBlockId pad = has_pad ? ir_block(dag->source, inst->block)->successors[1] : IR_NO_BLOCK;
  if (has_pad && !builder->sources[pad].is_joined) dag_give_phi_inputs(dag, pad);

  /* The unwinder lands with the stack pointer wherever the last tail call left it. */
  if (has_pad)
    builder->sources[pad].saved_stack =
        call->convention.callee_pops ? dag_make(dag, (DagNode){.op = DAG_STACK_SAVE, .type = dag->target->pointer_type})
                                     : 0;

  if (call->error_address)
    VEC_PUSH(dag->arena, &arrivals, (Arrival){abi_error_register(dag, &call->arguments), dag->target->pointer_type});
  DagValue value = abi_append_call(dag, DAG_CALL, node, arrivals);
  if (inst->call->safepoint != IR_NO_SAFEPOINT) dag_pass_safepoint(dag);
  if (has_pad) dag_branch_to_pad(dag, inst);
  builder->instruction_start = value;
  builder->here.origin = name;
  if (call->error_address) dag_store(dag, call->error_address, value + arrivals.count - 1, DAG_ALIGNED);
  bool reuses = call->returned_part && inst->op == IR_CALL && dag->optimizes && !dag->frame.calls_returns_twice;
  if (inst->type->is_sized && (builder->use_counts[name] || reuses)) {
    builder->values[name] = dag_classify(dag, name, receive_result(dag, call, arrivals, value));
    if (reuses) reuse_returned(dag, call, inst, value, builder->values[name]);
  }
  if (inst->op == IR_INVOKE) dag_go_to(dag, ir_block(dag->source, inst->block)->successors[0]);
}

void dag_build_patchpoint(Dag *dag, IrValue name) {
  enum { TARGET = 2, ARGUMENT_COUNT = 3, FIRST_ARGUMENT = 4 };
  const IrInst *inst = ir_inst(dag->source, name);
  uint64_t count = ir_as_constant(dag->source, ir_arguments(inst)[ARGUMENT_COUNT])->word;
  if (count > inst->call->argument_count - FIRST_ARGUMENT)
    dag_reject(dag, "llvm.experimental.patchpoint has fewer arguments than it says");
  IrSignature signature = {.convention = inst->call->signature.convention, .result = inst->call->signature.result};
  bool takes_any_registers = signature.convention == IR_CC_ANYREG;
  uint32_t first_live = FIRST_ARGUMENT + (uint32_t)count;

  Call call;
  start_call(dag, &call, &signature, inst->type, (uint32_t)count);
  const IrConstant *target = ir_as_constant(dag->source, ir_arguments(inst)[TARGET]);
  if (!target || !ir_constant_is_zero(target)) set_callee(dag, &call, ir_arguments(inst)[TARGET]);
  if (!takes_any_registers) add_arguments(dag, &call, inst, FIRST_ARGUMENT, first_live, NULL);
  place_arguments(dag, &call);
  send_arguments(dag, &call);
  dag_record_patchpoint(dag, call.node, inst, first_live);

  ArrivalVec arrivals = abi_arrivals(dag, &call.results);
  if (takes_any_registers && inst->type->is_sized) {
    if (arrivals.count != 1 || call.results.parts.count != 1)
      dag_reject(dag, "the result of an anyregcc patchpoint must fit one register");
    arrivals.items->reg = call.results.layout.pieces.items->reg = IN_ANY_REGISTER;
  }
  finish_call(dag, &call, name, arrivals);
}

/* Each argument and result is one register, which has been chosen already. */
static void build_assembly(Dag *dag, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  const IrInlineAsm *assembly = ir_inst(dag->source, inst->operands[0])->assembly;
  if (inst->op == IR_CALLBR) trap_bug(dag->arena->trap, "a callbr was not rewritten");
  Call call = {.node = abi_new_call(dag), .signature = &inst->call->signature, .result_type = inst->type};
  call.node->assembly = assembly;
  call.node->clobbers = assembly->clobbers;
  const Register *reg = assembly->registers;
  Value results = value_undef(dag, inst->type);
  ArrivalVec arrivals = {0};
  for (uint32_t i = 0; i < results.count; i++)
    VEC_PUSH(dag->arena, &arrivals, (Arrival){*reg++, dag_type(dag, results.parts[i])});
  for (uint32_t i = 0; i < inst->call->argument_count; i++) {
    CallOperand operand = {dag_value(dag, ir_arguments(inst)[i]).parts[0], *reg++};
    VEC_PUSH(dag->arena, &call.node->operands, operand);
  }
  finish_call(dag, &call, name, arrivals);
}

void dag_build_call(Dag *dag, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  const IrCall *info = inst->call;
  if (UNLIKELY(info->intrinsic == IR_INTRINSIC_PATCHPOINT)) {
    dag_build_patchpoint(dag, name);
    return;
  }
  if (ir_inst(dag->source, inst->operands[0])->op == IR_INLINE_ASM) {
    build_assembly(dag, name);
    return;
  }
  if (info->intrinsic != IR_NO_INTRINSIC) {
    dag_build_intrinsic(dag, name);
    if (inst->op != IR_CALL) dag_go_to(dag, ir_block(dag->source, inst->block)->successors[0]);
    return;
  }
  if (info->safepoint == IR_STATEPOINT) trap_bug(dag->arena->trap, "a statepoint was not folded");

  const IrGlobal *callee = ir_direct_callee(dag->source, inst);
  if (callee && dag_build_builtin(dag, name, callee)) return;
  const IrSignature *declared = callee && callee->signature.type == info->signature.type ? &callee->signature : NULL;
  IrSignature signature = info->signature;
  if (declared) signature.result = merge_attributes(dag, signature.result, declared->result);
  Call call;
  start_call(dag, &call, &signature, signature.type->element, info->argument_count);
  if (!info->patch_bytes) set_callee(dag, &call, inst->operands[0]);
  add_arguments(dag, &call, inst, 0, info->argument_count, declared);
  place_arguments(dag, &call);
  if (is_tail_call(dag, &call, name)) {
    call.forwards_variadic = info->tail == IR_MUST_TAIL && is_variadic(&call);
    make_tail_call(dag, &call);
    return;
  }
  send_arguments(dag, &call);
  if (info->safepoint != IR_NO_SAFEPOINT) dag_record_safepoint(dag, call.node, inst);
  finish_call(dag, &call, name, abi_arrivals(dag, &call.results));
}
