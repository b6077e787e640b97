/* An induction that is narrower than a pointer, cannot wrap, and is extended to make addresses, is kept wide. So is the
 * arithmetic between it and the extensions. What still wants a narrow value gets a truncation, which is free. */
#include "opt/loop/nest.h"

enum {
  MOST_DEPTH = 8,
  MOST_BLOCKS_OF_CALLS = 4, /* A loop this small that has a call is mostly that call. */
};

typedef struct Narrow {
  uint8_t extension; /* IR_SEXT or IR_ZEXT if that can be moved from it back to inductions; otherwise 0. */
  uint8_t depth;
  IrValue wide;
} Narrow;

typedef struct Widener {
  Nest *nest;
  IrFunction *function;
  const Loop *loop;
  const IrType *word;
  VEC(Narrow) values;
  IndexVec replacements;
} Widener;

static uint32_t promise_of(IrOp extension) { return extension == IR_SEXT ? IR_NO_SIGNED_WRAP : IR_NO_UNSIGNED_WRAP; }

static bool keeps_promise(const IrInst *inst, IrOp extension) {
  if (inst->op == IR_OR) return inst->flags & IR_DISJOINT;
  bool is_arithmetic = inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_MUL || inst->op == IR_SHL;
  return is_arithmetic && inst->flags & promise_of(extension);
}

/* What is known of a value of an inner loop is about that loop. */
static Narrow narrow_of(const Widener *widener, IrValue value) {
  IrBlockId block = ir_inst(widener->function, value)->block;
  const Flow *flow = &widener->nest->flow;
  bool is_own = value < widener->values.count && block != IR_NO_BLOCK && flow->loop[block] == widener->loop->header;
  return is_own ? widener->values.items[value] : (Narrow){0};
}

/* ---- What can be widened ---- */

static IrOp extension_of_phi(const Widener *widener, IrValue phi) {
  const IrInst *next = ir_inst(widener->function, *loop_back_value(widener->loop, phi));
  if ((next->op != IR_ADD && next->op != IR_SUB) || next->operands[0] != phi ||
      !loop_is_invariant(widener->loop, next->operands[1]) ||
      widener->nest->flow.loop[next->block] != widener->loop->header)
    return IR_NOP;
  return keeps_promise(next, IR_SEXT) ? IR_SEXT : keeps_promise(next, IR_ZEXT) ? IR_ZEXT : IR_NOP;
}

static Narrow classify(const Widener *widener, IrValue value) {
  const IrInst *inst = ir_inst(widener->function, value);
  if (inst->type->kind != IR_TYPE_INTEGER || inst->type->bits < 8 || inst->type->bits >= widener->word->bits)
    return (Narrow){0};
  if (inst->op == IR_PHI)
    return (Narrow){.extension = inst->block == widener->loop->header ? extension_of_phi(widener, value) : 0};
  if (!ir_op_has(inst->op, IR_OP_INTEGER_BINARY)) return (Narrow){0};
  Narrow left = narrow_of(widener, inst->operands[0]), right = narrow_of(widener, inst->operands[1]);
  Narrow result = {left.extension ? left.extension : right.extension, MAX(left.depth, right.depth) + 1, 0};
  for (unsigned i = 0; i < 2; i++)
    if ((i ? right : left).extension != result.extension && !loop_is_invariant(widener->loop, inst->operands[i]))
      return (Narrow){0};
  return result.extension && result.depth <= MOST_DEPTH && keeps_promise(inst, result.extension) ? result : (Narrow){0};
}

/* ---- Widening ---- */

static IrValue extend_invariant(Widener *widener, IrValue value, IrOp extension) {
  IrFunction *function = widener->function;
  uint64_t word;
  if (!ir_match_bits(function, value, &word))
    return IR_INSERT(function, nest_end_of(widener->nest, widener->loop->entry), extension, widener->word, value);
  return ir_integer(function, widener->word,
                    extension == IR_ZEXT ? word : (uint64_t)sign_extend(word, ir_type_of(function, value)->bits));
}

static void supersede(Widener *widener, IrValue value, IrValue wide, IrValue anchor) {
  IrValue narrow = IR_INSERT(widener->function, anchor, IR_TRUNC, ir_type_of(widener->function, value), wide);
  ir_inst(widener->function, narrow)->flags = promise_of(widener->values.items[value].extension);
  widener->values.items[value].wide = wide;
  widener->replacements.items[value] = narrow;
}

/* Recursion follows `depth`, and goes once round each phi. */
static IrValue widen(Widener *widener, IrValue value, IrOp extension) {
  IrFunction *function = widener->function;
  const Loop *loop = widener->loop;
  if (loop_is_invariant(loop, value)) return extend_invariant(widener, value, extension);
  if (widener->values.items[value].wide) return widener->values.items[value].wide;
  IrInst inst = *ir_inst(function, value);
  if (inst.op == IR_PHI) {
    opt_remark(widener->nest->optimizer, *loop_back_value(loop, value), "induction widened");
    IrValue wide = ir_insert_parallel_phi(function, value, widener->word);
    supersede(widener, value, wide, ir_block_start(function, loop->header));
    for (unsigned i = 0; i < 2; i++) {
      IrValue operand = widen(widener, inst.operands[i], extension);
      ir_inst(function, wide)->operands[i] = operand;
    }
    return wide;
  }
  IrValue left = widen(widener, inst.operands[0], extension), right = widen(widener, inst.operands[1], extension);
  if (widener->values.items[value].wide) return widener->values.items[value].wide;
  IrValue wide = IR_INSERT(function, value, inst.op == IR_OR ? IR_ADD : inst.op, widener->word, left, right);
  ir_inst(function, wide)->flags = IR_NO_SIGNED_WRAP | (inst.flags & IR_NO_UNSIGNED_WRAP);
  supersede(widener, value, wide, value);
  return wide;
}

static void widen_operands(Widener *widener, IrValue value) {
  IrInst inst = *ir_inst(widener->function, value);
  if (inst.op == IR_GEP && inst.type->kind == IR_TYPE_POINTER) {
    for (uint32_t i = 1; i < inst.operand_count; i++)
      if (narrow_of(widener, inst.operands[i]).extension == IR_SEXT)
        inst.operands[i] = widen(widener, inst.operands[i], IR_SEXT);
  } else if ((inst.op == IR_SEXT || inst.op == IR_ZEXT) && inst.type == widener->word) {
    IrOp extension = narrow_of(widener, inst.operands[0]).extension;
    if (extension == inst.op || (extension && inst.flags & IR_NON_NEGATIVE))
      widener->replacements.items[value] = widen(widener, inst.operands[0], extension);
  }
}

/* Extending with the sign keeps both orders. */
static void widen_comparison(Widener *widener, IrValue value) {
  IrInst inst = *ir_inst(widener->function, value);
  Narrow sides[2] = {narrow_of(widener, inst.operands[0]), narrow_of(widener, inst.operands[1])};
  IrOp extension = sides[!sides[0].wide].extension;
  for (unsigned i = 0; i < 2; i++)
    if (sides[i].wide ? sides[i].extension != extension
                      : !sides[!i].wide || !loop_is_invariant(widener->loop, inst.operands[i]))
      return;
  if (extension == IR_ZEXT && ir_is_signed_predicate(inst.detail)) return;
  for (unsigned i = 0; i < 2; i++) inst.operands[i] = widen(widener, inst.operands[i], extension);
}

static void cover_values(Widener *widener) {
  while (widener->values.count < widener->function->insts.count) {
    VEC_PUSH(widener->nest->scratch, &widener->values, (Narrow){0});
    VEC_PUSH(widener->nest->scratch, &widener->replacements, 0);
  }
}

static void widen_in_loop(Widener *widener, const Loop *loop) {
  Nest *nest = widener->nest;
  widener->loop = loop;
  bool has_any = false;
  IR_FOR_EACH_PHI (phi, widener->function, loop->header) has_any |= classify(widener, phi).extension;
  if (!has_any) return;
  cover_values(widener);
  nest_list_body(nest, loop);
  if (!loop->height && nest_makes_calls(nest) && loop->blocks.count <= MOST_BLOCKS_OF_CALLS) return;
  VEC_FOR_EACH (value, &nest->body.insts) widener->values.items[*value] = classify(widener, *value);
  VEC_FOR_EACH (value, &nest->body.insts) widen_operands(widener, *value);
  if (widener->function->insts.count == widener->values.count) return;
  nest->has_changed = true;
  VEC_FOR_EACH (value, &nest->body.insts)
    if (ir_inst(widener->function, *value)->op == IR_ICMP) widen_comparison(widener, *value);
}

OptWork opt_widen_inductions(Optimizer *optimizer) {
  Nest nest;
  if (optimizer->function->module->layout.pointer_size < 8) return OPT_LOOPS;
  if (!nest_find(&nest, optimizer)) return 0;
  Widener widener = {.nest = &nest, .function = nest.function, .word = ir_word_type(nest.function)};
  VEC_FOR_EACH (loop, &nest.loops)
    if (loop_is_simple(loop)) widen_in_loop(&widener, loop);
  if (nest.has_changed) ir_apply_replacements(nest.function, widener.replacements.items, widener.replacements.count);
  return nest_finish(&nest, OPT_VALUES);
}
