/* What the parts of the linker share. Private to this folder. */
#ifndef BELAY_LINK_LINKER_H
#define BELAY_LINK_LINKER_H

#include "host/thread.h"
#include "ir/metadata.h"

/* What becomes of a global of an input. */
typedef struct Fate {
  IrGlobal *named; /* What its uses now name. */
  IrGlobal *own;   /* What has its own definition: that too, or a private copy, or NULL. */
  bool has_lost_group;
} Fate;

typedef struct Input {
  struct Linker *linker;
  IrModule *module;
  SourcePosition first_position;
  MetadataId id_offset;
  Fate *fates;
  Table structs;     /* From the address of a named struct to a place among the result's. */
  Table respellings; /* From how a global or a struct was printed to a place in `spellings`, if that has changed. */
  IrStringList spellings;
} Input;

/* Nothing in it changes once the modules are linked. */
typedef struct Linker {
  IrModule *module;
  Arena *arena;
  VEC(Input) inputs;
  Table struct_names, struct_shapes;
  uint32_t serial; /* Tells apart what would have had the same name. */

  MetadataSource source;
  MetadataId first_tuple; /* The id of the first of those that linking made. */
  VEC(Metadata) tuples;
  Lock lock; /* For setting an input's `detail`. */
} Linker;

/* The `body` of a function of the result. */
typedef struct Origin {
  Input *input;
  const IrGlobal *global;
} Origin;

/* Translates an input's things into the result's, on one thread. */
typedef struct Translator {
  Input *input;
  Arena *arena;
  Table composites; /* From the address of a type to a place in `types`. */
  VEC(const IrType *) types;
} Translator;

static inline SourcePosition link_position(const Input *input, SourcePosition position) {
  return position == NO_POSITION ? position : input->first_position + position;
}

static inline MetadataId link_id(const Input *input, MetadataId id) { return id ? input->id_offset + id : 0; }

/* link.c: calls `work`, and moves the position of any error that it raises on the arena's trap into the result. */
void link_call_input(const Input *input, Arena *arena, void (*work)(void *), void *argument);

/* types.c */
void link_merge_structs(Input *input);
const IrType *link_type(Translator *translator, const IrType *type);

/* translate.c */
const IrConstant *link_constant(Translator *translator, const IrConstant *constant);
IrSignature link_signature(Translator *translator, IrSignature signature, uint32_t parameter_count);
const IrAttachments *link_attachments(Translator *translator, const IrAttachments *list);
IrFunction *link_load_body(IrModule *module, const IrGlobal *function, Arena *arena);

/* symbols.c */
void link_resolve_symbols(Linker *linker);

/* metadata.c */
void link_merge_metadata(Linker *linker);
void link_note_spelling(Input *input, String old_spelling, String spelling);
MetadataId link_add_tuple(Linker *linker, Metadata tuple);

/* flags.c: the items of the result's llvm.module.flags. */
Metadata link_merge_flags(Linker *linker, const Metadata *flags_of_inputs);

#endif
