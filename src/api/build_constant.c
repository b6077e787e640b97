/* The builder's types and constants. */
#include "api/builder.h"

/* Types */

static belay_type *simple_type(belay_module *module, IrTypeKind kind) {
  return wrap_type(ir_simple_type(module->ir, kind));
}

belay_type *belay_void_type(belay_module *module) {
  ENTER(module, NULL);
  return simple_type(self, IR_TYPE_VOID);
}

belay_type *belay_token_type(belay_module *module) {
  ENTER(module, NULL);
  return simple_type(self, IR_TYPE_TOKEN);
}

belay_type *belay_metadata_type(belay_module *module) {
  ENTER(module, NULL);
  return simple_type(self, IR_TYPE_METADATA);
}

belay_type *belay_float_type(belay_module *module, belay_float_format format) {
  ENTER(module, NULL);
  return simple_type(self, builder_choice(self, format, IR_TYPE_HALF, IR_TYPE_FP128));
}

belay_type *belay_int_type(belay_module *module, unsigned bits) {
  ENTER(module, NULL);
  return wrap_type(ir_integer_type(self->ir, &self->trap, bits));
}

belay_type *belay_pointer_type(belay_module *module, unsigned address_space) {
  ENTER(module, NULL);
  return wrap_type(ir_pointer_type(self->ir, &self->trap, address_space));
}

belay_type *belay_vector_type(belay_type *element, unsigned count) {
  ENTER(type_owner(element), NULL);
  return wrap_type(ir_vector_type(self->ir, &self->trap, builder_type(self, element), count));
}

belay_type *belay_array_type(belay_type *element, uint64_t count) {
  ENTER(type_owner(element), NULL);
  return wrap_type(ir_array_type(self->ir, &self->trap, builder_type(self, element), count));
}

static const IrType *const *convert_types(belay_module *module, belay_type *const *types, unsigned count) {
  NEED(module, types || !count, "the array of types is NULL");
  const IrType **converted = ARENA_ARRAY(&module->ir->arena, const IrType *, count);
  for (unsigned i = 0; i < count; i++) converted[i] = builder_type(module, types[i]);
  return converted;
}

belay_type *belay_struct_type(belay_module *module, belay_type *const *members, unsigned count, bool packed) {
  ENTER(module, NULL);
  return wrap_type(ir_struct_type(self->ir, &self->trap, convert_types(self, members, count), count, packed));
}

belay_type *belay_function_type(belay_type *result, belay_type *const *parameters, unsigned count, bool variadic) {
  ENTER(type_owner(result), NULL);
  return wrap_type(ir_function_type(self->ir, &self->trap, builder_type(self, result),
                                    convert_types(self, parameters, count), count, variadic));
}

belay_type *belay_named_struct(belay_module *module, const char *name) {
  ENTER(module, NULL);
  NEED(self, name && *name, "a named struct needs a name");
  IrType *type = ir_named_struct(self->ir, &self->trap, string_of(name));
  uint32_t *index = table_enter(&self->struct_names, arena, type->name);
  NEED(self, *index == TABLE_ABSENT, "there is already a struct named '%s'", name);
  *index = self->ir->named_structs.count - 1;
  return wrap_type(type);
}

void belay_set_struct_body(belay_type *named, belay_type *const *members, unsigned count, bool packed) {
  ENTER(type_owner(named));
  IrType *type = (IrType *)named;
  NEED(self, type->name.bytes && !type->is_sized, "the type is not an opaque struct");
  const IrType *const *converted = convert_types(self, members, count);
  for (unsigned i = 0; i < count; i++) builder_sized_type(self, members[i]);
  ir_complete_struct(self->ir, &self->trap, type, converted, count, packed);
}

uint64_t belay_size_of(belay_type *type) {
  ENTER(type_owner(type), 0);
  return builder_sized_type(self, type)->size;
}

unsigned belay_alignment_of(belay_type *type) {
  ENTER(type_owner(type), 0);
  return builder_sized_type(self, type)->alignment;
}

uint64_t belay_offset_of(belay_type *structure, unsigned member) {
  ENTER(type_owner(structure), 0);
  const IrType *type = builder_sized_type(self, structure);
  NEED(self, type->kind == IR_TYPE_STRUCT && member < type->count, "'%s' has no member %u", ir_type_name(arena, type),
       member);
  return type->offsets[member];
}

belay_type *belay_type_of(belay_value *value) {
  ENTER(OWNER(value), NULL);
  return wrap_type(value_type(self, value));
}

/* Constants */

/* `fill` stands for the words past `count`. */
static belay_value *from_words(belay_module *module, const IrType *type, const uint64_t *words, unsigned count,
                               uint64_t fill) {
  Arena *arena = &module->ir->arena;
  if (type->bits <= 64) return wrap_constant(module, ir_constant_bits(arena, type, count ? words[0] : fill));
  uint32_t needed = (type->bits + 63) / 64;
  uint64_t *all = ARENA_ARRAY(arena, uint64_t, needed);
  for (uint32_t i = 0; i < needed; i++) all[i] = i < count ? words[i] : fill;
  return wrap_constant(module, ir_constant_words(arena, type, all));
}

belay_value *belay_const_int(belay_type *type, int64_t value) {
  ENTER(type_owner(type), NULL);
  const IrType *integer = builder_type(self, type);
  NEED(self, integer->kind == IR_TYPE_INTEGER, "'%s' is not an integer type", ir_type_name(arena, integer));
  return from_words(self, integer, &(uint64_t){(uint64_t)value}, 1, value < 0 ? UINT64_MAX : 0);
}

belay_value *belay_const_real(belay_type *type, double value) {
  ENTER(type_owner(type), NULL);
  const IrType *real = builder_type(self, type);
  NEED(self, real->kind == IR_TYPE_FLOAT || real->kind == IR_TYPE_DOUBLE,
       "'%s' is neither float nor double\nbelay_const_bits makes the other formats", ir_type_name(arena, real));
  uint64_t word = 0;
  if (real->kind == IR_TYPE_FLOAT)
    memcpy(&word, &(float){(float)value}, sizeof(float));
  else
    memcpy(&word, &value, sizeof value);
  return from_words(self, real, &word, 1, 0);
}

belay_value *belay_const_bits(belay_type *type, const uint64_t *words, unsigned count) {
  ENTER(type_owner(type), NULL);
  const IrType *scalar = builder_type(self, type);
  NEED(self, scalar->bits && scalar->kind != IR_TYPE_VECTOR, "'%s' is not a scalar type", ir_type_name(arena, scalar));
  NEED(self, words || !count, "the array of words is NULL");
  return from_words(self, scalar, words, count, 0);
}

static const IrType *constant_type(belay_module *module, belay_type *type) {
  const IrType *converted = builder_type(module, type);
  return converted->kind == IR_TYPE_TOKEN ? converted : builder_sized_type(module, type);
}

belay_value *belay_const_null(belay_type *type) {
  ENTER(type_owner(type), NULL);
  return wrap_constant(self, ir_constant_zero(arena, constant_type(self, type)));
}

belay_value *belay_const_undef(belay_type *type) {
  ENTER(type_owner(type), NULL);
  return wrap_constant(self, ir_constant_undef(arena, constant_type(self, type)));
}

static belay_value *keep_constant(belay_module *module, IrConstant constant) {
  return wrap_constant(module, arena_copy(&module->ir->arena, &constant, sizeof constant));
}

belay_value *belay_const_bytes(belay_module *module, const void *bytes, size_t size) {
  ENTER(module, NULL);
  NEED(self, bytes || !size, "the bytes are NULL");
  const IrType *type = ir_array_type(self->ir, &self->trap, ir_integer_type(self->ir, &self->trap, 8), size);
  return keep_constant(self,
                       (IrConstant){.kind = IR_CONSTANT_DATA, .type = type, .data = arena_copy(arena, bytes, size)});
}

belay_value *belay_const_aggregate(belay_type *type, belay_value *const *elements, unsigned count) {
  ENTER(type_owner(type), NULL);
  const IrType *whole = builder_sized_type(self, type);
  NEED(self, (ir_is_aggregate(whole) || whole->kind == IR_TYPE_VECTOR) && whole->count == count,
       "'%s' does not have %u elements", ir_type_name(arena, whole), count);
  NEED(self, elements || !count, "the array of elements is NULL");
  const IrConstant **converted = ARENA_ARRAY(arena, const IrConstant *, count);
  for (unsigned i = 0; i < count; i++) {
    converted[i] = builder_constant(self, elements[i]);
    NEED(self, converted[i]->type == ir_member_type(whole, i), "element %u of '%s' cannot have type '%s'", i,
         ir_type_name(arena, whole), ir_type_name(arena, converted[i]->type));
  }
  return keep_constant(self, (IrConstant){.kind = IR_CONSTANT_AGGREGATE, .type = whole, .elements = converted});
}

belay_value *belay_const_offset(belay_value *pointer, int64_t bytes) {
  ENTER(OWNER(pointer), NULL);
  const IrConstant *base = builder_constant(self, pointer);
  const IrType *word = ir_integer_type(self->ir, &self->trap, self->ir->layout.pointer_size * 8U);
  return wrap_constant(
      self, ir_constant_expression(arena, IR_GEP, base->type, base, ir_constant_bits(arena, word, (uint64_t)bytes)));
}

belay_value *belay_const_cast(belay_cast_op op, belay_value *value, belay_type *type) {
  ENTER(OWNER(value), NULL);
  return wrap_constant(self, ir_constant_expression(arena, builder_choice(self, op, IR_TRUNC, IR_ADDRSPACECAST),
                                                    builder_type(self, type), builder_constant(self, value), NULL));
}

belay_value *belay_const_binary(belay_binary_op op, belay_value *left, belay_value *right) {
  ENTER(OWNER(left), NULL);
  const IrConstant *first = builder_constant(self, left), *second = builder_constant(self, right);
  return wrap_constant(
      self, ir_constant_expression(arena, builder_choice(self, op, IR_ADD, IR_FREM), first->type, first, second));
}

belay_value *belay_block_address(belay_block *block) {
  ENTER(OWNER(block), NULL);
  belay_value *function = block->function;
  IrBlock *taken = ir_block(function->body, block->id);
  if (!taken->address_id) taken->address_id = ++function->global->block_address_count;
  return keep_constant(self, (IrConstant){.kind = IR_CONSTANT_BLOCK_ADDRESS,
                                          .type = function->constant->type,
                                          .global = function->global,
                                          .offset = taken->address_id});
}

belay_value *belay_inline_asm(belay_module *module, const char *text, const char *constraints, unsigned flags) {
  ENTER(module, NULL);
  NEED(self, flags < BELAY_ASM_UNWINDS * 2, "unknown flags");
  IrInlineAsm assembly = {.text = builder_string(self, text),
                          .constraints = builder_string(self, constraints),
                          .has_side_effects = flags & BELAY_ASM_SIDE_EFFECTS,
                          .aligns_stack = flags & BELAY_ASM_ALIGN_STACK,
                          .is_intel = flags & BELAY_ASM_INTEL_DIALECT,
                          .can_unwind = flags & BELAY_ASM_UNWINDS};
  belay_value value = {
      .module = self, .kind = VALUE_ASSEMBLY, .assembly = arena_copy(arena, &assembly, sizeof assembly)};
  return arena_copy(arena, &value, sizeof value);
}

belay_value *belay_metadata_string(belay_module *module, const char *text) {
  ENTER(module, NULL);
  String copy = builder_string(self, text);
  belay_value value = {.module = self, .kind = VALUE_METADATA, .text = arena_copy(arena, &copy, sizeof copy)};
  return arena_copy(arena, &value, sizeof value);
}
