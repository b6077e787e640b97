/* The state of a DAG whose nodes are being made, and what folding and legalizing need to know of it.
 *
 * Nodes are stored in the order that they are made, and C leaves open the order in which a call's arguments are
 * evaluated. So at most one argument of a call may make nodes, or the output would depend on the host's compiler.
 */
#ifndef BELAY_DAG_NODE_MAKER_H
#define BELAY_DAG_NODE_MAKER_H

#include "dag/node/make.h"

/* A store that a later one may take over, since nothing has looked at its bytes. */
typedef struct RecentStore {
  DagValue node, address;
  DagValue source; /* What it stores a piece of, or 0 for a constant. */
  uint8_t size;
  bool is_reversed;
  int64_t offset;
  uint64_t bits; /* Where in the source the piece starts, or the constant. */
} RecentStore;

typedef struct StoreRun {
  uint64_t base;
  uint32_t memory_epoch, count;
  RecentStore stores[8];
} StoreRun;

enum { NUMBERING_SIZE = 256 };

/* The legalizer's actions. They make nodes in their turn, so they are reached through this table. */
typedef struct DagRewrites {
  bool (*promote)(Dag *dag, DagNode node, MachineType narrow, DagValue results[]); /* False if it cannot be. */
  void (*halve)(Dag *dag, DagNode node, DagValue results[]);
  void (*expand)(Dag *dag, const DagNode *node, DagValue results[]);
} DagRewrites;

typedef struct DagMaker {
  DagInfo here;               /* What the next node gets. */
  IrBlockId source;           /* The IR block at hand. */
  uint32_t epochs;            /* How many safepoint epochs there have been. */
  DagValue horizon;           /* No node before this is reused: it is in another block, or behind a safepoint. */
  DagValue instruction_start; /* The first node made for the instruction at hand. */
  bool tracks_references;     /* The function has safepoints. */
  DagValue numbering[NUMBERING_SIZE]; /* Recent nodes by their hash; a newer one evicts an older. */
  DagValue *leaves;                   /* All leaves by their hash. */
  uint32_t leaf_count, leaf_capacity;
  StoreRun stores;
  uint32_t *global_indices; /* Each plus 1, by the hash of its global. */
  uint32_t global_capacity;
  Table pool_indices;

  DagRewrites rewrites;
} DagMaker;

/* make.c */
void dag_start_nodes(Dag *dag, uint32_t expected_count);
void dag_pass_safepoint(Dag *dag);
uint32_t dag_global_index(Dag *dag, const IrGlobal *global);
DagValue dag_append_control(Dag *dag, DagHead head,
                            uint32_t a); /* A phi, a call or a terminator, with its flags set. */
DagValue dag_leaf_words(Dag *dag, DagHead head, uint32_t a, uint32_t b);
static inline DagValue dag_leaf(Dag *dag, DagNode leaf) {
  return dag_leaf_words(dag, dag_head_of(&leaf), leaf.a, leaf.b);
}

/* Makes a node as the target has it. Returns false if it would have to be expanded. */
bool dag_try(Dag *dag, DagNode node, DagValue results[]);

/* known_bits.c */
DagFacts dag_derive_facts(const Dag *dag, const DagNode *node);

/* fold.c: returns an equal value; or 0, having perhaps put the node in a better form. */
DagValue dag_fold(Dag *dag, DagNode *node);

DagValue dag_offset_leaf(Dag *dag, DagValue address, int64_t offset); /* Another leaf, or 0. */
DagValue dag_add_early(Dag *dag, DagValue a, DagValue b, unsigned levels);

/* fold_vector.c */
DagValue dag_fold_vector(Dag *dag, DagNode *node);
bool dag_match_splat(const Dag *dag, DagValue value, int64_t *integer); /* Or a scalar constant. */

/* divide.c: a quotient or remainder by a constant, without dividing; or 0. */
DagValue dag_divide_by_constant(Dag *dag, DagOp op, DagValue dividend, int64_t divisor);
DagValue dag_divide_exactly(Dag *dag, DagOp op, DagValue dividend, int64_t divisor);
uint64_t dag_inverse(uint64_t odd); /* Modulo 2^64. */

/* widen_access.c */
DagValue dag_widen_loads(Dag *dag, const DagNode *disjoint_or); /* Or 0. */
void dag_store_widening(Dag *dag, DagValue address, DagValue value, unsigned access);
void dag_note_read(Dag *dag, const DagNode *node);

/* blocks.c */
#define DAG_NO_BLOCK UINT32_MAX
DagBlockId dag_add_block(Dag *dag);
void dag_begin_block(Dag *dag, DagBlockId block); /* One that continues the safepoint epoch of its first predecessor. */
void dag_end_block(Dag *dag, const DagBlockId *successors, const uint32_t *weights, uint32_t count);
void dag_jump(Dag *dag, DagBlockId target);
void dag_branch(Dag *dag, DagValue condition, DagBlockId if_true, DagBlockId if_false, const uint32_t weights[2]);
void dag_list_predecessors(Dag *dag); /* Once every block has ended. */
DagValue dag_phi(Dag *dag, MachineType type);
void dag_fill_phi(Dag *dag, DagValue phi, const DagValue *inputs, uint32_t count);

/* Code that runs only if a condition holds. */
DagBlockId dag_begin_if(Dag *dag, DagValue condition);
void dag_end_if(Dag *dag, DagBlockId join);

/* dead_code.c */
void dag_count_uses(Dag *dag);

static inline bool dag_has_type(const Dag *dag, MachineType type) { return dag->target->types >> type & 1; }
static inline unsigned dag_word_bits(const Dag *dag) { return type_bits(dag->target->pointer_type); }
static inline DagBlock *dag_this_block(Dag *dag) { return &dag->blocks.items[dag->maker->here.block]; }
static inline void dag_clobber_memory(Dag *dag) { dag->maker->here.memory_epoch++; }
static inline bool dag_is_reference(const Dag *dag, DagValue value) { return dag->nodes[value].flags & DAG_REFERENCE; }

static inline unsigned dag_depth(const Dag *dag, DagValue value) {
  return dag->facts[value].depth * (value >= dag->maker->horizon);
}
/* That of arithmetic on two values. */
static inline uint8_t dag_depth_after(const Dag *dag, DagValue a, DagValue b) {
  unsigned depth = MAX(dag_depth(dag, a), dag_depth(dag, b));
  return (uint8_t)MIN(depth + 1, UINT8_MAX);
}

static inline uint64_t dag_possible_bits(const Dag *dag, DagValue value) {
  return ~dag_known_zeros(dag, value) & low_bits(type_bits(dag_type(dag, value)));
}

/* Whether a fold may use a node's operands here, in its stead: no reference would cross a safepoint that way. */
static inline bool dag_is_transparent(const Dag *dag, DagValue value) {
  if (LIKELY(dag->info[value].safepoint_epoch == dag->maker->here.safepoint_epoch)) return true;
  const DagValue *operands;
  for (uint32_t i = dag_operands(dag, dag_node(dag, value), &operands); i--;)
    if (dag_is_reference(dag, operands[i])) return false;
  return true;
}

static inline bool dag_match(const Dag *dag, DagValue value, DagOp op) {
  return dag_op(dag, value) == op && dag_is_transparent(dag, value);
}

/* Matches an operation whose second operand is a constant. */
static inline bool dag_match_with_constant(const Dag *dag, DagValue value, DagOp op, DagValue *a, int64_t *b) {
  if (!dag_match(dag, value, op) || !dag_match_constant(dag, dag->nodes[value].b, b)) return false;
  *a = dag->nodes[value].a;
  return true;
}

#endif
