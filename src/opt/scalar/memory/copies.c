/* Copy elision. Front ends move a value from one temporary to the next, and these are the ways in which a move can go:
 *
 *   - The source is an alloca that is done with, and the destination held nothing. The value is made there at once.
 *   - The destination is an alloca that is only read, while the source stays as it is. The source is read instead.
 *   - The source was itself just copied or filled. Its own source is taken, and the first copy may then be dead. */
#include "ir/calls.h"
#include "ir/records.h"
#include "opt/scalar/memory/memory.h"

enum { MOST_USES = 128, MOST_BLOCKS = 256, SCAN_BUDGET = 400, QUESTION_COST = 4 };

typedef enum UseKind { USE_READS = 1, USE_WRITES = 2, USE_CAPTURES = 4, USE_STARTS = 8, USE_ENDS = 16 } UseKind;

typedef struct Use {
  IrValue inst;
  UseKind kind;
  uint64_t start, end; /* The bytes that it may touch. */
} Use;
typedef VEC(Use) UseList;

typedef struct Elider {
  Optimizer *optimizer;
  IrFunction *function;
  Arena *scratch;
  Aliases aliases;
  Flow flow;
  uint32_t count;
  UseList *uses;         /* Of each alloca, and of a hidden result. */
  uint32_t *places;      /* Each instruction's, in reverse postorder. */
  IrValue *replacements; /* For allocas. */
  uint32_t *marks, mark; /* For searches of the blocks. */
  IndexVec pending;
  IndexVec exits; /* The blocks that return. */
} Elider;

/* ---- Uses ---- */

static bool is_followed(const IrFunction *function, IrValue object) {
  const IrInst *inst = ir_inst(function, object);
  if (inst->op == IR_ARGUMENT) {
    const IrAttributes *attributes = ir_parameter_attributes(&function->global->signature, object - 1);
    return ir_has(attributes, IR_SRET) && ir_has(attributes, IR_NOALIAS) &&
           (ir_has(attributes, IR_DEAD_ON_UNWIND) || ir_has(function->global->signature.function, IR_NOUNWIND));
  }
  return ir_is_static_alloca(function, inst) && !inst->flags && !inst->element_type->has_references;
}

static UseKind kind_of_use(const IrInst *user, uint32_t operand) {
  if (!ir_is_call(user->op)) {
    if (operand || (user->op != IR_LOAD && user->op != IR_STORE) || !ir_is_plain_access(user))
      return USE_READS | USE_WRITES | USE_CAPTURES;
    return user->op == IR_LOAD ? USE_READS : USE_WRITES;
  }
  IrPromises promises = user->call->promises;
  IrArgumentSet bit = operand - 1 < user->call->argument_count ? ir_argument_bit(operand - 1) : 0;
  if (user->call->intrinsic == IR_INTRINSIC_LIFETIME_START) return USE_STARTS;
  if (user->call->intrinsic == IR_INTRINSIC_LIFETIME_END) return USE_ENDS;
  return (promises.unwritten & bit ? USE_READS
          : promises.unread & bit  ? USE_WRITES
                                   : USE_READS | USE_WRITES) |
         (promises.uncaptured & bit ? 0 : USE_CAPTURES);
}

static void note_uses(Elider *e, IrValue user) {
  const IrInst *inst = ir_inst(e->function, user);
  if (inst->op == IR_GEP && inst->type->kind == IR_TYPE_POINTER) return;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    if (ir_type_of(e->function, inst->operands[i])->kind != IR_TYPE_POINTER) continue;
    UseKind kind = kind_of_use(inst, i);
    Location location = kind & USE_CAPTURES     ? alias_locate(&e->aliases, inst->operands[i], LOCATION_ANYWHERE)
                        : !ir_is_call(inst->op) ? alias_locate_access(&e->aliases, inst)
                        : ir_intrinsic_has(inst->call->intrinsic, IR_IS_BULK_ACCESS)
                            ? alias_locate_bulk(&e->aliases, inst, i - 1)
                            : alias_locate(&e->aliases, inst->operands[i], LOCATION_ANYWHERE);
    e->aliases.captures_all |= alias_is_midway(&e->aliases, location.object);
    /* A caught object is written before its catchpad, and must stay an alloca of its own. */
    e->aliases.captures_all |=
        inst->op == IR_CATCHPAD && location.object && !ir_as_constant(e->function, location.object);
    if (!location.object || location.object >= e->count || !is_followed(e->function, location.object)) continue;
    bool is_exact = !location.stride && location.size < LOCATION_ONWARDS && location.displacement >= 0;
    Use use = {user, kind, is_exact ? (uint64_t)location.displacement : 0,
               is_exact ? (uint64_t)location.displacement + location.size : UINT64_MAX};
    VEC_PUSH(e->scratch, &e->uses[location.object], use);
  }
}

static bool is_gone(const Elider *e, const Use *use) { return ir_inst(e->function, use->inst)->op == IR_NOP; }

static void drop_markers(Elider *e, IrValue object) {
  VEC_FOR_EACH (use, &e->uses[object])
    if (use->kind & (USE_STARTS | USE_ENDS) && !is_gone(e, use)) ir_remove(e->function, use->inst);
}

/* ---- Order ---- */

static IrBlockId block_of(const Elider *e, IrValue value) { return ir_inst(e->function, value)->block; }

static bool dominates(const Elider *e, IrValue a, IrValue b) {
  return block_of(e, a) == block_of(e, b) ? e->places[a] < e->places[b]
                                          : flow_dominates(&e->flow, block_of(e, a), block_of(e, b));
}

static bool push_predecessors(Elider *e, IrBlockId block, int *budget) {
  FlowEdges predecessors = e->flow.predecessors[block];
  if ((*budget -= (int)MIN(predecessors.count, SCAN_BUDGET)) < 0) return false;
  for (uint32_t i = 0; i < predecessors.count; i++) {
    if (e->marks[predecessors.nodes[i]] != e->mark) VEC_PUSH(e->scratch, &e->pending, predecessors.nodes[i]);
    e->marks[predecessors.nodes[i]] = e->mark;
  }
  return true;
}

/* Whether one of an object's uses may come after an instruction, with no start of its life between if `barrier` is one.
 * The use `except` counts only on a later trip. */
static bool may_reach_uses(Elider *e, IrValue from, IrValue object, IrValue except, IrValue barrier) {
  IrBlockId block = block_of(e, from), stop = barrier ? block_of(e, barrier) : IR_NO_BLOCK;
  int budget = MOST_BLOCKS;
  e->mark++;
  e->pending.count = 0;
  VEC_FOR_EACH (use, &e->uses[object]) {
    if (use->kind & (USE_STARTS | USE_ENDS) || is_gone(e, use)) continue;
    IrBlockId own = block_of(e, use->inst);
    if (use->inst != except && own == block && e->places[from] <= e->places[use->inst]) return true;
    if (e->flow.loop[block] == FLOW_NONE && e->flow.rank[own] <= e->flow.rank[block]) continue;
    if (!(own == stop && e->places[barrier] < e->places[use->inst]) && !push_predecessors(e, own, &budget)) return true;
  }
  while (e->pending.count) {
    IrBlockId next = VEC_POP(&e->pending);
    if (next == block && (next != stop || e->places[barrier] < e->places[from])) return true;
    bool is_too_early =
        e->flow.loop[block] == FLOW_NONE && e->flow.loop[next] == FLOW_NONE && e->flow.rank[next] < e->flow.rank[block];
    if (next != stop && !is_too_early && !push_predecessors(e, next, &budget)) return true;
  }
  return false;
}

/* Whether the function may use an object and then return, without passing through a block. */
static bool may_return_around(Elider *e, IrValue object, IrBlockId block) {
  int budget = MOST_BLOCKS - (int)MIN(e->exits.count, MOST_BLOCKS + 1);
  if (budget < 0) return true;
  e->mark++;
  e->pending.count = 0;
  VEC_FOR_EACH (exit, &e->exits) {
    VEC_PUSH(e->scratch, &e->pending, *exit);
    e->marks[*exit] = e->mark;
  }
  while (e->pending.count) {
    IrBlockId next = VEC_POP(&e->pending);
    if (next != block && !push_predecessors(e, next, &budget)) return true;
  }
  VEC_FOR_EACH (use, &e->uses[object]) {
    if (use->kind & (USE_STARTS | USE_ENDS) || is_gone(e, use)) continue;
    if (block_of(e, use->inst) != block && e->marks[block_of(e, use->inst)] == e->mark) return true;
  }
  return false;
}

/* A walk backwards from one instruction, along every path, to another that dominates it and is left out. */
typedef struct Walk {
  IrValue first, at; /* `at` is 0 once it is over. */
  int budget;        /* Negative if it was cut short. */
} Walk;

static Walk start_walk(Elider *e, IrValue first, IrValue last, int budget) {
  e->mark++;
  e->pending.count = 0;
  return (Walk){first, last == first ? 0 : last, budget};
}

static void step_back(Elider *e, Walk *walk) {
  const IrInst *inst = ir_inst(e->function, walk->at);
  walk->at = inst->previous;
  if (!walk->at) push_predecessors(e, inst->block, &walk->budget);
  while ((!walk->at || walk->at == walk->first) && e->pending.count)
    walk->at = ir_block(e->function, VEC_POP(&e->pending))->last;
  if (--walk->budget < 0 || walk->at == walk->first) walk->at = 0;
}

/* Whether a location may be written between two instructions, of which the first dominates. The second counts too. */
static bool may_change_between(Elider *e, IrValue first, IrValue last, const Location *location, int *budget) {
  Walk walk = start_walk(e, first, last, *budget);
  for (; walk.at; step_back(e, &walk)) {
    const IrInst *inst = ir_inst(e->function, walk.at);
    if (!(ir_effects(inst) & (IR_WRITES | IR_COLLECTS))) continue;
    if (alias_may_access(&e->aliases, inst, location, IR_WRITES)) return true;
    walk.budget -= QUESTION_COST - 1;
  }
  return (*budget = walk.budget) < 0;
}

/* ---- Giving an alloca another's memory ---- */

typedef struct Move {
  IrValue inst;
  Location to, from;
  unsigned to_alignment, from_alignment;
} Move;

static bool is_whole_alloca(const Elider *e, const Location *location) {
  return location->object && location->object < e->count && ir_inst(e->function, location->object)->op == IR_ALLOCA &&
         is_followed(e->function, location->object) && location->base == location->object && !location->offset &&
         location->size == alias_object_size(&e->aliases, location) && e->uses[location->object].count <= MOST_USES;
}

/* Whether an address is one that the whole function can compute, and is aligned as an alloca needs, or can be made so.
 */
static bool can_stand_for(const Elider *e, const Location *location, unsigned alignment, IrValue alloca) {
  const IrInst *object = ir_inst(e->function, location->object), *old = ir_inst(e->function, alloca);
  if (location->base != location->object || location->object == alloca || location->is_managed) return false;
  if (location->global)
    return !location->global->tls_model && !location->global->address_space && alignment >= old->log_alignment;
  if (object->op == IR_ARGUMENT) return object->type == old->type && alignment >= old->log_alignment;
  return ir_is_static_alloca(e->function, object) && !(location->offset & low_bits(old->log_alignment));
}

/* The types and scopes of an alloca were declared apart from those of what takes its place. */
static void drop_tags(IrInst *user) {
  if (ir_is_call(user->op)) user->call->is_retyped = true;
  if (ir_attachment(user, IR_MD_TBAA) || ir_attachment(user, IR_MD_ALIAS_SCOPE) || ir_attachment(user, IR_MD_NOALIAS))
    user->attachments = NULL;
}

/* Of what may reach a captured source by other pointers. Returns false if its life is too long to follow. */
static bool drop_indirect_tags(Elider *e, const Move *move, IrValue start) {
  Walk walk = start_walk(e, start, move->inst, SCAN_BUDGET);
  for (; walk.at; step_back(e, &walk)) {
    IrInst *inst = ir_inst(e->function, walk.at);
    if (alias_may_access(&e->aliases, inst, &move->from, IR_READS | IR_WRITES)) drop_tags(inst);
  }
  return walk.budget >= 0;
}

static void replace_alloca(Elider *e, IrValue alloca, const Location *location, IrValue move) {
  IrFunction *function = e->function;
  IrValue object = location->object;
  opt_remark(e->optimizer, move, "a copy of %llu bytes is not needed", (unsigned long long)location->size);
  ir_remove(function, move);
  ir_forget_tenants(function, alloca);
  drop_markers(e, alloca);
  VEC_FOR_EACH (use, &e->uses[alloca])
    if (!is_gone(e, use)) drop_tags(ir_inst(function, use->inst));
  if (location->global) {
    e->replacements[alloca] =
        ir_add_constant(function, ir_constant_address(function->arena, ir_type_of(function, alloca), location->global,
                                                      location->offset));
    return;
  }
  IrValue anchor = ir_block(function, 0)->first;
  if (ir_inst(function, object)->op == IR_ALLOCA) {
    ir_inst(function, object)->log_alignment =
        MAX(ir_inst(function, object)->log_alignment, ir_inst(function, alloca)->log_alignment);
    ir_move_before(function, anchor, object);
    anchor = ir_inst(function, object)->next;
  }
  e->replacements[alloca] = ir_insert_constant_offset(function, anchor, object, location->offset);
  VEC_FOR_EACH (use, &e->uses[alloca]) {
    bool is_exact = use->end != UINT64_MAX;
    Use moved = {use->inst, use->kind, is_exact ? use->start + (uint64_t)location->offset : 0,
                 is_exact ? use->end + (uint64_t)location->offset : UINT64_MAX};
    if (!is_gone(e, use)) VEC_PUSH(e->scratch, &e->uses[object], moved);
  }
}

/* The one start of an object's life; 0 if it has none, or several. */
static IrValue only_start(const Elider *e, IrValue object) {
  IrValue start = 0;
  VEC_FOR_EACH (use, &e->uses[object]) {
    if (use->kind != USE_STARTS || is_gone(e, use)) continue;
    if (start) return 0;
    start = use->inst;
  }
  return start;
}

static bool ends_right_after(const Elider *e, IrValue object, IrValue move) {
  for (const IrInst *inst = ir_inst(e->function, move); ir_is_annotation(inst = ir_inst(e->function, inst->next));)
    if (inst->call->intrinsic == IR_INTRINSIC_LIFETIME_END &&
        ir_arguments(inst)[inst->call->argument_count - 1] == object)
      return true;
  return false;
}

static bool make_in_place(Elider *e, const Move *move) {
  IrValue source = move->from.object, target = move->to.object;
  if (!is_whole_alloca(e, &move->from) || !target || target >= e->count || !is_followed(e->function, target) ||
      e->uses[target].count > MOST_USES || !can_stand_for(e, &move->to, move->to_alignment, source) ||
      !alias_is_dereferenceable(&e->aliases, &move->to))
    return false;
  bool is_captured = false;
  VEC_FOR_EACH (use, &e->uses[source]) is_captured |= use->kind & USE_CAPTURES && !is_gone(e, use);
  if ((is_captured && !ends_right_after(e, source, move->inst)) ||
      may_reach_uses(e, move->inst, source, move->inst, only_start(e, source)))
    return false;

  /* Where the move is not made, the target must keep what the caller or an earlier trip has left there. */
  bool is_result = ir_inst(e->function, target)->op == IR_ARGUMENT;
  bool is_in_loop = e->flow.loop[block_of(e, move->inst)] != FLOW_NONE;
  if (is_result && may_return_around(e, source, block_of(e, move->inst))) return false;

  IrValue start = only_start(e, target);
  bool is_reborn = start && dominates(e, start, move->inst) &&
                   e->flow.loop[block_of(e, start)] == e->flow.loop[block_of(e, move->inst)];
  VEC_FOR_EACH (use, &e->uses[target]) {
    if (use->inst == move->inst || use->kind & (USE_STARTS | USE_ENDS) || is_gone(e, use)) continue;
    if (use->end <= (uint64_t)move->to.offset || use->start >= (uint64_t)move->to.offset + move->to.size) continue;
    bool is_after = dominates(e, move->inst, use->inst);
    if (is_after && (!(use->kind & USE_CAPTURES) || is_reborn)) continue;
    if (!is_after && (is_captured || is_in_loop || (is_result && use->kind != USE_WRITES))) return false;
    if (may_reach_uses(e, use->inst, source, 0, 0)) return false;
  }
  if (is_captured && !drop_indirect_tags(e, move, only_start(e, source))) return false;
  drop_markers(e, target);
  replace_alloca(e, source, &move->to, move->inst);
  return true;
}

static bool read_in_place(Elider *e, const Move *move) {
  IrValue copy = move->to.object;
  if (!is_whole_alloca(e, &move->to) || !can_stand_for(e, &move->from, move->from_alignment, copy)) return false;
  bool is_constant = alias_is_constant(&e->aliases, &move->from);
  int budget = SCAN_BUDGET;
  VEC_FOR_EACH (use, &e->uses[copy]) {
    if (use->inst == move->inst || use->kind & (USE_STARTS | USE_ENDS) || is_gone(e, use)) continue;
    if (use->kind != USE_READS || !dominates(e, move->inst, use->inst)) return false;
    if (!is_constant && may_change_between(e, move->inst, use->inst, &move->from, &budget)) return false;
  }
  replace_alloca(e, copy, &move->from, move->inst);
  return true;
}

/* ---- Copies of copies ---- */

static IrValue last_write(Elider *e, IrValue value, const Location *location) {
  for (int budget = SCAN_BUDGET / 2; budget > 0; budget--) {
    const IrInst *inst = ir_inst(e->function, value);
    FlowEdges predecessors = e->flow.predecessors[inst->block];
    if (!inst->previous && predecessors.count != 1) return 0;
    inst = ir_inst(e->function,
                   value = inst->previous ? inst->previous : ir_block(e->function, predecessors.nodes[0])->last);
    if (!(ir_effects(inst) & (IR_WRITES | IR_COLLECTS))) continue;
    if (alias_may_access(&e->aliases, inst, location, IR_WRITES)) return value;
    budget -= QUESTION_COST;
  }
  return 0;
}

static bool skip_middle(Elider *e, const Move *move) {
  IrFunction *function = e->function;
  IrValue earlier = ir_inst(function, move->from.object)->op == IR_ALLOCA ? last_write(e, move->inst, &move->from) : 0;
  IrInst first = *ir_inst(function, earlier), second = *ir_inst(function, move->inst);
  if (ir_intrinsic_of(&first) == IR_INTRINSIC_LIFETIME_START &&
      ir_arguments(&first)[first.call->argument_count - 1] == move->from.object) {
    ir_remove(function, move->inst);
    return true;
  }
  if (first.op != IR_CALL || !ir_intrinsic_has(first.call->intrinsic, IR_IS_BULK_ACCESS) || ir_is_fixed_call(&first))
    return false;
  Location middle = alias_locate_bulk(&e->aliases, &first, 0);
  if (!alias_covers(&middle, &move->from)) return false;
  IrIntrinsic intrinsic = IR_INTRINSIC_MEMSET;
  IrValue source = ir_arguments(&first)[1];
  if (ir_intrinsic_has(first.call->intrinsic, IR_READS)) {
    Location origin = alias_locate_bulk(&e->aliases, &first, 1);
    int budget = SCAN_BUDGET;
    if (origin.is_managed || alias_may_overlap(&e->aliases, &origin, &middle) ||
        may_change_between(e, earlier, move->inst, &origin, &budget))
      return false;
    source = ir_insert_constant_offset(function, move->inst, source, move->from.offset - middle.offset);
    intrinsic = IR_INTRINSIC_MEMCPY;
  }
  IrValue copy = ir_insert_bulk_access(function, move->inst, intrinsic, ir_arguments(&second)[0], source,
                                       ir_arguments(&second)[2]);
  ir_align_arguments(function, copy, move->to_alignment,
                     lowest_bit((uint64_t)(move->from.offset - middle.offset) | BIT(ir_argument_alignment(&first, 1))));
  ir_remove(function, move->inst);
  return true;
}

/* ---- The pass ---- */

static bool is_move(const IrFunction *function, const IrInst *inst) {
  uint64_t size;
  return inst->op == IR_CALL &&
         (inst->call->intrinsic == IR_INTRINSIC_MEMCPY || inst->call->intrinsic == IR_INTRINSIC_MEMMOVE) &&
         !ir_is_fixed_call(inst) && ir_match_bits(function, ir_arguments(inst)[2], &size) && size && size <= UINT32_MAX;
}

static bool moves_alloca(const IrFunction *function, Arena *scratch) {
  IndexVec calls = ir_list_calls(function, scratch);
  VEC_FOR_EACH (call, &calls) {
    const IrInst *inst = ir_inst(function, *call);
    for (uint32_t i = 0; i < 2 && is_move(function, inst); i++)
      if (ir_inst(function, alias_strip_offsets(function, ir_arguments(inst)[i]))->op == IR_ALLOCA) return true;
  }
  return false;
}

static Move describe_move(const Elider *e, IrValue value) {
  const IrInst *inst = ir_inst(e->function, value);
  return (Move){value, alias_locate_bulk(&e->aliases, inst, 0), alias_locate_bulk(&e->aliases, inst, 1),
                ir_argument_alignment(inst, 0), ir_argument_alignment(inst, 1)};
}

OptWork opt_elide_copies(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  Arena *scratch = optimizer->scratch;
  uint32_t count = function->insts.count, place = 0;
  if (function->global->strategy || !moves_alloca(function, scratch)) return 0;
  Elider e = {optimizer,
              function,
              scratch,
              opt_aliases(optimizer),
              ir_prune_blocks(function, scratch),
              count,
              ARENA_ZEROED(scratch, UseList, count),
              ARENA_ZEROED(scratch, uint32_t, count),
              ARENA_ZEROED(scratch, IrValue, count),
              .marks = ARENA_ZEROED(scratch, uint32_t, function->blocks.count)};
  flow_find_loops(&e.flow, scratch);
  e.aliases.replacements = e.replacements;
  e.aliases.replacement_count = e.count;
  IndexVec moves = {0};
  for (uint32_t i = 0; i < e.flow.reachable_count; i++)
    IR_FOR_EACH_INST (value, function, e.flow.order[i]) {
      e.places[value] = ++place;
      note_uses(&e, value);
      if (ir_inst(function, value)->op == IR_RET) VEC_PUSH(scratch, &e.exits, e.flow.order[i]);
      if (is_move(function, ir_inst(function, value))) VEC_PUSH(scratch, &moves, value);
    }
  alias_is_captured(&e.aliases, 0);
  if (e.aliases.captures_all) return 0;

  bool is_changed = false;
  ir_find_tenants(function);
  VEC_FOR_EACH (value, &moves) {
    Move move = describe_move(&e, *value);
    IrValue kept = make_in_place(&e, &move) ? move.to.object : read_in_place(&e, &move) ? move.from.object : UINT32_MAX;
    if (kept == UINT32_MAX) continue;
    e.aliases.is_captured[kept] |= e.aliases.is_captured[kept == move.to.object ? move.from.object : move.to.object];
    is_changed = true;
  }
  VEC_FOR_EACH (value, &moves) {
    if (ir_inst(function, *value)->op == IR_NOP) continue;
    Move move = describe_move(&e, *value);
    is_changed |= skip_middle(&e, &move);
  }
  if (!is_changed) return 0;
  ir_apply_replacements(function, e.replacements, count);
  return OPT_CHANGED | OPT_ALLOCAS | OPT_VALUES | OPT_STORES;
}
