/* Contexts, errors, and what LLVM's API keeps for the whole process. These are belay's only mutable globals. */
#include "host/library.h"
#include "host/thread.h"
#include "llvm/llvm.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Word {
  struct Word *next;
  char text[];
} Word;

static struct {
  _Atomic(Context *) context;
  _Atomic(void (*)(const char *reason)) fatal_handler;
  Lock lock;
  Exports symbols;
  Mapping *mappings; /* Of those. */
  Word *options;
} process;

/* Errors */

enum { LONGEST_MESSAGE = 4096 };

#define FORMAT_INTO(text, format)                                                                                      \
  char text[LONGEST_MESSAGE];                                                                                          \
  va_list arguments;                                                                                                   \
  va_start(arguments, format);                                                                                         \
  vsnprintf(text, sizeof(text), format, arguments);                                                                    \
  va_end(arguments)

void llvm_fatal(const char *format, ...) {
  FORMAT_INTO(reason, format);
  void (*handler)(const char *) = process.fatal_handler;
  handler ? handler(reason) : (void)fprintf(stderr, "LLVM ERROR: %s\n", reason);
  exit(EXIT_FAILURE);
}

API void LLVMInstallFatalErrorHandler(void (*handler)(const char *reason)) { process.fatal_handler = handler; }
API void LLVMResetFatalErrorHandler(void) { process.fatal_handler = NULL; }

void *llvm_allocate(size_t size) {
  void *memory = calloc(MAX(size, 1), 1);
  if (!memory) llvm_fatal("out of memory");
  return memory;
}

char *llvm_message(String text) {
  char *copy = llvm_allocate(text.length + 1);
  return text.length ? memcpy(copy, text.bytes, text.length) : copy;
}

Bool llvm_fail(char **message, const char *format, ...) {
  FORMAT_INTO(text, format);
  if (message) *message = llvm_message(string_of(text));
  return true;
}

API char *LLVMCreateMessage(const char *text) { return llvm_message(string_of(text)); }
API void LLVMDisposeMessage(char *message) { free(message); }

/* A failure is its message. */
Failure *llvm_failure(const char *format, ...) {
  FORMAT_INTO(text, format);
  return (Failure *)llvm_message(string_of(text));
}

API Failure *LLVMCreateStringError(const char *text) { return (Failure *)llvm_message(string_of(text)); }
API char *LLVMGetErrorMessage(Failure *failure) { return failure ? (char *)failure : llvm_message(STRING("")); }
API void LLVMDisposeErrorMessage(char *message) { free(message); }
API void LLVMConsumeError(Failure *failure) { free(failure); }
API const void *LLVMGetStringErrorTypeId(void) { return &process; }
API const void *LLVMGetErrorTypeId(Failure *failure) { return failure ? LLVMGetStringErrorTypeId() : NULL; }

API void LLVMCantFail(Failure *failure) {
  if (failure) llvm_fatal("%s", (char *)failure);
}

/* Contexts */

static void escape(const Error *error) { llvm_fatal("%s", error->message); }

Context *LLVMContextCreate(void) {
  Context *context = llvm_allocate(sizeof *context);
  context->trap.context = TRAP_ESCAPES;
  context->trap.escape = escape;
  context->graph.arena.trap = context->graph.scratch.trap = &context->trap;
  return context;
}

void LLVMContextDispose(Context *context) {
  if (!context) return;
  VEC_FOR_EACH (buffer, &context->buffers) LLVMDisposeMemoryBuffer(*buffer);
  graph_release(&context->graph);
  free(context);
}

Context *LLVMGetGlobalContext(void) {
  Context *known = process.context;
  if (LIKELY(known)) return known;
  Context *made = LLVMContextCreate();
  if (atomic_compare_exchange_strong(&process.context, &known, made)) return made;
  LLVMContextDispose(made);
  return known;
}

void llvm_diagnose(Context *context, Severity severity, const char *text) {
  if (context->handler) {
    context->handler(&(Diagnostic){severity, text}, context->handler_user);
    return;
  }
  fprintf(stderr, "%s: %s\n", severity == SEVERITY_ERROR ? "error" : "warning", text);
  if (severity == SEVERITY_ERROR) exit(EXIT_FAILURE);
}

API void LLVMContextSetDiagnosticHandler(Context *context, DiagnosticHandler *handler, void *user) {
  context->handler = handler;
  context->handler_user = user;
}

API DiagnosticHandler *LLVMContextGetDiagnosticHandler(Context *context) { return context->handler; }
API void *LLVMContextGetDiagnosticContext(Context *context) { return context->handler_user; }
API char *LLVMGetDiagInfoDescription(Diagnostic *diagnostic) { return llvm_message(string_of(diagnostic->text)); }
API unsigned LLVMGetDiagInfoSeverity(Diagnostic *diagnostic) { return diagnostic->severity; }
API Bool LLVMContextShouldDiscardValueNames(Graph *graph) { return graph->discards_names; }
API void LLVMContextSetDiscardValueNames(Graph *graph, Bool discards) { graph->discards_names = discards; }

/* Symbols and options */

void *llvm_find_added_symbol(const char *name) {
  host_lock(&process.lock);
  void *address = llvm_find_mapping(&process.symbols, string_of(name));
  host_unlock(&process.lock);
  return address;
}

API void LLVMAddSymbol(const char *name, void *address) {
  host_lock(&process.lock);
  llvm_map(&process.symbols, &process.mappings, string_of(name), address);
  host_unlock(&process.lock);
}

API void *LLVMSearchForAddressOfSymbol(const char *name) {
  void *added = llvm_find_added_symbol(name);
  return added ? added : host_find_symbol(name);
}
API Bool LLVMLoadLibraryPermanently(const char *path) { return path && !host_load_library(path); }

const char *llvm_command_line(size_t index) {
  host_lock(&process.lock);
  const Word *option = process.options;
  while (option && index--) option = option->next;
  host_unlock(&process.lock);
  return option ? option->text : NULL;
}

static void add_option(const char *text) {
  Word *word = llvm_allocate(sizeof *word + strlen(text) + 1), **end = &process.options;
  memcpy(word->text, text, strlen(text) + 1);
  host_lock(&process.lock);
  while (*end) end = &(*end)->next;
  *end = word;
  host_unlock(&process.lock);
}

API void LLVMParseCommandLineOptions(int count, const char *const *words, const char *overview) {
  (void)overview;
  for (int i = 1; i < count; i++) add_option(words[i]);
}

/* The library as a whole. It needs no starting or stopping. */

API void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) {
  if (major) *major = 22;
  if (minor) *minor = 1;
  if (patch) *patch = 0;
}

API Bool LLVMIsMultithreaded(void) { return true; }
API Bool LLVMStartMultithreaded(void) { return true; }
API void LLVMStopMultithreaded(void) {}
API void LLVMShutdown(void) {}
