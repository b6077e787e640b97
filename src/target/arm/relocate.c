/* Relocations. ARM keeps an addend in the field itself, so storing one and resolving one are much the same. */
#include "target/arm/instructions.h"

unsigned arm_relocation_traits(unsigned type) {
  switch (type) {
  case ARM_RELOCATE_THUMB_CALL:
  case ARM_RELOCATE_CALL:
  case ARM_RELOCATE_JUMP24: return RELOCATION_NEEDS_SYMBOL | RELOCATION_IS_CALL;
  case ARM_RELOCATE_MOVW_ABS: /* These have no room for an offset into a section. */
  case ARM_RELOCATE_MOVT_ABS:
  case ARM_RELOCATE_MOVW_PREL:
  case ARM_RELOCATE_MOVT_PREL:
  case ARM_RELOCATE_THUMB_MOVW_ABS:
  case ARM_RELOCATE_THUMB_MOVT_ABS:
  case ARM_RELOCATE_THUMB_MOVW_PREL:
  case ARM_RELOCATE_THUMB_MOVT_PREL:
  case ARM_RELOCATE_THUMB_JUMP24: /* The linker needs to know the state of their target. */
  case ARM_RELOCATE_THUMB_JUMP19: return RELOCATION_NEEDS_SYMBOL;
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

/* Thumb's relocations come only from assembly text. An instruction is two halfwords, the first in the low bits here. */

static bool patch_thumb_move(uint8_t *field, uint32_t half) {
  patch(field, 0x70ff040f, (half >> 12 & 0xf) | (half >> 11 & 1) << 10 | (half >> 8 & 7) << 28 | (half & 0xff) << 16);
  return true;
}

/* Bits 23 and 22 of the distance are each kept as whether they equal its sign. */
static bool patch_thumb_branch(uint8_t *field, int64_t distance) {
  uint32_t bits = (uint32_t)distance, sign = bits >> 24 & 1, alike = sign ? bits : ~bits;
  patch(field, 0x2fff07ff,
        sign << 10 | (bits >> 12 & 0x3ff) | (alike >> 23 & 1) << 29 | (alike >> 22 & 1) << 27 |
            (bits >> 1 & 0x7ff) << 16);
  return fits_signed(distance, 25);
}

static int64_t thumb_branch_distance(uint32_t word) {
  uint32_t sign = word >> 10 & 1, alike = sign ? word : ~word;
  return sign_extend(sign << 24 | (alike >> 29 & 1) << 23 | (alike >> 27 & 1) << 22 | (word & 0x3ff) << 12 |
                         (word >> 16 & 0x7ff) << 1,
                     25);
}

/* bl stays in Thumb state, for a callee whose address is odd. blx leaves it, and counts from a multiple of four. */
static bool relocate_thumb_call(uint8_t *field, uint64_t address, int32_t distance) {
  enum { STAYS = 1 << 28 };
  patch(field, STAYS, distance & 1 ? STAYS : 0);
  return patch_thumb_branch(field, (int64_t)distance + (distance & 1 ? 0 : (int64_t)(address & 2)));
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
  case ARM_RELOCATE_THUMB_CALL:
  case ARM_RELOCATE_THUMB_JUMP24: return patch_thumb_branch(field, addend);
  case ARM_RELOCATE_THUMB_MOVW_ABS:
  case ARM_RELOCATE_THUMB_MOVT_ABS:
  case ARM_RELOCATE_THUMB_MOVW_PREL:
  case ARM_RELOCATE_THUMB_MOVT_PREL: return patch_thumb_move(field, (uint32_t)addend) && fits_signed(addend, 16);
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
  case ARM_RELOCATE_THUMB_CALL:
  case ARM_RELOCATE_THUMB_JUMP24: return thumb_branch_distance(word);
  case ARM_RELOCATE_THUMB_MOVW_ABS:
  case ARM_RELOCATE_THUMB_MOVT_ABS:
  case ARM_RELOCATE_THUMB_MOVW_PREL:
  case ARM_RELOCATE_THUMB_MOVT_PREL:
    return sign_extend((word & 0xf) << 12 | (word >> 10 & 1) << 11 | (word >> 28 & 7) << 8 | (word >> 16 & 0xff), 16);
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
  case ARM_RELOCATE_THUMB_CALL: return relocate_thumb_call(field, address, distance);
  case ARM_RELOCATE_THUMB_MOVW_ABS: return patch_thumb_move(field, (uint32_t)value);
  case ARM_RELOCATE_THUMB_MOVT_ABS: return patch_thumb_move(field, (uint32_t)value >> 16);
  case ARM_RELOCATE_THUMB_MOVW_PREL: return patch_thumb_move(field, (uint32_t)distance);
  case ARM_RELOCATE_THUMB_MOVT_PREL: return patch_thumb_move(field, (uint32_t)distance >> 16);
  default: return false;
  }
}

/* A load of pc changes to Thumb state if the address asks for it. */
void arm_write_stub(uint8_t *stub, uint64_t address) {
  uint32_t words[] = {arm_encode(ARM_LDR, ARM_ALWAYS, (uint32_t[4]){ARM_PC, arm_at(ARM_PC, -4)}), (uint32_t)address};
  memcpy(stub, words, sizeof words);
}
