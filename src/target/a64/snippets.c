/* The instructions that are too rare to be worth selecting. */
#include "lower/intrinsics/lowering.h"
#include "target/a64/a64.h"

#include <ctype.h>

// clang-format off
static const Snippet snippets[] = {
  {"aarch64.crypto.sha1c", "={v0},{v0},{v1},{v2}", "sha1c q0, s1, v2.4s", SNIPPET_WORDS(0x5e020020)},
  {"aarch64.crypto.sha1m", "={v0},{v0},{v1},{v2}", "sha1m q0, s1, v2.4s", SNIPPET_WORDS(0x5e022020)},
  {"aarch64.crypto.sha1p", "={v0},{v0},{v1},{v2}", "sha1p q0, s1, v2.4s", SNIPPET_WORDS(0x5e021020)},
  {"aarch64.crypto.sha1h", "={v0},{v0}", "sha1h s0, s0", SNIPPET_WORDS(0x5e280800)},
  {"aarch64.crypto.sha1su0", "={v0},{v0},{v1},{v2}", "sha1su0 v0.4s, v1.4s, v2.4s", SNIPPET_WORDS(0x5e023020)},
  {"aarch64.crypto.sha1su1", "={v0},{v0},{v1}", "sha1su1 v0.4s, v1.4s", SNIPPET_WORDS(0x5e281820)},
  {"aarch64.get.fpcr", "={x0}", "mrs x0, fpcr", SNIPPET_WORDS(0xd53b4400)},
  {"aarch64.set.fpcr", "{x0}", "msr fpcr, x0", SNIPPET_WORDS(0xd51b4400)},
  {"aarch64.get.fpsr", "={x0}", "mrs x0, fpsr", SNIPPET_WORDS(0xd53b4420)},
  {"aarch64.set.fpsr", "{x0}", "msr fpsr, x0", SNIPPET_WORDS(0xd51b4420)},
  {"aarch64.clrex", "", "clrex", SNIPPET_WORDS(0xd5033f5f)},
  {"readcyclecounter", "={x0}", "mrs x0, cntvct_el0", SNIPPET_WORDS(0xd53be040)},
  {0},
};
// clang-format on

/* A system register's number, in the place that it has in mrs and msr; or 0. One without a name is written as its
 * fields, "op0:op1:CRn:CRm:op2". */
static uint32_t find_system_register(String name) {
  static const struct {
    const char *name, *fields;
  } known[] = {{"tpidr_el0", "3:3:13:0:2"},  {"tpidrro_el0", "3:3:13:0:3"}, {"cntfrq_el0", "3:3:14:0:0"},
               {"cntvct_el0", "3:3:14:0:2"}, {"fpcr", "3:3:4:4:0"},         {"fpsr", "3:3:4:4:1"},
               {"ctr_el0", "3:3:0:0:1"},     {"dczid_el0", "3:3:0:0:7"},    {"midr_el1", "3:0:0:0:0"}};
  static const uint8_t widths[] = {2, 3, 4, 4, 3};
  char lowered[16] = "";
  size_t length = MIN(name.length, sizeof lowered);
  for (size_t i = 0; i < length; i++) lowered[i] = (char)tolower((uint8_t)name.bytes[i]);
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (string_equal((String){lowered, length}, string_of(known[i].name))) name = string_of(known[i].fields);
  uint32_t number = 0;
  for (size_t i = 0, start = 0; i < COUNT_OF(widths); i++) {
    size_t end = start;
    while (end < name.length && name.bytes[end] != ':') end++;
    int field = asm_register_number((String){name.bytes + start, end - start}, "", 1 << widths[i]);
    if (field < 0 || (end == name.length) != (i == COUNT_OF(widths) - 1)) return 0;
    number = number << widths[i] | (uint32_t)field;
    start = end + 1;
  }
  return (number | 1U << 15) << 5; /* op0 is 2 or 3, and clang gives only its low bit. */
}

static Snippet name_register(const Lowering *self, String name, bool writes) {
  const uint32_t move = 0xaa0003e0, from_system = 0xd5200000, to_system = 0xd5000000;
  Buffer text = {.arena = self->function->arena}, code = text, other = text, constraints = text;
  int general = MAX(asm_register_number(name, "x", A64_FP), writes ? -1 : asm_register_number(name, "w", A64_FP));
  uint32_t system = find_system_register(name);
  if (general >= 0 && self->reserved & BIT(general)) {
    buffer_printf(&other, "x%d", general);
    buffer_put32(&code, move | (uint32_t)general << (writes ? 0 : 16));
  } else if (system) {
    buffer_printf(&other, "s%u_%u_c%u_c%u_%u", system >> 19, system >> 16 & 7, system >> 12 & 15, system >> 8 & 15,
                  system >> 5 & 7);
    buffer_put32(&code, (writes ? to_system : from_system) | system);
  } else {
    return (Snippet){0};
  }
  if (writes)
    buffer_printf(&text, "%s %.*s, x0", system ? "msr" : "mov", STRING_ARGS(buffer_string(&other)));
  else
    buffer_printf(&text, "%s x0, %.*s", system ? "mrs" : "mov", STRING_ARGS(buffer_string(&other)));
  buffer_put8(&text, 0);
  buffer_print(&constraints, writes ? "{x0}" : "={x0}");
  if (writes && !system) buffer_printf(&constraints, ",~{x%d}", general);
  buffer_put8(&constraints, 0);
  return (Snippet){NULL, buffer_string(&constraints).bytes, buffer_string(&text).bytes, buffer_string(&code)};
}

// clang-format off
const IntrinsicTarget a64_intrinsic_target = {
  .snippets = snippets,
  .controls = {{{NULL, "={x0}", "mrs x0, fpcr", SNIPPET_WORDS(0xd53b4400)},
                {NULL, "{x0}", "msr fpcr, x0", SNIPPET_WORDS(0xd51b4400)}, 22, {3, 0, 1, 2}}},
  /* ldr x15, chain; ldr x17, function; br x17 */
  .trampoline = {SNIPPET_WORDS(0x5800008f, 0x580000b1, 0xd61f0220, 0, 0, 0, 0, 0), 24, 16},
  .name_register = name_register,
};
// clang-format on
