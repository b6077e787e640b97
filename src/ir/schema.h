/* All that LLVM's nodes of metadata hold, where ir/metadata.h has only what belay's passes read. It is for those who
 * copy nodes, or write them out. */
#ifndef BELAY_IR_SCHEMA_H
#define BELAY_IR_SCHEMA_H

#include "ir/metadata.h"

/* These go on from MetadataKind and MetadataField. */
// clang-format off
#define METADATA_RARE_KINDS(X) \
  X(GENERIC, "GenericDINode") X(LABEL, "DILabel") X(OBJC_PROPERTY, "DIObjCProperty") X(MACRO, "DIMacro") \
  X(MACRO_FILE, "DIMacroFile") X(COMMON_BLOCK, "DICommonBlock") X(GENERIC_SUBRANGE, "DIGenericSubrange") \
  X(ARGUMENT_LIST, "DIArgList") X(ASSIGN_ID, "DIAssignID") X(SUBRANGE_TYPE, "DISubrangeType") \
  X(FIXED_POINT_TYPE, "DIFixedPointType")

#define METADATA_RARE_FIELDS(X) \
  X(HEADER, "header") X(STRIDE, "stride") X(BIAS, "bias") X(DATA_SIZE, "dataSize") X(KIND, "kind") X(FACTOR, "factor") \
  X(EXTRA_INHABITANTS, "num_extra_inhabitants") X(NUMERATOR, "numerator") X(DENOMINATOR, "denominator") \
  X(STRING_LENGTH, "stringLength") X(STRING_LENGTH_EXPRESSION, "stringLengthExpression") \
  X(STRING_LOCATION_EXPRESSION, "stringLocationExpression") X(ADDRESS_SPACE, "dwarfAddressSpace") \
  X(ANNOTATIONS, "annotations") X(SIGNING_KEY, "ptrAuthKey") X(SIGNS_ADDRESS, "ptrAuthIsAddressDiscriminated") \
  X(SIGNING_DISCRIMINATOR, "ptrAuthExtraDiscriminator") X(SIGNS_ISA, "ptrAuthIsaPointer") \
  X(SIGNS_NULL, "ptrAuthAuthenticatesNullValues") X(RUNTIME_LANGUAGE, "runtimeLang") X(IDENTIFIER, "identifier") \
  X(DATA_LOCATION, "dataLocation") X(ASSOCIATED, "associated") X(ALLOCATED, "allocated") X(RANK, "rank") \
  X(SPECIFICATION, "specification") X(ENUM_KIND, "enumKind") X(BIT_STRIDE, "bitStride") X(CONVENTION, "cc") \
  X(CHECKSUM_KIND, "checksumkind") X(CHECKSUM, "checksum") X(SOURCE, "source") X(LANGUAGE_NAME, "sourceLanguageName") \
  X(LANGUAGE_VERSION, "sourceLanguageVersion") X(IS_OPTIMIZED, "isOptimized") X(RUNTIME_VERSION, "runtimeVersion") \
  X(SPLIT_FILENAME, "splitDebugFilename") X(MACROS, "macros") X(DWO_ID, "dwoId") X(SPLITS_INLINING, "splitDebugInlining") \
  X(IS_FOR_PROFILING, "debugInfoForProfiling") X(NAME_TABLE_KIND, "nameTableKind") X(HAS_RANGES_BASE, "rangesBaseAddress") \
  X(SYSROOT, "sysroot") X(SDK, "sdk") X(THIS_ADJUSTMENT, "thisAdjustment") X(THROWN_TYPES, "thrownTypes") \
  X(TARGET_NAME, "targetFuncName") X(HAS_KEY_INSTRUCTIONS, "keyInstructions") X(NODES, "nodes") \
  X(CONFIG_MACROS, "configMacros") X(INCLUDE_PATH, "includePath") X(API_NOTES, "apinotes") X(IS_DECLARATION, "isDecl") \
  X(IS_DEFAULTED, "defaulted") X(IS_ARTIFICIAL, "isArtificial") X(SUSPEND_INDEX, "coroSuspendIdx") X(SETTER, "setter") \
  X(GETTER, "getter") X(ATTRIBUTES, "attributes")

enum {
  METADATA_LAST_COMMON_KIND = METADATA_KIND_COUNT - 1,
#define X(name, spelling) METADATA_##name,
  METADATA_RARE_KINDS(X)
#undef X
  METADATA_KIND_LIMIT
};
enum {
  FIELD_LAST_COMMON = FIELD_LIMIT - 1,
#define X(name, spelling) FIELD_##name,
  METADATA_RARE_FIELDS(X)
#undef X
  FIELD_RARE_LIMIT
};
// clang-format on

enum { SP_OPTIMIZED = 1 << 4 };

typedef enum FieldForm {
  HOLDS_NODE, /* Or a constant, or a string that is written as metadata. */
  HOLDS_TEXT,
  HOLDS_SIZE,    /* A number, or else as HOLDS_NODE; */
  HOLDS_BOUND,   /* likewise, but signed; */
  HOLDS_INTEGER, /* and a number, or a constant if it has more than 64 bits. */
  HOLDS_NUMBER,
  HOLDS_SIGNED,
  HOLDS_BOOLEAN,
  HOLDS_WORD,  /* A number that its vocabulary may have a name for, */
  HOLDS_FLAGS, /* or several. */
} FieldForm;

// clang-format off
typedef enum Vocabulary {
  WORDS_NONE, WORDS_TAGS, WORDS_ENCODINGS, WORDS_LANGUAGES, WORDS_LANGUAGE_NAMES, WORDS_CONVENTIONS, WORDS_EMISSIONS,
  WORDS_NAME_TABLES, WORDS_CHECKSUMS, WORDS_MACROS, WORDS_ENUM_KINDS, WORDS_FIXED_POINTS, WORDS_FLAGS, WORDS_SP_FLAGS,
  WORDS_OPERATIONS, VOCABULARY_COUNT
} Vocabulary;
// clang-format on

/* When text has a field: if it is not its usual value, always, or if the node has it even as zero or empty. */
typedef enum FieldPresence { SHOWN_IF_UNUSUAL, SHOWN_ALWAYS, SHOWN_IF_PRESENT } FieldPresence;

typedef struct SchemaField {
  uint8_t field, form, presence, vocabulary;
  uint8_t operand; /* Its place among the node's references as LLVM orders them, if it may be one. */
  uint8_t usual;
} SchemaField;

/* A tuple, an expression and a list of arguments have items instead of fields; a generic node has both. */
typedef struct Schema {
  uint8_t field_count, operand_count;
  const SchemaField *fields; /* In the order of LLVM's text. */
} Schema;

extern const Schema metadata_schemas[METADATA_KIND_LIMIT];

static inline bool schema_may_refer(const SchemaField *field) { return field->form <= HOLDS_INTEGER; }

/* NULL if nodes of that kind have no such field. */
static inline const SchemaField *schema_find_field(unsigned kind, unsigned field) {
  const Schema *schema = &metadata_schemas[kind];
  for (unsigned i = 0; i < schema->field_count; i++)
    if (schema->fields[i].field == field) return &schema->fields[i];
  return NULL;
}

const char *schema_kind_name(unsigned kind);
const char *schema_field_name(unsigned field);

/* The words of a vocabulary, up to one with no spelling. Of two flags that share bits, the one with more is first. */
typedef struct SchemaWord {
  const char *spelling;
  uint32_t number;
} SchemaWord;
const SchemaWord *schema_words(Vocabulary vocabulary);

/* By name if it has one. */
void schema_print_word(Buffer *out, Vocabulary vocabulary, uint64_t number);
void schema_print_flags(Buffer *out, Vocabulary vocabulary, uint64_t flags);
void schema_print_expression(Buffer *out, const uint64_t *words, size_t count); /* Only what the parentheses hold. */

typedef struct WholeField {
  uint8_t field; /* FIELD_NONE for an item. */
  MetadataValue value;
  const struct WholeNode *nested; /* Or the value is this node, which is written in place and has no id. */
} WholeField;

typedef struct WholeNode {
  uint8_t kind;
  bool is_distinct;
  VEC(WholeField) fields; /* One that the source left to a usual value other than zero is here too. */
} WholeNode;

/* Loads a node with nothing left out, in the form of LLVM 22. It is slower than metadata_load, and raises an error for
 * a kind, a field or a word that the schemas lack. */
WholeNode metadata_load_whole(const IrModule *module, MetadataId id, Arena *arena);

#endif
