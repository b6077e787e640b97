#include "jit/loader.h"
#include "host/thunk.h"
#include "map/map.h"
#include "support/sort.h"

/* What the loader makes for a symbol. Each is an offset plus 1, or 0. */
typedef struct Aids {
  uint32_t stub;   /* In the code: a jump to it, which is near enough for a call. */
  uint32_t word;   /* In the code: its entry in the global offset table. */
  uint32_t record; /* In the data: its ThreadVariable. */
} Aids;

struct Loader {
  const Object *object;
  Loaded *loaded;
  Table set_names;
  Binding *bindings;
  Aids *aids;
  Demand demand;
  uint64_t starts[SEGMENT_COUNT], ends[SEGMENT_COUNT];
  uint64_t thread_alignment; /* 0 if the object defines no thread-local variable. */
  Span spans[SIDE_COUNT];
  uint8_t *draft; /* Of the code, which is written when it is complete. */
};

void loader_reject_symbol(const Object *object, const Symbol *symbol, const char *problem) {
  trap_reject(object->arena->trap, symbol->global ? symbol->global->position : NO_POSITION, "'%.*s' %s",
              STRING_ARGS(symbol->name), problem);
}

static bool may_be_elsewhere(const Symbol *symbol) {
  return !symbol->section || symbol->binding == SYMBOL_WEAK || symbol->section == SECTION_COMMON;
}

/* ---- Layout ---- */

/* A linker joins the sections that have such a name, and defines __start_NAME and __stop_NAME around them. */
static bool is_set(const SectionKey *key) { return !string_starts_with(key->name, STRING(".")); }

static Segment segment_of(const SectionKey *key) {
  if (key->flags & SECTION_EXECUTABLE) return SEGMENT_CODE;
  if (key->flags & SECTION_THREAD_LOCAL) return SEGMENT_THREAD_LOCAL;
  if (key->type == SECTION_CONSTRUCTORS) return SEGMENT_CONSTRUCTORS;
  if (key->type == SECTION_DESTRUCTORS) return SEGMENT_DESTRUCTORS;
  if (key->type == SECTION_UNWIND_INDEX || key->type == SECTION_CALL_FRAMES) return SEGMENT_UNWIND;
  if (string_equal(key->name, STRING(MAP_LLVM_SECTION))) return SEGMENT_LLVM_MAPS;
  if (string_equal(key->name, STRING(MAP_NOTE_SECTION))) return SEGMENT_MAP_NOTES;
  if (string_equal(key->name, STRING(MAP_COMPACT_SECTION))) return SEGMENT_COMPACT_MAPS;
  return key->flags & SECTION_WRITABLE || is_set(key) ? SEGMENT_VARIABLES : SEGMENT_CONSTANTS;
}

static Side side_of(Segment segment) {
  return segment == SEGMENT_CODE || segment == SEGMENT_CONSTANTS ? SIDE_CODE : SIDE_DATA;
}

/* As a linker orders them: by name, by the section that each describes, or by the priority at the end of its name. */
static uint32_t rank_in_segment(Loader *loader, const SectionKey *key) {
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

static uint32_t reserve(Loader *loader, Side side, uint64_t size, uint64_t alignment) {
  Demand *demand = &loader->demand;
  uint64_t offset = align_up(demand->sizes[side], alignment);
  demand->sizes[side] = offset + MIN(size, UINT32_MAX);
  demand->alignments[side] = MAX(demand->alignments[side], alignment);
  if (demand->sizes[SIDE_CODE] + demand->sizes[SIDE_DATA] + demand->alignments[side] > INT32_MAX)
    trap_reject(loader->object->arena->trap, NO_POSITION, "the JIT loads modules of up to 2 GiB");
  return (uint32_t)offset;
}

static void reserve_once(Loader *loader, uint32_t *aid, Side side, uint64_t size) {
  if (!*aid) *aid = 1 + reserve(loader, side, size, sizeof(uint64_t));
}

static bool may_use_stub(const ObjectTarget *target, unsigned type) {
  return target->relocation_traits(type) & RELOCATION_IS_CALL || type == target->relative31 ||
         type == target->image_relative32;
}

static void reserve_aids(Loader *loader) {
  const Object *object = loader->object;
  const ObjectTarget *target = object->target;
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    const Binding *binding = &loader->bindings[id];
    Aids *aids = &loader->aids[id];
    if (binding->handle) reserve_once(loader, &aids->stub, SIDE_CODE, HOST_THUNK_BYTES);
    if (symbol->type == SYMBOL_IFUNC) reserve_once(loader, &aids->stub, SIDE_CODE, target->stub_size);
    if (symbol->type == SYMBOL_THREAD_LOCAL && (symbol->section || binding->thread_local_variable))
      reserve_once(loader, &aids->record, SIDE_DATA, sizeof(ThreadVariable));
    if (symbol->section == SECTION_COMMON)
      loader->loaded->symbols[id] = reserve(loader, SIDE_DATA, symbol->size, MAX(symbol->value, 1));
  }
  VEC_FOR_EACH (section, &object->sections) {
    if (!(section->key.flags & SECTION_LOADED)) continue;
    VEC_FOR_EACH (relocation, &section->relocations) {
      const Symbol *symbol = object_symbol_at(object, relocation->symbol);
      Aids *aids = &loader->aids[relocation->symbol];
      if (!relocation->type) continue;
      if (target->relocation_traits(relocation->type) & RELOCATION_USES_GOT)
        reserve_once(loader, &aids->word, SIDE_CODE, sizeof(uintptr_t));
      if ((may_be_elsewhere(symbol) || symbol->section == SECTION_ABSOLUTE) && may_use_stub(target, relocation->type))
        reserve_once(loader, &aids->stub, SIDE_CODE, target->stub_size);
    }
  }
}

/* Each entry of an unwind table has a relocation that names its function. */
static void count_functions(Loader *loader, const Section *table) {
  loader->demand.function_count += table->relocations.count;
  VEC_FOR_EACH (relocation, &table->relocations) {
    const Symbol *symbol = object_symbol_at(loader->object, relocation->symbol);
    loader->demand.starts_with_function |=
        relocation->type && object_is_in_section(symbol) &&
        segment_of(&object_section_at(loader->object, symbol->section)->key) == SEGMENT_CODE &&
        loader->loaded->sections[symbol->section] + symbol->value + (uint64_t)relocation->addend == 0;
  }
}

/* Leaves offsets where the addresses will be. */
static void lay_out(Loader *loader) {
  const Object *object = loader->object;
  uint64_t *order = ARENA_ARRAY(object->arena, uint64_t, object->sections.count);
  uint32_t count = 0;
  for (SectionId id = 1; id < object->sections.count; id++) {
    const Section *section = object_section_at(object, id);
    if (!(section->key.flags & SECTION_LOADED)) continue;
    Segment segment = segment_of(&section->key);
    order[count++] = (uint64_t)segment << 60 | (uint64_t)rank_in_segment(loader, &section->key) << 30 | id;
    if (segment == SEGMENT_THREAD_LOCAL) loader->thread_alignment = MAX(loader->thread_alignment, section->alignment);
  }
  sort_words(object->arena, order, count);

  uint32_t next = 0;
  for (Segment segment = 0; segment < SEGMENT_COUNT; segment++) {
    Side side = side_of(segment);
    uint64_t alignment = segment == SEGMENT_THREAD_LOCAL ? MAX(loader->thread_alignment, 1) : 1;
    loader->starts[segment] = loader->ends[segment] = reserve(loader, side, 0, alignment);
    for (uint32_t first = next; next < count && order[next] >> 60 == segment; next++) {
      SectionId id = (SectionId)(order[next] & low_bits(30));
      const Section *section = object_section_at(object, id);
      loader->loaded->sections[id] = reserve(loader, side, section->size, section->alignment);
      if (next == first) loader->starts[segment] = loader->loaded->sections[id];
      loader->ends[segment] = loader->demand.sizes[side];
      if (segment == SEGMENT_UNWIND) count_functions(loader, section);
    }
    if (segment == SEGMENT_UNWIND && loader->ends[segment]) reserve(loader, side, HOST_FRAMES_PADDING, 1);
  }
  reserve_aids(loader);
}

static uint64_t address_in(const Loader *loader, Side side, uint64_t offset) {
  return (uintptr_t)loader->spans[side].bytes + offset;
}

static void allocate(Loader *loader) {
  const Object *object = loader->object;
  Loaded *loaded = loader->loaded;
  loader->draft = arena_allocate_zeroed(object->arena, loader->demand.sizes[SIDE_CODE]);
  loaded->block = memory_allocate(loader->demand, object->arena->trap);
  for (Side side = 0; side < SIDE_COUNT; side++) loader->spans[side] = memory_span(&loaded->block, side);
  for (Segment segment = 0; segment < SEGMENT_COUNT; segment++)
    loaded->segments[segment] = (Span){loader->spans[side_of(segment)].bytes + loader->starts[segment],
                                       (size_t)(loader->ends[segment] - loader->starts[segment])};
  for (SectionId id = 1; id < object->sections.count; id++) {
    const SectionKey *key = &object_section_at(object, id)->key;
    if (key->flags & SECTION_LOADED)
      loaded->sections[id] = address_in(loader, side_of(segment_of(key)), loaded->sections[id]);
  }
}

/* ---- Binding ---- */

/* The first section of the set that __start_NAME names, or the last for __stop_NAME; or 0. */
static SectionId bounded_section(const Object *object, String name) {
  bool is_start = string_starts_with(name, STRING("__start_"));
  if (!is_start && !string_starts_with(name, STRING("__stop_"))) return 0;
  size_t skipped = strlen(is_start ? "__start_" : "__stop_");
  SectionId found = 0;
  for (SectionId id = 1; id < object->sections.count && !(is_start && found); id++) {
    const SectionKey *key = &object_section_at(object, id)->key;
    if (key->flags & SECTION_LOADED && string_equal(key->name, (String){name.bytes + skipped, name.length - skipped}))
      found = id;
  }
  return found;
}

/* A relocation that changes no byte only has a linker keep something, such as ARM's personality routines. */
static const bool *find_needed_symbols(const Object *object) {
  bool *is_needed = ARENA_ZEROED(object->arena, bool, object->symbols.count);
  VEC_FOR_EACH (section, &object->sections)
    VEC_FOR_EACH (relocation, &section->relocations)
      is_needed[relocation->symbol] |= relocation->type && section->key.flags & SECTION_LOADED;
  return is_needed;
}

static void resolve_undefined(Loader *loader, Resolver resolver) {
  const Object *object = loader->object;
  const bool *is_needed = find_needed_symbols(object);
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    if (symbol->section || !is_needed[id] || bounded_section(object, symbol->name)) continue;
    Binding binding = loader->bindings[id] = resolver.find(resolver.context, symbol);
    bool may_be_null = symbol->binding == SYMBOL_WEAK && symbol->type != SYMBOL_THREAD_LOCAL;
    if (!binding.address && !binding.thread_local_variable && !may_be_null)
      loader_reject_symbol(object, symbol, "is defined nowhere");
  }
}

Loader *loader_prepare(Loaded *loaded, const Object *object, Resolver resolver) {
  Arena *arena = object->arena;
  Loader *loader = ARENA_ARRAY(arena, Loader, 1);
  *loader = (Loader){.object = object,
                     .loaded = loaded,
                     .bindings = ARENA_ZEROED(arena, Binding, object->symbols.count),
                     .aids = ARENA_ZEROED(arena, Aids, object->symbols.count)};
  loaded->sections = ARENA_ZEROED(arena, uint64_t, object->sections.count);
  loaded->symbols = ARENA_ZEROED(arena, uint64_t, object->symbols.count);
  resolve_undefined(loader, resolver);
  lay_out(loader);
  allocate(loader);
  return loader;
}

bool loader_has_thread_locals(const Loader *loader) { return loader->thread_alignment; }

static uint64_t own_address(const Loader *loader, SymbolId id) {
  const Symbol *symbol = object_symbol_at(loader->object, id);
  const uint64_t *sections = loader->loaded->sections;
  if (symbol->section == SECTION_COMMON) return address_in(loader, SIDE_DATA, loader->loaded->symbols[id]);
  if (symbol->section) return symbol->value + (symbol->section == SECTION_ABSOLUTE ? 0 : sections[symbol->section]);
  SectionId bounded = symbol->is_used ? bounded_section(loader->object, symbol->name) : 0;
  bool is_stop = bounded && string_starts_with(symbol->name, STRING("__stop_"));
  return sections[bounded] + (is_stop ? object_section_at(loader->object, bounded)->size : 0);
}

/* Gives a symbol its address, and fills in its aids. An ifunc's address is its stub's, which is aimed once the
 * resolver can run. */
static void bind_symbol(Loader *loader, SymbolId id, const ThreadStorage *threads) {
  const Binding *binding = &loader->bindings[id];
  const Aids *aids = &loader->aids[id];
  uint64_t address = binding->address ? (uintptr_t)binding->address : own_address(loader, id);
  if (aids->record && !binding->address) {
    ThreadVariable *record = (ThreadVariable *)(loader->spans[SIDE_DATA].bytes + aids->record - 1);
    if (binding->thread_local_variable)
      record->foreign = *binding->thread_local_variable;
    else
      *record = (ThreadVariable){threads, .offset = (size_t)address -
                                                    (uintptr_t)loader->loaded->segments[SEGMENT_THREAD_LOCAL].bytes};
    address = (uintptr_t)record;
  }
  if (aids->stub) {
    uint8_t *stub = loader->draft + aids->stub - 1;
    if (binding->handle)
      host_write_forwarder(stub, binding->address, binding->handle_argument, binding->handle);
    else
      loader->object->target->write_stub(stub, address);
    if (binding->handle || (object_symbol_at(loader->object, id)->type == SYMBOL_IFUNC && !binding->address))
      address = address_in(loader, SIDE_CODE, aids->stub - 1);
  }
  if (aids->word) memcpy(loader->draft + aids->word - 1, &(uintptr_t){(uintptr_t)address}, sizeof(uintptr_t));
  loader->loaded->symbols[id] = address;
}

/* `field` is where the bytes that will be at `address` are now. */
static void relocate(const Loader *loader, const Relocation *relocation, uint8_t *field, uint64_t address) {
  const ObjectTarget *target = loader->object->target;
  const Aids *aids = &loader->aids[relocation->symbol];
  unsigned type = relocation->type;
  uint64_t addend = (uint64_t)relocation->addend;
  uint64_t value = target->relocation_traits(type) & RELOCATION_USES_GOT ? address_in(loader, SIDE_CODE, aids->word - 1)
                                                                         : loader->loaded->symbols[relocation->symbol];
  const Symbol *symbol = object_symbol_at(loader->object, relocation->symbol);
  bool has_stub = aids->stub && may_use_stub(target, type);
  if (type == target->image_relative32) { /* In an unwind table, for which any copy of a weak definition will do. */
    if (object_is_in_section(symbol)) value = own_address(loader, relocation->symbol);
    has_stub &= !symbol->global || symbol->global->kind != IR_GLOBAL_VARIABLE;
    addend -= (uintptr_t)memory_origin(&loader->loaded->block);
    type = target->absolute32;
  }
  if (target->relocate(type, field, address, value + addend)) return;
  if (has_stub && target->relocate(type, field, address, address_in(loader, SIDE_CODE, aids->stub - 1) + addend))
    return;
  loader_reject_symbol(loader->object, symbol, "is too far from a relative reference to it");
}

static void fill_sections(const Loader *loader) {
  const Object *object = loader->object;
  for (SectionId id = 1; id < object->sections.count; id++) {
    const Section *section = object_section_at(object, id);
    uint64_t address = loader->loaded->sections[id];
    if (!address) continue;
    Side side = side_of(segment_of(&section->key));
    uint8_t *bytes =
        (side == SIDE_CODE ? loader->draft : loader->spans[side].bytes) + (address - address_in(loader, side, 0));
    object_copy_section(object, section, bytes);
    VEC_FOR_EACH (relocation, &section->relocations)
      if (relocation->type) relocate(loader, relocation, bytes + relocation->offset, address + relocation->offset);
  }
}

static void write_code(const Loader *loader, size_t offset, size_t size) {
  memory_write_code(&loader->loaded->block, (Span){loader->spans[SIDE_CODE].bytes + offset, size},
                    loader->draft + offset, loader->object->arena->trap);
}

static void resolve_ifuncs(const Loader *loader) {
  const Object *object = loader->object;
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    if (object_symbol_at(object, id)->type != SYMBOL_IFUNC || loader->bindings[id].address) continue;
    size_t stub = loader->aids[id].stub - 1;
    object->target->write_stub(loader->draft + stub, host_resolve_ifunc((uintptr_t)own_address(loader, id)));
    write_code(loader, stub, object->target->stub_size);
  }
}

void loader_finish(Loader *loader, Resolver resolver, ThreadStorage *threads) {
  const Object *object = loader->object;
  Loaded *loaded = loader->loaded;
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    if (symbol->section && may_be_elsewhere(symbol)) loader->bindings[id] = resolver.find(resolver.context, symbol);
    bind_symbol(loader, id, threads);
  }
  fill_sections(loader);

  Span initial = loaded->segments[SEGMENT_THREAD_LOCAL];
  int problem = threads ? thread_local_open(threads, initial.bytes, initial.size, (size_t)loader->thread_alignment) : 0;
  if (problem)
    trap_raise(object->arena->trap, ERROR_SYSTEM, NO_POSITION, "cannot make thread-local storage: %s",
               strerror(problem));
  memory_add_frames(&loaded->block, loaded->segments[SEGMENT_UNWIND].size, loader->demand.function_count,
                    object->arena);
  loaded->has_frames = loaded->segments[SEGMENT_UNWIND].size;
  write_code(loader, 0, (size_t)loader->demand.sizes[SIDE_CODE]);
  resolve_ifuncs(loader);
}
