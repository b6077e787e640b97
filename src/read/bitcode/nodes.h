/* The records of metadata, and where those that describe debug information have each field. */
#ifndef BELAY_READ_BITCODE_NODES_H
#define BELAY_READ_BITCODE_NODES_H

#include "read/bitcode/decoder.h"

// clang-format off
typedef enum NodeCode {
  CODE_STRING = 1, CODE_VALUE, CODE_NODE, CODE_NAME, CODE_DISTINCT_NODE, CODE_KIND, CODE_LOCATION, CODE_NAMED_NODE = 10,
  CODE_GENERIC = 12, CODE_SUBRANGE, CODE_ENUMERATOR, CODE_BASIC_TYPE, CODE_FILE, CODE_DERIVED_TYPE, CODE_COMPOSITE_TYPE,
  CODE_SUBROUTINE_TYPE, CODE_COMPILE_UNIT, CODE_SUBPROGRAM, CODE_LEXICAL_BLOCK, CODE_LEXICAL_BLOCK_FILE, CODE_NAMESPACE,
  CODE_TEMPLATE_TYPE, CODE_TEMPLATE_VALUE, CODE_GLOBAL_VARIABLE, CODE_LOCAL_VARIABLE, CODE_EXPRESSION, CODE_OBJC_PROPERTY,
  CODE_IMPORTED_ENTITY, CODE_MODULE, CODE_MACRO, CODE_MACRO_FILE, CODE_STRINGS, CODE_GLOBAL_ATTACHMENT,
  CODE_GLOBAL_EXPRESSION, CODE_INDEX_OFFSET, CODE_INDEX, CODE_LABEL, CODE_STRING_TYPE, CODE_COMMON_BLOCK = 44,
  CODE_GENERIC_SUBRANGE, CODE_ARGUMENT_LIST, CODE_ASSIGN_ID, CODE_SUBRANGE_TYPE, CODE_FIXED_POINT_TYPE, NODE_CODE_LIMIT,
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
  uint8_t field;    /* MetadataField, if belay reads it; */
  bool is_required; /* Text must have it even if it is zero. */
  const char *name; /* and if not, this. */
} NodeOperand;

typedef struct NodeLayout {
  const char *name;
  uint8_t kind; /* MetadataKind */
  uint8_t size_flag, count;
  const NodeOperand *operands; /* After the first, which holds flags. Its lowest bit says `distinct`. */
} NodeLayout;

/* NULL for a code that has none. */
const NodeLayout *node_layout(uint32_t code);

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
