/* Exports globals, and the module as a whole. */
#include "graph/attribute.h"
#include "graph/constant.h"
#include "graph/export/exporter.h"
#include "support/words.h"

/* A function whose definition is left out must not be taken for the C library's. */
static String choose_name(Exporter *exporter, const Value *value) {
  Reader *reader = &exporter->reader;
  bool is_disguised = !exporter->is_whole && exporter->purpose != EXPORT_TO_COMPILE && exporter->has_roots &&
                      graph_is_function(value) && graph_is_defined(value);
  if (value->name && !is_disguised) return graph_name(value);
  Buffer name = {.arena = reader->arena};
  do {
    name.size = 0;
    buffer_put_string(&name, graph_name(value));
    buffer_put_string(&name, reader_name_unnamed(reader, exporter->unnamed_globals++));
  } while (graph_find_name(&exporter->module->names, buffer_string(&name)));
  String chosen = arena_copy_string(reader->arena, buffer_string(&name));
  *table_enter(&exporter->indices, reader->arena, chosen) = exporter->globals.count;
  return chosen;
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
  made->is_unnamed = !value->name && exporter->purpose == EXPORT_TO_COMPILE;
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

/* The linkage under which passes keep a definition, and do not think that they know all its uses. */
static IrLinkage exposed_linkage(const IrGlobal *global) {
  switch (global->linkage) {
  case IR_LINK_PRIVATE:
  case IR_LINK_INTERNAL: return IR_LINK_EXTERNAL;
  case IR_LINK_LINKONCE: return IR_LINK_WEAK;
  case IR_LINK_LINKONCE_ODR:
  case IR_LINK_AVAILABLE_EXTERNALLY: return IR_LINK_WEAK_ODR;
  default: return global->linkage;
  }
}

/* What the export of one function leaves undefined looks like any other declaration. */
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
  if (!has_definition && global->linkage != IR_LINK_EXTERN_WEAK) global->linkage = IR_LINK_EXTERNAL;
  if (exporter->purpose == EXPORT_TO_TRANSFORM_BODIES) global->linkage = exposed_linkage(global);
  reader_finish_global(reader, global);
}

static void export_block_list(Exporter *exporter, const Value *function) {
  Reader *reader = &exporter->reader;
  VEC(Value *) addresses = {0};
  GRAPH_FOR_EACH (block, function->global->blocks)
    for (const Use *use = block->uses; use; use = use->next)
      if (use->user->kind == KIND_BLOCK_ADDRESS) VEC_PUSH(reader->arena, &addresses, use->user);
  if (!addresses.count) return;
  exporter->blocks =
      graph_aggregate(graph_sequence_type(IR_TYPE_ARRAY, function->type, addresses.count), addresses.items);
  IrGlobal *list = ir_add_global(reader->module, IR_GLOBAL_VARIABLE, GRAPH_BLOCK_LIST);
  list->initializer = export_constant(exporter, exporter->blocks);
  list->value_type = list->initializer->type;
  list->is_defined = true;
  reader_finish_global(reader, list);
}

/* Names the globals that are to be defined. */
static void export_roots(Exporter *exporter, Value *function) {
  Module *module = exporter->module;
  if (!function) {
    GRAPH_FOR_EACH_GLOBAL (value, module) export_global(exporter, value);
    return;
  }
  export_global(exporter, function);
  bool may_poll = exporter->purpose != EXPORT_TO_COMPILE && function->global->traits.collector.length;
  Value *poll = may_poll ? graph_find_name(&module->names, STRING("gc.safepoint_poll")) : NULL;
  if (poll) export_global(exporter, poll);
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

  export_roots(exporter, function);
  exporter->has_roots = true;
  uint32_t root_count = exporter->globals.count, completed = 0;
  do {
    for (; completed < exporter->globals.count; completed++)
      complete_global(exporter, exporter->globals.items[completed], completed < root_count);
    export_finish_nodes(exporter);
  } while (completed < exporter->globals.count);

  if (function && purpose != EXPORT_TO_COMPILE) export_block_list(exporter, function);
  exporter->source.id_limit = exporter->nodes.count + 1;
  reader_read_lists(ir, &exporter->source);
  exporter->source.units = reader_find_units(ir); /* Only what was read needs a flag that gives its version. */
}

/* The way back */

Value *graph_exported_global(const IrModule *ir, String name) {
  const Exporter *exporter = ir->loader;
  uint32_t index = table_find(&exporter->indices, name);
  if (index != TABLE_ABSENT) return exporter->globals.items[index];
  Value *named = graph_find_name(&exporter->module->names, name);
  return named && named->global->stamp == exporter->stamp ? named : NULL;
}

Value *graph_exported_blocks(const IrModule *ir) { return ((const Exporter *)ir->loader)->blocks; }
ExportPurpose graph_export_purpose(const IrModule *ir) { return ((const Exporter *)ir->loader)->purpose; }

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
