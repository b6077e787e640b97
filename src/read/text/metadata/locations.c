/* The nodes that give places in the source. */
#include "read/text/parser.h"

/* Takes `label` and the number after it, if they are at `*at`. */
SCAN_INLINE bool take_field(const char **at, const char *label, size_t length, uint32_t *number,
                            const char *(*read)(const char *, uint32_t *)) {
  if (memcmp(*at, label, length) != 0 || !lex_is_digit((*at)[length])) return false;
  *at = read(*at + length, number);
  return true;
}
#define TAKE_FIELD(at, label, number) take_field(at, label, sizeof(label) - 1, number, lex_short_number)
#define TAKE_SMALL_FIELD(at, label, number) take_field(at, label, sizeof(label) - 1, number, lex_four_digits)

/* There is a location for nearly every instruction, so the form that LLVM prints is matched whole. */
SCAN_INLINE bool match_location(const TextModule *text, MetadataId id, DebugLocation *location) {
  const char *at = text_of_node(text, id);
  if (*at != '!' && LEX_MATCHES(at, "distinct ")) at += sizeof "distinct";
  uint32_t line, column = 0, scope, site, group, rank;
  if (!TAKE_FIELD(&at, "!DILocation(line: ", &line)) return false;
  TAKE_SMALL_FIELD(&at, ", column: ", &column);
  if (!TAKE_FIELD(&at, ", scope: !", &scope) || scope >= text->defined_count) return false;
  *location = (DebugLocation){.line = line, .column = column, .scope = text->source.first_dense_id + scope};
  if (TAKE_FIELD(&at, ", inlinedAt: !", &site)) {
    if (site >= text->defined_count) return false;
    location->inlined_at = text->source.first_dense_id + site;
  }
  if (*at != ')' && TAKE_SMALL_FIELD(&at, ", atomGroup: ", &group)) {
    if (!TAKE_SMALL_FIELD(&at, ", atomRank: ", &rank)) return false;
    location->marks = debug_marks(false, rank, group);
  }
  return *at == ')';
}

static OUT_OF_LINE DebugLocation load_any_location(const IrModule *module, MetadataId id, Arena *arena) {
  Metadata node = metadata_load(module, id, arena);
  if (node.kind != METADATA_LOCATION) return (DebugLocation){0};
  return (DebugLocation){(uint32_t)metadata_number(&node, FIELD_LINE), (uint32_t)metadata_number(&node, FIELD_COLUMN),
                         metadata_node(&node, FIELD_SCOPE), metadata_node(&node, FIELD_INLINED_AT),
                         debug_marks(metadata_number(&node, FIELD_IS_IMPLICIT_CODE),
                                     metadata_number(&node, FIELD_ATOM_RANK),
                                     metadata_number(&node, FIELD_ATOM_GROUP))};
}

DebugLocation text_load_location(const IrModule *module, MetadataId id, Arena *arena) {
  DebugLocation location;
  return match_location(module->loader, id, &location) ? location : load_any_location(module, id, arena);
}

void load_locations(Parser *parser) {
  const TextModule *text = parser->text;
  VEC_FOR_EACH (location, &parser->body->function->debug->locations) {
    MetadataId id = location->scope;
    if (!match_location(text, id, location))
      *location = load_any_location(text->reader.module, id, parser->lexer.arena);
  }
}
