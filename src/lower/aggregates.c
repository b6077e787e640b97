#include "lower/aggregates.h"

#include "ir/edit.h"
#include "support/sort.h"
#include "support/table.h"

/* Instructions are numbered from 1 in reverse postorder. These are the first and last that need a buffer. */
typedef struct Span {
  uint32_t first, last;
} Span;

typedef struct Buffering {
  Span span;
  const IrType *type;
  IrValue alloca;
} Buffering;

typedef struct Large {
  Span span;
  uint32_t epoch; /* Of its definition. A new one starts with each block, and after each write or call. */
  bool outlives_epoch, needs_buffer;
  uint32_t buffer, inbox; /* In `buffers`, or 0. A phi's edges write to its inbox, since its old value may be live. */
} Large;

typedef struct PhiOutput {
  uint32_t inbox;
  IrValue value;
} PhiOutput;

typedef struct BlockNotes {
  uint32_t first, last, last_epoch;
  VEC(PhiOutput) outputs;
} BlockNotes;

typedef struct Lowering {
  IrFunction *function;
  Arena *scratch;
  Flow flow;
  uint32_t old_count;
  Large *values;
  BlockNotes *blocks;
  bool has_second_return;
  VEC(Buffering) buffers;
  IrValue *replacements;
} Lowering;

static bool is_large(const IrFunction *function, IrValue value) { return ir_is_large(ir_type_of(function, value)); }

/* ---- Preparing ---- */

/* The first instruction that can read another's result. */
static IrValue first_after(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return inst->next ? inst->next : ir_block(function, ir_block(function, inst->block)->successors[0])->first;
}

/* Whether an instruction does nothing with a large operand but write it to memory, which needs no address to read. */
static bool only_writes(const IrInst *user) {
  return user->op == IR_STORE || user->op == IR_RET || user->op == IR_INSERTVALUE || user->op == IR_PHI ||
         user->op == IR_FREEZE;
}

static const IrConstant *extract_constant(IrFunction *function, const IrConstant *constant, const IrPath *path) {
  for (uint32_t i = 0; i < path->count; i++) constant = ir_constant_member(function->arena, constant, path->indices[i]);
  return constant;
}

static void prepare_instruction(IrFunction *function, IrValue value, IrValue *replacements) {
  const IrInst *inst = ir_inst(function, value);
  if (inst->op == IR_LANDINGPAD && ir_is_large(inst->type))
    trap_reject(function->arena->trap, inst->position, "a landingpad cannot have so large a type");
  if (inst->op == IR_GC_RESULT && ir_is_large(inst->type) && ir_is_call(ir_inst(function, inst->operands[0])->op) &&
      first_after(function, inst->operands[0]) != value)
    ir_move_before(function, first_after(function, inst->operands[0]), value);
  for (uint32_t i = 0; !only_writes(inst) && i < inst->operand_count; i++, inst = ir_inst(function, value)) {
    IrValue operand = inst->operands[i];
    const IrConstant *constant = ir_as_constant(function, operand);
    if (!constant || !ir_is_large(constant->type)) continue;
    if (inst->op == IR_EXTRACTVALUE && !ir_is_large(inst->type)) {
      replacements[value] = ir_add_constant(function, extract_constant(function, constant, inst->path));
      ir_remove(function, value);
      return;
    }
    IrValue frozen = IR_INSERT(function, value, IR_FREEZE, constant->type, operand);
    ir_inst(function, value)->operands[i] = frozen;
  }
}

/* Afterwards a call's result comes right after it, and a constant is used only by what writes it. */
static Flow prepare(IrFunction *function, Arena *scratch) {
  Flow flow = ir_prune_blocks(function, scratch);
  if (ir_isolate_returns(function, &flow, scratch)) flow = ir_flow(function, scratch);
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, count);
  for (IrValue value = 1; value < count; value++)
    if (ir_inst(function, value)->block != IR_NO_BLOCK && ir_inst(function, value)->op != IR_NOP)
      prepare_instruction(function, value, replacements);
  ir_replace_values(function, replacements, count);
  return flow;
}

/* ---- Lifetimes ---- */

static void note_use(Lowering *lowering, IrValue value, const IrInst *user, uint32_t position, uint32_t epoch) {
  Large *large = &lowering->values[value];
  large->span.last = MAX(large->span.last, position);
  large->outlives_epoch |= large->epoch != epoch;
  IrOp source = ir_inst(lowering->function, value)->op;
  if (only_writes(user)) return;
  /* A tail call may overwrite what a load has read, if that was passed byval. */
  bool is_passed = ir_is_call(user->op) && user->call->tail != IR_TAIL && user->call->tail != IR_MUST_TAIL;
  large->needs_buffer |= source == IR_ARGUMENT || !(is_passed || (source == IR_LOAD && user->op == IR_EXTRACTVALUE));
}

static void number_instructions(Lowering *lowering) {
  const IrFunction *function = lowering->function;
  uint32_t position = 0, epoch = 0;
  for (uint32_t rank = 0; rank < lowering->flow.reachable_count; rank++, epoch++) {
    IrBlockId block = lowering->flow.order[rank];
    lowering->blocks[block].first = position + 1;
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      lowering->blocks[block].last = ++position;
      lowering->blocks[block].last_epoch = epoch;
      for (uint32_t i = 0; inst->op != IR_PHI && i < inst->operand_count; i++)
        if (is_large(function, inst->operands[i])) note_use(lowering, inst->operands[i], inst, position, epoch);
      epoch += ir_op_has(inst->op, IR_WRITES) || inst->ordering != IR_NOT_ATOMIC;
      lowering->has_second_return |= ir_is_call(inst->op) && ir_call_has(function, inst, IR_RETURNS_TWICE);
      lowering->values[value] = (Large){.span = {position, position}, .epoch = epoch};
    }
  }
  for (const IrInst *phi = function->insts.items; phi < function->insts.items + lowering->old_count; phi++)
    for (uint32_t i = 0; phi->op == IR_PHI && ir_is_large(phi->type) && i < phi->operand_count; i++)
      note_use(lowering, phi->operands[i], phi, lowering->blocks[phi->incoming[i]].last,
               lowering->blocks[phi->incoming[i]].last_epoch);
}

/* `loops` are disjoint, the last first. A value that is live into one of them is live to its end. */
static void extend_over_loops(const Lowering *lowering, Large *large, const Span *loops, uint32_t count) {
  if (lowering->has_second_return && large->outlives_epoch) large->span.last = UINT32_MAX;
  if (!count) return;
  for (; count > 1; count -= count / 2)
    if (loops[count / 2 - 1].first > large->span.last) loops += count / 2;
  if (loops->first <= large->span.last) large->span.last = MAX(large->span.last, loops->last);
}

/* Goes backwards, so that each value meets just the loops that start after it. */
static void extend_lifetimes(Lowering *lowering) {
  const IrFunction *function = lowering->function;
  Span *loops = ARENA_ARRAY(lowering->scratch, Span, lowering->flow.reachable_count);
  uint32_t count = 0;
  for (uint32_t rank = lowering->flow.reachable_count; rank--;) {
    IrBlockId block = lowering->flow.order[rank];
    IR_FOR_EACH_INST (value, function, block)
      if (is_large(function, value)) extend_over_loops(lowering, &lowering->values[value], loops, count);
    FlowEdges predecessors = lowering->flow.predecessors[block];
    Span loop = {lowering->blocks[block].first, 0};
    if (predecessors.count) loop.last = lowering->blocks[predecessors.nodes[predecessors.count - 1]].last;
    if (loop.last < loop.first) continue;
    for (; count && loops[count - 1].first <= loop.last; count--) loop.last = MAX(loop.last, loops[count - 1].last);
    loops[count++] = loop;
  }
  for (IrValue argument = 1; argument <= function->global->signature.type->count; argument++)
    extend_over_loops(lowering, &lowering->values[argument], loops, count);
}

/* ---- Buffers ---- */

static uint32_t claim_buffer(Lowering *lowering, const IrType *type, Span span) {
  VEC_PUSH(lowering->scratch, &lowering->buffers, (Buffering){span, type, 0});
  return lowering->buffers.count - 1;
}

/* Takes over `old`, if there is such a buffer and nothing later reads what it holds. */
static uint32_t inherit_buffer(Lowering *lowering, uint32_t old, const IrType *type, Span span) {
  if (!old || lowering->buffers.items[old].span.last != span.first) return claim_buffer(lowering, type, span);
  lowering->buffers.items[old].span.last = span.last;
  return old;
}

static uint32_t claim_inbox(Lowering *lowering, const IrInst *phi, uint32_t position) {
  uint32_t inbox = claim_buffer(lowering, phi->type, (Span){position, position});
  Span *span = &lowering->buffers.items[inbox].span;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    BlockNotes *from = &lowering->blocks[phi->incoming[i]];
    *span = (Span){MIN(span->first, from->last), MAX(span->last, from->last)};
    if (!from->outputs.count || VEC_LAST(&from->outputs).inbox != inbox)
      VEC_PUSH(lowering->scratch, &from->outputs, (PhiOutput){inbox, phi->operands[i]});
  }
  return inbox;
}

static void plan_value(Lowering *lowering, IrValue value) {
  const IrInst *inst = ir_inst(lowering->function, value);
  Large *large = &lowering->values[value];
  uint32_t old = inst->op == IR_INSERTVALUE ? lowering->values[inst->operands[0]].buffer : 0;
  if (inst->op == IR_PHI) old = large->inbox = claim_inbox(lowering, inst, large->span.first);
  bool is_computed = inst->op == IR_PHI || ir_op_has(inst->op, IR_OP_COMPUTES) || inst->op == IR_COPY;
  if (is_computed || large->outlives_epoch || large->needs_buffer || inst->flags & IR_VOLATILE)
    large->buffer = inherit_buffer(lowering, old, inst->type, large->span);
}

/* A linear scan, with a list of free allocas for each type. */
static void make_allocas(Lowering *lowering) {
  Arena *scratch = lowering->scratch;
  uint32_t count = lowering->buffers.count - 1;
  uint64_t *starts = ARENA_ARRAY(scratch, uint64_t, count), *ends = ARENA_ARRAY(scratch, uint64_t, count);
  IndexVec **lists = ARENA_ARRAY(scratch, IndexVec *, count + 1);
  Table first_of_type = {0};
  for (uint32_t i = 1; i <= count; i++) {
    const Buffering *buffer = &lowering->buffers.items[i];
    starts[i - 1] = sort_word(buffer->span.first, i);
    ends[i - 1] = sort_word(buffer->span.last, i);
    uint32_t *first = table_enter(&first_of_type, scratch, (String){(const char *)&buffer->type, sizeof(IrType *)});
    if (*first == TABLE_ABSENT) lists[ *first = i] = ARENA_NEW(scratch, IndexVec);
    lists[i] = lists[*first];
  }
  sort_words(scratch, starts, count);
  sort_words(scratch, ends, count);
  for (uint32_t i = 0, ended = 0; i < count; i++) {
    for (; ends[ended] >> 32 < starts[i] >> 32; ended++)
      VEC_PUSH(scratch, lists[(uint32_t)ends[ended]], lowering->buffers.items[(uint32_t)ends[ended]].alloca);
    Buffering *buffer = &lowering->buffers.items[(uint32_t)starts[i]];
    IndexVec *available = lists[(uint32_t)starts[i]];
    buffer->alloca = available->count ? VEC_POP(available) : ir_insert_alloca(lowering->function, buffer->type);
  }
}

static void plan_buffers(Lowering *lowering) {
  const IrFunction *function = lowering->function;
  claim_buffer(lowering, NULL, (Span){0});
  for (IrValue argument = 1; argument <= function->global->signature.type->count; argument++)
    if (is_large(function, argument)) plan_value(lowering, argument);
  for (uint32_t rank = 0; rank < lowering->flow.reachable_count; rank++)
    IR_FOR_EACH_INST (value, function, lowering->flow.order[rank])
      if (is_large(function, value)) plan_value(lowering, value);
}

/* ---- Rewriting ---- */

typedef struct Place {
  IrValue address; /* 0 if the value is in none. */
  unsigned log_alignment;
} Place;

static Place buffer_place(const Lowering *lowering, uint32_t buffer) {
  IrValue alloca = lowering->buffers.items[buffer].alloca;
  return (Place){alloca, ir_inst(lowering->function, alloca)->log_alignment};
}

static Place place_of(const Lowering *lowering, IrValue value) {
  const IrInst *inst = ir_inst(lowering->function, value);
  if (lowering->values[value].buffer) return buffer_place(lowering, lowering->values[value].buffer);
  return inst->op == IR_LOAD ? (Place){inst->operands[0], inst->log_alignment} : (Place){0};
}

static Place member_place(IrFunction *function, IrValue anchor, Place whole, const IrType *type, const IrPath *path) {
  uint64_t offset = 0;
  for (uint32_t i = 0; i < path->count; type = ir_member_type(type, path->indices[i++]))
    offset += ir_member_offset(type, path->indices[i]);
  return (Place){ir_insert_constant_offset(function, anchor, whole.address, (int64_t)offset),
                 lowest_bit(offset | BIT(whole.log_alignment))};
}

static IrValue mark_access(IrFunction *function, IrValue access, const IrType *type, Place place) {
  ir_inst(function, access)->log_alignment = (uint8_t)place.log_alignment;
  if (ir_is_large(type)) ir_inst(function, access)->flags |= IR_VOLATILE;
  return access;
}

static IrValue read_place(IrFunction *function, IrValue anchor, Place place, const IrType *type) {
  return mark_access(function, IR_INSERT(function, anchor, IR_LOAD, type, place.address), type, place);
}

/* Memory that is left as it was will do for an undefined value, unless that has references, which are null. */
static void write_place(IrFunction *function, IrValue anchor, Place place, IrValue value) {
  const IrConstant *constant = ir_as_constant(function, value);
  if (constant && constant->kind == IR_CONSTANT_UNDEF && !constant->type->has_references) return;
  IrValue store = IR_INSERT(function, anchor, IR_STORE, ir_void_type(function), place.address, value);
  mark_access(function, store, ir_type_of(function, value), place);
}

/* The value that an instruction at `anchor` reads for an operand. */
static IrValue fetch(const Lowering *lowering, IrValue anchor, IrValue value) {
  IrFunction *function = lowering->function;
  Place place = is_large(function, value) ? place_of(lowering, value) : (Place){0};
  return place.address ? read_place(function, anchor, place, ir_type_of(function, value)) : value;
}

static void copy_to(const Lowering *lowering, IrValue anchor, Place place, IrValue value) {
  if (!is_large(lowering->function, value) || place_of(lowering, value).address != place.address)
    write_place(lowering->function, anchor, place, fetch(lowering, anchor, value));
}

static void rewrite_phi(const Lowering *lowering, IrValue phi, IrValue start) {
  IrFunction *function = lowering->function;
  Place inbox = buffer_place(lowering, lowering->values[phi].inbox), own = place_of(lowering, phi);
  if (own.address != inbox.address)
    write_place(function, start, own, read_place(function, start, inbox, ir_type_of(function, phi)));
}

/* Does the work of an instruction that only moves large values about. Returns false if it is not one. */
static bool rewrite_move(const Lowering *lowering, IrValue value) {
  IrFunction *function = lowering->function;
  IrInst inst = *ir_inst(function, value);
  Place own = place_of(lowering, value), from = {0};
  if (inst.op == IR_EXTRACTVALUE && is_large(function, inst.operands[0])) {
    const IrType *whole = ir_type_of(function, inst.operands[0]);
    from = member_place(function, value, place_of(lowering, inst.operands[0]), whole, inst.path);
  } else if (!ir_is_large(inst.type)) {
    return false;
  } else if (inst.op == IR_SELECT) {
    IrValue if_true = place_of(lowering, inst.operands[1]).address,
            if_false = place_of(lowering, inst.operands[2]).address;
    from.address =
        IR_INSERT(function, value, IR_SELECT, ir_type_of(function, if_true), inst.operands[0], if_true, if_false);
  } else if (inst.op == IR_LOAD) {
    if (!lowering->values[value].buffer) return true;
    from = (Place){inst.operands[0], inst.log_alignment};
  } else if (inst.op == IR_INSERTVALUE || inst.op == IR_FREEZE || inst.op == IR_COPY) {
    const IrConstant *constant = ir_as_constant(function, inst.operands[0]);
    if (inst.op == IR_FREEZE && constant && constant->kind == IR_CONSTANT_UNDEF)
      write_place(function, value, own, ir_zero(function, inst.type));
    else
      copy_to(lowering, value, own, inst.operands[0]);
    if (inst.op == IR_INSERTVALUE)
      copy_to(lowering, value, member_place(function, value, own, inst.type, inst.path), inst.operands[1]);
    return true;
  } else {
    return false;
  }
  IrValue read = read_place(function, value, from, inst.type);
  if (ir_is_large(inst.type))
    write_place(function, value, own, read);
  else
    lowering->replacements[value] = read;
  return true;
}

/* Any other instruction loads its large operands just before, and stores its large result just after. */
static void rewrite_other(const Lowering *lowering, IrValue value) {
  IrFunction *function = lowering->function;
  for (uint32_t i = 0; i < ir_inst(function, value)->operand_count; i++) {
    IrValue operand = fetch(lowering, value, ir_inst(function, value)->operands[i]);
    IrInst *inst = ir_inst(function, value);
    inst->operands[i] = operand;
    if (inst->op == IR_STORE && is_large(function, operand)) inst->flags |= IR_VOLATILE;
  }
  if (lowering->values[value].buffer)
    write_place(function, first_after(function, value), place_of(lowering, value), value);
}

/* Goes in the order of the instructions' numbers, as the sharing of buffers requires. */
static void rewrite_block(Lowering *lowering, IrBlockId block, IndexVec *finished) {
  IrFunction *function = lowering->function;
  IrValue start = ir_block_start(function, block), last = ir_block(function, block)->last;
  IR_FOR_EACH_INST (value, function, block) {
    if (value >= lowering->old_count) continue;
    if (value == last)
      VEC_FOR_EACH (output, &lowering->blocks[block].outputs)
        copy_to(lowering, last, buffer_place(lowering, output->inbox), output->value);
    bool is_phi = ir_inst(function, value)->op == IR_PHI;
    if (is_phi && is_large(function, value)) rewrite_phi(lowering, value, start);
    if (is_phi ? is_large(function, value) : rewrite_move(lowering, value))
      VEC_PUSH(lowering->scratch, finished, value);
    else if (!is_phi)
      rewrite_other(lowering, value);
  }
}

void lower_large_aggregates(IrFunction *function, Arena *scratch) {
  bool has_any = false;
  VEC_FOR_EACH (inst, &function->insts) has_any |= inst->op != IR_NOP && ir_is_large(inst->type);
  if (!has_any) return;
  Lowering lowering = {.function = function, .scratch = scratch, .flow = prepare(function, scratch)};
  lowering.old_count = function->insts.count;
  lowering.values = ARENA_ZEROED(scratch, Large, lowering.old_count);
  lowering.blocks = ARENA_ZEROED(scratch, BlockNotes, function->blocks.count);
  lowering.replacements = ARENA_ZEROED(scratch, IrValue, lowering.old_count);
  number_instructions(&lowering);
  extend_lifetimes(&lowering);
  plan_buffers(&lowering);

  IrValue entry = ir_block(function, 0)->first;
  make_allocas(&lowering);
  for (IrValue argument = 1; argument <= function->global->signature.type->count; argument++)
    if (lowering.values[argument].buffer) write_place(function, entry, place_of(&lowering, argument), argument);
  IndexVec finished = {0};
  for (uint32_t rank = 0; rank < lowering.flow.reachable_count; rank++)
    rewrite_block(&lowering, lowering.flow.order[rank], &finished);
  VEC_FOR_EACH (value, &finished) ir_remove(function, *value);
  ir_replace_values(function, lowering.replacements, lowering.old_count);
}
