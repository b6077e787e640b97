/* belay as a library: read a module, check it, print it, compile it. Link with -lbelay.
 *
 *   belay_context *context = belay_context_create();
 *   belay_set_option(context, "rewrite-statepoints", NULL);
 *   belay_module *module = belay_module_read(context, "list.ll", text, length);
 *   if (belay_compile(module, &object, &size) != BELAY_OK) fputs(belay_diagnostic_text(belay_error(context)), stderr);
 *   belay_context_destroy(context);
 *
 * Nothing here prints, exits or leaks. A function that fails returns NULL or a status, and leaves a diagnostic in its
 * context. Given the NULL of an earlier failure, it fails too and keeps that diagnostic, so one test at the end is
 * enough. A context and all that came from it belong to one thread at a time; separate contexts share nothing.
 *
 * Later releases may add to any enumeration, but never change a number in one. Take an unknown status for a failure.
 *
 * belay/builder.h makes modules without text, and belay/jit.h runs them. docs/api.md says more.
 */
#ifndef BELAY_BELAY_H
#define BELAY_BELAY_H

#include <stdbool.h>
#include <stddef.h>

#define BELAY_VERSION "1.0.0"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The BELAY_VERSION of the library that is loaded. */
const char *belay_version(void);

/* ---- Contexts ---- */

typedef struct belay_context belay_context;

typedef enum belay_status {
  BELAY_OK,
  BELAY_ERROR_INPUT,    /* A module, an option or an argument is invalid, or asks for what belay does not support. */
  BELAY_ERROR_MEMORY,   /* Memory ran out. */
  BELAY_ERROR_SYSTEM,   /* The system, or a writer, refused something. */
  BELAY_ERROR_INTERNAL, /* belay itself is wrong: please report it. */
} belay_status;

/* NULL if memory runs out. */
belay_context *belay_context_create(void);

/* Also destroys the modules that remain. Accepts NULL. */
void belay_context_destroy(belay_context *context);

/* Sets an option of the command line, named without its dashes: ("O", "0"), ("gc-map", "compact"), or with a NULL
 * value, a flag such as "check". The defaults are the command line's, but for an object as output and one thread.
 * The target is settled when a module is read or created; all else counts when it is compiled. */
belay_status belay_set_option(belay_context *context, const char *name, const char *value);

/* Only the library makes these, and later releases may add members. */
typedef struct belay_option {
  const char *name;
  const char *value; /* What it takes, for people to read; NULL for a flag. */
  const char *help;
} belay_option;

/* Lists the options. NULL past the last. */
const belay_option *belay_describe_option(size_t index);

typedef struct belay_pass {
  const char *name, *help;
  bool is_optional; /* The option "disable-pass" may name it. */
} belay_pass;

/* Lists the passes in the order in which they run. NULL past the last. */
const belay_pass *belay_describe_pass(size_t index);

/* ---- Diagnostics ---- */

typedef struct belay_diagnostic belay_diagnostic;

/* The latest failure, whose status is BELAY_OK if there has been none. It lasts until the next one. For a NULL context
 * it says that memory ran out. */
const belay_diagnostic *belay_error(const belay_context *context);

/* The warning lasts until the handler returns. With no handler, warnings are dropped. */
typedef void belay_warning_handler(const belay_diagnostic *warning, void *user);
void belay_set_warning_handler(belay_context *context, belay_warning_handler *handler, void *user);

belay_status belay_diagnostic_status(const belay_diagnostic *diagnostic); /* BELAY_OK for a warning. */
const char *belay_diagnostic_message(const belay_diagnostic *diagnostic); /* A line; perhaps a note on a second. */
const char *belay_diagnostic_text(const belay_diagnostic *diagnostic);    /* As the command line would print it. */
unsigned belay_diagnostic_line(const belay_diagnostic *diagnostic);       /* From 1, or 0 if it has no place. */
unsigned belay_diagnostic_column(const belay_diagnostic *diagnostic);     /* Likewise, in bytes. */

/* ---- Modules ---- */

typedef struct belay_module belay_module;

/* Reads textual IR or bitcode, and keeps a copy of it. `name` is for diagnostics. Function bodies are read only when
 * they are needed, so errors in them come later. */
belay_module *belay_module_read(belay_context *context, const char *name, const void *bytes, size_t size);

/* Likewise, without the copy. BELAY_READ_PADDING zero bytes must follow the `size` bytes, and all must stay as they
 * are until the module is destroyed. */
#define BELAY_READ_PADDING 64
belay_module *belay_module_read_in_place(belay_context *context, const char *name, const void *bytes, size_t size);

/* Links modules of one context and target into a new one, as llvm-link does, so that they are optimized together. They
 * then belong to it, and their handles must not be used again. If it fails, it returns NULL and they are as they were.
 */
belay_module *belay_link(belay_module *const *modules, size_t count);

/* Accepts NULL. */
void belay_module_destroy(belay_module *module);

/* Checks the whole module. Compiling does this too. */
belay_status belay_verify(belay_module *module);

/* Gives the module as it stands, valid or not, in LLVM 22's syntax. Free the text with belay_free. */
belay_status belay_print(belay_module *module, char **text);

/* Gives what the options "filetype" and "emit" ask for, by default an ELF object, followed by a zero byte that `size`
 * does not count. Free it with belay_free. The module is unchanged, and can be compiled again. */
belay_status belay_compile(belay_module *module, void **bytes, size_t *size);

/* Likewise, but hands the output over a run at a time, starting only once every function has compiled. The writer
 * returns 0, or an errno value to stop. */
typedef int belay_writer(void *user, const void *bytes, size_t size);
belay_status belay_compile_to(belay_module *module, belay_writer *write, void *user);

/* With the option "time-passes", a table of where the latest compilation spent its time; otherwise "". */
const char *belay_timings(const belay_context *context);

/* Describes the stack maps in an ELF file, for people to read. Free the text with belay_free. */
belay_status belay_dump_maps(belay_context *context, const char *name, const void *bytes, size_t size, char **text);

/* Accepts NULL. */
void belay_free(void *memory);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
