/* Dead stores. A write is followed forwards along every path, until it is overwritten or its object dies. */
#include "ir/edges.h"
#include "ir/records.h"
#include "opt/opt.h"
#include "opt/scalar/memory/memory.h"
#include "support/padded.h"

enum { BUDGET = 384, QUESTION_COST = 6 };

typedef struct Write {
  IrValue inst;
  Location location;
} Write;
typedef VEC(Write) WriteList;

typedef struct Tracer {
  IrFunction *function;
  Aliases aliases;
  uint32_t *written, *rewritten; /* For each base, a hash of the offsets that are written, and that are again. */
  IndexVec others;               /* What accesses memory, but for the stores. */
  bool *is_read;                 /* For each object; NULL until it is needed. */
  IrValue *seen_by;              /* For each block, the last write that was followed into it. */
  IndexVec pending;
  const bool *may_poll; /* NULL, or for each block: a later run may put a poll on the way there. */
} Tracer;

static bool is_bulk_write(const IrInst *inst) {
  return inst->op == IR_CALL && ir_intrinsic_has(inst->call->intrinsic, IR_IS_BULK_ACCESS) && !ir_is_fixed_call(inst);
}

static bool match_write(const Tracer *t, const IrInst *inst, Location *location) {
  if (inst->op == IR_STORE && ir_is_plain_access(inst))
    *location = alias_locate_access(&t->aliases, inst);
  else if (is_bulk_write(inst))
    *location = alias_locate_bulk(&t->aliases, inst, 0);
  else
    return false;
  return true;
}

/* The object whose life an instruction ends, or 0. */
static IrValue ended_object(const IrInst *inst) {
  if (inst->op != IR_CALL) return 0;
  if (inst->call->intrinsic == IR_INTRINSIC_LIFETIME_END) return ir_arguments(inst)[inst->call->argument_count - 1];
  return inst->call->promises.role == IR_ROLE_DEALLOCATOR ? ir_arguments(inst)[0] : 0;
}

static uint32_t offset_mask(const Location *location) {
  uint64_t start = (uint64_t)location->offset / 8 + (location->global ? location->global->index : 0);
  return location->size > 8
             ? UINT32_MAX
             : (uint32_t)(BIT(start % 32) | BIT((start + (location->offset % 8 + location->size > 8)) % 32));
}

static void note_read(Tracer *t, IrValue pointer) {
  const IrInst *inst = ir_inst(t->function, pointer = alias_strip_offsets(t->function, pointer));
  bool goes_on = inst->type->kind == IR_TYPE_POINTER && (inst->op == IR_PHI || inst->op == IR_GEP);
  IrValue object = goes_on ? alias_locate(&t->aliases, pointer, 0).object : pointer;
  t->aliases.captures_all |= goes_on && alias_is_midway(&t->aliases, object);
  t->is_read[object] = true;
}

static bool is_read(Tracer *t, IrValue object) {
  if (t->is_read) return t->is_read[object];
  t->is_read = ARENA_ZEROED(t->aliases.arena, bool, t->function->insts.count);
  VEC_FOR_EACH (value, &t->others) {
    const IrInst *inst = ir_inst(t->function, *value);
    bool is_write = is_bulk_write(inst);
    if (ended_object(inst) ||
        !(ir_effects(inst) & IR_READS || (!is_write && ir_effects(inst) & IR_WRITES && !ir_is_annotation(inst))))
      continue;
    for (uint32_t i = is_write ? 2 : 0; i < inst->operand_count; i++) note_read(t, inst->operands[i]);
  }
  return t->is_read[object];
}

/* Whether the object is of no more use to anyone once the function has ended. */
static bool dies_with_frame(const Tracer *t, const Location *location) {
  const IrInst *object = ir_inst(t->function, location->object);
  if (object->op == IR_ARGUMENT)
    return ir_has(ir_parameter_attributes(&t->function->global->signature, location->object - 1), IR_BYVAL);
  return object->op == IR_ALLOCA && !(object->flags & (IR_ROOTED | IR_HOLDS_ERROR));
}

typedef enum Fate { GOES_ON, IS_LOST, IS_SEEN } Fate;

static Fate fate_at(Tracer *t, const IrInst *inst, const Location *location, int *budget) {
  uint32_t effects = ir_effects(inst);
  Location other;
  if (inst->op == IR_UNREACHABLE) return IS_LOST;
  if (inst->op == IR_RET || effects & IR_UNWINDS) {
    if (!dies_with_frame(t, location)) return IS_SEEN;
    if (!ir_is_call(inst->op) && !ir_block(t->function, inst->block)->successor_count) return IS_LOST;
  }
  if (!(effects & (IR_READS | IR_WRITES | IR_COLLECTS))) return GOES_ON;
  if (inst->op == IR_STORE && ir_is_plain_access(inst))
    return match_write(t, inst, &other) && alias_covers(&other, location) ? IS_LOST : GOES_ON;
  *budget -= QUESTION_COST;
  /* A collector reads its roots whether or not they are in their lifetimes. */
  if (location->object && ended_object(inst) == location->object && !location->is_managed)
    return alias_poll_may_access(&t->aliases, location, IR_READS) ? GOES_ON : IS_LOST;
  if (alias_may_access(&t->aliases, inst, location, IR_READS)) return IS_SEEN;
  return match_write(t, inst, &other) && alias_covers(&other, location) ? IS_LOST : GOES_ON;
}

/* A path that comes round to where the address is defined would go on with another address. */
static bool is_dead(Tracer *t, IrValue write, Location *location) {
  const IrFunction *function = t->function;
  IrBlockId limit = location->base ? ir_inst(function, location->base)->block : IR_NO_BLOCK;
  int budget = BUDGET;
  t->pending.count = 0;
  for (IrValue value = ir_inst(function, write)->next;;) {
    const IrInst *inst = ir_inst(function, value);
    Fate fate = --budget < 0 ? IS_SEEN : fate_at(t, inst, location, &budget);
    if (fate == IS_SEEN) return false;
    if (fate == GOES_ON && (value = inst->next)) continue;
    const IrBlock *block = ir_block(function, inst->block);
    for (uint32_t i = 0; fate == GOES_ON && i < block->successor_count; i++) {
      IrBlockId next = block->successors[i];
      if (next == limit || --budget < 0) return false;
      if (t->may_poll && t->may_poll[next] && alias_poll_may_access(&t->aliases, location, IR_READS)) return false;
      if (t->seen_by[next] != write) VEC_PUSH(t->aliases.arena, &t->pending, next);
      t->seen_by[next] = write;
    }
    if (!t->pending.count) return true;
    alias_leave_block(&t->aliases, location);
    value = ir_block(function, VEC_POP(&t->pending))->first;
  }
}

static WriteList find_writes(Tracer *t) {
  const IrFunction *function = t->function;
  Arena *scratch = t->aliases.arena;
  uint32_t count = function->insts.count, store_count = 0, other_count = 0;
  IrValue *stores = ARENA_ARRAY(scratch, IrValue, count), *others = ARENA_ARRAY(scratch, IrValue, count);
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    bool is_store = (inst->op == IR_STORE) & !(inst->flags & IR_VOLATILE) & (inst->ordering == IR_NOT_ATOMIC);
    push_if(is_store | (inst->op == IR_CALL), stores, &store_count, value);
    push_if(!is_store & ir_op_has(inst->op, IR_READS | IR_WRITES), others, &other_count, value);
  }
  t->others = (IndexVec){others, other_count, other_count};
  t->written = ARENA_ZEROED(scratch, uint32_t, count);
  t->rewritten = ARENA_ZEROED(scratch, uint32_t, count);
  WriteList writes = {ARENA_ARRAY(scratch, Write, store_count), 0, store_count};
  for (uint32_t i = 0; i < store_count; i++) {
    const IrInst *inst = ir_inst(function, stores[i]);
    Location *location = &writes.items[writes.count].location;
    if (ended_object(inst)) t->rewritten[ended_object(inst)] = UINT32_MAX;
    if (!match_write(t, inst, location)) continue;
    writes.items[writes.count++].inst = stores[i];
    t->rewritten[location->base] |= t->written[location->base] & offset_mask(location);
    t->written[location->base] |= offset_mask(location);
  }
  return writes;
}

OptWork opt_remove_dead_stores(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  Arena *scratch = optimizer->scratch;
  Tracer t = {function, opt_aliases(optimizer), .seen_by = ARENA_ZEROED(scratch, IrValue, function->blocks.count)};
  if (opt_awaits_polls(optimizer)) {
    Flow flow = ir_flow(function, scratch);
    t.may_poll = ir_find_headers(&flow, scratch);
  }
  WriteList writes = find_writes(&t);
  OptWork work = 0;
  VEC_FOR_EACH (write, &writes) {
    Location *location = &write->location;
    bool is_local = dies_with_frame(&t, location);
    bool is_new = ir_is_call(ir_inst(function, location->object)->op) && !location->is_managed;
    bool is_unread =
        (is_local || is_new) && !is_read(&t, location->object) && alias_is_private(&t.aliases, location->object);
    if (!is_unread &&
        !((is_local || t.rewritten[location->base] & offset_mask(location)) && is_dead(&t, write->inst, location)))
      continue;
    opt_remark(optimizer, write->inst, "a store that nothing reads is removed");
    bool was_copy = ir_inst(function, write->inst)->op == IR_CALL;
    if (!work) ir_find_tenants(function);
    ir_forget_tenants(function, location->object);
    ir_remove(function, write->inst);
    work |= OPT_CHANGED | (is_unread ? OPT_ALLOCAS : 0) | (was_copy ? OPT_ALLOCAS | OPT_VALUES | OPT_MEMORY : 0);
  }
  if (work) opt_remove_dead_code(function, scratch);
  return work;
}
