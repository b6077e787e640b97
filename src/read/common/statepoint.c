/* The three dialects of explicit statepoints. All begin
 *
 *   (id, patch bytes, callee, argument count, flags, arguments...
 *
 * and go on with two counted lists, of transition and of deopt operands. Up to LLVM 11 the live references follow
 * those, and a gc.relocate counts from `id`. Since then both lists are empty, the three groups are operand bundles,
 * and a gc.relocate counts within "gc-live". Until LLVM 15 the callee's type was in its pointer; the readers supply
 * that as an elementtype. Until December 2015 the token was an i32, which a landing pad held as its second member. */
#include "ir/print/print.h"
#include "read/common/upgrade.h"

enum { ID, PATCH_BYTES, CALLEE = STATEPOINT_CALLEE, ARGUMENT_COUNT, FLAGS, FIRST_ARGUMENT };

typedef struct Statepoints {
  Body *body;
  IrFunction *function;
  uint32_t *first_live; /* By statepoint or landing pad: the index by which a gc.relocate names its first root. */
} Statepoints;

static const uint32_t AMBIGUOUS = UINT32_MAX;

void upgrade_typed_callee(Body *body, IrCall *call, const IrType *pointee) {
  if (!pointee || ir_has(ir_parameter_attributes(&call->signature, CALLEE), IR_ELEMENTTYPE)) return;
  uint32_t count = body->operands.count - 1;
  const IrAttributes **parameters = ARENA_ARRAY(body->reader.arena, const IrAttributes *, count);
  for (uint32_t i = 0; i < count; i++) parameters[i] = ir_parameter_attributes(&call->signature, i);
  parameters[CALLEE] =
      reader_keep_attributes(&body->reader, &(IrAttributes){.flags = BIT(IR_ELEMENTTYPE), .type = pointee});
  call->signature.parameters = parameters;
}

static uint64_t constant_argument(Body *body, const IrInst *inst, uint32_t index, const char *intrinsic,
                                  const char *role) {
  if (index >= inst->call->argument_count)
    reader_reject(&body->reader, "%s has too few arguments: %s is missing", intrinsic, role);
  const IrConstant *constant = ir_as_constant(body->function, ir_arguments(inst)[index]);
  if (!constant || constant->kind != IR_CONSTANT_BITS || constant->type->kind != IR_TYPE_INTEGER ||
      constant->type->bits > 64)
    reader_reject(&body->reader, "%s: %s must be a constant integer", intrinsic, role);
  return constant->word;
}

typedef struct Group {
  const IrValue *values;
  uint32_t count;
} Group;

/* The list whose length is argument `length_index` and which starts at `*next`. Moves `*next` past it. */
static Group take_list(Body *body, const IrInst *inst, uint32_t length_index, uint32_t *next, const char *role) {
  uint64_t count = constant_argument(body, inst, length_index, "gc.statepoint", role);
  if (count > inst->call->argument_count - *next)
    reader_reject(&body->reader, "gc.statepoint has fewer arguments than %s says", role);
  Group group = {ir_arguments(inst) + *next, (uint32_t)count};
  *next += group.count;
  return group;
}

static Group either(Body *body, Group in_line, const IrValue *bundle, uint32_t count, const char *tag) {
  if (in_line.count && count)
    reader_reject(&body->reader, "gc.statepoint has both a \"%s\" bundle and such operands among its arguments", tag);
  return in_line.count ? in_line : (Group){bundle, count};
}

static const IrType *wrapped_type(Body *body, const IrCall *call) {
  const IrAttributes *attributes = ir_parameter_attributes(&call->signature, CALLEE);
  if (!ir_has(attributes, IR_ELEMENTTYPE))
    reader_reject(&body->reader, "gc.statepoint's callee has no elementtype attribute\n"
                                 "with opaque pointers, write the callee as in 'ptr elementtype(i32 (ptr)) @callee'");
  if (attributes->type->kind != IR_TYPE_FUNCTION)
    reader_reject(&body->reader, "the elementtype of gc.statepoint's callee must be a function type, not '%s'",
                  ir_type_name(body->reader.arena, attributes->type));
  return attributes->type;
}

static void unwrap_statepoint(Statepoints *pass, IrValue value) {
  Body *body = pass->body;
  IrInst *inst = ir_inst(pass->function, value);
  IrCall *call = inst->call;
  if (inst->op == IR_CALLBR || (inst->type != body->reader.types.token && inst->type != body->reader.types.i32))
    reader_reject(&body->reader, "gc.statepoint must be a call or an invoke that returns a token");
  call->statepoint_id = constant_argument(body, inst, ID, "gc.statepoint", "the ID");
  uint64_t patch_bytes = constant_argument(body, inst, PATCH_BYTES, "gc.statepoint", "the number of patch bytes");
  if (patch_bytes > INT32_MAX) reader_reject(&body->reader, "gc.statepoint's number of patch bytes is negative");
  uint64_t flags = constant_argument(body, inst, FLAGS, "gc.statepoint", "the flags argument");
  if (flags & ~(uint64_t)(IR_STATEPOINT_TRANSITION | IR_STATEPOINT_LIVE_IN))
    reader_reject(&body->reader, "gc.statepoint has unknown flags");
  const IrType *type = wrapped_type(body, call);

  uint32_t next = FIRST_ARGUMENT;
  Group arguments = take_list(body, inst, ARGUMENT_COUNT, &next, "the number of call arguments");
  uint32_t length_index = next++;
  Group transition = take_list(body, inst, length_index, &next, "the number of transition arguments");
  length_index = next++;
  Group deopt = take_list(body, inst, length_index, &next, "the number of deoptimization arguments");
  Group live = {ir_arguments(inst) + next, call->argument_count - next};
  pass->first_live[value] = live.count ? next : 0;
  if (body->names && (transition.count || deopt.count || live.count))
    body->names->calls.count = 0; /* An old dialect. */
  Group groups[] = {
      {ir_arguments(inst) + CALLEE, 1},
      arguments,
      {ir_other_operands(inst), call->other_count},
      either(body, transition, ir_transition_operands(inst), call->transition_count, "gc-transition"),
      either(body, deopt, ir_deopt_operands(inst), call->deopt_count, "deopt"),
      either(body, live, ir_live_operands(inst), call->live_count, "gc-live"),
  };
  IrValue *operands = ARENA_ARRAY(body->reader.arena, IrValue, inst->operand_count);
  inst->operand_count = 0;
  for (size_t i = 0; i < COUNT_OF(groups); i++)
    for (uint32_t j = 0; j < groups[i].count; j++) operands[inst->operand_count++] = groups[i].values[j];
  inst->operands = operands;
  inst->type = body->reader.types.token;

  call->signature.type = type;
  call->signature.parameters += FIRST_ARGUMENT;
  const IrGlobal *callee = ir_direct_callee(pass->function, inst);
  call->intrinsic = callee ? callee->intrinsic : IR_NO_INTRINSIC;
  call->safepoint = IR_STATEPOINT;
  call->patch_bytes = (uint32_t)patch_bytes;
  call->statepoint_flags = (uint32_t)flags;
  call->argument_count = arguments.count;
  call->transition_count = groups[3].count;
  call->deopt_count = groups[4].count;
  call->live_count = groups[5].count;
  call->has_transition |= transition.count > 0;
  call->has_deopt |= deopt.count > 0;
}

/* Passes an invoke's way of counting on to its landing pad. `seen` marks the blocks that an invoke has reached. */
static void inform_pad(Statepoints *pass, IrValue invoke, bool *seen) {
  const IrFunction *function = pass->function;
  IrBlockId block = ir_block(function, ir_inst(function, invoke)->block)->successors[1];
  uint32_t *first_live = &pass->first_live[ir_block(function, block)->first];
  *first_live = seen[block] && *first_live != pass->first_live[invoke] ? AMBIGUOUS : pass->first_live[invoke];
  seen[block] = true;
}

static IrValue token_of(Statepoints *pass, const IrInst *inst, uint32_t argument_count, const char *intrinsic) {
  if (inst->op != IR_CALL || inst->call->argument_count != argument_count)
    reader_reject(&pass->body->reader, "%s must be a call with %u argument%s", intrinsic, argument_count,
                  argument_count == 1 ? "" : "s");
  IrValue token = ir_arguments(inst)[0];
  const IrInst *source = ir_inst(pass->function, token);
  bool is_in_pad = source->op == IR_EXTRACTVALUE && ir_inst(pass->function, source->operands[0])->op == IR_LANDINGPAD;
  return is_in_pad ? source->operands[0] : token;
}

static void become_projection(Statepoints *pass, IrValue value, IrOp op, IrValue token) {
  IrInst *inst = ir_inst(pass->function, value);
  const IrConstant *missing = ir_as_constant(pass->function, token);
  if (missing && missing->kind == IR_CONSTANT_UNDEF && inst->type->is_sized) {
    /* LLVM's optimizer leaves these behind when it removes a statepoint that cannot be reached. */
    const IrType *type = inst->type;
    op = IR_FREEZE;
    token = body_constant(pass->body, ir_constant_undef(pass->function->arena, type));
    inst = ir_inst(pass->function, value);
  }
  inst->op = (uint8_t)op;
  inst->operands[0] = token;
  inst->operand_count = 1;
}

static void unwrap_result(Statepoints *pass, IrValue value) {
  const IrInst *inst = ir_inst(pass->function, value);
  IrValue token = token_of(pass, inst, 1, "gc.result");
  const IrInst *statepoint = ir_inst(pass->function, token);
  if (ir_is_call(statepoint->op) && statepoint->call->safepoint && inst->call->signature.result)
    statepoint->call->signature.result = inst->call->signature.result;
  become_projection(pass, value, IR_GC_RESULT, token);
}

static void unwrap_relocate(Statepoints *pass, IrValue value) {
  Body *body = pass->body;
  IrInst *inst = ir_inst(pass->function, value);
  IrValue token = token_of(pass, inst, 3, "gc.relocate");
  uint64_t base = constant_argument(body, inst, 1, "gc.relocate", "the base's index");
  uint64_t derived = constant_argument(body, inst, 2, "gc.relocate", "the derived pointer's index");
  const IrInst *source = ir_inst(pass->function, token);
  uint32_t first =
      source->op == IR_CONSTANT
          ? 0
          : pass->first_live[source->op == IR_LANDINGPAD ? ir_block(pass->function, source->block)->first : token];
  if (first == AMBIGUOUS)
    reader_reject(&body->reader,
                  "gc.relocate's landing pad belongs to statepoints that number their operands differently");
  if (MIN(base, derived) < first || MAX(base, derived) > UINT32_MAX)
    reader_reject(&body->reader, "gc.relocate's index names none of the statepoint's live pointers");
  inst->relocate.base = (uint32_t)base - first;
  inst->relocate.derived = (uint32_t)derived - first;
  become_projection(pass, value, IR_GC_RELOCATE, token);
}

/* Keeps the calls for the printer, and returns false if their tokens are integers, as they once were. */
static bool remember_calls(Body *body) {
  Arena *arena = body->reader.arena;
  const IrInst **calls = body->names->calls.items = ARENA_ZEROED(arena, const IrInst *, body->function->insts.count);
  bool are_current = true;
  VEC_FOR_EACH (value, &body->gc_calls) {
    IrInst *copy = arena_copy(arena, ir_inst(body->function, *value), sizeof *copy);
    copy->operands = arena_copy(arena, copy->operands, copy->operand_count * sizeof *copy->operands);
    copy->call = arena_copy(arena, copy->call, sizeof *copy->call);
    calls[*value] = copy;
    const IrType *token = copy->type;
    if (copy->call->intrinsic != IR_INTRINSIC_GC_STATEPOINT && copy->call->argument_count)
      token = ir_type_of(body->function, ir_arguments(copy)[0]);
    are_current &= token->kind != IR_TYPE_INTEGER;
  }
  return are_current;
}

void upgrade_statepoints(Body *body) {
  IrFunction *function = body->function;
  if (body->reader.detail == IR_DETAIL_VERBATIM && remember_calls(body))
    body->names->calls.count = function->insts.count;
  Statepoints pass = {body, function, ARENA_ZEROED(function->arena, uint32_t, function->insts.count)};
  bool *seen = ARENA_ZEROED(function->arena, bool, function->blocks.count);
  IndexVec projections = {0};
  VEC_FOR_EACH (value, &body->gc_calls) {
    const IrInst *inst = ir_inst(function, *value);
    body->reader.position = inst->position;
    if (inst->call->intrinsic != IR_INTRINSIC_GC_STATEPOINT) {
      VEC_PUSH(function->arena, &projections, *value);
      continue;
    }
    unwrap_statepoint(&pass, *value);
    if (inst->op == IR_INVOKE) inform_pad(&pass, *value, seen);
  }
  VEC_FOR_EACH (value, &projections) {
    const IrInst *inst = ir_inst(function, *value);
    body->reader.position = inst->position;
    (inst->call->intrinsic == IR_INTRINSIC_GC_RESULT ? unwrap_result : unwrap_relocate)(&pass, *value);
  }
}
