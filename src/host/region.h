/* Regions: memory for code that is made at run time, and for the data that it reaches by relative addresses.
 *
 * The code is executable throughout and never writable, so threads may run some of it while more is written. It is
 * divided in granules, and each user has whole ones. One thread at a time may change a region. */
#ifndef BELAY_HOST_REGION_H
#define BELAY_HOST_REGION_H

#include "support/base.h"

typedef struct Span {
  uint8_t *bytes;
  size_t size;
} Span;

typedef struct Region {
  Span code, data; /* Both start as zeros. */
  Span index;      /* Of its frames, as belay_add_unwind_index takes it. */
  size_t indexed;  /* How many granules have an entry there. */
  unsigned granule_bits;
} Region;

/* The sizes are rounded up to pages. Returns NULL on failure, with errno. These two wait for the dynamic loader, which
 * may be running a constructor that wants the JIT, so no lock may be held. */
Region *host_map_region(size_t code_size, size_t data_size, unsigned granule_bits);
void host_unmap_region(Region *region);

/* These return 0 or an errno value. No thread may be running the code that is written. Any may run what is patched:
 * between two of its instructions, all the bytes change at once. */
int host_write_code(Region *region, Span code, const void *bytes);
int host_patch_code(Region *region, Span code, const void *bytes);

/* For code that will not run again. Emulators would otherwise keep their translations of it. */
void host_retire_code(Region *region, Span code);

/* Has every unwinder in the process find the frames of some granules, which must outnumber the functions that start
 * after their first byte. All code is announced so, even with an empty table. The table is relocated, is followed by
 * HOST_FRAMES_PADDING zeros, and stays until it is removed. `scratch` has a word for each function. */
enum { HOST_FRAMES_PADDING = 4 };
void host_add_frames(Region *region, Span code, Span table, uint64_t *scratch, size_t function_count);
void host_remove_frames(Region *region, Span code, const void *table);

/* Has `before` called when the process is about to be copied, and `after` in both copies. `before` must call
 * host_share_region on each region. */
bool host_watch_forks(void (*before)(void), void (*after)(void));
void host_share_region(Region *region);

#endif
