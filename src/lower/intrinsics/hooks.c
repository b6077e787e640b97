/* The calls that a profiler asks for on entry to a function and on each return from it. */
#include "lower/intrinsics/lowering.h"

/* GCC's hooks take the function and its return address. The kinds of mcount take the latter, or nothing. */
static void call_hook(Lowering self, IrValue anchor, String name) {
  IrFunction *function = self.function;
  const IrType *pointer = ir_pointer_type(function->module, function->arena->trap, 0);
  self.call = anchor;
  IrValue depth = ir_integer(function, ir_bits_type(function, 32), 0);
  IrValue arguments[2];
  arguments[0] = ir_add_constant(function, ir_constant_address(function->arena, pointer, function->global, 0));
  arguments[1] = lowering_intrinsic(&self, IR_INTRINSIC_RETURNADDRESS, pointer, &depth, 1);
  bool takes_function = string_starts_with(name, STRING("__cyg_profile_func_"));
  if (string_starts_with(name, STRING("\1"))) name = (String){name.bytes + 1, name.length - 1};
  if (!name.length) return;
  lowering_call(&self, arena_copy_string(function->arena, name).bytes, ir_void_type(function),
                arguments + !takes_function, 1 + takes_function);
}

/* Nothing may come between a return and a call that must be its last act. */
static IrValue last_act(const IrFunction *function, IrValue exit) {
  IrValue before = ir_inst(function, exit)->previous;
  if (ir_inst(function, before)->op == IR_BITCAST) before = ir_inst(function, before)->previous;
  const IrInst *inst = ir_inst(function, before);
  bool is_final =
      inst->op == IR_CALL && (inst->call->tail == IR_MUST_TAIL || inst->call->intrinsic == IR_INTRINSIC_DEOPTIMIZE);
  return is_final ? before : exit;
}

void lower_hooks(const Lowering *self) {
  IrFunction *function = self->function;
  const IrAttributes *attributes = function->global->signature.function;
  const String *entry = ir_string_attribute(attributes, "instrument-function-entry-inlined"),
               *exit = ir_string_attribute(attributes, "instrument-function-exit-inlined");
  if (ir_has(attributes, IR_NAKED)) return;
  if (entry && !string_starts_with(*entry, STRING("llvm."))) call_hook(*self, ir_block(function, 0)->first, *entry);
  for (IrBlockId block = 0; exit && block < function->blocks.count; block++) {
    IrValue last = ir_block(function, block)->last;
    if (ir_inst(function, last)->op == IR_RET) call_hook(*self, last_act(function, last), *exit);
  }
}
