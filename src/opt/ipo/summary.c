/* Infers what a function promises its callers, from what its instructions and its own calls do. */
#include "ir/edges.h"
#include "opt/ipo/program.h"

typedef struct Inference {
  const IrFunction *body;
  Aliases aliases;
  uint32_t effects; /* But IR_READS and IR_WRITES only of what is not reached through an argument. */
  IrArgumentSet read, written, compared;
  bool has_state, passes_pointers_to_itself;
} Inference;

static void note_access(Inference *f, IrValue pointer, uint32_t effects) {
  if (ir_type_of(f->body, pointer)->kind != IR_TYPE_POINTER) {
    f->effects |= effects;
    return;
  }
  if (ir_inst(f->body, pointer = alias_strip_offsets(f->body, pointer))->op == IR_LOAD) {
    f->effects |= effects;
    return;
  }
  Location location = alias_locate(&f->aliases, pointer, LOCATION_ANYWHERE);
  IrOp op = ir_inst(f->body, location.object)->op;
  if (op == IR_ALLOCA || (location.global && location.global->is_constant)) return;
  if (op != IR_ARGUMENT) {
    f->effects |= effects;
    f->aliases.captures_all |= alias_is_midway(&f->aliases, location.object);
    return;
  }
  if (effects & IR_READS) f->read |= ir_argument_bit(location.object - 1);
  if (effects & IR_WRITES) f->written |= ir_argument_bit(location.object - 1);
}

static bool may_hold_pointer(const IrType *type) {
  return ir_is_aggregate(type) || ir_scalar_type(type)->kind == IR_TYPE_POINTER;
}

static bool catches_all(const IrFunction *body, IrBlockId pad) {
  const IrInst *inst = ir_inst(body, ir_inst(body, ir_block_start(body, pad))->previous);
  for (uint32_t i = 0; inst->op == IR_LANDINGPAD && i < inst->operand_count; i++) {
    const IrConstant *clause = ir_as_constant(body, inst->operands[i]);
    if (clause->type->kind == IR_TYPE_POINTER && ir_constant_is_zero(clause)) return true;
  }
  return false;
}

static void note_call(Inference *f, const IrInst *inst) {
  const IrCall *call = inst->call;
  if (ir_is_annotation(inst)) return;
  if (ir_direct_callee(f->body, inst) == f->body->global && !ir_is_fixed_call(inst) && !call->has_deopt) {
    f->effects |= IR_DIVERGES;
    for (uint32_t i = 0; i < call->argument_count; i++)
      f->passes_pointers_to_itself |= may_hold_pointer(ir_type_of(f->body, ir_arguments(inst)[i]));
    return;
  }
  uint32_t effects = ~(uint32_t)call->promises.lacks & ir_intrinsic_properties[call->intrinsic] & IR_ANY_EFFECT;
  if (inst->op == IR_INVOKE && catches_all(f->body, ir_block(f->body, inst->block)->successors[1]))
    effects &= ~IR_UNWINDS;
  f->effects |= effects;
  f->has_state |= !(call->promises.marks & IR_IS_STATELESS) ||
                  (call->intrinsic && !(ir_intrinsic_properties[call->intrinsic] & ~IR_IS_OF_FRAME));
  for (uint32_t i = 0; i < call->argument_count; i++) {
    IrArgumentSet bit = ir_argument_bit(i);
    uint32_t access = (call->promises.unread & bit ? 0 : IR_READS) | (call->promises.unwritten & bit ? 0 : IR_WRITES);
    if ((access &= ir_intrinsic_properties[call->intrinsic]) &&
        may_hold_pointer(ir_type_of(f->body, ir_arguments(inst)[i])))
      note_access(f, ir_arguments(inst)[i], access);
  }
}

/* A caller may not pass a copy for its original if the addresses are compared with others. */
static void note_comparison(Inference *f, const IrInst *inst) {
  IrValue objects[2];
  for (uint32_t i = 0; i < 2; i++) {
    const IrConstant *constant = ir_as_constant(f->body, inst->operands[i]);
    if (constant && ir_constant_is_zero(constant)) return;
    objects[i] = alias_locate(&f->aliases, inst->operands[i], 0).object;
  }
  for (uint32_t i = 0; i < 2 && objects[0] != objects[1]; i++) {
    IrOp op = ir_inst(f->body, objects[i])->op;
    if (op == IR_ARGUMENT) f->compared |= ir_argument_bit(objects[i] - 1);
    if (alias_is_midway(&f->aliases, objects[i])) f->compared = IR_ALL_ARGUMENTS;
  }
}

static void note_instruction(Inference *f, const IrInst *inst) {
  uint32_t effects = ir_effects(inst);
  f->has_state |= ir_is_reference_cast(f->body, inst);
  if (ir_is_call(inst->op)) {
    note_call(f, inst);
  } else if (inst->op == IR_ICMP && ir_type_of(f->body, inst->operands[0])->kind == IR_TYPE_POINTER) {
    note_comparison(f, inst);
  } else if (inst->op == IR_RESUME) {
    f->effects |= IR_UNWINDS;
  } else if (effects & (IR_READS | IR_WRITES)) {
    bool is_plain = (inst->op == IR_LOAD || inst->op == IR_STORE) && !(inst->flags & IR_VOLATILE) &&
                    (!inst->ordering || inst->ordering == IR_UNORDERED);
    if (inst->operand_count)
      note_access(f, inst->operands[0], is_plain ? effects & (IR_READS | IR_WRITES) : IR_READS | IR_WRITES);
    if (!is_plain) f->effects |= IR_READS | IR_WRITES | IR_PINNED | (effects & IR_DIVERGES);
  }
}

/* Returns whether it has a cycle. The blocks are in reverse postorder. */
static bool note_exits(const IrFunction *body, Version *version, Arena *scratch) {
  bool has_cycle = false, returns = version->has_guards;
  for (IrBlockId id = 0; id < body->blocks.count; id++) {
    const IrBlock *block = ir_block(body, id);
    const IrInst *last = ir_inst(body, block->last);
    for (uint32_t i = 0; i < block->successor_count; i++) has_cycle |= block->successors[i] <= id;
    if (last->op != IR_RET) continue;
    const IrConstant *result = last->operand_count ? ir_as_constant(body, last->operands[0]) : NULL;
    if (result && (result->kind == IR_CONSTANT_ADDRESS ? result->global->tls_model != IR_TLS_NONE
                                                       : result->kind != IR_CONSTANT_BITS))
      result = NULL;
    version->result =
        !returns || (result && version->result && ir_constant_equal(scratch, result, version->result)) ? result : NULL;
    returns = true;
  }
  if (!returns) version->promises.marks |= IR_NEVER_RETURNS;
  return has_cycle || !returns;
}

/* A caller's loop counts on a call to poll, unless it is told otherwise. Only the callers here can be told. */
static bool needs_poll(const Optimizer *optimizer, const IrFunction *body) {
  VEC_FOR_EACH (inst, &body->insts)
    if (ir_is_call(inst->op) && !inst->call->intrinsic) return true;
  return !optimizer->options->place_safepoints || !program_knows_callers(optimizer->program, body->global);
}

void summarize_effects(Optimizer *optimizer, Version *version) {
  const IrFunction *body = &version->packed->body;
  const IrSignature *signature = &body->global->signature;
  if (ir_has(signature->function, IR_NAKED) || ir_has(signature->function, IR_RETURNS_TWICE) ||
      (version->promises.role && version->promises.role != IR_ROLE_GC_BARRIER))
    return;
  Inference f = {.body = body, .aliases = opt_aliases(optimizer), .effects = IR_TRAPS};
  f.aliases.function = body;
  VEC_FOR_EACH (inst, &body->insts) note_instruction(&f, inst);
  if (note_exits(body, version, optimizer->scratch)) f.effects |= IR_DIVERGES;
  if (f.passes_pointers_to_itself) f.effects |= (f.read ? IR_READS : 0) | (f.written ? IR_WRITES : 0);
  bool only_reads = !f.written && !(f.effects & (IR_WRITES | IR_PINNED));
  if (only_reads && opt_must_progress(optimizer) && !(version->promises.marks & IR_NEVER_RETURNS))
    f.effects &= ~IR_DIVERGES;
  if (optimizer->is_polled && needs_poll(optimizer, body)) f.effects |= IR_READS | IR_WRITES | IR_PINNED | IR_COLLECTS;
  /* What is volatile may be a poll, so such a function's calls are safepoints. */
  if (f.effects & IR_PINNED || (opt_awaits_polls(optimizer) && f.effects & IR_DIVERGES)) f.effects |= IR_COLLECTS;

  /* What is reached through an argument that was captured may have been counted as anything else. */
  IrArgumentSet captured =
      signature->type->is_variadic ? (IrArgumentSet)-ir_argument_bit((uint32_t)signature->type->count) : 0;
  for (uint32_t i = 0; i < signature->type->count; i++) {
    const IrType *type = signature->type->members[i];
    if (may_hold_pointer(type) && (type->kind != IR_TYPE_POINTER || alias_is_captured(&f.aliases, i + 1)))
      captured |= ir_argument_bit(i);
    if (ir_has(ir_parameter_attributes(signature, i), IR_BYVAL)) f.read |= ir_argument_bit(i); /* By the call. */
  }
  IrArgumentSet reached = f.passes_pointers_to_itself ? IR_ALL_ARGUMENTS : captured;
  if (f.passes_pointers_to_itself && f.compared) f.compared = IR_ALL_ARGUMENTS;
  ir_add_promises(&version->promises, (IrPromises){.unread = ~(f.read | (f.effects & IR_READS ? reached : 0)),
                                                   .unwritten = ~(f.written | (f.effects & IR_WRITES ? reached : 0)),
                                                   .uncaptured = ~(captured | f.compared),
                                                   .lacks = IR_ANY_EFFECT & ~f.effects,
                                                   .marks = f.has_state ? 0 : IR_IS_STATELESS});
}
