#include "debug/track.h"

#include "debug/agenda.h"
#include "support/bitset.h"

enum { MAX_BINDINGS = 96, MAX_HOLDINGS = 128 };

#define FIXED (MIR_NO_PLACE - 1) /* The place of a value that needs none. */

typedef struct Holding {
  MirPlace place;
  Vreg vreg;
} Holding;

/* An assignment that is in force, and the place that has had its value `since` an offset. */
typedef struct Binding {
  uint32_t assignment, variable;
  Vreg vreg;
  MirPlace place;
  uint32_t since;
  uint32_t last_rank; /* Of its variable's scope, */
  Span bounds;        /* and from the first byte of that to the last. */
} Binding;

typedef struct State {
  Holding *holdings; /* NULL if the state is not yet known. */
  Binding *bindings;
  uint32_t holding_count, binding_count;
} State;

/* A set of values, which may seem to have others too. */
typedef uint64_t ValueFilter;

typedef struct Tracker {
  const MachineCode *code;
  const MirFunction *function;
  const DebugFunction *debug;
  const CodeSurvey *survey;
  Arena *arena;
  const Assignment *assignments;
  Agenda agenda;
  uint32_t *wanted_until; /* By virtual register: the rank after the last block that assigns it; 0 if none does. */
  uint32_t *first_line;   /* By block: where its own code starts among the lines, or UINT32_MAX. */
  MirBlockId *live_in;    /* By reference, if there are statepoints: the block at hand plus 1, while it is live. */

  State state, *exits;
  RegisterSet occupied;    /* At least the registers that have holdings. */
  ValueFilter bound;       /* At least the values that have bindings. */
  ValueFilter moved;       /* The values whose bindings may have the wrong place. */
  bool is_emitted;         /* The block at hand has code. */
  bool *was_bound;         /* By variable: some state has had it. */
  uint32_t *last_interval; /* By assignment, plus 1. */
  IntervalVec intervals;
} Tracker;

static ValueFilter filter_of(Vreg vreg) { return BIT(vreg % 64); }

static void note_move(Tracker *tracker, Vreg vreg) { tracker->moved |= tracker->bound & filter_of(vreg); }

/* `kind` is `holding` or `binding`: it names both the list and the pointer to each item. */
#define FOR_EACH_OF(kind, state)                                                                                       \
  for (__typeof__((state)->kind##s + 0) kind = (state)->kind##s, kind##_end = kind + (state)->kind##_count;            \
       kind != kind##_end; kind++)

/* The order of what is left may change. */
#define REMOVE_IF(kind, state, condition, farewell)                                                                    \
  for (__typeof__((state)->kind##s + 0) kind = (state)->kind##s + (state)->kind##_count; kind != (state)->kind##s;) {  \
    kind--;                                                                                                            \
    if (!(condition)) continue;                                                                                        \
    farewell;                                                                                                          \
    *kind = (state)->kind##s[--(state)->kind##_count];                                                                 \
  }
#define REMOVE_HOLDINGS(tracker, condition)                                                                            \
  REMOVE_IF(holding, &(tracker)->state, condition, note_move(tracker, holding->vreg))
#define REMOVE_BINDINGS(tracker, condition) REMOVE_IF(binding, &(tracker)->state, condition, (void)0)

/* ---- Intervals ---- */

static inline void end_interval(Tracker *tracker, Binding *binding, uint32_t offset) {
  Span span = {binding->since, offset};
  binding->since = offset;
  if (binding->place == MIR_NO_PLACE || MAX(span.begin, binding->bounds.begin) >= MIN(span.end, binding->bounds.end) ||
      !tracker->is_emitted)
    return;
  uint32_t *last = &tracker->last_interval[binding->assignment];
  Interval *previous = *last ? &tracker->intervals.items[*last - 1] : NULL;
  if (previous && previous->span.end == span.begin && previous->place == binding->place) {
    previous->span.end = span.end;
    return;
  }
  VEC_PUSH(tracker->arena, &tracker->intervals, (Interval){span, binding->assignment, binding->place});
  *last = tracker->intervals.count;
}

/* A value stays where it is if it can, and otherwise takes the place that is likely to last: a slot before a register.
 */
static inline MirPlace choose_place(const State *state, Vreg vreg, MirPlace current) {
  MirPlace place = MIR_NO_PLACE;
  FOR_EACH_OF (holding, state) {
    if (holding->vreg != vreg) continue;
    if (holding->place == current) return current;
    if (place == MIR_NO_PLACE || holding->place > place) place = holding->place;
  }
  return place;
}

/* Gives each binding the place that it has from `offset` on. */
static void settle(Tracker *tracker, uint32_t offset) {
  ValueFilter moved = tracker->moved;
  tracker->moved = 0;
  FOR_EACH_OF (binding, &tracker->state) {
    if (!(moved & filter_of(binding->vreg)) || binding->place == FIXED) continue;
    MirPlace place = choose_place(&tracker->state, binding->vreg, binding->place);
    if (place == binding->place) continue;
    end_interval(tracker, binding, offset);
    binding->place = place;
  }
}

/* ---- Values ---- */

static bool has_holding(const State *state, Holding wanted) {
  FOR_EACH_OF (holding, state)
    if (holding->place == wanted.place && holding->vreg == wanted.vreg) return true;
  return false;
}

static void add_holding(Tracker *tracker, MirPlace place, Vreg vreg) {
  State *state = &tracker->state;
  if (state->holding_count == MAX_HOLDINGS) return;
  state->holdings[state->holding_count++] = (Holding){place, vreg};
  if (place < REGISTER_LIMIT) tracker->occupied |= BIT(place);
  note_move(tracker, vreg);
}

static inline void clobber(Tracker *tracker, RegisterSet registers) {
  if (!(tracker->occupied & registers)) return;
  tracker->occupied &= ~registers;
  REMOVE_HOLDINGS(tracker, holding->place < REGISTER_LIMIT && (registers & BIT(holding->place)))
}

static void copy(Tracker *tracker, MirPlace to, MirPlace from) {
  if (to < REGISTER_LIMIT) {
    clobber(tracker, BIT(to));
  } else {
    REMOVE_HOLDINGS(tracker, holding->place == to)
  }
  if (from < REGISTER_LIMIT && !(tracker->occupied & BIT(from))) return;
  FOR_EACH_OF (holding, &tracker->state)
    if (holding->place == from) add_holding(tracker, to, holding->vreg);
}

static void swap(Tracker *tracker, MirPlace first, MirPlace second) {
  FOR_EACH_OF (holding, &tracker->state) {
    if (holding->place != first && holding->place != second) continue;
    holding->place ^= first ^ second;
    note_move(tracker, holding->vreg);
  }
  tracker->occupied |= BIT(first) | BIT(second);
}

static void run_move(Tracker *tracker, const MirInst *inst, uint32_t offset) {
  if (tracker->moved) settle(tracker, offset);
  MirPlace first = inst->operands[0].reg, slot = mir_slot_place(inst->index);
  if (inst->opcode == MIR_SPILL) copy(tracker, slot, first);
  if (inst->opcode == MIR_RELOAD) copy(tracker, first, slot);
  if (inst->opcode == MIR_MOVE) copy(tracker, first, inst->operands[1].reg);
  if (inst->opcode == MIR_SWAP) swap(tracker, first, inst->operands[1].reg);
}

/* An operand shows where its value is. */
static void note_operand(Tracker *tracker, const MirOperand *operand) {
  MirPlace place = operand->reg;
  if (place >= REGISTER_LIMIT) {
    const VregInfo *info = mir_vreg(tracker->function, operand->vreg);
    if ((info->flags & VREG_CONSTANT) || !info->slot) return;
    place = mir_slot_place(info->slot);
  }
  if (!has_holding(&tracker->state, (Holding){place, operand->vreg})) add_holding(tracker, place, operand->vreg);
}

/* ---- References ---- */

static bool is_root(const Tracker *tracker, const MirSite *site, MirBlockId id, Holding holding) {
  if (tracker->live_in[holding.vreg] != id + 1) return false;
  bool is_in_slot = holding.place == mir_slot_place(mir_vreg(tracker->function, holding.vreg)->slot);
  VEC_FOR_EACH (root, &site->register_roots)
    if (root->vreg == holding.vreg) return holding.place == root->reg || (is_in_slot && root->is_in_slot);
  return is_in_slot;
}

/* A collector updates only the roots, so that any other copy of a reference points at nothing after a statepoint. */
static void follow_references(Tracker *tracker, MirBlockId id, const MirInst *inst) {
  const MirOperand *end = inst->operands + inst->operand_count;
  for (const MirOperand *operand = inst->operands; operand != end; operand++)
    if (!mir_is_def(operand) && operand->is_last && inst->opcode != MIR_PHI) tracker->live_in[operand->vreg] = 0;
  if (mir_is_statepoint(inst))
    REMOVE_HOLDINGS(tracker, (mir_vreg(tracker->function, holding->vreg)->flags & (VREG_REFERENCE | VREG_CONSTANT)) ==
                                     VREG_REFERENCE &&
                                 !is_root(tracker, mir_site(inst), id, *holding))
  for (const MirOperand *operand = inst->operands; operand != end; operand++)
    if (mir_is_def(operand)) tracker->live_in[operand->vreg] = operand->is_last ? 0 : id + 1;
}

/* ---- Variables ---- */

static bool overlap(Fragment a, Fragment b) {
  return !a.bits || !b.bits || (a.first_bit < b.first_bit + b.bits && b.first_bit < a.first_bit + a.bits);
}

static void assign(Tracker *tracker, const Event *event, uint32_t offset) {
  const Assignment *assignment = &tracker->assignments[event->assignment];
  State *state = &tracker->state;
  uint32_t variable = assignment->variable;
  if (!assignment->operand && tracker->was_bound[variable])
    REMOVE_IF(binding, state,
              binding->variable == variable &&
                  overlap(tracker->assignments[binding->assignment].fragment, assignment->fragment),
              end_interval(tracker, binding, offset))
  if ((!assignment->vreg && !assignment->is_fixed) || event->is_lost) return;
  if (bitset_has(tracker->agenda.is_doubtful, variable)) return;
  Binding *binding = &state->bindings[state->binding_count];
  if (state->binding_count == MAX_BINDINGS)
    end_interval(tracker, binding = &state->bindings[event->assignment % MAX_BINDINGS], offset);
  else
    state->binding_count++;
  MirPlace place = assignment->is_fixed ? FIXED : choose_place(state, assignment->vreg, MIR_NO_PLACE);
  const Scope *scope = &tracker->debug->scopes.items[tracker->debug->variables.items[variable].scope];
  *binding =
      (Binding){event->assignment, variable, assignment->vreg, place, offset, scope->last_rank, scope_bounds(scope)};
  tracker->was_bound[variable] = true;
  tracker->bound |= filter_of(assignment->vreg);
}

static uint32_t next_position(const Tracker *tracker, const AgendaBlock *block) {
  return block->next_event < block->end_event ? tracker->agenda.events.items[block->next_event].position : UINT32_MAX;
}

/* Applies the assignments of a block that come before a position. Returns that of the next. */
static uint32_t catch_up(Tracker *tracker, AgendaBlock *block, uint32_t position, uint32_t offset) {
  while (next_position(tracker, block) <= position)
    assign(tracker, &tracker->agenda.events.items[block->next_event++], offset);
  return next_position(tracker, block);
}

/* ---- Blocks ---- */

/* Copies of a block have assignments of their own, which may say the same. */
static bool are_alike(const Assignment *a, const Assignment *b) {
  return a->operand_count == 1 && b->operand_count == 1 && a->formula == b->formula &&
         a->is_declaration == b->is_declaration && a->fragment.first_bit == b->fragment.first_bit &&
         a->fragment.bits == b->fragment.bits && memcmp(&a->where, &b->where, sizeof a->where) == 0;
}

static bool has_binding(const Tracker *tracker, const State *state, const Binding *wanted) {
  FOR_EACH_OF (binding, state)
    if (binding->variable == wanted->variable && binding->vreg == wanted->vreg &&
        (binding->assignment == wanted->assignment ||
         are_alike(&tracker->assignments[binding->assignment], &tracker->assignments[wanted->assignment])))
      return true;
  return false;
}

/* Leaves out the variables whose scopes are over, and the values that no variable has or will have. One that has no
 * place may get one when it is next named. */
static void inherit(Tracker *tracker, const State *exit, uint32_t rank, uint32_t offset) {
  Binding *kept = tracker->state.bindings;
  ValueFilter bound = 0;
  FOR_EACH_OF (binding, exit) {
    if (binding->last_rank < rank) continue;
    if (binding->place == MIR_NO_PLACE && tracker->survey->named_until[binding->vreg] <= rank) continue;
    bound |= filter_of(binding->vreg);
    *kept = *binding;
    kept++->since = offset;
  }
  tracker->bound = bound;
  tracker->state.binding_count = (uint32_t)(kept - tracker->state.bindings);
  FOR_EACH_OF (holding, exit)
    if ((bound & filter_of(holding->vreg)) || tracker->wanted_until[holding->vreg] > rank) {
      tracker->state.holdings[tracker->state.holding_count++] = *holding;
      if (holding->place < REGISTER_LIMIT) tracker->occupied |= BIT(holding->place);
    }
}

/* No instruction names an argument that is never used, but it is in its register all the same. */
static void find_unused_arguments(Tracker *tracker) {
  const Dag *dag = tracker->function->dag;
  VEC_FOR_EACH (event, &tracker->agenda.events) {
    Vreg vreg = tracker->assignments[event->assignment].vreg;
    if (!vreg || tracker->survey->named_until[vreg] || dag->info[vreg].block) continue;
    Holding holding = {dag_node(dag, vreg)->a, vreg};
    if (holding.place < REGISTER_LIMIT && !has_holding(&tracker->state, holding))
      add_holding(tracker, holding.place, vreg);
  }
}

static void enter_block(Tracker *tracker, const MirBlock *block, uint32_t offset) {
  State *state = &tracker->state;
  bool is_first = true, is_header = false, is_irreducible = false;
  state->holding_count = state->binding_count = 0;
  tracker->occupied = 0;
  VEC_FOR_EACH (predecessor, &block->predecessors) {
    const State *exit = &tracker->exits[*predecessor];
    if (!exit->holdings) {
      *(mir_loop_contains(block, mir_block(tracker->function, *predecessor)) ? &is_header : &is_irreducible) = true;
    } else if (is_first) {
      inherit(tracker, exit, block->rank, offset);
      is_first = false;
    } else {
      REMOVE_HOLDINGS(tracker, !has_holding(exit, *holding))
      REMOVE_BINDINGS(tracker, !has_binding(tracker, exit, binding))
    }
  }
  if (is_irreducible) state->holding_count = state->binding_count = 0;
  if (!is_header) return;
  REMOVE_HOLDINGS(tracker, survey_changes_in_loop(tracker->survey, holding->place, block))
  REMOVE_BINDINGS(tracker, agenda_changes_in_loop(&tracker->agenda, binding->variable, block))
}

static void leave_block(Tracker *tracker, MirBlockId id, uint32_t offset) {
  State *state = &tracker->state, *exit = &tracker->exits[id];
  if (tracker->moved) settle(tracker, offset);
  FOR_EACH_OF (binding, state) end_interval(tracker, binding, offset);
  *exit = *state;
  exit->holdings = arena_copy(tracker->arena, state->holdings, state->holding_count * sizeof(Holding));
  exit->bindings = arena_copy(tracker->arena, state->bindings, state->binding_count * sizeof(Binding));
}

/* Runs an instruction that is no move, and that starts at `offset`. */
static inline void run_inst(Tracker *tracker, MirBlockId id, const MirInst *inst, uint32_t offset, uint32_t inside) {
  const MirOperand *end = inst->operands + inst->operand_count;
  RegisterSet written = 0;
  bool has_results = false;
  for (const MirOperand *operand = inst->operands; operand != end; operand++) {
    bool is_wanted = tracker->wanted_until[operand->vreg];
    if (mir_is_def(operand)) {
      if (operand->reg < REGISTER_LIMIT) written |= BIT(operand->reg);
      has_results |= is_wanted;
    } else if (is_wanted && inst->opcode != MIR_PHI) {
      note_operand(tracker, operand);
    }
  }
  if (tracker->moved && inst->opcode != MIR_PHI) settle(tracker, offset);
  if (UNLIKELY(tracker->live_in)) follow_references(tracker, id, inst);
  if (mir_is_call(inst)) { /* A caller's frame is looked up at the call's last byte. */
    clobber(tracker, inst->call->clobbers);
    if (tracker->moved) settle(tracker, inside);
  }
  if (survey_writes_results(inst)) clobber(tracker, written);
  for (const MirOperand *operand = inst->operands; has_results && operand != end; operand++)
    if (mir_is_def(operand) && tracker->wanted_until[operand->vreg]) note_operand(tracker, operand);
}

/* The offsets of the instruction at hand. */
typedef struct Stride {
  const CodeLine *next_line, *end;
  uint32_t start, inside, after; /* `inside` is its second byte, if it has one. */
} Stride;

static inline void stride_to(Stride *stride, const MachineCode *code, const MirInst *inst) {
  stride->start = stride->inside = stride->after;
  if (stride->next_line == stride->end || stride->next_line->inst != inst) return; /* It has no code. */
  uint32_t second = stride->next_line->offset + 1;
  stride->after = ++stride->next_line != stride->end ? stride->next_line->offset : (uint32_t)code->bytes.size;
  stride->inside = MIN(second, stride->after);
  /* An epilogue undoes the frame bit by bit. */
  if (inst->opcode == MIR_RETURN || inst->opcode == MIR_TAIL_CALL) stride->after = stride->inside;
}

static void run_block(Tracker *tracker, MirBlockId id) {
  const MachineCode *code = tracker->code;
  const MirBlock *block = mir_block(tracker->function, id);
  Stride stride = {.end = code->lines.items + code->lines.count};
  tracker->is_emitted = tracker->first_line[id] != UINT32_MAX;
  stride.next_line = tracker->is_emitted ? &code->lines.items[tracker->first_line[id]] : stride.end;
  stride.after = id && tracker->is_emitted ? stride.next_line->offset : 0;
  enter_block(tracker, block, stride.after);
  if (!id) find_unused_arguments(tracker);
  if (tracker->live_in)
    VEC_FOR_EACH (reference, &block->live_references) tracker->live_in[*reference] = id + 1;

  /* What comes before a block's first instruction holds from its first byte. So parameters show in the prologue. */
  IrBlockId source = agenda_source_block(tracker->function, id);
  AgendaBlock *events = source == IR_NO_BLOCK ? &(AgendaBlock){0} : &tracker->agenda.blocks[source];
  uint32_t due = catch_up(tracker, events, events->first_position, stride.after);
  MIR_FOR_EACH_INST (inst, block) {
    stride_to(&stride, code, inst);
    uint32_t position = tracker->agenda.positions[inst->origin]; /* It may have been moved here from another block. */
    if (position >= due && position <= events->last_position && inst->opcode != MIR_PHI)
      due = catch_up(tracker, events, position, stride.start);
    if (mir_is_move(inst))
      run_move(tracker, inst, stride.start);
    else
      run_inst(tracker, id, inst, stride.start, stride.inside);
  }
  leave_block(tracker, id, stride.after);
}

/* The blocks that were added on the edges from one. */
static void run_edges(Tracker *tracker, MirBlockId from) {
  const MirFunction *function = tracker->function;
  VEC_FOR_EACH (successor, &mir_block(function, from)->successors) {
    for (MirBlockId id = *successor; id >= function->dag->blocks.count && !tracker->exits[id].holdings;) {
      run_block(tracker, id);
      if (mir_block(function, id)->successors.count) id = mir_block(function, id)->successors.items[0];
    }
  }
}

static void find_first_lines(Tracker *tracker) {
  const MachineCode *code = tracker->code;
  uint32_t count = tracker->function->blocks.count;
  tracker->first_line = memset(ARENA_ARRAY(tracker->arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
  for (uint32_t i = code->lines.count; i--;) {
    const CodeLine *line = &code->lines.items[i]; /* Those before a block's own offset are of copies of it. */
    if (line->offset >= code->block_offsets[line->block]) tracker->first_line[line->block] = i;
  }
}

IntervalVec track_assignments(const Condenser *condenser, const CodeSurvey *survey, const AssignmentVec *assignments) {
  const MirFunction *function = condenser->code->function;
  Arena *arena = condenser->scratch;
  Tracker tracker = {
      .code = condenser->code,
      .function = function,
      .debug = condenser->function,
      .survey = survey,
      .arena = arena,
      .assignments = assignments->items,
      .agenda = agenda_make(condenser, assignments),
      .wanted_until = ARENA_ZEROED(arena, uint32_t, function->vregs.count),
      .state = {ARENA_ARRAY(arena, Holding, MAX_HOLDINGS), ARENA_ARRAY(arena, Binding, MAX_BINDINGS), 0, 0},
      .exits = ARENA_ZEROED(arena, State, function->blocks.count),
      .was_bound = ARENA_ZEROED(arena, bool, condenser->function->variables.count),
      .last_interval = ARENA_ZEROED(arena, uint32_t, assignments->count)};
  VEC_RESERVE(arena, &tracker.intervals, 3 * (uint64_t)assignments->count);
  VEC_FOR_EACH (event, &tracker.agenda.events) {
    uint32_t *until = &tracker.wanted_until[assignments->items[event->assignment].vreg];
    *until = MAX(*until, event->ranks.end);
  }
  tracker.wanted_until[0] = 0;
  if (function->has_statepoints) tracker.live_in = ARENA_ZEROED(arena, MirBlockId, function->vregs.count);
  find_first_lines(&tracker);
  VEC_FOR_EACH (id, &function->order) {
    run_block(&tracker, *id);
    run_edges(&tracker, *id);
  }
  return tracker.intervals;
}
