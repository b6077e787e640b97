#include "gc/poll_body.h"

#include "gc/references/safepoints.h"

static bool same_personality(const IrGlobal *a, const IrGlobal *b) {
  return a->personality && b->personality && a->personality->kind == IR_CONSTANT_ADDRESS &&
         b->personality->kind == IR_CONSTANT_ADDRESS && a->personality->global == b->personality->global;
}

static void check_body(const IrFunction *function, const IrFunction *poll, Arena *scratch) {
  const IrGlobal *global = poll->global;
  if (global->block_address_count)
    trap_reject(scratch->trap, global->position, "@" GC_POLL_NAME " cannot be inlined: a blockaddress names it");
  VEC_FOR_EACH (inst, &poll->insts) {
    if (inst->op == IR_LANDINGPAD && !same_personality(global, function->global))
      trap_reject(scratch->trap, function->global->position, "this function needs the personality of @" GC_POLL_NAME);
    if (inst->op == IR_ALLOCA && !ir_is_static_alloca(poll, inst))
      trap_reject(scratch->trap, inst->position, "@" GC_POLL_NAME " cannot be inlined: this alloca is dynamic");
  }
}

static IrBlockId *shifted_copy(Arena *arena, const uint32_t *indices, uint32_t count, uint32_t shift) {
  uint32_t *copy = ARENA_ARRAY(arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) copy[i] = indices[i] + shift;
  return copy;
}

static bool is_thread(const IrSignature *signature, uint32_t index) {
  return ir_string_attribute(ir_parameter_attributes(signature, index), "gc-thread");
}

IrValue gc_find_thread(const IrFunction *function, const IrGlobal *poll, Trap *trap) {
  if (!poll->signature.type->count) return 0;
  const IrSignature *signature = &function->global->signature;
  uint32_t index = 0, count = signature->type->count;
  while (index < count && !is_thread(signature, index)) index++;
  if (index == count && !is_thread(&poll->signature, 0)) index = 0;
  if (index == count || signature->type->members[index] != poll->signature.type->members[0])
    trap_reject(trap, function->global->position,
                "this function has no thread to give @" GC_POLL_NAME "\n"
                "mark a parameter of that type \"gc-thread\", or the function \"gc-leaf-function\"");
  return index + 1;
}

/* Returns the block that starts with `anchor` afterwards. */
static IrBlockId inline_poll(IrFunction *function, const IrFunction *poll, IrValue thread, IrValue anchor) {
  Arena *arena = function->arena;
  IrBlockId head = ir_inst(function, anchor)->block, tail = ir_cut_block(function, anchor);
  uint32_t block_shift = function->blocks.count;
  ir_append_jump(function, head, block_shift);
  uint32_t value_shift = function->insts.count;

  VEC_FOR_EACH (original, &poll->insts) {
    IrInst inst = *original;
    inst.block = IR_NO_BLOCK;
    inst.debug_location = ir_inst(function, anchor)->debug_location;
    inst.operands = shifted_copy(arena, inst.operands, inst.operand_count, value_shift);
    for (uint32_t i = 0; thread && i < inst.operand_count; i++)
      if (inst.operands[i] == 1 + value_shift) inst.operands[i] = thread;
    if (inst.op == IR_ARGUMENT) inst = (IrInst){.type = inst.type, .block = IR_NO_BLOCK};
    if (inst.op == IR_PHI) inst.incoming = shifted_copy(arena, inst.incoming, inst.operand_count, block_shift);
    if (ir_is_call(inst.op)) {
      inst.call = arena_copy(arena, inst.call, sizeof *inst.call);
      inst.call->tail = IR_NO_TAIL_MARK;
    }
    VEC_PUSH(arena, &function->insts, inst);
  }
  for (IrBlockId original = 0; original < poll->blocks.count; original++) {
    IrBlockId block = ir_add_block(function);
    const IrBlock *from = ir_block(poll, original);
    ir_block(function, block)->successors = shifted_copy(arena, from->successors, from->successor_count, block_shift);
    ir_block(function, block)->successor_count = from->successor_count;
    IR_FOR_EACH_INST (value, poll, original) {
      IrOp op = ir_inst(poll, value)->op;
      if (op == IR_ALLOCA) {
        ir_link_before(function, ir_block(function, 0)->first, value + value_shift);
      } else if (op == IR_RET) {
        ir_remove(function, value + value_shift);
        ir_append_jump(function, block, tail);
      } else {
        ir_append(function, block, value + value_shift);
      }
    }
  }
  return tail;
}

void gc_inline_poll(IrFunction *function, const IrFunction *poll, const GcPollPlaces *places, Arena *scratch) {
  check_body(function, poll, scratch);
  IrTails tails = ir_begin_renaming(function, scratch);
  VEC_FOR_EACH (place, places) {
    IrBlockId block = ir_inst(function, place->anchor)->block;
    tails.of[block] = inline_poll(function, poll, place->thread, place->anchor);
  }
  ir_finish_renaming(function, tails);
}

void gc_check_poll(const IrModule *module, Trap *trap) {
  const IrGlobal *poll = ir_find_global(module, STRING(GC_POLL_NAME));
  VEC_FOR_EACH (item, &module->globals) {
    const IrGlobal *global = *item;
    if (global->kind != IR_GLOBAL_FUNCTION || !global->is_defined || !gc_is_collected(global)) continue;
    if (!poll || poll->kind != IR_GLOBAL_FUNCTION || !poll->is_defined)
      trap_reject(trap, global->position,
                  "this function needs polls, but the module does not define @" GC_POLL_NAME "\n"
                  "--place-safepoints inlines the body of 'define void @" GC_POLL_NAME "()'");
    const IrType *type = poll->signature.type;
    if (type->element->kind != IR_TYPE_VOID || type->count > 1 || type->is_variadic)
      trap_reject(trap, poll->position, "@" GC_POLL_NAME " must return void, and take no argument but the thread");
    return;
  }
}
