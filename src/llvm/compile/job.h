/* Work that takes a module out of the graph, or brings one in, and that can fail. */
#ifndef BELAY_LLVM_COMPILE_JOB_H
#define BELAY_LLVM_COMPILE_JOB_H

#include "driver/driver.h"
#include "graph/export/export.h"
#include "graph/import/import.h"
#include "llvm/llvm.h"

/* The last three strings are its own. */
typedef struct TargetMachine {
  const struct TargetName *name;
  const char *layout;
  char *triple, *cpu, *features;
  Settings settings;
} TargetMachine;

/* The caller sets what the work needs of the first group, and zeroes the rest. */
typedef struct Job {
  Graph *graph;
  Module *module;
  Value *function; /* NULL for the whole module. */
  const TargetMachine *machine;
  String input;
  const void *request;

  Trap trap; /* The graph raises its errors here too while the work runs. */
  Arena arena;
  Settings settings;
  const Target *target;
  IrModule *exported, *read;
  Compilation compilation;
  ImportMemory memory;
  Buffer output;
} Job;

/* Returns false after an error, which is then in the trap. Either way the job must be released. */
bool job_run(Job *job, void (*work)(Job *job));
void job_release(Job *job);

static inline const char *job_error(const Job *job) { return job->trap.error.message; }

/* Steps of the work, each of which raises its errors. */

void job_choose_settings(Job *job); /* The machine's, if there is one, and then those of the command line. */
void job_export(Job *job, ExportPurpose purpose); /* For the target that the settings or the module name. */
void job_compile(Job *job);
void job_write(Job *job); /* What was compiled, to `output`. */

/* machine.c */
API TargetMachine *LLVMCreateTargetMachine(const struct TargetName *name, const char *triple, const char *cpu,
                                           const char *features, unsigned level, unsigned relocation,
                                           unsigned code_model);
API void LLVMDisposeTargetMachine(TargetMachine *machine);
TargetMachine *machine_for_host(unsigned level); /* NULL if belay has no target for it. */

/* layout.c */
API DataLayout *LLVMCreateTargetDataLayout(TargetMachine *machine);
API void LLVMDisposeTargetData(DataLayout *layout);

#endif
