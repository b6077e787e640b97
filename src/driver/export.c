/* What is particular to giving IR back: whether any pass need run, and what opt's passes do to the module as a whole.
 */
#include "driver/passes.h"

#include "ir/linkage.h"
#include "ir/print/print.h"
#include "support/words.h"
#include "write/bitcode.h"

static bool needs_rewriting(Compilation *compilation, const IrGlobal *function) {
  const Options *options = &compilation->options;
  if (function->strategy == IR_GC_SHADOW_STACK && !compilation->settings->edits.is_for_opt) return true;
  if (!gc_may_be_rewritten(function, options)) return false;
  if (options->rewrite_statepoints == CHOICE_YES) return true;
  IrModule *module = compilation->module;
  Arena *scratch = &compilation->scratch;
  arena_reset(scratch);
  compilation->trap.context = function->position;
  module->detail = IR_DETAIL_NAMES;
  IrFunction *body = module->load_body(module, function, scratch);
  ir_verify_function(body, scratch);
  return gc_plan_function(body, NULL, options, false, scratch).needs;
}

bool export_changes_nothing(Compilation *compilation) {
  const Options *options = &compilation->options;
  if (!options->exports_ir || options->level || options->optimizes || options->promotes_allocas ||
      options->place_safepoints || options->verify_safepoints || compilation->settings->edits.lowers)
    return false;
  VEC_FOR_EACH (task, &compilation->pipeline->tasks)
    if (needs_rewriting(compilation, task->global)) return false;
  return true;
}

/* ---- Internalizing ---- */

static bool is_among(String list, char separator, String prefix, String name) {
  while (list.length) {
    String word = words_take(&list, separator);
    if (word.length == prefix.length + name.length && string_starts_with(word, prefix) &&
        string_equal((String){word.bytes + prefix.length, name.length}, name))
      return true;
  }
  return false;
}

static bool *find_public_globals(Compilation *compilation) {
  const IrModule *module = compilation->module;
  const ModuleEdits *edits = &compilation->settings->edits;
  bool *is_public = ARENA_ZEROED(&compilation->arena, bool, module->globals.count);
  VEC_FOR_EACH (item, &module->globals) {
    const IrGlobal *global = *item;
    is_public[global->index] |= !global->is_defined || global->linkage == IR_LINK_AVAILABLE_EXTERNALLY ||
                                string_starts_with(global->name, STRING("llvm.")) ||
                                string_starts_with(global->name, STRING("__stack_chk_")) ||
                                global->marks & (BIT(IR_MARK_DLL_EXPORT) | BIT(IR_MARK_EXTERNALLY_INITIALIZED)) ||
                                is_among(edits->kept_names, ',', STRING(""), global->name) ||
                                is_among(edits->kept_parameters, ';', STRING("preserve-gv="), global->name);
    const IrConstant *list = string_equal(global->name, STRING("llvm.used")) ? global->initializer : NULL;
    for (uint64_t i = 0; list && list->kind == IR_CONSTANT_AGGREGATE && i < list->type->count; i++)
      if (list->elements[i]->kind == IR_CONSTANT_ADDRESS) is_public[list->elements[i]->global->index] = true;
  }
  return is_public;
}

/* A comdat stays whole if any member is public. Otherwise it is dissolved, lest another module's replace it. */
static void internalize(Compilation *compilation) {
  IrModule *module = compilation->module;
  const bool *is_public = find_public_globals(compilation);
  bool *is_shared = ARENA_ZEROED(&compilation->arena, bool, module->comdats.count);
  VEC_FOR_EACH (global, &module->globals)
    if ((*global)->comdat) is_shared[(*global)->comdat->index] |= is_public[(*global)->index];
  VEC_FOR_EACH (item, &module->globals) {
    IrGlobal *global = *item;
    if (global->comdat ? is_shared[global->comdat->index] : is_public[global->index]) continue;
    VEC_PUSH(&compilation->arena, &compilation->pipeline->unedited, *global);
    if (!ir_is_local(global)) global->linkage = IR_LINK_INTERNAL;
    global->visibility = IR_VISIBILITY_DEFAULT;
    global->is_dso_local = true;
    global->comdat = NULL;
  }
}

void export_edit_module(Compilation *compilation) {
  IrModule *module = compilation->module;
  const ModuleEdits *edits = &compilation->settings->edits;
  if (!edits->is_for_opt) return;
  module->printing = (IrPrinting){compilation->options.triple, edits->strips_debug, edits->strips_names};
  if (edits->internalizes) internalize(compilation);
}

void export_restore_module(Compilation *compilation) {
  IrModule *module = compilation->module;
  module->printing = (IrPrinting){0};
  VEC_FOR_EACH (global, &compilation->pipeline->unedited) *module->globals.items[global->index] = *global;
}

void export_write(Compilation *compilation, Buffer *out) {
  IrModule *module = compilation->module;
  String *definitions = ARENA_ZEROED(&compilation->arena, String, module->globals.count);
  VEC_FOR_EACH (task, &compilation->pipeline->tasks) definitions[task->global->index] = task->text;
  Buffer text = {.arena = &compilation->arena};
  ir_print_module(compilation->settings->writes_bitcode ? &text : out, module, definitions);
  if (compilation->settings->writes_bitcode) write_bitcode_of_text(out, &text, module);
}
