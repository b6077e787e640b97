/* Nothing here names a root or a stack map. A value is a `ptr addrspace(1)`, and belay does the rest. */
#include "emit.h"

#include <string.h>

enum { SHAPE_FIELD_COUNT, SHAPE_ARITY, SHAPE_CODE, SHAPE_NAME }; /* As in `Shape`. */

static belay_value *define_allocator(Emitter *e);

Emitter emitter_create(belay_module *module) {
  Emitter e = {.module = module, .builder = belay_builder_create(module)};
  e.pointer = belay_pointer_type(module, 0);
  e.value = belay_pointer_type(module, BELAY_MANAGED_SPACE);
  e.word = belay_int_type(module, 8 * belay_size_of(e.pointer));
  e.results = belay_array_type(e.value, RESULT_COUNT);
  e.shape = belay_struct_type(module, (belay_type *[]){e.word, e.word, e.pointer, e.pointer}, 4, false);
  e.allocator = define_allocator(&e);
  return e;
}

belay_value *emit_external(Emitter *e, const char *name, belay_type *type, unsigned address_space) {
  belay_value *known = belay_find_global(e->module, name);
  return known ? known : belay_add_global(e->module, name, type, address_space);
}

static belay_value *runtime_function(Emitter *e, const char *name, belay_type *parameter) {
  belay_value *known = belay_find_global(e->module, name);
  if (known) return known;
  return belay_add_function(e->module, name, belay_function_type(belay_void_type(e->module), &parameter, 1, false));
}

/* Functions */

belay_value *emit_function(Emitter *e, const char *name, belay_type *type) {
  belay_value *function = belay_add_function(e->module, name, type);
  belay_set_gc(function, "statepoint-example");
  belay_position_at_end(e->builder, belay_append_block(function));
  e->handler = NULL;
  return function;
}

belay_type *emit_code_type(Emitter *e, int arity) {
  belay_type *parameters[MOST_OPERANDS + 1];
  for (int i = 0; i <= arity; i++) parameters[i] = e->value; /* The closure comes first. */
  return belay_function_type(e->results, parameters, arity + 1, false);
}

belay_block *emit_block(Emitter *e) { return belay_append_block(belay_block_parent(belay_insert_block(e->builder))); }

/* Values */

belay_value *emit_word(Emitter *e, intptr_t word) { return belay_const_int(e->word, word); }

belay_value *emit_bits(Emitter *e, belay_value *value) {
  return belay_build_cast(e->builder, BELAY_PTRTOINT, value, e->word);
}

belay_value *emit_from_bits(Emitter *e, belay_value *bits) {
  return belay_build_cast(e->builder, BELAY_INTTOPTR, bits, e->value);
}

belay_value *emit_integer(Emitter *e, intptr_t integer) {
  return belay_const_cast(BELAY_INTTOPTR, emit_word(e, (intptr_t)((uintptr_t)integer * 2)), e->value);
}

static belay_value *is_integer(Emitter *e, belay_value *value) {
  belay_value *tag = belay_build_and(e->builder, emit_bits(e, value), emit_word(e, 1));
  return belay_build_icmp(e->builder, BELAY_EQ, tag, emit_word(e, 0));
}

belay_value *emit_checked_number(Emitter *e, belay_value *value) {
  emit_check(e, is_integer(e, value), "hitch_not_a_number");
  return emit_bits(e, value);
}

belay_value *emit_result(Emitter *e, belay_value *given, int index) {
  if (belay_type_of(given) == e->results) return belay_build_extract_value(e->builder, given, index);
  return index ? emit_integer(e, 0) : given;
}

belay_value *emit_results(Emitter *e, belay_value *const *values, int count) {
  if (count == 1 && belay_type_of(values[0]) == e->results) return values[0];
  belay_value *results = belay_const_null(e->results);
  for (int i = 0; i < count; i++) results = belay_build_insert_value(e->builder, results, values[i], i);
  return results;
}

/* Objects */

static belay_value *constant_global(Emitter *e, const char *symbol, belay_value *contents) {
  belay_value *global = belay_add_global(e->module, symbol, belay_type_of(contents), 0);
  belay_set_initializer(global, contents);
  belay_set_constant(global, true);
  return global;
}

belay_value *emit_shape(Emitter *e, const char *symbol, const char *name, int field_count, int arity,
                        belay_value *code) {
  belay_value *members[] = {[SHAPE_FIELD_COUNT] = emit_word(e, field_count),
                            [SHAPE_ARITY] = emit_word(e, arity),
                            [SHAPE_CODE] = code ? code : belay_const_null(e->pointer),
                            [SHAPE_NAME] =
                                constant_global(e, NULL, belay_const_bytes(e->module, name, strlen(name) + 1))};
  return constant_global(e, symbol, belay_const_aggregate(e->shape, members, 4));
}

static belay_value *offset(Emitter *e, belay_value *pointer, intptr_t bytes) {
  return belay_build_gep(e->builder, belay_int_type(e->module, 8), pointer, (belay_value *[]){emit_word(e, bytes)}, 1);
}

/* Word 0 of an object is its shape. */
static belay_value *word_address(Emitter *e, belay_value *object, int index) {
  return offset(e, object, index * (intptr_t)belay_size_of(e->word) - 1);
}

static void emit_allocation(Emitter *e, belay_value *bytes, belay_value *header) {
  belay_builder *b = e->builder;
  belay_value *next = emit_external(e, "hitch_next", e->value, 0),
              *limit = emit_external(e, "hitch_limit", e->value, 0);
  belay_block *attempt = emit_block(e), *full = emit_block(e), *fits = emit_block(e);
  belay_build_br(b, attempt);

  belay_position_at_end(b, attempt);
  belay_value *object = belay_build_load(b, e->value, next);
  belay_value *end = belay_build_gep(b, belay_int_type(e->module, 8), object, &bytes, 1);
  belay_value *has_room = belay_build_icmp(b, BELAY_ULE, end, belay_build_load(b, e->value, limit));
  belay_set_weights(belay_build_cond_br(b, has_room, fits, full), (uint32_t[]){1000, 1}, 2);

  belay_position_at_end(b, full);
  emit_runtime_call(e, "hitch_collect", bytes);
  belay_build_br(b, attempt);

  belay_position_at_end(b, fits);
  belay_build_store(b, end, next);
  belay_build_store(b, header, word_address(e, object, 0));
  belay_build_ret(b, word_address(e, object, 0));
}

/* Each module has its own, which the optimizer inlines wherever it cannot do without the object. */
static belay_value *define_allocator(Emitter *e) {
  belay_type *type = belay_function_type(e->value, (belay_type *[]){e->word, e->word}, 2, false);
  belay_value *allocator = emit_function(e, NULL, type);
  belay_add_string_attribute(allocator, BELAY_ON_FUNCTION, "gc-allocator", "contiguous");
  belay_add_attribute(allocator, BELAY_ON_FUNCTION, "alwaysinline");
  belay_add_int_attribute(allocator, BELAY_ON_RESULT, "align", belay_size_of(e->word));
  emit_allocation(e, belay_param(allocator, 0), belay_param(allocator, 1));
  return allocator;
}

belay_value *emit_new_object(Emitter *e, belay_value *shape, belay_value *const *fields, int count) {
  belay_value *arguments[] = {emit_word(e, (count + 1) * (intptr_t)belay_size_of(e->word)),
                              belay_const_cast(BELAY_PTRTOINT, shape, e->word)};
  belay_value *start = belay_build_call(e->builder, belay_global_value_type(e->allocator), e->allocator, arguments, 2);
  belay_value *object = offset(e, start, 1);
  belay_add_flags(object, BELAY_IS_BASE); /* The collector is to see it with its tag. */
  for (int i = 0; i < count; i++) belay_build_store(e->builder, fields[i], word_address(e, object, i + 1));
  return object;
}

belay_value *emit_shape_of(Emitter *e, belay_value *value) {
  /* An integer borrows a shape that suits no check. */
  belay_value *stand_in = belay_const_offset(emit_external(e, "hitch_not_a_number", e->word, BELAY_MANAGED_SPACE), 1);
  belay_value *object = belay_build_select(e->builder, is_integer(e, value), stand_in, value);
  return belay_build_load(e->builder, e->pointer, word_address(e, object, 0));
}

belay_value *emit_field(Emitter *e, belay_value *object, int index) {
  return belay_build_load(e->builder, e->value, word_address(e, object, index + 1));
}

belay_value *emit_global_address(Emitter *e, int index) {
  belay_value *globals = emit_external(e, "hitch_globals", belay_array_type(e->value, GLOBAL_COUNT), 0);
  return belay_const_offset(globals, index * (int64_t)belay_size_of(e->value));
}

/* Calls and exceptions */

static belay_value *call_or_invoke(Emitter *e, belay_type *type, belay_value *callee, belay_value *const *arguments,
                                   int count) {
  if (!e->handler) return belay_build_call(e->builder, type, callee, arguments, count);
  belay_block *normal = emit_block(e);
  belay_value *result = belay_build_invoke(e->builder, type, callee, arguments, count, normal, e->handler);
  belay_position_at_end(e->builder, normal);
  return result;
}

void emit_runtime_call(Emitter *e, const char *name, belay_value *argument) {
  belay_value *function = runtime_function(e, name, belay_type_of(argument));
  call_or_invoke(e, belay_global_value_type(function), function, &argument, 1);
}

belay_value *emit_apply(Emitter *e, belay_value *const *operands, int count, bool is_tail) {
  belay_builder *b = e->builder;
  belay_value *shape = emit_shape_of(e, operands[0]);
  belay_value *arity = belay_build_load(b, e->word, belay_build_struct_gep(b, e->shape, shape, SHAPE_ARITY));
  emit_check(e, belay_build_icmp(b, BELAY_EQ, arity, emit_word(e, count - 1)), "hitch_bad_call");

  belay_value *code = belay_build_load(b, e->pointer, belay_build_struct_gep(b, e->shape, shape, SHAPE_CODE));
  belay_value *results = call_or_invoke(e, emit_code_type(e, count - 1), code, operands, count);
  belay_set_convention(results, BELAY_TAIL_CC);
  if (!is_tail) return results;
  belay_set_tail_kind(results, BELAY_MUST_TAIL);
  belay_build_ret(b, results);
  belay_position_at_end(b, emit_block(e)); /* What the caller goes on to emit is unreachable. */
  return emit_integer(e, 0);
}

void emit_check(Emitter *e, belay_value *condition, const char *failure) {
  belay_block *passed = emit_block(e), *failed = emit_block(e);
  belay_build_cond_br(e->builder, condition, passed, failed);
  belay_position_at_end(e->builder, failed);
  emit_runtime_call(e, "hitch_throw", belay_const_offset(emit_external(e, failure, e->word, BELAY_MANAGED_SPACE), 1));
  belay_build_unreachable(e->builder);
  belay_position_at_end(e->builder, passed);
}

belay_value *emit_catch(Emitter *e, belay_block *handler) {
  belay_set_personality(belay_block_parent(handler), runtime_function(e, "__gcc_personality_v0", e->word));
  belay_position_at_end(e->builder, handler);
  belay_type *pad = belay_struct_type(e->module, (belay_type *[]){e->pointer, belay_int_type(e->module, 32)}, 2, false);
  belay_add_flags(belay_build_landing_pad(e->builder, pad), BELAY_CLEANUP);
  return belay_build_load(e->builder, e->value, emit_global_address(e, THROWN));
}
