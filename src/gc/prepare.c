/* Decides what a function needs. One scan of its instructions finds that out, and for most that is all it costs. */
#include "gc/gc.h"
#include "gc/passes.h"

typedef enum Feature {
  HAS_ALLOCA = 1 << 0,
  HAS_RETURNS_TWICE = 1 << 1,
  HAS_STATEPOINT = 1 << 2, /* Or a projection of one. */
  HAS_DEOPT_STATE = 1 << 3,
  HAS_DEOPTIMIZATION = 1 << 4,
  HAS_BASE_QUERY = 1 << 5,
  HAS_TOKEN_RESUME = 1 << 6,
  HAS_COLLECTING_CALL = 1 << 7,
} Feature;

typedef struct Survey {
  unsigned features;
  SourcePosition collecting_call, base_query; /* The first of each. */
} Survey;

bool gc_is_collected(const IrGlobal *function) {
  return function->strategy == IR_GC_STATEPOINT_EXAMPLE || function->strategy == IR_GC_CORECLR;
}

static bool is_base_query(IrIntrinsic intrinsic) {
  return intrinsic == IR_INTRINSIC_GC_GET_POINTER_BASE || intrinsic == IR_INTRINSIC_GC_GET_POINTER_OFFSET;
}

static bool returns_twice(const IrFunction *function, const IrInst *inst) {
  return ir_is_call(inst->op) && ir_call_has(function, inst, IR_RETURNS_TWICE);
}

static void survey_call(Survey *survey, IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  const IrCall *call = inst->call;
  if (returns_twice(function, inst)) survey->features |= HAS_RETURNS_TWICE;
  if (call->safepoint == IR_STATEPOINT) {
    survey->features |= HAS_STATEPOINT;
    return;
  }
  if (call->intrinsic == IR_INTRINSIC_DEOPTIMIZE || call->intrinsic == IR_INTRINSIC_GUARD)
    survey->features |= HAS_DEOPTIMIZATION;
  if (is_base_query(call->intrinsic)) {
    survey->features |= HAS_BASE_QUERY;
    survey->base_query = MIN(survey->base_query, inst->position);
  }
  if (call->has_deopt && gc_has_plain_deopt_state(function, inst)) survey->features |= HAS_DEOPT_STATE;
  if (!gc_is_collected(function->global) && !ir_has_frame_tables(function->global->strategy)) return;
  gc_mark_guaranteed_tail_call(function, value);
  if (!(survey->features & HAS_COLLECTING_CALL) && gc_needs_safepoint(function, inst)) {
    survey->features |= HAS_COLLECTING_CALL;
    survey->collecting_call = inst->position;
  }
}

static Survey survey_function(IrFunction *function) {
  Survey survey = {0, NO_POSITION, NO_POSITION};
  const IrInst *insts = function->insts.items;
  for (const IrInst *inst = insts, *end = insts + function->insts.count; inst != end; inst++) {
    static const uint64_t notable = BIT(0) | BIT(IR_GC_RESULT - IR_ALLOCA) | BIT(IR_GC_RELOCATE - IR_ALLOCA) |
                                    BIT(IR_CALL - IR_ALLOCA) | BIT(IR_INVOKE - IR_ALLOCA) | BIT(IR_RESUME - IR_ALLOCA);
    if (LIKELY(inst->op < IR_ALLOCA || !(notable & BIT(inst->op - IR_ALLOCA)))) continue;
    if (inst->op == IR_ALLOCA)
      survey.features |= HAS_ALLOCA;
    else if (inst->op == IR_RESUME)
      survey.features |= ir_type_of(function, inst->operands[0])->kind == IR_TYPE_TOKEN ? HAS_TOKEN_RESUME : 0;
    else if (ir_is_call(inst->op))
      survey_call(&survey, function, (IrValue)(inst - insts));
    else
      survey.features |= HAS_STATEPOINT;
  }
  return survey;
}

static void mark_safepoints(IrFunction *function, IrSafepointKind kind) {
  bool marks_all = kind == IR_IMPLIED_SAFEPOINT || ir_has_frame_tables(function->global->strategy);
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (!ir_is_call(inst->op) || inst->call->safepoint != IR_NO_SAFEPOINT) continue;
    if (gc_has_plain_deopt_state(function, inst) || (marks_all && gc_needs_safepoint(function, inst)))
      gc_mark_safepoint(function, value, kind);
  }
}

/* Many front ends keep only whole objects' addresses, in scalars. Their functions need no analysis at all. */
static void find_roots(IrFunction *function, Arena *scratch) {
  bool has_composites = false, needs_bases = false;
  VEC_FOR_EACH (inst, &function->insts) {
    if (inst->type->has_references && inst->op != IR_NOP) {
      has_composites |= gc_is_composite(inst->type);
      needs_bases |= inst->op == IR_GEP || (inst->op == IR_CONSTANT && inst->constant->kind != IR_CONSTANT_BITS);
    }
    needs_bases |= is_base_query(ir_intrinsic_of(inst)) || (gc_is_safepoint(inst) && inst->call->intrinsic);
  }
  if (!has_composites && !needs_bases) return;
  GcBody body = gc_analyze_body(function, scratch);
  if (has_composites) gc_split_composites(&body);
  gc_keep_bases(&body);
}

/* Whether an instruction puts an operand into memory, or into a value that might go there. */
static bool passes_on(const IrInst *inst, uint32_t operand) {
  if (inst->op == IR_STORE || inst->op == IR_CMPXCHG || inst->op == IR_ATOMICRMW) return operand > 0;
  return inst->type->has_references && inst->op != IR_GEP && inst->op != IR_LOAD && !ir_is_call(inst->op);
}

static bool may_store_derived_pointer(const IrFunction *function) {
  VEC_FOR_EACH (inst, &function->insts) {
    if (ir_intrinsic_of(inst) == IR_INTRINSIC_PTRMASK && inst->type->has_references) return true;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      const IrInst *operand = ir_inst(function, inst->operands[i]);
      if (operand->op == IR_GEP && operand->type->has_references && passes_on(inst, i)) return true;
    }
  }
  return false;
}

unsigned gc_type_allocas(IrFunction *function, GcPlan *plan, Arena *scratch) {
  if (plan->features & HAS_STATEPOINT) gc_dissolve_statepoints(function, scratch);
  gc_copy_stack_arguments(function, scratch);
  /* A variable that changes between a setjmp and its longjmp is best left in memory, but a rooted alloca cannot hold
   * a derived pointer. */
  bool promotes = !(plan->features & HAS_RETURNS_TWICE) || may_store_derived_pointer(function);
  if (plan->features & HAS_ALLOCA) gc_infer_alloca_types(function, &plan->doubtful, function->arena);
  return promotes ? GC_PROMOTION : 0;
}

void gc_settle_allocas(IrFunction *function, GcPlan *plan, bool any_promoted, Arena *scratch) {
  /* Addresses that were in variables can be followed now. */
  if (any_promoted) gc_infer_alloca_types(function, &plan->doubtful, scratch);
  gc_root_allocas(function, &plan->doubtful, scratch);
}

void gc_rewrite_calls(IrFunction *function, const GcPlan *plan, Arena *scratch) {
  gc_clean_references(function, scratch);
  if (plan->features & HAS_RETURNS_TWICE) {
    GcBody body = gc_analyze_events(function, returns_twice, scratch);
    gc_split_composites(&body);
    gc_shelter_references(&body);
  }
  mark_safepoints(function, IR_IMPLIED_SAFEPOINT);
  find_roots(function, scratch);
}

static unsigned plain_calls_to_list(const IrFunction *function, unsigned features) {
  return features & (HAS_DEOPT_STATE | (ir_has_frame_tables(function->global->strategy) ? HAS_COLLECTING_CALL : 0));
}

void gc_list_roots(IrFunction *function, const GcPlan *plan, Arena *scratch) {
  if (plain_calls_to_list(function, plan->features)) mark_safepoints(function, IR_LISTED_SAFEPOINT);
  gc_fold_statepoints(function, scratch);
}

void gc_check_module(IrModule *module, const Options *options, Arena *scratch) {
  gc_add_shadow_stack_globals(module, scratch->trap);
  if (!options->place_safepoints) return;
  const IrGlobal *poll = ir_find_global(module, STRING(GC_POLL_NAME));
  VEC_FOR_EACH (item, &module->globals) {
    const IrGlobal *global = *item;
    if (global->kind != IR_GLOBAL_FUNCTION || !global->is_defined || !gc_is_collected(global)) continue;
    if (!poll || poll->kind != IR_GLOBAL_FUNCTION || !poll->is_defined)
      trap_reject(scratch->trap, global->position,
                  "this function needs polls, but the module does not define @" GC_POLL_NAME "\n"
                  "--place-safepoints inlines the body of 'define void @" GC_POLL_NAME "()'");
    const IrType *type = poll->signature.type;
    if (type->element->kind != IR_TYPE_VOID || type->count || type->is_variadic)
      trap_reject(scratch->trap, poll->position, "@" GC_POLL_NAME " must take no arguments and return void");
    return;
  }
}

void gc_check_safepoints(IrFunction *function, Arena *scratch) {
  if (survey_function(function).features & HAS_STATEPOINT) gc_verify_safepoints(function, scratch);
}

GcPlan gc_plan_function(IrFunction *function, const Options *options, bool optimizes, Arena *scratch) {
  Survey survey = survey_function(function);
  bool compiles = !options->exports_ir, rewrites = gc_is_collected(function->global) && options->rewrite_statepoints;
  if ((survey.features & HAS_DEOPTIMIZATION) && (compiles || rewrites)) {
    gc_lower_deoptimization(function, scratch);
    survey = survey_function(function);
  }
  GcPlan plan = {.features = survey.features, .unrewritten_call = NO_POSITION};
  if (compiles && (survey.features & HAS_TOKEN_RESUME)) plan.needs |= GC_TOKEN_PADS;
  if (rewrites && (survey.features & (HAS_COLLECTING_CALL | HAS_DEOPT_STATE | HAS_BASE_QUERY))) {
    plan.needs |= GC_REWRITING | (compiles ? 0 : GC_EXPORTING);
    return plan;
  }
  /* After a longjmp, a variable in a register is as it was at the setjmp. Programs rely on one in memory. */
  if ((survey.features & (HAS_ALLOCA | HAS_RETURNS_TWICE)) == HAS_ALLOCA && optimizes) plan.needs |= GC_PROMOTION;
  if (!compiles) return plan;
  if (survey.features & HAS_BASE_QUERY)
    trap_reject(scratch->trap, survey.base_query,
                "a pointer's base is known only in a 'gc' function, and with --rewrite-statepoints");
  if (plain_calls_to_list(function, survey.features) || survey.features & HAS_STATEPOINT) plan.needs |= GC_LISTING;
  if (!rewrites && !ir_has_frame_tables(function->global->strategy) && !(survey.features & HAS_STATEPOINT))
    plan.unrewritten_call = survey.collecting_call;
  return plan;
}
