/* Gives every row of ARM's table seeded random operands, and checks that GNU as makes our bytes of our text. */
#include "target/arm/instructions.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SAMPLES = 60 };

typedef struct Sampler {
  uint64_t state;
  RegisterSet taken; /* Some instructions forbid two of their core registers to be the same. */
} Sampler;

static uint32_t below(Sampler *sampler, uint32_t limit) {
  sampler->state = sampler->state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(sampler->state >> 33) % limit;
}

static Register core(Sampler *sampler, unsigned count) {
  for (;;) {
    Register reg = (Register)(below(sampler, 16 / count) * count);
    RegisterSet set = low_bits(count) << reg;
    if (set & (sampler->taken | ~ARM_CORE_REGISTERS)) continue;
    sampler->taken |= set;
    return reg;
  }
}

static uint32_t quad(Sampler *sampler) { return ARM_Q8 + below(sampler, 8); }
static uint32_t upper(Sampler *sampler) { return below(sampler, 2) * ARM_UPPER; }

static uint32_t shifted(Sampler *sampler) {
  Register reg = core(sampler, 1);
  return below(sampler, 4) ? arm_shift(reg, below(sampler, 4), 1 + below(sampler, 31)) : reg;
}

static uint32_t shifter(Sampler *sampler) {
  uint32_t kind = below(sampler, 3), byte = below(sampler, 256), rotation = 2 + 2 * below(sampler, 15);
  if (kind == 0) return arm_immediate(below(sampler, 4) ? byte >> rotation | byte << (32 - rotation) : byte);
  if (kind == 1) return shifted(sampler);
  Register reg = core(sampler, 1), count = core(sampler, 1);
  return arm_shift_by(reg, below(sampler, 4), count);
}

static uint32_t address(Sampler *sampler, ArmOp op, ArmField field) {
  Register base = core(sampler, 1);
  int32_t offset = (int32_t)(below(sampler, 4096) & (uint32_t)arm_reach(op));
  uint32_t bits = arm_at(base, below(sampler, 2) ? offset : -offset), kind = below(sampler, 5);
  if (field == FIELD_FLOAT_ADDRESS || !offset) return bits;
  if (kind == 0) return bits | ARM_WRITES_BACK;
  if (kind == 1) return bits & ~(uint32_t)ARM_ADDS_FIRST;
  if (kind == 2) return bits;
  bits = arm_indexed(base, field == FIELD_ADDRESS12 ? shifted(sampler) : core(sampler, 1));
  return kind == 3 ? bits : bits & ~(uint32_t)ARM_GOES_UP;
}

static uint32_t lane(Sampler *sampler, ArmOp op, uint32_t size) {
  if (op >= ARM_VMOV_TO_LANE8) size = (op - ARM_VMOV_TO_LANE8) % 3;
  bool is_double = below(sampler, 4) == 0;
  uint32_t reg = is_double ? ARM_D0 + below(sampler, 16) : quad(sampler);
  return reg | arm_lane(below(sampler, (is_double ? 8 : 16) >> size), 1u << size);
}

static bool has_wide_lanes(ArmOp op) {
  return op == ARM_VADD_I || op == ARM_VSUB_I || (op >= ARM_VQADD_SIGNED && op <= ARM_VQSUB_UNSIGNED) ||
         (op >= ARM_VSHL_SIGNED && op <= ARM_VSHR_UNSIGNED);
}

static uint32_t lane_size(Sampler *sampler, ArmOp op) {
  if (op >= ARM_VQDMULL && op <= ARM_VQRDMULH) return 1 + below(sampler, 2);
  if (op >= ARM_VREV16 && op <= ARM_VREV64) return below(sampler, 1 + op - ARM_VREV16);
  return below(sampler, has_wide_lanes(op) ? 4 : 3);
}

static uint32_t vector_byte(Sampler *sampler, ArmOp op) {
  uint32_t positions = op == ARM_VMOV_I8 ? 1 : op == ARM_VMOV_I16 || op == ARM_VMVN_I16 ? 2 : 4;
  uint32_t byte = below(sampler, 256);
  return byte << 8 * below(sampler, positions);
}

static uint32_t sample(Sampler *sampler, ArmOp op, const uint32_t operands[], unsigned i) {
  const uint8_t *fields = arm_instructions[op].fields;
  uint32_t first = below(sampler, 16);
  switch ((ArmField)fields[i]) {
  case FIELD_R0:
  case FIELD_R8:
  case FIELD_R12:
  case FIELD_R16:
  case FIELD_BASE:
  case FIELD_THREAD: return core(sampler, i < 3 && fields[i + 1] == FIELD_NEXT ? 2 : 1);
  case FIELD_NEXT: return operands[i - 1] + 1;
  case FIELD_SD:
  case FIELD_SN:
  case FIELD_SM: return (ARM_D0 + first) | upper(sampler);
  case FIELD_DD:
  case FIELD_DN:
  case FIELD_DM: return below(sampler, 2) ? ARM_D0 + first : (ARM_Q8 + first / 2) | upper(sampler);
  case FIELD_QD:
  case FIELD_QN:
  case FIELD_QM:
  case FIELD_LIST_D:
  case FIELD_LIST_N: return quad(sampler);
  case FIELD_LIST_1 ... FIELD_LIST_4: return (ARM_Q8 + first % 5) | upper(sampler);
  case FIELD_ROTATED: return core(sampler, 1) | arm_rotation(first % 4);
  case FIELD_LANE_N:
  case FIELD_LANE_M: return lane(sampler, op, operands[0]);
  case FIELD_SHIFTER: return shifter(sampler);
  case FIELD_ADDRESS12:
  case FIELD_ADDRESS8:
  case FIELD_FLOAT_ADDRESS: return address(sampler, op, fields[i]);
  case FIELD_SIZE6 ... FIELD_SIZE_TEXT: return lane_size(sampler, op);
  case FIELD_NUMBER16: return below(sampler, 0x10000);
  case FIELD_BIT_WIDTH:
  case FIELD_BIT_END: return arm_bit_range(2 * first, 1 + below(sampler, 32 - 2 * first));
  case FIELD_BIT_COUNT: return below(sampler, 32);
  case FIELD_LEFT_COUNT: return below(sampler, 8u << operands[0]);
  case FIELD_RIGHT_COUNT: return 1 + below(sampler, 8u << operands[0]);
  case FIELD_BYTE_COUNT: return first;
  case FIELD_VECTOR_BYTE: return vector_byte(sampler, op);
  case FIELD_FLOAT_BYTE: return below(sampler, 256);
  case FIELD_CORE_SET: {
    RegisterSet set = BIT(core(sampler, 1));
    set |= BIT(core(sampler, 1));
    return (uint32_t)(set | (below(sampler, 0x10000) & ARM_CORE_REGISTERS));
  }
  case FIELD_DOUBLE_SET: return (uint32_t)(low_bits(1 + below(sampler, 16 - first)) << (ARM_D0 + first));
  case FIELD_DISTANCE: return 4 * (below(sampler, 1 << 20) - (1 << 19));
  case FIELD_FLOAT_ZERO:
  case FIELD__: break;
  }
  return 0;
}

static void assemble(const Buffer *listing, uint8_t *bytes, size_t size) {
  char path[] = "/tmp/belay-arm-XXXXXX", command[200];
  FILE *file = fdopen(mkstemp(path), "rb");
  assert_non_null(file);
  snprintf(command, sizeof command,
           "arm-linux-gnueabihf-as -o %s.o && arm-linux-gnueabihf-objcopy -Obinary %s.o && cat %s.o >%s; rm %s.o", path,
           path, path, path, path);
  FILE *assembler = popen(command, "w");
  assert_non_null(assembler);
  fputs(arm_architecture.object.assembly_preamble, assembler);
  fwrite(listing->bytes, 1, listing->size, assembler);
  int status = pclose(assembler);
  size_t read = fread(bytes, 1, size, file);
  fclose(file);
  remove(path);
  assert_int_equal(status, 0);
  assert_int_equal(read, size);
}

static void text_assembles_to_our_bytes(void **state) {
  (void)state;
  Trap trap;
  Arena arena = {.trap = &trap};
  Buffer bytes = {.arena = &arena}, listing = {.arena = &arena};
  Emitter emitter = {.bytes = &bytes, .listing = &listing};
  Sampler sampler = {1, 0};
  for (ArmOp op = ARM_AND; op < ARM_FIRST_PSEUDO; op++) {
    for (unsigned n = 0; n < SAMPLES; n++) {
      uint32_t operands[4] = {0};
      sampler.taken = 0;
      for (unsigned i = 0; i < 4; i++) operands[i] = sample(&sampler, op, operands, i);
      bool takes_condition = op < ARM_VLD1 && arm_instructions[op].bits >> 28 == 0;
      arm_put(&emitter, op, takes_condition ? below(&sampler, 15) : ARM_ALWAYS, operands);
    }
  }

  uint8_t *theirs = arena_allocate(&arena, bytes.size);
  assemble(&listing, theirs, bytes.size);
  unsigned differences = 0;
  const char *line = (const char *)listing.bytes;
  for (size_t at = 0; at < bytes.size; at += 4) {
    int length = (int)strcspn(line, "\n") + 1;
    if (memcmp(bytes.bytes + at, theirs + at, 4) != 0 && differences++ < 20) print_error("%.*s", length, line);
    line += length;
  }
  arena_release(&arena);
  assert_int_equal(differences, 0);
}

static void every_immediate_is_found(void **state) {
  (void)state;
  for (uint32_t byte = 0; byte < 256; byte++)
    for (unsigned rotation = 2; rotation < 32; rotation += 2)
      assert_int_not_equal(arm_immediate(byte >> rotation | byte << (32 - rotation)), 0);
  assert_int_equal(arm_immediate(0x101), 0);
  assert_int_equal(arm_immediate(0x1fe), 0);
  assert_int_equal(arm_immediate(0x80000040), 0);
}

static void float_bytes_are_the_manuals(void **state) {
  (void)state;
  assert_int_equal(arm_float_byte(TYPE_F32, 0x3f800000), 0x70);         /* 1 */
  assert_int_equal(arm_float_byte(TYPE_F32, 0xc1f80000), 0xbf);         /* -31 */
  assert_int_equal(arm_float_byte(TYPE_F64, 0x3fc0000000000000), 0x40); /* 0.125 */
  assert_int_equal(arm_float_byte(TYPE_F64, 0x4040000000000000), -1);   /* 32 */
  assert_int_equal(arm_float_byte(TYPE_F64, 0), -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(text_assembles_to_our_bytes),
                                     cmocka_unit_test(every_immediate_is_found),
                                     cmocka_unit_test(float_bytes_are_the_manuals)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
