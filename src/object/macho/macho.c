#include "object/macho/macho.h"

#include "object/elf/parts.h"
#include "object/macho/parts.h"

#define PREFIXES .global_prefix = "_", .private_prefix = "l", .label_prefix = "L"

static void adapt(ObjectTarget *target) {
  target->call_relative32 = 0;
  target->tls_offset = target->absolute64; /* A debugger is given the variable's descriptor. */
  target->code_mapping_symbol = NULL;
  target->at_exit = target->macho->at_exit;
}

const ObjectFormat macho_format = {
    .name = "Mach-O",
    .triple_word = "macho",
    .mangling = {PREFIXES},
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

const ObjectFormat macho_memory_format = {
    .name = "Mach-O",
    .mangling = {PREFIXES},
    .choose_section = elf_choose_section,
    .finish = elf_add_notes,
    .write = elf_write,
    .dialect = &macho_dialect,
};
