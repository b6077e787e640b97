/* Liveness, and how soon each value is next used.
 *
 * Blocks are taken from the last to the first, and each block's live list is made from its successors' lists, so the
 * lists cost their own size and not blocks × values. Across blocks, "how soon" is an average: each way on counts by
 * its chance, so a use on a rare path seems far away, and so does one past the end of a loop.
 *
 * SSA form needs no fixed point (Boissinot and others 2011). A loop's blocks take one turn that cannot see past the
 * back edges. What is then live into a header is live throughout its loop, and a second turn, over the lists alone,
 * carries that round. No use in a loop is the last of a value from outside it, so the first turn knows the last uses.
 *
 * A constant has no definition and is live nowhere, except round a loop that uses it: that is what lets it be made
 * once, before the loop, if there is a register to spare. A wide one is also live just before it is used, back to the
 * nearest call or header, so that an earlier use leaves it in its register.
 *
 * Guarantees  Each block's `live`, each value's `home` and web, and `is_last` on one of the operands that end a life.
 * Cost        Linear in the instructions and the live sets.
 */
#include <float.h>

#include "regalloc/scan.h"
#include "support/padded.h"

static const float LOOP_EXIT_DISCOUNT = 1.0F / 8, LEAST_HOISTED_SHARE = 0.2F, LEAST_KEPT_WORTH = 0.25F;
enum { LARGEST_HOISTING_LOOP = 400, LEAST_ROOM = 512 };

typedef struct Liveness {
  Allocator *allocator;
  uint64_t cost, budget; /* The first is the size of the edges' live sets so far. */
  Live *room, *room_end; /* For lists. */
} Liveness;

/* ---- Across edges ---- */

static inline Met *add_worth(Met *end, Vreg vreg, Value *value, float worth) {
  end = meet(end, vreg, value, 0);
  value->use = 1;
  value->worth += worth;
  return end;
}

/* What is live into a block, its phis aside. A constant stays in its own loop. */
static inline Met *add_live_ins(Met *end, Value *values, const BlockState *state, float chance, bool with_constants) {
  for (const Live *live = state->live + state->phi_count, *last = state->live + state->live_count; live < last; live++)
    if (with_constants || !is_constant(&values[live->vreg]))
      end = add_worth(end, live->vreg, &values[live->vreg], chance * live->worth);
  return end;
}

/* The same, when nothing has been met yet. */
static inline Met *start_with_live_ins(Met *end, Value *values, const BlockState *state, float chance) {
  for (const Live *live = state->live + state->phi_count, *last = state->live + state->live_count; live < last;
       live++) {
    *end++ = (Met){live->vreg, 0};
    values[live->vreg].use = 1;
    values[live->vreg].worth = chance * live->worth;
  }
  return end;
}

static Met *add_phi_inputs(Allocator *allocator, Met *end, MirBlockId from, uint32_t edge, float chance) {
  const MirBlock *block = mir_block(allocator->function, from);
  const BlockState *state = &allocator->blocks[from], *next = &allocator->blocks[block->successors.items[edge]];
  const MirInst *phi = mir_block(allocator->function, block->successors.items[edge])->first;
  for (uint32_t i = 0, operand = 1 + state->departures[edge]; i < next->phi_count; i++, phi = phi->next) {
    Vreg input = phi->operands[operand].vreg;
    Value *value = &allocator->values[input];
    if (is_constant(value)) continue;
    end = add_worth(end, input, value, next->live ? chance * next->live[i].worth : 0);
    value->end = MAX(value->end, state->end);
    Web *web = web_for(allocator, value);
    web->edges_end = MAX(web->edges_end, block->rank + 1);
  }
  return end;
}

void liveness_meet_live_outs(Allocator *allocator, MirBlockId id) {
  const MirFunction *function = allocator->function;
  const MirBlock *block = mir_block(function, id);
  Met *end = allocator->met;
  for (uint32_t edge = 0; edge < block->successors.count; edge++) {
    MirBlockId to = block->successors.items[edge];
    const MirBlock *successor = mir_block(function, to);
    float chance = block->chances[edge];
    if (successor->loop == block->loop) {
      end = edge ? add_live_ins(end, allocator->values, &allocator->blocks[to], chance, true)
                 : start_with_live_ins(end, allocator->values, &allocator->blocks[to], chance);
    } else {
      if (successor->loop_depth < block->loop_depth) chance *= LOOP_EXIT_DISCOUNT;
      end = add_live_ins(end, allocator->values, &allocator->blocks[to], chance, false);
      /* Only the header of a loop that is entered from the side is sure to know what is live throughout it. */
      MirBlockId header = mir_entered_loop(function, block, successor);
      if (UNLIKELY(header != MIR_NO_BLOCK && header != to))
        end = add_live_ins(end, allocator->values, &allocator->blocks[header], 0, false);
    }
    if (allocator->blocks[to].phi_count) end = add_phi_inputs(allocator, end, id, edge, chance);
  }
  allocator->met_end = end;
}

/* The blocks still have the DAG's edges, which lie in one array. */
static void find_departures(Allocator *allocator) {
  const Dag *dag = allocator->function->dag;
  const DagBlock *blocks = dag->blocks.items;
  uint32_t *departures = ARENA_ARRAY(allocator->arena, uint32_t, dag->edges.count);
  for (MirBlockId id = 0; id < dag->blocks.count; id++)
    allocator->blocks[id].departures = departures + blocks[id].first_edge;
  for (uint32_t i = 0; i < dag->edges.count; i++) {
    uint32_t edge = blocks[dag->predecessors[i]].first_edge + dag->arrivals[i];
    departures[edge] = i - blocks[dag->edges.items[edge].to].first_predecessor;
  }
}

/* ---- Blocks ---- */

static inline float worth_at_start(const Value *value, uint32_t length) {
  return worth_before(value->worth, length - value->use);
}

static bool hoists_constants(const MirFunction *function, MirBlockId loop) {
  if (loop == MIR_NO_BLOCK || !function->dag->optimizes) return false;
  return mir_block(function, loop)->loop_end - mir_block(function, loop)->rank <= LARGEST_HOISTING_LOOP;
}

static void find_least_worths(const MirBlock *block, BlockState *state, uint32_t first_call, bool hoists) {
  float *least = state->least_worths;
  if (hoists) return;
  least[VALUE_CONSTANT] = least[VALUE_WIDE_CONSTANT] = FLT_MAX;
  if (!block->rank || block->loop_end) return;
  float at_call = worth_before(1, either(first_call, state->length - first_call, FAR_AWAY));
  least[VALUE_WIDE_CONSTANT] = MAX(at_call, LEAST_KEPT_WORTH);
}

/* Lists and forgets what has been met. */
static void list_live_ins(Liveness *liveness, const MirBlock *block, BlockState *state) {
  Allocator *allocator = liveness->allocator;
  Value *values = allocator->values;
  const Met *met = allocator->met, *end = allocator->met_end;
  uint32_t length = state->length;
  size_t most = state->phi_count + (size_t)(end - met) + 1;
  if (UNLIKELY((size_t)(liveness->room_end - liveness->room) < most)) {
    size_t size = 2 * most + LEAST_ROOM;
    liveness->room = ARENA_ARRAY(allocator->arena, Live, size);
    liveness->room_end = liveness->room + size;
  }
  Live *first = liveness->room, *live = first;
  for (const MirInst *phi = block->first; phi != state->body; phi = phi->next)
    *live++ = (Live){phi->operands->vreg, worth_at_start(&values[phi->operands->vreg], length)};
  for (Home here = (Home)block->rank; met < end; met++) {
    Value *value = &values[met->vreg];
    float worth = worth_at_start(value, length);
    *live = (Live){met->vreg, worth};
    live += (value->home != here) & (worth > state->least_worths[value->kind]);
    forget(value);
  }
  uint32_t count = (uint32_t)(live - first);
  liveness->cost += (uint64_t)(count - state->live_count) * block->predecessors.count;
  liveness->room = live;
  state->live = first;
  state->live_count = count;
}

static void take_first_turn(Liveness *liveness, Scan *scan, MirBlockId id) {
  Allocator *allocator = liveness->allocator;
  BlockState *state = &allocator->blocks[id];
  state->end = --scan->position;
  liveness_meet_live_outs(allocator, id);
  const MirFunction *function = allocator->function;
  const MirBlock *block = mir_block(function, id);
  bool hoists = hoists_constants(function, block->loop);
  scan_block(scan, id, hoists && block->frequency >= LEAST_HOISTED_SHARE * mir_block(function, block->loop)->frequency);
  find_least_worths(block, state, scan->call_step, hoists);
  list_live_ins(liveness, block, state);
}

/* ---- Loops ---- */

/* A register is worth more to a value than the first turn found, unless the block itself uses it. */
static void meet_again(Allocator *allocator, const BlockState *state) {
  Value *values = allocator->values;
  Met *end = allocator->met_end;
  uint32_t length = state->length;
  for (const Live *live = state->live, *last = live + state->live_count; live < last; live++) {
    Value *value = &values[live->vreg];
    end = meet(end, live->vreg, value, 0);
    float found = worth_at_start(value, length);
    value->worth = MAX(found, live->worth);
    value->use = length;
  }
  allocator->met_end = end;
}

/* Adds to what is live into a header all that is live throughout the loop around its own. */
static void inherit(Liveness *liveness, MirBlockId header) {
  Allocator *allocator = liveness->allocator;
  BlockState *state = &allocator->blocks[header];
  allocator->met_end = allocator->met;
  meet_again(allocator, state);

  const BlockState *outer = &allocator->blocks[allocator->function->flow.parent_loop[header]];
  for (uint32_t i = outer->phi_count; i < outer->live_count; i++) {
    const Value *value = &allocator->values[outer->live[i].vreg];
    if (!is_constant(value)) allocator->met_end = meet(allocator->met_end, outer->live[i].vreg, value, 0);
  }
  list_live_ins(liveness, mir_block(allocator->function, header), state);
}

static void take_second_turns(Liveness *liveness, const MirBlock *outermost) {
  Allocator *allocator = liveness->allocator;
  const MirBlockId *order = allocator->function->order.items;
  for (uint32_t rank = outermost->rank + 1; rank < outermost->loop_end && liveness->cost <= liveness->budget; rank++)
    if (block_at(allocator, rank)->loop_end) inherit(liveness, order[rank]);
  for (uint32_t rank = outermost->loop_end; rank-- > outermost->rank && liveness->cost <= liveness->budget;) {
    BlockState *state = &allocator->blocks[order[rank]];
    liveness_meet_live_outs(allocator, order[rank]);
    meet_again(allocator, state);
    list_live_ins(liveness, block_at(allocator, rank), state);
  }
}

/* Finds what the first turn needs to know of the blocks ahead of it: their phis, and the homes of the values that they
 * define. Any other value that they use is from before the loop. */
static void survey_loop(Allocator *allocator, const MirBlock *outermost) {
  Value *values = allocator->values;
  for (uint32_t rank = outermost->rank; rank < outermost->loop_end; rank++) {
    MirBlockId id = allocator->function->order.items[rank];
    uint32_t phi_count = 0;
    MIR_FOR_EACH_INST (inst, mir_block(allocator->function, id)) {
      if (!inst->operand_count) continue;
      phi_count += inst->opcode == MIR_PHI;
      FOR_EACH_PADDED(i, inst->opcode == MIR_PHI ? 1 : inst->operand_count, 3, {
        Home *home = &values[inst->operands[i].vreg].home;
        *home = (Home)either(mir_is_def(&inst->operands[i]), rank, (uint32_t)*home);
      });
    }
    allocator->blocks[id].phi_count = phi_count;
  }
}

static void list_live_references(Allocator *allocator) {
  MirFunction *function = allocator->function;
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    const BlockState *state = &allocator->blocks[id];
    if (!state->has_statepoint) continue;
    Vreg *references = ARENA_ARRAY(function->arena, Vreg, state->live_count);
    uint32_t count = 0;
    for (const Live *live = state->live + state->phi_count, *end = state->live + state->live_count; live < end;
         live++) {
      references[count] = live->vreg;
      count += is_reference(allocator, live->vreg);
    }
    mir_block(function, id)->live_references = (IndexVec){references, count, count};
  }
}

bool liveness_find(Allocator *allocator, uint64_t budget) {
  const MirFunction *function = allocator->function;
  Liveness liveness = {.allocator = allocator, .budget = budget};
  Scan scan = scan_start(allocator);
  find_departures(allocator);
  for (uint32_t rank = 0; function->has_loops && rank < function->order.count;) {
    const MirBlock *block = block_at(allocator, rank);
    if (block->loop_end) survey_loop(allocator, block);
    rank = MAX(rank + 1, block->loop_end);
  }
  for (uint32_t rank = function->order.count; rank-- && liveness.cost <= budget;) {
    MirBlockId id = function->order.items[rank];
    take_first_turn(&liveness, &scan, id);
    if (!scan.block->loop_end) continue;
    scan_header(allocator, id);
    if (scan.block->loop_depth == 1) take_second_turns(&liveness, scan.block);
  }
  if (liveness.cost > budget) return false;
  if (allocator->blocks[0].live_count)
    trap_bug(allocator->arena->trap, "v%u is used where its definition may not have run",
             allocator->blocks[0].live->vreg);
  if (function->has_statepoints) list_live_references(allocator);
  return true;
}
