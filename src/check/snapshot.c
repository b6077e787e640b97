/* Allocation may give operands their places, exchange those that commute, put blocks on edges, and add instructions
 * that only carry values to registers and spill slots. Whatever else differs from the snapshot is a fault. Whether what
 * was added carries the right values is then for the walk in check.c to say. */
#include "check/checker.h"

typedef struct SelectedInst {
  const MirInst *original, *copy;
} SelectedInst;

typedef struct SelectedBlock {
  MirBlock block; /* Its lists of edges are copies. */
  uint32_t first, end;
} SelectedBlock;

/* Memory that an instruction points to, and that nothing may change. */
typedef struct Seal {
  const void *original, *copy;
  size_t size;
} Seal;

struct Snapshot {
  Arena *arena;
  VEC(SelectedInst) insts;
  VEC(SelectedBlock) blocks;
  VEC(Seal) seals;
  VEC(VregInfo) vregs;
  VEC(Slot) slots;
  VEC(const IrGlobal *) globals;
  VEC(PoolConstant) pool;
};

#define BYTES_OF(vec) ((vec)->count * sizeof *(vec)->items)
#define COPY_VEC(arena, to, from)                                                                                      \
  ((to)->items = arena_copy(arena, (from)->items, BYTES_OF(from)), (to)->count = (to)->capacity = (from)->count)
#define STARTS_WITH(vec, start)                                                                                        \
  ((vec)->count >= (start)->count && (!(start)->count || !memcmp((vec)->items, (start)->items, BYTES_OF(start))))

/* ---- Taking one ---- */

static void seal(Snapshot *snapshot, const void *bytes, size_t size) {
  if (size) VEC_PUSH(snapshot->arena, &snapshot->seals, (Seal){bytes, arena_copy(snapshot->arena, bytes, size), size});
}

static void seal_call(Snapshot *snapshot, const DagCall *call) {
  seal(snapshot, call, sizeof *call);
  seal(snapshot, call->operands.items, BYTES_OF(&call->operands));
  seal(snapshot, call->results.items, BYTES_OF(&call->results));
  const Site *site = call->site;
  if (!site) return;
  seal(snapshot, site, sizeof *site);
  seal(snapshot, site->values.items, BYTES_OF(&site->values));
  seal(snapshot, site->pairs.items, BYTES_OF(&site->pairs));
  seal(snapshot, site->allocas.items, BYTES_OF(&site->allocas));
}

static void take_block(Snapshot *snapshot, const MirBlock *block) {
  Arena *arena = snapshot->arena;
  SelectedBlock selected = {.block = *block, .first = snapshot->insts.count};
  COPY_VEC(arena, &selected.block.successors, &block->successors);
  COPY_VEC(arena, &selected.block.predecessors, &block->predecessors);
  MIR_FOR_EACH_INST (inst, block) {
    size_t size = sizeof *inst + inst->operand_count * sizeof *inst->operands;
    VEC_PUSH(arena, &snapshot->insts, (SelectedInst){inst, arena_copy(arena, inst, size)});
    if (mir_has_call(inst)) seal_call(snapshot, inst->call);
  }
  selected.end = snapshot->insts.count;
  VEC_PUSH(arena, &snapshot->blocks, selected);
}

const Snapshot *snapshot_take(const MirFunction *function, Arena *arena) {
  const Dag *dag = function->dag;
  Snapshot *snapshot = ARENA_NEW(arena, Snapshot);
  snapshot->arena = arena;
  VEC_START(arena, &snapshot->blocks, function->blocks.count);
  VEC_START(arena, &snapshot->insts, dag->node_count);
  VEC_FOR_EACH (block, &function->blocks) take_block(snapshot, block);
  COPY_VEC(arena, &snapshot->vregs, &function->vregs);
  COPY_VEC(arena, &snapshot->slots, &dag->slots);
  COPY_VEC(arena, &snapshot->globals, &dag->globals);
  COPY_VEC(arena, &snapshot->pool, &dag->pool);
  VEC_FOR_EACH (vreg, &function->vregs)
    if (vreg->flags & VREG_CONSTANT) seal(snapshot, vreg->recipe, sizeof *vreg->recipe);
  VEC_FOR_EACH (slot, &dag->slots) seal(snapshot, slot->roots.items, BYTES_OF(&slot->roots));
  VEC_FOR_EACH (table, &dag->tables) seal(snapshot, table->entries, table->count * sizeof *table->entries);
  return snapshot;
}

/* ---- Instructions ---- */

static bool have_same_address(const MirInst *a, const MirInst *b) {
  return a->symbol == b->symbol && a->index == b->index && a->offset == b->offset;
}

/* What differs, operands aside; or NULL. */
static const char *changed_field(const MirInst *now, const MirInst *then) {
  if (now->opcode != then->opcode) return "opcode";
  if (now->type != then->type) return "type";
  if (now->condition != then->condition) return "condition";
  if (now->form != then->form || now->scale != then->scale || (now->flags ^ then->flags) & ~MIR_IS_PLAIN) return "form";
  if (!have_same_address(now, then)) return "address";
  if (mir_has_call(then) ? now->call != then->call : now->immediate != then->immediate) return "immediate";
  return now->operand_count != then->operand_count ? "number of operands" : NULL;
}

/* A result that is tied to a fixed register may be said to be fixed itself. */
static bool keeps_constraint(const MirInst *then, const MirOperand *selected, const MirOperand *operand) {
  if (operand->role != selected->role) return false;
  if (selected->constraint == MIR_TIED && then->operands[selected->partner].constraint == MIR_IN_FIXED)
    return operand->reg == then->operands[selected->partner].reg;
  if (operand->constraint != selected->constraint) return false;
  if (selected->constraint == MIR_TIED) return operand->partner == selected->partner;
  return selected->constraint != MIR_IN_FIXED || operand->reg == selected->reg;
}

static void compare_inst(const Checker *checker, const MirInst *now, const MirInst *then) {
  const char *field = changed_field(now, then);
  if (field) check_fail(checker, now, "had another %s before allocation", field);
  bool is_commuted = then->flags & MIR_COMMUTES && now->operands[1].vreg != then->operands[1].vreg;
  for (uint32_t i = 0; i < now->operand_count; i++) {
    Vreg expected = then->operands[is_commuted && (i == 1 || i == 2) ? 3 - i : i].vreg;
    if (now->operands[i].vreg != expected)
      check_fail(checker, now, "has v%u as operand %u, which was v%u before allocation", now->operands[i].vreg, i,
                 expected);
    if (!keeps_constraint(then, &then->operands[i], &now->operands[i]))
      check_fail(checker, now, "had another constraint on operand %u before allocation", i);
  }
}

static bool is_spill_slot(const Checker *checker, SlotId slot) { return slot >= checker->snapshot->slots.count; }

static bool follows_recipe(const Checker *checker, const MirInst *inst) {
  const MirOperand *result = inst->operands;
  if (inst->operand_count != 1 || result->role != MIR_DEF || result->vreg >= checker->snapshot->vregs.count)
    return false;
  const VregInfo *info = &checker->snapshot->vregs.items[result->vreg];
  return info->flags & VREG_CONSTANT && inst->type == mir_moved_type(checker->function, result->vreg) &&
         have_same_address(inst, info->recipe) && inst->immediate == info->recipe->immediate;
}

static bool may_be_added(const Checker *checker, const MirInst *inst) {
  if (inst->flags & ~MIR_IS_PLAIN) return false;
  switch (inst->opcode) {
  case MIR_CONSTANT: return follows_recipe(checker, inst);
  case MIR_MOVE:
  case MIR_SWAP: return inst->operand_count == 2;
  case MIR_SPILL:
  case MIR_RELOAD:
    return inst->operand_count == 1 && inst->symbol == MIR_SLOT && !inst->offset && is_spill_slot(checker, inst->index);
  default: return check_is_narrowing(checker, inst) && !inst->operand_count;
  }
}

static void compare_block(const Checker *checker, MirBlockId id) {
  const SelectedBlock *selected = &checker->snapshot->blocks.items[id];
  const MirBlock *block = mir_block(checker->function, id);
  const SelectedInst *next = &checker->snapshot->insts.items[selected->first];
  const SelectedInst *end = &checker->snapshot->insts.items[selected->end];
  MIR_FOR_EACH_INST (inst, block) {
    if (inst->next ? inst->next->previous != inst : inst != block->last)
      check_fail(checker, inst, "is not linked to what follows it");
    if (next == end) check_fail(checker, inst, "comes after the end of its block");
    if (inst == next->original)
      compare_inst(checker, inst, next++->copy);
    else if (!may_be_added(checker, inst))
      check_fail(checker, inst, "stands where there was %s before allocation",
                 check_inst_name(checker, next->original));
  }
  if (next != end) check_fail(checker, NULL, "has lost %s from block %u", check_inst_name(checker, next->copy), id);
  if (block->flags != selected->block.flags || block->address_id != selected->block.address_id ||
      block->pad != selected->block.pad)
    check_fail(checker, NULL, "has changed what block %u is entered by", id);
}

/* ---- Edges ---- */

/* Follows an edge through the blocks that have been put on it, and notes in `sources` whose they are. */
static MirBlockId follow_edge(const Checker *checker, MirBlockId from, MirBlockId to, MirBlockId *sources) {
  const MirFunction *function = checker->function;
  while (to >= checker->snapshot->blocks.count) {
    const MirBlock *block = to < function->blocks.count ? mir_block(function, to) : NULL;
    if (!block || sources[to] != MIR_NO_BLOCK || block->successors.count != 1 || !block->last ||
        block->last->opcode != MIR_JUMP)
      check_fail(checker, NULL, "has a new block %u that is not on one edge", to);
    sources[to] = from;
    for (const MirInst *inst = block->first; inst != block->last; inst = inst->next)
      if (!may_be_added(checker, inst)) check_fail(checker, inst, "was not there before allocation");
    to = block->successors.items[0];
  }
  return to;
}

static void compare_edges(const Checker *checker) {
  const Snapshot *snapshot = checker->snapshot;
  const MirFunction *function = checker->function;
  MirBlockId *sources = ARENA_ARRAY(checker->arena, MirBlockId, function->blocks.count);
  for (MirBlockId id = 0; id < function->blocks.count; id++)
    sources[id] = id < snapshot->blocks.count ? id : MIR_NO_BLOCK;
  for (MirBlockId id = 0; id < snapshot->blocks.count; id++) {
    const MirBlock *now = mir_block(function, id), *then = &snapshot->blocks.items[id].block;
    if (now->successors.count != then->successors.count || now->predecessors.count != then->predecessors.count)
      check_fail(checker, NULL, "had another number of edges at block %u before allocation", id);
    for (uint32_t i = 0; i < now->successors.count; i++) {
      MirBlockId to = now->successors.items[i], expected = then->successors.items[i];
      bool may_be_split = !(snapshot->blocks.items[expected].block.flags & BLOCK_LANDING);
      if ((may_be_split ? follow_edge(checker, id, to, sources) : to) != expected)
        check_fail(checker, now->last, "led to block %u before allocation", expected);
    }
  }
  /* The order of a block's predecessors is that of its phis' inputs. */
  for (MirBlockId id = 0; id < snapshot->blocks.count; id++) {
    const IndexVec *now = &mir_block(function, id)->predecessors;
    for (uint32_t i = 0; i < now->count; i++)
      if (now->items[i] >= function->blocks.count ||
          sources[now->items[i]] != snapshot->blocks.items[id].block.predecessors.items[i])
        check_fail(checker, NULL, "had other predecessors of block %u before allocation", id);
  }
}

/* ---- What instructions name ---- */

static void compare_vregs(const Checker *checker) {
  for (Vreg vreg = 0; vreg < checker->function->vregs.count; vreg++) {
    const VregInfo *now = mir_vreg(checker->function, vreg);
    const VregInfo *then = vreg < checker->snapshot->vregs.count ? &checker->snapshot->vregs.items[vreg] : now;
    bool is_constant = then->flags & VREG_CONSTANT;
    if (now->type != then->type || now->flags != then->flags || now->base != then->base ||
        (is_constant && now->recipe != then->recipe))
      check_fail(checker, NULL, "had another kind of value in v%u before allocation", vreg);
    if (!is_constant && now->slot && !is_spill_slot(checker, now->slot))
      check_fail(checker, NULL, "spills v%u to slot %u, which is the program's own", vreg, now->slot);
  }
}

static void compare_tables(const Checker *checker) {
  const Snapshot *snapshot = checker->snapshot;
  const Dag *dag = checker->function->dag;
  bool is_same = STARTS_WITH(&dag->globals, &snapshot->globals) && STARTS_WITH(&dag->pool, &snapshot->pool) &&
                 dag->slots.count >= snapshot->slots.count;
  for (SlotId id = 0; is_same && id < snapshot->slots.count; id++) {
    const Slot *now = &dag->slots.items[id], *then = &snapshot->slots.items[id];
    is_same = now->size == then->size && now->alignment == then->alignment && now->roots.count == then->roots.count;
  }
  VEC_FOR_EACH (seal, &snapshot->seals) is_same &= memcmp(seal->original, seal->copy, seal->size) == 0;
  if (!is_same) check_fail(checker, NULL, "had another call, constant, slot or table before allocation");
}

void check_against_snapshot(const Checker *checker) {
  if (checker->function->blocks.count < checker->snapshot->blocks.count ||
      checker->function->vregs.count < checker->snapshot->vregs.count)
    check_fail(checker, NULL, "had more blocks or values before allocation");
  compare_tables(checker);
  compare_vregs(checker);
  for (MirBlockId id = 0; id < checker->snapshot->blocks.count; id++) compare_block(checker, id);
  compare_edges(checker);
}
