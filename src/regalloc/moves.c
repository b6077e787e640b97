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
  RegisterSet busy;    /* They hold what they should end with. */
  RegisterSet awaited; /* Some waiting move reads them. */
  MirInst *repayment;  /* The last instruction to have given back a borrowed register. */
} Sequence;

static bool is_register(MirPlace place) { return place < REGISTER_LIMIT; }
static RegisterSet set_of(MirPlace place) { return is_register(place) ? BIT(place) : 0; }

static MirInst *add_inst(Allocator *allocator, MirBlock *block, MirInst *anchor, MirOpcode opcode, MachineType type,
                         uint32_t count) {
  MirInst *inst = mir_new_inst(allocator->function, opcode, count);
  inst->type = (uint8_t)type;
  inst->origin = anchor->origin;
  mir_insert_before(block, anchor, inst);
  return inst;
}

void moves_insert(Allocator *allocator, MirBlock *block, MirInst *anchor, Move move) {
  MirOperand to = mir_def_fixed(move.vreg, (Register)move.to), from = mir_use_fixed(move.vreg, (Register)move.from);
  const VregInfo *info = mir_vreg(allocator->function, move.vreg);
  if (is_register(move.to)) allocator->contents[move.to] = move.vreg;
  if (info->flags & VREG_UNDEFINED) return;
  allocator->function->frame.written |= set_of(move.to);
  MirInst *inst;
  if (move.from == FROM_RECIPE) {
    inst = add_inst(allocator, block, anchor, MIR_CONSTANT, moved_type(allocator, move.vreg), 1);
    inst->symbol = info->recipe->symbol;
    inst->index = info->recipe->index;
    inst->offset = info->recipe->offset;
    inst->immediate = info->recipe->immediate;
    inst->operands[0] = to;
  } else if (is_register(move.to) && is_register(move.from)) {
    inst = add_inst(allocator, block, anchor, MIR_MOVE, move.type, 2);
    inst->operands[0] = to;
    inst->operands[1] = from;
  } else {
    bool is_load = is_register(move.to);
    inst = add_inst(allocator, block, anchor, is_load ? MIR_RELOAD : MIR_SPILL,
                    is_load ? moved_type(allocator, move.vreg) : move.type, 1);
    inst->symbol = MIR_SLOT;
    inst->index = mir_place_slot(is_load ? move.from : move.to);
    inst->operands[0] = is_load ? to : from;
  }
}

void moves_add(Allocator *allocator, Move move) {
  if (move.to != move.from) VEC_PUSH(allocator->arena, &allocator->moves, move);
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
  RegisterSet costly = sequence->block->in_frame ? allocator->untouched : mir_must_save(allocator->function);
  return bank_of(allocator, vreg) & ~sequence->busy & ~sequence->awaited & ~costly;
}

static void insert(const Sequence *sequence, Move move) {
  moves_insert(sequence->allocator, sequence->block, sequence->anchor, move);
}

static void pass_through_register(Sequence *sequence, Move move) {
  Allocator *allocator = sequence->allocator;
  if (mir_vreg(allocator->function, move.vreg)->flags & VREG_UNDEFINED) return;
  RegisterSet available = free_registers(sequence, move.vreg);
  MirPlace reg = lowest_bit(available ? available : bank_of(allocator, move.vreg)), spare = 0;
  MachineType whole = allocator->function->target->banks[allocator->values[move.vreg].bank].widest;
  Vreg owner = 0, borrowed = allocator->contents[reg];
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
  allocator->contents[reg] = borrowed;
}

static void transfer(Sequence *sequence, Move move) {
  if (is_register(move.to) || is_register(move.from))
    insert(sequence, move);
  else
    pass_through_register(sequence, move);
}

static void add_reader(Sequence *sequence, MirPlace place) {
  if (place == FROM_RECIPE) return;
  sequence->allocator->place_uses[place].readers++;
  sequence->awaited |= set_of(place);
}

/* Returns the move that was waiting for the place to be read, if any. */
static Move *remove_reader(Sequence *sequence, MirPlace place) {
  if (place == FROM_RECIPE) return NULL;
  PlaceUse *use = &sequence->allocator->place_uses[place];
  if (--use->readers) return NULL;
  sequence->awaited &= ~set_of(place);
  return use->writer ? &sequence->allocator->moves.items[use->writer - 1] : NULL;
}

static void finish(Sequence *sequence, const Move *move) {
  sequence->allocator->place_uses[move->to].writer = 0;
  sequence->busy |= set_of(move->to);
}

/* Makes a move, and those that it frees in turn. */
static void make_chain(Sequence *sequence, const Move *move) {
  while (move) {
    transfer(sequence, *move);
    finish(sequence, move);
    move = remove_reader(sequence, move->from);
  }
}

static bool is_cycle_of_registers(const Allocator *allocator, const Move *start) {
  const Move *move = start;
  for (; is_register(move->to); move = &allocator->moves.items[allocator->place_uses[move->from].writer - 1])
    if (move->from == start->to) return true;
  return false;
}

/* Each swap puts one value in place, and passes on the value that the cycle's last move wants. */
static void swap_round(Sequence *sequence, const Move *move) {
  Allocator *allocator = sequence->allocator;
  for (MirPlace start = move->to;; move = &allocator->moves.items[allocator->place_uses[move->from].writer - 1]) {
    finish(sequence, move);
    remove_reader(sequence, move->from);
    allocator->contents[move->to] = move->vreg;
    if (move->from == start) return;
    MachineType whole = allocator->function->target->banks[allocator->values[move->vreg].bank].widest;
    allocator->function->frame.written |= BIT(move->to) | BIT(move->from);
    MirInst *swap = add_inst(allocator, sequence->block, sequence->anchor, MIR_SWAP, whole, 2);
    swap->operands[0] = mir_use_fixed(move->vreg, (Register)move->to);
    swap->operands[1] = mir_use_fixed(move->vreg, (Register)move->from);
  }
}

static void break_cycle(Sequence *sequence, Move *move) {
  RegisterSet available = free_registers(sequence, move->vreg);
  if (!available && is_cycle_of_registers(sequence->allocator, move)) {
    swap_round(sequence, move);
    return;
  }
  Vreg owner;
  MirPlace from = move->from,
           aside = available ? lowest_bit(available) : spare_slot(sequence->allocator, SPARE_FOR_CYCLE, &owner);
  transfer(sequence, (Move){aside, from, move->vreg, moved_type(sequence->allocator, move->vreg)});
  move->from = aside;
  add_reader(sequence, aside);
  make_chain(sequence, remove_reader(sequence, from));
}

void moves_flush(Allocator *allocator, MirBlock *block, MirInst *anchor, RegisterSet busy) {
  if (!allocator->moves.count) return;
  if (!allocator->place_uses)
    allocator->place_uses =
        ARENA_ZEROED(allocator->arena, PlaceUse,
                     REGISTER_LIMIT + allocator->function->dag->slots.count + COUNT_OF(allocator->spares));
  PlaceUse *uses = allocator->place_uses;
  Sequence sequence = {.allocator = allocator, .block = block, .anchor = anchor, .busy = busy};
  for (uint32_t i = 0; i < allocator->moves.count; i++) {
    const Move *move = &allocator->moves.items[i];
    uses[move->to].writer = i + 1;
    sequence.busy &= ~set_of(move->to);
    add_reader(&sequence, move->from);
  }
  /* Stores go first, while there are most registers to pass through. */
  VEC_FOR_EACH (move, &allocator->moves)
    if (!is_register(move->to) && uses[move->to].writer && !uses[move->to].readers) make_chain(&sequence, move);
  VEC_FOR_EACH (move, &allocator->moves)
    if (uses[move->to].writer && !uses[move->to].readers) make_chain(&sequence, move);
  VEC_FOR_EACH (move, &allocator->moves)
    if (uses[move->to].writer) break_cycle(&sequence, move);
  allocator->moves.count = 0;
}
