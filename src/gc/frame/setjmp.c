#include "gc/frame/setjmp.h"

#include "gc/references/bases.h"
#include "gc/references/scalarize.h"

/* Where a reference waits out a call that returns twice. */
typedef struct Shelter {
  IrValue slot;     /* A rooted alloca with its base. */
  IrValue distance; /* From that, or 0. */
} Shelter;

static Shelter make_shelter(const GcBody *body, GcBases *bases, IrValue value) {
  IrFunction *function = body->function;
  IrValue base = gc_base_of(bases, value);
  if (!gc_base_can_move(function, base)) return (Shelter){0};
  IrValue anchor = gc_after_definition(body, value), slot = ir_insert_alloca(function, ir_type_of(function, value));
  ir_inst(function, slot)->flags |= IR_ROOTED;
  IrValue store = IR_INSERT(function, anchor, IR_STORE, ir_void_type(function), slot, base);
  ir_inst(function, store)->log_alignment = ir_inst(function, slot)->log_alignment;
  return (Shelter){slot, base == value ? 0 : gc_insert_distance(function, anchor, ir_word_type(function), base, value)};
}

static void shelter_crossings(GcBody *body) {
  IrFunction *function = body->function;
  GcUses uses = gc_find_crossings(body, false);
  Shelter *shelters = ARENA_ZEROED(body->scratch, Shelter, function->insts.count);
  IrValue *latest = ARENA_ZEROED(body->scratch, IrValue, function->insts.count);
  GcBases *bases = gc_analyze_bases(body);
  VEC_FOR_EACH (use, &uses) {
    IrValue value = *gc_operand(body, *use);
    if (!shelters[value].slot) shelters[value] = make_shelter(body, bases, value);
  }
  VEC_FOR_EACH (use, &uses) {
    IrValue value = *gc_operand(body, *use), anchor = gc_before_use(body, *use);
    Shelter shelter = shelters[value];
    if (!shelter.slot) continue;
    if (!latest[value] || ir_inst(function, latest[value])->next != anchor) {
      latest[value] = IR_INSERT(function, anchor, IR_LOAD, ir_type_of(function, value), shelter.slot);
      ir_inst(function, latest[value])->log_alignment = ir_inst(function, shelter.slot)->log_alignment;
      if (shelter.distance) latest[value] = ir_insert_offset(function, anchor, latest[value], shelter.distance);
    }
    *gc_operand(body, *use) = latest[value];
  }
}

static bool returns_twice(const IrFunction *function, const IrInst *inst) {
  return ir_is_call(inst->op) && ir_call_has(function, inst, IR_RETURNS_TWICE);
}

/* A derived pointer's shelter uses its base, perhaps across an earlier such call. The second round is for those uses,
 * and makes no more, since a base is its own. */
void gc_root_across_setjmp(IrFunction *function, Arena *scratch) {
  GcBody body = gc_analyze_events(function, returns_twice, scratch);
  gc_scalarize(&body);
  shelter_crossings(&body);
  shelter_crossings(&body);
}
