/* What stack map records name: deopt state, roots, and the live values of stackmaps and patchpoints. */
#include "dag/call/call.h"

#define UNDEF_PATTERN 0xFEFEFEFEu

typedef enum StackmapArgument { STACKMAP_ID, STACKMAP_BYTES, STACKMAP_FIRST_VALUE } StackmapArgument;
enum { PATCHPOINT_FIRST_ARGUMENT = 4 };

static Recorded record_constant(int64_t value) {
  return (Recorded){.kind = RECORDED_CONSTANT, .size = 8, .value = value};
}

static Recorded record_operand(Dag *dag, DagCall *call, DagValue value, uint32_t size, Register place) {
  VEC_PUSH(dag->arena, &call->operands, (CallOperand){value, place});
  return (Recorded){.kind = RECORDED_OPERAND, .size = size, .index = call->operands.count - 1};
}

static void add_memory_pairs(Dag *dag, Site *site, SlotId slot, const IrType *type, uint64_t offset) {
  if (!type->has_references) return;
  if (type->kind != IR_TYPE_POINTER) {
    for (uint64_t i = 0; i < type->count; i++)
      add_memory_pairs(dag, site, slot, ir_member_type(type, i), offset + ir_member_offset(type, i));
    return;
  }
  Recorded root = {RECORDED_MEMORY, (uint32_t)type->size, slot, (int64_t)offset};
  VEC_PUSH(dag->arena, &site->pairs, root);
  VEC_PUSH(dag->arena, &site->pairs, root);
}

static Recorded record_in_memory(Dag *dag, Site *site, Value value) {
  uint64_t size = ir_store_size(value.type);
  if (size > UINT16_MAX) dag_reject(dag, "a stack map cannot describe a value of more than %d bytes", UINT16_MAX);
  DagValue address = value_temporary(dag, value.type);
  SlotId slot = dag_node(dag, address)->a;
  value_store(dag, address, value, 1, 0);
  if (site->kind == SITE_STATEPOINT) add_memory_pairs(dag, site, slot, value.type, 0);
  return (Recorded){RECORDED_MEMORY, (uint32_t)size, slot, 0};
}

static Recorded record_value(Dag *dag, DagCall *call, IrValue name, Register place) {
  const IrConstant *constant = ir_as_constant(dag->source, name);
  const IrType *type = ir_type_of(dag->source, name);
  if (!type->is_sized) dag_reject(dag, "a stack map cannot describe a value that has no size");
  bool is_scalar = type->kind != IR_TYPE_VECTOR && !ir_is_aggregate(type);
  if (constant && is_scalar && type->bits <= 64 && place != IN_ANY_REGISTER) {
    if (constant->kind == IR_CONSTANT_UNDEF && !type->has_references) return record_constant(UNDEF_PATTERN);
    if (constant->kind == IR_CONSTANT_BITS)
      return record_constant(ir_is_float(type) ? (int64_t)constant->word : sign_extend(constant->word, type->bits));
  }
  Value value = dag_value(dag, name);
  if (type->kind == IR_TYPE_VECTOR && type->count == 1) value = value_lane(dag, value, 0);
  bool is_plain = is_scalar || value.type != type || (value_is_packed(dag, type) && !ir_is_truth(type->element));
  if (value.count != 1 || !is_plain || (!is_scalar && type->has_references) || type->kind == IR_TYPE_X86_FP80)
    return record_in_memory(dag, call->site, dag_value(dag, name));

  DagValue part = value.parts[0];
  const DagNode *node = dag_node(dag, part);
  uint32_t size = type_is_vector(node->type) ? (uint32_t)ir_store_size(type) : type_size(node->type);
  if (node->op == DAG_SLOT && place != IN_ANY_REGISTER)
    return (Recorded){RECORDED_ADDRESS, size, node->a, (int32_t)node->b};
  if (node->op == DAG_CONSTANT && type->has_references && place != IN_ANY_REGISTER)
    return record_constant(dag_integer(node));
  if (value.type->kind == IR_TYPE_INTEGER)
    part = value_resize(dag, value, value_integer_type(dag, 8 * size), DAG_ZERO_EXTEND).parts[0];
  bool is_root = call->site->kind == SITE_STATEPOINT && dag_is_reference(dag, part);
  return record_operand(dag, call, part, size, is_root ? ANYWHERE_THROUGHOUT : place);
}

static void record_values(Dag *dag, DagCall *call, const IrValue *names, uint32_t count, Register place) {
  for (uint32_t i = 0; i < count; i++) {
    Recorded recorded = record_value(dag, call, names[i], place);
    VEC_PUSH(dag->arena, &call->site->values, recorded);
  }
}

/* A value that is in several pairs is one operand. Until bases are recorded, their field remembers which. */
static Recorded record_root(Dag *dag, DagCall *call, DagValue value) {
  int64_t constant;
  if (dag_match_constant(dag, value, &constant)) return record_constant(constant);
  uint32_t size = type_size(dag_type(dag, value)), *index = &dag->info[value].base;
  if (*index < call->operands.count && call->operands.items[*index].value == value &&
      call->operands.items[*index].place == ANYWHERE_THROUGHOUT)
    return (Recorded){.kind = RECORDED_OPERAND, .size = size, .index = *index};
  *index = call->operands.count;
  return record_operand(dag, call, value, size, ANYWHERE_THROUGHOUT);
}

void dag_record_safepoint(Dag *dag, DagCall *call, const IrInst *inst) {
  const IrCall *info = inst->call;
  Site *site = call->site = ARENA_NEW(dag->arena, Site);
  *site = (Site){.kind = SITE_STATEPOINT,
                 .implies_roots = info->safepoint == IR_IMPLIED_SAFEPOINT,
                 .convention = info->signature.convention,
                 .flags = info->statepoint_flags,
                 .patch_bytes = info->patch_bytes,
                 .id = info->statepoint_id};
  VEC_RESERVE(dag->arena, &call->operands, info->deopt_count + info->pair_count);
  VEC_RESERVE(dag->arena, &site->pairs, 2 * info->pair_count);
  record_values(dag, call, ir_deopt_operands(inst), info->deopt_count,
                site->flags & IR_STATEPOINT_LIVE_IN ? ANYWHERE : ANYWHERE_THROUGHOUT);

  const IrValue *live = ir_live_operands(inst);
  for (uint32_t i = 0; i < 2 * info->pair_count; i++) {
    Recorded root = record_root(dag, call, dag_scalar(dag, live[i]));
    VEC_PUSH(dag->arena, &site->pairs, root);
  }
  VEC_FOR_EACH (operand, &call->operands) dag->info[operand->value].base = 0;
  for (uint32_t i = 2 * info->pair_count; i < info->live_count; i++) {
    Recorded address = record_value(dag, call, live[i], ANYWHERE_THROUGHOUT);
    VEC_PUSH(dag->arena, &site->allocas, address);
  }
}

static void start_site(Dag *dag, DagCall *call, const IrInst *inst, SiteKind kind) {
  const IrValue *arguments = ir_arguments(inst);
  call->site = ARENA_NEW(dag->arena, Site);
  *call->site = (Site){.kind = kind,
                       .convention = inst->call->signature.convention,
                       .id = ir_as_constant(dag->source, arguments[STACKMAP_ID])->word,
                       .patch_bytes = (uint32_t)ir_as_constant(dag->source, arguments[STACKMAP_BYTES])->word};
}

void dag_record_patchpoint(Dag *dag, DagCall *call, const IrInst *inst, uint32_t first_live) {
  start_site(dag, call, inst, SITE_PATCHPOINT);
  if (call->site->convention == IR_CC_ANYREG) {
    if (inst->type->is_sized)
      VEC_PUSH(dag->arena, &call->site->values,
               (Recorded){.kind = RECORDED_RESULT, .size = (uint32_t)ir_store_size(inst->type)});
    record_values(dag, call, ir_arguments(inst) + PATCHPOINT_FIRST_ARGUMENT, first_live - PATCHPOINT_FIRST_ARGUMENT,
                  IN_ANY_REGISTER);
  }
  record_values(dag, call, ir_arguments(inst) + first_live, inst->call->argument_count - first_live, ANYWHERE);
  if (inst->call->safepoint == IR_NO_SAFEPOINT) return;
  const Site *own = call->site;
  dag_record_safepoint(dag, call, inst);
  call->site->patch_point = own;
}

void dag_build_stackmap(Dag *dag, const IrInst *inst) {
  DagCall *call = abi_new_call(dag);
  start_site(dag, call, inst, SITE_STACKMAP);
  record_values(dag, call, ir_arguments(inst) + STACKMAP_FIRST_VALUE, inst->call->argument_count - STACKMAP_FIRST_VALUE,
                ANYWHERE);
  abi_append_call(dag, DAG_CALL, call, (ArrivalVec){0});
}
