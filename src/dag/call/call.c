/* The steps of making any call, and the calls that the IR has. */
#include "dag/call/call.h"

#include "ir/funclets.h"

#include "dag/call/large.h"

void call_start(Dag *dag, Call *call, const IrSignature *signature, const IrType *result, uint32_t argument_count) {
  *call = (Call){.node = abi_new_call(dag), .signature = signature, .result_type = result, .arguments.extends = true};
  call->convention = abi_convention(dag, signature->convention, 0);
  call->has_hidden_result = !abi_place_result(dag, &call->results, call->convention.number, signature, result);
  VEC_START(dag->arena, &call->arguments.parts, argument_count + call->has_hidden_result);
  VEC_START(dag->arena, &call->arguments.values, argument_count + call->has_hidden_result);
  if (!call->has_hidden_result) return;
  abi_describe(dag, &call->arguments, value_ir_type(dag, dag->target->pointer_type), &abi_hidden_result, false);
  VEC_PUSH(dag->arena, &call->arguments.values, 0);
}

void call_set_callee(Dag *dag, Call *call, const IrGlobal *callee) {
  if (UNLIKELY(dag->options->code_model == CODE_MODEL_LARGE))
    call->address = dag_global(dag, callee, 0);
  else
    call->node->callee = callee;
}

void call_add_argument(Dag *dag, Call *call, Value value, const IrAttributes *attributes, bool is_variadic) {
  if (UNLIKELY(is_variadic) && abi_variadic_type(dag, value.type) != value.type)
    value = value_convert(dag, DAG_FLOAT_TO_FLOAT, value, abi_variadic_type(dag, value.type));
  abi_describe(dag, &call->arguments, value.type, attributes, is_variadic);
  abi_split(dag, &call->arguments, value, attributes);
}

void call_place_arguments(Dag *dag, Call *call) {
  Passing *arguments = &call->arguments;
  VEC_START(dag->arena, &arguments->layout.pieces, arguments->parts.count);
  abi_place_arguments(dag, arguments, call->convention.number, call_is_variadic(call));
  if (UNLIKELY(arguments->large)) large_spread(dag, arguments);
  call->node->popped_bytes = call_is_variadic(call) ? 0 : abi_popped_bytes(dag, call->convention, &arguments->layout);
  call->node->clobbers = ~call->convention.preserved | call->convention.distrusted;
}

void call_add_operands(Dag *dag, Call *call, Register address_place) {
  DagCall *node = call->node;
  VEC_START(dag->arena, &node->operands, call->arguments.layout.pieces.count + 1);
  node->is_indirect = call->address != 0;
  if (call->address) VEC_PUSH(dag->arena, &node->operands, (CallOperand){call->address, address_place});
  abi_add_operands(dag, &call->arguments, node);
  if (call->forwards_variadic) {
    VEC_FOR_EACH (operand, &dag->entry->forwarded) VEC_PUSH(dag->arena, &node->operands, *operand);
    return;
  }
  if (!call_is_variadic(call) || dag->target->vector_count_register == NO_REGISTER) return;
  unsigned count = 0;
  VEC_FOR_EACH (operand, &node->operands) count += dag->target->banks[dag_type(dag, operand->value)] != 0;
  CallOperand operand = {dag_constant(dag, TYPE_I32, count), dag->target->vector_count_register};
  VEC_PUSH(dag->arena, &node->operands, operand);
}

void call_send_arguments(Dag *dag, Call *call) {
  if (call->has_hidden_result) {
    /* llc's callees store a vector there as if it were aligned to its size, though ARM's layout promises only 8. */
    uint32_t alignment = MAX(call->result_type->alignment, dag_has_type(dag, TYPE_V4I32) ? 16 : 1);
    uint64_t size = call->result_type->size;
    call->arguments.values.items[0] = ir_is_large(call->result_type)
                                          ? large_result_slot(dag, size, alignment)
                                          : dag_slot(dag, dag_add_slot(dag, size, alignment), 0);
  }
  uint32_t stack_bytes = MAX(call->arguments.layout.stack_bytes, call->node->popped_bytes);
  dag->frame.outgoing_bytes = MAX(dag->frame.outgoing_bytes, stack_bytes);
  if (UNLIKELY(call->convention.callee_pops)) {
    dag->frame.calls_popping = true;
    dag->frame.pops_arguments |= call->arguments.layout.stack_bytes || call_module_pops_arguments(dag);
  }
  if (UNLIKELY(call->arguments.large)) large_send(dag, &call->arguments, OUTGOING_SLOT, 0);
  abi_store_pieces(dag, &call->arguments, OUTGOING_SLOT, 0);
  call_add_operands(dag, call, IN_ANY_REGISTER);
}

ValueHandle call_receive_result(Dag *dag, Call *call, ArrivalVec arrivals, DagValue node) {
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
      (dag->maker->tracks_references && (type->has_references || inst->type->has_references)))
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

const IrAttributes *call_merge_attributes(Dag *dag, const IrAttributes *own, const IrAttributes *declared) {
  if (!own || !declared || !(declared->flags & ~own->flags)) return own ? own : declared;
  IrAttributes *merged = arena_copy(dag->arena, own, sizeof *own);
  merged->flags |= declared->flags;
  merged->type = own->type ? own->type : declared->type;
  merged->alignment = own->alignment ? own->alignment : declared->alignment;
  merged->stack_alignment = own->stack_alignment ? own->stack_alignment : declared->stack_alignment;
  return merged;
}

static void add_arguments(Dag *dag, Call *call, const IrInst *inst, uint32_t first, uint32_t end,
                          const IrSignature *declared) {
  const IrSignature *signature = &inst->call->signature;
  for (uint32_t i = first; i < end; i++) {
    bool is_extra = call_is_variadic(call) && i >= signature->type->count;
    const IrAttributes *attributes = ir_parameter_attributes(signature, i);
    if (declared && !is_extra)
      attributes = call_merge_attributes(dag, attributes, ir_parameter_attributes(declared, i));
    const IrType *type = ir_type_of(dag->source, ir_arguments(inst)[i]);
    if (UNLIKELY(ir_is_large(type))) {
      for (uint32_t parts = large_describe(dag, &call->arguments, ir_arguments(inst)[i], attributes, is_extra);
           parts--;)
        VEC_PUSH(dag->arena, &call->arguments.values, 0);
      continue;
    }
    ValueHandle handle = dag_scalar(dag, ir_arguments(inst)[i]);
    uint32_t first_part = call->arguments.parts.count;
    if (UNLIKELY(ir_has(attributes, IR_SWIFTERROR))) {
      call->error_address = handle;
      handle = dag_load(dag, dag->target->pointer_type, handle, DAG_ALIGNED);
    }
    call_add_argument(dag, call, handle & COMPOUND_HANDLE ? dag_unpack(dag, handle, type) : (Value){type, &handle, 1},
                      attributes, is_extra);
    if (UNLIKELY(ir_has(attributes, IR_RETURNED)) && call->arguments.parts.count == first_part + 1 &&
        inst->type->is_sized) {
      call->returned_part = first_part + 1;
      call->returned_value = handle;
    }
  }
}

const IrGlobal *call_find_callee(Dag *dag, IrValue callee, DagValue *address) {
  const IrConstant *constant = ir_as_constant(dag->source, callee);
  if (constant && constant->kind == IR_CONSTANT_ADDRESS && !constant->offset &&
      constant->global->tls_model == IR_TLS_NONE && dag->options->code_model != CODE_MODEL_LARGE)
    return constant->global;
  *address = dag_scalar(dag, callee);
  return NULL;
}

static void set_callee(Dag *dag, Call *call, IrValue callee) {
  call->node->callee = call_find_callee(dag, callee, &call->address);
}

static void describe_call(Dag *dag, DagCall *node, const IrInst *inst) {
  const IrGlobal *callee = ir_direct_callee(dag->source, inst);
  uint64_t flags =
      attribute_flags(inst->call->signature.function) | (callee ? attribute_flags(callee->signature.function) : 0);
  node->can_unwind = !(flags & BIT(IR_NOUNWIND)) & (!node->assembly || node->assembly->can_unwind);
  const IrHandlers *handlers = dag->source->handlers;
  if (UNLIKELY(handlers) && handlers->is_structured) node->can_unwind = true; /* __try catches faults too. */
  node->scope = inst->call->scope;
  node->never_returns = flags & BIT(IR_NORETURN);
  dag_this_block(dag)->flags |= flags & (BIT(IR_NORETURN) | BIT(IR_COLD)) ? BLOCK_COLD : 0;
}

DagValue call_append(Dag *dag, DagCall *node, IrValue name, ArrivalVec arrivals, bool callee_pops) {
  const IrInst *inst = ir_inst(dag->source, name);
  describe_call(dag, node, inst);
  bool has_pad = inst->op == IR_INVOKE && node->can_unwind;
  if (has_pad) {
    IrBlockId pad = ir_block(dag->source, inst->block)->successors[1];
    if (!dag->builder->sources[pad].is_joined) dag_give_phi_inputs(dag, pad);
    /* The unwinder lands with the stack pointer wherever the last tail call left it. */
    dag->builder->sources[pad].saved_stack =
        callee_pops ? dag_unary(dag, DAG_STACK_SAVE, dag->target->pointer_type, 0) : 0;
  }
  DagValue value = abi_append_call(dag, DAG_CALL, node, arrivals);
  if (inst->call->safepoint != IR_NO_SAFEPOINT) dag_pass_safepoint(dag);
  if (has_pad) dag_branch_to_pad(dag, inst);
  dag->maker->instruction_start = value;
  dag->maker->here.origin = name;
  return value;
}

/* Makes the call itself, whose operands are complete, and what follows it. */
static void finish_call(Dag *dag, Call *call, IrValue name, ArrivalVec arrivals) {
  DagBuilder *builder = dag->builder;
  const IrInst *inst = ir_inst(dag->source, name);
  if (call->error_address)
    VEC_PUSH(dag->arena, &arrivals, (Arrival){abi_error_register(dag, &call->arguments), dag->target->pointer_type});
  DagValue value = call_append(dag, call->node, name, arrivals, call->convention.callee_pops);
  if (call->error_address) dag_store(dag, call->error_address, value + arrivals.count - 1, DAG_ALIGNED);
  bool reuses = call->returned_part && inst->op == IR_CALL && dag->optimizes && !dag->frame.calls_returns_twice;
  if (UNLIKELY(call->has_hidden_result && ir_is_large(inst->type))) {
    dag_define_large(dag, name, call->arguments.values.items[0]);
  } else if (inst->type->is_sized && (builder->use_counts[name] || reuses)) {
    builder->values[name] = dag_classify(dag, name, call_receive_result(dag, call, arrivals, value));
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
  call_start(dag, &call, &signature, inst->type, (uint32_t)count);
  const IrConstant *target = ir_as_constant(dag->source, ir_arguments(inst)[TARGET]);
  if (!target || !ir_constant_is_zero(target)) set_callee(dag, &call, ir_arguments(inst)[TARGET]);
  if (!takes_any_registers) add_arguments(dag, &call, inst, FIRST_ARGUMENT, first_live, NULL);
  call_place_arguments(dag, &call);
  call_send_arguments(dag, &call);
  dag_record_patchpoint(dag, call.node, inst, first_live);

  ArrivalVec arrivals = abi_arrivals(dag, &call.results);
  if (takes_any_registers && inst->type->is_sized) {
    if (arrivals.count != 1 || call.results.parts.count != 1)
      dag_reject(dag, "the result of an anyregcc patchpoint must fit one register");
    arrivals.items->reg = call.results.layout.pieces.items->reg = IN_ANY_REGISTER;
  }
  finish_call(dag, &call, name, arrivals);
}

void dag_build_reentry(Dag *dag, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  Call call;
  call_start(dag, &call, &inst->call->signature, dag->builder->use_counts[name] ? inst->type : NULL, 0);
  call.node->is_reentry = true;
  call.node->clobbers = ~(RegisterSet)0;
  finish_call(dag, &call, name, abi_arrivals(dag, &call.results));
}

/* An empty statement that only hides a value from the optimizer, as `asm("" : "+r"(x))` does, can have any register.
 * Returns false if it is not one. */
static bool build_barrier(Dag *dag, IrValue name, const IrInst *inst, const IrInlineAsm *assembly) {
  if (assembly->text.length || assembly->clobbers || inst->op != IR_CALL || inst->call->argument_count != 1 ||
      inst->type != ir_type_of(dag->source, ir_arguments(inst)[0]) || inst->type->has_references ||
      assembly->registers[0] != assembly->registers[1])
    return false;
  DagValue value = dag_value(dag, ir_arguments(inst)[0]).parts[0];
  dag_clobber_memory(dag);
  dag_define(dag, name, value_single(dag, inst->type, dag_unary(dag, DAG_COPY, dag_type(dag, value), value)));
  return true;
}

/* Each argument and result is one register, which has been chosen already. */
static void build_assembly(Dag *dag, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  const IrInlineAsm *assembly = ir_inst(dag->source, inst->operands[0])->assembly;
  if (inst->op == IR_CALLBR) trap_bug(dag->arena->trap, "a callbr was not rewritten");
  if (build_barrier(dag, name, inst, assembly)) return;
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

static bool saves_nothing(const IrSignature *call, const IrGlobal *callee) {
  return (callee && callee->requests.flags & IR_SAVE_NOTHING) ||
         (call->function && call->function->string_count &&
          ir_string_attribute(call->function, "no_callee_saved_registers"));
}

void dag_build_call(Dag *dag, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  const IrCall *info = inst->call;
  if (ir_inst(dag->source, inst->operands[0])->op == IR_INLINE_ASM) {
    build_assembly(dag, name);
    return;
  }
  if (info->safepoint == IR_STATEPOINT) trap_bug(dag->arena->trap, "a statepoint was not folded");

  const IrGlobal *callee = ir_direct_callee(dag->source, inst);
  if (callee && dag_build_builtin(dag, name, callee)) return;
  const IrSignature *declared = callee && callee->signature.type == info->signature.type ? &callee->signature : NULL;
  bool saves_none = saves_nothing(&info->signature, callee);
  if (!saves_none && call_build_plain(dag, name, declared)) return;
  IrSignature signature = info->signature;
  if (declared) signature.result = call_merge_attributes(dag, signature.result, declared->result);
  Call call;
  call_start(dag, &call, &signature, signature.type->element, info->argument_count);
  if (saves_none) call.convention = abi_convention(dag, signature.convention, IR_SAVE_NOTHING);
  if (!info->patch_bytes) set_callee(dag, &call, inst->operands[0]);
  add_arguments(dag, &call, inst, 0, info->argument_count, declared);
  call_place_arguments(dag, &call);
  if (call_is_tail(dag, &call, name)) {
    call.forwards_variadic = info->tail == IR_MUST_TAIL && call_is_variadic(&call);
    call_make_tail(dag, &call);
    return;
  }
  call_send_arguments(dag, &call);
  if (info->safepoint != IR_NO_SAFEPOINT) dag_record_safepoint(dag, call.node, inst);
  finish_call(dag, &call, name, abi_arrivals(dag, &call.results));
}
