#include "host/program.h"

#include <malloc.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
/* A page fault costs as much as compiling several instructions. So no memory goes back to the system, and for all but a
 * small input, every thread takes its own from one heap, which goes on from the next huge page in more of them. */
static void prepare_heap(size_t input_size) {
  enum { SMALL_INPUT = 64 << 10, UNUSED_SO_FAR = 256 << 10, HUGE_PAGE = 2 << 20, HUGE_BYTES = 128 << 20 };
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 * HUGE_BYTES);
  if (input_size < SMALL_INPUT) return;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, HUGE_BYTES);
  char *end = sbrk(0), *huge = end + (-(uintptr_t)end & (HUGE_PAGE - 1));
  void *volatile skipped = malloc((size_t)(huge - end) + UNUSED_SO_FAR);
  mallopt(M_TOP_PAD, HUGE_PAGE);
  end = sbrk(0);
  if (skipped && end > huge) madvise(huge, (size_t)(end - huge), MADV_HUGEPAGE);
}
#else
static void prepare_heap(size_t input_size) { (void)input_size; }
#endif

void host_prepare_to_compile(size_t input_size) {
  prepare_heap(input_size);
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

char **host_environment(void) { return environ; }
