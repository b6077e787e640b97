/* Adds and removes a million modules, a thousand of which are live at a time, and fails if memory grows meanwhile.
 * They differ in size, and each has a variable, a thread-local one and a map. */
#include <belay/jit.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { LIVE = 1000, ALLOWED_GROWTH_KB = 1024 };

static long peak_kilobytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static belay_image *add(belay_jit *jit, belay_context *context, long number, unsigned size) {
  char text[600], name[24];
  snprintf(name, sizeof name, "f%ld", number);
  int length =
      snprintf(text, sizeof text,
               "@table = constant [%u x i8] zeroinitializer  @own = internal global i64 %ld\n"
               "@mine = internal thread_local global i64 0  declare i64 @labs(i64)\n"
               "define i64 @%s() gc \"statepoint-example\" {\n"
               "  %%own = load volatile i64, ptr @own  %%mine = load volatile i64, ptr @mine\n"
               "  %%sum = add i64 %%own, %%mine  %%r = call i64 @labs(i64 %%sum) [ \"deopt\"() ]  ret i64 %%r }",
               size, number, name);
  belay_module *module = belay_module_read(context, name, text, (size_t)length);
  belay_image *image = belay_jit_add(jit, module);
  belay_module_destroy(module);
  if (image && ((int64_t(*)(void))belay_jit_lookup(jit, name))() == number) return image;
  fprintf(stderr, "module %ld is wrong\n%s", number, belay_diagnostic_text(belay_error(context)));
  exit(2);
}

int main(int count, char **arguments) {
  static belay_image *images[LIVE];
  long total = count > 1 ? strtol(arguments[1], NULL, 10) : 1000000, early = 0;
  belay_context *context = belay_context_create();
  belay_set_option(context, "gc-map", "compact");
  belay_jit *jit = belay_jit_create(0);
  uint32_t random = 1;
  for (long number = 0; number < total; number++) {
    random = random * 1664525 + 1013904223;
    belay_image **image = &images[(random >> 8) % LIVE];
    belay_jit_remove(*image);
    *image = add(jit, context, number, random >> 22);
    if (number == total / 20) early = peak_kilobytes();
  }
  printf("peak memory: %ld kB after %ld modules, %ld kB after %ld\n", early, total / 20, peak_kilobytes(), total);
  return peak_kilobytes() - early > ALLOWED_GROWTH_KB;
}
