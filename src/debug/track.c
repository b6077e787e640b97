#include "debug/track.h"

#include "mir/target.h"
#include "support/bitset.h"
#include "support/sort.h"

enum { MAX_BINDINGS = 96, MAX_HOLDINGS = 128 };

/* A register, or REGISTER_LIMIT plus a spill slot. */
typedef uint32_t Place;
#define NOWHERE UINT32_MAX
#define FIXED (UINT32_MAX - 1) /* The place of a value that needs none. */

typedef struct Holding {
  Place place;
  Vreg vreg;
} Holding;

/* An assignment that is in force, and the place that has had its value `since` an offset. */
typedef struct Binding {
  uint32_t assignment;
  Place place;
  uint32_t since;
} Binding;

typedef struct State {
  bool is_known;
  VEC(Holding) holdings;
  VEC(Binding) bindings;
} State;

/* The ranks of the blocks that change each of some things, as sort words. */
typedef VEC(uint64_t) Changes;

typedef struct Tracker {
  const MachineCode *code;
  const MirFunction *function;
  const IrFunction *source;
  Arena *arena;
  const Assignment *assignments;
  uint64_t *is_followed; /* By virtual register. */
  uint64_t *is_doubtful; /* By variable: one of its assignments is in no block, so the others prove nothing. */

  uint32_t *positions; /* By IR value: its place in its block. */
  uint64_t *pending;   /* The assignments as sort words, by the position of the instruction that follows them. */
  uint32_t *next_pending, *end_pending; /* By IR block. */
  uint32_t *first_line;                 /* By block: where its own code starts among the lines, or NOWHERE. */
  uint32_t *last_ranks;                 /* By virtual register: of the last block that names it. */
  Changes place_changes, variable_changes;

  State state, *exits;
  RegisterSet occupied; /* At least the registers that have holdings. */
  bool is_emitted;      /* The block at hand has code. */
  bool has_changed;
  uint32_t *last_interval; /* By assignment, plus 1. */
  IntervalVec intervals;
} Tracker;

Where track_slot(const MirFunction *function, SlotId slot) {
  MirAddress address = mir_slot_address(function, slot);
  return (Where){IN_MEMORY, function->target->registers[address.base].dwarf, address.offset};
}

/* ---- Intervals ---- */

static void end_interval(Tracker *tracker, Binding *binding, uint32_t offset) {
  Span span = {binding->since, offset};
  binding->since = offset;
  if (binding->place == NOWHERE || span.begin >= span.end || !tracker->is_emitted) return;
  const MirFunction *function = tracker->function;
  Where where = binding->place == FIXED ? tracker->assignments[binding->assignment].where
                : binding->place < REGISTER_LIMIT
                    ? (Where){IN_REGISTER, function->target->registers[binding->place].dwarf, 0}
                    : track_slot(function, binding->place - REGISTER_LIMIT);
  uint32_t *last = &tracker->last_interval[binding->assignment];
  Interval *previous = *last ? &tracker->intervals.items[*last - 1] : NULL;
  if (previous && previous->span.end == span.begin && expression_same_place(previous->where, where)) {
    previous->span.end = span.end;
    return;
  }
  VEC_PUSH(tracker->arena, &tracker->intervals, (Interval){span, binding->assignment, where});
  *last = tracker->intervals.count;
}

/* Gives each binding the place that it has from `offset` on. It stays where it is if it can. */
static void settle(Tracker *tracker, uint32_t offset) {
  if (!tracker->has_changed) return;
  tracker->has_changed = false;
  VEC_FOR_EACH (binding, &tracker->state.bindings) {
    if (binding->place == FIXED) continue;
    Vreg vreg = tracker->assignments[binding->assignment].vreg;
    Place place = NOWHERE;
    VEC_FOR_EACH (holding, &tracker->state.holdings)
      if (holding->vreg == vreg && (place == NOWHERE || holding->place == binding->place)) place = holding->place;
    if (place == binding->place) continue;
    end_interval(tracker, binding, offset);
    binding->place = place;
  }
}

/* ---- Values ---- */

#define REMOVE_IF(item, vec, condition)                                                                                \
  do {                                                                                                                 \
    uint32_t kept = 0;                                                                                                 \
    VEC_FOR_EACH (item, vec)                                                                                           \
      if (!(condition)) (vec)->items[kept++] = *(item);                                                                \
    tracker->has_changed |= kept != (vec)->count;                                                                      \
    (vec)->count = kept;                                                                                               \
  } while (0)

static void hold(Tracker *tracker, Place place, Vreg vreg) {
  State *state = &tracker->state;
  if (!bitset_has(tracker->is_followed, vreg) || state->holdings.count == MAX_HOLDINGS) return;
  VEC_FOR_EACH (holding, &state->holdings)
    if (holding->place == place && holding->vreg == vreg) return;
  state->holdings.items[state->holdings.count++] = (Holding){place, vreg};
  if (place < REGISTER_LIMIT) tracker->occupied |= BIT(place);
  tracker->has_changed = true;
}

static void clobber(Tracker *tracker, RegisterSet registers) {
  if (!(tracker->occupied & registers)) return;
  tracker->occupied &= ~registers;
  REMOVE_IF(holding, &tracker->state.holdings, holding->place < REGISTER_LIMIT && (registers & BIT(holding->place)));
}

static void copy(Tracker *tracker, Place to, Place from) {
  if (to < REGISTER_LIMIT)
    clobber(tracker, BIT(to));
  else
    REMOVE_IF(holding, &tracker->state.holdings, holding->place == to);
  if (from < REGISTER_LIMIT && !(tracker->occupied & BIT(from))) return;
  VEC_FOR_EACH (holding, &tracker->state.holdings)
    if (holding->place == from) hold(tracker, to, holding->vreg);
}

static Place place_of(const Tracker *tracker, const MirOperand *operand) {
  if (operand->reg < REGISTER_LIMIT) return operand->reg;
  const VregInfo *info = mir_vreg(tracker->function, operand->vreg);
  return operand->vreg && !(info->flags & VREG_CONSTANT) && info->slot ? REGISTER_LIMIT + info->slot : NOWHERE;
}

static bool is_move(const MirInst *inst) { return inst->opcode >= MIR_MOVE && inst->opcode <= MIR_RELOAD; }

static RegisterSet registers_written(const MirInst *inst) {
  RegisterSet written = mir_is_call(inst) ? inst->call->clobbers : 0;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const MirOperand *operand = &inst->operands[i];
    if ((mir_is_def(operand) || inst->opcode == MIR_SWAP) && operand->reg < REGISTER_LIMIT)
      written |= BIT(operand->reg);
  }
  return inst->opcode == MIR_PHI || inst->opcode == MIR_COPY ? 0 : written;
}

static void run_move(Tracker *tracker, const MirInst *inst) {
  Place first = inst->operands[0].reg, slot = REGISTER_LIMIT + inst->index;
  if (inst->opcode == MIR_SPILL) copy(tracker, slot, first);
  if (inst->opcode == MIR_RELOAD) copy(tracker, first, slot);
  if (inst->opcode == MIR_MOVE) copy(tracker, first, inst->operands[1].reg);
  if (inst->opcode != MIR_SWAP) return;
  Place second = inst->operands[1].reg;
  VEC_FOR_EACH (holding, &tracker->state.holdings)
    if (holding->place == first || holding->place == second) holding->place ^= first ^ second;
  tracker->occupied |= BIT(first) | BIT(second);
  tracker->has_changed = true;
}

static void note_operands(Tracker *tracker, const MirInst *inst, bool definitions) {
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    const MirOperand *operand = &inst->operands[i];
    if (mir_is_def(operand) != definitions || !bitset_has(tracker->is_followed, operand->vreg)) continue;
    if (definitions) REMOVE_IF(holding, &tracker->state.holdings, holding->vreg == operand->vreg);
    Place place = place_of(tracker, operand);
    if (place != NOWHERE) hold(tracker, place, operand->vreg);
  }
}

/* ---- Variables ---- */

static bool overlap(const Formula *a, const Formula *b) {
  return !a->bits || !b->bits || (a->first_bit < b->first_bit + b->bits && b->first_bit < a->first_bit + a->bits);
}

static void assign(Tracker *tracker, uint32_t index, uint32_t offset) {
  const Assignment *assignment = &tracker->assignments[index];
  State *state = &tracker->state;
  uint32_t kept = 0;
  VEC_FOR_EACH (binding, &state->bindings) {
    const Assignment *old = &tracker->assignments[binding->assignment];
    bool is_oldest = binding == state->bindings.items && state->bindings.count == MAX_BINDINGS;
    if (is_oldest || (old->variable == assignment->variable && overlap(old->formula, assignment->formula)))
      end_interval(tracker, binding, offset);
    else
      state->bindings.items[kept++] = *binding;
  }
  state->bindings.count = kept;
  if ((!assignment->vreg && !assignment->is_fixed) || bitset_has(tracker->is_doubtful, assignment->variable)) return;
  state->bindings.items[state->bindings.count++] = (Binding){index, assignment->is_fixed ? FIXED : NOWHERE, offset};
  tracker->has_changed = true;
}

/* The IR block that a machine block is, or is part of. */
static IrBlockId source_block(const Tracker *tracker, MirBlockId id) {
  bool is_added = id >= tracker->function->dag->blocks.count;
  return is_added ? IR_NO_BLOCK : ir_inst(tracker->source, mir_block(tracker->function, id)->last->origin)->block;
}

/* Applies the assignments that come before an instruction's origin, unless that was moved here from another block. */
static void catch_up(Tracker *tracker, IrBlockId block, IrValue origin, uint32_t offset) {
  if (block == IR_NO_BLOCK || ir_inst(tracker->source, origin)->block != block) return;
  uint32_t *next = &tracker->next_pending[block];
  for (; *next < tracker->end_pending[block] && tracker->pending[*next] >> 32 <= tracker->positions[origin]; ++*next)
    assign(tracker, (uint32_t)tracker->pending[*next], offset);
}

/* ---- Blocks ---- */

static bool is_changed_in_loop(const Changes *changes, uint32_t thing, const MirBlock *header) {
  uint32_t low = 0, high = changes->count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (changes->items[middle] < sort_word(thing, header->rank))
      low = middle + 1;
    else
      high = middle;
  }
  return low < changes->count && changes->items[low] < sort_word(thing, header->loop_end);
}

static bool has_holding(const State *state, Holding wanted) {
  VEC_FOR_EACH (holding, &state->holdings)
    if (holding->place == wanted.place && holding->vreg == wanted.vreg) return true;
  return false;
}

static bool has_binding(const State *state, uint32_t assignment) {
  VEC_FOR_EACH (binding, &state->bindings)
    if (binding->assignment == assignment) return true;
  return false;
}

static void enter_block(Tracker *tracker, const MirBlock *block) {
  State *state = &tracker->state;
  bool is_first = true, is_header = false, is_irreducible = false;
  state->holdings.count = state->bindings.count = 0;
  VEC_FOR_EACH (predecessor, &block->predecessors) {
    const State *exit = &tracker->exits[*predecessor];
    if (!exit->is_known) {
      *(mir_loop_contains(block, mir_block(tracker->function, *predecessor)) ? &is_header : &is_irreducible) = true;
    } else if (is_first) {
      memcpy(state->holdings.items, exit->holdings.items,
             (state->holdings.count = exit->holdings.count) * sizeof(Holding));
      memcpy(state->bindings.items, exit->bindings.items,
             (state->bindings.count = exit->bindings.count) * sizeof(Binding));
      is_first = false;
    } else {
      REMOVE_IF(holding, &state->holdings, !has_holding(exit, *holding));
      REMOVE_IF(binding, &state->bindings, !has_binding(exit, binding->assignment));
    }
  }
  if (is_irreducible) state->holdings.count = state->bindings.count = 0;
  if (is_header) {
    REMOVE_IF(holding, &state->holdings, is_changed_in_loop(&tracker->place_changes, holding->place, block));
    REMOVE_IF(
        binding, &state->bindings,
        is_changed_in_loop(&tracker->variable_changes, tracker->assignments[binding->assignment].variable, block));
  }
  tracker->occupied = ~(RegisterSet)0;
  tracker->has_changed = true;
}

static void leave_block(Tracker *tracker, MirBlockId id, uint32_t offset) {
  State *state = &tracker->state, *exit = &tracker->exits[id];
  VEC_FOR_EACH (binding, &state->bindings) end_interval(tracker, binding, offset);
  uint32_t rank =
      mir_block(tracker->function, id)->rank; /* A value that has no place may get one when it is next named. */
  REMOVE_IF(binding, &state->bindings,
            binding->place == NOWHERE && tracker->last_ranks[tracker->assignments[binding->assignment].vreg] <= rank);
  *exit = *state;
  exit->is_known = true;
  exit->holdings.items = arena_copy(tracker->arena, state->holdings.items, state->holdings.count * sizeof(Holding));
  exit->bindings.items = arena_copy(tracker->arena, state->bindings.items, state->bindings.count * sizeof(Binding));
}

static uint32_t offset_of_line(const MachineCode *code, uint32_t line) {
  return line < code->lines.count ? code->lines.items[line].offset : (uint32_t)code->bytes.size;
}

static void run_block(Tracker *tracker, MirBlockId id) {
  const MachineCode *code = tracker->code;
  const MirBlock *block = mir_block(tracker->function, id);
  IrBlockId source = source_block(tracker, id);
  uint32_t line = tracker->first_line[id];
  tracker->is_emitted = line != NOWHERE;
  uint32_t offset = id && tracker->is_emitted ? offset_of_line(code, line) : 0;
  enter_block(tracker, block);
  VEC_FOR_EACH (binding, &tracker->state.bindings) binding->since = offset;
  /* Parameters are visible in the prologue too. */
  if (!id) catch_up(tracker, source, ir_block(tracker->source, 0)->first, 0);
  MIR_FOR_EACH_INST (inst, block) {
    bool has_line = line < code->lines.count && code->lines.items[line].inst == inst;
    if (inst->opcode != MIR_PHI) {
      catch_up(tracker, source, inst->origin, offset);
      if (!is_move(inst)) note_operands(tracker, inst, false);
      settle(tracker, offset);
    }
    if (has_line) {
      /* A caller's frame is looked up at the call's last byte, and an epilogue undoes the frame bit by bit. */
      uint32_t inside = offset_of_line(code, line++) + 1;
      offset = offset_of_line(code, line);
      if (inst->opcode == MIR_RETURN || inst->opcode == MIR_TAIL_CALL) offset = MIN(offset, inside);
      if (mir_is_call(inst)) {
        clobber(tracker, inst->call->clobbers);
        settle(tracker, MIN(offset, inside));
      }
    }
    if (is_move(inst)) {
      run_move(tracker, inst);
    } else {
      clobber(tracker, registers_written(inst));
      note_operands(tracker, inst, true);
    }
  }
  settle(tracker, offset);
  leave_block(tracker, id, offset);
}

/* ---- Preparation ---- */

static void find_first_lines(Tracker *tracker) {
  const MachineCode *code = tracker->code;
  uint32_t count = tracker->function->blocks.count;
  tracker->first_line = memset(ARENA_ARRAY(tracker->arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
  for (uint32_t i = 0; i < code->lines.count; i++) {
    const CodeLine *line = &code->lines.items[i]; /* Those before a block's own offset are of copies of it. */
    if (tracker->first_line[line->block] == NOWHERE && line->offset >= code->block_offsets[line->block])
      tracker->first_line[line->block] = i;
  }
}

/* Passes may have removed the instruction that a record came before, but not reordered what is left. */
static IrValue find_anchor(const IrFunction *source, const DebugRecord *record, const DebugRecord *earlier,
                           IrValue earlier_anchor) {
  IrValue value =
      earlier && earlier->terminator == record->terminator ? MAX(earlier_anchor, record->before) : record->before;
  while (value <= record->terminator &&
         (ir_inst(source, value)->op == IR_NOP || ir_inst(source, value)->block == IR_NO_BLOCK))
    value++;
  return value;
}

static void queue_assignments(Tracker *tracker, uint32_t count) {
  const IrFunction *source = tracker->source;
  const MirFunction *function = tracker->function;
  Arena *arena = tracker->arena;
  tracker->positions = ARENA_ZEROED(arena, uint32_t, source->insts.count);
  for (uint32_t block = 0, position = 0; block < source->blocks.count; block++)
    IR_FOR_EACH_INST (value, source, block) tracker->positions[value] = ++position;
  Span *ranks = ARENA_ZEROED(arena, Span, source->blocks.count); /* Of the machine blocks that each became. */
  VEC_FOR_EACH (id, &function->order) {
    IrBlockId block = source_block(tracker, *id);
    uint32_t rank = mir_block(function, *id)->rank;
    if (block != IR_NO_BLOCK) ranks[block] = (Span){ranks[block].end ? ranks[block].begin : rank, rank + 1};
  }
  uint32_t queued = 0;
  IrBlockId *blocks = ARENA_ARRAY(arena, IrBlockId, count);

  tracker->pending = ARENA_ARRAY(arena, uint64_t, count);
  for (uint32_t i = 0, anchor = 0; i < count; i++) {
    const Assignment *assignment = &tracker->assignments[i];
    anchor = find_anchor(source, assignment->record, i ? assignment[-1].record : NULL, anchor);
    blocks[i] = anchor <= assignment->record->terminator ? ir_inst(source, anchor)->block : IR_NO_BLOCK;
    if (blocks[i] == IR_NO_BLOCK || !tracker->positions[anchor] || !ranks[blocks[i]].end) {
      bitset_add(tracker->is_doubtful, assignment->variable);
      continue;
    }
    tracker->pending[queued++] = sort_word(tracker->positions[anchor], i);
    VEC_PUSH(arena, &tracker->variable_changes, sort_word(assignment->variable, ranks[blocks[i]].begin));
    VEC_PUSH(arena, &tracker->variable_changes, sort_word(assignment->variable, ranks[blocks[i]].end - 1));
    if (assignment->vreg) bitset_add(tracker->is_followed, assignment->vreg);
  }
  sort_words(arena, tracker->pending, queued);
  sort_words(arena, tracker->variable_changes.items, tracker->variable_changes.count);
  tracker->next_pending = ARENA_ZEROED(arena, uint32_t, source->blocks.count);
  tracker->end_pending = ARENA_ZEROED(arena, uint32_t, source->blocks.count);
  for (uint32_t i = 0; i < queued; i++) {
    IrBlockId block = blocks[(uint32_t)tracker->pending[i]];
    if (!tracker->end_pending[block]) tracker->next_pending[block] = i;
    tracker->end_pending[block] = i + 1;
  }
}

/* Notes what each block of a loop writes, and the last block that names each value. */
static void survey_places(Tracker *tracker) {
  const MirFunction *function = tracker->function;
  tracker->last_ranks = ARENA_ZEROED(tracker->arena, uint32_t, function->vregs.count);
  VEC_FOR_EACH (block, &function->blocks) {
    RegisterSet written = 0;
    MIR_FOR_EACH_INST (inst, block) {
      for (uint32_t i = 0; i < inst->operand_count; i++) {
        uint32_t *last = &tracker->last_ranks[inst->operands[i].vreg];
        *last = MAX(*last, block->rank);
      }
      if (!function->has_loops) continue;
      written |= registers_written(inst);
      if (inst->opcode == MIR_SPILL)
        VEC_PUSH(tracker->arena, &tracker->place_changes, sort_word(REGISTER_LIMIT + inst->index, block->rank));
    }
    FOR_EACH_BIT (reg, written)
      VEC_PUSH(tracker->arena, &tracker->place_changes, sort_word((uint32_t)reg, block->rank));
  }
  sort_words(tracker->arena, tracker->place_changes.items, tracker->place_changes.count);
}

/* The blocks that were added on the edges from one. */
static void run_edges(Tracker *tracker, MirBlockId from) {
  const MirFunction *function = tracker->function;
  VEC_FOR_EACH (successor, &mir_block(function, from)->successors) {
    for (MirBlockId id = *successor; id >= function->dag->blocks.count && !tracker->exits[id].is_known;) {
      run_block(tracker, id);
      if (mir_block(function, id)->successors.count) id = mir_block(function, id)->successors.items[0];
    }
  }
}

IntervalVec track_assignments(const MachineCode *code, const Assignment *assignments, uint32_t count,
                              uint32_t variable_count, Arena *scratch) {
  const MirFunction *function = code->function;
  Tracker tracker = {.code = code,
                     .function = function,
                     .source = function->dag->source,
                     .arena = scratch,
                     .assignments = assignments};
  tracker.is_followed = bitset_new(scratch, function->vregs.count);
  tracker.is_doubtful = bitset_new(scratch, variable_count);
  tracker.exits = ARENA_ZEROED(scratch, State, function->blocks.count);
  tracker.last_interval = ARENA_ZEROED(scratch, uint32_t, count);
  VEC_RESERVE(scratch, &tracker.state.holdings, MAX_HOLDINGS);
  VEC_RESERVE(scratch, &tracker.state.bindings, MAX_BINDINGS);
  find_first_lines(&tracker);
  queue_assignments(&tracker, count);
  survey_places(&tracker);
  VEC_FOR_EACH (id, &function->order) {
    run_block(&tracker, *id);
    run_edges(&tracker, *id);
  }
  return tracker.intervals;
}
