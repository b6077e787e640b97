/* Maps from the names in a module's text to indices. A zeroed one is empty. */
#ifndef BELAY_READ_TEXT_NAMES_H
#define BELAY_READ_TEXT_NAMES_H

#include "read/text/lexer.h"
#include "support/table.h"
#include "support/vec.h"

enum { SHORT_NAME_BYTES = 16 };

/* A name holds no zero byte, so padded with those it is its own key. */
typedef struct ShortName {
  uint64_t head, tail;
  uint32_t value;
} ShortName;

/* Most names are small numbers, which index an array, and most of the rest are short. */
typedef struct NameMap {
  IndexVec numbered;
  uint32_t dense_limit; /* Numbers from this one up are hashed, so that `%4000000000` costs no more than `%4`. */
  uint32_t expected_count;
  VEC(ShortName) short_names;
  uint32_t *slots; /* Open addressing: indices into `short_names`, plus 1. Twice as many as that has room for. */
  Table sparse, long_names;
} NameMap;

/* The name's value, which is TABLE_ABSENT if the name is new. The pointer holds until the next call. */
uint32_t *names_enter(NameMap *map, Arena *arena, Name name);
uint32_t names_find(const NameMap *map, Name name);

/* The same, for a name of 1 to SHORT_NAME_BYTES bytes that is not a number and lies in the source. */
uint32_t *names_enter_short(NameMap *map, Arena *arena, const char *bytes, size_t length);

uint32_t names_find_short(const NameMap *map, const char *bytes, size_t length);

#endif
