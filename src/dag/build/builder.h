/* From the IR to values: what each IR value and block has become, and the instructions that are not calls. */
#ifndef BELAY_DAG_BUILD_BUILDER_H
#define BELAY_DAG_BUILD_BUILDER_H

#include "dag/legalize/value.h"
#include "dag/node/maker.h"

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

/* An IR phi or landing pad whose nodes still lack their operands. */
typedef struct OpenPhi {
  IrValue phi;
  uint32_t first_input, part_count;
  DagValue first_node;
} OpenPhi;

/* The latest, where one instruction gives both results. */
typedef struct Division {
  DagNode node;
  IrBlockId block;
  DagValue results[2];
} Division;

typedef struct DagBuilder {
  /* Values. */
  IrFunction *function;
  ValueHandle *values;
  uint32_t *use_counts;
  uint8_t *hints; /* For each value: IR_ZEXT or IR_SEXT if one uses it; or else IR_PHI if a phi does; or 0. */
  VEC(Value) compounds;
  DagValue *addresses; /* NULL, or for each large aggregate, where it lies. */
  IndexVec postponed;  /* Steps of phis that are built at their first use, or else at the end of their block. */

  Division division;
  const bool *is_only_summed; /* NULL, or for each value: nothing matters but the sum of its lanes. */

  bool has_returned_values; /* Some node has a `newer`. */

  /* Locals. */
  IndexVec allocas, lifetime_markers; /* In the order of the blocks. */
  DagValue stack_guard;               /* Its address, if the function has one. */

  /* Blocks. */
  Table type_info_indices;
  Flow flow;
  SourceBlock *sources;
  IrValue resume; /* The next instruction to build, or 0 if the block is complete. */
  IndexVec late;  /* IR blocks that were first reached after their turn. */
  VEC(PhiInput) inputs;
  VEC(OpenPhi) open_phis;
  IrValue indirect_jump; /* The indirectbr that becomes the INDIRECT_JUMP. */

  /* What the survey found. */
  IrValue anchor; /* See ir/funclets.h. */
  bool uses_va_start;
  bool forwards_variadic; /* By a musttail call. */
} DagBuilder;

/* build.c */
ValueHandle dag_evaluate(Dag *dag, IrValue value);
Value dag_unpack(Dag *dag, ValueHandle handle, const IrType *type);
ValueHandle dag_pack(Dag *dag, Value value);
Value dag_value(Dag *dag, IrValue value);
DagValue dag_word(Dag *dag, IrValue integer, DagOp extension); /* As wide as a pointer. */
DagValue dag_newest(const Dag *dag, DagValue value);
void dag_define(Dag *dag, IrValue name, Value value);
void dag_define_large(Dag *dag, IrValue name, DagValue address);
DagValue dag_large_address(Dag *dag, IrValue name);

/* Each builds an instruction and, if it has a value, defines that. */
void dag_build_address(Dag *dag, IrValue name, const IrInst *inst);
void dag_build_arithmetic(Dag *dag, IrValue name, const IrInst *inst);
void dag_build_cast(Dag *dag, IrValue name, const IrInst *inst);
void dag_build_comparison(Dag *dag, IrValue name, const IrInst *inst);
void dag_build_pure(Dag *dag, IrValue name, const IrInst *inst); /* Any other that only computes. */
void dag_build_load(Dag *dag, IrValue name, const IrInst *inst);
void dag_build_store(Dag *dag, const IrInst *inst);
void dag_build_copy(Dag *dag, IrValue name, const IrInst *inst);
void dag_build_resume(Dag *dag, const IrInst *inst);

/* Makes a value a reference, or bits, as the IR value `name` is. */
ValueHandle dag_classify(Dag *dag, IrValue name, ValueHandle handle);

/* survey.c */
void dag_survey_blocks(Dag *dag);
bool dag_is_only_a_hint(IrIntrinsic intrinsic);

/* control.c */
DagBlockId dag_block_of(Dag *dag, IrBlockId target); /* An edge to it must follow. */
void dag_open_source(Dag *dag, IrBlockId block);
void dag_give_phi_inputs(Dag *dag, IrBlockId only_to); /* IR_NO_BLOCK for every successor. */
void dag_end_unreachable(Dag *dag);
void dag_go_to(Dag *dag, IrBlockId target);
void dag_branch_to_pad(Dag *dag, const IrInst *invoke); /* Ends the block, and begins the normal one. */
void dag_build_branch(Dag *dag, const IrInst *inst);
void dag_close_phis(Dag *dag);
uint32_t dag_type_id(Dag *dag, const IrConstant *type_info);

/* division.c */
DagValue dag_build_division(Dag *dag, DagNode node, bool is_exact);     /* Or a remainder, of scalars. */
ValueHandle dag_build_divisibility(Dag *dag, const IrInst *comparison); /* Of a remainder; 0 if it is no such test. */

/* sums.c: an operand of an addition, or if `user` is 0, of a reduction. Where nothing matters but the sum of its lanes,
 * they may be others. */
Value dag_summand(Dag *dag, IrValue user, IrValue operand);
Value dag_sum_lanes(Dag *dag, IrValue vector);

/* indirect.c */
IrValue dag_funnel_indirect_branches(IrFunction *function, Arena *arena); /* Returns the one that is left, or 0. */
void dag_build_indirect_branch(Dag *dag, IrValue value);

/* switch.c */
void dag_build_switch(Dag *dag, const IrInst *inst);

/* builtin.c: returns false if the call has to be made. */
bool dag_build_builtin(Dag *dag, IrValue name, const IrGlobal *callee);

/* locals.c */
void dag_plan_locals(Dag *dag); /* Gives their values to the allocas that are not built where they stand. */
DagValue dag_build_alloca(Dag *dag, const IrInst *alloca);
uint32_t dag_static_size(const Dag *dag, const IrInst *alloca); /* 0 unless it is static. */
uint32_t dag_alloca_alignment(Dag *dag, const IrInst *alloca);
enum { SLOT_SIZE_LIMIT = INT32_MAX };

/* stack.c */
void dag_plan_stack(Dag *dag); /* Gives their values to the allocas that a stack protector guards. */
DagValue dag_load_stack_guard(Dag *dag);
void dag_check_stack_guard(Dag *dag);

/* atomic.c */
void dag_build_atomic(Dag *dag, IrValue value);

/* The only part of an IR value that has just one. */
static inline DagValue dag_scalar(Dag *dag, IrValue value) {
  ValueHandle handle = dag->builder->values[value];
  return LIKELY(handle && !dag->builder->has_returned_values) ? handle : dag_evaluate(dag, value);
}

#endif
