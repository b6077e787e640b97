#include "read/bitcode/bitstream.h"

enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, UNABBREVIATED, FIRST_ABBREVIATION };
enum { MAX_WIDTH = 32, MAX_FIELDS = 256 };

typedef enum Encoding { LITERAL, FIXED, VBR, ARRAY, CHAR6, BLOB } Encoding;

/* Laid out so that the three common encodings are read alike: a literal has no bits, and a fixed field no `more`. */
typedef struct Field {
  Encoding encoding;
  uint32_t width;
  uint64_t mask, more, literal;
} Field;

struct Abbreviation {
  uint32_t count; /* Of its scalar fields, the first of which is the record's code. */
  const Field *fields;
  const Field *element; /* Of the array or the blob that follows them, if one does. */
};

static const Field vbr6 = {VBR, 6, 63, 32, 0};

/* A record that has no abbreviation is laid out as if it had this one. */
static const Abbreviation unabbreviated = {1, &vbr6, &vbr6};

void bitstream_reject(const Bitstream *stream, const char *what) {
  trap_reject(stream->arena->trap, NO_POSITION, "malformed bitcode at byte %llu: %s",
              (unsigned long long)(MIN(stream->bit, stream->end) / 8), what);
}

/* At least 56 bits from `bit` on. */
static inline uint64_t peek(const Bitstream *stream, uint64_t bit) {
  if (UNLIKELY(bit > stream->end)) bitstream_reject(stream, "a record runs past the end of its block");
  uint64_t word;
  memcpy(&word, stream->bytes + bit / 8, sizeof word);
  return word >> bit % 8;
}

static inline uint64_t read_fixed(const Bitstream *stream, uint64_t *bit, unsigned width) {
  uint64_t value = peek(stream, *bit) & (BIT(width) - 1);
  *bit += width;
  return value;
}

static inline __attribute__((always_inline)) uint64_t read_field(const Bitstream *stream, uint64_t *bit,
                                                                 const Field *field) {
  static const char char6[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  uint64_t value = peek(stream, *bit) & field->mask;
  *bit += field->width;
  if (LIKELY(!(value & field->more))) return value | field->literal;
  if (field->encoding == CHAR6) return (uint64_t)char6[value];
  value -= field->more;
  for (unsigned shift = field->width - 1;; shift += field->width - 1) {
    if (UNLIKELY(shift >= 64)) bitstream_reject(stream, "a number is too wide");
    uint64_t chunk = peek(stream, *bit);
    *bit += field->width;
    value |= (chunk & (field->more - 1)) << shift;
    if (!(chunk & field->more)) return value;
  }
}

static Field vbr_field(unsigned width) { return (Field){VBR, width, low_bits(width), BIT(width - 1), 0}; }

uint64_t bitstream_read_vbr(Bitstream *stream, unsigned width) {
  Field field = vbr_field(width);
  return read_field(stream, &stream->bit, &field);
}

/* The length of something whose items take `item_bits` or more each. */
static inline uint64_t read_length(const Bitstream *stream, uint64_t *bit, unsigned item_bits) {
  uint64_t length = read_field(stream, bit, &vbr6);
  if (length > UINT32_MAX - MAX_FIELDS || *bit + length * item_bits > stream->end)
    bitstream_reject(stream, "a record is longer than its block");
  return length;
}

static Field read_field_definition(Bitstream *stream) {
  if (read_fixed(stream, &stream->bit, 1))
    return (Field){.encoding = LITERAL, .literal = bitstream_read_vbr(stream, 8)};
  Encoding encoding = (Encoding)read_fixed(stream, &stream->bit, 3);
  uint64_t width = encoding == FIXED || encoding == VBR ? bitstream_read_vbr(stream, 5) : 0;
  if (encoding == LITERAL || encoding > BLOB || width > MAX_WIDTH || (encoding == VBR && width == 1))
    bitstream_reject(stream, "an abbreviation has an invalid field");
  if (encoding == CHAR6) return (Field){CHAR6, 6, 63, 63, 'a'}; /* Only the first letter takes the short way. */
  return encoding == VBR && width ? vbr_field((unsigned)width)
                                  : (Field){encoding, (uint32_t)width, low_bits((unsigned)width), 0, 0};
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
    if (!is_scalar(fields[i])) bitstream_reject(stream, "an abbreviation has an array or a blob out of place");
  Abbreviation *abbreviation = ARENA_NEW(stream->arena, Abbreviation);
  *abbreviation = (Abbreviation){scalars, fields, scalars < count ? &fields[count - 1] : NULL};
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

static __attribute__((noinline)) BitstreamEntry read_structure(Bitstream *stream, uint64_t id) {
  for (; id == DEFINE_ABBREVIATION; id = read_fixed(stream, &stream->bit, stream->id_width)) {
    const Abbreviation *abbreviation = read_abbreviation(stream);
    VEC_PUSH(stream->arena, &stream->abbreviations, abbreviation);
  }
  if (id == END_BLOCK) return BITSTREAM_END;
  if (id == ENTER_BLOCK) {
    uint64_t block = bitstream_read_vbr(stream, 8);
    stream->code = (uint32_t)MIN(block, UINT32_MAX);
    return BITSTREAM_BLOCK;
  }
  stream->bit -= stream->id_width;
  return bitstream_next(stream);
}

BitstreamEntry bitstream_next(Bitstream *stream) {
  uint64_t bit = stream->bit, id = read_fixed(stream, &bit, stream->id_width);
  stream->record_start = stream->bit;
  if (id == UNABBREVIATED) {
    stream->abbreviation = &unabbreviated;
    stream->code = (uint32_t)read_field(stream, &bit, &vbr6);
  } else if (id - FIRST_ABBREVIATION < stream->abbreviations.count) {
    stream->abbreviation = stream->abbreviations.items[id - FIRST_ABBREVIATION];
    stream->code = (uint32_t)read_field(stream, &bit, stream->abbreviation->fields);
  } else {
    if (id > UNABBREVIATED) bitstream_reject(stream, "a record has an undefined abbreviation");
    stream->bit = bit;
    return read_structure(stream, id);
  }
  stream->bit = bit;
  return BITSTREAM_RECORD;
}

static void read_blob(Bitstream *stream) {
  uint64_t length = read_length(stream, &stream->bit, 8), start = align_up(stream->bit, 32);
  stream->bit = align_up(start + length * 8, 32);
  if (stream->bit > stream->end) bitstream_reject(stream, "a blob is longer than its block");
  stream->blob = (String){(const char *)stream->bytes + start / 8, (size_t)length};
}

/* Reads all but the elements of an array, if there is one. Returns how many those are. */
static inline __attribute__((always_inline)) uint32_t read_head(Bitstream *stream) {
  const Abbreviation *abbreviation = stream->abbreviation;
  stream->operands.count = stream->taken = 0;
  VEC_RESERVE(stream->arena, &stream->operands, abbreviation->count);
  stream->operands.count = abbreviation->count - 1;
  uint64_t bit = stream->bit, *restrict operand = stream->operands.items;
  for (const Field *field = abbreviation->fields + 1, *end = field + stream->operands.count; field < end; field++)
    *operand++ = read_field(stream, &bit, field);
  bool has_array = abbreviation->element && abbreviation->element->encoding != BLOB;
  uint32_t count = has_array ? (uint32_t)read_length(stream, &bit, 1) : 0;
  stream->bit = bit;
  if (UNLIKELY(abbreviation->element && !has_array)) read_blob(stream);
  return count;
}

void bitstream_read_operands(Bitstream *stream) {
  uint32_t count = read_head(stream);
  if (!count) return;
  VEC_RESERVE(stream->arena, &stream->operands, count);
  uint64_t bit = stream->bit, *restrict operand = stream->operands.items + stream->operands.count,
           *end = operand + count;
  stream->operands.count += count;
  Field element = *stream->abbreviation->element;
  while (operand < end) *operand++ = read_field(stream, &bit, &element);
  stream->bit = bit;
}

void bitstream_skip_operands(Bitstream *stream) {
  uint32_t count = read_head(stream);
  uint64_t bit = stream->bit;
  while (count--) read_field(stream, &bit, stream->abbreviation->element);
  stream->bit = bit;
}

String bitstream_read_packed(Bitstream *stream, unsigned stride) {
  const Field *element = stream->abbreviation->element;
  uint64_t count = read_head(stream), bit = stream->bit, total = stream->operands.count + count;
  char *bytes = arena_allocate(stream->arena, total * stride + sizeof(uint64_t)), *next = bytes;
  for (uint64_t i = 0; i <= total; i++, next += stride) {
    uint64_t value = i < stream->operands.count ? stream->operands.items[i]
                     : i < total                ? read_field(stream, &bit, element)
                                                : 0;
    memcpy(next, &value, sizeof value);
  }
  stream->bit = bit;
  return (String){bytes, (size_t)(total * stride)};
}

Bitstream bitstream_enter(Bitstream *outer) {
  uint64_t width = bitstream_read_vbr(outer, 4);
  outer->bit = align_up(outer->bit, 32);
  uint64_t length = read_fixed(outer, &outer->bit, 32) * 32;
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
  while ((entry = bitstream_next(stream)) == BITSTREAM_BLOCK) bitstream_enter(stream);
  if (entry == BITSTREAM_RECORD) bitstream_read_operands(stream);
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
