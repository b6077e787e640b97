/* What the parts of the bitcode reader share.
 *
 * The module pass reads all that is outside the functions' blocks. Within those it only finds the blockaddress
 * constants and indexes the metadata, so that afterwards nothing changes and any thread may decode any body or node. */
#ifndef BELAY_READ_BITCODE_DECODER_H
#define BELAY_READ_BITCODE_DECODER_H

#include "read/bitcode/bitstream.h"
#include "read/bitcode/format.h"
#include "read/common/body.h"

/* A record that is kept until what it refers to has been read. */
typedef struct Record {
  uint32_t code, count;
  uint64_t *operands;
} Record;

typedef struct TypeEntry {
  const IrType *type; /* NULL until it is made. */
  Record record;
  String name;
} TypeEntry;

typedef struct AttributeGroup {
  uint32_t slot; /* 0 for the result, then the parameters; UINT32_MAX for the function. */
  const IrAttributes *attributes;
} AttributeGroup;

typedef struct AttributeList {
  const IrAttributes *function, *result;
  VEC(AttributeGroup) parameters;
} AttributeList;

/* A global or a constant. */
typedef struct Constant {
  const IrType *type;
  const IrConstant *constant; /* NULL until it is made, and for inline assembly. */
  const IrInlineAsm *assembly;
  Record record;
  uint32_t weight; /* How many constants it would be if none were shared. */
} Constant;

/* The constants that have the value numbers from `first` on. A function's pool follows on from the module's. */
typedef struct Pool {
  const struct Pool *outer;
  uint32_t first;
  VEC(Constant) constants;
} Pool;

/* A function's metadata is numbered on from the module's. Among all entries, it starts at `first`. */
typedef struct MetadataScope {
  Bitstream stream;
  uint32_t first, count;
} MetadataScope;

typedef enum EntryKind { ENTRY_STRING, ENTRY_VALUE, ENTRY_LOCATION, ENTRY_RECORD } EntryKind;

/* A MetadataId is an index among these, plus 1. */
typedef struct MetadataEntry {
  EntryKind kind;
  bool is_distinct; /* Of a location. */
  const MetadataScope *scope;
  union {
    String string;
    struct {
      uint64_t value;     /* Its number. */
      const IrType *type; /* NULL if it is one that belay rejects. */
    };
    DebugLocation location; /* With numbers plus 1 in place of ids. */
    uint64_t bit;
  };
} MetadataEntry;

typedef struct EncodedBody {
  Bitstream stream;
  MetadataScope metadata;
  IndexVec addressed_blocks; /* By `address_id`, less 1. */
  Table address_ids;
} EncodedBody;

typedef struct Bitcode {
  Reader reader;
  BlockInfo info;
  VEC(TypeEntry) types;
  uint32_t unnamed_struct_count;
  VEC(AttributeGroup) groups;
  Table group_ids;
  VEC(AttributeList) attribute_lists[2]; /* Whole, and without the sets of values that only hint. */
  Pool pool;
  IrStringList bundle_tags, scope_names;

  MetadataSource source;
  MetadataScope metadata;
  VEC(MetadataEntry) entries;
  VEC(IrAttachment) attachment_kinds; /* As this file numbers them. */
} Bitcode;

typedef struct Decoder {
  Bitstream stream;
  Reader *reader;
  Bitcode *bitcode;
} Decoder;

static inline Record decoder_keep_record(const Bitstream *stream) {
  size_t size = stream->operands.count * sizeof *stream->operands.items;
  return (Record){stream->code, stream->operands.count, arena_copy(stream->arena, stream->operands.items, size)};
}

/* Makes a kept record the one at hand. The stream must read no more afterwards. */
static inline void decoder_recall(Bitstream *stream, Record record) {
  stream->code = record.code;
  stream->operands.items = record.operands;
  stream->operands.count = record.count;
  stream->taken = 0;
}

/* types.c */
void decode_types(Decoder *decoder);

/* After decode_types, a type that is still to be made is one that belay rejects. */
const IrType *decoder_make_type(Decoder *decoder, uint64_t index);

static inline const IrType *decoder_type(Decoder *decoder, uint64_t index) {
  const IrType *type = index < decoder->bitcode->types.count ? decoder->bitcode->types.items[index].type : NULL;
  return LIKELY(type) ? type : decoder_make_type(decoder, index);
}

static inline const IrType *decoder_take_type(Decoder *decoder) {
  return decoder_type(decoder, bitstream_take(&decoder->stream));
}

/* What a parameter of a function type points to, if it is a typed pointer; otherwise NULL. */
const IrType *decoder_parameter_pointee(const Bitcode *bitcode, uint32_t function_type, uint32_t parameter);

/* attributes.c */
void decode_attribute_groups(Decoder *decoder);
void decode_attribute_lists(Decoder *decoder);
void decoder_apply_attributes(Decoder *decoder, uint64_t list, IrSignature *signature, uint32_t parameter_count);

/* constants.c */
void decode_constants(Decoder *decoder, Pool *pool);
void decoder_number_block_addresses(Decoder *decoder); /* Of the constants block at hand, and only that. */
const IrConstant *decoder_constant(Decoder *decoder, const Pool *pool, uint64_t number);
IrOp decoder_binary_op(Bitstream *stream, const IrType *type);
IrOp decoder_cast_op(Bitstream *stream, uint32_t *implied_flags);

/* An integer of which the record has `count` words, zero-extended to whole ones. */
uint64_t *decoder_take_words(Bitstream *stream, uint32_t bits, uint64_t count);

/* Adds a range's two bounds, likewise. */
typedef VEC(uint64_t) WordVec;
void decoder_take_range(Bitstream *stream, uint64_t bits, WordVec *bounds);
IrPredicate decoder_predicate(Bitstream *stream, const IrType *type, IrOp *op);

/* metadata.c */
void decoder_index_metadata(Decoder *decoder, MetadataScope *scope);
void decode_metadata_kinds(Decoder *decoder);
void bitcode_load_node(const IrModule *module, MetadataId id, Arena *arena, Metadata *node);
DebugLocation bitcode_load_location(const IrModule *module, MetadataId id, Arena *arena);
MetadataValue decoder_metadata_value(const Decoder *decoder, MetadataId id);
bool decoder_list_values(const Decoder *decoder, MetadataId id, IndexVec *ids); /* False unless it is a DIArgList. */

static inline MetadataId decoder_metadata_id(const Decoder *decoder, const MetadataScope *scope, uint64_t number) {
  const MetadataScope *module = &decoder->bitcode->metadata;
  if (number < module->count) return (MetadataId)(module->first + number + 1);
  if (UNLIKELY(scope == module || number - module->count >= scope->count))
    bitstream_reject(&decoder->stream, "metadata is undefined");
  return (MetadataId)(scope->first + number - module->count + 1);
}

/* Takes a kind and a node. */
static inline IrAttachment decoder_take_attachment(Decoder *decoder, const MetadataScope *scope) {
  const Bitcode *bitcode = decoder->bitcode;
  IrAttachment attachment =
      bitcode->attachment_kinds.items[bitstream_take_below(&decoder->stream, bitcode->attachment_kinds.count)];
  attachment.node = decoder_metadata_id(decoder, scope, bitstream_take(&decoder->stream));
  return attachment;
}

/* Takes what may end a location's record. */
static inline uint32_t decoder_take_marks(Bitstream *stream) {
  bool is_implicit = bitstream_take_optional(stream);
  uint64_t group = bitstream_take_optional(stream);
  return debug_marks(is_implicit, bitstream_take_optional(stream), group);
}

/* print_node.c */
void bitcode_print_node(const IrModule *module, MetadataId id, Buffer *out);

/* function.c */
IrFunction *bitcode_load_body(IrModule *module, const IrGlobal *function, Arena *arena);

#endif
