#include "section/object.h"

#include "section/format.h"
#include "support/words.h"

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

static const Mangling *mangling_of(const Object *object) { return &object->target->format->mangling; }

/* The table that has a name of the linker's, which this cuts down to its key there. */
static Table *table_for(Object *object, String *name) {
  return words_take_prefix(name, mangling_of(object)->global_prefix) ? &object->symbol_names : &object->verbatim_names;
}

static bool take_verbatim_mark(String *name) { return name->length > 1 && words_take_prefix(name, VERBATIM_MARK); }

static void declare_global(Object *object, const IrGlobal *global) {
  String name = global->name;
  Table *table = take_verbatim_mark(&name) ? table_for(object, &name) : NULL;
  SymbolId id = add_symbol(object, (Symbol){.name = name,
                                            .global = global,
                                            .binding = linkage_bindings[global->linkage],
                                            .type = global->tls_model ? SYMBOL_THREAD_LOCAL : SYMBOL_UNTYPED,
                                            .visibility = visibilities[global->visibility],
                                            .is_temporary = global->linkage == IR_LINK_PRIVATE,
                                            .is_verbatim = table == &object->verbatim_names});
  uint32_t convention = global->signature.convention;
  object_symbol_at(object, id)->has_variant_convention = convention && convention == object->target->variant_convention;
  if (table) *table_enter(table, object->arena, name) = id;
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
  VEC_FOR_EACH (comdat, &module->comdats) {
    if ((*comdat)->selection && !target->format->has_selections)
      trap_reject(arena->trap, NO_POSITION, "comdat '%.*s' must be 'any' or 'nodeduplicate', which are all that %s has",
                  STRING_ARGS((*comdat)->name), target->format->name);
    VEC_PUSH(arena, &object->groups, (Group){0, (*comdat)->deduplicates, (uint8_t)(*comdat)->selection});
  }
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
  VEC_PUSH(object->arena, &section->relocations, (Relocation){offset, addend, symbol, type, 0});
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

void object_write_section(const Object *object, const Section *section, Stream *stream) {
  uint64_t start = stream_position(stream);
  VEC_FOR_EACH (piece, &section->pieces) {
    if (section->key.flags & SECTION_EXECUTABLE) {
      for (uint64_t gap = stream_position(stream) - start; gap < piece->offset; gap++) {
        buffer_put8(&stream->buffer, object_padding_byte(object, gap));
        stream_drain(stream);
      }
    }
    stream_put_zeros(stream, start + piece->offset - stream_position(stream));
    stream_put(stream, piece->bytes, piece->size);
  }
  stream_put_zeros(stream, start + section->size - stream_position(stream));
}

SymbolId object_global_symbol(Object *object, const IrGlobal *global) {
  return global->index == IR_UNLISTED ? object_named_symbol(object, global->name) : global->index + 1;
}

static SymbolId find_symbol(Object *object, Table *table, String name) {
  bool is_verbatim = table == &object->verbatim_names;
  const IrGlobal *global = is_verbatim ? NULL : ir_find_global(object->module, name);
  if (global && global->index != IR_UNLISTED) return global->index + 1;
  uint32_t *id = table_enter(table, object->arena, name);
  if (*id == TABLE_ABSENT)
    *id = add_symbol(object, (Symbol){.name = name, .binding = SYMBOL_GLOBAL, .is_verbatim = is_verbatim});
  return *id;
}

SymbolId object_named_symbol(Object *object, String name) {
  return take_verbatim_mark(&name) ? object_assembler_symbol(object, name)
                                   : find_symbol(object, &object->symbol_names, name);
}

SymbolId object_assembler_symbol(Object *object, String name) {
  String rest = name;
  bool may_be_private = words_take_prefix(&rest, mangling_of(object)->private_prefix) &&
                        words_take_prefix(&rest, mangling_of(object)->global_prefix);
  const IrGlobal *global = may_be_private ? ir_find_global(object->module, rest) : NULL;
  if (global && global->linkage == IR_LINK_PRIVATE) return global->index + 1;
  Table *table = table_for(object, &name);
  return find_symbol(object, table, name);
}

SymbolId object_label(Object *object, SectionId section, uint64_t offset) {
  return add_symbol(object, (Symbol){.section = section, .value = offset, .is_temporary = true, .is_inner = true});
}

SymbolId object_subsection(Object *object, SectionId section, uint64_t offset) {
  SymbolId id = object_label(object, section, offset);
  object_symbol_at(object, id)->is_inner = !object->target->format->has_subsections;
  return id;
}

void object_name_label(Object *object, SymbolId label, String name) {
  object_symbol_at(object, label)->name = name;
  Table *table = table_for(object, &name);
  *table_enter(table, object->arena, name) = label;
}

SymbolId object_define_local(Object *object, SymbolId id, SectionId section, uint64_t offset) {
  Symbol *symbol = object_symbol_at(object, id);
  if (symbol->section || (symbol->global && symbol->global->is_defined))
    trap_reject(object->arena->trap, symbol->global ? symbol->global->position : NO_POSITION,
                "'%.*s' is a symbol that the compiler defines", STRING_ARGS(symbol->name));
  symbol->section = section;
  symbol->value = offset;
  symbol->binding = SYMBOL_LOCAL;
  return id;
}
