/* The graph's modules and globals. */
#ifndef BELAY_GRAPH_MODULE_H
#define BELAY_GRAPH_MODULE_H

#include "graph/layout.h"
#include "graph/value.h"

/* In LLVM's order. The pipeline knows only the first and the fourth. */
typedef enum ComdatKind {
  COMDAT_ANY = IR_SELECT_ANY,
  COMDAT_EXACT_MATCH = IR_SELECT_EXACT,
  COMDAT_LARGEST = IR_SELECT_LARGEST,
  COMDAT_NO_DEDUPLICATE,
  COMDAT_SAME_SIZE
} ComdatKind;

static inline ComdatKind graph_comdat_kind(const IrComdat *comdat) {
  if (!comdat->deduplicates) return COMDAT_NO_DEDUPLICATE;
  return comdat->selection == IR_SELECT_SAME_SIZE ? COMDAT_SAME_SIZE : (ComdatKind)comdat->selection;
}

typedef struct Comdat {
  Value *name;
  ComdatKind kind;
  uint32_t stamp;
  const void *exported;
} Comdat;

/* A function's operands, each of which may be NULL. Any other global has one: its initializer, or what it names. */
enum { FUNCTION_PERSONALITY, FUNCTION_PREFIX, FUNCTION_PROLOGUE, FUNCTION_OPERANDS };

typedef struct Global {
  /* Only what is no type, constant or metadata counts: linkage, section and so on. `collector` is for a definition
   * too, and `is_dso_local` is only what was said. */
  IrGlobal traits;
  Module *module;
  Comdat *comdat;

  ValueList blocks;
  Value **arguments;
  NameTable locals;

  uint32_t stamp;
  uint32_t value_count; /* Of its body, as export/ numbered them. */
  const IrConstant *exported;
} Global;

typedef struct NamedMetadata {
  Value *name;
  Value *tuple; /* A distinct one. */
  struct NamedMetadata *next, *previous;
} NamedMetadata;

struct GraphModule {
  Graph *graph;
  String name, source_filename, triple; /* Each is made by graph_keep_text, */
  String assembly;                      /* and this by graph_append_assembly. */
  DataLayout layout;
  ValueList globals[IR_GLOBAL_IFUNC + 1]; /* By kind. */
  NameTable names;
  HandleSet comdats;
  NamedMetadata *first_named, *last_named;
};

/* The kinds of global, in the order of LLVM's text. */
extern const IrGlobalKind graph_global_order[IR_GLOBAL_IFUNC + 1];

#define GRAPH_FOR_EACH_GLOBAL(value, module)                                                                           \
  for (unsigned value##_place = 0; value##_place <= IR_GLOBAL_IFUNC; value##_place++)                                  \
    GRAPH_FOR_EACH (value, (module)->globals[graph_global_order[value##_place]])

Module *graph_create_module(Graph *graph, String name);
void graph_delete_module(Module *module);
void graph_set_layout(Module *module, String text); /* Raises an error if it is malformed. */
void graph_append_assembly(Module *module, String text);

/* An external declaration, at the end of the module. */
Value *graph_add_global(Module *module, IrGlobalKind kind, String name, Type *value_type, uint32_t address_space);
void graph_move_global(Value *global, Module *module, Value *before);
void graph_delete_body(Value *function);

static inline bool graph_is_function(const Value *value) {
  return value->kind == KIND_GLOBAL && value->op == IR_GLOBAL_FUNCTION;
}
static inline bool graph_is_defined(const Value *global) {
  return graph_is_function(global) ? global->global->blocks.first != NULL : graph_operand(global, 0) != NULL;
}
static inline bool graph_is_local(const Value *global) {
  return global->global->traits.linkage == IR_LINK_PRIVATE || global->global->traits.linkage == IR_LINK_INTERNAL;
}

/* Whether it is dso_local without saying so. */
static inline bool graph_is_bound(const Value *global) {
  const IrGlobal *traits = &global->global->traits;
  return graph_is_local(global) || (traits->visibility && traits->linkage != IR_LINK_EXTERN_WEAK);
}

Value *graph_create_block(Graph *graph, String name);

Comdat *graph_find_comdat(const Module *module, String name); /* Or NULL. */
Comdat *graph_enter_comdat(Module *module, String name);

NamedMetadata *graph_find_named(const Module *module, String name); /* Or NULL. */
NamedMetadata *graph_enter_named(Module *module, String name);
void graph_delete_named(Module *module, NamedMetadata *named);

/* A module flag is a tuple of these. */
enum { FLAG_BEHAVIOR, FLAG_KEY, FLAG_VALUE, FLAG_SIZE };
// clang-format off
typedef enum FlagBehavior {
  FLAG_ERROR = 1, FLAG_WARNING, FLAG_REQUIRE, FLAG_OVERRIDE, FLAG_APPEND, FLAG_APPEND_UNIQUE, FLAG_MAX, FLAG_MIN,
} FlagBehavior;
// clang-format on
#define MODULE_FLAGS STRING("llvm.module.flags")

FlagBehavior graph_flag_behavior(const Value *flag);    /* 0 if the node is no flag. */
Use *graph_find_flag(const Module *module, String key); /* Its place in the list, or NULL. */
void graph_add_flag(Module *module, FlagBehavior behavior, String key, Value *metadata);

/* ---- clone.c ---- */

Module *graph_clone_module(Module *module);

/* ---- link.c ---- */

/* Moves what is needed of `source`, a module of the same graph, into `module`, whose handles stay good: a
 * global that gives way is left in no module, with its successor as its first operand. It raises an error for a
 * conflict, before anything has changed. The caller deletes what is left of the source. */
void graph_link(Module *module, Module *source);

#endif
