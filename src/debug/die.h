/* The tree of debugging information entries, and the sections that it is written to. */
#ifndef BELAY_DEBUG_DIE_H
#define BELAY_DEBUG_DIE_H

#include "section/object.h"

// clang-format off
typedef enum DieAttributeName {
  AT_LOCATION = 0x02, AT_NAME = 0x03, AT_BYTE_SIZE = 0x0b, AT_BIT_OFFSET = 0x0c, AT_BIT_SIZE = 0x0d,
  AT_STMT_LIST = 0x10, AT_LOW_PC = 0x11,
  AT_HIGH_PC = 0x12, AT_LANGUAGE = 0x13, AT_DISCR = 0x15, AT_DISCR_VALUE = 0x16, AT_IMPORT = 0x18, AT_COMP_DIR = 0x1b,
  AT_CONST_VALUE = 0x1c, AT_CONTAINING_TYPE = 0x1d, AT_INLINE = 0x20, AT_LOWER_BOUND = 0x22, AT_PRODUCER = 0x25,
  AT_PROTOTYPED = 0x27, AT_UPPER_BOUND = 0x2f, AT_ABSTRACT_ORIGIN = 0x31, AT_ACCESSIBILITY = 0x32, AT_ARTIFICIAL = 0x34,
  AT_CALLING_CONVENTION = 0x36, AT_COUNT = 0x37, AT_DATA_MEMBER_LOCATION = 0x38, AT_DECL_FILE = 0x3a, AT_DECL_LINE = 0x3b,
  AT_DECLARATION = 0x3c, AT_ENCODING = 0x3e, AT_EXTERNAL = 0x3f, AT_FRAME_BASE = 0x40, AT_FRIEND = 0x41,
  AT_SPECIFICATION = 0x47, AT_TYPE = 0x49, AT_VIRTUALITY = 0x4c, AT_VTABLE_ELEM_LOCATION = 0x4d, AT_RANGES = 0x55,
  AT_CALL_COLUMN = 0x57, AT_CALL_FILE = 0x58, AT_CALL_LINE = 0x59, AT_EXPLICIT = 0x63, AT_OBJECT_POINTER = 0x64,
  AT_MAIN_SUBPROGRAM = 0x6a, AT_DATA_BIT_OFFSET = 0x6b, AT_ENUM_CLASS = 0x6d, AT_LINKAGE_NAME = 0x6e, AT_ADDR_BASE = 0x73,
  AT_NORETURN = 0x87,
  AT_ALIGNMENT = 0x88, AT_EXPORT_SYMBOLS = 0x89, AT_MIPS_LINKAGE_NAME = 0x2007,
  AT_GNU_VECTOR = 0x2107, AT_GNU_TEMPLATE_NAME = 0x2110,
} DieAttributeName;

typedef enum DieForm {
  FORM_ADDR = 0x01, FORM_DATA4 = 0x06, FORM_STRING = 0x08, FORM_BLOCK = 0x09, FORM_FLAG = 0x0c,
  FORM_SDATA = 0x0d, FORM_STRP = 0x0e, FORM_UDATA = 0x0f,
  FORM_REF_ADDR = 0x10, FORM_REF4 = 0x13, FORM_SEC_OFFSET = 0x17, FORM_EXPRLOC = 0x18, FORM_FLAG_PRESENT = 0x19,
} DieForm;
// clang-format on

typedef enum DebugSection {
  DEBUG_INFO,
  DEBUG_ABBREVIATIONS,
  DEBUG_STRINGS,
  DEBUG_LINES,
  DEBUG_RANGES,
  DEBUG_LOCATIONS,
  DEBUG_FRAMES,
  DEBUG_ADDRESSES,
  DEBUG_SECTION_COUNT,
} DebugSection;

/* The debug sections of an object, as they are written. */
typedef struct Output {
  Object *object;
  Arena *arena;
  uint32_t version;
  Buffer contents[DEBUG_SECTION_COUNT];
  SectionId sections[DEBUG_SECTION_COUNT]; /* 0 until it is needed. */
  uint64_t starts[DEBUG_SECTION_COUNT];    /* Of the contents, within the sections. */
  bool has_several_units;
  Table strings;
  uint64_t attribute_count, relocated_count; /* So that what the entries are written to need not grow. */
} Output;

/* An expression, which may hold a symbol's address after its first byte. */
typedef struct DieBlock {
  String bytes;
  SymbolId symbol;
  uint32_t relocation;
} DieBlock;

typedef struct Die Die;

typedef struct DieAttribute {
  uint16_t name;
  uint16_t form;
  uint32_t base; /* The symbol of a FORM_ADDR or a FORM_STRP; the DebugSection of a FORM_SEC_OFFSET. */
  union {
    uint64_t number;
    const Die *target;
    const DieBlock *block;
  };
} DieAttribute;

struct Die {
  uint16_t tag;
  bool is_placed;   /* Has been given code or a location. */
  bool is_abstract; /* A subprogram that is inlined somewhere. */
  uint32_t offset;  /* In the section, once it is written. */
  Die *parent, *first_child, *last_child, *next;
  VEC(DieAttribute) attributes;
};

/* Each of these appends to a section. A symbol of 0 stands for address 0. */
void output_put_address(Output *output, DebugSection section, SymbolId symbol, uint64_t offset);
void output_put_offset(Output *output, DebugSection section, DebugSection target, uint64_t offset);

/* Sets the 4 bytes at `start` to the number of bytes after them. */
void output_patch_length(Output *output, DebugSection section, size_t start);
/* The part of a string before any zero byte. */
String output_c_string(String string);
void output_finish(Output *output);

Die *die_create(Output *output, unsigned tag);
void die_set_tag(Output *output, Die *die, unsigned tag);

/* Does nothing if the child has a parent already. */
void die_adopt(Die *parent, Die *child);

/* Each of these adds nothing if its value is zero, false, empty or NULL. */
void die_add_flag(Output *output, Die *die, DieAttributeName name, bool flag);
void die_add_nonzero(Output *output, Die *die, DieAttributeName name, uint64_t number);
void die_add_string(Output *output, Die *die, DieAttributeName name, String string);
void die_add_reference(Output *output, Die *die, DieAttributeName name, const Die *target);
void die_add_block(Output *output, Die *die, DieAttributeName name, DieBlock block);

static inline void die_add(Output *output, Die *die, DieAttributeName name, DieForm form, uint32_t base,
                           uint64_t number) {
  VEC_PUSH(output->arena, &die->attributes, (DieAttribute){(uint16_t)name, (uint16_t)form, base, {number}});
  output->attribute_count++;
  output->relocated_count += form == FORM_ADDR || form == FORM_STRP || form == FORM_SEC_OFFSET;
}

/* versions.c. Entries are made as DWARF 4 and 5 have them. This fits one to an older version, and to --strict-dwarf. */
void die_fit_version(Output *output, Die *die);
uint16_t die_written_form(const Output *output, DieForm form);

/* Writes compile units, with all that is in them. */
void die_write_units(Output *output, Die *const *units, uint32_t count);

#endif
