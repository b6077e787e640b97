/* descend FORMATS [LIBRARY [chdir | unlink | late]]
 *
 * Runs descend.ll's function, or the library's, under a collector that moves every cell at every allocation. It asks
 * for those formats of map, or with -1 for none, and like a careless program ignores what it is told. */
#include <belay/runtime.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEPTH = 8, CELLS = 256 };

static int64_t spaces[2][CELLS], *top;
static unsigned collections;

static void move_root(void **root, void *unused) {
  (void)unused;
  if (!*root) return;
  *top = *(int64_t *)*root;
  *root = top++;
}

static int64_t *collect_and_allocate(int64_t value) {
  int64_t *old_space = spaces[collections++ % 2];
  top = spaces[collections % 2];
  belay_visit_roots(belay_current_anchor(), move_root, NULL);
  memset(old_space, 0x11, sizeof spaces[0]);
  *top = value;
  return top++;
}
BELAY_NATIVE_ENTRY(allocate, collect_and_allocate);

int64_t descend(int64_t depth) __attribute__((weak));

int main(int count, char **arguments) {
  int formats = (int)strtol(arguments[1], NULL, 10);
  const char *habit = count > 3 ? arguments[3] : "";
  if (strcmp(habit, "late") == 0) belay_find_maps((unsigned)formats), formats = -1;
  int64_t (*function)(int64_t) = descend;
  if (count > 2) function = (int64_t(*)(int64_t))dlsym(dlopen(arguments[2], RTLD_NOW), "descend");
  if (strcmp(habit, "chdir") == 0 && chdir("/")) return 2;
  if (strcmp(habit, "unlink") == 0 && unlink(arguments[2])) return 2;
  if (formats >= 0) belay_find_maps((unsigned)formats);
  return function(DEPTH) != DEPTH * (DEPTH + 1) / 2;
}
