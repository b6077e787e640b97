#include "regalloc/regalloc.h"

#include "regalloc/allocator.h"

void regalloc_function(MirFunction *function, Arena *scratch) {
  Allocator allocator = {.function = function,
                         .arena = scratch,
                         .blocks = ARENA_ZEROED(scratch, BlockState, function->blocks.count),
                         .values = ARENA_ARRAY(scratch, ValueState, function->vregs.count),
                         .untouched = mir_must_save(function)};
  for (unsigned bank = 0; bank < BANK_LIMIT; bank++)
    allocator.allocatable |= allocator.banks[bank] =
        function->target->banks[bank].allocatable & ~function->frame.reserved;
  const uint8_t *banks = function->dag->target->banks;
  for (Vreg vreg = 0; vreg < function->vregs.count; vreg++)
    allocator.values[vreg] =
        (ValueState){.reg = NO_REGISTER, .bank = banks[mir_vreg(function, vreg)->type], .home = MIR_NO_BLOCK};

  liveness_find(&allocator);
  spill_function(&allocator);
  slots_assign(&allocator);
  assign_function(&allocator);
  edges_resolve(&allocator);
}
