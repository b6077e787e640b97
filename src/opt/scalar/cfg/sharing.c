/* Code that is there twice: at the start of both arms of a branch, in blocks that are alike, and in returns. */
#include "ir/calls.h"
#include "ir/debug.h"
#include "ir/equal.h"
#include "opt/scalar/cfg/cleaner.h"

enum { MOST_SKIPPED = 3, LONGEST_TWIN = 8, MOST_PHIS = 8 };

static bool has_same_operands(const Cleaner *c, const IrInst *a, const IrInst *b) {
  for (uint32_t i = 0; i < a->operand_count; i++)
    if (cleaner_resolve(c, a->operands[i]) != cleaner_resolve(c, b->operands[i])) return false;
  return true;
}

/* ---- Hoisting ---- */

static bool can_go_first(const Cleaner *c, const IrInst *inst) {
  if (ir_is_poll(inst)) return false; /* It belongs to the loop whose back edge it is on. */
  if (!inst->next || (ir_is_call(inst->op) && inst->call->tail == IR_MUST_TAIL)) return false;
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (ir_inst(c->function, cleaner_resolve(c, inst->operands[i]))->block == inst->block) return false;
  return true;
}

/* The next that could be moved ahead of all before it, which can only be if those have no effects. It may be a
 * safepoint, which the interior pointers that they compare must not meet. */
static IrValue next_candidate(const Cleaner *c, IrValue value) {
  const IrInst *inst = ir_inst(c->function, value);
  bool compares_references = inst->op == IR_ICMP && ir_passes_references(c->function, inst);
  return inst->op != IR_CALL && !compares_references && ir_is_pure(c->function, inst) ? inst->next : 0;
}

static bool hoist_one(Cleaner *c, IrValue branch, const IrBlockId arms[2]) {
  IrFunction *function = c->function;
  IrValue first = ir_block(function, arms[0])->first;
  for (unsigned i = 0; first && i <= MOST_SKIPPED; i++, first = next_candidate(c, first)) {
    IrValue second = ir_block(function, arms[1])->first;
    for (unsigned k = 0; second && k <= MOST_SKIPPED; k++, second = next_candidate(c, second)) {
      IrInst *a = ir_inst(function, first), *b = ir_inst(function, second);
      if (a->op != b->op || a->detail != b->detail || second >= c->value_count || !ir_are_same_kind(function, a, b) ||
          !has_same_operands(c, a, b) || !can_go_first(c, a))
        continue;
      ir_intersect(function, a, b);
      a->debug_location = ir_inst(function, branch)->debug_location;
      ir_move_before(function, branch, first);
      cleaner_replace(c, second, first);
      return true;
    }
  }
  return false;
}

void cleaner_hoist_common_code(Cleaner *c, IrBlockId block) {
  const IrBlock *head = ir_block(c->function, block);
  const IrInst *branch = ir_inst(c->function, head->last);
  if (branch->flags & IR_MAKE_IMPLICIT ||
      !(cleaner_is_plain_arm(c, head->successors[0]) & cleaner_is_plain_arm(c, head->successors[1])))
    return;
  while (c->hoist_budget && hoist_one(c, head->last, head->successors)) {
    c->hoist_budget--;
    c->edges.is_changed = true;
    for (uint32_t i = 0; i < 2; i++)
      c->glances[head->successors[i]].traits = cleaner_find_traits(c, head->successors[i]);
  }
}

/* ---- Twins. They must dominate nothing, so that only their own successors' phis use their values. ---- */

/* 0 if it cannot have a twin. */
static uint32_t hash_block(const Cleaner *c, IrBlockId block) {
  const IrFunction *function = c->function;
  const IrBlock *contents = ir_block(function, block);
  if (!block || contents->address_id || !(cleaner_find_traits(c, block) & BLOCK_MAY_BE_TWIN)) return 0;
  IrBlockId next = contents->successor_count ? contents->successors[contents->successor_count - 1] : 0;
  if (next && (next >= c->block_count || c->is_header[next] || ir_junction(&c->edges, next)->entry_count < 2)) return 0;
  uint32_t hash = next, length = 0;
  IR_FOR_EACH_INST (value, function, block) {
    const IrInst *inst = ir_inst(function, value);
    if (++length > LONGEST_TWIN || inst->type->kind == IR_TYPE_TOKEN) return 0;
    hash = 31 * hash + inst->op;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      IrValue operand = cleaner_resolve(c, inst->operands[i]);
      hash = 31 * hash + (ir_inst(function, operand)->block == block ? 0 : operand);
    }
  }
  return hash * 0x9e3779b1U >> 8 | 1U << 31;
}

typedef struct Twins {
  IrValue pairs[LONGEST_TWIN][2];
  uint32_t count;
} Twins;

static bool correspond(const Cleaner *c, const Twins *twins, IrValue a, IrValue b) {
  a = cleaner_resolve(c, a);
  b = cleaner_resolve(c, b);
  for (uint32_t i = 0; i < twins->count; i++)
    if (twins->pairs[i][0] == a) return twins->pairs[i][1] == b;
  return a == b;
}

static bool are_twins(const Cleaner *c, const IrBlockId blocks[2], Twins *twins) {
  const IrFunction *function = c->function;
  IrValue first = ir_block(function, blocks[0])->first, second = ir_block(function, blocks[1])->first;
  for (twins->count = 0; first && twins->count < LONGEST_TWIN; twins->count++) {
    const IrInst *a = ir_inst(function, first), *b = ir_inst(function, second);
    if (a->detail != b->detail || !ir_are_same_kind(function, a, b)) return false;
    for (uint32_t i = 0; i < a->operand_count; i++)
      if (!correspond(c, twins, a->operands[i], b->operands[i])) return false;
    twins->pairs[twins->count][0] = first;
    twins->pairs[twins->count][1] = second;
    first = a->next;
    second = b->next;
  }
  uint32_t count = ir_block(function, blocks[0])->successor_count, phi_count = 0;
  if (first || !count) return !first;
  IrEdge a = ir_edge(&c->edges, blocks[0], count - 1), b = ir_edge(&c->edges, blocks[1], count - 1);
  if (a.to != b.to) return false;
  IR_FOR_EACH_PHI (phi, function, a.to)
    if (++phi_count > MOST_PHIS ||
        !correspond(c, twins, ir_inst(function, phi)->operands[a.column], ir_inst(function, phi)->operands[b.column]))
      return false;
  return true;
}

IrBlockId cleaner_find_twin(Cleaner *c, IrBlockId block) {
  uint32_t hash = c->glances[block].traits & BLOCK_MAY_BE_TWIN ? hash_block(c, block) : 0;
  if (!hash || c->optimizer->rarities.has_funclets) return block; /* The twin might be another funclet's. */
  IrBlockId *slot = &c->twins[hash % c->block_count];
  Twins twins;
  if (*slot == block || hash_block(c, *slot) != hash || !ir_junction(&c->edges, *slot)->entry_count ||
      !are_twins(c, (IrBlockId[]){*slot, block}, &twins))
    return *slot = block;
  for (uint32_t i = 0; i < twins.count; i++) {
    IrInst *kept = ir_inst(c->function, twins.pairs[i][0]), *other = ir_inst(c->function, twins.pairs[i][1]);
    ir_intersect(c->function, kept, other);
    kept->debug_location = ir_merge_locations(c->function, kept->debug_location, other->debug_location);
  }
  return *slot;
}

/* ---- Returns ---- */

/* A guaranteed tail call and a deoptimization must have their own. */
static bool is_plain_return(const IrFunction *function, IrBlockId block) {
  const IrInst *last = ir_terminator(function, block), *before = ir_inst(function, last->previous);
  if (last->op != IR_RET) return false;
  if (before->op == IR_BITCAST) before = ir_inst(function, before->previous);
  return before->op != IR_CALL || (!ir_is_fixed_call(before) && before->call->intrinsic != IR_INTRINSIC_DEOPTIMIZE);
}

void cleaner_join_returns(IrFunction *function, Arena *scratch) {
  IndexVec blocks = {0};
  for (IrBlockId block = 0; block < function->blocks.count; block++)
    if (UNLIKELY(is_plain_return(function, block))) VEC_PUSH(scratch, &blocks, block);
  const IrType *type = function->global->signature.type->element;
  if (blocks.count < 2 || ir_is_large(type)) return;
  IrBlockId exit = ir_add_block(function);
  IrValue ret = ir_add_copy(function, ir_terminator(function, VEC_LAST(&blocks)));
  ir_append(function, exit, ret);
  IrValue phi = type->kind == IR_TYPE_VOID ? 0 : ir_insert_phi(function, exit, type, blocks.count);
  if (phi) ir_inst(function, ret)->operands[0] = phi;
  for (uint32_t i = 0; i < blocks.count; i++) {
    IrBlock *block = ir_block(function, blocks.items[i]);
    IrInst *jump = ir_inst(function, block->last);
    if (phi)
      ir_inst(function, phi)->operands[i] = jump->operands[0], ir_inst(function, phi)->incoming[i] = blocks.items[i];
    jump->op = IR_BR;
    jump->operand_count = 0;
    jump->weights = NULL;
    block->successors = arena_copy(function->arena, &exit, sizeof exit);
    block->successor_count = 1;
  }
}
