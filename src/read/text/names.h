/* Maps from the names in a module's text to indices. A zeroed one is empty. */
#ifndef BELAY_READ_TEXT_NAMES_H
#define BELAY_READ_TEXT_NAMES_H

#include "read/text/lexer.h"
#include "support/table.h"
#include "support/vec.h"

typedef struct NameEntry {
  const char *bytes;
  uint32_t length, value;
} NameEntry;

/* Most names are small numbers, which index an array. The text of any other is kept without being copied, and must be
 * padded as the lexer's strings are. */
typedef struct NameMap {
  IndexVec numbered;
  uint32_t dense_limit; /* Numbers from this one up are hashed, so that `%4000000000` costs no more than `%4`. */
  uint32_t expected_count;
  VEC(NameEntry) entries;
  uint32_t
      *slots; /* Open addressing. Under `mask` is an entry's index plus 1, and above it some of that entry's hash. */
  uint32_t mask, shift;
  uint32_t moves; /* Pointers to values hold until this changes. */
  Table sparse;
} NameMap;

/* The name's value, which is TABLE_ABSENT if the name is new. */
uint32_t *names_enter(NameMap *map, Arena *arena, Name name);
uint32_t names_find(const NameMap *map, Name name);

/* The same, for a name that is no number. */
uint32_t *names_enter_text(NameMap *map, Arena *arena, const char *bytes, size_t length);
uint32_t names_find_text(const NameMap *map, const char *bytes, size_t length);

/* Enters a copy of a word that is not padded. */
void names_add_word(NameMap *map, Arena *arena, String word, uint32_t value);

#endif
