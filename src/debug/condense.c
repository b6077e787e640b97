/* Condenses what a function's final code says, before that is freed. */
#include "debug/function.h"
#include "ir/records.h"
#include "mir/target.h"

#define KEEP_VEC(arena, vec)                                                                                           \
  ((vec)->items = arena_copy(arena, (vec)->items, ((vec)->capacity = (vec)->count) * sizeof *(vec)->items))

static LineRow opening_row(const Metadata *subprogram) {
  uint64_t line = metadata_number(subprogram, FIELD_SCOPE_LINE);
  if (!line) line = metadata_number(subprogram, FIELD_LINE);
  return (LineRow){.line = (uint32_t)line, .file = metadata_node(subprogram, FIELD_FILE)};
}

static void note_frame(DebugFunction *function, const MachineCode *code) {
  const MirTarget *target = code->function->target;
  Register base = code->function->frame.has_frame_pointer ? target->frame_pointer : target->stack_pointer;
  function->frame_base = target->registers[base].dwarf;
  function->needs_frame_entry = !target->has_dwarf_unwind;
  function->unwind_rules.items = code->unwind_rules.items;
  function->unwind_rules.count = function->needs_frame_entry ? code->unwind_rules.count : 0;
}

static void keep_lists(DebugFunction *function, Arena *keep) {
  KEEP_VEC(keep, &function->unwind_rules);
  KEEP_VEC(keep, &function->rows);
  KEEP_VEC(keep, &function->scopes);
  VEC_FOR_EACH (scope, &function->scopes) KEEP_VEC(keep, &scope->spans);
  KEEP_VEC(keep, &function->variables);
  KEEP_VEC(keep, &function->entries);
  function->expressions.bytes = arena_copy(keep, function->expressions.bytes, function->expressions.size);
}

const DebugFunction *debug_condense(const MachineCode *code, DebugNodes **nodes, Arena *keep, Arena *scratch) {
  const IrFunction *source = code->function->dag->source;
  if (!source->debug || !code->bytes.size) return NULL;
  Metadata subprogram = metadata_load(source->module, source->debug->subprogram, scratch);
  if (subprogram.kind != METADATA_SUBPROGRAM) return NULL;
  if (!*nodes) {
    *nodes = ARENA_NEW(keep, DebugNodes);
    **nodes = (DebugNodes){source->module, keep, scratch, .summary_indices = node_map_create(source->module, keep)};
  }
  ir_close_records(source, scratch);
  DebugFunction *function = ARENA_NEW(keep, DebugFunction);
  function->unit = metadata_node(&subprogram, FIELD_UNIT);
  function->expressions.arena = scratch;
  Condenser condenser = {code, source, source->debug, function, keep, scratch, .nodes = *nodes};
  condenser.allows_computed_values = debug_allows_computed_values(source->module, code->function->dag->options);
  note_frame(function, code);
  condenser_follow_code(&condenser, opening_row(&subprogram));
  condenser_locate_variables(&condenser, metadata_node(&subprogram, FIELD_RETAINED_NODES));
  keep_lists(function, keep);
  return function;
}
