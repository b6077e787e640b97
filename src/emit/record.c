/* Emits statepoints, stack maps and patch points, and records where their operands are. */
#include "emit/emitter.h"
#include "emit/locations.h"

static const Location *record_all(Emitter *emitter, const MirInst *call, const Recorded *recorded, uint32_t count) {
  Location *locations = ARENA_ARRAY(emitter->state->arena, Location, count);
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

void emit_site(Emitter *emitter, const MirInst *call) {
  EmitterState *state = emitter->state;
  const EmitTarget *target = emitter->target;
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
