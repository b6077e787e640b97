/* All that the runtime asks of the operating system. Only the files system_NAME.c include its headers. */
#ifndef BELAY_RUNTIME_SYSTEM_H
#define BELAY_RUNTIME_SYSTEM_H

#include "internal.h"

#pragma GCC visibility push(hidden)

/* A thread that needs both takes them in this order. */
typedef enum LockName { LOCK_IMAGES, LOCK_REGISTRY, LOCK_COUNT } LockName;

void belay_lock(LockName name);
void belay_unlock(LockName name);

/* Ends the process with a message, for a walk that could only go on by losing roots. */
_Noreturn void belay_stop_walk(uintptr_t return_address, const char *reason);

/* The executable, or a shared library. */
typedef struct LoadedImage {
  uintptr_t low, high;
  uint64_t unloads; /* How many images have been unloaded. After another, these addresses may mean anything. */
  Extent notes;     /* Holds the notes of its tables, perhaps among others. */
  Extent unwind_index;
  const void *own; /* The system's description. */
} LoadedImage;

/* No image comes or goes meanwhile. A JIT's memory is not among them. */
void belay_visit_images(void (*visit)(const LoadedImage *image, void *context), void *context);

/* Changes whenever an image is loaded or unloaded. */
uint64_t belay_image_generation(void);

/* Where an image has LLVM's maps. A linker may keep those that are writable apart from the others. */
typedef struct LlvmSections {
  enum { SECTIONS_KNOWN, SECTIONS_STRIPPED, SECTIONS_UNREADABLE } outcome;
  size_t count;
  Extent items[4];
  Extent faults;
} LlvmSections;

LlvmSections belay_find_llvm_sections(const LoadedImage *image);

/* Where a signal's context keeps the address of the instruction, and a register by its register_index: any general
 * one, or one of an anchor's floats. NULL for the others. */
uintptr_t *belay_signal_address(void *signal_context);
void **belay_signal_register(void *signal_context, unsigned index);

#ifdef _WIN32
/* A row of .pdata. These count from a `base`. */
typedef struct FunctionEntry {
  uint32_t start, end, unwind_info;
} FunctionEntry;

/* That of the function that has an address, or NULL. */
const FunctionEntry *belay_find_function(uintptr_t address, const uint8_t **base);
#endif

#ifdef __APPLE__
/* ---- Compact unwind tables. An image's `unwind_index` starts at its Mach-O header. ---- */

typedef struct UnwindSections {
  const char *image;
  const uint8_t *frames; /* __eh_frame, or NULL. */
  const void *table;     /* __unwind_info, or NULL. */
} UnwindSections;

/* `index` is as a RuleReader has it. Returns false if the address is in no image, as a JIT's code is not. */
bool belay_find_unwind_sections(const Extent *index, uintptr_t address, UnwindSections *sections);

/* Either the rules have been set, or DWARF's `entry` has them, or nothing is known. */
typedef struct CompactFinding {
  bool has_rules;
  const uint8_t *entry;
  const char *function;
} CompactFinding;

CompactFinding belay_read_compact_frame(const UnwindSections *sections, uintptr_t address, FrameRules *rules);
#endif

#pragma GCC visibility pop

#endif
