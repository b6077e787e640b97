/* Follows the addresses of some objects, such as allocas, to every place where they are used.
 *
 * A pointer that a phi or a select has chosen may point into several objects, and one that is indexed or stepped round
 * a loop to every so many bytes of one. An address that goes into memory is followed no further.
 *
 * Cost        Linear, since a pointer is given only so many addresses.
 */
#ifndef BELAY_GC_FRAME_ADDRESSES_H
#define BELAY_GC_FRAME_ADDRESSES_H

#include "ir/function.h"

/* `offset` bytes into an object, and any multiple of `stride` on either side of that. */
typedef struct GcAddress {
  IrValue object;
  uint64_t offset, stride;
} GcAddress;

typedef struct GcPointer {
  VEC(GcAddress) addresses;
  bool is_exact; /* It has one, with no stride, and can have no other value. */
} GcPointer;

typedef enum GcAccessKind {
  GC_READ,
  GC_WRITE,
  GC_COPY_FROM, /* A `byval` argument too. */
  GC_COPY_TO,
  GC_FILL,
  GC_PASS,   /* To a call, which may do anything with the whole object. */
  GC_ESCAPE, /* It goes where it is not followed. */
} GcAccessKind;

#define GC_UNKNOWN_SIZE ((uint64_t)INT32_MAX)

typedef struct GcAccess {
  GcAccessKind kind;
  bool is_plain; /* A load, a store, a copy or a fill of a constant size, neither volatile nor atomic. */
  IrValue user;
  uint32_t operand;   /* The pointer. */
  IrValue other;      /* What is written, or the other side of a copy; or 0. */
  const IrType *type; /* What is read or written, or what an argument's attribute says is there; or NULL. */
  uint64_t size;
  GcAddress address;
} GcAccess;

typedef struct GcAddresses {
  uint32_t value_count;
  GcPointer **pointers;   /* For each value; NULL if it has no address in the objects. */
  VEC(GcAccess) accesses; /* One for each address that a use may have. */
  IndexVec lost;          /* The objects that some pointer had no room for. They may be named more than once. */
} GcAddresses;

GcAddresses gc_follow_addresses(const IrFunction *function, const IndexVec *objects, Arena *scratch);

/* NULL for a value that is newer than the analysis, too. */
static inline const GcPointer *gc_pointer(const GcAddresses *addresses, IrValue value) {
  return value < addresses->value_count ? addresses->pointers[value] : NULL;
}

#endif
