#include "select/frequency.h"

/* Without a profile: how a way out of a loop, or into a cold block, compares with the other ways. */
static const float EXIT_ODDS = 1.0F / 20, COLD_ODDS = 1.0F / 2000;
static const float MOST_TRIPS = 256, LEAST_FREQUENCY = 1e-12F, GREATEST_FREQUENCY = 1e12F;

/* Solving a loop visits the loops inside it again, so those that hold more levels than this get a guess. */
enum { DEEPEST_SOLVED_NEST = 8 };

/* A block has one successor or two, as it happens, so a loop over them would seldom be predicted. All that follows
 * goes over one list of the edges instead, in the order of their sources' ranks. */
typedef struct Link {
  uint32_t from, to; /* Ranks. */
  uint32_t edge;     /* In the DAG's. */
  float chance;
} Link;

/* A block, by its rank. */
typedef struct Station {
  uint32_t first_link;
  uint32_t loop_start, loop_reach; /* Its innermost loop's first rank, and how far beyond that the last is. */
  uint32_t levels;                 /* Of the loops inside the one that it heads. */
  uint8_t flags;                   /* BlockFlag */
  bool is_guessed;                 /* Its weights are not measured. */
  bool leads_to_warmth;            /* Or nowhere. */
  float total_weight;
  float trips; /* How often it runs each time that its loop is entered; 1 until that is solved, or if it heads none. */
} Station;

typedef struct Estimate {
  MirFunction *function;
  Station *stations; /* With one more, where the links end. */
  Link *links;
  IndexVec headers; /* Their ranks. */
  float *entries;   /* By rank: how often it is reached other than from its own loop. */
} Estimate;

/* Goes through the reverse postorder, giving each loop a range of ranks as large as the loop. */
static void order_blocks(MirFunction *function) {
  const Flow *flow = &function->flow;
  uint32_t count = flow->node_count;
  /* A loop's size; then its next rank. Each is at its header's number plus 1, which makes 0 of FLOW_NONE. */
  uint32_t *room = ARENA_ZEROED(function->arena, uint32_t, count + 1);
  for (uint32_t i = count; i--;) {
    MirBlockId id = flow->order[i], loop = flow->loop[id];
    room[loop + 1]++;
    if (UNLIKELY(loop == id)) room[flow->parent_loop[id] + 1] += room[id + 1];
  }
  room[0] = 0;
  function->order = (IndexVec){ARENA_ARRAY(function->arena, uint32_t, count), count, count};
  for (uint32_t i = 0; i < count; i++) {
    MirBlockId id = flow->order[i];
    MirBlock *block = mir_block(function, id);
    block->loop = flow->loop[id];
    block->loop_depth = flow->loop_depth[id];
    if (UNLIKELY(block->loop == id)) {
      uint32_t *next = &room[flow->parent_loop[id] + 1], start = *next;
      block->loop_end = *next += room[id + 1];
      room[id + 1] = start;
      function->has_loops = true;
    }
    block->rank = room[block->loop + 1]++;
    function->order.items[block->rank] = id;
  }
}

static void list_links(Estimate *estimate) {
  const MirFunction *function = estimate->function;
  const Dag *dag = function->dag;
  uint32_t count = function->order.count, link_count = 0;
  for (uint32_t rank = 0; rank < count; rank++) {
    MirBlockId id = function->order.items[rank];
    const MirBlock *block = mir_block(function, id);
    /* Outside loops the entry stands in, and its reach wraps round to the greatest. */
    const MirBlock *header = mir_block(function, block->loop * (block->loop != MIR_NO_BLOCK));
    estimate->stations[rank] = (Station){.first_link = link_count,
                                         .loop_start = header->rank,
                                         .loop_reach = header->loop_end - header->rank - 1,
                                         .flags = (uint8_t)block->flags,
                                         .is_guessed = !dag->blocks.items[id].has_measured_weights,
                                         .leads_to_warmth = !block->successors.count,
                                         .trips = 1};
    link_count += block->successors.count;
    estimate->headers.items[estimate->headers.count] = rank;
    estimate->headers.count += block->loop_end != 0;
  }
  estimate->stations[count].first_link = link_count;
  for (uint32_t i = 0; i < link_count; i++) {
    const DagEdge *edge = &dag->edges.items[i];
    uint32_t from = mir_block(function, edge->from)->rank, index = i - dag->blocks.items[edge->from].first_edge;
    estimate->links[estimate->stations[from].first_link + index] =
        (Link){from, mir_block(function, edge->to)->rank, i, (float)MAX(edge->weight, 1)};
  }
}

/* A block is cold too if all that can follow it is. */
static bool is_cold(const Station *station) { return (station->flags & BLOCK_COLD) | !station->leads_to_warmth; }

static void find_chances(Estimate *estimate, float *chances) {
  static const float odds[2][2] = {{1, EXIT_ODDS}, {COLD_ODDS, COLD_ODDS * EXIT_ODDS}}; /* [rare][exits] */
  Station *stations = estimate->stations;
  uint32_t count = estimate->function->dag->edges.count;
  for (uint32_t i = count; i--;) {
    Link *link = &estimate->links[i];
    Station *from = &stations[link->from];
    const Station *to = &stations[link->to];
    bool is_rare = (to->flags != 0) | ((link->to > link->from) & is_cold(to));
    bool exits = link->to - from->loop_start > from->loop_reach;
    from->leads_to_warmth |= !is_rare;
    link->chance *= odds[is_rare & from->is_guessed][exits & from->is_guessed];
    from->total_weight += link->chance;
  }
  for (Link *link = estimate->links; link < estimate->links + count; link++)
    chances[link->edge] = link->chance /= stations[link->from].total_weight;
}

static float frequency_of(const Estimate *estimate, uint32_t rank) {
  float frequency = estimate->entries[rank] * estimate->stations[rank].trips;
  frequency = MAX(frequency, LEAST_FREQUENCY);
  return MIN(frequency, GREATEST_FREQUENCY);
}

/* Finds the entries of the ranks [start, end) for one run of the first, whose inner loops are solved. Returns how often
 * that run leads to another. */
static float propagate(Estimate *estimate, uint32_t start, uint32_t end) {
  float *entries = estimate->entries;
  /* Two spare entries take what back edges bring: to `start`, and to the inner loops, whose trips allow for it. */
  uint32_t again = estimate->function->order.count, elsewhere = again + 1;
  memset(entries + start, 0, (end - start) * sizeof *entries);
  entries[start] = 1;
  entries[again] = entries[elsewhere] = 0;
  const Link *last = estimate->links + estimate->stations[end].first_link;
  for (const Link *link = estimate->links + estimate->stations[start].first_link; link < last; link++) {
    uint32_t back = elsewhere - (link->to == start);
    entries[link->to > link->from ? link->to : back] += frequency_of(estimate, link->from) * link->chance;
  }
  return entries[again];
}

static void solve_loops(Estimate *estimate) {
  const MirFunction *function = estimate->function;
  while (estimate->headers.count) {
    uint32_t rank = VEC_POP(&estimate->headers);
    MirBlockId id = function->order.items[rank], parent = function->flow.parent_loop[id];
    Station *header = &estimate->stations[rank];
    float exits = header->levels < DEEPEST_SOLVED_NEST
                      ? 1 - propagate(estimate, rank, mir_block(function, id)->loop_end)
                      : EXIT_ODDS;
    header->trips = 1 / MAX(exits, 1 / MOST_TRIPS);
    if (parent == FLOW_NONE) continue;
    uint32_t *levels = &estimate->stations[mir_block(function, parent)->rank].levels;
    *levels = MAX(*levels, header->levels + 1);
  }
}

void frequency_estimate(MirFunction *function, Arena *scratch) {
  const Dag *dag = function->dag;
  uint32_t count = function->blocks.count;
  Estimate estimate = {function,
                       ARENA_ARRAY(scratch, Station, count + 1),
                       ARENA_ARRAY(scratch, Link, dag->edges.count),
                       {ARENA_ARRAY(scratch, uint32_t, count), 0, count},
                       ARENA_ZEROED(scratch, float, count + 2)};
  float *chances = ARENA_ARRAY(function->arena, float, dag->edges.count);
  order_blocks(function);
  list_links(&estimate);
  find_chances(&estimate, chances);
  solve_loops(&estimate);
  propagate(&estimate, 0, count);
  for (MirBlockId id = 0; id < count; id++) {
    MirBlock *block = mir_block(function, id);
    block->chances = chances + dag->blocks.items[id].first_edge;
    block->frequency = frequency_of(&estimate, block->rank);
    block->flags |= is_cold(&estimate.stations[block->rank]) ? BLOCK_COLD : 0;
  }
}
