/* Metadata, in one form for both readers. A node is parsed each time it is asked for, on any thread, and never before.
 * Of the nodes that describe debug information, only the fields that belay uses are loaded; printing has them all. */
#ifndef BELAY_IR_METADATA_H
#define BELAY_IR_METADATA_H

#include "ir/debug.h"
#include "support/buffer.h"

// clang-format off
#define METADATA_KINDS(X) \
  X(LOCATION, "DILocation") X(EXPRESSION, "DIExpression") X(LOCAL_VARIABLE, "DILocalVariable") \
  X(LEXICAL_BLOCK, "DILexicalBlock") X(DERIVED_TYPE, "DIDerivedType") X(SUBPROGRAM, "DISubprogram") \
  X(SUBROUTINE_TYPE, "DISubroutineType") X(COMPOSITE_TYPE, "DICompositeType") X(FILE, "DIFile") \
  X(LEXICAL_BLOCK_FILE, "DILexicalBlockFile") X(ENUMERATOR, "DIEnumerator") X(SUBRANGE, "DISubrange") \
  X(TEMPLATE_TYPE, "DITemplateTypeParameter") X(TEMPLATE_VALUE, "DITemplateValueParameter") \
  X(NAMESPACE, "DINamespace") X(BASIC_TYPE, "DIBasicType") X(GLOBAL_VARIABLE, "DIGlobalVariable") \
  X(GLOBAL_EXPRESSION, "DIGlobalVariableExpression") X(IMPORTED_ENTITY, "DIImportedEntity") \
  X(COMPILE_UNIT, "DICompileUnit") X(MODULE, "DIModule") X(STRING_TYPE, "DIStringType")

#define METADATA_FIELDS(X) \
  X(TAG, "tag") X(NAME, "name") X(SCOPE, "scope") X(FILE, "file") X(LINE, "line") X(COLUMN, "column") X(TYPE, "type") \
  X(BASE_TYPE, "baseType") X(SIZE, "size") X(OFFSET, "offset") X(ALIGN, "align") X(FLAGS, "flags") X(ARG, "arg") \
  X(INLINED_AT, "inlinedAt") X(LINKAGE_NAME, "linkageName") X(SCOPE_LINE, "scopeLine") X(SP_FLAGS, "spFlags") \
  X(UNIT, "unit") X(RETAINED_NODES, "retainedNodes") X(DECLARATION, "declaration") X(TYPES, "types") \
  X(ELEMENTS, "elements") X(TEMPLATE_PARAMS, "templateParams") X(EXTRA_DATA, "extraData") X(VALUE, "value") \
  X(IS_UNSIGNED, "isUnsigned") X(COUNT, "count") X(LOWER_BOUND, "lowerBound") X(UPPER_BOUND, "upperBound") \
  X(ENCODING, "encoding") X(IS_LOCAL, "isLocal") X(IS_DEFINITION, "isDefinition") X(VAR, "var") X(EXPR, "expr") \
  X(ENTITY, "entity") X(FILENAME, "filename") X(DIRECTORY, "directory") X(VIRTUAL_INDEX, "virtualIndex") \
  X(CONTAINING_TYPE, "containingType") X(VTABLE_HOLDER, "vtableHolder") X(DISCRIMINATOR, "discriminator") \
  X(EXPORT_SYMBOLS, "exportSymbols") X(LANGUAGE, "language") X(PRODUCER, "producer") X(EMISSION_KIND, "emissionKind") \
  X(ENUMS, "enums") X(RETAINED_TYPES, "retainedTypes") X(GLOBALS, "globals") X(IMPORTS, "imports") \
  X(IS_IMPLICIT_CODE, "isImplicitCode") X(ATOM_GROUP, "atomGroup") X(ATOM_RANK, "atomRank")

typedef enum MetadataKind {
  METADATA_OTHER, /* Or no node at all. */
  METADATA_TUPLE,
#define X(name, spelling) METADATA_##name,
  METADATA_KINDS(X)
#undef X
  METADATA_KIND_COUNT
} MetadataKind;

typedef enum MetadataField {
  FIELD_NONE,
#define X(name, spelling) FIELD_##name,
  METADATA_FIELDS(X)
#undef X
  FIELD_LIMIT
} MetadataField;

/* The bits of FIELD_FLAGS and FIELD_SP_FLAGS that belay uses, with LLVM's numbers. */
enum {
  DI_PRIVATE = 1, DI_PROTECTED = 2, DI_PUBLIC = 3, DI_ACCESS = 3, DI_DECLARATION = 1 << 2, DI_VIRTUAL = 1 << 5,
  DI_ARTIFICIAL = 1 << 6, DI_EXPLICIT = 1 << 7, DI_PROTOTYPED = 1 << 8, DI_OBJECT_POINTER = 1 << 10, DI_VECTOR = 1 << 11,
  DI_STATIC_MEMBER = 1 << 12, DI_EXPORT_SYMBOLS = 1 << 15, DI_BIT_FIELD = 1 << 19, DI_NO_RETURN = 1 << 20,
  DI_PASS_BY_VALUE = 1 << 22, DI_PASS_BY_REFERENCE = 1 << 23, DI_ENUM_CLASS = 1 << 24,
};
enum { SP_VIRTUAL = 1, SP_PURE_VIRTUAL = 2, SP_VIRTUALITY = 3, SP_LOCAL = 1 << 2, SP_DEFINITION = 1 << 3, SP_MAIN = 1 << 8 };
// clang-format on

typedef enum EmissionKind { EMIT_NOTHING, EMIT_FULL, EMIT_LINE_TABLES, EMIT_DIRECTIVES } EmissionKind;

typedef enum MetadataValueKind { VALUE_NONE, VALUE_NUMBER, VALUE_STRING, VALUE_NODE, VALUE_ADDRESS } MetadataValueKind;

/* An integer constant is its number, sign-extended or cut to 64 bits, and a float its bits. An address is its global.
 * Other constants are VALUE_NONE. */
typedef struct MetadataValue {
  MetadataValueKind kind;
  union {
    String string;
    MetadataId node;
    struct {
      union {
        uint64_t number;
        const IrGlobal *global;
      };
      const IrConstant *constant; /* The whole of it, if it was written with a type. */
    };
  };
} MetadataValue;

typedef struct Metadata {
  MetadataKind kind;
  VEC(MetadataValue) items;    /* Of a tuple or an expression; otherwise the fields that are there. */
  uint8_t places[FIELD_LIMIT]; /* Of each field among the items, plus 1. */
} Metadata;

typedef struct MetadataSource {
  /* Fills a zeroed node, whose items and strings may lie in `arena`. */
  void (*load)(const IrModule *module, MetadataId id, Arena *arena, Metadata *node);
  MetadataKind (*load_kind)(const IrModule *module, MetadataId id, Arena *arena); /* Or NULL, if that is no quicker. */
  DebugLocation (*load_location)(const IrModule *module, MetadataId id,
                                 Arena *arena); /* Zero if it is none. Only a source that has inlined calls needs it. */
  /* Writes what follows a node's "=", naming other nodes by their ids. NULL if the nodes are not to be printed. */
  void (*print)(const IrModule *module, MetadataId id, Buffer *out);
  MetadataId units; /* A tuple of compile units; 0 unless there is debug information to write. */
  uint32_t dwarf_version;
  uint32_t id_limit;                    /* Every id is less. */
  uint32_t first_dense_id, dense_count; /* Nearly all the ids in this range are in use, so they may index an array. */
} MetadataSource;

Metadata metadata_load(const IrModule *module, MetadataId id, Arena *arena);
MetadataKind metadata_load_kind(const IrModule *module, MetadataId id, Arena *arena);

static inline MetadataValue metadata_field(const Metadata *node, MetadataField field) {
  return node->places[field] ? node->items.items[node->places[field] - 1] : (MetadataValue){0};
}

/* Each of these gives zero, or an empty string, if the field is absent or of another kind. */
static inline uint64_t metadata_number(const Metadata *node, MetadataField field) {
  MetadataValue value = metadata_field(node, field);
  return value.kind == VALUE_NUMBER ? value.number : 0;
}
static inline String metadata_string(const Metadata *node, MetadataField field) {
  MetadataValue value = metadata_field(node, field);
  return value.kind == VALUE_STRING ? value.string : (String){0};
}
static inline MetadataId metadata_as_node(MetadataValue value) { return value.kind == VALUE_NODE ? value.node : 0; }
static inline MetadataId metadata_node(const Metadata *node, MetadataField field) {
  return metadata_as_node(metadata_field(node, field));
}

/* The items of a tuple; none if the id names anything else. */
Metadata metadata_load_tuple(const IrModule *module, MetadataId id, Arena *arena);

/* For the readers. The first gives room for an item that is not yet counted, and the second makes that a field. */
static inline MetadataValue *metadata_next_item(Metadata *node, Arena *arena) {
  enum { USUAL_FIELDS = 12 };
  if (!node->items.capacity) VEC_START(arena, &node->items, USUAL_FIELDS);
  VEC_RESERVE(arena, &node->items, 1);
  return &node->items.items[node->items.count];
}
static inline void metadata_keep_field(Metadata *node, MetadataField field) {
  if (field && node->items.items[node->items.count].kind && !node->places[field])
    node->places[field] = (uint8_t)++node->items.count;
}
static inline void metadata_set(Metadata *node, Arena *arena, MetadataField field, MetadataValue value) {
  *metadata_next_item(node, arena) = value;
  metadata_keep_field(node, field);
}
MetadataValue metadata_of_constant(const IrConstant *constant);
DebugOperand metadata_as_operand(const IrConstant *constant);

/* The items of all the module's named lists that have this name. */
Metadata metadata_load_named(const IrModule *module, const char *name, Arena *arena);

const char *metadata_field_name(MetadataField field);

#endif
