/* What a managed program sees of its runtime.
 *
 * With MANAGED defined, references are addrspace(1) pointers and collector.c is the runtime.
 * Without it they are plain pointers and reference.h is; that build gives the expected output. */
#ifndef MANAGED_H
#define MANAGED_H

#include <stdint.h>

#ifdef MANAGED
#define GC __attribute__((address_space(1)))
#else
#define GC
#endif

#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define CHECK(condition) (UNLIKELY(!(condition)) ? check_failed(__LINE__) : (void)0)

/* An object is a header word, then its references, then its raw words. It starts zeroed.
 * The header's low bits are odd, which tells it from a forwarding address. */
typedef uint64_t Header;
#define HEADER_MAGIC 0xa5c3
#define HEADER(refs, words) ((Header)(words) << 40 | (Header)(refs) << 16 | HEADER_MAGIC)
#define HEADER_REFS(header) ((header) >> 16 & 0xffffff)
#define HEADER_WORDS(header) ((header) >> 40)

typedef void GC *Ref;
typedef GC struct {
  Header header;
  int64_t value;
} * Box;
typedef GC struct {
  Header header;
  Ref at[];
} * RefArray;
typedef GC struct {
  Header header;
  int64_t at[];
} * IntArray;

/* A deopt bundle starts with a constant whose hex digits, lowest first, type the other values. */
enum { DEOPT_I8 = 1, DEOPT_I16, DEOPT_32_BITS, DEOPT_64_BITS, DEOPT_BOX };

INLINE uint64_t mix(uint64_t digest, uint64_t value) { return (digest ^ value ^ digest >> 29) * 0x100000001b3 + 1; }

#ifdef __cplusplus
extern "C" {
#endif

void managed_main(int64_t size); /* Defined by each program. */

#if defined MANAGED || defined COLLECTOR
void report(const char *label, int64_t value); /* May collect. */
__attribute__((noreturn, cold)) void check_failed(int line);
Box gc_box(int64_t value);      /* Out-of-line allocation, for hand-written IR. */
uint64_t gc_deopt_digest(void); /* May collect; then mixes all deopt values, innermost first. */
__attribute__((noreturn)) void gc_throw(Ref exception);
__attribute__((cold)) Ref gc_alloc_slow(uint64_t bytes);
__attribute__((cold)) void gc_poll_slow(void);

/* Volatile, or the optimizer derives each new object from the one allocated before it. */
extern char GC *volatile gc_top;
extern char GC *gc_limit;
extern volatile int gc_poll_requested;
extern Ref gc_exception; /* The object last thrown; a root. */

/* Returns a new object: `header`, then zeros. run.py marks this function "gc-allocator". */
INLINE Ref gc_new(uint64_t bytes, Header header) {
  char GC *object = gc_top, *end = object + bytes;
  if (UNLIKELY(end > gc_limit))
    object = (char GC *)gc_alloc_slow(bytes);
  else
    gc_top = end;
  *(Header GC *)object = header;
  return object;
}

INLINE Ref gc_alloc(uint64_t refs, uint64_t words) { return gc_new(8 * words, HEADER(refs, words)); }

INLINE void gc_poll(void) {
  if (UNLIKELY(gc_poll_requested)) gc_poll_slow();
}
#else
#include "reference.h"
#endif

#ifdef __cplusplus
}
#endif

/* Allocates what the reference type `Type` points to; its first `refs` fields are references. */
#define NEW(Type, refs) ((Type)gc_alloc(refs, (sizeof *(Type)0 + 7) / 8))

INLINE RefArray new_refs(int64_t count) { return (RefArray)gc_alloc(count, count + 1); }
INLINE IntArray new_ints(int64_t count) { return (IntArray)gc_alloc(0, count + 1); }
INLINE int64_t length(Ref array) { return HEADER_WORDS(*(Header GC *)array) - 1; }

/* A safe language's checks, for C: NONNULL(point)->x and ELEMENT(array, index) can be assigned to. */
#define NONNULL(reference)                                                                                             \
  ({                                                                                                                   \
    __auto_type checked_ = (reference);                                                                                \
    CHECK(checked_);                                                                                                   \
    checked_;                                                                                                          \
  })
#define ELEMENT(array, index)                                                                                          \
  (*({                                                                                                                 \
    __auto_type array_ = NONNULL(array);                                                                               \
    uint64_t index_ = (index);                                                                                         \
    CHECK(index_ < (uint64_t)length(array_));                                                                          \
    &array_->at[index_];                                                                                               \
  }))

INLINE Box box(int64_t value) {
  Box result = NEW(Box, 0);
  result->value = value;
  return result;
}

INLINE int64_t unbox(Ref boxed) { return ((Box)boxed)->value; }

/* Returns 31 pseudo-random bits. */
INLINE int64_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return *state >> 33;
}

#endif
