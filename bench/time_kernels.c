/* time_kernels LIBRARY... -- KERNEL...
 *
 * Prints a line for each kernel: its name, and for each library the least time of a round and a hash of the results.
 * The libraries take turns, so that a busy machine slows them alike. programs/kernels/kernel.h says what a kernel is.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
  ELEMENTS = 4096,
  INPUT_SIZE = 1 << 19,
  OUTPUT_SIZE = 1 << 20,
  ROUNDS = 9,
  ROUND_NS = 250000,
  MOST_LIBRARIES = 8
};

/* Each call starts elsewhere in the inputs, or the processor would learn its branches. */
enum { WINDOW = 1 << 17, STRIDE = 64 * 331 };

typedef uint64_t Kernel(const void *a, const void *b, void *out, int n);

static _Alignas(64) struct {
  uint8_t bits[INPUT_SIZE], text[INPUT_SIZE];
  float f32[INPUT_SIZE / sizeof(float)];
  double f64[INPUT_SIZE / sizeof(double)];
  uint64_t out[OUTPUT_SIZE / sizeof(uint64_t)];
} memory;

static uint64_t next_random(uint64_t *state) { return (*state = *state * 6364136223846793005u + 1) >> 33; }

static void fill_inputs(void) {
  static const char letters[] = "eeeeetttaaaooiinnsshhrdlcumwfgypbvkTA", separators[] = "          \n\n,,\"(<)";
  uint64_t state = 1;
  for (size_t i = 0; i < INPUT_SIZE; i++) memory.bits[i] = (uint8_t)next_random(&state);
  for (size_t i = 0; i < INPUT_SIZE / sizeof(float); i++) memory.f32[i] = (float)next_random(&state) / 0x1p30f - 1;
  for (size_t i = 0; i < INPUT_SIZE / sizeof(double); i++) memory.f64[i] = (double)next_random(&state) / 0x1p30 - 1;
  for (size_t i = 0; i + 10 < INPUT_SIZE;) {
    uint64_t length = 1 + next_random(&state) % 8, is_word = next_random(&state) % 5;
    while (length--)
      memory.text[i++] = is_word ? letters[next_random(&state) % strlen(letters)] : '0' + next_random(&state) % 10;
    memory.text[i++] = separators[next_random(&state) % strlen(separators)];
  }
}

static const char *input_for(const char *name) {
  return !strncmp(name, "text", 4)  ? (const char *)memory.text
         : !strncmp(name, "f32", 3) ? (const char *)memory.f32
         : !strncmp(name, "f64", 3) ? (const char *)memory.f64
                                    : (const char *)memory.bits;
}

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t call(Kernel *kernel, const char *input, uint64_t turn) {
  const char *a = input + turn * STRIDE % WINDOW;
  return kernel(a, a + WINDOW + 1024, memory.out, ELEMENTS);
}

static uint64_t hash_results(Kernel *kernel, const char *input) {
  memset(memory.out, 0, OUTPUT_SIZE);
  uint64_t hash = call(kernel, input, 0);
  for (size_t i = 0; i < OUTPUT_SIZE / sizeof hash; i++) hash = (hash << 5 | hash >> 59) + memory.out[i];
  return hash;
}

static uint64_t time_calls(Kernel *kernel, const char *input, uint64_t first, uint64_t count) {
  uint64_t start = now();
  for (uint64_t turn = first; turn < first + count; turn++) call(kernel, input, turn);
  return now() - start;
}

static void compare(const char *name, Kernel *const *kernels, int count) {
  const char *input = input_for(name);
  uint64_t hashes[MOST_LIBRARIES], least[MOST_LIBRARIES];
  for (int i = 0; i < count; i++) hashes[i] = hash_results(kernels[i], input);
  uint64_t calls = 1 + 2 * (uint64_t)ROUND_NS / (1 + time_calls(kernels[0], input, 0, 2));
  for (uint64_t round = 0; round < ROUNDS; round++)
    for (int i = 0; i < count; i++) {
      uint64_t time = time_calls(kernels[i], input, round * calls, calls);
      if (!round || time < least[i]) least[i] = time;
    }
  printf("%s", name);
  for (int i = 0; i < count; i++) printf(" %.1f %llx", (double)least[i] / (double)calls, (unsigned long long)hashes[i]);
  printf("\n");
}

int main(int argc, char **argv) {
  void *libraries[MOST_LIBRARIES];
  int count = 0;
  for (; count + 1 < argc && count < MOST_LIBRARIES && strcmp(argv[count + 1], "--") != 0; count++)
    if (!(libraries[count] = dlopen(argv[count + 1], RTLD_NOW))) return fprintf(stderr, "%s\n", dlerror()), 1;
  fill_inputs();
  for (int arg = count + 2; count && arg < argc; arg++) {
    Kernel *kernels[MOST_LIBRARIES];
    for (int i = 0; i < count; i++)
      if (!(*(void **)&kernels[i] = dlsym(libraries[i], argv[arg]))) return fprintf(stderr, "%s\n", dlerror()), 1;
    compare(argv[arg], kernels, count);
  }
  return 0;
}
