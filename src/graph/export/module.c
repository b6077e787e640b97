/* Exports globals, and the module as a whole. */
#include "graph/attribute.h"
#include "graph/export/exporter.h"
#include "support/words.h"

static String choose_name(Exporter *exporter, const Value *value) {
  String name = graph_name(value);
  while (!name.length) {
    name = reader_name_unnamed(&exporter->reader, exporter->unnamed_globals++);
    if (graph_find_name(&exporter->module->names, name)) name.length = 0;
  }
  if (!value->name) *table_enter(&exporter->indices, exporter->reader.arena, name) = exporter->globals.count;
  return name;
}

const IrConstant *export_global(Exporter *exporter, Value *value) {
  Global *global = value->global;
  if (LIKELY(global->stamp == exporter->stamp)) return global->exported;
  Reader *reader = &exporter->reader;
  if (global->module != exporter->module)
    reader_reject(reader, "the global '%.*s' belongs to another module", STRING_ARGS(graph_name(value)));
  IrGlobal *made = ir_add_global(reader->module, value->op, choose_name(exporter, value)), blank = *made;
  *made = global->traits;
  made->kind = blank.kind;
  made->index = blank.index;
  made->position = blank.position;
  made->name = blank.name;
  made->is_like_setjmp = blank.is_like_setjmp;
  made->is_unnamed = !value->name && exporter->purpose != EXPORT_TO_TRANSFORM;
  made->address_space = value->type->address_space;
  VEC_PUSH(reader->arena, &exporter->globals, value);
  global->stamp = exporter->stamp;
  return global->exported = ir_constant_address(reader->arena, export_type(exporter, value->type), made, 0);
}

static const IrComdat *export_comdat(Exporter *exporter, Comdat *comdat) {
  if (comdat->stamp == exporter->stamp) return comdat->exported;
  IrComdat *made = reader_add_comdat(&exporter->reader, graph_bytes(comdat->name));
  made->deduplicates = comdat->kind != COMDAT_NO_DEDUPLICATE;
  made->selection = comdat->kind == COMDAT_SAME_SIZE ? IR_SELECT_SAME_SIZE
                    : made->deduplicates             ? (IrSelection)comdat->kind
                                                     : IR_SELECT_ANY;
  comdat->stamp = exporter->stamp;
  return comdat->exported = made;
}

static const IrConstant *export_operand(Exporter *exporter, const Value *value, uint32_t index) {
  Value *operand = graph_operand(value, index);
  return operand ? expression_require_static(&exporter->reader, export_constant(exporter, operand)) : NULL;
}

static void define_function(Exporter *exporter, Value *value, IrGlobal *function) {
  if (function->collector.length) function->strategy = reader_find_strategy(&exporter->reader, function->collector);
  function->personality = export_operand(exporter, value, FUNCTION_PERSONALITY);
  function->prefix = export_operand(exporter, value, FUNCTION_PREFIX);
  function->prologue = export_operand(exporter, value, FUNCTION_PROLOGUE);
  function->body = value;
  export_prepare_body(exporter, value);
}

/* What the export of one function leaves undefined looks like any other declaration, and no pass may think that
 * it knows all the callers of the function itself. */
static void complete_global(Exporter *exporter, Value *value, bool has_definition) {
  Reader *reader = &exporter->reader;
  IrGlobal *global = (IrGlobal *)value->global->exported->global;
  global->value_type = export_type(exporter, value->inner);
  if (graph_is_function(value)) {
    if (value->attributes && value->attributes->operand_count > PLACE_FIRST_PARAMETER + value->inner->count)
      reader_reject(reader, "the function '%.*s' has an attribute after its last parameter", STRING_ARGS(global->name));
    global->signature = export_signature(exporter, value, (uint32_t)value->inner->count, reader->arena);
  } else {
    global->signature.function = export_attributes(exporter, graph_attributes_at(value, PLACE_FUNCTION), false);
  }
  if (has_definition) {
    global->is_defined = graph_is_defined(value);
    if (value->global->comdat) global->comdat = export_comdat(exporter, value->global->comdat);
    if (!graph_is_function(value))
      global->initializer = export_operand(exporter, value, 0);
    else if (global->is_defined)
      define_function(exporter, value, global);
    const IrAttachment *attachments = value->attachments ? export_attachments(exporter, value->attachments) : NULL;
    for (uint32_t i = 0; i < graph_attachment_count(value); i++)
      reader_attach_to_global(reader, global, attachments[i]);
  } else {
    if (global->kind != IR_GLOBAL_FUNCTION) global->kind = IR_GLOBAL_VARIABLE;
    if (global->kind == IR_GLOBAL_VARIABLE && value->op != IR_GLOBAL_VARIABLE) global->value_type = reader->types.i8;
  }
  bool is_exposed = !has_definition || (!exporter->is_whole && exporter->purpose == EXPORT_TO_TRANSFORM);
  if (is_exposed && global->linkage != IR_LINK_EXTERN_WEAK) global->linkage = IR_LINK_EXTERNAL;
  reader_finish_global(reader, global);
}

void graph_export(IrModule *ir, Module *module, Value *function, ExportPurpose purpose) {
  ir_set_data_layout(ir, module->layout.text, ir->arena.trap, NO_POSITION);
  Exporter *exporter = ARENA_NEW(&ir->arena, Exporter);
  *exporter = (Exporter){reader_create(ir), module, ++module->graph->stamp, .purpose = purpose, .is_whole = !function};
  ir->loader = exporter;
  ir->load_body = export_load_body;
  ir->name = module->name;
  ir->source_filename = module->source_filename;
  ir->triple = module->triple;
  if (!function) ir->assembly = module->assembly;
  export_named_metadata(exporter);

  if (function) {
    export_global(exporter, function);
  } else {
    GRAPH_FOR_EACH_GLOBAL (value, module) export_global(exporter, value);
  }
  uint32_t completed = 0;
  do {
    for (; completed < exporter->globals.count; completed++)
      complete_global(exporter, exporter->globals.items[completed], !function || !completed);
    export_finish_nodes(exporter);
  } while (completed < exporter->globals.count);

  exporter->source.id_limit = exporter->nodes.count + 1;
  reader_read_lists(ir, &exporter->source);
  exporter->source.units = reader_find_units(ir); /* Only what was read needs a flag that gives its version. */
}

/* The way back */

Value *graph_exported_global(const IrModule *ir, String name) {
  const Exporter *exporter = ir->loader;
  uint32_t index = table_find(&exporter->indices, name);
  return index != TABLE_ABSENT ? exporter->globals.items[index] : graph_find_name(&exporter->module->names, name);
}

Value *graph_exported_node(const IrModule *ir, MetadataId id) {
  const Exporter *exporter = ir->loader;
  return id - 1 < exporter->nodes.count ? exporter->nodes.items[id - 1] : NULL;
}

Type *graph_exported_struct(const IrModule *ir, const IrType *type) {
  const Exporter *exporter = ir->loader;
  if (!type->is_numbered) return graph_find_struct(exporter->module->graph, type->name);
  uint64_t number;
  return word_to_number(type->name, UINT32_MAX, &number) && number < exporter->numbered.count
             ? exporter->numbered.items[number]
             : NULL;
}
