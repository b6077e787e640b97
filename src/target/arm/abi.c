/* The procedure call standard, in its base and VFP variants, and LLVM's conventions that build on it.
 * Variadic functions and the run-time helpers use the base variant, in which floats travel as integers. */
#include "dag/node/make.h"
#include "target/arm/arm.h"
#include "target/conventions.h"

enum { CORE_ARGUMENTS = 4, ALL_SINGLES = 0xffff, MAX_HOMOGENEOUS_MEMBERS = 4 };

typedef struct Placer {
  Dag *dag;
  const AbiPart *parts;
  AbiLayout *layout;
  bool uses_vfp;
  Register next_core, core_end;
  uint32_t free_singles; /* A bit for each of s0-s31. */
} Placer;

static bool uses_vfp(uint32_t convention, bool is_variadic) {
  return !is_variadic && convention != IR_CC_ARM_AAPCS && convention != IR_CC_PRESERVE_MOST &&
         convention != IR_CC_PRESERVE_ALL;
}

static RegisterSet preserved_by(uint32_t convention) {
  switch (convention) {
  case IR_CC_GHC: return 0;
  case IR_CC_SWIFT_TAIL: return ARM_PRESERVED & ~BIT(ARM_R10);
  case IR_CC_ANYREG: return (ARM_CORE_REGISTERS & ~(BIT(ARM_IP) | BIT(ARM_LR))) | ARM_DOUBLE_REGISTERS;
  default: return ARM_PRESERVED;
  }
}

static void describe_convention(Dag *dag, AbiConvention *convention, unsigned requests) {
  (void)dag, (void)requests;
  convention->preserved = preserved_by(convention->number);
  convention->callee_pops = convention->number == IR_CC_TAIL || convention->number == IR_CC_SWIFT_TAIL;
  convention->va_list_bytes = 4;
}

/* The bytes that a part takes, in registers or on the stack. */
static uint32_t part_bytes(const AbiPart *part) {
  if (type_is_vector(part->type)) return part->size <= 8 ? 8 : 16;
  return MAX(type_size(part->type), 4);
}

static bool goes_in_vfp(const Placer *placer, const AbiPart *part) {
  return placer->uses_vfp && !type_is_integer(part->type);
}

static void add_piece(Placer *placer, AbiPiece piece) { VEC_PUSH(placer->dag->arena, &placer->layout->pieces, piece); }

static void add_core_piece(Placer *placer, uint32_t part, uint32_t offset, Register reg) {
  bool is_whole = type_is_integer(placer->parts[part].type) && !ir_has(placer->parts[part].attributes, IR_BYVAL);
  add_piece(placer, (AbiPiece){part, offset, is_whole ? placer->parts[part].type : TYPE_I32, .reg = reg});
}

static void add_stack_piece(Placer *placer, AbiPiece piece, uint32_t bytes, uint32_t alignment) {
  piece.reg = NO_REGISTER;
  piece.stack_offset = (uint32_t)align_up(placer->layout->stack_bytes, alignment);
  placer->layout->stack_bytes = piece.stack_offset + bytes;
  add_piece(placer, piece);
}

static void place_on_stack(Placer *placer, uint32_t part, uint32_t alignment) {
  MachineType type = placer->parts[part].type;
  uint32_t bytes = part_bytes(&placer->parts[part]);
  add_stack_piece(placer, (AbiPiece){.part = part, .type = bytes == 8 ? TYPE_F64 : type}, bytes, alignment);
}

/* Puts `count` parts of one size in the lowest run of VFP registers that is free, which fills earlier holes. */
static bool place_in_vfp(Placer *placer, uint32_t first, uint32_t count) {
  uint32_t singles = part_bytes(&placer->parts[first]) / 4;
  for (uint32_t start = 0; start + singles * count <= 32; start += singles) {
    uint32_t run = (uint32_t)low_bits(singles * count) << start;
    if ((placer->free_singles & run) != run) continue;
    placer->free_singles &= ~run;
    for (uint32_t at = 0; at < singles * count; at += MIN(singles, 2)) {
      Register reg = (Register)(ARM_D0 + (start + at) / 2);
      MachineType type = singles == 1 ? TYPE_F32 : TYPE_F64;
      add_piece(placer,
                (AbiPiece){first + at / singles, at % singles * 4, type, reg, .in_upper_half = (start + at) % 2});
    }
    return true;
  }
  return false;
}

/* Puts a part in core registers, as far as they go. Returns how many of its bytes they took. */
static uint32_t place_in_core(Placer *placer, uint32_t part, uint32_t bytes, uint32_t alignment) {
  placer->next_core = (Register)MIN(align_up(placer->next_core, alignment / 4), placer->core_end);
  uint32_t offset = 0;
  for (; offset < bytes && placer->next_core < placer->core_end; offset += 4)
    add_core_piece(placer, part, offset, placer->next_core++);
  return offset;
}

/* The scalar or vector that a part is all or some of. */
static const IrType *part_owner(const AbiPart *part) { return part->scattered ? part->scattered : part->member; }
static bool starts_owner(const AbiPart *part) { return part->scattered ? part->starts_scattered : part->member_parts; }

/* Only the first word of something wider is aligned as a whole; the others follow it. */
static uint32_t part_alignment(const AbiPart *part) {
  if (part_bytes(part) >= 8) return 8;
  if (!starts_owner(part)) return 4;
  return (part->scattered ? MIN(part->scattered->alignment, 8) : part->alignment) == 8 ? 8 : 4;
}

static void place_part(Placer *placer, uint32_t index) {
  const AbiPart *part = &placer->parts[index];
  uint32_t bytes = part_bytes(part), alignment = part_alignment(part);
  if (goes_in_vfp(placer, part)) {
    if (place_in_vfp(placer, index, 1)) return;
    placer->free_singles = 0;
    place_on_stack(placer, index, MAX(MIN(bytes, 8), 4));
    return;
  }
  uint32_t placed = place_in_core(placer, index, bytes, alignment);
  if (!placed)
    place_on_stack(placer, index, alignment);
  else if (placed < bytes)
    add_stack_piece(placer, (AbiPiece){.part = index, .offset = placed, .type = TYPE_F64}, 8, 8);
}

/* A value is split between registers and the stack only if it is the first thing there. */
static void skip_core_unless_it_fits(Placer *placer, uint32_t bytes, uint32_t alignment) {
  if (placer->layout->stack_bytes && align_up(4u * placer->next_core, alignment) + bytes > 4u * placer->core_end)
    placer->next_core = placer->core_end;
}

static void place_by_value(Placer *placer, uint32_t index) {
  const AbiPart *part = &placer->parts[index];
  uint32_t bytes = (uint32_t)align_up(MAX(part->size, 1), 4), alignment = MAX(part->alignment, 4);
  skip_core_unless_it_fits(placer, bytes, MIN(alignment, 16));
  uint32_t placed = place_in_core(placer, index, bytes, MIN(alignment, 16));
  if (placed < bytes)
    add_stack_piece(placer, (AbiPiece){.part = index, .offset = placed, .type = TYPE_VOID}, bytes - placed, alignment);
}

/* Whether an aggregate is up to four floats, doubles, or vectors of 8 or of 16 bytes, all alike. */
static bool is_homogeneous(const AbiPart *parts, uint32_t count) {
  const IrType *first = part_owner(parts);
  bool is_vector = first->kind == IR_TYPE_VECTOR;
  if (is_vector ? first->bits != 64 && first->bits != 128
                : first->kind != IR_TYPE_FLOAT && first->kind != IR_TYPE_DOUBLE)
    return false;
  uint32_t members = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (part_owner(&parts[i])->kind != first->kind || part_owner(&parts[i])->bits != first->bits) return false;
    if (type_is_integer(parts[i].type) != type_is_integer(parts[0].type) || part_bytes(&parts[i]) != part_bytes(parts))
      return false;
    members += starts_owner(&parts[i]);
  }
  return members <= MAX_HOMOGENEOUS_MEMBERS;
}

/* Front ends pass a C struct as one of these, and it stays in one piece. So does a lone vector. */
static bool stays_together(const Placer *placer, const AbiPart *part) {
  const IrType *whole = part->whole;
  if (!placer->uses_vfp || !whole || part->value_parts < 2) return false;
  if (whole->kind == IR_TYPE_ARRAY && whole->element->kind == IR_TYPE_INTEGER) return true;
  return is_homogeneous(part, part->value_parts);
}

static void place_together(Placer *placer, uint32_t first, uint32_t count) {
  uint32_t alignment = part_owner(&placer->parts[first])->alignment > 4 ? 8 : 4, placed = 0;
  if (goes_in_vfp(placer, &placer->parts[first])) {
    if (place_in_vfp(placer, first, count)) return;
    placer->free_singles = 0;
  } else {
    skip_core_unless_it_fits(placer, 4 * count, alignment);
    while (placed < count && place_in_core(placer, first + placed, 4, placed ? 4 : alignment)) placed++;
  }
  const IrAttributes *attributes = placer->parts[first].attributes;
  if (placer->dag->target->features & ARM_HEEDS_ALIGNSTACK && attributes && attributes->stack_alignment)
    alignment = attributes->stack_alignment > 4 ? 8 : 4;
  for (; placed < count; placed++) place_on_stack(placer, first + placed, placed ? 4 : alignment);
}

/* GHC pins its machine's registers to those that C preserves, and has no stack arguments. */
static void place_for_ghc(Placer *placer, uint32_t count) {
  placer->next_core = ARM_R4, placer->core_end = ARM_IP, placer->free_singles = 0xffu << 16;
  for (uint32_t i = 0; i < count; i++) {
    bool fits = type_is_integer(placer->parts[i].type) ? place_in_core(placer, i, 4, 4) : place_in_vfp(placer, i, 1);
    if (!fits) dag_reject(placer->dag, "ghccc has no register left for an argument");
  }
}

static Register dedicated_register(const AbiPart *part) {
  if (ir_has(part->attributes, IR_NEST)) return ARM_IP;
  if (ir_has(part->attributes, IR_SWIFTSELF)) return ARM_R10;
  if (ir_has(part->attributes, IR_SWIFTERROR)) return ARM_R8;
  return NO_REGISTER;
}

static void place_arguments(Dag *dag, uint32_t convention, bool is_variadic, const AbiPart *parts, uint32_t count,
                            AbiLayout *layout) {
  Placer placer = {dag, parts, layout, uses_vfp(convention, is_variadic), ARM_R0, CORE_ARGUMENTS, ALL_SINGLES};
  if (convention == IR_CC_GHC) {
    place_for_ghc(&placer, count);
    return;
  }
  for (uint32_t i = 0; i < count; i++) {
    const AbiPart *part = &parts[i];
    if (ir_has(part->attributes, IR_BYVAL)) {
      place_by_value(&placer, i);
    } else if (dedicated_register(part) != NO_REGISTER) {
      add_core_piece(&placer, i, 0, dedicated_register(part));
    } else if (stays_together(&placer, part)) {
      place_together(&placer, i, part->value_parts);
      i += part->value_parts - 1;
    } else {
      place_part(&placer, i);
    }
  }
  layout->taken = low_bits(placer.next_core);
}

static bool place_results(Dag *dag, uint32_t convention, bool is_variadic, const AbiPart *parts, uint32_t count,
                          AbiLayout *layout) {
  bool is_ghc = convention == IR_CC_GHC;
  Placer placer = {dag,    parts,          layout,     uses_vfp(convention, is_variadic) && !is_ghc,
                   ARM_R0, CORE_ARGUMENTS, ALL_SINGLES};
  for (uint32_t i = 0; i < count; i++) {
    uint32_t bytes = part_bytes(&parts[i]);
    if (goes_in_vfp(&placer, &parts[i]) ? !place_in_vfp(&placer, i, 1)
                                        : place_in_core(&placer, i, bytes, MIN(bytes, 8)) < bytes)
      return false;
  }
  return true;
}

/* The unnamed registers go just below the stack arguments, so that a va_list is one pointer. */
static SlotId save_variadic(Dag *dag, const AbiLayout *named) {
  unsigned first = count_bits(named->taken);
  DagValue values[CORE_ARGUMENTS];
  for (unsigned reg = first; reg < CORE_ARGUMENTS; reg++) values[reg] = dag_incoming(dag, TYPE_I32, (Register)reg);
  for (unsigned reg = first; reg < CORE_ARGUMENTS; reg++)
    dag_store(dag, dag_slot(dag, INCOMING_SLOT, 4 * ((int32_t)reg - CORE_ARGUMENTS)), values[reg], DAG_ALIGNED);
  dag->frame.variadic_bytes = 4 * (CORE_ARGUMENTS - first);
  return INCOMING_SLOT;
}

static void start_va_list(Dag *dag, DagValue list, const AbiLayout *named, SlotId saved) {
  int32_t offset = (int32_t)named->stack_bytes - (int32_t)dag->frame.variadic_bytes;
  dag_store(dag, list, dag_slot(dag, saved, offset), DAG_ALIGNED);
}

static DagValue next_variadic(Dag *dag, DagValue list, const IrType *type) {
  DagValue address = dag_load(dag, TYPE_I32, list, DAG_ALIGNED);
  if (type->alignment > 4)
    address = dag_binary_constant(dag, DAG_AND, dag_binary_constant(dag, DAG_ADD, address, 7), -8);
  dag_store(dag, list, dag_binary_constant(dag, DAG_ADD, address, (int64_t)align_up(type->size, 4)), DAG_ALIGNED);
  return address;
}

static const char *library_name(const char *usual_name, uint32_t *convention) {
  static const char *const helpers[][2] = {
      {"__divsi3", "__aeabi_idiv"},        {"__udivsi3", "__aeabi_uidiv"},     {"__divdi3", "__aeabi_ldivmod"},
      {"__udivdi3", "__aeabi_uldivmod"},   {"__fixsfdi", "__aeabi_f2lz"},      {"__fixunssfdi", "__aeabi_f2ulz"},
      {"__fixdfdi", "__aeabi_d2lz"},       {"__fixunsdfdi", "__aeabi_d2ulz"},  {"__floatdisf", "__aeabi_l2f"},
      {"__floatundisf", "__aeabi_ul2f"},   {"__floatdidf", "__aeabi_l2d"},     {"__floatundidf", "__aeabi_ul2d"},
      {"__extendhfsf2", "__gnu_h2f_ieee"}, {"__truncsfhf2", "__gnu_f2h_ieee"}, {"__truncdfhf2", "__gnu_d2h_ieee"},
  };
  for (size_t i = 0; usual_name[0] == '_' && i < COUNT_OF(helpers); i++) {
    if (strcmp(usual_name, helpers[i][0]) != 0) continue;
    *convention = IR_CC_ARM_AAPCS;
    return helpers[i][1];
  }
  return usual_name;
}

void arm_configure_abi(DagTarget *target) {
  target->stack_alignment = 8;
  target->exception_registers[0] = ARM_R0;
  target->exception_registers[1] = ARM_R1;
  target->tail_call_register = ARM_IP;
  target->returned_pointer = target->vector_count_register = NO_REGISTER;
  target->cxx_resume_function = "__cxa_end_cleanup"; /* The library counts the cleanups under way. */
  target->extends_results = true;
  target->long_double = TYPE_F64;
  target->has_short_vectors = target->features & ARM_HAS_NEON;
  target->library_name = library_name;
  conventions_configure(target, CONVENTIONS_OF_ARM);
  target->describe_convention = describe_convention;
  target->place_arguments = place_arguments;
  target->place_results = place_results;
  target->save_variadic = save_variadic;
  target->start_va_list = start_va_list;
  target->next_variadic = next_variadic;
}
