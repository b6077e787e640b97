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

uint32_t parse_alignment(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  uint64_t alignment = lex_number(lexer, BIT(32));
  if (!is_power_of_two(alignment)) lex_reject_at(lexer, start, "an alignment must be a power of two");
  return (uint32_t)MIN(alignment, BIT(31)); /* LLVM gives its greatest to accesses through null. */
}

/* It may be written `align 8`, `align(8)` or, in a group, `align=8`. */
static uint32_t parse_alignment_argument(Parser *parser) {
  bool is_bracketed = lex_accept(&parser->lexer, '(');
  if (!is_bracketed) lex_accept(&parser->lexer, '=');
  uint32_t alignment = parse_alignment(parser);
  if (is_bracketed) lex_expect(&parser->lexer, ')');
  return alignment;
}

static bool parse_memory_has_writes(Lexer *lexer) {
  bool has_writes = false;
  lex_expect(lexer, '(');
  while (!lex_accept(lexer, ')')) {
    has_writes |= LEX_AT_WORD(lexer, "write") || LEX_AT_WORD(lexer, "readwrite");
    lex_skip_token(lexer);
  }
  return has_writes;
}

/* Typed pointers let these attributes leave out their type; `pointee` then stands in. */
static void parse_attribute_type(Parser *parser, IrAttributes *set, const IrType *pointee, const char *start) {
  Lexer *lexer = &parser->lexer;
  set->type = pointee;
  if (lex_accept(lexer, '(')) {
    set->type = parse_type(parser);
    lex_expect(lexer, ')');
  }
  if (!set->type) lex_reject_at(lexer, start, "with opaque pointers, this attribute needs a type in parentheses");
}

/* Takes the attribute that `keyword` starts. */
static void parse_keyword_attribute(Parser *parser, const Keyword *keyword, IrAttributes *set, const IrType *pointee,
                                    bool of_function) {
  Lexer *lexer = &parser->lexer;
  const char *start = lexer->at;
  lex_take_keyword(lexer, keyword);
  if (keyword->kind == KEYWORD_ATTRIBUTE) {
    set->flags |= BIT(keyword->value);
    if (keyword->value == IR_BYVAL || keyword->value == IR_SRET || keyword->value == IR_ELEMENTTYPE) {
      parse_attribute_type(parser, set, pointee, start);
      return;
    }
  } else {
    switch ((OtherAttribute)keyword->value) {
    case ATTRIBUTE_IGNORED: break;
    case ATTRIBUTE_ALIGN: set->alignment = parse_alignment_argument(parser); return;
    case ATTRIBUTE_ALIGNSTACK: set->stack_alignment = parse_alignment_argument(parser); return;
    case ATTRIBUTE_MEMORY: set->flags |= parse_memory_has_writes(lexer) ? 0 : BIT(IR_NO_WRITES); return;
    case ATTRIBUTE_READ_ONLY: set->flags |= of_function ? BIT(IR_NO_WRITES) : 0; return;
    case ATTRIBUTE_UNSUPPORTED:
      lex_reject_at(lexer, start, "the attribute '%.*s' is not supported", keyword->length, keyword->spelling);
    }
  }
  if (*lexer->at == '(') lex_skip_group(lexer);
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

static bool could_start_attribute(char c) { return (c >= 'a' && c <= 'z') || c == '"'; }

static __attribute__((noinline)) const IrAttributes *parse_attribute_list(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const IrType *pointee = parser->pointee;
  IrAttributes set = {0};
  StringAttributeVec strings = {0};
  while (could_start_attribute(*lexer->at) && !parser_at_common_type(parser)) {
    if (*lexer->at == '"') {
      if (!accept_string_attribute(parser, &set, &strings)) break;
      continue;
    }
    const Keyword *keyword = lex_peek_keyword(lexer);
    if (keyword->kind < KEYWORD_ATTRIBUTE) break;
    parse_keyword_attribute(parser, keyword, &set, pointee, false);
  }
  return reader_keep_attributes(parser->reader, &set);
}

const IrAttributes *parse_value_attributes(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  /* Clang puts these on most arguments, and on most nothing else. */
  if (LEX_MATCHES(lexer->at, "noundef ")) lex_advance(lexer, lexer->at + 8);
  if (LEX_MATCHES(lexer->at, "nonnull ")) lex_advance(lexer, lexer->at + 8);
  if (!could_start_attribute(*lexer->at) || parser_at_common_type(parser) || LEX_MATCHES(lexer->at, "void"))
    return NULL;
  return parse_attribute_list(parser);
}

/* As in LLVM, a group that is never defined is empty. */
static const IrAttributes *parse_group_name(Parser *parser) {
  uint32_t index = names_find(&parser->text->group_names, lex_name(&parser->lexer, parser->lexer.at + 1));
  return index == TABLE_ABSENT ? NULL : parser->text->groups.items[index];
}

static void merge(Parser *parser, IrAttributes *set, StringAttributeVec *strings, const IrAttributes *group) {
  if (!group) return;
  set->flags |= group->flags;
  set->alignment = MAX(set->alignment, group->alignment);
  set->stack_alignment = MAX(set->stack_alignment, group->stack_alignment);
  if (group->type) set->type = group->type;
  for (uint32_t i = 0; i < group->string_count; i++)
    reader_add_string_attribute(parser->reader, set, strings, group->strings[i].key, group->strings[i].value);
}

const IrAttributes *parse_function_attributes(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  const IrAttributes *first_group = NULL; /* Usually the only one, and then shared. */
  IrAttributes set = {0};
  StringAttributeVec strings = {0};
  for (;;) {
    if (*lexer->at == '#' && lex_is_digit(lexer->at[1])) {
      const IrAttributes *group = parse_group_name(parser);
      if (first_group)
        merge(parser, &set, &strings, group);
      else
        first_group = group;
    } else if (*lexer->at == '"') {
      if (!accept_string_attribute(parser, &set, &strings)) break;
    } else {
      const Keyword *keyword = could_start_attribute(*lexer->at) ? lex_peek_keyword(lexer) : NULL;
      if (!keyword || keyword->kind < KEYWORD_ATTRIBUTE) break;
      parse_keyword_attribute(parser, keyword, &set, NULL, true);
    }
  }
  if (!reader_has_attributes(&set)) return first_group;
  merge(parser, &set, &strings, first_group);
  return reader_keep_attributes(parser->reader, &set);
}
