/* What a body does with the globals that it names. It is found as the body is published, so that the steps between the
 * stages, which have one thread, need not read the bodies. */
#include "ir/edit.h"
#include "ir/linkage.h"
#include "opt/ipo/program.h"
#include "support/padded.h"

typedef struct Lister {
  const Program *program;
  const IrFunction *body;
  MentionList mentions;
  uint32_t *use_counts; /* For each value. */
  uint32_t *numbers;    /* For an address, or one in a variable, its mention's index plus 1. */
} Lister;

void program_mention_all(const IrConstant *constant, MentionList *mentions, Arena *arena) {
  if (constant->kind == IR_CONSTANT_ADDRESS || constant->kind == IR_CONSTANT_BLOCK_ADDRESS)
    VEC_PUSH(arena, mentions, (Mention){constant->global, {.escapes = true}});
  for (uint32_t i = 0; constant->kind == IR_CONSTANT_EXPRESSION && i < 2; i++)
    if (constant->operands[i]) program_mention_all(constant->operands[i], mentions, arena);
  for (uint64_t i = 0; constant->kind == IR_CONSTANT_AGGREGATE && i < constant->type->count; i++)
    if (!i || constant->elements[i] != constant->elements[i - 1])
      program_mention_all(constant->elements[i], mentions, arena);
}

/* ---- Calls ---- */

static void note_calls(Lister *l, const IndexVec *calls) {
  bool is_fixed = calls->count && program_is_copied_late(l->program, l->body->global);
  VEC_FOR_EACH (value, calls) {
    const IrInst *inst = ir_inst(l->body, *value);
    const IrCall *call = inst->call;
    IrValue address = inst->operands[0];
    if (!l->numbers[address]) continue;
    const IrGlobal *callee = ir_direct_callee(l->body, inst);
    Usage *usage = &l->mentions.items[l->numbers[address] - 1].usage;
    l->use_counts[address]--;
    usage->call_count++;
    usage->is_result_used |= l->use_counts[*value] != 0;
    usage->has_fixed_caller |=
        is_fixed || ir_is_fixed_call(inst) || call->safepoint || inst->operand_count != call->argument_count + 1;
    usage->escapes |= !callee || callee->signature.type != call->signature.type ||
                      callee->signature.convention != call->signature.convention || call->safepoint == IR_STATEPOINT;
  }
}

/* ---- Variables ---- */

/* Only of these can more be learnt than that they are needed. */
static bool is_followed(const IrGlobal *global) {
  return global->kind == IR_GLOBAL_VARIABLE && !global->is_constant && ir_is_local(global);
}

static void note_argument(const IrInst *call, uint32_t index, Usage *usage) {
  IrPromises promises = call->call->promises;
  IrArgumentSet bit = ir_argument_bit(index);
  bool is_bulk = ir_intrinsic_has(call->call->intrinsic, IR_IS_BULK_ACCESS) && !ir_is_fixed_call(call);
  if (index >= call->call->argument_count || !(promises.uncaptured & bit) || (!is_bulk && !(promises.unwritten & bit)))
    usage->escapes = true;
  usage->is_lent |= !is_bulk;
  *(promises.unwritten & bit ? &usage->is_read : &usage->is_written) = true;
}

static void note_use(Lister *l, IrValue value, uint32_t operand) {
  const IrInst *user = ir_inst(l->body, value);
  uint32_t number = l->numbers[user->operands[operand]];
  Usage *usage = &l->mentions.items[number - 1].usage;
  if (!operand && user->op == IR_GEP && user->type->kind == IR_TYPE_POINTER)
    l->numbers[value] = number;
  else if (operand && ir_is_call(user->op))
    note_argument(user, operand - 1, usage);
  else if (!operand && (user->op == IR_LOAD || user->op == IR_STORE) && ir_is_plain_access(user))
    *(user->op == IR_LOAD ? &usage->is_read : &usage->is_written) = true;
  else
    usage->escapes = true;
}

static inline void note_uses(Lister *l, IrValue value) {
  const IrInst *inst = ir_inst(l->body, value);
  uint32_t any = 0;
  FOR_EACH_PADDED(i, inst->operand_count, 3, any |= l->numbers[inst->operands[i]]);
  for (uint32_t i = 0; UNLIKELY(any) && i < inst->operand_count; i++)
    if (l->numbers[inst->operands[i]]) note_use(l, value, i);
}

/* A phi may come before its operands. */
static void follow_variables(Lister *l) {
  for (IrValue value = 1; value < l->body->insts.count; value++) note_uses(l, value);
  for (IrBlockId block = 1; block < l->body->blocks.count; block++)
    IR_FOR_EACH_PHI (phi, l->body, block) note_uses(l, phi);
}

/* ---- The list ---- */

MentionList program_list_mentions(Optimizer *optimizer, const IrPacked *packed) {
  const IrFunction *body = &packed->body;
  Arena *scratch = optimizer->scratch;
  Lister l = {optimizer->program, body, .use_counts = ARENA_ZEROED(scratch, uint32_t, body->insts.count),
              .numbers = ARENA_ZEROED(scratch, uint32_t, body->insts.count)};
  IndexVec addresses = {ARENA_ARRAY(scratch, IrValue, packed->leaves.count), 0, packed->leaves.count};
  VEC_START(scratch, &l.mentions, packed->leaves.count);
  VEC_FOR_EACH (leaf, &packed->leaves) {
    const IrConstant *constant = ir_as_constant(body, *leaf);
    if (!constant || constant->kind == IR_CONSTANT_BITS) continue;
    if (constant->kind != IR_CONSTANT_ADDRESS) {
      program_mention_all(constant, &l.mentions, scratch);
      continue;
    }
    if (constant->global->intrinsic) continue;
    VEC_PUSH(scratch, &l.mentions, (Mention){constant->global, {0}});
    l.numbers[addresses.items[addresses.count++] = *leaf] = l.mentions.count;
  }
  if (!l.mentions.count) return (MentionList){0};
  VEC_FOR_EACH (operand, &packed->operands) l.use_counts[*operand]++;
  note_calls(&l, &packed->calls);
  bool names_variable = false;
  VEC_FOR_EACH (address, &addresses) {
    Mention *mention = &l.mentions.items[l.numbers[*address] - 1];
    if (is_followed(mention->global)) {
      names_variable = true;
    } else {
      mention->usage.escapes |= l.use_counts[*address] != 0;
      l.numbers[*address] = 0;
    }
  }
  if (names_variable) follow_variables(&l);
  uint32_t count = l.mentions.count;
  return (MentionList){arena_copy(optimizer->keep, l.mentions.items, count * sizeof(Mention)), count, count};
}
