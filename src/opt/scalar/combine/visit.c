/* The visit to each instruction of a block: its operands are brought up to date, its rewrites are tried, and if none
 * applies it is described, and numbered or listed. */
#include "analysis/declared.h"
#include "opt/scalar/combine/combiner.h"

enum { SHORT_BLOCK = 7 };

/* ---- Operands ---- */

/* What an operand has become, here: a branch may have told us its value, or which side a select takes. */
static IrValue current_operand(Combiner *c, IrValue operand) {
  const IrInst *inst = inst_of(c, operand);
  if (inst->op == IR_CONSTANT) return operand;
  const Known *known = &c->knowns[operand];
  if (c->notes[operand].is_described && known_is_constant(known) &&
      (inst->type->kind == IR_TYPE_INTEGER || !known->ones))
    return values_integer(c, inst->type, known->ones);
  if (inst->op != IR_SELECT || type_of(c, inst->operands[0]) != c->truth) return operand;
  Known condition = known_of(c, inst->operands[0]);
  return known_is_constant(&condition) ? resolved(c, inst->operands[condition.ones ? 1 : 2]) : operand;
}

static IrValue refresh_operand(Combiner *c, IrValue user, uint32_t index) {
  IrValue *place = &inst_of(c, user)->operands[index];
  *place = ir_resolve(c->replacements, *place);
  IrValue operand = inst_of(c, user)->op == IR_PHI ? *place : current_operand(c, *place);
  if (operand == *place) return operand;
  values_set_operand(c, user, index, operand);
  c->work |= OPT_CHANGED;
  return *place;
}

/* Takes their digest too. Returns whether there are some, and all are constants. */
static ALWAYS_INLINE bool refresh_operands(Combiner *c, IrValue value) {
  IrValue *operands = inst_of(c, value)->operands;
  uint32_t count = inst_of(c, value)->operand_count, digest = 0;
  bool are_constants = count;
  for (uint32_t i = 0; i < count; i++) {
    IrValue operand = operands[i], replacement = c->replacements[operand];
    operands[i] = operand = either(replacement, replacement, operand);
    if (UNLIKELY(c->notes[operand].may_differ)) operand = refresh_operand(c, value, i);
    are_constants &= is_constant(c, operand);
    digest += digest_of_operand(operand);
  }
  c->digest = digest;
  return are_constants;
}

/* Poison spreads, undef may as well be zero, and a constant goes on the right. */
static IrValue settle_pair(Combiner *c, IrValue value) {
  IrInst *inst = inst_of(c, value);
  IrValue *operands = inst->operands;
  for (uint32_t i = 0; i < 2; i++) {
    if (LIKELY(!is_undefined(c, operands[i]))) continue;
    if (is_poison(c, operands[i]) && constant_fold_spreads_poison(inst->op))
      return ir_add_constant(c->function, ir_constant_poison(c->function->arena, inst->type));
    return values_set_operand(c, value, i, ir_zero(c->function, type_of(c, operands[i])));
  }
  bool compares = inst->op == IR_ICMP || inst->op == IR_FCMP;
  if (is_constant(c, operands[0]) && !is_constant(c, operands[1]) &&
      (compares || ir_op_has(inst->op, IR_OP_COMMUTES))) {
    IrValue constant = operands[0];
    operands[0] = operands[1];
    operands[1] = constant;
    if (compares) inst->detail = (uint8_t)ir_swap_predicate(inst->detail);
    c->work |= OPT_CHANGED;
  }
  return 0;
}

/* ---- Instructions ---- */

typedef IrValue (*Rewrite)(Combiner *c, IrValue value);

typedef struct Treatment {
  Describer describe;  /* NULL if nothing is known of its value. */
  Rewrite rewrites[4]; /* What to try, in order. */
} Treatment;

// clang-format off
static const Treatment treatments[IR_OP_COUNT] = {
  [IR_ADD]            = {describe_binary,       {settle_pair, match_rules}},
  [IR_SUB]            = {describe_binary,       {settle_pair, match_rules, combine_distance}},
  [IR_MUL]            = {describe_binary,       {settle_pair, match_rules}},
  [IR_UDIV]           = {describe_binary,       {settle_pair, match_rules}},
  [IR_SDIV]           = {describe_binary,       {settle_pair, match_rules}},
  [IR_UREM]           = {describe_binary,       {settle_pair, match_rules}},
  [IR_SREM]           = {describe_binary,       {settle_pair, match_rules}},
  [IR_SHL]            = {describe_binary,       {settle_pair, match_rules, combine_bits}},
  [IR_LSHR]           = {describe_binary,       {settle_pair, match_rules, combine_bits}},
  [IR_ASHR]           = {describe_binary,       {settle_pair, match_rules}},
  [IR_AND]            = {describe_binary,       {settle_pair, match_rules, combine_bits, combine_conjunction}},
  [IR_OR]             = {describe_binary,       {settle_pair, match_rules, combine_bits, combine_conjunction}},
  [IR_XOR]            = {describe_binary,       {settle_pair, match_rules}},
  [IR_FADD]           = {NULL,                  {settle_pair, combine_float}},
  [IR_FSUB]           = {NULL,                  {settle_pair, combine_float}},
  [IR_FMUL]           = {NULL,                  {settle_pair, combine_float}},
  [IR_FDIV]           = {NULL,                  {settle_pair, combine_float}},
  [IR_FNEG]           = {NULL,                  {combine_float}},
  [IR_FCMP]           = {NULL,                  {settle_pair, combine_float}},
  [IR_FPTRUNC]        = {NULL,                  {combine_float}},
  [IR_FPEXT]          = {NULL,                  {combine_float}},
  [IR_UITOFP]         = {NULL,                  {combine_float}},
  [IR_SITOFP]         = {NULL,                  {combine_float}},
  [IR_TRUNC]          = {describe_resize,       {match_rules, combine_bits, combine_cast, combine_over_choice}},
  [IR_ZEXT]           = {describe_resize,       {match_rules, combine_cast, combine_over_choice}},
  [IR_SEXT]           = {describe_resize,       {match_rules, combine_over_choice}},
  [IR_PTRTOINT]       = {describe_pointer_cast, {combine_cast}},
  [IR_INTTOPTR]       = {describe_pointer_cast, {combine_cast, combine_over_choice}},
  [IR_BITCAST]        = {NULL,                  {combine_cast, combine_over_choice}},
  [IR_ICMP]           = {NULL,                  {settle_pair, combine_icmp, match_rules, combine_over_choice}},
  [IR_SELECT]         = {describe_select,       {combine_select, combine_conjunction, match_rules}},
  [IR_FREEZE]         = {NULL,                  {combine_freeze}},
  [IR_PHI]            = {describe_phi,          {combine_phi, split_aggregate_phi}},
  [IR_EXTRACTELEMENT] = {NULL,                  {combine_member}},
  [IR_EXTRACTVALUE]   = {NULL,                  {combine_member}},
  [IR_INSERTVALUE]    = {NULL,                  {combine_member}},
  [IR_GEP]            = {describe_address,      {combine_address}},
  [IR_ALLOCA]         = {describe_alloca,       {NULL}},
  [IR_LOAD]           = {describe_load,         {combine_load}},
  [IR_STORE]          = {NULL,                  {combine_store}},
  [IR_CALL]           = {describe_call,         {combine_call, combine_library_call}},
  [IR_INVOKE]         = {describe_call,         {combine_terminator}},
  [IR_BR]             = {NULL,                  {combine_terminator}},
  [IR_SWITCH]         = {NULL,                  {combine_terminator}},
};
// clang-format on

static ALWAYS_INLINE IrValue rewrite(Combiner *c, IrValue value, IrOp op, bool has_constant_operands) {
  const IrInst *inst = inst_of(c, value);
  if (UNLIKELY(inst->flags & (IR_IS_BASE | IR_STALE) || c->budget <= 0)) return 0;
  bool may_fold = op == IR_CALL ? ir_intrinsic_has(inst->call->intrinsic, IR_OP_COMPUTES) |
                                      (inst->call->intrinsic == IR_INTRINSIC_IS_CONSTANT)
                                : op != IR_PHI && op != IR_ALLOCA && op != IR_STORE;
  if (UNLIKELY(has_constant_operands & may_fold)) {
    const IrConstant *constant = constant_fold_value(c->function->arena, c->function, inst, NULL);
    if (constant) return ir_add_constant(c->function, constant);
  }
  const Rewrite *rewrites = treatments[op].rewrites;
  IrValue result = rewrites[0] ? rewrites[0](c, value) : 0;
  if (!result && rewrites[1]) result = rewrites[1](c, value);
  if (!result && rewrites[2]) result = rewrites[2](c, value);
  if (!result && rewrites[3]) result = rewrites[3](c, value);
  return result;
}

/* An address that has been accessed is not null. */
static inline void learn_from_access(Combiner *c, const IrInst *access) {
  IrValue pointer = access->operands[0];
  const IrInst *inst = inst_of(c, pointer);
  bool is_inside = (inst->op == IR_GEP) & ((inst->flags & IR_IN_BOUNDS) != 0);
  pointer = either(is_inside, *or_zero(inst->operands, is_inside), pointer);
  unsigned bits = inst->type->bits;
  if (range_contains(known_of(c, pointer).range, 0, bits) && !(access->flags & IR_VOLATILE) &&
      null_is_invalid(c->function, inst->type))
    facts_exclude_null(c, pointer);
}

/* Takes an instruction as it is. Returns what is better than it after all, or 0. */
static ALWAYS_INLINE IrValue accept(Combiner *c, IrValue value, IrOp op) {
  const IrInst *inst = inst_of(c, value);
  if (op == IR_BR) return 0;
  if (op != IR_STORE && is_tracked(inst->type)) {
    const Known *known = describe(c, value, treatments[op].describe);
    if (UNLIKELY(known_is_constant(known)) && inst->type->kind == IR_TYPE_INTEGER && ir_is_removable(inst))
      return values_integer(c, inst->type, known->ones);
  }
  if (op == IR_ALLOCA) return 0;
  if (op == IR_LOAD || op == IR_STORE)
    learn_from_access(c, inst);
  else if (op == IR_PHI || (op == IR_ICMP ? !ir_orders_references(c->function, inst) : ir_is_pure(c->function, inst)))
    return values_number(c, value);
  else if (ir_intrinsic_of(inst) == IR_INTRINSIC_ASSUME)
    facts_learn(c, ir_arguments(inst)[0], true);
  uint32_t effects = ir_effects(inst);
  c->may_have_stopped |= (effects & (IR_UNWINDS | IR_DIVERGES)) != 0;
  if ((op == IR_LOAD || op == IR_STORE) && is_unordered(inst))
    loads_note_access(c, value);
  else
    loads_note_other(c, value, effects);
  return 0;
}

static ALWAYS_INLINE IrValue visit_as(Combiner *c, IrValue value, IrOp op) {
  const IrValue *operands = inst_of(c, value)->operands;
  bool is_indirect = (op == IR_CALL || op == IR_INVOKE || op == IR_CALLBR) && !is_constant(c, operands[0]);
  bool has_constant_operands = refresh_operands(c, value);
  if (is_indirect && is_constant(c, operands[0])) c->work |= OPT_CALLS | OPT_INLINING;
  IrValue result = rewrite(c, value, op, has_constant_operands);
  values_catch_up(c);
  return result ? result : accept(c, value, op);
}

/* Each common operation gets a copy of the code, with all that follows from the operation decided. What branches remain
 * then have habits of their own, which the processor can learn. */
static inline IrValue visit(Combiner *c, IrValue value) {
  IrOp op = inst_of(c, value)->op;
  switch (op) {
  case IR_GEP: return visit_as(c, value, IR_GEP);
  case IR_LOAD: return visit_as(c, value, IR_LOAD);
  case IR_STORE: return visit_as(c, value, IR_STORE);
  case IR_CALL: return visit_as(c, value, IR_CALL);
  case IR_BR: return visit_as(c, value, IR_BR);
  case IR_ICMP: return visit_as(c, value, IR_ICMP);
  case IR_PHI: return visit_as(c, value, IR_PHI);
  case IR_ALLOCA: return visit_as(c, value, IR_ALLOCA);
  case IR_ADD: return visit_as(c, value, IR_ADD);
  case IR_ZEXT: return visit_as(c, value, IR_ZEXT);
  default: return visit_as(c, value, op);
  }
}

/* ---- Blocks ---- */

static bool is_into_alloca(const Combiner *c, IrValue pointer) {
  return inst_of(c, alias_strip_offsets(c->function, pointer))->op == IR_ALLOCA;
}

void note_change(Combiner *c, const IrInst *inst) {
  c->work |= c->is_large ? OPT_CHANGED | (inst->op == IR_PHI ? OPT_JUMPS : 0) : OPT_LOCAL_WORK & ~OPT_VALUES;
  for (uint32_t i = 0; ~c->work & (OPT_ALLOCAS | OPT_MEMORY) && i < inst->operand_count && inst->op != IR_PHI; i++)
    if (is_into_alloca(c, inst->operands[i])) c->work |= OPT_ALLOCAS | OPT_MEMORY;
  if (c->work & OPT_BLOCKS) return;
  IrValue value = ir_block(c->function, inst->block)->first;
  for (unsigned length = 0; value && length < SHORT_BLOCK; length++) value = inst_of(c, value)->next;
  if (!value) c->work |= OPT_BLOCKS;
}

static void take_result(Combiner *c, IrValue value, IrValue result) {
  if (inst_of(c, value)->op == IR_NOP)
    c->work |= OPT_CHANGED | OPT_BLOCKS | OPT_MEMORY;
  else
    note_change(c, inst_of(c, value));
  if (!(c->work & OPT_ALLOCAS) && is_into_alloca(c, result)) c->work |= OPT_ALLOCAS;
  if (result != value) values_replace(c, value, result);
  c->budget--;
}

void visit_block(Combiner *c) {
  uint32_t sum = 0, size = 0;
  c->may_have_stopped = false;
  for (IrValue value = ir_block(c->function, c->block)->first; value;) {
    IrValue previous = inst_of(c, value)->previous;
    c->at = value;
    c->located = 0;
    IrValue result = visit(c, value);
    if (result) {
      take_result(c, value, result);
      value = previous ? inst_of(c, previous)->next : ir_block(c->function, c->block)->first;
    } else {
      sum += fingerprint(value, c->digest);
      size++;
      value = inst_of(c, value)->next;
    }
  }
  c->fingerprints[c->block] = sum;
  c->optimizer->size += size;
}
