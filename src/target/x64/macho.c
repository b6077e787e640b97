/* x86-64 in Mach-O: relocations, and frames in the compact unwind table. */
#include "object/macho/machine.h"
#include "target/x64/x64.h"

static unsigned signed_type(int64_t addend) {
  return addend == -1   ? X86_64_RELOC_SIGNED_1
         : addend == -2 ? X86_64_RELOC_SIGNED_2
         : addend == -4 ? X86_64_RELOC_SIGNED_4
                        : X86_64_RELOC_SIGNED;
}

/* Each counts from the end of its field. Linkers may turn a `movq` from the GOT into a `leaq`. */
static bool translate(const Relocation *relocation, const uint8_t *code, MachoFixup *fixup) {
  enum { LOAD = 0x8b };
  *fixup = (MachoFixup){X86_64_RELOC_GOT, true, (int64_t)((uint64_t)relocation->addend + 4)};
  switch (relocation->type) {
  case X64_RELOCATE_PC32: fixup->type = (uint8_t)signed_type(fixup->addend); return true;
  case X64_RELOCATE_PLT32: fixup->type = X86_64_RELOC_BRANCH; return true;
  case X64_RELOCATE_GOTTPOFF: /* As inline assembly comes to have it. */
  case X64_RELOCATE_TLS_DESCRIPTOR: fixup->type = X86_64_RELOC_TLV; return true;
  case X64_RELOCATE_REX_GOTPCRELX:
    if (relocation->offset >= 2 && code[relocation->offset - 2] == LOAD) fixup->type = X86_64_RELOC_GOT_LOAD;
    return true;
  case X64_RELOCATE_GOTPCREL:
  case X64_RELOCATE_GOTPCRELX: return true;
  default: return false;
  }
}

enum { MODE_FRAME_POINTER = 1 << 24, MODE_STACK_POINTER = 2 << 24, MODE_DWARF = 4 << 24, SIZE_SHIFT = 16 };

/* The table numbers these from 1. */
static const Register numbered[] = {RBX, R12, R13, R14, R15, RBP};

/* Lists the numbers of those that lie in a row below `top`, lowest first. Returns false if there is a gap. */
static bool list_pushed(const MirFrame *frame, RegisterSet pushed, int32_t top, unsigned numbers[COUNT_OF(numbered)]) {
  int32_t count = (int32_t)count_bits(pushed);
  for (unsigned i = 0; i < COUNT_OF(numbered); i++) {
    if (!(pushed & BIT(numbered[i]))) continue;
    int32_t place = count + (frame->saved_at[numbered[i]] - top) / 8;
    if (place < 0 || place >= count) return false;
    numbers[place] = i + 1;
  }
  return true;
}

/* Their order, as a number whose digits each choose among the registers that are left. */
static uint32_t encode_order(const unsigned *numbers, unsigned count) {
  uint32_t order = 0, taken = 0;
  for (unsigned i = 0; i < count; i++) {
    order = order * ((uint32_t)COUNT_OF(numbered) - i) + numbers[i] - 1 - count_bits(taken & low_bits(numbers[i]));
    taken |= 1U << numbers[i];
  }
  return order;
}

static uint32_t encode_frame(const MirFunction *function) {
  const MirFrame *frame = &function->frame;
  RegisterSet pushed = frame->saved & ~(frame->has_frame_pointer ? BIT(RBP) : 0);
  unsigned numbers[COUNT_OF(numbered)] = {0}, count = count_bits(pushed);
  if (frame->saved & ~X64_PRESERVED_BY_C || frame->return_address_offset != -8 ||
      ir_has(function->dag->source->global->signature.function, IR_NAKED) ||
      !list_pushed(frame, pushed, frame->has_frame_pointer ? -16 : -8, numbers))
    return 0;
  if (!frame->has_frame_pointer)
    return frame->size / 8 > UINT8_MAX ? 0
                                       : MODE_STACK_POINTER | (uint32_t)frame->size / 8 << SIZE_SHIFT | count << 10 |
                                             encode_order(numbers, count);
  uint32_t encoding = MODE_FRAME_POINTER | count << SIZE_SHIFT;
  for (unsigned i = 0; i < count; i++) encoding |= numbers[i] << 3 * i;
  return encoding;
}

static const Thunk at_exit = {
    THUNK_CODE("\x48\x8b\x3d\0\0\0\0\x31\xf6\x48\x8d\x15\0\0\0\0\xe9\0\0\0\0"),
    "\tmovq\t$0@GOTPCREL(%rip), %rdi\n\txorl\t%esi, %esi\n\tleaq\t$1(%rip), %rdx\n\t{disp32} jmp\t$2\n",
    {{X64_RELOCATE_REX_GOTPCRELX, 3, 0, -4}, {X64_RELOCATE_PC32, 12, 1, -4}, {X64_RELOCATE_PLT32, 17, 2, -4}},
};

const MachoMachine x64_macho = {
    .cpu_type = CPU_TYPE_X86_64,
    .cpu_subtype = CPU_SUBTYPE_X86_64_ALL,
    .subtractor = X86_64_RELOC_SUBTRACTOR,
    .got_pointer = {X86_64_RELOC_GOT, true, 4},
    .translate = translate,
    .encode_frame = encode_frame,
    .dwarf_encoding = MODE_DWARF,
    .at_exit = &at_exit,
};
