/* Reads the shapes of frames from __unwind_info, into which Apple's linkers turn compact unwind tables. The format is
 * that of <mach-o/compact_unwind_encoding.h>. What it says of a function holds at its calls. */
#include "system.h"

#ifdef __APPLE__

typedef struct Header {
  uint32_t version, common_encodings, common_count, personalities, personality_count, index, index_count;
} Header;

/* The last one only says where the code ends. */
typedef struct IndexRow {
  uint32_t function, page, exception_tables;
} IndexRow;

/* A row of a regular page is a function and its encoding. One of a compressed page has the number of an encoding in
 * its top byte, and counts from the page's first function. */
typedef struct Page {
  uint32_t kind;
  uint16_t rows, row_count, encodings, encoding_count;
} Page;

enum { TABLE_VERSION = 1, COMPRESSED_PAGE = 3, MODE_SHIFT = 24 };

typedef struct Entry {
  uint32_t function, encoding;
} Entry;

static const uint32_t *words_at(const void *base, uint32_t offset) {
  return (const uint32_t *)((const char *)base + offset);
}
static uint32_t field(uint32_t word, unsigned shift, unsigned bits) { return word >> shift & ((1U << bits) - 1); }

/* The last of some rows of `width` words whose first, under `mask`, is at most `offset`; or the first row. */
static const uint32_t *search(const uint32_t *row, size_t count, size_t width, uint32_t mask, uint32_t offset) {
  for (; count > 1; count -= count / 2)
    if ((row[count / 2 * width] & mask) <= offset) row += count / 2 * width;
  return row;
}

static Entry find_entry(const Header *header, uintptr_t offset) {
  if (header->version != TABLE_VERSION || !header->index_count || offset > UINT32_MAX) return (Entry){0};
  const IndexRow *index = (const IndexRow *)search(words_at(header, header->index), header->index_count,
                                                   sizeof *index / sizeof(uint32_t), UINT32_MAX, (uint32_t)offset);
  if (!index->page || offset < index->function) return (Entry){0};
  const Page *page = (const Page *)words_at(header, index->page);
  const uint32_t *rows = words_at(page, page->rows);
  if (page->kind != COMPRESSED_PAGE)
    return *(const Entry *)search(rows, page->row_count, 2, UINT32_MAX, (uint32_t)offset);
  uint32_t row = *search(rows, page->row_count, 1, 0xffffff, (uint32_t)offset - index->function), number = row >> 24;
  return (Entry){index->function + field(row, 0, 24),
                 number < header->common_count ? words_at(header, header->common_encodings)[number]
                                               : words_at(page, page->encodings)[number - header->common_count]};
}

static void use_frame_record(FrameRules *rules) {
  rules->top_register = FRAME_POINTER;
  rules->top = 16;
  rules->saved_at[FRAME_POINTER] = -16;
  rules->saved_at[RETURN_REGISTER] = -8;
}

#ifdef __x86_64__
enum { MODE_FRAME_POINTER = 1, MODE_SMALL, MODE_LARGE, MODE_DWARF };

static bool decode(uint32_t encoding, const char *function, FrameRules *rules) {
  uint8_t numbered[] = {3, 12, 13, 14, 15, FRAME_POINTER};
  uint32_t mode = field(encoding, MODE_SHIFT, 4), words = field(encoding, 16, 8);
  if (mode == MODE_FRAME_POINTER) { /* Five slots, the first of which is `words` below the record. */
    for (unsigned slot = 0; slot < 5; slot++) {
      uint32_t number = field(encoding, 3 * slot, 3);
      if (number > COUNT_OF(numbered)) return false;
      if (number) rules->saved_at[numbered[number - 1]] = -16 - 8 * ((int32_t)words - (int32_t)slot);
    }
    use_frame_record(rules);
    return true;
  }
  uint32_t count = field(encoding, 10, 3), order = field(encoding, 0, 10), digits[COUNT_OF(numbered)];
  if ((mode != MODE_SMALL && mode != MODE_LARGE) || count > COUNT_OF(numbered)) return false;
  rules->saved_at[RETURN_REGISTER] = -8;
  rules->top = 8 * (int32_t)words;
  if (mode == MODE_LARGE) { /* The size is in the instruction that makes the room. */
    memcpy(&rules->top, function + words, sizeof rules->top);
    rules->top += 8 * (int32_t)field(encoding, 13, 3);
  }
  for (uint32_t i = count; i--; order /= COUNT_OF(numbered) - i) digits[i] = order % (COUNT_OF(numbered) - i);
  for (uint32_t i = 0; i < count; i++) { /* Each digit chooses among the registers that are left. */
    rules->saved_at[numbered[digits[i]]] = -8 - 8 * (int32_t)(count - i);
    memmove(numbered + digits[i], numbered + digits[i] + 1, COUNT_OF(numbered) - 1 - digits[i]);
  }
  return true;
}
#else
enum { MODE_STACK_POINTER = 2, MODE_DWARF, MODE_FRAME_POINTER };

/* A bit stands for each pair of registers that is saved, from the top down. */
static bool decode(uint32_t encoding, const char *function, FrameRules *rules) {
  static const uint8_t firsts[] = {19, 21, 23, 25, 27, [8] = 72, 74, 76, 78};
  (void)function;
  uint32_t mode = field(encoding, MODE_SHIFT, 4);
  rules->top = 16 * (int32_t)field(encoding, 12, 12);
  if (mode == MODE_FRAME_POINTER) use_frame_record(rules);
  int32_t offset = mode == MODE_FRAME_POINTER ? -16 : 0;
  for (unsigned bit = 0; bit < COUNT_OF(firsts); bit++)
    for (unsigned i = 0; i < 2 && firsts[bit] && field(encoding, bit, 1); i++)
      rules->saved_at[register_index(firsts[bit] + i)] = offset -= 8;
  return mode == MODE_FRAME_POINTER || mode == MODE_STACK_POINTER;
}
#endif

CompactFinding belay_read_compact_frame(const UnwindSections *sections, uintptr_t address, FrameRules *rules) {
  Entry entry = sections->table ? find_entry(sections->table, address - (uintptr_t)sections->image) : (Entry){0};
  const char *function = sections->image + entry.function;
  if (field(entry.encoding, MODE_SHIFT, 4) == MODE_DWARF && sections->frames)
    return (CompactFinding){.entry = sections->frames + field(entry.encoding, 0, 24), .function = function};
  *rules = (FrameRules){.top_register = STACK_POINTER, .return_register = RETURN_REGISTER};
  return (CompactFinding){.has_rules = decode(entry.encoding, function, rules)};
}

#endif
