/* The IR's values, and the plain instructions. Those on machine types go straight to nodes. */
#include "dag/build/builder.h"
#include "dag/build/interleave.h"

/* ---- The IR's values ---- */

ValueHandle dag_pack(Dag *dag, Value value) {
  if (value.count == 1) return value.parts[0];
  VEC_PUSH(dag->arena, &dag->builder->compounds, value);
  return (dag->builder->compounds.count - 1) | COMPOUND_HANDLE;
}

Value dag_unpack(Dag *dag, ValueHandle handle, const IrType *type) {
  if (!(handle & COMPOUND_HANDLE)) return value_single(dag, type, handle);
  Value value = dag->builder->compounds.items[handle & ~COMPOUND_HANDLE];
  value.type = type;
  return value;
}

/* Bounds the walk through the results of a long run of calls that all return their argument. */
enum { RETURNED_CHAIN_LIMIT = 4 };

DagValue dag_newest(const Dag *dag, DagValue value) {
  const DagBuilder *builder = dag->builder;
  for (unsigned i = 0; builder->has_returned_values && i < RETURNED_CHAIN_LIMIT && dag->facts[value].newer; i++) {
    DagValue newer = dag->facts[value].newer;
    if (!flow_dominates(&builder->flow, ir_inst(dag->source, dag->info[newer].origin)->block, dag->maker->source))
      break;
    value = newer;
  }
  return value;
}

static ValueHandle build_address(Dag *dag, const IrInst *inst);
static ValueHandle build_arithmetic(Dag *dag, IrValue name, const IrInst *inst);

/* Whether an instruction adds a constant to a phi. It is likely the phi's next value, and if it comes after the
 * phi's other uses, the two can share a register. */
static inline bool is_step(const Dag *dag, const IrInst *inst) {
  return (inst->op == IR_ADD || inst->op == IR_GEP) && ir_inst(dag->source, inst->operands[0])->op == IR_PHI &&
         inst->operand_count == 2 && ir_as_constant(dag->source, inst->operands[1]) && dag->optimizes &&
         !(dag->maker->tracks_references && inst->type->has_references);
}

/* Returns false unless it is a step. One that only a phi uses needs no reminder. */
static inline bool postpone(Dag *dag, IrValue name, const IrInst *inst) {
  DagBuilder *builder = dag->builder;
  if (LIKELY(!builder->hints[name]) || !is_step(dag, inst)) return false;
  if (builder->use_counts[name] > 1 || builder->hints[name] != IR_PHI) VEC_PUSH(dag->arena, &builder->postponed, name);
  return true;
}

static OUT_OF_LINE ValueHandle build_postponed(Dag *dag, IrValue name) {
  DagBuilder *builder = dag->builder;
  const IrInst *inst = ir_inst(dag->source, name);
  if (!is_step(dag, inst)) dag_reject(dag, "this instruction cannot take '%s' as an operand", ir_op_name(inst->op));
  IrValue origin = dag->maker->here.origin;
  DagValue start = dag->maker->instruction_start;
  dag->maker->here.origin = name;
  dag->maker->instruction_start = dag->node_count;
  builder->values[name] = inst->op == IR_GEP ? build_address(dag, inst) : build_arithmetic(dag, name, inst);
  dag->maker->here.origin = origin;
  dag->maker->instruction_start = start;
  return builder->values[name];
}

/* What takes nodes to make is made again at each use, since this one need not dominate the next. */
static OUT_OF_LINE ValueHandle build_constant(Dag *dag, const IrConstant *constant, ValueHandle *kept) {
  if (constant->kind == IR_CONSTANT_ADDRESS && !constant->offset && constant->global->tls_model == IR_TLS_NONE)
    return *kept = dag_global(dag, constant->global, 0);
  Value value = value_of_constant(dag, constant);
  for (uint32_t i = 0; i < value.count; i++)
    if (!dag_is_leaf(dag_op(dag, value.parts[i]))) return dag_pack(dag, value);
  return *kept = dag_pack(dag, value);
}

ValueHandle dag_evaluate(Dag *dag, IrValue name) {
  ValueHandle *handle = &dag->builder->values[name];
  if (*handle) return *handle & COMPOUND_HANDLE ? *handle : dag_newest(dag, *handle);
  const IrConstant *constant = ir_as_constant(dag->source, name);
  if (!constant) return build_postponed(dag, name);
  MachineType exact = ir_is_truth(constant->type) ? TYPE_I8 : value_exact_type(dag, constant->type);
  if (constant->kind != IR_CONSTANT_BITS || !type_fits_word(exact)) return build_constant(dag, constant, handle);
  return *handle = dag_constant(dag, exact, (int64_t)constant->word);
}

/* It has no handle, so nothing can take its address for its value. */
void dag_define_large(Dag *dag, IrValue name, DagValue address) {
  DagBuilder *builder = dag->builder;
  if (!builder->addresses) builder->addresses = ARENA_ZEROED(dag->arena, DagValue, dag->source->insts.count);
  builder->addresses[name] = address;
}

DagValue dag_large_address(Dag *dag, IrValue name) {
  if (!dag->builder->addresses || !dag->builder->addresses[name])
    trap_bug(dag->arena->trap, "a large aggregate was not put in memory");
  return dag->builder->addresses[name];
}

/* The few instructions that have no way with a large aggregate in memory, such as deopt state, get its parts. */
Value dag_value(Dag *dag, IrValue name) {
  const IrType *type = ir_type_of(dag->source, name);
  if (UNLIKELY(ir_is_large(type))) return value_load(dag, type, dag_large_address(dag, name), 1, 0);
  return dag_unpack(dag, dag_evaluate(dag, name), type);
}

static DagValue copy(Dag *dag, DagValue value, unsigned flags) {
  return dag_append_control(dag, dag_head(DAG_COPY, dag_type(dag, value), 0, flags | DAG_PINNED), value);
}

static bool names_reference(const IrInst *inst) { return ir_is_reference(inst->type) && !(inst->flags & IR_STALE); }

/* A node that was made for this very instruction, and that no fold would look into, can be marked as it is. */
static DagValue make_reference(Dag *dag, DagValue value) {
  DagOp op = dag_op(dag, value);
  if (dag_is_leaf(op)) return op == DAG_UNDEF ? dag_constant(dag, dag_type(dag, value), 0) : value;
  if (dag_is_reference(dag, value)) return value;
  bool is_opaque = op == DAG_LOAD || op == DAG_CALL || op == DAG_INCOMING || op == DAG_PHI;
  if (!is_opaque || value < dag->maker->instruction_start) return copy(dag, value, DAG_REFERENCE);
  dag->nodes[value].flags |= DAG_REFERENCE;
  dag->facts[value] = (DagFacts){0};
  return value;
}

ValueHandle dag_classify(Dag *dag, IrValue name, ValueHandle handle) {
  if (!dag->maker->tracks_references) return handle;
  const IrInst *inst = ir_inst(dag->source, name);
  if (names_reference(inst)) {
    if (!(inst->flags & IR_IS_BASE)) return make_reference(dag, handle);
    /* Its node may also be that of a derived pointer, whose base it can outlive. */
    if (inst->op == IR_GEP && dag->source->bases && dag_is_reference(dag, handle))
      return copy(dag, handle, DAG_REFERENCE);
    dag->nodes[handle].flags &= ~DAG_DERIVED;
    return make_reference(dag, handle);
  }
  if (!(handle & COMPOUND_HANDLE)) return dag_is_reference(dag, handle) ? copy(dag, handle, 0) : handle;
  if (!inst->type->has_references) return handle;
  Value mixed = dag_unpack(dag, handle, inst->type), bits = value_new(dag, inst->type, mixed.count);
  for (uint32_t i = 0; i < bits.count; i++)
    bits.parts[i] = dag_is_reference(dag, mixed.parts[i]) ? copy(dag, mixed.parts[i], 0) : mixed.parts[i];
  return dag_pack(dag, bits);
}

static inline void define(Dag *dag, IrValue name, ValueHandle handle) {
  dag->builder->values[name] = UNLIKELY(dag->maker->tracks_references) ? dag_classify(dag, name, handle) : handle;
}

void dag_define(Dag *dag, IrValue name, Value value) {
  if (UNLIKELY(ir_is_large(value.type))) {
    dag_define_large(dag, name, value_temporary(dag, value.type));
    value_store(dag, dag_large_address(dag, name), value, 1, 0);
  } else {
    define(dag, name, dag_pack(dag, value));
  }
}

/* ---- Instructions. Each returns its value. ---- */

/* The machine type of a value that is one node, or VOID. */
static inline MachineType node_type(const Dag *dag, const IrType *type) {
  MachineType exact = value_exact_type(dag, type);
  return exact == TYPE_F128 ? TYPE_VOID : exact;
}

/* A sum and a product that only it uses are one operation, if both allow it and the target has it. Otherwise 0. */
static OUT_OF_LINE ValueHandle build_contraction(Dag *dag, const IrInst *sum) {
  Shape shape = value_shape(dag, sum->type);
  if (!dag->optimizes || dag_action(dag, DAG_FMA, shape.type) != DAG_LEGAL) return 0;
  for (unsigned i = 0; i < 2; i++) {
    const IrInst *product = ir_inst(dag->source, sum->operands[i]);
    if (product->op != IR_FMUL || !(product->flags & IR_CONTRACT) || dag->builder->use_counts[sum->operands[i]] != 1 ||
        dag_value(dag, sum->operands[i]).parts[0] < dag->maker->horizon)
      continue;
    Value a = dag_value(dag, product->operands[0]), b = dag_value(dag, product->operands[1]);
    Value addend = dag_value(dag, sum->operands[!i]), *negated = i ? &a : &addend;
    if (sum->op == IR_FSUB) *negated = value_unary(dag, DAG_FNEG, *negated);
    return dag_pack(dag, value_ternary(dag, DAG_FMA, a, b, addend));
  }
  return 0;
}

static ValueHandle build_arithmetic(Dag *dag, IrValue name, const IrInst *inst) {
  if (UNLIKELY(inst->flags & IR_CONTRACT) && (inst->op == IR_FADD || inst->op == IR_FSUB)) {
    ValueHandle fused = build_contraction(dag, inst);
    if (fused) return fused;
  }
  MachineType type = node_type(dag, inst->type);
  if (type == TYPE_VOID && ir_is_truth(inst->type) && dag_op_has(value_arithmetic_op(inst->op), DAG_OP_LOGIC))
    type = TYPE_I8;
  if (UNLIKELY(type == TYPE_VOID || inst->op == IR_FREM)) {
    Value operands[2];
    for (unsigned i = 0; i < 2; i++)
      operands[i] = inst->op == IR_ADD ? dag_summand(dag, name, inst->operands[i]) : dag_value(dag, inst->operands[i]);
    return dag_pack(dag, value_arithmetic(dag, inst->op, operands[0], operands[1]));
  }
  DagNode node = {.op = value_arithmetic_op(inst->op), .type = type, .a = dag_scalar(dag, inst->operands[0])};
  node.b = dag_scalar(dag, inst->operands[1]);
  if (UNLIKELY(ir_op_has(inst->op, IR_TRAPS))) return dag_build_division(dag, node, inst->flags & IR_EXACT);
  if (inst->op == IR_OR && inst->flags & IR_DISJOINT) node.flags = DAG_DISJOINT;
  DagValue result = node.op == DAG_ADD && dag->optimizes ? dag_add_early(dag, node.a, node.b, 4) : dag_make(dag, node);
  dag->facts[result].has_one_use = result >= dag->maker->instruction_start && dag->builder->use_counts[name] == 1;
  return result;
}

static OUT_OF_LINE Value cast_vector(Dag *dag, const IrInst *cast) {
  const IrInst *source = ir_inst(dag->source, cast->operands[0]);
  Value value = dag_value(dag, cast->operands[0]), field = {0};
  if (cast->op == IR_TRUNC && cast->flags & (IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP))
    return value_resize_exactly(dag, value, cast->type,
                                cast->flags & IR_NO_SIGNED_WRAP ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND);
  /* A target with interleaved loads has taken the fields apart already. */
  if ((cast->op == IR_SEXT || cast->op == IR_ZEXT) && source->op == IR_SHUFFLEVECTOR &&
      dag_action(dag, DAG_LOAD_INTERLEAVED, TYPE_V16I8) == DAG_EXPAND)
    field = value_extend_field(dag, cast->type, dag_value(dag, source->operands[0]), source->lanes,
                               cast->op == IR_SEXT ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND);
  return field.count ? field : value_cast(dag, cast->op, value, cast->type);
}

static ValueHandle build_cast(Dag *dag, const IrInst *inst) {
  IrOp op = inst->op;
  const IrType *source = ir_type_of(dag->source, inst->operands[0]);
  MachineType from = value_exact_type(dag, source), to = value_exact_type(dag, inst->type);
  if (op == IR_ZEXT && ir_is_truth(source)) from = TYPE_I8;
  if (from == TYPE_VOID)
    return dag_pack(dag, source->kind == IR_TYPE_VECTOR
                             ? cast_vector(dag, inst)
                             : value_cast(dag, op, dag_value(dag, inst->operands[0]), inst->type));
  DagValue value = dag_scalar(dag, inst->operands[0]);
  if (dag_is_reference(dag, value) && inst->type != source) value = copy(dag, value, 0);
  if (op == IR_BITCAST && type_fits_word(from) && type_fits_word(to)) return dag_bitcast(dag, to, value);
  if (!type_is_integer(from) || !type_is_integer(to))
    return dag_pack(dag, value_cast(dag, op, value_single(dag, source, value), inst->type));
  return dag_resize(dag, value, to, op == IR_SEXT ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND);
}

/* Whether at most one bit is set, or exactly one, is quicker to ask than how many are. */
static DagValue compare_population(Dag *dag, IrPredicate predicate, DagValue value, int64_t count) {
  if (ir_is_equality(predicate) ? count != 1
                                : !(predicate == IR_ULT && count == 2) && !(predicate == IR_UGT && count == 1))
    return 0;
  DagValue less = dag_offset(dag, value, -1);
  if (ir_is_equality(predicate))
    return dag_compare(dag, predicate == IR_EQ ? IR_UGT : IR_ULE, dag_binary(dag, DAG_XOR, value, less), less);
  return dag_compare_constant(dag, predicate == IR_ULT ? IR_EQ : IR_NE, dag_binary(dag, DAG_AND, value, less), 0);
}

static ValueHandle build_comparison(Dag *dag, const IrInst *inst) {
  IrOp tested = ir_inst(dag->source, inst->operands[0])->op;
  ValueHandle divides = UNLIKELY(tested == IR_UREM || tested == IR_SREM) ? dag_build_divisibility(dag, inst) : 0;
  if (divides) return divides;
  if (node_type(dag, ir_type_of(dag->source, inst->operands[0])) != TYPE_VOID) {
    DagValue a = dag_scalar(dag, inst->operands[0]);
    DagValue b = dag_scalar(dag, inst->operands[1]), result = 0;
    const IrInst *left = ir_inst(dag->source, inst->operands[0]);
    int64_t count;
    if (UNLIKELY(left->op == IR_CALL && left->call->intrinsic == IR_INTRINSIC_CTPOP) &&
        dag_match_constant(dag, b, &count))
      result = compare_population(dag, inst->detail, dag_scalar(dag, ir_arguments(left)[0]), count);
    return result ? result : dag_compare(dag, inst->detail, a, b);
  }
  Value a = dag_value(dag, inst->operands[0]);
  return dag_pack(dag, value_compare(dag, inst->detail, a, dag_value(dag, inst->operands[1])));
}

static ValueHandle build_select(Dag *dag, const IrInst *inst) {
  if (value_exact_type(dag, inst->type) != TYPE_VOID || ir_is_truth(inst->type)) {
    DagValue condition = dag_scalar(dag, inst->operands[0]), if_true = dag_scalar(dag, inst->operands[1]);
    return dag_select(dag, condition, if_true, dag_scalar(dag, inst->operands[2]));
  }
  Value operands[3];
  for (unsigned i = 0; i < 3; i++) operands[i] = dag_value(dag, inst->operands[i]);
  return dag_pack(dag, value_select(dag, operands[0], operands[1], operands[2]));
}

/* What is in a register is as good as frozen. But each use of UNDEF may get a register of its own, and each user of
 * an integer operation may compute it in its own way, which for poison need not give the same bits. */
static DagValue freeze(Dag *dag, DagValue part, const IrType *type) {
  DagOp op = dag_op(dag, part);
  if (op == DAG_UNDEF) return dag_constant(dag, dag_type(dag, part), 0);
  bool is_computed = (dag_op_has(op, DAG_OP_INTEGER) && dag_result_count(op) == 1) || op == DAG_TRUNCATE;
  return is_computed && type->kind == IR_TYPE_INTEGER && !ir_is_truth(type) ? copy(dag, part, 0) : part;
}

static ValueHandle build_freeze(Dag *dag, const IrInst *inst) {
  Value value = dag_value(dag, inst->operands[0]), frozen = value_new(dag, value.type, value.count);
  for (uint32_t i = 0; i < value.count; i++) frozen.parts[i] = freeze(dag, value.parts[i], value.type);
  return dag_pack(dag, frozen);
}

/* An index of a struct is constant, and the same in every lane. */
static uint64_t field_index(Dag *dag, IrValue index) {
  const IrConstant *constant = ir_as_constant(dag->source, index);
  return (constant->type->kind == IR_TYPE_VECTOR ? ir_constant_member(dag->arena, constant, 0) : constant)->word;
}

static Value in_every_lane(Dag *dag, Value value, const IrType *like) {
  return value.type->kind == IR_TYPE_VECTOR ? value
                                            : value_splat(dag, value_with_element(dag, like, value.type), value);
}

static ValueHandle build_vector_address(Dag *dag, const IrInst *inst) {
  Value address = in_every_lane(dag, dag_value(dag, inst->operands[0]), inst->type);
  const IrType *type = inst->element_type;
  for (uint32_t i = 1; i < inst->operand_count; i++) {
    if (i > 1 && type->kind == IR_TYPE_STRUCT) {
      uint64_t field = field_index(dag, inst->operands[i]);
      address = value_binary_constant(dag, DAG_ADD, address, (int64_t)type->offsets[field]);
      type = type->members[field];
      continue;
    }
    if (i > 1) type = type->element;
    Value index = value_resize(dag, in_every_lane(dag, dag_value(dag, inst->operands[i]), inst->type), inst->type,
                               DAG_SIGN_EXTEND);
    address = value_binary(dag, DAG_ADD, address, value_binary_constant(dag, DAG_MUL, index, (int64_t)type->size));
  }
  return dag_pack(dag, address);
}

DagValue dag_word(Dag *dag, IrValue integer, DagOp extension) {
  MachineType word = dag->target->pointer_type;
  if (LIKELY(value_exact_type(dag, ir_type_of(dag->source, integer)) != TYPE_VOID))
    return dag_resize(dag, dag_scalar(dag, integer), word, extension);
  return value_resize(dag, dag_value(dag, integer), value_ir_type(dag, word), extension).parts[0];
}

/* The far fields of a structure share a base that is close to them. */
static OUT_OF_LINE DagValue add_far_offset(Dag *dag, DagValue address, int64_t offset) {
  enum { NEAR_MASK = 4095, FARTHEST = 1 << 20 };
  DagValue base = address, sum;
  int64_t earlier = 0;
  dag_match_with_constant(dag, address, DAG_ADD, &base, &earlier);
  uint64_t total = (uint64_t)earlier + (uint64_t)offset;
  if (total < dag->target->far_offset || total >= FARTHEST || !(total & NEAR_MASK) || dag_is_leaf(dag_op(dag, base)) ||
      dag_is_reference(dag, base))
    return dag_offset(dag, address, offset);
  DagNode node = {.op = DAG_ADD, .type = dag_type(dag, base), .a = dag_offset(dag, base, (int64_t)total & ~NEAR_MASK)};
  node.b = dag_constant(dag, node.type, (int64_t)total & NEAR_MASK);
  dag_try(dag, node, &sum);
  return sum;
}

/* The constant terms are added last, where a target can fold them into a displacement. */
static ValueHandle build_address(Dag *dag, const IrInst *inst) {
  if (UNLIKELY(inst->type->kind == IR_TYPE_VECTOR)) return build_vector_address(dag, inst);
  DagValue address = dag_scalar(dag, inst->operands[0]);
  int64_t constant = 0;
  uint64_t offset = dag_match_with_constant(dag, address, DAG_ADD, &address, &constant) ? (uint64_t)constant : 0;
  const IrType *type = inst->element_type;
  for (uint32_t i = 1; i < inst->operand_count; i++) {
    IrValue name = inst->operands[i];
    if (i > 1 && type->kind == IR_TYPE_STRUCT) {
      uint64_t field = field_index(dag, name);
      offset += type->offsets[field];
      type = type->members[field];
      continue;
    }
    if (i > 1) type = type->element;
    const IrConstant *known = ir_as_constant(dag->source, name);
    if (known && known->kind == IR_CONSTANT_BITS && known->type->bits <= 64) {
      offset += (uint64_t)sign_extend(known->word, known->type->bits) * type->size;
      continue;
    }
    DagValue index = dag_word(dag, name, DAG_SIGN_EXTEND);
    if (dag->builder->use_counts[name] == 1 && dag_match_with_constant(dag, index, DAG_ADD, &index, &constant))
      offset += (uint64_t)constant * type->size;
    if (type->size != 1) index = dag_binary_constant(dag, DAG_MUL, index, (int64_t)type->size);
    address = dag_binary(dag, DAG_ADD, address, index);
  }
  uint32_t far = dag->target->far_offset;
  bool may_be_far = far && (offset >= far || (constant && dag_op(dag, address) == DAG_ADD));
  return UNLIKELY(may_be_far) ? add_far_offset(dag, address, (int64_t)offset)
                              : dag_offset(dag, address, (int64_t)offset);
}

static unsigned access_of(const IrInst *inst, MachineType type) {
  return dag_access(type, BIT(inst->log_alignment), inst->flags & IR_VOLATILE);
}

static bool is_plain_access(const Dag *dag, MachineType type) {
  return type != TYPE_VOID && !(dag->target->forbidden_types >> type & 1);
}

/* A load extends for free. So if one user wants that, all take their bits from the extended value, and one register
 * serves. A target that compares only whole words wants it of every narrow load. */
static DagValue extend_for_all(Dag *dag, IrValue name, DagValue load) {
  MachineType type = dag_type(dag, load);
  IrOp extension = dag->builder->hints[name];
  if (extension != IR_ZEXT && extension != IR_SEXT && dag->target->actions[DAG_COMPARE][type] != DAG_PROMOTE)
    return load;
  DagValue wide =
      dag_unary(dag, extension == IR_SEXT ? DAG_SIGN_EXTEND : DAG_ZERO_EXTEND, dag->target->pointer_type, load);
  return dag_append(dag, (DagNode){.op = DAG_TRUNCATE, .type = type, .a = wide}, NULL, 0);
}

static ValueHandle build_load(Dag *dag, IrValue name, const IrInst *inst) {
  DagValue address = dag_scalar(dag, inst->operands[0]);
  MachineType type = value_exact_type(dag, inst->type);
  if (LIKELY(is_plain_access(dag, type))) {
    DagValue load = dag_load(dag, type, address, access_of(inst, type));
    return type < dag->target->pointer_type && dag->builder->use_counts[name] > 1 ? extend_for_all(dag, name, load)
                                                                                  : load;
  }
  if (ir_is_large(inst->type)) {
    dag_define_large(dag, name, address);
    return 0;
  }
  if (dag_build_interleaved_load(dag, name, address)) return dag_pack(dag, value_undef(dag, inst->type));
  return dag_pack(dag, value_load(dag, inst->type, address, BIT(inst->log_alignment), access_of(inst, type)));
}

void dag_build_load(Dag *dag, IrValue name, const IrInst *inst) { define(dag, name, build_load(dag, name, inst)); }

void dag_build_store(Dag *dag, const IrInst *inst) {
  DagValue address = dag_scalar(dag, inst->operands[0]);
  const IrInst *stored = ir_inst(dag->source, inst->operands[1]);
  MachineType type = value_exact_type(dag, stored->type);
  if (LIKELY(is_plain_access(dag, type))) {
    dag_store_widening(dag, address, dag_scalar(dag, inst->operands[1]), access_of(inst, type));
  } else if (ir_is_aggregate(stored->type) && stored->op == IR_CONSTANT && stored->constant->kind == IR_CONSTANT_ZERO &&
             !(inst->flags & IR_VOLATILE)) {
    dag_clear_bytes(dag, address, stored->type->size, access_of(inst, type));
  } else if (!dag_build_interleaved_store(dag, inst, address)) {
    value_store(dag, address, dag_value(dag, inst->operands[1]), BIT(inst->log_alignment), access_of(inst, type));
  }
}

/* The instructions that take values apart and put them together. */
static ValueHandle build_rearrangement(Dag *dag, const IrInst *inst) {
  Value operands[3] = {0};
  for (uint32_t i = 0; i < inst->operand_count; i++) operands[i] = dag_value(dag, inst->operands[i]);

  /* A chain of insertions works on one list of parts. */
  const IrInst *source = ir_inst(dag->source, inst->operands[0]);
  bool is_chained = source->op == inst->op && dag->builder->use_counts[inst->operands[0]] == 1;
  if ((inst->op == IR_INSERTVALUE || inst->op == IR_INSERTELEMENT) && !is_chained)
    operands[0].parts = arena_copy(dag->arena, operands[0].parts, operands[0].count * sizeof(DagValue));
  switch (inst->op) {
  case IR_EXTRACTELEMENT: return dag_pack(dag, value_lane_at(dag, operands[0], operands[1]));
  case IR_INSERTELEMENT: return dag_pack(dag, value_with_lane_at(dag, operands[0], operands[1], operands[2]));
  case IR_SHUFFLEVECTOR: return dag_pack(dag, dag_build_shuffle(dag, inst));
  case IR_EXTRACTVALUE: return dag_pack(dag, value_member(dag, operands[0], inst->path));
  default: return dag_pack(dag, value_with_member(dag, operands[0], operands[1], inst->path));
  }
}

static ValueHandle build_copy(Dag *dag, const IrInst *inst) {
  ValueHandle source = dag_evaluate(dag, inst->operands[0]);
  if (source & COMPOUND_HANDLE || !dag_is_reference(dag, source)) return source;
  return copy(dag, source, names_reference(inst) ? dag->nodes[source].flags & (DAG_REFERENCE | DAG_DERIVED) : 0);
}

void dag_build_copy(Dag *dag, IrValue name, const IrInst *inst) { define(dag, name, build_copy(dag, inst)); }

void dag_build_address(Dag *dag, IrValue name, const IrInst *inst) {
  if (!postpone(dag, name, inst)) define(dag, name, build_address(dag, inst));
}

void dag_build_arithmetic(Dag *dag, IrValue name, const IrInst *inst) {
  if (!postpone(dag, name, inst)) define(dag, name, build_arithmetic(dag, name, inst));
}

void dag_build_cast(Dag *dag, IrValue name, const IrInst *inst) { define(dag, name, build_cast(dag, inst)); }

void dag_build_comparison(Dag *dag, IrValue name, const IrInst *inst) {
  define(dag, name, build_comparison(dag, inst));
}

static ValueHandle build_pure(Dag *dag, IrValue name, const IrInst *inst) {
  switch (inst->op) {
  case IR_SELECT: return build_select(dag, inst);
  case IR_FREEZE: return build_freeze(dag, inst);
  case IR_SHUFFLEVECTOR: /* An interleaved load may have defined it. */
    return dag->builder->values[name] ? dag->builder->values[name] : build_rearrangement(dag, inst);
  case IR_FNEG: return dag_pack(dag, value_unary(dag, DAG_FNEG, dag_value(dag, inst->operands[0])));
  default: return build_rearrangement(dag, inst);
  }
}

void dag_build_pure(Dag *dag, IrValue name, const IrInst *inst) { define(dag, name, build_pure(dag, name, inst)); }

static const char *resume_function(const Dag *dag) {
  const IrConstant *personality = dag->source->global->personality;
  bool is_cxx = personality && personality->kind == IR_CONSTANT_ADDRESS &&
                string_equal(personality->global->name, STRING("__gxx_personality_v0"));
  return is_cxx && dag->target->cxx_resume_function ? dag->target->cxx_resume_function : "_Unwind_Resume";
}

void dag_build_resume(Dag *dag, const IrInst *inst) {
  Value exception = dag_value(dag, inst->operands[0]);
  if (!exception.count || dag_type(dag, exception.parts[0]) != dag->target->pointer_type)
    dag_reject(dag, "the operand of resume must start with the pointer to the exception");
  dag_call_library(dag, resume_function(dag), exception.parts, 1, NULL, NULL, 0);
  VEC_LAST(&dag->calls)->can_unwind = VEC_LAST(&dag->calls)->never_returns = true;
  dag_end_unreachable(dag);
}
