/* Intrinsics that the IR does not list, and that are found here by name: the constrained forms of float operations,
 * a few rare ones, and the target's own. The verifier has not seen their signatures, so each is checked here. */
#include "dag/abi.h"

typedef struct Named {
  const IrInst *inst;
  const IrType *type;
  String name;
  Value *arguments; /* Those that are not metadata. */
  uint32_t count;
  const String *text; /* The first metadata string, or NULL. */
} Named;

static void require(Dag *dag, const Named *call, bool is_right) {
  if (!is_right) dag_reject(dag, "%.*s has the wrong signature", STRING_ARGS(call->name));
}

static bool is_vector(const IrType *type) { return type->kind == IR_TYPE_VECTOR; }
static bool is_integer(const IrType *type) { return type->kind == IR_TYPE_INTEGER; }

static int64_t constant_argument(Dag *dag, const Named *call, uint32_t index) {
  int64_t constant = 0;
  Value argument = call->arguments[index];
  require(dag, call, is_integer(argument.type) && dag_match_constant(dag, argument.parts[0], &constant));
  return constant;
}

/* ---- Constrained floats ---- */

static Value compare_strictly(Dag *dag, const Named *call) {
  IrPredicate predicate = IR_FOEQ;
  while (predicate < IR_TRUE && !(call->text && string_equal(*call->text, string_of(ir_predicate_name(predicate)))))
    predicate++;
  const IrType *type = call->arguments->type;
  require(dag, call,
          predicate < IR_TRUE && call->count == 2 && type == call->arguments[1].type &&
              ir_is_float(ir_scalar_type(type)) &&
              call->type == value_with_element(dag, type, value_integer_type(dag, 1)));
  return value_compare(dag, predicate, call->arguments[0], call->arguments[1]);
}

static Value build_unconstrained(Dag *dag, const Named *call, String stem) {
  if (string_equal(stem, STRING("fcmp")) || string_equal(stem, STRING("fcmps"))) return compare_strictly(dag, call);
  const IrType *type = call->arguments->type;
  for (IrOp op = IR_FADD; op <= IR_SITOFP; op++) {
    if (op == IR_FNEG || !string_equal(stem, string_of(ir_op_name(op)))) continue;
    if (ir_is_cast(op)) {
      require(dag, call, call->count == 1 && ir_is_valid_cast(op, type, call->type));
      return value_cast(dag, op, call->arguments[0], call->type);
    }
    require(dag, call,
            call->count == 2 && type == call->type && call->arguments[1].type == type &&
                ir_is_float(ir_scalar_type(type)));
    return value_arithmetic(dag, op, call->arguments[0], call->arguments[1]);
  }
  Buffer plain = {.arena = dag->arena};
  buffer_printf(&plain, "llvm.%.*s", STRING_ARGS(stem));
  IrIntrinsic which = ir_find_intrinsic(buffer_string(&plain));
  require(dag, call,
          which >= IR_INTRINSIC_SQRT && which <= IR_INTRINSIC_LDEXP && which != IR_INTRINSIC_SINCOS &&
              which != IR_INTRINSIC_MODF);
  bool rounds = which >= IR_INTRINSIC_LROUND && which <= IR_INTRINSIC_LLRINT,
       scales = which == IR_INTRINSIC_POWI || which == IR_INTRINSIC_LDEXP;
  bool is_binary = scales || which == IR_INTRINSIC_COPYSIGN || which == IR_INTRINSIC_POW ||
                   which == IR_INTRINSIC_ATAN2 || (which >= IR_INTRINSIC_MINNUM && which <= IR_INTRINSIC_MAXIMUMNUM);
  uint32_t count = which == IR_INTRINSIC_FMA || which == IR_INTRINSIC_FMULADD ? 3 : 1 + is_binary;
  require(dag, call,
          call->count == count && ir_is_float(ir_scalar_type(type)) &&
              (rounds ? is_integer(call->type) && !is_vector(type) : call->type == type));
  for (uint32_t i = 1; i < count; i++)
    require(dag, call, scales ? is_integer(call->arguments[i].type) : call->arguments[i].type == type);
  return dag_compute_intrinsic(dag, call->inst, which, call->arguments, count);
}

/* The rounding mode and the exception flags are the machine's own. What it takes to respect them is that the
 * operation is done here, once, whether or not its result is used. */
static Value build_constrained(Dag *dag, const Named *call) {
  String stem = call->name;
  stem.bytes += strlen("llvm.experimental.constrained.");
  stem.length -= strlen("llvm.experimental.constrained.");
  const char *dot = memchr(stem.bytes, '.', stem.length);
  if (dot) stem.length = (size_t)(dot - stem.bytes);
  require(dag, call, call->count && call->type->is_sized);
  dag->builder->horizon = dag->node_count;
  Value result = build_unconstrained(dag, call, stem), pinned = value_new(dag, result.type, result.count);
  for (uint32_t i = 0; i < result.count; i++) {
    pinned.parts[i] = dag_unary(dag, DAG_COPY, dag_type(dag, result.parts[i]), result.parts[i]);
    if (ir_is_truth(result.type)) dag_assume_extended(dag, pinned.parts[i], 1, DAG_ZERO_EXTEND);
  }
  return pinned;
}

/* ---- Vectors ---- */

/* Lane i of the result is lane first + i × stride of the two together. */
static Value take_lanes(Dag *dag, const IrType *type, Value a, Value b, uint64_t first, uint32_t stride) {
  int32_t *lanes = ARENA_ARRAY(dag->arena, int32_t, type->count);
  for (uint32_t i = 0; i < type->count; i++) lanes[i] = (int32_t)(first + (uint64_t)i * stride);
  return value_shuffle(dag, type, a, b, lanes);
}

static bool holds_at(const IrType *whole, const IrType *part, uint64_t first) {
  return is_vector(whole) && is_vector(part) && whole->element == part->element && first <= whole->count &&
         first + part->count <= whole->count;
}

static Value extract_vector(Dag *dag, const Named *call) {
  uint64_t first = (uint64_t)constant_argument(dag, call, 1);
  require(dag, call, holds_at(call->arguments->type, call->type, first));
  return take_lanes(dag, call->type, call->arguments[0], call->arguments[0], first, 1);
}

static Value insert_vector(Dag *dag, const Named *call) {
  uint64_t first = (uint64_t)constant_argument(dag, call, 2);
  Value part = call->arguments[1];
  require(dag, call, call->arguments->type == call->type && holds_at(call->type, part.type, first));
  int32_t *widening = ARENA_ARRAY(dag->arena, int32_t, 2 * call->type->count), *choice = widening + call->type->count;
  for (uint32_t i = 0; i < call->type->count; i++) {
    widening[i] = i - first < part.type->count ? (int32_t)(i - first) : -1;
    choice[i] = (int32_t)(widening[i] < 0 ? i : call->type->count + i);
  }
  return value_shuffle(dag, call->type, call->arguments[0], value_shuffle(dag, call->type, part, part, widening),
                       choice);
}

static Value splice(Dag *dag, const Named *call) {
  int64_t first = constant_argument(dag, call, 2), count = (int64_t)call->type->count;
  require(dag, call,
          is_vector(call->type) && call->arguments[0].type == call->type && call->arguments[1].type == call->type &&
              first >= -count && first <= count);
  bool is_from_end = string_starts_with(call->name, STRING("llvm.vector.splice.right"));
  require(dag, call, !is_from_end || first >= 0);
  return take_lanes(dag, call->type, call->arguments[0], call->arguments[1],
                    (uint64_t)(is_from_end ? count - first
                               : first < 0 ? count + first
                                           : first),
                    1);
}

static Value interleave(Dag *dag, const Named *call) {
  const IrType *half = call->arguments->type;
  require(dag, call,
          call->arguments[1].type == half && holds_at(call->type, half, 0) && call->type->count == 2 * half->count);
  int32_t *lanes = ARENA_ARRAY(dag->arena, int32_t, call->type->count);
  for (uint32_t i = 0; i < call->type->count; i++) lanes[i] = (int32_t)(i / 2 + i % 2 * half->count);
  return value_shuffle(dag, call->type, call->arguments[0], call->arguments[1], lanes);
}

static Value deinterleave(Dag *dag, const Named *call) {
  Value whole = call->arguments[0];
  require(dag, call, call->type->kind == IR_TYPE_STRUCT && call->type->count == 2);
  const IrType *half = call->type->members[0];
  require(dag, call,
          call->type->members[1] == half && holds_at(whole.type, half, 0) && whole.type->count == 2 * half->count);
  Value even = take_lanes(dag, half, whole, whole, 0, 2);
  return value_pair(dag, call->type, even, take_lanes(dag, half, whole, whole, 1, 2));
}

static Value active_lanes(Dag *dag, const Named *call) {
  const IrType *index = call->arguments->type;
  require(dag, call,
          is_integer(index) && call->arguments[1].type == index && is_vector(call->type) &&
              ir_is_truth(call->type->element));
  Value left = value_binary(dag, DAG_USUB_SAT, call->arguments[1], call->arguments[0]);
  left = value_splat(dag, value_with_element(dag, call->type, index), left);
  return value_compare(dag, IR_UGT, left, value_lane_numbers(dag, left.type));
}

/* ---- Others ---- */

static Value convert_half(Dag *dag, const Named *call) {
  const IrType *half = ir_simple_type(dag->source->module, IR_TYPE_HALF), *bits = value_integer_type(dag, 16);
  Value value = call->arguments[0];
  require(dag, call, value.type == bits ? ir_is_float(call->type) : call->type == bits && ir_is_float(value.type));
  if (value.type == bits) return value_convert(dag, DAG_FLOAT_TO_FLOAT, value_bitcast(dag, value, half), call->type);
  return value_bitcast(dag, value_convert(dag, DAG_FLOAT_TO_FLOAT, value, half), bits);
}

static Value canonical_frame_address(Dag *dag, const Named *call) {
  require(dag, call, call->type->kind == IR_TYPE_POINTER && is_integer(call->arguments->type));
  Value offset = value_resize(dag, call->arguments[0], call->type, DAG_SIGN_EXTEND);
  return value_binary(dag, DAG_ADD, value_single(dag, call->type, dag_slot(dag, INCOMING_SLOT, 0)), offset);
}

/* The prologue saves whatever a call clobbers. */
static Value save_all_registers(Dag *dag, const Named *call) {
  static const IrInlineAsm nothing = {0};
  require(dag, call, !call->type->is_sized);
  DagCall *clobberer = abi_new_call(dag);
  clobberer->assembly = &nothing;
  clobberer->clobbers = dag->frame.preserved;
  abi_append_call(dag, DAG_CALL, clobberer, (ArrivalVec){0});
  return (Value){0};
}

static Value answer_yes(Dag *dag, const Named *call) {
  require(dag, call, is_integer(call->type));
  return value_integer(dag, call->type, 1);
}

static Value answer_zero(Dag *dag, const Named *call) {
  require(dag, call, is_integer(call->type));
  return value_integer(dag, call->type, 0);
}

static Value build_in_target(Dag *dag, const Named *call) {
  VEC(DagValue) parts = {0};
  for (uint32_t i = 0; i < call->count; i++)
    for (uint32_t j = 0; j < call->arguments[i].count; j++) VEC_PUSH(dag->arena, &parts, call->arguments[i].parts[j]);
  Value like = value_undef(dag, call->type), result = value_new(dag, call->type, like.count);
  MachineType *types = ARENA_ZEROED(dag->arena, MachineType, like.count + 1);
  for (uint32_t i = 0; i < like.count; i++) types[i] = dag_type(dag, like.parts[i]);
  if (!dag->target->lower_intrinsic ||
      !dag->target->lower_intrinsic(dag, call->name, parts.items, parts.count, types, result.parts))
    dag_reject(dag, "the intrinsic %.*s is not supported on this target", STRING_ARGS(call->name));
  return result;
}

enum { ANY_COUNT = -1 };

static const struct {
  const char *prefix;
  int argument_count;
  Value (*build)(Dag *dag, const Named *call);
} rules[] = {
    {"llvm.experimental.constrained.", ANY_COUNT, build_constrained},
    {"llvm.vector.extract.v", 2, extract_vector},
    {"llvm.vector.insert", 3, insert_vector},
    {"llvm.vector.splice", 3, splice},
    {"llvm.vector.interleave2", 2, interleave},
    {"llvm.vector.deinterleave2", 1, deinterleave},
    {"llvm.get.active.lane.mask", 2, active_lanes},
    {"llvm.convert.from.fp16", 1, convert_half},
    {"llvm.convert.to.fp16", 1, convert_half},
    {"llvm.eh.dwarf.cfa", 1, canonical_frame_address},
    {"llvm.eh.unwind.init", 0, save_all_registers},
    {"llvm.allow.runtime.check", ANY_COUNT, answer_yes},
    {"llvm.allow.ubsan.check", ANY_COUNT, answer_yes},
    {"llvm.get.dynamic.area.offset", 0, answer_zero},
};

Value dag_build_named_intrinsic(Dag *dag, const IrInst *inst) {
  Named call = {.inst = inst, .type = inst->type, .name = ir_direct_callee(dag->source, inst)->name};
  call.arguments = ARENA_ARRAY(dag->arena, Value, inst->call->argument_count);
  for (uint32_t i = 0; i < inst->call->argument_count; i++) {
    const IrInst *argument = ir_inst(dag->source, ir_arguments(inst)[i]);
    if (argument->type->is_sized) call.arguments[call.count++] = dag_value(dag, ir_arguments(inst)[i]);
    if (argument->op == IR_METADATA && !call.text) call.text = argument->text;
  }
  for (size_t i = 0; i < COUNT_OF(rules); i++) {
    if (!string_starts_with(call.name, string_of(rules[i].prefix))) continue;
    require(dag, &call, rules[i].argument_count == ANY_COUNT || rules[i].argument_count == (int)call.count);
    return rules[i].build(dag, &call);
  }
  return build_in_target(dag, &call);
}
