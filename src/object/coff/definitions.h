/* From Microsoft's "PE Format". */
#ifndef BELAY_OBJECT_COFF_DEFINITIONS_H
#define BELAY_OBJECT_COFF_DEFINITIONS_H

#include <stdint.h>

enum { IMAGE_FILE_MACHINE_AMD64 = 0x8664 };
enum { COFF_NAME_BYTES = 8, COFF_MAX_SECTIONS = 0xfeff, COFF_MAX_ALIGNMENT = 8192 };

typedef struct CoffHeader {
  uint16_t machine, section_count;
  uint32_t time, symbols, symbol_count;
  uint16_t optional_header_size, characteristics;
} CoffHeader;

/* That of an object with more sections than the other can count. */
typedef struct CoffBigHeader {
  uint16_t zero, ones, version, machine;
  uint32_t time;
  char class_id[16];
  uint32_t unused[4], section_count, symbols, symbol_count;
} CoffBigHeader;

#define COFF_BIG_CLASS_ID "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"

/* For a section's name that is far into the strings. */
#define COFF_BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

typedef struct CoffSection {
  char name[COFF_NAME_BYTES];
  uint32_t virtual_size, address, size, bytes, relocations, line_numbers;
  uint16_t relocation_count, line_number_count;
  uint32_t characteristics;
} CoffSection;

#define IMAGE_SCN_CNT_CODE 0x20U
#define IMAGE_SCN_CNT_INITIALIZED_DATA 0x40U
#define IMAGE_SCN_CNT_UNINITIALIZED_DATA 0x80U
#define IMAGE_SCN_LNK_INFO 0x200U
#define IMAGE_SCN_LNK_REMOVE 0x800U
#define IMAGE_SCN_LNK_COMDAT 0x1000U
#define IMAGE_SCN_ALIGN_SHIFT 20 /* Four bits: the logarithm, plus 1. */
#define IMAGE_SCN_LNK_NRELOC_OVFL 0x1000000U
#define IMAGE_SCN_MEM_DISCARDABLE 0x2000000U
#define IMAGE_SCN_MEM_SHARED 0x10000000U
#define IMAGE_SCN_MEM_EXECUTE 0x20000000U
#define IMAGE_SCN_MEM_READ 0x40000000U
#define IMAGE_SCN_MEM_WRITE 0x80000000U

typedef struct __attribute__((packed)) CoffRelocation {
  uint32_t offset, symbol;
  uint16_t type;
} CoffRelocation;

/* As a big object has it. Any other lacks the upper half of `section`, and the last 2 bytes of an auxiliary record. */
typedef struct CoffSymbol {
  union {
    char name[COFF_NAME_BYTES];
    uint32_t long_name[2]; /* Zero, and an offset among the strings. */
  };
  uint32_t value;
  int32_t section;
  uint16_t type;
  uint8_t storage_class, auxiliary_count;
} CoffSymbol;

enum { COFF_SYMBOL_BYTES = 18, COFF_SECTION_HIGH_HALF = 14 };
enum { IMAGE_SYM_ABSOLUTE = -1, IMAGE_SYM_TYPE_FUNCTION = 0x20 };
enum { IMAGE_SYM_CLASS_EXTERNAL = 2, IMAGE_SYM_CLASS_STATIC, IMAGE_SYM_CLASS_FILE = 103 };
enum { IMAGE_SYM_CLASS_WEAK_EXTERNAL = 105, IMAGE_WEAK_EXTERN_SEARCH_ALIAS = 3 };

/* The auxiliary records of a section's symbol and of a weak one. */
typedef struct CoffSectionRecord {
  uint32_t size;
  uint16_t relocation_count, line_number_count;
  uint32_t checksum;
  uint16_t leader_low;
  uint8_t selection, unused;
  uint16_t leader_high, padding;
} CoffSectionRecord;

typedef struct CoffWeakRecord {
  uint32_t fallback, search, padding[3];
} CoffWeakRecord;

typedef enum CoffSelection {
  COFF_NO_COMDAT,
  IMAGE_COMDAT_SELECT_NODUPLICATES,
  IMAGE_COMDAT_SELECT_ANY,
  IMAGE_COMDAT_SELECT_SAME_SIZE,
  IMAGE_COMDAT_SELECT_EXACT_MATCH,
  IMAGE_COMDAT_SELECT_ASSOCIATIVE,
  IMAGE_COMDAT_SELECT_LARGEST,
} CoffSelection;

#endif
