/* The steps that look at the whole module: before the functions inline one another, and after. */
#include "ir/edit.h"
#include "ir/linkage.h"
#include "opt/ipo/guess.h"
#include "support/sort.h"

static bool is_defined_function(const IrGlobal *global) {
  return global->kind == IR_GLOBAL_FUNCTION && global->is_defined;
}

/* ---- Variables ---- */

static void settle_variables(Program *program) {
  for (uint32_t i = 0; i < program->global_count && program->options->level; i++) {
    const IrGlobal *global = program->module->globals.items[i];
    Usage usage = program->usages[i];
    if (global->is_unaliased) program_edit(program, global)->is_unaliased = false;
    if (global->kind != IR_GLOBAL_VARIABLE || !ir_is_local(global) || usage.escapes || global->is_constant ||
        global->section.length || global->tls_model || global->marks & BIT(IR_MARK_EXTERNALLY_INITIALIZED) ||
        global->value_type->has_references)
      continue;
    /* Zeros are cheaper as a variable, so a large one stays one. */
    enum { LARGEST_ZEROS = 4096 };
    IrGlobal *variable = program_edit(program, global);
    variable->is_unaliased = !usage.is_lent;
    variable->is_constant = !usage.is_written && (global->value_type->size <= LARGEST_ZEROS ||
                                                  global->initializer->kind != IR_CONSTANT_ZERO);
    program->usages[i].is_newly_constant = variable->is_constant;
  }
}

/* ---- The order ---- */

typedef struct Visit {
  uint32_t function;
  uint32_t next; /* Counts through its mentions, and then its calls. */
} Visit;

typedef struct Search {
  uint32_t *heights;
  bool *is_seen, *is_done, *closes_cycle;
} Search;

/* Of those that a guess may make it name, the first that is not seen yet; failing that, the highest. */
static const IrGlobal *function_guessed_by(const Program *program, const Search *s, const IrFunction *body,
                                           IrValue call) {
  Guesses guesses = guess_by_type(program, body, ir_inst(body, call));
  const IrGlobal *chosen = NULL;
  for (uint32_t i = 0; i < guesses.count && (!chosen || s->is_seen[chosen->index]); i++)
    if (!chosen || !s->is_seen[guesses.functions[i]->index] ||
        s->heights[guesses.functions[i]->index] > s->heights[chosen->index])
      chosen = guesses.functions[i];
  return chosen;
}

/* Goes on to the next function that it names and that is not seen yet, if there is one. */
static const IrGlobal *next_unseen(const Program *program, const Search *s, Visit *visit) {
  const Version *version = &program->summaries[visit->function]->early;
  const IrPacked *packed = version->packed;
  uint32_t named_count = version->mentions.count, count = named_count + (program->guesses ? packed->calls.count : 0);
  for (; visit->next < count; visit->next++) {
    const IrGlobal *callee =
        visit->next < named_count
            ? version->mentions.items[visit->next].global
            : function_guessed_by(program, s, &packed->body, packed->calls.items[visit->next - named_count]);
    if (!program_summary(program, callee)) continue;
    if (!s->is_seen[callee->index]) return callee;
    if (s->is_done[callee->index])
      s->heights[visit->function] = MAX(s->heights[visit->function], s->heights[callee->index] + 1);
    else
      s->closes_cycle[callee->index] = true;
  }
  return NULL;
}

/* By height in the call graph, so that threads seldom wait. A search breaks each cycle where it closes it. Returns for
 * each function whether one that is before it names it. */
static const bool *find_order(Program *program, Arena *scratch) {
  uint32_t count = program->global_count;
  Search s = {ARENA_ZEROED(scratch, uint32_t, count), ARENA_ZEROED(scratch, bool, count),
              ARENA_ZEROED(scratch, bool, count), ARENA_ZEROED(scratch, bool, count)};
  VEC(uint64_t) keys = {0};
  VEC(Visit) path = {0};
  for (uint32_t root = 0; root < count; root++) {
    if (s.is_seen[root] || !program->summaries[root] || !program->usages[root].is_live) continue;
    s.is_seen[root] = true;
    for (VEC_PUSH(scratch, &path, (Visit){root, 0}); path.count;) {
      const IrGlobal *callee = next_unseen(program, &s, &VEC_LAST(&path));
      if (callee) {
        s.is_seen[callee->index] = true;
        VEC_PUSH(scratch, &path, (Visit){callee->index, 0});
        continue;
      }
      uint32_t function = VEC_POP(&path).function;
      s.is_done[function] = true;
      VEC_PUSH(scratch, &keys, sort_word(s.heights[function], function));
    }
  }
  sort_words(scratch, keys.items, keys.count);
  VEC_FOR_EACH (key, &keys) {
    program->summaries[(uint32_t)*key]->order = program->order.count;
    VEC_PUSH(program->arena, &program->order, (uint32_t)*key);
  }
  return s.closes_cycle;
}

/* ---- Constant arguments ---- */

bool program_knows_callers(const Program *program, const IrGlobal *function) {
  const IrAttributes *attributes = function->signature.function;
  return is_defined_function(function) && ir_is_local(function) && !program->usages[function->index].escapes &&
         !program->usages[function->index].is_read && !program->usages[function->index].is_written &&
         !ir_has(attributes, IR_NAKED) && !ir_has(attributes, IR_OPTNONE);
}

/* A callee that promises to touch only its arguments must go on reaching a variable through them. */
static bool is_only_way_to(const Program *program, const IrInst *call, const IrGlobal *callee, uint32_t index,
                           const IrConstant *address) {
  if (address->type->kind != IR_TYPE_POINTER || ir_constant_is_zero(address)) return false;
  if (address->kind == IR_CONSTANT_ADDRESS &&
      (address->global->kind == IR_GLOBAL_FUNCTION || address->global->is_constant))
    return false;
  IrPromises promises = call->call->promises;
  ir_add_promises(&promises, program->declared[callee->index]);
  return (promises.lacks & IR_READS && !(promises.unread & ir_argument_bit(index))) ||
         (promises.lacks & IR_WRITES && !(promises.unwritten & ir_argument_bit(index)));
}

static void meet_arguments(Program *program, const IrFunction *caller, const IrConstant *const *own, const IrInst *call,
                           const IrGlobal *callee, Arena *scratch) {
  Summary *summary = program->summaries[callee->index];
  bool is_first = !summary->arguments;
  uint64_t count = callee->signature.type->count;
  if (is_first) summary->arguments = ARENA_ZEROED(program->arena, const IrConstant *, count);
  for (uint32_t i = 0; i < count; i++) {
    IrValue value = ir_arguments(call)[i];
    if (callee == caller->global && value == i + 1 && !is_first) continue;
    const IrConstant *constant =
        own && ir_inst(caller, value)->op == IR_ARGUMENT ? own[value - 1] : ir_as_constant(caller, value);
    if (ir_has(ir_parameter_attributes(&callee->signature, i), IR_BYVAL)) constant = NULL;
    if (constant && constant->kind != IR_CONSTANT_BITS &&
        (constant->kind != IR_CONSTANT_ADDRESS || constant->global->tls_model))
      constant = NULL;
    if (constant && is_only_way_to(program, call, callee, i, constant)) constant = NULL;
    const IrConstant **agreed = &summary->arguments[i];
    *agreed = is_first || (*agreed && constant && ir_constant_equal(scratch, *agreed, constant)) ? constant : NULL;
  }
}

/* Callers come first, so a constant is passed all the way down. */
static void find_constant_arguments(Program *program, Arena *scratch) {
  uint32_t *seen_counts = ARENA_ZEROED(scratch, uint32_t, program->global_count);
  for (uint32_t place = program->order.count; place--;) {
    uint32_t index = program->order.items[place];
    const Summary *summary = program->summaries[index];
    const IrFunction *body = &summary->draft->body;
    const IrConstant *const *own = seen_counts[index] == program->usages[index].call_count ? summary->arguments : NULL;
    VEC_FOR_EACH (call, &summary->draft->calls) {
      const IrInst *inst = ir_inst(body, *call);
      const IrGlobal *callee = ir_direct_callee(body, inst);
      if (!callee || !program_knows_callers(program, callee)) continue;
      if (program->declared[callee->index].role) continue; /* Later passes make calls of it with other arguments. */
      meet_arguments(program, body, own, inst, callee, scratch);
      seen_counts[callee->index]++;
    }
  }
}

/* ---- Personalities. A function that has none is lent one, so that it can take in its callees' landing pads. ---- */

static void lend_personalities(Program *program) {
  const IrConstant *personality = NULL;
  VEC_FOR_EACH (index, &program->order)
    if (!personality && program->summaries[*index]->early.has_pads)
      personality = program->module->globals.items[*index]->personality;
  VEC_FOR_EACH (index, &program->order) {
    const IrGlobal *function = program->module->globals.items[*index];
    if (personality && !function->personality) program_edit(program, function)->personality = personality;
  }
}

static void take_back_personalities(Program *program) {
  VEC_FOR_EACH (index, &program->order) {
    const IrGlobal *as_found = program->as_found[*index];
    if (as_found && !as_found->personality && !program->summaries[*index]->final.has_pads)
      program->module->globals.items[*index]->personality = NULL;
  }
}

/* ---- Promises that inlining has broken ---- */

static void drop_must_progress(Program *program) {
  VEC_FOR_EACH (index, &program->order) {
    if (!program->summaries[*index]->final.rarities.may_spin) continue;
    const IrGlobal *function = program->module->globals.items[*index];
    if (!ir_has(function->signature.function, IR_MUSTPROGRESS)) continue;
    IrAttributes *attributes = arena_copy(program->arena, function->signature.function, sizeof *attributes);
    *(IR_MUSTPROGRESS < 64 ? &attributes->flags : &attributes->rare_flags) &= ~BIT(IR_MUSTPROGRESS % 64);
    program_edit(program, function)->signature.function = attributes;
  }
}

/* ---- The steps ---- */

void program_plan(Program *program, Arena *scratch) {
  program->stage = STAGE_BOTTOM_UP;
  program_drop_unused(program);
  settle_variables(program);
  if (program->options->level) guess_plan(program, scratch);
  release_plan(program, find_order(program, scratch));
  if (program->options->level) find_constant_arguments(program, scratch);
  lend_personalities(program);
}

void program_prune(Program *program) {
  program->stage = STAGE_LATE;
  release_early_bodies(program);
  take_back_personalities(program);
  drop_must_progress(program);
  program_find_usages(program);
  program_drop_unused(program);
  settle_variables(program);
}
