/* Puts moves that act at once into an order.
 *
 * A move can go as soon as no other still reads its destination. What is left then is cycles, and each is broken by
 * setting one value aside, or by swapping. A move from memory to memory passes through a register, which is
 * borrowed if none is free.
 *
 * Cost  Linear in the moves.
 */
#include "regalloc/allocator.h"
#include "regalloc/slot_sharing.h"

typedef struct PlaceUse {
  uint32_t readers;
  uint32_t writer; /* The index of the waiting move that writes it, plus 1; or 0. */
} PlaceUse;

enum { SPARE_FOR_CYCLE, SPARE_FOR_BORROWING };

typedef struct Sequence {
  Allocator *allocator;
  MirBlock *block;
  MirInst *anchor;
  Move *moves;
  RegisterSet busy;    /* They hold what they should end with. */
  RegisterSet awaited; /* Some waiting move reads them. */
  MirInst *repayment;  /* The last instruction to have given back a borrowed register. */
} Sequence;

static bool is_register(MirPlace place) { return place < REGISTER_LIMIT; }

static void note_move(Allocator *allocator, MirBlock *block, RegisterSet written, RegisterSet read) {
  allocator->function->frame.written |= written;
  block->needs_frame |= ((written | read) & allocator->costly) != 0;
}

static void slot_access(MirFunction *function, MirBlock *block, MirInst *inst, SlotId slot) {
  inst->symbol = MIR_SLOT;
  inst->index = slot;
  function->frame.slot_uses.items[slot]++;
  block->needs_frame = true;
}

static inline MirInst *add_inst(Allocator *allocator, MirBlock *block, MirInst *anchor, MirOpcode opcode,
                                MachineType type, uint32_t count) {
  MirInst *inst = mir_new_inst(allocator->function, opcode, count);
  inst->type = (uint8_t)type;
  inst->origin = anchor->origin;
  mir_insert_before(block, anchor, inst);
  return inst;
}

void moves_insert(Allocator *allocator, MirBlock *block, MirInst *anchor, const Move *move) {
  MirFunction *function = allocator->function;
  const VregInfo *info = mir_vreg(function, move->vreg);
  if (info->flags & VREG_UNDEFINED) return;
  MirOperand to = mir_def_fixed(move->vreg, (Register)move->to), from = mir_use_fixed(move->vreg, (Register)move->from);
  note_move(allocator, block, register_set_of(move->to), register_set_of(move->from));
  MirInst *inst;
  if (is_register(move->to | move->from)) {
    inst = add_inst(allocator, block, anchor, MIR_MOVE, move->type, 2);
    inst->operands[0] = to;
    inst->operands[1] = from;
  } else if (move->from == OWN_MEMORY && info->flags & VREG_CONSTANT) {
    inst = add_inst(allocator, block, anchor, MIR_CONSTANT, mir_moved_type(function, move->vreg), 1);
    inst->symbol = info->recipe->symbol;
    inst->index = info->recipe->index;
    inst->offset = info->recipe->offset;
    inst->immediate = info->recipe->immediate;
    if (inst->symbol == MIR_SLOT) slot_access(function, block, inst, inst->index);
    inst->operands[0] = to;
  } else {
    bool is_load = is_register(move->to);
    MirPlace place = is_load ? move->from : move->to;
    inst = add_inst(allocator, block, anchor, is_load ? MIR_RELOAD : MIR_SPILL,
                    is_load ? mir_moved_type(function, move->vreg) : move->type, 1);
    slot_access(function, block, inst, place == OWN_MEMORY ? info->slot : mir_place_slot(place));
    inst->operands[0] = is_load ? to : from;
  }
}

/* A virtual register stands for each spare slot, so that it is known to be a spill slot. */
static MirPlace spare_slot(Allocator *allocator, unsigned which, Vreg *owner) {
  if (!allocator->spares[which]) {
    MachineType type = TYPE_V2I64;
    for (unsigned i = 0; i < BANK_LIMIT; i++) type = MAX(type, allocator->function->target->banks[i].widest);
    Vreg vreg = allocator->spares[which] = mir_new_vreg(allocator->function, type);
    mir_vreg(allocator->function, vreg)->slot = slot_sharing_add(allocator->function, type);
  }
  *owner = allocator->spares[which];
  return place_in_memory(allocator, *owner);
}

static RegisterSet free_registers(const Sequence *sequence, Vreg vreg) {
  const Allocator *allocator = sequence->allocator;
  RegisterSet costly = sequence->block->in_frame ? allocator->untouched : allocator->costly;
  return bank_of(allocator, vreg) & ~sequence->busy & ~sequence->awaited & ~costly;
}

static void insert(const Sequence *sequence, Move move) {
  moves_insert(sequence->allocator, sequence->block, sequence->anchor, &move);
}

static void pass_through_register(Sequence *sequence, Move move) {
  Allocator *allocator = sequence->allocator;
  if (mir_vreg(allocator->function, move.vreg)->flags & VREG_UNDEFINED) return;
  RegisterSet available = free_registers(sequence, move.vreg);
  MirPlace reg = lowest_bit(available ? available : bank_of(allocator, move.vreg)), spare = 0;
  MachineType whole = allocator->function->target->banks[allocator->values[move.vreg].bank].widest;
  Vreg owner = 0;
  if (!available) {
    spare = spare_slot(allocator, SPARE_FOR_BORROWING, &owner);
    MirInst *last = sequence->anchor->previous;
    if (last && last == sequence->repayment && last->operands[0].reg == reg)
      mir_remove(sequence->block, last);
    else
      insert(sequence, (Move){spare, reg, owner, whole});
  }
  insert(sequence, (Move){reg, move.from, move.vreg, move.type});
  insert(sequence, (Move){move.to, reg, move.vreg, move.type});
  if (available) return;
  insert(sequence, (Move){reg, spare, owner, whole});
  sequence->repayment = sequence->anchor->previous;
  sequence->repayment->type = (uint8_t)whole;
}

static void transfer(Sequence *sequence, Move move) {
  if (is_register(move.to) || is_register(move.from))
    insert(sequence, move);
  else
    pass_through_register(sequence, move);
}

static void add_reader(Sequence *sequence, MirPlace place) {
  if (place == OWN_MEMORY) return;
  sequence->allocator->place_uses[place].readers++;
  sequence->awaited |= register_set_of(place);
}

/* Returns the move that was waiting for the place to be read, if any. */
static Move *remove_reader(Sequence *sequence, MirPlace place) {
  if (place == OWN_MEMORY) return NULL;
  PlaceUse *use = &sequence->allocator->place_uses[place];
  if (--use->readers) return NULL;
  sequence->awaited &= ~register_set_of(place);
  return use->writer ? &sequence->moves[use->writer - 1] : NULL;
}

static void finish(Sequence *sequence, const Move *move) {
  sequence->allocator->place_uses[move->to].writer = 0;
  sequence->busy |= register_set_of(move->to);
}

/* Makes a move, and those that it frees in turn. */
static void make_chain(Sequence *sequence, const Move *move) {
  while (move) {
    transfer(sequence, *move);
    finish(sequence, move);
    move = remove_reader(sequence, move->from);
  }
}

static const Move *writer_of(const Sequence *sequence, MirPlace place) {
  return &sequence->moves[sequence->allocator->place_uses[place].writer - 1];
}

static bool is_cycle_of_registers(const Sequence *sequence, const Move *start) {
  const Move *move = start;
  for (; is_register(move->to); move = writer_of(sequence, move->from))
    if (move->from == start->to) return true;
  return false;
}

/* Each swap puts one value in place, and passes on the value that the cycle's last move wants. */
static void swap_round(Sequence *sequence, const Move *move) {
  Allocator *allocator = sequence->allocator;
  for (MirPlace start = move->to;; move = writer_of(sequence, move->from)) {
    finish(sequence, move);
    remove_reader(sequence, move->from);
    if (move->from == start) return;
    MachineType whole = allocator->function->target->banks[allocator->values[move->vreg].bank].widest;
    note_move(allocator, sequence->block, BIT(move->to) | BIT(move->from), 0);
    MirInst *swap = add_inst(allocator, sequence->block, sequence->anchor, MIR_SWAP, whole, 2);
    swap->operands[0] = mir_use_fixed(move->vreg, (Register)move->to);
    swap->operands[1] = mir_use_fixed(move->vreg, (Register)move->from);
  }
}

static void break_cycle(Sequence *sequence, Move *move) {
  RegisterSet available = free_registers(sequence, move->vreg);
  if (!available && is_cycle_of_registers(sequence, move)) {
    swap_round(sequence, move);
    return;
  }
  Vreg owner;
  MirPlace from = move->from,
           aside = available ? lowest_bit(available) : spare_slot(sequence->allocator, SPARE_FOR_CYCLE, &owner);
  transfer(sequence, (Move){aside, from, move->vreg, mir_moved_type(sequence->allocator->function, move->vreg)});
  move->from = aside;
  add_reader(sequence, aside);
  make_chain(sequence, remove_reader(sequence, from));
}

static void untangle(Allocator *allocator, const Gap *gap) {
  if (!allocator->place_uses)
    allocator->place_uses =
        ARENA_ZEROED(allocator->arena, PlaceUse,
                     REGISTER_LIMIT + allocator->function->dag->slots.count + COUNT_OF(allocator->spares));
  PlaceUse *uses = allocator->place_uses;
  Move *moves = allocator->moves.items + gap->first, *end = moves + gap->count;
  Sequence sequence = {
      .allocator = allocator, .block = gap->block, .anchor = gap->anchor, .moves = moves, .busy = gap->busy};
  for (uint32_t i = 0; i < gap->count; i++) {
    uses[moves[i].to].writer = i + 1;
    sequence.busy &= ~register_set_of(moves[i].to);
    add_reader(&sequence, moves[i].from);
  }
  /* Stores go first, while there are most registers to pass through. */
  for (const Move *move = moves; move < end; move++)
    if (!is_register(move->to) && uses[move->to].writer && !uses[move->to].readers) make_chain(&sequence, move);
  for (const Move *move = moves; move < end; move++)
    if (uses[move->to].writer && !uses[move->to].readers) make_chain(&sequence, move);
  for (Move *move = moves; move < end; move++)
    if (uses[move->to].writer) break_cycle(&sequence, move);
}

/* The moves are usually in a good order as they are: no store, and none reads what an earlier one writes. */
void moves_sequence(Allocator *allocator, const Gap *gap) {
  const Move *moves = allocator->moves.items + gap->first, *end = moves + gap->count;
  RegisterSet written = 0;
  bool is_tangled = false;
  for (const Move *move = moves; move < end; move++) {
    is_tangled |= ((written & register_set_of(move->from)) != 0) | (!is_register(move->to) & (move->to != OWN_MEMORY));
    written |= register_set_of(move->to);
  }
  if (is_tangled)
    untangle(allocator, gap);
  else
    for (const Move *move = moves; move < end; move++) moves_insert(allocator, gap->block, gap->anchor, move);
}
