#include "graph/constant.h"

#include "graph/module.h"

static Value *plain(ValueKind kind, Type *type, const void *bytes, size_t size) {
  return graph_unique(&(Value){.kind = kind, .type = type, .bytes = bytes, .size = size}, NULL);
}

static uint32_t word_count(const Type *type) { return (type->bits + 63) / 64; }

Value *graph_number(Type *type, const uint64_t *words, size_t count, uint64_t fill) {
  if (LIKELY(type->bits - 1 < 64))
    return plain(KIND_NUMBER, type, &(uint64_t){(count ? *words : fill) & low_bits(type->bits)}, sizeof(uint64_t));
  if (graph_is_vector(type)) return graph_splat(type, graph_number(type->element, words, count, fill));
  if (!type->bits) graph_reject(type->graph, "a number needs the type of an integer or a float");
  size_t size = word_count(type) * sizeof(uint64_t);
  uint64_t *all = graph_allocate(type->graph, size);
  for (uint32_t i = 0; i < word_count(type); i++) all[i] = i < count ? words[i] : fill;
  all[word_count(type) - 1] &= low_bits((type->bits - 1) % 64 + 1);
  Value *number = plain(KIND_NUMBER, type, all, size);
  graph_free(type->graph, all, size);
  return number;
}

Value *graph_zero(Type *type) { return type->bits ? graph_integer(type, 0) : plain(KIND_ZERO, type, NULL, 0); }
Value *graph_undef(Type *type) { return plain(KIND_UNDEF, type, NULL, 0); }
Value *graph_poison(Type *type) { return plain(KIND_POISON, type, NULL, 0); }

static bool has_only_zeros(String bytes) {
  return !bytes.length || (!*bytes.bytes && memcmp(bytes.bytes, bytes.bytes + 1, bytes.length - 1) == 0);
}

bool graph_fits_data(const Type *element) {
  return is_power_of_two(element->bits) && element->bits >= 8 && element->bits <= 64;
}

Value *graph_data(Type *type, const void *bytes) {
  size_t size = (size_t)type->count * (type->element->bits / 8);
  return has_only_zeros((String){bytes, size}) ? graph_zero(type) : plain(KIND_DATA, type, bytes, size);
}

static Value *pack(Type *type, Value *const *numbers) {
  size_t stride = type->element->bits / 8, size = (size_t)type->count * stride;
  char *bytes = graph_allocate(type->graph, size);
  for (size_t i = 0; i < type->count; i++) memcpy(bytes + i * stride, numbers[i]->bytes, stride);
  Value *data = graph_data(type, bytes);
  graph_free(type->graph, bytes, size);
  return data;
}

static Value *simplify_aggregate(Type *type, Value *const *elements) {
  uint64_t zeros = 0, numbers = 0, undefs = 0, poisons = 0;
  for (uint64_t i = 0; i < type->count; i++) {
    const Value *element = elements[i];
    if (element->type != graph_member_type(type, i)) return NULL;
    zeros += zeros == i && graph_is_zero(element);
    numbers += element->kind == KIND_NUMBER;
    undefs += element->kind == KIND_UNDEF;
    poisons += element->kind == KIND_POISON;
  }
  if (zeros == type->count) return graph_zero(type);
  if (poisons == type->count) return graph_poison(type);
  if (undefs == type->count) return graph_undef(type);
  return numbers == type->count && type->element && graph_fits_data(type->element) ? pack(type, elements) : NULL;
}

Value *graph_aggregate(Type *type, Value *const *elements) {
  Value *simpler = simplify_aggregate(type, elements);
  Value shape = {.kind = KIND_AGGREGATE, .type = type, .operand_count = (uint32_t)type->count};
  return simpler ? simpler : graph_unique(&shape, elements);
}

Value *graph_simplify_constant(const Value *shape, Value *const *operands) {
  if (shape->kind == KIND_AGGREGATE) return simplify_aggregate(shape->type, operands);
  return shape->kind == KIND_EXPRESSION ? graph_reduce(shape, operands) : NULL;
}

/* A scalable vector has no list of lanes, so its splat is an aggregate of one. */
Value *graph_splat(Type *vector, Value *element) {
  if (graph_is_zero(element)) return graph_zero(vector);
  if (graph_is_undefined(element)) return plain(element->kind, vector, NULL, 0);
  if (vector->kind == TYPE_SCALABLE_VECTOR)
    return graph_unique(&(Value){.kind = KIND_AGGREGATE, .type = vector, .operand_count = 1}, &element);
  Operands list;
  Value **lanes = operands_begin(&list, vector->graph, vector->count);
  for (uint64_t i = 0; i < vector->count; i++) lanes[i] = element;
  return operands_end(&list, graph_aggregate(vector, lanes));
}

Value *graph_block_address(Type *pointer, Value *block) {
  return graph_unique(&(Value){.kind = KIND_BLOCK_ADDRESS, .type = pointer, .operand_count = 1}, &block);
}

Value *graph_assembly(Type *function_type, String text, String constraints, uint32_t flags) {
  Graph *graph = function_type->graph;
  Value shape = {.kind = KIND_ASSEMBLY, .flags = flags, .operand_count = 2, .inner = function_type};
  shape.type = graph_pointer_type(graph, 0);
  return graph_unique(&shape, (Value *[]){graph_string(graph, text), graph_string(graph, constraints)});
}

uint64_t graph_index(const Value *integer) {
  String rest = {(const char *)(graph_words(integer) + 1), integer->size - sizeof(uint64_t)};
  return has_only_zeros(rest) ? *graph_words(integer) : UINT64_MAX;
}

bool graph_is_zero(const Value *value) {
  return value->kind == KIND_ZERO || (value->kind == KIND_NUMBER && has_only_zeros(graph_bytes(value)));
}

bool graph_is_all_ones(Value *value) {
  Value *scalar = graph_is_vector(value->type) ? graph_splat_element(value) : value;
  return scalar && scalar->kind == KIND_NUMBER && scalar == graph_all_ones(scalar->type);
}

Value *graph_member(Value *constant, uint64_t index) {
  Type *type = index < constant->type->count ? graph_member_type(constant->type, index) : NULL;
  if (!type) return NULL;
  switch (constant->kind) {
  case KIND_AGGREGATE: return graph_operand(constant, constant->operand_count == 1 ? 0 : (uint32_t)index);
  case KIND_ZERO: return graph_zero(type);
  case KIND_UNDEF:
  case KIND_POISON: return plain(constant->kind, type, NULL, 0);
  case KIND_DATA: {
    uint64_t word = 0;
    memcpy(&word, (const char *)constant->bytes + index * (type->bits / 8), type->bits / 8);
    return graph_integer(type, word);
  }
  default: return NULL;
  }
}

Value *graph_splat_element(Value *vector) {
  Value *first = graph_member(vector, 0);
  if (vector->kind == KIND_DATA) {
    size_t stride = first->type->bits / 8;
    return memcmp(vector->bytes, (const char *)vector->bytes + stride, vector->size - stride) == 0 ? first : NULL;
  }
  for (uint32_t i = 1; vector->kind == KIND_AGGREGATE && i < vector->operand_count; i++)
    if (graph_operand(vector, i) != first) return NULL;
  return first;
}
