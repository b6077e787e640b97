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
  const char *features; /* As -mattr has them, such as the registers that the system keeps; or NULL. */
} Port;

typedef struct Platform {
  const char *name;
  const char *triple_words; /* Those that name it, with spaces between them. */
  const ObjectFormat *format;
  const char *private_prefix; /* Keeps a label out of the table of symbols. */
  uint32_t guard_page_bytes;  /* The least that lies unmapped below a stack, and so how far apart probes may be. */
  uint32_t first_tls_version; /* Before this one, its loader has no thread-local variables. */
  const Port *ports;          /* Ends with one that has no architecture. */
} Platform;

extern const Platform linux_platform, android_platform, bsd_platform, netbsd_platform, fuchsia_platform, bare_platform;

#endif
