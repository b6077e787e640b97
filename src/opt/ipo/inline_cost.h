/* Whether a call may be inlined, and whether it should. Costs count the instructions that a call would become. */
#ifndef BELAY_OPT_IPO_INLINE_COST_H
#define BELAY_OPT_IPO_INLINE_COST_H

#include "opt/ipo/program.h"

/* Fills in what a version has for inlining. */
void inline_measure(Version *version);

/* What is left of a body once some arguments are constants. */
typedef struct Preview {
  const IrConstant **known; /* For each value, or NULL if nothing is. */
  bool *is_live;            /* For each block. */
  uint32_t *taken;          /* For each block, its only live successor's index plus 1; or 0. */
} Preview;

typedef struct CallSite {
  IrValue call;
  uint32_t bringer; /* The place in the order of the callee that it was copied from, or else of the caller. */
  float frequency;  /* For each call of the caller. */
  bool is_in_funclet;
} CallSite;

typedef struct Decision {
  const Version *callee; /* NULL if it is not to be inlined. */
  Preview preview;
} Decision;

/* `allowance` is how many more instructions the caller may gain by choice. */
Decision inline_decide(Optimizer *optimizer, CallSite site, int64_t *allowance);

/* inline_rules.c: why a call cannot be inlined whatever it costs, or NULL. */
const char *inline_find_obstacle(const Optimizer *optimizer, const IrInst *call, const Version *callee);

#endif
