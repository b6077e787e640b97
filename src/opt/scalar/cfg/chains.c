/* Chains of blocks that each only compare one value with a constant. */
#include "analysis/range.h"
#include "ir/calls.h"
#include "opt/scalar/cfg/cleaner.h"
#include "support/sort.h"

enum { LEAST_CASES = 3 };

/* The value that a block's terminator compares with constants, or 0. */
static IrValue tested_value(const Cleaner *c, IrBlockId block) {
  const IrInst *inst = ir_terminator(c->function, block);
  uint64_t word;
  if ((inst->op != IR_BR && inst->op != IR_SWITCH) || !inst->operand_count || inst->weights || inst->flags ||
      ir_attachments(inst))
    return 0;
  if (inst->op == IR_BR) {
    inst = ir_inst(c->function, inst->operands[0]);
    if (inst->op != IR_ICMP || !ir_match_bits(c->function, inst->operands[1], &word)) return 0;
  }
  const IrType *type = ir_type_of(c->function, inst->operands[0]);
  return type->kind == IR_TYPE_INTEGER && type->bits <= 64 ? cleaner_resolve(c, inst->operands[0]) : 0;
}

static bool only_tests(const Cleaner *c, IrBlockId block, IrValue value) {
  return cleaner_is_plain_arm(c, block) && cleaner_find_traits(c, block) & BLOCK_ONLY_CHOOSES &&
         tested_value(c, block) == value;
}

/* Leaves nothing in a block whose test has been taken over by `head`. */
static void take_over(Cleaner *c, IrBlockId head, IrBlockId block) {
  IrFunction *function = c->function;
  const IrBlock *contents = ir_block(function, block);
  while (contents->first != contents->last)
    ir_speculate_before(function, ir_block(function, head)->last, contents->first);
  ir_edges_end_before(&c->edges, contents->last);
}

/* ---- Two tests of a range ---- */

/* The values for which a branch takes one of its edges. */
static bool range_of_edge(const Cleaner *c, IrBlockId block, uint32_t index, Range *range) {
  const IrInst *compare = ir_inst(c->function, ir_terminator(c->function, block)->operands[0]);
  const IrConstant *constant = ir_as_constant(c->function, compare->operands[1]);
  return range_satisfying(index ? ir_negate_predicate(compare->detail) : compare->detail, (Range){constant->word, 0},
                          constant->type->bits, range);
}

static bool join_tests(Cleaner *c, IrBlockId block, IrValue value) {
  IrFunction *function = c->function;
  IrValue branch = ir_block(function, block)->last;
  for (uint32_t way = 0; way < 4 && ir_inst(function, branch)->op == IR_BR; way++) {
    uint32_t first = way / 2, second = way % 2;
    IrBlockId next = ir_edge(&c->edges, block, first).to;
    if (next == block || !only_tests(c, next, value) || ir_terminator(function, next)->op != IR_BR) continue;
    IrEdge inside = ir_edge(&c->edges, next, second), outside = ir_edge(&c->edges, block, !first);
    const IrType *type = ir_type_of(function, value);
    Range range, other;
    if (!ir_are_same_edge(&c->edges, cleaner_past_jump(c, outside),
                          cleaner_past_jump(c, ir_edge(&c->edges, next, !second))) ||
        !range_of_edge(c, block, first, &range) || !range_of_edge(c, next, second, &other) ||
        range_intersect(&range, other, type->bits) != OVERLAP_EXACT)
      continue;
    IrValue distance = IR_INSERT(function, branch, IR_SUB, type, value, ir_integer(function, type, range.low));
    IrValue test = IR_INSERT(function, branch, IR_ICMP, ir_bits_type(function, 1), distance,
                             ir_integer(function, type, range.span));
    ir_inst(function, test)->detail = IR_ULE;
    take_over(c, block, next);
    ir_edges_branch(&c->edges, block, test, inside, outside);
    return true;
  }
  return false;
}

/* ---- Many tests for equality ---- */

typedef struct Chain {
  IndexVec blocks, labels;
  VEC(IrEdge) edges; /* The default's comes first, as in a switch. */
  Table seen;
} Chain;

static void add_case(Cleaner *c, Chain *chain, IrValue label, IrEdge edge) {
  const IrConstant *constant = ir_as_constant(c->function, label);
  uint32_t *place =
      table_enter(&chain->seen, c->scratch, (String){(const char *)&constant->word, sizeof constant->word});
  if (*place != TABLE_ABSENT) return;
  *place = chain->labels.count;
  VEC_PUSH(c->scratch, &chain->labels, label);
  VEC_PUSH(c->scratch, &chain->edges, edge);
}

/* The edge that is taken if none of a block's cases fits; its `to` is IR_NO_BLOCK if the block does not test so. */
static IrEdge default_edge(const Cleaner *c, IrBlockId block) {
  const IrInst *inst = ir_terminator(c->function, block);
  if (inst->op == IR_SWITCH) return ir_edge(&c->edges, block, 0);
  IrPredicate predicate = ir_inst(c->function, inst->operands[0])->detail;
  return ir_is_equality(predicate) ? ir_edge(&c->edges, block, predicate == IR_EQ) : (IrEdge){IR_NO_BLOCK, 0};
}

static void add_cases(Cleaner *c, Chain *chain, IrBlockId block) {
  const IrInst *inst = ir_terminator(c->function, block), *compare = ir_inst(c->function, inst->operands[0]);
  if (inst->op == IR_BR) add_case(c, chain, compare->operands[1], ir_edge(&c->edges, block, compare->detail == IR_NE));
  for (uint32_t i = 1; i < inst->operand_count; i++)
    add_case(c, chain, inst->operands[i], ir_edge(&c->edges, block, i));
  chain->edges.items[0] = default_edge(c, block);
}

static bool form_switch(Cleaner *c, IrBlockId head, IrValue value) {
  IrFunction *function = c->function;
  Chain chain = {0};
  uint32_t case_count = 0;
  for (IrBlockId block = head, next; (next = default_edge(c, block).to) != IR_NO_BLOCK; block = next) {
    VEC_PUSH(c->scratch, &chain.blocks, block);
    case_count += ir_block(function, block)->successor_count - 1;
    if (next == head || !only_tests(c, next, value)) break;
  }
  if (chain.blocks.count < 2 || case_count < LEAST_CASES) return false;

  VEC_PUSH(c->scratch, &chain.labels, value);
  VEC_PUSH(c->scratch, &chain.edges, (IrEdge){0});
  VEC_FOR_EACH (block, &chain.blocks) add_cases(c, &chain, *block);
  for (uint32_t i = 1; i < chain.blocks.count; i++) take_over(c, head, chain.blocks.items[i]);
  IrInst *inst = ir_terminator(function, head);
  inst->op = IR_SWITCH;
  inst->operands =
      arena_copy(function->arena, chain.labels.items, (inst->operand_count = chain.labels.count) * sizeof(IrValue));
  ir_edges_set(&c->edges, head, chain.edges.items, chain.edges.count);

  /* Edges that came from different blocks may bring different values. */
  for (uint32_t i = 0; i < chain.edges.count; i++) {
    IrEdge edge = chain.edges.items[i];
    if (!ir_has_phis(function, edge.to)) continue;
    if (c->seen_by[edge.to] != ~head) c->seen_by[edge.to] = ~head, c->seen_column[edge.to] = edge.column;
    if (!ir_are_same_edge(&c->edges, edge, (IrEdge){edge.to, c->seen_column[edge.to]}))
      ir_edges_split(&c->edges, head, i);
  }
  return true;
}

bool cleaner_join_chain(Cleaner *c, IrBlockId block) {
  IrValue value = tested_value(c, block);
  return value && (form_switch(c, block, value) || join_tests(c, block, value));
}

/* ---- A switch on an ordering ---- */

static IrEdge edge_for(const Cleaner *c, IrBlockId block, int64_t outcome) {
  const IrInst *choice = ir_terminator(c->function, block);
  uint32_t index = choice->operand_count - 1;
  for (; index; index--) {
    const IrConstant *label = ir_as_constant(c->function, choice->operands[index]);
    if (sign_extend(label->word, label->type->bits) == outcome) break;
  }
  return ir_edge(&c->edges, block, index);
}

bool cleaner_split_ordering(Cleaner *c, IrBlockId block) {
  IrFunction *function = c->function;
  IrValue branch = ir_block(function, block)->last, value = tested_value(c, block);
  IrIntrinsic intrinsic = ir_intrinsic_of(ir_inst(function, value));
  if (intrinsic != IR_INTRINSIC_SCMP && intrinsic != IR_INTRINSIC_UCMP) return false;
  const IrValue *sides = ir_arguments(ir_inst(function, value));
  IrEdge less = edge_for(c, block, -1), equal = edge_for(c, block, 0), greater = edge_for(c, block, 1);
  IrValue is_less =
      ir_insert_compare(function, branch, intrinsic == IR_INTRINSIC_SCMP ? IR_SLT : IR_ULT, sides[0], sides[1]);
  IrValue is_equal = ir_insert_compare(function, branch, IR_EQ, sides[0], sides[1]);
  IrBlockId rest = ir_edges_add_block(&c->edges, 1);
  ir_edges_branch(&c->edges, rest, is_equal, equal, greater);
  ir_edges_branch(&c->edges, block, is_less, less, (IrEdge){rest, 0});
  return true;
}
