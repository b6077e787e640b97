/* A region on macOS. Its parts are, in order: the code, the index of its frames, the data. */
#ifndef BELAY_HOST_MACOS_REGION_H
#define BELAY_HOST_MACOS_REGION_H

#include "host/region.h"

#include <mach-o/loader.h>

typedef struct MacRegion {
  Region region;
  struct mach_header_64 header; /* The unwinder takes every address for part of an image, and reads this of it. */
  struct MacRegion *next;
} MacRegion;

/* unwinder.c */
void announce_region(MacRegion *region);
void withdraw_region(MacRegion *region);

#endif
