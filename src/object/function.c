/* A function's way into an object: its code, constants, jump tables and unwind tables. */
#include "emit/emit.h"
#include "map/formats.h"
#include "object/builder.h"
#include "object/unwind.h"

typedef struct CompiledTable {
  const uint32_t *targets;
  uint32_t count;
} CompiledTable;

/* The arrays are indexed as the DAG's were. */
struct CompiledFunction {
  const IrGlobal *global;
  String bytes, listing;
  uint32_t alignment, patch_offset;
  bool has_fixed_frame;
  uint64_t frame_size;
  bool has_maps;
  uint32_t relocation_count, pool_count, table_count;
  const CodeRelocation *relocations;
  const IrGlobal *const *globals;
  const PoolConstant *pool;
  CompiledTable *tables;
  const uint32_t *address_offsets;
  Buffer unwind_description;
  ExceptionTable exceptions;
};

#define KEEP(arena, items, count) arena_copy(arena, items, sizeof *(items) * (count))

static String keep_buffer(Arena *keep, const Buffer *buffer) {
  return (String){KEEP(keep, buffer->bytes, buffer->size), buffer->size};
}

/* Collectors and debuggers walk frames that no exception passes through: a function without `gc` may lie between two
 * that have it. */
static bool needs_unwind_table(const MachineCode *code, const IrGlobal *global) {
  const IrAttributes *attributes = global->signature.function;
  return !ir_has(attributes, IR_NOUNWIND) || ir_has(attributes, IR_UWTABLE) || global->personality ||
         global->strategy || code->has_written_rules || code->lines.count ||
         (code->function->frame.has_calls && code->function->dag->options->is_for_collector);
}

const CompiledFunction *object_condense(const MachineCode *code, const ObjectTarget *target, Arena *keep,
                                        Arena *scratch) {
  const Dag *dag = code->function->dag;
  const IrGlobal *global = dag->source->global;
  CompiledFunction *function = ARENA_ARRAY(keep, CompiledFunction, 1);
  *function = (CompiledFunction){
      .global = global,
      .bytes = keep_buffer(keep, &code->bytes),
      .listing = keep_buffer(keep, &code->listing),
      .alignment = MAX(code->alignment, ir_global_alignment(global)),
      .patch_offset = code->patch_offset,
      .has_fixed_frame = !dag->frame.has_dynamic_size,
      .frame_size = map_frame_size(code->function),
      .has_maps = code->records.count || code->faults.count || dag->options->writes_address_map,
      .relocation_count = code->relocations.count,
      .pool_count = dag->pool.count,
      .table_count = dag->tables.count,
      .relocations = KEEP(keep, code->relocations.items, code->relocations.count),
      .globals = KEEP(keep, dag->globals.items, dag->globals.count),
      .pool = KEEP(keep, dag->pool.items, dag->pool.count),
      .tables = ARENA_ARRAY(keep, CompiledTable, dag->tables.count),
  };
  for (uint32_t i = 0; i < dag->tables.count; i++) {
    uint32_t count = dag->tables.items[i].count;
    function->tables[i] =
        code->table_offsets[i] ? (CompiledTable){KEEP(keep, code->table_offsets[i], count), count} : (CompiledTable){0};
  }
  if (global->block_address_count)
    function->address_offsets = KEEP(keep, code->address_offsets, global->block_address_count + 1);

  if (target->unwind->is_required || needs_unwind_table(code, global)) {
    function->exceptions = exception_table_build(code, target, keep, scratch);
    bool has_table = function->exceptions.personality;
    Buffer description = target->unwind->describe(code, target, has_table, scratch);
    function->unwind_description =
        (Buffer){.bytes = KEEP(keep, description.bytes, description.size), .size = description.size};
  }
  return function;
}

/* Where sections may be any distance apart, a function's constants and tables go in its own. */
static bool keeps_data_close(const Object *object) { return object->options->code_model == CODE_MODEL_LARGE; }

/* A label, under the name by which the function's listing knows it. */
static SymbolId add_local(Object *object, const IrGlobal *owner, MirSymbolKind kind, uint32_t index, SectionId section,
                          uint64_t offset) {
  SymbolId label = object_subsection(object, section, offset);
  object_symbol_at(object, label)->is_inner |= keeps_data_close(object);
  if (object->options->output != OUTPUT_ASSEMBLY) return label;
  Buffer name = {.arena = object->arena};
  print_local_name(&name, object_mangling(object), owner, kind, index);
  object_symbol_at(object, label)->name = buffer_string(&name);
  return label;
}

static SymbolId symbol_in_code(Object *object, const IrGlobal *global) {
  if (!has_local_alias(object_mangling(object), global, object->module, object->options))
    return object_global_symbol(object, global);
  SymbolId *alias = &object->builder->local_aliases[global->index];
  if (!*alias) *alias = add_local(object, global, MIR_GLOBAL, 0, 0, 0);
  return *alias;
}

static SymbolId add_pool_constant(Object *object, const CompiledFunction *function, const PlacedFunction *placed,
                                  uint32_t index) {
  const PoolConstant *constant = &function->pool[index];
  if (keeps_data_close(object))
    return add_local(object, function->global, MIR_POOL, index, placed->section,
                     object_append(object, placed->section, constant->bytes, constant->size, constant->size));
  String bytes = {(const char *)constant->bytes, constant->size};
  uint32_t *shared = table_enter(&object->builder->pool, object->arena, bytes);
  if (*shared == TABLE_ABSENT) {
    SectionId section = place_pool_constant(object, constant->size);
    uint64_t offset = object_append(object, section, bytes.bytes, bytes.length, constant->size);
    return *shared = add_local(object, function->global, MIR_POOL, index, section, offset);
  }
  if (object->options->output != OUTPUT_ASSEMBLY) return *shared;
  Symbol first = *object_symbol_at(object, *shared);
  return add_local(object, function->global, MIR_POOL, index, first.section, first.value);
}

static SymbolId add_jump_table(Object *object, const CompiledFunction *function, const PlacedFunction *placed,
                               uint32_t index) {
  const CompiledTable *table = &function->tables[index];
  SectionId section = keeps_data_close(object) ? placed->section : place_beside(object, placed, ROLE_CONSTANTS);
  uint64_t offset = object_append(object, section, ARENA_ZEROED(object->arena, uint32_t, table->count),
                                  4 * (uint64_t)table->count, 4);
  for (int64_t i = 0; i < table->count; i++)
    object_relocate(object, section, offset + 4 * (uint64_t)i, object->target->relative32, placed->start,
                    table->targets[i] + 4 * i);
  return add_local(object, function->global, MIR_TABLE, index, section, offset);
}

/* Tells disassemblers and linkers what follows. An assembler makes its own. */
static void add_mapping_symbol(Object *object, const char *name, SectionId section, uint64_t offset) {
  if (!name || object->options->output == OUTPUT_ASSEMBLY) return;
  SymbolId id = object_label(object, section, offset);
  *object_symbol_at(object, id) = (Symbol){.name = string_of(name), .section = section, .value = offset};
}

/* Constants and tables are added when first named, since folding leaves some unused. */
static void add_relocations(Object *object, const CompiledFunction *function, PlacedFunction *placed) {
  SymbolId *pool = ARENA_ZEROED(object->arena, SymbolId, function->pool_count + function->table_count);
  SymbolId *tables = pool + function->pool_count;
  const ObjectTarget *target = object->target;
  bool is_in_data = false;
  for (uint32_t i = 0; i < function->relocation_count; i++) {
    const CodeRelocation *relocation = &function->relocations[i];
    uint32_t index = relocation->index;
    if (relocation->type && (relocation->type == target->data_marker || relocation->type == target->code_marker)) {
      const char *name = relocation->type == target->data_marker ? "$d" : target->code_mapping_symbol;
      add_mapping_symbol(object, name, placed->section, placed->offset + relocation->offset);
      is_in_data = relocation->type == target->data_marker;
      continue;
    }
    SymbolId symbol = 0;
    switch (relocation->symbol) {
    case MIR_GLOBAL: symbol = symbol_in_code(object, function->globals[index]); break;
    case MIR_BLOCK_ADDRESS: symbol = data_block_label(object, function->globals[index], relocation->address_id); break;
    case MIR_POOL:
      if (!pool[index]) pool[index] = add_pool_constant(object, function, placed, index);
      symbol = pool[index];
      break;
    case MIR_TABLE:
      if (!tables[index]) tables[index] = add_jump_table(object, function, placed, index);
      symbol = tables[index];
      break;
    case MIR_ASSEMBLY:
      VEC_PUSH(object->arena, &placed->statements, (PlacedStatement){index, placed->offset + relocation->offset});
      continue;
    default: break;
    }
    if (target->relocation_traits(relocation->type) & RELOCATION_IS_TLS && relocation->symbol == MIR_GLOBAL)
      object_symbol_at(object, symbol)->type = SYMBOL_THREAD_LOCAL;
    object_relocate(object, placed->section, placed->offset + relocation->offset, relocation->type, symbol,
                    relocation->addend);
  }
  if (is_in_data)
    add_mapping_symbol(object, target->code_mapping_symbol, placed->section, placed->offset + placed->size);
}

static void add_nops(Object *object, SectionId section, uint32_t count) {
  uint32_t size = count * object->target->nop_size;
  uint8_t *bytes = arena_allocate(object->arena, size);
  for (uint32_t i = 0; i < size; i++) bytes[i] = (uint8_t)(object->target->nop_word >> i % 4 * 8);
  object_append(object, section, bytes, size, 1);
}

/* Tracers find the patchable no-ops through this list. */
static void list_patch_site(Object *object, const PlacedFunction *placed, uint64_t offset) {
  SectionRequest request = {ROLE_PATCH_SITES, .group = placed->group, .link = placed->section};
  data_append_pointer(object, object_place(object, request), object_label(object, placed->section, offset));
}

/* For tools that bound a program's use of the stack. */
static void list_stack_size(Object *object, const PlacedFunction *placed, uint64_t size) {
  SectionId section =
      object_section(object, (SectionKey){STRING(".stack_sizes"), .group = placed->group, .link = placed->section});
  uint64_t entry = object_symbol_at(object, placed->global->index + 1)->value;
  Buffer bytes = {.arena = object->arena};
  buffer_put_zeros(&bytes, object->pointer_size);
  buffer_put_uleb(&bytes, size);
  object_relocate(object, section, object_append(object, section, bytes.bytes, bytes.size, 1),
                  object_pointer_relocation(object), object_label(object, placed->section, entry), 0);
}

/* Linkers that have subsections know code only by the symbol at its start. */
static SymbolId name_body(Object *object, const IrGlobal *global) {
  SymbolId id = object_label(object, 0, 0);
  const Symbol *own = object_symbol_at(object, global->index + 1);
  Buffer name = {.arena = object->arena};
  buffer_put_string(&name, own->name);
  buffer_print(&name, "$body");
  *object_symbol_at(object, id) =
      (Symbol){buffer_string(&name), .type = SYMBOL_FUNCTION, .is_verbatim = own->is_verbatim, .is_inner = true};
  return id;
}

/* With no group to drop them together, a weak function's maps would come to describe whichever definition the linker
 * chose. So the weak symbol is only a jump, to code that no other object can replace. */
static SymbolId add_start(Object *object, const CompiledFunction *function, SectionId section) {
  const IrGlobal *global = function->global;
  bool is_apart =
      function->has_maps && (global->comdat || object_symbol_at(object, global->index + 1)->binding == SYMBOL_WEAK);
  if (!object_has_subsections(object) || !(is_apart || global->prologue)) return object_label(object, 0, 0);
  SymbolId body = name_body(object, global);
  if (!is_apart) return body;
  thunk_append(object, section, object->target->jump, &body);
  object_append(object, section, NULL, 0, function->alignment);
  object_symbol_at(object, body)->is_inner = false;
  return body;
}

/* For debuggers and profilers. */
static SymbolId name_funclet(Object *object, const IrGlobal *funclet) {
  const Symbol *own = object_symbol_at(object, funclet->index + 1);
  Buffer name = {.arena = object->arena};
  buffer_printf(&name, "%.*s$funclet%u", STRING_ARGS(own->name), funclet->funclet);
  return object_define_local(object, object_named_symbol(object, buffer_string(&name)), 0, 0);
}

/* Prefix data and no-ops come before the function's symbol, and prologue data between that and its code. */
static void add_code(Object *object, const CompiledFunction *function, PlacedFunction *placed) {
  const IrGlobal *global = function->global;
  SectionId id = placed->section;
  if (!object_section_at(object, id)->size) add_mapping_symbol(object, object->target->code_mapping_symbol, id, 0);
  uint64_t first = object_append(object, id, NULL, 0, function->alignment);
  if (global->prefix) data_append(object, id, global->prefix, 1);
  uint64_t first_nop = object_section_at(object, id)->size;
  if (global->requests.prefix_nops) add_nops(object, id, global->requests.prefix_nops);
  uint64_t entry = object_section_at(object, id)->size;
  if (entry != first) object_subsection(object, id, first);
  if (global->prologue) data_append(object, id, global->prologue, 1);
  placed->start = add_start(object, function, id);
  placed->size = function->bytes.length;
  placed->offset = object_append(object, id, function->bytes.bytes, placed->size, 1);
  object_symbol_at(object, placed->start)->section = id;
  object_symbol_at(object, placed->start)->value = placed->offset;
  if (placed->size) VEC_LAST(&object_section_at(object, id)->pieces).function = placed;

  if (global->requests.prefix_nops || global->requests.entry_nops)
    list_patch_site(object, placed, global->requests.prefix_nops ? first_nop : placed->offset + function->patch_offset);

  placed->symbol = global->funclet ? name_funclet(object, global) : global->index + 1;
  Symbol *symbol = object_symbol_at(object, placed->symbol);
  symbol->section = id;
  symbol->value = entry;
  symbol->size = placed->offset + placed->size - entry;
  symbol->type = SYMBOL_FUNCTION;
  symbol->is_inner = entry != first;

  for (uint32_t address_id = 1; address_id <= global->block_address_count; address_id++) {
    SymbolId label = data_block_label(object, global, address_id);
    object_symbol_at(object, label)->section = id;
    object_symbol_at(object, label)->value = placed->offset + function->address_offsets[address_id];
  }
}

const PlacedFunction *object_add_function(Object *object, const CompiledFunction *function) {
  const IrGlobal *global = function->global;
  object->arena->trap->context = global->position;
  PlacedFunction *placed = ARENA_ARRAY(object->arena, PlacedFunction, 1);
  *placed = (PlacedFunction){.global = global,
                             .section = global->funclet ? object_symbol_at(object, global->index + 1)->section
                                                        : place_function(object, global),
                             .listing = function->listing};
  placed->group = object_section_at(object, placed->section)->key.group;
  add_code(object, function, placed);
  add_relocations(object, function, placed);
  if (object->options->lists_stack_sizes && function->has_fixed_frame && !object_has_subsections(object))
    list_stack_size(object, placed, function->frame_size);
  object->target->unwind->add(object, placed, function->unwind_description, &function->exceptions);
  return placed;
}

static bool resolve_call(const Object *object, SectionId section, const Piece *piece, const Relocation *call) {
  const Symbol *callee = object_symbol_at(object, call->symbol);
  if (callee->section != section || callee->binding != SYMBOL_LOCAL || callee->type != SYMBOL_FUNCTION ||
      !piece->function || call->offset - piece->offset >= piece->size ||
      !(object->target->relocation_traits(call->type) & RELOCATION_IS_CALL))
    return false;
  uint8_t *field = (uint8_t *)piece->bytes + (call->offset - piece->offset), original[4];
  memcpy(original, field, sizeof original);
  if (object->target->relocate(call->type, field, call->offset, callee->value + (uint64_t)call->addend)) return true;
  memcpy(field, original, sizeof original); /* Out of range: the linker will add a veneer. */
  return false;
}

void resolve_local_calls(Object *object) {
  for (SectionId id = 1; id < object->sections.count; id++) {
    Section *section = object_section_at(object, id);
    if (!(section->key.flags & SECTION_EXECUTABLE) || !section->pieces.count) continue;
    const Piece *piece = section->pieces.items;
    uint32_t kept = 0;
    VEC_FOR_EACH (relocation, &section->relocations) {
      while (piece != &VEC_LAST(&section->pieces) && piece[1].offset <= relocation->offset) piece++;
      if (!resolve_call(object, id, piece, relocation)) section->relocations.items[kept++] = *relocation;
    }
    section->relocations.count = kept;
  }
}
