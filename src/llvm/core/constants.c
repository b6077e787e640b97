#include "graph/number.h"
#include "llvm/core/core.h"

API Value *LLVMConstNull(Type *type) { return graph_zero(type); }
API Value *LLVMConstPointerNull(Type *type) { return graph_zero(type); }
API Value *LLVMConstAllOnes(Type *type) { return graph_all_ones(type); }
API Value *LLVMGetUndef(Type *type) { return graph_undef(type); }
API Value *LLVMGetPoison(Type *type) { return graph_poison(type); }

/* Numbers */

API Value *LLVMConstInt(Type *type, unsigned long long number, Bool is_signed) {
  return graph_number(type, &(uint64_t){number}, 1, is_signed && number >> 63 ? UINT64_MAX : 0);
}
API Value *LLVMConstIntOfArbitraryPrecision(Type *type, unsigned count, const uint64_t *words) {
  return graph_number(type, words, count, 0);
}
API Value *LLVMConstFPFromBits(Type *type, const uint64_t *words) {
  return graph_number(type, words, (graph_scalar_type(type)->bits + 63) / 64, 0);
}
API Value *LLVMConstReal(Type *type, double number) { return number_of_double(type, number); }

static Value *require_number(Value *parsed, String text) {
  if (!parsed) llvm_fatal("'%.*s' is not a number", STRING_ARGS(text));
  return parsed;
}

API Value *LLVMConstIntOfStringAndSize(Type *type, const char *text, unsigned length, uint8_t radix) {
  return require_number(number_parse_integer(type, (String){text, length}, radix), (String){text, length});
}
API Value *LLVMConstIntOfString(Type *type, const char *text, uint8_t radix) {
  return LLVMConstIntOfStringAndSize(type, text, (unsigned)strlen(text), radix);
}
API Value *LLVMConstRealOfStringAndSize(Type *type, const char *text, unsigned length) {
  return require_number(number_parse_float(type, (String){text, length}), (String){text, length});
}
API Value *LLVMConstRealOfString(Type *type, const char *text) {
  return LLVMConstRealOfStringAndSize(type, text, (unsigned)strlen(text));
}

API unsigned long long LLVMConstIntGetZExtValue(Value *number) {
  return number->kind == KIND_NUMBER ? *graph_words(number) : 0;
}
API long long LLVMConstIntGetSExtValue(Value *number) {
  return number->kind == KIND_NUMBER ? sign_extend(*graph_words(number), MIN(number->type->bits, 64)) : 0;
}

API double LLVMConstRealGetDouble(Value *number, Bool *loses_information) {
  bool is_rounded;
  double result = number_as_double(number, &is_rounded);
  *loses_information = is_rounded;
  return result;
}

/* Aggregates */

API Value *LLVMConstStringInContext2(Graph *graph, const char *text, size_t length, Bool omits_zero) {
  Type *type = graph_sequence_type(IR_TYPE_ARRAY, graph_integer_type(graph, 8), length + !omits_zero);
  return graph_data(type, omits_zero ? text : arena_copy_string(graph_scratch(graph), (String){text, length}).bytes);
}
API Value *LLVMConstStringInContext(Graph *graph, const char *text, unsigned length, Bool omits_zero) {
  return LLVMConstStringInContext2(graph, text, length, omits_zero);
}
API Value *LLVMConstString(const char *text, unsigned length, Bool omits_zero) {
  return LLVMConstStringInContext2(global_graph(), text, length, omits_zero);
}

API Bool LLVMIsConstantString(Value *data) {
  return data->kind == KIND_DATA && data->type->kind == IR_TYPE_ARRAY && data->type->element->bits == 8;
}
API const char *LLVMGetRawDataValues(Value *data, size_t *size) {
  return GIVE_TEXT(graph_bytes(data->kind == KIND_DATA ? data : NULL), size);
}
API const char *LLVMGetAsString(Value *data, size_t *length) { return LLVMGetRawDataValues(data, length); }

API Value *LLVMConstDataArray(Type *element, const char *bytes, size_t size) {
  if (!graph_fits_data(element)) llvm_fatal("LLVMConstDataArray: the elements must be plain numbers");
  return graph_data(graph_sequence_type(IR_TYPE_ARRAY, element, size / (element->bits / 8)), bytes);
}

API Value *LLVMConstArray2(Type *element, Value **elements, uint64_t count) {
  return graph_aggregate(graph_sequence_type(IR_TYPE_ARRAY, element, count), elements);
}
API Value *LLVMConstArray(Type *element, Value **elements, unsigned count) {
  return LLVMConstArray2(element, elements, count);
}
API Value *LLVMConstVector(Value **lanes, unsigned count) {
  return graph_aggregate(graph_sequence_type(IR_TYPE_VECTOR, lanes[0]->type, count), lanes);
}

/* With the wrong number of members, it is left for the verifier to refuse. */
API Value *LLVMConstNamedStruct(Type *type, Value **members, unsigned count) {
  if (count == type->count) return graph_aggregate(type, members);
  return count ? graph_unique(&(Value){.kind = KIND_AGGREGATE, .type = type, .operand_count = count}, members)
               : graph_zero(type);
}

API Value *LLVMConstStructInContext(Graph *graph, Value **members, unsigned count, Bool is_packed) {
  Type **types = ARENA_ARRAY(graph_scratch(graph), Type *, count);
  for (unsigned i = 0; i < count; i++) types[i] = members[i]->type;
  return graph_aggregate(graph_struct_type(graph, types, count, is_packed), members);
}
API Value *LLVMConstStruct(Value **members, unsigned count, Bool is_packed) {
  return LLVMConstStructInContext(global_graph(), members, count, is_packed);
}

API Value *LLVMGetAggregateElement(Value *constant, unsigned index) { return graph_member(constant, index); }
API Value *LLVMGetElementAsConstant(Value *constant, unsigned index) { return graph_member(constant, index); }

/* Expressions */

// clang-format off
#define BINARY(Name, op, flags) API Value *LLVMConst##Name(Value *a, Value *b) { return graph_binary(op, flags, a, b); }
#define NEGATION(Name, flags) \
  API Value *LLVMConst##Name(Value *value) { return graph_binary(IR_SUB, flags, graph_zero(value->type), value); }
#define CAST(Name, op) \
  API Value *LLVMConst##Name(Value *value, Type *type) { return value->type == type ? value : graph_cast(op, value, type); }

BINARY(Add, IR_ADD, 0) BINARY(NSWAdd, IR_ADD, IR_NO_SIGNED_WRAP) BINARY(NUWAdd, IR_ADD, IR_NO_UNSIGNED_WRAP)
BINARY(Sub, IR_SUB, 0) BINARY(NSWSub, IR_SUB, IR_NO_SIGNED_WRAP) BINARY(NUWSub, IR_SUB, IR_NO_UNSIGNED_WRAP)
BINARY(Xor, IR_XOR, 0) NEGATION(Neg, 0) NEGATION(NSWNeg, IR_NO_SIGNED_WRAP) NEGATION(NUWNeg, 0)
CAST(Trunc, IR_TRUNC) CAST(PtrToInt, IR_PTRTOINT) CAST(IntToPtr, IR_INTTOPTR) CAST(BitCast, IR_BITCAST)
CAST(AddrSpaceCast, IR_ADDRSPACECAST) CAST(PointerCast, pointer_cast(value->type, type))
CAST(TruncOrBitCast, graph_scalar_type(value->type)->bits == graph_scalar_type(type)->bits ? IR_BITCAST : IR_TRUNC)

API Value *LLVMConstNot(Value *value) { return graph_binary(IR_XOR, 0, value, graph_all_ones(value->type)); }
// clang-format on
API unsigned LLVMGetConstOpcode(Value *expression) {
  return expression->kind == KIND_EXPRESSION ? opcode_of(expression) : 0;
}

IrOp pointer_cast(Type *from, Type *to) {
  from = graph_scalar_type(from);
  to = graph_scalar_type(to);
  return to->kind == IR_TYPE_INTEGER                ? IR_PTRTOINT
         : from->address_space != to->address_space ? IR_ADDRSPACECAST
                                                    : IR_BITCAST;
}

Value address_shape(Operands *list, Type *type, Value *pointer, Value *const *indices, unsigned count, uint32_t flags) {
  Value **operands = operands_begin(list, type->graph, count + 1);
  operands[0] = pointer;
  for (unsigned i = 0; i < count; i++) operands[i + 1] = indices[i];
  return (Value){.op = IR_GEP,
                 .flags = flags,
                 .operand_count = count + 1,
                 .type = graph_address_type(operands, count + 1),
                 .inner = type};
}

API Value *LLVMConstGEPWithNoWrapFlags(Type *type, Value *pointer, Value **indices, unsigned count, unsigned flags) {
  Operands list;
  Value shape = address_shape(&list, type, pointer, indices, count, flags_of_address(flags));
  return operands_end(&list, graph_expression(&shape, list.items));
}
API Value *LLVMConstGEP2(Type *type, Value *pointer, Value **indices, unsigned count) {
  return LLVMConstGEPWithNoWrapFlags(type, pointer, indices, count, 0);
}
API Value *LLVMConstInBoundsGEP2(Type *type, Value *pointer, Value **indices, unsigned count) {
  return LLVMConstGEPWithNoWrapFlags(type, pointer, indices, count, 1);
}

/* With no layout at hand, a size is the address of something that follows a null. */
static Value *offset_from_null(Type *type, Value **indices, unsigned count) {
  Value *address = LLVMConstGEP2(type, graph_zero(graph_pointer_type(type->graph, 0)), indices, count);
  return graph_cast(IR_PTRTOINT, address, graph_integer_type(type->graph, 64));
}

Value *LLVMSizeOf(Type *type) {
  return offset_from_null(type, (Value *[]){graph_small_integer(type->graph, 32, 1)}, 1);
}

API Value *LLVMAlignOf(Type *type) {
  Graph *graph = type->graph;
  return offset_from_null(graph_struct_type(graph, (Type *[]){graph_integer_type(graph, 1), type}, 2, false),
                          (Value *[]){graph_small_integer(graph, 64, 0), graph_small_integer(graph, 32, 1)}, 2);
}

API Value *LLVMConstExtractElement(Value *vector, Value *index) {
  return graph_expression(
      &(Value){.op = IR_EXTRACTELEMENT, .operand_count = 2, .type = graph_scalar_type(vector->type)},
      (Value *[]){vector, index});
}

API Value *LLVMConstInsertElement(Value *vector, Value *element, Value *index) {
  return graph_expression(&(Value){.op = IR_INSERTELEMENT, .operand_count = 3, .type = vector->type},
                          (Value *[]){vector, element, index});
}

Value shuffle_shape(Value *left, Value *mask) {
  Graph *graph = graph_of(left);
  size_t count = (size_t)mask->type->count;
  int32_t *lanes = ARENA_ARRAY(graph_scratch(graph), int32_t, count);
  for (size_t i = 0; i < count; i++) {
    const Value *lane = graph_is_constant(mask) ? graph_member(mask, i) : NULL;
    if (!lane) llvm_fatal("a shuffle's mask must be a constant vector");
    lanes[i] = graph_is_integer(lane) ? (int32_t)*graph_words(lane) : -1;
  }
  String kept = graph_keep_text(graph, (String){(const char *)lanes, count * sizeof *lanes});
  return (Value){.op = IR_SHUFFLEVECTOR,
                 .operand_count = 2,
                 .type = graph_lanewise_type(graph_scalar_type(left->type), mask->type),
                 .bytes = kept.bytes,
                 .size = kept.length};
}

API Value *LLVMConstShuffleVector(Value *left, Value *right, Value *mask) {
  Value shape = shuffle_shape(left, mask);
  return graph_expression(&shape, (Value *[]){left, right});
}

/* Addresses */

API Value *LLVMBlockAddress(Value *function, Value *block) { return graph_block_address(function->type, block); }
API Value *LLVMGetBlockAddressBasicBlock(Value *address) { return graph_operand(address, 0); }
API Value *LLVMGetBlockAddressFunction(Value *address) { return graph_operand(address, 0)->parent; }

API Value *LLVMConstantPtrAuth(Value *pointer, Value *key, Value *discriminator, Value *address) {
  return graph_unique(&(Value){.kind = KIND_SIGNED_POINTER, .operand_count = 4, .type = pointer->type},
                      (Value *[]){pointer, key, discriminator, address});
}
API Value *LLVMGetConstantPtrAuthPointer(Value *constant) { return graph_operand(constant, 0); }
API Value *LLVMGetConstantPtrAuthKey(Value *constant) { return graph_operand(constant, 1); }
API Value *LLVMGetConstantPtrAuthDiscriminator(Value *constant) { return graph_operand(constant, 2); }
API Value *LLVMGetConstantPtrAuthAddrDiscriminator(Value *constant) { return graph_operand(constant, 3); }

/* Inline assembly */

API Value *LLVMGetInlineAsm(Type *type, const char *text, size_t length, const char *constraints,
                            size_t constraints_length, Bool has_side_effects, Bool aligns_stack, unsigned is_intel,
                            Bool unwinds) {
  return graph_assembly(type, (String){text, length}, (String){constraints, constraints_length},
                        !!has_side_effects * ASM_HAS_SIDE_EFFECTS | !!aligns_stack * ASM_ALIGNS_STACK |
                            !!is_intel * ASM_IS_INTEL | !!unwinds * ASM_UNWINDS);
}
API Value *LLVMConstInlineAsm(Type *type, const char *text, const char *constraints, Bool has_side_effects,
                              Bool aligns_stack) {
  return LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), has_side_effects, aligns_stack,
                          false, false);
}
API const char *LLVMGetInlineAsmAsmString(Value *value, size_t *length) {
  return GIVE_TEXT(graph_bytes(graph_operand(value, 0)), length);
}
API const char *LLVMGetInlineAsmConstraintString(Value *value, size_t *length) {
  return GIVE_TEXT(graph_bytes(graph_operand(value, 1)), length);
}
API Type *LLVMGetInlineAsmFunctionType(Value *value) { return value->inner; }
API unsigned LLVMGetInlineAsmDialect(Value *value) { return !!(value->flags & ASM_IS_INTEL); }
API Bool LLVMGetInlineAsmHasSideEffects(Value *value) { return !!(value->flags & ASM_HAS_SIDE_EFFECTS); }
API Bool LLVMGetInlineAsmNeedsAlignedStack(Value *value) { return !!(value->flags & ASM_ALIGNS_STACK); }
API Bool LLVMGetInlineAsmCanUnwind(Value *value) { return !!(value->flags & ASM_UNWINDS); }
