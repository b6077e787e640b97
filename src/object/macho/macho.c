#include "object/macho/macho.h"

#include "object/macho/parts.h"

static void adapt(ObjectTarget *target) {
  target->call_relative32 = 0;
  target->tls_offset = target->absolute64; /* A debugger is given the variable's descriptor. */
  target->code_mapping_symbol = NULL;
  target->at_exit = target->macho->at_exit;
}

const ObjectFormat macho_format = {
    .name = "Mach-O",
    .triple_word = "macho",
    .mangling = {"_", "l", "L"},
    .has_subsections = true,
    .has_debug_linker = true,
    .adapt = adapt,
    .choose_section = macho_choose_section,
    .finish = macho_finish,
    .write = macho_write,
    .syntax = &macho_syntax,
    .dialect = &macho_dialect,
    .read = macho_read,
};
