/* The rules that need no flow of values: operands' constraints, saved registers, the frame's extent and its slots. */
#include "check/checker.h"
#include "support/bitset.h"

#include <stdlib.h>

typedef struct FormChecker {
  Checker *checker;
  const MirBlock *block;
  bool is_naked; /* Its frame and its caller's registers are its own assembly's business. */
} FormChecker;

static void use_slot(FormChecker *form, const MirInst *inst, SlotId slot, uint32_t bytes) {
  const Checker *checker = form->checker;
  const Dag *dag = checker->function->dag;
  if (slot >= dag->slots.count) check_fail(checker, inst, "names slot %u, which does not exist", slot);
  if (bytes > dag->slots.items[slot].size)
    check_fail(checker, inst, "needs %u bytes of the smaller slot %u", bytes, slot);
  if (!form->block->in_frame && !form->is_naked) check_fail(checker, inst, "names slot %u outside the frame", slot);
  bitset_add(checker->used_slots, slot);
}

static void check_bank(const Checker *checker, const MirInst *inst, Register reg, unsigned type) {
  const RegisterBank *bank = &checker->target->banks[checker->function->dag->target->banks[type]];
  if (!(bank->allocatable & ~checker->function->frame.reserved & BIT(reg)))
    check_fail(checker, inst, "keeps an %s in %s", machine_types[type].name, check_place_name(checker, reg));
}

static void check_operand(FormChecker *form, const MirInst *inst, const MirOperand *operand) {
  const Checker *checker = form->checker;
  if (operand->vreg >= checker->function->vregs.count) check_fail(checker, inst, "names no virtual register");
  MirPlace place = check_operand_place(checker, inst, operand);
  if (place == MIR_NO_PLACE && (!operand->vreg || operand->constraint == MIR_ANYWHERE)) return;
  if (place >= REGISTER_LIMIT) {
    if (operand->constraint != MIR_ANYWHERE) check_fail(checker, inst, "needs v%u in a register", operand->vreg);
    if (inst->opcode != MIR_KEEP_ALIVE) use_slot(form, inst, mir_place_slot(place), 0);
    return;
  }
  if (operand->vreg && operand->constraint != MIR_IN_FIXED)
    check_bank(checker, inst, operand->reg, mir_vreg(checker->function, operand->vreg)->type);
  if (operand->constraint == MIR_TIED && operand->reg != inst->operands[operand->partner].reg)
    check_fail(checker, inst, "needs v%u in the register of operand %u", operand->vreg, operand->partner);
}

/* Returns the registers that the operands write. */
static RegisterSet check_operands(FormChecker *form, const MirInst *inst) {
  RegisterSet by_role[MIR_EARLY_DEF + 1] = {0};
  for (const MirOperand *operand = inst->operands; operand < inst->operands + inst->operand_count; operand++) {
    check_operand(form, inst, operand);
    if (operand->reg >= REGISTER_LIMIT) continue;
    if (mir_is_def(operand) && ((by_role[MIR_DEF] | by_role[MIR_EARLY_DEF]) & BIT(operand->reg)))
      check_fail(form->checker, inst, "has two results in %s", check_place_name(form->checker, operand->reg));
    if (operand->vreg && vreg_has(form->checker, operand->vreg, VREG_UNDEFINED) && !mir_is_def(operand)) continue;
    by_role[operand->role] |= BIT(operand->reg);
  }
  RegisterSet shared = by_role[MIR_EARLY_DEF] & (by_role[MIR_USE] | by_role[MIR_LASTING_USE]);
  if (shared)
    check_fail(form->checker, inst, "writes %s before it has read it",
               check_place_name(form->checker, lowest_bit(shared)));
  return by_role[MIR_DEF] | by_role[MIR_EARLY_DEF];
}

/* Compares the operands of a call or return with what its convention asks. */
static void check_convention(const FormChecker *form, const MirInst *inst) {
  const Checker *checker = form->checker;
  const DagCall *call = inst->call;
  if (inst->operand_count < call->operands.count) check_fail(checker, inst, "lacks some of its operands");
  for (uint32_t i = 0; i < call->operands.count; i++) {
    const MirOperand *operand = mir_call_operand(inst, i);
    Register place = call->operands.items[i].place;
    bool in_register = operand->reg < REGISTER_LIMIT;
    if ((place < REGISTER_LIMIT && operand->reg != place) || (place == IN_ANY_REGISTER && !in_register) ||
        (place == ANYWHERE_THROUGHOUT && operand->role != MIR_LASTING_USE))
      check_fail(checker, inst, "has v%u where its convention does not want it", operand->vreg);
    if (inst->opcode == MIR_CALL || !form->block->in_frame || !operand->vreg) continue;
    const DagNode *passed = dag_node(checker->function->dag, call->operands.items[i].value);
    if (passed->op == DAG_INCOMING && passed->a == operand->reg && inst->opcode == MIR_TAIL_CALL &&
        !checker->function->dag->info[call->operands.items[i].value].block)
      continue; /* That is just what the epilogue restores. */
    if (!in_register ? operand->reg == NO_REGISTER : checker->function->frame.saved & BIT(operand->reg))
      check_fail(checker, inst, "reads v%u after the epilogue has undone its place", operand->vreg);
  }
  uint32_t result_count = inst->operand_count - call->operands.count;
  for (uint32_t i = 0; i < result_count && result_count == call->results.count; i++)
    if (call->results.items[i] < REGISTER_LIMIT && inst->operands[i].reg != call->results.items[i])
      check_fail(checker, inst, "looks for its result v%u in the wrong place", inst->operands[i].vreg);
}

/* A move's virtual registers are only comments. Returns the registers that it writes. */
static RegisterSet check_move(FormChecker *form, const MirInst *inst) {
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (inst->operands[i].reg >= REGISTER_LIMIT) check_fail(form->checker, inst, "has an operand in no register");
    if (inst->type) check_bank(form->checker, inst, inst->operands[i].reg, inst->type);
  }
  if (inst->opcode == MIR_SPILL || inst->opcode == MIR_RELOAD)
    use_slot(form, inst, inst->index, type_size((MachineType)inst->type));
  if (inst->opcode == MIR_SPILL) return 0;
  return BIT(inst->operands[0].reg) | (inst->opcode == MIR_SWAP ? BIT(inst->operands[1].reg) : 0);
}

static void check_writes(const FormChecker *form, const MirInst *inst, RegisterSet written) {
  const MirFunction *function = form->checker->function;
  RegisterSet saved = form->block->in_frame ? function->frame.saved : 0;
  RegisterSet spoiled = written & function->dag->frame.preserved & ~saved;
  if (spoiled && !form->is_naked)
    check_fail(form->checker, inst, "overwrites the caller's %s, which is not saved",
               check_place_name(form->checker, lowest_bit(spoiled)));
}

static void check_inst(FormChecker *form, const MirInst *inst) {
  const Checker *checker = form->checker;
  if (inst->opcode == MIR_PHI) {
    if (inst->previous && inst->previous->opcode != MIR_PHI)
      check_fail(checker, inst, "is not at the top of its block");
    if (inst->operand_count != 1 + form->block->predecessors.count)
      check_fail(checker, inst, "does not have an input for each predecessor");
    return;
  }
  bool is_move = mir_is_move(inst);
  RegisterSet written = is_move ? check_move(form, inst) : check_operands(form, inst);
  if (inst->opcode == MIR_COPY && (inst->operands[0].reg != inst->operands[1].reg || !written))
    check_fail(checker, inst, "needs both operands in one register");
  if (inst->opcode == MIR_CALL || inst->opcode == MIR_TAIL_CALL || inst->opcode == MIR_RETURN)
    check_convention(form, inst);

  if (inst->symbol == MIR_SLOT) use_slot(form, inst, inst->index, 0);
  if ((mir_is_call(inst) || (inst->flags & MIR_NEEDS_FRAME)) && !form->block->in_frame && !form->is_naked)
    check_fail(checker, inst, "runs outside the frame");
  if (site_of(inst) && !checker->code->records.count) check_fail(checker, inst, "has no record");

  if (inst->opcode == MIR_COPY || inst->opcode == MIR_INCOMING) return;
  if (written & checker->function->frame.reserved) check_fail(checker, inst, "overwrites the frame or base pointer");
  check_writes(form, inst, written | (mir_is_call(inst) && !inst->call->is_reentry ? inst->call->clobbers : 0));
}

/* The prologue runs once on the way to any block in the frame, and only an exit or a jump takes it down. */
static void check_frame_edges(const Checker *checker, MirBlockId id) {
  const MirBlock *block = mir_block(checker->function, id);
  if (block->opens_frame ? !block->in_frame : id == 0 && block->in_frame)
    check_fail(checker, block->first, "disagrees with the prologue about whether the frame is up");
  for (uint32_t i = 0; i < block->successors.count; i++) {
    const MirBlock *successor = mir_block(checker->function, block->successors.items[i]);
    if (block->last->opcode == MIR_JUMP && !successor->in_frame) continue;
    if (block->in_frame != (successor->in_frame && !successor->opens_frame))
      check_fail(checker, block->last, "leads to block %u with the frame %s", block->successors.items[i],
                 block->in_frame ? "up" : "down");
  }
}

typedef struct Extent {
  int64_t start, end;
  SlotId slot;
} Extent;

static int compare_extents(const void *a, const void *b) {
  const Extent *x = a, *y = b;
  if (x->start != y->start) return x->start < y->start ? -1 : 1;
  return x->slot < y->slot ? -1 : x->slot > y->slot;
}

static void check_slots(const Checker *checker) {
  const Dag *dag = checker->function->dag;
  Extent *extents = ARENA_ARRAY(checker->arena, Extent, dag->slots.count);
  uint32_t count = 0;
  for (SlotId id = FIRST_LOCAL_SLOT; id < dag->slots.count; id++) {
    const Slot *slot = &dag->slots.items[id];
    if (!slot->size || !(bitset_has(checker->used_slots, id) || slot->roots.count)) continue;
    extents[count++] = (Extent){slot->offset, slot->offset + (int64_t)slot->size, id};
    if (slot->offset < dag->frame.outgoing_bytes && !dag->frame.moves_stack)
      check_fail(checker, NULL, "has slot %u among its outgoing arguments", id);
    if (slot->offset < 0 || (uint64_t)slot->offset + slot->size > checker->function->frame.locals_size)
      check_fail(checker, NULL, "has slot %u outside its frame", id);
    if (slot->alignment && slot->offset % slot->alignment) check_fail(checker, NULL, "misaligns slot %u", id);
  }
  qsort(extents, count, sizeof *extents, compare_extents);
  for (uint32_t i = 1; i < count; i++)
    if (extents[i].start < extents[i - 1].end)
      check_fail(checker, NULL, "has slots %u and %u overlap", extents[i - 1].slot, extents[i].slot);
}

void check_form(Checker *checker) {
  const MirFunction *function = checker->function;
  FormChecker form = {.checker = checker,
                      .is_naked = ir_has(function->dag->source->global->signature.function, IR_NAKED)};
  for (uint32_t rank = 0; rank < checker->flow.reachable_count; rank++) {
    MirBlockId id = checker->flow.order[rank];
    form.block = mir_block(function, id);
    if (!form.block->first) check_fail(checker, NULL, "has nothing in block %u", id);
    check_frame_edges(checker, id);
    MIR_FOR_EACH_INST (inst, form.block) check_inst(&form, inst);
  }
  check_slots(checker);
}
