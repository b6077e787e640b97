#include "heap.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

int32_t descend(int32_t depth), read_made_cell(void), add_many(void), clean_up(int32_t *seen);
double add_real(double kept);
int32_t catch_number(int32_t (*function)(int32_t *), int32_t *argument);
void throw_number(int32_t number), collect(void);

/* What to do with the frames whose ID is 1, when the innermost one waits. */
static struct Plan {
  belay_frame_visitor *visit;
  belay_return_handler *handler;
  int32_t thrown, runs;
} plan;

static int32_t depth_of(const belay_frame *frame) {
  int32_t depth = 0;
  belay_frame_deopt_value(frame, 0, &depth, sizeof depth);
  return depth;
}

static bool mark(const belay_frame *frame, void *unused) {
  (void)unused;
  for (int twice = 0; twice < 2 && belay_frame_id(frame) == 1; twice++)
    expect(belay_frame_mark(frame, plan.handler, &plan), true);
  return true;
}

static void *visit_from(void *anchor) {
  belay_visit_frames(anchor, plan.visit, NULL);
  return NULL;
}

static int32_t wait_here(void) {
  pthread_t thread;
  if (getenv("ON_ANOTHER_THREAD"))
    expect(pthread_create(&thread, NULL, visit_from, belay_current_anchor()) || pthread_join(thread, NULL), 0);
  else
    visit_from(belay_current_anchor());
  collect();
  if (plan.thrown) throw_number(plan.thrown);
  return 0;
}
BELAY_NATIVE_ENTRY(wait_for_marks, wait_here);

/* ---- Handlers ---- */

static void collect_and_count(belay_return *event, const belay_frame *frame, void *user) {
  expect(user == &plan && belay_frame_id(frame) == 1, true);
  expect(belay_return_exception(event) != NULL, plan.thrown != 0);
  static volatile double spoiler = 3;
  spoiler = spoiler / (spoiler + 1);
  collect();
  plan.runs++;
}

static void check_state(belay_return *event, const belay_frame *frame, void *user) {
  collect_and_count(event, frame, user);
  Cell *cell;
  belay_frame_deopt_value(frame, 1, (void *)&cell, sizeof(void *));
  expect(cell->value, depth_of(frame));
  expect((int32_t)(intptr_t)*belay_return_word(event, 0), cell->value * (cell->value - 1) / 2);
}

/* A barrier that moves out by one frame each time, as a collector's that scans stacks lazily does. */
static bool mark_first(const belay_frame *frame, void *skipped) {
  if (belay_frame_id(frame) != 1 || (skipped && (*(int *)skipped)-- > 0)) return true;
  return !mark(frame, NULL);
}

static void move_out(belay_return *event, const belay_frame *frame, void *user) {
  check_state(event, frame, user);
  belay_visit_frames(belay_current_anchor(), mark_first, &(int){1});
}

static void keep_result(belay_return *event, const belay_frame *frame, void *user) {
  extern Cell *global_root;
  global_root = *belay_return_word(event, 0);
  collect_and_count(event, frame, user);
  *belay_return_word(event, 0) = global_root;
}

static void change_real(belay_return *event, const belay_frame *frame, void *user) {
  collect_and_count(event, frame, user);
  memcpy(belay_return_float(event, 0), &(double){40}, sizeof(double));
}

/* The interpreter's part: it finishes what the frame was doing, ten times over. */
static int32_t interpret(void *sum) {
  collect();
  if (plan.thrown) throw_number(plan.thrown + 1);
  return 10 * (int32_t)(intptr_t)sum;
}

static void deoptimize(belay_return *event, const belay_frame *frame, void *user) {
  collect_and_count(event, frame, user);
  intptr_t sum = (int32_t)(intptr_t)*belay_return_word(event, 0) + depth_of(frame);
  if (depth_of(frame) % 2 == 0) belay_return_replace_frame(event, (void (*)(void))interpret, (void *)sum);
}

static void throw_instead(belay_return *event, const belay_frame *frame, void *user) {
  collect_and_count(event, frame, user);
  throw_number(plan.thrown = 77);
}

static void never(belay_return *event, const belay_frame *frame, void *user) { expect(event && frame && user, false); }

static bool mark_and_unmark(const belay_frame *frame, void *unused) {
  expect(belay_frame_unmark(frame, never, &plan), false);
  expect(belay_frame_mark(frame, never, &plan), true);
  if (depth_of(frame) % 2) mark(frame, unused);
  expect(belay_frame_unmark(frame, never, &plan), true);
  return true;
}

static bool rewrite_state(const belay_frame *frame, void *unused) {
  if (belay_frame_id(frame) != 1) return true;
  int32_t depth = depth_of(frame) + 100;
  expect(belay_frame_set_deopt_value(frame, 0, &depth, sizeof depth), true);
  expect(belay_frame_set_deopt_value(frame, 0, &depth, 1), false);
  expect(belay_frame_set_deopt_value(frame, 2, &(int64_t){0}, sizeof(int64_t)), false);
  expect(belay_frame_set_deopt_value(frame, 3, &depth, sizeof depth), false);
  return mark(frame, unused);
}

static void check_rewritten(belay_return *event, const belay_frame *frame, void *user) {
  collect_and_count(event, frame, user);
  expect(depth_of(frame), 100 + plan.runs);
}

static void try(belay_frame_visitor *visit, belay_return_handler *handler, int32_t thrown) {
  expect(belay_current_anchor() == NULL, true);
  plan = (struct Plan){visit, handler, thrown, 0};
}

static void expect_runs(int32_t result, int32_t wanted, int32_t runs) {
  expect(result, wanted);
  expect(plan.runs, runs);
}

void test(void) {
  try(mark, check_state, 0), expect_runs(descend(6), 21, 6);
  try(mark_first, move_out, 0), expect_runs(descend(6), 21, 6);
  try(mark_and_unmark, check_state, 0), expect_runs(descend(6), 21, 3);
  try(rewrite_state, check_rewritten, 0), expect_runs(descend(3), 6, 3);
  try(mark, keep_result, 0), expect_runs(read_made_cell(), 5, 1);
  try(mark, change_real, 0), expect_runs((int32_t)add_real(2), 42, 1);
  try(mark, collect_and_count, 0), expect_runs(add_many(), 654321, 1);
  try(mark, deoptimize, 0), expect_runs(descend(5), ((1 + 2) * 10 + 3 + 4) * 10 + 5, 5);

  /* Exceptions: through marks, out of a handler, and out of a replacement, which the frame's clean-up does not see. */
  int32_t seen = 0;
  try(mark, collect_and_count, 33), expect_runs(catch_number(clean_up, &seen), 33, 3);
  expect(seen, 9);
  seen = 0;
  try(mark_first, throw_instead, 0), expect_runs(catch_number(clean_up, &seen), 77, 1);
  expect(seen, 9);
  seen = 0;
  try(mark, deoptimize, 33), expect_runs(catch_number(clean_up, &seen), 34, 3);
  expect(seen, 0);
}
