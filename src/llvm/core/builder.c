/* The builder's position, and its instructions that compute values. */
#include "llvm/core/builder.h"

#include <stdlib.h>

API Builder *LLVMCreateBuilderInContext(Graph *graph) {
  Builder *builder = llvm_allocate(sizeof *builder);
  builder->graph = graph;
  return builder;
}
API Builder *LLVMCreateBuilder(void) { return LLVMCreateBuilderInContext(global_graph()); }
API void LLVMDisposeBuilder(Builder *builder) { free(builder); }
API Graph *LLVMGetBuilderContext(Builder *builder) { return builder->graph; }

/* Before an instruction, the builder takes over its location. */
static void position(Builder *builder, Value *block, Value *before, bool is_before_records) {
  builder->block = block;
  builder->before = before;
  builder->is_before_records = is_before_records;
  if (before) builder->location = before->location;
}

API void LLVMPositionBuilder(Builder *builder, Value *block, Value *before) { position(builder, block, before, false); }
API void LLVMPositionBuilderBeforeDbgRecords(Builder *builder, Value *block, Value *before) {
  position(builder, block, before, true);
}
API void LLVMPositionBuilderBefore(Builder *builder, Value *before) {
  position(builder, before->parent, before, false);
}
API void LLVMPositionBuilderBeforeInstrAndDbgRecords(Builder *builder, Value *before) {
  position(builder, before->parent, before, true);
}
API void LLVMPositionBuilderAtEnd(Builder *builder, Value *block) { position(builder, block, NULL, false); }
API void LLVMClearInsertionPosition(Builder *builder) { position(builder, NULL, NULL, false); }
API Value *LLVMGetInsertBlock(Builder *builder) { return builder->block; }
API void LLVMInsertExistingBasicBlockAfterInsertBlock(Builder *builder, Value *block) {
  graph_insert(builder->block->parent, block, builder->block->next);
}

PROPERTY(Builder, Value *, GetCurrentDebugLocation2, SetCurrentDebugLocation2, self->location)
PROPERTY(Builder, Value *, BuilderGetDefaultFPMathTag, BuilderSetDefaultFPMathTag, self->accuracy)

API void LLVMSetCurrentDebugLocation(Builder *builder, Value *location) { builder->location = location; }
API Value *LLVMGetCurrentDebugLocation(Builder *builder) {
  return builder->location ? builder->location : graph_tuple(builder->graph, 0, NULL, 0);
}

API void LLVMAddMetadataToInst(Builder *builder, Value *instruction) {
  if (builder->location && instruction->kind == KIND_INSTRUCTION) instruction->location = builder->location;
}
API void LLVMSetInstDebugLocation(Builder *builder, Value *instruction) { LLVMAddMetadataToInst(builder, instruction); }

Module *builder_module(const Builder *builder) {
  const Value *function = builder->block ? builder->block->parent : NULL;
  if (!function || !function->global->module) llvm_fatal("the builder must be positioned in a module's function");
  return function->global->module;
}

Value *builder_add(Builder *builder, Value *instruction, const char *name) {
  if (LIKELY(builder->block)) {
    Value *before = builder->before, *previous = before ? before->previous : builder->block->instructions.last;
    for (; builder->is_before_records && previous && previous->kind == KIND_RECORD; previous = previous->previous)
      before = previous;
    graph_insert(builder->block, instruction, before);
  }
  if (name && *name) graph_set_name(instruction, string_of(name));
  if (builder->location) instruction->location = builder->location;
  if (UNLIKELY(builder->accuracy) && !instruction->attachments && graph_allowed_flags(instruction) & IR_FAST_MATH)
    graph_set_attachment(instruction, GRAPH_FPMATH, builder->accuracy);
  return instruction;
}

API void LLVMInsertIntoBuilderWithName(Builder *builder, Value *instruction, const char *name) {
  graph_set_name(builder_add(builder, instruction, NULL), text_of(name));
}
API void LLVMInsertIntoBuilder(Builder *builder, Value *instruction) {
  LLVMInsertIntoBuilderWithName(builder, instruction, NULL);
}

Value *builder_apply(Builder *builder, const Value *shape, Value *const *operands, const char *name) {
  uint32_t constants = 0;
  while (constants < shape->operand_count && graph_is_constant(operands[constants])) constants++;
  Value *made = constants == shape->operand_count ? graph_fold(shape, operands) : NULL;
  if (made) return made;
  made = graph_instruction(shape->op, shape->type, operands, shape->operand_count);
  made->flags = shape->flags;
  made->detail = shape->detail;
  made->inner = shape->inner;
  if (shape->size) made->indices = graph_string(builder->graph, graph_bytes(shape));
  return builder_add(builder, made, name);
}

/* Arithmetic */

static Value *binary(Builder *builder, IrOp op, uint32_t flags, Value *left, Value *right, const char *name) {
  return builder_apply(builder, &(Value){.op = op, .flags = flags, .operand_count = 2, .type = left->type},
                       (Value *[]){left, right}, name);
}

static Value *cast(Builder *builder, IrOp op, uint32_t flags, Value *value, Type *type, const char *name) {
  if (value->type == type) return value;
  return builder_apply(builder, &(Value){.op = op, .flags = flags, .operand_count = 1, .type = type}, &value, name);
}

static IrOp resize(Value *value, Type *type, IrOp narrowing, IrOp widening) {
  uint32_t from = graph_scalar_type(value->type)->bits, to = graph_scalar_type(type)->bits;
  return from == to ? IR_BITCAST : from > to ? narrowing : widening;
}

// clang-format off
#define BINARY(Name, op, flags) \
  API Value *LLVMBuild##Name(Builder *builder, Value *left, Value *right, const char *name) { \
    return binary(builder, IR_##op, flags, left, right, name); \
  }
#define WRAPPING(Name, op) BINARY(Name, op, 0) BINARY(NSW##Name, op, IR_NO_SIGNED_WRAP) BINARY(NUW##Name, op, IR_NO_UNSIGNED_WRAP)
#define NEGATION(Name, flags) \
  API Value *LLVMBuild##Name(Builder *builder, Value *value, const char *name) { \
    return binary(builder, IR_SUB, flags, graph_zero(value->type), value, name); \
  }
#define CAST(Name, op) \
  API Value *LLVMBuild##Name(Builder *builder, Value *value, Type *type, const char *name) { \
    return cast(builder, op, 0, value, type, name); \
  }

WRAPPING(Add, ADD) WRAPPING(Sub, SUB) WRAPPING(Mul, MUL) BINARY(UDiv, UDIV, 0) BINARY(SDiv, SDIV, 0)
BINARY(ExactUDiv, UDIV, IR_EXACT) BINARY(ExactSDiv, SDIV, IR_EXACT) BINARY(URem, UREM, 0) BINARY(SRem, SREM, 0)
BINARY(Shl, SHL, 0) BINARY(LShr, LSHR, 0) BINARY(AShr, ASHR, 0) BINARY(And, AND, 0) BINARY(Or, OR, 0) BINARY(Xor, XOR, 0)
BINARY(FAdd, FADD, 0) BINARY(FSub, FSUB, 0) BINARY(FMul, FMUL, 0) BINARY(FDiv, FDIV, 0) BINARY(FRem, FREM, 0)
NEGATION(Neg, 0) NEGATION(NSWNeg, IR_NO_SIGNED_WRAP) NEGATION(NUWNeg, graph_is_constant(value) ? 0 : IR_NO_UNSIGNED_WRAP)

CAST(Trunc, IR_TRUNC) CAST(ZExt, IR_ZEXT) CAST(SExt, IR_SEXT) CAST(FPToUI, IR_FPTOUI) CAST(FPToSI, IR_FPTOSI)
CAST(UIToFP, IR_UITOFP) CAST(SIToFP, IR_SITOFP) CAST(FPTrunc, IR_FPTRUNC) CAST(FPExt, IR_FPEXT) CAST(PtrToInt, IR_PTRTOINT)
CAST(IntToPtr, IR_INTTOPTR) CAST(BitCast, IR_BITCAST) CAST(AddrSpaceCast, IR_ADDRSPACECAST)
CAST(ZExtOrBitCast, resize(value, type, IR_ZEXT, IR_ZEXT)) CAST(SExtOrBitCast, resize(value, type, IR_SEXT, IR_SEXT))
CAST(TruncOrBitCast, resize(value, type, IR_TRUNC, IR_TRUNC)) CAST(IntCast, resize(value, type, IR_TRUNC, IR_SEXT))
CAST(FPCast, resize(value, type, IR_FPTRUNC, IR_FPEXT)) CAST(PointerCast, pointer_cast(value->type, type))

Value *LLVMBuildIntCast2(Builder *builder, Value *value, Type *type, Bool is_signed, const char *name) {
  return cast(builder, resize(value, type, IR_TRUNC, is_signed ? IR_SEXT : IR_ZEXT), 0, value, type, name);
}
// clang-format on

API Value *LLVMBuildCast(Builder *builder, unsigned opcode, Value *value, Type *type, const char *name) {
  Value shape = operation_of(opcode);
  if (!ir_is_cast(shape.op)) llvm_fatal("%u is not the opcode of a cast", opcode);
  return cast(builder, shape.op, shape.flags, value, type, name);
}

static IrOp choose_cast(Value *value, bool is_signed, Type *type, bool is_to_signed) {
  Type *from = graph_scalar_type(value->type), *to = graph_scalar_type(type);
  if (value->type->count != type->count) return IR_BITCAST;
  if (from->kind == IR_TYPE_POINTER) return pointer_cast(from, to);
  if (to->kind == IR_TYPE_POINTER) return IR_INTTOPTR;
  if (graph_is_float(from))
    return graph_is_float(to) ? resize(value, type, IR_FPTRUNC, IR_FPEXT) : is_to_signed ? IR_FPTOSI : IR_FPTOUI;
  return graph_is_float(to) ? is_signed ? IR_SITOFP : IR_UITOFP
                            : resize(value, type, IR_TRUNC, is_signed ? IR_SEXT : IR_ZEXT);
}

API unsigned LLVMGetCastOpcode(Value *value, Bool is_signed, Type *type, Bool is_to_signed) {
  return opcode_of(&(Value){.op = choose_cast(value, is_signed, type, is_to_signed)});
}

API Value *LLVMBuildBinOp(Builder *builder, unsigned opcode, Value *left, Value *right, const char *name) {
  IrOp op = operation_of(opcode).op;
  if (!ir_is_binary(op)) llvm_fatal("%u is not the opcode of a binary operation", opcode);
  return binary(builder, op, 0, left, right, name);
}

API Value *LLVMBuildNot(Builder *builder, Value *value, const char *name) {
  return binary(builder, IR_XOR, 0, value, graph_all_ones(value->type), name);
}
API Value *LLVMBuildFNeg(Builder *builder, Value *value, const char *name) {
  return builder_apply(builder, &(Value){.op = IR_FNEG, .operand_count = 1, .type = value->type}, &value, name);
}
API Value *LLVMBuildFreeze(Builder *builder, Value *value, const char *name) {
  return builder_add(builder, graph_instruction(IR_FREEZE, value->type, &value, 1), name);
}

API Value *LLVMBuildPtrDiff2(Builder *builder, Type *element, Value *left, Value *right, const char *name) {
  Type *word = graph_integer_type(builder->graph, 64);
  left = cast(builder, IR_PTRTOINT, 0, left, word, NULL);
  right = cast(builder, IR_PTRTOINT, 0, right, word, NULL);
  return binary(builder, IR_SDIV, IR_EXACT, binary(builder, IR_SUB, 0, left, right, NULL), LLVMSizeOf(element), name);
}

/* Comparisons */

static Value *compare(Builder *builder, IrOp op, unsigned predicate, Value *left, Value *right, const char *name) {
  if (!(op == IR_ICMP ? ir_is_integer_predicate : ir_is_float_predicate)(predicate))
    llvm_fatal("%u is no predicate of '%s'", predicate, ir_op_name(op));
  Type *type = graph_lanewise_type(graph_integer_type(builder->graph, 1), left->type);
  return builder_apply(builder, &(Value){.op = op, .detail = (uint8_t)predicate, .operand_count = 2, .type = type},
                       (Value *[]){left, right}, name);
}

API Value *LLVMBuildICmp(Builder *builder, unsigned predicate, Value *left, Value *right, const char *name) {
  return compare(builder, IR_ICMP, predicate, left, right, name);
}
API Value *LLVMBuildFCmp(Builder *builder, unsigned predicate, Value *left, Value *right, const char *name) {
  return compare(builder, IR_FCMP, predicate, left, right, name);
}
API Value *LLVMBuildIsNull(Builder *builder, Value *value, const char *name) {
  return compare(builder, IR_ICMP, IR_EQ, value, graph_zero(value->type), name);
}
API Value *LLVMBuildIsNotNull(Builder *builder, Value *value, const char *name) {
  return compare(builder, IR_ICMP, IR_NE, value, graph_zero(value->type), name);
}
API Value *LLVMBuildSelect(Builder *builder, Value *condition, Value *yes, Value *no, const char *name) {
  return builder_apply(builder, &(Value){.op = IR_SELECT, .operand_count = 3, .type = yes->type},
                       (Value *[]){condition, yes, no}, name);
}
API Value *LLVMBuildPhi(Builder *builder, Type *type, const char *name) {
  return builder_add(builder, graph_instruction(IR_PHI, type, NULL, 0), name);
}

/* Vectors and aggregates */

API Value *LLVMBuildExtractElement(Builder *builder, Value *vector, Value *index, const char *name) {
  Value shape = {.op = IR_EXTRACTELEMENT, .operand_count = 2, .type = graph_scalar_type(vector->type)};
  return builder_apply(builder, &shape, (Value *[]){vector, index}, name);
}

API Value *LLVMBuildInsertElement(Builder *builder, Value *vector, Value *element, Value *index, const char *name) {
  Value shape = {.op = IR_INSERTELEMENT, .operand_count = 3, .type = vector->type};
  return builder_apply(builder, &shape, (Value *[]){vector, element, index}, name);
}

API Value *LLVMBuildShuffleVector(Builder *builder, Value *left, Value *right, Value *mask, const char *name) {
  Value shape = shuffle_shape(left, mask);
  return builder_apply(builder, &shape, (Value *[]){left, right}, name);
}

static Value *at_member(Builder *builder, Value *aggregate, Value *member, unsigned index, const char *name) {
  Type *type = member ? aggregate->type : graph_member_type(aggregate->type, index);
  if (!type) llvm_fatal("extractvalue: the value has no member %u", index);
  const uint32_t path[] = {1, index};
  Value shape = {.op = member ? IR_INSERTVALUE : IR_EXTRACTVALUE,
                 .operand_count = member ? 2 : 1,
                 .type = type,
                 .bytes = path,
                 .size = sizeof path};
  return builder_apply(builder, &shape, (Value *[]){aggregate, member}, name);
}

API Value *LLVMBuildExtractValue(Builder *builder, Value *aggregate, unsigned index, const char *name) {
  return at_member(builder, aggregate, NULL, index, name);
}
Value *LLVMBuildInsertValue(Builder *builder, Value *aggregate, Value *member, unsigned index, const char *name) {
  return at_member(builder, aggregate, member, index, name);
}
