/* Whole modules: verifying, reading, writing bitcode, linking and running passes. */
#include "driver/diagnostic.h"
#include "driver/pass_text.h"
#include "host/file.h"
#include "ir/print/print.h"
#include "ir/verify/verify.h"
#include "read/bitcode/bitcode.h"
#include "read/read.h"
#include "write/bitcode.h"
#include "llvm/compile/job.h"
#include "llvm/core/core.h"

#include <stdio.h>
#include <stdlib.h>

/* None of this needs a target, so a module that is for none of belay's gets through. */
static IrModule *create_lenient(Job *job, const DataLayout *layout) {
  IrModule *ir =
      ir_module_create(&(IrLayout){(uint8_t)(layout_pointer_bits(layout, 0) / 8), layout->text.bytes}, &job->trap);
  if (!ir) trap_out_of_memory(&job->trap);
  ir->is_lenient = true;
  return ir;
}

static const IrFunction *load_body(Job *job, const IrGlobal *global) {
  if (global->kind != IR_GLOBAL_FUNCTION || !global->is_defined) return NULL;
  job->memory.body.trap = &job->trap;
  arena_reset(&job->memory.body);
  return job->exported->load_body(job->exported, global, &job->memory.body);
}

/* Verifying */

static void verify_in_detail(Job *job, IrDetail detail) {
  IrModule *ir = job->exported = create_lenient(job, &job->module->layout);
  graph_export(ir, job->module, job->function, EXPORT_TO_COMPILE);
  ir->detail = detail;
  ir_verify_module(ir, &job->arena);
  VEC_FOR_EACH (global, &ir->globals) {
    const IrFunction *body = load_body(job, *global);
    if (body) ir_verify_function(body, &job->memory.body);
  }
}

static void verify(Job *job) { verify_in_detail(job, *(const IrDetail *)job->request); }

/* It is quicker without names, but a message is better with them, and some of what is valid needs them too. */
static Bool verify_and_report(Module *module, Value *function, unsigned action, char **message) {
  enum { ABORT, PRINT, RETURN };
  static const IrDetail details[] = {IR_DETAIL_CODE, IR_DETAIL_NAMES};
  char text[sizeof(Error) + 1];
  for (size_t i = 0; i < COUNT_OF(details) && (!i || *text); i++) {
    Job job = {.module = module, .function = function, .request = &details[i]};
    *text = 0;
    if (!job_run(&job, verify)) snprintf(text, sizeof text, "%s\n", job_error(&job));
    job_release(&job);
  }
  if (action != RETURN) fputs(text, stderr);
  if (action == ABORT && *text) llvm_fatal("Broken %s found, compilation aborted!", function ? "function" : "module");
  if (message) *message = llvm_message(string_of(text));
  return *text != 0;
}

API Bool LLVMVerifyModule(Module *module, unsigned action, char **message) {
  return verify_and_report(module, NULL, action, message);
}

API Bool LLVMVerifyFunction(Value *function, unsigned action) {
  return !function->global->module || verify_and_report(function->global->module, function, action, NULL);
}

/* Reading */

static void read_into(Job *job, String source, const DataLayout *layout) {
  char *padded = arena_allocate_zeroed(&job->arena, (uint64_t)source.length + READ_PADDING);
  if (source.length >= NO_POSITION - READ_PADDING)
    trap_reject(&job->trap, NO_POSITION, "a module must be smaller than 4 GiB");
  if (source.length) memcpy(padded, source.bytes, source.length);
  job->read = create_lenient(job, layout);
  read_module(job->read, (String){padded, source.length});
}

static void read_buffer(Job *job) {
  if (job->request && !bitcode_recognize(job->input)) trap_reject(&job->trap, NO_POSITION, "Invalid bitcode signature");
  read_into(job, job->input, &job->module->layout);
  graph_import(job->module, (ImportRequest){.ir = job->read}, &job->memory);
  spell_out_intrinsics(job->module->globals[IR_GLOBAL_FUNCTION].first);
}

/* Without `message`, an error goes to the context's handler. */
static Bool parse(Graph *graph, const MemoryBuffer *buffer, bool needs_bitcode, Module **module, char **message) {
  Job job = {.module = graph_create_module(graph, string_of(buffer->name)),
             .input = buffer->bytes,
             .request = needs_bitcode ? buffer : NULL};
  bool is_read = job_run(&job, read_buffer);
  char text[DIAGNOSTIC_SIZE];
  if (!is_read && !needs_bitcode)
    diagnostic_format(text, string_of(buffer->name), bitcode_recognize(job.input) ? STRING("") : job.input, "error",
                      &job.trap.error);
  job_release(&job);
  *module = is_read ? job.module : NULL;
  if (is_read) return false;
  graph_delete_module(job.module);
  if (!message && needs_bitcode) llvm_diagnose(context_of(graph), SEVERITY_ERROR, job_error(&job));
  return llvm_fail(message, "%s", needs_bitcode ? job_error(&job) : text);
}

API Bool LLVMParseIRInContext2(Graph *graph, MemoryBuffer *buffer, Module **module, char **message) {
  return parse(graph, buffer, false, module, message);
}

API Bool LLVMParseIRInContext(Graph *graph, MemoryBuffer *buffer, Module **module, char **message) {
  Bool has_failed = parse(graph, buffer, false, module, message);
  LLVMDisposeMemoryBuffer(buffer);
  return has_failed;
}

API Bool LLVMParseBitcodeInContext(Graph *graph, MemoryBuffer *buffer, Module **module, char **message) {
  char *text = NULL;
  Bool has_failed = parse(graph, buffer, true, module, &text);
  has_failed &&message ? (void)(*message = text) : free(text);
  return has_failed;
}

API Bool LLVMParseBitcodeInContext2(Graph *graph, MemoryBuffer *buffer, Module **module) {
  return parse(graph, buffer, true, module, NULL);
}

/* LLVM would read bodies later, and so its module takes the buffer over. Callers go on naming it, so it is kept. */
static Bool keep_unless(Bool has_failed, Graph *graph, MemoryBuffer *buffer) {
  if (!has_failed) VEC_PUSH(&graph->arena, &context_of(graph)->buffers, buffer);
  return has_failed;
}

API Bool LLVMGetBitcodeModuleInContext(Graph *graph, MemoryBuffer *buffer, Module **module, char **message) {
  return keep_unless(LLVMParseBitcodeInContext(graph, buffer, module, message), graph, buffer);
}
API Bool LLVMGetBitcodeModuleInContext2(Graph *graph, MemoryBuffer *buffer, Module **module) {
  return keep_unless(LLVMParseBitcodeInContext2(graph, buffer, module), graph, buffer);
}
API Bool LLVMParseBitcode(MemoryBuffer *buffer, Module **module, char **message) {
  return LLVMParseBitcodeInContext(global_graph(), buffer, module, message);
}
API Bool LLVMParseBitcode2(MemoryBuffer *buffer, Module **module) {
  return LLVMParseBitcodeInContext2(global_graph(), buffer, module);
}
API Bool LLVMGetBitcodeModule(MemoryBuffer *buffer, Module **module, char **message) {
  return LLVMGetBitcodeModuleInContext(global_graph(), buffer, module, message);
}
API Bool LLVMGetBitcodeModule2(MemoryBuffer *buffer, Module **module) {
  return LLVMGetBitcodeModuleInContext2(global_graph(), buffer, module);
}

/* Writing bitcode. The writer takes a module that was read from text. */

static void encode(Job *job) {
  char *text = LLVMPrintModuleToString(job->module);
  String copy = {arena_try_allocate(&job->arena, strlen(text)), strlen(text)};
  if (copy.bytes) memcpy((char *)copy.bytes, text, copy.length);
  free(text);
  if (!copy.bytes) trap_out_of_memory(&job->trap);
  read_into(job, copy, &job->module->layout);
  write_bitcode(&job->output, job->read);
}

/* NULL after an error, which goes to the context's handler if it has one. */
API MemoryBuffer *LLVMWriteBitcodeToMemoryBuffer(Module *module) {
  Job job = {.module = module};
  MemoryBuffer *buffer = job_run(&job, encode) ? llvm_buffer(buffer_string(&job.output), "") : NULL;
  job_release(&job);
  if (!buffer) llvm_diagnose(context_of(module->graph), SEVERITY_ERROR, job_error(&job));
  return buffer;
}

API int LLVMWriteBitcodeToFile(Module *module, const char *path) {
  MemoryBuffer *buffer = LLVMWriteBitcodeToMemoryBuffer(module);
  Bool has_failed = !buffer || llvm_write_file(path, buffer->bytes, NULL);
  LLVMDisposeMemoryBuffer(buffer);
  return -has_failed;
}

API int LLVMWriteBitcodeToFD(Module *module, int descriptor, int closes, int is_unbuffered) {
  (void)is_unbuffered;
  MemoryBuffer *buffer = LLVMWriteBitcodeToMemoryBuffer(module);
  bool has_failed = !buffer || host_write_descriptor(descriptor, buffer->bytes.bytes, buffer->bytes.length, closes);
  LLVMDisposeMemoryBuffer(buffer);
  return -has_failed;
}
API int LLVMWriteBitcodeToFileHandle(Module *module, int descriptor) {
  return LLVMWriteBitcodeToFD(module, descriptor, true, false);
}

/* Linking */

static void link_in(Job *job) {
  Module *source = (Module *)job->request;
  if (source->graph != job->graph)
    trap_reject(&job->trap, NO_POSITION, "the modules to be linked are of different contexts");
  graph_link(job->module, source);
}

API Bool LLVMLinkModules2(Module *module, Module *source) {
  Job job = {.module = module, .request = source};
  bool is_linked = job_run(&job, link_in);
  job_release(&job);
  graph_delete_module(source);
  if (!is_linked) llvm_diagnose(context_of(module->graph), SEVERITY_ERROR, job_error(&job));
  return !is_linked;
}

/* Passes. The result comes back as the text that opt would print. */

typedef struct PassOptions {
  bool verifies_each;
  bool omits[3]; /* The rows of optional_passes. */
} PassOptions;

static const char *const optional_passes[] = {"vectorize,", "vectorize-blocks,", "unroll,unroll-fully,"};

static void apply_options(Job *job, const PassOptions *options) {
  Buffer names = {.arena = &job->arena};
  for (size_t i = 0; i < COUNT_OF(optional_passes); i++)
    if (options->omits[i]) buffer_print(&names, optional_passes[i]);
  buffer_put_string(&names, job->settings.disabled_passes);
  job->settings.disabled_passes = buffer_string(&names);
  job->settings.verifies_each |= options->verifies_each;
}

static bool changes_anything(const Settings *settings) {
  const Options *options = &settings->options;
  const ModuleEdits *edits = &settings->edits;
  return options->optimizes || options->promotes_allocas || options->place_safepoints || options->verify_safepoints ||
         options->rewrite_statepoints == CHOICE_YES || edits->lowers || edits->internalizes || edits->strips_debug ||
         edits->strips_names;
}

/* At -O0 the optimizer leaves globals alone unasked, but for those that it has inlined. */
static ExportPurpose purpose_of(const Job *job) {
  const Options *options = &job->settings.options;
  bool keeps_globals = options->level && !options->drops_unused && !job->settings.edits.internalizes;
  return job->function || keeps_globals ? EXPORT_TO_TRANSFORM_BODIES : EXPORT_TO_TRANSFORM;
}

static void transform(Job *job) {
  job_choose_settings(job);
  if (!pass_text_apply(&job->settings, job->input, &job->compilation.trap.error))
    trap_reject(&job->trap, NO_POSITION, "%s", job->compilation.trap.error.message);
  if (job->function && job->settings.edits.internalizes)
    trap_reject(&job->trap, NO_POSITION, "'internalize' is a pass over a module, and not over a function");
  if (!changes_anything(&job->settings) || (job->function && !graph_is_defined(job->function))) {
    verify_in_detail(job, IR_DETAIL_NAMES);
    return;
  }
  if (job->request) apply_options(job, job->request);
  job_export(job, purpose_of(job));
  job_compile(job);
  job_write(job);
  DataLayout layout = job->module->layout;
  if (!layout.text.length) layout_parse(&layout, string_of(job->target->layout.text));
  read_into(job, buffer_string(&job->output), &layout);
  const ValueList *functions = &job->module->globals[IR_GLOBAL_FUNCTION];
  const Value *last = functions->last;
  graph_update(job->module, job->function, job->read, job->exported, &job->memory);
  spell_out_intrinsics(job->function ? last->next : functions->first);
}

static Failure *run_passes(Module *module, Value *function, const char *text, TargetMachine *machine,
                           PassOptions *options) {
  Job job = {.module = module, .function = function, .machine = machine, .input = text_of(text), .request = options};
  Failure *failure = job_run(&job, transform) ? NULL : llvm_failure("%s", job_error(&job));
  job_release(&job);
  return failure;
}

API Failure *LLVMRunPasses(Module *module, const char *text, TargetMachine *machine, PassOptions *options) {
  return run_passes(module, NULL, text, machine, options);
}
API Failure *LLVMRunPassesOnFunction(Value *function, const char *text, TargetMachine *machine, PassOptions *options) {
  return run_passes(function->global->module, function, text, machine, options);
}

API PassOptions *LLVMCreatePassBuilderOptions(void) { return llvm_allocate(sizeof(PassOptions)); }
API void LLVMDisposePassBuilderOptions(PassOptions *options) { free(options); }
API void LLVMPassBuilderOptionsSetVerifyEach(PassOptions *options, Bool verifies) { options->verifies_each = verifies; }

API void LLVMPassBuilderOptionsSetLoopVectorization(PassOptions *options, Bool runs) { options->omits[0] = !runs; }
API void LLVMPassBuilderOptionsSetSLPVectorization(PassOptions *options, Bool runs) { options->omits[1] = !runs; }
API void LLVMPassBuilderOptionsSetLoopUnrolling(PassOptions *options, Bool runs) { options->omits[2] = !runs; }

/* These tune passes that belay does not have, and change what no program means. */
// clang-format off
#define TUNING(Name, Thing) API void LLVMPassBuilderOptionsSet##Name(PassOptions *options, Thing thing) { (void)options, (void)thing; }
TUNING(DebugLogging, Bool) TUNING(AAPipeline, const char *) TUNING(LoopInterleaving, Bool)  TUNING(ForgetAllSCEVInLoopUnroll, Bool)
TUNING(LicmMssaOptCap, unsigned) TUNING(LicmMssaNoAccForPromotionCap, unsigned) TUNING(CallGraphProfile, Bool)
TUNING(MergeFunctions, Bool) TUNING(InlinerThreshold, int)

/* LLVM 22's API has no pass to put in a legacy manager that would change anything, so running one changes nothing. */
API void *LLVMCreatePassManager(void) { return llvm_allocate(1); }
// clang-format on
API void *LLVMCreateFunctionPassManagerForModule(Module *module) { return (void)module, LLVMCreatePassManager(); }
API void *LLVMCreateFunctionPassManager(Module *module) { return (void)module, LLVMCreatePassManager(); }
API void LLVMAddAnalysisPasses(TargetMachine *machine, void *manager) { (void)machine, (void)manager; }
API Bool LLVMInitializeFunctionPassManager(void *manager) { return (void)manager, false; }
API Bool LLVMFinalizeFunctionPassManager(void *manager) { return (void)manager, false; }
API Bool LLVMRunPassManager(void *manager, Module *module) { return (void)manager, (void)module, false; }
API Bool LLVMRunFunctionPassManager(void *manager, Value *function) { return (void)manager, (void)function, false; }
API void LLVMDisposePassManager(void *manager) { free(manager); }
