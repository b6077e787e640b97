#include "read/bitcode/nodes.h"

/* An operand is named by its field if belay reads it, and by a string if it is only printed. */
// clang-format off
#define KNOWN(form, field, is_required) {FORM_##form, FIELD_##field, is_required, NULL}
#define OTHER(form, name, is_required) {FORM_##form, FIELD_NONE, is_required, name}
#define N(field) KNOWN(NUMBER, field, false)
#define S(field) KNOWN(SIZE, field, false)
#define R(field) KNOWN(REFERENCE, field, false)
#define T(field) KNOWN(TEXT, field, false)
#define NUMBER(name) OTHER(NUMBER, name, false)
#define BOOLEAN(name) OTHER(BOOLEAN, name, false)
#define REFERENCE(name) OTHER(REFERENCE, name, false)
#define TEXT(name) OTHER(TEXT, name, false)
#define REQUIRED_TAG KNOWN(NUMBER, TAG, true)
#define REQUIRED_SCOPE KNOWN(REFERENCE, SCOPE, true)
#define SKIP {0}
#define LAYOUT(name, kind, size_flag, ...) \
  {name, METADATA_##kind, size_flag, COUNT_OF(((const NodeOperand[]){__VA_ARGS__})), (const NodeOperand[]){__VA_ARGS__}}

static const NodeLayout layouts[NODE_CODE_LIMIT] = {
  [CODE_GENERIC] = LAYOUT("GenericDINode", OTHER, 0, REQUIRED_TAG, SKIP, TEXT("header")),
  [CODE_SUBRANGE] = LAYOUT("DISubrange", SUBRANGE, 0, R(COUNT), R(LOWER_BOUND), R(UPPER_BOUND), REFERENCE("stride")),
  [CODE_GENERIC_SUBRANGE] = LAYOUT("DIGenericSubrange", OTHER, 0, R(COUNT), R(LOWER_BOUND), R(UPPER_BOUND),
    REFERENCE("stride")),
  [CODE_ENUMERATOR] = LAYOUT("DIEnumerator", ENUMERATOR, 0, SKIP, KNOWN(TEXT, NAME, true)),
  [CODE_BASIC_TYPE] = LAYOUT("DIBasicType", BASIC_TYPE, 2, REQUIRED_TAG, T(NAME), S(SIZE), N(ALIGN), N(ENCODING), N(FLAGS),
    NUMBER("num_extra_inhabitants"), NUMBER("dataSize")),
  [CODE_FIXED_POINT_TYPE] = LAYOUT("DIFixedPointType", OTHER, 2, REQUIRED_TAG, T(NAME), S(SIZE), N(ALIGN), N(ENCODING), N(FLAGS),
    OTHER(NUMBER, "kind", true), OTHER(SIGNED, "factor", false)),
  [CODE_STRING_TYPE] = LAYOUT("DIStringType", STRING_TYPE, 2, REQUIRED_TAG, T(NAME), REFERENCE("stringLength"),
    REFERENCE("stringLengthExpression"), REFERENCE("stringLocationExpression"), S(SIZE), N(ALIGN), N(ENCODING)),
  [CODE_SUBRANGE_TYPE] = LAYOUT("DISubrangeType", OTHER, 2, T(NAME), R(FILE), N(LINE), R(SCOPE), S(SIZE), N(ALIGN),
    N(FLAGS), R(BASE_TYPE), R(LOWER_BOUND), R(UPPER_BOUND), REFERENCE("stride"), REFERENCE("bias")),
  [CODE_FILE] = LAYOUT("DIFile", FILE, 0, KNOWN(TEXT, FILENAME, true), KNOWN(TEXT, DIRECTORY, true), SKIP,
    TEXT("checksum"), TEXT("source")),
  [CODE_DERIVED_TYPE] = LAYOUT("DIDerivedType", DERIVED_TYPE, 2, REQUIRED_TAG, T(NAME), R(FILE), N(LINE), R(SCOPE),
    KNOWN(REFERENCE, BASE_TYPE, true), S(SIZE), N(ALIGN), S(OFFSET), N(FLAGS), R(EXTRA_DATA), SKIP,
    REFERENCE("annotations")),
  [CODE_COMPOSITE_TYPE] = LAYOUT("DICompositeType", COMPOSITE_TYPE, 4, REQUIRED_TAG, T(NAME), R(FILE), N(LINE), R(SCOPE),
    R(BASE_TYPE), S(SIZE), N(ALIGN), S(OFFSET), N(FLAGS), R(ELEMENTS), NUMBER("runtimeLang"), R(VTABLE_HOLDER),
    R(TEMPLATE_PARAMS), TEXT("identifier"), R(DISCRIMINATOR), REFERENCE("dataLocation"), REFERENCE("associated"),
    REFERENCE("allocated"), REFERENCE("rank"), REFERENCE("annotations"), NUMBER("num_extra_inhabitants"),
    REFERENCE("specification"), OTHER(OPTIONAL, "enumKind", true), REFERENCE("bitStride")),
  [CODE_SUBROUTINE_TYPE] = LAYOUT("DISubroutineType", SUBROUTINE_TYPE, 0, N(FLAGS), KNOWN(REFERENCE, TYPES, true),
    NUMBER("cc")),
  [CODE_COMPILE_UNIT] = LAYOUT("DICompileUnit", COMPILE_UNIT, 0, KNOWN(NUMBER, LANGUAGE, true), R(FILE), T(PRODUCER),
    BOOLEAN("isOptimized"), TEXT("flags"), NUMBER("runtimeVersion"), TEXT("splitDebugFilename"), N(EMISSION_KIND), R(ENUMS),
    R(RETAINED_TYPES), SKIP, R(GLOBALS), R(IMPORTS), NUMBER("dwoId"), REFERENCE("macros"),
    OTHER(BOOLEAN, "splitDebugInlining", true), BOOLEAN("debugInfoForProfiling"), NUMBER("nameTableKind"),
    BOOLEAN("rangesBaseAddress"), TEXT("sysroot"), TEXT("sdk"), NUMBER("sourceLanguageVersion")),
  [CODE_SUBPROGRAM] = LAYOUT("DISubprogram", SUBPROGRAM, 0, R(SCOPE), T(NAME), T(LINKAGE_NAME), R(FILE), N(LINE), R(TYPE),
    N(SCOPE_LINE), R(CONTAINING_TYPE), KNOWN(NUMBER, SP_FLAGS, true), N(VIRTUAL_INDEX), N(FLAGS), R(UNIT),
    R(TEMPLATE_PARAMS), R(DECLARATION), R(RETAINED_NODES), OTHER(SIGNED, "thisAdjustment", false),
    REFERENCE("thrownTypes"), REFERENCE("annotations"), TEXT("targetFuncName"), BOOLEAN("keyInstructions")),
  [CODE_LEXICAL_BLOCK] = LAYOUT("DILexicalBlock", LEXICAL_BLOCK, 0, REQUIRED_SCOPE, R(FILE), N(LINE), N(COLUMN)),
  [CODE_LEXICAL_BLOCK_FILE] = LAYOUT("DILexicalBlockFile", LEXICAL_BLOCK_FILE, 0, REQUIRED_SCOPE, R(FILE),
    OTHER(NUMBER, "discriminator", true)),
  [CODE_COMMON_BLOCK] = LAYOUT("DICommonBlock", OTHER, 0, REQUIRED_SCOPE, R(DECLARATION), T(NAME), R(FILE), N(LINE)),
  [CODE_NAMESPACE] = LAYOUT("DINamespace", NAMESPACE, 0, REQUIRED_SCOPE, T(NAME)),
  [CODE_MODULE] = LAYOUT("DIModule", MODULE, 0, R(FILE), REQUIRED_SCOPE, KNOWN(TEXT, NAME, true), TEXT("configMacros"),
    TEXT("includePath"), TEXT("apinotes"), NUMBER("line"), BOOLEAN("isDecl")),
  [CODE_MACRO] = LAYOUT("DIMacro", OTHER, 0, KNOWN(NUMBER, TYPE, true), N(LINE), KNOWN(TEXT, NAME, true), T(VALUE)),
  [CODE_MACRO_FILE] = LAYOUT("DIMacroFile", OTHER, 0, KNOWN(NUMBER, TYPE, true), N(LINE), KNOWN(REFERENCE, FILE, true),
    REFERENCE("nodes")),
  [CODE_TEMPLATE_TYPE] = LAYOUT("DITemplateTypeParameter", TEMPLATE_TYPE, 0, T(NAME), KNOWN(REFERENCE, TYPE, true),
    BOOLEAN("defaulted")),
  [CODE_TEMPLATE_VALUE] = LAYOUT("DITemplateValueParameter", TEMPLATE_VALUE, 0, REQUIRED_TAG, T(NAME), R(TYPE),
    BOOLEAN("defaulted"), KNOWN(REFERENCE, VALUE, true)),
  [CODE_GLOBAL_VARIABLE] = LAYOUT("DIGlobalVariable", GLOBAL_VARIABLE, 0, R(SCOPE), T(NAME), T(LINKAGE_NAME), R(FILE),
    N(LINE), R(TYPE), KNOWN(BOOLEAN, IS_LOCAL, true), KNOWN(BOOLEAN, IS_DEFINITION, true), R(DECLARATION),
    R(TEMPLATE_PARAMS), N(ALIGN), REFERENCE("annotations")),
  [CODE_LOCAL_VARIABLE] = LAYOUT("DILocalVariable", LOCAL_VARIABLE, 0, REQUIRED_SCOPE, T(NAME), R(FILE), N(LINE), R(TYPE), N(ARG),
    N(FLAGS), N(ALIGN), REFERENCE("annotations")),
  [CODE_LABEL] = LAYOUT("DILabel", OTHER, 0, REQUIRED_SCOPE, KNOWN(TEXT, NAME, true), KNOWN(REFERENCE, FILE, true),
    KNOWN(NUMBER, LINE, true), N(COLUMN), OTHER(OPTIONAL, "coroSuspendIdx", true)),
  [CODE_GLOBAL_EXPRESSION] = LAYOUT("DIGlobalVariableExpression", GLOBAL_EXPRESSION, 0, R(VAR), R(EXPR)),
  [CODE_OBJC_PROPERTY] = LAYOUT("DIObjCProperty", OTHER, 0, T(NAME), R(FILE), N(LINE), TEXT("setter"), TEXT("getter"),
    NUMBER("attributes"), R(TYPE)),
  [CODE_IMPORTED_ENTITY] = LAYOUT("DIImportedEntity", IMPORTED_ENTITY, 0, REQUIRED_TAG, REQUIRED_SCOPE, R(ENTITY), N(LINE), T(NAME), R(FILE),
    REFERENCE("elements")),
  [CODE_ASSIGN_ID] = {.name = "DIAssignID"},
};
// clang-format on

const NodeLayout *node_layout(uint32_t code) {
  return code < NODE_CODE_LIMIT && layouts[code].name ? &layouts[code] : NULL;
}

void node_read_entry(Decoder *decoder, const MetadataEntry *entry, uint64_t room[NODE_ROOM]) {
  Bitstream *stream = &decoder->stream;
  *stream = bitstream_resume(&entry->scope->stream, stream->arena);
  stream->bit = entry->bit;
  stream->operands.items = room;
  stream->operands.capacity = NODE_ROOM;
  bitstream_read_entry(stream);
}
