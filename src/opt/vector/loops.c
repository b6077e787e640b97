#include "opt/vector/plan.h"
#include "opt/vector/vector.h"

enum { MOST_BLOCKS = 16, MOST_INSTRUCTIONS = 400, MOST_CASES = 8 };

static bool has_plain_body(Plan *plan) {
  plan->poll = 0;
  VEC_FOR_EACH (value, &plan->nest->body.insts) {
    const IrInst *inst = ir_inst(plan->function, *value);
    IrIntrinsic intrinsic = ir_intrinsic_of(inst);
    if (inst->op == IR_BR || intrinsic == IR_INTRINSIC_ASSUME || intrinsic == IR_INTRINSIC_NOALIAS_SCOPE_DECL) continue;
    if (inst->op == IR_SWITCH && inst->operand_count <= MOST_CASES + 1 &&
        lanes_can_hold(ir_type_of(plan->function, inst->operands[0])))
      continue;
    if (ir_is_poll(inst) && loop_is_invariant(plan->loop, inst->operands[inst->operand_count - 1]) &&
        loop_always_runs(plan->loop, inst->block)) {
      plan->poll = *value;
      continue;
    }
    if (ir_is_call(inst->op) && !(intrinsic && ir_is_pure(plan->function, inst)))
      return plan_give_up(plan, "it has a call");
    if (inst->op == IR_LOAD || inst->op == IR_STORE ? !ir_is_plain_access(inst)
                                                    : !ir_is_removable(inst) || inst->op == IR_ALLOCA)
      return plan_give_up(plan, inst->op == IR_SWITCH ? "it has a large switch"
                                                      : "it has an effect that must keep its order");
  }
  return true;
}

static bool has_right_shape(Plan *plan) {
  Nest *nest = plan->nest;
  nest_list_body(nest, plan->loop);
  if (plan->loop->blocks.count > MOST_BLOCKS || nest->body.insts.count > MOST_INSTRUCTIONS)
    return plan_give_up(plan, "it is too large");
  if (!has_plain_body(plan)) return false;
  if (!main_loop_find_exits(plan->loop, &plan->exits)) return plan_give_up(plan, "its trips cannot be counted");
  return plan->exits.count == nest->body.exit_count || plan_give_up(plan, "it has an exit that cannot be foreseen");
}

static bool is_allowed(Plan *plan) {
  plan->hints = hints_of_loop(plan->loop, plan->nest->scratch);
  bool is_asked = plan->hints.vector_width || plan->hints.flags & HINT_VECTORIZE;
  if (plan->hints.flags & HINT_NO_VECTORS) return plan_give_up(plan, "its metadata says so");
  return is_asked || !nest_favours_size(plan->nest, plan->loop) || plan_give_up(plan, "that would make more code");
}

/* A stride that the loop also counts up to is the length of a row, and the loop goes down a column. */
static bool is_a_length(const Plan *plan, IrValue stride) {
  Evolution own;
  if (!evolution_find(plan->loop, stride, &own) || own.start.term_count != 1) return false;
  for (const CountedExit *exit = plan->exits.items; exit < plan->exits.items + plan->exits.count; exit++)
    for (uint32_t i = 0; i < exit->limit.term_count; i++)
      if (exit->limit.terms[i].value == own.start.terms->value) return true;
  return false;
}

/* An array with a stride of its own, as Fortran and numeric libraries pass them, is mostly contiguous after all. */
static void guess_strides(Plan *plan) {
  Loop *loop = &plan->assuming;
  *loop = *plan->loop;
  loop->assumptions = plan->strides;
  plan->loop = loop;
  VEC_FOR_EACH (value, &plan->nest->body.insts) {
    const IrInst *inst = ir_inst(plan->function, *value);
    if ((inst->op != IR_LOAD && inst->op != IR_STORE) || loop->assumption_count == MOST_STRIDES) continue;
    Assumption *guess = &plan->strides[loop->assumption_count];
    if (evolution_guess_stride(loop, inst->operands[0], accessed_type(plan->function, inst)->size, guess) &&
        !is_a_length(plan, guess->value))
      loop->assumption_count++;
  }
}

static bool make_plan(Plan *plan, const Loop *loop) {
  Nest *nest = plan->nest;
  plan->loop = loop;
  if (!has_right_shape(plan)) return false;
  guess_strides(plan);
  for (uint32_t place = 0; place < nest->body.insts.count; place++) {
    plan->places[nest->body.insts.items[place]] = place;
    plan->lanes[place] = (Lane){0};
  }
  return plan_reductions(plan) && plan_demand(plan) && plan_accesses(plan) && plan_dependences(plan) &&
         is_allowed(plan) && plan_width(plan) && plan_checks(plan);
}

/* Closing renames what one loop takes from another, so each plan is made again afterwards. */
OptWork opt_vectorize_loops(Optimizer *optimizer) {
  Nest nest;
  Plan plan = {.nest = &nest, .function = optimizer->function, .target = lanes_target(optimizer)};
  if (!plan.target) return OPT_LOOPS;
  if (!nest_find(&nest, optimizer)) return 0;
  plan.places = ARENA_ARRAY(nest.scratch, uint32_t, nest.function->insts.count);
  plan.lanes = ARENA_ARRAY(nest.scratch, Lane, MOST_INSTRUCTIONS);
  Regions regions = regions_begin(&nest);
  VEC_FOR_EACH (loop, &nest.loops) {
    if (loop->height) continue;
    if (make_plan(&plan, loop) &&
        (nest_spend(&nest, nest.body.insts.count) || plan_give_up(&plan, "the function has grown enough")))
      regions_add(&regions, loop, false);
    else
      LOOP_REMARK(&nest, loop, "not vectorized: %s", plan.obstacle);
  }
  if (!regions_close(&regions)) return nest_finish(&nest, 0);
  VEC_FOR_EACH (loop, &nest.loops) {
    if (!regions_is_closed(&regions, loop) || !make_plan(&plan, loop)) continue;
    LOOP_REMARK(&nest, loop, "vectorized: width %u, epilogue %u, overlap checks %u", plan.width, plan.epilogue_width,
                plan.check_count);
    plan_emit(&plan, &regions);
  }
  return nest_finish(&nest, OPT_VALUES | OPT_BLOCKS);
}
