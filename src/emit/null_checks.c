#include "emit/null_checks.h"

/* No system maps the first page. The widest access must end within it. */
enum { LAST_FAULTING_OFFSET = 4096 - 64 };
enum { LONGEST_NULL_PATH = 256, MOST_BEFORE_ACCESS = 8 };

bool null_path_advance(const MirFunction *function, NullPath *path) {
  if (path->inst && path->inst->opcode == MIR_JUMP) {
    path->block = mir_block(function, path->block->successors.items[0]);
    path->inst = NULL;
  }
  path->inst = path->inst ? path->inst->next : path->block->first;
  return path->inst && path->steps++ < LONGEST_NULL_PATH;
}

/* Some of the registers whose values the path never reads. Those that the function must preserve have been saved, if
 * it writes them at all. */
static RegisterSet find_dead_registers(const MirFunction *function, MirBlockId start) {
  RegisterSet read = 0, dead = 0;
  for (NullPath path = {.block = mir_block(function, start)}; null_path_advance(function, &path);) {
    const MirInst *inst = path.inst;
    RegisterSet written = mir_is_call(inst) ? inst->call->clobbers : 0;
    for (uint32_t i = 0; i < inst->operand_count && inst->opcode != MIR_PHI; i++) {
      const MirOperand *operand = &inst->operands[i];
      if (operand->reg >= REGISTER_LIMIT) continue;
      bool only_writes = mir_is_def(operand) && inst->opcode != MIR_SWAP && !mir_emits_nothing(inst);
      *(only_writes ? &written : &read) |= BIT(operand->reg);
    }
    if (mir_site(inst))
      VEC_FOR_EACH (root, &mir_site(inst)->register_roots) read |= BIT(root->reg);
    if (inst->opcode == MIR_UNREACHABLE || inst->opcode == MIR_RETURN) return dead | ~read;
    /* A call's results are not written if it unwinds, and a target's instruction may write a part of one. */
    if (mir_is_target_inst(inst) || !inst->next) written = 0;
    dead |= written & ~read;
  }
  return dead;
}

/* The access must come first, but for filling registers that the null path has no use for. */
static bool find_access(const MirFunction *function, const EmitTarget *target, const MirBlock *block, Register pointer,
                        NullChecks *checks) {
  RegisterSet holders = BIT(pointer), written = 0;
  unsigned count = 0;
  MIR_FOR_EACH_INST (inst, block) {
    if (mir_emits_nothing(inst)) continue;
    PlainAccess access = mir_is_target_inst(inst) ? target->match_access(inst) : (PlainAccess){0};
    if (access.kind) {
      checks->access = inst;
      checks->fault.kind = access.kind;
      return holders & BIT(access.base) && access.offset >= 0 && access.offset <= LAST_FAULTING_OFFSET &&
             (!written || !(written & ~find_dead_registers(function, checks->fault.null_path)));
    }
    bool fills = inst->opcode == MIR_CONSTANT || inst->opcode == MIR_MOVE || inst->opcode == MIR_RELOAD;
    if (!fills || count++ == MOST_BEFORE_ACCESS) break;
    RegisterSet result = BIT(inst->operands[0].reg);
    bool copies = inst->opcode == MIR_MOVE && holders & BIT(inst->operands[1].reg) &&
                  inst->type == function->dag->target->pointer_type;
    holders = copies ? holders | result : holders & ~result;
    written |= result;
  }
  return false;
}

static bool match_test(const MirFunction *function, const EmitTarget *target, const MirInst *branch, NullTest *test) {
  if (branch->opcode != MIR_BRANCH) return false;
  const IrInst *origin = ir_inst(function->dag->source, branch->origin);
  if (origin->op != IR_BR || !(origin->flags & IR_MAKE_IMPLICIT)) return false;
  const MirInst *before = branch->previous;
  while (before && (mir_emits_nothing(before) || before->opcode == MIR_SPILL)) before = before->previous;
  return target->match_null_test(branch, before, test);
}

const NullChecks *find_null_checks(const MirFunction *function, const EmitTarget *target, Arena *arena) {
  if (!function->dag->options->has_implicit_null_checks) return NULL;
  NullChecks *all = NULL;
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    const MirBlock *block = mir_block(function, id);
    NullTest test;
    if (!block->last || !match_test(function, target, block->last, &test)) continue;
    MirBlockId onward = block->successors.items[test.is_taken_if_null];
    const MirBlock *next = mir_block(function, onward);
    if (next->predecessors.count != 1 || next->address_id || next->opens_frame || next->in_frame != block->in_frame)
      continue;
    NullChecks found = {
        .fault = {.null_path = block->successors.items[!test.is_taken_if_null], .in_frame = block->in_frame}};
    if (!find_access(function, target, next, test.pointer, &found)) continue;

    if (!all) all = ARENA_ZEROED(arena, NullChecks, function->blocks.count);
    all[id].compare = test.compare;
    all[id].omits_branch = true;
    all[id].onward = onward;
    all[onward].access = found.access;
    all[onward].fault = found.fault;
  }
  return all;
}
