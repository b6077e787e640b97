/* Where in the code each assignment takes effect, now that passes have removed instructions and whole blocks. */
#ifndef BELAY_DEBUG_AGENDA_H
#define BELAY_DEBUG_AGENDA_H

#include "debug/track.h"

/* An assignment; or, for one whose own block is gone, the point after which its variable is unknown. */
typedef struct Event {
  uint32_t position; /* Of the instruction that follows it. */
  uint32_t assignment;
  bool is_lost;
  Span ranks;    /* Of the machine blocks that its block became. */
  uint32_t next; /* The variable's next by rank, plus 1. */
} Event;

typedef struct AgendaBlock {
  uint32_t next_event, end_event;
  uint32_t first_position, last_position;
  Span ranks; /* Empty if it has no machine block. */
} AgendaBlock;

typedef struct Agenda {
  uint32_t *positions;   /* By IR value. They rise along a block, and from block to block. */
  AgendaBlock *blocks;   /* By IR block. */
  VEC(Event) events;     /* Those of a block are together, and in order. */
  uint32_t *upcoming;    /* By variable: its first event, plus 1. */
  uint64_t *is_doubtful; /* By variable: one of its assignments is nowhere, so the others prove nothing. */
} Agenda;

Agenda agenda_make(const Condenser *condenser, const AssignmentVec *assignments);

/* Whether a loop may assign to a variable. Headers must be asked about in the order of their ranks. */
bool agenda_changes_in_loop(Agenda *agenda, uint32_t variable, const MirBlock *header);

/* The IR block that a machine block is, or is part of. */
static inline IrBlockId agenda_source_block(const MirFunction *function, MirBlockId id) {
  bool is_added = id >= function->dag->blocks.count;
  return is_added ? IR_NO_BLOCK : ir_inst(function->dag->source, mir_block(function, id)->last->origin)->block;
}

#endif
