/* What a body says of its source: the locations of its instructions, and the values of its variables.
 *
 * All of it lies beside the instructions and is no use of any value, so it cannot change the code. ir_replace_values
 * rewrites the values that it names, and a point in the body is named by the instruction that follows, whose `next`
 * still leads on once it is removed. That is enough for passes that leave the order of things alone; for the others,
 * see ir/records.h. */
#ifndef BELAY_IR_DEBUG_H
#define BELAY_IR_DEBUG_H

#include "ir/function.h"

/* From here on, an `inlined_at` is no node of metadata, but counts among a body's `sites`. */
#define DEBUG_FIRST_SITE 0xFFF00000U
enum { DEBUG_MOST_SITES = 0xFFFFF };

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

/* Some bits of a variable; all of it if `bits` is 0. */
typedef struct Fragment {
  uint32_t first_bit, bits;
} Fragment;

/* Says how to compute a source variable from some point on. */
typedef struct DebugRecord {
  bool is_declaration; /* It computes the variable's address, for as long as the variable lives. */
  bool is_store;       /* Its expression is a declaration's, and its operand what that address would now hold. */
  bool is_displaced;   /* While the records are open: it holds on only some of the paths to where it stands. */
  bool is_list;        /* Its expression names its operands, even if there is only one. */
  uint8_t kind;        /* DebugRecordKind, at IR_DETAIL_VERBATIM */
  uint32_t first_operand, operand_count;
  IrValue before;
  MetadataId variable, expression;        /* No expression is the empty one. */
  uint32_t location;                      /* As IrInst's debug_location. */
  MetadataId assignment, home_expression; /* DEBUG_ASSIGN, whose last operand is the variable's address. */
  Fragment piece;                         /* Of what is declared, if promotion has cut that up. */
  uint32_t next, next_tenant;             /* While the records are open. */
} DebugRecord;

typedef struct DebugBody {
  MetadataId subprogram;
  VEC(DebugLocation) locations;
  VEC(DebugLocation) sites; /* The calls that belay has inlined. */
  VEC(DebugOperand) operands;
  VEC(DebugRecord) records;  /* Those of a block are in order. */
  struct RecordLists *lists; /* Unless this is NULL, it says where the records stand, and their `before` does not. */
} DebugBody;

/* For one instruction that stands for two: their location, or else line 0. */
uint32_t ir_merge_locations(IrFunction *function, uint32_t a, uint32_t b);

DebugBody *ir_copy_debug(const DebugBody *debug, Arena *arena); /* Its records must be closed. */

/* The call that an `inlined_at` names. */
DebugLocation ir_load_site(const IrFunction *function, MetadataId site, Arena *arena);

#endif
