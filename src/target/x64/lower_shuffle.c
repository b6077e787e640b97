/* Shuffles. Whatever its type, a shuffle is taken as a choice of bytes, and tried at the widest lanes that it keeps
 * together: first against the patterns that one instruction has, and then by steps that always come to an end.
 * Two inputs become two shuffles of one and a blend; bytes become words; words become double words.
 *
 * An instruction does to each half of a long vector what it does to a short one, so all this serves for those too. */
#include "target/x64/lower.h"

enum { ANY = -1, SECOND = 16 };

/* For each byte of the result: a byte of `a`, SECOND plus a byte of `b`, or ANY. */
typedef struct Shuffle {
  DagValue a, b;
  int8_t bytes[16];
} Shuffle;

static DagValue lower(Dag *dag, MachineType type, Shuffle shuffle);

static Shuffle undefined_shuffle(DagValue a, DagValue b) {
  Shuffle shuffle = {a, b, {0}};
  memset(shuffle.bytes, ANY, sizeof shuffle.bytes);
  return shuffle;
}

static Shuffle commuted(Shuffle shuffle) {
  Shuffle other = undefined_shuffle(shuffle.b, shuffle.a);
  for (unsigned i = 0; i < 16; i++)
    if (shuffle.bytes[i] != ANY) other.bytes[i] = (int8_t)(shuffle.bytes[i] ^ SECOND);
  return other;
}

bool x64_bytes_as_lanes(const int8_t *bytes, int count, int size, int lanes[]) {
  for (int i = 0; i < count; i++) {
    int byte = bytes[i], *lane = &lanes[i / size];
    if (i % size == 0) *lane = ANY;
    if (byte == ANY) continue;
    if (byte % size != i % size || (*lane != ANY && *lane != byte / size)) return false;
    *lane = byte / size;
  }
  return true;
}

static bool as_lanes(const Shuffle *shuffle, int size, int lanes[16]) {
  return x64_bytes_as_lanes(shuffle->bytes, 16, size, lanes);
}

static void set_lane(Shuffle *shuffle, int size, int lane, int source) {
  for (int i = 0; i < size; i++) shuffle->bytes[lane * size + i] = (int8_t)(source == ANY ? ANY : source * size + i);
}

/* Whether byte `i` may be taken from `source`. With one input, it stands for both. */
static bool allows(const Shuffle *shuffle, int i, int source) {
  return shuffle->bytes[i] == ANY || shuffle->bytes[i] == (shuffle->b ? source : source % SECOND);
}

static unsigned four_lanes(const int lanes[4]) {
  unsigned immediate = 0;
  for (int i = 0; i < 4; i++) immediate |= (unsigned)((lanes[i] == ANY ? i : lanes[i]) & 3) << 2 * i;
  return immediate;
}

static DagValue byte_constant(Dag *dag, MachineType like, const int8_t bytes[16]) {
  uint8_t repeated[LONG_VECTOR_BYTES];
  for (unsigned i = 0; i < sizeof repeated; i++) repeated[i] = (uint8_t)bytes[i % 16];
  return dag_wide_constant(dag, type_with_lane(like, TYPE_I8), repeated);
}

static DagValue mask_constant(Dag *dag, MachineType like, unsigned set_bytes) {
  int8_t bytes[16];
  for (unsigned i = 0; i < 16; i++) bytes[i] = set_bytes >> i & 1 ? -1 : 0;
  return byte_constant(dag, like, bytes);
}

static unsigned bytes_from(const Shuffle *shuffle, int input) {
  unsigned set = 0;
  for (unsigned i = 0; i < 16; i++)
    set |= (unsigned)(shuffle->bytes[i] != ANY && shuffle->bytes[i] / SECOND == input) << i;
  return set;
}

static Shuffle part_from(const Shuffle *shuffle, int input) {
  Shuffle part = undefined_shuffle(input ? shuffle->b : shuffle->a, 0);
  FOR_EACH_BIT (i, bytes_from(shuffle, input)) part.bytes[i] = (int8_t)(shuffle->bytes[i] % SECOND);
  return part;
}

/* One instruction. */

static DagValue try_interleave(Dag *dag, MachineType type, const Shuffle *shuffle) {
  for (int variant = 0; variant < 8; variant++) {
    int size = 1 << variant % 4, start = variant / 4 * 8, i = 0;
    while (i < 16 && allows(shuffle, i, start + i / (2 * size) * size + i % size + i / size % 2 * SECOND)) i++;
    if (i == 16)
      return x64_binary(dag, (X64Opcode)(X64_PUNPCKLBW + variant), type, shuffle->a,
                        shuffle->b ? shuffle->b : shuffle->a);
  }
  return 0;
}

/* How far every byte moves toward the start, if they all move alike. */
static bool moves_alike(const Shuffle *shuffle, int *distance) {
  bool is_first = true;
  for (int i = 0; i < 16; i++) {
    if (shuffle->bytes[i] == ANY) continue;
    if (!is_first && shuffle->bytes[i] - i != *distance) return false;
    *distance = shuffle->bytes[i] - i;
    is_first = false;
  }
  return true;
}

static DagValue shift_bytes(Dag *dag, MachineType type, DagValue vector, int distance) {
  if (!distance) return dag_bitcast(dag, type, vector);
  return x64_unary(dag, distance > 0 ? X64_PSRLDQ : X64_PSLLDQ, type, vector,
                   (unsigned)(distance > 0 ? distance : -distance));
}

/* The bytes from `distance` on of `a`, and then the first of `b`. */
static DagValue try_window(Dag *dag, MachineType type, const Shuffle *shuffle) {
  DagValue second = shuffle->b ? shuffle->b : shuffle->a;
  for (int distance = 1; distance < 16; distance++) {
    int i = 0;
    while (i < 16 && allows(shuffle, i, i + distance)) i++;
    if (i < 16) continue;
    if (x64_has(dag, FEATURE_SSSE3))
      return x64_binary_immediate(dag, X64_PALIGNR, type, second, shuffle->a, (unsigned)distance);
    DagValue low = shift_bytes(dag, type, shuffle->a, distance);
    return x64_binary(dag, X64_POR, type, low, shift_bytes(dag, type, second, distance - 16));
  }
  return 0;
}

/* Every other byte or word: the lanes twice as wide, shifted and narrowed. */
static DagValue try_alternate(Dag *dag, MachineType type, const Shuffle *shuffle) {
  for (int variant = 0; variant < 4 && !type_is_long(type); variant++) {
    int size = 1 + variant / 2, skipped = variant % 2 * size, i = 0;
    while (i < 16 && allows(shuffle, i, i / size * 2 * size + i % size + skipped)) i++;
    if (i < 16) continue;
    MachineType narrow = size == 1 ? TYPE_V16I8 : TYPE_V8I16, wide = (MachineType)(narrow + 1);
    DagValue halves[2];
    for (unsigned half = 0; half < 2; half++) {
      halves[half] = half && !shuffle->b ? halves[0] : dag_bitcast(dag, wide, half ? shuffle->b : shuffle->a);
      if (skipped && (!half || shuffle->b))
        halves[half] = dag_binary_constant(dag, size == 1 ? DAG_LSHR : DAG_ASHR, halves[half], 8 * size);
    }
    if (skipped && size == 2) return x64_binary(dag, X64_PACKSSDW, type, halves[0], halves[1]);
    return dag_bitcast(dag, type,
                       dag_make(dag, (DagNode){.op = DAG_NARROW, .type = narrow, .a = halves[0], .b = halves[1]}));
  }
  return 0;
}

/* Two inputs. */

static bool is_mixed(const int pair[2]) { return pair[0] != ANY && pair[1] != ANY && pair[0] / 4 != pair[1] / 4; }

/* shufps takes two lanes of one register and then two of another. A half that needs both inputs is gathered first. */
static DagValue shuffle_two_by_words(Dag *dag, MachineType type, const Shuffle *shuffle, int lanes[16]) {
  if (is_mixed(lanes) && is_mixed(lanes + 2)) {
    int gathered[4], order[4];
    for (int i = 0; i < 4; i++) {
      order[i] = lanes[i] / 4 * 2 + i / 2;
      gathered[order[i]] = lanes[i];
    }
    DagValue both = x64_binary_immediate(dag, X64_SHUFPS, type, shuffle->a, shuffle->b, four_lanes(gathered));
    return x64_unary(dag, X64_PSHUFD, type, both, four_lanes(order));
  }
  DagValue sources[2];
  for (int half = 0; half < 2; half++) {
    int *pair = lanes + 2 * half, first = pair[0] == ANY ? pair[1] : pair[0], last = pair[1] == ANY ? first : pair[1];
    sources[half] = first < 4 ? shuffle->a : shuffle->b;
    if (first / 4 == last / 4) continue;
    sources[half] = x64_binary_immediate(dag, X64_SHUFPS, type, sources[half], last < 4 ? shuffle->a : shuffle->b,
                                         four_lanes((int[]){first, ANY, last, ANY}));
    pair[0] = 0;
    pair[1] = 2;
  }
  return x64_binary_immediate(dag, X64_SHUFPS, type, sources[0], sources[1], four_lanes(lanes));
}

/* Lanes that stay where they are. */
static DagValue try_blend(Dag *dag, MachineType type, const Shuffle *shuffle) {
  for (int size = 4; size >= 2; size /= 2) {
    int lanes[16], count = 16 / size, i = 0;
    unsigned from_second = 0;
    if (!as_lanes(shuffle, size, lanes)) continue;
    for (; i < count && (lanes[i] == ANY || lanes[i] % count == i); i++)
      from_second |= (unsigned)(lanes[i] >= count) << i;
    if (i < count) return 0;
    if (size == 4 && type_is_long(type)) from_second |= from_second << 4;
    return x64_binary_immediate(dag, size == 4 ? X64_BLENDPS : X64_PBLENDW, type, shuffle->a, shuffle->b, from_second);
  }
  return 0;
}

static DagValue try_low_lane(Dag *dag, MachineType type, const Shuffle *shuffle) {
  if (x64_has(dag, FEATURE_SSE41)) return try_blend(dag, type, shuffle);
  for (int size = 4; size <= 8; size += 4) {
    int i = 0;
    while (i < 16 && allows(shuffle, i, i < size ? i + SECOND : i)) i++;
    if (i == 16) return x64_binary(dag, size == 4 ? X64_MOVSS_INTO : X64_MOVSD_INTO, type, shuffle->a, shuffle->b);
  }
  return 0;
}

static DagValue shuffle_by_table(Dag *dag, MachineType type, const Shuffle *shuffle) {
  return x64_binary(dag, X64_PSHUFB, type, shuffle->a, byte_constant(dag, type, shuffle->bytes));
}

static DagValue shuffle_with_zero(Dag *dag, MachineType type, const Shuffle *shuffle) {
  Shuffle part = part_from(shuffle, 0);
  unsigned zeros = bytes_from(shuffle, 1);
  int distance = 0;
  if (moves_alike(&part, &distance)) {
    unsigned vacated = distance > 0 ? 0xffffU << (16 - distance) : (1U << -distance) - 1;
    if (!(zeros & ~vacated)) return shift_bytes(dag, type, part.a, distance);
  }
  if (distance && x64_has(dag, FEATURE_SSSE3)) return shuffle_by_table(dag, type, &part);
  DagValue placed = lower(dag, type, part);
  return x64_binary(dag, X64_PAND, type, placed, mask_constant(dag, type, ~zeros));
}

/* If the inputs take turns, each is put in order, and then they are interleaved. */
static DagValue try_turns(Dag *dag, MachineType type, const Shuffle *shuffle) {
  static const unsigned turns[] = {0x5555, 0x3333, 0x0f0f, 0x00ff};
  for (int variant = 3; variant >= 0; variant--) {
    if ((bytes_from(shuffle, 0) & ~turns[variant]) || (bytes_from(shuffle, 1) & turns[variant])) continue;
    int size = 1 << variant;
    Shuffle parts[2] = {undefined_shuffle(shuffle->a, 0), undefined_shuffle(shuffle->b, 0)};
    for (int i = 0; i < 16; i++)
      if (shuffle->bytes[i] != ANY)
        parts[i / size % 2].bytes[i / (2 * size) * size + i % size] = (int8_t)(shuffle->bytes[i] % SECOND);
    DagValue first = lower(dag, type, parts[0]);
    return x64_binary(dag, (X64Opcode)(X64_PUNPCKLBW + variant), type, first, lower(dag, type, parts[1]));
  }
  return 0;
}

static DagValue shuffle_two(Dag *dag, MachineType type, const Shuffle *shuffle) {
  static DagValue (*const patterns[])(Dag *, MachineType, const Shuffle *) = {try_interleave, try_low_lane};
  Shuffle other = commuted(*shuffle);
  DagValue result;
  int lanes[16], distance = 0;
  for (size_t i = 0; i < COUNT_OF(patterns); i++)
    if ((result = patterns[i](dag, type, shuffle)) || (result = patterns[i](dag, type, &other))) return result;
  if (x64_is_filled(dag, shuffle->b, 0)) return shuffle_with_zero(dag, type, shuffle);
  if (x64_is_filled(dag, shuffle->a, 0)) return shuffle_with_zero(dag, type, &other);
  if (as_lanes(shuffle, 4, lanes)) return shuffle_two_by_words(dag, type, shuffle, lanes);
  if ((result = try_window(dag, type, shuffle)) || (result = try_window(dag, type, &other)) ||
      (result = try_alternate(dag, type, shuffle)) || (result = try_alternate(dag, type, &other)))
    return result;

  Shuffle first = part_from(shuffle, 0), second = part_from(shuffle, 1);
  bool stays = moves_alike(&first, &distance) && !distance && moves_alike(&second, &distance) && !distance;
  if (!stays && ((result = try_turns(dag, type, shuffle)) || (result = try_turns(dag, type, &other)))) return result;
  if (!stays && x64_has(dag, FEATURE_SSSE3)) {
    DagValue a = shuffle_by_table(dag, type, &first);
    return x64_binary(dag, X64_POR, type, a, shuffle_by_table(dag, type, &second));
  }
  DagValue a = lower(dag, type, first), b = lower(dag, type, second);
  DagValue mask = mask_constant(dag, type, bytes_from(shuffle, 0));
  return x64_has(dag, FEATURE_AVX) ? x64_ternary(dag, X64_VPBLENDVB, type, b, a, mask)
                                   : x64_blend(dag, type, mask, a, b);
}

/* One input. */

/* Brings to each half the two double words that it draws on, and then orders the words within it. */
static DagValue try_within_halves(Dag *dag, MachineType type, DagValue vector, const int words[8]) {
  int gathered[4] = {ANY, ANY, ANY, ANY}, placed[8];
  for (int pass = 0; pass < 2; pass++) { /* What is in the right half already stays where it is. */
    for (int i = 0; i < 8; i++) {
      int source = words[i] / 2, start = i / 4 * 2;
      if (words[i] == ANY) placed[i] = ANY;
      if (words[i] == ANY || (source / 2 != i / 4) != pass) continue;
      int at = !pass                                                                                    ? source
               : gathered[start] == source || (gathered[start] == ANY && gathered[start + 1] != source) ? start
                                                                                                        : start + 1;
      if (gathered[at] != ANY && gathered[at] != source) return 0;
      gathered[at] = source;
      placed[i] = 2 * at + words[i] % 2;
    }
  }
  enum { UNCHANGED = 0xe4 };
  if (four_lanes(gathered) != UNCHANGED) vector = x64_unary(dag, X64_PSHUFD, type, vector, four_lanes(gathered));
  if (four_lanes(placed) != UNCHANGED) vector = x64_unary(dag, X64_PSHUFLW, type, vector, four_lanes(placed));
  if (four_lanes(placed + 4) != UNCHANGED) vector = x64_unary(dag, X64_PSHUFHW, type, vector, four_lanes(placed + 4));
  return vector;
}

static DagValue shuffle_one_by_words(Dag *dag, MachineType type, const Shuffle *shuffle, const int words[8]) {
  DagValue result = try_within_halves(dag, type, shuffle->a, words);
  if (result || (result = try_alternate(dag, type, shuffle)) || (result = try_window(dag, type, shuffle)))
    return result;
  /* What draws on only one half of the input always succeeds. */
  int from_low[8], from_high[8];
  unsigned low_bytes = 0;
  for (int i = 0; i < 8; i++) {
    from_low[i] = words[i] < 4 ? words[i] : ANY;
    from_high[i] = words[i] < 4 ? ANY : words[i];
    low_bytes |= (words[i] < 4 ? 3U : 0) << 2 * i;
  }
  DagValue low = try_within_halves(dag, type, shuffle->a, from_low);
  DagValue high = try_within_halves(dag, type, shuffle->a, from_high);
  return x64_blend(dag, type, mask_constant(dag, type, low_bytes), low, high);
}

/* Words whose bytes have changed places, as in a reversal. */
static DagValue try_swapped_bytes(Dag *dag, MachineType type, const Shuffle *shuffle) {
  Shuffle unswapped = *shuffle;
  int words[16];
  for (int i = 0; i < 16; i++) unswapped.bytes[i] = shuffle->bytes[i ^ 1];
  if (!as_lanes(&unswapped, 2, words)) return 0;
  DagValue vector = lower(dag, type, unswapped), low = x64_unary(dag, X64_PSRLW, type, vector, 8);
  return x64_binary(dag, X64_POR, type, low, x64_unary(dag, X64_PSLLW, type, vector, 8));
}

/* Doubles each byte into a word. If every pair in the result is one byte twice, shuffling those is all it takes;
 * otherwise each half of the result is made as words, and they are packed. */
static DagValue shuffle_one_by_bytes(Dag *dag, MachineType type, const Shuffle *shuffle) {
  DagValue low = x64_binary(dag, X64_PUNPCKLBW, TYPE_V8I16, shuffle->a, shuffle->a);
  DagValue high = x64_binary(dag, X64_PUNPCKHBW, TYPE_V8I16, shuffle->a, shuffle->a);
  Shuffle words = undefined_shuffle(low, high);
  int i = 0;
  for (; i < 8; i++) {
    int first = shuffle->bytes[2 * i], second = shuffle->bytes[2 * i + 1];
    if (first != ANY && second != ANY && first != second) break;
    set_lane(&words, 2, i, MAX(first, second));
  }
  if (i == 8) return lower(dag, type, words);

  DagValue halves[2];
  for (int half = 0; half < 2; half++) {
    for (i = 0; i < 8; i++) set_lane(&words, 2, i, shuffle->bytes[8 * half + i]);
    halves[half] = lower(dag, TYPE_V8I16, words);
  }
  return dag_bitcast(dag, type,
                     dag_make(dag, (DagNode){.op = DAG_NARROW, .type = TYPE_V16I8, .a = halves[0], .b = halves[1]}));
}

DagValue x64_try_broadcast(Dag *dag, MachineType type, DagValue vector, const int8_t *bytes) {
  for (int variant = 0, count = (int)type_size(type); variant < 4 && x64_has(dag, FEATURE_AVX2); variant++) {
    int i = 0;
    while (i < count && (bytes[i] == ANY || bytes[i] == i % (1 << variant))) i++;
    if (i < count) continue;
    DagValue low = type_is_long(type) ? dag_vector_half(dag, vector, 0) : vector;
    return x64_unary(dag, (X64Opcode)(X64_VPBROADCASTB + variant), type, low, 0);
  }
  return 0;
}

static DagValue shuffle_one(Dag *dag, MachineType type, const Shuffle *shuffle) {
  int lanes[16], distance = 0;
  bool is_shift = moves_alike(shuffle, &distance);
  if (is_shift && !distance) return dag_bitcast(dag, type, shuffle->a);
  DagValue result = type_is_long(type) ? 0 : x64_try_broadcast(dag, type, shuffle->a, shuffle->bytes);
  if (result) return result;
  if (as_lanes(shuffle, 4, lanes)) return x64_unary(dag, X64_PSHUFD, type, shuffle->a, four_lanes(lanes));
  if (is_shift) return shift_bytes(dag, type, shuffle->a, distance);
  if ((result = try_interleave(dag, type, shuffle))) return result;
  if (x64_has(dag, FEATURE_SSSE3)) return shuffle_by_table(dag, type, shuffle);
  if (as_lanes(shuffle, 2, lanes)) return shuffle_one_by_words(dag, type, shuffle, lanes);
  if ((result = try_alternate(dag, type, shuffle)) || (result = try_window(dag, type, shuffle))) return result;
  return (result = try_swapped_bytes(dag, type, shuffle)) ? result : shuffle_one_by_bytes(dag, type, shuffle);
}

/* How many of a vector's first bytes have a value. One that is being built from scalars has only some. */
static int defined_bytes(const Dag *dag, DagValue vector, unsigned depth) {
  const DagNode *node = dag_node(dag, vector);
  if (node->op == DAG_UNDEF) return 0;
  if (type_is_long((MachineType)node->type)) return 16;
  if (type_is_float((MachineType)node->type)) return (int)type_size((MachineType)node->type);
  if (node->op == DAG_SCALAR_TO_VECTOR) return (int)type_size(type_lane((MachineType)node->type));
  if (!depth) return 16;
  if (node->op == DAG_REINTERPRET) return defined_bytes(dag, node->a, depth - 1);
  if (node->op != X64_NODE_BINARY || node->c < X64_PUNPCKLBW || node->c > X64_PUNPCKLQDQ) return 16;
  int size = 1 << (node->c - X64_PUNPCKLBW);
  int first = defined_bytes(dag, node->a, depth - 1), second = defined_bytes(dag, node->b, depth - 1);
  return first <= size && second <= size ? size + second : 16;
}

static DagValue lower(Dag *dag, MachineType type, Shuffle shuffle) {
  int defined[2] = {defined_bytes(dag, shuffle.a, 4), shuffle.b ? defined_bytes(dag, shuffle.b, 4) : 0};
  for (int i = 0; i < 16; i++) {
    int8_t *byte = &shuffle.bytes[i];
    if (*byte != ANY && *byte % SECOND >= defined[*byte / SECOND]) *byte = ANY;
    if (*byte != ANY && shuffle.a == shuffle.b) *byte %= SECOND;
  }
  bool uses_a = bytes_from(&shuffle, 0), uses_b = bytes_from(&shuffle, 1);
  if (uses_a && uses_b) return shuffle_two(dag, type, &shuffle);
  if (!uses_a && !uses_b) return dag_undef(dag, type);
  Shuffle one = part_from(&shuffle, uses_b);
  return shuffle_one(dag, type, &one);
}

DagValue x64_shuffle_bytes(Dag *dag, MachineType type, DagValue a, DagValue b, const int8_t bytes[16]) {
  Shuffle shuffle = {a, b, {0}};
  memcpy(shuffle.bytes, bytes, sizeof shuffle.bytes);
  return lower(dag, type, shuffle);
}

DagValue x64_lower_shuffle(Dag *dag, const DagNode *node) {
  MachineType type = (MachineType)node->type;
  Shuffle shuffle = undefined_shuffle(node->a, node->b);
  for (unsigned lane = 0; lane < type_lanes(type); lane++) {
    uint8_t source = dag->pool.items[node->c].bytes[lane];
    set_lane(&shuffle, (int)type_size(type_lane(type)), (int)lane, source == 0xff ? ANY : source);
  }
  return lower(dag, type, shuffle);
}
