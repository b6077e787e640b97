#include "opt/vector/lanes.h"

#include "ir/calls.h"
#include "ir/effects.h"

enum { SLOW_COST = 4, DIVISION_COST = 4 };

const VectorTarget *lanes_target(const Optimizer *optimizer) {
  const IrAttributes *attributes = optimizer->function->global->signature.function;
  bool is_wanted = !ir_has(attributes, IR_NOIMPLICITFLOAT) && !ir_has(attributes, IR_STRICTFP);
  return is_wanted && optimizer->vectors.register_bits ? &optimizer->vectors : NULL;
}

bool lanes_can_hold(const IrType *type) {
  if (type->kind == IR_TYPE_INTEGER)
    return type->bits == 1 || (type->bits >= 8 && type->bits <= 64 && is_power_of_two(type->bits));
  return type->kind == IR_TYPE_FLOAT || type->kind == IR_TYPE_DOUBLE ||
         (type->kind == IR_TYPE_POINTER && !type->address_space);
}

const IrValue *lanes_operands(const IrFunction *function, const IrInst *inst, uint32_t *count) {
  const IrValue *operands = inst->operands;
  *count = inst->operand_count;
  if (!lanes_can_hold(inst->type) || !ir_is_pure(function, inst) || inst->op == IR_GEP) return NULL;
  if (inst->op == IR_CALL) {
    IrIntrinsic intrinsic = inst->call->intrinsic;
    bool has_flag = intrinsic == IR_INTRINSIC_ABS || intrinsic == IR_INTRINSIC_CTLZ || intrinsic == IR_INTRINSIC_CTTZ;
    if (!intrinsic || *count != inst->call->argument_count + 1) return NULL;
    *count -= 1 + has_flag;
    operands++;
  }
  for (uint32_t i = 0; i < *count; i++) {
    const IrType *type = ir_type_of(function, operands[i]);
    if (!lanes_can_hold(type) || (inst->op == IR_CALL && type != inst->type)) return NULL;
  }
  return *count && *count <= MOST_LANE_OPERANDS ? operands : NULL;
}

/* ---- Costs ---- */

static bool is_slow(const IrInst *inst) { return inst->op == IR_FDIV || ir_intrinsic_of(inst) == IR_INTRINSIC_SQRT; }

unsigned lanes_scalar_cost(const IrInst *inst) {
  if (inst->op == IR_PHI || inst->op == IR_GEP || inst->op == IR_TRUNC || inst->op == IR_FREEZE ||
      ir_is_annotation(inst))
    return 0;
  if (inst->op == IR_BR) return inst->operand_count;
  if (ir_intrinsic_of(inst) == IR_INTRINSIC_FMULADD) return 2;
  if (ir_op_has(inst->op, IR_OP_INTEGER_BINARY) && ir_op_has(inst->op, IR_TRAPS)) return DIVISION_COST;
  return is_slow(inst) ? SLOW_COST : inst->op == IR_CALL && !ir_is_float(inst->type) ? 2 : 1;
}

/* Each doubling or halving is a step. A mask is as wide as it happens to be. */
unsigned lanes_resizing_cost(const VectorTarget *target, unsigned from_bits, unsigned to_bits, unsigned count) {
  if (from_bits == 1 || to_bits == 1)
    return from_bits == to_bits ? 0 : lanes_registers(target, MAX(from_bits, to_bits), count);
  unsigned cost = 0;
  for (unsigned bits = MAX(from_bits, to_bits); bits > MIN(from_bits, to_bits); bits /= 2)
    cost += lanes_registers(target, bits, count);
  return cost;
}

static unsigned ask(const VectorTarget *target, LaneOperation operation, unsigned count) {
  unsigned each = target->cost(target->tables, operation);
  return each ? each * lanes_registers(target, operation.bits, count) : NO_VECTOR_FORM;
}

static unsigned cast_cost(const VectorTarget *target, const IrInst *inst, const IrType *from, unsigned bits,
                          unsigned count) {
  if (!ir_op_has(inst->op, IR_OP_ROUNDS)) return lanes_resizing_cost(target, from->bits, bits, count);
  if (ir_is_float(from) && ir_is_float(inst->type))
    return ask(target, (LaneOperation){inst->op, .bits = 64, .is_float = true}, count);
  const IrType *integer = ir_is_float(from) ? inst->type : from, *real = ir_is_float(from) ? from : inst->type;
  LaneOperation conversion = {inst->op, .bits = MAX(integer->bits, 32)};
  if (integer->bits < 32) conversion.op = real == from ? IR_FPTOSI : IR_SITOFP;
  unsigned has_floats =
      ask(target, (LaneOperation){IR_FADD, .bits = real->bits, .is_float = true}, 1) / NO_VECTOR_FORM * NO_VECTOR_FORM;
  return has_floats + ask(target, conversion, count) + lanes_resizing_cost(target, integer->bits, real->bits, count);
}

unsigned lanes_cost(const VectorTarget *target, const IrFunction *function, const IrInst *inst, unsigned bits,
                    unsigned count, bool has_one_count) {
  const IrType *operand = ir_type_of(function, inst->operands[inst->op == IR_CALL]);
  bool is_float = ir_is_float(operand) || (inst->op != IR_SELECT && ir_is_float(inst->type));
  if (is_float && target->flushes_denormals && (inst->flags & IR_FAST_MATH) != IR_FAST_MATH) return NO_VECTOR_FORM;
  if (ir_is_cast(inst->op)) return cast_cost(target, inst, operand, bits, count);
  if (inst->op == IR_FREEZE) return 0;
  if (bits == 1 && (inst->op == IR_ICMP || inst->op == IR_FCMP)) bits = operand->bits;
  if (bits == 1) return lanes_registers(target, 16, count);
  bool divides = ir_op_has(inst->op, IR_OP_INTEGER_BINARY) && ir_op_has(inst->op, IR_TRAPS);
  if (divides && !(has_one_count && ir_as_constant(function, inst->operands[1]))) return NO_VECTOR_FORM;
  LaneOperation operation = {inst->op, ir_intrinsic_of(inst), bits, is_float, has_one_count};
  if (operation.intrinsic == IR_INTRINSIC_FSHL ||
      operation.intrinsic == IR_INTRINSIC_FSHR) /* Two shifts and an `or`. */
    return ir_as_constant(function, ir_arguments(inst)[2])
               ? 3 * ask(target, (LaneOperation){IR_LSHR, .bits = bits, .has_one_count = has_one_count}, count)
               : NO_VECTOR_FORM;
  return ask(target, operation, count) * (is_slow(inst) ? SLOW_COST : 1);
}

/* ---- Making vectors ---- */

const IrType *lanes_type(IrFunction *function, const IrType *lane, uint32_t count) {
  return ir_vector_type(function->module, function->arena->trap, lane, count);
}

IrValue lanes_insert_like(Cursor at, IrValue scalar, const IrType *type, const IrValue *operands) {
  IrInst inst = *ir_inst(at.function, scalar);
  IrValue made;
  if (inst.op == IR_CALL) {
    uint32_t count;
    lanes_operands(at.function, &inst, &count);
    IrValue arguments[MOST_LANE_OPERANDS];
    for (uint32_t i = 0; i < inst.call->argument_count; i++)
      arguments[i] = i < count ? operands[i] : ir_zero(at.function, ir_bits_type(at.function, 1));
    made =
        ir_insert_intrinsic(at.function, at.anchor, inst.call->intrinsic, type, arguments, inst.call->argument_count);
  } else {
    made = ir_insert(at.function, at.anchor, inst.op, type, operands, inst.operand_count);
  }
  ir_inst(at.function, made)->detail = inst.detail;
  ir_inst(at.function, made)->flags = inst.flags & IR_FAST_MATH;
  ir_inst(at.function, made)->debug_location = inst.debug_location;
  return made;
}

/* The constants among them, and poison for the rest. */
static IrValue gather_constants(IrFunction *function, const IrValue *scalars, uint32_t stride, uint32_t count) {
  const IrType *lane = ir_type_of(function, scalars[0]);
  const IrConstant **elements = ARENA_ARRAY(function->arena, const IrConstant *, count);
  const IrConstant *poison = ir_constant_poison(function->arena, lane);
  bool has_any = false;
  for (uint32_t i = 0; i < count; i++) {
    elements[i] = ir_as_constant(function, scalars[(size_t)i * stride]);
    has_any |= elements[i] != NULL;
    if (!elements[i]) elements[i] = poison;
  }
  IrConstant vector = {.kind = IR_CONSTANT_AGGREGATE, .type = lanes_type(function, lane, count), .elements = elements};
  return ir_add_constant(function, has_any ? arena_copy(function->arena, &vector, sizeof vector)
                                           : ir_constant_poison(function->arena, vector.type));
}

IrValue lanes_gather(Cursor at, const IrValue *scalars, uint32_t count) {
  IrValue vector = gather_constants(at.function, scalars, 1, count);
  for (uint32_t i = 0; i < count; i++)
    if (scalars[i] && !ir_as_constant(at.function, scalars[i]))
      vector = ir_insert_set_member(at.function, at.anchor, vector, i, scalars[i]);
  return vector;
}

IrValue lanes_splat(Cursor at, IrValue scalar, uint32_t count) {
  IrValue vector = gather_constants(at.function, &scalar, 0, count);
  if (ir_as_constant(at.function, scalar)) return vector;
  return lanes_pick(at, ir_insert_set_member(at.function, at.anchor, vector, 0, scalar), 0, 0, 0, count);
}

IrValue lanes_shuffle(Cursor at, IrValue a, IrValue b, const int32_t *lanes, uint32_t count) {
  const IrType *from = ir_type_of(at.function, a);
  if (!b) b = ir_add_constant(at.function, ir_constant_poison(at.function->arena, from));
  IrValue shuffle =
      IR_INSERT(at.function, at.anchor, IR_SHUFFLEVECTOR, lanes_type(at.function, from->element, count), a, b);
  ir_inst(at.function, shuffle)->lanes = lanes;
  return shuffle;
}

IrValue lanes_pick(Cursor at, IrValue a, IrValue b, int32_t first, int32_t step, uint32_t count) {
  int32_t *lanes = ARENA_ARRAY(at.function->arena, int32_t, count);
  int32_t available = (int32_t)ir_type_of(at.function, a)->count * (b ? 2 : 1);
  for (int32_t i = 0; i < (int32_t)count; i++) lanes[i] = first + i * step < available ? first + i * step : -1;
  return lanes_shuffle(at, a, b, lanes, count);
}
