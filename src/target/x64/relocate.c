/* Relocations: what the object writer must know of them, and how the JIT's loader applies them. */
#include "target/x64/x64.h"

unsigned x64_relocation_traits(unsigned type) {
  switch (type) {
  case X64_RELOCATE_PLT32: return RELOCATION_IS_CALL;
  case X64_RELOCATE_GOTPCREL:
  case X64_RELOCATE_GOTPCRELX:
  case X64_RELOCATE_REX_GOTPCRELX: return RELOCATION_NEEDS_SYMBOL | RELOCATION_USES_GOT;
  case X64_RELOCATE_DTPOFF64:
  case X64_RELOCATE_TLS_DESCRIPTOR:
  case X64_RELOCATE_TLSGD:
  case X64_RELOCATE_TLSLD:
  case X64_RELOCATE_DTPOFF32:
  case X64_RELOCATE_GOTTPOFF:
  case X64_RELOCATE_TPOFF32: return RELOCATION_NEEDS_SYMBOL | RELOCATION_IS_TLS;
  default: return 0;
  }
}

static bool store(uint8_t *field, uint64_t value, size_t size) {
  memcpy(field, &value, size);
  return true;
}

bool x64_relocate(unsigned type, uint8_t *field, uint64_t address, uint64_t value) {
  switch (type) {
  case X64_RELOCATE_64: return store(field, value, 8);
  case X64_RELOCATE_PC64: return store(field, value - address, 8);
  case X64_RELOCATE_32: return fits_unsigned(value, 32) && store(field, value, 4);
  case X64_RELOCATE_32S: return fits_signed((int64_t)value, 32) && store(field, value, 4);
  case X64_RELOCATE_PC32:
  case X64_RELOCATE_PLT32:
  case X64_RELOCATE_GOTPCREL:
  case X64_RELOCATE_GOTPCRELX:
  case X64_RELOCATE_REX_GOTPCRELX:
    return fits_signed((int64_t)(value - address), 32) && store(field, value - address, 4);
  default: return false;
  }
}

void x64_write_stub(uint8_t *stub, uint64_t address) {
  static const uint8_t jump[8] = {0xff, 0x25, 2, 0, 0, 0, 0x0f, 0x0b}; /* jmp *2(%rip); ud2 */
  memcpy(stub, jump, sizeof jump);
  store(stub + sizeof jump, address, 8);
}
