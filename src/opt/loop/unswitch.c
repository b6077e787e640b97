/* An innermost loop that branches on an invariant gets a twin, and its preheader chooses between them.
 *
 * The invariant exits that each trip meets are taken together, and first: the loop keeps none of them, and its twin
 * never gets past the last, so little of that is left. Failing those, one other branch is decided each way. */
#include "opt/loop/compute.h"
#include "opt/loop/hints.h"
#include "opt/loop/region.h"

enum { MOST_SIZE_FOR_EXITS = 256, MOST_SIZE_DOUBLED = 48, MOST_EXITS = 8 };

typedef struct Decision {
  IrBlockId block;
  bool truth; /* In the loop itself. */
} Decision;

typedef struct Plan {
  uint32_t count;
  Decision decisions[MOST_EXITS];
  bool is_of_exits;
  uint32_t effects_before; /* How much that cannot be dropped comes before the last exit. */
} Plan;

static Plan find_branches(Nest *nest, const Loop *loop) {
  Plan exits = {.is_of_exits = true}, other = {0};
  uint32_t effects = 0;
  nest_list_body(nest, loop);
  VEC_FOR_EACH (value, &nest->body.insts) {
    const IrInst *inst = ir_inst(nest->function, *value);
    if (inst->op != IR_BR && !ir_is_removable(inst)) effects += nest_size_of(nest, *value);
    if (inst->op != IR_BR || !inst->operand_count || !loop_is_invariant(loop, inst->operands[0]) ||
        ir_as_constant(nest->function, inst->operands[0]))
      continue;
    const IrBlockId *targets = ir_block(nest->function, inst->block)->successors;
    bool stays_if = loop_contains(loop, targets[0]), always_runs = loop_always_runs(loop, inst->block);
    if (always_runs && stays_if != loop_contains(loop, targets[1]) && exits.count < MOST_EXITS) {
      exits.decisions[exits.count++] = (Decision){inst->block, stays_if};
      exits.effects_before = effects;
    } else if (!other.count || (always_runs && !loop_always_runs(loop, other.decisions->block))) {
      other = (Plan){.count = 1, .decisions = {{inst->block, stays_if}}};
    }
  }
  return exits.count ? exits : other;
}

static bool is_worth_unswitching(Nest *nest, const Loop *loop) {
  Plan plan = find_branches(nest, loop);
  if (!plan.count) return false;
  uint32_t size = nest_loop_size(nest, loop), growth = plan.is_of_exits ? plan.effects_before : size;
  if (growth && (nest_favours_size(nest, loop) || hints_of_loop(loop, nest->scratch).flags & HINT_NO_UNSWITCHING))
    return false;
  if (size <= MOST_SIZE_FOR_EXITS && growth <= MOST_SIZE_DOUBLED && nest_spend(nest, size)) return true;
  LOOP_REMARK(nest, loop, "not unswitched: it is too large, or cannot be copied");
  return false;
}

/* Whether it still has something that could be taken out of it, now that there is less in the way. */
static bool has_invariant_work(const Nest *nest, const Loop *loop) {
  VEC_FOR_EACH (value, &nest->body.insts) {
    const IrInst *inst = ir_inst(nest->function, *value);
    bool branches = inst->op == IR_BR && inst->operand_count && !ir_as_constant(nest->function, inst->operands[0]);
    if ((branches || inst->op == IR_LOAD) && loop_is_invariant(loop, inst->operands[0])) return true;
  }
  return false;
}

static void unswitch(Regions *regions, const Loop *loop) {
  Nest *nest = regions->nest;
  IrFunction *function = nest->function;
  Plan plan = find_branches(nest, loop);
  LOOP_REMARK(nest, loop, "unswitched");
  IrBlockId twin = regions_copy(regions, loop);
  Cursor at = {function, nest_end_of(nest, loop->entry)};
  IrValue all = 0;
  for (const Decision *decision = plan.decisions; decision < plan.decisions + plan.count; decision++) {
    /* The program might not have come to this branch, so its condition may be poison. */
    IrValue condition = ir_terminator(function, decision->block)->operands[0];
    IrValue holds = IR_INSERT(function, at.anchor, IR_FREEZE, ir_type_of(function, condition), condition);
    holds = compute_with_constant(at, IR_XOR, holds, !decision->truth);
    all = all ? compute_binary(at, IR_AND, all, holds) : holds;
    nest_decide_branch(nest, decision->block, decision->truth);
  }
  const Decision *last = &plan.decisions[plan.count - 1];
  nest_decide_branch(nest, regions->blocks[last->block], !last->truth);
  nest_branch(nest, loop->entry, all, loop->header, twin);
  nest->is_urgent = true;
  if (has_invariant_work(nest, loop)) nest->more_work |= OPT_NESTS;
}

OptWork opt_unswitch_loops(Optimizer *optimizer) {
  Nest nest;
  if (!nest_find(&nest, optimizer)) return 0;
  Regions regions = regions_begin(&nest);
  VEC_FOR_EACH (loop, &nest.loops)
    if (!loop->height && is_worth_unswitching(&nest, loop)) regions_add(&regions, loop, false);
  if (!regions_close(&regions)) return nest_finish(&nest, 0);
  VEC_FOR_EACH (loop, &nest.loops)
    if (regions_is_closed(&regions, loop)) unswitch(&regions, loop);
  return nest_finish(&nest, OPT_VALUES | OPT_BLOCKS);
}
