/* What the runtime's files share. */
#ifndef BELAY_RUNTIME_INTERNAL_H
#define BELAY_RUNTIME_INTERNAL_H

#include "map_format.h"

#include <belay/runtime.h>
#include <string.h>

#pragma GCC visibility push(hidden)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The frame of the native stub, which ends at the caller's stack pointer. ANCHOR_REGISTERS and ANCHOR_FLOATS give
 * the DWARF numbers of the registers in it: all that the C convention preserves. */
#if defined __x86_64__
enum { STACK_POINTER = 7, ANCHOR_FLOAT_COUNT = 0, FIRST_ANCHOR_FLOAT = 0 };
#define ANCHOR_REGISTERS                                                                                               \
  { 15, 14, 13, 12, 3, 6 }
struct belay_anchor {
  belay_anchor *previous;
  void *registers[6];
  uintptr_t return_address;
};
#elif defined __aarch64__
enum { STACK_POINTER = 31, ANCHOR_FLOAT_COUNT = 8, FIRST_ANCHOR_FLOAT = 64 + 8 };
#define ANCHOR_REGISTERS                                                                                               \
  { 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29 }
struct belay_anchor {
  belay_anchor *previous;
  char floats[ANCHOR_FLOAT_COUNT][8];
  void *padding, *registers[11];
  uintptr_t return_address;
};
#elif defined __arm__
enum { STACK_POINTER = 13, ANCHOR_FLOAT_COUNT = 8, FIRST_ANCHOR_FLOAT = 256 + 8 };
#define ANCHOR_REGISTERS                                                                                               \
  { 4, 5, 6, 7, 8, 9, 10, 11 }
struct belay_anchor {
  belay_anchor *previous;
  char floats[ANCHOR_FLOAT_COUNT][8];
  void *registers[8];
  uintptr_t return_address;
};
#else
#error "belay's runtime is for x86-64, AArch64 and ARMv7"
#endif

/* Floating-point registers have high DWARF numbers, which this packs in after the others. */
enum { REGISTER_INDEX_LIMIT = 64 };
static inline unsigned register_index(uintptr_t dwarf) { return (unsigned)(dwarf < 32 ? dwarf : 32 + dwarf % 32); }

static inline uintptr_t take_uleb(const uint8_t **next) {
  uintptr_t value = *(*next)++;
  if (__builtin_expect(value < 0x80, 1)) return value;
  value &= 0x7f;
  for (unsigned shift = 7;; shift += 7) {
    uintptr_t byte = *(*next)++;
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
}

/* For numbers that may be wider than a pointer. */
uint64_t belay_take_leb(const uint8_t **next, bool is_signed);

/* ---- The registry ---- */

/* A table, and the address that its offsets count from. */
typedef struct Span {
  uintptr_t code;
  const CompactHeader *table;
} Span;

/* Between these two calls, no memory that a search could be reading is freed. */
void belay_begin_searches(void);
void belay_end_searches(void);

/* The only table of that format that could hold a return address. Its `table` is NULL if there is none. */
Span belay_search_maps(belay_map_format format, uintptr_t return_address);

/* ---- LLVM's format ---- */

/* Makes a compact table for each function of a section. Both the tables and the array come from malloc, and are
 * returned even with an error. */
belay_map_status belay_convert_llvm_maps(const void *section, size_t size, Span **spans, size_t *count);

/* What a function's unwind table says of its frame at one call. */
typedef struct FrameRules {
  unsigned top_register, return_register;
  intptr_t top;
  intptr_t saved_at[REGISTER_INDEX_LIMIT]; /* From the top, by register_index; 0 if it is not saved. */
} FrameRules;

enum { REMEMBERED_RULES_LIMIT = 4 };

/* Zeroed before a function's first call. */
typedef struct RuleReader {
  FrameRules rules, initial, remembered[REMEMBERED_RULES_LIMIT];
  unsigned remembered_count;
  const uint8_t *next, *end;
  uintptr_t address, code_unit;
  intptr_t data_unit;
} RuleReader;

/* Sets `rules` for a return address, which is later than the last one asked about. Returns false if the function has
 * no unwind table, or one that a CompactFrame cannot stand for. */
bool belay_read_frame_rules(RuleReader *reader, uintptr_t return_address);

#pragma GCC visibility pop

#endif
