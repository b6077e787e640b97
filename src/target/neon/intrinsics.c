/* Builds the intrinsics that a target's table lists: each as one instruction, or from the DAG's own operations. */
#include "dag/build/interleave.h"
#include "dag/node/make.h"
#include "target/neon/neon.h"

enum { HALF_BITS = 64, WHOLE_BITS = 128, MOST_TABLES = 4 };

typedef struct Call {
  Dag *dag;
  const NamedCall *named;
  const NeonIntrinsic *row;
  uint8_t row_number;
  const Value *arguments;
  int64_t constant;
} Call;

static void require(const Call *call, bool is_right) { named_require(call->dag, call->named, is_right); }

/* ---- Signatures ---- */

static const IrType *element_of(const IrType *type) { return type->kind == IR_TYPE_VECTOR ? type->element : type; }

static bool has_lanes(const Call *call, const IrType *type) {
  MachineType lane = value_exact_type(call->dag, element_of(type));
  if (element_of(type)->kind == IR_TYPE_INTEGER && element_of(type)->bits == 64) lane = TYPE_I64;
  return type_fits_word(lane) && call->row->lanes >> lane & 1;
}

static bool is_register(const Call *call, const IrType *type) {
  return type->kind == IR_TYPE_VECTOR && (type->bits == HALF_BITS || type->bits == WHOLE_BITS) && has_lanes(call, type);
}

static bool is_integers(const IrType *type, uint64_t count, uint32_t bits) {
  return type->kind == IR_TYPE_VECTOR && type->count == count && type->element->kind == IR_TYPE_INTEGER &&
         type->element->bits == bits && type->bits <= WHOLE_BITS;
}

static bool match_constant(Dag *dag, Value value, int64_t *constant) {
  return element_of(value.type)->kind == IR_TYPE_INTEGER &&
         dag_match_constant(dag, value_lane(dag, value, 0).parts[0], constant);
}

static bool fits_letter(const Call *call, char letter, const IrType *type, const IrType *principal) {
  const IrType *lane = element_of(principal);
  switch (letter) {
  case 'V': return type == principal && is_register(call, type);
  case 'H': return type == principal && is_register(call, type) && type->bits == HALF_BITS;
  case 'Q': return type == principal && is_register(call, type) && type->bits == WHOLE_BITS;
  case 'X': return type == principal && (type == lane ? has_lanes(call, type) : is_register(call, type));
  case 'W': return is_integers(type, principal->count, 2 * lane->bits);
  case 'P': return is_integers(type, principal->count / 2, 2 * lane->bits);
  case 'D': return is_integers(type, principal->bits / 32, 32);
  case 'S':
    return type == lane || (type->kind == IR_TYPE_INTEGER && lane->kind == IR_TYPE_INTEGER && type->bits > lane->bits);
  case 'I': return principal == lane ? type->kind == IR_TYPE_INTEGER : is_integers(type, principal->count, lane->bits);
  case 'c': return element_of(type)->kind == IR_TYPE_INTEGER;
  default: return type->kind == IR_TYPE_INTEGER && type->bits == (letter == 'w' ? 32 : 64);
  }
}

static bool fits_signature(Call *call) {
  const char *signature = call->row->signature;
  if (!signature) return true;
  size_t length = strlen(signature), first = strcspn(signature, "VHQX") % length;
  if (length != 1 + (size_t)call->named->count) return false;
  const IrType *principal = first ? call->arguments[first - 1].type : call->named->type;
  if (!fits_letter(call, signature[first], principal, principal)) return false;
  for (size_t i = 0; i < length; i++)
    if (!fits_letter(call, signature[i], i ? call->arguments[i - 1].type : call->named->type, principal)) return false;
  return signature[length - 1] != 'c' || match_constant(call->dag, call->arguments[length - 2], &call->constant);
}

/* ---- Instructions ---- */

/* Lanes of 8 bytes are held as scalars if there is only one, or if the target has no such integers. */
static bool is_unpacked(const Dag *dag, const IrType *type) {
  return type->kind == IR_TYPE_VECTOR && !value_is_packed(dag, type);
}

static const IrType *in_words(Dag *dag, const IrType *type) {
  return value_vector_type(dag, value_integer_type(dag, 32), type->bits / 32);
}

static MachineType register_type(Dag *dag, const IrType *type) {
  if (!is_unpacked(dag, type)) return value_shape(dag, type).type;
  return type->element->kind == IR_TYPE_INTEGER ? TYPE_V2I64 : TYPE_V2F64;
}

static Value make_instruction(const Call *call, const IrType *type, const Value *operands, unsigned count) {
  Dag *dag = call->dag;
  DagNode node = {.op = NEON_NODE_UNARY + count - 1, .type = register_type(dag, type), .detail = call->row_number};
  node.c = (uint32_t)call->constant;
  for (unsigned i = 0; i < count; i++) {
    const IrType *given = operands[i].type;
    Value packed = is_unpacked(dag, given) ? value_bitcast(dag, operands[i], in_words(dag, given)) : operands[i];
    node.operands[i] = dag_bitcast(dag, register_type(dag, given), packed.parts[0]);
  }
  DagValue result = dag_make(dag, node);
  if (!is_unpacked(dag, type)) return value_single(dag, type, result);
  return value_bitcast(dag, value_single(dag, in_words(dag, type), dag_bitcast(dag, TYPE_V4I32, result)), type);
}

/* A count is from 1 to the result's bits; ARMv7 negates it. One to the left, whose lanes keep their size, is less. */
static Value build_instruction(Call *call) {
  const NamedCall *named = call->named;
  bool has_count = strchr(call->row->signature, 'c');
  if (has_count) {
    int64_t bits = named->type->element->bits;
    bool narrows = named->type != call->arguments->type;
    require(call,
            call->constant >= (narrows ? -bits : 0) && call->constant < bits + narrows && (call->constant || !narrows));
    if (call->constant < 0) call->constant = -call->constant;
  }
  return make_instruction(call, named->type, call->arguments, named->count - has_count);
}

static Value concatenate(Dag *dag, Value low, Value high) {
  int32_t lanes[SHORT_VECTOR_BYTES];
  for (int32_t i = 0; i < SHORT_VECTOR_BYTES; i++) lanes[i] = i;
  return value_shuffle(dag, value_vector_type(dag, low.type->element, 2 * low.type->count), low, high, lanes);
}

static Value build_pairwise(Call *call) {
  if (call->named->type->bits == WHOLE_BITS) return build_instruction(call);
  require(call, call->named->type->count > 1);
  Value both = concatenate(call->dag, call->arguments[0], call->arguments[1]);
  return make_instruction(call, call->named->type, (Value[]){both, both}, 2);
}

/* The arguments are tables and then indices; a "tbx" starts with what an index past the tables gives. */
static Value build_look_up(const Call *call) {
  Dag *dag = call->dag;
  const IrType *type = call->named->type;
  uint32_t count = call->named->count, first = strstr(call->row->name, "tbx") != NULL;
  require(call, count >= first + 2 && count <= first + MOST_TABLES + 1 && is_register(call, type));
  const IrType *table_type = call->arguments[first].type;
  for (uint32_t i = 0; i < count; i++)
    require(call, call->arguments[i].type == (i < first || i == count - 1 ? type : table_type));
  require(call, is_register(call, table_type) && table_type->bits >= type->bits);

  Value indices = call->arguments[count - 1], result = value_integer(dag, type, 0);
  int64_t size = (int64_t)table_type->count;
  for (uint32_t i = first; i < count - 1; i += SHORT_VECTOR_BYTES / (uint32_t)size) {
    Value table = call->arguments[i];
    if (table_type->bits == HALF_BITS)
      table = concatenate(dag, table, i + 2 < count ? call->arguments[i + 1] : value_integer(dag, table_type, 0));
    Value operands[] = {table, value_binary_constant(dag, DAG_SUB, indices, size * (i - first))};
    result = value_binary(dag, DAG_OR, make_instruction(call, type, operands, 2), result);
  }
  if (!first) return result;
  return value_select(dag, value_compare_constant(dag, IR_ULT, indices, size * (count - 2)), result,
                      call->arguments[0]);
}

/* ---- Formulas ---- */

/* Floats are added in pairs. */
static Value build_reduction(const Call *call) {
  Dag *dag = call->dag;
  DagOp op = call->row->code;
  Value vector = call->arguments[0];
  if (op == DAG_FADD) {
    Value lanes[4];
    for (uint32_t i = 0; i < vector.type->count; i++) lanes[i] = value_lane(dag, vector, i);
    for (size_t count = (size_t)vector.type->count / 2; count; count /= 2)
      for (size_t i = 0; i < count; i++) lanes[i] = value_binary(dag, op, lanes[2 * i], lanes[2 * i + 1]);
    return lanes[0];
  }
  Value result = value_reduce(dag, op, vector);
  if (result.type == call->named->type) return result;
  return value_resize(dag, result, call->named->type, DAG_ZERO_EXTEND);
}

static Value widened(const Call *call, unsigned argument) {
  Value vector = call->arguments[argument];
  const IrType *lane = value_integer_type(call->dag, 2 * vector.type->element->bits);
  return value_resize(call->dag, vector, value_with_element(call->dag, vector.type, lane), call->row->code);
}

static Value build_conversion(const Call *call) {
  Value rounded = call->row->code ? value_unary(call->dag, call->row->code, call->arguments[0]) : call->arguments[0];
  return value_convert_saturating(call->dag, call->row->kind == NEON_TO_SIGNED, rounded, call->named->type);
}

static Value build_insertion(const Call *call) {
  Dag *dag = call->dag;
  const IrType *type = call->named->type;
  int64_t bits = type->element->bits;
  require(call, call->constant >= -bits && call->constant <= bits);
  int64_t count = call->constant < 0 ? -call->constant : call->constant;
  if (count == bits) return call->arguments[0];
  DagOp shift = call->constant < 0 ? DAG_LSHR : call->row->code;
  Value kept = shift == DAG_SHL ? value_bit_range(dag, type, 0, (uint32_t)count)
                                : value_bit_range(dag, type, (uint32_t)(bits - count), (uint32_t)bits);
  kept = value_binary(dag, DAG_AND, call->arguments[0], kept);
  return value_binary(dag, DAG_OR, kept, value_binary_constant(dag, shift, call->arguments[1], count));
}

/* ---- Memory ---- */

/* The two targets order these differently. An alignment comes last of the integers, and is not needed. */
typedef struct Transfer {
  DagValue address;
  const IrType *type;
  Value vectors[MOST_INTERLEAVED];
  unsigned count;
  uint32_t lane;
  bool loads;
} Transfer;

static Transfer find_transfer(const Call *call) {
  Transfer transfer = {0};
  int64_t lane = -1;
  for (const Value *argument = call->arguments; argument < call->arguments + call->named->count; argument++) {
    if (argument->type->kind == IR_TYPE_POINTER) {
      transfer.address = argument->parts[0];
    } else if (argument->type->kind == IR_TYPE_VECTOR) {
      require(call, transfer.count < MOST_INTERLEAVED && (!transfer.type || transfer.type == argument->type));
      transfer.type = argument->type;
      transfer.vectors[transfer.count++] = *argument;
    } else if (lane < 0) {
      require(call, match_constant(call->dag, *argument, &lane));
    }
  }
  const IrType *result = call->named->type;
  transfer.loads = result->is_sized;
  if (transfer.loads) {
    bool is_several = result->kind == IR_TYPE_STRUCT;
    uint64_t count = is_several ? result->count : 1;
    require(call,
            count >= 1 && count <= MOST_INTERLEAVED && transfer.count == (call->row->code == NEON_ONE_LANE) * count);
    transfer.count = (unsigned)count;
    if (!transfer.type) transfer.type = is_several ? result->members[0] : result;
    for (unsigned i = 0; i < count; i++) require(call, (is_several ? result->members[i] : result) == transfer.type);
  }
  require(call, transfer.address && transfer.count && is_register(call, transfer.type));
  require(call, call->row->code != NEON_ONE_LANE || (uint64_t)lane < transfer.type->count);
  require(call, call->row->code != NEON_INTERLEAVED || transfer.count > 1);
  require(call, call->row->code != NEON_EVERY_LANE || transfer.loads);
  transfer.lane = call->row->code == NEON_ONE_LANE ? (uint32_t)lane : 0;
  return transfer;
}

static void transfer_one(Dag *dag, NeonAccess access, Transfer *transfer, unsigned index) {
  const IrType *type = transfer->type, *piece = access == NEON_CONSECUTIVE ? type : type->element;
  DagValue address = dag_binary_constant(dag, DAG_ADD, transfer->address, index * (int64_t)piece->size);
  Value *vector = &transfer->vectors[index];
  if (!transfer->loads) {
    value_store(dag, address, piece == type ? *vector : value_lane(dag, *vector, transfer->lane), 1, 0);
    return;
  }
  Value loaded = value_load(dag, piece, address, 1, 0);
  if (access != NEON_ONE_LANE) {
    *vector = piece == type ? loaded : value_splat(dag, type, loaded);
    return;
  }
  vector->parts = arena_copy(dag->arena, vector->parts, vector->count * sizeof(DagValue));
  *vector = value_with_lane_at(dag, *vector, loaded, value_integer(dag, value_integer_type(dag, 32), transfer->lane));
}

static Value build_access(const Call *call) {
  Dag *dag = call->dag;
  Transfer transfer = find_transfer(call);
  if (call->row->code != NEON_INTERLEAVED)
    for (unsigned i = 0; i < transfer.count; i++) transfer_one(dag, call->row->code, &transfer, i);
  else if (transfer.loads)
    value_load_interleaved(dag, transfer.type, transfer.address, transfer.vectors, transfer.count);
  else
    value_store_interleaved(dag, transfer.address, transfer.vectors, transfer.count);
  if (!transfer.loads) return (Value){0};
  uint32_t each = transfer.vectors->count;
  Value result = value_new(dag, call->named->type, each * transfer.count);
  for (uint32_t i = 0; i < result.count; i++) result.parts[i] = transfer.vectors[i / each].parts[i % each];
  return result;
}

static Value build(Call *call) {
  Dag *dag = call->dag;
  switch ((NeonKind)call->row->kind) {
  case NEON_INSTRUCTION:
  case NEON_ACCUMULATING: return build_instruction(call);
  case NEON_PAIRWISE: return build_pairwise(call);
  case NEON_LOOK_UP: return build_look_up(call);
  case NEON_OPERATION:
    return call->named->count == 1 ? value_unary(dag, call->row->code, call->arguments[0])
                                   : value_binary(dag, call->row->code, call->arguments[0], call->arguments[1]);
  case NEON_REDUCTION: return build_reduction(call);
  case NEON_LONG_SUM:
    return value_resize(dag, value_reduce(dag, DAG_ADD, widened(call, 0)), call->named->type, call->row->code);
  case NEON_LONG_PRODUCT: {
    Value left = widened(call, 0);
    return value_binary(dag, DAG_MUL, left, widened(call, 1));
  }
  case NEON_TO_SIGNED:
  case NEON_TO_UNSIGNED: return build_conversion(call);
  case NEON_INSERTION: return build_insertion(call);
  default: return build_access(call);
  }
}

bool neon_build_intrinsic(Dag *dag, const NamedCall *named, String prefix, const NeonIntrinsic *table, size_t count,
                          Value *result) {
  if (!string_starts_with(named->name, prefix)) return false;
  String rest = {named->name.bytes + prefix.length, named->name.length - prefix.length};
  for (size_t i = 0; i < count; i++) {
    if (!rest.length || rest.bytes[0] != table[i].name[0]) continue;
    String name = string_of(table[i].name);
    if (!string_starts_with(rest, name) || (rest.length > name.length && rest.bytes[name.length] != '.')) continue;
    Call call = {dag, named, &table[i], (uint8_t)i, named->arguments, 0};
    if (!fits_signature(&call)) continue;
    *result = build(&call);
    return true;
  }
  return false;
}

/* ---- Selection ---- */

MirInst *neon_select_intrinsic(Selector *selector, const DagNode *node, const NeonIntrinsic *table) {
  const NeonIntrinsic *row = &table[node->detail];
  uint32_t count = (uint32_t)(node->op - NEON_NODE_UNARY) + 1, skipped = row->kind == NEON_ACCUMULATING;
  MirOperand operands[4] = {skipped ? mir_def_tied(selector->root, (uint8_t)count) : mir_def(selector->root)};
  MachineType type = node->type;
  for (uint32_t i = 0; i < count; i++) {
    operands[1 + i] = select_use(selector, node->operands[(i + skipped) % count]);
    type = MAX(type, dag_type(selector->dag, node->operands[i]));
  }
  return select_add_with(selector, row->code, type, operands, 1 + count);
}

MirInst *neon_select_interleaved(Selector *selector, const DagNode *node, unsigned opcode, Register first,
                                 Vreg address) {
  bool loads = node->op == DAG_LOAD_INTERLEAVED;
  const DagValue *stored = loads ? NULL : selector->dag->lists.items + node->a + 1;
  uint32_t count = loads ? node->b : node->b - 1;
  MirInst *inst =
      select_add(selector, opcode + count - 2, loads ? node->type : dag_type(selector->dag, *stored), 1 + count);
  inst->operands[1] = mir_use(address);
  for (uint32_t i = 0; i < count; i++)
    inst->operands[i ? i + 1 : 0] = loads ? mir_def_fixed(selector->root + i, first + i)
                                          : mir_use_fixed(select_value(selector, stored[i]), first + i);
  return inst;
}
