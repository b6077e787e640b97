/* Each loop, from the innermost out, gives to its preheader whatever it would compute alike on every trip. */
#include "ir/edges.h"
#include "opt/loop/hints.h"
#include "opt/loop/memory.h"

/* In a loop with more blocks, most are rarely run, and what they need is not worth a register. */
enum { MOST_BLOCKS_SPECULATED = 48 };

typedef struct Hoister {
  Nest *nest;
  const Loop *loop;
  LoopMemory memory;
} Hoister;

static bool can_hoist_load(Hoister *hoister, IrValue load, bool is_sure) {
  Nest *nest = hoister->nest;
  const IrInst *inst = ir_inst(nest->function, load);
  if (!ir_is_plain_access(inst) || ir_is_aggregate(inst->type)) return false;
  Location location = alias_locate_access(&nest->aliases, inst);
  if (!is_sure && !memory_can_speculate(nest, &location)) return false;
  if (!loop_always_runs(hoister->loop, inst->block))
    location.attachments = nest_without_scopes(nest, location.attachments);
  if (!ir_attachment(inst, IR_MD_INVARIANT_LOAD) && memory_is_accessed(&hoister->memory, &location, IR_WRITES, NULL)) {
    opt_remark(nest->optimizer, load, "load not hoisted: the loop may write there");
    return false;
  }
  if (!is_sure) alias_limit_claims(&nest->aliases, ir_inst(nest->function, load), &location);
  opt_remark(nest->optimizer, load, "load hoisted");
  return true;
}

static bool can_hoist(Hoister *hoister, IrValue value, bool is_sure) {
  const IrFunction *function = hoister->nest->function;
  const IrInst *inst = ir_inst(function, value);
  if (inst->op == IR_LOAD) return can_hoist_load(hoister, value, is_sure);
  if (ir_is_pure(function, inst)) return is_sure || ir_is_speculatable(function, inst);
  if (inst->op != IR_CALL || !is_sure || ir_effects(inst) & ~(uint32_t)(IR_READS | IR_TRAPS)) return false;
  return inst->call->promises.marks & IR_IS_STATELESS && ir_is_duplicable(function, inst) &&
         memory_is_untouched(&hoister->memory);
}

static void hoist_from_loop(Hoister *hoister, const Loop *loop) {
  Nest *nest = hoister->nest;
  hoister->loop = loop;
  memory_begin(&hoister->memory, nest, loop);
  nest_list_body(nest, loop);
  bool has_read_hints = false, has_loaded = false;
  for (uint32_t i = 0; i < nest->body.insts.count; i++) {
    IrValue value = nest->body.insts.items[i];
    const IrInst *inst = ir_inst(nest->function, value);
    if (inst->op == IR_PHI || !loop_has_invariant_operands(loop, inst) || ir_is_terminator(inst->op)) continue;
    if (loop->blocks.count > MOST_BLOCKS_SPECULATED && !loop_always_runs(loop, inst->block)) continue;
    if (!has_read_hints && hints_of_loop(loop, nest->scratch).flags & HINT_NO_HOISTING) return;
    has_read_hints = true;
    bool is_sure = loop_surely_runs(loop, &nest->body, i);
    if (!can_hoist(hoister, value, is_sure)) continue;
    (is_sure || inst->op != IR_CALL ? ir_move_before : ir_speculate_before)(nest->function,
                                                                            nest_end_of(nest, loop->entry), value);
    nest->has_changed = true;
    has_loaded |= inst->op == IR_LOAD;
  }
  /* The guard may have loaded the same bound. */
  if (has_loaded) nest->more_work |= OPT_VALUES;
  nest->is_urgent |= has_loaded && !loop->height && !nest_makes_calls(nest);
}

/* What an operand is when a condition has that truth, if it is a choice by the condition or its extension; or 0. */
static IrValue decided(IrFunction *function, IrValue value, IrValue condition, bool truth) {
  const IrInst *inst = ir_inst(function, value);
  if ((inst->op != IR_SELECT && inst->op != IR_ZEXT) || inst->operands[0] != condition) return 0;
  return inst->op == IR_SELECT ? inst->operands[truth ? 1 : 2] : ir_integer(function, inst->type, truth);
}

/* The comparison behind a flag that was kept in a variable. Inverts `*truth` if the flag is its opposite. */
static IrValue source_of_flag(const IrFunction *function, IrValue flag, bool *truth) {
  enum { MOST_STEPS = 4 };
  for (unsigned steps = 0; steps < MOST_STEPS; steps++) {
    const IrInst *inst = ir_inst(function, flag);
    uint64_t word;
    if ((inst->op != IR_XOR && inst->op != IR_ICMP) || !ir_match_bits(function, inst->operands[1], &word)) break;
    const IrInst *widened = ir_inst(function, inst->operands[0]);
    if (inst->op == IR_ICMP && (word || !ir_is_equality(inst->detail) || widened->op != IR_ZEXT ||
                                ir_type_of(function, widened->operands[0]) != inst->type))
      break;
    *truth ^= inst->op == IR_XOR ? word : inst->detail == IR_EQ;
    flag = inst->op == IR_XOR ? inst->operands[0] : widened->operands[0];
  }
  return flag;
}

/* The counter of an inclusive range steps only if it has not reached the end, and only then is there another trip. So
 * its step is an invariant too. */
static void settle_steps(Nest *nest, const Loop *loop) {
  IrFunction *function = nest->function;
  const IrBlock *latch = loop_is_simple(loop) ? ir_block(function, loop->latch) : NULL;
  if (!latch || ir_inst(function, latch->last)->op != IR_BR || latch->successor_count != 2) return;
  bool stays_if = latch->successors[0] == loop->header;
  IrValue condition = source_of_flag(function, ir_inst(function, latch->last)->operands[0], &stays_if);
  IR_FOR_EACH_PHI (phi, function, loop->header) {
    IrValue *back = loop_back_value(loop, phi);
    IrInst next = *ir_inst(function, *back);
    if (next.type->kind != IR_TYPE_INTEGER || next.type->bits > 64) continue;
    bool steps = next.op == IR_ADD || next.op == IR_SUB;
    IrValue known = decided(function, steps ? next.operands[1] : *back, condition, stays_if);
    if (!known) continue;
    *back = steps ? IR_INSERT(function, latch->last, next.op, next.type, next.operands[0], known) : known;
    if (steps) ir_inst(function, *back)->flags = next.flags;
    nest->has_changed = nest->is_urgent = true;
    nest->more_work |= OPT_VALUES;
  }
}

OptWork opt_hoist_invariants(Optimizer *optimizer) {
  Nest nest;
  if (!nest_find(&nest, optimizer)) return 0;
  Hoister hoister = {.nest = &nest};
  VEC_FOR_EACH (loop, &nest.loops) hoist_from_loop(&hoister, loop);
  VEC_FOR_EACH (loop, &nest.loops) settle_steps(&nest, loop);
  return nest_finish(&nest, 0);
}
