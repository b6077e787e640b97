/* A machine's registers. The IR has them only in inline assembly, and where an intrinsic names one. */
#ifndef BELAY_IR_REGISTERS_H
#define BELAY_IR_REGISTERS_H

#include "support/base.h"

/* A target numbers the registers that can be allocated from 0 to 63, and no two of them overlap. Those from
 * FIRST_SPECIAL_REGISTER up only carry results, as x87's do, and the target moves values in and out of them. */
typedef uint8_t Register;
typedef uint64_t RegisterSet;
enum { REGISTER_LIMIT = 64, FIRST_SPECIAL_REGISTER = 64, NO_REGISTER = 255 };

#endif
