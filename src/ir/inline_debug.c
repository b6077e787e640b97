#include "ir/inline_debug.h"

#include "ir/metadata.h"

static MetadataId add_site(IrFunction *function, DebugLocation call) {
  DebugBody *debug = function->debug;
  if (debug->sites.count == DEBUG_MOST_SITES)
    trap_reject(function->arena->trap, NO_POSITION, "too many inlined calls to describe: the limit is %d",
                DEBUG_MOST_SITES);
  VEC_PUSH(function->arena, &debug->sites, (DebugLocation){call.line, call.column, call.scope, call.inlined_at, 0});
  return DEBUG_FIRST_SITE + debug->sites.count - 1;
}

InlinedDebug ir_begin_inlined_debug(IrFunction *function, IrValue call, const IrFunction *callee, Arena *scratch) {
  InlinedDebug inlined = {function, .scratch = scratch, .call_location = ir_inst(function, call)->debug_location};
  DebugBody *debug = function->debug;
  if (LIKELY(!debug)) return inlined;
  ir_open_records(function);
  records_wait(function, call);
  if (!callee->debug) return inlined;

  DebugLocation location =
      inlined.call_location ? debug->locations.items[inlined.call_location - 1] : (DebugLocation){0};
  inlined.callee = callee;
  inlined.site = add_site(function, location.scope ? location : (DebugLocation){.scope = debug->subprogram});
  inlined.locations = ARENA_ZEROED(scratch, uint32_t, callee->debug->locations.count);
  if (!callee->debug->records.count) return inlined;
  inlined.first_records = ARENA_ZEROED(scratch, uint32_t, callee->insts.count);
  for (uint32_t i = callee->debug->records.count; i; i--)
    inlined.first_records[callee->debug->records.items[i - 1].before] = i;
  return inlined;
}

/* The outer end of a chain that is too long, as only a cycle in the metadata is, is left out. */
static MetadataId inlined_site(InlinedDebug *inlined, MetadataId site, unsigned depth) {
  if (!site || depth == IR_MAX_NESTING) return inlined->site;
  MetadataId known = *pair_map_enter(&inlined->sites, inlined->scratch, site, 0);
  if (known != TABLE_ABSENT) return known;
  DebugLocation call = ir_load_site(inlined->callee, site, inlined->scratch);
  call.inlined_at = inlined_site(inlined, call.inlined_at, depth + 1);
  known = call.scope ? add_site(inlined->function, call) : call.inlined_at;
  return *pair_map_enter(&inlined->sites, inlined->scratch, site, 0) = known;
}

uint32_t ir_inlined_location(InlinedDebug *inlined, uint32_t location) {
  if (!inlined->callee) return inlined->call_location;
  if (!location) return 0;
  uint32_t *known = &inlined->locations[location - 1];
  if (*known) return *known;
  DebugLocation copy = inlined->callee->debug->locations.items[location - 1];
  if (!copy.scope) return 0;
  copy.inlined_at = inlined_site(inlined, copy.inlined_at, 0);
  VEC_PUSH(inlined->function->arena, &inlined->function->debug->locations, copy);
  return *known = inlined->function->debug->locations.count;
}

void ir_inline_records(InlinedDebug *inlined, IrValue original, IrBlockId block, const IrValue *values) {
  if (LIKELY(!inlined->first_records) || !inlined->first_records[original]) return;
  IrFunction *function = inlined->function;
  const DebugBody *from = inlined->callee->debug;
  const DebugRecord *record = &from->records.items[inlined->first_records[original] - 1];
  for (; record != from->records.items + from->records.count && record->before == original; record++) {
    DebugRecord copy = *record;
    if (!(copy.location = ir_inlined_location(inlined, record->location))) continue;
    copy.first_operand = function->debug->operands.count;
    for (uint32_t i = 0; i < record->operand_count; i++) {
      DebugOperand operand = from->operands.items[record->first_operand + i];
      const IrConstant *constant = ir_as_constant(inlined->callee, operand.value);
      if (constant) operand = metadata_as_operand(constant);
      operand.value = operand.value ? values[operand.value] : 0;
      VEC_PUSH(function->arena, &function->debug->operands, operand);
    }
    records_append(function, block, copy);
  }
}
