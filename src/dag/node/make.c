/* Making nodes: storage, value numbering, and the choice among Legal, Promote, Custom and Expand. */
#include "dag/node/maker.h"

#include <stdarg.h>
#include <stdio.h>

uint32_t dag_operands(const Dag *dag, const DagNode *node, const DagValue **operands) {
  if (node->flags & DAG_LISTED) {
    *operands = dag->lists.items + node->a;
    return node->b;
  }
  *operands = node->operands;
  if (!dag_is_target_op(node->op)) return dag_operand_counts[node->op];
  return dag->target->ops[node->op - DAG_FIRST_TARGET_OP].operand_count;
}

_Noreturn void dag_reject(Dag *dag, const char *format, ...) {
  char message[sizeof dag->arena->trap->error.message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  IrValue origin = dag->maker->here.origin;
  SourcePosition position = origin ? ir_inst(dag->source, origin)->position : dag->source->global->position;
  trap_reject(dag->arena->trap, position, "%s", message);
}

/* ---- Storage ---- */

/* Keeps the time and memory that one function can take in bounds, and values clear of COMPOUND_HANDLE. */
enum { NODE_LIMIT = 1 << 26 };

static void *regrow(Dag *dag, const void *items, size_t item_size) {
  void *grown = arena_allocate(dag->arena, (uint64_t)dag->node_capacity * item_size);
  return items ? memcpy(grown, items, dag->node_count * item_size) : grown;
}

static OUT_OF_LINE void reserve_nodes(Dag *dag, uint32_t capacity) {
  if (dag->node_count >= NODE_LIMIT) dag_reject(dag, "the function needs more than %d operations", NODE_LIMIT);
  dag->node_capacity = MIN(capacity, NODE_LIMIT);
  dag->nodes = regrow(dag, dag->nodes, sizeof(DagNode));
  dag->info = regrow(dag, dag->info, sizeof(DagInfo));
  dag->facts = regrow(dag, dag->facts, sizeof(DagFacts));
}

static inline DagValue push(Dag *dag, DagNode node, DagFacts facts) {
  if (UNLIKELY(dag->node_count == dag->node_capacity)) reserve_nodes(dag, 2 * dag->node_capacity);
  DagValue value = dag->node_count++;
  dag->nodes[value] = node;
  dag->info[value] = dag->maker->here;
  dag->facts[value] = facts;
  return value;
}

void dag_start_nodes(Dag *dag, uint32_t expected_count) {
  DagMaker *maker = dag->maker;
  reserve_nodes(dag, expected_count + 32);
  push(dag, (DagNode){.op = DAG_UNDEF}, (DagFacts){0});
  maker->leaf_capacity = 16u << highest_bit(expected_count / 32 + 1);
  maker->leaves = ARENA_ZEROED(dag->arena, DagValue, maker->leaf_capacity);
}

static inline void note_effects(Dag *dag, const DagNode *node) {
  if (node->flags & DAG_PINNED)
    dag->maker->here.memory_epoch += node->op != DAG_COPY && node->op != DAG_KEEP_ALIVE;
  else if (node->flags & DAG_READS && UNLIKELY(dag->maker->stores.count))
    dag_note_read(dag, node);
}

static inline DagValue append(Dag *dag, DagNode node) {
  DagValue value = push(dag, node, (DagFacts){0});
  const DagNode *stored = dag_node(dag, value);
  if (node.flags & (DAG_READS | DAG_PINNED))
    note_effects(dag, stored);
  else if (type_is_integer(node.type) && !(node.flags & DAG_REFERENCE))
    dag->facts[value] = dag_derive_facts(dag, stored);
  return value;
}

DagValue dag_append_control(Dag *dag, DagNode node) { return push(dag, node, (DagFacts){0}); }

DagValue dag_append(Dag *dag, DagNode node, const MachineType *more_types, unsigned more_count) {
  node.flags |= dag_op_traits[node.op] & (DAG_PINNED | DAG_LISTED);
  DagValue value = append(dag, node);
  for (unsigned i = 0; i < more_count; i++)
    push(dag, (DagNode){.op = DAG_RESULT, .type = more_types[i], .a = value}, (DagFacts){0});
  if (more_count && dag_op_traits[node.op] & DAG_OP_GIVES_TRUTH && more_types[0] == TYPE_I8)
    dag_assume_extended(dag, value + 1, 1, DAG_ZERO_EXTEND);
  return value;
}

uint32_t dag_list(Dag *dag, const DagValue *values, uint32_t count) {
  uint32_t start = dag->lists.count;
  VEC_RESERVE(dag->arena, &dag->lists, count);
  for (uint32_t i = 0; i < count; i++) dag->lists.items[dag->lists.count++] = values[i];
  return start;
}

void dag_pass_safepoint(Dag *dag) {
  dag->maker->here.safepoint_epoch = ++dag->maker->epochs;
  dag->maker->horizon = dag->node_count;
}

/* ---- Leaves ---- */

static inline uint32_t hash_node(const DagNode *node) {
  uint64_t words[2];
  memcpy(words, node, sizeof words);
  return (uint32_t)((words[0] + words[1] * 0x1003f) * 0x9e3779b97f4a7c15u >> 40);
}

static inline bool same_node(const DagNode *a, const DagNode *b) { return memcmp(a, b, sizeof *a) == 0; }

static inline DagValue *find_leaf(const Dag *dag, const DagNode *leaf) {
  const DagMaker *maker = dag->maker;
  for (uint32_t probe = hash_node(leaf);; probe++) {
    DagValue *entry = &maker->leaves[probe & (maker->leaf_capacity - 1)];
    if (!*entry || same_node(dag_node(dag, *entry), leaf)) return entry;
  }
}

static OUT_OF_LINE void grow_leaves(Dag *dag) {
  DagMaker *maker = dag->maker;
  const DagValue *old = maker->leaves;
  uint32_t old_capacity = maker->leaf_capacity;
  maker->leaf_capacity *= 4;
  maker->leaves = ARENA_ZEROED(dag->arena, DagValue, maker->leaf_capacity);
  for (uint32_t i = 0; i < old_capacity; i++)
    if (old[i]) *find_leaf(dag, dag_node(dag, old[i])) = old[i];
}

static OUT_OF_LINE DagValue add_leaf(Dag *dag, DagNode leaf, DagValue *entry) {
  DagValue value = *entry = append(dag, leaf);
  if (++dag->maker->leaf_count * 2 > dag->maker->leaf_capacity) grow_leaves(dag);
  return value;
}

static inline DagValue intern_leaf(Dag *dag, DagNode leaf) {
  DagValue *entry = find_leaf(dag, &leaf);
  return *entry ? *entry : add_leaf(dag, leaf, entry);
}

DagValue dag_leaf(Dag *dag, DagNode leaf) { return intern_leaf(dag, leaf); }

DagValue dag_undef(Dag *dag, MachineType type) { return dag_leaf(dag, (DagNode){.op = DAG_UNDEF, .type = type}); }

static OUT_OF_LINE DagValue repeat_bits(Dag *dag, MachineType type, int64_t bits) {
  uint8_t bytes[LONG_VECTOR_BYTES] = {0};
  unsigned lane_size = type_size(type_lane(type));
  for (unsigned i = 0; i < type_lanes(type); i++) memcpy(bytes + (size_t)i * lane_size, &bits, MIN(lane_size, 8));
  return dag_wide_constant(dag, type, bytes);
}

DagValue dag_constant(Dag *dag, MachineType type, int64_t bits) {
  if (UNLIKELY(!type_fits_word(type))) return repeat_bits(dag, type, bits);
  uint64_t word = type == TYPE_F32 ? (uint32_t)bits : (uint64_t)sign_extend((uint64_t)bits, type_bits(type));
  return intern_leaf(dag,
                     (DagNode){.op = DAG_CONSTANT, .type = type, .a = (uint32_t)word, .b = (uint32_t)(word >> 32)});
}

uint32_t dag_add_to_pool(Dag *dag, const void *bytes, uint32_t size) {
  String key = {arena_copy(dag->arena, bytes, size), size};
  uint32_t *index = table_enter(&dag->maker->pool_indices, dag->arena, key);
  if (*index != TABLE_ABSENT) return *index;
  PoolConstant constant = {.size = size};
  memcpy(constant.bytes, bytes, size);
  *index = dag->pool.count;
  VEC_PUSH(dag->arena, &dag->pool, constant);
  return *index;
}

DagValue dag_wide_constant(Dag *dag, MachineType type, const uint8_t *bytes) {
  uint32_t index = dag_add_to_pool(dag, bytes, type_size(type));
  return dag_leaf(dag, (DagNode){.op = DAG_WIDE_CONSTANT, .type = type, .a = index});
}

uint32_t dag_global_index(Dag *dag, const IrGlobal *global) {
  /* A runtime symbol has no index, and is known by all its bytes. */
  String key = global->index != IR_UNLISTED ? (String){(const char *)&global->index, sizeof global->index}
                                            : (String){(const char *)global, sizeof *global};
  uint32_t *index = table_enter(&dag->maker->global_indices, dag->arena, key);
  if (*index == TABLE_ABSENT) {
    *index = dag->globals.count;
    VEC_PUSH(dag->arena, &dag->globals, global);
  }
  return *index;
}

bool dag_is_local(const IrGlobal *global) {
  return global->is_dso_local && !global->is_far && global->linkage != IR_LINK_EXTERN_WEAK;
}

DagValue dag_global(Dag *dag, const IrGlobal *global, int64_t offset) {
  DagNode leaf = {.op = DAG_GLOBAL, .type = dag->target->pointer_type, .a = dag_global_index(dag, global)};
  return dag_offset(dag, dag_leaf(dag, leaf), offset);
}

DagValue dag_slot(Dag *dag, SlotId slot, int32_t offset) {
  return dag_leaf(dag, (DagNode){.op = DAG_SLOT, .type = dag->target->pointer_type, .a = slot, .b = (uint32_t)offset});
}

SlotId dag_add_slot(Dag *dag, uint64_t size, uint32_t alignment) {
  VEC_PUSH(dag->arena, &dag->slots, (Slot){.size = size, .alignment = alignment});
  return dag->slots.count - 1;
}

DagValue dag_incoming(Dag *dag, MachineType type, Register reg) {
  return push(dag, (DagNode){.op = DAG_INCOMING, .type = type, .a = reg}, (DagFacts){0});
}

/* ---- Legalizing ---- */

DagAction dag_action(const Dag *dag, DagOp op, MachineType type) {
  DagAction action = dag->target->actions[op][type];
  return dag_op_traits[op] & DAG_OP_ALWAYS_LEGAL && action != DAG_CUSTOM ? DAG_LEGAL : action;
}

static inline MachineType action_type(const Dag *dag, const DagNode *node) {
  if (LIKELY(!(dag_op_traits[node->op] & DAG_OP_BY_OPERAND))) return node->type;
  if (node->flags & DAG_LISTED) return dag_type(dag, dag->lists.items[node->a]);
  return dag_type(dag, node->op == DAG_STORE ? node->b : node->a);
}

/* The entry for a node in `numbering`. Sets `is_hit` if that holds an equal one which can still be used. */
static inline DagValue *look_up(Dag *dag, const DagNode *node, bool *is_hit) {
  DagMaker *maker = dag->maker;
  DagValue *entry = &maker->numbering[hash_node(node) % NUMBERING_SIZE];
  *is_hit = *entry >= maker->horizon && same_node(dag_node(dag, *entry), node) && !(node->flags & DAG_PINNED) &&
            (!(node->flags & DAG_READS) || dag->info[*entry].memory_epoch == maker->here.memory_epoch);
  return entry;
}

/* Appends a legal node with one result, unless an equal one is at hand. */
static DagValue reuse_or_append(Dag *dag, DagNode node) {
  bool is_hit;
  DagValue *entry = look_up(dag, &node, &is_hit);
  return is_hit ? *entry : (*entry = append(dag, node));
}

DagValue dag_keep(Dag *dag, DagNode node) {
  node.flags |= dag_op_traits[node.op] & DAG_OP_FLAGS;
  return reuse_or_append(dag, node);
}

static DagValue reuse_or_append_two(Dag *dag, DagNode node) {
  bool is_hit, gives_truth = dag_op_traits[node.op] & DAG_OP_GIVES_TRUTH && !type_is_vector(node.type);
  DagValue *entry = look_up(dag, &node, &is_hit);
  MachineType second = gives_truth ? TYPE_I8 : node.type;
  return is_hit ? *entry : (*entry = dag_append(dag, node, &second, 1));
}

static inline unsigned access_flags(DagOp op, unsigned access) {
  return op == DAG_LOAD && access & (DAG_ORDERING_MASK | DAG_VOLATILE) ? DAG_PINNED : 0;
}

bool dag_try(Dag *dag, DagNode node, DagValue results[]) {
  unsigned trait = dag_op_traits[node.op];
  node.flags |= (trait & DAG_OP_FLAGS) | access_flags(node.op, node.detail);
  if (trait & DAG_OP_PER_THREAD) node.c = dag->calls.count;
  for (unsigned i = 0; trait & DAG_OP_KEEPS_REFERENCES && i < dag_operand_counts[node.op]; i++)
    if (dag_is_reference(dag, node.operands[i]))
      node.flags |= DAG_REFERENCE | (node.op == DAG_SELECT ? 0 : DAG_DERIVED);

  MachineType type = action_type(dag, &node);
  DagAction action = dag->target->actions[node.op][type];
  if (action == DAG_CUSTOM && dag->target->lower(dag, &node, results)) return true;
  if (action != DAG_LEGAL && !(trait & DAG_OP_ALWAYS_LEGAL)) {
    if (action == DAG_EXPAND || !type_is_long(type))
      return action == DAG_PROMOTE && dag->maker->rewrites.promote(dag, node, type, results);
    dag->maker->rewrites.halve(dag, node, results);
    return true;
  }
  results[0] = trait & DAG_OP_TWO_RESULTS ? reuse_or_append_two(dag, node) : reuse_or_append(dag, node);
  if (trait & DAG_OP_TWO_RESULTS) results[1] = results[0] + 1;
  return true;
}

void dag_make_results(Dag *dag, DagNode node, DagValue results[]) {
  results[0] = dag_is_target_op(node.op) ? append(dag, node) : dag_fold(dag, &node);
  if (!results[0] && !dag_try(dag, node, results)) dag->maker->rewrites.expand(dag, &node, results);
}

static OUT_OF_LINE DagValue legalize(Dag *dag, DagNode node) {
  DagValue results[2];
  if (!dag_try(dag, node, results)) dag->maker->rewrites.expand(dag, &node, results);
  return results[0];
}

/* What dag_try would do, for the nodes that most code is made of: pure, legal, and with no reference about. */
static inline DagValue make_folded(Dag *dag, DagNode node) {
  unsigned trait = dag_op_traits[node.op];
  if (trait & (DAG_OP_FLAGS | DAG_OP_TWO_RESULTS | DAG_OP_PER_THREAD) ||
      (trait & DAG_OP_KEEPS_REFERENCES && dag->maker->tracks_references))
    return legalize(dag, node);
  DagAction action = dag->target->actions[node.op][trait & DAG_OP_BY_OPERAND ? dag_type(dag, node.a) : node.type];
  return action == DAG_LEGAL || (trait & DAG_OP_ALWAYS_LEGAL && action != DAG_CUSTOM) ? reuse_or_append(dag, node)
                                                                                      : legalize(dag, node);
}

DagValue dag_make(Dag *dag, DagNode node) {
  if (UNLIKELY(dag_is_target_op(node.op))) return reuse_or_append(dag, node);
  DagValue folded = dag_fold(dag, &node);
  return folded ? folded : make_folded(dag, node);
}

DagValue dag_offset(Dag *dag, DagValue address, int64_t offset) {
  if (!offset) return address;
  DagNode sum = {.op = DAG_ADD, .type = dag_type(dag, address), .a = address};
  sum.b = dag_constant(dag, sum.type, offset);
  DagOp op = dag_op(dag, address);
  bool is_opaque = op == DAG_LOAD || op == DAG_INCOMING || op == DAG_PHI || op == DAG_CALL;
  return is_opaque && fits_signed(offset, 8 * type_size(sum.type)) ? make_folded(dag, sum) : dag_make(dag, sum);
}

/* ---- Shorthands ---- */

DagValue dag_binary_constant(Dag *dag, DagOp op, DagValue a, int64_t b) {
  return dag_binary(dag, op, a, dag_constant(dag, dag_type(dag, a), b));
}

DagValue dag_compare(Dag *dag, IrPredicate predicate, DagValue a, DagValue b) {
  MachineType type = type_is_vector(dag_type(dag, a)) ? type_mask_of(dag_type(dag, a)) : TYPE_I8;
  return dag_make(dag, (DagNode){.op = DAG_COMPARE, .type = type, .detail = predicate, .a = a, .b = b});
}

DagValue dag_compare_constant(Dag *dag, IrPredicate predicate, DagValue a, int64_t b) {
  return dag_compare(dag, predicate, a, dag_constant(dag, dag_type(dag, a), b));
}

DagValue dag_select(Dag *dag, DagValue condition, DagValue if_true, DagValue if_false) {
  DagOp op = type_is_vector(dag_type(dag, condition)) ? DAG_SELECT_LANES : DAG_SELECT;
  return dag_make(dag, (DagNode){.op = op, .type = dag_type(dag, if_true), .operands = {condition, if_true, if_false}});
}

DagValue dag_resize(Dag *dag, DagValue integer, MachineType type, DagOp extension) {
  MachineType from = dag_type(dag, integer);
  return from == type ? integer : dag_unary(dag, type < from ? DAG_TRUNCATE : extension, type, integer);
}

DagValue dag_bitcast(Dag *dag, MachineType type, DagValue value) {
  MachineType from = dag_type(dag, value);
  if (from == type) return value;
  return dag_unary(dag, dag->target->banks[from] == dag->target->banks[type] ? DAG_REINTERPRET : DAG_BITCAST, type,
                   value);
}

DagValue dag_shuffle(Dag *dag, DagValue a, DagValue b, const uint8_t lanes[]) {
  MachineType type = dag_type(dag, a);
  uint8_t bytes[MOST_LANES];
  memset(bytes, DAG_ANY_LANE, sizeof bytes);
  memcpy(bytes, lanes, type_lanes(type));
  uint32_t index = dag_add_to_pool(dag, bytes, type_size(type));
  return dag_make(dag, (DagNode){.op = DAG_SHUFFLE, .type = type, .operands = {a, b, index}});
}

DagValue dag_extract_lane(Dag *dag, DagValue vector, unsigned lane) {
  MachineType type = type_lane(dag_type(dag, vector));
  return dag_make(dag, (DagNode){.op = DAG_EXTRACT_LANE, .type = type, .detail = lane, .a = vector});
}

DagValue dag_insert_lane(Dag *dag, DagValue vector, DagValue scalar, unsigned lane) {
  MachineType type = dag_type(dag, vector);
  return dag_make(dag, (DagNode){.op = DAG_INSERT_LANE, .type = type, .detail = lane, .a = vector, .b = scalar});
}

DagValue dag_half(Dag *dag, MachineType type, DagValue whole, unsigned which) {
  return dag_make(dag, (DagNode){.op = DAG_HALF, .type = type, .detail = which, .a = whole});
}

DagValue dag_join(Dag *dag, MachineType type, DagValue low, DagValue high) {
  return dag_make(dag, (DagNode){.op = DAG_JOIN, .type = type, .a = low, .b = high});
}

DagValue dag_vector_half(Dag *dag, DagValue long_vector, unsigned which) {
  return dag_half(dag, type_shortened(dag_type(dag, long_vector)), long_vector, which);
}

DagValue dag_join_vectors(Dag *dag, DagValue low, DagValue high) {
  return dag_join(dag, type_long_of(type_lane(dag_type(dag, low))), low, high);
}

DagValue dag_load(Dag *dag, MachineType type, DagValue address, unsigned access) {
  DagNode load = {.op = DAG_LOAD,
                  .type = type,
                  .detail = access,
                  .flags = DAG_READS | access_flags(DAG_LOAD, access),
                  .a = address};
  return UNLIKELY(dag->target->actions[DAG_LOAD][type] == DAG_CUSTOM) ? legalize(dag, load)
                                                                      : reuse_or_append(dag, load);
}

void dag_store(Dag *dag, DagValue address, DagValue value, unsigned access) {
  DagNode store = {.op = DAG_STORE, .detail = access, .flags = DAG_PINNED, .a = address, .b = value};
  if (UNLIKELY(dag->target->actions[DAG_STORE][dag_type(dag, value)] == DAG_CUSTOM))
    legalize(dag, store);
  else
    append(dag, store);
}
