/* The structures and numbers of 64-bit Mach-O, under the names of Apple's <mach-o/loader.h>, <mach-o/nlist.h> and
 * <mach-o/reloc.h>. */
#ifndef BELAY_OBJECT_MACHO_DEFINITIONS_H
#define BELAY_OBJECT_MACHO_DEFINITIONS_H

#include <stdint.h>

#define MH_MAGIC_64 0xfeedfacfU
#define S_ATTR_PURE_INSTRUCTIONS 0x80000000U
#define LC_DYLD_CHAINED_FIXUPS 0x80000034U

// clang-format off
enum { CPU_TYPE_X86_64 = 0x01000007, CPU_TYPE_ARM64 = 0x0100000c, CPU_SUBTYPE_X86_64_ALL = 3, CPU_SUBTYPE_ARM64_ALL = 0 };
enum { MH_OBJECT = 1, MH_SUBSECTIONS_VIA_SYMBOLS = 0x2000 };
enum {
  LC_SYMTAB = 0x2, LC_DYSYMTAB = 0xb, LC_SEGMENT_64 = 0x19, LC_VERSION_MIN_MACOSX = 0x24, LC_LINKER_OPTION = 0x2d,
  LC_BUILD_VERSION = 0x32,
};
enum { PLATFORM_MACOS = 1, VM_PROT_ALL = 7, MACHO_NAME_BYTES = 16, MAX_SECT = 255 };

enum {
  S_REGULAR, S_ZEROFILL, S_CSTRING_LITERALS, S_4BYTE_LITERALS, S_8BYTE_LITERALS, S_LITERAL_POINTERS,
  S_MOD_INIT_FUNC_POINTERS = 0x9, S_MOD_TERM_FUNC_POINTERS, S_COALESCED, S_GB_ZEROFILL, S_INTERPOSING,
  S_16BYTE_LITERALS, S_THREAD_LOCAL_REGULAR = 0x11, S_THREAD_LOCAL_ZEROFILL, S_THREAD_LOCAL_VARIABLES,
  S_THREAD_LOCAL_INIT_FUNCTION_POINTERS = 0x15, S_TYPE_MASK = 0xff,
};
enum {
  S_ATTR_NO_TOC = 0x40000000, S_ATTR_STRIP_STATIC_SYMS = 0x20000000, S_ATTR_NO_DEAD_STRIP = 0x10000000,
  S_ATTR_LIVE_SUPPORT = 0x08000000, S_ATTR_SELF_MODIFYING_CODE = 0x04000000, S_ATTR_DEBUG = 0x02000000,
  S_ATTR_SOME_INSTRUCTIONS = 0x400,
};

enum { N_EXT = 0x1, N_UNDF = 0x0, N_ABS = 0x2, N_SECT = 0xe, N_TYPE = 0xe, N_PEXT = 0x10, N_STAB = 0xe0 };
enum { N_NO_DEAD_STRIP = 0x20, N_WEAK_REF = 0x40, N_WEAK_DEF = 0x80, N_ALT_ENTRY = 0x200, N_COMM_ALIGN_SHIFT = 8 };

enum { MACHO_RELOC_UNSIGNED }; /* On both architectures. */
enum {
  X86_64_RELOC_SIGNED = 1, X86_64_RELOC_BRANCH, X86_64_RELOC_GOT_LOAD, X86_64_RELOC_GOT, X86_64_RELOC_SUBTRACTOR,
  X86_64_RELOC_SIGNED_1, X86_64_RELOC_SIGNED_2, X86_64_RELOC_SIGNED_4, X86_64_RELOC_TLV,
};
enum {
  ARM64_RELOC_SUBTRACTOR = 1, ARM64_RELOC_BRANCH26, ARM64_RELOC_PAGE21, ARM64_RELOC_PAGEOFF12,
  ARM64_RELOC_GOT_LOAD_PAGE21, ARM64_RELOC_GOT_LOAD_PAGEOFF12, ARM64_RELOC_POINTER_TO_GOT, ARM64_RELOC_TLVP_LOAD_PAGE21,
  ARM64_RELOC_TLVP_LOAD_PAGEOFF12, ARM64_RELOC_ADDEND,
};
// clang-format on

typedef struct MachoHeader {
  uint32_t magic, cputype, cpusubtype, filetype, ncmds, sizeofcmds, flags, reserved;
} MachoHeader;

typedef struct MachoSegment {
  uint32_t cmd, cmdsize;
  char segname[MACHO_NAME_BYTES];
  uint64_t vmaddr, vmsize, fileoff, filesize;
  uint32_t maxprot, initprot, nsects, flags;
} MachoSegment;

typedef struct MachoSection {
  char sectname[MACHO_NAME_BYTES], segname[MACHO_NAME_BYTES];
  uint64_t addr, size;
  uint32_t offset, align, reloff, nreloc, flags, reserved[3];
} MachoSection;

typedef struct MachoSymtab {
  uint32_t cmd, cmdsize, symoff, nsyms, stroff, strsize;
} MachoSymtab;

typedef struct MachoDysymtab {
  uint32_t cmd, cmdsize, ilocalsym, nlocalsym, iextdefsym, nextdefsym, iundefsym, nundefsym, for_linked_files[12];
} MachoDysymtab;

typedef struct MachoSymbol {
  uint32_t n_strx;
  uint8_t n_type, n_sect;
  uint16_t n_desc;
  uint64_t n_value;
} MachoSymbol;

typedef struct MachoRelocation {
  uint32_t r_address;
  uint32_t r_symbolnum : 24, r_pcrel : 1, r_length : 2, r_extern : 1, r_type : 4;
} MachoRelocation;

#endif
