/* A join copies the fields of the object that it chooses. If the old name lives on, one object then has two sets of
 * variables. That is harmless for as long as it is only read, and serial numbers answer whether the two are the same.
 * But a write to one, or its allocation, would part them. */
#include "opt/escape/web.h"

enum { MOST_PAIRS = 48 };

typedef struct Pair {
  const Name *later, *earlier;
} Pair;

typedef struct Query {
  Escape *escape;
  const Web *web;
  Pair pairs[MOST_PAIRS];
  uint32_t count;
} Query;

/* Returns whether the answer is yes already. */
static bool add_pair(Query *query, const Name *a, const Name *b) {
  if (!a || !b || a == b) return a && b;
  const uint32_t *positions = query->escape->positions;
  Pair pair = positions[a->value] > positions[b->value] ? (Pair){a, b} : (Pair){b, a};
  if (pair.later->size) return false;
  for (uint32_t i = 0; i < query->count; i++)
    if (query->pairs[i].later == pair.later && query->pairs[i].earlier == pair.earlier) return false;
  if (query->count == MOST_PAIRS) return true;
  query->pairs[query->count++] = pair;
  return false;
}

/* What a value was before the edge that a join's operand comes by. */
static IrValue before_edge(Escape *e, IrValue value, const IrInst *join, uint32_t operand) {
  const IrInst *inst = ir_inst(e->function, value);
  if (join->op != IR_PHI || inst->op != IR_PHI || inst->block != join->block) return value;
  uint32_t i = operand;
  while (inst->incoming[i] != join->incoming[operand]) i = (i + 1) % inst->operand_count, e->steps_left--;
  return inst->operands[i];
}

/* Of two names that are live together. The later one's definition decides: an allocation differs from all before it. */
static bool may_be_same(Escape *e, const Web *web, const Name *a, const Name *b) {
  Query query = {.escape = e, .web = web};
  if (add_pair(&query, a, b)) return true;
  for (uint32_t done = 0; done < query.count; done++) {
    Pair pair = query.pairs[done];
    const IrInst *join = ir_inst(e->function, pair.later->value);
    for (uint32_t i = join->op == IR_SELECT; i < join->operand_count; i++) {
      if (--e->steps_left < 0) return true;
      const Name *other = web_member(e, web, before_edge(e, pair.earlier->value, join, i));
      if (add_pair(&query, web_member(e, web, join->operands[i]), other)) return true;
    }
  }
  return false;
}

static uint32_t last_change(Escape *e, const Spot *spot) {
  uint32_t last = 0;
  e->steps_left -= spot->name->uses.count;
  VEC_FOR_EACH (use, &spot->name->uses)
    if (use->spot == spot && (use->kind == USE_STORE || use->kind == USE_BULK))
      last = MAX(last, e->positions[use->user]);
  return last;
}

/* Compares a spot with the others of its block. */
static bool check_spot(Escape *e, const Web *web, const Spot *spot, Spot *const *others, uint32_t count) {
  if (!(spot->arriving & MAY_BE_VIRTUAL) || !(spot_allocates(spot) || spot->is_changed)) return true;
  bool is_unchanged = true;
  for (uint32_t i = 0; i < count && e->steps_left-- > 0; i++) {
    Name *other = others[i]->name;
    if (others[i] == spot || !(others[i]->arriving & MAY_BE_VIRTUAL)) continue;
    /* A select that comes afterwards copies the object as it is by then. */
    if (others[i] == other->home && ir_inst(e->function, other->value)->op == IR_SELECT &&
        (spot_allocates(spot) || last_change(e, spot) < e->positions[other->value]))
      continue;
    if (!may_be_same(e, web, spot->name, other)) continue;
    (e->positions[other->value] > e->positions[spot->name->value] ? other : spot->name)->is_pinned = true;
    is_unchanged = false;
  }
  return is_unchanged;
}

bool escape_keep_identity(Escape *e, Web *web) {
  Spot *const *spots = web->spots.items;
  bool is_unchanged = true;
  for (uint32_t first = 0, end = 0; web->names.count > 1 && first < web->spots.count; first = end) {
    while (end < web->spots.count && spots[end]->block == spots[first]->block) end++;
    for (uint32_t i = first; i < end; i++) is_unchanged &= check_spot(e, web, spots[i], spots + first, end - first);
  }
  VEC_FOR_EACH (name, &web->names) {
    if (web->names.count > 1 && e->steps_left <= 0) (*name)->is_pinned = true, is_unchanged = false;
    VEC_FOR_EACH (use, &(*name)->uses) {
      if (use->kind != USE_COMPARE) continue;
      use->may_be_same =
          may_be_same(e, web, *name, web_member(e, web, ir_inst(e->function, use->user)->operands[!use->operand]));
      web->has_serials |= use->may_be_same;
    }
  }
  return is_unchanged;
}
