/* NEON: what the vector units of AArch64 and ARMv7 have in common.
 * A vector of 8 bytes is the low half of a register, as any short vector is. */
#ifndef BELAY_TARGET_NEON_NEON_H
#define BELAY_TARGET_NEON_NEON_H

#include "dag/intrinsic/named.h"
#include "select/select.h"

/* The first of each target's own nodes: name, number of operands. */
// clang-format off
#define NEON_NODES(X) \
  X(UNARY, 1) X(BINARY, 2) X(TERNARY, 3) /* detail: a row of the target's intrinsics; c: a shift count, if it has one */ \
  X(SIGNED_PRODUCT, 2) X(UNSIGNED_PRODUCT, 2) /* twice as wide; detail: a bit for each operand's high half */
// clang-format on

enum {
  NEON_BEFORE_FIRST_NODE = DAG_FIRST_TARGET_OP - 1,
#define X(name, operands) NEON_NODE_##name,
  NEON_NODES(X)
#undef X
      NEON_NODE_END
};

enum {
  NEON_BYTES = 1 << TYPE_I8,
  NEON_MIDDLE = 1 << TYPE_I16 | 1 << TYPE_I32,
  NEON_SHORT = NEON_BYTES | NEON_MIDDLE,
  NEON_INTEGERS = NEON_SHORT | 1 << TYPE_I64,
  NEON_SINGLES = 1 << TYPE_F32,
  NEON_FLOATS = NEON_SINGLES | 1 << TYPE_F64,
  NEON_ANY = NEON_INTEGERS | NEON_FLOATS,
};

/* A constant that one instruction makes: in every lane, a byte, shifted and perhaps then inverted. */
typedef struct NeonByte {
  uint8_t value, shift, log_size;
  bool is_inverted;
} NeonByte;

bool neon_match_byte(const uint8_t bytes[16], NeonByte *byte);

/* ---- Intrinsics ---- */

/* How an intrinsic is built, and what its `code` is. */
typedef enum NeonKind {
  NEON_INSTRUCTION,  /* The target's opcode. */
  NEON_ACCUMULATING, /* Likewise; it works in place on its first argument. */
  NEON_PAIRWISE,     /* Likewise; it works on whole registers, so two short operands are joined. */
  NEON_LOOK_UP,      /* Likewise: one that looks up bytes in 16, or gives 0. */
  NEON_OPERATION,    /* A DagOp. */
  NEON_REDUCTION,    /* A DagOp. */
  NEON_LONG_SUM,     /* How the lanes are extended. */
  NEON_LONG_PRODUCT, /* Likewise. */
  NEON_TO_SIGNED,    /* The DagOp that rounds first, or 0. */
  NEON_TO_UNSIGNED,
  NEON_INSERTION, /* DAG_SHL or DAG_LSHR; a negative count reverses it. */
  NEON_MEMORY,    /* A NeonAccess. */
} NeonKind;

typedef enum NeonAccess { NEON_CONSECUTIVE, NEON_INTERLEAVED, NEON_ONE_LANE, NEON_EVERY_LANE } NeonAccess;

/* A signature has a letter for the result, and one for each argument:
 *
 *   V  a vector of 8 or 16 bytes, whose lanes are among `lanes`     H  the same, of 8 bytes     Q  of 16
 *   X  a V, or a scalar of such a lane
 *   W  as many lanes, twice as wide      P  half as many lanes, twice as wide      D  as many bytes, in lanes of 4
 *   S  the lane's type, or if that is an integer, any as wide or wider             I  an integer for each lane
 *   w  i32      l  i64      c  a constant, perhaps in every lane
 *
 * A look-up and an access to memory have no signature, since they take any number of vectors. */
typedef struct NeonIntrinsic {
  const char *name; /* Without the target's prefix, or the types after it. */
  const char *signature;
  uint8_t lanes; /* BIT(MachineType) */
  uint8_t kind;  /* NeonKind */
  uint16_t code;
} NeonIntrinsic;

/* Returns false if the call is of none of the table's, of which there are at most 256. */
bool neon_build_intrinsic(Dag *dag, const NamedCall *call, String prefix, const NeonIntrinsic *table, size_t count,
                          Value *result);

/* Adds the instruction for a node that names a row. Its type is the widest of the vectors that it takes and gives. */
MirInst *neon_select_intrinsic(Selector *selector, const DagNode *node, const NeonIntrinsic *table);

/* Adds an interleaved access of consecutive registers from `first`: that one, the address, and the others. */
MirInst *neon_select_interleaved(Selector *selector, const DagNode *node, unsigned opcode, Register first,
                                 Vreg address);

/* ---- Widening ---- */

typedef struct NeonHalf {
  DagValue vector;
  bool is_high;
} NeonHalf;

/* The half that an extension takes, from before any shuffle that only moved it down. */
NeonHalf neon_extended_half(const Dag *dag, const DagNode *extension);

/* A product of two extended halves, or 0 if a MUL's operands are not such. `can_mix` if one may be high and one low. */
DagValue neon_lower_product(Dag *dag, const DagNode *node, bool can_mix);

/* A SUM_DISTANCES, by the rows of a table that have these opcodes. */
DagValue neon_lower_distances(Dag *dag, const DagNode *node, const NeonIntrinsic *table, unsigned distance,
                              unsigned pairwise_sum);

/* A target has these instructions in this order, each signed and then unsigned. */
typedef enum NeonWideningKind {
  NEON_ADD_LONG, /* first + second */
  NEON_SUBTRACT_LONG,
  NEON_ADD_WIDE, /* wide + second */
  NEON_SUBTRACT_WIDE,
  NEON_ADD_PRODUCT, /* wide + first × second */
  NEON_SUBTRACT_PRODUCT,
  NEON_PRODUCT,
} NeonWideningKind;

typedef struct NeonWidening {
  NeonWideningKind kind;
  bool is_unsigned;
  DagValue wide;
  NeonHalf first, second;
} NeonWidening;

/* Whether one widening instruction computes the root, which is a vector. */
bool neon_match_widening(const Selector *selector, bool can_mix, NeonWidening *widening);
MirInst *neon_add_widening(Selector *selector, unsigned opcode, const NeonWidening *widening);

/* Adds `opcode`, or for a SUB the one after it, if the root adds or subtracts a product; otherwise returns NULL. */
MirInst *neon_select_accumulation(Selector *selector, unsigned opcode);

#endif
