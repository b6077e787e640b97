#include "read/read.h"

#include "read/bitcode/bitcode.h"
#include "read/text/text.h"

String read_triple(String source, Arena *arena) {
  return bitcode_recognize(source) ? bitcode_read_triple(source, arena) : text_read_triple(source, arena);
}

void read_module(IrModule *module, String source) {
  (bitcode_recognize(source) ? bitcode_read_module : text_read_module)(module, source);
}
