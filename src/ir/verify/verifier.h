/* What the parts of the verifier share. Private to this folder. */
#ifndef BELAY_IR_VERIFY_VERIFIER_H
#define BELAY_IR_VERIFY_VERIFIER_H

#include "ir/print/print.h"
#include "ir/verify/verify.h"

typedef struct Verifier {
  const IrGlobal *global;     /* At hand. */
  const IrFunction *function; /* NULL outside bodies. */
  const IrInst *inst;         /* At hand, or NULL. */
  Arena *scratch;
  Flow flow;
  FlowEdges *predecessors; /* Unreachable ones too. Made on demand. */
  IrRarities rarities;
} Verifier;

/* Raises an error at the instruction or global at hand. */
_Noreturn void verifier_fail(const Verifier *verifier, const char *format, ...) PRINTF_LIKE(2) __attribute__((cold));

/* These use the `verifier` in scope. A message's arguments are evaluated only on failure. */
#define REQUIRE(condition, ...) (LIKELY(condition) ? (void)0 : verifier_fail(verifier, __VA_ARGS__))
#define TYPE_NAME(type) ir_type_name(verifier->scratch, type)

FlowEdges verifier_predecessors(Verifier *verifier, IrBlockId block);

/* Checks the instruction at hand, whose operands are known to exist. There is one for each op but IR_PHI. */
typedef void VerifierRule(Verifier *verifier, const IrInst *inst);
extern VerifierRule *const verifier_rules[IR_OP_COUNT];
VerifierRule verify_call, verify_gc_result, verify_gc_relocate;

void verify_intrinsic(Verifier *verifier);
void verify_attributes(const Verifier *verifier, const IrAttributes *attributes, const IrType *type);
void verify_parameter(const Verifier *verifier, const IrAttributes *attributes, const IrType *type,
                      const IrType *function, uint64_t *earlier_flags);

static inline const IrType *operand_type(const Verifier *verifier, uint32_t index) {
  return ir_type_of(verifier->function, verifier->inst->operands[index]);
}

/* LLVM gives some address spaces a meaning of their own: x86's segments, and narrow pointers. Such pointers can be
 * passed around, but only a load or a store can follow one, and only into a segment. */
static inline bool is_address(const IrType *type) {
  if (type->kind != IR_TYPE_POINTER) return false;
  return type->address_space <= IR_MANAGED_SPACE ||
         (!ir_is_in_segment(type) && type->size == type->module->layout.pointer_size);
}

static inline bool is_integer_of(const IrType *type, uint32_t bits) {
  return type->kind == IR_TYPE_INTEGER && type->bits == bits;
}

#endif
