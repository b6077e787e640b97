/* Inline assembly: x86's constraints, register names and operand modifiers. */
#include "asm/target.h"
#include "target/x64/x64.h"

/* By size: 1, 2, 4 and 8 bytes; then the second byte. */
static const char *const names[16][5] = {
    {"al", "ax", "eax", "rax", "ah"}, {"cl", "cx", "ecx", "rcx", "ch"}, {"dl", "dx", "edx", "rdx", "dh"},
    {"bl", "bx", "ebx", "rbx", "bh"}, {"spl", "sp", "esp", "rsp"},      {"bpl", "bp", "ebp", "rbp"},
    {"sil", "si", "esi", "rsi"},      {"dil", "di", "edi", "rdi"},      {"r8b", "r8w", "r8d", "r8"},
    {"r9b", "r9w", "r9d", "r9"},      {"r10b", "r10w", "r10d", "r10"},  {"r11b", "r11w", "r11d", "r11"},
    {"r12b", "r12w", "r12d", "r12"},  {"r13b", "r13w", "r13d", "r13"},  {"r14b", "r14w", "r14d", "r14"},
    {"r15b", "r15w", "r15d", "r15"},
};
static const char size_modifiers[] = "bwkqh";
enum { SECOND_BYTE = 4 };

// clang-format off
static const AsmLetter letters[] = {
  {"a", .registers = BIT(RAX)}, {"b", .registers = BIT(RBX)}, {"c", .registers = BIT(RCX)},
  {"d", .registers = BIT(RDX)}, {"S", .registers = BIT(RSI)}, {"D", .registers = BIT(RDI)},
  {"A", .registers = BIT(RAX)}, {"Q", .registers = 0xf}, {"R", .registers = 0xff},
  {"q", .registers = X64_GENERAL_REGISTERS}, {"l", .registers = X64_GENERAL_REGISTERS},
  {"x", .registers = X64_VECTOR_REGISTERS}, {"v", .registers = X64_VECTOR_REGISTERS},
  {"Yi", .registers = X64_VECTOR_REGISTERS}, {"Yt", .registers = X64_VECTOR_REGISTERS},
  {"Y2", .registers = X64_VECTOR_REGISTERS}, {"Yz", .registers = BIT(XMM0)},
  {"I", ASM_IMMEDIATE, 0, 0, 31}, {"J", ASM_IMMEDIATE, 0, 0, 63}, {"K", ASM_IMMEDIATE, 0, INT8_MIN, INT8_MAX},
  {"L", ASM_IMMEDIATE, 0, 255, 255}, {"M", ASM_IMMEDIATE, 0, 0, 3}, {"N", ASM_IMMEDIATE, 0, 0, 255},
  {"O", ASM_IMMEDIATE, 0, 0, 127}, {"e", ASM_IMMEDIATE, 0, INT32_MIN, INT32_MAX},
  {"Z", ASM_IMMEDIATE, 0, 0, INT32_MAX}, {"Ws", ASM_IMMEDIATE, 0, 0, 0},
  {0},
};
// clang-format on

static RegisterSet find_register(String name, bool *is_start) {
  static const char *const vectors[] = {"xmm", "ymm", "zmm"};
  for (unsigned reg = 0; reg < COUNT_OF(names); reg++) {
    for (unsigned size = 0; size <= SECOND_BYTE; size++) {
      if (!names[reg][size] || !string_equal(name, string_of(names[reg][size]))) continue;
      *is_start = size != SECOND_BYTE;
      return BIT(reg);
    }
  }
  *is_start = true;
  for (size_t i = 0; i < COUNT_OF(vectors); i++) {
    int number = asm_register_number(name, vectors[i], 16);
    if (number >= 0) return BIT(XMM0 + number);
  }
  return 0;
}

static Register pair_with(Register low) { return low == RAX ? RDX : NO_REGISTER; }

static bool print_register(Buffer *out, const AsmPlace *place, char modifier, bool is_intel) {
  Register reg = place->registers[0];
  if (!is_intel && modifier != 'V') buffer_print(out, modifier == 'A' ? "*%" : "%");
  if (x64_is_vector_register(reg)) {
    buffer_printf(out, "%cmm%d",
                  modifier == 't' || (!modifier && place->bits > 128) ? 'y'
                  : modifier == 'g'                                   ? 'z'
                                                                      : 'x',
                  reg - XMM0);
    return !modifier || strchr("xtgV", modifier);
  }
  const char *sized = modifier ? strchr(size_modifiers, modifier) : NULL;
  size_t size = sized ? (size_t)(sized - size_modifiers) : highest_bit(MIN(MAX(place->bits, 8), 64) - 1) - 2;
  if (names[reg][size]) buffer_print(out, names[reg][size]);
  return names[reg][size] && (sized || !modifier || strchr("AVP", modifier));
}

static bool print_operand(Buffer *out, const AsmPlace *place, char modifier, bool is_intel) {
  if (place->kind == ASM_IMMEDIATE) {
    bool is_bare = modifier && strchr("aPp", modifier);
    if (!is_bare && !is_intel) buffer_put8(out, '$');
    if (!is_bare && is_intel && place->symbol.length) buffer_print(out, "offset ");
    asm_print_immediate(out, place);
    if (modifier == 'a' && place->symbol.length) buffer_print(out, is_intel ? "[rip]" : "(%rip)");
    return is_bare || !modifier || strchr(size_modifiers, modifier);
  }
  if (place->kind == ASM_STACKED) {
    buffer_printf(out, "%sst(%d)", is_intel ? "" : "%", (int)place->value);
    return true;
  }
  if (place->kind == ASM_REGISTER && modifier != 'a') return print_register(out, place, modifier, is_intel);
  if (x64_is_vector_register(place->registers[0])) return false;
  buffer_printf(out, is_intel ? "%s[%s]" : "%s(%%%s)", modifier == 'H' ? "8" : "", names[place->registers[0]][3]);
  return !modifier || strchr("aHPbwkqh", modifier);
}

static void print_set(Buffer *out, Register reg, uint32_t number) {
  buffer_printf(out, "\tmovl $%u, %%%s\n", number, names[reg][2]);
}

static void print_test(Buffer *out, Register reg, String condition) {
  buffer_printf(out, "\tset%.*s %%%s\n\tmovzbl %%%s, %%%s\n", STRING_ARGS(condition), names[reg][0], names[reg][0],
                names[reg][2]);
}

static int find_stacked(String code) {
  if (string_equal(code, STRING("t")) || string_equal(code, STRING("{st}"))) return 0;
  if (string_equal(code, STRING("u"))) return 1;
  bool is_numbered = string_starts_with(code, STRING("{st(")) && code.length == strlen("{st(0)}");
  return is_numbered ? asm_register_number((String){code.bytes + 4, 1}, "", STACK_DEPTH) : -1;
}

static void print_transfer(Buffer *out, const AsmPlace *place, bool is_push) {
  if (!place) {
    buffer_print(out, "\tfstp %st(0)\n");
    return;
  }
  char suffix = place->bits == 32 ? 's' : place->bits == 64 ? 'l' : 't';
  buffer_printf(out, "\t%s%c (%%%s)\n", is_push ? "fld" : "fstp", suffix, names[place->registers[0]][3]);
}

const AsmTarget x64_assembly = {
    .cross_assembler = "x86_64-linux-gnu-as",
    .preamble = "",
    .comment = "#",
    .jump = "jmp",
    .filler = "0x90",
    .letters = letters,
    .find_register = find_register,
    .pair_with = pair_with,
    .print_operand = print_operand,
    .print_set = print_set,
    .print_test = print_test,
    .find_stacked = find_stacked,
    .print_transfer = print_transfer,
};
