/* A region's index: the sorted table of functions that unwinders search, without any lock, while it changes. */
#ifndef BELAY_HOST_POSIX_FRAME_INDEX_H
#define BELAY_HOST_POSIX_FRAME_INDEX_H

#include "host/region.h"

size_t index_size_for(size_t granules);
void index_open(Region *region);

/* These take what host_add_frames and host_remove_frames do. */
void index_add(Region *region, Span code, Span table, uint64_t *scratch, size_t function_count);
void index_remove(const Region *region, Span code);

/* The description of the last function that starts at or before an address, in a granule that is in use. */
const uint8_t *index_find(const Region *region, uintptr_t address);

#endif
