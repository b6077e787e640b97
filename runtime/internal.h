/* What the runtime's files share. */
#ifndef BELAY_RUNTIME_INTERNAL_H
#define BELAY_RUNTIME_INTERNAL_H

#include "map_format.h"

#include <belay/runtime.h>
#include <string.h>

#pragma GCC visibility push(hidden)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The frame of the native stub, which ends at the caller's stack pointer. ANCHOR_REGISTERS, and the floats from
 * FIRST_ANCHOR_FLOAT on, are the DWARF numbers of the registers in it: all that the C convention preserves. */
#if defined __x86_64__ && defined _WIN32
enum { FRAME_POINTER = 6, STACK_POINTER = 7, RETURN_REGISTER = 16, DWARF_XMM0 = 17 };
enum { ANCHOR_FLOAT_COUNT = 10, FIRST_ANCHOR_FLOAT = DWARF_XMM0 + 6, ANCHOR_FLOAT_BYTES = 16 };
#define ANCHOR_REGISTERS                                                                                               \
  { 15, 14, 13, 12, 4, 5, 3, 6 }
struct belay_anchor {
  belay_anchor *previous; /* The anchor itself, once an exception has unlinked it. */
  char floats[ANCHOR_FLOAT_COUNT][ANCHOR_FLOAT_BYTES];
  void *padding, *registers[8];
  uintptr_t return_address;
};

/* Below it in the stub's frame are the arguments. */
enum { ANCHOR_OFFSET = 104 };
#elif defined __x86_64__
enum { FRAME_POINTER = 6, STACK_POINTER = 7, RETURN_REGISTER = 16 };
enum { ANCHOR_FLOAT_COUNT = 0, FIRST_ANCHOR_FLOAT = 0, ANCHOR_FLOAT_BYTES = 8 };
#define ANCHOR_REGISTERS                                                                                               \
  { 15, 14, 13, 12, 3, 6 }
struct belay_anchor {
  belay_anchor *previous;
  void *registers[6];
  uintptr_t return_address;
};
#elif defined __aarch64__
enum { FRAME_POINTER = 29, STACK_POINTER = 31, RETURN_REGISTER = 30 };
enum { ANCHOR_FLOAT_COUNT = 8, FIRST_ANCHOR_FLOAT = 64 + 8, ANCHOR_FLOAT_BYTES = 8 };
#define ANCHOR_REGISTERS                                                                                               \
  { 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29 }
struct belay_anchor {
  belay_anchor *previous;
  char floats[ANCHOR_FLOAT_COUNT][ANCHOR_FLOAT_BYTES];
  void *padding, *registers[11];
  uintptr_t return_address;
};
#elif defined __arm__
enum { FRAME_POINTER = 11, STACK_POINTER = 13, RETURN_REGISTER = 14 };
enum { ANCHOR_FLOAT_COUNT = 8, FIRST_ANCHOR_FLOAT = 256 + 8, ANCHOR_FLOAT_BYTES = 8 };
#define ANCHOR_REGISTERS                                                                                               \
  { 4, 5, 6, 7, 8, 9, 10, 11 }
struct belay_anchor {
  belay_anchor *previous;
  char floats[ANCHOR_FLOAT_COUNT][ANCHOR_FLOAT_BYTES];
  void *registers[8];
  uintptr_t return_address;
};
#else
#error "belay's runtime is for x86-64, AArch64 and ARMv7"
#endif

/* What belay_enter_fault links. Its registers are in the signal's context, and its return address is FAULT_ANCHOR. */
enum { FAULT_ANCHOR = 2 };
typedef struct FaultAnchor {
  belay_anchor anchor;
  void *signal_context;
} FaultAnchor;

/* Floating-point registers have high DWARF numbers, which this packs in after the others. */
enum { REGISTER_INDEX_LIMIT = 64 };
static inline unsigned register_index(uintptr_t dwarf) { return (unsigned)(dwarf < 32 ? dwarf : 32 + dwarf % 32); }

/* For numbers that may be wider than a pointer. */
uint64_t belay_take_leb(const uint8_t **next, bool is_signed);

static inline uintptr_t take_uleb(const uint8_t **next) {
  return __builtin_expect(**next < 0x80, 1) ? *(*next)++ : (uintptr_t)belay_take_leb(next, false);
}

/* On AArch64 a function may have signed the return address that it saved. */
static inline uintptr_t read_return_address(const char *place) {
  uintptr_t address;
  memcpy(&address, place, sizeof address);
#ifdef __aarch64__
  __asm__("mov x30, %0\n hint #7 // xpaclri\n mov %0, x30" : "+r"(address) : : "x30");
#endif
  return address;
}

/* ---- The registry ---- */

/* A table, and the address that its offsets count from. */
typedef struct Span {
  uintptr_t code;
  const CompactHeader *table;
} Span;

typedef struct Extent {
  const char *start, *end;
} Extent;

/* What the registry keeps apart. The first three are found by notes. */
typedef enum List { LIST_COMPACT, LIST_FAULTS, LIST_ADDRESSES, LIST_LLVM, LIST_IMAGES, LIST_COUNT } List;

/* The first of our notes at or after `next`, or NULL. LIST_COUNT stands for a note of any list. */
const CompactNote *belay_next_note(const char *next, const char *end, List list);

/* There may be maps in spite of an error. A walk then stops the program at each frame that they cannot describe. */
typedef struct Registration {
  belay_map_status status;
  belay_maps *maps;
  bool has_safepoints;
} Registration;

Registration belay_register_maps(belay_map_format format, const Extent *sections, size_t count);

/* What it means that an address has no map. */
typedef enum Coverage {
  COVERAGE_UNKNOWN,  /* It is in no image that has been searched. */
  COVERAGE_WHOLE,    /* It is native code. */
  COVERAGE_DOUBTFUL, /* Its image has no compact maps, and its file could not be searched for LLVM's. */
  COVERAGE_FAILED,   /* Its image has maps that are of no use. */
} Coverage;

/* What is known of an image besides its maps. An extent is empty where it has no such thing. */
typedef struct ImageFacts {
  Coverage coverage;
  Extent unwind_index, llvm_faults;
} ImageFacts;

/* NULL if memory runs out. belay_remove_maps takes it back. */
belay_maps *belay_register_image(uintptr_t low, uintptr_t high, const ImageFacts *facts);
const ImageFacts *belay_search_images(uintptr_t return_address);

/* Does for a walk what the program has left undone since it last loaded a library. Returns false if memory runs out. */
bool belay_search_new_images(void);

/* Between these two calls, no memory that a search could be reading is freed. */
void belay_begin_searches(void);
void belay_end_searches(void);

/* The only table of that list that could hold a return address. Its `table` is NULL if there is none. */
Span belay_search_maps(List list, uintptr_t return_address);

/* ---- LLVM's format ---- */

/* The tables and their array come from malloc. */
typedef struct Conversion {
  Span *spans;
  size_t count;
  bool has_unusable_frames;
} Conversion;

/* Adds a compact table for each function of a section that has none. Those that it made stay, even with an error. */
belay_map_status belay_convert_llvm_maps(Extent section, Conversion *conversion);

/* ---- Unwind tables ---- */

/* What a function's unwind table says of its frame at one call. */
typedef struct FrameRules {
  unsigned top_register, return_register;
  int32_t top;
  int32_t saved_at[REGISTER_INDEX_LIMIT]; /* From the top, by register_index; 0 if it is not saved. */
  bool is_signed, has_second_key;         /* Of the return address. */

  /* Where GCC has realigned a frame, or Windows has made one for an exception, its top is stored in it, and registers
   * are saved at offsets from a register. */
  bool is_top_indirect;
  unsigned base_register;
  uint64_t from_register;
} FrameRules;

enum { REMEMBERED_RULES_LIMIT = 4 };

typedef struct RuleReader {
  FrameRules rules, initial, remembered[REMEMBERED_RULES_LIMIT];
  unsigned remembered_count;
  const Extent *index;
  const uint8_t *next, *end;
  uintptr_t address, code_unit;
  int32_t data_unit;
} RuleReader;

/* Before a function's first call. With the `index` of its image, reading takes no lock; with NULL, the process's
 * unwinder is asked. */
static inline void start_reading_rules(RuleReader *reader, const Extent *index) {
  reader->next = NULL;
  reader->index = index;
}

/* Sets `rules` for a return address, which is later than the last one asked about. Returns false if the function has
 * no unwind table, or one that FrameRules cannot stand for. */
bool belay_read_frame_rules(RuleReader *reader, uintptr_t return_address);

/* The same, once, for the byte after the start of any instruction. */
bool belay_read_exact_rules(RuleReader *reader, uintptr_t address);

/* ---- The address map ---- */

/* The innermost source of the byte before an address, or NULL. Its table is left in `span`. */
const AddressSource *belay_find_source(uintptr_t return_address, Span *span);

#pragma GCC visibility pop

#endif
