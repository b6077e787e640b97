/* Instruction selection: the walk, and what a target's `select` works with.
 *
 * Nodes are visited from the last to the first, so users come before what they use. A node is selected if it is
 * pinned, or if an instruction asked for one of its results with select_use. So a target absorbs a node into its
 * user just by asking for that node's operands instead; if every user does, the node disappears.
 *
 * Requires    A built DAG.
 * Guarantees  MIR in SSA form, with loops and block frequencies known.
 * Cost        Linear.
 */
#ifndef BELAY_SELECT_SELECT_H
#define BELAY_SELECT_SELECT_H

#include "select/peephole.h"

/* A bit for each of 64 values in a row. The walk goes to those that are wanted or pinned, and not settled. */
typedef struct Marks {
  uint64_t wanted, pinned, settled;
} Marks;

typedef struct Selector {
  const SelectTarget *target;
  Dag *dag;
  MirFunction *function;
  Arena *scratch;
  DagValue root; /* The node being selected. */
  MirBlockId block;
  IrValue origin;
  MirInst *anchor; /* The first instruction of the nodes after it. */
  Marks *marks;
  Vreg *made_constants; /* A small cache, for select_constant. */
  SlotId scratch_slot;  /* The target's; 0 at first. */
  Vreg *address_parts;  /* By leaf; NULL until one is needed. */
  Selected selected;
} Selector;

MirFunction *select_function(Dag *dag, const MirTarget *mir, const SelectTarget *target, Arena *arena, Arena *scratch);

/* Adds an instruction for the root, after those already added for it. The caller fills in the operands. */
MirInst *select_add(Selector *selector, unsigned opcode, MachineType type, uint32_t operand_count);

/* The same, with its operands. */
static inline MirInst *select_add_with(Selector *selector, unsigned opcode, MachineType type,
                                       const MirOperand *operands, size_t count) {
  MirInst *inst = select_add(selector, opcode, type, (uint32_t)count);
  for (size_t i = 0; i < count; i++) inst->operands[i] = operands[i];
  return inst;
}
#define SELECT_ADD(selector, opcode, type, ...)                                                                        \
  select_add_with(selector, opcode, type, (const MirOperand[]){__VA_ARGS__}, COUNT_OF(((MirOperand[]){__VA_ARGS__})))

/* Takes back an instruction of the root's block. */
void select_remove(Selector *selector, MirInst *inst);

/* Says that an instruction only keeps the low `bits` of its operand 1, so that it can go if those are all there is. */
void select_note_extension(Selector *selector, MirInst *inst, unsigned bits);

/* The virtual register that holds a value. Leaves need no selecting: a MIR_CONSTANT makes them where they are
 * needed. TRUNCATE, ANY_EXTEND and REINTERPRET are looked through, so the register's type may differ. */
Vreg select_unusual_value(Selector *selector, DagValue value);
static inline Vreg select_value(Selector *selector, DagValue value) {
  if (dag_op_has(dag_op(selector->dag, value), DAG_OP_LEAF | DAG_OP_RENAMES))
    return select_unusual_value(selector, value);
  selector->marks[value / 64].wanted |= BIT(value % 64);
  return value;
}

/* A virtual register that holds a constant which is no node of the DAG. */
Vreg select_constant(Selector *selector, MachineType type, int64_t bits);

/* Likewise for a vector. */
Vreg select_pooled(Selector *selector, MachineType type, const uint8_t *bytes);

/* Likewise for an address, such as a jump table's. */
Vreg select_address_of(Selector *selector, MirSymbolKind symbol, uint32_t index);

/* Likewise for a part of a leaf's address that accesses can share, such as its page: `immediate` is 1 in its recipe. */
Vreg select_address_part(Selector *selector, DagValue leaf);

/* Whether an instruction has asked for a result of the root. Results that none has need not be defined. */
static inline bool select_is_wanted(const Selector *selector, DagValue value) {
  return selector->marks[value / 64].wanted >> value % 64 & 1;
}

/* Whether the root may compute a node itself, from the node's operands: it is pure, and no reference would be
 * carried across a safepoint. Whether that pays is the target's question; see `uses`, and select_is_near. */
bool select_involves_reference(const Dag *dag, const DagNode *node);
static inline bool select_can_sink(const Selector *selector, DagValue value) {
  const Dag *dag = selector->dag;
  const DagNode *node = dag_node(dag, value);
  if (node->flags & (DAG_READS | DAG_PINNED) || dag_op_has(node->op, DAG_OP_GIVEN | DAG_OP_PER_THREAD)) return false;
  return LIKELY(dag->info[value].safepoint_epoch == dag->info[selector->root].safepoint_epoch) ||
         !select_involves_reference(dag, node);
}

/* Whether a node runs about as often as the root or more, so that moving it there adds no work. */
bool select_is_near(const Selector *selector, DagValue value);

/* Whether a value is a plain load with one use, that no write separates from the root. The caller makes sure that
 * the nodes from that use to the root have one use each. */
bool select_can_absorb_load(const Selector *selector, DagValue value);

/* Says that the root's instructions define every wanted result of another node, which is then not selected.
 * For an overflow operation whose flag the root branches on. */
static inline void select_absorb(Selector *selector, DagValue node) {
  selector->marks[node / 64].settled |= BIT(node % 64);
}

/* Sets an instruction's symbol and offset from a leaf that is an address. */
void select_symbol(const Selector *selector, MirInst *inst, DagValue leaf);

static inline Vreg select_temporary(Selector *selector, MachineType type) {
  return mir_new_vreg(selector->function, type);
}

/* Matching only looks: nothing is asked for until the match is turned into an instruction. */

/* Whether the root is the only user of a node, and does no more work if it computes the node itself. */
static inline bool select_can_absorb(const Selector *selector, DagValue value) {
  return selector->dag->info[value].uses == 1 && select_can_sink(selector, value) && select_is_near(selector, value);
}

/* The node, if it is an `op` that the root can absorb; otherwise NULL. */
static inline const DagNode *select_match(const Selector *selector, DagValue value, DagOp op) {
  const DagNode *node = dag_node(selector->dag, value);
  return node->op == op && select_can_absorb(selector, value) ? node : NULL;
}

/* The same, whatever other uses it has: for what an operand does at no cost. */
static inline const DagNode *select_match_free(const Selector *selector, DagValue value, DagOp op) {
  const DagNode *node = dag_node(selector->dag, value);
  return node->op == op && select_can_sink(selector, value) ? node : NULL;
}

/* Likewise, if its second operand is a constant. */
static inline const DagNode *select_match_with_constant(const Selector *selector, DagValue value, DagOp op,
                                                        int64_t *constant) {
  const DagNode *node = select_match_free(selector, value, op);
  return node && dag_match_constant(selector->dag, node->b, constant) ? node : NULL;
}

static inline bool select_is_constant(const Selector *selector, DagValue value, int64_t expected) {
  int64_t constant;
  return dag_match_constant(selector->dag, value, &constant) && constant == expected;
}

/* The x of ~x, scalar or vector; or 0. */
DagValue select_match_not(const Selector *selector, DagValue value);

static inline bool select_is_sum(const DagNode *node) {
  return node->op == DAG_ADD || (node->op == DAG_OR && (node->flags & DAG_DISJOINT));
}

static inline MirOperand select_use(Selector *selector, DagValue value) {
  return mir_use(select_value(selector, value));
}

#endif
