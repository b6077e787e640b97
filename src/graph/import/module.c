/* Imports globals, and the module as a whole. */
#include "graph/export/export.h"
#include "graph/import/importer.h"
#include "ir/linkage.h"
#include "read/common/reader.h"

static Value *declare(Importer *importer, const IrGlobal *global) {
  Type *type = import_type(importer, global->value_type);
  Value *known = importer->exported ? graph_exported_global(importer->exported, global->name) : NULL;
  /* What passes have added may be in the module already, though the export of one function did not show it. */
  bool may_be_there = global->intrinsic || (importer->exported && !ir_is_local(global));
  if (!known && may_be_there) known = graph_find_name(&importer->module->names, global->name);
  if (known &&
      (!global->is_defined || (known->op == global->kind && (known->inner == type || !graph_is_function(known)))))
    return known;
  if (known) graph_set_name(known, STRING(""));
  Value *made = graph_add_global(importer->module, global->kind, global->is_unnamed ? STRING("") : global->name, type,
                                 global->address_space);
  if (known) graph_replace_uses(known, made);
  return made;
}

static void import_traits(Importer *importer, Value *value, const IrGlobal *global) {
  Graph *graph = importer->graph;
  String collector =
      global->strategy && !global->collector.length ? string_of(ir_strategy_name(global->strategy)) : global->collector;
  bool is_bound = global->linkage == IR_LINK_PRIVATE || global->linkage == IR_LINK_INTERNAL;
  value->global->traits = (IrGlobal){.linkage = global->linkage,
                                     .visibility = global->visibility,
                                     .tls_model = global->tls_model,
                                     .is_constant = global->is_constant,
                                     .is_dso_local = global->is_dso_local && !is_bound,
                                     .has_unnamed_address = global->has_unnamed_address,
                                     .marks = global->marks,
                                     .code_model = global->code_model,
                                     .alignment = global->alignment,
                                     .section = graph_keep_text(graph, global->section),
                                     .partition = graph_keep_text(graph, global->partition),
                                     .collector = graph_keep_text(graph, collector),
                                     .intrinsic = global->intrinsic};
  value->convention = (uint16_t)global->signature.convention;
  value->attributes =
      import_attributes(importer, &global->signature, graph_is_function(value) ? (uint32_t)value->inner->count : 0, 0);
}

Value *import_global(Importer *importer, const IrGlobal *global) {
  if (global->index == IR_UNLISTED) { /* An intrinsic that is called without a declaration. */
    Value *value = declare(importer, global);
    if (!value->uses) import_traits(importer, value, global);
    return value;
  }
  if (importer->globals[global->index]) return importer->globals[global->index];
  VEC_PUSH(importer->arena, &importer->pending, global);
  return importer->globals[global->index] = declare(importer, global);
}

static void import_definition(Importer *importer, Value *value, const IrGlobal *global) {
  const IrConstant *operands[] = {graph_is_function(value) ? global->personality : global->initializer, global->prefix,
                                  global->prologue};
  for (uint32_t i = 0; i < value->operand_count; i++)
    graph_set_use(&value->operands[i], operands[i] ? import_constant(importer, operands[i]) : NULL);
  value->global->comdat = global->comdat ? graph_enter_comdat(importer->module, global->comdat->name) : NULL;
  if (global->comdat) value->global->comdat->kind = graph_comdat_kind(global->comdat);
  value->attachments = NULL;
  import_attachments(importer, value, global->attachments);
  if (!graph_is_function(value))
    value->inner = import_type(importer, global->value_type);
  else if (global->is_defined)
    import_body(importer, value, global);
}

/* Of what the source module gives the program, a client has only copies. */
static void import_copy(Importer *importer, Value *value, const IrGlobal *global) {
  const uint64_t copied = BIT(IR_LINK_PRIVATE) | BIT(IR_LINK_INTERNAL) | BIT(IR_LINK_LINKONCE) |
                          BIT(IR_LINK_LINKONCE_ODR) | BIT(IR_LINK_AVAILABLE_EXTERNALLY);
  bool is_changing = global->kind == IR_GLOBAL_VARIABLE && !global->is_constant;
  if (is_changing && graph_is_local(value))
    graph_reject(importer->graph,
                 "'%.*s' is an internal variable, which a copy of the code that uses it could not share",
                 STRING_ARGS(global->name));
  if (copied & BIT(global->linkage) || !global->is_defined) {
    import_definition(importer, value, global);
    return;
  }
  bool is_final = global->linkage == IR_LINK_EXTERNAL || global->linkage == IR_LINK_WEAK_ODR;
  bool is_shown = is_final && !is_changing && global->kind <= IR_GLOBAL_FUNCTION && !global->block_address_count;
  if (is_shown) import_definition(importer, value, global);
  value->global->traits.linkage = is_shown ? IR_LINK_AVAILABLE_EXTERNALLY : IR_LINK_EXTERNAL;
  value->global->comdat = NULL;
  if (global->kind <= IR_GLOBAL_FUNCTION) return;
  String name = arena_copy_string(importer->arena, graph_name(value));
  graph_set_name(value, STRING(""));
  Value *declaration = graph_add_global(
      importer->module, value->inner->kind == IR_TYPE_FUNCTION ? IR_GLOBAL_FUNCTION : IR_GLOBAL_VARIABLE, name,
      value->inner, value->type->address_space);
  graph_replace_uses(value, declaration);
  graph_delete(value);
  importer->globals[global->index] = declaration;
}

static void import_named_metadata(Importer *importer) {
  IrModule *ir = importer->request.ir;
  VEC_FOR_EACH (named, &ir->named_metadata) {
    Value *list = graph_enter_named(importer->module, named->name)->tuple;
    Metadata items = metadata_load_tuple(ir, named->tuple, importer->body_arena);
    VEC_FOR_EACH (item, &items.items) graph_append_operand(list, import_node(importer, metadata_as_node(*item)));
  }
}

static Importer begin(Module *module, ImportRequest request, ImportMemory *memory) {
  Graph *graph = module->graph;
  uint32_t count = request.ir->globals.count;
  memory->module.trap = memory->body.trap = graph->arena.trap;
  request.ir->detail = IR_DETAIL_VERBATIM;
  return (Importer){graph,
                    module,
                    request,
                    .arena = &memory->module,
                    .body_arena = &memory->body,
                    .globals = ARENA_ZEROED(&memory->module, Value *, count),
                    .addressed_blocks = ARENA_ZEROED(&memory->module, Value **, count)};
}

void graph_import(Module *module, ImportRequest request, ImportMemory *memory) {
  Importer importer = begin(module, request, memory);
  const IrModule *ir = request.ir;
  if (ir->source_filename.bytes) module->source_filename = graph_keep_text(module->graph, ir->source_filename);
  module->triple = graph_keep_text(module->graph, ir->triple);
  graph_set_layout(module, ir->data_layout);
  if (request.client) {
    GRAPH_FOR_EACH (wanted, request.client->globals[IR_GLOBAL_FUNCTION]) {
      const IrGlobal *global = graph_is_defined(wanted) ? NULL : ir_find_global(ir, graph_name(wanted));
      if (global && global->linkage != IR_LINK_PRIVATE && global->linkage != IR_LINK_INTERNAL)
        import_global(&importer, global);
    }
  } else {
    graph_append_assembly(module, ir->assembly);
    VEC_FOR_EACH (type, &ir->named_structs) import_type(&importer, *type);
    VEC_FOR_EACH (global, &ir->globals) import_global(&importer, *global);
  }
  import_named_metadata(&importer);
  for (uint32_t i = 0; i < importer.pending.count; i++) {
    const IrGlobal *global = importer.pending.items[i];
    arena_reset(importer.body_arena);
    import_traits(&importer, importer.globals[global->index], global);
    (request.client ? import_copy : import_definition)(&importer, importer.globals[global->index], global);
  }
}

/* A front end may still hold its handle, if LLVM's passes would have left it alone. */
static void retire(Value *global) {
  if (graph_is_function(global)) graph_delete_body(global);
  for (uint32_t i = 0; i < global->operand_count; i++) graph_set_use(&global->operands[i], NULL);
  graph_replace_uses(global, graph_poison(global->type));
  graph_remove(global);
}

static void retire_missing(Importer *importer) {
  GRAPH_FOR_EACH_GLOBAL (value, importer->module) value->number = value->global->traits.intrinsic != IR_NO_INTRINSIC;
  VEC_FOR_EACH (global, &importer->pending) importer->globals[(*global)->index]->number = true;
  for (size_t kind = 0; kind < COUNT_OF(importer->module->globals); kind++)
    for (Value *value = importer->module->globals[kind].first, *next; value; value = next) {
      next = value->next;
      if (!value->number) retire(value);
    }
}

/* Has whatever names the function's old blocks name those that it is about to get. */
static void move_block_addresses(Importer *importer, const IrGlobal *list) {
  Value *old = graph_exported_blocks(importer->exported), *moved = import_constant(importer, list->initializer);
  Value **addresses = ARENA_ARRAY(importer->arena, Value *, old->operand_count);
  uint32_t count = old->operand_count;
  for (uint32_t i = 0; i < count; i++) addresses[i] = graph_operand(old, i);
  for (uint32_t i = 0; i < count; i++) graph_replace_uses(addresses[i], graph_member(moved, i));
}

static void update_global(Importer *importer, Value *value, const IrGlobal *global, bool is_new) {
  IrLinkage linkage = value->global->traits.linkage;
  import_traits(importer, value, global);
  import_definition(importer, value, global);
  if (!is_new && graph_export_purpose(importer->exported) == EXPORT_TO_TRANSFORM_BODIES)
    value->global->traits.linkage = linkage;
}

void graph_update(Module *module, Value *function, IrModule *ir, const IrModule *exported, ImportMemory *memory) {
  Importer importer = begin(module, (ImportRequest){.ir = ir}, memory);
  importer.exported = exported;
  ((MetadataSource *)ir->metadata)->units = reader_find_units(ir);
  const IrGlobal *block_list = graph_exported_blocks(exported) ? ir_find_global(ir, GRAPH_BLOCK_LIST) : NULL;
  bool *is_added = ARENA_ZEROED(importer.arena, bool, ir->globals.count);
  VEC_FOR_EACH (global, &ir->globals) {
    if (*global == block_list) continue;
    is_added[importer.pending.count] = !graph_find_name(&module->names, (*global)->name);
    import_global(&importer, *global);
  }
  if (block_list) move_block_addresses(&importer, block_list);
  for (uint32_t i = 0; i < importer.pending.count; i++) {
    const IrGlobal *global = importer.pending.items[i];
    Value *value = importer.globals[global->index];
    bool is_new = !graph_exported_global(exported, global->name);
    if (is_new ? graph_is_defined(value) || !(global->is_defined || is_added[i])
               : global->intrinsic || (function && value != function))
      continue;
    arena_reset(importer.body_arena);
    if (graph_is_function(value)) graph_delete_body(value);
    value == function ? import_body(&importer, value, global) : update_global(&importer, value, global, is_new);
  }
  if (function) return;
  for (NamedMetadata *named = module->first_named; named; named = named->next) graph_resize_operands(named->tuple, 0);
  import_named_metadata(&importer);
  retire_missing(&importer);
}
