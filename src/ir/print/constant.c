/* Prints names, types and constants. */
#include "ir/print/printer.h"

#include <inttypes.h>

void ir_print_quoted(Buffer *out, String text) {
  buffer_put8(out, '"');
  for (size_t i = 0; i < text.length; i++) {
    uint8_t byte = (uint8_t)text.bytes[i];
    if (byte == '\\') buffer_put8(out, byte);
    if (byte < ' ' || byte > '~' || byte == '"') {
      buffer_put8(out, '\\');
      buffer_put8(out, (uint8_t) "0123456789ABCDEF"[byte >> 4]);
      byte = (uint8_t) "0123456789ABCDEF"[byte & 15];
    }
    buffer_put8(out, byte);
  }
  buffer_put8(out, '"');
}

static bool needs_quotes(String name) {
  for (size_t i = 0; i < name.length; i++) {
    char c = name.bytes[i];
    bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.' || c == '$';
    if (!is_letter && !(i && ((c >= '0' && c <= '9') || c == '-'))) return true;
  }
  return !name.length;
}

void ir_print_name(Buffer *out, char sigil, String name) {
  if (sigil) buffer_put8(out, (uint8_t)sigil);
  if (needs_quotes(name))
    ir_print_quoted(out, name);
  else
    buffer_put_string(out, name);
}

/* Numbers need only rise through the module. */
void ir_print_global_reference(Buffer *out, const IrGlobal *global) {
  if (global->is_unnamed)
    buffer_printf(out, "@%u", global->index);
  else
    ir_print_name(out, '@', global->name);
}

void ir_print_flags(Buffer *out, uint32_t flags) {
  static const struct {
    uint32_t flags;
    const char *spelling;
  } words[] = {
#define X(flags, spelling) {flags, spelling},
      IR_FLAG_WORDS(X)
#undef X
  };
  for (size_t i = 0; flags && i < COUNT_OF(words); i++) {
    if ((flags & words[i].flags) != words[i].flags) continue;
    buffer_printf(out, " %s", words[i].spelling);
    flags &= ~words[i].flags;
  }
}

void print_address_space(Buffer *out, uint32_t address_space) {
  if (address_space) buffer_printf(out, " addrspace(%u)", address_space);
}

/* Types. Printing stops once the buffer has `limit` bytes. */

static void print_type(Buffer *out, const IrType *type, size_t limit);

static void print_members(Buffer *out, const IrType *type, size_t limit) {
  for (uint32_t i = 0; i < type->count && out->size < limit; i++) {
    if (i) buffer_print(out, ", ");
    print_type(out, type->members[i], limit);
  }
}

static void print_type(Buffer *out, const IrType *type, size_t limit) {
  static const char *const keywords[] = {
      [IR_TYPE_VOID] = "void",         [IR_TYPE_POINTER] = "ptr",      [IR_TYPE_HALF] = "half",
      [IR_TYPE_BFLOAT] = "bfloat",     [IR_TYPE_FLOAT] = "float",      [IR_TYPE_DOUBLE] = "double",
      [IR_TYPE_X86_FP80] = "x86_fp80", [IR_TYPE_FP128] = "fp128",      [IR_TYPE_LABEL] = "label",
      [IR_TYPE_TOKEN] = "token",       [IR_TYPE_METADATA] = "metadata"};
  switch (type->kind) {
  case IR_TYPE_INTEGER: buffer_printf(out, "i%u", type->bits); break;
  case IR_TYPE_VECTOR:
  case IR_TYPE_ARRAY:
    buffer_printf(out, "%c%" PRIu64 " x ", type->kind == IR_TYPE_ARRAY ? '[' : '<', type->count);
    print_type(out, type->element, limit);
    buffer_put8(out, type->kind == IR_TYPE_ARRAY ? ']' : '>');
    break;
  case IR_TYPE_STRUCT:
    if (type->is_numbered) {
      buffer_printf(out, "%%%.*s", STRING_ARGS(type->name));
      break;
    }
    if (type->name.bytes) {
      ir_print_name(out, '%', type->name);
      break;
    }
    buffer_printf(out, "%s{%s", type->is_packed ? "<" : "", type->count ? " " : "");
    print_members(out, type, limit);
    buffer_printf(out, "%s}%s", type->count ? " " : "", type->is_packed ? ">" : "");
    break;
  case IR_TYPE_FUNCTION:
    print_type(out, type->element, limit);
    buffer_print(out, " (");
    print_members(out, type, limit);
    buffer_print(out, !type->is_variadic ? ")" : type->count ? ", ...)" : "...)");
    break;
  default: buffer_print(out, keywords[type->kind]); print_address_space(out, type->address_space);
  }
}

void ir_print_type(Buffer *out, const IrType *type) { print_type(out, type, SIZE_MAX); }

const char *ir_type_name(Arena *arena, const IrType *type) {
  enum { LONGEST = 120 };
  Buffer name = {.arena = arena};
  print_type(&name, type, LONGEST + 1);
  if (name.size > LONGEST) {
    name.size = LONGEST;
    buffer_print(&name, "...");
  }
  buffer_put8(&name, 0);
  return (const char *)name.bytes;
}

/* Constants */

/* By long division. */
void ir_print_integer(Buffer *out, const uint64_t *words, uint32_t bits, bool is_signed) {
  enum { NINE_DIGITS = 1000000000 };
  uint32_t count = (bits + 31) / 32, group_count = 0;
  uint32_t *limbs = arena_copy(out->arena, words, count * sizeof *limbs);
  if (is_signed && limbs[count - 1] >> (bits - 1) % 32) {
    buffer_put8(out, '-');
    bool carries = true;
    for (uint32_t i = 0; i < count; i++) {
      limbs[i] = ~limbs[i] + carries;
      carries &= !limbs[i];
    }
    limbs[count - 1] &= (uint32_t)low_bits((bits - 1) % 32 + 1);
  }
  uint32_t *groups = ARENA_ARRAY(out->arena, uint32_t, 2 * (uint64_t)count);
  do {
    uint64_t rest = 0;
    for (uint32_t i = count; i--;) {
      rest = rest << 32 | limbs[i];
      limbs[i] = (uint32_t)(rest / NINE_DIGITS);
      rest %= NINE_DIGITS;
    }
    groups[group_count++] = (uint32_t)rest;
    while (count && !limbs[count - 1]) count--;
  } while (count);
  buffer_printf(out, "%u", groups[--group_count]);
  while (group_count) buffer_printf(out, "%09u", groups[--group_count]);
}

/* A float is written as the double of equal value. By hand, since the hardware would quiet a signalling NaN. */
static uint64_t widen_float(uint64_t bits) {
  enum { FRACTION = 23, WIDE_FRACTION = 52, BIAS_CHANGE = 1023 - 127 };
  uint64_t sign = bits >> 31 << 63, exponent = bits >> FRACTION & 0xff, fraction = bits & low_bits(FRACTION);
  if (!exponent && !fraction) return sign;
  if (exponent) {
    exponent = exponent == 0xff ? 0x7ff : exponent + BIAS_CHANGE;
  } else {
    unsigned shift = FRACTION - highest_bit(fraction);
    exponent = BIAS_CHANGE + 1 - shift;
    fraction = fraction << shift & low_bits(FRACTION);
  }
  return sign | exponent << WIDE_FRACTION | fraction << (WIDE_FRACTION - FRACTION);
}

static void print_bits(Buffer *out, const IrConstant *constant) {
  const IrType *type = constant->type;
  uint64_t word = ir_constant_word(constant, 0);
  switch (type->kind) {
  case IR_TYPE_HALF: buffer_printf(out, "0xH%04" PRIX64, word); break;
  case IR_TYPE_BFLOAT: buffer_printf(out, "0xR%04" PRIX64, word); break;
  case IR_TYPE_FLOAT: buffer_printf(out, "0x%016" PRIX64, widen_float(word)); break;
  case IR_TYPE_DOUBLE: buffer_printf(out, "0x%016" PRIX64, word); break;
  case IR_TYPE_X86_FP80: buffer_printf(out, "0xK%04" PRIX64 "%016" PRIX64, constant->words[1], word); break;
  case IR_TYPE_FP128: buffer_printf(out, "0xL%016" PRIX64 "%016" PRIX64, word, constant->words[1]); break;
  case IR_TYPE_POINTER:
    if (!word) {
      buffer_print(out, "null");
      break;
    }
    buffer_printf(out, "inttoptr (i%u %" PRId64 " to ptr", type->bits, sign_extend(word, type->bits));
    print_address_space(out, type->address_space);
    buffer_put8(out, ')');
    break;
  default:
    if (type->bits > 64)
      ir_print_integer(out, constant->words, type->bits, true);
    else if (type->bits == 1)
      buffer_print(out, word ? "true" : "false");
    else
      buffer_printf(out, "%" PRId64, sign_extend(word, type->bits));
  }
}

/* `elements` is NULL for those of the constant itself. */
static void print_elements(Buffer *out, const IrConstant *constant, const IrConstant *const *elements) {
  const IrType *type = constant->type;
  if (!elements && constant->kind == IR_CONSTANT_DATA && type->element->bits == 8) {
    buffer_put8(out, 'c');
    ir_print_quoted(out, (String){(const char *)constant->data, (size_t)type->count});
    return;
  }
  bool is_array = type->kind == IR_TYPE_ARRAY, is_vector = type->kind == IR_TYPE_VECTOR;
  buffer_print(out, is_array ? "[" : is_vector ? "<" : type->is_packed ? "<{ " : "{ ");
  for (uint64_t i = 0; i < type->count; i++) {
    if (i) buffer_print(out, ", ");
    if (elements) {
      ir_print_typed_constant(out, elements[i]);
    } else if (constant->kind == IR_CONSTANT_DATA &&
               type->element->bits <= 64) { /* There may be millions: allocate none. */
      IrConstant element = {.kind = IR_CONSTANT_BITS, .type = type->element};
      memcpy(&element.word, constant->data + i * type->element->size, (size_t)ir_store_size(type->element));
      ir_print_typed_constant(out, &element);
    } else {
      ir_print_typed_constant(out, ir_constant_member(out->arena, constant, i));
    }
  }
  buffer_print(out, is_array ? "]" : is_vector ? ">" : type->is_packed ? " }>" : " }");
}

static void print_address(Buffer *out, const IrConstant *constant) {
  const IrGlobal *global = constant->global;
  bool has_offset = constant->kind == IR_CONSTANT_ADDRESS && constant->offset;
  bool is_cast = constant->type->address_space != global->address_space;
  if (has_offset) {
    buffer_print(out, "getelementptr (i8, ptr");
    print_address_space(out, constant->type->address_space);
    buffer_put8(out, ' ');
  }
  if (is_cast) {
    buffer_print(out, "addrspacecast (ptr");
    print_address_space(out, global->address_space);
    buffer_put8(out, ' ');
  }
  if (constant->kind == IR_CONSTANT_BLOCK_ADDRESS) buffer_print(out, "blockaddress(");
  ir_print_global_reference(out, global);
  if (constant->kind == IR_CONSTANT_BLOCK_ADDRESS) {
    buffer_print(out, ", %");
    print_addressed_block(out, global, (uint32_t)constant->offset, print_is_verbatim(constant->type->module));
    buffer_put8(out, ')');
  }
  if (is_cast) {
    buffer_print(out, " to ptr");
    print_address_space(out, constant->type->address_space);
    buffer_put8(out, ')');
  }
  if (has_offset) buffer_printf(out, ", i%u %" PRId64 ")", constant->type->bits, constant->offset);
}

static void print_expression(Buffer *out, const IrSpelling *spelling, const IrType *type) {
  buffer_print(out, spelling->word);
  if (spelling->op == IR_NOP) {
    buffer_put8(out, ' ');
    ir_print_constant(out, spelling->operands[0]);
    return;
  }
  ir_print_flags(out, spelling->flags & ir_allowed_flags(spelling->op, type));
  if (spelling->has_range)
    buffer_printf(out, " inrange(%" PRId64 ", %" PRId64 ")", spelling->range[0], spelling->range[1]);
  buffer_print(out, " (");
  if (spelling->op == IR_GEP) {
    if (spelling->element_type)
      ir_print_type(out, spelling->element_type);
    else
      buffer_print(out, "i8");
  }
  for (uint64_t i = 0; i < spelling->operand_count; i++) {
    if (i || spelling->op == IR_GEP) buffer_print(out, ", ");
    ir_print_typed_constant(out, spelling->operands[i]);
  }
  if (ir_is_cast(spelling->op)) {
    buffer_print(out, " to ");
    ir_print_type(out, type);
  }
  buffer_put8(out, ')');
}

const IrSpelling *print_spelling(const IrConstant *constant) {
  return constant->spelling && print_is_verbatim(constant->type->module) ? constant->spelling : NULL;
}

void ir_print_constant(Buffer *out, const IrConstant *constant) {
  const IrSpelling *spelling = print_spelling(constant);
  if (spelling) {
    spelling->word ? print_expression(out, spelling, constant->type)
                   : print_elements(out, constant, spelling->operands);
    return;
  }
  switch (constant->kind) {
  case IR_CONSTANT_BITS: print_bits(out, constant); break;
  case IR_CONSTANT_ZERO: buffer_print(out, constant->type->kind == IR_TYPE_TOKEN ? "none" : "zeroinitializer"); break;
  case IR_CONSTANT_UNDEF: buffer_print(out, constant->is_poison ? "poison" : "undef"); break;
  case IR_CONSTANT_DATA:
  case IR_CONSTANT_AGGREGATE: print_elements(out, constant, NULL); break;
  case IR_CONSTANT_ADDRESS:
  case IR_CONSTANT_BLOCK_ADDRESS: print_address(out, constant); break;
  case IR_CONSTANT_EXPRESSION:
    print_expression(out,
                     &(IrSpelling){ir_op_name(constant->op), (uint8_t)constant->op, .operands = constant->operands,
                                   .operand_count = ir_is_cast(constant->op) ? 1 : 2},
                     constant->type);
    break;
  }
}

void ir_print_typed_constant(Buffer *out, const IrConstant *constant) {
  ir_print_type(out, constant->type);
  buffer_put8(out, ' ');
  ir_print_constant(out, constant);
}
