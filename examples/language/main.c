/* hitch [-OPTION[=VALUE]...] [FILE [OBJECT]]
 *
 * Runs a file, or compiles it to an object. With no file, runs each form as it is typed. The options are belay's. */
#include "hitch.h"

#include <belay/jit.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static belay_context *context;
static belay_jit *jit;

static int report(void) {
  fputs(belay_diagnostic_text(belay_error(context)), stderr);
  return 1;
}

static int run(const Node *forms, bool echo) {
  belay_module *module = belay_module_create(context, "hitch");
  compile(module, "main", forms, echo);
  belay_image *image = belay_jit_add(jit, module);
  belay_module_destroy(module);
  return image ? ((int (*)(void))belay_image_lookup(image, "main"))() : report();
}

static int converse(void) {
  if (setjmp(recovery)) clearerr(stdin);
  for (;;) {
    if (isatty(STDIN_FILENO)) fputs("> ", stderr);
    Node *form = read_form(stdin);
    if (!form) return 0;
    run(form, true);
  }
}

static int write_object(const Node *forms, const char *path) {
  belay_module *module = belay_module_create(context, "hitch");
  compile(module, "main", forms, false);
  void *bytes;
  size_t size;
  if (belay_compile(module, &bytes, &size) != BELAY_OK) return report();
  FILE *out = fopen(path, "wb");
  bool failed = !out || (fwrite(bytes, 1, size, out) != size) + fclose(out);
  if (failed) perror(path);
  belay_free(bytes);
  return failed;
}

static int process(const char *path, const char *object_path) {
  if (!freopen(path, "r", stdin)) {
    perror(path);
    return 1;
  }
  if (setjmp(recovery)) return 1;
  Node *forms = NULL;
  for (Node **end = &forms; (*end = read_form(stdin));) end = &(*end)->next;
  return object_path ? write_object(forms, object_path) : run(forms, false);
}

int main(int count, char **arguments) {
  context = belay_context_create();
  belay_set_option(context, "rewrite-statepoints", NULL);
  belay_set_option(context, "optimize", NULL);
  belay_set_option(context, "gc-map", "compact");
  belay_set_option(context, "relocation-model", "pic");
  for (count--, arguments++; count && **arguments == '-'; count--, arguments++) {
    char *value = strchr(*arguments, '=');
    if (value) *value++ = 0;
    belay_set_option(context, *arguments + 1, value);
  }
  if (belay_diagnostic_status(belay_error(context)) != BELAY_OK) return report();

  jit = belay_jit_create(0); /* It finds the runtime in this program, which exports its symbols. */
  int status = count ? process(arguments[0], arguments[1]) : converse();
  belay_jit_destroy(jit);
  belay_context_destroy(context);
  return status;
}
