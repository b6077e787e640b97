/* Releases bodies as soon as may be, so that those which follow can have their memory.
 *
 * An early body goes once the final one is made. So the functions before it are not shown it, unless one is likely to
 * ask. A final body goes once all its calls have been inlined, which is when no body that remains names it. When that
 * happens depends on the threads, but nothing else depends on it. The rest go as they are compiled. */
#include "opt/ipo/program.h"

void release_bodies(Summary *summary) {
  summary->final.packed = NULL;
  arena_release(&summary->early_home);
  arena_release(&summary->final_home);
}

void release_all_bodies(Program *program) {
  for (uint32_t i = 0; i < program->global_count; i++)
    if (program->summaries[i]) release_bodies(program->summaries[i]);
}

static void hold_named(const Program *program, const Version *version) {
  VEC_FOR_EACH (mention, &version->mentions) {
    Summary *named = program_summary(program, mention->global);
    if (named) atomic_fetch_add(&named->holder_count, 1);
  }
}

/* Each holds itself until it is finished. */
void release_plan(Program *program, const bool *closes_cycle) {
  VEC_FOR_EACH (index, &program->order) {
    const IrGlobal *function = program->module->globals.items[*index];
    const Usage *usage = &program->usages[*index];
    Summary *summary = program->summaries[*index];
    bool is_shown = closes_cycle[*index] || usage->escapes || ir_has(function->signature.function, IR_ALWAYSINLINE);
    bool stays = is_shown || usage->has_partner || program_is_copied_late(program, function);
    if (!is_shown) summary->early.packed = NULL;
    atomic_fetch_add(&summary->holder_count, 1 + stays);
    hold_named(program, &summary->early);
  }
}

typedef VEC(Summary *) SummaryList;

static void let_go_of_named(const Optimizer *optimizer, const Version *version, SummaryList *unheld) {
  VEC_FOR_EACH (mention, &version->mentions) {
    Summary *named = program_summary(optimizer->program, mention->global);
    if (named && atomic_fetch_sub(&named->holder_count, 1) == 1) VEC_PUSH(optimizer->scratch, unheld, named);
  }
}

void release_after(Optimizer *optimizer, Summary *summary) {
  SummaryList unheld = {0};
  hold_named(optimizer->program, &summary->final);
  if (!summary->early.packed) let_go_of_named(optimizer, &summary->early, &unheld);
  if (atomic_fetch_sub(&summary->holder_count, 1) == 1) VEC_PUSH(optimizer->scratch, &unheld, summary);
  while (unheld.count) {
    summary = VEC_POP(&unheld);
    let_go_of_named(optimizer, &summary->final, &unheld);
    release_bodies(summary);
  }
}

void release_early_bodies(Program *program) {
  VEC_FOR_EACH (index, &program->order) {
    Summary *summary = program->summaries[*index];
    if (summary->final_home.used) arena_release(&summary->early_home);
  }
}
