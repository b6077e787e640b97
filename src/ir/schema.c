#include "ir/schema.h"

#include "ir/dwarf.h"

#include <inttypes.h>

// clang-format off
#define PLAIN(name, holds, ...) {.field = FIELD_##name, .form = HOLDS_##holds, __VA_ARGS__}
#define N(name) PLAIN(name, NUMBER, .usual = 0)
#define B(name) PLAIN(name, BOOLEAN, .usual = 0)
#define R(name, place) PLAIN(name, NODE, .operand = (place))
#define T(name, place) PLAIN(name, TEXT, .operand = (place))
#define W(name, words) PLAIN(name, WORD, .vocabulary = WORDS_##words)
#define ALWAYS(name, form, place) PLAIN(name, form, .presence = SHOWN_ALWAYS, .operand = (place))
#define OPTIONAL(name, form, place) PLAIN(name, form, .presence = SHOWN_IF_PRESENT, .operand = (place))
#define TAG PLAIN(TAG, WORD, .presence = SHOWN_ALWAYS, .vocabulary = WORDS_TAGS)
#define USUAL_TAG(tag) PLAIN(TAG, WORD, .vocabulary = WORDS_TAGS, .usual = DW_TAG_##tag)
#define FLAGS PLAIN(FLAGS, FLAGS, .vocabulary = WORDS_FLAGS)
#define PLACE_OF_TYPE T(NAME, 2), R(SCOPE, 1), R(FILE, 0), N(LINE)
#define SIZE PLAIN(SIZE, SIZE, .operand = 3), N(ALIGN)
#define OFFSET PLAIN(OFFSET, SIZE, .operand = 4)
#define BOUNDS OPTIONAL(COUNT, BOUND, 0), OPTIONAL(LOWER_BOUND, BOUND, 1), OPTIONAL(UPPER_BOUND, BOUND, 2), \
  OPTIONAL(STRIDE, BOUND, 3)
#define SCHEMA(kind, operands, ...) \
  [METADATA_##kind] = {COUNT_OF(((const SchemaField[]){__VA_ARGS__})), operands, (const SchemaField[]){__VA_ARGS__}}

const Schema metadata_schemas[METADATA_KIND_LIMIT] = {
  SCHEMA(LOCATION, 2, ALWAYS(LINE, NUMBER, 0), N(COLUMN), ALWAYS(SCOPE, NODE, 0), R(INLINED_AT, 1), B(IS_IMPLICIT_CODE),
    N(ATOM_GROUP), N(ATOM_RANK)),
  SCHEMA(GENERIC, 1, TAG, T(HEADER, 0)),
  SCHEMA(SUBRANGE, 4, BOUNDS),
  SCHEMA(GENERIC_SUBRANGE, 4, BOUNDS),
  SCHEMA(ENUMERATOR, 2, ALWAYS(NAME, TEXT, 0), ALWAYS(VALUE, INTEGER, 1), B(IS_UNSIGNED)),
  SCHEMA(BASIC_TYPE, 5, USUAL_TAG(base_type), T(NAME, 2), SIZE, N(DATA_SIZE), W(ENCODING, ENCODINGS),
    N(EXTRA_INHABITANTS), FLAGS),
  SCHEMA(FIXED_POINT_TYPE, 7, USUAL_TAG(base_type), T(NAME, 2), SIZE, W(ENCODING, ENCODINGS), FLAGS,
    PLAIN(KIND, WORD, .presence = SHOWN_ALWAYS, .vocabulary = WORDS_FIXED_POINTS), PLAIN(FACTOR, SIGNED, .usual = 0),
    PLAIN(NUMERATOR, INTEGER, .operand = 5), PLAIN(DENOMINATOR, INTEGER, .operand = 6)),
  SCHEMA(STRING_TYPE, 8, USUAL_TAG(string_type), T(NAME, 2), R(STRING_LENGTH, 5), R(STRING_LENGTH_EXPRESSION, 6),
    R(STRING_LOCATION_EXPRESSION, 7), SIZE, W(ENCODING, ENCODINGS)),
  SCHEMA(DERIVED_TYPE, 8, TAG, PLACE_OF_TYPE, ALWAYS(BASE_TYPE, NODE, 5), SIZE, OFFSET, FLAGS, R(EXTRA_DATA, 6),
    OPTIONAL(ADDRESS_SPACE, NUMBER, 0), R(ANNOTATIONS, 7), N(SIGNING_KEY), OPTIONAL(SIGNS_ADDRESS, BOOLEAN, 0),
    N(SIGNING_DISCRIMINATOR), OPTIONAL(SIGNS_ISA, BOOLEAN, 0), OPTIONAL(SIGNS_NULL, BOOLEAN, 0)),
  SCHEMA(SUBRANGE_TYPE, 10, PLACE_OF_TYPE, SIZE, FLAGS, ALWAYS(BASE_TYPE, NODE, 5), R(LOWER_BOUND, 6), R(UPPER_BOUND, 7),
    R(STRIDE, 8), R(BIAS, 9)),
  SCHEMA(COMPOSITE_TYPE, 18, TAG, PLACE_OF_TYPE, R(BASE_TYPE, 5), SIZE, OFFSET, N(EXTRA_INHABITANTS), FLAGS,
    R(ELEMENTS, 6), W(RUNTIME_LANGUAGE, LANGUAGES), R(VTABLE_HOLDER, 7), R(TEMPLATE_PARAMS, 8), T(IDENTIFIER, 9),
    R(DISCRIMINATOR, 10), R(DATA_LOCATION, 11), R(ASSOCIATED, 12), R(ALLOCATED, 13), OPTIONAL(RANK, BOUND, 14),
    R(ANNOTATIONS, 15), R(SPECIFICATION, 16), PLAIN(ENUM_KIND, WORD, .presence = SHOWN_IF_PRESENT, .vocabulary = WORDS_ENUM_KINDS),
    R(BIT_STRIDE, 17)),
  SCHEMA(SUBROUTINE_TYPE, 6, FLAGS, W(CONVENTION, CONVENTIONS), ALWAYS(TYPES, NODE, 5)),
  SCHEMA(FILE, 4, ALWAYS(FILENAME, TEXT, 0), ALWAYS(DIRECTORY, TEXT, 1), W(CHECKSUM_KIND, CHECKSUMS), T(CHECKSUM, 2),
    OPTIONAL(SOURCE, TEXT, 3)),
  SCHEMA(COMPILE_UNIT, 11, W(LANGUAGE, LANGUAGES), W(LANGUAGE_NAME, LANGUAGE_NAMES), N(LANGUAGE_VERSION),
    ALWAYS(FILE, NODE, 0), T(PRODUCER, 1), ALWAYS(IS_OPTIMIZED, BOOLEAN, 0), PLAIN(FLAGS, TEXT, .operand = 2), ALWAYS(RUNTIME_VERSION, NUMBER, 0),
    T(SPLIT_FILENAME, 3), PLAIN(EMISSION_KIND, WORD, .presence = SHOWN_ALWAYS, .vocabulary = WORDS_EMISSIONS), R(ENUMS, 4), R(RETAINED_TYPES, 5),
    R(GLOBALS, 6), R(IMPORTS, 7), R(MACROS, 8), N(DWO_ID), PLAIN(SPLITS_INLINING, BOOLEAN, .usual = true),
    B(IS_FOR_PROFILING), W(NAME_TABLE_KIND, NAME_TABLES), B(HAS_RANGES_BASE), T(SYSROOT, 9), T(SDK, 10)),
  SCHEMA(SUBPROGRAM, 13, T(NAME, 2), T(LINKAGE_NAME, 3), ALWAYS(SCOPE, NODE, 1), R(FILE, 0), N(LINE), R(TYPE, 4),
    N(SCOPE_LINE), R(CONTAINING_TYPE, 8), OPTIONAL(VIRTUAL_INDEX, NUMBER, 0), PLAIN(THIS_ADJUSTMENT, SIGNED, .usual = 0),
    FLAGS, PLAIN(SP_FLAGS, FLAGS, .presence = SHOWN_ALWAYS, .vocabulary = WORDS_SP_FLAGS), R(UNIT, 5), R(TEMPLATE_PARAMS, 9), R(DECLARATION, 6),
    R(RETAINED_NODES, 7), R(THROWN_TYPES, 10), R(ANNOTATIONS, 11), T(TARGET_NAME, 12), B(HAS_KEY_INSTRUCTIONS)),
  SCHEMA(LEXICAL_BLOCK, 2, ALWAYS(SCOPE, NODE, 1), R(FILE, 0), N(LINE), N(COLUMN)),
  SCHEMA(LEXICAL_BLOCK_FILE, 2, ALWAYS(SCOPE, NODE, 1), R(FILE, 0), ALWAYS(DISCRIMINATOR, NUMBER, 0)),
  SCHEMA(NAMESPACE, 3, T(NAME, 2), ALWAYS(SCOPE, NODE, 1), B(EXPORT_SYMBOLS)),
  SCHEMA(COMMON_BLOCK, 4, ALWAYS(SCOPE, NODE, 0), ALWAYS(DECLARATION, NODE, 1), T(NAME, 2), R(FILE, 3), N(LINE)),
  SCHEMA(MODULE, 6, ALWAYS(SCOPE, NODE, 1), T(NAME, 2), T(CONFIG_MACROS, 3), T(INCLUDE_PATH, 4), T(API_NOTES, 5),
    R(FILE, 0), N(LINE), B(IS_DECLARATION)),
  SCHEMA(MACRO, 2, PLAIN(TYPE, WORD, .presence = SHOWN_ALWAYS, .vocabulary = WORDS_MACROS), N(LINE), T(NAME, 0), T(VALUE, 1)),
  SCHEMA(MACRO_FILE, 2, PLAIN(TYPE, WORD, .vocabulary = WORDS_MACROS, .usual = 3), N(LINE), ALWAYS(FILE, NODE, 0),
    R(NODES, 1)),
  SCHEMA(TEMPLATE_TYPE, 2, T(NAME, 0), ALWAYS(TYPE, NODE, 1), B(IS_DEFAULTED)),
  SCHEMA(TEMPLATE_VALUE, 3, USUAL_TAG(template_value_parameter), T(NAME, 0), R(TYPE, 1), B(IS_DEFAULTED),
    ALWAYS(VALUE, NODE, 2)),
  SCHEMA(GLOBAL_VARIABLE, 8, T(NAME, 1), T(LINKAGE_NAME, 4), ALWAYS(SCOPE, NODE, 0), R(FILE, 2), N(LINE), R(TYPE, 3),
    ALWAYS(IS_LOCAL, BOOLEAN, 0), PLAIN(IS_DEFINITION, BOOLEAN, .presence = SHOWN_ALWAYS, .usual = true), R(DECLARATION, 5),
    R(TEMPLATE_PARAMS, 6), N(ALIGN), R(ANNOTATIONS, 7)),
  SCHEMA(LOCAL_VARIABLE, 5, T(NAME, 1), N(ARG), ALWAYS(SCOPE, NODE, 0), R(FILE, 2), N(LINE), R(TYPE, 3), FLAGS, N(ALIGN),
    R(ANNOTATIONS, 4)),
  SCHEMA(LABEL, 3, ALWAYS(SCOPE, NODE, 0), T(NAME, 1), R(FILE, 2), ALWAYS(LINE, NUMBER, 0), N(COLUMN), B(IS_ARTIFICIAL),
    OPTIONAL(SUSPEND_INDEX, NUMBER, 0)),
  SCHEMA(GLOBAL_EXPRESSION, 2, R(VAR, 0), R(EXPR, 1)),
  SCHEMA(OBJC_PROPERTY, 5, T(NAME, 0), R(FILE, 1), N(LINE), T(SETTER, 3), T(GETTER, 2), N(ATTRIBUTES), R(TYPE, 4)),
  SCHEMA(IMPORTED_ENTITY, 5, TAG, T(NAME, 2), ALWAYS(SCOPE, NODE, 0), R(ENTITY, 1), R(FILE, 3), N(LINE), R(ELEMENTS, 4)),
};

#define X(name, number) {"DW_" #name, number},
#define VOCABULARY(name, ...) [WORDS_##name] = (const SchemaWord[]){__VA_ARGS__{0}}
#define FLAG(name, bits) {"DIFlag" #name, bits},
#define SP_FLAG(name, bit) {"DISPFlag" #name, 1 << (bit)},

static const SchemaWord *const vocabularies[VOCABULARY_COUNT] = {
  VOCABULARY(NONE, ),
  VOCABULARY(TAGS, DWARF_TAGS(X) X(TAG_entry_point, 0x03) X(TAG_common_block, 0x1a) X(TAG_constant, 0x27)
    X(TAG_file_type, 0x29) X(TAG_namelist, 0x2b) X(TAG_packed_type, 0x2d) X(TAG_thrown_type, 0x31)
    X(TAG_imported_unit, 0x3d) X(TAG_shared_type, 0x40) X(TAG_coarray_type, 0x44) X(TAG_generic_subrange, 0x45)
    X(TAG_dynamic_type, 0x46) X(TAG_APPLE_property, 0x4200) X(TAG_LLVM_ptrauth_type, 0x4300) X(TAG_LLVM_annotation, 0x6000)),
  VOCABULARY(ENCODINGS, DWARF_ENCODINGS(X)),
  VOCABULARY(LANGUAGES, DWARF_LANGUAGES(X) X(LANG_GLSL, 52) X(LANG_GLSL_ES, 53) X(LANG_HLSL, 54) X(LANG_OpenCL_CPP, 55)
    X(LANG_CPP_for_OpenCL, 56) X(LANG_SYCL, 57) X(LANG_Metal, 61) X(LANG_Ruby, 64) X(LANG_Move, 65) X(LANG_Hylo, 66)
    X(LANG_GOOGLE_RenderScript, 0x8e57) X(LANG_BORLAND_Delphi, 0xb000)),
  VOCABULARY(LANGUAGE_NAMES, X(LNAME_Ada, 1) X(LNAME_BLISS, 2) X(LNAME_C, 3) X(LNAME_C_plus_plus, 4) X(LNAME_Cobol, 5)
    X(LNAME_Crystal, 6) X(LNAME_D, 7) X(LNAME_Dylan, 8) X(LNAME_Fortran, 9) X(LNAME_Go, 10) X(LNAME_Haskell, 11)
    X(LNAME_Java, 12) X(LNAME_Julia, 13) X(LNAME_Kotlin, 14) X(LNAME_Modula2, 15) X(LNAME_Modula3, 16) X(LNAME_ObjC, 17)
    X(LNAME_ObjC_plus_plus, 18) X(LNAME_OCaml, 19) X(LNAME_OpenCL_C, 20) X(LNAME_Pascal, 21) X(LNAME_PLI, 22)
    X(LNAME_Python, 23) X(LNAME_RenderScript, 24) X(LNAME_Rust, 25) X(LNAME_Swift, 26) X(LNAME_UPC, 27) X(LNAME_Zig, 28)),
  VOCABULARY(CONVENTIONS, X(CC_normal, 1) X(CC_program, 2) X(CC_nocall, 3) X(CC_pass_by_reference, 4)
    X(CC_pass_by_value, 5) X(CC_BORLAND_stdcall, 0xb1) X(CC_BORLAND_pascal, 0xb2) X(CC_BORLAND_msfastcall, 0xb3)
    X(CC_BORLAND_thiscall, 0xb5) X(CC_LLVM_vectorcall, 0xc0) X(CC_LLVM_Win64, 0xc1) X(CC_LLVM_X86_64SysV, 0xc2)
    X(CC_LLVM_AAPCS, 0xc3) X(CC_LLVM_AAPCS_VFP, 0xc4) X(CC_LLVM_Swift, 0xc8) X(CC_LLVM_PreserveMost, 0xc9)
    X(CC_LLVM_PreserveAll, 0xca) X(CC_LLVM_X86RegCall, 0xcb) X(CC_LLVM_PreserveNone, 0xcd) X(CC_LLVM_SwiftTail, 0xcf)),
  VOCABULARY(EMISSIONS, {"NoDebug", EMIT_NOTHING}, {"FullDebug", EMIT_FULL}, {"LineTablesOnly", EMIT_LINE_TABLES},
    {"DebugDirectivesOnly", EMIT_DIRECTIVES},),
  VOCABULARY(NAME_TABLES, {"Default", 0}, {"GNU", 1}, {"None", 2}, {"Apple", 3},),
  VOCABULARY(CHECKSUMS, {"CSK_MD5", 1}, {"CSK_SHA1", 2}, {"CSK_SHA256", 3},),
  VOCABULARY(MACROS, X(MACINFO_define, 1) X(MACINFO_undef, 2) X(MACINFO_start_file, 3) X(MACINFO_end_file, 4)
    X(MACINFO_vendor_ext, 0xff)),
  VOCABULARY(ENUM_KINDS, X(APPLE_ENUM_KIND_Closed, 0) X(APPLE_ENUM_KIND_Open, 1)),
  VOCABULARY(FIXED_POINTS, {"Binary", 0}, {"Decimal", 1}, {"Rational", 2},),
  VOCABULARY(FLAGS, FLAG(Zero, 0) FLAG(Public, 3) FLAG(Private, 1) FLAG(Protected, 2) FLAG(VirtualInheritance, 3 << 16)
    FLAG(SingleInheritance, 1 << 16) FLAG(MultipleInheritance, 2 << 16) FLAG(IndirectVirtualBase, 1 << 2 | 1 << 5)
    FLAG(FwdDecl, 1 << 2) FLAG(AppleBlock, 1 << 3) FLAG(ReservedBit4, 1 << 4) FLAG(Virtual, 1 << 5) FLAG(Artificial, 1 << 6)
    FLAG(Explicit, 1 << 7) FLAG(Prototyped, 1 << 8) FLAG(ObjcClassComplete, 1 << 9) FLAG(ObjectPointer, 1 << 10)
    FLAG(Vector, 1 << 11) FLAG(StaticMember, 1 << 12) FLAG(LValueReference, 1 << 13) FLAG(RValueReference, 1 << 14)
    FLAG(ExportSymbols, 1 << 15) FLAG(IntroducedVirtual, 1 << 18) FLAG(BitField, 1 << 19) FLAG(NoReturn, 1 << 20)
    FLAG(TypePassByValue, 1 << 22) FLAG(TypePassByReference, 1 << 23) FLAG(EnumClass, 1 << 24) FLAG(Thunk, 1 << 25)
    FLAG(NonTrivial, 1 << 26) FLAG(BigEndian, 1 << 27) FLAG(LittleEndian, 1 << 28) FLAG(AllCallsDescribed, 1 << 29)
    FLAG(NameIsSimplified, 1 << 30)),
  VOCABULARY(SP_FLAGS, {"DISPFlagZero", 0}, SP_FLAG(Virtual, 0) SP_FLAG(PureVirtual, 1) SP_FLAG(LocalToUnit, 2)
    SP_FLAG(Definition, 3) SP_FLAG(Optimized, 4) SP_FLAG(Pure, 5) SP_FLAG(Elemental, 6) SP_FLAG(Recursive, 7)
    SP_FLAG(MainSubprogram, 8) SP_FLAG(Deleted, 9) SP_FLAG(ObjCDirect, 11)),
  VOCABULARY(OPERATIONS, DWARF_OPERATIONS(X) X(OP_drop, 0x13) X(OP_rot, 0x17) X(OP_xderef, 0x18) X(OP_abs, 0x19)
    X(OP_push_object_address, 0x97) X(OP_LLVM_tag_offset, 0x1002) X(OP_LLVM_entry_value, 0x1003)
    X(OP_LLVM_implicit_pointer, 0x1004) X(OP_LLVM_extract_bits_sext, 0x1006) X(OP_LLVM_extract_bits_zext, 0x1007)),
};
#undef X
// clang-format on

const SchemaWord *schema_words(Vocabulary vocabulary) { return vocabularies[vocabulary]; }

const char *schema_kind_name(unsigned kind) {
  static const char *const names[METADATA_KIND_LIMIT] = {
#define X(name, spelling) [METADATA_##name] = spelling,
      METADATA_KINDS(X) METADATA_RARE_KINDS(X)
#undef X
  };
  return names[kind];
}

const char *schema_field_name(unsigned field) {
  static const char *const rare_names[] = {
#define X(name, spelling) spelling,
      METADATA_RARE_FIELDS(X)
#undef X
  };
  return field < FIELD_LIMIT ? metadata_field_name(field) : rare_names[field - FIELD_LIMIT];
}

void schema_print_word(Buffer *out, Vocabulary vocabulary, uint64_t number) {
  const SchemaWord *word = vocabularies[vocabulary];
  while (word->spelling && word->number != number) word++;
  word->spelling ? buffer_print(out, word->spelling) : buffer_printf(out, "%" PRIu64, number);
}

void schema_print_flags(Buffer *out, Vocabulary vocabulary, uint64_t flags) {
  const char *separator = "";
  for (const SchemaWord *word = vocabularies[vocabulary]; word->spelling; word++) {
    if (!word->number || (flags & word->number) != word->number) continue;
    buffer_printf(out, "%s%s", separator, word->spelling);
    flags &= ~(uint64_t)word->number;
    separator = " | ";
  }
  if (flags || !*separator) buffer_printf(out, "%s%" PRIu64, separator, flags);
}

static size_t count_arguments(uint64_t operation) {
  enum { REGISTERS = 32, TAG_OFFSET = 0x1002, ENTRY_VALUE, EXTRACT_SIGNED = 0x1006, EXTRACT_UNSIGNED };
  switch (operation) {
  case DW_OP_LLVM_fragment:
  case DW_OP_LLVM_convert:
  case DW_OP_bregx:
  case EXTRACT_SIGNED:
  case EXTRACT_UNSIGNED: return 2;
  case DW_OP_constu:
  case DW_OP_consts:
  case DW_OP_plus_uconst:
  case DW_OP_deref_size:
  case DW_OP_regx:
  case DW_OP_LLVM_arg:
  case TAG_OFFSET:
  case ENTRY_VALUE: return 1;
  default: return operation - DW_OP_breg0 < REGISTERS;
  }
}

void schema_print_expression(Buffer *out, const uint64_t *words, size_t count) {
  for (size_t i = 0, operation = 0; i < count; i++) {
    if (i > operation + count_arguments(words[operation])) operation = i;
    bool is_encoding = words[operation] == DW_OP_LLVM_convert && i == operation + 2;
    if (i) buffer_print(out, ", ");
    schema_print_word(out, i == operation ? WORDS_OPERATIONS : is_encoding ? WORDS_ENCODINGS : WORDS_NONE, words[i]);
  }
}
