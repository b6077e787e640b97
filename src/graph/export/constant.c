/* Exports types, constants and attributes. */
#include "graph/constant.h"
#include "graph/attribute.h"
#include "graph/export/exporter.h"
#include "graph/instruction.h"
#include "ir/print/print.h"

static const IrType *convert_type(Exporter *exporter, Type *type) {
  static const char *const foreign[] = {"ppc_fp128", "x86_amx", "scalable vectors", "a target's own types"};
  Reader *reader = &exporter->reader;
  IrModule *ir = reader->module;
  Trap *trap = reader->arena->trap;
  if (type->kind >= TYPE_PPC_FP128)
    reader_reject(reader, "belay does not support %s", foreign[type->kind - TYPE_PPC_FP128]);
  uint32_t count = type->members ? (uint32_t)type->count : 0;
  const IrType *element = type->element ? export_type(exporter, type->element) : NULL;
  const IrType **members = ARENA_ARRAY(reader->arena, const IrType *, count);
  for (uint32_t i = 0; i < count; i++) members[i] = export_type(exporter, type->members[i]);
  switch (type->kind) {
  case IR_TYPE_INTEGER: return ir_integer_type(ir, trap, type->bits);
  case IR_TYPE_POINTER: return ir_pointer_type(ir, trap, type->address_space);
  case IR_TYPE_VECTOR: return ir_vector_type(ir, trap, element, type->count);
  case IR_TYPE_ARRAY: return ir_array_type(ir, trap, element, type->count);
  case IR_TYPE_FUNCTION: return ir_function_type(ir, trap, element, members, count, type->is_variadic);
  case IR_TYPE_STRUCT: break;
  default: return ir_simple_type(ir, type->kind);
  }
  if (!type->is_identified) return ir_struct_type(ir, trap, members, count, type->is_packed);
  Buffer number = {.arena = reader->arena};
  if (!type->name.length) {
    buffer_printf(&number, "%u", exporter->numbered.count);
    VEC_PUSH(reader->arena, &exporter->numbered, type);
  }
  IrType *named = ir_named_struct(ir, trap, number.size ? buffer_string(&number) : type->name);
  named->is_numbered = number.size;
  if (!type->is_opaque) ir_complete_struct(ir, trap, named, members, count, type->is_packed);
  return named;
}

const IrType *export_new_type(Exporter *exporter, Type *type) {
  if (type->graph != exporter->module->graph) reader_reject(&exporter->reader, "a type belongs to another context");
  reader_descend(&exporter->reader);
  type->exported = convert_type(exporter, type);
  reader_ascend(&exporter->reader);
  type->stamp = exporter->stamp;
  return type->exported;
}

static const IrConstant **convert_operands(Exporter *exporter, const Value *constant) {
  const IrConstant **operands = ARENA_ARRAY(exporter->reader.arena, const IrConstant *, constant->operand_count);
  for (uint32_t i = 0; i < constant->operand_count; i++)
    operands[i] = export_constant(exporter, graph_operand(constant, i));
  return operands;
}

static const IrConstant *convert_aggregate(Exporter *exporter, const Value *constant, const IrType *type) {
  Reader *reader = &exporter->reader;
  const IrConstant **elements = convert_operands(exporter, constant);
  if (constant->operand_count != type->count)
    reader_reject(reader, "'%s' does not have %u elements", ir_type_name(reader->arena, type), constant->operand_count);
  for (uint32_t i = 0; i < type->count; i++)
    if (elements[i]->type != ir_member_type(type, i))
      reader_reject(reader, "element %u of '%s' cannot have type '%s'", i, ir_type_name(reader->arena, type),
                    ir_type_name(reader->arena, elements[i]->type));
  for (uint32_t i = 0; i < type->count; i++) elements[i] = expression_require_static(&exporter->reader, elements[i]);
  return expression_aggregate(reader, type, elements);
}

static const IrConstant *convert_data(Exporter *exporter, const Value *constant, const IrType *type) {
  Reader *reader = &exporter->reader;
  if (type->kind == IR_TYPE_ARRAY) return expression_data(reader, type, constant->bytes);
  IrConstant data = {.kind = IR_CONSTANT_DATA, .type = type, .data = constant->bytes};
  const IrConstant **lanes = ARENA_ARRAY(reader->arena, const IrConstant *, type->count);
  for (uint64_t i = 0; i < type->count; i++) lanes[i] = ir_constant_member(reader->arena, &data, i);
  return expression_aggregate(reader, type, lanes);
}

static const IrConstant *convert_block_address(Exporter *exporter, const Value *block, const IrType *type) {
  if (block->kind != KIND_BLOCK || !block->parent)
    reader_reject(&exporter->reader, "a blockaddress names a block that is in no function");
  IrGlobal *function = (IrGlobal *)export_global(exporter, block->parent)->global;
  IrConstant address = {.kind = IR_CONSTANT_BLOCK_ADDRESS, .type = type, .global = function};
  address.offset = ++function->block_address_count;
  return arena_copy(exporter->reader.arena, &address, sizeof address);
}

static const IrConstant *convert_constant(Exporter *exporter, const Value *constant) {
  Reader *reader = &exporter->reader;
  const IrType *type = export_type(exporter, constant->type);
  if (!type->is_sized && type->kind != IR_TYPE_TOKEN)
    reader_reject(reader, "a constant cannot have type '%s'", ir_type_name(reader->arena, type));
  switch (constant->kind) {
  case KIND_NUMBER:
    return ir_constant_words(reader->arena, type, arena_copy(reader->arena, constant->bytes, constant->size));
  case KIND_ZERO: return ir_constant_zero(reader->arena, type);
  case KIND_UNDEF: return ir_constant_undef(reader->arena, type);
  case KIND_POISON: return ir_constant_poison(reader->arena, type);
  case KIND_DATA: return convert_data(exporter, constant, type);
  case KIND_AGGREGATE: return convert_aggregate(exporter, constant, type);
  case KIND_BLOCK_ADDRESS: return convert_block_address(exporter, graph_operand(constant, 0), type);
  case KIND_SIGNED_POINTER: reader_reject(reader, "belay does not support ptrauth constants");
  default: break;
  }
  IrInst shape = {.op = constant->op, .flags = constant->flags, .operand_count = constant->operand_count, .type = type};
  if (constant->op == IR_SHUFFLEVECTOR) shape.lanes = constant->bytes;
  if (constant->op == IR_GEP) shape.element_type = export_type(exporter, constant->inner);
  return expression_apply(reader, &shape, convert_operands(exporter, constant),
                          constant->op == IR_GEP && constant->size ? constant->bytes : NULL);
}

const IrConstant *export_new_constant(Exporter *exporter, Value *constant) {
  if (!graph_is_constant(constant)) reader_reject(&exporter->reader, "a constant cannot be made of what is not one");
  if (constant->kind == KIND_GLOBAL) return export_global(exporter, constant);
  reader_descend(&exporter->reader);
  constant->exported = convert_constant(exporter, constant);
  reader_ascend(&exporter->reader);
  constant->stamp = exporter->stamp;
  return constant->exported;
}

/* Attributes */

static const IrAttributes *convert_attributes(Exporter *exporter, const Value *set, bool of_function) {
  Reader *reader = &exporter->reader;
  IrAttributes converted = {0};
  StringAttributeVec strings = {0};
  for (uint32_t i = 0; i < set->operand_count; i++) {
    const Value *attribute = graph_operand(set, i);
    if (!attribute->op) {
      reader_add_string_attribute(reader, &converted, &strings, graph_bytes(graph_operand(attribute, 0)),
                                  graph_bytes(graph_operand(attribute, 1)));
      continue;
    }
    IrAttributeValue value = graph_attribute_value(attribute);
    reader_check_attribute(reader, value.attribute, NO_POSITION);
    if (attribute->inner) value.type = export_type(exporter, attribute->inner);
    ir_add_attribute(reader->arena, &converted, value, of_function);
  }
  return reader_keep_attributes(reader, &converted);
}

/* On a function, some attributes mean something else, so a set may have two conversions. */
const IrAttributes *export_attributes(Exporter *exporter, Value *set, bool of_function) {
  if (!set) return NULL;
  if (set->stamp != exporter->stamp) {
    set->exported = ARENA_ZEROED(exporter->reader.arena, const IrAttributes *, 2);
    set->stamp = exporter->stamp;
    set->number = 0;
  }
  const IrAttributes **conversions = (const IrAttributes **)set->exported;
  if (!(set->number & BIT(of_function))) {
    conversions[of_function] = convert_attributes(exporter, set, of_function);
    set->number |= 1U << of_function;
  }
  return conversions[of_function];
}

IrSignature export_signature(Exporter *exporter, const Value *owner, uint32_t count, Arena *arena) {
  IrSignature signature = {.type = export_type(exporter, owner->inner), .convention = owner->convention};
  if (!owner->attributes) return signature;
  signature.function = export_attributes(exporter, graph_attributes_at(owner, PLACE_FUNCTION), true);
  signature.result = export_attributes(exporter, graph_attributes_at(owner, PLACE_RESULT), false);
  if (owner->attributes->operand_count <= PLACE_FIRST_PARAMETER) return signature;
  const IrAttributes **parameters = ARENA_ARRAY(arena, const IrAttributes *, count);
  for (uint32_t i = 0; i < count; i++)
    parameters[i] = export_attributes(exporter, graph_attributes_at(owner, PLACE_FIRST_PARAMETER + i), false);
  signature.parameters = parameters;
  return signature;
}
