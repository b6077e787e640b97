/* The DAG's operations, and the one table of what each of them is like. The order of the rows means nothing, but that
 * UNDEF is 0. */
#ifndef BELAY_DAG_NODE_OP_H
#define BELAY_DAG_NODE_OP_H

#include "support/base.h"

typedef enum DagFlag {
  DAG_READS = 1 << 0,     /* Reads memory: may move within its memory epoch, and goes if unused. */
  DAG_PINNED = 1 << 1,    /* Has an effect: stays where it is, used or not. */
  DAG_REFERENCE = 1 << 2, /* A safepoint may change its bits. Only ever set in a gc function. */
  DAG_DERIVED = 1 << 3,   /* A reference that need not point at the start of its object. */
  DAG_LISTED = 1 << 4,    /* Its operands are in `lists`: a is the start, b the count. */
  DAG_DISJOINT = 1 << 5,  /* An OR whose operands share no bit, and so an ADD too. */
} DagFlag;

/* These share a word with the DagFlags that every node of the operation has. */
typedef enum DagOpTrait {
  DAG_OP_FLAGS = DAG_READS | DAG_PINNED | DAG_LISTED,

  /* How its nodes are made. */
  DAG_OP_RENAMES = 1 << 6,    /* Its value may be in the register of its operand, or be made with that. */
  DAG_OP_PER_THREAD = 1 << 7, /* A call may return on another thread, so this is neither reused nor moved across one. */
  DAG_OP_LEAF = 1 << 8,       /* Shared by the whole function, and in no block. */
  DAG_OP_GIVEN = 1 << 9,      /* No instruction of its own computes it. */
  DAG_OP_ALWAYS_LEGAL = 1 << 10, /* At every type that the target has, unless Custom. */
  DAG_OP_BY_OPERAND = 1 << 11,   /* Its action is looked up by the type of the value that it takes. */
  DAG_OP_TWO_RESULTS = 1 << 12,
  DAG_OP_GIVES_TRUTH = 1 << 13,      /* As its second result. */
  DAG_OP_KEEPS_REFERENCES = 1 << 14, /* Gives a reference if an operand is one. */
  DAG_OP_COMMUTES = 1 << 15,

  /* Its families. */
  DAG_OP_INTEGER = 1 << 16,    /* Computes on integers. Among those: */
  DAG_OP_BINARY = 1 << 17,     /* two operands, one result, and no saturation; */
  DAG_OP_ELEMENTARY = 1 << 18, /* no bit of the result depends on a higher bit of either operand; */
  DAG_OP_LOGIC = 1 << 19,
  DAG_OP_SHIFT = 1 << 20,
  DAG_OP_ROTATION = 1 << 21,
  DAG_OP_LANE_SHIFT = 1 << 22,
  DAG_OP_DIVISION = 1 << 23,
  DAG_OP_EXTREME = 1 << 24,
  DAG_OP_CHECKED_SUM = 1 << 25, /* an addition or subtraction that tells of overflow. */
  DAG_OP_FLOAT = 1 << 26,       /* Computes on floats of its own type. Among those: */
  DAG_OP_ROUNDING = 1 << 27,    /* to a whole number. */
  DAG_OP_CONVERSION = 1 << 28,  /* Does what a cast of the IR does, to or from a float. */
  DAG_OP_CROSSES_LANES = 1 << 29,
  DAG_OP_MEMORY = 1 << 30, /* Its `detail` is a DagAccess. */
} DagOpTrait;

/* Name, number of operands, traits; then what the operands are, and what the fields after them hold.
 * An operation on a vector type works lane by lane. Both operands of an operation have the node's type unless
 * said otherwise. Of a commutative operation or a comparison, a constant operand is the second. */
// clang-format off
#define DAG_BINARY_     (DAG_OP_INTEGER | DAG_OP_BINARY)
#define DAG_ELEMENTARY_ (DAG_BINARY_ | DAG_OP_ELEMENTARY)
#define DAG_LOGIC_      (DAG_ELEMENTARY_ | DAG_OP_LOGIC | DAG_OP_COMMUTES)
#define DAG_SHIFT_      (DAG_BINARY_ | DAG_OP_SHIFT)
#define DAG_EXTREME_    (DAG_BINARY_ | DAG_OP_EXTREME | DAG_OP_COMMUTES)
#define DAG_PAIR_       (DAG_OP_INTEGER | DAG_OP_TWO_RESULTS)
#define DAG_CHECKED_    (DAG_PAIR_ | DAG_OP_GIVES_TRUTH)
#define DAG_ROUNDING_   (DAG_OP_FLOAT | DAG_OP_ROUNDING)
#define DAG_OPS(X) \
  /* Leaves. */ \
  X(UNDEF,             0, DAG_OP_LEAF) \
  X(CONSTANT,          0, DAG_OP_LEAF)  /* dag_integer: an integer, sign-extended, or the bits of an F32 or F64 */ \
  X(WIDE_CONSTANT,     0, DAG_OP_LEAF)  /* a: index in `pool`; a vector, F80 or F128 */ \
  X(GLOBAL,            0, DAG_OP_LEAF)  /* a: index in `globals`, b: signed offset, which is 0 unless dag_is_local */ \
  X(SLOT,              0, DAG_OP_LEAF)  /* a: SlotId, b: signed offset */ \
  X(POOL_ADDRESS,      0, DAG_OP_LEAF)  /* a: index in `pool` */ \
  X(BLOCK_ADDRESS,     0, DAG_OP_LEAF)  /* a: index in `globals` of a function, b: a block's address_id */ \
  /* What the stages after selection understand without the target. */ \
  X(RESULT,            1, DAG_OP_GIVEN | DAG_OP_RENAMES)  /* the node that this is a further result of */ \
  X(INCOMING,          0, DAG_OP_GIVEN) \
      /* a: the Register that holds it; these open the entry block and landing blocks */ \
  X(PHI,               0, DAG_OP_GIVEN)  /* a: start in `lists` of one value for each predecessor */ \
  X(COPY,              1, DAG_OP_ALWAYS_LEGAL | DAG_PINNED) \
      /* pinned: never moved, merged or cancelled; same register bank on both sides */ \
  X(KEEP_ALIVE,        1, DAG_OP_ALWAYS_LEGAL | DAG_PINNED) \
  X(TRUNCATE,          1, DAG_OP_ALWAYS_LEGAL | DAG_OP_RENAMES) \
  X(ANY_EXTEND,        1, DAG_OP_ALWAYS_LEGAL | DAG_OP_RENAMES) \
      /* both: scalar; neither changes a bit of the register */ \
  X(REINTERPRET,       1, DAG_OP_ALWAYS_LEGAL | DAG_OP_RENAMES) \
      /* between types of one register bank, keeping the low bits */ \
  X(CALL,              0, 0)  /* a: index in `calls`; a terminator if it can unwind to a pad, or is a tail call */ \
  X(RETURN,            0, 0)  /* a: index in `calls` of a DagCall whose operands are the results */ \
  X(JUMP,              0, 0) \
  X(UNREACHABLE,       0, 0) \
  /* Integers. A shift count has the node's type and is less than its width; a rotation's is taken modulo it. */ \
  X(ADD,               2, DAG_ELEMENTARY_ | DAG_OP_COMMUTES | DAG_OP_KEEPS_REFERENCES) \
  X(SUB,               2, DAG_ELEMENTARY_ | DAG_OP_KEEPS_REFERENCES) \
  X(MUL,               2, DAG_ELEMENTARY_ | DAG_OP_COMMUTES) \
  X(AND,               2, DAG_LOGIC_ | DAG_OP_KEEPS_REFERENCES) \
  X(OR,                2, DAG_LOGIC_) \
  X(XOR,               2, DAG_LOGIC_) \
  X(SHL,               2, DAG_SHIFT_) \
  X(LSHR,              2, DAG_SHIFT_) \
  X(ASHR,              2, DAG_SHIFT_) \
  X(ROTL,              2, DAG_BINARY_ | DAG_OP_ROTATION) \
  X(ROTR,              2, DAG_BINARY_ | DAG_OP_ROTATION) \
  X(SHL_LANES,         2, DAG_BINARY_ | DAG_OP_LANE_SHIFT) \
  X(LSHR_LANES,        2, DAG_BINARY_ | DAG_OP_LANE_SHIFT) \
  X(ASHR_LANES,        2, DAG_BINARY_ | DAG_OP_LANE_SHIFT) \
      /* all three: vector, one I32 count for every lane */ \
  X(FSHL,              3, DAG_OP_INTEGER) \
  X(FSHR,              3, DAG_OP_INTEGER) \
      /* both: high, low, count modulo the width */ \
  X(UDIV,              2, DAG_BINARY_ | DAG_OP_DIVISION) \
  X(SDIV,              2, DAG_BINARY_ | DAG_OP_DIVISION) \
  X(UREM,              2, DAG_BINARY_ | DAG_OP_DIVISION) \
  X(SREM,              2, DAG_BINARY_ | DAG_OP_DIVISION) \
  X(UMULH,             2, DAG_BINARY_ | DAG_OP_COMMUTES) \
  X(SMULH,             2, DAG_BINARY_ | DAG_OP_COMMUTES) \
  X(UMIN,              2, DAG_EXTREME_) \
  X(UMAX,              2, DAG_EXTREME_) \
  X(SMIN,              2, DAG_EXTREME_) \
  X(SMAX,              2, DAG_EXTREME_) \
  X(ABS,               1, DAG_OP_INTEGER) \
  X(UADD_SAT,          2, DAG_OP_INTEGER | DAG_OP_COMMUTES) \
  X(SADD_SAT,          2, DAG_OP_INTEGER | DAG_OP_COMMUTES) \
  X(USUB_SAT,          2, DAG_OP_INTEGER) \
  X(SSUB_SAT,          2, DAG_OP_INTEGER) \
  X(CTPOP,             1, DAG_OP_INTEGER) \
  X(BSWAP,             1, DAG_OP_INTEGER) \
  X(BITREVERSE,        1, DAG_OP_INTEGER) \
  X(CTLZ,              1, DAG_OP_INTEGER) \
  X(CTTZ,              1, DAG_OP_INTEGER) \
      /* both: detail is 1 if the operand is not zero */ \
  X(ZERO_EXTEND,       1, DAG_OP_INTEGER | DAG_OP_ALWAYS_LEGAL) \
  X(SIGN_EXTEND,       1, DAG_OP_INTEGER | DAG_OP_ALWAYS_LEGAL) \
      /* both: scalar */ \
  /* Two results. */ \
  X(UDIVREM,           2, DAG_PAIR_ | DAG_OP_DIVISION) \
  X(SDIVREM,           2, DAG_PAIR_ | DAG_OP_DIVISION) \
      /* both: quotient, remainder */ \
  X(UMUL_WIDE,         2, DAG_PAIR_ | DAG_OP_COMMUTES) \
  X(SMUL_WIDE,         2, DAG_PAIR_ | DAG_OP_COMMUTES) \
      /* both: low half, high half */ \
  X(UADD_OVERFLOW,     2, DAG_CHECKED_ | DAG_OP_CHECKED_SUM | DAG_OP_COMMUTES) \
  X(SADD_OVERFLOW,     2, DAG_CHECKED_ | DAG_OP_CHECKED_SUM | DAG_OP_COMMUTES) \
  X(USUB_OVERFLOW,     2, DAG_CHECKED_ | DAG_OP_CHECKED_SUM) \
  X(SSUB_OVERFLOW,     2, DAG_CHECKED_ | DAG_OP_CHECKED_SUM) \
  X(UMUL_OVERFLOW,     2, DAG_CHECKED_ | DAG_OP_COMMUTES) \
  X(SMUL_OVERFLOW,     2, DAG_CHECKED_ | DAG_OP_COMMUTES) \
      /* both: result, truth value */ \
  X(ADD_PAIR,          0, DAG_PAIR_ | DAG_LISTED) \
  X(SUB_PAIR,          0, DAG_PAIR_ | DAG_LISTED) \
      /* both: a is the start in `lists` of low, high, low, high; results low, high */ \
  X(ADD_WORDS,         0, 0) \
  X(SUB_WORDS,         0, 0) \
      /* both: the same with more words, and as many results; never expanded */ \
  X(SHL_PAIR,          3, DAG_PAIR_) \
  X(LSHR_PAIR,         3, DAG_PAIR_) \
  X(ASHR_PAIR,         3, DAG_PAIR_) \
      /* all three: low, high, a count below twice the width; results low, high */ \
  /* Floats. */ \
  X(FADD,              2, DAG_OP_FLOAT | DAG_OP_COMMUTES) \
  X(FSUB,              2, DAG_OP_FLOAT) \
  X(FMUL,              2, DAG_OP_FLOAT | DAG_OP_COMMUTES) \
  X(FDIV,              2, DAG_OP_FLOAT) \
  X(FMA,               3, DAG_OP_FLOAT) \
  X(FNEG,              1, DAG_OP_FLOAT) \
  X(FABS,              1, DAG_OP_FLOAT) \
  X(FSQRT,             1, DAG_OP_FLOAT) \
  X(COPYSIGN,          2, DAG_OP_FLOAT) \
  X(FMINNUM,           2, DAG_OP_FLOAT) \
  X(FMAXNUM,           2, DAG_OP_FLOAT) \
  X(FMINIMUM,          2, DAG_OP_FLOAT) \
  X(FMAXIMUM,          2, DAG_OP_FLOAT) \
  X(FLOOR,             1, DAG_ROUNDING_) \
  X(CEIL,              1, DAG_ROUNDING_) \
  X(FTRUNC,            1, DAG_ROUNDING_) \
  X(RINT,              1, DAG_ROUNDING_) \
  X(NEARBYINT,         1, DAG_ROUNDING_) \
  X(ROUND,             1, DAG_ROUNDING_) \
  X(ROUNDEVEN,         1, DAG_ROUNDING_) \
  /* Conversions. On vectors they keep the number of lanes, except as said below. */ \
  X(FLOAT_TO_FLOAT,    1, DAG_OP_CONVERSION) \
  X(FLOAT_TO_SIGNED,   1, DAG_OP_CONVERSION) \
  X(FLOAT_TO_UNSIGNED, 1, DAG_OP_CONVERSION) \
  X(SIGNED_TO_FLOAT,   1, DAG_OP_CONVERSION) \
  X(UNSIGNED_TO_FLOAT, 1, DAG_OP_CONVERSION) \
  X(ROUND_TO_SIGNED,   1, 0)  /* scalar; in the current rounding mode; made only where it is legal */ \
  X(TO_DOUBLES,        1, 0)  /* of a V4F32 or a signed V4I32; detail: 0 the low lanes, or all, 1 the high */ \
  X(FROM_DOUBLES,      1, 0)  /* the inverse, into the low lanes; the others are unspecified */ \
  X(SATURATE,          1, 0) \
      /* float to the nearest integer towards zero that there is, and NaN to 0; detail: 1 if signed */ \
  X(BITCAST,           1, 0)  /* between register banks, at one size */ \
  X(HALF,              1, DAG_OP_BY_OPERAND) \
      /* detail: 0 low, 1 high; a scalar half the operand's size, of any bank; or the high half of a long vector, \
         whose low half is a REINTERPRET */ \
  X(JOIN,              2, 0)  /* low, high: the inverse */ \
  /* Choices. */ \
  X(COMPARE,           2, DAG_OP_BY_OPERAND) \
      /* detail: IrPredicate, integer or float; gives a truth value, or a vector of them */ \
  X(COMPARE_PAIR,      0, DAG_OP_BY_OPERAND | DAG_LISTED) \
      /* operands as for ADD_PAIR, whose type decides the action; detail: an integer ordering */ \
  X(SELECT,            3, DAG_OP_KEEPS_REFERENCES)  /* scalar truth value, if true, if false */ \
  X(SELECT_LANES,      3, 0)  /* vector of truth values, if true, if false */ \
  /* Vectors. */ \
  X(SPLAT,             1, DAG_OP_CROSSES_LANES) \
  X(SCALAR_TO_VECTOR,  1, DAG_OP_CROSSES_LANES)  /* sets lane 0 and leaves the others unspecified */ \
  X(EXTRACT_LANE,      1, DAG_OP_CROSSES_LANES | DAG_OP_BY_OPERAND)  /* detail: the lane */ \
  X(INSERT_LANE,       2, DAG_OP_CROSSES_LANES)  /* vector, scalar; detail: the lane */ \
  X(SHUFFLE,           2, DAG_OP_CROSSES_LANES) \
      /* c: index in `pool` of a byte for each lane: which lane of the two, or 0xff for any */ \
  X(ZERO_EXTEND_HALF,  1, DAG_OP_CROSSES_LANES) \
  X(SIGN_EXTEND_HALF,  1, DAG_OP_CROSSES_LANES) \
      /* both: a short vector; doubles the width of its low lanes, or if `detail` is 1, of its high ones; a long \
         result has room for all of them */ \
  X(NARROW,            2, DAG_OP_CROSSES_LANES) \
      /* low, high: truncates the lanes of both to half their width, into one vector; a short result of long \
         operands has only the first one's; detail: the extension that would undo it, or 0 */ \
  X(SIGN_BITS,         1, DAG_OP_CROSSES_LANES | DAG_OP_BY_OPERAND)  /* an I32 with the top bit of each lane */ \
  X(REDUCE,            1, DAG_OP_CROSSES_LANES) \
      /* detail: ADD or an extreme; combines all lanes. The action is the vector's. */ \
  /* Lanes of 32 or 64 bits that add up to the total of something, each 64 bits for their own. Never expanded. */ \
  X(SUM_DISTANCES,     2, DAG_OP_CROSSES_LANES)  /* of the distances between the unsigned bytes of two vectors */ \
  X(SUM_PRODUCTS,      2, DAG_OP_CROSSES_LANES)  /* of the products of their signed lanes of 16 bits */ \
  /* Up to four vectors whose lanes take turns in memory. detail: 1 for their low halves only. Never expanded. */ \
  X(LOAD_INTERLEAVED,  1, 0)  /* address; b: the number of results */ \
  X(STORE_INTERLEAVED, 0, 0)  /* a: start in `lists` of the address and the vectors */ \
  /* Memory. `detail` is a DagAccess. */ \
  X(LOAD,              1, DAG_OP_MEMORY | DAG_OP_ALWAYS_LEGAL | DAG_READS)  /* address */ \
  X(STORE,             2, DAG_OP_MEMORY | DAG_OP_ALWAYS_LEGAL | DAG_OP_BY_OPERAND | DAG_PINNED)  /* address, value */ \
  X(MASKED_LOAD,       2, DAG_OP_MEMORY | DAG_READS)  /* address, vector of truth values; the other lanes are zero */ \
  X(MASKED_STORE,      3, DAG_OP_MEMORY | DAG_OP_BY_OPERAND | DAG_PINNED) \
      /* value, vector of truth values, address */ \
  X(ATOMIC_UPDATE,     2, DAG_OP_MEMORY | DAG_PINNED)  /* address, value; c: IrUpdate; gives the old value */ \
  X(COMPARE_EXCHANGE,  3, DAG_OP_MEMORY | DAG_OP_TWO_RESULTS | DAG_OP_GIVES_TRUTH | DAG_PINNED) \
      /* address, expected, new; gives the old value and whether it matched */ \
  /* Two words, low first, in one access. */ \
  X(LOAD_PAIR,         1, DAG_OP_MEMORY | DAG_OP_TWO_RESULTS | DAG_PINNED)  /* address */ \
  X(STORE_PAIR,        3, DAG_OP_MEMORY | DAG_OP_BY_OPERAND | DAG_PINNED)  /* address, low, high */ \
  X(EXCHANGE_PAIR,     0, DAG_OP_MEMORY | DAG_PINNED | DAG_LISTED) \
      /* a: start in `lists` of the address, the expected words and the new; gives the old, and whether they matched */ \
  X(FENCE,             0, DAG_OP_MEMORY | DAG_PINNED) \
  X(PREFETCH,          1, DAG_OP_MEMORY | DAG_PINNED)  /* address; b: 1 for a write, c: locality from 0 to 3 */ \
  X(THREAD_LOCAL,      0, DAG_OP_PER_THREAD) \
      /* a: index in `globals`; detail: the IrTlsModel to use; gives its address */ \
  X(THREAD_POINTER,    0, DAG_OP_PER_THREAD) \
  /* The frame. */ \
  X(ALLOCATE,          1, DAG_OP_ALWAYS_LEGAL | DAG_PINNED) \
      /* bytes, a multiple of the stack's alignment; b: alignment; gives the address */ \
  X(STACK_SAVE,        0, DAG_OP_ALWAYS_LEGAL | DAG_PINNED) \
  X(STACK_RESTORE,     1, DAG_OP_ALWAYS_LEGAL | DAG_PINNED) \
  X(FRAME_ADDRESS,     0, DAG_OP_ALWAYS_LEGAL) \
  X(RETURN_ADDRESS,    0, DAG_OP_ALWAYS_LEGAL | DAG_READS) \
  X(TRAP,              0, DAG_OP_ALWAYS_LEGAL | DAG_PINNED)  /* detail: a DagTrap; of a check, `a` is its kind */ \
  /* Terminators that the target selects. */ \
  X(BRANCH,            1, 0)  /* truth value; successors: true, false */ \
  X(TABLE_JUMP,        1, 0)  /* an index that is in range, as wide as a pointer; b: index in `tables` */ \
  X(INDIRECT_JUMP,     1, 0)  /* address; a function has at most one, and its successors have no other predecessor */
// clang-format on

typedef enum DagOp {
#define X(name, ...) DAG_##name,
  DAG_OPS(X)
#undef X
      DAG_FIRST_TARGET_OP /* A target numbers its own nodes from here. */
} DagOp;

/* A target's own operations have no traits. */
extern const uint32_t dag_op_traits[UINT8_MAX + 1];
extern const uint8_t dag_operand_counts[DAG_FIRST_TARGET_OP];

/* Whether an operation has any of some traits. */
static inline bool dag_op_has(unsigned op, uint32_t traits) { return dag_op_traits[op] & traits; }
static inline bool dag_is_target_op(unsigned op) { return op >= DAG_FIRST_TARGET_OP; }
static inline bool dag_is_leaf(unsigned op) { return dag_op_has(op, DAG_OP_LEAF); }
static inline unsigned dag_result_count(unsigned op) { return dag_op_has(op, DAG_OP_TWO_RESULTS) ? 2 : 1; }
static inline bool dag_checks_overflow(unsigned op) { return (dag_op_traits[op] & DAG_CHECKED_) == DAG_CHECKED_; }

/* Each way of shifting has three operations. These lead from any of them to another. */
DagOp dag_plain_shift(DagOp shift);
DagOp dag_lane_shift(DagOp shift);
DagOp dag_pair_shift(DagOp shift);

/* Sets the low `bits` of `*result` to what an operation gives for two integers. False if it is none that can tell. */
bool dag_evaluate_op(DagOp op, unsigned bits, int64_t a, int64_t b, uint64_t *result);

typedef enum DagTrap { DAG_TRAP_PLAIN, DAG_TRAP_BREAKPOINT, DAG_TRAP_CHECK } DagTrap;

#endif
