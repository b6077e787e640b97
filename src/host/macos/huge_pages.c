#include "support/system.h"

/* macOS gives them only to memory that was mapped so from the start. */
void host_prefer_huge_pages(void *bytes, size_t size) { (void)bytes, (void)size; }
