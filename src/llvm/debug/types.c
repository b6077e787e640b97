/* The builder's descriptions of types. */
#include "llvm/debug/debug.h"

#define EXTENT N(SIZE, size), N(ALIGN, alignment)
#define DERIVED(tag, ...) NODE(DERIVED_TYPE, 0, N(TAG, tag), R(BASE_TYPE, base), __VA_ARGS__)
#define COMPOSITE(tag, ...) NODE(COMPOSITE_TYPE, 0, N(TAG, tag), EXTENT, __VA_ARGS__)
#define NAMED SCOPE(scope), T(NAME, name), PLACE

static Value *integer(DebugBuilder *self, uint32_t bits, uint64_t number) {
  return graph_wrap(graph_small_integer(self->graph, bits, number));
}

API Value *LLVMDIBuilderGetOrCreateArray(DebugBuilder *self, Value **items, size_t count) {
  return graph_tuple(self->graph, 0, items, (uint32_t)count);
}
API Value *LLVMDIBuilderGetOrCreateTypeArray(DebugBuilder *self, Value **items, size_t count) {
  return graph_tuple(self->graph, 0, items, (uint32_t)count);
}
API Value *LLVMDIBuilderGetOrCreateSubrange(DebugBuilder *self, int64_t lower, int64_t count) {
  return NODE(SUBRANGE, 0, N(COUNT, count), N(LOWER_BOUND, lower));
}

API Value *LLVMDIBuilderCreateBasicType(DebugBuilder *self, TEXT(name), uint64_t size, unsigned encoding,
                                        unsigned flags) {
  return NODE(BASIC_TYPE, 0, N(TAG, DW_TAG_base_type), T(NAME, name), N(SIZE, size), N(ENCODING, encoding),
              N(FLAGS, flags));
}
API Value *LLVMDIBuilderCreateUnspecifiedType(DebugBuilder *self, TEXT(name)) {
  return NODE(BASIC_TYPE, 0, N(TAG, DW_TAG_unspecified_type), T(NAME, name));
}
API Value *LLVMDIBuilderCreateNullPtrType(DebugBuilder *self) {
  return LLVMDIBuilderCreateUnspecifiedType(self, "decltype(nullptr)", strlen("decltype(nullptr)"));
}

API Value *LLVMDIBuilderCreateSubroutineType(DebugBuilder *self, Value *file, LIST(types), unsigned flags) {
  (void)file;
  return NODE(SUBROUTINE_TYPE, 0, N(FLAGS, flags), L(TYPES, types));
}

API Value *LLVMDIBuilderCreateSubrangeType(DebugBuilder *self, Value *scope, TEXT(name), unsigned line, Value *file,
                                           uint64_t size, uint32_t alignment, unsigned flags, Value *base, Value *lower,
                                           Value *upper, Value *stride, Value *bias) {
  return NODE(SUBRANGE_TYPE, 0, NAMED, EXTENT, N(FLAGS, flags), R(BASE_TYPE, base), R(LOWER_BOUND, lower),
              R(UPPER_BOUND, upper), R(STRIDE, stride), R(BIAS, bias));
}

/* Derived types */

API Value *LLVMDIBuilderCreatePointerType(DebugBuilder *self, Value *base, uint64_t size, uint32_t alignment,
                                          unsigned space, TEXT(name)) {
  return DERIVED(DW_TAG_pointer_type, T(NAME, name), EXTENT, N(ADDRESS_SPACE, space));
}
API Value *LLVMDIBuilderCreateQualifiedType(DebugBuilder *self, unsigned tag, Value *base) {
  return DERIVED(tag, N(FLAGS, 0));
}
API Value *LLVMDIBuilderCreateReferenceType(DebugBuilder *self, unsigned tag, Value *base) {
  return DERIVED(tag, N(FLAGS, 0));
}

API Value *LLVMDIBuilderCreateTypedef(DebugBuilder *self, Value *base, TEXT(name), Value *file, unsigned line,
                                      Value *scope, uint32_t alignment) {
  return DERIVED(DW_TAG_typedef, NAMED, N(ALIGN, alignment));
}

API Value *LLVMDIBuilderCreateSetType(DebugBuilder *self, Value *scope, TEXT(name), Value *file, unsigned line,
                                      uint64_t size, uint32_t alignment, Value *base) {
  return DERIVED(DW_TAG_set_type, NAMED, EXTENT);
}

API Value *LLVMDIBuilderCreateMemberPointerType(DebugBuilder *self, Value *base, Value *owner, uint64_t size,
                                                uint32_t alignment, unsigned flags) {
  return DERIVED(DW_TAG_ptr_to_member_type, EXTENT, N(FLAGS, flags), R(EXTRA_DATA, owner));
}

API Value *LLVMDIBuilderCreateInheritance(DebugBuilder *self, Value *type, Value *base, uint64_t offset,
                                          uint32_t pointer_offset, unsigned flags) {
  return DERIVED(DW_TAG_inheritance, R(SCOPE, type), N(OFFSET, offset), N(FLAGS, flags),
                 R(EXTRA_DATA, integer(self, 32, pointer_offset)));
}

static Value *with_flags(Value *type, uint64_t sought, uint64_t added) {
  uint64_t flags = graph_field_number(type, FIELD_FLAGS);
  return flags & sought ? type : graph_with_number(type, FIELD_FLAGS, flags | sought | added);
}

API Value *LLVMDIBuilderCreateArtificialType(DebugBuilder *self, Value *type) {
  return (void)self, with_flags(type, DI_ARTIFICIAL, 0);
}
API Value *LLVMDIBuilderCreateObjectPointerType(DebugBuilder *self, Value *type, Bool is_implicit) {
  return (void)self, with_flags(type, DI_OBJECT_POINTER, is_implicit ? DI_ARTIFICIAL : 0);
}

/* Members */

API Value *LLVMDIBuilderCreateMemberType(DebugBuilder *self, Value *scope, TEXT(name), Value *file, unsigned line,
                                         uint64_t size, uint32_t alignment, uint64_t offset, unsigned flags,
                                         Value *base) {
  return DERIVED(DW_TAG_member, NAMED, EXTENT, N(OFFSET, offset), N(FLAGS, flags));
}

API Value *LLVMDIBuilderCreateBitFieldMemberType(DebugBuilder *self, Value *scope, TEXT(name), Value *file,
                                                 unsigned line, uint64_t size, uint64_t offset, uint64_t storage,
                                                 unsigned flags, Value *base) {
  return DERIVED(DW_TAG_member, NAMED, N(SIZE, size), N(OFFSET, offset), N(FLAGS, flags | DI_BIT_FIELD),
                 R(EXTRA_DATA, integer(self, 64, storage)));
}

API Value *LLVMDIBuilderCreateStaticMemberType(DebugBuilder *self, Value *scope, TEXT(name), Value *file, unsigned line,
                                               Value *base, unsigned flags, Value *constant, uint32_t alignment) {
  return DERIVED(DW_TAG_member, NAMED, N(ALIGN, alignment), N(FLAGS, flags | DI_STATIC_MEMBER),
                 R(EXTRA_DATA, graph_wrap(constant)));
}

API Value *LLVMDIBuilderCreateObjCIVar(DebugBuilder *self, TEXT(name), Value *file, unsigned line, uint64_t size,
                                       uint32_t alignment, uint64_t offset, unsigned flags, Value *base,
                                       Value *property) {
  return DERIVED(DW_TAG_member, SCOPE(file), T(NAME, name), PLACE, EXTENT, N(OFFSET, offset), N(FLAGS, flags),
                 R(EXTRA_DATA, property));
}

API Value *LLVMDIBuilderCreateObjCProperty(DebugBuilder *self, TEXT(name), Value *file, unsigned line, TEXT(getter),
                                           TEXT(setter), unsigned attributes, Value *type) {
  return NODE(OBJC_PROPERTY, 0, T(NAME, name), PLACE, T(GETTER, getter), T(SETTER, setter), N(ATTRIBUTES, attributes),
              R(TYPE, type));
}

API Value *LLVMDIBuilderCreateEnumerator(DebugBuilder *self, TEXT(name), int64_t number, Bool is_unsigned) {
  return NODE(ENUMERATOR, 0, T(NAME, name), N(VALUE, number), N(IS_UNSIGNED, !!is_unsigned));
}

API Value *LLVMDIBuilderCreateEnumeratorOfArbitraryPrecision(DebugBuilder *self, TEXT(name), uint64_t bits,
                                                             const uint64_t *words, Bool is_unsigned) {
  Value *number = graph_number(graph_integer_type(self->graph, (uint32_t)bits), words, (size_t)(bits + 63) / 64, 0);
  if (bits > 64) return NODE(ENUMERATOR, 0, T(NAME, name), R(VALUE, graph_wrap(number)), N(IS_UNSIGNED, !!is_unsigned));
  uint64_t word = *graph_words(number);
  return LLVMDIBuilderCreateEnumerator(self, name, name_length,
                                       is_unsigned ? (int64_t)word : sign_extend(word, (unsigned)bits), is_unsigned);
}

/* Composite types */

API Value *LLVMDIBuilderCreateEnumerationType(DebugBuilder *self, Value *scope, TEXT(name), Value *file, unsigned line,
                                              uint64_t size, uint32_t alignment, LIST(elements), Value *base) {
  return debug_list_later(self, PENDING_ENUMS,
                          COMPOSITE(DW_TAG_enumeration_type, NAMED, R(BASE_TYPE, base), L(ELEMENTS, elements)));
}

API Value *LLVMDIBuilderCreateStructType(DebugBuilder *self, Value *scope, TEXT(name), Value *file, unsigned line,
                                         uint64_t size, uint32_t alignment, unsigned flags, Value *base, LIST(elements),
                                         unsigned language, Value *holder, TEXT(identifier)) {
  return COMPOSITE(DW_TAG_structure_type, NAMED, N(FLAGS, flags), R(BASE_TYPE, base), L(ELEMENTS, elements),
                   N(RUNTIME_LANGUAGE, language), R(VTABLE_HOLDER, holder), T(IDENTIFIER, identifier));
}

API Value *LLVMDIBuilderCreateUnionType(DebugBuilder *self, Value *scope, TEXT(name), Value *file, unsigned line,
                                        uint64_t size, uint32_t alignment, unsigned flags, LIST(elements),
                                        unsigned language, TEXT(identifier)) {
  return COMPOSITE(DW_TAG_union_type, NAMED, N(FLAGS, flags), L(ELEMENTS, elements), N(RUNTIME_LANGUAGE, language),
                   T(IDENTIFIER, identifier));
}

API Value *LLVMDIBuilderCreateClassType(DebugBuilder *self, Value *scope, TEXT(name), Value *file, unsigned line,
                                        uint64_t size, uint32_t alignment, uint64_t offset, unsigned flags, Value *base,
                                        LIST(elements), Value *holder, Value *parameters, TEXT(identifier)) {
  return COMPOSITE(DW_TAG_class_type, NAMED, N(OFFSET, offset), N(FLAGS, flags), R(BASE_TYPE, base),
                   L(ELEMENTS, elements), R(VTABLE_HOLDER, holder), R(TEMPLATE_PARAMS, parameters),
                   T(IDENTIFIER, identifier));
}

API Value *LLVMDIBuilderCreateArrayType(DebugBuilder *self, uint64_t size, uint32_t alignment, Value *base,
                                        LIST(subscripts)) {
  return COMPOSITE(DW_TAG_array_type, R(BASE_TYPE, base), L(ELEMENTS, subscripts));
}

API Value *LLVMDIBuilderCreateVectorType(DebugBuilder *self, uint64_t size, uint32_t alignment, Value *base,
                                         LIST(subscripts)) {
  return COMPOSITE(DW_TAG_array_type, R(BASE_TYPE, base), N(FLAGS, DI_VECTOR), L(ELEMENTS, subscripts));
}

API Value *LLVMDIBuilderCreateDynamicArrayType(DebugBuilder *self, Value *scope, TEXT(name), unsigned line, Value *file,
                                               uint64_t size, uint32_t alignment, Value *base, LIST(subscripts),
                                               Value *data, Value *associated, Value *allocated, Value *rank,
                                               Value *stride) {
  return COMPOSITE(DW_TAG_array_type, NAMED, R(BASE_TYPE, base), L(ELEMENTS, subscripts), R(DATA_LOCATION, data),
                   R(ASSOCIATED, associated), R(ALLOCATED, allocated), R(RANK, rank), R(BIT_STRIDE, stride));
}

API Value *LLVMDIBuilderCreateForwardDecl(DebugBuilder *self, unsigned tag, TEXT(name), Value *scope, Value *file,
                                          unsigned line, unsigned language, uint64_t size, uint32_t alignment,
                                          TEXT(identifier)) {
  return COMPOSITE(tag, NAMED, N(FLAGS, DI_DECLARATION), N(RUNTIME_LANGUAGE, language), T(IDENTIFIER, identifier));
}

API Value *LLVMDIBuilderCreateReplaceableCompositeType(DebugBuilder *self, unsigned tag, TEXT(name), Value *scope,
                                                       Value *file, unsigned line, unsigned language, uint64_t size,
                                                       uint32_t alignment, unsigned flags, TEXT(identifier)) {
  return NODE(COMPOSITE_TYPE, IS_TEMPORARY, N(TAG, tag), EXTENT, NAMED, N(FLAGS, flags), N(RUNTIME_LANGUAGE, language),
              T(IDENTIFIER, identifier));
}

API void LLVMReplaceArrays(DebugBuilder *self, Value **type, LIST(elements)) {
  graph_set_field(*type, FIELD_ELEMENTS, graph_tuple(self->graph, 0, elements, elements_count));
}
