/* Proves the algebra. A small body is made, run on every input, optimized, and run again: wherever it was defined it
 * must still be, and wherever it gave a value it must give the same. Poison is an input too.
 *
 * The bodies are the patterns of all the rules, with every constant at every small width; and then random ones. */
#include "ir/calls.h"
#include "ir/edges.h"
#include "ir/evaluate.h"
#include "ir/print/print.h"
#include "opt/scalar/cfg/cfg.h"
#include "opt/scalar/combine/combine.h"
#include "opt/scalar/combine/pattern.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum { INPUTS = 3, MOST_VALUES = 2048, MOST_RUNS = 17 * 17 * 17, SAMPLES = 16 };
enum { POISON = -1, UNDEFINED = -2 };

typedef struct Bench {
  IrModule *module;
  IrGlobal *global;
  Arena arena, scratch, keep;
  Options options;
  Optimizer optimizer;
  RemarkList remarks;
  IrFunction *function;
  IrValue end; /* What is added goes before this. */
  IrValue inputs[INPUTS];
  uint64_t seed;
} Bench;

static Bench bench;

static uint32_t random_below(uint32_t limit) {
  bench.seed = bench.seed * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(bench.seed >> 33) % limit;
}

/* ---- Making a body. Its inputs are volatile loads, of which nothing is known. ---- */

static const IrType *integer(unsigned bits) { return ir_bits_type(bench.function, bits); }
static unsigned width_of(IrValue value) { return ir_type_of(bench.function, value)->bits; }
static IrValue number(unsigned bits, uint64_t word) { return ir_integer(bench.function, integer(bits), word); }

static IrValue add_ending(IrBlockId block) {
  IrValue end = ir_add_inst(bench.function, IR_RET, ir_void_type(bench.function), NULL, 0);
  ir_append(bench.function, block, end);
  return end;
}

static void begin_body(void) {
  arena_reset(&bench.arena);
  bench.function = ir_function_create(bench.module, bench.global, &bench.arena);
  bench.end = add_ending(ir_add_block(bench.function));
  memset(bench.inputs, 0, sizeof bench.inputs);
}

/* The result is stored, so that the function's type need not change. */
static void end_body(IrValue result) {
  IrValue store = ir_insert_store(bench.function, bench.end, 1, result, 0);
  ir_inst(bench.function, store)->flags = IR_VOLATILE;
}

static IrValue add_input(unsigned index, unsigned bits) {
  IrValue load = ir_insert_load(bench.function, bench.end, integer(bits), 1, 0);
  ir_inst(bench.function, load)->flags = IR_VOLATILE;
  return bench.inputs[index] = load;
}

static IrValue add_operation(IrOp op, unsigned detail, unsigned bits, IrValue *operands, uint32_t count,
                             uint32_t flags) {
  IrFunction *function = bench.function;
  if (op == IR_ICMP) return ir_insert_compare(function, bench.end, detail, operands[0], operands[1]);
  if (op == IR_CALL && (detail == IR_INTRINSIC_ABS || detail == IR_INTRINSIC_CTLZ || detail == IR_INTRINSIC_CTTZ))
    operands[count++] = number(1, flags != 0);
  if (op == IR_CALL) return ir_insert_intrinsic(function, bench.end, detail, integer(bits), operands, count);
  IrValue value = ir_insert(function, bench.end, op, integer(bits), operands, count);
  ir_inst(function, value)->flags = flags & ir_allowed_flags(op, integer(bits));
  return value;
}

static void add_assumption(IrValue condition) {
  IR_INSERT_INTRINSIC(bench.function, bench.end, IR_INTRINSIC_ASSUME, ir_void_type(bench.function), condition);
}

/* ---- Running it ---- */

static int64_t outcome_of(IrResult result) {
  assert_int_not_equal(result.outcome, IR_NOT_EVALUATED);
  return result.outcome == IR_GIVES_VALUE    ? (int64_t)result.word
         : result.outcome == IR_GIVES_POISON ? POISON
                                             : UNDEFINED;
}

static int64_t compute(const IrInst *inst, const int64_t *values) {
  const IrValue *operands = inst->operands + (inst->op == IR_CALL);
  uint32_t count = inst->operand_count - (inst->op == IR_CALL);
  unsigned bits = width_of(operands[0]);
  uint64_t words[3] = {0};
  bool has_poison = false;
  for (uint32_t i = 0; i < count; i++) has_poison |= (int64_t)(words[i] = (uint64_t)values[operands[i]]) == POISON;
  if (inst->op == IR_SELECT) return (int64_t)words[0] == POISON ? POISON : (int64_t)words[words[0] ? 1 : 2];
  if (ir_intrinsic_of(inst) == IR_INTRINSIC_ASSUME) return words[0] == 1 ? 0 : UNDEFINED;
  if (has_poison && inst->op != IR_CALL && ir_op_has(inst->op, IR_TRAPS))
    return (int64_t)words[1] == POISON || !words[1] ||
                   ((inst->op == IR_SDIV || inst->op == IR_SREM) && words[1] == low_bits(bits))
               ? UNDEFINED
               : POISON;
  if (has_poison) return POISON;
  if (inst->op == IR_ICMP) return ir_compare(inst->detail, bits, words[0], words[1]);
  if (ir_is_cast(inst->op))
    return outcome_of(ir_evaluate_resize(inst->op, inst->flags, bits, inst->type->bits, words[0]));
  if (inst->op != IR_CALL) return outcome_of(ir_evaluate(inst->op, inst->flags, bits, words[0], words[1]));
  IrResult result = ir_evaluate_intrinsic(inst->call->intrinsic, bits, words);
  result.word &= low_bits(inst->type->bits);
  return outcome_of(result);
}

static void enter_block(IrBlockId block, IrBlockId from, int64_t *values) {
  int64_t arriving[MOST_VALUES / 8], *next = arriving;
  IR_FOR_EACH_PHI (value, bench.function, block) {
    const IrInst *phi = ir_inst(bench.function, value);
    uint32_t index = 0;
    while (phi->incoming[index] != from) index++;
    *next++ = values[phi->operands[index]];
  }
  next = arriving;
  IR_FOR_EACH_PHI (value, bench.function, block) values[value] = *next++;
}

static int64_t run(int64_t *values) {
  const IrFunction *function = bench.function;
  for (IrValue value = ir_block(function, 0)->first;;) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_STORE) return values[inst->operands[1]];
    if (inst->op != IR_LOAD && inst->op != IR_PHI && inst->next && (values[value] = compute(inst, values)) == UNDEFINED)
      return UNDEFINED;
    if ((value = inst->next)) continue;
    int64_t tested = inst->operand_count ? values[inst->operands[0]] : 1;
    if (inst->op == IR_UNREACHABLE || tested == POISON) return UNDEFINED;
    uint32_t index = inst->op == IR_BR && !tested;
    for (uint32_t i = 1; i < inst->operand_count; i++)
      if (values[inst->operands[i]] == tested) index = i;
    IrBlockId next = ir_block(function, inst->block)->successors[index];
    enter_block(next, inst->block, values);
    value = ir_block(function, next)->first;
  }
}

/* Returns how many inputs there are. Only bswap needs wide ones, and those are sampled. */
static uint32_t run_on_all_inputs(int64_t *results) {
  static int64_t values[MOST_VALUES];
  uint32_t counts[INPUTS], total = 1;
  assert_true(bench.function->insts.count <= MOST_VALUES);
  for (IrValue value = 1; value < bench.function->insts.count; value++) {
    const IrConstant *constant = ir_as_constant(bench.function, value);
    if (constant) values[value] = constant->kind == IR_CONSTANT_BITS ? (int64_t)constant->word : POISON;
  }
  for (unsigned i = 0; i < INPUTS; i++)
    total *= counts[i] = bench.inputs[i] ? (uint32_t)MIN(BIT(width_of(bench.inputs[i])), SAMPLES) + 1 : 1;
  for (uint32_t row = 0; row < total; row++) {
    for (uint32_t i = 0, rest = row; i < INPUTS; rest /= counts[i++]) {
      int64_t digit = (int64_t)(rest % counts[i]) - 1;
      if (bench.inputs[i])
        values[bench.inputs[i]] = digit < 0 ? POISON : digit * 0x1021 & (int64_t)low_bits(width_of(bench.inputs[i]));
    }
    results[row] = run(values);
  }
  return total;
}

static void show(const IrFunction *function) {
  Buffer text = {.arena = &bench.scratch};
  ir_print_function(&text, function);
  print_error("%.*s", STRING_ARGS(buffer_string(&text)));
}

static void check_refinement(OptWork (*const *passes)(Optimizer *), size_t pass_count) {
  static int64_t before[MOST_RUNS], after[MOST_RUNS];
  const IrFunction *original = ir_pack(bench.function, &bench.arena, &bench.scratch);
  uint32_t count = run_on_all_inputs(before);
  bench.optimizer.function = bench.function;
  for (size_t i = 0; i < pass_count; i++) {
    passes[i](&bench.optimizer);
    arena_reset(&bench.scratch);
    bench.optimizer.fingerprint_count = 0;
  }
  run_on_all_inputs(after);
  for (uint32_t row = 0; row < count; row++) {
    if (before[row] == UNDEFINED || after[row] == before[row] || (before[row] == POISON && after[row] != UNDEFINED))
      continue;
    show(original);
    show(bench.function);
    fail_msg("input %u gave %lld, and now gives %lld", row, (long long)before[row], (long long)after[row]);
  }
}

/* ---- The rules ---- */

/* Counts through all the choices that making a body asks for, as an odometer does. */
typedef struct Choices {
  uint32_t picks[32], limits[32], count;
  IrValue variables[PATTERN_VARIABLES];
  unsigned widest;
  uint32_t extra_flags;
  bool has_ranges;
} Choices;

static uint32_t choose(Choices *choices, uint32_t limit) {
  choices->limits[choices->count] = limit;
  return choices->picks[choices->count++];
}

static bool advance(Choices *choices) {
  while (choices->count && ++choices->picks[choices->count - 1] >= choices->limits[choices->count - 1])
    choices->picks[--choices->count] = 0;
  return choices->count;
}

/* A condition on a variable can only hold if something is known of it. */
static IrValue make_variable(Choices *choices, const Pattern *leaf, unsigned bits) {
  if (leaf->kind == PATTERN_CONSTANT)
    return number(bits, (uint64_t)choose(choices, (uint32_t)MIN(BIT(bits), SAMPLES)) * 0x1021);
  IrValue input = add_input(leaf->detail, bits);
  uint32_t known = choices->has_ranges && bits > 1 ? choose(choices, 4) : 0;
  static const IrPredicate predicates[] = {IR_EQ, IR_SGE, IR_SLT, IR_ULE};
  if (known)
    add_assumption(ir_insert_compare(bench.function, bench.end, predicates[known], input, number(bits, known == 3)));
  return input;
}

static unsigned choose_predicate(Choices *choices, unsigned wanted) {
  if (wanted < ANY_PREDICATE) return wanted;
  unsigned pick = choose(choices, wanted == ANY_PREDICATE ? 10 : wanted == ANY_EQUALITY ? 2 : 6);
  return IR_EQ + pick + (wanted == ANY_SIGNED && pick >= 2 ? 4 : 0);
}

/* What a pattern has twice is one instruction with two uses. */
static IrValue shared(IrValue value) {
  const IrInst *inst = ir_inst(bench.function, value);
  for (IrValue earlier = inst->previous; earlier; earlier = ir_inst(bench.function, earlier)->previous) {
    const IrInst *other = ir_inst(bench.function, earlier);
    if (other->op != inst->op || other->type != inst->type || other->flags != inst->flags ||
        other->detail != inst->detail || other->operand_count != inst->operand_count ||
        memcmp(other->operands, inst->operands, inst->operand_count * sizeof(IrValue)) != 0)
      continue;
    ir_remove(bench.function, value);
    return earlier;
  }
  return value;
}

/* 0 if the widths that were chosen do not fit together. */
static IrValue make(Choices *choices, const Pattern *pattern, unsigned bits) {
  if (pattern->kind == PATTERN_VALUE || pattern->kind == PATTERN_CONSTANT) {
    IrValue *variable = &choices->variables[pattern->detail];
    if (!*variable) *variable = make_variable(choices, pattern, bits);
    return width_of(*variable) == bits ? *variable : 0;
  }
  if (pattern->kind >= IR_OP_COUNT) {
    uint64_t start = pattern->kind == PATTERN_SIGN_BIT ? BIT(bits - 1) : pattern->kind == PATTERN_WIDTH ? bits : 0;
    return number(bits, start + (uint64_t)(int8_t)pattern->detail);
  }
  IrOp op = pattern->kind;
  bool is_wide = choices->widest > 4;
  unsigned inner = op != IR_ICMP && !ir_is_cast(op) ? bits
                   : is_wide                        ? choices->widest
                                                    : 1 + choose(choices, choices->widest);
  if (op == IR_ICMP ? bits != 1 : op == IR_TRUNC ? inner <= bits : ir_is_cast(op) && inner >= bits) return 0;
  if (op == IR_CALL && pattern->detail == IR_INTRINSIC_BSWAP && bits != choices->widest) return 0;
  IrValue operands[3];
  uint32_t count = 0;
  for (const Pattern *child = pattern_child(pattern); child != pattern_next(pattern);
       child = pattern_next(child), count++)
    if (!(operands[count] = make(choices, child, op == IR_SELECT && !count ? 1 : inner))) return 0;
  unsigned detail = op == IR_ICMP ? choose_predicate(choices, pattern->detail) : pattern->detail;
  uint32_t flags = (pattern->modifiers & PATTERN_FLAGS) | choices->extra_flags;
  return shared(add_operation(op, detail, bits, operands, count, flags));
}

static Choices first_choices(const Pattern *rule) {
  const Pattern *pattern = pattern_child(rule), *condition = pattern_next(pattern_next(pattern));
  Choices choices = {0};
  uint32_t variables = 0;
  for (const Pattern *node = pattern; node != pattern_next(pattern); node++) {
    if (node->kind == PATTERN_VALUE || node->kind == PATTERN_CONSTANT) variables |= 1U << node->detail;
    if (node->kind == IR_CALL && node->detail == IR_INTRINSIC_BSWAP) choices.widest = 16;
  }
  for (const Pattern *node = condition; node != pattern_next(rule); node++)
    choices.has_ranges |=
        node->kind == PATTERN_VALUE && condition->kind != PATTERN_SAME_TYPE && condition->kind != PATTERN_IS_TRUTH;
  if (!choices.widest) choices.widest = count_bits(variables) > 3 || variables == 7 ? 3 : 4;
  return choices;
}

/* Returns whether the rule was ever the one that applied. */
static bool check_rule(const Pattern *rule, unsigned place) {
  static const uint32_t extra_flags[] = {0, IR_NO_SIGNED_WRAP | IR_EXACT | IR_NON_NEGATIVE,
                                         IR_NO_UNSIGNED_WRAP | IR_DISJOINT};
  static OptWork (*const passes[])(Optimizer *) = {opt_combine};
  char wanted[64];
  snprintf(wanted, sizeof wanted, "rule %u for '%s'", place, ir_op_name(pattern_child(rule)->kind));
  Choices choices = first_choices(rule);
  bool has_applied = false;
  do {
    begin_body();
    choices.count = 0;
    memset(choices.variables, 0, sizeof choices.variables);
    choices.extra_flags = extra_flags[choose(&choices, COUNT_OF(extra_flags))];
    unsigned bits =
        choices.widest > 4 ? (choose(&choices, 2) ? choices.widest : 1) : 1 + choose(&choices, choices.widest);
    IrValue result = make(&choices, pattern_child(rule), bits);
    if (!result) continue;
    end_body(result);
    bench.remarks.count = 0;
    bench.optimizer.remarks = has_applied ? NULL : &bench.remarks;
    check_refinement(passes, COUNT_OF(passes));
    VEC_FOR_EACH (remark, &bench.remarks) has_applied |= strstr(remark->text.bytes, wanted) != NULL;
  } while (advance(&choices));
  if (!has_applied) print_error("%s never applies\n", wanted);
  return has_applied;
}

static void each_rule_applies_and_is_right(void **state) {
  (void)state;
  unsigned idle_count = 0;
  for (IrOp op = 0; op < IR_OP_COUNT; op++) {
    unsigned place = 0;
    for (RuleTable rules = rules_for(op); rules.first != rules.end; rules.first = pattern_next(rules.first))
      idle_count += !check_rule(rules.first, ++place);
  }
  assert_int_equal(idle_count, 0);
}

/* ---- Random bodies, for ranges, facts, phis and branches ---- */

enum { WIDEST = 6, MOST_IN_SCOPE = 128 };

typedef struct Scope {
  IrValue values[MOST_IN_SCOPE];
  uint32_t count;
} Scope;

static IrValue pick(Scope *scope, unsigned bits) {
  if (!random_below(4)) return number(bits, random_below(2) ? random_below(3) - 1 : random_below(1U << bits));
  IrValue value = 0;
  for (unsigned attempt = 0; attempt < 4 && (!value || width_of(value) != bits); attempt++)
    value = scope->values[scope->count - 1 - random_below(random_below(scope->count) + 1)];
  if (width_of(value) == bits) return value;
  return add_operation(width_of(value) > bits ? IR_TRUNC
                       : random_below(2)      ? IR_ZEXT
                                              : IR_SEXT,
                       0, bits, &value, 1, random_below(8) ? 0 : PATTERN_FLAGS);
}

static unsigned random_width(void) { return (unsigned[]){1, 3, 3, 3, WIDEST}[random_below(5)]; }

static IrValue add_comparison(Scope *scope) {
  unsigned bits = random_width();
  IrValue operands[] = {pick(scope, bits), 0};
  operands[1] = random_below(2) ? pick(scope, bits) : number(bits, random_below(1U << bits));
  return add_operation(IR_ICMP, IR_EQ + random_below(10), 1, operands, 2, 0);
}

static IrValue add_computation(Scope *scope) {
  static const IrOp ops[] = {IR_ADD,  IR_ADD,  IR_ADD,  IR_SUB, IR_SUB,    IR_MUL,    IR_UDIV,
                             IR_SDIV, IR_UREM, IR_SREM, IR_SHL, IR_LSHR,   IR_ASHR,   IR_AND,
                             IR_AND,  IR_OR,   IR_OR,   IR_XOR, IR_SELECT, IR_SELECT, IR_CALL};
  static const IrIntrinsic intrinsics[] = {IR_INTRINSIC_UMIN,     IR_INTRINSIC_UMAX,     IR_INTRINSIC_SMIN,
                                           IR_INTRINSIC_SMAX,     IR_INTRINSIC_SCMP,     IR_INTRINSIC_UCMP,
                                           IR_INTRINSIC_UADD_SAT, IR_INTRINSIC_USUB_SAT, IR_INTRINSIC_SADD_SAT,
                                           IR_INTRINSIC_ABS,      IR_INTRINSIC_CTLZ,     IR_INTRINSIC_CTTZ};
  IrOp op = ops[random_below(COUNT_OF(ops))];
  IrIntrinsic intrinsic = intrinsics[random_below(COUNT_OF(intrinsics))];
  unsigned bits = op == IR_CALL ? 3 : random_width();
  bool is_unary = op == IR_CALL &&
                  (intrinsic == IR_INTRINSIC_ABS || intrinsic == IR_INTRINSIC_CTLZ || intrinsic == IR_INTRINSIC_CTTZ);
  IrValue operands[3];
  uint32_t count = op == IR_SELECT ? 3 : is_unary ? 1 : 2;
  for (uint32_t i = 0; i < count; i++) operands[i] = pick(scope, op == IR_SELECT && !i ? 1 : bits);
  return add_operation(op, intrinsic, bits, operands, count, random_below(3) ? 0 : random_below(PATTERN_FLAGS + 1));
}

static void add_statements(Scope *scope, unsigned count, unsigned depth);

/* A branch or a switch, whose arms meet again at a phi. */
static IrValue add_choice(Scope *scope, unsigned depth) {
  IrFunction *function = bench.function;
  uint32_t count = random_below(4) ? 2 : 4, first_label = random_below(8);
  IrValue operands[4] = {count == 4 ? pick(scope, 3) : random_below(3) ? add_comparison(scope) : pick(scope, 1)};
  for (uint32_t i = 1; i < count; i++) operands[i] = number(3, first_label + (i == 3 ? 3 + random_below(2) : i));
  IrBlockId head = ir_inst(function, bench.end)->block, join = ir_add_block(function), arms[4];
  IrInst *branch = ir_inst(function, bench.end);
  branch->op = count == 2 ? IR_BR : IR_SWITCH;
  branch->operands = arena_copy(&bench.arena, operands, sizeof operands);
  branch->operand_count = count == 2 ? 1 : count;
  IrValue end = add_ending(join), phi = ir_insert_phi(function, join, integer(random_width()), count);
  for (uint32_t i = 0; i < count; i++) {
    Scope inner = *scope;
    bench.end = add_ending(arms[i] = ir_add_block(function));
    add_statements(&inner, random_below(3), depth + 1);
    IrValue result = pick(&inner, width_of(phi));
    IrBlockId last = ir_inst(function, bench.end)->block;
    ir_remove(function, bench.end);
    ir_append_jump(function, last, join);
    ir_inst(function, phi)->operands[i] = result;
    ir_inst(function, phi)->incoming[i] = last;
  }
  ir_block(function, head)->successors = arena_copy(&bench.arena, arms, sizeof arms);
  ir_block(function, head)->successor_count = count;
  bench.end = end;
  return phi;
}

static void add_statements(Scope *scope, unsigned count, unsigned depth) {
  while (count--) {
    uint32_t kind = random_below(16);
    if (!kind) add_assumption(add_comparison(scope));
    IrValue value = kind < 5                ? add_comparison(scope)
                    : kind < 8 && depth < 2 ? add_choice(scope, depth)
                                            : add_computation(scope);
    scope->values[scope->count++] = value;
  }
}

static void random_bodies_keep_their_meaning(void **state) {
  (void)state;
  static OptWork (*const passes[])(Optimizer *) = {opt_combine,      opt_thread_jumps, opt_simplify_cfg, opt_combine,
                                                   opt_simplify_cfg, opt_thread_jumps, opt_combine,      opt_sink};
  const char *wanted = getenv("BELAY_RANDOM_BODIES");
  bench.optimizer.remarks = NULL;
  for (unsigned long i = 0, count = wanted ? strtoul(wanted, NULL, 10) : 10000; i < count; i++) {
    begin_body();
    Scope scope = {{0}, 2};
    for (unsigned input = 0; input < 2; input++) scope.values[input] = add_input(input, 3);
    add_statements(&scope, 2 + random_below(7), 0);
    end_body(scope.values[scope.count - 1]);
    check_refinement(passes, COUNT_OF(passes));
  }
}

int main(void) {
  static const IrLayout layout = {8, "e-i64:64"};
  static Trap trap;
  if (TRAP_CAUGHT(&trap)) return fputs(trap.error.message, stderr), 1;
  bench.arena.trap = bench.scratch.trap = bench.keep.trap = &trap;
  IrModule *module = bench.module = ir_module_create(&layout, &trap);
  const IrType *pointer = ir_pointer_type(module, &trap, 0);
  bench.global = ir_add_global(module, IR_GLOBAL_FUNCTION, STRING("f"));
  bench.global->signature.type =
      ir_function_type(module, &trap, ir_simple_type(module, IR_TYPE_VOID), &pointer, 1, false);
  bench.optimizer = (Optimizer){.options = &bench.options,
                                .scratch = &bench.scratch,
                                .keep = &bench.keep,
                                .tags = alias_tags_create(module, &bench.keep),
                                .pass = "combine"};
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_rule_applies_and_is_right),
                                     cmocka_unit_test(random_bodies_keep_their_meaning)};
  int failure_count = cmocka_run_group_tests(tests, NULL, NULL);
  arena_release(&bench.arena);
  arena_release(&bench.scratch);
  arena_release(&bench.keep);
  ir_module_destroy(module);
  return failure_count;
}
