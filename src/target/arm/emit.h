/* What the files that turn MIR into instructions share. */
#ifndef BELAY_TARGET_ARM_EMIT_H
#define BELAY_TARGET_ARM_EMIT_H

#include "target/arm/instructions.h"

/* None of these changes the flags, or a register that it is not given. */
void arm_put_integer(Emitter *emitter, Register to, uint32_t value);
void arm_put_sum(Emitter *emitter, Register to, Register from, int64_t addend);
void arm_put_access(Emitter *emitter, ArmOp op, uint32_t reg, MirAddress address); /* At any offset. */
void arm_put_global(Emitter *emitter, Register to, uint32_t global, int32_t offset);
void arm_put_push(Emitter *emitter, RegisterSet core);
void arm_put_pop(Emitter *emitter, RegisterSet core);

/* A `b` or `bl` to one of the DAG's globals. */
void arm_put_transfer(Emitter *emitter, ArmOp op, uint32_t global);

/* Touches the stack a page at a time, from its pointer down past `bytes`. Changes both registers and the flags. */
void arm_put_probes(Emitter *emitter, Register cursor, Register bytes);

void arm_emit_constant(Emitter *emitter, const MirInst *inst);
void arm_emit_thread_word(Emitter *emitter, const MirInst *inst);
void arm_emit_atomic_update(Emitter *emitter, const MirInst *inst);
void arm_emit_compare_exchange(Emitter *emitter, const MirInst *inst);

/* Emits `inst` as one instruction with some after it, and returns the last of them; or returns NULL. */
const MirInst *arm_emit_combined(Emitter *emitter, const MirInst *inst);

/* Does for a MIR_RETURN or MIR_TAIL_CALL whatever the epilogue has not. Returns false if that has left already. */
bool arm_finish_frame(Emitter *emitter, const MirInst *exit);

#endif
