/* What selection, allocation, frames and emission ask of a target. */
#ifndef BELAY_MIR_TARGET_H
#define BELAY_MIR_TARGET_H

#include "dag/node/target.h"
#include "emit/emit.h"
#include "select/select.h"

enum { BANK_LIMIT = 3 };

typedef struct RegisterInfo {
  const char *name;
  uint16_t dwarf;
} RegisterInfo;

typedef struct RegisterBank {
  RegisterSet allocatable; /* With the frame and base pointers, which are taken out when in use. */
  RegisterSet cheap;       /* Best tried first: those with shorter encodings, say. */
  MachineType widest;      /* What fills one. */
} RegisterBank;

struct MirTarget {
  const RegisterInfo *registers;  /* The stack pointer and the link register are among them. */
  RegisterBank banks[BANK_LIMIT]; /* As DagTarget numbers them; bank 0 holds pointers. */
  Register stack_pointer, frame_pointer, base_pointer;
  RegisterSet preserved_by_c;
  RegisterSet link;           /* Every call clobbers it, but a function that writes it must save it. */
  RegisterSet half_preserved; /* Of these, a call that preserves one keeps only its low 8 bytes. */
  RegisterSet patch_scratch;  /* A patchpoint may overwrite these before it reads its operands. */
  bool has_dwarf_unwind;
  uint32_t function_alignment, loop_alignment;
  uint32_t fetched_line; /* The bytes of code that the processor takes at once, if short loops should heed that. */

  /* Adds the instructions for `selector->root`, which is none of the nodes understood without the target.
   * They define value v in virtual register v. A terminator's last instruction ends the block. */
  void (*select)(Selector *selector);

  /* How many low bits of its register a target's instruction can set in operand 0, an integer. If the result also has
   * no higher bit than some operand has, sets `bound` to that operand. */
  unsigned (*result_width)(const MirInst *inst, Vreg *bound);

  /* Joins `peephole->inst` with others of its block, before allocation. May be NULL. */
  void (*combine)(Peephole *peephole);

  /* Move a value out of a special register just after a call, or into one just before a return. `receive` is
   * called even if the value is not wanted. Receiving goes from the first result on, sending from the last. */
  void (*receive)(Selector *selector, Register special, DagValue value);
  void (*send)(Selector *selector, Register special, DagValue value);

  const char *(*opcode_name)(unsigned opcode);

  /* Decides the shape of `function->frame`. It is called even if the function needs none. */
  void (*plan_frame)(MirFunction *function);

  /* Whether a slot that both pointers reach, at these offsets, is better addressed from the frame's. May be NULL. */
  bool (*prefers_frame_pointer)(int64_t from_stack, int64_t from_frame);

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
   * `emit` must then heed the emitter's `guard`. May be NULL. */
  bool (*can_guard)(const MirInst *inst);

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
