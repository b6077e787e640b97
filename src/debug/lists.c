/* Location lists: cuts a variable's intervals wherever one begins or ends, and puts its pieces together. */
#include "debug/track.h"
#include "support/sort.h"

enum { MAX_OPEN_INTERVALS = 64 };

typedef struct Lister {
  Condenser *condenser;
  const Assignment *assignments;
  const Interval *intervals;
  Variable *variable;
  const Interval *open[MAX_OPEN_INTERVALS]; /* By their bits, and then by operand. */
  uint32_t open_count;
} Lister;

static const Assignment *assignment_of(const Lister *lister, const Interval *interval) {
  return &lister->assignments[interval->assignment];
}

static Where where_of(const Lister *lister, const Interval *interval) {
  const Assignment *assignment = assignment_of(lister, interval);
  if (assignment->is_fixed) return assignment->where;
  Where where = survey_locate(lister->condenser->code->function, interval->place);
  where.bits = assignment->where.bits;
  where.addend = assignment->where.addend;
  return where;
}

/* Writes each piece that has all its operands. */
static void write_pieces(const Lister *lister, Buffer *out) {
  uint32_t bit = 0;
  for (uint32_t i = 0; i < lister->open_count; i++) {
    const Assignment *assignment = assignment_of(lister, lister->open[i]);
    uint32_t last = i + assignment->operand_count - 1;
    Fragment fragment = assignment->fragment;
    if (assignment->operand || last >= lister->open_count || fragment.first_bit < bit ||
        lister->open[last]->assignment - lister->open[i]->assignment != last - i)
      continue;
    Where operands[FORMULA_MAX_OPERANDS];
    for (uint32_t operand = i; operand <= last; operand++)
      operands[operand - i] = where_of(lister, lister->open[operand]);
    if (!lister->condenser->allows_computed_values &&
        expression_is_computed(assignment->formula, operands, assignment->is_declaration))
      continue;
    if (fragment.first_bit > bit) expression_write_piece(out, fragment.first_bit - bit);
    expression_write(out, assignment->formula, operands, assignment->is_declaration);
    if (!fragment.bits) return;
    expression_write_piece(out, fragment.bits);
    bit = fragment.first_bit + fragment.bits;
  }
}

static void add_entry(Lister *lister, Span span) {
  DebugFunction *function = lister->condenser->function;
  Buffer *out = &function->expressions;
  size_t start = out->size;
  write_pieces(lister, out);
  size_t length = out->size - start;
  LocationEntry *last = lister->variable->entry_count ? &VEC_LAST(&function->entries) : NULL;
  bool goes_on = last && last->span.end == span.begin && last->length == length &&
                 memcmp(out->bytes + last->start, out->bytes + start, length) == 0;
  if (goes_on) last->span.end = span.end;
  if (goes_on || !length || length > UINT16_MAX || out->size > UINT32_MAX) {
    out->size = start;
    return;
  }
  VEC_PUSH(lister->condenser->scratch, &function->entries, (LocationEntry){span, (uint32_t)start, (uint32_t)length});
  lister->variable->entry_count++;
}

static uint64_t key_of(const Lister *lister, const Interval *interval) {
  return sort_word(assignment_of(lister, interval)->fragment.first_bit, interval->assignment);
}

static void open_interval(Lister *lister, const Interval *interval) {
  uint32_t place = lister->open_count++;
  for (; place && key_of(lister, lister->open[place - 1]) > key_of(lister, interval); place--)
    lister->open[place] = lister->open[place - 1];
  lister->open[place] = interval;
}

/* Blocks were followed in another order than they lie in. Joins the intervals that only that has parted. */
static uint32_t join_intervals(Interval *intervals, uint64_t *order, uint32_t count) {
  uint32_t kept = 1;
  for (uint32_t i = 1; i < count; i++) {
    Interval *last = &intervals[(uint32_t)order[kept - 1]], *next = &intervals[(uint32_t)order[i]];
    if (last->span.end == next->span.begin && last->assignment == next->assignment && last->place == next->place)
      last->span.end = next->span.end;
    else
      order[kept++] = order[i];
  }
  return kept;
}

/* `order` has the variable's intervals, by where they begin. */
static void make_list(Lister *lister, const uint64_t *order, uint32_t count) {
  const DebugFunction *function = lister->condenser->function;
  Variable *variable = lister->variable;
  Span bounds = scope_bounds(&function->scopes.items[variable->scope]);
  variable->first_entry = function->entries.count;
  lister->open_count = 0;
  for (uint32_t at = bounds.begin, next = 0; at < bounds.end && (lister->open_count || next < count);) {
    for (; next < count && order[next] >> 32 <= at; next++) {
      const Interval *interval = &lister->intervals[(uint32_t)order[next]];
      if (interval->span.end > at && lister->open_count < MAX_OPEN_INTERVALS) open_interval(lister, interval);
    }
    uint32_t end = next < count ? MIN((uint32_t)(order[next] >> 32), bounds.end) : bounds.end, kept = 0;
    for (uint32_t i = 0; i < lister->open_count; i++) end = MIN(end, lister->open[i]->span.end);
    if (lister->open_count) add_entry(lister, (Span){at, end});
    for (uint32_t i = 0; i < lister->open_count; i++)
      if (lister->open[i]->span.end > end) lister->open[kept++] = lister->open[i];
    lister->open_count = kept;
    at = end;
  }
  if (variable->entry_count != 1) return;
  Span span = VEC_LAST(&function->entries).span;
  variable->stays = span.begin == bounds.begin && span.end == bounds.end;
}

void lists_make(Condenser *condenser, const AssignmentVec *assignments, const IntervalVec *intervals) {
  Lister lister;
  lister.condenser = condenser;
  lister.assignments = assignments->items;
  lister.intervals = intervals->items;
  uint32_t count = condenser->function->variables.count;
  uint32_t *ends = ARENA_ZEROED(condenser->scratch, uint32_t, count + 1);
  uint64_t *order = ARENA_ARRAY(condenser->scratch, uint64_t, intervals->count);
  VEC_RESERVE(condenser->scratch, &condenser->function->entries, intervals->count);
  VEC_FOR_EACH (interval, intervals) ends[assignment_of(&lister, interval)->variable + 1]++;
  for (uint32_t i = 0; i < count; i++) ends[i + 1] += ends[i];
  for (uint32_t i = 0; i < intervals->count; i++) {
    const Interval *interval = &intervals->items[i];
    order[ends[assignment_of(&lister, interval)->variable]++] = sort_word(interval->span.begin, i);
  }
  for (uint32_t i = 0, begin = 0; i < count; begin = ends[i++]) {
    lister.variable = &condenser->function->variables.items[i];
    if (begin == ends[i] || lister.variable->stays) continue;
    if (ends[i] - begin > 1) sort_words(condenser->scratch, order + begin, ends[i] - begin);
    make_list(&lister, order + begin, join_intervals(intervals->items, order + begin, ends[i] - begin));
  }
}
