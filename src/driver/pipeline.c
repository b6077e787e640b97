/* Runs the table of passes. Printing after a pass, leaving one out, verifying, timing and bisecting all happen here. */
#include "driver/passes.h"

#include "driver/optimize.h"
#include "ir/print/print.h"
#include "ir/records.h"
#include "opt/ipo/program.h"

#include <stdio.h>

/* ---- Which passes run ---- */

static bool has_name(uint32_t row, String name) { return string_equal(name, string_of(passes[row].info.name)); }

/* "NAME.2" is the second row of that name. */
static uint32_t find_pass(Compilation *compilation, String name) {
  bool is_numbered = name.length > 2 && name.bytes[name.length - 2] == '.';
  int number = is_numbered ? name.bytes[name.length - 1] - '0' : 1;
  for (uint32_t i = 0; i < pass_count; i++)
    if (has_name(i, (String){name.bytes, name.length - (is_numbered ? 2 : 0)}) && !--number) return i;
  trap_reject(&compilation->trap, NO_POSITION, "there is no pass '%.*s'\n--print-passes lists them", STRING_ARGS(name));
}

static uint32_t last_pass_of(Form form) {
  uint32_t last = pass_count - 1;
  while (passes[last].form != form) last--;
  return last;
}

/* For each row, whether a list with commas names it. */
static bool *choose_rows(Compilation *compilation, String list) {
  bool *is_chosen = ARENA_ZEROED(&compilation->arena, bool, pass_count);
  for (size_t start = 0, end; start < list.length; start = end + 1) {
    const char *comma = memchr(list.bytes + start, ',', list.length - start);
    end = comma ? (size_t)(comma - list.bytes) : list.length;
    String name = {list.bytes + start, end - start};
    bool is_all = string_equal(name, STRING("all"));
    if (name.length && !is_all) is_chosen[find_pass(compilation, name)] = true;
    for (uint32_t i = 0; i < pass_count; i++) is_chosen[i] |= is_all ? passes[i].info.is_optional : has_name(i, name);
  }
  return is_chosen;
}

static void disable_passes(Compilation *compilation, String list) {
  const bool *is_disabled = choose_rows(compilation, list);
  for (uint32_t i = 0; i < pass_count; i++) {
    if (!is_disabled[i]) continue;
    if (!passes[i].info.is_optional)
      trap_reject(&compilation->trap, NO_POSITION, "the pass '%s' cannot be left out", passes[i].info.name);
    compilation->pipeline->schedule.first_skipped[i] = 0;
  }
}

/* The steps are each optional pass on each function, pass by pass, whether or not the pass has anything to do. */
static void limit_steps(Compilation *compilation, uint32_t limit) {
  Pipeline *pipeline = compilation->pipeline;
  uint32_t functions = pipeline->tasks.count;
  uint64_t step = 0;
  for (uint32_t i = 0; i < pass_count; i++) {
    if (!passes[i].info.is_optional || (!compilation->options.optimizes && passes[i].when & (INLINING | IMPROVING)))
      continue;
    uint32_t allowed = limit > step ? (uint32_t)MIN(limit - step, functions) : 0;
    pipeline->schedule.first_skipped[i] = allowed;
    if (allowed && step + allowed == limit) {
      const IrGlobal *function = pipeline->tasks.items[allowed - 1].global;
      driver_warn(compilation, function->position, "the last step taken, %u, is the pass '%s' on '%.*s'", limit,
                  passes[i].info.name, STRING_ARGS(function->name));
    }
    step += functions;
  }
  if (limit > step) driver_warn(compilation, NO_POSITION, "there are only %llu steps", (unsigned long long)step);
}

void pipeline_schedule(Compilation *compilation) {
  static const OutputKind outputs[] = {[FORM_IR] = OUTPUT_LLVM, [FORM_DAG] = OUTPUT_DAG, [FORM_MIR] = OUTPUT_MIR};
  const Settings *settings = compilation->settings;
  Options *options = &compilation->options;
  Schedule *schedule = &compilation->pipeline->schedule;
  schedule->last = pass_count - 1;
  if (settings->print_after.length) {
    schedule->last = find_pass(compilation, settings->print_after);
    while (passes[schedule->last].form == FORM_PUBLISHED) schedule->last++;
    if (passes[schedule->last].form == FORM_CODE)
      trap_reject(&compilation->trap, NO_POSITION, "the pass '%.*s' leaves machine code\n-filetype=asm prints that",
                  STRING_ARGS(settings->print_after));
    options->output = outputs[passes[schedule->last].form];
  } else {
    for (Form form = 0; form < COUNT_OF(outputs); form++)
      if (form != FORM_PUBLISHED && options->output == outputs[form]) schedule->last = last_pass_of(form);
    options->exports_ir = options->output == OUTPUT_LLVM;
  }
  schedule->is_verbatim = !schedule->last || export_changes_nothing(compilation);
  if (schedule->is_verbatim && schedule->last) schedule->last = find_pass(compilation, STRING("verify"));
  for (uint32_t i = 0; i < pass_count; i++) schedule->first_skipped[i] = UINT32_MAX;
  if (settings->bisect_limit != NO_BISECT_LIMIT) limit_steps(compilation, settings->bisect_limit);
  disable_passes(compilation, settings->disabled_passes);
  schedule->makes_remarks = choose_rows(compilation, options->remarks);
}

/* ---- Timing ---- */

uint64_t pipeline_clock(const Compilation *compilation) {
  return compilation->settings->time_passes ? host_thread_nanoseconds() : 0;
}

static void charge(Worker *worker, uint32_t row) {
  uint64_t now = pipeline_clock(worker->compilation);
  worker->nanoseconds[row] += now - worker->clock;
  worker->clock = now;
}

String pipeline_format_timings(Compilation *compilation) {
  const Pipeline *pipeline = compilation->pipeline;
  charge(pipeline->workers, pass_count);
  double milliseconds[MOST_PASSES + 1] = {0}, total = 0;
  for (uint32_t row = 0; row <= pass_count; row++) {
    for (uint32_t i = 0; i < pipeline->worker_count; i++)
      milliseconds[row] += (double)pipeline->workers[i].nanoseconds[row] / 1e6;
    total += milliseconds[row];
  }
  Buffer out = {.arena = &compilation->arena};
  buffer_printf(&out, "%10s %6s  pass (functions: %u, threads: %u)\n", "CPU ms", "share", pipeline->tasks.count,
                pipeline->most_running);
  for (uint32_t row = 0; row <= pass_count; row++) {
    belay_pass info = row < pass_count ? passes[row].info : (belay_pass){"object", "build the object", false};
    if (milliseconds[row] > 0)
      buffer_printf(&out, "%10.2f %5.1f%%  %-20s %s\n", milliseconds[row], 100 * milliseconds[row] / total, info.name,
                    info.help);
  }
  buffer_printf(&out, "%10.2f %5.1f%%  total\n", total, 100.0);
  return arena_copy_string(&compilation->arena, buffer_string(&out));
}

/* ---- Running ---- */

/* A pass that leaves invalid IR is at fault, not the input. */
static void verify_after(const Pass *pass, Unit *unit) {
  Trap trap = {.context = unit->task->global->position}, *outer = unit->scratch->trap;
  unit->scratch->trap = &trap;
  if (TRAP_CAUGHT(&trap)) {
    unit->scratch->trap = outer;
    trap_raise(outer, trap.error.kind == ERROR_INPUT ? ERROR_INTERNAL : trap.error.kind, trap.error.position,
               "after the pass '%s': %s", pass->info.name, trap.error.message);
  }
  ir_verify_function(unit->body, unit->scratch);
  unit->scratch->trap = outer;
}

static void print(Unit *unit, Form form) {
  Buffer text = {.arena = unit->arena};
  if (form == FORM_IR) {
    bool was_open = ir_has_open_records(unit->body);
    ir_close_records(unit->body, unit->scratch);
    ir_print_function(&text, unit->body);
    if (was_open) ir_open_records(unit->body);
  }
  if (form == FORM_DAG) dag_print(&text, unit->dag);
  if (form == FORM_MIR) mir_print(&text, unit->mir);
  for (const Task *funclet = unit->task->funclet; funclet; funclet = funclet->funclet)
    buffer_put_string(&text, funclet->text);
  if (text.size) unit->task->text = arena_copy_string(unit->keep, buffer_string(&text));
}

static void run_row(Unit *unit, uint32_t row) {
  const Compilation *compilation = unit->worker->compilation;
  const Settings *settings = compilation->settings;
  const Pass *pass = &passes[row];
  if (pass->optimize)
    optimize_run(unit, pass, compilation->pipeline->schedule.makes_remarks[row]);
  else
    pass->run(unit);
  unit->latest = pass;
  if (UNLIKELY(settings->verifies_each) && pass->form == FORM_IR && unit->machine) verify_after(pass, unit);
  if (UNLIKELY(compilation->observe)) compilation->observe(compilation->observer, pass->info.name, unit);
  arena_reset(unit->scratch);
  if (UNLIKELY(settings->time_passes)) charge(unit->worker, row);
}

static void run_rows(Unit *unit, uint32_t number, uint32_t first_row);

/* Each goes on from where its function is. */
static void compile_funclets(Unit *unit, uint32_t number, uint32_t row) {
  FuncletBodies bodies = unit->funclets;
  unit->funclets.count = 0;
  Task *last = unit->task;
  VEC_FOR_EACH (body, &bodies) {
    Unit funclet = *unit;
    funclet.body = *body;
    funclet.task = last = last->funclet = ARENA_NEW(unit->keep, Task);
    last->global = funclet.body->global;
    if (row > unit->worker->compilation->pipeline->schedule.last)
      print(&funclet, FORM_IR);
    else
      run_rows(&funclet, number, row);
  }
}

static void run_rows(Unit *unit, uint32_t number, uint32_t first_row) {
  const Schedule *schedule = &unit->worker->compilation->pipeline->schedule;
  uint8_t repeat_counts[MOST_PASSES] = {0};
  for (uint32_t row = first_row; !(unit->traits & FINISHED); row++) {
    for (uint64_t lacking = ~(unit->traits | ALL_WORK); passes[row].when & lacking && row < schedule->last;) row++;
    const Pass *pass = &passes[row];
    bool is_skipped = number >= schedule->first_skipped[row], repeats = false;
    if (pass->repeat.limit) {
      bool has_work = !(pass->when & ~ALL_WORK & ~unit->traits) && pass->when & ALL_WORK & unit->traits;
      repeats = has_work && !is_skipped && repeat_counts[row] < pass->repeat.limit;
      repeat_counts[row] += repeats;
    } else if (!(pass->when & ~unit->traits) && !is_skipped) {
      run_row(unit, row);
      if (UNLIKELY(unit->funclets.count)) compile_funclets(unit, number, row + 1);
    }
    if (row == schedule->last && !(unit->traits & FINISHED)) {
      if (!unit->task->text.length) print(unit, pass->form);
      if (!unit->worker->optimizer.held) break; /* Or else its callers are waiting for the rest. */
    }
    if (repeats)
      while (!has_name(row--, string_of(pass->repeat.from))) continue;
  }
}

void pipeline_compile(Worker *worker, Task *task) {
  const Compilation *compilation = worker->compilation;
  const Pipeline *pipeline = compilation->pipeline;
  Unit unit = {.worker = worker,
               .task = task,
               .options = &compilation->options,
               .target = compilation->target,
               .arena = &worker->function,
               .scratch = &worker->scratch,
               .keep = &worker->keep,
               .traits = passes_first_traits(&compilation->options, task->global)};
  worker->trap.context = task->global->position;
  run_rows(&unit, (uint32_t)(task - pipeline->tasks.items), pipeline->first_row);
  arena_reset(unit.arena);
  if (task->code && pipeline->program && !program_is_copied_late(pipeline->program, task->global))
    release_bodies(program_summary(pipeline->program, task->global));
}

static void gather_remarks(Compilation *compilation) {
  VEC_FOR_EACH (task, &compilation->pipeline->tasks)
    VEC_FOR_EACH (remark, &task->remarks) {
      VEC_PUSH(&compilation->arena, &compilation->remarks, (Error){.kind = ERROR_INPUT, .position = remark->position});
      Error *notice = &VEC_LAST(&compilation->remarks);
      snprintf(notice->message, sizeof notice->message, "%.*s", STRING_ARGS(remark->text));
    }
}

void pipeline_run(Compilation *compilation) {
  Pipeline *pipeline = compilation->pipeline;
  bool optimizes = compilation->options.optimizes;
  for (uint32_t i = 0; i < pipeline->tasks.count; i++) VEC_PUSH(&compilation->arena, &pipeline->queue, i);
  if (optimizes) pipeline->program = program_create(compilation->module, &compilation->options, &compilation->arena);
  for (uint32_t row = 0; optimizes && row < pipeline->schedule.last; row++) {
    if (!passes[row].run_on_module) continue;
    if (!pipeline->first_row) pipeline->queue.count = 0; /* The first step chooses its own. */
    for (bool is_done = false; !is_done; charge(pipeline->workers, row)) {
      threads_run(compilation);
      is_done = passes[row].run_on_module(compilation);
      arena_reset(&compilation->scratch);
    }
    pipeline->first_row = row + 1;
  }
  threads_run(compilation);
  gather_remarks(compilation);
}
