/* ELF's numbers for what section/object.h has names for, in both directions. */
#ifndef BELAY_OBJECT_ELF_NUMBERS_H
#define BELAY_OBJECT_ELF_NUMBERS_H

#include "object/elf/definitions.h"
#include "section/object.h"

/* What an architecture's supplement adds. */
typedef struct ElfMachine {
  const char *architecture;
  uint16_t number;
  uint32_t flags;
  bool has_explicit_addends;    /* RELA rather than REL. */
  char type_prefix;             /* Of @function and @progbits: '@' or '%'. */
  const char *tls_suffix;       /* How assembly text asks for a thread-local variable's offset. */
  uint32_t protection_property; /* The GNU property that holds a Protection, or 0. */
  uint32_t large_flag;          /* For SECTION_LARGE, or 0. */
  uint32_t index_type;          /* For SECTION_UNWIND_INDEX, or 0. */
  uint32_t attributes_type;     /* Of the section of build attributes, or 0. */
} ElfMachine;

const ElfMachine *elf_machine_of(const Object *object);
const ElfMachine *elf_machine_numbered(unsigned number); /* One with nothing in it, if belay has none such. */

uint32_t elf_section_type(const ElfMachine *machine, const SectionKey *key);
uint64_t elf_section_flags(const ElfMachine *machine, const SectionKey *key);

/* Sets a key's type and flags. Its name has been set. */
void elf_decode_section(const ElfMachine *machine, const Elf64_Shdr *header, SectionKey *key);

/* The entry's `st_info` and `st_other`. */
void elf_encode_symbol(const Symbol *symbol, SymbolBinding binding, Elf64_Sym *entry);
void elf_decode_symbol(const Elf64_Sym *entry, Symbol *symbol);

#endif
