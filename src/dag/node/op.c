#include "dag/node/op.h"

#include "ir/evaluate.h"

const uint32_t dag_op_traits[UINT8_MAX + 1] = {
#define X(name, operands, traits) traits,
    DAG_OPS(X)
#undef X
};

const uint8_t dag_operand_counts[DAG_FIRST_TARGET_OP] = {
#define X(name, operands, traits) operands,
    DAG_OPS(X)
#undef X
};

typedef struct ShiftFamily {
  uint8_t plain, by_lanes, pair;
} ShiftFamily;

static const ShiftFamily *family_of(DagOp shift) {
  static const ShiftFamily families[] = {{DAG_SHL, DAG_SHL_LANES, DAG_SHL_PAIR},
                                         {DAG_LSHR, DAG_LSHR_LANES, DAG_LSHR_PAIR},
                                         {DAG_ASHR, DAG_ASHR_LANES, DAG_ASHR_PAIR}};
  const ShiftFamily *family = families;
  while (family < &families[COUNT_OF(families) - 1] && shift != family->plain && shift != family->by_lanes &&
         shift != family->pair)
    family++;
  return family;
}

DagOp dag_plain_shift(DagOp shift) { return family_of(shift)->plain; }
DagOp dag_lane_shift(DagOp shift) { return family_of(shift)->by_lanes; }
DagOp dag_pair_shift(DagOp shift) { return family_of(shift)->pair; }

bool dag_evaluate_op(DagOp op, unsigned bits, int64_t a, int64_t b, uint64_t *result) {
  // clang-format off
  static const uint8_t instructions[DAG_FIRST_TARGET_OP] = {
    [DAG_ADD] = IR_ADD, [DAG_SUB] = IR_SUB, [DAG_MUL] = IR_MUL, [DAG_AND] = IR_AND, [DAG_OR] = IR_OR,
    [DAG_XOR] = IR_XOR, [DAG_SHL] = IR_SHL, [DAG_LSHR] = IR_LSHR, [DAG_ASHR] = IR_ASHR, [DAG_UDIV] = IR_UDIV,
    [DAG_SDIV] = IR_SDIV, [DAG_UREM] = IR_UREM, [DAG_SREM] = IR_SREM,
  };
  static const uint16_t intrinsics[DAG_FIRST_TARGET_OP] = {
    [DAG_ROTL] = IR_INTRINSIC_FSHL, [DAG_ROTR] = IR_INTRINSIC_FSHR, [DAG_UMIN] = IR_INTRINSIC_UMIN,
    [DAG_UMAX] = IR_INTRINSIC_UMAX, [DAG_SMIN] = IR_INTRINSIC_SMIN, [DAG_SMAX] = IR_INTRINSIC_SMAX,
  };
  // clang-format on
  const uint64_t arguments[] = {(uint64_t)a, (uint64_t)(dag_op_has(op, DAG_OP_ROTATION) ? a : b), (uint64_t)b};
  IrResult evaluated = instructions[op] ? ir_evaluate(instructions[op], 0, bits, (uint64_t)a, (uint64_t)b)
                                        : ir_evaluate_intrinsic(intrinsics[op], bits, arguments);
  *result = evaluated.word;
  return evaluated.outcome != IR_NOT_EVALUATED;
}
