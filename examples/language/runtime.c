/* hitch's runtime: a copying collector, exceptions and printing. */
#include "runtime.h"

#include <belay/runtime.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

Value hitch_globals[GLOBAL_COUNT];
Value hitch_next = 1, hitch_limit = 1;

static Object *object_of(Value value) { return (Object *)(value - 1); }
static size_t size_of(const Object *object) { return sizeof(Object) + object->shape->field_count * sizeof(Value); }

static _Noreturn void die(const char *reason) {
  fprintf(stderr, "hitch: %s\n", reason);
  exit(2);
}

/* The collector */

static char *space;            /* Where the objects are. */
static size_t slack = 1 << 20; /* The least room that a collection leaves. */

__attribute__((constructor)) static void start(void) {
  if (getenv("HITCH_STRESS")) slack = 0; /* Collect at every allocation. */
  if (belay_find_maps(BELAY_MAP_COMPACT) != BELAY_MAP_OK) die("cannot find the stack maps");
}

typedef struct OldSpace {
  uintptr_t start, size;
} OldSpace;

static Value forward(const OldSpace *old, Value value) {
  if (value % 2 == 0 || value - old->start >= old->size) return value; /* An integer, or a static object. */
  Object *object = object_of(value);
  if ((Value)object->shape % 2 == 0) { /* Not copied yet. */
    size_t size = size_of(object);
    memcpy(object_of(hitch_next), object, size);
    object->shape = (const Shape *)hitch_next;
    hitch_next += size;
  }
  return (Value)object->shape;
}

static void forward_root(void **root, void *old) { *root = (void *)forward(old, (Value)*root); }

static void collect(uintptr_t bytes) {
  char *old_space = space;
  OldSpace old = {(uintptr_t)space, hitch_next - 1 - (uintptr_t)space};
  space = calloc(1, 2 * old.size + slack + bytes);
  if (!space) die("out of memory");
  hitch_next = (Value)space + 1;

  belay_visit_roots(belay_current_anchor(), forward_root, &old);
  for (int i = 0; i < GLOBAL_COUNT; i++) hitch_globals[i] = forward(&old, hitch_globals[i]);
  for (Value scan = (Value)space + 1; scan < hitch_next; scan += size_of(object_of(scan))) {
    Object *object = object_of(scan);
    for (intptr_t i = 0; i < object->shape->field_count; i++) object->fields[i] = forward(&old, object->fields[i]);
  }

  free(old_space);
  size_t live = hitch_next - 1 - (uintptr_t)space;
  hitch_limit = hitch_next + bytes + (slack ? slack + live : 0);
}

BELAY_NATIVE_ENTRY(hitch_collect, collect);

/* Exceptions. A `try` catches everything, so there is no handler to search for: a forced unwind enters the nearest
 * landing pad, and the pad never resumes. That lets C's own personality routine serve. */

static _Unwind_Reason_Code keep_unwinding(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                          struct _Unwind_Exception *exception, struct _Unwind_Context *frame,
                                          void *user) {
  (void)version, (void)actions, (void)kind, (void)exception, (void)frame, (void)user;
  return _URC_NO_REASON;
}

void hitch_throw(Value value) {
  static struct _Unwind_Exception exception;
  hitch_globals[THROWN] = value;
  _Unwind_ForcedUnwind(&exception, keep_unwinding, NULL);
  die("cannot unwind");
}

#define FAILURE(name)                                                                                                  \
  {                                                                                                                    \
    &(const Shape) { 0, NOT_CALLABLE, NULL, name }                                                                     \
  }
const Object hitch_not_a_number = FAILURE("not-a-number"), hitch_wrong_record = FAILURE("wrong-record"),
             hitch_bad_call = FAILURE("bad-call"), hitch_division_by_zero = FAILURE("division-by-zero");

/* Printing */

static void write_value(FILE *out, Value value, int depth) {
  enum { DEEPEST = 32 };
  const Object *object = object_of(value);
  if (value % 2 == 0) {
    fprintf(out, "%" PRIdPTR, (intptr_t)value / 2);
  } else if (object->shape->arity != NOT_CALLABLE) {
    fprintf(out, "<%s>", object->shape->name);
  } else if (depth == DEEPEST) {
    fputs("...", out);
  } else {
    fprintf(out, "(%s", object->shape->name);
    for (intptr_t i = 0; i < object->shape->field_count; i++) {
      fputc(' ', out);
      write_value(out, object->fields[i], depth + 1);
    }
    fputc(')', out);
  }
}

void hitch_print(Value value) {
  write_value(stdout, value, 0);
  putchar('\n');
}

void hitch_report(Value uncaught) {
  fflush(stdout);
  fputs("uncaught exception: ", stderr);
  write_value(stderr, uncaught, 0);
  fputc('\n', stderr);
}
