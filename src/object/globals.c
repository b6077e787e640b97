/* All of a module that is not code: variables, aliases and constructors. */
#include "object/builder.h"
#include "support/sort.h"

/* The items of a list such as llvm.used, or NULL if it has none. */
static const IrConstant *find_list(Object *object, String name) {
  const IrGlobal *list = ir_find_global(object->module, name);
  if (!list || list->kind != IR_GLOBAL_VARIABLE || !list->is_defined) return NULL;
  object->arena->trap->context = list->position;
  return list->initializer->kind == IR_CONSTANT_AGGREGATE ? list->initializer : NULL;
}

void object_begin(Object *object) {
  Arena *arena = object->arena;
  ObjectBuilder *builder = object->builder = ARENA_NEW(arena, ObjectBuilder);
  uint32_t count = object->module->globals.count;
  builder->block_labels = ARENA_ZEROED(arena, SymbolId, count);
  builder->local_aliases = ARENA_ZEROED(arena, SymbolId, count);
  object_place(object, (SectionRequest){.role = ROLE_CODE});

  const IrConstant *used = find_list(object, STRING("llvm.used"));
  for (uint64_t i = 0; used && i < used->type->count; i++)
    if (used->elements[i]->kind == IR_CONSTANT_ADDRESS)
      object_symbol_at(object, used->elements[i]->global->index + 1)->is_retained = true;
}

static void add_variable(Object *object, const IrGlobal *variable) {
  uint32_t alignment = ir_global_alignment(variable);
  uint64_t size = variable->value_type->size, value = alignment;
  SectionId section = SECTION_COMMON;
  if (variable->linkage != IR_LINK_COMMON || variable->tls_model) {
    section = place_variable(object, variable, alignment);
    value = data_append(object, section, variable->initializer, alignment);
    if (!size && object_has_subsections(object)) object_append(object, section, NULL, 1, 1); /* Or it would be none. */
  }
  Symbol *symbol = object_symbol_at(object, variable->index + 1);
  symbol->section = section;
  symbol->value = value;
  symbol->size = section == SECTION_COMMON ? MAX(size, 1) : size;
  symbol->type = variable->tls_model ? SYMBOL_THREAD_LOCAL : SYMBOL_VARIABLE;
  if (variable->linkage == IR_LINK_COMMON && variable->tls_model) symbol->binding = SYMBOL_WEAK;
}

static bool is_alias(const IrGlobal *global) {
  return global && (global->kind == IR_GLOBAL_ALIAS || global->kind == IR_GLOBAL_IFUNC);
}

/* Defines an alias or an ifunc, unless it names another that is not defined yet; then it returns that one. */
static const IrGlobal *try_alias(Object *object, const IrGlobal *alias) {
  object->arena->trap->context = alias->position;
  SymbolicValue value = data_evaluate(object, alias->initializer);
  const Symbol *base = object_symbol_at(object, value.plus);
  if (!base->section && is_alias(base->global)) return base->global;
  if (value.minus || (value.plus && (!base->section || base->section == SECTION_COMMON)))
    trap_reject(object->arena->trap, NO_POSITION, "an alias must name something that this object defines");

  Symbol *symbol = object_symbol_at(object, alias->index + 1);
  symbol->section = value.plus ? base->section : SECTION_ABSOLUTE;
  symbol->value = base->value + (uint64_t)value.addend;
  symbol->is_inner = base->is_inner || value.addend;
  symbol->type = alias->kind == IR_GLOBAL_IFUNC ? SYMBOL_IFUNC : base->type;
  symbol->has_variant_convention = base->has_variant_convention && alias->kind == IR_GLOBAL_ALIAS;
  /* As with .set, the size is the aliasee's: GHC gives every alias the type i8. */
  bool has_own_size = alias->value_type->is_sized && (!value.plus || base->is_temporary);
  symbol->size = has_own_size ? alias->value_type->size : base->size;
  return NULL;
}

static void add_aliases(Object *object) {
  VEC(const IrGlobal *) waiting = {0};
  VEC_FOR_EACH (global, &object->module->globals) {
    if (!is_alias(*global) || !object_defines(*global)) continue;
    VEC_PUSH(object->arena, &waiting, *global);
    while (waiting.count) {
      const IrGlobal *needed = try_alias(object, VEC_LAST(&waiting));
      if (waiting.count > object->module->globals.count)
        trap_reject(object->arena->trap, (*global)->position, "aliases form a cycle");
      if (needed)
        VEC_PUSH(object->arena, &waiting, needed);
      else
        waiting.count--;
    }
  }
}

static void define_local_aliases(Object *object) {
  for (uint32_t index = 0; index < object->module->globals.count; index++) {
    if (!object->builder->local_aliases[index]) continue;
    Symbol *label = object_symbol_at(object, object->builder->local_aliases[index]);
    const Symbol *symbol = object_symbol_at(object, index + 1);
    label->section = symbol->section;
    label->value = symbol->value;
    label->type = symbol->type;
  }
}

/* Adds a constructor that registers a destructor. */
static void add_registration(Object *object, const IrConstant *destructor) {
  SymbolicValue value = data_evaluate(object, destructor);
  if (!value.plus || value.minus || value.addend)
    trap_reject(object->arena->trap, NO_POSITION, "a destructor must be a function");
  const SymbolId symbols[] = {value.plus, object_named_symbol(object, STRING("__dso_handle")),
                              object_named_symbol(object, STRING("__cxa_atexit"))};
  SectionId code = object_place(object, (SectionRequest){.role = ROLE_STUBS});
  SymbolId thunk = object_subsection(object, code, thunk_append(object, code, object->target->at_exit, symbols));
  data_append_pointer(object, object_place(object, (SectionRequest){ROLE_CONSTRUCTORS, .number = DEFAULT_PRIORITY}),
                      thunk);
}

/* An entry is a priority, a function, and perhaps the global that the function sets up. */
static uint32_t priority_of(const Object *object, const IrConstant *entry) {
  if (entry->kind != IR_CONSTANT_AGGREGATE || entry->type->count < 2 || entry->elements[0]->kind != IR_CONSTANT_BITS ||
      entry->elements[1]->type->kind != IR_TYPE_POINTER)
    trap_reject(object->arena->trap, NO_POSITION, "a constructor or destructor must be { i32, ptr, ptr }");
  return (uint32_t)MIN(ir_constant_word(entry->elements[0], 0), DEFAULT_PRIORITY);
}

static void add_constructor(Object *object, const IrConstant *entry, SectionRole role) {
  if (ir_constant_is_zero(entry->elements[1])) return;
  SectionRequest request = {role, .number = priority_of(object, entry)};
  if (entry->type->count > 2 && entry->elements[2]->kind == IR_CONSTANT_ADDRESS) {
    const IrGlobal *subject = entry->elements[2]->global;
    if (!object_defines(subject)) return;
    if (subject->comdat) request.group = subject->comdat->index + 1;
  }
  SectionId section = object_place(object, request);
  if (role == ROLE_DESTRUCTORS && object->target->at_exit)
    add_registration(object, entry->elements[1]);
  else
    data_append(object, section, entry->elements[1], object->pointer_size);
}

/* By priority, since not every format has a section for each. */
static void add_constructors(Object *object, String list_name, SectionRole role) {
  const IrConstant *list = find_list(object, list_name);
  VEC(uint64_t) order = {0};
  for (uint32_t i = 0; list && i < list->type->count; i++)
    if (list->elements[i]->kind != IR_CONSTANT_ZERO)
      VEC_PUSH(object->arena, &order, sort_word(priority_of(object, list->elements[i]), i));
  sort_words(object->arena, order.items, order.count);
  for (uint32_t i = 0; i < order.count; i++) {
    uint64_t word = order.items[object->target->format->runs_lists_backwards ? order.count - 1 - i : i];
    add_constructor(object, list->elements[(uint32_t)word], role);
  }
}

/* Those that are associated with another global come last, when it has its section. */
static void add_variables(Object *object, bool are_associated) {
  Trap *trap = object->arena->trap;
  VEC_FOR_EACH (item, &object->module->globals) {
    const IrGlobal *global = *item;
    if (global->kind != IR_GLOBAL_VARIABLE || !global->associated_node == are_associated || !object_defines(global))
      continue;
    trap->context = global->position;
    if (global->linkage == IR_LINK_APPENDING)
      trap_reject(trap, NO_POSITION, "only LLVM's own lists may have appending linkage in an object");
    add_variable(object, global);
  }
}

void object_finish(Object *object, uint64_t features) {
  add_variables(object, false);
  add_variables(object, true);
  add_aliases(object);
  define_local_aliases(object);
  add_constructors(object, STRING("llvm.global_dtors"), ROLE_DESTRUCTORS);
  add_constructors(object, STRING("llvm.global_ctors"), ROLE_CONSTRUCTORS);
  data_resolve_differences(object);
  if (object->options->output == OUTPUT_OBJECT && !object_has_subsections(object)) resolve_local_calls(object);
  object->arena->trap->context = NO_POSITION;
  object->target->format->finish(object, features);
}
