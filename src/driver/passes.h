/* The one table of passes, and a function on its way through it. */
#ifndef BELAY_DRIVER_PASSES_H
#define BELAY_DRIVER_PASSES_H

#include "belay/belay.h"
#include "driver/pipeline.h"
#include "gc/gc.h"
#include "ir/verify/verify.h"
#include "lower/funclets/outline.h"

/* What is known of a function so far. A pass's row says which of these call for it. */
typedef enum Trait {
  /* The low bits are GcNeeds. */
  OPTIMIZING = GC_NEED_LIMIT << 0, /* Neither -O0 nor optnone. */
  FOR_SPEED = GC_NEED_LIMIT << 1,  /* Nor optsize or minsize. */
  COMPILING = GC_NEED_LIMIT << 2,  /* Not for --emit=llvm, whose IR must suit LLVM and any processor. */
  CHECKING = GC_NEED_LIMIT << 3,
  VERIFYING_SAFEPOINTS = GC_NEED_LIMIT << 4,
  POLLING = GC_NEED_LIMIT << 5,
  RARE_INTRINSICS = GC_NEED_LIMIT << 6,
  ASSEMBLY = GC_NEED_LIMIT << 7,
  SHADOW_STACK = GC_NEED_LIMIT << 8,
  FRAME_TABLE = GC_NEED_LIMIT << 9,
  MAY_REWRITE = GC_NEED_LIMIT << 10, /* Its calls may become safepoints. */
  SCRUBBING = GC_NEED_LIMIT << 11,
  LARGE_VALUES = GC_NEED_LIMIT << 12,
  FINISHED = GC_NEED_LIMIT << 13, /* No more passes run: it is not to be compiled, or waits for something. */
  COLLECTED = GC_NEED_LIMIT << 14,
  ANCHORED = GC_NEED_LIMIT << 15,   /* It has funclets, or lets other functions into its frame. */
  COROUTINES = GC_NEED_LIMIT << 16, /* It is a part of one, or has a handle. */
  CROWDED = GC_NEED_LIMIT << 17,    /* Register allocation has given up on its live sets. */
  CASTS_TO_BASE = GC_NEED_LIMIT << 18,

  OPTIMIZER = GC_NEED_LIMIT << 19, /* --optimize */
  INLINING = GC_NEED_LIMIT << 20,  /* The optimizer may change it at all, */
  IMPROVING = GC_NEED_LIMIT << 21, /* and not only where it must, */
  PROMOTING = GC_NEED_LIMIT << 22, /* and its allocas too. */
  SMALL = GC_NEED_LIMIT << 23,     /* Another round of it costs little, and may be paid back by each caller. */
  LASTING = GC_NEED_LIMIT << 24,   /* It is not likely to be taken into its only caller, and improved again there. */
} Trait;

/* The upper half has the OptWork that is waiting. */
#define WORK(work) ((uint64_t)(work) << 32)
#define ALL_WORK WORK(UINT32_MAX)

typedef struct Unit {
  Worker *worker;
  Task *task;
  const Options *options;
  const Target *target;
  const Machine *machine;
  Arena *arena, *scratch, *keep; /* The worker's. */
  uint64_t traits;
  const struct Pass *latest; /* The last that has run on it, or NULL. */

  /* Its forms, as they come to be. */
  IrFunction *body;
  IrRarities rarities;
  FuncletBodies funclets; /* Those that have just been cut from it, to go through the passes that follow. */
  GcPlan gc;
  Flow flow;        /* Of the body, if the last pass over it has left one, */
  IndexVec headers; /* and the blocks that may head small loops in that. */
  Dag *dag;
  MirFunction *mir;
  const struct Snapshot *snapshot;
  MachineCode *code;
} Unit;

typedef enum Form { FORM_IR, FORM_PUBLISHED, FORM_DAG, FORM_MIR, FORM_CODE } Form;

typedef struct Pass {
  belay_pass info;
  uint64_t when; /* It runs on a function that has all these traits. Running does the work among them. */
  Form form;     /* What it leaves. */

  /* One of these. */
  void (*run)(Unit *unit);
  OptWork (*optimize)(Optimizer *optimizer);
  /* Once the queue has been through the rows before it. Fills the queue for those after, or else for the same again. */
  bool (*run_on_module)(Compilation *compilation);
  struct {
    const char *from; /* Goes back to the last row of this name, if any of the work in `when` is waiting, */
    uint32_t limit;   /* but no more often than this in all. */
  } repeat;
} Pass;

extern const Pass passes[];
extern const uint32_t pass_count;

uint64_t passes_first_traits(const Options *options, const IrGlobal *function);
void passes_note_rarities(Unit *unit, IrRarities rarities);

#endif
