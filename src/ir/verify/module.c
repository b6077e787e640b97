/* The rules for everything outside function bodies. */
#include "ir/linkage.h"
#include "ir/verify/verifier.h"

static void verify_linkage(const Verifier *verifier, const IrGlobal *global) {
  if (global->is_defined) {
    REQUIRE(global->linkage != IR_LINK_EXTERN_WEAK, "a definition cannot have 'extern_weak' linkage");
  } else {
    REQUIRE(global->linkage == IR_LINK_EXTERNAL || global->linkage == IR_LINK_EXTERN_WEAK,
            "a declaration must have 'external' or 'extern_weak' linkage");
    REQUIRE(!global->comdat, "a declaration cannot be in a comdat");
  }
  REQUIRE(!ir_is_local(global) || global->visibility == IR_VISIBILITY_DEFAULT,
          "a symbol with local linkage must have default visibility");
  if (global->linkage == IR_LINK_COMMON || global->linkage == IR_LINK_APPENDING)
    REQUIRE(global->kind == IR_GLOBAL_VARIABLE, "only a variable can have 'common' or 'appending' linkage");
  REQUIRE(!global->alignment || is_power_of_two(global->alignment), "an alignment must be a power of two");
  REQUIRE(global->alignment <= BIT(30), "a global cannot be aligned to more than 1 GiB");
  REQUIRE(!memchr(global->name.bytes, 0, global->name.length), "a symbol's name cannot hold a zero byte");
}

/* An array of {priority, function, associated data}; early releases had no third member. */
static bool lists_structors(const IrType *type) {
  if (type->kind != IR_TYPE_ARRAY || type->element->kind != IR_TYPE_STRUCT) return false;
  const IrType *entry = type->element;
  return (entry->count == 2 || entry->count == 3) && is_integer_of(entry->members[0], 32) &&
         entry->members[1]->kind == IR_TYPE_POINTER && entry->members[entry->count - 1]->kind == IR_TYPE_POINTER;
}

static void verify_variable(const Verifier *verifier, const IrGlobal *variable) {
  const IrType *type = variable->value_type;
  REQUIRE(type->is_sized || (ir_is_aggregate(type) && !variable->is_defined), "a variable cannot have type '%s'",
          TYPE_NAME(type));
  if (!variable->is_defined) return;
  REQUIRE(variable->initializer->type == type, "a variable of type '%s' has an initializer of type '%s'",
          TYPE_NAME(type), TYPE_NAME(variable->initializer->type));
  if (variable->linkage == IR_LINK_COMMON)
    REQUIRE(ir_constant_is_zero(variable->initializer) && !variable->is_constant && !variable->comdat,
            "a 'common' variable must be zero, writable and in no comdat");
  if (variable->linkage == IR_LINK_APPENDING)
    REQUIRE(type->kind == IR_TYPE_ARRAY, "only an array can have 'appending' linkage");
  if (string_equal(variable->name, STRING("llvm.global_ctors")) ||
      string_equal(variable->name, STRING("llvm.global_dtors")))
    REQUIRE(lists_structors(type), "%.*s must be an array of { i32, ptr, ptr }", STRING_ARGS(variable->name));
  if (string_equal(variable->name, STRING("llvm.used")) || string_equal(variable->name, STRING("llvm.compiler.used")))
    REQUIRE(type->kind == IR_TYPE_ARRAY && type->element->kind == IR_TYPE_POINTER, "%.*s must be an array of pointers",
            STRING_ARGS(variable->name));
}

static bool names_frame_pointer_use(String value) {
  static const char *const uses[] = {"all", "non-leaf", "none", "reserved", "non-leaf-no-reserve"};
  for (size_t i = 0; i < COUNT_OF(uses); i++)
    if (string_equal(value, string_of(uses[i]))) return true;
  return false;
}

static void verify_prototype(Verifier *verifier, const IrGlobal *function) {
  const IrSignature *signature = &function->signature;
  const IrType *type = signature->type;
  if (function->intrinsic) { /* Checked at each call. */
    REQUIRE(!function->is_defined, "an intrinsic cannot be defined: names that start with 'llvm.' are reserved");
    return;
  }
  REQUIRE(!function->tls_model, "a function cannot be thread-local");
  REQUIRE(type->element->kind != IR_TYPE_TOKEN, "only an intrinsic can return a token");
  verify_attributes(verifier, signature->result, type->element);
  uint64_t earlier_flags = 0;
  for (uint32_t i = 0; i < type->count; i++) {
    const IrType *parameter = type->members[i];
    const IrAttributes *attributes = ir_parameter_attributes(signature, i);
    REQUIRE(parameter->is_sized || ir_is_aggregate(parameter), "only an intrinsic can have a parameter of type '%s'",
            TYPE_NAME(parameter));
    verify_parameter(verifier, attributes, parameter, type, &earlier_flags);
    REQUIRE(!ir_has(attributes, IR_SRET) || i < 2, "'sret' must be on the first or second parameter");
  }
  const String *frame_pointer = function->is_defined ? ir_string_attribute(signature->function, "frame-pointer") : NULL;
  REQUIRE(!frame_pointer || names_frame_pointer_use(*frame_pointer), "\"frame-pointer\" cannot be \"%.*s\"",
          STRING_ARGS(*frame_pointer));
  REQUIRE(!function->prefix || function->prefix->type->is_sized, "prefix data must have a size");
  REQUIRE(!function->prologue || function->prologue->type->is_sized, "prologue data must have a size");
}

/* The global that an alias or an ifunc names, or NULL if its target is some other constant. */
static const IrGlobal *target_of(const IrGlobal *global) {
  const IrConstant *target = global->initializer;
  return target && target->kind == IR_CONSTANT_ADDRESS ? target->global : NULL;
}

/* `visitor` holds, for each global, the index plus 1 of the first alias whose chain passed through it. */
static void verify_alias(const Verifier *verifier, const IrGlobal *alias, uint32_t *visitor) {
  REQUIRE(alias->initializer && alias->initializer->type->kind == IR_TYPE_POINTER, "an alias needs a pointer to name");
  const IrGlobal *target = target_of(alias);
  REQUIRE(!target || target->is_defined, "an alias must name a definition");
  for (target = alias; target && target->kind == IR_GLOBAL_ALIAS; target = target_of(target)) {
    REQUIRE(visitor[target->index] != alias->index + 1, "aliases cannot form a cycle");
    if (visitor[target->index]) break;
    visitor[target->index] = alias->index + 1;
  }
}

static void verify_ifunc(const Verifier *verifier, const IrGlobal *ifunc) {
  const IrGlobal *resolver = target_of(ifunc);
  REQUIRE(resolver && resolver->is_defined &&
              (resolver->kind == IR_GLOBAL_FUNCTION || resolver->kind == IR_GLOBAL_ALIAS),
          "an ifunc's resolver must be a function that the module defines");
}

void ir_verify_module(IrModule *module, Arena *scratch) {
  Verifier state = {.scratch = scratch}, *verifier = &state;
  uint32_t *visitor = ARENA_ZEROED(scratch, uint32_t, module->globals.count);
  const IrGlobal *deoptimize = NULL;
  for (uint32_t i = 0; i < module->globals.count; i++) {
    const IrGlobal *global = verifier->global = module->globals.items[i];
    verify_linkage(verifier, global);
    REQUIRE(!global->address_space ||
                ir_pointer_type(module, scratch->trap, global->address_space)->size == module->layout.pointer_size,
            "a global cannot be in an address space whose pointers are narrow");
    switch (global->kind) {
    case IR_GLOBAL_VARIABLE: verify_variable(verifier, global); break;
    case IR_GLOBAL_FUNCTION: verify_prototype(verifier, global); break;
    case IR_GLOBAL_ALIAS: verify_alias(verifier, global, visitor); break;
    case IR_GLOBAL_IFUNC: verify_ifunc(verifier, global); break;
    }
    if (global->intrinsic != IR_INTRINSIC_DEOPTIMIZE) continue;
    REQUIRE(!deoptimize || deoptimize->signature.convention == global->signature.convention,
            "all declarations of llvm.experimental.deoptimize must have one calling convention");
    deoptimize = global;
  }
}
