/* Reads either format back, into one form. Trusts nothing: damage raises an error on the arena's trap. */
#ifndef BELAY_MAP_DECODE_H
#define BELAY_MAP_DECODE_H

#include "map/formats.h"

typedef struct MapEntry {
  uint32_t function; /* In LLVM's format. */
  uint32_t offset;   /* From the function's entry, or in the compact format from the start of its section. */
  size_t position;   /* Of what describes it, in `bytes`. */
} MapEntry;

/* A table's index. Records are decoded one at a time, since together they may be far larger than the table. */
typedef struct MapTable {
  MapFormats format;
  Arena *arena;
  String bytes; /* Exactly the table's. */
  VEC(MapEntry) entries;
  VEC(LlvmFunction) functions;
  size_t shared; /* Where the constants start, or the shapes. */
  uint32_t constant_count, pointer_bytes;
} MapTable;

typedef struct MapPair {
  MapLocation base, derived;
} MapPair;
typedef VEC(MapPair) MapPairVec;

/* A zeroed one is ready for use, and can be used again. */
typedef struct MapRecord {
  uint64_t id;
  bool is_statepoint;
  VEC(MapLocation) values, objects;
  MapPairVec pairs;

  /* In LLVM's format. */
  uint32_t convention, flags;
  VEC(LlvmLiveOut) live_outs;

  /* In the compact one, where the bases' own pairs are decoded last. */
  CompactFrame frame;
  VEC(CompactSave) saves;
  uint64_t slots; /* The set of further bases, which map_decode_slots lists. */
} MapRecord;

/* Opens the table at the start of `bytes`. */
MapTable map_open(MapFormats format, String bytes, Arena *arena);

/* LLVM's format does not say which records are statepoints. With `may_be_statepoint`, one that has the form of a
 * statepoint is read as one; any other has all its locations in `values`. */
void map_decode(const MapTable *table, uint32_t entry, bool may_be_statepoint, MapRecord *record);

/* Appends a pair for each base of `slots` that is not in `except`, which is 0 or another set of the same frame. It
 * takes time for the difference alone, since the sets share what they have in common. */
void map_decode_slots(const MapTable *table, const CompactFrame *frame, uint64_t slots, uint64_t except,
                      MapPairVec *out);

#endif
