#include "support/system.h"

#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

void host_prefer_huge_pages(void *bytes, size_t size) {
  size_t before = -(uintptr_t)bytes % HUGE_PAGE;
  if (size >= before + HUGE_PAGE)
    madvise((char *)bytes + before, (size - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}
