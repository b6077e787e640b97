#include "emit/if_convert.h"

/* In instructions: the most that one branch predicates, and what it may waste, on average, to save itself. */
enum { LONGEST_PREDICATED = 5, EMPTY_BLOCKS_SKIPPED = 3 };
static const float WORTH_OF_BRANCH = 2.1F;

typedef struct Converter {
  MirFunction *view;
  const EmitTarget *target;
  Arena *arena;
  uint8_t *arrivals; /* How many edges lead to each block, up to 2. */
  Predicated *predicated;
} Converter;

/* One way out of a branch. `length` is 0 if it cannot be predicated. */
typedef struct Way {
  MirBlockId block, beyond;
  unsigned length;
  float chance;
} Way;

static bool jumps_within_frame(const MirFunction *view, const MirBlock *block) {
  return block->last->opcode == MIR_JUMP && !block->opens_frame && !block->address_id &&
         (!block->in_frame || mir_block(view, block->successors.items[0])->in_frame);
}

static MirBlockId skip_empty_blocks(const MirFunction *view, MirBlockId id) {
  for (unsigned steps = 0; steps < EMPTY_BLOCKS_SKIPPED; steps++) {
    const MirBlock *block = mir_block(view, id);
    const MirInst *before = block->last->previous;
    if ((before && before->opcode != MIR_PHI) || !jumps_within_frame(view, block)) break;
    id = block->successors.items[0];
  }
  return id;
}

static Way examine(const Converter *converter, const MirBlock *branch, unsigned index) {
  const MirFunction *view = converter->view;
  Way way = {.block = branch->successors.items[index], .chance = branch->chances[index]};
  const MirBlock *block = mir_block(view, way.block);
  if (converter->arrivals[way.block] != 1 || block->in_frame != branch->in_frame || !jumps_within_frame(view, block))
    return way;
  unsigned length = 0;
  for (const MirInst *inst = block->first; inst != block->last; inst = inst->next)
    if (!mir_emits_nothing(inst) && (++length > LONGEST_PREDICATED || !converter->target->can_predicate(inst)))
      return way;
  way.length = length;
  way.beyond = skip_empty_blocks(view, block->successors.items[0]);
  return way;
}

static float waste_of(const Way *way) { return (float)way->length * (1 - way->chance); }

static void take_out(Converter *converter, const Way *way) {
  MirFunction *view = converter->view;
  if (!converter->predicated) {
    converter->predicated = ARENA_ZEROED(converter->arena, Predicated, view->blocks.count);
    view->blocks.items = arena_copy(converter->arena, view->blocks.items, view->blocks.count * sizeof(MirBlock));
  }
  MirBlock *block = mir_block(view, way->block);
  converter->predicated[way->block] = (Predicated){block->first, block->last};
  block->first = block->last = mir_new_inst(view, MIR_JUMP, 0);
}

/* The branch stays, but the block would have had to jump: back, or to where another falls through. */
static bool saves_jump(const MirFunction *view, const MirBlock *branch, const Way *way) {
  const MirBlock *beyond = mir_block(view, way->beyond);
  return waste_of(way) < 0.75F &&
         (beyond->rank <= branch->rank || 2 * branch->frequency * way->chance <= beyond->frequency);
}

static void convert_branch(Converter *converter, const MirBlock *branch) {
  const MirFunction *view = converter->view;
  Way ways[2] = {examine(converter, branch, 0), examine(converter, branch, 1)};
  if (ways[0].length && ways[1].length && ways[0].beyond == ways[1].beyond &&
      waste_of(&ways[0]) + waste_of(&ways[1]) <= WORTH_OF_BRANCH + 0.5F) {
    take_out(converter, &ways[0]);
    take_out(converter, &ways[1]);
    return;
  }
  for (unsigned i = 0; i < 2; i++) {
    if (!ways[i].length) continue;
    bool rejoins = ways[i].beyond == skip_empty_blocks(view, ways[!i].block);
    if (rejoins ? waste_of(&ways[i]) > WORTH_OF_BRANCH : !saves_jump(view, branch, &ways[i])) continue;
    take_out(converter, &ways[i]);
    return;
  }
}

const Predicated *if_convert(MirFunction *view, const EmitTarget *target, Arena *arena) {
  uint32_t count = view->blocks.count;
  if (!target->can_predicate || !view->dag->optimizes || count < 3) return NULL;
  Converter converter = {view, target, arena, ARENA_ZEROED(arena, uint8_t, count), NULL};
  VEC_FOR_EACH (block, &view->blocks)
    VEC_FOR_EACH (successor, &block->successors) converter.arrivals[*successor] += converter.arrivals[*successor] < 2;
  for (MirBlockId id = 0; id < count; id++)
    if (mir_block(view, id)->last->opcode == MIR_BRANCH) convert_branch(&converter, mir_block(view, id));
  return converter.predicated;
}
