#include "ir/attributes.h"

const String *ir_string_attribute(const IrAttributes *attributes, const char *key) {
  if (!attributes) return NULL;
  String wanted = string_of(key);
  for (uint32_t i = attributes->string_count; i--;) /* The last of a key wins. */
    if (string_equal(attributes->strings[i].key, wanted)) return &attributes->strings[i].value;
  return NULL;
}

const char *ir_attribute_name(IrAttribute attribute) {
  static const char *const names[] = {
#define X(name, spelling) spelling,
      IR_ATTRIBUTES(X)
#undef X
  };
  return names[attribute];
}

const char *ir_convention_name(uint32_t convention) {
  static const char *const names[] = {
      [IR_CC_C] = "ccc",
      [IR_CC_FAST] = "fastcc",
      [IR_CC_COLD] = "coldcc",
      [IR_CC_GHC] = "ghccc",
      [IR_CC_ANYREG] = "anyregcc",
      [IR_CC_PRESERVE_MOST] = "preserve_mostcc",
      [IR_CC_PRESERVE_ALL] = "preserve_allcc",
      [IR_CC_SWIFT] = "swiftcc",
      [IR_CC_TAIL] = "tailcc",
      [IR_CC_SWIFT_TAIL] = "swifttailcc",
      [IR_CC_PRESERVE_NONE] = "preserve_nonecc",
      [IR_CC_ARM_AAPCS] = "arm_aapcscc",
      [IR_CC_ARM_AAPCS_VFP] = "arm_aapcs_vfpcc",
      [IR_CC_X86_64_SYSV] = "x86_64_sysvcc",
      [IR_CC_WIN64] = "win64cc",
  };
  return convention < COUNT_OF(names) ? names[convention] : NULL;
}
