#include "debug/expression.h"

enum { SHORT_FORMS = 32 }; /* Of registers and literals. */

/* How many operands follow an operation; -1 if it is unknown. */
static int operand_count(uint64_t op) {
  if (op == DW_OP_constu || op == DW_OP_consts || op == DW_OP_plus_uconst || op == DW_OP_deref_size) return 1;
  if (op == DW_OP_LLVM_fragment) return 2;
  bool is_plain = op == DW_OP_deref || op == DW_OP_dup || op == DW_OP_over || op == DW_OP_swap ||
                  op == DW_OP_stack_value || op == DW_OP_lit0 || (op >= DW_OP_and && op <= DW_OP_xor) ||
                  (op >= DW_OP_eq && op <= DW_OP_ne);
  return is_plain ? 0 : -1;
}

Formula expression_read(const IrModule *module, MetadataId id, Arena *arena) {
  Metadata node = metadata_load(module, id, arena);
  Formula formula = {.is_valid = node.kind == METADATA_EXPRESSION};
  const MetadataValue *items = node.items.items;
  uint32_t count = formula.is_valid ? node.items.count : 0;
  for (uint32_t i = 0; i < count; i++)
    if (items[i].kind != VALUE_NUMBER) return (Formula){0};
  /* Even a formula that is of no use says which part of its variable is now unknown. */
  if (count >= 3 && items[count - 3].number == DW_OP_LLVM_fragment &&
      MAX(items[count - 2].number, items[count - 1].number) <= INT32_MAX) {
    formula.first_bit = (uint32_t)items[count - 2].number;
    formula.bits = (uint32_t)items[count - 1].number;
    count -= 3;
  }
  Buffer out = {.arena = arena};
  for (uint32_t i = 0; i < count && formula.is_valid; i++) {
    uint64_t op = items[i].number;
    int operands = operand_count(op);
    formula.is_valid = (operands == 0 || (operands == 1 && i + 1 < count)) && !formula.is_computed;
    formula.is_computed = op == DW_OP_stack_value;
    formula.ends_in_load = op == DW_OP_deref;
    if (!formula.is_valid || formula.is_computed) continue;
    buffer_put8(&out, (uint8_t)op);
    if (op == DW_OP_consts)
      buffer_put_sleb(&out, (int64_t)items[++i].number);
    else if (op == DW_OP_deref_size)
      buffer_put8(&out, (uint8_t)items[++i].number);
    else if (operands)
      buffer_put_uleb(&out, items[++i].number);
  }
  formula.operations = buffer_string(&out);
  return formula;
}

void expression_write_register(Buffer *out, uint16_t reg) {
  buffer_put8(out, (uint8_t)(reg < SHORT_FORMS ? DW_OP_reg0 + reg : DW_OP_regx));
  if (reg >= SHORT_FORMS) buffer_put_uleb(out, reg);
}

static void push_address(Buffer *out, uint16_t reg, int64_t offset) {
  buffer_put8(out, (uint8_t)(reg < SHORT_FORMS ? DW_OP_breg0 + reg : DW_OP_bregx));
  if (reg >= SHORT_FORMS) buffer_put_uleb(out, reg);
  buffer_put_sleb(out, offset);
}

static void push_number(Buffer *out, int64_t number) {
  buffer_put8(out, (uint8_t)(number >= 0 && number < SHORT_FORMS ? DW_OP_lit0 + number : DW_OP_consts));
  if (number < 0 || number >= SHORT_FORMS) buffer_put_sleb(out, number);
}

void expression_write(Buffer *out, Where where, uint32_t bits, uint32_t pointer_bits, const Formula *formula,
                      bool is_declaration) {
  String operations = formula->operations;
  bool is_plain = !operations.length && !is_declaration;
  if (is_plain && where.kind == IN_REGISTER) {
    expression_write_register(out, where.reg);
    return;
  }
  if (where.kind == IS_NUMBER)
    push_number(out, where.offset);
  else
    push_address(out, where.reg, where.offset);
  if (is_plain && where.kind == IN_MEMORY) return;
  if (where.kind == IN_MEMORY) buffer_put8(out, DW_OP_deref);
  if (where.kind <= IN_MEMORY && bits < pointer_bits) { /* The bits above a narrow value are anything. */
    push_number(out, (int64_t)low_bits(bits));
    buffer_put8(out, DW_OP_and);
  }
  /* A value that is loaded from memory is said to be there, so that a debugger can change it. */
  operations.length -= formula->ends_in_load && !is_declaration;
  buffer_put_string(out, operations);
  if (is_plain || formula->is_computed) buffer_put8(out, DW_OP_stack_value);
}

void expression_write_piece(Buffer *out, uint32_t bits) {
  buffer_put8(out, bits % 8 ? DW_OP_bit_piece : DW_OP_piece);
  buffer_put_uleb(out, bits % 8 ? bits : bits / 8);
  if (bits % 8) buffer_put_uleb(out, 0);
}
