/* An instruction is parsed in two parts: its opening, which is a phrase, and then the rest. */
#ifndef BELAY_READ_TEXT_BODY_INSTRUCTIONS_H
#define BELAY_READ_TEXT_BODY_INSTRUCTIONS_H

#include "read/text/body/operands.h"

/* instructions.c */
InstructionParser parse_binary, parse_compare, parse_unary, parse_cast, parse_select, parse_phi, parse_element_access,
    parse_shuffle, parse_member_access, parse_gep, parse_alloca, parse_load, parse_store, parse_fence,
    parse_atomic_update, parse_va_arg, parse_landing_pad, parse_exit, parse_jump, parse_branch, parse_switch,
    parse_indirect_branch, parse_catch_switch, parse_funclet_pad, parse_funclet_return;
IrBlockId parse_label(Parser *parser);
void parse_label_list(Parser *parser); /* Into `labels`. */

/* calls.c */
InstructionParser parse_call;

#endif
