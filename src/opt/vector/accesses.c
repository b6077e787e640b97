/* Chooses a form for each load and store, and finds what is then the same on every trip. */
#include "opt/vector/plan.h"

enum { MOST_ACCESSES = 32 };

static bool have_distance(const Plan *plan, const Access *a, const Access *b, int64_t *distance) {
  return a->form != ACCESS_INDEXED && b->form != ACCESS_INDEXED && a->address.step == b->address.step &&
         sum_distance(plan->function, &b->address.start, &a->address.start, distance);
}

static bool are_alike(const Plan *plan, const Access *a, const Access *b) {
  int64_t distance;
  return a->type == b->type && have_distance(plan, a, b, &distance) && !distance;
}

static bool describe(Plan *plan, uint32_t place) {
  IrValue value = plan->nest->body.insts.items[place];
  const IrInst *inst = ir_inst(plan->function, value);
  Access access = {.inst = value,
                   .type = accessed_type(plan->function, inst),
                   .is_store = inst->op == IR_STORE,
                   .is_masked = !loop_always_runs(plan->loop, inst->block),
                   .place = place};
  if (!lanes_can_hold(access.type) || access.type->bits != 8 * access.type->size ||
      !has_plain_address(plan->function, inst))
    return plan_give_up(plan, "it has a type that vectors do not hold");
  if (!evolution_find(plan->loop, inst->operands[0], &access.address))
    access.form = ACCESS_INDEXED;
  else if (access.address.step)
    access.form = magnitude(access.address.step) == access.type->size ? ACCESS_CONTIGUOUS : ACCESS_STRIDED;
  Assumption stride;
  if (access.form == ACCESS_INDEXED &&
      evolution_guess_stride(plan->loop, inst->operands[0], access.type->size, &stride))
    return plan_give_up(plan, "it goes down a column");
  if (access.is_store && (access.form == ACCESS_INDEXED || access.form == ACCESS_UNIFORM))
    return plan_give_up(plan, "a store's address does not move by a fixed step");
  if (plan->accesses.count == MOST_ACCESSES || !fits_signed(access.address.step, 20))
    return plan_give_up(plan, "it is too large");
  VEC_PUSH(plan->nest->scratch, &plan->accesses, access);
  return true;
}

/* ---- Conditions ---- */

/* Whether two blocks are the only ways into one that each trip runs. */
static bool are_two_sides(const Plan *plan, IrBlockId a, IrBlockId b) {
  const IrBlock *first = ir_block(plan->function, a), *second = ir_block(plan->function, b);
  IrBlockId join = first->successors[0];
  return a != b && first->successor_count == 1 && second->successor_count == 1 && second->successors[0] == join &&
         plan->nest->flow.predecessors[join].count == 2 && loop_always_runs(plan->loop, join);
}

/* The earlier store waits for the later, so nothing may come between them that it could affect. */
static void merge_stores(Plan *plan, Access *early) {
  IrBlockId block = ir_inst(plan->function, early->inst)->block;
  for (Access *late = early + 1; late < plan->accesses.items + plan->accesses.count; late++) {
    IrBlockId other = ir_inst(plan->function, late->inst)->block;
    if (!are_two_sides(plan, block, other)) return;
    if (!late->is_store || late->partner || !are_alike(plan, early, late)) continue;
    early->form = ACCESS_MERGED;
    early->place = late->place;
    late->partner = early;
    early->is_masked = late->is_masked = false;
    return;
  }
}

/* What lies close between two places that each trip touches is there too. */
static bool is_safe_to_load(Plan *plan, const Access *load) {
  enum { CLOSE = 64 };
  bool has_below = false, has_above = false;
  VEC_FOR_EACH (other, &plan->accesses) {
    int64_t distance;
    if (other->is_masked || other->type != load->type || !have_distance(plan, load, other, &distance) ||
        magnitude(distance) > CLOSE)
      continue;
    has_below |= distance <= 0;
    has_above |= distance >= 0;
  }
  return has_below && has_above;
}

/* A load from one address that may not be there can be sent elsewhere when no lane wants it. */
static bool can_mask(const Plan *plan, const Access *access) {
  if (access->form == ACCESS_UNIFORM) return !ir_type_of(plan->function, access->address.start.pointer)->address_space;
  LaneOperation operation = {IR_CALL, IR_INTRINSIC_MASKED_STORE, access->type->bits, ir_is_float(access->type), false};
  return access->form == ACCESS_CONTIGUOUS && plan->target->cost(plan->target->tables, operation);
}

/* ---- Structures ---- */

/* Whether each store is of a constant or of what was loaded. */
static bool only_copies(const Plan *plan) {
  VEC_FOR_EACH (access, &plan->accesses) {
    const IrInst *inst = ir_inst(plan->function, access->inst);
    IrOp source = access->is_store ? ir_inst(plan->function, inst->operands[1])->op : IR_LOAD;
    if (source != IR_LOAD && source != IR_CONSTANT) return false;
  }
  return true;
}

static bool repacks_triples(const Plan *plan) {
  VEC_FOR_EACH (access, &plan->accesses)
    if (access->address.step == 3 * (int64_t)access->type->size) return only_copies(plan);
  return false;
}

/* Three bytes can be loaded with the first of the next three, a lane at a time. */
static uint8_t choose_word(const Plan *plan, const Access *first, bool may_read_ahead) {
  int64_t size = first->address.step;
  if (plan->target->interleaves || first->type->kind != IR_TYPE_INTEGER) return 0;
  if (plan->target->shuffles_bytes && repacks_triples(plan)) return 0;
  if (size == 3 && !first->is_store && may_read_ahead && !plan->target->shuffles_bytes) return 32;
  return size == 2 || size == 4 ? (uint8_t)(8 * size) : 0;
}

static void gather_fields(Plan *plan, Access *first) {
  int64_t size = (int64_t)first->type->size, count = first->address.step / size, distance;
  if (count < 2 || count > MOST_FIELDS || first->address.step % size) return;
  Access *fields[MOST_FIELDS] = {0};
  uint32_t place = first->place, found = 0;
  VEC_FOR_EACH (other, &plan->accesses) {
    if (other->form != ACCESS_STRIDED || other->is_store != first->is_store || other->type != first->type ||
        other->partner || !have_distance(plan, first, other, &distance) || distance % size ||
        magnitude(distance) >= (uint64_t)first->address.step)
      continue;
    if (distance < 0 && other > first) return;
    if (distance < 0 || fields[distance / size]) continue;
    fields[distance / size] = other;
    place = first->is_store ? MAX(place, other->place) : MIN(place, other->place);
    found++;
  }
  bool has_last_trip = plan->exits.count == 1 && plan->exits.items->block == plan->loop->latch;
  if (fields[0] != first || (first->is_store ? found != count : !fields[count - 1] && !has_last_trip)) return;
  uint8_t word_bits = choose_word(plan, first, has_last_trip);
  plan->reads_ahead |= !fields[count - 1] || word_bits > 8 * first->address.step;
  for (int64_t i = 0; i < count; i++) {
    if (!(first->fields[i] = fields[i])) continue;
    fields[i]->form = ACCESS_INTERLEAVED;
    fields[i]->partner = first;
    fields[i]->place = place;
    fields[i]->word_bits = word_bits;
    if (word_bits && !first->is_store) plan_lane(plan, fields[i]->inst)->bits = word_bits;
  }
}

/* ---- Uniform values ---- */

static bool is_uniform(Plan *plan, const IrInst *inst, const Access *access) {
  Nest *nest = plan->nest;
  if (access) {
    if (access->form != ACCESS_UNIFORM || access->is_masked) return false;
    Location location = alias_locate_access(&nest->aliases, inst);
    if (plan->poll && alias_may_access(&nest->aliases, ir_inst(plan->function, plan->poll), &location, IR_WRITES))
      return false;
    return !opt_awaits_polls(nest->optimizer) || !alias_poll_may_access(&nest->aliases, &location, IR_WRITES);
  }
  for (uint32_t i = 0; inst->op != IR_PHI && i < inst->operand_count; i++)
    if (!plan_is_uniform(plan, inst->operands[i])) return false;
  return inst->op != IR_PHI;
}

bool plan_accesses(Plan *plan) {
  const IndexVec *insts = &plan->nest->body.insts;
  plan->accesses.count = 0;
  plan->reads_ahead = false;
  for (uint32_t place = 0; place < insts->count; place++) {
    IrOp op = ir_inst(plan->function, insts->items[place])->op;
    if ((op == IR_STORE || (op == IR_LOAD && plan->lanes[place].demanded)) && !describe(plan, place)) return false;
  }
  VEC_FOR_EACH (access, &plan->accesses) {
    plan->lanes[plan->places[access->inst]].access = access;
    if (access->is_store && access->is_masked && !access->partner) merge_stores(plan, access);
  }
  VEC_FOR_EACH (access, &plan->accesses) {
    if (access->is_masked && !access->is_store && is_safe_to_load(plan, access)) access->is_masked = false;
    if (access->is_masked && !can_mask(plan, access)) return plan_give_up(plan, "a load or a store is conditional");
  }
  VEC_FOR_EACH (access, &plan->accesses)
    if (access->form == ACCESS_STRIDED && !access->partner) gather_fields(plan, access);
  for (uint32_t place = 0; place < insts->count; place++) {
    Lane *lane = &plan->lanes[place];
    lane->is_uniform = lane->demanded && is_uniform(plan, ir_inst(plan->function, insts->items[place]), lane->access);
  }
  return true;
}
