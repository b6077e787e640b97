/* Constants. All are the module's, whichever functions use them, and each comes after its operands.
 *
 * In the catalog, a record has its type's number before it. Data has the size of its elements and then its bytes. */
#include "write/writer.h"

static uint32_t first_constant(const Writer *writer) {
  return writer->module->globals.count + writer->intrinsics.count;
}

uint32_t write_value_count(const Writer *writer) { return first_constant(writer) + writer->constants.keys.count; }

static uint32_t begin(Writer *writer, const IrType *type, ConstantCode code) {
  uint32_t start = write_begin(writer, write_type_number(writer, type));
  write_word(writer, code);
  return start;
}

static uint32_t enter(Writer *writer, String record) {
  return first_constant(writer) + catalog_enter(&writer->constants, writer->arena, record);
}

static uint32_t end(Writer *writer, uint32_t start) { return enter(writer, write_take(writer, start)); }

static void write_operand(Writer *writer, const IrConstant *operand, bool is_typed) {
  if (is_typed) write_word(writer, write_type_number(writer, operand->type));
  write_word(writer, write_constant_number(writer, operand));
}

static uint32_t add_offset(Writer *writer, const IrSpelling *spelling, const IrType *type) {
  uint32_t start = begin(writer, type, spelling->has_range ? CONSTANT_RANGE_GEP : CONSTANT_GEP);
  const IrType *byte = ir_integer_type(writer->module, writer->arena->trap, 8);
  write_word(writer, write_type_number(writer, spelling->element_type ? spelling->element_type : byte));
  write_word(writer, bitcode_encode_flags(IR_GEP, type, spelling->flags));
  if (spelling->has_range) {
    write_word(writer, ir_scalar_type(type)->bits);
    for (int side = 0; side < 2; side++) write_word(writer, bits_encode_signed((uint64_t)spelling->range[side]));
  }
  for (uint64_t i = 0; i < spelling->operand_count; i++) write_operand(writer, spelling->operands[i], true);
  return end(writer, start);
}

static uint32_t add_expression(Writer *writer, const IrSpelling *spelling, const IrType *type) {
  IrOp op = spelling->op;
  if (op == IR_GEP) return add_offset(writer, spelling, type);
  ConstantCode code = ir_is_cast(op)            ? CONSTANT_CAST
                      : ir_is_binary(op)        ? CONSTANT_BINARY
                      : op == IR_EXTRACTELEMENT ? CONSTANT_EXTRACTELEMENT
                      : op == IR_INSERTELEMENT  ? CONSTANT_INSERTELEMENT
                      : op != IR_NOP            ? 0
                      : *spelling->word == 'n'  ? CONSTANT_NO_CFI
                                                : CONSTANT_DSO_LOCAL;
  if (!code)
    trap_reject(writer->arena->trap, NO_POSITION, "a constant '%s' cannot be written as bitcode", spelling->word);
  uint32_t start = begin(writer, type, code);
  if (code == CONSTANT_CAST || code == CONSTANT_BINARY) write_word(writer, bitcode_encode_op(op, spelling->flags));
  for (uint64_t i = 0; i < spelling->operand_count; i++)
    write_operand(writer, spelling->operands[i], code != CONSTANT_BINARY && (code != CONSTANT_INSERTELEMENT || i == 2));
  uint64_t flags = code == CONSTANT_BINARY ? bitcode_encode_flags(op, type, spelling->flags) : 0;
  if (flags) write_word(writer, flags);
  return end(writer, start);
}

static uint32_t add_operation(Writer *writer, IrOp op, const IrType *type, const IrConstant *left,
                              const IrConstant *right) {
  const IrConstant *operands[] = {left, right};
  return add_expression(
      writer, &(IrSpelling){ir_op_name(op), (uint8_t)op, .operand_count = right ? 2 : 1, .operands = operands}, type);
}

static const IrConstant *as_word(Writer *writer, const IrType *pointer, uint64_t word) {
  return ir_constant_bits(writer->arena, ir_integer_type(writer->module, writer->arena->trap, pointer->bits), word);
}

static uint32_t add_bits(Writer *writer, const IrConstant *constant) {
  const IrType *type = constant->type;
  if (ir_constant_is_zero(constant)) return end(writer, begin(writer, type, CONSTANT_NULL));
  if (type->kind == IR_TYPE_POINTER)
    return add_operation(writer, IR_INTTOPTR, type, as_word(writer, type, constant->word), NULL);
  const uint64_t *words = type->bits > 64 ? constant->words : &constant->word;
  uint32_t start = begin(writer, type,
                         ir_is_float(type) ? CONSTANT_FLOAT
                         : type->bits > 64 ? CONSTANT_WIDE_INTEGER
                                           : CONSTANT_INTEGER);
  if (type->kind == IR_TYPE_INTEGER) {
    write_wide(writer, words, type->bits);
  } else if (type->kind == IR_TYPE_X86_FP80) { /* Its high 64 bits come first. */
    write_word(writer, words[1] << 48 | words[0] >> 16);
    write_word(writer, words[0] & UINT16_MAX);
  } else {
    for (uint32_t i = 0; i * 64 < type->bits; i++) write_word(writer, words[i]);
  }
  return end(writer, start);
}

static uint32_t add_address(Writer *writer, const IrConstant *constant) {
  const IrType *type = constant->type;
  IrConstant plainer = *constant;
  if (constant->kind == IR_CONSTANT_ADDRESS && constant->offset) {
    plainer.offset = 0;
    return add_operation(writer, IR_GEP, type, &plainer, as_word(writer, type, (uint64_t)constant->offset));
  }
  if (type->address_space != constant->global->address_space) {
    plainer.type = ir_pointer_type(writer->module, writer->arena->trap, constant->global->address_space);
    return add_operation(writer, IR_ADDRSPACECAST, type, &plainer, NULL);
  }
  uint32_t number = write_global_number(writer, constant->global);
  if (constant->kind == IR_CONSTANT_ADDRESS) return number;
  uint32_t start = begin(writer, type, CONSTANT_BLOCK_ADDRESS);
  write_word(writer, write_type_number(writer, type));
  write_word(writer, number);
  write_word(writer, writer->bodies[number].addressed_blocks[constant->offset]);
  return end(writer, start);
}

static uint32_t add_aggregate(Writer *writer, const IrType *type, const IrConstant *const *elements) {
  uint32_t start = begin(writer, type, type->count ? CONSTANT_AGGREGATE : CONSTANT_NULL);
  for (uint64_t i = 0; i < type->count; i++) write_operand(writer, elements[i], false);
  return end(writer, start);
}

static uint32_t add_data(Writer *writer, const IrConstant *constant) {
  const IrType *type = constant->type;
  Buffer record = {.arena = writer->arena};
  buffer_put64(&record, write_type_number(writer, type));
  buffer_put64(&record, CONSTANT_DATA);
  buffer_put64(&record, type->element->size);
  buffer_put(&record, constant->data, (size_t)type->size);
  return enter(writer, buffer_string(&record));
}

uint32_t write_constant_number(Writer *writer, const IrConstant *constant) {
  const IrType *type = constant->type;
  const IrSpelling *spelling = constant->spelling;
  if (spelling)
    return spelling->word ? add_expression(writer, spelling, type) : add_aggregate(writer, type, spelling->operands);
  switch (constant->kind) {
  case IR_CONSTANT_BITS: return add_bits(writer, constant);
  case IR_CONSTANT_ZERO: return end(writer, begin(writer, type, CONSTANT_NULL));
  case IR_CONSTANT_UNDEF:
    return end(writer, begin(writer, type, constant->is_poison ? CONSTANT_POISON : CONSTANT_UNDEF));
  case IR_CONSTANT_DATA: return type->count ? add_data(writer, constant) : add_aggregate(writer, type, NULL);
  case IR_CONSTANT_AGGREGATE: return add_aggregate(writer, type, constant->elements);
  case IR_CONSTANT_EXPRESSION:
    return add_operation(writer, constant->op, type, constant->operands[0], constant->operands[1]);
  default: return add_address(writer, constant);
  }
}

uint32_t write_assembly_number(Writer *writer, const IrInlineAsm *assembly, const IrType *function) {
  uint32_t start = begin(writer, ir_pointer_type(writer->module, writer->arena->trap, 0), CONSTANT_ASM);
  write_word(writer, write_type_number(writer, function));
  write_word(writer, (unsigned)(assembly->has_side_effects | assembly->aligns_stack << 1 | assembly->is_intel << 2 |
                                assembly->can_unwind << 3));
  write_word(writer, assembly->text.length);
  write_letters(writer, assembly->text);
  write_word(writer, assembly->constraints.length);
  write_letters(writer, assembly->constraints);
  return end(writer, start);
}

void write_constants(Writer *writer) {
  if (!writer->constants.keys.count) return;
  bits_enter_block(&writer->bits, BLOCK_CONSTANTS);
  uint64_t type = UINT64_MAX;
  VEC_FOR_EACH (key, &writer->constants.keys) {
    const uint64_t *words = (const uint64_t *)(const void *)key->bytes;
    if (words[0] != type) bits_put_record(&writer->bits, CONSTANT_SET_TYPE, words, 1);
    type = words[0];
    if (words[1] == CONSTANT_DATA)
      bits_put_packed(&writer->bits, CONSTANT_DATA,
                      (String){(const char *)(words + 3), key->length - 3 * sizeof *words}, (unsigned)words[2]);
    else
      write_taken(writer, (String){(const char *)(words + 1), key->length - sizeof *words});
  }
  bits_leave_block(&writer->bits);
}
