/* The reader of textual IR. */
#ifndef BELAY_READ_TEXT_TEXT_H
#define BELAY_READ_TEXT_TEXT_H

#include "ir/module.h"

String text_read_triple(String source, Arena *arena);
void text_read_module(IrModule *module, String source);

#endif
