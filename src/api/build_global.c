/* The builder's globals, functions and blocks. */
#include "api/builder.h"

static String choose_name(belay_module *module, const char *name) {
  if (name) {
    NEED(module, *name, "the name is empty");
    NEED(module, !ir_find_global(module->ir, string_of(name)), "there is already a global named '%s'", name);
    return builder_string(module, name);
  }
  Buffer made = {.arena = &module->ir->arena};
  buffer_printf(&made, "__unnamed_%u", module->globals.count);
  while (ir_find_global(module->ir, buffer_string(&made))) buffer_put8(&made, '_');
  return arena_copy_string(made.arena, buffer_string(&made));
}

static void settle_locality(belay_value *value) {
  IrGlobal *global = value->global;
  global->is_dso_local = value->said_dso_local || global->linkage == IR_LINK_PRIVATE ||
                         global->linkage == IR_LINK_INTERNAL ||
                         (global->visibility != IR_VISIBILITY_DEFAULT && global->linkage != IR_LINK_EXTERN_WEAK);
}

/* A global has one handle. It is made on demand, since compiling may add globals of its own. */
static belay_value *wrap_global(belay_module *module, IrGlobal *global) {
  Arena *arena = &module->ir->arena;
  while (module->globals.count <= global->index) VEC_PUSH(arena, &module->globals, NULL);
  if (module->globals.items[global->index]) return module->globals.items[global->index];
  const IrType *pointer = ir_pointer_type(module->ir, &module->trap, global->address_space);
  belay_value *value = wrap_constant(module, ir_constant_address(arena, pointer, global, 0));
  value->kind = VALUE_GLOBAL;
  value->global = global;
  value->parameters = NULL;
  value->said_dso_local = false;
  return module->globals.items[global->index] = value;
}

static belay_value *add_global(belay_module *module, IrGlobalKind kind, const char *name, const IrType *type,
                               uint32_t address_space) {
  IrGlobal *global = ir_add_global(module->ir, kind, choose_name(module, name));
  global->value_type = type;
  global->address_space = address_space;
  global->linkage = name ? IR_LINK_EXTERNAL : IR_LINK_PRIVATE;
  belay_value *value = wrap_global(module, global);
  settle_locality(value);
  return value;
}

belay_value *belay_add_function(belay_module *module, const char *name, belay_type *function_type) {
  ENTER(module, NULL);
  belay_value *function = add_global(self, IR_GLOBAL_FUNCTION, name, builder_function_type(self, function_type), 0);
  function->global->signature.type = function->global->value_type;
  return function;
}

belay_value *belay_add_global(belay_module *module, const char *name, belay_type *type, unsigned address_space) {
  ENTER(module, NULL);
  return add_global(self, IR_GLOBAL_VARIABLE, name, builder_type(self, type), address_space);
}

static belay_value *add_indirection(belay_module *module, IrGlobalKind kind, const char *name, const IrType *type,
                                    belay_value *target) {
  const IrConstant *address = builder_constant(module, target);
  belay_value *value = add_global(module, kind, name, type, address->type->address_space);
  value->global->initializer = address;
  value->global->is_defined = true;
  return value;
}

belay_value *belay_add_alias(belay_module *module, const char *name, belay_type *type, belay_value *aliasee) {
  ENTER(module, NULL);
  return add_indirection(self, IR_GLOBAL_ALIAS, name, builder_type(self, type), aliasee);
}

belay_value *belay_add_ifunc(belay_module *module, const char *name, belay_type *function_type, belay_value *resolver) {
  ENTER(module, NULL);
  return add_indirection(self, IR_GLOBAL_IFUNC, name, builder_function_type(self, function_type), resolver);
}

belay_value *belay_find_global(belay_module *module, const char *name) {
  ENTER(module, NULL);
  NEED(self, name, "the name is NULL");
  IrGlobal *global = ir_find_global(self->ir, string_of(name));
  return global ? wrap_global(self, global) : NULL;
}

belay_type *belay_global_value_type(belay_value *global) {
  ENTER(OWNER(global), NULL);
  return wrap_type(builder_global(self, global)->value_type);
}

void belay_set_linkage(belay_value *global, belay_linkage linkage) {
  ENTER(OWNER(global));
  builder_global(self, global)->linkage = builder_choice(self, linkage, IR_LINK_EXTERNAL, IR_LINK_EXTERN_WEAK);
  settle_locality(global);
}

void belay_set_visibility(belay_value *global, belay_visibility visibility) {
  ENTER(OWNER(global));
  builder_global(self, global)->visibility =
      builder_choice(self, visibility, IR_VISIBILITY_DEFAULT, IR_VISIBILITY_PROTECTED);
  settle_locality(global);
}

void belay_set_dso_local(belay_value *global, bool is_local) {
  ENTER(OWNER(global));
  builder_global(self, global);
  global->said_dso_local = is_local;
  settle_locality(global);
}

void belay_set_unnamed_addr(belay_value *global, bool is_unnamed) {
  ENTER(OWNER(global));
  builder_global(self, global)->has_unnamed_address = is_unnamed;
}

void belay_set_section(belay_value *global, const char *section) {
  ENTER(OWNER(global));
  builder_global(self, global)->section = builder_string(self, section);
}

void belay_set_comdat(belay_value *global, const char *name, bool deduplicates) {
  ENTER(OWNER(global));
  IrComdat comdat = {builder_string(self, name), self->ir->comdats.count, deduplicates};
  uint32_t *index = table_enter(&self->comdat_names, arena, comdat.name);
  if (*index == TABLE_ABSENT) {
    *index = comdat.index;
    VEC_PUSH(arena, &self->ir->comdats, arena_copy(arena, &comdat, sizeof comdat));
  }
  NEED(self, self->ir->comdats.items[*index]->deduplicates == deduplicates, "the comdat '%s' is of the other kind",
       name);
  builder_global(self, global)->comdat = self->ir->comdats.items[*index];
}

void belay_set_thread_local(belay_value *global, belay_tls_model model) {
  ENTER(OWNER(global));
  builder_global(self, global)->tls_model = builder_choice(self, model, IR_TLS_NONE, IR_TLS_LOCAL_EXEC);
}

static IrGlobal *builder_variable(belay_module *module, belay_value *value) {
  NEED(module, builder_global(module, value)->kind == IR_GLOBAL_VARIABLE, "the global is not a variable");
  return value->global;
}

void belay_set_initializer(belay_value *variable, belay_value *constant) {
  ENTER(OWNER(variable));
  builder_variable(self, variable)->initializer = builder_constant(self, constant);
  variable->global->is_defined = true;
}

void belay_set_constant(belay_value *variable, bool is_constant) {
  ENTER(OWNER(variable));
  builder_variable(self, variable)->is_constant = is_constant;
}

/* Functions */

IrFunction *builder_function_body(belay_module *module, belay_value *function) {
  IrGlobal *global = builder_function(module, function);
  if (function->body) return function->body;
  Arena *arena = &module->ir->arena;
  global->body = function->body = ir_function_create(module->ir, global, arena);
  function->parameters = ARENA_ARRAY(arena, belay_value, global->signature.type->count);
  for (uint32_t i = 0; i < global->signature.type->count; i++)
    function->parameters[i] = (belay_value){.module = module, .kind = VALUE_LOCAL, .body = function->body, .id = i + 1};
  return function->body;
}

belay_value *belay_param(belay_value *function, unsigned index) {
  ENTER(OWNER(function), NULL);
  NEED(self, index < builder_function_body(self, function)->global->signature.type->count,
       "the function has no parameter %u", index);
  return &function->parameters[index];
}

belay_block *belay_append_block(belay_value *function) {
  ENTER(OWNER(function), NULL);
  belay_block block = {self, function, ir_add_block(builder_function_body(self, function))};
  function->global->is_defined = true;
  return arena_copy(arena, &block, sizeof block);
}

belay_value *belay_block_parent(belay_block *block) { return block ? block->function : NULL; }

bool belay_block_is_terminated(belay_block *block) {
  const IrFunction *body = block ? block->function->body : NULL;
  return body && ir_is_terminator(ir_inst(body, ir_block(body, block->id)->last)->op);
}

void belay_set_gc(belay_value *function, const char *strategy) {
  ENTER(OWNER(function));
  IrGlobal *global = builder_function(self, function);
  NEED(self, strategy, "the strategy is NULL");
  global->strategy = ir_find_module_strategy(self->ir, string_of(strategy));
  NEED(self, global->strategy, "unknown GC strategy '%s'", strategy);
}

void belay_set_personality(belay_value *function, belay_value *constant) {
  ENTER(OWNER(function));
  builder_function(self, function)->personality = builder_constant(self, constant);
}

void belay_set_prefix_data(belay_value *function, belay_value *constant) {
  ENTER(OWNER(function));
  builder_function(self, function)->prefix = builder_constant(self, constant);
}

void belay_set_prologue_data(belay_value *function, belay_value *constant) {
  ENTER(OWNER(function));
  builder_function(self, function)->prologue = builder_constant(self, constant);
}
