/* A call that is being expanded, and the means to write IR before it. For this folder and the targets. */
#ifndef BELAY_LOWER_INTRINSICS_CALL_H
#define BELAY_LOWER_INTRINSICS_CALL_H

#include "ir/edit.h"
#include "lower/intrinsics/target.h"
#include "support/options.h"

struct CallSite {
  IrFunction *function;
  const ExpandTarget *target;
  uint64_t features;
  const Options *options;

  IrValue call;
  IrIntrinsic intrinsic;
  const IrType *type;
  const IrValue *arguments;
  uint32_t argument_count;
};

/* Each gives the call's value, or 0 if it has none. */
IrValue expand_constrained(const CallSite *site);
IrValue expand_fixed_point(const CallSite *site);
IrValue expand_carryless_product(const CallSite *site);
IrValue expand_vector(const CallSite *site);
IrValue expand_predicated(const CallSite *site);
IrValue expand_pattern(const CallSite *site);
IrValue expand_environment(const CallSite *site);
IrValue expand_trampoline(const CallSite *site);
IrValue expand_segment_access(const CallSite *site); /* Here the "call" is a load or a store. */

/* Returns false if the target has no way of its own to do the call. */
bool expand_in_target(const CallSite *site, IrValue *result);

void expand_hooks(const CallSite *site); /* Of the whole function. */

/* The intrinsic's name after "llvm.". */
String site_name(const CallSite *site);

/* Whether a name is `stem`, perhaps with more after a dot. */
static inline bool site_name_is(String name, const char *stem) {
  size_t length = strlen(stem);
  return string_starts_with(name, (String){stem, length}) && (name.length == length || name.bytes[length] == '.');
}

/* The predicate that a metadata argument names. */
IrPredicate site_predicate(const CallSite *site, uint32_t index, bool is_of_floats);

/* Raises an error at the call unless the condition holds. */
void site_require(const CallSite *site, bool condition, const char *complaint);

static inline const IrType *site_type_of(const CallSite *site, IrValue value) {
  return ir_type_of(site->function, value);
}
static inline uint64_t site_immediate(const CallSite *site, uint32_t index) {
  return ir_as_constant(site->function, site->arguments[index])->word;
}

/* Integers of that width, as many as `shape` has lanes. */
const IrType *site_integer_type(const CallSite *site, const IrType *shape, uint32_t bits);
IrValue site_integer(const CallSite *site, const IrType *type, uint64_t word); /* In every lane. */

IrValue site_binary(const CallSite *site, IrOp op, IrValue left, IrValue right);
IrValue site_binary_constant(const CallSite *site, IrOp op, IrValue left, uint64_t right);
IrValue site_cast(const CallSite *site, IrOp op, IrValue value, const IrType *type);
IrValue site_compare(const CallSite *site, IrPredicate predicate, IrValue left, IrValue right);
IrValue site_select(const CallSite *site, IrValue condition, IrValue yes, IrValue no);
IrValue site_intrinsic(const CallSite *site, IrIntrinsic intrinsic, const IrType *type, const IrValue *arguments,
                       uint32_t count);
IrValue site_splat(const CallSite *site, const IrType *vector, IrValue element);
void site_store(const CallSite *site, IrValue address, IrValue value); /* At any alignment. */

/* Neither is a safepoint, nor unwinds. */
IrValue site_call(const CallSite *site, const char *name, const IrType *type, const IrValue *arguments, uint32_t count);
IrValue site_snippet(const CallSite *site, const Snippet *snippet, const IrType *type, const IrValue *arguments,
                     uint32_t count);

#endif
