/* Reads a module. Old dialects end here: typed pointers become opaque, and every gc.statepoint, gc.result and
 * gc.relocate takes the one form that ir/function.h describes. */
#ifndef BELAY_READ_READ_H
#define BELAY_READ_READ_H

#include "ir/function.h"

/* In each of these, `source` is followed by this many readable zero bytes. */
enum { READ_PADDING = 64 };

/* The triple that a module names, or an empty string. The target, and so the layout, must be known before reading. */
String read_triple(String source, Arena *arena);

/* Fills an empty module with everything outside the function bodies, and sets its `load_body`.
 * `source` must outlive the module. */
void read_module(IrModule *module, String source);

#endif
