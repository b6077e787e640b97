/* The execution engine, which behaves as MCJIT does. */
#include "graph/attribute.h"
#include "jit/image.h"
#include "llvm/core/builder.h"
#include "llvm/jit/session.h"

#include <stdlib.h>

typedef struct MemoryManager {
  void *user;
  uint8_t *(*allocate_data)(void *user, uintptr_t size, unsigned alignment, unsigned id, const char *name,
                            Bool is_constant);
  Bool (*finalize)(void *user, char **message);
  void (*destroy)(void *user);
} MemoryManager;

typedef struct EngineOptions {
  unsigned level, code_model;
  Bool keeps_frame_pointers, selects_quickly;
  MemoryManager *manager;
} EngineOptions;

typedef struct Engine {
  Session session; /* First, so that either leads to the other. */
  DataLayout *layout;
  MemoryManager *manager;
  unsigned section_count;
} Engine;

API void LLVMLinkInMCJIT(void) {}
API void LLVMLinkInInterpreter(void) {}

/* Memory managers. Code lies in the JIT's own memory. What a collector needs a manager for is the stack maps, so those
 * are copied to where it says. */

API MemoryManager *LLVMCreateSimpleMCJITMemoryManager(void *user, void *allocate_code,
                                                      __typeof__(((MemoryManager *)0)->allocate_data) allocate_data,
                                                      Bool (*finalize)(void *, char **), void (*destroy)(void *)) {
  if (!allocate_code || !allocate_data || !finalize || !destroy) return NULL;
  return memcpy(llvm_allocate(sizeof(MemoryManager)), &(MemoryManager){user, allocate_data, finalize, destroy},
                sizeof(MemoryManager));
}

API void LLVMDisposeMCJITMemoryManager(MemoryManager *manager) {
  if (manager) manager->destroy(manager->user);
  free(manager);
}

static void tell_manager(Session *session, const JitUnit *unit) {
  Engine *engine = (Engine *)session;
  const MemoryManager *manager = engine->manager;
  Span maps = unit->image->extras ? unit->image->extras->llvm_maps : (Span){0};
  uint8_t *copy =
      maps.size ? manager->allocate_data(manager->user, maps.size, 8, engine->section_count++, ".llvm_stackmaps", true)
                : NULL;
  if (copy) memcpy(copy, maps.bytes, maps.size);
  char *message = NULL;
  if (manager->finalize(manager->user, &message) || (maps.size && !copy))
    llvm_fatal("the memory manager failed: %s", message ? message : "no memory");
  free(message);
}

/* Engines. Each takes its modules over, even if it cannot be made. */

API void LLVMInitializeMCJITCompilerOptions(EngineOptions *options, size_t size) {
  enum { JIT_DEFAULT_MODEL = 1 };
  memcpy(options, &(EngineOptions){.code_model = JIT_DEFAULT_MODEL}, MIN(size, sizeof *options));
}

API Bool LLVMCreateMCJITCompilerForModule(Engine **made, Module *module, EngineOptions *given, size_t size,
                                          char **message) {
  EngineOptions options = {0};
  if (given) memcpy(&options, given, MIN(size, sizeof options));
  Target target;
  bool is_foreign = module->triple.length &&
                    (triple_read(module->triple, false, &target) != TRIPLE_ACCEPTED || !target_suits_host(&target));
  TargetMachine *machine = is_foreign || size > sizeof options ? NULL : machine_for_host(options.level);
  if (!machine) {
    llvm_fail(message,
              size > sizeof options ? "the options are those of a later LLVM" : "this machine cannot run code for '%s'",
              module->triple.bytes);
    LLVMDisposeModule(module);
    return true;
  }
  if (options.keeps_frame_pointers) machine->settings.options.frame_pointer = FRAME_POINTER_ALL;
  Engine *engine = *made = llvm_allocate(sizeof *engine);
  session_begin(&engine->session, machine);
  engine->layout = LLVMCreateTargetDataLayout(machine);
  if ((engine->manager = options.manager)) engine->session.on_load = tell_manager;
  session_add(&engine->session, module);
  return false;
}

API Bool LLVMCreateJITCompilerForModule(Engine **engine, Module *module, unsigned level, char **message) {
  return LLVMCreateMCJITCompilerForModule(engine, module, &(EngineOptions){.level = level}, sizeof(EngineOptions),
                                          message);
}
API Bool LLVMCreateExecutionEngineForModule(Engine **engine, Module *module, char **message) {
  return LLVMCreateJITCompilerForModule(engine, module, 2, message);
}

API void LLVMDisposeExecutionEngine(Engine *engine) {
  if (!engine) return;
  while (engine->session.units) {
    LLVMDisposeModule(engine->session.units->module);
    session_remove(&engine->session, engine->session.units);
  }
  session_end(&engine->session);
  LLVMDisposeTargetData(engine->layout);
  LLVMDisposeMCJITMemoryManager(engine->manager);
  free(engine);
}

API DataLayout *LLVMGetExecutionEngineTargetData(Engine *engine) { return engine->layout; }
API TargetMachine *LLVMGetExecutionEngineTargetMachine(Engine *engine) { return engine->session.machine; }
API void LLVMAddModule(Engine *engine, Module *module) { session_add(&engine->session, module); }
API void LLVMAddGlobalMapping(Engine *engine, Value *global, void *address) {
  session_map(&engine->session, graph_name(global), address);
}

static JitUnit *unit_of(const Engine *engine, const Module *module) {
  JitUnit *unit = engine->session.units;
  while (unit && unit->module != module) unit = unit->next;
  return unit;
}

/* Code stays until the engine goes, whatever becomes of its module or its function. */
API void LLVMFreeMachineCodeForFunction(Engine *engine, Value *function) { (void)engine, (void)function; }

API Bool LLVMRemoveModule(Engine *engine, Module *module, Module **removed, char **message) {
  (void)message;
  JitUnit *unit = unit_of(engine, module);
  if (unit) unit->module = NULL;
  if (unit && !unit->image) session_remove(&engine->session, unit);
  *removed = module;
  return false;
}

API Bool LLVMFindFunction(Engine *engine, const char *name, Value **found) {
  for (const JitUnit *unit = engine->session.units; unit; unit = unit->next) {
    Value *global = unit->module ? graph_find_name(&unit->module->names, string_of(name)) : NULL;
    if (global && graph_is_function(global) && graph_is_defined(global)) return *found = global, false;
  }
  return true;
}

/* Addresses */

API Bool LLVMExecutionEngineGetErrMsg(Engine *engine, char **message) {
  Bool has_failed = *engine->session.error && llvm_fail(message, "%s", engine->session.error);
  *engine->session.error = 0;
  return has_failed;
}

API uint64_t LLVMGetGlobalValueAddress(Engine *engine, const char *name) {
  return (uintptr_t)session_lookup(&engine->session, name);
}
API uint64_t LLVMGetFunctionAddress(Engine *engine, const char *name) {
  return LLVMGetGlobalValueAddress(engine, name);
}

API void *LLVMGetPointerToGlobal(Engine *engine, Value *global) {
  JitUnit *unit = graph_is_defined(global) ? unit_of(engine, global->global->module) : NULL;
  if (unit)
    return session_load(&engine->session, unit) ? belay_image_lookup(unit->image, graph_name(global).bytes) : NULL;
  void *address = session_lookup(&engine->session, graph_name(global).bytes);
  return address ? address : LLVMSearchForAddressOfSymbol(graph_name(global).bytes);
}

static void *require_address(Engine *engine, Value *function) {
  void *address = LLVMGetPointerToGlobal(engine, function);
  if (!address)
    llvm_fatal("cannot run '%s': %s", graph_name(function).bytes,
               *engine->session.error ? engine->session.error : "it has no code");
  return address;
}

/* Running */

static void run_structors(Session *session, JitUnit *unit, size_t which) {
  typedef struct Structor {
    uint32_t priority;
    void (*function)(void);
    void *data;
  } Structor;
  if (!unit) return;
  run_structors(session, unit->next, which);
  if (!session_load(session, unit)) llvm_fatal("%s", session->error);
  const Structor *list = belay_image_lookup(unit->image, session_structor_names[which]);
  for (uint64_t i = 0; list && i < unit->structor_counts[which]; i++)
    if (list[i].function) list[i].function();
}

API void LLVMRunStaticConstructors(Engine *engine) { run_structors(&engine->session, engine->session.units, 0); }
API void LLVMRunStaticDestructors(Engine *engine) { run_structors(&engine->session, engine->session.units, 1); }

API int LLVMRunFunctionAsMain(Engine *engine, Value *function, unsigned count, const char *const *words,
                              const char *const *environment) {
  const char **arguments = llvm_allocate((count + 1) * sizeof *arguments);
  for (unsigned i = 0; i < count; i++) arguments[i] = words[i];
  int (*entry)(int, const char **, const char *const *) =
      (int (*)(int, const char **, const char *const *))require_address(engine, function);
  int status = entry((int)count, arguments, environment ? environment : arguments + count);
  free((void *)arguments);
  return function->inner->element->kind == IR_TYPE_INTEGER ? status : 0;
}

typedef struct GenericValue {
  union {
    uint64_t words[2];
    void *pointer;
    float single;
    double real;
  };
  unsigned bits;
} GenericValue;

static GenericValue *boxed(GenericValue value) { return memcpy(llvm_allocate(sizeof value), &value, sizeof value); }

API GenericValue *LLVMCreateGenericValueOfInt(Type *type, unsigned long long number, Bool is_signed) {
  return boxed(
      (GenericValue){.words = {number & low_bits(type->bits), is_signed && number >> 63 ? UINT64_MAX : 0}, type->bits});
}
API GenericValue *LLVMCreateGenericValueOfPointer(void *pointer) {
  return boxed((GenericValue){.pointer = pointer, 1});
}
API GenericValue *LLVMCreateGenericValueOfFloat(Type *type, double number) {
  return boxed(type->kind == IR_TYPE_FLOAT ? (GenericValue){.single = (float)number, 1}
                                           : (GenericValue){.real = number, 1});
}
API unsigned LLVMGenericValueIntWidth(GenericValue *value) { return value->bits; }
API unsigned long long LLVMGenericValueToInt(GenericValue *value, Bool is_signed) {
  return is_signed ? (uint64_t)sign_extend(*value->words, MIN(value->bits, 64)) : *value->words & low_bits(value->bits);
}
API void *LLVMGenericValueToPointer(GenericValue *value) { return value->pointer; }
API double LLVMGenericValueToFloat(Type *type, GenericValue *value) {
  return type->kind == IR_TYPE_FLOAT ? value->single : value->real;
}
API void LLVMDisposeGenericValue(GenericValue *value) { free(value); }

static Value *load(Builder *builder, Type *type, Value *address) {
  return builder_add(builder, graph_instruction(IR_LOAD, type, &address, 1), NULL);
}

/* Builds `void (ptr callee, ptr arguments, ptr result)`, which calls a function like this one on generic values. */
static Value *build_caller(Module *module, const Value *function) {
  Graph *graph = module->graph;
  const Type *type = function->inner;
  Type *pointer = graph_pointer_type(graph, 0);
  Value *caller = LLVMAddFunction(
      module, "call",
      graph_function_type(graph_simple_type(graph, IR_TYPE_VOID), (Type *[]){pointer, pointer, pointer}, 3, false));
  Value **given = caller->global->arguments, **arguments = ARENA_ARRAY(&graph->arena, Value *, type->count);
  Builder builder = {.graph = graph, .block = graph_create_block(graph, STRING(""))};
  graph_insert(caller, builder.block, NULL);
  for (uint32_t i = 0; i < type->count; i++) {
    Value shape = {.op = IR_GEP, .operand_count = 2, .type = pointer, .inner = pointer};
    Value *slot = builder_apply(&builder, &shape, (Value *[]){given[1], graph_small_integer(graph, 32, i)}, NULL);
    arguments[i] = load(&builder, type->members[i], load(&builder, pointer, slot));
  }
  Value *call = LLVMBuildCall2(&builder, function->inner, given[0], arguments, (unsigned)type->count, NULL);
  call->convention = function->convention;
  call->attributes = function->attributes;
  graph_set_attributes_at(call, PLACE_FUNCTION, NULL);
  if (call->type->kind != IR_TYPE_VOID)
    builder_add(&builder, graph_instruction(IR_STORE, builder_void(&builder), (Value *[]){call, given[2]}, 2), NULL);
  builder_add(&builder, graph_instruction(IR_RET, builder_void(&builder), NULL, 0), NULL);
  caller->global->traits.linkage = IR_LINK_INTERNAL;
  return caller;
}

API GenericValue *LLVMRunFunction(Engine *engine, Value *function, unsigned count, GenericValue **arguments) {
  const Type *type = function->inner;
  for (uint32_t i = 0; i <= type->count; i++) {
    const Type *part = i < type->count ? type->members[i] : type->element;
    if (count != type->count || part->bits > 128 ||
        (!part->bits && part->kind != IR_TYPE_POINTER && part->kind != IR_TYPE_VOID))
      llvm_fatal("LLVMRunFunction: the function must take %u numbers or pointers, and give at most one", count);
  }
  void *callee = require_address(engine, function);
  Module *module = graph_create_module(graph_of(function), STRING("caller"));
  Value *caller = build_caller(module, function);
  JitUnit *unit = session_add(&engine->session, module);
  GenericValue *result =
      boxed((GenericValue){.bits = type->element->kind == IR_TYPE_INTEGER ? type->element->bits : 1});
  ((void (*)(void *, GenericValue **, GenericValue *))require_address(engine, caller))(callee, arguments, result);
  session_remove(&engine->session, unit);
  graph_delete_module(module);
  return result;
}
