/* The runtime of temporaries.py: `program SLACK` prints the result of each program, and then the bytes allocated.
 *
 * Every call into it moves every object, spoils the old copies, and leaves SLACK bytes for the inline allocator. It
 * checks what a generational collector would rely on: each old object that points at a young one has been remembered,
 * and the young ones can be walked from header to header. */
#include <belay/runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A header has a bit for each slot that is a reference, above them the size, and below them MAGIC. */
enum { MAGIC = 0x5b, SPACES = 8, SPACE_SLOTS = 1 << 16, GLOBALS = 4 };
typedef union Slot {
  uint64_t bits;
  union Slot *object;
} Slot;

extern uint64_t (*const programs[])(void);
Slot *globals[GLOBALS], *volatile top, *limit, *young;

static Slot heap[SPACES][SPACE_SLOTS], *space = heap[0], *old_space, *old_top;
static bool is_remembered[SPACE_SLOTS];
static size_t slack, allocated;

static void check(bool holds, const char *problem) {
  if (holds) return;
  printf("runtime: %s\n", problem);
  exit(90);
}

static size_t slots_of(const Slot *object) {
  check((uint8_t)object->bits == MAGIC, "an object has no header");
  return (object->bits >> 16) / sizeof(Slot);
}

static bool is_reference(const Slot *object, size_t slot) { return object->bits >> 8 >> slot & 1; }

static void forward(void **root, void *unused) {
  (void)unused;
  Slot *object = *root;
  if (!object) return;
  check(object >= old_space && object < old_top, "a reference is stale");
  if (object->bits & 1) {
    size_t count = slots_of(object);
    memcpy(top, object, count * sizeof(Slot));
    *object = (Slot){.bits = (uintptr_t)top};
    top += count;
  }
  *root = object->object;
}

static void check_generations(void) {
  Slot *object = space;
  for (; object < top; object += slots_of(object))
    for (size_t i = 1; object < young && !is_remembered[object - space] && i < slots_of(object); i++)
      check(!is_reference(object, i) || object[i].object < young, "an old object points at a young one, unremembered");
  check(object == top, "the last object overruns");
  memset(is_remembered, 0, (size_t)(young - space));
}

static void collect_for(size_t bytes) {
  check_generations();
  allocated += (size_t)(top - young) * sizeof(Slot);
  old_space = space, old_top = top;
  top = space = space == heap[SPACES - 1] ? heap[0] : space + SPACE_SLOTS;
  belay_visit_roots(belay_current_anchor(), forward, NULL);
  for (size_t i = 0; i < GLOBALS; i++) forward((void **)&globals[i], NULL);
  for (Slot *object = space; object < top; object += slots_of(object))
    for (size_t i = 1; i < slots_of(object); i++)
      if (is_reference(object, i)) forward((void **)&object[i].object, NULL);
  memset(old_space, 0xdd, (size_t)(old_top - old_space) * sizeof(Slot));
  young = top;
  limit = top + (bytes + slack) / sizeof(Slot);
  check(limit <= space + SPACE_SLOTS, "the heap is full");
  memset(top, 0, bytes + slack);
}

static void do_collect(void) { collect_for(0); }

static Slot *do_allocate_slowly(uint64_t bytes) {
  collect_for((size_t)bytes);
  top += bytes / sizeof(Slot);
  return young;
}

static bool read_state(const belay_frame *frame, void *object) {
  check(belay_frame_deopt_value(frame, belay_frame_deopt_count(frame) - 1, object, sizeof(Slot *)), "no deopt state");
  return false;
}

/* Of the object that ends the caller's deopt state, and of those that it points at. */
static uint64_t do_digest_state(void) {
  Slot *object = NULL;
  collect_for(0);
  belay_visit_frames(belay_current_anchor(), read_state, &object);
  uint64_t digest = object ? object->bits + object[1].bits : 0;
  for (size_t i = 2; object && i < slots_of(object); i++)
    if (is_reference(object, i) && object[i].object) digest = 3 * digest + object[i].object[1].bits;
  return digest;
}

BELAY_NATIVE_ENTRY(collect, do_collect);
BELAY_NATIVE_ENTRY(allocate_slowly, do_allocate_slowly);
BELAY_NATIVE_ENTRY(digest_state, do_digest_state);

void remember(Slot *object) { is_remembered[object - space] = true; }

int main(int argc, char **argv) {
  check(argc == 2 && belay_find_maps(BELAY_MAP_COMPACT | BELAY_MAP_LLVM) == BELAY_MAP_OK, "cannot start");
  slack = (size_t)atoi(argv[1]);
  top = limit = young = space;
  for (size_t i = 0; programs[i]; i++) {
    memset(globals, 0, sizeof globals);
    printf("%llu\n", (unsigned long long)programs[i]());
    fflush(stdout);
  }
  printf("%zu\n", allocated + (size_t)(top - young) * sizeof(Slot));
  return 0;
}
