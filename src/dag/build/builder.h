/* The state of a DAG under construction, and what the builder's files offer each other.
 *
 * There are three layers, and each calls only those below it, but for expansion:
 *
 *   instructions  build.c, and a file for each kind that takes more than a few lines
 *   values        value.h: operations on any IR type, as lists of legal parts
 *   nodes         make.h: operations on machine types, folded, numbered and legalized
 *
 * A node that the target lacks is expanded as a value of one part, so each formula is written once, and serves
 * machine types, odd widths and vectors alike.
 *
 * Nodes are stored in the order that they are made, and C leaves open the order in which a call's arguments are
 * evaluated. So at most one argument of a call may make nodes, or the output would depend on the host's compiler.
 */
#ifndef BELAY_DAG_BUILD_BUILDER_H
#define BELAY_DAG_BUILD_BUILDER_H

#include "dag/legalize/value.h"
#include "dag/node/make.h"
#include "dag/node/target.h"

#define DAG_NO_BLOCK UINT32_MAX

/* In a shuffle. */
enum { DAG_ANY_LANE = 0xff };

/* Keeps a rare path from making the common one save registers. */
#define OUT_OF_LINE __attribute__((noinline))

/* Starts a vector whose length is known, or likely: quicker than growing it. */
#define VEC_START(arena, vec, room)                                                                                    \
  ((vec)->items = arena_allocate(arena, (uint64_t)(room) * sizeof *(vec)->items), (vec)->capacity = (room))

/* A Value in 32 bits: its only part, or this flag and an index in `compounds`. 0 if it is not known yet. */
typedef uint32_t ValueHandle;
#define COMPOUND_HANDLE 0x80000000u

/* One operand of an IR phi. It is evaluated at the end of the block that it comes from. */
typedef struct PhiInput {
  IrValue phi, operand;
  uint32_t next; /* From the same block; 0 ends the list. */
  ValueHandle value;
} PhiInput;

/* An IR block. */
typedef struct SourceBlock {
  DagBlockId start;     /* 0 until an edge leads to it. */
  uint32_t mark, place; /* Scratch for a terminator that numbers its targets: `place` holds while `mark` is its own. */
  uint32_t first_input; /* Its phis' inputs follow each other from here. */
  uint32_t outputs;     /* The list of inputs that it gives to other blocks' phis. */
  DagValue saved_stack; /* Of a pad: the stack pointer to restore on landing from the latest invoke, or 0. */
  bool is_pad;
  bool is_joined; /* Has several predecessors. */
  bool is_passed; /* Its turn has come. */
} SourceBlock;

/* How a DAG block ended. */
typedef struct BlockExit {
  IrBlockId source;
  uint32_t safepoint_epoch;
} BlockExit;

/* An IR phi or landing pad whose nodes still lack their operands. */
typedef struct OpenPhi {
  IrValue phi;
  uint32_t first_input, part_count;
  DagValue first_node;
} OpenPhi;

/* An address. Two with the same base are a known distance apart; base 0 is like no other. */
typedef struct BasedAddress {
  uint64_t base;
  int64_t offset;
} BasedAddress;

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

typedef struct DagBuilder {
  /* Nodes. */
  DagInfo here;     /* What the next node gets. */
  uint32_t epochs;  /* How many safepoint epochs there have been. */
  DagValue horizon; /* No node before this is reused: it is in another block, or behind a safepoint. */
  DagValue numbering[NUMBERING_SIZE]; /* Recent nodes by their hash; a newer one evicts an older. */
  DagValue *leaves;                   /* All leaves by their hash. */
  uint32_t leaf_count, leaf_capacity;
  StoreRun stores;
  Table global_indices, pool_indices, type_info_indices;
  const IrType *ir_types[TYPE_COUNT], *truth_type; /* Filled in on demand. */

  /* Values. */
  IrFunction *function;
  ValueHandle *values;
  uint32_t *use_counts;
  uint8_t *hints; /* For each value: IR_ZEXT or IR_SEXT if one uses it; or else IR_PHI if a phi does; or 0. */
  VEC(Value) compounds;
  IndexVec postponed;         /* Steps of phis that are built at their first use, or else at the end of their block. */
  DagValue instruction_start; /* The first node made for the instruction at hand. */
  bool tracks_references;     /* The function has safepoints. */

  bool has_returned_values; /* Some node has a `newer`. */

  /* Locals. */
  IndexVec allocas, lifetime_markers; /* In the order of the blocks. */
  DagValue stack_guard;               /* Its address, if the function has one. */

  /* Blocks. */
  Flow flow;
  SourceBlock *sources;
  IrBlockId source; /* The IR block at hand. */
  IrValue resume;   /* The next instruction to build, or 0 if the block is complete. */
  IndexVec late;    /* IR blocks that were first reached after their turn. */
  VEC(BlockExit) exits;
  VEC(PhiInput) inputs;
  VEC(OpenPhi) open_phis;
  IrValue indirect_jump; /* The indirectbr that becomes the INDIRECT_JUMP. */

  /* The function's own side of its convention. */
  AbiLayout named;
  struct Passing *results;
  bool pops;
  uint32_t popped_bytes;
  DagValue result_address; /* Its sret argument, hidden or not. */
  bool has_hidden_result, gives_address_back, uses_va_start;
  SlotId saved_variadic;
  bool forwards_variadic;     /* By a musttail call. */
  VEC(CallOperand) forwarded; /* The registers that may hold variadic arguments. */
  DagValue error_address;     /* Where its swifterror argument is kept, or 0. */
  Register error_register;
} DagBuilder;

/* make.c */
extern const uint8_t dag_operand_counts[DAG_FIRST_TARGET_OP];
void dag_start_nodes(Dag *dag, uint32_t expected_count);
DagAction dag_action(const Dag *dag, DagOp op, MachineType type);
unsigned dag_result_count(DagOp op);
void dag_pass_safepoint(Dag *dag);
uint32_t dag_global_index(Dag *dag, const IrGlobal *global);
DagValue dag_append_control(Dag *dag, DagNode node); /* A phi or a terminator, with its flags set. */
DagValue dag_offset(Dag *dag, DagValue address, int64_t offset);
DagValue dag_leaf(Dag *dag, DagNode leaf);
DagValue dag_address_of(Dag *dag, const IrGlobal *global, int64_t offset); /* A thread-local one's too. */
DagValue dag_compare_constant(Dag *dag, IrPredicate predicate, DagValue a, int64_t b);
DagValue dag_extract_lane(Dag *dag, DagValue vector, unsigned lane);
DagValue dag_insert_lane(Dag *dag, DagValue vector, DagValue scalar, unsigned lane);
DagValue dag_half(Dag *dag, MachineType type, DagValue whole, unsigned which);
DagValue dag_join(Dag *dag, MachineType type, DagValue low, DagValue high);

/* Makes a node as the target has it. Returns false if it would have to be expanded. */
bool dag_try(Dag *dag, DagNode node, DagValue results[]);

/* promote.c */
bool dag_promote(Dag *dag, DagNode node, MachineType narrow, DagValue results[]); /* False if it cannot be. */

/* How the operands of an operation must be extended for a wider one to give the same low bits; DAG_UNDEF if no way. */
DagOp dag_promotion(DagOp op, IrPredicate predicate);

/* halve.c */
void dag_halve(Dag *dag, DagNode node, DagValue results[]);

/* vector.c: each lane of the result is the lane of that number in the vector beside it, or any if that is 0. */
DagValue dag_gather_lanes(Dag *dag, MachineType type, DagValue *vectors, const uint8_t *lanes, unsigned count);

/* known.c */
DagFacts dag_derive_facts(const Dag *dag, const DagNode *node);

/* fold.c: returns an equal value; or 0, having perhaps put the node in a better form. */
DagValue dag_fold(Dag *dag, DagNode *node);

DagValue dag_add_early(Dag *dag, DagValue a, DagValue b, unsigned levels);
bool dag_compute(DagOp op, unsigned bits, int64_t a, int64_t b, uint64_t *result); /* False if it cannot. */

/* fold_vector.c */
DagValue dag_fold_vector(Dag *dag, DagNode *node);
bool dag_match_splat(const Dag *dag, DagValue value, int64_t *integer); /* Or a scalar constant. */

/* divide.c: a quotient or remainder by a constant, without dividing; or 0. */
DagValue dag_divide_by_constant(Dag *dag, DagOp op, DagValue dividend, int64_t divisor);
DagValue dag_divide_exactly(Dag *dag, DagOp op, DagValue dividend, int64_t divisor);

/* expand.c */
void dag_expand(Dag *dag, const DagNode *node, DagValue results[]);

/* blocks.c */
DagBlockId dag_add_block(Dag *dag);
void dag_begin_block(Dag *dag, DagBlockId block); /* One that continues the safepoint epoch of its first predecessor. */
void dag_end_block(Dag *dag, const DagBlockId *successors, const uint32_t *weights, uint32_t count);
void dag_jump(Dag *dag, DagBlockId target);
void dag_branch(Dag *dag, DagValue condition, DagBlockId if_true, DagBlockId if_false, const uint32_t weights[2]);
DagValue dag_phi(Dag *dag, MachineType type);
void dag_fill_phi(Dag *dag, DagValue phi, const DagValue *inputs, uint32_t count);

/* Code that runs only if a condition holds. `value_merge` may follow dag_end_if, once for each value. */
DagBlockId dag_begin_if(Dag *dag, DagValue condition);
void dag_end_if(Dag *dag, DagBlockId join);
Value value_phi(Dag *dag, Value like);
void value_fill_phi(Dag *dag, Value phi, Value first, Value second);
Value value_merge(Dag *dag, Value if_skipped, Value if_run);

/* build.c */
ValueHandle dag_evaluate(Dag *dag, IrValue value);
Value dag_unpack(Dag *dag, ValueHandle handle, const IrType *type);
ValueHandle dag_pack(Dag *dag, Value value);
Value dag_value(Dag *dag, IrValue value);
DagValue dag_word(Dag *dag, IrValue integer, DagOp extension); /* As wide as a pointer. */
DagValue dag_newest(const Dag *dag, DagValue value);
void dag_define(Dag *dag, IrValue name, Value value);

/* Makes a value a reference, or bits, as the IR value `name` is. */
ValueHandle dag_classify(Dag *dag, IrValue name, ValueHandle handle);

/* control.c */
void dag_survey_blocks(Dag *dag);
DagBlockId dag_block_of(Dag *dag, IrBlockId target); /* An edge to it must follow. */
void dag_open_source(Dag *dag, IrBlockId block);
void dag_give_phi_inputs(Dag *dag, IrBlockId only_to); /* IR_NO_BLOCK for every successor. */
void dag_end_unreachable(Dag *dag);
void dag_go_to(Dag *dag, IrBlockId target);
void dag_branch_to_pad(Dag *dag, const IrInst *invoke); /* Ends the block, and begins the normal one. */
void dag_build_branch(Dag *dag, const IrInst *inst);
void dag_close_phis(Dag *dag);
uint32_t dag_type_id(Dag *dag, const IrConstant *type_info);

/* indirect.c */
IrValue dag_funnel_indirect_branches(IrFunction *function, Arena *arena); /* Returns the one that is left, or 0. */
void dag_build_indirect_branch(Dag *dag, IrValue value);

/* switch.c */
void dag_build_switch(Dag *dag, const IrInst *inst);

/* entry.c */
void dag_build_arguments(Dag *dag);
void dag_build_return(Dag *dag, const IrInst *inst);

/* call.c */
void dag_build_call(Dag *dag, IrValue value);
void dag_build_patchpoint(Dag *dag, IrValue value);

/* site.c: each adds to the call the operands that its site names. */
void dag_record_safepoint(Dag *dag, DagCall *call, const IrInst *inst);
void dag_record_patchpoint(Dag *dag, DagCall *call, const IrInst *inst, uint32_t first_live);
void dag_build_stackmap(Dag *dag, const IrInst *inst);

/* intrinsic.c */
void dag_build_intrinsic(Dag *dag, IrValue value);
bool dag_is_only_a_hint(IrIntrinsic intrinsic);

/* named.c */
Value dag_build_named_intrinsic(Dag *dag, const IrInst *inst);

/* builtin.c: returns false if the call has to be made. */
bool dag_build_builtin(Dag *dag, IrValue name, const IrGlobal *callee);

/* locals.c */
void dag_plan_locals(Dag *dag); /* Gives their values to the allocas that are not built where they stand. */
DagValue dag_build_alloca(Dag *dag, const IrInst *alloca);
DagValue dag_load_stack_guard(Dag *dag);
void dag_check_stack_guard(Dag *dag);

/* merge.c */
DagValue dag_merge_loads(Dag *dag, const DagNode *disjoint_or); /* Or 0. */
void dag_store_merging(Dag *dag, DagValue address, DagValue value, unsigned access);
void dag_note_read(Dag *dag, const DagNode *node);

/* memory.c. `flags` are DAG_VOLATILE and this: */
enum { DAG_WITHOUT_LIBRARY = 1 << 8 };
void dag_copy_memory(Dag *dag, DagValue to, DagValue from, DagValue size, bool may_overlap, unsigned flags);
void dag_fill_memory(Dag *dag, DagValue to, DagValue byte, DagValue size, unsigned flags);
void dag_clear_bytes(Dag *dag, DagValue to, uint64_t size, unsigned flags);
void dag_copy_bytes(Dag *dag, DagValue to, DagValue from, uint64_t size);

/* atomic.c */
void dag_build_atomic(Dag *dag, IrValue value);

/* sweep.c */
void dag_count_uses(Dag *dag);

static inline bool dag_has_type(const Dag *dag, MachineType type) { return dag->target->types >> type & 1; }
static inline unsigned dag_word_bits(const Dag *dag) { return type_bits(dag->target->pointer_type); }
static inline DagBlock *dag_this_block(Dag *dag) { return &dag->blocks.items[dag->builder->here.block]; }
static inline void dag_clobber_memory(Dag *dag) { dag->builder->here.memory_epoch++; }
static inline bool dag_is_reference(const Dag *dag, DagValue value) { return dag->nodes[value].flags & DAG_REFERENCE; }

static inline unsigned dag_depth(const Dag *dag, DagValue value) {
  return value >= dag->builder->horizon ? dag->facts[value].depth : 0;
}

static inline uint64_t dag_possible_bits(const Dag *dag, DagValue value) {
  return ~dag_known_zeros(dag, value) & low_bits(type_bits(dag_type(dag, value)));
}

/* The only part of an IR value that has just one. */
static inline DagValue dag_scalar(Dag *dag, IrValue value) {
  ValueHandle handle = dag->builder->values[value];
  return LIKELY(handle && !dag->builder->has_returned_values) ? handle : dag_evaluate(dag, value);
}

/* Whether a fold may use a node's operands here, in its stead: no reference would cross a safepoint that way. */
static inline bool dag_is_transparent(const Dag *dag, DagValue value) {
  if (LIKELY(dag->info[value].safepoint_epoch == dag->builder->here.safepoint_epoch)) return true;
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
