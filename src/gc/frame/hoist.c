#include "gc/frame/hoist.h"

#include "gc/frame/addresses.h"
#include "gc/references/calls.h"
#include "ir/edit.h"
#include "ir/verify/verify.h"
#include "opt/opt.h"

enum { STEPS_PER_INST = 256, MOST_CALLEES = 32, DEEPEST_CALLEE = 4 };

typedef struct Hoisting {
  IrFunction *function;
  Arena *scratch;
  Flow flow;
  uint32_t *positions; /* For each instruction, its number in its block. */
  IrValue *seen_for;   /* For each block, the alloca whose search last came there. */
  uint64_t steps_left;
  Table keeps; /* Whether a callee may keep a parameter, by the two. */
} Hoisting;

/* ---- Released each time round ---- */

static bool is_before(const Hoisting *h, IrValue value, IrValue alloca) {
  IrBlockId block = ir_inst(h->function, value)->block, own = ir_inst(h->function, alloca)->block;
  return block == own ? h->positions[value] < h->positions[alloca] : flow_dominates(&h->flow, block, own);
}

static bool is_earlier_save(const Hoisting *h, IrValue value, IrValue alloca) {
  return ir_intrinsic_of(ir_inst(h->function, value)) == IR_INTRINSIC_STACKSAVE && is_before(h, value, alloca);
}

static bool releases(const Hoisting *h, const IrInst *inst, IrValue alloca) {
  IrIntrinsic intrinsic = ir_intrinsic_of(inst);
  if (intrinsic == IR_INTRINSIC_LIFETIME_END) return ir_arguments(inst)[0] == alloca;
  return intrinsic == IR_INTRINSIC_STACKRESTORE && is_earlier_save(h, ir_arguments(inst)[0], alloca);
}

/* Searches every path from the alloca that stays in a loop. A save that runs again no longer names a point before it.
 */
static bool is_always_released(Hoisting *h, IrValue alloca) {
  const IrFunction *function = h->function;
  IndexVec pending = {0};
  VEC_PUSH(h->scratch, &pending, ir_inst(function, alloca)->next);
  while (pending.count) {
    IrValue value = VEC_POP(&pending);
    IrBlockId block = ir_inst(function, value)->block;
    for (; value && !releases(h, ir_inst(function, value), alloca); value = ir_inst(function, value)->next) {
      if (!h->steps_left || value == alloca || is_earlier_save(h, value, alloca)) return false;
      h->steps_left--;
    }
    for (uint32_t i = 0; !value && i < h->flow.successors[block].count; i++) {
      IrBlockId next = h->flow.successors[block].nodes[i];
      h->steps_left -= h->steps_left != 0;
      if (h->seen_for[next] == alloca || h->flow.loop[next] == FLOW_NONE) continue;
      h->seen_for[next] = alloca;
      VEC_PUSH(h->scratch, &pending, ir_block(function, next)->first);
    }
  }
  return true;
}

/* ---- Not kept until the next time ---- */

static bool may_keep(Hoisting *h, const IrFunction *function, const GcAccess *access, unsigned depth);

/* Recursion follows calls, no deeper than DEEPEST_CALLEE. */
static bool body_may_keep(Hoisting *h, const IrGlobal *callee, uint32_t index, unsigned depth) {
  uint64_t words[] = {(uintptr_t)callee, index};
  String key = {arena_copy(h->scratch, words, sizeof words), sizeof words};
  uint32_t known = table_find(&h->keeps, key);
  if (known != TABLE_ABSENT) return known;
  if (depth == DEEPEST_CALLEE || h->keeps.count == MOST_CALLEES) return true;
  *table_enter(&h->keeps, h->scratch, key) = true;

  IrModule *module = h->function->module;
  IrFunction *body = module->load_body(module, callee, h->scratch);
  ir_verify_function(body, h->scratch);
  opt_promote_allocas(body, h->scratch);
  GcAddresses addresses = gc_follow_addresses(body, &(IndexVec){&(IrValue){index + 1}, 1, 1}, h->scratch);
  VEC_FOR_EACH (access, &addresses.accesses)
    if (may_keep(h, body, access, depth + 1)) return true;
  return (*table_enter(&h->keeps, h->scratch, key) = false);
}

/* Whether a use may leave the address where it can be found later. */
static bool may_keep(Hoisting *h, const IrFunction *function, const GcAccess *access, unsigned depth) {
  if (access->kind != GC_PASS) return access->kind == GC_ESCAPE;
  const IrInst *call = ir_inst(function, access->user);
  uint32_t index = access->operand - 1;
  if (index >= call->call->argument_count) return false; /* A bundle only describes it. */
  if (call->type->kind == IR_TYPE_VOID && !(ir_call_memory_effects(function, call) & IR_WRITES_MEMORY)) return false;
  if (ir_capture(gc_argument_attributes(function, call, index, BIT(IR_CAPTURES))) == IR_NOT_CAPTURED) return false;
  /* The optimizer has read the callee already, and may have changed it. */
  if (call->call->promises.marks & IR_IS_SETTLED) return !(call->call->promises.uncaptured & ir_argument_bit(index));
  const IrGlobal *callee = ir_direct_callee(function, call);
  if (!callee || callee->kind != IR_GLOBAL_FUNCTION || !callee->is_defined || callee->linkage == IR_LINK_WEAK ||
      callee->linkage == IR_LINK_LINKONCE || callee->signature.type != call->call->signature.type ||
      index >= callee->signature.type->count)
    return true;
  return body_may_keep(h, callee, index, depth);
}

/* An address that a phi takes round a loop of the alloca's own may meet the next. */
static void mark_carried(const Hoisting *h, const GcAddresses *addresses, const IrInst *phi, bool *lasts) {
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    const GcPointer *pointer = gc_pointer(addresses, phi->operands[i]);
    if (!pointer || h->flow.rank[phi->incoming[i]] < h->flow.rank[phi->block]) continue;
    VEC_FOR_EACH (address, &pointer->addresses) {
      IrBlockId own = ir_inst(h->function, address->object)->block;
      lasts[address->object] |= own == phi->block || !flow_dominates(&h->flow, own, phi->block);
    }
  }
}

static void refuse_lasting(Hoisting *h, const IndexVec *allocas) {
  const IrFunction *function = h->function;
  GcAddresses addresses = gc_follow_addresses(function, allocas, h->scratch);
  bool *lasts = ARENA_ZEROED(h->scratch, bool, function->insts.count);
  VEC_FOR_EACH (alloca, &addresses.lost) lasts[*alloca] = true;
  VEC_FOR_EACH (access, &addresses.accesses) lasts[access->address.object] |= may_keep(h, function, access, 0);
  VEC_FOR_EACH (inst, &function->insts)
    if (inst->op == IR_PHI && h->flow.rank[inst->block] != FLOW_NONE) mark_carried(h, &addresses, inst, lasts);
  VEC_FOR_EACH (alloca, allocas)
    if (lasts[*alloca])
      trap_reject(h->scratch->trap, ir_inst(function, *alloca)->position,
                  "this alloca holds references, and may still be in use when its loop makes another, so no stack map "
                  "could describe them all\n"
                  "release it with llvm.stackrestore or llvm.lifetime.end, or put it in the entry block");
}

static void check_loops(IrFunction *function, const IndexVec *allocas, Arena *scratch) {
  Hoisting h = {function,
                scratch,
                ir_flow(function, scratch),
                ARENA_ZEROED(scratch, uint32_t, function->insts.count),
                ARENA_ZEROED(scratch, IrValue, function->blocks.count),
                .steps_left = (uint64_t)STEPS_PER_INST * function->insts.count};
  flow_find_dominators(&h.flow, scratch);
  flow_find_loops(&h.flow, scratch);
  for (IrBlockId block = 0, position = 0; block < function->blocks.count; block++)
    IR_FOR_EACH_INST (value, function, block) h.positions[value] = position++;
  IndexVec unreleased = {0};
  VEC_FOR_EACH (alloca, allocas) {
    IrBlockId block = ir_inst(function, *alloca)->block;
    if (h.flow.rank[block] != FLOW_NONE && h.flow.loop[block] != FLOW_NONE && !is_always_released(&h, *alloca))
      VEC_PUSH(scratch, &unreleased, *alloca);
  }
  if (unreleased.count) refuse_lasting(&h, &unreleased);
}

void gc_hoist_allocas(IrFunction *function, const IndexVec *allocas, Arena *scratch) {
  IndexVec late = {0};
  VEC_FOR_EACH (alloca, allocas) {
    const IrInst *inst = ir_inst(function, *alloca);
    uint64_t count;
    if (!ir_match_bits(function, inst->operands[0], &count))
      trap_reject(scratch->trap, inst->position,
                  "a dynamic alloca cannot hold references, since no stack map could describe it\n"
                  "give it a constant size");
    if (inst->block) VEC_PUSH(scratch, &late, *alloca);
  }
  if (late.count) check_loops(function, &late, scratch);
  VEC_FOR_EACH (alloca, &late) ir_move_before(function, ir_block(function, 0)->first, *alloca);
}
