/* Merges the modules' flags, each as its behavior says. The readers have checked that a flag has three parts. */
#include "link/linker.h"

typedef enum Behavior {
  AGREES = 1,
  PREFERS_FIRST,
  REQUIRES,
  OVERRIDES,
  APPENDS,
  APPENDS_NEW,
  GREATEST,
  LEAST
} Behavior;
enum { BEHAVIOR, KEY, VALUE };

typedef struct Flag {
  Metadata parts;
  const Input *input; /* The first that has it. */
  uint32_t count;     /* Of those that do. */
} Flag;

static Behavior behavior_of(const Flag *flag) { return (Behavior)flag->parts.items.items[BEHAVIOR].number; }
static MetadataValue *value_of(const Flag *flag) { return &flag->parts.items.items[VALUE]; }
static bool is_extreme(Behavior behavior) { return behavior == GREATEST || behavior == LEAST; }

static Metadata load_list(const Linker *linker, MetadataValue value) {
  return metadata_load_tuple(linker->module, metadata_as_node(value), linker->arena);
}

/* Tuples are compared by their items, for as long as `fuel` lasts: they may form cycles. */
static bool are_equal(const Linker *linker, MetadataValue a, MetadataValue b, uint32_t *fuel, unsigned depth) {
  if (a.kind != b.kind) return false;
  if (a.kind == VALUE_STRING) return string_equal(a.string, b.string);
  if (a.kind != VALUE_NODE) return ir_constant_equal(linker->arena, a.constant, b.constant);
  if (a.node == b.node) return true;
  if (!*fuel || depth == IR_MAX_NESTING / 8) return false;
  --*fuel;
  Metadata left = load_list(linker, a), right = load_list(linker, b);
  bool is_equal = left.kind && right.kind && left.items.count == right.items.count;
  for (uint32_t i = 0; is_equal && i < left.items.count; i++)
    is_equal = are_equal(linker, left.items.items[i], right.items.items[i], fuel, depth + 1);
  return is_equal;
}

static bool is_same(const Linker *linker, MetadataValue a, MetadataValue b) {
  return are_equal(linker, a, b, &(uint32_t){1 << 10}, 0);
}

static _Noreturn void reject_flags(const Linker *linker, const Flag *first, const Flag *second, const char *what) {
  trap_reject(linker->arena->trap, NO_POSITION, "the module flag \"%.*s\" has one %s in '%.*s' and another in '%.*s'",
              STRING_ARGS(first->parts.items.items[KEY].string), what, STRING_ARGS(first->input->module->name),
              STRING_ARGS(second->input->module->name));
}

static MetadataValue join_lists(Linker *linker, MetadataValue first, MetadataValue second, bool only_new) {
  Metadata list = load_list(linker, first), more = load_list(linker, second);
  VEC_FOR_EACH (item, &more.items) {
    uint32_t place = only_new ? 0 : list.items.count;
    while (place < list.items.count && !is_same(linker, list.items.items[place], *item)) place++;
    if (place == list.items.count) VEC_PUSH(linker->arena, &list.items, *item);
  }
  return (MetadataValue){.kind = VALUE_NODE, .node = link_add_tuple(linker, list)};
}

static void merge(Linker *linker, Flag *flag, const Flag *other) {
  Behavior behavior = behavior_of(flag), theirs = behavior_of(other);
  MetadataValue *value = value_of(flag), offered = *value_of(other);
  flag->count++;
  if (behavior == PREFERS_FIRST && is_extreme(theirs)) {
    flag->parts.items.items[BEHAVIOR] = other->parts.items.items[BEHAVIOR];
    behavior = theirs;
  }
  if (behavior != theirs && (behavior == OVERRIDES || theirs == OVERRIDES)) {
    if (theirs == OVERRIDES) flag->parts = other->parts;
  } else if (behavior != theirs && !(is_extreme(behavior) && theirs == PREFERS_FIRST)) {
    reject_flags(linker, flag, other, "behavior");
  } else if (is_extreme(behavior)) {
    if (offered.number != value->number && (offered.number > value->number) == (behavior == GREATEST)) *value = offered;
  } else if (behavior == APPENDS || behavior == APPENDS_NEW) {
    *value = join_lists(linker, *value, offered, behavior == APPENDS_NEW);
  } else if (behavior != PREFERS_FIRST && !is_same(linker, *value, offered)) {
    reject_flags(linker, flag, other, "value");
  }
}

/* Earlier releases of LLVM gave some flags other behaviors, and their modules link with today's. */
static void modernize(Arena *arena, const Flag *flag) {
  static const struct {
    const char *prefix;
    uint32_t old_behaviors;
    Behavior behavior;
  } changes[] = {{"PIC Level", 1 << AGREES | 1 << GREATEST, LEAST},
                 {"PIE Level", 1 << AGREES, GREATEST},
                 {"branch-target-enforcement", 1 << AGREES, LEAST},
                 {"sign-return-address", 1 << AGREES, LEAST}};
  MetadataValue *parts = flag->parts.items.items;
  for (size_t i = 0; i < COUNT_OF(changes); i++)
    if (string_starts_with(parts[KEY].string, string_of(changes[i].prefix)) && behavior_of(flag) <= LEAST &&
        changes[i].old_behaviors >> behavior_of(flag) & 1)
      parts[BEHAVIOR] =
          metadata_of_constant(ir_constant_bits(arena, parts[BEHAVIOR].constant->type, changes[i].behavior));
}

typedef VEC(Flag) Flags;

/* Its value is the name of another flag, and the value which that must end with. */
static void check_requirement(const Linker *linker, const Flag *requirement, const Flags *flags, const Table *keys) {
  Metadata pair = load_list(linker, *value_of(requirement));
  if (pair.items.count != 2 || pair.items.items->kind != VALUE_STRING) return;
  String key = pair.items.items->string;
  uint32_t place = table_find(keys, key);
  if (place == TABLE_ABSENT || !is_same(linker, *value_of(&flags->items[place]), pair.items.items[1]))
    trap_reject(linker->arena->trap, NO_POSITION, "'%.*s' requires another value of the module flag \"%.*s\"",
                STRING_ARGS(requirement->input->module->name), STRING_ARGS(key));
}

Metadata link_merge_flags(Linker *linker, const Metadata *flags_of_inputs) {
  Arena *arena = linker->arena;
  Flags flags = {0};
  Table keys = {0};
  for (uint32_t i = 0; i < linker->inputs.count; i++) {
    VEC_FOR_EACH (item, &flags_of_inputs[i].items) {
      Flag flag = {load_list(linker, *item), &linker->inputs.items[i], 1};
      modernize(arena, &flag);
      uint32_t absent = TABLE_ABSENT, *place = &absent;
      if (behavior_of(&flag) != REQUIRES) place = table_enter(&keys, arena, flag.parts.items.items[KEY].string);
      if (*place != TABLE_ABSENT) {
        merge(linker, &flags.items[*place], &flag);
        continue;
      }
      *place = flags.count;
      VEC_PUSH(arena, &flags, flag);
    }
  }
  Metadata list = {0};
  VEC_FOR_EACH (flag, &flags) {
    MetadataValue *value = value_of(flag);
    if (behavior_of(flag) == LEAST && flag->count < linker->inputs.count && value->kind == VALUE_NUMBER)
      *value = metadata_of_constant(ir_constant_zero(arena, value->constant->type)); /* To lack it is to have 0. */
    if (behavior_of(flag) == REQUIRES) check_requirement(linker, flag, &flags, &keys);
    VEC_PUSH(arena, &list.items, (MetadataValue){.kind = VALUE_NODE, .node = link_add_tuple(linker, flag->parts)});
  }
  return list;
}
