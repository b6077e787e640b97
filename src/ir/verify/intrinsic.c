/* Checks a call against its intrinsic's signature, whose notation ir/intrinsics.h explains. */
#include "ir/verify/verifier.h"

static const char *const signatures[IR_INTRINSIC_COUNT] = {
#define X(name, spelling, signature, properties) [IR_INTRINSIC_##name] = signature,
    IR_INTRINSICS(X)
#undef X
};

static bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }

/* `chosen` is the type that the capitals stand for. */
static bool matches(char letter, const IrType *type, const IrType *chosen) {
  const IrType *scalar = ir_scalar_type(type);
  bool is_vector = type->kind == IR_TYPE_VECTOR;
  if (is_capital(letter) && type != chosen) return false;
  switch (letter) {
  case 'T': return type->is_sized;
  case 'I': return scalar->kind == IR_TYPE_INTEGER;
  case 'F': return ir_is_float(scalar);
  case 'P': return is_address(scalar);
  case 'V': return is_vector;
  case 'J': return is_vector && scalar->kind == IR_TYPE_INTEGER;
  case 'G': return is_vector && ir_is_float(scalar);
  case 'e': return type == ir_scalar_type(chosen);
  case 'i': return scalar->kind == IR_TYPE_INTEGER && ir_same_shape(type, chosen);
  case 'm': return is_integer_of(scalar, 1) && ir_same_shape(type, chosen);
  case 'q': return is_address(scalar) && ir_same_shape(type, chosen);
  case 'b': return is_integer_of(type, 1);
  case 'c': return is_integer_of(type, 8);
  case 'w': return is_integer_of(type, 32);
  case 'x': return is_integer_of(type, 64);
  case 'n': return type->kind == IR_TYPE_INTEGER;
  case 'd': return type->kind == IR_TYPE_DOUBLE;
  case 'p': return is_address(type);
  case 't': return type->kind == IR_TYPE_METADATA;
  case 'k': return type->kind == IR_TYPE_TOKEN;
  case 'v': return type->kind == IR_TYPE_VOID;
  default: return type->is_sized || type->kind == IR_TYPE_VOID;
  }
}

static bool result_matches(const char *pattern, const IrType *type, const IrType *chosen) {
  if (pattern[0] != '{') return matches(pattern[0], type, chosen);
  return type->kind == IR_TYPE_STRUCT && type->count == 2 && matches(pattern[1], type->members[0], chosen) &&
         matches(pattern[2], type->members[1], chosen);
}

static const char *stem(const Verifier *verifier) { return ir_intrinsic_stem(verifier->inst->call->intrinsic); }

static const IrConstant *constant_argument(const Verifier *verifier, uint32_t index) {
  return ir_as_constant(verifier->function, ir_arguments(verifier->inst)[index]);
}

static void verify_signature(const Verifier *verifier, const char *signature) {
  const IrInst *inst = verifier->inst;
  const char *parameters = strchr(signature, ':') + 1, *letter;
  const IrType *chosen = inst->type;
  uint32_t given = inst->call->argument_count, fixed = 0;
  for (letter = parameters; *letter && *letter != '.' && *letter != '~'; letter++) {
    if (is_capital(*letter) && fixed < given) chosen = operand_type(verifier, fixed + 1);
    fixed += *letter != '#';
  }
  REQUIRE(*letter ? given >= fixed : given == fixed, "llvm.%s takes %s%u arguments, but is given %u", stem(verifier),
          *letter ? "at least " : "", fixed, given);
  letter = parameters;
  for (uint32_t i = 0; i < fixed; i++, letter++) {
    if (*letter == '#') {
      const IrConstant *constant = constant_argument(verifier, i);
      REQUIRE(constant && constant->kind == IR_CONSTANT_BITS, "argument %u of llvm.%s must be a constant (immarg)",
              i + 1, stem(verifier));
      letter++;
    }
    REQUIRE(matches(*letter, operand_type(verifier, i + 1), chosen),
            "argument %u of llvm.%s cannot have type '%s' here", i + 1, stem(verifier),
            TYPE_NAME(operand_type(verifier, i + 1)));
  }
  for (uint32_t i = fixed; i < given && *letter == '.'; i++)
    REQUIRE(operand_type(verifier, i + 1)->is_sized, "argument %u of llvm.%s cannot have type '%s'", i + 1,
            stem(verifier), TYPE_NAME(operand_type(verifier, i + 1)));
  REQUIRE(result_matches(signature, inst->type, chosen), "llvm.%s cannot have the result type '%s' here",
          stem(verifier), TYPE_NAME(inst->type));
}

static void require_at_most(const Verifier *verifier, uint32_t index, uint32_t limit) {
  REQUIRE(constant_argument(verifier, index)->word <= limit, "argument %u of llvm.%s is out of range: the limit is %u",
          index + 1, stem(verifier), limit);
}

/* With typed pointers it may have been cast. */
static bool is_alloca_argument(const Verifier *verifier, uint32_t index) {
  enum { MOST_CASTS = 4 };
  const IrInst *inst = ir_inst(verifier->function, ir_arguments(verifier->inst)[index]);
  for (unsigned casts = 0; inst->op == IR_BITCAST && casts < MOST_CASTS; casts++)
    inst = ir_inst(verifier->function, inst->operands[0]);
  return inst->op == IR_ALLOCA;
}

/* What a signature cannot say. */
static void verify_particulars(Verifier *verifier, const IrCall *call) {
  enum { PATCHPOINT_FIXED_ARGUMENTS = 4, ALL_FLOAT_CLASSES = 0x3ff };
  const IrType *scalar = ir_scalar_type(verifier->inst->type);
  switch (call->intrinsic) {
  case IR_INTRINSIC_BSWAP: REQUIRE(scalar->bits % 16 == 0, "llvm.bswap needs an even number of bytes"); break;
  case IR_INTRINSIC_SCMP:
  case IR_INTRINSIC_UCMP: REQUIRE(scalar->bits >= 2, "llvm.%s's result needs at least 2 bits", stem(verifier)); break;
  case IR_INTRINSIC_IS_FPCLASS: require_at_most(verifier, 1, ALL_FLOAT_CLASSES); break;
  case IR_INTRINSIC_PREFETCH:
    require_at_most(verifier, 1, 1);
    require_at_most(verifier, 2, 3);
    require_at_most(verifier, 3, 1);
    break;
  case IR_INTRINSIC_MEMCPY_ATOMIC:
  case IR_INTRINSIC_MEMMOVE_ATOMIC:
  case IR_INTRINSIC_MEMSET_ATOMIC:
    REQUIRE(is_power_of_two(constant_argument(verifier, 3)->word), "llvm.%s's element size must be a power of two",
            stem(verifier));
    break;
  case IR_INTRINSIC_THREADLOCAL_ADDRESS: {
    const IrConstant *variable = constant_argument(verifier, 0);
    REQUIRE(variable && variable->kind == IR_CONSTANT_ADDRESS && variable->global->tls_model,
            "llvm.threadlocal.address needs a thread-local variable");
    break;
  }
  case IR_INTRINSIC_EH_TYPEID_FOR:
    REQUIRE(constant_argument(verifier, 0), "llvm.eh.typeid.for needs a constant");
    break;
  case IR_INTRINSIC_GCROOT:
    REQUIRE(verifier->global->strategy, "llvm.gcroot needs its function to name a collector");
    REQUIRE(is_alloca_argument(verifier, 0) && constant_argument(verifier, 1),
            "llvm.gcroot needs an alloca and a constant");
    break;
  case IR_INTRINSIC_GCREAD:
  case IR_INTRINSIC_GCWRITE:
    REQUIRE(verifier->global->strategy, "llvm.%s needs its function to name a collector", stem(verifier));
    break;
  case IR_INTRINSIC_GC_GET_POINTER_BASE:
  case IR_INTRINSIC_GC_GET_POINTER_OFFSET: verifier->rarities.sightings.concerns_collector = true; break;
  case IR_INTRINSIC_STACKPROTECTOR:
    REQUIRE(is_alloca_argument(verifier, 1), "llvm.stackprotector needs an alloca");
    break;
  case IR_INTRINSIC_LOCALADDRESS:
  case IR_INTRINSIC_EXCEPTION_CODE: verifier->rarities.needs_anchor = true; break;
  case IR_INTRINSIC_REENTRY:
    REQUIRE(verifier->function->handlers, "only the compiler may use llvm.belay.reentry");
    break;
  case IR_INTRINSIC_LOCALESCAPE:
    verifier->rarities.needs_anchor = true;
    for (uint32_t i = 0; i < call->argument_count; i++)
      REQUIRE(is_alloca_argument(verifier, i), "llvm.localescape takes only allocas");
    break;
  case IR_INTRINSIC_GUARD: REQUIRE(call->has_deopt, "llvm.experimental.guard needs a \"deopt\" operand bundle"); break;
  case IR_INTRINSIC_STACKMAP: require_at_most(verifier, 1, IR_MAX_PATCH_BYTES); break;
  case IR_INTRINSIC_PATCHPOINT:
    require_at_most(verifier, 1, IR_MAX_PATCH_BYTES);
    require_at_most(verifier, 3, call->argument_count - PATCHPOINT_FIXED_ARGUMENTS);
    break;
  case IR_INTRINSIC_GC_STATEPOINT:
  case IR_INTRINSIC_GC_RESULT:
  case IR_INTRINSIC_GC_RELOCATE: verifier_fail(verifier, "llvm.%s cannot be called in this way", stem(verifier));
  default: break;
  }
}

void verify_intrinsic(Verifier *verifier) {
  const IrCall *call = verifier->inst->call;
  verifier->rarities.needs_lowering |= ir_may_be_lowered(call->intrinsic);
  if (call->intrinsic == IR_UNKNOWN_INTRINSIC) return;
  bool is_of_coroutines = ir_intrinsic_has(call->intrinsic, IR_IS_OF_COROUTINES);
  verifier->rarities.has_coroutines |= is_of_coroutines;
  REQUIRE(verifier->inst->op == IR_CALL || call->intrinsic == IR_INTRINSIC_PATCHPOINT ||
              call->intrinsic == IR_INTRINSIC_DONOTHING || call->intrinsic == IR_INTRINSIC_REENTRY ||
              (is_of_coroutines && ir_intrinsic_has(call->intrinsic, IR_UNWINDS)),
          "llvm.%s cannot be invoked", stem(verifier));
  verify_signature(verifier, signatures[call->intrinsic]);
  verify_particulars(verifier, call);
}
