/* Mutations of bitcode: the file is copied record by record, and one record is changed on the way. The copy has
 * abbreviations only for its blobs, and lacks the blocks that belay never reads. */
#include "mutate.h"

#include "read/bitcode/decoder.h"
#include "support/buffer.h"

enum { ID_WIDTH = 5, MAX_DEPTH = 8 };
enum { END, ENTER, DEFINE, PLAIN, FIRST_DEFINED };

typedef struct Copier {
  Input *input;
  BlockInfo info;
  Buffer out;
  uint64_t bit;
  size_t count, chosen; /* Of the records that are worth changing. */
} Copier;

static void put_fixed(Copier *copier, uint64_t value, unsigned width) {
  uint64_t word;
  buffer_put_zeros(&copier->out, copier->bit / 8 + sizeof word - copier->out.size);
  memcpy(&word, copier->out.bytes + copier->bit / 8, sizeof word);
  word |= value << copier->bit % 8;
  memcpy(copier->out.bytes + copier->bit / 8, &word, sizeof word);
  copier->bit += width;
}

static void put_vbr(Copier *copier, uint64_t value, unsigned width) {
  for (uint64_t more = BIT(width - 1); value >= more; value /= more) put_fixed(copier, value % more | more, width);
  put_fixed(copier, value, width);
}

static void align(Copier *copier) { copier->bit = align_up(copier->bit, 32); }

static void put_record(Copier *copier, Record record) {
  put_fixed(copier, PLAIN, ID_WIDTH);
  put_vbr(copier, record.code, 6);
  put_vbr(copier, record.count, 6);
  for (uint32_t i = 0; i < record.count; i++) put_vbr(copier, record.operands[i], 6);
}

/* All but the blob goes in its abbreviation, as literals. */
static void put_blob(Copier *copier, Record record, String blob, unsigned id) {
  enum { BLOB_FIELD = 5 << 1 };
  put_fixed(copier, DEFINE, ID_WIDTH);
  put_vbr(copier, record.count + 2, 5);
  for (uint32_t i = 0; i <= record.count; i++) {
    put_fixed(copier, 1, 1);
    put_vbr(copier, i ? record.operands[i - 1] : record.code, 8);
  }
  put_fixed(copier, BLOB_FIELD, 4);
  put_fixed(copier, id % BIT(ID_WIDTH), ID_WIDTH);
  put_vbr(copier, blob.length, 6);
  align(copier);
  for (size_t i = 0; i < blob.length; i++) put_fixed(copier, (uint8_t)blob.bytes[i], 8);
  align(copier);
}

static uint64_t change_operand(Input *input, uint64_t operand) {
  switch (input_random(input, 8)) {
  case 0: return operand ^ BIT(input_random(input, 64));
  case 1: return BIT(input_random(input, 64)) - input_random(input, 2);
  case 2: return operand ^ BIT(input_random(input, 8));
  case 3:
  case 4: return input_random(input, 16);
  default: return operand + input_random(input, 7) - 3;
  }
}

/* `other` is an earlier record of the block. */
static void put_changed(Copier *copier, Record record, Record other) {
  Input *input = copier->input;
  switch (input_random(input, 16)) {
  case 0: return;
  case 1: put_record(copier, other); break;
  case 2: record = other; break;
  case 3: record.code = (uint32_t)input_random(input, 70); break;
  case 4: record.count -= record.count > 0; break;
  case 5: record.operands[record.count++] = input_random(input, 16); break;
  default: {
    uint64_t *operand = &record.operands[input_random(input, MAX(record.count, 1))];
    *operand = change_operand(input, *operand);
  }
  }
  put_record(copier, record);
}

static void copy_block(Copier *copier, Bitstream *outer, unsigned depth);

static void copy_entries(Copier *copier, Bitstream *stream, uint32_t id, unsigned depth) {
  bool is_dull = id == BLOCK_METADATA_KINDS || id == BLOCK_BUNDLE_TAGS;
  unsigned next_id = FIRST_DEFINED, seen = 0;
  Record other = {0};
  for (BitstreamEntry entry; (entry = bitstream_next(stream)) != BITSTREAM_END;) {
    if (entry == BITSTREAM_BLOCK) {
      copy_block(copier, stream, depth + 1);
      continue;
    }
    stream->blob = (String){0};
    bitstream_read_operands(stream);
    VEC_PUSH(stream->arena, &stream->operands, 0); /* Room for one more. */
    Record record = decoder_keep_record(stream);
    record.count--;
    bool is_stale = id == BLOCK_METADATA && (record.code == 38 || record.code == 39); /* An index of bit offsets. */
    if (is_stale) continue;
    if (!input_random(copier->input, ++seen)) other = record;
    if (stream->blob.bytes)
      put_blob(copier, record, stream->blob, next_id++);
    else if (!is_dull && copier->count++ == copier->chosen)
      put_changed(copier, record, other);
    else
      put_record(copier, record);
  }
}

static void copy_block(Copier *copier, Bitstream *outer, unsigned depth) {
  enum { IDENTIFICATION = 13, VALUE_NAMES = 14, SYMBOL_TABLE = 25 };
  uint32_t id = outer->code;
  Bitstream block = bitstream_enter(outer);
  if (id == BLOCK_INFO) bitstream_read_block_info(block, &copier->info);
  if (id == BLOCK_INFO || id == IDENTIFICATION || id == VALUE_NAMES || id >= SYMBOL_TABLE || depth > MAX_DEPTH) return;
  put_fixed(copier, ENTER, depth ? ID_WIDTH : 2);
  put_vbr(copier, id, 8);
  put_vbr(copier, ID_WIDTH, 4);
  align(copier);
  size_t length_at = (size_t)(copier->bit / 8);
  put_fixed(copier, 0, 32);
  copy_entries(copier, &block, id, depth);
  put_fixed(copier, END, ID_WIDTH);
  align(copier);
  uint32_t words = (uint32_t)((copier->bit / 8 - length_at) / 4 - 1);
  memcpy(copier->out.bytes + length_at, &words, sizeof words);
}

static Copier copy_file(Input *input, Arena *arena, size_t chosen) {
  Copier copier = {.input = input, .out.arena = arena, .bit = 32, .chosen = chosen};
  Buffer padded = {.arena = arena};
  buffer_put(&padded, input->bytes, input->size);
  buffer_put_zeros(&padded, 16);
  buffer_put(&copier.out, input->bytes, 4);
  Bitstream file = bitstream_open((String){(const char *)padded.bytes, input->size}, &copier.info, arena);
  while (file.bit + 64 < file.end && bitstream_next(&file) == BITSTREAM_BLOCK) copy_block(&copier, &file, 0);
  put_fixed(&copier, 0, 0);
  return copier;
}

static size_t rewrite(Input *input, Arena *arena) {
  if (TRAP_CAUGHT(arena->trap)) return 0;
  size_t count = copy_file(input, arena, SIZE_MAX).count;
  if (!count) return 0;
  /* Bodies come last, and deserve more than their share. */
  size_t first = input_random(input, count), second = input_random(input, count);
  Copier copier = copy_file(input, arena, MAX(first, second));
  size_t size = (size_t)(copier.bit / 8);
  if (size > input->limit) return 0;
  memcpy(input->bytes, copier.out.bytes, size);
  return size;
}

size_t mutate_bitcode(Input *input) {
  if (!input_random(input, 8)) { /* For the abbreviations, and the blobs. Bitcode cannot bear a shift. */
    input->bytes[input_random(input, input->size)] ^= (uint8_t)BIT(input_random(input, 8));
    return input->size;
  }
  Trap trap = {0};
  Arena arena = {.trap = &trap};
  size_t size = rewrite(input, &arena);
  arena_release(&arena);
  return size;
}
