/* Builds modules in memory. The instructions are LLVM's, and so, mostly, are the names and the order of arguments.
 *
 *   belay_module *module = belay_module_create(context, "example");
 *   belay_type *i64 = belay_int_type(module, 64);
 *   belay_value *twice = belay_add_function(module, "twice", belay_function_type(i64, &i64, 1, false));
 *   belay_builder *builder = belay_builder_create(module);
 *   belay_position_at_end(builder, belay_append_block(twice));
 *   belay_build_ret(builder, belay_build_add(builder, belay_param(twice, 0), belay_param(twice, 0)));
 *
 * The builder can also add to a module that was read. Everything made here belongs to its module and lives as long as
 * that does; strings and arrays are copied.
 *
 * The first misuse, or lack of memory, spoils the module: that call and all later ones return NULL or do nothing, and
 * verifying, printing or compiling gives the first error. So a front end need not test each call. What cannot be
 * judged until a function is complete, and most mismatches of type, are found by belay_verify and by compiling.
 */
#ifndef BELAY_BUILDER_H
#define BELAY_BUILDER_H

#include "belay/belay.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct belay_type belay_type;   /* Equal types are equal pointers. */
typedef struct belay_value belay_value; /* A constant, a global, a parameter or an instruction. */
typedef struct belay_block belay_block;
typedef struct belay_builder belay_builder;

/* ---- Modules ---- */

/* An empty module for the target that the context's options name, by default the host. */
belay_module *belay_module_create(belay_context *context, const char *name);

/* BELAY_OK until the module is spoiled. */
belay_status belay_module_status(const belay_module *module);

void belay_append_module_asm(belay_module *module, const char *text);

typedef enum belay_link_mode {
  BELAY_LINK_ALL,
  /* Only the functions that `module` declares, and what they use, for the optimizer to inline. A call that it leaves
   * still goes to the source's own code, which the program must have. */
  BELAY_LINK_TO_INLINE,
} belay_link_mode;

/* Copies the definitions of `source`, which may belong to another context and is unchanged, into `module`. Names are
 * resolved as a linker does, and the handle of a declaration then stands for its definition. A failure spoils `module`.
 */
belay_status belay_link_into(belay_module *module, belay_module *source, belay_link_mode mode);

/* ---- Types ---- */

typedef enum belay_float_format {
  BELAY_HALF,
  BELAY_BFLOAT,
  BELAY_FLOAT,
  BELAY_DOUBLE,
  BELAY_X86_FP80,
  BELAY_FP128,
} belay_float_format;

/* Pointers into this address space are references, which the collector may move. */
#define BELAY_MANAGED_SPACE 1

belay_type *belay_void_type(belay_module *module);
belay_type *belay_token_type(belay_module *module);
belay_type *belay_metadata_type(belay_module *module);
belay_type *belay_int_type(belay_module *module, unsigned bits);
belay_type *belay_float_type(belay_module *module, belay_float_format format);
belay_type *belay_pointer_type(belay_module *module, unsigned address_space);
belay_type *belay_vector_type(belay_type *element, unsigned count);
belay_type *belay_array_type(belay_type *element, uint64_t count);
belay_type *belay_struct_type(belay_module *module, belay_type *const *members, unsigned count, bool packed);
belay_type *belay_function_type(belay_type *result, belay_type *const *parameters, unsigned count, bool variadic);

/* A named struct is opaque until it is given members. Do that before putting it in another aggregate. */
belay_type *belay_named_struct(belay_module *module, const char *name);
belay_type *belay_find_struct(belay_module *module, const char *name); /* NULL, which is no error, if there is none. */
void belay_set_struct_body(belay_type *named, belay_type *const *members, unsigned count, bool packed);

/* In bytes, on the module's target. */
uint64_t belay_size_of(belay_type *type);
unsigned belay_alignment_of(belay_type *type);
uint64_t belay_offset_of(belay_type *structure, unsigned member);

belay_type *belay_type_of(belay_value *value);
belay_type *belay_global_value_type(belay_value *global); /* Of a function, its function type. */

/* ---- Constants ---- */

// clang-format off
typedef enum belay_binary_op {
  BELAY_ADD, BELAY_SUB, BELAY_MUL, BELAY_UDIV, BELAY_SDIV, BELAY_UREM, BELAY_SREM, BELAY_SHL, BELAY_LSHR, BELAY_ASHR,
  BELAY_AND, BELAY_OR, BELAY_XOR, BELAY_FADD, BELAY_FSUB, BELAY_FMUL, BELAY_FDIV, BELAY_FREM,
} belay_binary_op;

typedef enum belay_cast_op {
  BELAY_TRUNC, BELAY_ZEXT, BELAY_SEXT, BELAY_FPTRUNC, BELAY_FPEXT, BELAY_FPTOUI, BELAY_FPTOSI, BELAY_UITOFP,
  BELAY_SITOFP, BELAY_PTRTOINT, BELAY_INTTOPTR, BELAY_BITCAST, BELAY_ADDRSPACECAST,
} belay_cast_op;
// clang-format on

belay_value *belay_const_int(belay_type *type, int64_t value); /* Truncated or sign-extended to the type. */
belay_value *belay_const_real(belay_type *type, double value); /* Rounded to the type. */

/* An integer, a float or a pointer from its bits, low word first; truncated or zero-extended to the type. */
belay_value *belay_const_bits(belay_type *type, const uint64_t *words, unsigned count);

belay_value *belay_const_null(belay_type *type);                                      /* All zeros, of any type. */
belay_value *belay_const_undef(belay_type *type);                                     /* Serves for poison too. */
belay_value *belay_const_bytes(belay_module *module, const void *bytes, size_t size); /* An array of i8. */

/* A struct, an array or a vector. */
belay_value *belay_const_aggregate(belay_type *type, belay_value *const *elements, unsigned count);

belay_value *belay_const_offset(belay_value *pointer, int64_t bytes);
belay_value *belay_const_cast(belay_cast_op op, belay_value *value, belay_type *type);
belay_value *belay_const_binary(belay_binary_op op, belay_value *left, belay_value *right);
belay_value *belay_block_address(belay_block *block);

typedef enum belay_asm_flag {
  BELAY_ASM_SIDE_EFFECTS = 1,
  BELAY_ASM_ALIGN_STACK = 2,
  BELAY_ASM_INTEL_DIALECT = 4,
  BELAY_ASM_UNWINDS = 8,
} belay_asm_flag;

/* Only ever a callee. `flags` is a sum of belay_asm_flag. */
belay_value *belay_inline_asm(belay_module *module, const char *text, const char *constraints, unsigned flags);

/* Only ever an intrinsic's argument, such as the name that llvm.read_register takes. */
belay_value *belay_metadata_string(belay_module *module, const char *text);

/* ---- Globals ---- */

typedef enum belay_linkage {
  BELAY_EXTERNAL,
  BELAY_PRIVATE,
  BELAY_INTERNAL,
  BELAY_AVAILABLE_EXTERNALLY,
  BELAY_LINKONCE,
  BELAY_LINKONCE_ODR,
  BELAY_WEAK,
  BELAY_WEAK_ODR,
  BELAY_COMMON,
  BELAY_APPENDING,
  BELAY_EXTERN_WEAK,
} belay_linkage;

typedef enum belay_visibility { BELAY_DEFAULT_VISIBILITY, BELAY_HIDDEN, BELAY_PROTECTED } belay_visibility;

typedef enum belay_tls_model {
  BELAY_NOT_THREAD_LOCAL,
  BELAY_GENERAL_DYNAMIC,
  BELAY_LOCAL_DYNAMIC,
  BELAY_INITIAL_EXEC,
  BELAY_LOCAL_EXEC,
} belay_tls_model;

/* Each has external linkage, and a name that must be new; with a NULL name it is private, and is given one. A function
 * is a declaration until it has a block, and a variable until it has an initializer. Intrinsics are declared by name.
 */
belay_value *belay_add_function(belay_module *module, const char *name, belay_type *function_type);
belay_value *belay_add_global(belay_module *module, const char *name, belay_type *type, unsigned address_space);
belay_value *belay_add_alias(belay_module *module, const char *name, belay_type *type, belay_value *aliasee);
belay_value *belay_add_ifunc(belay_module *module, const char *name, belay_type *function_type, belay_value *resolver);

/* NULL, which is no error, if there is none. */
belay_value *belay_find_global(belay_module *module, const char *name);

void belay_set_linkage(belay_value *global, belay_linkage linkage);
void belay_set_visibility(belay_value *global, belay_visibility visibility);
void belay_set_dso_local(belay_value *global, bool is_local);
void belay_set_unnamed_addr(belay_value *global, bool is_unnamed);
void belay_set_section(belay_value *global, const char *section);
void belay_set_comdat(belay_value *global, const char *name, bool deduplicates);
void belay_set_thread_local(belay_value *global, belay_tls_model model);
void belay_set_initializer(belay_value *variable, belay_value *constant);
void belay_set_constant(belay_value *variable, bool is_constant);

/* Of a global, or an instruction that touches memory. The default is the type's own. */
void belay_set_alignment(belay_value *value, unsigned bytes);

/* ---- Functions ---- */

belay_value *belay_param(belay_value *function, unsigned index);
belay_block *belay_append_block(belay_value *function); /* The first is the entry. */
belay_value *belay_block_parent(belay_block *block);
bool belay_block_is_terminated(belay_block *block);

void belay_set_gc(belay_value *function, const char *strategy); /* Such as "statepoint-example". */
void belay_set_personality(belay_value *function, belay_value *constant);
void belay_set_prefix_data(belay_value *function, belay_value *constant);
void belay_set_prologue_data(belay_value *function, belay_value *constant);

/* LLVM's numbers; any other may be given too. */
typedef enum belay_convention {
  BELAY_C_CC = 0,
  BELAY_FAST_CC = 8,
  BELAY_COLD_CC = 9,
  BELAY_GHC_CC = 10,
  BELAY_ANYREG_CC = 13,
  BELAY_PRESERVE_MOST_CC = 14,
  BELAY_PRESERVE_ALL_CC = 15,
  BELAY_SWIFT_CC = 16,
  BELAY_TAIL_CC = 18,
  BELAY_SWIFT_TAIL_CC = 20,
  BELAY_PRESERVE_NONE_CC = 21,
} belay_convention;

/* These take a function or a call. A call that names a function of its own type starts with that function's
 * convention, and the attributes of its result and parameters, as they are then. */
void belay_set_convention(belay_value *value, unsigned convention);

/* A place is a parameter's index, from 0, or one of these. */
#define BELAY_ON_RESULT (-1)
#define BELAY_ON_FUNCTION (-2)

/* Names are as in LLVM's text: "nounwind"; "align" with a number; "byval" with a type; "frame-pointer" with a string.
 */
void belay_add_attribute(belay_value *value, int place, const char *name);
void belay_add_int_attribute(belay_value *value, int place, const char *name, uint64_t number);
void belay_add_type_attribute(belay_value *value, int place, const char *name, belay_type *type);
void belay_add_string_attribute(belay_value *value, int place, const char *key, const char *text);

/* ---- Instructions ---- */

/* A place to insert instructions. A module may have any number of builders. */
belay_builder *belay_builder_create(belay_module *module);
void belay_position_at_end(belay_builder *builder, belay_block *block);
void belay_position_at_start(belay_builder *builder, belay_block *block);
void belay_position_before(belay_builder *builder, belay_value *instruction);
belay_block *belay_insert_block(belay_builder *builder);

belay_value *belay_build_binary(belay_builder *builder, belay_binary_op op, belay_value *left, belay_value *right);
belay_value *belay_build_add(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_sub(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_mul(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_udiv(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_sdiv(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_urem(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_srem(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_shl(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_lshr(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_ashr(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_and(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_or(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_xor(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_fadd(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_fsub(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_fmul(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_fdiv(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_frem(belay_builder *builder, belay_value *left, belay_value *right);
belay_value *belay_build_fneg(belay_builder *builder, belay_value *value);
belay_value *belay_build_freeze(belay_builder *builder, belay_value *value);
belay_value *belay_build_cast(belay_builder *builder, belay_cast_op op, belay_value *value, belay_type *type);

// clang-format off
typedef enum belay_int_predicate {
  BELAY_EQ = 32, BELAY_NE, BELAY_UGT, BELAY_UGE, BELAY_ULT, BELAY_ULE, BELAY_SGT, BELAY_SGE, BELAY_SLT, BELAY_SLE,
} belay_int_predicate;

typedef enum belay_real_predicate {
  BELAY_REAL_FALSE, BELAY_REAL_OEQ, BELAY_REAL_OGT, BELAY_REAL_OGE, BELAY_REAL_OLT, BELAY_REAL_OLE, BELAY_REAL_ONE,
  BELAY_REAL_ORD, BELAY_REAL_UNO, BELAY_REAL_UEQ, BELAY_REAL_UGT, BELAY_REAL_UGE, BELAY_REAL_ULT, BELAY_REAL_ULE,
  BELAY_REAL_UNE, BELAY_REAL_TRUE,
} belay_real_predicate;
// clang-format on

belay_value *belay_build_icmp(belay_builder *builder, belay_int_predicate test, belay_value *left, belay_value *right);
belay_value *belay_build_fcmp(belay_builder *builder, belay_real_predicate test, belay_value *left, belay_value *right);
belay_value *belay_build_select(belay_builder *builder, belay_value *condition, belay_value *yes, belay_value *no);

belay_value *belay_build_phi(belay_builder *builder, belay_type *type);
void belay_add_incoming(belay_value *phi, belay_value *value, belay_block *from);

belay_value *belay_build_extract_element(belay_builder *builder, belay_value *vector, belay_value *index);
belay_value *belay_build_insert_element(belay_builder *builder, belay_value *vector, belay_value *element,
                                        belay_value *index);

/* A lane of -1 is poison. */
belay_value *belay_build_shuffle_vector(belay_builder *builder, belay_value *left, belay_value *right, const int *lanes,
                                        unsigned count);

belay_value *belay_build_extract_value(belay_builder *builder, belay_value *aggregate, unsigned index);
belay_value *belay_build_insert_value(belay_builder *builder, belay_value *aggregate, belay_value *member,
                                      unsigned index);

typedef enum belay_flag {
  BELAY_NUW = 1 << 0,
  BELAY_NSW = 1 << 1,
  BELAY_EXACT = 1 << 2,
  BELAY_DISJOINT = 1 << 3,
  BELAY_NNEG = 1 << 4,
  BELAY_REASSOC = 1 << 5,
  BELAY_NNAN = 1 << 6,
  BELAY_CONTRACT = 1 << 7,
  BELAY_VOLATILE = 1 << 8,
  BELAY_SINGLE_THREAD = 1 << 9,  /* syncscope("singlethread") */
  BELAY_CLEANUP = 1 << 10,       /* Of a landing pad. */
  BELAY_UNPREDICTABLE = 1 << 11, /* Of a branch or a select. */
  BELAY_IS_BASE = 1 << 12,       /* !is_base_value */
  BELAY_MAKE_IMPLICIT = 1 << 13, /* Of a branch: !make.implicit */
} belay_flag;

/* `flags` is a sum of belay_flag. Returns the instruction. */
belay_value *belay_add_flags(belay_value *instruction, unsigned flags);

/* ---- Source lines ---- */

/* Says where a function was written, which gives it a line table for debuggers and profilers. */
void belay_set_source(belay_value *function, const char *path, unsigned line);

/* The place, in their function's file, of the instructions built from now on. Line 0 is no place. */
void belay_set_location(belay_builder *builder, unsigned line, unsigned column);

/* ---- Memory ---- */

/* With a NULL count, room for one. */
belay_value *belay_build_alloca(belay_builder *builder, belay_type *type, belay_value *count);
belay_value *belay_build_load(belay_builder *builder, belay_type *type, belay_value *pointer);
belay_value *belay_build_store(belay_builder *builder, belay_value *value, belay_value *pointer);
belay_value *belay_build_gep(belay_builder *builder, belay_type *type, belay_value *pointer,
                             belay_value *const *indices, unsigned count);
belay_value *belay_build_struct_gep(belay_builder *builder, belay_type *type, belay_value *pointer, unsigned member);
belay_value *belay_build_va_arg(belay_builder *builder, belay_value *list, belay_type *type);

// clang-format off
typedef enum belay_ordering {
  BELAY_NOT_ATOMIC, BELAY_UNORDERED, BELAY_MONOTONIC, BELAY_ACQUIRE, BELAY_RELEASE, BELAY_ACQ_REL, BELAY_SEQ_CST,
} belay_ordering;

typedef enum belay_rmw_op {
  BELAY_RMW_XCHG, BELAY_RMW_ADD, BELAY_RMW_SUB, BELAY_RMW_AND, BELAY_RMW_NAND, BELAY_RMW_OR, BELAY_RMW_XOR,
  BELAY_RMW_MAX, BELAY_RMW_MIN, BELAY_RMW_UMAX, BELAY_RMW_UMIN, BELAY_RMW_FADD, BELAY_RMW_FSUB, BELAY_RMW_FMAX,
  BELAY_RMW_FMIN, BELAY_RMW_UINC_WRAP, BELAY_RMW_UDEC_WRAP, BELAY_RMW_USUB_COND, BELAY_RMW_USUB_SAT,
  BELAY_RMW_FMAXIMUM, BELAY_RMW_FMINIMUM,
} belay_rmw_op;
// clang-format on

void belay_set_ordering(belay_value *load_or_store, belay_ordering ordering);
belay_value *belay_build_fence(belay_builder *builder, belay_ordering ordering);
belay_value *belay_build_atomic_rmw(belay_builder *builder, belay_rmw_op op, belay_value *pointer, belay_value *value,
                                    belay_ordering ordering);
belay_value *belay_build_cmpxchg(belay_builder *builder, belay_value *pointer, belay_value *expected,
                                 belay_value *desired, belay_ordering success, belay_ordering failure);

/* ---- Control ---- */

belay_value *belay_build_ret(belay_builder *builder, belay_value *value);
belay_value *belay_build_ret_void(belay_builder *builder);
belay_value *belay_build_aggregate_ret(belay_builder *builder, belay_value *const *values, unsigned count);
belay_value *belay_build_br(belay_builder *builder, belay_block *target);
belay_value *belay_build_cond_br(belay_builder *builder, belay_value *condition, belay_block *yes, belay_block *no);
belay_value *belay_build_switch(belay_builder *builder, belay_value *value, belay_block *otherwise);
void belay_add_case(belay_value *switch_instruction, belay_value *constant, belay_block *target);
belay_value *belay_build_indirect_br(belay_builder *builder, belay_value *address, belay_block *const *targets,
                                     unsigned count);
belay_value *belay_build_unreachable(belay_builder *builder);

/* A weight for each successor of a finished branch or switch, or for both choices of a select. */
void belay_set_weights(belay_value *instruction, const uint32_t *weights, unsigned count);

belay_value *belay_build_landing_pad(belay_builder *builder, belay_type *type);
void belay_add_clause(belay_value *landing_pad, belay_value *constant); /* An array filters; a pointer catches. */
belay_value *belay_build_resume(belay_builder *builder, belay_value *exception);

/* ---- Calls ---- */

belay_value *belay_build_call(belay_builder *builder, belay_type *function_type, belay_value *callee,
                              belay_value *const *arguments, unsigned count);
belay_value *belay_build_invoke(belay_builder *builder, belay_type *function_type, belay_value *callee,
                                belay_value *const *arguments, unsigned count, belay_block *normal,
                                belay_block *unwind);

/* The first target is the one that the assembly falls through to. */
belay_value *belay_build_callbr(belay_builder *builder, belay_type *function_type, belay_value *assembly,
                                belay_value *const *arguments, unsigned count, belay_block *const *targets,
                                unsigned target_count);

typedef enum belay_tail_kind { BELAY_UNMARKED, BELAY_TAIL, BELAY_MUST_TAIL, BELAY_NO_TAIL } belay_tail_kind;
void belay_set_tail_kind(belay_value *call, belay_tail_kind kind);

/* Gives a call the operand bundle "deopt" or "gc-transition", or a statepoint "gc-live". Each may be given once. */
void belay_add_bundle(belay_value *call, const char *tag, belay_value *const *operands, unsigned count);

/* ---- Explicit statepoints ----
 *
 * Most front ends need none of these: they make plain calls, and set the option "rewrite-statepoints".
 * A statepoint is a call whose value is a token. Its convention and attributes are those of the call that it wraps. */

typedef enum belay_statepoint_flag { BELAY_GC_TRANSITION = 1, BELAY_DEOPT_LIVE_IN = 2 } belay_statepoint_flag;

belay_value *belay_build_statepoint(belay_builder *builder, belay_type *function_type, belay_value *callee,
                                    belay_value *const *arguments, unsigned count);
belay_value *belay_build_statepoint_invoke(belay_builder *builder, belay_type *function_type, belay_value *callee,
                                           belay_value *const *arguments, unsigned count, belay_block *normal,
                                           belay_block *unwind);

/* The defaults are the ID 0xABCDEF00, no patch bytes and no flags. */
void belay_configure_statepoint(belay_value *statepoint, uint64_t id, unsigned patch_bytes, unsigned flags);

/* What the callee returned, whatever its type. */
belay_value *belay_build_gc_result(belay_builder *builder, belay_value *statepoint);

/* `base` and `derived` count into the "gc-live" bundle, which must be there already. On an invoke's unwind path give
 * its landing pad, which may have any type; elsewhere, NULL. */
belay_value *belay_build_gc_relocate(belay_builder *builder, belay_value *statepoint, belay_value *landing_pad,
                                     unsigned base, unsigned derived);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
