/* The reader of bitcode, as LLVM 14 to 22 write it. */
#ifndef BELAY_READ_BITCODE_BITCODE_H
#define BELAY_READ_BITCODE_BITCODE_H

#include "ir/module.h"

bool bitcode_recognize(String source);
String bitcode_read_triple(String source, Arena *arena);
void bitcode_read_module(IrModule *module, String source);

#endif
