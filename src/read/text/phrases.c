/* Only the parser knows where a phrase ends, so text is cut into pieces at each byte that might start an operand, and a
 * phrase is kept as the chain of the pieces that it covers. Most are one piece. A piece includes the byte that ends it,
 * and that is as far as the parser need look to know that the phrase goes no further. */
#include "read/text/parser.h"

#include <stdatomic.h>

typedef enum PhraseKind { PHRASE_TYPE, PHRASE_ARGUMENT, PHRASE_OPENING, PHRASE_KIND_COUNT } PhraseKind;

/* Text is compared in runs of sixteen bytes, of which the last is padded with zeros. */
typedef struct Key {
  uint64_t last_run[2];
  /* How many bytes come before that; and from bit 16, the number of the piece before, or of its root. */
  uint64_t place;
} Key;

typedef struct Piece {
  Key key;
  uint32_t number;
  uint16_t excess; /* Its last byte is this far beyond the token that follows the phrase. */
  uint8_t ending;  /* Ending */
  Phrase phrase;
  char lead[];
} Piece;

typedef enum Ending {
  ENDS_AT_LAST_BYTE,
  ENDS_EARLIER,
  ENDS_IN_GAP, /* Unless the token after that says otherwise. */
  GOES_ON,
} Ending;

/* Open addressing. Slots are only ever filled, so they are read with no lock. */
struct Phrasebook {
  atomic_bool is_held; /* By the thread that owns `count` and the module's `loader_arena`; or for good, once full. */
  uint32_t count, limit, shift;
  _Atomic(const Piece *) slots[];
};

enum { LONGEST_PIECE = 512, MOST_PROBES = 8, ROOT_COUNT = 2 * PHRASE_KIND_COUNT };

Phrasebook *phrasebook_create(IrModule *module) {
  enum { BYTES_PER_SLOT = 512, FEWEST_SLOTS = 256, MOST_SLOTS = 16384 };
  unsigned bits = highest_bit(MIN(MAX(module->source.length / BYTES_PER_SLOT, FEWEST_SLOTS), MOST_SLOTS));
  Phrasebook *book =
      arena_allocate_zeroed(&module->arena, sizeof *book + (BIT(bits) + MOST_PROBES) * sizeof *book->slots);
  book->count = ROOT_COUNT;
  book->limit = (uint32_t)BIT(bits) / 2;
  book->shift = 64 - bits;
  return book;
}

/* Hints are dropped from what is read only for its code, so that has phrases of its own. */
static uint32_t root_of(const Parser *parser, PhraseKind kind) {
  return 2 * kind + (parser->reader->detail == IR_DETAIL_CODE);
}

/* A sigil, a digit or other punctuation after a space; or a control character. Lowering each byte that follows a
 * space by the distance from 'A' to a space makes control characters of the first kind too. */
SCAN_INLINE uint32_t piece_ends(const char *at) {
  Bytes lowered = scan_load(at) - ((Bytes)(scan_load(at - 1) == ' ') & ('A' - ' '));
  return host_gather_flags((Matches)lowered > ' ' - 1) ^ UINT16_MAX;
}

/* A piece of the source, and where to look for it. */
typedef struct Cut {
  Key key;
  const char *last; /* NULL if the piece is too long. */
  _Atomic(const Piece *) *slot;
} Cut;

/* The piece's first byte may be what ended the one before. */
SCAN_INLINE Cut cut_piece(Phrasebook *book, uint32_t before, const char *at) {
  const char *run = at;
  uint64_t hash = before;
  uint32_t ends = piece_ends(at) & ~1U;
  while (!ends) {
    hash = scan_hash_run(hash, run);
    run += SCAN_BYTES;
    if (run - at == LONGEST_PIECE) return (Cut){.last = NULL};
    ends = piece_ends(run);
  }
  size_t length = lowest_bit(ends) + 1;
  uint64_t low = scan_padded_word(run, length, 0), high = scan_padded_word(run, length, 8);
  return (Cut){{{low, high}, (uint64_t)before << 16 | (uint64_t)(run - at)},
               run + length - 1,
               &book->slots[scan_hash_words(low + hash, high) >> book->shift]};
}

SCAN_INLINE bool is_piece(const Piece *piece, Key key, const char *at) {
  if (piece->key.last_run[0] != key.last_run[0] || piece->key.last_run[1] != key.last_run[1] ||
      piece->key.place != key.place)
    return false;
  for (size_t i = 0; i < (uint16_t)key.place; i += SCAN_BYTES)
    if (host_gather_flags(scan_load(piece->lead + i) == scan_load(at + i)) != UINT16_MAX) return false;
  return true;
}

/* Leaves the cut's slot at the piece, or else at a vacancy if there is one near. */
SCAN_INLINE const Piece *find_piece(Cut *cut, const char *at) {
  for (unsigned probes = 1;; probes++, cut->slot++) {
    const Piece *piece = atomic_load_explicit(cut->slot, memory_order_acquire);
    if (!piece || LIKELY(is_piece(piece, cut->key, at))) return piece;
    if (probes == MOST_PROBES) return NULL;
  }
}

static const Piece *add_piece(Parser *parser, const Cut *cut, const char *at, Ending ending, const Phrase *phrase) {
  Arena *arena = &parser->reader->module->loader_arena;
  arena->trap = parser->trap;
  Piece *piece = arena_allocate(arena, sizeof *piece + (uint16_t)cut->key.place);
  *piece = (Piece){cut->key, parser->text->phrases->count++, .ending = (uint8_t)ending};
  memcpy(piece->lead, at, (uint16_t)cut->key.place);
  if (ending == ENDS_EARLIER) piece->excess = (uint16_t)(cut->last - parser->lexer.at);
  if (ending != GOES_ON) {
    piece->phrase = *phrase;
    piece->phrase.attributes = ir_copy_attributes(arena, phrase->attributes);
  }
  atomic_store_explicit(cut->slot, piece, memory_order_release);
  return piece;
}

/* Whether all from `gap` to the cursor is a gap. Inside a quoted name or a comment, it may only seem so. */
static bool is_final_gap(const Lexer *lexer, const char *start, const char *gap) {
  bool is_quoted = false;
  for (const char *at = start; at < gap; at++) {
    is_quoted ^= *at == '"';
    if (!is_quoted && (*at == ';' || *at == '/')) return false;
  }
  return !is_quoted && lex_skip_gap(lexer, gap) == lexer->at;
}

/* Keeps the phrase that runs from `start` to the cursor, unless it is spaced oddly or runs on to another line. */
static void add_phrase(Parser *parser, PhraseKind kind, const char *start, const Phrase *phrase) {
  Phrasebook *book = parser->text->phrases;
  const Lexer *lexer = &parser->lexer;
  const char *at = start;
  for (uint32_t before = root_of(parser, kind); book->count < book->limit;) {
    Cut cut = cut_piece(book, before, at);
    if (!cut.last || cut.last >= lexer->end) return;
    Ending ending = cut.last > lexer->at          ? ENDS_EARLIER
                    : lex_is(*cut.last, CHAR_GAP) ? ENDS_IN_GAP
                    : cut.last == lexer->at       ? ENDS_AT_LAST_BYTE
                                                  : GOES_ON;
    if (ending == ENDS_IN_GAP && (kind == PHRASE_ARGUMENT || !is_final_gap(lexer, start, cut.last))) return;
    const Piece *piece = find_piece(&cut, at);
    if (!piece && !*cut.slot) piece = add_piece(parser, &cut, at, ending, phrase);
    if (!piece || ending != GOES_ON) return;
    before = piece->number;
    at = cut.last;
  }
}

static OUT_OF_LINE const Phrase *learn_phrase(Parser *parser, PhraseKind kind) {
  static void (*const parsers[PHRASE_KIND_COUNT])(Parser *, Phrase *) = {
      [PHRASE_TYPE] = parse_new_type, [PHRASE_ARGUMENT] = parse_new_argument, [PHRASE_OPENING] = parse_new_opening};
  Phrasebook *book = parser->text->phrases;
  const char *start = parser->lexer.at;
  SourcePosition context = parser->trap->context;
  Phrase *phrase = ARENA_NEW(parser->lexer.arena, Phrase);
  parsers[kind](parser, phrase);
  parser->trap->context = context;
  if (*parser->lexer.at == '"') return phrase; /* It takes more than a byte to tell a label from an attribute. */
  if (book->is_held || atomic_exchange(&book->is_held, true)) return phrase;
  add_phrase(parser, kind, start, phrase); /* If memory runs out, nobody adds any more. */
  atomic_store_explicit(&book->is_held, book->count == book->limit, memory_order_release);
  return phrase;
}

static OUT_OF_LINE const Phrase *end_in_gap(Parser *parser, PhraseKind kind, const Piece *piece, const char *gap) {
  const char *next = lex_skip_gap(&parser->lexer, gap);
  if (lex_is(*next, CHAR_IN_TYPE) || *next == '[') return learn_phrase(parser, kind);
  parser->lexer.at = next;
  return &piece->phrase;
}

SCAN_INLINE const Phrase *parse_phrase(Parser *parser, PhraseKind kind) {
  const char *at = parser->lexer.at;
  for (uint32_t before = root_of(parser, kind);;) {
    Cut cut = cut_piece(parser->text->phrases, before, at);
    const Piece *piece = cut.last ? find_piece(&cut, at) : NULL;
    if (UNLIKELY(!piece)) return learn_phrase(parser, kind);
    at = cut.last;
    if (LIKELY(piece->ending == ENDS_AT_LAST_BYTE)) { /* So the next token need not wait for the search. */
      parser->lexer.at = at;
      return &piece->phrase;
    }
    if (piece->ending == ENDS_IN_GAP) return end_in_gap(parser, kind, piece, at);
    if (piece->ending == ENDS_EARLIER) {
      parser->lexer.at = at - piece->excess;
      return &piece->phrase;
    }
    before = piece->number;
  }
}

const Phrase *parse_type_phrase(Parser *parser) { return parse_phrase(parser, PHRASE_TYPE); }
const Phrase *parse_argument_phrase(Parser *parser) { return parse_phrase(parser, PHRASE_ARGUMENT); }
const Phrase *parse_opening(Parser *parser) { return parse_phrase(parser, PHRASE_OPENING); }
