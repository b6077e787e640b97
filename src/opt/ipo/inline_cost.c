#include "opt/ipo/inline_cost.h"

#include "analysis/constant_fold.h"
#include "ir/edges.h"
#include "ir/linkage.h"

enum {
  CALL_COST = 6,
  USUAL_LIMIT = 45,
  AGGRESSIVE_LIMIT = 50,
  HINTED_LIMIT = 65,
  SMALL_LIMIT = 10, /* For -Os, and for a call that seldom runs. */
  SMALLEST_LIMIT = 1,
  OBJECT_LIMIT = 400, /* Where it may let an object go. */
  RECURSIVE_LIMIT = 100,
  MOST_CHOICES = 32,
  ONLY_CALL_LIMIT = 600, /* No code is duplicated, but it is all optimized again. */
  ONLY_LOOPING_CALL_LIMIT = 3000,

  LARGEST_PREVIEWED = 1000,
  MOST_COPIES =
      8, /* How often, on average, the instructions of a function may have been copied on their way into it. */
  SPARE_COPIES = 4000,
  DEEPEST = 12,
  LARGEST_CALLER = 1 << 21,
  LARGEST_FRAME = 1 << 16,
  LARGEST_REPEATED_FRAME = 1024,
};

static const float COLD_FREQUENCY = 0.02F, USUAL_FREQUENCY = 0.2F;

/* ---- A body's cost ---- */

static uint32_t cost_of(const IrFunction *body, const IrInst *inst) {
  switch (inst->op) {
  case IR_GEP: return !ir_as_constant(body, inst->operands[inst->operand_count - 1]);
  case IR_BR: return inst->operand_count;
  case IR_SWITCH: return MIN(2 * inst->operand_count, inst->operand_count / 2 + 6);
  case IR_CALL:
  case IR_INVOKE:
    if (ir_is_annotation(inst)) return 0;
    return ir_intrinsic_has(inst->call->intrinsic, IR_READS | IR_WRITES)
               ? CALL_COST + inst->call->argument_count - 3 * !!inst->call->intrinsic
               : 1;
  case IR_PHI:
  case IR_ALLOCA:
  case IR_RET:
  case IR_UNREACHABLE:
  case IR_TRUNC:
  case IR_PTRTOINT:
  case IR_INTTOPTR:
  case IR_BITCAST:
  case IR_FREEZE:
  case IR_EXTRACTVALUE:
  case IR_INSERTVALUE: return 0;
  default: return !ir_op_has(inst->op, IR_OP_LEAF);
  }
}

static void measure_call(Version *version, const IrInst *inst) {
  const IrFunction *body = version->body;
  IrIntrinsic intrinsic = inst->call->intrinsic;
  version->is_recursive |= ir_direct_callee(body, inst) == body->global;
  version->allocates |= inst->call->promises.role != IR_NO_ROLE;
  version->has_hints |= opt_is_hint(inst);
  version->has_lifetimes |= intrinsic == IR_INTRINSIC_LIFETIME_START;
  if (ir_intrinsic_has(intrinsic, IR_IS_OF_FRAME))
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
  if (inst->block || !ir_match_bits(version->body, inst->operands[0], &count)) {
    version->has_dynamic_frame = true;
    version->objection = "its frame has no fixed size";
  } else {
    version->frame_size += MIN(count, UINT32_MAX) * MIN(inst->element_type->size, LARGEST_FRAME + 1);
  }
}

static void measure_pad(Version *version, const IrInst *inst) {
  bool is_of_funclet = inst->op != IR_LANDINGPAD && inst->op != IR_RESUME;
  version->rarities.has_funclets |= is_of_funclet;
  version->has_pads |= !is_of_funclet || !version->rarities.needs_anchor;
  version->catches |= inst->op == IR_CATCHSWITCH;
  if (version->catches) version->obstacle = "it catches with funclets";
}

static void measure_access(Version *version, IrValue pointer) {
  const IrInst *inst = ir_inst(version->body, pointer);
  if (inst->op == IR_GEP && ir_as_constant(version->body, inst->operands[inst->operand_count - 1]))
    pointer = inst->operands[0];
  if (pointer - 1 < MIN(version->body->global->signature.type->count, WEIGHED_ARGUMENTS) &&
      version->accesses[pointer - 1] < UINT8_MAX)
    version->accesses[pointer - 1]++;
}

static bool is_new_object(const IrFunction *body, IrValue value) {
  const IrInst *inst = ir_inst(body, value);
  if (inst->op == IR_GEP && inst->flags & IR_IS_BASE) inst = ir_inst(body, inst->operands[0]);
  return ir_is_gc_allocation(inst) && ir_as_constant(body, ir_arguments(inst)[0]);
}

static bool may_be_new_object(const IrFunction *body, IrValue value) {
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

void inline_measure(Version *version) {
  const IrFunction *body = version->body;
  uint64_t escaped = 0;
  if (version->rarities.needs_anchor) version->obstacle = "handlers reach into its frame";
  version->rarities.has_funclets = false;
  VEC_FOR_EACH (inst, &body->insts) {
    version->cost += cost_of(body, inst);
    if (UNLIKELY(ir_op_has(inst->op, IR_OP_PAD) || inst->op == IR_RESUME)) measure_pad(version, inst);
    if (inst->op == IR_ALLOCA) measure_alloca(version, inst);
    if (inst->op == IR_RET && inst->operand_count)
      version->returns_new_object |= may_be_new_object(body, inst->operands[0]);
    if (inst->op == IR_LOAD || inst->op == IR_STORE) measure_access(version, inst->operands[0]);
    if (!ir_is_call(inst->op)) continue;
    measure_call(version, inst);
    for (uint32_t i = 0; i < inst->operand_count && !inst->call->intrinsic; i++)
      if (inst->operands[i] <= WEIGHED_ARGUMENTS) escaped |= BIT(inst->operands[i]) >> 1;
  }
  for (uint32_t i = 0; i < WEIGHED_ARGUMENTS; i++) version->reads_objects |= (version->accesses[i] != 0) << i;
  FOR_EACH_BIT (argument, escaped) version->accesses[argument] = 0;
  version->is_straight = body->blocks.count == 1;
  if (body->global->block_address_count) version->obstacle = "the addresses of its blocks are taken";
  if (ir_has(body->global->signature.function, IR_NAKED)) version->obstacle = "it is naked";
}

/* ---- With constant arguments ---- */

static const IrConstant *known_of(const IrFunction *body, const Preview *preview, IrValue value) {
  return preview->known[value] ? preview->known[value] : ir_as_constant(body, value);
}

static const IrConstant *preview_phi(const IrFunction *body, const Preview *preview, const IrInst *phi,
                                     Arena *scratch) {
  const IrConstant *only = NULL;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    IrBlockId from = phi->incoming[i];
    uint32_t taken = from < phi->block ? preview->taken[from] : 0;
    if (from < phi->block &&
        (!preview->is_live[from] || (taken && ir_block(body, from)->successors[taken - 1] != phi->block)))
      continue;
    const IrConstant *constant = from < phi->block ? known_of(body, preview, phi->operands[i]) : NULL;
    if (!constant || (only && !ir_constant_equal(scratch, only, constant))) return NULL;
    only = constant;
  }
  return only;
}

static uint32_t preview_branch(const IrFunction *body, const Preview *preview, const IrInst *inst) {
  const IrConstant *tested = (inst->op == IR_BR || inst->op == IR_SWITCH) && inst->operand_count
                                 ? known_of(body, preview, inst->operands[0])
                                 : NULL;
  if (!tested || tested->kind != IR_CONSTANT_BITS || tested->type->bits > 64) return 0;
  if (inst->op == IR_BR) return tested->word ? 1 : 2;
  for (uint32_t i = 1; i < inst->operand_count; i++)
    if (ir_as_constant(body, inst->operands[i])->word == tested->word) return i + 1;
  return 1;
}

/* Returns the cost, or anything over the limit. The constants that it finds are in the caller's arena. */
static uint32_t preview_body(const IrFunction *body, Preview *preview, uint32_t limit, Arena *arena, Arena *scratch) {
  uint32_t cost = 0;
  preview->is_live = ARENA_ZEROED(scratch, bool, body->blocks.count);
  preview->taken = ARENA_ZEROED(scratch, uint32_t, body->blocks.count);
  preview->is_live[0] = true;
  for (IrBlockId id = 0; id < body->blocks.count && cost <= limit; id++) {
    if (!preview->is_live[id]) continue;
    IR_FOR_EACH_INST (value, body, id) {
      const IrInst *inst = ir_inst(body, value);
      if (!inst->next)
        preview->taken[id] = preview_branch(body, preview, inst);
      else if (inst->op == IR_PHI)
        preview->known[value] = preview_phi(body, preview, inst, scratch);
      else if (!(inst->flags & (IR_IS_BASE | IR_STALE)))
        preview->known[value] = constant_fold_value(arena, body, inst, preview->known);
      if (!preview->known[value] && !preview->taken[id]) cost += cost_of(body, inst);
      /* A call that becomes direct may well be inlined in its turn. */
      if (ir_is_call(inst->op) && preview->known[inst->operands[0]]) cost -= MIN(cost, 2 * CALL_COST);
    }
    const IrBlock *block = ir_block(body, id);
    for (uint32_t i = 0; i < block->successor_count; i++) {
      if (preview->taken[id] && preview->taken[id] != i + 1) continue;
      /* A cycle with another entry, which this order cannot follow. */
      if (block->successors[i] <= id && !preview->is_live[block->successors[i]]) return UINT32_MAX;
      preview->is_live[block->successors[i]] = true;
    }
  }
  return cost;
}

/* Sets the preview if it is of use. */
static uint32_t cost_at(Optimizer *optimizer, const IrInst *call, const Version *callee, uint32_t limit,
                        Preview *preview) {
  const IrFunction *function = optimizer->function, *body = callee->body;
  uint32_t saved = CALL_COST + call->call->argument_count, cost = callee->cost;
  for (uint32_t i = 0; i < body->global->signature.type->count; i++) {
    const IrInst *argument = ir_inst(function, ir_arguments(call)[i]);
    if (argument->op == IR_GEP) argument = ir_inst(function, argument->operands[0]);
    if (argument->op == IR_ALLOCA && i < WEIGHED_ARGUMENTS) saved += callee->accesses[i];
    const IrConstant *constant = ir_as_constant(function, ir_arguments(call)[i]);
    if (!constant || constant->kind == IR_CONSTANT_UNDEF || callee->cost > MAX(limit, LARGEST_PREVIEWED) ||
        ir_has(ir_parameter_attributes(&body->global->signature, i), IR_BYVAL))
      continue;
    if (!preview->known) preview->known = ARENA_ZEROED(optimizer->scratch, const IrConstant *, body->insts.count);
    preview->known[i + 1] = constant;
  }
  if (preview->known) {
    cost = preview_body(body, preview, limit + saved, function->arena, optimizer->scratch);
    if (cost > limit + saved) *preview = (Preview){0};
  }
  return MIN(cost, callee->cost) - MIN(MIN(cost, callee->cost), saved);
}

/* ---- Deciding ---- */

static bool may_free_object(const Optimizer *optimizer, const IrInst *call, const Version *callee) {
  for (uint32_t i = 0; optimizer->allocates && i < MIN(call->call->argument_count, WEIGHED_ARGUMENTS); i++)
    if (callee->reads_objects & BIT(i) && may_be_new_object(optimizer->function, ir_arguments(call)[i])) return true;
  return callee->returns_new_object || call->call->is_guessed;
}

static uint32_t limit_for(const Optimizer *optimizer, CallSite site, const IrInst *call, const Version *callee) {
  const IrFunction *function = optimizer->function;
  if (optimizer->size_goal == SIZE_SMALLEST ||
      ir_inst(function, ir_block(function, call->block)->last)->op == IR_UNREACHABLE)
    return SMALLEST_LIMIT;
  if (optimizer->size_goal || site.frequency < COLD_FREQUENCY || call->call->promises.marks & IR_IS_COLD)
    return SMALL_LIMIT;
  if (callee->is_recursive) return call->call->inline_depth ? RECURSIVE_LIMIT / 4 : RECURSIVE_LIMIT;
  if (may_free_object(optimizer, call, callee)) return OBJECT_LIMIT;
  uint32_t limit = ir_call_has(function, call, IR_INLINEHINT) || ir_call_has(function, call, IR_HOT) ? HINTED_LIMIT
                   : optimizer->options->level > 2                                                   ? AGGRESSIVE_LIMIT
                                                                                                     : USUAL_LIMIT;
  if (site.frequency < USUAL_FREQUENCY) return limit / 2;
  return callee->is_straight ? limit + limit / 2 : limit;
}

static bool is_only_call(const Optimizer *optimizer, const IrInst *call, const Version *callee) {
  const IrGlobal *global = callee->body->global;
  Usage usage = optimizer->program->usages[global->index];
  return usage.call_count == 1 && !usage.escapes && ir_is_local(global) && !call->call->inline_depth &&
         callee == &program_summary(optimizer->program, global)->final && !(call->call->promises.marks & IR_IS_COLD);
}

/* A chain of functions that each take in the next would take quadratic time. */
static bool is_much_copied(const Version *callee) {
  return callee->copied_count > MOST_COPIES * (uint64_t)callee->body->insts.count + SPARE_COPIES;
}

/* Such a chain is left for the first function that is sure to stay, which then takes it in link by link. */
static const char *objection_to_forced(const Optimizer *optimizer, CallSite site, const IrInst *call,
                                       const Version *callee) {
  const IrGlobal *caller = optimizer->function->global;
  if (program_summary(optimizer->program, callee->body->global)->order >= site.bringer &&
      call->call->inline_depth >= DEEPEST)
    return "it is recursive";
  if (optimizer->function->insts.count + (uint64_t)callee->body->insts.count > LARGEST_CALLER)
    return "the caller is too large";
  bool will_go = ir_has(caller->signature.function, IR_ALWAYSINLINE) && ir_is_discardable(caller) &&
                 !optimizer->program->usages[caller->index].escapes;
  return will_go && is_much_copied(callee) ? "that is left to the caller's callers" : NULL;
}

static const char *objection_to_chosen(const Optimizer *optimizer, const IrInst *call, const Version *callee) {
  const Version *caller = &program_summary(optimizer->program, optimizer->function->global)->early;
  if (ir_call_has(optimizer->function, call, IR_NOINLINE) || ir_call_has(optimizer->function, call, IR_OPTNONE))
    return "it is marked noinline";
  /* Where funclets catch, no two variables share their memory. */
  if (callee->frame_size > (caller->is_recursive || caller->catches ? LARGEST_REPEATED_FRAME : LARGEST_FRAME))
    return "its frame is too large";
  if (call->call->inline_depth >= DEEPEST || is_much_copied(callee))
    return "too much has been inlined on the way to it";
  return callee->objection;
}

Decision inline_decide(Optimizer *optimizer, CallSite site, int64_t *allowance) {
  const IrFunction *function = optimizer->function;
  const IrInst *call = ir_inst(function, site.call);
  const IrGlobal *global = ir_direct_callee(function, call);
  Summary *summary = program_summary(optimizer->program, global);
  if (!summary) return (Decision){0};
  bool is_forced = ir_call_has(function, call, IR_ALWAYSINLINE) && !ir_has(call->call->signature.function, IR_NOINLINE);
  if (!is_forced && !optimizer->is_improving) return (Decision){0};

  Decision decision = {.callee = program_version(optimizer, summary)};
  const Version *callee = decision.callee;
  const char *reason =
      is_forced ? objection_to_forced(optimizer, site, call, callee) : objection_to_chosen(optimizer, call, callee);
  bool is_only =
      is_only_call(optimizer, call, callee) && (site.frequency >= COLD_FREQUENCY || callee->cost <= HINTED_LIMIT);
  uint32_t limit = is_forced ? LARGEST_CALLER
                   : is_only ? (site.frequency > 1 ? ONLY_LOOPING_CALL_LIMIT : ONLY_CALL_LIMIT)
                             : limit_for(optimizer, site, call, callee);
  if (!reason && call->call->signature.type != global->signature.type) reason = "it is called with another type";
  uint32_t cost = reason ? 0 : cost_at(optimizer, call, callee, limit, &decision.preview);
  if (cost > limit) {
    opt_remark(optimizer, site.call, "'%.*s' is not inlined: it costs %u, and the limit is %u",
               STRING_ARGS(global->name), cost, limit);
    return (Decision){0};
  }
  if (!reason) reason = inline_find_obstacle(optimizer, call, callee);
  if (!reason && site.is_in_funclet && callee->rarities.has_funclets) reason = "its funclets would be within another";
  if (!reason && !is_forced && !is_only && (*allowance -= cost + 1) < 0) reason = "the caller has grown too much";
  if (reason) {
    opt_remark(optimizer, site.call, "'%.*s' is not inlined: %s", STRING_ARGS(global->name), reason);
    return (Decision){0};
  }
  if (is_forced || is_only)
    opt_remark(optimizer, site.call, "'%.*s' is inlined: %s", STRING_ARGS(global->name),
               is_forced ? "it is marked alwaysinline" : "this is its only call");
  else
    opt_remark(optimizer, site.call, "'%.*s' is inlined: it costs %u, and the limit is %u", STRING_ARGS(global->name),
               cost, limit);
  return decision;
}
