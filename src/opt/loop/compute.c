#include "opt/loop/compute.h"

#include "ir/calls.h"

IrValue compute_binary(Cursor at, IrOp op, IrValue left, IrValue right) {
  return IR_INSERT(at.function, at.anchor, op, ir_type_of(at.function, left), left, right);
}

IrValue compute_with_constant(Cursor at, IrOp op, IrValue left, uint64_t right) {
  if (op != IR_AND && right == (op == IR_MUL || op == IR_UDIV)) return left;
  return compute_binary(at, op, left, ir_integer(at.function, ir_type_of(at.function, left), right));
}

IrValue compute_comparison(Cursor at, IrPredicate predicate, IrValue left, IrValue right) {
  return ir_insert_compare(at.function, at.anchor, predicate, left, right);
}

IrValue compute_selection(Cursor at, IrValue condition, IrValue yes, IrValue no) {
  return IR_INSERT(at.function, at.anchor, IR_SELECT, ir_type_of(at.function, yes), condition, yes, no);
}

IrValue compute_resized(Cursor at, IrValue value, const IrType *type, IrOp extension) {
  const IrType *from = ir_type_of(at.function, value);
  if (from == type) return value;
  IrOp op = from->kind == IR_TYPE_POINTER ? IR_PTRTOINT : from->bits > type->bits ? IR_TRUNC : extension;
  return IR_INSERT(at.function, at.anchor, op, type, value);
}

static IrValue add_to(Cursor at, IrValue start, IrValue more) {
  bool is_pointer = ir_type_of(at.function, start)->kind == IR_TYPE_POINTER;
  return is_pointer ? ir_insert_offset(at.function, at.anchor, start, more) : compute_binary(at, IR_ADD, start, more);
}

IrValue compute_sum(Cursor at, const Sum *sum) {
  const IrType *type = ir_bits_type(at.function, sum->bits);
  IrValue total = sum->pointer;
  for (const Term *term = sum->terms; term < sum->terms + sum->term_count; term++) {
    IrValue addend =
        compute_with_constant(at, IR_MUL, compute_resized(at, term->value, type, term->extension), term->weight);
    total = total ? add_to(at, total, addend) : addend;
  }
  if (total && !sum->offset) return total;
  IrValue offset = ir_integer(at.function, type, (uint64_t)sum->offset);
  return total ? add_to(at, total, offset) : offset;
}

IrValue compute_advance(Cursor at, IrValue start, int64_t step, IrValue trips) {
  if (!step) return start;
  trips = compute_resized(at, trips, ir_bits_type(at.function, ir_type_of(at.function, start)->bits), IR_ZEXT);
  return add_to(at, start, compute_with_constant(at, IR_MUL, trips, (uint64_t)step));
}

/* How far the tested value has to go, in its own direction. */
static IrValue compute_distance(Cursor at, const CountedExit *exit) {
  bool rises = exit->evolution.step > 0;
  const Sum *low = rises ? &exit->evolution.start : &exit->limit, *high = rises ? &exit->limit : &exit->evolution.start;
  Sum difference;
  if (sum_subtract(at.function, high, low, &difference)) return compute_sum(at, &difference);
  const IrType *type = ir_bits_type(at.function, low->bits);
  IrValue from = compute_resized(at, compute_sum(at, low), type, IR_NOP);
  return compute_binary(at, IR_SUB, compute_resized(at, compute_sum(at, high), type, IR_NOP), from);
}

IrValue compute_count(Cursor at, const CountedExit *exit) {
  const IrType *type = ir_bits_type(at.function, exit->limit.bits);
  if (exit->constant != UNKNOWN_COUNT) return ir_integer(at.function, type, exit->constant);
  IrValue distance = compute_distance(at, exit);
  uint64_t stride = magnitude(exit->evolution.step);
  if (exit->predicate == IR_NE) return compute_with_constant(at, IR_UDIV, distance, stride);
  bool is_strict = !(ir_relations(exit->predicate) & IR_EQUAL);
  IrValue count = distance;
  if (stride > 1 || !is_strict) {
    count = compute_with_constant(at, IR_UDIV, compute_with_constant(at, IR_SUB, distance, is_strict), stride);
    count = compute_with_constant(at, IR_ADD, count, 1);
  }
  IrValue passes = compute_comparison(at, exit->predicate, compute_sum(at, &exit->evolution.start), exit->bound);
  return compute_selection(at, passes, count, ir_zero(at.function, type));
}
