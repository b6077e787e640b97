#include "llvm/jit/session.h"

#include "jit/image.h"

#include <stdio.h>
#include <stdlib.h>

const char *const session_structor_names[2] = {"__belay_constructors", "__belay_destructors"};
static const char *const structor_lists[2] = {"llvm.global_ctors", "llvm.global_dtors"};

void session_map(Session *session, String name, void *address) {
  llvm_map(&session->mapped, &session->mappings, name, address);
}

static bool is_public_definition(const Value *global) {
  return global && global->name && graph_is_defined(global) && !graph_is_local(global) &&
         global->global->traits.linkage != IR_LINK_AVAILABLE_EXTERNALLY &&
         global->global->traits.linkage != IR_LINK_APPENDING;
}

static Value *public_definition(const JitUnit *unit, const char *name) {
  Value *global = unit && unit->module ? graph_find_name(&unit->module->names, string_of(name)) : NULL;
  return is_public_definition(global) ? global : NULL;
}

static JitUnit *find_definer(const Session *session, const char *name, UnitState state) {
  JitUnit *unit = llvm_find_mapping(&session->promised, string_of(name));
  if (unit) return unit->state == state && public_definition(unit, name) ? unit : NULL;
  for (unit = session->open; unit && !(unit->state == state && public_definition(unit, name));) unit = unit->next_open;
  return unit;
}

/* The definition that a sealed unit has promised, or NULL. */
static Value *promised_definition(const Session *session, const char *name) {
  return public_definition(llvm_find_mapping(&session->promised, string_of(name)), name);
}

static bool has_address(const Session *session, const char *name) {
  return exports_find(&session->mapped, string_of(name)) || belay_jit_lookup(session->jit, name);
}

bool session_defines(const Session *session, const char *name) {
  return has_address(session, name) || promised_definition(session, name);
}

void *session_lookup(Session *session, const char *name) {
  void *address = llvm_find_mapping(&session->mapped, string_of(name));
  if (address) return address;
  JitUnit *unit = find_definer(session, name, UNIT_WAITING);
  if (unit && !session_load(session, unit)) return NULL;
  address = belay_jit_lookup(session->jit, name);
  if (!address && !*session->error && find_definer(session, name, UNIT_FAILED))
    snprintf(session->error, sizeof session->error, "the module that defines '%.200s' could not be loaded", name);
  return address;
}

static void *follow_stub(void *user) {
  const Mapping *stub = user;
  const Session *session = stub->definition.address;
  void *address = belay_jit_lookup(session->jit, stub->name);
  if (!address) llvm_fatal("'%s' was called, but its module could not be loaded", stub->name);
  return address;
}

static bool needs_unfinished_variable(const Session *session, const JitUnit *unit) {
  GRAPH_FOR_EACH (variable, unit->module->globals[IR_GLOBAL_VARIABLE])
    if (!graph_is_defined(variable) && find_definer(session, graph_name(variable).bytes, UNIT_LOADING)) return true;
  return false;
}

static void set_awaited(Session *session, JitUnit *unit, bool is_awaited) {
  session->awaited_count += (uint32_t)(is_awaited - unit->is_awaited);
  unit->is_awaited = is_awaited;
}

/* Modules may name each other. A function is reached through a stub if its module is still being loaded, or has to wait
 * for one that is. */
static void *find_unfinished(Session *session, const char *name) {
  JitUnit *loading = find_definer(session, name, UNIT_LOADING),
          *unit = loading ? loading : find_definer(session, name, UNIT_WAITING);
  if (!unit || !graph_is_function(public_definition(unit, name)) ||
      (!loading && !needs_unfinished_variable(session, unit)))
    return NULL;
  if (!loading) set_awaited(session, unit, true);
  Mapping *stub = llvm_map(&session->stubbed, &session->stubs, string_of(name), session);
  return belay_image_lookup(belay_jit_add_stub(session->jit, session->context, "__belay_stub", follow_stub, stub),
                            "__belay_stub");
}

static void *resolve(const char *name, void *session) {
  void *address = find_unfinished(session, name);
  if (!address) address = session_lookup(session, name);
  return address ? address : llvm_find_added_symbol(name);
}

void session_begin(Session *session, TargetMachine *machine) {
  *session = (Session){belay_jit_create(BELAY_JIT_GDB), belay_context_create(), .machine = machine};
  if (!session->jit || !session->context) llvm_fatal("out of memory");
  belay_jit_set_resolver(session->jit, resolve, session);
}

void session_end(Session *session) {
  belay_jit_destroy(session->jit);
  belay_context_destroy(session->context);
  LLVMDisposeTargetMachine(session->machine);
  llvm_unmap_all(&session->mapped, &session->mappings);
  llvm_unmap_all(&session->stubbed, &session->stubs);
  exports_release(&session->promised);
  exports_release(&session->mapped);
  exports_release(&session->stubbed);
}

/* ---- Units ---- */

static JitUnit *add_unit(Session *session, Module *module) {
  if (!module->layout.text.length) graph_set_layout(module, string_of(session->machine->layout));
  JitUnit *unit = llvm_allocate(sizeof *unit);
  *unit = (JitUnit){session->units, &session->units, .module = module};
  if (unit->next) unit->next->link = &unit->next;
  return session->units = unit;
}

JitUnit *session_add(Session *session, Module *module) {
  JitUnit *unit = add_unit(session, module);
  unit->next_open = session->open;
  return session->open = unit;
}

static bool is_strong(const Value *global) { return global && global->global->traits.linkage == IR_LINK_EXTERNAL; }

/* Makes it a declaration, unless an alias needs it. */
static void give_way(Value *global) {
  if (global->op > IR_GLOBAL_FUNCTION) return;
  for (const Use *use = global->uses; use; use = use->next)
    if (use->user->kind == KIND_GLOBAL && use->user->op == IR_GLOBAL_ALIAS) return;
  if (graph_is_function(global)) graph_delete_body(global);
  for (uint32_t i = 0; i < global->operand_count; i++) graph_set_use(&global->operands[i], NULL);
  global->attachments = NULL;
  global->global->comdat = NULL;
  global->global->traits.linkage = IR_LINK_EXTERNAL;
}

JitUnit *session_add_sealed(Session *session, Module *module, const Value **duplicate) {
  GRAPH_FOR_EACH_GLOBAL (global, module) {
    *duplicate = global;
    if (is_public_definition(global) && is_strong(global) &&
        (has_address(session, global->name->text) || is_strong(promised_definition(session, global->name->text))))
      return NULL;
  }
  JitUnit *unit = add_unit(session, module);
  GRAPH_FOR_EACH_GLOBAL (global, module) {
    if (!is_public_definition(global)) continue;
    Value *rival = promised_definition(session, global->name->text);
    if (is_strong(rival) || exports_find(&session->mapped, graph_name(global)))
      give_way(global);
    else if (rival && is_strong(global))
      give_way(rival);
    if (graph_is_defined(global) && (is_strong(global) || !session_defines(session, global->name->text)))
      llvm_map(&session->promised, &unit->promises, graph_name(global), unit);
  }
  return unit;
}

/* From here on, only its image has its names. */
static void close_unit(Session *session, JitUnit *unit) {
  llvm_unmap_all(&session->promised, &unit->promises);
  JitUnit **link = &session->open;
  while (*link && *link != unit) link = &(*link)->next_open;
  if (*link) *link = unit->next_open;
}

void session_remove(Session *session, JitUnit *unit) {
  if ((*unit->link = unit->next)) unit->next->link = unit->link;
  set_awaited(session, unit, false);
  close_unit(session, unit);
  belay_jit_remove(unit->image);
  free(unit);
}

/* Loading */

static void rename_structors(JitUnit *unit, bool are_hidden) {
  for (size_t i = 0; i < COUNT_OF(structor_lists); i++) {
    Value *list =
        graph_find_name(&unit->module->names, string_of((are_hidden ? structor_lists : session_structor_names)[i]));
    if (!list) continue;
    graph_set_name(list, string_of((are_hidden ? session_structor_names : structor_lists)[i]));
    list->global->traits.linkage = are_hidden ? IR_LINK_INTERNAL : IR_LINK_APPENDING;
    unit->structor_counts[i] = list->inner->count;
  }
}

/* Any global can be asked for by its handle, so each needs a symbol. What is not here may be any distance away. */
static void compile(Job *job) {
  GRAPH_FOR_EACH_GLOBAL (global, job->module)
    if (!global->name) graph_set_name(global, STRING("__unnamed"));
  job_choose_settings(job);
  job->settings.options.output = OUTPUT_OBJECT;
  job->settings.options.position_independent = job->settings.options.emulates_tls = true;
  job_export(job, EXPORT_TO_COMPILE);
  VEC_FOR_EACH (item, &job->exported->globals) {
    IrGlobal *global = *item;
    if (global->linkage == IR_LINK_PRIVATE) global->linkage = IR_LINK_INTERNAL;
    global->is_dso_local &= global->is_defined && global->linkage <= IR_LINK_INTERNAL;
  }
  job_compile(job);
}

static bool load_awaited(Session *session) {
  for (JitUnit *unit = session->units; unit && session->awaited_count; unit = unit->next)
    if (unit->is_awaited && !needs_unfinished_variable(session, unit) && !session_load(session, unit)) return false;
  return true;
}

bool session_load(Session *session, JitUnit *unit) {
  if (unit->state != UNIT_WAITING) return unit->state != UNIT_FAILED;
  unit->state = UNIT_LOADING;
  set_awaited(session, unit, false);
  Job job = {.module = unit->module, .machine = session->machine};
  rename_structors(unit, true);
  bool is_compiled = job_run(&job, compile);
  if (is_compiled) unit->image = image_load(session->jit, job.compilation.object);
  if (!unit->image && !*session->error)
    snprintf(session->error, sizeof session->error, "%s",
             is_compiled ? job.compilation.trap.error.message : job_error(&job));
  job_release(&job);
  rename_structors(unit, false);
  unit->state = unit->image ? UNIT_LOADED : UNIT_FAILED;
  if (unit->image) close_unit(session, unit);
  if (unit->image && session->on_load) session->on_load(session, unit);
  return unit->image && load_awaited(session);
}
