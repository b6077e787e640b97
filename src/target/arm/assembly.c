/* Inline assembly: ARM's constraints, register names and operand modifiers. */
#include "asm/target.h"
#include "target/arm/arm.h"

#define CORE ((RegisterSet)0xffff)
#define DOUBLES(count) ((BIT(count) - 1) << ARM_D0)
#define QUADS ((RegisterSet)0xff << ARM_Q8)

// clang-format off
static const AsmLetter letters[] = {
  {"l", .registers = CORE}, {"h", .registers = CORE & 0xff00},
  {"Te", .registers = CORE & 0x5555}, {"To", .registers = CORE & 0xaaaa},
  {"w", .registers = DOUBLES(16) | QUADS}, {"t", .registers = DOUBLES(16)}, {"x", .registers = DOUBLES(8)},
  {"Q", .kind = ASM_MEMORY}, {"Um", .kind = ASM_MEMORY}, {"Un", .kind = ASM_MEMORY}, {"Uq", .kind = ASM_MEMORY},
  {"Us", .kind = ASM_MEMORY}, {"Ut", .kind = ASM_MEMORY}, {"Uv", .kind = ASM_MEMORY}, {"Uy", .kind = ASM_MEMORY},
  {"I", ASM_IMMEDIATE, 0, 0, 255}, {"J", ASM_IMMEDIATE, 0, -4095, 4095}, {"K", ASM_IMMEDIATE, 0, -256, -1},
  {"L", ASM_IMMEDIATE, 0, -255, 0}, {"M", ASM_IMMEDIATE, 0, 0, 32}, {"j", ASM_IMMEDIATE, 0, 0, 65535},
  {0},
};

static const AsmLetter thumb_letters[] = {{"l", .registers = 0xff}, {0}};

#define VERSION_8 \
  "armv8-a v8 armv8.1-a v8.1a armv8.2-a v8.2a crc crypto aes sha2 acquire-release cortex-a32 cortex-a35 cortex-a53 " \
  "cortex-a55 cortex-a57 cortex-a72 cortex-a73 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-x1 neoverse-n1"

static const AsmExtension extensions[] = {
  {VERSION_8, ".arch armv8-a\n\t.arch_extension crc", 0},
  {"armv8.2-a v8.2a dotprod fullfp16", ".arch armv8.2-a", 0},
  {"mp", ".arch_extension mp", 0},
  {"trustzone", ".arch_extension sec", 0},
  {VERSION_8 " fp-armv8 dotprod fullfp16", ".fpu crypto-neon-fp-armv8", 0},
  {"dotprod", ".arch_extension dotprod", 0},
  {"fullfp16", ".arch_extension fp16", 0},
  {0},
};
// clang-format on

/* pc reads 8 ahead in ARM state and 4 in Thumb's, and its lowest bit, when written, chooses the state. */
static const AsmInstructionSet thumb = {
    .feature = "thumb-mode",
    .triple_prefix = "thumb",
    .entry = "\tsub pc, pc, #3\n\t.thumb\n",
    .exit = "\t.balign 4\n\tbx pc\n\tnop\n\t.arm\n",
    .letters = thumb_letters,
};

static RegisterSet find_register(String name, bool *is_start) {
  static const char *const aliases[] = {[9] = "sb", "sl", "fp", "ip", "sp", "lr", "pc"};
  int core = asm_register_number(name, "r", 16), single = asm_register_number(name, "s", 32);
  int twofold = asm_register_number(name, "d", 32), quad = asm_register_number(name, "q", 16);
  for (int reg = ARM_R9; reg <= ARM_PC; reg++)
    if (string_equal(name, string_of(aliases[reg]))) core = reg;
  *is_start = core >= 0 || (single >= 0 && single % 2 == 0) || (twofold >= 0 && twofold < 16) || quad >= 8;
  if (core >= 0) return BIT(core);
  if (single >= 0) return BIT(ARM_D0 + single / 2);
  if (twofold >= 0) return BIT(twofold < 16 ? ARM_D0 + twofold : ARM_Q8 + (twofold - 16) / 2);
  if (quad >= 0) return quad < 8 ? (RegisterSet)3 << (ARM_D0 + 2 * quad) : BIT(ARM_Q8 + quad - 8);
  return 0;
}

/* ldrd and ldrexd want an even register and the next. */
static Register pair_with(Register low) { return low % 2 == 0 && low < ARM_IP ? (Register)(low + 1) : NO_REGISTER; }

static bool print_float_register(Buffer *out, const AsmPlace *place, char modifier) {
  int reg = place->registers[0], low_double = reg < ARM_Q8 ? reg - ARM_D0 : 16 + 2 * (reg - ARM_Q8);
  if (reg >= ARM_Q8 && place->bits > 64 && modifier != 'e' && modifier != 'f')
    buffer_printf(out, "q%d", low_double / 2);
  else if (reg < ARM_Q8 && place->bits <= 32 && !modifier)
    buffer_printf(out, "s%d", 2 * low_double);
  else
    buffer_printf(out, modifier == 'y' ? "d%d[0]" : "d%d", low_double + (modifier == 'f'));
  return !modifier || strchr(reg < ARM_Q8 ? "Py" : "Pqef", modifier);
}

static bool print_operand(Buffer *out, const AsmPlace *place, char modifier, bool is_intel) {
  (void)is_intel;
  if (place->kind == ASM_IMMEDIATE) {
    AsmPlace changed = *place;
    changed.value = modifier == 'B' ? ~place->value : modifier == 'L' ? place->value & 0xffff : place->value;
    if (!modifier && !place->symbol.length) buffer_put8(out, '#');
    asm_print_immediate(out, &changed);
    return !modifier || strchr("BLa", modifier);
  }
  if (place->registers[0] >= ARM_D0) return print_float_register(out, place, modifier);
  bool is_high = modifier == 'H' || modifier == 'R';
  bool is_address = modifier == 'a' || (place->kind == ASM_MEMORY && modifier != 'm');
  buffer_printf(out, is_address ? "[%s]" : "%s", arm_registers[place->registers[is_high]].name);
  return is_high ? place->registers[1] != place->registers[0] : !modifier || strchr("aAmQ", modifier);
}

static void print_set(Buffer *out, Register reg, uint32_t number) {
  buffer_printf(out, "\tmovw %s, #%u\n", arm_registers[reg].name, number);
}

static void print_test(Buffer *out, Register reg, String condition) {
  print_set(out, reg, 0);
  buffer_printf(out, "\tmov%.*s %s, #1\n", STRING_ARGS(condition), arm_registers[reg].name);
}

const AsmTarget arm_assembly = {
    .cross_assembler = "arm-linux-gnueabihf-as",
    .preamble = "\t.syntax unified\n\t.arch armv7ve\n\t.fpu neon-vfpv4\n\t.arm\n",
    .comment = "@",
    .jump = "b",
    .literal_pool = ".ltorg",
    .resumption = "\t.arm\n",
    .letters = letters,
    .extensions = extensions,
    .other_set = &thumb,
    .find_register = find_register,
    .pair_with = pair_with,
    .print_operand = print_operand,
    .print_set = print_set,
    .print_test = print_test,
};
