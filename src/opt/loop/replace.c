/* Does the work of an innermost loop without it. A store that fills or copies an array becomes a call before the loop.
 * If no effect is then left, and what the loop gives can be computed from its count, it is cut down to one trip that
 * nothing needs. */
#include "analysis/library.h"
#include "opt/loop/compute.h"
#include "opt/loop/feedback.h"
#include "opt/loop/hints.h"
#include "opt/loop/region.h"

enum { MOST_STORES = 4, MOST_ACCESSES = 16 };

typedef struct Replacer {
  Regions regions;
  Nest *nest;
  IrFunction *function;
  const Loop *loop;
  CountedExit exit; /* The only one. Just its block and direction are set, unless `is_counted`. */
  bool is_counted;
  IndexVec accesses;
  uint32_t store_count;
} Replacer;

static bool find_exit(Replacer *replacer) {
  const Loop *loop = replacer->loop;
  CountedExits exits;
  trips_find_exits(loop, &exits);
  replacer->is_counted = exits.count && exits.items->is_exact;
  if (exits.count) {
    replacer->exit = exits.items[0];
    return true;
  }
  const IrBlock *latch = ir_block(replacer->function, loop->latch);
  replacer->exit = (CountedExit){.block = loop->latch, .stays_if = latch->successors[0] == loop->header};
  return ir_inst(replacer->function, latch->last)->op == IR_BR && latch->successor_count == 2 &&
         !loop_contains(loop, nest_exit_target(replacer->nest, &replacer->exit));
}

/* Whether it has one way out, and no effect but a few stores. */
static bool survey(Replacer *replacer, const Loop *loop) {
  Nest *nest = replacer->nest;
  if (loop->height || !loop_is_simple(loop)) return false;
  replacer->loop = loop;
  replacer->accesses.count = replacer->store_count = 0;
  nest_list_body(nest, loop);
  if (nest->body.exit_count != 1) return false;
  VEC_FOR_EACH (value, &nest->body.insts) {
    const IrInst *inst = ir_inst(replacer->function, *value);
    if (inst->op == IR_STORE ? !ir_is_plain_access(inst)
                             : !ir_is_removable(inst) && inst->op != IR_BR && inst->op != IR_SWITCH)
      return false;
    replacer->store_count += inst->op == IR_STORE;
    if (ir_effects(inst) & (IR_READS | IR_WRITES | IR_COLLECTS)) VEC_PUSH(nest->scratch, &replacer->accesses, *value);
  }
  return replacer->store_count <= MOST_STORES && find_exit(replacer);
}

static Cursor before_loop(const Replacer *replacer) {
  return (Cursor){replacer->function, nest_end_of(replacer->nest, replacer->loop->entry)};
}

/* ---- Idioms ---- */

typedef struct Idiom {
  IrIntrinsic intrinsic;
  Evolution to, from;
  IrValue load;
  int byte; /* What a constant is made of; or -1, and then the stored value is the byte. */
} Idiom;

/* The library's own functions may be made of such loops. */
static bool may_call_library(const IrFunction *function) {
  const IrAttributes *attributes = function->global->signature.function;
  for (uint32_t i = 0; attributes && i < attributes->string_count; i++)
    if (string_starts_with(attributes->strings[i].key, STRING("no-builtin"))) return false;
  String name = function->global->name;
  return !string_equal(name, STRING("memset")) && !string_equal(name, STRING("memcpy")) &&
         !string_equal(name, STRING("memmove"));
}

/* Whether each trip touches the next element of an array that is in ordinary memory, and holds no references. */
static bool sweeps_array(const Replacer *replacer, const IrInst *access, Evolution *evolution) {
  const IrType *type = accessed_type(replacer->function, access);
  return !type->has_references && type->bits == 8 * type->size && has_plain_address(replacer->function, access) &&
         loop_always_runs(replacer->loop, access->block) &&
         evolution_find(replacer->loop, access->operands[0], evolution) && magnitude(evolution->step) == type->size &&
         type->size;
}

static bool match_fill(const Replacer *replacer, IrValue stored, Idiom *idiom) {
  const IrType *type = ir_type_of(replacer->function, stored);
  const IrConstant *constant = ir_as_constant(replacer->function, stored);
  uint64_t word = 0;
  idiom->intrinsic = IR_INTRINSIC_MEMSET;
  idiom->byte = -1;
  if (!(constant && ir_constant_is_zero(constant)) && !ir_match_bits(replacer->function, stored, &word))
    return type->kind == IR_TYPE_INTEGER && type->bits == 8;
  idiom->byte = (uint8_t)word;
  return word == ((UINT64_MAX / UINT8_MAX * (uint8_t)word) & low_bits(type->bits));
}

static bool is_touched_by_others(Replacer *replacer, IrValue access, IrValue partner, uint32_t effects) {
  Location range = nest_locate_range(replacer->nest, access);
  VEC_FOR_EACH (other, &replacer->accesses)
    if (*other != access && *other != partner &&
        alias_may_access(&replacer->nest->aliases, ir_inst(replacer->function, *other), &range, effects))
      return true;
  return false;
}

static uint32_t count_uses_in_loop(const Replacer *replacer, IrValue value) {
  uint32_t count = 0;
  VEC_FOR_EACH (user, &replacer->nest->body.insts) {
    const IrInst *inst = ir_inst(replacer->function, *user);
    for (uint32_t i = 0; i < inst->operand_count; i++) count += inst->operands[i] == value;
  }
  IR_FOR_EACH_PHI (phi, replacer->function, nest_exit_target(replacer->nest, &replacer->exit))
    count += *nest_incoming(replacer->nest, phi, replacer->exit.block) == value;
  return count;
}

static bool match_copy(Replacer *replacer, IrValue store, Idiom *idiom) {
  Nest *nest = replacer->nest;
  const IrInst *load = ir_inst(replacer->function, idiom->load);
  if (load->op != IR_LOAD || !ir_is_plain_access(load) || !sweeps_array(replacer, load, &idiom->from) ||
      idiom->from.step != idiom->to.step || is_touched_by_others(replacer, idiom->load, store, IR_WRITES))
    return false;
  Location to = nest_locate_range(nest, store), from = nest_locate_range(nest, idiom->load);
  idiom->intrinsic = alias_may_overlap(&nest->aliases, &to, &from) ? IR_INTRINSIC_MEMMOVE : IR_INTRINSIC_MEMCPY;
  if (idiom->intrinsic == IR_INTRINSIC_MEMCPY) return true;

  /* The loads must run ahead of the stores, and nothing else want what they read. */
  int64_t lead;
  return sum_distance(replacer->function, &idiom->from.start, &idiom->to.start, &lead) && lead &&
         (lead > 0) == (idiom->to.step > 0) && count_uses_in_loop(replacer, idiom->load) == 1;
}

static bool may_be_idiom(const Replacer *replacer, const IrInst *store, Idiom *idiom) {
  if (store->op != IR_STORE || !replacer->is_counted || replacer->exit.block != replacer->loop->latch ||
      replacer->accesses.count > MOST_ACCESSES || !sweeps_array(replacer, store, &idiom->to))
    return false;
  idiom->load = loop_is_invariant(replacer->loop, store->operands[1]) ? 0 : store->operands[1];
  return idiom->load ? ir_inst(replacer->function, idiom->load)->op == IR_LOAD
                     : match_fill(replacer, store->operands[1], idiom);
}

static IrValue lowest_address(Cursor at, const Evolution *evolution, IrValue count) {
  return compute_advance(at, compute_sum(at, &evolution->start), MIN(evolution->step, 0), count);
}

static void replace_store(Replacer *replacer, IrValue store) {
  IrFunction *function = replacer->function;
  Idiom idiom;
  if (!may_be_idiom(replacer, ir_inst(function, store), &idiom) ||
      (idiom.load && !match_copy(replacer, store, &idiom)) ||
      is_touched_by_others(replacer, store, idiom.load, IR_READS | IR_WRITES))
    return;
  opt_remark(replacer->nest->optimizer, store, "replaced by %s", ir_intrinsic_stem(idiom.intrinsic));
  Cursor at = before_loop(replacer);
  IrValue count = compute_resized(at, compute_count(at, &replacer->exit), ir_word_type(function), IR_ZEXT);
  IrValue to = lowest_address(at, &idiom.to, count), from = ir_inst(function, store)->operands[1];
  if (idiom.load)
    from = lowest_address(at, &idiom.from, count);
  else if (idiom.byte >= 0)
    from = ir_integer(function, ir_bits_type(function, 8), (uint64_t)idiom.byte);
  IrValue size =
      compute_with_constant(at, IR_MUL, compute_with_constant(at, IR_ADD, count, 1), magnitude(idiom.to.step));
  ir_insert_bulk_access(function, at.anchor, idiom.intrinsic, to, from, size);
  ir_remove(function, store);
  replacer->store_count--;
  replacer->nest->has_changed = true;
}

/* ---- Dead loops ---- */

static bool stays_while_nonzero(const Replacer *replacer, CountedExit *test) {
  uint64_t word;
  return trips_match_test(replacer->loop, replacer->exit.block, test) && test->predicate == IR_NE &&
         ir_match_bits(replacer->function, test->bound, &word) && !word;
}

/* What has been dropped was the program's own, and the module no longer declares it. */
static bool declares_strlen(const IrGlobal *global) {
  return global->kind == IR_GLOBAL_FUNCTION && !global->is_dropped && global->signature.convention == IR_CC_C &&
         !ir_has(global->signature.function, IR_NOBUILTIN) && library_find(global, global->signature.type);
}

/* Whether it goes through bytes up to a zero, as the library's strlen would. */
static bool match_text(const Replacer *replacer, Evolution *address) {
  const IrFunction *function = replacer->function;
  CountedExit test;
  if (replacer->accesses.count != 1 || !stays_while_nonzero(replacer, &test)) return false;
  const IrInst *load = ir_inst(function, test.tested);
  if (load->op != IR_LOAD || !ir_is_plain_access(load) || !sweeps_array(replacer, load, address) ||
      address->step != 1 || ir_type_of(function, load->operands[0])->address_space)
    return false;
  const IrGlobal *own = ir_find_global(function->module, STRING("strlen"));
  return may_call_library(function) && (!own || declares_strlen(own));
}

static IrValue measure_text(Cursor at, IrValue text) {
  IrFunction *function = at.function;
  IrValue callee = ir_function_named(function, "strlen");
  IrValue length =
      ir_insert_call(function, at.anchor, callee, (IrCall){.argument_count = 1}, ir_word_type(function), &text);
  IrCall *call = ir_inst(function, length)->call;
  call->promises = library_promises(library_find(ir_as_constant(function, callee)->global, call->signature.type));
  ir_mark_leaf_call(function->arena, call);
  return length;
}

/* For a loop that shifts a value right, or clears its lowest bit, until it is zero: the intrinsic that counts its
 * trips.
 */
static IrIntrinsic match_bit_count(const Replacer *replacer, IrValue *first) {
  const IrFunction *function = replacer->function;
  CountedExit test;
  uint64_t word;
  if (!stays_while_nonzero(replacer, &test)) return IR_NO_INTRINSIC;
  const IrInst *step = ir_inst(function, test.tested);
  if ((step->op != IR_LSHR && step->op != IR_AND) || step->type->bits < 8) return IR_NO_INTRINSIC;
  unsigned side = step->op == IR_AND && ir_inst(function, step->operands[0])->op != IR_PHI;
  IrValue phi = step->operands[side];
  const IrInst *inst = ir_inst(function, phi), *other = ir_inst(function, step->operands[!side]);
  if (inst->op != IR_PHI || inst->block != replacer->loop->header ||
      *loop_back_value(replacer->loop, phi) != test.tested)
    return IR_NO_INTRINSIC;
  *first = *loop_first_value(replacer->loop, phi);
  if (step->op == IR_LSHR)
    return ir_match_bits(function, step->operands[1], &word) && word == 1 ? IR_INTRINSIC_CTLZ : IR_NO_INTRINSIC;
  bool clears = other->op == IR_ADD && other->operands[0] == phi &&
                ir_match_bits(function, other->operands[1], &word) && word == low_bits(step->type->bits);
  return clears ? IR_INTRINSIC_CTPOP : IR_NO_INTRINSIC;
}

/* How often the test passes, or 0 if that is not known. */
static IrValue count_passes(const Replacer *replacer, Cursor at) {
  if (replacer->is_counted) return compute_count(at, &replacer->exit);
  Evolution text;
  if (match_text(replacer, &text)) return measure_text(at, compute_sum(at, &text.start));
  IrValue first;
  IrIntrinsic counter = match_bit_count(replacer, &first);
  if (!counter) return 0;
  const IrType *type = ir_type_of(at.function, first);
  if (counter == IR_INTRINSIC_CTPOP)
    return IR_INSERT_INTRINSIC(at.function, at.anchor, counter, type,
                               compute_binary(at, IR_AND, first, compute_with_constant(at, IR_SUB, first, 1)));
  IrValue odd = compute_with_constant(at, IR_OR, first, 1);
  IrValue zeros = IR_INSERT_INTRINSIC(at.function, at.anchor, counter, type, odd,
                                      ir_integer(at.function, ir_bits_type(at.function, 1), 1));
  return compute_binary(at, IR_SUB, ir_integer(at.function, type, type->bits - 1), zeros);
}

static void compute_feedback(Replacer *replacer) {
  Nest *nest = replacer->nest;
  if (!replacer->is_counted || replacer->exit.constant == UNKNOWN_COUNT || replacer->accesses.count) return;
  IR_FOR_EACH_PHI (phi, replacer->function, nest_exit_target(nest, &replacer->exit)) {
    IrValue *result = nest_incoming(nest, phi, replacer->exit.block);
    IrValue found = feedback_compute(nest, replacer->loop, *result, replacer->exit.constant + 1);
    if (!found) continue;
    *result = found;
    nest->has_changed = true;
  }
}

static bool has_known_results(const Replacer *replacer) {
  IrValue first;
  Evolution text;
  bool is_counted = replacer->is_counted || match_bit_count(replacer, &first) || match_text(replacer, &text);
  IR_FOR_EACH_PHI (phi, replacer->function, nest_exit_target(replacer->nest, &replacer->exit)) {
    IrValue result = *nest_incoming(replacer->nest, phi, replacer->exit.block);
    Evolution evolution;
    if (!loop_is_invariant(replacer->loop, result) &&
        !(is_counted && evolution_find(replacer->loop, result, &evolution)))
      return false;
  }
  return is_counted || opt_must_progress(replacer->nest->optimizer) ||
         hints_of_loop(replacer->loop, replacer->nest->scratch).flags & HINT_MUST_PROGRESS;
}

static void remove_loop(Replacer *replacer) {
  Nest *nest = replacer->nest;
  const CountedExit *exit = &replacer->exit;
  LOOP_REMARK(nest, replacer->loop, "removed");
  Cursor at = before_loop(replacer);
  IrValue count = count_passes(replacer, at);
  IR_FOR_EACH_PHI (phi, replacer->function, nest_exit_target(nest, exit)) {
    IrValue *result = nest_incoming(nest, phi, exit->block);
    Evolution evolution;
    if (!loop_is_invariant(replacer->loop, *result) && evolution_find(replacer->loop, *result, &evolution))
      *result = compute_advance(at, compute_sum(at, &evolution.start), evolution.step, count);
  }
  nest_forget_variables(nest, replacer->loop, nest_exit_target(nest, exit));
  nest_decide_branch(nest, exit->block, !exit->stays_if);
  nest_note_removal(nest, replacer->loop);
}

static bool is_promising(Replacer *replacer) {
  Idiom idiom;
  VEC_FOR_EACH (access, &replacer->accesses)
    if (may_be_idiom(replacer, ir_inst(replacer->function, *access), &idiom))
      return may_call_library(replacer->function);
  return !replacer->store_count;
}

OptWork opt_replace_loops(Optimizer *optimizer) {
  Nest nest;
  if (!nest_find(&nest, optimizer)) return 0;
  Replacer replacer = {.regions = regions_begin(&nest), .nest = &nest, .function = nest.function};
  VEC_FOR_EACH (loop, &nest.loops)
    if (survey(&replacer, loop) && is_promising(&replacer)) regions_add(&replacer.regions, loop, false);
  if (!regions_close(&replacer.regions)) return nest_finish(&nest, 0);
  VEC_FOR_EACH (loop, &nest.loops) {
    if (!regions_is_closed(&replacer.regions, loop) || !survey(&replacer, loop)) continue;
    VEC_FOR_EACH (access, &replacer.accesses) replace_store(&replacer, *access);
    compute_feedback(&replacer);
    if (!replacer.store_count && has_known_results(&replacer)) remove_loop(&replacer);
  }
  return nest_finish(&nest, OPT_VALUES | OPT_BLOCKS);
}
