/* Real instructions: what emission and frames make, encode.c turns into bytes, and print.c into text. */
#ifndef BELAY_TARGET_X64_EMIT_H
#define BELAY_TARGET_X64_EMIT_H

#include "target/x64/instructions.h"

/* What the linker is to make of a symbol. */
typedef enum X64Reference {
  REFER_DIRECTLY,
  REFER_GOT,
  REFER_TLS_OFFSET,        /* From the thread pointer. */
  REFER_TLS_OFFSET_IN_GOT, /* Likewise. */
  REFER_TLS_VARIABLE,      /* The argument for __tls_get_addr. */
  REFER_TLS_MODULE,        /* Likewise, for the start of this module's variables. */
  REFER_TLS_MODULE_OFFSET,
  REFER_TLS_DESCRIPTOR, /* Apple's, whose first word is a function that takes it and finds the variable. */
} X64Reference;

enum { SEGMENT_FS = 0x64, SEGMENT_GS = 0x65 };

/* A form of jump that goes nowhere, and puts the label's address in %rax. */
enum { X64_LABEL_ADDRESS = X64_ALWAYS + 1 };

/* The m, o or s operand. A symbol with neither base nor index is relative to %rip. */
typedef struct X64Place {
  bool is_memory;
  uint8_t segment; /* Its prefix, or 0. */
  Register base;   /* Or the register itself. */
  Register index;
  uint8_t scale;     /* A shift. */
  uint8_t symbol;    /* MirSymbolKind, but never a slot. With o, it stands for the immediate. */
  uint8_t reference; /* X64Reference */
  uint32_t symbol_index;
  int32_t offset; /* For a block's address, its address_id. */
} X64Place;

typedef struct X64Inst {
  uint16_t opcode;   /* X64Opcode */
  uint8_t size;      /* Of the general registers that it names; or 32, for %ymm registers. */
  uint8_t condition; /* X64Condition */
  Register r, v;
  bool is_locked;
  bool uses_vex;
  X64Place m;
  int64_t immediate;
} X64Inst;

/* Appends an instruction's bytes, the same that GNU as would choose. */
void x64_encode(Emitter *emitter, const X64Inst *inst);
void x64_print(Emitter *emitter, const X64Inst *inst);

/* Both, in the VEX form if the function may use it. */
void x64_put(Emitter *emitter, X64Inst *inst);

/* Bytes that are printed as numbers. */
void x64_put_bytes(Emitter *emitter, const uint8_t *bytes, unsigned count);

void x64_put_padding(Emitter *emitter, uint32_t bytes);
uint32_t x64_branch_size(uint32_t condition, int64_t distance);
void x64_put_branch(Emitter *emitter, uint32_t condition, uint32_t size, int64_t distance, Label label);
void x64_print_branch(Emitter *emitter, X64Condition condition, bool must_be_long, Label label);

/* From emit_move.c. None of these changes flags that are live. */
void x64_put_move(Emitter *emitter, MachineType type, Register to, Register from);
void x64_put_swap(Emitter *emitter, MachineType type, Register a, Register b);
void x64_put_load(Emitter *emitter, MachineType type, Register reg, X64Place place);
void x64_put_store(Emitter *emitter, MachineType type, Register reg, X64Place place);
void x64_put_constant(Emitter *emitter, const MirInst *inst);

/* From emit_flags.c. */
bool x64_are_flags_live_after(const MirInst *inst);
bool x64_adds_elsewhere(const MirInst *inst);
bool x64_is_test_redundant(const MirInst *test);
void x64_put_jump_if(Emitter *emitter, X64Condition condition, Label label);

/* From upper.c. */
bool x64_preserves_upper_halves(Dag *dag); /* For its callers. */
void x64_clear_upper_halves(MirFunction *function);

/* From emit_call.c. */
const MirInst *x64_call_through(const MirInst *load);
void x64_put_call(Emitter *emitter, const MirInst *inst, X64Opcode direct, X64Opcode indirect);
uint32_t x64_emit_patchable_call(Emitter *emitter, const MirInst *call);
void x64_emit_marker(Emitter *emitter, bool is_called);
void x64_put_runtime_call(Emitter *emitter, const char *name); /* It takes no register. */
void x64_emit_tracer_call(Emitter *emitter);
void x64_put_thread_pointer(Emitter *emitter, Register reg);
void x64_put_thread_local(Emitter *emitter, const MirInst *inst);

/* From frame_windows.c. */
void x64_configure_windows_frames(Machine *machine);

/* From frame.c. */
RegisterSet x64_pushed_registers(const MirFrame *frame); /* Those pushed after the frame pointer, highest first. */
int32_t x64_plan_saves(MirFunction *function);           /* Returns how far they reach from the top. */
int32_t x64_copy_return_address(Emitter *emitter);       /* If it must. Returns the depth of the one that counts. */
void x64_save_vectors(Emitter *emitter);
void x64_realign_stack(Emitter *emitter);
void x64_emit_allocation(Emitter *emitter, const MirInst *inst);
void x64_emit_return(Emitter *emitter, const MirInst *exit);
void x64_move_return_address(Emitter *emitter, const MirInst *tail_call);
X64Place x64_frame_place(const MirFunction *function, int32_t from_top);

static inline X64Place x64_register(Register reg) { return (X64Place){.base = reg, .index = NO_REGISTER}; }

static inline X64Place x64_memory(Register base, int32_t offset) {
  return (X64Place){.is_memory = true, .base = base, .index = NO_REGISTER, .offset = offset};
}

static inline X64Place x64_slot_place(const Emitter *emitter, SlotId slot, int32_t offset) {
  MirAddress address = mir_slot_address(emitter->function, slot);
  /* An offset that wraps is outside the frame, where no access is defined. */
  return x64_memory(address.base, (int32_t)(address.offset + offset));
}

static inline X64Place x64_operand_place(const Emitter *emitter, const MirOperand *operand) {
  if (LIKELY(operand->reg != NO_REGISTER)) return x64_register(operand->reg);
  return x64_slot_place(emitter, mir_vreg(emitter->function, operand->vreg)->slot, 0);
}

static inline X64Place x64_symbol_place(MirSymbolKind symbol, uint32_t index, int32_t offset, X64Reference reference) {
  X64Place place = x64_memory(NO_REGISTER, offset);
  place.symbol = (uint8_t)symbol;
  place.symbol_index = index;
  place.reference = (uint8_t)reference;
  return place;
}

/* `registers` are the instruction's base and index. */
static inline X64Place x64_address_place(const Emitter *emitter, const MirInst *inst, const MirOperand *registers) {
  X64Place place = inst->symbol == MIR_SLOT
                       ? x64_slot_place(emitter, inst->index, inst->offset)
                       : x64_symbol_place((MirSymbolKind)inst->symbol, inst->index, inst->offset, REFER_DIRECTLY);
  if (inst->form & FORM_BASE) place.base = registers++->reg;
  if (inst->form & FORM_INDEX) {
    place.index = registers->reg;
    place.scale = inst->scale;
    /* %rbp and %r13 cost an offset byte as a base, but not as an index. */
    if ((place.base == RBP || place.base == R13) && !place.scale && !place.offset &&
        !x64_is_vector_register(place.index)) {
      place.index = place.base;
      place.base = registers->reg;
    }
  }
  return place;
}

static inline void x64_put_rm(Emitter *emitter, X64Opcode opcode, unsigned size, Register r, X64Place m) {
  x64_put(emitter, &(X64Inst){.opcode = opcode, .size = size, .r = r, .v = r, .m = m});
}

static inline void x64_put_rr(Emitter *emitter, X64Opcode opcode, unsigned size, Register r, Register m) {
  x64_put_rm(emitter, opcode, size, r, x64_register(m));
}

static inline void x64_put_m(Emitter *emitter, X64Opcode opcode, unsigned size, X64Place m, int64_t immediate) {
  x64_put(emitter, &(X64Inst){.opcode = opcode, .size = size, .m = m, .immediate = immediate});
}

static inline void x64_put_plain(Emitter *emitter, X64Opcode opcode) { x64_put(emitter, &(X64Inst){.opcode = opcode}); }

#endif
