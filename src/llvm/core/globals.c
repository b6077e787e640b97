/* Variables, functions, aliases, ifuncs and comdats. */
#include "graph/attribute.h"
#include "llvm/core/core.h"

#define TRAITS (self->global->traits)

static Value *find(Module *module, IrGlobalKind kind, String name) {
  Value *global = graph_find_name(&module->names, name);
  return global && global->op == kind ? global : NULL;
}

// clang-format off
#define OPERAND(getter, setter, index) \
  API Value *LLVM##getter(Value *self) { return graph_operand(self, index); } \
  API void LLVM##setter(Value *self, Value *operand) { graph_set_use(&self->operands[index], operand); }

ITERATION(Global, Module, owner->globals[IR_GLOBAL_VARIABLE]) ITERATION(Function, Module, owner->globals[IR_GLOBAL_FUNCTION])
ITERATION(GlobalAlias, Module, owner->globals[IR_GLOBAL_ALIAS]) ITERATION(GlobalIFunc, Module, owner->globals[IR_GLOBAL_IFUNC])
OPERAND(GetInitializer, SetInitializer, 0) OPERAND(AliasGetAliasee, AliasSetAliasee, 0)
OPERAND(GetGlobalIFuncResolver, SetGlobalIFuncResolver, 0) OPERAND(GetPersonalityFn, SetPersonalityFn, FUNCTION_PERSONALITY)
OPERAND(GetPrefixData, SetPrefixData, FUNCTION_PREFIX) OPERAND(GetPrologueData, SetPrologueData, FUNCTION_PROLOGUE)

PROPERTY(Value, unsigned, GetThreadLocalMode, SetThreadLocalMode, TRAITS.tls_model)
PROPERTY(Value, Bool, IsGlobalConstant, SetGlobalConstant, TRAITS.is_constant)
PROPERTY(Value, unsigned, GetFunctionCallConv, SetFunctionCallConv, self->convention)
PROPERTY(Value, Comdat *, GetComdat, SetComdat, self->global->comdat)
PROPERTY(Comdat, unsigned, GetComdatSelectionKind, SetComdatSelectionKind, self->kind)
FLAG_PROPERTY(IsExternallyInitialized, SetExternallyInitialized, TRAITS.marks, 1U << IR_MARK_EXTERNALLY_INITIALIZED)

API Module *LLVMGetGlobalParent(Value *self) { return self->global->module; }
// clang-format on
API Bool LLVMIsDeclaration(Value *self) { return self->op <= IR_GLOBAL_FUNCTION && !graph_is_defined(self); }
API Type *LLVMGlobalGetValueType(Value *self) { return self->inner; }
API Bool LLVMIsThreadLocal(Value *self) { return TRAITS.tls_model != IR_TLS_NONE; }
API void LLVMSetThreadLocal(Value *self, Bool is_local) {
  TRAITS.tls_model = is_local ? IR_TLS_GENERAL_DYNAMIC : IR_TLS_NONE;
}
API const char *LLVMGetSection(Value *self) { return TRAITS.section.length ? TRAITS.section.bytes : NULL; }
API void LLVMSetSection(Value *self, const char *name) {
  TRAITS.section = graph_keep_text(graph_of(self), text_of(name));
}
API Comdat *LLVMGetOrInsertComdat(Module *module, const char *name) {
  return graph_enter_comdat(module, text_of(name));
}

/* Linkage */

enum { OBSOLETE = UINT8_MAX };

// clang-format off
static const uint8_t linkages[] = {
  IR_LINK_EXTERNAL, IR_LINK_AVAILABLE_EXTERNALLY, IR_LINK_LINKONCE, IR_LINK_LINKONCE_ODR, OBSOLETE, IR_LINK_WEAK,
  IR_LINK_WEAK_ODR, IR_LINK_APPENDING, IR_LINK_INTERNAL, IR_LINK_PRIVATE, OBSOLETE, OBSOLETE, IR_LINK_EXTERN_WEAK, OBSOLETE,
  IR_LINK_COMMON, IR_LINK_PRIVATE, IR_LINK_PRIVATE,
};
// clang-format on

/* A global that has once been bound to its own module stays so. */
static void settle_locality(Value *self) { TRAITS.is_dso_local |= graph_is_bound(self); }

API unsigned LLVMGetLinkage(Value *self) {
  return (unsigned)((const uint8_t *)memchr(linkages, TRAITS.linkage, sizeof linkages) - linkages);
}

API unsigned LLVMGetDLLStorageClass(Value *self) { return TRAITS.marks >> IR_MARK_DLL_IMPORT & 3; }
API void LLVMSetDLLStorageClass(Value *self, unsigned storage) {
  TRAITS.marks = (uint8_t)((TRAITS.marks & ~(3U << IR_MARK_DLL_IMPORT)) | (storage & 3) << IR_MARK_DLL_IMPORT);
}

API void LLVMSetLinkage(Value *self, unsigned linkage) {
  if (linkage >= COUNT_OF(linkages) || linkages[linkage] == OBSOLETE) return;
  TRAITS.linkage = linkages[linkage];
  if (graph_is_local(self)) {
    TRAITS.visibility = IR_VISIBILITY_DEFAULT;
    LLVMSetDLLStorageClass(self, 0);
  }
  settle_locality(self);
}

API unsigned LLVMGetVisibility(Value *self) { return TRAITS.visibility; }
API void LLVMSetVisibility(Value *self, unsigned visibility) {
  TRAITS.visibility = MIN(visibility, IR_VISIBILITY_PROTECTED);
  settle_locality(self);
}

enum { NAMED_ADDRESS, LOCAL_UNNAMED_ADDRESS, UNNAMED_ADDRESS };

API unsigned LLVMGetUnnamedAddress(Value *self) {
  return TRAITS.has_unnamed_address ? UNNAMED_ADDRESS : TRAITS.marks >> IR_MARK_LOCAL_UNNAMED_ADDRESS & 1;
}

API void LLVMSetUnnamedAddress(Value *self, unsigned kind) {
  TRAITS.has_unnamed_address = kind == UNNAMED_ADDRESS;
  TRAITS.marks &= (uint8_t)~BIT(IR_MARK_LOCAL_UNNAMED_ADDRESS);
  TRAITS.marks |= (uint8_t)((kind == LOCAL_UNNAMED_ADDRESS) << IR_MARK_LOCAL_UNNAMED_ADDRESS);
}

API Bool LLVMHasUnnamedAddr(Value *self) { return TRAITS.has_unnamed_address; }
API void LLVMSetUnnamedAddr(Value *self, Bool is_unnamed) {
  LLVMSetUnnamedAddress(self, is_unnamed ? UNNAMED_ADDRESS : NAMED_ADDRESS);
}

/* Variables */

API Value *LLVMAddGlobalInAddressSpace(Module *module, Type *type, const char *name, unsigned space) {
  return graph_add_global(module, IR_GLOBAL_VARIABLE, text_of(name), type, space);
}
API Value *LLVMAddGlobal(Module *module, Type *type, const char *name) {
  return LLVMAddGlobalInAddressSpace(module, type, name, module->layout.rules.global_space);
}
API Value *LLVMGetNamedGlobal(Module *module, const char *name) {
  return find(module, IR_GLOBAL_VARIABLE, text_of(name));
}
API Value *LLVMGetNamedGlobalWithLength(Module *module, const char *name, size_t length) {
  return find(module, IR_GLOBAL_VARIABLE, (String){name, length});
}
API void LLVMDeleteGlobal(Value *self) { graph_delete(self); }

/* Aliases and ifuncs */

static Value *naming(Value *global, Value *target) {
  graph_set_use(global->operands, target);
  return global;
}

API Value *LLVMAddAlias2(Module *module, Type *type, unsigned space, Value *aliasee, const char *name) {
  return naming(graph_add_global(module, IR_GLOBAL_ALIAS, text_of(name), type, space), aliasee);
}
API Value *LLVMAddGlobalIFunc(Module *module, const char *name, size_t length, Type *type, unsigned space,
                              Value *resolver) {
  return naming(graph_add_global(module, IR_GLOBAL_IFUNC, (String){name, length}, type, space), resolver);
}
API Value *LLVMGetNamedGlobalAlias(Module *module, const char *name, size_t length) {
  return find(module, IR_GLOBAL_ALIAS, (String){name, length});
}
API Value *LLVMGetNamedGlobalIFunc(Module *module, const char *name, size_t length) {
  return find(module, IR_GLOBAL_IFUNC, (String){name, length});
}
API void LLVMEraseGlobalIFunc(Value *self) { graph_delete(self); }
API void LLVMRemoveGlobalIFunc(Value *self) { graph_remove(self); }

/* Functions */

static Value *add_function(Module *module, String name, Type *type) {
  Value *function = graph_add_global(module, IR_GLOBAL_FUNCTION, name, type, module->layout.rules.program_space);
  if (function->global->traits.intrinsic) give_intrinsic_attributes(function);
  return function;
}

Value *LLVMAddFunction(Module *module, const char *name, Type *type) {
  return add_function(module, text_of(name), type);
}

Value *LLVMGetOrInsertFunction(Module *module, const char *name, size_t length, Type *type) {
  Value *known = graph_find_name(&module->names, (String){name, length});
  return known ? known : add_function(module, (String){name, length}, type);
}

API Value *LLVMGetNamedFunction(Module *module, const char *name) {
  return find(module, IR_GLOBAL_FUNCTION, text_of(name));
}
API Value *LLVMGetNamedFunctionWithLength(Module *module, const char *name, size_t length) {
  return find(module, IR_GLOBAL_FUNCTION, (String){name, length});
}
API void LLVMDeleteFunction(Value *self) { graph_delete(self); }
API Bool LLVMHasPersonalityFn(Value *self) { return graph_operand(self, FUNCTION_PERSONALITY) != NULL; }
API Bool LLVMHasPrefixData(Value *self) { return graph_operand(self, FUNCTION_PREFIX) != NULL; }
API Bool LLVMHasPrologueData(Value *self) { return graph_operand(self, FUNCTION_PROLOGUE) != NULL; }
API const char *LLVMGetGC(Value *self) { return TRAITS.collector.length ? TRAITS.collector.bytes : NULL; }
API void LLVMSetGC(Value *self, const char *name) { TRAITS.collector = graph_keep_text(graph_of(self), text_of(name)); }

/* Parameters */

API unsigned LLVMCountParams(Value *self) { return (unsigned)self->inner->count; }
API Value *LLVMGetParam(Value *self, unsigned index) {
  return index < self->inner->count ? self->global->arguments[index] : NULL;
}
API Value *LLVMGetFirstParam(Value *self) { return LLVMGetParam(self, 0); }
API Value *LLVMGetLastParam(Value *self) { return LLVMGetParam(self, LLVMCountParams(self) - 1); }
API Value *LLVMGetNextParam(Value *parameter) { return parameter->next; }
API Value *LLVMGetPreviousParam(Value *parameter) { return parameter->previous; }
API Value *LLVMGetParamParent(Value *parameter) { return parameter->parent; }

API void LLVMGetParams(Value *self, Value **parameters) {
  for (uint32_t i = 0; i < self->inner->count; i++) parameters[i] = self->global->arguments[i];
}

API void LLVMSetParamAlignment(Value *parameter, unsigned bytes) {
  uint32_t place = PLACE_FIRST_PARAMETER;
  for (const Value *earlier = parameter->previous; earlier; earlier = earlier->previous) place++;
  graph_add_attribute(parameter->parent, place, graph_attribute(graph_of(parameter), IR_ALIGN, bytes));
}
