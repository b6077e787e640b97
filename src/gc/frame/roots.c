#include "gc/frame/roots.h"

#include "gc/frame/addresses.h"
#include "gc/frame/hoist.h"
#include "gc/references/calls.h"
#include "gc/references/safepoints.h"
#include "ir/edit.h"

/* ---- Arguments ---- */

static IndexVec find_parameters(const IrFunction *function, IrAttribute attribute, Arena *scratch) {
  const IrSignature *signature = &function->global->signature;
  IndexVec arguments = {0};
  for (uint32_t i = 0; signature->parameters && i < signature->type->count; i++)
    if (ir_has(signature->parameters[i], attribute)) VEC_PUSH(scratch, &arguments, i + 1);
  return arguments;
}

/* Whether a use gives reason to think that there may be a reference where the type has none. */
static bool may_hide_reference(const GcAccess *access) {
  return access->kind == GC_ESCAPE || access->kind == GC_COPY_FROM || access->kind == GC_COPY_TO ||
         (access->type && access->type->has_references);
}

bool gc_copy_stack_arguments(IrFunction *function, Arena *scratch) {
  IndexVec arguments = find_parameters(function, IR_BYVAL, scratch), copied = {0};
  if (!arguments.count) return false;
  uint32_t count = VEC_LAST(&arguments) + 1;
  GcAddresses addresses = gc_follow_addresses(function, &arguments, scratch);
  bool *may_hide = ARENA_ZEROED(scratch, bool, count);
  VEC_FOR_EACH (access, &addresses.accesses) may_hide[access->address.object] |= may_hide_reference(access);

  IrValue *copies = ARENA_ZEROED(scratch, IrValue, count), anchor = ir_block(function, 0)->first;
  VEC_FOR_EACH (argument, &arguments) {
    const IrAttributes *attributes = ir_parameter_attributes(&function->global->signature, *argument - 1);
    if (!attributes->type->has_references && !may_hide[*argument]) continue;
    copies[*argument] = ir_insert_alloca(function, attributes->type);
    IrInst *copy = ir_inst(function, copies[*argument]);
    copy->log_alignment = (uint8_t)highest_bit(attributes->alignment | attributes->type->alignment);
    copy->type = ir_type_of(function, *argument);
    VEC_PUSH(scratch, &copied, *argument);
  }
  ir_replace_values(function, copies, count);
  VEC_FOR_EACH (argument, &copied)
    gc_insert_copy(function, anchor, copies[*argument], *argument,
                   ir_inst(function, copies[*argument])->element_type->size);
  return copied.count;
}

void gc_root_error_argument(IrFunction *function, Arena *scratch) {
  IndexVec arguments = find_parameters(function, IR_SWIFTERROR, scratch);
  if (!arguments.count) return;
  const GcAccess *plain = NULL, *managed = NULL;
  GcAddresses addresses = gc_follow_addresses(function, &arguments, scratch);
  VEC_FOR_EACH (access, &addresses.accesses) {
    const IrConstant *stored = access->kind == GC_WRITE ? ir_as_constant(function, access->other) : NULL;
    if (!access->type || (stored && !access->type->has_references && ir_constant_is_zero(stored))) continue;
    *(access->type->has_references ? &managed : &plain) = access;
  }
  if (plain && managed)
    trap_reject(scratch->trap, ir_inst(function, plain->user)->position,
                "a swifterror argument that holds a reference cannot hold anything else");
  if (!plain) ir_inst(function, *arguments.items)->flags |= IR_ROOTED;
}

/* ---- Allocas ---- */

static bool is_rooted(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return inst->op == IR_ALLOCA && (inst->flags & IR_ROOTED);
}

/* A rooted alloca is read at every safepoint, so it lives throughout; and it need not be listed as well. */
static void forget_other_mentions(IrFunction *function) {
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    IrIntrinsic intrinsic = ir_intrinsic_of(inst);
    if (intrinsic == IR_INTRINSIC_LIFETIME_START || intrinsic == IR_INTRINSIC_LIFETIME_END) {
      if (inst->op == IR_CALL && is_rooted(function, ir_arguments(inst)[0])) ir_remove(function, value);
    } else if (gc_is_safepoint(inst)) {
      IrValue *live = ir_live_operands(inst);
      uint32_t kept = 0;
      for (uint32_t i = 0; i < inst->call->live_count; i++)
        if (!is_rooted(function, live[i])) live[kept++] = live[i];
      gc_resize_live_operands(function, value, kept);
    }
  }
}

void gc_root_allocas(IrFunction *function, Arena *scratch) {
  IndexVec rooted = {0};
  for (IrValue value = 1; value < function->insts.count; value++) {
    IrInst *inst = ir_inst(function, value);
    if (inst->op != IR_ALLOCA) continue;
    inst->flags &= ~IR_ROOTED;
    if (inst->element_type->has_references) VEC_PUSH(scratch, &rooted, value);
  }
  if (!rooted.count) return;
  gc_hoist_allocas(function, &rooted, scratch);
  VEC_FOR_EACH (value, &rooted) {
    IrInst *inst = ir_inst(function, *value);
    uint64_t count = ir_as_constant(function, inst->operands[0])->word;
    inst->flags |= IR_ROOTED;
    if (count == 1) continue;
    inst->element_type = ir_array_type(function->module, scratch->trap, inst->element_type, count);
    IrValue one = ir_integer(function, ir_bits_type(function, 32), 1);
    ir_inst(function, *value)->operands[0] = one;
  }
  forget_other_mentions(function);
}
