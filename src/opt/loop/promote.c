/* A place that an innermost loop both reads and writes, always by the same address, is copied to a local variable
 * before it. SSA construction then makes values of that. The stores leave the loop too if nothing else can see them,
 * and one is sure to run: a store where the program has none could race with another thread. */
#include "ir/records.h"
#include "opt/loop/hints.h"
#include "opt/loop/memory.h"
#include "opt/opt.h"

enum { MOST_ACCESSES = 64, MOST_EXITS = 8, MOST_PROMOTED = 8 };

typedef struct Promoter {
  Nest *nest;
  const Loop *loop;
  LoopMemory memory;
  IndexVec accesses; /* The plain ones at invariant addresses, by their places in the body. */
  IndexVec group;    /* Those of the place at hand, as values. */
  IndexVec exits;    /* Where to store on the way out, once blocks have been put there. */
  IndexVec variables;
} Promoter;

typedef struct Place {
  Location location;
  IrValue address;
  uint8_t log_alignment;
  bool is_loaded, is_always_accessed, is_surely_accessed, is_surely_stored;
  bool starts_with_sure_load, makes_bases;
} Place;

static Place gather_group(Promoter *promoter, const IrInst *store) {
  Nest *nest = promoter->nest;
  Place place = {alias_locate_access(&nest->aliases, store), store->operands[0], .log_alignment = UINT8_MAX};
  promoter->group.count = 0;
  VEC_FOR_EACH (index, &promoter->accesses) {
    IrValue value = nest->body.insts.items[*index];
    const IrInst *inst = ir_inst(nest->function, value);
    if (accessed_type(nest->function, inst) != place.location.type) continue;
    Location other = alias_locate_access(&nest->aliases, inst);
    if (!alias_same_base(&other, &place.location) || other.offset != place.location.offset) continue;
    bool is_sure = loop_surely_runs(promoter->loop, &nest->body, *index);
    place.location.attachments =
        ir_common_attachments(nest->function->arena, place.location.attachments, other.attachments);
    place.log_alignment = MIN(place.log_alignment, inst->log_alignment);
    place.makes_bases |= inst->op == IR_STORE && !alias_may_forward(&nest->aliases, &other, inst->operands[1]);
    place.is_loaded |= inst->op == IR_LOAD;
    place.is_always_accessed |= loop_always_runs(promoter->loop, inst->block);
    place.is_surely_accessed |= is_sure;
    place.is_surely_stored |= is_sure && inst->op == IR_STORE;
    place.starts_with_sure_load |= is_sure && inst->op == IR_LOAD && !promoter->group.count;
    VEC_PUSH(nest->scratch, &promoter->group, value);
  }
  if (!place.is_always_accessed) place.location.attachments = nest_without_scopes(nest, place.location.attachments);
  return place;
}

/* Whether the loop is left only by edges that can be given blocks. */
static bool has_plain_exits(const Promoter *promoter) {
  const Nest *nest = promoter->nest;
  VEC_FOR_EACH (value, &nest->body.insts) {
    const IrInst *inst = ir_inst(nest->function, *value);
    if (!ir_always_continues(inst) || (ir_is_terminator(inst->op) && inst->op != IR_BR && inst->op != IR_SWITCH))
      return false;
    const IrBlock *block = ir_is_terminator(inst->op) ? ir_block(nest->function, inst->block) : NULL;
    for (uint32_t i = 0; block && !promoter->exits.count && i < block->successor_count; i++) {
      IrBlockId target = block->successors[i];
      if (target < nest->flow.node_count && nest->flow.predecessors[target].count > MOST_EDITED_EDGES) return false;
    }
  }
  return nest->body.exit_count && nest->body.exit_count <= MOST_EXITS;
}

static void split_exits(Promoter *promoter) {
  Nest *nest = promoter->nest;
  VEC_FOR_EACH (block, &promoter->loop->blocks)
    for (uint32_t i = 0; i < ir_block(nest->function, *block)->successor_count; i++) {
      IrBlockId target = ir_block(nest->function, *block)->successors[i];
      if (loop_contains(promoter->loop, target)) continue;
      IrBlockId middle = nest_add_block(nest, target, nest_end_of(nest, *block));
      ir_block(nest->function, *block)->successors[i] = middle;
      nest_rename_edge(nest, target, *block, middle);
      VEC_PUSH(nest->scratch, &promoter->exits, nest_end_of(nest, middle));
    }
}

static IrValue insert_access(Nest *nest, IrValue anchor, const Place *place, IrValue address, IrValue stored) {
  IrFunction *function = nest->function;
  IrValue access = stored ? IR_INSERT(function, anchor, IR_STORE, ir_void_type(function), address, stored)
                          : IR_INSERT(function, anchor, IR_LOAD, place->location.type, address);
  IrInst *inst = ir_inst(function, access);
  IrAttachment tag = {.kind = IR_MD_TBAA, .node = ir_find_attachment(place->location.attachments, IR_MD_TBAA)};
  inst->log_alignment = address == place->address ? place->log_alignment : ir_inst(function, address)->log_alignment;
  inst->attachments =
      ir_make_attachments(function->arena, inst->op, inst->type, &tag, tag.node && address == place->address);
  return access;
}

static void rewrite(Promoter *promoter, const Place *place, bool sinks) {
  Nest *nest = promoter->nest;
  IrFunction *function = nest->function;
  IrValue variable = ir_insert_alloca(function, place->location.type),
          before = nest_end_of(nest, promoter->loop->entry);
  VEC_PUSH(nest->scratch, &promoter->variables, variable);
  IrValue first = insert_access(nest, before, place, place->address, 0);
  if (!place->is_surely_accessed) alias_limit_claims(&nest->aliases, ir_inst(nest->function, first), &place->location);
  insert_access(nest, before, place, variable, first);
  VEC_FOR_EACH (access, &promoter->group) {
    IrInst *inst = ir_inst(function, *access);
    if (inst->op == IR_STORE && !sinks) {
      insert_access(nest, *access, place, variable, inst->operands[1]);
    } else {
      inst->operands[0] = variable;
      inst->log_alignment = ir_inst(function, variable)->log_alignment;
      inst->attachments = NULL;
    }
  }
  if (sinks && !promoter->exits.count) split_exits(promoter);
  for (uint32_t i = 0; sinks && i < promoter->exits.count; i++)
    insert_access(nest, promoter->exits.items[i], place, place->address,
                  insert_access(nest, promoter->exits.items[i], place, variable, 0));
}

static void try_to_promote(Promoter *promoter, IrValue store) {
  Nest *nest = promoter->nest;
  Place place = gather_group(promoter, ir_inst(nest->function, store));
  const Location *location = &place.location;
  bool can_load = location->type->has_references ? place.starts_with_sure_load && !place.makes_bases
                                                 : place.is_surely_accessed || memory_can_speculate(nest, location);
  if (!can_load || memory_is_accessed(&promoter->memory, location, IR_WRITES, &promoter->group)) return;
  bool is_own =
      ir_inst(nest->function, location->object)->op == IR_ALLOCA && alias_is_private(&nest->aliases, location->object);
  bool sinks = (place.is_surely_stored || (is_own && place.is_surely_accessed)) && has_plain_exits(promoter) &&
               !memory_is_accessed(&promoter->memory, location, IR_READS, &promoter->group);
  if ((!sinks && !place.is_loaded) || hints_of_loop(promoter->loop, nest->scratch).flags & HINT_NO_HOISTING) return;
  opt_remark(nest->optimizer, store,
             sinks ? "kept in a register, and stored after the loop" : "kept in a register too");
  if (sinks) ir_forget_tenants(nest->function, location->object);
  nest->is_urgent |= !nest_makes_calls(nest);
  rewrite(promoter, &place, sinks);
  memory_forget(&promoter->memory, VEC_LAST(&promoter->variables));
}

static void promote_in_loop(Promoter *promoter, const Loop *loop) {
  Nest *nest = promoter->nest;
  promoter->loop = loop;
  promoter->accesses.count = promoter->exits.count = 0;
  memory_begin(&promoter->memory, nest, loop);
  nest_list_body(nest, loop);
  for (uint32_t i = 0; i < nest->body.insts.count; i++) {
    const IrInst *inst = ir_inst(nest->function, nest->body.insts.items[i]);
    if ((inst->op == IR_LOAD || inst->op == IR_STORE) && ir_is_plain_access(inst) &&
        loop_is_invariant(loop, inst->operands[0]) && !ir_is_aggregate(accessed_type(nest->function, inst)))
      VEC_PUSH(nest->scratch, &promoter->accesses, i);
  }
  if (promoter->accesses.count > MOST_ACCESSES) return;
  IndexVec tried = {0};
  uint32_t most = promoter->variables.count + MOST_PROMOTED;
  VEC_FOR_EACH (index, &promoter->accesses) {
    IrValue value = nest->body.insts.items[*index];
    bool is_new = ir_inst(nest->function, value)->op == IR_STORE && promoter->variables.count < most;
    VEC_FOR_EACH (other, &tried) is_new &= *other != value;
    if (!is_new) continue;
    try_to_promote(promoter, value);
    VEC_FOR_EACH (member, &promoter->group) VEC_PUSH(nest->scratch, &tried, *member);
  }
}

OptWork opt_promote_in_loops(Optimizer *optimizer) {
  Nest nest;
  if (!nest_find(&nest, optimizer)) return 0;
  Promoter promoter = {.nest = &nest};
  ir_find_tenants(nest.function);
  VEC_FOR_EACH (loop, &nest.loops)
    if (!loop->height) promote_in_loop(&promoter, loop);
  if (!promoter.variables.count) return nest_finish(&nest, 0);
  Flow flow = ir_prune_blocks(nest.function, nest.scratch);
  opt_build_ssa(nest.function, &flow, &promoter.variables, nest.scratch);
  nest.has_changed = true;
  return nest_finish(&nest, OPT_VALUES | OPT_BLOCKS);
}
