/* The records of metadata, and where those that describe debug information have each field. */
#ifndef BELAY_READ_BITCODE_NODES_H
#define BELAY_READ_BITCODE_NODES_H

#include "ir/schema.h"
#include "read/bitcode/decoder.h"

// clang-format off
typedef enum NodeCode {
  NODE_STRING = 1, NODE_VALUE, NODE_TUPLE, NODE_NAME, NODE_DISTINCT_TUPLE, NODE_KIND, NODE_LOCATION, NODE_NAMED_TUPLE = 10,
  NODE_GENERIC = 12, NODE_SUBRANGE, NODE_ENUMERATOR, NODE_BASIC_TYPE, NODE_FILE, NODE_DERIVED_TYPE, NODE_COMPOSITE_TYPE,
  NODE_SUBROUTINE_TYPE, NODE_COMPILE_UNIT, NODE_SUBPROGRAM, NODE_LEXICAL_BLOCK, NODE_LEXICAL_BLOCK_FILE, NODE_NAMESPACE,
  NODE_TEMPLATE_TYPE, NODE_TEMPLATE_VALUE, NODE_GLOBAL_VARIABLE, NODE_LOCAL_VARIABLE, NODE_EXPRESSION, NODE_OBJC_PROPERTY,
  NODE_IMPORTED_ENTITY, NODE_MODULE, NODE_MACRO, NODE_MACRO_FILE, NODE_STRINGS, NODE_GLOBAL_ATTACHMENT,
  NODE_GLOBAL_EXPRESSION, NODE_INDEX_OFFSET, NODE_INDEX, NODE_LABEL, NODE_STRING_TYPE, NODE_COMMON_BLOCK = 44,
  NODE_GENERIC_SUBRANGE, NODE_ARGUMENT_LIST, NODE_ASSIGN_ID, NODE_SUBRANGE_TYPE, NODE_FIXED_POINT_TYPE, NODE_CODE_LIMIT,
} NodeCode;
// clang-format on

typedef enum OperandForm {
  FORM_SKIPPED, /* Obsolete, or so odd that the node's own code sees to it. */
  FORM_NUMBER,
  FORM_SIGNED,
  FORM_BOOLEAN,
  FORM_OPTIONAL,  /* A number, or all ones for none. */
  FORM_SIZE,      /* A number, or a reference if the layout's `size_flag` is set: LLVM 21 made them references. */
  FORM_REFERENCE, /* The number of other metadata, plus 1. */
  FORM_TEXT,      /* Likewise, to a string that is written bare. */
} OperandForm;

typedef struct NodeOperand {
  uint8_t form;     /* OperandForm */
  uint8_t field;    /* MetadataField, or one of the rare ones. */
  bool is_required; /* Text must have it even if it is zero. */
} NodeOperand;

typedef struct NodeLayout {
  uint8_t kind;    /* MetadataKind, or one of the rare ones. */
  uint8_t version; /* The flags that say that a record has this layout. */
  uint8_t size_flag, count;
  const NodeOperand *operands; /* After the first, which holds flags. Its lowest bit says `distinct`. */
} NodeLayout;

/* NULL for a code that has none. */
const NodeLayout *node_layout(uint32_t code);
uint32_t node_code(unsigned kind); /* 0 if it has no layout. */

/* Where a file and a derived type have the operands that their layouts skip. */
enum { NODE_CHECKSUM_KIND = 3, NODE_ADDRESS_SPACE = 12 };

static inline bool node_is_reference(const NodeLayout *layout, NodeOperand operand, uint64_t flags) {
  return operand.form >= FORM_REFERENCE || (operand.form == FORM_SIZE && (flags & layout->size_flag));
}

/* What an operand of FORM_REFERENCE names. */
static inline MetadataValue node_follow(const Decoder *decoder, const MetadataScope *scope, uint64_t operand) {
  return operand ? decoder_metadata_value(decoder, decoder_metadata_id(decoder, scope, operand - 1))
                 : (MetadataValue){0};
}

/* Makes an entry's record the one at hand. Most fit in `room`. */
enum { NODE_ROOM = 32 };
void node_read_entry(Decoder *decoder, const MetadataEntry *entry, uint64_t room[NODE_ROOM]);

#endif
