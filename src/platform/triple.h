/* A triple picks an architecture and a platform, and so an object format. Together they are a target. */
#ifndef BELAY_PLATFORM_TRIPLE_H
#define BELAY_PLATFORM_TRIPLE_H

#include "platform/platform.h"

typedef struct Target {
  const Architecture *architecture;
  const Platform *platform;
  const Port *port;
  bool has_tls; /* Its version of the system has thread-local variables. */
  bool is_host; /* No triple was named, so it is this machine. */

  /* The architecture's, with what the platform adds. */
  IrLayout layout;
  ObjectTarget object;
  AsmTarget assembly;
  ObjectTarget in_memory; /* Takes the place of `object` for the JIT. */
} Target;

typedef enum TripleVerdict {
  TRIPLE_ACCEPTED,
  TRIPLE_OTHER_ARCHITECTURE,
  TRIPLE_OTHER_SYSTEM, /* Or another environment or object format. From here on, the architecture has been set. */
  TRIPLE_NO_PORT,      /* And here the platform. */
  TRIPLE_SOFT_FLOAT,
} TripleVerdict;

/* Every word must be known, but for the vendor of a system that is. An architecture alone stands for its default
 * triple. `has_hard_float` overrules the environment. */
TripleVerdict triple_read(String triple, bool has_hard_float, Target *target);

/* Whether code for a target can be loaded into this process. */
bool target_suits_host(const Target *target);
const char *target_assembler(const Target *target); /* The name that its GNU as has on this host. */

/* Reads a file in any platform's format, and finds its architecture, or NULL. Raises its errors on the arena's trap. */
const ObjectFile *platform_read_file(String bytes, const Architecture **architecture, Arena *arena);

#endif
