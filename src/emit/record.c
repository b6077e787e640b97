/* Emits statepoints, stack maps and patch points, and records where their operands are. */
#include "emit/emitter.h"
#include "emit/locations.h"

static const MapLocation *record_all(Emitter *emitter, const MirInst *call, const Recorded *recorded, uint32_t count) {
  MapLocation *locations = ARENA_ARRAY(emitter->state->arena, MapLocation, count);
  for (uint32_t i = 0; i < count; i++) locations[i] = locate_recorded(emitter->function, call, &recorded[i]);
  return locations;
}

static _Noreturn void reject_patch_bytes(Emitter *emitter, const MirInst *call, const char *reason, uint32_t bytes) {
  trap_reject(emitter->state->arena->trap, ir_inst(emitter->function->dag->source, call->origin)->position,
              "the number of patch bytes must be %s %u on this target", reason, bytes);
}

void emit_end_shadow(Emitter *emitter) {
  const EmitTarget *target = emitter->target;
  uint32_t offset = emit_offset(emitter), end = emitter->state->shadow_end;
  if (offset < end) target->emit_padding(emitter, (uint32_t)align_up(end - offset, target->instruction_granule));
}

static CodeRecord start_record(Emitter *emitter, const MirInst *call, const Site *site) {
  uint32_t granule = emitter->target->instruction_granule;
  if (site->patch_bytes % granule) reject_patch_bytes(emitter, call, "a multiple of", granule);
  return (CodeRecord){.site = site,
                      .inst = call,
                      .offset = emit_offset(emitter),
                      .values = record_all(emitter, call, site->values.items, site->values.count),
                      .allocas = record_all(emitter, call, site->allocas.items, site->allocas.count)};
}

/* Returns the offset that its call returns to. If it has none yet, one that is patched in must end where it does. */
static uint32_t emit_patch_point(Emitter *emitter, const MirInst *call, const Site *site) {
  const EmitTarget *target = emitter->target;
  CodeRecord record = start_record(emitter, call, site);
  uint32_t size = call->call->callee || call->call->is_indirect ? target->emit_patchable_call(emitter, call) : 0;
  uint32_t end = emit_offset(emitter);
  if (size > site->patch_bytes) reject_patch_bytes(emitter, call, "at least", size);
  if (size < site->patch_bytes) target->emit_padding(emitter, site->patch_bytes - size);
  record.live_out = mir_site(call)->live_out;
  record.long_live_out = mir_site(call)->long_live_out;
  VEC_PUSH(emitter->state->arena, &emitter->state->code->records, record);
  return size ? end : emit_offset(emitter);
}

/* Returns the offset that it returns to. */
static uint32_t emit_statepoint(Emitter *emitter, const MirInst *call, const Site *site) {
  if (site->patch_point) return emit_patch_point(emitter, call, site->patch_point);
  if (site->patch_bytes)
    emitter->target->emit_padding(emitter, site->patch_bytes);
  else
    emitter->target->emit(emitter, call);
  return emit_offset(emitter);
}

void emit_site(Emitter *emitter, const MirInst *call) {
  EmitterState *state = emitter->state;
  const Site *site = call->call->site;
  if (site->kind == SITE_PATCHPOINT) {
    emit_patch_point(emitter, call, site);
    return;
  }
  CodeRecord record = start_record(emitter, call, site);
  if (site->kind == SITE_STATEPOINT) {
    record.offset = emit_statepoint(emitter, call, site);
    roots_describe(state->roots, call, &record);
  } else {
    state->shadow_end = record.offset + site->patch_bytes;
  }
  VEC_PUSH(state->arena, &state->code->records, record);
}
