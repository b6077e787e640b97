#include "ir/bundles.h"

IrBundleList ir_list_bundles(const IrInst *inst, bool is_as_read, Arena *arena) {
  static const IrBundleKind usual_order[] = {IR_BUNDLE_DEOPT, IR_BUNDLE_TRANSITION, IR_BUNDLE_LIVE};
  const IrCall *call = inst->call;
  struct {
    bool is_pending;
    const IrValue *operands;
    uint32_t count;
  } kinds[] = {
      [IR_BUNDLE_OTHER] = {.operands = ir_other_operands(inst)},
      [IR_BUNDLE_TRANSITION] = {call->has_transition || call->transition_count, ir_transition_operands(inst),
                                call->transition_count},
      [IR_BUNDLE_DEOPT] = {call->has_deopt || call->deopt_count, ir_deopt_operands(inst), call->deopt_count},
      [IR_BUNDLE_LIVE] = {call->live_count, ir_live_operands(inst), call->live_count},
  };
  IrBundleList list = {0};
  for (uint32_t i = 0; i < call->bundle_count; i++) {
    const IrBundle *listed = &call->bundles[i];
    if (listed->kind && !is_as_read) continue;
    uint32_t count = listed->kind ? kinds[listed->kind].count : listed->operand_count;
    VEC_PUSH(arena, &list, (IrBundleOperands){listed->tag, kinds[listed->kind].operands, count});
    kinds[listed->kind].operands += count;
    kinds[listed->kind].is_pending = false;
  }
  for (size_t i = 0; i < COUNT_OF(usual_order); i++) {
    IrBundleKind kind = usual_order[i];
    if (kinds[kind].is_pending)
      VEC_PUSH(arena, &list,
               (IrBundleOperands){string_of(ir_bundle_tags[kind]), kinds[kind].operands, kinds[kind].count});
  }
  return list;
}
