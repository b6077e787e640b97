#include "gc/references/safepoints.h"

#include <stdlib.h>

#define DEOPT_BUNDLE_ID 0xabcdef0fU /* Of a call that is recorded only because it has deopt state. */

/* A function of the C library that neither collects nor calls back. A module may use its name for something else,
 * so the signature must fit too: the result and then each parameter, as v void, i integer, f float or p plain
 * pointer, and a dot for further arguments. */
typedef struct LibraryFunction {
  const char *name, *signature;
} LibraryFunction;

/* Sorted. One that takes a float first stands for its variants that end in f and l as well. */
// clang-format off
static const LibraryFunction library_functions[] = {
  {"abs", "ii"}, {"acos", "ff"}, {"acosh", "ff"}, {"asin", "ff"}, {"asinh", "ff"}, {"atan", "ff"}, {"atan2", "fff"},
  {"atanh", "ff"}, {"atof", "fp"}, {"atoi", "ip"}, {"atol", "ip"}, {"bcmp", "ippi"}, {"calloc", "pii"}, {"cbrt", "ff"},
  {"ceil", "ff"}, {"copysign", "fff"}, {"cos", "ff"}, {"cosh", "ff"}, {"erf", "ff"}, {"exp", "ff"}, {"exp10", "ff"},
  {"exp2", "ff"}, {"expm1", "ff"}, {"fabs", "ff"}, {"fdim", "fff"}, {"fflush", "ip"}, {"floor", "ff"}, {"fmax", "fff"},
  {"fmin", "fff"}, {"fmod", "fff"}, {"fprintf", "ipp."}, {"fputc", "iip"}, {"fputs", "ipp"}, {"free", "vp"},
  {"frexp", "ffp"}, {"fwrite", "ipiip"}, {"hypot", "fff"}, {"labs", "ii"}, {"ldexp", "ffi"}, {"llabs", "ii"},
  {"log", "ff"}, {"log10", "ff"}, {"log1p", "ff"}, {"log2", "ff"}, {"logb", "ff"}, {"malloc", "pi"},
  {"memchr", "ppii"}, {"memcmp", "ippi"}, {"memcpy", "pppi"}, {"memmove", "pppi"}, {"memset", "ppii"},
  {"modf", "ffp"}, {"nearbyint", "ff"}, {"pow", "fff"}, {"printf", "ip."}, {"putchar", "ii"}, {"puts", "ip"},
  {"realloc", "ppi"}, {"remainder", "fff"}, {"rint", "ff"}, {"round", "ff"}, {"roundeven", "ff"}, {"sin", "ff"},
  {"sinh", "ff"}, {"snprintf", "ipip."}, {"sprintf", "ipp."}, {"sqrt", "ff"}, {"strcat", "ppp"}, {"strchr", "ppi"},
  {"strcmp", "ipp"}, {"strcpy", "ppp"}, {"strlen", "ip"}, {"strncmp", "ippi"}, {"strncpy", "pppi"},
  {"strrchr", "ppi"}, {"strstr", "ppp"}, {"strtod", "fpp"}, {"strtol", "ippi"}, {"tan", "ff"}, {"tanh", "ff"},
  {"trunc", "ff"},
};
// clang-format on

enum { MAX_LIBRARY_NAME = 10 };

static char type_letter(const IrType *type) {
  if (type->kind == IR_TYPE_POINTER) return type->address_space ? '?' : 'p';
  if (type->kind == IR_TYPE_VOID) return 'v';
  if (type->kind == IR_TYPE_INTEGER) return 'i';
  return ir_is_float(type) ? 'f' : '?';
}

static int compare_names(const void *name, const void *entry) {
  return strcmp(name, ((const LibraryFunction *)entry)->name);
}

static bool library_has(String name, const IrType *type) {
  char key[MAX_LIBRARY_NAME + 1] = {0};
  memcpy(key, name.bytes, name.length);
  const LibraryFunction *entry =
      bsearch(key, library_functions, COUNT_OF(library_functions), sizeof *library_functions, compare_names);
  if (!entry) return false;
  const char *letter = entry->signature;
  if (*letter++ != type_letter(type->element)) return false;
  for (uint64_t i = 0; i < type->count; i++)
    if (*letter++ != type_letter(type->members[i])) return false;
  return *letter == (type->is_variadic ? '.' : 0);
}

static bool is_library_call(const IrFunction *function, const IrInst *call) {
  const IrGlobal *callee = ir_direct_callee(function, call);
  if (!callee || callee->is_defined || !callee->name.length || callee->name.length > MAX_LIBRARY_NAME) return false;
  if (ir_call_has(function, call, IR_NOBUILTIN)) return false;
  const IrType *type = call->call->signature.type;
  if (library_has(callee->name, type)) return true;
  char last = callee->name.bytes[callee->name.length - 1];
  return (last == 'f' || last == 'l') && type->count && ir_is_float(type->members[0]) &&
         library_has((String){callee->name.bytes, callee->name.length - 1}, type);
}

/* Whether the call leaves a frame of ours on the stack, under code that we did not write. */
static bool is_real_call(const IrFunction *function, const IrInst *call) {
  return !call->call->intrinsic && call->call->tail != IR_MUST_TAIL &&
         ir_inst(function, call->operands[0])->op != IR_INLINE_ASM;
}

bool gc_needs_safepoint(const IrFunction *function, const IrInst *call) {
  /* Whatever throws to a funclet may collect there, while this frame still waits for it. */
  if (UNLIKELY(call->call->scope) && is_real_call(function, call)) return true;
  if (ir_call_has(function, call, IR_GC_LEAF)) return false;
  /* The optimizer has seen all that the callee does. */
  const IrPromises *promises = &call->call->promises;
  if (!(~promises->lacks & (IR_COLLECTS | IR_PINNED)) && !call->call->intrinsic && !call->call->has_deopt) return false;
  IrIntrinsic intrinsic = call->call->intrinsic;
  if (intrinsic == IR_INTRINSIC_MEMCPY_ATOMIC || intrinsic == IR_INTRINSIC_MEMMOVE_ATOMIC)
    return ir_is_reference(ir_type_of(function, ir_arguments(call)[0])) ||
           ir_is_reference(ir_type_of(function, ir_arguments(call)[1]));
  /* Even one that calls nothing yet may be made to, if it has room. */
  if (intrinsic == IR_INTRINSIC_PATCHPOINT)
    return !ir_constant_is_zero(ir_as_constant(function, ir_arguments(call)[1]));
  return is_real_call(function, call) && !is_library_call(function, call);
}

bool gc_has_plain_deopt_state(const IrFunction *function, const IrInst *call) {
  return call->call->has_deopt && is_real_call(function, call);
}

bool gc_may_collect(const IrFunction *function, const IrInst *inst) {
  return ir_is_call(inst->op) &&
         (gc_is_safepoint(inst) || gc_needs_safepoint(function, inst) || gc_has_plain_deopt_state(function, inst));
}

/* Leaves `*number` alone unless the attribute is a decimal number within the limit. */
static void read_number(const IrAttributes *attributes, const char *key, uint64_t limit, uint64_t *number) {
  const String *text = ir_string_attribute(attributes, key);
  if (!text || !text->length) return;
  uint64_t sum = 0;
  for (size_t i = 0; i < text->length; i++) {
    unsigned digit = (unsigned)(text->bytes[i] - '0');
    if (digit > 9 || sum > (limit - digit) / 10) return;
    sum = sum * 10 + digit;
  }
  *number = sum;
}

static bool wants_live_in(const IrFunction *function, const IrInst *call) {
  const IrGlobal *callee = ir_direct_callee(function, call);
  const String *lowering = ir_string_attribute(call->call->signature.function, "deopt-lowering");
  if (!lowering && callee) lowering = ir_string_attribute(callee->signature.function, "deopt-lowering");
  if (!lowering || string_equal(*lowering, STRING("live-through"))) return false;
  if (string_equal(*lowering, STRING("live-in"))) return true;
  trap_reject(function->arena->trap, call->position, "\"deopt-lowering\" must be \"live-in\" or \"live-through\"");
}

IrValue *gc_resize_live_operands(IrFunction *function, IrValue call, uint32_t count) {
  IrInst *inst = ir_inst(function, call);
  uint32_t kept = inst->operand_count - inst->call->live_count;
  if (count > inst->call->live_count)
    inst->operands =
        memcpy(ARENA_ZEROED(function->arena, IrValue, (uint64_t)kept + count), inst->operands, kept * sizeof(IrValue));
  inst->operand_count = kept + count;
  inst->call->live_count = count;
  return inst->operands + kept;
}

static void mark_safepoint(IrFunction *function, IrValue value, IrSafepointKind kind) {
  const IrInst *inst = ir_inst(function, value);
  IrCall *call = inst->call;
  bool is_rewritten = kind == IR_IMPLIED_SAFEPOINT && (!call->has_deopt || gc_needs_safepoint(function, inst));
  uint64_t patch_bytes = 0;
  call->safepoint = kind;
  call->statepoint_id = is_rewritten ? IR_DEFAULT_STATEPOINT_ID : DEOPT_BUNDLE_ID;
  read_number(call->signature.function, "statepoint-id", UINT64_MAX, &call->statepoint_id);
  read_number(call->signature.function, "statepoint-num-patch-bytes", UINT32_MAX, &patch_bytes);
  call->patch_bytes = (uint32_t)patch_bytes;
  call->statepoint_flags = (call->has_transition ? IR_STATEPOINT_TRANSITION : 0) |
                           (is_rewritten && wants_live_in(function, inst) ? IR_STATEPOINT_LIVE_IN : 0);
  gc_resize_live_operands(function, value, 0);
}

void gc_mark_safepoints(IrFunction *function, IrSafepointKind kind) {
  bool marks_all = kind == IR_IMPLIED_SAFEPOINT || ir_has_frame_tables(function->global->strategy);
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (!ir_is_call(inst->op) || inst->call->safepoint != IR_NO_SAFEPOINT) continue;
    if (gc_has_plain_deopt_state(function, inst) || (marks_all && gc_needs_safepoint(function, inst)))
      mark_safepoint(function, value, kind);
  }
}
