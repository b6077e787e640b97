/* The builder's types and constants. */
#include "api/builder.h"
#include "graph/number.h"

/* Types */

belay_type *belay_void_type(belay_module *module) {
  ENTER(module, NULL);
  return wrap_type(graph_simple_type(graph, IR_TYPE_VOID));
}

belay_type *belay_token_type(belay_module *module) {
  ENTER(module, NULL);
  return wrap_type(graph_simple_type(graph, IR_TYPE_TOKEN));
}

belay_type *belay_metadata_type(belay_module *module) {
  ENTER(module, NULL);
  return wrap_type(graph_simple_type(graph, IR_TYPE_METADATA));
}

belay_type *belay_float_type(belay_module *module, belay_float_format format) {
  ENTER(module, NULL);
  return wrap_type(graph_simple_type(graph, builder_choice(self, format, IR_TYPE_HALF, IR_TYPE_FP128)));
}

belay_type *belay_int_type(belay_module *module, unsigned bits) {
  ENTER(module, NULL);
  NEED(self, bits - 1 < IR_MAX_INTEGER_BITS, "integer width is out of range: the limit is 1 to %d bits",
       IR_MAX_INTEGER_BITS);
  return wrap_type(graph_integer_type(graph, bits));
}

belay_type *belay_pointer_type(belay_module *module, unsigned address_space) {
  ENTER(module, NULL);
  return wrap_type(graph_pointer_type(graph, address_space));
}

Type *builder_vector_type(Type *element, unsigned count) {
  belay_module *module = graph_owner(element->graph);
  NEED(module, element->bits || element->kind == IR_TYPE_POINTER,
       "invalid vector element type: it must be an integer, a float or a pointer");
  NEED(module, count - 1 < IR_MAX_VECTOR_LANES, "a vector must have 1 to %d elements", IR_MAX_VECTOR_LANES);
  return graph_sequence_type(IR_TYPE_VECTOR, element, count);
}

belay_type *belay_vector_type(belay_type *element, unsigned count) {
  ENTER(type_owner(element), NULL);
  return wrap_type(builder_vector_type(builder_type(self, element), count));
}

belay_type *belay_array_type(belay_type *element, uint64_t count) {
  ENTER(type_owner(element), NULL);
  return wrap_type(graph_sequence_type(IR_TYPE_ARRAY, builder_type(self, element), count));
}

static Type *const *convert_types(belay_module *module, belay_type *const *types, unsigned count) {
  NEED(module, types || !count, "the array of types is NULL");
  Type **converted = ARENA_ARRAY(&module->graph.arena, Type *, count);
  for (unsigned i = 0; i < count; i++) converted[i] = builder_type(module, types[i]);
  return converted;
}

belay_type *belay_struct_type(belay_module *module, belay_type *const *members, unsigned count, bool packed) {
  ENTER(module, NULL);
  return wrap_type(graph_struct_type(graph, convert_types(self, members, count), count, packed));
}

belay_type *belay_function_type(belay_type *result, belay_type *const *parameters, unsigned count, bool variadic) {
  ENTER(type_owner(result), NULL);
  return wrap_type(
      graph_function_type(builder_type(self, result), convert_types(self, parameters, count), count, variadic));
}

belay_type *belay_named_struct(belay_module *module, const char *name) {
  ENTER(module, NULL);
  NEED(self, name && *name, "a named struct needs a name");
  NEED(self, !graph_find_struct(graph, string_of(name)), "there is already a struct named '%s'", name);
  return wrap_type(graph_identified_struct(graph, string_of(name)));
}

belay_type *belay_find_struct(belay_module *module, const char *name) {
  ENTER(module, NULL);
  return wrap_type(graph_find_struct(graph, builder_string(self, name)));
}

void belay_set_struct_body(belay_type *named, belay_type *const *members, unsigned count, bool packed) {
  ENTER(type_owner(named));
  NEED(self, builder_type(self, named)->is_opaque, "the type is not an opaque struct");
  Type *const *converted = convert_types(self, members, count);
  for (unsigned i = 0; i < count; i++) builder_sized_type(self, members[i]);
  graph_complete_struct((Type *)named, converted, count, packed);
}

uint64_t belay_size_of(belay_type *type) {
  ENTER(type_owner(type), 0);
  return layout_measure(&self->built->layout, builder_sized_type(self, type))->size;
}

unsigned belay_alignment_of(belay_type *type) {
  ENTER(type_owner(type), 0);
  return layout_measure(&self->built->layout, builder_sized_type(self, type))->alignment;
}

uint64_t belay_offset_of(belay_type *structure, unsigned member) {
  ENTER(type_owner(structure), 0);
  Type *type = builder_sized_type(self, structure);
  NEED(self, type->kind == IR_TYPE_STRUCT && member < type->count, "'%s' has no member %u", builder_type_name(type),
       member);
  return layout_measure(&self->built->layout, type)->offsets[member];
}

belay_type *belay_type_of(belay_value *value) {
  ENTER(value_owner(value), NULL);
  return wrap_type(builder_value(self, value)->type);
}

/* Constants */

belay_value *belay_const_int(belay_type *type, int64_t value) {
  ENTER(type_owner(type), NULL);
  Type *integer = builder_type(self, type);
  NEED(self, integer->kind == IR_TYPE_INTEGER, "'%s' is not an integer type", builder_type_name(integer));
  return wrap_value(graph_number(integer, &(uint64_t){(uint64_t)value}, 1, value < 0 ? UINT64_MAX : 0));
}

belay_value *belay_const_real(belay_type *type, double value) {
  ENTER(type_owner(type), NULL);
  Type *real = builder_type(self, type);
  NEED(self, graph_is_float(real), "'%s' is not the type of a float", builder_type_name(real));
  return wrap_value(number_of_double(real, value));
}

static Type *word_type(const belay_module *module, const Type *pointer) {
  return graph_integer_type(pointer->graph, layout_pointer_bits(&module->built->layout, pointer->address_space));
}

belay_value *belay_const_bits(belay_type *type, const uint64_t *words, unsigned count) {
  ENTER(type_owner(type), NULL);
  Type *scalar = builder_type(self, type);
  NEED(self, scalar->bits || scalar->kind == IR_TYPE_POINTER, "'%s' is not a scalar type", builder_type_name(scalar));
  NEED(self, words || !count, "the array of words is NULL");
  if (scalar->bits) return wrap_value(graph_number(scalar, words, count, 0));
  return wrap_value(graph_cast(IR_INTTOPTR, graph_number(word_type(self, scalar), words, count, 0), scalar));
}

static Type *constant_type(belay_module *module, belay_type *type) {
  Type *converted = builder_type(module, type);
  return converted->kind == IR_TYPE_TOKEN ? converted : builder_sized_type(module, type);
}

belay_value *belay_const_null(belay_type *type) {
  ENTER(type_owner(type), NULL);
  return wrap_value(graph_zero(constant_type(self, type)));
}

belay_value *belay_const_undef(belay_type *type) {
  ENTER(type_owner(type), NULL);
  return wrap_value(graph_undef(constant_type(self, type)));
}

belay_value *belay_const_bytes(belay_module *module, const void *bytes, size_t size) {
  ENTER(module, NULL);
  NEED(self, bytes || !size, "the bytes are NULL");
  return wrap_value(graph_data(graph_sequence_type(IR_TYPE_ARRAY, graph_integer_type(graph, 8), size), bytes));
}

belay_value *belay_const_aggregate(belay_type *type, belay_value *const *elements, unsigned count) {
  ENTER(type_owner(type), NULL);
  Type *whole = builder_sized_type(self, type);
  NEED(self, (whole->element || whole->kind == IR_TYPE_STRUCT) && whole->count == count,
       "'%s' does not have %u elements", builder_type_name(whole), count);
  NEED(self, elements || !count, "the array of elements is NULL");
  Value **converted = ARENA_ARRAY(graph_scratch(graph), Value *, count);
  for (unsigned i = 0; i < count; i++) {
    converted[i] = builder_constant(self, elements[i]);
    NEED(self, converted[i]->type == graph_member_type(whole, i), "element %u of '%s' cannot have type '%s'", i,
         builder_type_name(whole), builder_type_name(converted[i]->type));
  }
  return wrap_value(graph_aggregate(whole, converted));
}

static belay_value *apply(belay_module *module, Value shape, Value *first, Value *second) {
  Value *operands[] = {first, second};
  shape.operand_count = second ? 2 : 1;
  NEED(module, graph_can_apply(&shape, operands), "invalid types for '%s' in a constant expression",
       ir_op_name(shape.op));
  return wrap_value(graph_expression(&shape, operands));
}

belay_value *belay_const_offset(belay_value *pointer, int64_t bytes) {
  ENTER(value_owner(pointer), NULL);
  Value *base = builder_constant(self, pointer), *offset = graph_integer(word_type(self, base->type), (uint64_t)bytes);
  return apply(self, (Value){.op = IR_GEP, .type = base->type, .inner = graph_integer_type(graph, 8)}, base, offset);
}

belay_value *belay_const_cast(belay_cast_op op, belay_value *value, belay_type *type) {
  ENTER(value_owner(value), NULL);
  Value shape = {.op = (uint8_t)builder_choice(self, op, IR_TRUNC, IR_ADDRSPACECAST), .type = builder_type(self, type)};
  return apply(self, shape, builder_constant(self, value), NULL);
}

belay_value *belay_const_binary(belay_binary_op op, belay_value *left, belay_value *right) {
  ENTER(value_owner(left), NULL);
  Value *first = builder_constant(self, left), *second = builder_constant(self, right);
  return apply(self, (Value){.op = (uint8_t)builder_choice(self, op, IR_ADD, IR_FREM), .type = first->type}, first,
               second);
}

belay_value *belay_block_address(belay_block *block) {
  ENTER(value_owner(block), NULL);
  Value *taken = (Value *)block;
  return wrap_value(graph_block_address(taken->parent->type, taken));
}

belay_value *belay_inline_asm(belay_module *module, const char *text, const char *constraints, unsigned flags) {
  _Static_assert((int)BELAY_ASM_UNWINDS == ASM_UNWINDS, "the public flags are the graph's");
  ENTER(module, NULL);
  NEED(self, flags < BELAY_ASM_UNWINDS * 2, "unknown flags");
  Type *any = graph_function_type(graph_simple_type(graph, IR_TYPE_VOID), NULL, 0, true); /* Each call has its own. */
  return wrap_value(graph_assembly(any, builder_string(self, text), builder_string(self, constraints), flags));
}

belay_value *belay_metadata_string(belay_module *module, const char *text) {
  ENTER(module, NULL);
  return wrap_value(graph_string(graph, builder_string(self, text)));
}
