#include "write/writer.h"

uint32_t catalog_enter(Catalog *catalog, Arena *arena, String key) {
  uint32_t place = table_find(&catalog->places, key);
  if (place != TABLE_ABSENT) return place;
  key = arena_copy_string(arena, key);
  *table_enter(&catalog->places, arena, key) = catalog->keys.count;
  VEC_PUSH(arena, &catalog->keys, key);
  return catalog->keys.count - 1;
}

void write_letters(Writer *writer, String text) {
  for (size_t i = 0; i < text.length; i++) write_word(writer, (uint8_t)text.bytes[i]);
}

String write_take(Writer *writer, uint32_t start) {
  String record = {(const char *)&writer->words.items[start], (writer->words.count - start) * sizeof(uint64_t)};
  writer->words.count = start;
  return record;
}

void write_taken(Writer *writer, String record) {
  const uint64_t *words = (const uint64_t *)(const void *)record.bytes;
  bits_put_record(&writer->bits, (uint32_t)words[0], words + 1, record.length / sizeof *words - 1);
}

void write_end(Writer *writer, uint32_t start) { write_taken(writer, write_take(writer, start)); }

void write_text(Writer *writer, uint32_t code, String text) { bits_put_packed(&writer->bits, code, text, 1); }

void write_each(Writer *writer, BlockId block, const IrStringList *records) {
  if (!records->count) return;
  bits_enter_block(&writer->bits, block);
  VEC_FOR_EACH (record, records) write_taken(writer, *record);
  bits_leave_block(&writer->bits);
}

void write_wide(Writer *writer, const uint64_t *words, uint32_t bits) {
  for (uint32_t i = 0; i * 64 < bits; i++)
    write_word(writer, bits_encode_signed(bits < 64 ? (uint64_t)sign_extend(words[i], bits) : words[i]));
}
