/* Linking modules. */
#include "link/link.h"
#include "api/api.h"

/* Sets `is_part` in those before the first that is unfit. */
static belay_status claim(belay_module *const *modules, size_t count) {
  const belay_module *first = modules[0];
  for (size_t i = 0; i < count; i++) {
    belay_module *module = modules[i];
    if (!module) return BELAY_ERROR_INPUT;
    if (module->context != first->context || module->is_part)
      return api_reject(first->context, "belay_link: a module is of another context, or is given twice");
    belay_status status = api_prepare(module);
    if (status) return status;
    if (module->target->port != first->target->port)
      return api_reject(first->context, "'%s' and '%s' are for different targets\n-mtriple chooses one for both",
                        first->name, module->name);
    module->is_part = true;
  }
  return BELAY_OK;
}

static bool link_trapped(belay_module *whole, belay_module *const *modules, size_t count, Trap *trap) {
  if (TRAP_CAUGHT(trap)) return false;
  whole->ir = ir_module_create(&modules[0]->ir->layout, trap);
  if (!whole->ir) trap_out_of_memory(trap);
  whole->ir->name = string_of(whole->name);
  whole->target = modules[0]->target;
  IrModule **inputs = ARENA_ARRAY(&whole->ir->arena, IrModule *, count);
  for (size_t i = 0; i < count; i++) inputs[i] = modules[i]->ir;
  link_modules(whole->ir, inputs, (uint32_t)count);
  whole->ir->arena.trap = NULL;
  return true;
}

belay_module *belay_link(belay_module *const *modules, size_t count) {
  if (!count || !modules || !modules[0]) return NULL;
  belay_context *context = modules[0]->context;
  belay_module *whole = claim(modules, count) ? NULL : api_new_module(context, modules[0]->name);
  Trap trap = {.context = NO_POSITION};
  if (whole && !link_trapped(whole, modules, count, &trap)) {
    api_fail(context, whole, &trap.error);
    belay_module_destroy(whole);
    whole = NULL;
  }
  for (size_t i = 0; i < count && modules[i]; i++) {
    modules[i]->is_part = whole;
    if (whole) api_move_module(modules[i], &whole->parts);
  }
  return whole;
}
