#include "opt/ipo/guess.h"

#include "ir/calls.h"
#include "ir/linkage.h"

enum { MOST_STEPS = 2000 };

/* ---- By type ---- */

static String key_of(const IrType *const *type) { return (String){(const char *)type, sizeof *type}; }

static bool passes_references(const IrType *type) {
  for (uint32_t i = 0; i < type->count; i++)
    if (type->members[i]->has_references) return true;
  return type->element->has_references;
}

/* Whether it is small, with all that it calls, and makes no indirect call that would ask for guesses in its turn. */
static bool is_simple(const Program *program, const IrGlobal *function, Arena *scratch) {
  VEC(const IrGlobal *) found = {0};
  uint32_t steps = 0;
  VEC_PUSH(scratch, &found, function);
  for (uint32_t done = 0; done < found.count; done++) {
    const IrFunction *body = &program_summary(program, found.items[done])->draft->body;
    if ((steps += body->insts.count) > MOST_STEPS) return false;
    VEC_FOR_EACH (inst, &body->insts) {
      const IrGlobal *callee = ir_is_call(inst->op) ? ir_direct_callee(body, inst) : NULL;
      if (ir_is_call(inst->op) && !callee) return false;
      if (!callee || !program_summary(program, callee) || ir_has(callee->signature.function, IR_NOINLINE)) continue;
      uint32_t i = 0;
      while (i < found.count && found.items[i] != callee) i++;
      if (i == found.count) VEC_PUSH(scratch, &found, callee);
    }
  }
  return ir_is_local(function) && !ir_has(function->signature.function, IR_NOINLINE);
}

void guess_plan(Program *program, Arena *scratch) {
  VEC(Guesses) all = {0};
  for (uint32_t i = 0; program->has_gc_allocator && i < program->global_count; i++) {
    const IrGlobal *function = program->module->globals.items[i];
    if (function->kind != IR_GLOBAL_FUNCTION || !program->usages[i].escapes ||
        !passes_references(function->signature.type))
      continue;
    const IrType **type = arena_copy(program->arena, &function->signature.type, sizeof *type);
    uint32_t *number = table_enter(&program->guessed_types, program->arena, key_of(type));
    if (*number == TABLE_ABSENT) *number = all.count, VEC_PUSH(program->arena, &all, (Guesses){0});
    Guesses *guesses = &all.items[*number];
    if (guesses->count < MOST_GUESSES) guesses->functions[guesses->count] = function;
    guesses->count++;
  }
  VEC_FOR_EACH (guesses, &all) {
    if (guesses->count > MOST_GUESSES) guesses->count = 0;
    for (uint32_t i = 0; i < guesses->count; i++)
      if (!guesses->functions[i]->is_defined || !is_simple(program, guesses->functions[i], scratch)) guesses->count = 0;
  }
  program->guesses = all.items;
}

bool guess_is_possible(const IrFunction *body, const IrInst *inst) {
  if (inst->op != IR_CALL || inst->call->is_guessed || ir_is_fixed_call(inst) ||
      inst->call->promises.marks & IR_IS_COLD)
    return false;
  return !ir_op_has(ir_inst(body, inst->operands[0])->op, IR_OP_LEAF) && ir_is_duplicable(body, inst);
}

Guesses guess_by_type(const Program *program, const IrFunction *body, const IrInst *inst) {
  if (!program->guesses || !guess_is_possible(body, inst)) return (Guesses){0};
  uint32_t number = table_find(&program->guessed_types, key_of(&inst->call->signature.type));
  return number == TABLE_ABSENT ? (Guesses){0} : program->guesses[number];
}

/* ---- Testing them ---- */

/* Returns the phi of the results, or 0. The call itself is left for when all are wrong. */
static IrValue add_guesses(Optimizer *optimizer, IrEdges *edges, IrValue call, Guesses guesses) {
  static const uint32_t last_weights[] = {2000, 1};
  IrFunction *function = optimizer->function;
  ir_inst(function, call)->call->is_guessed = true;
  IrInst inst = *ir_inst(function, call);
  IrEdge rest = {ir_edges_cut(edges, inst.next), 0};
  ir_edges_jump(edges, inst.block, rest);
  IrValue phi = inst.type->kind == IR_TYPE_VOID ? 0 : ir_edges_add_phi(edges, rest.to, inst.type);
  if (phi) ir_inst(function, phi)->operands[0] = ir_add_copy(function, &inst);
  IrValue indirect = phi ? ir_inst(function, phi)->operands[0] : call;
  if (phi) ir_link_before(function, call, indirect), ir_remove(function, call);
  for (uint32_t i = 0; i < guesses.count; i++) {
    const IrConstant *address =
        ir_constant_address(function->arena, ir_type_of(function, inst.operands[0]), guesses.functions[i], 0);
    IrValue callee = ir_add_constant(function, address),
            is_right = ir_insert_compare(function, indirect, IR_EQ, inst.operands[0], callee);
    IrBlockId head = ir_inst(function, indirect)->block, right = ir_edges_add_block(edges, 1);
    ir_edges_branch(edges, head, is_right, (IrEdge){right, 0}, (IrEdge){ir_edges_cut(edges, indirect), 0});
    if (i + 1 == guesses.count) ir_terminator(function, head)->weights = last_weights;
    IrValue direct = ir_add_copy(function, &inst);
    ir_inst(function, direct)->operands[0] = callee;
    ir_append(function, right, direct);
    IrEdge back = ir_edges_add_column(edges, rest);
    ir_edges_jump(edges, right, back);
    if (phi) ir_inst(function, phi)->operands[back.column] = direct;
    opt_remark(optimizer, direct, "this call is likely to be of '%.*s'", STRING_ARGS(guesses.functions[i]->name));
  }
  return phi;
}

OptWork guess_callees(Optimizer *optimizer, const IndexVec *calls, const Guesses *guesses) {
  if (!calls->count) return 0;
  IrFunction *function = optimizer->function;
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(optimizer->scratch, IrValue, count);
  IrEdges edges = ir_open_edges(function, optimizer->scratch);
  for (uint32_t i = calls->count; i--;)
    replacements[calls->items[i]] = add_guesses(optimizer, &edges, calls->items[i], guesses[i]);
  ir_close_edges(&edges);
  ir_replace_values(function, replacements, count);
  return OPT_CHANGED | OPT_CALLS | OPT_INLINING | OPT_VALUES;
}
