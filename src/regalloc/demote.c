#include "regalloc/demote.h"

#include "analysis/epochs.h"
#include "dag/node/target.h"
#include "mir/target.h"
#include "regalloc/slot_sharing.h"
#include "support/sort.h"

/* A value costs one for each edge that it is live across. A function may cost TOLERATED for each of its operands and
 * edges. If it costs more, then its values get ALLOWED for each block that uses them, and the hottest share POOLED. */
enum { TOLERATED = 16, POOLED = 2, ALLOWED = 16 };

/* A block that uses a value which another defines. A phi's input is used by the block that it comes from. */
typedef struct Use {
  MirBlockId block;
  uint32_t next; /* 0 ends the list. */
} Use;

typedef struct Lifetime {
  MirBlockId home;
  uint32_t uses;                     /* The first of its list. */
  uint32_t epoch, home_epoch;        /* The first in which it was seen, and that of its definition. */
  bool crosses_safepoint, is_paired; /* The second if it is a derived pointer or the base of one. */
  SlotId slot;                       /* Once it is demoted. */
  Vreg stand_in;                     /* What is read in its stead, away from home: a copy, or the latest load. */
  MirBlockId loaded_in;              /* Plus 1. */
} Lifetime;

typedef struct Demoter {
  MirFunction *function;
  Arena *scratch;
  Lifetime *values;
  VEC(Use) uses;
  IndexVec travellers; /* The values with such uses, */
  IndexVec demoted;    /* and those of them that go to the frame. */
  uint64_t size;
  Epochs epochs;

  uint32_t *visited; /* For each block, the last walk that reached it. */
  uint32_t walk;
  MirBlockId *pending;
} Demoter;

/* ---- What each value costs ---- */

static inline void note_use(Demoter *demoter, Vreg vreg, MirBlockId block) {
  Lifetime *value = &demoter->values[vreg];
  if (demoter->uses.items[value->uses].block == block || !vreg ||
      mir_vreg(demoter->function, vreg)->flags & VREG_CONSTANT)
    return;
  if (!value->uses) VEC_PUSH(demoter->scratch, &demoter->travellers, vreg);
  VEC_PUSH(demoter->scratch, &demoter->uses, (Use){block, value->uses});
  value->uses = demoter->uses.count - 1;
}

static void find_uses(Demoter *demoter) {
  VEC_PUSH(demoter->scratch, &demoter->uses, (Use){MIR_NO_BLOCK, 0});
  VEC_FOR_EACH (id, &demoter->function->order) {
    const MirBlock *block = mir_block(demoter->function, *id);
    demoter->size += block->predecessors.count;
    MIR_FOR_EACH_INST (inst, block) {
      demoter->size += inst->operand_count;
      for (uint32_t i = 0; i < inst->operand_count; i++) {
        Vreg vreg = inst->operands[i].vreg;
        if (mir_is_def(&inst->operands[i]))
          demoter->values[vreg].home = *id;
        else if (inst->opcode == MIR_PHI)
          note_use(demoter, vreg, block->predecessors.items[i - 1]);
        else if (demoter->values[vreg].home != *id)
          note_use(demoter, vreg, *id);
      }
    }
  }
}

/* Walks back from a value's uses to its definition, paying as it goes. Returns false if the budget runs out first. */
static bool pay_for(Demoter *demoter, const Lifetime *value, int64_t *budget) {
  uint32_t *visited = demoter->visited, walk = visited[value->home] = ++demoter->walk, count = 0;
  for (const Use *use = &demoter->uses.items[value->uses]; use != demoter->uses.items;
       use = &demoter->uses.items[use->next])
    if (visited[use->block] != walk) visited[demoter->pending[count++] = use->block] = walk;
  while (count) {
    FlowEdges edges = demoter->function->flow.predecessors[demoter->pending[--count]];
    if ((*budget -= edges.count) < 0) return false;
    for (const MirBlockId *from = edges.nodes; from < edges.nodes + edges.count; from++)
      if (visited[*from] != walk) visited[demoter->pending[count++] = *from] = walk;
  }
  return true;
}

static bool is_tolerable(Demoter *demoter) {
  int64_t budget = TOLERATED * (int64_t)demoter->size;
  VEC_FOR_EACH (vreg, &demoter->travellers)
    if (!pay_for(demoter, &demoter->values[*vreg], &budget)) return false;
  return true;
}

/* ---- References ---- */

static void see_in_epoch(Lifetime *value, uint32_t epoch) {
  if (!value->epoch) value->epoch = epoch;
  value->crosses_safepoint |= value->epoch != epoch;
}

static void note_pairs(Demoter *demoter, const MirInst *statepoint) {
  const Site *site = statepoint->call->site;
  for (uint32_t i = 0; i < site->pairs.count; i += 2) {
    Vreg pair[2] = {0};
    for (uint32_t side = 0; side < 2; side++)
      if (site->pairs.items[i + side].kind == RECORDED_OPERAND)
        pair[side] = mir_call_operand(statepoint, site->pairs.items[i + side].index)->vreg;
    if (pair[0] != pair[1]) demoter->values[pair[0]].is_paired = demoter->values[pair[1]].is_paired = true;
  }
}

/* Statepoints are numbered from 1, in the order of the blocks. */
static Epochs find_epochs(const Demoter *demoter) {
  const MirFunction *function = demoter->function;
  uint32_t *last_events = ARENA_ZEROED(demoter->scratch, uint32_t, function->blocks.count), count = 0;
  VEC_FOR_EACH (id, &function->order)
    MIR_FOR_EACH_INST (inst, mir_block(function, *id))
      if (mir_is_statepoint(inst)) last_events[*id] = ++count;
  return epochs_spread(&function->flow, last_events, demoter->scratch);
}

/* Nothing says whether a reference that crosses no safepoint is a base, so only one that does may be a root. */
static void survey_references(Demoter *demoter) {
  const MirFunction *function = demoter->function;
  Lifetime *values = demoter->values;
  Epochs epochs = demoter->epochs = find_epochs(demoter);
  uint32_t count = 0;
  VEC_FOR_EACH (id, &function->order) {
    const MirBlock *block = mir_block(function, *id);
    uint32_t before = epochs.at_start[*id];
    MIR_FOR_EACH_INST (inst, block) {
      uint32_t after = mir_is_statepoint(inst) ? ++count : before;
      if (after != before) note_pairs(demoter, inst);
      for (uint32_t i = 0; i < inst->operand_count; i++) {
        const MirOperand *operand = &inst->operands[i];
        bool is_input = inst->opcode == MIR_PHI && i;
        if (!mir_is_def(operand))
          see_in_epoch(&values[operand->vreg], is_input ? epochs.at_end[block->predecessors.items[i - 1]] : before);
        if (operand->role != MIR_USE) see_in_epoch(&values[operand->vreg], after);
        if (mir_is_def(operand)) values[operand->vreg].home_epoch = after;
      }
      before = after;
    }
  }
  for (Vreg vreg = 1; vreg < function->vregs.count; vreg++) {
    const VregInfo *info = mir_vreg(function, vreg);
    values[vreg].crosses_safepoint &= (info->flags & VREG_REFERENCE) != 0;
    if (info->base || info->flags & VREG_DERIVED) values[vreg].is_paired = values[info->base].is_paired = true;
  }
}

/* ---- Choosing values, and their slots ---- */

static void choose_values(Demoter *demoter) {
  uint32_t count = demoter->travellers.count;
  uint64_t *by_heat = ARENA_ARRAY(demoter->scratch, uint64_t, count);
  int64_t *allowances = ARENA_ZEROED(demoter->scratch, int64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    float heat = 0;
    for (uint32_t use = demoter->values[demoter->travellers.items[i]].uses; use; use = demoter->uses.items[use].next) {
      heat += mir_block(demoter->function, demoter->uses.items[use].block)->frequency;
      allowances[i] += ALLOWED;
    }
    by_heat[i] = sort_word(sort_key_descending(heat), i);
  }
  sort_words(demoter->scratch, by_heat, count);

  int64_t pool = POOLED * (int64_t)demoter->size;
  for (uint32_t i = 0; i < count; i++) {
    Vreg vreg = demoter->travellers.items[(uint32_t)by_heat[i]];
    const Lifetime *value = &demoter->values[vreg];
    if (value->crosses_safepoint && value->is_paired) continue;
    int64_t budget = allowances[(uint32_t)by_heat[i]] + pool;
    if (!pay_for(demoter, value, &budget)) VEC_PUSH(demoter->scratch, &demoter->demoted, vreg);
    pool = MAX(MIN(pool, budget), 0);
  }
}

/* A value is live in no block before its home, nor after this one. */
static uint32_t last_rank_of(const Demoter *demoter, const Lifetime *value) {
  const MirFunction *function = demoter->function;
  const MirBlock *home = mir_block(function, value->home);
  uint32_t last = home->rank;
  for (uint32_t use = value->uses; use; use = demoter->uses.items[use].next) {
    uint32_t rank = slot_last_rank(function, home, mir_block(function, demoter->uses.items[use].block));
    last = MAX(last, rank);
  }
  return last;
}

static void assign_slots(Demoter *demoter) {
  MirFunction *function = demoter->function;
  SlotClaim *claims = ARENA_ARRAY(demoter->scratch, SlotClaim, demoter->demoted.count);
  for (uint32_t i = 0; i < demoter->demoted.count; i++) {
    const Lifetime *value = &demoter->values[demoter->demoted.items[i]];
    claims[i] = (SlotClaim){.first_rank = mir_block(function, value->home)->rank,
                            .last_rank = last_rank_of(demoter, value),
                            .type = mir_moved_type(function, demoter->demoted.items[i]),
                            .is_root = value->crosses_safepoint};
  }
  slot_sharing_grant(function, claims, demoter->demoted.count, demoter->scratch);
  for (uint32_t i = 0; i < demoter->demoted.count; i++)
    demoter->values[demoter->demoted.items[i]].slot = claims[i].slot;
}

/* ---- Rewriting ---- */

static void insert_access(Demoter *demoter, MirBlockId block, MirInst *anchor, MirOperand operand, SlotId slot) {
  MirInst *access = mir_new_inst(demoter->function, mir_is_def(&operand) ? MIR_LOAD_SLOT : MIR_STORE_SLOT, 1);
  access->type = (uint8_t)mir_moved_type(demoter->function, operand.vreg);
  access->symbol = MIR_SLOT;
  access->index = slot;
  access->origin = anchor->origin;
  access->operands[0] = operand;
  mir_insert_before(mir_block(demoter->function, block), anchor, access);
}

static MirInst *start_of(const MirBlock *block) {
  MirInst *inst = block->first;
  while (inst->opcode == MIR_PHI || inst->opcode == MIR_INCOMING) inst = inst->next;
  return inst;
}

static Vreg new_like(MirFunction *function, Vreg vreg) {
  VregInfo info = *mir_vreg(function, vreg);
  Vreg twin = mir_new_vreg(function, info.type);
  *mir_vreg(function, twin) = info;
  return twin;
}

/* What a block reads in place of a value that another defines. */
static Vreg stand_in_for(Demoter *demoter, Vreg vreg, MirBlockId block, MirInst *reader, bool may_reuse) {
  Lifetime *value = &demoter->values[vreg];
  if (value->slot && !(may_reuse && value->loaded_in == block + 1)) {
    value->stand_in = new_like(demoter->function, vreg);
    value->loaded_in = may_reuse ? block + 1 : 0;
    insert_access(demoter, block, reader, mir_def(value->stand_in), value->slot);
  }
  return value->stand_in ? value->stand_in : vreg;
}

static void rewrite_uses(Demoter *demoter) {
  const MirFunction *function = demoter->function;
  VEC_FOR_EACH (id, &function->order) {
    const MirBlock *block = mir_block(function, *id);
    MIR_FOR_EACH_INST (inst, block)
      for (uint32_t i = 0; i < inst->operand_count; i++) {
        if (mir_is_def(&inst->operands[i])) continue;
        bool is_phi = inst->opcode == MIR_PHI;
        MirBlockId user = is_phi ? block->predecessors.items[i - 1] : *id;
        Vreg *vreg = &inst->operands[i].vreg;
        if (user != demoter->values[*vreg].home)
          *vreg = stand_in_for(demoter, *vreg, user, is_phi ? mir_block(function, user)->last : inst, !is_phi);
      }
  }
}

/* The results of a call that ends its block exist only on its first edge. */
static void store_after(Demoter *demoter, MirBlockId id, MirInst *inst, Vreg vreg, MirInst *start) {
  const MirFunction *function = demoter->function;
  MirInst *anchor = inst->opcode == MIR_PHI || inst->opcode == MIR_INCOMING ? start : inst->next;
  if (!anchor) {
    id = mir_block(function, id)->successors.items[0];
    anchor = start_of(mir_block(function, id));
  }
  insert_access(demoter, id, anchor, mir_use(vreg), demoter->values[vreg].slot);
}

static void store_definitions(Demoter *demoter) {
  VEC_FOR_EACH (id, &demoter->function->order) {
    MirInst *start = start_of(mir_block(demoter->function, *id));
    MIR_FOR_EACH_INST (inst, mir_block(demoter->function, *id))
      for (uint32_t i = 0; inst->opcode != MIR_LOAD_SLOT && i < inst->operand_count; i++)
        if (mir_is_def(&inst->operands[i]) && demoter->values[inst->operands[i].vreg].slot)
          store_after(demoter, *id, inst, inst->operands[i].vreg, start);
  }
}

/* Every safepoint reports them, even one that comes before their first stores. */
static void clear_roots(Demoter *demoter) {
  Dag *dag = demoter->function->dag;
  Vreg null = mir_new_zero(demoter->function, dag->target->pointer_type);
  MirInst *start = start_of(mir_block(demoter->function, 0));
  VEC_FOR_EACH (vreg, &demoter->demoted) {
    const Lifetime *value = &demoter->values[*vreg];
    IndexVec *roots = &dag->slots.items[value->slot].roots;
    if (!value->crosses_safepoint || roots->count) continue;
    bool is_narrow = mir_vreg(demoter->function, *vreg)->type != dag->target->pointer_type;
    VEC_PUSH(dag->arena, roots, is_narrow ? SLOT_NARROW_ROOT : 0);
    insert_access(demoter, 0, start, mir_use(is_narrow ? mir_new_zero(demoter->function, TYPE_I32) : null),
                  value->slot);
  }
}

/* ---- Late roots ----
 *
 * A reference may be made before the test that says whether it is one: loaded early from a union, or cast from a word
 * whose tag is yet to be seen. Its slot is reported on every path, so it must not be written until that is known. */

/* `block` dominates the use that is last in the dominator tree's preorder, and `first` is the place of the first. */
static bool is_too_late(const Demoter *demoter, const Lifetime *value, MirBlockId block, uint32_t first) {
  const uint32_t *places = demoter->function->flow.tree_entered;
  return places[block] > places[value->home] &&
         (places[block] > first || demoter->epochs.at_start[block] != value->home_epoch);
}

/* The last block that dominates a value's uses and is reached from its definition with no safepoint between. */
static MirBlockId latest_start(const Demoter *demoter, const Lifetime *value, const uint32_t *shortcuts) {
  const Flow *flow = &demoter->function->flow;
  MirBlockId block = value->home;
  uint32_t first = UINT32_MAX;
  for (uint32_t use = value->uses; use; use = demoter->uses.items[use].next) {
    MirBlockId user = demoter->uses.items[use].block;
    if (user == value->home) continue;
    first = MIN(first, flow->tree_entered[user]);
    if (flow->tree_entered[user] > flow->tree_entered[block]) block = user;
  }
  while (is_too_late(demoter, value, block, first))
    block = is_too_late(demoter, value, shortcuts[block], first) ? shortcuts[block] : flow->dominator[block];
  return block;
}

/* Has a copy take over from each such reference, which then crosses no safepoint itself. */
static void copy_roots_late(Demoter *demoter) {
  MirFunction *function = demoter->function;
  const uint32_t *shortcuts = flow_find_shortcuts(&function->flow, demoter->scratch);
  MirBlockId *starts = ARENA_ARRAY(demoter->scratch, MirBlockId, demoter->travellers.count);
  for (uint32_t i = 0; i < demoter->travellers.count; i++) {
    Lifetime *value = &demoter->values[demoter->travellers.items[i]];
    starts[i] = value->crosses_safepoint && !value->is_paired ? latest_start(demoter, value, shortcuts) : value->home;
    if (starts[i] != value->home) value->stand_in = new_like(function, demoter->travellers.items[i]);
  }
  rewrite_uses(demoter);
  for (uint32_t i = 0; i < demoter->travellers.count; i++) {
    Vreg vreg = demoter->travellers.items[i];
    if (!demoter->values[vreg].stand_in) continue;
    MirInst *copy = mir_new_inst(function, MIR_COPY, 2), *start = start_of(mir_block(function, starts[i]));
    copy->type = mir_vreg(function, vreg)->type;
    copy->origin = start->origin;
    copy->operands[0] = mir_def_tied(demoter->values[vreg].stand_in, 1);
    copy->operands[1] = mir_use(vreg);
    mir_insert_before(mir_block(function, starts[i]), start, copy);
  }
}

static Demoter survey_function(MirFunction *function, Arena *scratch) {
  Demoter demoter = {.function = function,
                     .scratch = scratch,
                     .values = ARENA_ZEROED(scratch, Lifetime, function->vregs.count),
                     .visited = ARENA_ZEROED(scratch, uint32_t, function->blocks.count),
                     .pending = ARENA_ARRAY(scratch, MirBlockId, function->blocks.count)};
  find_uses(&demoter);
  return demoter;
}

void demote_long_lived(MirFunction *function, Arena *scratch) {
  Demoter demoter = survey_function(function, scratch);
  if (is_tolerable(&demoter)) return;
  flow_find_dominators(&function->flow, function->arena);
  if (function->has_statepoints) {
    survey_references(&demoter);
    copy_roots_late(&demoter);
    demoter = survey_function(function, scratch);
    survey_references(&demoter);
  }
  choose_values(&demoter);
  assign_slots(&demoter);
  /* What is put at the start of a block goes before what was put there earlier. */
  rewrite_uses(&demoter);
  store_definitions(&demoter);
  clear_roots(&demoter);
}
