#include "emit/locations.h"

#include "mir/target.h"

MapLocation locate_in_slot(const MirFunction *function, SlotId slot, int64_t offset, uint32_t size) {
  MirAddress address = mir_slot_address(function, slot);
  return (MapLocation){LOCATION_INDIRECT, function->target->registers[address.base].dwarf, size,
                       address.offset + offset};
}

MapLocation locate_place(const MirFunction *function, MirPlace place, uint32_t size) {
  if (place >= REGISTER_LIMIT) return locate_in_slot(function, mir_place_slot(place), 0, size);
  return (MapLocation){LOCATION_REGISTER, function->target->registers[place].dwarf, size, 0};
}

static MapLocation locate_operand(const MirFunction *function, const MirOperand *operand, uint32_t size) {
  MirPlace place = operand->reg == NO_REGISTER ? mir_slot_place(mir_vreg(function, operand->vreg)->slot) : operand->reg;
  return locate_place(function, place, size);
}

MapLocation locate_recorded(const MirFunction *function, const MirInst *call, const Recorded *recorded) {
  switch (recorded->kind) {
  case RECORDED_OPERAND: return locate_operand(function, mir_call_operand(call, recorded->index), recorded->size);
  case RECORDED_RESULT: return locate_operand(function, &call->operands[0], recorded->size);
  case RECORDED_CONSTANT: return (MapLocation){LOCATION_CONSTANT, 0, 8, recorded->value};
  default: {
    MapLocation location = locate_in_slot(function, recorded->index, recorded->value, recorded->size);
    if (recorded->kind == RECORDED_ADDRESS) location.kind = LOCATION_DIRECT;
    return location;
  }
  }
}
