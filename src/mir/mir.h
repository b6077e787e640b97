/* Machine instructions. Selection makes them in SSA form over virtual registers. Register allocation gives each
 * operand a place and adds moves, but keeps the virtual registers and phis, so that the result can be checked.
 *
 * Condition flags are no operand: a target keeps an instruction that sets them in one block with those that read them,
 * and knows what it has put between. All that anyone else may put there is a move, a MIR_CONSTANT, a MIR_STORE_SLOT
 * or a MIR_LOAD_SLOT. */
#ifndef BELAY_MIR_MIR_H
#define BELAY_MIR_MIR_H

#include "dag/node/dag.h"

typedef uint32_t Vreg; /* 0 is none. A DAG value's virtual register has its number. */
typedef uint32_t MirBlockId;
typedef struct MirTarget MirTarget;
#define MIR_NO_BLOCK UINT32_MAX

/* Where a value can be: a Register, or past those, a slot. */
typedef uint32_t MirPlace;
#define MIR_NO_PLACE UINT32_MAX
static inline MirPlace mir_slot_place(SlotId slot) { return REGISTER_LIMIT + slot; }
static inline SlotId mir_place_slot(MirPlace place) { return place - REGISTER_LIMIT; }

typedef enum MirRole {
  MIR_USE,         /* Read before any MIR_DEF is written or register clobbered. */
  MIR_LASTING_USE, /* Keeps its place throughout: shares none with a result, and is not clobbered. */
  MIR_DEF,
  MIR_EARLY_DEF, /* Shares a register with no other operand: a temporary, or a result written early. */
} MirRole;

typedef enum MirConstraint {
  MIR_IN_REGISTER,
  MIR_IN_FIXED, /* In `reg`. */
  MIR_ANYWHERE, /* A use, from a register or straight from its spill slot. */
  MIR_TIED,     /* A MIR_DEF in the register of operand `partner`, a use in a register. */
  MIR_HINTED,   /* A MIR_DEF in any register, best that of operand `partner`. */
} MirConstraint;

typedef struct MirOperand {
  Vreg vreg;
  uint8_t role;       /* MirRole */
  uint8_t constraint; /* MirConstraint */
  Register reg;       /* After allocation, NO_REGISTER means the virtual register's spill slot. */
  uint8_t partner : 7;
  uint8_t is_last : 1; /* Set by liveness: nothing later reads the value. Of two uses of it, one says so. */
} MirOperand;

/* An address that is not known until the frame is laid out or the program is linked. */
typedef enum MirSymbolKind {
  MIR_NO_SYMBOL,
  MIR_GLOBAL, /* `index` in the DAG's `globals` */
  MIR_SLOT,
  MIR_POOL,
  MIR_TABLE,
  MIR_BLOCK_ADDRESS, /* `index` in `globals` of a function; the offset is a block's address_id */
  MIR_ASSEMBLY,      /* Only marks where inline assembly statement `index` starts. */
} MirSymbolKind;

typedef enum MirTrait {
  MIR_HAS_NO_CODE = 1 << 0,
  MIR_TRANSFERS = 1 << 1, /* Passes values to other code, as its `call` says. */
  MIR_MOVES = 1 << 2,     /* Made by allocation. `type` says how much to move; MIR_SLOT `index` is the slot. */
} MirTrait;

// clang-format off
#define MIR_OPCODES(X) \
  X(PHI, MIR_HAS_NO_CODE)        /* result, then a use for each predecessor; phis come first, and act at once */ \
  X(INCOMING, MIR_HAS_NO_CODE)   /* defines the registers that the entry or a landing block starts with */ \
  X(COPY, MIR_HAS_NO_CODE)       /* result, source; allocation leaves the moves that it needs before it */ \
  X(KEEP_ALIVE, MIR_HAS_NO_CODE) /* a use anywhere */ \
  X(CONSTANT, 0)                 /* result; `symbol` plus `offset` if there is one, or else the bits in `immediate`; \
                                    at a type wider than 8 bytes, the contents of MIR_POOL `index` */ \
  X(CALL, MIR_TRANSFERS)         /* results, then the operands of `call`; see mir_call_operand */ \
  X(TAIL_CALL, MIR_TRANSFERS) \
  X(RETURN, MIR_TRANSFERS) \
  X(JUMP, 0) \
  X(BRANCH, 0)                   /* successors: taken, not taken; `condition` and the operands are the target's */ \
  X(UNREACHABLE, 0) \
  /* Made by demotion, and emitted as SPILL and RELOAD are. To allocation they are instructions like any other. */ \
  X(STORE_SLOT, 0)               /* value */ \
  X(LOAD_SLOT, 0)                /* result */ \
  X(MOVE, MIR_MOVES)             /* to, from */ \
  X(SWAP, MIR_MOVES)             /* two registers of one bank, whole */ \
  X(SPILL, MIR_MOVES)            /* from */ \
  X(RELOAD, MIR_MOVES)           /* to */
// clang-format on

typedef enum MirOpcode {
#define X(name, traits) MIR_##name,
  MIR_OPCODES(X)
#undef X
      MIR_FIRST_TARGET_OPCODE
} MirOpcode;

typedef enum MirFlag {
  MIR_COMMUTES = 1 << 0,    /* Operands 1 and 2 may be exchanged, keeping their constraints where they are. */
  MIR_NEEDS_FRAME = 1 << 1, /* Reads or sets the stack or frame pointer. Naming a slot implies it. */
  MIR_CALLS_OUT = 1 << 2,   /* A target's instruction that hides a call, for TLS say; `call` gives the clobbers. */
  MIR_IS_PLAIN = 1 << 7,    /* Set by liveness: no call, and only plain uses after at most one plain result. */
} MirFlag;

typedef struct MirInst MirInst;
struct MirInst {
  MirInst *next, *previous;
  uint16_t opcode;
  uint8_t flags;                  /* MirFlag */
  uint8_t type;                   /* MachineType */
  uint8_t symbol;                 /* MirSymbolKind */
  uint8_t condition, form, scale; /* The target's. */
  uint32_t index;                 /* Of the symbol. */
  int32_t offset;                 /* From the symbol, or a plain displacement. */
  union {
    int64_t immediate;
    const DagCall *call;
  };
  IrValue origin;
  uint32_t operand_count;
  MirOperand operands[];
};

/* The last instruction is the terminator. A call ends a block if it has a landing block, its second successor;
 * its results are then defined on the first edge only. */
typedef struct MirBlock {
  MirInst *first, *last;
  IndexVec successors, predecessors;

  uint32_t flags; /* BlockFlag */
  uint32_t address_id;
  const IrInst *pad;

  float frequency;    /* Runs for each run of the entry. */
  float *chances;     /* Of each successor. */
  uint32_t *arrivals; /* For each predecessor, which of its successors this block is. */
  uint32_t rank;      /* Its place in `order`; of a block added on an edge, that of the edge's source. */
  uint32_t loop_end;  /* Of a loop's header, the rank that follows the loop; otherwise 0. */
  uint32_t loop_depth;
  MirBlockId loop; /* The header of the innermost loop, or MIR_NO_BLOCK. */

  IndexVec live_references; /* Set by allocation if it has a statepoint: those live into it, its phis aside. */
  bool needs_frame;         /* It calls, or touches a slot or a register that must be saved. */
  bool in_frame;            /* The frame is up while its instructions run. */
  bool opens_frame;         /* The prologue runs at its start. */
} MirBlock;

typedef enum VregFlag {
  VREG_REFERENCE = 1 << 0,
  VREG_DERIVED = 1 << 1,
  VREG_CONSTANT = 1 << 2,  /* `recipe` makes it anywhere, so it needs no slot, and perhaps has no definition. */
  VREG_UNDEFINED = 1 << 3, /* A constant whose bits do not matter. */
} VregFlag;

typedef struct VregInfo {
  uint8_t type;  /* MachineType */
  uint8_t flags; /* VregFlag */
  Vreg base;     /* As in DagInfo. */
  union {
    SlotId slot;           /* Its spill slot, once it has one; otherwise 0. */
    const MirInst *recipe; /* A MIR_CONSTANT. */
  };
} VregInfo;

/* From high addresses to low: INCOMING_SLOT, the return address if a call pushes it, `tail_bytes` and
 * `variadic_bytes`, saved registers, padding, the locals, dynamic allocations, and OUTGOING_SLOT.
 * "The top" is where INCOMING_SLOT starts: DWARF's canonical frame address. */
typedef struct MirFrame {
  RegisterSet reserved; /* Kept from allocation: the frame and base pointers, if in use. */
  bool has_frame_pointer, has_base_pointer, is_realigned, has_calls;
  bool has_aligned_calls;    /* Inline assembly is a call, but one that needs an aligned stack only if it says so. */
  bool has_addressed_locals; /* Slots other than those for spilling. */
  uint32_t alignment;
  IndexVec slot_uses;   /* How many instructions name each slot. */
  RegisterSet written;  /* By calls, and once registers are allocated, by results and moves. */
  RegisterSet saved;    /* What the prologue must save. `plan_frame` may add to it. */
  uint64_t locals_size; /* OUTGOING_SLOT and the locals together; a multiple of 8. */

  /* Set by the target's `plan_frame`. */
  uint64_t size;                    /* The top minus the stack pointer after the prologue, realignment aside. */
  int32_t locals_offset;            /* From that stack pointer to the locals: 0, or negative in a red zone. */
  int32_t frame_pointer_offset;     /* From the top to where the frame pointer points. */
  int32_t return_address_offset;    /* From the top, if it is on the stack. */
  int32_t saved_at[REGISTER_LIMIT]; /* From the top. */
} MirFrame;

/* A reference that stays in a register across a statepoint. */
typedef struct RegisterRoot {
  Vreg vreg;
  Register reg;
  bool is_in_slot; /* As well. */
} RegisterRoot;

/* The `call` of an instruction that has a site is the start of one of these, which allocation fills in. */
typedef struct MirSite {
  DagCall call;
  VEC(RegisterRoot) register_roots;
  RegisterSet live_out, long_live_out; /* The second are those of the first that hold long vectors. */
} MirSite;

typedef struct MirFunction {
  Arena *arena;
  Dag *dag; /* Its globals, pool, slots, tables and frame needs are this function's. */
  const MirTarget *target;
  VEC(MirBlock) blocks; /* Numbered as in the DAG; allocation adds more, on edges. */
  VEC(VregInfo) vregs;
  Flow flow;      /* Of the blocks that selection made. It has dominators once they are asked for. */
  IndexVec order; /* The same blocks in a reverse postorder that keeps each loop together. */
  bool has_loops, has_statepoints;
  MirFrame frame;
} MirFunction;

typedef struct MirAddress {
  Register base;
  int64_t offset;
} MirAddress;

/* An instruction that is in no block yet, zeroed but for its operands. */
static inline MirInst *mir_new_inst(MirFunction *function, unsigned opcode, uint32_t operand_count) {
  MirInst *inst = arena_allocate(function->arena, sizeof *inst + (uint64_t)operand_count * sizeof(MirOperand));
  *inst = (MirInst){.opcode = (uint16_t)opcode, .operand_count = operand_count};
  return inst;
}

/* At the end, if `anchor` is NULL. */
static inline void mir_insert_before(MirBlock *block, MirInst *anchor, MirInst *inst) {
  MirInst **backward = anchor ? &anchor->previous : &block->last;
  inst->next = anchor;
  inst->previous = *backward;
  *(inst->previous ? &inst->previous->next : &block->first) = inst;
  *backward = inst;
}

void mir_remove(MirBlock *block, MirInst *inst);
Vreg mir_new_vreg(MirFunction *function, MachineType type);
Vreg mir_new_zero(MirFunction *function, MachineType type); /* A constant. */

/* The header of the outermost loop that holds `to` and starts after `from`, or MIR_NO_BLOCK. */
MirBlockId mir_entered_loop(const MirFunction *function, const MirBlock *from, const MirBlock *to);

/* Puts a new block, which only jumps, on the edge from a block's predecessor `arrival`. Pointers to blocks do not
 * survive. */
MirBlockId mir_split_edge(MirFunction *function, MirBlockId block, uint32_t arrival);

/* Where a slot is, once the frame is laid out and up. */
MirAddress mir_slot_address(const MirFunction *function, SlotId slot);

const char *mir_opcode_name(const MirFunction *function, unsigned opcode);
void mir_print(Buffer *out, const MirFunction *function);

#define MIR_FOR_EACH_INST(inst, block) for (MirInst *inst = (block)->first; inst; inst = inst->next)

static inline MirBlock *mir_block(const MirFunction *function, MirBlockId block) {
  return &function->blocks.items[block];
}
static inline VregInfo *mir_vreg(const MirFunction *function, Vreg vreg) { return &function->vregs.items[vreg]; }
static inline MachineType mir_moved_type(const MirFunction *function, Vreg vreg) {
  return (MachineType)MAX(mir_vreg(function, vreg)->type, TYPE_I32);
}
static inline MirPlace mir_place_count(const MirFunction *function) {
  return mir_slot_place(function->dag->slots.count);
}
static inline bool mir_is_def(const MirOperand *operand) { return operand->role >= MIR_DEF; }

static inline bool mir_is_target_inst(const MirInst *inst) { return inst->opcode >= MIR_FIRST_TARGET_OPCODE; }

/* The set of opcodes is a constant wherever the trait is. */
static inline bool mir_has_trait(const MirInst *inst, MirTrait trait) {
#define X(name, traits) | ((traits)&trait ? 1U << MIR_##name : 0)
  return !mir_is_target_inst(inst) && (0 MIR_OPCODES(X)) >> inst->opcode & 1;
#undef X
}
static inline bool mir_emits_nothing(const MirInst *inst) { return mir_has_trait(inst, MIR_HAS_NO_CODE); }
static inline bool mir_is_move(const MirInst *inst) { return mir_has_trait(inst, MIR_MOVES); }

/* Whether the instruction has a `call`, rather than an `immediate`. */
static inline bool mir_has_call(const MirInst *inst) {
  return mir_has_trait(inst, MIR_TRANSFERS) || (inst->flags & MIR_CALLS_OUT);
}
static inline bool mir_is_call(const MirInst *inst) {
  return inst->opcode == MIR_CALL || (inst->flags & MIR_CALLS_OUT);
}

static inline MirSite *mir_site(const MirInst *inst) {
  return inst->opcode == MIR_CALL && inst->call->site ? (MirSite *)inst->call : NULL;
}
static inline bool mir_is_statepoint(const MirInst *inst) {
  return mir_site(inst) && inst->call->site->kind == SITE_STATEPOINT;
}

static inline float mir_edge_frequency(const MirFunction *function, const MirBlock *block, uint32_t arrival) {
  const MirBlock *from = mir_block(function, block->predecessors.items[arrival]);
  return from->frequency * from->chances[block->arrivals[arrival]];
}

static inline bool mir_loop_contains(const MirBlock *header, const MirBlock *block) {
  return block->rank >= header->rank && block->rank < header->loop_end;
}

/* Operand `index` of a MIR_CALL's, MIR_TAIL_CALL's or MIR_RETURN's DagCall. An operand in a special register
 * has no virtual register. */
static inline const MirOperand *mir_call_operand(const MirInst *inst, uint32_t index) {
  return &inst->operands[inst->operand_count - inst->call->operands.count + index];
}

static inline MirOperand mir_use(Vreg vreg) { return (MirOperand){vreg, MIR_USE, MIR_IN_REGISTER, NO_REGISTER, 0, 0}; }
static inline MirOperand mir_use_anywhere(Vreg vreg) {
  return (MirOperand){vreg, MIR_USE, MIR_ANYWHERE, NO_REGISTER, 0, 0};
}
static inline MirOperand mir_use_fixed(Vreg vreg, Register reg) {
  return (MirOperand){vreg, MIR_USE, MIR_IN_FIXED, reg, 0, 0};
}
static inline MirOperand mir_def(Vreg vreg) { return (MirOperand){vreg, MIR_DEF, MIR_IN_REGISTER, NO_REGISTER, 0, 0}; }
static inline MirOperand mir_def_fixed(Vreg vreg, Register reg) {
  return (MirOperand){vreg, MIR_DEF, MIR_IN_FIXED, reg, 0, 0};
}
static inline MirOperand mir_def_tied(Vreg vreg, uint8_t use) {
  return (MirOperand){vreg, MIR_DEF, MIR_TIED, NO_REGISTER, use, 0};
}
static inline MirOperand mir_def_hinted(Vreg vreg, uint8_t use) {
  return (MirOperand){vreg, MIR_DEF, MIR_HINTED, NO_REGISTER, use, 0};
}
static inline MirOperand mir_def_early(Vreg vreg) {
  return (MirOperand){vreg, MIR_EARLY_DEF, MIR_IN_REGISTER, NO_REGISTER, 0, 0};
}
static inline MirOperand mir_def_early_fixed(Vreg vreg, Register reg) {
  return (MirOperand){vreg, MIR_EARLY_DEF, MIR_IN_FIXED, reg, 0, 0};
}

#endif
