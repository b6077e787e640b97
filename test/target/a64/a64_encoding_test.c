/* Gives every row of AArch64's table seeded random operands, and checks that GNU as makes our bytes of our text. */
#include "target/a64/emit.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SAMPLES = 80 };

static uint32_t below(uint64_t *state, uint32_t limit) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 33) % limit;
}

static MachineType between(uint64_t *state, MachineType first, MachineType last) {
  return first + below(state, last - first + 1);
}

static MachineType sample_type(uint64_t *state, A64Opcode op) {
  if (op <= A64_CCMN_I) return between(state, TYPE_I32, TYPE_I64);
  if (op <= A64_STR) return below(state, 4) ? between(state, TYPE_I8, TYPE_F64) : TYPE_V4I32;
  if (op == A64_LDRS_W) return between(state, TYPE_I8, TYPE_I16);
  if (op == A64_LDRS_X) return between(state, TYPE_I8, TYPE_I32);
  if (op < A64_LDP) return between(state, TYPE_I8, TYPE_I64);
  if (op <= A64_STP) return below(state, 4) ? between(state, TYPE_I32, TYPE_F64) : TYPE_F128;
  if (op >= A64_V_LD2 && op <= A64_V_STORE_LANE) return between(state, TYPE_V16I8, TYPE_V2I64);
  if (op <= A64_MRS || a64_describe(op)->sizing == SIZING_CONVERT) return between(state, TYPE_I32, TYPE_I64);
  if (op == A64_FCVT_WIDEN || op == A64_FCVT_NARROW) return op == A64_FCVT_WIDEN ? TYPE_F64 : TYPE_F32;
  if (op == A64_FCVT_FROM_HALF || op == A64_FCVT_TO_HALF) return TYPE_F32;
  if (op <= A64_FCSEL) return between(state, TYPE_F32, TYPE_F64);
  if (op >= A64_V_FCVTL && op <= A64_V_FCVTN) return TYPE_V2F64;
  if (op >= A64_V_FADD) return between(state, TYPE_V4F32, TYPE_V2F64);
  if (op == A64_V_PMULL) return TYPE_V8I16;
  if (op == A64_V_SQDMULL) return between(state, TYPE_V4I32, TYPE_V2I64);
  if (op >= A64_V_USHLL && op <= A64_V_SQRSHRUN) return between(state, TYPE_V8I16, TYPE_V2I64);
  if (op >= A64_V_SDOT && op <= A64_V_SHA256SU1) return TYPE_V4I32;
  if (op == A64_V_MOVI_SHIFTED || op == A64_V_MVNI || op == A64_V_SQDMULH || op == A64_V_SQRDMULH)
    return between(state, TYPE_V8I16, TYPE_V4I32);
  if (op == A64_V_ADDV_HALF) return TYPE_V16I8;
  if (op == A64_V_MOVI_MASK) return TYPE_V2I64;
  if (op == A64_V_REV16 || op == A64_V_REV32) return between(state, TYPE_V16I8, TYPE_V16I8 + op - A64_V_REV16);
  bool lacks_wide_lanes = (op >= A64_V_MUL && op <= A64_V_UMIN) || op == A64_V_CLZ;
  return between(state, TYPE_V16I8, lacks_wide_lanes ? TYPE_V4I32 : TYPE_V2I64);
}

static bool names_vector(const A64Inst *inst, A64View view) {
  switch (view) {
  case VIEW_TYPED: return !type_is_integer(inst->type);
  case VIEW_SCALAR: return inst->opcode == A64_V_DUP_SCALAR || inst->opcode <= A64_V_SMAXV;
  default: return view == VIEW_OTHER || (view >= VIEW_Q && view <= VIEW_FACTOR_LANE);
  }
}

static void sample_address(uint64_t *state, A64Inst *inst, bool is_pair) {
  static const uint8_t modes[] = {A64_OFFSET, A64_BEFORE, A64_AFTER, A64_INDEX, A64_INDEX_UXTW, A64_INDEX_SXTW};
  int64_t size = type_size(inst->type);
  inst->mode = modes[below(state, is_pair ? 3 : 6)];
  inst->amount = below(state, 2) * a64_log_size(inst->type);
  inst->immediate = is_pair ? ((int64_t)below(state, 128) - 64) * size : (int64_t)below(state, 512) - 256;
  if (!is_pair && inst->mode == A64_OFFSET && below(state, 2)) inst->immediate = below(state, 4096) * size;
}

static uint64_t sample_mask(uint64_t *state, unsigned width) {
  unsigned size = 2U << below(state, lowest_bit(width)), rotation = below(state, size);
  uint64_t run = low_bits(1 + below(state, size - 1)), mask = 0;
  run = (run >> rotation | run << (size - rotation) % size) & low_bits(size);
  for (unsigned bit = 0; bit < width; bit += size) mask |= run << bit;
  return mask;
}

static int64_t sample_float(uint64_t *state, MachineType type) {
  double wide = (16 + below(state, 16)) * (double)(1 << below(state, 8)) / (below(state, 2) ? 128 : -128);
  float narrow = (float)wide;
  int64_t bits = 0;
  memcpy(&bits, type == TYPE_F64 ? (void *)&wide : (void *)&narrow, type_size(type));
  return bits;
}

static void sample_field(uint64_t *state, A64Inst *inst, unsigned field) {
  unsigned width = a64_width(inst->type), lane_bits = type_bits(type_lane(inst->type));
  switch (field) {
  case FIELD_ADDRESS:
  case FIELD_PAIR_ADDRESS: sample_address(state, inst, field == FIELD_PAIR_ADDRESS); break;
  case FIELD_EXTENDED:
    inst->mode = below(state, 2) * A64_SXTB + below(state, 3);
    inst->amount = below(state, 5);
    break;
  case FIELD_SHIFT: inst->mode = below(state, 3); /* fall through */
  case FIELD_LEFT:
  case FIELD_RIGHT:
  case FIELD_ROTATION:
  case FIELD_TESTED_BIT: inst->amount = below(state, width); break;
  case FIELD_EXTRACTED:
  case FIELD_INSERTED:
    inst->amount = below(state, width);
    inst->immediate = 1 + below(state, width - inst->amount);
    break;
  case FIELD_HALFWORD:
    inst->amount = 16 * below(state, width / 16);
    inst->immediate = below(state, 1 << 16);
    break;
  case FIELD_ARITHMETIC: inst->immediate = below(state, 4096) << 12 * below(state, 2); break;
  case FIELD_LOGICAL: inst->immediate = (int64_t)sample_mask(state, width); break;
  case FIELD_LANES_FLOAT:
  case FIELD_FLOAT: inst->immediate = sample_float(state, type_lane(inst->type)); break;
  case FIELD_ID:
    inst->amount = inst->opcode == A64_V_LD1R ? 1 : 2 + (inst->opcode - A64_V_LD2) % 3;
    inst->mode = inst->type != TYPE_V2I64 && below(state, 2) ? A64_LOW_HALVES : 0;
    inst->registers[0] = A64_V0 + below(state, 29);
    break;
  case FIELD_NARROWED: inst->amount = 1 + below(state, lane_bits / 2); break;
  case FIELD_FLAGS: inst->amount = below(state, 16); break;
  case FIELD_SMALL:
  case FIELD_PREFETCH: inst->immediate = below(state, 32); break;
  case FIELD_SHIFTED_BYTE: inst->amount = 8 * below(state, lane_bits / 8); /* fall through */
  case FIELD_BYTE_MASK:
  case FIELD_BYTE: inst->immediate = below(state, 256); break;
  case FIELD_BARRIER:
  case FIELD_HINT:
  case FIELD_BYTE_INDEX: inst->immediate = below(state, 16); break;
  case FIELD_LANES_LEFT: inst->amount = below(state, lane_bits); break;
  case FIELD_LANES_RIGHT: inst->amount = 1 + below(state, lane_bits); break;
  case FIELD_WIDENED: inst->amount = below(state, lane_bits / 2); break;
  case FIELD_LD:
  case FIELD_MD:
  case FIELD_FM:
  case FIELD_LN: inst->immediate = below(state, type_lanes(inst->type)); break;
  case FIELD_KN: inst->amount = below(state, type_lanes(inst->type)); break;
  case FIELD_NEAR:
  case FIELD_FAR:
  case FIELD_VERY_NEAR: inst->immediate = 4 * ((int64_t)below(state, 8192) - 4096); break;
  default: break;
  }
}

static A64Inst sample(uint64_t *state, A64Opcode op) {
  A64Inst inst = {.opcode = op, .type = sample_type(state, op), .condition = below(state, 14)};
  inst.other = inst.type == TYPE_F64 ? TYPE_F32 : inst.type == TYPE_F32 ? TYPE_F64 : between(state, TYPE_F32, TYPE_F64);
  if (op == A64_FMOV_TO_INTEGER || op == A64_FMOV_TO_FLOAT) inst.other = inst.type == TYPE_I64 ? TYPE_F64 : TYPE_F32;
  if (op == A64_FCVT_FROM_HALF || op == A64_FCVT_TO_HALF) inst.other = TYPE_I16;
  unsigned first = below(state, 31), count = 0; /* Some instructions forbid two registers to be the same. */
  for (unsigned i = 0; i < A64_FIELD_LIMIT; i++) inst.registers[i] = (first + 7 * i) % 31;
  for (unsigned i = 0; i < A64_FIELD_LIMIT; i++) {
    unsigned field = a64_describe(op)->fields[i];
    if (field && field >> 5 < VIEW_LIMIT) inst.registers[count++] += names_vector(&inst, field >> 5) ? A64_V0 : 0;
    sample_field(state, &inst, field);
  }
  return inst;
}

static void text_assembles_to_our_bytes(void **unused) {
  (void)unused;
  Arena arena = {0};
  Buffer bytes = {.arena = &arena}, listing = {.arena = &arena};
  Emitter emitter = {.bytes = &bytes, .listing = &listing};
  uint64_t state = 1;
  for (A64Opcode op = A64_ADD; op < (A64Opcode)A64_FIRST_PSEUDO; op++)
    for (unsigned n = 0; n < SAMPLES && op != A64_ADRP; n++) { /* That one only ever names a symbol. */
      A64Inst inst = sample(&state, op);
      a64_put(&emitter, &inst);
    }

  FILE *assembler = popen("aarch64-linux-gnu-as -march=armv8.2-a+crypto+dotprod -o a64.o && aarch64-linux-gnu-objcopy "
                          "-O binary a64.o a64.bin",
                          "w");
  assert_int_equal(fwrite(listing.bytes, 1, listing.size, assembler), listing.size);
  assert_int_equal(pclose(assembler), 0);
  FILE *theirs = fopen("a64.bin", "rb");
  unsigned differences = 0;
  const char *line = (const char *)listing.bytes;
  for (size_t at = 0; at < bytes.size; at += 4) {
    uint8_t word[4];
    assert_int_equal(fread(word, 4, 1, theirs), 1);
    int length = (int)strcspn(line, "\n") + 1;
    if (memcmp(bytes.bytes + at, word, 4) != 0 && differences++ < 20) print_error("%.*s", length, line);
    line += length;
  }
  fclose(theirs);
  remove("a64.o");
  remove("a64.bin");
  arena_release(&arena);
  assert_int_equal(differences, 0);
}

static void only_bit_masks_are_logical_immediates(void **unused) {
  (void)unused;
  assert_int_equal(a64_logical_bits(0, TYPE_I64), -1);
  assert_int_equal(a64_logical_bits(UINT32_MAX, TYPE_I32), -1);
  assert_int_equal(a64_logical_bits(5, TYPE_I32), -1);
  assert_int_equal(a64_logical_bits(0x00ff00ff00ff01ff, TYPE_I64), -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(text_assembles_to_our_bytes),
                                     cmocka_unit_test(only_bit_masks_are_logical_immediates)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
