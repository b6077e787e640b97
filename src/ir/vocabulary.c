#include "ir/vocabulary.h"

#include "ir/attributes.h"

#define SPELLING(name, spelling, ...) spelling,
#define WORDS(...)                                                                                                     \
  (const char *const[]) { __VA_ARGS__ NULL }

// clang-format off
static const struct Row {
  IrWordKind kind;
  IrTreatment treatment;
  const char *const *words;
} rows[] = {
  {IR_KEYWORD_ATTRIBUTE, IR_HONOURED, WORDS(IR_CODE_ATTRIBUTES(SPELLING) IR_FLAGLESS_ATTRIBUTES(SPELLING))},
  {IR_KEYWORD_ATTRIBUTE, IR_IGNORED, WORDS(IR_HINT_ATTRIBUTES(SPELLING))},
  {IR_KEYWORD_ATTRIBUTE, IR_REFUSED, WORDS(IR_REFUSED_ATTRIBUTES(SPELLING))},

  {IR_STRING_ATTRIBUTE, IR_HONOURED, WORDS(
    "target-cpu", "target-features", "frame-pointer", "stackrealign", "probe-stack", "no-jump-tables", "no-builtins",
    "disable-tail-calls", "trap-func-name", "no_callee_saved_registers", "no_caller_saved_registers",
    "branch-target-enforcement", "sign-return-address", "sign-return-address-key", "zero-call-used-regs", "fentry-call",
    "instrument-function-entry-inlined", "instrument-function-exit-inlined", "patchable-function-entry",
    "patchable-function-prefix", "gc-leaf-function", "gc-thread", "gc-allocator", "gc-barrier",
    "statepoint-id", "statepoint-num-patch-bytes", "deopt-lowering",
    "bss-section", "data-section", "rodata-section", "relro-section", "stack-probe-size", "stack-protector-buffer-size",
    "no-stack-arg-probe",)},
  {IR_STRING_ATTRIBUTE, IR_IGNORED, WORDS(
    /* Promises and permissions. */
    "alloc-family", "alloc-variant-zeroed", "less-precise-fpmad", "no-infs-fp-math", "no-nans-fp-math",
    "no-signed-zeros-fp-math", "no-trapping-math", "unsafe-fp-math", "approx-func-fp-math", "reciprocal-estimates",
    "denormal-fp-math", "denormal-fp-math-f32", "vector-function-abi-variant", "modular-format",
    "aarch64_pstate_sm_compatible", "aarch64_za_state_agnostic", "guarded-control-stack", "guard_nocf", "use-soft-float",
    /* Tuning. */
    "tune-cpu", "min-legal-vector-width", "prefer-vector-width", "nooutline", "no-realign-stack",
    "profile-sample-accurate", "use-sample-profile", "no-inline-line-tables",
    "fmv-features",
    /* Diagnostics, and what a musttail call or another attribute says as well. */
    "dontcall-error", "dontcall-warn", "warn-stack-size", "thunk", "function-instrument", "xray-ignore-loops",
    "xray-log-args", "xray-skip-entry", "xray-skip-exit", "ptrauth-auth-traps", "safeseh", "save-fp", "allow_direct_access_in_hot_patch_function",)},
  {IR_STRING_ATTRIBUTE, IR_REFUSED, WORDS(
    "use-soft-float=true", "function-instrument=xray-always", "sign-return-address-key=b_key",
    "instrument-function-entry", "instrument-function-exit", "xray-instruction-threshold", "branch-protection-pauth-lr", "ptrauth-calls", "ptrauth-returns",
    "ptrauth-indirect-gotos", "aarch64-jump-table-hardening", "interrupt", "cmse_nonsecure_entry", "cmse_nonsecure_call",
    "split-stack", "patchable-function", "patchable-function-entry-section", "loader-replaceable",
    "marked_for_windows_hot_patching", "aarch64_pstate_sm_enabled", "aarch64_pstate_sm_body", "aarch64_new_za",
    "aarch64_in_za", "aarch64_out_za", "aarch64_inout_za", "aarch64_preserves_za", "aarch64_new_zt0", "aarch64_in_zt0",
    "aarch64_out_zt0", "aarch64_inout_zt0", "aarch64_preserves_zt0",)},

  /* target/conventions.c says which architectures have those that are honoured. */
  {IR_CONVENTION, IR_HONOURED, WORDS(
    "ccc", "fastcc", "coldcc", "ghccc", "anyregcc", "preserve_mostcc", "preserve_allcc", "preserve_nonecc", "swiftcc",
    "swifttailcc", "tailcc", "cxx_fast_tlscc", "graalcc", "x86_stdcallcc", "x86_fastcallcc", "x86_thiscallcc",
    "x86_64_sysvcc", "win64cc", "arm_aapcscc", "arm_aapcs_vfpcc", "aarch64_vector_pcs",)},
#define KEYWORD(name, number, spelling) spelling,
  {IR_CONVENTION, IR_REFUSED, WORDS(IR_CONVENTIONS(KEYWORD) "riscv_vls_cc",)}, /* All the others. */

  {IR_METADATA_KIND, IR_HONOURED, WORDS(
    "dbg", "prof", "unpredictable", "associated", "exclude", "absolute_symbol", "is_base_value", "make.implicit",
    "coro.outside.frame",)},
  {IR_METADATA_KIND, IR_IGNORED, WORDS(
    /* Promises. */
    "tbaa", "tbaa.struct", "alias.scope", "noalias", "noalias.addrspace", "range", "nonnull", "noundef", "align",
    "dereferenceable", "dereferenceable_or_null", "invariant.load", "invariant.group", "callees", "callback", "captures",
    "nofree", "llvm.loop", "llvm.access.group", "llvm.mem.parallel_loop_access", "type", "vcall_visibility",
    /* Permissions and advice. A call that checks a function's type passes one that has no mark. */
    "fpmath", "nontemporal", "mmra", "irr_loop", "section_prefix", "memprof", "callsite", "annotation",
    "DIAssignID", "func_sanitize",
    /* For passes and systems that belay does not have. */
    "nosanitize", "alloc_token", "callee_type", "llvm.preserve.access.index", "implicit.ref",)},
  {IR_METADATA_KIND, IR_REFUSED, WORDS("pcsections", "kcfi_type",)},

  {IR_MODULE_FLAG, IR_HONOURED, WORDS(
    "Code Model", "Large Data Threshold", "PIE Level", "Debug Info Version", "Dwarf Version", "override-stack-alignment",
    "cf-protection-branch", "cf-protection-return", "branch-target-enforcement", "sign-return-address",
    "sign-return-address-all", "guarded-control-stack", "stack-protector-guard", "stack-protector-guard-offset",
    "stack-protector-guard-reg", "stack-protector-guard-symbol",
    "CodeView", /* In COFF. */
    /* In Mach-O. No other format has a place for them. */
    "SDK Version", "Swift ABI Version", "Swift Major Version", "Swift Minor Version", "Objective-C Image Info Version",
    "Objective-C Image Info Section", "Objective-C Garbage Collection", "Objective-C GC Only",
    "Objective-C Class Properties", "Objective-C Is Simulated", "Objective-C Image Swift Version",)},
  {IR_MODULE_FLAG, IR_IGNORED, WORDS(
    /* What each global or function says for itself. */
    "PIC Level", "SemanticInterposition", "direct-access-external-data", "frame-pointer", "uwtable", "probe-stack",
    "stack-probe-size",
    /* Permissions, advice, and notes for other tools. */
    "RtLibUseGOT", "SkipRaxSetup", "MaxTLSAlign", "SmallDataLimit", "DWARF64", "CodeViewGHash", "CG Profile",
    "ProfileSummary", "CSProfileSummary", "ThinLTO", "EnableSplitLTOUnit", "UnifiedLTO", "wchar_size", "min_enum_size",
    "short_wchar", "short_enum", "target-abi", "darwin.target_variant.SDK Version", "Objective-C Version",
    "debug-info-assignment-tracking", "import-call-optimization", "winx64-eh-unwindv2", "ms-kernel",
    /* Of use only with one that is refused, or on 32-bit x86. */
    "indirect_branch_cs_prefix", "kcfi-arity", "kcfi-offset", "aarch64-elf-pauthabi-version", "NumRegisterParameters",)},
  {IR_MODULE_FLAG, IR_REFUSED, WORDS(
    "kcfi", "cfguard", "ehcontguard", "eh-asynch", "function_return_thunk_extern", "sign-return-address-with-bkey",
    "branch-protection-pauth-lr", "ptrauth-elf-got", "ptrauth-sign-personality", "aarch64-elf-pauthabi-platform",
    "darwin.target_variant.triple",)},
};
// clang-format on

/* A word that is followed by "=" and a value is in the row only with that value. */
static bool has_word(const struct Row *row, String name, String value) {
  for (const char *const *word = row->words; *word && name.length; word++) {
    if (**word != *name.bytes || !string_starts_with(string_of(*word), name)) continue;
    const char *rest = *word + name.length;
    if (!*rest || (*rest == '=' && string_equal(string_of(rest + 1), value))) return true;
  }
  return false;
}

IrTreatment ir_treatment(IrWordKind kind, String name) {
  for (const struct Row *row = rows; row < rows + COUNT_OF(rows); row++)
    if (row->kind == kind && has_word(row, name, STRING(""))) return row->treatment;
  return IR_NOT_LLVMS;
}

bool ir_is_refused_word(IrWordKind kind, String name, String value) {
  const struct Row *row = rows;
  while (row->kind != kind || row->treatment != IR_REFUSED) row++;
  return has_word(row, name, value) && !string_equal(value, STRING("false"));
}

const char *ir_convention_name(uint32_t convention) {
  static const char *const names[] = {
#define X(name, number, spelling) [number] = spelling,
      IR_CONVENTIONS(X)
#undef X
  };
  return convention < COUNT_OF(names) ? names[convention] : NULL;
}
