#include "dag/walk.h"

#include "dag/call/call.h"
#include "dag/call/large.h"
#include "dag/intrinsic/intrinsic.h"
#include "dag/legalize/legalize.h"

static void build_call(Dag *dag, IrValue name, const IrInst *inst) {
  if (inst->call->intrinsic == IR_NO_INTRINSIC) {
    dag_build_call(dag, name);
  } else if (inst->call->intrinsic == IR_INTRINSIC_PATCHPOINT) {
    dag_build_patchpoint(dag, name);
  } else if (inst->call->intrinsic == IR_INTRINSIC_REENTRY) {
    dag_build_reentry(dag, name);
  } else {
    dag_build_intrinsic(dag, name);
    if (inst->op != IR_CALL) dag_go_to(dag, ir_block(dag->source, inst->block)->successors[0]);
  }
}

static void build_store(Dag *dag, IrValue name, const IrInst *inst) {
  if (UNLIKELY(inst->ordering != IR_NOT_ATOMIC))
    dag_build_atomic(dag, name);
  else if (UNLIKELY(ir_is_large(ir_type_of(dag->source, inst->operands[1]))))
    large_store(dag, dag_scalar(dag, inst->operands[0]), inst->operands[1]);
  else
    dag_build_store(dag, inst);
}

static void build_load(Dag *dag, IrValue name, const IrInst *inst) {
  if (UNLIKELY(inst->ordering != IR_NOT_ATOMIC))
    dag_build_atomic(dag, name);
  else
    dag_build_load(dag, name, inst);
}

static void build_branch(Dag *dag, IrValue name, const IrInst *inst) {
  (void)name;
  dag_build_branch(dag, inst);
}

static void build_other(Dag *dag, IrValue name, const IrInst *inst) {
  DagBuilder *builder = dag->builder;
  switch (inst->op) {
  case IR_FENCE:
  case IR_CMPXCHG:
  case IR_ATOMICRMW: dag_build_atomic(dag, name); break;
  case IR_ALLOCA:
    if (builder->use_counts[name] && !builder->values[name])
      builder->values[name] = dag_classify(dag, name, dag_build_alloca(dag, inst));
    break;
  case IR_VA_ARG: {
    const IrType *passed = abi_variadic_type(dag, inst->type);
    Value value =
        value_load(dag, passed, dag->target->next_variadic(dag, dag_scalar(dag, inst->operands[0]), passed), 1, 0);
    dag_define(dag, name, passed == inst->type ? value : value_convert(dag, DAG_FLOAT_TO_FLOAT, value, inst->type));
    break;
  }
  case IR_COPY:
    if (builder->use_counts[name]) dag_build_copy(dag, name, inst);
    break;
  case IR_KEEP_ALIVE: {
    DagValue kept = dag_scalar(dag, inst->operands[0]);
    if (dag_is_reference(dag, kept)) dag_unary(dag, DAG_KEEP_ALIVE, TYPE_VOID, kept);
    break;
  }
  case IR_LANDINGPAD: break; /* Made with the block's phis. */
  case IR_RET: dag_build_return(dag, inst); break;
  case IR_SWITCH: dag_build_switch(dag, inst); break;
  case IR_INDIRECTBR: dag_build_indirect_branch(dag, name); break;
  case IR_RESUME: dag_build_resume(dag, inst); break;
  case IR_UNREACHABLE: dag_end_unreachable(dag); break;
  default: dag_reject(dag, "this %s belongs to no statepoint that reaches it", ir_op_name(inst->op));
  }
}

typedef void InstBuilder(Dag *dag, IrValue name, const IrInst *inst);

// clang-format off
static InstBuilder *const builders[IR_OP_COUNT] = {
#define X(name, spelling, traits) [IR_##name] = \
  IR_##name == IR_LOAD                                   ? build_load : \
  IR_##name == IR_STORE                                  ? build_store : \
  IR_##name == IR_BR                                     ? build_branch : \
  IR_##name == IR_GEP                                    ? dag_build_address : \
  IR_##name == IR_ICMP || IR_##name == IR_FCMP           ? dag_build_comparison : \
  (traits) & (IR_OP_INTEGER_BINARY | IR_OP_FLOAT_BINARY) ? dag_build_arithmetic : \
  (traits) & IR_OP_CAST                                  ? dag_build_cast : \
  (traits) & IR_OP_COMPUTES                              ? dag_build_pure : \
  (traits) & IR_OP_CALL                                  ? build_call : build_other,
  IR_OPS(X)
#undef X
};
// clang-format on

/* ---- The function ---- */

/* Builds from `resume` on. A terminator may set it anew, to go on into a block that only this one leads to. */
static void build_run(Dag *dag) {
  DagBuilder *builder = dag->builder;
  while (builder->resume) {
    IrValue name = builder->resume;
    const IrInst *inst = ir_inst(dag->source, name);
    builder->resume = inst->next;
    dag->maker->here.origin = name;
    dag->maker->instruction_start = dag->node_count;
    if (UNLIKELY(!(builder->use_counts[name] | !ir_op_has(inst->op, IR_OP_COMPUTES)))) continue;
    if (UNLIKELY(builder->postponed.count) && ir_is_terminator(inst->op)) {
      VEC_FOR_EACH (step, &builder->postponed) dag_evaluate(dag, *step);
      builder->postponed.count = 0;
    }
    builders[inst->op](dag, name, inst);
  }
}

static void build_blocks(Dag *dag) {
  DagBuilder *builder = dag->builder;
  builder->resume = ir_block(dag->source, 0)->first;
  build_run(dag);
  for (uint32_t i = 1; i < builder->flow.reachable_count || builder->late.count;) {
    IrBlockId block = i < builder->flow.reachable_count ? builder->flow.order[i++] : VEC_POP(&builder->late);
    builder->sources[block].is_passed = true;
    if (!builder->sources[block].start) continue;
    dag_open_source(dag, block);
    build_run(dag);
  }
}

static void record_bases(Dag *dag) {
  const ValueHandle *values = dag->builder->values;
  for (IrValue name = 1; name < dag->source->insts.count; name++) {
    DagValue derived = values[name], base = values[dag->source->bases[name]];
    if (!base || !derived || base == derived || !dag_is_reference(dag, derived)) continue;
    if (!dag_is_reference(dag, base)) { /* The base has folded to something that never moves. */
      dag->nodes[derived].flags &= ~(DAG_REFERENCE | DAG_DERIVED);
      continue;
    }
    dag->info[derived].base = base;
    dag->nodes[derived].flags |= DAG_DERIVED;
  }
}

static bool has_float_values(const IrFunction *function) {
  VEC_FOR_EACH (inst, &function->insts)
    if (inst->op != IR_NOP && (ir_is_float(inst->type) || inst->type->kind == IR_TYPE_VECTOR)) return true;
  return false;
}

/* Copies keep to general registers when asked. Whatever else cannot is refused here. */
static void refuse_implicit_floats(Dag *dag) {
  if (has_float_values(dag->source)) return;
  for (DagValue value = 1; value < dag->node_count; value++) {
    if (!dag->info[value].uses || !dag->target->banks[dag_type(dag, value)] || dag_is_leaf(dag_op(dag, value)))
      continue;
    dag->maker->here.origin = dag->info[value].origin;
    dag_reject(dag, "this needs a float register, which 'noimplicitfloat' forbids");
  }
}

/* Even an argument that is never read counts, since without such registers the convention is another. */
static void refuse_forbidden_types(Dag *dag) {
  for (DagValue value = 1; value < dag->node_count; value++) {
    const DagNode *node = dag_node(dag, value);
    bool is_needed = dag->info[value].uses || node->flags & DAG_PINNED || node->op == DAG_INCOMING;
    if (!is_needed || !(dag->target->forbidden_types & BIT(node->type))) continue;
    dag->maker->here.origin = dag->info[value].origin;
    dag_reject(dag, "this needs a float or vector register, which %s forbids", dag->target->forbidding_feature);
  }
}

static bool is_main(const IrGlobal *global) {
  return string_equal(global->name, STRING("main")) && global->linkage == IR_LINK_EXTERNAL && !global->funclet;
}

Dag *dag_build(IrFunction *function, const Flow *flow, const DagTarget *target, const Options *options, Arena *arena) {
  Dag *dag = ARENA_ARRAY(arena, Dag, 1);
  DagBuilder *builder = ARENA_NEW(arena, DagBuilder);
  *dag = (Dag){.arena = arena, .source = function, .options = options, .target = target, .builder = builder};
  dag->optimizes = options->level && !ir_has(function->global->signature.function, IR_OPTNONE);
  dag->is_strict = function->is_strict || ir_has(function->global->signature.function, IR_STRICTFP);
  builder->function = function;
  builder->flow = *flow;
  dag->maker = ARENA_NEW(arena, DagMaker);
  dag->entry = ARENA_NEW(arena, DagEntry);
  dag_start_legalizing(dag, call_runtime_function);

  dag_survey_blocks(dag);
  dag_start_nodes(dag, function->insts.count + function->insts.count / 4);
  for (SlotId slot = 0; slot < FIRST_LOCAL_SLOT; slot++) dag_add_slot(dag, 0, target->stack_alignment);

  dag_begin_block(dag, dag_add_block(dag));
  dag_build_arguments(dag);
  dag_plan_locals(dag);
  if (target->startup_routine && is_main(function->global))
    dag_call_library(dag, target->startup_routine, NULL, 0, NULL, NULL, 0);
  build_blocks(dag);
  dag_list_predecessors(dag);
  dag_close_phis(dag);
  if (dag->maker->tracks_references && function->bases) record_bases(dag);
  dag->slots.items[OUTGOING_SLOT].size = dag->frame.outgoing_bytes;
  /* Even a callee with nothing to pop may tail-call one that has, from which an unwinder gets a lower stack pointer. */
  dag->frame.has_dynamic_size = dag->frame.moves_stack;
  dag->frame.moves_stack |= dag->frame.calls_popping;
  dag_count_uses(dag);
  if (UNLIKELY(target->forbidden_types)) refuse_forbidden_types(dag);
  if (UNLIKELY(dag_avoids_floats(dag))) refuse_implicit_floats(dag);
  dag->maker->here.origin = 0;
  return dag;
}
