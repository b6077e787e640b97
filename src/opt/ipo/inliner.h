/* What the inliner's files share. */
#ifndef BELAY_OPT_IPO_INLINER_H
#define BELAY_OPT_IPO_INLINER_H

#include "ir/edges.h"
#include "opt/ipo/inline_cost.h"

/* A `resume` that has been copied in at an invoke, and the edge that the invoke unwound by. */
typedef struct Resumption {
  IrValue resume;
  IrEdge pad;
} Resumption;

typedef struct Inliner {
  Optimizer *optimizer;
  IrFunction *function;
  Arena *scratch;
  IrEdges edges; /* Opened when they are first needed. */
  OptWork work;
  VEC(CallSite) sites;
  IndexVec replacements; /* For the calls that are gone. It may stop short. */
  VEC(Resumption) resumptions;
  IndexVec values, blocks, columns; /* Room for one copy's tables. */
  IrValue *constants;               /* The last that was added with each hash. */
} Inliner;

/* inline_copy.c: puts the callee's body in the place of a call, and lists its calls as sites. */
void inline_copy(Inliner *inliner, CallSite site, const Decision *decision);

/* inline_unwind.c */
void inline_add_clauses(IrFunction *function, IrValue pad, IrValue outer);
void inline_make_invoke(Inliner *inliner, IrValue call, IrEdge pad);
void inline_finish_resumptions(Inliner *inliner);

#endif
