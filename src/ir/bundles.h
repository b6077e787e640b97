/* A call's operand bundles, as LLVM lists them. */
#ifndef BELAY_IR_BUNDLES_H
#define BELAY_IR_BUNDLES_H

#include "ir/function.h"

typedef struct IrBundleOperands {
  String tag;
  const IrValue *operands;
  uint32_t count;
} IrBundleOperands;

typedef VEC(IrBundleOperands) IrBundleList;

/* Unless it `is_as_read`, a pass may have changed the collector's bundles, which then come last. */
IrBundleList ir_list_bundles(const IrInst *call, bool is_as_read, Arena *arena);

#endif
