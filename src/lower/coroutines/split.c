/* Finds a coroutine's intrinsics, and takes its body through the steps that leave one part of it. */
#include "ir/edges.h"
#include "ir/pack.h"
#include "ir/records.h"
#include "lower/coroutines/splitter.h"
#include "opt/opt.h"

void split_reject(const IrFunction *function, IrValue at, const char *message) {
  SourcePosition position = ir_inst(function, at)->position;
  trap_reject(function->arena->trap, position == NO_POSITION ? function->global->position : position, "%s", message);
}

/* ---- The intrinsics ---- */

static void add_suspension(Splitter *splitter, IrValue suspend, bool *is_taken) {
  const IrFunction *function = splitter->function;
  const IrValue *arguments = ir_arguments(ir_inst(function, suspend));
  bool has_save = ir_intrinsic_of(ir_inst(function, arguments[0])) == IR_INTRINSIC_CORO_SAVE;
  if (has_save ? is_taken[arguments[0]] : !ir_as_constant(function, arguments[0]))
    split_reject(function, suspend, "llvm.coro.suspend needs 'none', or a llvm.coro.save of its own");
  is_taken[arguments[0]] = true;
  VEC_PUSH(splitter->scratch, &splitter->suspensions,
           (Suspension){suspend, has_save ? arguments[0] : suspend,
                        .is_final = ir_as_constant(function, arguments[1])->word});
}

static void note_only(const IrFunction *function, IrValue *known, IrValue value) {
  if (*known) split_reject(function, value, "a coroutine has only one llvm.coro.id, and one llvm.coro.begin");
  *known = value;
}

static void find_intrinsics(Splitter *splitter) {
  const IrFunction *function = splitter->function;
  bool *is_taken = ARENA_ZEROED(splitter->scratch, bool, function->insts.count);
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    switch (ir_intrinsic_of(inst)) {
    case IR_INTRINSIC_CORO_ID: note_only(function, &splitter->id, value); break;
    case IR_INTRINSIC_CORO_BEGIN: note_only(function, &splitter->begin, value); break;
    case IR_INTRINSIC_CORO_SUSPEND: add_suspension(splitter, value, is_taken); break;
    case IR_INTRINSIC_CORO_END:
      if (inst->type->kind != IR_TYPE_VOID && inst->type != ir_type_of(function, ir_arguments(inst)[1]))
        split_reject(function, value, "llvm.coro.end gives an i1, or nothing");
      VEC_PUSH(splitter->scratch, &splitter->ends, value);
      break;
    case IR_INTRINSIC_CORO_ALIGN: splitter->given_alignment = UINT32_MAX; /* fall through */
    case IR_INTRINSIC_CORO_SIZE:
    case IR_INTRINSIC_CORO_ALLOC:
    case IR_INTRINSIC_CORO_FREE:
    case IR_INTRINSIC_CORO_FRAME:
    case IR_INTRINSIC_CORO_IS_IN_RAMP: VEC_PUSH(splitter->scratch, &splitter->queries, value); break;
    case IR_INTRINSIC_GCROOT:
    case IR_INTRINSIC_LOCALESCAPE:
      split_reject(function, value, "a coroutine cannot use llvm.gcroot or llvm.localescape");
    default: break;
    }
  }
}

static void read_id(Splitter *splitter) {
  IrFunction *function = splitter->function;
  if (!splitter->id) split_reject(function, splitter->begin, "llvm.coro.begin needs a llvm.coro.id");
  if (function->global->block_address_count)
    split_reject(function, splitter->id, "a coroutine cannot have a block whose address is taken");
  const IrValue *arguments = ir_arguments(ir_inst(function, splitter->id));
  uint32_t alignment = (uint32_t)ir_as_constant(function, arguments[0])->word;
  if (alignment & (alignment - 1)) split_reject(function, splitter->id, "a frame's alignment must be a power of two");
  if (!splitter->given_alignment)
    splitter->given_alignment = alignment ? alignment : 2 * (uint32_t)splitter->pointer->size;
  IrValue promise = arguments[1];
  int64_t offset = 0;
  for (const IrInst *inst; (inst = ir_inst(function, promise))->op == IR_BITCAST ||
                           (inst->op == IR_GEP && ir_match_offset(function, inst, &offset) && !offset);)
    promise = inst->operands[0];
  if (ir_inst(function, promise)->op == IR_ALLOCA)
    splitter->promise = promise;
  else if (!ir_as_constant(function, promise))
    split_reject(function, splitter->id, "a coroutine's promise must be an alloca, or null");
  ir_inst(function, splitter->id)->operand_count = 0; /* It does not give the promise away. */
}

/* All but those about the layout. The frame is always allocated. */
static void answer_queries(Splitter *splitter) {
  IrFunction *function = splitter->function;
  splitter->replacements[splitter->begin] = splitter->frame;
  VEC_FOR_EACH (query, &splitter->queries) {
    const IrInst *inst = ir_inst(function, *query);
    IrValue *answer = &splitter->replacements[*query];
    switch (ir_intrinsic_of(inst)) {
    case IR_INTRINSIC_CORO_ALLOC: *answer = ir_integer(function, inst->type, true); break;
    case IR_INTRINSIC_CORO_FREE: *answer = ir_arguments(inst)[1]; break;
    case IR_INTRINSIC_CORO_FRAME: *answer = splitter->frame; break;
    case IR_INTRINSIC_CORO_IS_IN_RAMP: *answer = splitter->is_ramp; break;
    case IR_INTRINSIC_CORO_SIZE:
    case IR_INTRINSIC_CORO_ALIGN: ir_move_before(function, splitter->frame, *query); break;
    default: break;
    }
  }
  VEC_FOR_EACH (suspension, &splitter->suspensions) {
    ir_inst(function, suspension->suspend)->operand_count = 0;
    ir_inst(function, suspension->save)->operand_count = 0;
  }
  ir_replace_values(function, splitter->replacements, splitter->old_count);
  VEC_FOR_EACH (query, &splitter->queries)
    if (splitter->replacements[*query]) ir_remove(function, *query);
}

/* Removes what is left of the intrinsics, now that the frame has its layout. */
static void remove_intrinsics(Splitter *splitter) {
  IrFunction *function = splitter->function;
  for (IrValue value = 1; value < splitter->old_count; value++) {
    IrIntrinsic intrinsic = ir_intrinsic_of(ir_inst(function, value));
    if (!ir_intrinsic_has(intrinsic, IR_IS_OF_COROUTINES)) continue;
    if (intrinsic == IR_INTRINSIC_CORO_SIZE || intrinsic == IR_INTRINSIC_CORO_ALIGN)
      splitter->replacements[value] =
          ir_integer(function, ir_type_of(function, value),
                     intrinsic == IR_INTRINSIC_CORO_SIZE ? splitter->size : splitter->alignment);
    if (value == splitter->begin) splitter->memory = ir_arguments(ir_inst(function, value))[1];
    ir_remove(function, value);
  }
}

/* ---- One part ---- */

static void choose_part(Splitter *splitter) {
  IrFunction *function = splitter->function;
  IrEdges edges = ir_open_edges(function, splitter->scratch);
  for (IrBlockId block = 0; block < function->blocks.count; block++) {
    const IrInst *branch = ir_terminator(function, block);
    if (branch->op != IR_BR || !branch->operand_count) continue;
    bool is_negated;
    IrValue condition = split_condition(function, branch, &is_negated);
    if (condition != splitter->is_ramp && condition != splitter->is_destroying) continue;
    bool holds = splitter->part == (condition == splitter->is_ramp ? COROUTINE_RAMP : COROUTINE_DESTROY);
    ir_edges_jump(&edges, block, ir_edge(&edges, block, holds == is_negated));
  }
  ir_close_edges(&edges);
}

/* The others return nothing, and take the frame. */
static void change_signature(Splitter *splitter, const IrGlobal *part, IrValue *replacements) {
  IrFunction *function = splitter->function;
  VEC_FOR_EACH (inst, &function->insts)
    if (inst->op == IR_RET) inst->operand_count = 0;
  if (ir_inst(function, 1)->op != IR_ARGUMENT && ir_inst(function, 1)->op != IR_NOP) {
    IrValue moved = replacements[1] = ir_add_copy(function, ir_inst(function, 1));
    if (ir_inst(function, 1)->block != IR_NO_BLOCK) ir_link_after(function, 1, moved);
  } else {
    replacements[1] = ir_undef(function, splitter->pointer);
  }
  ir_remove(function, 1);
  ir_replace_values(function, replacements, 2);
  for (IrValue value = 2; value <= function->global->signature.type->count; value++) ir_remove(function, value);
  *ir_inst(function, 1) =
      (IrInst){.op = IR_ARGUMENT, .block = IR_NO_BLOCK, .position = NO_POSITION, .type = splitter->pointer};
  function->global = part;
  function->attachments = NULL;
  if (function->module->detail >= IR_DETAIL_NAMES)
    function->debug = NULL; /* LLVM lets no two functions share a subprogram. */
}

static void settle_unknowns(Splitter *splitter, const IrGlobal *part) {
  IrFunction *function = splitter->function;
  const IrType *flag = ir_bits_type(function, 1);
  if (splitter->part != COROUTINE_RAMP) change_signature(splitter, part, (IrValue[2]){0});
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(splitter->scratch, IrValue, count);
  replacements[splitter->frame] = splitter->part == COROUTINE_RAMP ? splitter->memory : 1;
  replacements[splitter->is_ramp] = ir_integer(function, flag, splitter->part == COROUTINE_RAMP);
  replacements[splitter->is_destroying] = ir_integer(function, flag, splitter->part == COROUTINE_DESTROY);
  ir_remove(function, splitter->index);
  ir_apply_replacements(function, replacements, count);
}

static void split(Splitter *splitter, const IrGlobal *part) {
  IrFunction *function = splitter->function;
  read_id(splitter);
  splitter->old_count = function->insts.count;
  splitter->replacements = ARENA_ZEROED(splitter->scratch, IrValue, splitter->old_count);
  split_rewire(splitter);
  answer_queries(splitter);
  split_find_crossings(splitter);
  split_lay_out_frame(splitter);
  IndexVec variables = split_use_frame(splitter);
  remove_intrinsics(splitter);
  choose_part(splitter);
  ir_apply_replacements(function, splitter->replacements, splitter->old_count);
  settle_unknowns(splitter, part);
  Flow flow = ir_prune_blocks(function, splitter->scratch);
  if (variables.count) opt_build_ssa(function, &flow, &variables, splitter->scratch);
}

/* What LLVM leaves of a coroutine that it has split or inlined, until its last pass. Anything else is out of place. */
static void lower_leftovers(IrFunction *function, Arena *scratch) {
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, count);
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    IrIntrinsic intrinsic = ir_intrinsic_of(inst);
    if (intrinsic == IR_INTRINSIC_CORO_BEGIN || intrinsic == IR_INTRINSIC_CORO_FREE)
      replacements[value] = ir_arguments(inst)[1];
    else if (intrinsic == IR_INTRINSIC_CORO_ALLOC)
      replacements[value] = ir_integer(function, inst->type, true);
    else if (intrinsic == IR_INTRINSIC_CORO_ID ||
             (intrinsic == IR_INTRINSIC_CORO_END && inst->type->kind == IR_TYPE_VOID))
      ir_remove(function, value);
    else if (ir_intrinsic_has(intrinsic, IR_IS_OF_COROUTINES))
      split_reject(function, value,
                   "this belongs in a coroutine: a 'presplitcoroutine' function that calls llvm.coro.begin");
  }
  ir_apply_replacements(function, replacements, count);
}

IrFunction *coroutines_lower(IrFunction *body, const IrGlobal *function, bool optimizes, Arena *scratch) {
  const IrCoroutine *coroutine = function->coroutine;
  if (coroutine && !coroutine->source.is_defined) return body;
  Splitter splitter = {.function = body,
                       .scratch = scratch,
                       .coroutine = coroutine,
                       .pointer = ir_pointer_type(body->module, scratch->trap, 0)};
  while (coroutine && splitter.part != COROUTINE_RAMP && coroutine->parts[splitter.part] != function) splitter.part++;
  ir_open_records(body);
  Flow flow = ir_prune_blocks(body, scratch);
  ir_isolate_returns(body, &flow, scratch);
  if (coroutine && optimizes) opt_promote_allocas(body, scratch);
  coroutines_lower_handles(body, &splitter.transfers, scratch);
  if (coroutine) find_intrinsics(&splitter);
  if (splitter.begin) {
    split(&splitter, function);
    if (optimizes) opt_remove_dead_code(body, scratch);
  } else if (coroutine && splitter.part != COROUTINE_RAMP) { /* Nothing names it. */
    body = ir_function_create(body->module, function, body->arena);
    ir_empty_block(body, ir_add_block(body));
  } else {
    lower_leftovers(body, scratch);
  }
  body->global = function;
  return splitter.begin ? ir_pack(body, body->arena, scratch) : body;
}
