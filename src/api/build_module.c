/* Modules that the builder works on, and the passage between their graphs and their IR. */
#include "api/builder.h"
#include "graph/export/export.h"
#include "graph/import/import.h"

#include <stdio.h>
#include <stdlib.h>

void builder_spoil(belay_module *module) {
  Error *error = &module->trap.error, cause = *error;
  if (cause.kind == ERROR_INPUT && cause.position == NO_POSITION)
    snprintf(error->message, sizeof error->message, "%.40s: %.430s", module->request, cause.message);
  module->spoiled = api_fail(module->context, module, error);
}

static bool try_to_import(belay_module *module, ImportRequest request, ImportMemory *memory, Module **imported) {
  if (TRAP_CAUGHT(&module->trap)) return false;
  *imported = graph_create_module(&module->graph, string_of(module->name));
  graph_import(*imported, request, memory);
  layout_adopt_rules(&(*imported)->layout, &request.ir->rules);
  return true;
}

/* NULL, with an error in the trap, on failure. */
static Module *import(belay_module *module, ImportRequest request) {
  ImportMemory memory = {0};
  Module *imported;
  bool is_done = try_to_import(module, request, &memory, &imported);
  request.ir->detail = IR_DETAIL_CODE;
  import_release(&memory);
  return is_done ? imported : NULL;
}

belay_module *builder_enter(belay_module *module, const char *request) {
  if (!module || module->spoiled) return NULL;
  module->request = request;
  if (UNLIKELY(!module->built) && !(module->built = import(module, (ImportRequest){.ir = module->ir}))) {
    builder_spoil(module);
    return NULL;
  }
  module->is_changed = true;
  return module;
}

static bool try_to_begin(belay_module *module) {
  if (TRAP_CAUGHT(&module->trap)) return false;
  module->ir = driver_create_module(&module->settings, (String){0}, &module->target, &module->trap);
  if (!module->ir) return false;
  Module *built = module->built = graph_create_module(&module->graph, string_of(module->name));
  String triple = module->settings.options.triple; /* The context's, which outlives the module. */
  built->triple = triple.length ? triple : string_of(module->target->architecture->default_triple);
  layout_adopt_rules(&built->layout, &module->ir->rules);
  return module->is_changed = true;
}

belay_module *belay_module_create(belay_context *context, const char *name) {
  belay_module *module = api_new_module(context, name);
  if (!module || try_to_begin(module)) return module;
  api_fail(context, module, &module->trap.error);
  belay_module_destroy(module);
  return NULL;
}

static bool try_to_export(belay_module *module) {
  if (TRAP_CAUGHT(&module->trap)) return false;
  if (module->ir->load_body) {
    IrModule *fresh = driver_create_module(&module->settings, module->built->triple, &module->target, &module->trap);
    if (!fresh) return false;
    ir_module_destroy(module->ir);
    module->ir = fresh;
  }
  graph_export(module->ir, module->built, NULL, EXPORT_TO_COMPILE);
  module->is_changed = false;
  return true;
}

belay_status api_prepare(belay_module *module) {
  if (!module) return BELAY_ERROR_INPUT;
  bool is_ready = !module->spoiled && (!module->is_changed || try_to_export(module));
  return is_ready ? BELAY_OK : api_fail(module->context, module, &module->trap.error);
}

belay_status belay_module_status(const belay_module *module) { return module ? module->spoiled : BELAY_ERROR_INPUT; }

void belay_append_module_asm(belay_module *module, const char *text) {
  ENTER(module);
  graph_append_assembly(self->built, builder_string(self, text));
}

static belay_status link_imported(belay_module *module, Module *part) {
  ENTER(module, module->spoiled);
  self->request = "belay_link_into";
  graph_link(self->built, part);
  graph_delete_module(part);
  return BELAY_OK;
}

belay_status belay_link_into(belay_module *module, belay_module *source, belay_link_mode mode) {
  if (!module || !builder_enter(module, __func__)) return belay_module_status(module);
  if (!source) return BELAY_ERROR_INPUT;
  if (source == module || mode > BELAY_LINK_TO_INLINE || source->target->architecture != module->target->architecture)
    return api_reject(module->context, "belay_link_into: it needs a known mode, and two modules for one architecture");
  belay_status status = api_prepare(source);
  Module *part = status ? NULL : import(module, (ImportRequest){source->ir, true, mode ? module->built : NULL});
  if (part) return link_imported(module, part);
  if (status) module->trap.error = source->trap.error;
  module->spoiled = api_fail(module->context, source, &module->trap.error);
  module->trap.error.position = NO_POSITION; /* It was in the other's source. */
  return module->spoiled;
}
