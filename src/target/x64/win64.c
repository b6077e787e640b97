/* Every argument has a word on the stack. The first four go in registers instead, each by its position. */
#include "target/x64/win64.h"

#include "dag/node/make.h"

enum { WORD = 8 };
static const Register general[] = {RCX, RDX, R8, R9};

void win64_place_arguments(Dag *dag, const AbiPart *parts, uint32_t count, AbiLayout *layout) {
  uint32_t position = 0;
  for (uint32_t i = 0; i < count; i++) {
    const AbiPart *part = &parts[i];
    if (type_size(part->type) > WORD || ir_has(part->attributes, IR_BYVAL) || position > INT32_MAX / 2 / WORD)
      dag_reject(dag, "win64cc takes a vector, a long float or a 'byval' argument only by its address");
    AbiPiece piece = {.part = i, .type = part->type, .reg = NO_REGISTER, .stack_offset = WORD * position};
    if (ir_has(part->attributes, IR_NEST)) {
      piece.reg = R10;
      VEC_PUSH(dag->arena, &layout->pieces, piece);
      continue;
    }
    if (position < COUNT_OF(general)) {
      piece.reg = type_is_integer(part->type) ? general[position] : (Register)(XMM0 + position);
      layout->taken |= BIT(general[position]);
    }
    VEC_PUSH(dag->arena, &layout->pieces, piece);
    if (part->is_variadic && piece.reg != NO_REGISTER && !type_is_integer(part->type)) {
      AbiPiece copy = {.part = i, .type = part->type == TYPE_F64 ? TYPE_I64 : TYPE_I32, .reg = general[position]};
      VEC_PUSH(dag->arena, &layout->pieces, copy);
    }
    position++;
  }
  layout->stack_bytes = WORD * MAX(position, COUNT_OF(general));
}

SlotId win64_save_variadic(Dag *dag, const AbiLayout *named) {
  DagValue values[COUNT_OF(general)];
  unsigned first = count_bits(named->taken);
  for (unsigned i = first; i < COUNT_OF(general); i++) values[i] = dag_incoming(dag, TYPE_I64, general[i]);
  for (unsigned i = first; i < COUNT_OF(general); i++)
    dag_store(dag, dag_slot(dag, INCOMING_SLOT, (int32_t)(WORD * i)), values[i], DAG_ALIGNED);
  return INCOMING_SLOT;
}

DagValue win64_first_variadic(Dag *dag, const AbiLayout *named) {
  unsigned in_registers = count_bits(named->taken);
  return dag_slot(dag, INCOMING_SLOT,
                  (int32_t)(in_registers < COUNT_OF(general) ? WORD * in_registers : named->stack_bytes));
}

DagValue win64_next_variadic(Dag *dag, DagValue list, const IrType *type) {
  if (type->size > WORD) dag_reject(dag, "in win64cc, va_arg takes at most 8 bytes");
  DagValue next = dag_load(dag, TYPE_I64, list, 0);
  dag_store(dag, list, dag_binary_constant(dag, DAG_ADD, next, WORD), 0);
  return next;
}
