#include "emit/tail_merge.h"

/* How many blocks that end alike are tried, the latest first. */
enum { MOST_CANDIDATES = 8 };

/* A block that runs more often than this, for each run of its loop or function, keeps its own tail. */
static const float HOT_SHARE = 0.3F;

typedef struct TailMerger {
  MergedTails merged;
  Arena *arena;
  MirBlockId *buckets; /* By how blocks end. */
  uint32_t bucket_mask;
  IndexVec older;    /* For each block, the one before it in its bucket. */
  IndexVec stand_in; /* For each block, itself, or where it leads if it does nothing. */
} TailMerger;

/* The last `length` instructions before the terminators of two blocks, which start at `ours` and `theirs`. */
typedef struct Match {
  MirBlockId other;
  MirInst *ours, *theirs;
  uint32_t length;
} Match;

static MirBlock *block_of(const TailMerger *merger, MirBlockId id) { return mir_block(&merger->merged.view, id); }

static MirInst *previous_emitted(const MirInst *inst) {
  MirInst *previous = inst->previous;
  while (previous && mir_emits_nothing(previous)) previous = previous->previous;
  return previous;
}

static bool are_same_calls(const DagCall *a, const DagCall *b) {
  return !a->site && !b->site && !a->assembly && !b->assembly && a->is_indirect == b->is_indirect &&
         a->can_unwind == b->can_unwind && a->scope == b->scope && !a->is_reentry && !b->is_reentry &&
         a->popped_bytes == b->popped_bytes && a->tail_offset == b->tail_offset &&
         a->operands.count == b->operands.count;
}

/* A call or a trap that is to have an address of its own. */
static bool stays_apart(const MirFunction *function, const MirInst *inst) {
  const IrInst *origin = ir_inst(function->dag->source, inst->origin);
  return ir_is_call(origin->op) && ir_call_has(function->dag->source, origin, IR_NOMERGE);
}

static bool are_same(const MirFunction *function, const MirInst *a, const MirInst *b) {
  if (a->opcode != b->opcode || a->operand_count != b->operand_count || a->type != b->type || a->offset != b->offset ||
      a->symbol != b->symbol || a->condition != b->condition || a->form != b->form || a->scale != b->scale ||
      mir_is_call(a) != mir_is_call(b))
    return false;
  if (mir_has_call(a) ? !are_same_calls(a->call, b->call) : a->immediate != b->immediate) return false;
  const IrGlobal *const *globals = function->dag->globals.items;
  if (a->symbol == MIR_GLOBAL ? globals[a->index] != globals[b->index] : a->index != b->index) return false;
  for (uint32_t i = 0; i < a->operand_count; i++) {
    const MirOperand *ours = &a->operands[i], *theirs = &b->operands[i];
    if (ours->reg != theirs->reg || ours->role != theirs->role) return false;
    /* A target may choose an instruction's form by what its result was allowed, or by whether a callee is dead. */
    if (mir_is_def(ours) && ours->constraint != theirs->constraint) return false;
    if (mir_has_call(a) && a->call->is_indirect && ours == mir_call_operand(a, 0) && ours->is_last != theirs->is_last)
      return false;
    if (ours->reg == NO_REGISTER && mir_vreg(function, ours->vreg)->slot != mir_vreg(function, theirs->vreg)->slot)
      return false;
  }
  return !stays_apart(function, a) && !stays_apart(function, b);
}

static MirBlockId successor_of(const TailMerger *merger, const MirBlock *block, uint32_t index) {
  return merger->stand_in.items[block->successors.items[index]];
}

static bool end_alike(const TailMerger *merger, const MirBlock *a, const MirBlock *b) {
  if ((a->in_frame != b->in_frame) | (a->successors.count != b->successors.count)) return false;
  for (uint32_t i = 0; i < a->successors.count; i++)
    if (successor_of(merger, a, i) != successor_of(merger, b, i)) return false;
  return are_same(&merger->merged.view, a->last, b->last);
}

static MirBlockId *bucket_of(const TailMerger *merger, const MirBlock *block, const MirInst *last_inst) {
  uint32_t key = block->successors.count ? successor_of(merger, block, 0) : 0;
  key = key * 31 + last_inst->opcode;
  key = key * 31 + (uint32_t)last_inst->offset;
  key = key * 31 + (mir_has_call(last_inst) ? last_inst->operand_count : (uint32_t)last_inst->immediate);
  /* Which candidates are tried shows in the output, so the key holds no address. */
  const IrGlobal *callee = mir_has_call(block->last) ? block->last->call->callee
                           : mir_has_call(last_inst) ? last_inst->call->callee
                                                     : NULL;
  if (callee) key = key * 31 + callee->index;
  return &merger->buckets[(key * 0x9e3779b1U >> 8) & merger->bucket_mask];
}

static Match longest_match(const TailMerger *merger, const MirBlock *block, MirBlockId candidate) {
  Match best = {0};
  for (unsigned tries = 0; candidate != MIR_NO_BLOCK && tries < MOST_CANDIDATES; tries++) {
    const MirBlock *other = block_of(merger, candidate);
    Match match = {candidate, block->last, other->last, 0};
    candidate = merger->older.items[candidate];
    if (!end_alike(merger, block, other)) continue;
    for (MirInst *ours, *theirs; (ours = previous_emitted(match.ours)) && (theirs = previous_emitted(match.theirs)) &&
                                 are_same(&merger->merged.view, ours, theirs);)
      match = (Match){match.other, ours, theirs, match.length + 1};
    if (match.length > best.length) best = match;
  }
  return best;
}

static bool is_hot(const TailMerger *merger, const MirBlock *block) {
  float usual = block->loop != MIR_NO_BLOCK ? block_of(merger, block->loop)->frequency : 1;
  return block->frequency > HOT_SHARE * usual;
}

static bool pays(const MirBlock *block, Match match) {
  bool in_loop = block->loop != MIR_NO_BLOCK;
  if (!match.length) return false;
  /* A block that goes altogether takes its jump with it. Otherwise one of the two may gain a jump. */
  if (!previous_emitted(match.ours)) return !in_loop || match.length > 1 || !previous_emitted(match.theirs);
  return match.length >= (block->last->opcode == MIR_BRANCH ? 3U : 1U) + 2 * in_loop;
}

/* Ends a block just before an instruction, with a jump to `target`. */
static void cut(TailMerger *merger, MirBlockId id, MirInst *at, MirBlockId target) {
  MirBlock *block = block_of(merger, id);
  MirInst *jump = mir_new_inst(&merger->merged.view, MIR_JUMP, 0);
  jump->origin = at->origin;
  jump->previous = at->previous;
  jump->next = at;
  *(at->previous ? &at->previous->next : &block->first) = jump;
  at->previous = NULL;
  VEC_PUSH(merger->arena, &merger->merged.cuts, jump);

  block->last = jump;
  block->successors = (IndexVec){arena_copy(merger->arena, &target, sizeof target), 1, 1};
  block->chances = arena_copy(merger->arena, &(float){1}, sizeof(float));
}

/* Makes the end of a block a block of its own, if it is not all of it. */
static MirBlockId split_tail(TailMerger *merger, MirBlockId id, MirInst *start) {
  MirBlock tail = *block_of(merger, id);
  if (!previous_emitted(start) && id && !tail.opens_frame && !(tail.flags & BLOCK_LANDING)) return id;
  MirBlockId tail_id = merger->merged.view.blocks.count;
  tail.first = start;
  tail.opens_frame = false;
  tail.address_id = tail.loop_end = 0;
  if (tail.flags & BLOCK_LANDING) tail.flags = BLOCK_COLD;
  MirBlockId owner = tail_merge_original(&merger->merged, id);
  VEC_PUSH(merger->arena, &merger->merged.owners, owner);
  VEC_PUSH(merger->arena, &merger->merged.view.blocks, tail);
  VEC_PUSH(merger->arena, &merger->older, MIR_NO_BLOCK);
  VEC_PUSH(merger->arena, &merger->stand_in, tail_id);
  cut(merger, id, start, tail_id);
  return tail_id;
}

static void add_candidate(TailMerger *merger, MirBlockId id) {
  const MirInst *last_inst = previous_emitted(block_of(merger, id)->last);
  if (!last_inst) return;
  MirBlockId *bucket = bucket_of(merger, block_of(merger, id), last_inst);
  merger->older.items[id] = *bucket;
  *bucket = id;
}

static void share(TailMerger *merger, MirBlockId id, Match match, MirBlockId *bucket) {
  MirBlockId tail = split_tail(merger, match.other, match.theirs);
  if (tail != match.other) {
    while (*bucket != match.other) bucket = &merger->older.items[*bucket];
    *bucket = tail;
    merger->older.items[tail] = merger->older.items[match.other];
    add_candidate(merger, match.other);
  }
  MirBlock *shared = block_of(merger, tail);
  shared->frequency += block_of(merger, id)->frequency;
  cut(merger, id, match.ours, tail);
}

static bool may_merge(const MirFunction *function, const MirBlock *block) {
  unsigned opcode = block->last->opcode;
  /* A jump to a computed goto becomes a copy of it, and is worth more as that. */
  if (opcode == MIR_JUMP) return !mir_is_target_inst(mir_block(function, block->successors.items[0])->last);
  return opcode == MIR_BRANCH || opcode == MIR_RETURN || opcode == MIR_TAIL_CALL || opcode == MIR_UNREACHABLE;
}

static void merge_block(TailMerger *merger, MirBlockId id) {
  while (may_merge(&merger->merged.view, block_of(merger, id))) {
    const MirBlock *block = block_of(merger, id);
    const MirInst *last_inst = previous_emitted(block->last);
    if (!last_inst) {
      bool is_plain = block->last->opcode == MIR_JUMP && !block->opens_frame && !(block->flags & BLOCK_LANDING);
      if (is_plain && block->in_frame == block_of(merger, block->successors.items[0])->in_frame)
        merger->stand_in.items[id] = successor_of(merger, block, 0);
      return;
    }
    MirBlockId *bucket = bucket_of(merger, block, last_inst);
    Match match = *bucket == MIR_NO_BLOCK || is_hot(merger, block) ? (Match){0} : longest_match(merger, block, *bucket);
    if (!pays(block, match)) {
      merger->older.items[id] = *bucket;
      *bucket = id;
      return;
    }
    share(merger, id, match, bucket);
  }
}

/* A block's successors come first, so that what has been merged there lets it merge in turn. */
MergedTails tail_merge(const MirFunction *function, Arena *arena) {
  uint32_t count = function->blocks.count;
  TailMerger merger = {
      .merged.view = *function, .arena = arena, .bucket_mask = (uint32_t)low_bits(highest_bit(count) + 1)};
  /* Roots are followed through the blocks as they were allocated. */
  if (!function->dag->optimizes || function->has_statepoints || count < 3) return merger.merged;

  MirFunction *view = &merger.merged.view;
  view->arena = arena;
  view->blocks.capacity = count;
  VEC_RESERVE(arena, &view->blocks, count / 8 + 1);
  merger.buckets = ARENA_ARRAY(arena, MirBlockId, merger.bucket_mask + 1);
  memset(merger.buckets, 0xff, (merger.bucket_mask + 1) * sizeof *merger.buckets);
  VEC_RESERVE(arena, &merger.older, view->blocks.capacity);
  VEC_RESERVE(arena, &merger.stand_in, view->blocks.capacity);
  for (MirBlockId id = 0; id < count; id++) merger.stand_in.items[id] = id;
  merger.older.count = merger.stand_in.count = count;

  for (uint32_t rank = function->order.count; rank--;) {
    MirBlockId id = function->order.items[rank];
    VEC_FOR_EACH (successor, &mir_block(function, id)->successors)
      if (*successor >= function->order.count) merge_block(&merger, *successor);
    merge_block(&merger, id);
  }
  return merger.merged;
}

void tail_merge_undo(const MergedTails *merged) {
  for (uint32_t i = merged->cuts.count; i--;) {
    const MirInst *jump = merged->cuts.items[i];
    jump->next->previous = jump->previous;
    if (jump->previous) jump->previous->next = jump->next;
  }
}
