#include "section/object.h"

#include "section/format.h"

static const uint8_t linkage_bindings[] = {
    [IR_LINK_EXTERNAL] = SYMBOL_GLOBAL,  [IR_LINK_PRIVATE] = SYMBOL_LOCAL,
    [IR_LINK_INTERNAL] = SYMBOL_LOCAL,   [IR_LINK_AVAILABLE_EXTERNALLY] = SYMBOL_GLOBAL,
    [IR_LINK_LINKONCE] = SYMBOL_WEAK,    [IR_LINK_LINKONCE_ODR] = SYMBOL_WEAK,
    [IR_LINK_WEAK] = SYMBOL_WEAK,        [IR_LINK_WEAK_ODR] = SYMBOL_WEAK,
    [IR_LINK_COMMON] = SYMBOL_GLOBAL,    [IR_LINK_APPENDING] = SYMBOL_GLOBAL,
    [IR_LINK_EXTERN_WEAK] = SYMBOL_WEAK,
};

static const uint8_t visibilities[] = {[IR_VISIBILITY_DEFAULT] = SYMBOL_VISIBLE,
                                       [IR_VISIBILITY_HIDDEN] = SYMBOL_HIDDEN,
                                       [IR_VISIBILITY_PROTECTED] = SYMBOL_PROTECTED};

bool object_defines(const IrGlobal *global) {
  return global->is_defined && global->linkage != IR_LINK_AVAILABLE_EXTERNALLY &&
         !(global->kind == IR_GLOBAL_VARIABLE && string_starts_with(global->name, STRING("llvm.")) &&
           global->linkage == IR_LINK_APPENDING) &&
         !string_equal(global->section, STRING("llvm.metadata"));
}

static SymbolId add_symbol(Object *object, Symbol symbol) {
  VEC_PUSH(object->arena, &object->symbols, symbol);
  return object->symbols.count - 1;
}

static void declare_global(Object *object, const IrGlobal *global) {
  String name = global->name;
  bool is_verbatim = name.length > 1 && name.bytes[0] == '\1'; /* LLVM's mark for "do not mangle". */
  if (is_verbatim) name = (String){name.bytes + 1, name.length - 1};
  SymbolId id = add_symbol(object, (Symbol){.name = name,
                                            .global = global,
                                            .binding = linkage_bindings[global->linkage],
                                            .type = global->tls_model ? SYMBOL_THREAD_LOCAL : SYMBOL_UNTYPED,
                                            .visibility = visibilities[global->visibility],
                                            .is_temporary = global->linkage == IR_LINK_PRIVATE});
  uint32_t convention = global->signature.convention;
  object_symbol_at(object, id)->has_variant_convention = convention && convention == object->target->variant_convention;
  if (is_verbatim) *table_enter(&object->symbol_names, object->arena, name) = id;
}

Object *object_create(Arena *arena, IrModule *module, const ObjectTarget *target, const Options *options) {
  Object *object = ARENA_NEW(arena, Object);
  *object = (Object){.arena = arena,
                     .module = module,
                     .target = target,
                     .options = options,
                     .pointer_size = module->layout.pointer_size,
                     .composed.arena = arena};
  VEC_PUSH(arena, &object->sections, (Section){0});
  VEC_RESERVE(arena, &object->symbols, 2 * module->globals.count + 8);
  add_symbol(object, (Symbol){0});
  VEC_FOR_EACH (global, &module->globals) declare_global(object, *global);
  VEC_PUSH(arena, &object->groups, (Group){0});
  VEC_FOR_EACH (comdat, &module->comdats)
    VEC_PUSH(arena, &object->groups, (Group){.deduplicates = (*comdat)->deduplicates});
  return object;
}

SectionId object_section(Object *object, SectionKey key) {
  const uint32_t fields[] = {key.flags, key.type,        key.entry_size,  key.group,
                             key.link,  key.native_type, key.native_flags};
  char short_key[128];
  size_t length = sizeof fields + key.name.length;
  char *bytes = length <= sizeof short_key ? short_key : arena_allocate(object->arena, length);
  memcpy(bytes, fields, sizeof fields);
  if (key.name.length) memcpy(bytes + sizeof fields, key.name.bytes, key.name.length);
  SectionId id = table_find(&object->section_keys, (String){bytes, length});
  if (id != TABLE_ABSENT) return id;

  id = object->sections.count;
  if (bytes == short_key) bytes = arena_copy(object->arena, bytes, length);
  *table_enter(&object->section_keys, object->arena, (String){bytes, length}) = id;
  key.name.bytes = bytes + sizeof fields;
  SymbolId start = object_label(object, id, 0);
  VEC_PUSH(object->arena, &object->sections, (Section){.key = key, .alignment = 1, .start = start});

  Group *group = &object->groups.items[key.group];
  if (key.group && !group->signature)
    group->signature = object_named_symbol(object, object->module->comdats.items[key.group - 1]->name);
  return id;
}

SectionId object_place(Object *object, SectionRequest request) {
  return object_section(object, object->target->format->choose_section(object, &request));
}

uint64_t object_append(Object *object, SectionId id, const void *bytes, uint64_t size, uint32_t alignment) {
  Section *section = object_section_at(object, id);
  alignment = MAX(alignment, 1);
  uint64_t offset = align_up(section->size, alignment);
  uint64_t limit = low_bits(object->pointer_size == 8 ? 62 : 32);
  if (size > limit || offset + size > limit)
    trap_reject(object->arena->trap, NO_POSITION, "section '%.*s' is too large for the target",
                STRING_ARGS(section->key.name));
  section->size = offset + size;
  section->alignment = MAX(section->alignment, alignment);
  if (!size) return offset;

  /* Among code a gap means padding, so zeros have to be spelled out. */
  if (!bytes && (section->key.flags & SECTION_EXECUTABLE)) bytes = arena_allocate_zeroed(object->arena, size);
  if (bytes) VEC_PUSH(object->arena, &section->pieces, (Piece){offset, bytes, (size_t)size, NULL});
  return offset;
}

void object_relocate(Object *object, SectionId id, uint64_t offset, unsigned type, SymbolId symbol, int64_t addend) {
  Section *section = object_section_at(object, id);
  VEC_PUSH(object->arena, &section->relocations, (Relocation){offset, addend, symbol, type});
  object_symbol_at(object, symbol)->is_used = true;
}

void object_copy_section(const Object *object, const Section *section, uint8_t *bytes) {
  uint64_t end = 0;
  VEC_FOR_EACH (piece, &section->pieces) {
    if (section->key.flags & SECTION_EXECUTABLE)
      for (; end < piece->offset; end++) bytes[end] = object_padding_byte(object, end);
    memcpy(bytes + piece->offset, piece->bytes, piece->size);
    end = piece->offset + piece->size;
  }
}

SymbolId object_global_symbol(Object *object, const IrGlobal *global) {
  return global->index == IR_UNLISTED ? object_named_symbol(object, global->name) : global->index + 1;
}

SymbolId object_named_symbol(Object *object, String name) {
  const IrGlobal *global = ir_find_global(object->module, name);
  if (global && global->index != IR_UNLISTED) return global->index + 1;
  uint32_t *id = table_enter(&object->symbol_names, object->arena, name);
  if (*id == TABLE_ABSENT) *id = add_symbol(object, (Symbol){.name = name, .binding = SYMBOL_GLOBAL});
  return *id;
}

SymbolId object_assembler_symbol(Object *object, String name) {
  bool is_label = string_starts_with(name, STRING(".L"));
  const IrGlobal *global = is_label ? ir_find_global(object->module, (String){name.bytes + 2, name.length - 2}) : NULL;
  return global && global->linkage == IR_LINK_PRIVATE ? global->index + 1 : object_named_symbol(object, name);
}

SymbolId object_label(Object *object, SectionId section, uint64_t offset) {
  return add_symbol(object, (Symbol){.section = section, .value = offset, .is_temporary = true});
}

SymbolId object_define_local(Object *object, String name, SectionId section, uint64_t offset) {
  SymbolId id = object_named_symbol(object, name);
  Symbol *symbol = object_symbol_at(object, id);
  if (symbol->section || (symbol->global && symbol->global->is_defined))
    trap_reject(object->arena->trap, symbol->global ? symbol->global->position : NO_POSITION,
                "'%.*s' is a symbol that the compiler defines", STRING_ARGS(name));
  symbol->section = section;
  symbol->value = offset;
  symbol->binding = SYMBOL_LOCAL;
  return id;
}
