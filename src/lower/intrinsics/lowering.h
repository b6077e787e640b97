/* A call that is being lowered, and the means to write IR before it. For this folder and the targets. */
#ifndef BELAY_LOWER_INTRINSICS_LOWERING_H
#define BELAY_LOWER_INTRINSICS_LOWERING_H

#include "ir/edit.h"
#include "ir/registers.h"
#include "lower/intrinsics/target.h"
#include "support/options.h"

struct Lowering {
  IrFunction *function;
  const IntrinsicTarget *target;
  RegisterSet reserved; /* The registers that may be named. */
  const Options *options;

  IrValue call;
  IrIntrinsic intrinsic;
  const IrType *type;
  const IrValue *arguments;
  uint32_t argument_count;
};

/* Each gives the call's value, or 0 if it has none. */
IrValue lower_constrained(const Lowering *self);
IrValue lower_fixed_point(const Lowering *self);
IrValue lower_carryless_product(const Lowering *self);
IrValue lower_vector(const Lowering *self);
IrValue lower_predicated(const Lowering *self);
IrValue lower_pattern(const Lowering *self);
IrValue lower_environment(const Lowering *self);
IrValue lower_trampoline(const Lowering *self);
IrValue lower_segment_access(const Lowering *self); /* Here the "call" is a load or a store. */

/* Returns false if the target has no way of its own to do the call. */
bool lower_in_target(const Lowering *self, IrValue *result);

void lower_hooks(const Lowering *self); /* Of the whole function. */

/* The intrinsic's name after "llvm.". */
String lowering_name(const Lowering *self);

/* Whether a name is `stem`, perhaps with more after a dot. */
static inline bool lowering_name_is(String name, const char *stem) {
  size_t length = strlen(stem);
  return string_starts_with(name, (String){stem, length}) && (name.length == length || name.bytes[length] == '.');
}

/* If so, also takes that off the name, with its dot. */
static inline bool lowering_take_word(String *name, const char *stem) {
  if (!lowering_name_is(*name, stem)) return false;
  size_t length = MIN(strlen(stem) + 1, name->length);
  *name = (String){name->bytes + length, name->length - length};
  return true;
}

/* The arithmetic instruction or cast of that name, or IR_NOP; and the pure intrinsic, or IR_NO_INTRINSIC. */
IrOp lowering_find_op(String name);
IrIntrinsic lowering_find_intrinsic(String name);

/* The predicate that a metadata argument names. */
IrPredicate lowering_predicate(const Lowering *self, uint32_t index, bool is_of_floats);

/* Raises an error at the call unless the condition holds. */
void lowering_require(const Lowering *self, bool condition, const char *complaint);

static inline const IrType *lowering_type_of(const Lowering *self, IrValue value) {
  return ir_type_of(self->function, value);
}
static inline uint64_t lowering_immediate(const Lowering *self, uint32_t index) {
  return ir_as_constant(self->function, self->arguments[index])->word;
}

/* Integers of that width, as many as `shape` has lanes. */
const IrType *lowering_integer_type(const Lowering *self, const IrType *shape, uint32_t bits);
IrValue lowering_integer(const Lowering *self, const IrType *type, uint64_t word); /* In every lane. */

IrValue lowering_binary(const Lowering *self, IrOp op, IrValue left, IrValue right);
IrValue lowering_binary_constant(const Lowering *self, IrOp op, IrValue left, uint64_t right);
IrValue lowering_cast(const Lowering *self, IrOp op, IrValue value, const IrType *type);
IrValue lowering_compare(const Lowering *self, IrPredicate predicate, IrValue left, IrValue right);
IrValue lowering_select(const Lowering *self, IrValue condition, IrValue yes, IrValue no);
IrValue lowering_intrinsic(const Lowering *self, IrIntrinsic intrinsic, const IrType *type, const IrValue *arguments,
                           uint32_t count);
IrValue lowering_splat(const Lowering *self, const IrType *vector, IrValue element);
void lowering_store(const Lowering *self, IrValue address, IrValue value); /* At any alignment. */

/* Neither is a safepoint, nor unwinds. */
IrValue lowering_call(const Lowering *self, const char *name, const IrType *type, const IrValue *arguments,
                      uint32_t count);
IrValue lowering_snippet(const Lowering *self, const Snippet *snippet, const IrType *type, const IrValue *arguments,
                         uint32_t count);

#endif
