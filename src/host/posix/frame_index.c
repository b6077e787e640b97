/* The index has an entry for each granule of code. Whoever has a run of granules has their entries, and puts there only
 * addresses within that run: first its start, then its functions, and then the last again. So however much of a change
 * a search sees, it compares the same with any address outside the run. An entry that was never written is zeros, which
 * stands for an address in the index itself, and so above all the code. */
#include "host/posix/frame_index.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct Entry {
  _Atomic uint32_t function, description;
} Entry;

static uint32_t load_word(const uint8_t *bytes) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

static void set_words(Entry *entry, uint32_t function, uint32_t description) {
  atomic_store_explicit(&entry->description, description, memory_order_relaxed);
  atomic_store_explicit(&entry->function, function, memory_order_release);
}

#ifdef __arm__
/* ---- EHABI's index. A description is an entry of the code's own .ARM.exidx. ---- */

enum { CANNOT_UNWIND = 1, HEAD_BYTES = 0 };
#define IS_INLINE 0x80000000U

static const uint8_t *follow(const uint8_t *field) { return field + ((int32_t)(load_word(field) << 1) >> 1); }
static uint32_t distance(const void *field, const uint8_t *to) { return (to - (const uint8_t *)field) & ~IS_INLINE; }

static size_t description_size(const uint8_t *description) { return (void)description, sizeof(Entry); }
static const uint8_t *function_of(const uint8_t *description) { return follow(description); }

static void set_entry(const Region *region, Entry *entry, const uint8_t *function, const uint8_t *description) {
  (void)region;
  uint32_t word = description ? load_word(description + 4) : CANNOT_UNWIND;
  if (word != CANNOT_UNWIND && !(word & IS_INLINE)) word = distance(&entry->description, follow(description + 4));
  set_words(entry, distance(entry, function), word);
}

void index_open(Region *region) { (void)region; }
#else
/* ---- .eh_frame_hdr, as the LSB defines it. A description is a record of .eh_frame. ---- */

enum { UNSIGNED_WORD = 0x03, FROM_FIELD = 0x1b, FROM_INDEX = 0x3b, HEAD_BYTES = 12 };

/* An .eh_frame whose one function has no bytes. It ends the index's pages. */
static const uint32_t no_frames[] = {
    16,
    0,
    1 | 'z' << 8 | 'R' << 16,
    1 | 0x7c << 8 | 16 << 16 | 1 << 24,
    FROM_FIELD, /* The common record. */
    16,
    24,
    0,
    0,
    0, /* The function's. */
    0,
};
enum { NO_FUNCTION = 20 };

static uint8_t *no_frames_of(const Region *region) {
  return region->index.bytes + region->index.size - sizeof no_frames;
}

static size_t description_size(const uint8_t *description) { return 4 + (size_t)load_word(description); }

/* NULL for a common record, or padding. Assemblers, like belay, give the address as a distance. */
static const uint8_t *function_of(const uint8_t *description) {
  if (load_word(description) < 12 || !load_word(description + 4)) return NULL;
  return description + 8 + (int32_t)load_word(description + 8);
}

static void set_entry(const Region *region, Entry *entry, const uint8_t *function, const uint8_t *description) {
  if (!description) description = no_frames_of(region) + NO_FUNCTION;
  set_words(entry, (uint32_t)(function - region->index.bytes), (uint32_t)(description - region->index.bytes));
}

void index_open(Region *region) {
  const uint32_t head[] = {1 | FROM_FIELD << 8 | UNSIGNED_WORD << 16 | FROM_INDEX << 24,
                           (uint32_t)(no_frames_of(region) - region->index.bytes) - 4,
                           (uint32_t)(region->code.size >> region->granule_bits)};
  memcpy(region->index.bytes, head, HEAD_BYTES);
  memcpy(no_frames_of(region), no_frames, sizeof no_frames);
}

const uint8_t *index_find(const Region *region, uintptr_t address) {
  const Entry *entry = (const Entry *)(region->index.bytes + HEAD_BYTES);
  for (size_t count = region->code.size >> region->granule_bits; count > 1; count -= count / 2)
    if ((uintptr_t)region->index.bytes + (int32_t)atomic_load(&entry[count / 2].function) <= address)
      entry += count / 2;
  return region->index.bytes + (int32_t)atomic_load(&entry->description);
}
#endif

size_t index_size_for(size_t granules) {
  enum { ROOM_AT_ENDS = 64 };
  return granules * sizeof(Entry) + ROOM_AT_ENDS;
}

static Entry *entry_at(const Region *region, const uint8_t *code) {
  return (Entry *)(region->index.bytes + HEAD_BYTES) + ((code - region->code.bytes) >> region->granule_bits);
}

static void clear_entries(const Region *region, const uint8_t *code, const uint8_t *end) {
  for (; code < end; code += BIT(region->granule_bits)) set_entry(region, entry_at(region, code), code, NULL);
}

static int compare_words(const void *a, const void *b) {
  uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
  return x < y ? -1 : x > y;
}

void index_add(Region *region, Span code, Span table, uint64_t *scratch, size_t function_count) {
  size_t count = 0, granules = code.size >> region->granule_bits;
  for (size_t at = 0; at < table.size && description_size(table.bytes + at) <= table.size - at;
       at += description_size(table.bytes + at)) {
    uintptr_t offset = (uintptr_t)function_of(table.bytes + at) - (uintptr_t)code.bytes;
    if (offset < code.size && count < function_count) scratch[count++] = (uint64_t)offset << 32 | at;
  }
  if (count > 1) qsort(scratch, count, sizeof *scratch, compare_words);

  clear_entries(region, region->code.bytes + (region->indexed << region->granule_bits), code.bytes);
  Entry *entries = entry_at(region, code.bytes);
  region->indexed = MAX(region->indexed, (size_t)(entries + granules - entry_at(region, region->code.bytes)));
  size_t leading = count && !(scratch[0] >> 32); /* The first function's entry may serve for the start. */
  for (size_t i = 0; i < granules; i++) {
    const uint64_t *word = i + leading && count ? &scratch[MIN(i + leading, count) - 1] : NULL;
    set_entry(region, &entries[i], code.bytes + (word ? *word >> 32 : 0), word ? table.bytes + (uint32_t)*word : NULL);
  }
}

void index_remove(const Region *region, Span code) { clear_entries(region, code.bytes, code.bytes + code.size); }
