/* LLVM's bitstream container: blocks of records, whose fields are packed as abbreviations say. */
#ifndef BELAY_READ_BITCODE_BITSTREAM_H
#define BELAY_READ_BITCODE_BITSTREAM_H

#include "support/vec.h"

typedef struct Abbreviation Abbreviation;
typedef VEC(const Abbreviation *) AbbreviationVec;

enum { BLOCK_INFO = 0, BLOCK_ID_LIMIT = 32 };

/* The abbreviations that every block of an id starts with. */
typedef struct BlockInfo {
  AbbreviationVec abbreviations[BLOCK_ID_LIMIT];
} BlockInfo;

/* A cursor in one block. Copying it remembers a place; give the copy an arena of its thread with bitstream_resume. */
typedef struct Bitstream {
  const uint8_t *bytes; /* Followed by padding. */
  uint64_t bit, end;
  uint32_t id_width;
  AbbreviationVec abbreviations;
  const BlockInfo *info;
  Arena *arena;

  /* The record at hand, or the block that starts here. */
  uint32_t code;
  uint64_t record_start;
  const Abbreviation *abbreviation;
  VEC(uint64_t) operands;
  uint32_t taken; /* How many of them bitstream_take has given out. */
  String blob;
} Bitstream;

typedef enum BitstreamEntry { BITSTREAM_END, BITSTREAM_BLOCK, BITSTREAM_RECORD } BitstreamEntry;

_Noreturn void bitstream_reject(const Bitstream *stream, const char *what);

/* The stream of what follows the magic number. */
Bitstream bitstream_open(String source, const BlockInfo *info, Arena *arena);
Bitstream bitstream_resume(const Bitstream *place, Arena *arena);

/* Sets `code`. After a block, call bitstream_enter; after a record, one of the three functions that follow. */
BitstreamEntry bitstream_next(Bitstream *stream);
void bitstream_read_operands(Bitstream *stream);
void bitstream_skip_operands(Bitstream *stream);

/* The operands as little-endian numbers of `stride` bytes, and then one zero of that size which is not counted. */
String bitstream_read_packed(Bitstream *stream, unsigned stride);

/* As bitstream_next, but reads a record's operands too. */
BitstreamEntry bitstream_read_entry(Bitstream *stream);

/* The block's own stream. The outer one moves past it. */
Bitstream bitstream_enter(Bitstream *outer);

/* Reads the next record, passing over blocks. Returns false at the end. */
bool bitstream_next_record(Bitstream *stream);

void bitstream_read_block_info(Bitstream block, BlockInfo *info);

/* `count` operands from the next one on, as bytes. */
String bitstream_take_string(Bitstream *stream, uint64_t count);

static inline uint32_t bitstream_remaining(const Bitstream *stream) { return stream->operands.count - stream->taken; }

static inline uint64_t bitstream_take(Bitstream *stream) {
  if (UNLIKELY(stream->taken >= stream->operands.count)) bitstream_reject(stream, "a record is too short");
  return stream->operands.items[stream->taken++];
}

/* Records grow at their ends from release to release, so an operand that is not there is 0. */
static inline uint64_t bitstream_take_optional(Bitstream *stream) {
  return bitstream_remaining(stream) ? bitstream_take(stream) : 0;
}

static inline uint64_t bitstream_take_below(Bitstream *stream, uint64_t limit) {
  uint64_t operand = bitstream_take(stream);
  if (UNLIKELY(operand >= limit)) bitstream_reject(stream, "an operand is out of range");
  return operand;
}

/* Signed numbers have their sign in the lowest bit. */
static inline uint64_t bitstream_decode_signed(uint64_t operand) {
  return !(operand & 1) ? operand >> 1 : operand == 1 ? BIT(63) : -(operand >> 1);
}

/* A number outside any record, in chunks of `width` bits. */
uint64_t bitstream_read_vbr(Bitstream *stream, unsigned width);

#endif
