/* What the steps of splitting a coroutine share.
 *
 * The body is first rewired to be all three parts at once: two unknown conditions, `is_ramp` and `is_destroying`,
 * choose among them. What must outlast a suspension is found on that graph, and given a place in the frame. Then the
 * conditions become constants, and what is left is one part. */
#ifndef BELAY_LOWER_COROUTINES_SPLITTER_H
#define BELAY_LOWER_COROUTINES_SPLITTER_H

#include "ir/calls.h"
#include "lower/coroutines/coroutines.h"

#define NOOP_FRAME "coro.noop.frame"

typedef struct Suspension {
  IrValue suspend, save; /* The second is the first, if there is no coro.save. */
  bool is_final;
  IrBlockId exit, entrance; /* The block that ends by suspending, and the one where the coroutine goes on. */
} Suspension;

/* An alloca, or an argument that is passed byval. */
typedef struct Local {
  IrValue address;
  uint64_t size;
  uint32_t alignment;
  bool is_in_frame;
  bool is_used_early; /* Where there may be no frame yet. */
  uint64_t offset;
} Local;

/* A value that is kept in the frame. */
typedef struct Spill {
  IrValue value;
  IndexVec entrances; /* Those that load it. */
  uint64_t offset;
} Spill;

typedef struct Splitter {
  IrFunction *function;
  Arena *scratch;
  const IrCoroutine *coroutine;
  CoroutinePart part;
  const IrType *pointer;
  IrValue *replacements; /* For the values that there were at first. */
  uint32_t old_count;

  /* Its intrinsics. */
  IrValue id, begin, promise;
  VEC(Suspension) suspensions;
  IndexVec ends, transfers, queries; /* The last ask about the frame: its size, or whether to free it, say. */
  uint32_t given_alignment;          /* Of the memory that it gets, unless it asks what the frame needs. */

  /* The rewired body. Its unknowns stand in the entry block, and compute nothing. */
  IrValue frame, is_ramp, is_destroying;
  IrValue memory, index;   /* What coro.begin was given, and what `dispatch` switches on. */
  IrBlockId start;         /* Where the ramp starts, */
  IrBlockId framed;        /* where it first has its frame, */
  IrBlockId dispatch;      /* and where the others start. */
  uint32_t unwired_count;  /* The blocks that `unwired` knows. */
  Flow unwired;            /* The graph before the other parts were added, with its dominators. */
  IndexVec unwinding_ends; /* Instructions before which an exception leaves the coroutine done. */

  VEC(Local) locals;
  VEC(Spill) spills;
  uint64_t index_offset, size;
  uint32_t alignment;
} Splitter;

_Noreturn void split_reject(const IrFunction *function, IrValue at, const char *message);

/* handles.c: lowers what any function may do with a coroutine's handle, and the calls of await_suspend's wrappers.
 * Lists in `transfers` the resumptions that must be tail calls. */
void coroutines_lower_handles(IrFunction *function, IndexVec *transfers, Arena *scratch);

static inline uint64_t coroutine_promise_offset(const IrModule *module, uint64_t alignment) {
  return align_up((uint64_t)COROUTINE_RAMP * module->layout.pointer_size, alignment);
}

/* rewire.c */
void split_rewire(Splitter *splitter);
bool split_has_frame(const Splitter *splitter, IrBlockId block); /* On every path to it. */

/* crossings.c: finds the locals and the spills. */
void split_find_crossings(Splitter *splitter);

/* frame.c: lays the frame out, and puts in the loads and stores that the part needs. The second returns the allocas
 * that it has made, which are to become values once the part is all that is left. */
void split_lay_out_frame(Splitter *splitter);
IndexVec split_use_frame(Splitter *splitter);

/* What a conditional branch tests, less a `not`. */
static inline IrValue split_condition(const IrFunction *function, const IrInst *branch, bool *is_negated) {
  const IrInst *condition = ir_inst(function, branch->operands[0]);
  uint64_t word = 0;
  *is_negated = condition->op == IR_XOR && ir_match_bits(function, condition->operands[1], &word) && word;
  return *is_negated ? condition->operands[0] : branch->operands[0];
}

/* Where operand `index` of an instruction is read: for a phi, at the end of another block. */
static inline IrValue split_reader(const IrFunction *function, IrValue user, uint32_t index) {
  const IrInst *inst = ir_inst(function, user);
  return inst->op == IR_PHI ? ir_block(function, inst->incoming[index])->last : user;
}

#endif
