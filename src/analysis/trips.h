/* How many trips a simple loop makes, by the tests that leave it. */
#ifndef BELAY_ANALYSIS_TRIPS_H
#define BELAY_ANALYSIS_TRIPS_H

#include "analysis/evolution.h"

enum { MOST_COUNTED_EXITS = 8 };
#define UNKNOWN_COUNT UINT64_MAX

/* A branch that each trip takes, and that stays in the loop while `tested`, which evolves, is related to an invariant.
 * Its count, which follows from the two, is a number of times that the test is sure to pass. */
typedef struct CountedExit {
  IrBlockId block;
  bool stays_if; /* The value of its condition. */
  IrValue comparison, tested, bound;
  IrPredicate predicate; /* IR_NE, or an order that `tested` is on its way to break. */
  Evolution evolution;
  Sum limit;         /* The bound. */
  bool is_exact;     /* If nothing else leaves the loop, the test then fails. */
  uint64_t constant; /* The count, if it is known and the test then fails; or UNKNOWN_COUNT. */
} CountedExit;

typedef struct CountedExits {
  uint32_t count;
  CountedExit items[MOST_COUNTED_EXITS]; /* In the order in which a trip meets them. */
} CountedExits;

/* Sets the fields up to `predicate`, with any predicate, if a block ends in such a branch on a comparison of a variant
 * with an invariant. */
bool trips_match_test(const Loop *loop, IrBlockId block, CountedExit *exit);

void trips_find_exits(const Loop *loop, CountedExits *exits);

/* The exit with the least constant count, or NULL. */
const CountedExit *trips_earliest_exit(const CountedExits *exits);

/* A constant bound on how often the header runs each time that the loop is entered, or UNKNOWN_COUNT. */
uint64_t loop_most_trips(const Loop *loop);

#endif
