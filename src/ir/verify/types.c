/* The rules for the types of each instruction other than calls and phis. */
#include "ir/verify/verifier.h"

static const char *op_name(const Verifier *verifier) { return ir_op_name(verifier->inst->op); }

__attribute__((cold)) static _Noreturn void fail_operand(const Verifier *verifier, uint32_t index, const char *wanted) {
  verifier_fail(verifier, "'%s' needs %s; the operand has type '%s'", op_name(verifier), wanted,
                TYPE_NAME(operand_type(verifier, index)));
}

__attribute__((cold)) static _Noreturn void fail_mismatch(const Verifier *verifier, const IrType *found,
                                                          const IrType *wanted) {
  verifier_fail(verifier, "type mismatch in '%s': expected '%s', but found '%s'", op_name(verifier), TYPE_NAME(wanted),
                TYPE_NAME(found));
}

static inline void require_type(const Verifier *verifier, const IrType *found, const IrType *wanted) {
  if (UNLIKELY(found != wanted)) fail_mismatch(verifier, found, wanted);
}

static inline const IrType *require_kind(const Verifier *verifier, uint32_t index, IrTypeKind kind) {
  static const char *const names[] = {[IR_TYPE_INTEGER] = "an integer", [IR_TYPE_VECTOR] = "a vector"};
  const IrType *type = operand_type(verifier, index);
  if (UNLIKELY(type->kind != kind)) fail_operand(verifier, index, names[kind]);
  return type;
}

static inline void require_address(const Verifier *verifier) {
  if (UNLIKELY(!is_address(operand_type(verifier, 0))))
    fail_operand(verifier, 0, "a pointer, and does not support segments or narrow ones");
}

static inline void require_sized(const Verifier *verifier, const IrType *type) {
  REQUIRE(type->is_sized, "'%s' needs a type that has a size, not '%s'", op_name(verifier), TYPE_NAME(type));
}

static inline void require_operands_like_result(const Verifier *verifier, uint32_t first) {
  for (uint32_t i = first; i < verifier->inst->operand_count; i++)
    require_type(verifier, operand_type(verifier, i), verifier->inst->type);
}

static void verify_integer_arithmetic(Verifier *verifier, const IrInst *inst) {
  require_type(verifier, operand_type(verifier, 0), inst->type);
  require_type(verifier, operand_type(verifier, 1), inst->type);
  if (ir_scalar_type(inst->type)->kind != IR_TYPE_INTEGER) fail_operand(verifier, 0, "integers");
}

static void verify_float_arithmetic(Verifier *verifier, const IrInst *inst) {
  require_operands_like_result(verifier, 0);
  if (!ir_is_float(ir_scalar_type(inst->type))) fail_operand(verifier, 0, "floats");
}

static void verify_cast(Verifier *verifier, const IrInst *inst) {
  verifier->rarities.casts_to_base |= (inst->flags & IR_IS_BASE) != 0;
  REQUIRE(ir_is_valid_cast(inst->op, operand_type(verifier, 0), inst->type),
          "invalid cast: cannot '%s' from '%s' to '%s'", op_name(verifier), TYPE_NAME(operand_type(verifier, 0)),
          TYPE_NAME(inst->type));
}

static void verify_copy(Verifier *verifier, const IrInst *inst) {
  verifier->rarities.casts_to_base |= (inst->flags & IR_IS_BASE) != 0;
  require_sized(verifier, inst->type);
  require_operands_like_result(verifier, 0);
}

static void verify_comparison(Verifier *verifier, const IrInst *inst) {
  const IrType *type = operand_type(verifier, 0), *scalar = ir_scalar_type(type);
  require_type(verifier, operand_type(verifier, 1), type);
  if (inst->op == IR_FCMP && !ir_is_float(scalar)) fail_operand(verifier, 0, "floats");
  if (inst->op == IR_ICMP && scalar->kind != IR_TYPE_INTEGER && scalar->kind != IR_TYPE_POINTER)
    fail_operand(verifier, 0, "integers or pointers");
  REQUIRE(inst->op == IR_FCMP ? inst->detail <= IR_TRUE : inst->detail >= IR_EQ && inst->detail <= IR_SLE,
          "invalid predicate for '%s'", op_name(verifier));
  REQUIRE(is_integer_of(ir_scalar_type(inst->type), 1) && ir_same_shape(inst->type, type),
          "a comparison gives an i1 for each lane");
}

static void verify_select(Verifier *verifier, const IrInst *inst) {
  const IrType *condition = operand_type(verifier, 0);
  if (!is_integer_of(ir_scalar_type(condition), 1) ||
      (condition->kind == IR_TYPE_VECTOR && !ir_same_shape(condition, inst->type)))
    fail_operand(verifier, 0, "an i1, or one for each lane");
  require_sized(verifier, inst->type);
  require_operands_like_result(verifier, 1);
}

static void verify_extract_element(Verifier *verifier, const IrInst *inst) {
  require_type(verifier, inst->type, require_kind(verifier, 0, IR_TYPE_VECTOR)->element);
  require_kind(verifier, 1, IR_TYPE_INTEGER);
}

static void verify_insert_element(Verifier *verifier, const IrInst *inst) {
  require_type(verifier, inst->type, require_kind(verifier, 0, IR_TYPE_VECTOR));
  require_type(verifier, operand_type(verifier, 1), inst->type->element);
  require_kind(verifier, 2, IR_TYPE_INTEGER);
}

static void verify_shuffle(Verifier *verifier, const IrInst *inst) {
  const IrType *source = require_kind(verifier, 0, IR_TYPE_VECTOR);
  require_type(verifier, operand_type(verifier, 1), source);
  REQUIRE(inst->type->kind == IR_TYPE_VECTOR && inst->type->element == source->element,
          "a shufflevector gives a vector of its operands' elements");
  for (uint32_t i = 0; i < inst->type->count; i++)
    REQUIRE(inst->lanes[i] >= -1 && inst->lanes[i] < (int32_t)source->count * 2,
            "shufflevector's mask selects lane %d, which is out of range", inst->lanes[i]);
}

static const IrType *follow_path(const Verifier *verifier, const IrPath *path) {
  const IrType *type = operand_type(verifier, 0);
  REQUIRE(path->count, "'%s' needs an index", op_name(verifier));
  for (uint32_t i = 0; i < path->count; i++) {
    REQUIRE(ir_is_aggregate(type) && path->indices[i] < type->count, "invalid index %u into '%s'", path->indices[i],
            TYPE_NAME(type));
    type = ir_member_type(type, path->indices[i]);
  }
  return type;
}

static void verify_extract_value(Verifier *verifier, const IrInst *inst) {
  require_type(verifier, inst->type, follow_path(verifier, inst->path));
}

static void verify_insert_value(Verifier *verifier, const IrInst *inst) {
  require_type(verifier, operand_type(verifier, 1), follow_path(verifier, inst->path));
  require_type(verifier, operand_type(verifier, 0), inst->type);
}

static const IrType *index_into(const Verifier *verifier, const IrType *type, IrValue index) {
  if (type->kind == IR_TYPE_STRUCT) {
    const IrConstant *constant = ir_as_constant(verifier->function, index);
    if (constant && constant->kind != IR_CONSTANT_BITS) constant = ir_constant_splat(verifier->scratch, constant);
    REQUIRE(constant && constant->type->bits == 32, "getelementptr's index into a struct must be an i32 constant");
    REQUIRE(constant->word < type->count, "invalid getelementptr index %u into '%s'", (unsigned)constant->word,
            TYPE_NAME(type));
    return type->members[constant->word];
  }
  REQUIRE(type->kind == IR_TYPE_ARRAY || type->kind == IR_TYPE_VECTOR, "invalid getelementptr index into '%s'",
          TYPE_NAME(type));
  return type->element;
}

static void verify_gep(Verifier *verifier, const IrInst *inst) {
  const IrType *shape = operand_type(verifier, 0), *pointer = ir_scalar_type(shape), *indexed = inst->element_type;
  if (!is_address(pointer) && !ir_is_in_segment(pointer))
    fail_operand(verifier, 0, "a pointer, and does not support narrow ones");
  if (inst->operand_count > 1) require_sized(verifier, indexed);
  for (uint32_t i = 1; i < inst->operand_count; i++) {
    const IrType *index = operand_type(verifier, i);
    if (UNLIKELY(index->kind != IR_TYPE_INTEGER)) {
      if (ir_scalar_type(index)->kind != IR_TYPE_INTEGER) fail_operand(verifier, i, "an integer");
      REQUIRE(shape == pointer || ir_same_shape(shape, index), "getelementptr's vectors differ in length");
      shape = index;
    }
    if (i > 1) indexed = index_into(verifier, indexed, inst->operands[i]);
  }
  REQUIRE(ir_scalar_type(inst->type) == pointer && ir_same_shape(inst->type, shape),
          "getelementptr gives a pointer like its operand, for each lane");
}

/* `forbidden` is a set of orderings. */
static void require_ordering(const Verifier *verifier, IrOrdering ordering, uint64_t forbidden) {
  REQUIRE(ordering <= IR_SEQ_CST && !(BIT(ordering) & forbidden), "'%s' cannot have the ordering '%s'",
          op_name(verifier), ordering && ordering <= IR_SEQ_CST ? ir_ordering_name(ordering) : "none");
}

#define WEAK_ORDERINGS (BIT(IR_NOT_ATOMIC) | BIT(IR_UNORDERED))
#define RELEASING (BIT(IR_RELEASE) | BIT(IR_ACQ_REL))
#define ACQUIRING (BIT(IR_ACQUIRE) | BIT(IR_ACQ_REL))

static void verify_atomic(const Verifier *verifier, const IrType *type, uint64_t forbidden_orderings) {
  require_ordering(verifier, verifier->inst->ordering, forbidden_orderings);
  REQUIRE(type->bits >= 8 && is_power_of_two(type->bits),
          "an atomic '%s' needs a scalar or vector whose size is a power of two bytes, not '%s'", op_name(verifier),
          TYPE_NAME(type));
}

static inline void verify_access(Verifier *verifier, const IrType *type, uint64_t forbidden_orderings) {
  if (UNLIKELY(!is_address(operand_type(verifier, 0)))) {
    if (!ir_is_in_segment(operand_type(verifier, 0)) || verifier->inst->op == IR_VA_ARG) require_address(verifier);
    verifier->rarities.needs_lowering = true;
  }
  require_sized(verifier, type);
  if (UNLIKELY(verifier->inst->ordering)) verify_atomic(verifier, type, forbidden_orderings);
}

static void verify_alloca(Verifier *verifier, const IrInst *inst) {
  REQUIRE(is_address(inst->type), "an alloca cannot be in a segment, or in an address space whose pointers are narrow");
  require_sized(verifier, inst->element_type);
  require_kind(verifier, 0, IR_TYPE_INTEGER);
  REQUIRE(inst->type->kind == IR_TYPE_POINTER, "an alloca gives a pointer");
  verifier->rarities.sightings.has_allocas = true;
}

static void verify_load(Verifier *verifier, const IrInst *inst) { verify_access(verifier, inst->type, RELEASING); }

static void verify_store(Verifier *verifier, const IrInst *inst) {
  verify_access(verifier, ir_type_of(verifier->function, inst->operands[1]), ACQUIRING);
}

static void verify_fence(Verifier *verifier, const IrInst *inst) {
  require_ordering(verifier, inst->ordering, WEAK_ORDERINGS | BIT(IR_MONOTONIC));
}

static void verify_compare_exchange(Verifier *verifier, const IrInst *inst) {
  const IrType *type = operand_type(verifier, 1), *result = inst->type;
  require_address(verifier);
  if (type->kind != IR_TYPE_INTEGER && type->kind != IR_TYPE_POINTER)
    fail_operand(verifier, 1, "an integer or pointer");
  require_type(verifier, operand_type(verifier, 2), type);
  verify_atomic(verifier, type, WEAK_ORDERINGS);
  require_ordering(verifier, inst->detail, WEAK_ORDERINGS | RELEASING);
  REQUIRE(result->kind == IR_TYPE_STRUCT && result->count == 2 && result->members[0] == type &&
              is_integer_of(result->members[1], 1),
          "cmpxchg gives its operands' type and an i1");
}

static void verify_update(Verifier *verifier, const IrInst *inst) {
  const uint64_t on_floats = BIT(IR_UPDATE_FADD) | BIT(IR_UPDATE_FSUB) | BIT(IR_UPDATE_FMAX) | BIT(IR_UPDATE_FMIN) |
                             BIT(IR_UPDATE_FMAXIMUM) | BIT(IR_UPDATE_FMINIMUM);
  REQUIRE(inst->detail <= IR_UPDATE_FMINIMUM, "invalid operation for 'atomicrmw'");
  require_address(verifier);
  require_operands_like_result(verifier, 1);
  verify_atomic(verifier, inst->type, WEAK_ORDERINGS);
  if (BIT(inst->detail) & on_floats) {
    if (!ir_is_float(ir_scalar_type(inst->type))) fail_operand(verifier, 1, "a float");
  } else if (inst->detail != IR_UPDATE_XCHG || inst->type->kind == IR_TYPE_VECTOR) {
    require_kind(verifier, 1, IR_TYPE_INTEGER);
  }
}

static void require_personality(const Verifier *verifier) {
  REQUIRE(verifier->global->personality, "'%s' needs its function to have a personality", op_name(verifier));
}

static void require_place_of_pad(const Verifier *verifier, const IrInst *inst) {
  require_personality(verifier);
  REQUIRE(!inst->previous || ir_inst(verifier->function, inst->previous)->op == IR_PHI,
          "only phis can come before a %s", op_name(verifier));
  REQUIRE(inst->block, "the entry block cannot have a %s", op_name(verifier));
}

static void verify_funclet_pad(Verifier *verifier, const IrInst *inst) {
  require_place_of_pad(verifier, inst);
  const IrInst *parent = ir_inst(verifier->function, inst->operands[0]);
  if (inst->op == IR_CATCHPAD)
    REQUIRE(parent->op == IR_CATCHSWITCH, "a catchpad must be within a catchswitch");
  else
    REQUIRE(parent->op == IR_CATCHPAD || parent->op == IR_CLEANUPPAD ||
                (parent->op == IR_CONSTANT && parent->constant->kind == IR_CONSTANT_ZERO),
            "a %s must be within a catchpad, a cleanuppad or none", op_name(verifier));
  REQUIRE(inst->op != IR_CATCHSWITCH || ir_block(verifier->function, inst->block)->successor_count > inst->detail,
          "a catchswitch needs a handler");
  verifier->rarities.has_funclets = true;
}

static void verify_funclet_return(Verifier *verifier, const IrInst *inst) {
  IrOp pad = inst->op == IR_CATCHRET ? IR_CATCHPAD : IR_CLEANUPPAD;
  REQUIRE(ir_inst(verifier->function, inst->operands[0])->op == pad, "a %s must be from a %s", op_name(verifier),
          ir_op_name(pad));
}

static void verify_landing_pad(Verifier *verifier, const IrInst *inst) {
  require_place_of_pad(verifier, inst);
  REQUIRE(inst->operand_count || inst->flags & IR_CLEANUP, "a landingpad needs a clause, or 'cleanup'");
  if (inst->type->kind != IR_TYPE_TOKEN) require_sized(verifier, inst->type);
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const IrType *type = operand_type(verifier, i);
    REQUIRE(ir_as_constant(verifier->function, inst->operands[i]), "a landingpad's clauses must be constants");
    if ((type->kind == IR_TYPE_ARRAY ? type->element : type)->kind != IR_TYPE_POINTER)
      fail_operand(verifier, i, "a pointer to catch, or an array of them to filter");
  }
}

static void verify_resume(Verifier *verifier, const IrInst *inst) {
  const IrType *type = ir_type_of(verifier->function, inst->operands[0]);
  require_personality(verifier);
  if (type->kind != IR_TYPE_TOKEN) require_sized(verifier, type);
  verifier->rarities.sightings.concerns_collector |= type->kind == IR_TYPE_TOKEN;
}

static void verify_branch(Verifier *verifier, const IrInst *inst) {
  if (inst->operand_count && !is_integer_of(operand_type(verifier, 0), 1)) fail_operand(verifier, 0, "an i1");
}

static void verify_return(Verifier *verifier, const IrInst *inst) {
  const IrType *wanted = verifier->global->signature.type->element;
  if (inst->operand_count) require_sized(verifier, operand_type(verifier, 0));
  const IrType *found = inst->operand_count ? operand_type(verifier, 0) : inst->type;
  REQUIRE(found == wanted, "'ret' has type '%s', but the function's result type is '%s'", TYPE_NAME(found),
          TYPE_NAME(wanted));
}

static void verify_switch(Verifier *verifier, const IrInst *inst) {
  const IrType *type = require_kind(verifier, 0, IR_TYPE_INTEGER);
  Table seen = {0};
  for (uint32_t i = 1; i < inst->operand_count; i++) {
    const IrConstant *constant = ir_as_constant(verifier->function, inst->operands[i]);
    require_type(verifier, operand_type(verifier, i), type);
    REQUIRE(constant && constant->kind == IR_CONSTANT_BITS, "a switch's cases must be integer constants");
    const uint64_t *words = type->bits > 64 ? constant->words : &constant->word;
    uint32_t *earlier = table_enter(&seen, verifier->scratch, (String){(const char *)words, (type->bits + 7) / 8});
    REQUIRE(*earlier == TABLE_ABSENT, "duplicate case in switch: case %u repeats case %u", i, *earlier);
    *earlier = i;
  }
}

static void verify_address_if_any(Verifier *verifier, const IrInst *inst) {
  if (inst->operand_count) require_address(verifier);
}

static void verify_misplaced(Verifier *verifier, const IrInst *inst) {
  verifier_fail(verifier, "'%s' cannot be in a block", ir_op_name(inst->op));
}

VerifierRule *const verifier_rules[IR_OP_COUNT] = {
    [IR_NOP... IR_METADATA] = verify_misplaced,
    [IR_ADD... IR_XOR] = verify_integer_arithmetic,
    [IR_FADD... IR_FNEG] = verify_float_arithmetic,
    [IR_TRUNC... IR_ADDRSPACECAST] = verify_cast,
    [IR_ICMP... IR_FCMP] = verify_comparison,
    [IR_SELECT] = verify_select,
    [IR_FREEZE] = verify_copy,
    [IR_EXTRACTELEMENT] = verify_extract_element,
    [IR_INSERTELEMENT] = verify_insert_element,
    [IR_SHUFFLEVECTOR] = verify_shuffle,
    [IR_EXTRACTVALUE] = verify_extract_value,
    [IR_INSERTVALUE] = verify_insert_value,
    [IR_GEP] = verify_gep,
    [IR_ALLOCA] = verify_alloca,
    [IR_LOAD] = verify_load,
    [IR_STORE] = verify_store,
    [IR_FENCE] = verify_fence,
    [IR_CMPXCHG] = verify_compare_exchange,
    [IR_ATOMICRMW] = verify_update,
    [IR_VA_ARG] = verify_load,
    [IR_LANDINGPAD] = verify_landing_pad,
    [IR_GC_RESULT] = verify_gc_result,
    [IR_GC_RELOCATE] = verify_gc_relocate,
    [IR_COPY] = verify_copy,
    [IR_KEEP_ALIVE] = verify_address_if_any,
    [IR_CALL... IR_CALLBR] = verify_call,
    [IR_RET] = verify_return,
    [IR_BR] = verify_branch,
    [IR_SWITCH] = verify_switch,
    [IR_INDIRECTBR] = verify_address_if_any,
    [IR_RESUME] = verify_resume,
    [IR_CATCHSWITCH] = verify_funclet_pad,
    [IR_CATCHPAD] = verify_funclet_pad,
    [IR_CLEANUPPAD] = verify_funclet_pad,
    [IR_CATCHRET] = verify_funclet_return,
    [IR_CLEANUPRET] = verify_funclet_return,
    [IR_UNREACHABLE] = verify_address_if_any,
};
