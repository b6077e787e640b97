/* Code comes from the functions' listings, and all else from the sections' bytes, so the text cannot say anything that
 * the object does not. Only the call frames are left to the assembler. */
#include "object/assembly.h"

#include "object/builder.h"
#include "object/unwind.h"

#include <inttypes.h>
#include <stdlib.h>

/* A symbol's definition or a relocation, which the bytes of a section are broken up around. */
typedef struct Mark {
  uint64_t offset;
  uint32_t sequence;
  SymbolId symbol;
  const Relocation *relocation;
} Mark;

typedef VEC(Mark) MarkVec;

typedef struct SectionWriter {
  AssemblyWriter text;
  Stream stream;
  const Mark *mark, *marks_end; /* What is left of the section at hand. */
} SectionWriter;

static const AssemblySyntax *syntax_of(const AssemblyWriter *writer) { return writer->object->target->format->syntax; }

static bool is_printable(uint8_t byte) { return byte >= ' ' && byte <= '~'; }

void assembly_print_quoted(Buffer *out, String text) {
  buffer_put8(out, '"');
  for (size_t i = 0; i < text.length; i++) {
    uint8_t byte = (uint8_t)text.bytes[i];
    if (byte == '"' || byte == '\\') buffer_put8(out, '\\');
    if (is_printable(byte))
      buffer_put8(out, byte);
    else
      buffer_printf(out, "\\%03o", byte);
  }
  buffer_put8(out, '"');
}

void assembly_print_section_name(Buffer *out, String name) {
  if (name_needs_quotes(name))
    assembly_print_quoted(out, name);
  else
    buffer_put_string(out, name);
}

void assembly_print_symbol(const AssemblyWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  const Mangling *mangling = object_mangling(writer->object);
  Mangling verbatim = {.global_prefix = ""};
  if (symbol->global)
    print_global_name(writer->out, mangling, symbol->global);
  else if (!symbol->is_temporary)
    print_global_name(writer->out, symbol->is_verbatim ? &verbatim : mangling,
                      &(IrGlobal){.name = symbol->name, .position = NO_POSITION});
  else if (symbol->name.length)
    buffer_put_string(writer->out, symbol->name);
  else
    buffer_printf(writer->out, "%s$%u", symbol->is_inner ? mangling->label_prefix : mangling->private_prefix, id);
}

/* Starts a line; the caller ends it. */
void assembly_start_line(const AssemblyWriter *writer, const char *directive, SymbolId symbol) {
  buffer_put8(writer->out, '\t');
  buffer_print(writer->out, directive);
  buffer_put8(writer->out, ' ');
  assembly_print_symbol(writer, symbol);
}

void assembly_print_line(const AssemblyWriter *writer, const char *directive, SymbolId symbol) {
  assembly_start_line(writer, directive, symbol);
  buffer_put8(writer->out, '\n');
}

/* ---- Symbols ---- */

/* The assembler is at `position` in the symbol's section. */
static void print_definition(const AssemblyWriter *writer, SymbolId id, uint64_t position) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  if (symbol->type) buffer_put8(writer->out, '\n');
  syntax_of(writer)->print_symbol_attributes(writer, id);
  if (symbol->value == position) {
    assembly_print_symbol(writer, id);
    buffer_print(writer->out, ":\n");
  } else {
    assembly_start_line(writer, ".set", id);
    buffer_printf(writer->out, ", .%+" PRId64 "\n", (int64_t)(symbol->value - position));
  }
}

static void print_sectionless(const AssemblyWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  syntax_of(writer)->print_symbol_attributes(writer, id);
  if (symbol->section == SECTION_ABSOLUTE) {
    assembly_start_line(writer, ".set", id);
    buffer_printf(writer->out, ", %" PRIu64 "\n", symbol->value);
  } else if (symbol->section == SECTION_COMMON) {
    uint64_t alignment = syntax_of(writer)->aligns_by_powers ? lowest_bit(symbol->value) : symbol->value;
    assembly_start_line(writer, ".comm", id);
    buffer_printf(writer->out, ", %" PRIu64 ", %" PRIu64 "\n", symbol->size, alignment);
  }
}

/* Unlike an alias, a weak reference is another name for the symbol itself, wherever that comes to be defined. */
static void print_stand_in(const AssemblyWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  if (!symbol->section && symbol->binding == SYMBOL_GLOBAL) assembly_print_line(writer, ".globl", id);
  buffer_print(writer->out, "\t.weakref ");
  print_local_name(writer->out, object_mangling(writer->object), symbol->global, MIR_NO_SYMBOL, 0);
  buffer_print(writer->out, ", ");
  assembly_print_symbol(writer, id);
  buffer_put8(writer->out, '\n');
}

/* ---- Contents ---- */

static bool is_text(const uint8_t *bytes, size_t size) {
  size_t others = 0;
  for (size_t i = 0; i < size && others <= 1 + size / 8; i++) others += !is_printable(bytes[i]) && bytes[i] != '\n';
  return size - others >= 2 && others <= 1 + size / 8;
}

static void print_bytes(SectionWriter *writer, const uint8_t *bytes, size_t size) {
  enum { TEXT_LINE = 64, BYTE_LINE = 16 };
  for (size_t count; size; bytes += count, size -= count) {
    count = MIN(size, TEXT_LINE);
    if (is_text(bytes, count)) {
      bool is_terminated = !bytes[count - 1];
      buffer_print(writer->text.out, is_terminated ? "\t.asciz " : "\t.ascii ");
      assembly_print_quoted(writer->text.out, (String){(const char *)bytes, count - is_terminated});
    } else {
      count = MIN(size, BYTE_LINE);
      buffer_print(writer->text.out, "\t.byte");
      for (size_t i = 0; i < count; i++) {
        const char item[] = {i ? ',' : ' ', '0', 'x', "0123456789abcdef"[bytes[i] / 16],
                             "0123456789abcdef"[bytes[i] % 16]};
        buffer_put(writer->text.out, item, sizeof item);
      }
    }
    buffer_put8(writer->text.out, '\n');
    stream_drain(&writer->stream);
  }
}

/* Clients that rewrite LLVM's map parse it as llc prints it, with one number on each line. */
static void print_numbers(SectionWriter *writer, const uint8_t *bytes, size_t size) {
  for (size_t count; size; bytes += count, size -= count) {
    uint64_t number = 0;
    count = size >= 8 ? 8 : size >= 4 ? 4 : 1;
    memcpy(&number, bytes, count);
    buffer_printf(writer->text.out, "\t.%s %#" PRIx64 "\n", count == 8 ? "quad" : count == 4 ? "long" : "byte", number);
    stream_drain(&writer->stream);
  }
}

static void print_padding(const AssemblyWriter *writer, uint64_t from, uint64_t to) {
  uint32_t word = writer->object->target->padding_word;
  for (; (to - from) % 4 && word != (word & 0xff) * 0x01010101; from++)
    buffer_printf(writer->out, "\t.byte %#x\n", object_padding_byte(writer->object, from));
  if ((to - from) % 4)
    buffer_printf(writer->out, "\t.fill %" PRIu64 ", 1, %#x\n", to - from, word & 0xff);
  else
    buffer_printf(writer->out, "\t.fill %" PRIu64 ", 4, %#x\n", (to - from) / 4, word);
}

/* Prints the data from `position` to `end` with the marks in it; a gap if `bytes` is NULL. Returns where it stops,
 * which is past `end` only if a relocation lies across that. */
static uint64_t print_data(SectionWriter *writer, const Section *section, uint64_t position, uint64_t end,
                           const Piece *piece) {
  bool is_map = string_equal(section->key.name, STRING(MAP_LLVM_SECTION));
  while (position < end) {
    const Mark *mark = writer->mark;
    bool is_marked = mark < writer->marks_end && mark->offset < end;
    uint64_t stop = is_marked ? MAX(mark->offset, position) : end;
    if (stop > position && piece)
      (is_map ? print_numbers : print_bytes)(writer, piece->bytes + (position - piece->offset),
                                             (size_t)(stop - position));
    else if (stop > position && section->key.flags & SECTION_EXECUTABLE)
      print_padding(&writer->text, position, stop);
    else if (stop > position)
      buffer_printf(writer->text.out, "\t.zero %" PRIu64 "\n", stop - position);
    position = stop;
    if (!is_marked) break;
    writer->mark++;
    if (mark->relocation)
      position += syntax_of(&writer->text)->print_relocation(&writer->text, mark->relocation);
    else
      print_definition(&writer->text, mark->symbol, position);
    stream_drain(&writer->stream);
  }
  return position;
}

/* Passes the marks before `end`: a listing states its own relocations, but for those that cover no bytes. */
static void print_symbols_before(SectionWriter *writer, uint64_t position, uint64_t end) {
  for (; writer->mark < writer->marks_end && writer->mark->offset < end; writer->mark++) {
    const Relocation *relocation = writer->mark->relocation;
    if (!relocation) print_definition(&writer->text, writer->mark->symbol, position);
    if (relocation && !relocation->type && !relocation->offset)
      syntax_of(&writer->text)->print_relocation(&writer->text, relocation);
  }
}

static void print_without_call_frame(SectionWriter *writer, String listing) {
  for (const char *line = listing.bytes, *end = line + listing.length, *next; line < end; line = next) {
    const char *newline = memchr(line, '\n', (size_t)(end - line));
    next = newline ? newline + 1 : end;
    String text = {line, (size_t)(next - line)};
    if (!string_starts_with(text, STRING("\t.cfi_"))) stream_put(&writer->stream, text.bytes, text.length);
  }
}

static void print_function(SectionWriter *writer, const PlacedFunction *function) {
  print_symbols_before(writer, function->offset, function->offset + function->size);
  if (!function->has_call_frame) {
    print_without_call_frame(writer, function->listing);
    return;
  }
  buffer_print(writer->text.out, "\t.cfi_startproc\n");
  if (function->personality) {
    _Static_assert(ENCODING_INDIRECT_RELATIVE == 0x9b && ENCODING_RELATIVE == 0x1b && ENCODING_WIDE_RELATIVE == 0x10,
                   "as spelled below");
    bool is_wide = writer->text.object->target->unwind->has_wide_frames;
    assembly_print_line(&writer->text, ".cfi_personality 0x9b,", function->personality);
    assembly_print_line(&writer->text, is_wide ? ".cfi_lsda 0x10," : ".cfi_lsda 0x1b,", function->exception_table);
  }
  stream_put(&writer->stream, function->listing.bytes, function->listing.length);
  buffer_print(writer->text.out, "\t.cfi_endproc\n");
}

/* ---- Sections ---- */

/* By offset; then symbols, and relocations that cover no bytes; then as they were made. */
static int compare_marks(const void *left, const void *right) {
  const Mark *a = left, *b = right;
  if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
  int a_covers = a->relocation && a->relocation->type, b_covers = b->relocation && b->relocation->type;
  return a_covers != b_covers ? a_covers - b_covers : a->sequence < b->sequence ? -1 : 1;
}

static void print_section(SectionWriter *writer, SectionId id, MarkVec *marks) {
  const Section *section = object_section_at(writer->text.object, id);
  VEC_RESERVE(writer->text.arena, marks, section->relocations.count + 1);
  VEC_FOR_EACH (relocation, &section->relocations) {
    Mark mark = {relocation->offset, marks->count, .relocation = relocation};
    marks->items[marks->count++] = mark;
  }
  uint32_t sorted = 1;
  while (sorted < marks->count && compare_marks(&marks->items[sorted - 1], &marks->items[sorted]) < 0) sorted++;
  if (sorted < marks->count) qsort(marks->items, marks->count, sizeof(Mark), compare_marks);
  writer->mark = marks->items;
  writer->marks_end = marks->items + marks->count;

  syntax_of(&writer->text)->print_section_header(&writer->text, id);
  uint64_t position = 0;
  VEC_FOR_EACH (piece, &section->pieces) {
    position = print_data(writer, section, position, piece->offset, NULL);
    if (piece->function) {
      print_function(writer, piece->function);
      position += piece->size;
    } else {
      position = print_data(writer, section, position, piece->offset + piece->size, piece);
    }
  }
  position = print_data(writer, section, position, section->size, NULL);
  print_symbols_before(writer, position, UINT64_MAX);
}

/* The labels that the text names and is yet to define: not those that only .eh_frame names. */
static bool *find_named_labels(const Object *object, Arena *arena) {
  bool *is_named = ARENA_ZEROED(arena, bool, object->symbols.count);
  for (SectionId id = 1; id < object->sections.count; id++) {
    const Section *section = object_section_at(object, id);
    if (id == object->builder->call_frames) continue;
    VEC_FOR_EACH (relocation, &section->relocations) is_named[relocation->symbol] = is_named[relocation->minus] = true;
    VEC_FOR_EACH (piece, &section->pieces)
      if (piece->function) is_named[piece->function->personality] = is_named[piece->function->exception_table] = true;
    if (section->key.link) is_named[object_section_at(object, section->key.link)->start] = true;
  }
  VEC_FOR_EACH (global, &object->module->globals) { /* Listings define those of blocks. */
    SymbolId first = object->builder->block_labels[(*global)->index];
    if (first) memset(is_named + first, false, (*global)->block_address_count);
  }
  return is_named;
}

void assembly_write(const Object *object, Sink sink, Arena *scratch) {
  SectionWriter writer = {.text = {object, .arena = scratch}, .stream = stream_open(sink, scratch)};
  writer.text.out = &writer.stream.buffer;
  if (object->target->assembly_preamble) buffer_print(writer.text.out, object->target->assembly_preamble);
  if (syntax_of(&writer.text)->print_origin) syntax_of(&writer.text)->print_origin(&writer.text);

  if (object->assembly.length) {
    stream_put(&writer.stream, object->assembly.bytes, object->assembly.length);
    buffer_put8(writer.text.out, '\n');
    if (object->target->assembly_preamble) buffer_print(writer.text.out, object->target->assembly_preamble);
  }

  const bool *is_named = find_named_labels(object, scratch);
  MarkVec *marks = ARENA_ZEROED(scratch, MarkVec, object->sections.count);
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    bool is_label = symbol->is_temporary && symbol->is_inner && !symbol->global;
    if (symbol->section ? is_label && !is_named[id] : !symbol->is_used) continue;
    if (symbol->global && symbol->is_used && needs_stand_in(object_mangling(object), symbol->global))
      print_stand_in(&writer.text, id);
    if (!object_is_in_section(symbol)) {
      print_sectionless(&writer.text, id);
      continue;
    }
    MarkVec *own = &marks[symbol->section];
    Mark mark = {MIN(symbol->value, object_section_at(object, symbol->section)->size), own->count, .symbol = id};
    VEC_PUSH(scratch, own, mark);
  }
  for (SectionId id = 1; id < object->sections.count; id++)
    if (id != object->builder->call_frames) print_section(&writer, id, &marks[id]);
  stream_flush(&writer.stream);
}
