/* A copy of the selected code, made before allocation, and the proof that the allocated code is still that code. */
#ifndef BELAY_CHECK_SNAPSHOT_H
#define BELAY_CHECK_SNAPSHOT_H

#include "mir/mir.h"

typedef struct Snapshot Snapshot;

/* It shares no memory with the function, and lives in `arena`. Linear. */
const Snapshot *snapshot_take(const MirFunction *function, Arena *arena);

#endif
