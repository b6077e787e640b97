#include "regalloc/regalloc.h"

#include "regalloc/allocator.h"
#include "regalloc/frame.h"
#include "support/padded.h"

/* A value costs one for each edge that it is live across. A function may cost TOLERATED for each value and edge. */
enum { HARMLESS_COST = 1 << 18, TOLERATED = 16 };

/* 33 signed bits hold all that 32 do, whether those are signed or unsigned. */
static bool is_wide(const VregInfo *constant) {
  return (constant->type == TYPE_I64) & !constant->recipe->symbol & !fits_signed(constant->recipe->immediate, 33);
}

static void start_values(Allocator *allocator) {
  const MirFunction *function = allocator->function;
  const uint8_t *banks = function->dag->target->banks;
  uint32_t count = function->vregs.count, constant_count = 0;
  Value *values = allocator->values = ARENA_ARRAY(allocator->arena, Value, count);
  Vreg *constants = ARENA_ARRAY(allocator->arena, Vreg, count);
  for (Vreg vreg = 0; vreg < count; vreg++) {
    const VregInfo *info = mir_vreg(function, vreg);
    push_if(info->flags & VREG_CONSTANT, constants, &constant_count, vreg);
    values[vreg] = (Value){.home = HOME_UNKNOWN, .bank = banks[info->type]};
  }
  for (const Vreg *vreg = constants; vreg < constants + constant_count; vreg++) {
    values[*vreg].home = HOME_OF_CONSTANTS;
    values[*vreg].kind =
        function->dag->optimizes & is_wide(mir_vreg(function, *vreg)) ? VALUE_WIDE_CONSTANT : VALUE_CONSTANT;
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
