/* The module's block, and what is around it. */
#include "read/bitcode/bitcode.h"
#include "read/bitcode/decoder.h"

#include "support/buffer.h"

enum { MAX_CONVENTION = 1023 };

typedef struct Block {
  uint32_t id;
  Bitstream stream;
} Block;

typedef struct ModulePass {
  Decoder decoder;
  String strings;
  VEC(Block) blocks;
  VEC(Record) globals; /* In the order of their value numbers. */
  VEC(String) sections, collectors;
  VEC(IrGlobal *) definitions; /* In the order of their bodies. */
  uint32_t unnamed_count;
} ModulePass;

static bool is_wrapped(String source) { return string_starts_with(source, STRING("\xde\xc0\x17\x0b")); }
static bool is_bare(String source) { return string_starts_with(source, STRING("BC\xc0\xde")); }
bool bitcode_recognize(String source) { return is_bare(source) || is_wrapped(source); }

static Bitstream open_file(String source, const BlockInfo *info, Arena *arena) {
  if (is_wrapped(source)) {
    uint32_t header[4]; /* The magic number, a version, an offset and a size. */
    memcpy(header, source.bytes, sizeof header);
    bool fits = (uint64_t)header[2] + header[3] <= source.length;
    source = (String){source.bytes + (fits ? header[2] : 0), fits ? header[3] : 0};
  }
  Bitstream file = bitstream_open(source, info, arena);
  if (!is_bare(source)) bitstream_reject(&file, "its wrapper holds no module");
  return file;
}

/* The next block of the file that has this id, with no other module before it. */
static Bitstream find_block(Bitstream *file, BlockId id, const char *lack) {
  while (file->bit + 64 < file->end && bitstream_next(file) == BITSTREAM_BLOCK) {
    Bitstream block = bitstream_enter(file);
    if (file->code == id) return block;
    if (file->code == BLOCK_MODULE)
      trap_reject(file->arena->trap, NO_POSITION,
                  "this file holds several modules, and belay compiles one\n"
                  "clang's -fsplit-lto-unit makes such files");
  }
  bitstream_reject(file, lack);
}

/* Moves to the module's next record or block, and returns false at its end. `*block` has no bytes after a record. */
static bool advance(Bitstream *module, BlockInfo *info, Bitstream *block) {
  BitstreamEntry entry = bitstream_next(module);
  block->bytes = NULL;
  if (entry == BITSTREAM_RECORD) bitstream_read_operands(module);
  if (entry == BITSTREAM_BLOCK) *block = bitstream_enter(module);
  if (entry == BITSTREAM_BLOCK && module->code == BLOCK_INFO) bitstream_read_block_info(*block, info);
  return entry != BITSTREAM_END;
}

static String take_rest(Bitstream *stream) { return bitstream_take_string(stream, bitstream_remaining(stream)); }

String bitcode_read_triple(String source, Arena *arena) {
  BlockInfo info = {0};
  Bitstream file = open_file(source, &info, arena), module = find_block(&file, BLOCK_MODULE, "there is no module"),
            block;
  while (advance(&module, &info, &block))
    if (!block.bytes && module.code == MODULE_TRIPLE) return take_rest(&module);
  return (String){0};
}

static String take_name(ModulePass *pass) {
  Bitstream *stream = &pass->decoder.stream;
  uint64_t offset = bitstream_take_below(stream, pass->strings.length + 1);
  String name = {pass->strings.bytes + offset, (size_t)bitstream_take_below(stream, pass->strings.length - offset + 1)};
  if (memchr(name.bytes, 0, name.length)) bitstream_reject(stream, "a name holds a zero byte");
  return name;
}

static void decode_comdat(ModulePass *pass) {
  static const uint8_t selections[] = {[COMDAT_EXACT_MATCH] = IR_SELECT_EXACT,
                                       [COMDAT_LARGEST] = IR_SELECT_LARGEST,
                                       [COMDAT_SAME_SIZE] = IR_SELECT_SAME_SIZE};
  Reader *reader = pass->decoder.reader;
  IrComdat *comdat = reader_add_comdat(reader, take_name(pass));
  uint64_t kind = bitstream_take(&pass->decoder.stream);
  if (!comdat->name.length || kind < COMDAT_ANY || kind > COMDAT_SAME_SIZE)
    reader_reject(reader, "comdat '%.*s' is of an unknown kind", STRING_ARGS(comdat->name));
  comdat->deduplicates = kind != COMDAT_NO_DEDUPLICATE;
  comdat->selection = selections[kind];
}

static void decode_module_record(ModulePass *pass) {
  Bitstream *stream = &pass->decoder.stream;
  IrModule *module = pass->decoder.reader->module;
  switch (stream->code) {
  case MODULE_VERSION:
    if (bitstream_take(stream) != BITCODE_VERSION)
      reader_reject(pass->decoder.reader, "this bitcode is too old or too new: belay reads that of LLVM 14 to 22");
    break;
  case MODULE_TRIPLE: module->triple = take_rest(stream); break;
  case MODULE_DATA_LAYOUT: ir_set_data_layout(module, take_rest(stream), stream->arena->trap, NO_POSITION); break;
  case MODULE_ASM: module->assembly = take_rest(stream); break;
  case MODULE_SOURCE_FILENAME: module->source_filename = take_rest(stream); break;
  case MODULE_SECTION: VEC_PUSH(stream->arena, &pass->sections, take_rest(stream)); break;
  case MODULE_GC: VEC_PUSH(stream->arena, &pass->collectors, take_rest(stream)); break;
  case MODULE_COMDAT: decode_comdat(pass); break;
  case MODULE_VARIABLE:
  case MODULE_FUNCTION:
  case MODULE_ALIAS:
  case MODULE_IFUNC: VEC_PUSH(stream->arena, &pass->globals, decoder_keep_record(stream)); break;
  default: break;
  }
}

// clang-format off
static const uint8_t linkages[] = {
  [1] = IR_LINK_WEAK, [2] = IR_LINK_APPENDING, [3] = IR_LINK_INTERNAL, [4] = IR_LINK_LINKONCE, [7] = IR_LINK_EXTERN_WEAK,
  [8] = IR_LINK_COMMON, [9] = IR_LINK_PRIVATE, [10] = IR_LINK_WEAK_ODR, [11] = IR_LINK_LINKONCE_ODR,
  [12] = IR_LINK_AVAILABLE_EXTERNALLY, [13] = IR_LINK_PRIVATE, [14] = IR_LINK_PRIVATE, [16] = IR_LINK_WEAK,
  [17] = IR_LINK_WEAK_ODR, [18] = IR_LINK_LINKONCE, [19] = IR_LINK_LINKONCE_ODR,
};
// clang-format on

/* Returns the global's name. */
static String read_properties(ModulePass *pass, Record record, uint64_t values[PROPERTY_COUNT]) {
  Bitstream *stream = &pass->decoder.stream;
  size_t layout = 0;
  while (bitcode_global_layouts[layout].code != record.code) layout++;
  decoder_recall(stream, record);
  String name = take_name(pass);
  for (size_t i = 0; i < COUNT_OF(bitcode_global_layouts->properties); i++)
    values[bitcode_global_layouts[layout].properties[i]] = bitstream_take_optional(stream);
  if (record.code == MODULE_VARIABLE) values[GLOBAL_ADDRESS_SPACE] = values[GLOBAL_VARIABLE_FLAGS] >> 2;
  return name;
}

static void check_properties(ModulePass *pass, const uint64_t values[PROPERTY_COUNT]) {
  const uint64_t limits[PROPERTY_COUNT] = {
      [GLOBAL_ADDRESS_SPACE] = IR_MAX_ADDRESS_SPACE + 1,
      [GLOBAL_CONVENTION] = MAX_CONVENTION + 1,
      [GLOBAL_LINKAGE] = COUNT_OF(linkages),
      [GLOBAL_ALIGNMENT] = 34,
      [GLOBAL_SECTION] = pass->sections.count + 1,
      [GLOBAL_VISIBILITY] = IR_VISIBILITY_PROTECTED + 1,
      [GLOBAL_TLS_MODEL] = IR_TLS_LOCAL_EXEC + 1,
      [GLOBAL_COLLECTOR] = pass->collectors.count + 1,
      [GLOBAL_COMDAT] = pass->decoder.reader->module->comdats.count + 1,
      [GLOBAL_CODE_MODEL] = IR_MODEL_LARGE + 1,
  };
  for (Property property = GLOBAL_TYPE; property < PROPERTY_COUNT; property++)
    if (limits[property] && values[property] >= limits[property])
      bitstream_reject(&pass->decoder.stream, "a global has an invalid property");
}

static void declare_function(ModulePass *pass, IrGlobal *function, const uint64_t *values) {
  Decoder *decoder = &pass->decoder;
  if (function->value_type->kind != IR_TYPE_FUNCTION)
    bitstream_reject(&decoder->stream, "a function lacks a function type");
  function->signature = (IrSignature){.type = function->value_type, .convention = (uint32_t)values[GLOBAL_CONVENTION]};
  decoder_apply_attributes(decoder, values[GLOBAL_ATTRIBUTES], &function->signature,
                           (uint32_t)function->value_type->count);
  function->is_defined = !values[GLOBAL_IS_DECLARATION];
  if (values[GLOBAL_COLLECTOR]) function->collector = pass->collectors.items[values[GLOBAL_COLLECTOR] - 1];
  if (!function->is_defined) return;
  if (values[GLOBAL_COLLECTOR]) function->strategy = reader_find_strategy(decoder->reader, function->collector);
  function->body = ARENA_NEW(decoder->reader->arena, EncodedBody);
  VEC_PUSH(decoder->reader->arena, &pass->definitions, function);
}

static void mark_global(const ModulePass *pass, IrGlobal *global, const uint64_t *values) {
  global->marks = (uint8_t)((values[GLOBAL_DLL_STORAGE] & 3) << IR_MARK_DLL_IMPORT |
                            (values[GLOBAL_UNNAMED_ADDRESS] == 2) << IR_MARK_LOCAL_UNNAMED_ADDRESS |
                            (values[GLOBAL_IS_INITIALIZED_OUTSIDE] & 1) << IR_MARK_EXTERNALLY_INITIALIZED |
                            (values[GLOBAL_SANITIZERS] & 15) << IR_MARK_NO_SANITIZE_ADDRESS);
  global->code_model = (IrCodeModel)values[GLOBAL_CODE_MODEL];
  if (!values[GLOBAL_PARTITION_LENGTH]) return;
  if (values[GLOBAL_PARTITION] > pass->strings.length ||
      values[GLOBAL_PARTITION_LENGTH] > pass->strings.length - values[GLOBAL_PARTITION])
    bitstream_reject(&pass->decoder.stream, "a global has an invalid property");
  global->partition = (String){pass->strings.bytes + values[GLOBAL_PARTITION], (size_t)values[GLOBAL_PARTITION_LENGTH]};
}

static const IrGlobal *declare_global(ModulePass *pass, Record record, IrGlobalKind kind) {
  Reader *reader = pass->decoder.reader;
  uint64_t values[PROPERTY_COUNT] = {0};
  String name = read_properties(pass, record, values);
  check_properties(pass, values);
  bool is_unnamed = !name.length;
  if (is_unnamed) name = reader_name_unnamed(reader, pass->unnamed_count++);
  if (ir_find_global(reader->module, name)) reader_reject(reader, "redefinition of '@%.*s'", STRING_ARGS(name));
  IrGlobal *global = ir_add_global(reader->module, kind, name);
  global->position = global->index;
  global->is_unnamed = is_unnamed;
  mark_global(pass, global, values);
  global->value_type = decoder_type(&pass->decoder, values[GLOBAL_TYPE]);
  global->linkage = linkages[values[GLOBAL_LINKAGE]];
  global->visibility = (IrVisibility)values[GLOBAL_VISIBILITY];
  global->tls_model = (IrTlsModel)values[GLOBAL_TLS_MODEL];
  global->is_constant = values[GLOBAL_VARIABLE_FLAGS] & 1;
  global->is_dso_local = values[GLOBAL_DSO_LOCAL];
  global->has_unnamed_address = values[GLOBAL_UNNAMED_ADDRESS] == 1;
  global->address_space = (uint32_t)values[GLOBAL_ADDRESS_SPACE];
  global->alignment = values[GLOBAL_ALIGNMENT] ? (uint32_t)BIT(MIN(values[GLOBAL_ALIGNMENT] - 1, 31)) : 0;
  if (values[GLOBAL_SECTION]) global->section = pass->sections.items[values[GLOBAL_SECTION] - 1];
  if (values[GLOBAL_COMDAT]) global->comdat = reader->module->comdats.items[values[GLOBAL_COMDAT] - 1];
  global->is_defined = kind != IR_GLOBAL_VARIABLE || values[GLOBAL_INITIALIZER];
  if (kind == IR_GLOBAL_VARIABLE)
    decoder_apply_attributes(&pass->decoder, values[GLOBAL_ATTRIBUTES], &global->signature, 0);
  if (kind == IR_GLOBAL_FUNCTION) declare_function(pass, global, values);
  reader_finish_global(reader, global);
  return global;
}

static void declare_globals(ModulePass *pass) {
  Reader *reader = pass->decoder.reader;
  Pool *pool = &pass->decoder.bitcode->pool;
  VEC_RESERVE(reader->arena, &pool->constants, pass->globals.count);
  pool->constants.count = pass->globals.count;
  for (size_t layout = 0; layout < COUNT_OF(bitcode_global_layouts); layout++) {
    for (uint32_t i = 0; i < pass->globals.count; i++) {
      if (pass->globals.items[i].code != bitcode_global_layouts[layout].code) continue;
      const IrGlobal *global = declare_global(pass, pass->globals.items[i], bitcode_global_layouts[layout].kind);
      const IrType *type = reader_pointer_type(reader, global->address_space);
      pool->constants.items[i] =
          (Constant){.type = type, .constant = ir_constant_address(reader->arena, type, global, 0), .weight = 1};
    }
  }
}

/* The constant whose value number is one less than `operand`. */
static const IrConstant *optional_constant(Decoder *decoder, uint64_t operand) {
  return operand ? expression_require_static(decoder->reader,
                                             decoder_constant(decoder, &decoder->bitcode->pool, operand - 1))
                 : NULL;
}

static void define_globals(ModulePass *pass) {
  Decoder *decoder = &pass->decoder;
  for (uint32_t i = 0; i < pass->globals.count; i++) {
    uint64_t values[PROPERTY_COUNT] = {0};
    read_properties(pass, pass->globals.items[i], values);
    IrGlobal *global =
        decoder->reader->module->globals.items[decoder->bitcode->pool.constants.items[i].constant->global->index];
    bool has_target = global->kind == IR_GLOBAL_ALIAS || global->kind == IR_GLOBAL_IFUNC;
    global->initializer = optional_constant(decoder, has_target ? (uint32_t)values[GLOBAL_TARGET] + UINT64_C(1)
                                                                : values[GLOBAL_INITIALIZER]);
    global->prologue = optional_constant(decoder, values[GLOBAL_PROLOGUE]);
    global->prefix = optional_constant(decoder, values[GLOBAL_PREFIX]);
    global->personality = optional_constant(decoder, values[GLOBAL_PERSONALITY]);
  }
}

/* Calls `decode` on each of the module's blocks that has this id. */
static void decode_blocks(ModulePass *pass, BlockId id, void (*decode)(Decoder *)) {
  VEC_FOR_EACH (block, &pass->blocks)
    if (block->id == id) decode(&(Decoder){block->stream, pass->decoder.reader, pass->decoder.bitcode});
}

static void decode_module_constants(Decoder *decoder) { decode_constants(decoder, &decoder->bitcode->pool); }
static void index_module_metadata(Decoder *decoder) { decoder_index_metadata(decoder, &decoder->bitcode->metadata); }

static void decode_strings(Bitstream *stream, IrStringList *list) {
  while (bitstream_next_record(stream)) VEC_PUSH(stream->arena, list, take_rest(stream));
}

static void decode_bundle_tags(Decoder *decoder) { decode_strings(&decoder->stream, &decoder->bitcode->bundle_tags); }
static void decode_scope_names(Decoder *decoder) { decode_strings(&decoder->stream, &decoder->bitcode->scope_names); }

/* A body starts with the number of its blocks, its constants and its metadata. */
static void survey_body(ModulePass *pass, EncodedBody *body, const Bitstream *block) {
  Bitstream stream = body->stream = *block;
  if (bitstream_next(&stream) != BITSTREAM_RECORD) return;
  bitstream_skip_operands(&stream);
  while (bitstream_next(&stream) == BITSTREAM_BLOCK) {
    Decoder inner = {bitstream_enter(&stream), pass->decoder.reader, pass->decoder.bitcode};
    if (stream.code == BLOCK_CONSTANTS) decoder_number_block_addresses(&inner);
    if (stream.code == BLOCK_METADATA) decoder_index_metadata(&inner, &body->metadata);
  }
}

static void survey_bodies(ModulePass *pass) {
  uint32_t count = 0;
  VEC_FOR_EACH (block, &pass->blocks) {
    __builtin_prefetch(block->stream.bytes + block->stream.end / 8); /* Where the next one starts. */
    if (block->id == BLOCK_FUNCTION && count++ < pass->definitions.count)
      survey_body(pass, (EncodedBody *)pass->definitions.items[count - 1]->body, &block->stream);
  }
  if (count != pass->definitions.count)
    bitstream_reject(&pass->decoder.stream, "the bodies do not match the functions");
}

void bitcode_read_module(IrModule *module, String source) {
  Arena *arena = &module->arena;
  Bitcode *bitcode = ARENA_NEW(arena, Bitcode);
  bitcode->reader = reader_create(module);
  bitcode->source.load = bitcode_load_node;
  bitcode->source.load_location = bitcode_load_location;
  bitcode->source.print = bitcode_print_node;
  module->loader = bitcode;
  module->load_body = bitcode_load_body;

  Bitstream file = open_file(source, &bitcode->info, arena), block;
  ModulePass pass = {.decoder = {find_block(&file, BLOCK_MODULE, "there is no module"), &bitcode->reader, bitcode}};
  Bitstream strings = find_block(&file, BLOCK_STRING_TABLE, "there is no string table");
  bitstream_next_record(&strings);
  pass.strings = strings.blob.bytes ? strings.blob : STRING("");
  while (advance(&pass.decoder.stream, &bitcode->info, &block)) {
    if (block.bytes)
      VEC_PUSH(arena, &pass.blocks, (Block){pass.decoder.stream.code, block});
    else
      decode_module_record(&pass);
  }

  decode_blocks(&pass, BLOCK_TYPES, decode_types);
  decode_blocks(&pass, BLOCK_ATTRIBUTE_GROUPS, decode_attribute_groups);
  decode_blocks(&pass, BLOCK_ATTRIBUTE_LISTS, decode_attribute_lists);
  decode_blocks(&pass, BLOCK_BUNDLE_TAGS, decode_bundle_tags);
  decode_blocks(&pass, BLOCK_SCOPE_NAMES, decode_scope_names);
  decode_blocks(&pass, BLOCK_METADATA_KINDS, decode_metadata_kinds);
  declare_globals(&pass);
  decode_blocks(&pass, BLOCK_CONSTANTS, decoder_number_block_addresses);
  decode_blocks(&pass, BLOCK_CONSTANTS, decode_module_constants);
  define_globals(&pass);
  decode_blocks(&pass, BLOCK_METADATA, index_module_metadata);
  survey_bodies(&pass);
  bitcode->source.id_limit = bitcode->entries.count + 1;
  bitcode->source.first_dense_id = 1;
  bitcode->source.dense_count = bitcode->entries.count;
  reader_read_lists(module, &bitcode->source);
  reader_finish_module(&bitcode->reader);
}
