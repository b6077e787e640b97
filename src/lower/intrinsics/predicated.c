/* llvm.vp.*: operations on those lanes of a vector that a mask and a length both enable. The other lanes of a result
 * are poison, so most are the plain operation. */
#include "lower/intrinsics/lowering.h"

static IrValue enabled_lanes(const Lowering *self, IrValue mask) {
  IrValue length = self->arguments[self->argument_count - 1];
  const IrType *shape = lowering_type_of(self, mask), *counts = lowering_integer_type(self, shape, 32);
  lowering_require(self, shape->kind == IR_TYPE_VECTOR, "needs a mask");
  IrValue numbers = lowering_intrinsic(self, IR_INTRINSIC_STEPVECTOR, counts, NULL, 0);
  return lowering_binary(self, IR_AND, mask,
                         lowering_compare(self, IR_ULT, numbers, lowering_splat(self, counts, length)));
}

/* The instruction or intrinsic of that name. */
static IrValue apply(const Lowering *self, String name, const IrType *type, const IrValue *operands, uint32_t count) {
  IrOp op = lowering_find_op(name);
  if (op != IR_NOP && count == (ir_is_binary(op) ? 2 : 1))
    return ir_insert(self->function, self->call, op, type, operands, count);
  static const struct {
    const char *name;
    IrIntrinsic intrinsic;
  } renamed[] = {{"fmax", IR_INTRINSIC_MAXNUM},
                 {"fmin", IR_INTRINSIC_MINNUM},
                 {"fmaximum", IR_INTRINSIC_MAXIMUM},
                 {"fminimum", IR_INTRINSIC_MINIMUM}};
  for (size_t i = 0; i < COUNT_OF(renamed); i++)
    if (lowering_name_is(name, renamed[i].name)) name = string_of(ir_intrinsic_stem(renamed[i].intrinsic));
  IrIntrinsic intrinsic = lowering_find_intrinsic(name);
  lowering_require(self, intrinsic && !lowering_name_is(name, "cttz.elts"), "is not supported");
  return lowering_intrinsic(self, intrinsic, type, operands, count);
}

static IrValue reduce(const Lowering *self, String name, IrValue enabled) {
  const IrType *vector = lowering_type_of(self, self->arguments[1]);
  lowering_require(self, self->argument_count == 4 && ir_same_shape(vector, lowering_type_of(self, enabled)),
                   "needs a start and a vector");
  IrValue result = self->arguments[0];
  for (uint32_t i = 0; i < vector->count; i++) {
    IrValue operands[] = {result, ir_insert_get_member(self->function, self->call, self->arguments[1], i)};
    IrValue counts = ir_insert_get_member(self->function, self->call, enabled, i);
    result = lowering_select(self, counts, apply(self, name, self->type, operands, 2), result);
  }
  return result;
}

IrValue lower_predicated(const Lowering *self) {
  String name = lowering_name(self);
  lowering_take_word(&name, "vp");
  uint32_t count = self->argument_count - 2; /* Without the mask and the length. */
  lowering_require(self, count >= 1 && count <= 3, "has the wrong number of arguments");
  IrValue operands[3] = {self->arguments[0], self->arguments[1], self->arguments[2]};
  if (lowering_name_is(name, "select") || lowering_name_is(name, "merge"))
    return lowering_select(self, enabled_lanes(self, operands[0]), operands[1], operands[2]);
  if (lowering_name_is(name, "icmp") || lowering_name_is(name, "fcmp"))
    return lowering_compare(self, lowering_predicate(self, 2, *name.bytes == 'f'), operands[0], operands[1]);

  IrValue enabled = enabled_lanes(self, self->arguments[count]);
  if (lowering_take_word(&name, "reduce")) return reduce(self, name, enabled);
  if (lowering_name_is(name, "load") || lowering_name_is(name, "gather"))
    return lowering_intrinsic(self, *name.bytes == 'l' ? IR_INTRINSIC_MASKED_LOAD : IR_INTRINSIC_MASKED_GATHER,
                              self->type, (IrValue[]){operands[0], enabled, ir_undef(self->function, self->type)}, 3);
  if (lowering_name_is(name, "store") || lowering_name_is(name, "scatter"))
    return lowering_intrinsic(self,
                              lowering_name_is(name, "store") ? IR_INTRINSIC_MASKED_STORE : IR_INTRINSIC_MASKED_SCATTER,
                              self->type, (IrValue[]){operands[0], operands[1], enabled}, 3);
  if (ir_op_has(lowering_find_op(name), IR_TRAPS)) {
    lowering_require(self, ir_scalar_type(self->type)->kind == IR_TYPE_INTEGER, "works only on integers");
    operands[1] = lowering_select(self, enabled, operands[1], lowering_integer(self, self->type, 1));
  }
  return apply(self, name, self->type, operands, count);
}
