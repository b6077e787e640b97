/* A platform: what a system decides, whatever the processor could do. */
#ifndef BELAY_PLATFORM_PLATFORM_H
#define BELAY_PLATFORM_PLATFORM_H

#include "section/format.h"
#include "target/architecture.h"

/* A system on one architecture. */
typedef struct Port {
  const Architecture *architecture;
  uint32_t c_convention; /* The IrConvention that `ccc` stands for. */
  const UnwindFormat *unwind;
  StackGuard guard;
  const char *features;            /* As -mattr has them, such as the registers that the system keeps; or NULL. */
  const char *cpu;                 /* For code that names none: the oldest that the system runs on; or NULL. */
  FramePointer frame_pointer;      /* The least that any function keeps. */
  uint32_t first_version;          /* An earlier one in a triple stands for this. */
  const char *comment, *separator; /* In assembly text, if they are not the architecture's. */
  const char *assembler;           /* The name of its GNU as on other systems, if that is not the architecture's. */
  MachineType long_double;         /* Likewise; otherwise TYPE_VOID. */
} Port;

typedef struct Platform {
  const char *name;
  const char *triple_words; /* Those that name it, with spaces between them. */
  const ObjectFormat *format;
  AbiFamily family;
  const ObjectFormat *memory_format; /* What the JIT's loader takes in its place, or NULL; */
  const UnwindFormat *memory_unwind; /* and then these tables. */
  bool has_tls_models;               /* Otherwise every thread-local variable is reached in the same way. */
  bool is_always_pic;
  uint32_t guard_page_bytes;  /* The least that lies unmapped below a stack, and so how far apart probes may be. */
  uint32_t first_tls_version; /* Before this major one, its loader has no thread-local variables. */
  /* The version that a number after one of its words stands for. NULL if that is the number itself. */
  uint32_t (*translate_version)(String word, uint32_t version);
  const char *probe_routine, *startup_routine; /* As DagTarget has them. */
  const struct Platform *with_gnu;             /* What the environment "gnu" makes of it, if that is another. */
  /* Applies the system's rules to how a global is named and reached. May be NULL. */
  void (*settle_global)(IrModule *module, IrGlobal *global, Trap *trap);
  const Port *ports; /* Ends with one that has no architecture. */
} Platform;

extern const Platform linux_platform, android_platform, bsd_platform, netbsd_platform, fuchsia_platform, bare_platform;
extern const Platform macos_platform, windows_platform, mingw_platform;

#endif
