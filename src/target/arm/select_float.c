/* Selects VFP arithmetic and conversions, and moves between register banks. */
#include "target/arm/select.h"

/* vmla, vmls and vnmls round the product first, so they are exactly the two operations that they replace. */
static bool select_accumulation(Selector *selector, ArmOp op, DagValue addend, DagValue term) {
  const DagNode *product = dag_node(selector->dag, term);
  if (product->op != DAG_FMUL || !select_can_absorb(selector, term)) return false;
  ARM_SELECT(selector, op, mir_def_tied(selector->root, 3), select_use(selector, product->a),
             select_use(selector, product->b), select_use(selector, addend));
  return true;
}

static void select_fused(Selector *selector, const DagNode *node, unsigned is_double) {
  const DagNode *negation = select_match_free(selector, node->a, DAG_FNEG);
  ARM_SELECT(selector, (negation ? ARM_VFMS_S : ARM_VFMA_S) + is_double, mir_def_tied(selector->root, 3),
             select_use(selector, negation ? negation->a : node->a), select_use(selector, node->b),
             select_use(selector, node->c));
}

static void select_negation(Selector *selector, const DagNode *node, unsigned is_double) {
  const DagNode *product = select_match(selector, node->a, DAG_FMUL);
  if (product)
    ARM_SELECT(selector, ARM_VNMUL_S + is_double, mir_def(selector->root), select_use(selector, product->a),
               select_use(selector, product->b));
  else
    arm_add_plain(selector, ARM_VNEG_S + is_double, 1);
}

static void select_join(Selector *selector, const DagNode *node) {
  if (dag_type(selector->dag, node->a) == TYPE_I32)
    arm_add_plain(selector, ARM_VMOV_FROM_CORE_D, 2);
  else
    ARM_SELECT(selector, ARM_VMOV_S, mir_def_tied(selector->root, 2), select_use(selector, node->b),
               select_use(selector, node->a))
        ->form = ARM_UPPER_0;
}

/* Conversions keep an integer, or the bits of a half, in a float register. */
static void convert_to_core(Selector *selector, const DagNode *node, ArmOp op) {
  Vreg bits = select_temporary(selector, TYPE_F32);
  ARM_SELECT(selector, op + (dag_type(selector->dag, node->a) == TYPE_F64), mir_def(bits),
             select_use(selector, node->a));
  ARM_SELECT(selector, ARM_VMOV_TO_CORE_S, mir_def(selector->root), mir_use(bits));
}

static void convert_from_core(Selector *selector, const DagNode *node, ArmOp op) {
  Vreg bits = select_temporary(selector, TYPE_F32);
  const DagNode *load = dag_node(selector->dag, node->a);
  if (load->type == TYPE_I32 && load->detail & DAG_ALIGNED && select_can_absorb_load(selector, node->a))
    arm_select_load(selector, ARM_VLDR_S, load)->operands[0] = mir_def(bits);
  else
    ARM_SELECT(selector, ARM_VMOV_FROM_CORE_S, mir_def(bits), select_use(selector, node->a));
  ARM_SELECT(selector, op + (node->type == TYPE_F64), mir_def(selector->root), mir_use(bits));
}

static void select_format_change(Selector *selector, const DagNode *node) {
  if (node->type == TYPE_I16)
    convert_to_core(selector, node, ARM_VCVT_TO_HALF);
  else if (dag_type(selector->dag, node->a) == TYPE_I16)
    convert_from_core(selector, node, ARM_VCVT_FROM_HALF);
  else
    arm_add_plain(selector, ARM_VCVT_FLOAT_S + (node->type == TYPE_F64), 1);
}

bool arm_select_float(Selector *selector, const DagNode *node) {
  unsigned is_double = node->type == TYPE_F64;
  switch (node->op) {
  case DAG_FADD:
    if (!select_accumulation(selector, ARM_VMLA_S + is_double, node->a, node->b) &&
        !select_accumulation(selector, ARM_VMLA_S + is_double, node->b, node->a))
      arm_add_plain(selector, ARM_VADD_S + is_double, 2);
    break;
  case DAG_FSUB:
    if (!select_accumulation(selector, ARM_VMLS_S + is_double, node->a, node->b) &&
        !select_accumulation(selector, ARM_VNMLS_S + is_double, node->b, node->a))
      arm_add_plain(selector, ARM_VSUB_S + is_double, 2);
    break;
  case DAG_FMUL: arm_add_plain(selector, ARM_VMUL_S + is_double, 2); break;
  case DAG_FDIV: arm_add_plain(selector, ARM_VDIV_S + is_double, 2); break;
  case DAG_FMA: select_fused(selector, node, is_double); break;
  case DAG_FNEG: select_negation(selector, node, is_double); break;
  case DAG_FABS: arm_add_plain(selector, ARM_VABS_S + is_double, 1); break;
  case DAG_FSQRT: arm_add_plain(selector, ARM_VSQRT_S + is_double, 1); break;
  case DAG_FLOAT_TO_FLOAT: select_format_change(selector, node); break;
  case DAG_SATURATE:
    convert_to_core(selector, node, node->detail ? ARM_VCVT_TO_SIGNED_S : ARM_VCVT_TO_UNSIGNED_S);
    break;
  case DAG_FLOAT_TO_SIGNED: convert_to_core(selector, node, ARM_VCVT_TO_SIGNED_S); break;
  case DAG_FLOAT_TO_UNSIGNED: convert_to_core(selector, node, ARM_VCVT_TO_UNSIGNED_S); break;
  case DAG_SIGNED_TO_FLOAT: convert_from_core(selector, node, ARM_VCVT_FROM_SIGNED_S); break;
  case DAG_UNSIGNED_TO_FLOAT: convert_from_core(selector, node, ARM_VCVT_FROM_UNSIGNED_S); break;
  case DAG_BITCAST:
    arm_add_plain(selector, node->type == TYPE_F32 ? ARM_VMOV_FROM_CORE_S : ARM_VMOV_TO_CORE_S, 1);
    break;
  case DAG_HALF:
    arm_add_plain(selector, node->type == TYPE_F32 ? ARM_VMOV_S : ARM_VMOV_TO_CORE_S, 1)->form =
        node->detail ? ARM_UPPER_1 : 0;
    break;
  case DAG_JOIN: select_join(selector, node); break;
  default: return false;
  }
  return true;
}
