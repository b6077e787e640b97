/* A compiled function: its bytes, and all that objects, unwinders and collectors need to know about them.
 * Offsets count from the function's first byte. */
#ifndef BELAY_EMIT_CODE_H
#define BELAY_EMIT_CODE_H

#include "mir/mir.h"

/* A field of an instruction that the linker fills in. Never names a slot. */
typedef struct CodeRelocation {
  uint32_t offset;
  uint16_t type;  /* The architecture's. */
  uint8_t symbol; /* MirSymbolKind; MIR_NO_SYMBOL for a marker */
  uint32_t index;
  uint32_t address_id; /* Of a MIR_BLOCK_ADDRESS. */
  int64_t addend;      /* Always here, and zero in the field, even where the object will keep it there. */
} CodeRelocation;

typedef enum UnwindRuleKind {
  UNWIND_TOP,      /* The top of the frame is `reg` plus `value`. */
  UNWIND_SAVED,    /* `reg` is saved at the top plus `value`. */
  UNWIND_RESTORED, /* `reg` is in place again. */
  UNWIND_SIGNING,  /* The return address has been signed, or is so no longer. */
  UNWIND_VERBATIM, /* `value` holds up to 8 bytes of DWARF's instructions, and `reg` says how many. */
} UnwindRuleKind;

/* Holds from `offset` on. */
typedef struct UnwindRule {
  uint32_t offset;
  UnwindRuleKind kind;
  uint16_t reg; /* A DWARF number. */
  int64_t value;
} UnwindRule;

/* A call that may unwind, in a function with a personality. */
typedef struct CodeCall {
  uint32_t start, end;
  uint32_t landing; /* 0 if it has no landing pad. */
  uint32_t scope;   /* As its IrCall has it. */
  const IrInst *pad;
} CodeCall;

/* The numbers are those of LLVM's stack maps. */
typedef enum LocationKind { LOCATION_REGISTER = 1, LOCATION_DIRECT, LOCATION_INDIRECT, LOCATION_CONSTANT } LocationKind;

typedef struct MapLocation {
  uint8_t kind; /* LocationKind */
  uint16_t reg; /* A DWARF number. */
  uint32_t size;
  int64_t value; /* An offset from the register, or the constant. */
} MapLocation;

/* Each derived location is in a record's set of roots once. Constants are not: see `constant_pairs`. */
typedef struct RootChange {
  bool is_added;
  MapLocation base, derived;
} RootChange;

/* Only the record of a fault has the last two. */
typedef enum RecordFrame {
  RECORD_IN_FRAME,
  RECORD_OUTSIDE_FRAME,
  RECORD_NO_ROOTS_KNOWN,
  RECORD_FRAME_COUNT
} RecordFrame;

typedef struct CodeRecord {
  RecordFrame frame;
  const Site *site;
  uint32_t offset;                     /* A statepoint's return address; the start of a stackmap or patchpoint. */
  const MapLocation *values, *allocas; /* As many as the site has. */
  uint32_t constant_pairs;             /* 1 if it lists null as a root. */
  RegisterSet live_out, long_live_out; /* Of a patchpoint. */

  /* How its roots differ from those of the function's statepoint before it: removals, then additions. Every
   * base is the derived location of a pair of its own. */
  const RootChange *changes;
  uint32_t change_count;
  const MirInst *inst;
} CodeRecord;

/* The numbers are those of LLVM's fault maps. */
typedef enum FaultKind { FAULT_NONE, FAULT_LOAD, FAULT_UPDATE, FAULT_STORE } FaultKind;

/* An access that stands in for a null check. */
typedef struct CodeFault {
  FaultKind kind;
  uint32_t offset, destination;
  MirBlockId null_path;
  bool in_frame;
} CodeFault;

typedef struct CodeLine {
  uint32_t offset;
  MirBlockId block;
  const MirInst *inst;
} CodeLine;

typedef struct MachineCode {
  const MirFunction *function;
  Buffer bytes;
  uint32_t alignment;
  VEC(CodeRelocation) relocations;
  VEC(UnwindRule) unwind_rules;
  bool has_written_rules; /* Inline assembly gave some. */
  VEC(CodeCall) calls;
  VEC(CodeRecord) records;
  VEC(CodeFault) faults;
  VEC(CodeLine) lines; /* One for each instruction, if the function has debug information. */
  const uint32_t *block_offsets;
  uint32_t **table_offsets;  /* For each of the DAG's tables, where each entry leads. */
  uint32_t *address_offsets; /* By address_id; a block that is never reached has offset 0. */
  uint32_t prologue_end;
  uint32_t patch_offset; /* Of the no-ops that make its entry patchable. */

  /* For OUTPUT_ASSEMBLY: text that GNU as turns into `bytes` and `relocations`, with .cfi directives for
   * `unwind_rules` where the target has DWARF tables. Its labels are those of emit_print_label. */
  Buffer listing;
} MachineCode;

#endif
