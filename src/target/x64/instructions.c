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
