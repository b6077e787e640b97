/* The graph: IR that can be edited in any order, for the builders of the two public APIs. Unlike the pipeline's IR it
 * has use lists, handles that never move, and types that wait for a target. It may be invalid at any time; export/
 * hands it to the pipeline, whose verifier judges it, and import/ makes it from what was read or optimized.
 *
 * A Graph owns types, constants and metadata, and the memory of its modules. It belongs to one thread at a time. Any
 * function here may raise an error on its arena's trap. */
#ifndef BELAY_GRAPH_GRAPH_H
#define BELAY_GRAPH_GRAPH_H

#include "ir/module.h"

typedef struct GraphType Type;
typedef struct GraphValue Value;
typedef struct GraphModule Module;

/* A hash set of handles, which leaves hashing and comparing them to its user. A zeroed one is empty. */
typedef struct HandleSlot {
  void *handle;
  uint32_t hash;
} HandleSlot;

typedef struct HandleSet {
  HandleSlot *slots;
  uint32_t count, capacity;
} HandleSet;

/* Names that are known by their numbers. The first few are LLVM's fixed ones. */
typedef struct NumberedNames {
  Table numbers;
  VEC(String) names;
} NumberedNames;

enum { GRAPH_SMALL_BYTES = 512, GRAPH_SIZE_CLASSES = GRAPH_SMALL_BYTES / 8 + 40, GRAPH_TYPE_KINDS = 20 };

typedef struct Graph {
  Arena arena;
  Arena scratch;                   /* For a few lines at a time: see graph_scratch. */
  void *freed[GRAPH_SIZE_CLASSES]; /* A list of blocks for each class of sizes. */
  HandleSet types, struct_names, uniqued;
  Type *simple[GRAPH_TYPE_KINDS], *integers[8]; /* By kind, and by the logarithm of the width; each made on demand. */
  NumberedNames attachment_kinds, scopes;
  uint32_t struct_suffix;
  uint32_t stamp; /* Tells the notes that one walk leaves on types and values from those of earlier walks. */
  bool discards_names;
} Graph;

/* A zeroed graph whose two arenas have been given a trap is empty. */
void graph_release(Graph *graph);

#define graph_reject(graph, ...) trap_reject((graph)->arena.trap, NO_POSITION, __VA_ARGS__)

/* Ends the life of what the scratch arena holds, and returns it. */
static inline Arena *graph_scratch(Graph *graph) {
  arena_reset(&graph->scratch);
  return &graph->scratch;
}

/* ---- Memory that can be given back piece by piece ---- */

static inline unsigned graph_size_class(uint64_t size) {
  if (LIKELY(size <= GRAPH_SMALL_BYTES)) return (unsigned)(size + 7) / 8;
  return GRAPH_SMALL_BYTES / 8 + highest_bit(size - 1) - highest_bit(GRAPH_SMALL_BYTES) + 1;
}

void *graph_allocate_slowly(Graph *graph, uint64_t size);

/* Uninitialized. */
static inline void *graph_allocate(Graph *graph, uint64_t size) {
  bool is_new = size <= GRAPH_SMALL_BYTES && !graph->freed[graph_size_class(size)];
  return LIKELY(is_new) ? arena_allocate(&graph->arena, align_up(size, 8)) : graph_allocate_slowly(graph, size);
}

#define GRAPH_NEW(graph, Thing) ((Thing *)memset(graph_allocate(graph, sizeof(Thing)), 0, sizeof(Thing)))

void graph_free(Graph *graph, void *memory, uint64_t size);

/* Moves the block only if its class changes, so growing a little at a time takes linear time in all. */
void *graph_reallocate(Graph *graph, void *memory, uint64_t old_size, uint64_t size);

/* ---- Sets ---- */

/* Runs the body with `item` as each handle that has this hash. */
#define HANDLES_FOR_EACH(Item, item, set, wanted)                                                                      \
  for (uint32_t item##_place = (wanted); (set)->count && (set)->slots[item##_place &= (set)->capacity - 1].handle;     \
       item##_place++)                                                                                                 \
    for (Item *item = (set)->slots[item##_place].handle; item && (set)->slots[item##_place].hash == (wanted);          \
         item = NULL)

void handles_add(Graph *graph, HandleSet *set, uint32_t hash, void *handle);
void handles_remove(HandleSet *set, uint32_t hash, const void *handle); /* It must be there. */
void handles_release(Graph *graph, HandleSet *set);

static inline uint64_t graph_mix(uint64_t hash, uint64_t word) {
  return (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15U;
}

/* ---- Numbered names ---- */

enum { GRAPH_DBG = 0, GRAPH_PROF = 2, GRAPH_FPMATH = 3 }; /* Kinds of attachment. */
enum { GRAPH_SINGLE_THREAD, GRAPH_SYSTEM };               /* Scopes of atomic operations. */

uint32_t graph_attachment_kind(Graph *graph, String name);
uint32_t graph_scope(Graph *graph, String name);

/* These raise an error for a number that was never given out. */
String graph_attachment_name(const Graph *graph, uint32_t kind);
String graph_scope_name(const Graph *graph, uint32_t scope);

#endif
