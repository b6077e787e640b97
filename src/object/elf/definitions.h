/* The structures and numbers of ELF that belay uses, by the names that the System V ABI gives them. */
#ifndef BELAY_OBJECT_ELF_DEFINITIONS_H
#define BELAY_OBJECT_ELF_DEFINITIONS_H

#include <stdint.h>

// clang-format off
#define ELFMAG "\177ELF"
enum { EI_CLASS = 4, EI_DATA = 5, EI_NIDENT = 16 };
enum { ELFCLASS32 = 1, ELFCLASS64 = 2, ELFDATA2LSB = 1, EV_CURRENT = 1, ELFOSABI_NONE = 0, ELFOSABI_GNU = 3 };
enum { ET_REL = 1 };
enum { EM_ARM = 40, EM_X86_64 = 62, EM_AARCH64 = 183 };
enum { EF_ARM_EABI_VER5 = 0x05000000 };

enum { SHN_LORESERVE = 0xff00, SHN_ABS = 0xfff1, SHN_COMMON = 0xfff2, SHN_XINDEX = 0xffff };

enum {
  SHT_NULL = 0, SHT_PROGBITS = 1, SHT_SYMTAB = 2, SHT_STRTAB = 3, SHT_RELA = 4, SHT_NOTE = 7, SHT_NOBITS = 8,
  SHT_REL = 9, SHT_DYNSYM = 11, SHT_INIT_ARRAY = 14, SHT_FINI_ARRAY = 15, SHT_PREINIT_ARRAY = 16, SHT_GROUP = 17,
  SHT_SYMTAB_SHNDX = 18, SHT_DEPENDENT_LIBRARIES = 0x6fff4c04, SHT_ARM_EXIDX = 0x70000001,
  SHT_ARM_ATTRIBUTES = 0x70000003,
};

enum {
  SHF_WRITE = 0x1, SHF_ALLOC = 0x2, SHF_EXECINSTR = 0x4, SHF_MERGE = 0x10, SHF_STRINGS = 0x20, SHF_INFO_LINK = 0x40,
  SHF_LINK_ORDER = 0x80, SHF_GROUP = 0x200, SHF_TLS = 0x400, SHF_GNU_RETAIN = 0x200000, SHF_X86_64_LARGE = 0x10000000,
};
#define SHF_EXCLUDE 0x80000000U

enum { GRP_COMDAT = 1 };

enum { NT_GNU_PROPERTY_TYPE_0 = 5 };
#define GNU_PROPERTY_AARCH64_FEATURE_1_AND 0xc0000000U
#define GNU_PROPERTY_X86_FEATURE_1_AND 0xc0000002U

/* `st_info` has a binding in its upper half and a type in its lower. `st_other` has a visibility in its low bits. */
enum { STB_LOCAL, STB_GLOBAL, STB_WEAK };
enum { STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_SECTION, STT_FILE, STT_TLS = 6, STT_GNU_IFUNC = 10 };
enum { STV_DEFAULT, STV_INTERNAL, STV_HIDDEN, STV_PROTECTED };
enum { STO_AARCH64_VARIANT_PCS = 0x80 };

/* These differ between the classes only in the size of a word. */
#define ELF_STRUCTURES(Class, Word)                                                       \
  typedef struct {                                                                        \
    uint8_t e_ident[EI_NIDENT];                                                           \
    uint16_t e_type, e_machine;                                                           \
    uint32_t e_version;                                                                   \
    Word e_entry, e_phoff, e_shoff;                                                       \
    uint32_t e_flags;                                                                     \
    uint16_t e_ehsize, e_phentsize, e_phnum, e_shentsize, e_shnum, e_shstrndx;            \
  } Class##_Ehdr;                                                                         \
  typedef struct {                                                                        \
    uint32_t sh_name, sh_type;                                                            \
    Word sh_flags, sh_addr, sh_offset, sh_size;                                           \
    uint32_t sh_link, sh_info;                                                            \
    Word sh_addralign, sh_entsize;                                                        \
  } Class##_Shdr;                                                                         \
  typedef struct { Word r_offset, r_info; } Class##_Rel;                                  \
  typedef struct { Word r_offset, r_info, r_addend; } Class##_Rela
// clang-format on

ELF_STRUCTURES(Elf32, uint32_t);
ELF_STRUCTURES(Elf64, uint64_t);

typedef struct {
  uint32_t st_name, st_value, st_size;
  uint8_t st_info, st_other;
  uint16_t st_shndx;
} Elf32_Sym;

typedef struct {
  uint32_t st_name;
  uint8_t st_info, st_other;
  uint16_t st_shndx;
  uint64_t st_value, st_size;
} Elf64_Sym;

#endif
