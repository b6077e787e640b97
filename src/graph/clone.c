/* Copies a module within its graph. The copy shares types, and the constants and nodes that lead to nothing of the
 * module's own: to no global, and to no distinct node. */
#include "graph/constant.h"
#include "graph/instruction.h"
#include "graph/metadata.h"
#include "graph/module.h"

/* A placed value's `number` is the index of its copy. A uniqued one has the stamp, and its copy as `exported`. */
typedef struct Cloner {
  Graph *graph;
  Module *module;
  Arena arena;
  uint32_t stamp;
  VEC(Value *) originals, copies;
  VEC(Value *) stack;
} Cloner;

static Value *remember(Cloner *cloner, Value *original, Value *copy) {
  original->number = cloner->copies.count;
  VEC_PUSH(&cloner->arena, &cloner->originals, original);
  VEC_PUSH(&cloner->arena, &cloner->copies, copy);
  return copy;
}

/* NULL for a uniqued value that is yet to be copied. */
static Value *known_copy(const Cloner *cloner, Value *value) {
  if (!graph_is_placed(value))
    return !value->operand_count && !(value->state & IS_DISTINCT) ? value
           : value->stamp == cloner->stamp                        ? (Value *)value->exported
                                                                  : NULL;
  bool is_copied = value->number < cloner->copies.count && cloner->originals.items[value->number] == value;
  return is_copied ? cloner->copies.items[value->number] : value;
}

/* A distinct node gets its operands later, like a placed value. Any other that the walk is inside is a temporary. */
static void enter(Cloner *cloner, Value *value) {
  value->stamp = cloner->stamp;
  if (value->state & (IS_DISTINCT | IS_TEMPORARY)) {
    Operands list;
    value->exported = remember(cloner, value, graph_unique(value, operands_copy(&list, cloner->graph, value, 0)));
    operands_end(&list, NULL);
  } else {
    value->exported = value->kind == KIND_NODE ? graph_tuple(cloner->graph, IS_TEMPORARY, NULL, 0) : NULL;
    value->number = 0;
    VEC_PUSH(&cloner->arena, &cloner->stack, value);
  }
}

static void leave(Cloner *cloner, Value *value) {
  Operands list;
  Value **operands = operands_copy(&list, cloner->graph, value, 0), *temporary = (Value *)value->exported;
  for (uint32_t i = 0; i < value->operand_count; i++)
    operands[i] = operands[i] ? known_copy(cloner, operands[i]) : NULL;
  value->exported = operands_end(&list, graph_unique(value, operands));
  if (!temporary) return;
  graph_replace_uses(temporary, (Value *)value->exported);
  graph_delete(temporary);
}

static Value *copy_of(Cloner *cloner, Value *root) {
  if (!root) return NULL;
  if (!known_copy(cloner, root)) enter(cloner, root);
  while (cloner->stack.count) {
    Value *value = VEC_LAST(&cloner->stack);
    if (value->number == value->operand_count) {
      leave(cloner, VEC_POP(&cloner->stack));
      continue;
    }
    Value *operand = graph_operand(value, value->number++);
    if (operand && !known_copy(cloner, operand)) enter(cloner, operand);
  }
  return known_copy(cloner, root);
}

static void copy_global(Cloner *cloner, Value *value) {
  Value *copy = remember(
      cloner, value,
      graph_add_global(cloner->module, value->op, graph_name(value), value->inner, value->type->address_space));
  const Comdat *comdat = value->global->comdat;
  copy->global->traits = value->global->traits;
  copy->attributes = value->attributes;
  copy->convention = value->convention;
  if (comdat)
    (copy->global->comdat = graph_enter_comdat(cloner->module, graph_bytes(comdat->name)))->kind = comdat->kind;
  for (uint32_t i = 0; value->global->blocks.first && i < value->inner->count; i++)
    graph_set_name(remember(cloner, value->global->arguments[i], copy->global->arguments[i]),
                   graph_name(value->global->arguments[i]));
  GRAPH_FOR_EACH (block, value->global->blocks) {
    Value *new_block = remember(cloner, block, graph_create_block(cloner->graph, graph_name(block)));
    graph_insert(copy, new_block, NULL);
    GRAPH_FOR_EACH (instruction, block->instructions) {
      graph_insert(new_block, remember(cloner, instruction, graph_clone_instruction(instruction)), NULL);
      graph_set_name(new_block->instructions.last, graph_name(instruction));
    }
  }
}

static void connect(Cloner *cloner, Value *original, Value *copy) {
  for (uint32_t i = 0; i < original->operand_count; i++) {
    graph_set_use(&copy->operands[i], copy_of(cloner, graph_operand(original, i)));
    if (graph_is(original, IR_PHI)) copy->partners[i] = known_copy(cloner, original->partners[i]);
  }
  if (original->kind == KIND_GLOBAL || original->kind == KIND_INSTRUCTION)
    copy->attachments = copy_of(cloner, original->attachments);
  if (original->kind <= KIND_RECORD) copy->location = copy_of(cloner, original->location);
}

Module *graph_clone_module(Module *module) {
  Graph *graph = module->graph;
  Cloner cloner = {
      graph, graph_create_module(graph, module->name), {.trap = graph->arena.trap}, .stamp = ++graph->stamp};
  Module *copy = cloner.module;
  copy->source_filename = module->source_filename;
  copy->triple = module->triple;
  graph_append_assembly(copy, module->assembly);
  copy->layout = module->layout;
  GRAPH_FOR_EACH_GLOBAL (value, module) copy_global(&cloner, value);
  for (const NamedMetadata *named = module->first_named; named; named = named->next) {
    Value *list = remember(&cloner, named->tuple, graph_enter_named(copy, graph_bytes(named->name))->tuple);
    graph_resize_operands(list, named->tuple->operand_count);
  }
  for (uint32_t i = 0; i < cloner.copies.count; i++)
    connect(&cloner, cloner.originals.items[i], cloner.copies.items[i]);
  arena_release(&cloner.arena);
  return copy;
}
