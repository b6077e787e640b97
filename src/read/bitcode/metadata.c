/* Metadata: an index of its records, and the decoding of one on demand. */
#include "read/bitcode/decoder.h"

// clang-format off
enum {
  CODE_STRING = 1, CODE_VALUE, CODE_NODE, CODE_NAME, CODE_DISTINCT_NODE, CODE_KIND, CODE_LOCATION, CODE_NAMED_NODE = 10,
  CODE_SUBRANGE = 13, CODE_ENUMERATOR, CODE_BASIC_TYPE, CODE_FILE, CODE_DERIVED_TYPE, CODE_COMPOSITE_TYPE,
  CODE_SUBROUTINE_TYPE, CODE_COMPILE_UNIT, CODE_SUBPROGRAM, CODE_LEXICAL_BLOCK, CODE_LEXICAL_BLOCK_FILE, CODE_NAMESPACE,
  CODE_TEMPLATE_TYPE, CODE_TEMPLATE_VALUE, CODE_GLOBAL_VARIABLE, CODE_LOCAL_VARIABLE, CODE_EXPRESSION,
  CODE_IMPORTED_ENTITY = 31, CODE_MODULE, CODE_STRINGS = 35, CODE_GLOBAL_ATTACHMENT, CODE_GLOBAL_EXPRESSION,
  CODE_INDEX_OFFSET, CODE_INDEX, CODE_STRING_TYPE = 41, CODE_ARGUMENT_LIST = 46,
};

/* An operand is a plain number, or with REFERENCE the number of other metadata plus 1. A size is either, as a bit in
 * the record's first operand says: LLVM 21 made sizes references. */
enum { REFERENCE = 1 << 6, SIZED = 1 << 7, FIELD_MASK = REFERENCE - 1, MOST_OPERANDS = 22, ROOM = 32 };
_Static_assert((int)FIELD_LIMIT <= (int)REFERENCE, "a field and its form share a byte");
#define N(field) FIELD_##field
#define R(field) (FIELD_##field | REFERENCE)
#define S(field) (FIELD_##field | SIZED)

typedef struct Layout {
  uint8_t kind, size_flag;
  uint8_t operands[MOST_OPERANDS]; /* After the first, which holds flags. */
} Layout;

static const Layout layouts[] = {
  [CODE_SUBRANGE] = {METADATA_SUBRANGE, 0, {R(COUNT), R(LOWER_BOUND), R(UPPER_BOUND)}},
  [CODE_ENUMERATOR] = {METADATA_ENUMERATOR, 0, {0, R(NAME)}},
  [CODE_BASIC_TYPE] = {METADATA_BASIC_TYPE, 2, {N(TAG), R(NAME), S(SIZE), N(ALIGN), N(ENCODING), N(FLAGS)}},
  [CODE_STRING_TYPE] = {METADATA_STRING_TYPE, 2, {N(TAG), R(NAME), 0, 0, 0, S(SIZE), N(ALIGN), N(ENCODING)}},
  [CODE_FILE] = {METADATA_FILE, 0, {R(FILENAME), R(DIRECTORY)}},
  [CODE_DERIVED_TYPE] = {METADATA_DERIVED_TYPE, 2, {N(TAG), R(NAME), R(FILE), N(LINE), R(SCOPE), R(BASE_TYPE), S(SIZE),
    N(ALIGN), S(OFFSET), N(FLAGS), R(EXTRA_DATA)}},
  [CODE_COMPOSITE_TYPE] = {METADATA_COMPOSITE_TYPE, 4, {N(TAG), R(NAME), R(FILE), N(LINE), R(SCOPE), R(BASE_TYPE),
    S(SIZE), N(ALIGN), S(OFFSET), N(FLAGS), R(ELEMENTS), 0, R(VTABLE_HOLDER), R(TEMPLATE_PARAMS), 0, R(DISCRIMINATOR)}},
  [CODE_SUBROUTINE_TYPE] = {METADATA_SUBROUTINE_TYPE, 0, {N(FLAGS), R(TYPES)}},
  [CODE_COMPILE_UNIT] = {METADATA_COMPILE_UNIT, 0, {N(LANGUAGE), R(FILE), R(PRODUCER), 0, 0, 0, 0, N(EMISSION_KIND),
    R(ENUMS), R(RETAINED_TYPES), 0, R(GLOBALS), R(IMPORTS)}},
  [CODE_SUBPROGRAM] = {METADATA_SUBPROGRAM, 0, {R(SCOPE), R(NAME), R(LINKAGE_NAME), R(FILE), N(LINE), R(TYPE),
    N(SCOPE_LINE), R(CONTAINING_TYPE), N(SP_FLAGS), N(VIRTUAL_INDEX), N(FLAGS), R(UNIT), R(TEMPLATE_PARAMS),
    R(DECLARATION), R(RETAINED_NODES)}},
  [CODE_LEXICAL_BLOCK] = {METADATA_LEXICAL_BLOCK, 0, {R(SCOPE), R(FILE), N(LINE), N(COLUMN)}},
  [CODE_LEXICAL_BLOCK_FILE] = {METADATA_LEXICAL_BLOCK_FILE, 0, {R(SCOPE), R(FILE)}},
  [CODE_NAMESPACE] = {METADATA_NAMESPACE, 0, {R(SCOPE), R(NAME)}},
  [CODE_MODULE] = {METADATA_MODULE, 0, {R(FILE), R(SCOPE), R(NAME)}},
  [CODE_TEMPLATE_TYPE] = {METADATA_TEMPLATE_TYPE, 0, {R(NAME), R(TYPE)}},
  [CODE_TEMPLATE_VALUE] = {METADATA_TEMPLATE_VALUE, 0, {N(TAG), R(NAME), R(TYPE), 0, R(VALUE)}},
  [CODE_GLOBAL_VARIABLE] = {METADATA_GLOBAL_VARIABLE, 0, {R(SCOPE), R(NAME), R(LINKAGE_NAME), R(FILE), N(LINE), R(TYPE),
    N(IS_LOCAL), N(IS_DEFINITION), R(DECLARATION), R(TEMPLATE_PARAMS), N(ALIGN)}},
  [CODE_LOCAL_VARIABLE] = {METADATA_LOCAL_VARIABLE, 0, {R(SCOPE), R(NAME), R(FILE), N(LINE), R(TYPE), N(ARG), N(FLAGS),
    N(ALIGN)}},
  [CODE_GLOBAL_EXPRESSION] = {METADATA_GLOBAL_EXPRESSION, 0, {R(VAR), R(EXPR)}},
  [CODE_IMPORTED_ENTITY] = {METADATA_IMPORTED_ENTITY, 0, {N(TAG), R(SCOPE), R(ENTITY), N(LINE), R(NAME), R(FILE)}},
};
// clang-format on

/* Makes an entry's record the one at hand. Most fit in `room`. */
static void read_entry(Decoder *decoder, const MetadataEntry *entry, uint64_t room[ROOM]) {
  Bitstream *stream = &decoder->stream;
  *stream = bitstream_resume(&entry->scope->stream, stream->arena);
  stream->bit = entry->bit;
  stream->operands.items = room;
  stream->operands.capacity = ROOM;
  bitstream_read_entry(stream);
}

IndexVec decoder_listed_values(const Decoder *outer, MetadataId id) {
  const MetadataEntry *entry = &outer->bitcode->entries.items[id - 1];
  IndexVec ids = {0};
  if (entry->kind != ENTRY_RECORD) return ids;
  Decoder decoder = *outer;
  uint64_t room[ROOM];
  read_entry(&decoder, entry, room);
  while (decoder.stream.code == CODE_ARGUMENT_LIST && bitstream_remaining(&decoder.stream))
    VEC_PUSH(decoder.stream.arena, &ids, decoder_metadata_id(&decoder, entry->scope, bitstream_take(&decoder.stream)));
  return ids;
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

static inline MetadataValue follow(const Decoder *decoder, const MetadataScope *scope, uint64_t operand) {
  return operand ? decoder_metadata_value(decoder, decoder_metadata_id(decoder, scope, operand - 1))
                 : (MetadataValue){0};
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

static void decode_fields(Decoder *decoder, const MetadataScope *scope, const Layout *layout, Metadata *node) {
  Bitstream *stream = &decoder->stream;
  uint64_t flags = bitstream_take(stream), *operands = stream->operands.items + 1;
  uint32_t count = MIN(bitstream_remaining(stream), MOST_OPERANDS);
  node->kind = layout->kind;
  for (uint32_t i = 0; i < count; i++) {
    unsigned form = layout->operands[i];
    bool is_reference = (form & REFERENCE) || ((form & SIZED) && (flags & layout->size_flag));
    if (form && (operands[i] || !is_reference))
      metadata_set(node, stream->arena, form & FIELD_MASK,
                   is_reference ? follow(decoder, scope, operands[i]) : as_number(operands[i]));
  }
  if (node->kind == METADATA_ENUMERATOR && count > 2) {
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
  uint64_t room[ROOM];
  read_entry(&decoder, entry, room);
  if (stream->code < COUNT_OF(layouts) && layouts[stream->code].kind) {
    decode_fields(&decoder, entry->scope, &layouts[stream->code], node);
  } else if (stream->code == CODE_EXPRESSION) {
    node->kind = METADATA_EXPRESSION;
    for (bitstream_take(stream); bitstream_remaining(stream);)
      VEC_PUSH(arena, &node->items, as_number(bitstream_take(stream)));
  } else if (stream->code == CODE_NODE || stream->code == CODE_DISTINCT_NODE || stream->code == CODE_NAMED_NODE) {
    node->kind = METADATA_TUPLE;
    VEC_RESERVE(arena, &node->items, stream->operands.count);
    VEC_FOR_EACH (operand, &stream->operands)
      VEC_PUSH(arena, &node->items, follow(&decoder, entry->scope, *operand + (stream->code == CODE_NAMED_NODE)));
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
  while (bitstream_remaining(stream)) {
    uint64_t kind = bitstream_take(stream);
    MetadataId node = decoder_metadata_id(decoder, &bitcode->metadata, bitstream_take(stream));
    if (kind == DEBUG_ATTACHMENT_KIND && !global->debug_node) global->debug_node = node;
    reader_attach_to_global(global, decoder_attachment(bitcode, kind), node);
  }
}

/* A named list has no number, but is given an id after those that do. */
static MetadataId add_list(Bitcode *bitcode, uint64_t bit) {
  if (!bit) return 0;
  VEC_PUSH(bitcode->reader.arena, &bitcode->entries, (MetadataEntry){ENTRY_RECORD, &bitcode->metadata, .bit = bit});
  return bitcode->entries.count;
}

/* What is small and much used is decoded at once, which costs no more than to pass over it. */
static MetadataEntry read_numbered(Bitstream *stream, MetadataEntry entry) {
  switch (stream->code) {
  case CODE_STRING: return (MetadataEntry){.kind = ENTRY_STRING, .string = bitstream_read_packed(stream, 1)};
  case CODE_VALUE:
    bitstream_read_operands(stream);
    bitstream_take(stream); /* Its type. */
    return (MetadataEntry){.kind = ENTRY_VALUE, .value = bitstream_take(stream)};
  case CODE_LOCATION:
    bitstream_read_operands(stream);
    bitstream_take(stream); /* Whether it is distinct. */
    entry.kind = ENTRY_LOCATION;
    entry.location.line = (uint32_t)bitstream_take(stream);
    entry.location.column = (uint32_t)bitstream_take(stream);
    entry.location.scope = (uint32_t)bitstream_take(stream) + 1;
    entry.location.inlined_at = (uint32_t)bitstream_take(stream);
    return entry;
  default: bitstream_skip_operands(stream); return entry;
  }
}

void decoder_index_metadata(Decoder *decoder, MetadataScope *scope) {
  Bitstream *stream = &decoder->stream;
  Bitcode *bitcode = decoder->bitcode;
  if (scope->stream.bytes) bitstream_reject(stream, "a module or a function has two blocks of metadata");
  scope->first = bitcode->entries.count;
  uint64_t lists[LIST_COUNT] = {0}, *named = NULL;
  while (bitstream_next(stream) == BITSTREAM_RECORD) {
    MetadataEntry entry = {ENTRY_RECORD, scope, .bit = stream->record_start};
    switch (stream->code) {
    case CODE_STRINGS:
      stream->blob = (String){0};
      bitstream_read_operands(stream);
      index_strings(decoder);
      break;
    case CODE_NAME: {
      String name = bitstream_read_packed(stream, 1);
      named = NULL;
      for (NamedList list = 0; list < LIST_COUNT; list++)
        if (string_equal(name, string_of(metadata_list_names[list]))) named = &lists[list];
      break;
    }
    case CODE_GLOBAL_ATTACHMENT:
      bitstream_read_operands(stream);
      attach_to_global(decoder);
      break;
    case CODE_NAMED_NODE:
    case CODE_KIND:
    case CODE_INDEX_OFFSET:
    case CODE_INDEX:
      if (stream->code == CODE_NAMED_NODE && named) *named = entry.bit;
      bitstream_skip_operands(stream);
      break;
    default: VEC_PUSH(stream->arena, &bitcode->entries, read_numbered(stream, entry));
    }
    scope->count = bitcode->entries.count - scope->first;
  }
  scope->stream = *stream;
  if (scope != &bitcode->metadata) return;
  for (NamedList list = 0; list < LIST_COUNT; list++) bitcode->lists[list] = add_list(bitcode, lists[list]);
}

void decode_metadata_kinds(Decoder *decoder) {
  Bitstream *stream = &decoder->stream;
  Bitcode *bitcode = decoder->bitcode;
  while (bitstream_next_record(stream)) {
    uint64_t kind = bitstream_take_below(stream, UINT16_MAX);
    while (bitcode->attachments.count <= kind) VEC_PUSH(stream->arena, &bitcode->attachments, ATTACHMENT_IGNORED);
    bitcode->attachments.items[kind] =
        (uint8_t)body_find_attachment(bitstream_take_string(stream, bitstream_remaining(stream)));
  }
}
