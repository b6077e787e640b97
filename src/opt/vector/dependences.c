/* A main loop makes each access for all its lanes before the next. Of two, then, the first runs for later trips before
 * the second has run for earlier ones; or if they have changed places, the second runs for this trip and later ones too
 * soon. That matters if one is a store, and they touch the same bytes in those trips. */
#include "opt/vector/plan.h"

/* The distances from `a` to `b` at which they meet, if `a` is from `least` to `most` trips later. Both have one step.
 */
static OverlapCheck meeting(const Access *a, const Access *b, int64_t least, int64_t most) {
  int64_t step = a->address.step;
  return (OverlapCheck){a,
                        b,
                        MIN(least * step, most * step) - (int64_t)b->type->size + 1,
                        MAX(least * step, most * step) + (int64_t)a->type->size - 1,
                        0,
                        0};
}

static bool change_places(const Access *a, const Access *b) { return a->place > b->place; }

/* Whether the order of two accesses, of which `a` is the earlier in the body, is not plainly irrelevant. */
static bool may_conflict(Plan *plan, const Access *a, const Access *b) {
  if (!a->is_store && !b->is_store) return false;
  if (a->form == ACCESS_MERGED && b->partner == a) return false;
  Location first = nest_locate_range(plan->nest, a->inst), second = nest_locate_range(plan->nest, b->inst);
  return alias_may_overlap(&plan->nest->aliases, &first, &second);
}

static bool have_fixed_distance(const Plan *plan, const Access *a, const Access *b, int64_t *distance) {
  return a->address.step == b->address.step &&
         sum_distance(plan->function, &b->address.start, &a->address.start, distance);
}

static void limit_width(Plan *plan, const Access *a, const Access *b, int64_t distance) {
  for (uint32_t trips = !change_places(a, b); trips < plan->safe_width; trips++) {
    int64_t later = change_places(a, b) ? -(int64_t)trips : trips;
    OverlapCheck range = meeting(a, b, later, later);
    if (distance >= range.low && distance <= range.high) plan->safe_width = trips;
  }
}

/* A vector load cannot take its bytes from two stores that are still on their way to the cache, and waits for them. */
static void limit_to_forwarding(Plan *plan, const Access *store, const Access *load, int64_t distance) {
  enum { TRIPS_IN_FLIGHT = 16 };
  int64_t step = store->address.step;
  if (!store->is_store || load->is_store || !step || distance % step) return;
  int64_t trips = distance / step;
  if (trips > 0 && trips < TRIPS_IN_FLIGHT) plan->safe_width = MIN(plan->safe_width, (uint32_t)(trips & -trips));
}

bool plan_dependences(Plan *plan) {
  plan->safe_width = MOST_WIDTH;
  VEC_FOR_EACH (b, &plan->accesses)
    for (const Access *a = plan->accesses.items; a < b; a++) {
      int64_t distance;
      if (a->form == ACCESS_INDEXED || b->form == ACCESS_INDEXED) {
        if (may_conflict(plan, a, b)) return plan_give_up(plan, "it may write to a table that it reads");
      } else if ((a->is_store || b->is_store) && have_fixed_distance(plan, a, b, &distance)) {
        limit_width(plan, a, b, distance);
        limit_to_forwarding(plan, b, a, distance);
      }
    }
  return plan->safe_width > 1 || plan_give_up(plan, "one trip depends on what another stores");
}

/* ---- At run time ---- */

/* Accesses with different steps must keep apart for the whole loop. */
static OverlapCheck describe_check(const Plan *plan, const Access *a, const Access *b) {
  int64_t most = plan->width - 1, a_step = a->address.step, b_step = b->address.step;
  if (a_step == b_step) return change_places(a, b) ? meeting(a, b, -most, 0) : meeting(a, b, 1, most);
  OverlapCheck check = meeting(a, b, 0, 0);
  check.low_step = MIN(a_step, 0) - MAX(b_step, 0);
  check.high_step = MAX(a_step, 0) - MIN(b_step, 0);
  return check;
}

/* One check serves for all pairs whose distances differ by small constants. */
static bool absorb(const Plan *plan, OverlapCheck *wide, OverlapCheck check) {
  int64_t a_shift, b_shift;
  if (!have_fixed_distance(plan, wide->a, check.a, &a_shift) ||
      !have_fixed_distance(plan, wide->b, check.b, &b_shift) || !fits_signed(a_shift, 10) || !fits_signed(b_shift, 10))
    return false;
  wide->low = MIN(wide->low, check.low + a_shift - b_shift);
  wide->high = MAX(wide->high, check.high + a_shift - b_shift);
  return true;
}

static bool add_check(Plan *plan, OverlapCheck check) {
  OverlapCheck mirror = {check.b, check.a, -check.high, -check.low, -check.high_step, -check.low_step};
  for (OverlapCheck *known = plan->checks; known < plan->checks + plan->check_count; known++)
    if (absorb(plan, known, check) || absorb(plan, known, mirror)) return true;
  if (plan->check_count == MOST_OVERLAP_CHECKS) return false;
  plan->checks[plan->check_count++] = check;
  return true;
}

bool plan_checks(Plan *plan) {
  plan->check_count = 0;
  VEC_FOR_EACH (b, &plan->accesses)
    for (const Access *a = plan->accesses.items; a < b; a++) {
      int64_t distance;
      if (a->form == ACCESS_INDEXED || b->form == ACCESS_INDEXED || have_fixed_distance(plan, a, b, &distance) ||
          !may_conflict(plan, a, b))
        continue;
      if (!add_check(plan, describe_check(plan, a, b))) return plan_give_up(plan, "too many of its arrays may overlap");
    }
  return true;
}
