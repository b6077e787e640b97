/* The part of a module that threads may add to. Private to this folder. */
#ifndef BELAY_IR_SHARED_H
#define BELAY_IR_SHARED_H

#include "host/thread.h"
#include "ir/module.h"

#include <stdatomic.h>

/* An open-addressed set that is read without the lock: slots are only ever filled, and an outgrown set stays. */
typedef struct IrTypeSet {
  uint32_t count, capacity;
  _Atomic(const IrType *) slots[];
} IrTypeSet;

typedef struct IrRuntimeSymbol {
  IrGlobal global;
  struct IrRuntimeSymbol *next;
} IrRuntimeSymbol;

typedef struct IrShared {
  IrType simple[IR_TYPE_METADATA + 1]; /* By kind. */
  IrType integers[8];                  /* By the logarithm of the width. */
  IrType pointers[IR_MANAGED_SPACE + 1];

  Lock lock; /* For writing what follows. No error may be raised while it is held. */
  Arena arena;
  _Atomic(IrTypeSet *) types;
  _Atomic(IrRuntimeSymbol *) runtime_symbols;
} IrShared;

void ir_make_common_types(IrModule *module);

#endif
