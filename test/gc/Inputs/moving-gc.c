/* A tiny moving collector for test cases, driven by .llvm_stackmaps (version 3).
 *
 * gc_new(v)       a cell of 16 ints holding v, v+1, ... v+15; never collects
 * gc_collect()    moves every cell that a stack map names, fills all the old
 *                 cells with 0xdd, and leaves pointers outside the heap alone
 * gc_throw()      gc_collect(), then unwinds to the nearest cleanup landing pad
 *                 (personality __gcc_personality_v0) with &gc_exception
 *
 * Frames are walked with the system unwinder, so unwind tables must be right.
 * Exit status 90 means a malformed map.  With -DNO_MOVE nothing moves, which
 * checks a case's own arithmetic when it is compiled without statepoints. */
#define _GNU_SOURCE
#if defined(__arm__) && !defined(__clang__)
#pragma GCC optimize("unwind-tables")
#endif
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#if defined(__x86_64__)
enum { SP = 7 };
#elif defined(__aarch64__)
enum { SP = 31 };
#else
enum { SP = 13 };
#endif
enum { REGISTER = 1, DIRECT, INDIRECT, CONSTANT, CONSTANT_INDEX };
enum { CELLS = 4096, MAX_RECORDS = 4096, MAX_ROOTS = 1024 };

typedef struct _Unwind_Context Frame;
typedef struct {
  uint8_t kind, pad;
  uint16_t size, reg, pad2;
  int32_t offset;
} Location;
typedef struct {
  uint64_t id, frame_size;
  uintptr_t pc;
  unsigned count;
  const Location *at;
  const uint64_t *constants;
} Record;
typedef struct {
  int word[16];
} Cell;

static Record records[MAX_RECORDS];
static unsigned record_count;
static Cell heap[CELLS], *moved[CELLS];
static unsigned heap_start, heap_end, old_end;

static void die(const char *why) {
  fprintf(stderr, "moving-gc: %s\n", why);
  exit(90);
}

static void parse_maps(const uint8_t *p, const uint8_t *end) {
  while (p < end) { /* the linker joins one table for each object file */
    const uint32_t *head = (const uint32_t *)p;
    const uint64_t *function = (const uint64_t *)(p + 16);
    const uint64_t *constants = function + 3 * head[1];
    if (p[0] != 3) die("stack map version is not 3");
    p = (const uint8_t *)(constants + head[2]);
    for (uint32_t f = 0; f < head[1]; f++, function += 3)
      for (uint64_t n = 0; n < function[2]; n++) {
        if (record_count == MAX_RECORDS) die("too many records");
        Record *r = &records[record_count++];
        r->id = *(const uint64_t *)p;
        r->pc = (uintptr_t)function[0] + *(const uint32_t *)(p + 8);
#ifdef __arm__
        r->pc &= ~(uintptr_t)1;
#endif
        r->frame_size = function[1];
        r->count = *(const uint16_t *)(p + 14);
        r->at = (const Location *)(p + 16);
        r->constants = constants;
        p += (16 + 12 * r->count + 7) & ~7u;
        p += (4 + 4 * *(const uint16_t *)(p + 2) + 7) & ~7u;
      }
  }
}

static int first_object(struct dl_phdr_info *info, size_t size, void *bias) {
  (void)size;
  *(uintptr_t *)bias = info->dlpi_addr;
  return 1;
}

/* Finds the section by name, so the case need not export a symbol for it. */
__attribute__((constructor)) static void load_maps(void) {
  FILE *file = fopen("/proc/self/exe", "rb");
  if (!file || fseek(file, 0, SEEK_END)) die("cannot open the executable");
  size_t size = (size_t)ftell(file);
  char *image = malloc(size);
  rewind(file);
  if (!image || fread(image, 1, size, file) != size) die("cannot read the executable");
  fclose(file);
  uintptr_t bias = 0;
  dl_iterate_phdr(first_object, &bias);
  const ElfW(Ehdr) *elf = (const void *)image;
  const ElfW(Shdr) *section = (const void *)(image + elf->e_shoff);
  const char *names = image + section[elf->e_shstrndx].sh_offset;
  for (unsigned i = 0; i < elf->e_shnum; i++)
    if (!strcmp(names + section[i].sh_name, ".llvm_stackmaps")) {
      const uint8_t *start = (const uint8_t *)(bias + section[i].sh_addr);
      parse_maps(start, start + section[i].sh_size);
    }
  free(image);
}

static const Record *record_at(Frame *frame) {
  for (unsigned i = 0; i < record_count; i++)
    if (records[i].pc == (uintptr_t)_Unwind_GetIP(frame)) return &records[i];
  return NULL;
}

static uintptr_t register_value(Frame *frame, int reg) {
#ifndef __arm__
  if (reg == SP) return _Unwind_GetCFA(frame);
#endif
  return _Unwind_GetGR(frame, reg);
}

/* The value at a location; lane picks one pointer of a spilled vector. */
static uintptr_t read_word(Frame *frame, const Record *r, const Location *l, unsigned lane) {
  switch (l->kind) {
  case REGISTER: return register_value(frame, l->reg);
  case DIRECT: return register_value(frame, l->reg) + l->offset;
  case INDIRECT: return ((uintptr_t *)(register_value(frame, l->reg) + l->offset))[lane];
  case CONSTANT: return (uintptr_t)(intptr_t)l->offset;
  case CONSTANT_INDEX: return (uintptr_t)r->constants[l->offset];
  }
  die("unknown location kind");
  return 0;
}

static Cell *new_cell(void) {
  if (heap_end == CELLS) die("heap is full");
  return &heap[heap_end++];
}

void *gc_new(int value) {
  Cell *cell = new_cell();
  for (int i = 0; i < 16; i++) cell->word[i] = value + i;
  return cell;
}

static uintptr_t forward(uintptr_t base) {
  if (base < (uintptr_t)heap || base >= (uintptr_t)(heap + CELLS)) return base;
  if ((base - (uintptr_t)heap) % sizeof(Cell)) die("a base is not the start of a cell");
  unsigned i = (unsigned)((Cell *)base - heap);
  if (i < heap_start || i >= old_end) die("a stale reference is in a stack map");
  if (!moved[i]) *(moved[i] = new_cell()) = heap[i];
  return (uintptr_t)moved[i];
}

static _Unwind_Reason_Code move_frame(Frame *frame, void *unused) {
  static struct {
    const Location *l;
    unsigned lane;
    uintptr_t value;
  } root[MAX_ROOTS];
  const Record *r = record_at(frame);
  unsigned n = 0;
  (void)unused;
  if (!r) return _URC_NO_REASON;
  if (r->count < 3) die("a statepoint record lacks its three leading constants");
  /* Read every (base, derived) pair before writing any: pairs share slots. */
  for (unsigned i = 3 + r->at[2].offset; i + 1 < r->count; i += 2) {
    const Location *l = &r->at[i + 1];
    unsigned lanes = l->kind == INDIRECT ? l->size / sizeof(void *) : 1;
    for (unsigned lane = 0; lane < lanes; lane++) {
      uintptr_t base = read_word(frame, r, l - 1, lane), to = forward(base);
      if (to == base) continue;
      if (n == MAX_ROOTS) die("too many roots");
      root[n].l = l;
      root[n].lane = lane;
      root[n++].value = read_word(frame, r, l, lane) - base + to;
    }
  }
  while (n--) {
    const Location *l = root[n].l;
    if (l->kind == INDIRECT) ((uintptr_t *)(register_value(frame, l->reg) + l->offset))[root[n].lane] = root[n].value;
#ifndef __arm__
    else if (l->kind == REGISTER)
      _Unwind_SetGR(frame, l->reg, root[n].value);
#endif
    else
      die("a reference is in a place that cannot be updated");
  }
  return _URC_NO_REASON;
}

void gc_collect(void) {
#ifndef NO_MOVE
  old_end = heap_end;
  _Unwind_Backtrace(move_frame, NULL);
  memset(&heap[heap_start], 0xdd, (old_end - heap_start) * sizeof(Cell));
  heap_start = old_end;
#endif
}

struct _Unwind_Exception gc_exception;

static _Unwind_Reason_Code keep_going(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                      struct _Unwind_Exception *e, Frame *frame, void *arg) {
  (void)version, (void)class, (void)e, (void)frame, (void)arg;
  if (actions & _UA_END_OF_STACK) die("no landing pad took the exception");
  return _URC_NO_REASON;
}

void gc_throw(void) {
  gc_collect();
  _Unwind_ForcedUnwind(&gc_exception, keep_going, NULL);
  die("unwinding failed");
}
