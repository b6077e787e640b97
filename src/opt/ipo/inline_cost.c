#include "opt/ipo/inline_cost.h"

#include "analysis/constant_fold.h"
#include "ir/edges.h"
#include "ir/linkage.h"

enum {
  USUAL_LIMIT = 45,
  AGGRESSIVE_LIMIT = 50,
  HINTED_LIMIT = 65,
  SMALL_LIMIT = 10, /* For -Os, and for a call that seldom runs. */
  SMALLEST_LIMIT = 1,
  OBJECT_LIMIT = 400, /* Where it may let an object go. */
  RECURSIVE_LIMIT = 100,
  ONLY_CALL_LIMIT = 600, /* No code is duplicated, but it is all optimized again. */
  ONLY_LOOPING_CALL_LIMIT = 3000,

  LARGEST_PREVIEWED = 1000,
  MOST_COPIES =
      8, /* How often, on average, the instructions of a function may have been copied on their way into it. */
  SPARE_COPIES = 4000,
  DEEPEST = 12,
  LARGEST_CALLER = 1 << 21,
  LARGEST_REPEATED_FRAME = 1024,
};

static const float COLD_FREQUENCY = 0.02F, USUAL_FREQUENCY = 0.2F;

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
      if (!preview->known[value] && !preview->taken[id]) cost += inline_cost_of(body, inst);
      /* A call that becomes direct may well be inlined in its turn. */
      if (ir_is_call(inst->op) && preview->known[inst->operands[0]]) cost -= MIN(cost, 2 * INLINE_CALL_COST);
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
  const IrFunction *function = optimizer->function, *body = &callee->packed->body;
  uint32_t saved = INLINE_CALL_COST + call->call->argument_count, cost = callee->cost;
  if (callee->is_straight && cost <= saved) return 0;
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
    if (callee->reads_objects & BIT(i) && inline_may_be_new_object(optimizer->function, ir_arguments(call)[i]))
      return true;
  return callee->returns_new_object || call->call->is_guessed;
}

static uint32_t limit_for(const Optimizer *optimizer, CallSite site, const IrInst *call, const Version *callee) {
  const IrFunction *function = optimizer->function;
  if (optimizer->size_goal == SIZE_SMALLEST || call->call->promises.marks & IR_NEVER_RETURNS ||
      ir_terminator(function, call->block)->op == IR_UNREACHABLE)
    return SMALLEST_LIMIT;
  bool is_last_act = site.frequency <= 1 && ir_has(function->global->signature.function, IR_NORETURN);
  if (optimizer->size_goal || site.frequency < COLD_FREQUENCY || call->call->promises.marks & IR_IS_COLD || is_last_act)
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
  const IrGlobal *global = callee->packed->body.global;
  return program_has_one_call(optimizer->program, global) && !call->call->inline_depth &&
         callee == &program_summary(optimizer->program, global)->final && !(call->call->promises.marks & IR_IS_COLD);
}

/* A chain of functions that each take in the next would take quadratic time. */
static bool is_much_copied(const Version *callee) {
  return callee->copied_count > MOST_COPIES * (uint64_t)callee->packed->body.insts.count + SPARE_COPIES;
}

/* Such a chain is left for the first function that is sure to stay, which then takes it in link by link. */
static const char *objection_to_forced(const Optimizer *optimizer, CallSite site, const IrInst *call,
                                       const Version *callee) {
  const IrGlobal *caller = optimizer->function->global;
  if (program_summary(optimizer->program, callee->packed->body.global)->order >= site.bringer &&
      call->call->inline_depth >= DEEPEST)
    return "it is recursive";
  if (optimizer->function->insts.count + (uint64_t)callee->packed->body.insts.count > LARGEST_CALLER)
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
  if (callee->frame_size > (caller->is_recursive || caller->catches ? LARGEST_REPEATED_FRAME : INLINE_LARGEST_FRAME))
    return "its frame is too large";
  if (call->call->inline_depth >= DEEPEST || is_much_copied(callee))
    return "too much has been inlined on the way to it";
  if (callee->has_guards && !call->call->has_deopt) return "it has guards, and the call has no deopt state";
  return callee->objection;
}

Decision inline_decide(Optimizer *optimizer, CallSite site, Allowance *allowance) {
  const IrFunction *function = optimizer->function;
  const IrInst *call = ir_inst(function, site.call);
  const IrGlobal *global = ir_direct_callee(function, call);
  Summary *summary = program_summary(optimizer->program, global);
  if (!summary) return (Decision){0};
  bool is_forced = ir_call_has(function, call, IR_ALWAYSINLINE) && !ir_has(call->call->signature.function, IR_NOINLINE);
  if (!is_forced && !optimizer->is_improving) return (Decision){0};

  Decision decision = {.callee = program_version(optimizer, summary)};
  const Version *callee = decision.callee;
  if (!callee->packed) {
    opt_remark(optimizer, site.call, "'%.*s' is not inlined: it is recursive", STRING_ARGS(global->name));
    return (Decision){0};
  }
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
  if (!reason && !is_forced && !is_only && (allowance->chosen -= cost + 1) < 0)
    reason = "the caller has grown too much";
  if (!reason && is_forced && callee == &summary->early && call->call->inline_depth) {
    if (allowance->cyclic < 0) reason = "it is recursive";
    allowance->cyclic -= callee->cost + 1;
  }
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
