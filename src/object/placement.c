/* Says what each function, variable and table needs of its section. The format chooses one that has it. */
#include "ir/metadata.h"
#include "object/builder.h"

static bool is_retained(const Object *object, const IrGlobal *global) {
  return object_symbol_at(object, global->index + 1)->is_retained;
}

/* Its name, if the linker must be able to keep or drop the global apart from the others. */
static String as_owner(const Object *object, const IrGlobal *global) {
  bool asked = global->kind == IR_GLOBAL_FUNCTION ? object->options->function_sections : object->options->data_sections;
  bool stands_alone = asked || global->comdat || is_retained(object, global);
  return stands_alone ? object_symbol_at(object, global->index + 1)->name : (String){0};
}

static SectionId associated_section(Object *object, const IrGlobal *variable) {
  Metadata node = metadata_load_tuple(object->module, variable->associated_node, object->arena);
  if (node.items.count != 1 || node.items.items->kind != VALUE_ADDRESS) return 0; /* An optimizer has removed it. */
  const Symbol *symbol = object_symbol_at(object, node.items.items->global->index + 1);
  return object_is_in_section(symbol) ? symbol->section : 0;
}

static SectionId place_global(Object *object, const IrGlobal *global, SectionRole role, bool is_zero) {
  /* By these, a variable may name a section that it goes in only if it turns out to have that role. */
  static const char *const attributes[ROLE_COUNT] = {[ROLE_CONSTANTS] = "rodata-section",
                                                     [ROLE_RELOCATED_CONSTANTS] = "relro-section",
                                                     [ROLE_VARIABLES] = "data-section",
                                                     [ROLE_ZEROED_VARIABLES] = "bss-section"};
  SectionRequest request = {role, .name = global->section, .owner = as_owner(object, global)};
  const String *chosen = attributes[role] ? ir_string_attribute(global->signature.function, attributes[role]) : NULL;
  if (!request.name.length && chosen) request.name = *chosen;
  if (global->comdat) request.group = global->comdat->index + 1;
  if (global->associated_node) request.link = associated_section(object, global);
  if (is_retained(object, global)) request.flags |= SECTION_RETAINED;
  if (global->is_excluded) request.flags |= SECTION_EXCLUDED;
  if (global->is_far) request.flags |= SECTION_LARGE;

  SectionId section = object_place(object, request);
  const SectionKey *key = &object_section_at(object, section)->key;
  if (key->type == SECTION_ZEROS && !is_zero)
    trap_reject(object->arena->trap, global->position, "section '%.*s' can hold only zeros", STRING_ARGS(key->name));
  return section;
}

SectionId place_function(Object *object, const IrGlobal *function) {
  return place_global(object, function, ROLE_CODE, false);
}

SectionId place_beside(Object *object, const PlacedFunction *function, SectionRole role) {
  return object_place(object,
                      (SectionRequest){role, .owner = as_owner(object, function->global), .group = function->group});
}

SectionId place_pool_constant(Object *object, uint32_t size) {
  return object_place(object, (SectionRequest){ROLE_LITERALS, .number = size});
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
    return object_place(object, (SectionRequest){.role = ROLE_STRINGS});
  if (is_power_of_two(size) && size >= 4 && size <= 32 && alignment <= size)
    return place_pool_constant(object, (uint32_t)size);
  return 0;
}

/* Recursion follows the constant's nesting, which the IR limits. */
static bool may_be_zero(const IrConstant *constant) {
  if (constant->kind != IR_CONSTANT_AGGREGATE)
    return constant->kind == IR_CONSTANT_UNDEF || ir_constant_is_zero(constant);
  for (uint64_t i = 0; i < constant->type->count; i++)
    if (!may_be_zero(constant->elements[i])) return false;
  return true;
}

static SectionRole variable_role(const IrGlobal *variable, bool is_zero) {
  bool takes_no_room = is_zero && !variable->section.length; /* Others in a named section may not be zero. */
  if (variable->tls_model) return takes_no_room ? ROLE_ZEROED_THREAD_VARIABLES : ROLE_THREAD_VARIABLES;
  if (!variable->is_constant) return takes_no_room ? ROLE_ZEROED_VARIABLES : ROLE_VARIABLES;
  /* Even code that is not position-independent may name something in a shared library. */
  return data_holds_address(variable->initializer) ? ROLE_RELOCATED_CONSTANTS : ROLE_CONSTANTS;
}

SectionId place_variable(Object *object, const IrGlobal *variable, uint32_t alignment) {
  SectionId mergeable =
      variable->is_constant && !variable->tls_model ? place_mergeable(object, variable, alignment) : 0;
  if (mergeable) return mergeable;
  bool is_zero = may_be_zero(variable->initializer);
  return place_global(object, variable, variable_role(variable, is_zero), is_zero);
}
