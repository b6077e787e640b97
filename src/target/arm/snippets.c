/* The instructions that are too rare to be worth selecting. */
#include "lower/intrinsics/lowering.h"
#include "target/arm/arm.h"

// clang-format off
#define ALL_OTHERS \
  ",~{r1},~{r2},~{r3},~{r4},~{r5},~{r6},~{r7},~{r8},~{r9},~{r10},~{r12},~{lr},~{q0},~{q1},~{q2},~{q3},~{q4},~{q5}," \
  "~{q6},~{q7},~{q8},~{q9},~{q10},~{q11},~{q12},~{q13},~{q14},~{q15}"

static const Snippet snippets[] = {
  {"arm.get.fpscr", "={r0}", "vmrs r0, fpscr", SNIPPET_WORDS(0xeef10a10)},
  {"arm.set.fpscr", "{r0}", "vmsr fpscr, r0", SNIPPET_WORDS(0xeee10a10)},
  {"arm.clrex", "", "clrex", SNIPPET_WORDS(0xf57ff01f)},
  {"eh.sjlj.setjmp", "={r0},{r0}" ALL_OTHERS,
   "add r1, pc, #8; str r1, [r0, #4]; mov r0, #0; add pc, pc, #0; mov r0, #1",
   SNIPPET_WORDS(0xe28f1008, 0xe5801004, 0xe3a00000, 0xe28ff000, 0xe3a00001)},
  {"eh.sjlj.longjmp", "{r0}", "ldr r1, [r0, #4]; ldr r11, [r0]; ldr sp, [r0, #8]; bx r1",
   SNIPPET_WORDS(0xe5901004, 0xe590b000, 0xe590d008, 0xe12fff11)},
  {0},
};

static const Snippet r9_moves[] = {
  {NULL, "={r0}", "mov r0, r9", SNIPPET_WORDS(0xe1a00009)},
  {NULL, "{r0}", "mov r9, r0", SNIPPET_WORDS(0xe1a09000)},
};
// clang-format on

static Snippet name_register(const Lowering *self, String name, bool writes) {
  return string_equal(name, STRING("r9")) && self->reserved & BIT(ARM_R9) ? r9_moves[writes] : (Snippet){0};
}

// clang-format off
const IntrinsicTarget arm_intrinsic_target = {
  .snippets = snippets,
  .controls = {{{NULL, "={r0}", "vmrs r0, fpscr", SNIPPET_WORDS(0xeef10a10)},
                {NULL, "{r0}", "vmsr fpscr, r0", SNIPPET_WORDS(0xeee10a10)}, 22, {3, 0, 1, 2}}},
  /* ldr r12, chain; ldr pc, function */
  .trampoline = {SNIPPET_WORDS(0xe59fc000, 0xe59ff000, 0, 0), 12, 8},
  .name_register = name_register,
};
// clang-format on
