/* Prints the graph just as LLVM prints its own, since front ends and their tests compare that text. Unlike the
 * pipeline's printer it takes any one value, and a module that is half built. */
#ifndef BELAY_LLVM_PRINT_WRITER_H
#define BELAY_LLVM_PRINT_WRITER_H

#include "llvm/llvm.h"

/* A numbered thing has the stamp, and its number in `number`. Locals have no stamp: theirs is good if it leads back to
 * them through `locals`. */
typedef struct Writer {
  Buffer *out;
  Arena arena;
  Buffer text;
  uint32_t stamp;
  const Module *module; /* NULL if what is printed is in none. */
  const Value *function;
  VEC(const Value *) locals;
  VEC(Value *) nodes, groups; /* Of attributes. */
  VEC(Type *) structs;
  uint32_t unnamed_struct_count;
  bool knows_structs, knows_globals;
} Writer;

/* A printf: $s takes a C string, $S a String, $q one to quote, $u a uint32_t, $t a type, $v a value, $o a value and
 * prints its type too, $m metadata, and $a a set of attributes, which starts with a space unless it is empty. */
void show_format(Writer *writer, const char *format, ...);

/* numbers.c */
uint32_t number_struct(void *writer, const Type *type);
void number_structs(Writer *writer);
void number_module(Writer *writer);                       /* All that is outside its functions' bodies. */
void number_nodes(Writer *writer, const Value *function); /* Those of a body, and its groups of attributes. */
void number_locals(Writer *writer, const Value *function);
uint32_t number_group(Writer *writer, Value *set);
bool is_written_in_place(const Value *node);

/* values.c */
void show_name(Writer *writer, const char *sigil, String name);
void show_metadata_name(Writer *writer, String name);
void show_node(Writer *writer, const Value *node);
void show_attribute(Writer *writer, const Value *attribute, bool is_in_group);
void show_attachments(Writer *writer, const Value *owner, const char *separator);
void show_convention(Writer *writer, unsigned convention);
void show_mask(Writer *writer, const Type *type, const int32_t *lanes);

/* instructions.c */
void show_instruction(Writer *writer, const Value *instruction); /* Or a record. */
void show_block(Writer *writer, const Value *block);

#endif
