/* With an argument, writes a compiled module to standard output. Without, loads one from standard input. */
#include <belay/jit.h>

#include <stdio.h>

int main(int count, char **arguments) {
  belay_context *context = belay_context_create();
  static char input[4096];
  void *bytes = input;
  size_t size;
  if (count > 1)
    return belay_jit_compile(belay_module_read(context, arguments[1], "", 0), &bytes, &size) ||
           fwrite(bytes, 1, size, stdout) != size;
  size = fread(input, 1, sizeof input, stdin);
  if (belay_jit_load(belay_jit_create(0), context, "kept", bytes, size)) return 0;
  fputs(belay_diagnostic_text(belay_error(context)), stdout);
  return 1;
}
