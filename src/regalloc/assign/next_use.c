/* How soon a value is next used, from somewhere in a block.
 *
 * Few blocks have anything to spill, so this is worked out only for one that asks. The rest of that block is then
 * scanned once, to chain each value's uses, and a chain is shortened as the walk passes them.
 *
 * Cost  Linear in the block and in what is live after it.
 */
#include "regalloc/assign/assigner.h"

enum { NEVER, AFTER_BLOCK }; /* The ends of chains. */

static void chain_uses(Assigner *assigner) {
  Allocator *allocator = assigner->allocator;
  for (const Met *met = allocator->met; met < allocator->met_end; met++) forget(&assigner->values[met->vreg]);
  liveness_meet_live_outs(allocator, assigner->id);
  assigner->next_uses.count = 0;
  for (unsigned end = NEVER; end <= AFTER_BLOCK; end++) VEC_PUSH(allocator->arena, &assigner->next_uses, (NextUse){0});

  uint32_t step = 1;
  for (const MirInst *inst = assigner->block->last; inst != assigner->inst; inst = inst->previous) {
    step += length_of(inst);
    VEC_RESERVE(allocator->arena, &assigner->next_uses, inst->operand_count);
    for (const MirOperand *use = inst->operands, *end = use + inst->operand_count; use < end; use++) {
      Value *value = &assigner->values[use->vreg];
      if (is_only_recorded(inst, use) | (use->constraint == MIR_IN_FIXED && is_constant(value))) continue;
      allocator->met_end = meet(allocator->met_end, use->vreg, value, 0);
      assigner->next_uses.items[assigner->next_uses.count] = (NextUse){step, value->use};
      value->use = assigner->next_uses.count++;
    }
  }
  assigner->reached = assigner->inst;
  assigner->step = step + length_of(assigner->inst);
}

uint32_t next_use_of(Assigner *assigner, Vreg vreg) {
  if (!assigner->reached) chain_uses(assigner);
  for (; assigner->reached != assigner->inst; assigner->reached = assigner->reached->next)
    assigner->step -= length_of(assigner->reached);
  Value *value = &assigner->values[vreg];
  const NextUse *uses = assigner->next_uses.items;
  while (uses[value->use].step >= assigner->step) value->use = uses[value->use].next;
  return value->use > AFTER_BLOCK ? assigner->step - uses[value->use].step
                                  : assigner->step + distance_for(value->worth);
}
