/* The architectures. Nothing outside this folder and platform/ asks which one it has. */
#ifndef BELAY_TARGET_ARCHITECTURE_H
#define BELAY_TARGET_ARCHITECTURE_H

#include "asm/target.h"
#include "emit/target.h"
#include "lower/intrinsics/target.h"
#include "regalloc/target.h"
#include "section/target.h"
#include "select/target.h"

/* A target with the features of one function. */
typedef struct Machine {
  DagTarget dag;
  MirTarget mir;
  SelectTarget select;
  FrameTarget frame;
  EmitTarget emit;
} Machine;

typedef struct Architecture {
  const char *name;         /* As -march has it. */
  const char *triple_words; /* This and the other lists are as words_contain takes them. */
  const char *default_triple;
  bool has_soft_float_abi;     /* Which belay does not, so a triple must ask for the other. */
  const char *thread_register; /* As the module flag for the stack protector's guard names it. */
  RegisterSet graal_registers; /* A graalcc function allocates none of these. */
  IrLayout layout;
  ObjectTarget object;
  const AsmTarget *assembly;
  const IntrinsicTarget *intrinsics;

  /* Most processors and features that belay does not know only permit instructions. These demand other code. */
  const char *refused_cpus, *refused_features;

  /* Sets the features that a CPU has, the baseline if `cpu` is empty. Returns false if it is unknown. */
  bool (*cpu_features)(String cpu, uint64_t *features);

  /* Applies "+name" or "-name", with what that implies. Returns false if the name is unknown. */
  bool (*change_feature)(uint64_t *features, String name, bool enable);

  /* Fills in a machine, which has only what the platform and the function's convention say so far. Raises an error if
   * the features leave too little to compile with. */
  void (*configure)(Machine *machine, uint64_t features, Trap *trap);
} Architecture;

extern const Architecture x64_architecture, a64_architecture, arm_architecture;

/* By its own name or a triple's first word; or NULL. */
const Architecture *architecture_named(String word);

#endif
