#include "read/read.h"

#include "read/text/text.h"

String read_triple(String source, Arena *arena) { return text_read_triple(source, arena); }

void read_module(IrModule *module, String source) { text_read_module(module, source); }
