/* Sharing the flags. Each user of a comparison makes it again, and selection goes backwards. So when an instruction
 * that sets the flags is added, the next one to set them is there already, and goes if it would change nothing. */
#include "target/x64/select.h"

/* Whether one instruction sets the flags as a comparison after it would. An addition is made to, if it can be. */
static bool stands_for(MirInst *ours, const MirInst *theirs) {
  unsigned skipped = ours->form & FORM_RESULT ? 1 : 0;
  bool subtracts = (ours->opcode == X64_SUB && theirs->opcode == X64_CMP) ||
                   (ours->opcode == X64_ADD_IMMEDIATE && theirs->opcode == X64_CMP_IMMEDIATE &&
                    ours->operands[0].constraint == MIR_HINTED);
  if (!subtracts && (ours->opcode != theirs->opcode || ours->form != theirs->form || skipped)) return false;
  int64_t immediate = subtracts ? -ours->immediate : ours->immediate;
  if (ours->type != theirs->type || ((ours->form | theirs->form) & FORM_MEMORY) || immediate != theirs->immediate ||
      !theirs->operand_count)
    return false;
  for (uint32_t i = 0; i < theirs->operand_count; i++)
    if (ours->operands[skipped + i].vreg != theirs->operands[i].vreg) return false;
  if (ours->opcode == X64_ADD_IMMEDIATE) {
    ours->opcode = X64_SUB_IMMEDIATE;
    ours->immediate = immediate;
    ours->operands[0].constraint = MIR_TIED;
  }
  return true;
}

/* Whether one instruction saves the carry flag, and a later one only brings it back. */
static bool restores_carry(const MirInst *saver, const MirInst *inst) {
  return saver->opcode == X64_SET && saver->condition == IF_BELOW && inst->opcode == X64_BT_IMMEDIATE &&
         inst->type == TYPE_I32 && !inst->immediate && inst->form == FORM_VALUE &&
         inst->operands[0].vreg == saver->operands[0].vreg;
}

void x64_share_flags(Selector *selector) {
  MirInst *theirs = selector->anchor, *last = theirs ? theirs->previous : NULL, *ours = last;
  for (unsigned steps = 0; theirs && x64_keeps_flags(theirs); theirs = theirs->next)
    if (++steps > X64_FLAGS_REACH - 2) return;
  if (!theirs || !last || !mir_is_target_inst(theirs)) return;
  while (ours && x64_keeps_flags(ours)) ours = ours->previous;
  bool restores = restores_carry(last, theirs);
  if (!restores && (!ours || !stands_for(ours, theirs))) return;
  select_remove(selector, theirs);
  /* A comparison may go in its turn, so it keeps a reader beside it: two gaps together would be out of reach. */
  if (restores && ours && (ours->form & FORM_RESULT) && selector->dag->info[last->operands[0].vreg].uses == 1)
    select_remove(selector, last);
}
