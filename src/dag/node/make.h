/* Making nodes, for the builder and for targets' custom lowerings. Each function folds what it can, legalizes
 * the rest and appends it to the block at hand, so the value that comes back may be any node, or an old one.
 * Pointers to nodes do not survive. */
#ifndef BELAY_DAG_NODE_MAKE_H
#define BELAY_DAG_NODE_MAKE_H

#include "dag/node/target.h"

/* In a shuffle. */
enum { DAG_ANY_LANE = 0xff };

DagAction dag_action(const Dag *dag, DagOp op, MachineType type);

/* A node's first four fields. On its way to being made, a node travels as this and three more words: a structure that
 * is written field by field and then read whole stalls the processor. */
typedef uint32_t DagHead;
static inline DagHead dag_head(unsigned op, unsigned type, unsigned detail, unsigned flags) {
  return op | type << 8 | detail << 16 | flags << 24;
}
static inline DagHead dag_head_of(const DagNode *node) {
  return dag_head(node->op, node->type, node->detail, node->flags);
}

/* Any operation with its operands in place. For one with a single result. */
DagValue dag_make_words(Dag *dag, DagHead head, uint32_t a, uint32_t b, uint32_t c);
static inline DagValue dag_make(Dag *dag, DagNode node) {
  return dag_make_words(dag, dag_head_of(&node), node.a, node.b, node.c);
}

/* Any operation. `results` gets a value for each of its results; they need not be neighbours. */
void dag_make_results(Dag *dag, DagNode node, DagValue results[]);

/* Appends a node exactly as given, with a DAG_RESULT for each of `more_types`. This is how a target makes its own. */
DagValue dag_append(Dag *dag, DagNode node, const MachineType *more_types, unsigned more_count);

/* Likewise for a node with one result that a target finds legal after all; but an equal one is reused. */
DagValue dag_keep(Dag *dag, DagNode node);

/* The start of a copy of `values` in `lists`. */
uint32_t dag_list(Dag *dag, const DagValue *values, uint32_t count);

DagValue dag_undef(Dag *dag, MachineType type);
DagValue dag_constant(Dag *dag, MachineType type, int64_t bits); /* For a vector, the bits of every lane. */
DagValue dag_wide_constant(Dag *dag, MachineType type, const uint8_t *bytes);
DagValue dag_global(Dag *dag, const IrGlobal *global, int64_t offset);
DagValue dag_slot(Dag *dag, SlotId slot, int32_t offset);
SlotId dag_add_slot(Dag *dag, uint64_t size, uint32_t alignment);
uint32_t dag_add_to_pool(Dag *dag, const void *bytes, uint32_t size);

static inline DagValue dag_unary(Dag *dag, DagOp op, MachineType type, DagValue a) {
  return dag_make_words(dag, dag_head(op, type, 0, 0), a, 0, 0);
}

static inline DagValue dag_binary(Dag *dag, DagOp op, DagValue a, DagValue b) {
  return dag_make_words(dag, dag_head(op, dag_type(dag, a), 0, 0), a, b, 0);
}

/* The second operand is a constant. Shifts a vector's lanes alike. */
DagValue dag_binary_constant(Dag *dag, DagOp op, DagValue a, int64_t b);

DagValue dag_offset(Dag *dag, DagValue address, int64_t offset);
DagValue dag_compare_constant(Dag *dag, IrPredicate predicate, DagValue a, int64_t b);
DagValue dag_compare(Dag *dag, IrPredicate predicate, DagValue a, DagValue b);
DagValue dag_select(Dag *dag, DagValue condition, DagValue if_true, DagValue if_false); /* Scalar, or lane by lane. */
DagValue dag_resize(Dag *dag, DagValue integer, MachineType type, DagOp extension);     /* Truncates or extends. */
DagValue dag_bitcast(Dag *dag, MachineType type, DagValue value);                       /* BITCAST or REINTERPRET. */
DagValue dag_shuffle(Dag *dag, DagValue a, DagValue b, const uint8_t lanes[]);
DagValue dag_extract_lane(Dag *dag, DagValue vector, unsigned lane);
DagValue dag_insert_lane(Dag *dag, DagValue vector, DagValue scalar, unsigned lane);
DagValue dag_half(Dag *dag, MachineType type, DagValue whole, unsigned which);
DagValue dag_join(Dag *dag, MachineType type, DagValue low, DagValue high);
DagValue dag_vector_half(Dag *dag, DagValue long_vector, unsigned which);
DagValue dag_join_vectors(Dag *dag, DagValue low, DagValue high);
DagValue dag_load(Dag *dag, MachineType type, DagValue address, unsigned access);
void dag_store(Dag *dag, DagValue address, DagValue value, unsigned access);

/* The DagAccess for a machine type at an address of that alignment. */
static inline unsigned dag_access(MachineType type, uint64_t alignment, bool is_volatile) {
  return (alignment >= type_size(type) ? DAG_ALIGNED : 0) |
         (is_volatile ? DAG_VOLATILE | (alignment >= 4 ? DAG_ALIGNED_TO_4 : 0) : 0);
}

/* Notes that an integer is the extension of its low `bits`. */
void dag_assume_extended(Dag *dag, DagValue value, unsigned bits, DagOp extension);

/* The value that a register holds on entry to the function. Only before the entry block has other nodes. */
DagValue dag_incoming(Dag *dag, MachineType type, Register reg);

/* Whether float and vector registers are only for the float and vector values that the function itself has. */
static inline bool dag_avoids_floats(const Dag *dag) {
  return dag->target->forbidden_types & BIT(TYPE_F64) ||
         ir_has(dag->source->global->signature.function, IR_NOIMPLICITFLOAT);
}

/* Raises a located error about the instruction at hand. */
_Noreturn void dag_reject(Dag *dag, const char *format, ...) PRINTF_LIKE(2);

#endif
