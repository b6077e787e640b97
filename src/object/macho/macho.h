/* Mach-O, the object format of Apple's systems. */
#ifndef BELAY_OBJECT_MACHO_MACHO_H
#define BELAY_OBJECT_MACHO_MACHO_H

#include "section/format.h"

extern const ObjectFormat macho_format;
extern const ObjectFormat macho_memory_format;   /* For the JIT: Mach-O's names and assembly, in ELF's sections. */
extern const UnwindFormat compact_unwind_format; /* A word for each function, or DWARF where that is too little. */

#endif
