/* What the files that write a plan's main loops share. */
#ifndef BELAY_OPT_VECTOR_EMITTER_H
#define BELAY_OPT_VECTOR_EMITTER_H

#include "opt/vector/plan.h"

typedef struct LaneEmitter {
  Plan *plan;
  IrFunction *function;
  MainLoop *main;
  Stage stage;
  Cursor before, at; /* In the stage's preheader, and in its body. */
  IrValue *masks;    /* By the place of a block's last instruction; 0 if every lane runs the block. */
} LaneEmitter;

/* emit.c. The width counts only for an integer. */
const IrType *emitter_vector_of(const LaneEmitter *emitter, const IrType *scalar, unsigned bits);

/* A value in lanes of some width. Bits that nothing demands are of no interest. */
IrValue emitter_fetch(LaneEmitter *emitter, IrValue value, unsigned bits);
IrValue emitter_fetch_whole(LaneEmitter *emitter, IrValue value);

/* An operation with the same number in every lane; none if that is 0. */
IrValue emitter_with_constant(LaneEmitter *emitter, IrOp op, IrValue vector, uint64_t word);

IrValue *emitter_mask_of(const LaneEmitter *emitter, IrBlockId block);

/* emit_access.c */
IrValue emitter_load(LaneEmitter *emitter, const Lane *lane);
void emitter_store(LaneEmitter *emitter, const Access *access);

#endif
