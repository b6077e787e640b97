/* Compile units, and the code and data in them. */
#include "debug/writer.h"

#include "section/format.h"

enum { OFFSET_PAIR = 4, RANGE_BASE_ADDRESS = 5, LOCATION_BASE_ADDRESS = 6 };

DebugWriter *debug_begin(Object *object) {
  const IrModule *module = object->module;
  if (!module->metadata || !module->metadata->units) return NULL;
  Arena *arena = object->arena;
  DebugWriter *writer = ARENA_NEW(arena, DebugWriter);
  *writer =
      (DebugWriter){.output = {.object = object, .arena = arena, .version = debug_version(module, object->options)},
                    .module = module,
                    .arena = arena};
  for (DebugSection section = 0; section < DEBUG_SECTION_COUNT; section++)
    writer->output.contents[section].arena = arena;
  writer->has_codeview = object->target->format->has_codeview && ir_flag_number(module, "CodeView");
  writer->has_dwarf = !writer->has_codeview || ir_flag_number(module, "Dwarf Version");
  Metadata units = metadata_load_tuple(module, module->metadata->units, arena);
  VEC_FOR_EACH (item, &units.items) {
    Metadata node = metadata_load(module, metadata_as_node(*item), arena);
    if (node.kind != METADATA_COMPILE_UNIT || metadata_number(&node, FIELD_EMISSION_KIND) == EMIT_NOTHING) continue;
    Unit *unit = ARENA_NEW(arena, Unit);
    *unit = (Unit){
        .number = writer->units.count + 1, .node = node, .die = die_create(&writer->output, DW_TAG_compile_unit)};
    *pair_map_enter(&writer->unit_indices, arena, item->node, 0) = writer->units.count;
    VEC_PUSH(arena, &writer->units, unit);
  }
  writer->output.has_several_units = writer->units.count > 1;
  return writer->units.count ? writer : NULL;
}

void debug_add(DebugWriter *writer, const PlacedFunction *placed, const DebugFunction *function) {
  if (!writer || !function) return;
  uint32_t index = function->unit ? *pair_map_enter(&writer->unit_indices, writer->arena, function->unit, 0) : 0;
  if (index == TABLE_ABSENT) return;
  Unit *unit = writer->units.items[index];
  if (!unit->functions.count) unit->base = placed;
  if (unit->base && unit->base->section != placed->section) unit->base = NULL;
  VEC_PUSH(writer->arena, &unit->functions, (Compiled){placed, function});
  if (function->needs_frame_entry && writer->has_dwarf) frames_add(&writer->output, &VEC_LAST(&unit->functions));
}

/* ---- Lists of ranges and of locations ---- */

typedef struct List {
  DebugWriter *writer;
  DebugSection section;
  const PlacedFunction *base; /* The function whose start its entries count from. */
} List;

static List begin_list(DebugWriter *writer, Die *die, DebugSection section) {
  Output *output = &writer->output;
  Buffer *out = &output->contents[section];
  if (!out->size && output->version >= 5) {
    buffer_put32(out, 0);
    buffer_put16(out, (uint16_t)output->version);
    buffer_put16(out, (uint16_t)output->object->pointer_size);
    buffer_put32(out, 0);
  }
  die_add(output, die, section == DEBUG_RANGES ? AT_RANGES : AT_LOCATION, FORM_SEC_OFFSET, section, out->size);
  return (List){writer, section, writer->unit->base};
}

static void add_to_list(List *list, const PlacedFunction *function, uint64_t begin, uint64_t end) {
  Output *output = &list->writer->output;
  Buffer *out = &output->contents[list->section];
  if (!list->base || list->base->section != function->section) {
    if (output->version >= 5)
      buffer_put8(out, list->section == DEBUG_RANGES ? RANGE_BASE_ADDRESS : LOCATION_BASE_ADDRESS);
    else
      output_put_address(output, list->section, 0, UINT64_MAX);
    output_put_address(output, list->section, function->start, 0);
    list->base = function;
  }
  uint64_t start = function->offset - list->base->offset;
  if (output->version >= 5) {
    buffer_put8(out, OFFSET_PAIR);
    buffer_put_uleb(out, start + begin);
    buffer_put_uleb(out, start + end);
  } else {
    output_put_address(output, list->section, 0, start + begin);
    output_put_address(output, list->section, 0, start + end);
  }
}

static void end_list(const List *list) {
  Output *output = &list->writer->output;
  buffer_put_zeros(&output->contents[list->section], output->version >= 5 ? 1 : 2 * output->object->pointer_size);
  if (output->version >= 5) output_patch_length(output, list->section, 0);
}

/* ---- Functions ---- */

static void add_bounds(Output *output, Die *die, const PlacedFunction *placed, uint64_t begin, uint64_t end) {
  die_add(output, die, AT_LOW_PC, FORM_ADDR, placed->start, begin);
  die_add(output, die, AT_HIGH_PC, FORM_DATA4, 0, end - begin);
}

static void add_spans(DebugWriter *writer, Die *die, const PlacedFunction *placed, const Scope *scope) {
  if (scope->spans.count == 1) {
    add_bounds(&writer->output, die, placed, scope->spans.items->begin, scope->spans.items->end);
    return;
  }
  List list = begin_list(writer, die, DEBUG_RANGES);
  VEC_FOR_EACH (span, &scope->spans) add_to_list(&list, placed, span->begin, span->end);
  end_list(&list);
}

static String expression_of(const Compiled *compiled, const LocationEntry *entry) {
  return (String){(const char *)compiled->function->expressions.bytes + entry->start, entry->length};
}

static void add_location(DebugWriter *writer, Die *die, const Compiled *compiled, const Variable *variable) {
  if (!variable->entry_count) return;
  const LocationEntry *entry = &compiled->function->entries.items[variable->first_entry];
  if (variable->stays) {
    die_add_block(&writer->output, die, AT_LOCATION, (DieBlock){.bytes = expression_of(compiled, entry)});
    return;
  }
  Buffer *out = &writer->output.contents[DEBUG_LOCATIONS];
  List list = begin_list(writer, die, DEBUG_LOCATIONS);
  for (const LocationEntry *end = entry + variable->entry_count; entry != end; entry++) {
    add_to_list(&list, compiled->placed, entry->span.begin, entry->span.end);
    if (writer->output.version >= 5)
      buffer_put_uleb(out, entry->length);
    else
      buffer_put16(out, (uint16_t)entry->length);
    buffer_put_string(out, expression_of(compiled, entry));
  }
  end_list(&list);
}

/* The entry for one occurrence of a scope or a variable. What occurs only once has its description too. */
static Die *instantiate(DebugWriter *writer, MetadataId node, unsigned tag, bool is_shared) {
  Die *description = describe_node(writer, node);
  if (!is_shared && !description->is_placed && !description->parent) {
    description->is_placed = true;
    return description;
  }
  Die *die = die_create(&writer->output, tag);
  die_add_reference(&writer->output, die, AT_ABSTRACT_ORIGIN, description);
  return die;
}

static void add_scope(DebugWriter *writer, Die *die, const PlacedFunction *placed, const Scope *scope) {
  Output *output = &writer->output;
  add_spans(writer, die, placed, scope);
  if (!scope->is_call) return;
  die_add(output, die, AT_CALL_FILE, FORM_UDATA, 0, lines_find_file(writer, scope->call.file));
  die_add(output, die, AT_CALL_LINE, FORM_UDATA, 0, scope->call.line);
  die_add_nonzero(output, die, AT_CALL_COLUMN, scope->call.column);
}

static void add_function(DebugWriter *writer, const Compiled *compiled) {
  const DebugFunction *function = compiled->function;
  const Scope *scopes = function->scopes.items;
  bool is_shared = describe_node(writer, scopes->node)->is_abstract;
  Die **dies = ARENA_ZEROED(writer->arena, Die *, function->scopes.count);
  dies[0] = instantiate(writer, scopes->node, DW_TAG_subprogram, is_shared);
  if (!dies[0]->is_placed)
    die_adopt(writer->unit->die, dies[0]);
  else if (writer->output.has_several_units)
    die_adopt(describe_scope_in_unit(writer, scopes->node), dies[0]);
  Buffer frame_base = {.arena = writer->arena};
  expression_write_register(&frame_base, function->frame_base);
  add_spans(writer, dies[0], compiled->placed, scopes);
  die_add_block(&writer->output, dies[0], AT_FRAME_BASE, (DieBlock){.bytes = buffer_string(&frame_base)});

  VEC_FOR_EACH (variable, &function->variables) {
    const Scope *scope = &scopes[variable->scope];
    bool is_copy = is_shared || scope->is_inlined;
    if (!scope->spans.count || (scope->is_inlined && !variable->argument && !variable->entry_count)) continue;
    Die **parent = &dies[variable->scope];
    if (!*parent)
      *parent =
          instantiate(writer, scope->node, scope->is_call ? DW_TAG_inlined_subroutine : DW_TAG_lexical_block, is_copy);
    Die *die =
        instantiate(writer, variable->node, variable->argument ? DW_TAG_formal_parameter : DW_TAG_variable, is_copy);
    die_adopt(*parent, die);
    add_location(writer, die, compiled, variable);
  }
  for (uint32_t i = 1; i < function->scopes.count; i++) {
    const Scope *scope = &scopes[i];
    if (!dies[i] && scope->is_call && scope->spans.count)
      dies[i] = instantiate(writer, scope->node, DW_TAG_inlined_subroutine, true);
    if (!dies[i]) { /* A block that has no variables is of no use. */
      dies[i] = dies[scope->parent];
      continue;
    }
    die_adopt(dies[scope->parent], dies[i]);
    add_scope(writer, dies[i], compiled->placed, scope);
  }
}

/* ---- Globals ---- */

static void add_address(DebugWriter *writer, Die *die, const IrGlobal *global, const Formula *formula) {
  Object *object = writer->output.object;
  bool is_thread_local = global->tls_model != IR_TLS_NONE;
  unsigned relocation = is_thread_local ? object->target->tls_offset : object_pointer_relocation(object);
  if (!relocation) return;
  Buffer out = {.arena = writer->arena};
  buffer_put8(&out, !is_thread_local ? DW_OP_addr : object->pointer_size == 8 ? DW_OP_const8u : DW_OP_const4u);
  buffer_put_zeros(&out, object->pointer_size);
  if (is_thread_local) buffer_put8(&out, DW_OP_form_tls_address);
  buffer_put_string(&out, formula->operations);
  if (formula->is_computed) buffer_put8(&out, DW_OP_stack_value);
  die_add_block(&writer->output, die, AT_LOCATION,
                (DieBlock){buffer_string(&out), object_global_symbol(object, global), relocation});
}

/* `global` is NULL for a variable that has no storage. Before LLVM 4 there was no expression around a variable. */
static void add_global(DebugWriter *writer, MetadataId id, const IrGlobal *global) {
  Metadata node = metadata_load(writer->module, id, writer->arena);
  Die *die = describe_node(writer, node.kind == METADATA_GLOBAL_VARIABLE ? id : metadata_node(&node, FIELD_VAR));
  Formula formula = expression_read(writer->module, metadata_node(&node, FIELD_EXPR), writer->arena);
  if (!die || die->is_placed || !formula.is_valid || formula.fragment.bits || (!global && !formula.is_computed)) return;
  if (formula.is_computed && !debug_allows_computed_values(writer->module, writer->output.object->options)) return;
  die->is_placed = true;
  if (global) {
    add_address(writer, die, global, &formula);
    return;
  }
  Buffer out = {.arena = writer->arena};
  buffer_put_string(&out, formula.operations);
  buffer_put8(&out, DW_OP_stack_value);
  die_add_block(&writer->output, die, AT_LOCATION, (DieBlock){.bytes = buffer_string(&out)});
}

/* ---- Units ---- */

static void add_unit_ranges(DebugWriter *writer) {
  Unit *unit = writer->unit;
  if (!unit->functions.count) return;
  const Compiled *last = &VEC_LAST(&unit->functions);
  if (unit->base && !writer->output.has_several_units) {
    add_bounds(&writer->output, unit->die, unit->base, 0,
               last->placed->offset + last->placed->size - unit->base->offset);
    return;
  }
  die_add(&writer->output, unit->die, AT_LOW_PC, FORM_ADDR, unit->base ? unit->base->start : 0, 0);
  List list = begin_list(writer, unit->die, DEBUG_RANGES);
  VEC_FOR_EACH (compiled, &unit->functions) add_to_list(&list, compiled->placed, 0, compiled->placed->size);
  end_list(&list);
}

/* dsymutil writes DWARF 5's lists anew with indexed addresses, which a unit can have only if it had a table before. */
static void add_address_table(Output *output, Die *unit) {
  Buffer *out = &output->contents[DEBUG_ADDRESSES];
  size_t start = out->size;
  buffer_put32(out, 0);
  buffer_put16(out, (uint16_t)output->version);
  buffer_put16(out, (uint16_t)output->object->pointer_size);
  output_patch_length(output, DEBUG_ADDRESSES, start);
  die_add(output, unit, AT_ADDR_BASE, FORM_SEC_OFFSET, DEBUG_ADDRESSES, out->size);
}

static void add_unit(DebugWriter *writer) {
  static const MetadataField lists[] = {FIELD_GLOBALS, FIELD_ENUMS, FIELD_RETAINED_TYPES, FIELD_IMPORTS};
  Output *output = &writer->output;
  Unit *unit = writer->unit;
  Metadata file = metadata_load(writer->module, metadata_node(&unit->node, FIELD_FILE), writer->arena);
  die_add_string(output, unit->die, AT_PRODUCER, metadata_string(&unit->node, FIELD_PRODUCER));
  die_add_nonzero(output, unit->die, AT_LANGUAGE, metadata_number(&unit->node, FIELD_LANGUAGE));
  die_add_string(output, unit->die, AT_NAME, metadata_string(&file, FIELD_FILENAME));
  die_add_string(output, unit->die, AT_COMP_DIR, metadata_string(&file, FIELD_DIRECTORY));
  if (output->version >= 5 && output->object->target->format->has_debug_linker) add_address_table(output, unit->die);
  add_unit_ranges(writer);
  VEC_FOR_EACH (compiled, &unit->functions) add_function(writer, compiled);
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    Metadata list = metadata_load_tuple(writer->module, metadata_node(&unit->node, lists[i]), writer->arena);
    VEC_FOR_EACH (item, &list.items) {
      if (item->kind != VALUE_NODE) continue;
      if (lists[i] != FIELD_GLOBALS) {
        describe_node(writer, item->node);
        continue;
      }
      uint32_t index = *pair_map_enter(&writer->global_indices, writer->arena, item->node, 0);
      add_global(writer, item->node, index == TABLE_ABSENT ? NULL : writer->module->globals.items[index]);
    }
  }
}

/* A function that is cut into parts occurs several times too. */
static void mark_inlined(DebugWriter *writer) {
  VEC_FOR_EACH (compiled, &writer->unit->functions) {
    VEC_FOR_EACH (scope, &compiled->function->scopes)
      if (scope->is_call && scope->spans.count) describe_node(writer, scope->node)->is_abstract = true;
    if (compiled->placed->global->coroutine || compiled->placed->global->funclet)
      describe_node(writer, compiled->function->scopes.items->node)->is_abstract = true;
  }
}

static void for_each_unit(DebugWriter *writer, void (*step)(DebugWriter *)) {
  for (uint32_t i = 0; i < writer->units.count; i++) {
    writer->unit = writer->units.items[i];
    step(writer);
  }
}

void debug_finish(DebugWriter *writer, Arena *scratch) {
  if (!writer) return;
  writer->scratch = scratch;
  if (writer->has_codeview) codeview_write(writer);
  if (!writer->has_dwarf) return;
  writer->die_indices = node_map_create(writer->module, writer->arena);
  VEC_FOR_EACH (item, &writer->module->globals) {
    const IrGlobal *global = *item;
    if (global->kind == IR_GLOBAL_VARIABLE && global->debug_node && object_defines(global))
      *pair_map_enter(&writer->global_indices, writer->arena, global->debug_node, 0) = global->index;
  }
  for_each_unit(writer, mark_inlined);
  for_each_unit(writer, add_unit);
  describe_all(writer);
  lines_write(writer);
  Die **dies = ARENA_ARRAY(writer->arena, Die *, writer->units.count);
  for (uint32_t i = 0; i < writer->units.count; i++) dies[i] = writer->units.items[i]->die;
  die_write_units(&writer->output, dies, writer->units.count);
  output_finish(&writer->output);
}
