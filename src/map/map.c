/* Chooses the formats, and puts their tables into an object's sections. */
#include "map/formats.h"

#define MAP_LLVM_SYMBOL "__LLVM_StackMaps"

typedef struct LlvmTable {
  VEC(const LlvmRecords *) functions;
  VEC(const PlacedFunction *) places;
  IndexVec ties; /* For each, as tie_subsection gives it. */
  GroupId group;
} LlvmTable;

/* The tables that notes lead to, for one section or subsection of code. */
typedef struct NotedTables {
  VEC(PlacedShapes) safepoints, faults;
  VEC(PlacedSources) sources;
  SectionId text;
  SymbolId code, tie; /* Where their offsets count from; and as tie_subsection gives it. */
} NotedTables;

struct MapWriter {
  Object *object;
  VEC(LlvmTable) llvm_tables; /* The first is for the functions in no group. */
  VEC(NotedTables) noted_tables;
  IndexVec table_of_section; /* An index in `noted_tables` plus 1, or 0. */
  VEC(PlacedFrames) frames;
  VEC(PlacedFaults) faults;
};

FunctionMaps map_encode_function(const MachineCode *code, Arena *keep, Arena *scratch) {
  const Dag *dag = code->function->dag;
  FunctionMaps maps = {0};
  if (ir_has_frame_tables(dag->source->global->strategy)) maps.frames = map_encode_frames(code, keep);
  if (code->faults.count) maps.faults = map_encode_faults(code, keep, scratch);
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

static NotedTables *tables_of_section(MapWriter *writer, SectionId text) {
  Arena *arena = writer->object->arena;
  while (writer->table_of_section.count <= text) VEC_PUSH(arena, &writer->table_of_section, 0);
  uint32_t *number = &writer->table_of_section.items[text];
  if (!*number) {
    VEC_PUSH(arena, &writer->noted_tables,
             (NotedTables){.text = text, .code = object_section_at(writer->object, text)->start});
    *number = writer->noted_tables.count;
  }
  return &writer->noted_tables.items[*number - 1];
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
  if (maps.faults) VEC_PUSH(arena, &writer->faults, (PlacedFaults){maps.faults, function});
  if (!maps.compact && !maps.faults && !maps.sources) return;

  if (stands_alone)
    VEC_PUSH(
        arena, &writer->noted_tables,
        (NotedTables){.text = function->section, .code = function->start, .tie = tie_subsection(object, function)});
  NotedTables *tables = stands_alone ? &VEC_LAST(&writer->noted_tables) : tables_of_section(writer, function->section);
  uint64_t offset = stands_alone ? 0 : function->offset;
  if (maps.compact) VEC_PUSH(arena, &tables->safepoints, (PlacedShapes){maps.compact, offset});
  if (maps.faults) VEC_PUSH(arena, &tables->faults, (PlacedShapes){maps.faults->shapes, offset});
  if (maps.sources) VEC_PUSH(arena, &tables->sources, (PlacedSources){maps.sources, offset});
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

/* The first note of a piece of code is what that names, and the others go with it. */
static void write_noted_table(Object *object, const NotedTables *tables, uint32_t type, Buffer bytes, bool *is_tied) {
  SectionKey key = {.name = STRING(MAP_COMPACT_SECTION),
                    .flags = SECTION_LOADED,
                    .group = object_section_at(object, tables->text)->key.group,
                    .link = tables->tie ? 0 : tables->text};
  SectionId data = object_section(object, key);
  SymbolId table =
      object_subsection(object, data, object_append(object, data, bytes.bytes, bytes.size, _Alignof(CompactHeader)));

  CompactNote note = COMPACT_NOTE_START;
  note.type = type;
  key.name = STRING(MAP_NOTE_SECTION);
  key.type = SECTION_NOTES;
  SectionId index = object_section(object, key);
  uint64_t start =
      object_append(object, index, arena_copy(object->arena, &note, sizeof note), sizeof note, _Alignof(CompactNote));
  object_relocate(object, index, start + offsetof(CompactNote, code), object->target->relative32, tables->code, 0);
  object_relocate(object, index, start + offsetof(CompactNote, table), object->target->relative32, table, 0);
  if (*is_tied) return;
  *is_tied = true;
  SymbolId label = object_subsection(object, index, start);
  if (tables->tie)
    define_tie(object, tables->tie, index, start);
  else
    tie_section(object, tables->text, label);
}

static void write_noted_tables(Object *object, const NotedTables *tables) {
  Arena *arena = object->arena;
  Buffer safepoints = {.arena = arena}, faults = safepoints, sources = safepoints;
  bool is_tied = false;
  if (tables->safepoints.count) {
    map_join_compact(&safepoints, tables->safepoints.items, tables->safepoints.count, arena);
    write_noted_table(object, tables, COMPACT_NOTE_TYPE, safepoints, &is_tied);
  }
  if (tables->faults.count) {
    map_join_compact(&faults, tables->faults.items, tables->faults.count, arena);
    write_noted_table(object, tables, FAULT_NOTE_TYPE, faults, &is_tied);
  }
  if (tables->sources.count) {
    map_join_sources(&sources, tables->sources.items, tables->sources.count, object->pointer_size, arena);
    write_noted_table(object, tables, ADDRESS_NOTE_TYPE, sources, &is_tied);
  }
}

void map_finish(MapWriter *writer) {
  Object *object = writer->object;
  /* The symbol is never in a group, so the first table is written even if all the functions are. */
  if (writer->llvm_tables.count > 1 || writer->llvm_tables.items[0].functions.count) {
    object_define_local(object, object_assembler_symbol(object, STRING(MAP_LLVM_SYMBOL)), llvm_section(object, 0), 0);
    VEC_FOR_EACH (table, &writer->llvm_tables) write_llvm_table(object, table);
  }
  VEC_FOR_EACH (table, &writer->noted_tables) write_noted_tables(object, table);
  map_write_llvm_faults(object, writer->faults.items, writer->faults.count);
}

void map_follow_data(MapWriter *writer) {
  map_finish_frames(writer->object, writer->frames.items, writer->frames.count);
}
