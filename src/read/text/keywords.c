#include "read/text/keywords.h"

#include "ir/function.h"

typedef struct Spelling {
  KeywordKind kind;
  uint32_t value;
  const char *word;
} Spelling;

#define PREDICATE(as_float, as_integer) KEYWORD_PREDICATE, (as_float) | (as_integer) << 8

// clang-format off
static const Spelling spellings[] = {
  {KEYWORD_OP, IR_PTRTOINT, "ptrtoaddr"},
  {KEYWORD_TAIL, IR_TAIL, "tail"}, {KEYWORD_TAIL, IR_MUST_TAIL, "musttail"}, {KEYWORD_TAIL, IR_NO_TAIL, "notail"},

#define X(flags, spelling) {KEYWORD_FLAG, flags, spelling},
  IR_FLAG_WORDS(X)
#undef X

  {PREDICATE(NO_PREDICATE, IR_EQ), "eq"}, {PREDICATE(NO_PREDICATE, IR_NE), "ne"},
  {PREDICATE(NO_PREDICATE, IR_SGT), "sgt"}, {PREDICATE(NO_PREDICATE, IR_SGE), "sge"},
  {PREDICATE(NO_PREDICATE, IR_SLT), "slt"}, {PREDICATE(NO_PREDICATE, IR_SLE), "sle"},
  {PREDICATE(IR_FUGT, IR_UGT), "ugt"}, {PREDICATE(IR_FUGE, IR_UGE), "uge"},
  {PREDICATE(IR_FULT, IR_ULT), "ult"}, {PREDICATE(IR_FULE, IR_ULE), "ule"},
  {PREDICATE(IR_FOEQ, NO_PREDICATE), "oeq"}, {PREDICATE(IR_FONE, NO_PREDICATE), "one"},
  {PREDICATE(IR_FOGT, NO_PREDICATE), "ogt"}, {PREDICATE(IR_FOGE, NO_PREDICATE), "oge"},
  {PREDICATE(IR_FOLT, NO_PREDICATE), "olt"}, {PREDICATE(IR_FOLE, NO_PREDICATE), "ole"},
  {PREDICATE(IR_FORD, NO_PREDICATE), "ord"}, {PREDICATE(IR_FUNO, NO_PREDICATE), "uno"},
  {PREDICATE(IR_FUEQ, NO_PREDICATE), "ueq"}, {PREDICATE(IR_FUNE, NO_PREDICATE), "une"},
  {PREDICATE(IR_FALSE, NO_PREDICATE), "false"}, {PREDICATE(IR_TRUE, NO_PREDICATE), "true"},

  {KEYWORD_ORDERING, IR_UNORDERED, "unordered"}, {KEYWORD_ORDERING, IR_MONOTONIC, "monotonic"},
  {KEYWORD_ORDERING, IR_ACQUIRE, "acquire"}, {KEYWORD_ORDERING, IR_RELEASE, "release"},
  {KEYWORD_ORDERING, IR_ACQ_REL, "acq_rel"}, {KEYWORD_ORDERING, IR_SEQ_CST, "seq_cst"},

  {KEYWORD_TYPE, IR_TYPE_VOID, "void"}, {KEYWORD_TYPE, IR_TYPE_POINTER, "ptr"}, {KEYWORD_TYPE, IR_TYPE_HALF, "half"},
  {KEYWORD_TYPE, IR_TYPE_BFLOAT, "bfloat"}, {KEYWORD_TYPE, IR_TYPE_FLOAT, "float"},
  {KEYWORD_TYPE, IR_TYPE_DOUBLE, "double"}, {KEYWORD_TYPE, IR_TYPE_X86_FP80, "x86_fp80"},
  {KEYWORD_TYPE, IR_TYPE_FP128, "fp128"}, {KEYWORD_TYPE, IR_TYPE_LABEL, "label"}, {KEYWORD_TYPE, IR_TYPE_TOKEN, "token"},
  {KEYWORD_TYPE, IR_TYPE_METADATA, "metadata"}, {KEYWORD_TYPE, IR_TYPE_VECTOR, "x86_mmx"},

#define X(name, number, spelling) {KEYWORD_CONVENTION, number, spelling},
  IR_CONVENTIONS(X)
#undef X
  {KEYWORD_CONVENTION, 12, "webkit_jscc"}, {KEYWORD_CONVENTION, IR_CC_WIN64, "x86_64_win64cc"}, /* Of old releases. */

  {KEYWORD_LINKAGE, IR_LINK_EXTERNAL, "external"}, {KEYWORD_LINKAGE, IR_LINK_PRIVATE, "private"},
  {KEYWORD_LINKAGE, IR_LINK_INTERNAL, "internal"}, {KEYWORD_LINKAGE, IR_LINK_AVAILABLE_EXTERNALLY, "available_externally"},
  {KEYWORD_LINKAGE, IR_LINK_LINKONCE, "linkonce"}, {KEYWORD_LINKAGE, IR_LINK_LINKONCE_ODR, "linkonce_odr"},
  {KEYWORD_LINKAGE, IR_LINK_WEAK, "weak"}, {KEYWORD_LINKAGE, IR_LINK_WEAK_ODR, "weak_odr"},
  {KEYWORD_LINKAGE, IR_LINK_COMMON, "common"}, {KEYWORD_LINKAGE, IR_LINK_APPENDING, "appending"},
  {KEYWORD_LINKAGE, IR_LINK_EXTERN_WEAK, "extern_weak"},

  {KEYWORD_VISIBILITY, IR_VISIBILITY_DEFAULT, "default"}, {KEYWORD_VISIBILITY, IR_VISIBILITY_HIDDEN, "hidden"},
  {KEYWORD_VISIBILITY, IR_VISIBILITY_PROTECTED, "protected"},

  {KEYWORD_PROPERTY, PROPERTY_DSO_LOCAL, "dso_local"}, {KEYWORD_PROPERTY, PROPERTY_THREAD_LOCAL, "thread_local"},
  {KEYWORD_PROPERTY, PROPERTY_UNNAMED_ADDRESS, "unnamed_addr"},
  {KEYWORD_PROPERTY, PROPERTY_IGNORED, "dso_preemptable"},
  {KEYWORD_MARK, IR_MARK_LOCAL_UNNAMED_ADDRESS, "local_unnamed_addr"}, {KEYWORD_MARK, IR_MARK_DLL_IMPORT, "dllimport"},
  {KEYWORD_MARK, IR_MARK_DLL_EXPORT, "dllexport"}, {KEYWORD_MARK, IR_MARK_EXTERNALLY_INITIALIZED, "externally_initialized"},

  {KEYWORD_UNSUPPORTED, 0, "ppc_fp128"}, {KEYWORD_UNSUPPORTED, 0, "x86_amx"}, {KEYWORD_UNSUPPORTED, 0, "target"},
  {KEYWORD_UNSUPPORTED, 0, "ptrauth"},
};
// clang-format on

void keywords_add(KeywordTable *table, KeywordKind kind, uint32_t value, const char *word) {
  size_t length = MIN(strlen(word), KEYWORD_TEXT_BYTES - table->text_size);
  const char *copy = memcpy(table->text + table->text_size, word, length);
  table->slots[keywords_find(table, copy, length)] =
      (Keyword){value, (uint16_t)table->text_size, (uint8_t)kind, (uint8_t)length};
  table->starts_attribute[keywords_start(copy)] |= kind == KEYWORD_ATTRIBUTE;
  table->text_size += (uint32_t)length;
}

void keywords_fill(KeywordTable *table) {
  for (IrOp op = 0; op < IR_OP_COUNT; op++)
    if (!ir_op_has(op, IR_OP_PRIVATE)) keywords_add(table, KEYWORD_OP, op, ir_op_name(op));
  for (IrAttribute attribute = 0; attribute < IR_ATTRIBUTE_COUNT; attribute++)
    if (attribute != IR_GC_LEAF) keywords_add(table, KEYWORD_ATTRIBUTE, attribute, ir_attribute_name(attribute));
  for (size_t i = 0; i < COUNT_OF(spellings); i++)
    keywords_add(table, spellings[i].kind, spellings[i].value, spellings[i].word);
}
