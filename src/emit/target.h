/* What emission asks of a target. */
#ifndef BELAY_EMIT_TARGET_H
#define BELAY_EMIT_TARGET_H

#include "emit/emit.h"
#include "mir/target.h"

/* A branch on whether a pointer is null. */
typedef struct NullTest {
  Register pointer;
  bool is_taken_if_null;
  const MirInst *compare; /* If it has one, which does nothing else. */
} NullTest;

/* An instruction that is emitted as one, and that always accesses memory at a register plus a constant. */
typedef struct PlainAccess {
  FaultKind kind; /* FAULT_NONE for any other. */
  Register base;
  int64_t offset;
} PlainAccess;

struct EmitTarget {
  uint32_t function_alignment, loop_alignment;
  uint32_t fetched_line; /* The bytes of code that the processor takes at once, if short loops should heed that. */

  /* A last pass over the allocated instructions, before they are emitted. May be NULL. */
  void (*finish)(MirFunction *function);

  /* Both state their unwind rules. The prologue may start any block, so it changes no register that could hold a
   * value, other than those it saves; nor does the epilogue. A MIR_RETURN or MIR_TAIL_CALL follows the epilogue,
   * which leaves the stack pointer as it was on entry, unless that instruction pops or has a `tail_offset`.
   * If the frame is up in only part of the function, the exit may be a MIR_JUMP out of that part. */
  void (*emit_prologue)(Emitter *emitter);
  void (*emit_epilogue)(Emitter *emitter, const MirInst *exit);

  /* Emits any instruction but MIR_PHI, MIR_INCOMING, MIR_COPY, MIR_KEEP_ALIVE, MIR_JUMP, MIR_BRANCH and
   * MIR_UNREACHABLE. A MIR_CALL ends at its return address. May go on to the instructions after `inst`, to pair
   * them, if they are no calls or terminators; returns the last that it emitted. */
  const MirInst *(*emit)(Emitter *emitter, const MirInst *inst);

  /* Jumps to `label` if a MIR_BRANCH would be taken, or if `negated`, would not. Otherwise falls through. */
  void (*emit_branch)(Emitter *emitter, const MirInst *branch, bool negated, Label label);

  /* For a target whose instructions can run on a condition: whether this one can, and leaves the flags alone.
   * `emit` must then heed the emitter's `predicate`. May be NULL. */
  bool (*can_predicate)(const MirInst *inst);

  /* For implicit null checks. `before` is the last instruction before the branch that may set the flags, or NULL. */
  bool (*match_null_test)(const MirInst *branch, const MirInst *before, NullTest *test);
  PlainAccess (*match_access)(const MirInst *inst);

  /* After a call that popped its arguments: lowers the stack pointer again. */
  void (*emit_stack_adjustment)(Emitter *emitter, int32_t bytes);

  /* The patchable call of a patchpoint, through a scratch register, to the address in the instruction's operand 0
   * or callee. Returns its size. */
  uint32_t (*emit_patchable_call)(Emitter *emitter, const MirInst *call);

  /* What an indirect call, or an indirect jump, must land on; and the call that IR_CALL_TRACER asks for, which changes
   * no argument. Either is NULL if the target has no such thing. */
  void (*emit_marker)(Emitter *emitter, bool is_called);
  void (*emit_tracer_call)(Emitter *emitter);

  void (*emit_padding)(Emitter *emitter, uint32_t bytes); /* No-ops. */
  void (*emit_trap)(Emitter *emitter);
  uint32_t instruction_granule; /* Padding is a multiple of this. */

  /* Jumps. `distance` is from the start of the jump to its label; the size never falls as it grows. */
  uint32_t unconditional_form;
  uint32_t (*branch_size)(uint32_t form, int64_t distance);
  void (*put_branch)(Emitter *emitter, uint32_t form, uint32_t size, int64_t distance, Label label);
};

#endif
