#include "llvm/jit/session.h"

#include "jit/image.h"

#include <stdio.h>
#include <stdlib.h>

const char *const session_structor_names[2] = {"__belay_constructors", "__belay_destructors"};
static const char *const structor_lists[2] = {"llvm.global_ctors", "llvm.global_dtors"};

static Mapping *add_mapping(Session *session, Mapping **list, String name, void *address) {
  Mapping *mapping = llvm_allocate(sizeof *mapping + name.length + 1);
  *mapping = (Mapping){*list, session, address};
  memcpy(mapping->name, name.bytes, name.length);
  return *list = mapping;
}

void session_map(Session *session, String name, void *address) {
  add_mapping(session, &session->mappings, name, address);
}

static const Value *public_definition(const JitUnit *unit, const char *name) {
  const Value *global = unit->module ? graph_find_name(&unit->module->names, string_of(name)) : NULL;
  bool is_public = global && graph_is_defined(global) && !graph_is_local(global) &&
                   global->global->traits.linkage != IR_LINK_AVAILABLE_EXTERNALLY;
  return is_public ? global : NULL;
}

static JitUnit *find_definer(const Session *session, const char *name, UnitState state) {
  JitUnit *unit = session->units;
  while (unit && !(unit->state == state && public_definition(unit, name))) unit = unit->next;
  return unit;
}

JitUnit *session_find_waiting(const Session *session, const char *name) {
  return find_definer(session, name, UNIT_WAITING);
}

void *session_lookup(Session *session, const char *name) {
  for (const Mapping *mapping = session->mappings; mapping; mapping = mapping->next)
    if (strcmp(mapping->name, name) == 0) return mapping->address;
  JitUnit *unit = session_find_waiting(session, name);
  return !unit || session_load(session, unit) ? belay_jit_lookup(session->jit, name) : NULL;
}

static void *follow_stub(void *stub) {
  const Mapping *mapping = stub;
  void *address = belay_jit_lookup(mapping->session->jit, mapping->name);
  if (!address) llvm_fatal("'%s' was called, but its module could not be loaded", mapping->name);
  return address;
}

static bool needs_unfinished_variable(const Session *session, const JitUnit *unit) {
  GRAPH_FOR_EACH (variable, unit->module->globals[IR_GLOBAL_VARIABLE])
    if (!graph_is_defined(variable) && find_definer(session, graph_name(variable).bytes, UNIT_LOADING)) return true;
  return false;
}

/* Modules may name each other. A function is reached through a stub if its module is still being loaded, or has to wait
 * for one that is. */
static void *find_unfinished(Session *session, const char *name) {
  JitUnit *loading = find_definer(session, name, UNIT_LOADING),
          *unit = loading ? loading : session_find_waiting(session, name);
  if (!unit || !graph_is_function(public_definition(unit, name)) ||
      (!loading && !needs_unfinished_variable(session, unit)))
    return NULL;
  unit->is_awaited = true;
  Mapping *stub = add_mapping(session, &session->stubs, string_of(name), NULL);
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

static void free_mappings(Mapping *mapping) {
  for (Mapping *next; mapping; mapping = next) {
    next = mapping->next;
    free(mapping);
  }
}

void session_end(Session *session) {
  belay_jit_destroy(session->jit);
  belay_context_destroy(session->context);
  LLVMDisposeTargetMachine(session->machine);
  free_mappings(session->mappings);
  free_mappings(session->stubs);
}

JitUnit *session_add(Session *session, Module *module) {
  if (!module->layout.text.length) graph_set_layout(module, string_of(session->machine->layout));
  JitUnit *unit = llvm_allocate(sizeof *unit);
  *unit = (JitUnit){.next = session->units, .module = module};
  return session->units = unit;
}

void session_remove(Session *session, JitUnit *unit) {
  JitUnit **link = &session->units;
  while (*link != unit) link = &(*link)->next;
  *link = unit->next;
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
  for (JitUnit *unit = session->units; unit; unit = unit->next)
    if (unit->is_awaited && unit->state == UNIT_WAITING && !needs_unfinished_variable(session, unit) &&
        !session_load(session, unit))
      return false;
  return true;
}

bool session_load(Session *session, JitUnit *unit) {
  if (unit->state != UNIT_WAITING) return unit->state != UNIT_FAILED;
  unit->state = UNIT_LOADING;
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
  if (unit->image && session->on_load) session->on_load(session, unit);
  return unit->image && load_awaited(session);
}
