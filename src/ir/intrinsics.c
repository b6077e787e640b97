#include "ir/intrinsics.h"

static const char *const names[IR_INTRINSIC_COUNT] = {
#define X(name, spelling, ...) [IR_INTRINSIC_##name] = spelling,
    IR_INTRINSICS(X)
#undef X
};

const uint32_t ir_intrinsic_properties[IR_INTRINSIC_COUNT] = {[IR_NO_INTRINSIC] = IR_ANY_EFFECT,
                                                              [IR_UNKNOWN_INTRINSIC] =
                                                                  IR_ANY_EFFECT | IR_TARGET_MAY_LOWER,
#define X(name, spelling, signature, properties) [IR_INTRINSIC_##name] = (properties),
                                                              IR_INTRINSICS(X)
#undef X
};

const char *ir_intrinsic_stem(IrIntrinsic known) { return names[known]; }

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* Tells "smax.i32" from "ctlz.elts.i32", which is another intrinsic than ctlz. */
static bool spells_a_type(String suffix) {
  static const char *const prefixes[] = {"void",    "isVoid", "bf16", "fp128", "half",
                                         "ppcf128", "nxv",    "s_",   "sl_",   "f_"};
  if (suffix.length && is_digit(suffix.bytes[0])) return true; /* LLVM reads no suffix, so some are made up. */
  if (suffix.length >= 2 && strchr("ifpva", suffix.bytes[0]) && is_digit(suffix.bytes[1])) return true;
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (string_starts_with(suffix, string_of(prefixes[i]))) return true;
  return false;
}

IrIntrinsic ir_find_intrinsic(String function_name) {
  const String prefix = STRING("llvm.");
  if (!string_starts_with(function_name, prefix)) return IR_NO_INTRINSIC;
  String name = {function_name.bytes + prefix.length, function_name.length - prefix.length};
  IrIntrinsic best = IR_UNKNOWN_INTRINSIC;
  size_t best_length = 0;
  for (IrIntrinsic intrinsic = IR_UNKNOWN_INTRINSIC + 1; name.length && intrinsic < IR_INTRINSIC_COUNT; intrinsic++) {
    if (names[intrinsic][0] != name.bytes[0]) continue;
    String stem = string_of(names[intrinsic]);
    if (stem.length <= best_length || !string_starts_with(name, stem)) continue;
    if (name.length > stem.length && name.bytes[stem.length] != '.') continue;
    best = intrinsic;
    best_length = stem.length;
  }
  if (best_length == name.length || ir_intrinsic_has(best, IR_HAS_FREE_SUFFIX | IR_IS_LOWERED)) return best;
  String suffix = {name.bytes + best_length + 1, name.length - best_length - 1};
  return spells_a_type(suffix) ? best : IR_UNKNOWN_INTRINSIC;
}
