/* The systems that follow System V: ELF, and each architecture's own supplement. */
#include "object/elf/elf.h"
#include "object/unwind/formats.h"
#include "platform/platform.h"

// clang-format off
#define SYSTEM_V .format = &elf_format, .has_tls_models = true, .guard_page_bytes = 4096
#define ON_X86_64 &x64_architecture, IR_CC_X86_64_SYSV, &eh_frame_format
#define ON_AARCH64 &a64_architecture, IR_CC_C, &eh_frame_format
#define ON_ARM &arm_architecture, IR_CC_ARM_AAPCS_VFP, &ehabi_format

#define GUARD_IN_VARIABLE .guard = {.symbol = USUAL_GUARD_SYMBOL}
#define GUARD_IN_THREAD(bytes) .guard = {.offset = (bytes)}

/* glibc and musl agree on all that is here. */
const Platform linux_platform = {"Linux", "linux", SYSTEM_V, .ports = (const Port[]){
  {ON_X86_64, GUARD_IN_THREAD(40)},
  {ON_AARCH64, GUARD_IN_VARIABLE},
  {ON_ARM, GUARD_IN_VARIABLE},
  {0},
}};

/* x18 holds the shadow call stack, here and on Fuchsia. */
const Platform android_platform = {"Android", "android androideabi", SYSTEM_V, .first_tls_version = 29,
                                   .ports = (const Port[]){
  {ON_X86_64, GUARD_IN_THREAD(40), .long_double = TYPE_F128},
  {ON_AARCH64, GUARD_IN_THREAD(40), "+reserve-x18"},
  {0},
}};

const Platform fuchsia_platform = {"Fuchsia", "fuchsia", SYSTEM_V, .ports = (const Port[]){
  {ON_X86_64, GUARD_IN_THREAD(16)},
  {ON_AARCH64, GUARD_IN_THREAD(-16), "+reserve-x18"},
  {0},
}};

const Platform bsd_platform = {"FreeBSD or DragonFly", "freebsd dragonfly", SYSTEM_V, .ports = (const Port[]){
  {ON_X86_64, GUARD_IN_VARIABLE},
  {ON_AARCH64, GUARD_IN_VARIABLE},
  {ON_ARM, GUARD_IN_VARIABLE},
  {0},
}};

/* On ARM it unwinds by DWARF's tables, which belay writes there only for debuggers. */
const Platform netbsd_platform = {"NetBSD", "netbsd", SYSTEM_V, .ports = (const Port[]){
  {ON_X86_64, GUARD_IN_VARIABLE},
  {ON_AARCH64, GUARD_IN_VARIABLE},
  {0},
}};

/* Of a triple that names no system. */
const Platform bare_platform = {"bare metal", "", SYSTEM_V, .ports = (const Port[]){
  {ON_X86_64, GUARD_IN_VARIABLE},
  {ON_AARCH64, GUARD_IN_VARIABLE},
  {ON_ARM, GUARD_IN_VARIABLE, "+aeabi-alignment"},
  {0},
}};
// clang-format on
