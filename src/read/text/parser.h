/* What the parts of the text reader share.
 *
 * A module is read in two passes. The first, in outline.c, finds where each entity starts and enters its name, so that
 * nothing is ever a forward reference; the second, in module.c, parses them. Bodies and metadata are only found, and
 * are parsed when someone asks, on any thread: by then the TextModule no longer changes. */
#ifndef BELAY_READ_TEXT_PARSER_H
#define BELAY_READ_TEXT_PARSER_H

#include "read/common/body.h"
#include "read/text/names.h"
#include "read/text/phrases.h"

typedef enum EntityKind {
  ENTITY_TYPE,
  ENTITY_ATTRIBUTES,
  ENTITY_GLOBAL, /* A variable, an alias or an ifunc. */
  ENTITY_FUNCTION,
  ENTITY_COMDAT,
  ENTITY_DIRECTIVE, /* target, source_filename, module asm and the like */
  ENTITY_METADATA,  /* A run of nodes and named lists, or of anything else that is not parsed. */
  ENTITY_DUPLICATE, /* Its name was taken. */
} EntityKind;

typedef struct Entity {
  EntityKind kind;
  SourcePosition start;
  SourcePosition rest; /* What follows its name, and any "=" after that. */
  uint32_t index;      /* Into the list for its kind. */
} Entity;

typedef enum TypeState { TYPE_UNREAD, TYPE_BEING_READ, TYPE_READ, TYPE_WRONG } TypeState;

typedef struct NamedType {
  TypeState state;
  SourcePosition start, end;
  Name name;
  const IrType *type, *pointee;
} NamedType;

typedef struct TextBody {
  SourcePosition parameters, open, close; /* Of "(", "{" and "}". */
  bool is_unbalanced;                     /* So `close` is a guess, and the body is wrong. */
  NameMap addressed_blocks;               /* To their `address_id`s. */
} TextBody;

/* One of the few types that most operands have. */
typedef struct SimpleType {
  uint64_t spelling, mask;
  size_t length;
  const IrType *type;
} SimpleType;

typedef struct TextModule {
  Reader reader;
  Lexer lexer;
  KeywordTable keywords;
  SimpleType simple_types[16];
  Phrasebook *phrases;
  Arena scratch; /* For bodies that the module pass parses, in search of an error. */
  VEC(Entity) entities;
  VEC(NamedType) types;
  VEC(const IrAttributes *) groups;
  VEC(IrGlobal *) globals;
  uint32_t unnamed_count;
  IndexVec block_addresses; /* Where each `blockaddress` is. */
  NameMap type_names, group_names, comdat_names, global_names;
  NameMap metadata;       /* From a node's number to the position of what follows its "=". */
  uint32_t defined_count; /* Every number below this has a node. */
  MetadataSource source;
  KeywordTable metadata_words;
  NameMap attachment_kinds;
} TextModule;

struct Parser {
  Lexer lexer;
  Reader *reader;
  Trap *trap;
  TextModule *text;
  const IrType *pointee;       /* What the type just parsed points to, if it was written as a typed pointer. */
  VEC(NamedType *) open_types; /* Those whose definitions are being read. */
  VEC(const IrType *) type_stack;
  VEC(const IrAttributes *) attribute_stack;

  /* Only in a body. */
  Body *body;
  NameMap locals; /* See body/operands.h. */
  uint32_t next_number, resolved_count;
  IndexVec labels;
  MetadataId last_location;
  NameMap expressions; /* From the text of one that is written in place, to its first occurrence. */
  bool is_record_open; /* The last instruction was a call that became a debug record. */
};

/* Errors that only follow from another are raised here, so that they are never the earliest. */
#define POSITION_OF_CONSEQUENCE (NO_POSITION - 1)

static inline Parser parser_create(TextModule *text, Reader *reader, SourcePosition position) {
  Parser parser = {.lexer = text->lexer, .reader = reader, .trap = reader->arena->trap, .text = text};
  parser.lexer.at = parser.lexer.start + position;
  parser.lexer.arena = reader->arena;
  return parser;
}

/* Makes what is at `at` the place of errors that the shared code and the module raise. */
static inline void parser_locate(Parser *parser, const char *at) {
  parser->trap->context = parser->reader->position = (SourcePosition)(at - parser->lexer.start);
}

/* outline.c */
void outline_module(TextModule *text);
IrGlobal *parser_find_global(const Parser *parser, Name name);

/* types.c */
void types_prepare(TextModule *text);
const IrType *parse_type(Parser *parser);
const IrType *parse_any_type(Parser *parser); /* The same, with no shortcut. */
void parse_new_type(Parser *parser, Phrase *phrase);
void parse_named_type(Parser *parser, NamedType *named);
uint32_t parse_address_space(Parser *parser); /* 0 if there is none. */

/* Whether the cursor is on "ptr " or an integer type, and so on no flag or attribute. */
static inline bool parser_at_common_type(const Parser *parser) {
  const char *at = parser->lexer.at;
  return (at[0] == 'i' && lex_is_digit(at[1])) || LEX_MATCHES(at, "ptr ");
}

/* numbers.c */
IrConstant parse_number(Lexer *lexer, const IrType *type);

/* constants.c */
const IrConstant *parse_constant(Parser *parser, const IrType *type);
const IrConstant *parse_typed_constant(Parser *parser);
const IrConstant *parse_untyped_expression(Parser *parser);
IrValue parse_constant_operand(Parser *parser, const IrType *type);
const IrGlobal *parse_global_name(Parser *parser);

/* attributes.c */
uint32_t parse_convention(Parser *parser);
uint64_t parse_alignment(Parser *parser); /* The number after "align". */
const IrAttributes *parse_value_attributes(Parser *parser, const IrType *pointee);
void parse_new_argument(Parser *parser, Phrase *phrase);
const IrAttributes *parse_function_attributes(Parser *parser);

/* metadata/nodes.c */
void text_print_node(const IrModule *module, MetadataId id, Buffer *out);
void nodes_count(TextModule *text); /* Once the outline has found them. */
void nodes_prepare(TextModule *text);
MetadataKind text_load_kind(const IrModule *module, MetadataId id, Arena *arena);
void text_load_node(const IrModule *module, MetadataId id, Arena *arena, Metadata *node);
void skip_metadata(Lexer *lexer); /* A node, a reference to one, or a string. */
MetadataId parse_any_node(const TextModule *text, Lexer *lexer);

static inline bool lex_at_node(const Lexer *lexer) { return *lexer->at == '!' || LEX_AT_WORD(lexer, "distinct"); }

/* A node or a reference to one. */
SCAN_INLINE MetadataId parse_node_in(const TextModule *text, Lexer *lexer) {
  const char *start = lexer->at;
  uint32_t number;
  const char *end = lex_short_number(start + 1, &number);
  if (UNLIKELY(*start != '!' || end == start + 1 || number >= text->defined_count)) return parse_any_node(text, lexer);
  if (!lex_advance_quickly(lexer, end)) {
    if (lex_is(*end, CHAR_NAME)) return parse_any_node(text, lexer);
    lex_advance(lexer, end);
  }
  return text->source.first_dense_id + number;
}

/* The id of a node whose number is small enough counts on from the end of the source. Any other's is its position. */
static inline const char *text_of_node(const TextModule *text, MetadataId id) {
  MetadataId first = text->source.first_dense_id;
  return text->lexer.start + (id >= first ? text->metadata.numbered.items[id - first] : id);
}

/* metadata/locations.c */
DebugLocation text_load_location(const IrModule *module, MetadataId id, Arena *arena);
void load_locations(Parser *parser); /* For the end of a body. Until then, each has only its node, in `scope`. */

/* metadata/uses.c */
void attachments_prepare(TextModule *text);
void parse_attachments(Parser *parser, IrInst *inst);
void parse_global_attachment(Parser *parser, IrGlobal *global);
IrValue parse_metadata_operand(Parser *parser);
void parse_debug_call(Parser *parser, IrIntrinsic intrinsic); /* From its arguments on. */
void parse_debug_record(Parser *parser);

/* body/function.c */
IrFunction *text_load_body(IrModule *module, const IrGlobal *function, Arena *arena);
SourcePosition text_check_body(IrModule *module, const IrGlobal *function); /* Returns where it ends. */

/* body/openings.c */
void parse_new_opening(Parser *parser, Phrase *opening);
IrPredicate parse_predicate(Parser *parser, IrOp op);
uint32_t parse_flags(Parser *parser);

/* Those that an opcode's spelling implies. */
static inline uint32_t parser_implied_flags(const Keyword *opcode) {
  return opcode->value == IR_PTRTOINT && opcode->length == sizeof "ptrtoaddr" - 1 ? IR_ADDRESS_ONLY : 0;
}

/* body/instructions.c */
const IrPath *parse_path(Parser *parser);

#endif
