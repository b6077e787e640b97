/* If-conversion: where the arms of a branch are short and harmless, both are run, and selects choose between them. */
#include "ir/calls.h"
#include "opt/scalar/cfg/cleaner.h"

enum { MOST_SPECULATED = 4, MOST_SELECTS = 3, MOST_LOOKED_AT = 8, MOST_PHIS = 32, PREDICTABLE_ODDS = 50 };

bool cleaner_keeps_branch(const IrInst *branch) {
  const uint32_t *weights = branch->weights;
  if (branch->flags & IR_MAKE_IMPLICIT) return true;
  return weights && !(branch->flags & IR_UNPREDICTABLE) &&
         MAX(weights[0], weights[1]) > PREDICTABLE_ODDS * (uint64_t)MIN(weights[0], weights[1]);
}

/* More than MOST_SPECULATED if it must not be. */
static unsigned cost_to_speculate(const Cleaner *c, const IrInst *inst) {
  if (inst->op == IR_LOAD) {
    Aliases aliases = opt_aliases(c->optimizer);
    Location location = alias_locate_access(&aliases, inst);
    bool is_scalar = !inst->type->has_references && location.size <= sizeof(uint64_t);
    return is_scalar && ir_is_plain_access(inst) && alias_is_dereferenceable(&aliases, &location) ? 2 : UINT16_MAX;
  }
  if (!ir_is_speculatable(c->function, inst) || ir_op_has(inst->op, IR_TRAPS) || inst->op == IR_FDIV ||
      inst->op == IR_FREM)
    return UINT16_MAX;
  if (inst->op == IR_CALL)
    return ir_intrinsic_has(inst->call->intrinsic, IR_OP_COMMUTES) || inst->call->intrinsic == IR_INTRINSIC_ABS
               ? 2
               : UINT16_MAX;
  if (inst->op == IR_TRUNC || inst->op == IR_PTRTOINT || inst->op == IR_INTTOPTR || inst->op == IR_EXTRACTVALUE)
    return 0;
  return ir_is_float(inst->type) || inst->type->bits > 64 ? 2 : 1;
}

typedef struct Arm {
  IrBlockId block; /* IR_NO_BLOCK if the branch goes straight to the join. */
  IrEdge exit;
  IrValue access; /* Its last instruction, if that is a store or a load that must not be speculated. */
  unsigned cost;
} Arm;

static Arm find_arm(const Cleaner *c, IrEdge edge) {
  const IrFunction *function = c->function;
  Arm direct = {IR_NO_BLOCK, edge, 0, 0};
  if (!cleaner_is_plain_arm(c, edge.to)) direct.exit = cleaner_past_jump(c, edge);
  if (!cleaner_is_plain_arm(c, edge.to) || !ir_is_jump(ir_terminator(function, edge.to))) return direct;
  Arm arm = {edge.to, ir_edge(&c->edges, edge.to, 0), 0, 0};
  unsigned count = 0;
  IR_FOR_EACH_INST (value, function, edge.to) {
    const IrInst *inst = ir_inst(function, value);
    if (!inst->next) break;
    unsigned cost = cost_to_speculate(c, inst);
    if (cost > MOST_SPECULATED && (inst->op == IR_STORE || inst->op == IR_LOAD) && ir_is_plain_access(inst) &&
        !ir_inst(function, inst->next)->next)
      arm.access = value;
    else if (++count > MOST_LOOKED_AT || (arm.cost += cost) > MOST_SPECULATED)
      return direct;
  }
  return arm;
}

static bool is_worth_selecting(const IrType *type) {
  return !ir_is_aggregate(type) && type->kind != IR_TYPE_X86_FP80 && type->kind != IR_TYPE_FP128;
}

/* Two stores to one address, or two loads of one type: a select of the last operand makes them one. */
static bool can_merge(const IrFunction *function, const IrInst *a, const IrInst *b) {
  const IrType *chosen = ir_type_of(function, a->operands[a->operand_count - 1]);
  if (a->op != b->op || a->type != b->type || chosen != ir_type_of(function, b->operands[b->operand_count - 1]))
    return false;
  return a->op == IR_STORE ? a->operands[0] == b->operands[0] && is_worth_selecting(chosen)
                           : !chosen->has_references && !a->type->has_references && !ir_is_aggregate(a->type);
}

static bool can_join(const Cleaner *c, const Arm arms[2]) {
  const IrFunction *function = c->function;
  unsigned select_count = 0, phi_count = 0;
  if (arms[0].exit.to != arms[1].exit.to || arms[0].cost + arms[1].cost > MOST_SPECULATED ||
      !arms[0].access != !arms[1].access)
    return false;
  if (arms[0].access) {
    if (!can_merge(function, ir_inst(function, arms[0].access), ir_inst(function, arms[1].access))) return false;
    select_count++;
  }
  IR_FOR_EACH_PHI (value, function, arms[0].exit.to) {
    const IrInst *phi = ir_inst(function, value);
    if (++phi_count > MOST_PHIS || phi->flags & IR_IS_BASE) return false;
    IrValue first = cleaner_resolve(c, phi->operands[arms[0].exit.column]),
            second = cleaner_resolve(c, phi->operands[arms[1].exit.column]);
    if ((first == arms[0].access) != (second == arms[1].access)) return false;
    if (first == second || first == arms[0].access) continue;
    if (++select_count > MOST_SELECTS || !is_worth_selecting(phi->type)) return false;
  }
  return true;
}

/* Whether the join soon branches on which way it was reached, as on the result of an iterator's `next`. Threading will
 * do away with that, whereas selects would hide the iterator's induction. */
static bool is_left_for_threading(const Cleaner *c, const Arm arms[2]) {
  const IrFunction *function = c->function;
  IrBlockId join = arms[0].exit.to;
  const IrInst *inst = ir_terminator(function, join);
  if ((inst->op != IR_BR && inst->op != IR_SWITCH) || join >= c->block_count || c->is_header[join]) return false;
  for (unsigned steps = 0; steps < MOST_LOOKED_AT && inst->operand_count && inst->block == join; steps++) {
    if (inst->op == IR_PHI)
      return ir_as_constant(function, inst->operands[arms[0].exit.column]) ||
             ir_as_constant(function, inst->operands[arms[1].exit.column]);
    if (steps && !ir_is_cast(inst->op) && !(inst->op == IR_ICMP && ir_as_constant(function, inst->operands[1]))) break;
    inst = ir_inst(function, inst->operands[0]);
  }
  return false;
}

/* A pointer that may be null is what an iterator's `next` gives. Its caller tests it, and threading must find the phi.
 */
static bool may_yet_be_threaded(const Cleaner *c, const Arm arms[2]) {
  if (c->optimizer->is_late) return false;
  IR_FOR_EACH_PHI (value, c->function, arms[0].exit.to)
    for (unsigned i = 0; i < 2; i++) {
      const IrConstant *constant =
          ir_as_constant(c->function, ir_inst(c->function, value)->operands[arms[i].exit.column]);
      if (constant && constant->type->kind == IR_TYPE_POINTER && ir_constant_is_zero(constant)) return true;
    }
  return false;
}

/* As in `c >= '0' && c <= '9'`: one comparison will do for the two. */
static bool tests_range(const Cleaner *c, const IrInst *branch, const Arm arms[2]) {
  const IrInst *first = ir_inst(c->function, branch->operands[0]);
  IrBlockId arm = MIN(arms[0].block, arms[1].block);
  if (arm == IR_NO_BLOCK || first->op != IR_ICMP) return false;
  const IrInst *second = ir_inst(c->function, ir_terminator(c->function, arm)->previous);
  return second->op == IR_ICMP && second->operands[0] == first->operands[0] && !ir_is_equality(first->detail) &&
         !ir_is_equality(second->detail) && ir_as_constant(c->function, first->operands[1]) &&
         ir_as_constant(c->function, second->operands[1]);
}

static IrValue insert_select(IrFunction *function, IrValue branch, IrValue if_true, IrValue if_false) {
  if (if_true == if_false) return if_true;
  IrInst inst = *ir_inst(function, branch);
  IrValue select =
      IR_INSERT(function, branch, IR_SELECT, ir_type_of(function, if_true), inst.operands[0], if_true, if_false);
  ir_inst(function, select)->weights = inst.weights;
  ir_inst(function, select)->flags = inst.flags & IR_UNPREDICTABLE;
  return select;
}

static void hoist_arm(Cleaner *c, const Arm *arm, IrValue branch) {
  IrFunction *function = c->function;
  if (arm->block == IR_NO_BLOCK) return;
  for (IrValue value; (value = ir_block(function, arm->block)->first) != ir_block(function, arm->block)->last &&
                      value != arm->access;) {
    ir_speculate_before(function, branch, value);
    IrInst *inst = ir_inst(function, value);
    if (inst->op != IR_LOAD) continue;
    Aliases aliases = opt_aliases(c->optimizer);
    Location location = alias_locate_access(&aliases, inst);
    alias_limit_claims(&aliases, inst, &location);
  }
}

static bool may_meet(const Cleaner *c, const IrBlockId sides[2]) {
  IrBlockId first = c->glances[sides[0]].beyond, second = c->glances[sides[1]].beyond;
  return ((first == second) & (first != 0)) | (first == sides[1]) | (second == sides[0]);
}

bool cleaner_convert_to_selects(Cleaner *c, IrBlockId block) {
  IrFunction *function = c->function;
  IrValue branch = ir_block(function, block)->last;
  const IrInst *inst = ir_inst(function, branch);
  if (!may_meet(c, ir_block(function, block)->successors) || cleaner_keeps_branch(inst)) return false;
  Arm arms[2] = {find_arm(c, ir_edge(&c->edges, block, 0)), find_arm(c, ir_edge(&c->edges, block, 1))};
  if (!can_join(c, arms) || may_yet_be_threaded(c, arms) ||
      (is_left_for_threading(c, arms) && !tests_range(c, inst, arms)))
    return false;

  for (uint32_t i = 0; i < 2; i++) hoist_arm(c, &arms[i], branch);
  if (arms[0].access) {
    uint32_t last = ir_inst(function, arms[0].access)->operand_count - 1;
    IrValue value = insert_select(function, branch, ir_inst(function, arms[0].access)->operands[last],
                                  ir_inst(function, arms[1].access)->operands[last]);
    IrInst *access = ir_inst(function, arms[0].access), *other = ir_inst(function, arms[1].access);
    access->operands[last] = value;
    access->log_alignment = MIN(access->log_alignment, other->log_alignment);
    ir_intersect(function, access, other);
    access->debug_location = ir_inst(function, branch)->debug_location;
    ir_move_before(function, branch, arms[0].access);
    cleaner_replace(c, arms[1].access, arms[0].access);
  }
  IrEdge edge = ir_edges_add_column(&c->edges, arms[0].exit);
  IR_FOR_EACH_PHI (phi, function, edge.to) {
    IrValue *row = ir_inst(function, phi)->operands;
    row[edge.column] = insert_select(function, branch, cleaner_resolve(c, row[edge.column]),
                                     cleaner_resolve(c, row[arms[1].exit.column]));
  }
  const IrAttachments *loop = NULL;
  for (uint32_t i = 0; i < 2; i++) {
    if (arms[i].block == IR_NO_BLOCK) continue;
    if (!loop) loop = ir_attachments(ir_terminator(function, arms[i].block));
    ir_edges_end_before(&c->edges, ir_block(function, arms[i].block)->first);
  }
  ir_edges_jump(&c->edges, block, edge);
  if (loop) ir_terminator(function, block)->attachments = loop;
  return true;
}
