/* The anchor's layout, and the accesses to it. They are volatile, since the graph no longer shows who reads what. */
#include "lower/funclets/outliner.h"

enum { ANCHOR_LIMIT = 1 << 30 };

static void add_member(Outliner *outliner, const IrType *type) {
  if (type->size > ANCHOR_LIMIT - outliner->anchor_size)
    trap_reject(outliner->scratch->trap, NO_POSITION, "a function shares more than 1 GiB with its funclets");
  VEC_PUSH(outliner->scratch, &outliner->anchor_members, type);
  outliner->anchor_size += (uint32_t)type->size;
}

static void add_bytes(Outliner *outliner, uint64_t count) {
  IrFunction *function = outliner->function;
  if (count)
    add_member(outliner, ir_array_type(function->module, function->arena->trap, ir_bits_type(function, 8), count));
}

uint32_t anchor_reserve(Outliner *outliner, const IrType *type, uint32_t alignment) {
  uint32_t offset = (uint32_t)align_up(outliner->anchor_size, MIN(alignment, IR_ANCHOR_ALIGNMENT));
  add_bytes(outliner, offset - outliner->anchor_size);
  add_member(outliner, type);
  return offset;
}

void anchor_finish(Outliner *outliner) {
  IrFunction *function = outliner->function;
  const IrType *type = ir_struct_type(function->module, function->arena->trap, outliner->anchor_members.items,
                                      outliner->anchor_members.count, true);
  IrInst *alloca = ir_inst(function, outliner->anchor);
  alloca->element_type = type;
  if (type->has_references && function->global->strategy) alloca->flags |= IR_ROOTED;
}

IrValue anchor_address(const Outliner *outliner, IrValue before, uint32_t offset) {
  IrFunction *function = outliner->function;
  return ir_insert_offset(function, before, outliner->anchor, ir_integer(function, ir_word_type(function), offset));
}

static unsigned log_alignment_at(uint32_t offset) { return lowest_bit(offset | IR_ANCHOR_ALIGNMENT); }

void anchor_put(const Outliner *outliner, IrValue before, uint32_t offset, IrValue value) {
  IrValue address = anchor_address(outliner, before, offset);
  IrValue store = ir_insert_store(outliner->function, before, address, value, log_alignment_at(offset));
  ir_inst(outliner->function, store)->flags = IR_VOLATILE;
}

IrValue anchor_get(const Outliner *outliner, IrValue before, uint32_t offset, const IrType *type) {
  IrValue address = anchor_address(outliner, before, offset);
  IrValue load = ir_insert_load(outliner->function, before, type, address, log_alignment_at(offset));
  ir_inst(outliner->function, load)->flags = IR_VOLATILE;
  return load;
}

static bool has_only_bases(const IrInst *inst) {
  if (inst->op == IR_GC_RELOCATE) return inst->relocate.base == inst->relocate.derived;
  return inst->op == IR_LOAD || inst->op == IR_GC_RESULT || inst->op == IR_ARGUMENT;
}

Home anchor_add_home(Outliner *outliner, IrValue value) {
  const IrInst *inst = ir_inst(outliner->function, value);
  const IrType *type = inst->type;
  if (!type->is_sized) outliner_reject(outliner, value, "a token cannot be used beyond a funclet's start or end");
  Home home = {anchor_reserve(outliner, type, type->alignment),
               outliner->finds_bases && type->has_references && !has_only_bases(inst)};
  if (home.has_distances && ir_is_large(type))
    outliner_reject(outliner, value, "a funclet can share so large a value with references only through memory");
  if (home.has_distances) add_bytes(outliner, type->size);
  return home;
}

/* Recursion follows the type's nesting, which the IR limits. A distance lies `apart` bytes after its base. */
static void store_members(const Outliner *outliner, IrValue before, uint32_t offset, uint32_t apart, IrValue value) {
  IrFunction *function = outliner->function;
  const IrType *type = ir_type_of(function, value);
  if (!type->has_references) {
    anchor_put(outliner, before, offset, value);
  } else if (ir_is_reference(type)) {
    const IrType *wide = ir_bits_type(function, 64);
    IrValue distance = IR_INSERT_INTRINSIC(function, before, IR_INTRINSIC_GC_GET_POINTER_OFFSET, wide, value);
    if (type->bits < 64) distance = IR_INSERT(function, before, IR_TRUNC, ir_bits_type(function, type->bits), distance);
    anchor_put(outliner, before, offset,
               IR_INSERT_INTRINSIC(function, before, IR_INTRINSIC_GC_GET_POINTER_BASE, type, value));
    anchor_put(outliner, before, offset + apart, distance);
  } else {
    for (uint32_t i = 0; i < type->count; i++)
      store_members(outliner, before, offset + (uint32_t)ir_member_offset(type, i), apart,
                    ir_insert_get_member(function, before, value, i));
  }
}

static IrValue load_members(const Outliner *outliner, IrValue before, uint32_t offset, uint32_t apart,
                            const IrType *type) {
  IrFunction *function = outliner->function;
  if (!type->has_references) return anchor_get(outliner, before, offset, type);
  if (ir_is_reference(type)) {
    IrValue base = anchor_get(outliner, before, offset, type);
    return ir_insert_offset(function, before, base,
                            anchor_get(outliner, before, offset + apart, ir_bits_type(function, type->bits)));
  }
  IrValue whole = ir_undef(function, type);
  for (uint32_t i = 0; i < type->count; i++) {
    IrValue member =
        load_members(outliner, before, offset + (uint32_t)ir_member_offset(type, i), apart, ir_member_type(type, i));
    whole = ir_insert_set_member(function, before, whole, i, member);
  }
  return whole;
}

void anchor_store(const Outliner *outliner, IrValue before, Home home, IrValue value) {
  if (home.has_distances)
    store_members(outliner, before, home.offset, (uint32_t)ir_type_of(outliner->function, value)->size, value);
  else
    anchor_put(outliner, before, home.offset, value);
}

IrValue anchor_load(const Outliner *outliner, IrValue before, Home home, const IrType *type) {
  return home.has_distances ? load_members(outliner, before, home.offset, (uint32_t)type->size, type)
                            : anchor_get(outliner, before, home.offset, type);
}
