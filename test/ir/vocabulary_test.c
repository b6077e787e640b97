/* Every word of LLVM 22's is in the table, and the compiler does what the table says. */
#include "belay/belay.h"
#include "ir/conventions.h"
#include "ir/vocabulary.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static const char *const triples[] = {"x86_64-linux-gnu", "aarch64-linux-gnu", "armv7-linux-gnueabihf"};

/* On any target. `format` is a module with a place for the word. */
static bool compiles(const char *format, const char *word) {
  char text[256];
  snprintf(text, sizeof text, format, word);
  bool is_accepted = false;
  for (size_t i = 0; i < COUNT_OF(triples) && !is_accepted; i++) {
    belay_context *context = belay_context_create();
    belay_set_option(context, "mtriple", triples[i]);
    is_accepted = belay_compile(belay_module_read(context, "m", text, strlen(text)), NULL, NULL) == BELAY_OK;
    belay_context_destroy(context);
  }
  return is_accepted;
}

/* One that is honoured may need an argument that the module here does not give it. */
static void check(IrWordKind kind, const char *word, const char *format) {
  IrTreatment treatment = ir_treatment(kind, string_of(word));
  if (treatment == IR_NOT_LLVMS) fail_msg("'%s' is not in the table", word);
  if (format && (treatment != IR_HONOURED || kind == IR_CONVENTION) &&
      compiles(format, word) == (treatment == IR_REFUSED))
    fail_msg("'%s' is not treated as the table says", word);
}

static const char with_string[] = "define void @f() \"%s\"=\"1\" { ret void }";

static void attributes(void **state) {
  (void)state;
#define GET_ATTR_NAMES
#define ATTRIBUTE_ENUM(name, spelling) check(IR_KEYWORD_ATTRIBUTE, #spelling, NULL);
#define ATTRIBUTE_STRBOOL(name, spelling) check(IR_STRING_ATTRIBUTE, #spelling, with_string);
#define ATTRIBUTE_COMPLEXSTR(name, spelling) check(IR_STRING_ATTRIBUTE, #spelling, with_string);
#include "/usr/lib/llvm-22/include/llvm/IR/Attributes.inc"
  assert_false(compiles("define void @f() %s { ret void }", "safestack"));
}

/* No header lists these. */
static void string_attributes_of_the_reference(void **state) {
  (void)state;
  static const char *const words[] = {
      "alloc-family", "alloc-variant-zeroed", "dontcall-error", "dontcall-warn",    "frame-pointer",
      "nooutline",    "patchable-function",   "probe-stack",    "stack-probe-size", "no-stack-arg-probe",
      "thunk",        "warn-stack-size",      "modular-format", "split-stack",      "vector-function-abi-variant"};
  for (size_t i = 0; i < COUNT_OF(words); i++) check(IR_STRING_ATTRIBUTE, words[i], with_string);
  assert_true(compiles(with_string, "a-front-end's-own"));
  assert_true(compiles("define void @f() \"use-soft-float\"=\"%s\" { ret void }", "false"));
  assert_false(compiles("define void @f() \"use-soft-float\"=\"%s\" { ret void }", "true"));
}

static void metadata(void **state) {
  (void)state;
#define LLVM_FIXED_MD_KIND(name, spelling, number)                                                                     \
  check(IR_METADATA_KIND, spelling, "define void @f() { ret void, !%s !{} }");                                         \
  check(IR_METADATA_KIND, spelling, "define void @f() !%s !{} { ret void }");
#include "/usr/lib/llvm-22/include/llvm/IR/FixedMetadataKinds.def"
}

/* Those that the reference describes, that Module has accessors for, and that clang's options set. */
static void module_flags(void **state) {
  (void)state;
  // clang-format off
  static const char *const words[] = {
    "frame-pointer", "function_return_thunk_extern", "uwtable", "Objective-C Version", "Objective-C Image Info Version",
    "Objective-C Image Info Section", "Objective-C Garbage Collection", "Objective-C GC Only", "short_wchar",
    "short_enum", "override-stack-alignment", "Dwarf Version", "DWARF64", "CodeView", "PIC Level", "PIE Level",
    "Code Model", "Large Data Threshold", "ProfileSummary", "CSProfileSummary", "SemanticInterposition", "RtLibUseGOT",
    "direct-access-external-data", "stack-protector-guard", "stack-protector-guard-reg", "stack-protector-guard-symbol",
    "stack-protector-guard-offset", "MaxTLSAlign", "SDK Version", "darwin.target_variant.triple", "target-abi",
    "winx64-eh-unwindv2", "NumRegisterParameters", "wchar_size", "min_enum_size", "kcfi", "cfguard", "ehcontguard",
    "cf-protection-branch", "cf-protection-return", "sign-return-address-with-bkey", "ptrauth-elf-got"};
  // clang-format on
  for (size_t i = 0; i < COUNT_OF(words); i++)
    check(IR_MODULE_FLAG, words[i], "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"%s\", i32 1}");
}

/* conventions.test holds this list against LLVM's. */
static void conventions(void **state) {
  (void)state;
#define X(name, number, spelling) check(IR_CONVENTION, spelling, "define %s void @f() { ret void }");
  IR_CONVENTIONS(X)
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(attributes),  cmocka_unit_test(string_attributes_of_the_reference),
      cmocka_unit_test(metadata),    cmocka_unit_test(module_flags),
      cmocka_unit_test(conventions),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
