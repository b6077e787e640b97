#include "lower/intrinsics/lower.h"

#include "lower/intrinsics/call.h"

/* 0 for a call that has neither a value nor an effect. */
static IrValue expand(const CallSite *site) {
  const IrType *half = ir_simple_type(site->function->module, IR_TYPE_HALF);
  switch (site->intrinsic) {
  case IR_INTRINSIC_CONSTRAINED: return expand_constrained(site);
  case IR_INTRINSIC_SMUL_FIX ... IR_INTRINSIC_UDIV_FIX_SAT: return expand_fixed_point(site);
  case IR_INTRINSIC_CLMUL: return expand_carryless_product(site);
  case IR_INTRINSIC_FROM_FP16:
    return site_cast(site, IR_FPEXT, site_cast(site, IR_BITCAST, site->arguments[0], half), site->type);
  case IR_INTRINSIC_TO_FP16:
    return site_cast(site, IR_BITCAST, site_cast(site, IR_FPTRUNC, site->arguments[0], half), site->type);
  case IR_INTRINSIC_VECTOR_EXTRACT ... IR_INTRINSIC_CTTZ_ELTS: return expand_vector(site);
  case IR_INTRINSIC_STACKADDRESS: return site_intrinsic(site, IR_INTRINSIC_STACKSAVE, site->type, NULL, 0);
  case IR_INTRINSIC_DYNAMIC_AREA_OFFSET: return site_integer(site, site->type, 0);
  case IR_INTRINSIC_ALLOW_RUNTIME_CHECK:
  case IR_INTRINSIC_ALLOW_UBSAN_CHECK: return site_integer(site, site->type, 1);
  case IR_INTRINSIC_ADJUST_TRAMPOLINE:
  case IR_INTRINSIC_PRESERVE_STATIC_OFFSET: return site->arguments[0];
  case IR_INTRINSIC_MEMSET_PATTERN: return expand_pattern(site);
  case IR_INTRINSIC_PREDICATED: return expand_predicated(site);
  case IR_INTRINSIC_GET_FPENV ... IR_INTRINSIC_RESET_FPMODE:
  case IR_INTRINSIC_GET_ROUNDING:
  case IR_INTRINSIC_SET_ROUNDING: return expand_environment(site);
  case IR_INTRINSIC_INIT_TRAMPOLINE: return expand_trampoline(site);
  case IR_INTRINSIC_SETJMP:
  case IR_INTRINSIC_LONGJMP: site_require(site, false, "is not supported on this target"); return 0;
  default: return 0;
  }
}

/* Returns false if the instruction stays. */
static bool expand_instruction(CallSite *site, IrValue *result) {
  const IrInst *inst = ir_inst(site->function, site->call);
  site->intrinsic = ir_intrinsic_of(inst);
  site->type = inst->type;
  if ((inst->op == IR_LOAD || inst->op == IR_STORE) && ir_is_in_segment(site_type_of(site, inst->operands[0]))) {
    *result = expand_segment_access(site);
    return true;
  }
  if (inst->op != IR_CALL || !ir_may_be_expanded(site->intrinsic)) return false;
  site->arguments = ir_arguments(inst);
  site->argument_count = inst->call->argument_count;
  if (expand_in_target(site, result)) return true;
  if (!ir_intrinsic_has(site->intrinsic, IR_IS_LOWERED)) return false;
  *result = expand(site);
  return true;
}

void expand_function(IrFunction *function, const ExpandTarget *target, uint64_t features, const Options *options,
                     IrRarities *rarities, Arena *scratch) {
  CallSite site = {.function = function, .target = target, .features = features, .options = options};
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, count);
  IndexVec expanded = {0};
  /* Backwards, so that splitting a block at each of many calls moves each instruction once. */
  for (site.call = count - 1; site.call; site.call--) {
    IrValue result = 0;
    if (!expand_instruction(&site, &result)) continue;
    site_require(&site, site.type == (result ? site_type_of(&site, result) : ir_void_type(function)),
                 "has the wrong result type");
    /* Unreachable code may define a value by itself, which a chain of replacements must not. */
    replacements[site.call] = result && result < count ? site_cast(&site, IR_FREEZE, result, site.type) : result;
    VEC_PUSH(scratch, &expanded, site.call);
  }
  VEC_FOR_EACH (value, &expanded) ir_remove(function, *value);
  if (expanded.count) ir_replace_values(function, replacements, count);
  if (function->global->requests.flags & IR_CALL_HOOKS) expand_hooks(&site);

  /* The signatures of these intrinsics leave much unsaid. What they became is checked in their place. */
  if (expanded.count) rarities->has_assembly |= ir_verify_function(function, scratch).has_assembly;
}
