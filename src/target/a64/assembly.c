/* Inline assembly: AArch64's constraints, register names and operand modifiers. */
#include "asm/target.h"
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

// clang-format off
#define ARCHITECTURE(name) ".arch " name "+crc+crypto+fp16+memtag+rng"
#define EXTENSION(name) {name, ".arch_extension " name, 0}
#define NEW_EXTENSION(name) {name, ".arch_extension " name, 243}
#define VERSION_9 "v9a v9.1a v9.2a v9.3a v9.4a v9.5a v9.6a v9.7a"
#define VERSION_9_PROCESSORS \
  "neoverse-n2 neoverse-n3 neoverse-v2 neoverse-v3 neoverse-v3ae cortex-a320 cortex-a510 cortex-a520 cortex-a520ae " \
  "cortex-a710 cortex-a715 cortex-a720 cortex-a720ae cortex-a725 cortex-x2 cortex-x3 cortex-x4 cortex-x925 grace " \
  "cobalt-100 olympus fujitsu-monaka gb10 c1-nano c1-premium c1-pro c1-ultra"
#define WITH_MATRICES VERSION_9_PROCESSORS " neoverse-v1 neoverse-512tvb"

/* A choice of architecture forgets the extensions before it. */
static const AsmExtension extensions[] = {
  {"v8.3a v8.4a v8.5a v9a mte rand fullfp16 pauth rcpc flagm sb ssbs predres", ARCHITECTURE("armv8.5-a"), 0},
  {"v8.6a v9.1a", ARCHITECTURE("armv8.6-a"), 0},
  {"v8.7a v9.2a wfxt xs", ARCHITECTURE("armv8.7-a"), 0},
  {"v8.8a v8.9a v9.3a v9.4a v9.5a v9.6a v9.7a", ARCHITECTURE("armv8.8-a"), 0},
  {"sve a64fx neoverse-v1 neoverse-512tvb", ".arch_extension sve", 0},
  {"sve2 sve2p1 " VERSION_9 " " VERSION_9_PROCESSORS, ".arch_extension sve2", 0},
  {"bf16 " WITH_MATRICES, ".arch_extension bf16", 0},
  {"i8mm " WITH_MATRICES, ".arch_extension i8mm", 0},
  {"sve2-aes sve-aes", ".arch_extension sve2-aes", 0},
  {"sve2-sha3 sve-sha3", ".arch_extension sve2-sha3", 0},
  {"sve2-sm4 sve-sm4", ".arch_extension sve2-sm4", 0},
  {"sve2-bitperm sve-bitperm " VERSION_9_PROCESSORS, ".arch_extension sve2-bitperm", 0},
  {"sme sme2 sme2p1 apple-m4 apple-m5", ".arch_extension sme", 0},
  {"spe", ".arch_extension profile", 0},
  EXTENSION("sha3"), EXTENSION("sm4"), EXTENSION("f32mm"), EXTENSION("f64mm"), EXTENSION("fp16fml"), EXTENSION("ls64"),
  EXTENSION("mops"), EXTENSION("hbc"), EXTENSION("cssc"), EXTENSION("tme"),
  NEW_EXTENSION("sve2p1"), NEW_EXTENSION("sme2"), NEW_EXTENSION("sme2p1"), NEW_EXTENSION("sme-f64f64"),
  NEW_EXTENSION("sme-i16i64"), NEW_EXTENSION("rcpc3"), NEW_EXTENSION("lse128"), NEW_EXTENSION("gcs"),
  NEW_EXTENSION("the"), NEW_EXTENSION("d128"), NEW_EXTENSION("fp8"), NEW_EXTENSION("lut"), NEW_EXTENSION("faminmax"),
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
    return !modifier || strchr("bhsdqz", modifier);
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
    .extensions = extensions,
    .find_register = find_register,
    .pair_with = pair_with,
    .print_operand = print_operand,
    .print_set = print_set,
    .print_test = print_test,
};
