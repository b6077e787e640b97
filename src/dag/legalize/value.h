/* Values of any IR type, as lists of legal parts, and the operations on them.
 *
 *   integer     The narrowest machine type that holds it, or words, low first. Bits past its width are unspecified,
 *               except that an i1 is a truth value.
 *   float       Its machine type; or if the target has none, its bits, as an integer.
 *   vector      Packed, if the target has vectors of its element: whole registers, the spare lanes unspecified.
 *               They are long ones if the target has those and a short one is too small. A vector that is not
 *               packed is its elements one after another.
 *   mask        A packed vector of i1. Its lanes are as wide as suited whatever made it, so the type of its parts must
 *               be asked. In phis and aggregates it has the width that value_shape gives.
 *   aggregate   Its members one after another.
 *
 * Only a value that is a scalar pointer is ever a reference. Inside a vector or aggregate, a reference is bits.
 */
#ifndef BELAY_DAG_LEGALIZE_VALUE_H
#define BELAY_DAG_LEGALIZE_VALUE_H

#include "dag/node/make.h"

typedef struct Value {
  const IrType *type;
  DagValue *parts; /* May be shared: only whoever made them writes to them. */
  uint32_t count;
} Value;

/* The parts of what is no aggregate. */
typedef struct Shape {
  MachineType type;
  uint32_t count;
} Shape;

/* What is left of a type when its aggregates are flattened. */
typedef struct Member {
  const IrType *type;
  uint64_t offset;
} Member;
typedef VEC(Member) MemberVec;

/* An operation whose operands have one type: a DAG_OP_INTEGER, a DAG_OP_FLOAT or COMPARE. */
typedef struct Operation {
  DagOp op;
  uint8_t detail;
  unsigned operand_count;
  Value operands[3];
} Operation;

/* The machine type that a scalar type is, bit for bit, or VOID. */
static inline MachineType value_exact_type(const Dag *dag, const IrType *type) {
  static const uint8_t integers[65] = {[8] = TYPE_I8, [16] = TYPE_I16, [32] = TYPE_I32, [64] = TYPE_I64};
  if (type->kind == IR_TYPE_INTEGER || type->kind == IR_TYPE_POINTER)
    return type->bits <= type_bits(dag->target->pointer_type) ? integers[type->bits] : TYPE_VOID;
  MachineType exact;
  switch (type->kind) {
  case IR_TYPE_FLOAT: return TYPE_F32;
  case IR_TYPE_DOUBLE: return TYPE_F64;
  case IR_TYPE_X86_FP80: exact = TYPE_F80; break;
  case IR_TYPE_FP128: exact = TYPE_F128; break;
  default: return TYPE_VOID;
  }
  return dag->target->types >> exact & 1 ? exact : TYPE_VOID;
}

static inline bool ir_is_truth(const IrType *type) { return type->kind == IR_TYPE_INTEGER && type->bits == 1; }

/* value.c: types. */
Shape value_shape(Dag *dag, const IrType *type);
MachineType value_register_for(const Dag *dag, MachineType lane, uint64_t count); /* Of a packed vector. */
bool value_is_packed(const Dag *dag, const IrType *type);
uint32_t value_part_count(Dag *dag, const IrType *type);
MemberVec value_members(Dag *dag, const IrType *type);
const IrType *value_integer_type(Dag *dag, uint32_t bits);
const IrType *value_vector_type(Dag *dag, const IrType *element, uint64_t count);
const IrType *value_ir_type(Dag *dag, MachineType type);
const IrType *value_with_element(Dag *dag, const IrType *type, const IrType *element); /* A vector if `type` is. */

/* value.c: making values. Constants of vector type have the same in every lane. */
Value value_new(Dag *dag, const IrType *type, uint32_t count); /* The caller sets the parts. */
Value value_single(Dag *dag, const IrType *type, DagValue part);
Value value_of_node(Dag *dag, DagValue node);
Value value_of_constant(Dag *dag, const IrConstant *constant);
Value value_undef(Dag *dag, const IrType *type);
Value value_integer(Dag *dag, const IrType *type, int64_t integer);
Value value_bit_range(Dag *dag, const IrType *type, uint32_t low, uint32_t end); /* Only those bits are set. */
Value value_member(Dag *dag, Value aggregate, const IrPath *path);
Value value_with_member(Dag *dag, Value aggregate, Value member, const IrPath *path); /* Writes to its parts. */
Value value_pair(Dag *dag, const IrType *type, Value first, Value second);

/* value.c: phis of two inputs. `value_phi_after_if` may follow dag_end_if, once for each value. */
Value value_phi(Dag *dag, Value like);
void value_fill_phi(Dag *dag, Value phi, Value first, Value second);
Value value_phi_after_if(Dag *dag, Value if_skipped, Value if_run);

/* operate.c: on any scalar or vector. */
void value_operate(Dag *dag, const Operation *operation, Value results[2]);
Value value_unary(Dag *dag, DagOp op, Value a);
Value value_binary(Dag *dag, DagOp op, Value a, Value b);
Value value_binary_constant(Dag *dag, DagOp op, Value a, int64_t b);
Value value_ternary(Dag *dag, DagOp op, Value a, Value b, Value c);
Value value_two_results(Dag *dag, DagOp op, Value a, Value b, Value *second);
Value value_compare(Dag *dag, IrPredicate predicate, Value a, Value b);
Value value_compare_constant(Dag *dag, IrPredicate predicate, Value a, int64_t b);
Value value_select(Dag *dag, Value condition, Value if_true, Value if_false);
Value value_resize(Dag *dag, Value integer, const IrType *type, DagOp extension);
Value value_resize_exactly(Dag *dag, Value integer, const IrType *type, DagOp extension); /* Loses no bits. */
Value value_convert(Dag *dag, DagOp conversion, Value value, const IrType *type);
Value value_bitcast(Dag *dag, Value value, const IrType *type);
Value value_as_integer(Dag *dag, Value value); /* Lane by lane. */
Value value_cast(Dag *dag, IrOp op, Value value, const IrType *type);
Value value_arithmetic(Dag *dag, IrOp op, Value a, Value b);
DagOp value_arithmetic_op(IrOp op); /* For a binary operation but frem. */

/* formula.c: says an integer operation with simpler ones. */
void value_expand(Dag *dag, const Operation *operation, Value results[2]);

/* integer.c: scalars that are no machine type. */
void value_operate_on_integers(Dag *dag, const Operation *operation, Value results[2]);
Value value_resize_integer(Dag *dag, Value integer, const IrType *type, DagOp extension);
Value value_divide_in_library(Dag *dag, DagOp op, Value a, Value b);
Value value_extract_bits(Dag *dag, Value integer, uint32_t offset, const IrType *type);
Value value_concatenate(Dag *dag, const IrType *type, const Value *integers, uint32_t count); /* Low first. */

/* float.c */
Value value_expand_float(Dag *dag, const Operation *operation);
Value value_test_class(Dag *dag, Value value, unsigned classes);
Value value_power_of_two(Dag *dag, const IrType *type, int exponent);

/* Calls libm's function of that name for the first argument's type, lane by lane. Floats among the others have that
 * type too. */
Value value_call_math(Dag *dag, const char *name, const Value *arguments, unsigned count, const IrType *result);
const char *value_math_name(Dag *dag, const char *name, const IrType *type);
const char *value_float_mode(const IrType *type); /* As the runtime's functions spell it: sf, df... */

/* convert.c */
Value value_convert_scalar(Dag *dag, DagOp conversion, Value value, const IrType *type);
Value value_expand_conversion(Dag *dag, DagOp conversion, Value value, const IrType *type);
Value value_convert_saturating(Dag *dag, bool is_signed, Value value, const IrType *type);

/* vector.c */
Value value_lane(Dag *dag, Value vector, uint32_t lane);
Value value_lane_at(Dag *dag, Value vector, Value index);
Value value_with_lane_at(Dag *dag, Value vector, Value element, Value index); /* May write to its parts. */
Value value_from_lanes(Dag *dag, const IrType *type, const Value *elements);
Value value_lane_numbers(Dag *dag, const IrType *type);
Value value_splat(Dag *dag, const IrType *type, Value element);
Value value_shuffle(Dag *dag, const IrType *type, Value a, Value b, const int32_t *lanes);
Value value_extend_field(Dag *dag, const IrType *type, Value vector, const int32_t *lanes, DagOp extension);
Value value_reduce(Dag *dag, DagOp op, Value vector);

/* Gives a packed vector the lanes of another. If those are narrower, `extension` says what the wide ones are already.
 */
Value value_with_lane_type(Dag *dag, Value packed, MachineType vector, DagOp extension);

Value value_in_shape(Dag *dag, Value value); /* Only a mask can be out of it. */
Value value_mask_bits(Dag *dag, Value mask, const IrType *type);

/* A packed vector's parts cut into short ones, and such parts made into a value again. */
Value value_in_short_parts(Dag *dag, Value packed);
Value value_from_short_parts(Dag *dag, Value packed);

void value_unroll(Dag *dag, const Operation *operation, Value results[2]);

/* memory.c. `flags` is DAG_VOLATILE or 0. */
Value value_load(Dag *dag, const IrType *type, DagValue address, uint64_t alignment, unsigned flags);
void value_store(Dag *dag, DagValue address, Value value, uint64_t alignment, unsigned flags);

/* An integer of two words in one access, which is a DagAccess. Atomic ones that are not too wide always succeed; of
 * others, the target may decline, and then there are no parts, or the answer is false. */
Value value_load_pair(Dag *dag, DagValue address, unsigned access);
bool value_store_pair(Dag *dag, DagValue address, Value pair, unsigned access);

DagValue value_temporary(Dag *dag, const IrType *type); /* The address of a new slot that can hold one. */

/* memory.c: blocks of memory. `flags` are DAG_VOLATILE and this: */
enum { DAG_WITHOUT_LIBRARY = 1 << 8 };
void dag_copy_memory(Dag *dag, DagValue to, DagValue from, DagValue size, bool may_overlap, unsigned flags);
void dag_fill_memory(Dag *dag, DagValue to, DagValue byte, DagValue size, unsigned flags);
void dag_clear_bytes(Dag *dag, DagValue to, uint64_t size, unsigned flags);
void dag_copy_bytes(Dag *dag, DagValue to, DagValue from, uint64_t size);

/* legalize.c: each calls a runtime function, which is never a safepoint. `result` may be NULL. */
Value value_call(Dag *dag, const char *name, const Value *arguments, unsigned count, const IrType *result);
void dag_call_library(Dag *dag, const char *name, const DagValue *arguments, unsigned argument_count,
                      const MachineType *result_types, DagValue results[], unsigned result_count);

#endif
