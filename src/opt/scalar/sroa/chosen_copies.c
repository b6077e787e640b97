#include "opt/scalar/sroa/chosen_copies.h"

#include "ir/calls.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "opt/scalar/split_access.h"

enum { MOST_BRANCHES = 16, MOST_PASSED = 8 };

/* The copy that reads what a phi points to, if that happens before anything else does. */
static IrValue find_copy(const IrFunction *function, IrValue phi, uint64_t *size) {
  IrValue value = ir_inst(function, phi)->next;
  for (unsigned passed = 0; value && passed < MOST_PASSED; passed++, value = ir_inst(function, value)->next) {
    const IrInst *inst = ir_inst(function, value);
    if (opt_match_bulk_call(function, inst, size)) return ir_arguments(inst)[1] == phi ? value : 0;
    if (ir_effects(inst)) break;
  }
  return 0;
}

/* That of an alloca among the phi's inputs, if the copy takes all of it and can be made on each edge. */
static const IrType *type_to_copy(const IrFunction *function, const IrInst *phi, uint64_t size) {
  const IrType *type = NULL;
  if (phi->operand_count > MOST_BRANCHES) return NULL;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    const IrInst *input = ir_inst(function, phi->operands[i]);
    if (!ir_is_jump(ir_terminator(function, phi->incoming[i]))) return NULL;
    if (input->op == IR_ALLOCA && input->element_type->size == size) type = input->element_type;
  }
  return type && !type->has_references && opt_can_expand(type, 0, size) ? type : NULL;
}

static void copy_on_edges(IrFunction *function, IrValue phi, IrValue copy, const IrType *type) {
  IrValue joined = ir_insert_alloca(function, type), size = ir_arguments(ir_inst(function, copy))[2];
  unsigned alignment = ir_argument_alignment(ir_inst(function, copy), 1);
  ir_inst(function, joined)->log_alignment = (uint8_t)MAX(ir_inst(function, joined)->log_alignment, alignment);
  for (uint32_t i = 0; i < ir_inst(function, phi)->operand_count; i++) {
    const IrInst *inst = ir_inst(function, phi);
    IrValue end = ir_block(function, inst->incoming[i])->last;
    IrValue early = ir_insert_bulk_access(function, end, IR_INTRINSIC_MEMCPY, joined, inst->operands[i], size);
    ir_align_arguments(function, early, alignment, alignment);
  }
  ir_inst(function, copy)->operands[2] = joined;
  ir_remove(function, phi);
}

static uint32_t *count_uses(const IrFunction *function, Arena *scratch) {
  uint32_t *counts = ARENA_ZEROED(scratch, uint32_t, function->insts.count);
  VEC_FOR_EACH (inst, &function->insts)
    for (uint32_t i = 0; i < inst->operand_count; i++) counts[inst->operands[i]]++;
  return counts;
}

bool opt_copy_before_choosing(IrFunction *function, const IndexVec *phis, Arena *scratch) {
  uint32_t old_count = function->insts.count, *use_counts = NULL;
  if (function->global->strategy) return false;
  VEC_FOR_EACH (phi, phis) {
    uint64_t size;
    IrValue copy = ir_inst(function, *phi)->op == IR_PHI ? find_copy(function, *phi, &size) : 0;
    const IrType *type = copy ? type_to_copy(function, ir_inst(function, *phi), size) : NULL;
    if (!type || ir_type_of(function, *phi)->address_space) continue;
    if (!use_counts) use_counts = count_uses(function, scratch);
    if (use_counts[*phi] == 1) copy_on_edges(function, *phi, copy, type);
  }
  return function->insts.count != old_count;
}
