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

static inline void set_node(DagNode *node, DagHead head, uint32_t a, uint32_t b, uint32_t c) {
  node->op = (uint8_t)head;
  node->type = (uint8_t)(head >> 8);
  node->detail = (uint8_t)(head >> 16);
  node->flags = (uint8_t)(head >> 24);
  node->a = a;
  node->b = b;
  node->c = c;
}

/* Stores a node of which nothing is known yet. */
static inline DagValue push(Dag *dag, DagHead head, uint32_t a, uint32_t b, uint32_t c) {
  DagValue value = dag->node_count;
  dag->info[value] = dag->maker->here;
  dag->facts[value] = (DagFacts){0};
  set_node(&dag->nodes[value], head, a, b, c);
  if (UNLIKELY(++dag->node_count == dag->node_capacity)) reserve_nodes(dag, 2 * dag->node_capacity);
  return value;
}

void dag_start_nodes(Dag *dag, uint32_t expected_count) {
  DagMaker *maker = dag->maker;
  reserve_nodes(dag, expected_count + 32);
  push(dag, dag_head(DAG_UNDEF, TYPE_VOID, 0, 0), 0, 0, 0);
  maker->leaf_capacity = 64u << highest_bit(expected_count / 64 + 1);
  maker->leaves = ARENA_ZEROED(dag->arena, DagValue, maker->leaf_capacity);
}

static inline void note_effects(Dag *dag, const DagNode *node) {
  if (node->flags & DAG_PINNED)
    dag->maker->here.memory_epoch += node->op != DAG_COPY && node->op != DAG_KEEP_ALIVE;
  else if (UNLIKELY(dag->maker->stores.count))
    dag_note_read(dag, node);
}

static inline DagValue append(Dag *dag, DagHead head, uint32_t a, uint32_t b, uint32_t c) {
  DagValue value = push(dag, head, a, b, c);
  const DagNode *node = dag_node(dag, value);
  if (node->flags & (DAG_READS | DAG_PINNED))
    note_effects(dag, node);
  else if (type_is_integer(node->type) && !(node->flags & DAG_REFERENCE))
    dag->facts[value] = dag_derive_facts(dag, node);
  return value;
}

DagValue dag_append_control(Dag *dag, DagHead head, uint32_t a) { return push(dag, head, a, 0, 0); }

DagValue dag_append(Dag *dag, DagNode node, const MachineType *more_types, unsigned more_count) {
  DagHead head = dag_head_of(&node) | dag_head(0, 0, 0, dag_op_traits[node.op] & (DAG_PINNED | DAG_LISTED));
  DagValue value = append(dag, head, node.a, node.b, node.c);
  for (unsigned i = 0; i < more_count; i++) dag_append_control(dag, dag_head(DAG_RESULT, more_types[i], 0, 0), value);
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

/* Its high bits are the good ones. */
static inline uint32_t hash_words(DagHead head, uint32_t a, uint32_t b, uint32_t c) {
  return (head + (c << 5)) * 0x85ebca6bu + a * 0x9e3779b1u + b * 0xc2b2ae35u;
}

static inline bool is_node(const DagNode *node, DagHead head, uint32_t a, uint32_t b, uint32_t c) {
  return !((dag_head_of(node) ^ head) | (node->a ^ a) | (node->b ^ b) | (node->c ^ c));
}

static inline DagValue *find_leaf(const Dag *dag, DagHead head, uint32_t a, uint32_t b) {
  const DagMaker *maker = dag->maker;
  for (uint64_t probe = (uint64_t)hash_words(head, a, b, 0) * maker->leaf_capacity >> 32;; probe++) {
    DagValue *entry = &maker->leaves[probe & (maker->leaf_capacity - 1)];
    if (!*entry || is_node(dag_node(dag, *entry), head, a, b, 0)) return entry;
  }
}

static OUT_OF_LINE void grow_leaves(Dag *dag) {
  DagMaker *maker = dag->maker;
  const DagValue *old = maker->leaves;
  uint32_t old_capacity = maker->leaf_capacity;
  maker->leaf_capacity *= 4;
  maker->leaves = ARENA_ZEROED(dag->arena, DagValue, maker->leaf_capacity);
  for (uint32_t i = 0; i < old_capacity; i++) {
    const DagNode *leaf = dag_node(dag, old[i]);
    if (old[i]) *find_leaf(dag, dag_head_of(leaf), leaf->a, leaf->b) = old[i];
  }
}

static OUT_OF_LINE DagValue add_leaf(Dag *dag, DagHead head, uint32_t a, uint32_t b, DagValue *entry) {
  DagValue value = *entry = push(dag, head, a, b, 0);
  const DagNode *leaf = dag_node(dag, value);
  if (leaf->op == DAG_CONSTANT && type_is_integer(leaf->type)) {
    int64_t integer = (int64_t)((uint64_t)b << 32 | a);
    unsigned spare = 64 - type_bits(leaf->type);
    dag->facts[value].zeros = ~(uint64_t)integer << spare >> spare;
    dag->facts[value].sign_copies = (uint8_t)(__builtin_clrsbll(integer) - spare);
  }
  if (UNLIKELY(++dag->maker->leaf_count * 2 > dag->maker->leaf_capacity)) grow_leaves(dag);
  return value;
}

static inline DagValue intern_leaf(Dag *dag, DagHead head, uint32_t a, uint32_t b) {
  DagValue *entry = find_leaf(dag, head, a, b);
  return *entry ? *entry : add_leaf(dag, head, a, b, entry);
}

DagValue dag_leaf_words(Dag *dag, DagHead head, uint32_t a, uint32_t b) { return intern_leaf(dag, head, a, b); }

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
  return intern_leaf(dag, dag_head(DAG_CONSTANT, type, 0, 0), (uint32_t)word, (uint32_t)(word >> 32));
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

/* A runtime symbol has no index, and is known by all its bytes. */
static bool is_same_global(const IrGlobal *a, const IrGlobal *b) {
  if (a->index != IR_UNLISTED) return a->index == b->index;
  return string_equal((String){(const char *)a, sizeof *a}, (String){(const char *)b, sizeof *b});
}

static uint32_t *find_global(const Dag *dag, const IrGlobal *global) {
  const DagMaker *maker = dag->maker;
  bool is_listed = global->index != IR_UNLISTED;
  uint32_t hash = is_listed ? hash_words(0, global->index, 0, 0) : hash_bytes(global->name.bytes, global->name.length);
  for (uint64_t probe = (uint64_t)hash * maker->global_capacity >> 32;; probe++) {
    uint32_t *entry = &maker->global_indices[probe & (maker->global_capacity - 1)];
    if (!*entry || is_same_global(global, dag->globals.items[*entry - 1])) return entry;
  }
}

static OUT_OF_LINE void grow_globals(Dag *dag) {
  DagMaker *maker = dag->maker;
  maker->global_capacity = 64u << highest_bit(dag->globals.count / 8 + 1);
  maker->global_indices = ARENA_ZEROED(dag->arena, uint32_t, maker->global_capacity);
  for (uint32_t i = 0; i < dag->globals.count; i++) *find_global(dag, dag->globals.items[i]) = i + 1;
}

uint32_t dag_global_index(Dag *dag, const IrGlobal *global) {
  if (UNLIKELY(dag->globals.count >= dag->maker->global_capacity / 2)) grow_globals(dag);
  uint32_t *entry = find_global(dag, global);
  if (!*entry) {
    VEC_PUSH(dag->arena, &dag->globals, global);
    *entry = dag->globals.count;
  }
  return *entry - 1;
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
  return dag_append_control(dag, dag_head(DAG_INCOMING, type, 0, 0), reg);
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

static inline DagValue *numbering_entry(Dag *dag, DagHead head, uint32_t a, uint32_t b, uint32_t c) {
  return &dag->maker->numbering[(uint64_t)hash_words(head, a, b, c) * NUMBERING_SIZE >> 32];
}

/* Whether an earlier node is this one, and can still be used. */
static inline bool can_reuse(const Dag *dag, DagValue earlier, DagHead head, uint32_t a, uint32_t b, uint32_t c) {
  const DagNode *node = dag_node(dag, earlier);
  if (LIKELY(earlier < dag->maker->horizon || !is_node(node, head, a, b, c)) || node->flags & DAG_PINNED) return false;
  return !(node->flags & DAG_READS) || dag->info[earlier].memory_epoch == dag->maker->here.memory_epoch;
}

/* Appends a legal node with one result, unless an equal one is at hand. */
static DagValue reuse_or_append(Dag *dag, DagHead head, uint32_t a, uint32_t b, uint32_t c) {
  DagValue *entry = numbering_entry(dag, head, a, b, c);
  return can_reuse(dag, *entry, head, a, b, c) ? *entry : (*entry = append(dag, head, a, b, c));
}

DagValue dag_keep(Dag *dag, DagNode node) {
  node.flags |= dag_op_traits[node.op] & DAG_OP_FLAGS;
  return reuse_or_append(dag, dag_head_of(&node), node.a, node.b, node.c);
}

static DagValue reuse_or_append_two(Dag *dag, DagNode node) {
  bool gives_truth = dag_op_traits[node.op] & DAG_OP_GIVES_TRUTH && !type_is_vector(node.type);
  MachineType second = gives_truth ? TYPE_I8 : node.type;
  DagValue *entry = numbering_entry(dag, dag_head_of(&node), node.a, node.b, node.c);
  if (!can_reuse(dag, *entry, dag_head_of(&node), node.a, node.b, node.c)) *entry = dag_append(dag, node, &second, 1);
  return *entry;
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
  results[0] = trait & DAG_OP_TWO_RESULTS ? reuse_or_append_two(dag, node) : dag_keep(dag, node);
  if (trait & DAG_OP_TWO_RESULTS) results[1] = results[0] + 1;
  return true;
}

void dag_make_results(Dag *dag, DagNode node, DagValue results[]) {
  results[0] = dag_is_target_op(node.op) ? dag_append(dag, node, NULL, 0) : dag_fold(dag, &node);
  if (!results[0] && !dag_try(dag, node, results)) dag->maker->rewrites.expand(dag, &node, results);
}

static OUT_OF_LINE DagValue legalize(Dag *dag, DagHead head, uint32_t a, uint32_t b, uint32_t c) {
  DagNode node;
  DagValue results[2];
  set_node(&node, head, a, b, c);
  if (!dag_try(dag, node, results)) dag->maker->rewrites.expand(dag, &node, results);
  return results[0];
}

/* Whether dag_try would keep a node as it is, like most that code is made of: pure, legal, and with no reference. */
static inline bool is_plain(const Dag *dag, const DagNode *node) {
  unsigned trait = dag_op_traits[node->op];
  if (trait & (DAG_OP_FLAGS | DAG_OP_TWO_RESULTS | DAG_OP_PER_THREAD)) return false;
  if (dag->maker->tracks_references && trait & DAG_OP_KEEPS_REFERENCES &&
      (dag_is_reference(dag, node->a) | dag_is_reference(dag, node->b) | dag_is_reference(dag, node->c)))
    return false;
  DagAction action = dag->target->actions[node->op][trait & DAG_OP_BY_OPERAND ? dag_type(dag, node->a) : node->type];
  return (action == DAG_LEGAL) | (!!(trait & DAG_OP_ALWAYS_LEGAL) & (action != DAG_CUSTOM));
}

DagValue dag_make_words(Dag *dag, DagHead head, uint32_t a, uint32_t b, uint32_t c) {
  DagNode node;
  set_node(&node, head, a, b, c);
  if (UNLIKELY(dag_is_target_op(node.op))) return reuse_or_append(dag, head, a, b, c);
  DagValue folded = dag_fold(dag, &node);
  if (folded) return folded;
  return (LIKELY(is_plain(dag, &node)) ? reuse_or_append : legalize)(dag, dag_head_of(&node), node.a, node.b, node.c);
}

/* Most offsets are added to what no fold can look into. */
DagValue dag_offset(Dag *dag, DagValue address, int64_t offset) {
  static const bool is_opaque[UINT8_MAX + 1] = {
      [DAG_LOAD] = true, [DAG_INCOMING] = true, [DAG_PHI] = true, [DAG_CALL] = true};
  if (!offset) return address;
  const DagNode *base = dag_node(dag, address);
  MachineType type = base->type;
  if (!is_opaque[base->op] || base->flags & DAG_REFERENCE || dag->facts[address].zeros ||
      type != dag->target->pointer_type || !fits_signed(offset, 32)) {
    DagValue leaf = dag_offset_leaf(dag, address, offset);
    return leaf ? leaf : dag_binary_constant(dag, DAG_ADD, address, offset);
  }
  DagValue addend = dag_constant(dag, type, offset);
  DagHead head = dag_head(DAG_ADD, type, 0, 0);
  DagValue *entry = numbering_entry(dag, head, address, addend, 0);
  if (can_reuse(dag, *entry, head, address, addend, 0)) return *entry;
  DagValue sum = *entry = push(dag, head, address, addend, 0);
  dag->facts[sum].depth = 1;
  return sum;
}

/* ---- Shorthands ---- */

DagValue dag_binary_constant(Dag *dag, DagOp op, DagValue a, int64_t b) {
  return dag_binary(dag, op, a, dag_constant(dag, dag_type(dag, a), b));
}

DagValue dag_compare(Dag *dag, IrPredicate predicate, DagValue a, DagValue b) {
  MachineType type = type_is_vector(dag_type(dag, a)) ? type_mask_of(dag_type(dag, a)) : TYPE_I8;
  return dag_make_words(dag, dag_head(DAG_COMPARE, type, predicate, 0), a, b, 0);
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
  DagHead head = dag_head(DAG_LOAD, type, access & UINT8_MAX, DAG_READS | access_flags(DAG_LOAD, access));
  if (UNLIKELY(dag->target->actions[DAG_LOAD][type] == DAG_CUSTOM)) return legalize(dag, head, address, 0, 0);
  DagValue *entry = numbering_entry(dag, head, address, 0, 0);
  if (can_reuse(dag, *entry, head, address, 0, 0)) return *entry;
  DagValue load = *entry = push(dag, head, address, 0, 0);
  note_effects(dag, dag_node(dag, load));
  return load;
}

void dag_store(Dag *dag, DagValue address, DagValue value, unsigned access) {
  DagHead head = dag_head(DAG_STORE, TYPE_VOID, access & UINT8_MAX, DAG_PINNED);
  if (UNLIKELY(dag->target->actions[DAG_STORE][dag_type(dag, value)] == DAG_CUSTOM)) {
    legalize(dag, head, address, value, 0);
    return;
  }
  push(dag, head, address, value, 0);
  dag_clobber_memory(dag);
}
