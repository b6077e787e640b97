/* More of how assembly text names symbols; emit/emit.h has what the targets use. */
#ifndef BELAY_EMIT_NAMES_H
#define BELAY_EMIT_NAMES_H

#include "emit/emit.h"

/* GNU as misreads some characters in an instruction's operand, even in quotes. Listings call a global with such a name
 * by the one that print_local_name gives for MIR_NO_SYMBOL and index 0. */
bool needs_stand_in(const IrGlobal *global);

#endif
