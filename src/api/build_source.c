/* Source lines for built modules: the few nodes of metadata that a line table needs. */
#include "api/builder.h"
#include "ir/metadata.h"

/* A node's id is its index plus 1. */
typedef struct SourceLines {
  MetadataSource source;
  MetadataId unit;
  VEC(Metadata) nodes;
  Table files;
} SourceLines;

static void load_node(const IrModule *ir, MetadataId id, Arena *arena, Metadata *node) {
  const belay_module *module = ir->loader;
  *node = module->lines->nodes.items[id - 1];
  node->items.items = arena_copy(arena, node->items.items, node->items.count * sizeof(MetadataValue));
  node->items.capacity = node->items.count;
}

static MetadataId add_node(belay_module *module, MetadataKind kind) {
  VEC_PUSH(&module->ir->arena, &module->lines->nodes, (Metadata){.kind = kind});
  return module->lines->nodes.count;
}

static void set(belay_module *module, MetadataId id, MetadataField field, MetadataValue value) {
  metadata_set(&module->lines->nodes.items[id - 1], &module->ir->arena, field, value);
}

static MetadataValue number(uint64_t value) { return (MetadataValue){VALUE_NUMBER, .number = value}; }
static MetadataValue text(String value) { return (MetadataValue){VALUE_STRING, .string = value}; }
static MetadataValue node(MetadataId id) { return (MetadataValue){VALUE_NODE, .node = id}; }

static MetadataId file_named(belay_module *module, String path) {
  uint32_t *id = table_enter(&module->lines->files, &module->ir->arena, path);
  if (*id == TABLE_ABSENT) {
    *id = add_node(module, METADATA_FILE);
    set(module, *id, FIELD_FILENAME, text(path));
  }
  return *id;
}

/* The module is one unit, named after the first file. */
static void begin_unit(belay_module *module, String path) {
  enum { DWARF_VERSION = 5, LANGUAGE_C11 = 0x1d }; /* No number stands for "another language". */
  SourceLines *lines = module->lines = ARENA_NEW(&module->ir->arena, SourceLines);
  lines->unit = add_node(module, METADATA_COMPILE_UNIT);
  set(module, lines->unit, FIELD_FILE, node(file_named(module, path)));
  set(module, lines->unit, FIELD_LANGUAGE, number(LANGUAGE_C11));
  set(module, lines->unit, FIELD_PRODUCER, text(STRING("belay")));
  set(module, lines->unit, FIELD_EMISSION_KIND, number(EMIT_FULL));
  lines->source =
      (MetadataSource){.load = load_node, .units = add_node(module, METADATA_TUPLE), .dwarf_version = DWARF_VERSION};
  VEC_PUSH(&module->ir->arena, &VEC_LAST(&lines->nodes).items, node(lines->unit));
  module->ir->metadata = &lines->source;
}

void belay_set_source(belay_value *function, const char *path, unsigned line) {
  ENTER(OWNER(function));
  IrFunction *body = builder_function_body(self, function);
  NEED(self, !body->debug, "the function already has a source");
  String copy = builder_string(self, path);
  if (!self->lines) begin_unit(self, copy);
  MetadataId file = file_named(self, copy), subprogram = add_node(self, METADATA_SUBPROGRAM);
  set(self, subprogram, FIELD_NAME, text(function->global->name));
  set(self, subprogram, FIELD_SCOPE, node(file));
  set(self, subprogram, FIELD_FILE, node(file));
  set(self, subprogram, FIELD_LINE, number(line));
  set(self, subprogram, FIELD_SCOPE_LINE, number(line));
  set(self, subprogram, FIELD_SP_FLAGS, number(SP_DEFINITION));
  set(self, subprogram, FIELD_UNIT, node(self->lines->unit));
  body->debug = ARENA_NEW(arena, DebugBody);
  function->global->debug_node = body->debug->subprogram = subprogram;
}

void belay_set_location(belay_builder *builder, unsigned line, unsigned column) {
  if (!builder) return;
  builder->line = line;
  builder->column = column;
}

uint32_t builder_location(const belay_builder *builder) {
  const IrFunction *body = builder_body(builder);
  DebugBody *debug = body->debug;
  if (!builder->line) return 0;
  const DebugLocation *last = debug->locations.count ? &VEC_LAST(&debug->locations) : NULL;
  if (!last || last->line != builder->line || last->column != builder->column)
    VEC_PUSH(body->arena, &debug->locations,
             (DebugLocation){.line = builder->line, .column = builder->column, .scope = debug->subprogram});
  return debug->locations.count;
}
