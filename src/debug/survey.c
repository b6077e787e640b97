#include "debug/survey.h"

#include "emit/locations.h"
#include "support/bitset.h"
#include "support/sort.h"

static RegisterSet registers_written(const MirInst *inst) {
  RegisterSet written = mir_is_call(inst) ? inst->call->clobbers : 0;
  for (const MirOperand *operand = inst->operands, *end = operand + inst->operand_count; operand != end; operand++)
    if ((mir_is_def(operand) || inst->opcode == MIR_SWAP) && operand->reg < REGISTER_LIMIT)
      written |= BIT(operand->reg);
  return survey_writes_results(inst) ? written : 0;
}

static void survey_block(CodeSurvey *survey, const MirBlock *block, bool is_in_loop, Arena *arena) {
  uint32_t *named_until = survey->named_until, until = block->rank + 1;
  RegisterSet written = 0;
  MIR_FOR_EACH_INST (inst, block) {
    for (const MirOperand *operand = inst->operands, *end = operand + inst->operand_count; operand != end; operand++)
      named_until[operand->vreg] = MAX(named_until[operand->vreg], until);
    if (inst->symbol == MIR_SLOT) bitset_add(survey->has_address, inst->index);
    if (!is_in_loop) continue;
    written |= registers_written(inst);
    if (inst->opcode == MIR_SPILL) VEC_PUSH(arena, &survey->spills, sort_word(inst->index, block->rank));
  }
  survey->loop_writes[block->rank] |= written;
}

/* Gives each header what the blocks of its loop write. An inner loop is summed up first, and then passed over. */
static void gather_loop_writes(CodeSurvey *survey) {
  const MirFunction *function = survey->function;
  for (uint32_t header = function->order.count; header--;) {
    uint32_t end = mir_block(function, function->order.items[header])->loop_end;
    for (uint32_t rank = header + 1; rank < end;) {
      survey->loop_writes[header] |= survey->loop_writes[rank];
      rank = MAX(rank + 1, mir_block(function, function->order.items[rank])->loop_end);
    }
  }
}

CodeSurvey survey_code(const MirFunction *function, Arena *arena) {
  CodeSurvey survey = {.function = function,
                       .named_until = ARENA_ZEROED(arena, uint32_t, function->vregs.count),
                       .has_address = bitset_new(arena, function->dag->slots.count),
                       .loop_writes = ARENA_ZEROED(arena, RegisterSet, function->blocks.count)};
  VEC_FOR_EACH (block, &function->blocks) /* One that was added on an edge counts with the edge's source. */
    survey_block(&survey, block, mir_block(function, function->order.items[block->rank])->loop_depth, arena);
  if (!function->dag->optimizes && mir_block(function, 0)->in_frame)
    for (SlotId slot = 0; slot < function->dag->slots.count; slot++) bitset_add(survey.has_address, slot);
  if (function->has_loops) gather_loop_writes(&survey);
  sort_words(arena, survey.spills.items, survey.spills.count);
  return survey;
}

bool survey_changes_in_loop(const CodeSurvey *survey, MirPlace place, const MirBlock *header) {
  if (place < REGISTER_LIMIT) return survey->loop_writes[header->rank] & BIT(place);
  uint32_t slot = mir_place_slot(place), low = 0, high = survey->spills.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (survey->spills.items[middle] < sort_word(slot, header->rank))
      low = middle + 1;
    else
      high = middle;
  }
  return low < survey->spills.count && survey->spills.items[low] < sort_word(slot, header->loop_end);
}

Where survey_locate(const MirFunction *function, MirPlace place) {
  MapLocation location = locate_place(function, place, 0);
  WhereKind kind = location.kind == LOCATION_REGISTER ? IN_REGISTER : IN_MEMORY;
  return (Where){.kind = (uint8_t)kind, .reg = location.reg, .offset = location.value};
}
