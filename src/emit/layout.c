#include "emit/layout.h"

#include "support/sort.h"

/* A jump that does not fall through is an extra instruction; a branch back to a loop's top is there anyway. */
static const float JUMP_WEIGHT = 1.1F, BACK_BRANCH_WEIGHT = 0.45F;
static const float RARE_FREQUENCY = 1.0F / 500, HOT_FREQUENCY = 6;
enum { LONGEST_COPIED_DISPATCH = 16, LONGEST_COPIED_TEST = 3 };

static bool only_jumps(const MirFunction *function, const MirBlock *block) {
  if (block->opens_frame || block->address_id || block->last->opcode != MIR_JUMP) return false;
  for (const MirInst *inst = block->last->previous; inst; inst = inst->previous)
    if (!mir_emits_nothing(inst)) return false;
  return !block->in_frame || mir_block(function, block->successors.items[0])->in_frame;
}

/* A cycle of empty blocks keeps one of them. */
static void find_destinations(const MirFunction *function, Layout *layout, Arena *arena) {
  uint32_t count = function->blocks.count, empty_count = 0;
  MirBlockId *destination = layout->destination = ARENA_ARRAY(arena, MirBlockId, count);
  MirBlockId *empty = ARENA_ARRAY(arena, MirBlockId, count), *path = ARENA_ARRAY(arena, MirBlockId, count);
  destination[0] = 0;
  for (MirBlockId id = 1; id < count; id++) {
    destination[id] = id;
    if (!only_jumps(function, mir_block(function, id))) continue;
    destination[id] = MIR_NO_BLOCK;
    empty[empty_count++] = id;
  }
  for (uint32_t i = 0; i < empty_count; i++) {
    uint32_t length = 0;
    MirBlockId id = empty[i];
    for (; destination[id] == MIR_NO_BLOCK; id = mir_block(function, id)->successors.items[0])
      path[length++] = destination[id] = id;
    while (length) destination[path[--length]] = destination[id];
  }
}

static bool is_short(const MirBlock *block, uint32_t limit) {
  for (const MirInst *inst = block->last; inst && inst->opcode != MIR_PHI; inst = inst->previous)
    if (mir_is_call(inst) || (!mir_emits_nothing(inst) && !limit--)) return false;
  return true;
}

/* A computed goto is predicted better, and takes one jump less, if each handler has its own. */
static bool is_dispatch(const MirFunction *function, const MirBlock *block) {
  return mir_is_target_inst(block->last) && block->successors.count > 1 &&
         mir_block(function, block->successors.items[0])->address_id && is_short(block, LONGEST_COPIED_DISPATCH);
}

bool layout_wants_copy(const MirFunction *function, const Layout *layout, const MirBlock *from, MirBlockId to,
                       MirBlockId next) {
  const MirBlock *block = mir_block(function, to);
  if (!function->dag->optimizes || to == next || block->opens_frame) return false;
  if (is_dispatch(function, block)) return true;
  if (block->last->opcode == MIR_JUMP && !block->address_id && is_short(block, LONGEST_COPIED_TEST))
    return is_dispatch(function, mir_block(function, layout->destination[block->successors.items[0]]));
  if (block->last->opcode == MIR_RETURN) {
    bool has_epilogue = block->in_frame && (function->frame.saved || function->frame.locals_size);
    return !has_epilogue && is_short(block, 2);
  }
  if (block->last->opcode != MIR_BRANCH || from->frequency < HOT_FREQUENCY || !is_short(block, LONGEST_COPIED_TEST))
    return false;
  return layout->destination[block->successors.items[0]] == next ||
         layout->destination[block->successors.items[1]] == next;
}

typedef struct Edge {
  MirBlockId from, to;
} Edge;

/* A block's place in its chain. */
typedef struct Link {
  MirBlockId next;
  bool has_previous;
  MirBlockId other_end; /* If this is one end. */
  uint32_t rank;        /* If this is the head: the lowest in the chain, */
  bool is_rare;         /* and whether all of it is. */
} Link;

static Link chain_of_one(const MirFunction *function, MirBlockId id) {
  const MirBlock *block = mir_block(function, id);
  float usual = block->loop == MIR_NO_BLOCK ? 1 : mir_block(function, block->loop)->frequency;
  bool is_rare = (block->frequency < RARE_FREQUENCY * usual) & !block->opens_frame;
  return (Link){MIR_NO_BLOCK, false, id, block->rank, is_rare};
}

static void join_chains(Link *links, Edge edge) {
  Link *from = &links[edge.from], *to = &links[edge.to];
  if ((from->next != MIR_NO_BLOCK) | to->has_previous | (from->other_end == edge.to)) return;
  MirBlockId head = from->other_end, tail = to->other_end;
  from->next = edge.to;
  to->has_previous = true;
  links[head].other_end = tail;
  links[tail].other_end = head;
  links[head].rank = MIN(links[head].rank, to->rank);
  links[head].is_rare &= to->is_rare;
}

static void link_chains(const MirFunction *function, const Layout *layout, Link *links, Arena *arena) {
  const float weights[][2] = {[1] = {JUMP_WEIGHT, JUMP_WEIGHT}, [2] = {1, BACK_BRANCH_WEIGHT}};
  uint32_t count = 0;
  Edge *edges = ARENA_ARRAY(arena, Edge, 2 * function->blocks.count);
  uint64_t *order = ARENA_ARRAY(arena, uint64_t, 2 * function->blocks.count);
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    const MirBlock *block = mir_block(function, id);
    links[id] = chain_of_one(function, id);
    links[id].has_previous = layout->destination[id] != id;
    if (links[id].has_previous | mir_is_target_inst(block->last) | !block->successors.count) continue;
    /* Two edges are written whether or not the second counts, which costs less than asking. */
    uint32_t ways = 1 + (block->last->opcode == MIR_BRANCH);
    for (uint32_t i = 0; i < 2; i++) {
      uint32_t way = i & (ways - 1);
      MirBlockId to = layout->destination[block->successors.items[way]];
      bool goes_back = (mir_block(function, to)->rank <= block->rank) & !!mir_block(function, to)->loop_end;
      float weight = block->frequency * block->chances[way] * weights[ways][goes_back];
      edges[count + i] = (Edge){id, to};
      order[count + i] = sort_word(sort_key_descending(weight), count + i);
    }
    count += ways;
  }
  sort_words(arena, order, count);
  for (uint32_t i = 0; i < count; i++) join_chains(links, edges[(uint32_t)order[i]]);
}

/* Padding pays before a hot block that is mostly reached by jumping back to it. Less is asked of a loop of one
 * block: a vectorized one stands behind several checks, each of which makes it look rarer. */
static void choose_alignment(const MirFunction *function, Layout *layout, Arena *arena) {
  uint32_t count = function->blocks.count;
  layout->is_aligned = ARENA_ZEROED(arena, bool, count);
  const IrAttributes *attributes = function->dag->source->global->signature.function;
  if (!function->has_loops || !function->dag->optimizes || ir_has(attributes, IR_OPTSIZE) ||
      ir_has(attributes, IR_MINSIZE))
    return;
  bool *is_placed = ARENA_ZEROED(arena, bool, count);
  VEC_FOR_EACH (id, &layout->order) {
    const MirBlock *block = mir_block(function, *id);
    is_placed[*id] = true;
    if (block->frequency < HOT_FREQUENCY / 16) continue;
    for (uint32_t i = 0; i < block->successors.count; i++) {
      MirBlockId to = layout->destination[block->successors.items[i]];
      float frequency = block->frequency * block->chances[i];
      bool is_hot = frequency >= (to == *id ? HOT_FREQUENCY / 16 : HOT_FREQUENCY);
      layout->is_aligned[to] |= is_placed[to] & is_hot & (frequency >= 0.8F * mir_block(function, to)->frequency);
    }
  }
}

Layout layout_function(const MirFunction *function, Arena *arena) {
  Layout layout = {0};
  uint32_t count = function->blocks.count, chain_count = 0;
  find_destinations(function, &layout, arena);
  Link *links = ARENA_ARRAY(arena, Link, count);
  link_chains(function, &layout, links, arena);

  uint64_t *chains = ARENA_ARRAY(arena, uint64_t, count);
  for (MirBlockId id = 0; id < count; id++) {
    chains[chain_count] = sort_word((uint32_t)links[id].is_rare << 31 | links[id].rank, id);
    chain_count += !links[id].has_previous;
  }
  sort_words(arena, chains, chain_count);
  for (uint32_t i = 1; i < chain_count; i++)
    links[links[(MirBlockId)chains[i - 1]].other_end].next = (MirBlockId)chains[i];

  VEC_START(arena, &layout.order, count);
  for (MirBlockId id = (MirBlockId)chains[0]; id != MIR_NO_BLOCK; id = links[id].next)
    layout.order.items[layout.order.count++] = id;
  choose_alignment(function, &layout, arena);
  return layout;
}
