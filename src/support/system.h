/* What this folder asks of the system. host/ comes later in the order, and defines it. */
#ifndef BELAY_SUPPORT_SYSTEM_H
#define BELAY_SUPPORT_SYSTEM_H

#include <stddef.h>

/* A hint that a large block of memory, which need not be aligned, will all be used. */
void host_prefer_huge_pages(void *bytes, size_t size);

#endif
