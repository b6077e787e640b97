/* Selects loads, stores and atomics, with their addressing modes. */
#include "target/a64/select.h"

/* What a barrier orders: ishld and ish. */
enum { SHARED_LOADS = 9, SHARED_ACCESSES = 11 };

/* A symbol, or a base, with an offset or an index. */
typedef struct Address {
  DagValue symbol, base;
  A64Shifted index;
  int32_t offset;
} Address;

/* The linker scales the low part of a symbol's address, so it must be aligned. */
static bool can_name(const Dag *dag, const DagNode *leaf, MachineType type) {
  if (leaf->op != DAG_GLOBAL) return leaf->op == DAG_SLOT;
  const IrGlobal *global = dag->globals.items[leaf->a];
  return global->kind == IR_GLOBAL_VARIABLE && dag_is_local(global) && global->alignment >= type_size(type) &&
         leaf->b % type_size(type) == 0 && a64_is_addend(dag, (int32_t)leaf->b);
}

static A64Shifted match_index(const Selector *selector, DagValue value, MachineType type) {
  A64Shifted index = a64_match_shifted(selector, value, true);
  if (index.is_extended && index.mode != A64_UXTW && index.mode != A64_SXTW)
    index = a64_match_shifted(selector, value, false);
  bool fits =
      (index.is_extended || index.mode == A64_SHIFT_LSL) && (!index.amount || index.amount == a64_log_size(type));
  if (!fits) index = (A64Shifted){.value = value};
  if (!index.is_extended) index.mode = A64_INDEX;
  return index;
}

static Address match_address(const Selector *selector, DagValue value, MachineType type) {
  const Dag *dag = selector->dag;
  if (can_name(dag, dag_node(dag, value), type)) return (Address){.symbol = value};
  const DagNode *sum = dag_node(dag, value);
  int64_t offset;
  if (!select_is_sum(sum) || !select_can_sink(selector, value)) return (Address){.base = value};
  if (dag_match_constant(dag, sum->b, &offset))
    return a64_is_offset(offset, type) || (fits_signed(offset, 24) && !select_is_wanted(selector, value))
               ? (Address){.base = sum->a, .offset = (int32_t)offset}
               : (Address){.base = value};
  if (select_is_wanted(selector, value) || !select_is_near(selector, value)) return (Address){.base = value};
  A64Shifted left = match_index(selector, sum->a, type), right = match_index(selector, sum->b, type);
  return right.value == sum->b && left.value != sum->a ? (Address){.base = sum->b, .index = left}
                                                       : (Address){.base = sum->a, .index = right};
}

static void add_access(Selector *selector, A64Opcode opcode, MachineType type, MirOperand data, const DagNode *node) {
  Address address = match_address(selector, node->a, type);
  MirOperand operands[3] = {data};
  size_t count = 1;
  if (address.symbol && dag_op(selector->dag, address.symbol) == DAG_GLOBAL)
    operands[count++] = mir_use(select_address_part(selector, address.symbol));
  if (address.base) operands[count++] = select_use(selector, address.base);
  if (address.index.value) operands[count++] = select_use(selector, address.index.value);
  MirInst *inst = select_add_with(selector, opcode, type, operands, count);
  inst->form = address.index.mode;
  inst->scale = address.index.amount;
  inst->offset = address.offset;
  inst->condition = (node->detail & (DAG_VOLATILE | DAG_ORDERING_MASK)) != 0;
  if (address.symbol) select_symbol(selector, inst, address.symbol);
}

void a64_select_load(Selector *selector, A64Opcode opcode, const DagNode *load) {
  add_access(selector, opcode, load->type, a64_result(selector), load);
}

static IrOrdering ordering_of(const DagNode *node) { return node->detail & DAG_ORDERING_MASK; }

/* A volatile pair, or with LSE2 an atomic one. `condition` keeps the peepholes off it. */
static void select_plain_pair(Selector *selector, const DagNode *node) {
  MirOperand address = select_use(selector, node->a);
  Vreg root = selector->root;
  if (node->op == DAG_STORE_PAIR) {
    SELECT_ADD(selector, A64_STP, TYPE_I64, a64_use_or_zero(selector, node->b), a64_use_or_zero(selector, node->c),
               address)
        ->condition = true;
    return;
  }
  /* Only a load that acquires waits for an earlier store that releases. */
  if (ordering_of(node) == IR_SEQ_CST)
    SELECT_ADD(selector, A64_LDAR, TYPE_I64, mir_def(select_temporary(selector, TYPE_I64)), address);
  SELECT_ADD(selector, A64_LDP, TYPE_I64, mir_def(root), mir_def(root + 1), address)->condition = true;
  if (ir_acquires(ordering_of(node))) select_add(selector, A64_DMB, TYPE_VOID, 0)->immediate = SHARED_LOADS;
}

/* Without LSE2 even an atomic load must write: it exchanges zero for zero. */
static void select_pair(Selector *selector, const DagNode *node) {
  bool stores = node->op == DAG_STORE_PAIR;
  if (!ordering_of(node) || (node->op == DAG_LOAD_PAIR && selector->dag->target->features & A64_HAS_LSE2)) {
    select_plain_pair(selector, node);
    return;
  }
  const DagValue *given;
  uint32_t count = dag_operands(selector->dag, node, &given);
  MirOperand operands[7];
  for (unsigned i = 0; i < 2; i++)
    operands[i] = mir_def_early(stores ? select_temporary(selector, TYPE_I64) : selector->root + i);
  for (unsigned i = 0; i < 5; i++) operands[2 + i] = i < count ? select_use(selector, given[i]) : a64_zero();
  select_add_with(selector, A64_EXCHANGE_PAIR, TYPE_I64, operands, stores ? 5 : 7);
  if (node->op == DAG_EXCHANGE_PAIR && select_is_wanted(selector, selector->root + 2))
    a64_set_if(selector, selector->root + 2, ARM_EQ);
}

void a64_select_store(Selector *selector, const DagNode *node) {
  MachineType type = dag_type(selector->dag, node->b);
  const DagNode *lane = ordering_of(node) ? NULL : select_match_free(selector, node->b, DAG_EXTRACT_LANE);
  if (ir_releases(ordering_of(node)))
    SELECT_ADD(selector, A64_STLR, type, a64_use_or_zero(selector, node->b), select_use(selector, node->a));
  else if (lane && lane->detail)
    SELECT_ADD(selector, A64_V_STORE_LANE, dag_type(selector->dag, lane->a), select_use(selector, lane->a),
               select_use(selector, node->a))
        ->immediate = lane->detail;
  else if (lane)
    add_access(selector, A64_STR, type, select_use(selector, lane->a), node);
  else
    add_access(selector, A64_STR, type, a64_use_or_zero(selector, node->b), node);
}

static void select_update(Selector *selector, const DagNode *node) {
  static const struct {
    uint16_t opcode, preparation;
  } at_once[UINT8_MAX + 1] = {[IR_UPDATE_XCHG] = {A64_SWPAL, 0},        [IR_UPDATE_ADD] = {A64_LDADDAL, 0},
                              [IR_UPDATE_SUB] = {A64_LDADDAL, A64_SUB}, [IR_UPDATE_AND] = {A64_LDCLRAL, A64_ORN},
                              [IR_UPDATE_OR] = {A64_LDSETAL, 0},        [IR_UPDATE_XOR] = {A64_LDEORAL, 0}};
  MirOperand address = select_use(selector, node->a), value = select_use(selector, node->b);
  Vreg temporary = select_temporary(selector, node->type);
  if (selector->dag->target->features & A64_HAS_LSE && at_once[node->c].opcode) {
    if (at_once[node->c].preparation) {
      SELECT_ADD(selector, at_once[node->c].preparation, node->type, mir_def(temporary), a64_zero(), value);
      value = mir_use(temporary);
    }
    SELECT_ADD(selector, at_once[node->c].opcode, node->type, value, a64_result(selector), address);
    return;
  }
  MirInst *inst = SELECT_ADD(selector, A64_ATOMIC_UPDATE, node->type, mir_def_early(selector->root),
                             mir_def_early(temporary), address, value);
  inst->form = ordering_of(node);
  inst->immediate = node->c;
}

static void select_compare_exchange(Selector *selector, const DagNode *node) {
  SELECT_ADD(selector, A64_COMPARE_EXCHANGE, node->type, mir_def_early(selector->root), select_use(selector, node->a),
             select_use(selector, node->b), select_use(selector, node->c))
      ->form = ordering_of(node);
  if (select_is_wanted(selector, selector->root + 1)) a64_set_if(selector, selector->root + 1, ARM_EQ);
}

/* The hint has a bit for writing, two for the cache's level, and one for data that is used once. */
static void select_prefetch(Selector *selector, const DagNode *node) {
  SELECT_ADD(selector, A64_PRFM, TYPE_VOID, select_use(selector, node->a))->immediate =
      node->b << 4 | (node->c ? (3 - node->c) << 1 : 1);
}

void a64_select_any_load(Selector *selector, const DagNode *node) {
  if (ir_acquires(ordering_of(node)))
    SELECT_ADD(selector, A64_LDAR, node->type, a64_result(selector), select_use(selector, node->a));
  else
    a64_select_load(selector, A64_LDR, node);
}

void a64_select_memory(Selector *selector, const DagNode *node) {
  switch (node->op) {
  case DAG_LOAD_PAIR:
  case DAG_STORE_PAIR:
  case DAG_EXCHANGE_PAIR: select_pair(selector, node); break;
  case DAG_ATOMIC_UPDATE: select_update(selector, node); break;
  case DAG_COMPARE_EXCHANGE: select_compare_exchange(selector, node); break;
  case DAG_FENCE:
    select_add(selector, A64_DMB, TYPE_VOID, 0)->immediate =
        ordering_of(node) == IR_ACQUIRE ? SHARED_LOADS : SHARED_ACCESSES;
    break;
  default: select_prefetch(selector, node); break;
  }
}
