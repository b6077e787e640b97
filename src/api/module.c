/* Reading, checking, printing and compiling modules. */
#include "api/api.h"
#include "ir/print/print.h"
#include "ir/verify/verify.h"
#include "map/map.h"
#include "read/read.h"

#include <errno.h>
#include <stdlib.h>

_Static_assert(BELAY_READ_PADDING >= READ_PADDING, "the readers look no further than callers are told");

void api_move_module(belay_module *module, belay_module **list) {
  if (module->link) *module->link = module->next;
  if (module->next) module->next->link = module->link;
  if (!list) return;
  module->link = list;
  module->next = *list;
  if (module->next) module->next->link = &module->next;
  *list = module;
}

belay_module *api_new_module(belay_context *context, const char *name) {
  if (!context) return NULL;
  if (!name) name = "<module>";
  size_t name_size = strlen(name) + 1;
  belay_module *module = malloc(sizeof *module + name_size);
  if (!module) {
    api_out_of_memory(context);
    return NULL;
  }
  *module = (belay_module){.context = context, .settings = context->settings, .trap.context = NO_POSITION};
  module->graph.arena.trap = module->graph.scratch.trap = &module->trap;
  memcpy(module->name, name, name_size);
  api_move_module(module, &context->modules);
  return module;
}

void belay_module_destroy(belay_module *module) {
  if (!module) return;
  api_move_module(module, NULL);
  ir_module_destroy(module->ir);
  while (module->parts) belay_module_destroy(module->parts);
  graph_release(&module->graph);
  free(module->source);
  free(module);
}

/* Reading */

static bool check_source(belay_context *context, const void *bytes, size_t size) {
  if (!context) return false;
  if (!bytes && size) return !api_reject(context, "the module's bytes are NULL");
  if (size >= NO_POSITION - BELAY_READ_PADDING)
    return !api_reject(context, "the module is too large: the limit is 4 GiB");
  return true;
}

belay_module *belay_module_read_in_place(belay_context *context, const char *name, const void *bytes, size_t size) {
  static const char padding[BELAY_READ_PADDING];
  belay_module *module = check_source(context, bytes, size) ? api_new_module(context, name) : NULL;
  if (!module) return NULL;
  String source = {size ? bytes : padding, size};
  Error error;
  module->ir = driver_read(string_of(module->name), source, &context->settings, &module->target, &error);
  if (module->ir) return module;
  api_fail(context, module, &error);
  api_describe(&context->error, string_of(module->name), source, "error", &error); /* No module holds the source. */
  belay_module_destroy(module);
  return NULL;
}

belay_module *belay_module_read(belay_context *context, const char *name, const void *bytes, size_t size) {
  if (!check_source(context, bytes, size)) return NULL;
  char *copy = malloc(size + BELAY_READ_PADDING);
  if (!copy) {
    api_out_of_memory(context);
    return NULL;
  }
  if (size) memcpy(copy, bytes, size);
  memset(copy + size, 0, BELAY_READ_PADDING);
  belay_module *module = belay_module_read_in_place(context, name, copy, size);
  if (module)
    module->source = copy;
  else
    free(copy);
  return module;
}

/* Output in memory */

typedef struct Output {
  char *bytes;
  size_t size, capacity;
  bool is_out_of_memory;
} Output;

/* A belay_writer. A zero always follows the bytes. */
static int append(void *user, const void *bytes, size_t size) {
  Output *output = user;
  if (size >= output->capacity - output->size) {
    size_t capacity = MAX(output->capacity * 2, output->size + size + 1);
    char *grown = size < SIZE_MAX / 4 && output->size < SIZE_MAX / 4 ? realloc(output->bytes, capacity) : NULL;
    output->is_out_of_memory = !grown;
    if (!grown) return ENOMEM;
    output->bytes = grown;
    output->capacity = capacity;
  }
  if (size) memcpy(output->bytes + output->size, bytes, size);
  output->size += size;
  output->bytes[output->size] = 0;
  return 0;
}

/* Jobs that need no more than a trap and some memory. */

typedef struct Job {
  IrModule *module;
  String file;
  Trap trap;
  Arena arena, body_arena;
  Output text;
} Job;

static void emit(Job *job, const Buffer *buffer) {
  if (append(&job->text, buffer->bytes, buffer->size)) trap_out_of_memory(&job->trap);
}

/* NULL if the global has no body. The previous body's life ends. */
static const IrFunction *load_body(Job *job, const IrGlobal *global) {
  if (global->kind != IR_GLOBAL_FUNCTION || !global->is_defined) return NULL;
  job->trap.context = global->position;
  arena_reset(&job->body_arena);
  return job->module->load_body(job->module, global, &job->body_arena);
}

static void verify(Job *job) {
  ir_verify_module(job->module, &job->arena);
  VEC_FOR_EACH (global, &job->module->globals) {
    const IrFunction *function = load_body(job, *global);
    if (function) ir_verify_function(function, &job->body_arena);
  }
}

static void print(Job *job) {
  IrModule *module = job->module;
  String *definitions = ARENA_ZEROED(&job->arena, String, module->globals.count);
  ir_print_verbatim(module, &job->arena);
  VEC_FOR_EACH (global, &module->globals) {
    const IrFunction *function = load_body(job, *global);
    if (!function) continue;
    Buffer body = {.arena = &job->body_arena};
    ir_print_function(&body, function);
    definitions[(*global)->index] = arena_copy_string(&job->arena, buffer_string(&body));
  }
  Buffer text = {.arena = &job->arena};
  ir_print_module(&text, module, definitions);
  emit(job, &text);
}

static void dump_maps(Job *job) {
  Buffer dump = {.arena = &job->arena};
  driver_dump_maps(&dump, job->file, &job->arena);
  emit(job, &dump);
}

static bool attempt(Job *job, void (*work)(Job *)) {
  if (TRAP_CAUGHT(&job->trap)) return false;
  work(job);
  return true;
}

static belay_status run(belay_module *module, String file, void (*work)(Job *), char **text) {
  Job job = {.module = module->ir, .file = file, .trap.context = NO_POSITION};
  job.arena.trap = job.body_arena.trap = &job.trap;
  bool done = attempt(&job, work);
  if (job.module) job.module->detail = IR_DETAIL_CODE;
  arena_release(&job.arena);
  arena_release(&job.body_arena);
  if (done && text)
    *text = job.text.bytes;
  else
    free(job.text.bytes);
  return done ? BELAY_OK : api_fail(module->context, module, &job.trap.error);
}

belay_status belay_verify(belay_module *module) {
  belay_status status = api_prepare(module);
  return status ? status : run(module, (String){0}, verify, NULL);
}

belay_status belay_print(belay_module *module, char **text) {
  if (text) *text = NULL;
  belay_status status = api_prepare(module);
  return status ? status : run(module, (String){0}, print, text);
}

belay_status belay_dump_maps(belay_context *context, const char *name, const void *bytes, size_t size, char **text) {
  if (text) *text = NULL;
  belay_module *file = api_new_module(context, name); /* Only to give errors a name. */
  if (!file) return BELAY_ERROR_MEMORY;
  belay_status status = run(file, (String){bytes, bytes ? size : 0}, dump_maps, text);
  belay_module_destroy(file);
  return status;
}

/* Compiling */

static void report(const belay_module *module, const char *severity, const Error *notice) {
  const belay_context *context = module->context;
  belay_diagnostic diagnostic = {.status = BELAY_OK};
  if (!context->warning_handler) return;
  api_describe_in(&diagnostic, module, severity, *notice);
  context->warning_handler(&diagnostic, context->warning_user);
}

belay_status api_compile(belay_module *module, const Settings *settings, Compilation *compilation) {
  *compilation = (Compilation){.settings = settings, .lender = module ? module->context->lender : NULL};
  belay_status status = api_prepare(module);
  if (status) return status;
  compilation->module = module->ir;
  compilation->target = module->target;
  if (!driver_compile(compilation)) return api_fail(module->context, module, &compilation->trap.error);
  VEC_FOR_EACH (warning, &compilation->warnings) report(module, "warning", warning);
  VEC_FOR_EACH (remark, &compilation->remarks) report(module, "remark", remark);
  return BELAY_OK;
}

static belay_status keep_timings(belay_context *context, String timings) {
  Output text = {0};
  if (timings.length && append(&text, timings.bytes, timings.length)) return api_out_of_memory(context);
  free(context->timings);
  context->timings = text.bytes;
  return BELAY_OK;
}

belay_status belay_compile_to(belay_module *module, belay_writer *write, void *user) {
  if (!module) return BELAY_ERROR_INPUT;
  belay_context *context = module->context;
  if (!write) return api_reject(context, "belay_compile_to: the writer is NULL");
  Compilation compilation;
  belay_status status = api_compile(module, &context->settings, &compilation);
  if (!status && !driver_write(&compilation, (Sink){write, user}))
    status = api_fail(context, module, &compilation.trap.error);
  if (!status) status = keep_timings(context, compilation.timings);
  driver_release(&compilation);
  return status;
}

belay_status belay_compile(belay_module *module, void **bytes, size_t *size) {
  Output output = {0};
  belay_status status = belay_compile_to(module, append, &output);
  if (!status) append(&output, "", 0);
  if (output.is_out_of_memory) status = api_out_of_memory(module->context);
  if (size) *size = status ? 0 : output.size;
  if (bytes) *bytes = status ? NULL : output.bytes;
  if (status || !bytes) free(output.bytes);
  return status;
}
