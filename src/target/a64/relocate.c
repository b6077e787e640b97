/* Relocations: what each needs, and how to apply it. */
#include "target/a64/instructions.h"

unsigned a64_relocation_traits(unsigned type) {
  if (type >= A64_RELOCATE_INITIAL_PAGE) return RELOCATION_NEEDS_SYMBOL | RELOCATION_IS_TLS;
  if (type == A64_RELOCATE_GOT_PAGE || type == A64_RELOCATE_GOT_LOW)
    return RELOCATION_NEEDS_SYMBOL | RELOCATION_USES_GOT;
  if (type == A64_RELOCATE_LITERAL || type == A64_RELOCATE_NEAR_ADDRESS || type == A64_RELOCATE_TEST_BRANCH ||
      type == A64_RELOCATE_SHORT_BRANCH)
    return RELOCATION_IS_SHORT;
  return type == A64_RELOCATE_CALL || type == A64_RELOCATE_JUMP ? RELOCATION_IS_CALL : 0;
}

static void set_bits(uint8_t *field, uint64_t value, unsigned width, unsigned bit) {
  uint32_t word;
  memcpy(&word, field, sizeof word);
  word = (word & ~(uint32_t)(low_bits(width) << bit)) | (uint32_t)((value & low_bits(width)) << bit);
  memcpy(field, &word, sizeof word);
}

static bool set_low_part(uint8_t *field, uint64_t value, unsigned log_size) {
  set_bits(field, (value & 0xfff) >> log_size, 12, 10);
  return !(value & low_bits(log_size));
}

/* Of adr, in bytes, or of adrp, in pages. */
static bool set_distance(uint8_t *field, uint64_t distance) {
  set_bits(field, distance, 2, 29);
  set_bits(field, distance >> 2, 19, 5);
  return fits_signed((int64_t)distance, 21);
}

bool a64_relocate(unsigned type, uint8_t *field, uint64_t address, uint64_t value) {
  uint64_t distance = value - address, pages = (value >> 12) - (address >> 12);
  switch (type) {
  case A64_RELOCATE_ABS64: memcpy(field, &value, 8); return true;
  case A64_RELOCATE_PREL64: memcpy(field, &distance, 8); return true;
  case A64_RELOCATE_ABS32: set_bits(field, value, 32, 0); return fits_unsigned(value, 32);
  case A64_RELOCATE_PREL32: set_bits(field, distance, 32, 0); return fits_signed((int64_t)distance, 32);
  case A64_RELOCATE_JUMP:
  case A64_RELOCATE_CALL: set_bits(field, distance >> 2, 26, 0); return fits_signed((int64_t)distance, 28);
  case A64_RELOCATE_LITERAL:
  case A64_RELOCATE_SHORT_BRANCH: set_bits(field, distance >> 2, 19, 5); return fits_signed((int64_t)distance, 21);
  case A64_RELOCATE_TEST_BRANCH: set_bits(field, distance >> 2, 14, 5); return fits_signed((int64_t)distance, 16);
  case A64_RELOCATE_NEAR_ADDRESS: return set_distance(field, distance);
  case A64_RELOCATE_PAGE:
  case A64_RELOCATE_GOT_PAGE: return set_distance(field, pages);
  case A64_RELOCATE_ADD_LOW:
  case A64_RELOCATE_ACCESS8_LOW: return set_low_part(field, value, 0);
  case A64_RELOCATE_ACCESS16_LOW: return set_low_part(field, value, 1);
  case A64_RELOCATE_ACCESS32_LOW: return set_low_part(field, value, 2);
  case A64_RELOCATE_GOT_LOW:
  case A64_RELOCATE_ACCESS64_LOW: return set_low_part(field, value, 3);
  case A64_RELOCATE_ACCESS128_LOW: return set_low_part(field, value, 4);
  default: return false;
  }
}

void a64_write_stub(uint8_t *stub, uint64_t address) {
  static const uint32_t load_word_after_next = 0x58000040 | A64_SCRATCH;
  const uint32_t code[] = {load_word_after_next, a64_encode(&(A64Inst){.opcode = A64_BR, .registers = {A64_SCRATCH}})};
  memcpy(stub, code, sizeof code);
  memcpy(stub + sizeof code, &address, sizeof address);
}
