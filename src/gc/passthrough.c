#include "gc/passthrough.h"

#include "gc/references/calls.h"
#include "gc/references/canonicalize.h"
#include "ir/edit.h"

/* ---- Inline assembly ---- */

/* Takes the next of a list of constraints. */
static String next_constraint(String *list) {
  const char *comma = memchr(list->bytes, ',', list->length);
  String constraint = {list->bytes, comma ? (size_t)(comma - list->bytes) : list->length};
  size_t taken = constraint.length + (comma != NULL);
  *list = (String){list->bytes + taken, list->length - taken};
  return constraint;
}

static bool is_number(String text, uint32_t number) {
  uint64_t sum = 0;
  for (size_t i = 0; i < text.length && sum <= number; i++) {
    if (text.bytes[i] < '0' || text.bytes[i] > '9') return false;
    sum = 10 * sum + (unsigned)(text.bytes[i] - '0');
  }
  return text.length && sum == number;
}

/* Text that names no operand cannot know which register "r" has chosen. */
static bool leaves_alone(const IrInlineAsm *assembly, String output) {
  if (!assembly->text.length) return true;
  bool is_anywhere = string_equal(output, STRING("=r")) || string_equal(output, STRING("=&r"));
  return is_anywhere && !memchr(assembly->text.bytes, '$', assembly->text.length);
}

/* The argument that one of a statement's results must equal, or 0. Outputs come first, and only those that are
 * indirect have arguments. */
static IrValue find_unchanged_input(const IrInst *call, const IrInlineAsm *assembly, uint32_t result) {
  uint32_t results = 0, arguments = 0, output = UINT32_MAX;
  String list = assembly->constraints;
  for (uint32_t number = 0; list.length && arguments < call->call->argument_count; number++) {
    String constraint = next_constraint(&list);
    bool is_result =
        string_starts_with(constraint, STRING("=")) && !memchr(constraint.bytes, '*', MIN(constraint.length, 3));
    if (is_result && results++ == result && leaves_alone(assembly, constraint)) output = number;
    if (is_number(constraint, output)) return ir_arguments(call)[arguments];
    arguments += !is_result;
  }
  return 0;
}

void gc_bypass_assembly(IrFunction *function, Arena *scratch) {
  uint32_t count = function->insts.count;
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, count);
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (!ir_is_reference(inst->type)) continue;
    bool is_member = inst->op == IR_EXTRACTVALUE && inst->path->count == 1;
    const IrInst *call = is_member ? ir_inst(function, inst->operands[0]) : inst;
    if (!ir_is_call(call->op) || ir_inst(function, call->operands[0])->op != IR_INLINE_ASM) continue;
    IrValue input = find_unchanged_input(call, ir_inst(function, call->operands[0])->assembly,
                                         is_member ? *inst->path->indices : 0);
    if (input && ir_type_of(function, input) == inst->type && ir_resolve(replacements, input) != value)
      replacements[value] = input;
  }
  ir_replace_values(function, replacements, count);
}

/* ---- Other calls ---- */

/* A base is better given back than kept across the call, and a call that is returned at once may be a tail call. */
static IrValue find_returned_argument(IrFunction *function, IrValue value) {
  const IrInst *call = ir_inst(function, value);
  if (call->op == IR_CALL && (call->call->tail == IR_MUST_TAIL || ir_inst(function, call->next)->op == IR_RET))
    return 0;
  for (uint32_t i = 0; i < call->call->argument_count; i++) {
    if (!gc_argument_attributes(function, call, i, BIT(IR_RETURNED))) continue;
    IrValue argument = ir_arguments(call)[i];
    const IrInst *inst = ir_inst(function, argument);
    if (inst->op == IR_ARGUMENT || inst->op == IR_LOAD) return 0;
    return inst->type == call->type ? argument : IR_INSERT(function, value, IR_BITCAST, call->type, argument);
  }
  return 0;
}

/* The load becomes a select, so that its uses need not change. */
static void separate_other_lanes(IrFunction *function, IrValue value) {
  IrInst old = *ir_inst(function, value);
  IrValue mask = ir_arguments(&old)[1], others = ir_arguments(&old)[2];
  IrValue load = ir_insert(function, value, IR_CALL, old.type, old.operands, old.operand_count);
  IrValue null = ir_zero(function, old.type);
  ir_inst(function, load)->call = old.call;
  ir_arguments(ir_inst(function, load))[2] = null;
  IrInst *select = ir_inst(function, value);
  select->op = IR_SELECT;
  select->weights = NULL;
  select->operand_count = 3;
  memcpy(select->operands, (IrValue[]){mask, load, others}, 3 * sizeof(IrValue));
}

/* Recursion follows the type, whose depth is limited. */
static void keep_alive(IrFunction *function, IrValue anchor, IrValue value) {
  const IrType *type = ir_type_of(function, value);
  if (ir_as_constant(function, value)) return;
  if (ir_is_reference(type)) IR_INSERT(function, anchor, IR_KEEP_ALIVE, ir_void_type(function), value);
  for (uint32_t i = 0; type->has_references && !ir_is_reference(type) && i < type->count; i++)
    if (ir_member_type(type, i)->has_references)
      keep_alive(function, anchor, ir_insert_get_member(function, anchor, value, i));
}

void gc_bypass_calls(IrFunction *function, Arena *scratch) {
  uint32_t count = function->insts.count;
  IndexVec bypassed = {0}; /* Each call, and then its argument. */
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (!ir_is_call(inst->op)) continue;
    IrIntrinsic intrinsic = inst->call->intrinsic;
    if (intrinsic == IR_INTRINSIC_FAKE_USE) {
      const IrValue *arguments = ir_arguments(inst);
      for (uint32_t i = 0, end = inst->call->argument_count; i < end; i++) keep_alive(function, value, arguments[i]);
    } else if (inst->type->has_references && gc_is_masked_load(intrinsic)) {
      separate_other_lanes(function, value);
    } else if (inst->type->has_references && !intrinsic) {
      IrValue argument = find_returned_argument(function, value);
      if (!argument) continue;
      VEC_PUSH(scratch, &bypassed, value);
      VEC_PUSH(scratch, &bypassed, argument);
    }
  }
  if (!bypassed.count) return;
  IrValue *replacements = ARENA_ZEROED(scratch, IrValue, function->insts.count);
  /* Only in unreachable code can a value be its own operand. */
  for (const IrValue *pair = bypassed.items; pair != bypassed.items + bypassed.count; pair += 2)
    if (ir_resolve(replacements, pair[1]) != pair[0]) replacements[pair[0]] = pair[1];
  ir_replace_values(function, replacements, function->insts.count);
}
