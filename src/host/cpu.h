/* The processor that belay runs on. */
#ifndef BELAY_HOST_CPU_H
#define BELAY_HOST_CPU_H

#include "support/base.h"

/* Of the processor and the system. It is followed by a zero, and is empty if belay has no target for them. */
String host_triple(void);

/* What -mcpu=native stands for. */
String host_cpu_name(void);

#endif
