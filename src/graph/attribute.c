#include "graph/attribute.h"

// clang-format off
#define KINDS(X) \
  X(ALLOCALIGN) X(ALLOCPTR) X(ALWAYSINLINE) X(BUILTIN) X(COLD) X(CONVERGENT) X(CORO_ONLY_DESTROY_WHEN_COMPLETE) \
  X(CORO_ELIDE_SAFE) X(DEAD_ON_RETURN) X(DEAD_ON_UNWIND) X(DISABLE_SANITIZER_INSTRUMENTATION) X(FN_RET_THUNK_EXTERN) \
  X(HOT) X(HYBRID_PATCHABLE) X(IMMARG) X(INREG) X(INLINEHINT) X(JUMPTABLE) X(MINSIZE) X(MUSTPROGRESS) X(NAKED) X(NEST) \
  X(NOALIAS) X(NOBUILTIN) X(NOCALLBACK) X(NOCF_CHECK) X(NOCREATEUNDEFORPOISON) X(NODIVERGENCESOURCE) X(NODUPLICATE) \
  X(NOEXT) X(NOFREE) X(NOIMPLICITFLOAT) X(NOINLINE) X(NOMERGE) X(NOPROFILE) X(NORECURSE) X(NOREDZONE) X(NORETURN) \
  X(NOSANITIZE_BOUNDS) X(NOSANITIZE_COVERAGE) X(NOSYNC) X(NOUNDEF) X(NOUNWIND) X(NONLAZYBIND) X(NONNULL) \
  X(NULL_POINTER_IS_VALID) X(OPTFORFUZZING) X(OPTDEBUG) X(OPTSIZE) X(OPTNONE) X(PRESPLITCOROUTINE) X(READNONE) \
  X(READONLY) X(RETURNED) X(RETURNS_TWICE) X(SIGNEXT) X(SAFESTACK) X(SANITIZE_ADDRESS) X(SANITIZE_ALLOC_TOKEN) \
  X(SANITIZE_HWADDRESS) X(SANITIZE_MEMTAG) X(SANITIZE_MEMORY) X(SANITIZE_NUMERICAL_STABILITY) X(SANITIZE_REALTIME) \
  X(SANITIZE_REALTIME_BLOCKING) X(SANITIZE_THREAD) X(SANITIZE_TYPE) X(SHADOWCALLSTACK) X(SKIPPROFILE) X(SPECULATABLE) \
  X(SPECULATIVE_LOAD_HARDENING) X(SSP) X(SSPREQ) X(SSPSTRONG) X(STRICTFP) X(SWIFTASYNC) X(SWIFTERROR) X(SWIFTSELF) \
  X(WILLRETURN) X(WRITABLE) X(WRITEONLY) X(ZEROEXT) X(BYREF) X(BYVAL) X(ELEMENTTYPE) X(INALLOCA) X(PREALLOCATED) X(SRET) \
  X(ALIGN) X(ALLOCKIND) X(ALLOCSIZE) X(CAPTURES) X(DEREFERENCEABLE) X(DEREFERENCEABLE_OR_NULL) X(MEMORY) X(NOFPCLASS) \
  X(ALIGNSTACK) X(UWTABLE) X(VSCALE_RANGE) X(RANGE) X(INITIALIZES) \
  X(NOCAPTURE) X(ARGMEMONLY) X(INACCESSIBLEMEMONLY) X(INACCESSIBLEMEM_OR_ARGMEMONLY)

#define X(name) KIND_OF_##name,
enum { NO_KIND, KINDS(X) KIND_LIMIT };
#undef X
#define X(name) [IR_##name] = KIND_OF_##name,
static const uint8_t kinds[IR_ATTRIBUTE_COUNT] = {KINDS(X)};
#undef X
#define X(name) IR_##name,
static const uint8_t attributes_by_kind[KIND_LIMIT] = {0, KINDS(X)};
#undef X
// clang-format on

_Static_assert((int)KIND_OF_INITIALIZES == LAST_ATTRIBUTE_KIND && (int)KIND_LIMIT == IR_ATTRIBUTE_COUNT,
               "each attribute but IR_GC_LEAF, which is a string, has a kind");

unsigned graph_attribute_kind(IrAttribute attribute) { return kinds[attribute]; }
IrAttribute graph_attribute_of_kind(unsigned kind) { return attributes_by_kind[kind]; }

IrAttribute graph_attribute_named(String name) {
  for (IrAttribute attribute = 0; name.length && attribute < IR_ATTRIBUTE_COUNT; attribute++) {
    const char *known = ir_attribute_name(attribute);
    if (*known == *name.bytes && string_equal(name, string_of(known))) return attribute;
  }
  return IR_GC_LEAF;
}

static Value *make(Graph *graph, unsigned kind, Type *inner, const uint64_t *words, size_t count,
                   Value *const *strings) {
  Value shape = {.kind = KIND_ATTRIBUTE, .op = (uint8_t)kind, .operand_count = strings ? 2 : 0, .inner = inner};
  shape.type = graph_simple_type(graph, IR_TYPE_VOID);
  shape.bytes = words;
  shape.size = count * sizeof *words;
  return graph_unique(&shape, strings);
}

Value *graph_attribute(Graph *graph, IrAttribute attribute, uint64_t number) {
  if (ir_attribute_form(attribute) == IR_TAKES_NOTHING) number = 0;
  return make(graph, kinds[attribute], NULL, &number, 1, NULL);
}

Value *graph_type_attribute(IrAttribute attribute, Type *type) {
  return make(type->graph, kinds[attribute], type, &(uint64_t){0}, 1, NULL);
}

Value *graph_range_attribute(Graph *graph, IrAttribute attribute, uint32_t bits, const uint64_t *bounds,
                             uint32_t count) {
  size_t word_count = (size_t)count * ((bits + 63) / 64);
  uint64_t *words = ARENA_ARRAY(graph_scratch(graph), uint64_t, 1 + word_count);
  words[0] = bits;
  memcpy(words + 1, bounds, word_count * sizeof *words);
  return make(graph, kinds[attribute], NULL, words, 1 + word_count, NULL);
}

Value *graph_string_attribute(Graph *graph, String key, String value) {
  return make(graph, NO_KIND, NULL, NULL, 0, (Value *[]){graph_string(graph, key), graph_string(graph, value)});
}

IrAttributeValue graph_attribute_value(const Value *attribute) {
  const uint64_t *words = attribute->bytes;
  IrAttributeValue value = {.attribute = attributes_by_kind[attribute->op], .number = words[0]};
  if (attribute->size == sizeof *words) return value;
  value.bounds = words + 1;
  value.bound_count = (uint32_t)((attribute->size / sizeof *words - 1) / ((words[0] + 63) / 64));
  return value;
}

static int compare(const Value *a, const Value *b) {
  if (a->op || b->op) return (uint8_t)(a->op - 1) - (uint8_t)(b->op - 1); /* Strings come last. */
  String first = graph_bytes(graph_operand(a, 0)), second = graph_bytes(graph_operand(b, 0));
  int order = memcmp(first.bytes, second.bytes, MIN(first.length, second.length));
  return order ? order : (first.length > second.length) - (first.length < second.length);
}

Value *graph_attribute_set(Graph *graph, Value **attributes, uint32_t count) {
  uint32_t sorted = 0;
  for (uint32_t i = 0; i < count; i++) {
    Value *attribute = attributes[i];
    if (!attribute) continue;
    uint32_t place = sorted;
    while (place && compare(attributes[place - 1], attribute) >= 0) place--;
    if (place == sorted || compare(attributes[place], attribute))
      memmove((void *)(attributes + place + 1), (void *)(attributes + place), (sorted++ - place) * sizeof(Value *));
    attributes[place] = attribute;
  }
  return graph_list(graph, attributes, sorted, NULL, 0);
}

Value *graph_attribute_list(Graph *graph, Value *const *sets, uint32_t count) {
  while (count && !sets[count - 1]) count--;
  return graph_list(graph, sets, count, NULL, 0);
}

void graph_set_attributes_at(Value *owner, uint32_t place, Value *set) {
  enum { MOST_PLACES = 1 << 24 };
  if (place >= MOST_PLACES) graph_reject(graph_of(owner), "there is no parameter %u", place - PLACE_FIRST_PARAMETER);
  uint32_t count = owner->attributes ? owner->attributes->operand_count : 0;
  Operands list;
  operands_copy(&list, graph_of(owner), owner->attributes, place < count ? 0 : place + 1 - count)[place] = set;
  owner->attributes = operands_end(&list, graph_attribute_list(list.graph, list.items, (uint32_t)list.count));
}

Value *graph_find_attribute(const Value *set, unsigned kind, String key) {
  for (uint32_t i = 0; set && i < set->operand_count; i++) {
    Value *attribute = graph_operand(set, i);
    if (attribute->op == kind && (kind || string_equal(graph_bytes(graph_operand(attribute, 0)), key)))
      return attribute;
  }
  return NULL;
}

static void exchange(Value *owner, uint32_t place, const Value *removed, Value *added) {
  Operands list;
  Value **attributes = operands_copy(&list, graph_of(owner), graph_attributes_at(owner, place), 1);
  for (uint32_t i = 0; i < list.count; i++)
    if (attributes[i] == removed) attributes[i] = NULL;
  attributes[list.count - 1] = added;
  graph_set_attributes_at(owner, place,
                          operands_end(&list, graph_attribute_set(list.graph, attributes, (uint32_t)list.count)));
}

void graph_add_attribute(Value *owner, uint32_t place, Value *attribute) { exchange(owner, place, NULL, attribute); }

void graph_remove_attribute(Value *owner, uint32_t place, unsigned kind, String key) {
  const Value *found = graph_find_attribute(graph_attributes_at(owner, place), kind, key);
  if (found) exchange(owner, place, found, NULL);
}
