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
#include "ir/function.h"
#include "support/buffer.h"
#include "support/options.h"

typedef uint32_t DagValue;   /* 0 is no value. */
typedef uint32_t DagBlockId; /* 0 is the entry, which has no predecessors. */
typedef uint32_t SlotId;
typedef struct DagTarget DagTarget;

/* Name, number of operands; then what the operands are, and what the fields after them hold.
 * An operation on a vector type works lane by lane. Both operands of an operation have the node's type unless
 * said otherwise. Of a commutative operation or a comparison, a constant operand is the second. */
// clang-format off
#define DAG_OPS(X) \
  /* Leaves. */ \
  X(UNDEF, 0) \
  X(CONSTANT, 0)      /* dag_integer: an integer, sign-extended, or the bits of an F32 or F64 */ \
  X(WIDE_CONSTANT, 0) /* a: index in `pool`; a vector, F80 or F128 */ \
  X(GLOBAL, 0)        /* a: index in `globals`, b: signed offset, which is 0 unless dag_is_local */ \
  X(SLOT, 0)          /* a: SlotId, b: signed offset */ \
  X(POOL_ADDRESS, 0)  /* a: index in `pool` */ \
  X(BLOCK_ADDRESS, 0) /* a: index in `globals` of a function, b: a block's address_id */ \
  /* What the stages after selection understand without the target. */ \
  X(RESULT, 1)        /* the node that this is a further result of */ \
  X(INCOMING, 0)      /* a: the Register that holds it; these open the entry block and landing blocks */ \
  X(PHI, 0)           /* a: start in `lists` of one value for each predecessor */ \
  X(COPY, 1)          /* pinned: never moved, merged or cancelled; same register bank on both sides */ \
  X(KEEP_ALIVE, 1) \
  X(TRUNCATE, 1) X(ANY_EXTEND, 1) /* scalar; neither changes a bit of the register */ \
  X(REINTERPRET, 1)   /* between types of one register bank, keeping the low bits */ \
  X(CALL, 0)          /* a: index in `calls`; a terminator if it can unwind to a pad, or is a tail call */ \
  X(RETURN, 0)        /* a: index in `calls` of a DagCall whose operands are the results */ \
  X(JUMP, 0) \
  X(UNREACHABLE, 0) \
  /* Integers. A shift count has the node's type and is less than its width; a rotation's is taken modulo it. */ \
  X(ADD, 2) X(SUB, 2) X(MUL, 2) X(AND, 2) X(OR, 2) X(XOR, 2) \
  X(SHL, 2) X(LSHR, 2) X(ASHR, 2) X(ROTL, 2) X(ROTR, 2) \
  X(SHL_LANES, 2) X(LSHR_LANES, 2) X(ASHR_LANES, 2) /* vector, one I32 count for every lane */ \
  X(FSHL, 3) X(FSHR, 3) /* high, low, count modulo the width */ \
  X(UDIV, 2) X(SDIV, 2) X(UREM, 2) X(SREM, 2) X(UMULH, 2) X(SMULH, 2) \
  X(UMIN, 2) X(UMAX, 2) X(SMIN, 2) X(SMAX, 2) X(ABS, 1) \
  X(UADD_SAT, 2) X(SADD_SAT, 2) X(USUB_SAT, 2) X(SSUB_SAT, 2) \
  X(CTPOP, 1) X(BSWAP, 1) X(BITREVERSE, 1) \
  X(CTLZ, 1) X(CTTZ, 1) /* detail: 1 if the operand is not zero */ \
  X(ZERO_EXTEND, 1) X(SIGN_EXTEND, 1) /* scalar */ \
  /* Two results. */ \
  X(UDIVREM, 2) X(SDIVREM, 2)     /* quotient, remainder */ \
  X(UMUL_WIDE, 2) X(SMUL_WIDE, 2) /* low half, high half */ \
  X(UADD_OVERFLOW, 2) X(SADD_OVERFLOW, 2) X(USUB_OVERFLOW, 2) X(SSUB_OVERFLOW, 2) \
  X(UMUL_OVERFLOW, 2) X(SMUL_OVERFLOW, 2) /* result, truth value */ \
  X(ADD_PAIR, 0) X(SUB_PAIR, 0)   /* a: start in `lists` of low, high, low, high; results low, high */ \
  X(ADD_WORDS, 0) X(SUB_WORDS, 0) /* the same with more words, and as many results; never expanded */ \
  X(SHL_PAIR, 3) X(LSHR_PAIR, 3) X(ASHR_PAIR, 3) /* low, high, a count below twice the width; results low, high */ \
  /* Floats. */ \
  X(FADD, 2) X(FSUB, 2) X(FMUL, 2) X(FDIV, 2) X(FMA, 3) X(FNEG, 1) X(FABS, 1) X(FSQRT, 1) X(COPYSIGN, 2) \
  X(FMINNUM, 2) X(FMAXNUM, 2) X(FMINIMUM, 2) X(FMAXIMUM, 2) \
  X(FLOOR, 1) X(CEIL, 1) X(FTRUNC, 1) X(RINT, 1) X(NEARBYINT, 1) X(ROUND, 1) X(ROUNDEVEN, 1) \
  /* Conversions. On vectors they keep the number of lanes, except as said below. */ \
  X(FLOAT_TO_FLOAT, 1) X(FLOAT_TO_SIGNED, 1) X(FLOAT_TO_UNSIGNED, 1) X(SIGNED_TO_FLOAT, 1) X(UNSIGNED_TO_FLOAT, 1) \
  X(ROUND_TO_SIGNED, 1) /* scalar; in the current rounding mode; made only where it is legal */ \
  X(TO_DOUBLES, 1)    /* of a V4F32 or a signed V4I32; detail: 0 the low lanes, or all, 1 the high */ \
  X(FROM_DOUBLES, 1)  /* the inverse, into the low lanes; the others are unspecified */ \
  X(SATURATE, 1)      /* float to the nearest integer towards zero that there is, and NaN to 0; detail: 1 if signed */ \
  X(BITCAST, 1)       /* between register banks, at one size */ \
  X(HALF, 1)          /* detail: 0 low, 1 high; a scalar half the operand's size, of any bank; or the high \
                         half of a long vector, whose low half is a REINTERPRET */ \
  X(JOIN, 2)          /* low, high: the inverse */ \
  /* Choices. */ \
  X(COMPARE, 2)       /* detail: IrPredicate, integer or float; gives a truth value, or a vector of them */ \
  X(COMPARE_PAIR, 0)  /* operands as for ADD_PAIR, whose type decides the action; detail: an integer ordering */ \
  X(SELECT, 3)        /* scalar truth value, if true, if false */ \
  X(SELECT_LANES, 3)  /* vector of truth values, if true, if false */ \
  /* Vectors. */ \
  X(SPLAT, 1) \
  X(SCALAR_TO_VECTOR, 1) /* sets lane 0 and leaves the others unspecified */ \
  X(EXTRACT_LANE, 1)  /* detail: the lane */ \
  X(INSERT_LANE, 2)   /* vector, scalar; detail: the lane */ \
  X(SHUFFLE, 2)       /* c: index in `pool` of a byte for each lane: which lane of the two, or 0xff for any */ \
  X(ZERO_EXTEND_HALF, 1) X(SIGN_EXTEND_HALF, 1) /* a short vector; doubles the width of its low lanes, or if \
                         `detail` is 1, of its high ones; a long result has room for all of them */ \
  X(NARROW, 2)        /* low, high: truncates the lanes of both to half their width, into one vector; a short result \
                         of long operands has only the first one's; detail: the extension that would undo it, or 0 */ \
  X(SIGN_BITS, 1)     /* an I32 with the top bit of each lane */ \
  X(REDUCE, 1)        /* detail: ADD, or one from UMIN to SMAX; combines all lanes. The action is the vector's. */ \
  /* Up to four vectors whose lanes take turns in memory. detail: 1 for their low halves only. Never expanded. */ \
  X(LOAD_INTERLEAVED, 1)  /* address; b: the number of results */ \
  X(STORE_INTERLEAVED, 0) /* a: start in `lists` of the address and the vectors */ \
  /* Memory. `detail` is a DagAccess. */ \
  X(LOAD, 1)          /* address */ \
  X(STORE, 2)         /* address, value */ \
  X(MASKED_LOAD, 2)   /* address, vector of truth values; the other lanes are zero */ \
  X(MASKED_STORE, 3)  /* value, vector of truth values, address */ \
  X(ATOMIC_UPDATE, 2) /* address, value; c: IrUpdate; gives the old value */ \
  X(COMPARE_EXCHANGE, 3) /* address, expected, new; gives the old value and whether it matched */ \
  X(FENCE, 0) \
  X(PREFETCH, 1)      /* address; b: 1 for a write, c: locality from 0 to 3 */ \
  X(THREAD_LOCAL, 0)  /* a: index in `globals`; detail: the IrTlsModel to use; gives its address */ \
  X(THREAD_POINTER, 0) \
  /* The frame. */ \
  X(ALLOCATE, 1)      /* bytes, a multiple of the stack's alignment; b: alignment; gives the address */ \
  X(STACK_SAVE, 0) X(STACK_RESTORE, 1) X(FRAME_ADDRESS, 0) X(RETURN_ADDRESS, 0) \
  X(TRAP, 0)          /* detail: 1 for a breakpoint */ \
  /* Terminators that the target selects. */ \
  X(BRANCH, 1)        /* truth value; successors: true, false */ \
  X(TABLE_JUMP, 1)    /* an index that is in range, as wide as a pointer; b: index in `tables` */ \
  X(INDIRECT_JUMP, 1) /* address; a function has at most one, and its successors have no other predecessor */
// clang-format on

typedef enum DagOp {
#define X(name, operands) DAG_##name,
  DAG_OPS(X)
#undef X
      DAG_FIRST_TARGET_OP /* A target numbers its own nodes from here. */
} DagOp;

typedef enum DagFlag {
  DAG_READS = 1 << 0,     /* Reads memory: may move within its memory epoch, and goes if unused. */
  DAG_PINNED = 1 << 1,    /* Has an effect: stays where it is, used or not. */
  DAG_REFERENCE = 1 << 2, /* A safepoint may change its bits. Only ever set in a gc function. */
  DAG_DERIVED = 1 << 3,   /* A reference that need not point at the start of its object. */
  DAG_LISTED = 1 << 4,    /* Its operands are in `lists`: a is the start, b the count. */
  DAG_DISJOINT = 1 << 5,  /* An OR whose operands share no bit, and so an ADD too. */
} DagFlag;

/* An IrOrdering in the low bits, and these. A plain access may be at any address unless DAG_ALIGNED. */
typedef enum DagAccess { DAG_ORDERING_MASK = 7, DAG_VOLATILE = 8, DAG_ALIGNED = 16 /* to its size */ } DagAccess;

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

/* A block's successors are distinct. The two of a call that can unwind (normal, landing) have no other
 * predecessor and no phis. Other edges may be critical. */
typedef struct DagBlock {
  DagValue first, end;
  IndexVec successors, predecessors;
  const uint32_t *weights;   /* How likely each successor is; NULL if unknown. Loops are not allowed for. */
  uint32_t flags;            /* BlockFlag */
  bool has_measured_weights; /* They come from !prof, so they do allow for loops. */
  uint32_t address_id;
  const IrInst *pad; /* Of a landing block: the landingpad whose clauses apply. */
} DagBlock;

/* Two slots are areas at fixed places: where this function puts its callees' stack arguments, and where its
 * own start. The others are laid out with the frame. */
enum { OUTGOING_SLOT, INCOMING_SLOT, FIRST_LOCAL_SLOT };

typedef struct Slot {
  uint64_t size;
  uint32_t alignment;
  int64_t offset; /* From the start of the frame's locals, once they are laid out. */
  IndexVec roots; /* The offsets of references that every safepoint reports. */
} Slot;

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
  VEC(Recorded) values;  /* Deopt state or live values; for anyregcc, result and arguments first. */
  VEC(Recorded) pairs;   /* Base, derived, base, derived... Never RECORDED_ADDRESS. */
  VEC(Recorded) allocas; /* Those in "gc-live". */
} Site;

/* Where a call wants an operand or leaves a result: a Register, or one of these. */
enum {
  IN_ANY_REGISTER = 253,
  ANYWHERE = 254,            /* A register or a spill slot, as the call starts. */
  ANYWHERE_THROUGHOUT = 252, /* A place that keeps it until the call returns. */
};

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
  bool moves_stack; /* Allocates dynamically, restores the stack, or calls something that pops. */
  bool takes_frame_address;
  bool calls_returns_twice;
} FrameNeeds;

typedef struct Dag {
  Arena *arena;
  const IrFunction *source;
  const Options *options;
  const DagTarget *target;
  bool optimizes; /* Neither -O0 nor optnone. */

  DagNode *nodes;
  DagInfo *info;
  DagFacts *facts;
  uint32_t node_count, node_capacity;
  VEC(DagValue) lists;
  VEC(DagBlock) blocks; /* Each is reachable. Their numbers need not follow the order of their nodes. */
  IndexVec order;       /* The blocks in the order of their nodes. */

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
static inline bool dag_is_leaf(DagOp op) { return op <= DAG_BLOCK_ADDRESS; }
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
