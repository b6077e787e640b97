#include "llvm/core/core.h"

API unsigned LLVMGetTypeKind(Type *type) {
  static const uint8_t kinds[GRAPH_TYPE_KINDS] = {
      [IR_TYPE_VOID] = 0,          [IR_TYPE_HALF] = 1,     [IR_TYPE_FLOAT] = 2,     [IR_TYPE_DOUBLE] = 3,
      [IR_TYPE_X86_FP80] = 4,      [IR_TYPE_FP128] = 5,    [TYPE_PPC_FP128] = 6,    [IR_TYPE_LABEL] = 7,
      [IR_TYPE_INTEGER] = 8,       [IR_TYPE_FUNCTION] = 9, [IR_TYPE_STRUCT] = 10,   [IR_TYPE_ARRAY] = 11,
      [IR_TYPE_POINTER] = 12,      [IR_TYPE_VECTOR] = 13,  [IR_TYPE_METADATA] = 14, [IR_TYPE_TOKEN] = 16,
      [TYPE_SCALABLE_VECTOR] = 17, [IR_TYPE_BFLOAT] = 18,  [TYPE_AMX] = 19,         [TYPE_TARGET] = 20};
  return kinds[type->kind];
}

API Bool LLVMTypeIsSized(Type *type) { return graph_is_sized(type); }
API Graph *LLVMGetTypeContext(Type *type) { return type->graph; }

// clang-format off
#define NAMED_TYPE(Name, make, argument) \
  API Type *LLVM##Name##TypeInContext(Graph *graph) { return make(graph, argument); } \
  API Type *LLVM##Name##Type(void) { return make(global_graph(), argument); }
#define SIMPLE(Name, kind) NAMED_TYPE(Name, graph_simple_type, kind)
#define INTEGER(bits) NAMED_TYPE(Int##bits, graph_integer_type, bits)

INTEGER(1) INTEGER(8) INTEGER(16) INTEGER(32) INTEGER(64) INTEGER(128)
SIMPLE(Half, IR_TYPE_HALF) SIMPLE(BFloat, IR_TYPE_BFLOAT) SIMPLE(Float, IR_TYPE_FLOAT) SIMPLE(Double, IR_TYPE_DOUBLE)
SIMPLE(X86FP80, IR_TYPE_X86_FP80) SIMPLE(FP128, IR_TYPE_FP128) SIMPLE(PPCFP128, TYPE_PPC_FP128) SIMPLE(X86AMX, TYPE_AMX)
SIMPLE(Void, IR_TYPE_VOID) SIMPLE(Label, IR_TYPE_LABEL)

API Type *LLVMTokenTypeInContext(Graph *graph) { return graph_simple_type(graph, IR_TYPE_TOKEN); }
// clang-format on
API Type *LLVMMetadataTypeInContext(Graph *graph) { return graph_simple_type(graph, IR_TYPE_METADATA); }
API Type *LLVMIntTypeInContext(Graph *graph, unsigned bits) { return graph_integer_type(graph, bits); }
API Type *LLVMIntType(unsigned bits) { return graph_integer_type(global_graph(), bits); }
API unsigned LLVMGetIntTypeWidth(Type *type) { return type->kind == IR_TYPE_INTEGER ? type->bits : 0; }

static void copy_members(const Type *type, Type **members) {
  for (uint32_t i = 0; type->members && i < type->count; i++) members[i] = type->members[i];
}

/* Functions */

API Type *LLVMFunctionType(Type *result, Type **parameters, unsigned count, Bool is_variadic) {
  return graph_function_type(result, parameters, count, is_variadic);
}
API Bool LLVMIsFunctionVarArg(Type *type) { return type->is_variadic; }
API Type *LLVMGetReturnType(Type *type) { return type->element; }
API unsigned LLVMCountParamTypes(Type *type) { return (unsigned)type->count; }
API void LLVMGetParamTypes(Type *type, Type **parameters) { copy_members(type, parameters); }

/* Structs */

API Type *LLVMStructTypeInContext(Graph *graph, Type **members, unsigned count, Bool is_packed) {
  return graph_struct_type(graph, members, count, is_packed);
}
API Type *LLVMStructType(Type **members, unsigned count, Bool is_packed) {
  return graph_struct_type(global_graph(), members, count, is_packed);
}
API Type *LLVMStructCreateNamed(Graph *graph, const char *name) {
  return graph_identified_struct(graph, text_of(name));
}
API void LLVMStructSetBody(Type *type, Type **members, unsigned count, Bool is_packed) {
  graph_complete_struct(type, members, count, is_packed);
}
API Type *LLVMGetTypeByName2(Graph *graph, const char *name) { return graph_find_struct(graph, text_of(name)); }
API Type *LLVMGetTypeByName(Module *module, const char *name) {
  return graph_find_struct(module->graph, text_of(name));
}
API const char *LLVMGetStructName(Type *type) { return type->name.bytes; }
API unsigned LLVMCountStructElementTypes(Type *type) { return (unsigned)type->count; }
API void LLVMGetStructElementTypes(Type *type, Type **members) { copy_members(type, members); }
API Type *LLVMStructGetTypeAtIndex(Type *type, unsigned index) { return graph_member_type(type, index); }
API Bool LLVMIsPackedStruct(Type *type) { return type->is_packed; }
API Bool LLVMIsOpaqueStruct(Type *type) { return type->is_opaque; }
API Bool LLVMIsLiteralStruct(Type *type) { return !type->is_identified; }

/* Arrays, vectors and pointers */

API Type *LLVMArrayType(Type *element, unsigned count) { return graph_sequence_type(IR_TYPE_ARRAY, element, count); }
API Type *LLVMArrayType2(Type *element, uint64_t count) { return graph_sequence_type(IR_TYPE_ARRAY, element, count); }
API Type *LLVMVectorType(Type *element, unsigned count) { return graph_sequence_type(IR_TYPE_VECTOR, element, count); }
API Type *LLVMScalableVectorType(Type *element, unsigned count) {
  return graph_sequence_type(TYPE_SCALABLE_VECTOR, element, count);
}
API Type *LLVMGetElementType(Type *type) { return type->element; }
API unsigned LLVMGetArrayLength(Type *type) { return (unsigned)type->count; }
API uint64_t LLVMGetArrayLength2(Type *type) { return type->count; }
API unsigned LLVMGetVectorSize(Type *type) { return (unsigned)type->count; }

API Type *LLVMPointerTypeInContext(Graph *graph, unsigned space) { return graph_pointer_type(graph, space); }
API Type *LLVMPointerType(Type *pointee, unsigned space) { return graph_pointer_type(pointee->graph, space); }
API Bool LLVMPointerTypeIsOpaque(Type *type) { return type != NULL; }
API unsigned LLVMGetPointerAddressSpace(Type *type) { return graph_scalar_type(type)->address_space; }

API unsigned LLVMGetNumContainedTypes(Type *type) {
  return (type->element != NULL) + (type->members ? (unsigned)type->count : 0);
}

API void LLVMGetSubtypes(Type *type, Type **types) {
  if (type->element) *types++ = type->element;
  copy_members(type, types);
}

/* A target's own */

API Type *LLVMTargetExtTypeInContext(Graph *graph, const char *name, Type **types, unsigned type_count,
                                     unsigned *numbers, unsigned number_count) {
  return graph_intern_type(graph, &(Type){.kind = TYPE_TARGET,
                                          .name = text_of(name),
                                          .members = types,
                                          .count = type_count,
                                          .numbers = numbers,
                                          .number_count = number_count});
}
API const char *LLVMGetTargetExtTypeName(Type *type) { return type->name.bytes; }
API unsigned LLVMGetTargetExtTypeNumTypeParams(Type *type) { return (unsigned)type->count; }
API Type *LLVMGetTargetExtTypeTypeParam(Type *type, unsigned index) { return type->members[index]; }
API unsigned LLVMGetTargetExtTypeNumIntParams(Type *type) { return type->number_count; }
API unsigned LLVMGetTargetExtTypeIntParam(Type *type, unsigned index) { return type->numbers[index]; }
