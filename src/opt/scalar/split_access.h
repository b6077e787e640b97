/* Expands accesses to many bytes at once into scalar loads and stores, so that promotion can follow them. */
#ifndef BELAY_OPT_SCALAR_SPLIT_ACCESS_H
#define BELAY_OPT_SCALAR_SPLIT_ACCESS_H

#include "ir/function.h"

static inline bool opt_is_bulk_type(const IrType *type) {
  return ir_is_aggregate(type) || (type->kind == IR_TYPE_VECTOR && type->has_references);
}

/* Whether an instruction is a plain memcpy, memmove or memset of a constant size, and which size. */
bool opt_match_bulk_call(const IrFunction *function, const IrInst *inst, uint64_t *size);

/* Whether a range of a type is small enough to be worth taking apart. */
bool opt_can_expand(const IrType *type, uint64_t offset, uint64_t size);

/* The last member of a struct that starts at or before an offset. */
uint64_t opt_member_before(const IrType *type, uint64_t offset);

/* If the byte at an offset in a type is part of a reference, sets `*start` to where that starts. */
const IrType *opt_find_reference(const IrType *type, uint64_t offset, uint64_t *start);

bool opt_overlaps_reference(const IrType *type, uint64_t offset, uint64_t size);

/* The type in which to move the next of `size` bytes at an offset in a type: the member that starts there if it
 * keeps every bit, and otherwise an aligned integer that does not reach into another. */
const IrType *opt_unit_at(IrFunction *function, const IrType *type, uint64_t offset, uint64_t size);

/* Replaces a bulk call, one side of which is at `offset` in something of `type`. */
void opt_expand_bulk_call(IrFunction *function, IrValue call, const IrType *type, uint64_t offset);

/* Removes a load or store of a bulk type. Returns what stands for a load's result. */
IrValue opt_expand_access(IrFunction *function, IrValue access);

/* Redirects a load or a store to the bytes at `offset`, a multiple of its size, in an alloca of a vector that is only
 * accessed as a whole. Returns what stands for a load's result. */
IrValue opt_access_lane(IrFunction *function, IrValue access, IrValue variable, uint64_t offset);

/* A scalar or vector's bits as another such type, truncated or extended with zeros. */
IrValue opt_reinterpret(IrFunction *function, IrValue anchor, IrValue value, const IrType *type);

#endif
