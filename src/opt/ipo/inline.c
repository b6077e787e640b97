/* Takes the calls from the last to the first, so that cutting a block after one moves few instructions. */
#include "analysis/frequency.h"
#include "ir/funclets.h"
#include "opt/ipo/inliner.h"
#include "opt/ipo/ipo.h"
#include "support/padded.h"

enum { GROWTH = 10, SPARE_GROWTH = 3000 };

static bool calls_definition(const Optimizer *optimizer, const IrInst *inst) {
  if (!ir_is_call(inst->op) || ir_is_poll(inst)) return false;
  IrRole role = inst->call->promises.role;
  if (optimizer->is_late != (role == IR_ROLE_GC_ALLOCATOR || role == IR_ROLE_GC_BARRIER)) return false;
  return program_summary(optimizer->program, ir_direct_callee(optimizer->function, inst));
}

static void find_sites(Inliner *inliner) {
  const IrFunction *function = inliner->function;
  Arena *scratch = inliner->scratch;
  IndexVec calls = {ARENA_ARRAY(scratch, IrValue, function->insts.count), 0, function->insts.count};
  for (IrBlockId block = 0; block < function->blocks.count; block++)
    IR_FOR_EACH_INST (value, function, block)
      push_if(ir_is_call(ir_inst(function, value)->op), calls.items, &calls.count, value);
  uint32_t order = program_summary(inliner->optimizer->program, function->global)->order;
  VEC_START(scratch, &inliner->sites, calls.count);
  VEC_FOR_EACH (call, &calls)
    if (calls_definition(inliner->optimizer, ir_inst(function, *call)))
      VEC_PUSH(scratch, &inliner->sites, (CallSite){*call, order, 1, false});
  if (!inliner->sites.count || function->blocks.count == 1) return;

  Flow flow = ir_prune_blocks(inliner->function, scratch);
  flow_find_loops(&flow, scratch);
  const float *frequencies = frequency_guess(function, &flow, scratch).of_block;
  const IrValue *funclets = inliner->optimizer->rarities.has_funclets ? ir_find_funclets(function, scratch) : NULL;
  VEC_FOR_EACH (call, &calls) {
    const IrInst *inst = ir_inst(function, *call);
    if (ir_is_call(inst->op)) inst->call->heat = inline_heat(frequencies[inst->block]);
  }
  VEC_FOR_EACH (site, &inliner->sites) {
    IrBlockId block = ir_inst(function, site->call)->block;
    if (block != IR_NO_BLOCK) site->frequency = frequencies[block], site->is_in_funclet = funclets && funclets[block];
  }
}

OptWork opt_inline(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  Inliner inliner = {.optimizer = optimizer, .function = function, .scratch = optimizer->scratch};
  int64_t growth = GROWTH * (int64_t)program_summary(optimizer->program, function->global)->early.cost + SPARE_GROWTH;
  Allowance allowance = {growth, growth};
  IndexVec *replacements = &inliner.replacements;
  for (find_sites(&inliner); inliner.sites.count;) {
    CallSite site = VEC_POP(&inliner.sites);
    const IrInst *call = ir_inst(function, site.call);
    for (IrValue *operand = call->operands; operand != call->operands + call->operand_count; operand++)
      while (*operand < replacements->count && replacements->items[*operand]) *operand = replacements->items[*operand];
    if (!calls_definition(optimizer, call)) continue;
    Decision decision = inline_decide(optimizer, site, &allowance);
    if (decision.callee) inline_copy(&inliner, site, &decision);
  }
  if (!inliner.work) return 0;
  inline_finish_resumptions(&inliner);
  if (inliner.edges.function) ir_close_edges(&inliner.edges);
  optimizer->fingerprint_count = 0;
  ir_replace_values(function, replacements->items, replacements->count);
  return inliner.work;
}

/* What an allocator does to its own state was left out of its callers' promises, and what a collection does to an
 * object's age out of its own. Both are about to be seen. */
OptWork opt_inline_marked(Optimizer *optimizer) {
  if (!optimizer->allocates || !optimizer->function->module->has_collector) return 0;
  OptWork work = opt_inline(optimizer);
  VEC_FOR_EACH (inst, &optimizer->function->insts) {
    if (!work || !ir_is_call(inst->op) || inst->call->intrinsic || inst->call->promises.library) continue;
    IrPromises *promises = &inst->call->promises;
    promises->lacks &= ~(IR_READS | IR_WRITES);
    if (promises->role == IR_ROLE_GC_ALLOCATOR) promises->role = IR_NO_ROLE, promises->marks &= ~IR_RETURNS_ZEROED;
  }
  return work;
}
