/* Growable arrays in an arena. A zeroed one is empty. Growing moves the items, so keep indices, not pointers. */
#ifndef BELAY_SUPPORT_VEC_H
#define BELAY_SUPPORT_VEC_H

#include "support/arena.h"

#define VEC(Type)                                                                                                      \
  struct {                                                                                                             \
    Type *items;                                                                                                       \
    uint32_t count, capacity;                                                                                          \
  }

typedef VEC(uint32_t) IndexVec;

void *vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, uint64_t more, size_t item_size);

/* Makes room for `more` further items. */
#define VEC_RESERVE(arena, vec, more)                                                                                  \
  (LIKELY((vec)->capacity - (vec)->count >= (more))                                                                    \
       ? (void)0                                                                                                       \
       : (void)((vec)->items =                                                                                         \
                    vec_grow(arena, (vec)->items, (vec)->count, &(vec)->capacity, more, sizeof *(vec)->items)))

/* Starts a vector whose length is known, or likely: quicker than growing it. */
#define VEC_START(arena, vec, room)                                                                                    \
  ((vec)->items = arena_allocate(arena, (uint64_t)(room) * sizeof *(vec)->items), (vec)->capacity = (room))

/* The item's expression must not read or change the vector's count. */
#define VEC_PUSH(arena, vec, ...) (VEC_RESERVE(arena, vec, 1), (void)((vec)->items[(vec)->count++] = (__VA_ARGS__)))
#define VEC_POP(vec) ((vec)->items[--(vec)->count])
#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

/* Runs the body with `item` pointing at each item in turn. The vector must not grow meanwhile. */
#define VEC_FOR_EACH(item, vec)                                                                                        \
  for (__typeof__((vec)->items + 0) item = (vec)->items, item##_end = item ? item + (vec)->count : item;               \
       item != item##_end; item++)

#endif
