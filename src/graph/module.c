#include "graph/module.h"

#include "graph/constant.h"
#include "graph/metadata.h"

const IrGlobalKind graph_global_order[IR_GLOBAL_IFUNC + 1] = {IR_GLOBAL_VARIABLE, IR_GLOBAL_ALIAS, IR_GLOBAL_IFUNC,
                                                              IR_GLOBAL_FUNCTION};

Module *graph_create_module(Graph *graph, String name) {
  Module *module = GRAPH_NEW(graph, Module);
  module->graph = graph;
  module->name = module->source_filename = graph_keep_text(graph, name);
  module->triple = module->assembly = STRING("");
  layout_parse(&module->layout, STRING(""));
  return module;
}

void graph_delete_module(Module *module) {
  Graph *graph = module->graph;
  GRAPH_FOR_EACH_GLOBAL (global, module) { /* So that nothing has uses left to be given poison. */
    if (graph_is_function(global)) graph_delete_body(global);
    for (uint32_t i = 0; i < global->operand_count; i++) graph_set_use(&global->operands[i], NULL);
  }
  for (size_t kind = 0; kind < COUNT_OF(module->globals); kind++)
    while (module->globals[kind].last) graph_delete(module->globals[kind].last);
  while (module->first_named) graph_delete_named(module, module->first_named);
  for (uint32_t i = 0; i < module->comdats.capacity; i++)
    if (module->comdats.slots[i].handle) graph_free(graph, module->comdats.slots[i].handle, sizeof(Comdat));
  handles_release(graph, &module->comdats);
  handles_release(graph, &module->names.values);
  graph_free(graph, module, sizeof *module);
}

void graph_set_layout(Module *module, String text) {
  if (!layout_parse(&module->layout, graph_keep_text(module->graph, text)))
    graph_reject(module->graph, "malformed data layout '%.*s'", STRING_ARGS(text));
}

void graph_append_assembly(Module *module, String text) {
  if (!text.length) return;
  text = arena_copy_string(graph_scratch(module->graph), text); /* It may be the module's own. */
  size_t start = module->assembly.length, end = start + text.length + (text.bytes[text.length - 1] != '\n');
  char *all = graph_reallocate(module->graph, (char *)module->assembly.bytes, start ? start + 1 : 0, end + 1);
  memcpy(all + start, text.bytes, text.length);
  all[end - 1] = '\n';
  all[end] = 0;
  module->assembly = (String){all, end};
}

Value *graph_add_global(Module *module, IrGlobalKind kind, String name, Type *value_type, uint32_t address_space) {
  Graph *graph = module->graph;
  bool is_function = kind == IR_GLOBAL_FUNCTION;
  if (is_function && value_type->kind != IR_TYPE_FUNCTION)
    graph_reject(graph, "the type of the function '%.*s' is not a function type", STRING_ARGS(name));
  Value *value = graph_create_value(KIND_GLOBAL, kind, graph_pointer_type(graph, address_space), NULL,
                                    is_function ? FUNCTION_OPERANDS : 1);
  Global *global = value->global = GRAPH_NEW(graph, Global);
  value->inner = value_type;
  if (is_function) global->arguments = graph_allocate(graph, value_type->count * sizeof(Value *));
  for (uint32_t i = 0; is_function && i < value_type->count; i++) {
    global->arguments[i] = graph_create_value(KIND_ARGUMENT, 0, value_type->members[i], NULL, 0);
    global->arguments[i]->parent = value;
    global->arguments[i]->next = NULL;
    if ((global->arguments[i]->previous = i ? global->arguments[i - 1] : NULL))
      global->arguments[i - 1]->next = global->arguments[i];
  }
  graph_move_global(value, module, NULL);
  graph_set_name(value, name);
  return value;
}

Value *graph_create_block(Graph *graph, String name) {
  Value *block = graph_create_value(KIND_BLOCK, 0, graph_simple_type(graph, IR_TYPE_LABEL), NULL, 0);
  if (name.length) graph_set_name(block, name);
  return block;
}

/* Comdats */

Comdat *graph_find_comdat(const Module *module, String name) {
  const Value *key = graph_string(module->graph, name);
  HANDLES_FOR_EACH (Comdat, comdat, &module->comdats, key->hash)
    if (comdat->name == key) return comdat;
  return NULL;
}

Comdat *graph_enter_comdat(Module *module, String name) {
  Comdat *comdat = graph_find_comdat(module, name);
  if (comdat) return comdat;
  comdat = GRAPH_NEW(module->graph, Comdat);
  comdat->name = graph_string(module->graph, name);
  handles_add(module->graph, &module->comdats, comdat->name->hash, comdat);
  return comdat;
}

/* Named metadata. There are few names, so they are searched in order. */

NamedMetadata *graph_find_named(const Module *module, String name) {
  NamedMetadata *named = module->first_named;
  while (named && !string_equal(graph_bytes(named->name), name)) named = named->next;
  return named;
}

NamedMetadata *graph_enter_named(Module *module, String name) {
  NamedMetadata *named = graph_find_named(module, name);
  if (named) return named;
  named = GRAPH_NEW(module->graph, NamedMetadata);
  named->name = graph_string(module->graph, name);
  named->tuple = graph_tuple(module->graph, IS_DISTINCT, NULL, 0);
  named->previous = module->last_named;
  *(named->previous ? &named->previous->next : &module->first_named) = named;
  return module->last_named = named;
}

void graph_delete_named(Module *module, NamedMetadata *named) {
  *(named->previous ? &named->previous->next : &module->first_named) = named->next;
  *(named->next ? &named->next->previous : &module->last_named) = named->previous;
  graph_delete(named->tuple);
  graph_free(module->graph, named, sizeof *named);
}

FlagBehavior graph_flag_behavior(const Value *flag) {
  if (!flag || flag->kind != KIND_NODE || flag->operand_count != FLAG_SIZE) return 0;
  const Value *behavior = graph_unwrap(graph_operand(flag, FLAG_BEHAVIOR)), *key = graph_operand(flag, FLAG_KEY);
  bool is_flag = behavior && graph_is_integer(behavior) && key && key->kind == KIND_STRING;
  return is_flag && graph_index(behavior) <= FLAG_MIN ? (FlagBehavior)graph_index(behavior) : 0;
}

Use *graph_find_flag(const Module *module, String key) {
  const NamedMetadata *flags = graph_find_named(module, MODULE_FLAGS);
  for (uint32_t i = 0; flags && i < flags->tuple->operand_count; i++) {
    Use *use = &flags->tuple->operands[i];
    if (graph_flag_behavior(use->value) && string_equal(graph_bytes(graph_operand(use->value, FLAG_KEY)), key))
      return use;
  }
  return NULL;
}

void graph_add_flag(Module *module, FlagBehavior behavior, String key, Value *metadata) {
  Graph *graph = module->graph;
  Value *parts[] = {graph_wrap(graph_small_integer(graph, 32, behavior)), graph_string(graph, key), metadata};
  graph_append_operand(graph_enter_named(module, MODULE_FLAGS)->tuple, graph_tuple(graph, 0, parts, FLAG_SIZE));
}
