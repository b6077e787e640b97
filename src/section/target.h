/* What objects, assembly text and the JIT's loader ask of a target. */
#ifndef BELAY_SECTION_TARGET_H
#define BELAY_SECTION_TARGET_H

#include "emit/code.h"

typedef struct ObjectFormat ObjectFormat;
typedef struct UnwindFormat UnwindFormat;

#define SYSTEM_VERSION(major, minor, patch) ((uint32_t)(major) << 16 | (minor) << 8 | (patch))

/* What the object writer must know of a relocation type. */
typedef enum RelocationTrait {
  RELOCATION_NEEDS_SYMBOL = 1 << 0, /* Cannot name a section plus an offset instead. */
  RELOCATION_USES_GOT = 1 << 1,     /* Its value comes from the address of a word that holds the symbol's. */
  RELOCATION_IS_CALL = 1 << 2,      /* May be led through a stub. */
  RELOCATION_IS_TLS = 1 << 3,
  RELOCATION_IS_SHORT = 1 << 4, /* A distance of a few bits, which only inline assembly asks for. */
} RelocationTrait;

/* How DWARF numbers a run of registers: either by a list of names, or by a prefix and a count. */
typedef struct RegisterRun {
  uint16_t first, count;
  const char *prefix;
  const char *const *names;
} RegisterRun;

/* A few instructions that belong to no function. In the text, "$0" and so on stand for the symbols that it is given. */
typedef struct Thunk {
  String code;
  const char *text;
  struct ThunkField {
    uint16_t type; /* Of its relocation; 0 ends the list. */
    uint8_t offset, symbol;
    int8_t addend;
  } fields[6];
} Thunk;

#define THUNK_CODE(bytes)                                                                                              \
  { bytes, sizeof(bytes) - 1 }

/* An architecture numbers its relocation types as its processor supplement does, and type 0 changes no byte.
 * An entry of a jump table is 4 bytes: the distance from the start of the table to the block. */
typedef struct ObjectTarget {
  /* The platform chooses these. All else is the architecture's, as the format has adapted it. */
  const ObjectFormat *format;
  const UnwindFormat *unwind;
  uint32_t system_version; /* The oldest that the code is for, as SYSTEM_VERSION packs it. */

  const char *architecture;                                /* As -march has it. Formats list their numbers by this. */
  uint16_t absolute32, absolute64, relative32, relative64; /* Relocation types for data; 0 where there is none. */
  uint16_t call_relative32;       /* Like relative32, but a stub that leads to the function will do. */
  uint16_t relative31, type_info; /* For EHABI's tables. A stub will do for the first, too. */
  uint16_t image_relative32, section_relative32, section_number; /* Those that only COFF has. */
  uint16_t tls_offset;                                           /* For debug information. */
  unsigned (*relocation_traits)(unsigned type);

  const Thunk *jump;
  const Thunk *at_exit; /* Where the loader runs no destructors: calls $2 with $0, null and $1. Otherwise NULL. */
  const struct MachoMachine *macho;
  const struct CoffMachine *coff;

  /* Fills in the field at `field`, which will be at `address`, for a symbol plus addend of `value`.
   * Returns false if it does not fit or the type is unknown. */
  bool (*relocate)(unsigned type, uint8_t *field, uint64_t address, uint64_t value);

  /* For files that keep an addend in its field: puts one there, and reads one that an assembler put there. */
  bool (*store_addend)(unsigned type, uint8_t *field, int64_t addend);
  int64_t (*load_addend)(unsigned type, const uint8_t *field);

  /* For the JIT: writes `stub_size` bytes that jump to any address. */
  void (*write_stub)(uint8_t *stub, uint64_t address);
  uint32_t stub_size;

  const char *code_mapping_symbol; /* "$x", "$a" or NULL */
  /* Types of CodeRelocation that only mark where data among the code starts and ends; 0 if there are none. */
  uint16_t data_marker, code_marker;
  const char *assembly_preamble;
  uint32_t padding_word; /* Fills the gaps between functions. */
  uint32_t nop_word;     /* No-ops of the least size, */
  uint8_t nop_size;      /* which is this. */

  /* A convention that preserves more than the lazy binding of a call would, or 0. Its functions are marked. */
  uint32_t variant_convention;

  const RegisterRun *register_runs; /* Ends with one that has no registers. */

  /* DWARF call frames. The top of the frame starts as the stack pointer plus `return_address_bytes`. */
  uint16_t dwarf_stack_pointer, dwarf_return_address;
  uint8_t return_address_bytes;

  /* For EHABI: appends the opcodes that undo the function's prologue. */
  void (*describe_frame)(Buffer *opcodes, const MirFunction *function);

  /* The build attributes that linkers compare, or NULL. */
  void (*write_attributes)(Buffer *out, uint64_t features);
} ObjectTarget;

#endif
