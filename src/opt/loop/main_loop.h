/* Main loops, which unrolling and vectorizing put in front of a simple loop.
 *
 * The counted exits give a number of trips that none of them will interrupt. A main loop makes as many of those as it
 * can in whole groups, without their tests; perhaps a second makes smaller groups; and the loop itself resumes from
 * there. So it is the loop itself that fails a check, at the right trip, and that runs alone when a precondition is not
 * met.
 *
 * A poll runs once for each group.
 *
 *   preheader: trips >= least? ---------------+
 *   further preconditions? -------------------+
 *   for each stage: while a group is left ... |
 *   all done? ------------------> exit        |
 *   resume <----------------------------------+
 */
#ifndef BELAY_OPT_LOOP_MAIN_LOOP_H
#define BELAY_OPT_LOOP_MAIN_LOOP_H

#include "opt/loop/compute.h"
#include "opt/loop/region.h"

enum { MAIN_LOOP_REMAINDER_TRIPS = 3 }; /* By the weights that the loop itself is given. */

/* A phi of the header that is no induction. */
typedef struct Carried {
  IrValue phi;
  IrValue value; /* For the next trip, as of the cursor. */
} Carried;

typedef struct MainLoop {
  Regions *regions;
  Nest *nest;
  const Loop *loop;
  const CountedExits *exits;
  VEC(Carried) carried;
  bool may_finish; /* It may make the last trip too. */

  IrBlockId block; /* Where code goes next. It ends in a jump. */
  IrBlockId resume;
  IndexVec bypasses;   /* The blocks that may go straight there. */
  IrValue trips, done; /* Words: how many may be made, and how many have been. */
  uint32_t least;
} MainLoop;

typedef struct Stage {
  uint32_t width;
  IrBlockId guard; /* What may skip it, or IR_NO_BLOCK. */
  IrBlockId preheader, header;
  IrValue index, end; /* In trips: the first of this group, and of the one after the last. */
  IrValue *skipped;   /* What was carried before it. */
} Stage;

/* Whether a loop has exits that a main loop can count. Drops the others from the list. */
bool main_loop_find_exits(const Loop *loop, CountedExits *exits);

/* The loop must be closed, and its body listed. Changes nothing yet. */
MainLoop main_loop_plan(Regions *regions, const Loop *loop, const CountedExits *exits);

/* `least` is the width of the narrowest stage. */
void main_loop_begin(MainLoop *main, uint32_t least);
void main_loop_require(MainLoop *main, IrValue condition);

/* Each stage is narrower than the last, and a power of two. Opening one leaves the cursor in its header, and closing
 * it, in a block after its latch. By the time it is left, `carried` must have the values that follow it. */
Stage main_loop_open_stage(MainLoop *main, uint32_t width);
void main_loop_close_stage(MainLoop *main, const Stage *stage);
void main_loop_leave_stage(MainLoop *main, const Stage *stage);

void main_loop_end(MainLoop *main);

/* A phi of a stage's header. Its second operand is for the latch, once that is known. */
IrValue main_loop_add_phi(MainLoop *main, const Stage *stage, IrValue first);
void main_loop_complete_phi(MainLoop *main, IrValue phi, IrValue next);

static inline Cursor main_loop_cursor(const MainLoop *main, IrBlockId block) {
  return (Cursor){main->nest->function, nest_end_of(main->nest, block)};
}

#endif
