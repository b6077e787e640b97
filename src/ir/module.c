#include "ir/shared.h"

#include <stdlib.h>

typedef struct ModuleAndShared {
  IrModule module;
  IrShared shared;
} ModuleAndShared;

IrModule *ir_module_create(const IrLayout *layout, Trap *trap) {
  ModuleAndShared *both = malloc(sizeof *both);
  if (!both) return NULL;
  *both = (ModuleAndShared){.module = {.arena = {.trap = trap}, .layout = *layout, .shared = &both->shared}};
  ir_make_common_types(&both->module);
  return &both->module;
}

void ir_module_destroy(IrModule *module) {
  if (!module) return;
  arena_release(&module->shared->arena);
  arena_release(&module->arena);
  free(module);
}

/* Front ends that run no optimizer leave `returns_twice` off these, since llc never moves a variable out of memory. */
static bool is_like_setjmp(String name) {
  static const char *const names[] = {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "getcontext", "vfork"};
  for (size_t i = 0; name.length < sizeof "__sigsetjmp" && i < COUNT_OF(names); i++)
    if (string_equal(name, string_of(names[i]))) return true;
  return false;
}

IrGlobal *ir_add_global(IrModule *module, IrGlobalKind kind, String name) {
  IrGlobal *global = ARENA_NEW(&module->arena, IrGlobal);
  global->kind = kind;
  global->index = module->globals.count;
  global->position = NO_POSITION;
  global->name = name;
  if (kind == IR_GLOBAL_FUNCTION) {
    global->intrinsic = ir_find_intrinsic(name);
    global->is_like_setjmp = is_like_setjmp(name);
  }
  VEC_RESERVE(&module->arena, &module->globals, 1);
  *table_enter(&module->global_names, &module->arena, name) = global->index;
  VEC_PUSH(&module->arena, &module->globals, global);
  return global;
}

IrGlobal *ir_find_global(const IrModule *module, String name) {
  uint32_t index = table_find(&module->global_names, name);
  return index == TABLE_ABSENT ? NULL : module->globals.items[index];
}

/* A list will do: the names come from the compiler, which has few. */
static const IrGlobal *find_runtime_symbol(IrShared *shared, String name) {
  for (const IrRuntimeSymbol *symbol = shared->runtime_symbols; symbol; symbol = symbol->next)
    if (string_equal(symbol->global.name, name)) return &symbol->global;
  return NULL;
}

static const IrGlobal *add_runtime_symbol(IrShared *shared, IrGlobalKind kind, String name) {
  IrRuntimeSymbol *symbol = arena_try_allocate(&shared->arena, sizeof *symbol + name.length + 1);
  if (!symbol) return NULL;
  name.bytes = memcpy(symbol + 1, name.bytes, name.length + 1);
  *symbol = (IrRuntimeSymbol){{.kind = kind, .index = IR_UNLISTED, .position = NO_POSITION, .name = name},
                              shared->runtime_symbols};
  shared->runtime_symbols = symbol;
  return &symbol->global;
}

const IrGlobal *ir_runtime_symbol(IrModule *module, Trap *trap, IrGlobalKind kind, const char *name) {
  IrShared *shared = module->shared;
  String key = string_of(name);
  const IrGlobal *global = ir_find_global(module, key);
  if (!global) global = find_runtime_symbol(shared, key);
  if (global) return global;
  host_lock(&shared->lock);
  global = find_runtime_symbol(shared, key);
  if (!global) global = add_runtime_symbol(shared, kind, key);
  host_unlock(&shared->lock);
  if (!global) trap_out_of_memory(trap);
  return global;
}

bool ir_mentions(const IrModule *module, String name) {
  return ir_find_global(module, name) || find_runtime_symbol(module->shared, name);
}

const char *const ir_global_marks[IR_GLOBAL_MARK_COUNT] = {
#define X(name, spelling) spelling,
    IR_GLOBAL_MARKS(X)
#undef X
};

const char *const ir_code_model_names[IR_MODEL_LARGE + 1] = {"", "tiny", "small", "kernel", "medium", "large"};

static const char *const strategy_names[] = {"", "statepoint-example", "coreclr", "shadow-stack", "ocaml", "erlang"};

const char *ir_strategy_name(IrStrategy strategy) { return strategy_names[strategy]; }

IrStrategy ir_find_strategy(String name) {
  IrStrategy strategy = COUNT_OF(strategy_names) - 1;
  while (strategy && !string_equal(name, string_of(strategy_names[strategy]))) strategy--;
  return strategy;
}
