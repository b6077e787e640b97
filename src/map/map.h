/* Maps: what collectors and deoptimizers are told about a function's frames. docs/maps.md defines the formats.
 *
 * A function's records are encoded on the thread that compiled it. The results are then joined into tables, in
 * source order, which is where constants and shapes come to be shared.
 *
 * Requires    Emitted code.
 * Guarantees  The bytes depend only on the functions and their order.
 * Cost        Linear in the bytes written. For the compact map that is the changes between root sets, times the
 *             logarithm of the frame's size.
 */
#ifndef BELAY_MAP_MAP_H
#define BELAY_MAP_MAP_H

#include "section/format.h"

/* For the address map: where a function's instructions came from. */
typedef struct MapSource {
  String function, file;
  uint32_t line, column;
  uint32_t caller; /* An earlier one's index plus 1, or 0. */
} MapSource;

typedef struct MapSourceRow {
  uint32_t offset, source;
} MapSourceRow;

typedef struct FunctionSources {
  VEC(MapSource) sources;
  VEC(MapSourceRow) rows; /* By rising offset, from 0. */
  uint32_t size;
  bool has_rules;
  String rules; /* As AddressRules has them. */
} FunctionSources;

typedef struct FunctionMaps {
  const struct LlvmRecords *llvm;      /* NULL if it has nothing for .llvm_stackmaps. */
  const struct CompactShapes *compact; /* NULL if it has nothing for the compact map. */
  const struct FrameTable *frames;     /* NULL unless its strategy has frame tables. */
  const struct FunctionFaults *faults; /* NULL if it has no implicit null checks. */
  const FunctionSources *sources;      /* Not map_encode_function's to set. NULL if there is no address map. */
} FunctionMaps;

/* Encodes the formats that the options ask for. Stack maps and patch points, which the compact map does not hold,
 * go to LLVM's in any case. The result lives in `keep`, and points into nothing else. */
FunctionMaps map_encode_function(const MachineCode *code, Arena *keep, Arena *scratch);

/* Adds the maps' sections to an object. Functions come in the order that they were placed in. */
typedef struct MapWriter MapWriter;
MapWriter *map_begin(Object *object);
void map_add(MapWriter *writer, const PlacedFunction *function, FunctionMaps maps);
void map_finish(MapWriter *writer);
void map_follow_data(MapWriter *writer); /* Once the module's variables are in: frame tables come after them. */

/* Prints the maps of an object, executable or shared library. Raises an error on the arena's trap, with no
 * position, if they are damaged. `registers` names those of its architecture, and may be NULL. */
void map_dump(Buffer *out, const ObjectFile *file, const RegisterRun *registers, Arena *scratch);

#endif
