/* Metadata: an index of its records, and the decoding of one on demand. */
#include "read/bitcode/decoder.h"

// clang-format off
enum {
  CODE_STRING = 1, CODE_VALUE, CODE_NODE, CODE_NAME, CODE_DISTINCT_NODE, CODE_KIND, CODE_LOCATION, CODE_NAMED_NODE = 10,
  CODE_SUBRANGE = 13, CODE_ENUMERATOR, CODE_BASIC_TYPE, CODE_FILE, CODE_DERIVED_TYPE, CODE_COMPOSITE_TYPE,
  CODE_SUBROUTINE_TYPE, CODE_COMPILE_UNIT, CODE_SUBPROGRAM, CODE_LEXICAL_BLOCK, CODE_LEXICAL_BLOCK_FILE, CODE_NAMESPACE,
  CODE_TEMPLATE_TYPE, CODE_TEMPLATE_VALUE, CODE_GLOBAL_VARIABLE, CODE_LOCAL_VARIABLE, CODE_EXPRESSION,
  CODE_IMPORTED_ENTITY = 31, CODE_MODULE, CODE_STRINGS = 35, CODE_GLOBAL_ATTACHMENT, CODE_GLOBAL_EXPRESSION,
  CODE_INDEX_OFFSET, CODE_INDEX, CODE_STRING_TYPE = 41,
};

/* An operand is a plain number, or with REFERENCE the number of other metadata plus 1. A size is either, as a bit in
 * the record's first operand says: LLVM 21 made sizes references. */
enum { REFERENCE = 1 << 6, SIZED = 1 << 7, FIELD_MASK = REFERENCE - 1, MOST_OPERANDS = 22 };
_Static_assert((int)FIELD_LIMIT <= (int)REFERENCE, "a field and its form share a byte");
#define N(field) FIELD_##field
#define R(field) (FIELD_##field | REFERENCE)
#define S(field) (FIELD_##field | SIZED)

typedef struct Layout {
  uint8_t kind, size_flag;
  uint8_t operands[MOST_OPERANDS]; /* After the first, which holds flags. */
} Layout;

static const Layout layouts[] = {
  [CODE_LOCATION] = {METADATA_LOCATION, 0, {N(LINE), N(COLUMN), 0, R(INLINED_AT)}},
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

MetadataId decoder_metadata_id(const Decoder *decoder, const MetadataScope *scope, uint64_t number) {
  const MetadataScope *module = &decoder->bitcode->metadata;
  if (number < module->count) return (MetadataId)(module->first + number + 1);
  if (scope == module || number - module->count >= scope->count)
    bitstream_reject(&decoder->stream, "metadata is undefined");
  return (MetadataId)(scope->first + number - module->count + 1);
}

static Bitstream read_entry(const Decoder *decoder, const MetadataEntry *entry) {
  Bitstream stream = bitstream_resume(&entry->scope->stream, decoder->stream.arena);
  stream.bit = entry->bit;
  bitstream_next_record(&stream);
  return stream;
}

uint64_t decoder_wrapped_value(const Decoder *decoder, MetadataId id) {
  const MetadataEntry *entry = &decoder->bitcode->entries.items[id - 1];
  return entry->scope && entry->is_value ? entry->bit : UINT64_MAX;
}

MetadataValue decoder_metadata_value(const Decoder *decoder, MetadataId id) {
  const MetadataEntry *entry = &decoder->bitcode->entries.items[id - 1];
  if (!entry->scope) return (MetadataValue){.kind = VALUE_STRING, .string = entry->string};
  if (!entry->is_value) return (MetadataValue){.kind = VALUE_NODE, .node = id};
  const Pool *pool = &decoder->bitcode->pool;
  const IrConstant *constant = entry->bit < pool->constants.count ? pool->constants.items[entry->bit].constant : NULL;
  return constant ? metadata_of_constant(constant) : (MetadataValue){0};
}

static MetadataValue follow(const Decoder *decoder, const MetadataScope *scope, uint64_t operand) {
  return operand ? decoder_metadata_value(decoder, decoder_metadata_id(decoder, scope, operand - 1))
                 : (MetadataValue){0};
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
    if (form)
      metadata_set(node, stream->arena, form & FIELD_MASK,
                   is_reference ? follow(decoder, scope, operands[i]) : as_number(operands[i]));
  }
  if (node->kind == METADATA_LOCATION && count > 2) {
    metadata_set(node, stream->arena, FIELD_SCOPE, follow(decoder, scope, operands[2] + 1));
  } else if (node->kind == METADATA_ENUMERATOR && count > 2) {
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
  if (!entry->scope || entry->is_value) return;
  Bitstream *stream = &decoder.stream;
  *stream = read_entry(&decoder, entry);
  if (stream->code < COUNT_OF(layouts) && layouts[stream->code].kind) {
    decode_fields(&decoder, entry->scope, &layouts[stream->code], node);
  } else if (stream->code == CODE_EXPRESSION) {
    node->kind = METADATA_EXPRESSION;
    for (bitstream_take(stream); bitstream_remaining(stream);)
      VEC_PUSH(arena, &node->items, as_number(bitstream_take(stream)));
  } else if (stream->code == CODE_NODE || stream->code == CODE_DISTINCT_NODE || stream->code == CODE_NAMED_NODE) {
    node->kind = METADATA_TUPLE;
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
             (MetadataEntry){.string = {blob.bytes + offset, (size_t)length}});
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
    for (Attachment attachment = 1; kind != DEBUG_ATTACHMENT_KIND && attachment < ATTACHMENT_COUNT; attachment++)
      if (bitcode->attachment_kinds[attachment] == kind) reader_attach_to_global(global, attachment, node);
  }
}

/* A named list has no number, but is given an id after those that do. */
static MetadataId add_list(Bitcode *bitcode, uint64_t bit) {
  if (!bit) return 0;
  VEC_PUSH(bitcode->reader.arena, &bitcode->entries, (MetadataEntry){.scope = &bitcode->metadata, .bit = bit});
  return bitcode->entries.count;
}

void decoder_index_metadata(Decoder *decoder, MetadataScope *scope) {
  Bitstream *stream = &decoder->stream;
  Bitcode *bitcode = decoder->bitcode;
  if (scope->stream.bytes) bitstream_reject(stream, "a module or a function has two blocks of metadata");
  scope->first = bitcode->entries.count;
  uint64_t lists[LIST_COUNT] = {0}, *named = NULL;
  while (bitstream_next(stream) == BITSTREAM_RECORD) {
    MetadataEntry entry = {.scope = scope, .bit = stream->record_start, .is_value = stream->code == CODE_VALUE};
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
    case CODE_STRING:
      entry = (MetadataEntry){.string = bitstream_read_packed(stream, 1)};
      VEC_PUSH(stream->arena, &bitcode->entries, entry);
      break;
    case CODE_VALUE:
      bitstream_read_operands(stream);
      bitstream_take(stream);
      entry.bit = bitstream_take(stream);
      VEC_PUSH(stream->arena, &bitcode->entries, entry);
      break;
    default: bitstream_skip_operands(stream); VEC_PUSH(stream->arena, &bitcode->entries, entry);
    }
    scope->count = bitcode->entries.count - scope->first;
  }
  scope->stream = *stream;
  if (scope != &bitcode->metadata) return;
  for (NamedList list = 0; list < LIST_COUNT; list++) bitcode->lists[list] = add_list(bitcode, lists[list]);
}

void decode_metadata_kinds(Decoder *decoder) {
  Bitstream *stream = &decoder->stream;
  while (bitstream_next_record(stream)) {
    uint64_t kind = bitstream_take(stream);
    decoder->bitcode
        ->attachment_kinds[body_find_attachment(bitstream_take_string(stream, bitstream_remaining(stream)))] = kind;
  }
}
