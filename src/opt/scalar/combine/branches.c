/* Terminators: the edges that cannot be taken, and simpler things to branch on. */
#include "opt/scalar/combine/combiner.h"

static IrValue jump_along(Combiner *c, IrValue terminator, uint32_t index) {
  values_set_operand(c, terminator, 0, values_integer(c, c->truth, false)); /* For the count of its uses. */
  ir_edges_jump(&c->edges, c->block, ir_edge(&c->edges, c->block, index));
  return terminator;
}

static IrValue combine_branch(Combiner *c, IrValue value) {
  IrValue condition = inst_of(c, value)->operands[0], opposite = match_negation(c, condition);
  uint64_t word = 0;
  if (match_word(c, condition, &word) || is_undefined(c, condition)) return jump_along(c, value, !word);
  if (!opposite) return 0;
  swap_weights(c, inst_of(c, value));
  ir_edges_set(&c->edges, c->block, (IrEdge[]){ir_edge(&c->edges, c->block, 1), ir_edge(&c->edges, c->block, 0)}, 2);
  return values_set_operand(c, value, 0, opposite);
}

/* Keeps the cases that the value can have. If those are all that it can have, the last becomes the default. */
static IrValue drop_cases(Combiner *c, IrValue value) {
  IrInst *inst = inst_of(c, value);
  unsigned bits = type_of(c, inst->operands[0])->bits;
  Known known = known_of(c, inst->operands[0]);
  uint32_t count = inst->operand_count, kept = 1;
  if (range_is_full(known.range, bits) && !known.zeros && !known.ones && known.range.span >= count) return 0;
  IrEdge *edges = ARENA_ARRAY(c->scratch, IrEdge, count);
  uint32_t *weights = inst->weights ? arena_copy(c->function->arena, inst->weights, count * sizeof *weights) : NULL;
  edges[0] = ir_edge(&c->edges, c->block, 0);
  for (uint32_t i = 1; i < count; i++) {
    Known label = known_of(c, inst->operands[i]);
    if (known_compare(IR_EQ, &known, &label, bits) == TRUTH_FALSE) continue;
    if (weights) weights[kept] = weights[i];
    inst->operands[kept] = inst->operands[i];
    edges[kept++] = ir_edge(&c->edges, c->block, i);
  }
  if (kept > 1 && kept - 2 == known.range.span) {
    edges[0] = edges[--kept];
    if (weights) weights[0] = weights[kept];
  }
  if (kept == count) return 0;
  inst->operand_count = kept;
  inst->weights = weights;
  ir_edges_set(&c->edges, c->block, edges, kept);
  return value;
}

/* Switches on what a value was computed from, with each case cut to its type after adding `shift`. */
static IrValue switch_on(Combiner *c, IrValue value, IrValue source, uint64_t shift) {
  IrInst inst = *inst_of(c, value);
  for (uint32_t i = 1; i < inst.operand_count; i++)
    inst.operands[i] = values_integer(c, type_of(c, source), known_of(c, inst.operands[i]).ones + shift);
  return values_set_operand(c, value, 0, source);
}

static IrValue combine_switch(Combiner *c, IrValue value) {
  IrValue tested = inst_of(c, value)->operands[0];
  const IrInst *source = inst_of(c, tested);
  uint64_t word;
  if (inst_of(c, value)->operand_count == 1 || is_undefined(c, tested)) return jump_along(c, value, 0);
  if (!is_small_integer(source->type)) return 0;
  if (drop_cases(c, value)) return value;
  if (inst_of(c, value)->operand_count == 2) {
    IrValue test = emit_compare(c, IR_NE, tested, inst_of(c, value)->operands[1]);
    inst_of(c, value)->op = IR_BR;
    inst_of(c, value)->operand_count = 1;
    return values_set_operand(c, value, 0, test);
  }
  if (source->op == IR_ADD && match_word(c, source->operands[1], &word))
    return switch_on(c, value, source->operands[0], -word);
  bool is_extended = (source->op == IR_ZEXT || source->op == IR_SEXT) &&
                     known_of(c, tested).range.span <= low_bits(type_of(c, source->operands[0])->bits);
  return is_extended ? switch_on(c, value, source->operands[0], 0) : 0;
}

IrValue combine_terminator(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  if (inst->op == IR_SWITCH) return combine_switch(c, value);
  if (inst->op == IR_BR) return inst->operand_count ? combine_branch(c, value) : 0;
  if (ir_effects(inst) & IR_UNWINDS || inst->call->safepoint == IR_STATEPOINT) return 0;
  ir_edges_drop_unwinding(&c->edges, c->block);
  return value;
}
