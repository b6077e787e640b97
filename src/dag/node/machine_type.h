/* The types of machines: the vocabulary of the DAG and of every stage after it. */
#ifndef BELAY_DAG_NODE_MACHINE_TYPE_H
#define BELAY_DAG_NODE_MACHINE_TYPE_H

#include "ir/registers.h"

/* Name, bytes, lane type, lanes. An integer narrower than its register leaves the other bits unspecified.
 * A truth value is an I8 that is 0 or 1; in a vector, a lane of all zeros or all ones.
 * Vectors are short or long. The registers of a target with long ones hold a short one in their low half. */
// clang-format off
#define MACHINE_TYPES(X) \
  X(VOID, 0, VOID, 0) \
  X(I8, 1, I8, 1) X(I16, 2, I16, 1) X(I32, 4, I32, 1) X(I64, 8, I64, 1) \
  X(F32, 4, F32, 1) X(F64, 8, F64, 1) X(F80, 16, F80, 1) X(F128, 16, F128, 1) \
  X(V16I8, 16, I8, 16) X(V8I16, 16, I16, 8) X(V4I32, 16, I32, 4) X(V2I64, 16, I64, 2) \
  X(V4F32, 16, F32, 4) X(V2F64, 16, F64, 2) \
  X(V32I8, 32, I8, 32) X(V16I16, 32, I16, 16) X(V8I32, 32, I32, 8) X(V4I64, 32, I64, 4) \
  X(V8F32, 32, F32, 8) X(V4F64, 32, F64, 4)
// clang-format on

typedef enum MachineType {
#define X(name, size, lane, lanes) TYPE_##name,
  MACHINE_TYPES(X)
#undef X
      TYPE_COUNT
} MachineType;

enum { SHORT_VECTOR_BYTES = 16, LONG_VECTOR_BYTES = 32, MOST_LANES = 32 };

typedef struct MachineTypeInfo {
  uint8_t size, lane, lanes;
  char name[8];
} MachineTypeInfo;

static const MachineTypeInfo machine_types[TYPE_COUNT] = {
#define X(name, size, lane, lanes) {size, TYPE_##lane, lanes, #name},
    MACHINE_TYPES(X)
#undef X
};

static inline unsigned type_size(MachineType type) { return machine_types[type].size; }
static inline unsigned type_bits(MachineType type) { return 8 * type_size(type); }
static inline unsigned type_lanes(MachineType type) { return machine_types[type].lanes; }
static inline MachineType type_lane(MachineType type) { return (MachineType)machine_types[type].lane; }
static inline bool type_is_integer(MachineType type) { return type >= TYPE_I8 && type <= TYPE_I64; }
static inline bool type_is_narrow(MachineType type) { return type == TYPE_I8 || type == TYPE_I16; }
static inline bool type_fits_word(MachineType type) { return type >= TYPE_I8 && type <= TYPE_F64; } /* 64 bits. */
static inline bool type_is_float(MachineType type) { return type >= TYPE_F32 && type <= TYPE_F128; }
static inline bool type_is_vector(MachineType type) { return type >= TYPE_V16I8; }
static inline bool type_is_long(MachineType type) { return type >= TYPE_V32I8; }

static inline MachineType type_integer_of(unsigned bits) {
  return bits <= 8 ? TYPE_I8 : bits <= 16 ? TYPE_I16 : bits <= 32 ? TYPE_I32 : TYPE_I64;
}

/* The short vector of a lane type, the long one, and the one that is as long as another. */
static inline MachineType type_vector_of(MachineType lane) { return (MachineType)(lane - TYPE_I8 + TYPE_V16I8); }
static inline MachineType type_long_of(MachineType lane) { return (MachineType)(lane - TYPE_I8 + TYPE_V32I8); }
static inline MachineType type_with_lane(MachineType vector, MachineType lane) {
  return type_is_long(vector) ? type_long_of(lane) : type_vector_of(lane);
}

/* The vector of integers with the same lanes. */
static inline MachineType type_mask_of(MachineType vector) {
  return type_with_lane(vector, type_integer_of(type_bits(type_lane(vector))));
}

/* What each half of a long vector is. Any other type stays as it is. */
static inline MachineType type_shortened(MachineType type) {
  return type_is_long(type) ? type_vector_of(type_lane(type)) : type;
}

#endif
