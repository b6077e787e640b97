/* The rules for calls, and for the statepoints, results and relocates that are forms of them. */
#include "ir/verify/verifier.h"

void verify_attributes(const Verifier *verifier, const IrAttributes *attributes, const IrType *type) {
  const uint64_t extending = BIT(IR_ZEROEXT) | BIT(IR_SIGNEXT);
  const uint64_t on_pointers = BIT(IR_BYVAL) | BIT(IR_SRET) | BIT(IR_ELEMENTTYPE) | BIT(IR_SWIFTERROR);
  if (!attributes) return;
  uint64_t misplaced = attributes->flags & ((ir_scalar_type(type)->kind == IR_TYPE_INTEGER ? 0 : extending) |
                                            (type->kind == IR_TYPE_POINTER ? 0 : on_pointers));
  REQUIRE(!misplaced, "the attribute '%s' does not apply to type '%s'", ir_attribute_name(lowest_bit(misplaced)),
          TYPE_NAME(type));
  REQUIRE((attributes->flags & extending) != extending, "'zeroext' and 'signext' exclude each other");
  if (!ir_has(attributes, IR_BYVAL)) return;
  REQUIRE(!ir_has(attributes, IR_SRET), "'byval' and 'sret' exclude each other");
  REQUIRE(attributes->type && attributes->type->is_sized, "'byval' needs a type that has a size");
  REQUIRE(attributes->type->size <= INT32_MAX, "a 'byval' argument is too large: the limit is 2 GiB");
}

void verify_parameter(const Verifier *verifier, const IrAttributes *attributes, const IrType *type,
                      const IrType *function, uint64_t *earlier_flags) {
  /* Each of these may have a register of its own. */
  const uint64_t dedicated = BIT(IR_SRET) | BIT(IR_NEST) | BIT(IR_SWIFTSELF) | BIT(IR_SWIFTERROR) | BIT(IR_SWIFTASYNC);
  if (!attributes) return;
  verify_attributes(verifier, attributes, type);
  uint64_t claimed = attributes->flags & dedicated;
  bool is_word = type->kind == IR_TYPE_POINTER ||
                 (type->kind == IR_TYPE_INTEGER && type->bits <= 8U * type->module->layout.pointer_size);
  REQUIRE(!claimed || is_word, "the attribute '%s' does not apply to type '%s'", ir_attribute_name(lowest_bit(claimed)),
          TYPE_NAME(type));
  REQUIRE(!(claimed & *earlier_flags), "only one parameter can be '%s'",
          ir_attribute_name(lowest_bit(claimed & *earlier_flags)));
  *earlier_flags |= claimed;
  REQUIRE(!ir_has(attributes, IR_RETURNED) || type == function->element ||
              ir_is_valid_cast(IR_BITCAST, type, function->element),
          "a 'returned' parameter must have the function's result type");
}

static void verify_arguments(const Verifier *verifier, const IrCall *call) {
  const IrType *type = call->signature.type;
  const char *callee = call->safepoint == IR_STATEPOINT ? "gc.statepoint's callee" : "the callee";
  REQUIRE(type->is_variadic ? call->argument_count >= type->count : call->argument_count == type->count,
          "wrong number of arguments: %s has type '%s', but is given %u", callee, TYPE_NAME(type),
          call->argument_count);
  uint64_t earlier_flags = 0;
  for (uint32_t i = 0; i < call->argument_count; i++) {
    const IrType *found = operand_type(verifier, i + 1);
    REQUIRE(i >= type->count || found == type->members[i], "argument %u has type '%s', but %s takes '%s'", i + 1,
            TYPE_NAME(found), callee, TYPE_NAME(type->members[i]));
    REQUIRE(found->is_sized || (call->intrinsic && found->kind != IR_TYPE_VOID && found->kind != IR_TYPE_LABEL),
            "an argument cannot have type '%s'", TYPE_NAME(found));
    const IrAttributes *attributes = ir_parameter_attributes(&call->signature, i);
    if (attributes && attributes->flags) verify_parameter(verifier, attributes, found, type, &earlier_flags);
    REQUIRE(i < type->count || !ir_has(attributes, IR_SRET), "a variadic argument cannot be 'sret'");
  }
  for (uint32_t i = call->argument_count + 1; i < verifier->inst->operand_count; i++)
    REQUIRE(operand_type(verifier, i)->is_sized ||
                ir_op_has(ir_inst(verifier->function, verifier->inst->operands[i])->op, IR_OP_PAD),
            "an operand bundle cannot hold a value of type '%s'", TYPE_NAME(operand_type(verifier, i)));
}

static void verify_statepoint(const Verifier *verifier, const IrCall *call) {
  const IrInst *inst = verifier->inst;
  REQUIRE(verifier->global->strategy, "gc.statepoint needs its function to name a collector\n"
                                      "add 'gc \"statepoint-example\"' to the function");
  REQUIRE(inst->type->kind == IR_TYPE_TOKEN, "gc.statepoint must give a token");
  REQUIRE(inst->op != IR_CALLBR && call->tail != IR_MUST_TAIL, "gc.statepoint must be a plain call or invoke");
  REQUIRE(!call->intrinsic && ir_inst(verifier->function, inst->operands[0])->op != IR_INLINE_ASM,
          "gc.statepoint cannot wrap an intrinsic or inline assembly");
  REQUIRE(call->patch_bytes <= IR_MAX_PATCH_BYTES,
          "gc.statepoint's number of patch bytes is out of range: the limit is %d", IR_MAX_PATCH_BYTES);
  REQUIRE(!(call->statepoint_flags & ~(uint32_t)(IR_STATEPOINT_TRANSITION | IR_STATEPOINT_LIVE_IN)),
          "gc.statepoint has unknown flags: %u", call->statepoint_flags);
  const IrType *result = call->signature.type->element;
  REQUIRE(ir_is_large(result) || result->part_count <= IR_MAX_VALUE_PARTS,
          "gc.statepoint's result has too many empty elements: the limit is %d", IR_MAX_VALUE_PARTS);
}

static bool same_passing(const IrAttributes *a, const IrAttributes *b) {
  const uint64_t placing =
      BIT(IR_BYVAL) | BIT(IR_SRET) | BIT(IR_INREG) | BIT(IR_SWIFTSELF) | BIT(IR_SWIFTERROR) | BIT(IR_SWIFTASYNC);
  if (((a ? a->flags : 0) ^ (b ? b->flags : 0)) & placing) return false;
  return !a || !b || !ir_has(a, IR_BYVAL) || (a->type == b->type && a->alignment == b->alignment);
}

/* The `ret` that follows the instruction at hand must pass on its value, if it has one. */
static bool is_returned_at_once(const Verifier *verifier) {
  const IrFunction *function = verifier->function;
  const IrInst *source = verifier->inst, *next = ir_inst(function, source->next);
  if (next->op == IR_BITCAST && ir_inst(function, next->operands[0]) == source) {
    source = next;
    next = ir_inst(function, next->next);
  }
  if (next->op != IR_RET) return false;
  if (!next->operand_count) return true;
  const IrConstant *constant = ir_as_constant(function, next->operands[0]);
  return ir_inst(function, next->operands[0]) == source || (constant && constant->kind == IR_CONSTANT_UNDEF);
}

static void verify_must_tail(const Verifier *verifier, const IrSignature *callee) {
  const IrSignature *caller = &verifier->global->signature;
  REQUIRE(ir_inst(verifier->function, verifier->inst->operands[0])->op != IR_INLINE_ASM,
          "inline assembly cannot be a musttail call");
  REQUIRE(is_returned_at_once(verifier), "a musttail call must be followed by a 'ret' of its result");
  REQUIRE(caller->convention == callee->convention, "a musttail call must have its caller's calling convention");
  REQUIRE(caller->type->element == callee->type->element, "a musttail call must have its caller's result type");
  if (callee->convention == IR_CC_TAIL || callee->convention == IR_CC_SWIFT_TAIL) {
    REQUIRE(!caller->type->is_variadic && !callee->type->is_variadic, "a '%s' musttail call cannot be variadic",
            ir_convention_name(callee->convention));
    return;
  }
  REQUIRE(caller->type == callee->type,
          "a musttail call must have its caller's type, '%s'\nthe convention 'tailcc' allows the parameters to differ",
          TYPE_NAME(caller->type));
  for (uint32_t i = 0; i < callee->type->count; i++)
    REQUIRE(same_passing(ir_parameter_attributes(caller, i), ir_parameter_attributes(callee, i)),
            "a musttail call must pass argument %u with the same attributes as its caller received it", i + 1);
}

static void verify_deoptimize(const Verifier *verifier, const IrCall *call) {
  REQUIRE(call->has_deopt, "llvm.experimental.deoptimize needs a \"deopt\" operand bundle");
  REQUIRE(verifier->inst->type == verifier->global->signature.type->element,
          "llvm.experimental.deoptimize must have its caller's result type");
  const IrInst *next = ir_inst(verifier->function, verifier->inst->next);
  REQUIRE(next->op == IR_RET &&
              (!next->operand_count || ir_inst(verifier->function, next->operands[0]) == verifier->inst),
          "llvm.experimental.deoptimize must be followed by a 'ret' of its result");
}

void verify_call(Verifier *verifier, const IrInst *inst) {
  const IrInst *callee = ir_inst(verifier->function, inst->operands[0]);
  const IrCall *call = inst->call;
  const IrType *result = call->signature.type->element;
  REQUIRE(callee->op == IR_INLINE_ASM || is_address(callee->type), "the callee must be a pointer, but has type '%s'",
          TYPE_NAME(callee->type));
  REQUIRE(inst->op != IR_CALLBR || callee->op == IR_INLINE_ASM, "callbr is only for inline assembly");
  REQUIRE(result->is_sized || result->kind == IR_TYPE_VOID || call->intrinsic,
          "a call cannot have the result type '%s'", TYPE_NAME(result));
  if (callee->op == IR_INLINE_ASM) verifier->rarities.has_assembly = true;
  if (UNLIKELY(call->safepoint || call->has_deopt)) verifier->rarities.sightings.concerns_collector = true;
  verifier->rarities.sightings.calls_returns_twice |= ir_call_has(verifier->function, inst, IR_RETURNS_TWICE);
  verify_arguments(verifier, call);
  if (call->signature.result) verify_attributes(verifier, call->signature.result, result);

  if (call->safepoint == IR_STATEPOINT)
    verify_statepoint(verifier, call);
  else
    REQUIRE(inst->type == result, "a call's type must be its callee's result type");
  if (call->intrinsic) verify_intrinsic(verifier);
  if (call->intrinsic == IR_INTRINSIC_DEOPTIMIZE) verify_deoptimize(verifier, call);
  if (call->tail == IR_MUST_TAIL) verify_must_tail(verifier, &call->signature);
}

static bool is_statepoint(const IrInst *inst) { return ir_is_call(inst->op) && inst->call->safepoint == IR_STATEPOINT; }

/* Optimizers leave such tokens behind when they delete a statepoint. */
static bool is_missing_token(const IrInst *token) {
  return token->op == IR_CONSTANT && token->constant->kind == IR_CONSTANT_UNDEF;
}

void verify_gc_result(Verifier *verifier, const IrInst *inst) {
  const IrInst *token = ir_inst(verifier->function, inst->operands[0]);
  const IrType *type = inst->type;
  verifier->rarities.sightings.concerns_collector = true;
  REQUIRE(type->is_sized, "gc.result cannot have type '%s'", TYPE_NAME(type));
  if (is_missing_token(token)) return;
  REQUIRE(is_statepoint(token), "gc.result's operand must be the token of a gc.statepoint");
  const IrType *wanted = token->call->signature.type->element;
  REQUIRE(type == wanted, "gc.result has type '%s', but the statepoint's callee returns '%s'", TYPE_NAME(type),
          TYPE_NAME(wanted));
}

static void verify_relocated_values(const Verifier *verifier, const IrInst *token) {
  const IrFunction *function = verifier->function;
  const IrInst *inst = verifier->inst;
  REQUIRE(is_statepoint(token), "gc.relocate's operand must be the token or the landing pad of a gc.statepoint");
  uint32_t count = token->call->live_count;
  REQUIRE(inst->relocate.base < count && inst->relocate.derived < count,
          "gc.relocate's index is out of range: the statepoint has %u live values", count);
  const IrType *base = ir_type_of(function, ir_live_operands(token)[inst->relocate.base]);
  const IrType *derived = ir_type_of(function, ir_live_operands(token)[inst->relocate.derived]);
  REQUIRE(derived == inst->type, "gc.relocate has type '%s', but the value that it relocates has type '%s'",
          TYPE_NAME(inst->type), TYPE_NAME(derived));
  REQUIRE(ir_scalar_type(base)->kind == IR_TYPE_POINTER && ir_same_shape(base, derived),
          "gc.relocate's base has type '%s', which does not suit '%s'", TYPE_NAME(base), TYPE_NAME(derived));
}

void verify_gc_relocate(Verifier *verifier, const IrInst *inst) {
  const IrFunction *function = verifier->function;
  const IrInst *token = ir_inst(function, inst->operands[0]);
  verifier->rarities.sightings.concerns_collector = true;
  REQUIRE(ir_scalar_type(inst->type)->kind == IR_TYPE_POINTER,
          "gc.relocate must give a pointer or a vector of pointers, not '%s'", TYPE_NAME(inst->type));
  if (token->op == IR_LANDINGPAD) {
    FlowEdges invokes = verifier_predecessors(verifier, token->block);
    for (uint32_t i = 0; i < invokes.count; i++)
      verify_relocated_values(verifier, ir_inst(function, ir_block(function, invokes.nodes[i])->last));
  } else if (!is_missing_token(token)) {
    verify_relocated_values(verifier, token);
  }
}
