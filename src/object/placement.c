/* Chooses the section of each function, variable and table. */
#include "object/builder.h"
#include "read/metadata.h"
#include "support/bitset.h"

enum {
  READ_ONLY = SHF_ALLOC,
  WRITABLE = SHF_ALLOC | SHF_WRITE,
  CODE = SHF_ALLOC | SHF_EXECINSTR,
  THREAD_LOCAL = WRITABLE | SHF_TLS,
};

typedef struct SectionKind {
  const char *name;
  uint32_t type, flags;
  const char *large_name; /* For variables that are far. */
  const char *attribute;  /* By which a variable may name another section for this kind. */
} SectionKind;

enum { KIND_TEXT, KIND_RODATA, KIND_RELRO, KIND_DATA, KIND_BSS, KIND_TDATA, KIND_TBSS };

/* Linkers know these by name, so a section that the module names after one takes its type and flags. */
static const SectionKind kinds[] = {
    [KIND_TEXT] = {".text", SHT_PROGBITS, .flags = CODE},
    [KIND_RODATA] = {".rodata", SHT_PROGBITS, READ_ONLY, ".lrodata", "rodata-section"},
    [KIND_RELRO] = {".data.rel.ro", SHT_PROGBITS, WRITABLE, ".ldata.rel.ro", "relro-section"},
    [KIND_DATA] = {".data", SHT_PROGBITS, WRITABLE, ".ldata", "data-section"},
    [KIND_BSS] = {".bss", SHT_NOBITS, WRITABLE, ".lbss", "bss-section"},
    [KIND_TDATA] = {".tdata", SHT_PROGBITS, .flags = THREAD_LOCAL},
    [KIND_TBSS] = {".tbss", SHT_NOBITS, .flags = THREAD_LOCAL},
    {".init_array", SHT_INIT_ARRAY, .flags = WRITABLE},
    {".fini_array", SHT_FINI_ARRAY, .flags = WRITABLE},
    {".preinit_array", SHT_PREINIT_ARRAY, .flags = WRITABLE},
    {".note", SHT_NOTE, .flags = READ_ONLY},
};

/* The prefix itself, or the prefix, a dot and anything. */
static bool is_named_after(String name, const char *prefix) {
  size_t length = strlen(prefix);
  return string_starts_with(name, string_of(prefix)) && (name.length == length || name.bytes[length] == '.');
}

static bool is_retained(const Object *object, const IrGlobal *global) {
  return bitset_has(object->builder->retained, global->index);
}

/* Whether the linker must be able to keep or drop the global apart from the others. */
static bool stands_alone(const Object *object, const IrGlobal *global) {
  bool asked = global->kind == IR_GLOBAL_FUNCTION ? object->options->function_sections : object->options->data_sections;
  return asked || global->comdat || is_retained(object, global);
}

/* The name holds until the next one is composed. */
static String name_after(Object *object, const char *prefix, const IrGlobal *global) {
  if (!stands_alone(object, global)) return string_of(prefix);
  Buffer *name = &object->builder->name;
  name->size = 0;
  buffer_print(name, prefix);
  buffer_put8(name, '.');
  buffer_put_string(name, object_symbol_at(object, global->index + 1)->name);
  return buffer_string(name);
}

static SectionId associated_section(Object *object, const IrGlobal *variable) {
  Metadata node = metadata_load_tuple(object->module, variable->associated_node, object->arena);
  if (node.items.count != 1 || node.items.items->kind != VALUE_ADDRESS) return 0; /* An optimizer has removed it. */
  SectionId section = object_symbol_at(object, node.items.items->global->index + 1)->section;
  return section < SECTION_ABSOLUTE ? section : 0;
}

static SectionId place_global(Object *object, const IrGlobal *global, SectionKind kind) {
  SectionKey key = {.name = global->section, .type = kind.type, .flags = kind.flags};
  if (global->comdat) key.group = global->comdat->index + 1;
  if (is_retained(object, global)) key.flags |= SHF_GNU_RETAIN;
  if (global->is_excluded) key.flags = SHF_EXCLUDE;
  if (global->associated_node) key.link = associated_section(object, global);
  const String *chosen = kind.attribute ? ir_string_attribute(global->signature.function, kind.attribute) : NULL;
  if (!key.name.length && chosen) key.name = *chosen;
  if (!key.name.length) {
    bool is_large = global->is_far && kind.large_name && object->target->large_section_flag;
    if (is_large) key.flags |= object->target->large_section_flag;
    key.name = name_after(object, is_large ? kind.large_name : kind.name, global);
    return object_section(object, key);
  }
  if (global->section.length) key.type = SHT_PROGBITS;
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    if (!is_named_after(key.name, kinds[i].name)) continue;
    key.type = kinds[i].type;
    key.flags |= kinds[i].flags;
  }
  if (key.type == SHT_NOBITS && kind.type != SHT_NOBITS &&
      (global->kind == IR_GLOBAL_FUNCTION ||
       !(ir_constant_is_zero(global->initializer) || global->initializer->kind == IR_CONSTANT_UNDEF)))
    trap_reject(object->arena->trap, global->position, "section '%.*s' can hold only zeros", STRING_ARGS(key.name));
  return object_section(object, key);
}

SectionId place_function(Object *object, const IrGlobal *function) {
  return place_global(object, function, kinds[KIND_TEXT]);
}

SectionId place_beside(Object *object, const PlacedFunction *function, const char *name) {
  String own_name = name_after(object, name, function->global);
  return object_section(object, (SectionKey){.name = own_name, .flags = READ_ONLY, .group = function->group});
}

SectionId place_pool_constant(Object *object, uint32_t size) {
  static const char *const names[] = {".rodata.cst1", ".rodata.cst2",  ".rodata.cst4",
                                      ".rodata.cst8", ".rodata.cst16", ".rodata.cst32"};
  String name = string_of(names[highest_bit(size)]);
  return object_section(object, (SectionKey){.name = name, .flags = READ_ONLY | SHF_MERGE, .entry_size = size});
}

static bool is_c_string(const IrConstant *constant) {
  const IrType *type = constant->type;
  return constant->kind == IR_CONSTANT_DATA && type->size && type->element->size == 1 &&
         memchr(constant->data, 0, (size_t)type->size) == constant->data + type->size - 1;
}

/* The section in which the linker may merge a constant with its equals, or 0 if there is none. */
static SectionId place_mergeable(Object *object, const IrGlobal *variable, uint32_t alignment) {
  bool is_local = variable->linkage == IR_LINK_PRIVATE || variable->linkage == IR_LINK_INTERNAL;
  if (!is_local || !variable->has_unnamed_address || variable->section.length || variable->comdat ||
      variable->signature.function || variable->associated_node || variable->is_far || is_retained(object, variable) ||
      variable->initializer->kind != IR_CONSTANT_DATA)
    return 0;
  uint64_t size = variable->value_type->size;
  if (alignment == 1 && is_c_string(variable->initializer))
    return object_section(
        object, (SectionKey){STRING(".rodata.str1.1"), .flags = READ_ONLY | SHF_MERGE | SHF_STRINGS, .entry_size = 1});
  if (is_power_of_two(size) && size >= 4 && size <= 32 && alignment <= size)
    return place_pool_constant(object, (uint32_t)size);
  return 0;
}

SectionId place_variable(Object *object, const IrGlobal *variable, uint32_t alignment) {
  const IrConstant *value = variable->initializer;
  if (variable->is_constant && !variable->tls_model) {
    SectionId mergeable = place_mergeable(object, variable, alignment);
    if (mergeable) return mergeable;
    /* Even code that is not position-independent may name something in a shared library. */
    return place_global(object, variable, kinds[data_holds_address(value) ? KIND_RELRO : KIND_RODATA]);
  }
  bool is_zero = value->kind == IR_CONSTANT_UNDEF || ir_constant_is_zero(value);
  if (variable->tls_model) return place_global(object, variable, kinds[is_zero ? KIND_TBSS : KIND_TDATA]);
  return place_global(object, variable, kinds[is_zero ? KIND_BSS : KIND_DATA]);
}
