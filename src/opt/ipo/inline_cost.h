/* Whether a call may be inlined, and whether it should. Costs count the instructions that a call would become. */
#ifndef BELAY_OPT_IPO_INLINE_COST_H
#define BELAY_OPT_IPO_INLINE_COST_H

#include "opt/ipo/program.h"

enum { INLINE_CALL_COST = 6, INLINE_LARGEST_FRAME = 1 << 16 };

/* inline_measure.c. The first fills in what a version has for inlining. */
void inline_measure(Version *version, Arena *scratch);
uint32_t inline_cost_of(const IrFunction *packed, const IrInst *inst);
bool inline_may_be_new_object(const IrFunction *body, IrValue value);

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

/* A call keeps its frequency as its `heat`, so that it is still known to be rare once it has been copied. */
enum { HEAT_OF_ONCE = 1024 };

static inline uint16_t inline_heat(float frequency) { return (uint16_t)(1 + MIN(frequency, 60) * HEAT_OF_ONCE); }
static inline float inline_frequency(const IrCall *call) {
  return call->heat ? (float)(call->heat - 1) / HEAT_OF_ONCE : 1;
}

typedef struct Decision {
  const Version *callee; /* NULL if it is not to be inlined. */
  Preview preview;
} Decision;

/* How many more instructions a caller may gain. */
typedef struct Allowance {
  int64_t chosen;
  int64_t cyclic; /* By forced calls that go round a cycle, which would multiply at each step. */
} Allowance;

Decision inline_decide(Optimizer *optimizer, CallSite site, Allowance *allowance);

/* inline_rules.c: why a call cannot be inlined whatever it costs, or NULL. */
const char *inline_find_obstacle(const Optimizer *optimizer, const IrInst *call, const Version *callee);

#endif
