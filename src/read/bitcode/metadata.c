/* Metadata: an index of its records, and the decoding of one on demand. */
#include "read/bitcode/nodes.h"

bool decoder_list_values(const Decoder *outer, MetadataId id, IndexVec *ids) {
  const MetadataEntry *entry = &outer->bitcode->entries.items[id - 1];
  if (entry->kind != ENTRY_RECORD) return false;
  Decoder decoder = *outer;
  uint64_t room[NODE_ROOM];
  node_read_entry(&decoder, entry, room);
  if (decoder.stream.code != NODE_ARGUMENT_LIST) return false;
  while (bitstream_remaining(&decoder.stream))
    VEC_PUSH(decoder.stream.arena, ids, decoder_metadata_id(&decoder, entry->scope, bitstream_take(&decoder.stream)));
  return true;
}

MetadataValue decoder_metadata_value(const Decoder *decoder, MetadataId id) {
  const MetadataEntry *entry = &decoder->bitcode->entries.items[id - 1];
  if (entry->kind == ENTRY_STRING) return (MetadataValue){.kind = VALUE_STRING, .string = entry->string};
  if (entry->kind != ENTRY_VALUE) return (MetadataValue){.kind = VALUE_NODE, .node = id};
  const Pool *pool = &decoder->bitcode->pool;
  const IrConstant *constant =
      entry->value < pool->constants.count ? pool->constants.items[entry->value].constant : NULL;
  return constant ? metadata_of_constant(constant) : (MetadataValue){0};
}

DebugLocation bitcode_load_location(const IrModule *module, MetadataId id, Arena *arena) {
  Bitcode *bitcode = module->loader;
  const MetadataEntry *entry = &bitcode->entries.items[id - 1];
  if (entry->kind != ENTRY_LOCATION) return (DebugLocation){0};
  Decoder decoder; /* Only as much of one as an error needs. */
  decoder.bitcode = bitcode;
  decoder.stream.arena = arena;
  decoder.stream.bit = decoder.stream.end = entry->scope->stream.end;
  DebugLocation location = entry->location;
  location.scope = decoder_metadata_id(&decoder, entry->scope, location.scope - 1);
  if (location.inlined_at) location.inlined_at = decoder_metadata_id(&decoder, entry->scope, location.inlined_at - 1);
  return location;
}

static MetadataValue as_number(uint64_t number) { return (MetadataValue){.kind = VALUE_NUMBER, .number = number}; }

static void decode_fields(Decoder *decoder, const MetadataScope *scope, const NodeLayout *layout, Metadata *node) {
  Bitstream *stream = &decoder->stream;
  uint64_t flags = bitstream_take(stream), *operands = stream->operands.items + 1;
  uint32_t count = MIN(bitstream_remaining(stream), layout->count);
  node->kind = layout->kind;
  for (uint32_t i = 0; i < count; i++) {
    NodeOperand operand = layout->operands[i];
    if (!operand.field || operand.field >= FIELD_LIMIT) continue;
    bool is_reference = node_is_reference(layout, operand, flags);
    if (operands[i] || !is_reference)
      metadata_set(node, stream->arena, operand.field,
                   is_reference ? node_follow(decoder, scope, operands[i]) : as_number(operands[i]));
  }
  if (node->kind == METADATA_ENUMERATOR && bitstream_remaining(stream) > 2) {
    uint64_t value = bitstream_decode_signed(operands[2]), bits = operands[0];
    bool is_unsigned = flags & 2;
    if (!is_unsigned && bits && bits < 64) value = (uint64_t)sign_extend(value, (unsigned)bits);
    metadata_set(node, stream->arena, FIELD_VALUE, as_number(value));
    metadata_set(node, stream->arena, FIELD_IS_UNSIGNED, as_number(is_unsigned));
  } else if (node->kind == METADATA_NAMESPACE) {
    metadata_set(node, stream->arena, FIELD_EXPORT_SYMBOLS, as_number(flags >> 1 & 1));
  }
}

void bitcode_load_node(const IrModule *module, MetadataId id, Arena *arena, Metadata *node) {
  Decoder decoder = {.stream.arena = arena, .bitcode = module->loader};
  const MetadataEntry *entry = &decoder.bitcode->entries.items[id - 1];
  if (entry->kind != ENTRY_RECORD) return;
  Bitstream *stream = &decoder.stream;
  uint64_t room[NODE_ROOM];
  node_read_entry(&decoder, entry, room);
  const NodeLayout *layout = node_layout(stream->code);
  if (layout && layout->kind < METADATA_KIND_COUNT) {
    decode_fields(&decoder, entry->scope, layout, node);
  } else if (stream->code == NODE_EXPRESSION) {
    node->kind = METADATA_EXPRESSION;
    for (bitstream_take(stream); bitstream_remaining(stream);)
      VEC_PUSH(arena, &node->items, as_number(bitstream_take(stream)));
  } else if (stream->code == NODE_TUPLE || stream->code == NODE_DISTINCT_TUPLE || stream->code == NODE_NAMED_TUPLE) {
    node->kind = METADATA_TUPLE;
    VEC_RESERVE(arena, &node->items, stream->operands.count);
    VEC_FOR_EACH (operand, &stream->operands)
      VEC_PUSH(arena, &node->items, node_follow(&decoder, entry->scope, *operand + (stream->code == NODE_NAMED_TUPLE)));
  }
}

/* The blob holds the lengths, as a stream of bits, and then the bytes. */
static void index_strings(Decoder *decoder) {
  Bitstream *stream = &decoder->stream;
  String blob = stream->blob;
  uint64_t count = bitstream_take(stream), offset = bitstream_take_below(stream, blob.length + 1);
  if (!blob.length || count > offset * 8 / 6) bitstream_reject(stream, "there are more strings than lengths");
  Bitstream lengths = {.bytes = (const uint8_t *)blob.bytes, .end = offset * 8, .arena = stream->arena};
  while (count--) {
    uint64_t length = bitstream_read_vbr(&lengths, 6);
    if (length > blob.length - offset) bitstream_reject(stream, "a string is longer than its blob");
    VEC_PUSH(stream->arena, &decoder->bitcode->entries,
             (MetadataEntry){.kind = ENTRY_STRING, .string = {blob.bytes + offset, (size_t)length}});
    offset += length;
  }
}

static void attach_to_global(Decoder *decoder) {
  Bitstream *stream = &decoder->stream;
  IrModule *module = decoder->reader->module;
  const Bitcode *bitcode = decoder->bitcode;
  const IrConstant *address =
      bitcode->pool.constants.items[bitstream_take_below(stream, module->globals.count)].constant;
  IrGlobal *global = module->globals.items[address->global->index];
  while (bitstream_remaining(stream))
    reader_attach_to_global(decoder->reader, global, decoder_take_attachment(decoder, &bitcode->metadata));
  global->attachments = reader_take_attachments(decoder->reader, IR_NOP, NULL);
}

/* What is small and much used is decoded at once, which costs no more than to pass over it. */
static void read_numbered(Decoder *decoder, MetadataEntry *entry) {
  Bitstream *stream = &decoder->stream;
  switch (stream->code) {
  case NODE_STRING: *entry = (MetadataEntry){.kind = ENTRY_STRING, .string = bitstream_read_packed(stream, 1)}; break;
  case NODE_VALUE:
    bitstream_read_operands(stream);
    entry->kind = ENTRY_VALUE;
    entry->type = decoder->bitcode->types.items[bitstream_take_below(stream, decoder->bitcode->types.count)].type;
    entry->value = bitstream_take(stream);
    break;
  case NODE_LOCATION:
    bitstream_read_operands(stream);
    entry->is_distinct = bitstream_take(stream);
    entry->kind = ENTRY_LOCATION;
    entry->location.line = (uint32_t)bitstream_take(stream);
    entry->location.column = (uint32_t)bitstream_take(stream);
    entry->location.scope = (uint32_t)bitstream_take(stream) + 1;
    entry->location.inlined_at = (uint32_t)bitstream_take(stream);
    entry->location.marks = decoder_take_marks(stream);
    break;
  default: bitstream_skip_operands(stream);
  }
}

typedef struct List {
  String name;
  uint64_t bit;
} List;

void decoder_index_metadata(Decoder *decoder, MetadataScope *scope) {
  Bitstream *stream = &decoder->stream;
  Bitcode *bitcode = decoder->bitcode;
  if (scope->stream.bytes) bitstream_reject(stream, "a module or a function has two blocks of metadata");
  scope->first = bitcode->entries.count;
  VEC(List) lists = {0};
  String name = {0};
  while (bitstream_next(stream) == BITSTREAM_RECORD) {
    uint64_t start = stream->record_start;
    switch (stream->code) {
    case NODE_STRINGS:
      stream->blob = (String){0};
      bitstream_read_operands(stream);
      index_strings(decoder);
      break;
    case NODE_NAME: name = bitstream_read_packed(stream, 1); break;
    case NODE_GLOBAL_ATTACHMENT:
      bitstream_read_operands(stream);
      attach_to_global(decoder);
      break;
    case NODE_NAMED_TUPLE:
    case NODE_KIND:
    case NODE_INDEX_OFFSET:
    case NODE_INDEX:
      if (stream->code == NODE_NAMED_TUPLE && name.length) VEC_PUSH(stream->arena, &lists, (List){name, start});
      bitstream_skip_operands(stream);
      break;
    default:
      VEC_PUSH(stream->arena, &bitcode->entries, (MetadataEntry){ENTRY_RECORD, .scope = scope, .bit = start});
      read_numbered(decoder, &VEC_LAST(&bitcode->entries));
    }
    scope->count = bitcode->entries.count - scope->first;
  }
  scope->stream = *stream;
  if (scope != &bitcode->metadata) return;
  VEC_FOR_EACH (list, &lists) { /* A named list has no number, but is given an id after those that do. */
    VEC_PUSH(stream->arena, &bitcode->entries, (MetadataEntry){ENTRY_RECORD, .scope = scope, .bit = list->bit});
    VEC_PUSH(stream->arena, &decoder->reader->module->named_metadata,
             (IrNamedMetadata){list->name, bitcode->entries.count});
  }
}

void decode_metadata_kinds(Decoder *decoder) {
  Bitstream *stream = &decoder->stream;
  Bitcode *bitcode = decoder->bitcode;
  while (bitstream_next_record(stream)) {
    uint64_t kind = bitstream_take_below(stream, UINT16_MAX);
    String name = bitstream_take_string(stream, bitstream_remaining(stream));
    while (bitcode->attachment_kinds.count <= kind)
      VEC_PUSH(stream->arena, &bitcode->attachment_kinds, (IrAttachment){.name = STRING("unnamed")});
    bitcode->attachment_kinds.items[kind] = (IrAttachment){ir_find_attachment_kind(name, IR_MD_OPERAND), 0, name};
  }
}
