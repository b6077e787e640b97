#include "debug/expression.h"

enum { SHORT_FORMS = 32 }; /* Of registers and literals. */

const Formula expression_identity = {.is_valid = true, .use_count = 1};

static void push_number(Buffer *out, int64_t number) {
  buffer_put8(out, (uint8_t)(number >= 0 && number < SHORT_FORMS ? DW_OP_lit0 + number : DW_OP_consts));
  if (number < 0 || number >= SHORT_FORMS) buffer_put_sleb(out, number);
}

static void apply(Buffer *out, uint8_t op, int64_t number) {
  push_number(out, number);
  buffer_put8(out, op);
}

/* ---- From metadata ---- */

/* How many operands follow an operation; -1 if it is unknown. */
static int operand_count(uint64_t op) {
  if (op == DW_OP_constu || op == DW_OP_consts || op == DW_OP_plus_uconst || op == DW_OP_deref_size) return 1;
  if (op == DW_OP_LLVM_arg) return 1;
  if (op == DW_OP_LLVM_convert) return 2;
  bool is_plain = op == DW_OP_deref || op == DW_OP_dup || op == DW_OP_over || op == DW_OP_swap ||
                  op == DW_OP_stack_value || op == DW_OP_lit0 || (op >= DW_OP_and && op <= DW_OP_xor) ||
                  (op >= DW_OP_eq && op <= DW_OP_ne);
  return is_plain ? 0 : -1;
}

/* A debugger computes in words, and LLVM's conversions come down to extending a word's low bits. */
static bool extend(Buffer *out, uint64_t bits, bool is_signed, unsigned word_bits) {
  if (!bits || bits > word_bits) return false;
  if (bits == word_bits) return true;
  apply(out, DW_OP_shl, (int64_t)(word_bits - bits));
  apply(out, is_signed ? DW_OP_shra : DW_OP_shr, (int64_t)(word_bits - bits));
  return true;
}

/* Returns false if DWARF cannot say it. */
static bool translate(Formula *formula, Buffer *out, const MetadataValue *items, unsigned word_bits) {
  uint64_t op = items[0].number;
  switch (op) {
  case DW_OP_stack_value: return true;
  case DW_OP_LLVM_arg:
    if (formula->use_count == FORMULA_MAX_OPERANDS || items[1].number >= FORMULA_MAX_OPERANDS) return false;
    formula->uses[formula->use_count].at = (uint16_t)out->size;
    formula->uses[formula->use_count++].operand = (uint8_t)items[1].number;
    return true;
  case DW_OP_LLVM_convert: return extend(out, items[1].number, items[2].number == DW_ATE_signed, word_bits);
  default: buffer_put8(out, (uint8_t)op);
  }
  if (op == DW_OP_consts) buffer_put_sleb(out, (int64_t)items[1].number);
  if (op == DW_OP_deref_size) buffer_put8(out, (uint8_t)items[1].number);
  if (op == DW_OP_constu || op == DW_OP_plus_uconst) buffer_put_uleb(out, items[1].number);
  return true;
}

Formula expression_read(const IrModule *module, MetadataId id, Arena *arena) {
  enum { MAX_ITEMS = 256 };
  if (!id) return expression_identity;
  Metadata node = metadata_load(module, id, arena);
  Formula formula = {.is_valid = node.kind == METADATA_EXPRESSION && node.items.count <= MAX_ITEMS};
  const MetadataValue *items = node.items.items;
  uint32_t count = formula.is_valid ? node.items.count : 0;
  for (uint32_t i = 0; i < count; i++)
    if (items[i].kind != VALUE_NUMBER) return (Formula){0};
  /* Even a formula that is of no use says which part of its variable is now unknown. */
  if (count >= 3 && items[count - 3].number == DW_OP_LLVM_fragment &&
      MAX(items[count - 2].number, items[count - 1].number) <= INT32_MAX / 2) {
    formula.fragment = (Fragment){(uint32_t)items[count - 2].number, (uint32_t)items[count - 1].number};
    count -= 3;
  }
  Buffer out = {.arena = arena};
  for (uint32_t i = 0; i < count && formula.is_valid; i++) {
    uint64_t op = items[i].number;
    int operands = operand_count(op);
    formula.is_valid = operands >= 0 && i + (uint32_t)operands < count && !formula.is_computed &&
                       translate(&formula, &out, &items[i], 8U * module->layout.pointer_size);
    formula.is_computed = op == DW_OP_stack_value;
    formula.ends_in_load = op == DW_OP_deref;
    i += (uint32_t)operands;
  }
  if (!formula.use_count) formula.use_count = 1; /* Its only operand goes without saying. */
  formula.operations = buffer_string(&out);
  return formula;
}

/* ---- Locations ---- */

void expression_write_register(Buffer *out, uint16_t reg) {
  buffer_put8(out, (uint8_t)(reg < SHORT_FORMS ? DW_OP_reg0 + reg : DW_OP_regx));
  if (reg >= SHORT_FORMS) buffer_put_uleb(out, reg);
}

static void push_address(Buffer *out, uint16_t reg, int64_t offset) {
  if (reg == FRAME_TOP) {
    buffer_put8(out, DW_OP_call_frame_cfa);
    apply(out, DW_OP_plus, offset);
    return;
  }
  buffer_put8(out, (uint8_t)(reg < SHORT_FORMS ? DW_OP_breg0 + reg : DW_OP_bregx));
  if (reg >= SHORT_FORMS) buffer_put_uleb(out, reg);
  buffer_put_sleb(out, offset);
}

static bool is_kept(const Where *where) { return where->kind == IN_REGISTER || where->kind == IN_MEMORY; }

static void push_value(Buffer *out, const Where *where) {
  if (where->kind == IS_NUMBER)
    push_number(out, where->offset);
  else
    push_address(out, where->reg, where->kind == IN_REGISTER ? where->addend : where->offset);
  if (where->kind == IN_MEMORY) buffer_put8(out, DW_OP_deref);
  if (where->kind == IN_MEMORY && where->addend) apply(out, DW_OP_plus, where->addend);
  if (is_kept(where) && where->bits) apply(out, DW_OP_and, (int64_t)low_bits(where->bits));
}

static void write_plain(Buffer *out, const Where *where) {
  if (where->kind == IN_REGISTER && !where->addend) {
    expression_write_register(out, where->reg);
  } else if (where->kind == IN_MEMORY && !where->addend) {
    push_address(out, where->reg, where->offset);
  } else if (where->kind == IS_NUMBER && !fits_signed(where->offset, 32)) { /* It may be wider than a word. */
    buffer_put16(out, DW_OP_implicit_value | sizeof where->offset << 8);
    buffer_put64(out, (uint64_t)where->offset);
  } else {
    push_value(out, where);
    buffer_put8(out, DW_OP_stack_value);
  }
}

bool expression_is_computed(const Formula *formula, const Where *operands, bool is_declaration) {
  if (!expression_is_plain(formula) || is_declaration) return formula->is_computed;
  return !is_kept(operands) || operands->addend;
}

void expression_write(Buffer *out, const Formula *formula, const Where *operands, bool is_declaration) {
  if (expression_is_plain(formula) && !is_declaration) {
    write_plain(out, operands);
    return;
  }
  /* A value that is loaded from memory is said to be there, so that a debugger can change it. */
  size_t done = 0, length = formula->operations.length - (formula->ends_in_load && !is_declaration);
  for (uint32_t i = 0; i <= formula->use_count; i++) {
    size_t end = i < formula->use_count ? formula->uses[i].at : length;
    if (end > done) buffer_put(out, formula->operations.bytes + done, end - done);
    if (i < formula->use_count) push_value(out, &operands[formula->uses[i].operand]);
    done = end;
  }
  if (formula->is_computed) buffer_put8(out, DW_OP_stack_value);
}

void expression_write_piece(Buffer *out, uint32_t bits) {
  buffer_put8(out, bits % 8 ? DW_OP_bit_piece : DW_OP_piece);
  buffer_put_uleb(out, bits % 8 ? bits : bits / 8);
  if (bits % 8) buffer_put_uleb(out, 0);
}
