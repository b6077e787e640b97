#include "gc/rewrite.h"

#include "gc/frame/locals.h"
#include "gc/frame/roots.h"
#include "gc/frame/setjmp.h"
#include "gc/passthrough.h"
#include "gc/provenance.h"
#include "gc/references/canonicalize.h"
#include "gc/references/derived.h"
#include "gc/references/scalarize.h"
#include "gc/statepoints.h"

/* Many front ends keep only whole objects' addresses, in scalars. Their functions need no analysis at all. */
static void find_roots(IrFunction *function, Arena *scratch) {
  bool has_composites = false, needs_bases = function->global->signature.type->is_variadic;
  VEC_FOR_EACH (inst, &function->insts) {
    if (inst->type->has_references && inst->op != IR_NOP) {
      has_composites |= gc_is_composite(inst->type);
      needs_bases |= inst->op == IR_GEP || inst->op == IR_VA_ARG || gc_is_unproven(function, inst) ||
                     (inst->op == IR_CONSTANT && inst->constant->kind != IR_CONSTANT_BITS);
    }
    needs_bases |= gc_asks_for_base(inst);
  }
  if (!has_composites && !needs_bases) return;
  GcBody body = gc_analyze_body(function, scratch);
  if (has_composites) gc_scalarize(&body);
  gc_check_provenance(&body);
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
  if (plan->features & GC_HAS_STATEPOINT) gc_imply_statepoints(function, scratch);
  if (gc_copy_stack_arguments(function, scratch)) plan->features |= GC_HAS_ALLOCA;
  if (!(plan->features & GC_HAS_ALLOCA)) return 0;
  /* A variable that changes between a setjmp and its longjmp is best left in memory, but a rooted alloca cannot hold
   * a derived pointer. */
  bool promotes = !(plan->features & GC_HAS_RETURNS_TWICE) || may_store_derived_pointer(function);
  return (gc_type_locals(function, promotes, scratch) ? GC_PROMOTED : 0) | (promotes ? GC_PROMOTION : 0);
}

void gc_settle_allocas(IrFunction *function, const GcPlan *plan, Arena *scratch) {
  gc_root_error_argument(function, scratch);
  if (!(plan->features & GC_HAS_ALLOCA)) return;
  gc_type_remaining_locals(function, scratch);
  gc_root_allocas(function, scratch);
}

void gc_rewrite_calls(IrFunction *function, const GcPlan *plan, Arena *scratch) {
  gc_bypass_calls(function, scratch);
  gc_canonicalize_references(function, scratch);
  if (plan->features & GC_HAS_RETURNS_TWICE) gc_root_across_setjmp(function, scratch);
  gc_mark_safepoints(function, IR_IMPLIED_SAFEPOINT);
  find_roots(function, scratch);
}
