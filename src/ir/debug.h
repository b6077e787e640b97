/* What a body says of its source: the locations of its instructions, and the values of its variables.
 *
 * All of it lies beside the instructions and is no use of any value, so it cannot change the code. Passes keep it true
 * without knowing of it: ir_replace_values rewrites the values that it names, and a point in the body is named by the
 * instruction that follows, whose `next` still leads on once it is removed. Only promotion has something to add. */
#ifndef BELAY_IR_DEBUG_H
#define BELAY_IR_DEBUG_H

#include "ir/function.h"

typedef struct DebugLocation {
  uint32_t line, column;
  MetadataId scope, inlined_at;
  uint32_t marks; /* Only printed: see debug_marks. */
} DebugLocation;

/* Packs a location's isImplicitCode, atomRank and atomGroup, from the lowest bit up. */
static inline uint32_t debug_marks(bool is_implicit, uint64_t atom_rank, uint64_t atom_group) {
  return is_implicit | (atom_rank < 8 && atom_group < BIT(28) ? (uint32_t)(atom_rank << 1 | atom_group << 4) : 0);
}

typedef struct DebugOperand {
  IrValue value; /* 0 if it is `number`, or is not known. */
  bool is_number;
  uint64_t number;
} DebugOperand;

/* What a record was written as. */
typedef enum DebugRecordKind {
  DEBUG_VALUE,
  DEBUG_DECLARE,
  DEBUG_ASSIGN,
  DEBUG_DECLARE_VALUE,
  DEBUG_LABEL
} DebugRecordKind;
extern const char *const debug_record_names[DEBUG_LABEL + 1];

/* Says how to compute a source variable from some point on. */
typedef struct DebugRecord {
  bool is_declaration; /* It computes the variable's address, for as long as the variable lives. */
  bool is_list;        /* Its expression names its operands, even if there is only one. */
  uint8_t kind;        /* DebugRecordKind, at IR_DETAIL_VERBATIM */
  uint32_t first_operand, operand_count;
  IrValue before;
  MetadataId variable, expression;        /* No expression is the empty one. */
  uint32_t location;                      /* As IrInst's debug_location. */
  MetadataId assignment, home_expression; /* DEBUG_ASSIGN, whose last operand is the variable's address. */
} DebugRecord;

/* From some point on, an alloca that was promoted would have held a value. */
typedef struct DebugStore {
  IrValue alloca, value, before;
} DebugStore;

/* An alloca that stands for the bytes of another, or for only some of its own, from an offset on. */
typedef struct DebugPiece {
  IrValue alloca, whole;
  uint32_t offset;
} DebugPiece;

typedef struct DebugBody {
  MetadataId subprogram;
  VEC(DebugLocation) locations;
  VEC(DebugOperand) operands;
  VEC(DebugRecord) records; /* Those of a block are in order, */
  VEC(DebugStore) stores;   /* and so are these. */
  VEC(DebugPiece) pieces;
} DebugBody;

DebugBody *ir_copy_debug(const DebugBody *debug, Arena *arena);

static inline void ir_note_store(IrFunction *function, DebugStore store) {
  if (function->debug && function->debug->records.count) VEC_PUSH(function->arena, &function->debug->stores, store);
}

static inline void ir_note_piece(IrFunction *function, DebugPiece piece) {
  if (function->debug) VEC_PUSH(function->arena, &function->debug->pieces, piece);
}

#endif
