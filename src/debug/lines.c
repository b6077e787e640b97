/* Line tables: one for each unit, with a sequence for each function. They all list the same files, since an entry
 * that one unit names may lie in another, within its scope. */
#include "debug/writer.h"

enum { LINE_BASE = -5, LINE_RANGE = 14, OPCODE_BASE = 13 };
enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, SET_COLUMN, NEGATE_STATEMENT, SET_PROLOGUE_END = 10 };
enum { END_SEQUENCE = 1, SET_ADDRESS };
enum { CONTENT_PATH = 1, CONTENT_DIRECTORY };

static uint32_t find_directory(DebugWriter *writer, String name) {
  if (!name.length && writer->directories.count) return 0;
  uint32_t *index = table_enter(&writer->directory_indices, writer->arena, name);
  if (*index == TABLE_ABSENT) {
    *index = writer->directories.count;
    VEC_PUSH(writer->arena, &writer->directories, name);
  }
  return *index;
}

static uint32_t add_file(DebugWriter *writer, MetadataId id) {
  Metadata node = metadata_load(writer->module, id, writer->arena);
  SourceFile file = {find_directory(writer, output_c_string(metadata_string(&node, FIELD_DIRECTORY))),
                     output_c_string(metadata_string(&node, FIELD_FILENAME))};
  if (!file.name.length) file.name = STRING("<unknown>");
  Buffer key = {.arena = writer->arena};
  buffer_put32(&key, file.directory);
  buffer_put_string(&key, file.name);
  uint32_t *index = table_enter(&writer->file_indices, writer->arena, buffer_string(&key));
  if (*index == TABLE_ABSENT) {
    *index = writer->files.count;
    VEC_PUSH(writer->arena, &writer->files, file);
  }
  return *index;
}

uint32_t lines_find_file(DebugWriter *writer, MetadataId file) {
  uint32_t first = writer->output.version < 5;
  if (!writer->files.count) add_file(writer, metadata_node(&writer->units.items[0]->node, FIELD_FILE));
  if (!file) return first;
  uint32_t *index = pair_map_enter(&writer->file_nodes, writer->arena, file, 0);
  if (*index == TABLE_ABSENT) *index = add_file(writer, file);
  return first + *index;
}

static void put_row(Buffer *out, uint64_t advance, int64_t lines) {
  if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
    buffer_put8(out, ADVANCE_LINE);
    buffer_put_sleb(out, lines);
    lines = 0;
  }
  uint64_t opcode = (uint64_t)(lines - LINE_BASE + OPCODE_BASE);
  if (opcode + advance * LINE_RANGE > UINT8_MAX) {
    buffer_put8(out, ADVANCE_PC);
    buffer_put_uleb(out, advance);
    advance = 0;
  }
  buffer_put8(out, (uint8_t)(opcode + advance * LINE_RANGE));
}

/* A debugger stops at statements. Only a row that starts a line is one. */
static void write_sequence(DebugWriter *writer, const Compiled *compiled) {
  Output *output = &writer->output;
  Buffer *out = &output->contents[DEBUG_LINES];
  buffer_put(out, (uint8_t[]){EXTENDED, (uint8_t)(1 + output->object->pointer_size), SET_ADDRESS}, 3);
  output_put_address(output, DEBUG_LINES, compiled->placed->start, 0);
  LineRow last = {.line = 1};
  uint32_t file = 1, statement_line = 0;
  bool is_statement = true;
  VEC_FOR_EACH (row, &compiled->function->rows) {
    bool is_first = row == compiled->function->rows.items,
         ends_prologue = row->offset == compiled->function->prologue_end && !is_first;
    uint32_t next_file = is_first || row->file != last.file ? lines_find_file(writer, row->file) : file;
    bool starts_line = row->line && (row->line != statement_line || next_file != file || ends_prologue);
    if (row->line) statement_line = row->line;
    if (starts_line != is_statement) buffer_put8(out, NEGATE_STATEMENT);
    is_statement = starts_line;
    if (next_file != file) {
      buffer_put8(out, SET_FILE);
      buffer_put_uleb(out, file = next_file);
    }
    if (row->column != last.column) {
      buffer_put8(out, SET_COLUMN);
      buffer_put_uleb(out, row->column);
    }
    if (ends_prologue) buffer_put8(out, SET_PROLOGUE_END);
    put_row(out, row->offset - last.offset, (int64_t)row->line - last.line);
    last = *row;
  }
  buffer_put8(out, ADVANCE_PC);
  buffer_put_uleb(out, compiled->placed->size - last.offset);
  buffer_put(out, (uint8_t[]){EXTENDED, 1, END_SEQUENCE}, 3);
}

static void put_name(Buffer *out, String name) {
  buffer_put_string(out, name);
  buffer_put8(out, 0);
}

/* Before version 5 the lists end in a zero, and the first directory goes without saying. */
static void write_files(Buffer *out, const DebugWriter *writer, bool is_counted) {
  if (is_counted) {
    buffer_put(out, (uint8_t[]){1, CONTENT_PATH, FORM_STRING}, 3);
    buffer_put_uleb(out, writer->directories.count);
  }
  for (uint32_t i = !is_counted; i < writer->directories.count; i++) put_name(out, writer->directories.items[i]);
  if (is_counted) buffer_put(out, (uint8_t[]){2, CONTENT_PATH, FORM_STRING, CONTENT_DIRECTORY, FORM_UDATA}, 5);
  buffer_put_uleb(out, is_counted ? writer->files.count : 0);
  VEC_FOR_EACH (file, &writer->files) {
    put_name(out, file->name);
    buffer_put_uleb(out, file->directory);
    if (!is_counted) buffer_put16(out, 0); /* Its time and size are not known. */
  }
  if (!is_counted) buffer_put8(out, 0);
}

static void write_table(DebugWriter *writer, const Unit *unit) {
  static const uint8_t parameters[] = {1, 1, true, (uint8_t)LINE_BASE, LINE_RANGE, OPCODE_BASE};
  static const uint8_t operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
  Output *output = &writer->output;
  Buffer *out = &output->contents[DEBUG_LINES];
  size_t start = out->size;
  die_add(output, unit->die, AT_STMT_LIST, FORM_SEC_OFFSET, DEBUG_LINES, start);
  buffer_put32(out, 0);
  buffer_put16(out, (uint16_t)output->version);
  if (output->version >= 5) buffer_put16(out, (uint16_t)output->object->pointer_size);
  size_t header = out->size;
  buffer_put32(out, 0);
  bool is_old = output->version < 4; /* Its header does not count the operations in an instruction. */
  buffer_put(out, parameters + is_old, sizeof parameters - is_old);
  buffer_put(out, operand_counts, sizeof operand_counts);
  write_files(out, writer, output->version >= 5);
  output_patch_length(output, DEBUG_LINES, header);
  VEC_FOR_EACH (compiled, &unit->functions) write_sequence(writer, compiled);
  output_patch_length(output, DEBUG_LINES, start);
}

void lines_write(DebugWriter *writer) {
  lines_find_file(writer, 0);
  VEC_FOR_EACH (unit, &writer->units)
    VEC_FOR_EACH (compiled, &(*unit)->functions)
      VEC_FOR_EACH (row, &compiled->function->rows)
        if (row == compiled->function->rows.items || row->file != row[-1].file) lines_find_file(writer, row->file);
  VEC_FOR_EACH (unit, &writer->units) write_table(writer, *unit);
}
