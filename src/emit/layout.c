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
  uint32_t count = function->blocks.count;
  MirBlockId *destination = layout->destination = ARENA_ARRAY(arena, MirBlockId, count);
  MirBlockId *path = ARENA_ARRAY(arena, MirBlockId, count);
  memset(destination, 0xff, count * sizeof *destination);
  for (MirBlockId start = 0; start < count; start++) {
    uint32_t length = 0;
    MirBlockId id = start;
    while (destination[id] == MIR_NO_BLOCK) {
      destination[id] = id;
      if (!id || !only_jumps(function, mir_block(function, id))) break;
      path[length++] = id;
      id = mir_block(function, id)->successors.items[0];
    }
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

typedef struct Link {
  MirBlockId next, previous;
  MirBlockId other_end; /* Of its chain, if this is one end. */
} Link;

static void link_chains(const MirFunction *function, const Layout *layout, Link *links, Arena *arena) {
  uint32_t count = 0;
  Edge *edges = ARENA_ARRAY(arena, Edge, 2 * function->blocks.count);
  uint64_t *order = ARENA_ARRAY(arena, uint64_t, 2 * function->blocks.count);
  for (MirBlockId id = 0; id < function->blocks.count; id++) {
    const MirBlock *block = mir_block(function, id);
    links[id] = (Link){MIR_NO_BLOCK, MIR_NO_BLOCK, id};
    if (layout->destination[id] != id || mir_is_target_inst(block->last)) continue;
    uint32_t ways = block->last->opcode == MIR_BRANCH ? 2 : MIN(block->successors.count, 1);
    for (uint32_t i = 0; i < ways; i++) {
      MirBlockId to = layout->destination[block->successors.items[i]];
      bool goes_back = mir_block(function, to)->rank <= block->rank && mir_block(function, to)->loop_end;
      float weight = block->frequency * block->chances[i] *
                     (ways == 1   ? JUMP_WEIGHT
                      : goes_back ? BACK_BRANCH_WEIGHT
                                  : 1);
      edges[count] = (Edge){id, to};
      order[count] = sort_word(sort_key_descending(weight), count);
      count++;
    }
  }
  sort_words(arena, order, count);
  for (uint32_t i = 0; i < count; i++) {
    Edge edge = edges[(uint32_t)order[i]];
    Link *from = &links[edge.from], *to = &links[edge.to];
    if (from->next != MIR_NO_BLOCK || to->previous != MIR_NO_BLOCK || from->other_end == edge.to) continue;
    MirBlockId head = from->other_end, tail = to->other_end;
    from->next = edge.to;
    to->previous = edge.from;
    links[head].other_end = tail;
    links[tail].other_end = head;
  }
}

static uint32_t chain_key(const MirFunction *function, const Link *links, MirBlockId head) {
  uint32_t rank = UINT32_MAX;
  bool is_rare = true;
  for (MirBlockId id = head; id != MIR_NO_BLOCK; id = links[id].next) {
    const MirBlock *block = mir_block(function, id);
    float usual = block->loop == MIR_NO_BLOCK ? 1 : mir_block(function, block->loop)->frequency;
    rank = MIN(rank, block->rank);
    is_rare &= block->frequency < RARE_FREQUENCY * usual && !block->opens_frame;
  }
  return is_rare ? rank | (uint32_t)BIT(31) : rank;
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
    for (uint32_t i = 0; i < block->successors.count; i++) {
      MirBlockId to = layout->destination[block->successors.items[i]];
      float frequency = block->frequency * block->chances[i];
      bool is_hot = frequency >= (to == *id ? HOT_FREQUENCY / 3 : HOT_FREQUENCY);
      if (is_placed[to] && is_hot && frequency >= 0.8F * mir_block(function, to)->frequency)
        layout->is_aligned[to] = true;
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
  for (MirBlockId id = 0; id < count; id++)
    if (layout.destination[id] == id && links[id].previous == MIR_NO_BLOCK)
      chains[chain_count++] = sort_word(chain_key(function, links, id), id);
  sort_words(arena, chains, chain_count);

  VEC_RESERVE(arena, &layout.order, count);
  for (uint32_t i = 0; i < chain_count; i++)
    for (MirBlockId id = (MirBlockId)chains[i]; id != MIR_NO_BLOCK; id = links[id].next)
      layout.order.items[layout.order.count++] = id;
  choose_alignment(function, &layout, arena);
  return layout;
}
