/* A function's variables. One that is declared in a slot is there throughout; the others get lists of locations. */
#include "debug/track.h"
#include "support/bitset.h"
#include "support/sort.h"

enum { MAX_PIECES = 64 };

typedef struct Locator {
  Condenser *condenser;
  PairMap formula_indices;
  VEC(const Formula *) formulas;
  uint64_t *has_place; /* By slot: one that no instruction names has none in the frame. */
  VEC(Assignment) assignments;
  IntervalVec intervals;
  Buffer expression;
} Locator;

/* The index of a variable, which is added if it is new; TABLE_ABSENT if the node is none. */
static uint32_t find_variable(Condenser *condenser, MetadataId id, MetadataId inlined_at) {
  if (!id) return TABLE_ABSENT;
  uint32_t *index = pair_map_enter(&condenser->variable_indices, condenser->scratch, id, inlined_at);
  if (*index != TABLE_ABSENT) return *index;
  Metadata node = metadata_load(condenser->source->module, id, condenser->scratch);
  if (node.kind != METADATA_LOCAL_VARIABLE) return TABLE_ABSENT;
  Variable variable = {.node = id,
                       .scope = condenser_find_scope(condenser, metadata_node(&node, FIELD_SCOPE), inlined_at),
                       .argument = (uint32_t)metadata_number(&node, FIELD_ARG)};
  *index = condenser->function->variables.count;
  VEC_PUSH(condenser->scratch, &condenser->function->variables, variable);
  return *index;
}

static const Formula *find_formula(Locator *locator, MetadataId id) {
  static const Formula invalid = {0};
  Arena *arena = locator->condenser->scratch;
  if (!id) return &invalid;
  uint32_t *index = pair_map_enter(&locator->formula_indices, arena, id, 0);
  if (*index == TABLE_ABSENT) {
    Formula *formula = ARENA_ARRAY(arena, Formula, 1);
    *formula = expression_read(locator->condenser->source->module, id, arena);
    *index = locator->formulas.count;
    VEC_PUSH(arena, &locator->formulas, formula);
  }
  return locator->formulas.items[*index];
}

static void find_slots(Locator *locator, const MirFunction *function) {
  locator->has_place = bitset_new(locator->condenser->scratch, function->dag->slots.count);
  VEC_FOR_EACH (block, &function->blocks)
    MIR_FOR_EACH_INST (inst, block)
      if (inst->symbol == MIR_SLOT) bitset_add(locator->has_place, inst->index);
}

static void find_value(const Locator *locator, Assignment *assignment) {
  const MirFunction *function = locator->condenser->code->function;
  const DebugRecord *record = assignment->record;
  if (!assignment->formula->is_valid) return;
  assignment->is_fixed = record->is_number;
  assignment->where = (Where){.kind = IS_NUMBER, .offset = (int64_t)record->number};
  DagValue value = record->value ? dag_value_of(function->dag, record->value) : 0;
  if (!value) return;
  const DagNode *node = dag_node(function->dag, value);
  assignment->bits = ir_type_of(function->dag->source, record->value)->bits;
  if (node->op == DAG_CONSTANT) {
    assignment->is_fixed = true;
    assignment->where.offset = dag_integer(node);
  } else if (node->op == DAG_SLOT && bitset_has(locator->has_place, node->a)) {
    assignment->is_fixed = true;
    assignment->where = track_slot(function, node->a);
    assignment->where.kind = IS_ADDRESS;
    assignment->where.offset += (int32_t)node->b;
  } else if (!dag_is_leaf(node->op)) {
    assignment->vreg = value;
  }
}

static void write_location(Locator *locator, const Assignment *assignment, Where where) {
  uint32_t pointer_bits = 8U * locator->condenser->source->module->layout.pointer_size;
  expression_write(&locator->expression, where, assignment->bits, pointer_bits, assignment->formula,
                   assignment->record->is_declaration);
}

static String take_expression(Locator *locator) {
  String expression = arena_copy_string(locator->condenser->keep, buffer_string(&locator->expression));
  locator->expression.size = 0;
  return expression;
}

static void read_records(Locator *locator) {
  Condenser *condenser = locator->condenser;
  VEC_FOR_EACH (record, &condenser->body->records) {
    if (!record->location) continue;
    uint32_t index =
        find_variable(condenser, record->variable, condenser->body->locations.items[record->location - 1].inlined_at);
    if (index == TABLE_ABSENT) continue;
    Variable *variable = &condenser->function->variables.items[index];
    if (variable->home.length || !condenser->function->scopes.items[variable->scope].spans.count) continue;
    Assignment assignment = {.variable = index, .record = record, .formula = find_formula(locator, record->expression)};
    find_value(locator, &assignment);
    if (record->is_declaration && assignment.is_fixed && assignment.where.kind == IS_ADDRESS &&
        !assignment.formula->bits) {
      write_location(locator, &assignment, assignment.where);
      variable->home = take_expression(locator);
    } else {
      VEC_PUSH(condenser->scratch, &locator->assignments, assignment);
    }
  }
}

static const Assignment *assignment_of(const Locator *locator, const Interval *interval) {
  return &locator->assignments.items[interval->assignment];
}

/* Adds an entry for the pieces, which are in the order of their bits. */
static void add_entry(Locator *locator, Variable *variable, Span span, const Interval *const *pieces, uint32_t count) {
  uint32_t bit = 0;
  for (uint32_t i = 0; i < count; i++) {
    const Assignment *assignment = assignment_of(locator, pieces[i]);
    const Formula *formula = assignment->formula;
    if (formula->first_bit > bit) expression_write_piece(&locator->expression, formula->first_bit - bit);
    write_location(locator, assignment, pieces[i]->where);
    if (formula->bits) expression_write_piece(&locator->expression, formula->bits);
    bit = formula->first_bit + formula->bits;
  }
  LocationEntry *last = variable->entries.count ? &VEC_LAST(&variable->entries) : NULL;
  if (last && last->span.end == span.begin && string_equal(last->expression, buffer_string(&locator->expression)))
    last->span.end = span.end;
  else if (locator->expression.size <= UINT16_MAX)
    VEC_PUSH(locator->condenser->scratch, &variable->entries, (LocationEntry){span, take_expression(locator)});
  locator->expression.size = 0;
}

/* `order` has the variable's intervals, by where they begin. Those that overlap are of different pieces. */
static void make_list(Locator *locator, Variable *variable, const uint64_t *order, uint32_t count) {
  const Scope *scope = &locator->condenser->function->scopes.items[variable->scope];
  Span bounds = {scope->spans.items[0].begin, VEC_LAST(&scope->spans).end};
  const Interval *pieces[MAX_PIECES];
  uint32_t open = 0, next = 0;
  for (uint32_t at = bounds.begin; at < bounds.end && (open || next < count);) {
    for (; next < count && order[next] >> 32 <= at; next++) {
      const Interval *interval = &locator->intervals.items[(uint32_t)order[next]];
      if (interval->span.end <= at || open == MAX_PIECES) continue;
      uint32_t place = open++, bit = assignment_of(locator, interval)->formula->first_bit;
      for (; place && assignment_of(locator, pieces[place - 1])->formula->first_bit > bit; place--)
        pieces[place] = pieces[place - 1];
      pieces[place] = interval;
    }
    uint32_t end = next < count ? MIN((uint32_t)(order[next] >> 32), bounds.end) : bounds.end, kept = 0;
    for (uint32_t i = 0; i < open; i++) end = MIN(end, pieces[i]->span.end);
    if (open) add_entry(locator, variable, (Span){at, end}, pieces, open);
    for (uint32_t i = 0; i < open; i++)
      if (pieces[i]->span.end > end) pieces[kept++] = pieces[i];
    open = kept;
    at = end;
  }
  LocationEntry *entries = variable->entries.items;
  if (variable->entries.count == 1 && entries->span.begin == bounds.begin && entries->span.end == bounds.end) {
    variable->home = entries->expression;
    variable->entries.count = 0;
  }
  variable->entries.items = arena_copy(locator->condenser->keep, entries, variable->entries.count * sizeof *entries);
}

static void make_lists(Locator *locator) {
  Condenser *condenser = locator->condenser;
  uint32_t count = condenser->function->variables.count;
  locator->intervals = track_assignments(condenser->code, locator->assignments.items, locator->assignments.count, count,
                                         condenser->scratch);
  uint32_t *ends = ARENA_ZEROED(condenser->scratch, uint32_t, count + 1);
  uint64_t *order = ARENA_ARRAY(condenser->scratch, uint64_t, locator->intervals.count);
  VEC_FOR_EACH (interval, &locator->intervals) ends[assignment_of(locator, interval)->variable + 1]++;
  for (uint32_t i = 0; i < count; i++) ends[i + 1] += ends[i];
  for (uint32_t i = 0; i < locator->intervals.count; i++) {
    const Interval *interval = &locator->intervals.items[i];
    order[ends[assignment_of(locator, interval)->variable]++] = sort_word(interval->span.begin, i);
  }
  for (uint32_t i = 0, begin = 0; i < count; begin = ends[i++]) {
    Variable *variable = &condenser->function->variables.items[i];
    if (begin == ends[i] || variable->home.length) continue;
    sort_words(condenser->scratch, order + begin, ends[i] - begin);
    make_list(locator, variable, order + begin, ends[i] - begin);
  }
}

static void put_parameters_first(Condenser *condenser) {
  DebugFunction *function = condenser->function;
  uint32_t count = function->variables.count;
  uint64_t *order = ARENA_ARRAY(condenser->scratch, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) order[i] = sort_word(function->variables.items[i].argument - 1, i);
  sort_words(condenser->scratch, order, count);
  Variable *sorted = ARENA_ARRAY(condenser->scratch, Variable, count);
  for (uint32_t i = 0; i < count; i++) sorted[i] = function->variables.items[(uint32_t)order[i]];
  function->variables.items = sorted;
}

void condenser_locate_variables(Condenser *condenser, MetadataId retained) {
  Metadata all = metadata_load_tuple(condenser->source->module, retained, condenser->scratch);
  VEC_FOR_EACH (item, &all.items) find_variable(condenser, metadata_as_node(*item), 0);
  Locator locator = {.condenser = condenser, .expression.arena = condenser->scratch};
  if (condenser->body->records.count) find_slots(&locator, condenser->code->function);
  read_records(&locator);
  if (locator.assignments.count) make_lists(&locator);
  put_parameters_first(condenser);
}
