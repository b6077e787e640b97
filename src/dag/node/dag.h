/* The selection DAG: one graph for a whole function, in flat arrays.
 *
 * Nodes are stored in the order that they will run. Each block owns a contiguous range, which starts with its
 * phis and ends with its terminator, and a block comes after those that dominate it. So there is no scheduler,
 * and no chain or glue. Leaves are the exception: they are shared by the whole function and belong to no block,
 * wherever they are stored.
 *
 * A value is a node and a result number, folded into one index: a node with several results is followed
 * directly by a DAG_RESULT for each after the first, so result n of node v is v + n.
 *
 * Every node is legal: it has machine types, and an operation that the target can select at that type.
 */
#ifndef BELAY_DAG_NODE_DAG_H
#define BELAY_DAG_NODE_DAG_H

#include "dag/node/machine_type.h"
#include "dag/node/op.h"
#include "ir/function.h"
#include "support/buffer.h"
#include "support/options.h"

typedef uint32_t DagValue;   /* 0 is no value. */
typedef uint32_t DagBlockId; /* 0 is the entry, which has no predecessors. */
typedef uint32_t SlotId;
typedef struct DagTarget DagTarget;

/* An IrOrdering in the low bits, and these. A plain access may be at any address unless DAG_ALIGNED. */
typedef enum DagAccess {
  DAG_ORDERING_MASK = 7,
  DAG_VOLATILE = 8,
  DAG_ALIGNED = 16,      /* To its size. */
  DAG_ALIGNED_TO_4 = 32, /* Only ever said of a volatile access, which must not be split if that is enough. */
} DagAccess;

typedef struct DagNode {
  uint8_t op;   /* DagOp */
  uint8_t type; /* MachineType of the first result */
  uint8_t detail;
  uint8_t flags; /* DagFlag */
  union {
    struct {
      uint32_t a, b, c;
    };
    DagValue operands[3];
  };
} DagNode;

/* What folding needs to know of a node. A memory epoch ends at each write, call and block. A safepoint epoch is
 * renewed at each safepoint, join and loop header, so none lies between two nodes that share one; in a function
 * with no references there is only one. A node belongs to the epochs that hold just before it runs. */
typedef struct DagInfo {
  uint32_t uses; /* By nodes that are themselves used or pinned. Exact once the DAG is built. */
  DagBlockId block;
  uint32_t memory_epoch, safepoint_epoch;
  IrValue origin; /* For diagnostics and line tables. */
  DagValue base;  /* Of a derived reference that lives across an implied safepoint; otherwise 0. */
} DagInfo;

/* What is certain of the bits of a scalar integer, within its type's width. */
typedef struct DagFacts {
  uint64_t zeros;
  uint8_t sign_copies; /* How many of the bits below the top one are equal to it. */
  uint8_t depth;       /* For the builder: the longest chain of arithmetic in its block that it waits for. */
  bool has_one_use;    /* For the builder: so the IR says. */
  DagValue newer;      /* For the builder: a call's result that has the same bits, or 0. */
} DagFacts;

typedef enum BlockFlag {
  BLOCK_COLD = 1 << 0,    /* Calls something cold or noreturn, or cannot go on. */
  BLOCK_LANDING = 1 << 1, /* Only the unwinder enters it, from one call. */
} BlockFlag;

typedef struct DagEdge {
  DagBlockId from, to;
  uint32_t weight; /* How likely it is among those from its block; 1 if unknown. Loops are not allowed for. */
} DagEdge;

/* A block's successors are distinct. The two of a call that can unwind (normal, landing) have no other
 * predecessor and no phis. Other edges may be critical. */
typedef struct DagBlock {
  DagValue first, end;
  uint32_t first_edge, successor_count;          /* In `edges`. */
  uint32_t first_predecessor, predecessor_count; /* In `predecessors` and `arrivals`. */
  uint32_t flags;                                /* BlockFlag */
  bool has_weights;
  bool has_measured_weights; /* They come from !prof, so they do allow for loops. */
  uint32_t address_id;

  /* For the builder. */
  DagBlockId entered_from;  /* Its first predecessor. */
  IrBlockId source;         /* The IR block that it ends in, */
  uint32_t safepoint_epoch; /* and the epoch. */

  const IrInst *pad; /* Of a landing block: the landingpad whose clauses apply. */
} DagBlock;

/* Two slots are areas at fixed places: where this function puts its callees' stack arguments, and where its
 * own start. The others are laid out with the frame. */
enum { OUTGOING_SLOT, INCOMING_SLOT, FIRST_LOCAL_SLOT };

typedef struct Slot {
  uint64_t size;
  uint32_t alignment;
  int64_t offset; /* From the start of the frame's locals, once they are laid out. */
  IndexVec roots; /* The offsets of references that every safepoint reports, each plus SLOT_NARROW_ROOT if it is. */
} Slot;

#define SLOT_NARROW_ROOT 0x80000000U

typedef struct PoolConstant {
  uint8_t bytes[LONG_VECTOR_BYTES];
  uint32_t size; /* Also its alignment. */
} PoolConstant;

typedef struct JumpTable {
  const uint32_t *entries; /* Each is an index in the successors of the block that jumps. */
  uint32_t count;
} JumpTable;

/* Something that a stack map record names. */
typedef enum RecordedKind {
  RECORDED_OPERAND, /* `index` in the call's operands */
  RECORDED_CONSTANT,
  RECORDED_ADDRESS, /* Of slot `index`, plus `value` */
  RECORDED_MEMORY,  /* What is stored there */
  RECORDED_RESULT,  /* The call's first, under anyregcc */
} RecordedKind;

typedef struct Recorded {
  RecordedKind kind;
  uint32_t size, index;
  int64_t value;
} Recorded;

typedef enum SiteKind { SITE_STATEPOINT, SITE_STACKMAP, SITE_PATCHPOINT } SiteKind;

/* A call, or a point, that gets a stack map record. */
typedef struct Site {
  SiteKind kind;
  bool implies_roots; /* Every reference that lives across it is a root, as well as those in `pairs`. */
  uint32_t convention, flags;
  uint32_t patch_bytes; /* Or a stackmap's shadow. */
  uint64_t id;
  VEC(Recorded) values;           /* Deopt state or live values; for anyregcc, result and arguments first. */
  VEC(Recorded) pairs;            /* Base, derived, base, derived... Never RECORDED_ADDRESS. */
  VEC(Recorded) allocas;          /* Those in "gc-live". */
  const struct Site *patch_point; /* If a statepoint is a patch point too, its record as that. */
} Site;

/* The patch point that a site is, or NULL. */
static inline const Site *site_patch_point(const Site *site) {
  return site->kind == SITE_PATCHPOINT ? site : site->patch_point;
}

/* Where a call wants an operand or leaves a result: a Register, or one of these. */
enum {
  IN_ANY_REGISTER = 253,
  ANYWHERE = 254,            /* A register or a spill slot, as the call starts. */
  ANYWHERE_THROUGHOUT = 252, /* A place that keeps it until the call returns. */
};

static inline bool is_special_place(Register place) {
  return place >= FIRST_SPECIAL_REGISTER && place < ANYWHERE_THROUGHOUT;
}

typedef struct CallOperand {
  DagValue value;
  Register place;
} CallOperand;

/* A call with its convention applied. Stack arguments have been stored, by the nodes before it. */
typedef struct DagCall {
  const IrGlobal *callee;      /* NULL if operand 0 is the address, or if the site calls nothing. */
  const IrInlineAsm *assembly; /* If not NULL, its code stands in place of a call. */
  bool is_indirect;
  bool is_tail;
  bool can_unwind; /* Not nounwind. */
  bool never_returns;
  bool is_reentry;         /* It calls nothing: see ir/funclets.h. */
  bool has_special_places; /* Some operand or result is in a special register. */
  uint32_t scope;          /* As its IrCall has it. */
  VEC(CallOperand) operands;
  VEC(Register) results;    /* For each result of the node, in order. */
  int32_t returned_operand; /* If not -1, result 0 is a bit-for-bit copy of this operand. */
  RegisterSet clobbers;
  uint32_t popped_bytes; /* What the callee, or a return, removes from the stack. */
  int32_t tail_offset;   /* Where a tail call's stack arguments start, in INCOMING_SLOT. */
  Site *site;
} DagCall;

/* What a function asks of its frame. */
typedef struct FrameNeeds {
  RegisterSet preserved;   /* By the function's own convention. */
  uint32_t outgoing_bytes; /* The size of OUTGOING_SLOT. */
  uint32_t tail_bytes;     /* How far tail calls' arguments reach below INCOMING_SLOT. */
  uint32_t variadic_bytes; /* For the target: registers to be stored just below INCOMING_SLOT. */
  FramePointer frame_pointer;
  SlotId guarded_slot;       /* Or 0. It goes above all others, so that an overflow in it reaches none of them. */
  SlotId anchor_slot;        /* Or 0. It goes above even that, and the frame pointer points at it. */
  uint32_t probe_interval;   /* If not 0, the stack is touched this often as it grows: a power of two, */
  uint32_t least_probed;     /* unless the frame is smaller than this; */
  const char *probe_routine; /* and if not NULL, by calling this with the number of bytes. */
  bool moves_stack;          /* Allocates dynamically, restores the stack, or calls something that pops. */
  bool has_dynamic_size;     /* One of the first two. */
  bool calls_popping;        /* The third; and, */
  bool pops_arguments;       /* it passes some on the stack, or its tail calls might. */
  bool takes_frame_address;
  bool calls_returns_twice;
} FrameNeeds;

typedef struct Dag {
  Arena *arena;
  const IrFunction *source;
  const Options *options;
  const DagTarget *target;
  bool optimizes; /* Neither -O0 nor optnone. */
  bool is_strict; /* Floats round in the mode of the moment, and the program may read the flags that they raise. */
  bool compares_block_addresses; /* So no two blocks may have the same. */

  DagNode *nodes;
  DagInfo *info;
  DagFacts *facts;
  uint32_t node_count, node_capacity;
  VEC(DagValue) lists;
  VEC(DagBlock) blocks; /* Each is reachable. Their numbers need not follow the order of their nodes. */
  IndexVec order;       /* The blocks in the order of their nodes. */
  VEC(DagEdge) edges;   /* From each of those in turn. */
  /* Once the DAG is built: the edges' sources, by target; and which of its source's successors each edge is. */
  uint32_t *predecessors, *arrivals;
  IndexVec phis;

  VEC(const IrGlobal *) globals;
  VEC(PoolConstant) pool;
  VEC(Slot) slots;
  VEC(JumpTable) tables;
  VEC(DagCall *) calls;
  VEC(const IrConstant *) type_infos; /* llvm.eh.typeid.for gives an index in this, plus 1. Holds every clause's. */
  FrameNeeds frame;

  /* Each folder's state, while the DAG is being built. */
  struct DagMaker *maker;
  struct DagLegalizer *legalizer;
  struct DagBuilder *builder;
  struct DagEntry *entry;
} Dag;

void dag_print(Buffer *out, const Dag *dag);

/* Whether a DAG_THREAD_LOCAL asks the loader for the address, and is not at a fixed distance from the thread pointer.
 */
static inline bool dag_is_dynamic_tls(const DagNode *node) {
  return node->detail == IR_TLS_GENERAL_DYNAMIC || node->detail == IR_TLS_LOCAL_DYNAMIC;
}

/* Whether a global's address can be computed without the GOT. */
bool dag_is_local(const IrGlobal *global);

const char *dag_op_name(const Dag *dag, DagOp op);

/* A node's operands, wherever they are kept; not those of a CALL or RETURN, which are in its DagCall. */
uint32_t dag_operands(const Dag *dag, const DagNode *node, const DagValue **operands);

static inline uint64_t dag_known_zeros(const Dag *dag, DagValue value) { return dag->facts[value].zeros; }
static inline unsigned dag_sign_copies(const Dag *dag, DagValue value) { return dag->facts[value].sign_copies; }

static inline const DagNode *dag_node(const Dag *dag, DagValue value) { return &dag->nodes[value]; }
static inline DagOp dag_op(const Dag *dag, DagValue value) { return (DagOp)dag->nodes[value].op; }
static inline MachineType dag_type(const Dag *dag, DagValue value) { return (MachineType)dag->nodes[value].type; }
static inline int64_t dag_integer(const DagNode *constant) {
  return (int64_t)((uint64_t)constant->b << 32 | constant->a);
}

static inline bool dag_match_constant(const Dag *dag, DagValue value, int64_t *integer) {
  const DagNode *node = dag_node(dag, value);
  if (node->op != DAG_CONSTANT) return false;
  *integer = dag_integer(node);
  return true;
}

#endif
