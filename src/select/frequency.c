#include "select/frequency.h"

/* Without a profile: how a way out of a loop, or into a cold block, compares with the other ways. */
static const float EXIT_ODDS = 1.0F / 20, COLD_ODDS = 1.0F / 2000;
static const float MOST_TRIPS = 256, LEAST_FREQUENCY = 1e-12F, GREATEST_FREQUENCY = 1e12F;

/* Solving a loop visits the loops inside it again, so those that hold more levels than this get a guess. */
enum { DEEPEST_SOLVED_NEST = 8 };

static void find_flow(MirFunction *function) {
  FlowEdges *successors = ARENA_ARRAY(function->arena, FlowEdges, function->blocks.count);
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    const IndexVec *edges = &mir_block(function, id)->successors;
    successors[id] = (FlowEdges){edges->items, edges->count};
  }
  function->flow = flow_build(function->arena, successors, function->blocks.count);
  flow_find_dominators(&function->flow, function->arena);
  flow_find_loops(&function->flow, function->arena);
}

static void find_arrivals(MirFunction *function) {
  typedef struct Departure {
    MirBlockId from;
    uint32_t index;
  } Departure;
  uint32_t count = function->blocks.count, edge_count = 0;
  uint32_t *next = ARENA_ARRAY(function->arena, uint32_t, count);
  for (MirBlockId id = 0; id < count; id++) {
    next[id] = edge_count;
    edge_count += mir_block(function, id)->predecessors.count;
  }
  Departure *departures = ARENA_ARRAY(function->arena, Departure, edge_count);
  for (MirBlockId id = 0; id < count; id++) {
    const IndexVec *successors = &mir_block(function, id)->successors;
    for (uint32_t i = 0; i < successors->count; i++) departures[next[successors->items[i]]++] = (Departure){id, i};
  }
  uint32_t *arrivals = ARENA_ARRAY(function->arena, uint32_t, edge_count), *index_from = next;
  VEC_FOR_EACH (block, &function->blocks) {
    uint32_t edges = block->predecessors.count;
    for (uint32_t i = 0; i < edges; i++) index_from[departures[i].from] = departures[i].index;
    for (uint32_t i = 0; i < edges; i++) arrivals[i] = index_from[block->predecessors.items[i]];
    block->arrivals = arrivals;
    arrivals += edges;
    departures += edges;
  }
}

/* Goes through the reverse postorder, giving each loop a range of ranks as large as the loop. */
static void order_blocks(MirFunction *function) {
  const Flow *flow = &function->flow;
  uint32_t count = flow->reachable_count;
  uint32_t *room = ARENA_ZEROED(function->arena, uint32_t, flow->node_count); /* A loop's size; then its next rank. */
  for (uint32_t i = count; i--;) {
    MirBlockId id = flow->order[i], loop = flow->loop[id];
    if (loop == FLOW_NONE) continue;
    room[loop]++;
    if (loop == id && flow->parent_loop[id] != FLOW_NONE) room[flow->parent_loop[id]] += room[id];
  }
  function->order = (IndexVec){ARENA_ARRAY(function->arena, uint32_t, count), count, count};
  uint32_t outermost = 0;
  for (uint32_t i = 0; i < count; i++) {
    MirBlockId id = flow->order[i];
    MirBlock *block = mir_block(function, id);
    block->loop = flow->loop[id];
    block->loop_depth = flow->loop_depth[id];
    bool is_header = block->loop == id;
    MirBlockId around = is_header ? flow->parent_loop[id] : block->loop;
    uint32_t *next = around == FLOW_NONE ? &outermost : &room[around];
    block->rank = *next;
    *next += is_header ? room[id] : 1;
    function->order.items[block->rank] = id;
    if (!is_header) continue;
    block->loop_end = *next;
    room[id] = block->rank + 1;
    function->has_loops = true;
  }
}

/* A block is cold too if all that can follow it is. */
static void spread_cold(MirFunction *function) {
  for (uint32_t rank = function->order.count; rank--;) {
    MirBlock *block = mir_block(function, function->order.items[rank]);
    uint32_t cold = block->successors.count ? BLOCK_COLD : 0;
    VEC_FOR_EACH (successor, &block->successors) {
      uint32_t flags = mir_block(function, *successor)->flags;
      if (!(flags & BLOCK_LANDING)) cold &= flags;
    }
    block->flags |= cold;
  }
}

static void find_chances(MirFunction *function, MirBlock *block) {
  uint32_t count = block->successors.count;
  block->chances = ARENA_ARRAY(function->arena, float, count);
  float total = 0;
  for (uint32_t i = 0; i < count; i++) {
    const MirBlock *successor = mir_block(function, block->successors.items[i]);
    float weight = block->weights ? (float)MAX(block->weights[i], 1) : 1;
    if (!block->has_measured_weights) {
      if (successor->flags & (BLOCK_COLD | BLOCK_LANDING)) weight *= COLD_ODDS;
      if (block->loop != MIR_NO_BLOCK && !mir_loop_contains(mir_block(function, block->loop), successor))
        weight *= EXIT_ODDS;
    }
    total += block->chances[i] = weight;
  }
  for (uint32_t i = 0; i < count; i++) block->chances[i] /= total;
}

/* Sets the frequencies of the ranks [start, end), for one run of the first. The loops inside are solved. */
static void propagate(MirFunction *function, uint32_t start, uint32_t end, const float *trips) {
  mir_block(function, function->order.items[start])->frequency = 1;
  for (uint32_t rank = start + 1; rank < end; rank++) {
    MirBlock *block = mir_block(function, function->order.items[rank]);
    float sum = 0;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
      uint32_t from = mir_block(function, block->predecessors.items[i])->rank;
      if (from >= start && from < rank) sum += mir_edge_frequency(function, block, i);
    }
    if (block->loop_end) sum *= trips[rank];
    block->frequency = MIN(MAX(sum, LEAST_FREQUENCY), GREATEST_FREQUENCY);
  }
}

/* How often a loop's header runs each time that the loop is entered. */
static float solve_loop(MirFunction *function, const MirBlock *header, const float *trips) {
  propagate(function, header->rank, header->loop_end, trips);
  float again = 0;
  for (uint32_t i = 0; i < header->predecessors.count; i++)
    if (mir_loop_contains(header, mir_block(function, header->predecessors.items[i])))
      again += mir_edge_frequency(function, header, i);
  return 1 / MAX(1 - again, 1 / MOST_TRIPS);
}

void frequency_estimate(MirFunction *function) {
  find_flow(function);
  find_arrivals(function);
  order_blocks(function);
  spread_cold(function);
  VEC_FOR_EACH (block, &function->blocks) find_chances(function, block);

  uint32_t count = function->order.count;
  float *trips = ARENA_ARRAY(function->arena, float, count);
  uint32_t *levels = ARENA_ZEROED(function->arena, uint32_t, function->blocks.count);
  for (uint32_t rank = count; function->has_loops && rank--;) {
    MirBlockId id = function->order.items[rank];
    const MirBlock *header = mir_block(function, id);
    if (!header->loop_end) continue;
    trips[rank] = levels[id] < DEEPEST_SOLVED_NEST ? solve_loop(function, header, trips) : 1 / EXIT_ODDS;
    MirBlockId parent = function->flow.parent_loop[id];
    if (parent != FLOW_NONE) levels[parent] = MAX(levels[parent], levels[id] + 1);
  }
  propagate(function, 0, count, trips);
}
