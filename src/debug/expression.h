/* DWARF expressions, made from where values are and from what metadata says to do with them. */
#ifndef BELAY_DEBUG_EXPRESSION_H
#define BELAY_DEBUG_EXPRESSION_H

#include "ir/dwarf.h"
#include "ir/metadata.h"
#include "support/buffer.h"

enum { FORMULA_MAX_OPERANDS = 6 };

/* What a DIExpression says. */
typedef struct Formula {
  bool is_valid;    /* belay knows all its operations. */
  bool is_computed; /* Its result is the variable's value, not its address. */
  bool ends_in_load;
  uint8_t use_count;
  struct {
    uint16_t at; /* The place among the operations where it is pushed. */
    uint8_t operand;
  } uses[FORMULA_MAX_OPERANDS];
  String operations; /* Encoded, without DW_OP_stack_value. */
  Fragment fragment;
} Formula;

extern const Formula expression_identity;

typedef enum WhereKind { IN_REGISTER, IN_MEMORY, IS_ADDRESS, IS_NUMBER } WhereKind;

enum { FRAME_TOP = UINT16_MAX }; /* In place of a register: unlike any, it stays as the frame opens and closes. */

/* A value: in a register, in memory at a register plus an offset, that address itself, or a number. */
typedef struct Where {
  uint8_t kind; /* WhereKind */
  uint8_t bits; /* Of the value, if that is narrower than a pointer: the bits above it are anything. Otherwise 0. */
  uint16_t reg;
  int32_t addend; /* The value is what is there plus this. */
  int64_t offset;
} Where;

static inline bool expression_is_plain(const Formula *formula) {
  return !formula->operations.length && formula->use_count == 1 && !formula->uses[0].operand;
}

Formula expression_read(const IrModule *module, MetadataId id, Arena *arena);

/* The location of a variable, from all the operands that the formula uses. A declaration's formula gives an address. */
void expression_write(Buffer *out, const Formula *formula, const Where *operands, bool is_declaration);

/* Whether that would give the variable's value, and not where it is kept. */
bool expression_is_computed(const Formula *formula, const Where *operands, bool is_declaration);

void expression_write_piece(Buffer *out, uint32_t bits);
void expression_write_register(Buffer *out, uint16_t reg);

#endif
