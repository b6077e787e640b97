/* The runtime of the reference build: nothing moves and nothing is freed. */
#include <stdio.h>
#include <stdlib.h>

static inline void report(const char *label, int64_t value) { printf("%s %lld\n", label, (long long)value); }

__attribute__((noreturn)) static inline void check_failed(int line) {
  fprintf(stderr, "check failed at line %d\n", line);
  exit(1);
}

static inline Ref gc_alloc(uint64_t refs, uint64_t words) {
  enum { CHUNK_WORDS = 1 << 24 };
  static Header *top;
  static uint64_t left;
  if (words > left) {
    top = (Header *)calloc(left = CHUNK_WORDS, 8);
    CHECK(top);
  }
  Header *object = top;
  top += words;
  left -= words;
  *object = HEADER(refs, words);
  return object;
}

static inline void gc_poll(void) {}

#ifdef __cplusplus
static Ref gc_exception;
[[noreturn]] static inline void gc_throw(Ref exception) {
  gc_exception = exception;
  throw 0;
}
#endif

int main(int argc, char **argv) {
  CHECK(argc == 2);
  report("size", atoll(argv[1]));
  managed_main(atoll(argv[1]));
  return 0;
}
