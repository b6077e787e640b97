/* What the vectorizers ask of a target. */
#ifndef BELAY_OPT_VECTOR_TARGET_H
#define BELAY_OPT_VECTOR_TARGET_H

#include "ir/intrinsics.h"

/* An operation on all the lanes of a register. */
typedef struct LaneOperation {
  IrOp op; /* A comparison is at its operands' lanes, and a conversion at its integer's, or the wider float's. */
  IrIntrinsic intrinsic;
  unsigned bits;
  bool is_float;
  bool has_one_count; /* Each lane is shifted by the same amount, or divided by the same constant. */
} LaneOperation;

typedef struct VectorTarget {
  uint32_t register_bits; /* 0 if it has no vectors. */
  bool flushes_denormals; /* In vectors, though not in scalars. */
  bool interleaves;       /* It loads and stores a few vectors whose lanes take turns as cheaply as plain ones. */
  bool shuffles_bytes;    /* In any order, by one instruction. */

  /* About how many instructions it takes; 0 if it would be done lane by lane. */
  unsigned (*cost)(const void *tables, LaneOperation operation);
  const void *tables;
} VectorTarget;

#endif
