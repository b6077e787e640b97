/* The JIT's public functions. */
#include "api/api.h"
#include "jit/cache.h"
#include "jit/image.h"
#include "map/decode.h"

#include <stdatomic.h>
#include <stdlib.h>

#define KNOWN_FLAGS ((unsigned)(BELAY_JIT_GDB | BELAY_JIT_PERF | BELAY_JIT_ISOLATED))

belay_jit *belay_jit_create(unsigned flags) {
  belay_jit *jit = malloc(sizeof *jit);
  if (jit) *jit = (belay_jit){.flags = flags};
  return jit;
}

void belay_jit_finalize(belay_jit *jit) {
  for (belay_image *image = jit ? jit->newest : NULL; image; image = image->older) image_finalize(image);
}

void belay_jit_destroy(belay_jit *jit) {
  if (!jit) return;
  while (jit->newest) image_remove(jit->newest);
  exports_release(&jit->exports);
  arena_release(&jit->spare);
  free(jit);
}

void belay_jit_remove(belay_image *image) {
  if (image) image_remove(image);
}

/* ---- Symbols ---- */

void belay_jit_set_resolver(belay_jit *jit, belay_resolver *resolve, void *user) {
  if (!jit) return;
  host_lock(&jit->lock);
  jit->resolve = resolve;
  jit->user = user;
  host_unlock(&jit->lock);
}

void *belay_jit_lookup(const belay_jit *jit, const char *name) {
  return jit && name ? image_find_export(jit, name) : NULL;
}

void *belay_image_lookup(const belay_image *image, const char *name) {
  const Definition *definition = image && name ? image_find_definition(image, string_of(name)) : NULL;
  return definition ? definition->address : NULL;
}

/* ---- Modules ---- */

static belay_status check_jit(const belay_jit *jit, belay_context *context) {
  if (!jit) return api_out_of_memory(context);
  unsigned unknown = jit->flags & ~KNOWN_FLAGS;
  return unknown ? api_reject(context, "belay_jit_create: unknown flags %#x", unknown) : BELAY_OK;
}

static belay_status check_target(const belay_module *module) {
  if (target_suits_host(module->target)) return BELAY_OK;
  return api_reject(module->context, "the module is for %s, which this machine cannot run",
                    module->target->architecture->name);
}

/* What another image or the process may supply can be any distance away, whatever the module says. Calling this
 * again puts the module back as it was. Compiling may add globals, which come after the first `count`. */
static void exchange_localities(IrModule *module, bool *others, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    IrGlobal *global = module->globals.items[i];
    if (object_defines(global) && global->linkage <= IR_LINK_INTERNAL) continue;
    bool own = global->is_dso_local;
    global->is_dso_local = others[global->index];
    others[global->index] = own;
  }
}

/* The caller releases `compilation`, whatever the result. `settings` is only storage, for as long as that lasts. */
static belay_status compile(belay_module *module, Settings *settings, Arena *lender, Compilation *compilation) {
  *compilation = (Compilation){0};
  belay_status status = api_prepare(module);
  if (!status) status = check_target(module);
  if (status) return status;
  *settings = module->context->settings;
  settings->options.output = OUTPUT_OBJECT;
  settings->is_for_jit = settings->options.position_independent = settings->options.emulates_tls = true;
  uint32_t count = module->ir->globals.count;
  bool *localities = calloc(count + 1, sizeof(bool));
  if (!localities) return api_out_of_memory(module->context);
  exchange_localities(module->ir, localities, count);
  module->context->lender = lender;
  status = api_compile(module, settings, compilation);
  module->context->lender = NULL;
  exchange_localities(module->ir, localities, count);
  free(localities);
  return status;
}

static Arena exchange_spare(belay_jit *jit, Arena given) {
  host_lock(&jit->lock);
  Arena taken = jit->spare;
  jit->spare = given;
  host_unlock(&jit->lock);
  return taken;
}

belay_image *belay_jit_add(belay_jit *jit, belay_module *module) {
  if (!module || check_jit(jit, module->context)) return NULL;
  Settings settings;
  Compilation compilation;
  belay_image *image = NULL;
  Arena spare = exchange_spare(jit, (Arena){0});
  if (!compile(module, &settings, &spare, &compilation) && !(image = image_load(jit, compilation.object)))
    api_fail(module->context, module, &compilation.trap.error);
  driver_release(&compilation);
  spare = exchange_spare(jit, spare);
  arena_release(&spare);
  return image;
}

static bool try_to_save(Compilation *compilation, void **bytes, size_t *size) {
  if (TRAP_CAUGHT(&compilation->trap)) return false;
  String saved = cache_save(compilation->object);
  if (!(*bytes = malloc(saved.length))) trap_out_of_memory(&compilation->trap);
  memcpy(*bytes, saved.bytes, *size = saved.length);
  return true;
}

belay_status belay_jit_compile(belay_module *module, void **bytes, size_t *size) {
  if (bytes) *bytes = NULL;
  if (size) *size = 0;
  if (!module) return BELAY_ERROR_INPUT;
  if (!bytes || !size) return api_reject(module->context, "belay_jit_compile: there is nowhere to put the result");
  Settings settings;
  Compilation compilation;
  belay_status status = compile(module, &settings, NULL, &compilation);
  if (!status && !try_to_save(&compilation, bytes, size))
    status = api_fail(module->context, module, &compilation.trap.error);
  driver_release(&compilation);
  return status;
}

/* An arena with a trap of its own, for work that is no compilation. */
typedef struct Scratch {
  Trap trap;
  Arena arena;
} Scratch;

static Arena *open_scratch(Scratch *scratch) {
  scratch->trap.context = NO_POSITION;
  scratch->arena = (Arena){.trap = &scratch->trap};
  return &scratch->arena;
}

/* Reports the trap's error if there is no image. */
static belay_image *close_scratch(Scratch *scratch, belay_image *image, belay_context *context,
                                  const belay_module *module) {
  if (!image) api_fail(context, module, &scratch->trap.error);
  arena_release(&scratch->arena);
  return image;
}

static Object *try_to_restore(const belay_module *empty, String bytes, Arena *arena) {
  if (TRAP_CAUGHT(arena->trap)) return NULL;
  Options *options = ARENA_NEW(arena, Options);
  Object *object = object_create(arena, empty->ir, &empty->target->in_memory, options);
  cache_restore(object, options, bytes);
  return object;
}

belay_image *belay_jit_load(belay_jit *jit, belay_context *context, const char *name, const void *bytes, size_t size) {
  if (!context || check_jit(jit, context)) return NULL;
  belay_module *empty = belay_module_read(context, name, "", 0); /* An object has a module, and errors have its name. */
  belay_image *image = NULL;
  if (empty && !check_target(empty)) {
    Scratch scratch;
    const Object *object = try_to_restore(empty, (String){bytes, bytes ? size : 0}, open_scratch(&scratch));
    image = close_scratch(&scratch, object ? image_load(jit, object) : NULL, context, empty);
  }
  belay_module_destroy(empty);
  return image;
}

/* ---- Stubs and entries ---- */

static bool can_add_thunk(belay_jit *jit, belay_context *context, const char *request, bool has_arguments) {
  if (!context || check_jit(jit, context)) return false;
  return has_arguments || !api_reject(context, "%s: the name or the function is NULL", request);
}

belay_image *belay_jit_add_stub(belay_jit *jit, belay_context *context, const char *name, belay_stub_compiler *compile,
                                void *user) {
  if (!can_add_thunk(jit, context, __func__, name && compile)) return NULL;
  Scratch scratch;
  return close_scratch(&scratch, image_add_stub(jit, name, compile, user, open_scratch(&scratch)), context, NULL);
}

belay_image *belay_jit_add_native_entry(belay_jit *jit, belay_context *context, const char *name, void *function) {
  if (!can_add_thunk(jit, context, __func__, name && function)) return NULL;
  Scratch scratch;
  return close_scratch(&scratch, image_add_native_entry(jit, name, function, open_scratch(&scratch)), context, NULL);
}

belay_status belay_image_redirect(belay_image *stub, void *function) {
  if (!stub || !stub->extras || !stub->extras->is_stub) return BELAY_ERROR_INPUT;
  Stub *state = &stub->extras->stub;
  host_lock(&state->change_lock);
  state->is_redirected = true;
  atomic_store(&state->route.destination, function ? function : host_detour());
  host_unlock(&state->change_lock);
  return BELAY_OK;
}

/* ---- Patching ---- */

static void *find_record(Span maps, uint64_t id, Arena *arena) {
  for (String rest = {(const char *)maps.bytes, maps.size}; rest.length;) {
    MapTable table = map_open(MAP_LLVM, rest, arena);
    VEC_FOR_EACH (entry, &table.entries) {
      LlvmRecordHeader header;
      memcpy(&header, table.bytes.bytes + entry->position, sizeof header);
      if (header.id == id) return (void *)(uintptr_t)(table.functions.items[entry->function].address + entry->offset);
    }
    rest = (String){rest.bytes + table.bytes.length, rest.length - table.bytes.length};
  }
  return NULL;
}

static void *try_to_find_record(Span maps, uint64_t id, Arena *arena) {
  if (TRAP_CAUGHT(arena->trap)) return NULL;
  return find_record(maps, id, arena);
}

void *belay_image_patch_point(const belay_image *image, uint64_t id) {
  if (!image || !image->extras) return NULL;
  Scratch scratch;
  void *address = try_to_find_record(image->extras->llvm_maps, id, open_scratch(&scratch));
  arena_release(&scratch.arena);
  return address;
}

belay_status belay_image_patch(belay_image *image, void *address, const void *bytes, size_t size) {
  if (!image || !bytes) return BELAY_ERROR_INPUT;
  Span code = memory_span(&image->block, SIDE_CODE);
  size_t offset = (uintptr_t)address - (uintptr_t)code.bytes;
  if (offset > code.size || size > code.size - offset) return BELAY_ERROR_INPUT;
  return memory_patch_code(&image->block, (Span){address, size}, bytes) ? BELAY_ERROR_SYSTEM : BELAY_OK;
}
