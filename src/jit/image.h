/* A JIT and its images: what has been loaded, and by which names. */
#ifndef BELAY_JIT_IMAGE_H
#define BELAY_JIT_IMAGE_H

#include "belay/jit.h"
#include "belay/runtime.h"
#include "host/thread.h"
#include "host/thunk.h"
#include "jit/exports.h"
#include "jit/loader.h"
#include "jit/tools.h"

struct belay_jit {
  unsigned flags;
  Lock lock; /* For what follows. Nothing that is done under it waits for the program. */
  belay_resolver *resolve;
  void *user;
  Exports exports;
  belay_image *newest;
  Arena spare; /* Memory that one compilation leaves for the next. A heap would return it, and fault it in again. */
};

/* The state of an image that is one thunk. */
typedef struct Stub {
  Route route;
  belay_stub_compiler *compile;
  void *user;
  Lock lock;          /* Held while `compile` runs. */
  Lock change_lock;   /* Held while the destination changes. */
  bool is_redirected; /* Since `compile` was last called. */
} Stub;

/* What most images have no need of. */
typedef struct Extras {
  Span destructors, llvm_maps;
  belay_maps *converted_maps;
  bool uses_handle, is_stub;
  ThreadStorage threads;
  DebuggerEntry debugger;
  Stub stub;
} Extras;

/* Its address is its __dso_handle. */
struct belay_image {
  belay_jit *jit;
  belay_image *older, **link;
  Block block;
  belay_maps *maps;
  Extras *extras;
  uint32_t definition_count;
  bool has_frames;
  Definition definitions[]; /* Their names follow them. */
};

/* Each adds an image, or returns NULL with an error in the trap of the arena, which they arm. */
belay_image *image_load(belay_jit *jit, const Object *object);
belay_image *image_add_stub(belay_jit *jit, const char *name, belay_stub_compiler *compile, void *user, Arena *scratch);
belay_image *image_add_native_entry(belay_jit *jit, const char *name, void *function, Arena *scratch);

/* The address of the newest definition of that name, or NULL. */
void *image_find_export(const belay_jit *jit, const char *name);

/* The image's own, or NULL. It is found at once unless it is local, or a later image hides it. */
const Definition *image_find_definition(const belay_image *image, String name);

/* Runs its destructors, unless they have been. */
void image_finalize(belay_image *image);
void image_remove(belay_image *image);

/* ---- For image.c and stub.c ---- */

/* An image with room for so many definitions and bytes of their names, which no JIT lists yet. */
belay_image *image_create(belay_jit *jit, size_t definition_count, size_t name_bytes, Trap *trap);
Extras *image_extras(belay_image *image, Trap *trap);

/* The names go at `*names`, which starts as image_names gives it. */
static inline char *image_names(belay_image *image, size_t definition_count) {
  return (char *)(image->definitions + definition_count);
}
Definition *image_define(belay_image *image, char **names, String name, void *address);

/* Under the JIT's lock. Returns false if memory runs out. */
bool image_publish(belay_image *image);

/* For one that is not published. Accepts NULL. */
void image_free(belay_image *image);

#endif
