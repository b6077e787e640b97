/* The builder's globals, functions and blocks. */
#include "api/builder.h"

static String choose_name(belay_module *module, const char *name) {
  const NameTable *names = &module->built->names;
  if (name) {
    NEED(module, *name, "the name is empty");
    NEED(module, !graph_find_name(names, string_of(name)), "there is already a global named '%s'", name);
    return string_of(name);
  }
  Buffer made = {.arena = graph_scratch(&module->graph)};
  buffer_printf(&made, "__unnamed_%u", names->values.count);
  while (graph_find_name(names, buffer_string(&made))) buffer_put8(&made, '_');
  return buffer_string(&made);
}

static belay_value *add_global(belay_module *module, IrGlobalKind kind, const char *name, Type *type,
                               uint32_t address_space, Value *target) {
  Value *value = graph_add_global(module->built, kind, choose_name(module, name), type, address_space);
  value->global->traits.linkage = name ? IR_LINK_EXTERNAL : IR_LINK_PRIVATE;
  graph_set_use(value->operands, target);
  return wrap_value(value);
}

belay_value *belay_add_function(belay_module *module, const char *name, belay_type *function_type) {
  ENTER(module, NULL);
  return add_global(self, IR_GLOBAL_FUNCTION, name, builder_function_type(self, function_type), 0, NULL);
}

belay_value *belay_add_global(belay_module *module, const char *name, belay_type *type, unsigned address_space) {
  ENTER(module, NULL);
  return add_global(self, IR_GLOBAL_VARIABLE, name, builder_type(self, type), address_space, NULL);
}

belay_value *belay_add_alias(belay_module *module, const char *name, belay_type *type, belay_value *aliasee) {
  ENTER(module, NULL);
  Value *target = builder_constant(self, aliasee);
  return add_global(self, IR_GLOBAL_ALIAS, name, builder_type(self, type), target->type->address_space, target);
}

belay_value *belay_add_ifunc(belay_module *module, const char *name, belay_type *function_type, belay_value *resolver) {
  ENTER(module, NULL);
  Value *target = builder_constant(self, resolver);
  return add_global(self, IR_GLOBAL_IFUNC, name, builder_function_type(self, function_type),
                    target->type->address_space, target);
}

belay_value *belay_find_global(belay_module *module, const char *name) {
  ENTER(module, NULL);
  return wrap_value(graph_find_name(&self->built->names, builder_string(self, name)));
}

belay_type *belay_global_value_type(belay_value *global) {
  ENTER(value_owner(global), NULL);
  return wrap_type(builder_global(self, global)->inner);
}

static IrGlobal *traits_of(belay_module *module, belay_value *global) {
  return &builder_global(module, global)->global->traits;
}

void belay_set_linkage(belay_value *global, belay_linkage linkage) {
  ENTER(value_owner(global));
  traits_of(self, global)->linkage = builder_choice(self, linkage, IR_LINK_EXTERNAL, IR_LINK_EXTERN_WEAK);
}

void belay_set_visibility(belay_value *global, belay_visibility visibility) {
  ENTER(value_owner(global));
  traits_of(self, global)->visibility =
      builder_choice(self, visibility, IR_VISIBILITY_DEFAULT, IR_VISIBILITY_PROTECTED);
}

void belay_set_dso_local(belay_value *global, bool is_local) {
  ENTER(value_owner(global));
  traits_of(self, global)->is_dso_local = is_local;
}

void belay_set_unnamed_addr(belay_value *global, bool is_unnamed) {
  ENTER(value_owner(global));
  traits_of(self, global)->has_unnamed_address = is_unnamed;
}

void belay_set_section(belay_value *global, const char *section) {
  ENTER(value_owner(global));
  traits_of(self, global)->section = graph_keep_text(graph, builder_string(self, section));
}

void belay_set_comdat(belay_value *global, const char *name, bool deduplicates) {
  ENTER(value_owner(global));
  ComdatKind kind = deduplicates ? COMDAT_ANY : COMDAT_NO_DEDUPLICATE;
  Comdat *comdat = graph_find_comdat(self->built, builder_string(self, name));
  NEED(self, !comdat || comdat->kind == kind, "the comdat '%s' is of the other kind", name);
  comdat = builder_global(self, global)->global->comdat = graph_enter_comdat(self->built, string_of(name));
  comdat->kind = kind;
}

void belay_set_thread_local(belay_value *global, belay_tls_model model) {
  ENTER(value_owner(global));
  traits_of(self, global)->tls_model = builder_choice(self, model, IR_TLS_NONE, IR_TLS_LOCAL_EXEC);
}

static Value *builder_variable(belay_module *module, belay_value *value) {
  Value *variable = builder_global(module, value);
  NEED(module, variable->op == IR_GLOBAL_VARIABLE, "the global is not a variable");
  return variable;
}

void belay_set_initializer(belay_value *variable, belay_value *constant) {
  ENTER(value_owner(variable));
  graph_set_use(builder_variable(self, variable)->operands, builder_constant(self, constant));
}

void belay_set_constant(belay_value *variable, bool is_constant) {
  ENTER(value_owner(variable));
  builder_variable(self, variable)->global->traits.is_constant = is_constant;
}

/* Functions */

belay_value *belay_param(belay_value *function, unsigned index) {
  ENTER(value_owner(function), NULL);
  const Value *owner = builder_function(self, function);
  NEED(self, index < owner->inner->count, "the function has no parameter %u", index);
  return wrap_value(owner->global->arguments[index]);
}

belay_block *belay_append_block(belay_value *function) {
  ENTER(value_owner(function), NULL);
  Value *block = graph_create_block(graph, STRING(""));
  graph_insert(builder_function(self, function), block, NULL);
  return (belay_block *)block;
}

belay_value *belay_block_parent(belay_block *block) { return block ? wrap_value(((Value *)block)->parent) : NULL; }

bool belay_block_is_terminated(belay_block *block) { return block && graph_terminator((Value *)block); }

void belay_set_gc(belay_value *function, const char *strategy) {
  ENTER(value_owner(function));
  String name = builder_string(self, strategy);
  NEED(self, ir_find_module_strategy(self->ir, name), "unknown GC strategy '%s'", strategy);
  builder_function(self, function)->global->traits.collector = graph_keep_text(graph, name);
}

void belay_set_personality(belay_value *function, belay_value *constant) {
  ENTER(value_owner(function));
  graph_set_use(&builder_function(self, function)->operands[FUNCTION_PERSONALITY], builder_constant(self, constant));
}

void belay_set_prefix_data(belay_value *function, belay_value *constant) {
  ENTER(value_owner(function));
  graph_set_use(&builder_function(self, function)->operands[FUNCTION_PREFIX], builder_constant(self, constant));
}

void belay_set_prologue_data(belay_value *function, belay_value *constant) {
  ENTER(value_owner(function));
  graph_set_use(&builder_function(self, function)->operands[FUNCTION_PROLOGUE], builder_constant(self, constant));
}
