#include "target/x64/instructions.h"

const X64Description x64_descriptions[X64_OPCODE_END] = {
#define X(name, mnemonic, shape, prefix, map, opcode, digit, width, traits, feature)                                   \
  [X64_##name] = {mnemonic,   traits, SHAPE_##shape, PREFIX_##prefix,  MAP_##map,                                      \
                  0x##opcode, digit,  width,         FEATURE_##feature},
    X64_INSTRUCTIONS(X)
#undef X
#define X(name) [X64_##name] = {.mnemonic = #name},
        X64_PSEUDO_INSTRUCTIONS(X)
#undef X
};

static bool is_among(unsigned opcode, X64Opcode first, X64Opcode last) { return opcode >= first && opcode <= last; }

/* The ranges are rows of the table: the moves, the shifts of BMI2, and what works on vectors but for its tests. */
bool x64_keeps_flags(const MirInst *inst) {
  unsigned opcode = inst->opcode;
  switch (opcode) {
  case MIR_COPY:
  case MIR_CONSTANT:
  case MIR_STORE_SLOT:
  case MIR_LOAD_SLOT:
  case MIR_MOVE:
  case MIR_SWAP:
  case MIR_SPILL:
  case MIR_RELOAD:
  case X64_CMOV:
  case X64_SET:
  case X64_CHOOSE:
  case X64_NOT:
  case X64_BSWAP:
  case X64_FPOP: return true;
  case X64_LEA: return inst->form & FORM_BASE; /* Any other may become a shift. */
  case X64_PTEST: return false;
  default:
    if (!is_among(opcode, X64_MOVAPS, X64_PCLMULQDQ))
      return is_among(opcode, X64_MOV, X64_MOVBE_TO) || is_among(opcode, X64_SHLX, X64_SARX);
    return !is_among(opcode, X64_VTESTPS, X64_UCOMISD) && !is_among(opcode, X64_PCMPESTRM, X64_PCMPISTRI);
  }
}
