#include "regalloc/regalloc.h"

#include "regalloc/allocator.h"

static void start_values(Allocator *allocator) {
  const MirFunction *function = allocator->function;
  const uint8_t *banks = function->dag->target->banks;
  uint32_t count = function->vregs.count;
  Value *value = allocator->values = ARENA_ZEROED(allocator->arena, Value, count);
  VEC_FOR_EACH (info, &function->vregs) {
    value->home = info->flags & VREG_CONSTANT ? HOME_OF_CONSTANTS : HOME_UNKNOWN;
    value->first_wish = UINT32_MAX;
    value++->bank = banks[info->type];
  }
  allocator->definitions = ARENA_ARRAY(allocator->arena, MirInst *, count);
  allocator->met = ARENA_ARRAY(allocator->arena, Met, count + 1);
  allocator->wishes = ARENA_ARRAY(allocator->arena, WebId, count + 1);
}

void regalloc_function(MirFunction *function, Arena *scratch) {
  Allocator allocator = {.function = function,
                         .arena = scratch,
                         .blocks = ARENA_ZEROED(scratch, BlockState, function->blocks.count),
                         .costly = mir_must_save(function),
                         .untouched = mir_must_save(function)};
  for (unsigned bank = 0; bank < BANK_LIMIT; bank++)
    allocator.allocatable |= allocator.banks[bank] =
        function->target->banks[bank].allocatable & ~function->frame.reserved;
  start_values(&allocator);

  liveness_find(&allocator);
  webs_finish(&allocator);
  assign_function(&allocator);
  stores_choose(&allocator);
  slots_assign(&allocator);
  stores_insert_moves(&allocator);
  edges_resolve(&allocator);
}
