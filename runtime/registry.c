/* The maps that the process has, and the images that have been searched for them, by address.
 *
 * Each kind of table is in a skip list, and so are the images. Changes take a lock and searches do not: a node is
 * complete before it is linked, and one that is unlinked is freed only once no search is under way. */
#include "system.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { LEVEL_LIMIT = 10 };

typedef _Atomic(belay_maps *) Link;

/* Tables by rising address. The linker has usually sorted the notes, and they are then used where they lie.
 * A JIT has one of these for each module, so it is small. */
struct belay_maps {
  uintptr_t low, high; /* Its return addresses are above the one, and at most the other. */
  union {
    const CompactNote *notes;
    Span *spans;
    ImageFacts *facts;
  };
  uint32_t count;
  uint8_t list, height;
  bool has_spans;
  belay_maps *sibling; /* What was added with it, in another list; and then the next that is retired. */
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

static const belay_maps *search(List list, uintptr_t return_address) {
  const belay_maps *found = NULL;
  const Link *links = registry.heads[list];
  for (int level = LEVEL_LIMIT; level--;) {
    for (const belay_maps *next; (next = atomic_load(&links[level])) && next->low < return_address; links = next->next)
      found = next;
  }
  return found && return_address <= found->high ? found : NULL;
}

const ImageFacts *belay_search_images(uintptr_t return_address) {
  static const ImageFacts unknown = {.coverage = COVERAGE_UNKNOWN};
  const belay_maps *image = search(LIST_IMAGES, return_address);
  return image ? image->facts : &unknown;
}

Span belay_search_maps(List list, uintptr_t return_address) {
  const belay_maps *found = search(list, return_address);
  if (!found) return (Span){0};

  /* A call may end its section, and so return to the first byte of the next. */
  size_t first = 0;
  for (size_t count = found->count; count > 1; count -= count / 2)
    first += span_at(found, first + count / 2).code < return_address ? count / 2 : 0;
  return span_at(found, first);
}

/* ---- Adding and removing ---- */

static belay_maps *create_node(List list) {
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
  if (maps->list == LIST_IMAGES) free(maps->facts);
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
  for (belay_maps *next; maps; maps = next) {
    Link *links[LEVEL_LIMIT];
    find_links(maps, links);
    for (int level = maps->height; level--;) atomic_store(links[level], atomic_load(&maps->next[level]));
    next = maps->sibling;
    maps->sibling = registry.retired;
    registry.retired = maps;
  }
  if (!atomic_load(&registry.searchers)) {
    for (belay_maps *next; registry.retired; registry.retired = next) {
      next = registry.retired->sibling;
      free_maps(registry.retired);
    }
  }
  belay_unlock(LOCK_REGISTRY);
}

belay_maps *belay_register_image(uintptr_t low, uintptr_t high, const ImageFacts *facts) {
  belay_maps *image = create_node(LIST_IMAGES);
  if (!image || !(image->facts = malloc(sizeof *facts))) {
    free(image);
    return NULL;
  }
  *image->facts = *facts;
  image->low = low;
  image->high = high;
  link_maps(image);
  return image;
}

belay_map_status belay_add_unwind_index(const void *code, size_t code_size, const void *index, size_t index_size,
                                        belay_maps **added) {
  ImageFacts facts = {COVERAGE_WHOLE, .unwind_index = {index, (const char *)index + index_size}};
  *added = belay_register_image((uintptr_t)code, (uintptr_t)code + code_size, &facts);
  return *added ? BELAY_MAP_OK : BELAY_MAP_NO_MEMORY;
}

static const uint32_t note_types[] = {
    [LIST_COMPACT] = COMPACT_NOTE_TYPE, [LIST_FAULTS] = FAULT_NOTE_TYPE, [LIST_ADDRESSES] = ADDRESS_NOTE_TYPE};

/* A segment holds others' notes too. Linkers disagree on how those are padded, so their sizes cannot be followed. */
const CompactNote *belay_next_note(const char *next, const char *end, List list) {
  CompactNote model = COMPACT_NOTE_START;
  for (; end - next >= (ptrdiff_t)sizeof model; next += _Alignof(CompactNote)) {
    for (List kind = 0; kind < COUNT_OF(note_types); kind++) {
      model.type = note_types[kind];
      if ((kind == list || list == LIST_COUNT) && memcmp(next, &model, offsetof(CompactNote, code)) == 0)
        return (const CompactNote *)next;
    }
  }
  return NULL;
}

#define FOR_EACH_NOTE(note, section, list)                                                                             \
  for (const CompactNote *note = belay_next_note((section).start, (section).end, list); note;                          \
       note = belay_next_note((const char *)(note + 1), (section).end, list))

_Static_assert(offsetof(AddressHeader, size) == offsetof(CompactHeader, size), "all tables start alike");

static belay_map_status read_notes(belay_maps *maps, Extent section) {
  bool is_ordered = true;
  FOR_EACH_NOTE(note, section, maps->list) {
    const CompactHeader *table = span_of_note(note).table;
    bool is_known =
        maps->list == LIST_ADDRESSES ? table->version == ADDRESS_VERSION : is_compact_version(table->version);
    if (!is_known || table->pointer_bytes != sizeof(void *)) return BELAY_MAP_UNSUPPORTED;
    if (!maps->count) maps->notes = note;
    is_ordered &=
        !maps->count || (note == maps->notes + maps->count && span_of_note(note - 1).code < span_of_note(note).code);
    maps->count++;
  }
  if (is_ordered) return BELAY_MAP_OK;

  /* `ld -r` loses the order, not every linker keeps it, and notes of other lists may come between. */
  Span *next = maps->spans = malloc(maps->count * sizeof(Span));
  maps->has_spans = true;
  if (!next) return BELAY_MAP_NO_MEMORY;
  FOR_EACH_NOTE(note, section, maps->list) *next++ = span_of_note(note);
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

static uintptr_t last_return_address(List list, Span span) {
  if (list == LIST_ADDRESSES) {
    const AddressHeader *header = (const AddressHeader *)span.table;
    return span.code + ((const AddressRow *)(header + 1))[header->row_count - 1].offset;
  }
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

static Registration register_in_list(List list, const Extent *sections, size_t count) {
  belay_maps *maps = create_node(list);
  if (!maps) return (Registration){.status = BELAY_MAP_NO_MEMORY};
  bool is_partial = false;
  belay_map_status status =
      list == LIST_LLVM ? convert_sections(maps, sections, count, &is_partial) : read_notes(maps, *sections);
  if (!status && maps->has_spans && maps->count) status = sort_spans(maps);
  if (status || !maps->count) {
    free_maps(maps);
    return (Registration){.status = status};
  }
  maps->low = span_at(maps, 0).code;
  maps->high = last_return_address(list, span_at(maps, maps->count - 1));
  link_maps(maps);
  return (Registration){is_partial ? BELAY_MAP_UNSUPPORTED : BELAY_MAP_OK, maps, true};
}

Registration belay_register_maps(belay_map_format format, const Extent *sections, size_t count) {
  Registration all = {0};
  if (count && format == BELAY_MAP_LLVM) return register_in_list(LIST_LLVM, sections, count);
  for (List list = 0; count && list < COUNT_OF(note_types); list++) {
    if (!belay_next_note(sections->start, sections->end, list)) continue;
    Registration one = register_in_list(list, sections, count);
    if (!one.maps) {
      belay_remove_maps(all.maps);
      return one;
    }
    one.maps->sibling = all.maps;
    all.maps = one.maps;
    all.has_safepoints |= list == LIST_COMPACT;
  }
  return all;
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
