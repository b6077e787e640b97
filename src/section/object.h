/* An object in memory: sections, symbols and relocations. A format's writer, the assembly writer and the JIT's loader
 * all read this one model, so whoever adds a section to it has added that section to all three.
 *
 * One thread builds an object, in source order. A section that no format has a rule for, such as .debug_info, has
 * a name with a dot, which a format may spell in its own way. */
#ifndef BELAY_SECTION_OBJECT_H
#define BELAY_SECTION_OBJECT_H

#include "section/target.h"
#include "support/stream.h"

typedef uint32_t SectionId; /* 0 is none. */
typedef uint32_t SymbolId;  /* 0 is none. The module's global i is symbol i + 1. */
typedef uint32_t GroupId;   /* 0 is none. The module's comdat i is group i + 1. */

/* The `section` of symbols that are defined, but in no section. */
#define SECTION_ABSOLUTE (UINT32_MAX - 1)
#define SECTION_COMMON UINT32_MAX /* `value` is the alignment. */

typedef enum SymbolBinding { SYMBOL_LOCAL, SYMBOL_GLOBAL, SYMBOL_WEAK } SymbolBinding;
typedef enum SymbolVisibility { SYMBOL_VISIBLE, SYMBOL_PROTECTED, SYMBOL_HIDDEN, SYMBOL_INTERNAL } SymbolVisibility;

typedef enum SymbolType {
  SYMBOL_UNTYPED,
  SYMBOL_VARIABLE,
  SYMBOL_FUNCTION,
  SYMBOL_THREAD_LOCAL,
  SYMBOL_IFUNC,   /* Its value is a function that the loader asks for its address. */
  SYMBOL_SECTION, /* These two are only in files that have been read. */
  SYMBOL_SOURCE_FILE,
} SymbolType;

typedef struct Symbol {
  String name;            /* Without the format's prefixes. */
  const IrGlobal *global; /* What it stands for, if anything in the IR. */
  uint64_t value, size;
  SectionId section;                 /* 0 while it is undefined. */
  uint8_t binding, type, visibility; /* SymbolBinding, SymbolType, SymbolVisibility */
  bool is_temporary;                 /* A label: no symbol table lists it unless a relocation has to name it. */
  bool is_used;                      /* An undefined symbol is listed only if it is. */
  bool has_variant_convention;       /* The loader must bind calls to it at once. */
  bool is_verbatim;                  /* Its name takes no global prefix. */
  bool is_retained;                  /* The linker keeps it even if nothing names it. */
  bool is_inner;                     /* Where there are subsections, it starts none. */
} Symbol;

typedef struct Relocation {
  uint64_t offset;
  int64_t addend; /* Always here, and zero in the field. */
  SymbolId symbol;
  uint32_t type;  /* The architecture's. */
  SymbolId minus; /* Subtracted from an absolute address, or 0. Only a format with subsections has this. */
} Relocation;

typedef struct PlacedFunction PlacedFunction;

/* A run of a section's bytes. What lies between pieces is zero, or padding in a section of code. */
typedef struct Piece {
  uint64_t offset;
  const uint8_t *bytes;
  size_t size;
  const PlacedFunction *function; /* If the bytes are its code. */
} Piece;

typedef enum SectionFlag {
  SECTION_LOADED = 1 << 0,
  SECTION_WRITABLE = 1 << 1,
  SECTION_EXECUTABLE = 1 << 2,
  SECTION_THREAD_LOCAL = 1 << 3,
  SECTION_MERGEABLE = 1 << 4, /* The linker may keep one of each entry, */
  SECTION_STRINGS = 1 << 5,   /* or of each run of entries that ends in a zero. */
  SECTION_RETAINED = 1 << 6,  /* It keeps the section even if nothing names it. */
  SECTION_EXCLUDED = 1 << 7,  /* It never does. */
  SECTION_LARGE = 1 << 8,     /* It puts the section beyond all others. */
} SectionFlag;

typedef enum SectionType {
  SECTION_BYTES,
  SECTION_ZEROS, /* They take no room in the file. */
  SECTION_NOTES, /* For the loader, or for whoever reads its tables. */
  SECTION_CONSTRUCTORS,
  SECTION_DESTRUCTORS,
  SECTION_CALL_FRAMES,  /* DWARF's unwind table. */
  SECTION_UNWIND_INDEX, /* One that is sorted by address. */
} SectionType;

/* What makes a section the one that it is. */
typedef struct SectionKey {
  String name;
  uint32_t flags; /* SectionFlag */
  SectionType type;
  uint32_t entry_size; /* If it is mergeable. */
  GroupId group;
  SectionId link;                     /* The section that the linker orders this one by, and drops it with. */
  uint32_t native_type, native_flags; /* What only the format has a name for, or 0. */
} SectionKey;

typedef struct Section {
  SectionKey key;
  uint64_t size;
  uint32_t alignment;
  SymbolId start;    /* A label at offset 0. */
  VEC(Piece) pieces; /* In order. */
  VEC(Relocation) relocations;
} Section;

typedef struct Group {
  SymbolId signature; /* 0 until the group has a section. */
  bool deduplicates;
  uint8_t selection; /* IrSelection */
} Group;

/* Where an inline assembly statement went, in its function's section. */
typedef struct PlacedStatement {
  uint32_t number;
  uint64_t offset;
} PlacedStatement;

/* Where a function went. It lives as long as the object. */
struct PlacedFunction {
  const IrGlobal *global;
  SectionId section;
  GroupId group;
  SymbolId start; /* A label at its first byte: unlike its own symbol, no other definition can take this over. */
  SymbolId symbol;
  uint64_t offset, size; /* Of its code, in the section. */
  VEC(PlacedStatement) statements;

  /* For assembly text, which leaves .eh_frame to the assembler. */
  String listing;
  bool has_call_frame;
  SymbolId personality, exception_table;
};

typedef struct Object {
  Arena *arena;
  IrModule *module;
  const ObjectTarget *target;
  const Options *options;
  uint32_t pointer_size;
  String assembly;       /* The module's own, for assembly text to repeat. */
  VEC(Section) sections; /* Item 0 of each is unused. */
  VEC(Symbol) symbols;
  VEC(Group) groups;
  Table section_keys, symbol_names, verbatim_names;
  Buffer composed;               /* For putting a section's name together. */
  struct ObjectBuilder *builder; /* What src/object keeps between functions. */
} Object;

/* Whether the module's definition of a global belongs in its object. */
bool object_defines(const IrGlobal *global);

/* An object with an undefined symbol for each of the module's globals, and no sections. */
Object *object_create(Arena *arena, IrModule *module, const ObjectTarget *target, const Options *options);

/* Finds the section with that key, or adds it. The name is copied. */
SectionId object_section(Object *object, SectionKey key);

/* Adds bytes at the next multiple of `alignment`, and returns their offset. They are not copied, so they must live
 * as long as the object, and may be filled in later. If NULL, they are zeros that take no memory. */
uint64_t object_append(Object *object, SectionId section, const void *bytes, uint64_t size, uint32_t alignment);

/* `type` is one of the target's: `absolute64`, `relative32` and so on. Relocations may come in any order. */
void object_relocate(Object *object, SectionId section, uint64_t offset, unsigned type, SymbolId symbol,
                     int64_t addend);

/* The symbol of a global, a runtime symbol included. */
SymbolId object_global_symbol(Object *object, const IrGlobal *global);

/* The symbol of that name, which the module or its assembly may have declared; if new, it is undefined and global.
 * The name must live as long as the object. */
SymbolId object_named_symbol(Object *object, String name);

/* Likewise, by the name that assembly text has for it. */
SymbolId object_assembler_symbol(Object *object, String name);

/* A new temporary symbol. With no section it is undefined for now; set its `section` and `value` later. */
SymbolId object_label(Object *object, SectionId section, uint64_t offset);

/* Likewise, at the start of a table or a constant, which is a subsection if the format has those. */
SymbolId object_subsection(Object *object, SectionId section, uint64_t offset);

/* Gives a label the name by which assembly text knows it. */
void object_name_label(Object *object, SymbolId label, String name);

/* Defines a symbol such as __LLVM_StackMaps. It is local, unless the module's assembly exports it. Returns `id`. */
SymbolId object_define_local(Object *object, SymbolId id, SectionId section, uint64_t offset);

/* Writes a section's pieces and what lies between them, to its very end. */
void object_write_section(const Object *object, const Section *section, Stream *stream);

/* Fills `bytes`, which are zero and as many as the section has, with its pieces and their padding. */
void object_copy_section(const Object *object, const Section *section, uint8_t *bytes);

/* These pointers hold until the next section or symbol is added. */
static inline Section *object_section_at(const Object *object, SectionId id) { return &object->sections.items[id]; }
static inline Symbol *object_symbol_at(const Object *object, SymbolId id) { return &object->symbols.items[id]; }

static inline bool object_is_in_section(const Symbol *symbol) {
  return symbol->section && symbol->section != SECTION_ABSOLUTE && symbol->section != SECTION_COMMON;
}

static inline uint8_t object_padding_byte(const Object *object, uint64_t offset) {
  return (uint8_t)(object->target->padding_word >> offset % 4 * 8);
}

/* The relocation type of a pointer in data. */
static inline unsigned object_pointer_relocation(const Object *object) {
  return object->pointer_size == 8 ? object->target->absolute64 : object->target->absolute32;
}

#endif
