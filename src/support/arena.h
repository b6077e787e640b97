/* Arenas: memory that is handed out by bumping a pointer and given back all at once.
 * An arena belongs to one thread at a time. When memory runs out it raises an error on its trap. */
#ifndef BELAY_SUPPORT_ARENA_H
#define BELAY_SUPPORT_ARENA_H

#include "support/trap.h"

typedef struct ArenaChunk ArenaChunk;

/* `(Arena){.trap = trap}` is an empty arena. */
typedef struct Arena {
  char *next, *end;
  ArenaChunk *used, *spare;
  Trap *trap;
  struct Arena *lender; /* If not NULL, has chunks to spare, and takes them back. It belongs to the same thread. */
} Arena;

enum { ARENA_ALIGNMENT = 8 };

/* Like arena_allocate, but returns NULL when memory runs out: for callers that hold a lock. */
void *arena_try_allocate(Arena *arena, size_t size);

void *arena_allocate_slowly(Arena *arena, uint64_t size);

/* Uninitialized memory, never NULL. */
static inline void *arena_allocate(Arena *arena, uint64_t size) {
#ifndef __SANITIZE_ADDRESS__ /* The slow path surrounds each allocation with poison. */
  if (LIKELY(size < (uint64_t)(arena->end - arena->next))) {
    void *memory = arena->next;
    arena->next += align_up(size, ARENA_ALIGNMENT);
    return memory;
  }
#endif
  return arena_allocate_slowly(arena, size);
}

static inline void *arena_allocate_zeroed(Arena *arena, uint64_t size) {
  return memset(arena_allocate(arena, size), 0, (size_t)size);
}

#define ARENA_NEW(arena, Type) ((Type *)arena_allocate_zeroed(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, (uint64_t)sizeof(Type) * (count)))
#define ARENA_ZEROED(arena, Type, count) ((Type *)arena_allocate_zeroed(arena, (uint64_t)sizeof(Type) * (count)))

void *arena_copy(Arena *arena, const void *bytes, size_t size);

/* The copy is followed by a zero byte. */
String arena_copy_string(Arena *arena, String string);

/* Gives an empty arena room for just that much, in a few allocations, rather than a chunk of the usual size. */
void arena_reserve(Arena *arena, uint64_t size);

/* Whether something lies in its memory. The time is logarithmic in its size. */
bool arena_owns(const Arena *arena, const void *address);

/* Ends the life of everything allocated, and keeps the memory for reuse. */
void arena_reset(Arena *arena);

/* Returns the memory to its lender or the system, leaving the arena empty. */
void arena_release(Arena *arena);

#endif
