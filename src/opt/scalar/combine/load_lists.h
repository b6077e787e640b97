/* What forwarding searches: each block's list of its accesses, and the times at which memory was last touched, which
 * spare most loads a search. What the walk calls to keep these is in combiner.h. */
#ifndef BELAY_OPT_SCALAR_COMBINE_LOAD_LISTS_H
#define BELAY_OPT_SCALAR_COMBINE_LOAD_LISTS_H

#include "opt/scalar/combine/combiner.h"

/* Lists an instruction that the walk has skipped or is yet to reach, if it is an access. No time is noted. */
void loads_list_access(Combiner *c, IrValue value);

/* When the word at an offset in a location was last accessed, or another with the same hash. */
static inline uint32_t *touch_of(const Combiner *c, const Location *location, uint64_t offset) {
  uint32_t base = LIKELY(location->base) ? location->base : ~location->global->index;
  return &c->touches[(base * 0x9e3779b1U / 0x10000 + (uint32_t)(((uint64_t)location->offset + offset) / 8)) &
                     c->touch_mask];
}

/* When more than a word was last accessed at once, from the same base. */
static inline uint32_t *wide_touch_of(Combiner *c, const Location *location) {
  return location->base ? &c->notes[location->base].touched : &c->touched_globals;
}

/* Whether a location may have been accessed since some time, and so is worth a search. */
static inline bool was_touched(Combiner *c, const Location *location, uint32_t barrier) {
  if (c->notes[location->object].touched > barrier && ir_is_gc_allocation(inst_of(c, location->object))) return true;
  uint32_t time = c->skips_blocks ? UINT32_MAX : MAX(*touch_of(c, location, 0), *wide_touch_of(c, location));
  return time > barrier ||
         (time && (alias_is_private(&c->aliases, location->object) || alias_is_constant(&c->aliases, location)));
}

static inline const Location *locate(Combiner *c, IrValue access) {
  if (c->located != access) alias_locate_access_in(&c->aliases, inst_of(c, c->located = access), &c->location);
  return &c->location;
}

#endif
