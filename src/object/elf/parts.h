/* The parts of the format's table, a file each. */
#ifndef BELAY_OBJECT_ELF_PARTS_H
#define BELAY_OBJECT_ELF_PARTS_H

#include "object/assembly.h"
#include "object/elf/numbers.h"
#include "section/format.h"

SectionKey elf_choose_section(Object *object, const SectionRequest *request);
void elf_add_notes(Object *object, uint64_t features);
void elf_write(const Object *object, const uint64_t *addresses, Sink sink, Arena *scratch);
ObjectFile *elf_read(String bytes, ErrorKind damage, Arena *arena);
extern const AssemblySyntax elf_syntax;

#endif
