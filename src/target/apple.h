/* What Apple's systems change on every architecture. */
#ifndef BELAY_TARGET_APPLE_H
#define BELAY_TARGET_APPLE_H

#include "dag/node/target.h"

void apple_configure_abi(DagTarget *target);

#endif
