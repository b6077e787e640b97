/* belay's JIT: compiles modules into the running process.
 *
 *   belay_jit *jit = belay_jit_create(0);
 *   if (!belay_jit_add(jit, module)) fputs(belay_diagnostic_text(belay_error(context)), stderr);
 *   int (*answer)(void) = (int (*)(void))belay_jit_lookup(jit, "answer");
 *   ...
 *   belay_jit_destroy(jit);
 *
 * Code is never writable. Exceptions unwind through it, and its maps are added to those of belay/runtime.h. Any number
 * of threads may use a JIT at once, each with a context of its own, and its code may run on any. docs/jit.md says more.
 */
#ifndef BELAY_JIT_H
#define BELAY_JIT_H

#include "belay/belay.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct belay_jit belay_jit;

/* A module as it was loaded. It needs neither the module nor its context any more. */
typedef struct belay_image belay_image;

typedef enum belay_jit_flag {
  BELAY_JIT_GDB = 1,      /* Show gdb each image's symbols, and its debug information if it has any. */
  BELAY_JIT_PERF = 2,     /* Name each function in /tmp/perf-PID.map. */
  BELAY_JIT_ISOLATED = 4, /* Look for no symbol in the process. */
} belay_jit_flag;

/* `flags` is a sum of belay_jit_flag. NULL if memory runs out. One that this release does not know makes
 * belay_jit_add fail. */
belay_jit *belay_jit_create(unsigned flags);

/* Also removes the images that remain, newest first. No other thread may be using the JIT. Accepts NULL. */
void belay_jit_destroy(belay_jit *jit);

/* For a process that is about to end: runs the images' destructors, newest first, and frees nothing, since the C
 * library or another thread may still use their memory. No other thread may be adding or removing. Accepts NULL. */
void belay_jit_finalize(belay_jit *jit);

/* A symbol that a module only declares is sought in the JIT's images, newest first; then with the resolver, which
 * returns NULL for a name that it does not know; and then in the process. To compile on demand, the resolver may add
 * other modules and look symbols up, but those modules cannot name what the unfinished one defines. For a
 * thread-local variable it returns the address of the calling thread's copy. */
typedef void *belay_resolver(const char *name, void *user);
void belay_jit_set_resolver(belay_jit *jit, belay_resolver *resolve, void *user);

/* Compiles a module with its context's options, loads it, and runs its constructors. Returns NULL on failure, with
 * the error in that context and the JIT as it was. A weak definition yields to one that the JIT has; any other hides
 * it from look-ups and from later images. */
belay_image *belay_jit_add(belay_jit *jit, belay_module *module);

/* Runs an image's destructors and frees it. Nothing may still be running in it, or use its symbols afterwards.
 * Accepts NULL. */
void belay_jit_remove(belay_image *image);

/* The address of the newest definition that is neither internal nor private, or NULL. For a thread-local variable it
 * is that of a record that only the JIT's code can use. */
void *belay_jit_lookup(const belay_jit *jit, const char *name);

/* The address of one image's own symbol, or NULL. It finds internal ones too, and __LLVM_StackMaps. */
void *belay_image_lookup(const belay_image *image, const char *name);

/* ---- Caching ---- */

/* Compiles a module as belay_jit_add would, into bytes that can be kept. Free them with belay_free. */
belay_status belay_jit_compile(belay_module *module, void **bytes, size_t *size);

/* Does the rest of belay_jit_add. `name` is for diagnostics. It is an error if the bytes are damaged, or were made by
 * another release or on another kind of processor. They are code: load only what you trust. */
belay_image *belay_jit_load(belay_jit *jit, belay_context *context, const char *name, const void *bytes, size_t size);

/* ---- Stubs ---- */

/* Returns the function that a stub is to lead to, and never NULL. It may use the JIT. It must not collect, throw or
 * call its own stub. */
typedef void *belay_stub_compiler(void *user);

/* Defines `name` as a jump that can be redirected. On its first call it asks `compile` where to go, while other threads
 * that call it wait. The result is an image like any other, with errors in the context. */
belay_image *belay_jit_add_stub(belay_jit *jit, belay_context *context, const char *name, belay_stub_compiler *compile,
                                void *user);

/* Has later calls of a stub go to `function`, or with NULL ask its compiler again. Other threads may be calling it.
 * Gives BELAY_ERROR_INPUT for an image that is no stub. */
belay_status belay_image_redirect(belay_image *stub, void *function);

/* Defines `name` as BELAY_NATIVE_ENTRY(name, function) would, for a host that cannot use the macro. */
belay_image *belay_jit_add_native_entry(belay_jit *jit, belay_context *context, const char *name, void *function);

/* ---- Patching ---- */

/* The address of an image's first patch point or stack map with that ID, or NULL. */
void *belay_image_patch_point(const belay_image *image, uint64_t id);

/* Replaces some of an image's code. Other threads may be running it: for each, all the bytes change between two of its
 * instructions, so the new code must make sense from wherever an old instruction started (docs/jit.md).
 * Gives BELAY_ERROR_INPUT if they are not in that image, or BELAY_ERROR_SYSTEM. */
belay_status belay_image_patch(belay_image *image, void *address, const void *bytes, size_t size);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
