/* What takes the target's own instructions: its intrinsics, named registers, segments and trampolines. */
#include "lower/intrinsics/lowering.h"

static bool lower_named_register(const Lowering *self, IrValue *result) {
  const IrInst *name = ir_inst(self->function, self->arguments[0]);
  if (!self->target->name_register || name->op != IR_METADATA || !name->text) return false;
  bool writes = self->intrinsic == IR_INTRINSIC_WRITE_REGISTER;
  Snippet snippet = self->target->name_register(self, *name->text, writes);
  if (snippet.text) *result = lowering_snippet(self, &snippet, self->type, self->arguments + 1, writes);
  return snippet.text;
}

bool lower_in_target(const Lowering *self, IrValue *result) {
  static const IrAttributes returns_twice = {.flags = BIT(IR_GC_LEAF) | BIT(IR_NOUNWIND) | BIT(IR_RETURNS_TWICE)};
  if (self->intrinsic == IR_INTRINSIC_READ_REGISTER || self->intrinsic == IR_INTRINSIC_READ_VOLATILE_REGISTER ||
      self->intrinsic == IR_INTRINSIC_WRITE_REGISTER)
    return lower_named_register(self, result);
  String name = lowering_name(self);
  const Snippet *snippet = self->target->snippets;
  while (snippet->intrinsic && !string_equal(name, string_of(snippet->intrinsic))) snippet++;
  if (!snippet->intrinsic)
    return self->intrinsic == IR_UNKNOWN_INTRINSIC && self->target->lower && self->target->lower(self, name, result);

  lowering_require(self, self->intrinsic != IR_INTRINSIC_LONGJMP || !(self->options->protections & PROTECTS_RETURNS),
                   "is not supported with a shadow stack");
  *result = lowering_snippet(self, snippet, self->type, self->arguments, self->argument_count);
  if (self->intrinsic == IR_INTRINSIC_SETJMP)
    ir_inst(self->function, *result)->call->signature.function = &returns_twice;
  return true;
}

IrValue lower_segment_access(const Lowering *self) {
  IrInst access = *ir_inst(self->function, self->call);
  bool writes = access.op == IR_STORE;
  const IrType *type = writes ? lowering_type_of(self, access.operands[1]) : access.type;
  bool fits =
      type->bits >= 8 && type->bits <= 64 && is_power_of_two(type->bits) && !(writes && access.ordering == IR_SEQ_CST);
  uint32_t space = lowering_type_of(self, access.operands[0])->address_space;
  Snippet snippet = {0};
  if (fits && self->target->access_segment) snippet = self->target->access_segment(self, space, type->bits / 8, writes);
  lowering_require(self, snippet.text,
                   "in a segment is supported only on x86-64, for 1, 2, 4 or 8 bytes and without a fence");
  return lowering_snippet(self, &snippet, access.type, access.operands, access.operand_count);
}

IrValue lower_trampoline(const Lowering *self) {
  IrFunction *function = self->function;
  const Trampoline *trampoline = &self->target->trampoline;
  IrValue start = self->arguments[0];
  /* The call needs no declaration, but the object must know that its stack holds code. */
  ir_runtime_symbol(function->module, function->arena->trap, IR_GLOBAL_FUNCTION, "llvm.init.trampoline");
  for (uint32_t offset = 0; offset < trampoline->code.length; offset += sizeof(uint32_t)) {
    uint32_t word = 0;
    size_t size = MIN(sizeof word, trampoline->code.length - offset);
    memcpy(&word, trampoline->code.bytes + offset, size);
    IrValue address = ir_insert_constant_offset(function, self->call, start, offset);
    lowering_store(self, address, ir_integer(function, ir_bits_type(function, 8 * (uint32_t)size), word));
  }
  lowering_store(self, ir_insert_constant_offset(function, self->call, start, trampoline->function_offset),
                 self->arguments[1]);
  lowering_store(self, ir_insert_constant_offset(function, self->call, start, trampoline->chain_offset),
                 self->arguments[2]);
  IrValue end = ir_insert_constant_offset(function, self->call, start, (int64_t)trampoline->code.length);
  return lowering_intrinsic(self, IR_INTRINSIC_CLEAR_CACHE, self->type, (IrValue[]){start, end}, 2);
}
