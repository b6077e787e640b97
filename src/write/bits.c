#include "write/bits.h"

#include "read/bitcode/format.h"

enum { OUTER_ID_WIDTH = 2, ID_WIDTH = 3, WORTH_PACKING = 6 };

/* Up to 32 bits. */
static inline void put(BitWriter *writer, uint64_t bits, unsigned width) {
  writer->pending |= bits << writer->pending_count;
  writer->pending_count += width;
  if (writer->pending_count < 32) return;
  buffer_put32(writer->out, (uint32_t)writer->pending);
  writer->pending >>= 32;
  writer->pending_count -= 32;
}

static inline void put_vbr(BitWriter *writer, uint64_t number, unsigned width) {
  uint64_t more = BIT(width - 1);
  for (; number >= more; number >>= width - 1) put(writer, (number & (more - 1)) | more, width);
  put(writer, number, width);
}

void bits_put_vbr(BitWriter *writer, uint64_t number, unsigned width) { put_vbr(writer, number, width); }
void bits_align(BitWriter *writer) { put(writer, 0, -writer->pending_count % 32); }

static void put_id(BitWriter *writer, unsigned id) { put(writer, id, writer->depth ? ID_WIDTH : OUTER_ID_WIDTH); }

static void define_field(BitWriter *writer, Encoding encoding, unsigned width) {
  put(writer, encoding << 1, 4);
  if (width) bits_put_vbr(writer, width, 5);
}

/* An abbreviation for a code and `count` numbers, and then bytes. Returns its id. */
static uint8_t define_abbreviation(BitWriter *writer, unsigned count, Encoding rest) {
  put_id(writer, DEFINE_ABBREVIATION);
  bits_put_vbr(writer, 1 + count + (rest == ARRAY ? 2 : 1), 5);
  for (unsigned i = 0; i <= count; i++) define_field(writer, VBR, 6);
  define_field(writer, rest, 0);
  if (rest == ARRAY) define_field(writer, FIXED, 8);
  return writer->blocks[writer->depth - 1].next_id++;
}

/* The abbreviation for letters comes first, since some records must not have a definition between them. */
void bits_enter_block(BitWriter *writer, uint32_t id) {
  if (!writer->out) return;
  put_id(writer, ENTER_BLOCK);
  bits_put_vbr(writer, id, 8);
  bits_put_vbr(writer, ID_WIDTH, 4);
  bits_align(writer);
  put(writer, 0, 32); /* For its length. */
  writer->blocks[writer->depth++] = (BitBlock){.start = writer->out->size, .next_id = FIRST_ABBREVIATION};
  define_abbreviation(writer, 1, ARRAY);
}

void bits_leave_block(BitWriter *writer) {
  if (!writer->out) return;
  put_id(writer, END_BLOCK);
  bits_align(writer);
  size_t start = writer->blocks[--writer->depth].start;
  uint32_t words = (uint32_t)((writer->out->size - start) / 4);
  memcpy(writer->out->bytes + start - sizeof words, &words, sizeof words);
}

static inline uint64_t operand_at(String operands, unsigned stride, size_t index) {
  uint64_t word = 0;
  memcpy(&word, operands.bytes + index * stride, stride);
  return word;
}

/* Names and strings are most of what is long: a number, and then letters, which take 12 bits each as numbers. */
static inline void put_operands(BitWriter *writer, uint32_t code, String operands, unsigned stride) {
  size_t count = operands.length / stride, letters = 1;
  while (letters < count && (stride == 1 || operand_at(operands, stride, letters) - 32 < 224)) letters++;
  bool is_text = count >= WORTH_PACKING && letters == count;
  put_id(writer, is_text ? FIRST_ABBREVIATION : UNABBREVIATED);
  put_vbr(writer, code, 6);
  if (is_text) put_vbr(writer, operand_at(operands, stride, 0), 6);
  put_vbr(writer, count - is_text, 6);
  for (size_t i = is_text; i < count; i++)
    is_text ? put(writer, operand_at(operands, stride, i), 8) : put_vbr(writer, operand_at(operands, stride, i), 6);
}

void bits_put_record(BitWriter *writer, uint32_t code, const uint64_t *operands, size_t count) {
  if (writer->out)
    put_operands(writer, code, (String){(const char *)operands, count * sizeof *operands}, sizeof *operands);
}

void bits_put_packed(BitWriter *writer, uint32_t code, String operands, unsigned stride) {
  if (writer->out) put_operands(writer, code, operands, stride);
}

void bits_put_blob(BitWriter *writer, uint32_t code, const uint64_t *operands, unsigned count, String blob) {
  if (!writer->out) return;
  put_id(writer, define_abbreviation(writer, count, BLOB));
  bits_put_vbr(writer, code, 6);
  for (unsigned i = 0; i < count; i++) bits_put_vbr(writer, operands[i], 6);
  bits_put_vbr(writer, blob.length, 6);
  bits_align(writer);
  buffer_put_string(writer->out, blob);
  buffer_put_zeros(writer->out, -blob.length % 4);
}
