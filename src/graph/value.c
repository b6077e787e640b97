/* Uses, and the lives, lists and names of placed values. */
#include "graph/constant.h"
#include "graph/instruction.h"
#include "graph/module.h"

/* Uses */

static void unlink_use(Use *use) {
  if (!use->link) return;
  if ((*use->link = use->next)) use->next->link = use->link;
}

void graph_set_use(Use *use, Value *value) {
  unlink_use(use);
  graph_link_use(use, use->user, value);
}

static bool has_partners(const Value *value) { return graph_is(value, IR_PHI) || graph_is(value, IR_SWITCH); }

void graph_resize_operands(Value *user, uint32_t count) {
  Graph *graph = graph_of(user);
  uint64_t old_count = user->operand_count, old_size = old_count * sizeof(Use), size = (uint64_t)count * sizeof(Use);
  if (has_partners(user))
    user->partners = graph_reallocate(graph, user->partners, old_count * sizeof(Value *), count * sizeof(Value *));
  Use *old = user->operands;
  for (uint32_t i = count; i < old_count; i++) unlink_use(&old[i]);
  if (graph_size_class(size) != graph_size_class(old_size)) {
    user->operands = graph_allocate(graph, size);
    for (uint32_t i = 0; i < MIN(count, old_count); i++) {
      Use *use = memcpy(&user->operands[i], &old[i], sizeof(Use));
      if (use->link) *use->link = use;
      if (use->next) use->next->link = &use->next;
    }
    graph_free(graph, old, old_size);
  }
  for (uint64_t i = old_count; i < count; i++) user->operands[i] = (Use){.user = user};
  user->operand_count = count;
}

void graph_append_operand(Value *user, Value *operand) {
  graph_resize_operands(user, user->operand_count + 1);
  graph_link_use(&user->operands[user->operand_count - 1], user, operand);
}

static void rename_predecessor(Value *block, Value *replacement) {
  Value *terminator = graph_terminator(block);
  for (uint32_t i = 0, count = terminator ? graph_successor_count(terminator) : 0; i < count; i++) {
    Value *phi = graph_successor(terminator, i)->value->instructions.first;
    for (; phi && graph_is(phi, IR_PHI); phi = phi->next)
      for (uint32_t j = 0; j < phi->operand_count; j++)
        if (phi->partners[j] == block) phi->partners[j] = replacement;
  }
}

static void change_use(Use *use, Value *value) {
  if (graph_is_placed(use->user))
    graph_set_use(use, value);
  else
    graph_change_operand(use->user, (uint32_t)(use - use->user->operands), value);
}

void graph_replace_uses(Value *old, Value *replacement) {
  if (old == replacement) return;
  while (old->uses) change_use(old->uses, replacement);
  if (old->kind == KIND_BLOCK) rename_predecessor(old, replacement);
}

Use *graph_real_use(Use *use) {
  for (; use; use = use->next) {
    const Value *user = use->user;
    if (user->kind == KIND_GLOBAL && !user->global->module) continue;
    if (graph_is_placed(user) ? user->kind != KIND_RECORD : graph_is_constant(user) && !(user->state & IS_SUPERSEDED))
      break;
  }
  return use;
}

/* Names */

static NameTable *table_for(const Value *value) {
  if (value->kind == KIND_GLOBAL) return value->global->module ? &value->global->module->names : NULL;
  const Value *function = value->kind == KIND_INSTRUCTION && value->parent ? value->parent->parent : value->parent;
  return function ? &function->global->locals : NULL;
}

static Value *find_name(const NameTable *table, String name, uint32_t hash) {
  HANDLES_FOR_EACH (Value, value, &table->values, hash)
    if (string_equal(graph_name(value), name)) return value;
  return NULL;
}

Value *graph_find_name(const NameTable *table, String name) {
  return find_name(table, name, hash_bytes(name.bytes, name.length));
}

static uint64_t name_size(size_t length) { return sizeof(ValueName) + (uint64_t)length + 1; }

static ValueName *make_name(Graph *graph, String stem, String suffix) {
  size_t length = stem.length + suffix.length;
  ValueName *name = graph_allocate(graph, name_size(length));
  memcpy(name->text, stem.bytes, stem.length);
  for (size_t i = 0; i < suffix.length; i++) name->text[stem.length + i] = suffix.bytes[i];
  name->text[length] = 0;
  name->length = (uint32_t)length;
  name->hash = hash_bytes(name->text, length);
  return name;
}

static void free_name(Graph *graph, ValueName *name) {
  if (name) graph_free(graph, name, name_size(name->length));
}

static ValueName *make_unique(NameTable *table, const Value *value, ValueName *wanted) {
  Graph *graph = graph_of(value);
  ValueName *name = wanted;
  while (find_name(table, (String){name->text, name->length}, name->hash)) {
    char digits[12], *start = digits + sizeof digits;
    for (uint32_t rest = ++table->suffix; rest; rest /= 10) *--start = (char)('0' + rest % 10);
    if (value->kind == KIND_GLOBAL) *--start = '.';
    if (name != wanted) free_name(graph, name);
    name = make_name(graph, (String){wanted->text, wanted->length},
                     (String){start, (size_t)(digits + sizeof digits - start)});
  }
  if (name != wanted) free_name(graph, wanted);
  return name;
}

static void enter_name(Value *value) {
  NameTable *table = value->name ? table_for(value) : NULL;
  if (!table) return;
  value->name = make_unique(table, value, value->name);
  handles_add(graph_of(value), &table->values, value->name->hash, value);
}

static void withdraw_name(Value *value) {
  NameTable *table = value->name ? table_for(value) : NULL;
  if (table) handles_remove(&table->values, value->name->hash, value);
}

void graph_set_name(Value *value, String name) {
  Graph *graph = graph_of(value);
  if (!graph_is_placed(value) || value->type->kind == IR_TYPE_VOID || string_equal(name, graph_name(value))) return;
  if (graph->discards_names && value->kind != KIND_GLOBAL) name.length = 0;
  ValueName *made = name.length ? make_name(graph, name, STRING("")) : NULL; /* `name` may be part of the old one. */
  NameTable *table = made ? table_for(value) : NULL;
  if (table) made = make_unique(table, value, made); /* As in LLVM, the old name is still taken. */
  withdraw_name(value);
  free_name(graph, value->name);
  value->name = made;
  if (table) handles_add(graph, &table->values, made->hash, value);
  if (value->kind == KIND_GLOBAL && value->op == IR_GLOBAL_FUNCTION)
    value->global->traits.intrinsic = ir_find_intrinsic(graph_name(value));
}

/* Lists */

static ValueList *list_for(const Value *value) {
  if (value->kind == KIND_GLOBAL) return value->global->module ? &value->global->module->globals[value->op] : NULL;
  if (!value->parent) return NULL;
  return value->kind == KIND_BLOCK ? &value->parent->global->blocks : &value->parent->instructions;
}

static void link_in(ValueList *list, Value *value, Value *before) {
  value->next = before;
  value->previous = before ? before->previous : list->last;
  *(value->previous ? &value->previous->next : &list->first) = value;
  *(before ? &before->previous : &list->last) = value;
}

static void link_out(ValueList *list, Value *value) {
  *(value->previous ? &value->previous->next : &list->first) = value->next;
  *(value->next ? &value->next->previous : &list->last) = value->previous;
  value->next = value->previous = NULL;
}

void graph_insert(Value *parent, Value *value, Value *before) {
  if (value->parent == parent && value->kind == KIND_BLOCK) { /* Its names can stay where they are. */
    if (value == before) return;
    link_out(list_for(value), value);
    link_in(list_for(value), value, before);
    return;
  }
  if (value->parent) graph_remove(value);
  value->parent = parent;
  link_in(list_for(value), value, before);
  if (value->kind == KIND_BLOCK)
    GRAPH_FOR_EACH (instruction, value->instructions) enter_name(instruction);
  enter_name(value);
}

void graph_move_global(Value *global, Module *module, Value *before) {
  graph_remove(global);
  global->global->module = module;
  link_in(list_for(global), global, before);
  enter_name(global);
}

void graph_remove(Value *value) {
  ValueList *list = list_for(value);
  if (!list) return;
  withdraw_name(value);
  if (value->kind == KIND_BLOCK)
    GRAPH_FOR_EACH (instruction, value->instructions) withdraw_name(instruction);
  link_out(list, value);
  value->parent = NULL;
  if (value->kind == KIND_GLOBAL) value->global->module = NULL;
}

/* Lives */

Value *graph_create_value(ValueKind kind, unsigned op, Type *type, Value *const *operands, uint32_t count) {
  Value *value = graph_allocate(type->graph, sizeof *value);
  *value = (Value){.kind = kind, .op = (uint8_t)op, .operand_count = count, .type = type, .scope = GRAPH_SYSTEM};
  value->operands = graph_allocate(type->graph, (uint64_t)count * sizeof(Use));
  for (uint32_t i = 0; i < count; i++) graph_link_use(&value->operands[i], value, operands ? operands[i] : NULL);
  if (has_partners(value)) value->partners = graph_allocate(type->graph, (uint64_t)count * sizeof(Value *));
  return value;
}

static void drop_operands(Value *value) {
  for (uint32_t i = 0; i < value->operand_count; i++) graph_set_use(&value->operands[i], NULL);
}

void graph_delete_body(Value *function) {
  Global *global = function->global;
  GRAPH_FOR_EACH (block, global->blocks)
    GRAPH_FOR_EACH (instruction, block->instructions) drop_operands(instruction);
  handles_release(graph_of(function), &global->locals.values);
  for (Value *block = global->blocks.first, *next; block; block = next) {
    next = block->next;
    block->parent = NULL;
    graph_delete(block);
  }
  global->blocks = (ValueList){0};
  for (uint32_t i = 0; i < function->inner->count; i++) enter_name(global->arguments[i]);
}

static void delete_global(Value *value) {
  Graph *graph = graph_of(value);
  Global *global = value->global;
  if (value->op == IR_GLOBAL_FUNCTION) {
    graph_delete_body(value);
    for (uint32_t i = 0; i < value->inner->count; i++) {
      global->arguments[i]->parent = NULL;
      graph_delete(global->arguments[i]);
    }
    graph_free(graph, global->arguments, value->inner->count * sizeof(Value *));
    handles_release(graph, &global->locals.values);
  }
  graph_free(graph, global, sizeof *global);
}

/* What is made of the value goes too, and whatever else names it lets go. */
static void abandon_uses(Value *value) {
  while (value->uses) {
    Use *use = value->uses;
    Value *user = use->user;
    if (value->kind == KIND_BLOCK_ADDRESS) {
      change_use(use, graph_cast(IR_INTTOPTR, graph_integer(graph_integer_type(graph_of(value), 32), 1), value->type));
    } else if (user->kind == KIND_WRAPPER && user->uses && !graph_is_constant(value)) {
      change_use(use, graph_poison(value->type));
    } else if (user->kind == KIND_WRAPPER || (graph_is_constant(user) && !graph_is_placed(user))) {
      graph_delete(user);
    } else {
      change_use(use, value->kind == KIND_WRAPPER && user->kind != KIND_INSTRUCTION ? NULL : graph_poison(value->type));
    }
  }
}

void graph_delete(Value *value) {
  Graph *graph = graph_of(value);
  graph_is_placed(value) ? graph_remove(value) : graph_forget(value);
  drop_operands(value);
  if (value->kind == KIND_BLOCK) {
    while (value->instructions.last) graph_delete(value->instructions.last);
  } else if (value->kind == KIND_GLOBAL && value->op == IR_GLOBAL_FUNCTION) {
    graph_delete_body(value);
  }
  abandon_uses(value);
  if (value->kind == KIND_GLOBAL) delete_global(value);
  graph_resize_operands(value, 0);
  if (graph_is_placed(value))
    free_name(graph, value->name);
  else
    graph_free(graph, (void *)value->bytes, value->size ? value->size + 1 : 0);
  graph_free(graph, value, graph_is_placed(value) ? sizeof *value : UNIQUED_VALUE_SIZE);
}
