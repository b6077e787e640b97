/* The formats of unwind tables. */
#ifndef BELAY_OBJECT_UNWIND_FORMATS_H
#define BELAY_OBJECT_UNWIND_FORMATS_H

#include "object/unwind.h"

extern const UnwindFormat eh_frame_format;       /* DWARF's call frames. */
extern const UnwindFormat ehabi_format;          /* ARM's exception handling ABI. */
extern const UnwindFormat windows_unwind_format; /* That of Windows on x86-64. */

#endif
