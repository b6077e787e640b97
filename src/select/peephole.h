/* Peepholes: what is easier to see in the selected instructions than in the DAG.
 *
 * Selection goes backwards, so when a user is selected nobody knows yet which instruction will make its operand. It
 * therefore assumes nothing about the bits above a narrow value, and always extends. This pass then drops each zero
 * extension whose operand has those zeros already, judging by the instruction that really defines it: all that a
 * target states is what its instructions do (`result_width`). After that the target may join neighbours (`combine`).
 * What has to wait for registers and offsets, such as pairing loads, is left to the target's `emit`.
 *
 * Requires    MIR in SSA form. A move, or a spill and its reload, sets no bit that was clear. A constant of up to 32
 *             bits is written as 32, with copies of its sign, and zeros above.
 * Guarantees  MIR in SSA form.
 * Cost        Linear.
 */
#ifndef BELAY_SELECT_PEEPHOLE_H
#define BELAY_SELECT_PEEPHOLE_H

#include "mir/mir.h"

typedef struct SelectTarget SelectTarget;

/* An instruction whose operand 0 is the low `bits` of its operand 1, and that does nothing else. */
typedef struct ZeroExtension {
  MirInst *inst;
  MirBlockId block;
  uint32_t bits;
} ZeroExtension;

/* What selection has noted on its way, so that nothing here has to search the blocks. */
typedef struct Selected {
  VEC(MirInst *) insts; /* One that has been taken back has no operands. */
  VEC(ZeroExtension) extensions;
  IndexVec read_whole; /* Registers whose slots a phi or a site may read, at their full size. */
} Selected;

/* What a target's `combine` works with. It is called with each of the target's instructions in turn as `inst`. */
typedef struct Peephole {
  const SelectTarget *target;
  MirFunction *function;
  MirBlock *block;
  MirInst *inst, *next;
  MirInst **definitions; /* For each virtual register, the instruction that selection gave it as operand 0, if any. */
  uint32_t *uses;
} Peephole;

void peephole_function(MirFunction *function, const SelectTarget *target, const Selected *selected, Arena *scratch);

/* These keep `next` and `uses` true. The second puts a copy, with room for more operands, in an instruction's place. */
void peephole_remove(Peephole *peephole, MirInst *inst);
MirInst *peephole_replace(Peephole *peephole, MirInst *inst, uint32_t operand_count);

/* Whether the operands of `inst`, after the first `skipped`, are those of `other`. */
bool peephole_same_operands(const MirInst *inst, uint32_t skipped, const MirInst *other);

#endif
