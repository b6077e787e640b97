/* Switches: the sorted cases are gathered into ranges, jump tables and bit tests, which a binary search then picks
 * among. It splits where the weights balance, so likely cases are reached first.
 *
 * Cost  O(n log n) in the cases.
 */
#include "dag/build/builder.h"

enum {
  TABLE_MIN_RANGES = 4,
  TABLE_SPARSENESS = 10, /* The most entries for each case. */
  TABLE_LOOKAHEAD = 64, /* How many ranges in a row may leave a table too sparse before the search for its end stops. */
  BIT_TEST_TARGETS = 3,
  LINEAR_CLUSTERS = 3,
  WEIGHTED_DEPTH = 24, /* Below this the search just halves, which bounds its depth. */
};

/* Keys are the cases as unsigned numbers that sort in the order chosen for the switch. */
typedef struct Range {
  uint64_t low, high, weight;
  IrBlockId target;
} Range;

typedef enum ClusterKind { CLUSTER_RANGE, CLUSTER_TABLE, CLUSTER_BITS } ClusterKind;

typedef struct Cluster {
  ClusterKind kind;
  const Range *ranges;
  uint32_t count;
  uint64_t low, high, weight;
} Cluster;

typedef struct Switch {
  Dag *dag;
  DagValue value;
  uint64_t bias; /* A key is a case plus this: half the type's range for a signed order, otherwise 0. */
  IrBlockId fallback;
  uint64_t fallback_weight;
  bool is_exhaustive, is_measured;
} Switch;

/* What is known of the key where a test is made, and how likely it is that no case there matches. */
typedef struct Bounds {
  uint64_t low, high, miss_weight;
} Bounds;

/* ---- Clusters ---- */

static void sort_ranges(Range *ranges, uint32_t count, Arena *arena) {
  Range *from = ranges, *to = ARENA_ARRAY(arena, Range, count);
  for (uint32_t width = 1; width < count; width *= 2) {
    for (uint32_t start = 0; start < count; start += 2 * width) {
      uint32_t middle = MIN(start + width, count), end = MIN(middle + width, count), left = start, right = middle;
      for (uint32_t i = start; i < end; i++)
        to[i] = right == end || (left < middle && from[left].low < from[right].low) ? from[left++] : from[right++];
    }
    Range *sorted = to;
    to = from;
    from = sorted;
  }
  if (from != ranges) memcpy(ranges, from, count * sizeof *ranges);
}

static uint32_t join_neighbours(Range *ranges, uint32_t count) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (kept && ranges[kept - 1].target == ranges[i].target && ranges[kept - 1].high + 1 == ranges[i].low) {
      ranges[kept - 1].high = ranges[i].high;
      ranges[kept - 1].weight += ranges[i].weight;
    } else {
      ranges[kept++] = ranges[i];
    }
  }
  return kept;
}

/* How many of the first ranges would make a table that is dense enough. */
static uint32_t table_length(const Range *ranges, uint32_t count) {
  uint64_t cases = 0;
  uint32_t length = 0;
  for (uint32_t i = 0; i < count && i < length + TABLE_LOOKAHEAD; i++) {
    cases += ranges[i].high - ranges[i].low + 1;
    if (ranges[i].high - ranges[0].low < cases * TABLE_SPARSENESS) length = i + 1;
  }
  return length >= TABLE_MIN_RANGES ? length : 0;
}

/* How many of the first ranges fit the bits of a word, if that saves comparisons. */
static uint32_t bit_test_length(const Range *ranges, uint32_t count, unsigned word_bits) {
  static const unsigned comparisons_needed[BIT_TEST_TARGETS + 1] = {1, 3, 5, 6};
  IrBlockId targets[BIT_TEST_TARGETS];
  unsigned target_count = 0, comparisons = 0;
  uint32_t length = 0;
  for (; length < count && ranges[length].high - ranges[0].low < word_bits; length++) {
    unsigned known = 0;
    while (known < target_count && targets[known] != ranges[length].target) known++;
    if (known == BIT_TEST_TARGETS) break;
    targets[known] = ranges[length].target;
    target_count = MAX(target_count, known + 1);
    comparisons += ranges[length].low == ranges[length].high ? 1 : 2;
  }
  return length > 1 && comparisons >= comparisons_needed[target_count] ? length : 0;
}

/* The last range of an exhaustive switch takes no test, so it does not count towards a table. */
static uint32_t find_clusters(const Switch *self, const Range *ranges, uint32_t count, Cluster *clusters) {
  Dag *dag = self->dag;
  bool is_long = count - self->is_exhaustive >= TABLE_MIN_RANGES;
  const String *no_tables =
      is_long ? ir_string_attribute(dag->source->global->signature.function, "no-jump-tables") : NULL;
  bool allows_tables = is_long && (!no_tables || !string_equal(*no_tables, STRING("true")));
  uint32_t cluster_count = 0;
  while (count) {
    uint32_t table = allows_tables ? table_length(ranges, count) : 0,
             bits = bit_test_length(ranges, count, dag_word_bits(dag));
    Cluster cluster = {table > bits ? CLUSTER_TABLE
                       : bits       ? CLUSTER_BITS
                                    : CLUSTER_RANGE,
                       ranges,
                       MAX(MAX(table, bits), 1),
                       ranges->low,
                       0,
                       0};
    for (uint32_t i = 0; i < cluster.count; i++) cluster.weight += ranges[i].weight;
    cluster.high = ranges[cluster.count - 1].high;
    clusters[cluster_count++] = cluster;
    ranges += cluster.count;
    count -= cluster.count;
  }
  return cluster_count;
}

/* ---- Tests ---- */

static void branch(const Switch *self, DagValue condition, DagBlockId if_true, DagBlockId if_false,
                   uint64_t true_weight, uint64_t false_weight) {
  unsigned excess = MAX(highest_bit(true_weight | false_weight | 1), 30) - 30;
  dag_this_block(self->dag)->has_measured_weights = self->is_measured;
  dag_branch(self->dag, condition, if_true, if_false,
             (uint32_t[]){(uint32_t)(true_weight >> excess), (uint32_t)(false_weight >> excess)});
}

static DagValue compare_key(const Switch *self, IrPredicate predicate, uint64_t key) {
  if (self->bias) predicate = ir_with_sign(predicate, true);
  return dag_compare_constant(self->dag, predicate, self->value, (int64_t)(key - self->bias));
}

static DagValue distance_from(const Switch *self, uint64_t key) {
  return dag_binary_constant(self->dag, DAG_SUB, self->value, (int64_t)(key - self->bias));
}

static DagValue is_within(const Switch *self, uint64_t low, uint64_t high, Bounds bounds) {
  if (low == high) return compare_key(self, IR_EQ, low);
  if (low <= bounds.low) return compare_key(self, IR_ULE, high);
  if (high >= bounds.high) return compare_key(self, IR_UGE, low);
  return dag_compare_constant(self->dag, IR_ULE, distance_from(self, low), (int64_t)(high - low));
}

static void jump_through_table(const Switch *self, const Cluster *cluster, DagValue index, uint64_t start) {
  Dag *dag = self->dag;
  uint32_t size = (uint32_t)(cluster->high - start + 1), count = 0, mark = dag->source->insts.count + dag->tables.count;
  uint32_t *entries = ARENA_ARRAY(dag->arena, uint32_t, size),
           *weights = ARENA_ZEROED(dag->arena, uint32_t, cluster->count + 1);
  DagBlockId *successors = ARENA_ARRAY(dag->arena, DagBlockId, cluster->count + 1);
  unsigned excess = MAX(highest_bit(cluster->weight | self->fallback_weight | 1), 29) - 29;
  const Range *range = cluster->ranges;
  for (uint32_t i = 0; i < size; i++) {
    if (start + i > range->high) range++;
    bool is_hole = start + i < range->low && !self->is_exhaustive;
    IrBlockId target = is_hole ? self->fallback : range->target;
    SourceBlock *source = &dag->builder->sources[target];
    if (source->mark != mark) {
      source->mark = mark;
      source->place = count;
      successors[count++] = dag_block_of(dag, target);
    }
    entries[i] = source->place;
    if (is_hole) weights[source->place] = (uint32_t)((self->fallback_weight + 1) / 2 >> excess);
    if (start + i == range->low) weights[source->place] += (uint32_t)(range->weight >> excess);
  }
  index = dag_resize(dag, index, dag->target->pointer_type, DAG_ZERO_EXTEND);
  dag_append(dag, (DagNode){.op = DAG_TABLE_JUMP, .flags = DAG_PINNED, .a = index, .b = dag->tables.count}, NULL, 0);
  VEC_PUSH(dag->arena, &dag->tables, (JumpTable){entries, size});
  dag_this_block(dag)->has_measured_weights = self->is_measured;
  dag_end_block(dag, successors, weights, count);
}

static void test_bits(const Switch *self, const Cluster *cluster, DagValue index, uint64_t start) {
  Dag *dag = self->dag;
  MachineType type = cluster->high - start < 32 ? TYPE_I32 : TYPE_I64;
  index = dag_resize(dag, index, type, DAG_ZERO_EXTEND);
  uint64_t tested = 0, weight_left = cluster->weight + self->fallback_weight / 2;
  uint64_t cases = 0, all = self->is_exhaustive ? 0 : low_bits((unsigned)(cluster->high - start) + 1);
  for (uint32_t i = 0; i < cluster->count; i++)
    cases |= low_bits((unsigned)(cluster->ranges[i].high - start) + 1) &
             ~low_bits((unsigned)(cluster->ranges[i].low - start));
  for (const Range *first = cluster->ranges; tested != cases; first++) {
    if (tested >> (first->low - start) & 1) continue;
    uint64_t mask = 0, weight = 0;
    for (const Range *range = first; range < cluster->ranges + cluster->count; range++) {
      if (range->target != first->target) continue;
      mask |= low_bits((unsigned)(range->high - start) + 1) & ~low_bits((unsigned)(range->low - start));
      weight += range->weight;
    }
    tested |= mask;
    weight_left -= weight;
    DagBlockId target = dag_block_of(dag, first->target);
    if (tested == (all | cases)) {
      dag_jump(dag, target);
      return;
    }
    DagValue matches;
    if (is_power_of_two(mask)) {
      matches = dag_compare_constant(dag, IR_EQ, index, lowest_bit(mask));
    } else {
      DagValue shifted = dag_binary(dag, DAG_LSHR, dag_constant(dag, type, (int64_t)mask), index);
      matches = dag_compare_constant(dag, IR_NE, dag_binary_constant(dag, DAG_AND, shifted, 1), 0);
    }
    DagBlockId next = tested == cases ? dag_block_of(dag, self->fallback) : dag_add_block(dag);
    branch(self, matches, target, next, weight, weight_left);
    if (tested != cases) dag_begin_block(dag, next);
  }
}

/* Handles the keys from a cluster's lowest to its highest. Returns the block for the others, which it has not begun;
 * that is the fallback if `is_last`. */
static DagBlockId test_cluster(const Switch *self, const Cluster *cluster, Bounds bounds, bool is_last) {
  Dag *dag = self->dag;

  /* Starting from 0 saves a subtraction. */
  uint64_t start = cluster->low;
  if (cluster->kind != CLUSTER_RANGE && is_last && bounds.low == 0 && !self->bias &&
      (cluster->kind == CLUSTER_TABLE ? start <= 2 : cluster->high < dag_word_bits(dag)))
    start = 0;
  bool is_certain = is_last && (self->is_exhaustive || (start <= bounds.low && cluster->high >= bounds.high));
  DagBlockId others = is_certain ? DAG_NO_BLOCK : is_last ? dag_block_of(dag, self->fallback) : dag_add_block(dag);
  if (cluster->kind == CLUSTER_RANGE) {
    DagBlockId target = dag_block_of(dag, cluster->ranges->target);
    if (is_certain)
      dag_jump(dag, target);
    else
      branch(self, is_within(self, start, cluster->high, bounds), target, others, cluster->weight, bounds.miss_weight);
    return others;
  }
  DagValue index = distance_from(self, start);
  if (!is_certain) {
    DagBlockId inside = dag_add_block(dag);
    branch(self, dag_compare_constant(dag, IR_ULE, index, (int64_t)(cluster->high - start)), inside, others,
           cluster->weight, bounds.miss_weight);
    dag_begin_block(dag, inside);
  }
  (cluster->kind == CLUSTER_TABLE ? jump_through_table : test_bits)(self, cluster, index, start);
  return others;
}

static uint64_t total_weight(const Cluster *clusters, uint32_t count) {
  uint64_t weight = 0;
  for (uint32_t i = 0; i < count; i++) weight += clusters[i].weight;
  return weight;
}

static void test_in_turn(const Switch *self, Cluster *clusters, uint32_t count, Bounds bounds) {
  for (uint32_t i = 0; i < count; i++) {
    for (uint32_t j = i + 1; j < count; j++) {
      Cluster later = clusters[j];
      if (later.weight <= clusters[i].weight) continue;
      clusters[j] = clusters[i];
      clusters[i] = later;
    }
    Bounds here = bounds;
    here.miss_weight += total_weight(clusters + i + 1, count - i - 1);
    DagBlockId others = test_cluster(self, &clusters[i], here, i + 1 == count);
    if (i + 1 == count) return;
    dag_begin_block(self->dag, others);
    if (clusters[i].low == bounds.low) bounds.low = clusters[i].high + 1;
    if (clusters[i].high == bounds.high) bounds.high = clusters[i].low - 1;
  }
}

static void search(const Switch *self, Cluster *clusters, uint32_t count, Bounds bounds, unsigned depth) {
  if (count <= LINEAR_CLUSTERS) {
    test_in_turn(self, clusters, count, bounds);
    return;
  }
  uint64_t total = total_weight(clusters, count), below = clusters[0].weight;
  uint32_t split = 1;
  while (depth < WEIGHTED_DEPTH && total ? split + 1 < count && 2 * below + clusters[split].weight <= total
                                         : split < count / 2)
    below += clusters[split++].weight;
  uint64_t pivot = clusters[split].low, miss = (bounds.miss_weight + 1) / 2;
  DagBlockId left = dag_add_block(self->dag), right = dag_add_block(self->dag);
  branch(self, compare_key(self, IR_ULT, pivot), left, right, below + miss, total - below + miss);
  dag_begin_block(self->dag, left);
  search(self, clusters, split, (Bounds){bounds.low, pivot - 1, miss}, depth + 1);
  dag_begin_block(self->dag, right);
  search(self, clusters + split, count - split, (Bounds){pivot, bounds.high, miss}, depth + 1);
}

/* ---- The instruction ---- */

static const IrConstant *case_of(const Dag *dag, const IrInst *inst, uint32_t index) {
  return ir_as_constant(dag->source, inst->operands[index]);
}

static bool fits_word(const Dag *dag, const IrConstant *constant) {
  for (uint32_t i = 1; 64 * i < constant->type->bits; i++)
    if (constant->words[i]) return false;
  return fits_unsigned(ir_constant_word(constant, 0), dag_word_bits(dag));
}

/* Deals with the cases that a word cannot hold, and with every other such value. Returns the low word. */
static Value narrow_to_word(const Switch *self, const IrInst *inst, Value value) {
  Dag *dag = self->dag;
  const IrBlockId *successors = ir_block(dag->source, inst->block)->successors;
  for (uint32_t i = 1; i < inst->operand_count; i++) {
    if (fits_word(dag, case_of(dag, inst, i))) continue;
    DagBlockId next = dag_add_block(dag);
    DagValue matches = value_compare(dag, IR_EQ, value, dag_value(dag, inst->operands[i])).parts[0];
    dag_branch(dag, matches, dag_block_of(dag, successors[i]), next, NULL);
    dag_begin_block(dag, next);
  }
  if (!self->is_exhaustive) {
    DagBlockId next = dag_add_block(dag);
    Value upper = value_binary_constant(dag, DAG_LSHR, value, dag_word_bits(dag));
    DagValue is_large = value_compare_constant(dag, IR_NE, upper, 0).parts[0];
    branch(self, is_large, dag_block_of(dag, self->fallback), next, 1, inst->operand_count);
    dag_begin_block(dag, next);
  }
  return value_of_node(dag, value.parts[0]);
}

/* Whether the cases lie closer together as signed numbers. */
static bool prefers_signed(const Range *ranges, uint32_t count, unsigned bits) {
  uint64_t lowest[2] = {UINT64_MAX, UINT64_MAX}, highest[2] = {0, 0};
  for (uint32_t i = 0; i < 2 * count; i++) {
    uint64_t key = ranges[i / 2].low ^ (i % 2 ? BIT(bits - 1) : 0);
    lowest[i % 2] = MIN(lowest[i % 2], key);
    highest[i % 2] = MAX(highest[i % 2], key);
  }
  return highest[1] - lowest[1] < highest[0] - lowest[0];
}

static bool is_unreachable(const Dag *dag, IrBlockId block) {
  return ir_inst(dag->source, ir_block(dag->source, block)->first)->op == IR_UNREACHABLE;
}

void dag_build_switch(Dag *dag, const IrInst *inst) {
  const IrBlockId *successors = ir_block(dag->source, inst->block)->successors;
  Switch self = {.dag = dag,
                 .fallback = successors[0],
                 .fallback_weight = inst->weights ? inst->weights[0] : 1,
                 .is_measured = inst->weights};
  self.is_exhaustive = dag->optimizes && is_unreachable(dag, self.fallback);
  if (self.is_exhaustive) self.fallback_weight = 0;
  Value value = dag_value(dag, inst->operands[0]);
  dag_give_phi_inputs(dag, IR_NO_BLOCK);
  if (value.count > 1) value = narrow_to_word(&self, inst, value);

  Range *ranges = ARENA_ARRAY(dag->arena, Range, inst->operand_count);
  uint32_t count = 0, bits = value.type->bits;
  int64_t constant = 0;
  bool is_constant = dag_match_constant(dag, value.parts[0], &constant);
  for (uint32_t i = 1; i < inst->operand_count; i++) {
    uint64_t key = ir_constant_word(case_of(dag, inst, i), 0);
    if (!fits_word(dag, case_of(dag, inst, i)) || successors[i] == successors[0]) continue;
    if (is_constant && key == ((uint64_t)constant & low_bits(bits))) self.fallback = successors[i];
    if (!is_constant) ranges[count++] = (Range){key, key, inst->weights ? inst->weights[i] : 1, successors[i]};
  }
  if (!count) {
    dag_jump(dag, dag_block_of(dag, self.fallback));
    return;
  }

  bool is_signed = prefers_signed(ranges, count, bits);
  if (bits != type_bits(dag_type(dag, value.parts[0])) || (bits < 32 && count > 1))
    value = value_resize(dag, value, value_integer_type(dag, bits <= 32 ? 32 : 64),
                         is_signed ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND);
  self.value = value.parts[0];
  self.bias = is_signed ? BIT(bits - 1) : 0;
  for (uint32_t i = 0; i < count; i++) ranges[i].low = ranges[i].high = ranges[i].low ^ self.bias;
  sort_ranges(ranges, count, dag->arena);
  count = join_neighbours(ranges, count);

  /* Cases that known bits rule out would make nonsense of the bounds. */
  Bounds bounds = {0, is_signed ? low_bits(bits) : MAX(dag_possible_bits(dag, self.value), ranges[count - 1].high),
                   self.fallback_weight};
  Cluster *clusters = ARENA_ARRAY(dag->arena, Cluster, count);
  search(&self, clusters, find_clusters(&self, ranges, count, clusters), bounds, 0);
}
