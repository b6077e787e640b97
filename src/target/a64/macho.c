/* AArch64 in Mach-O: relocations, and frames in the compact unwind table. */
#include "object/macho/machine.h"
#include "target/a64/instructions.h"

static bool translate(const Relocation *relocation, const uint8_t *code, MachoFixup *fixup) {
  static const struct {
    uint16_t ours;
    uint8_t theirs;
    bool is_relative, has_addend;
  } types[] = {
      {A64_RELOCATE_CALL, ARM64_RELOC_BRANCH26, true, true},
      {A64_RELOCATE_PAGE, ARM64_RELOC_PAGE21, true, true},
      {A64_RELOCATE_ADD_LOW, ARM64_RELOC_PAGEOFF12, false, true},
      {A64_RELOCATE_JUMP, ARM64_RELOC_BRANCH26, true, true},
      {A64_RELOCATE_GOT_PAGE, ARM64_RELOC_GOT_LOAD_PAGE21, true, false},
      {A64_RELOCATE_GOT_LOW, ARM64_RELOC_GOT_LOAD_PAGEOFF12, false, false},
      {A64_RELOCATE_ACCESS64_LOW, ARM64_RELOC_PAGEOFF12, false, true},
      {A64_RELOCATE_ACCESS32_LOW, ARM64_RELOC_PAGEOFF12, false, true},
      {A64_RELOCATE_ACCESS16_LOW, ARM64_RELOC_PAGEOFF12, false, true},
      {A64_RELOCATE_ACCESS8_LOW, ARM64_RELOC_PAGEOFF12, false, true},
      {A64_RELOCATE_ACCESS128_LOW, ARM64_RELOC_PAGEOFF12, false, true},
      {A64_RELOCATE_DESCRIPTOR_PAGE, ARM64_RELOC_TLVP_LOAD_PAGE21, true, false},
      {A64_RELOCATE_DESCRIPTOR_LOAD, ARM64_RELOC_TLVP_LOAD_PAGEOFF12, false, false},
  };
  (void)code;
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    if (types[i].ours != relocation->type) continue;
    *fixup = (MachoFixup){types[i].theirs, types[i].is_relative, relocation->addend};
    return types[i].has_addend || !relocation->addend;
  }
  return false;
}

enum { MODE_STACK_POINTER = 2 << 24, MODE_DWARF = 3 << 24, MODE_FRAME_POINTER = 4 << 24, SIZE_SHIFT = 12 };

/* A bit stands for each pair of registers that is saved: x19 and x20 just below the frame record, and so on down.
 * Without a record, unwinders disagree on where the first pair is, so then there may be none. */
static uint32_t encode_frame(const MirFunction *function) {
  const MirFrame *frame = &function->frame;
  const IrGlobal *global = function->dag->source->global;
  if (global->requests.flags & IR_SIGN_RETURN || ir_has(global->signature.function, IR_NAKED)) return 0;
  if (!frame->has_frame_pointer)
    return frame->saved || !fits_unsigned(frame->size / 16, 12)
               ? 0
               : MODE_STACK_POINTER | (uint32_t)frame->size / 16 << SIZE_SHIFT;
  if (frame->frame_pointer_offset != -16) return 0;

  uint32_t encoding = MODE_FRAME_POINTER;
  RegisterSet rest = frame->saved & ~(BIT(A64_FP) | BIT(A64_LR));
  int32_t offset = frame->frame_pointer_offset;
  for (RegisterSet pairs = A64_PRESERVED & ~BIT(A64_FP); pairs; pairs &= ~((uint64_t)3 << lowest_bit(pairs))) {
    unsigned first = lowest_bit(pairs);
    if ((rest >> first & 3) != 3) continue;
    offset -= 16;
    if (frame->saved_at[first] != offset + 8 || frame->saved_at[first + 1] != offset) return 0;
    encoding |= 1U << (first < A64_V0 ? (first - A64_X19) / 2 : 8 + (first - A64_V8) / 2);
    rest &= ~((uint64_t)3 << first);
  }
  return rest ? 0 : encoding;
}

static const Thunk at_exit = {
    THUNK_CODE("\0\0\0\x90\0\0\x40\xf9\1\0\x80\xd2\2\0\0\x90\x42\0\0\x91\0\0\0\x14"),
    "\tadrp\tx0, $0@GOTPAGE\n\tldr\tx0, [x0, $0@GOTPAGEOFF]\n\tmovz\tx1, #0\n"
    "\tadrp\tx2, $1@PAGE\n\tadd\tx2, x2, $1@PAGEOFF\n\tb\t$2\n",
    {{A64_RELOCATE_GOT_PAGE, 0, 0, 0},
     {A64_RELOCATE_GOT_LOW, 4, 0, 0},
     {A64_RELOCATE_PAGE, 12, 1, 0},
     {A64_RELOCATE_ADD_LOW, 16, 1, 0},
     {A64_RELOCATE_JUMP, 20, 2, 0}},
};

const MachoMachine a64_macho = {
    .cpu_type = CPU_TYPE_ARM64,
    .cpu_subtype = CPU_SUBTYPE_ARM64_ALL,
    .subtractor = ARM64_RELOC_SUBTRACTOR,
    .addend = ARM64_RELOC_ADDEND,
    .got_pointer = {ARM64_RELOC_POINTER_TO_GOT, true, 0},
    .relocates_frames = true,
    .translate = translate,
    .encode_frame = encode_frame,
    .dwarf_encoding = MODE_DWARF,
    .at_exit = &at_exit,
};
