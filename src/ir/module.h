/* A module: everything outside function bodies. It does not change once read, so threads share it freely;
 * the two exceptions, new types and runtime symbols, take its lock. Bodies are loaded one at a time, on demand. */
#ifndef BELAY_IR_MODULE_H
#define BELAY_IR_MODULE_H

#include "ir/attributes.h"
#include "ir/constant.h"
#include "ir/intrinsics.h"
#include "support/table.h"
#include "support/vec.h"

typedef struct IrFunction IrFunction;

typedef enum IrGlobalKind { IR_GLOBAL_VARIABLE, IR_GLOBAL_FUNCTION, IR_GLOBAL_ALIAS, IR_GLOBAL_IFUNC } IrGlobalKind;

typedef enum IrLinkage {
  IR_LINK_EXTERNAL,
  IR_LINK_PRIVATE,
  IR_LINK_INTERNAL,
  IR_LINK_AVAILABLE_EXTERNALLY,
  IR_LINK_LINKONCE,
  IR_LINK_LINKONCE_ODR,
  IR_LINK_WEAK,
  IR_LINK_WEAK_ODR,
  IR_LINK_COMMON,
  IR_LINK_APPENDING,
  IR_LINK_EXTERN_WEAK,
} IrLinkage;

typedef enum IrVisibility { IR_VISIBILITY_DEFAULT, IR_VISIBILITY_HIDDEN, IR_VISIBILITY_PROTECTED } IrVisibility;

/* From the most general model to the least. */
typedef enum IrTlsModel {
  IR_TLS_NONE,
  IR_TLS_GENERAL_DYNAMIC,
  IR_TLS_LOCAL_DYNAMIC,
  IR_TLS_INITIAL_EXEC,
  IR_TLS_LOCAL_EXEC
} IrTlsModel;

typedef enum IrStrategy { IR_GC_NONE, IR_GC_STATEPOINT_EXAMPLE, IR_GC_CORECLR, IR_GC_SHADOW_STACK } IrStrategy;

const char *ir_strategy_name(IrStrategy strategy);

typedef struct IrComdat {
  String name;
  uint32_t index;    /* In the module's list. */
  bool deduplicates; /* "any"; otherwise "nodeduplicate" */
} IrComdat;

/* A runtime symbol's index. It is in no list, since threads add such symbols in any order. */
#define IR_UNLISTED UINT32_MAX

struct IrGlobal {
  IrGlobalKind kind;
  IrLinkage linkage;
  IrVisibility visibility;
  IrTlsModel tls_model;
  bool is_defined; /* Has a body, an initializer or an aliasee. */
  bool is_constant;
  bool is_dso_local; /* Said so, or implied by linkage or visibility. */
  bool has_unnamed_address;
  uint32_t index; /* In the module's list. */
  uint32_t address_space;
  uint32_t alignment; /* 0 if not given */
  SourcePosition position;
  uint32_t debug_node; /* Its !dbg attachment, or 0. */
  String name;         /* Unescaped. An unnamed global is given one. */
  String section;
  const IrComdat *comdat;
  const IrType *value_type;
  const IrConstant *initializer; /* Or the aliasee, or the resolver. */

  /* Functions. */
  IrSignature signature;
  IrIntrinsic intrinsic;
  bool is_like_setjmp; /* By its name it returns twice, whether or not it is declared so. */
  IrStrategy strategy;
  const IrConstant *personality, *prefix, *prologue;
  uint32_t block_address_count; /* Its blocks' `address_id`s run from 1 to this. */
  const void *body;             /* For `load_body`. */
};

struct IrModule {
  Arena arena;
  IrLayout layout;
  String name;   /* For diagnostics. */
  String source; /* What positions count into. Empty unless the module was read from text. */
  String source_filename, triple, assembly;
  bool is_pie; /* The "PIE Level" flag is set. */

  VEC(IrGlobal *) globals; /* In source order. */
  VEC(IrComdat *) comdats;
  VEC(const IrType *) named_structs;
  Table global_names;

  /* Makes a fresh copy of a defined function's body in `arena`, on any thread. The copy is not yet verified. */
  IrFunction *(*load_body)(IrModule *module, const IrGlobal *function, Arena *arena);
  void *loader;                          /* For `load_body`. */
  const struct MetadataSource *metadata; /* NULL, or how to load its metadata. */

  struct IrShared *shared; /* What threads may add to. */
};

/* NULL if memory runs out. The module's arena raises errors on `trap`. */
IrModule *ir_module_create(const IrLayout *layout, Trap *trap);
void ir_module_destroy(IrModule *module);

/* Adds an external declaration. The name must be new, and live as long as the module. */
IrGlobal *ir_add_global(IrModule *module, IrGlobalKind kind, String name);
IrGlobal *ir_find_global(const IrModule *module, String name);

/* A function or variable that generated code needs, such as memcpy: the module's own if it has one of that
 * name, or else an external declaration, which is the same one each time and has no type. */
const IrGlobal *ir_runtime_symbol(IrModule *module, Trap *trap, IrGlobalKind kind, const char *name);

#endif
