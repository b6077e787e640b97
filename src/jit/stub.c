/* Images that are one thunk: stubs, which can be redirected and may compile on their first call, and native entries. */
#include "jit/image.h"

#include <errno.h>
#include <stdatomic.h>

/* Makes `*made` even if it then raises an error. */
static void add_thunk(belay_jit *jit, String name, Stub stub, bool is_stub, Arena *scratch, belay_image **made) {
  Trap *trap = scratch->trap;
  belay_image *image = *made = image_create(jit, 1, name.length, trap);
  Extras *extras = image_extras(image, trap);
  extras->stub = stub;
  extras->is_stub = is_stub;

  uint8_t thunk[HOST_THUNK_BYTES] = {0};
  host_write_thunk(thunk, &extras->stub.route);
  image->block = memory_allocate((Demand){.sizes = {[SIDE_CODE] = sizeof thunk}, .alignments = {1, 1}}, trap);
  Span code = {memory_span(&image->block, SIDE_CODE).bytes, sizeof thunk};
  memory_add_frames(&image->block, 0, 0, scratch);
  memory_write_code(&image->block, code, thunk, trap);

  image_define(image, &(char *){image_names(image, 1)}, name, code.bytes)->is_exported = true;
  host_lock(&jit->lock);
  bool is_published = image_publish(image);
  host_unlock(&jit->lock);
  if (!is_published) trap_out_of_memory(trap);
}

static bool try_to_add(belay_jit *jit, const char *name, Stub stub, bool is_stub, Arena *scratch, belay_image **made) {
  if (TRAP_CAUGHT(scratch->trap)) {
    image_free(*made);
    return false;
  }
  add_thunk(jit, string_of(name), stub, is_stub, scratch, made);
  return true;
}

/* Where the detour leads. Threads that come while one is compiling wait for its result. */
static void *compile_once(Route *route) {
  Stub *stub = (Stub *)route;
  int saved_errno = errno;
  host_lock(&stub->lock);
  host_lock(&stub->change_lock);
  stub->is_redirected = false;
  void *destination = atomic_load(&route->destination);
  host_unlock(&stub->change_lock);
  if (destination == host_detour()) {
    void *compiled = stub->compile(stub->user);
    /* A redirection in the meantime stands. */
    host_lock(&stub->change_lock);
    if (!stub->is_redirected) atomic_store(&route->destination, compiled);
    destination = atomic_load(&route->destination);
    host_unlock(&stub->change_lock);
    if (destination == host_detour()) destination = compiled;
  }
  host_unlock(&stub->lock);
  errno = saved_errno;
  return destination;
}

belay_image *image_add_stub(belay_jit *jit, const char *name, belay_stub_compiler *compile, void *user,
                            Arena *scratch) {
  Stub stub = {.route = {host_detour(), (void *)compile_once}, .compile = compile, .user = user};
  belay_image *image = NULL;
  return try_to_add(jit, name, stub, true, scratch, &image) ? image : NULL;
}

belay_image *image_add_native_entry(belay_jit *jit, const char *name, void *function, Arena *scratch) {
  belay_image *image = NULL;
  return try_to_add(jit, name, (Stub){.route = {(void *)belay_native_stub, function}}, false, scratch, &image) ? image
                                                                                                               : NULL;
}
