/* The system's profiler. */
#ifndef BELAY_HOST_PROFILER_H
#define BELAY_HOST_PROFILER_H

#include "support/base.h"

/* Names code for perf: each line has an address, a size and a name. Returns 0 or an errno value. */
int host_tell_profiler(String lines);

#endif
