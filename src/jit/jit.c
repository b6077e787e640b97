/* The JIT's public functions: compiling for this process, and binding images to one another. */
#include "belay/jit.h"
#include "api/api.h"
#include "jit/announce.h"
#include "jit/exports.h"
#include "object/build.h"

#include <dlfcn.h>
#include <stdlib.h>

/* Runs the destructors that C++ code has registered under its __dso_handle. */
void finalize_handle(void *handle) __asm__("__cxa_finalize");

#define KNOWN_FLAGS ((unsigned)(BELAY_JIT_GDB | BELAY_JIT_PERF | BELAY_JIT_ISOLATED))

/* What generated code calls without being asked to, and so the process may not have loaded. */
static const char *const support_libraries[] = {"libgcc_s.so.1", "libm.so.6", "libatomic.so.1"};

struct belay_jit {
  unsigned flags;
  belay_resolver *resolve;
  void *user;
  Exports exports;
  belay_image *newest;
  void *libraries[COUNT_OF(support_libraries)]; /* Opened when first needed. */
};

struct belay_image {
  belay_jit *jit;
  belay_image *older, **link;
  Image image;
  Announcement announcement;
  Definition *definitions; /* Their names follow them in memory. */
  uint32_t definition_count;
  bool uses_handle;
};

static void *find_in_library(belay_jit *jit, size_t index, const char *name) {
  if (!jit->libraries[index]) jit->libraries[index] = dlopen(support_libraries[index], RTLD_LAZY | RTLD_NODELETE);
  return jit->libraries[index] ? dlsym(jit->libraries[index], name) : NULL;
}

static void *find_in_process(belay_jit *jit, const char *name) {
  void *address = dlsym(RTLD_DEFAULT, name);
  for (size_t i = 0; !address && i < COUNT_OF(support_libraries); i++) address = find_in_library(jit, i, name);
  return address;
}

belay_jit *belay_jit_create(unsigned flags) {
  belay_jit *jit = malloc(sizeof *jit);
  if (jit) *jit = (belay_jit){.flags = flags};
  return jit;
}

void belay_jit_destroy(belay_jit *jit) {
  if (!jit) return;
  while (jit->newest) belay_jit_remove(jit->newest);
  for (size_t i = 0; i < COUNT_OF(support_libraries); i++)
    if (jit->libraries[i]) dlclose(jit->libraries[i]);
  exports_release(&jit->exports);
  free(jit);
}

void belay_jit_set_resolver(belay_jit *jit, belay_resolver *resolve, void *user) {
  if (!jit) return;
  jit->resolve = resolve;
  jit->user = user;
}

void *belay_jit_lookup(const belay_jit *jit, const char *name) {
  return jit && name ? exports_find(&jit->exports, string_of(name)) : NULL;
}

void *belay_image_lookup(const belay_image *image, const char *name) {
  for (uint32_t i = 0; image && name && i < image->definition_count; i++)
    if (string_equal(image->definitions[i].name, string_of(name))) return image->definitions[i].address;
  return NULL;
}

/* ---- Loading ---- */

typedef struct Loading {
  belay_image *image;
  Arena *arena;
} Loading;

static void *find_symbol(void *context, const Symbol *symbol) {
  const Loading *loading = context;
  belay_jit *jit = loading->image->jit;
  void *address = exports_find(&jit->exports, symbol->name);
  if (address || symbol->section || symbol->type == SYMBOL_THREAD_LOCAL) return address;
  if (string_equal(symbol->name, STRING(THREAD_LOCAL_FUNCTION))) return (void *)thread_local_address;
  if (string_equal(symbol->name, STRING("__dso_handle"))) {
    loading->image->uses_handle = true;
    return loading->image;
  }
  const char *name = arena_copy_string(loading->arena, symbol->name).bytes;
  if (jit->resolve) address = jit->resolve(name, jit->user);
  return address || jit->flags & BELAY_JIT_ISOLATED ? address : find_in_process(jit, name);
}

static bool is_worth_naming(const Symbol *symbol) { return symbol->section && !symbol->is_temporary; }

static void keep_definitions(belay_image *image, const Object *object, Addresses addresses) {
  size_t count = 0, name_bytes = 1;
  VEC_FOR_EACH (symbol, &object->symbols) {
    if (!is_worth_naming(symbol)) continue;
    count++;
    name_bytes += symbol->name.length;
  }
  image->definitions = malloc(count * sizeof(Definition) + name_bytes);
  if (!image->definitions || !exports_reserve(&image->jit->exports, count)) trap_out_of_memory(object->arena->trap);

  char *names = (char *)(image->definitions + count);
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    if (!is_worth_naming(symbol)) continue;
    String name = {memcpy(names, symbol->name.bytes, symbol->name.length), symbol->name.length};
    names += name.length;
    Definition *definition = &image->definitions[image->definition_count++];
    *definition = (Definition){NULL, name, (void *)(uintptr_t)addresses.symbols[id], symbol->binding != SYMBOL_LOCAL};
    if (definition->is_exported) exports_add(&image->jit->exports, definition);
  }
}

static void load(belay_image *image, const Object *object) {
  const belay_jit *jit = image->jit;
  Addresses addresses = image_load(&image->image, object, (Resolver){find_symbol, &(Loading){image, object->arena}});
  announce_frames(&image->announcement, &image->image, object);
  if (jit->flags & BELAY_JIT_GDB) announce_to_gdb(&image->announcement, object, addresses);
  if (jit->flags & BELAY_JIT_PERF) announce_to_perf(object, addresses);
  keep_definitions(image, object, addresses);
}

static bool try_to_load(belay_image *image, Compilation *compilation) {
  if (TRAP_CAUGHT(&compilation->trap)) return false;
  load(image, compilation->object);
  return true;
}

static void unload(belay_image *image) {
  for (uint32_t i = image->definition_count; i--;)
    if (image->definitions[i].is_exported) exports_remove(&image->jit->exports, &image->definitions[i]);
  announce_removal(&image->announcement);
  image_unload(&image->image);
  free(image->definitions);
  free(image);
}

/* What another image or the process may supply can be any distance away, whatever the module says. Calling this
 * again puts the module back as it was. */
static void exchange_localities(IrModule *module, bool *others) {
  VEC_FOR_EACH (item, &module->globals) {
    IrGlobal *global = *item;
    if (object_defines(global) && global->linkage <= IR_LINK_INTERNAL) continue;
    bool own = global->is_dso_local;
    global->is_dso_local = others[global->index];
    others[global->index] = own;
  }
}

static belay_status compile_and_load(belay_image *image, belay_module *module) {
  belay_context *context = module->context;
  Settings settings = context->settings;
  settings.options.output = OUTPUT_OBJECT;
  settings.options.position_independent = settings.options.emulates_tls = true;
  bool *localities = calloc(module->ir->globals.count + 1, sizeof(bool));
  if (!localities) return api_out_of_memory(context);

  Compilation compilation;
  exchange_localities(module->ir, localities);
  belay_status status = api_compile(module, &settings, &compilation);
  exchange_localities(module->ir, localities);
  free(localities);
  if (!status && !try_to_load(image, &compilation)) status = api_fail(context, module, &compilation.trap.error);
  driver_release(&compilation);
  return status;
}

typedef void Constructor(void);

belay_image *belay_jit_add(belay_jit *jit, belay_module *module) {
  if (!module) return NULL;
  if (!target_suits_host(module->target)) {
    api_reject(module->context, "the module is for %s, which this machine cannot run",
               module->target->architecture->name);
    return NULL;
  }
  if (jit && (jit->flags & ~KNOWN_FLAGS)) {
    api_reject(module->context, "belay_jit_create: unknown flags %#x", jit->flags & ~KNOWN_FLAGS);
    return NULL;
  }
  belay_image *image = jit ? calloc(1, sizeof *image) : NULL;
  if (!image) {
    api_out_of_memory(module->context);
    return NULL;
  }
  image->jit = jit;
  if (compile_and_load(image, module)) {
    unload(image);
    return NULL;
  }
  image->older = jit->newest;
  image->link = &jit->newest;
  if (image->older) image->older->link = &image->older;
  jit->newest = image;

  Span list = image->image.regions[REGION_CONSTRUCTORS];
  for (size_t i = 0; i < list.size / sizeof(Constructor *); i++) ((Constructor **)list.bytes)[i]();
  return image;
}

void belay_jit_remove(belay_image *image) {
  if (!image) return;
  if (image->uses_handle) finalize_handle(image);
  Span list = image->image.regions[REGION_DESTRUCTORS];
  for (size_t i = list.size / sizeof(Constructor *); i--;) ((Constructor **)list.bytes)[i]();
  *image->link = image->older;
  if (image->older) image->older->link = image->link;
  unload(image);
}
