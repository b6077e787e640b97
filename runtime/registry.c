/* The maps that the process has, and the images that have been searched for them, by address.
 *
 * Each format's maps are in a skip list, and so are the images. Changes take a lock and searches do not: a node is
 * complete before it is linked, and one that is unlinked is freed only once no search is under way. */
#include "system.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { LEVEL_LIMIT = 10 };
enum { LIST_IMAGES, LIST_COMPACT = BELAY_MAP_COMPACT, LIST_LLVM = BELAY_MAP_LLVM, LIST_COUNT };

typedef _Atomic(belay_maps *) Link;

/* Tables by rising address. The linker has usually sorted the notes, and they are then used where they lie.
 * A JIT has one of these for each module, so it is small. */
struct belay_maps {
  uintptr_t low, high; /* Its return addresses are above the one, and at most the other. */
  union {
    const CompactNote *notes;
    Span *spans;
  };
  uint32_t count;
  uint8_t list, height, coverage;
  bool has_spans;
  belay_maps *next_retired;
  Link next[];
};

static struct {
  Link heads[LIST_COUNT][LEVEL_LIMIT];
  atomic_size_t searchers;
  atomic_uint random;
  belay_maps *retired;
} registry;

static Span span_of_note(const CompactNote *note) {
  return (Span){(uintptr_t)&note->code + note->code, (const CompactHeader *)((uintptr_t)&note->table + note->table)};
}

static Span span_at(const belay_maps *maps, size_t index) {
  return maps->has_spans ? maps->spans[index] : span_of_note(&maps->notes[index]);
}

void belay_begin_searches(void) { atomic_fetch_add(&registry.searchers, 1); }
void belay_end_searches(void) { atomic_fetch_sub(&registry.searchers, 1); }

static const belay_maps *search(unsigned list, uintptr_t return_address) {
  const belay_maps *found = NULL;
  const Link *links = registry.heads[list];
  for (int level = LEVEL_LIMIT; level--;) {
    for (const belay_maps *next; (next = atomic_load(&links[level])) && next->low < return_address; links = next->next)
      found = next;
  }
  return found && return_address <= found->high ? found : NULL;
}

Coverage belay_search_coverage(uintptr_t return_address) {
  const belay_maps *image = search(LIST_IMAGES, return_address);
  return image ? image->coverage : COVERAGE_UNKNOWN;
}

Span belay_search_maps(belay_map_format format, uintptr_t return_address) {
  const belay_maps *found = search(format, return_address);
  if (!found) return (Span){0};

  /* A call may end its section, and so return to the first byte of the next. */
  size_t first = 0;
  for (size_t count = found->count; count > 1; count -= count / 2)
    first += span_at(found, first + count / 2).code < return_address ? count / 2 : 0;
  return span_at(found, first);
}

/* ---- Adding and removing ---- */

static belay_maps *create_node(unsigned list) {
  uint32_t random = atomic_fetch_add(&registry.random, 0x9e3779b9U);
  int height = 1 + __builtin_clz((random ^ random >> 15) * 0x85ebca6bU | 1U << (33 - 2 * LEVEL_LIMIT)) / 2;
  belay_maps *maps = calloc(1, sizeof *maps + (size_t)height * sizeof(Link));
  if (!maps) return NULL;
  maps->list = (uint8_t)list;
  maps->height = (uint8_t)height;
  return maps;
}

static void free_maps(belay_maps *maps) {
  for (size_t i = 0; maps->list == LIST_LLVM && i < maps->count; i++) free((void *)maps->spans[i].table);
  if (maps->has_spans) free(maps->spans);
  free(maps);
}

/* Finds, at each level, the link that leads to the node or would. */
static void find_links(const belay_maps *maps, Link *found[LEVEL_LIMIT]) {
  Link *links = registry.heads[maps->list];
  for (int level = LEVEL_LIMIT; level--;) {
    for (belay_maps *next; (next = atomic_load(&links[level])); links = next->next)
      if (next->low != maps->low ? next->low > maps->low : (uintptr_t)next >= (uintptr_t)maps) break;
    found[level] = &links[level];
  }
}

static void link_maps(belay_maps *maps) {
  belay_lock(LOCK_REGISTRY);
  Link *links[LEVEL_LIMIT];
  find_links(maps, links);
  for (int level = 0; level < maps->height; level++) {
    atomic_store(&maps->next[level], atomic_load(links[level]));
    atomic_store(links[level], maps);
  }
  belay_unlock(LOCK_REGISTRY);
}

void belay_remove_maps(belay_maps *maps) {
  if (!maps) return;
  belay_lock(LOCK_REGISTRY);
  Link *links[LEVEL_LIMIT];
  find_links(maps, links);
  for (int level = maps->height; level--;) atomic_store(links[level], atomic_load(&maps->next[level]));
  maps->next_retired = registry.retired;
  registry.retired = maps;
  if (!atomic_load(&registry.searchers)) {
    for (belay_maps *next; registry.retired; registry.retired = next) {
      next = registry.retired->next_retired;
      free_maps(registry.retired);
    }
  }
  belay_unlock(LOCK_REGISTRY);
}

belay_maps *belay_register_image(uintptr_t low, uintptr_t high, Coverage coverage) {
  belay_maps *image = create_node(LIST_IMAGES);
  if (!image) return NULL;
  image->low = low;
  image->high = high;
  image->coverage = (uint8_t)coverage;
  link_maps(image);
  return image;
}

/* A segment holds others' notes too. Linkers disagree on how those are padded, so their sizes cannot be followed. */
const CompactNote *belay_next_note(const char *next, const char *end) {
  static const CompactNote model = COMPACT_NOTE_START;
  for (; end - next >= (ptrdiff_t)sizeof model; next += _Alignof(CompactNote))
    if (memcmp(next, &model, offsetof(CompactNote, code)) == 0) return (const CompactNote *)next;
  return NULL;
}

static belay_map_status read_notes(belay_maps *maps, Extent section) {
  bool is_ordered = true;
  const CompactNote *first = maps->notes = belay_next_note(section.start, section.end);
  for (const CompactNote *note = first; note; note = belay_next_note((const char *)(note + 1), section.end)) {
    const CompactHeader *table = span_of_note(note).table;
    if (!is_compact_version(table->version) || table->pointer_bytes != sizeof(void *)) return BELAY_MAP_UNSUPPORTED;
    is_ordered &=
        note == first + maps->count && (note == first || span_of_note(note - 1).code < span_of_note(note).code);
    maps->count++;
  }
  if (is_ordered) return BELAY_MAP_OK;

  /* `ld -r` loses the order, and not every linker keeps it. */
  Span *next = maps->spans = malloc(maps->count * sizeof(Span));
  maps->has_spans = true;
  if (!next) return BELAY_MAP_NO_MEMORY;
  for (const CompactNote *note = first; note; note = belay_next_note((const char *)(note + 1), section.end))
    *next++ = span_of_note(note);
  return BELAY_MAP_OK;
}

static belay_map_status convert_sections(belay_maps *maps, const Extent *sections, size_t count, bool *is_partial) {
  Conversion conversion = {0};
  belay_map_status status = BELAY_MAP_OK;
  for (size_t i = 0; i < count && !status; i++) status = belay_convert_llvm_maps(sections[i], &conversion);
  maps->spans = conversion.spans;
  maps->has_spans = true;
  maps->count = (uint32_t)conversion.count;
  *is_partial = conversion.has_unusable_frames;
  return status;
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

/* Fails if a linker has merged functions whose code is the same, and whose maps are not. */
static belay_map_status sort_spans(belay_maps *maps) {
  qsort(maps->spans, maps->count, sizeof(Span), compare_spans);
  for (const Span *span = maps->spans + 1; span < maps->spans + maps->count; span++)
    if (span->code == span[-1].code &&
        (span->table->size != span[-1].table->size || memcmp(span->table, span[-1].table, span->table->size) != 0))
      return BELAY_MAP_UNSUPPORTED;
  return BELAY_MAP_OK;
}

Registration belay_register_maps(belay_map_format format, const Extent *sections, size_t count) {
  if (!count) return (Registration){BELAY_MAP_OK, NULL};
  belay_maps *maps = create_node(format);
  if (!maps) return (Registration){BELAY_MAP_NO_MEMORY, NULL};
  bool is_partial = false;
  belay_map_status status =
      format == BELAY_MAP_COMPACT ? read_notes(maps, *sections) : convert_sections(maps, sections, count, &is_partial);
  if (!status && maps->has_spans && maps->count) status = sort_spans(maps);
  if (status || !maps->count) {
    free_maps(maps);
    return (Registration){status, NULL};
  }
  maps->low = span_at(maps, 0).code;
  maps->high = last_return_address(span_at(maps, maps->count - 1));
  link_maps(maps);
  return (Registration){is_partial ? BELAY_MAP_UNSUPPORTED : BELAY_MAP_OK, maps};
}

belay_map_status belay_add_usable_maps(belay_map_format format, const void *section, size_t size, belay_maps **added) {
  *added = NULL;
  if (format != BELAY_MAP_COMPACT && format != BELAY_MAP_LLVM) return BELAY_MAP_UNSUPPORTED;
  if (!size) return BELAY_MAP_OK;
  Registration registration = belay_register_maps(format, &(Extent){section, (const char *)section + size}, 1);
  *added = registration.maps;
  return registration.status;
}

belay_map_status belay_add_maps(belay_map_format format, const void *section, size_t size, belay_maps **added) {
  belay_map_status status = belay_add_usable_maps(format, section, size, added);
  if (!status) return status;
  belay_remove_maps(*added);
  *added = NULL;
  return status;
}
