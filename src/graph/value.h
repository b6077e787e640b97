/* The graph's values. Everything that is not a type is one: also blocks, metadata and attributes, so that one mechanism
 * tracks uses and one makes equal things the same handle.
 *
 * A value is either placed, and then may have a name and lie in a list, or uniqued by its kind, operands and bytes.
 * Operands are in the order that LLVM's API shows. */
#ifndef BELAY_GRAPH_VALUE_H
#define BELAY_GRAPH_VALUE_H

#include "graph/type.h"
#include "ir/op.h"

/* The kinds of each group are together. */
typedef enum ValueKind {
  /* Placed. */
  KIND_INSTRUCTION,
  KIND_RECORD, /* Of debug information, among the instructions; `op` is a DebugRecordKind. */
  KIND_ARGUMENT,
  KIND_BLOCK,
  KIND_GLOBAL, /* Also a constant; `op` is an IrGlobalKind. */

  /* Constants that have operands. */
  KIND_AGGREGATE,
  KIND_EXPRESSION, /* As an instruction, but a shuffle's lanes are its bytes. */
  KIND_BLOCK_ADDRESS,
  KIND_SIGNED_POINTER,

  /* Constants that have none, and keep no list of their uses. */
  KIND_NUMBER, /* An integer or a float. Its bytes are whole words, low first and zero-extended. */
  KIND_DATA,   /* An array or a vector of plain numbers, as its bytes in memory. */
  KIND_ZERO,   /* Of any other type. */
  KIND_UNDEF,
  KIND_POISON,

  KIND_ASSEMBLY, /* `inner` is its function type, `flags` are AssemblyFlags, and its operands two strings. */

  /* Metadata. */
  KIND_STRING,
  KIND_WRAPPER, /* Its one operand, as metadata. */
  KIND_NODE,    /* `op` is its kind, as in ir/schema.h. */

  KIND_ATTRIBUTE,
  KIND_LIST, /* Of attributes, of sets of those, of attachments or of bundles. */
} ValueKind;

/* A uniqued value's `ordering` has these. */
typedef enum ValueState {
  IS_DISTINCT = 1 << 0,   /* A node that equals no other, */
  IS_TEMPORARY = 1 << 1,  /* and one that is to be replaced. */
  IS_SUPERSEDED = 1 << 2, /* A change of operands made it equal to another, which has taken over its uses. */
  IS_UNTRACKED = 1 << 3,  /* It will never be replaced, and so keeps no list of its uses. */
} ValueState;

typedef enum AssemblyFlag {
  ASM_HAS_SIDE_EFFECTS = 1,
  ASM_ALIGNS_STACK = 2,
  ASM_IS_INTEL = 4,
  ASM_UNWINDS = 8
} AssemblyFlag;

typedef struct Use {
  Value *value; /* May be NULL in metadata, lists and globals. */
  Value *user;
  struct Use *next, **link; /* `link` is what points here, or NULL if the value is untracked. */
} Use;

typedef struct ValueList {
  Value *first, *last;
} ValueList;

typedef struct ValueName {
  uint32_t length, hash;
  char text[]; /* A zero follows. */
} ValueName;

/* The names of a module's globals, or of a function's locals. */
typedef struct NameTable {
  HandleSet values;
  uint32_t suffix;
} NameTable;

struct GraphValue {
  uint8_t kind;
  uint8_t op, detail; /* As in an IrInst. A call's `detail` is an IrTailKind. */
  union {
    uint8_t ordering; /* IrOrdering */
    uint8_t state;    /* ValueState */
  };
  uint32_t flags; /* IrFlag */
  uint32_t operand_count;
  uint32_t number; /* For the walk at hand. */
  Type *type;
  Type *inner; /* What an alloca, a getelementptr or a global holds, or the type that a call gives its callee. */
  Use *uses;   /* The latest is first. */
  Use *operands;

  union {
    struct {             /* Uniqued. */
      const void *bytes; /* A zero follows them. */
      size_t size;
      uint32_t hash, stamp;
      const void *exported;
    };
    struct { /* Placed. */
      ValueName *name;
      Value *parent, *next, *previous;
      union {
        ValueList instructions; /* Of a block. */
        struct {
          union {
            Value *location;
            struct Global *global;
          };
          Value *attachments;
        };
      };
      union {
        Value *attributes; /* Of a call or a global. */
        Value **partners;  /* For each operand of a phi its block, and of a switch, its case. */
        Value *indices;    /* A string that holds an IrPath, or a shuffle's lanes. */
      };
      Value *bundles;
      uint32_t scope; /* Of an atomic operation. */
      uint16_t convention;
      uint8_t log_alignment;
    };
  };
};

/* A uniqued value has room only for its own fields. */
#define UNIQUED_VALUE_SIZE (offsetof(Value, exported) + sizeof(void *))

static inline Graph *graph_of(const Value *value) { return value->type->graph; }
static inline Value *graph_operand(const Value *user, uint32_t index) { return user->operands[index].value; }

static inline bool graph_is_placed(const Value *value) { return value->kind <= KIND_GLOBAL; }
static inline bool graph_is_constant(const Value *value) {
  return value->kind >= KIND_GLOBAL && value->kind <= KIND_POISON;
}
static inline bool graph_is_undefined(const Value *value) {
  return value->kind == KIND_UNDEF || value->kind == KIND_POISON;
}
static inline bool graph_is_metadata(const Value *value) {
  return value->kind >= KIND_STRING && value->kind <= KIND_NODE;
}

#define GRAPH_FOR_EACH(value, list) for (Value *value = (list).first; value; value = value->next)

/* ---- Uses: value.c ---- */

/* For a use that names nothing yet. */
static inline void graph_link_use(Use *use, Value *user, Value *value) {
  *use = (Use){value, user, NULL, NULL};
  if (!value || (!graph_is_placed(value) && value->state & IS_UNTRACKED)) return;
  use->link = &value->uses;
  if ((use->next = value->uses)) use->next->link = &use->next;
  value->uses = use;
}

/* For the operands of what is not uniqued. */
void graph_set_use(Use *use, Value *value);
void graph_resize_operands(Value *user, uint32_t count); /* New ones are NULL. */
void graph_append_operand(Value *user, Value *operand);

void graph_replace_uses(Value *old, Value *replacement);

/* The first use from this one on that a front end would count, or NULL: metadata's do not. */
Use *graph_real_use(Use *use);

/* ---- Placed values: value.c ---- */

/* One that is in no list yet. `operands` may be NULL, for ones that are. */
Value *graph_create_value(ValueKind kind, unsigned op, Type *type, Value *const *operands, uint32_t count);

/* Takes it out of its list and frees it, with all that it holds. What still uses it gets poison instead. */
void graph_delete(Value *value);

/* Puts an instruction or a record into a block, or a block into a function. `before` is NULL for the end. */
void graph_insert(Value *parent, Value *value, Value *before);
void graph_remove(Value *value); /* From its list, if it is in one. Its name goes with it. */

static inline String graph_name(const Value *value) {
  return graph_is_placed(value) && value->name ? (String){value->name->text, value->name->length} : STRING("");
}

/* A name that is taken gets a number after it. What can have no name keeps none. */
void graph_set_name(Value *value, String name);
Value *graph_find_name(const NameTable *table, String name);

/* ---- Uniqued values: unique.c ---- */

/* The value that equals `shape`, which says how many `operands` there are; a new one if the shape is distinct or
 * temporary. */
Value *graph_unique(const Value *shape, Value *const *operands);

/* Changes one operand of a uniqued value in place. If it then equals another, that takes over its uses. */
void graph_change_operand(Value *user, uint32_t index, Value *operand);

/* For graph_delete. */
void graph_forget(Value *uniqued);

Value *graph_string(Graph *graph, String text);
static inline String graph_bytes(const Value *value) {
  return value ? (String){value->bytes, value->size} : STRING("");
}

/* A copy that lasts as long as the graph, and is made only once. */
static inline String graph_keep_text(Graph *graph, String text) { return graph_bytes(graph_string(graph, text)); }

/* NULL if it would be empty. */
Value *graph_list(Graph *graph, Value *const *items, uint32_t count, const void *bytes, size_t size);

/* A list of handles that is on the stack while it is short, and otherwise in the graph's own memory. It must not move.
 */
typedef struct Operands {
  Value **items;
  uint64_t count;
  Graph *graph;
  Value *room[16];
} Operands;

static inline Value **operands_begin(Operands *list, Graph *graph, uint64_t count) {
  list->graph = graph;
  list->count = count;
  return list->items = count <= COUNT_OF(list->room) ? list->room : graph_allocate(graph, count * sizeof(Value *));
}

/* Starts with a value's operands, if there is a value, and has `more` places after them. */
Value **operands_copy(Operands *list, Graph *graph, const Value *user, uint32_t more);

/* Returns `result`, which the list has gone to make. */
static inline Value *operands_end(Operands *list, Value *result) {
  if (list->items != list->room) graph_free(list->graph, list->items, list->count * sizeof(Value *));
  return result;
}

#endif
