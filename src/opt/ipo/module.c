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
  IrValue next; /* The first value of its body that has not been looked at. */
} Visit;

/* Of those that a guess may make it name, the first that is not seen yet; failing that, the highest. */
static const IrGlobal *function_guessed_by(const Program *program, const IrFunction *body, const IrInst *inst,
                                           const bool *is_seen, const uint32_t *heights) {
  Guesses guesses = guess_by_type(program, body, inst);
  const IrGlobal *chosen = NULL;
  for (uint32_t i = 0; i < guesses.count && (!chosen || is_seen[chosen->index]); i++)
    if (!chosen || !is_seen[guesses.functions[i]->index] ||
        heights[guesses.functions[i]->index] > heights[chosen->index])
      chosen = guesses.functions[i];
  return chosen;
}

static const IrGlobal *function_named_by(const IrInst *inst) {
  bool is_address = inst->op == IR_CONSTANT && inst->constant->kind == IR_CONSTANT_ADDRESS;
  return is_address && is_defined_function(inst->constant->global) ? inst->constant->global : NULL;
}

/* By height in the call graph, so that threads seldom wait. A search breaks each cycle where it closes it. */
static void find_order(Program *program, Arena *scratch) {
  uint32_t count = program->global_count, *heights = ARENA_ZEROED(scratch, uint32_t, count);
  bool *is_seen = ARENA_ZEROED(scratch, bool, count), *is_done = ARENA_ZEROED(scratch, bool, count);
  VEC(uint64_t) keys = {0};
  VEC(Visit) path = {0};
  for (uint32_t root = 0; root < count; root++) {
    if (is_seen[root] || !is_defined_function(program->module->globals.items[root])) continue;
    is_seen[root] = true;
    for (VEC_PUSH(scratch, &path, (Visit){root, 0}); path.count;) {
      Visit *visit = &VEC_LAST(&path);
      const IrFunction *body = program->summaries[visit->function]->early.body;
      const IrGlobal *callee = NULL;
      for (; visit->next < body->insts.count; visit->next++) {
        const IrInst *inst = ir_inst(body, visit->next);
        callee = inst->op == IR_CALL && program->guesses ? function_guessed_by(program, body, inst, is_seen, heights)
                                                         : function_named_by(inst);
        if (!callee) continue;
        if (!is_seen[callee->index]) break;
        if (is_done[callee->index])
          heights[visit->function] = MAX(heights[visit->function], heights[callee->index] + 1);
      }
      if (callee && visit->next < body->insts.count) {
        is_seen[callee->index] = true;
        VEC_PUSH(scratch, &path, (Visit){callee->index, 0});
        continue;
      }
      is_done[visit->function] = true;
      VEC_PUSH(scratch, &keys, sort_word(heights[visit->function], visit->function));
      path.count--;
    }
  }
  sort_words(scratch, keys.items, keys.count);
  VEC_FOR_EACH (key, &keys) {
    program->summaries[(uint32_t)*key]->order = program->order.count;
    VEC_PUSH(program->arena, &program->order, (uint32_t)*key);
  }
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
    const IrFunction *body = summary->early.body;
    const IrConstant *const *own = seen_counts[index] == program->usages[index].call_count ? summary->arguments : NULL;
    VEC_FOR_EACH (inst, &body->insts) {
      const IrGlobal *callee = ir_is_call(inst->op) ? ir_direct_callee(body, inst) : NULL;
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

/* ---- The steps ---- */

void program_plan(Program *program, Arena *scratch) {
  program->stage = STAGE_BOTTOM_UP;
  program_drop_unused(program);
  settle_variables(program);
  if (program->options->level) guess_plan(program, scratch);
  find_order(program, scratch);
  if (program->options->level) find_constant_arguments(program, scratch);
  lend_personalities(program);
}

void program_prune(Program *program) {
  program->stage = STAGE_LATE;
  take_back_personalities(program);
  program_find_usages(program);
  program_drop_unused(program);
  settle_variables(program);
}
