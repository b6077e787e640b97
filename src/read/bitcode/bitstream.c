#include "read/bitcode/bitstream.h"

#include "read/bitcode/format.h"

enum { MAX_WIDTH = 32, MAX_FIELDS = 256, PEEKED_BITS = 57 };

/* Laid out so that the three common encodings are read alike: a literal has no bits, and a fixed field no `more`. */
typedef struct Field {
  Encoding encoding;
  uint32_t width;
  uint64_t mask, more, literal;
  /* Of a VBR whose first three chunks can be loaded at once: their `more` bits, and where their payloads end up. */
  uint64_t second_more, third_more, payloads[3];
} Field;

#define VBR_FIELD(width)                                                                                               \
  {                                                                                                                    \
    VBR, width, BIT(width) - 1, BIT((width)-1), 0, BIT(2 * (width)-1), BIT(3 * (width)-1), {                           \
      BIT((width)-1) - 1, BIT(2 * ((width)-1)) - BIT((width)-1), BIT(3 * ((width)-1)) - BIT(2 * ((width)-1))           \
    }                                                                                                                  \
  }

struct Abbreviation {
  uint32_t count; /* Of its scalar fields, the first of which is the record's code. */
  const Field *fields;
  const Field *element; /* Of the array or the blob that follows them, if one does. */
};

static const Field vbr6 = VBR_FIELD(6);

/* A record that has no abbreviation is laid out as if it had this one. */
static const Abbreviation unabbreviated = {1, &vbr6, &vbr6};

/* Stands for one that has an array or a blob out of place. Zig defines some, and never uses them. */
static const Abbreviation misshapen = {1, &vbr6, &(const Field){.encoding = BLOB}};

void bitstream_reject(const Bitstream *stream, const char *what) {
  trap_reject(stream->arena->trap, NO_POSITION, "malformed bitcode at byte %llu: %s",
              (unsigned long long)(MIN(stream->bit, stream->end) / 8), what);
}

/* A stream's place, in a form that a compiler keeps in registers. */
typedef struct Cursor {
  const Bitstream *stream;
  const uint8_t *bytes;
  uint64_t bit, end;
} Cursor;

#define INLINE static ALWAYS_INLINE

INLINE Cursor cursor_of(const Bitstream *stream) { return (Cursor){stream, stream->bytes, stream->bit, stream->end}; }

/* At least PEEKED_BITS bits. */
INLINE uint64_t peek(const Cursor *cursor) {
  if (UNLIKELY(cursor->bit > cursor->end)) bitstream_reject(cursor->stream, "a record runs past the end of its block");
  uint64_t word;
  memcpy(&word, cursor->bytes + cursor->bit / 8, sizeof word);
  return word >> cursor->bit % 8;
}

static uint64_t read_fixed(Bitstream *stream, unsigned width) {
  Cursor cursor = cursor_of(stream);
  stream->bit += width;
  return peek(&cursor) & (BIT(width) - 1);
}

typedef struct Reading {
  uint64_t value, bit;
} Reading;

static __attribute__((noinline)) Reading read_long_number(const Bitstream *stream, uint64_t bit, const Field *field) {
  Cursor cursor = {stream, stream->bytes, bit, stream->end};
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += field->width - 1) {
    uint64_t chunk = peek(&cursor);
    cursor.bit += field->width;
    value |= (chunk & (field->more - 1)) << shift;
    if (!(chunk & field->more)) return (Reading){value, cursor.bit};
  }
  bitstream_reject(stream, "a number is too wide");
}

INLINE uint64_t read_field(Cursor *cursor, const Field *field) {
  static const char char6[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  uint64_t word = peek(cursor);
  cursor->bit += field->width;
  if (LIKELY(!(word & field->more))) return (word & field->mask) | field->literal;
  uint64_t value = (word & field->payloads[0]) | (word >> 1 & field->payloads[1]);
  if (~word & field->second_more) {
    cursor->bit += field->width;
    return value;
  }
  if (~word & field->third_more) {
    cursor->bit += 2 * (uint64_t)field->width;
    return value | (word >> 2 & field->payloads[2]);
  }
  if (field->encoding == CHAR6) return (uint64_t)char6[word & field->mask];
  Reading reading = read_long_number(cursor->stream, cursor->bit - field->width, field);
  cursor->bit = reading.bit;
  return reading.value;
}

static Field vbr_field(unsigned width) {
  if (3 * width <= PEEKED_BITS) return (Field)VBR_FIELD(width);
  return (Field){VBR, width, low_bits(width), BIT(width - 1), .literal = 0};
}

uint64_t bitstream_read_vbr(Bitstream *stream, unsigned width) {
  Field field = {VBR, width, low_bits(width), BIT(width - 1), .literal = 0};
  Cursor cursor = cursor_of(stream);
  uint64_t value = read_field(&cursor, &field);
  stream->bit = cursor.bit;
  return value;
}

/* The length of something whose items take `item_bits` or more each. */
INLINE uint32_t read_length(Cursor *cursor, unsigned item_bits) {
  uint64_t length = read_field(cursor, &vbr6);
  if (UNLIKELY(length > UINT32_MAX - MAX_FIELDS || cursor->bit + length * item_bits > cursor->end))
    bitstream_reject(cursor->stream, "a record is longer than its block");
  return (uint32_t)length;
}

static Field read_field_definition(Bitstream *stream) {
  if (read_fixed(stream, 1)) return (Field){.encoding = LITERAL, .literal = bitstream_read_vbr(stream, 8)};
  Encoding encoding = (Encoding)read_fixed(stream, 3);
  uint64_t width = encoding == FIXED || encoding == VBR ? bitstream_read_vbr(stream, 5) : 0;
  if (encoding == LITERAL || encoding > BLOB || width > MAX_WIDTH || (encoding == VBR && width == 1))
    bitstream_reject(stream, "an abbreviation has an invalid field");
  if (encoding == CHAR6)
    return (Field){CHAR6, 6, 63, 63, .literal = 'a'}; /* Only the first letter takes the short way. */
  return encoding == VBR && width ? vbr_field((unsigned)width)
                                  : (Field){encoding, (uint32_t)width, low_bits((unsigned)width), .literal = 0};
}

static bool is_scalar(Field field) { return field.encoding != ARRAY && field.encoding != BLOB; }

static const Abbreviation *read_abbreviation(Bitstream *stream) {
  uint64_t count = bitstream_read_vbr(stream, 5);
  if (!count || count > MAX_FIELDS) bitstream_reject(stream, "an abbreviation has an invalid length");
  Field *fields = ARENA_ARRAY(stream->arena, Field, count);
  for (uint32_t i = 0; i < count; i++) fields[i] = read_field_definition(stream);
  bool has_array = count > 2 && fields[count - 2].encoding == ARRAY && is_scalar(fields[count - 1]);
  bool has_blob = count > 1 && fields[count - 1].encoding == BLOB;
  uint32_t scalars = (uint32_t)count - (has_array ? 2 : has_blob);
  for (uint32_t i = 0; i < scalars; i++)
    if (!is_scalar(fields[i])) return &misshapen;
  const Field *element = scalars < count ? &fields[count - 1] : NULL;
  Abbreviation *abbreviation = ARENA_NEW(stream->arena, Abbreviation);
  *abbreviation =
      (Abbreviation){scalars, fields, has_array && element->encoding == VBR && element->width == 6 ? &vbr6 : element};
  return abbreviation;
}

Bitstream bitstream_open(String source, const BlockInfo *info, Arena *arena) {
  return (Bitstream){.bytes = (const uint8_t *)source.bytes,
                     .bit = 32,
                     .end = (uint64_t)source.length * 8,
                     .id_width = 2,
                     .info = info,
                     .arena = arena};
}

Bitstream bitstream_resume(const Bitstream *place, Arena *arena) {
  Bitstream stream = *place;
  stream.arena = arena;
  stream.abbreviations.capacity = stream.abbreviations.count; /* So that adding one copies the list. */
  stream.operands.items = NULL;
  stream.operands.count = stream.operands.capacity = stream.taken = 0;
  return stream;
}

static __attribute__((noinline)) BitstreamEntry read_structure(Bitstream *stream) {
  uint64_t id;
  while ((id = read_fixed(stream, stream->id_width)) == DEFINE_ABBREVIATION) {
    const Abbreviation *abbreviation = read_abbreviation(stream);
    VEC_PUSH(stream->arena, &stream->abbreviations, abbreviation);
  }
  if (id == END_BLOCK) return BITSTREAM_END;
  if (id == ENTER_BLOCK) {
    uint64_t block = bitstream_read_vbr(stream, 8);
    stream->code = (uint32_t)MIN(block, UINT32_MAX);
    return BITSTREAM_BLOCK;
  }
  if (id >= FIRST_ABBREVIATION + (uint64_t)stream->abbreviations.count)
    bitstream_reject(stream, "a record has an undefined abbreviation");
  stream->bit -= stream->id_width;
  return bitstream_next(stream);
}

/* Reads a record's abbreviation and code, or returns false if what comes next is no record. */
INLINE bool read_code(Bitstream *stream, Cursor *cursor) {
  uint64_t id = peek(cursor) & (BIT(stream->id_width) - 1);
  stream->record_start = cursor->bit;
  cursor->bit += stream->id_width;
  if (LIKELY(id - FIRST_ABBREVIATION < stream->abbreviations.count)) {
    const Field *code = (stream->abbreviation = stream->abbreviations.items[id - FIRST_ABBREVIATION])->fields;
    stream->code = (uint32_t)(LIKELY(!code->width) ? code->literal : read_field(cursor, code));
    return true;
  }
  if (id != UNABBREVIATED) return false;
  stream->abbreviation = &unabbreviated;
  stream->code = (uint32_t)read_field(cursor, &vbr6);
  return true;
}

BitstreamEntry bitstream_next(Bitstream *stream) {
  Cursor cursor = cursor_of(stream);
  if (!read_code(stream, &cursor)) return read_structure(stream);
  stream->bit = cursor.bit;
  return BITSTREAM_RECORD;
}

static __attribute__((noinline)) uint64_t read_blob(Bitstream *stream, uint64_t bit) {
  if (stream->abbreviation == &misshapen) bitstream_reject(stream, "a record has an array or a blob out of place");
  Cursor cursor = {stream, stream->bytes, bit, stream->end};
  uint64_t length = read_length(&cursor, 8), start = align_up(cursor.bit, 32), end = align_up(start + length * 8, 32);
  if (end > stream->end) bitstream_reject(stream, "a blob is longer than its block");
  stream->blob = (String){(const char *)stream->bytes + start / 8, (size_t)length};
  return end;
}

/* Reads all but the elements of an array, if there is one. Returns how many those are. */
INLINE uint32_t read_head(Bitstream *stream, Cursor *cursor) {
  const Abbreviation *abbreviation = stream->abbreviation;
  uint32_t count = abbreviation->count - 1;
  stream->operands.count = stream->taken = 0;
  if (count) {
    VEC_RESERVE(stream->arena, &stream->operands, count);
    stream->operands.count = count;
    const Field *field = abbreviation->fields;
    for (uint64_t *operand = stream->operands.items, *end = operand + count; operand != end; operand++)
      *operand = read_field(cursor, ++field);
  }
  if (!abbreviation->element) return 0;
  if (LIKELY(abbreviation->element->encoding != BLOB)) return read_length(cursor, 1);
  cursor->bit = read_blob(stream, cursor->bit);
  return 0;
}

INLINE void read_operands(Bitstream *stream, Cursor *cursor) {
  uint32_t count = read_head(stream, cursor);
  if (count) {
    VEC_RESERVE(stream->arena, &stream->operands, count);
    uint64_t *operand = stream->operands.items + stream->operands.count, *end = operand + count;
    const Field *element = stream->abbreviation->element;
    stream->operands.count += count;
    if (element == &vbr6) /* For which the compiler knows every mask. */
      while (operand != end) *operand++ = read_field(cursor, &vbr6);
    else
      while (operand != end) *operand++ = read_field(cursor, element);
  }
  stream->bit = cursor->bit;
}

void bitstream_read_operands(Bitstream *stream) {
  Cursor cursor = cursor_of(stream);
  read_operands(stream, &cursor);
}

BitstreamEntry bitstream_read_entry(Bitstream *stream) {
  Cursor cursor = cursor_of(stream);
  if (LIKELY(read_code(stream, &cursor))) {
    read_operands(stream, &cursor);
    return BITSTREAM_RECORD;
  }
  BitstreamEntry entry = read_structure(stream);
  if (entry == BITSTREAM_RECORD) bitstream_read_operands(stream);
  return entry;
}

/* A number ends at each chunk that lacks its top bit, so those of a whole word can be counted off at once. */
static void skip_numbers(Cursor *cursor, uint32_t count) {
  enum { CHUNKS = PEEKED_BITS / 6 };
  const uint64_t top_bits = (BIT(6 * CHUNKS) - 1) / 63 * 32;
  for (; count; cursor->bit += (uint64_t)6 * CHUNKS) {
    for (uint64_t ends = ~peek(cursor) & top_bits; ends; ends &= ends - 1) {
      if (--count) continue;
      cursor->bit += lowest_bit(ends) + 1;
      return;
    }
  }
}

void bitstream_skip_operands(Bitstream *stream) {
  Cursor cursor = cursor_of(stream);
  uint32_t count = read_head(stream, &cursor);
  const Field *element = stream->abbreviation->element;
  if (element == &vbr6)
    skip_numbers(&cursor, count);
  else if (element && element->encoding != VBR)
    cursor.bit += (uint64_t)count * element->width;
  else
    while (count--) read_field(&cursor, element);
  stream->bit = cursor.bit;
}

String bitstream_read_packed(Bitstream *stream, unsigned stride) {
  Cursor cursor = cursor_of(stream);
  const Field *element = stream->abbreviation->element;
  uint64_t count = read_head(stream, &cursor), total = stream->operands.count + count;
  char *bytes = arena_allocate(stream->arena, total * stride + sizeof(uint64_t)), *next = bytes;
  for (uint32_t i = 0; i < stream->operands.count; i++, next += stride)
    memcpy(next, &stream->operands.items[i], sizeof(uint64_t));
  for (; count; count--, next += stride) memcpy(next, &(uint64_t){read_field(&cursor, element)}, sizeof(uint64_t));
  memset(next, 0, sizeof(uint64_t));
  stream->bit = cursor.bit;
  return (String){bytes, (size_t)(total * stride)};
}

Bitstream bitstream_enter(Bitstream *outer) {
  uint64_t width = bitstream_read_vbr(outer, 4);
  outer->bit = align_up(outer->bit, 32);
  uint64_t length = read_fixed(outer, 32) * 32;
  if (width < 2 || width > MAX_WIDTH) bitstream_reject(outer, "a block has an invalid header");
  if (outer->bit + length > outer->end) bitstream_reject(outer, "a block is cut short");
  Bitstream block = {.bytes = outer->bytes,
                     .bit = outer->bit,
                     .end = outer->bit + length,
                     .id_width = (uint32_t)width,
                     .info = outer->info,
                     .arena = outer->arena};
  if (outer->code < BLOCK_ID_LIMIT) block.abbreviations = outer->info->abbreviations[outer->code];
  block.abbreviations.capacity = block.abbreviations.count;
  outer->bit = block.end;
  return block;
}

bool bitstream_next_record(Bitstream *stream) {
  BitstreamEntry entry;
  while ((entry = bitstream_read_entry(stream)) == BITSTREAM_BLOCK) bitstream_enter(stream);
  return entry == BITSTREAM_RECORD;
}

void bitstream_read_block_info(Bitstream block, BlockInfo *info) {
  enum { SET_BLOCK = 1 };
  uint64_t subject = BLOCK_ID_LIMIT;
  block.abbreviations = (AbbreviationVec){0};
  for (bool is_open = true; is_open;) {
    is_open = bitstream_next_record(&block);
    /* Here a definition is not for this block, but for the one that was last named. */
    VEC_FOR_EACH (abbreviation, &block.abbreviations)
      if (subject < BLOCK_ID_LIMIT) VEC_PUSH(block.arena, &info->abbreviations[subject], *abbreviation);
    block.abbreviations.count = 0;
    if (is_open && block.code == SET_BLOCK) subject = bitstream_take(&block);
  }
}

String bitstream_take_string(Bitstream *stream, uint64_t count) {
  if (count > bitstream_remaining(stream)) bitstream_reject(stream, "a string is longer than its record");
  char *bytes = arena_allocate(stream->arena, count);
  for (size_t i = 0; i < count; i++) bytes[i] = (char)bitstream_take(stream);
  return (String){bytes, (size_t)count};
}
