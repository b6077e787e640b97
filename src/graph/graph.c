#include "graph/graph.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

void graph_release(Graph *graph) {
  arena_release(&graph->arena);
  arena_release(&graph->scratch);
}

/* Memory */

static uint64_t room_for(uint64_t size) {
  return size <= GRAPH_SMALL_BYTES ? align_up(size, 8) : BIT(highest_bit(size - 1) + 1);
}

void *graph_allocate_slowly(Graph *graph, uint64_t size) {
  if (size > BIT(40)) trap_out_of_memory(graph->arena.trap);
  void **list = &graph->freed[graph_size_class(size)], *memory = *list;
  if (!memory) return arena_allocate(&graph->arena, room_for(size));
  ASAN_UNPOISON_MEMORY_REGION(memory, room_for(size));
  *list = *(void **)memory;
  return memory;
}

void graph_free(Graph *graph, void *memory, uint64_t size) {
  if (!size) return;
  void **list = &graph->freed[graph_size_class(size)];
  *(void **)memory = *list;
  *list = memory;
  ASAN_POISON_MEMORY_REGION(memory, room_for(size));
}

void *graph_reallocate(Graph *graph, void *memory, uint64_t old_size, uint64_t size) {
  if (room_for(old_size) == room_for(size)) return memory;
  void *moved = graph_allocate(graph, size);
  if (old_size && size) memcpy(moved, memory, (size_t)MIN(old_size, size));
  graph_free(graph, memory, old_size);
  return moved;
}

/* Sets: open addressing with linear probing, at most half full. */

static void place(HandleSet *set, HandleSlot slot) {
  uint32_t index = slot.hash;
  while (set->slots[index &= set->capacity - 1].handle) index++;
  set->slots[index] = slot;
}

void handles_add(Graph *graph, HandleSet *set, uint32_t hash, void *handle) {
  if (set->count >= set->capacity / 2) {
    HandleSet grown = {.count = set->count, .capacity = set->capacity ? set->capacity * 4 : 16};
    uint64_t size = (uint64_t)grown.capacity * sizeof(HandleSlot);
    grown.slots = memset(graph_allocate(graph, size), 0, (size_t)size);
    for (uint32_t i = 0; i < set->capacity; i++)
      if (set->slots[i].handle) place(&grown, set->slots[i]);
    handles_release(graph, set);
    *set = grown;
  }
  place(set, (HandleSlot){handle, hash});
  set->count++;
}

/* Each later slot of the run moves back into the hole, unless that is before where its own search starts. */
void handles_remove(HandleSet *set, uint32_t hash, const void *handle) {
  uint32_t mask = set->capacity - 1, hole = hash & mask;
  while (set->slots[hole].handle != handle) hole = (hole + 1) & mask;
  for (uint32_t next = (hole + 1) & mask; set->slots[next].handle; next = (next + 1) & mask) {
    if (((next - set->slots[next].hash) & mask) < ((next - hole) & mask)) continue;
    set->slots[hole] = set->slots[next];
    hole = next;
  }
  set->slots[hole].handle = NULL;
  set->count--;
}

void handles_release(Graph *graph, HandleSet *set) {
  graph_free(graph, set->slots, (uint64_t)set->capacity * sizeof(HandleSlot));
  *set = (HandleSet){0};
}

/* Numbered names */

// clang-format off
static const char *const fixed_kinds[] = {
  "dbg", "tbaa", "prof", "fpmath", "range", "tbaa.struct", "invariant.load", "alias.scope", "noalias", "nontemporal",
  "llvm.mem.parallel_loop_access", "nonnull", "dereferenceable", "dereferenceable_or_null", "make.implicit",
  "unpredictable", "invariant.group", "align", "llvm.loop", "type", "section_prefix", "absolute_symbol", "associated",
  "callees", "irr_loop", "llvm.access.group", "callback", "llvm.preserve.access.index", "vcall_visibility", "noundef",
  "annotation", "nosanitize", "func_sanitize", "exclude", "memprof", "callsite", "kcfi_type", "pcsections", "DIAssignID",
  "coro.outside.frame", "mmra", "noalias.addrspace", "callee_type", "nofree", "captures", "alloc_token", "implicit.ref",
};
// clang-format on
static const char *const fixed_scopes[] = {"singlethread", ""};

static uint32_t number_of(Graph *graph, NumberedNames *list, const char *const *fixed, uint32_t count, String name) {
  for (uint32_t i = 0; i < count; i++)
    if (*fixed[i] == (name.length ? *name.bytes : 0) && string_equal(name, string_of(fixed[i]))) return i;
  uint32_t number = table_find(&list->numbers, name);
  if (number != TABLE_ABSENT) return number;
  VEC_PUSH(&graph->arena, &list->names, arena_copy_string(&graph->arena, name));
  return *table_enter(&list->numbers, &graph->arena, VEC_LAST(&list->names)) = count + list->names.count - 1;
}

static String name_of(const Graph *graph, const NumberedNames *list, const char *const *fixed, uint32_t count,
                      uint32_t number) {
  if (number < count) return string_of(fixed[number]);
  if (number - count >= list->names.count)
    graph_reject(graph, "no kind of metadata or scope has the number %u", number);
  return list->names.items[number - count];
}

uint32_t graph_attachment_kind(Graph *graph, String name) {
  return number_of(graph, &graph->attachment_kinds, fixed_kinds, COUNT_OF(fixed_kinds), name);
}

uint32_t graph_scope(Graph *graph, String name) {
  return number_of(graph, &graph->scopes, fixed_scopes, COUNT_OF(fixed_scopes), name);
}

String graph_attachment_name(const Graph *graph, uint32_t kind) {
  return name_of(graph, &graph->attachment_kinds, fixed_kinds, COUNT_OF(fixed_kinds), kind);
}

String graph_scope_name(const Graph *graph, uint32_t scope) {
  return name_of(graph, &graph->scopes, fixed_scopes, COUNT_OF(fixed_scopes), scope);
}
