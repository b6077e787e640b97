/* What a call is known not to do. All zeros promises nothing, and promises from several sources add up by `or`. */
#ifndef BELAY_IR_PROMISES_H
#define BELAY_IR_PROMISES_H

#include "support/base.h"

/* A bit for each argument. The last stands for all from there on. */
typedef uint16_t IrArgumentSet;
enum { IR_ALL_ARGUMENTS = 0xffff, IR_LAST_ARGUMENT_BIT = 15 };

static inline IrArgumentSet ir_argument_bit(uint32_t index) {
  return (IrArgumentSet)BIT(MIN(index, IR_LAST_ARGUMENT_BIT));
}

typedef enum IrCallMark {
  IR_IS_STATELESS = 1 << 0,  /* It reads nothing that the module cannot name, so the same call gives the same. */
  IR_NEVER_RETURNS = 1 << 1, /* It may still unwind. */
  IR_RETURNS_NONNULL = 1 << 2,
  IR_RETURNS_FRESH = 1 << 3,  /* No other pointer leads to what its result does, */
  IR_RETURNS_ZEROED = 1 << 4, /* which holds zeros, but for a managed object's header. */
  IR_IS_COLD = 1 << 5,
  IR_IS_FIXED = 1 << 6,   /* It has a record, a bundle or a guarantee that must stay as it is. */
  IR_IS_SETTLED = 1 << 7, /* Nothing more will be learnt of its callee. */
} IrCallMark;

typedef enum IrRole {
  IR_NO_ROLE,
  IR_ROLE_ALLOCATOR,    /* It may be left out if its result is not needed, */
  IR_ROLE_DEALLOCATOR,  /* and then so must this, whose first argument that result is. */
  IR_ROLE_GC_ALLOCATOR, /* "gc-allocator" */
  IR_ROLE_GC_BARRIER,   /* "gc-barrier" */
  IR_ROLE_GC_POLL,
} IrRole;

typedef struct IrPromises {
  IrArgumentSet unread, unwritten; /* It does not read, or write, through these. */
  IrArgumentSet uncaptured;        /* Nor keeps or returns a copy of these. */
  uint8_t lacks;                   /* IrEffects; but IR_READS and IR_WRITES only of what no argument leads to. */
  uint8_t marks;                   /* IrCallMark */
  uint8_t role;                    /* IrRole */
  uint8_t library;                 /* Which function of the C library it is: see analysis/library.h. */
} IrPromises;

static inline void ir_add_promises(IrPromises *promises, IrPromises more) {
  promises->unread |= more.unread;
  promises->unwritten |= more.unwritten;
  promises->uncaptured |= more.uncaptured;
  promises->lacks |= more.lacks;
  promises->marks |= more.marks;
  if (!promises->role) promises->role = more.role;
  if (!promises->library) promises->library = more.library;
}

#endif
