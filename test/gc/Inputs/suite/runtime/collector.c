/* A precise copying collector for x86-64 and AArch64 Linux. Of the compiled code it knows only
 * .llvm_stackmaps (version 3) and the unwind tables.
 *
 * GC_MODE=normal  two large semispaces (the default)
 * GC_MODE=stress  every allocation and poll moves everything; old spaces become inaccessible
 * GC_MODE=mixed   like stress, but every few hundred bytes, so that the fast paths run too
 * GC_MODE=never   one huge space, for timing code that has no stack maps */
#define _GNU_SOURCE
#define COLLECTOR
#include "managed.h"

#include <elf.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unwind.h>

#define FATAL(...) (fprintf(stderr, "gc: " __VA_ARGS__), fputc('\n', stderr), exit(70))

#if defined __x86_64__
enum { DWARF_SP = 7, RETURN_ADDRESS_BYTES = 8 };
static bool is_callee_saved(int reg) { return reg == 3 || reg == 6 || (reg >= 12 && reg <= 15); }
#elif defined __aarch64__
enum { DWARF_SP = 31, RETURN_ADDRESS_BYTES = 0 };
static bool is_callee_saved(int reg) { return (reg >= 19 && reg <= 29) || (reg >= 72 && reg <= 79); }
#endif

static struct {
  uint64_t collections;
  uint64_t roots, register_roots, derived_roots; /* Stack roots moved: all, and two subsets. */
  uint64_t missized_frames;                      /* Frames that differ in size from what their stack map states. */
} stats;

/* ---- Stack maps ---- */

enum { REGISTER = 1, DIRECT, INDIRECT, CONSTANT, CONSTANT_INDEX };
enum { DEOPT_COUNT = 2, FIRST_DEOPT = 3 }; /* Positions in a statepoint's location list. */

typedef struct {
  uint8_t version, pad[3];
  uint32_t functions, constants, records;
} MapHeader;
typedef struct {
  uint64_t address, stack_size, records;
} MapFunction;
typedef struct {
  uint8_t kind, pad;
  uint16_t size, reg, pad2;
  int32_t offset;
} Location;
typedef struct {
  uint64_t id;
  uint32_t offset;
  uint16_t pad, count;
  Location at[];
} MapRecord;

typedef struct {
  uintptr_t pc;
  uint64_t stack_size;
  const MapRecord *record;
  const uint64_t *constants;
} Safepoint;

static Safepoint *safepoints;
static size_t safepoint_count;

static const char *align8(const void *p) { return (const char *)(((uintptr_t)p + 7) & -8); }

/* Indexes the stack map of one object file and returns its end. */
static const char *parse_blob(const MapHeader *header) {
  if (header->version != 3) FATAL("stack map version %d", header->version);
  const MapFunction *functions = (const MapFunction *)(header + 1);
  const uint64_t *constants = (const uint64_t *)(functions + header->functions);
  const char *next = (const char *)(constants + header->constants);
  size_t total = safepoint_count + header->records;
  safepoints = realloc(safepoints, (total + 1) * sizeof *safepoints);
  for (const MapFunction *f = functions; f < functions + header->functions; f++)
    for (uint64_t i = 0; i < f->records; i++) {
      const MapRecord *record = (const MapRecord *)next;
      if (safepoint_count == total) FATAL("functions own more records than the header counts");
      if (record->count < FIRST_DEOPT || record->at[DEOPT_COUNT].kind != CONSTANT)
        FATAL("record at %#lx is not a statepoint's", f->address + record->offset);
      safepoints[safepoint_count++] = (Safepoint){f->address + record->offset, f->stack_size, record, constants};
      const uint16_t *live_outs = (const uint16_t *)align8(record->at + record->count);
      next = align8(live_outs + 2 + 2 * live_outs[1]);
    }
  if (safepoint_count != total) FATAL("functions own fewer records than the header counts");
  return next;
}

static int compare_pc(const void *a, const void *b) {
  uintptr_t x = ((const Safepoint *)a)->pc, y = ((const Safepoint *)b)->pc;
  return (x > y) - (x < y);
}

/* No global symbol marks the section, so look it up in the (position-independent) executable. */
static void load_stack_maps(void) {
  extern const char __ehdr_start[];
  FILE *file = fopen("/proc/self/exe", "rb");
  if (!file || fseek(file, 0, SEEK_END)) FATAL("cannot read the executable");
  size_t file_size = ftell(file);
  char *image = mmap(0, file_size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  if (image == MAP_FAILED) FATAL("cannot map the executable");
  const Elf64_Ehdr *elf = (const Elf64_Ehdr *)image;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + elf->e_shoff);
  const char *names = image + sections[elf->e_shstrndx].sh_offset;
  for (const Elf64_Shdr *s = sections; s < sections + elf->e_shnum; s++) {
    if (strcmp(names + s->sh_name, ".llvm_stackmaps") != 0) continue;
    const char *next = (const char *)s->sh_addr;
    if (elf->e_type == ET_DYN) next += (uintptr_t)__ehdr_start;
    for (const char *end = next + s->sh_size; next < end;)
      next = *next ? parse_blob((const MapHeader *)next) : next + 8; /* Zeros are padding. */
  }
  munmap(image, file_size);
  fclose(file);
  qsort(safepoints, safepoint_count, sizeof *safepoints, compare_pc);
}

/* ---- Stack walking ---- */

typedef struct {
  struct _Unwind_Context *context;
  const Safepoint *safepoint;
} Frame;

typedef struct {
  void (*visit)(Frame);
  uintptr_t first_pc;    /* Return address into the innermost managed frame; 0 once reached. */
  uintptr_t expected_sp; /* Where the previous frame's stated size puts this one, or 0. */
  bool complete;
} Walk;

int main(int, char **);

/* Every frame between the runtime's entry point and main is managed and must have a record. */
static _Unwind_Reason_Code walk_step(struct _Unwind_Context *context, void *argument) {
  Walk *walk = argument;
  Safepoint key = {.pc = _Unwind_GetIP(context)};
  if (walk->first_pc && key.pc != walk->first_pc) return _URC_NO_REASON;
  walk->first_pc = 0;
  uintptr_t sp = _Unwind_GetCFA(context);
  stats.missized_frames += walk->expected_sp && walk->expected_sp != sp;
  if (_Unwind_GetRegionStart(context) == (uintptr_t)main) {
    walk->complete = true;
    return _URC_END_OF_STACK;
  }
  const Safepoint *found = bsearch(&key, safepoints, safepoint_count, sizeof key, compare_pc);
  if (!found) FATAL("no stack map record for return address %#lx", key.pc);
  walk->expected_sp = found->stack_size == UINT64_MAX ? 0 : sp + found->stack_size + RETURN_ADDRESS_BYTES;
  walk->visit((Frame){context, found});
  return _URC_NO_REASON;
}

static void walk_stack(void *return_address, void (*visit)(Frame)) {
  Walk walk = {.visit = visit, .first_pc = (uintptr_t)return_address};
  _Unwind_Backtrace(walk_step, &walk);
  if (!walk.complete) FATAL("the unwind tables do not lead back to main");
}

static uint64_t read_register(Frame frame, int reg) {
  if (reg == DWARF_SP) return _Unwind_GetCFA(frame.context); /* The callee's CFA is our SP. */
  if (!is_callee_saved(reg)) FATAL("DWARF register %d does not survive a call", reg);
  return _Unwind_GetGR(frame.context, reg);
}

static char *address_of(Frame frame, const Location *at) { return (char *)read_register(frame, at->reg) + at->offset; }

/* Reads up to 8 bytes; `lane` selects an element of a vector. */
static uint64_t read_location(Frame frame, const Location *at, int lane) {
  uint64_t value = 0;
  switch (at->kind) {
  case REGISTER: return read_register(frame, at->reg);
  case DIRECT: return (uintptr_t)address_of(frame, at);
  case INDIRECT: memcpy(&value, address_of(frame, at) + 8 * lane, at->size < 8 ? at->size : 8); return value;
  case CONSTANT: return (int64_t)at->offset;
  case CONSTANT_INDEX: return frame.safepoint->constants[at->offset];
  default: FATAL("location kind %d", at->kind);
  }
}

/* ---- Copying ---- */

char *volatile gc_top;
char *gc_limit;
volatile int gc_poll_requested;
Ref gc_exception;

typedef struct {
  const char *name;
  size_t spaces, space_bytes; /* The spaces are used in rotation. */
  size_t refill_bytes;        /* Handed to the inline allocator by each slow path. */
  bool strict;                /* Every slow path collects, and idle spaces are inaccessible. */
} Mode;

static const Mode modes[] = {
    {"normal", 2, 32 << 20, 32 << 10, false},
    {"stress", 61, 1 << 20, 0, true},
    {"mixed", 61, 1 << 20, 296, true},
    {"never", 1, (size_t)3 << 30, 32 << 10, false},
};

static Mode mode;
static char *arena, *space, *to_space, *to_top;

static bool within(uint64_t p, const char *start, size_t bytes) { return p - (uintptr_t)start < bytes; }

/* Returns the new address of the object at `address`, which may also be null or static. */
static uint64_t forward(uint64_t address) {
  if (!within(address, space, gc_top - space)) {
    if (within(address, arena, mode.spaces * mode.space_bytes)) FATAL("stale reference %#lx", address);
    return address;
  }
  Header *object = (Header *)address;
  if (within(*object, to_space, to_top - to_space)) return *object;
  if ((uint16_t)*object != HEADER_MAGIC) FATAL("%#lx is not the start of an object", address);
  size_t words = HEADER_WORDS(*object);
  Header *copy = (Header *)to_top;
  for (size_t i = 0; i < words; i++) copy[i] = object[i];
  to_top += 8 * words;
  return *object = (uintptr_t)copy;
}

typedef struct {
  char *slot;
  int reg;
  uint64_t value;
} Update; /* No slot means a register. */

static Update updates[1 << 16];
static size_t update_count;

static void plan_update(char *slot, int reg, uint64_t base, uint64_t derived) {
  uint64_t moved = forward(base);
  if (moved == base) return;
  if (update_count == sizeof updates / sizeof *updates) FATAL("too many roots in one frame");
  updates[update_count++] = (Update){slot, reg, derived + (moved - base)};
  stats.roots++;
  stats.register_roots += !slot;
  stats.derived_roots += derived != base;
}

static void plan_pair(Frame frame, const Location *base, const Location *derived) {
  if (derived->kind == CONSTANT || derived->kind == CONSTANT_INDEX) return;
  bool in_memory = derived->kind == INDIRECT;
  if (in_memory ? !derived->size || derived->size % 8 : derived->kind != REGISTER || derived->size != 8)
    FATAL("root of kind %d and size %d", derived->kind, derived->size);
  if (base->kind < CONSTANT && base->size != derived->size) FATAL("base and derived differ in size");
  for (int lane = 0; lane < derived->size / 8; lane++)
    plan_update(in_memory ? address_of(frame, derived) + 8 * lane : 0, derived->reg, read_location(frame, base, lane),
                read_location(frame, derived, lane));
}

/* Reads all of a frame's roots before writing any: a location may occur in several pairs. */
static void relocate_frame(Frame frame) {
  const MapRecord *record = frame.safepoint->record;
  const Location *at = record->at + FIRST_DEOPT + record->at[DEOPT_COUNT].offset;
  const Location *end = record->at + record->count;
  update_count = 0;
  while (at < end)
    if (at->kind == DIRECT) { /* An alloca in "gc-live": unpaired, holds one reference. */
      uint64_t *slot = (uint64_t *)address_of(frame, at++);
      plan_update((char *)slot, 0, *slot, *slot);
    } else {
      if (at + 1 == end) FATAL("base without a derived pointer");
      plan_pair(frame, at, at + 1);
      at += 2;
    }
  for (const Update *u = updates; u < updates + update_count; u++)
    if (u->slot)
      memcpy(u->slot, &u->value, 8);
    else
      _Unwind_SetGR(frame.context, u->reg, u->value); /* Writes to where a callee saved it. */
}

static void protect(char *start, int access) {
  if (mode.strict && mprotect(start, mode.space_bytes, access)) FATAL("mprotect failed");
}

static NOINLINE void collect(void *return_address) {
  __builtin_unwind_init(); /* Give every callee-saved register a slot that is reloaded on return. */
  if (mode.spaces == 1) FATAL("out of memory");
  to_space = to_top = arena + ++stats.collections % mode.spaces * mode.space_bytes;
  protect(to_space, PROT_READ | PROT_WRITE);
  walk_stack(return_address, relocate_frame);
  gc_exception = (Ref)forward((uintptr_t)gc_exception);
  for (Header *scan = (Header *)to_space; scan < (Header *)to_top; scan += HEADER_WORDS(*scan))
    for (size_t i = 1; i <= HEADER_REFS(*scan); i++) scan[i] = forward(scan[i]);
  if (mode.strict) memset(space, 0xdb, gc_top - space);
  protect(space, PROT_NONE);
  space = to_space;
  gc_top = gc_limit = to_top;
}

static Ref refill(size_t bytes, void *return_address) {
  size_t wanted = bytes + mode.refill_bytes;
  if (mode.strict || gc_top + wanted > space + mode.space_bytes) collect(return_address);
  if (gc_top + wanted > space + mode.space_bytes) FATAL("out of memory");
  if (mode.strict) gc_poll_requested = 1;
  char *object = memset(gc_top, 0, wanted);
  gc_top = object + bytes;
  gc_limit = object + wanted;
  return object;
}

/* ---- Entry points for managed code ---- */

Ref gc_alloc_slow(uint64_t bytes) { return refill(bytes, __builtin_return_address(0)); }

Box gc_box(int64_t value) {
  Box result = (Box)gc_top;
  if (gc_top + sizeof *result > gc_limit)
    result = refill(sizeof *result, __builtin_return_address(0));
  else
    gc_top += sizeof *result;
  result->header = HEADER(0, 2);
  result->value = value;
  return result;
}

void gc_poll_slow(void) {
  collect(__builtin_return_address(0));
  gc_poll_requested = !mode.refill_bytes;
}

static uint64_t deopt_digest;

static void digest_frame(Frame frame) {
  const MapRecord *record = frame.safepoint->record;
  const Location *at = record->at + FIRST_DEOPT, *end = at + record->at[DEOPT_COUNT].offset;
  if (at == end) return;
  uint64_t types = read_location(frame, at++, 0);
  for (; at < end && types; at++, types >>= 4) {
    uint64_t value = read_location(frame, at, 0);
    int type = types & 15;
    if (type == DEOPT_BOX)
      value = value ? unbox((Ref)value) : 0;
    else if (type != DEOPT_64_BITS)
      value &= ((uint64_t)1 << (4 << type)) - 1; /* The bits above a narrow value are unspecified. */
    deopt_digest = mix(deopt_digest, value);
  }
  if (at < end || types) FATAL("wrong number of deopt values");
}

uint64_t gc_deopt_digest(void) {
  if (mode.strict) collect(__builtin_return_address(0));
  deopt_digest = 0;
  walk_stack(__builtin_return_address(0), digest_frame);
  return deopt_digest;
}

/* A `landingpad token` yields no exception pointer, so the thrown object travels in a global. */
void gc_throw(Ref exception) {
  static struct _Unwind_Exception carrier;
  gc_exception = exception;
  _Unwind_RaiseException(&carrier);
  FATAL("uncaught exception");
}

void report(const char *label, int64_t value) {
  if (mode.strict) collect(__builtin_return_address(0));
  printf("%s %ld\n", label, value);
}

void check_failed(int line) { FATAL("check failed at line %d", line); }

static void create_heap(const char *name) {
  for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
    if (!strcmp(name, modes[i].name)) mode = modes[i];
  if (!mode.name) FATAL("unknown GC_MODE %s", name);
  size_t bytes = mode.spaces * mode.space_bytes;
  arena = mmap(0, bytes, mode.strict ? PROT_NONE : PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (arena == MAP_FAILED) FATAL("cannot map the heap");
  if (!mode.strict) { /* Take the page faults before the clock starts. */
    madvise(arena, bytes, MADV_HUGEPAGE);
    for (size_t i = 0; i < bytes; i += 4096) arena[i] = 0;
  }
  gc_top = gc_limit = space = arena;
  protect(space, PROT_READ | PROT_WRITE);
  gc_poll_requested = mode.spaces > 1;
}

int main(int argc, char **argv) {
  if (argc != 2) FATAL("usage: [GC_MODE=normal|stress|mixed|never] %s SIZE", argv[0]);
  create_heap(getenv("GC_MODE") ? getenv("GC_MODE") : "normal");
  load_stack_maps();
  printf("size %ld\n", atol(argv[1]));
  clock_t start = clock();
  managed_main(atol(argv[1]));
  fprintf(stderr,
          "gc: collections=%lu roots=%lu register_roots=%lu derived_roots=%lu "
          "missized_frames=%lu cpu_us=%ld\n",
          stats.collections, stats.roots, stats.register_roots, stats.derived_roots, stats.missized_frames,
          clock() - start);
  return 0;
}
