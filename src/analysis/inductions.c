#include "analysis/inductions.h"

#include "ir/edit.h"
#include "support/padded.h"

/* ---- Blocks ---- */

/* Walks up from the latch. A block before the header is a second way in; an edge from later, an inner loop. */
static bool gather_blocks(OptLoops *loops) {
  const Flow *flow = loops->flow;
  OptLoop *loop = &loops->loop;
  loop->blocks[0] = loops->headers[loop->header] = loop->header;
  loop->blocks[1] = loop->latch;
  loop->block_count = 1 + (loop->latch != loop->header);
  loops->headers[loop->latch] = loop->header;
  for (uint32_t i = 1; i < loop->block_count; i++) {
    FlowEdges predecessors = flow->predecessors[loop->blocks[i]];
    for (const IrBlockId *from = predecessors.nodes; from < predecessors.nodes + predecessors.count; from++) {
      if (flow->rank[*from] < flow->rank[loop->header] || flow->rank[*from] >= flow->rank[loop->blocks[i]])
        return false;
      if (loops->headers[*from] == loop->header) continue;
      if (loop->block_count == OPT_LOOP_BLOCKS) return false;
      loops->headers[*from] = loop->header;
      loop->blocks[loop->block_count++] = *from;
    }
  }
  return true;
}

/* Once the blocks are in order, a trip can skip one only by an edge over it. */
static void order_blocks(OptLoops *loops) {
  const Flow *flow = loops->flow;
  OptLoop *loop = &loops->loop;
  for (uint32_t i = 2; i < loop->block_count; i++) {
    IrBlockId block = loop->blocks[i];
    uint32_t place = i;
    for (; flow->rank[loop->blocks[place - 1]] > flow->rank[block]; place--)
      loop->blocks[place] = loop->blocks[place - 1];
    loop->blocks[place] = block;
  }
  loop->unskipped = 0;
  for (uint32_t i = 0, furthest = 0; i < loop->block_count; i++) {
    if (furthest <= flow->rank[loop->blocks[i]]) loop->unskipped |= (uint32_t)BIT(i);
    FlowEdges successors = flow->successors[loop->blocks[i]];
    for (const IrBlockId *to = successors.nodes; to < successors.nodes + successors.count; to++)
      if (loops->headers[*to] == loop->header) furthest = MAX(furthest, flow->rank[*to]);
  }
}

static bool ends_in_branch(const OptLoops *loops, IrBlockId block) {
  IrOp op = ir_inst(loops->function, ir_block(loops->function, block)->last)->op;
  return op == IR_BR || op == IR_SWITCH;
}

/* Whether what is put at the end of the entry runs no more often than the loop starts, give or take a guard. */
static bool can_prepare(const OptLoops *loops, IrBlockId entry) {
  const Flow *flow = loops->flow;
  FlowEdges successors = flow->successors[entry];
  if (!ends_in_branch(loops, entry)) return false;
  for (uint32_t i = 0; i < successors.count; i++)
    if (flow->rank[successors.nodes[i]] <= flow->rank[entry]) return false;
  return successors.count == 1 || !loops->headers[entry];
}

/* ---- Linear values ---- */

static bool match_signed(const IrFunction *function, IrValue value, uint64_t *word) {
  if (!ir_match_bits(function, value, word)) return false;
  *word = (uint64_t)sign_extend(*word, ir_type_of(function, value)->bits);
  return true;
}

static void find_inductions(OptLoops *loops) {
  const IrFunction *function = loops->function;
  OptLoop *loop = &loops->loop;
  loop->inductions.count = 0;
  IR_FOR_EACH_INST (value, function, loop->header) {
    const IrInst *phi = ir_inst(function, value);
    if (phi->op != IR_PHI) break;
    if (phi->operand_count != 2 || phi->type->kind != IR_TYPE_INTEGER) continue;
    unsigned back = phi->incoming[1] == loop->latch;
    OptInduction induction = {value, phi->operands[!back], phi->operands[back], 0};
    const IrInst *next = ir_inst(function, induction.next);
    if (next->op == IR_ADD && next->operands[0] == value && match_signed(function, next->operands[1], &induction.step))
      VEC_PUSH(loops->arena, &loop->inductions, induction);
  }
}

const OptLinear *opt_linear(const OptLoops *loops, IrValue value) {
  const OptLoop *loop = &loops->loop;
  uint32_t place = value < loops->value_count ? loops->places[value] : 0;
  return place < loop->linears.count && loop->linears.items[place].value == value ? &loop->linears.items[place] : NULL;
}

static bool add_term(OptLinear *sum, IrValue value, uint64_t weight) {
  if (!weight) return true;
  if (sum->term_count == OPT_LINEAR_TERMS) return false;
  sum->terms[sum->term_count++] = (OptTerm){value, weight};
  return true;
}

/* Adds `weight` times a value. Each of these returns false if the sum would not be linear. */
static bool add(const OptLoops *loops, OptLinear *sum, IrValue value, uint64_t weight) {
  uint64_t word;
  if (match_signed(loops->function, value, &word)) {
    sum->offset += weight * word;
    return true;
  }
  if (opt_is_invariant(loops, value)) return add_term(sum, value, weight);
  const OptLinear *addend = opt_linear(loops, value);
  if (!addend || (sum->induction && (sum->induction != addend->induction || sum->factor != addend->factor)))
    return false;
  sum->induction = addend->induction;
  sum->factor = addend->factor;
  if (addend->pointer) sum->pointer = addend->pointer;
  sum->scale += weight * addend->scale;
  sum->offset += weight * addend->offset;
  for (uint32_t i = 0; i < addend->term_count; i++)
    if (!add_term(sum, addend->terms[i].value, weight * addend->terms[i].weight)) return false;
  return true;
}

static bool multiply(const OptLoops *loops, OptLinear *product, IrValue value, IrValue factor) {
  uint64_t word;
  if (match_signed(loops->function, factor, &word)) return add(loops, product, value, word);
  const OptLinear *linear = opt_linear(loops, value);
  if (!linear || linear->factor || linear->term_count || !opt_is_invariant(loops, factor)) return false;
  product->induction = linear->induction;
  product->scale = linear->scale;
  product->factor = factor;
  return add_term(product, factor, linear->offset);
}

/* A reference is left alone, since a new pointer into its object would need a base. */
static bool follow_address(const OptLoops *loops, OptLinear *address, const IrInst *gep) {
  if (gep->type->kind != IR_TYPE_POINTER || gep->type->has_references) return false;
  if (opt_is_invariant(loops, gep->operands[0]))
    address->pointer = gep->operands[0];
  else if (!add(loops, address, gep->operands[0], 1))
    return false;
  const IrType *type = gep->element_type;
  for (uint32_t i = 1; i < gep->operand_count; i++) {
    IrValue index = gep->operands[i];
    uint64_t word = 0;
    bool is_constant = ir_match_bits(loops->function, index, &word);
    if (i > 1 && type->kind == IR_TYPE_STRUCT) {
      address->offset += type->offsets[word];
      type = type->members[word];
      continue;
    }
    if (i > 1) type = type->element;
    if (!is_constant && ir_type_of(loops->function, index)->bits != gep->type->bits) return false;
    if (!add(loops, address, index, type->size)) return false;
  }
  return true;
}

static bool follow(const OptLoops *loops, OptLinear *result, const IrInst *inst) {
  const IrValue *operands = inst->operands;
  uint64_t count;
  switch (inst->op) {
  case IR_OR:
    if (!(inst->flags & IR_DISJOINT)) return false;
    /* fall through */
  case IR_ADD: return add(loops, result, operands[0], 1) && add(loops, result, operands[1], 1);
  case IR_SUB: return add(loops, result, operands[0], 1) && add(loops, result, operands[1], UINT64_MAX);
  case IR_XOR: /* With all ones: -1 - x */
    return match_signed(loops->function, operands[1], &count) && count == UINT64_MAX &&
           add(loops, result, operands[1], 1) && add(loops, result, operands[0], UINT64_MAX);
  case IR_SHL:
    return ir_match_bits(loops->function, operands[1], &count) && count < 64 &&
           add(loops, result, operands[0], BIT(count));
  case IR_MUL: {
    bool swaps = opt_is_invariant(loops, operands[0]);
    return multiply(loops, result, operands[swaps], operands[!swaps]);
  }
  default: return follow_address(loops, result, inst);
  }
}

static void add_linear(OptLoops *loops, const OptLinear *linear) {
  loops->places[linear->value] = loops->loop.linears.count;
  VEC_PUSH(loops->arena, &loops->loop.linears, *linear);
}

/* Returns false if every trip makes a call. Registers are then too scarce to spend on more inductions. */
static bool find_linears(OptLoops *loops) {
  static const uint64_t followed =
      BIT(IR_ADD) | BIT(IR_SUB) | BIT(IR_MUL) | BIT(IR_SHL) | BIT(IR_OR) | BIT(IR_XOR) | BIT(IR_GEP);
  OptLoop *loop = &loops->loop;
  loop->linears.count = 0;
  VEC_FOR_EACH (induction, &loop->inductions)
    add_linear(loops, &(OptLinear){.value = induction->phi, .induction = induction->phi, .scale = 1});
  for (uint32_t i = 0; i < loop->block_count; i++)
    IR_FOR_EACH_INST (value, loops->function, loop->blocks[i]) {
      const IrInst *inst = ir_inst(loops->function, value);
      if (ir_is_call(inst->op) && !inst->call->intrinsic && loop->unskipped & BIT(i)) return false;
      if (inst->op > IR_GEP || !(followed & BIT(inst->op)) || value >= loops->value_count) continue;
      OptLinear linear = {.value = value};
      if (follow(loops, &linear, inst) && linear.induction) add_linear(loops, &linear);
    }
  return true;
}

IndexVec opt_find_headers(const Flow *flow, Arena *arena) {
  uint32_t *headers = ARENA_ARRAY(arena, uint32_t, flow->reachable_count), count = 0;
  for (uint32_t rank = 1, end = flow->reachable_count; rank < end; rank++) {
    FlowEdges edges = flow->predecessors[flow->order[rank]];
    push_if((edges.count == 2) & (flow->rank[edges.nodes[edges.count - 1]] >= rank), headers, &count,
            flow->order[rank]);
  }
  return (IndexVec){headers, count, count};
}

bool opt_enter_loop(OptLoops *loops, IrBlockId header) {
  const Flow *flow = loops->flow;
  OptLoop *loop = &loops->loop;
  if (!loops->headers) loops->headers = ARENA_ZEROED(loops->arena, IrBlockId, flow->node_count);
  loop->header = header;
  loop->entry = flow->predecessors[header].nodes[0];
  loop->latch = opt_latch_of(flow, header);
  if (gather_blocks(loops)) {
    order_blocks(loops);
    return true;
  }
  for (uint32_t i = 0; i < loop->block_count; i++) loops->headers[loop->blocks[i]] = 0;
  return false;
}

bool opt_find_linears(OptLoops *loops) {
  const OptLoop *loop = &loops->loop;
  find_inductions(loops);
  if (!loop->inductions.count || !ends_in_branch(loops, loop->latch) || !can_prepare(loops, loop->entry)) return false;
  if (!loops->places) {
    loops->value_count = loops->function->insts.count;
    loops->places = ARENA_ZEROED(loops->arena, uint32_t, loops->value_count);
  }
  return find_linears(loops);
}
