/* Compiles text to assembly. */
#include <belay/belay.h>
#include <stdio.h>
#include <string.h>

static const char source[] = "define i32 @answer() { ret i32 42 }";

int main(void) {
  belay_context *context = belay_context_create();
  belay_set_option(context, "filetype", "asm");
  belay_module *module = belay_module_read(context, "answer.ll", source, strlen(source));

  void *text;
  belay_status status = belay_compile(module, &text, NULL);
  fputs(status == BELAY_OK ? text : belay_diagnostic_text(belay_error(context)), stdout);
  belay_free(text);
  belay_context_destroy(context);
  return status != BELAY_OK;
}
