/* Marks frames, and runs their handlers. */
#include "mark.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unwind.h>

void **belay_return_word(belay_return *event, unsigned index) { return index < 2 ? &event->words[index] : NULL; }
void *belay_return_exception(const belay_return *event) { return event->mark.exception; }

void *belay_return_float(belay_return *event, unsigned index) {
  return index < 2 ? event->floats + (size_t)index * FLOAT_BYTES : NULL;
}

#ifdef _WIN32
/* ---- Its unwinder follows no frame record that is not on the stack, so no frame is ever marked. ---- */

bool belay_pass_mark(FrameRegisters *frame) { return (void)frame, false; }

bool belay_frame_mark(const belay_frame *frame, belay_return_handler *handler, void *user) {
  return (void)frame, (void)handler, (void)user, false;
}

bool belay_frame_unmark(const belay_frame *frame, belay_return_handler *handler, void *user) {
  return belay_frame_mark(frame, handler, user);
}

void belay_return_replace_frame(belay_return *event, void (*function)(void), void *argument) {
  (void)event, (void)function, (void)argument;
}
#else
bool belay_pass_mark(FrameRegisters *frame) {
  bool is_handled = (frame->return_address | 1) == ((uintptr_t)belay_mark_waiting | 1);
  if (!is_handled && frame->return_address != (uintptr_t)belay_mark_landing) return false;
  Mark *mark = mark_at(*frame->homes[FRAME_POINTER]);
  if (is_handled) frame->stack_pointer = (char *)(mark + 1);
  frame->marked_at = frame->stack_pointer;
  frame->mark_home = is_handled ? NULL : frame->homes[FRAME_POINTER];
  frame->homes[FRAME_POINTER] = &mark->frame_pointer;
  frame->return_address = mark->return_address;
  return true;
}

/* ---- Marking ---- */

/* If the callee has signed the one that is there, it will check this one. */
static void set_return_address(const FrameRegisters *frame, uintptr_t address) {
#ifdef __aarch64__
  RuleReader reader;
  start_reading_rules(&reader, NULL);
  if (frame->callee && belay_read_frame_rules(&reader, frame->callee) && reader.rules.is_signed) {
    register uintptr_t pointer __asm__("x17") = address;
    register char *modifier __asm__("x16") = frame->stack_pointer;
    if (reader.rules.has_second_key)
      __asm__("hint #10 // pacib1716" : "+r"(pointer) : "r"(modifier));
    else
      __asm__("hint #8 // pacia1716" : "+r"(pointer) : "r"(modifier));
    address = pointer;
  }
#endif
  /* A profiler's signal must never find the landing's address without a mark. */
  atomic_signal_fence(memory_order_seq_cst);
  memcpy(frame->return_place, &address, sizeof address);
  atomic_signal_fence(memory_order_seq_cst);
}

static Mark *mark_of(const FrameRegisters *frame) {
  return frame->marked_at == frame->stack_pointer ? mark_at((void *)frame->homes[FRAME_POINTER]) : NULL;
}

/* The link that leads to that handler, or ends the list. */
static Handler **find_handler(Mark *mark, belay_return_handler *run, const void *user) {
  Handler **link = &mark->handlers;
  while (*link && ((*link)->run != run || (*link)->user != user)) link = &(*link)->next;
  return link;
}

bool belay_frame_mark(const belay_frame *frame, belay_return_handler *handler, void *user) {
  FrameRegisters *registers = (FrameRegisters *)&frame->registers; /* It is a variable of the walk. */
  Mark *mark = mark_of(registers);
  if (registers->is_interrupted) return false;
  if (mark && *find_handler(mark, handler, user)) return true;
  Handler *added = malloc(sizeof *added);
  if (!added) return false;
  *added = (Handler){NULL, handler, user};
  if (mark) {
    *find_handler(mark, handler, user) = added;
    return true;
  }

  if (!(mark = malloc(sizeof *mark))) {
    free(added);
    return false;
  }
  *mark = (Mark){NULL, added, *registers->homes[FRAME_POINTER], registers->return_address};
  *registers->homes[FRAME_POINTER] = (void *)&mark->frame_pointer;
  set_return_address(registers, registers->return_address = (uintptr_t)belay_mark_landing);
  return belay_pass_mark(registers);
}

bool belay_frame_unmark(const belay_frame *frame, belay_return_handler *handler, void *user) {
  FrameRegisters *registers = (FrameRegisters *)&frame->registers;
  Mark *mark = mark_of(registers);
  Handler **link = mark ? find_handler(mark, handler, user) : NULL, *found = link ? *link : NULL;
  if (!found) return false;
  *link = found->next;
  free(found);
  if (mark->handlers || !registers->mark_home) return true;

  set_return_address(registers, mark->return_address);
  registers->homes[FRAME_POINTER] = registers->mark_home;
  *registers->mark_home = mark->frame_pointer;
  registers->marked_at = NULL;
  free(mark);
  return true;
}

/* ---- Returning ---- */

void belay_return_replace_frame(belay_return *event, void (*function)(void), void *argument) {
  event->target = belay_enter_replacement;
  event->arguments[0] = argument;
  event->arguments[1] = (void *)function;
}

/* Gives the registers that the frame has saved their old values. The native entry reloads all but the frame pointer. */
static void drop_frame(belay_return *event, const belay_frame *frame) {
  const Shape *shape = frame->shape;
  char *top = value_of(frame, shape->layout.top_register) + shape->layout.top;
  for (size_t i = 0; i < shape->layout.save_count; i++) {
    CompactSave save = save_at(shape, i);
    void **home = frame->registers.homes[register_index(save.reg)];
    if (home) memcpy((void *)home, top + save.words * (intptr_t)sizeof(void *), save.reg < 32 ? sizeof(void *) : 8);
  }
  event->stack_pointer = top;
  event->return_address = read_return_address(top + shape->layout.return_address);
}

void belay_handle_return(belay_return *event) {
  Mark *mark = &event->mark;
  free(mark_at(event->first_mark));
  event->target = NULL;

  Shape shape;
  belay_frame frame = {.shape = &shape};
  belay_open_anchor(&frame.registers, belay_current_anchor());
  belay_pass_mark(&frame.registers);
  if (!belay_find_shape(LIST_COMPACT, mark->return_address, &shape))
    belay_find_shape(LIST_LLVM, mark->return_address, &shape);
  while (mark->handlers) {
    Handler handler = *mark->handlers;
    free(mark->handlers);
    mark->handlers = handler.next;
    handler.run(event, &frame, handler.user);
  }

  if (event->target) {
    drop_frame(event, &frame);
  } else if (mark->exception) { /* As if the frame's call had been one of _Unwind_Resume. */
    event->target = (void (*)(void))_Unwind_Resume;
    event->arguments[0] = mark->exception;
    event->stack_pointer = frame.registers.stack_pointer;
    event->return_address = mark->return_address;
  }
  event->frame_pointer = mark->frame_pointer;
}
#endif
