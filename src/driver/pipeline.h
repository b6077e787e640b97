/* What the driver's files share: the functions to compile, and the threads that do it. */
#ifndef BELAY_DRIVER_PIPELINE_H
#define BELAY_DRIVER_PIPELINE_H

#include "debug/debug.h"
#include "driver/driver.h"
#include "host/thread.h"
#include "map/map.h"
#include "object/assembler/assembler.h"
#include "object/build.h"
#include "opt/optimizer.h"

#include <stdatomic.h>

enum { MOST_PASSES = 128 };

/* Which rows of the table of passes run. */
typedef struct Schedule {
  uint32_t last;
  bool is_verbatim;                    /* None of them changes a body. */
  uint32_t first_skipped[MOST_PASSES]; /* For each, the first task that goes without it. */
  const bool *makes_remarks;
} Schedule;

/* A function to compile, and what is kept of it afterwards. */
typedef struct Task {
  const IrGlobal *global;
  String text;     /* Of a stage that was asked for. */
  uint64_t traits; /* Between the optimizer's stages. */
  bool is_dead;
  RemarkList remarks;
  AsmFunction assembly;
  const CompiledFunction *code;
  FunctionMaps maps;
  const DebugFunction *debug;
  struct Task *funclet; /* The next of the function's. */
} Task;

typedef struct MachineChoice {
  const IrAttributes *attributes;
  uint32_t convention;
  const Machine *machine;
} MachineChoice;

/* A thread's state. Nothing in it is shared until the thread has ended. */
typedef struct Worker {
  Compilation *compilation;
  Thread thread;
  int token; /* What it borrowed from make's jobserver. */

  Trap trap;
  Arena function; /* Lasts for one function, */
  Arena scratch;  /* for one pass, */
  Arena keep;     /* and as long as the compilation. */
  uint32_t task;  /* The place in the queue of the one at hand. */
  bool has_failed;

  MachineChoice last;
  Table machine_names; /* From a CPU and features to an index in `machines`. */
  VEC(const Machine *) machines;
  DebugNodes *debug_nodes;
  Optimizer optimizer;
  uint64_t clock, nanoseconds[MOST_PASSES + 1]; /* For each pass, and then for the object. */
} Worker;

typedef struct Pipeline {
  VEC(Task) tasks; /* In source order. */
  Schedule schedule;
  VEC(IrGlobal) unedited;  /* Those that export.c has changed, as they were. */
  struct Program *program; /* The optimizer's. */

  /* The stage at hand: the rows up to the next that works on the whole module, for some of the tasks. */
  uint32_t first_row;
  IndexVec queue;
  atomic_uint next_task;
  atomic_bool has_failed;
  Worker *workers; /* The first is the calling thread. */
  uint32_t worker_count, most_running;
  ModuleAssembly module_assembly;
  AssemblerOutput *assembled;
} Pipeline;

/* pipeline.c */

/* Settles which passes run, once the tasks are known, and sets the kind of output to suit. */
void pipeline_schedule(Compilation *compilation);

/* Takes the module through every stage. */
void pipeline_run(Compilation *compilation);

/* Takes one function through the stage at hand. Raises errors on the worker's trap. */
void pipeline_compile(Worker *worker, Task *task);

uint64_t pipeline_clock(const Compilation *compilation);
String pipeline_format_timings(Compilation *compilation); /* The time since the last pass is the object's. */

/* threads.c: compiles every task that it can, or raises the error of the first that fails on the compilation's trap. */
void threads_run(Compilation *compilation);
void threads_release(Pipeline *pipeline); /* The memory that they work in, but not what they keep. */

/* export.c */
bool export_changes_nothing(Compilation *compilation);
void export_edit_module(Compilation *compilation);
void export_restore_module(Compilation *compilation);
void export_write(Compilation *compilation, Buffer *out);

/* requests.c */
void requests_read(Compilation *compilation);

/* machines.c */
const Machine *machine_for_function(Worker *worker, const IrGlobal *function);

/* What the options alone give. Warns of the names in them that the target does not know. */
uint64_t machine_module_features(Compilation *compilation);

/* driver.c */
void driver_warn(Compilation *compilation, SourcePosition position, const char *format, ...) PRINTF_LIKE(3);

#endif
