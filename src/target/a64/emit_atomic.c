/* Loops of exclusive loads and stores. They are made after allocation, since a spill inside one could keep it
 * from ever succeeding. */
#include "target/a64/emit.h"

static Label start_loop(Emitter *emitter) {
  Label label = emit_new_label(emitter);
  emit_label(emitter, label);
  return label;
}

static void retry_on_failure(Emitter *emitter, Label loop) {
  emit_jump(emitter, a64_jump_form(A64_TEST_WORD, ARM_NE, A64_SCRATCH, 0), loop);
}

static void load_exclusive(Emitter *emitter, const MirInst *inst, Register to, Register address) {
  a64_put(emitter, &(A64Inst){.opcode = ir_acquires(inst->form) ? A64_LDAXR : A64_LDXR,
                              .type = inst->type,
                              .registers = {to, address}});
}

static void store_exclusive(Emitter *emitter, const MirInst *inst, Register from, Register address) {
  a64_put(emitter, &(A64Inst){.opcode = ir_releases(inst->form) ? A64_STLXR : A64_STXR,
                              .type = inst->type,
                              .registers = {A64_SCRATCH, from, address}});
}

/* `extended` is, and the other need not be. */
static void compare_narrow(Emitter *emitter, MachineType type, Register extended, Register other, bool is_signed) {
  if (type_size(type) < 4)
    PUT(emitter, CMP_E, TYPE_I32, .registers = {extended, other},
        .mode = (is_signed ? A64_SXTB : A64_UXTB) + a64_log_size(type));
  else
    PUT(emitter, CMP, type, .registers = {extended, other});
}

static void put_update(Emitter *emitter, IrUpdate update, MachineType type, Register new, Register old,
                       Register value) {
  static const uint16_t operations[UINT8_MAX + 1] = {
      [IR_UPDATE_ADD] = A64_ADD,  [IR_UPDATE_SUB] = A64_SUB, [IR_UPDATE_AND] = A64_AND,
      [IR_UPDATE_NAND] = A64_AND, [IR_UPDATE_OR] = A64_ORR,  [IR_UPDATE_XOR] = A64_EOR};
  static const uint8_t keeps_old[] = {
      [IR_UPDATE_MAX] = ARM_GT, [IR_UPDATE_MIN] = ARM_LT, [IR_UPDATE_UMAX] = ARM_HI, [IR_UPDATE_UMIN] = ARM_LO};
  if (operations[update]) {
    a64_put(emitter, &(A64Inst){.opcode = operations[update], .type = type, .registers = {new, old, value}});
    if (update == IR_UPDATE_NAND) PUT(emitter, MVN, type, .registers = {new, new});
    return;
  }
  bool is_signed = update == IR_UPDATE_MAX || update == IR_UPDATE_MIN, extends = is_signed && type_size(type) < 4;
  if (extends) PUT(emitter, SBFX, TYPE_I32, .registers = {new, old}, .immediate = type_bits(type));
  compare_narrow(emitter, type, extends ? new : old, value, is_signed);
  PUT(emitter, CSEL, type, .registers = {new, old, value}, .condition = keeps_old[update]);
}

static void emit_update(Emitter *emitter, const MirInst *inst) {
  Register old = inst->operands[0].reg, new = inst->operands[1].reg, address = inst->operands[2].reg,
           value = inst->operands[3].reg;
  Label loop = start_loop(emitter);
  load_exclusive(emitter, inst, old, address);
  if (inst->immediate != IR_UPDATE_XCHG) put_update(emitter, (IrUpdate)inst->immediate, inst->type, new, old, value);
  store_exclusive(emitter, inst, inst->immediate == IR_UPDATE_XCHG ? value : new, address);
  retry_on_failure(emitter, loop);
}

static void emit_compare_exchange(Emitter *emitter, const MirInst *inst) {
  Register old = inst->operands[0].reg, address = inst->operands[1].reg, expected = inst->operands[2].reg,
           new = inst->operands[3].reg;
  if (emitter->function->dag->target->features & A64_HAS_LSE) {
    PUT(emitter, MOV, inst->type, .registers = {old, expected});
    PUT(emitter, CASAL, inst->type, .registers = {old, new, address});
    compare_narrow(emitter, inst->type, old, expected, false);
    return;
  }
  Label loop = start_loop(emitter), done = emit_new_label(emitter);
  load_exclusive(emitter, inst, old, address);
  compare_narrow(emitter, inst->type, old, expected, false);
  emit_jump(emitter, a64_jump_form(A64_TEST_FLAGS, ARM_NE, 0, 0), done);
  store_exclusive(emitter, inst, new, address);
  retry_on_failure(emitter, loop);
  emit_label(emitter, done);
}

/* A pair is only known to have been read at once if a store then succeeds, so a mismatch stores what it read. */
static void emit_exchange_pair(Emitter *emitter, const MirInst *inst) {
  const MirOperand *old = inst->operands, *expected = old + 3, *new = old + inst->operand_count - 2;
  Register address = inst->operands[2].reg;
  Label loop = start_loop(emitter), done = emit_new_label(emitter), store = emit_new_label(emitter);
  PUT(emitter, LDAXP, TYPE_I64, .registers = {old[0].reg, old[1].reg, address});
  if (expected != new) {
    PUT(emitter, CMP, TYPE_I64, .registers = {old[0].reg, expected[0].reg});
    PUT(emitter, CCMP, TYPE_I64, .registers = {old[1].reg, expected[1].reg}, .condition = ARM_EQ);
    emit_jump(emitter, a64_jump_form(A64_TEST_FLAGS, ARM_EQ, 0, 0), store);
    PUT(emitter, STLXP, TYPE_I64, .registers = {A64_SCRATCH, old[0].reg, old[1].reg, address});
    emit_jump(emitter, a64_jump_form(A64_ALWAYS, 0, 0, 0), done);
  }
  emit_label(emitter, store);
  PUT(emitter, STLXP, TYPE_I64, .registers = {A64_SCRATCH, new[0].reg, new[1].reg, address});
  emit_label(emitter, done);
  retry_on_failure(emitter, loop);
}

void a64_emit_atomic(Emitter *emitter, const MirInst *inst) {
  switch (inst->opcode) {
  case A64_ATOMIC_UPDATE: emit_update(emitter, inst); break;
  case A64_COMPARE_EXCHANGE: emit_compare_exchange(emitter, inst); break;
  default: emit_exchange_pair(emitter, inst); break;
  }
}
