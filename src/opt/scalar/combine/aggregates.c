/* Structures and vectors that are built only to be taken apart again. */
#include "analysis/constant_fold.h"
#include "opt/scalar/combine/combiner.h"

enum { MOST_INSERTIONS = 32, MOST_SPLIT_MEMBERS = 8, MOST_SPLIT_EDGES = 256 };

static IrValue emit_extraction(Combiner *c, const IrType *type, IrValue whole, const uint32_t *indices,
                               uint32_t count) {
  if (!count) return whole;
  IrPath *path = arena_allocate(c->function->arena, sizeof(IrPath) + count * sizeof *indices);
  memcpy(path->indices, indices, (path->count = count) * sizeof *indices);
  IrValue value = EMIT(c, IR_EXTRACTVALUE, type, whole);
  inst_of(c, value)->path = path;
  return value;
}

static bool is_checked_arithmetic(IrIntrinsic intrinsic, IrOp *op, uint32_t *flag) {
  static const struct {
    IrIntrinsic intrinsic;
    IrOp op;
    uint32_t flag;
  } table[] = {
      {IR_INTRINSIC_SADD_WITH_OVERFLOW, IR_ADD, IR_NO_SIGNED_WRAP},
      {IR_INTRINSIC_UADD_WITH_OVERFLOW, IR_ADD, IR_NO_UNSIGNED_WRAP},
      {IR_INTRINSIC_SSUB_WITH_OVERFLOW, IR_SUB, IR_NO_SIGNED_WRAP},
      {IR_INTRINSIC_USUB_WITH_OVERFLOW, IR_SUB, IR_NO_UNSIGNED_WRAP},
      {IR_INTRINSIC_SMUL_WITH_OVERFLOW, IR_MUL, IR_NO_SIGNED_WRAP},
      {IR_INTRINSIC_UMUL_WITH_OVERFLOW, IR_MUL, IR_NO_UNSIGNED_WRAP},
  };
  for (size_t i = 0; i < COUNT_OF(table); i++) {
    if (table[i].intrinsic != intrinsic) continue;
    *op = table[i].op;
    *flag = table[i].flag;
    return true;
  }
  return false;
}

bool match_checked_arithmetic(const Combiner *c, IrValue value, IrOp *op, uint32_t *flag) {
  const IrInst *inst = inst_of(c, value);
  return inst->op == IR_CALL && is_checked_arithmetic(inst->call->intrinsic, op, flag) &&
         is_small_integer(inst->type->members[0]);
}

static IrValue extract_member(Combiner *c, IrInst inst) {
  const IrPath *path = inst.path;
  IrValue whole = inst.operands[0];
  for (unsigned steps = 0; inst_of(c, whole)->op == IR_INSERTVALUE && steps < MOST_INSERTIONS; steps++) {
    const IrInst *insertion = inst_of(c, whole);
    uint32_t shared = MIN(path->count, insertion->path->count);
    if (memcmp(path->indices, insertion->path->indices, shared * sizeof(uint32_t)) != 0)
      whole = resolved(c, insertion->operands[0]);
    else if (insertion->path->count == shared)
      return emit_extraction(c, inst.type, resolved(c, insertion->operands[1]), path->indices + shared,
                             path->count - shared);
    else
      break;
  }
  if (whole != inst.operands[0]) return emit_extraction(c, inst.type, whole, path->indices, path->count);

  IrInst source = *inst_of(c, whole);
  IrOp op;
  uint32_t flag;
  if (source.op == IR_EXTRACTVALUE && inst_of(c, resolved(c, source.operands[0]))->op == IR_INSERTVALUE) {
    uint32_t outer = source.path->count, *indices = ARENA_ARRAY(c->scratch, uint32_t, outer + path->count);
    memcpy(indices, source.path->indices, outer * sizeof *indices);
    memcpy(indices + outer, path->indices, path->count * sizeof *indices);
    return emit_extraction(c, inst.type, resolved(c, source.operands[0]), indices, outer + path->count);
  }
  if (source.op == IR_SELECT && source.type->part_count <= MOST_SPLIT_MEMBERS) {
    IrValue if_true = emit_extraction(c, inst.type, source.operands[1], path->indices, path->count);
    IrValue if_false = emit_extraction(c, inst.type, source.operands[2], path->indices, path->count);
    return EMIT(c, IR_SELECT, inst.type, source.operands[0], if_true, if_false);
  }
  if (!has_one_use(c, whole) || !match_checked_arithmetic(c, whole, &op, &flag)) return 0;
  if (!path->indices[0]) return EMIT(c, op, inst.type, source.operands[1], source.operands[2]);
  return op == IR_SUB && flag == IR_NO_UNSIGNED_WRAP ? emit_compare(c, IR_ULT, source.operands[1], source.operands[2])
                                                     : 0;
}

/* The aggregate whose members a chain of insertions puts back where they were. */
static IrValue reassembled(const Combiner *c, IrValue value) {
  const IrType *type = type_of(c, value);
  IrValue whole = 0;
  uint64_t missing = low_bits((unsigned)type->count);
  if (type->count > MOST_SPLIT_MEMBERS) return 0;
  for (unsigned steps = 0; missing && value != whole; steps++) {
    const IrInst *insertion = inst_of(c, value);
    if (insertion->op != IR_INSERTVALUE || insertion->path->count != 1 || steps == MOST_SPLIT_MEMBERS) return 0;
    const IrInst *member = inst_of(c, insertion->operands[1]);
    if (member->op != IR_EXTRACTVALUE || member->path->count != 1 ||
        member->path->indices[0] != insertion->path->indices[0] || type_of(c, member->operands[0]) != type ||
        (whole && whole != member->operands[0]))
      return 0;
    whole = member->operands[0];
    missing &= ~BIT(insertion->path->indices[0]);
    value = insertion->operands[0];
  }
  return whole;
}

static IrValue extract_lane(Combiner *c, IrInst inst) {
  IrValue vector = inst.operands[0];
  uint64_t lane, other;
  if (!match_word(c, inst.operands[1], &lane) || lane >= type_of(c, vector)->count) return 0;
  for (unsigned steps = 0; steps < MOST_INSERTIONS; steps++) {
    const IrInst *source = inst_of(c, vector);
    if (source->op == IR_INSERTELEMENT && match_word(c, source->operands[2], &other)) {
      if (other == lane) return source->operands[1];
      vector = source->operands[0];
    } else if (source->op == IR_SHUFFLEVECTOR && source->lanes[lane] >= 0) {
      uint64_t width = type_of(c, source->operands[0])->count;
      vector = source->operands[(uint64_t)source->lanes[lane] / width];
      lane = (uint64_t)source->lanes[lane] % width;
    } else {
      break;
    }
  }
  return vector == inst.operands[0] ? 0 : ir_insert_get_member(c->function, c->at, vector, (uint32_t)lane);
}

IrValue combine_member(Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  if (inst->op == IR_INSERTVALUE) return is_poison(c, inst->operands[1]) ? inst->operands[0] : reassembled(c, value);
  return inst->op == IR_EXTRACTVALUE ? extract_member(c, *inst) : extract_lane(c, *inst);
}

/* ---- Phis ---- */

static IrValue member_on_edge(Combiner *c, IrBlockId from, IrValue whole, uint32_t index) {
  for (unsigned steps = 0; steps < MOST_INSERTIONS; steps++) {
    const IrInst *insertion = inst_of(c, whole);
    if (insertion->op != IR_INSERTVALUE || (insertion->path->count > 1 && insertion->path->indices[0] == index)) break;
    if (insertion->path->indices[0] == index) return resolved(c, insertion->operands[1]);
    whole = resolved(c, insertion->operands[0]);
  }
  return ir_insert_get_member(c->function, ir_block(c->function, from)->last, whole, index);
}

/* Two edges from one block must go on giving a phi the same value. */
static uint32_t twin_column(const Combiner *c, const IrBlockId *sources, uint32_t column) {
  uint32_t twin = column;
  while (twin-- && sources[twin] == sources[column])
    if (is_live_column(c, c->block, twin)) return twin;
  return column;
}

IrValue split_aggregate_phi(Combiner *c, IrValue value) {
  IrInst phi = *inst_of(c, value);
  if (LIKELY(!ir_is_aggregate(phi.type)) || phi.type->part_count > MOST_SPLIT_MEMBERS ||
      phi.type->count > MOST_SPLIT_MEMBERS || phi.operand_count > MOST_SPLIT_EDGES)
    return 0;
  bool gains = false;
  for (uint32_t column = 0; column < phi.operand_count; column++) {
    IrOp op = inst_of(c, phi.operands[column])->op;
    if (ir_is_terminator(op)) return 0;
    gains |= op == IR_INSERTVALUE || op == IR_CONSTANT;
  }
  if (!gains) return 0;
  const IrBlockId *sources = ir_junction(&c->edges, c->block)->sources;
  IrValue start = ir_block_start(c->function, c->block), whole = ir_undef(c->function, phi.type);
  for (uint32_t index = 0; index < phi.type->count; index++) {
    IrValue member = ir_edges_add_phi(&c->edges, c->block, ir_member_type(phi.type, index));
    ir_move_before(c->function, value, member);
    IrValue *row = inst_of(c, member)->operands;
    for (uint32_t column = 0; column < phi.operand_count; column++) {
      uint32_t twin = twin_column(c, sources, column);
      row[column] = !is_live_column(c, c->block, column) ? member
                    : twin != column                     ? row[twin]
                                     : member_on_edge(c, sources[column], phi.operands[column], index);
    }
    whole = ir_insert_set_member(c->function, start, whole, index, member);
  }
  return whole;
}
