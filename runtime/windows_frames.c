/* Reads the shapes of frames from Windows' unwind tables, as Microsoft's "x64 exception handling" has them. */
#include "system.h"

#ifdef _WIN32

typedef struct UnwindInfo {
  uint8_t version_and_flags, prologue_size, step_count, frame;
  uint16_t steps[]; /* The prologue's, last first: where each ends, what it does, and a detail. Some have operands. */
} UnwindInfo;

enum { IS_CHAINED = 4 << 3, LONGEST_CHAIN = 32 };
enum { PUSH, ALLOCATE_LARGE, ALLOCATE_SMALL, SET_FRAME_POINTER, SAVE, SAVE_FAR, EPILOGUE };
enum { SAVE_VECTOR = 8, SAVE_VECTOR_FAR, PUSH_MACHINE_FRAME };

static unsigned dwarf_number(unsigned reg) {
  static const uint8_t first[] = {0, 2, 1, 3, 7, 6, 4, 5};
  return reg < COUNT_OF(first) ? first[reg] : reg;
}

/* Until the rules are closed, `saved_at` and `top` count from where the frame's fixed part starts. */
typedef struct Undoing {
  FrameRules *rules;
  uint64_t saved;
  int32_t bias; /* From the top's register to that place. */
} Undoing;

static void note_save(Undoing *undoing, unsigned dwarf, uint32_t offset) {
  undoing->saved |= (uint64_t)1 << register_index(dwarf);
  undoing->rules->saved_at[register_index(dwarf)] = (int32_t)offset;
}

static void undo_push(Undoing *undoing, unsigned dwarf) {
  note_save(undoing, dwarf, (uint32_t)undoing->rules->top);
  undoing->rules->top += 8;
}

static unsigned operand_words(uint16_t step) {
  static const uint8_t counts[16] = {
      [ALLOCATE_LARGE] = 1, [SAVE] = 1, [SAVE_FAR] = 2, [SAVE_VECTOR] = 1, [SAVE_VECTOR_FAR] = 2};
  unsigned operation = step >> 8 & 15;
  return counts[operation] + (operation == ALLOCATE_LARGE && step >> 12);
}

static bool undo_step(Undoing *undoing, const UnwindInfo *info, const uint16_t *step) {
  FrameRules *rules = undoing->rules;
  unsigned detail = *step >> 12, words = operand_words(*step);
  uint32_t near = words == 1 ? step[1] : 0, far = words == 2 ? step[1] | (uint32_t)step[2] << 16 : 0;
  switch (*step >> 8 & 15) {
  case PUSH: undo_push(undoing, dwarf_number(detail)); return true;
  case ALLOCATE_LARGE: rules->top += (int32_t)(8 * near + far); return true;
  case ALLOCATE_SMALL: rules->top += (int32_t)(8 * detail + 8); return true;
  case SET_FRAME_POINTER:
    rules->top_register = dwarf_number(info->frame & 15);
    undoing->bias = -(info->frame & ~15);
    rules->top = 0;
    return true;
  case SAVE:
  case SAVE_FAR: note_save(undoing, dwarf_number(detail), 8 * near + far); return true;
  case SAVE_VECTOR:
  case SAVE_VECTOR_FAR: note_save(undoing, DWARF_XMM0 + detail, 16 * near + far); return true;
  case EPILOGUE: return true;
  case PUSH_MACHINE_FRAME: /* What an interrupt leaves: perhaps a code, the return address, two words, and the top. */
    rules->top += (int32_t)(8 * detail);
    undo_push(undoing, RETURN_REGISTER);
    rules->top += 16;
    return rules->is_top_indirect = true;
  default: return false;
  }
}

static bool undo_prologue(Undoing *undoing, const uint8_t *base, const FunctionEntry *entry, uintptr_t address) {
  uintptr_t offset = address - (uintptr_t)(base + entry->start);
  for (int length = 0; length < LONGEST_CHAIN; length++, offset = UINTPTR_MAX) {
    const UnwindInfo *info = (const UnwindInfo *)(base + entry->unwind_info);
    for (const uint16_t *step = info->steps; step < info->steps + info->step_count; step += 1 + operand_words(*step))
      if ((offset >= info->prologue_size || (*step & 0xff) <= offset) && !undo_step(undoing, info, step)) return false;
    if (!(info->version_and_flags & IS_CHAINED)) return true;
    entry = (const FunctionEntry *)(info->steps + ((info->step_count + 1) & ~1));
  }
  return false;
}

static int32_t number_at(const uint8_t *code, bool is_wide) {
  int32_t number = (int8_t)*code;
  if (is_wide) memcpy(&number, code, sizeof number);
  return number;
}

static bool leaves_function(const uint8_t *code, const uint8_t *base, const FunctionEntry *entry) {
  enum {
    RET_N = 0xc2,
    RET,
    JMP = 0xe9,
    JMP_SHORT = 0xeb,
    REP = 0xf3,
    GROUP_FIVE = 0xff,
    JMP_INDIRECT = 4,
    REX_W = 0x48
  };
  if (*code == JMP || *code == JMP_SHORT) {
    const uint8_t *target = code + (*code == JMP ? 5 : 2) + number_at(code + 1, *code == JMP);
    return target <= base + entry->start || target >= base + entry->end;
  }
  if (*code == GROUP_FIVE) return code[1] >> 3 == JMP_INDIRECT;
  if ((*code & ~7) == REX_W) return code[1] == GROUP_FIVE && (code[2] >> 3 & 7) == JMP_INDIRECT;
  return *code == RET || *code == RET_N || (*code == REP && code[1] == RET);
}

/* No table describes an epilogue. Once it has moved the stack pointer, it is known by having only pops left. */
static bool finish_epilogue(Undoing *undoing, const uint8_t *base, const FunctionEntry *entry, const uint8_t *code) {
  enum { REX_B = 0x41, POP = 0x58 };
  for (; (code[*code == REX_B] & ~7) == POP; code += 1 + (*code == REX_B))
    undo_push(undoing, dwarf_number(*code == REX_B ? 8U + (code[1] & 7) : *code & 7U));
  return leaves_function(code, base, entry);
}

static Undoing begin(RuleReader *reader) {
  reader->rules = (FrameRules){.top_register = STACK_POINTER, .return_register = RETURN_REGISTER};
  return (Undoing){.rules = &reader->rules};
}

static void close_rules(Undoing *undoing) {
  FrameRules *rules = undoing->rules;
  if (rules->is_top_indirect) {
    rules->base_register = rules->top_register;
    rules->from_register = undoing->saved;
  } else {
    undo_push(undoing, RETURN_REGISTER);
  }
  for (unsigned i = 0; i < REGISTER_INDEX_LIMIT; i++)
    if (undoing->saved >> i & 1) rules->saved_at[i] += rules->is_top_indirect ? undoing->bias : -rules->top;
  rules->top += undoing->bias;
}

bool belay_read_frame_rules(RuleReader *reader, uintptr_t return_address) {
  const uint8_t *base;
  const FunctionEntry *entry = belay_find_function(return_address - 1, &base);
  Undoing undoing = begin(reader);
  if (!entry || !undo_prologue(&undoing, base, entry, return_address)) return false;
  close_rules(&undoing);
  return true;
}

/* A function that has no entry has no frame. */
bool belay_read_exact_rules(RuleReader *reader, uintptr_t address) {
  const uint8_t *base, *code = (const uint8_t *)(address - 1);
  const FunctionEntry *entry = belay_find_function((uintptr_t)code, &base);
  Undoing undoing = begin(reader);
  if (entry && !finish_epilogue(&undoing, base, entry, code)) {
    undoing = begin(reader);
    if (!undo_prologue(&undoing, base, entry, (uintptr_t)code)) return false;
  }
  close_rules(&undoing);
  return true;
}

#endif
