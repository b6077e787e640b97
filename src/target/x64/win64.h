/* Windows' convention. There it is C's, and the ground of most others; firmware and emulators use it elsewhere too. */
#ifndef BELAY_TARGET_X64_WIN64_H
#define BELAY_TARGET_X64_WIN64_H

#include "dag/call/abi.h"
#include "target/x64/x64.h"

#define WIN64_PRESERVED (X64_PRESERVED_BY_C | BIT(RSI) | BIT(RDI) | low_bits(10) << (XMM0 + 6))

static inline bool x64_is_windows(const DagTarget *target) { return target->family == FAMILY_WINDOWS; }

/* Whether a convention places its arguments as Windows does. */
static inline bool win64_underlies(const Dag *dag, uint32_t convention) {
  if (!x64_is_windows(dag->target)) return convention == IR_CC_WIN64;
  return convention != IR_CC_X86_64_SYSV && convention != IR_CC_GHC && convention != IR_CC_PRESERVE_NONE;
}

static inline bool win64_is_own_convention(const Dag *dag) {
  return win64_underlies(dag, dag->entry->convention.number);
}

/* abi.c: the register that an attribute gives an argument, whatever its position; or NO_REGISTER. */
Register x64_dedicated_register(const IrAttributes *attributes);

void win64_place_arguments(Dag *dag, uint32_t convention, const AbiPart *parts, uint32_t count, AbiLayout *layout);
void win64_configure_abi(DagTarget *target); /* For Windows itself. */

/* A va_list is the address of the next argument. */
SlotId win64_save_variadic(Dag *dag, const AbiLayout *named);
DagValue win64_first_variadic(Dag *dag, const AbiLayout *named);
DagValue win64_next_variadic(Dag *dag, DagValue list, const IrType *type);

#endif
