/* What any function may do with the handle of a coroutine, which is the address of its frame. */
#include "lower/coroutines/splitter.h"

static const IrType *plain_pointer(const IrFunction *function) {
  return ir_pointer_type(function->module, function->arena->trap, 0);
}

static IrValue load_part(IrFunction *function, IrValue anchor, IrValue handle, CoroutinePart part) {
  const IrType *pointer = plain_pointer(function);
  IrValue address = ir_insert_constant_offset(function, anchor, handle, (int64_t)(part * pointer->size));
  return ir_insert_load(function, anchor, pointer, address, highest_bit(pointer->alignment));
}

/* Makes an intrinsic's call or invoke one of a function, with the first `count` of its arguments, which are pointers.
 */
static void retarget(IrFunction *function, IrValue value, IrValue callee, const IrType *result, uint32_t count) {
  const IrType *parameters[] = {plain_pointer(function), plain_pointer(function)};
  IrInst *inst = ir_inst(function, value);
  IrCall *call = inst->call;
  uint32_t bundled = inst->operand_count - 1 - call->argument_count;
  memmove(ir_arguments(inst) + count, ir_other_operands(inst), bundled * sizeof(IrValue));
  inst->operand_count = 1 + count + bundled;
  inst->operands[0] = callee;
  inst->type = result;
  const IrGlobal *known = ir_direct_callee(function, inst);
  call->intrinsic = IR_NO_INTRINSIC;
  call->argument_count = count;
  call->tail = call->tail == IR_MUST_TAIL ? IR_MUST_TAIL : IR_NO_TAIL_MARK;
  call->signature =
      (IrSignature){.type = ir_function_type(function->module, function->arena->trap, result, parameters, count, false),
                    .convention = known ? known->signature.convention : IR_CC_C,
                    .function = call->signature.function};
}

/* The wrapper returns the coroutine to go on with. */
static IrValue lower_transfer(IrFunction *function, IrValue value, IrValue wrapper) {
  retarget(function, value, wrapper, plain_pointer(function), 2);
  const IrInst *inst = ir_inst(function, value);
  IrValue anchor = inst->next ? inst->next : ir_block(function, ir_block(function, inst->block)->successors[0])->first;
  IrValue resume = load_part(function, anchor, value, COROUTINE_RESUME);
  return ir_insert_call(function, anchor, resume, (IrCall){.argument_count = 1}, ir_void_type(function), &value);
}

/* Before LLVM 18 a transfer was a coro.resume just before a suspension that leads straight to the end. */
static bool is_plain_transfer(const IrFunction *function, const IrInst *inst) {
  if (inst->op != IR_CALL) return false;
  do inst = ir_inst(function, inst->next);
  while (ir_intrinsic_has(ir_intrinsic_of(inst), IR_IS_ANNOTATION) || inst->op == IR_BITCAST);
  const IrInst *next = ir_inst(function, inst->next);
  if (ir_intrinsic_of(inst) != IR_INTRINSIC_CORO_SUSPEND || next->op != IR_SWITCH) return false;
  /* Without a coro.save, the state is stored only after the call. */
  if (ir_intrinsic_of(ir_inst(function, ir_arguments(inst)[0])) != IR_INTRINSIC_CORO_SAVE) return false;
  IrValue onward = ir_block_start(function, ir_block(function, next->block)->successors[0]);
  return ir_intrinsic_of(ir_inst(function, onward)) == IR_INTRINSIC_CORO_END;
}

static IrValue lower_promise(IrFunction *function, IrValue value) {
  const IrValue *arguments = ir_arguments(ir_inst(function, value));
  uint64_t alignment = MAX(ir_as_constant(function, arguments[1])->word, 1);
  if (!is_power_of_two(alignment)) split_reject(function, value, "a promise's alignment must be a power of two");
  int64_t offset = (int64_t)coroutine_promise_offset(function->module, alignment);
  return ir_insert_constant_offset(function, value, arguments[0],
                                   ir_as_constant(function, arguments[2])->word ? -offset : offset);
}

/* Returns what takes the place of its value, or 0. */
static IrValue lower_call(IrFunction *function, IrValue value, IndexVec *transfers, Arena *scratch) {
  const IrInst *inst = ir_inst(function, value);
  const IrValue *arguments = ir_arguments(inst);
  const IrType *type = inst->type;
  IrIntrinsic intrinsic = inst->call->intrinsic;
  switch (intrinsic) {
  case IR_INTRINSIC_CORO_RESUME:
    if (is_plain_transfer(function, inst)) VEC_PUSH(scratch, transfers, value);
    /* fall through */
  case IR_INTRINSIC_CORO_DESTROY: {
    CoroutinePart part = intrinsic == IR_INTRINSIC_CORO_RESUME ? COROUTINE_RESUME : COROUTINE_DESTROY;
    retarget(function, value, load_part(function, value, arguments[0], part), type, 1);
    return 0;
  }
  case IR_INTRINSIC_CORO_AWAIT_VOID:
  case IR_INTRINSIC_CORO_AWAIT_BOOL: retarget(function, value, arguments[2], type, 2); return 0;
  case IR_INTRINSIC_CORO_AWAIT_HANDLE: {
    IrValue resumption = lower_transfer(function, value, arguments[2]);
    VEC_PUSH(scratch, transfers, resumption);
    return 0;
  }
  case IR_INTRINSIC_CORO_DONE: {
    IrValue resume = load_part(function, value, arguments[0], COROUTINE_RESUME);
    return ir_insert_compare(function, value, IR_EQ, resume, ir_zero(function, plain_pointer(function)));
  }
  case IR_INTRINSIC_CORO_SUBFN_ADDR:
    return load_part(function, value, arguments[0],
                     ir_as_constant(function, arguments[1])->word ? COROUTINE_DESTROY : COROUTINE_RESUME);
  case IR_INTRINSIC_CORO_PROMISE: return lower_promise(function, value);
  case IR_INTRINSIC_CORO_NOOP: {
    const IrGlobal *frame = ir_find_global(function->module, STRING(NOOP_FRAME));
    if (!frame) split_reject(function, value, "llvm.coro.noop must be declared in this module");
    return ir_add_constant(function, ir_constant_address(function->arena, type, frame, 0));
  }
  default: return 0;
  }
}

static void require_plain_pointers(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  bool is_plain = !inst->type->address_space;
  for (uint32_t i = 0; i < inst->call->argument_count; i++)
    is_plain &= !ir_type_of(function, ir_arguments(inst)[i])->address_space;
  if (!is_plain) split_reject(function, value, "a coroutine's frame must be in address space 0");
}

void coroutines_lower_handles(IrFunction *function, IndexVec *transfers, Arena *scratch) {
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, count);
  for (IrValue value = 1; value < count; value++) {
    if (!ir_intrinsic_has(ir_intrinsic_of(ir_inst(function, value)), IR_IS_OF_COROUTINES)) continue;
    require_plain_pointers(function, value);
    replacements[value] = lower_call(function, value, transfers, scratch);
  }
  ir_apply_replacements(function, replacements, count);
}
