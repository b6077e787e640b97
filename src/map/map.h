/* Maps: what collectors and deoptimizers are told about a function's frames. docs/maps.md defines both formats.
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

#include "mir/code.h"

typedef struct FunctionMaps {
  const struct LlvmRecords *llvm;      /* NULL if it has nothing for .llvm_stackmaps. */
  const struct CompactShapes *compact; /* NULL if it has nothing for the compact map. */
} FunctionMaps;

/* Encodes the formats that the options ask for. Stack maps and patch points, which the compact map does not hold,
 * go to LLVM's in any case. The result lives in `keep`, and points into nothing else. */
FunctionMaps map_encode_function(const MachineCode *code, Arena *keep, Arena *scratch);

/* LLVM's format. One table holds all of an object's functions, except that each in a COMDAT has its own, in its
 * group. The section is writable and retained, and the first table starts at the local symbol MAP_LLVM_SYMBOL. */
#define MAP_LLVM_SECTION ".llvm_stackmaps"
#define MAP_LLVM_SYMBOL "__LLVM_StackMaps"
enum { MAP_LLVM_ALIGNMENT = 8 };

void map_write_llvm(Buffer *out, const struct LlvmRecords *const *functions, uint32_t count, Arena *scratch);

/* Where, from the start of its table, function `index` needs an absolute relocation as wide as a pointer. */
static inline uint64_t map_llvm_address_field(uint32_t index) { return 16 + (uint64_t)24 * index; }

/* The compact format. Each text section with safepoints gets a table (SHT_PROGBITS) and a note (SHT_NOTE), each in
 * a section of its own with SHF_ALLOC and SHF_LINK_ORDER, linked to the text section and in its group. */
#define MAP_COMPACT_SECTION ".belay_gcmap"
#define MAP_NOTE_SECTION ".note.belay_gcmap"
enum { MAP_COMPACT_ALIGNMENT = 4 }; /* Of both. */

typedef struct PlacedShapes {
  const struct CompactShapes *shapes;
  uint64_t offset; /* Of the function's entry in its text section. */
} PlacedShapes;

/* The functions are those of one text section, by rising offset. The table needs no relocations. */
void map_write_compact(Buffer *out, const PlacedShapes *functions, uint32_t count, Arena *scratch);

/* The note needs two 32-bit relative relocations: to the start of the text section, and to the table. */
enum { MAP_NOTE_CODE_FIELD = 20, MAP_NOTE_TABLE_FIELD = 24 };
void map_write_note(Buffer *out);

/* Prints the maps of an ELF object, executable or shared library. Raises an error on the arena's trap, with no
 * position, if the file is not one or is damaged. */
void map_dump(Buffer *out, String file, Arena *scratch);

#endif
