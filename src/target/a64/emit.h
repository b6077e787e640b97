/* What the files that emit AArch64 code share. */
#ifndef BELAY_TARGET_A64_EMIT_H
#define BELAY_TARGET_A64_EMIT_H

#include "target/a64/instructions.h"

void a64_put(Emitter *emitter, const A64Inst *inst);

/* PUT(emitter, ADD_I, TYPE_I64, .registers = {to, from}, .immediate = 8) */
#define PUT(emitter, name, machine_type, ...)                                                                          \
  a64_put(emitter, &(A64Inst){.opcode = A64_##name, .type = (machine_type), __VA_ARGS__})

void a64_put_integer(Emitter *emitter, Register to, uint64_t value, MachineType type);

/* Either may be the stack pointer. May use the scratch register, and leaves the flags alone. */
void a64_put_sum(Emitter *emitter, Register to, Register from, int64_t addend);

/* These take the symbol and offset of `source`. */
A64Inst a64_with_symbol(A64Inst inst, const MirInst *source, A64Relocation relocation);
void a64_put_with_symbol(Emitter *emitter, A64Opcode opcode, Register to, Register from, const MirInst *source,
                         A64Relocation relocation);
void a64_put_address(Emitter *emitter, Register to, const MirInst *source);

/* From a slot or the pool. May use the scratch register. */
void a64_put_load(Emitter *emitter, Register to, MachineType type, MirSymbolKind symbol, uint32_t index,
                  int32_t offset);

/* A jump if a MIR_BRANCH's test holds. */
typedef enum A64Test { A64_ALWAYS, A64_TEST_FLAGS, A64_TEST_WORD, A64_TEST_DOUBLE_WORD, A64_TEST_BIT } A64Test;

/* For the register tests, the condition is ARM_EQ (zero) or ARM_NE. */
static inline uint32_t a64_jump_form(A64Test test, unsigned condition, Register reg, unsigned bit) {
  return (uint32_t)test | condition << 8 | (uint32_t)reg << 16 | bit << 24;
}

/* Touches each page of as many bytes below the stack pointer as a register says, so as to meet a guard page. */
void a64_put_probes(Emitter *emitter, Register bytes);

/* One of the table's instructions, as MIR has it. */
A64Inst a64_real_form(const MirInst *inst);

const MirInst *a64_emit_access(Emitter *emitter, const MirInst *inst); /* Returns the last that it emitted. */
void a64_emit_pair(Emitter *emitter, const MirInst *inst);
void a64_emit_constant(Emitter *emitter, const MirInst *inst);
void a64_emit_thread_local(Emitter *emitter, const MirInst *inst);
void a64_emit_atomic(Emitter *emitter, const MirInst *inst);

#endif
