#include "select/peephole.h"

#include "select/target.h"
#include "support/padded.h"

enum { EXAMINED_DEFINITIONS = 24 };

/* One question: whether a register has only zeros above `bits`. */
typedef struct WidthQuery {
  const Peephole *peephole;
  unsigned bits, count;
  Vreg examined[EXAMINED_DEFINITIONS];
} WidthQuery;

static bool fits(WidthQuery *query, Vreg vreg);

/* A narrower input may come from a slot that is read at the phi's size. */
static bool inputs_fit(WidthQuery *query, const MirInst *phi) {
  for (uint32_t i = 1; i < phi->operand_count; i++) {
    Vreg input = phi->operands[i].vreg;
    if (mir_vreg(query->peephole->function, input)->type < phi->type || !fits(query, input)) return false;
  }
  return true;
}

/* The answer is yes only if every register examined fits, so one that is met again, round a loop, may be assumed to. */
static bool fits(WidthQuery *query, Vreg vreg) {
  const MirFunction *function = query->peephole->function;
  const VregInfo *info = mir_vreg(function, vreg);
  /* A narrow constant is written as 32 bits, with copies of its sign. */
  unsigned written = MAX(type_bits(info->type), info->flags & VREG_CONSTANT ? 32 : 0);
  uint64_t above = low_bits(written) & ~low_bits(query->bits);
  if (info->flags & VREG_CONSTANT)
    return !(info->flags & VREG_UNDEFINED) && !info->recipe->symbol && !((uint64_t)info->recipe->immediate & above);
  for (unsigned i = 0; i < query->count; i++)
    if (query->examined[i] == vreg) return true;
  const MirInst *inst = query->peephole->definitions[vreg];
  if (!inst || query->count == EXAMINED_DEFINITIONS) return false;
  query->examined[query->count++] = vreg;
  if (inst->opcode == MIR_PHI) return inputs_fit(query, inst);
  if (inst->opcode == MIR_COPY) return fits(query, inst->operands[1].vreg);
  if (!mir_is_target_inst(inst)) return false;

  Vreg bound = 0;
  unsigned width = query->peephole->target->result_width(inst, &bound);
  bool is_known = vreg < function->dag->node_count && !(above & ~dag_known_zeros(function->dag, vreg));
  return width <= query->bits || (is_known && width <= type_bits(info->type)) || (bound && fits(query, bound));
}

/* An instruction's operands, or a lone use of no register. It chooses as or_zero does, so as to take no branch. */
static inline const MirOperand *operands_or_none(const MirInst *inst) {
  static const MirOperand none;
  return (const MirOperand *const[]){&none, inst->operands}[inst->operand_count != 0];
}

static void find_definitions(Peephole *peephole, const Selected *selected) {
  MirInst **definitions = peephole->definitions;
  VEC_FOR_EACH (inst, &selected->insts) {
    const MirOperand *first = operands_or_none(*inst);
    definitions[first->vreg * mir_is_def(first)] = *inst;
  }
  definitions[0] = NULL;
}

/* Whether a register can be given a wider type, and so a wider slot: nothing but its instruction writes it. */
static bool can_widen(const Peephole *peephole, Vreg vreg) {
  const MirInst *inst = peephole->definitions[vreg];
  return inst && mir_is_target_inst(inst);
}

/* Returns whether any register has a new name. Later extensions come first in the list, and may read earlier ones. */
static bool drop_extensions(Peephole *peephole, const Selected *selected, Vreg *new_names, bool *keeps_name) {
  bool renames = false;
  for (uint32_t i = selected->extensions.count; i--;) {
    const ZeroExtension *extension = &selected->extensions.items[i];
    MirInst *inst = extension->inst;
    Vreg result = inst->operands[0].vreg, source = inst->operands[1].vreg;
    if (new_names[source]) source = new_names[source];
    WidthQuery query;
    query.peephole = peephole, query.bits = extension->bits, query.count = 0;
    if (!fits(&query, source)) continue;
    if (keeps_name[result] && can_widen(peephole, source)) {
      VregInfo *narrow = mir_vreg(peephole->function, source);
      narrow->type = MAX(narrow->type, mir_vreg(peephole->function, result)->type);
      keeps_name[result] = false;
      keeps_name[source] = true;
    }
    inst->opcode = MIR_COPY;
    inst->operands[0] = mir_def_tied(result, 1);
    inst->operands[1] = mir_use(source);
    if (keeps_name[result]) continue;
    new_names[result] = source;
    mir_remove(mir_block(peephole->function, extension->block), inst);
    inst->operand_count = 0;
    renames = true;
  }
  return renames;
}

/* A narrower register's slot is too small for the instruction, which may also exchange its operands. */
static void rename_operand(const MirFunction *function, MirInst *inst, MirOperand *operand, Vreg name) {
  bool is_narrower = mir_vreg(function, name)->type < mir_vreg(function, operand->vreg)->type ||
                     mir_vreg(function, name)->flags & VREG_CONSTANT;
  operand->vreg = name;
  for (MirOperand *other = inst->operands; is_narrower && other < inst->operands + inst->operand_count; other++)
    if (other->constraint == MIR_ANYWHERE && (other == operand || inst->flags & MIR_COMMUTES))
      other->constraint = MIR_IN_REGISTER;
}

static void rename_operands(const MirFunction *function, const Selected *selected, const Vreg *new_names) {
  VEC_FOR_EACH (each, &selected->insts) {
    MirInst *inst = *each;
    const MirOperand *operands = operands_or_none(inst);
    Vreg any = 0;
    FOR_EACH_PADDED(i, inst->operand_count, 3, any |= new_names[operands[i].vreg]);
    if (LIKELY(!any)) continue;
    for (MirOperand *operand = inst->operands, *end = operand + inst->operand_count; operand < end; operand++)
      if (new_names[operand->vreg]) rename_operand(function, inst, operand, new_names[operand->vreg]);
  }
}

static void count_uses(const Selected *selected, uint32_t *uses) {
  VEC_FOR_EACH (inst, &selected->insts) {
    const MirOperand *operands = operands_or_none(*inst);
    FOR_EACH_PADDED(i, (*inst)->operand_count, 3, uses[operands[i].vreg] += !is_padding & !mir_is_def(&operands[i]));
  }
}

void peephole_function(MirFunction *function, const SelectTarget *target, const Selected *selected, Arena *scratch) {
  if (!selected->extensions.count && !target->combine) return;
  uint32_t count = function->vregs.count;
  Peephole peephole = {.target = target, .function = function, .definitions = ARENA_ZEROED(scratch, MirInst *, count)};
  find_definitions(&peephole, selected);
  Vreg *new_names = ARENA_ZEROED(scratch, Vreg, count);
  bool *keeps_name = ARENA_ZEROED(scratch, bool, count);
  VEC_FOR_EACH (vreg, &selected->read_whole) keeps_name[*vreg] = true;
  if (drop_extensions(&peephole, selected, new_names, keeps_name)) rename_operands(function, selected, new_names);
  if (!target->combine) return;
  peephole.uses = ARENA_ZEROED(scratch, uint32_t, count);
  count_uses(selected, peephole.uses);
  VEC_FOR_EACH (block, &function->blocks) {
    peephole.block = block;
    for (peephole.inst = block->first; peephole.inst; peephole.inst = peephole.next) {
      peephole.next = peephole.inst->next;
      if (mir_is_target_inst(peephole.inst)) target->combine(&peephole);
    }
  }
}

void peephole_remove(Peephole *peephole, MirInst *inst) {
  if (peephole->next == inst) peephole->next = inst->next;
  for (uint32_t i = 0; i < inst->operand_count; i++)
    peephole->uses[inst->operands[i].vreg] -= !mir_is_def(&inst->operands[i]);
  mir_remove(peephole->block, inst);
}

MirInst *peephole_replace(Peephole *peephole, MirInst *inst, uint32_t operand_count) {
  MirInst *copy = mir_new_inst(peephole->function, inst->opcode, operand_count);
  memcpy(copy, inst, sizeof *inst + inst->operand_count * sizeof(MirOperand));
  copy->operand_count = operand_count;
  mir_insert_before(peephole->block, inst, copy);
  mir_remove(peephole->block, inst);
  if (peephole->next == inst) peephole->next = copy;
  return copy;
}

bool peephole_same_operands(const MirInst *inst, uint32_t skipped, const MirInst *other) {
  if (inst->operand_count != skipped + other->operand_count) return false;
  for (uint32_t i = 0; i < other->operand_count; i++)
    if (inst->operands[skipped + i].vreg != other->operands[i].vreg) return false;
  return true;
}
