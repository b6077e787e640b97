/* AAPCS64, Apple's changes to it, and LLVM's other conventions for AArch64. */
#include "dag/node/make.h"
#include "target/a64/a64.h"
#include "target/apple.h"
#include "target/conventions.h"

enum { ARGUMENT_REGISTERS = 8, NEST_REGISTER = 15, SWIFT_SELF = 20, SWIFT_ERROR = 21, SWIFT_ASYNC = 22 };
enum { SAVED_INTEGER_BYTES = 8 * ARGUMENT_REGISTERS, SAVED_VECTOR_BYTES = 16 * ARGUMENT_REGISTERS };

/* The members of a va_list. */
enum {
  LIST_STACK = 0,
  LIST_INTEGER_TOP = 8,
  LIST_VECTOR_TOP = 16,
  LIST_INTEGER_OFFSET = 24,
  LIST_VECTOR_OFFSET = 28,
  LIST_SIZE = 32
};

static RegisterSet preserved_by(uint32_t convention) {
  RegisterSet most = A64_PRESERVED | low_bits(7) << 9;
  switch (convention) {
  case IR_CC_GHC: return 0;
  case IR_CC_PRESERVE_NONE: return BIT(A64_FP);
  case IR_CC_PRESERVE_MOST: return most;
  case IR_CC_PRESERVE_ALL: return most | low_bits(24) << A64_V8;
  case IR_CC_AARCH64_VECTOR: return A64_PRESERVED | low_bits(16) << A64_V8;
  case IR_CC_ANYREG: return ~(BIT(A64_SCRATCH) | BIT(A64_X17) | BIT(A64_LR) | BIT(A64_SP));
  case IR_CC_SWIFT_TAIL: return A64_PRESERVED & ~(BIT(SWIFT_SELF) | BIT(SWIFT_ASYNC));
  default: return A64_PRESERVED;
  }
}

static void describe_convention(Dag *dag, AbiConvention *convention, unsigned requests) {
  (void)requests;
  convention->preserved = preserved_by(convention->number);
  convention->callee_pops = convention->number == IR_CC_TAIL || convention->number == IR_CC_SWIFT_TAIL;
  convention->va_list_bytes = a64_is_apple(dag) ? 8 : LIST_SIZE;
  if (convention->number == IR_CC_WIN64) convention->also_saved = BIT(A64_X18); /* Windows keeps its thread there. */
  if (!a64_is_apple(dag)) return;
  convention->preserved |= BIT(A64_FP);
  if (convention->number == IR_CC_CXX_FAST_TLS)
    convention->also_saved = (low_bits(14) << 1 & ~BIT(9)) | A64_VECTOR_REGISTERS;
}

/* Registers in the order that arguments take them. */
typedef struct Sequence {
  const Register *registers;
  unsigned count;
} Sequence;

#define SEQUENCE(array) ((Sequence){array, COUNT_OF(array)})

static Sequence sequence_for(uint32_t convention, MachineType type) {
  static const Register integers[] = {0, 1, 2, 3, 4, 5, 6, 7}, vectors[] = {32, 33, 34, 35, 36, 37, 38, 39};
  static const Register ghc_integers[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28};
  static const Register ghc_floats[] = {40, 41, 42, 43}, ghc_doubles[] = {44, 45, 46, 47}, ghc_vectors[] = {36, 37};
  if (convention == IR_CC_GHC) {
    if (type_is_integer(type)) return SEQUENCE(ghc_integers);
    return type == TYPE_F32 ? SEQUENCE(ghc_floats) : type == TYPE_F64 ? SEQUENCE(ghc_doubles) : SEQUENCE(ghc_vectors);
  }
  return type_is_integer(type) ? SEQUENCE(integers) : SEQUENCE(vectors);
}

static unsigned next_in(Sequence sequence, const AbiLayout *layout) {
  unsigned next = 0;
  while (next < sequence.count && layout->taken & BIT(sequence.registers[next])) next++;
  return next;
}

static void put_in_register(Dag *dag, AbiLayout *layout, const AbiPart *parts, uint32_t index, Register reg) {
  layout->taken |= BIT(reg);
  VEC_PUSH(dag->arena, &layout->pieces, (AbiPiece){.part = index, .type = parts[index].type, .reg = reg});
}

static void put_on_stack(Dag *dag, AbiLayout *layout, uint32_t index, MachineType type, uint32_t size,
                         uint32_t alignment) {
  uint32_t offset = (uint32_t)align_up(layout->stack_bytes, alignment);
  layout->stack_bytes = offset + size;
  VEC_PUSH(dag->arena, &layout->pieces,
           (AbiPiece){.part = index, .type = type, .reg = NO_REGISTER, .stack_offset = offset});
}

/* How many parts from this one go all in registers or all on the stack: an array of like members, which is how
 * front ends pass a small struct, or the halves of an i128. */
static uint32_t block_length(const AbiPart *part) {
  if (!part->value_parts || !part->whole || part->whole->kind != IR_TYPE_ARRAY ||
      (type_is_integer(part->type) && part->type != TYPE_I64))
    return 1;
  for (uint32_t i = 1; i < part->value_parts; i++)
    if (part[i].member != part->member) return 1;
  return part->value_parts;
}

static Register dedicated_register(const IrAttributes *attributes) {
  if (ir_has(attributes, IR_SRET)) return A64_X8;
  if (ir_has(attributes, IR_NEST)) return NEST_REGISTER;
  if (ir_has(attributes, IR_SWIFTSELF)) return SWIFT_SELF;
  if (ir_has(attributes, IR_SWIFTERROR)) return SWIFT_ERROR;
  return ir_has(attributes, IR_SWIFTASYNC) ? SWIFT_ASYNC : NO_REGISTER;
}

/* preserve_nonecc has many more registers for integers, but llc gives none of them to a lone i1, i8 or i16. */
static Register unpreserved_register(const AbiPart *part, const AbiLayout *layout) {
  static const Register unpreserved[] = {20, 21, 22, 23, 24, 25, 26, 27, 28, 0,  1, 2,
                                         3,  4,  5,  6,  7,  10, 11, 12, 13, 14, 9, 15};
  const IrType *whole = part->whole;
  bool is_narrow =
      whole && whole->kind == IR_TYPE_INTEGER && (whole->bits == 1 || whole->bits == 8 || whole->bits == 16);
  unsigned next = next_in(SEQUENCE(unpreserved), layout);
  return type_is_integer(part->type) && !is_narrow && next < COUNT_OF(unpreserved) ? unpreserved[next] : NO_REGISTER;
}

/* Whether a part is the first of several 64-bit ones: of a wide integer, or of a vector that goes by lanes. */
static bool starts_split_words(const AbiPart *part) {
  return part->type == TYPE_I64 && (part->member_parts > 1 || (part->starts_scattered && part->scattered->count > 1));
}

/* Apple gives what is named only the bytes that it has, and what is variadic a multiple of 8 of them. */
static void pack_on_stack(Dag *dag, const AbiPart *parts, uint32_t index, uint32_t length, uint32_t alignment,
                          AbiLayout *layout) {
  const AbiPart *part = &parts[index];
  for (uint32_t i = 0; i < length; i++) {
    MachineType type = part[i].type;
    uint32_t size = part[i].size;
    if (type_is_integer(type) && type != TYPE_I64) {
      uint32_t bits =
          part->whole && part->whole->kind == IR_TYPE_INTEGER && !part->is_variadic ? part->whole->bits : 32;
      size = bits == 1 || bits == 8 ? 1 : bits == 16 ? 2 : 4;
    }
    if (size < 4) type = type_integer_of(8 * size);
    uint32_t least = part->is_variadic ? 8 : 1;
    put_on_stack(dag, layout, index + i, type, size, i ? 1 : MAX(alignment ? alignment : size, least));
  }
  if (part->is_variadic) layout->stack_bytes = (uint32_t)align_up(layout->stack_bytes, 8);
}

static uint32_t array_alignment(const AbiPart *part) {
  bool is_stated = part->attributes && part->attributes->stack_alignment;
  return MIN(is_stated ? part->attributes->stack_alignment : part->alignment, 16);
}

/* Any register may start a pair, and no variadic argument has one. */
static uint32_t place_apple_block(Dag *dag, Sequence sequence, const AbiPart *parts, uint32_t index,
                                  AbiLayout *layout) {
  const AbiPart *part = &parts[index];
  uint32_t length = block_length(part);
  unsigned next = next_in(sequence, layout);
  bool is_split = length == 1 && starts_split_words(part);
  if (!part->is_variadic && next + length + is_split <= sequence.count) {
    for (uint32_t i = 0; i < length; i++) put_in_register(dag, layout, parts, index + i, sequence.registers[next + i]);
    return length;
  }
  for (; next < sequence.count && !part->is_variadic; next++) layout->taken |= BIT(sequence.registers[next]);
  pack_on_stack(dag, parts, index, length, is_split ? 16 : length > 1 ? array_alignment(part) : 0, layout);
  return length;
}

/* Places the parts from `index` that go together, and returns their number. */
static uint32_t place_block(Dag *dag, Sequence sequence, const AbiPart *parts, uint32_t index, AbiLayout *layout) {
  const AbiPart *part = &parts[index];
  uint32_t length = block_length(part), alignment = part->size > 8 ? 16 : 8;
  unsigned next = next_in(sequence, layout);
  bool is_array = length > 1;
  if (is_array) {
    alignment = MAX(array_alignment(part), 8);
  } else if (starts_split_words(part)) {
    alignment = 16;
    if (next % 2 && next < sequence.count && sequence.count == ARGUMENT_REGISTERS)
      layout->taken |= BIT(sequence.registers[next++]);
  }
  if (next + length <= sequence.count) {
    for (uint32_t i = 0; i < length; i++) put_in_register(dag, layout, parts, index + i, sequence.registers[next + i]);
    return length;
  }
  for (; next < sequence.count; next++) layout->taken |= BIT(sequence.registers[next]);
  for (uint32_t i = 0; i < length; i++)
    put_on_stack(dag, layout, index + i, part[i].type, is_array ? part[i].size : MAX(part[i].size, 8),
                 i ? 1 : alignment);
  layout->stack_bytes = (uint32_t)align_up(layout->stack_bytes, 8);
  return length;
}

static void place_arguments(Dag *dag, uint32_t convention, bool is_variadic, const AbiPart *parts, uint32_t count,
                            AbiLayout *layout) {
  if (is_variadic && convention == IR_CC_WIN64) dag_reject(dag, "on AArch64, win64cc cannot be variadic");
  /* These two conventions are the same on every system. */
  bool is_packed = a64_is_apple(dag) && convention != IR_CC_WIN64 && (convention != IR_CC_PRESERVE_NONE || is_variadic);
  for (uint32_t index = 0; index < count;) {
    const AbiPart *part = &parts[index];
    Register dedicated = dedicated_register(part->attributes);
    if (convention == IR_CC_PRESERVE_NONE && !is_variadic && (dedicated == NO_REGISTER || dedicated < SWIFT_SELF)) {
      Register next = unpreserved_register(part, layout); /* Even for sret and nest. */
      if (next != NO_REGISTER) dedicated = next;
    }
    if (ir_has(part->attributes, IR_BYVAL))
      put_on_stack(dag, layout, index++, TYPE_VOID, (uint32_t)align_up(part->size, 8), MAX(part->alignment, 8));
    else if (dedicated != NO_REGISTER)
      put_in_register(dag, layout, parts, index++, dedicated);
    else if (is_packed)
      index += place_apple_block(dag, sequence_for(convention, part->type), parts, index, layout);
    else
      index += place_block(dag, sequence_for(convention, part->type), parts, index, layout);
  }
  if (convention == IR_CC_GHC && layout->stack_bytes) dag_reject(dag, "ghccc has no register left for an argument");
}

static bool place_results(Dag *dag, uint32_t convention, bool is_variadic, const AbiPart *parts, uint32_t count,
                          AbiLayout *layout) {
  (void)convention, (void)is_variadic;
  for (uint32_t index = 0; index < count; index++) {
    Sequence sequence = sequence_for(IR_CC_C, parts[index].type);
    unsigned next = next_in(sequence, layout);
    if (next == sequence.count) return false;
    put_in_register(dag, layout, parts, index, sequence.registers[next]);
  }
  return true;
}

static unsigned named_count(const AbiLayout *named, MachineType type) {
  return next_in(sequence_for(IR_CC_C, type), named);
}

/* The slot holds the vector registers and then the integer ones, each at the place that its number gives it. */
static SlotId save_variadic(Dag *dag, const AbiLayout *named) {
  DagValue integers[ARGUMENT_REGISTERS], vectors[ARGUMENT_REGISTERS];
  unsigned first_integer = named_count(named, TYPE_I64),
           first_vector = dag_avoids_floats(dag) ? ARGUMENT_REGISTERS : named_count(named, TYPE_F64);
  for (unsigned i = first_integer; i < ARGUMENT_REGISTERS; i++)
    integers[i] = dag_incoming(dag, TYPE_I64, (Register)(A64_X0 + i));
  for (unsigned i = first_vector; i < ARGUMENT_REGISTERS; i++)
    vectors[i] = dag_incoming(dag, TYPE_V2I64, (Register)(A64_V0 + i));
  SlotId slot = dag_add_slot(dag, SAVED_VECTOR_BYTES + SAVED_INTEGER_BYTES, 16);
  for (unsigned i = first_integer; i < ARGUMENT_REGISTERS; i++)
    dag_store(dag, dag_slot(dag, slot, (int32_t)(SAVED_VECTOR_BYTES + 8 * i)), integers[i], DAG_ALIGNED);
  for (unsigned i = first_vector; i < ARGUMENT_REGISTERS; i++)
    dag_store(dag, dag_slot(dag, slot, (int32_t)(16 * i)), vectors[i], DAG_ALIGNED);
  return slot;
}

static DagValue member(Dag *dag, DagValue list, int offset) { return dag_binary_constant(dag, DAG_ADD, list, offset); }

static void start_va_list(Dag *dag, DagValue list, const AbiLayout *named, SlotId saved) {
  int64_t integers = ARGUMENT_REGISTERS - named_count(named, TYPE_I64),
          vectors = ARGUMENT_REGISTERS - named_count(named, TYPE_F64);
  dag_store(dag, member(dag, list, LIST_STACK), dag_slot(dag, INCOMING_SLOT, (int32_t)named->stack_bytes), DAG_ALIGNED);
  dag_store(dag, member(dag, list, LIST_INTEGER_TOP), dag_slot(dag, saved, SAVED_VECTOR_BYTES + SAVED_INTEGER_BYTES),
            DAG_ALIGNED);
  dag_store(dag, member(dag, list, LIST_VECTOR_TOP), dag_slot(dag, saved, SAVED_VECTOR_BYTES), DAG_ALIGNED);
  dag_store(dag, member(dag, list, LIST_INTEGER_OFFSET), dag_constant(dag, TYPE_I32, -8 * integers), DAG_ALIGNED);
  dag_store(dag, member(dag, list, LIST_VECTOR_OFFSET), dag_constant(dag, TYPE_I32, -16 * vectors), DAG_ALIGNED);
}

static DagValue round_up(Dag *dag, DagValue value, int64_t alignment) {
  return dag_binary_constant(dag, DAG_AND, dag_binary_constant(dag, DAG_ADD, value, alignment - 1), -alignment);
}

static DagValue next_variadic(Dag *dag, DagValue list, const IrType *type) {
  if (ir_is_aggregate(type) || type->size > 16)
    dag_reject(dag, "va_arg of an aggregate, or of more than 16 bytes, is not supported");
  bool is_integer = type->kind == IR_TYPE_INTEGER || type->kind == IR_TYPE_POINTER;
  int64_t size = type->size > 8 ? 16 : 8;
  DagValue offset_address = member(dag, list, is_integer ? LIST_INTEGER_OFFSET : LIST_VECTOR_OFFSET);
  DagValue offset = round_up(dag, dag_load(dag, TYPE_I32, offset_address, DAG_ALIGNED), size);
  DagValue in_register = dag_compare(dag, IR_SLT, offset, dag_constant(dag, TYPE_I32, 0));
  DagValue top =
      dag_load(dag, TYPE_I64, member(dag, list, is_integer ? LIST_INTEGER_TOP : LIST_VECTOR_TOP), DAG_ALIGNED);
  DagValue stack = dag_load(dag, TYPE_I64, list, DAG_ALIGNED), on_stack = round_up(dag, stack, size);

  DagValue next_offset = dag_binary_constant(dag, DAG_ADD, offset, is_integer ? size : 16);
  dag_store(dag, offset_address, dag_select(dag, in_register, next_offset, offset), DAG_ALIGNED);
  dag_store(dag, list, dag_select(dag, in_register, stack, dag_binary_constant(dag, DAG_ADD, on_stack, size)),
            DAG_ALIGNED);
  return dag_select(dag, in_register, dag_binary(dag, DAG_ADD, top, dag_resize(dag, offset, TYPE_I64, DAG_SIGN_EXTEND)),
                    on_stack);
}

/* ---- Apple's va_list, which is a pointer into the stack ---- */

static SlotId save_nothing(Dag *dag, const AbiLayout *named) {
  (void)dag, (void)named;
  return INCOMING_SLOT;
}

static void start_apple_list(Dag *dag, DagValue list, const AbiLayout *named, SlotId area) {
  dag_store(dag, list, dag_slot(dag, area, (int32_t)align_up(named->stack_bytes, 8)), DAG_ALIGNED);
}

static DagValue next_in_apple_list(Dag *dag, DagValue list, const IrType *type) {
  if (ir_is_aggregate(type)) dag_reject(dag, "va_arg of an aggregate is not supported");
  DagValue address = dag_load(dag, TYPE_I64, list, DAG_ALIGNED);
  if (type->alignment > 8) address = round_up(dag, address, 16);
  dag_store(dag, list, dag_offset(dag, address, (int64_t)align_up(type->size, 8)), DAG_ALIGNED);
  return address;
}

void a64_configure_abi(DagTarget *target) {
  target->stack_alignment = 16;
  target->has_short_vectors = true;
  target->exception_registers[0] = A64_X0;
  target->exception_registers[1] = A64_X0 + 1;
  target->tail_call_register = A64_X17;
  target->returned_pointer = target->vector_count_register = NO_REGISTER;
  conventions_configure(target, CONVENTIONS_OF_A64);
  target->describe_convention = describe_convention;
  target->place_arguments = place_arguments;
  target->place_results = place_results;
  target->save_variadic = save_variadic;
  target->start_va_list = start_va_list;
  target->next_variadic = next_variadic;
  target->long_double = TYPE_F128;
  if (target->family != FAMILY_APPLE) return;
  apple_configure_abi(target);
  target->long_double = TYPE_F64;
  target->promotes_variadic_floats = true;
  target->save_variadic = save_nothing;
  target->start_va_list = start_apple_list;
  target->next_variadic = next_in_apple_list;
}
