#include "host/program.h"

#include <malloc.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
/* A page fault costs as much as compiling several instructions. So no memory goes back to the system, and every
 * thread takes its own from one heap, which goes on from the next huge page in more of them. */
static void prepare_heap(void) {
  enum { PAGE = 4 << 10, HUGE_PAGE = 2 << 20, HUGE_BYTES = 128 << 20 };
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 * HUGE_BYTES);
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, HUGE_BYTES);
  /* The heap grows now, and nothing is written past `huge` yet: one small page there would keep the huge one out. */
  char *volatile top = malloc(PAGE), *end = sbrk(0);
  char *huge = end + HUGE_PAGE - ((uintptr_t)end & (HUGE_PAGE - 1));
  size_t gap = (uintptr_t)huge - (uintptr_t)top - PAGE - PAGE / 2;
  bool is_in_heap = gap < 2 * (size_t)HUGE_PAGE; /* Or else a preloaded allocator has taken the place of glibc's. */
  void *volatile skipped = is_in_heap ? malloc(gap) : NULL;
  mallopt(M_TOP_PAD, HUGE_PAGE);
  end = sbrk(0);
  if (skipped && end > huge) madvise(huge, (size_t)(end - huge), MADV_HUGEPAGE);
}
#else
static void prepare_heap(void) {}
#endif

void host_prepare_to_compile(void) {
  prepare_heap();
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

char **host_environment(void) { return environ; }
