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

bool x64_keeps_flags(const MirInst *inst) {
  const X64Description *row = &x64_descriptions[inst->opcode];
  switch (inst->opcode) {
  case MIR_COPY:
  case MIR_CONSTANT:
  case MIR_STORE_SLOT:
  case MIR_LOAD_SLOT:
  case MIR_MOVE:
  case MIR_SWAP:
  case MIR_SPILL:
  case MIR_RELOAD:
  case X64_CHOOSE: return true;
  case X64_LEA: return inst->form & FORM_BASE; /* Any other may become a shift. */
  default: {
    bool is_on_vectors = row->traits & (SSE | VEX) && !(row->traits & SIZED);
    return is_on_vectors ? !(row->traits & SETS_FLAGS) : row->traits & KEEPS_FLAGS;
  }
  }
}
