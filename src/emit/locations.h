/* How maps and debuggers name a place: by a DWARF register, and perhaps an offset from it. */
#ifndef BELAY_EMIT_LOCATIONS_H
#define BELAY_EMIT_LOCATIONS_H

#include "emit/code.h"

MapLocation locate_in_slot(const MirFunction *function, SlotId slot, int64_t offset, uint32_t size);
MapLocation locate_place(const MirFunction *function, MirPlace place, uint32_t size);
MapLocation locate_recorded(const MirFunction *function, const MirInst *call, const Recorded *recorded);

#endif
