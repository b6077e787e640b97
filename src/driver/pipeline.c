/* The pipeline: all that happens to one function. */
#include "driver/pipeline.h"

#include "check/check.h"
#include "dag/walk.h"
#include "gc/gc.h"
#include "ir/print/print.h"
#include "ir/verify/verify.h"
#include "lower/intrinsics/lower.h"
#include "mir/frame.h"
#include "regalloc/regalloc.h"
#include "select/scrub.h"

#include <time.h>

uint64_t pipeline_clock(const Compilation *compilation) {
  struct timespec now = {0};
  if (compilation->settings->time_passes) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void pipeline_end_stage(Worker *worker, Stage stage) {
  arena_reset(&worker->scratch);
  uint64_t now = pipeline_clock(worker->compilation);
  worker->nanoseconds[stage] += now - worker->clock;
  worker->clock = now;
}

/* Stops after the stage that the options want printed, if any, and prints it to `text`. */
static void run_stages(Worker *worker, Task *task, Buffer *text) {
  IrModule *module = worker->compilation->module;
  const Target *target = worker->compilation->target;
  const Options *options = &worker->compilation->options;
  Arena *arena = &worker->function, *scratch = &worker->scratch, *keep = &worker->keep;

  IrFunction *body = module->load_body(module, task->global, arena);
  pipeline_end_stage(worker, STAGE_READ);
  IrRarities rarities = ir_verify_function(body, scratch);
  pipeline_end_stage(worker, STAGE_VERIFY);
  if (options->output != OUTPUT_LLVM && !object_defines(task->global)) return;

  bool has_polls = gc_insert_polls(body, options, scratch);
  const Machine *machine = machine_for_function(worker, task->global);
  if (has_polls || rarities.needs_expansion || task->global->requests.flags & IR_CALL_HOOKS)
    expand_function(body, target_expansion(target), machine->dag.features, options, &rarities, scratch);
  if (options->output != OUTPUT_LLVM && (has_polls || rarities.has_assembly)) {
    asm_lower_function(body, target_assembly(target), &machine->dag, &machine->mir, &task->assembly, keep, scratch);
    if (task->assembly.statements.count && !task->assembly.is_assembled) return; /* It waits for the assembler. */
  }
  task->unrewritten_call = gc_prepare_function(body, options, scratch);
  pipeline_end_stage(worker, STAGE_PREPARE);
  if (options->output == OUTPUT_LLVM) {
    ir_print_function(text, body);
    return;
  }

  Dag *dag = dag_build(body, &machine->dag, options, arena);
  pipeline_end_stage(worker, STAGE_DAG);
  if (options->output == OUTPUT_DAG) {
    dag_print(text, dag);
    return;
  }

  MirFunction *function = select_function(dag, &machine->mir, arena);
  pipeline_end_stage(worker, STAGE_SELECT);
  frame_reserve_registers(function);
  if (task->global->requests.flags & IR_SCRUB_GENERAL) scrub_returns(function);
  regalloc_function(function, scratch);
  pipeline_end_stage(worker, STAGE_ALLOCATE);
  frame_lay_out(function, scratch);
  pipeline_end_stage(worker, STAGE_FRAME);
  if (options->output == OUTPUT_MIR) {
    mir_print(text, function);
    return;
  }

  MachineCode *code = emit_function(function, arena);
  pipeline_end_stage(worker, STAGE_EMIT);
  task->maps = map_encode_function(code, keep, scratch);
  task->code = object_condense(code, &target->object, keep, scratch);
  task->debug = debug_condense(code, &worker->debug_nodes, keep, scratch);
  pipeline_end_stage(worker, STAGE_TABLES);
  if (options->check) check_function(code, task->maps, scratch);
  pipeline_end_stage(worker, STAGE_CHECK);
}

void pipeline_compile(Worker *worker, Task *task) {
  worker->trap.context = task->global->position;
  Buffer text = {.arena = &worker->function};
  run_stages(worker, task, &text);
  if (text.size) task->text = arena_copy_string(&worker->keep, buffer_string(&text));
  arena_reset(&worker->function);
}
