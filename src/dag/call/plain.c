/* Plain calls: each argument, and the result, is one scalar in one register. Nearly all calls are, and have one of a
 * few signatures. So the convention is asked once where those of a signature go, and its answer is kept. */
#include "dag/call/call.h"

/* A signature has four bits for the result and for each argument, which say all that a convention may ask of a
 * scalar: its machine type or one of these. 0 is for what is not plain. Below those comes the convention's number. */
enum { KIND_TRUTH = TYPE_F64 + 1, KIND_EXTENDED = 8, KIND_BITS = 4 };
enum { KIND_NO_RESULT = KIND_EXTENDED, KIND_RESULT_ADDRESS = KIND_EXTENDED };

static inline unsigned kind_of(const Dag *dag, const IrType *type, const IrAttributes *own,
                               const IrAttributes *declared) {
  const uint64_t unusual = BIT(IR_BYVAL) | BIT(IR_INREG) | BIT(IR_NEST) | BIT(IR_RETURNED) | BIT(IR_SWIFTSELF) |
                           BIT(IR_SWIFTERROR) | BIT(IR_SWIFTASYNC);
  own = attributes_or_none(own);
  declared = attributes_or_none(declared);
  uint64_t flags = own->flags | declared->flags;
  unsigned kind = value_exact_type(dag, type);
  if (UNLIKELY((flags & unusual) | own->stack_alignment | declared->stack_alignment)) return 0;
  if (UNLIKELY(flags & BIT(IR_SRET))) return kind == dag->target->pointer_type ? KIND_RESULT_ADDRESS : 0;
  if (UNLIKELY(!type_fits_word(kind))) {
    if (!ir_is_truth(type)) return 0;
    kind = KIND_TRUTH;
  }
  return kind | (flags & (BIT(IR_ZEROEXT) | BIT(IR_SIGNEXT)) ? KIND_EXTENDED : 0);
}

/* Returns 0 if the call cannot be plain. */
static uint64_t signature_of(const Dag *dag, const IrInst *inst, const IrSignature *declared) {
  const IrSignature *own = &inst->call->signature;
  uint32_t count = inst->call->argument_count;
  if (count > PLAIN_ARGUMENTS || own->type->is_variadic || own->convention >= ABI_CONVENTION_LIMIT ||
      inst->call->patch_bytes)
    return 0;
  const IrType *result = own->type->element;
  uint64_t kinds = result->is_sized ? kind_of(dag, result, own->result, declared->result) : KIND_NO_RESULT;
  for (uint32_t i = 0; i < count && kinds; i++) {
    unsigned kind =
        kind_of(dag, own->type->members[i], ir_parameter_attributes(own, i), ir_parameter_attributes(declared, i));
    kinds = kind ? kinds << KIND_BITS | kind : 0;
  }
  return kinds ? kinds * ABI_CONVENTION_LIMIT + own->convention : 0;
}

static const IrAttributes *argument_attributes(Dag *dag, const IrInst *inst, const IrSignature *declared,
                                               uint32_t index) {
  return call_merge_attributes(dag, ir_parameter_attributes(&inst->call->signature, index),
                               ir_parameter_attributes(declared, index));
}

/* Whether each of so many values is one part, which is one piece, in an ordinary register. */
static bool is_in_whole_registers(const Passing *passing, uint32_t count) {
  if (passing->parts.count != count || passing->layout.pieces.count != count) return false;
  for (uint32_t i = 0; i < count; i++) {
    const AbiPiece *piece = &passing->layout.pieces.items[i];
    if (piece->part != i || piece->type != passing->parts.items[i].type || piece->reg >= REGISTER_LIMIT ||
        piece->in_upper_half || piece->is_by_address)
      return false;
  }
  return true;
}

/* Takes the steps of any call as far as they make no nodes. */
static OUT_OF_LINE PlainLayout ask_convention(Dag *dag, const IrInst *inst, const IrSignature *declared) {
  IrSignature signature = inst->call->signature;
  signature.result = call_merge_attributes(dag, signature.result, declared->result);
  const IrType *type = signature.type;
  uint32_t count = inst->call->argument_count;
  Call call;
  call_start(dag, &call, &signature, type->element, count);
  for (uint32_t i = 0; i < count; i++)
    abi_describe(dag, &call.arguments, type->members[i], argument_attributes(dag, inst, declared, i), false);
  call_place_arguments(dag, &call);
  if (call.convention.callee_pops || !is_in_whole_registers(&call.arguments, count) ||
      !is_in_whole_registers(&call.results, type->element->is_sized))
    return (PlainLayout){0};
  PlainLayout layout = {.is_plain = true,
                        .clobbers = call.node->clobbers,
                        .extends_result = call.results.extends,
                        .stack_bytes = call.arguments.layout.stack_bytes};
  for (uint32_t i = 0; i < count; i++) layout.arguments[i] = call.arguments.layout.pieces.items[i].reg;
  VEC_FOR_EACH (piece, &call.results.layout.pieces) {
    layout.result = piece->reg;
    layout.result_type = piece->type;
  }
  return layout;
}

static const PlainLayout *find_layout(Dag *dag, const IrInst *inst, const IrSignature *declared) {
  uint64_t signature = signature_of(dag, inst, declared);
  if (!signature) return NULL;
  PlainLayout *layout = &dag->target->plain_layouts[(signature * 0x9e3779b97f4a7c15u >> 32) * PLAIN_LAYOUTS >> 32];
  if (UNLIKELY(layout->signature != signature)) {
    *layout = ask_convention(dag, inst, declared);
    layout->signature = signature;
  }
  return layout->is_plain ? layout : NULL;
}

static OUT_OF_LINE DagValue widen_argument(Dag *dag, const IrInst *inst, const IrSignature *declared, uint32_t index,
                                           DagValue narrow) {
  DagValue wide;
  Passing passing = {.values = {&wide, 0, 1}, .extends = true};
  abi_split(dag, &passing, (Value){inst->call->signature.type->members[index], &narrow, 1},
            argument_attributes(dag, inst, declared, index));
  return wide;
}

static OUT_OF_LINE DagValue narrow_result(Dag *dag, const IrInst *inst, const IrSignature *declared, bool extends,
                                          DagValue wide) {
  uint32_t next = 0;
  Passing passing = {.values = {&wide, 1, 1}, .extends = extends};
  return abi_join(dag, &passing, &next, inst->type,
                  call_merge_attributes(dag, inst->call->signature.result, declared->result));
}

bool call_build_plain(Dag *dag, IrValue name, const IrSignature *declared) {
  const IrInst *inst = ir_inst(dag->source, name);
  if (!declared) declared = &inst->call->signature;
  const PlainLayout *layout = call_may_be_tail(dag, name) ? NULL : find_layout(dag, inst, declared);
  if (!layout) return false;

  uint32_t count = inst->call->argument_count;
  DagCall *node = abi_new_call(dag);
  node->clobbers = layout->clobbers;
  dag->frame.outgoing_bytes = MAX(dag->frame.outgoing_bytes, layout->stack_bytes);
  VEC_START(dag->arena, &node->operands, count + 1);
  CallOperand *operands = node->operands.items;
  node->callee = call_find_callee(dag, inst->operands[0], &operands->value);
  node->is_indirect = !node->callee;
  operands->place = IN_ANY_REGISTER;
  operands += node->is_indirect;
  node->operands.count = node->is_indirect + count;
  for (uint32_t i = 0; i < count; i++) {
    DagValue value = dag_scalar(dag, ir_arguments(inst)[i]);
    operands[i].value =
        UNLIKELY(type_is_narrow(dag_type(dag, value))) ? widen_argument(dag, inst, declared, i, value) : value;
    operands[i].place = layout->arguments[i];
  }
  if (inst->call->safepoint != IR_NO_SAFEPOINT) dag_record_safepoint(dag, node, inst);

  Arrival result = {layout->result, layout->result_type};
  DagValue value = call_append(dag, node, name, (ArrivalVec){&result, result.type != TYPE_VOID, 1}, false);
  if (dag->builder->use_counts[name] && result.type != TYPE_VOID) {
    if (UNLIKELY(inst->type->bits < 32)) value = narrow_result(dag, inst, declared, layout->extends_result, value);
    dag->builder->values[name] = dag_classify(dag, name, value);
  }
  if (inst->op == IR_INVOKE) dag_go_to(dag, ir_block(dag->source, inst->block)->successors[0]);
  return true;
}
