/* What every pass of the optimizer is given, and what it gives back. */
#ifndef BELAY_OPT_OPTIMIZER_H
#define BELAY_OPT_OPTIMIZER_H

#include "analysis/alias.h"
#include "ir/pack.h"
#include "ir/verify/verify.h"
#include "opt/vector_target.h"
#include "support/options.h"

/* A pass returns what its changes may have given others to do, and 0 if it changed nothing. The driver runs a pass only
 * while there is work of its kind. */
typedef enum OptWork {
  OPT_CHANGED = 1 << 0, /* No more than that. */
  OPT_CALLS = 1 << 1,   /* A call is new, or has become direct. */
  OPT_INLINING = 1 << 2,
  OPT_ALLOCAS = 1 << 3,
  OPT_VALUES = 1 << 4,
  OPT_BLOCKS = 1 << 5,
  OPT_JUMPS = 1 << 6,
  OPT_COPIES = 1 << 7,
  OPT_STORES = 1 << 8,
  OPT_LOOPS = 1 << 9,    /* It may have some. Each pass that finds one says so again. */
  OPT_NESTS = 1 << 10,   /* They have changed so much that the loop passes should start over. */
  OPT_OBJECTS = 1 << 11, /* An allocation may have become needless. */
  OPT_EXPECTATIONS = 1 << 12,
  OPT_MEMORY = OPT_COPIES | OPT_STORES,
  OPT_LOCAL_WORK = OPT_ALLOCAS | OPT_VALUES | OPT_BLOCKS | OPT_JUMPS | OPT_MEMORY,
} OptWork;

typedef struct Remark {
  SourcePosition position;
  String text;
} Remark;
typedef VEC(Remark) RemarkList;

/* One thread's. */
typedef struct Optimizer {
  const Options *options;
  struct Program *program; /* See opt/ipo/program.h. */
  Arena *scratch, *keep;   /* They last for one pass, and for the compilation. */
  AliasTags *tags;
  IrCommons commons;
  struct RuleIndex *rules; /* Made when it is first needed. */

  /* Of the function at hand. */
  IrFunction *function;
  SizeGoal size_goal;
  VectorTarget vectors;
  bool is_improving;     /* Otherwise only what must be inlined is. */
  bool is_late;          /* Its callers have inlined it if they will. */
  bool is_polled;        /* It is to start with a poll, unless it proves to be short. */
  bool allocates;        /* It may have calls that do, or barriers. */
  bool recurses;         /* It may call itself. */
  IrRarities rarities;   /* With those of what it has inlined, */
  uint64_t copied_count; /* and how many instructions that took. */
  struct Summary *held;  /* Its own, while others must wait for it. */
  OptWork postponed;     /* What the loop passes have left, and can go on without. */
  struct Forest *forest; /* Its loops, if the last pass has found them and left its graph alone. */
  const char *pass;      /* The name of the one that is running, */
  RemarkList *remarks;   /* and where its remarks go; NULL unless they were asked for. */

  /* Of its blocks, as combining left them; none if that must look at them all. */
  uint32_t *fingerprints, fingerprint_count;
  uint32_t size; /* How many instructions it left. */
} Optimizer;

static inline Aliases opt_aliases(const Optimizer *optimizer) {
  return (Aliases){.function = optimizer->function, .tags = optimizer->tags, .arena = optimizer->scratch};
}

/* Whether a later run may put polls in its loops. Those of this run are in the body already, as calls. */
static inline bool opt_awaits_polls(const Optimizer *optimizer) {
  return optimizer->function->global->strategy && optimizer->options->exports_ir &&
         !optimizer->options->place_safepoints;
}

/* Whether each of its loops ends, or has an effect. */
static inline bool opt_must_progress(const Optimizer *optimizer) {
  return ir_has(optimizer->function->global->signature.function, IR_MUSTPROGRESS) && !optimizer->rarities.may_spin;
}

/* Whether it is an assumption, or a question that inlining may yet answer. The late stage gets rid of those. */
static inline bool opt_is_hint(const IrInst *inst) {
  IrIntrinsic intrinsic = inst->op == IR_CALL ? inst->call->intrinsic : IR_NO_INTRINSIC;
  return intrinsic == IR_INTRINSIC_ASSUME || intrinsic == IR_INTRINSIC_IS_CONSTANT ||
         intrinsic == IR_INTRINSIC_OBJECTSIZE;
}

/* Adds a private constant to the module, and returns its address. */
IrValue opt_add_constant_variable(Optimizer *optimizer, const IrConstant *contents);

/* Says what the pass did or declined at an instruction, if that was asked for. */
void opt_remark(const Optimizer *optimizer, IrValue at, const char *format, ...) PRINTF_LIKE(3);

#endif
