/* References that live in the frame's memory. */
#include "gc/passes.h"

#include <stdlib.h>

void gc_gather_allocas(IrFunction *function) {
  IrValue anchor = 0;
  for (IrValue value = ir_block(function, 0)->first, next; value; value = next) {
    next = ir_inst(function, value)->next;
    if (!opt_is_static_alloca(function, ir_inst(function, value)))
      anchor = anchor ? anchor : value;
    else if (anchor)
      opt_move_before(function, anchor, value);
  }
}

static void insert_copy(IrFunction *function, IrValue anchor, IrValue to, IrValue from, uint64_t size) {
  const IrType *word = opt_word_type(function);
  IrValue arguments[] = {to, from, opt_integer(function, word, size),
                         opt_zero(function, opt_integer_type(function, 1))};
  IrValue call = opt_insert(function, anchor, IR_CALL, opt_void_type(function), NULL, 1);
  ir_inst(function, call)->call = ARENA_NEW(function->arena, IrCall);
  gc_redirect_call(function, call, word->bits == 64 ? "llvm.memcpy.p0.p0.i64" : "llvm.memcpy.p0.p0.i32",
                   opt_void_type(function), arguments, COUNT_OF(arguments));
}

void gc_copy_stack_arguments(IrFunction *function, Arena *scratch) {
  const IrSignature *signature = &function->global->signature;
  uint32_t count = (uint32_t)signature->type->count;
  IrValue *copies = NULL, anchor = ir_block(function, 0)->first;
  for (uint32_t i = 0; i < count; i++) {
    const IrAttributes *attributes = ir_parameter_attributes(signature, i);
    if (!ir_has(attributes, IR_BYVAL) || !attributes->type->has_references) continue;
    if (!copies) copies = ARENA_ZEROED(scratch, IrValue, count + 1);
    copies[i + 1] = opt_insert_alloca(function, attributes->type);
    IrInst *copy = ir_inst(function, copies[i + 1]);
    copy->log_alignment = (uint8_t)highest_bit(attributes->alignment | attributes->type->alignment);
    if (copy->type != signature->type->members[i])
      trap_reject(scratch->trap, function->global->position, "a byval argument with references must be a plain 'ptr'");
  }
  if (!copies) return;
  ir_replace_values(function, copies, count + 1);
  for (IrValue argument = 1; argument <= count; argument++)
    if (copies[argument])
      insert_copy(function, anchor, copies[argument], argument,
                  ir_inst(function, copies[argument])->element_type->size);
}

static bool is_rooted(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return inst->op == IR_ALLOCA && (inst->flags & IR_ROOTED);
}

/* A rooted alloca is read at every safepoint, so it lives throughout; and it need not be listed as well. */
static void forget_other_mentions(IrFunction *function) {
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    IrIntrinsic intrinsic = opt_intrinsic(inst);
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

/* An alloca that runs at most once may as well run on entry. */
static bool can_be_static(const IrFunction *function, IrBlockId block, Flow *flow, Arena *scratch) {
  if (!block) return true;
  if (!flow->node_count) {
    *flow = ir_flow(function, scratch);
    flow_find_dominators(flow, scratch);
    flow_find_loops(flow, scratch);
  }
  return flow->rank[block] == FLOW_NONE || flow->loop[block] == FLOW_NONE;
}

/* ---- Allocas of plain bytes ---- */

typedef struct ByteAccess {
  uint32_t offset, size;
  bool is_reference;
} ByteAccess;
typedef VEC(ByteAccess) ByteAccesses;

enum { MAX_ADDRESS_STEPS = 8 };

static bool is_untyped_alloca(const IrFunction *function, const IrInst *inst) {
  uint64_t count;
  if (!opt_is_static_alloca(function, inst) || !opt_match_bits(function, inst->operands[0], &count)) return false;
  const IrType *type = inst->element_type;
  return count == 1 && type->kind == IR_TYPE_ARRAY && type->element->size == 1 && type->size <= INT32_MAX;
}

/* The untyped alloca that a load or store is within, or 0. */
static IrValue match_byte_access(const IrFunction *function, const IrInst *inst, ByteAccess *access) {
  const IrType *type = inst->op == IR_LOAD ? inst->type : ir_type_of(function, inst->operands[1]);
  IrValue pointer = inst->operands[0];
  uint64_t offset = 0;
  int64_t bytes;
  for (unsigned steps = 0; steps < MAX_ADDRESS_STEPS && ir_inst(function, pointer)->op == IR_GEP; steps++) {
    if (!opt_match_offset(function, ir_inst(function, pointer), &bytes)) return 0;
    offset += (uint64_t)bytes;
    pointer = ir_inst(function, pointer)->operands[0];
  }
  if (!is_untyped_alloca(function, ir_inst(function, pointer))) return 0;
  uint64_t size = ir_inst(function, pointer)->element_type->size;
  if (offset > size || ir_store_size(type) > size - offset) return 0;
  *access = (ByteAccess){(uint32_t)offset, (uint32_t)ir_store_size(type), ir_is_reference(type)};
  bool is_null = inst->op == IR_STORE && ir_as_constant(function, inst->operands[1]) &&
                 ir_constant_is_zero(ir_as_constant(function, inst->operands[1]));
  /* Reading a reference's bits, or clearing them, does not make it something else. */
  return access->is_reference || (inst->op == IR_STORE && !is_null) ? pointer : 0;
}

static int compare_accesses(const void *left, const void *right) {
  const ByteAccess *a = left, *b = right;
  return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset) : a->is_reference - b->is_reference;
}

static void give_type(IrFunction *function, IrValue alloca, ByteAccesses *accesses, Arena *scratch) {
  IrModule *module = function->module;
  IrInst *inst = ir_inst(function, alloca);
  const IrType *byte = inst->element_type->element,
               *reference = ir_pointer_type(module, scratch->trap, IR_MANAGED_SPACE);
  qsort(accesses->items, accesses->count, sizeof *accesses->items, compare_accesses);
  VEC(const IrType *) members = {0};
  uint32_t typed_end = 0, plain_end = 0;
  VEC_FOR_EACH (access, accesses) {
    if (access->is_reference && typed_end == access->offset + access->size) continue;
    if (access->offset < (access->is_reference ? MAX(typed_end, plain_end) : typed_end))
      trap_reject(scratch->trap, inst->position,
                  "this alloca holds a reference and other data in the same bytes, so no stack map could describe it");
    if (!access->is_reference) {
      plain_end = MAX(plain_end, access->offset + access->size);
      continue;
    }
    VEC_PUSH(scratch, &members, ir_array_type(module, scratch->trap, byte, access->offset - typed_end));
    VEC_PUSH(scratch, &members, reference);
    typed_end = access->offset + access->size;
  }
  if (!members.count) return;
  VEC_PUSH(scratch, &members, ir_array_type(module, scratch->trap, byte, inst->element_type->size - typed_end));
  inst->element_type = ir_struct_type(module, scratch->trap, members.items, members.count, true);
}

/* Some front ends, and LLVM's optimizer, declare a local as so many bytes. Its accesses show its references. */
static void infer_types(IrFunction *function, Arena *scratch) {
  bool any = false;
  IR_FOR_EACH_INST (value, function, 0) any |= is_untyped_alloca(function, ir_inst(function, value));
  if (!any) return;
  ByteAccesses *accesses = ARENA_ZEROED(scratch, ByteAccesses, function->insts.count);
  VEC_FOR_EACH (inst, &function->insts) {
    ByteAccess access;
    IrValue alloca = inst->op == IR_LOAD || inst->op == IR_STORE ? match_byte_access(function, inst, &access) : 0;
    if (alloca) VEC_PUSH(scratch, &accesses[alloca], access);
  }
  IR_FOR_EACH_INST (value, function, 0)
    if (accesses[value].count) give_type(function, value, &accesses[value], scratch);
}

void gc_root_allocas(IrFunction *function, Arena *scratch) {
  infer_types(function, scratch);
  Flow flow = {0};
  bool any = false;
  for (IrValue value = 1; value < function->insts.count; value++) {
    IrInst *inst = ir_inst(function, value);
    if (inst->op != IR_ALLOCA || !inst->element_type->has_references) continue;
    uint64_t count;
    if (!opt_match_bits(function, inst->operands[0], &count) || !can_be_static(function, inst->block, &flow, scratch))
      trap_reject(scratch->trap, inst->position,
                  "a dynamic alloca cannot hold references, since no stack map could describe it\n"
                  "give it a constant size and put it in the entry block");
    any = true;
    inst->flags |= IR_ROOTED;
    if (inst->block) opt_move_before(function, ir_block(function, 0)->first, value);
    if (count == 1) continue;
    inst->element_type = ir_array_type(function->module, scratch->trap, inst->element_type, count);
    IrValue one = opt_integer(function, opt_integer_type(function, 32), 1);
    ir_inst(function, value)->operands[0] = one;
  }
  if (any) forget_other_mentions(function);
}
