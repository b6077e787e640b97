/* Writes an object as text for GNU as. Code comes from the functions' listings, and all else from the sections'
 * bytes, so the text cannot say anything that the object does not. Only .eh_frame, and the attributes that the
 * target's preamble states, are left to the assembler. */
#include "emit/names.h"
#include "object/builder.h"
#include "object/write.h"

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

typedef struct AssemblyWriter {
  const Object *object;
  Arena *arena;
  Stream stream;
  Buffer *out;
  Table section_names;
  const Mark *mark, *marks_end; /* What is left of the section at hand. */
} AssemblyWriter;

static bool is_printable(uint8_t byte) { return byte >= ' ' && byte <= '~'; }

static void print_quoted(Buffer *out, String text) {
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

static bool is_plain(String name) {
  for (size_t i = 0; i < name.length; i++) {
    char c = name.bytes[i];
    if (!((c | 32) >= 'a' && (c | 32) <= 'z') && !(i && c >= '0' && c <= '9') && c != '_' && c != '.') return false;
  }
  return name.length;
}

static void print_section_name(Buffer *out, String name) {
  if (is_plain(name))
    buffer_put_string(out, name);
  else
    print_quoted(out, name);
}

static void print_symbol(const AssemblyWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  if (symbol->global)
    print_global_name(writer->out, symbol->global);
  else if (!symbol->is_temporary)
    print_global_name(writer->out, &(IrGlobal){.name = symbol->name, .position = NO_POSITION});
  else if (symbol->name.length)
    buffer_put_string(writer->out, symbol->name);
  else
    buffer_printf(writer->out, ".L$%u", id);
}

/* Starts a line; the caller ends it. */
static void print_directive(const AssemblyWriter *writer, const char *directive, SymbolId symbol) {
  buffer_put8(writer->out, '\t');
  buffer_print(writer->out, directive);
  buffer_put8(writer->out, ' ');
  print_symbol(writer, symbol);
}

static void print_line(const AssemblyWriter *writer, const char *directive, SymbolId symbol) {
  print_directive(writer, directive, symbol);
  buffer_put8(writer->out, '\n');
}

/* ---- Symbols ---- */

static void print_attributes(const AssemblyWriter *writer, SymbolId id) {
  static const char *const types[] = {[STT_OBJECT] = "object",
                                      [STT_FUNC] = "function",
                                      [STT_TLS] = "tls_object",
                                      [STT_GNU_IFUNC] = "gnu_indirect_function"};
  static const char *const visibilities[] = {
      [STV_INTERNAL] = ".internal", [STV_HIDDEN] = ".hidden", [STV_PROTECTED] = ".protected"};
  const Symbol *symbol = object_symbol_at(writer->object, id);
  if (symbol->binding == STB_WEAK) print_line(writer, ".weak", id);
  if (symbol->binding == STB_GLOBAL && symbol->section) print_line(writer, ".globl", id);
  if (symbol->visibility) print_line(writer, visibilities[symbol->visibility], id);
  if (symbol->type < COUNT_OF(types) && types[symbol->type]) {
    print_directive(writer, ".type", id);
    buffer_printf(writer->out, ", %c%s\n", writer->object->target->type_prefix, types[symbol->type]);
  }
  if (symbol->size && !symbol->is_temporary) {
    print_directive(writer, ".size", id);
    buffer_printf(writer->out, ", %" PRIu64 "\n", symbol->size);
  }
}

/* The assembler is at `position` in the symbol's section. */
static void print_definition(const AssemblyWriter *writer, SymbolId id, uint64_t position) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  if (symbol->type) buffer_put8(writer->out, '\n');
  print_attributes(writer, id);
  if (symbol->value == position) {
    print_symbol(writer, id);
    buffer_print(writer->out, ":\n");
  } else {
    print_directive(writer, ".set", id);
    buffer_printf(writer->out, ", .%+" PRId64 "\n", (int64_t)(symbol->value - position));
  }
}

static void print_sectionless(const AssemblyWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  print_attributes(writer, id);
  if (symbol->section == SECTION_ABSOLUTE) {
    print_directive(writer, ".set", id);
    buffer_printf(writer->out, ", %" PRIu64 "\n", symbol->value);
  } else if (symbol->section == SECTION_COMMON) {
    print_directive(writer, ".comm", id);
    buffer_printf(writer->out, ", %" PRIu64 ", %" PRIu64 "\n", symbol->size, symbol->value);
  }
}

/* Unlike an alias, a weak reference is another name for the symbol itself, wherever that comes to be defined. */
static void print_stand_in(const AssemblyWriter *writer, SymbolId id) {
  const Symbol *symbol = object_symbol_at(writer->object, id);
  if (!symbol->section && symbol->binding == STB_GLOBAL) print_line(writer, ".globl", id);
  buffer_print(writer->out, "\t.weakref ");
  print_local_name(writer->out, symbol->global, MIR_NO_SYMBOL, 0);
  buffer_print(writer->out, ", ");
  print_symbol(writer, id);
  buffer_put8(writer->out, '\n');
}

/* ---- Contents ---- */

/* Returns the bytes that it covers. */
static uint32_t print_relocation(const AssemblyWriter *writer, const Relocation *relocation) {
  const Object *object = writer->object;
  const ObjectTarget *target = object->target;
  bool is_ehabi = target->describe_frame;
  const struct {
    uint32_t type, size;
    const char *suffix;
  } forms[] = {
      {target->absolute64, 8, ""},
      {target->absolute32, 4, ""},
      {target->relative32, 4, "-."},
      {target->call_relative32, 4, "@PLT"},
      {target->relative64, 8, "-."},
      {is_ehabi ? R_ARM_TARGET2 : 0, 4, "(target2)"},
      {target->tls_offset, object->pointer_size, is_ehabi ? "(tlsldo)" : "@dtpoff"},
  };
  if (!relocation->type) {
    print_line(writer, ".reloc ., BFD_RELOC_NONE,", relocation->symbol);
    return 0;
  }
  if (relocation->type == target->jump) {
    print_line(writer, "b", relocation->symbol);
    return 4;
  }
  if (is_ehabi && relocation->type == R_ARM_PREL31) {
    print_line(writer, ".reloc ., R_ARM_PREL31,", relocation->symbol);
    buffer_printf(writer->out, "\t.long %" PRId64 "\n", relocation->addend);
    return 4;
  }
  for (size_t i = 0; i < COUNT_OF(forms); i++) {
    if (forms[i].type != relocation->type) continue;
    print_directive(writer, forms[i].size == 8 ? ".quad" : ".long", relocation->symbol);
    buffer_print(writer->out, forms[i].suffix);
    if (relocation->addend) buffer_printf(writer->out, "%+" PRId64, relocation->addend);
    buffer_put8(writer->out, '\n');
    return forms[i].size;
  }
  trap_bug(writer->arena->trap, "no text for relocation %u in data", relocation->type);
}

static bool is_text(const uint8_t *bytes, size_t size) {
  size_t printable = 0;
  for (size_t i = 0; i < size; i++) printable += is_printable(bytes[i]) || bytes[i] == '\n';
  return printable >= 2 && printable >= size - 1 - size / 8;
}

static void print_bytes(AssemblyWriter *writer, const uint8_t *bytes, size_t size) {
  enum { TEXT_LINE = 64, BYTE_LINE = 16 };
  for (size_t count; size; bytes += count, size -= count) {
    count = MIN(size, TEXT_LINE);
    if (is_text(bytes, count)) {
      bool is_terminated = !bytes[count - 1];
      buffer_print(writer->out, is_terminated ? "\t.asciz " : "\t.ascii ");
      print_quoted(writer->out, (String){(const char *)bytes, count - is_terminated});
    } else {
      count = MIN(size, BYTE_LINE);
      for (size_t i = 0; i < count; i++) {
        const char digits[] = {'0', 'x', "0123456789abcdef"[bytes[i] / 16], "0123456789abcdef"[bytes[i] % 16]};
        buffer_print(writer->out, i ? "," : "\t.byte ");
        buffer_put(writer->out, digits, sizeof digits);
      }
    }
    buffer_put8(writer->out, '\n');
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
static uint64_t print_data(AssemblyWriter *writer, const Section *section, uint64_t position, uint64_t end,
                           const Piece *piece) {
  while (position < end) {
    const Mark *mark = writer->mark;
    bool is_marked = mark < writer->marks_end && mark->offset < end;
    uint64_t stop = is_marked ? MAX(mark->offset, position) : end;
    if (stop > position && piece)
      print_bytes(writer, piece->bytes + (position - piece->offset), (size_t)(stop - position));
    else if (stop > position && section->key.flags & SHF_EXECINSTR)
      print_padding(writer, position, stop);
    else if (stop > position)
      buffer_printf(writer->out, "\t.zero %" PRIu64 "\n", stop - position);
    position = stop;
    if (!is_marked) break;
    writer->mark++;
    if (mark->relocation)
      position += print_relocation(writer, mark->relocation);
    else
      print_definition(writer, mark->symbol, position);
    stream_drain(&writer->stream);
  }
  return position;
}

/* Passes the marks before `end`: a listing states its own relocations, but for those that cover no bytes. */
static void print_symbols_before(AssemblyWriter *writer, uint64_t position, uint64_t end) {
  for (; writer->mark < writer->marks_end && writer->mark->offset < end; writer->mark++) {
    const Relocation *relocation = writer->mark->relocation;
    if (!relocation) print_definition(writer, writer->mark->symbol, position);
    if (relocation && !relocation->type && !relocation->offset) print_relocation(writer, relocation);
  }
}

static void print_without_call_frame(AssemblyWriter *writer, String listing) {
  for (const char *line = listing.bytes, *end = line + listing.length, *next; line < end; line = next) {
    const char *newline = memchr(line, '\n', (size_t)(end - line));
    next = newline ? newline + 1 : end;
    String text = {line, (size_t)(next - line)};
    if (!string_starts_with(text, STRING("\t.cfi_"))) stream_put(&writer->stream, text.bytes, text.length);
  }
}

static void print_function(AssemblyWriter *writer, const PlacedFunction *function) {
  print_symbols_before(writer, function->offset, function->offset + function->size);
  if (!function->has_call_frame) {
    print_without_call_frame(writer, function->listing);
    return;
  }
  buffer_print(writer->out, "\t.cfi_startproc\n");
  if (function->personality) {
    _Static_assert(ENCODING_INDIRECT_RELATIVE == 0x9b && ENCODING_RELATIVE == 0x1b, "as spelled below");
    print_line(writer, ".cfi_personality 0x9b,", function->personality);
    print_line(writer, ".cfi_lsda 0x1b,", function->exception_table);
  }
  stream_put(&writer->stream, function->listing.bytes, function->listing.length);
  buffer_print(writer->out, "\t.cfi_endproc\n");
}

/* ---- Sections ---- */

static void print_section_type(const AssemblyWriter *writer, uint32_t type) {
  static const char *const names[] = {[SHT_PROGBITS] = "progbits",     [SHT_NOTE] = "note",
                                      [SHT_NOBITS] = "nobits",         [SHT_INIT_ARRAY] = "init_array",
                                      [SHT_FINI_ARRAY] = "fini_array", [SHT_PREINIT_ARRAY] = "preinit_array"};
  buffer_put8(writer->out, (uint8_t)writer->object->target->type_prefix);
  if (type < COUNT_OF(names) && names[type])
    buffer_print(writer->out, names[type]);
  else
    buffer_printf(writer->out, "%#x", type);
}

static void print_section_header(AssemblyWriter *writer, SectionId id) {
  static const struct {
    uint32_t flag;
    char letter;
  } letters[] = {{SHF_ALLOC, 'a'},      {SHF_WRITE, 'w'},  {SHF_EXECINSTR, 'x'},  {SHF_MERGE, 'M'},
                 {SHF_STRINGS, 'S'},    {SHF_TLS, 'T'},    {SHF_LINK_ORDER, 'o'}, {SHF_GROUP, 'G'},
                 {SHF_GNU_RETAIN, 'R'}, {SHF_EXCLUDE, 'e'}};
  const Object *object = writer->object;
  const Section *section = object_section_at(object, id);
  const SectionKey *key = &section->key;
  Buffer *out = writer->out;
  buffer_print(out, "\n\t.section ");
  print_section_name(out, key->name);
  buffer_print(out, ",\"");
  for (size_t i = 0; i < COUNT_OF(letters); i++)
    if (key->flags & letters[i].flag) buffer_put8(out, (uint8_t)letters[i].letter);
  if (key->flags & object->target->large_section_flag) buffer_put8(out, 'l');
  buffer_print(out, "\",");
  print_section_type(writer, key->type);
  if (key->flags & SHF_MERGE) buffer_printf(out, ",%u", key->entry_size);
  if (key->link) {
    buffer_put8(out, ',');
    print_symbol(writer, object_section_at(object, key->link)->start);
  }
  if (key->group) {
    const Group *group = &object->groups.items[key->group];
    buffer_put8(out, ',');
    print_section_name(out, object_symbol_at(object, group->signature)->name);
    if (group->deduplicates) buffer_print(out, ",comdat");
  }
  uint32_t *first_of_name = table_enter(&writer->section_names, writer->arena, key->name);
  if (*first_of_name != TABLE_ABSENT) buffer_printf(out, ",unique,%u", id);
  *first_of_name = id;
  buffer_put8(out, '\n');
  if (section->alignment > 1) buffer_printf(out, "\t.balign %u\n", section->alignment);
}

/* By offset; then symbols, and relocations that cover no bytes; then as they were made. */
static int compare_marks(const void *left, const void *right) {
  const Mark *a = left, *b = right;
  if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
  int a_covers = a->relocation && a->relocation->type, b_covers = b->relocation && b->relocation->type;
  return a_covers != b_covers ? a_covers - b_covers : a->sequence < b->sequence ? -1 : 1;
}

static void print_section(AssemblyWriter *writer, SectionId id, MarkVec *marks) {
  const Section *section = object_section_at(writer->object, id);
  VEC_RESERVE(writer->arena, marks, section->relocations.count + 1);
  VEC_FOR_EACH (relocation, &section->relocations) {
    Mark mark = {relocation->offset, marks->count, .relocation = relocation};
    marks->items[marks->count++] = mark;
  }
  qsort(marks->items, marks->count, sizeof(Mark), compare_marks);
  writer->mark = marks->items;
  writer->marks_end = marks->items + marks->count;

  print_section_header(writer, id);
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

static bool is_left_to_assembler(const Object *object, SectionId id) {
  return id == object->builder->call_frames ||
         (object->target->write_attributes && object_section_at(object, id)->key.type == SHT_ARM_ATTRIBUTES);
}

/* The labels that the text names: not those that only .eh_frame does. */
static bool *find_named_labels(const Object *object, Arena *arena) {
  bool *is_named = ARENA_ZEROED(arena, bool, object->symbols.count);
  for (SectionId id = 1; id < object->sections.count; id++) {
    const Section *section = object_section_at(object, id);
    if (is_left_to_assembler(object, id)) continue;
    VEC_FOR_EACH (relocation, &section->relocations) is_named[relocation->symbol] = true;
    VEC_FOR_EACH (piece, &section->pieces)
      if (piece->function) is_named[piece->function->personality] = is_named[piece->function->exception_table] = true;
    if (section->key.link) is_named[object_section_at(object, section->key.link)->start] = true;
  }
  return is_named;
}

void assembly_write(const Object *object, Sink sink, Arena *scratch) {
  AssemblyWriter writer = {.object = object, .arena = scratch, .stream = stream_open(sink, scratch)};
  writer.out = &writer.stream.buffer;
  if (object->target->assembly_preamble) buffer_print(writer.out, object->target->assembly_preamble);
  if (object->module->source_filename.length) {
    String file = object->module->source_filename;
    buffer_print(writer.out, "\t.file ");
    print_quoted(writer.out, (String){file.bytes, strnlen(file.bytes, file.length)});
    buffer_put8(writer.out, '\n');
  }
  VEC_FOR_EACH (producer, &object->module->producers) {
    buffer_print(writer.out, "\t.ident ");
    print_quoted(writer.out, (String){producer->bytes, strnlen(producer->bytes, producer->length)});
    buffer_put8(writer.out, '\n');
  }

  if (object->assembly.length) {
    stream_put(&writer.stream, object->assembly.bytes, object->assembly.length);
    buffer_put8(writer.out, '\n');
    if (object->target->assembly_preamble) buffer_print(writer.out, object->target->assembly_preamble);
  }

  const bool *is_named = find_named_labels(object, scratch);
  MarkVec *marks = ARENA_ZEROED(scratch, MarkVec, object->sections.count);
  for (SymbolId id = 1; id < object->symbols.count; id++) {
    const Symbol *symbol = object_symbol_at(object, id);
    if (symbol->section ? symbol->is_temporary && !symbol->global && !is_named[id] : !symbol->is_used) continue;
    if (symbol->global && symbol->is_used && needs_stand_in(symbol->global)) print_stand_in(&writer, id);
    if (!symbol->section || symbol->section >= SECTION_ABSOLUTE) {
      print_sectionless(&writer, id);
      continue;
    }
    MarkVec *own = &marks[symbol->section];
    Mark mark = {MIN(symbol->value, object_section_at(object, symbol->section)->size), own->count, .symbol = id};
    VEC_PUSH(scratch, own, mark);
  }
  for (SectionId id = 1; id < object->sections.count; id++)
    if (!is_left_to_assembler(object, id)) print_section(&writer, id, &marks[id]);
  stream_flush(&writer.stream);
}
