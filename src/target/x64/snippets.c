/* The instructions that are too rare to be worth selecting. A snippet counts as a call, so the function has nothing
 * below the stack pointer. */
#include "ir/verify/verify.h"
#include "lower/intrinsics/lowering.h"
#include "target/x64/x64.h"

// clang-format off
#define ALL_OTHERS \
  ",~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15},~{xmm0},~{xmm1},~{xmm2}," \
  "~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15}"

static const Snippet snippets[] = {
  {"x86.rdrand.16", "={ax},={ecx}", "xor %ecx, %ecx; rdrand %ax; setc %cl",
   SNIPPET_BYTES("\x31\xc9\x66\x0f\xc7\xf0\x0f\x92\xc1")},
  {"x86.rdrand.32", "={eax},={ecx}", "xor %ecx, %ecx; rdrand %eax; setc %cl",
   SNIPPET_BYTES("\x31\xc9\x0f\xc7\xf0\x0f\x92\xc1")},
  {"x86.rdrand.64", "={rax},={ecx}", "xor %ecx, %ecx; rdrand %rax; setc %cl",
   SNIPPET_BYTES("\x31\xc9\x48\x0f\xc7\xf0\x0f\x92\xc1")},
  {"x86.rdseed.16", "={ax},={ecx}", "xor %ecx, %ecx; rdseed %ax; setc %cl",
   SNIPPET_BYTES("\x31\xc9\x66\x0f\xc7\xf8\x0f\x92\xc1")},
  {"x86.rdseed.32", "={eax},={ecx}", "xor %ecx, %ecx; rdseed %eax; setc %cl",
   SNIPPET_BYTES("\x31\xc9\x0f\xc7\xf8\x0f\x92\xc1")},
  {"x86.rdseed.64", "={rax},={ecx}", "xor %ecx, %ecx; rdseed %rax; setc %cl",
   SNIPPET_BYTES("\x31\xc9\x48\x0f\xc7\xf8\x0f\x92\xc1")},
  {"x86.rdtscp", "={rax},={ecx},~{rdx}", "rdtscp; shl $$32, %rdx; or %rdx, %rax",
   SNIPPET_BYTES("\x0f\x01\xf9\x48\xc1\xe2\x20\x48\x09\xd0")},
  {"x86.rdpmc", "={rax},{ecx},~{rdx}", "rdpmc; shl $$32, %rdx; or %rdx, %rax",
   SNIPPET_BYTES("\x0f\x33\x48\xc1\xe2\x20\x48\x09\xd0")},
  {"x86.rdpid", "={eax}", "rdpid %rax", SNIPPET_BYTES("\xf3\x0f\xc7\xf8")},
  {"x86.flags.read.u64", "={rax}", "pushfq; pop %rax", SNIPPET_BYTES("\x9c\x58")},
  {"x86.flags.write.u64", "{rax}", "push %rax; popfq", SNIPPET_BYTES("\x50\x9d")},
  {"x86.rdfsbase.64", "={rax}", "rdfsbase %rax", SNIPPET_BYTES("\xf3\x48\x0f\xae\xc0")},
  {"x86.wrfsbase.64", "{rax}", "wrfsbase %rax", SNIPPET_BYTES("\xf3\x48\x0f\xae\xd0")},
  {"x86.rdgsbase.64", "={rax}", "rdgsbase %rax", SNIPPET_BYTES("\xf3\x48\x0f\xae\xc8")},
  {"x86.wrgsbase.64", "{rax}", "wrgsbase %rax", SNIPPET_BYTES("\xf3\x48\x0f\xae\xd8")},
  {"x86.sse3.monitor", "{rax},{ecx},{edx}", "monitor", SNIPPET_BYTES("\x0f\x01\xc8")},
  {"x86.sse3.mwait", "{ecx},{eax}", "mwait", SNIPPET_BYTES("\x0f\x01\xc9")},
  {"x86.clflushopt", "{rax}", "clflushopt (%rax)", SNIPPET_BYTES("\x66\x0f\xae\x38")},
  {"x86.clwb", "{rax}", "clwb (%rax)", SNIPPET_BYTES("\x66\x0f\xae\x30")},
  {"x86.serialize", "", "serialize", SNIPPET_BYTES("\x0f\x01\xe8")},
  {"x86.sse42.crc32.64.8", "={rax},{rax},{cl}", "crc32b %cl, %eax", SNIPPET_BYTES("\xf2\x0f\x38\xf0\xc1")},
  {"x86.fxsave", "{rdi}", "fxsave (%rdi)", SNIPPET_BYTES("\x0f\xae\x07")},
  {"x86.fxsave64", "{rdi}", "fxsave64 (%rdi)", SNIPPET_BYTES("\x48\x0f\xae\x07")},
  {"x86.xsave", "{rdi},{edx},{eax}", "xsave (%rdi)", SNIPPET_BYTES("\x0f\xae\x27")},
  {"x86.xsave64", "{rdi},{edx},{eax}", "xsave64 (%rdi)", SNIPPET_BYTES("\x48\x0f\xae\x27")},
  {"x86.sha1nexte", "={xmm0},{xmm0},{xmm1}", "sha1nexte %xmm1, %xmm0", SNIPPET_BYTES("\x0f\x38\xc8\xc1")},
  {"x86.sha1msg1", "={xmm0},{xmm0},{xmm1}", "sha1msg1 %xmm1, %xmm0", SNIPPET_BYTES("\x0f\x38\xc9\xc1")},
  {"x86.sha1msg2", "={xmm0},{xmm0},{xmm1}", "sha1msg2 %xmm1, %xmm0", SNIPPET_BYTES("\x0f\x38\xca\xc1")},
  {"x86.sha256msg1", "={xmm0},{xmm0},{xmm1}", "sha256msg1 %xmm1, %xmm0", SNIPPET_BYTES("\x0f\x38\xcc\xc1")},
  {"x86.sha256msg2", "={xmm0},{xmm0},{xmm1}", "sha256msg2 %xmm1, %xmm0", SNIPPET_BYTES("\x0f\x38\xcd\xc1")},
  {"x86.sha1rnds4", "={xmm0},{xmm0},{xmm1},n", "sha1rnds4 $3, %xmm1, %xmm0", SNIPPET_BYTES("\x0f\x3a\xcc\xc1")},
  {"x86.sha256rnds2", "={xmm1},{xmm1},{xmm2},{xmm0}", "sha256rnds2 %xmm0, %xmm2, %xmm1",
   SNIPPET_BYTES("\x0f\x38\xcb\xca")},
  {"eh.sjlj.setjmp", "={eax},{rdi}" ALL_OTHERS,
   "lea 1f(%rip), %rax; mov %rax, 8(%rdi); xor %eax, %eax; jmp 2f; 1: endbr64; mov $$1, %eax; 2:",
   SNIPPET_BYTES("\x48\x8d\x05\x08\x00\x00\x00\x48\x89\x47\x08\x31\xc0\xeb\x09\xf3\x0f\x1e\xfa\xb8\x01\x00\x00\x00")},
  {"eh.sjlj.longjmp", "{rdi}", "mov (%rdi), %rbp; mov 8(%rdi), %rax; mov 16(%rdi), %rsp; jmp *%rax",
   SNIPPET_BYTES("\x48\x8b\x2f\x48\x8b\x47\x08\x48\x8b\x67\x10\xff\xe0")},
  {0},
};
// clang-format on

enum { SIXTEEN_BITS = 0x66, REX_W = 0x48 };

/* Between %rax and one from %r8 on. */
static Snippet name_register(const Lowering *self, String name, bool writes) {
  enum { REX_WR = 0x4c, REX_WB = 0x49, MOVE = 0x89, BOTH_REGISTERS = 0xc0 };
  int number = asm_register_number(name, "r", XMM0);
  if (number < 0 || !(self->reserved & BIT(number))) return (Snippet){0};
  Buffer text = {.arena = self->function->arena}, code = text, constraints = text;
  buffer_printf(&text, writes ? "mov %%rax, %%r%d" : "mov %%r%d, %%rax", number);
  buffer_printf(&constraints, writes ? "{rax},~{r%d}" : "={rax}", number);
  buffer_put8(&text, 0);
  buffer_put8(&constraints, 0);
  buffer_put(&code,
             (uint8_t[]){writes ? REX_WB : REX_WR, MOVE, (uint8_t)(BOTH_REGISTERS | number % 8 << (writes ? 0 : 3))},
             3);
  return (Snippet){NULL, buffer_string(&constraints).bytes, buffer_string(&text).bytes, buffer_string(&code)};
}

/* Between %rax and the address in %rcx. */
static Snippet access_segment(const Lowering *self, uint32_t address_space, unsigned bytes, bool writes) {
  enum { GS = 0x65, FS = 0x64, STORE_BYTE = 0x88, AT_RCX = 0x01 };
  static const char *const registers[] = {[1] = "al", [2] = "ax", [4] = "eax", [8] = "rax"};
  if (address_space == IR_LAST_SEGMENT) return (Snippet){0};
  char segment = address_space == IR_FIRST_SEGMENT ? 'g' : 'f';
  Buffer text = {.arena = self->function->arena}, code = text;
  if (writes)
    buffer_printf(&text, "mov %%%s, %%%cs:(%%rcx)", registers[bytes], segment);
  else
    buffer_printf(&text, "mov %%%cs:(%%rcx), %%%s", segment, registers[bytes]);
  buffer_put8(&text, 0);
  buffer_put8(&code, segment == 'g' ? GS : FS);
  if (bytes == 2 || bytes == 8) buffer_put8(&code, bytes == 2 ? SIXTEEN_BITS : REX_W);
  buffer_put8(&code, STORE_BYTE + (bytes > 1) + (writes ? 0 : 2));
  buffer_put8(&code, AT_RCX);
  return (Snippet){NULL, writes ? "{rcx},{rax}" : "={rax},{rcx}", buffer_string(&text).bytes, buffer_string(&code)};
}

/* ---- llvm.x86.atomic.*: a locked instruction on the address in %rdx and the operand in %rcx, and one of its flags
 * ---- */

typedef struct LockedOperation {
  const char *name;
  uint8_t opcode; /* For operands wider than a byte. */
  bool tests_bit; /* Its opcode follows 0x0f, and it has no form for bytes. */
} LockedOperation;

static Snippet locked_snippet(const Lowering *self, const LockedOperation *operation, unsigned bytes,
                              unsigned condition) {
  enum { LOCK = 0xf0, ESCAPE = 0x0f, RCX_AND_AT_RDX = 0x0a, SET = 0x90, AL = 0xc0 };
  static const char *const registers[] = {[1] = "cl", [2] = "cx", [4] = "ecx", [8] = "rcx"};
  static const char *const conditions[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                           "s", "ns", "p", "np", "l", "ge", "le", "g"};
  Buffer text = {.arena = self->function->arena}, code = text;
  buffer_printf(&text, "lock %s %%%s, (%%rdx); set%s %%al", operation->name, registers[bytes], conditions[condition]);
  buffer_put8(&text, 0);
  if (bytes == 2) buffer_put8(&code, SIXTEEN_BITS);
  buffer_put8(&code, LOCK);
  if (bytes == 8) buffer_put8(&code, REX_W);
  if (operation->tests_bit) buffer_put8(&code, ESCAPE);
  const uint8_t rest[] = {operation->opcode - (bytes == 1), RCX_AND_AT_RDX, ESCAPE, SET + condition, AL};
  buffer_put(&code, rest, sizeof rest);
  return (Snippet){NULL, "={al},{rdx},{rcx}", buffer_string(&text).bytes, buffer_string(&code)};
}

static uint64_t constant_below(const Lowering *self, uint32_t index, uint64_t limit) {
  uint64_t word = 0;
  lowering_require(self, ir_match_bits(self->function, self->arguments[index], &word) && word < limit,
                   "needs a constant that is in range as its last argument");
  return word;
}

/* With a constant position a bit's old value comes back in its place; any other form gives a flag as a byte. */
static IrValue lower_locked(const Lowering *self, const LockedOperation *operation, bool has_constant_position) {
  enum { CARRY = 2, CONDITION_COUNT = 16 };
  lowering_require(self, self->argument_count == (operation->tests_bit ? 2 : 3), "has the wrong number of arguments");
  IrValue operands[] = {self->arguments[0], self->arguments[1]};
  const IrType *type = has_constant_position ? self->type : lowering_type_of(self, operands[1]);
  const IrType *pointer = lowering_type_of(self, operands[0]);
  lowering_require(self,
                   pointer->kind == IR_TYPE_POINTER && !pointer->address_space && type->kind == IR_TYPE_INTEGER &&
                       is_power_of_two(type->bits) && type->bits >= (operation->tests_bit ? 16 : 8) && type->bits <= 64,
                   "has the wrong signature");
  if (has_constant_position) operands[1] = lowering_integer(self, type, constant_below(self, 1, type->bits));
  unsigned condition = operation->tests_bit ? CARRY : (unsigned)constant_below(self, 2, CONDITION_COUNT);
  Snippet snippet = locked_snippet(self, operation, type->bits / 8, condition);
  IrValue flag = lowering_snippet(self, &snippet, ir_bits_type(self->function, 8), operands, 2);
  return has_constant_position ? lowering_binary(self, IR_SHL, lowering_cast(self, IR_ZEXT, flag, type), operands[1])
                               : flag;
}

static bool lower(const Lowering *self, String name, IrValue *result) {
  static const LockedOperation operations[] = {{"bts", 0xab, true},  {"btr", 0xb3, true},  {"btc", 0xbb, true},
                                               {"add", 0x01, false}, {"sub", 0x29, false}, {"and", 0x21, false},
                                               {"or", 0x09, false},  {"xor", 0x31, false}};
  if (!lowering_take_word(&name, "x86") || !lowering_take_word(&name, "atomic")) return false;
  for (const LockedOperation *operation = operations; operation < operations + COUNT_OF(operations); operation++) {
    if (!lowering_take_word(&name, operation->name)) continue;
    bool has_form = lowering_take_word(&name, operation->tests_bit ? "rm" : "cc");
    if (!has_form && !operation->tests_bit) return false;
    *result = lower_locked(self, operation, !has_form);
    return true;
  }
  return false;
}

// clang-format off
const IntrinsicTarget x64_intrinsic_target = {
  .snippets = snippets,
  .controls = {
    {{NULL, "={eax}", "fnstcw -8(%rsp); movzwl -8(%rsp), %eax", SNIPPET_BYTES("\xd9\x7c\x24\xf8\x0f\xb7\x44\x24\xf8")},
     {NULL, "{eax}", "mov %eax, -8(%rsp); fldcw -8(%rsp)", SNIPPET_BYTES("\x89\x44\x24\xf8\xd9\x6c\x24\xf8")},
     10, {3, 0, 2, 1}},
    {{NULL, "={eax}", "stmxcsr -8(%rsp); mov -8(%rsp), %eax", SNIPPET_BYTES("\x0f\xae\x5c\x24\xf8\x8b\x44\x24\xf8")},
     {NULL, "{eax}", "mov %eax, -8(%rsp); ldmxcsr -8(%rsp)", SNIPPET_BYTES("\x89\x44\x24\xf8\x0f\xae\x54\x24\xf8")},
     13, {3, 0, 2, 1}},
  },
  /* movabs $function, %r11; movabs $chain, %r10; jmp *%r11 */
  .trampoline = {SNIPPET_BYTES("\x49\xbb........\x49\xba........\x41\xff\xe3"), 2, 12},
  .name_register = name_register,
  .access_segment = access_segment,
  .lower = lower,
};
// clang-format on
