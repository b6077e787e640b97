/* The smallest moving collector: it moves a single object under the feet of compiled code. */
#include <belay/builder.h>
#include <belay/jit.h>
#include <belay/runtime.h>
#include <stdio.h>
#include <string.h>

static int old_home[2] = {0, 42}, new_home[2];

static void move_root(void **root, void *unused) {
  (void)unused;
  if (*root == old_home) *root = new_home;
}

static void collect(void) {
  memcpy(new_home, old_home, sizeof old_home);
  memset(old_home, 0xff, sizeof old_home);
  size_t frames = belay_visit_roots(belay_current_anchor(), move_root, NULL);
  printf("walked %zu frame\n", frames);
}

BELAY_NATIVE_ENTRY(collect_entry, collect);
void collect_entry(void);

static void build_second(belay_module *module) {
  belay_type *i32 = belay_int_type(module, 32);
  belay_type *parameters[] = {belay_pointer_type(module, BELAY_MANAGED_SPACE), belay_pointer_type(module, 0)};
  belay_value *function = belay_add_function(module, "second", belay_function_type(i32, parameters, 2, false));
  belay_set_gc(function, "statepoint-example");

  belay_builder *b = belay_builder_create(module);
  belay_position_at_end(b, belay_append_block(function));
  belay_value *one = belay_const_int(i32, 1);
  belay_value *field = belay_build_gep(b, i32, belay_param(function, 0), &one, 1);
  belay_build_call(b, belay_function_type(belay_void_type(module), NULL, 0, false), belay_param(function, 1), NULL, 0);
  belay_build_ret(b, belay_build_load(b, i32, field));
}

int main(void) {
  belay_context *context = belay_context_create();
  belay_set_option(context, "rewrite-statepoints", NULL);
  belay_set_option(context, "gc-map", "compact");
  belay_module *module = belay_module_create(context, "move");
  build_second(module);

  belay_jit *jit = belay_jit_create(0);
  if (!belay_jit_add(jit, module)) return fputs(belay_diagnostic_text(belay_error(context)), stderr), 1;
  int (*second)(int *, void (*)(void)) = (int (*)(int *, void (*)(void)))belay_jit_lookup(jit, "second");
  printf("%d\n", second(old_home, collect_entry));

  belay_jit_destroy(jit);
  belay_context_destroy(context);
  return 0;
}
