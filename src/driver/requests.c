/* Reads what a module's flags and its functions' string attributes ask of the code, and settles it in the options and
 * in each global, where the stages look. What would change the code and cannot be done is refused. All else only
 * guides an optimizer, and is dropped. */
#include "driver/pipeline.h"
#include "ir/vocabulary.h"
#include "support/words.h"

enum { MOST_NOPS = 4096 };

/* ---- Module flags ---- */

static _Noreturn void refuse_flag(Compilation *compilation, const char *key) {
  trap_reject(&compilation->trap, NO_POSITION, "the module flag \"%s\" asks for what is not supported", key);
}

static bool flag_is(const IrModuleFlag *flag, const char *text) { return string_equal(flag->text, string_of(text)); }

static void read_code_model(Compilation *compilation) {
  static const uint8_t by_number[] = {CODE_MODEL_SMALL, CODE_MODEL_SMALL, CODE_MODEL_KERNEL, CODE_MODEL_MEDIUM,
                                      CODE_MODEL_LARGE};
  const IrModule *module = compilation->module;
  Options *options = &compilation->options;
  uint64_t number = (uint64_t)ir_flag_number(module, "Code Model");
  if (number >= COUNT_OF(by_number)) refuse_flag(compilation, "Code Model");
  if (!options->code_model) options->code_model = by_number[number];
  if (module->layout.pointer_size < 8) options->code_model = CODE_MODEL_SMALL; /* Which reaches everything. */

  uint64_t threshold = (uint64_t)ir_flag_number(module, "Large Data Threshold");
  if (options->large_data_threshold == THRESHOLD_UNSTATED)
    options->large_data_threshold = (unsigned)MIN(threshold, UINT32_MAX);
}

static StackGuard read_stack_guard(Compilation *compilation) {
  const IrModule *module = compilation->module;
  const IrModuleFlag *kind = ir_find_flag(module, "stack-protector-guard"),
                     *base = ir_find_flag(module, "stack-protector-guard-reg"),
                     *offset = ir_find_flag(module, "stack-protector-guard-offset"),
                     *symbol = ir_find_flag(module, "stack-protector-guard-symbol");
  if (kind && flag_is(kind, "global"))
    return (StackGuard){.symbol = symbol && symbol->text.length ? symbol->text.bytes : USUAL_GUARD_SYMBOL};
  if (kind && !flag_is(kind, "tls") && !(flag_is(kind, "sysreg") && base))
    refuse_flag(compilation, "stack-protector-guard");
  if (base && !flag_is(base, compilation->target->architecture->thread_register))
    refuse_flag(compilation, "stack-protector-guard-reg");
  if (symbol) refuse_flag(compilation, "stack-protector-guard-symbol");
  if (offset && !fits_signed(offset->number, 32)) refuse_flag(compilation, "stack-protector-guard-offset");

  StackGuard usual = compilation->target->port->guard;
  if (offset && (kind || !usual.symbol)) return (StackGuard){.offset = (int32_t)offset->number};
  if (kind && usual.symbol)
    trap_reject(&compilation->trap, NO_POSITION,
                "this system has no place for the stack protector's guard in a thread's storage\n"
                "give one with the module flag \"stack-protector-guard-offset\"");
  return usual;
}

/* Returns the requests of functions that do not say otherwise. */
static unsigned read_flags(Compilation *compilation) {
  static const struct {
    const char *key;
    uint8_t request, protection;
  } protections[] = {
      {"cf-protection-branch", IR_MARK_TARGETS, PROTECTS_BRANCHES},
      {"cf-protection-return", 0, PROTECTS_RETURNS},
      {"branch-target-enforcement", IR_MARK_TARGETS, PROTECTS_BRANCHES},
      {"sign-return-address", IR_SIGN_RETURN, PROTECTS_RETURNS},
      {"sign-return-address-all", IR_SIGN_LEAF_RETURN, 0},
      {"guarded-control-stack", 0, SUITS_GUARDED_STACK},
  };
  const IrModule *module = compilation->module;
  Options *options = &compilation->options;
  unsigned requests = 0;
  VEC_FOR_EACH (flag, &module->flags)
    if ((flag->number || flag->text.length) && ir_is_refused_word(IR_MODULE_FLAG, flag->key, flag->text))
      refuse_flag(compilation, arena_copy_string(&compilation->arena, flag->key).bytes);
  for (size_t i = 0; i < COUNT_OF(protections); i++) {
    if (!ir_flag_number(module, protections[i].key)) continue;
    requests |= protections[i].request;
    options->protections |= protections[i].protection;
  }
  read_code_model(compilation);
  compilation->guard = read_stack_guard(compilation);

  /* A stack is aligned to two words on every target. */
  uint64_t usual = 2 * (uint64_t)module->layout.pointer_size, alignment = options->stack_alignment;
  if (!alignment) alignment = (uint64_t)ir_flag_number(module, "override-stack-alignment");
  if (alignment > usual)
    trap_reject(&compilation->trap, NO_POSITION, "a stack alignment of more than %u is not supported", (unsigned)usual);
  return requests | (options->realigns_stack || (alignment && alignment < usual) ? IR_REALIGN_STACK : 0);
}

/* ---- Attributes ---- */

enum { SIGNING = IR_SIGN_RETURN | IR_SIGN_LEAF_RETURN };

/* The first rule that fits applies. One with no value fits any. */
// clang-format off
#define KEY(text) {text, sizeof(text) - 1}
static const struct Rule {
  String key;
  const char *value;
  uint16_t sets, clears;
} rules[] = {
  {KEY("branch-target-enforcement"), "false", 0, IR_MARK_TARGETS},
  {KEY("branch-target-enforcement"), NULL, IR_MARK_TARGETS, 0},
  {KEY("sign-return-address"), "none", 0, SIGNING},
  {KEY("sign-return-address"), "non-leaf", IR_SIGN_RETURN, IR_SIGN_LEAF_RETURN},
  {KEY("sign-return-address"), NULL, SIGNING, 0},
  {KEY("stackrealign"), NULL, IR_REALIGN_STACK, 0},
  {KEY("probe-stack"), NULL, IR_PROBE_STACK, 0},
  {KEY("no_callee_saved_registers"), NULL, IR_SAVE_NOTHING, 0},
  {KEY("no_caller_saved_registers"), NULL, IR_SAVE_EVERYTHING, 0},
  {KEY("fentry-call"), "true", IR_CALL_TRACER, 0},
  {KEY("instrument-function-entry-inlined"), "llvm.arm.gnu.eabi.mcount", IR_CALL_TRACER, 0},
  {KEY("instrument-function-entry-inlined"), NULL, IR_CALL_HOOKS, 0},
  {KEY("instrument-function-exit-inlined"), NULL, IR_CALL_HOOKS, 0},
  {KEY("zero-call-used-regs"), "skip", 0, 0},
  {KEY("zero-call-used-regs"), "used-gpr-arg", IR_SCRUB_GENERAL, 0},
  {KEY("zero-call-used-regs"), "used-gpr", IR_SCRUB_GENERAL, 0},
  {KEY("zero-call-used-regs"), "all-gpr-arg", IR_SCRUB_GENERAL, 0},
  {KEY("zero-call-used-regs"), "all-gpr", IR_SCRUB_GENERAL, 0},
  {KEY("zero-call-used-regs"), NULL, IR_SCRUB_GENERAL | IR_SCRUB_OTHERS, 0},
};
// clang-format on

static uint16_t count_nops(Trap *trap, const IrStringAttribute *attribute) {
  uint64_t count = 0;
  if (attribute->value.length && !word_to_number(attribute->value, MOST_NOPS, &count))
    trap_reject(trap, NO_POSITION, "\"%.*s\" takes a number up to %d", STRING_ARGS(attribute->key), MOST_NOPS);
  return (uint16_t)count;
}

static void read_attribute(Trap *trap, const IrStringAttribute *attribute, IrRequests *requests) {
  if (ir_is_refused_word(IR_STRING_ATTRIBUTE, attribute->key, attribute->value))
    trap_reject(trap, NO_POSITION, "the attribute \"%.*s\" is not supported", STRING_ARGS(attribute->key));
  if (string_equal(attribute->key, STRING("patchable-function-entry")))
    requests->entry_nops = count_nops(trap, attribute);
  if (string_equal(attribute->key, STRING("patchable-function-prefix")))
    requests->prefix_nops = count_nops(trap, attribute);
  for (const struct Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
    if (!string_equal(attribute->key, rule->key)) continue;
    if (rule->value && !string_equal(attribute->value, string_of(rule->value))) continue;
    requests->flags = (requests->flags | rule->sets) & ~rule->clears;
    return;
  }
}

/* ---- The module ---- */

/* A variable that is declared with no size may have any. */
static bool is_far(const Options *options, const IrModule *module, const IrGlobal *global) {
  if (global->tls_model) return false;
  if (global->code_model == IR_MODEL_LARGE && module->layout.pointer_size == 8) return true;
  if (options->code_model < CODE_MODEL_MEDIUM || global->code_model == IR_MODEL_SMALL) return false;
  if (options->code_model == CODE_MODEL_LARGE) return true;
  const IrType *type = global->value_type;
  return type->kind != IR_TYPE_FUNCTION &&
         (!type->is_sized || !type->size || type->size > options->large_data_threshold);
}

static void require_tls(Compilation *compilation, const IrGlobal *variable) {
  const Platform *platform = compilation->target->platform;
  if (compilation->target->has_tls || !compilation->settings->may_emulate_tls) return;
  trap_reject(&compilation->trap, variable->position,
              "before version %u, %s emulates thread-local variables, which belay does not\n"
              "name a later version at the end of the triple",
              platform->first_tls_version, platform->name);
}

void requests_read(Compilation *compilation) {
  enum { REMEMBERED = 16 };
  struct {
    const IrAttributes *attributes;
    IrRequests requests;
  } recent[REMEMBERED] = {0}; /* A module's functions share a few sets of attributes. */
  unsigned known = 0;
  Trap *trap = &compilation->trap;
  bool has_preemption = compilation->target->object.format->mangling.has_preemption;
  void (*settle)(IrModule *, IrGlobal *, Trap *) = compilation->options.exports_ir || compilation->settings->is_for_jit
                                                       ? NULL
                                                       : compilation->target->platform->settle_global;
  IrRequests usual = {.flags = (uint16_t)read_flags(compilation)};
  VEC_FOR_EACH (item, &compilation->module->globals) {
    IrGlobal *global = *item;
    global->is_far = global->is_absolute || is_far(&compilation->options, compilation->module, global);
    if (!has_preemption) global->is_dso_local |= global->is_defined && global->linkage == IR_LINK_EXTERNAL;
    if (settle) settle(compilation->module, global, trap);
    if (UNLIKELY(global->tls_model)) require_tls(compilation, global);
    if (global->kind != IR_GLOBAL_FUNCTION) continue;
    const IrAttributes *attributes = global->signature.function;
    if (!global->is_defined) {
      global->requests.flags = ir_string_attribute(attributes, "no_callee_saved_registers") ? IR_SAVE_NOTHING : 0;
      continue;
    }
    global->requests = usual;
    if (!attributes) continue;
    trap->context = global->position;
    unsigned place = 0;
    while (place < REMEMBERED && recent[place].attributes != attributes) place++;
    if (place == REMEMBERED) {
      recent[place = known++ % REMEMBERED].attributes = attributes;
      recent[place].requests = usual;
      for (uint32_t i = 0; i < attributes->string_count; i++)
        read_attribute(trap, &attributes->strings[i], &recent[place].requests);
    }
    global->requests = recent[place].requests;
  }
}
