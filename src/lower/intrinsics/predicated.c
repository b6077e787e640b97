/* llvm.vp.*: operations on those lanes of a vector that a mask and a length both enable. The other lanes of a result
 * are poison, so most are the plain operation. */
#include "lower/intrinsics/call.h"

static IrValue enabled_lanes(const CallSite *site, IrValue mask) {
  IrValue length = site->arguments[site->argument_count - 1];
  const IrType *shape = site_type_of(site, mask), *counts = site_integer_type(site, shape, 32);
  site_require(site, shape->kind == IR_TYPE_VECTOR, "needs a mask");
  IrValue numbers = site_intrinsic(site, IR_INTRINSIC_STEPVECTOR, counts, NULL, 0);
  return site_binary(site, IR_AND, mask, site_compare(site, IR_ULT, numbers, site_splat(site, counts, length)));
}

/* The instruction or intrinsic of that name. */
static IrValue apply(const CallSite *site, String name, const IrType *type, const IrValue *operands, uint32_t count) {
  for (IrOp op = IR_ADD; op <= IR_INTTOPTR; op++)
    if (site_name_is(name, ir_op_name(op)) && count == (op >= IR_FNEG ? 1 : 2))
      return ir_insert(site->function, site->call, op, type, operands, count);
  static const struct {
    const char *name;
    IrIntrinsic intrinsic;
  } renamed[] = {{"fmax", IR_INTRINSIC_MAXNUM},
                 {"fmin", IR_INTRINSIC_MINNUM},
                 {"fmaximum", IR_INTRINSIC_MAXIMUM},
                 {"fminimum", IR_INTRINSIC_MINIMUM}};
  for (size_t i = 0; i < COUNT_OF(renamed); i++)
    if (site_name_is(name, renamed[i].name)) name = string_of(ir_intrinsic_stem(renamed[i].intrinsic));
  IrIntrinsic intrinsic = IR_INTRINSIC_ABS;
  while (intrinsic <= IR_INTRINSIC_IS_FPCLASS && !site_name_is(name, ir_intrinsic_stem(intrinsic))) intrinsic++;
  site_require(site, intrinsic <= IR_INTRINSIC_IS_FPCLASS && !site_name_is(name, "cttz.elts"), "is not supported");
  return site_intrinsic(site, intrinsic, type, operands, count);
}

static IrValue reduce(const CallSite *site, String name, IrValue enabled) {
  const IrType *vector = site_type_of(site, site->arguments[1]);
  site_require(site, site->argument_count == 4 && ir_same_shape(vector, site_type_of(site, enabled)),
               "needs a start and a vector");
  IrValue result = site->arguments[0];
  for (uint32_t i = 0; i < vector->count; i++) {
    IrValue operands[] = {result, ir_insert_get_member(site->function, site->call, site->arguments[1], i)};
    IrValue counts = ir_insert_get_member(site->function, site->call, enabled, i);
    result = site_select(site, counts, apply(site, name, site->type, operands, 2), result);
  }
  return result;
}

static String after(String name, const char *prefix) {
  size_t length = MIN(strlen(prefix), name.length);
  return (String){name.bytes + length, name.length - length};
}

IrValue expand_predicated(const CallSite *site) {
  String name = after(site_name(site), "vp.");
  uint32_t count = site->argument_count - 2; /* Without the mask and the length. */
  site_require(site, count >= 1 && count <= 3, "has the wrong number of arguments");
  IrValue operands[3] = {site->arguments[0], site->arguments[1], site->arguments[2]};
  if (site_name_is(name, "select") || site_name_is(name, "merge"))
    return site_select(site, enabled_lanes(site, operands[0]), operands[1], operands[2]);
  if (site_name_is(name, "icmp") || site_name_is(name, "fcmp"))
    return site_compare(site, site_predicate(site, 2, *name.bytes == 'f'), operands[0], operands[1]);

  IrValue enabled = enabled_lanes(site, site->arguments[count]);
  if (site_name_is(name, "reduce")) return reduce(site, after(name, "reduce."), enabled);
  if (site_name_is(name, "load") || site_name_is(name, "gather"))
    return site_intrinsic(site, *name.bytes == 'l' ? IR_INTRINSIC_MASKED_LOAD : IR_INTRINSIC_MASKED_GATHER, site->type,
                          (IrValue[]){operands[0], enabled, ir_undef(site->function, site->type)}, 3);
  if (site_name_is(name, "store") || site_name_is(name, "scatter"))
    return site_intrinsic(site, site_name_is(name, "store") ? IR_INTRINSIC_MASKED_STORE : IR_INTRINSIC_MASKED_SCATTER,
                          site->type, (IrValue[]){operands[0], operands[1], enabled}, 3);
  for (IrOp op = IR_UDIV; op <= IR_SREM; op++) {
    if (!site_name_is(name, ir_op_name(op))) continue;
    site_require(site, ir_scalar_type(site->type)->kind == IR_TYPE_INTEGER, "works only on integers");
    operands[1] = site_select(site, enabled, operands[1], site_integer(site, site->type, 1));
  }
  return apply(site, name, site->type, operands, count);
}
