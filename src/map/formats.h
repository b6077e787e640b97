/* The writers of the formats. Each encodes one function, and joins encoded functions into a table. */
#ifndef BELAY_MAP_FORMATS_H
#define BELAY_MAP_FORMATS_H

#include "../../runtime/map_format.h"
#include "map/map.h"
#include "mir/target.h"
#include "support/table.h"

typedef struct LlvmRecords LlvmRecords;
typedef struct CompactShapes CompactShapes;

/* ---- LLVM's, version 3 ---- */

/* NULL if there is no record to write. */
const LlvmRecords *map_encode_llvm(const MachineCode *code, bool with_statepoints, Arena *keep, Arena *scratch);

/* Appends a table's header, functions and constants. Their addresses are left zero. Each function's records
 * follow, from map_llvm_records, which this call makes final. */
void map_join_llvm(Buffer *out, const LlvmRecords *const *functions, uint32_t count, Arena *scratch);
String map_llvm_records(const LlvmRecords *function);

/* ---- The compact one ---- */

typedef struct PlacedShapes {
  const CompactShapes *shapes;
  uint64_t offset; /* Of the function in its text section. */
} PlacedShapes;

/* NULL if the function has no statepoint. */
const CompactShapes *map_encode_compact(const MachineCode *code, Arena *keep, Arena *scratch);

/* Appends the table for the functions of one text section, which come by rising offset. */
void map_join_compact(Buffer *out, const PlacedShapes *functions, uint32_t count, Arena *scratch);

/* ---- Faults ---- */

typedef struct FunctionFaults {
  const CompactShapes *shapes; /* For belay's table of them. */
  const LlvmFault *faults;
  uint32_t count;
} FunctionFaults;

const FunctionFaults *map_encode_faults(const MachineCode *code, Arena *keep, Arena *scratch);

typedef struct PlacedFaults {
  const FunctionFaults *faults;
  const PlacedFunction *function;
} PlacedFaults;

/* Writes LLVM's section, if there are any. */
void map_write_llvm_faults(Object *object, const PlacedFaults *functions, uint32_t count);

/* ---- The address map ---- */

typedef struct PlacedSources {
  const FunctionSources *sources;
  uint64_t offset;
} PlacedSources;

/* As map_join_compact. */
void map_join_sources(Buffer *out, const PlacedSources *functions, uint32_t count, uint32_t pointer_bytes,
                      Arena *scratch);

/* ---- Those of the "ocaml" and "erlang" strategies ---- */

typedef struct FrameTable FrameTable;

typedef struct PlacedFrames {
  const FrameTable *table;
  const PlacedFunction *function;
} PlacedFrames;

const FrameTable *map_encode_frames(const MachineCode *code, Arena *keep);

/* OCaml's symbols mark where the module's code and data start and end, so one call goes before all else in the object,
 * and the other after. */
void map_begin_frames(Object *object);
void map_finish_frames(Object *object, const PlacedFrames *functions, uint32_t count);

/* ---- For all ---- */

/* Numbers the locations that roots are kept in from 0, as they are met. A zeroed one is empty. */
typedef struct LocationNumbers {
  Table numbers;
} LocationNumbers;

uint32_t map_number_location(LocationNumbers *locations, const MapLocation *location, Arena *arena);
uint32_t map_find_location(const LocationNumbers *locations,
                           const MapLocation *location); /* TABLE_ABSENT if it has no number. */

static inline bool map_same_location(const MapLocation *a, const MapLocation *b) {
  return a->kind == b->kind && a->reg == b->reg && (a->kind == LOCATION_REGISTER || a->value == b->value);
}

/* Whether the distance from the stack pointer to the top of the frame varies. */
static inline bool map_frame_size_varies(const MirFunction *function) {
  return function->dag->frame.moves_stack || function->frame.is_realigned;
}

/* What maps call the frame's size, if it does not vary: all but the return address that a call pushes. */
static inline uint64_t map_frame_size(const MirFunction *function) {
  return function->frame.size - function->dag->target->return_address_bytes;
}

/* LLVM's format gives the size even of a frame that is addressed from its frame pointer only for an unwinder's sake. */
static inline uint64_t map_llvm_frame_size(const MirFunction *function) {
  const FrameNeeds *needs = &function->dag->frame;
  bool is_unknown = needs->has_dynamic_size || needs->pops_arguments || function->frame.is_realigned;
  return is_unknown ? LLVM_UNKNOWN_FRAME_SIZE : map_frame_size(function);
}

/* Refuses an offset that neither format can hold. */
int32_t map_frame_offset(int64_t offset, Arena *arena);

#endif
