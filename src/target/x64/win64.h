/* Windows' convention, which firmware interfaces and emulators use on other systems too. Its results are System V's. */
#ifndef BELAY_TARGET_X64_WIN64_H
#define BELAY_TARGET_X64_WIN64_H

#include "dag/call/abi.h"
#include "target/x64/x64.h"

static inline bool win64_is_own_convention(const Dag *dag) { return dag->entry->convention.number == IR_CC_WIN64; }

void win64_place_arguments(Dag *dag, const AbiPart *parts, uint32_t count, AbiLayout *layout);

/* A va_list is the address of the next argument. */
SlotId win64_save_variadic(Dag *dag, const AbiLayout *named);
DagValue win64_first_variadic(Dag *dag, const AbiLayout *named);
DagValue win64_next_variadic(Dag *dag, DagValue list, const IrType *type);

#endif
