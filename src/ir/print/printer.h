/* What the parts of the printer share. Private to this folder. */
#ifndef BELAY_IR_PRINT_PRINTER_H
#define BELAY_IR_PRINT_PRINTER_H

#include "ir/print/print.h"

void print_quoted(Buffer *out, String text);
void print_typed_constant(Buffer *out, const IrConstant *constant);

/* Each of these prints nothing, or else starts with a space. */
void print_address_space(Buffer *out, uint32_t address_space);
void print_convention(Buffer *out, uint32_t convention);
void print_attributes(Buffer *out, const IrAttributes *attributes, uint64_t omitted);

/* What follows `define` or `declare`, up to the body. */
void print_prototype(Buffer *out, const IrGlobal *function);

#endif
