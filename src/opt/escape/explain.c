/* Tells a language's author why an allocation stayed. */
#include "opt/escape/escape.h"
#include "opt/escape/names.h"
#include "opt/escape/unboxing.h"
#include "support/buffer.h"

/* For each name, an escape of it or of a join that it reaches; or NULL. */
static const Use **find_escapes(const Names *names) {
  const Use **escapes = ARENA_ZEROED(names->scratch, const Use *, names->value_count);
  NameVec found = {0};
  VEC_FOR_EACH (name, &names->all)
    VEC_FOR_EACH (use, &(*name)->uses) {
      if (use->kind != USE_ESCAPE || escapes[(*name)->value]) continue;
      escapes[(*name)->value] = use;
      VEC_PUSH(names->scratch, &found, *name);
    }
  for (uint32_t i = 0; i < found.count; i++) {
    IrValue value = found.items[i]->value;
    const IrInst *join = ir_inst(names->function, value);
    for (uint32_t o = 0; !found.items[i]->allocation && o < join->operand_count; o++) {
      Name *chosen = name_of(names, join->operands[o]);
      if (!chosen || escapes[chosen->value]) continue;
      escapes[chosen->value] = escapes[value];
      VEC_PUSH(names->scratch, &found, chosen);
    }
  }
  return escapes;
}

static String describe(const IrFunction *function, const Use *use, Arena *arena) {
  const IrInst *user = ir_inst(function, use->user);
  const IrGlobal *callee = ir_is_call(user->op) ? ir_direct_callee(function, user) : NULL;
  Buffer text = {.arena = arena};
  if (ir_is_call(user->op) && use->operand > user->call->argument_count)
    buffer_printf(&text, "it is named in a call's bundle");
  else if (callee)
    buffer_printf(&text, "it is passed to '%.*s'", STRING_ARGS(callee->name));
  else if (ir_is_call(user->op))
    buffer_printf(&text, "it is passed to an indirect call");
  else if (user->op == IR_RET)
    buffer_printf(&text, "it is returned");
  else if (user->op == IR_INSERTVALUE)
    buffer_printf(&text, "it is put in a struct that is passed or returned");
  else if (user->op == IR_STORE && use->operand)
    buffer_printf(&text, "it is stored in memory");
  else
    buffer_printf(&text, "its address is needed by '%s'", ir_op_name(user->op));
  return buffer_string(&text);
}

OptWork opt_explain_allocations(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  if (!optimizer->remarks) return 0;
  const Unboxed *const *unboxed = program_summary(optimizer->program, function->global)->unboxed;
  if (unboxed && unboxed[0]) opt_remark(optimizer, 0, "the result is returned as its fields");
  for (uint32_t i = 1; unboxed && i <= function->global->signature.type->count; i++)
    if (unboxed[i]) opt_remark(optimizer, 0, "argument %u is passed as its fields", i);
  IndexVec allocations = escape_list_allocations(function, optimizer->scratch);
  Names names = escape_find_names(function, &allocations, optimizer->scratch);
  const Use **escapes = find_escapes(&names);
  VEC_FOR_EACH (value, &allocations) {
    uint32_t size = names.of[*value]->size;
    const Use *escape = escapes[names.of[*value]->value];
    if (!size || size > MOST_OBJECT_SIZE) {
      opt_remark(optimizer, *value, "an allocation stays: its size is not a constant of at most %d bytes",
                 MOST_OBJECT_SIZE);
    } else if (escape) {
      opt_remark(optimizer, *value, "an allocation of %u bytes stays: %.*s", size,
                 STRING_ARGS(describe(function, escape, optimizer->scratch)));
      opt_remark(optimizer, escape->user, "it escapes here");
    } else {
      opt_remark(optimizer, *value,
                 "an allocation of %u bytes stays: it is changed while it has two names, meets objects in the heap, or "
                 "has no one layout",
                 size);
    }
  }
  return 0;
}
