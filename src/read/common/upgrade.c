#include "read/common/upgrade.h"

#include "support/buffer.h"

IrIntrinsic upgrade_find_intrinsic(Reader *reader, String name) {
  static const struct {
    const char *old, *current;
  } prefixes[] = {
      {"llvm.experimental.vector.reduce.v2.", "llvm.vector.reduce."},
      {"llvm.experimental.vector.", "llvm.vector."},
      {"llvm.invariant.group.barrier", "llvm.launder.invariant.group"},
      {"llvm.flt.rounds", "llvm.get.rounding"},
      {"llvm.dbg.addr", "llvm.dbg.declare"},
  };
  IrIntrinsic intrinsic = ir_find_intrinsic(name);
  for (size_t i = 0; i < COUNT_OF(prefixes) && intrinsic == IR_UNKNOWN_INTRINSIC; i++) {
    String old = string_of(prefixes[i].old);
    if (!string_starts_with(name, old)) continue;
    Buffer current = {.arena = reader->arena};
    buffer_print(&current, prefixes[i].current);
    buffer_put(&current, name.bytes + old.length, name.length - old.length);
    intrinsic = ir_find_intrinsic(buffer_string(&current));
  }
  return intrinsic;
}

/* How an intrinsic's parameters have changed: either one was dropped, or flags were added at the end. */
typedef struct Change {
  uint8_t old_count, count;
  uint8_t dropped;
  uint8_t aligned; /* The dropped one was an alignment: a mask of the parameters that now carry it. */
} Change;

enum { MOST_PARAMETERS = 5 };

static const Change changes[IR_INTRINSIC_COUNT] = {
    [IR_INTRINSIC_MEMCPY] = {5, 4, 3, 3},         [IR_INTRINSIC_MEMMOVE] = {5, 4, 3, 3},
    [IR_INTRINSIC_MEMSET] = {5, 4, 3, 1},         [IR_INTRINSIC_MASKED_LOAD] = {4, 3, 1, 1},
    [IR_INTRINSIC_MASKED_GATHER] = {4, 3, 1, 1},  [IR_INTRINSIC_MASKED_STORE] = {4, 3, 2, 2},
    [IR_INTRINSIC_MASKED_SCATTER] = {4, 3, 2, 2}, [IR_INTRINSIC_LIFETIME_START] = {2, 1, 0, 0},
    [IR_INTRINSIC_LIFETIME_END] = {2, 1, 0, 0},   [IR_INTRINSIC_DBG_VALUE] = {4, 3, 1, 0},
    [IR_INTRINSIC_OBJECTSIZE] = {2, 4, 0, 0},     [IR_INTRINSIC_CTLZ] = {1, 2, 0, 0},
    [IR_INTRINSIC_CTTZ] = {1, 2, 0, 0},
};

/* NULL if the type is not that of an old form. */
static const Change *find_change(IrIntrinsic intrinsic, const IrType *type) {
  const Change *change = &changes[intrinsic];
  bool is_old = change->old_count > change->count ? type->count == change->old_count
                                                  : type->count >= change->old_count && type->count < change->count;
  return is_old && !type->is_variadic ? change : NULL;
}

static void change_signature(Reader *reader, IrSignature *signature, const Change *change, uint32_t alignment) {
  const IrType *old = signature->type, *types[MOST_PARAMETERS];
  const IrAttributes **attributes = ARENA_ZEROED(reader->arena, const IrAttributes *, change->count);
  for (uint32_t i = 0; i < change->count; i++) {
    uint32_t from = i + (old->count > change->count && i >= change->dropped);
    types[i] = from < old->count ? old->members[from] : reader->types.i1;
    if (from < old->count) attributes[i] = ir_parameter_attributes(signature, from);
    if (!alignment || !(change->aligned & BIT(i))) continue;
    IrAttributes *aligned = ARENA_NEW(reader->arena, IrAttributes);
    if (attributes[i]) *aligned = *attributes[i];
    aligned->alignment = alignment;
    attributes[i] = aligned;
  }
  signature->parameters = attributes;
  signature->type = ir_function_type(reader->module, reader->arena->trap, old->element, types, change->count, false);
}

/* Until December 2015 a statepoint's token was an i32. */
static void change_token(Reader *reader, IrGlobal *function) {
  const IrType *type = function->signature.type, *result = type->element;
  const IrType **parameters = arena_copy(reader->arena, type->members, (size_t)type->count * sizeof(const IrType *));
  const IrType **token = function->intrinsic == IR_INTRINSIC_GC_STATEPOINT ? &result : type->count ? parameters : NULL;
  if (!token || *token != reader->types.i32) return;
  *token = reader->types.token;
  function->signature.type = ir_function_type(reader->module, reader->arena->trap, result, parameters,
                                              (uint32_t)type->count, type->is_variadic);
}

void upgrade_declaration(Reader *reader, IrGlobal *function) {
  const Change *change = find_change(function->intrinsic, function->signature.type);
  function->is_upgraded = change;
  if (change) change_signature(reader, &function->signature, change, 0);
  if (body_is_gc_intrinsic(function->intrinsic)) change_token(reader, function);
}

void upgrade_call(Body *body, IrCall *call) {
  const Change *change = find_change(call->intrinsic, call->signature.type);
  if (!change || call->argument_count != call->signature.type->count) return;
  uint64_t alignment = 0;
  if (call->argument_count > change->count) {
    IrValue *dropped = &body->operands.items[1 + change->dropped];
    const IrConstant *constant = body_as_constant(body, *dropped);
    if (change->aligned) {
      alignment = constant && constant->kind == IR_CONSTANT_BITS ? ir_constant_word(constant, 0) : UINT64_MAX;
      if (alignment > UINT32_MAX || (alignment & (alignment - 1)))
        reader_reject(&body->reader, "this intrinsic's alignment must be a constant power of two");
    }
    memmove(dropped, dropped + 1, (change->count - change->dropped) * sizeof *dropped);
    body->operands.count--;
  }
  while (body->operands.count < 1U + change->count) body_push(body, body_number(body, body->reader.types.i1, 0));
  call->argument_count = change->count;
  change_signature(&body->reader, &call->signature, change, (uint32_t)alignment);
}
