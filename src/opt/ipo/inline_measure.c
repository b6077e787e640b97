/* What the inliner must know of a body, found once as it is published. */
#include "ir/edges.h"
#include "opt/ipo/inline_cost.h"
#include "support/padded.h"

enum { MOST_CHOICES = 32, USUAL_STACK_LOG_ALIGNMENT = 4 };

/* ---- Costs ---- */

static const bool is_free[IR_OP_COUNT] = {
    [IR_PHI] = true,    [IR_ALLOCA] = true,       [IR_RET] = true,        [IR_UNREACHABLE] = true,
    [IR_TRUNC] = true,  [IR_PTRTOINT] = true,     [IR_INTTOPTR] = true,   [IR_BITCAST] = true,
    [IR_FREEZE] = true, [IR_EXTRACTVALUE] = true, [IR_INSERTVALUE] = true};

static inline bool is_constant_offset(const IrFunction *body, const IrInst *inst) {
  IrValue last = inst->operands[inst->operand_count - (inst->operand_count != 0)];
  return (inst->op == IR_GEP) & (ir_inst(body, last)->op == IR_CONSTANT);
}

static inline uint32_t least_cost_of(const IrFunction *body, const IrInst *inst) {
  bool is_jump = (inst->op == IR_BR) & !inst->operand_count;
  return !(is_free[inst->op] | (inst->block == IR_NO_BLOCK) | is_jump | is_constant_offset(body, inst));
}

static uint32_t cost_of_call(const IrInst *inst) {
  if (ir_is_annotation(inst)) return 0;
  if (!ir_intrinsic_has(inst->call->intrinsic, IR_READS | IR_WRITES)) return 1;
  return INLINE_CALL_COST + inst->call->argument_count - 3 * !!inst->call->intrinsic;
}

static uint32_t cost_of_switch(const IrInst *inst) { return MIN(2 * inst->operand_count, inst->operand_count / 2 + 6); }

uint32_t inline_cost_of(const IrFunction *body, const IrInst *inst) {
  return ir_is_call(inst->op)    ? cost_of_call(inst)
         : inst->op == IR_SWITCH ? cost_of_switch(inst)
                                 : least_cost_of(body, inst);
}

/* ---- New objects ---- */

static bool is_new_object(const IrFunction *body, IrValue value) {
  const IrInst *inst = ir_inst(body, value);
  if (inst->op == IR_GEP && inst->flags & IR_IS_BASE) inst = ir_inst(body, inst->operands[0]);
  return ir_is_gc_allocation(inst) && ir_as_constant(body, ir_arguments(inst)[0]);
}

bool inline_may_be_new_object(const IrFunction *body, IrValue value) {
  IrValue found[MOST_CHOICES] = {value};
  for (uint32_t done = 0, count = ir_type_of(body, value)->has_references; done < count; done++) {
    const IrInst *inst = ir_inst(body, found[done]);
    if (is_new_object(body, found[done])) return true;
    for (uint32_t i = 0;
         (inst->op == IR_PHI || inst->op == IR_SELECT) && i < inst->operand_count && count < MOST_CHOICES; i++)
      found[count++] = inst->operands[i];
  }
  return false;
}

/* ---- The whole ---- */

static void measure_call(Version *version, const IrInst *inst) {
  const IrFunction *body = &version->packed->body;
  IrIntrinsic intrinsic = inst->call->intrinsic;
  version->is_recursive |= ir_direct_callee(body, inst) == body->global;
  version->allocates |= inst->call->promises.role != IR_NO_ROLE;
  version->needs_frame_pointer |= intrinsic == IR_INTRINSIC_FRAMEADDRESS || intrinsic == IR_INTRINSIC_STACKSAVE;
  version->spends_frame_pointer |= inst->call->signature.convention == IR_CC_GHC;
  version->has_hints |= opt_is_hint(inst);
  version->has_guards |= intrinsic == IR_INTRINSIC_GUARD;
  version->has_lifetimes |= intrinsic == IR_INTRINSIC_LIFETIME_START;
  /* LangRef lets a return address be the caller's, and Zig asks for one in every allocation. */
  if (ir_intrinsic_has(intrinsic, IR_IS_OF_FRAME) &&
      (intrinsic != IR_INTRINSIC_RETURNADDRESS || body->module->has_collector))
    *(ir_intrinsic_has(intrinsic, IR_PINNED) ? &version->obstacle : &version->objection) = "it looks at its own frame";
  if (intrinsic == IR_INTRINSIC_DEOPTIMIZE) version->obstacle = "it deoptimizes";
  if (inst->call->safepoint == IR_STATEPOINT) version->obstacle = "it has explicit statepoints";
  if (inst->op == IR_CALLBR) version->obstacle = "its assembly has labels";
  if (inst->call->tail == IR_MUST_TAIL)
    *(body->global->signature.type->is_variadic ? &version->obstacle : &version->objection) = "it has a musttail call";
  if (ir_is_fixed_call(inst) && ir_call_has(body, inst, IR_RETURNS_TWICE))
    version->obstacle = "it calls a function that returns twice";
  if (ir_call_has(body, inst, IR_NODUPLICATE)) version->objection = "it has a call that must not be duplicated";
}

static void measure_alloca(Version *version, const IrInst *inst) {
  uint64_t count;
  version->needs_frame_pointer |= inst->log_alignment > USUAL_STACK_LOG_ALIGNMENT;
  if (inst->block || !ir_match_bits(&version->packed->body, inst->operands[0], &count)) {
    version->has_dynamic_frame = version->needs_frame_pointer = true;
    version->objection = "its frame has no fixed size";
  } else {
    version->frame_size += MIN(count, UINT32_MAX) * MIN(inst->element_type->size, INLINE_LARGEST_FRAME + 1);
  }
}

/* The caller's safepoints would report such an alloca after the callee had left it, with a dead object or an interior
 * pointer in it. */
static bool keeps_references_in_frame(const IrFunction *body) {
  VEC_FOR_EACH (inst, &body->insts) {
    if (inst->op == IR_ALLOCA && (inst->element_type->has_references || inst->flags & IR_ROOTED)) return true;
    if ((inst->op == IR_LOAD || inst->op == IR_STORE) && ir_passes_references(body, inst) &&
        ir_inst(body, alias_strip_offsets(body, inst->operands[0]))->op == IR_ALLOCA)
      return true;
  }
  return false;
}

static void measure_pad(Version *version, const IrInst *inst) {
  bool is_of_funclet = inst->op != IR_LANDINGPAD && inst->op != IR_RESUME;
  version->rarities.has_funclets |= is_of_funclet;
  version->has_pads |= !is_of_funclet || !version->rarities.needs_anchor;
  version->catches |= inst->op == IR_CATCHSWITCH;
  if (version->catches) version->obstacle = "it catches with funclets";
}

static const bool is_notable[IR_OP_COUNT] = {
    [IR_ALLOCA] = true,     [IR_RET] = true,         [IR_SWITCH] = true,   [IR_RESUME] = true,
    [IR_LANDINGPAD] = true, [IR_CATCHSWITCH] = true, [IR_CATCHPAD] = true, [IR_CLEANUPPAD] = true};

static void measure_notable(Version *version, const IrInst *inst) {
  if (inst->op == IR_ALLOCA)
    measure_alloca(version, inst);
  else if (inst->op == IR_SWITCH)
    version->cost += cost_of_switch(inst) - 1;
  else if (inst->op != IR_RET)
    measure_pad(version, inst);
  else if (inst->operand_count)
    version->returns_new_object |= inline_may_be_new_object(&version->packed->body, inst->operands[0]);
}

void inline_measure(Version *version, Arena *scratch) {
  const IrFunction *body = &version->packed->body;
  uint32_t weighed_count = (uint32_t)MIN(body->global->signature.type->count, WEIGHED_ARGUMENTS), cost = 0;
  uint32_t accesses[WEIGHED_ARGUMENTS + 1] = {0}, notable_count = 0;
  IrValue *notables = ARENA_ARRAY(scratch, IrValue, body->insts.count);
  uint8_t *arguments = ARENA_ZEROED(scratch, uint8_t, body->insts.count); /* That each value is an offset from. */
  for (IrValue value = 1; value <= weighed_count; value++) arguments[value] = (uint8_t)value;
  for (IrValue value = weighed_count + 1; value < body->insts.count; value++) {
    const IrInst *inst = ir_inst(body, value);
    uint32_t argument = arguments[inst->operands[0]];
    cost += least_cost_of(body, inst);
    arguments[value] = (uint8_t)either(is_constant_offset(body, inst), argument, 0);
    accesses[argument] += (inst->op == IR_LOAD) | (inst->op == IR_STORE);
    push_if(is_notable[inst->op], notables, &notable_count, value);
  }
  version->cost = cost;
  for (uint32_t i = 0; i < weighed_count; i++) {
    version->reads_objects |= (accesses[i + 1] != 0) << i;
    version->accesses[i] = (uint8_t)MIN(accesses[i + 1], UINT8_MAX);
  }
  if (version->rarities.needs_anchor) version->obstacle = "handlers reach into its frame";
  version->rarities.has_funclets = false;
  for (uint32_t i = 0; i < notable_count; i++) measure_notable(version, ir_inst(body, notables[i]));
  VEC_FOR_EACH (value, &version->packed->calls) {
    const IrInst *inst = ir_inst(body, *value);
    version->cost += cost_of_call(inst) - 1;
    measure_call(version, inst);
    for (uint32_t i = 0; i < inst->operand_count && !inst->call->intrinsic; i++)
      if (inst->operands[i] - 1 < weighed_count) version->accesses[inst->operands[i] - 1] = 0;
  }
  if (version->frame_size && body->module->has_collector && keeps_references_in_frame(body))
    version->objection = "it keeps references in its frame";
  version->spends_frame_pointer |= body->global->signature.convention == IR_CC_GHC;
  version->is_straight = body->blocks.count == 1;
  if (body->global->block_address_count) version->obstacle = "the addresses of its blocks are taken";
  if (ir_has(body->global->signature.function, IR_NAKED)) version->obstacle = "it is naked";
}
