#include "debug/die.h"

#include "ir/dwarf.h"

static SectionId section_id(Output *output, DebugSection section) {
  static const char *const names[][2] = {
      [DEBUG_INFO] = {".debug_info"},
      [DEBUG_ABBREVIATIONS] = {".debug_abbrev"},
      [DEBUG_STRINGS] = {".debug_str"},
      [DEBUG_LINES] = {".debug_line"},
      [DEBUG_RANGES] = {".debug_ranges", ".debug_rnglists"},
      [DEBUG_LOCATIONS] = {".debug_loc", ".debug_loclists"},
      [DEBUG_FRAMES] = {".debug_frame"},
      [DEBUG_ADDRESSES] = {".debug_addr"},
  };
  if (output->sections[section]) return output->sections[section];
  bool is_strings = section == DEBUG_STRINGS;
  SectionKey key = {string_of(names[section][output->version >= 5 && names[section][1]]),
                    .flags = is_strings ? SECTION_MERGEABLE | SECTION_STRINGS : 0, .entry_size = is_strings};
  output->sections[section] = object_section(output->object, key);
  /* The module may have put something of its own in a section of this name. */
  output->starts[section] = object_section_at(output->object, output->sections[section])->size;
  return output->sections[section];
}

static void relocate(Output *output, DebugSection section, size_t at, unsigned type, SymbolId symbol, uint64_t addend) {
  SectionId id = section_id(output, section);
  object_relocate(output->object, id, output->starts[section] + at, type, symbol, (int64_t)addend);
}

static void relocate_offset(Output *output, DebugSection section, size_t at, DebugSection target, uint64_t offset) {
  SectionId id = section_id(output, target);
  relocate(output, section, at, output->object->target->absolute32, object_section_at(output->object, id)->start,
           output->starts[target] + offset);
}

void output_put_address(Output *output, DebugSection section, SymbolId symbol, uint64_t offset) {
  Buffer *out = &output->contents[section];
  if (symbol) relocate(output, section, out->size, object_pointer_relocation(output->object), symbol, offset);
  uint64_t field = symbol ? 0 : offset;
  buffer_put(out, &field, output->object->pointer_size);
}

void output_put_offset(Output *output, DebugSection section, DebugSection target, uint64_t offset) {
  relocate_offset(output, section, output->contents[section].size, target, offset);
  buffer_put32(&output->contents[section], 0);
}

void output_patch_length(Output *output, DebugSection section, size_t start) {
  uint32_t length = (uint32_t)(output->contents[section].size - start - sizeof length);
  memcpy(output->contents[section].bytes + start, &length, sizeof length);
}

static void flush(Output *output, DebugSection section) {
  const Buffer *contents = &output->contents[section];
  if (!contents->size) return;
  object_append(output->object, section_id(output, section), contents->bytes, contents->size, 1);
  output->starts[section] += contents->size;
  if (output->starts[section] > INT32_MAX)
    trap_reject(output->arena->trap, NO_POSITION, "a section of debug information is limited to 2 GiB");
}

void output_finish(Output *output) {
  for (DebugSection section = 0; section < DEBUG_SECTION_COUNT; section++) flush(output, section);
}

/* Entries are most of the memory that debug information takes, and to touch that is a good part of its time. */
static uint32_t usual_attribute_count(unsigned tag) {
  switch (tag) {
  case DW_TAG_unspecified_type: return 0;
  case DW_TAG_formal_parameter:
  case DW_TAG_template_type_parameter:
  case DW_TAG_pointer_type:
  case DW_TAG_reference_type:
  case DW_TAG_const_type:
  case DW_TAG_enumerator:
  case DW_TAG_variable: return 2;
  case DW_TAG_lexical_block: return 3;
  case DW_TAG_subprogram: return 8;
  default: return 6;
  }
}

void die_set_tag(Output *output, Die *die, unsigned tag) {
  die->tag = (uint16_t)tag;
  if (die->attributes.capacity) return;
  die->attributes.capacity = usual_attribute_count(tag);
  die->attributes.items = ARENA_ARRAY(output->arena, DieAttribute, die->attributes.capacity);
}

Die *die_create(Output *output, unsigned tag) {
  Die *die = ARENA_NEW(output->arena, Die);
  die_set_tag(output, die, tag);
  return die;
}

void die_adopt(Die *parent, Die *child) {
  if (child->parent) return;
  child->parent = parent;
  *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
  parent->last_child = child;
}

void die_add_flag(Output *output, Die *die, DieAttributeName name, bool flag) {
  if (flag) die_add(output, die, name, FORM_FLAG_PRESENT, 0, 0);
}

void die_add_nonzero(Output *output, Die *die, DieAttributeName name, uint64_t number) {
  if (number) die_add(output, die, name, FORM_UDATA, 0, number);
}

String output_c_string(String string) {
  const char *zero = string.length ? memchr(string.bytes, 0, string.length) : NULL;
  return zero ? (String){string.bytes, (size_t)(zero - string.bytes)} : string;
}

/* The linker merges strings, and finds each by a label of its own. They go to the section in pieces, which never move.
 */
static SymbolId add_string(Output *output, String *string) {
  enum { LARGEST_USUAL_PIECE = 64 << 10 };
  Buffer *out = &output->contents[DEBUG_STRINGS];
  if (out->capacity - out->size <= string->length + 1) {
    flush(output, DEBUG_STRINGS);
    size_t usual = MIN(2 * out->capacity, LARGEST_USUAL_PIECE);
    *out = (Buffer){.arena = output->arena};
    buffer_reserve(out, usual + string->length + 1);
  }
  SectionId section = section_id(output, DEBUG_STRINGS);
  size_t start = out->size;
  buffer_put_string(out, *string);
  buffer_put8(out, 0);
  string->bytes = (const char *)out->bytes + start;
  return object_label(output->object, section, output->starts[DEBUG_STRINGS] + start);
}

void die_add_string(Output *output, Die *die, DieAttributeName name, String string) {
  if (!string.length) return;
  string = output_c_string(string);
  bool may_recur = name != AT_LINKAGE_NAME;
  SymbolId label = may_recur ? table_find(&output->strings, string) : TABLE_ABSENT;
  if (label == TABLE_ABSENT) {
    label = add_string(output, &string);
    if (may_recur) *table_enter(&output->strings, output->arena, string) = label;
  }
  die_add(output, die, name, FORM_STRP, label, 0);
}

void die_add_reference(Output *output, Die *die, DieAttributeName name, const Die *target) {
  if (!target) return;
  die_add(output, die, name, output->has_several_units ? FORM_REF_ADDR : FORM_REF4, 0, 0);
  VEC_LAST(&die->attributes).target = target;
}

void die_add_block(Output *output, Die *die, DieAttributeName name, DieBlock block) {
  if (!block.bytes.length) return;
  die_add(output, die, name, FORM_EXPRLOC, 0, 0);
  VEC_LAST(&die->attributes).block = arena_copy(output->arena, &block, sizeof block);
}

typedef struct Reference {
  size_t at;
  const Die *target;
} Reference;

typedef struct Abbreviation {
  String shape;
  uint32_t code;
} Abbreviation;

enum { RECENT_ABBREVIATIONS = 256 };

typedef struct TreeWriter {
  Output *output;
  Table abbreviations;
  Abbreviation recent[RECENT_ABBREVIATIONS]; /* By a cheap hash. */
  IndexVec shape; /* Of the entry at hand: its tag and whether it has children, then each attribute's name and form. */
  VEC(Reference) references;
} TreeWriter;

static Abbreviation enter_abbreviation(TreeWriter *writer, String key) {
  Arena *arena = writer->output->arena;
  key = arena_copy_string(arena, key);
  uint32_t *code = table_enter(&writer->abbreviations, arena, key);
  if (*code != TABLE_ABSENT) return (Abbreviation){key, *code};
  *code = writer->abbreviations.count;
  Buffer *out = &writer->output->contents[DEBUG_ABBREVIATIONS];
  buffer_put_uleb(out, *code);
  VEC_FOR_EACH (pair, &writer->shape) {
    buffer_put_uleb(out, *pair >> 16);
    buffer_put_uleb(out,
                    pair == writer->shape.items ? *pair & 1 : die_written_form(writer->output, *pair & UINT16_MAX));
  }
  buffer_put16(out, 0);
  return (Abbreviation){key, *code};
}

static uint32_t find_abbreviation(TreeWriter *writer, const Die *die) {
  IndexVec *shape = &writer->shape;
  shape->count = 0;
  VEC_RESERVE(writer->output->arena, shape, die->attributes.count + 1);
  uint32_t *next = shape->items, hash = *next++ = (uint32_t)die->tag << 16 | (die->first_child != NULL);
  VEC_FOR_EACH (attribute, &die->attributes)
    hash = 31 * hash + (*next++ = (uint32_t)attribute->name << 16 | attribute->form);
  shape->count = die->attributes.count + 1;
  String key = {(const char *)shape->items, shape->count * sizeof *shape->items};
  Abbreviation *recent = &writer->recent[(hash * 0x9e3779b9U >> 16) % RECENT_ABBREVIATIONS];
  if (!string_equal(recent->shape, key)) *recent = enter_abbreviation(writer, key);
  return recent->code;
}

static void write_entry(TreeWriter *writer, Die *die) {
  Output *output = writer->output;
  Buffer *out = &output->contents[DEBUG_INFO];
  die->offset = (uint32_t)out->size;
  if (UNLIKELY(output->version < 4 || output->object->options->strict_dwarf)) die_fit_version(output, die);
  buffer_put_uleb(out, find_abbreviation(writer, die));
  VEC_FOR_EACH (attribute, &die->attributes) {
    switch (attribute->form) {
    case FORM_ADDR: output_put_address(output, DEBUG_INFO, attribute->base, attribute->number); break;
    case FORM_DATA4: buffer_put32(out, (uint32_t)attribute->number); break;
    case FORM_UDATA: buffer_put_uleb(out, attribute->number); break;
    case FORM_SDATA: buffer_put_sleb(out, (int64_t)attribute->number); break;
    case FORM_STRP:
      relocate(output, DEBUG_INFO, out->size, output->object->target->absolute32, attribute->base, 0);
      buffer_put32(out, 0);
      break;
    case FORM_SEC_OFFSET: output_put_offset(output, DEBUG_INFO, attribute->base, attribute->number); break;
    case FORM_REF4:
    case FORM_REF_ADDR:
      if (!attribute->target->offset || output->has_several_units)
        VEC_PUSH(output->arena, &writer->references, (Reference){out->size, attribute->target});
      buffer_put32(out, output->has_several_units ? 0 : attribute->target->offset);
      /* In version 2 it is as wide as an address. */
      if (output->version == 2 && output->has_several_units) buffer_put_zeros(out, output->object->pointer_size - 4);
      break;
    case FORM_FLAG: buffer_put8(out, true); break;
    case FORM_EXPRLOC:
      buffer_put_uleb(out, attribute->block->bytes.length);
      if (attribute->block->symbol)
        relocate(output, DEBUG_INFO, out->size + 1, attribute->block->relocation, attribute->block->symbol, 0);
      buffer_put_string(out, attribute->block->bytes);
      break;
    default: break;
    }
  }
}

/* Entries are written in another order than they were made in, and most have their attributes just after them. */
static void fetch_entry(const Die *die) {
  if (!die) return;
  __builtin_prefetch(die);
  __builtin_prefetch(die + 1);
}

static void write_unit(TreeWriter *writer, Die *unit) {
  enum { COMPILE_UNIT = 1 };
  Output *output = writer->output;
  Buffer *out = &output->contents[DEBUG_INFO];
  size_t start = out->size;
  buffer_put32(out, 0);
  buffer_put16(out, (uint16_t)output->version);
  if (output->version >= 5) buffer_put16(out, (uint16_t)(COMPILE_UNIT | output->object->pointer_size << 8));
  output_put_offset(output, DEBUG_INFO, DEBUG_ABBREVIATIONS, 0);
  if (output->version < 5) buffer_put8(out, (uint8_t)output->object->pointer_size);
  for (Die *die = unit; die;) {
    fetch_entry(die->first_child);
    fetch_entry(die->next);
    write_entry(writer, die);
    if (die->first_child) {
      die = die->first_child;
      continue;
    }
    for (; die != unit && !die->next; die = die->parent) buffer_put8(out, 0);
    die = die->next;
  }
  output_patch_length(output, DEBUG_INFO, start);
}

void die_write_units(Output *output, Die *const *units, uint32_t count) {
  enum { USUAL_ATTRIBUTE_BYTES = 3 };
  TreeWriter writer = {.output = output};
  Section *section = object_section_at(output->object, section_id(output, DEBUG_INFO));
  VEC_RESERVE(output->object->arena, &section->relocations,
              output->relocated_count + output->relocated_count / 8 + count);
  buffer_reserve(&output->contents[DEBUG_INFO], USUAL_ATTRIBUTE_BYTES * output->attribute_count);
  for (uint32_t i = 0; i < count; i++) write_unit(&writer, units[i]);
  buffer_put8(&output->contents[DEBUG_ABBREVIATIONS], 0);
  VEC_FOR_EACH (reference, &writer.references) {
    if (output->has_several_units)
      relocate_offset(output, DEBUG_INFO, reference->at, DEBUG_INFO, reference->target->offset);
    else
      memcpy(output->contents[DEBUG_INFO].bytes + reference->at, &reference->target->offset, sizeof(uint32_t));
  }
}
