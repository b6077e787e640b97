/* Constants: immutable trees, not interned. One lives in the arena of the module or body that made it. */
#ifndef BELAY_IR_CONSTANT_H
#define BELAY_IR_CONSTANT_H

#include "ir/type.h"
#include "support/arena.h"

typedef struct IrGlobal IrGlobal;

typedef enum IrConstantKind {
  IR_CONSTANT_BITS,      /* An integer, a float's bits, or a pointer such as null. */
  IR_CONSTANT_ZERO,      /* Of an aggregate, a vector or a token; a scalar zero is BITS. */
  IR_CONSTANT_UNDEF,     /* undef or poison, of any type */
  IR_CONSTANT_DATA,      /* An array of integers or floats, as its bytes in memory. */
  IR_CONSTANT_AGGREGATE, /* A struct, an array or a vector, element by element. */
  IR_CONSTANT_ADDRESS,   /* A global plus an offset, as a pointer in any address space. */
  IR_CONSTANT_BLOCK_ADDRESS,
  IR_CONSTANT_EXPRESSION, /* A cast or binary operation that does not fold to any of the above. */
} IrConstantKind;

typedef struct IrConstant IrConstant;

/* How the source wrote a constant that has since been folded. Only the printer looks. */
typedef struct IrSpelling {
  const char *word; /* "getelementptr" or "no_cfi", say; NULL for an aggregate. */
  uint8_t op;       /* IrOp; IR_NOP if the word only stands before a global. */
  bool has_range;
  uint32_t flags; /* IrFlag */
  uint64_t operand_count;
  const IrConstant *const *operands;
  const IrType *element_type;
  int64_t range[2]; /* inrange */
} IrSpelling;

struct IrConstant {
  uint8_t kind;        /* IrConstantKind */
  bool is_poison;      /* UNDEF */
  uint16_t op;         /* EXPRESSION: an IrOp. IR_GEP adds operands[1], an integer, to the pointer as bytes. */
  uint16_t operations; /* EXPRESSION: how many it has in all, counting shared ones each time. */
  const IrType *type;
  const IrSpelling *spelling; /* Or NULL. */
  union {
    uint64_t word;                     /* BITS, up to 64 of them, zero-extended */
    const uint64_t *words;             /* BITS, more than 64: low word first, zero-extended */
    const uint8_t *data;               /* DATA */
    const IrConstant *const *elements; /* AGGREGATE */
    const IrConstant *operands[2];     /* EXPRESSION; a cast has one */
    struct {
      const IrGlobal *global; /* ADDRESS; for BLOCK_ADDRESS, the function */
      int64_t offset;         /* ADDRESS; for BLOCK_ADDRESS, the `address_id` of the block */
    };
  };
};

/* `word` is truncated or zero-extended to the type, which is an integer, a float or a pointer. */
const IrConstant *ir_constant_bits(Arena *arena, const IrType *type, uint64_t word);

/* Takes over `words`, which must be enough for the type, and clears the bits above its width. */
const IrConstant *ir_constant_words(Arena *arena, const IrType *type, uint64_t *words);

const IrConstant *ir_constant_zero(Arena *arena, const IrType *type);
const IrConstant *ir_constant_undef(Arena *arena, const IrType *type);
const IrConstant *ir_constant_poison(Arena *arena, const IrType *type);
const IrConstant *ir_constant_address(Arena *arena, const IrType *type, const IrGlobal *global, int64_t offset);

/* Folds what it can, and takes vectors lane by lane. `right` is NULL for a cast. Raises an error if the types do
 * not suit the operation. */
const IrConstant *ir_constant_expression(Arena *arena, uint32_t op, const IrType *type, const IrConstant *left,
                                         const IrConstant *right);

/* A member of any constant of aggregate or vector type. */
const IrConstant *ir_constant_member(Arena *arena, const IrConstant *constant, uint64_t index);

bool ir_constant_is_zero(const IrConstant *constant);
bool ir_constant_equal(Arena *arena, const IrConstant *a, const IrConstant *b);

/* The BITS constant that a scalar is, or that every lane of a vector is; otherwise NULL. */
const IrConstant *ir_constant_splat(Arena *arena, const IrConstant *constant);

/* Bits 64 × index and up of a BITS constant. */
static inline uint64_t ir_constant_word(const IrConstant *constant, uint32_t index) {
  return constant->type->bits > 64 ? constant->words[index] : constant->word;
}

#endif
