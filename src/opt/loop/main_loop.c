#include "opt/loop/main_loop.h"

enum { ODDS_OF_PRECONDITION = 8 };

bool main_loop_find_exits(const Loop *loop, CountedExits *exits) {
  trips_find_exits(loop, exits);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < exits->count; i++)
    if (exits->items[i].limit.bits <= 8U * loop->function->module->layout.pointer_size)
      exits->items[kept++] = exits->items[i];
  return (exits->count = kept);
}

static const Carried *find_carried(const MainLoop *main, IrValue next) {
  VEC_FOR_EACH (carried, &main->carried)
    if (*loop_back_value(main->loop, carried->phi) == next) return carried;
  return NULL;
}

/* The latch must be the only way out, and all that it gives be known without running it. */
static bool can_finish(const MainLoop *main) {
  const CountedExit *exit = main->exits->items;
  if (main->nest->body.exit_count != 1 || exit->block != main->loop->latch || !exit->is_exact) return false;
  IR_FOR_EACH_PHI (phi, main->nest->function, nest_exit_target(main->nest, exit)) {
    IrValue result = *nest_incoming(main->nest, phi, exit->block);
    Evolution evolution;
    if (!loop_is_invariant(main->loop, result) && !find_carried(main, result) &&
        !evolution_find(main->loop, result, &evolution))
      return false;
  }
  return true;
}

MainLoop main_loop_plan(Regions *regions, const Loop *loop, const CountedExits *exits) {
  MainLoop main = {.regions = regions, .nest = regions->nest, .loop = loop, .exits = exits, .block = loop->entry};
  Induction induction;
  IR_FOR_EACH_PHI (phi, loop->function, loop->header)
    if (!evolution_find_induction(loop, phi, &induction))
      VEC_PUSH(main.nest->scratch, &main.carried, (Carried){phi, *loop_first_value(loop, phi)});
  main.may_finish = can_finish(&main);
  return main;
}

static IrBlockId add_block(const MainLoop *main) {
  return nest_add_block(main->nest, main->resume, nest_end_of(main->nest, main->loop->latch));
}

/* Goes on in a new block, by the jump or, with a condition, if that holds. */
static void advance(MainLoop *main, IrValue condition, IrBlockId otherwise) {
  IrBlockId next = add_block(main);
  if (condition)
    nest_branch(main->nest, main->block, condition, next, otherwise);
  else
    ir_block(main->nest->function, main->block)->successors[0] = next;
  main->block = next;
}

static void weigh(const MainLoop *main, IrBlockId block, bool likely_truth, uint32_t odds) {
  uint32_t weights[2] = {likely_truth ? odds : 1, likely_truth ? 1 : odds};
  ir_terminator(main->nest->function, block)->weights =
      arena_copy(main->nest->function->arena, weights, sizeof weights);
}

void main_loop_require(MainLoop *main, IrValue condition) {
  VEC_PUSH(main->nest->scratch, &main->bypasses, main->block);
  advance(main, condition, main->resume);
  weigh(main, VEC_LAST(&main->bypasses), true, ODDS_OF_PRECONDITION);
}

/* A bound may be poison if the program leaves before it is tested. */
static IrValue compute_least_count(const MainLoop *main, Cursor at) {
  const IrType *word = ir_word_type(at.function);
  IrValue least = 0;
  for (uint32_t i = 0; i < main->exits->count; i++) {
    IrValue count = compute_resized(at, compute_count(at, &main->exits->items[i]), word, IR_ZEXT);
    if (main->nest->body.exit_count > 1) count = IR_INSERT(at.function, at.anchor, IR_FREEZE, word, count);
    least = least ? compute_selection(at, compute_comparison(at, IR_ULT, count, least), count, least) : count;
  }
  return least;
}

void main_loop_begin(MainLoop *main, uint32_t least) {
  IrFunction *function = main->nest->function;
  const Loop *loop = main->loop;
  Cursor at = main_loop_cursor(main, main->block);
  main->nest->has_changed = true;
  main->least = least;
  main->resume = nest_add_block(main->nest, loop->header, at.anchor);
  main->trips = compute_with_constant(at, IR_ADD, compute_least_count(main, at), main->may_finish);
  main->done = ir_zero(function, ir_word_type(function));
  main_loop_require(main,
                    compute_comparison(at, IR_UGE, main->trips, ir_integer(function, ir_word_type(function), least)));
}

IrValue main_loop_add_phi(MainLoop *main, const Stage *stage, IrValue first) {
  IrValue phi = ir_insert_phi(main->nest->function, stage->header, ir_type_of(main->nest->function, first), 2);
  ir_inst(main->nest->function, phi)->operands[0] = first;
  ir_inst(main->nest->function, phi)->incoming[0] = stage->preheader;
  return phi;
}

void main_loop_complete_phi(MainLoop *main, IrValue phi, IrValue next) {
  ir_inst(main->nest->function, phi)->operands[1] = next;
  ir_inst(main->nest->function, phi)->incoming[1] = main->block;
}

Stage main_loop_open_stage(MainLoop *main, uint32_t width) {
  Cursor at = main_loop_cursor(main, main->block);
  Stage stage = {
      .width = width, .guard = IR_NO_BLOCK, .end = compute_with_constant(at, IR_AND, main->trips, -(uint64_t)width)};
  stage.skipped = ARENA_ARRAY(main->nest->scratch, IrValue, main->carried.count);
  for (uint32_t i = 0; i < main->carried.count; i++) stage.skipped[i] = main->carried.items[i].value;
  if (width != main->least || !ir_as_constant(at.function, main->done)) {
    stage.guard = main->block;
    advance(main, compute_comparison(at, IR_NE, stage.end, main->done), main->resume);
  }
  stage.preheader = main->block;
  advance(main, 0, 0);
  stage.header = main->block;
  stage.index = main_loop_add_phi(main, &stage, main->done);
  return stage;
}

void main_loop_close_stage(MainLoop *main, const Stage *stage) {
  Cursor at = main_loop_cursor(main, main->block);
  IrValue next = compute_with_constant(at, IR_ADD, stage->index, stage->width);
  ir_inst(at.function, next)->flags = IR_NO_UNSIGNED_WRAP;
  main_loop_complete_phi(main, stage->index, next);
  const CountedExit *earliest = trips_earliest_exit(main->exits);
  bool runs_once = earliest && earliest->constant < 2 * (uint64_t)stage->width - main->may_finish;
  advance(main,
          runs_once ? ir_integer(at.function, ir_bits_type(at.function, 1), 1)
                    : compute_comparison(at, IR_EQ, next, stage->end),
          stage->header);
  main->done = stage->end;
}

/* A phi that has `usual` for the edge from `from`, and `other` for those from some more blocks. */
static IrValue merge(const MainLoop *main, IrBlockId block, IrValue usual, IrBlockId from, IrValue other,
                     FlowEdges more) {
  IrFunction *function = main->nest->function;
  IrValue phi = ir_insert_phi(function, block, ir_type_of(function, usual), more.count + 1);
  for (uint32_t i = 0; i <= more.count; i++) {
    ir_inst(function, phi)->operands[i] = i < more.count ? other : usual;
    ir_inst(function, phi)->incoming[i] = i < more.count ? more.nodes[i] : from;
  }
  return phi;
}

void main_loop_leave_stage(MainLoop *main, const Stage *stage) {
  if (stage->guard == IR_NO_BLOCK) return;
  IrBlockId last = main->block;
  advance(main, 0, 0);
  ir_block(main->nest->function, stage->guard)->successors[1] = main->block;
  for (uint32_t i = 0; i < main->carried.count; i++) {
    IrValue *value = &main->carried.items[i].value;
    *value = merge(main, main->block, *value, last, stage->skipped[i], (FlowEdges){&stage->guard, 1});
  }
}

static void finish_if_done(MainLoop *main) {
  Nest *nest = main->nest;
  const CountedExit *exit = main->exits->items;
  IrBlockId target = nest_exit_target(nest, exit),
            finished = nest_add_block(nest, target, nest_end_of(nest, exit->block));
  nest_branch(nest, main->block,
              compute_comparison(main_loop_cursor(main, main->block), IR_EQ, main->done, main->trips), finished,
              main->resume);
  Cursor at = main_loop_cursor(main, finished);
  IR_FOR_EACH_PHI (phi, nest->function, target) {
    IrValue result = *nest_incoming(nest, phi, exit->block);
    const Carried *carried = find_carried(main, result);
    Evolution evolution;
    if (carried)
      result = carried->value;
    else if (!loop_is_invariant(main->loop, result) && evolution_find(main->loop, result, &evolution))
      result = compute_advance(at, compute_sum(at, &evolution.start), evolution.step,
                               compute_with_constant(at, IR_SUB, main->done, 1));
    nest_add_incoming(nest, phi, result, finished);
  }
}

void main_loop_end(MainLoop *main) {
  Nest *nest = main->nest;
  const Loop *loop = main->loop;
  if (main->may_finish) finish_if_done(main);
  FlowEdges bypasses = {main->bypasses.items, main->bypasses.count};
  IrValue none = ir_zero(nest->function, ir_word_type(nest->function));
  IrValue done = merge(main, main->resume, main->done, main->block, none, bypasses);
  const Carried *carried = main->carried.items;
  IR_FOR_EACH_PHI (phi, nest->function, loop->header) {
    IrValue *first = loop_first_value(loop, phi);
    Induction induction;
    if (evolution_find_induction(loop, phi, &induction))
      *first = compute_advance(main_loop_cursor(main, main->resume), *first, induction.step, done);
    else
      *first = merge(main, main->resume, (carried++)->value, main->block, *first, bypasses);
  }
  nest_rename_edge(nest, loop->header, loop->entry, main->resume);
  const CountedExit *last = &main->exits->items[main->exits->count - 1];
  weigh(main, last->block, last->stays_if, MAIN_LOOP_REMAINDER_TRIPS);
}
