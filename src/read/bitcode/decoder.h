/* What the parts of the bitcode reader share.
 *
 * The module pass reads all that is outside the functions' blocks. Within those it only finds the blockaddress
 * constants and indexes the metadata, so that afterwards nothing changes and any thread may decode any body or node. */
#ifndef BELAY_READ_BITCODE_DECODER_H
#define BELAY_READ_BITCODE_DECODER_H

#include "read/bitcode/bitstream.h"
#include "read/body.h"

typedef enum BlockId {
  BLOCK_MODULE = 8,
  BLOCK_ATTRIBUTE_LISTS = 9,
  BLOCK_ATTRIBUTE_GROUPS = 10,
  BLOCK_CONSTANTS = 11,
  BLOCK_FUNCTION = 12,
  BLOCK_METADATA = 15,
  BLOCK_ATTACHMENTS = 16,
  BLOCK_TYPES = 17,
  BLOCK_BUNDLE_TAGS = 21,
  BLOCK_METADATA_KINDS = 22,
  BLOCK_STRING_TABLE = 23,
} BlockId;

enum { DEBUG_ATTACHMENT_KIND = 0 }; /* That of !dbg, in every file. */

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
  const MetadataScope *scope;
  union {
    String string;
    uint64_t value;         /* Its number. */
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
  VEC(AttributeList) attribute_lists;
  Pool pool;
  VEC(String) bundle_tags;

  MetadataSource source;
  MetadataScope metadata;
  VEC(MetadataEntry) entries;
  MetadataId lists[LIST_COUNT];
  VEC(uint8_t) attachments; /* An Attachment for each kind, as this file numbers them. */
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
void decoder_skip_range(Bitstream *stream, uint64_t bits);

/* constants.c */
void decode_constants(Decoder *decoder, Pool *pool);
void decoder_number_block_addresses(Decoder *decoder); /* Of the constants block at hand, and only that. */
const IrConstant *decoder_constant(Decoder *decoder, const Pool *pool, uint64_t number);
IrOp decoder_binary_op(Bitstream *stream, const IrType *type);
IrOp decoder_cast_op(Bitstream *stream);
IrPredicate decoder_predicate(Bitstream *stream, const IrType *type, IrOp *op);

/* metadata.c */
void decoder_index_metadata(Decoder *decoder, MetadataScope *scope);
void decode_metadata_kinds(Decoder *decoder);
void bitcode_load_node(const IrModule *module, MetadataId id, Arena *arena, Metadata *node);
DebugLocation bitcode_load_location(const IrModule *module, MetadataId id, Arena *arena);
MetadataValue decoder_metadata_value(const Decoder *decoder, MetadataId id);
IndexVec decoder_listed_values(const Decoder *decoder, MetadataId id); /* Of a DIArgList, as ids; otherwise none. */

static inline MetadataId decoder_metadata_id(const Decoder *decoder, const MetadataScope *scope, uint64_t number) {
  const MetadataScope *module = &decoder->bitcode->metadata;
  if (number < module->count) return (MetadataId)(module->first + number + 1);
  if (UNLIKELY(scope == module || number - module->count >= scope->count))
    bitstream_reject(&decoder->stream, "metadata is undefined");
  return (MetadataId)(scope->first + number - module->count + 1);
}

static inline Attachment decoder_attachment(const Bitcode *bitcode, uint64_t kind) {
  return kind < bitcode->attachments.count ? bitcode->attachments.items[kind] : ATTACHMENT_IGNORED;
}

/* The number of the value that metadata wraps, or UINT64_MAX. */
static inline uint64_t decoder_wrapped_value(const Decoder *decoder, MetadataId id) {
  const MetadataEntry *entry = &decoder->bitcode->entries.items[id - 1];
  return entry->kind == ENTRY_VALUE ? entry->value : UINT64_MAX;
}

/* function.c */
IrFunction *bitcode_load_body(IrModule *module, const IrGlobal *function, Arena *arena);

#endif
