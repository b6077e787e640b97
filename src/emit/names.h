/* How linkers and assemblers name symbols and labels. emit/emit.h has what the targets use. */
#ifndef BELAY_EMIT_NAMES_H
#define BELAY_EMIT_NAMES_H

#include "emit/code.h"

/* An object format's rules for names. */
typedef struct Mangling {
  const char *global_prefix;  /* Before every name from the IR, but for one that starts with VERBATIM_MARK. */
  const char *private_prefix; /* Before that, for a function or variable that the linked file is not to list. */
  const char *label_prefix;   /* For a place inside one. */
  bool has_preemption;        /* Another library's definition may take the place of one that is not weak. */
  bool has_stand_ins;         /* See needs_stand_in. */
} Mangling;

#define VERBATIM_MARK "\1"

/* Appends a name from the IR as assembly text has it, quoted if need be. */
void print_global_name(Buffer *out, const Mangling *mangling, const IrGlobal *global);

/* Likewise, for what belongs to the function `owner`. */
void print_local_name(Buffer *out, const Mangling *mangling, const IrGlobal *owner, MirSymbolKind symbol,
                      uint32_t index_or_address_id);

/* Where a format has no GOT: the name of the word that holds the address of a symbol, whose `global` may be NULL. */
String pointer_name(Arena *arena, const IrGlobal *global, String name);

bool name_needs_quotes(String name);

/* GNU as misreads some characters in an instruction's operand, even in quotes. Where the format allows, listings call
 * a global with such a name by the one that print_local_name gives for MIR_NO_SYMBOL and index 0. */
bool has_awkward_name(const IrGlobal *global);
bool needs_stand_in(const Mangling *mangling, const IrGlobal *global);

/* In a shared library other modules may take over an exported symbol, unless it is dso_local; but no linker knows that.
 * So code reaches such a global through a label, whose name print_local_name gives for MIR_GLOBAL and index 0. */
bool has_local_alias(const Mangling *mangling, const IrGlobal *global, const IrModule *module, const Options *options);

#endif
