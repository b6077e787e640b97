/* What llvm.linker.options asks of the linker. */
#ifndef BELAY_OBJECT_LINKER_OPTIONS_H
#define BELAY_OBJECT_LINKER_OPTIONS_H

#include "ir/module.h"

/* Each is the words of one option. */
typedef VEC(IrStringList) LinkerOptions;
LinkerOptions linker_options_read(const IrModule *module, Arena *arena);

#endif
