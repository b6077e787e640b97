/* Source lines for built modules: the few nodes of metadata that a line table needs. */
#include "api/builder.h"
#include "graph/metadata.h"
#include "ir/dwarf.h"

static void default_flag(Module *module, FlagBehavior behavior, String key, uint32_t number) {
  if (!graph_find_flag(module, key))
    graph_add_flag(module, behavior, key, graph_wrap(graph_small_integer(module->graph, 32, number)));
}

/* The module is one unit, named after the first file. No number stands for "another language". */
static Value *find_unit(Module *module, Value *file) {
  enum { DWARF_VERSION = 5, DEBUG_INFO_VERSION = 3 };
  Graph *graph = module->graph;
  Value *units = graph_enter_named(module, STRING("llvm.dbg.cu"))->tuple;
  if (units->operand_count) return graph_operand(units, 0);
  graph_append_operand(units,
                       GRAPH_NODE(graph, COMPILE_UNIT, IS_DISTINCT, NUMBER_FIELD(LANGUAGE, DW_LANG_C11),
                                  NODE_FIELD(FILE, file), NODE_FIELD(PRODUCER, graph_string(graph, STRING("belay"))),
                                  NUMBER_FIELD(EMISSION_KIND, EMIT_FULL), NUMBER_FIELD(SPLITS_INLINING, true)));
  default_flag(module, FLAG_MAX, STRING("Dwarf Version"), DWARF_VERSION);
  default_flag(module, FLAG_WARNING, STRING("Debug Info Version"), DEBUG_INFO_VERSION);
  return graph_operand(units, 0);
}

void belay_set_source(belay_value *function, const char *path, unsigned line) {
  ENTER(value_owner(function));
  Value *owner = builder_function(self, function);
  NEED(self, !graph_attachment(owner, GRAPH_DBG), "the function already has a source");
  Value *file = GRAPH_NODE(graph, FILE, 0, NODE_FIELD(FILENAME, graph_string(graph, builder_string(self, path))));
  Value *unit = find_unit(self->built, file);
  graph_set_attachment(owner, GRAPH_DBG,
                       GRAPH_NODE(graph, SUBPROGRAM, IS_DISTINCT,
                                  NODE_FIELD(NAME, graph_string(graph, graph_name(owner))), NODE_FIELD(SCOPE, file),
                                  NODE_FIELD(FILE, file), NUMBER_FIELD(LINE, line), NUMBER_FIELD(SCOPE_LINE, line),
                                  NUMBER_FIELD(SP_FLAGS, SP_DEFINITION), NODE_FIELD(UNIT, unit)));
}

void belay_set_location(belay_builder *builder, unsigned line, unsigned column) {
  if (!builder) return;
  builder->line = line;
  builder->column = column;
  builder->location = NULL;
}

Value *builder_location(belay_builder *builder) {
  Value *subprogram = builder->location ? NULL : graph_attachment(builder_body(builder), GRAPH_DBG);
  if (subprogram)
    builder->location = graph_location(
        graph_of(subprogram), (DebugLocation){.line = builder->line, .column = builder->column}, subprogram, NULL);
  return builder->location;
}
