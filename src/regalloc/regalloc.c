#include "regalloc/regalloc.h"

#include "regalloc/allocator.h"
#include "regalloc/frame.h"

/* A value costs one for each edge that it is live across. A function may cost TOLERATED for each value and edge. */
enum { HARMLESS_COST = 1 << 18, TOLERATED = 16 };

static void start_values(Allocator *allocator) {
  const MirFunction *function = allocator->function;
  const uint8_t *banks = function->dag->target->banks;
  uint32_t count = function->vregs.count;
  Value *value = allocator->values = ARENA_ZEROED(allocator->arena, Value, count);
  VEC_FOR_EACH (info, &function->vregs) {
    value->home = info->flags & VREG_CONSTANT ? HOME_OF_CONSTANTS : HOME_UNKNOWN;

    value++->bank = banks[info->type];
  }
  allocator->definitions = ARENA_ARRAY(allocator->arena, MirInst *, count);
  allocator->met = allocator->met_end = ARENA_ARRAY(allocator->arena, Met, count + 1);
}

bool regalloc_function(MirFunction *function, bool may_give_up, Arena *scratch) {
  Allocator allocator = {.function = function,
                         .arena = scratch,
                         .blocks = ARENA_ZEROED(scratch, BlockState, function->blocks.count),
                         .costly = mir_must_save(function),
                         .untouched = mir_must_save(function)};
  for (unsigned bank = 0; bank < BANK_LIMIT; bank++)
    allocator.allocatable |= allocator.banks[bank] =
        function->target->banks[bank].allocatable & ~function->frame.reserved;
  start_values(&allocator);

  uint64_t budget = HARMLESS_COST + TOLERATED * ((uint64_t)function->vregs.count + function->dag->edges.count);

  if (!liveness_find(&allocator, may_give_up ? budget : UINT64_MAX)) return false;
  frame_forecast(function);
  webs_finish(&allocator);
  assign_function(&allocator);
  stores_choose(&allocator);
  slots_assign(&allocator);
  stores_insert_moves(&allocator);
  edges_resolve(&allocator);
  return true;
}
