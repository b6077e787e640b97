/* LLVM's C API, on the graph. Its handles are the graph's own pointers, so each function here is defined with the types
 * that lie behind LLVM's, and no header of LLVM's is needed. An enumeration is an unsigned with LLVM's numbers.
 *
 * Most of the API has no way to report an error. There, lack of memory and misuse that is noticed go to the fatal error
 * handler and end the process, as they do in LLVM; the rest of misuse is left for the verifier. */
#ifndef BELAY_LLVM_LLVM_H
#define BELAY_LLVM_LLVM_H

#include "graph/constant.h"
#include "graph/instruction.h"
#include "graph/metadata.h"
#include "graph/module.h"
#include "jit/exports.h"

#define API __attribute__((visibility("default")))

typedef int Bool;

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

typedef struct Diagnostic {
  Severity severity;
  const char *text;
} Diagnostic;
typedef void DiagnosticHandler(Diagnostic *diagnostic, void *user);

typedef struct Context {
  Graph graph; /* First, so that either leads to the other. */
  Trap trap;
  DiagnosticHandler *handler;
  void *handler_user;
  VEC(struct MemoryBuffer *) buffers; /* Those that its modules have taken over. */
} Context;

static inline Context *context_of(Graph *graph) { return (Context *)graph; }

/* An LLVMErrorRef: NULL for success. */
typedef struct Failure Failure;

/* Its bytes are followed by a zero, unless they are the caller's. */
typedef struct MemoryBuffer {
  String bytes;
  char *owned;
  char name[];
} MemoryBuffer;

/* ---- process.c ---- */

_Noreturn void llvm_fatal(const char *format, ...) PRINTF_LIKE(1);
void *llvm_allocate(size_t size); /* Zeroed; for free. */
char *llvm_message(String text);  /* For LLVMDisposeMessage. */
Failure *llvm_failure(const char *format, ...) PRINTF_LIKE(1);

/* Sets `*message` if it is not NULL, and returns true. */
Bool llvm_fail(char **message, const char *format, ...) PRINTF_LIKE(2);

/* With no handler, it is printed, and an error ends the process. */
void llvm_diagnose(Context *context, Severity severity, const char *text);

void *llvm_find_added_symbol(const char *name); /* By LLVMAddSymbol. */
const char *
llvm_command_line(size_t index); /* The words that LLVMParseCommandLineOptions was given; NULL past the last. */

/* ---- names.c ---- */

/* A name that stands for an address. Its owner keeps it in a list, to free it by. */
typedef struct Mapping {
  Definition definition;
  struct Mapping *next;
  char name[];
} Mapping;

Mapping *llvm_map(Exports *table, Mapping **list, String name, void *address); /* It hides any earlier one. */
void llvm_unmap_all(Exports *table, Mapping **list);
void *llvm_find_mapping(const Exports *table, String name); /* Its address, or NULL. */

/* ---- buffer.c ---- */

MemoryBuffer *llvm_buffer(String bytes, const char *name); /* A copy. */
Bool llvm_write_file(const char *path, String bytes, char **message);

/* ---- What other parts call ---- */

API Context *LLVMContextCreate(void);
API void LLVMContextDispose(Context *context);
API Context *LLVMGetGlobalContext(void);
API char *LLVMPrintModuleToString(Module *module);
API void *LLVMSearchForAddressOfSymbol(const char *name);
API void LLVMDisposeModule(Module *module);
API void LLVMDisposeMemoryBuffer(MemoryBuffer *buffer);

static inline Graph *global_graph(void) { return &LLVMGetGlobalContext()->graph; }
static inline String text_of(const char *text) { return text ? string_of(text) : STRING(""); }

/* Returns a string's bytes, and its length through a pointer of either width. */
#define GIVE_TEXT(text, length_out) (*(length_out) = (__typeof__(*(length_out)))(text).length, (text).bytes)

#endif
