#include "object/elf/elf.h"

#include "object/elf/parts.h"

const ObjectFormat elf_format = {
    .name = "ELF",
    .triple_word = "elf",
    .mangling = {"", ".L", ".L", .has_preemption = true, .has_stand_ins = true},
    .packed_code_flags = "\"ax\",%progbits",
    .choose_section = elf_choose_section,
    .finish = elf_add_notes,
    .write = elf_write,
    .syntax = &elf_syntax,
    .read = elf_read,
};
