/* Apple's dialect of assembly, in GNU's terms. Names stay as they are, prefixes and all, and a section keeps its whole
 * specifier as its name. What is not translated and not GNU's is left for the assembler to refuse. */
#include "object/assembler/output.h"
#include "object/macho/parts.h"
#include "support/words.h"

/* In a replacement, $* is all of the directive's operands, and $1 to $5 each of them. */
// clang-format off
static const struct {
  const char *words, *replacement;
} directives[] = {
  {".private_extern", ".globl $*; .hidden $*"},
  {".weak_definition .weak_reference .weak_def_can_be_hidden", ".weak $*"},
  {".no_dead_strip", RETAIN_DIRECTIVE " $*"},
  {".align", ".p2align $*"},
  {".comm", ".comm $1, $2, 1 << ($3+0)"},
  {".lcomm", ".local $1; .comm $1, $2, 1 << ($3+0)"},
  {".zerofill", ".pushsection \"$1,$2,zerofill\",\"aw\",%nobits; .p2align $5+0; $3: .zero $4; .popsection"},
  {".section", ".section \"$*\",\"$?\""}, {".pushsection", ".pushsection \"$*\",\"$?\""},
  {".const .cstring .literal4 .literal8 .literal16 .static_const", ".section .rodata"},
  {".const_data", ".section .data.rel.ro,\"aw\""},
  {".static_data", ".data"},
  {".mod_init_func", ".section \"__DATA,__mod_init_func\",\"aw\""},
  /* Assembly text is one subsection, whose object says the rest for itself. */
  {".subsections_via_symbols .alt_entry .build_version .macosx_version_min .loh .data_region .end_data_region", ""},
};

/* What follows a symbol, and what GNU wants before the operand and after the symbol. */
static const struct {
  const char *word, *prefix, *suffix;
} modifiers[] = {
  {"PAGE page", "", ""}, {"PAGEOFF pageoff", ":lo12:", ""},
  {"GOTPAGE gotpage", ":got:", ""}, {"GOTPAGEOFF gotpageoff", ":got_lo12:", ""},
  {"TLVPPAGE tlvppage", ":tlsdesc:", ""}, {"TLVPPAGEOFF tlvppageoff", ":tlsdesc_lo12:", ""},
  {"TLVP tlvp", "", "@gottpoff"},
};
// clang-format on

static bool is_in_word(char c) {
  return ((c | 32) >= 'a' && (c | 32) <= 'z') || (c >= '0' && c <= '9') || c == '_' || c == '.' || c == '$';
}

static String take(String *text, size_t length) {
  String taken = {text->bytes, MIN(length, text->length)};
  *text = (String){text->bytes + taken.length, text->length - taken.length};
  return taken;
}

/* A word, a literal in quotes, or one character. */
static String take_token(String *text) {
  size_t length = 1;
  if (*text->bytes == '"') {
    while (length < text->length && !strchr("\"\n", text->bytes[length])) length += 1 + (text->bytes[length] == '\\');
    return take(text, length + (length < text->length && text->bytes[length] == '"'));
  }
  while (is_in_word(*text->bytes) && length < text->length && is_in_word(text->bytes[length])) length++;
  return take(text, length);
}

static String take_operands(String *text) {
  String operands = {text->bytes, 0};
  while (text->length && !strchr("\n;#", *text->bytes)) operands.length += take_token(text).length;
  return words_trim(operands);
}

static bool holds_code(String specifier) {
  bool is_code = false;
  for (String word; specifier.length;) {
    word = words_trim(words_take(&specifier, ','));
    is_code |= string_equal(word, STRING("__text")) || string_starts_with(word, STRING("pure_instructions"));
  }
  return is_code;
}

static void replace_directive(Buffer *out, const char *replacement, String operands) {
  for (const char *next = replacement; *next; next++) {
    if (*next != '$') {
      buffer_put8(out, (uint8_t)*next);
    } else if (*++next == '?') {
      buffer_print(out, holds_code(operands) ? "ax" : "aw");
    } else {
      String rest = operands, operand = operands;
      for (char digit = '1'; digit <= *next; digit++) operand = words_trim(words_take(&rest, ','));
      buffer_put_string(out, operand);
    }
  }
}

static bool translate_directive(Buffer *out, String word, String *text) {
  for (size_t i = 0; *word.bytes == '.' && i < COUNT_OF(directives); i++) {
    if (!words_contain(directives[i].words, word)) continue;
    replace_directive(out, directives[i].replacement, take_operands(text));
    return true;
  }
  return false;
}

/* `text` follows an '@', in the operand that starts at `operand` in the output. */
static bool translate_modifier(Buffer *out, size_t operand, String *text) {
  String rest = *text, word = rest.length ? take_token(&rest) : rest;
  for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
    if (!words_contain(modifiers[i].word, word)) continue;
    size_t length = strlen(modifiers[i].prefix), moved = out->size - operand;
    buffer_put_zeros(out, length);
    memmove(out->bytes + operand + length, out->bytes + operand, moved);
    memcpy(out->bytes + operand, modifiers[i].prefix, length);
    buffer_print(out, modifiers[i].suffix);
    *text = rest;
    return true;
  }
  return false;
}

static void translate(Buffer *out, String text) {
  bool starts_statement = true;
  for (size_t operand = out->size; text.length;) {
    String token = take_token(&text);
    char first = *token.bytes;
    bool is_label = text.length && *text.bytes == ':';
    if (starts_statement && !is_label && translate_directive(out, token, &text)) continue;
    if (first == '@' && translate_modifier(out, operand, &text)) {
      operand = out->size;
      continue;
    }
    buffer_put_string(out, token);
    if (strchr(",#\n", first)) operand = out->size;
    starts_statement = strchr("\n;:", first) || (starts_statement && strchr(" \t", first));
  }
}

/* Linkers cut a section of literals up by its contents, which would part them from the one symbol that they have. */
static SectionKey choose_section(Object *object, const SectionKey *assembled) {
  if (string_starts_with(assembled->name, STRING(".note."))) return (SectionKey){0};
  if (string_starts_with(assembled->name, STRING("."))) return *assembled;
  SectionKey key = macho_parse_section(object, assembled->name, assembled->flags & SECTION_EXECUTABLE);
  return key.flags & SECTION_MERGEABLE ? macho_choose_section(object, &(SectionRequest){.role = ROLE_CONSTANTS}) : key;
}

const AssemblyDialect macho_dialect = {translate, choose_section};
