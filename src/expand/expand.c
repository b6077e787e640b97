#include "expand/expand.h"

#include "expand/site.h"
#include "ir/verify.h"

/* 0 for a call that has neither a value nor an effect. */
static IrValue expand(const Site *site) {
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
  case IR_INTRINSIC_PRESERVE_STATIC_OFFSET: return site->arguments[0];
  default: return 0;
  }
}

void expand_intrinsics(IrFunction *function, Arena *scratch) {
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, count);
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (opt_intrinsic(inst) < IR_INTRINSIC_CONSTRAINED) continue;
    Site site = {function, value, inst->call->intrinsic, inst->type, ir_arguments(inst), inst->call->argument_count};
    IrValue result = expand(&site);
    site_require(&site, site.type == (result ? site_type_of(&site, result) : opt_void_type(function)),
                 "has the wrong result type");
    /* Unreachable code may define a value by itself, which a chain of replacements must not. */
    replacements[value] = result && result < count ? site_cast(&site, IR_FREEZE, result, site.type) : result;
  }
  for (IrValue value = 1; value < count; value++)
    if (opt_intrinsic(ir_inst(function, value)) >= IR_INTRINSIC_CONSTRAINED) ir_remove(function, value);
  ir_replace_values(function, replacements, count);

  /* The signatures of these intrinsics leave much unsaid. What they became is checked in their place. */
  ir_verify_function(function, scratch);
}
