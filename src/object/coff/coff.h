/* COFF, the object format of Windows: as Microsoft's linker wants it, and as MinGW's does. */
#ifndef BELAY_OBJECT_COFF_COFF_H
#define BELAY_OBJECT_COFF_COFF_H

#include "section/format.h"

extern const ObjectFormat coff_format, gnu_coff_format;
extern const ObjectFormat
    coff_memory_format; /* For the JIT: COFF's assembly and unwind tables, and ELF's other sections. */

#endif
