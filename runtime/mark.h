/* Marked frames.
 *
 * The call that such a frame waits for returns to belay_mark_landing, with the frame pointer's register pointing to a
 * mark, which holds what those two were. So the mark is found with no table, on whichever thread the stack runs, and by
 * any unwinder: to one that follows frame pointers it is just another frame record. */
#ifndef BELAY_RUNTIME_MARK_H
#define BELAY_RUNTIME_MARK_H

#include "assembly.h"
#include "frame.h"

#include <unwind.h>

#pragma GCC visibility push(hidden)

typedef struct Handler {
  struct Handler *next;
  belay_return_handler *run;
  void *user;
} Handler;

/* The register points to `frame_pointer`. */
typedef struct Mark {
  void *exception;
  Handler *handlers;
  void *frame_pointer;
  uintptr_t return_address;
} Mark;

static inline Mark *mark_at(void *record) { return (Mark *)((char *)record - offsetof(Mark, frame_pointer)); }

/* The landing's frame, which ends at the marked frame's stack pointer. The landing knows these offsets. */
#if defined __x86_64__
enum { SCRATCH_REGISTER_COUNT = 9, FLOAT_BYTES = 16 };
#elif defined __aarch64__
enum { SCRATCH_REGISTER_COUNT = 20, FLOAT_BYTES = 16 };
#else
enum { SCRATCH_REGISTER_COUNT = 6, FLOAT_BYTES = 8 };
#endif

struct belay_return {
  /* If the handlers leave a `target`, the landing jumps there, as if it had been called with all this. */
  void (*target)(void);
  void *arguments[2];
  char *stack_pointer;
  void *frame_pointer;
  uintptr_t return_address;

  char *floats;
  void *first_mark; /* The frame pointer that it came with. */
  void *words[SCRATCH_REGISTER_COUNT];
  Mark mark;
};

DECLARE_INNER(belay_mark_landing);
DECLARE_INNER(belay_mark_waiting); /* The return address of its call. */

#ifndef __arm__
_Unwind_Reason_Code belay_mark_personality(int version, _Unwind_Action actions, _Unwind_Exception_Class exception_class,
                                           struct _Unwind_Exception *exception, struct _Unwind_Context *context);
#endif

/* What the landing calls, through a native entry. */
void belay_handle_return(belay_return *event);

/* A native entry that calls its second argument. */
void belay_enter_replacement(void);

#pragma GCC visibility pop

#endif
