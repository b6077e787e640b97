/* Every argument has a word on the stack. The first four go in registers instead, each by its position. */
#include "target/x64/win64.h"

#include "dag/node/make.h"

enum { WORD = 8, HOME_BYTES = 4 * WORD };
static const Register general[] = {RCX, RDX, R8, R9};

/* vectorcall has two more positions for floats and vectors, and passes those of any size by value. */
enum { VECTORCALL_REGISTERS = 6 };

static bool is_by_address(const AbiPart *part) {
  return type_size(part->type) > WORD || ir_has(part->attributes, IR_BYVAL);
}

/* An aggregate of like vectors or floats, which front ends mark `inreg`. */
static bool is_homogeneous(const AbiPart *part) {
  return ir_has(part->attributes, IR_INREG) && part->whole && part->whole->kind == IR_TYPE_STRUCT &&
         !type_is_integer(part->type);
}

static void add_piece(Dag *dag, AbiLayout *layout, uint32_t part, MachineType type, Register reg, uint32_t position) {
  VEC_PUSH(dag->arena, &layout->pieces,
           (AbiPiece){.part = part, .type = type, .reg = reg, .stack_offset = WORD * position});
  if (reg != NO_REGISTER) layout->taken |= BIT(reg);
}

static void place_by_position(Dag *dag, AbiLayout *layout, uint32_t index, const AbiPart *part, uint32_t position) {
  MachineType type = is_by_address(part) ? TYPE_I64 : part->type;
  Register reg = position >= COUNT_OF(general) ? NO_REGISTER
                 : type_is_integer(type)       ? general[position]
                                               : (Register)(XMM0 + position);
  add_piece(dag, layout, index, type, reg, position);
  layout->has_copies |= VEC_LAST(&layout->pieces).is_by_address = is_by_address(part);
  if (part->is_variadic && reg != NO_REGISTER && !type_is_integer(type))
    add_piece(dag, layout, index, type == TYPE_F64 ? TYPE_I64 : TYPE_I32, general[position], position);
}

/* Homogeneous aggregates get the vector registers that all else has left. */
static void place_homogeneous(Dag *dag, const AbiPart *parts, AbiLayout *layout) {
  VEC_FOR_EACH (piece, &layout->pieces) {
    if (!is_homogeneous(&parts[piece->part])) continue;
    RegisterSet free = low_bits(VECTORCALL_REGISTERS) << XMM0 & ~layout->taken;
    if (!free) dag_reject(dag, "vectorcall has no register left for an aggregate that is marked 'inreg'");
    layout->taken |= BIT(piece->reg = (Register)lowest_bit(free));
  }
}

/* LLVM gives its own conventions no words for the arguments that are in registers. */
static bool has_home_space(uint32_t convention) {
  return convention != IR_CC_COLD && convention != IR_CC_PRESERVE_MOST && convention != IR_CC_PRESERVE_ALL &&
         convention != IR_CC_CXX_FAST_TLS && convention != IR_CC_GRAAL;
}

void win64_place_arguments(Dag *dag, uint32_t convention, const AbiPart *parts, uint32_t count, AbiLayout *layout) {
  bool is_vectorcall = convention == IR_CC_X86_VECTORCALL;
  uint32_t position = 0;
  for (uint32_t i = 0; i < count; i++) {
    const AbiPart *part = &parts[i];
    if (position > INT32_MAX / 2 / WORD) dag_reject(dag, "more than 1 GiB of stack arguments");
    Register reg = x64_dedicated_register(part->attributes);
    if (reg != NO_REGISTER && !(layout->taken & BIT(reg))) {
      add_piece(dag, layout, i, part->type, reg, 0);
      continue;
    }
    if (position < COUNT_OF(general) && (!is_vectorcall || part->value_parts || !is_homogeneous(part)))
      layout->taken |= BIT(general[position]);
    if (is_vectorcall && is_homogeneous(part)) {
      add_piece(dag, layout, i, part->type, NO_REGISTER, 0);
      position += part->value_parts && position < VECTORCALL_REGISTERS;
    } else if (is_vectorcall && position < VECTORCALL_REGISTERS && !type_is_integer(part->type) &&
               part->type != TYPE_F80) {
      add_piece(dag, layout, i, part->type, (Register)(XMM0 + position++), 0);
    } else {
      place_by_position(dag, layout, i, part, position++);
    }
  }
  if (is_vectorcall) place_homogeneous(dag, parts, layout);
  layout->stack_bytes = WORD * MAX(position, COUNT_OF(general));
  if (has_home_space(convention)) return;
  layout->stack_bytes -= HOME_BYTES;
  VEC_FOR_EACH (piece, &layout->pieces)
    if (piece->reg == NO_REGISTER) piece->stack_offset -= HOME_BYTES;
}

static unsigned positions_in_registers(const AbiLayout *named) {
  return count_bits(named->taken & (BIT(RCX) | BIT(RDX) | BIT(R8) | BIT(R9)));
}

SlotId win64_save_variadic(Dag *dag, const AbiLayout *named) {
  DagValue values[COUNT_OF(general)];
  unsigned first = positions_in_registers(named);
  for (unsigned i = first; i < COUNT_OF(general); i++) values[i] = dag_incoming(dag, TYPE_I64, general[i]);
  for (unsigned i = first; i < COUNT_OF(general); i++)
    dag_store(dag, dag_slot(dag, INCOMING_SLOT, (int32_t)(WORD * i)), values[i], DAG_ALIGNED);
  return INCOMING_SLOT;
}

DagValue win64_first_variadic(Dag *dag, const AbiLayout *named) {
  unsigned in_registers = positions_in_registers(named);
  return dag_slot(dag, INCOMING_SLOT,
                  (int32_t)(in_registers < COUNT_OF(general) ? WORD * in_registers : named->stack_bytes));
}

DagValue win64_next_variadic(Dag *dag, DagValue list, const IrType *type) {
  if (ir_is_aggregate(type) ? type->size > WORD : type->size > 2 * WORD)
    dag_reject(dag, "va_arg of an aggregate or of more than 16 bytes");
  bool is_address = type->kind == IR_TYPE_VECTOR ? type->count > 1 : ir_is_float(type) && type->size > WORD;
  DagValue next = dag_load(dag, TYPE_I64, list, 0);
  dag_store(dag, list, dag_binary_constant(dag, DAG_ADD, next, is_address ? WORD : (int64_t)align_up(type->size, WORD)),
            0);
  return is_address ? dag_load(dag, TYPE_I64, next, 0) : next;
}

/* A long has 32 bits. */
static const char *library_name(const char *usual_name, uint32_t *convention) {
  static const char *const wide[] = {"llrint", "llrintf", "llrintl", "llround", "llroundf", "llroundl"};
  (void)convention;
  for (size_t i = 0; i < COUNT_OF(wide); i++)
    if (!strcmp(usual_name, wide[i] + 1)) return wide[i];
  return usual_name;
}

void win64_configure_abi(DagTarget *target) {
  target->conventions[IR_CC_X86_VECTORCALL] = ABI_OWN;
  target->library_name = library_name;
  target->has_vector_integers = target->has_only_c89_scaling = target->lacks_frame_chain = true;
}
