/* Attributes and calling conventions. */
#include "read/text/parser.h"

enum { MAX_CONVENTION = 1023 };

uint32_t parse_convention(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  if (parser_at_common_type(parser) || LEX_MATCHES(lexer->at, "void")) return IR_CC_C;
  if (LEX_MATCHES(lexer->at, "cc") && (lex_is_digit(lexer->at[2]) || lex_is(lexer->at[2], CHAR_GAP))) {
    lex_advance(lexer, lexer->at + 2);
    return (uint32_t)lex_number(lexer, MAX_CONVENTION);
  }
  const Keyword *keyword = lex_peek_keyword(lexer);
  if (keyword->kind != KEYWORD_CONVENTION) return IR_CC_C;
  lex_take_keyword(lexer, keyword);
  return keyword->value;
}

uint64_t parse_alignment(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  uint64_t alignment = lex_number(lexer, BIT(32));
  if (!is_power_of_two(alignment)) lex_reject_at(lexer, start, "an alignment must be a power of two");
  return alignment;
}

/* It may be written `align 8`, `align(8)` or, in a group, `align=8`. */
static uint64_t parse_alignment_argument(Parser *parser) {
  bool is_bracketed = lex_accept(&parser->lexer, '(');
  if (!is_bracketed) lex_accept(&parser->lexer, '=');
  uint64_t alignment = parse_alignment(parser);
  if (is_bracketed) lex_expect(&parser->lexer, ')');
  return alignment;
}

/* Typed pointers let these attributes leave out their type; `pointee` then stands in. */
static const IrType *parse_attribute_type(Parser *parser, const IrType *pointee, const char *start) {
  Lexer *lexer = &parser->lexer;
  if (!lex_accept(lexer, '(')) {
    if (!pointee) lex_reject_at(lexer, start, "with opaque pointers, this attribute needs a type in parentheses");
    return pointee;
  }
  const IrType *type = parse_type(parser);
  lex_expect(lexer, ')');
  return type;
}

static uint64_t bits_of_word(Lexer *lexer, IrAttribute attribute, String text) {
  for (const IrAttributeWord *word = ir_attribute_words(attribute); word->spelling; word++)
    if (*word->spelling == *text.bytes && string_equal(text, string_of(word->spelling))) return word->bits;
  lex_reject(lexer, "'%s' cannot take '%.*s'", ir_attribute_name(attribute), (int)MIN(text.length, 60), text.bytes);
}

static uint64_t parse_word(Lexer *lexer, IrAttribute attribute) {
  const char *end = lex_name_end(lexer->at);
  if (end == lexer->at) lex_expected(lexer, "a word");
  uint64_t bits = bits_of_word(lexer, attribute, (String){lexer->at, (size_t)(end - lexer->at)});
  lex_advance(lexer, end);
  return bits;
}

static bool at_colon(const Lexer *lexer) { return *lex_skip_gap(lexer, lex_name_end(lexer->at)) == ':'; }

static uint64_t parse_memory(Lexer *lexer) {
  uint64_t number = 0;
  do {
    if (!at_colon(lexer)) {
      number = parse_word(lexer, IR_MEMORY) * IR_EACH_MEMORY_KIND;
      continue;
    }
    unsigned shift = 2 * lex_choose(lexer, ir_memory_kinds, IR_MEMORY_KIND_COUNT, "a kind of memory");
    lex_expect(lexer, ':');
    number = (number & ~(low_bits(2) << shift)) | parse_word(lexer, IR_MEMORY) << shift;
  } while (lex_accept(lexer, ','));
  return number;
}

static uint64_t parse_captures(Lexer *lexer) {
  uint64_t others = 0, result = 0, *way = &others;
  do {
    if (LEX_MATCHES(lexer->at, "ret") && at_colon(lexer)) {
      lex_skip_token(lexer);
      lex_expect(lexer, ':');
      way = &result;
    }
    *way |= parse_word(lexer, IR_CAPTURES);
  } while (lex_accept(lexer, ','));
  return others << IR_CAPTURE_BITS | *way;
}

static uint64_t parse_allocation_kinds(Lexer *lexer) {
  Lexer start = *lexer;
  String list = lex_string(lexer);
  uint64_t number = 0;
  for (size_t first = 0, end = 0; first < list.length; first = ++end) {
    while (end < list.length && list.bytes[end] != ',') end++;
    number |= bits_of_word(&start, IR_ALLOCKIND, (String){list.bytes + first, end - first});
  }
  return number;
}

static uint64_t parse_words(Lexer *lexer, IrAttribute attribute) {
  if (attribute == IR_MEMORY) return parse_memory(lexer);
  if (attribute == IR_CAPTURES) return parse_captures(lexer);
  if (attribute == IR_ALLOCKIND) return parse_allocation_kinds(lexer);
  if (attribute == IR_NOFPCLASS && lex_is_digit(*lexer->at))
    return lex_number(lexer, ir_attribute_words(attribute)->bits);
  uint64_t number = 0;
  do number |= parse_word(lexer, attribute);
  while (*lexer->at != ')');
  return number;
}

static uint64_t parse_pair(Lexer *lexer, IrAttribute attribute) {
  uint64_t first = lex_number(lexer, UINT32_MAX), absent = attribute == IR_ALLOCSIZE ? IR_NO_COUNT_ARGUMENT : first;
  return first << 32 | (lex_accept(lexer, ',') ? lex_number(lexer, UINT32_MAX) : absent);
}

static void parse_ranges(Parser *parser, IrAttributeValue *value, bool is_list) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  const IrType *type = is_list ? parser->reader->types.i64 : parse_type(parser);
  if (type->kind != IR_TYPE_INTEGER) lex_reject_at(lexer, start, "a range must be of integers");
  VEC(uint64_t) words = {0};
  do {
    if (is_list) lex_expect(lexer, '(');
    for (int side = 0; side < 2; side++, value->bound_count++) {
      if (side) lex_expect(lexer, ',');
      IrConstant bound = parse_number(lexer, type);
      for (uint32_t i = 0; i * 64 < type->bits; i++) VEC_PUSH(lexer->arena, &words, ir_constant_word(&bound, i));
    }
    if (is_list) lex_expect(lexer, ')');
  } while (is_list && lex_accept(lexer, ','));
  value->number = type->bits;
  value->bounds = words.items;
}

static void parse_argument(Parser *parser, IrAttributeValue *value, IrArgumentForm form) {
  Lexer *lexer = &parser->lexer;
  lex_expect(lexer, '(');
  switch (form) {
  case IR_TAKES_NUMBER: value->number = lex_number(lexer, UINT64_MAX); break;
  case IR_TAKES_PAIR: value->number = parse_pair(lexer, value->attribute); break;
  case IR_TAKES_WORDS: value->number = parse_words(lexer, value->attribute); break;
  default: parse_ranges(parser, value, form == IR_TAKES_RANGES);
  }
  lex_expect(lexer, ')');
}

/* Takes the attribute that `keyword` starts. */
static void parse_keyword_attribute(Parser *parser, const Keyword *keyword, IrAttributes *set, const IrType *pointee,
                                    bool of_function) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  IrAttributeValue value = {.attribute = keyword->value};
  lex_take_keyword(lexer, keyword);
  if (parser->reader->detail == IR_DETAIL_CODE && !of_function && ir_is_hint(value.attribute)) {
    if (*lexer->at == '(') lex_skip_group(lexer);
    return;
  }
  reader_check_attribute(parser->reader, value.attribute, (SourcePosition)(start - lexer->start));
  IrArgumentForm form = ir_attribute_form(value.attribute);
  if (form == IR_TAKES_TYPE)
    value.type = parse_attribute_type(parser, pointee, start);
  else if (form == IR_TAKES_ALIGNMENT)
    value.number = parse_alignment_argument(parser);
  else if (form != IR_TAKES_NOTHING && (value.attribute != IR_UWTABLE || *lexer->at == '('))
    parse_argument(parser, &value, form);
  ir_add_attribute(lexer->arena, set, value, of_function);
}

/* Returns false if there is none: a string followed by a colon is the label of the next block. */
static bool accept_string_attribute(Parser *parser, IrAttributes *set, StringAttributeVec *strings) {
  Lexer *lexer = &parser->lexer;
  const char *end = lex_string_end(lexer, lexer->at);
  if (end && *end == ':') return false;
  String key = lex_string(lexer), value = lex_accept(lexer, '=') ? lex_string(lexer) : STRING("");
  reader_add_string_attribute(parser->reader, set, strings, key, value);
  return true;
}

/* NULL unless the cursor is on an attribute's keyword. It is most often on an opcode or a sigil. */
static inline const Keyword *peek_attribute(const Lexer *lexer) {
  if (!lexer->keywords->starts_attribute[keywords_start(lexer->at)]) return NULL;
  const Keyword *keyword = lex_peek_keyword(lexer);
  return keyword->kind == KEYWORD_ATTRIBUTE ? keyword : NULL;
}

const IrAttributes *parse_value_attributes(Parser *parser, const IrType *pointee) {
  Lexer *lexer = &parser->lexer;
  IrAttributes set = {0};
  StringAttributeVec strings = {0};
  for (;;) {
    if (*lexer->at == '"') {
      if (!accept_string_attribute(parser, &set, &strings)) break;
      continue;
    }
    const Keyword *keyword = peek_attribute(lexer);
    if (!keyword) break;
    parse_keyword_attribute(parser, keyword, &set, pointee, false);
  }
  return reader_keep_attributes(parser->reader, &set);
}

void parse_new_argument(Parser *parser, Phrase *phrase) {
  parse_new_type(parser, phrase);
  phrase->attributes = parse_value_attributes(parser, phrase->pointee);
}

static bool at_group(const Lexer *lexer) { return *lexer->at == '#' && lex_is_digit(lexer->at[1]); }

/* As in LLVM, a group that is never defined is empty. */
static const IrAttributes *parse_group_name(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const NameMap *names = &parser->text->group_names;
  uint32_t number;
  const char *end = lex_four_digits(lexer->at + 1, &number);
  uint32_t index = number < names->numbered.count && lex_advance_quickly(lexer, end)
                       ? names->numbered.items[number]
                       : names_find(names, lex_name(lexer, lexer->at + 1));
  return index == TABLE_ABSENT ? NULL : parser->text->groups.items[index];
}

static void merge(Parser *parser, IrAttributes *set, StringAttributeVec *strings, const IrAttributes *group) {
  if (!group) return;
  set->flags |= group->flags;
  set->rare_flags |= group->rare_flags;
  for (uint32_t i = 0; i < group->value_count; i++) ir_add_attribute(parser->lexer.arena, set, group->values[i], true);
  set->alignment = MAX(set->alignment, group->alignment);
  set->stack_alignment = MAX(set->stack_alignment, group->stack_alignment);
  if (group->type) set->type = group->type;
  for (uint32_t i = 0; i < group->string_count; i++)
    reader_add_string_attribute(parser->reader, set, strings, group->strings[i].key, group->strings[i].value);
}

static OUT_OF_LINE const IrAttributes *parse_further_attributes(Parser *parser, const IrAttributes *first_group) {
  Lexer *lexer = &parser->lexer;
  IrAttributes set = {0};
  StringAttributeVec strings = {0};
  for (;;) {
    if (at_group(lexer)) {
      const IrAttributes *group = parse_group_name(parser);
      if (first_group)
        merge(parser, &set, &strings, group);
      else
        first_group = group;
    } else if (*lexer->at == '"') {
      if (!accept_string_attribute(parser, &set, &strings)) break;
    } else {
      const Keyword *keyword = peek_attribute(lexer);
      if (!keyword) break;
      parse_keyword_attribute(parser, keyword, &set, NULL, true);
    }
  }
  if (!reader_has_attributes(&set)) return first_group;
  merge(parser, &set, &strings, first_group);
  return reader_keep_attributes(parser->reader, &set);
}

/* Usually there is at most one group, which is then shared. */
const IrAttributes *parse_function_attributes(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const IrAttributes *group = at_group(lexer) ? parse_group_name(parser) : NULL;
  bool has_more = peek_attribute(lexer) || *lexer->at == '"' || at_group(lexer);
  return has_more ? parse_further_attributes(parser, group) : group;
}
