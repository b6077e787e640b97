/* SSA construction after Cytron and others: phis go on the iterated dominance frontier of a variable's stores, and one
 * walk of the dominator tree then gives each load its value.
 *
 * Phis for every temporary at every join would be quadratic, but so would liveness for every variable that spans the
 * function. So a variable that is soon found to be short-lived gets phis only where it is live, and any other gets
 * them all and loses the dead ones afterwards.
 *
 * Even the live phis can be quadratic: think of a flag for each of a thousand exits. So their operands are paid for,
 * first from an allowance for each of the variable's accesses, and then from a pool that is linear in the function.
 * A variable that cannot pay stays in memory. */
#include "analysis/frontier.h"
#include "ir/edit.h"
#include "ir/records.h"
#include "opt/opt.h"
#include "support/padded.h"

enum {
  ALLOWANCE_PER_ACCESS = 16, /* In edges: over which liveness is followed, or for which phis have operands. */
  POOL_PER_INSTRUCTION = 4,
  PATIENCE = 16,     /* How many allowances liveness may cost, when it is a variable's last hope. */
  RESERVE = 1 << 20, /* A pool for those that may hold derived pointers, which a collector cannot update in memory. */
};

typedef struct Variable {
  const IrType *type;
  IndexVec stored_in, read_in; /* The blocks that store it, and those that load it before any store. */
  uint32_t access_count;
  IrBlockId last_seen, last_stored; /* Each plus 1. */
  IrValue alloca, current, undefined;
  bool may_be_derived, stays;
} Variable;

typedef struct Shadowed {
  Variable *variable;
  IrValue value;
  uint32_t until; /* The place in preorder at which it is current again. */
} Shadowed;

typedef struct Construction {
  IrFunction *function;
  const Flow *flow;
  Arena *scratch;
  uint32_t old_count; /* Values from here on were made by this pass. */
  Variable *variables;
  uint32_t *number_of;    /* For an old value, its index in `variables` plus 1, or 0. */
  const IrBlockId *order; /* A preorder of the dominator tree. */
  IndexVec accesses;      /* The loads and stores of variables, in that order. */
  IndexVec phi_variables; /* For each new phi, in the order of their values. */
  IrValue *replacements;
  uint32_t *edges_done; /* For each block, how many operands its new phis have been given. */
  VEC(Shadowed) shadowed;
} Construction;

static Variable *variable_of(const Construction *c, const IrInst *access) {
  return &c->variables[c->number_of[access->operands[0]] - 1];
}

static Variable *accessed_variable(const Construction *c, const IrInst *inst) {
  bool is_access = (inst->op == IR_LOAD || inst->op == IR_STORE) && c->number_of[inst->operands[0]];
  return is_access ? variable_of(c, inst) : NULL;
}

static void find_accesses(Construction *c, uint32_t variable_count) {
  const IrFunction *function = c->function;
  VEC_START(c->scratch, &c->accesses, c->old_count);
  for (uint32_t i = 0; i < c->flow->reachable_count; i++)
    IR_FOR_EACH_INST (value, function, c->order[i]) {
      const IrInst *inst = ir_inst(function, value);
      push_if(c->number_of[*or_zero(inst->operands, inst->operand_count)], c->accesses.items, &c->accesses.count,
              value);
    }
  VEC_FOR_EACH (access, &c->accesses) variable_of(c, ir_inst(function, *access))->access_count++;
  for (Variable *variable = c->variables; variable < c->variables + variable_count; variable++) {
    VEC_START(c->scratch, &variable->stored_in, variable->access_count);
    VEC_START(c->scratch, &variable->read_in, variable->access_count);
  }
  VEC_FOR_EACH (access, &c->accesses) {
    const IrInst *inst = ir_inst(function, *access);
    Variable *v = variable_of(c, inst);
    bool is_store = inst->op == IR_STORE;
    push_if(!is_store & (v->last_seen != inst->block + 1), v->read_in.items, &v->read_in.count, inst->block);
    push_if(is_store & (v->last_stored != inst->block + 1), v->stored_in.items, &v->stored_in.count, inst->block);
    v->last_seen = inst->block + 1;
    v->last_stored = either(is_store, inst->block + 1, v->last_stored);
  }
}

/* True of most variables, and far cheaper to see than where they are live. */
static bool plainly_needs_no_phi(const Flow *flow, const Variable *variable) {
  if (!variable->read_in.count || !variable->stored_in.count) return true;
  if (variable->stored_in.count > 1) return false;
  IrBlockId store = variable->stored_in.items[0];
  VEC_FOR_EACH (read, &variable->read_in)
    if (*read == store || !flow_dominates(flow, store, *read)) return false;
  return true;
}

/* Follows stores of computed references, and copies from one variable to the next. */
static void find_derived_pointers(Construction *c, uint32_t variable_count) {
  IndexVec *copied_to = ARENA_ZEROED(c->scratch, IndexVec, variable_count), pending = {0};
  VEC_FOR_EACH (inst, &c->function->insts) {
    const Variable *to = inst->op == IR_STORE ? accessed_variable(c, inst) : NULL;
    if (!to || !to->type->has_references) continue;
    const IrInst *stored = ir_inst(c->function, inst->operands[1]);
    const Variable *from = accessed_variable(c, stored);
    bool is_base = stored->op == IR_LOAD || stored->op == IR_ARGUMENT || stored->op == IR_CONSTANT ||
                   (ir_is_call(stored->op) && !stored->call->intrinsic);
    IndexVec *list = from ? &copied_to[from - c->variables] : &pending;
    if (from || !is_base) VEC_PUSH(c->scratch, list, (uint32_t)(to - c->variables));
  }
  while (pending.count) {
    uint32_t index = VEC_POP(&pending);
    if (c->variables[index].may_be_derived) continue;
    c->variables[index].may_be_derived = true;
    VEC_FOR_EACH (copy, &copied_to[index]) VEC_PUSH(c->scratch, &pending, *copy);
  }
}

typedef struct Placement {
  const Flow *flow;
  Frontier *frontier;
  int64_t pool, reserve;
  uint32_t search;
  uint32_t *live_in, *stores; /* For each block, the last search that found it true. */
  uint32_t *live_blocks, live_count;
} Placement;

static int64_t allowance_of(const Variable *variable) {
  return ALLOWANCE_PER_ACCESS * ((int64_t)variable->stored_in.count + variable->read_in.count);
}

/* Returns false if the variable lives across more edges than the budget. */
static bool find_liveness(Placement *p, const Variable *variable, int64_t budget) {
  uint32_t search = ++p->search, count = 0;
  VEC_FOR_EACH (block, &variable->stored_in) p->stores[*block] = search;
  VEC_FOR_EACH (block, &variable->read_in) p->live_in[p->live_blocks[count++] = *block] = search;
  for (uint32_t done = 0; done < count; done++) {
    FlowEdges predecessors = p->flow->predecessors[p->live_blocks[done]];
    if ((budget -= predecessors.count) < 0) return false;
    for (uint32_t i = 0; i < predecessors.count; i++) {
      IrBlockId block = predecessors.nodes[i];
      if (p->live_in[block] != search && p->stores[block] != search)
        p->live_in[p->live_blocks[count++] = block] = search;
    }
  }
  p->live_count = count;
  return true;
}

/* Appends to `stored_in` the blocks that need phis, if they can be paid for; otherwise nothing. */
static bool add_joins(Placement *p, Variable *variable, bool where_live, int64_t *pool) {
  uint32_t store_count = variable->stored_in.count;
  int64_t budget = allowance_of(variable) + *pool;
  bool is_paid =
      frontier_iterate_within(p->frontier, &variable->stored_in, where_live ? p->live_in : NULL, p->search, &budget);
  *pool = MAX(MIN(*pool, budget), 0);
  if (!is_paid) variable->stored_in.count = store_count;
  return is_paid;
}

static bool find_joins(Construction *c, Placement *p, Variable *variable, uint32_t variable_count) {
  if (find_liveness(p, variable, allowance_of(variable))) {
    if (add_joins(p, variable, true, &p->pool)) return true;
    /* Its frontier is too wide to search. A phi at every join that it lives in is no error, and they are few. */
    for (uint32_t i = 0; i < p->live_count; i++)
      if (p->flow->predecessors[p->live_blocks[i]].count > 1)
        VEC_PUSH(c->scratch, &variable->stored_in, p->live_blocks[i]);
    return true;
  }
  if (add_joins(p, variable, false, &p->pool)) return true;
  if (find_liveness(p, variable, PATIENCE * allowance_of(variable)) && add_joins(p, variable, true, &p->pool))
    return true;
  if (!variable->type->has_references) return false;
  if (p->reserve < 0) {
    find_derived_pointers(c, variable_count);
    p->reserve = RESERVE;
  }
  return variable->may_be_derived && add_joins(p, variable, false, &p->reserve);
}

/* Nothing can tell its memory from that of an earlier run, so it may as well be in the entry block. */
static void leave_in_memory(Construction *c, const Variable *variable) {
  IrFunction *function = c->function;
  IrValue one = ir_integer(function, ir_bits_type(function, 32), 1);
  ir_inst(function, variable->alloca)->operands[0] = one;
  ir_inst(function, variable->alloca)->detail = OPT_LEFT_IN_MEMORY;
  if (ir_inst(function, variable->alloca)->block)
    ir_move_before(function, ir_block(function, 0)->first, variable->alloca);
}

static void place_phis(Construction *c, uint32_t variable_count) {
  const Flow *flow = c->flow;
  Placement p = {.flow = flow, .pool = POOL_PER_INSTRUCTION * (int64_t)c->old_count, .reserve = -1};
  for (uint32_t index = 0; index < variable_count; index++) {
    Variable *variable = &c->variables[index];
    if (plainly_needs_no_phi(flow, variable)) continue;
    if (!p.frontier) {
      p.frontier = frontier_create(flow, c->scratch);
      p.live_in = ARENA_ZEROED(c->scratch, uint32_t, flow->node_count);
      p.stores = ARENA_ZEROED(c->scratch, uint32_t, flow->node_count);
      p.live_blocks = ARENA_ARRAY(c->scratch, uint32_t, flow->node_count);
    }
    uint32_t first_join = variable->stored_in.count;
    variable->stays = !find_joins(c, &p, variable, variable_count);
    for (uint32_t i = first_join; i < variable->stored_in.count; i++) {
      IrBlockId block = variable->stored_in.items[i];
      ir_insert_phi(c->function, block, variable->type, flow->predecessors[block].count);
      VEC_PUSH(c->scratch, &c->phi_variables, index);
    }
  }
}

static Variable *phi_variable(const Construction *c, IrValue value) {
  return value < c->old_count ? NULL : &c->variables[c->phi_variables.items[value - c->old_count]];
}

static void assign(Construction *c, Variable *variable, IrValue value, IrValue at) {
  IrBlockId block = ir_inst(c->function, at)->block;
  if (UNLIKELY(c->function->debug)) ir_note_store(c->function, variable->alloca, value, at);
  VEC_PUSH(c->scratch, &c->shadowed, (Shadowed){variable, variable->current, c->flow->tree_left[block]});
  variable->current = value;
}

static void fill_phis(Construction *c, IrBlockId from, IrBlockId to) {
  uint32_t edge = c->edges_done[to]++;
  IR_FOR_EACH_INST (phi, c->function, to) {
    Variable *variable = phi_variable(c, phi);
    if (!variable) break;
    if (!variable->current && !variable->undefined) variable->undefined = ir_undef(c->function, variable->type);
    ir_inst(c->function, phi)->operands[edge] = variable->current ? variable->current : variable->undefined;
    ir_inst(c->function, phi)->incoming[edge] = from;
  }
}

static void rename_access(Construction *c, IrValue value) {
  const IrInst *inst = ir_inst(c->function, value);
  Variable *variable = variable_of(c, inst);
  if (variable->stays) return;
  /* Memory that was never written may be read for the sake of other bits, as by a store to a bit field. */
  if (inst->op == IR_STORE)
    assign(c, variable, inst->operands[1], value);
  else
    c->replacements[value] = variable->current ? variable->current : ir_zero(c->function, variable->type);
  ir_remove(c->function, value);
}

static void rename_all(Construction *c) {
  const IrFunction *function = c->function;
  const IrValue *access = c->accesses.items, *end = access + c->accesses.count;
  bool has_phis = c->phi_variables.count;
  if (has_phis) c->edges_done = ARENA_ZEROED(c->scratch, uint32_t, c->flow->node_count);
  VEC_START(c->scratch, &c->shadowed, c->accesses.count + c->phi_variables.count);
  for (uint32_t i = 0; i < c->flow->reachable_count && (has_phis || access != end); i++) {
    IrBlockId block = c->order[i];
    while (c->shadowed.count && VEC_LAST(&c->shadowed).until <= i) {
      Shadowed shadowed = VEC_POP(&c->shadowed);
      shadowed.variable->current = shadowed.value;
    }
    for (IrValue phi = ir_block(function, block)->first; has_phis && phi_variable(c, phi);
         phi = ir_inst(function, phi)->next)
      assign(c, phi_variable(c, phi), phi, phi);
    while (access != end && ir_inst(function, *access)->block == block) rename_access(c, *access++);
    if (!has_phis) continue;
    FlowEdges successors = c->flow->successors[block];
    for (uint32_t k = 0; k < successors.count; k++) fill_phis(c, block, successors.nodes[k]);
  }
}

static void remove_unread_phis(Construction *c) {
  uint32_t phi_count = c->phi_variables.count, count = 0;
  bool *is_read = ARENA_ZEROED(c->scratch, bool, phi_count + 1);
  uint32_t *pending = ARENA_ARRAY(c->scratch, uint32_t, phi_count + 1);
  is_read[phi_count] = true; /* Which stands for any other value. */
  VEC_FOR_EACH (access, &c->accesses)
    push_unseen(pending, &count, is_read, MIN(c->replacements[*access] - c->old_count, phi_count));
  while (count) {
    const IrInst *phi = ir_inst(c->function, c->old_count + pending[--count]);
    FOR_EACH_PADDED(i, phi->operand_count, 3,
                    push_unseen(pending, &count, is_read, MIN(phi->operands[i] - c->old_count, phi_count)));
  }
  for (uint32_t phi = 0; phi < phi_count; phi++)
    if (!is_read[phi]) ir_remove(c->function, c->old_count + phi);
}

void opt_build_ssa(IrFunction *function, const Flow *flow, const IndexVec *variables, Arena *scratch) {
  Construction c = {.function = function, .flow = flow, .scratch = scratch, .old_count = function->insts.count};
  c.variables = ARENA_ZEROED(scratch, Variable, variables->count);
  c.number_of = ARENA_ZEROED(scratch, uint32_t, c.old_count);
  c.replacements = ARENA_ZEROED(scratch, IrValue, c.old_count);
  c.order = frontier_dominator_order(flow, scratch);
  for (uint32_t i = 0; i < variables->count; i++) {
    c.variables[i].type = ir_inst(function, variables->items[i])->element_type;
    c.variables[i].alloca = variables->items[i];
    c.number_of[variables->items[i]] = i + 1;
  }
  ir_find_tenants(function);
  find_accesses(&c, variables->count);
  place_phis(&c, variables->count);
  for (const Variable *variable = c.variables; variable < c.variables + variables->count; variable++)
    if (variable->stays)
      leave_in_memory(&c, variable);
    else
      ir_remove(function, variable->alloca);
  rename_all(&c);
  if (c.phi_variables.count) remove_unread_phis(&c);
  ir_replace_values(function, c.replacements, c.old_count);
}
