/* A frame, as a walk has it. */
#ifndef BELAY_RUNTIME_FRAME_H
#define BELAY_RUNTIME_FRAME_H

#include "internal.h"

#pragma GCC visibility push(hidden)

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* It points into itself, and so is never copied. */
typedef struct FrameRegisters {
  uintptr_t return_address;
  char *stack_pointer;
  void **homes[REGISTER_INDEX_LIMIT]; /* Where each register's value is kept; NULL if calls do not preserve it. */

  /* A signal has stopped it, at the instruction that starts one byte before `return_address`. */
  bool is_interrupted;
  char *return_place; /* Where the return address was read from, */
  uintptr_t callee;   /* and what that frame's own was; 0 for an anchor. */

  /* It has a mark if this is its stack pointer. The mark's address is in `mark_home`, unless it is being handled. */
  char *marked_at;
  void **mark_home;
} FrameRegisters;

void belay_open_anchor(FrameRegisters *frame, belay_anchor *anchor);
void belay_open_signal(FrameRegisters *frame, void *signal_context);

/* Goes on to the caller, once the homes of the saved registers have been noted. */
ALWAYS_INLINE void leave_frame(FrameRegisters *frame, char *top, char *return_place) {
  frame->callee = frame->return_address;
  frame->return_address = read_return_address(frame->return_place = return_place);
  frame->stack_pointer = top;
  frame->is_interrupted = false;
}

/* ---- Managed frames ---- */

/* A safepoint's shape, decoded. */
typedef struct Shape {
  const uint8_t *encoding, *heap, *saves;
  CompactFrame layout;
  uint32_t registers, slots, pairs, details;
} Shape;

struct belay_frame {
  const Shape *shape;
  FrameRegisters registers;

  /* Where the deopt value after the last one read is, so that reading them in order is linear. NULL at first. */
  const uint8_t *next_value;
  size_t next_value_index;
};

/* Returns false if that list has no safepoint there. The shape lasts as long as its code. */
bool belay_find_shape(List list, uintptr_t return_address, Shape *shape);

ALWAYS_INLINE char *value_of(const belay_frame *frame, unsigned reg) {
  return reg == STACK_POINTER ? frame->registers.stack_pointer : *frame->registers.homes[reg];
}

ALWAYS_INLINE CompactSave save_at(const Shape *shape, size_t index) {
  CompactSave save;
  memcpy(&save, shape->saves + index * sizeof save, sizeof save);
  return save;
}

typedef struct Place {
  unsigned kind, reg;
  bool is_narrow;
  int64_t value;
} Place;

static inline Place take_place(const uint8_t **next) {
  uintptr_t head = take_uleb(next), reg = head >> COMPACT_KIND_BITS;
  Place place = {head % (1 << COMPACT_KIND_BITS), register_index(reg & ~COMPACT_NARROW), reg & COMPACT_NARROW, 0};
  if (place.kind != COMPACT_REGISTER) place.value = (int64_t)belay_take_leb(next, true);
  return place;
}

/* Where a register's or an indirect location's value is kept; or the value of a direct one. */
ALWAYS_INLINE void *address_of(const belay_frame *frame, Place place) {
  void **home = frame->registers.homes[place.reg];
  return place.kind == COMPACT_REGISTER ? (void *)home : (char *)*home + place.value;
}

/* For a shape of LIST_FAULTS: from its instruction to where the code goes on. */
intptr_t belay_fault_distance(const Shape *shape);

/* ---- Other frames ---- */

/* Gives a marked frame its own return address and frame pointer back. Returns false if it is not one. */
bool belay_pass_mark(FrameRegisters *frame);

/* Goes on to the caller, unless the rules are of no use. */
bool belay_pass_by_rules(FrameRegisters *frame, const FrameRules *rules);

enum { NATIVE_FRAME_BITS = 3 };

/* What a walk remembers of native frames. All but the rules start zeroed. */
typedef struct NativeFrames {
  bool has_searched_images, is_in_signal;
  uintptr_t addresses[1 << NATIVE_FRAME_BITS];
  FrameRules rules[1 << NATIVE_FRAME_BITS];
} NativeFrames;

/* For a frame that has no map. Goes on to its caller, or finds new maps; either way the walk then looks again. Returns
 * false if the walk must go on from the anchor before, and stops the program if the frame should have had a map. */
bool belay_pass_native_frame(FrameRegisters *frame, NativeFrames *known, bool has_called_entry);

/* A coroutine's stack may end with a made-up return address. No call comes before that, and no frame lies behind it. */
bool belay_follows_call(uintptr_t address);

#pragma GCC visibility pop

#endif
