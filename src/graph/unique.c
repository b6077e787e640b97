/* Makes equal constants, metadata and attributes the same handle, and keeps them so when their operands change. */
#include "graph/constant.h"

static bool is_in_table(const Value *value) { return !(value->state & (IS_DISTINCT | IS_TEMPORARY | IS_SUPERSEDED)); }

static inline uint32_t hash_value(const Value *shape, Value *const *operands) {
  uint64_t hash = graph_mix((uintptr_t)shape->type + shape->kind + (shape->op << 8), (uintptr_t)shape->inner);
  for (uint32_t i = 0; i < shape->operand_count; i++) hash = graph_mix(hash, (uintptr_t)operands[i]);
  uint64_t word = 0;
  if (shape->size == sizeof word)
    memcpy(&word, shape->bytes, sizeof word);
  else if (shape->size)
    word = hash_bytes(shape->bytes, shape->size);
  return (uint32_t)(graph_mix(graph_mix(hash, word), 0) >> 32);
}

static inline bool same_value(const Value *known, const Value *shape, Value *const *operands) {
  if (known->type != shape->type || known->kind != shape->kind || known->op != shape->op ||
      known->flags != shape->flags || known->inner != shape->inner || known->size != shape->size ||
      known->operand_count != shape->operand_count)
    return false;
  for (uint32_t i = 0; i < shape->operand_count; i++)
    if (graph_operand(known, i) != operands[i]) return false;
  if (shape->size == sizeof(uint64_t)) return memcmp(known->bytes, shape->bytes, sizeof(uint64_t)) == 0;
  return string_equal(graph_bytes(known), graph_bytes(shape));
}

static inline Value *find(const Value *shape, Value *const *operands, uint32_t hash) {
  HANDLES_FOR_EACH (Value, known, &graph_of(shape)->uniqued, hash)
    if (same_value(known, shape, operands)) return known;
  return NULL;
}

/* A node can be replaced only if it is temporary, or may yet come to equal another because one that it leads to is. */
static bool may_be_replaced(const Value *value) {
  if (value->kind != KIND_NODE) return value->kind < KIND_NUMBER || value->kind == KIND_WRAPPER;
  for (uint32_t i = 0; i < value->operand_count && !(value->state & IS_DISTINCT); i++)
    if (value->operands[i].link && graph_operand(value, i)->kind == KIND_NODE) return true;
  return value->state & IS_TEMPORARY;
}

static OUT_OF_LINE Value *create(const Value *shape, Value *const *operands, uint32_t hash) {
  Graph *graph = graph_of(shape);
  Value *value = memcpy(graph_allocate(graph, UNIQUED_VALUE_SIZE), shape, UNIQUED_VALUE_SIZE);
  value->bytes = "";
  if (shape->size) {
    char *bytes = memcpy(graph_allocate(graph, (uint64_t)shape->size + 1), shape->bytes, shape->size);
    bytes[shape->size] = 0;
    value->bytes = bytes;
  }
  value->hash = hash;
  value->stamp = 0;
  value->uses = NULL;
  value->state &= IS_DISTINCT | IS_TEMPORARY;
  value->operands = graph_allocate(graph, (uint64_t)shape->operand_count * sizeof(Use));
  for (uint32_t i = 0; i < shape->operand_count; i++) graph_link_use(&value->operands[i], value, operands[i]);
  if (!may_be_replaced(value)) value->state |= IS_UNTRACKED;
  if (is_in_table(value)) handles_add(graph, &graph->uniqued, hash, value);
  return value;
}

Value *graph_unique(const Value *shape, Value *const *operands) {
  if (shape->state & (IS_DISTINCT | IS_TEMPORARY)) return create(shape, operands, 0);
  uint32_t hash = hash_value(shape, operands);
  Value *known = find(shape, operands, hash);
  return known ? known : create(shape, operands, hash);
}

void graph_forget(Value *uniqued) {
  if (!is_in_table(uniqued)) return;
  handles_remove(&graph_of(uniqued)->uniqued, uniqued->hash, uniqued);
  uniqued->state |= IS_SUPERSEDED;
}

void graph_change_operand(Value *user, uint32_t index, Value *operand) {
  Graph *graph = graph_of(user);
  bool was_in_table = is_in_table(user);
  graph_forget(user);
  Value *old = graph_operand(user, index);
  graph_set_use(&user->operands[index], operand);
  if (!was_in_table) return;
  for (uint32_t i = 0; graph_is_constant(user) && i < user->operand_count; i++) /* One step for them all. */
    if (graph_operand(user, i) == old) graph_set_use(&user->operands[i], operand);

  Operands list;
  Value **operands = operands_copy(&list, graph, user, 0);
  user->hash = hash_value(user, operands);
  Value *equal = graph_is_constant(user) ? graph_simplify_constant(user, operands) : NULL;
  operands_end(&list, equal = equal ? equal : find(user, operands, user->hash));
  if (user->kind == KIND_NODE && (operand == user || (equal && user->state & IS_UNTRACKED))) {
    user->state ^= IS_SUPERSEDED | IS_DISTINCT;
  } else if (equal) {
    graph_replace_uses(user, equal);
  } else {
    handles_add(graph, &graph->uniqued, user->hash, user);
    user->state ^= IS_SUPERSEDED;
  }
}

Value *graph_string(Graph *graph, String text) {
  Type *type = graph_simple_type(graph, IR_TYPE_METADATA);
  return graph_unique(&(Value){.kind = KIND_STRING, .type = type, .bytes = text.bytes, .size = text.length}, NULL);
}

Value *graph_list(Graph *graph, Value *const *items, uint32_t count, const void *bytes, size_t size) {
  Type *type = graph_simple_type(graph, IR_TYPE_VOID);
  Value shape = {.kind = KIND_LIST, .type = type, .operand_count = count, .bytes = bytes, .size = size};
  return count ? graph_unique(&shape, items) : NULL;
}

Value **operands_copy(Operands *list, Graph *graph, const Value *user, uint32_t more) {
  uint32_t count = user ? user->operand_count : 0;
  Value **items = operands_begin(list, graph, (uint64_t)count + more);
  for (uint64_t i = 0; i < list->count; i++) items[i] = i < count ? graph_operand(user, (uint32_t)i) : NULL;
  return items;
}
