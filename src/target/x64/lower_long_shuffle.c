/* Shuffles of long vectors, with AVX2. Few instructions move anything from one half of a register to the other, and
 * none moves less than 4 bytes so. The rest is done by bringing each byte to its half first, or afterwards. */
#include "target/x64/lower.h"

enum { ANY = -1, HALF = SHORT_VECTOR_BYTES, WHOLE = LONG_VECTOR_BYTES };

/* For each byte of the result: a byte of the first input, WHOLE plus a byte of the second, or ANY. The inputs' halves
 * are numbered from 0 to 3 in the same way. */
typedef struct Shuffle {
  DagValue inputs[2];
  int8_t bytes[WHOLE];
} Shuffle;

static bool as_lanes(const Shuffle *shuffle, int size, int lanes[8]) {
  return x64_bytes_as_lanes(shuffle->bytes, WHOLE, size, lanes);
}

/* The set of halves that one half of the result draws on. */
static unsigned halves_read(const Shuffle *shuffle, int half) {
  unsigned set = 0;
  for (int i = half * HALF; i < (half + 1) * HALF; i++)
    if (shuffle->bytes[i] != ANY) set |= 1U << shuffle->bytes[i] / HALF;
  return set;
}

static bool stays_in_halves(const Shuffle *shuffle) {
  return !(halves_read(shuffle, 0) & 0xa) && !(halves_read(shuffle, 1) & 0x5);
}

static Shuffle part_from(const Shuffle *shuffle, int input) {
  Shuffle part = {{shuffle->inputs[input], 0}, {0}};
  for (int i = 0; i < WHOLE; i++) {
    int8_t byte = shuffle->bytes[i];
    part.bytes[i] = (int8_t)(byte != ANY && byte / WHOLE == input ? byte % WHOLE : ANY);
  }
  return part;
}

/* Whether both halves are shuffled alike, each within itself; if so, as x64_shuffle_bytes is told. */
static bool is_repeated(const Shuffle *shuffle, int8_t pattern[HALF]) {
  memset(pattern, ANY, HALF);
  for (int i = 0; i < WHOLE; i++) {
    int8_t byte = shuffle->bytes[i], within = (int8_t)(byte / WHOLE * HALF + byte % HALF);
    if (byte == ANY) continue;
    if (byte / HALF % 2 != i / HALF || (pattern[i % HALF] != ANY && pattern[i % HALF] != within)) return false;
    pattern[i % HALF] = within;
  }
  return true;
}

static DagValue try_repeated(Dag *dag, MachineType type, const Shuffle *shuffle) {
  int8_t pattern[HALF];
  return is_repeated(shuffle, pattern) ? x64_shuffle_bytes(dag, type, shuffle->inputs[0], shuffle->inputs[1], pattern)
                                       : 0;
}

/* Two of the inputs' halves, as one vector. */
static DagValue pick_halves(Dag *dag, MachineType type, const Shuffle *shuffle, unsigned low, unsigned high) {
  DagValue first = shuffle->inputs[low / 2], second = shuffle->inputs[high / 2];
  if (low % 2 == 0 && high == low + 1) return first;
  if (low % 2 == 0 && high % 2) return x64_binary_immediate(dag, X64_BLENDPS, type, first, second, 0xf0);
  if (low % 2) return x64_binary_immediate(dag, X64_VPERM2F128, type, first, second, 1 | (2 + high % 2) << 4);
  DagValue low_half = dag_vector_half(dag, first, 0);
  return dag_join_vectors(dag, low_half, dag_vector_half(dag, second, 0));
}

static DagValue try_whole_halves(Dag *dag, MachineType type, const Shuffle *shuffle) {
  int halves[8];
  return as_lanes(shuffle, HALF, halves) ? pick_halves(dag, type, shuffle, (unsigned)halves[0], (unsigned)halves[1])
                                         : 0;
}

/* Of one input, in lanes of 8 or 4 bytes. */
static DagValue try_permutation(Dag *dag, MachineType type, const Shuffle *shuffle) {
  int lanes[8];
  if (as_lanes(shuffle, 8, lanes)) {
    unsigned immediate = 0;
    for (int i = 0; i < 4; i++) immediate |= (unsigned)(lanes[i] == ANY ? i : lanes[i]) << 2 * i;
    return x64_unary(dag, X64_VPERMQ, type, shuffle->inputs[0], immediate);
  }
  if (!as_lanes(shuffle, 4, lanes)) return 0;
  DagValue indices = dag_wide_constant(dag, TYPE_V8I32, (const uint8_t *)lanes);
  return x64_binary(dag, X64_VPERMD, type, indices, shuffle->inputs[0]);
}

/* Any shuffle that stays in its halves. A byte that is ANY becomes zero. */
static DagValue shuffle_by_tables(Dag *dag, MachineType type, const Shuffle *shuffle) {
  DagValue parts[2] = {0};
  for (int input = 0; input < 2 && shuffle->inputs[input]; input++) {
    DagValue table = dag_wide_constant(dag, TYPE_V32I8, (const uint8_t *)part_from(shuffle, input).bytes);
    parts[input] = x64_binary(dag, X64_PSHUFB, type, shuffle->inputs[input], table);
  }
  return parts[1] ? x64_binary(dag, X64_POR, type, parts[0], parts[1]) : parts[0];
}

static int8_t exchange_middle(int8_t byte) {
  int quarter = byte / 8 % 4;
  return (int8_t)(byte == ANY || quarter == 0 || quarter == 3 ? byte : byte ^ 0x18);
}

/* Taking every other lane, or interleaving, is a repeated shuffle with an exchange after it, or before. */
static DagValue try_exchange(Dag *dag, MachineType type, const Shuffle *shuffle) {
  Shuffle inner = *shuffle;
  for (int i = 0; i < WHOLE; i++) inner.bytes[i] = shuffle->bytes[exchange_middle((int8_t)i)];
  DagValue result = try_repeated(dag, type, &inner);
  if (result) return x64_unary(dag, X64_VPERMQ, type, result, X64_MIDDLE_EXCHANGED);

  int8_t pattern[HALF];
  for (int i = 0; i < WHOLE; i++) inner.bytes[i] = exchange_middle(shuffle->bytes[i]);
  if (!is_repeated(&inner, pattern)) return 0;
  for (int i = 0; i < 2 && inner.inputs[i]; i++)
    inner.inputs[i] = x64_unary(dag, X64_VPERMQ, type, inner.inputs[i], X64_MIDDLE_EXCHANGED);
  return try_repeated(dag, type, &inner);
}

/* If each half of the result draws on at most two, those are brought there first. */
static DagValue try_gathering(Dag *dag, MachineType type, const Shuffle *shuffle) {
  unsigned read[2] = {halves_read(shuffle, 0), halves_read(shuffle, 1)};
  if (count_bits(read[0]) > 2 || count_bits(read[1]) > 2) return 0;
  Shuffle inner = {{pick_halves(dag, type, shuffle, lowest_bit(read[0]), lowest_bit(read[1])), 0}, {0}};
  if (count_bits(read[0]) + count_bits(read[1]) > 2)
    inner.inputs[1] = pick_halves(dag, type, shuffle, highest_bit(read[0]), highest_bit(read[1]));
  for (int i = 0; i < WHOLE; i++) {
    int8_t byte = shuffle->bytes[i];
    bool is_second = (unsigned)(byte / HALF) != lowest_bit(read[i / HALF]);
    inner.bytes[i] = (int8_t)(byte == ANY ? ANY : is_second * WHOLE + i / HALF * HALF + byte % HALF);
  }
  DagValue result = try_repeated(dag, type, &inner);
  return result ? result : shuffle_by_tables(dag, type, &inner);
}

static DagValue lower(Dag *dag, MachineType type, const Shuffle *shuffle);

/* Each input is put in order, and then they are blended. */
static DagValue blend_parts(Dag *dag, MachineType type, const Shuffle *shuffle) {
  Shuffle first = part_from(shuffle, 0), second = part_from(shuffle, 1);
  DagValue a = lower(dag, type, &first), b = lower(dag, type, &second);
  int lanes[8];
  if (as_lanes(shuffle, 4, lanes)) {
    unsigned from_second = 0;
    for (int i = 0; i < 8; i++) from_second |= (unsigned)(lanes[i] >= 8) << i;
    return x64_binary_immediate(dag, X64_BLENDPS, type, a, b, from_second);
  }
  uint8_t mask[WHOLE];
  for (int i = 0; i < WHOLE; i++) mask[i] = second.bytes[i] == ANY ? 0 : UINT8_MAX;
  return x64_ternary(dag, X64_VPBLENDVB, type, a, b, dag_wide_constant(dag, TYPE_V32I8, mask));
}

static DagValue lower(Dag *dag, MachineType type, const Shuffle *shuffle) {
  int lanes[8];
  DagValue result = try_repeated(dag, type, shuffle);
  if (result) return result;
  bool is_single = !shuffle->inputs[1], moves_words = as_lanes(shuffle, 4, lanes);
  if (is_single && (result = x64_try_broadcast(dag, type, shuffle->inputs[0], shuffle->bytes))) return result;
  if (is_single && moves_words) return try_permutation(dag, type, shuffle);
  if (stays_in_halves(shuffle))
    return moves_words ? blend_parts(dag, type, shuffle) : shuffle_by_tables(dag, type, shuffle);
  if (!halves_read(shuffle, 0) || !halves_read(shuffle, 1)) { /* The unused half may as well be the same. */
    Shuffle doubled = *shuffle;
    for (int i = 0; i < WHOLE; i++) doubled.bytes[i] = (int8_t)MAX(shuffle->bytes[i], shuffle->bytes[i ^ HALF]);
    return lower(dag, type, &doubled);
  }
  if ((result = try_whole_halves(dag, type, shuffle)) || (result = try_exchange(dag, type, shuffle))) return result;
  return !moves_words && (result = try_gathering(dag, type, shuffle)) ? result : blend_parts(dag, type, shuffle);
}

/* Declines, and so is done by halves, where that saves joining short vectors only to take them apart. */
DagValue x64_lower_long_shuffle(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  int size = (int)type_size(type_lane(type));
  Shuffle shuffle = {{node->a, dag_op(dag, node->b) == DAG_UNDEF ? 0 : node->b}, {0}};
  for (int i = 0; i < WHOLE; i++) {
    uint8_t lane = dag->pool.items[node->c].bytes[i / size];
    shuffle.bytes[i] = (int8_t)(lane == UINT8_MAX ? ANY : lane * size + i % size);
  }
  int lanes[8];
  bool is_joined = dag_op(dag, node->a) == DAG_JOIN && !stays_in_halves(&shuffle) && !as_lanes(&shuffle, 4, lanes);
  return is_joined || !halves_read(&shuffle, 1) ? 0 : lower(dag, type, &shuffle);
}
