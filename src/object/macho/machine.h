/* What Mach-O asks of an architecture. */
#ifndef BELAY_OBJECT_MACHO_MACHINE_H
#define BELAY_OBJECT_MACHO_MACHINE_H

#include "object/macho/definitions.h"
#include "section/object.h"

/* A relocation of an instruction, as Mach-O has it. */
typedef struct MachoFixup {
  uint8_t type;
  bool is_relative;
  int64_t addend;
} MachoFixup;

typedef struct MachoMachine {
  uint32_t cpu_type, cpu_subtype;
  uint8_t subtractor;     /* Types of relocation. */
  uint8_t addend;         /* 0 if an instruction's field holds its addend. */
  MachoFixup got_pointer; /* For a word of data that holds its distance to a pointer to the symbol. */
  bool relocates_frames;  /* Otherwise linkers work out what .eh_frame names from the addresses in it. */

  /* `code` is the section's bytes. Returns false if Mach-O cannot say it. */
  bool (*translate)(const Relocation *relocation, const uint8_t *code, MachoFixup *fixup);

  /* A frame's word in the compact unwind table, or 0 if only DWARF can describe it; and the word that says so. */
  uint32_t (*encode_frame)(const MirFunction *function);
  uint32_t dwarf_encoding;

  const Thunk *at_exit;
} MachoMachine;

#endif
