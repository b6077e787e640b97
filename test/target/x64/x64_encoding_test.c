/* Gives every row of x86-64's table seeded random operands, and checks that GNU as makes our bytes of our text. */
#include "target/x64/emit.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

/* Each instruction is padded to a stride, so that one wrong length does not make the rest look wrong. */
enum { SAMPLES = 80, STRIDE = 16 };

static unsigned below(uint64_t *seed, unsigned limit) {
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  return (unsigned)(*seed >> 33) % limit;
}

static bool is_between(X64Opcode opcode, X64Opcode first, X64Opcode last) { return opcode >= first && opcode <= last; }

static bool r_is_vector(X64Opcode opcode) {
  return opcode >= X64_MOVAPS && opcode != X64_PEXTRW && !is_between(opcode, X64_PMOVMSKB, X64_MOVMSKPD) &&
         !is_between(opcode, X64_CVTTSS2SI, X64_CVTSD2SI);
}

static bool m_is_vector(X64Opcode opcode) {
  return opcode >= X64_MOVAPS && !is_between(opcode, X64_MOVD, X64_MOVQ_TO_GENERAL) &&
         (opcode == X64_PEXTRW || !is_between(opcode, X64_PINSRB, X64_PEXTRQ)) &&
         !is_between(opcode, X64_CVTSI2SS, X64_CVTSI2SD);
}

/* These two include the forms that the assembler would take for another row. */
static bool needs_memory(X64Opcode opcode) {
  return opcode == X64_LEA || opcode == X64_MOVQ || opcode == X64_MOV_IMMEDIATE || opcode == X64_XCHG ||
         opcode == X64_CMPXCHG16B || is_between(opcode, X64_PUSH_MEMORY, X64_POP_MEMORY) ||
         is_between(opcode, X64_MOVBE, X64_MOVBE_TO) || is_between(opcode, X64_VMASKMOVPS, X64_VPGATHERQQ) ||
         is_between(opcode, X64_PREFETCHNTA, X64_FNSTCW) || opcode == X64_MOVAPS_TO || opcode == X64_MOVUPS_TO ||
         is_between(opcode, X64_MOVSS, X64_MOVSD_TO) || is_between(opcode, X64_MOVHPS, X64_MOVHPS_TO);
}

static bool needs_register(X64Opcode opcode) {
  unsigned shape = x64_descriptions[opcode].shape;
  return shape == SHAPE_NONE || shape == SHAPE_SECOND_BYTE || shape == SHAPE_WORD || shape == SHAPE_O ||
         shape == SHAPE_O_IMMEDIATE || shape == SHAPE_VM_BYTE || is_between(opcode, X64_MOVSS_INTO, X64_MOVSD_INTO) ||
         is_between(opcode, X64_MOVQ_GENERAL, X64_MOVQ_TO_GENERAL) || opcode == X64_PEXTRW ||
         opcode == X64_MASKMOVDQU || is_between(opcode, X64_PMOVMSKB, X64_MOVMSKPD);
}

static bool has_long_form(X64Opcode opcode) {
  const X64Description *row = &x64_descriptions[opcode];
  const char *ending = row->mnemonic + strlen(row->mnemonic) - 2;
  bool is_scalar = opcode > X64_MASKMOVDQU && opcode < X64_PSHUFD && row->width < 16 &&
                   (!strcmp(ending, "ss") || !strcmp(ending, "sd") || !strcmp(ending, "si"));
  return opcode >= X64_MOVAPS && !is_scalar && !is_between(opcode, X64_MOVSS, X64_PEXTRQ) && opcode != X64_MASKMOVDQU &&
         opcode != X64_DPPD && opcode != X64_INSERTPS && !is_between(opcode, X64_PHMINPOSUW, X64_PCMPISTRI) &&
         !is_between(opcode, X64_AESIMC, X64_AESKEYGENASSIST);
}

static X64Place sample_address(uint64_t *seed) {
  static const int32_t offsets[] = {0, 0, 8, -128, 127, 128, -129, INT32_MAX, INT32_MIN};
  X64Place place = x64_memory(below(seed, 8) ? below(seed, 16) : NO_REGISTER, offsets[below(seed, COUNT_OF(offsets))]);
  Register index = below(seed, 32);
  if (index < 16 && index != RSP) {
    place.index = index;
    place.scale = below(seed, 4);
  }
  return place;
}

static int64_t sample_immediate(uint64_t *seed, const X64Inst *inst) {
  static const int64_t samples[] = {0, 1, -1, 127, 128, -128, -129, 1000, INT32_MAX, INT32_MIN};
  int64_t sample = samples[below(seed, COUNT_OF(samples))];
  switch (x64_descriptions[inst->opcode].shape) {
  case SHAPE_M_IMMEDIATE:
  case SHAPE_RM_IMMEDIATE: return sign_extend((uint64_t)sample, 8 * inst->size);
  case SHAPE_O_IMMEDIATE: return inst->opcode == X64_MOVABS ? sample * 100003 : (uint32_t)sample;
  case SHAPE_RVMX: return below(seed, 16) << 4;
  case SHAPE_WORD: return sample & UINT16_MAX;
  default: return sample & INT8_MAX;
  }
}

static X64Inst sample(uint64_t *seed, X64Opcode opcode) {
  unsigned traits = x64_descriptions[opcode].traits;
  X64Inst inst = {.opcode = opcode, .condition = below(seed, 16)};
  inst.size = traits & BYTE_FORM    ? 1 << below(seed, 4)
              : opcode == X64_CRC32 ? 2 << below(seed, 3)
                                    : 4 << below(seed, 2);
  if (!(traits & SIZED)) inst.size = opcode == X64_MOV_CONSTANT ? 4 : 8;
  inst.uses_vex = (traits & VEX) || ((traits & SSE) && below(seed, 2));
  if (inst.uses_vex && ((traits & ONLY_LONG) || (has_long_form(opcode) && below(seed, 2))))
    inst.size = LONG_VECTOR_BYTES;
  inst.r = below(seed, 16) + (r_is_vector(opcode) ? XMM0 : 0);
  inst.v = below(seed, 16) + (r_is_vector(opcode) ? XMM0 : 0);
  inst.immediate = sample_immediate(seed, &inst);
  if (needs_memory(opcode) || (!needs_register(opcode) && below(seed, 2))) {
    inst.m = sample_address(seed);
    inst.is_locked = (is_between(opcode, X64_XADD, X64_CMPXCHG16B) || opcode == X64_SUB_TO) && below(seed, 2);
    if (is_between(opcode, X64_VPGATHERDD, X64_VPGATHERQQ)) {
      inst.v = inst.r ^ 1;
      inst.m.index = inst.r ^ (2 + below(seed, 14));
    }
    if (opcode == X64_MOV && below(seed, 2)) inst.m.segment = below(seed, 2) ? SEGMENT_FS : SEGMENT_GS;
  } else {
    inst.m = x64_register(below(seed, 4) ? below(seed, 16) : 0);
    if (opcode == X64_XCHG_RAX) inst.m.base |= 1;
    if (m_is_vector(opcode)) inst.m.base += XMM0;
  }
  return inst;
}

static void assemble(const Buffer *listing, uint8_t *bytes, size_t size) {
  char object[] = "/tmp/belay-x64-XXXXXX", command[256];
  FILE *file = fdopen(mkstemp(object), "rb");
  assert_non_null(file);
  (void)fclose(file);
  (void)snprintf(command, sizeof command, "x86_64-linux-gnu-as -o %s && x86_64-linux-gnu-objcopy -O binary -j .text %s",
                 object, object);
  FILE *assembler = popen(command, "w");
  assert_non_null(assembler);
  assert_int_equal(fwrite(listing->bytes, 1, listing->size, assembler), listing->size);
  assert_int_equal(pclose(assembler), 0);
  file = fopen(object, "rb");
  assert_non_null(file);
  assert_int_equal(fread(bytes, 1, size, file), size);
  (void)fclose(file);
  (void)remove(object);
}

static void text_assembles_to_our_bytes(void **state) {
  (void)state;
  Trap trap = {0};
  Arena arena = {.trap = &trap};
  Buffer bytes = {.arena = &arena}, listing = {.arena = &arena};
  Emitter emitter = {.bytes = &bytes, .listing = &listing};
  uint64_t seed = 1;
  for (X64Opcode opcode = X64_MOV; opcode < X64_FIRST_PSEUDO; opcode++) {
    /* What names a symbol is tested with whole programs. */
    for (unsigned n = 0; n < SAMPLES && x64_descriptions[opcode].shape != SHAPE_SYMBOL; n++) {
      X64Inst inst = sample(&seed, opcode);
      x64_encode(&emitter, &inst);
      x64_print(&emitter, &inst);
      buffer_align(&bytes, STRIDE);
      buffer_printf(&listing, ".balign %d, 0\n", STRIDE);
    }
  }

  uint8_t *theirs = arena_allocate(&arena, bytes.size);
  assemble(&listing, theirs, bytes.size);
  unsigned differences = 0;
  const char *line = (const char *)listing.bytes;
  for (size_t at = 0; at < bytes.size; at += STRIDE) {
    int length = (int)strcspn(line, "\n") + 1;
    if (memcmp(bytes.bytes + at, theirs + at, STRIDE) != 0 && differences++ < 20) print_error("%.*s", length, line);
    line += length + strcspn(line + length, "\n") + 1;
  }
  arena_release(&arena);
  assert_int_equal(differences, 0);
}

static void jumps_are_short_while_they_reach(void **state) {
  (void)state;
  assert_int_equal(x64_branch_size(IF_EQUAL, 129), 2);
  assert_int_equal(x64_branch_size(IF_EQUAL, 130), 6);
  assert_int_equal(x64_branch_size(X64_ALWAYS, -126), 2);
  assert_int_equal(x64_branch_size(X64_ALWAYS, -127), 5);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(text_assembles_to_our_bytes),
                                     cmocka_unit_test(jumps_are_short_while_they_reach)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
