/* What takes the target's own instructions: its intrinsics, named registers, segments and trampolines. */
#include "lower/intrinsics/call.h"

static bool expand_named_register(const CallSite *site, IrValue *result) {
  const IrInst *name = ir_inst(site->function, site->arguments[0]);
  if (!site->target->name_register || name->op != IR_METADATA || !name->text) return false;
  bool writes = site->intrinsic == IR_INTRINSIC_WRITE_REGISTER;
  Snippet snippet = site->target->name_register(site, *name->text, writes);
  if (snippet.text) *result = site_snippet(site, &snippet, site->type, site->arguments + 1, writes);
  return snippet.text;
}

bool expand_in_target(const CallSite *site, IrValue *result) {
  static const IrAttributes returns_twice = {.flags = BIT(IR_GC_LEAF) | BIT(IR_NOUNWIND) | BIT(IR_RETURNS_TWICE)};
  if (site->intrinsic >= IR_INTRINSIC_READ_REGISTER && site->intrinsic <= IR_INTRINSIC_WRITE_REGISTER)
    return expand_named_register(site, result);
  String name = site_name(site);
  const Snippet *snippet = site->target->snippets;
  while (snippet->intrinsic && !string_equal(name, string_of(snippet->intrinsic))) snippet++;
  if (!snippet->intrinsic)
    return site->intrinsic == IR_UNKNOWN_INTRINSIC && site->target->expand && site->target->expand(site, name, result);

  site_require(site, site->intrinsic != IR_INTRINSIC_LONGJMP || !(site->options->protections & PROTECTS_RETURNS),
               "is not supported with a shadow stack");
  *result = site_snippet(site, snippet, site->type, site->arguments, site->argument_count);
  if (site->intrinsic == IR_INTRINSIC_SETJMP)
    ir_inst(site->function, *result)->call->signature.function = &returns_twice;
  return true;
}

IrValue expand_segment_access(const CallSite *site) {
  IrInst access = *ir_inst(site->function, site->call);
  bool writes = access.op == IR_STORE;
  const IrType *type = writes ? site_type_of(site, access.operands[1]) : access.type;
  bool fits =
      type->bits >= 8 && type->bits <= 64 && is_power_of_two(type->bits) && !(writes && access.ordering == IR_SEQ_CST);
  uint32_t space = site_type_of(site, access.operands[0])->address_space;
  Snippet snippet = {0};
  if (fits && site->target->access_segment) snippet = site->target->access_segment(site, space, type->bits / 8, writes);
  site_require(site, snippet.text,
               "in a segment is supported only on x86-64, for 1, 2, 4 or 8 bytes and without a fence");
  return site_snippet(site, &snippet, access.type, access.operands, access.operand_count);
}

IrValue expand_trampoline(const CallSite *site) {
  IrFunction *function = site->function;
  const Trampoline *trampoline = &site->target->trampoline;
  IrValue start = site->arguments[0];
  /* The call needs no declaration, but the object must know that its stack holds code. */
  ir_runtime_symbol(function->module, function->arena->trap, IR_GLOBAL_FUNCTION, "llvm.init.trampoline");
  for (uint32_t offset = 0; offset < trampoline->code.length; offset += sizeof(uint32_t)) {
    uint32_t word = 0;
    size_t size = MIN(sizeof word, trampoline->code.length - offset);
    memcpy(&word, trampoline->code.bytes + offset, size);
    IrValue address = ir_insert_constant_offset(function, site->call, start, offset);
    site_store(site, address, ir_integer(function, ir_bits_type(function, 8 * (uint32_t)size), word));
  }
  site_store(site, ir_insert_constant_offset(function, site->call, start, trampoline->function_offset),
             site->arguments[1]);
  site_store(site, ir_insert_constant_offset(function, site->call, start, trampoline->chain_offset),
             site->arguments[2]);
  IrValue end = ir_insert_constant_offset(function, site->call, start, (int64_t)trampoline->code.length);
  return site_intrinsic(site, IR_INTRINSIC_CLEAR_CACHE, site->type, (IrValue[]){start, end}, 2);
}
