/* What Windows has no use for. */
#include "host/profiler.h"
#include "support/system.h"

#include <errno.h>

/* It gives them only to privileged programs. */
void host_prefer_huge_pages(void *bytes, size_t size) { (void)bytes, (void)size; }

int host_tell_profiler(String lines) {
  (void)lines;
  return ENOSYS;
}
