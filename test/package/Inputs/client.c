/* A program from outside: compiles a function in memory, and moves the object that it holds while it runs. */
#include <belay/jit.h>
#include <belay/runtime.h>

#include <stdio.h>
#include <string.h>

static const char source[] = "declare void @collect()\n"
                             "define i32 @read_later(ptr addrspace(1) %object) gc \"statepoint-example\" {\n"
                             "  call void @collect()\n"
                             "  %value = load i32, ptr addrspace(1) %object\n"
                             "  ret i32 %value\n"
                             "}\n";

static int old_place = 42, new_place;

static void move(void **root, void *unused) {
  (void)unused;
  new_place = *(int *)*root;
  *(int *)*root = -1;
  *root = &new_place;
}

static void collect_now(void) { belay_visit_roots(belay_current_anchor(), move, NULL); }
BELAY_NATIVE_ENTRY(collect, collect_now);
void collect(void);

static void *resolve(const char *name, void *unused) {
  (void)unused;
  return strcmp(name, "collect") == 0 ? (void *)collect : NULL;
}

/* The library has a function of this name too, and keeps it to itself. */
void arena_reset(void) {}

int main(void) {
  belay_context *context = belay_context_create();
  belay_set_option(context, "rewrite-statepoints", NULL);
  belay_set_option(context, "gc-map", "compact");
  belay_jit *jit = belay_jit_create(0);
  belay_jit_set_resolver(jit, resolve, NULL);
  if (!belay_jit_add(jit, belay_module_read(context, "source", source, strlen(source)))) {
    fputs(belay_diagnostic_text(belay_error(context)), stderr);
    return 1;
  }
  int value = ((int (*)(int *))belay_jit_lookup(jit, "read_later"))(&old_place);
  printf("read %d; the old place holds %d\n", value, old_place);
  belay_jit_destroy(jit);
  belay_context_destroy(context);
  return 0;
}
