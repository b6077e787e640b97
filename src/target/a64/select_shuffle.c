/* Selects shuffles: one permuting instruction if there is one, or else a look-up in a table. */
#include "target/a64/select.h"

enum { ANY_LANE = 0xff };

/* The lane, of both sources in a row, that a permuting instruction puts in a lane of its result. */
static unsigned permuted_lane(A64Opcode opcode, unsigned lane, unsigned count, unsigned argument) {
  switch (opcode) {
  case A64_V_UZP1:
  case A64_V_UZP2: return 2 * lane + (opcode == A64_V_UZP2);
  case A64_V_TRN1:
  case A64_V_TRN2: return (lane & ~1U) + (opcode == A64_V_TRN2) + lane % 2 * count;
  case A64_V_ZIP1:
  case A64_V_ZIP2: return lane / 2 + (opcode == A64_V_ZIP2 ? count / 2 : 0) + lane % 2 * count;
  case A64_V_REV16:
  case A64_V_REV32:
  case A64_V_REV64: return lane ^ ((count >> (1 + A64_V_REV64 - opcode)) - 1);
  case A64_V_EXT: return lane + argument;
  default: return argument;
  }
}

static bool select_permutation(Selector *selector, const DagNode *node, const uint8_t *lanes) {
  static const uint16_t opcodes[] = {A64_V_DUP_LANE, A64_V_EXT,  A64_V_ZIP1,  A64_V_ZIP2,  A64_V_UZP1, A64_V_UZP2,
                                     A64_V_TRN1,     A64_V_TRN2, A64_V_REV64, A64_V_REV32, A64_V_REV16};
  bool has_one_source = dag_op(selector->dag, node->b) == DAG_UNDEF;
  unsigned count = type_lanes(node->type), wrap = (has_one_source ? count : 2 * count) - 1, first = 0;
  while (first + 1 < count && lanes[first] == ANY_LANE) first++;
  for (size_t i = 0; i < COUNT_OF(opcodes); i++)
    for (unsigned swap = 0; swap <= wrap; swap += count) {
      A64Opcode opcode = opcodes[i];
      bool reverses = opcode == A64_V_REV16 || opcode == A64_V_REV32 || opcode == A64_V_REV64;
      unsigned argument = ((lanes[first] ^ swap) - (opcode == A64_V_EXT ? first : 0)) & wrap;
      bool matches = (argument < count || (opcode != A64_V_EXT && opcode != A64_V_DUP_LANE)) &&
                     (!reverses || count >> (1 + A64_V_REV64 - opcode) > 1);
      for (unsigned lane = 0; matches && lane < count; lane++)
        matches =
            lanes[lane] == ANY_LANE || (lanes[lane] ^ swap) == (permuted_lane(opcode, lane, count, argument) & wrap);
      if (!matches) continue;
      bool is_unary = opcode == A64_V_DUP_LANE || reverses;
      MirOperand operands[] = {a64_result(selector), select_use(selector, swap ? node->b : node->a), {0}};
      if (!is_unary) operands[2] = select_use(selector, swap || has_one_source ? node->a : node->b);
      select_add_with(selector, opcode, node->type, operands, is_unary ? 2 : 3)->immediate =
          opcode == A64_V_EXT ? argument << a64_log_size(type_lane(node->type)) : argument;
      return true;
    }
  return false;
}

/* One source with a single lane replaced. */
static bool select_replacement(Selector *selector, const DagNode *node, const uint8_t *lanes) {
  unsigned count = type_lanes(node->type);
  for (unsigned kept = 0; kept < 2; kept++) {
    uint64_t changed = 0;
    for (unsigned lane = 0; lane < count; lane++)
      if (lanes[lane] != ANY_LANE && lanes[lane] != kept * count + lane) changed |= BIT(lane);
    if (!is_power_of_two(changed)) continue;
    unsigned source = lanes[lowest_bit(changed)];
    MirInst *inst =
        SELECT_ADD(selector, A64_V_INS_LANE, node->type, mir_def_tied(selector->root, 2),
                   select_use(selector, node->operands[source / count]), select_use(selector, node->operands[kept]));
    inst->immediate = lowest_bit(changed);
    inst->scale = source % count;
    return true;
  }
  return false;
}

/* Tries for one instruction, with ever wider lanes for as long as neighbours move together. */
static bool select_wider_shuffle(Selector *selector, DagNode node, const uint8_t *given) {
  uint8_t lanes[16];
  memcpy(lanes, given, sizeof lanes);
  for (node.type = type_mask_of(node.type);; node.type++) {
    if (select_permutation(selector, &node, lanes) || select_replacement(selector, &node, lanes)) return true;
    if (node.type == TYPE_V2I64) return false;
    for (unsigned lane = 0; lane < type_lanes(node.type); lane += 2) {
      unsigned low = lanes[lane], high = lanes[lane + 1], pair = (low == ANY_LANE ? high : low) / 2;
      if ((low != ANY_LANE && low != 2 * pair) || (high != ANY_LANE && high != 2 * pair + 1)) return false;
      lanes[lane / 2] = low == ANY_LANE && high == ANY_LANE ? ANY_LANE : (uint8_t)pair;
    }
  }
}

/* The bytes that one source supplies; the other indices are out of range. */
static MirOperand table_indices(Selector *selector, MachineType type, const uint8_t *lanes, unsigned source) {
  unsigned size = type_size(type_lane(type)), count = type_lanes(type);
  uint8_t indices[16];
  for (unsigned byte = 0; byte < 16; byte++) {
    unsigned lane = lanes[byte / size];
    indices[byte] = lane / count == source ? (uint8_t)(lane % count * size + byte % size) : ANY_LANE;
  }
  return mir_use(select_pooled(selector, TYPE_V16I8, indices));
}

void a64_select_shuffle(Selector *selector, const DagNode *node) {
  PoolConstant lanes = selector->dag->pool.items[node->c];
  if (select_wider_shuffle(selector, *node, lanes.bytes)) return;
  bool has_one_source = dag_op(selector->dag, node->b) == DAG_UNDEF;
  Vreg first = has_one_source ? selector->root : select_temporary(selector, node->type);
  SELECT_ADD(selector, A64_V_TBL, node->type, mir_def(first), select_use(selector, node->a),
             table_indices(selector, node->type, lanes.bytes, 0));
  if (!has_one_source)
    SELECT_ADD(selector, A64_V_TBX, node->type, mir_def_tied(selector->root, 3), select_use(selector, node->b),
               table_indices(selector, node->type, lanes.bytes, 1), mir_use(first));
}
