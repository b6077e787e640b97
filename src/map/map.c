/* Chooses the formats, and puts their tables into an object's sections. */
#include "map/formats.h"

#define MAP_LLVM_SYMBOL "__LLVM_StackMaps"

typedef struct LlvmTable {
  VEC(const LlvmRecords *) functions;
  VEC(const PlacedFunction *) places;
  IndexVec ties; /* For each, as tie_subsection gives it. */
  GroupId group;
} LlvmTable;

typedef struct CompactTable {
  VEC(PlacedShapes) functions;
  SectionId text;
  SymbolId code, tie; /* Where its offsets count from; and as tie_subsection gives it. */
} CompactTable;

struct MapWriter {
  Object *object;
  VEC(LlvmTable) llvm_tables; /* The first is for the functions in no group. */
  VEC(CompactTable) compact_tables;
  IndexVec table_of_section; /* An index in `compact_tables` plus 1, or 0. */
  VEC(PlacedFrames) frames;
};

FunctionMaps map_encode_function(const MachineCode *code, Arena *keep, Arena *scratch) {
  const Dag *dag = code->function->dag;
  FunctionMaps maps = {0};
  if (ir_has_frame_tables(dag->source->global->strategy)) maps.frames = map_encode_frames(code, keep);
  if (!code->records.count) return maps;
  maps.llvm = map_encode_llvm(code, dag->options->maps & MAP_LLVM, keep, scratch);
  if (dag->options->maps & MAP_COMPACT) maps.compact = map_encode_compact(code, keep, scratch);
  return maps;
}

MapWriter *map_begin(Object *object) {
  MapWriter *writer = ARENA_NEW(object->arena, MapWriter);
  writer->object = object;
  VEC_PUSH(object->arena, &writer->llvm_tables, (LlvmTable){0});
  map_begin_frames(object);
  return writer;
}

static CompactTable *compact_table_for(MapWriter *writer, SectionId text) {
  Arena *arena = writer->object->arena;
  while (writer->table_of_section.count <= text) VEC_PUSH(arena, &writer->table_of_section, 0);
  uint32_t *number = &writer->table_of_section.items[text];
  if (!*number) {
    VEC_PUSH(arena, &writer->compact_tables,
             (CompactTable){.text = text, .code = object_section_at(writer->object, text)->start});
    *number = writer->compact_tables.count;
  }
  return &writer->compact_tables.items[*number - 1];
}

/* Code names its map. Any linker then keeps the map for as long as the code, and none takes two functions for the same
 * because their instructions are: their roots may differ. A section does so by a relocation that changes no byte. */
static void tie_section(Object *object, SectionId text, SymbolId map) { object_relocate(object, text, 0, 0, map, 0); }

/* The subsection of the function that was placed last does so by one more word. Returns the label that this names,
 * which is yet to be defined. */
static SymbolId tie_subsection(Object *object, const PlacedFunction *function) {
  SymbolId map = object_label(object, 0, 0);
  uint64_t word = object_append(object, function->section, NULL, sizeof(int32_t), object->target->nop_size);
  object_relocate(object, function->section, word, object->target->relative32, map, 0);
  return map;
}

static void define_tie(Object *object, SymbolId tie, SectionId section, uint64_t offset) {
  object_symbol_at(object, tie)->section = section;
  object_symbol_at(object, tie)->value = offset;
}

void map_add(MapWriter *writer, const PlacedFunction *function, FunctionMaps maps) {
  Object *object = writer->object;
  Arena *arena = object->arena;
  bool stands_alone = object->target->format->has_subsections;
  if (maps.llvm) {
    /* The linker may discard a group, and a table with a hole in it could not be read. */
    if (function->group) VEC_PUSH(arena, &writer->llvm_tables, (LlvmTable){.group = function->group});
    LlvmTable *table = function->group ? &VEC_LAST(&writer->llvm_tables) : writer->llvm_tables.items;
    VEC_PUSH(arena, &table->functions, maps.llvm);
    VEC_PUSH(arena, &table->places, function);
    if (stands_alone) VEC_PUSH(arena, &table->ties, tie_subsection(object, function));
  }
  if (maps.frames) VEC_PUSH(arena, &writer->frames, (PlacedFrames){maps.frames, function});
  if (maps.compact && stands_alone) {
    CompactTable table = {.text = function->section, .code = function->start, .tie = tie_subsection(object, function)};
    VEC_PUSH(arena, &table.functions, (PlacedShapes){maps.compact, 0});
    VEC_PUSH(arena, &writer->compact_tables, table);
  } else if (maps.compact) {
    CompactTable *table = compact_table_for(writer, function->section);
    VEC_PUSH(arena, &table->functions, (PlacedShapes){maps.compact, function->offset});
  }
}

static SectionId llvm_section(Object *object, GroupId group) {
  uint32_t flags = SECTION_LOADED | SECTION_WRITABLE | SECTION_RETAINED;
  return object_section(object, (SectionKey){.name = STRING(MAP_LLVM_SECTION), .flags = flags, .group = group});
}

static void write_llvm_table(Object *object, const LlvmTable *table) {
  Buffer head = {.arena = object->arena};
  map_join_llvm(&head, table->functions.items, table->functions.count, object->arena);
  SectionId section = llvm_section(object, table->group);
  uint64_t start = object_append(object, section, head.bytes, head.size, LLVM_ALIGNMENT);
  for (uint32_t i = 0; i < table->functions.count; i++) {
    uint64_t field = start + sizeof(LlvmHeader) + (uint64_t)i * sizeof(LlvmFunction);
    const PlacedFunction *function = table->places.items[i];
    object_relocate(object, section, field, object_pointer_relocation(object), function->start, 0);
    if (table->ties.count)
      define_tie(object, table->ties.items[i], section, field);
    else if (!i || function->section != table->places.items[i - 1]->section)
      tie_section(object, function->section, object_label(object, section, field));
    String records = map_llvm_records(table->functions.items[i]);
    object_append(object, section, records.bytes, records.length, LLVM_ALIGNMENT);
  }
}

static void write_compact_table(Object *object, const CompactTable *table) {
  Buffer bytes = {.arena = object->arena};
  map_join_compact(&bytes, table->functions.items, table->functions.count, object->arena);
  SectionKey key = {.name = STRING(MAP_COMPACT_SECTION),
                    .flags = SECTION_LOADED,
                    .group = object_section_at(object, table->text)->key.group,
                    .link = table->tie ? 0 : table->text};
  SectionId data = object_section(object, key);
  SymbolId shapes =
      object_subsection(object, data, object_append(object, data, bytes.bytes, bytes.size, _Alignof(CompactHeader)));

  static const CompactNote note = COMPACT_NOTE_START;
  key.name = STRING(MAP_NOTE_SECTION);
  key.type = SECTION_NOTES;
  SectionId index = object_section(object, key);
  uint64_t start = object_append(object, index, &note, sizeof note, _Alignof(CompactNote));
  SymbolId label = object_subsection(object, index, start);
  object_relocate(object, index, start + offsetof(CompactNote, code), object->target->relative32, table->code, 0);
  object_relocate(object, index, start + offsetof(CompactNote, table), object->target->relative32, shapes, 0);
  if (table->tie)
    define_tie(object, table->tie, index, start);
  else
    tie_section(object, table->text, label);
}

void map_finish(MapWriter *writer) {
  Object *object = writer->object;
  /* The symbol is never in a group, so the first table is written even if all the functions are. */
  if (writer->llvm_tables.count > 1 || writer->llvm_tables.items[0].functions.count) {
    object_define_local(object, object_assembler_symbol(object, STRING(MAP_LLVM_SYMBOL)), llvm_section(object, 0), 0);
    VEC_FOR_EACH (table, &writer->llvm_tables) write_llvm_table(object, table);
  }
  VEC_FOR_EACH (table, &writer->compact_tables) write_compact_table(object, table);
}

void map_follow_data(MapWriter *writer) {
  map_finish_frames(writer->object, writer->frames.items, writer->frames.count);
}
