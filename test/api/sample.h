/* A module that uses every kind of instruction, built through the API. */
#ifndef BELAY_TEST_SAMPLE_H
#define BELAY_TEST_SAMPLE_H

#include "belay/builder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define VALUES(...) (belay_value *[]){__VA_ARGS__}, sizeof((belay_value *[]){__VA_ARGS__}) / sizeof(belay_value *)
#define TYPES(...) (belay_type *[]){__VA_ARGS__}, sizeof((belay_type *[]){__VA_ARGS__}) / sizeof(belay_type *)

typedef struct Sample {
  belay_context *context;
  belay_module *module;
  belay_builder *builder;
  belay_type *nothing, *i32, *real, *pointer, *reference;
} Sample;

static inline Sample sample_begin(const char *triple) {
  Sample s = {.context = belay_context_create()};
  bool is_set = !belay_set_option(s.context, "mtriple", triple) && !belay_set_option(s.context, "check", NULL);
  s.module = is_set ? belay_module_create(s.context, "sample") : NULL;
  s.builder = belay_builder_create(s.module);
  s.nothing = belay_void_type(s.module);
  s.i32 = belay_int_type(s.module, 32);
  s.real = belay_float_type(s.module, BELAY_DOUBLE);
  s.pointer = belay_pointer_type(s.module, 0);
  s.reference = belay_pointer_type(s.module, BELAY_MANAGED_SPACE);
  return s;
}

static inline belay_value *sample_function(const Sample *s, const char *name, belay_type *result,
                                           belay_type *const *parameters, unsigned count) {
  belay_value *function = belay_add_function(s->module, name, belay_function_type(result, parameters, count, false));
  belay_position_at_end(s->builder, belay_append_block(function));
  return function;
}

static inline void sample_globals(const Sample *s) {
  belay_type *node = belay_named_struct(s->module, "node");
  belay_type *wide = belay_int_type(s->module, 128);
  belay_set_struct_body(node, TYPES(wide, s->pointer, s->real), false);
  belay_value *root = belay_add_global(s->module, "root", node, 0);
  belay_set_initializer(root, belay_const_aggregate(node, VALUES(belay_const_int(wide, -1), belay_const_offset(root, 4),
                                                                 belay_const_real(s->real, 0.5))));
  belay_set_linkage(root, BELAY_WEAK_ODR);
  belay_set_visibility(root, BELAY_HIDDEN);
  belay_set_comdat(root, "root", true);
  belay_set_alignment(root, 32);
  belay_add_alias(s->module, "other", node, root);
  belay_value *text = belay_const_bytes(s->module, "hi", 3),
              *string = belay_add_global(s->module, NULL, belay_type_of(text), 0);
  belay_set_initializer(string, text);
  belay_set_constant(string, true);
  belay_set_thread_local(belay_add_global(s->module, "local", s->i32, 0), BELAY_INITIAL_EXEC);
}

static inline void sample_memory(const Sample *s) {
  belay_builder *b = s->builder;
  belay_type *pair = belay_struct_type(s->module, TYPES(s->i32, s->real), false);
  belay_value *function = sample_function(s, "memory", pair, TYPES(s->pointer, s->i32));
  belay_value *p = belay_param(function, 0), *n = belay_param(function, 1);
  belay_value *field = belay_build_struct_gep(b, pair, belay_build_alloca(b, pair, NULL), 1);
  belay_add_flags(belay_build_store(b, belay_build_cast(b, BELAY_SITOFP, n, s->real), field), BELAY_VOLATILE);
  belay_value *loaded = belay_build_load(b, s->i32, p);
  belay_set_ordering(loaded, BELAY_ACQUIRE);
  belay_value *swapped = belay_build_cmpxchg(b, p, loaded, n, BELAY_SEQ_CST, BELAY_MONOTONIC);
  belay_value *old =
      belay_build_atomic_rmw(b, BELAY_RMW_UMAX, p, belay_build_extract_value(b, swapped, 0), BELAY_RELEASE);
  belay_build_fence(b, BELAY_SEQ_CST);
  belay_value *lanes = belay_build_insert_element(b, belay_const_null(belay_vector_type(s->i32, 2)), old, n);
  lanes = belay_build_shuffle_vector(b, lanes, lanes, (int[]){3, -1, 0, 1}, 4);
  belay_build_aggregate_ret(
      b, VALUES(belay_build_extract_element(b, lanes, n), belay_build_fneg(b, belay_build_load(b, s->real, field))));
}

static inline void sample_control(const Sample *s) {
  belay_builder *b = s->builder;
  belay_value *function = sample_function(s, "control", s->i32, TYPES(s->i32)), *n = belay_param(function, 0);
  belay_block *entry = belay_insert_block(b), *loop = belay_append_block(function),
              *jump = belay_append_block(function), *done = belay_append_block(function);
  belay_build_br(b, loop);
  belay_position_at_end(b, loop);
  belay_value *count = belay_build_phi(b, s->i32);
  belay_value *next = belay_add_flags(belay_build_add(b, count, belay_const_int(s->i32, 1)), BELAY_NSW);
  belay_value *choice = belay_build_switch(b, next, jump);
  belay_add_incoming(count, n, entry);
  for (int i = 0; i < 5; i++) {
    belay_add_case(choice, belay_const_int(s->i32, i), loop);
    belay_add_incoming(count, next, loop);
  }
  belay_position_at_end(b, jump);
  belay_build_indirect_br(b, belay_block_address(done), &done, 1);
  belay_position_at_end(b, done);
  belay_value *result = belay_build_select(b, belay_build_icmp(b, BELAY_SLT, next, n), next, n);
  belay_set_weights(result, (uint32_t[]){1, 9}, 2);
  belay_build_ret(b, result);
}

static inline void sample_statepoint(const Sample *s) {
  belay_builder *b = s->builder;
  belay_type *pair = belay_struct_type(s->module, TYPES(s->reference, s->real), false);
  belay_type *type = belay_function_type(pair, TYPES(s->i32), false);
  belay_value *callee = belay_add_function(s->module, "callee", type);
  belay_set_convention(callee, BELAY_FAST_CC);
  belay_add_attribute(callee, 0, "signext");
  belay_value *function = sample_function(s, "managed", s->reference, TYPES(s->reference)),
              *object = belay_param(function, 0);
  belay_set_gc(function, "statepoint-example");
  belay_set_personality(function, callee);
  belay_add_string_attribute(function, BELAY_ON_FUNCTION, "frame-pointer", "all");
  belay_block *normal = belay_append_block(function), *unwind = belay_append_block(function);
  belay_value *field = belay_build_gep(b, s->i32, object, VALUES(belay_const_int(s->i32, 2)));
  belay_value *token =
      belay_build_statepoint_invoke(b, type, callee, VALUES(belay_const_int(s->i32, 7)), normal, unwind);
  belay_configure_statepoint(token, 42, 0, 0);
  belay_add_bundle(token, "gc-live", VALUES(object, field));
  belay_add_bundle(token, "deopt", VALUES(belay_const_int(s->i32, 3)));
  belay_position_at_end(b, normal);
  belay_build_ret(b, belay_build_extract_value(b, belay_build_gc_result(b, token), 0));
  belay_position_at_end(b, unwind);
  belay_value *pad = belay_add_flags(belay_build_landing_pad(b, belay_token_type(s->module)), BELAY_CLEANUP);
  belay_build_ret(b, belay_build_gc_relocate(b, token, pad, 0, 1));
}

static inline Sample sample_build(const char *triple) {
  Sample s = sample_begin(triple);
  sample_globals(&s);
  sample_memory(&s);
  sample_control(&s);
  sample_statepoint(&s);
  return s;
}

#endif
