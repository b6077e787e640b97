/* Selects loads, stores and atomics, with their addressing modes and barriers. */
#include "target/arm/select.h"

/* `base` is a SLOT leaf or any other value. There is an offset or an index, never both. */
typedef struct Address {
  DagValue base;
  int32_t offset;
  uint32_t beyond; /* What must be added to the base first, as an immediate; or 0. */
  ArmShifter index;
  bool subtracts;
} Address;

static bool is_in_reach(ArmOp op, int64_t offset) {
  return offset >= -arm_reach(op) && offset <= arm_reach(op) &&
         (!arm_op_has(op, ARM_ACCESSES_FLOAT) || offset % 4 == 0);
}

static ArmShifter match_index(const Selector *selector, ArmOp op, DagValue value) {
  ArmShifter index = arm_match_shifter(selector, value);
  bool can_shift = arm_instructions[op].fields[1] == FIELD_ADDRESS12;
  return can_shift && index.value && !index.count ? index : (ArmShifter){0, value, 0};
}

/* `span` is how much further a second access will go. */
static Address match_address(const Selector *selector, ArmOp op, DagValue value, int32_t span) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, value);
  Address plain = {.base = value};
  if ((!select_is_sum(node) && node->op != DAG_SUB) || !select_can_sink(selector, value)) return plain;
  int64_t offset;
  if (select_is_sum(node) && dag_match_constant(dag, node->b, &offset)) {
    Address address = {.base = node->a, .offset = (int32_t)offset};
    if (offset > arm_reach(op) && !span && !select_is_wanted(selector, value) && select_is_near(selector, value)) {
      address.offset &= arm_reach(op) | 3;
      address.beyond = arm_immediate((uint32_t)(offset - address.offset));
      if (!address.beyond || dag_is_leaf(dag_op(dag, node->a))) return plain;
    }
    return is_in_reach(op, address.offset) && is_in_reach(op, address.offset + span) ? address : plain;
  }

  /* An index keeps two registers alive where the sum would keep one. */
  const DagInfo *info = &dag->info[value];
  if (arm_op_has(op, ARM_ACCESSES_FLOAT) || span ||
      !(info->uses == 1 ? select_is_near(selector, value) : info->uses == 2 && info->block == selector->block))
    return plain;
  Address address = {node->a, 0, 0, match_index(selector, op, node->b), node->op == DAG_SUB};
  if (address.index.bits || address.subtracts) return address;
  Address exchanged = {node->b, 0, 0, match_index(selector, op, node->a), false};
  return exchanged.index.bits ? exchanged : address;
}

static MirInst *add_access(Selector *selector, ArmOp op, MirOperand data, const Address *address, unsigned access) {
  MirInst *inst;
  if (address->index.value) {
    inst =
        ARM_SELECT(selector, op, data, select_use(selector, address->base), select_use(selector, address->index.value));
    inst->immediate = arm_indexed(0, address->index.bits) & ~(address->subtracts ? (uint32_t)ARM_GOES_UP : 0);
    return inst;
  }
  const DagNode *base = dag_node(selector->dag, address->base);
  if (base->op == DAG_SLOT && (!arm_op_has(op, ARM_ACCESSES_FLOAT) ||
                               (base->b % 4 == 0 && selector->dag->slots.items[base->a].alignment % 4 == 0))) {
    inst = ARM_SELECT(selector, op, data);
    select_symbol(selector, inst, address->base);
  } else {
    MirOperand near = select_use(selector, address->base);
    if (address->beyond) {
      Vreg sum = select_temporary(selector, TYPE_I32);
      ARM_SELECT(selector, ARM_ADD, mir_def(sum), near)->immediate = address->beyond;
      near = mir_use(sum);
    }
    inst = ARM_SELECT(selector, op, data, near);
    inst->immediate = arm_at(0, address->offset);
  }
  inst->offset += address->offset;
  if (access == DAG_ALIGNED) inst->form = ARM_IS_PAIRABLE;
  return inst;
}

MirInst *arm_select_load(Selector *selector, ArmOp op, const DagNode *load) {
  Address address = match_address(selector, op, load->a, 0);
  return add_access(selector, op, mir_def(selector->root), &address, load->detail);
}

/* The words of a float, as its own loads and stores fault on an address that is not a multiple of four. */
static void add_word_accesses(Selector *selector, ArmOp op, const DagNode *node, const MirOperand words[],
                              unsigned count) {
  Address address = match_address(selector, op, node->a, 4 * ((int32_t)count - 1));
  for (unsigned i = 0; i < count; i++, address.offset += 4) add_access(selector, op, words[i], &address, node->detail);
}

static bool is_word_aligned(const Dag *dag, const DagNode *access) {
  const DagNode *address = dag_node(dag, access->a);
  return (access->detail & (DAG_ALIGNED | DAG_ALIGNED_TO_4)) ||
         (address->op == DAG_SLOT && address->b % 4 == 0 && dag->slots.items[address->a].alignment >= 4);
}

static void add_from_core(Selector *selector, MachineType type, const MirOperand words[2]) {
  MirOperand operands[] = {mir_def(selector->root), mir_use(words[0].vreg), mir_use(words[1].vreg)};
  arm_add(selector, ARM_VMOV_FROM_CORE_S + (type == TYPE_F64), 1 + type_size(type) / 4, operands);
}

/* Sets `words` to uses of a float's bits. */
static void add_to_core(Selector *selector, DagValue value, MirOperand words[2]) {
  const DagNode *node = dag_node(selector->dag, value);
  for (unsigned i = 0; i < type_size(node->type) / 4; i++) {
    if (node->op == DAG_CONSTANT) {
      words[i] = mir_use(select_constant(selector, TYPE_I32, (int32_t)(i ? node->b : node->a)));
    } else if (node->op == DAG_JOIN && dag_type(selector->dag, node->a) == TYPE_I32 &&
               select_can_sink(selector, value)) {
      words[i] = select_use(selector, i ? node->b : node->a);
    } else {
      words[i] = mir_use(select_temporary(selector, TYPE_I32));
      ARM_SELECT(selector, ARM_VMOV_TO_CORE_S, mir_def(words[i].vreg), select_use(selector, value))->form =
          i ? ARM_UPPER_1 : 0;
    }
  }
}

/* NEON alone has an access of 8 bytes at any address. */
static bool is_unaligned_volatile(const Dag *dag, const DagNode *access, MachineType type) {
  return type == TYPE_F64 && access->detail & DAG_VOLATILE && !is_word_aligned(dag, access) &&
         dag->target->features & ARM_HAS_NEON;
}

static void select_load(Selector *selector, const DagNode *node) {
  static const ArmOp ops[] = {[TYPE_I8] = ARM_LDRB,
                              [TYPE_I16] = ARM_LDRH,
                              [TYPE_I32] = ARM_LDR,
                              [TYPE_F32] = ARM_VLDR_S,
                              [TYPE_F64] = ARM_VLDR_D};
  if (type_is_vector(node->type)) {
    ARM_SELECT(selector, ARM_VLD1, mir_def(selector->root), select_use(selector, node->a));
  } else if (is_unaligned_volatile(selector->dag, node, node->type)) {
    ARM_SELECT(selector, ARM_VLD1_D, mir_def(selector->root), select_use(selector, node->a));
  } else if (type_is_integer(node->type) || is_word_aligned(selector->dag, node)) {
    arm_select_load(selector, ops[node->type], node);
  } else {
    MirOperand words[2] = {0};
    for (unsigned i = 0; i < type_size(node->type) / 4; i++) words[i] = mir_def(select_temporary(selector, TYPE_I32));
    add_word_accesses(selector, ARM_LDR, node, words, type_size(node->type) / 4);
    add_from_core(selector, node->type, words);
  }
}

static void select_store(Selector *selector, const DagNode *node) {
  static const ArmOp ops[] = {[TYPE_I8] = ARM_STRB,
                              [TYPE_I16] = ARM_STRH,
                              [TYPE_I32] = ARM_STR,
                              [TYPE_F32] = ARM_VSTR_S,
                              [TYPE_F64] = ARM_VSTR_D};
  const Dag *dag = selector->dag;
  MachineType type = dag_type(dag, node->b);
  if (type_is_vector(type)) {
    ARM_SELECT(selector, ARM_VST1, select_use(selector, node->b), select_use(selector, node->a));
  } else if (type == TYPE_F64 && select_match_free(selector, node->b, DAG_EXTRACT_LANE)) {
    const DagNode *half = dag_node(dag, node->b);
    ARM_SELECT(selector, ARM_VST1_D, select_use(selector, half->a), select_use(selector, node->a))->form =
        half->detail ? ARM_UPPER_0 : 0;
  } else if (is_unaligned_volatile(dag, node, type)) {
    ARM_SELECT(selector, ARM_VST1_D, select_use(selector, node->b), select_use(selector, node->a));
  } else if (type_is_integer(type) ||
             (is_word_aligned(dag, node) && (dag_op(dag, node->b) != DAG_CONSTANT || node->detail & DAG_VOLATILE))) {
    Address address = match_address(selector, ops[type], node->a, 0);
    add_access(selector, ops[type], select_use(selector, node->b), &address, node->detail);
  } else {
    MirOperand words[2];
    add_to_core(selector, node->b, words);
    add_word_accesses(selector, ARM_STR, node, words, type_size(type) / 4);
  }
}

/* An access of two words takes an even register and the next. */
static MirOperand in_register(Selector *selector, DagValue value, Register reg) {
  return mir_use_fixed(select_value(selector, value), reg);
}

static bool is_atomic(const DagNode *node) { return (node->detail & DAG_ORDERING_MASK) != IR_NOT_ATOMIC; }

static void select_load_pair(Selector *selector, const DagNode *node) {
  MirInst *inst = ARM_SELECT(selector, is_atomic(node) ? ARM_LDREXD : ARM_LDRD, mir_def_fixed(selector->root, ARM_R2),
                             mir_def_fixed(selector->root + 1, ARM_R3), select_use(selector, node->a));
  if (is_atomic(node))
    arm_add(selector, ARM_CLREX, 0, NULL);
  else
    inst->immediate = arm_at(0, 0);
}

/* Only an exclusive store is atomic, so that is an exchange whose result nobody reads. */
static void select_store_pair(Selector *selector, const DagNode *node) {
  MirOperand address = select_use(selector, node->a), low = in_register(selector, node->b, ARM_R2),
             high = in_register(selector, node->c, ARM_R3);
  if (!is_atomic(node)) {
    ARM_SELECT(selector, ARM_STRD, low, high, address)->immediate = arm_at(0, 0);
    return;
  }
  Vreg unread[3];
  for (unsigned i = 0; i < COUNT_OF(unread); i++) unread[i] = select_temporary(selector, TYPE_I32);
  MirInst *inst = ARM_SELECT(selector, ARM_ATOMIC_UPDATE, mir_def_early_fixed(unread[0], ARM_R0),
                             mir_def_early_fixed(unread[1], ARM_R1), mir_def_early(unread[2]), address, low, high);
  inst->type = TYPE_F64;
  inst->immediate = IR_UPDATE_XCHG;
}

static void select_exchange_pair(Selector *selector, const DagNode *node) {
  const DagValue *given = selector->dag->lists.items + node->a;
  Vreg root = selector->root;
  ARM_SELECT(selector, ARM_COMPARE_EXCHANGE, mir_def_early_fixed(root, ARM_R0), mir_def_early_fixed(root + 1, ARM_R1),
             mir_def_early(root + 2), select_use(selector, given[0]), select_use(selector, given[1]),
             select_use(selector, given[2]), in_register(selector, given[3], ARM_R2),
             in_register(selector, given[4], ARM_R3))
      ->type = TYPE_F64;
}

static void select_atomic_update(Selector *selector, const DagNode *node) {
  ARM_SELECT(selector, ARM_ATOMIC_UPDATE, mir_def_early(selector->root),
             mir_def_early(select_temporary(selector, TYPE_I32)), mir_def_early(select_temporary(selector, TYPE_I32)),
             select_use(selector, node->a), select_use(selector, node->b))
      ->immediate = node->c;
}

static void select_compare_exchange(Selector *selector, const DagNode *node) {
  MirOperand matched = mir_def_early(selector->root + 1), address = select_use(selector, node->a);
  MirOperand expected = select_use(selector, node->b);
  if (node->type != TYPE_I32) {
    Vreg extended = select_temporary(selector, TYPE_I32);
    ARM_SELECT(selector, node->type == TYPE_I8 ? ARM_UXTB : ARM_UXTH, mir_def(extended), expected);
    expected = mir_use(extended);
  }
  ARM_SELECT(selector, ARM_COMPARE_EXCHANGE, mir_def_early(selector->root), matched, address, expected,
             select_use(selector, node->c));
}

bool arm_select_memory(Selector *selector, const DagNode *node) {
  if (!dag_op_has(node->op, DAG_OP_MEMORY)) return false;
  IrOrdering ordering = node->op == DAG_PREFETCH ? IR_NOT_ATOMIC : node->detail & DAG_ORDERING_MASK;
  if (ir_releases(ordering) && node->op != DAG_LOAD && node->op != DAG_LOAD_PAIR && node->op != DAG_FENCE)
    arm_add(selector, ARM_DMB, 0, NULL);
  switch (node->op) {
  case DAG_LOAD: select_load(selector, node); break;
  case DAG_STORE: select_store(selector, node); break;
  case DAG_LOAD_PAIR: select_load_pair(selector, node); break;
  case DAG_STORE_PAIR: select_store_pair(selector, node); break;
  case DAG_EXCHANGE_PAIR: select_exchange_pair(selector, node); break;
  case DAG_ATOMIC_UPDATE: select_atomic_update(selector, node); break;
  case DAG_COMPARE_EXCHANGE: select_compare_exchange(selector, node); break;
  case DAG_PREFETCH: ARM_SELECT(selector, ARM_PLD, select_use(selector, node->a)); break;
  default: break;
  }
  if (ir_acquires(ordering) || node->op == DAG_FENCE) arm_add(selector, ARM_DMB, 0, NULL);
  return true;
}
