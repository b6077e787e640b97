#include "support/arena.h"
#include "support/system.h"

#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GUARD_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GUARD_BYTES = 0 };
#endif

/* Chunks double in size, but stay small enough for several arenas to share a huge page, where the heap has those.
 * An arena that holds much goes on by sixteenths, and so comes to chunks that fill huge pages of their own. */
enum { SMALLEST_CHUNK = 32 << 10, LARGEST_USUAL_CHUNK = 256 << 10, HUGE_PAGE = 2 << 20, MOST_LENT = 1 << 20 };

struct ArenaChunk {
  ArenaChunk *next;
  char *bytes;
  size_t size;
  size_t held; /* While it is in use, or with a lender: its size, and that of the chunks after it. */
};

#define CHUNK_HEADER ((size_t)align_up(sizeof(ArenaChunk), ARENA_ALIGNMENT))

static ArenaChunk *create_chunk(size_t size) {
  ArenaChunk *chunk = malloc(CHUNK_HEADER + size);
  if (!chunk) return NULL;
  *chunk = (ArenaChunk){.bytes = (char *)chunk + CHUNK_HEADER, .size = size};
  if (size >= 2 * (size_t)HUGE_PAGE) host_prefer_huge_pages(chunk->bytes, size);
  ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
  return chunk;
}

static size_t held_by(const Arena *arena) { return arena->used ? arena->used->held : 0; }

static ArenaChunk *take_spare(Arena *arena, size_t size) {
  for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->next) {
    ArenaChunk *chunk = *link;
    if (chunk->size < size) continue;
    *link = chunk->next;
    return chunk;
  }
  return NULL;
}

/* The first spare chunk that is large enough, or a new one. */
static ArenaChunk *obtain_chunk(Arena *arena, size_t size) {
  ArenaChunk *chunk = take_spare(arena, size);
  if (!chunk && arena->lender) chunk = take_spare(arena->lender, size);
  size_t usual = MAX(MIN(held_by(arena) + SMALLEST_CHUNK, LARGEST_USUAL_CHUNK), held_by(arena) / 16);
  return chunk ? chunk : create_chunk(MAX(size, usual / SMALLEST_CHUNK * SMALLEST_CHUNK));
}

void *arena_try_allocate(Arena *arena, size_t size) {
  if (size > SIZE_MAX / 2) return NULL;
  size_t padded = (size_t)align_up(size, ARENA_ALIGNMENT) + GUARD_BYTES;
  size_t room = (size_t)(arena->end - arena->next);
  char *memory = arena->next;
  if (memory && padded <= room) {
    arena->next += padded;
  } else {
    ArenaChunk *chunk = obtain_chunk(arena, padded);
    if (!chunk) return NULL;
    chunk->held = held_by(arena) + chunk->size;
    chunk->next = arena->used;
    arena->used = chunk;
    memory = chunk->bytes;
    if (chunk->size - padded >= room) { /* Go on in whichever chunk has more room left. */
      arena->next = memory + padded;
      arena->end = memory + chunk->size;
    }
  }
  ASAN_UNPOISON_MEMORY_REGION(memory, size);
  return memory;
}

void *arena_allocate_slowly(Arena *arena, uint64_t size) {
  void *memory = size == (size_t)size ? arena_try_allocate(arena, (size_t)size) : NULL;
  if (!memory) trap_out_of_memory(arena->trap);
  return memory;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
  void *copy = arena_allocate(arena, size);
  return size ? memcpy(copy, bytes, size) : copy;
}

String arena_copy_string(Arena *arena, String string) {
  char *copy = arena_allocate(arena, string.length + 1);
  if (string.length) memcpy(copy, string.bytes, string.length);
  copy[string.length] = 0;
  return (String){copy, string.length};
}

void arena_reserve(Arena *arena, uint64_t size) {
  /* An allocator may cache a smaller block once it is freed, which keeps those on either side of it from joining. */
  enum { FEW = 16, SMALLEST_RESERVED = 1024 };
  size = MAX(size + (uint64_t)FEW * (ARENA_ALIGNMENT / 2 + GUARD_BYTES), SMALLEST_RESERVED);
  ArenaChunk *chunk = size <= SIZE_MAX / 2 ? create_chunk((size_t)align_up(size, ARENA_ALIGNMENT)) : NULL;
  if (!chunk) trap_out_of_memory(arena->trap);
  chunk->held = chunk->size;
  arena->used = chunk;
  arena->next = chunk->bytes;
  arena->end = chunk->bytes + chunk->size;
}

bool arena_owns(const Arena *arena, const void *address) {
  for (const ArenaChunk *chunk = arena->used; chunk; chunk = chunk->next)
    if ((uintptr_t)address - (uintptr_t)chunk->bytes < chunk->size) return true;
  return false;
}

void arena_reset(Arena *arena) {
  while (arena->used) {
    ArenaChunk *chunk = arena->used;
    arena->used = chunk->next;
    chunk->next = arena->spare;
    arena->spare = chunk;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
  }
  arena->next = arena->end = NULL;
}

static bool give_back(Arena *lender, ArenaChunk *chunk) {
  chunk->held = chunk->size + (lender->spare ? lender->spare->held : 0);
  if (chunk->held > MOST_LENT) return false;
  chunk->next = lender->spare;
  lender->spare = chunk;
  return true;
}

void arena_release(Arena *arena) {
  arena_reset(arena);
  while (arena->spare) {
    ArenaChunk *chunk = arena->spare;
    arena->spare = chunk->next;
    if (!arena->lender || !give_back(arena->lender, chunk)) free(chunk);
  }
}
