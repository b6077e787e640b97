#include "ir/calls.h"
#include "analysis/declared.h"
#include "ir/linkage.h"
#include "opt/ipo/ipo.h"
#include "opt/ipo/program.h"

/* Whether its promises are just its own and its callee's, so that more of those can simply be added. A variadic callee
 * does not know which arguments are copied for it. */
static bool is_ordinary(const IrInst *inst, const IrGlobal *callee, IrPromises known) {
  const IrCall *call = inst->call;
  return !((call->promises.marks | known.marks) & IR_IS_FIXED) && !call->has_deopt && !call->safepoint &&
         callee->signature.type == call->signature.type && !call->signature.type->is_variadic && !ir_is_poll(inst);
}

static const Version *describe(Optimizer *optimizer, IrInst *inst, bool is_described) {
  const Program *program = optimizer->program;
  const IrGlobal *callee = ir_direct_callee(optimizer->function, inst);
  Summary *summary = program_summary(program, callee);
  const Version *version = summary && program->stage != STAGE_ALONE ? program_version(optimizer, summary) : NULL;
  IrPromises known = version                                           ? version->promises
                     : callee && callee->index < program->global_count ? program->declared[callee->index]
                                                                       : (IrPromises){0};
  if (is_described && version && is_ordinary(inst, callee, known))
    ir_add_promises(&inst->call->promises, known);
  else
    declared_settle_call(optimizer->function, inst, known, optimizer->options->guarantees_tail_calls);
  optimizer->allocates |= inst->call->promises.role != IR_NO_ROLE;
  optimizer->recurses |= callee == optimizer->function->global;
  if (!program->module->has_collector) inst->call->promises.lacks |= IR_COLLECTS;
  if (callee && (!summary || version == &summary->final)) inst->call->promises.marks |= IR_IS_SETTLED;
  return version;
}

void opt_describe_call(Optimizer *optimizer, IrValue call) {
  describe(optimizer, ir_inst(optimizer->function, call), false);
}

OptWork opt_describe_calls(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  uint32_t count = function->insts.count;
  IrValue *replacements = NULL;
  OptWork work = 0;
  IndexVec calls = ir_list_calls(function, optimizer->scratch);
  /* What a recursive call is at last found to promise is not worth another look at everything. */
  OptWork gain = optimizer->is_late ? OPT_CHANGED : OPT_CHANGED | OPT_VALUES | OPT_MEMORY;
  for (uint32_t i = 0; i < calls.count; i++) {
    IrValue value = calls.items[i];
    IrInst *inst = ir_inst(function, value);
    if (inst->call->promises.marks & IR_IS_SETTLED) continue;
    IrPromises before = inst->call->promises;
    const Version *version = describe(optimizer, inst, !optimizer->is_late);
    before.marks |= inst->call->promises.marks & IR_IS_SETTLED;
    if (memcmp(&before, &inst->call->promises, sizeof before) != 0) work |= gain;
    if (inst->call->intrinsic == IR_INTRINSIC_EXPECT || inst->call->intrinsic == IR_INTRINSIC_EXPECT_WITH_PROBABILITY)
      work |= OPT_EXPECTATIONS;
    if (!version || !version->result || version->result->type != inst->type || ir_is_fixed_call(inst) ||
        inst->call->has_deopt)
      continue;
    if (!optimizer->is_improving) continue;
    if (!replacements) replacements = ARENA_ZEROED(optimizer->scratch, IrValue, count);
    replacements[value] = ir_add_constant(function, version->result);
    work |= OPT_CHANGED | OPT_VALUES;
  }
  if (replacements) ir_replace_values(function, replacements, count);
  if (work & OPT_VALUES) optimizer->fingerprint_count = 0;
  return work;
}

static bool is_unread(const Program *program, const IrFunction *function, IrValue pointer) {
  while (ir_inst(function, pointer)->op == IR_GEP) pointer = ir_inst(function, pointer)->operands[0];
  const IrConstant *address = ir_as_constant(function, pointer);
  return address && address->kind == IR_CONSTANT_ADDRESS && address->global->is_unaliased &&
         !program->usages[address->global->index].is_read;
}

OptWork opt_apply_globals(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  const Program *program = optimizer->program;
  const IrConstant *const *arguments =
      optimizer->is_late ? NULL : program_summary(program, function->global)->arguments;
  uint32_t count = (uint32_t)function->global->signature.type->count + 1;
  IrValue *replacements = arguments ? ARENA_ZEROED(optimizer->scratch, IrValue, count) : NULL;
  OptWork work = 0;
  for (IrValue argument = 1; arguments && argument < count; argument++) {
    if (!arguments[argument - 1]) continue;
    replacements[argument] = ir_add_constant(function, arguments[argument - 1]);
    opt_remark(optimizer, 0, "argument %u is always the same constant", argument);
    work = OPT_CHANGED | OPT_VALUES | OPT_CALLS;
  }
  if (work) ir_replace_values(function, replacements, count);

  bool names_unread = false;
  VEC_FOR_EACH (mention, &program_own_version(optimizer)->mentions) {
    if (!mention->global->is_unaliased) continue;
    if (program->usages[mention->global->index].is_newly_constant) work |= OPT_VALUES;
    names_unread |= !program->usages[mention->global->index].is_read;
  }
  for (IrValue value = 1; names_unread && value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    bool is_bulk = inst->op == IR_CALL && ir_intrinsic_has(inst->call->intrinsic, IR_IS_BULK_ACCESS);
    if ((inst->op != IR_STORE && !is_bulk) || !is_unread(program, function, inst->operands[is_bulk])) continue;
    ir_remove(function, value);
    work |= OPT_CHANGED | OPT_VALUES;
  }
  if (work) optimizer->fingerprint_count = 0;
  return work;
}
