/* Makes a coroutine's graph that of all its parts at once. Each suspension gets an entrance, which the dispatch leads
 * to, and each place where the parts differ gets a branch on `is_ramp` or `is_destroying`. */
#include "ir/allocas.h"
#include "ir/edges.h"
#include "lower/coroutines/splitter.h"

/* What coro.suspend gives. */
enum { SUSPENDED = -1, RESUMED, DESTROYED };

typedef struct Rewirer {
  Splitter *splitter;
  IrFunction *function;
  IrEdges edges;
  uint32_t *use_counts;
} Rewirer;

/* Ends a block after an instruction, and returns the block that has the rest. */
static IrBlockId cut_after(Rewirer *r, IrValue value) {
  IrBlockId head = ir_inst(r->function, value)->block,
            tail = ir_edges_cut(&r->edges, ir_inst(r->function, value)->next);
  ir_edges_jump(&r->edges, head, (IrEdge){tail, 0});
  return tail;
}

/* A new block, with a terminator that has no operands. */
static IrBlockId add_exit(Rewirer *r, IrOp op, IrValue like) {
  IrBlockId block = ir_edges_add_block(&r->edges, 1);
  IrValue exit = ir_add_inst(r->function, op, ir_void_type(r->function), NULL, 0);
  ir_inst(r->function, exit)->position = ir_inst(r->function, like)->position;
  ir_inst(r->function, exit)->debug_location = ir_inst(r->function, like)->debug_location;
  ir_append(r->function, block, exit);
  return block;
}

static IrValue add_unknown(Splitter *splitter, const IrType *type) {
  IrFunction *function = splitter->function;
  return IR_INSERT(function, ir_block(function, 0)->last, IR_FREEZE, type, ir_undef(function, type));
}

/* ---- Cutting ---- */

/* Leaves only the fixed allocas in the entry block. */
static void cut_entry(Rewirer *r) {
  r->splitter->start = ir_edges_cut(&r->edges, ir_gather_allocas(r->function));
  ir_edges_jump(&r->edges, 0, (IrEdge){r->splitter->start, 0});
}

/* Afterwards each of these is followed by a jump. The last in a block goes first, so that nothing is moved twice. */
static void cut_blocks(Rewirer *r) {
  Splitter *splitter = r->splitter;
  IrFunction *function = r->function;
  bool *is_cut = ARENA_ZEROED(splitter->scratch, bool, function->insts.count);
  is_cut[splitter->begin] = true;
  VEC_FOR_EACH (suspension, &splitter->suspensions) is_cut[suspension->suspend] = true;
  VEC_FOR_EACH (end, &splitter->ends) is_cut[*end] = true;
  VEC_FOR_EACH (transfer, &splitter->transfers) is_cut[*transfer] = true;
  for (IrBlockId block = 0, count = function->blocks.count; block < count; block++)
    for (IrValue value = ir_block(function, block)->last; value; value = ir_inst(function, value)->previous)
      if (is_cut[value]) cut_after(r, value);
  cut_entry(r);
  splitter->framed = ir_block(function, ir_inst(function, splitter->begin)->block)->successors[0];
}

/* ---- Suspensions ---- */

/* The switch that is the only use of a suspension's result, perhaps through an extension; or NULL. */
static const IrInst *find_switch(const Rewirer *r, IrValue suspend, IrBlockId block, bool *is_signed) {
  IrValue tested = suspend, first = ir_block(r->function, block)->first;
  const IrInst *inst = ir_inst(r->function, first);
  if (r->use_counts[suspend] != 1) return NULL;
  *is_signed = inst->op != IR_ZEXT;
  if ((inst->op == IR_SEXT || inst->op == IR_ZEXT) && inst->operands[0] == suspend && r->use_counts[first] == 1) {
    tested = first;
    inst = ir_inst(r->function, inst->next);
  }
  return inst->op == IR_SWITCH && inst->operands[0] == tested && ir_type_of(r->function, tested)->bits <= 64 ? inst
                                                                                                             : NULL;
}

/* Where the code goes for each result, from SUSPENDED on. */
static void find_outcomes(Rewirer *r, IrValue suspend, IrEdge outcomes[3]) {
  IrFunction *function = r->function;
  IrBlockId next = ir_block(function, ir_inst(function, suspend)->block)->successors[0];
  bool is_signed;
  const IrInst *choice = find_switch(r, suspend, next, &is_signed);
  if (choice) {
    uint64_t mask = low_bits(is_signed ? ir_type_of(function, choice->operands[0])->bits : 8);
    for (int result = SUSPENDED; result <= DESTROYED; result++) {
      uint32_t way = choice->operand_count - 1;
      while (way && ir_as_constant(function, choice->operands[way])->word != ((uint64_t)result & mask)) way--;
      outcomes[result - SUSPENDED] = ir_edge(&r->edges, next, way);
    }
    return;
  }
  outcomes[0] = (IrEdge){next, 0};
  for (int i = 1; i < 3; i++) outcomes[i] = ir_edges_add_column(&r->edges, outcomes[0]);
  const IrType *type = ir_type_of(function, suspend);
  IrValue phi = r->splitter->replacements[suspend] = ir_edges_add_phi(&r->edges, next, type);
  for (int result = SUSPENDED; result <= DESTROYED; result++) {
    IrValue constant = ir_integer(function, type, (uint64_t)result);
    ir_inst(function, phi)->operands[outcomes[result - SUSPENDED].column] = constant;
  }
}

/* Two edges from one block to another must have the same values, so each gets a block of its own. */
static IrEdge add_way(Rewirer *r, IrEdge edge, IrValue like) {
  IrBlockId block = add_exit(r, IR_UNREACHABLE, like);
  ir_edges_jump(&r->edges, block, edge);
  return (IrEdge){block, 0};
}

static void rewire_suspension(Rewirer *r, Suspension *suspension) {
  IrEdge outcomes[3];
  IrValue suspend = suspension->suspend;
  find_outcomes(r, suspend, outcomes);
  suspension->exit = ir_inst(r->function, suspend)->block;
  ir_edges_jump(&r->edges, suspension->exit, outcomes[0]);
  IrEdge destroyed = add_way(r, outcomes[DESTROYED - SUSPENDED], suspend);
  IrEdge resumed = suspension->is_final ? (IrEdge){add_exit(r, IR_UNREACHABLE, suspend), 0}
                                        : add_way(r, outcomes[RESUMED - SUSPENDED], suspend);
  suspension->entrance = add_exit(r, IR_UNREACHABLE, suspend);
  ir_edges_branch(&r->edges, suspension->entrance, r->splitter->is_destroying, destroyed, resumed);
}

/* The first suspension is the default. With none, the other parts are never called. */
static void add_dispatch(Rewirer *r) {
  Splitter *splitter = r->splitter;
  IrFunction *function = r->function;
  uint32_t count = splitter->suspensions.count;
  splitter->dispatch = add_exit(r, count ? IR_SWITCH : IR_UNREACHABLE, splitter->begin);
  ir_edges_branch(&r->edges, 0, splitter->is_ramp, (IrEdge){splitter->start, 0}, (IrEdge){splitter->dispatch, 0});
  const IrType *type = ir_bits_type(function, count <= 1 << 8 ? 8 : count <= 1 << 16 ? 16 : 32);
  splitter->index = add_unknown(splitter, type);
  IrValue *operands = ARENA_ARRAY(function->arena, IrValue, count);
  IrEdge *ways = ARENA_ARRAY(splitter->scratch, IrEdge, count);
  for (uint32_t i = 0; i < count; i++) {
    operands[i] = i ? ir_integer(function, type, i) : splitter->index;
    ways[i] = (IrEdge){splitter->suspensions.items[i].entrance, 0};
  }
  IrInst *choice = ir_terminator(function, splitter->dispatch);
  choice->operands = operands;
  choice->operand_count = count;
  ir_edges_set(&r->edges, splitter->dispatch, ways, count);
}

/* ---- Ends and transfers ---- */

/* Only the ramp goes on after an instruction. Returns the `ret` of the others. */
static IrValue leave_after(Rewirer *r, IrValue value) {
  IrBlockId block = ir_inst(r->function, value)->block, exit = add_exit(r, IR_RET, value);
  ir_edges_branch(&r->edges, block, r->splitter->is_ramp, ir_edge(&r->edges, block, 0), (IrEdge){exit, 0});
  return ir_block(r->function, exit)->last;
}

/* Until LLVM 22 its result said whether this is not the ramp. */
static void rewire_end(Rewirer *r, IrValue end) {
  Splitter *splitter = r->splitter;
  IrFunction *function = r->function;
  const IrType *type = ir_type_of(function, end);
  bool is_unwinding = ir_as_constant(function, ir_arguments(ir_inst(function, end))[1])->word;
  if (type->kind != IR_TYPE_VOID)
    splitter->replacements[end] =
        IR_INSERT(function, end, IR_XOR, type, splitter->is_ramp, ir_integer(function, type, 1));
  if (!is_unwinding)
    leave_after(r, end);
  else if (split_has_frame(splitter, ir_inst(function, end)->block))
    VEC_PUSH(splitter->scratch, &splitter->unwinding_ends, ir_inst(function, end)->next);
  ir_remove(function, end);
}

/* A chain of coroutines that resume each other takes no stack. */
static void rewire_transfer(Rewirer *r, IrValue call) {
  IrFunction *function = r->function;
  IrValue exit = leave_after(r, call), jump = ir_add_copy(function, ir_inst(function, call));
  ir_inst(function, jump)->call->tail = IR_MUST_TAIL;
  ir_link_before(function, exit, jump);
  IrBlockId onward = ir_block(function, ir_inst(function, call)->block)->successors[0];
  ir_move_before(function, ir_block(function, onward)->first, call);
}

bool split_has_frame(const Splitter *splitter, IrBlockId block) {
  return block >= splitter->unwired_count ||
         (splitter->unwired.rank[block] != FLOW_NONE && flow_dominates(&splitter->unwired, splitter->framed, block));
}

void split_rewire(Splitter *splitter) {
  IrFunction *function = splitter->function;
  Arena *scratch = splitter->scratch;
  Rewirer r = {splitter, function, ir_open_edges(function, scratch),
               ARENA_ZEROED(scratch, uint32_t, function->insts.count)};
  VEC_FOR_EACH (inst, &function->insts)
    for (uint32_t i = 0; i < inst->operand_count; i++) r.use_counts[inst->operands[i]]++;
  cut_blocks(&r);
  splitter->unwired = ir_flow(function, scratch);
  splitter->unwired_count = function->blocks.count;
  flow_find_dominators(&splitter->unwired, scratch);
  splitter->frame = add_unknown(splitter, splitter->pointer);
  splitter->is_ramp = add_unknown(splitter, ir_bits_type(function, 1));
  splitter->is_destroying = add_unknown(splitter, ir_bits_type(function, 1));

  VEC_FOR_EACH (suspension, &splitter->suspensions) {
    if (!split_has_frame(splitter, ir_inst(function, suspension->save)->block))
      split_reject(function, suspension->save, "a coroutine can suspend only after llvm.coro.begin");
    rewire_suspension(&r, suspension);
  }
  VEC_FOR_EACH (end, &splitter->ends) rewire_end(&r, *end);
  VEC_FOR_EACH (transfer, &splitter->transfers) rewire_transfer(&r, *transfer);
  add_dispatch(&r);
  ir_close_edges(&r.edges);
}
