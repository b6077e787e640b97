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
  ir_parse_layout(string_of(layout->text), &both->module.rules);
  ir_make_common_types(&both->module);
  return &both->module;
}

/* NULL if the target can have the layout. Pointers in other address spaces matter only if the module has some. */
static const char *find_misfit(const IrLayoutRules *rules, uint32_t pointer_size) {
  if (rules->is_big_endian) return "is big-endian";
  if (rules->program_space) return "has an address space for code";
  for (uint32_t space = 0; space <= IR_MANAGED_SPACE; space++) {
    IrLayoutRule rule = ir_layout_rule(rules, IR_RULE_POINTER, space);
    if (rule.bits != 8 * pointer_size || rule.index_bits != rule.bits || rule.alignment != pointer_size)
      return space ? "gives address space 1 another size or alignment than pointers have; narrow references need one "
                     "of their own"
                   : "gives pointers another size or alignment than the target does";
  }
  for (const IrLayoutRule *rule = rules->items; rule < rules->items + rules->count; rule++) {
    uint32_t bits = rule->kind == IR_RULE_POINTER ? rule->bits : rule->key;
    if (rule->kind != IR_RULE_AGGREGATE && rule->alignment > ir_natural_alignment(bits))
      return "aligns a type to more than its size";
  }
  return NULL;
}

void ir_set_data_layout(IrModule *module, String text, Trap *trap, SourcePosition position) {
  String own = string_of(module->layout.text), current = module->data_layout.length ? module->data_layout : own;
  module->data_layout = text;
  if (!text.length) text = own;
  if (string_equal(text, current)) return;
  String wrong = ir_parse_layout(text, &module->rules);
  if (wrong.bytes)
    trap_reject(trap, position, "'%.*s' means nothing in a data layout", (int)MIN(wrong.length, 60), wrong.bytes);
  const char *misfit = find_misfit(&module->rules, module->layout.pointer_size);
  if (misfit) trap_reject(trap, position, "this data layout %s\nthe target's is \"%s\"", misfit, own.bytes);
  ir_make_common_types(module);
}

uint32_t ir_global_alignment(const IrGlobal *global) {
  enum { VECTOR_BYTES = 16 };
  const IrType *type = global->value_type;
  if (global->kind == IR_GLOBAL_FUNCTION) return MAX(global->alignment, type->module->rules.function_alignment);
  /* A named section may be read as an array, so nothing there is padded unasked. */
  if (global->alignment) return MAX(global->alignment, global->section.length ? 1 : type->alignment);
  return MAX(ir_preferred_alignment(type), type->size > VECTOR_BYTES ? VECTOR_BYTES : 1);
}

void ir_module_destroy(IrModule *module) {
  if (!module) return;
  arena_release(&module->shared->arena);
  arena_release(&module->loader_arena);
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

const char *const ir_selection_names[] = {"any", "exactmatch", "largest", "samesize"};

const char *const ir_global_marks[IR_GLOBAL_MARK_COUNT] = {
#define X(name, spelling) spelling,
    IR_GLOBAL_MARKS(X)
#undef X
};

const char *const ir_code_model_names[IR_MODEL_LARGE + 1] = {"", "tiny", "small", "kernel", "medium", "large"};

static const char *const strategy_names[] = {"", "statepoint-example", "coreclr", "shadow-stack", "ocaml", "erlang"};

const char *ir_strategy_name(IrStrategy strategy) { return strategy_names[strategy]; }

IrStrategy ir_find_module_strategy(const IrModule *module, String name) {
  String names = module->own_strategies;
  for (size_t start = 0, end = 0; end <= names.length && name.length; end++) {
    if (end < names.length && names.bytes[end] != ',') continue;
    if (end > start && string_equal(name, (String){names.bytes + start, end - start})) return IR_GC_STATEPOINT_EXAMPLE;
    start = end + 1;
  }
  return ir_find_strategy(name);
}

IrStrategy ir_find_strategy(String name) {
  IrStrategy strategy = COUNT_OF(strategy_names) - 1;
  while (strategy && !string_equal(name, string_of(strategy_names[strategy]))) strategy--;
  return strategy;
}
