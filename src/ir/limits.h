/* The limits on input, all far above what front ends emit. Within them no stage recurses deeply, and no single
 * instruction or constant costs much; past them the input is refused. */
#ifndef BELAY_IR_LIMITS_H
#define BELAY_IR_LIMITS_H

#include <stdint.h>

enum {
  IR_MAX_NESTING = 256,             /* Of types, and so of aggregate constants. */
  IR_MAX_CONSTANT_OPERATIONS = 256, /* In one constant expression, after folding. */
  IR_MAX_INTEGER_BITS = 1 << 16,
  IR_MAX_VECTOR_LANES = 1 << 14,
  IR_MAX_VECTOR_BITS = 1 << 20,
  IR_MAX_VALUE_PARTS = 1 << 16, /* In an aggregate that is taken apart. Large ones are not. */
  IR_MAX_PATCH_BYTES = 1 << 26, /* Of a statepoint or a patch point, and in a stack map's shadow. */
  IR_MAX_ADDRESS_SPACE = (1 << 24) - 1,
};

#define IR_MAX_TYPE_SIZE ((uint64_t)1 << 48) /* bytes */

#endif
