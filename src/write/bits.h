/* Writes LLVM's bitstream container: blocks of records. */
#ifndef BELAY_WRITE_BITS_H
#define BELAY_WRITE_BITS_H

#include "support/buffer.h"

enum { BITS_MOST_DEPTH = 4 };

typedef struct BitBlock {
  size_t start;
  uint8_t next_id; /* Of abbreviations. */
} BitBlock;

/* With no `out`, nothing is written. */
typedef struct BitWriter {
  Buffer *out;
  uint64_t pending;
  unsigned pending_count, depth;
  BitBlock blocks[BITS_MOST_DEPTH];
} BitWriter;

void bits_put_vbr(BitWriter *writer, uint64_t number, unsigned width);
void bits_align(BitWriter *writer);

void bits_enter_block(BitWriter *writer, uint32_t id);
void bits_leave_block(BitWriter *writer);

void bits_put_record(BitWriter *writer, uint32_t code, const uint64_t *operands, size_t count);

/* The operands are little-endian numbers of `stride` bytes. */
void bits_put_packed(BitWriter *writer, uint32_t code, String operands, unsigned stride);

void bits_put_blob(BitWriter *writer, uint32_t code, const uint64_t *operands, unsigned count, String blob);

/* Signed numbers have their sign in the lowest bit. */
static inline uint64_t bits_encode_signed(uint64_t word) { return (int64_t)word < 0 ? -word << 1 | 1 : word << 1; }

#endif
