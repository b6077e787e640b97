/* The libFuzzer harness: reads a module, as text or as bitcode, and compiles whatever is valid under the checker.
 * Refusing an input is fine. A crash, a hang or an internal error is not. */
#include <belay/belay.h>

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t limit, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t limit);

typedef struct Word {
  size_t start, length;
} Word;

static bool is_in_word(uint8_t c) { return isalnum(c) || (c && strchr("%@!._-", c)); }

static Word pick_word(const uint8_t *bytes, size_t size, unsigned *seed) {
  size_t start = (size_t)rand_r(seed) % size, end = start;
  while (start && is_in_word(bytes[start - 1])) start--;
  while (end < size && is_in_word(bytes[end])) end++;
  return (Word){start, end - start};
}

static int sort_of(const uint8_t *word, size_t length) {
  bool is_integer_type = word[0] == 'i' && length > 1 && isdigit(word[1]);
  return is_integer_type ? 'I' : isdigit(word[0]) || word[0] == '-' ? '0' : isalpha(word[0]) ? 'a' : word[0];
}

/* Text with a random byte in it seldom gets past the reader. Text with one word in place of a like one often does. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t limit, unsigned seed) {
  bool is_text = size > 4 && memcmp(bytes, "BC", 2) != 0;
  for (int tries = is_text && seed % 4 ? 100 : 0; tries; tries--) {
    Word old = pick_word(bytes, size, &seed), new = pick_word(bytes, size, &seed);
    uint8_t word[64];
    if (!old.length || !new.length || new.length > sizeof word || size - old.length + new.length > limit ||
        sort_of(bytes + old.start, old.length) != sort_of(bytes + new.start, new.length))
      continue;
    memcpy(word, bytes + new.start, new.length);
    memmove(bytes + old.start + new.length, bytes + old.start + old.length, size - old.start - old.length);
    memcpy(bytes + old.start, word, new.length);
    return size - old.length + new.length;
  }
  if (is_text || size <= 4 || seed % 4 == 0) return LLVMFuzzerMutate(bytes, size, limit);
  bytes[(size_t)rand_r(&seed) % size] ^= (uint8_t)(1 << rand_r(&seed) % 8); /* Bitcode cannot bear a shift. */
  return size;
}

/* libFuzzer makes inputs of every length, so the length chooses the options and no byte has to. */
static void choose_options(belay_context *context, size_t size) {
  static const char *const triples[] = {"x86_64-linux-gnu", "aarch64-linux-gnu", "armv7-linux-gnueabihf"};
  size_t choice = size / 4; /* Bitcode comes in words. */
  const char *options[][2] = {
      {"mtriple", triples[choice % 3]},
      {"O", choice % 4 ? "2" : "0"},
      {"filetype", choice % 5 ? "obj" : "asm"},
      {"gc-map", "both"},
      {"j", "1"},
      {"check", NULL},
      {choice % 7 < 4 ? "rewrite-statepoints" : "function-sections", NULL},
  };
  for (size_t i = 0; i < sizeof options / sizeof *options; i++)
    if (belay_set_option(context, options[i][0], options[i][1]) != BELAY_OK) abort();
}

static int discard(void *user, const void *bytes, size_t size) {
  enum { ENOUGH = 1 << 24 };
  size_t *total = user;
  (void)bytes;
  return (*total += size) > ENOUGH;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  setenv("PATH", "/nonexistent", 1); /* So that random text never reaches the system's assembler. */
  belay_context *context = belay_context_create();
  choose_options(context, size);
  belay_module *module = belay_module_read(context, "input", bytes, size);
  size_t total = 0;
  bool has_failed = !module || belay_compile_to(module, discard, &total) != BELAY_OK;
  if (has_failed && belay_diagnostic_status(belay_error(context)) == BELAY_ERROR_INTERNAL) {
    fputs(belay_diagnostic_text(belay_error(context)), stderr);
    abort();
  }
  belay_module_destroy(module);
  belay_context_destroy(context);
  return 0;
}
