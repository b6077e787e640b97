/* Spilling at joins: which values a block with several predecessors starts with in registers.
 *
 * To keep a value costs a reload on each edge that lacks it, and saves one if it is used before it has to leave
 * again. So it stays if the chance that it is missing is less than what a register is worth to it. Otherwise every
 * if-then with a call in it would reload the whole register file. */
#include "regalloc/allocator.h"
#include "support/sort.h"

/* Before a loop has been rehearsed, it is offered whatever it may use. */
static const float LEAST_WORTH_IN_LOOP = 0.02F;

typedef struct Tally {
  float presence;  /* The frequency of the deciding edges that bring it in a register. */
  uint32_t edges;  /* Their number. */
  bool is_offered; /* In a register, by some edge from an earlier block. */
  bool is_dirty;   /* On some edge from an earlier block. */
} Tally;

/* Sets each resident's `reg` to its index among them. */
static void index_residents(Allocator *allocator, Residents residents) {
  for (uint32_t i = 0; i < residents.count; i++) allocator->values[residents.items[i].vreg].reg = (Register)i;
}

static void tally_edge(Allocator *allocator, const MirBlock *block, uint32_t arrival, float weight, Tally *tallies) {
  MirBlockId from = block->predecessors.items[arrival];
  Residents exit = allocator->blocks[from].exit;
  bool is_forward = mir_block(allocator->function, from)->rank < block->rank;
  for (uint32_t i = 0; i < exit.count; i++) {
    const ValueState *value = &allocator->values[exit.items[i].vreg];
    if (value->stamp != allocator->stamp) continue;
    Tally *tally = &tallies[value->note];
    tally->presence += weight;
    tally->edges += weight > 0;
    tally->is_offered |= is_forward;
    tally->is_dirty |= is_forward && !exit.items[i].is_clean;
  }
  if (block->first->opcode != MIR_PHI || weight == 0) return;
  index_residents(allocator, exit);
  for (const MirInst *phi = block->first; phi->opcode == MIR_PHI; phi = phi->next, tallies++) {
    Vreg input = phi->operands[1 + arrival].vreg;
    if (allocator->values[input].reg == NO_REGISTER && !is_constant(allocator, input)) continue;
    tallies->presence += weight;
    tallies->edges++;
  }
  residents_forget(allocator, exit);
}

/* What is known of the edges into a join. A rehearsed loop is decided by its back edges alone. */
typedef struct Edges {
  float weight;
  uint32_t count;
  float entries; /* The share of the block's runs that come by the edges that do not decide. */
  bool is_guess; /* A loop that has not been rehearsed. */
} Edges;

static Edges tally_edges(Allocator *allocator, const MirBlock *block, Tally *tallies) {
  bool is_rehearsed = false;
  Edges edges = {0};
  VEC_FOR_EACH (from, &block->predecessors) {
    if (mir_block(allocator->function, *from)->rank < block->rank) continue;
    *(allocator->blocks[*from].exit.items ? &is_rehearsed : &edges.is_guess) = true;
  }
  for (uint32_t i = 0; i < block->predecessors.count; i++) {
    MirBlockId from = block->predecessors.items[i];
    if (!allocator->blocks[from].exit.items) continue;
    bool decides = !is_rehearsed || mir_block(allocator->function, from)->rank >= block->rank;
    float weight = decides ? mir_edge_frequency(allocator->function, block, i) : 0;
    tally_edge(allocator, block, i, weight, tallies);
    edges.weight += weight;
    if (!decides) edges.entries += mir_edge_frequency(allocator->function, block, i) / block->frequency;
    edges.count += weight > 0;
  }
  return edges;
}

/* How much a value gains by starting in a register; it does not if this is not positive. */
static float gain_of(const Allocator *allocator, const LiveIn *live, const Tally *tally, const Edges *edges,
                     bool is_phi) {
  float worth = worth_at(live->next_use), present = tally->edges ? tally->presence / edges->weight : 0;
  if (is_constant(allocator, live->vreg)) worth /= 4;
  float saved_stores = is_phi ? present / 2 : 0;
  if (edges->is_guess)
    return is_phi || tally->edges || worth > LEAST_WORTH_IN_LOOP ? worth + saved_stores + present / 64 : 0;
  if (!is_phi && !tally->is_offered) /* It would have to be loaded each time that the loop is entered. */
    worth -= edges->entries;
  uint32_t reloads = edges->count - tally->edges;
  if (!reloads) return worth + saved_stores;
  float size_cost = MIN((float)reloads * SIZE_COST / edges->weight, 0.25F);
  return worth + saved_stores - (1 - present) - size_cost;
}

void join_choose_residents(Allocator *allocator, MirBlockId id) {
  const MirBlock *block = mir_block(allocator->function, id);
  BlockState *state = &allocator->blocks[id];
  Tally *tallies = ARENA_ZEROED(allocator->arena, Tally, state->live_count);
  stamp_live_ins(allocator, state);
  Edges edges = tally_edges(allocator, block, tallies);

  uint64_t *order = ARENA_ARRAY(allocator->arena, uint64_t, state->live_count);
  uint32_t count = 0;
  const MirInst *phi = block->first;
  for (uint32_t i = 0; i < state->live_count; i++) {
    bool is_phi = i < state->phi_count;
    if (!is_phi && !tallies[i].edges && !edges.is_guess) continue;
    float gain = gain_of(allocator, &state->live[i], &tallies[i], &edges, is_phi);
    if (is_phi) {
      allocator->values[state->live[i].vreg].follows_phi = block->loop_end;
      if (phi->operands[0].is_last) gain = 0;
      phi = phi->next;
    }
    if (gain > 0) order[count++] = sort_word(sort_key_descending(gain), i);
  }
  if (block->loop_end || count > count_bits(allocator->banks[0])) sort_words(allocator->arena, order, count);

  state->entry = (Residents){ARENA_ARRAY(allocator->arena, Resident, MIN(count, REGISTER_LIMIT)), 0};
  RegisterSet vacant = allocator->allocatable;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t index = (uint32_t)order[i];
    Vreg vreg = state->live[index].vreg;
    RegisterSet seats = vacant & bank_of(allocator, vreg);
    if (!seats) continue;
    vacant &= ~BIT(lowest_bit(seats));
    bool is_clean = index >= state->phi_count && !tallies[index].is_dirty;
    state->entry.items[state->entry.count++] = (Resident){vreg, 0, NO_REGISTER, is_clean};
  }
}

static void unite(Allocator *allocator, WebId a, WebId b, uint32_t rank) {
  Web *kept = web_find(allocator, a), *lost = web_find(allocator, b);
  kept->last_edge_rank = MAX(kept->last_edge_rank, rank);
  if (kept == lost || kept->headers & lost->headers) return;
  kept->headers |= lost->headers;
  lost->parent = kept->parent;
  kept->call_weight += lost->call_weight;
  kept->last_call_rank = MAX(kept->last_call_rank, lost->last_call_rank);
  kept->last_edge_rank = MAX(kept->last_edge_rank, lost->last_edge_rank);
  kept->end = MAX(kept->end, lost->end);
  kept->avoided |= lost->avoided;
  web_hint(kept, lost->hint, lost->hint_weight);
}

/* `entered` has, for each of the block's live values, its resident on entry or NULL. */
static void connect_edge(Allocator *allocator, const MirBlock *block, uint32_t arrival,
                         const Resident *const *entered) {
  MirBlockId from = block->predecessors.items[arrival];
  Residents exit = allocator->blocks[from].exit;
  uint32_t rank = mir_block(allocator->function, from)->rank;
  for (const Resident *left = exit.items; left < exit.items + exit.count; left++) {
    const ValueState *value = &allocator->values[left->vreg];
    if (value->stamp != allocator->stamp) continue;
    const Resident *next = entered[value->note];
    if (next) unite(allocator, left->web, next->web, rank);
    if (!left->is_clean && (!next || next->is_clean))
      note_store(allocator, left->vreg, mir_edge_frequency(allocator->function, block, arrival));
  }
  if (block->first->opcode != MIR_PHI) return;
  index_residents(allocator, exit);
  const Resident *const *result = entered;
  for (const MirInst *phi = block->first; phi->opcode == MIR_PHI; phi = phi->next, result++) {
    const ValueState *input = &allocator->values[phi->operands[1 + arrival].vreg];
    bool lives_on = input->stamp == allocator->stamp && entered[input->note];
    if (*result && input->reg != NO_REGISTER && !lives_on)
      unite(allocator, exit.items[input->reg].web, (*result)->web, rank);
  }
  residents_forget(allocator, exit);
}

void join_connect_edges(Allocator *allocator, MirBlockId id) {
  const MirBlock *block = mir_block(allocator->function, id);
  const BlockState *state = &allocator->blocks[id];
  const Resident **entered = ARENA_ARRAY(allocator->arena, const Resident *, state->live_count);
  index_residents(allocator, state->entry);
  for (uint32_t i = 0; i < state->live_count; i++) {
    Register index = allocator->values[state->live[i].vreg].reg;
    entered[i] = index == NO_REGISTER ? NULL : &state->entry.items[index];
  }
  residents_forget(allocator, state->entry);

  for (uint32_t i = 0; i < state->phi_count; i++) {
    if (entered[i]) continue;
    note_store(allocator, state->live[i].vreg, 0);
    allocator->values[state->live[i].vreg].is_memory_phi = true;
  }
  stamp_live_ins(allocator, state);
  for (uint32_t i = 0; i < block->predecessors.count; i++) connect_edge(allocator, block, i, entered);
}
