/* The attributes of a function, a call, a parameter or a result. Readers drop those that code generation ignores. */
#ifndef BELAY_IR_ATTRIBUTES_H
#define BELAY_IR_ATTRIBUTES_H

#include "ir/type.h"

// clang-format off
#define IR_ATTRIBUTES(X) \
  X(ZEROEXT, "zeroext") X(SIGNEXT, "signext") X(INREG, "inreg") X(BYVAL, "byval") X(SRET, "sret") \
  X(ELEMENTTYPE, "elementtype") X(NEST, "nest") X(RETURNED, "returned") X(SWIFTSELF, "swiftself") \
  X(SWIFTERROR, "swifterror") X(SWIFTASYNC, "swiftasync") X(NORETURN, "noreturn") X(NOUNWIND, "nounwind") \
  X(UWTABLE, "uwtable") X(RETURNS_TWICE, "returns_twice") X(COLD, "cold") X(NAKED, "naked") \
  X(NOREDZONE, "noredzone") X(OPTNONE, "optnone") X(NOINLINE, "noinline") X(OPTSIZE, "optsize") \
  X(MINSIZE, "minsize") X(NOBUILTIN, "nobuiltin") X(NONLAZYBIND, "nonlazybind") X(SSP, "ssp") \
  X(SSPSTRONG, "sspstrong") X(SSPREQ, "sspreq") X(STRICTFP, "strictfp") \
  X(NOCF_CHECK, "nocf_check") X(NOIMPLICITFLOAT, "noimplicitfloat") \
  X(NO_WRITES, "memory(read)") /* or any other spelling that rules out writes */ \
  X(GC_LEAF, "\"gc-leaf-function\"")
// clang-format on

typedef enum IrAttribute {
#define X(name, spelling) IR_##name,
  IR_ATTRIBUTES(X)
#undef X
      IR_ATTRIBUTE_COUNT
} IrAttribute;

typedef struct IrStringAttribute {
  String key, value;
} IrStringAttribute;

typedef struct IrAttributes {
  uint64_t flags;           /* BIT(IrAttribute) */
  uint32_t alignment;       /* align, or 0 */
  uint32_t stack_alignment; /* alignstack, or 0 */
  const IrType *type;       /* Of byval, sret or elementtype. */
  const IrStringAttribute *strings;
  uint32_t string_count;
} IrAttributes;

/* Calling conventions, by LLVM's numbers. Any other number may occur. */
typedef enum IrConvention {
  IR_CC_C = 0,
  IR_CC_FAST = 8,
  IR_CC_COLD = 9,
  IR_CC_GHC = 10,
  IR_CC_ANYREG = 13,
  IR_CC_PRESERVE_MOST = 14,
  IR_CC_PRESERVE_ALL = 15,
  IR_CC_SWIFT = 16,
  IR_CC_TAIL = 18,
  IR_CC_SWIFT_TAIL = 20,
  IR_CC_PRESERVE_NONE = 21,
  IR_CC_ARM_AAPCS = 67,
  IR_CC_ARM_AAPCS_VFP = 68,
  IR_CC_X86_64_SYSV = 78,
  IR_CC_WIN64 = 79,
} IrConvention;

/* The keyword for a convention, or NULL if it has only a number. */
const char *ir_convention_name(uint32_t convention);
const char *ir_attribute_name(IrAttribute attribute);

/* How a function is declared, or how a call sees its callee. An absent set of attributes is NULL. */
typedef struct IrSignature {
  const IrType *type; /* A function type. */
  uint32_t convention;
  const IrAttributes *function, *result;
  const IrAttributes *const *parameters; /* NULL, or an item for each parameter; of a call, each argument. */
} IrSignature;

static inline bool ir_has(const IrAttributes *attributes, IrAttribute attribute) {
  return attributes && (attributes->flags & BIT(attribute));
}

static inline const IrAttributes *ir_parameter_attributes(const IrSignature *signature, uint32_t index) {
  return signature->parameters ? signature->parameters[index] : NULL;
}

/* The value of a string attribute, or NULL. */
const String *ir_string_attribute(const IrAttributes *attributes, const char *key);

#endif
