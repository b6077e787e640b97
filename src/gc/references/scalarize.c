/* A value's parts are its references, and its largest members that hold none. Each composite value gets a scalar
 * twin for each part: one that an insertion, a shuffle, a phi or the like computes gets its operands' parts, or
 * the same operation on them; any other is taken apart where it is defined. Extractions then name the parts directly,
 * and a use across a safepoint or in deopt state gets a value put together again from them. So what never crosses a
 * safepoint stays as it was written, and twins that nothing needs go as dead code. */
#include "gc/references/scalarize.h"

#include "opt/opt.h"

typedef struct Scalarizer {
  GcBody *body;
  IrFunction *function;
  uint32_t old_count;
  IrValue **parts; /* For each old composite value. */
  IrValue *replacements;
  IndexVec phis;
  Table part_counts; /* By the bytes of a struct type's address. */
} Scalarizer;

/* Here and below, recursion follows a type, whose depth is limited. */
static uint32_t count_parts(Scalarizer *s, const IrType *type) {
  if (!gc_is_composite(type)) return 1;
  if (type->kind != IR_TYPE_STRUCT) return (uint32_t)type->count * count_parts(s, type->element);
  String key = {(const char *)&type->members, sizeof type->members};
  uint32_t count = table_find(&s->part_counts, key);
  if (count != TABLE_ABSENT) return count;
  count = 0;
  for (uint32_t i = 0; i < type->count; i++) count += count_parts(s, type->members[i]);
  return *table_enter(&s->part_counts, s->body->scratch, key) = count;
}

static IrValue *take_apart(IrFunction *function, IrValue anchor, IrValue value, IrValue *parts) {
  const IrType *type = ir_type_of(function, value);
  if (!gc_is_composite(type)) {
    *parts = value;
    return parts + 1;
  }
  for (uint32_t i = 0; i < type->count; i++)
    parts = take_apart(function, anchor, ir_insert_get_member(function, anchor, value, i), parts);
  return parts;
}

static IrValue put_together(IrFunction *function, IrValue anchor, const IrType *type, const IrValue **parts) {
  if (!gc_is_composite(type)) return *(*parts)++;
  IrValue whole = ir_zero(function, type);
  for (uint32_t i = 0; i < type->count; i++)
    whole = ir_insert_set_member(function, anchor, whole, i,
                                 put_together(function, anchor, ir_member_type(type, i), parts));
  return whole;
}

static IrValue *new_parts(Scalarizer *s, IrValue value) {
  return s->parts[value] = ARENA_ARRAY(s->body->scratch, IrValue, count_parts(s, ir_type_of(s->function, value)));
}

/* Of a value that has been visited, or that is not computed from parts. */
static const IrValue *parts_of(Scalarizer *s, IrValue value) {
  if (!s->parts[value]) take_apart(s->function, gc_after_definition(s->body, value), value, new_parts(s, value));
  return s->parts[value];
}

static IrValue *copy_parts(Scalarizer *s, IrValue to, IrValue from) {
  size_t size = count_parts(s, ir_type_of(s->function, to)) * sizeof(IrValue);
  return s->parts[to] = arena_copy(s->body->scratch, parts_of(s, from), size);
}

/* Follows a path as far as the parts go. Returns the first part under it, and what is left of the path, if any. */
static uint32_t follow_path(Scalarizer *s, const IrType *type, const IrPath *path, const IrPath **rest) {
  uint32_t first = 0, depth = 0;
  for (; depth < path->count && gc_is_composite(type); depth++) {
    uint32_t index = path->indices[depth];
    if (type->kind == IR_TYPE_ARRAY) first += index * count_parts(s, type->element);
    for (uint32_t i = 0; type->kind == IR_TYPE_STRUCT && i < index; i++) first += count_parts(s, type->members[i]);
    type = ir_member_type(type, index);
  }
  *rest = NULL;
  if (depth < path->count) {
    IrPath *tail = arena_allocate(s->function->arena, sizeof(IrPath) + (path->count - depth) * sizeof(uint32_t));
    tail->count = path->count - depth;
    memcpy(tail->indices, path->indices + depth, tail->count * sizeof(uint32_t));
    *rest = tail;
  }
  return first;
}

static void scalarize_extractvalue(Scalarizer *s, IrValue value, IrInst inst) {
  const IrPath *rest;
  uint32_t first = follow_path(s, ir_type_of(s->function, inst.operands[0]), inst.path, &rest);
  const IrValue *parts = parts_of(s, inst.operands[0]) + first;
  if (rest) {
    inst.operands[0] = *parts;
    ir_inst(s->function, value)->path = rest;
  } else if (gc_is_composite(inst.type)) {
    memcpy(new_parts(s, value), parts, count_parts(s, inst.type) * sizeof(IrValue));
  } else {
    s->replacements[value] = *parts;
  }
}

static void scalarize_insertvalue(Scalarizer *s, IrValue value, IrInst inst) {
  IrFunction *function = s->function;
  const IrPath *rest;
  IrValue member = inst.operands[1];
  IrValue *parts = copy_parts(s, value, inst.operands[0]) + follow_path(s, inst.type, inst.path, &rest);
  if (rest) {
    *parts = IR_INSERT(function, value, IR_INSERTVALUE, ir_type_of(function, *parts), *parts, member);
    ir_inst(function, *parts)->path = rest;
  } else if (gc_is_composite(ir_type_of(function, member))) {
    memcpy(parts, parts_of(s, member), count_parts(s, ir_type_of(function, member)) * sizeof(IrValue));
  } else {
    *parts = member;
  }
}

/* `chosen` if the index is that of the lane, and otherwise `other`. */
static IrValue choose_by_index(IrFunction *function, IrValue anchor, IrValue index, uint32_t lane, IrValue chosen,
                               IrValue other) {
  const IrType *type = ir_type_of(function, index);
  uint64_t known;
  if (ir_match_bits(function, index, &known)) return known == lane ? chosen : other;
  if (!fits_unsigned(lane, type->bits)) return other;
  IrValue same =
      IR_INSERT(function, anchor, IR_ICMP, ir_bits_type(function, 1), index, ir_integer(function, type, lane));
  ir_inst(function, same)->detail = IR_EQ;
  return IR_INSERT(function, anchor, IR_SELECT, ir_type_of(function, chosen), same, chosen, other);
}

static void scalarize_extractelement(Scalarizer *s, IrValue value, IrInst inst) {
  const IrValue *lanes = parts_of(s, inst.operands[0]);
  IrValue result = lanes[0];
  for (uint32_t lane = 1; lane < ir_type_of(s->function, inst.operands[0])->count; lane++)
    result = choose_by_index(s->function, value, inst.operands[1], lane, lanes[lane], result);
  s->replacements[value] = result;
}

/* What an operand of a vector operation gives one lane. */
static IrValue lane_of(Scalarizer *s, IrValue anchor, IrValue operand, uint32_t lane) {
  const IrType *type = ir_type_of(s->function, operand);
  if (gc_is_composite(type)) return parts_of(s, operand)[lane];
  return type->kind == IR_TYPE_VECTOR ? ir_insert_get_member(s->function, anchor, operand, lane) : operand;
}

/* A select, a freeze or a getelementptr, part by part. */
static void scalarize_operation(Scalarizer *s, IrValue value, IrInst inst) {
  IrFunction *function = s->function;
  IrValue *parts = new_parts(s, value), *operands = ARENA_ARRAY(s->body->scratch, IrValue, inst.operand_count);
  for (uint32_t part = 0, count = count_parts(s, inst.type); part < count; part++) {
    for (uint32_t i = 0; i < inst.operand_count; i++) operands[i] = lane_of(s, value, inst.operands[i], part);
    const IrType *type = ir_type_of(function, operands[inst.op == IR_SELECT]);
    if (inst.op == IR_FREEZE && type->has_references) {
      parts[part] = operands[0];
      continue;
    }
    parts[part] = ir_insert(function, value, inst.op, type, operands, inst.operand_count);
    ir_inst(function, parts[part])->flags = inst.flags;
    if (inst.op == IR_GEP) ir_inst(function, parts[part])->element_type = inst.element_type;
  }
}

static IrValue *insert_phis(IrFunction *function, IrValue phi, const IrType *type, IrValue *parts) {
  if (!gc_is_composite(type)) {
    *parts = ir_insert_parallel_phi(function, phi, type);
    ir_inst(function, *parts)->flags = ir_inst(function, phi)->flags & IR_IS_BASE;
    return parts + 1;
  }
  for (uint32_t i = 0; i < type->count; i++) parts = insert_phis(function, phi, ir_member_type(type, i), parts);
  return parts;
}

static void scalarize_inst(Scalarizer *s, IrValue value) {
  IrFunction *function = s->function;
  IrInst inst = *ir_inst(function, value);
  bool takes_composite = inst.operand_count && gc_is_composite(ir_type_of(function, inst.operands[0]));
  if (inst.op == IR_EXTRACTVALUE && takes_composite) scalarize_extractvalue(s, value, inst);
  if (inst.op == IR_EXTRACTELEMENT && takes_composite) scalarize_extractelement(s, value, inst);
  if (inst.op == IR_BITCAST && takes_composite && ir_is_reference(inst.type))
    s->replacements[value] = parts_of(s, inst.operands[0])[0];
  if (!gc_is_composite(inst.type)) return;
  switch (inst.op) {
  case IR_INSERTVALUE: scalarize_insertvalue(s, value, inst); break;
  case IR_INSERTELEMENT: {
    IrValue *lanes = copy_parts(s, value, inst.operands[0]);
    for (uint32_t lane = 0; lane < inst.type->count; lane++)
      lanes[lane] = choose_by_index(function, value, inst.operands[2], lane, inst.operands[1], lanes[lane]);
    break;
  }
  case IR_SHUFFLEVECTOR: {
    IrValue *lanes = new_parts(s, value);
    uint32_t width = (uint32_t)ir_type_of(function, inst.operands[0])->count;
    for (uint32_t lane = 0; lane < inst.type->count; lane++) {
      uint32_t from = (uint32_t)inst.lanes[lane];
      lanes[lane] = inst.lanes[lane] < 0 ? ir_zero(function, inst.type->element)
                                         : parts_of(s, inst.operands[from >= width])[from % width];
    }
    break;
  }
  case IR_BITCAST: *new_parts(s, value) = inst.operands[0]; break; /* From a scalar to its one lane. */
  case IR_SELECT:
  case IR_FREEZE:
  case IR_GEP: scalarize_operation(s, value, inst); break;
  case IR_PHI:
    insert_phis(function, value, inst.type, new_parts(s, value));
    VEC_PUSH(s->body->scratch, &s->phis, value);
    break;
  default: break;
  }
}

static void fill_phis(Scalarizer *s, IrValue phi) {
  IrFunction *function = s->function;
  uint32_t count = count_parts(s, ir_type_of(function, phi));
  for (uint32_t i = 0; i < ir_inst(function, phi)->operand_count; i++) {
    const IrValue *incoming = parts_of(s, ir_inst(function, phi)->operands[i]);
    for (uint32_t part = 0; part < count; part++) ir_inst(function, s->parts[phi][part])->operands[i] = incoming[part];
  }
}

static IrValue reassemble(Scalarizer *s, IrValue value, IrValue anchor) {
  const IrValue *parts = parts_of(s, value);
  return put_together(s->function, anchor, ir_type_of(s->function, value), &parts);
}

/* The edge to a phi may leave an invoke, with no room after the safepoint. So the phi itself is put together. */
static void mend_crossing(Scalarizer *s, GcUse use) {
  IrValue value = *gc_operand(s->body, use);
  if (!gc_is_composite(ir_type_of(s->function, value)) || s->replacements[use.user]) return;
  if (ir_inst(s->function, use.user)->op == IR_PHI) {
    s->replacements[use.user] = reassemble(s, use.user, gc_after_definition(s->body, use.user));
  } else {
    IrValue whole = reassemble(s, value, use.user);
    *gc_operand(s->body, use) = whole;
  }
}

void gc_scalarize(GcBody *body) {
  IrFunction *function = body->function;
  GcUses uses = gc_find_crossings(body, true);
  Scalarizer s = {.body = body, .function = function, .old_count = function->insts.count};
  s.parts = ARENA_ZEROED(body->scratch, IrValue *, s.old_count);
  s.replacements = ARENA_ZEROED(body->scratch, IrValue, s.old_count);
  for (uint32_t i = 0; i < body->flow.reachable_count; i++)
    IR_FOR_EACH_INST (value, function, body->flow.order[i])
      if (value < s.old_count) scalarize_inst(&s, value);
  VEC_FOR_EACH (phi, &s.phis) fill_phis(&s, *phi);
  VEC_FOR_EACH (use, &uses) mend_crossing(&s, *use);
  ir_apply_replacements(function, s.replacements, s.old_count);
  opt_remove_dead_code(function, body->scratch);
}
