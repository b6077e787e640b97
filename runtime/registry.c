/* The maps that the process has, by address.
 *
 * Each format's are in a skip list. Changes to it take a lock and searches do not: a node is complete before it is
 * linked, and one that is unlinked is freed only once no search is under way. */
#include "internal.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { LEVEL_LIMIT = 10 };

typedef _Atomic(belay_maps *) Link;

/* Tables by rising address. The linker has usually sorted the notes, and they are then used where they lie. */
struct belay_maps {
  uintptr_t low, high; /* Its return addresses are above the one, and at most the other. */
  size_t count;
  const CompactNote *notes;
  Span *spans; /* In place of `notes`, if not NULL. */
  belay_map_format format;
  belay_maps *next_retired;
  Link next[LEVEL_LIMIT];
};

static struct {
  pthread_mutex_t lock;
  Link heads[2][LEVEL_LIMIT];
  atomic_size_t searchers;
  belay_maps *retired;
  uint32_t random;
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static Link *head_of(belay_map_format format) { return registry.heads[format == BELAY_MAP_LLVM]; }

static Span span_of_note(const CompactNote *note) {
  return (Span){(uintptr_t)&note->code + note->code, (const CompactHeader *)((uintptr_t)&note->table + note->table)};
}

static Span span_at(const belay_maps *maps, size_t index) {
  return maps->spans ? maps->spans[index] : span_of_note(&maps->notes[index]);
}

void belay_begin_searches(void) { atomic_fetch_add(&registry.searchers, 1); }
void belay_end_searches(void) { atomic_fetch_sub(&registry.searchers, 1); }

Span belay_search_maps(belay_map_format format, uintptr_t return_address) {
  const belay_maps *found = NULL;
  const Link *links = head_of(format);
  for (int level = LEVEL_LIMIT; level--;) {
    for (const belay_maps *next; (next = atomic_load(&links[level])) && next->low < return_address; links = next->next)
      found = next;
  }
  if (!found || return_address > found->high) return (Span){0};

  /* A call may end its section, and so return to the first byte of the next. */
  size_t first = 0;
  for (size_t count = found->count; count > 1; count -= count / 2)
    first += span_at(found, first + count / 2).code < return_address ? count / 2 : 0;
  return span_at(found, first);
}

/* ---- Adding and removing ---- */

static void free_maps(belay_maps *maps) {
  for (size_t i = 0; maps->format == BELAY_MAP_LLVM && i < maps->count; i++) free((void *)maps->spans[i].table);
  free(maps->spans);
  free(maps);
}

/* Finds, at each level, the link that leads to the node or would. */
static void find_links(const belay_maps *maps, Link *found[LEVEL_LIMIT]) {
  Link *links = head_of(maps->format);
  for (int level = LEVEL_LIMIT; level--;) {
    for (belay_maps *next; (next = atomic_load(&links[level])); links = next->next)
      if (next->low != maps->low ? next->low > maps->low : (uintptr_t)next >= (uintptr_t)maps) break;
    found[level] = &links[level];
  }
}

static void link_maps(belay_maps *maps) {
  pthread_mutex_lock(&registry.lock);
  Link *links[LEVEL_LIMIT];
  find_links(maps, links);
  registry.random = registry.random * 1664525 + 1013904223;
  int height = 1 + __builtin_clz(registry.random | 1) / 2;
  for (int level = 0; level < height && level < LEVEL_LIMIT; level++) {
    atomic_store(&maps->next[level], atomic_load(links[level]));
    atomic_store(links[level], maps);
  }
  pthread_mutex_unlock(&registry.lock);
}

void belay_remove_maps(belay_maps *maps) {
  if (!maps) return;
  pthread_mutex_lock(&registry.lock);
  Link *links[LEVEL_LIMIT];
  find_links(maps, links);
  for (int level = LEVEL_LIMIT; level--;)
    if (atomic_load(links[level]) == maps) atomic_store(links[level], atomic_load(&maps->next[level]));
  maps->next_retired = registry.retired;
  registry.retired = maps;
  if (!atomic_load(&registry.searchers)) {
    for (belay_maps *next; registry.retired; registry.retired = next) {
      next = registry.retired->next_retired;
      free_maps(registry.retired);
    }
  }
  pthread_mutex_unlock(&registry.lock);
}

/* The first of our notes at or after `next`, or NULL. A segment holds others' too. */
static const CompactNote *next_note(const char *next, const char *end) {
  while (end - next >= (ptrdiff_t)sizeof(CompactNote)) {
    const CompactNote *note = (const CompactNote *)next;
    if (note->type == COMPACT_NOTE_TYPE && note->name_size == sizeof COMPACT_NOTE_NAME &&
        !memcmp(note->name, COMPACT_NOTE_NAME, sizeof COMPACT_NOTE_NAME))
      return note;
    uint64_t size =
        offsetof(CompactNote, name) + (note->name_size + 3ULL) / 4 * 4 + (note->description_size + 3ULL) / 4 * 4;
    if (size > (uint64_t)(end - next)) break;
    next += size;
  }
  return NULL;
}

static belay_map_status read_notes(belay_maps *maps, const char *start, const char *end) {
  bool is_ordered = true;
  maps->notes = next_note(start, end);
  for (const CompactNote *note = maps->notes; note; note = next_note((const char *)(note + 1), end), maps->count++) {
    const CompactHeader *table = span_of_note(note).table;
    if (table->version != COMPACT_VERSION || table->pointer_bytes != sizeof(void *)) return BELAY_MAP_UNSUPPORTED;
    is_ordered &=
        note == maps->notes + maps->count && (!maps->count || span_of_note(note - 1).code < span_of_note(note).code);
  }
  if (is_ordered) return BELAY_MAP_OK;

  /* `ld -r` loses the order. */
  Span *next = maps->spans = malloc(maps->count * sizeof(Span));
  if (!next) return BELAY_MAP_NO_MEMORY;
  for (const CompactNote *note = maps->notes; note; note = next_note((const char *)(note + 1), end))
    *next++ = span_of_note(note);
  return BELAY_MAP_OK;
}

static int compare_spans(const void *a, const void *b) {
  uintptr_t x = ((const Span *)a)->code, y = ((const Span *)b)->code;
  return x < y ? -1 : x > y;
}

static uintptr_t last_return_address(Span span) {
  const CompactHeader *table = span.table;
  size_t indices = (size_t)table->page_count + 1 + table->safepoint_count;
  const uint8_t *places = (const uint8_t *)(table + 1) + indices * table->index_bytes;
  return span.code + table->first_offset + ((uintptr_t)(table->page_count - 1) << COMPACT_PAGE_BITS) +
         places[table->safepoint_count - 1];
}

belay_map_status belay_add_maps(belay_map_format format, const void *section, size_t size, belay_maps **added) {
  *added = NULL;
  if (format != BELAY_MAP_COMPACT && format != BELAY_MAP_LLVM) return BELAY_MAP_UNSUPPORTED;
  if (!size) return BELAY_MAP_OK;
  belay_maps *maps = calloc(1, sizeof *maps);
  if (!maps) return BELAY_MAP_NO_MEMORY;
  maps->format = format;
  belay_map_status status = format == BELAY_MAP_COMPACT
                                ? read_notes(maps, section, (const char *)section + size)
                                : belay_convert_llvm_maps(section, size, &maps->spans, &maps->count);
  if (status != BELAY_MAP_OK || !maps->count) {
    free_maps(maps);
    return status;
  }
  if (maps->spans) qsort(maps->spans, maps->count, sizeof(Span), compare_spans);
  maps->low = span_at(maps, 0).code;
  maps->high = last_return_address(span_at(maps, maps->count - 1));
  link_maps(maps);
  *added = maps;
  return BELAY_MAP_OK;
}
