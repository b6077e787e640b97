/* The processor that belay runs on. */
#ifndef BELAY_HOST_CPU_H
#define BELAY_HOST_CPU_H

#include "support/base.h"

/* As a triple names it; empty if belay has no target for it. */
String host_architecture(void);

/* What -mcpu=native stands for. */
String host_cpu_name(void);

#endif
