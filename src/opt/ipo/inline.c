/* Takes the calls from the last to the first, so that cutting a block after one moves few instructions. */
#include "analysis/frequency.h"
#include "ir/funclets.h"
#include "opt/ipo/inliner.h"
#include "opt/ipo/ipo.h"

enum { GROWTH = 10, SPARE_GROWTH = 3000 };

static bool calls_definition(const Optimizer *optimizer, const IrInst *inst) {
  if (!ir_is_call(inst->op) || ir_is_poll(inst)) return false;
  IrRole role = inst->call->promises.role;
  if (optimizer->is_late != (role == IR_ROLE_GC_ALLOCATOR || role == IR_ROLE_GC_BARRIER)) return false;
  return program_summary(optimizer->program, ir_direct_callee(optimizer->function, inst));
}

static void find_sites(Inliner *inliner) {
  const IrFunction *function = inliner->function;
  const IrInst *first = function->insts.items, *end = first + function->insts.count;
  while (first != end && !calls_definition(inliner->optimizer, first)) first++;
  if (first == end) return;
  Flow flow = ir_dominators(function, inliner->scratch);
  flow_find_loops(&flow, inliner->scratch);
  const float *frequencies = frequency_guess(function, &flow, inliner->scratch).of_block;
  uint32_t order = program_summary(inliner->optimizer->program, function->global)->order;
  const IrValue *funclets =
      inliner->optimizer->rarities.has_funclets ? ir_find_funclets(function, inliner->scratch) : NULL;
  for (uint32_t i = 0; i < flow.reachable_count; i++)
    IR_FOR_EACH_INST (value, function, flow.order[i])
      if (calls_definition(inliner->optimizer, ir_inst(function, value)))
        VEC_PUSH(inliner->scratch, &inliner->sites,
                 (CallSite){value, order, frequencies[flow.order[i]], funclets && funclets[flow.order[i]]});
}

OptWork opt_inline(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  Inliner inliner = {.optimizer = optimizer, .function = function, .scratch = optimizer->scratch};
  int64_t allowance =
      GROWTH * (int64_t)program_summary(optimizer->program, function->global)->early.cost + SPARE_GROWTH;
  IndexVec *replacements = &inliner.replacements;
  OptWork work = OPT_CHANGED | OPT_LOCAL_WORK | OPT_OBJECTS;
  for (find_sites(&inliner); inliner.sites.count;) {
    CallSite site = VEC_POP(&inliner.sites);
    const IrInst *call = ir_inst(function, site.call);
    for (IrValue *operand = call->operands; operand != call->operands + call->operand_count; operand++)
      while (*operand < replacements->count && replacements->items[*operand]) *operand = replacements->items[*operand];
    if (!calls_definition(optimizer, call)) continue;
    Decision decision = inline_decide(optimizer, site, &allowance);
    if (!decision.callee) continue;
    if (!inliner.edges.function) inliner.edges = ir_open_edges(function, inliner.scratch);
    inline_copy(&inliner, site, &decision);
    /* The calls after it were judged before it was seen to make an object. */
    if (decision.callee->returns_new_object) work |= OPT_INLINING;
  }
  if (!inliner.edges.function) return 0;
  inline_finish_resumptions(&inliner);
  ir_close_edges(&inliner.edges);
  optimizer->fingerprint_count = 0;
  ir_replace_values(function, replacements->items, replacements->count);
  return work;
}

/* What an allocator does to its own state was left out of its callers' promises, and is about to be seen. */
OptWork opt_inline_marked(Optimizer *optimizer) {
  if (!optimizer->allocates || !optimizer->function->module->has_collector) return 0;
  OptWork work = opt_inline(optimizer);
  VEC_FOR_EACH (inst, &optimizer->function->insts)
    if (work && ir_is_call(inst->op) && !inst->call->intrinsic && ir_effects(inst) & IR_PINNED)
      inst->call->promises.lacks &= ~(IR_READS | IR_WRITES);
  return work;
}
