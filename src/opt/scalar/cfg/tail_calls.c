#include "ir/calls.h"
#include "ir/edges.h"
#include "ir/sieve.h"
#include "opt/scalar/cfg/cfg.h"

/* Whether nothing in the frame can be reached but through a call's own arguments. */
static bool has_private_frame(Aliases *aliases) {
  const IrFunction *function = aliases->function;
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    bool is_copy =
        inst->op == IR_ARGUMENT && ir_has(ir_parameter_attributes(&function->global->signature, value - 1), IR_BYVAL);
    if ((inst->op == IR_ALLOCA || is_copy) &&
        (!alias_is_private(aliases, value) || inst->flags & (IR_ROOTED | IR_HOLDS_ERROR)))
      return false;
    if (ir_is_call(inst->op) && (ir_intrinsic_has(inst->call->intrinsic, IR_IS_OF_FRAME) ||
                                 (ir_is_fixed_call(inst) && ir_call_has(function, inst, IR_RETURNS_TWICE))))
      return false;
  }
  return true;
}

/* A mark on a call of another convention could become a guarantee that nobody asked for. */
static bool may_be_tail_call(Aliases *aliases, const Options *options, const IrInst *inst) {
  if (inst->op != IR_CALL || inst->call->tail == IR_NO_TAIL || ir_is_fixed_call(inst) || inst->call->safepoint)
    return false;
  if (inst->call->argument_count + 1 != inst->operand_count || inst->call->has_deopt) return false;
  uint32_t convention = inst->call->signature.convention;
  if (convention != IR_CC_C && (convention != IR_CC_FAST || options->guarantees_tail_calls)) return false;
  for (uint32_t i = 0; i < inst->call->argument_count; i++) {
    if (ir_type_of(aliases->function, ir_arguments(inst)[i])->kind != IR_TYPE_POINTER) continue;
    IrValue object = alias_locate(aliases, ir_arguments(inst)[i], 0).object;
    const IrInst *source = ir_inst(aliases->function, object);
    if (source->op == IR_ALLOCA || alias_is_midway(aliases, object) ||
        ir_has(ir_parameter_attributes(&inst->call->signature, i), IR_BYVAL) ||
        (source->op == IR_ARGUMENT &&
         ir_has(ir_parameter_attributes(&aliases->function->global->signature, object - 1), IR_BYVAL)))
      return false;
  }
  return true;
}

OptWork opt_mark_tail_calls(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  Aliases aliases = opt_aliases(optimizer);
  bool is_known_private = false;
  for (IrBlockId block = 0; block < function->blocks.count && !function->global->strategy; block++) {
    const IrInst *last = ir_terminator(function, block), *inst = ir_inst(function, last->previous);
    if (last->op != IR_RET &&
        !(ir_is_jump(last) && ir_terminator(function, ir_block(function, block)->successors[0])->op == IR_RET))
      continue;
    while (ir_is_annotation(inst) || ir_is_cast(inst->op)) inst = ir_inst(function, inst->previous);
    if (!may_be_tail_call(&aliases, optimizer->options, inst) || inst->call->tail) continue;
    if (!is_known_private && !(is_known_private = has_private_frame(&aliases))) break;
    inst->call->tail = IR_TAIL;
  }
  return 0;
}

/* ---- Recursion ---- */

/* A call whose result is returned, perhaps after one operation with something else. */
typedef struct Recursion {
  IrValue call, operation;
} Recursion;

/* What is returned after a block, with nothing more done: 0 if that is nothing, and UINT32_MAX if there is no return.
 */
static IrValue returned_after(const IrEdges *edges, IrBlockId block) {
  const IrFunction *function = edges->function;
  const IrInst *last = ir_terminator(function, block);
  if (last->op == IR_RET) return last->operand_count ? last->operands[0] : 0;
  if (!ir_is_jump(last)) return UINT32_MAX;
  IrEdge edge = ir_edge(edges, block, 0);
  IrValue start = ir_block_start(function, edge.to);
  while (ir_is_annotation(ir_inst(function, start))) start = ir_inst(function, start)->next;
  last = ir_inst(function, start);
  if (last->op != IR_RET || !last->operand_count) return last->op == IR_RET ? 0 : UINT32_MAX;
  const IrInst *result = ir_inst(function, last->operands[0]);
  return result->op == IR_PHI && result->block == edge.to ? result->operands[edge.column] : last->operands[0];
}

static bool is_own_call(const IrFunction *function, const IrInst *inst) {
  return inst->op == IR_CALL && ir_direct_callee(function, inst) == function->global &&
         inst->call->signature.type == function->global->signature.type &&
         inst->call->signature.convention == function->global->signature.convention;
}

static bool uses(const IrInst *inst, IrValue value) {
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (inst->operands[i] == value) return true;
  return false;
}

/* An assumption need not hold if the call never returns. */
static bool may_precede_call(const IrFunction *function, const IrInst *inst) {
  return ir_is_speculatable(function, inst) || (ir_is_annotation(inst) && inst->call->intrinsic != IR_INTRINSIC_ASSUME);
}

/* What lies between the call and the end of its block must be free to run before it. */
static Recursion find_recursion(const IrEdges *edges, IrBlockId block) {
  const IrFunction *function = edges->function;
  IrValue returned = returned_after(edges, block), call = ir_terminator(function, block)->previous;
  while (call && may_precede_call(function, ir_inst(function, call))) call = ir_inst(function, call)->previous;
  if (returned == UINT32_MAX || !is_own_call(function, ir_inst(function, call))) return (Recursion){0};
  const IrInst *result = ir_inst(function, returned);
  bool accumulates = returned && returned != call;
  if (accumulates &&
      (!ir_op_has(result->op, IR_OP_ASSOCIATES) || result->type->kind != IR_TYPE_INTEGER || result->type->bits > 64 ||
       result->block != block || (result->operands[0] == call) == (result->operands[1] == call)))
    return (Recursion){0};
  for (IrValue value = ir_inst(function, call)->next; ir_inst(function, value)->next;
       value = ir_inst(function, value)->next)
    if (value != returned &&
        (uses(ir_inst(function, value), call) || (accumulates && uses(ir_inst(function, value), returned))))
      return (Recursion){0};
  return (Recursion){call, accumulates ? returned : 0};
}

/* Makes a header of all but the entry's allocas, with a phi for each argument. */
static IrBlockId make_header(IrEdges *edges, uint32_t recursion_count) {
  IrFunction *function = edges->function;
  IrBlockId header = ir_edges_cut(edges, ir_block(function, 0)->first);
  ir_edges_jump(edges, 0, (IrEdge){header, 0});
  for (IrValue value = ir_block(function, header)->first, next; value; value = next) {
    next = ir_inst(function, value)->next;
    if (ir_inst(function, value)->op == IR_ALLOCA) ir_move_before(function, ir_block(function, 0)->last, value);
  }
  while (recursion_count--) ir_edges_add_column(edges, (IrEdge){header, 0});
  uint32_t count = (uint32_t)function->global->signature.type->count;
  IrValue *phis = ARENA_ZEROED(edges->scratch, IrValue, count + 1);
  for (IrValue argument = count; argument; argument--)
    phis[argument] = ir_edges_add_phi(edges, header, ir_type_of(function, argument));
  ir_replace_values(function, phis, count + 1);
  for (IrValue argument = count; argument; argument--) ir_inst(function, phis[argument])->operands[0] = argument;
  return header;
}

/* Deopt state describes one call of the function, and not what is left to do for those before it. */
static bool can_loop(Aliases *aliases) {
  const IrFunction *function = aliases->function;
  const IrSignature *signature = &function->global->signature;
  const String *is_disabled = ir_string_attribute(signature->function, "disable-tail-calls");
  if (signature->type->is_variadic || (is_disabled && string_equal(*is_disabled, STRING("true")))) return false;
  for (uint32_t i = 0; i < signature->type->count; i++) {
    const IrAttributes *attributes = ir_parameter_attributes(signature, i);
    if (ir_has(attributes, IR_BYVAL) || ir_has(attributes, IR_SWIFTERROR)) return false;
  }
  VEC_FOR_EACH (inst, &function->insts)
    if ((inst->op == IR_ALLOCA && !ir_is_static_alloca(function, inst)) ||
        (ir_is_call(inst->op) && inst->call->has_deopt))
      return false;
  return has_private_frame(aliases);
}

OptWork opt_remove_tail_recursion(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  if (!optimizer->recurses) return 0;
  Aliases aliases = opt_aliases(optimizer);
  /* The call polls, and a loop in its place would not. */
  if (optimizer->is_polled && optimizer->options->place_safepoints) return 0;
  if (optimizer->options->disables_tail_calls || !can_loop(&aliases)) return 0;

  IrEdges edges = ir_open_edges(function, optimizer->scratch);
  VEC(Recursion) recursions = {0};
  IrOp op = IR_NOP;
  for (IrBlockId block = 0; block < function->blocks.count; block++) {
    Recursion found = find_recursion(&edges, block);
    IrOp own = ir_inst(function, found.operation)->op;
    if (!found.call || !may_be_tail_call(&aliases, optimizer->options, ir_inst(function, found.call)) ||
        (op && own && own != op))
      continue;
    if (own) op = own;
    VEC_PUSH(optimizer->scratch, &recursions, found);
  }
  if (!recursions.count) return 0;

  const IrType *type = function->global->signature.type->element;
  IrBlockId header = make_header(&edges, recursions.count);
  IrValue first_phi = ir_block(function, header)->first, total = op ? ir_edges_add_phi(&edges, header, type) : 0;
  if (op) ir_inst(function, total)->operands[0] = ir_integer(function, type, op == IR_AND ? UINT64_MAX : op == IR_MUL);
  for (uint32_t column = 1; column <= recursions.count; column++) {
    Recursion recursion = recursions.items[column - 1];
    IrInst call = *ir_inst(function, recursion.call);
    for (uint32_t i = 0; function->global->strategy && i < call.call->argument_count; i++)
      ir_arguments(&call)[i] = ir_keep_bases(function, recursion.call, ir_arguments(&call)[i]);
    IrInst *operation = ir_inst(function, recursion.operation);
    opt_remark(optimizer, recursion.call, "a recursive call is now a loop");
    for (IrValue phi = first_phi, i = 0; i < call.call->argument_count; phi = ir_inst(function, phi)->next)
      ir_inst(function, phi)->operands[column] = ir_arguments(&call)[i++];
    if (op) ir_inst(function, total)->operands[column] = recursion.operation ? recursion.operation : total;
    if (recursion.operation)
      operation->operands[operation->operands[1] == recursion.call] = total, operation->flags = 0;
    ir_remove(function, recursion.call);
    ir_edges_jump(&edges, call.block, (IrEdge){header, column});
  }
  for (IrBlockId block = 0; op && block < function->blocks.count; block++) {
    IrValue last = ir_block(function, block)->last, *result = ir_inst(function, last)->operands;
    if (ir_inst(function, last)->op == IR_RET) *result = IR_INSERT(function, last, op, type, total, *result);
  }
  ir_close_edges(&edges);
  return OPT_CHANGED | OPT_LOCAL_WORK;
}
