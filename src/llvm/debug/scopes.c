/* The builder itself, and all that it makes but types. */
#include "llvm/debug/debug.h"

#include <stdlib.h>

API DebugBuilder *LLVMCreateDIBuilder(Module *module) {
  DebugBuilder *self = llvm_allocate(sizeof *self);
  *self = (DebugBuilder){.graph = module->graph, .module = module};
  for (Pending list = 0; list < PENDING_COUNT; list++)
    self->pending[list] = graph_tuple(self->graph, IS_DISTINCT, NULL, 0);
  return self;
}

API DebugBuilder *LLVMCreateDIBuilderDisallowUnresolved(Module *module) { return LLVMCreateDIBuilder(module); }

/* The context may be gone by now, and the lists are its own. */
API void LLVMDisposeDIBuilder(DebugBuilder *self) { free(self); }

/* Finishing */

static uint32_t hash_owner(const Value *owner) { return (uint32_t)(graph_mix((uintptr_t)owner, 0) >> 32); }

static Value *find_group(const DebugBuilder *self, const Value *owner) {
  HANDLES_FOR_EACH (Value, group, &self->groups, hash_owner(owner))
    if (graph_operand(group, 0) == owner) return group;
  return NULL;
}

/* With no `node`, the owner only gets its group. */
static Value *add_to_group(DebugBuilder *self, Value *owner, Value *node) {
  Value *group = find_group(self, owner);
  if (!group) {
    group = debug_list_later(self, PENDING_GROUPS, graph_tuple(self->graph, IS_DISTINCT, &owner, 1));
    handles_add(self->graph, &self->groups, hash_owner(owner), group);
  }
  if (node) graph_append_operand(group, node);
  return node;
}

/* Gives an owner its list. A macro's file stops being temporary by that. */
static void finish_group(DebugBuilder *self, const Value *group) {
  Operands list;
  Value **items = operands_copy(&list, self->graph, group, 0), *owner = items[0];
  Value *tuple = operands_end(&list, graph_tuple(self->graph, 0, items + 1, group->operand_count - 1));
  if (owner->op != METADATA_MACRO_FILE) {
    graph_set_field(owner, owner->op == METADATA_SUBPROGRAM ? FIELD_RETAINED_NODES : FIELD_MACROS, tuple);
    return;
  }
  graph_replace_uses(owner, NODE(MACRO_FILE, 0, N(TYPE, graph_field_number(owner, FIELD_TYPE)),
                                 N(LINE, graph_field_number(owner, FIELD_LINE)),
                                 R(FILE, graph_field(owner, FIELD_FILE)), R(NODES, tuple)));
}

API void LLVMDIBuilderFinalizeSubprogram(DebugBuilder *self, Value *subprogram) {
  const Value *group = find_group(self, subprogram);
  if (group) finish_group(self, group);
}

API void LLVMDIBuilderFinalize(DebugBuilder *self) {
  static const uint8_t fields[] = {
      [PENDING_ENUMS] = FIELD_ENUMS, [PENDING_GLOBALS] = FIELD_GLOBALS, [PENDING_IMPORTS] = FIELD_IMPORTS};
  if (!self->unit) return;
  for (Pending list = 0; list < COUNT_OF(fields); list++) {
    Operands all;
    Value **items = operands_copy(&all, self->graph, self->pending[list], 0);
    if (all.count) graph_set_field(self->unit, fields[list], graph_tuple(self->graph, 0, items, (uint32_t)all.count));
    operands_end(&all, NULL);
  }
  const Value *groups = self->pending[PENDING_GROUPS];
  for (uint32_t i = 0; i < groups->operand_count; i++) finish_group(self, graph_operand(groups, i));
}

static Value *subprogram_of(Value *scope) {
  while (graph_is_node(scope, METADATA_LEXICAL_BLOCK) || graph_is_node(scope, METADATA_LEXICAL_BLOCK_FILE))
    scope = graph_field(scope, FIELD_SCOPE);
  return graph_is_node(scope, METADATA_SUBPROGRAM) ? scope : NULL;
}

static Value *retain(DebugBuilder *self, Value *node, bool is_retained) {
  Value *subprogram = is_retained ? subprogram_of(graph_field(node, FIELD_SCOPE)) : NULL;
  return subprogram ? add_to_group(self, subprogram, node) : node;
}

/* Scopes */

/* LLVM's API numbers the languages in the order in which it came to know them. */
static unsigned language_of(unsigned number) {
  enum { GAP = DW_LANG_Crystal, LAST_IN_ORDER = 55 };
  static const uint16_t rest[] = {0x40, 0x41, 0x42, 0x3d, DW_LANG_Mips_Assembler, 0x8e57, 0xb000};
  if (number <= LAST_IN_ORDER) return number + 1 + (number >= GAP);
  if (number - LAST_IN_ORDER > COUNT_OF(rest)) llvm_fatal("%u is the number of no language", number);
  return rest[number - LAST_IN_ORDER - 1];
}

API Value *LLVMDIBuilderCreateCompileUnit(DebugBuilder *self, unsigned language, Value *file, TEXT(producer),
                                          Bool is_optimized, TEXT(flags), unsigned runtime, TEXT(split),
                                          unsigned emission, unsigned dwo, Bool splits_inlining, Bool is_for_profiling,
                                          TEXT(sysroot), TEXT(sdk)) {
  self->unit =
      NODE(COMPILE_UNIT, IS_DISTINCT, N(LANGUAGE, language_of(language)), R(FILE, file), T(PRODUCER, producer),
           N(IS_OPTIMIZED, !!is_optimized), T(FLAGS, flags), N(RUNTIME_VERSION, runtime), T(SPLIT_FILENAME, split),
           N(EMISSION_KIND, emission), N(DWO_ID, dwo), N(SPLITS_INLINING, !!splits_inlining),
           N(IS_FOR_PROFILING, !!is_for_profiling), T(SYSROOT, sysroot), T(SDK, sdk));
  graph_append_operand(graph_enter_named(self->module, STRING("llvm.dbg.cu"))->tuple, self->unit);
  return self->unit;
}

API Value *LLVMDIBuilderCreateFile(DebugBuilder *self, TEXT(name), TEXT(directory)) {
  return NODE(FILE, 0, T(FILENAME, name), T(DIRECTORY, directory));
}

API Value *LLVMDIBuilderCreateFileWithChecksum(DebugBuilder *self, TEXT(name), TEXT(directory), unsigned kind,
                                               TEXT(checksum), TEXT(source)) {
  return NODE(FILE, 0, T(FILENAME, name), T(DIRECTORY, directory), N(CHECKSUM_KIND, kind + 1), T(CHECKSUM, checksum),
              T(SOURCE, source));
}

API Value *LLVMDIBuilderCreateModule(DebugBuilder *self, Value *scope, TEXT(name), TEXT(macros), TEXT(path),
                                     TEXT(notes)) {
  return NODE(MODULE, 0, SCOPE(scope), T(NAME, name), T(CONFIG_MACROS, macros), T(INCLUDE_PATH, path),
              T(API_NOTES, notes));
}

API Value *LLVMDIBuilderCreateNameSpace(DebugBuilder *self, Value *scope, TEXT(name), Bool exports) {
  return NODE(NAMESPACE, 0, SCOPE(scope), T(NAME, name), N(EXPORT_SYMBOLS, !!exports));
}

API Value *LLVMDIBuilderCreateFunction(DebugBuilder *self, Value *scope, TEXT(name), TEXT(linkage), Value *file,
                                       unsigned line, Value *type, Bool is_local, Bool is_definition,
                                       unsigned scope_line, unsigned flags, Bool is_optimized) {
  unsigned own_flags =
      (is_local ? SP_LOCAL : 0) | (is_definition ? SP_DEFINITION : 0) | (is_optimized ? SP_OPTIMIZED : 0);
  return NODE(SUBPROGRAM, is_definition ? IS_DISTINCT : 0, SCOPE(scope), T(NAME, name), T(LINKAGE_NAME, linkage), PLACE,
              R(TYPE, type), N(SCOPE_LINE, scope_line), N(FLAGS, flags), N(SP_FLAGS, own_flags),
              R(UNIT, is_definition ? self->unit : NULL));
}

API Value *LLVMDIBuilderCreateLexicalBlock(DebugBuilder *self, Value *scope, Value *file, unsigned line,
                                           unsigned column) {
  return NODE(LEXICAL_BLOCK, IS_DISTINCT, SCOPE(scope), PLACE, N(COLUMN, column <= UINT16_MAX ? column : 0));
}

API Value *LLVMDIBuilderCreateLexicalBlockFile(DebugBuilder *self, Value *scope, Value *file, unsigned discriminator) {
  return NODE(LEXICAL_BLOCK_FILE, 0, R(SCOPE, scope), R(FILE, file), N(DISCRIMINATOR, discriminator));
}

API Value *LLVMDIBuilderCreateDebugLocation(Graph *graph, unsigned line, unsigned column, Value *scope,
                                            Value *inlined_at) {
  return graph_location(graph, (DebugLocation){.line = line, .column = column}, scope, inlined_at);
}

/* Imports. Each is listed once. */

static Value *import(DebugBuilder *self, unsigned tag, Value *scope, Value *entity, Value *file, unsigned line,
                     TEXT(name), LIST(elements)) {
  Value *list = elements_count ? graph_tuple(self->graph, 0, elements, elements_count) : NULL;
  Value *label = name_length ? graph_string(self->graph, (String){name, name_length}) : NULL;
  uint32_t known = self->graph->uniqued.count;
  Value *node = NODE(IMPORTED_ENTITY, 0, N(TAG, tag), R(SCOPE, scope), R(ENTITY, entity), PLACE, R(NAME, label),
                     R(ELEMENTS, list));
  if (self->graph->uniqued.count == known) return node;
  return subprogram_of(scope) ? retain(self, node, true) : debug_list_later(self, PENDING_IMPORTS, node);
}

API Value *LLVMDIBuilderCreateImportedModuleFromNamespace(DebugBuilder *self, Value *scope, Value *entity, Value *file,
                                                          unsigned line) {
  return import(self, DW_TAG_imported_module, scope, entity, file, line, NULL, 0, NULL, 0);
}
API Value *LLVMDIBuilderCreateImportedModuleFromModule(DebugBuilder *self, Value *scope, Value *entity, Value *file,
                                                       unsigned line, LIST(elements)) {
  return import(self, DW_TAG_imported_module, scope, entity, file, line, NULL, 0, elements, elements_count);
}
API Value *LLVMDIBuilderCreateImportedModuleFromAlias(DebugBuilder *self, Value *scope, Value *entity, Value *file,
                                                      unsigned line, LIST(elements)) {
  return import(self, DW_TAG_imported_module, scope, entity, file, line, NULL, 0, elements, elements_count);
}
API Value *LLVMDIBuilderCreateImportedDeclaration(DebugBuilder *self, Value *scope, Value *entity, Value *file,
                                                  unsigned line, TEXT(name), LIST(elements)) {
  return import(self, DW_TAG_imported_declaration, scope, entity, file, line, name, name_length, elements,
                elements_count);
}

/* Macros */

static Value *list_macro(DebugBuilder *self, Value *parent, Value *node) {
  return parent || self->unit ? add_to_group(self, parent ? parent : self->unit, node) : node;
}

API Value *LLVMDIBuilderCreateMacro(DebugBuilder *self, Value *parent, unsigned line, unsigned type, TEXT(name),
                                    TEXT(text)) {
  return list_macro(self, parent, NODE(MACRO, 0, N(TYPE, type), N(LINE, line), T(NAME, name), T(VALUE, text)));
}

API Value *LLVMDIBuilderCreateTempMacroFile(DebugBuilder *self, Value *parent, unsigned line, Value *file) {
  enum { START_FILE = 3 };
  Value *node = list_macro(self, parent, NODE(MACRO_FILE, IS_TEMPORARY, N(TYPE, START_FILE), PLACE));
  list_macro(self, node, NULL);
  return node;
}

/* Variables and labels */

API Value *LLVMDIBuilderCreateExpression(DebugBuilder *self, uint64_t *words, size_t count) {
  return graph_debug_expression(self->graph, words, count);
}
API Value *LLVMDIBuilderCreateConstantValueExpression(DebugBuilder *self, uint64_t number) {
  return graph_debug_expression(self->graph, (uint64_t[]){DW_OP_constu, number, DW_OP_stack_value}, 3);
}

#define GLOBAL_VARIABLE(state, is_definition)                                                                          \
  NODE(GLOBAL_VARIABLE, state, R(SCOPE, scope), T(NAME, name), T(LINKAGE_NAME, linkage), PLACE, R(TYPE, type),         \
       N(IS_LOCAL, !!is_local), N(IS_DEFINITION, is_definition), R(DECLARATION, declaration), N(ALIGN, alignment))

API Value *LLVMDIBuilderCreateGlobalVariableExpression(DebugBuilder *self, Value *scope, TEXT(name), TEXT(linkage),
                                                       Value *file, unsigned line, Value *type, Bool is_local,
                                                       Value *expression, Value *declaration, uint32_t alignment) {
  Value *variable = GLOBAL_VARIABLE(IS_DISTINCT, true);
  if (!expression) expression = graph_debug_expression(self->graph, NULL, 0);
  return debug_list_later(self, PENDING_GLOBALS, NODE(GLOBAL_EXPRESSION, 0, R(VAR, variable), R(EXPR, expression)));
}

API Value *LLVMDIBuilderCreateTempGlobalVariableFwdDecl(DebugBuilder *self, Value *scope, TEXT(name), TEXT(linkage),
                                                        Value *file, unsigned line, Value *type, Bool is_local,
                                                        Value *declaration, uint32_t alignment) {
  return GLOBAL_VARIABLE(IS_TEMPORARY, false);
}

API Value *LLVMDIBuilderCreateAutoVariable(DebugBuilder *self, Value *scope, TEXT(name), Value *file, unsigned line,
                                           Value *type, Bool is_retained, unsigned flags, uint32_t alignment) {
  return retain(self,
                NODE(LOCAL_VARIABLE, 0, R(SCOPE, scope), T(NAME, name), PLACE, R(TYPE, type), N(FLAGS, flags),
                     N(ALIGN, alignment)),
                is_retained);
}

API Value *LLVMDIBuilderCreateParameterVariable(DebugBuilder *self, Value *scope, TEXT(name), unsigned argument,
                                                Value *file, unsigned line, Value *type, Bool is_retained,
                                                unsigned flags) {
  return retain(
      self,
      NODE(LOCAL_VARIABLE, 0, R(SCOPE, scope), T(NAME, name), N(ARG, argument), PLACE, R(TYPE, type), N(FLAGS, flags)),
      is_retained);
}

API Value *LLVMDIBuilderCreateLabel(DebugBuilder *self, Value *scope, TEXT(name), Value *file, unsigned line,
                                    Bool is_retained) {
  return retain(self, NODE(LABEL, 0, R(SCOPE, scope), T(NAME, name), PLACE), is_retained);
}

/* Records. Without a block, one is only made. */

static Value *record(DebugBuilder *self, DebugRecordKind kind, Value *const *operands, Value *location, Value *block,
                     Value *before) {
  Value *made = graph_create_record(self->graph, kind, operands, location);
  if (before || block) graph_insert(before ? before->parent : block, made, before);
  return made;
}

#define VARIABLE_RECORD(Name, kind, block, before)                                                                     \
  API Value *LLVMDIBuilderInsert##Name(DebugBuilder *self, Value *value, Value *variable, Value *expression,           \
                                       Value *location, Value *place) {                                                \
    return record(self, kind, (Value *[]){variable, graph_wrap(value), expression}, location, block, before);          \
  }
VARIABLE_RECORD(DeclareRecordBefore, DEBUG_DECLARE, NULL, place)
VARIABLE_RECORD(DeclareRecordAtEnd, DEBUG_DECLARE, place, graph_terminator(place))
VARIABLE_RECORD(DbgValueRecordBefore, DEBUG_VALUE, NULL, place)
VARIABLE_RECORD(DbgValueRecordAtEnd, DEBUG_VALUE, place, NULL)

API Value *LLVMDIBuilderInsertLabelBefore(DebugBuilder *self, Value *label, Value *location, Value *before) {
  return record(self, DEBUG_LABEL, &label, location, NULL, before);
}
API Value *LLVMDIBuilderInsertLabelAtEnd(DebugBuilder *self, Value *label, Value *location, Value *block) {
  return record(self, DEBUG_LABEL, &label, location, block, NULL);
}
