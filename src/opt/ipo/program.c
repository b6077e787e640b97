#include "opt/ipo/program.h"

#include "analysis/declared.h"
#include "ir/linkage.h"
#include "ir/pack.h"
#include "ir/records.h"
#include "opt/ipo/inline_cost.h"

IrGlobal *program_edit(Program *program, const IrGlobal *global) {
  if (global->index < program->global_count && !program->as_found[global->index])
    program->as_found[global->index] = arena_copy(program->arena, global, sizeof *global);
  return program->module->globals.items[global->index];
}

void program_restore_module(Program *program) {
  IrModule *module = program->module;
  module->globals.count = program->global_count;
  for (uint32_t i = 0; i < program->global_count; i++)
    if (program->as_found[i]) *module->globals.items[i] = *program->as_found[i];
}

Program *program_create(IrModule *module, const Options *options, Arena *arena) {
  uint32_t count = module->globals.count, defined_count = 0;
  Program *program = ARENA_NEW(arena, Program);
  *program = (Program){module,
                       options,
                       arena,
                       .global_count = count,
                       .declared = ARENA_ZEROED(arena, IrPromises, count),
                       .summaries = ARENA_ZEROED(arena, Summary *, count),
                       .usages = ARENA_ZEROED(arena, Usage, count),
                       .as_found = ARENA_ZEROED(arena, IrGlobal *, count)};
  bool lets_interpose = ir_flag_number(module, "SemanticInterposition");
  module->has_collector = false;
  VEC_FOR_EACH (item, &module->globals) {
    IrGlobal *global = *item;
    global->is_preemptible = lets_interpose && !global->is_dso_local;
    module->has_collector |= global->strategy || global->collector.length;
    if (global->kind != IR_GLOBAL_FUNCTION) continue;
    program->declared[global->index] = declared_of_function(global);
    program->has_gc_allocator |= program->declared[global->index].role == IR_ROLE_GC_ALLOCATOR;
    if (global->is_defined) (program->summaries[global->index] = ARENA_NEW(arena, Summary))->number = defined_count++;
  }
  return program;
}

bool program_is_copied_late(const Program *program, const IrGlobal *function) {
  return program->declared[function->index].role || string_equal(function->name, STRING("gc.safepoint_poll"));
}

/* Most functions take less time than it does to sleep and be woken. The lock is taken a moment after the task, so it
 * may be found free too soon. */
static void wait_for(Summary *callee) {
  enum { PATIENCE = 100000 };
  for (uint32_t tries = 0; !atomic_load(&callee->is_finished); tries++) {
    if (tries < PATIENCE) continue;
    host_lock(&callee->lock);
    host_unlock(&callee->lock);
  }
}

const Version *program_version(const Optimizer *optimizer, Summary *callee) {
  const Program *program = optimizer->program;
  if (program->stage == STAGE_BOTTOM_UP) {
    if (callee->order >= program_summary(program, optimizer->function->global)->order) return &callee->early;
    wait_for(callee);
  }
  return &callee->final;
}

void program_resume(Optimizer *optimizer, const IrGlobal *function, Arena *arena) {
  Summary *summary = program_summary(optimizer->program, function);
  optimizer->is_late = optimizer->program->stage == STAGE_LATE;
  if (!optimizer->is_late) host_lock(&(optimizer->held = summary)->lock);
  optimizer->function = ir_unpack(optimizer->is_late ? summary->final.packed : summary->draft, arena);
  const Version *version = program_own_version(optimizer);
  optimizer->rarities = version->rarities;
  optimizer->copied_count = 0;
  optimizer->allocates = version->allocates;
  optimizer->recurses = version->is_recursive;
  ir_open_records(optimizer->function);
}

static void finish(Optimizer *optimizer, Version version) {
  Summary *summary = optimizer->held;
  summary->final = version;
  atomic_store(&summary->is_finished, true);
  host_unlock(&summary->lock);
  optimizer->held = NULL;
}

void program_abandon(Optimizer *optimizer) {
  if (optimizer->held) finish(optimizer, optimizer->held->early);
}

static Version make_version(Optimizer *optimizer, Arena *home) {
  home->trap = optimizer->scratch->trap;
  const IrPacked *packed = ir_pack_for_good(optimizer->function, &optimizer->commons, home, optimizer->scratch);
  Version version = {packed, program_list_mentions(optimizer, packed), optimizer->rarities,
                     optimizer->program->declared[packed->body.global->index], .copied_count = optimizer->copied_count};
  inline_measure(&version, optimizer->scratch);
  return version;
}

void program_publish(Optimizer *optimizer, bool is_changed) {
  const IrGlobal *function = optimizer->function->global;
  Summary *summary = program_summary(optimizer->program, function);
  if (!optimizer->held) {
    summary->early = make_version(optimizer, &summary->early_home);
    summary->draft = summary->early.packed;
    return;
  }
  Version version = summary->early;
  version.packed = summary->draft;
  if (is_changed) {
    if (!summary->early.packed) arena_release(&summary->early_home);
    version = make_version(optimizer, &summary->final_home);
  }
  if (optimizer->is_improving && ir_is_exact_definition(function)) summarize_effects(optimizer, &version);
  finish(optimizer, version);
  release_after(optimizer, summary);
}
