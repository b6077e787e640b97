/* The writer of bitcode, as LLVM 22 reads it. */
#ifndef BELAY_WRITE_BITCODE_H
#define BELAY_WRITE_BITCODE_H

#include "ir/module.h"
#include "support/buffer.h"

/* Writes all that ir_print_module would say with no pass run, and leaves the module at IR_DETAIL_VERBATIM. Each
 * statepoint and projection must be among its body's `names->calls`. Uses the buffer's arena, and raises errors there.
 */
void write_bitcode(Buffer *out, IrModule *module);

/* Likewise for printed IR, which is how what passes leave gets here: the printer knows what no longer holds. Adds the
 * readers' padding to `text`. */
void write_bitcode_of_text(Buffer *out, Buffer *text, const IrModule *printed);

#endif
