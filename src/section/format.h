/* What an object format is asked: where things go, and how files are written and read. */
#ifndef BELAY_SECTION_FORMAT_H
#define BELAY_SECTION_FORMAT_H

#include "emit/names.h"
#include "section/file.h"

/* What a section is wanted for. */
typedef enum SectionRole {
  ROLE_CODE,
  ROLE_CONSTANTS,
  ROLE_RELOCATED_CONSTANTS, /* The loader may have to write addresses in them. */
  ROLE_VARIABLES,
  ROLE_ZEROED_VARIABLES,
  ROLE_THREAD_VARIABLES,
  ROLE_ZEROED_THREAD_VARIABLES,
  ROLE_STRINGS,      /* Each ends in its only zero, and the linker may merge it with its equals. */
  ROLE_LITERALS,     /* Likewise, for constants of `number` bytes: a power of two up to 32. */
  ROLE_CONSTRUCTORS, /* Their addresses. `number` is their priority. */
  ROLE_DESTRUCTORS,
  ROLE_CALL_FRAMES, /* DWARF's unwind table. */
  ROLE_EXCEPTION_TABLES,
  ROLE_UNWIND_ENTRIES, /* Those that an unwind index has no room for. */
  ROLE_POINTER,        /* One word, through which tables reach a symbol. `number` tells it from the others. */
  ROLE_STUBS,
  ROLE_PATCH_SITES,
  ROLE_COUNT,
} SectionRole;

enum { DEFAULT_PRIORITY = 65535 };

/* The sections of stack maps, which each format has to spell. */
#define MAP_LLVM_SECTION ".llvm_stackmaps"
#define MAP_FAULT_SECTION ".llvm_faultmaps"
#define MAP_COMPACT_SECTION ".belay_gcmap"
#define MAP_NOTE_SECTION ".belay_gcmap_index"

typedef struct SectionRequest {
  SectionRole role;
  uint32_t number;
  uint32_t flags; /* SECTION_RETAINED, SECTION_EXCLUDED and SECTION_LARGE */
  String name;    /* The module's own choice, or empty. */
  String owner;   /* The name of a symbol that the linker must be able to drop apart from all others, or empty. */
  GroupId group;
  SectionId link;
} SectionRequest;

/* Where GNU as cannot write a format, assembly text is translated for it, and it makes ELF. */
typedef struct AssemblyDialect {
  void (*translate)(Buffer *out, String text); /* Each line stays one line. */

  /* Ours for one of the assembler's sections. With no name, it is left out. */
  SectionKey (*choose_section)(Object *object, const SectionKey *assembled);
} AssemblyDialect;

struct ObjectFormat {
  const char *name, *triple_word;
  Mangling mangling;

  /* Linkers cut its sections up at symbols, and keep, drop and move each piece by itself. It has no groups. */
  bool has_subsections;
  bool has_debug_linker; /* Debug information stays in the objects, for another tool to gather. */

  bool has_selections;       /* Its groups may have any IrSelection. */
  bool runs_lists_backwards; /* The last constructor in a section is the first to run, and the first destructor too. */
  bool has_codeview;
  const char *packed_code_flags; /* For GNU as: those of a section of code that it does not pad. */
  const char *image_base;        /* The symbol that image-relative addresses count from, or NULL. */

  /* Changes what an architecture says for ELF's sake. May be NULL. */
  void (*adapt)(ObjectTarget *target);

  /* The key's name may be the object's `composed`. */
  SectionKey (*choose_section)(Object *object, const SectionRequest *request);

  /* Adds what tells the linker and the loader about the object as a whole. `features` are the architecture's. */
  void (*finish)(Object *object, uint64_t features);

  /* For a debugger, `addresses` says where each section was loaded; otherwise it is NULL. */
  void (*write)(const Object *object, const uint64_t *addresses, Sink sink, Arena *scratch);
  const struct AssemblySyntax *syntax;
  const AssemblyDialect *dialect; /* NULL if GNU as writes the format. */

  /* Returns NULL if the bytes are of another format. Raises `damage` on the arena's trap if they only start as this
   * one. The result points into them. */
  ObjectFile *(*read)(String bytes, ErrorKind damage, Arena *arena);
};

/* Finds or adds the section that the object's format has for a request. */
SectionId object_place(Object *object, SectionRequest request);

#endif
