/* Relocations. ARM keeps an addend in the field itself, so storing one and resolving one are much the same. */
#include "target/arm/instructions.h"

unsigned arm_relocation_traits(unsigned type) {
  switch (type) {
  case ARM_RELOCATE_CALL:
  case ARM_RELOCATE_JUMP24: return RELOCATION_NEEDS_SYMBOL | RELOCATION_IS_CALL;
  case ARM_RELOCATE_MOVW_ABS: /* These have no room for an offset into a section. */
  case ARM_RELOCATE_MOVT_ABS:
  case ARM_RELOCATE_MOVW_PREL:
  case ARM_RELOCATE_MOVT_PREL: return RELOCATION_NEEDS_SYMBOL;
  case ARM_RELOCATE_TARGET2:
  case ARM_RELOCATE_GOT_PREL: return RELOCATION_NEEDS_SYMBOL | RELOCATION_USES_GOT;
  case ARM_RELOCATE_TLS_GD32:
  case ARM_RELOCATE_TLS_LDO32:
  case ARM_RELOCATE_TLS_IE32:
  case ARM_RELOCATE_TLS_LE32: return RELOCATION_NEEDS_SYMBOL | RELOCATION_IS_TLS;
  default: return 0;
  }
}

static void patch(uint8_t *field, uint32_t mask, uint32_t bits) {
  uint32_t word;
  memcpy(&word, field, sizeof word);
  word = (word & ~mask) | (bits & mask);
  memcpy(field, &word, sizeof word);
}

static bool patch_move(uint8_t *field, uint32_t half) {
  patch(field, 0x000f0fff, half << 4 >> 16 << 16 | (half & 0xfff));
  return true;
}

bool arm_store_addend(unsigned type, uint8_t *field, int64_t addend) {
  switch (type) {
  case ARM_RELOCATE_NONE: return true;
  case ARM_RELOCATE_CALL:
  case ARM_RELOCATE_JUMP24: patch(field, 0xffffff, (uint32_t)(addend >> 2)); return fits_signed(addend, 26);
  case ARM_RELOCATE_PREL31: patch(field, 0x7fffffff, (uint32_t)addend); return fits_signed(addend, 31);
  case ARM_RELOCATE_MOVW_ABS:
  case ARM_RELOCATE_MOVT_ABS:
  case ARM_RELOCATE_MOVW_PREL:
  case ARM_RELOCATE_MOVT_PREL: return patch_move(field, (uint32_t)addend) && fits_signed(addend, 16);
  default: patch(field, UINT32_MAX, (uint32_t)addend); return true;
  }
}

int64_t arm_load_addend(unsigned type, const uint8_t *field) {
  uint32_t word;
  memcpy(&word, field, sizeof word);
  switch (type) {
  case ARM_RELOCATE_NONE: return 0;
  case ARM_RELOCATE_CALL:
  case ARM_RELOCATE_JUMP24: return sign_extend(word << 2, 26);
  case ARM_RELOCATE_PREL31: return sign_extend(word, 31);
  case ARM_RELOCATE_MOVW_ABS:
  case ARM_RELOCATE_MOVT_ABS:
  case ARM_RELOCATE_MOVW_PREL:
  case ARM_RELOCATE_MOVT_PREL: return sign_extend((word >> 4 & 0xf000) | (word & 0xfff), 16);
  default: return (int32_t)word;
  }
}

bool arm_relocate(unsigned type, uint8_t *field, uint64_t address, uint64_t value) {
  int32_t distance = (int32_t)(uint32_t)(value - address);
  switch (type) {
  case ARM_RELOCATE_NONE: return true;
  case ARM_RELOCATE_ABS32:
  case ARM_RELOCATE_TARGET1: return arm_store_addend(type, field, (int64_t)value);
  case ARM_RELOCATE_CALL: /* A Thumb callee's address is odd; refusing it leads the call through a stub. */
  case ARM_RELOCATE_JUMP24: return distance % 4 == 0 && arm_store_addend(type, field, distance);
  case ARM_RELOCATE_REL32:
  case ARM_RELOCATE_TARGET2:
  case ARM_RELOCATE_PREL31:
  case ARM_RELOCATE_GOT_PREL: return arm_store_addend(type, field, distance);
  case ARM_RELOCATE_MOVW_ABS: return patch_move(field, (uint32_t)value);
  case ARM_RELOCATE_MOVT_ABS: return patch_move(field, (uint32_t)value >> 16);
  case ARM_RELOCATE_MOVW_PREL: return patch_move(field, (uint32_t)distance);
  case ARM_RELOCATE_MOVT_PREL: return patch_move(field, (uint32_t)distance >> 16);
  default: return false;
  }
}

/* A load of pc changes to Thumb state if the address asks for it. */
void arm_write_stub(uint8_t *stub, uint64_t address) {
  uint32_t words[] = {arm_encode(ARM_LDR, ARM_ALWAYS, (uint32_t[4]){ARM_PC, arm_at(ARM_PC, -4)}), (uint32_t)address};
  memcpy(stub, words, sizeof words);
}
