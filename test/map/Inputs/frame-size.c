/* Checks that a collector can step over a frame by its recorded stack size. */
#include "../../gc/Inputs/moving-gc.c"

struct walk {
  const Record *record;
  uintptr_t sp;
  int checked, wrong;
};

static _Unwind_Reason_Code compare(Frame *frame, void *arg) {
  struct walk *w = arg;
  uintptr_t sp = register_value(frame, SP);
  if (w->record) {
    uint64_t real = sp - w->sp;
#ifdef __x86_64__
    real -= 8; /* the recorded size leaves out the return address */
#endif
    w->checked++;
    if (real != w->record->frame_size) {
      fprintf(stderr, "recorded %lld bytes, real %lld\n", (long long)w->record->frame_size, (long long)real);
      w->wrong++;
    }
  }
  w->record = record_at(frame);
  w->sp = sp;
  return _URC_NO_REASON;
}

/* 0 if some frame has a record and every such frame has its recorded size. */
int frame_sizes_wrong(void) {
  struct walk w = {0};
  _Unwind_Backtrace(compare, &w);
  return w.wrong || !w.checked;
}
