/* Which calling conventions each architecture has. */
#ifndef BELAY_TARGET_CONVENTIONS_H
#define BELAY_TARGET_CONVENTIONS_H

#include "dag/node/target.h"

typedef enum ConventionColumn {
  CONVENTIONS_OF_X64,
  CONVENTIONS_OF_A64,
  CONVENTIONS_OF_ARM,
  CONVENTION_COLUMNS
} ConventionColumn;

/* Fills in the target's `conventions`. */
void conventions_configure(DagTarget *target, ConventionColumn column);

#endif
