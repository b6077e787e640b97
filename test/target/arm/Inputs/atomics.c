/* Compiled by clang into belay's input. Every width and update, alone and then from several threads at once. */
#include <pthread.h>
#include <stdint.h>

enum { THREADS = 3, ROUNDS = 20000 };

#define EXPECT(condition)                                                                                              \
  if (!(condition)) return __LINE__

#define CHECK_TYPE(name, Signed, Unsigned)                                                                             \
  static __attribute__((noinline)) int name(Signed *cell, Signed minus_two) {                                          \
    Unsigned *bits = (Unsigned *)cell;                                                                                 \
    Signed expected = 1;                                                                                               \
    __atomic_store_n(cell, minus_two, __ATOMIC_SEQ_CST);                                                               \
    EXPECT(__atomic_fetch_add(cell, 7, __ATOMIC_RELAXED) == -2 && __atomic_fetch_sub(cell, 6, __ATOMIC_ACQ_REL) == 5); \
    EXPECT(__atomic_fetch_max(cell, 3, __ATOMIC_RELAXED) == -1);                                                       \
    EXPECT(__atomic_fetch_min(cell, minus_two, __ATOMIC_RELAXED) == 3);                                                \
    EXPECT(__atomic_fetch_min(bits, 12, __ATOMIC_RELAXED) == (Unsigned)-2);                                            \
    EXPECT(__atomic_fetch_max(bits, (Unsigned)minus_two, __ATOMIC_RELAXED) == 12);                                     \
    EXPECT(__atomic_fetch_and(cell, 7, __ATOMIC_RELEASE) == -2 && __atomic_fetch_or(cell, 9, __ATOMIC_ACQUIRE) == 6);  \
    EXPECT(__atomic_fetch_xor(cell, 3, __ATOMIC_SEQ_CST) == 15 && __atomic_fetch_nand(cell, 5, 0) == 12);              \
    EXPECT(!__atomic_compare_exchange_n(cell, &expected, 0, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED) && expected == -5); \
    EXPECT(__atomic_compare_exchange_n(cell, &expected, minus_two, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));            \
    EXPECT(__atomic_exchange_n(cell, 4, __ATOMIC_SEQ_CST) == -2 && __atomic_load_n(cell, __ATOMIC_ACQUIRE) == 4);      \
    return 0;                                                                                                          \
  }

CHECK_TYPE(check8, int8_t, uint8_t)
CHECK_TYPE(check16, int16_t, uint16_t)
CHECK_TYPE(check32, int32_t, uint32_t)
CHECK_TYPE(check64, int64_t, uint64_t)

int8_t byte;
int16_t half;
int32_t word;
int64_t pair;
volatile int minus_two = -2;
_Thread_local int rounds_done;

static void *count(void *is_torn) {
  for (; rounds_done < ROUNDS; rounds_done++) {
    __atomic_fetch_add(&word, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&pair, 0x100000001, __ATOMIC_RELAXED);
    int64_t seen = __atomic_load_n(&pair, __ATOMIC_RELAXED);
    if (seen >> 32 != (int32_t)seen) *(int *)is_torn = 1;
  }
  return 0;
}

int main(void) {
  EXPECT(!check8(&byte, minus_two) && !check16(&half, minus_two));
  EXPECT(!check32(&word, minus_two) && !check64(&pair, minus_two));
  word = pair = 0;
  int is_torn = 0;
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, count, &is_torn);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
  EXPECT(!is_torn && word == THREADS * ROUNDS && pair == THREADS * ROUNDS * 0x100000001 && !rounds_done);
  return 0;
}
