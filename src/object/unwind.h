/* The tables by which an unwinder leaves a function's frame. A platform chooses their format. */
#ifndef BELAY_OBJECT_UNWIND_H
#define BELAY_OBJECT_UNWIND_H

#include "ir/funclets.h"
#include "section/object.h"

/* DW_EH_PE_pcrel, alone, with sdata4, and with indirect too. */
enum { ENCODING_WIDE_RELATIVE = 0x10, ENCODING_RELATIVE = 0x1b, ENCODING_INDIRECT_RELATIVE = 0x9b };

typedef struct TypeReference {
  uint32_t offset;
  const IrGlobal *type_info;
} TypeReference;

/* What a personality routine reads. */
typedef struct ExceptionTable {
  const IrGlobal *personality; /* NULL if the function needs no table. */
  Buffer bytes;
  VEC(TypeReference) types;

  /* Of a function with funclets, and of each of those, in place of bytes. */
  const IrHandlers *handlers;
  VEC(CodeCall) calls;
} ExceptionTable;

struct UnwindFormat {
  /* On any thread. The description is what `add` takes, which gets an empty one if nothing unwinds through there. */
  Buffer (*describe)(const MachineCode *code, const ObjectTarget *target, bool has_table, Arena *scratch);
  void (*add)(Object *object, PlacedFunction *function, Buffer description, const ExceptionTable *table);

  /* An exception table names a type info by the target's `type_info` relocation, even in a specification. */
  bool names_types_directly;

  /* Its DWARF entries are as Apple's linkers want them: their addresses have 8 bytes, and they name a personality
   * itself, for the linker to make a pointer to. */
  bool has_wide_frames;

  bool has_funclets;
  bool is_required; /* Even of a function that no exception passes through. */
};

ExceptionTable exception_table_build(const MachineCode *code, const ObjectTarget *target, Arena *keep, Arena *scratch);

/* Puts a table in the section for those, and sets the function's `exception_table`. */
void exception_table_add(Object *object, PlacedFunction *function, const ExceptionTable *table);

/* Returns its offset. */
uint64_t exception_table_append(Object *object, SectionId section, const ExceptionTable *table);

#endif
