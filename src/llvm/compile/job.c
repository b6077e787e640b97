#include "llvm/compile/job.h"

bool job_run(Job *job, void (*work)(Job *job)) {
  if (!job->graph) job->graph = job->module->graph;
  job->trap.context = NO_POSITION;
  job->output.arena = &job->arena;
  job->arena.trap = job->graph->arena.trap = job->graph->scratch.trap = &job->trap;
  volatile bool has_failed = true;
  if (!TRAP_CAUGHT(&job->trap)) {
    work(job);
    has_failed = false;
  }
  job->graph->arena.trap = job->graph->scratch.trap = &context_of(job->graph)->trap;
  return !has_failed;
}

void job_release(Job *job) {
  if (job->compilation.module) driver_release(&job->compilation);
  ir_module_destroy(job->exported);
  ir_module_destroy(job->read);
  import_release(&job->memory);
  arena_release(&job->arena);
}

static _Noreturn void raise_again(Job *job, Error error) {
  trap_raise(&job->trap, error.kind, NO_POSITION, "%s", error.message);
}

void job_choose_settings(Job *job) {
  job->settings = job->machine ? job->machine->settings : settings_default();
  for (size_t i = 0; llvm_command_line(i); i++) {
    const char *word = llvm_command_line(i), *name = word + strspn(word, "-"), *equals = strchr(name, '=');
    if (equals) name = arena_copy_string(&job->arena, (String){name, (size_t)(equals - name)}).bytes;
    Error error;
    if (!settings_set(&job->settings, name, equals ? equals + 1 : NULL, &error)) raise_again(job, error);
  }
}

void job_export(Job *job, ExportPurpose purpose) {
  job->exported = driver_create_module(&job->settings, job->module->triple, &job->target, &job->trap);
  if (!job->exported) raise_again(job, job->trap.error);
  graph_export(job->exported, job->module, job->function, purpose);
}

void job_compile(Job *job) {
  job->compilation = (Compilation){.module = job->exported, .target = job->target, .settings = &job->settings};
  if (!driver_compile(&job->compilation)) raise_again(job, job->compilation.trap.error);
  VEC_FOR_EACH (warning, &job->compilation.warnings)
    llvm_diagnose(context_of(job->graph), SEVERITY_WARNING, warning->message);
}

static int append(void *buffer, const void *bytes, size_t size) {
  buffer_put(buffer, bytes, size);
  return 0;
}

void job_write(Job *job) {
  if (!driver_write(&job->compilation, (Sink){append, &job->output})) raise_again(job, job->compilation.trap.error);
}
