/* Constrained floating point. Each operation becomes the plain one, on scalars, pinned to its place; and the function
 * is marked strict, so that the DAG uses only what holds in every rounding mode and raises the right flags. */
#include "lower/intrinsics/lowering.h"

enum { MOST_OPERANDS = 3 };

/* A constrained operation must run where it is written, between whatever sets the rounding mode and whatever reads the
 * flags. So its operands and its result each pass through volatile memory, which nothing folds, merges or moves. */
static IrValue pin(const Lowering *self, IrValue value) {
  IrFunction *function = self->function;
  const IrType *type = lowering_type_of(self, value);
  lowering_require(self, type->bits && !type->has_references, "works only on numbers");
  IrValue slot = ir_insert_alloca(function, type);
  IrValue accesses[2];
  accesses[0] = IR_INSERT(function, self->call, IR_STORE, ir_void_type(function), slot, value);
  accesses[1] = IR_INSERT(function, self->call, IR_LOAD, type, slot);
  for (size_t i = 0; i < COUNT_OF(accesses); i++) {
    ir_inst(function, accesses[i])->flags = IR_VOLATILE;
    ir_inst(function, accesses[i])->log_alignment = (uint8_t)lowest_bit(type->alignment);
  }
  return accesses[1];
}

/* A comparison is quiet. Converting a NaN to an integer raises the flag that a signaling one would. */
static void signal_if_unordered(const Lowering *self, const IrValue operands[2]) {
  enum { QUIET_NAN = 0x7fc00000 };
  const IrType *word = ir_bits_type(self->function, 32),
               *single = ir_simple_type(self->function->module, IR_TYPE_FLOAT);
  IrValue is_unordered = lowering_compare(self, IR_FUNO, operands[0], operands[1]);
  IrValue bits = lowering_binary_constant(self, IR_MUL, lowering_cast(self, IR_ZEXT, is_unordered, word), QUIET_NAN);
  pin(self, lowering_cast(self, IR_FPTOSI, lowering_cast(self, IR_BITCAST, bits, single), word));
}

static IrValue unconstrained(const Lowering *self, const IrType *type, const IrValue *operands, uint32_t count) {
  String name = lowering_name(self);
  lowering_take_word(&name, "experimental.constrained");
  if (count == 2 && (lowering_name_is(name, "fcmp") || lowering_name_is(name, "fcmps"))) {
    if (lowering_name_is(name, "fcmps")) signal_if_unordered(self, operands);
    return lowering_compare(self, lowering_predicate(self, 2, true), operands[0], operands[1]);
  }
  IrOp op = lowering_find_op(name);
  if (ir_op_has(op, IR_OP_FLOAT_BINARY | IR_OP_ROUNDS) && count == (ir_is_cast(op) ? 1 : 2))
    return ir_insert(self->function, self->call, op, type, operands, count);
  IrIntrinsic intrinsic = lowering_find_intrinsic(name);
  lowering_require(self, intrinsic && count && ir_is_float(lowering_type_of(self, operands[0])),
                   "has no such operation on these operands");
  return lowering_intrinsic(self, intrinsic, type, operands, count);
}

static IrValue lower_lane(const Lowering *self, uint32_t lane) {
  IrValue operands[MOST_OPERANDS];
  uint32_t count = 0;
  for (; count < MIN(self->argument_count, MOST_OPERANDS); count++) {
    IrValue operand = self->arguments[count];
    const IrType *type = lowering_type_of(self, operand);
    if (type->kind == IR_TYPE_METADATA) break;
    if (type->kind == IR_TYPE_VECTOR) {
      lowering_require(self, ir_same_shape(type, self->type),
                       "must have as many lanes in its result as in its operands");
      operand = ir_insert_get_member(self->function, self->call, operand, lane);
    }
    operands[count] = pin(self, operand);
  }
  return pin(self, unconstrained(self, ir_scalar_type(self->type), operands, count));
}

/* A register's spare lanes would raise flags of their own, and ARM's vector unit has only one rounding mode. */
IrValue lower_constrained(const Lowering *self) {
  self->function->is_strict = true;
  if (self->type->kind != IR_TYPE_VECTOR) return lower_lane(self, 0);
  IrValue result = ir_undef(self->function, self->type);
  for (uint32_t lane = 0; lane < self->type->count; lane++)
    result = ir_insert_set_member(self->function, self->call, result, lane, lower_lane(self, lane));
  return result;
}
