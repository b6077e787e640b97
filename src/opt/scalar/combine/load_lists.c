#include "opt/scalar/combine/load_lists.h"

static bool is_bulk_access(const IrInst *inst) {
  return inst->op == IR_CALL && ir_intrinsic_has(inst->call->intrinsic, IR_IS_BULK_ACCESS) && !ir_is_fixed_call(inst);
}

void loads_start(Combiner *c) {
  enum { MOST_TOUCH_BITS = 12, MOST_ROOM = 512 };
  c->touch_mask = (uint32_t)low_bits(MIN(highest_bit(c->first_count) + 1, MOST_TOUCH_BITS));
  c->touches = ARENA_ZEROED(c->scratch, uint32_t, c->touch_mask + 1);
  VEC_START(c->scratch, &c->room, MIN(c->first_count / 2, MOST_ROOM));
}

static inline Location *add_access(Combiner *c, IrValue value) {
  AccessList *list = &c->blocks[inst_of(c, value)->block].accesses;
  VEC_RESERVE(c->scratch, list, 1);
  list->items[list->count].inst = value;
  return &list->items[list->count++].location;
}

/* Anything but a load or a store that is unordered. NULL if it is no access. */
static inline const Location *list_other(Combiner *c, IrValue value, uint32_t effects) {
  const IrInst *inst = inst_of(c, value);
  bool is_fresh = ir_is_call(inst->op) && inst->call->promises.marks & IR_RETURNS_FRESH;
  if ((!(effects & (IR_WRITES | IR_COLLECTS)) && !is_fresh) || ir_intrinsic_of(inst) == IR_INTRINSIC_LIFETIME_END)
    return NULL;
  Location *location = add_access(c, value);
  location->size = 0;
  if (is_bulk_access(inst)) *location = alias_locate_bulk(&c->aliases, inst, 0);
  return location;
}

void loads_list_access(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  if ((inst->op == IR_LOAD || inst->op == IR_STORE) && is_unordered(inst))
    alias_locate_access_in(&c->aliases, inst, add_access(c, value));
  else if (!ir_op_has(inst->op, IR_OP_COMPUTES))
    list_other(c, value, ir_effects(inst));
}

static inline void touch(Combiner *c, const Location *location, uint32_t time) {
  if (UNLIKELY(location->size > sizeof(uint64_t)))
    *wide_touch_of(c, location) = time;
  else if (location->size)
    *touch_of(c, location, 0) = *touch_of(c, location, location->size - 1) = time;
}

void loads_note_access(Combiner *c, IrValue value) {
  Location *location = add_access(c, value);
  if (c->located == value)
    *location = c->location;
  else
    alias_locate_access_in(&c->aliases, inst_of(c, value), location);
  touch(c, location, ++c->clock);
}

void loads_note_other(Combiner *c, IrValue value, uint32_t effects) {
  const Location *location = list_other(c, value, effects);
  if (!location) return;
  const IrInst *inst = inst_of(c, value);
  touch(c, location, ++c->clock);
  if (!ir_is_call(inst->op)) return;
  if (!(inst->call->promises.lacks & IR_WRITES) && !inst->call->intrinsic) c->blocks[c->block].barrier = c->clock - 1;
  c->notes[value].touched = c->clock;
}
