#include "jit/image.h"
#include "map/map.h"
#include "support/sort.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct Loader {
  const Object *object;
  Image *image;
  Trap *trap;
  Addresses addresses;
  Table set_names;

  /* A symbol gets a stub and a word in the global offset table when first needed. Both have room for all. */
  uint8_t *next_stub;
  uintptr_t *next_word;
  uint64_t *stubs, *words;
  size_t thread_alignment;
  size_t sealed_size; /* The part that is not writable in the end. */
} Loader;

static uint8_t *pointer_at(uint64_t address) { return (uint8_t *)(uintptr_t)address; }

static _Noreturn void reject_symbol(const Loader *loader, const Symbol *symbol, const char *problem) {
  trap_reject(loader->trap, symbol->global ? symbol->global->position : NO_POSITION, "'%.*s' %s",
              STRING_ARGS(symbol->name), problem);
}

/* ---- Layout ---- */

/* A linker joins the sections that have such a name, and defines __start_NAME and __stop_NAME around them. */
static bool is_set(const SectionKey *key) { return !string_starts_with(key->name, STRING(".")); }

static Region region_of(const SectionKey *key) {
  if (key->flags & SECTION_EXECUTABLE) return REGION_CODE;
  if (key->flags & SECTION_THREAD_LOCAL) return REGION_THREAD_LOCAL;
  if (key->type == SECTION_CONSTRUCTORS) return REGION_CONSTRUCTORS;
  if (key->type == SECTION_DESTRUCTORS) return REGION_DESTRUCTORS;
  if (string_equal(key->name, STRING(MAP_LLVM_SECTION))) return REGION_LLVM_MAPS;
  if (key->flags & SECTION_WRITABLE || is_set(key)) return REGION_VARIABLES;
  if (string_equal(key->name, STRING(MAP_NOTE_SECTION))) return REGION_MAP_NOTES;
  if (key->type == SECTION_UNWIND_INDEX || key->type == SECTION_CALL_FRAMES) return REGION_UNWIND;
  return REGION_CONSTANTS;
}

/* As a linker orders them: by name, by the section that each describes, or by the priority at the end of its name. */
static uint32_t rank_in_region(Loader *loader, const SectionKey *key) {
  if (is_set(key)) {
    uint32_t *set = table_enter(&loader->set_names, loader->object->arena, key->name);
    return *set == TABLE_ABSENT ? *set = loader->set_names.count : *set;
  }
  if (key->type != SECTION_CONSTRUCTORS && key->type != SECTION_DESTRUCTORS) return key->link;
  size_t start = strlen(".init_array.");
  uint32_t priority = 0;
  for (size_t i = start; i < key->name.length; i++) priority = priority * 10 + (uint8_t)key->name.bytes[i] % 16;
  return key->name.length > start ? MIN(priority, UINT16_MAX) : UINT16_MAX;
}

typedef struct Layout {
  uint64_t size, alignment;
  uint64_t starts[REGION_COUNT], ends[REGION_COUNT];
  uint64_t stubs, words, thread_alignment;
} Layout;

static uint64_t reserve(Layout *layout, uint64_t size, uint64_t alignment) {
  uint64_t offset = align_up(layout->size, alignment);
  layout->size = MIN(offset + size, UINT32_MAX); /* Too large for relative addresses in any case. */
  layout->alignment = MAX(layout->alignment, alignment);
  return offset;
}

/* Leaves offsets in `addresses`. */
static Layout lay_out(Loader *loader, uint64_t page_size) {
  const Object *object = loader->object;
  uint64_t *order = ARENA_ARRAY(object->arena, uint64_t, object->sections.count);
  Layout layout = {.alignment = page_size, .thread_alignment = 1};
  uint32_t count = 0, used = 0, thread_variables = 0;
  for (SectionId id = 1; id < object->sections.count; id++) {
    const SectionKey *key = &object_section_at(object, id)->key;
    if (key->flags & SECTION_THREAD_LOCAL)
      layout.thread_alignment = MAX(layout.thread_alignment, object_section_at(object, id)->alignment);
    if (key->flags & SECTION_LOADED)
      order[count++] = (uint64_t)region_of(key) << 60 | (uint64_t)rank_in_region(loader, key) << 30 | id;
  }
  sort_words(object->arena, order, count);
  VEC_FOR_EACH (symbol, &object->symbols) {
    used += symbol->is_used || symbol->type == SYMBOL_IFUNC;
    thread_variables += symbol->type == SYMBOL_THREAD_LOCAL;
  }

  uint32_t next = 0;
  for (Region region = 0; region < REGION_COUNT; region++) {
    if (region == REGION_LLVM_MAPS) loader->sealed_size = (size_t)reserve(&layout, 0, page_size);
    layout.starts[region] = reserve(&layout, 0, region == REGION_THREAD_LOCAL ? layout.thread_alignment : 8);
    for (; next < count && order[next] >> 60 == region; next++) {
      SectionId id = (SectionId)(order[next] & low_bits(30));
      const Section *section = object_section_at(object, id);
      loader->addresses.sections[id] = reserve(&layout, section->size, section->alignment);
    }
    layout.ends[region] = layout.size;
    if (region == REGION_CODE) layout.stubs = reserve(&layout, (uint64_t)used * object->target->stub_size, 16);
    if (region == REGION_UNWIND) reserve(&layout, 4, 4);
    if (region == REGION_CONSTANTS)
      layout.words =
          reserve(&layout, (uint64_t)used * sizeof(uintptr_t) + (uint64_t)thread_variables * sizeof(ThreadVariable), 8);
  }
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    if (symbol->section == SECTION_COMMON)
      loader->addresses.symbols[id] = reserve(&layout, symbol->size, symbol->value);
  }
  return layout;
}

/* Returns the address that offsets count from. */
static uint64_t map_memory(Loader *loader) {
  uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
  Layout layout = lay_out(loader, page_size);
  uint64_t size = MAX(layout.size, 1) + layout.alignment - page_size;
  if (size > INT32_MAX) trap_reject(loader->trap, NO_POSITION, "the JIT loads modules of up to 2 GiB");
  void *memory = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) trap_out_of_memory(loader->trap);
  loader->image->memory = (Span){memory, (size_t)size};

  uint64_t base = align_up((uintptr_t)memory, layout.alignment);
  for (Region region = 0; region < REGION_COUNT; region++)
    loader->image->regions[region] =
        (Span){pointer_at(base + layout.starts[region]), (size_t)(layout.ends[region] - layout.starts[region])};
  loader->thread_alignment = (size_t)layout.thread_alignment;
  loader->next_stub = pointer_at(base + layout.stubs);
  loader->next_word = (uintptr_t *)pointer_at(base + layout.words);
  for (SectionId id = 1; id < loader->object->sections.count; id++)
    if (object_section_at(loader->object, id)->key.flags & SECTION_LOADED) loader->addresses.sections[id] += base;
  return base;
}

/* ---- Binding ---- */

static uint64_t stub_for(Loader *loader, SymbolId id) {
  if (!loader->stubs[id]) {
    loader->object->target->write_stub(loader->next_stub, loader->addresses.symbols[id]);
    loader->stubs[id] = (uintptr_t)loader->next_stub;
    loader->next_stub += loader->object->target->stub_size;
  }
  return loader->stubs[id];
}

static uint64_t word_for(Loader *loader, SymbolId id) {
  if (!loader->words[id]) {
    *loader->next_word = (uintptr_t)loader->addresses.symbols[id];
    loader->words[id] = (uintptr_t)loader->next_word++;
  }
  return loader->words[id];
}

static uint64_t add_thread_variable(Loader *loader, uint64_t address) {
  ThreadStorage *storage = &loader->image->threads;
  Span initial = loader->image->regions[REGION_THREAD_LOCAL];
  int problem =
      storage->initial ? 0 : thread_local_open(storage, initial.bytes, initial.size, loader->thread_alignment);
  if (problem)
    trap_raise(loader->trap, ERROR_SYSTEM, NO_POSITION, "cannot make thread-local storage: %s", strerror(problem));
  ThreadVariable *variable = (ThreadVariable *)loader->next_word;
  *variable = (ThreadVariable){storage, (size_t)(pointer_at(address) - initial.bytes)};
  loader->next_word = (uintptr_t *)(variable + 1);
  return (uintptr_t)variable;
}

/* The address of __start_NAME or __stop_NAME, or 0. */
static uint64_t bound_of_set(const Loader *loader, String name) {
  bool is_start = string_starts_with(name, STRING("__start_"));
  if (!is_start && !string_starts_with(name, STRING("__stop_"))) return 0;
  size_t skipped = strlen(is_start ? "__start_" : "__stop_");
  uint64_t bound = 0;
  for (SectionId id = 1; id < loader->object->sections.count && !(is_start && bound); id++) {
    const Section *section = object_section_at(loader->object, id);
    if (loader->addresses.sections[id] &&
        string_equal(section->key.name, (String){name.bytes + skipped, name.length - skipped}))
      bound = loader->addresses.sections[id] + (is_start ? 0 : section->size);
  }
  return bound;
}

static void bind_symbol(Loader *loader, SymbolId id, uint64_t base, Resolver resolver) {
  const Symbol *symbol = object_symbol_at(loader->object, id);
  uint64_t *address = &loader->addresses.symbols[id];
  if (!symbol->section && (!symbol->is_used || (*address = bound_of_set(loader, symbol->name)))) return;

  bool may_be_elsewhere = !symbol->section || symbol->binding == SYMBOL_WEAK || symbol->section == SECTION_COMMON;
  void *elsewhere = may_be_elsewhere ? resolver.find(resolver.context, symbol) : NULL;
  if (elsewhere)
    *address = (uintptr_t)elsewhere;
  else if (symbol->section == SECTION_COMMON)
    *address += base;
  else if (symbol->section)
    *address = symbol->value + (symbol->section == SECTION_ABSOLUTE ? 0 : loader->addresses.sections[symbol->section]);
  else if (symbol->type == SYMBOL_THREAD_LOCAL)
    reject_symbol(loader, symbol, "is thread-local, so a module in the JIT must define it");
  else if (symbol->binding != SYMBOL_WEAK)
    reject_symbol(loader, symbol, "is defined nowhere");

  /* An ifunc's address is that of a stub, which is aimed once its resolver can run. */
  if (symbol->type == SYMBOL_IFUNC && !elsewhere) *address = stub_for(loader, id);
  if (symbol->type == SYMBOL_THREAD_LOCAL && !elsewhere) *address = add_thread_variable(loader, *address);
}

static void relocate(Loader *loader, uint64_t section, const Relocation *relocation) {
  const ObjectTarget *target = loader->object->target;
  unsigned traits = target->relocation_traits(relocation->type);
  SymbolId id = relocation->symbol;
  uint64_t field = section + relocation->offset, addend = (uint64_t)relocation->addend;
  uint64_t value = traits & RELOCATION_USES_GOT ? word_for(loader, id) : loader->addresses.symbols[id];
  if (target->relocate(relocation->type, pointer_at(field), field, value + addend)) return;

  bool is_personality = relocation->type == target->relative31;
  if ((traits & RELOCATION_IS_CALL || is_personality) &&
      target->relocate(relocation->type, pointer_at(field), field, stub_for(loader, id) + addend))
    return;
  reject_symbol(loader, object_symbol_at(loader->object, id), "is too far from a relative reference to it");
}

static void protect(const Loader *loader, int access) {
  char *start = (char *)loader->image->regions[REGION_CODE].bytes;
  if (access & PROT_EXEC) __builtin___clear_cache(start, (char *)loader->next_stub);
  if (mprotect(start, loader->sealed_size, access))
    trap_raise(loader->trap, ERROR_SYSTEM, NO_POSITION, "cannot make memory executable: %s", strerror(errno));
}

static void resolve_ifuncs(Loader *loader) {
  const Object *object = loader->object;
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    if (symbol->type != SYMBOL_IFUNC || loader->addresses.symbols[id] != loader->stubs[id]) continue;
    uintptr_t resolver = (uintptr_t)(loader->addresses.sections[symbol->section] + symbol->value);
    uintptr_t chosen = ((uintptr_t(*)(unsigned long))resolver)(getauxval(AT_HWCAP));
    protect(loader, PROT_READ | PROT_WRITE);
    object->target->write_stub(pointer_at(loader->stubs[id]), chosen);
    protect(loader, PROT_READ | PROT_EXEC);
  }
}

Addresses image_load(Image *image, const Object *object, Resolver resolver) {
  Arena *arena = object->arena;
  uint32_t symbol_count = object->symbols.count;
  Loader loader = {
      .object = object,
      .image = image,
      .trap = arena->trap,
      .addresses = {ARENA_ZEROED(arena, uint64_t, object->sections.count), ARENA_ZEROED(arena, uint64_t, symbol_count)},
      .stubs = ARENA_ZEROED(arena, uint64_t, symbol_count),
      .words = ARENA_ZEROED(arena, uint64_t, symbol_count)};
  uint64_t base = map_memory(&loader);
  for (SymbolId id = 1; id < symbol_count; id++) bind_symbol(&loader, id, base, resolver);

  for (SectionId id = 1; id < object->sections.count; id++) {
    const Section *section = object_section_at(object, id);
    uint64_t address = loader.addresses.sections[id];
    if (!address) continue;
    object_copy_section(object, section, pointer_at(address));
    VEC_FOR_EACH (relocation, &section->relocations)
      if (relocation->type) relocate(&loader, address, relocation);
  }
  protect(&loader, PROT_READ | PROT_EXEC);
  resolve_ifuncs(&loader);
  return loader.addresses;
}

void image_unload(Image *image) {
  thread_local_close(&image->threads);
  if (image->memory.bytes) munmap(image->memory.bytes, image->memory.size);
  *image = (Image){0};
}
