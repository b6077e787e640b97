#include "driver/optimize.h"

#include "asm/asm.h"
#include "dag/vector_costs.h"
#include "ir/allocas.h"
#include "ir/funclets.h"
#include "ir/pack.h"
#include "ir/records.h"
#include "opt/escape/unboxing.h"
#include "opt/ipo/signatures.h"
#include "opt/scalar/cfg/cfg.h"
#include "opt/scalar/combine/combine.h"
#include "support/sort.h"

enum { SMALL_FUNCTION = 150 };

static Optimizer *optimizer_for(Unit *unit) {
  Worker *worker = unit->worker;
  Optimizer *optimizer = &worker->optimizer;
  const IrAttributes *attributes = unit->task->global->signature.function;
  if (!optimizer->program)
    *optimizer = (Optimizer){unit->options,
                             worker->compilation->pipeline->program,
                             unit->scratch,
                             unit->keep,
                             .tags = alias_tags_create(worker->compilation->module, unit->keep),
                             .commons.arena = unit->keep};
  optimizer->size_goal =
      ir_has(attributes, IR_MINSIZE) ? SIZE_SMALLEST : MAX(unit->options->size_goal, ir_has(attributes, IR_OPTSIZE));
  optimizer->forest = NULL;
  optimizer->postponed = 0;
  optimizer->fingerprint_count = optimizer->size = 0;
  optimizer->is_improving = unit->traits & IMPROVING;
  /* IR that is printed may be given its polls by a later run. */
  optimizer->is_polled = (unit->options->place_safepoints || unit->options->exports_ir) &&
                         gc_takes_polls(worker->compilation->module, unit->task->global);
  return optimizer;
}

/* After a longjmp, a variable in a register is as it was at the setjmp. Programs rely on one in memory. */
static uint64_t find_limitations(const IrFunction *body) {
  uint64_t lost = 0;
  VEC_FOR_EACH (inst, &body->insts) {
    if (!ir_is_call(inst->op)) continue;
    if (inst->call->safepoint == IR_STATEPOINT) lost |= IMPROVING | INLINING;
    if (ir_call_has(body, inst, IR_RETURNS_TWICE)) lost |= PROMOTING;
  }
  return lost;
}

/* A __try catches faults, which no call is said to raise. And a collector limits what a funclet may do to its
 * function's allocas. */
static void open_funclets(Unit *unit) {
  const IrGlobal *function = unit->task->global;
  unit->rarities.needs_anchor |= function->strategy || !ir_has_personality(function, IR_CXX_PERSONALITY);
  if (unit->rarities.needs_anchor)
    unit->traits &= ~(uint64_t)(IMPROVING | INLINING);
  else
    ir_drop_funclet_bundles(unit->body);
}

static void close_funclets(Unit *unit, IrRarities *rarities) {
  rarities->has_funclets = ir_has_funclets(unit->body);
  if (rarities->has_funclets && unit->options->exports_ir) ir_add_funclet_bundles(unit->body, unit->scratch);
  unit->traits &= ~(uint64_t)ANCHORED;
}

void optimize_begin(Unit *unit) {
  if (unit->traits & OPTIMIZING) unit->traits |= IMPROVING | PROMOTING;
  unit->traits = (unit->traits | INLINING | WORK(OPT_CALLS | OPT_ALLOCAS | OPT_BLOCKS)) & ~find_limitations(unit->body);
  if (unit->traits & ANCHORED) open_funclets(unit);
  Optimizer *optimizer = optimizer_for(unit);
  optimizer->function = unit->body;
  optimizer->rarities = unit->rarities;
  Summary *summary = program_summary(optimizer->program, unit->task->global);
  summary->features = unit->machine->dag.features;
  summary->names_frame_register =
      unit->traits & ASSEMBLY &&
      asm_names_frame_register(unit->body, &unit->target->assembly, &unit->machine->mir, unit->scratch);
  ir_prune_blocks(unit->body, unit->scratch);
  ir_open_records(unit->body);
  ir_gather_allocas(unit->body);
}

void optimize_run(Unit *unit, const Pass *pass, bool makes_remarks) {
  Optimizer *optimizer = &unit->worker->optimizer;
  optimizer->pass = pass->info.name;
  optimizer->remarks = makes_remarks ? &unit->task->remarks : NULL;
  if (!(pass->when & WORK(OPT_LOOPS))) optimizer->forest = NULL;
  unit->traits &= ~(pass->when & ALL_WORK);
  unit->traits |= WORK(pass->optimize(optimizer));
  if (UNLIKELY(optimizer->rarities.has_funclets)) {
    opt_clear_dispatches(optimizer->function);
    unit->traits |= ANCHORED;
  }
  unit->traits = optimizer->size < SMALL_FUNCTION ? unit->traits | SMALL : unit->traits & ~(uint64_t)SMALL;
}

/* What the rounds of the second stage have left undone in a large function is not worth another look at everything. */
void optimize_publish(Unit *unit) {
  bool is_final = (unit->traits & (LASTING | SMALL | WORK(OPT_CALLS))) == LASTING;
  program_publish(&unit->worker->optimizer, unit->traits & WORK(OPT_CHANGED));
  unit->task->traits = unit->traits & ~WORK(is_final ? OPT_CHANGED | OPT_LOCAL_WORK : OPT_CHANGED);
  unit->traits |= FINISHED;
}

static bool is_likely_to_vanish(const Program *program, const IrGlobal *function) {
  return program_has_one_call(program, function) && !ir_has(function->signature.function, IR_NOINLINE);
}

static void begin_last_stage(Unit *unit, Optimizer *optimizer) {
  if (!(unit->traits & WORK(OPT_VALUES))) opt_note_combined(optimizer);
  if (program_own_version(optimizer)->has_hints) unit->traits |= WORK(OPT_VALUES);
  if (unit->body->blocks.count > 1) unit->traits |= WORK(OPT_LOOPS | OPT_NESTS);
  optimizer->vectors = dag_describe_vectors(&unit->machine->dag);
}

void optimize_resume(Unit *unit) {
  const IrGlobal *function = unit->task->global;
  unit->traits = unit->task->traits | WORK(OPT_CALLS | OPT_INLINING | OPT_OBJECTS);
  Optimizer *optimizer = optimizer_for(unit);
  program_resume(optimizer, function, unit->arena);
  unit->body = optimizer->function;
  unit->machine = machine_for_function(unit->worker, function);
  if (optimizer->is_late || !is_likely_to_vanish(optimizer->program, function)) unit->traits |= LASTING;
  if (optimizer->is_late)
    begin_last_stage(unit, optimizer);
  else
    unit->traits |= WORK(OPT_LOCAL_WORK & ~OPT_ALLOCAS);
}

void optimize_end(Unit *unit) {
  if (unit->traits & ANCHORED) close_funclets(unit, &unit->worker->optimizer.rarities);
  passes_note_rarities(unit, unit->worker->optimizer.rarities);
  ir_close_records(unit->body, unit->scratch);
  if (unit->options->output == OUTPUT_LLVM) unit->body = ir_pack(unit->body, unit->arena, unit->scratch);
}

/* A function that was found to need no poll has told its callers so. */
void optimize_expand_polls(Unit *unit) {
  const Program *program = unit->worker->optimizer.program;
  const Version *poll = &program_summary(program, ir_find_global(program->module, STRING(GC_POLL_NAME)))->final;
  uint32_t lacks = program_summary(program, unit->task->global)->final.promises.lacks;
  gc_expand_polls(unit->body, &poll->packed->body, ~lacks & (IR_COLLECTS | IR_PINNED), unit->options, unit->scratch);
  passes_note_rarities(unit, poll->rarities);
}

/* The tasks that are left are those of the functions that are still defined. */
static void choose_tasks(Compilation *compilation, bool is_bottom_up) {
  Pipeline *pipeline = compilation->pipeline;
  pipeline->queue.count = is_bottom_up ? pipeline->program->order.count : 0;
  for (uint32_t i = 0; i < pipeline->tasks.count; i++) {
    const IrGlobal *function = pipeline->tasks.items[i].global;
    if (!function->is_defined) continue;
    pipeline->queue
        .items[is_bottom_up ? program_summary(pipeline->program, function)->order : pipeline->queue.count++] = i;
  }
}

/* Only the functions that are found to be live are optimized. Those that are left in the end are only verified. */
bool optimize_plan(Compilation *compilation) {
  Pipeline *pipeline = compilation->pipeline;
  Program *program = pipeline->program;
  pipeline->queue.count = 0;
  bool is_complete = program_find_usages(program);
  uint64_t *numbers = ARENA_ARRAY(&compilation->scratch, uint64_t, program->wanted.count);
  for (uint32_t i = 0; i < program->wanted.count; i++)
    numbers[i] = program->summaries[program->wanted.items[i]]->number;
  sort_words(&compilation->scratch, numbers, program->wanted.count);
  for (uint32_t i = 0; i < program->wanted.count; i++)
    pipeline->queue.items[pipeline->queue.count++] = (uint32_t)numbers[i];
  for (uint32_t i = 0; is_complete && i < pipeline->tasks.count; i++) {
    Task *task = &pipeline->tasks.items[i];
    if (task->is_dead || program->usages[task->global->index].is_live) continue;
    task->is_dead = true;
    pipeline->queue.items[pipeline->queue.count++] = i;
  }
  if (pipeline->queue.count) return false;
  program_plan(program, &compilation->scratch);
  choose_tasks(compilation, true);
  return true;
}

bool optimize_prune(Compilation *compilation) {
  program_prune(compilation->pipeline->program);
  opt_plan_unboxing(compilation->pipeline->program, &compilation->scratch);
  opt_plan_signatures(compilation->pipeline->program, &compilation->scratch);
  choose_tasks(compilation, false);
  return true;
}
