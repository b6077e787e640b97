/* The first pass over a module's text: finds each entity and enters its name.
 *
 * Requires    Nothing. What it cannot make sense of, it leaves for the second pass to reject.
 * Guarantees  Every global, type, comdat, attribute group and metadata node has its entry, the globals in source
 *             order. Every body's braces are known, and every block that a blockaddress names has its `address_id`.
 * Cost        Linear. Bodies and metadata, which are most of a file, go by sixteen bytes at a time.
 */
#include "read/text/parser.h"
#include "read/text/text.h"

typedef struct Outliner {
  Parser parser;
  TextModule *text;
  bool is_damaged;          /* A brace was never closed, so that counting them is of no more use. */
  bool is_function_unnamed; /* The last entity is a function whose name is yet to come. */
  TextBody *body;           /* Of the last entity, if that is a definition. */
  const char *last_node;
} Outliner;

static SourcePosition position_of(const Outliner *outliner, const char *at) {
  return (SourcePosition)(at - outliner->parser.lexer.start);
}

static Entity *add_entity(Outliner *outliner, EntityKind kind, const char *start) {
  TextModule *text = outliner->text;
  outliner->body = NULL;
  outliner->is_function_unnamed = false;
  if (kind != ENTITY_METADATA || !text->entities.count || VEC_LAST(&text->entities).kind != ENTITY_METADATA)
    VEC_PUSH(text->reader.arena, &text->entities,
             (Entity){kind, position_of(outliner, start), lex_position(&outliner->parser.lexer), TABLE_ABSENT});
  return &VEC_LAST(&text->entities);
}

static void note_block_address(Outliner *outliner, const char *word) {
  if (LEX_MATCHES(word, "blockaddress") && !lex_is(word[-1], CHAR_NAME) && word[-1] != '%' && word[-1] != '@')
    VEC_PUSH(outliner->text->reader.arena, &outliner->text->block_addresses, position_of(outliner, word));
}

/* What may hide a brace, and the "ka" of "blockaddress", which little else has. */
SCAN_INLINE Matches is_unusual(const char *at) {
  Bytes bytes = scan_load(at);
  return (bytes == '"') | (bytes == '/') | ((bytes == 'k') & (scan_load(at + 1) == 'a'));
}

SCAN_INLINE Matches is_brace(const char *at) { return (scan_load(at) == '{') | (scan_load(at) == '}'); }
SCAN_INLINE Matches matters_in_body(const char *at) { return ((Matches)scan_load(at) > 'z') | is_unusual(at); }
SCAN_INLINE Matches ends_braces(const char *at) { return is_unusual(at) | (scan_load(at) == ';'); }

/* The last semicolon on the line that goes up to `end`, if that is not before `start`; or NULL. */
static const char *find_semicolon(const Lexer *lexer, const char *start, const char *end) {
  for (; end > start && end - lexer->start >= SCAN_BYTES; end -= SCAN_BYTES) {
    Bytes bytes = scan_load(end - SCAN_BYTES);
    uint32_t found = host_gather_flags((bytes == ';') | (bytes == '\n'));
    if (!found) continue;
    const char *last = end - SCAN_BYTES + highest_bit(found);
    return *last == ';' && last >= start ? last : NULL;
  }
  while (end > start && *--end != '\n')
    if (*end == ';') return end;
  return NULL;
}

/* Counts the brace at `at`, and those soon after it. Returns the one that leaves `*depth` at 0, or else the last. */
static const char *count_braces(const char *at, size_t *depth) {
  uint64_t ends = scan_64(at, ends_braces), braces = scan_64(at, is_brace) & (ends ^ (ends - 1));
  const char *brace = at;
  for (; braces && *depth; braces &= braces - 1) {
    brace = at + lowest_bit(braces);
    *depth += *brace == '{' ? 1 : SIZE_MAX;
  }
  return brace;
}

/* The partner of the brace at `open`, or NULL. Comments are too many to stop at, so each find looks back for one. */
static const char *find_closing_brace(Outliner *outliner, const char *open) {
  const Lexer *lexer = &outliner->parser.lexer;
  size_t depth = 1;
  for (const char *at = open + 1; at;) {
    const char *from = at;
    at = scan_far(from, lexer->end, matters_in_body);
    if (at >= lexer->end) break;
    const char *comment = find_semicolon(lexer, from, at);
    if (comment && (comment = lex_line_end(lexer, comment)) > at) {
      at = comment;
    } else if (*at == '"') {
      at = lex_string_end(lexer, at);
    } else if (*at == '{' || *at == '}') {
      at = count_braces(at, &depth);
      if (!depth) return at;
      at++;
    } else if (LEX_MATCHES(at, "/*")) {
      at = lex_skip_gap(lexer, at);
    } else {
      if (*at == 'k' && at - open > 4) note_block_address(outliner, at - 4);
      at++;
    }
  }
  return NULL;
}

/* The end of the line before the next one that starts a function, or of the file. */
static const char *guess_closing_brace(const Lexer *lexer, const char *at) {
  while ((at = memchr(at, '\n', (size_t)(lexer->end - at)))) {
    if (LEX_MATCHES(at, "\ndefine ") || LEX_MATCHES(at, "\ndeclare ")) return at;
    if (*++at == '}') return at;
  }
  return lexer->end;
}

/* A definition's body is the last of its groups in braces; struct types and prefix data may come before it. */
static void skip_braces(Outliner *outliner) {
  Lexer *lexer = &outliner->parser.lexer;
  const char *open = lexer->at, *close = outliner->is_damaged ? NULL : find_closing_brace(outliner, open);
  if (!close) {
    const char *after = lex_skip_gap(lexer, open + 1);
    if (outliner->is_damaged && !memchr(open, '\n', (size_t)(after - open))) { /* More likely a struct. */
      lexer->at = after;
      return;
    }
    outliner->is_damaged = true;
    close = guess_closing_brace(lexer, open);
  }
  if (outliner->body) {
    outliner->body->open = position_of(outliner, open);
    outliner->body->close = position_of(outliner, close);
    outliner->body->is_unbalanced = outliner->is_damaged;
  }
  lex_advance(lexer, close + (*close == '}'));
}

/* Gives the entity `index` if its name is new. */
static bool claim(Outliner *outliner, Entity *entity, NameMap *map, Name name, uint32_t index) {
  uint32_t *slot = names_enter(map, outliner->text->reader.arena, name);
  if (*slot != TABLE_ABSENT) {
    entity->kind = ENTITY_DUPLICATE;
    return false;
  }
  entity->index = *slot = index;
  return true;
}

static void add_global(Outliner *outliner, Entity *entity, Name name, const char *at) {
  TextModule *text = outliner->text;
  IrModule *module = text->reader.module;
  IrGlobalKind kind = entity->kind == ENTITY_FUNCTION ? IR_GLOBAL_FUNCTION : IR_GLOBAL_VARIABLE;
  if (!claim(outliner, entity, &text->global_names, name, text->globals.count)) {
    if (name.number == NOT_NUMBERED) entity->start = position_of(outliner, at);
    return;
  }
  if (name.number != NOT_NUMBERED) {
    name.text = lex_pad(&module->arena, reader_name_unnamed(&text->reader, text->unnamed_count++));
    *names_enter_text(&text->global_names, &module->arena, name.text.bytes, name.text.length) = text->globals.count;
  }
  IrGlobal *global = ir_add_global(module, kind, name.text);
  global->position = position_of(outliner, at);
  global->body = outliner->body;
  global->is_unnamed = name.number != NOT_NUMBERED;
  entity->rest = lex_position(&outliner->parser.lexer);
  VEC_PUSH(&module->arena, &text->globals, global);
}

SCAN_INLINE Matches may_end_node(const char *at) {
  Bytes bytes = scan_load(at);
  return (bytes == '\n') | (bytes == '=') | (bytes == '@');
}

/* LLVM prints a node on a line of its own. If nothing on this line could start another entity, skips the rest. */
SCAN_INLINE void skip_node(Lexer *lexer) {
  const char *end = scan_far(lexer->at, lexer->end, may_end_node);
  if (end >= lexer->end) return;
  if (*end == '\n' && end[1] == '!' && lex_is_digit(end[2]) && (end[-1] == ')' || end[-1] == '}')) lexer->at = end + 1;
}

/* With debug information, most lines of a file are nodes in the form that LLVM prints. Takes a run of those. */
static void outline_plain_nodes(Outliner *outliner) {
  Lexer *lexer = &outliner->parser.lexer;
  const IndexVec *nodes = &outliner->text->metadata.numbered;
  while (lexer->at[0] == '!' && lex_is_digit(lexer->at[1])) {
    uint32_t number;
    const char *end = lex_short_number(lexer->at + 1, &number);
    if (!LEX_MATCHES(end, " = ") || lex_is(end[3], CHAR_GAP) || number >= nodes->count ||
        nodes->items[number] != TABLE_ABSENT)
      return;
    outliner->last_node = lexer->at;
    lexer->at = end + 3;
    nodes->items[number] = lex_position(lexer);
    skip_node(lexer);
  }
}

static void outline_metadata(Outliner *outliner, Name name, const char *start) {
  TextModule *text = outliner->text;
  Lexer *lexer = &outliner->parser.lexer;
  bool is_duplicate = false;
  if (name.number == NOT_NUMBERED) {
    VEC_PUSH(lexer->arena, &text->reader.module->named_metadata, (IrNamedMetadata){name.text, lex_position(lexer)});
  } else {
    uint32_t *slot = names_enter(&text->metadata, lexer->arena, name);
    is_duplicate = *slot != TABLE_ABSENT;
    *slot = lex_position(lexer);
  }
  add_entity(outliner, is_duplicate ? ENTITY_DUPLICATE : ENTITY_METADATA, start);
  outliner->last_node = start;
  skip_node(lexer);
  if (!is_duplicate) outline_plain_nodes(outliner);
}

/* A name followed by "=" starts an entity. */
static void outline_name(Outliner *outliner) {
  TextModule *text = outliner->text;
  Lexer *lexer = &outliner->parser.lexer;
  const char *start = lexer->at;
  bool is_list = *start == '!' && !lex_is_digit(start[1]) && (start[1] == '\\' || lex_is(start[1], CHAR_NAME));
  if (!is_list && !lex_is(start[1], CHAR_NAME) && (start[1] != '"' || *start == '!')) {
    lex_advance(lexer, start + 1);
    return;
  }
  Name name = is_list ? (Name){lex_metadata_name(lexer, start + 1), NOT_NUMBERED} : lex_name(lexer, start + 1);
  if (!lex_accept(lexer, '=')) {
    if (*start != '@' || !outliner->is_function_unnamed) return;
    outliner->is_function_unnamed = false;
    add_global(outliner, &VEC_LAST(&text->entities), name, start);
  } else if (*start == '!') {
    outline_metadata(outliner, name, start);
  } else if (*start == '^') { /* An entry of a ThinLTO summary. */
    add_entity(outliner, ENTITY_METADATA, start);
  } else if (*start == '@') {
    add_global(outliner, add_entity(outliner, ENTITY_GLOBAL, start), name, start);
  } else if (*start == '%') {
    if (claim(outliner, add_entity(outliner, ENTITY_TYPE, start), &text->type_names, name, text->types.count))
      VEC_PUSH(lexer->arena, &text->types, (NamedType){.start = lex_position(lexer), .name = name});
  } else if (claim(outliner, add_entity(outliner, ENTITY_COMDAT, start), &text->comdat_names, name,
                   text->reader.module->comdats.count)) {
    reader_add_comdat(&text->reader, name.text);
  }
}

/* Every type depends on the layout, so that is read at once. */
static bool is_directive(Outliner *outliner) {
  Lexer *lexer = &outliner->parser.lexer;
  if (LEX_ACCEPT_WORD(lexer, "target")) {
    if (*lexer->at == '(') return false; /* It is a type. */
    if (!LEX_ACCEPT_WORD(lexer, "datalayout") || !lex_accept(lexer, '=') || *lexer->at != '"') return true;
    SourcePosition position = lex_position(lexer);
    ir_set_data_layout(outliner->text->reader.module, lex_string(lexer), lexer->arena->trap, position);
    return true;
  }
  return LEX_ACCEPT_WORD(lexer, "source_filename") || LEX_ACCEPT_WORD(lexer, "module") ||
         LEX_ACCEPT_WORD(lexer, "deplibs");
}

static void outline_word(Outliner *outliner) {
  TextModule *text = outliner->text;
  Lexer *lexer = &outliner->parser.lexer;
  const char *start = lexer->at;
  bool is_definition = LEX_ACCEPT_WORD(lexer, "define");
  if (is_definition || LEX_ACCEPT_WORD(lexer, "declare")) {
    add_entity(outliner, ENTITY_FUNCTION, start);
    outliner->is_function_unnamed = true;
    if (is_definition) outliner->body = ARENA_NEW(lexer->arena, TextBody);
  } else if (LEX_ACCEPT_WORD(lexer, "attributes")) {
    Entity *entity = add_entity(outliner, ENTITY_ATTRIBUTES, start);
    if (*lexer->at != '#' || !lex_is_digit(lexer->at[1])) return;
    uint32_t *slot = names_enter(&text->group_names, lexer->arena, lex_name(lexer, lexer->at + 1));
    entity->index = *slot = text->groups.count;
    VEC_PUSH(lexer->arena, &text->groups, NULL);
  } else if (LEX_ACCEPT_WORD(lexer, "uselistorder") || LEX_ACCEPT_WORD(lexer, "uselistorder_bb")) {
    add_entity(outliner, ENTITY_METADATA, start);
  } else if (is_directive(outliner)) {
    add_entity(outliner, ENTITY_DIRECTIVE, start);
  } else if (lexer->at == start) {
    if (start > lexer->start) note_block_address(outliner, start);
    lex_skip_token(lexer);
  }
}

IrGlobal *parser_find_global(const Parser *parser, Name name) {
  uint32_t index = names_find(&parser->text->global_names, name);
  return index == TABLE_ABSENT ? NULL : parser->text->globals.items[index];
}

/* Whether a word may be `keyword`, by its first and third letters. */
#define MAY_BE(at, keyword) ((scan_load(at) == (uint8_t)(keyword)[0]) & (scan_load((at) + 2) == (uint8_t)(keyword)[2]))

SCAN_INLINE Matches matters_in_outline(const char *at) {
  Bytes bytes = scan_load(at);
  Matches words = MAY_BE(at, "define") | MAY_BE(at, "declare") | MAY_BE(at, "attributes") | MAY_BE(at, "target") |
                  MAY_BE(at, "source_filename") | MAY_BE(at, "module") | MAY_BE(at, "deplibs") |
                  MAY_BE(at, "uselistorder") | MAY_BE(at, "blockaddress");
  return (words & ~scan_within(scan_load(at - 1), 'a', 'z')) | ((Matches)bytes < ' ') | (bytes == '=') |
         (bytes == '@') | (bytes == '{') | (bytes == '"') | (bytes == ';') | (bytes == '/');
}

/* From the start of a token, moves towards the next that matters, but never past it. Returns where that one is. */
static const char *skip_plain_tokens(Lexer *lexer) {
  const char *from = lexer->at, *found = scan_to(from, matters_in_outline), *at = lex_skip_gap(lexer, found);
  if (*at == '=') /* Then the name before it is what matters. */
    for (at = found; at > from && at[-1] == ' ';) at--;
  if (at <= found && *at != '@') {
    while (at > from && (lex_is(at[-1], CHAR_NAME) || at[-1] == '\\')) at--;
    at -= at > from && (at[-1] == '%' || at[-1] == '!' || at[-1] == '^');
  }
  lex_advance(lexer, at);
  return found;
}

static bool is_name(const Lexer *lexer, char sigil) {
  return lexer->at[0] == sigil && (lex_is(lexer->at[1], CHAR_NAME) || lexer->at[1] == '"');
}

static void number_block_address(Parser *parser) {
  Lexer *lexer = &parser->lexer;
  if (!LEX_ACCEPT_WORD(lexer, "blockaddress") || !lex_accept(lexer, '(') || !is_name(lexer, '@')) return;
  IrGlobal *function = parser_find_global(parser, lex_name(lexer, lexer->at + 1));
  if (!function || !function->body || !lex_accept(lexer, ',') || !is_name(lexer, '%')) return;
  TextBody *body = (TextBody *)function->body;
  uint32_t *id = names_enter(&body->addressed_blocks, lexer->arena, lex_name(lexer, lexer->at + 1));
  if (*id == TABLE_ABSENT) *id = ++function->block_address_count;
}

/* A file that is cut short is most often cut in its metadata, which nothing else may ever read. */
static void check_last_node(Outliner *outliner) {
  Lexer *lexer = &outliner->parser.lexer;
  lex_metadata_name(lexer, outliner->last_node + 1);
  lex_expect(lexer, '=');
  skip_metadata(lexer);
  if (lexer->at < lexer->end && *lexer->at == '!') lex_expected(lexer, "a whole definition");
}

void outline_module(TextModule *text) {
  Outliner outliner = {.parser = parser_create(text, &text->reader, lex_position(&text->lexer)), .text = text};
  Lexer *lexer = &outliner.parser.lexer;
  add_entity(&outliner, ENTITY_DIRECTIVE, lexer->at); /* So that whatever comes first is looked at. */
  for (const char *found = lexer->at; lexer->at < lexer->end;) {
    switch (*lexer->at) {
    case '!':
    case '@':
    case '%':
    case '$':
    case '^': outline_name(&outliner); break;
    case '{': skip_braces(&outliner); break;
    case 'a':
    case 'b':
    case 'd':
    case 'm':
    case 's':
    case 't':
    case 'u': outline_word(&outliner); break;
    default: lex_skip_token(lexer);
    }
    if (lexer->at > found && lexer->at < lexer->end && lexer->at[-1] != '\n') found = skip_plain_tokens(lexer);
  }
  if (outliner.last_node) check_last_node(&outliner);
  VEC_FOR_EACH (position, &text->block_addresses) {
    lexer->at = lexer->start + *position;
    number_block_address(&outliner.parser);
  }
}

String text_read_triple(String source, Arena *arena) {
  Lexer lexer = {.start = source.bytes, .end = source.bytes + source.length, .arena = arena};
  /* Nearly always it is in the first few lines, but it may be anywhere outside comments and strings. */
  for (const char *at = lexer.start; at && at < lexer.end;) {
    at += strcspn(at, "\";/");
    if (*at != '"') {
      at = MAX(lex_skip_gap(&lexer, at), at + 1);
      continue;
    }
    const char *before = at, *end = lex_string_end(&lexer, at);
    while (before > lexer.start && (before[-1] == '=' || lex_is(before[-1], CHAR_GAP))) before--;
    if (end && before - lexer.start > 6 && LEX_MATCHES(before - 6, "triple") && lex_is(before[-7], CHAR_GAP)) {
      lexer.at = at;
      return lex_string(&lexer);
    }
    at = end;
  }
  return (String){0};
}
