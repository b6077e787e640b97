/* Reads the shapes of frames from ARM's exception index (EHABI, sections 6, 7 and 10.3). */
#include "internal.h"

#ifdef __arm__

typedef struct IndexEntry {
  uint32_t function, contents;
} IndexEntry;

/* The C library's look-up. */
const IndexEntry *__gnu_Unwind_Find_exidx(uintptr_t address, int *count); /* NOLINT(bugprone-reserved-identifier) */

enum { CANNOT_UNWIND = 1, FIRST_DOUBLE = 256, FINISH = 0xb0 };
#define IS_INLINE 0x80000000U

/* Bytes, taken from the top of each word down. */
typedef struct Opcodes {
  const uint32_t *words;
  unsigned next, end;
} Opcodes;

static uintptr_t follow(const uint32_t *distance) { return (uintptr_t)distance + ((int32_t)(*distance << 1) >> 1); }

static unsigned take_opcode(Opcodes *opcodes) {
  if (opcodes->next == opcodes->end) return FINISH;
  unsigned position = opcodes->next++;
  return opcodes->words[position / 4] >> (24 - position % 4 * 8) & 0xff;
}

static bool find_opcodes(const Extent *index, uintptr_t return_address, Opcodes *opcodes) {
  int count = index ? (int)((size_t)(index->end - index->start) / sizeof(IndexEntry)) : 0;
  const IndexEntry *entry =
      index ? (const IndexEntry *)index->start : __gnu_Unwind_Find_exidx(return_address - 1, &count);
  if (!entry || !count) return false;
  for (; count > 1; count -= count / 2) entry += follow(&entry[count / 2].function) < return_address ? count / 2 : 0;
  if (entry->contents == CANNOT_UNWIND || follow(&entry->function) >= return_address) return false;
  const uint32_t *words = entry->contents & IS_INLINE ? &entry->contents : (const uint32_t *)follow(&entry->contents);
  if (!(*words & IS_INLINE))
    *opcodes = (Opcodes){words + 1, 1, 4 + 4 * (words[1] >> 24)}; /* After a personality. */
  else if (*words >> 24 & 0xf)
    *opcodes = (Opcodes){words, 2, 4 + 4 * (*words >> 16 & 0xff)};
  else
    *opcodes = (Opcodes){words, 1, 4};
  return true;
}

/* While the opcodes run, `top` is the virtual stack pointer, and `saved` says which of `saved_at` are set. */
static void pop(FrameRules *rules, uint64_t *saved, unsigned first_dwarf, uint32_t mask, int size) {
  for (; mask; mask &= mask - 1, rules->top += size) {
    unsigned index = register_index(first_dwarf + (unsigned)__builtin_ctz(mask));
    rules->saved_at[index] = rules->top;
    *saved |= (uint64_t)1 << index;
  }
}

static uint32_t run_of(unsigned count_less_one) { return (2U << count_less_one) - 1; }

static bool run_opcode(FrameRules *rules, uint64_t *saved, unsigned code, Opcodes *opcodes) {
  if (code < 0x80) {
    rules->top += (int32_t)((code & 0x3f) * 4 + 4) * (code < 0x40 ? 1 : -1);
  } else if (code < 0x90) {
    pop(rules, saved, 4, (code & 0xf) << 8 | take_opcode(opcodes), 4);
  } else if (code < 0xa0 && !*saved) {
    rules->top_register = code & 0xf;
    rules->top = 0;
  } else if (code >= 0xa0 && code < FINISH) {
    pop(rules, saved, 4, run_of(code & 7) | (code & 8 ? 1U << (RETURN_REGISTER - 4) : 0), 4);
  } else if (code == 0xb1) {
    pop(rules, saved, 0, take_opcode(opcodes), 4);
  } else if (code == 0xb2) {
    rules->top += 0x204;
    for (unsigned shift = 2, byte = 0x80; byte & 0x80 && shift < 32; shift += 7) {
      byte = take_opcode(opcodes);
      rules->top += (int32_t)((byte & 0x7f) << shift);
    }
  } else if (code == 0xc8 || code == 0xc9) {
    unsigned range = take_opcode(opcodes);
    pop(rules, saved, FIRST_DOUBLE + (code == 0xc8 ? 16 : 0) + (range >> 4), run_of(range & 0xf), 8);
  } else if ((code & 0xf8) == 0xd0) {
    pop(rules, saved, FIRST_DOUBLE + 8, run_of(code & 7), 8);
  } else {
    return false;
  }
  return true;
}

bool belay_read_frame_rules(RuleReader *reader, uintptr_t return_address) {
  Opcodes opcodes;
  if (!find_opcodes(reader->index, return_address, &opcodes)) return false;
  FrameRules *rules = &reader->rules;
  *rules = (FrameRules){.top_register = STACK_POINTER, .return_register = RETURN_REGISTER};
  uint64_t saved = 0;
  for (unsigned code; (code = take_opcode(&opcodes)) != FINISH;)
    if (!run_opcode(rules, &saved, code, &opcodes)) return false;
  for (; saved; saved &= saved - 1) rules->saved_at[__builtin_ctzll(saved)] -= rules->top;
  return true;
}

#endif
