/* LLJIT, with one JITDylib. That, the execution session and the LLJIT are all one handle. */
#include "host/library.h"
#include "host/thread.h"
#include "llvm/jit/session.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Contexts and modules */

typedef struct SharedContext {
  Context *context;
  atomic_uint users;
} SharedContext;

typedef struct SharedModule {
  Module *module;
  SharedContext *context;
} SharedModule;

API SharedContext *LLVMOrcCreateNewThreadSafeContextFromLLVMContext(Context *context) {
  SharedContext *shared = llvm_allocate(sizeof *shared);
  shared->context = context;
  shared->users = 1;
  return shared;
}
API SharedContext *LLVMOrcCreateNewThreadSafeContext(void) {
  return LLVMOrcCreateNewThreadSafeContextFromLLVMContext(LLVMContextCreate());
}

API void LLVMOrcDisposeThreadSafeContext(SharedContext *shared) {
  if (!shared || --shared->users) return;
  LLVMContextDispose(shared->context);
  free(shared);
}

API SharedModule *LLVMOrcCreateNewThreadSafeModule(Module *module, SharedContext *context) {
  context->users++;
  return memcpy(llvm_allocate(sizeof(SharedModule)), &(SharedModule){module, context}, sizeof(SharedModule));
}

API void LLVMOrcDisposeThreadSafeModule(SharedModule *shared) {
  if (!shared) return;
  LLVMDisposeModule(shared->module);
  LLVMOrcDisposeThreadSafeContext(shared->context);
  free(shared);
}

API Failure *LLVMOrcThreadSafeModuleWithModuleDo(SharedModule *shared, Failure *(*work)(void *user, Module *module),
                                                 void *user) {
  return work(user, shared->module);
}

/* Builders. That of a target machine is the machine. */

typedef struct JitBuilder {
  TargetMachine *machine;
} JitBuilder;

static Failure *no_target(void) { return llvm_failure("belay cannot compile for this machine"); }

API Failure *LLVMOrcJITTargetMachineBuilderDetectHost(TargetMachine **machine) {
  if ((*machine = machine_for_host(2))) (*machine)->settings.options.cpu = STRING("native");
  return *machine ? NULL : no_target();
}
API TargetMachine *LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(TargetMachine *machine) { return machine; }
API void LLVMOrcDisposeJITTargetMachineBuilder(TargetMachine *machine) { LLVMDisposeTargetMachine(machine); }
API char *LLVMOrcJITTargetMachineBuilderGetTargetTriple(TargetMachine *machine) {
  return llvm_message(string_of(machine->triple));
}

API JitBuilder *LLVMOrcCreateLLJITBuilder(void) { return llvm_allocate(sizeof(JitBuilder)); }

API void LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(JitBuilder *builder, TargetMachine *machine) {
  LLVMDisposeTargetMachine(builder->machine);
  builder->machine = machine;
}

API void LLVMOrcDisposeLLJITBuilder(JitBuilder *builder) {
  if (builder) LLVMDisposeTargetMachine(builder->machine);
  free(builder);
}

/* The JIT */

typedef struct Jit {
  Session session; /* First, so that either leads to the other. */
  Lock lock;
  Context *names; /* Holds the interned ones. */
} Jit;

/* Once a module is loaded, only its image is needed. */
static void release_module(Session *session, const JitUnit *loaded) {
  (void)session;
  JitUnit *unit = (JitUnit *)loaded;
  LLVMOrcDisposeThreadSafeModule(unit->owner);
  unit->owner = unit->module = NULL;
}

API Failure *LLVMOrcCreateLLJIT(Jit **made, JitBuilder *builder) {
  TargetMachine *machine = builder ? builder->machine : NULL;
  free(builder);
  *made = NULL;
  if (!machine) free(LLVMOrcJITTargetMachineBuilderDetectHost(&machine));
  Target target;
  if (!machine || triple_read(string_of(machine->triple), false, &target) != TRIPLE_ACCEPTED ||
      !target_suits_host(&target)) {
    LLVMDisposeTargetMachine(machine);
    return no_target();
  }
  Jit *jit = *made = llvm_allocate(sizeof *jit);
  session_begin(&jit->session, machine);
  jit->session.on_load = release_module;
  jit->names = LLVMContextCreate();
  return NULL;
}

/* One lasts as long as its JIT, since a client may remove it and then add to it again. */
typedef struct Tracker {
  Jit *jit;
  JitUnit *units;
} Tracker;

/* With no tracker, all of them. */
static void remove_units(Jit *jit, const Tracker *tracker) {
  host_lock(&jit->lock);
  for (JitUnit *unit; (unit = tracker ? tracker->units : jit->session.units);) {
    if (unit->tracker) unit->tracker->units = unit->next_tracked; /* In both lists, the latest is first. */
    LLVMOrcDisposeThreadSafeModule(unit->owner);
    session_remove(&jit->session, unit);
  }
  host_unlock(&jit->lock);
}

API Failure *LLVMOrcJITDylibClear(Jit *jit) { return remove_units(jit, NULL), NULL; }

API Failure *LLVMOrcDisposeLLJIT(Jit *jit) {
  if (!jit) return NULL;
  remove_units(jit, NULL);
  session_end(&jit->session);
  LLVMContextDispose(jit->names);
  free(jit);
  return NULL;
}

API Jit *LLVMOrcLLJITGetMainJITDylib(Jit *jit) { return jit; }
API Jit *LLVMOrcLLJITGetExecutionSession(Jit *jit) { return jit; }
API const char *LLVMOrcLLJITGetTripleString(Jit *jit) { return jit->session.machine->triple; }
API const char *LLVMOrcLLJITGetDataLayoutStr(Jit *jit) { return jit->session.machine->layout; }
API char LLVMOrcLLJITGetGlobalPrefix(Jit *jit) { return (void)jit, 0; } /* belay's JIT goes by the IR's names. */

static Failure *add(Jit *jit, Tracker *tracker, SharedModule *shared) {
  const Value *duplicate;
  host_lock(&jit->lock);
  JitUnit *unit = session_add_sealed(&jit->session, shared->module, &duplicate);
  Failure *failure = unit ? NULL : llvm_failure("duplicate definition of symbol '%s'", duplicate->name->text);
  if (unit) unit->owner = shared;
  if (unit && tracker) {
    unit->tracker = tracker;
    unit->next_tracked = tracker->units;
    tracker->units = unit;
  }
  host_unlock(&jit->lock);
  if (failure) LLVMOrcDisposeThreadSafeModule(shared);
  return failure;
}

API Failure *LLVMOrcLLJITAddLLVMIRModule(Jit *jit, Jit *library, SharedModule *module) {
  return (void)library, add(jit, NULL, module);
}

API Failure *LLVMOrcLLJITLookup(Jit *jit, uint64_t *address, const char *name) {
  host_lock(&jit->lock);
  *jit->session.error = 0;
  void *found = session_lookup(&jit->session, name);
  if (!found && !*jit->session.error) found = LLVMSearchForAddressOfSymbol(name);
  Failure *failure = found                 ? NULL
                     : *jit->session.error ? llvm_failure("%s", jit->session.error)
                                           : llvm_failure("Symbols not found: [ %s ]", name);
  host_unlock(&jit->lock);
  *address = (uintptr_t)found;
  return failure;
}

/* Trackers */

API Tracker *LLVMOrcJITDylibCreateResourceTracker(Jit *jit) {
  host_lock(&jit->lock);
  Tracker *tracker = arena_copy(&jit->names->graph.arena, &(Tracker){jit, NULL}, sizeof(Tracker));
  host_unlock(&jit->lock);
  return tracker;
}

API void LLVMOrcReleaseResourceTracker(Tracker *tracker) { (void)tracker; }
API Failure *LLVMOrcResourceTrackerRemove(Tracker *tracker) { return remove_units(tracker->jit, tracker), NULL; }
API Failure *LLVMOrcLLJITAddLLVMIRModuleWithRT(Jit *jit, Tracker *tracker, SharedModule *module) {
  return add(jit, tracker, module);
}

/* Absolute symbols. So does an interned name, which is a string of metadata. */

API Value *LLVMOrcExecutionSessionIntern(Jit *jit, const char *name) {
  host_lock(&jit->lock);
  Value *interned = graph_string(&jit->names->graph, string_of(name));
  host_unlock(&jit->lock);
  return interned;
}

API Value *LLVMOrcLLJITMangleAndIntern(Jit *jit, const char *name) { return LLVMOrcExecutionSessionIntern(jit, name); }
API const char *LLVMOrcSymbolStringPoolEntryStr(Value *name) { return name->bytes; }
API void LLVMOrcRetainSymbolStringPoolEntry(Value *name) { (void)name; }
API void LLVMOrcReleaseSymbolStringPoolEntry(Value *name) { (void)name; }

typedef struct AbsoluteSymbol {
  Value *name;
  uint64_t address;
  uint8_t flags[2];
} AbsoluteSymbol;

/* The list ends with one that has no name. */
API AbsoluteSymbol *LLVMOrcAbsoluteSymbols(AbsoluteSymbol *symbols, size_t count) {
  AbsoluteSymbol *list = llvm_allocate((count + 1) * sizeof *list);
  return count ? memcpy(list, symbols, count * sizeof *list) : list;
}

API void LLVMOrcDisposeMaterializationUnit(AbsoluteSymbol *list) { free(list); }

API Failure *LLVMOrcJITDylibDefine(Jit *jit, AbsoluteSymbol *list) {
  const AbsoluteSymbol *taken = list;
  host_lock(&jit->lock);
  while (taken->name && !session_defines(&jit->session, taken->name->bytes)) taken++;
  for (const AbsoluteSymbol *symbol = list; !taken->name && symbol->name; symbol++)
    session_map(&jit->session, graph_bytes(symbol->name), (void *)(uintptr_t)symbol->address);
  host_unlock(&jit->lock);
  if (taken->name) return llvm_failure("duplicate definition of symbol '%s'", (const char *)taken->name->bytes);
  free(list);
  return NULL;
}

/* Generators. As in LLVM 22, an LLJIT finds the process's symbols without one, and so those of a library that is
 * loaded. */

API Failure *LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(void **generator) {
  return *generator = llvm_allocate(1), NULL;
}

API Failure *LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(void **generator, const char *path) {
  *generator = NULL;
  return host_load_library(path) ? LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(generator)
                                 : llvm_failure("cannot load '%s'", path);
}

API void LLVMOrcDisposeDefinitionGenerator(void *generator) { free(generator); }
API void LLVMOrcJITDylibAddGenerator(Jit *jit, void *generator) { (void)jit, free(generator); }
