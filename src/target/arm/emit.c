/* Turns allocated MIR into instructions: the table's own, moves, calls and branches. */
#include "target/arm/emit.h"

enum { BRANCH_BITS = 26, FAR_BRANCH_SIZE = 28 };

static Register reg_at(const MirInst *inst, uint32_t operand) { return inst->operands[operand].reg; }

/* Past the instruction's reach, a load goes through its own register, and anything else through a borrowed one. */
void arm_put_access(Emitter *emitter, ArmOp op, uint32_t reg, MirAddress address) {
  int32_t reach = arm_reach(op);
  if (LIKELY(address.offset >= -reach && address.offset <= reach)) {
    ARM_PUT(emitter, op, reg, arm_at(address.base, (int32_t)address.offset));
    return;
  }
  bool borrows = arm_op_has(op, ARM_STORES | ARM_ACCESSES_FLOAT);
  Register through = !borrows ? (Register)reg : reg == ARM_R0 ? ARM_R1 : ARM_R0;
  if (borrows) arm_put_push(emitter, BIT(through));
  if (borrows && address.base == ARM_SP) address.offset += 4;
  int32_t near = (int32_t)(address.offset < 0 ? -(-address.offset & reach) : address.offset & reach);
  arm_put_sum(emitter, through, address.base, address.offset - near);
  ARM_PUT(emitter, op, reg, arm_at(through, near));
  if (borrows) arm_put_pop(emitter, BIT(through));
}

static MirAddress slot_address(const Emitter *emitter, const MirInst *inst) {
  MirAddress address = mir_slot_address(emitter->function, inst->index);
  address.offset += inst->offset;
  return address;
}

static void put_move(Emitter *emitter, ArmCondition condition, MachineType type, Register to, Register from) {
  if (to == from) return;
  if (to < ARM_D0)
    ARM_PUT_IF(emitter, condition, ARM_MOV, to, from);
  else if (to < ARM_Q8)
    ARM_PUT_IF(emitter, condition, type == TYPE_F32 ? ARM_VMOV_S : ARM_VMOV_D, to, from);
  else if (condition == ARM_ALWAYS)
    ARM_PUT(emitter, ARM_VORR, to, from, from);
  else
    for (uint32_t half = 0; half <= ARM_UPPER; half += ARM_UPPER)
      ARM_PUT_IF(emitter, condition, ARM_VMOV_D, to | half, from | half);
}

static void emit_swap(Emitter *emitter, Register a, Register b) {
  if (a < ARM_D0) {
    ARM_PUT(emitter, ARM_EOR, a, a, b);
    ARM_PUT(emitter, ARM_EOR, b, a, b);
    ARM_PUT(emitter, ARM_EOR, a, a, b);
  } else if (a < ARM_Q8) {
    ARM_PUT(emitter, ARM_VPUSH, (uint32_t)BIT(a));
    ARM_PUT(emitter, ARM_VMOV_D, a, b);
    ARM_PUT(emitter, ARM_VPOP, (uint32_t)BIT(b));
  } else {
    ARM_PUT(emitter, ARM_VSWP, a, b);
  }
}

static void emit_spill_or_reload(Emitter *emitter, const MirInst *inst) {
  bool loads = mir_is_def(inst->operands);
  Register reg = reg_at(inst, 0);
  MirAddress address = slot_address(emitter, inst);
  if (reg < ARM_D0) {
    arm_put_access(emitter, loads ? ARM_LDR : ARM_STR, reg, address);
    return;
  }
  ArmOp op = (loads ? ARM_VLDR_S : ARM_VSTR_S) + (inst->type != TYPE_F32);
  arm_put_access(emitter, op, reg, address);
  if (reg >= ARM_Q8) arm_put_access(emitter, op, reg | ARM_UPPER, (MirAddress){address.base, address.offset + 8});
}

static uint32_t address_operand(const MirInst *inst, uint32_t next) {
  uint32_t bits = (uint32_t)inst->immediate | (uint32_t)reg_at(inst, next) << 16;
  return bits & ARM_HAS_INDEX ? bits | reg_at(inst, next + 1) : bits;
}

static void emit_row(Emitter *emitter, const MirInst *inst) {
  ArmOp op = inst->opcode;
  const uint8_t *fields = arm_instructions[op].fields;
  uint32_t operands[4], next = 0, bits = (uint32_t)inst->immediate;
  for (unsigned i = 0; i < 4 && fields[i]; i++) {
    ArmField field = fields[i];
    if (field <= FIELD_BASE) {
      operands[i] = reg_at(inst, next) | (inst->form >> next & 1 ? ARM_UPPER : 0);
      next++;
    } else if (field == FIELD_SHIFTER) {
      operands[i] = bits & ARM_IS_IMMEDIATE ? bits : bits | reg_at(inst, next);
      if (!(bits & ARM_IS_IMMEDIATE) && (bits & ARM_SHIFTS_BY_REGISTER)) operands[i] |= reg_at(inst, next + 1) << 8;
    } else if (field <= FIELD_LANE_M) {
      operands[i] = bits | reg_at(inst, next++);
    } else if (field <= FIELD_FLOAT_ADDRESS) {
      operands[i] = address_operand(inst, next);
    } else {
      operands[i] = field <= FIELD_SIZE_TEXT ? inst->scale : bits;
    }
  }
  arm_put(emitter, op, inst->condition, operands);
}

/* Only one of the two halves of a choice runs, so the result may share a register with any operand. */
static void emit_instruction(Emitter *emitter, const MirInst *inst) {
  if (inst->symbol == MIR_SLOT) {
    uint32_t reg = reg_at(inst, 0) | (inst->form & ARM_UPPER_0 ? ARM_UPPER : 0);
    arm_put_access(emitter, inst->opcode, reg, slot_address(emitter, inst));
    return;
  }
  if (inst->opcode == ARM_MOV && !inst->immediate) /* At any type. */
    put_move(emitter, inst->condition, inst->type, reg_at(inst, 0), reg_at(inst, 1));
  else
    emit_row(emitter, inst);

  ArmCondition otherwise = arm_opposite(inst->condition);
  if (inst->form & ARM_ELSE_OPERAND) {
    put_move(emitter, otherwise, inst->type, reg_at(inst, 0), reg_at(inst, inst->operand_count - 1));
  } else if (inst->form & ARM_ELSE_CONSTANT) {
    uint32_t operand;
    ArmOp op = arm_move_constant((uint32_t)inst->offset, &operand);
    ARM_PUT_IF(emitter, otherwise, op, reg_at(inst, 0), operand);
  }
}

static void emit_float_compare(Emitter *emitter, const MirInst *inst) {
  unsigned is_double = inst->type == TYPE_F64;
  if (inst->operand_count == 1)
    ARM_PUT(emitter, ARM_VCMP_ZERO_S + is_double, reg_at(inst, 0));
  else
    ARM_PUT(emitter, ARM_VCMP_S + is_double, reg_at(inst, 0), reg_at(inst, 1));
  ARM_PUT(emitter, ARM_VMRS, 0);
  if (inst->immediate) ARM_PUT_IF(emitter, ARM_VS, ARM_CMP, ARM_R0, ARM_R0);
}

static void emit_return_address(Emitter *emitter, const MirInst *inst) {
  const MirFunction *function = emitter->function;
  if (function->frame.saved & BIT(ARM_LR)) {
    MirAddress address = mir_slot_address(function, INCOMING_SLOT);
    address.offset += function->frame.return_address_offset;
    arm_put_access(emitter, ARM_LDR, reg_at(inst, 0), address);
  } else {
    ARM_PUT(emitter, ARM_MOV, reg_at(inst, 0), ARM_LR);
  }
}

static void emit_table_jump(Emitter *emitter, const MirInst *inst) {
  Register entry = reg_at(inst, 0), table = reg_at(inst, 1);
  ARM_PUT(emitter, ARM_LDR, entry, arm_indexed(table, arm_shift(reg_at(inst, 2), ARM_LSL, 2)));
  ARM_PUT(emitter, ARM_ADD, ARM_PC, table, entry);
}

static void emit_transfer(Emitter *emitter, const MirInst *inst, ArmOp direct, ArmOp indirect) {
  if (inst->call->is_indirect)
    ARM_PUT(emitter, indirect, mir_call_operand(inst, 0)->reg);
  else
    arm_put_transfer(emitter, direct, inst->index);
}

static void emit_one(Emitter *emitter, const MirInst *inst) {
  switch (inst->opcode) {
  case MIR_CONSTANT: arm_emit_constant(emitter, inst); break;
  case MIR_MOVE: put_move(emitter, ARM_ALWAYS, inst->type, reg_at(inst, 0), reg_at(inst, 1)); break;
  case MIR_SWAP: emit_swap(emitter, reg_at(inst, 0), reg_at(inst, 1)); break;
  case MIR_STORE_SLOT:
  case MIR_LOAD_SLOT:
  case MIR_SPILL:
  case MIR_RELOAD: emit_spill_or_reload(emitter, inst); break;
  case MIR_CALL: emit_transfer(emitter, inst, ARM_BL, ARM_BLX); break;
  case MIR_TAIL_CALL:
    if (arm_finish_frame(emitter, inst)) emit_transfer(emitter, inst, ARM_B, ARM_BX);
    break;
  case MIR_RETURN:
    if (arm_finish_frame(emitter, inst)) ARM_PUT(emitter, ARM_BX, ARM_LR);
    break;
  case ARM_FLOAT_COMPARE: emit_float_compare(emitter, inst); break;
  case ARM_READ_REGISTER: ARM_PUT(emitter, ARM_MOV, reg_at(inst, 0), (uint32_t)inst->immediate); break;
  case ARM_WRITE_STACK: arm_put_sum(emitter, ARM_SP, reg_at(inst, 0), inst->offset); break;
  case ARM_PROBE:
    arm_put_sum(emitter, reg_at(inst, 1), reg_at(inst, 2), inst->offset);
    arm_put_probes(emitter, reg_at(inst, 0), reg_at(inst, 1));
    break;
  case ARM_RETURN_ADDRESS: emit_return_address(emitter, inst); break;
  case ARM_THREAD_WORD: arm_emit_thread_word(emitter, inst); break;
  case ARM_TABLE_JUMP: emit_table_jump(emitter, inst); break;
  case ARM_ATOMIC_UPDATE: arm_emit_atomic_update(emitter, inst); break;
  case ARM_COMPARE_EXCHANGE: arm_emit_compare_exchange(emitter, inst); break;
  default: emit_instruction(emitter, inst); break;
  }
}

static const MirInst *emit(Emitter *emitter, const MirInst *inst) {
  const MirInst *last = inst->next ? arm_emit_combined(emitter, inst) : NULL;
  if (last) return last;
  emit_one(emitter, inst);
  return inst;
}

/* Not NEON's instructions, which have no condition, nor the constants that need data or relocations. */
static bool can_predicate(const MirInst *inst) {
  switch (inst->opcode) {
  case MIR_MOVE:
  case MIR_SPILL:
  case MIR_RELOAD: return reg_at(inst, 0) < ARM_Q8;
  case MIR_CONSTANT:
    if (inst->symbol) return inst->symbol == MIR_SLOT;
    return reg_at(inst, 0) < ARM_D0 ||
           (reg_at(inst, 0) < ARM_Q8 && arm_float_byte(inst->type, (uint64_t)inst->immediate) >= 0);
  default:
    return arm_op_has(inst->opcode, ARM_MAY_BE_PREDICATED) && inst->condition == ARM_ALWAYS &&
           !type_is_vector(inst->type);
  }
}

/* A jump's form is its condition. */
static bool match_null_test(const MirInst *branch, const MirInst *before, NullTest *test) {
  if (!before || before->opcode != ARM_CMP || before->immediate != ARM_IS_IMMEDIATE || before->condition != ARM_ALWAYS)
    return false;
  *test = (NullTest){before->operands[0].reg, branch->condition == ARM_EQ, before};
  return branch->condition == ARM_EQ || branch->condition == ARM_NE;
}

static PlainAccess match_access(const MirInst *inst) {
  if (!arm_op_has(inst->opcode, ARM_HAS_ADDRESS) || inst->operand_count != 2 || inst->symbol ||
      inst->condition != ARM_ALWAYS || inst->offset > arm_reach(inst->opcode))
    return (PlainAccess){0};
  return (PlainAccess){arm_op_has(inst->opcode, ARM_STORES) ? FAULT_STORE : FAULT_LOAD, inst->operands[1].reg,
                       inst->offset};
}

static void emit_branch(Emitter *emitter, const MirInst *branch, bool negated, Label label) {
  emit_jump(emitter, negated ? arm_opposite(branch->condition) : branch->condition, label);
}

static uint32_t branch_size(uint32_t form, int64_t distance) {
  (void)form;
  return fits_signed(distance - 8, BRANCH_BITS) ? 4 : FAR_BRANCH_SIZE;
}

/* Works the address out in a borrowed register, and leaves through the stack. */
static void put_far_branch(Emitter *emitter, ArmCondition condition, int64_t distance) {
  uint32_t from_pc = (uint32_t)(distance - 24);
  if (condition == ARM_ALWAYS)
    ARM_PUT(emitter, ARM_NOP, 0);
  else
    ARM_PUT_IF(emitter, arm_opposite(condition), ARM_B, FAR_BRANCH_SIZE);
  ARM_PUT(emitter, ARM_PUSH, BIT(ARM_R0) | BIT(ARM_R1));
  ARM_PUT(emitter, ARM_MOVW, ARM_R0, from_pc & 0xffff);
  ARM_PUT(emitter, ARM_MOVT, ARM_R0, from_pc >> 16);
  ARM_PUT(emitter, ARM_ADD, ARM_R0, ARM_PC, ARM_R0);
  ARM_PUT(emitter, ARM_STR, ARM_R0, arm_at(ARM_SP, 4));
  ARM_PUT(emitter, ARM_POP, BIT(ARM_R0) | BIT(ARM_PC));
}

static void put_branch(Emitter *emitter, uint32_t form, uint32_t size, int64_t distance, Label label) {
  if (size == FAR_BRANCH_SIZE) {
    put_far_branch(emitter, form, distance);
    return;
  }
  buffer_put32(emitter->bytes, arm_encode(ARM_B, form, (uint32_t[4]){(uint32_t)distance}));
  if (!emitter->listing) return;
  arm_print_mnemonic(emitter->listing, ARM_B, form);
  buffer_print(emitter->listing, "\t");
  emit_print_label(emitter, label);
  buffer_print(emitter->listing, "\n");
}

static void emit_stack_adjustment(Emitter *emitter, int32_t bytes) { arm_put_sum(emitter, ARM_SP, ARM_SP, -bytes); }

/* A constant address is always a movw and a movt, which a runtime can rewrite. */
static uint32_t emit_patchable_call(Emitter *emitter, const MirInst *call) {
  size_t start = emitter->bytes->size;
  int64_t address;
  if (!call->call->is_indirect) {
    arm_put_global(emitter, ARM_IP, call->index, 0);
  } else if (dag_match_constant(emitter->function->dag, call->call->operands.items[0].value, &address)) {
    ARM_PUT(emitter, ARM_MOVW, ARM_IP, address & 0xffff);
    ARM_PUT(emitter, ARM_MOVT, ARM_IP, (uint32_t)address >> 16);
  } else {
    ARM_PUT(emitter, ARM_MOV, ARM_IP, mir_call_operand(call, 0)->reg);
  }
  ARM_PUT(emitter, ARM_BLX, ARM_IP);
  return (uint32_t)(emitter->bytes->size - start);
}

static void emit_padding(Emitter *emitter, uint32_t bytes) {
  for (uint32_t done = 0; done < bytes; done += 4) ARM_PUT(emitter, ARM_NOP, 0);
}

static void emit_trap(Emitter *emitter) { ARM_PUT(emitter, ARM_UDF, 0); }

static const char *opcode_name(unsigned opcode) {
  static const char *const names[] = {
#define X(name, ...) [ARM_##name] = #name,
      ARM_INSTRUCTIONS(X) ARM_PSEUDOS(X)
#undef X
  };
  return names[opcode];
}

void arm_configure_emission(Machine *machine) {
  EmitTarget *target = &machine->emit;
  machine->mir.opcode_name = opcode_name;
  target->emit = emit;
  target->emit_branch = emit_branch;
  target->match_null_test = match_null_test;
  target->match_access = match_access;
  target->can_predicate = can_predicate;
  target->emit_stack_adjustment = emit_stack_adjustment;
  target->emit_patchable_call = emit_patchable_call;
  target->emit_padding = emit_padding;
  target->emit_trap = emit_trap;
  target->instruction_granule = 4;
  target->unconditional_form = ARM_ALWAYS;
  target->branch_size = branch_size;
  target->put_branch = put_branch;
}
