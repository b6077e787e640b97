#include "analysis/constant_fold.h"
#include "ir/edges.h"
#include "opt/scalar/cfg/cfg.h"

enum { EXPECTED_WEIGHT = 2000 };

static void weigh(IrFunction *function, IrBlockId block) {
  IrInst *branch = ir_terminator(function, block);
  if ((branch->op != IR_BR && branch->op != IR_SWITCH) || !branch->operand_count || branch->weights) return;
  const IrInst *test = ir_inst(function, branch->operands[0]),
               *call = test->op == IR_ICMP || test->op == IR_TRUNC ? ir_inst(function, test->operands[0]) : test;
  IrIntrinsic intrinsic = ir_intrinsic_of(call);
  uint64_t expected, word = 0;
  double probability = 1;
  if (intrinsic != IR_INTRINSIC_EXPECT && intrinsic != IR_INTRINSIC_EXPECT_WITH_PROBABILITY) return;
  if (!ir_match_bits(function, ir_arguments(call)[1], &expected) ||
      (test->op == IR_ICMP && !ir_match_bits(function, test->operands[1], &word)))
    return;
  if (intrinsic != IR_INTRINSIC_EXPECT)
    constant_match_float(ir_as_constant(function, ir_arguments(call)[2]), &probability);
  if (!(probability >= 0 && probability <= 1)) return;
  expected = test->op == IR_ICMP ? ir_compare(test->detail, call->type->bits, expected, word)
                                 : expected & low_bits(test->type->bits);

  uint32_t count = ir_block(function, block)->successor_count, likely = branch->op == IR_BR && !expected;
  uint32_t *weights = ARENA_ARRAY(function->arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    weights[i] = 1 + (uint32_t)((1 - probability) * EXPECTED_WEIGHT) / MAX(count - 1, 1);
    if (i && branch->op == IR_SWITCH && ir_match_bits(function, branch->operands[i], &word) && word == expected)
      likely = i;
  }
  weights[likely] = MAX((uint32_t)(probability * EXPECTED_WEIGHT), 1);
  branch->weights = weights;
}

OptWork opt_weigh_expectations(Optimizer *optimizer) {
  for (IrBlockId block = 0; block < optimizer->function->blocks.count; block++) weigh(optimizer->function, block);
  return OPT_CHANGED;
}
