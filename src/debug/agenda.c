#include "debug/agenda.h"

#include "support/bitset.h"

enum {
  MAX_HEIRS = 32,      /* The instructions that are taken to stand for one. */
  MAX_LOST_BLOCKS = 8, /* Those that are passed in search of the ones that a lost assignment reaches. */
};

typedef struct Planner {
  const IrFunction *source;
  Arena *arena;
  Agenda agenda;
  IrValue *links; /* By removed value: one that comes later, plus 1; 0 until it is known. */
  VEC(Event) unsorted;
  uint32_t position_count;
} Planner;

/* What came to stand where a removed instruction did: the first of those that a pass put just before it, in its name;
 * or else the one that followed it. */
static IrValue find_heir(const Planner *planner, IrValue value) {
  const IrInst *removed = ir_inst(planner->source, value);
  IrValue heir = removed->next;
  IrValue newer = removed->previous;
  for (int left = MAX_HEIRS; left && newer > value && planner->agenda.positions[newer]; left--) {
    const IrInst *inst = ir_inst(planner->source, newer);
    if (inst->op == IR_PHI || inst->debug_location != removed->debug_location) break;
    heir = newer;
    newer = inst->previous;
  }
  return heir;
}

/* The first instruction from `value` on that is still there, or 0. */
static IrValue find_anchor(Planner *planner, IrValue value) {
  IrValue anchor = value, *links = planner->links;
  while (anchor && !planner->agenda.positions[anchor]) {
    if (!links[anchor]) links[anchor] = find_heir(planner, anchor) + 1;
    anchor = links[anchor] - 1;
  }
  for (IrValue next; value != anchor; value = next) {
    next = links[value] - 1;
    links[value] = anchor + 1;
  }
  return anchor;
}

static void add_event(Planner *planner, IrValue anchor, uint32_t assignment, bool is_lost) {
  Span ranks = planner->agenda.blocks[ir_inst(planner->source, anchor)->block].ranks;
  VEC_PUSH(planner->arena, &planner->unsorted,
           (Event){planner->agenda.positions[anchor], assignment, is_lost, ranks, 0});
}

/* A block that only passed values on has no code of its own, and nor has one whose branch became a select. Returns
 * whether all the blocks that come next have been told that they cannot know the variable. */
static bool lose(Planner *planner, IrBlockId id, uint32_t assignment, unsigned *budget) {
  const IrBlock *block = ir_block(planner->source, id);
  for (uint32_t i = 0; i < block->successor_count; i++) {
    IrBlockId next = block->successors[i];
    if (!*budget) return false;
    --*budget;
    if (planner->agenda.blocks[next].ranks.end)
      add_event(planner, ir_block(planner->source, next)->first, assignment, true);
    else if (!lose(planner, next, assignment, budget))
      return false;
  }
  return block->successor_count;
}

/* The entry may have only allocas, and share its machine block with the one that it jumps to. Returns that, or itself.
 */
static IrBlockId find_opening(const Planner *planner) {
  const IrFunction *source = planner->source;
  const IrBlock *entry = ir_block(source, 0);
  if (planner->agenda.blocks[0].ranks.end || entry->successor_count != 1) return 0;
  IR_FOR_EACH_INST (value, source, 0)
    if (value != entry->last && ir_inst(source, value)->op != IR_ALLOCA) return 0;
  Span ranks = planner->agenda.blocks[entry->successors[0]].ranks;
  return ranks.end && !ranks.begin ? entry->successors[0] : 0;
}

static void find_blocks(Planner *planner, const MirFunction *function) {
  const IrFunction *source = planner->source;
  Agenda *agenda = &planner->agenda;
  uint32_t position = 0;
  for (IrBlockId block = 0; block < source->blocks.count; block++) {
    agenda->blocks[block].first_position = position + 1;
    IR_FOR_EACH_INST (value, source, block) agenda->positions[value] = ++position;
    agenda->blocks[block].last_position = position;
  }
  planner->position_count = position + 1;
  for (uint32_t rank = 0; rank < function->order.count; rank++) {
    IrBlockId block = agenda_source_block(function, function->order.items[rank]);
    if (block == IR_NO_BLOCK) continue;
    Span *ranks = &agenda->blocks[block].ranks;
    *ranks = (Span){ranks->end ? ranks->begin : rank, rank + 1};
  }
}

/* By counting. At one position, what was lost in earlier blocks comes first. */
static void sort_events(Planner *planner) {
  Agenda *agenda = &planner->agenda;
  uint32_t *ends = ARENA_ZEROED(planner->arena, uint32_t, planner->position_count);
  VEC_FOR_EACH (event, &planner->unsorted) ends[event->position]++;
  for (uint32_t block = 0, position = 1; block < planner->source->blocks.count; block++) {
    AgendaBlock *entry = &agenda->blocks[block];
    uint32_t end = entry->next_event = ends[position - 1];
    for (; position <= entry->last_position; position++) ends[position] = end += ends[position];
    entry->end_event = end;
  }
  agenda->events.items = ARENA_ARRAY(planner->arena, Event, agenda->events.count = planner->unsorted.count);
  for (int is_lost = 0; is_lost < 2; is_lost++)
    for (const Event *event = planner->unsorted.items + planner->unsorted.count; event != planner->unsorted.items;)
      if ((--event)->is_lost == is_lost) agenda->events.items[--ends[event->position]] = *event;
}

static void link_events(Agenda *agenda, const MirFunction *function, const AssignmentVec *assignments) {
  for (uint32_t rank = function->order.count; rank--;) {
    IrBlockId id = agenda_source_block(function, function->order.items[rank]);
    if (id == IR_NO_BLOCK || agenda->blocks[id].ranks.begin != rank) continue;
    for (uint32_t i = agenda->blocks[id].next_event; i < agenda->blocks[id].end_event; i++) {
      uint32_t *first = &agenda->upcoming[assignments->items[agenda->events.items[i].assignment].variable];
      agenda->events.items[i].next = *first;
      *first = i + 1;
    }
  }
}

Agenda agenda_make(const Condenser *condenser, const AssignmentVec *assignments) {
  const IrFunction *source = condenser->source;
  const MirFunction *function = condenser->code->function;
  Arena *arena = condenser->scratch;
  Planner planner = {.source = source,
                     .arena = arena,
                     .agenda = {.positions = ARENA_ZEROED(arena, uint32_t, source->insts.count),
                                .blocks = ARENA_ZEROED(arena, AgendaBlock, source->blocks.count),
                                .upcoming = ARENA_ZEROED(arena, uint32_t, condenser->function->variables.count),
                                .is_doubtful = bitset_new(arena, condenser->function->variables.count)},
                     .links = ARENA_ZEROED(arena, IrValue, source->insts.count)};
  find_blocks(&planner, function);
  IrBlockId opening = find_opening(&planner);
  VEC_RESERVE(arena, &planner.unsorted, assignments->count);
  for (uint32_t i = 0; i < assignments->count; i++) {
    IrValue anchor = find_anchor(&planner, assignments->items[i].before);
    if (anchor && opening && !ir_inst(source, anchor)->block) anchor = ir_block(source, opening)->first;
    IrBlockId block = ir_inst(source, anchor)->block;
    if (anchor && planner.agenda.blocks[block].ranks.end)
      add_event(&planner, anchor, i, false);
    else if (!anchor || !lose(&planner, block, i, &(unsigned){MAX_LOST_BLOCKS}))
      bitset_add(planner.agenda.is_doubtful, assignments->items[i].variable);
  }
  sort_events(&planner);
  if (function->has_loops) link_events(&planner.agenda, function, assignments);
  return planner.agenda;
}

bool agenda_changes_in_loop(Agenda *agenda, uint32_t variable, const MirBlock *header) {
  uint32_t *first = &agenda->upcoming[variable];
  while (*first && agenda->events.items[*first - 1].ranks.end <= header->rank)
    *first = agenda->events.items[*first - 1].next;
  return *first && agenda->events.items[*first - 1].ranks.begin < header->loop_end;
}
