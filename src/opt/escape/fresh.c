/* What holds from one safepoint to the next. Each stretch without one is named by the safepoint that starts it, or by
 * a number for the block where several meet. An object is fresh in the stretch that its allocation starts. */
#include "analysis/declared.h"
#include "analysis/frequency.h"
#include "ir/calls.h"
#include "opt/escape/escape.h"
#include "opt/escape/names.h"
#include "opt/ipo/program.h"

enum { MOST_FOLDED_SIZE = 256 }; /* Well short of what a collector might take for a large object. */
static const float NEARLY_ALWAYS = 0.9F;

typedef struct Walk {
  const Optimizer *optimizer;
  IrFunction *function;
  Flow flow;
  Frequencies frequencies; /* Only if it folds. */
  bool *may_stop;          /* For each loop, whether it has a safepoint or may be given a poll. */
  IrValue *at_end;         /* For each block, its last stretch. */
  IrValue *fresh_in;       /* For each value. */
  IrValue *replacements;
  uint32_t old_count;
  OptWork work;
} Walk;

static void find_stopping_loops(Walk *w) {
  for (uint32_t i = 0; i < w->flow.reachable_count; i++) {
    IrBlockId block = w->flow.order[i];
    bool may_stop = opt_awaits_polls(w->optimizer);
    IR_FOR_EACH_INST (value, w->function, block) {
      const IrInst *inst = ir_inst(w->function, value);
      may_stop |= (ir_effects(inst) & IR_COLLECTS) != 0;
    }
    for (uint32_t loop = w->flow.loop[block]; may_stop && loop != FLOW_NONE && !w->may_stop[loop];
         loop = w->flow.parent_loop[loop])
      w->may_stop[loop] = true;
  }
}

static IrValue stretch_at_start(const Walk *w, IrBlockId block) {
  FlowEdges predecessors = w->flow.predecessors[block];
  IrValue common = block ? w->at_end[predecessors.nodes[0]] : w->old_count;
  for (uint32_t i = 0; i < predecessors.count; i++) {
    IrBlockId from = predecessors.nodes[i];
    bool goes_back = w->flow.rank[from] >= w->flow.rank[block];
    if (goes_back ? w->may_stop[block] || !flow_dominates(&w->flow, block, from) : w->at_end[from] != common)
      return w->old_count + block;
  }
  return common;
}

static bool chooses_fresh(const Walk *w, const IrInst *phi) {
  if (w->flow.loop[phi->block] == phi->block) return false;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    IrValue chosen = phi->operands[i];
    if (!w->fresh_in[chosen] || w->fresh_in[chosen] != w->at_end[phi->incoming[i]]) return false;
  }
  return true;
}

/* The size of an allocation that may be part of another, and would leave the next part aligned; or 0. */
static uint64_t foldable_size(const Walk *w, IrValue value) {
  const IrFunction *function = w->function;
  const IrInst *inst = ir_inst(function, value);
  const IrGlobal *callee = inst->op == IR_CALL && ir_is_gc_allocation(inst) ? ir_direct_callee(function, inst) : NULL;
  const String *mark = callee ? ir_string_attribute(callee->signature.function, "gc-allocator") : NULL;
  uint64_t size = mark && string_equal(*mark, STRING("contiguous")) ? escape_allocation_size(function, inst) : 0;
  if (!size || escape_is_leaf_by_place(function, inst)) return 0;
  uint64_t low = declared_known(function, value, w->optimizer->scratch).zeros;
  return size & (low | (function->module->layout.pointer_size - 1U)) ? 0 : size;
}

/* The part gets its header at once, so it is a whole object even on a path that would not have made it. */
static bool fold(Walk *w, IrValue first, IrValue second) {
  IrFunction *function = w->function;
  if (!w->frequencies.of_block || first >= w->old_count) return false;
  const IrInst *whole = ir_inst(function, first), *part = ir_inst(function, second);
  uint64_t start = foldable_size(w, first), size = foldable_size(w, second);
  IrValue header = ir_arguments(part)[1], anchor = whole->next;
  if (!start || !size || start + size > MOST_FOLDED_SIZE || !ir_as_constant(function, header) ||
      !fits_unsigned(start + size, ir_type_of(function, ir_arguments(part)[0])->bits) ||
      ir_direct_callee(function, whole) != ir_direct_callee(function, part) ||
      w->flow.loop[whole->block] != w->flow.loop[part->block] ||
      w->frequencies.of_block[part->block] < NEARLY_ALWAYS * w->frequencies.of_block[whole->block])
    return false;
  opt_remark(w->optimizer, second, "an allocation of %u bytes is made together with the one before it", (unsigned)size);
  IrValue *bytes = ir_arguments(whole);
  *bytes = ir_integer(function, ir_type_of(function, *bytes), start + size);
  IrValue object = w->replacements[second] = ir_insert_constant_offset(function, anchor, first, (int64_t)start);
  ir_inst(function, object)->flags |= IR_IS_BASE;
  ir_insert_store(function, anchor, object, header, lowest_bit(function->module->layout.pointer_size));
  return true;
}

static void walk_block(Walk *w, IrBlockId block) {
  IrValue stretch = stretch_at_start(w, block);
  IR_FOR_EACH_INST (value, w->function, block) {
    const IrInst *inst = ir_inst(w->function, value);
    if (inst->op == IR_PHI && chooses_fresh(w, inst)) w->fresh_in[value] = stretch;
    if (inst->op == IR_GEP && value < w->old_count) w->fresh_in[value] = w->fresh_in[inst->operands[0]];
    if (is_barrier(inst) && w->fresh_in[ir_arguments(inst)[0]] == stretch) {
      ir_remove(w->function, value);
      w->work |= OPT_VALUES | OPT_MEMORY;
    } else if (ir_is_gc_allocation(inst)) {
      if (fold(w, stretch, value))
        w->work |= OPT_VALUES;
      else
        stretch = value;
      w->fresh_in[value] = stretch;
    } else if (ir_effects(inst) & IR_COLLECTS) {
      stretch = value;
    }
  }
  w->at_end[block] = stretch;
}

static OptWork walk_function(Optimizer *optimizer, bool folds) {
  IrFunction *function = optimizer->function;
  Arena *scratch = optimizer->scratch;
  if (!optimizer->allocates || !optimizer->program->has_gc_allocator) return 0;
  uint32_t allocation_count = 0, barrier_count = 0, count = function->insts.count;
  VEC_FOR_EACH (inst, &function->insts)
    allocation_count += ir_is_gc_allocation(inst), barrier_count += is_barrier(inst);
  folds &= allocation_count > 1;
  if (!folds && !(allocation_count && barrier_count)) return 0;
  Walk w = {optimizer, function, ir_prune_blocks(function, scratch), .old_count = count};
  flow_find_loops(&w.flow, scratch);
  if (folds) w.frequencies = frequency_guess(function, &w.flow, scratch);
  w.may_stop = ARENA_ZEROED(scratch, bool, w.flow.node_count);
  w.at_end = ARENA_ZEROED(scratch, IrValue, w.flow.node_count);
  w.fresh_in = ARENA_ZEROED(scratch, IrValue, count);
  w.replacements = ARENA_ZEROED(scratch, IrValue, count);
  find_stopping_loops(&w);
  for (uint32_t i = 0; i < w.flow.reachable_count; i++) walk_block(&w, w.flow.order[i]);
  ir_apply_replacements(function, w.replacements, count);
  return w.work ? w.work | OPT_CHANGED : 0;
}

OptWork opt_remove_barriers(Optimizer *optimizer) { return walk_function(optimizer, false); }
OptWork opt_fold_allocations(Optimizer *optimizer) { return walk_function(optimizer, true); }
