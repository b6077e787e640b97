/* Turns constants into bytes and relocations. Recursion follows their nesting, which the IR limits. */
#include "object/builder.h"

/* An aggregate whose members average more bytes than this is written member by member, so that the zeros and
 * the plain data in it take no memory. */
enum { LARGE_MEMBER = 512 };

/* Where a constant's bytes go. They start as zeros. */
typedef struct Field {
  SectionId section;
  uint64_t offset;
  uint8_t *bytes;
} Field;

static _Noreturn void reject_expression(const Object *object) {
  trap_reject(object->arena->trap, NO_POSITION, "no relocation can express this constant expression");
}

SymbolId data_block_label(Object *object, const IrGlobal *function, uint32_t address_id) {
  if (!object_defines(function) || address_id - 1 >= function->block_address_count)
    trap_reject(object->arena->trap, NO_POSITION, "blockaddress names a block that this object does not hold");
  SymbolId *first = &object->builder->block_labels[function->index];
  if (!*first) {
    *first = object->symbols.count;
    for (uint32_t id = 1; id <= function->block_address_count; id++) {
      Buffer name = {.arena = object->arena};
      print_local_name(&name, object_mangling(object), function, MIR_BLOCK_ADDRESS, id);
      object_name_label(object, object_label(object, 0, 0), buffer_string(&name));
    }
  }
  return *first + address_id - 1;
}

uint64_t data_append_pointer(Object *object, SectionId section, SymbolId symbol) {
  uint32_t size = object->pointer_size;
  uint64_t offset = object_append(object, section, arena_allocate_zeroed(object->arena, size), size, size);
  object_relocate(object, section, offset, object_pointer_relocation(object), symbol, 0);
  return offset;
}

void data_append_image_address(Object *object, SectionId section, SymbolId symbol, int64_t addend) {
  uint64_t offset = object_append(object, section, arena_allocate_zeroed(object->arena, 4), 4, 4);
  if (symbol) object_relocate(object, section, offset, object->target->image_relative32, symbol, addend);
}

SymbolId data_pointer_to(Object *object, SymbolId symbol) {
  Table *pointers = &object->builder->pointers;
  SymbolId *label = enter_symbol(object, pointers, symbol);
  if (*label != TABLE_ABSENT) return *label;
  SectionId section = object_place(object, (SectionRequest){ROLE_POINTER, .number = pointers->count});
  return *label = object_subsection(object, section, data_append_pointer(object, section, symbol));
}

static SymbolicValue add_values(const Object *object, SymbolicValue a, SymbolicValue b) {
  if (a.plus == b.minus) a.plus = b.minus = 0;
  if (a.minus == b.plus) a.minus = b.plus = 0;
  if ((a.plus && b.plus) || (a.minus && b.minus)) reject_expression(object);
  return (SymbolicValue){a.plus | b.plus, a.minus | b.minus, (int64_t)((uint64_t)a.addend + (uint64_t)b.addend)};
}

/* `bits` of the value matter. Truncation is left to the field; an extension may only follow a whole address. */
static SymbolicValue evaluate(Object *object, const IrConstant *constant, uint32_t bits) {
  const IrType *type = constant->type;
  if (type->kind == IR_TYPE_VECTOR || type->bits < MIN(bits, 8 * object->pointer_size)) reject_expression(object);
  switch (constant->kind) {
  case IR_CONSTANT_BITS:
    return (SymbolicValue){.addend = sign_extend(ir_constant_word(constant, 0), MIN(type->bits, 64))};
  case IR_CONSTANT_UNDEF: return (SymbolicValue){0};
  case IR_CONSTANT_ADDRESS:
    if (constant->global->intrinsic)
      trap_reject(object->arena->trap, NO_POSITION, "cannot take the address of an intrinsic");
    return (SymbolicValue){.plus = object_global_symbol(object, constant->global), .addend = constant->offset};
  case IR_CONSTANT_BLOCK_ADDRESS:
    return (SymbolicValue){.plus = data_block_label(object, constant->global, (uint32_t)constant->offset)};
  case IR_CONSTANT_EXPRESSION: break;
  default: reject_expression(object);
  }
  SymbolicValue left = evaluate(object, constant->operands[0], bits);
  switch (constant->op) {
  case IR_TRUNC:
  case IR_PTRTOINT:
  case IR_INTTOPTR:
  case IR_BITCAST:
  case IR_ADDRSPACECAST: return left;
  case IR_ADD: return add_values(object, left, evaluate(object, constant->operands[1], bits));
  case IR_GEP: {
    const IrConstant *offset = constant->operands[1];
    return add_values(object, left, evaluate(object, offset, offset->kind == IR_CONSTANT_BITS ? 0 : bits));
  }
  case IR_SUB: {
    SymbolicValue right = evaluate(object, constant->operands[1], bits);
    return add_values(object, left, (SymbolicValue){right.minus, right.plus, (int64_t) - (uint64_t)right.addend});
  }
  default: reject_expression(object);
  }
}

SymbolicValue data_evaluate(Object *object, const IrConstant *constant) {
  return evaluate(object, constant, constant->type->bits);
}

/* The addresses added, less those subtracted. */
static int count_addresses(const IrConstant *constant) {
  if (constant->kind != IR_CONSTANT_EXPRESSION)
    return constant->kind == IR_CONSTANT_ADDRESS || constant->kind == IR_CONSTANT_BLOCK_ADDRESS;
  int right = constant->operands[1] ? count_addresses(constant->operands[1]) : 0;
  return count_addresses(constant->operands[0]) + (constant->op == IR_SUB ? -right : right);
}

bool data_holds_address(const IrConstant *constant) {
  if (constant->kind != IR_CONSTANT_AGGREGATE) return count_addresses(constant) != 0;
  for (uint64_t i = 0; i < constant->type->count; i++)
    if (data_holds_address(constant->elements[i])) return true;
  return false;
}

static void put_symbolic(Object *object, Field field, const IrConstant *constant) {
  SymbolicValue value = data_evaluate(object, constant);
  uint32_t size = (uint32_t)ir_store_size(constant->type);
  if (value.minus || !value.plus) {
    if (size > 8) reject_expression(object);
    Difference difference = {value, field.section, size, field.offset, field.bytes, object->arena->trap->context};
    VEC_PUSH(object->arena, &object->builder->differences, difference);
    return;
  }
  if (size >= object->pointer_size)
    object_relocate(object, field.section, field.offset, object_pointer_relocation(object), value.plus, value.addend);
  else if (size == 4)
    object_relocate(object, field.section, field.offset, object->target->absolute32, value.plus, value.addend);
  else
    reject_expression(object);
}

/* A local stand-in for a function that may be in another library. */
static SymbolId stub_for(Object *object, SymbolId function) {
  SymbolId *label = enter_symbol(object, &object->builder->stubs, function);
  if (*label != TABLE_ABSENT) return *label;
  SectionId section = object_place(object, (SectionRequest){.role = ROLE_STUBS});
  return *label = object_subsection(object, section, thunk_append(object, section, object->target->jump, &function));
}

/* Whether no linker can change the distance between two symbols. Labels are a function's blocks. */
static bool are_fixed(const Object *object, const Symbol *a, const Symbol *b) {
  if (a->section != b->section || !a->section || a->section == SECTION_COMMON || a->binding == SYMBOL_WEAK)
    return false;
  return !object_has_subsections(object) || a->section == SECTION_ABSOLUTE || (!a->global && !b->global);
}

static void resolve_difference(Object *object, const Difference *difference) {
  const ObjectTarget *target = object->target;
  SymbolicValue value = difference->value;
  const Symbol *plus = object_symbol_at(object, value.plus), *minus = object_symbol_at(object, value.minus);
  uint64_t addend = (uint64_t)value.addend - minus->value;
  if (plus == minus || are_fixed(object, plus, minus)) {
    addend += plus->value;
    memcpy(difference->field, &addend, difference->size);
    return;
  }
  const char *base = target->format->image_base;
  if (base && value.plus && difference->size >= 4 && string_equal(minus->name, string_of(base))) {
    object_relocate(object, difference->section, difference->offset, target->image_relative32, value.plus,
                    value.addend);
    return;
  }
  bool is_wide = difference->size == 8, names_minus = object_has_subsections(object);
  unsigned type = names_minus ? (is_wide ? target->absolute64 : target->absolute32)
                              : (is_wide ? target->relative64 : target->relative32);
  if (!type || (!is_wide && difference->size != 4) || !value.plus ||
      (names_minus ? !object_is_in_section(minus) : minus->section != difference->section))
    reject_expression(object);
  if (plus->global && plus->global->kind == IR_GLOBAL_FUNCTION && !plus->global->is_dso_local) {
    if (target->call_relative32)
      type = is_wide ? type : target->call_relative32;
    else if (plus->global->has_unnamed_address)
      value.plus = stub_for(object, value.plus);
  }
  object_relocate(object, difference->section, difference->offset, type, value.plus,
                  names_minus ? value.addend : (int64_t)(addend + difference->offset));
  if (names_minus) VEC_LAST(&object_section_at(object, difference->section)->relocations).minus = value.minus;
}

void data_resolve_differences(Object *object) {
  VEC_FOR_EACH (difference, &object->builder->differences) {
    object->arena->trap->context = difference->position;
    resolve_difference(object, difference);
  }
}

/* The lanes of a vector follow one another bit by bit. */
static void put_packed_lanes(const Object *object, uint8_t *bytes, const IrConstant *vector) {
  uint32_t width = vector->type->element->bits;
  for (uint64_t lane = 0; lane < vector->type->count; lane++) {
    const IrConstant *element = vector->elements[lane];
    if (element->kind == IR_CONSTANT_UNDEF) continue;
    if (element->kind != IR_CONSTANT_BITS) reject_expression(object);
    for (uint32_t bit = 0; bit < width; bit++) {
      uint64_t place = lane * width + bit;
      bytes[place / 8] |= (uint8_t)((ir_constant_word(element, bit / 64) >> bit % 64 & 1) << place % 8);
    }
  }
}

static void put_constant(Object *object, Field field, const IrConstant *constant) {
  const IrType *type = constant->type;
  switch (constant->kind) {
  case IR_CONSTANT_ZERO:
  case IR_CONSTANT_UNDEF: break;
  case IR_CONSTANT_BITS:
    memcpy(field.bytes, type->bits > 64 ? constant->words : &constant->word, (size_t)ir_store_size(type));
    break;
  case IR_CONSTANT_DATA:
    if (type->size) memcpy(field.bytes, constant->data, (size_t)ir_store_size(type));
    break;
  case IR_CONSTANT_AGGREGATE:
    if (type->kind == IR_TYPE_VECTOR && type->element->bits != 8 * type->element->size) {
      put_packed_lanes(object, field.bytes, constant);
      break;
    }
    for (uint64_t i = 0; i < type->count; i++) {
      uint64_t offset = ir_member_offset(type, i);
      put_constant(object, (Field){field.section, field.offset + offset, field.bytes + offset}, constant->elements[i]);
    }
    break;
  default: put_symbolic(object, field, constant);
  }
}

static void skip_to(Object *object, SectionId section, uint64_t offset) {
  object_append(object, section, NULL, offset - object_section_at(object, section)->size, 1);
}

uint64_t data_append(Object *object, SectionId section, const IrConstant *constant, uint32_t alignment) {
  const IrType *type = constant->type;
  if (constant->kind == IR_CONSTANT_ZERO || constant->kind == IR_CONSTANT_UNDEF ||
      object_section_at(object, section)->key.type == SECTION_ZEROS)
    return object_append(object, section, NULL, type->size, alignment);
  if (constant->kind == IR_CONSTANT_DATA && type->kind == IR_TYPE_ARRAY)
    return object_append(object, section, constant->data, type->size, alignment);

  if (constant->kind == IR_CONSTANT_AGGREGATE && ir_is_aggregate(type) && type->size / LARGE_MEMBER > type->count) {
    uint64_t start = object_append(object, section, NULL, 0, alignment);
    for (uint64_t i = 0; i < type->count; i++) {
      skip_to(object, section, start + ir_member_offset(type, i));
      data_append(object, section, constant->elements[i], 1);
    }
    skip_to(object, section, start + type->size);
    return start;
  }

  uint8_t *bytes = arena_allocate_zeroed(object->arena, type->size);
  uint64_t start = object_append(object, section, bytes, type->size, alignment);
  put_constant(object, (Field){section, start, bytes}, constant);
  return start;
}
