/* Intrinsics that the IR does not list, and that are found here by name: three that concern the frame, and the target's
 * own. */
#include "dag/intrinsic/named.h"

#include "dag/call/abi.h"

void named_require(Dag *dag, const NamedCall *call, bool is_right) {
  if (!is_right) dag_reject(dag, "%.*s has the wrong signature", STRING_ARGS(call->name));
}

static Value canonical_frame_address(Dag *dag, const NamedCall *call) {
  named_require(dag, call,
                call->count == 1 && call->type->kind == IR_TYPE_POINTER &&
                    call->arguments->type->kind == IR_TYPE_INTEGER);
  Value offset = value_resize(dag, call->arguments[0], call->type, DAG_SIGN_EXTEND);
  return value_binary(dag, DAG_ADD, value_single(dag, call->type, dag_slot(dag, INCOMING_SLOT, 0)), offset);
}

/* The prologue saves whatever a call clobbers. */
static Value save_all_registers(Dag *dag, const NamedCall *call) {
  static const IrInlineAsm nothing = {0};
  named_require(dag, call, !call->count && !call->type->is_sized);
  DagCall *clobberer = abi_new_call(dag);
  clobberer->assembly = &nothing;
  clobberer->clobbers = dag->frame.preserved;
  abi_append_call(dag, DAG_CALL, clobberer, (ArrivalVec){0});
  return (Value){0};
}

static Value async_context_address(Dag *dag, const NamedCall *call) {
  named_require(dag, call, !call->count && call->type->kind == IR_TYPE_POINTER);
  if (!dag->entry->context_address) dag->entry->context_address = value_temporary(dag, call->type);
  return value_single(dag, call->type, dag->entry->context_address);
}

static Value build_in_target(Dag *dag, const NamedCall *call) {
  Value result = {0};
  if (!dag->target->build_intrinsic(dag, call, &result))
    dag_reject(dag, "the intrinsic %.*s is not supported on this target", STRING_ARGS(call->name));
  return result;
}

Value dag_build_named_intrinsic(Dag *dag, const IrInst *inst) {
  NamedCall call = {.type = inst->type, .name = ir_direct_callee(dag->source, inst)->name};
  call.arguments = ARENA_ARRAY(dag->arena, Value, inst->call->argument_count);
  for (uint32_t i = 0; i < inst->call->argument_count; i++)
    if (ir_type_of(dag->source, ir_arguments(inst)[i])->is_sized)
      call.arguments[call.count++] = dag_value(dag, ir_arguments(inst)[i]);
  if (string_starts_with(call.name, STRING("llvm.eh.dwarf.cfa"))) return canonical_frame_address(dag, &call);
  if (string_equal(call.name, STRING("llvm.eh.unwind.init"))) return save_all_registers(dag, &call);
  if (string_equal(call.name, STRING(ASYNC_CONTEXT_INTRINSIC))) return async_context_address(dag, &call);
  return build_in_target(dag, &call);
}
