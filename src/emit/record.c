/* Emits statepoints, stack maps and patch points, and records where their operands are. */
#include "emit/emitter.h"

Location record_slot(const MirFunction *function, SlotId slot, int64_t offset, uint32_t size) {
  MirAddress address = mir_slot_address(function, slot);
  return (Location){LOCATION_INDIRECT, function->target->registers[address.base].dwarf, size, address.offset + offset};
}

static Location record_operand(const MirFunction *function, const MirOperand *operand, uint32_t size) {
  if (operand->reg == NO_REGISTER) return record_slot(function, mir_vreg(function, operand->vreg)->slot, 0, size);
  return (Location){LOCATION_REGISTER, function->target->registers[operand->reg].dwarf, size, 0};
}

Location record_location(const MirFunction *function, const MirInst *call, const Recorded *recorded) {
  switch (recorded->kind) {
  case RECORDED_OPERAND: return record_operand(function, mir_call_operand(call, recorded->index), recorded->size);
  case RECORDED_RESULT: return record_operand(function, &call->operands[0], recorded->size);
  case RECORDED_CONSTANT: return (Location){LOCATION_CONSTANT, 0, 8, recorded->value};
  default: {
    Location location = record_slot(function, recorded->index, recorded->value, recorded->size);
    if (recorded->kind == RECORDED_ADDRESS) location.kind = LOCATION_DIRECT;
    return location;
  }
  }
}

static const Location *record_all(Emitter *emitter, const MirInst *call, const Recorded *recorded, uint32_t count) {
  Location *locations = ARENA_ARRAY(emitter->state->arena, Location, count);
  for (uint32_t i = 0; i < count; i++) locations[i] = record_location(emitter->function, call, &recorded[i]);
  return locations;
}

static _Noreturn void reject_patch_bytes(Emitter *emitter, const MirInst *call, const char *reason, uint32_t bytes) {
  trap_reject(emitter->state->arena->trap, ir_inst(emitter->function->dag->source, call->origin)->position,
              "the number of patch bytes must be %s %u on this target", reason, bytes);
}

void emit_end_shadow(Emitter *emitter) {
  const MirTarget *target = emitter->function->target;
  uint32_t offset = emit_offset(emitter), end = emitter->state->shadow_end;
  if (offset < end) target->emit_padding(emitter, (uint32_t)align_up(end - offset, target->instruction_granule));
}

void emit_site(Emitter *emitter, const MirInst *call) {
  EmitterState *state = emitter->state;
  const MirTarget *target = emitter->function->target;
  const Site *site = call->call->site;
  if (site->patch_bytes % target->instruction_granule)
    reject_patch_bytes(emitter, call, "a multiple of", target->instruction_granule);
  CodeRecord record = {.site = site,
                       .inst = call,
                       .offset = emit_offset(emitter),
                       .values = record_all(emitter, call, site->values.items, site->values.count),
                       .allocas = record_all(emitter, call, site->allocas.items, site->allocas.count)};
  switch (site->kind) {
  case SITE_STATEPOINT:
    if (site->patch_bytes)
      target->emit_padding(emitter, site->patch_bytes);
    else
      target->emit(emitter, call);
    record.offset = emit_offset(emitter);
    roots_describe(state->roots, call, &record);
    break;
  case SITE_STACKMAP: state->shadow_end = record.offset + site->patch_bytes; break;
  case SITE_PATCHPOINT: {
    uint32_t size = call->call->callee || call->call->is_indirect ? target->emit_patchable_call(emitter, call) : 0;
    if (size > site->patch_bytes) reject_patch_bytes(emitter, call, "at least", size);
    if (size < site->patch_bytes) target->emit_padding(emitter, site->patch_bytes - size);
    record.live_out = mir_site(call)->live_out;
    record.long_live_out = mir_site(call)->long_live_out;
    break;
  }
  }
  VEC_PUSH(state->arena, &state->code->records, record);
}
