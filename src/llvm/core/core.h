/* What the parts of Core.h share. */
#ifndef BELAY_LLVM_CORE_CORE_H
#define BELAY_LLVM_CORE_CORE_H

#include "llvm/llvm.h"

/* A getter and a setter for one field, which `place` names in terms of `self`. */
#define PROPERTY(Owner, Thing, getter, setter, place)                                                                  \
  API Thing LLVM##getter(Owner *self) { return place; }                                                                \
  API void LLVM##setter(Owner *self, Thing given) { (place) = given; }

/* Likewise, for some bits of a field. */
#define FLAG_PROPERTY(getter, setter, place, bits)                                                                     \
  API Bool LLVM##getter(Value *self) { return ((place) & (bits)) != 0; }                                               \
  API void LLVM##setter(Value *self, Bool is_set) { (place) = is_set ? (place) | (bits) : (place) & ~(bits); }

/* The two ends of a list, which `list` names in terms of `owner`, and the steps along it. */
#define ITERATION(Name, Owner, list)                                                                                   \
  API Value *LLVMGetFirst##Name(Owner *owner) { return (list).first; }                                                 \
  API Value *LLVMGetLast##Name(Owner *owner) { return (list).last; }                                                   \
  API Value *LLVMGetNext##Name(Value *value) { return value->next; }                                                   \
  API Value *LLVMGetPrevious##Name(Value *value) { return value->previous; }

typedef struct Bundle {
  String tag;
  uint32_t count;
  Value *operands[];
} Bundle;

/* values.c: between LLVM's numbers and the IR's. */
unsigned opcode_of(const Value *instruction_or_expression);
Value operation_of(unsigned opcode); /* A shape with its `op` and flags. */
uint32_t flags_of_address(unsigned llvm_flags);
static inline IrOrdering ordering_of(unsigned number) { return (IrOrdering)(number - (number > IR_MONOTONIC)); }
static inline unsigned number_of_ordering(IrOrdering ordering) { return ordering + (ordering > IR_MONOTONIC); }

/* constants.c */
Value address_shape(Operands *list, Type *type, Value *pointer, Value *const *indices, unsigned count, uint32_t flags);
Value shuffle_shape(Value *left, Value *mask); /* Its lanes last as long as the graph. */
IrOp pointer_cast(Type *from, Type *to);
API Value *LLVMSizeOf(Type *type);

/* globals.c */
API Value *LLVMAddFunction(Module *module, const char *name, Type *type);
API Value *LLVMGetOrInsertFunction(Module *module, const char *name, size_t length, Type *type);

/* intrinsics.c */
Value *declare_intrinsic(Module *module, unsigned intrinsic, Type *const *overloads, size_t count);
void give_intrinsic_attributes(Value *function);

/* Text, and so what passes print, may call an intrinsic by its bare name with any types. This gives those calls the
 * declarations that LLVM requires, for the functions from `first` on. */
void spell_out_intrinsics(Value *first);

/* metadata.c: a node that holds a wrapped constant stands for it, where metadata is a value. */
Value *node_of_value(Value *value);

#endif
