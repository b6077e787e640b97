/* A module: everything outside function bodies. It does not change once read, so threads share it freely;
 * the two exceptions, new types and runtime symbols, take its lock. Bodies are loaded one at a time, on demand. */
#ifndef BELAY_IR_MODULE_H
#define BELAY_IR_MODULE_H

#include "ir/attachments.h"
#include "ir/attributes.h"
#include "ir/constant.h"
#include "ir/intrinsics.h"
#include "support/table.h"
#include "support/vec.h"

typedef struct IrFunction IrFunction;
typedef struct IrCoroutine IrCoroutine;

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

typedef enum IrStrategy {
  IR_GC_NONE,
  IR_GC_STATEPOINT_EXAMPLE,
  IR_GC_CORECLR,
  IR_GC_SHADOW_STACK,
  IR_GC_OCAML,
  IR_GC_ERLANG,
} IrStrategy;

const char *ir_strategy_name(IrStrategy strategy);
IrStrategy ir_find_strategy(String name); /* IR_GC_NONE if there is none such. */

/* The same, with those that the module's front end has declared. */
IrStrategy ir_find_module_strategy(const IrModule *module, String name);

/* Whether a strategy lists its roots at every call, in a table of its own format. */
static inline bool ir_has_frame_tables(IrStrategy strategy) {
  return strategy == IR_GC_OCAML || strategy == IR_GC_ERLANG;
}

/* Which of the groups with one name the linker keeps, where it keeps only one. */
typedef enum IrSelection { IR_SELECT_ANY, IR_SELECT_EXACT, IR_SELECT_LARGEST, IR_SELECT_SAME_SIZE } IrSelection;
extern const char *const ir_selection_names[IR_SELECT_SAME_SIZE + 1];

typedef struct IrComdat {
  String name;
  uint32_t index;    /* In the module's list. */
  bool deduplicates; /* Otherwise it is "nodeduplicate". */
  IrSelection selection;
} IrComdat;

/* What a function's code must do besides what its instructions say. */
typedef enum IrRequest {
  IR_MARK_TARGETS = 1 << 0,     /* Each place that an indirect jump or call may reach starts with a marker. */
  IR_SIGN_RETURN = 1 << 1,      /* The return address is signed while it is on the stack, */
  IR_SIGN_LEAF_RETURN = 1 << 2, /* and even if it never is. */
  IR_REALIGN_STACK = 1 << 3,    /* Its callers may not have aligned it. */
  IR_CALL_TRACER = 1 << 4,      /* The target's own profiling function, before the prologue. */
  IR_CALL_HOOKS = 1 << 5,       /* Those that its attributes name, on entry and on return. */
  IR_SCRUB_GENERAL = 1 << 6,    /* A return clears the general registers that are the function's to change, */
  IR_SCRUB_OTHERS = 1 << 7,     /* and the others. */
  IR_PROBE_STACK = 1 << 8,      /* As its attributes say. */
  IR_SAVE_NOTHING = 1 << 9,     /* It preserves no register. This alone is also set for declarations. */
  IR_SAVE_EVERYTHING = 1 << 10, /* It preserves all but its results. */
} IrRequest;

typedef struct IrRequests {
  uint16_t flags; /* IrRequest */
  uint16_t prefix_nops, entry_nops;
} IrRequests;

/* What else a global's definition may say. None of it changes the code. */
// clang-format off
#define IR_GLOBAL_MARKS(X) \
  X(DLL_IMPORT, "dllimport") X(DLL_EXPORT, "dllexport") X(LOCAL_UNNAMED_ADDRESS, "local_unnamed_addr") \
  X(EXTERNALLY_INITIALIZED, "externally_initialized") X(NO_SANITIZE_ADDRESS, "no_sanitize_address") \
  X(NO_SANITIZE_HWADDRESS, "no_sanitize_hwaddress") X(TAGGED, "sanitize_memtag") \
  X(DYNAMICALLY_INITIALIZED, "sanitize_address_dyninit")

typedef enum IrGlobalMark {
#define X(name, spelling) IR_MARK_##name,
  IR_GLOBAL_MARKS(X)
#undef X
  IR_GLOBAL_MARK_COUNT
} IrGlobalMark;
// clang-format on
extern const char *const ir_global_marks[IR_GLOBAL_MARK_COUNT];

/* LLVM's numbers, plus 1. */
typedef enum IrCodeModel {
  IR_MODEL_UNSTATED,
  IR_MODEL_TINY,
  IR_MODEL_SMALL,
  IR_MODEL_KERNEL,
  IR_MODEL_MEDIUM,
  IR_MODEL_LARGE,
} IrCodeModel;
extern const char *const ir_code_model_names[IR_MODEL_LARGE + 1];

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
  bool is_absolute;       /* Its address is a number that the linker knows. */
  bool is_far;            /* Set by the driver: its address may be anything, even if it is local. */
  bool is_excluded;       /* Its section is for the linker's eyes only. */
  bool is_dropped;        /* The optimizer found no use for it, and has made it a declaration. */
  bool is_preemptible;    /* Set by the optimizer: the loader may put a different definition in its place. */
  bool is_unaliased;      /* Set by the optimizer: no pointer to it is ever stored, passed or returned. */
  bool is_unnamed;        /* Its name was made up. */
  bool is_upgraded;       /* An intrinsic that was declared in an old form. */
  uint8_t marks;          /* BIT(IrGlobalMark) */
  IrCodeModel code_model; /* A variable's own. */
  uint32_t index;         /* In the module's list. */
  uint32_t address_space;
  uint32_t alignment; /* 0 if not given */
  SourcePosition position;
  uint32_t debug_node;      /* Its !dbg attachment, or 0. */
  uint32_t associated_node; /* Likewise its !associated, which names the global that it is linked or dropped with. */
  String name;              /* Unescaped. An unnamed global is given one. */
  String section, partition;
  const IrAttachments *attachments; /* A definition's are its body's. */
  const IrComdat *comdat;
  const IrType *value_type;
  const IrConstant *initializer; /* Or the aliasee, or the resolver. */

  /* Functions. */
  IrSignature signature; /* A variable may have `function` attributes too. */
  IrRequests requests;   /* Set by the driver, from its attributes, the module's flags and the options. */
  IrIntrinsic intrinsic;
  bool is_like_setjmp; /* By its name it returns twice, whether or not it is declared so. */
  IrStrategy strategy;
  String collector; /* Its strategy as it was written, if it was. A declaration's may be any. */
  const IrConstant *personality, *prefix, *prologue;
  uint32_t funclet;             /* If not 0, it is that funclet of the function whose name and index it has. */
  uint32_t block_address_count; /* Its blocks' `address_id`s run from 1 to this. */
  const String *block_labels;   /* For the printer: what the source calls those blocks. */
  const IrCoroutine *coroutine; /* Set by the driver: the one that it is a part of, or NULL. */
  const void *body;             /* For `load_body`. */
};

/* A module flag whose value is a number or a string. */
typedef struct IrModuleFlag {
  String key, text; /* `text.bytes` is NULL for a number. */
  uint32_t behavior;
  int64_t number;
} IrModuleFlag;

typedef VEC(String) IrStringList;

typedef struct IrNamedMetadata {
  String name; /* It may recur. */
  MetadataId tuple;
} IrNamedMetadata;

/* How much of a body `load_body` keeps. Each level has all of the one before. */
typedef enum IrDetail {
  IR_DETAIL_CODE,     /* What code generation reads. */
  IR_DETAIL_HINTS,    /* For the optimizer: every attribute and attachment, and the bundles of assumptions. */
  IR_DETAIL_NAMES,    /* For printing after passes: names, any bundle, and the types in debug records. */
  IR_DETAIL_VERBATIM, /* For printing with no pass run: how things were spelled, which no pass keeps true. */
} IrDetail;

/* How the printer is to depart from the module. */
typedef struct IrPrinting {
  String triple;
  bool omits_debug, omits_names;
} IrPrinting;

/* The positions from `first` on are those of another module. */
typedef struct IrPart {
  const IrModule *module;
  SourcePosition first;
} IrPart;

struct IrModule {
  Arena arena;
  IrLayout layout;     /* The target's. */
  IrLayoutRules rules; /* Of its own data layout, or else the target's. */
  String name;         /* For diagnostics. */
  String source;       /* What positions count into. Without text, a position can only be that of a global. */
  VEC(IrPart) parts;   /* Those that it was linked from. */
  String source_filename, triple, data_layout, assembly;
  String own_strategies; /* The names that stand for statepoints as well, with commas between them. */
  bool is_lenient;       /* It will not be compiled, so it may name any collector, and have any initializer. */
  bool is_pie;           /* The "PIE Level" flag is set. */
  bool has_collector;    /* Set by the optimizer: some function names a strategy. */
  VEC(IrModuleFlag) flags;
  VEC(IrNamedMetadata) named_metadata;
  IrStringList producers, libraries; /* llvm.ident and llvm.dependent-libraries */

  VEC(IrGlobal *) globals; /* In source order. */
  VEC(IrComdat *) comdats;
  VEC(const IrType *) named_structs;
  Table global_names;

  /* Makes a fresh copy of a defined function's body in `arena`, on any thread. The copy is not yet verified. */
  IrFunction *(*load_body)(IrModule *module, const IrGlobal *function, Arena *arena);
  IrDetail detail; /* Set by whoever is about to load bodies. */
  IrPrinting printing;
  void *loader;                          /* For `load_body`. */
  Arena loader_arena;                    /* Likewise, for what it keeps between bodies. It must guard this itself. */
  const struct MetadataSource *metadata; /* NULL, or how to load its metadata. */

  struct IrShared *shared; /* What threads may add to. */
};

/* NULL if memory runs out. The module's arena raises errors on `trap`. */
IrModule *ir_module_create(const IrLayout *layout, Trap *trap);
void ir_module_destroy(IrModule *module);

/* Comes before any type is made. `text` outlives the module. Raises an error if the target cannot have that layout. */
void ir_set_data_layout(IrModule *module, String text, Trap *trap, SourcePosition position);

/* What a global that is defined here must be given, and what an optimizer may have assumed of it. */
uint32_t ir_global_alignment(const IrGlobal *global);

/* Adds an external declaration. The name must be new, and live as long as the module. */
IrGlobal *ir_add_global(IrModule *module, IrGlobalKind kind, String name);
IrGlobal *ir_find_global(const IrModule *module, String name);
bool ir_mentions(const IrModule *module, String name); /* As a global, or as a runtime symbol. */

const IrModuleFlag *ir_find_flag(const IrModule *module, const char *key); /* Or NULL. */
int64_t ir_flag_number(const IrModule *module, const char *key);           /* 0 if it is absent. */

/* A function or variable that generated code needs, such as memcpy: the module's own if it has one of that
 * name, or else an external declaration, which is the same one each time and has no type. */
const IrGlobal *ir_runtime_symbol(IrModule *module, Trap *trap, IrGlobalKind kind, const char *name);

#endif
