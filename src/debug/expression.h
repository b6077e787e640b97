/* DWARF expressions, made from where a value is and from what metadata says to do with it. */
#ifndef BELAY_DEBUG_EXPRESSION_H
#define BELAY_DEBUG_EXPRESSION_H

#include "debug/function.h"

/* What a DIExpression says. */
typedef struct Formula {
  bool is_valid;    /* belay knows all its operations. */
  bool is_computed; /* Its result is the variable's value, not its address. */
  bool ends_in_load;
  String operations;        /* Encoded, without DW_OP_stack_value or the fragment. */
  uint32_t first_bit, bits; /* The part of the variable that it gives; `bits` is 0 for all. */
} Formula;

typedef enum WhereKind { IN_REGISTER, IN_MEMORY, IS_ADDRESS, IS_NUMBER } WhereKind;

/* A value: in a register, in memory at a register plus an offset, that address itself, or a number. */
typedef struct Where {
  WhereKind kind;
  uint16_t reg;
  int64_t offset;
} Where;

static inline bool expression_same_place(Where a, Where b) {
  return a.kind == b.kind && a.reg == b.reg && a.offset == b.offset;
}

Formula expression_read(const IrModule *module, MetadataId id, Arena *arena);

/* The location of a variable, given the value of `bits` bits that the formula starts from. A declaration's value is
 * an address. */
void expression_write(Buffer *out, Where where, uint32_t bits, uint32_t pointer_bits, const Formula *formula,
                      bool is_declaration);

void expression_write_piece(Buffer *out, uint32_t bits);
void expression_write_register(Buffer *out, uint16_t reg);

#endif
