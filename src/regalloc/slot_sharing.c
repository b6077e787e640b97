#include "regalloc/slot_sharing.h"

#include "dag/node/target.h"
#include "support/sort.h"

SlotId slot_sharing_add(MirFunction *function, MachineType type) {
  Dag *dag = function->dag;
  uint32_t size = type_size(type);
  VEC_PUSH(dag->arena, &dag->slots, (Slot){.size = size, .alignment = MIN(size, dag->target->stack_alignment)});
  VEC_PUSH(function->arena, &function->frame.slot_uses, 0);
  return dag->slots.count - 1;
}

/* The logarithm of its size, which is never 0; or 0 for a root. */
static unsigned kind_of(const SlotClaim *claim) { return claim->is_root ? 0 : lowest_bit(type_size(claim->type)); }

/* A linear scan, with a list of free slots of each kind. */
void slot_sharing_grant(MirFunction *function, SlotClaim *claims, uint32_t count, Arena *scratch) {
  uint64_t *starts = ARENA_ARRAY(scratch, uint64_t, count), *ends = ARENA_ARRAY(scratch, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    starts[i] = sort_word(claims[i].first_rank, i);
    ends[i] = sort_word(claims[i].last_rank, i);
  }
  sort_words(scratch, starts, count);
  sort_words(scratch, ends, count);

  /* A second return from setjmp reads slots whose values had seemed dead. */
  bool shares = !function->dag->frame.calls_returns_twice;
  IndexVec free_slots[8] = {0};
  for (uint32_t i = 0, ended = 0; i < count; i++) {
    for (; shares && ends[ended] >> 32 < starts[i] >> 32; ended++) {
      const SlotClaim *finished = &claims[(uint32_t)ends[ended]];
      VEC_PUSH(scratch, &free_slots[kind_of(finished)], finished->slot);
    }
    SlotClaim *claim = &claims[(uint32_t)starts[i]];
    IndexVec *available = &free_slots[kind_of(claim)];
    claim->slot = available->count ? VEC_POP(available) : slot_sharing_add(function, claim->type);
  }
}
