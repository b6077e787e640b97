/* Peepholes before allocation: pairs of loads or stores, additions that an access does on the side, and comparisons
 * whose flags are there already or can come from a subtraction. */
#include "select/post_increment.h"
#include "target/a64/select.h"

enum { PAIRING_WINDOW = 12, FLAGS_WINDOW = 16 };

static A64Effect effect_of(const MirInst *inst) {
  return inst->opcode == MIR_COPY ? EFFECT_PURE : a64_effect(inst->opcode);
}

/* ---- Pairs ---- */

static bool is_single_access(const MirInst *inst) { return a64_effect(inst->opcode) == EFFECT_SINGLE; }
static bool is_pair(const MirInst *inst) { return inst->opcode == A64_LDP || inst->opcode == A64_STP; }
static bool is_store(const MirInst *inst) { return inst->opcode == A64_STR || inst->opcode == A64_STP; }

/* At a register or a slot, plus an offset; and not volatile. */
static bool is_plain_access(const MirInst *inst) {
  return (is_single_access(inst) || is_pair(inst)) && inst->form == A64_OFFSET && !inst->condition &&
         (!inst->symbol || inst->symbol == MIR_SLOT);
}

static bool have_one_base(const MirInst *a, const MirInst *b) {
  if (a->symbol || b->symbol) return a->symbol == b->symbol && a->index == b->index;
  return a->operands[a->operand_count - 1].vreg == b->operands[b->operand_count - 1].vreg;
}

static int64_t end_of(const MirInst *access) {
  return access->offset + ((int64_t)type_size(access->type) << is_pair(access));
}

/* Whether a plain access may be moved past another instruction. */
static bool can_pass(const MirInst *access, const MirInst *inst) {
  if (BIT(effect_of(inst)) & (BIT(EFFECT_PURE) | BIT(EFFECT_READS) | BIT(EFFECT_SETS) | BIT(EFFECT_TEST))) return true;
  if (!is_store(access) && is_single_access(inst) && !is_store(inst)) return !inst->condition;
  if (!is_plain_access(inst)) return false;
  return (!is_store(access) && !is_store(inst)) ||
         (have_one_base(access, inst) && (end_of(access) <= inst->offset || end_of(inst) <= access->offset));
}

static MachineType register_type(const Peephole *peephole, const MirInst *access) {
  Vreg data = access->operands[0].vreg;
  bool is_general = !data || type_is_integer(mir_vreg(peephole->function, data)->type);
  unsigned size = type_size(access->type);
  return is_general ? type_integer_of(8 * size) : size == 4 ? TYPE_F32 : size == 8 ? TYPE_F64 : TYPE_F128;
}

static bool are_neighbours(const Peephole *peephole, const MirInst *a, const MirInst *b) {
  int64_t size = type_size(a->type), low = MIN(a->offset, b->offset);
  return a->opcode == b->opcode && (end_of(a) == b->offset || end_of(b) == a->offset) && is_plain_access(b) &&
         have_one_base(a, b) && register_type(peephole, a) == register_type(peephole, b) && low % size == 0 &&
         (a->symbol || fits_signed(low / size, 7));
}

static bool can_meet(const MirInst *moved, const MirInst *first, const MirInst *second) {
  for (const MirInst *between = first->next; between != second; between = between->next)
    if (!can_pass(moved, between)) return false;
  return true;
}

/* A load goes up to its neighbour, and a store down. */
static void pair_access(Peephole *peephole, MirInst *first) {
  if (type_size(first->type) < 4 || !is_plain_access(first)) return;
  MirInst *second = first->next;
  for (unsigned i = 0; !are_neighbours(peephole, first, second); i++, second = second->next)
    if (i == PAIRING_WINDOW || !second->next || second->opcode == MIR_CALL) return;
  MirInst *moved = is_store(first) ? first : second, *kept = is_store(first) ? second : first;
  if (!can_meet(moved, first, second)) return;
  const MirInst *low = first->offset < second->offset ? first : second, *high = low == first ? second : first;
  peephole_remove(peephole, moved);
  MirInst *pair = peephole_replace(peephole, kept, kept->operand_count + 1);
  pair->opcode = is_store(first) ? A64_STP : A64_LDP;
  pair->type = register_type(peephole, first);
  pair->offset = low->offset;
  pair->operands[0] = low->operands[0];
  pair->operands[1] = high->operands[0];
  if (!kept->symbol) pair->operands[2] = kept->operands[1];
  if (kept->symbol && kept->index >= FIRST_LOCAL_SLOT) { /* Offsets count in the size of each. */
    Slot *slot = &peephole->function->dag->slots.items[kept->index];
    slot->alignment = MAX(slot->alignment, type_size(pair->type));
  }
  peephole->uses[moved->operands[0].vreg] += is_store(first);
}

/* ---- Post-increments ---- */

static bool can_post_increment(const MirInst *access, int64_t step) {
  int64_t size = type_size(access->type);
  return is_plain_access(access) && !access->symbol &&
         (is_pair(access) ? step % size == 0 && fits_signed(step / size, 7) : fits_signed(step, 9));
}

static void join_post_increment(Peephole *peephole, MirInst *addition) {
  int64_t step = addition->opcode == A64_ADD_I ? addition->immediate : -addition->immediate;
  MirInst *access =
      addition->type == TYPE_I64 ? post_increment_join(peephole, addition, step, can_post_increment) : NULL;
  if (!access) return;
  access->form = access->offset ? A64_BEFORE : A64_AFTER;
  access->offset = (int32_t)step;
}

/* ---- Flags ---- */

/* Whether two instructions work on the same things. `results` is how many the first has. */
static bool are_alike(const MirInst *inst, unsigned results, const MirInst *test) {
  return inst->type == test->type && inst->immediate == test->immediate && inst->form == test->form &&
         inst->scale == test->scale && peephole_same_operands(inst, results, test);
}

/* The instruction that a comparison is without its result, or 0. */
static unsigned arithmetic_of(unsigned comparison) {
  switch (comparison) {
  case A64_CMP:
  case A64_CMP_I:
  case A64_CMP_E: return comparison - (A64_CMP - A64_SUB);
  case A64_CMN:
  case A64_CMN_I: return comparison - (A64_CMN - A64_ADD);
  default: return 0;
  }
}

static void drop_comparison(Peephole *peephole, MirInst *test) {
  unsigned arithmetic = arithmetic_of(test->opcode), setting = arithmetic ? arithmetic + A64_ADDS - A64_ADD : 0;
  bool are_flags_free = true;
  MirInst *inst = test->previous;
  for (unsigned i = 0; inst && inst->opcode != MIR_PHI && i < FLAGS_WINDOW; i++, inst = inst->previous) {
    bool repeats = inst->opcode == test->opcode;
    if ((repeats || inst->opcode == setting || (are_flags_free && inst->opcode == arithmetic)) &&
        are_alike(inst, !repeats, test)) {
      if (!repeats) inst->opcode = (uint16_t)setting;
      peephole_remove(peephole, test);
      return;
    }
    A64Effect effect = effect_of(inst);
    if (effect == EFFECT_SETS || effect == EFFECT_TEST || effect == EFFECT_ANY) return;
    are_flags_free &= effect != EFFECT_READS;
  }
}

void a64_combine(Peephole *peephole) {
  MirInst *inst = peephole->inst;
  if (inst->opcode == A64_LDR || inst->opcode == A64_STR)
    pair_access(peephole, inst);
  else if (inst->opcode == A64_ADD_I || inst->opcode == A64_SUB_I)
    join_post_increment(peephole, inst);
  else if (effect_of(inst) == EFFECT_TEST)
    drop_comparison(peephole, inst);
}
