#include "jit/image.h"

#include <stdlib.h>

belay_image *image_create(belay_jit *jit, size_t definition_count, size_t name_bytes, Trap *trap) {
  uint64_t size = sizeof(belay_image) + (uint64_t)definition_count * sizeof(Definition) + name_bytes;
  belay_image *image = fits_unsigned(size, 30) ? malloc((size_t)size) : NULL;
  if (!image) trap_out_of_memory(trap);
  *image = (belay_image){.jit = jit};
  return image;
}

Extras *image_extras(belay_image *image, Trap *trap) {
  if (!image->extras && !(image->extras = calloc(1, sizeof(Extras)))) trap_out_of_memory(trap);
  return image->extras;
}

Definition *image_define(belay_image *image, char **names, String name, void *address) {
  Definition *definition = &image->definitions[image->definition_count++];
  *definition = (Definition){.address = address,
                             .name_distance = (uint32_t)(*names - (char *)definition),
                             .name_length = (uint32_t)name.length};
  if (name.length) memcpy(*names, name.bytes, name.length);
  *names += name.length;
  return definition;
}

bool image_publish(belay_image *image) {
  belay_jit *jit = image->jit;
  if (!exports_reserve(&jit->exports, image->definition_count)) return false;
  for (uint32_t i = 0; i < image->definition_count; i++)
    if (image->definitions[i].is_exported) exports_add(&jit->exports, &image->definitions[i]);
  image->older = jit->newest;
  image->link = &jit->newest;
  if (image->older) image->older->link = &image->older;
  jit->newest = image;
  return true;
}

void *image_find_export(const belay_jit *jit, const char *name) {
  Lock *lock = (Lock *)&jit->lock;
  host_lock(lock);
  const Definition *known = exports_find(&jit->exports, string_of(name));
  void *address = known ? known->address : NULL;
  host_unlock(lock);
  return address;
}

const Definition *image_find_definition(const belay_image *image, String name) {
  const Definition *first = image->definitions, *end = first + image->definition_count;
  host_lock(&image->jit->lock);
  const Definition *newest = exports_find(&image->jit->exports, name);
  host_unlock(&image->jit->lock);
  if ((uintptr_t)newest - (uintptr_t)first < image->definition_count * sizeof *first) return newest;
  while (first != end && !string_equal(definition_name(first), name)) first++;
  return first != end ? first : NULL;
}

void image_free(belay_image *image) {
  if (!image) return;
  if (image->extras) {
    tools_withdraw_from_gdb(&image->extras->debugger);
    belay_remove_maps(image->extras->converted_maps);
    thread_local_close(&image->extras->threads);
  }
  belay_remove_maps(image->maps);
  memory_free(&image->block, image->has_frames);
  free(image->extras);
  free(image);
}

typedef void Constructor(void);

void image_finalize(belay_image *image) {
  Extras *extras = image->extras;
  if (!extras) return;
  if (extras->uses_handle) host_finalize_handle(image);
  for (Span *list = &extras->destructors; list->size >= sizeof(Constructor *);) {
    list->size -= sizeof(Constructor *);
    (*(Constructor **)(list->bytes + list->size))();
  }
  if (extras->uses_handle) host_finalize_handle(image); /* A destructor may have registered more. */
}

void image_remove(belay_image *image) {
  image_finalize(image);
  belay_jit *jit = image->jit;
  host_lock(&jit->lock);
  for (uint32_t i = image->definition_count; i--;)
    if (image->definitions[i].is_exported) exports_remove(&jit->exports, &image->definitions[i]);
  *image->link = image->older;
  if (image->older) image->older->link = image->link;
  host_unlock(&jit->lock);
  image_free(image);
}

/* ---- Binding ---- */

typedef struct Loading {
  belay_jit *jit;
  const Object *object;
  belay_image *image;
  Loaded loaded;
  bool holds_lock;
} Loading;

static void set_lock(Loading *loading, bool is_held) {
  if (loading->holds_lock != is_held) (is_held ? host_lock : host_unlock)(&loading->jit->lock);
  loading->holds_lock = is_held;
}

static Binding find_in_images(void *context, const Symbol *symbol) {
  const Loading *loading = context;
  const Definition *known = exports_find(&loading->jit->exports, symbol->name);
  if (known && known->is_thread_local != (symbol->type == SYMBOL_THREAD_LOCAL))
    loader_reject_symbol(loading->object, symbol, "is thread-local in one module, and not in another");
  return (Binding){.address = known ? known->address : NULL};
}

static Binding find_with_lock(void *context, const Symbol *symbol) {
  set_lock(context, true);
  Binding binding = find_in_images(context, symbol);
  set_lock(context, false);
  return binding;
}

static void *handle_of(const Loading *loading) {
  image_extras(loading->image, loading->object->arena->trap)->uses_handle = true;
  return loading->image;
}

static Binding find_in_process(const Loading *loading, const char *name) {
  HandleTaker taker = host_find_handle_taker(name);
  if (taker.function) return (Binding){taker.function, handle_of(loading), .handle_argument = taker.argument};
  void *address = host_find_symbol(name);
  return (Binding){.address = address ? address : host_find_support_symbol(name)};
}

/* `address` is that of this thread's copy. */
static Binding bind_thread_local(const Object *object, const Symbol *symbol, const void *address) {
  ProcessThreadLocal *variable = ARENA_NEW(object->arena, ProcessThreadLocal);
  if (!host_identify_thread_local(address, variable))
    loader_reject_symbol(object, symbol, "is thread-local here, and not in the process");
  return (Binding){.thread_local_variable = variable};
}

static Binding find_anywhere(void *context, const Symbol *symbol) {
  Loading *loading = context;
  belay_jit *jit = loading->jit;
  set_lock(loading, true);
  Binding binding = find_in_images(loading, symbol);
  belay_resolver *resolve = jit->resolve;
  void *user = jit->user;
  set_lock(loading, false);
  if (binding.address) return binding;
  if (string_equal(symbol->name, STRING(THREAD_LOCAL_FUNCTION)))
    return (Binding){.address = (void *)thread_local_address};
  if (string_equal(symbol->name, STRING("__dso_handle"))) return (Binding){.address = handle_of(loading)};

  const char *name = arena_copy_string(loading->object->arena, symbol->name).bytes;
  if (resolve) binding.address = resolve(name, user);
  if (!binding.address && !(jit->flags & BELAY_JIT_ISOLATED)) binding = find_in_process(loading, name);
  if (!binding.address || symbol->type != SYMBOL_THREAD_LOCAL) return binding;
  /* The resolver may have added the module that defines it. */
  return binding.address == image_find_export(jit, name) ? binding
                                                         : bind_thread_local(loading->object, symbol, binding.address);
}

/* ---- Loading ---- */

static void add_maps(belay_image *image, const Object *object, const Loaded *loaded) {
  Trap *trap = object->arena->trap;
  Span notes = loaded->segments[SEGMENT_MAP_NOTES], llvm = loaded->segments[SEGMENT_LLVM_MAPS];
  belay_map_status status = belay_add_maps(BELAY_MAP_COMPACT, notes.bytes, notes.size, &image->maps);
  if (status == BELAY_MAP_NO_MEMORY) trap_out_of_memory(trap);
  if (status) trap_bug(trap, "the runtime cannot read the map");
  if (!llvm.size) return;
  Extras *extras = image_extras(image, trap);
  extras->llvm_maps = llvm;
  /* LLVM's map may be meant for a collector that reads it itself, so the runtime need not understand it. */
  if (!(object->options->maps & MAP_COMPACT) &&
      belay_add_usable_maps(BELAY_MAP_LLVM, llvm.bytes, llvm.size, &extras->converted_maps) == BELAY_MAP_NO_MEMORY)
    trap_out_of_memory(trap);
}

static bool is_worth_naming(const Symbol *symbol) { return symbol->section && !symbol->is_temporary; }

static void load(Loading *loading) {
  const Object *object = loading->object;
  Trap *trap = object->arena->trap;
  Loaded *loaded = &loading->loaded;
  size_t count = 0, name_bytes = 0;
  VEC_FOR_EACH (symbol, &object->symbols) {
    count += is_worth_naming(symbol);
    name_bytes += is_worth_naming(symbol) ? symbol->name.length : 0;
  }
  belay_image *image = loading->image = image_create(loading->jit, count, name_bytes, trap);
  Loader *loader = loader_prepare(loaded, object, (Resolver){find_anywhere, loading});
  ThreadStorage *threads = loader_has_thread_locals(loader) ? &image_extras(image, trap)->threads : NULL;

  /* From here on under the lock, so that two images never both take themselves for the first to define a weak name. */
  bool has_ifunc = false; /* Its resolver is the program's code, which may use the JIT. */
  VEC_FOR_EACH (symbol, &object->symbols) has_ifunc |= symbol->type == SYMBOL_IFUNC;
  set_lock(loading, !has_ifunc);
  loader_finish(loader, (Resolver){has_ifunc ? find_with_lock : find_in_images, loading}, threads);
  set_lock(loading, true);
  add_maps(image, object, loaded);
  if (loaded->segments[SEGMENT_DESTRUCTORS].size)
    image_extras(image, trap)->destructors = loaded->segments[SEGMENT_DESTRUCTORS];
  if (loading->jit->flags & BELAY_JIT_GDB)
    tools_tell_gdb(&image_extras(image, trap)->debugger, object, loaded->sections);
  if (loading->jit->flags & BELAY_JIT_PERF) tools_tell_perf(object, loaded->sections);

  char *names = image_names(image, count);
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    if (!is_worth_naming(symbol)) continue;
    Definition *definition = image_define(image, &names, symbol->name, (void *)(uintptr_t)loaded->symbols[id]);
    /* One that has yielded is another image's, and must go when that does. */
    const Definition *known =
        symbol->binding == SYMBOL_LOCAL ? NULL : exports_find(&loading->jit->exports, symbol->name);
    definition->is_exported = symbol->binding != SYMBOL_LOCAL && !(known && known->address == definition->address);
    definition->is_thread_local = symbol->type == SYMBOL_THREAD_LOCAL;
  }
  if (!image_publish(image)) trap_out_of_memory(trap);
}

static bool try_to_load(Loading *loading) {
  if (TRAP_CAUGHT(loading->object->arena->trap)) return false;
  load(loading);
  return true;
}

belay_image *image_load(belay_jit *jit, const Object *object) {
  Loading loading = {.jit = jit, .object = object};
  bool is_loaded = try_to_load(&loading);
  if (loading.image) {
    loading.image->block = loading.loaded.block;
    loading.image->has_frames = loading.loaded.has_frames;
  }
  set_lock(&loading, false);
  if (!is_loaded) {
    image_free(loading.image);
    return NULL;
  }
  Span list = loading.loaded.segments[SEGMENT_CONSTRUCTORS];
  for (size_t i = 0; i < list.size / sizeof(Constructor *); i++) ((Constructor **)list.bytes)[i]();
  return loading.image;
}
