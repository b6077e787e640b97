/* belay's JIT: compiles modules into the running process.
 *
 *   belay_jit *jit = belay_jit_create(0);
 *   if (!belay_jit_add(jit, module)) fputs(belay_diagnostic_text(belay_error(context)), stderr);
 *   int (*answer)(void) = (int (*)(void))belay_jit_lookup(jit, "answer");
 *   ...
 *   belay_jit_destroy(jit);
 *
 * Code is never writable and executable at once. Exceptions unwind through it, and its maps are added to those of
 * belay/runtime.h. A JIT belongs to one thread at a time, but its code may run on any, also while more is added.
 * docs/jit.md says more.
 */
#ifndef BELAY_JIT_H
#define BELAY_JIT_H

#include "belay/belay.h"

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

/* Also removes the images that remain, newest first. Accepts NULL. */
void belay_jit_destroy(belay_jit *jit);

/* A symbol that a module only declares is sought in the JIT's images, newest first; then with the resolver, which
 * returns NULL for a name that it does not know; and then in the process. To compile on demand, the resolver may add
 * other modules and look symbols up, but those modules cannot name what the unfinished one defines. */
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

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
