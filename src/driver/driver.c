/* All that happens to a module as a whole, before and after its functions go through the pipeline. */
#include "driver/diagnostic.h"
#include "driver/pipeline.h"
#include "gc/gc.h"
#include "host/cpu.h"
#include "ir/print/print.h"
#include "ir/verify/verify.h"
#include "lower/coroutines/coroutines.h"
#include "object/assembly.h"
#include "opt/ipo/program.h"
#include "read/read.h"

#include <stdarg.h>
#include <stdio.h>

static bool refuse_triple(String triple, TripleVerdict verdict, const Target *target, Error *error) {
  static const char *const reasons[] = {
      [TRIPLE_OTHER_ARCHITECTURE] = "belay compiles for little-endian x86-64, AArch64, and ARMv7-A or later",
      [TRIPLE_OTHER_SYSTEM] =
          ("belay compiles for Linux, macOS, Windows, Android, Fuchsia, FreeBSD, DragonFly, NetBSD and bare "
           "metal, each in its own format and with pointers of the usual size"),
      [TRIPLE_NO_PORT] = "belay does not have this architecture on ",
      [TRIPLE_SOFT_FLOAT] = "an environment without 'hf' means soft float, and belay has only the hard-float ABI",
  };
  return diagnostic_fail(error, ERROR_INPUT, "no target for '%.*s'\n%s%s; choose one with -mtriple",
                         STRING_ARGS(triple), reasons[verdict],
                         verdict == TRIPLE_NO_PORT ? target->platform->name : "");
}

/* -march replaces a triple for another architecture, and a module's own for a system that belay does not have. */
static bool choose_target(const Settings *settings, String module_triple, Target *target, Error *error) {
  String chosen = settings->options.triple, march = settings->architecture;
  String triple = chosen.length ? chosen : module_triple.length ? module_triple : host_triple();
  TripleVerdict verdict = triple_read(triple, settings->has_hard_float, target);
  target->is_host = !chosen.length && !module_triple.length && !march.length;
  if (march.length) {
    bool agrees =
        target->architecture ? target->architecture == architecture_named(march) : string_starts_with(triple, march);
    if (!agrees || (verdict == TRIPLE_OTHER_SYSTEM && !chosen.length))
      verdict = triple_read(triple = march, settings->has_hard_float, target);
  }
  return verdict == TRIPLE_ACCEPTED || refuse_triple(triple, verdict, target, error);
}

IrModule *driver_create_module(const Settings *settings, String triple, const Target **target, Trap *trap) {
  Target chosen;
  if (!choose_target(settings, triple, &chosen, &trap->error)) return NULL;
  IrModule *module = ir_module_create(&chosen.layout, trap);
  Target *kept = module ? arena_try_allocate(&module->arena, sizeof *kept) : NULL;
  if (!kept) {
    if (module) ir_module_destroy(module);
    diagnostic_fail(&trap->error, ERROR_MEMORY, "out of memory");
    return NULL;
  }
  *kept = chosen;
  module->own_strategies = settings->strategies;
  *target = kept;
  return module;
}

/* What driver_read must clean up after an error. */
typedef struct Reading {
  Trap trap;
  Arena scratch;
  IrModule *module;
  const Target *target;
} Reading;

static bool read_trapped(Reading *reading, String name, String source, const Settings *settings) {
  if (TRAP_CAUGHT(&reading->trap)) return false;
  if (source.length >= DEBUG_FIRST_SITE)
    trap_reject(&reading->trap, NO_POSITION, "a module must be smaller than 4095 MiB");
  String triple = settings->options.triple.length ? STRING("") : read_triple(source, &reading->scratch);
  reading->module = driver_create_module(settings, triple, &reading->target, &reading->trap);
  if (!reading->module) return false;
  reading->module->name = name;
  read_module(reading->module, source);
  return true;
}

IrModule *driver_read(String name, String source, const Settings *settings, const Target **target, Error *error) {
  Reading reading = {.trap.context = NO_POSITION, .scratch.trap = &reading.trap};
  bool is_read = read_trapped(&reading, name, source, settings);
  arena_release(&reading.scratch);
  if (!is_read) {
    *error = reading.trap.error;
    if (reading.module) ir_module_destroy(reading.module);
    return NULL;
  }
  *target = reading.target;
  reading.module->arena.trap = NULL;
  return reading.module;
}

void driver_warn(Compilation *compilation, SourcePosition position, const char *format, ...) {
  VEC_PUSH(&compilation->arena, &compilation->warnings, (Error){.kind = ERROR_INPUT, .position = position});
  Error *warning = &VEC_LAST(&compilation->warnings);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(warning->message, sizeof warning->message, format, arguments);
  va_end(arguments);
}

/* Runs the assembler if the module needs it, and compiles the functions that have waited for that. */
static void assemble(Compilation *compilation) {
  Pipeline *pipeline = compilation->pipeline;
  VEC(AsmFunction *) waiting = {0};
  pipeline->queue.count = 0;
  VEC_FOR_EACH (task, &pipeline->tasks) {
    if (!task->assembly.statements.count) continue;
    VEC_PUSH(&compilation->arena, &waiting, &task->assembly);
    VEC_PUSH(&compilation->arena, &pipeline->queue, (uint32_t)(task - pipeline->tasks.items));
  }
  const AsmTarget *target = &compilation->target->assembly;
  pipeline->module_assembly =
      assembler_read_module(compilation->module, target, compilation->target->object.format, &compilation->arena);
  if (!waiting.count &&
      !(compilation->options.output == OUTPUT_OBJECT && assembler_is_needed(&pipeline->module_assembly)))
    return;

  const char *program = target_assembler(compilation->target);
  if (compilation->settings->assembler.length)
    program = arena_copy_string(&compilation->arena, compilation->settings->assembler).bytes;
  pipeline->assembled =
      assembler_run(&pipeline->module_assembly, target, program, waiting.items, waiting.count, &compilation->arena);
  if (waiting.count) threads_run(compilation);
}

static void build_object(Compilation *compilation, uint64_t features) {
  Object *object = compilation->object =
      object_create(&compilation->arena, compilation->module, &compilation->target->object, &compilation->options);
  AssemblerOutput *assembled = compilation->pipeline->assembled;
  bool takes_assembly = compilation->options.output == OUTPUT_OBJECT; /* Text only has to repeat it. */
  object_begin(object);
  MapWriter *maps = map_begin(object);
  DebugWriter *debug = debug_begin(object);
  VEC_FOR_EACH (task, &compilation->pipeline->tasks) {
    for (const Task *part = task; part && part->code; part = part->funclet) {
      const PlacedFunction *placed = object_add_function(object, part->code);
      map_add(maps, placed, part->maps);
      debug_add(debug, placed, part->debug);
      assembler_place_function(assembled, &task->assembly, placed);
    }
  }
  compilation->trap.context = NO_POSITION;
  map_finish(maps);
  debug_finish(debug, &compilation->scratch);
  if (takes_assembly && assembled) assembler_import(assembled, object);
  object_finish(object, features);
  map_follow_data(maps);
  if (takes_assembly) {
    assembler_apply_directives(&compilation->pipeline->module_assembly, object);
  } else {
    Buffer text = {.arena = &compilation->arena};
    asm_print_text(&text, compilation->module->assembly, &compilation->target->assembly);
    object->assembly = buffer_string(&text);
  }
}

static bool is_stage(OutputKind output) {
  return output == OUTPUT_LLVM || output == OUTPUT_DAG || output == OUTPUT_MIR;
}

static bool is_for_collector(const Compilation *compilation) {
  const Options *options = &compilation->options;
  if (options->maps & MAP_COMPACT || options->rewrite_statepoints == CHOICE_YES) return true;
  VEC_FOR_EACH (global, &compilation->module->globals)
    if ((*global)->strategy) return true;
  return false;
}

/* Settles how much of each body is to be read, and does what passes need of the module unless none is to run. */
static void prepare_module(Compilation *compilation) {
  IrModule *module = compilation->module;
  const Options *options = &compilation->options;
  export_edit_module(compilation);
  if (compilation->pipeline->schedule.is_verbatim) {
    ir_print_verbatim(module, &compilation->arena);
    return;
  }
  module->detail = options->output == OUTPUT_LLVM ? IR_DETAIL_NAMES
                   : options->optimizes           ? IR_DETAIL_HINTS
                                                  : IR_DETAIL_CODE;
  requests_read(compilation);
  gc_add_shadow_stack_globals(module, &compilation->trap);
  if (options->place_safepoints) gc_check_poll(module, &compilation->trap);
  compilation->trap.context = NO_POSITION;
}

static void create_tasks(Compilation *compilation) {
  VEC(const IrGlobal *) functions = {0};
  VEC_FOR_EACH (global, &compilation->module->globals)
    if ((*global)->kind == IR_GLOBAL_FUNCTION && (*global)->is_defined)
      VEC_PUSH(&compilation->scratch, &functions, *global);
  VEC_START(&compilation->arena, &compilation->pipeline->tasks, functions.count);
  VEC_FOR_EACH (function, &functions)
    VEC_PUSH(&compilation->arena, &compilation->pipeline->tasks, (Task){.global = *function});
}

static void compile_module(Compilation *compilation) {
  IrModule *module = compilation->module;
  Arena *arena = &compilation->arena;
  Options *options = &compilation->options;
  *options = compilation->settings->options;
  if (options->max_register_roots == ROOTS_AS_MAPS_ALLOW)
    options->max_register_roots = options->maps & MAP_LLVM ? 0 : REGISTER_LIMIT;
  if (string_equal(options->cpu, STRING("native")) && target_suits_host(compilation->target))
    options->cpu = host_cpu_name();
  if (compilation->settings->is_for_jit) {
    Target *loaded = arena_copy(arena, compilation->target, sizeof *loaded);
    loaded->object = loaded->in_memory;
    compilation->target = loaded;
  }
  const Target *target = compilation->target;
  if (!options->cpu.length && target->port->cpu) options->cpu = string_of(target->port->cpu);
  options->position_independent |= target->platform->is_always_pic;
  uint64_t features = machine_module_features(compilation);
  ir_verify_module(module, &compilation->scratch);
  arena_reset(&compilation->scratch);

  if (!string_equal(compilation->settings->print_after, STRING("read")))
    coroutines_add_globals(module, &compilation->scratch);
  Pipeline *pipeline = compilation->pipeline = ARENA_NEW(arena, Pipeline);
  create_tasks(compilation);
  options->is_for_collector = is_for_collector(compilation);
  pipeline_schedule(compilation);
  prepare_module(compilation);
  pipeline_run(compilation);
  assemble(compilation);
  threads_release(pipeline);

  if (!is_stage(options->output)) build_object(compilation, features);
  if (compilation->settings->time_passes) compilation->timings = pipeline_format_timings(compilation);
}

static void write_stage(Compilation *compilation, Sink sink) {
  Stream stream = stream_open(sink, &compilation->arena);
  if (compilation->options.output == OUTPUT_LLVM) {
    export_write(compilation, &stream.buffer);
  } else {
    VEC_FOR_EACH (task, &compilation->pipeline->tasks) stream_put(&stream, task->text.bytes, task->text.length);
  }
  stream_flush(&stream);
}

bool driver_compile(Compilation *compilation) {
  Trap *module_trap = compilation->module->arena.trap;
  compilation->module->arena.trap = compilation->arena.trap = compilation->scratch.trap = &compilation->trap;
  if (compilation->settings->options.threads == 1)
    compilation->arena.lender = compilation->scratch.lender = compilation->lender;
  compilation->trap.context = NO_POSITION;
  if (TRAP_CAUGHT(&compilation->trap)) {
    compilation->module->arena.trap = module_trap;
    return false;
  }
  compile_module(compilation);
  compilation->module->arena.trap = module_trap;
  return true;
}

bool driver_write(Compilation *compilation, Sink sink) {
  compilation->trap.context = NO_POSITION;
  if (TRAP_CAUGHT(&compilation->trap)) return false;
  OutputKind output = compilation->options.output;
  if (output == OUTPUT_OBJECT)
    compilation->target->object.format->write(compilation->object, NULL, sink, &compilation->arena);
  if (output == OUTPUT_ASSEMBLY) assembly_write(compilation->object, sink, &compilation->arena);
  if (is_stage(output)) write_stage(compilation, sink);
  return true;
}

void driver_dump_maps(Buffer *out, String bytes, Arena *arena) {
  const Architecture *architecture;
  const ObjectFile *file = platform_read_file(bytes, &architecture, arena);
  map_dump(out, file, architecture ? architecture->object.register_runs : NULL, arena);
}

void driver_release(Compilation *compilation) {
  Pipeline *pipeline = compilation->pipeline;
  if (pipeline) threads_release(pipeline);
  if (pipeline && pipeline->program) release_all_bodies(pipeline->program);
  if (pipeline && pipeline->program) program_restore_module(pipeline->program);
  if (pipeline) export_restore_module(compilation);
  for (uint32_t i = 0; pipeline && i < pipeline->worker_count; i++) arena_release(&pipeline->workers[i].keep);
  if (compilation->module) compilation->module->detail = IR_DETAIL_CODE;
  arena_release(&compilation->arena);
  arena_release(&compilation->scratch);
  compilation->pipeline = NULL;
}
