/* Making calls, and the other instructions that take more than operands to make. */
#ifndef BELAY_IR_CALLS_H
#define BELAY_IR_CALLS_H

#include "ir/edit.h"

/* All of a body's, by their numbers. */
IndexVec ir_list_calls(const IrFunction *function, Arena *arena);

/* The address of what ir_runtime_symbol finds. */
IrValue ir_function_named(IrFunction *function, const char *name);

/* `call` has all but its type, which is made from the arguments. */
IrValue ir_insert_call(IrFunction *function, IrValue anchor, IrValue callee, IrCall call, const IrType *result,
                       const IrValue *arguments);

/* Its name is the bare stem, from which LLVM infers the rest. */
IrValue ir_insert_intrinsic(IrFunction *function, IrValue anchor, IrIntrinsic intrinsic, const IrType *result,
                            const IrValue *arguments, uint32_t count);
#define IR_INSERT_INTRINSIC(function, anchor, intrinsic, result, ...)                                                  \
  ir_insert_intrinsic(function, anchor, intrinsic, result, (IrValue[]){__VA_ARGS__},                                   \
                      COUNT_OF(((IrValue[]){__VA_ARGS__})))

/* Suits a call of an intrinsic to its arguments, whose types have changed. */
void ir_retype_intrinsic(IrFunction *function, IrValue call);

/* A memcpy, a memmove or a memset that is not volatile. */
IrValue ir_insert_bulk_access(IrFunction *function, IrValue anchor, IrIntrinsic intrinsic, IrValue to, IrValue from,
                              IrValue size);

/* Promises a bulk access the logarithms of its pointers' alignments. */
void ir_align_arguments(IrFunction *function, IrValue call, unsigned to, unsigned from);

/* The logarithm of the alignment that a call promises for an argument. */
static inline unsigned ir_argument_alignment(const IrInst *call, uint32_t index) {
  const IrAttributes *attributes = ir_parameter_attributes(&call->call->signature, index);
  return attributes && attributes->alignment ? lowest_bit(attributes->alignment) : 0;
}

/* Gives it "gc-leaf-function". */
void ir_mark_leaf_call(Arena *arena, IrCall *call);

/* The same reference, marked as a base: an offset of zero that nothing folds. */
IrValue ir_insert_base(IrFunction *function, IrValue anchor, IrValue reference);

/* Likewise for each reference in a value, but only if it would otherwise be taken for a derived pointer. */
IrValue ir_keep_bases(IrFunction *function, IrValue anchor, IrValue value);

/* An icmp or an fcmp, of scalars or of vectors. */
IrValue ir_insert_compare(IrFunction *function, IrValue anchor, IrPredicate predicate, IrValue left, IrValue right);

IrValue ir_insert_load(IrFunction *function, IrValue anchor, const IrType *type, IrValue address,
                       unsigned log_alignment);
IrValue ir_insert_store(IrFunction *function, IrValue anchor, IrValue address, IrValue value, unsigned log_alignment);

/* Adds a copy of an instruction or a leaf, perhaps of another body, that is in no block yet. It has the same operands.
 */
IrValue ir_add_copy(IrFunction *function, const IrInst *original);

#endif
