#include "gc/plan.h"

#include "gc/deopt.h"
#include "gc/frame/roots.h"
#include "gc/references/safepoints.h"
#include "gc/statepoints.h"
#include "gc/tail_calls.h"
#include "ir/calls.h"
#include "support/padded.h"

typedef struct Survey {
  unsigned features;
  SourcePosition base_query; /* The first. */
} Survey;

static void survey_call(Survey *survey, IrFunction *function, IrValue value, const Options *options) {
  const IrInst *inst = ir_inst(function, value);
  const IrCall *call = inst->call;
  if (ir_call_has(function, inst, IR_RETURNS_TWICE)) survey->features |= GC_HAS_RETURNS_TWICE;
  if (call->safepoint == IR_STATEPOINT) {
    survey->features |= GC_HAS_STATEPOINT;
    return;
  }
  if (call->safepoint == IR_IMPLIED_SAFEPOINT) survey->features |= GC_HAS_COLLECTING_CALL;
  if (call->intrinsic == IR_INTRINSIC_DEOPTIMIZE || call->intrinsic == IR_INTRINSIC_GUARD)
    survey->features |= GC_HAS_DEOPTIMIZATION;
  if (gc_is_base_query(call->intrinsic)) {
    survey->features |= GC_HAS_BASE_QUERY;
    survey->base_query = MIN(survey->base_query, inst->position);
  }
  if (call->has_deopt && gc_has_plain_deopt_state(function, inst)) survey->features |= GC_HAS_DEOPT_STATE;
  if (!gc_is_collected(function->global) && !ir_has_frame_tables(function->global->strategy)) return;
  gc_mark_guaranteed_tail_call(function, value, options);
  if (!(survey->features & GC_HAS_COLLECTING_CALL) && gc_needs_safepoint(function, inst))
    survey->features |= GC_HAS_COLLECTING_CALL;
}

static Survey survey_function(IrFunction *function, const Options *options, Arena *scratch) {
  static const bool is_notable[IR_OP_COUNT] = {[IR_ALLOCA] = true, [IR_GC_RESULT] = true, [IR_GC_RELOCATE] = true,
                                               [IR_CALL] = true,   [IR_INVOKE] = true,    [IR_RESUME] = true};
  Survey survey = {0, NO_POSITION};
  const IrInst *insts = function->insts.items;
  IrValue *notable = ARENA_ARRAY(scratch, IrValue, function->insts.count);
  uint32_t count = 0;
  for (IrValue value = 1, end = function->insts.count; value < end; value++)
    push_if(is_notable[insts[value].op], notable, &count, value);
  for (uint32_t i = 0; i < count; i++) {
    const IrInst *inst = &insts[notable[i]];
    if (inst->op == IR_ALLOCA)
      survey.features |= GC_HAS_ALLOCA;
    else if (inst->op == IR_RESUME)
      survey.features |= ir_type_of(function, inst->operands[0])->kind == IR_TYPE_TOKEN ? GC_HAS_TOKEN_RESUME : 0;
    else if (ir_is_call(inst->op))
      survey_call(&survey, function, notable[i], options);
    else
      survey.features |= GC_HAS_STATEPOINT;
  }
  return survey;
}

static unsigned plain_calls_to_list(const IrFunction *function, unsigned features) {
  return features &
         (GC_HAS_DEOPT_STATE | (ir_has_frame_tables(function->global->strategy) ? GC_HAS_COLLECTING_CALL : 0));
}

void gc_list_roots(IrFunction *function, const GcPlan *plan, Arena *scratch) {
  if (plain_calls_to_list(function, plan->features)) gc_mark_safepoints(function, IR_LISTED_SAFEPOINT);
  gc_list_statepoints(function, scratch);
  if (gc_is_collected(function->global)) gc_root_error_argument(function, scratch);
}

/* IR that is only printed keeps its meaning without rewriting, since it will be rewritten when it is compiled. */
bool gc_may_be_rewritten(const IrGlobal *function, const Options *options) {
  Choice choice = options->rewrite_statepoints;
  return gc_is_collected(function) && (choice == CHOICE_UNSTATED ? !options->exports_ir : choice == CHOICE_YES);
}

/* Whoever wrote a function's explicit statepoints has chosen which of its calls are safepoints, and means the plain
 * ones to be leaves, as llc does. By default that choice stands, unless we add calls or need bases. */
static bool is_to_be_rewritten(const IrFunction *function, const Options *options, unsigned features) {
  if (!gc_may_be_rewritten(function->global, options)) return false;
  return options->rewrite_statepoints == CHOICE_YES || options->place_safepoints ||
         (features & (GC_HAS_STATEPOINT | GC_HAS_BASE_QUERY)) != GC_HAS_STATEPOINT;
}

/* One that has nothing of its own to record is just a call. */
static bool is_ordinary(const IrFunction *function, const IrInst *inst) {
  const IrCall *call = inst->call;
  return call->statepoint_id == IR_DEFAULT_STATEPOINT_ID && !call->patch_bytes && !call->statepoint_flags &&
         !call->live_count && !call->has_transition && gc_needs_safepoint(function, inst);
}

void gc_dissolve_statepoints(IrFunction *function, const Options *options, Arena *scratch) {
  unsigned features = survey_function(function, options, scratch).features;
  if (!(features & GC_HAS_STATEPOINT)) return;
  bool keeps_leaves = !is_to_be_rewritten(function, options, features);
  gc_imply_statepoints(function, scratch);
  VEC_FOR_EACH (inst, &function->insts) {
    if (!ir_is_call(inst->op)) continue;
    if (keeps_leaves && !inst->call->safepoint && gc_needs_safepoint(function, inst))
      ir_mark_leaf_call(function->arena, inst->call);
    if (inst->call->safepoint && is_ordinary(function, inst)) inst->call->safepoint = IR_NO_SAFEPOINT;
  }
}

static Survey survey_of(const IrSightings *sightings) {
  return (Survey){(sightings->has_allocas ? GC_HAS_ALLOCA : 0) |
                      (sightings->calls_returns_twice ? GC_HAS_RETURNS_TWICE : 0),
                  NO_POSITION};
}

GcPlan gc_plan_function(IrFunction *function, const IrSightings *sightings, const Options *options, bool optimizes,
                        Arena *scratch) {
  bool is_plain = sightings && !sightings->concerns_collector && !function->global->strategy;
  Survey survey = is_plain ? survey_of(sightings) : survey_function(function, options, scratch);
  bool compiles = !options->exports_ir, rewrites = is_to_be_rewritten(function, options, survey.features);
  if ((survey.features & GC_HAS_DEOPTIMIZATION) && (compiles || rewrites)) {
    gc_lower_deoptimization(function, scratch);
    survey = survey_function(function, options, scratch);
  }
  GcPlan plan = {.features = survey.features};
  if (compiles && (survey.features & GC_HAS_TOKEN_RESUME)) plan.needs |= GC_TOKEN_PADS;
  if (rewrites && (survey.features & (GC_HAS_COLLECTING_CALL | GC_HAS_DEOPT_STATE | GC_HAS_BASE_QUERY))) {
    plan.needs |= GC_REWRITING | (compiles ? 0 : GC_EXPORTING);
    return plan;
  }
  /* After a longjmp, a variable in a register is as it was at the setjmp. Programs rely on one in memory. */
  if ((survey.features & (GC_HAS_ALLOCA | GC_HAS_RETURNS_TWICE)) == GC_HAS_ALLOCA && optimizes)
    plan.needs |= GC_PROMOTION;
  if (!compiles) return plan;
  if (survey.features & GC_HAS_BASE_QUERY)
    trap_reject(scratch->trap, survey.base_query,
                "a pointer's base is known only in a 'gc' function whose calls are rewritten");
  if (plain_calls_to_list(function, survey.features) || survey.features & GC_HAS_STATEPOINT) plan.needs |= GC_LISTING;
  return plan;
}
