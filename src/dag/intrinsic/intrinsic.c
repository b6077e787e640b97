#include "dag/intrinsic/intrinsic.h"

#include "dag/call/call.h"
#include "dag/intrinsic/named.h"

#include <stdio.h>

enum { ARGUMENT_LIMIT = 4 };

/* A call of an intrinsic, with its first arguments evaluated. */
typedef struct Intrinsic {
  const IrInst *inst;
  IrIntrinsic which;
  const IrType *type;
  Value arguments[ARGUMENT_LIMIT];
  unsigned count;
} Intrinsic;

// clang-format off
#define SAME(name) [IR_INTRINSIC_##name] = DAG_##name
#define AS(name, op) [IR_INTRINSIC_##name] = DAG_##op
static const uint8_t operations[IR_INTRINSIC_COUNT] = {
  SAME(ABS), SAME(SMAX), SAME(SMIN), SAME(UMAX), SAME(UMIN), SAME(BSWAP), SAME(BITREVERSE), SAME(CTPOP), SAME(CTLZ),
  SAME(CTTZ), SAME(FSHL), SAME(FSHR), SAME(SADD_SAT), SAME(UADD_SAT), SAME(SSUB_SAT), SAME(USUB_SAT),
  AS(SADD_WITH_OVERFLOW, SADD_OVERFLOW), AS(UADD_WITH_OVERFLOW, UADD_OVERFLOW), AS(SSUB_WITH_OVERFLOW, SSUB_OVERFLOW),
  AS(USUB_WITH_OVERFLOW, USUB_OVERFLOW), AS(SMUL_WITH_OVERFLOW, SMUL_OVERFLOW), AS(UMUL_WITH_OVERFLOW, UMUL_OVERFLOW),
  AS(SQRT, FSQRT), SAME(FABS), SAME(COPYSIGN), SAME(FMA), AS(MINNUM, FMINNUM), AS(MAXNUM, FMAXNUM),
  AS(MINIMUM, FMINIMUM), AS(MAXIMUM, FMAXIMUM), SAME(FLOOR), SAME(CEIL), AS(TRUNC, FTRUNC), SAME(RINT), SAME(NEARBYINT),
  SAME(ROUND), SAME(ROUNDEVEN),
};
static const uint8_t reductions[IR_INTRINSIC_COUNT] = {
  AS(REDUCE_ADD, ADD), AS(REDUCE_MUL, MUL), AS(REDUCE_AND, AND), AS(REDUCE_OR, OR), AS(REDUCE_XOR, XOR),
  AS(REDUCE_SMAX, SMAX), AS(REDUCE_SMIN, SMIN), AS(REDUCE_UMAX, UMAX), AS(REDUCE_UMIN, UMIN), AS(REDUCE_FADD, FADD),
  AS(REDUCE_FMUL, FMUL), AS(REDUCE_FMAX, FMAXNUM), AS(REDUCE_FMIN, FMINNUM), AS(REDUCE_FMAXIMUM, FMAXIMUM),
  AS(REDUCE_FMINIMUM, FMINIMUM),
};
#define IS(name) [IR_INTRINSIC_##name] = true
static const bool is_in_libm[IR_INTRINSIC_COUNT] = {
  IS(POW), IS(SIN), IS(COS), IS(TAN), IS(ASIN), IS(ACOS), IS(ATAN), IS(ATAN2), IS(SINH), IS(COSH), IS(TANH), IS(EXP),
  IS(EXP2), IS(EXP10), IS(LOG), IS(LOG2), IS(LOG10),
};
#undef IS
#undef SAME
#undef AS
// clang-format on

static uint64_t immediate(const Dag *dag, const Intrinsic *call, unsigned index) {
  return ir_as_constant(dag->source, ir_arguments(call->inst)[index])->word;
}

static DagValue argument(const Intrinsic *call, unsigned index) { return call->arguments[index].parts[0]; }

static DagValue as_word(Dag *dag, Value integer, DagOp extension) {
  return value_resize(dag, integer, value_ir_type(dag, dag->target->pointer_type), extension).parts[0];
}

/* ---- Arithmetic ---- */

static Value build_operation(Dag *dag, const Intrinsic *call) {
  Operation operation = {.op = operations[call->which], .operand_count = call->count};
  if (operation.op == DAG_ABS || operation.op == DAG_CTLZ || operation.op == DAG_CTTZ) {
    operation.detail = operation.op != DAG_ABS && immediate(dag, call, 1);
    operation.operand_count = 1;
  }
  memcpy(operation.operands, call->arguments, operation.operand_count * sizeof(Value));
  Value results[2];
  value_operate(dag, &operation, results);
  return dag_result_count(operation.op) == 2 ? value_pair(dag, call->type, results[0], results[1]) : results[0];
}

/* Zig finds a mask's first set lane as the least of lane numbers that have just enough bits. As bytes they are packed.
 */
static Value extreme_of_choices(Dag *dag, DagOp op, const IrInst *select) {
  const IrType *element = select->type->element;
  const IrConstant *arms[] = {ir_as_constant(dag->source, select->operands[1]),
                              ir_as_constant(dag->source, select->operands[2])};
  if (element->bits == 1 || element->bits >= 8 || !arms[0] || !arms[1]) return (Value){0};
  const IrType *bytes = value_with_element(dag, select->type, value_integer_type(dag, 8));
  Value wide[2];
  for (int i = 0; i < 2; i++)
    wide[i] = value_of_constant(dag, ir_constant_expression(dag->arena, IR_ZEXT, bytes, arms[i], NULL));
  Value chosen = value_select(dag, dag_value(dag, select->operands[0]), wide[0], wide[1]);
  return value_resize(dag, value_reduce(dag, op, chosen), element, DAG_ZERO_EXTEND);
}

static Value build_reduction(Dag *dag, const Intrinsic *call) {
  DagOp op = reductions[call->which];
  if (op == DAG_ADD) return dag_sum_lanes(dag, ir_arguments(call->inst)[0]);
  const IrInst *source = ir_inst(dag->source, ir_arguments(call->inst)[0]);
  Value extreme =
      (op == DAG_UMIN || op == DAG_UMAX) && source->op == IR_SELECT ? extreme_of_choices(dag, op, source) : (Value){0};
  if (extreme.count) return extreme;
  if (call->count == 1) return value_reduce(dag, op, call->arguments[0]);
  Value result = call->arguments[0], vector = call->arguments[1];
  if (call->inst->flags & IR_REASSOCIATE) return value_binary(dag, op, result, value_reduce(dag, op, vector));
  for (uint32_t i = 0; i < vector.type->count; i++) result = value_binary(dag, op, result, value_lane(dag, vector, i));
  return result;
}

static Value compare_three_ways(Dag *dag, bool is_signed, Value a, Value b, const IrType *type) {
  Value greater = value_resize(dag, value_compare(dag, is_signed ? IR_SGT : IR_UGT, a, b), type, DAG_ZERO_EXTEND);
  return value_binary(dag, DAG_SUB, greater,
                      value_resize(dag, value_compare(dag, is_signed ? IR_SLT : IR_ULT, a, b), type, DAG_ZERO_EXTEND));
}

static Value shift_saturating(Dag *dag, bool is_signed, Value a, Value count) {
  uint32_t bits = ir_scalar_type(a.type)->bits;
  Value shifted = value_binary(dag, DAG_SHL, a, count), limit = value_bit_range(dag, a.type, 0, bits - is_signed);
  if (is_signed) limit = value_binary(dag, DAG_XOR, value_binary_constant(dag, DAG_ASHR, a, bits - 1), limit);
  return value_select(dag,
                      value_compare(dag, IR_EQ, value_binary(dag, is_signed ? DAG_ASHR : DAG_LSHR, shifted, count), a),
                      shifted, limit);
}

static Value multiply_add(Dag *dag, const Value operands[3]) {
  Shape shape = value_shape(dag, operands->type);
  if (dag_action(dag, DAG_FMA, shape.type) == DAG_LEGAL)
    return value_ternary(dag, DAG_FMA, operands[0], operands[1], operands[2]);
  return value_binary(dag, DAG_FADD, value_binary(dag, DAG_FMUL, operands[0], operands[1]), operands[2]);
}

/* Like minnum and maxnum, but for quieting a signaling NaN first, and ordering the zeros. */
static Value extreme_number(Dag *dag, DagOp op, Value a, Value b) {
  a = value_select(dag, value_compare(dag, IR_FUNO, a, a), b, a);
  return value_binary(dag, op, a, value_select(dag, value_compare(dag, IR_FUNO, b, b), a, b));
}

/* Applies a function of scalars with one or two results to each lane. */
typedef void ScalarRule(Dag *dag, const Intrinsic *call, Value a, Value b, Value results[2]);

static Value by_lanes(Dag *dag, const Intrinsic *call, ScalarRule *rule) {
  const IrType *type = call->arguments[0].type;
  bool is_vector = type->kind == IR_TYPE_VECTOR, is_pair = call->type->kind == IR_TYPE_STRUCT;
  uint32_t count = is_vector ? (uint32_t)type->count : 1;
  Value *lanes = ARENA_ARRAY(dag->arena, Value, 2 * (size_t)count), results[2] = {0};
  for (uint32_t i = 0; i < count; i++) {
    Value a = value_lane(dag, call->arguments[0], i);
    bool is_short = a.type->bits == 16;
    if (is_short) a = value_convert(dag, DAG_FLOAT_TO_FLOAT, a, value_ir_type(dag, TYPE_F32));
    rule(dag, call, a, value_lane(dag, call->arguments[call->count - 1], i), results);
    for (unsigned j = 0; j <= is_pair; j++) {
      const IrType *wanted = ir_scalar_type(is_pair ? call->type->members[j] : call->type);
      lanes[j * count + i] = ir_is_float(wanted) ? value_convert(dag, DAG_FLOAT_TO_FLOAT, results[j], wanted)
                                                 : value_resize(dag, results[j], wanted, DAG_SIGN_EXTEND);
    }
  }
  for (unsigned j = 0; j <= is_pair; j++)
    results[j] = is_vector
                     ? value_from_lanes(dag, is_pair ? call->type->members[j] : call->type, lanes + (size_t)j * count)
                     : lanes[j];
  return is_pair ? value_pair(dag, call->type, results[0], results[1]) : results[0];
}

static void scale_by_integer(Dag *dag, const Intrinsic *call, Value a, Value b, Value results[2]) {
  if (b.type->bits > 32)
    b = value_binary_constant(dag, DAG_SMAX, value_binary_constant(dag, DAG_SMIN, b, INT32_MAX), INT32_MIN);
  Value arguments[2] = {a, value_resize(dag, b, value_integer_type(dag, 32), DAG_SIGN_EXTEND)};
  char name[16];
  snprintf(name, sizeof name, "__powi%s2", value_float_mode(a.type));
  results[0] = value_call(dag, call->which == IR_INTRINSIC_POWI ? name : value_math_name(dag, "ldexp", a.type),
                          arguments, 2, a.type);
}

static void round_to_integer(Dag *dag, const Intrinsic *call, Value a, Value b, Value results[2]) {
  (void)b;
  bool is_nearest = call->which == IR_INTRINSIC_LRINT || call->which == IR_INTRINSIC_LLRINT;
  bool fits_long = ir_scalar_type(call->type)->bits <= dag_word_bits(dag);
  MachineType word = dag->target->pointer_type;
  if (is_nearest && fits_long && a.type->bits <= 64 && dag_action(dag, DAG_ROUND_TO_SIGNED, word) == DAG_LEGAL) {
    results[0] = value_of_node(dag, dag_unary(dag, DAG_ROUND_TO_SIGNED, word, a.parts[0]));
    return;
  }
  if (is_nearest && fits_long && dag_action(dag, DAG_RINT, value_exact_type(dag, a.type)) == DAG_LEGAL) {
    results[0] = value_convert(dag, DAG_FLOAT_TO_SIGNED, value_unary(dag, DAG_RINT, a), value_ir_type(dag, word));
    return;
  }
  const char *name = is_nearest ? "llrint" : "llround";
  results[0] = value_call(dag, value_math_name(dag, name + fits_long, a.type), &a, 1,
                          value_integer_type(dag, fits_long ? dag_word_bits(dag) : 64));
}

static void split_float(Dag *dag, const Intrinsic *call, Value a, Value b, Value results[2]) {
  (void)b;
  if (call->which == IR_INTRINSIC_SINCOS) {
    results[0] = value_call_math(dag, "sin", &a, 1, a.type);
    results[1] = value_call_math(dag, "cos", &a, 1, a.type);
    return;
  }
  bool is_frexp = call->which == IR_INTRINSIC_FREXP;
  const IrType *second = is_frexp ? value_integer_type(dag, 32) : a.type;
  DagValue buffer = value_temporary(dag, second);
  results[0] = value_call(dag, value_math_name(dag, is_frexp ? "frexp" : "modf", a.type),
                          (Value[]){a, value_of_node(dag, buffer)}, 2, a.type);
  results[1] = value_load(dag, second, buffer, 1, 0);
}

/* ---- Vectors ---- */

static Value reverse_lanes(Dag *dag, Value vector) {
  int32_t *lanes = ARENA_ARRAY(dag->arena, int32_t, vector.type->count);
  for (uint32_t i = 0; i < vector.type->count; i++) lanes[i] = (int32_t)(vector.type->count - 1 - i);
  return value_shuffle(dag, vector.type, vector, vector, lanes);
}

static bool has_masked_access(Dag *dag, const Intrinsic *call) {
  bool loads = call->which == IR_INTRINSIC_MASKED_LOAD;
  const IrType *type = loads ? call->type : call->arguments[0].type;
  if ((!loads && call->which != IR_INTRINSIC_MASKED_STORE) || !value_is_packed(dag, type)) return false;
  Shape shape = value_shape(dag, type);
  return type->bits == shape.count * type_bits(shape.type) &&
         dag_action(dag, loads ? DAG_MASKED_LOAD : DAG_MASKED_STORE, shape.type) != DAG_EXPAND;
}

static Value access_masked_parts(Dag *dag, bool loads, DagValue start, Value mask, Value data) {
  MachineType type = dag_type(dag, data.parts[0]);
  Value result = value_new(dag, data.type, data.count);
  mask = value_with_lane_type(dag, mask, type_mask_of(type), DAG_SIGN_EXTEND);
  for (uint32_t i = 0; i < data.count; i++) {
    DagValue address = dag_offset(dag, start, (int64_t)i * type_size(type)), part = data.parts[i];
    if (!loads) {
      dag_make(dag, (DagNode){.op = DAG_MASKED_STORE, .operands = {part, mask.parts[i], address}});
      continue;
    }
    int64_t filler = 0;
    DagValue loaded = dag_make(dag, (DagNode){.op = DAG_MASKED_LOAD, .type = type, .a = address, .b = mask.parts[i]});
    bool is_done = dag_op(dag, part) == DAG_UNDEF || (dag_match_splat(dag, part, &filler) && !filler);
    result.parts[i] = is_done ? loaded : dag_select(dag, mask.parts[i], loaded, part);
  }
  return loads ? result : (Value){0};
}

/* Unless the target has the operation, each lane's access is made under a branch of its own. */
static Value access_masked(Dag *dag, const Intrinsic *call) {
  bool loads = call->type->is_sized;
  bool is_compact = call->which == IR_INTRINSIC_MASKED_EXPANDLOAD || call->which == IR_INTRINSIC_MASKED_COMPRESSSTORE;
  Value addresses = call->arguments[!loads], mask = call->arguments[1 + !loads], data = call->arguments[loads ? 2 : 0];
  if (has_masked_access(dag, call)) return access_masked_parts(dag, loads, addresses.parts[0], mask, data);
  const IrType *element = data.type->element;
  Value *lanes = ARENA_ARRAY(dag->arena, Value, data.type->count);
  for (uint32_t i = 0; i < data.type->count; i++) {
    Value enabled = value_lane(dag, mask, i);
    DagValue address = value_lane(dag, addresses, i).parts[0];
    lanes[i] = value_lane(dag, data, i);
    int64_t known = 1;
    DagBlockId join =
        dag_match_constant(dag, enabled.parts[0], &known) ? DAG_NO_BLOCK : dag_begin_if(dag, enabled.parts[0]);
    Value loaded = loads && known ? value_load(dag, element, address, 1, 0) : lanes[i];
    if (!loads && known) value_store(dag, address, lanes[i], 1, 0);
    if (join != DAG_NO_BLOCK) dag_end_if(dag, join);
    lanes[i] = loads && join != DAG_NO_BLOCK ? value_phi_after_if(dag, lanes[i], loaded) : loaded;
    if (addresses.type->kind == IR_TYPE_VECTOR) continue;
    Value step = is_compact ? value_resize(dag, enabled, addresses.type, DAG_ZERO_EXTEND)
                            : value_integer(dag, addresses.type, 1);
    addresses =
        value_binary(dag, DAG_ADD, addresses, value_binary_constant(dag, DAG_MUL, step, (int64_t)element->size));
  }
  return loads ? value_from_lanes(dag, data.type, lanes) : (Value){0};
}

/* ---- Memory and the frame ---- */

static void move_block(Dag *dag, const IrInst *inst) {
  const IrValue *arguments = ir_arguments(inst);
  IrIntrinsic which = inst->call->intrinsic;
  DagValue to = dag_scalar(dag, arguments[0]), source = dag_scalar(dag, arguments[1]);
  DagValue size = dag_word(dag, arguments[2], DAG_ZERO_EXTEND);
  unsigned flags = ir_as_constant(dag->source, arguments[3])->word ? DAG_VOLATILE : 0;
  if (which == IR_INTRINSIC_MEMCPY_INLINE || which == IR_INTRINSIC_MEMSET_INLINE) flags |= DAG_WITHOUT_LIBRARY;
  if (which == IR_INTRINSIC_MEMSET || which == IR_INTRINSIC_MEMSET_INLINE)
    dag_fill_memory(dag, to, source, size, flags);
  else
    dag_copy_memory(dag, to, source, size, which == IR_INTRINSIC_MEMMOVE, flags);
}

static void move_elements(Dag *dag, const Intrinsic *call) {
  const char *stem = ir_intrinsic_stem(call->which);
  char name[64];
  snprintf(name, sizeof name, "__llvm_%.*s_element_unordered_atomic_%u", (int)strcspn(stem, "."), stem,
           (unsigned)immediate(dag, call, 3));
  DagValue size = as_word(dag, call->arguments[2], DAG_ZERO_EXTEND);
  dag_call_library(dag, name, (DagValue[]){argument(call, 0), argument(call, 1), size}, 3, NULL, NULL, 0);
}

static DagValue make_address(Dag *dag, DagOp op) {
  return dag_make(dag, (DagNode){.op = op, .type = dag->target->pointer_type});
}

/* A frame pointer points at the caller's, with the return address after it. Where it does not, all beyond is null. */
enum { FRAME_DEPTH_LIMIT = 1 << 12 };

static DagValue frame_address(Dag *dag, uint64_t depth) {
  if (depth > FRAME_DEPTH_LIMIT) dag_reject(dag, "cannot look more than %d frames up the stack", FRAME_DEPTH_LIMIT);
  if (depth && dag->target->lacks_frame_chain) return dag_constant(dag, dag->target->pointer_type, 0);
  dag->frame.takes_frame_address = true;
  DagValue address = make_address(dag, DAG_FRAME_ADDRESS);
  while (depth--) address = dag_load(dag, dag->target->pointer_type, address, DAG_ALIGNED);
  return address;
}

static DagValue return_address_slot(Dag *dag, uint64_t depth) {
  if (dag->target->lacks_frame_chain) return dag_slot(dag, INCOMING_SLOT, -(int32_t)dag->target->return_address_bytes);
  return dag_offset(dag, frame_address(dag, depth), type_size(dag->target->pointer_type));
}

static DagValue load_relative(Dag *dag, const Intrinsic *call) {
  DagValue base = argument(call, 0),
           entry = dag_binary(dag, DAG_ADD, base, as_word(dag, call->arguments[1], DAG_SIGN_EXTEND));
  return dag_binary(dag, DAG_ADD, base,
                    dag_resize(dag, dag_load(dag, TYPE_I32, entry, 0), dag->target->pointer_type, DAG_SIGN_EXTEND));
}

/* Only registers that are never allocated can be named. Returns the node that reads the one named. */
static DagOp named_register(Dag *dag, const Intrinsic *call) {
  static const struct {
    const char *name;
    DagOp read;
  } registers[] = {{"sp", DAG_STACK_SAVE},
                   {"rsp", DAG_STACK_SAVE},
                   {"fp", DAG_FRAME_ADDRESS},
                   {"rbp", DAG_FRAME_ADDRESS},
                   {"x29", DAG_FRAME_ADDRESS}};
  const IrInst *operand = ir_inst(dag->source, ir_arguments(call->inst)[0]);
  String name = operand->op == IR_METADATA && operand->text ? *operand->text : STRING("");
  if (name.length && !name.bytes[name.length - 1]) name.length--; /* Some front ends pass a C string whole. */
  bool writes = call->which == IR_INTRINSIC_WRITE_REGISTER;
  if (value_exact_type(dag, writes ? call->arguments[1].type : call->type) != dag->target->pointer_type)
    dag_reject(dag, "a named register is as wide as a pointer");
  for (size_t i = 0; i < COUNT_OF(registers); i++)
    if (string_equal(name, string_of(registers[i].name)) && (!writes || registers[i].read == DAG_STACK_SAVE))
      return registers[i].read;
  dag_reject(dag, "the register '%.*s' cannot be %s by name", STRING_ARGS(name), writes ? "written" : "read");
}

/* Those whose result is a pointer, or as wide. Returns 0 for any other. */
static DagValue build_address(Dag *dag, const Intrinsic *call) {
  switch (call->which) {
  case IR_INTRINSIC_STACKSAVE: dag->frame.moves_stack = true; return make_address(dag, DAG_STACK_SAVE);
  case IR_INTRINSIC_FRAMEADDRESS: return frame_address(dag, immediate(dag, call, 0));
  case IR_INTRINSIC_ADDRESSOFRETURNADDRESS: return return_address_slot(dag, 0);
  case IR_INTRINSIC_RETURNADDRESS:
    if (!immediate(dag, call, 0)) return make_address(dag, DAG_RETURN_ADDRESS);
    if (dag->target->lacks_frame_chain) return dag_constant(dag, dag->target->pointer_type, 0);
    return dag_load(dag, dag->target->pointer_type, return_address_slot(dag, immediate(dag, call, 0)), DAG_ALIGNED);
  case IR_INTRINSIC_READ_REGISTER:
  case IR_INTRINSIC_READ_VOLATILE_REGISTER:
    return named_register(dag, call) == DAG_STACK_SAVE ? make_address(dag, DAG_STACK_SAVE) : frame_address(dag, 0);
  case IR_INTRINSIC_STACKGUARD: return dag_load_stack_guard(dag);
  case IR_INTRINSIC_THREAD_POINTER: return make_address(dag, DAG_THREAD_POINTER);
  case IR_INTRINSIC_LOAD_RELATIVE: return load_relative(dag, call);
  default: return 0;
  }
}

static void build_trap(Dag *dag, const Intrinsic *call) {
  const String *handler = ir_string_attribute(call->inst->call->signature.function, "trap-func-name");
  if (!handler || !handler->length) {
    DagTrap trap = call->count                             ? DAG_TRAP_CHECK
                   : call->which == IR_INTRINSIC_DEBUGTRAP ? DAG_TRAP_BREAKPOINT
                                                           : DAG_TRAP_PLAIN;
    dag_make(dag, (DagNode){.op = DAG_TRAP, .detail = trap, .a = call->count ? (uint8_t)immediate(dag, call, 0) : 0});
    return;
  }
  Value kind =
      call->count ? value_resize(dag, call->arguments[0], value_integer_type(dag, 32), DAG_ZERO_EXTEND) : (Value){0};
  value_call(dag, arena_copy_string(dag->arena, *handler).bytes, &kind, call->count, NULL);
}

/* Those with no result. Returns false for any other. */
static bool build_effect(Dag *dag, const Intrinsic *call) {
  switch (call->which) {
  case IR_INTRINSIC_MEMCPY_ATOMIC:
  case IR_INTRINSIC_MEMMOVE_ATOMIC:
  case IR_INTRINSIC_MEMSET_ATOMIC: move_elements(dag, call); return true;
  case IR_INTRINSIC_MASKED_STORE:
  case IR_INTRINSIC_MASKED_SCATTER:
  case IR_INTRINSIC_MASKED_COMPRESSSTORE: access_masked(dag, call); return true;
  case IR_INTRINSIC_VA_START:
    dag->target->start_va_list(dag, argument(call, 0), &dag->entry->named, dag->entry->saved_variadic);
    return true;
  case IR_INTRINSIC_VA_COPY:
    dag_copy_bytes(dag, argument(call, 0), argument(call, 1), dag->entry->convention.va_list_bytes);
    return true;
  case IR_INTRINSIC_STACKPROTECTOR: dag_store(dag, argument(call, 1), argument(call, 0), DAG_VOLATILE); return true;
  case IR_INTRINSIC_WRITE_REGISTER: named_register(dag, call); /* fall through */
  case IR_INTRINSIC_STACKRESTORE:
    dag->frame.moves_stack = true;
    dag_unary(dag, DAG_STACK_RESTORE, TYPE_VOID, argument(call, call->count - 1));
    return true;
  case IR_INTRINSIC_PREFETCH:
    if (immediate(dag, call, 3))
      dag_make(dag,
               (DagNode){.op = DAG_PREFETCH,
                         .operands = {argument(call, 0), immediate(dag, call, 1) & 1, immediate(dag, call, 2) & 3}});
    return true;
  case IR_INTRINSIC_TRAP:
  case IR_INTRINSIC_UBSANTRAP:
  case IR_INTRINSIC_DEBUGTRAP: build_trap(dag, call); return true;
  case IR_INTRINSIC_CLEAR_CACHE: value_call(dag, "__clear_cache", call->arguments, 2, NULL); return true;
  case IR_INTRINSIC_GCWRITE: value_store(dag, argument(call, 2), call->arguments[0], 1, 0); return true;
  default: return false;
  }
}

/* ---- The rest ---- */

static Value build_result(Dag *dag, const Intrinsic *call) {
  IrIntrinsic which = call->which;
  Value a = call->arguments[0], b = call->arguments[1];
  if (operations[which]) return build_operation(dag, call);
  if (reductions[which]) return build_reduction(dag, call);
  if (is_in_libm[which])
    return value_call_math(dag, ir_intrinsic_stem(which), call->arguments, call->count, call->type);
  switch (which) {
  case IR_INTRINSIC_SCMP:
  case IR_INTRINSIC_UCMP: return compare_three_ways(dag, which == IR_INTRINSIC_SCMP, a, b, call->type);
  case IR_INTRINSIC_SSHL_SAT:
  case IR_INTRINSIC_USHL_SAT: return shift_saturating(dag, which == IR_INTRINSIC_SSHL_SAT, a, b);
  case IR_INTRINSIC_FPTOSI_SAT:
  case IR_INTRINSIC_FPTOUI_SAT: return value_convert_saturating(dag, which == IR_INTRINSIC_FPTOSI_SAT, a, call->type);
  case IR_INTRINSIC_FMULADD: return multiply_add(dag, call->arguments);
  case IR_INTRINSIC_MINIMUMNUM: return extreme_number(dag, DAG_FMINIMUM, a, b);
  case IR_INTRINSIC_MAXIMUMNUM: return extreme_number(dag, DAG_FMAXIMUM, a, b);
  case IR_INTRINSIC_LRINT:
  case IR_INTRINSIC_LLRINT:
  case IR_INTRINSIC_LROUND:
  case IR_INTRINSIC_LLROUND: return by_lanes(dag, call, round_to_integer);
  case IR_INTRINSIC_POWI:
  case IR_INTRINSIC_LDEXP: return by_lanes(dag, call, scale_by_integer);
  case IR_INTRINSIC_SINCOS:
  case IR_INTRINSIC_MODF:
  case IR_INTRINSIC_FREXP: return by_lanes(dag, call, split_float);
  case IR_INTRINSIC_IS_FPCLASS: return value_test_class(dag, a, (unsigned)immediate(dag, call, 1));
  case IR_INTRINSIC_CANONICALIZE: return value_binary(dag, DAG_FMUL, a, value_power_of_two(dag, a.type, 0));
  case IR_INTRINSIC_MASKED_LOAD:
  case IR_INTRINSIC_MASKED_GATHER:
  case IR_INTRINSIC_MASKED_EXPANDLOAD: return access_masked(dag, call);
  case IR_INTRINSIC_VECTOR_REVERSE: return reverse_lanes(dag, a);
  case IR_INTRINSIC_STEPVECTOR: return value_lane_numbers(dag, call->type);
  case IR_INTRINSIC_PTRMASK: /* Until LLVM 18 the mask could have any width. */
    return value_binary(dag, DAG_AND, a, value_resize(dag, b, a.type, DAG_ZERO_EXTEND));
  case IR_INTRINSIC_EH_TYPEID_FOR: {
    const IrConstant *type_info = ir_as_constant(dag->source, ir_arguments(call->inst)[0]);
    if (!type_info) dag_reject(dag, "the operand of llvm.eh.typeid.for must be a constant");
    return value_integer(dag, call->type, dag_type_id(dag, type_info));
  }
  case IR_INTRINSIC_IS_CONSTANT: {
    const IrConstant *constant = ir_as_constant(dag->source, ir_arguments(call->inst)[0]);
    return value_integer(dag, call->type, constant && constant->kind == IR_CONSTANT_BITS);
  }
  case IR_INTRINSIC_OBJECTSIZE: return value_integer(dag, call->type, immediate(dag, call, 1) ? 0 : -1);
  case IR_INTRINSIC_WIDENABLE_CONDITION: return value_integer(dag, call->type, 1);
  case IR_INTRINSIC_INVARIANT_START: return value_undef(dag, call->type);
  case IR_INTRINSIC_GCREAD: return value_load(dag, call->type, argument(call, 1), 1, 0);
  case IR_INTRINSIC_EXPECT:
  case IR_INTRINSIC_EXPECT_WITH_PROBABILITY:
  case IR_INTRINSIC_THREADLOCAL_ADDRESS:
  case IR_INTRINSIC_LAUNDER_INVARIANT_GROUP:
  case IR_INTRINSIC_STRIP_INVARIANT_GROUP:
  case IR_INTRINSIC_ARITHMETIC_FENCE:
  case IR_INTRINSIC_ANNOTATION:
  case IR_INTRINSIC_PTR_ANNOTATION:
  case IR_INTRINSIC_SSA_COPY: return a;
  default: break;
  }
  DagValue address = build_address(dag, call);
  return address ? value_single(dag, call->type, address) : dag_build_named_intrinsic(dag, call->inst);
}

void dag_build_intrinsic(Dag *dag, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  if (dag_is_only_a_hint(inst->call->intrinsic)) return;
  switch (inst->call->intrinsic) {
  case IR_INTRINSIC_MEMCPY:
  case IR_INTRINSIC_MEMCPY_INLINE:
  case IR_INTRINSIC_MEMMOVE:
  case IR_INTRINSIC_MEMSET:
  case IR_INTRINSIC_MEMSET_INLINE: move_block(dag, inst); return;
  case IR_INTRINSIC_STACKMAP: dag_build_stackmap(dag, inst); return;
  default: break;
  }
  Intrinsic call = {.inst = inst, .which = inst->call->intrinsic, .type = inst->type};
  call.count = call.which == IR_UNKNOWN_INTRINSIC ? 0 : MIN(inst->call->argument_count, ARGUMENT_LIMIT);
  for (unsigned i = 0; i < call.count; i++)
    if (ir_type_of(dag->source, ir_arguments(inst)[i])->is_sized)
      call.arguments[i] = dag_value(dag, ir_arguments(inst)[i]);
  if (inst->type->is_sized)
    dag_define(dag, name, build_result(dag, &call));
  else if (!build_effect(dag, &call))
    dag_build_named_intrinsic(dag, inst);
}

DagOp dag_operation_of(IrIntrinsic intrinsic) { return operations[intrinsic]; }
