/* The conditions of both ARM architectures, which have the same flags and number their tests of them alike. */
#ifndef BELAY_TARGET_NEON_CONDITION_H
#define BELAY_TARGET_NEON_CONDITION_H

#include "ir/predicate.h"

/* Each is followed by its opposite. */
// clang-format off
typedef enum ArmCondition {
  ARM_EQ, ARM_NE, ARM_HS, ARM_LO, ARM_MI, ARM_PL, ARM_VS, ARM_VC,
  ARM_HI, ARM_LS, ARM_GE, ARM_LT, ARM_GT, ARM_LE, ARM_ALWAYS,
} ArmCondition;
// clang-format on

static inline ArmCondition arm_opposite(ArmCondition condition) { return (ArmCondition)(condition ^ 1); }
static inline bool arm_is_equality(ArmCondition condition) { return condition == ARM_EQ || condition == ARM_NE; }

/* What holds after a comparison. IR_FONE and IR_FUEQ need one that makes unordered floats look equal. */
static inline ArmCondition arm_condition(IrPredicate predicate) {
  static const uint8_t conditions[] = {
      [IR_FOEQ] = ARM_EQ, [IR_FOGT] = ARM_GT, [IR_FOGE] = ARM_GE, [IR_FOLT] = ARM_MI, [IR_FOLE] = ARM_LS,
      [IR_FONE] = ARM_NE, [IR_FORD] = ARM_VC, [IR_FUNO] = ARM_VS, [IR_FUEQ] = ARM_EQ, [IR_FUGT] = ARM_HI,
      [IR_FUGE] = ARM_PL, [IR_FULT] = ARM_LT, [IR_FULE] = ARM_LE, [IR_FUNE] = ARM_NE, [IR_EQ] = ARM_EQ,
      [IR_NE] = ARM_NE,   [IR_UGT] = ARM_HI,  [IR_UGE] = ARM_HS,  [IR_ULT] = ARM_LO,  [IR_ULE] = ARM_LS,
      [IR_SGT] = ARM_GT,  [IR_SGE] = ARM_GE,  [IR_SLT] = ARM_LT,  [IR_SLE] = ARM_LE,
  };
  return conditions[predicate];
}

static inline const char *arm_condition_name(ArmCondition condition) {
  static const char names[][3] = {"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc",
                                  "hi", "ls", "ge", "lt", "gt", "le", ""};
  return names[condition];
}

#endif
