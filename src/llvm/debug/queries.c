/* Asking about debug information. */
#include "llvm/debug/debug.h"

enum { DEBUG_INFO_VERSION = 3 };

static Value *file_of(Value *scope) {
  return graph_is_node(scope, METADATA_FILE) ? scope : graph_field(scope, FIELD_FILE);
}

/* An instruction's is a location, a function's a subprogram, and a variable's its own description. */
static Value *description_of(Value *value) {
  Value *node = graph_attachment(value, GRAPH_DBG);
  return graph_is_node(node, METADATA_GLOBAL_EXPRESSION) ? graph_field(node, FIELD_VAR) : node;
}

static Value *source_of(Value *value) {
  Value *node = description_of(value);
  return file_of(graph_is_node(node, METADATA_LOCATION) ? graph_field(node, FIELD_SCOPE) : node);
}

// clang-format off
#define NUMBER(Name, Result, node, field) API Result LLVM##Name(Value *self) { return (Result)graph_field_number(node, FIELD_##field); }
#define REFERENCE(Name, field) API Value *LLVM##Name(Value *self) { return graph_field(self, FIELD_##field); }
#define STRING_OF(Name, Length, node, field) \
  API const char *LLVM##Name(Value *self, Length *length) { return GIVE_TEXT(graph_bytes(graph_field(node, FIELD_##field)), length); }

NUMBER(DILocationGetLine, unsigned, self, LINE) NUMBER(DILocationGetColumn, unsigned, self, COLUMN)
REFERENCE(DILocationGetScope, SCOPE) REFERENCE(DILocationGetInlinedAt, INLINED_AT)
STRING_OF(DIFileGetDirectory, unsigned, self, DIRECTORY) STRING_OF(DIFileGetFilename, unsigned, self, FILENAME)
STRING_OF(DIFileGetSource, unsigned, self, SOURCE) STRING_OF(DITypeGetName, size_t, self, NAME)
NUMBER(DITypeGetSizeInBits, uint64_t, self, SIZE) NUMBER(DITypeGetOffsetInBits, uint64_t, self, OFFSET)
NUMBER(DITypeGetAlignInBits, uint32_t, self, ALIGN) NUMBER(DITypeGetLine, unsigned, self, LINE)
NUMBER(DITypeGetFlags, unsigned, self, FLAGS) NUMBER(DISubprogramGetLine, unsigned, self, LINE)
REFERENCE(DIGlobalVariableExpressionGetVariable, VAR) REFERENCE(DIGlobalVariableExpressionGetExpression, EXPR)
REFERENCE(DIVariableGetFile, FILE) REFERENCE(DIVariableGetScope, SCOPE) NUMBER(DIVariableGetLine, unsigned, self, LINE)
NUMBER(GetDebugLocLine, unsigned, description_of(self), LINE) NUMBER(GetDebugLocColumn, unsigned, description_of(self), COLUMN)
STRING_OF(GetDebugLocDirectory, unsigned, source_of(self), DIRECTORY)
STRING_OF(GetDebugLocFilename, unsigned, source_of(self), FILENAME)

API unsigned LLVMGetMetadataKind(Value *metadata) {
  enum { STRING, CONSTANT, LOCAL, FIRST_NODE = 4 };
  static const uint8_t kinds[] = {
    METADATA_TUPLE, METADATA_LOCATION, METADATA_EXPRESSION, METADATA_GLOBAL_EXPRESSION, METADATA_GENERIC, METADATA_SUBRANGE,
    METADATA_ENUMERATOR, METADATA_BASIC_TYPE, METADATA_DERIVED_TYPE, METADATA_COMPOSITE_TYPE, METADATA_SUBROUTINE_TYPE,
    METADATA_FILE, METADATA_COMPILE_UNIT, METADATA_SUBPROGRAM, METADATA_LEXICAL_BLOCK, METADATA_LEXICAL_BLOCK_FILE,
    METADATA_NAMESPACE, METADATA_MODULE, METADATA_TEMPLATE_TYPE, METADATA_TEMPLATE_VALUE, METADATA_GLOBAL_VARIABLE,
    METADATA_LOCAL_VARIABLE, METADATA_LABEL, METADATA_OBJC_PROPERTY, METADATA_IMPORTED_ENTITY, METADATA_MACRO,
    METADATA_MACRO_FILE, METADATA_COMMON_BLOCK, METADATA_STRING_TYPE, METADATA_GENERIC_SUBRANGE, METADATA_ARGUMENT_LIST,
    METADATA_ASSIGN_ID, METADATA_SUBRANGE_TYPE, METADATA_FIXED_POINT_TYPE,
  };
  if (metadata->kind == KIND_NODE) return FIRST_NODE + (unsigned)((const uint8_t *)memchr(kinds, metadata->op, sizeof kinds) - kinds);
  return metadata->kind == KIND_STRING ? STRING : graph_is_constant(graph_unwrap(metadata)) ? CONSTANT : LOCAL;
}

API uint16_t LLVMGetDINodeTag(Value *node) {
  static const uint16_t implied[METADATA_KIND_LIMIT] = {
    [METADATA_SUBRANGE] = DW_TAG_subrange_type, [METADATA_SUBRANGE_TYPE] = DW_TAG_subrange_type,
    [METADATA_ENUMERATOR] = DW_TAG_enumerator, [METADATA_SUBROUTINE_TYPE] = DW_TAG_subroutine_type, [METADATA_FILE] = 0x29,
    [METADATA_COMPILE_UNIT] = DW_TAG_compile_unit, [METADATA_SUBPROGRAM] = DW_TAG_subprogram,
    [METADATA_LEXICAL_BLOCK] = DW_TAG_lexical_block, [METADATA_LEXICAL_BLOCK_FILE] = DW_TAG_lexical_block,
    [METADATA_NAMESPACE] = DW_TAG_namespace, [METADATA_MODULE] = DW_TAG_module, [METADATA_LABEL] = 0x0a,
    [METADATA_TEMPLATE_TYPE] = DW_TAG_template_type_parameter, [METADATA_GLOBAL_VARIABLE] = DW_TAG_variable,
    [METADATA_LOCAL_VARIABLE] = DW_TAG_variable, [METADATA_OBJC_PROPERTY] = 0x4200,
  };
  return node->kind == KIND_NODE && implied[node->op] ? implied[node->op] : (uint16_t)graph_field_number(node, FIELD_TAG);
}
// clang-format on

API Value *LLVMDIScopeGetFile(Value *scope) { return file_of(scope); }
API void LLVMDISubprogramReplaceType(Value *subprogram, Value *type) { graph_set_field(subprogram, FIELD_TYPE, type); }
API Value *LLVMGetSubprogram(Value *function) { return graph_attachment(function, GRAPH_DBG); }
API void LLVMSetSubprogram(Value *function, Value *subprogram) {
  graph_set_attachment(function, GRAPH_DBG, subprogram);
}
API Value *LLVMInstructionGetDebugLoc(Value *instruction) { return instruction->location; }

API void LLVMInstructionSetDebugLoc(Value *instruction, Value *location) {
  if (instruction->kind == KIND_INSTRUCTION) instruction->location = location;
}

/* Records */

API unsigned LLVMDbgRecordGetKind(Value *record) {
  static const uint8_t kinds[] = {
      [DEBUG_LABEL] = 0, [DEBUG_DECLARE] = 1, [DEBUG_DECLARE_VALUE] = 1, [DEBUG_VALUE] = 2, [DEBUG_ASSIGN] = 3};
  return kinds[record->op];
}

API Value *LLVMDbgRecordGetDebugLoc(Value *record) { return record->location; }
API Value *LLVMDbgVariableRecordGetVariable(Value *record) { return graph_operand(record, RECORD_VARIABLE); }
API Value *LLVMDbgVariableRecordGetExpression(Value *record) { return graph_operand(record, RECORD_EXPRESSION); }

API Value *LLVMDbgVariableRecordGetValue(Value *record, unsigned index) {
  Value *values = graph_operand(record, RECORD_VALUE);
  if (values && values->kind == KIND_NODE) values = index < values->operand_count ? graph_operand(values, index) : NULL;
  return graph_unwrap(values);
}

/* Modules */

API unsigned LLVMDebugMetadataVersion(void) { return DEBUG_INFO_VERSION; }
API Bool LLVMStripModuleDebugInfo(Module *module) { return graph_strip_debug_information(module); }

API unsigned LLVMGetModuleDebugMetadataVersion(Module *module) {
  const Use *flag = graph_find_flag(module, STRING("Debug Info Version"));
  const Value *version = flag ? graph_unwrap(graph_operand(flag->value, FLAG_VALUE)) : NULL;
  return version && graph_is_integer(version) ? (unsigned)graph_index(version) : 0;
}
