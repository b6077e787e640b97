/* Finds what must outlast a suspension.
 *
 * A value must if it is live at an entrance, and so must a local whose every access can be seen. Any other local must
 * if the coroutine may suspend during its lifetime, or where that is not marked, after its address has been given away.
 */
#include "ir/debug.h"
#include "lower/coroutines/splitter.h"
#include "support/pairs.h"

enum { STEPS_PER_INSTRUCTION = 64, LOADS_PER_INSTRUCTION = 4, FREE_STEPS = 1 << 16 };

typedef enum EventKind {
  READ = 1 << 0,
  WRITTEN_IN_PART = 1 << 1,
  OVERWRITTEN = 1 << 2,
  GIVEN_AWAY = 1 << 3,
  STARTED = 1 << 4,
  ENDED = 1 << 5,
} EventKind;

typedef struct Event {
  IrBlockId block;
  EventKind kind;
} Event;

typedef VEC(Event) EventVec;

/* What is done with a local. */
typedef struct History {
  EventVec events; /* Those of a block are together, and in order. */
  unsigned kinds;
  bool is_merged; /* Its address goes into a phi or a select. */
  bool has_references;
} History;

/* A pointer that is computed from a local's address. */
typedef struct Origin {
  uint32_t local; /* Its index plus 1, or 0. */
  bool is_constant;
  int64_t offset;
} Origin;

typedef struct Finder {
  Splitter *splitter;
  IrFunction *function;
  Arena *scratch;
  Flow flow;
  const FlowEdges *resumed_predecessors; /* Without the edges that only the ramp takes. */
  bool *is_exit, *is_entrance;
  Origin *origins;
  History *histories;

  uint32_t walk, *visited, *stops; /* For each block, the last walk that reached it, and that it ends. */
  IndexVec pending, found;
  int64_t steps_left;
} Finder;

/* ---- Walks ---- */

static bool is_only_ramps(const Finder *finder, IrBlockId block, uint32_t way) {
  const IrFunction *function = finder->function;
  const IrInst *branch = ir_inst(function, ir_block(function, block)->last);
  if (branch->op != IR_BR || !branch->operand_count) return false;
  bool is_negated;
  return split_condition(function, branch, &is_negated) == finder->splitter->is_ramp && way == is_negated;
}

static void prepare_walks(Finder *finder) {
  Arena *scratch = finder->scratch;
  uint32_t count = finder->flow.node_count;
  FlowEdgeList backwards = {0};
  for (IrBlockId block = 0; block < count; block++)
    for (uint32_t i = 0; i < finder->flow.successors[block].count; i++)
      if (!is_only_ramps(finder, block, i))
        VEC_PUSH(scratch, &backwards, (FlowEdge){finder->flow.successors[block].nodes[i], block});
  finder->resumed_predecessors = flow_group_edges(&backwards, count, scratch);
  finder->is_exit = ARENA_ZEROED(scratch, bool, count);
  finder->is_entrance = ARENA_ZEROED(scratch, bool, count);
  VEC_FOR_EACH (suspension, &finder->splitter->suspensions)
    finder->is_exit[suspension->exit] = finder->is_entrance[suspension->entrance] = true;
  finder->visited = ARENA_ZEROED(scratch, uint32_t, count);
  finder->stops = ARENA_ZEROED(scratch, uint32_t, count);
  finder->steps_left = FREE_STEPS + STEPS_PER_INSTRUCTION * (int64_t)finder->function->insts.count;
}

static void begin_walk(Finder *finder) {
  finder->walk++;
  finder->pending.count = finder->found.count = 0;
}

static void visit(Finder *finder, IrBlockId block) {
  if (finder->visited[block] != finder->walk) VEC_PUSH(finder->scratch, &finder->pending, block);
  finder->visited[block] = finder->walk;
}

/* Lists in `found` the entrances that lead to the visited blocks, or the exits that they lead to, with no stop between.
 * Returns false if it cannot afford to. */
static bool finish_walk(Finder *finder, bool is_backward) {
  const FlowEdges *edges = is_backward ? finder->resumed_predecessors : finder->flow.successors;
  while (finder->pending.count) {
    IrBlockId block = VEC_POP(&finder->pending);
    if ((is_backward ? finder->is_entrance : finder->is_exit)[block]) {
      VEC_PUSH(finder->scratch, &finder->found, block);
      continue;
    }
    if ((finder->steps_left -= edges[block].count) < 0) return false;
    for (uint32_t i = 0; i < edges[block].count; i++)
      if (finder->stops[edges[block].nodes[i]] != finder->walk) visit(finder, edges[block].nodes[i]);
  }
  return true;
}

/* Whether a suspension may come after one of some events, or before one, with none of the `ending` kinds between. */
static bool meets_suspension(Finder *finder, const EventVec *events, unsigned starting, unsigned ending,
                             bool is_backward) {
  begin_walk(finder);
  for (uint32_t i = 0; i < events->count; i++) {
    const Event *event = &events->items[is_backward ? i : events->count - 1 - i];
    if (event->kind & starting && finder->stops[event->block] != finder->walk) visit(finder, event->block);
    if (event->kind & ending) finder->stops[event->block] = finder->walk;
  }
  return !finish_walk(finder, is_backward) || finder->found.count;
}

/* ---- Locals ---- */

static void add_local(Finder *finder, IrValue address, const IrType *type, uint64_t count, uint32_t alignment) {
  Splitter *splitter = finder->splitter;
  uint64_t size = count && type->size > UINT32_MAX / count ? UINT32_MAX : type->size * count;
  VEC_PUSH(finder->scratch, &splitter->locals,
           (Local){address, size, alignment, .is_in_frame = address == splitter->promise});
  finder->origins[address] = (Origin){splitter->locals.count, true, 0};
}

static const IrAttributes *argument_attributes(const IrFunction *function, IrValue argument) {
  return ir_parameter_attributes(&function->global->signature, argument - 1);
}

static void find_origins(Finder *finder) {
  const IrFunction *function = finder->function;
  Origin *origins = finder->origins = ARENA_ZEROED(finder->scratch, Origin, function->insts.count);
  for (IrValue argument = 1; argument <= function->global->signature.type->count; argument++) {
    const IrAttributes *attributes = argument_attributes(function, argument);
    if (ir_has(attributes, IR_BYVAL))
      add_local(finder, argument, attributes->type, 1, MAX(attributes->alignment, attributes->type->alignment));
  }
  for (uint32_t rank = 0; rank < finder->splitter->unwired.reachable_count; rank++)
    IR_FOR_EACH_INST (value, function, finder->splitter->unwired.order[rank]) {
      const IrInst *inst = ir_inst(function, value);
      uint64_t count = UINT64_MAX;
      if (inst->op == IR_ALLOCA) {
        ir_match_bits(function, inst->operands[0], &count);
        add_local(finder, value, inst->element_type, count, 1U << inst->log_alignment);
      } else if ((inst->op == IR_GEP || inst->op == IR_BITCAST) && inst->type->kind == IR_TYPE_POINTER) {
        int64_t bytes = 0;
        origins[value] = origins[inst->operands[0]];
        origins[value].is_constant &= inst->op == IR_BITCAST || ir_match_offset(function, inst, &bytes);
        origins[value].offset = (int64_t)((uint64_t)origins[value].offset + (uint64_t)bytes);
      }
    }
}

static EventKind event_of(const Finder *finder, const IrInst *inst, uint32_t index, History *history) {
  const IrFunction *function = finder->function;
  Origin origin = finder->origins[inst->operands[index]];
  IrIntrinsic intrinsic = ir_intrinsic_of(inst);
  if (intrinsic == IR_INTRINSIC_LIFETIME_START) return STARTED;
  if (intrinsic == IR_INTRINSIC_LIFETIME_END) return ENDED;
  if (ir_intrinsic_has(intrinsic, IR_IS_BULK_ACCESS)) return index == 1 ? WRITTEN_IN_PART : READ;
  if (ir_is_call(inst->op) && index && index <= inst->call->argument_count) {
    const IrAttributes *attributes = ir_parameter_attributes(&inst->call->signature, index - 1);
    history->has_references |= attributes && attributes->type && attributes->type->has_references;
  }
  history->is_merged |= inst->op == IR_PHI || inst->op == IR_SELECT;
  if (index || !ir_op_has(inst->op, IR_OP_ALIGNED)) return GIVEN_AWAY;
  const IrType *type = inst->op == IR_STORE ? ir_type_of(function, inst->operands[1]) : inst->type;
  history->has_references |= type->has_references;
  if (inst->op != IR_STORE) return READ;
  bool is_whole = origin.is_constant && ir_store_size(type) >= finder->splitter->locals.items[origin.local - 1].size;
  return is_whole ? OVERWRITTEN : WRITTEN_IN_PART;
}

static void note_uses(Finder *finder, IrValue user) {
  const IrInst *inst = ir_inst(finder->function, user);
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    uint32_t local = finder->origins[inst->operands[i]].local;
    if (!local) continue;
    IrBlockId block = ir_inst(finder->function, split_reader(finder->function, user, i))->block;
    History *history = &finder->histories[local - 1];
    EventKind kind = finder->origins[user].local == local ? 0 : event_of(finder, inst, i, history);
    if (!(kind & (STARTED | ENDED)))
      finder->splitter->locals.items[local - 1].is_used_early |= !split_has_frame(finder->splitter, block);
    history->kinds |= kind;
    if (kind) VEC_PUSH(finder->scratch, &history->events, (Event){block, kind});
  }
}

static void find_histories(Finder *finder) {
  const IrFunction *function = finder->function;
  History *histories = finder->histories = ARENA_ZEROED(finder->scratch, History, finder->splitter->locals.count + 1);
  for (uint32_t i = 0; i < finder->splitter->locals.count; i++) {
    IrValue address = finder->splitter->locals.items[i].address;
    const IrInst *inst = ir_inst(function, address);
    finder->splitter->locals.items[i].is_used_early = inst->op == IR_ARGUMENT;
    histories[i].has_references =
        (inst->op == IR_ARGUMENT ? argument_attributes(function, address)->type : inst->element_type)->has_references;
  }
  for (IrBlockId block = 0; block < function->blocks.count; block++)
    IR_FOR_EACH_INST (value, function, block) note_uses(finder, value);
}

/* A copy takes the references of one local to another. */
static void spread_references(Finder *finder) {
  const IrFunction *function = finder->function;
  FlowEdgeList copies = {0};
  VEC_FOR_EACH (inst, &function->insts) {
    if (!ir_intrinsic_has(ir_intrinsic_of(inst), IR_IS_BULK_ACCESS)) continue;
    uint32_t to = finder->origins[inst->operands[1]].local, from = finder->origins[inst->operands[2]].local;
    if (!to || !from) continue;
    VEC_PUSH(finder->scratch, &copies, (FlowEdge){from - 1, to - 1});
    VEC_PUSH(finder->scratch, &copies, (FlowEdge){to - 1, from - 1});
  }
  const FlowEdges *partners = flow_group_edges(&copies, finder->splitter->locals.count, finder->scratch);
  IndexVec pending = {0};
  for (uint32_t i = 0; i < finder->splitter->locals.count; i++)
    if (finder->histories[i].has_references) VEC_PUSH(finder->scratch, &pending, i);
  while (pending.count) {
    FlowEdges next = partners[VEC_POP(&pending)];
    for (uint32_t i = 0; i < next.count; i++) {
      if (!finder->histories[next.nodes[i]].has_references) VEC_PUSH(finder->scratch, &pending, next.nodes[i]);
      finder->histories[next.nodes[i]].has_references = true;
    }
  }
}

static bool has_fixed_size(const IrFunction *function, const IrInst *local) {
  uint64_t count;
  return local->op != IR_ALLOCA || ir_match_bits(function, local->operands[0], &count);
}

/* One whose size varies lasts until the stack is restored. */
static void end_at_restores(Finder *finder, History *history) {
  const IrFunction *function = finder->function;
  EventVec events = {0};
  uint32_t next = 0;
  finder->steps_left -= function->insts.count;
  for (IrBlockId block = 0; block < function->blocks.count && finder->steps_left > 0; block++) {
    for (; next < history->events.count && history->events.items[next].block <= block; next++)
      VEC_PUSH(finder->scratch, &events, history->events.items[next]);
    IR_FOR_EACH_INST (value, function, block)
      if (ir_intrinsic_of(ir_inst(function, value)) == IR_INTRINSIC_STACKRESTORE)
        VEC_PUSH(finder->scratch, &events, (Event){block, ENDED});
  }
  if (finder->steps_left > 0) history->events = events;
}

static bool outlasts_suspension(Finder *finder, const Local *local, History *history) {
  const IrInst *inst = ir_inst(finder->function, local->address);
  if (ir_attachment(inst, IR_MD_OUTSIDE_FRAME)) return false;
  if (!(history->kinds & GIVEN_AWAY))
    return meets_suspension(finder, &history->events, READ, OVERWRITTEN | STARTED | ENDED, true);
  if (history->is_merged)
    return meets_suspension(finder, &history->events, GIVEN_AWAY, 0, false) ||
           meets_suspension(finder, &history->events, READ | GIVEN_AWAY, 0, true);
  if (!has_fixed_size(finder->function, inst)) end_at_restores(finder, history);
  /* It has the same address in each of its lifetimes. */
  if (history->kinds & STARTED && meets_suspension(finder, &history->events, GIVEN_AWAY, 0, false) &&
      (meets_suspension(finder, &history->events, STARTED, 0, true) ||
       meets_suspension(finder, &history->events, STARTED, ENDED, false)))
    return true;
  /* Before its address is given away, it may have been written. */
  return meets_suspension(finder, &history->events, GIVEN_AWAY, ENDED, false) ||
         meets_suspension(finder, &history->events, READ | GIVEN_AWAY, OVERWRITTEN | STARTED | ENDED, true);
}

static void refuse_unfit_local(const Finder *finder, const Local *local, const History *history) {
  const IrFunction *function = finder->function;
  const IrInst *inst = ir_inst(function, local->address);
  if (history->has_references && function->global->strategy)
    split_reject(function, local->address,
                 "this holds a reference across a suspension, where no collector would find it\n"
                 "keep it in a root of your own, and keep a handle to that");
  if (!has_fixed_size(function, inst) || inst->flags & IR_HOLDS_ERROR || inst->type->address_space ||
      local->size >= INT32_MAX)
    split_reject(function, local->address,
                 "only a plain alloca, with a constant size under 2 GiB, can outlast a suspension");
}

/* ---- Values ---- */

/* Has each block compute the addresses that it needs from the local's own, so that none lives across a suspension. */
static void recompute_addresses(Finder *finder) {
  IrFunction *function = finder->function;
  PairMap made = {0}; /* For phis, by the address and the block that it comes from. */
  for (IrValue user = 1, count = function->insts.count; user < count; user++)
    for (uint32_t i = 0; i < ir_inst(function, user)->operand_count; i++) {
      IrValue address = ir_inst(function, user)->operands[i], reader = split_reader(function, user, i);
      Origin origin = finder->origins[address];
      IrBlockId block = ir_inst(function, reader)->block;
      if (!origin.local || !origin.is_constant || ir_inst(function, address)->block == block) continue;
      IrValue own = TABLE_ABSENT,
              *known = reader == user ? &own : pair_map_enter(&made, finder->scratch, address, block);
      if (*known == TABLE_ABSENT)
        *known = ir_insert_constant_offset(function, reader, finder->splitter->locals.items[origin.local - 1].address,
                                           origin.offset);
      ir_inst(function, user)->operands[i] = *known;
    }
}

static IrBlockId home_of(const Splitter *splitter, const IrInst *inst) {
  return inst->op == IR_ARGUMENT ? splitter->start : inst->block;
}

/* For each value, the blocks other than its own that read it. Those of the entry block are there in every part. */
static const FlowEdges *find_readers(const Finder *finder) {
  const IrFunction *function = finder->function;
  FlowEdgeList uses = {0};
  for (IrValue user = 1; user < function->insts.count; user++)
    for (uint32_t i = 0; i < ir_inst(function, user)->operand_count; i++) {
      IrValue value = ir_inst(function, user)->operands[i];
      IrBlockId home = home_of(finder->splitter, ir_inst(function, value)),
                block = ir_inst(function, split_reader(function, user, i))->block;
      if (home && home != IR_NO_BLOCK && home != block) VEC_PUSH(finder->scratch, &uses, (FlowEdge){value, block});
    }
  return flow_group_edges(&uses, function->insts.count, finder->scratch);
}

static void refuse_unfit_value(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  if (inst->type->has_references && function->global->strategy)
    split_reject(function, value,
                 "this reference lives across a suspension, where no collector would find it\n"
                 "keep it in a root of your own, and keep a handle to that");
  if (!inst->type->is_sized || ir_intrinsic_of(inst) == IR_INTRINSIC_STACKSAVE)
    split_reject(function, value, "this value cannot live across a suspension");
}

/* Returns whether it needs no place of its own. */
static bool follow_local(Finder *finder, IrValue value, Origin origin) {
  IrFunction *function = finder->function;
  Local *local = &finder->splitter->locals.items[origin.local - 1];
  const IrInst *inst = ir_inst(function, value);
  if (value != local->address) {
    if (!split_has_frame(finder->splitter, inst->block))
      split_reject(function, value, "an address that is computed before llvm.coro.begin cannot outlast a suspension");
    local->is_in_frame = true;
    return false;
  }
  if (inst->op == IR_ALLOCA && has_fixed_size(function, inst))
    ir_move_before(function, ir_block(function, 0)->first, value);
  else
    local->is_in_frame = true;
  return true;
}

static void find_spills(Finder *finder, uint32_t origin_count) {
  Splitter *splitter = finder->splitter;
  IrFunction *function = finder->function;
  const FlowEdges *readers = find_readers(finder);
  int64_t loads_left = FREE_STEPS + LOADS_PER_INSTRUCTION * (int64_t)function->insts.count;
  for (IrValue value = 1; value < function->insts.count; value++) {
    if (!readers[value].count) continue;
    begin_walk(finder);
    finder->stops[home_of(splitter, ir_inst(function, value))] = finder->walk;
    for (uint32_t i = 0; i < readers[value].count; i++) visit(finder, readers[value].nodes[i]);
    bool is_known = finish_walk(finder, true);
    if (is_known && !finder->found.count) continue;
    if (value < origin_count && finder->origins[value].local && follow_local(finder, value, finder->origins[value]))
      continue;
    IrBlockId home = home_of(splitter, ir_inst(function, value));
    if (!split_has_frame(splitter, home) && !flow_dominates(&splitter->unwired, home, splitter->framed)) continue;
    refuse_unfit_value(function, value);
    Spill spill = {.value = value};
    if (is_known && (loads_left -= finder->found.count) >= 0)
      VEC_FOR_EACH (entrance, &finder->found) VEC_PUSH(finder->scratch, &spill.entrances, *entrance);
    else
      VEC_PUSH(finder->scratch, &spill.entrances, splitter->dispatch);
    VEC_PUSH(finder->scratch, &splitter->spills, spill);
  }
}

/* A part has its own copy of a local that is not in the frame, without what an earlier one wrote. */
static void hide_stale_variables(Finder *finder, uint32_t origin_count) {
  DebugBody *debug = finder->function->debug;
  VEC_FOR_EACH (record, &debug->records) {
    DebugOperand *home =
        record->is_declaration && record->operand_count ? &debug->operands.items[record->first_operand] : NULL;
    uint32_t local = home && home->value < origin_count ? finder->origins[home->value].local : 0;
    if (local && !finder->splitter->locals.items[local - 1].is_in_frame &&
        meets_suspension(finder, &finder->histories[local - 1].events, WRITTEN_IN_PART | OVERWRITTEN | GIVEN_AWAY,
                         ENDED, false))
      home->value = 0;
  }
}

/* A local moves when the frame is made, and only constant offsets from it are computed again. */
static void refuse_early_aliases(const Finder *finder) {
  const IrFunction *function = finder->function;
  const Splitter *splitter = finder->splitter;
  bool *is_seen = ARENA_ZEROED(finder->scratch, bool, function->insts.count);
  IndexVec pending = {0};
  for (IrValue user = 1; user < function->insts.count; user++)
    for (uint32_t i = 0; i < ir_inst(function, user)->operand_count; i++)
      if (split_has_frame(splitter, ir_inst(function, split_reader(function, user, i))->block))
        VEC_PUSH(finder->scratch, &pending, ir_inst(function, user)->operands[i]);
  while (pending.count) {
    IrValue value = VEC_POP(&pending);
    const IrInst *inst = ir_inst(function, value);
    if (is_seen[value] || (inst->op != IR_PHI && inst->op != IR_SELECT && inst->op != IR_GEP) ||
        split_has_frame(splitter, inst->block) || (finder->origins[value].local && finder->origins[value].is_constant))
      continue;
    is_seen[value] = true;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      uint32_t local = finder->origins[inst->operands[i]].local;
      if (local && splitter->locals.items[local - 1].is_in_frame)
        split_reject(function, value, "an address that is computed before llvm.coro.begin cannot be used after it");
      VEC_PUSH(finder->scratch, &pending, inst->operands[i]);
    }
  }
}

void split_find_crossings(Splitter *splitter) {
  IrFunction *function = splitter->function;
  Finder finder = {.splitter = splitter,
                   .function = function,
                   .scratch = splitter->scratch,
                   .flow = ir_flow(function, splitter->scratch)};
  uint32_t origin_count = function->insts.count;
  prepare_walks(&finder);
  begin_walk(&finder);
  visit(&finder, splitter->framed);
  if (finish_walk(&finder, true) && finder.found.count)
    split_reject(function, splitter->id, "llvm.coro.begin may run again after a suspension");

  find_origins(&finder);
  find_histories(&finder);
  if (function->global->strategy) spread_references(&finder);
  for (uint32_t i = 0; i < splitter->locals.count; i++)
    splitter->locals.items[i].is_in_frame |=
        outlasts_suspension(&finder, &splitter->locals.items[i], &finder.histories[i]);
  refuse_early_aliases(&finder);
  recompute_addresses(&finder);
  find_spills(&finder, origin_count);
  for (uint32_t i = 0; i < splitter->locals.count; i++)
    if (splitter->locals.items[i].is_in_frame)
      refuse_unfit_local(&finder, &splitter->locals.items[i], &finder.histories[i]);
  if (function->debug && splitter->part != COROUTINE_RAMP) hide_stale_variables(&finder, origin_count);
}
