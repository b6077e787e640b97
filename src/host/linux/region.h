/* A region on Linux. Its parts are, in order: a page of ELF headers, the code, the index of its frames, the data. */
#ifndef BELAY_HOST_LINUX_REGION_H
#define BELAY_HOST_LINUX_REGION_H

#include "host/region.h"

#include <sys/types.h>

typedef struct LinuxRegion {
  Region region;
  Span whole;
  void *library; /* From dlopen, or NULL if the dynamic loader does not know of it. */

  /* The code is a private mapping of this file, at its offset in `whole`, and is changed by writing to the file. */
  int file; /* -1 if there is none. */
  dev_t device;
  ino_t inode;
  bool is_shared; /* A fork has given the file to another process too. */

  struct LinuxRegion *next;
} LinuxRegion;

static inline LinuxRegion *linux_region(Region *region) { return (LinuxRegion *)region; }

/* stand_in.c: has the dynamic loader map a region that has its file and its sizes. Sets
 * `library` and returns where `whole` is, or returns NULL. */
uint8_t *load_stand_in(LinuxRegion *region, size_t page_size);

/* unwinder.c */
bool index_needs_library(void);
void announce_index(LinuxRegion *region);
void withdraw_index(LinuxRegion *region);

#endif
