/* Builds a function and calls it. */
#include <belay/builder.h>
#include <belay/jit.h>
#include <stdio.h>

int main(void) {
  belay_context *context = belay_context_create();
  belay_module *module = belay_module_create(context, "square");

  belay_type *i32 = belay_int_type(module, 32);
  belay_value *function = belay_add_function(module, "square", belay_function_type(i32, &i32, 1, false));
  belay_builder *b = belay_builder_create(module);
  belay_position_at_end(b, belay_append_block(function));
  belay_value *n = belay_param(function, 0);
  belay_build_ret(b, belay_build_mul(b, n, n));

  belay_jit *jit = belay_jit_create(0);
  if (!belay_jit_add(jit, module)) return fputs(belay_diagnostic_text(belay_error(context)), stderr), 1;
  int (*square)(int) = (int (*)(int))belay_jit_lookup(jit, "square");
  printf("%d\n", square(12));

  belay_jit_destroy(jit);
  belay_context_destroy(context);
  return 0;
}
