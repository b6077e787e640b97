/* The targets. Nothing outside this folder asks which one it has. */
#ifndef BELAY_TARGET_TARGET_H
#define BELAY_TARGET_TARGET_H

#include "emit/target.h"
#include "lower/asm/target.h"
#include "lower/intrinsics/target.h"
#include "object/elf/elf.h"
#include "object/unwind/formats.h"
#include "regalloc/target.h"
#include "select/target.h"

/* A target with the features of one function. */
typedef struct Machine {
  DagTarget dag;
  MirTarget mir;
  SelectTarget select;
  FrameTarget frame;
  EmitTarget emit;
} Machine;

typedef struct Target {
  const char *name;                 /* As -march has it. */
  const char *const *architectures; /* Prefixes of the triples that it serves; ends with NULL. */
  const char *default_triple;
  IrLayout layout;
  ObjectTarget object;

  /* Sets the features that a CPU has, the baseline if `cpu` is empty. Returns false if it is unknown. */
  bool (*cpu_features)(String cpu, uint64_t *features);

  /* Applies "+name" or "-name", with what that implies. Returns false if the name is unknown. */
  bool (*change_feature)(uint64_t *features, String name, bool enable);

  /* Fills in a zeroed machine. Raises an error if the features leave too little to compile with. */
  void (*configure)(Machine *machine, uint64_t features, Trap *trap);
} Target;

extern const Target x64_target, a64_target, arm_target;

/* NULL if no target serves the triple, which may be an architecture alone. */
const Target *target_for_triple(String triple);

/* The target of the machine that belay runs on, or NULL. */
const Target *target_for_host(void);

const AsmTarget *target_assembly(const Target *target);
const IntrinsicTarget *target_intrinsics(const Target *target);

#endif
