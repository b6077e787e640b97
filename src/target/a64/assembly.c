/* Inline assembly: AArch64's constraints, register names and operand modifiers. */
#include "lower/asm/target.h"
#include "target/a64/a64.h"

#define VECTORS(count) ((BIT(count) - 1) << A64_V0)

// clang-format off
static const AsmLetter letters[] = {
  {"w", .registers = VECTORS(32)}, {"x", .registers = VECTORS(16)}, {"y", .registers = VECTORS(8)},
  {"Q", .kind = ASM_MEMORY}, {"Ump", .kind = ASM_MEMORY},
  {"I", ASM_IMMEDIATE, 0, 0, 4095}, {"J", ASM_IMMEDIATE, 0, -4095, 0}, {"K", ASM_IMMEDIATE, 0, 1, 4},
  {"L", ASM_IMMEDIATE, 0, 1, 4}, {"M", ASM_IMMEDIATE, 0, 0, 65535}, {"N", ASM_IMMEDIATE, 0, 0, 65535},
  {"Z", ASM_IMMEDIATE, 0, 0, 0}, {"z", ASM_IMMEDIATE, 0, 0, 0}, {"S", ASM_IMMEDIATE, 0, 0, 0},
  {0},
};
// clang-format on

static RegisterSet find_register(String name, bool *is_start) {
  static const char *const aliases[] = {[A64_FP] = "fp", "lr", "sp"};
  *is_start = true;
  for (int reg = A64_FP; reg <= A64_SP; reg++)
    if (string_equal(name, string_of(aliases[reg]))) return BIT(reg);
  for (const char *letter = "xwrvqdshbz"; *letter; letter++) {
    bool is_general = strchr("xwr", *letter);
    int number = asm_register_number(name, (char[]){*letter, 0}, is_general ? A64_SP : 32);
    if (number >= 0) return BIT(number + (is_general ? 0 : A64_V0));
  }
  return 0;
}

static Register pair_with(Register low) { return low % 2 == 0 && low + 1 < A64_FP ? (Register)(low + 1) : NO_REGISTER; }

static void print_general(Buffer *out, Register reg, char width) {
  if (reg == A64_SP)
    buffer_print(out, width == 'w' ? "wsp" : "sp");
  else
    buffer_printf(out, "%c%d", width, reg);
}

static bool print_operand(Buffer *out, const AsmPlace *place, char modifier, bool is_intel) {
  (void)is_intel;
  Register reg = place->registers[modifier == 'H'];
  bool is_sized = modifier == 'w' || modifier == 'x';
  if (place->kind == ASM_IMMEDIATE) {
    if (is_sized && !place->value && !place->symbol.length)
      buffer_printf(out, "%czr", modifier);
    else
      asm_print_immediate(out, place);
    return is_sized || !modifier || modifier == 'a';
  }
  if (reg >= A64_V0) {
    buffer_printf(out, "%c%d", modifier ? modifier : 'v', reg - A64_V0);
    return !modifier || strchr("bhsdq", modifier);
  }
  bool is_address = place->kind == ASM_MEMORY || modifier == 'a';
  if (is_address) buffer_put8(out, '[');
  print_general(out, reg, is_sized && !is_address ? modifier : 'x');
  if (is_address) buffer_put8(out, ']');
  return is_sized || !modifier || modifier == 'a' || (modifier == 'H' && reg != place->registers[0]);
}

static void print_set(Buffer *out, Register reg, uint32_t number) {
  buffer_printf(out, "\tmov w%d, #%u\n", reg, number);
}

static void print_test(Buffer *out, Register reg, String condition) {
  buffer_printf(out, "\tcset w%d, %.*s\n", reg, STRING_ARGS(condition));
}

const AsmTarget a64_assembly = {
    .cross_assembler = "aarch64-linux-gnu-as",
    .preamble = "\t.arch armv8.5-a+crc+crypto+fp16+memtag+rng\n",
    .comment = "//",
    .jump = "b",
    .literal_pool = ".ltorg",
    .letters = letters,
    .find_register = find_register,
    .pair_with = pair_with,
    .print_operand = print_operand,
    .print_set = print_set,
    .print_test = print_test,
};
