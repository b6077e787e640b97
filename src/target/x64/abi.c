/* Calling conventions: System V, and those of LLVM's own that runtimes use, each as llc has it. */
#include "dag/node/make.h"
#include "target/apple.h"
#include "target/conventions.h"
#include "target/x64/win64.h"

typedef struct Registers {
  uint8_t count;
  Register items[12];
} Registers;

#define REGISTERS(...)                                                                                                 \
  {                                                                                                                    \
    sizeof((Register[]){__VA_ARGS__}), { __VA_ARGS__ }                                                                 \
  }

static const Registers c_general = REGISTERS(RDI, RSI, RDX, RCX, R8, R9);
static const Registers c_vector = REGISTERS(XMM0, XMM0 + 1, XMM0 + 2, XMM0 + 3, XMM0 + 4, XMM0 + 5, XMM0 + 6, XMM0 + 7);
static const Registers ghc_general = REGISTERS(R13, RBP, R12, RBX, R14, RSI, RDI, R8, R9, R15);
static const Registers ghc_vector = REGISTERS(XMM0 + 1, XMM0 + 2, XMM0 + 3, XMM0 + 4, XMM0 + 5, XMM0 + 6);
static const Registers preserve_none_general = REGISTERS(R12, R13, R14, R15, RDI, RSI, RDX, RCX, R8, R9, R11, RAX);

static const Registers general_results = REGISTERS(RAX, RDX, RCX);
static const Registers swift_general_results = REGISTERS(RAX, RDX, RCX, R8);
static const Registers float_results = REGISTERS(XMM0, XMM0 + 1);
static const Registers fast_float_results = REGISTERS(XMM0, XMM0 + 1, XMM0 + 2);
static const Registers vector_results = REGISTERS(XMM0, XMM0 + 1, XMM0 + 2, XMM0 + 3);

/* Where va_start finds the argument registers, and the fields of a va_list. */
enum { SAVED_GENERAL_BYTES = 6 * 8, SAVED_BYTES = SAVED_GENERAL_BYTES + 8 * 16 };
enum { LIST_GENERAL_OFFSET = 0, LIST_VECTOR_OFFSET = 4, LIST_STACK = 8, LIST_SAVED = 16, LIST_BYTES = 24 };

static bool is_swift(uint32_t convention) { return convention == IR_CC_SWIFT || convention == IR_CC_SWIFT_TAIL; }

static RegisterSet preserved_by(const Dag *dag, uint32_t convention, RegisterSet vectors) {
  RegisterSet everything = X64_GENERAL_REGISTERS | vectors;
  RegisterSet usual = win64_underlies(dag, convention) ? WIN64_PRESERVED & everything : X64_PRESERVED_BY_C;
  switch (convention) {
  case IR_CC_COLD: return everything & ~BIT(RAX);
  case IR_CC_GHC: return 0;
  case IR_CC_ANYREG: return everything;
  case IR_CC_PRESERVE_ALL: return everything & ~BIT(R11);
  case IR_CC_PRESERVE_MOST: return usual | (X64_GENERAL_REGISTERS & ~BIT(R11));
  case IR_CC_PRESERVE_NONE: return BIT(RBP);
  case IR_CC_CXX_FAST_TLS: return X64_GENERAL_REGISTERS & ~(BIT(RAX) | BIT(RDI));
  case IR_CC_SWIFT_TAIL: return usual & ~(BIT(R13) | BIT(R14));
  default: return usual;
  }
}

static void describe_convention(Dag *dag, AbiConvention *convention, unsigned requests) {
  uint32_t number = convention->number;
  RegisterSet vectors = x64_has(dag, FEATURE_SSE2) ? X64_VECTOR_REGISTERS : 0;
  convention->callee_pops = number == IR_CC_TAIL || number == IR_CC_SWIFT_TAIL;
  convention->extends_nothing = win64_underlies(dag, number);
  convention->va_list_bytes = win64_underlies(dag, number) ? 8 : LIST_BYTES;
  if (requests & IR_SAVE_NOTHING) return;
  convention->preserved = preserved_by(dag, number, vectors);
  if (requests & IR_SAVE_EVERYTHING) {
    if (x64_has(dag, FEATURE_AVX512)) dag_reject(dag, "\"no_caller_saved_registers\" is not supported with AVX-512");
    convention->also_saved = X64_GENERAL_REGISTERS | vectors;
  } else if ((number == IR_CC_COLD || (number == IR_CC_WIN64 && !x64_is_windows(dag->target))) &&
             x64_has(dag, FEATURE_AVX)) {
    convention->distrusted = vectors; /* These preserve only the low half of a %ymm register. */
  }
}

/* The first that is free, provided that `needed` are. */
static Register take(AbiLayout *layout, const Registers *registers, unsigned needed) {
  for (unsigned i = 0; i + needed <= registers->count; i++) {
    Register reg = registers->items[i];
    if (layout->taken & BIT(reg)) continue;
    layout->taken |= BIT(reg);
    return reg;
  }
  return NO_REGISTER;
}

static void place_in_register(Dag *dag, AbiLayout *layout, uint32_t part, MachineType type, Register reg) {
  VEC_PUSH(dag->arena, &layout->pieces, (AbiPiece){.part = part, .type = type, .reg = reg});
}

static void place_on_stack(Dag *dag, AbiLayout *layout, uint32_t part, MachineType type, uint64_t size,
                           uint32_t alignment) {
  uint64_t offset = align_up(layout->stack_bytes, MAX(alignment, 8)), end = offset + align_up(size, 8);
  if (end > INT32_MAX / 2) dag_reject(dag, "more than 1 GiB of stack arguments");
  VEC_PUSH(dag->arena, &layout->pieces,
           (AbiPiece){.part = part, .type = type, .reg = NO_REGISTER, .stack_offset = (uint32_t)offset});
  layout->stack_bytes = (uint32_t)end;
  Slot *outgoing = &dag->slots.items[OUTGOING_SLOT];
  outgoing->alignment = MAX(outgoing->alignment, alignment);
}

Register x64_dedicated_register(const IrAttributes *attributes) {
  if (!attributes) return NO_REGISTER;
  if (ir_has(attributes, IR_NEST)) return R10;
  if (ir_has(attributes, IR_SWIFTERROR)) return R12;
  if (ir_has(attributes, IR_SWIFTSELF)) return R13;
  return ir_has(attributes, IR_SWIFTASYNC) ? R14 : NO_REGISTER;
}

/* An i128 argument is never split between registers and the stack. Members and other widths are. */
static bool starts_i128(const AbiPart *part) {
  if (part->type != TYPE_I64 || part->value_parts != 2) return false;
  return !part->whole || (part->whole->kind == IR_TYPE_INTEGER && part->whole->bits == 128);
}

static bool is_narrow_integer(const AbiPart *part) {
  return type_is_narrow(part->type) ||
         (part->member && part->member->kind == IR_TYPE_INTEGER && part->member->bits <= 16);
}

/* With AVX-512, LLVM puts a vector of more than 32 bytes in a %zmm register, widening an odd one to fill it. */
static void reject_wide_vector(Dag *dag, const AbiPart *part) {
  const IrType *odd = part->scattered;
  bool is_wide = odd ? odd->element->bits <= 64 && (odd->bits > 256 || odd->count > 32)
                     : type_is_long(part->type) && part->member_parts > 1;
  if (is_wide) dag_reject(dag, "passing a vector in an AVX-512 register is not supported");
}

static void place_arguments(Dag *dag, uint32_t convention, bool is_variadic, const AbiPart *parts, uint32_t count,
                            AbiLayout *layout) {
  if (win64_underlies(dag, convention)) {
    for (uint32_t i = 0; x64_has(dag, FEATURE_AVX512) && i < count; i++) reject_wide_vector(dag, &parts[i]);
    win64_place_arguments(dag, convention, parts, count, layout);
    return;
  }
  const Registers *general = convention == IR_CC_GHC             ? &ghc_general
                             : convention == IR_CC_PRESERVE_NONE ? &preserve_none_general
                                                                 : &c_general;
  const Registers *vector = convention == IR_CC_GHC ? &ghc_vector : &c_vector;
  VEC_RESERVE(dag->arena, &layout->pieces, count);
  for (uint32_t i = 0; i < count; i++) {
    const AbiPart *part = &parts[i];
    if (ir_has(part->attributes, IR_BYVAL)) {
      place_on_stack(dag, layout, i, TYPE_VOID, MAX(part->size, 1), part->alignment);
      continue;
    }
    if (x64_has(dag, FEATURE_AVX512)) reject_wide_vector(dag, part);
    bool is_pair = starts_i128(part);
    Register reg =
        ir_has(part->attributes, IR_SRET) && is_swift(convention) ? RAX : x64_dedicated_register(part->attributes);
    if (reg != NO_REGISTER && !(layout->taken & BIT(reg)))
      layout->taken |= BIT(reg);
    else if (part->type == TYPE_F80 || (type_is_long(part->type) && is_variadic))
      reg = NO_REGISTER;
    else if (convention == IR_CC_PRESERVE_NONE && is_narrow_integer(part))
      reg = take(layout, &c_general, 1);
    else
      reg = take(layout, type_is_integer(part->type) ? general : vector, is_pair ? 2 : 1);

    if (reg != NO_REGISTER) {
      place_in_register(dag, layout, i, part->type, reg);
    } else if (convention == IR_CC_GHC) {
      dag_reject(dag, "ghccc has no register left for an argument");
    } else if (is_pair) {
      unsigned size = type_size(part->type);
      place_on_stack(dag, layout, i, part->type, size, 2 * size);
      place_on_stack(dag, layout, ++i, part->type, size, size);
    } else {
      place_on_stack(dag, layout, i, part->type, type_size(part->type), type_size(part->type));
    }
  }
}

static bool is_half_precision(const AbiPart *part) {
  return part->member && (part->member->kind == IR_TYPE_HALF || part->member->kind == IR_TYPE_BFLOAT);
}

static const Registers *results_for_float(uint32_t convention, MachineType type) {
  if (is_swift(convention) || convention == IR_CC_X86_VECTORCALL) return &vector_results;
  return (convention == IR_CC_FAST || convention == IR_CC_TAIL) && type != TYPE_F128 ? &fast_float_results
                                                                                     : &float_results;
}

static bool place_results(Dag *dag, uint32_t convention, bool is_variadic, const AbiPart *parts, uint32_t count,
                          AbiLayout *layout) {
  (void)is_variadic;
  Register next_x87 = ST0;
  for (uint32_t i = 0; i < count; i++) {
    MachineType type = parts[i].type;
    Register reg = NO_REGISTER;
    if (x64_has(dag, FEATURE_AVX512)) reject_wide_vector(dag, &parts[i]);
    if (type_is_integer(type)) {
      reg = take(layout, is_swift(convention) ? &swift_general_results : &general_results, 1);
    } else if (type_is_vector(type) || is_half_precision(&parts[i])) {
      reg = take(layout, is_half_precision(&parts[i]) ? &fast_float_results : &vector_results, 1);
    } else {
      if (type == TYPE_F80 && x64_is_windows(dag->target) && win64_underlies(dag, convention)) return false;
      if (type != TYPE_F80) reg = take(layout, results_for_float(convention, type), 1);
      if (reg == NO_REGISTER && type != TYPE_F128 && next_x87 <= ST1) reg = next_x87++;
    }
    if (reg == NO_REGISTER) return false;
    place_in_register(dag, layout, i, type, reg);
  }
  return true;
}

static unsigned count_taken(const AbiLayout *layout, const Registers *registers) {
  unsigned count = 0;
  while (count < registers->count && (layout->taken & BIT(registers->items[count]))) count++;
  return count;
}

/* The vector registers are saved whatever %al says: eight stores cost less than a branch's worth of code. */
static SlotId save_variadic(Dag *dag, const AbiLayout *named) {
  if (win64_is_own_convention(dag)) return win64_save_variadic(dag, named);
  DagValue general[6], vector[8];
  unsigned first_general = count_taken(named, &c_general),
           first_vector = dag_avoids_floats(dag) ? c_vector.count : count_taken(named, &c_vector);
  for (unsigned i = first_general; i < COUNT_OF(general); i++)
    general[i] = dag_incoming(dag, TYPE_I64, c_general.items[i]);
  for (unsigned i = first_vector; i < COUNT_OF(vector); i++)
    vector[i] = dag_incoming(dag, TYPE_V2I64, c_vector.items[i]);

  SlotId slot = dag_add_slot(dag, SAVED_BYTES, 16);
  for (unsigned i = first_general; i < COUNT_OF(general); i++)
    dag_store(dag, dag_slot(dag, slot, (int32_t)(8 * i)), general[i], DAG_ALIGNED);
  for (unsigned i = first_vector; i < COUNT_OF(vector); i++)
    dag_store(dag, dag_slot(dag, slot, (int32_t)(SAVED_GENERAL_BYTES + 16 * i)), vector[i], DAG_ALIGNED);
  return slot;
}

static DagValue field(Dag *dag, DagValue list, int offset) { return dag_binary_constant(dag, DAG_ADD, list, offset); }

static void set_field(Dag *dag, DagValue list, int offset, DagValue value) {
  dag_store(dag, field(dag, list, offset), value, 0);
}

static void start_va_list(Dag *dag, DagValue list, const AbiLayout *named, SlotId saved) {
  if (win64_is_own_convention(dag)) {
    dag_store(dag, list, win64_first_variadic(dag, named), 0);
    return;
  }
  unsigned general = 8 * count_taken(named, &c_general);
  unsigned vector = SAVED_GENERAL_BYTES + 16 * count_taken(named, &c_vector);
  set_field(dag, list, LIST_GENERAL_OFFSET, dag_constant(dag, TYPE_I32, general));
  set_field(dag, list, LIST_VECTOR_OFFSET, dag_constant(dag, TYPE_I32, vector));
  set_field(dag, list, LIST_STACK, dag_slot(dag, INCOMING_SLOT, (int32_t)named->stack_bytes));
  set_field(dag, list, LIST_SAVED, dag_slot(dag, saved, 0));
}

static DagValue next_variadic(Dag *dag, DagValue list, const IrType *type) {
  if (win64_is_own_convention(dag)) return win64_next_variadic(dag, list, type);
  if (ir_is_aggregate(type) || type->size > 16) dag_reject(dag, "va_arg of an aggregate or of more than 16 bytes");
  bool is_vector = type->kind == IR_TYPE_VECTOR || ir_is_float(type);
  int64_t stack_bytes = type->kind == IR_TYPE_VECTOR ? 16 : (int64_t)align_up(type->size, 8);

  DagValue stack_field = field(dag, list, LIST_STACK), stack = dag_load(dag, TYPE_I64, stack_field, 0);
  DagValue on_stack = stack;
  if (stack_bytes == 16) on_stack = dag_binary_constant(dag, DAG_AND, field(dag, stack, 15), -16);
  DagValue rest = dag_binary_constant(dag, DAG_ADD, on_stack, stack_bytes);
  if (type->kind == IR_TYPE_X86_FP80) {
    dag_store(dag, stack_field, rest, 0);
    return on_stack;
  }

  int64_t step = is_vector ? 16 : stack_bytes, end = is_vector ? SAVED_BYTES : SAVED_GENERAL_BYTES;
  DagValue offset_field = field(dag, list, is_vector ? LIST_VECTOR_OFFSET : LIST_GENERAL_OFFSET);
  DagValue offset = dag_load(dag, TYPE_I32, offset_field, 0);
  DagValue saved = dag_load(dag, TYPE_I64, field(dag, list, LIST_SAVED), 0);
  DagValue in_register = dag_binary(dag, DAG_ADD, saved, dag_resize(dag, offset, TYPE_I64, DAG_ZERO_EXTEND));
  DagValue fits = dag_compare(dag, IR_ULE, offset, dag_constant(dag, TYPE_I32, end - step));
  dag_store(dag, offset_field, dag_select(dag, fits, dag_binary_constant(dag, DAG_ADD, offset, step), offset), 0);
  dag_store(dag, stack_field, dag_select(dag, fits, stack, rest), 0);
  return dag_select(dag, fits, in_register, on_stack);
}

void x64_configure_abi(DagTarget *target) {
  target->stack_alignment = X64_STACK_ALIGNMENT;
  target->return_address_bytes = 8;
  target->exception_registers[0] = RAX;
  target->exception_registers[1] = RDX;
  target->calls_probe_routines = true;
  target->tail_call_register = R11;
  target->returned_pointer = RAX;
  target->vector_count_register = RAX;
  conventions_configure(target, CONVENTIONS_OF_X64);
  target->describe_convention = describe_convention;
  target->place_arguments = place_arguments;
  target->place_results = place_results;
  target->save_variadic = save_variadic;
  target->start_va_list = start_va_list;
  target->next_variadic = next_variadic;
  target->long_double = TYPE_F80;
  if (x64_is_windows(target)) win64_configure_abi(target);
  if (target->family != FAMILY_APPLE) return;
  apple_configure_abi(target);
  target->returns_bits_as_bytes = true;
}
