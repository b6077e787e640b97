/* CodeView, as far as a stack trace and stepping need it: the names of functions, and their lines. */
#include "debug/writer.h"

enum { SIGNATURE = 4, MAX_NAME_BYTES = 0xfe00, MAX_LINE = 0xffffff, MACHINE_X64 = 0xd0 };
enum { SYMBOLS = 0xf1, LINES, STRINGS, FILES };
enum { S_END = 6, S_OBJNAME = 0x1101, S_LPROC32 = 0x110f, S_GPROC32, S_COMPILE3 = 0x113c };
#define IS_STATEMENT 0x80000000U

typedef struct CodeViewWriter {
  DebugWriter *debug;
  Object *object;
  SectionId section;
  Buffer out; /* What is yet to be appended to it. */
  Buffer files, strings;
  Table file_offsets; /* By path, */
  PairMap file_nodes; /* and by node. */
} CodeViewWriter;

static void begin_in(CodeViewWriter *writer, GroupId group) {
  writer->section = object_section(writer->object, (SectionKey){STRING(".debug$S"), .group = group});
  writer->out = (Buffer){.arena = writer->debug->arena};
  if (!object_section_at(writer->object, writer->section)->size) buffer_put32(&writer->out, SIGNATURE);
}

static void append(CodeViewWriter *writer) {
  object_append(writer->object, writer->section, writer->out.bytes, writer->out.size, 4);
}

/* These return where the contents start, for `end_part` and `end_record` to count from. */
static size_t begin_part(Buffer *out, uint32_t kind) {
  buffer_put64(out, kind);
  return out->size;
}

static size_t begin_record(Buffer *out, uint16_t kind) {
  buffer_put32(out, (uint32_t)kind << 16);
  return out->size - sizeof kind;
}

static void end_part(Buffer *out, size_t start) {
  uint32_t size = (uint32_t)(out->size - start);
  memcpy(out->bytes + start - sizeof size, &size, sizeof size);
  buffer_align(out, 4);
}

static void end_record(Buffer *out, size_t start) {
  buffer_align(out, 4);
  uint16_t size = (uint16_t)(out->size - start);
  memcpy(out->bytes + start - sizeof size, &size, sizeof size);
}

static void put_name(Buffer *out, String name) {
  name = output_c_string(name);
  buffer_put(out, name.bytes, MIN(name.length, MAX_NAME_BYTES));
  buffer_put8(out, 0);
}

/* Some readers tell functions apart by the symbols that they name. A weak one may come to be another's. */
static void put_address(CodeViewWriter *writer, const PlacedFunction *function) {
  Object *object = writer->object;
  const Symbol *own = object_symbol_at(object, function->symbol);
  bool is_exact = own->value == function->offset && (own->binding != SYMBOL_WEAK || function->group);
  SymbolId symbol = is_exact ? function->symbol : function->start;
  uint64_t field = object_section_at(object, writer->section)->size + writer->out.size;
  object_relocate(object, writer->section, field, object->target->section_relative32, symbol, 0);
  object_relocate(object, writer->section, field + 4, object->target->section_number, symbol, 0);
  buffer_put_zeros(&writer->out, 6);
}

/* ---- Files ---- */

static String path_of(const DebugWriter *debug, MetadataId file) {
  Metadata node = metadata_load(debug->module, file, debug->arena);
  String directory = metadata_string(&node, FIELD_DIRECTORY), name = metadata_string(&node, FIELD_FILENAME);
  bool is_absolute = name.length > 1 && (name.bytes[0] == '/' || name.bytes[0] == '\\' || name.bytes[1] == ':');
  if (is_absolute || !directory.length) return name;
  Buffer path = {.arena = debug->arena};
  buffer_printf(&path, "%.*s%c%.*s", STRING_ARGS(directory), directory.bytes[0] == '/' ? '/' : '\\', STRING_ARGS(name));
  return buffer_string(&path);
}

static uint32_t find_file(CodeViewWriter *writer, MetadataId file) {
  Arena *arena = writer->debug->arena;
  uint32_t *known = pair_map_enter(&writer->file_nodes, arena, file, 1);
  if (*known != TABLE_ABSENT) return *known;
  String path = path_of(writer->debug, file);
  uint32_t *offset = table_enter(&writer->file_offsets, arena, path);
  if (*offset == TABLE_ABSENT) {
    *offset = (uint32_t)writer->files.size;
    buffer_put64(&writer->files, writer->strings.size); /* With no checksum. */
    put_name(&writer->strings, path);
  }
  return *known = *offset;
}

/* ---- Functions ---- */

/* With those of the namespaces and classes that it is in. */
static String qualified_name(const DebugWriter *debug, Metadata node) {
  VEC(String) names = {0};
  for (int depth = 0; node.kind && node.kind != METADATA_COMPILE_UNIT && depth < IR_MAX_NESTING; depth++) {
    String name = metadata_string(&node, FIELD_NAME);
    if (!name.length && node.kind == METADATA_NAMESPACE) name = STRING("`anonymous namespace'");
    if (name.length) VEC_PUSH(debug->scratch, &names, name);
    node = metadata_load(debug->module, metadata_node(&node, FIELD_SCOPE), debug->scratch);
  }
  Buffer out = {.arena = debug->scratch};
  while (names.count) {
    buffer_put_string(&out, VEC_POP(&names));
    if (names.count) buffer_print(&out, "::");
  }
  return buffer_string(&out);
}

static void put_procedure(CodeViewWriter *writer, const Compiled *compiled) {
  const DebugWriter *debug = writer->debug;
  const PlacedFunction *placed = compiled->placed;
  const Symbol *symbol = object_symbol_at(writer->object, placed->symbol);
  String name =
      qualified_name(debug, metadata_load(debug->module, compiled->function->scopes.items->node, debug->scratch));
  Buffer *out = &writer->out;
  size_t part = begin_part(out, SYMBOLS);
  size_t record = begin_record(out, symbol->binding == SYMBOL_LOCAL ? S_LPROC32 : S_GPROC32);
  const uint32_t links[3] = {0}, size = (uint32_t)placed->size, no_type = 0;
  buffer_put(out, links, sizeof links);
  buffer_put(out, (uint32_t[]){size, compiled->function->prologue_end, size, no_type}, 4 * sizeof(uint32_t));
  put_address(writer, placed);
  buffer_put8(out, 0);
  put_name(out, name.length ? name : symbol->name);
  end_record(out, record);
  end_record(out, begin_record(out, S_END));
  end_part(out, part);
}

/* A block has the rows of one file, after its count of them and its size. */
static void end_block(Buffer *out, size_t start) {
  uint32_t size = (uint32_t)(out->size - start);
  memcpy(out->bytes + start + sizeof size, (uint32_t[]){(size - 12) / 8, size}, 2 * sizeof size);
}

static void put_lines(CodeViewWriter *writer, const Compiled *compiled) {
  Buffer *out = &writer->out;
  size_t part = 0, block = 0;
  const LineRow *last = NULL;
  VEC_FOR_EACH (row, &compiled->function->rows) {
    if (!row->line || row->line > MAX_LINE || (last && row->line == last->line && row->file == last->file)) continue;
    if (!last) {
      part = begin_part(out, LINES);
      put_address(writer, compiled->placed);
      buffer_put16(out, 0); /* It has no columns. */
      buffer_put32(out, (uint32_t)compiled->placed->size);
    }
    if (!last || row->file != last->file) {
      if (last) end_block(out, block);
      block = out->size;
      buffer_put32(out, find_file(writer, row->file));
      buffer_put64(out, 0);
    }
    buffer_put32(out, row->offset);
    buffer_put32(out, row->line | IS_STATEMENT);
    last = row;
  }
  if (!last) return;
  end_block(out, block);
  end_part(out, part);
}

/* ---- The whole ---- */

static void put_origin(Buffer *out, const Metadata *unit) {
  enum { LANGUAGE_CPP = 1, VERSION_BYTES = 16 };
  size_t part = begin_part(out, SYMBOLS), record = begin_record(out, S_OBJNAME);
  buffer_put_zeros(out, 5);
  end_record(out, record);
  record = begin_record(out, S_COMPILE3);
  buffer_put32(out, LANGUAGE_CPP); /* Debuggers parse names with "::" in it. */
  buffer_put16(out, MACHINE_X64);
  buffer_put_zeros(out, VERSION_BYTES);
  put_name(out, metadata_string(unit, FIELD_PRODUCER));
  end_record(out, record);
  end_part(out, part);
}

static void put_part(Buffer *out, uint32_t kind, const Buffer *contents) {
  size_t part = begin_part(out, kind);
  buffer_put(out, contents->bytes, contents->size);
  end_part(out, part);
}

void codeview_write(DebugWriter *debug) {
  CodeViewWriter writer = {debug, debug->output.object, .files.arena = debug->arena, .strings.arena = debug->arena};
  buffer_put8(&writer.strings, 0);
  begin_in(&writer, 0);
  put_origin(&writer.out, &debug->units.items[0]->node);
  append(&writer);
  VEC_FOR_EACH (unit, &debug->units) {
    VEC_FOR_EACH (compiled, &(*unit)->functions) {
      begin_in(&writer, compiled->placed->group);
      put_procedure(&writer, compiled);
      put_lines(&writer, compiled);
      append(&writer);
      arena_reset(debug->scratch);
    }
  }
  begin_in(&writer, 0);
  put_part(&writer.out, FILES, &writer.files);
  put_part(&writer.out, STRINGS, &writer.strings);
  append(&writer);
}
