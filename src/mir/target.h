/* What it takes to read MIR: a target's registers, and the names of its instructions. Each stage that works on MIR asks
 * the rest through a table of its own. */
#ifndef BELAY_MIR_TARGET_H
#define BELAY_MIR_TARGET_H

#include "dag/node/target.h"
#include "mir/mir.h"

enum { BANK_LIMIT = 3 };

typedef struct RegisterInfo {
  const char *name;
  uint16_t dwarf;
} RegisterInfo;

typedef struct RegisterBank {
  RegisterSet allocatable; /* With the frame and base pointers, which are taken out when in use. */
  RegisterSet cheap;       /* Best tried first: those with shorter encodings, say. */
  MachineType widest;      /* What fills one. */
} RegisterBank;

struct MirTarget {
  const RegisterInfo *registers;  /* The stack pointer and the link register are among them. */
  RegisterBank banks[BANK_LIMIT]; /* As DagTarget numbers them; bank 0 holds pointers. */
  Register stack_pointer, frame_pointer, base_pointer;
  RegisterSet preserved_by_c;
  RegisterSet link;           /* Every call clobbers it, but a function that writes it must save it. */
  RegisterSet half_preserved; /* Of these, a call that preserves one keeps only its low bytes: */
  uint32_t half_bytes;        /* this many. */
  RegisterSet patch_scratch;  /* A patchpoint may overwrite these before it reads its operands. */
  uint16_t narrowing_opcode;  /* May be added after allocation: cuts every long vector to its lower half. Or 0. */
  bool has_dwarf_unwind;

  /* The unwinder is told only what the prologue does, and reads the code at a return address to find an epilogue. So
   * the prologue comes first, and no call comes last. */
  bool unwinds_by_prologue;

  const char *(*opcode_name)(unsigned opcode);

  /* Whether a slot that both pointers reach, at these offsets, is better addressed from the frame's. May be NULL. */
  bool (*prefers_frame_pointer)(int64_t from_stack, int64_t from_frame);
};

/* The registers that the function can use only if it saves them. */
static inline RegisterSet mir_must_save(const MirFunction *function) {
  return function->dag->frame.preserved | function->target->link;
}

#endif
