/* The libFuzzer harness: reads a module, as text or as bitcode, and compiles whatever is valid under the checker.
 * Refusing an input is fine. A crash, a hang or an internal error is not. */
#include "mutate.h"

#include <belay/belay.h>

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t limit, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t limit);

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t limit, unsigned seed) {
  Input input = {bytes, size, limit, seed};
  if (size > 4 && input_random(&input, 8)) {
    size_t changed = memcmp(bytes, "BC", 2) == 0 ? mutate_bitcode(&input) : mutate_text(&input);
    if (changed) return changed;
  }
  return LLVMFuzzerMutate(bytes, input.size, limit);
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
      {"relocation-model", choice % 11 < 6 ? "pic" : "static"},
      {"mcpu", choice % 6 ? "" : "x86-64-v3"},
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

/* A fuzzer whose inputs are nearly all refused tests nothing but the readers. */
static void report_share(bool is_compiled) {
  static unsigned long inputs, compiled;
  compiled += is_compiled;
  if (++inputs % 20000 == 0) fprintf(stderr, "compiled %lu of %lu inputs\n", compiled, inputs);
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
  report_share(!has_failed);
  belay_module_destroy(module);
  belay_context_destroy(context);
  return 0;
}
