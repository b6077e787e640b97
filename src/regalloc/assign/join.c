/* Joins: which values a block with several predecessors starts with in registers, and in which.
 *
 * A value that every edge brings to the same place stays there. The others, and the phis, are disputed. To keep one
 * costs a reload on each edge that lacks it, and saves one if it is used before it has to leave again. So it stays if
 * the chance that it is missing is less than what a register is worth to it; otherwise every if-then with a call in it
 * would reload the whole register file. It then goes where the edges mostly have it.
 *
 * Cost  Linear in the rows, but for sorting when there is not room for all.
 */
#include "regalloc/assign/assigner.h"
#include "support/padded.h"
#include "support/sort.h"

/* Before a loop has been rehearsed, it is offered what it is likely to use. */
static const float LEAST_WORTH_IN_LOOP = 0.02F;

/* A move on an edge may need a jump as well. */
static const float EDGE_SIZE_COST = 0.16F;

/* An edge that has been walked. A rehearsed loop is decided by its back edges alone. */
typedef struct Arrival {
  const Residence *row;
  uint32_t share; /* Of the block's runs, in parts of WHOLE; 0 if it does not decide. */
  uint32_t votes; /* On the registers; 0 for a back edge. */
} Arrival;

enum { WHOLE = 1 << 20 };

typedef struct Join {
  Assigner *assigner;
  const MirBlock *block;
  BlockState *state;
  Residence *entry;
  Arrival *arrivals, *arrivals_end;
  uint32_t share, count; /* Of the deciding edges. */
  float scale;           /* From frequencies to votes. */
  float entries;         /* The share of a header's runs that come from outside its loop. */
  float calls;           /* For each run of a header. */
  bool is_guess;         /* A loop that has not been rehearsed. */
} Join;

typedef struct Tally {
  uint32_t share, edges; /* Of the deciding edges that bring it in a register. */
  bool is_offered;       /* In a register, by some edge from an earlier block. */
  Residence clean;       /* CLEAN if all those edges have it in its slot. */
} Tally;

/* A disputed value that is to be resident. */
typedef struct Entrant {
  uint32_t index;
  Residence clean, vote;
} Entrant;

/* ---- Which values ---- */

static void list_arrivals(Join *join, MirBlockId id, bool is_rehearsed) {
  const Allocator *allocator = join->assigner->allocator;
  const MirBlock *block = join->block;
  bool is_header = block->loop_end;
  join->is_guess = is_header && !is_rehearsed;
  join->entries = 0;
  join->share = join->count = 0;
  float per_run = 1 / block->frequency;
  join->scale = WHOLE / (block->frequency + EDGE_SIZE_COST * (float)block->predecessors.count);
  Arrival *arrival = join->arrivals = ARENA_ARRAY(allocator->arena, Arrival, block->predecessors.count);
  for (uint32_t i = 0; i < block->predecessors.count; i++) {
    bool is_forward = !is_header || mir_block(allocator->function, block->predecessors.items[i])->rank < block->rank;
    if (!is_forward && !is_rehearsed) continue;
    float frequency = mir_edge_frequency(allocator->function, block, i);
    frequency = MIN(frequency, block->frequency);
    bool decides = !(is_header && is_rehearsed && is_forward);
    *arrival = (Arrival){row_of(join->state, i), decides * ((uint32_t)(WHOLE * frequency * per_run) + 1),
                         is_forward * ((uint32_t)((frequency + EDGE_SIZE_COST) * join->scale) + 1)};
    join->share += arrival++->share;
    join->count += decides;
    if (is_header && is_forward) join->entries += frequency * per_run;
  }
  join->arrivals_end = arrival;
  join->calls = is_header ? allocator->loops[id].calls * per_run : 0;
}

/* Where the edges have a value is anyone's guess, so this and the vote take no branch on it. */
static inline Tally tally_value(const Join *join, uint32_t index) {
  uint32_t share = 0, edges = 0, forward = ABSENT;
  for (const Arrival *arrival = join->arrivals; arrival < join->arrivals_end; arrival++) {
    Residence residence = arrival->row[index];
    uint32_t present = (residence != ABSENT) * arrival->share;
    share += present;
    edges += present != 0;
    if (arrival->votes) forward &= residence;
  }
  return (Tally){share, edges, forward != ABSENT, forward & CLEAN};
}

/* How much a value gains by starting in a register; it does not if this is not positive. */
static inline float gain_of(const Join *join, uint32_t index, const Tally *tally) {
  const Live *live = &join->state->live[index];
  const Allocator *allocator = join->assigner->allocator;
  bool is_phi = index < join->state->phi_count, is_remade = is_constant(&allocator->values[live->vreg]);
  float worth = MIN(live->worth, 1), present = (float)tally->share / (float)join->share;
  if (is_remade) worth = worth / 4 - join->calls;
  if (!is_phi && !tally->is_offered)
    worth -= join->entries; /* It would be loaded each time that the loop is entered. */
  float saved_stores = (float)is_phi * present / 2;
  bool is_dead = !allocator->values[live->vreg].end;
  if (join->is_guess) {
    return (is_phi || tally->edges || worth > LEAST_WORTH_IN_LOOP) && !is_dead ? worth + saved_stores + present / 64
                                                                               : 0;
  }
  /* A constant that each trip makes anyway would only be shuffled on the back edge. */
  if (is_remade && join->block->loop_end && allocator->values[live->vreg].remade_in == join->block->loop) return 0;
  if (is_dead | !(is_phi | (tally->edges != 0))) return 0;
  float size_cost =
      (float)(join->count - tally->edges) * SIZE_COST * WHOLE / ((float)join->share * join->block->frequency);
  return worth + saved_stores - ((1 - present) + MIN(size_cost, 0.3F));
}

/* Returns their number; or -1, if one finds no room that an undisputed value might give it. */
static int choose_entrants(const Join *join, Entrant *entrants) {
  const Allocator *allocator = join->assigner->allocator;
  const BlockState *state = join->state;
  RegisterSet taken = join->assigner->taken;
  uint64_t *order = ARENA_ARRAY(allocator->arena, uint64_t, state->disputed_count);
  Residence *cleans = ARENA_ARRAY(allocator->arena, Residence, state->live_count);
  uint32_t count = 0;
  for (const uint32_t *index = state->disputed, *end = index + state->disputed_count; index < end; index++) {
    Tally tally = tally_value(join, *index);
    float gain = gain_of(join, *index, &tally);
    cleans[*index] = tally.clean * (*index >= state->phi_count);
    order[count] = sort_word(sort_key_descending(gain), *index);
    count += gain > 0;
  }
  if (join->block->loop_end || (!taken && count > count_bits(allocator->banks[0])))
    sort_words(allocator->arena, order, count);

  int entrant_count = 0;
  RegisterSet vacant = allocator->allocatable & ~taken;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t index = (uint32_t)order[i];
    RegisterSet seats = vacant & bank_of(allocator, state->live[index].vreg);
    if (!seats && taken) return -1;
    if (!seats) continue;
    vacant &= ~BIT(lowest_bit(seats));
    entrants[entrant_count++] = (Entrant){index, cleans[index], ABSENT};
  }
  return entrant_count;
}

/* ---- Which registers ---- */

static inline Value *value_at(const Join *join, uint32_t index) {
  return &join->assigner->values[join->state->live[index].vreg];
}

/* Where the edges from earlier blocks mostly have a value, by a running majority among the free registers; or ABSENT.
 * A preserved one may save a move later, and so may one that a back edge will want. */
static Residence take_vote(const Join *join, uint32_t index, const Web *web) {
  const Assigner *assigner = join->assigner;
  float calls = MIN(web->call_weight, join->block->frequency);
  uint32_t bonus = has_calls_ahead(assigner, web) * (uint32_t)(calls / 2 * join->scale), vote = ABSENT;
  RegisterSet vacant = ~assigner->taken, preserved = assigner->preserved,
              settled = web->reg * is_settled(assigner, web);
  int64_t lead = 0;
  for (const Arrival *arrival = join->arrivals; arrival < join->arrivals_end; arrival++) {
    if (!arrival->votes) continue;
    Residence residence = arrival->row[index];
    Register reg = register_in(residence);
    uint64_t votes = arrival->votes + (preserved >> reg & 1) * bonus + (settled >> reg & 1) * (WHOLE / 2);
    votes *= is_resident(residence) & vacant >> reg;
    lead += reg == vote ? (int64_t)votes : -(int64_t)votes;
    vote = either(lead < 0, reg, vote);
    lead = MAX(lead, -lead);
  }
  return (Residence)vote;
}

/* A loop is entered less often than it runs, so it does not take its registers from outside if they suit it badly. */
static bool suits(const Assigner *assigner, const Value *value, Residence vote) {
  if (vote == ABSENT || !(assigner->affordable & ~assigner->taken & BIT(vote))) return false;
  if (!assigner->block->loop_end || !assigner->block->in_frame) return true;
  const Web *web = web_at(assigner, value->web);
  return BIT(vote) & (needs_preserved(assigner, web) ? assigner->preserved : ~avoided_in_loop(assigner, value));
}

static void enter(const Join *join, const Entrant *entrant, Register reg) {
  Assigner *assigner = join->assigner;
  const MirBlock *block = join->block;
  Value *value = value_at(join, entrant->index);
  bool is_phi = entrant->index < join->state->phi_count;
  join->state->expects_stores |= entrant->clean != 0;
  occupy(assigner, join->state->live[entrant->index].vreg, join->entry[entrant->index] = reg | entrant->clean);
  Web *web = web_at(assigner, value->web);
  if (is_phi) {
    value->follows_phi = block->loop_end;
    if (block->loop_end && web->settled_from == block->rank) web->settled_span = 0; /* By the rehearsal. */
  }
  claim(assigner, value, reg);
  if (!is_phi || !block->loop_end) return;
  assigner->carried = join->state->carried |= BIT(reg);
  if (is_settled(assigner, web)) return;
  web->settled_from = block->rank;
  web->settled_span = block->loop_end - block->rank;
}

/* A loop's calls get first pick of the preserved registers. Then come other values before phis, so that a phi of a
 * value that lives on is the one to move. */
static void place_entrants(const Join *join, Entrant *entrants, uint32_t count) {
  Assigner *assigner = join->assigner;
  bool is_header = join->block->loop_end;
  uint64_t waiting = low_bits(count), urgent = 0, phis = 0;
  RegisterSet voted = 0;
  for (uint32_t i = 0; i < count; i++) {
    const Web *web = web_at(assigner, value_at(join, entrants[i].index)->web);
    entrants[i].vote = take_vote(join, entrants[i].index, web);
    voted |= register_set_of(entrants[i].vote);
    if (is_header && needs_preserved(assigner, web)) urgent |= BIT(i);
    phis |= (uint64_t)(entrants[i].index < join->state->phi_count) << i;
  }
  for (uint64_t group = urgent ? urgent : waiting; group; group = waiting) {
    for (unsigned is_phi = 0; is_phi < 2; is_phi++)
      FOR_EACH_BIT (i, group & (is_phi ? phis : ~phis)) {
        if (!suits(assigner, value_at(join, entrants[i].index), entrants[i].vote)) continue;
        enter(join, &entrants[i], entrants[i].vote);
        waiting &= ~BIT(i);
      }
    FOR_EACH_BIT (i, group & waiting) {
      const Value *value = value_at(join, entrants[i].index);
      RegisterSet candidates = assigner->allocator->banks[value->bank] & ~assigner->taken;
      if (urgent & BIT(i)) candidates = prefer(prefer(candidates, assigner->preserved), ~voted);
      if (is_header) candidates = prefer(candidates, ~avoided_in_loop(assigner, value));
      enter(join, &entrants[i], choose_register(assigner, value, candidates, 0));
    }
    waiting &= ~group;
  }
}

/* ---- Disputes ---- */

/* Fixed lengths let a compiler take each chunk at once. */
static void compare_rows(const Join *join) {
  size_t stride = align_up(join->state->live_count, ROW_CHUNK);
  for (size_t start = 0; start < stride; start += ROW_CHUNK) {
    const Residence *row = join->state->rows + start;
    Residence agreed[ROW_CHUNK];
    memcpy(agreed, row, sizeof agreed);
    while ((row += stride) < join->entry)
      for (unsigned i = 0; i < ROW_CHUNK; i++) agreed[i] = agreed[i] == row[i] ? agreed[i] : DISPUTED;
    memcpy(join->entry + start, agreed, sizeof agreed);
  }
}

/* Lists all of the first `count` values, and any others that the entry row calls disputed. The rest become resident. */
static void list_disputes(const Join *join, uint32_t count) {
  BlockState *state = join->state;
  Residence *entry = join->entry, *end = entry + state->live_count;
  uint32_t found = 0;
  for (; found < count; found++) entry[state->disputed[found] = found] = ABSENT;
  for (Residence *next = entry + count; (next = memchr(next, DISPUTED, (size_t)(end - next))); *next++ = ABSENT)
    state->disputed[found++] = (uint32_t)(next - entry);
  state->disputed_count = found;
  assign_live_ins(join->assigner, state, entry);
}

static void settle_disputes(Join *join) {
  Assigner *assigner = join->assigner;
  Allocator *allocator = assigner->allocator;
  BlockState *state = join->state;
  list_arrivals(join, assigner->id, assigner->is_rehearsed);
  Entrant entrants[REGISTER_LIMIT];
  int count;
  while ((count = choose_entrants(join, entrants)) < 0) list_disputes(join, state->live_count);
  if (state->phi_count) assigner->wish = assigner->values[state->live[state->phi_count - 1].vreg].wish;
  state->expects_stores = (uint32_t)count < state->disputed_count;
  place_entrants(join, entrants, (uint32_t)count);
  const Residence *entry = join->entry;
  _Static_assert((int)ABSENT == NO_REGISTER, "a phi's residence is its operand's register");
  for (MirInst *phi = join->block->first; phi != state->body; phi = phi->next) phi->operands->reg = *entry++;
  state->entered = assigner->taken;
  allocator->untouched &= ~assigner->taken;
  VEC_PUSH(allocator->arena, &allocator->joins, assigner->id);
}

static inline void start_join(Join *join, Assigner *assigner, MirBlockId id) {
  join->assigner = assigner;
  join->block = mir_block(assigner->allocator->function, id);
  join->state = &assigner->allocator->blocks[id];
  join->entry = row_of(join->state, join->block->predecessors.count);
}

void join_enter(Assigner *assigner) {
  Join join;
  start_join(&join, assigner, assigner->id);
  BlockState *state = join.state;
  state->disputed = ARENA_ARRAY(assigner->allocator->arena, uint32_t, state->live_count);
  if (join.block->loop_end) {
    MirBlockId parent = assigner->allocator->function->flow.parent_loop[assigner->id];
    assigner->carried = state->carried = parent == MIR_NO_BLOCK ? 0 : assigner->allocator->blocks[parent].carried;
  } else {
    compare_rows(&join);
    list_disputes(&join, state->phi_count);
  }
  if (join.block->loop_end || assigner->taken & ~assigner->affordable) list_disputes(&join, state->live_count);
  if (state->disputed_count) settle_disputes(&join);
}

bool join_would_change(Assigner *assigner, MirBlockId header) {
  Join join;
  start_join(&join, assigner, header);
  list_arrivals(&join, header, true);
  for (uint32_t i = 0; i < join.state->live_count; i++) {
    Tally tally = tally_value(&join, i);
    if ((gain_of(&join, i, &tally) > 0) != is_resident(join.entry[i])) return true;
  }
  return false;
}
