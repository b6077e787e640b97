/* Custom lowering: the target's own nodes, and the means to make them. */
#ifndef BELAY_TARGET_X64_LOWER_H
#define BELAY_TARGET_X64_LOWER_H

#include "dag/node/make.h"
#include "target/x64/instructions.h"

/* The first three are one instruction each, whose opcode is in `c` and immediate in `detail`. So what is worked
 * out in the DAG, for a shuffle or an intrinsic, needs no selection of its own. */
// clang-format off
#define X64_NODES(X) \
  X(NULLARY, 0) X(UNARY, 1) X(BINARY, 2) \
  X(TERNARY, 0)       /* listed: likewise, for one with three operands */ \
  X(GATHER, 0)        /* listed: what is kept, base, indices, mask; `detail` is the scale's shift */ \
  X(TO_MEMORY, 1)     /* address: likewise, for one that has nothing but a memory operand */ \
  X(STORE_BYTES, 3)   /* bytes, mask, address */ \
  X(FLAG_OF, 2)       /* likewise, for one that sets the flags; gives the truth of condition `detail` */ \
  X(WITH_CARRY, 3)    /* two words and a truth value; `detail` is 1 to subtract; gives the result and its carry */ \
  X(READ_COUNTER, 1)  /* %ecx: likewise, for one that leaves two results in %eax and %edx */ \
  X(SEARCH_STRING, 0) /* listed: two vectors, each perhaps followed by its length; gives a mask or an index, and \
                         the truth of the condition in the upper half of `c` */
// clang-format on

typedef enum X64Node {
  X64_BEFORE_NODES = DAG_FIRST_TARGET_OP - 1,
#define X(name, operands) X64_NODE_##name,
  X64_NODES(X)
#undef X
} X64Node;

static inline DagValue x64_unary(Dag *dag, X64Opcode opcode, MachineType type, DagValue a, unsigned immediate) {
  return dag_make(dag, (DagNode){.op = X64_NODE_UNARY, .type = type, .detail = immediate, .a = a, .c = opcode});
}

static inline DagValue x64_binary_immediate(Dag *dag, X64Opcode opcode, MachineType type, DagValue a, DagValue b,
                                            unsigned immediate) {
  return dag_make(dag,
                  (DagNode){.op = X64_NODE_BINARY, .type = type, .detail = immediate, .a = a, .b = b, .c = opcode});
}

static inline DagValue x64_binary(Dag *dag, X64Opcode opcode, MachineType type, DagValue a, DagValue b) {
  return x64_binary_immediate(dag, opcode, type, a, b, 0);
}

static inline DagValue x64_ternary(Dag *dag, X64Opcode opcode, MachineType type, DagValue a, DagValue b, DagValue c) {
  uint32_t start = dag_list(dag, (DagValue[]){a, b, c}, 3);
  return dag_make(
      dag, (DagNode){.op = X64_NODE_TERNARY, .type = type, .flags = DAG_LISTED, .a = start, .b = 3, .c = opcode});
}

/* Counts on from the first of some rows: by the size of a type's lanes, or through X64_FLOAT's four. */
static inline X64Opcode x64_by_width(X64Opcode bytes, MachineType type) {
  return (X64Opcode)(bytes + lowest_bit(type_size(type_lane(type))));
}

static inline X64Opcode x64_by_precision(X64Opcode singles, MachineType type) {
  return (X64Opcode)(singles + (type_is_vector(type) ? 0 : 2) + (type_size(type_lane(type)) == 8));
}

/* For vpermq: exchanges the middle two quarters. It undoes how an instruction that works within each half of its
 * operands, as a pack does, leaves the lanes of two long vectors. */
enum { X64_MIDDLE_EXCHANGED = 0xd8 };

/* Appends a node that is legal after all. */
static inline DagValue x64_keep(Dag *dag, const DagNode *node) { return dag_keep(dag, *node); }

/* The one SSE instruction that does an operation on floats or vectors, if these features have it; otherwise 0. */
X64Opcode x64_direct_instruction(uint64_t features, DagOp op, MachineType type);

void x64_set_actions(DagTarget *target);

/* For a node whose action was looked up by a vector type, or that works on the bits of a float. 0 declines. */
DagValue x64_lower_vector(Dag *dag, const DagNode *node);
DagValue x64_lower_sign(Dag *dag, const DagNode *node);
DagValue x64_lower_conversion(Dag *dag, const DagNode *node);
DagValue x64_lower_narrow(Dag *dag, const DagNode *node);
DagValue x64_lower_shuffle(Dag *dag, const DagNode *node);
DagValue x64_lower_long_shuffle(Dag *dag, const DagNode *node);
bool x64_lower_wide_multiply(Dag *dag, const DagNode *node, DagValue results[]);

/* For each byte of a short vector, or alike for each half of a long one: a byte of `a`, 16 plus a byte of `b`, or -1
 * for any. */
DagValue x64_shuffle_bytes(Dag *dag, MachineType type, DagValue a, DagValue b, const int8_t bytes[16]);

/* For a choice of `count` bytes like that: the same among lanes of `size` bytes. False if it splits one. */
bool x64_bytes_as_lanes(const int8_t *bytes, int count, int size, int lanes[]);

/* With AVX2, if such a choice repeats the first lane of a vector. Otherwise 0. */
DagValue x64_try_broadcast(Dag *dag, MachineType type, DagValue vector, const int8_t *bytes);

/* Bounds on the lanes of an integer vector, as signed numbers. */
typedef struct X64Range {
  int64_t low, high;
} X64Range;

X64Range x64_lane_range(const Dag *dag, DagValue vector);

static inline X64Range x64_signed_range(unsigned bits) {
  return (X64Range){sign_extend(BIT(bits - 1), bits), (int64_t)low_bits(bits - 1)};
}

static inline bool x64_is_within(X64Range inner, X64Range outer) {
  return inner.low >= outer.low && inner.high <= outer.high;
}

/* Unsigned lanes must not be negative either, so `bits` as wide as the lanes does not always fit. */
static inline bool x64_lanes_fit(const Dag *dag, DagValue vector, unsigned bits, bool is_signed) {
  X64Range range = x64_lane_range(dag, vector);
  if (is_signed) return fits_signed(range.low, bits) && fits_signed(range.high, bits);
  return range.low >= 0 && fits_unsigned((uint64_t)range.high, bits);
}

static inline uint64_t x64_constant_lane(const Dag *dag, DagValue vector, unsigned lane) {
  size_t size = type_size(type_lane(dag_type(dag, vector)));
  uint64_t bits = 0;
  memcpy(&bits, dag->pool.items[dag_node(dag, vector)->a].bytes + lane * size, size);
  return bits;
}

/* Whether a vector is a constant with the same in every lane. */
static inline bool x64_match_uniform(const Dag *dag, DagValue vector, int64_t *lane) {
  if (dag_op(dag, vector) != DAG_WIDE_CONSTANT) return false;
  X64Range range = x64_lane_range(dag, vector);
  *lane = range.low;
  return range.low == range.high;
}

/* Whether a value is a wide constant whose bytes are all `byte`. */
static inline bool x64_is_filled(const Dag *dag, DagValue vector, uint8_t byte) {
  const DagNode *node = dag_node(dag, vector);
  const uint8_t *bytes = node->op == DAG_WIDE_CONSTANT ? dag->pool.items[node->a].bytes : NULL;
  return bytes && bytes[0] == byte && !memcmp(bytes, bytes + 1, type_size((MachineType)node->type) - 1);
}

/* Takes each bit from `if_set` or `if_clear`, as `mask` says. */
DagValue x64_blend(Dag *dag, MachineType type, DagValue mask, DagValue if_set, DagValue if_clear);

/* The same, for a mask whose lanes are all zeros or all ones. */
DagValue x64_choose_lanes(Dag *dag, MachineType type, DagValue mask, DagValue if_set, DagValue if_clear);

/* Adds or subtracts two words and a truth value, as `checked` does two words. The carry is the next value. */
DagValue x64_with_carry(Dag *dag, DagOp checked, DagValue a, DagValue b, DagValue carry);

bool x64_build_intrinsic(Dag *dag, const struct NamedCall *call, struct Value *result);

#endif
