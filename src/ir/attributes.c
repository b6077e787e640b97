#include "ir/attributes.h"

const String *ir_string_attribute(const IrAttributes *attributes, const char *key) {
  if (!attributes) return NULL;
  String wanted = string_of(key);
  for (uint32_t i = attributes->string_count; i--;) /* The last of a key wins. */
    if (string_equal(attributes->strings[i].key, wanted)) return &attributes->strings[i].value;
  return NULL;
}

const IrAttributeValue *ir_attribute_value(const IrAttributes *attributes, IrAttribute attribute) {
  for (uint32_t i = 0; attributes && i < attributes->value_count; i++)
    if (attributes->values[i].attribute == attribute) return &attributes->values[i];
  return NULL;
}

uint64_t ir_attribute_number(const IrAttributes *attributes, IrAttribute attribute) {
  const IrAttributeValue *value = ir_attribute_value(attributes, attribute);
  return value ? value->number : 0;
}

enum { READ = 1, WRITE = 2, ACCESS = READ | WRITE, ANY_MEMORY = ACCESS * IR_EACH_MEMORY_KIND };
enum { ARGUMENTS = ACCESS, INACCESSIBLE = ACCESS << 2 };

const char *const ir_memory_kinds[IR_MEMORY_KIND_COUNT] = {"argmem", "inaccessiblemem", "errnomem",
                                                           "",       "target_mem0",     "target_mem1"};

static uint64_t memory_number(const IrAttributes *function) {
  const IrAttributeValue *value = ir_attribute_value(function, IR_MEMORY);
  return value ? value->number : ANY_MEMORY;
}

IrMemoryEffect ir_memory_effects(const IrAttributes *function) {
  static const uint8_t reads[IR_MEMORY_KIND_COUNT] = {IR_READS_ARGUMENTS, IR_READS_INACCESSIBLE, IR_READS_OTHER,
                                                      IR_READS_OTHER,     IR_READS_INACCESSIBLE, IR_READS_INACCESSIBLE};
  if (!ir_has(function, IR_MEMORY)) return IR_READS_MEMORY | IR_WRITES_MEMORY;
  uint64_t number = memory_number(function);
  unsigned effects = 0;
  for (unsigned kind = 0; kind < IR_MEMORY_KIND_COUNT; kind++) effects |= (number >> 2 * kind & ACCESS) * reads[kind];
  return effects;
}

IrCapture ir_capture(const IrAttributes *parameter) {
  const IrAttributeValue *value = ir_attribute_value(parameter, IR_CAPTURES);
  if (!value || value->number >> IR_CAPTURE_BITS) return IR_CAPTURED;
  return value->number ? IR_CAPTURED_BY_RESULT : IR_NOT_CAPTURED;
}

/* What a function may still do if it has an attribute that IR_MEMORY has replaced. */
static uint64_t allowed_memory(IrAttribute attribute) {
  switch (attribute) {
  case IR_READNONE: return 0;
  case IR_READONLY: return READ * IR_EACH_MEMORY_KIND;
  case IR_WRITEONLY: return WRITE * IR_EACH_MEMORY_KIND;
  case IR_ARGMEMONLY: return ARGUMENTS;
  case IR_INACCESSIBLEMEMONLY: return INACCESSIBLE;
  case IR_INACCESSIBLEMEM_OR_ARGMEMONLY: return ARGUMENTS | INACCESSIBLE;
  default: return ANY_MEMORY;
  }
}

static void set_value(Arena *arena, IrAttributes *set, IrAttributeValue value) {
  IrAttributeValue *values = ARENA_ARRAY(arena, IrAttributeValue, set->value_count + 1);
  uint32_t count = 0;
  for (uint32_t i = 0; i < set->value_count; i++)
    if (set->values[i].attribute != value.attribute) values[count++] = set->values[i];
  values[count] = value;
  set->values = values;
  set->value_count = count + 1;
}

void ir_add_attribute(Arena *arena, IrAttributes *set, IrAttributeValue value, bool of_function) {
  enum { ASYNCHRONOUS = 2 };
  if (of_function && allowed_memory(value.attribute) != ANY_MEMORY)
    value = (IrAttributeValue){IR_MEMORY, .number = memory_number(set) & allowed_memory(value.attribute)};
  if (value.attribute == IR_NOCAPTURE) value = (IrAttributeValue){IR_CAPTURES, .number = 0};
  if (value.attribute == IR_UWTABLE && !value.number) value.number = ASYNCHRONOUS;
  if (ir_attribute_groups[value.attribute] != IR_IS_FLAGLESS)
    *(value.attribute < 64 ? &set->flags : &set->rare_flags) |= BIT(value.attribute % 64);
  switch (ir_attribute_form(value.attribute)) {
  case IR_TAKES_NOTHING: break;
  case IR_TAKES_TYPE: set->type = value.type; break;
  case IR_TAKES_ALIGNMENT:
    *(value.attribute == IR_ALIGN ? &set->alignment : &set->stack_alignment) = (uint32_t)MIN(value.number, BIT(31));
    if (value.number > BIT(31)) set_value(arena, set, value); /* LLVM gives its greatest to null. */
    break;
  default: set_value(arena, set, value);
  }
}

const IrAttributes *ir_copy_attributes(Arena *arena, const IrAttributes *attributes) {
  if (!attributes) return NULL;
  IrAttributes *copy = arena_copy(arena, attributes, sizeof *attributes);
  IrStringAttribute *strings = ARENA_ARRAY(arena, IrStringAttribute, copy->string_count);
  for (uint32_t i = 0; i < copy->string_count; i++)
    strings[i] = (IrStringAttribute){arena_copy_string(arena, copy->strings[i].key),
                                     arena_copy_string(arena, copy->strings[i].value)};
  IrAttributeValue *values = ARENA_ARRAY(arena, IrAttributeValue, copy->value_count);
  for (uint32_t i = 0; i < copy->value_count; i++) {
    IrAttributeValue *value = memcpy(&values[i], &copy->values[i], sizeof *value);
    if (value->bound_count)
      value->bounds = arena_copy(arena, value->bounds, (size_t)(value->bound_count * align_up(value->number, 64) / 8));
  }
  copy->strings = strings;
  copy->values = values;
  return copy;
}

_Static_assert(IR_DEAD_ON_RETURN == 64 && IR_ALIGN <= 128, "a set has two words of flags");

// clang-format off
const uint8_t ir_attribute_groups[IR_ATTRIBUTE_COUNT] = {
#define HINT(name, ...) [IR_##name] = IR_IS_HINT,
#define REFUSED(name, ...) [IR_##name] = IR_IS_REFUSED,
#define FLAGLESS(name, ...) [IR_##name] = IR_IS_FLAGLESS,
  IR_HINT_ATTRIBUTES(HINT) IR_REFUSED_ATTRIBUTES(REFUSED) IR_FLAGLESS_ATTRIBUTES(FLAGLESS)
};
// clang-format on

const char *ir_attribute_name(IrAttribute attribute) {
  static const char *const names[] = {
#define X(name, spelling, ...) spelling,
      IR_ATTRIBUTES(X)
#undef X
  };
  return names[attribute];
}

IrArgumentForm ir_attribute_form(IrAttribute attribute) {
  static const uint8_t forms[] = {
#define X(name, spelling, number, form) IR_TAKES_##form,
      IR_ATTRIBUTES(X)
#undef X
  };
  return forms[attribute];
}

const IrAttributeWord *ir_attribute_words(IrAttribute attribute) {
  // clang-format off
  static const IrAttributeWord
    tables[] = {{"async", 2}, {"sync", 1}, {0}},
    accesses[] = {{"readwrite", ACCESS}, {"read", READ}, {"write", WRITE}, {"none", 0}, {0}},
    captures[] = {{"address", 3}, {"address_is_null", 1}, {"provenance", 12}, {"read_provenance", 4}, {"none", 0}, {0}},
    allocations[] = {{"alloc", IR_ALLOCATES}, {"realloc", IR_REALLOCATES}, {"free", IR_FREES},
      {"uninitialized", IR_LEAVES_UNINITIALIZED}, {"zeroed", IR_ZEROES}, {"aligned", IR_ALIGNS}, {0}},
    classes[] = {{"all", 0x3ff}, {"nan", 0x3}, {"inf", 0x204}, {"norm", 0x108}, {"sub", 0x90}, {"zero", 0x60},
      {"snan", 0x1}, {"qnan", 0x2}, {"ninf", 0x4}, {"nnorm", 0x8}, {"nsub", 0x10}, {"nzero", 0x20}, {"pzero", 0x40},
      {"psub", 0x80}, {"pnorm", 0x100}, {"pinf", 0x200}, {0}};
  // clang-format on
  switch (attribute) {
  case IR_UWTABLE: return tables;
  case IR_MEMORY: return accesses;
  case IR_CAPTURES: return captures;
  case IR_ALLOCKIND: return allocations;
  default: return classes;
  }
}
