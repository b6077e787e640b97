/* Operands: folding arithmetic into addresses, and loads into their users. */
#include "target/x64/select.h"

enum { ADDRESS_DEPTH = 5 };

/* Addresses. */

/* An address so far, in values of the DAG: nothing is asked for until the match is settled. */
typedef struct Address {
  DagValue base, index, symbol;
  unsigned scale;
  int64_t offset;
} Address;

typedef struct Matcher {
  Selector *selector;
  bool is_lea; /* Then folding a node that others use too only does its work twice. */
} Matcher;

/* A slot takes the place of the base. So does %rip for any other symbol, unless its address fits 32 bits. */
static inline bool is_encodable(const Dag *dag, const Address *address) {
  if (!address->symbol) return fits_signed(address->offset, 32);
  const DagNode *symbol = dag_node(dag, address->symbol);
  if (!x64_is_near_symbol(address->offset + (int32_t)symbol->b)) return false;
  if (symbol->op == DAG_SLOT) return !address->base || !address->index;
  bool is_absolute = !dag->options->position_independent && dag->options->code_model != CODE_MODEL_LARGE;
  return is_absolute || (!address->base && !address->index);
}

/* Each of these leaves an address as it was if it returns false. Copying one just after a field has changed would
 * stall, so they take the change back instead. */
static bool add_offset(const Dag *dag, Address *address, int64_t offset) {
  if (!fits_signed(offset, 36)) return false;
  address->offset += offset;
  if (is_encodable(dag, address)) return true;
  address->offset -= offset;
  return false;
}

static bool add_value(const Dag *dag, Address *address, DagValue *field, DagValue value) {
  if (*field) return false;
  *field = value;
  if (is_encodable(dag, address)) return true;
  *field = 0;
  return false;
}

static bool add_register(const Dag *dag, Address *address, DagValue value) {
  return add_value(dag, address, address->base ? &address->index : &address->base, value);
}

/* A node that is wanted in a register anyway is better read from there than keeping its operands alive. One that
 * was hoisted out of a loop stays out, unless it is as cheap to keep its one operand. */
static inline bool should_fold(const Matcher *matcher, DagValue value) {
  const Selector *selector = matcher->selector;
  const Dag *dag = selector->dag;
  if (value == selector->root) return true;
  if (select_is_wanted(selector, value) || !select_can_sink(selector, value)) return false;
  if (matcher->is_lea) return dag->info[value].uses == 1 && select_is_near(selector, value);
  return dag_is_leaf(dag_op(dag, dag_node(dag, value)->b)) || select_is_near(selector, value);
}

static bool add_scaled(const Matcher *matcher, Address *address, DagValue index, unsigned scale) {
  const Dag *dag = matcher->selector->dag;
  if (!add_value(dag, address, &address->index, index)) return false;
  address->scale = scale;
  const DagNode *node = dag_node(dag, index);
  int64_t constant;
  if (select_is_sum(node) && x64_match_immediate(dag, node->b, &constant) && should_fold(matcher, index) &&
      add_offset(dag, address, constant * (1 << scale)))
    address->index = node->a;
  return true;
}

static bool add_term(const Matcher *matcher, Address *address, DagValue value, unsigned depth);

static bool add_sum(const Matcher *matcher, Address *address, const DagNode *sum, unsigned depth) {
  const Dag *dag = matcher->selector->dag;
  if (dag_op(dag, sum->b) == DAG_CONSTANT) {
    int64_t offset = dag_integer(dag_node(dag, sum->b));
    if (!add_offset(dag, address, offset)) return false;
    if (add_term(matcher, address, sum->a, depth)) return true;
    address->offset -= offset;
    return false;
  }
  const Address before = *address;
  if (add_term(matcher, address, sum->a, depth) && add_term(matcher, address, sum->b, depth)) return true;
  /* One operand took all the room. Leave one of them whole, or else both. */
  for (unsigned whole = 0; whole < 3; whole++) {
    *address = before;
    if (add_register(dag, address, whole == 1 ? sum->b : sum->a) &&
        add_term(matcher, address, whole == 1 ? sum->a : sum->b, whole == 2 ? 0 : MIN(depth, 1)))
      return true;
  }
  *address = before;
  return false;
}

static bool add_term(const Matcher *matcher, Address *address, DagValue value, unsigned depth) {
  const Dag *dag = matcher->selector->dag;
  const DagNode *node = dag_node(dag, value);
  int64_t factor;
  switch (node->op) {
  case DAG_CONSTANT:
    if (add_offset(dag, address, dag_integer(node))) return true;
    break;
  case DAG_GLOBAL:
    if (!dag_is_local(dag->globals.items[node->a])) break;
    /* fall through */
  case DAG_SLOT:
  case DAG_POOL_ADDRESS:
    if (add_value(dag, address, &address->symbol, value)) return true;
    break;
  case DAG_ADD:
  case DAG_OR:
    if (depth && select_is_sum(node) && should_fold(matcher, value) && add_sum(matcher, address, node, depth - 1))
      return true;
    break;
  case DAG_SHL:
    if (depth && dag_match_constant(dag, node->b, &factor) && factor >= 1 && factor <= 3 &&
        should_fold(matcher, value) && add_scaled(matcher, address, node->a, (unsigned)factor))
      return true;
    break;
  case DAG_MUL:
    if (!depth || address->base || address->index || !dag_match_constant(dag, node->b, &factor)) break;
    if ((factor != 3 && factor != 5 && factor != 9) || !should_fold(matcher, value)) break;
    address->base = node->a;
    if (add_value(dag, address, &address->index, node->a)) {
      address->scale = lowest_bit((uint64_t)factor - 1);
      return true;
    }
    address->base = 0;
    break;
  default: break;
  }
  return add_register(dag, address, value);
}

static inline X64Operand settle(Selector *selector, const Address *address) {
  const DagNode *symbol = dag_node(selector->dag, address->symbol); /* Value 0 has no fields. */
  static const uint8_t kinds[] = {[DAG_SLOT] = MIR_SLOT, [DAG_GLOBAL] = MIR_GLOBAL, [DAG_POOL_ADDRESS] = MIR_POOL};
  DagValue base = address->base, index = address->index;
  unsigned scale = address->scale;
  if (symbol->op == DAG_SLOT && base) {
    index = base;
    base = 0;
  } else if (scale == 1 && !address->symbol && !base) {
    base = index; /* An index alone needs four bytes of offset. */
    scale = 0;
  }
  if (base) base = select_value(selector, base);
  if (index) index = select_value(selector, index);
  return (X64Operand){.form = FORM_MEMORY | (base ? FORM_BASE : 0) | (index ? FORM_INDEX : 0),
                      .scale = (uint8_t)scale,
                      .symbol = kinds[symbol->op],
                      .base = base,
                      .index = index,
                      .symbol_index = symbol->a,
                      .offset = (int32_t)(address->offset + (int32_t)symbol->b)};
}

static bool can_only_be_register(const DagNode *node) {
  return !dag_op_has(node->op, DAG_OP_LEAF | DAG_OP_ELEMENTARY) && node->op != DAG_SHL;
}

X64Operand x64_address(Selector *selector, DagValue value) {
  const Dag *dag = selector->dag;
  const Matcher matcher = {selector, false};
  const DagNode *node = dag_node(dag, value);
  /* Most addresses are a register or a slot, and perhaps an offset, which need no search. */
  int64_t offset = 0;
  if (node->op == DAG_ADD && x64_match_immediate(dag, node->b, &offset) &&
      can_only_be_register(dag_node(dag, node->a)) && should_fold(&matcher, value))
    return (X64Operand){
        .form = FORM_MEMORY | FORM_BASE, .base = select_value(selector, node->a), .offset = (int32_t)offset};
  if (can_only_be_register(node))
    return (X64Operand){.form = FORM_MEMORY | FORM_BASE, .base = select_value(selector, value)};

  if (node->op == DAG_SLOT && x64_is_near_symbol((int32_t)node->b))
    return (X64Operand){.form = FORM_MEMORY, .symbol = MIR_SLOT, .symbol_index = node->a, .offset = (int32_t)node->b};
  Address address = {0};
  add_term(&matcher, &address, value, ADDRESS_DEPTH);
  return settle(selector, &address);
}

bool x64_match_lea(Selector *selector, X64Operand *operand) {
  const DagNode *root = dag_node(selector->dag, selector->root);
  if (can_only_be_register(dag_node(selector->dag, root->a)) &&
      (dag_op(selector->dag, root->b) == DAG_CONSTANT || can_only_be_register(dag_node(selector->dag, root->b))))
    return false;
  Address address = {0};
  add_term(&(Matcher){selector, true}, &address, selector->root, ADDRESS_DEPTH);
  bool is_plain = !address.symbol && !address.scale &&
                  (address.base == root->a || address.base == root->b || address.base == selector->root) &&
                  (!address.index || address.index == root->a || address.index == root->b);
  if (is_plain && (address.index || address.base != root->b || !address.offset)) return false;
  *operand = settle(selector, &address);
  return true;
}

X64Operand x64_further(Selector *selector, X64Operand address, int32_t bytes) {
  if (address.offset > INT32_MAX - bytes) {
    Vreg base = select_temporary(selector, TYPE_I64);
    x64_add(selector, X64_LEA, TYPE_I64, mir_def(base), 0, address, 0);
    address = (X64Operand){.form = FORM_MEMORY | FORM_BASE, .base = base};
  }
  address.offset += bytes;
  return address;
}

/* Loads. */

/* The load or constant whose first bytes a value is, or 0. */
static DagValue find_memory(const Selector *selector, DagValue value, unsigned size) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, value);
  while ((node->op == DAG_TRUNCATE || node->op == DAG_REINTERPRET) && dag->info[value].uses == 1 &&
         !select_is_wanted(selector, value))
    node = dag_node(dag, value = node->a);
  if (type_size((MachineType)node->type) < size || node->type == TYPE_F80) return 0;
  if (node->op == DAG_LOAD) {
    bool is_aligned = size < 16 || (node->detail & DAG_ALIGNED) || x64_has(dag, FEATURE_AVX);
    return is_aligned && select_can_absorb_load(selector, value) && !select_is_wanted(selector, value) ? value : 0;
  }
  /* A loop keeps its constants in registers if it can, and zero is cheaper to make than to load. */
  if (x64_is_in_loop(selector)) return 0;
  if (node->op == DAG_CONSTANT) return type_is_float((MachineType)node->type) && dag_integer(node) ? value : 0;
  return node->op == DAG_WIDE_CONSTANT && !x64_is_filled(dag, value, 0) ? value : 0;
}

bool x64_is_in_memory(const Selector *selector, DagValue value, unsigned size) {
  return find_memory(selector, value, size) != 0;
}

X64Operand x64_place(Selector *selector, DagValue value, unsigned size) {
  X64Operand operand = x64_in_register(select_value(selector, value));
  const VregInfo *vreg = mir_vreg(selector->function, operand.base);
  operand.may_be_spilled = !(vreg->flags & VREG_CONSTANT) && type_size(x64_widened((MachineType)vreg->type)) >= size;
  return operand;
}

X64Operand x64_source(Selector *selector, DagValue value, unsigned size) {
  DagValue found = find_memory(selector, value, size);
  if (!found) return x64_place(selector, value, size);
  const DagNode *node = dag_node(selector->dag, found);
  if (node->op == DAG_LOAD) return x64_address(selector, node->a);
  int64_t bits = dag_integer(node);
  uint32_t index =
      node->op == DAG_CONSTANT ? dag_add_to_pool(selector->dag, &bits, type_size((MachineType)node->type)) : node->a;
  return (X64Operand){.form = FORM_MEMORY, .symbol = MIR_POOL, .symbol_index = index};
}
