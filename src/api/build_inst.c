/* The builder's instructions, other than calls. */
#include "api/builder.h"

/* Inserts an instruction with the operands that follow its type. */
#define INSERT(builder, op, type, ...)                                                                                 \
  builder_insert(builder, op, type, (belay_value *[]){__VA_ARGS__},                                                    \
                 sizeof((belay_value *[]){__VA_ARGS__}) / sizeof(belay_value *))

/* `element`, or a vector of them as long as `shape`. */
static const IrType *shaped_like(belay_module *module, const IrType *shape, const IrType *element) {
  return shape->kind == IR_TYPE_VECTOR ? ir_vector_type(module->ir, &module->trap, element, shape->count) : element;
}

static const IrType *integer_type(belay_module *module, uint32_t bits) {
  return ir_integer_type(module->ir, &module->trap, bits);
}

static belay_value *small_integer(belay_module *module, uint32_t number) {
  return wrap_constant(module, ir_constant_bits(&module->ir->arena, integer_type(module, 32), number));
}

/* Arithmetic */

belay_value *belay_build_binary(belay_builder *builder, belay_binary_op op, belay_value *left, belay_value *right) {
  ENTER(OWNER(builder), NULL);
  return INSERT(builder, builder_choice(self, op, IR_ADD, IR_FREM), value_type(self, left), left, right);
}

// clang-format off
#define BINARY(name, op) \
  belay_value *belay_build_##name(belay_builder *builder, belay_value *left, belay_value *right) { \
    return belay_build_binary(builder, BELAY_##op, left, right); \
  }
BINARY(add, ADD) BINARY(sub, SUB) BINARY(mul, MUL) BINARY(udiv, UDIV) BINARY(sdiv, SDIV) BINARY(urem, UREM)
BINARY(srem, SREM) BINARY(shl, SHL) BINARY(lshr, LSHR) BINARY(ashr, ASHR) BINARY(and, AND) BINARY(or, OR)
BINARY(xor, XOR) BINARY(fadd, FADD) BINARY(fsub, FSUB) BINARY(fmul, FMUL) BINARY(fdiv, FDIV) BINARY(frem, FREM)

belay_value *belay_build_fneg(belay_builder *builder, belay_value *value) {
  ENTER(OWNER(builder), NULL);
  return INSERT(builder, IR_FNEG, value_type(self, value), value);
}
// clang-format on

belay_value *belay_build_freeze(belay_builder *builder, belay_value *value) {
  ENTER(OWNER(builder), NULL);
  return INSERT(builder, IR_FREEZE, value_type(self, value), value);
}

belay_value *belay_build_cast(belay_builder *builder, belay_cast_op op, belay_value *value, belay_type *type) {
  ENTER(OWNER(builder), NULL);
  return INSERT(builder, builder_choice(self, op, IR_TRUNC, IR_ADDRSPACECAST), builder_type(self, type), value);
}

static belay_value *compare(belay_builder *builder, IrOp op, IrPredicate test, belay_value *left, belay_value *right) {
  belay_module *module = builder->module;
  const IrType *type = shaped_like(module, value_type(module, left), integer_type(module, 1));
  belay_value *result = INSERT(builder, op, type, left, right);
  inst_of(result)->detail = (uint8_t)test;
  return result;
}

belay_value *belay_build_icmp(belay_builder *builder, belay_int_predicate test, belay_value *left, belay_value *right) {
  ENTER(OWNER(builder), NULL);
  return compare(builder, IR_ICMP, builder_choice(self, (unsigned)test - BELAY_EQ, IR_EQ, IR_SLE), left, right);
}

belay_value *belay_build_fcmp(belay_builder *builder, belay_real_predicate test, belay_value *left,
                              belay_value *right) {
  ENTER(OWNER(builder), NULL);
  return compare(builder, IR_FCMP, builder_choice(self, test, IR_FALSE, IR_TRUE), left, right);
}

belay_value *belay_build_select(belay_builder *builder, belay_value *condition, belay_value *yes, belay_value *no) {
  ENTER(OWNER(builder), NULL);
  return INSERT(builder, IR_SELECT, value_type(self, yes), condition, yes, no);
}

belay_value *belay_add_flags(belay_value *instruction, unsigned flags) {
  ENTER(OWNER(instruction), NULL);
  NEED(self, flags < BELAY_IS_BASE * 2, "unknown flags");
  builder_inst(self, instruction)->flags |= flags;
  return instruction;
}

/* Instructions that grow */

static uint32_t *regrow(Arena *arena, const uint32_t *items, uint32_t count, uint32_t room) {
  uint32_t *grown = ARENA_ARRAY(arena, uint32_t, room);
  return count ? memcpy(grown, items, count * sizeof *items) : grown;
}

/* A phi's incoming blocks and a switch's successors keep step with the operands. */
static void append_operand(belay_value *owner, IrOp op, belay_value *operand, belay_block *partner) {
  belay_module *module = owner->module;
  IrFunction *body = owner->body;
  NEED(module, builder_inst(module, owner)->op == op, "the instruction is not a %s", ir_op_name(op));
  IrValue converted = builder_operand(module, body, operand);
  IrInst *inst = inst_of(owner);
  IrBlock *block = ir_block(body, inst->block);
  IrBlockId **partners = op == IR_PHI ? &inst->incoming : op == IR_SWITCH ? &block->successors : NULL;
  uint32_t count = inst->operand_count++;
  if (count == owner->room) {
    NEED(module, count < INT32_MAX / 2, "too many operands");
    owner->room = count * 2 + 2;
    inst->operands = regrow(body->arena, inst->operands, count, owner->room);
    if (partners) *partners = regrow(body->arena, *partners, count, owner->room);
  }
  inst->operands[count] = converted;
  if (partners) (*partners)[count] = builder_block(module, body, partner);
  if (op != IR_SWITCH) return;
  NEED(module, !inst->weights, "the switch already has its weights");
  block->successor_count++;
}

belay_value *belay_build_phi(belay_builder *builder, belay_type *type) {
  ENTER(OWNER(builder), NULL);
  return builder_insert(builder, IR_PHI, builder_type(self, type), NULL, 0);
}

void belay_add_incoming(belay_value *phi, belay_value *value, belay_block *from) {
  ENTER(OWNER(phi));
  append_operand(phi, IR_PHI, value, from);
}

belay_value *belay_build_switch(belay_builder *builder, belay_value *value, belay_block *otherwise) {
  ENTER(OWNER(builder), NULL);
  belay_value *result = INSERT(builder, IR_SWITCH, void_type(self), value);
  builder_set_successors(result, &otherwise, 1);
  return result;
}

void belay_add_case(belay_value *switch_instruction, belay_value *constant, belay_block *target) {
  ENTER(OWNER(switch_instruction));
  append_operand(switch_instruction, IR_SWITCH, constant, target);
}

belay_value *belay_build_landing_pad(belay_builder *builder, belay_type *type) {
  ENTER(OWNER(builder), NULL);
  return builder_insert(builder, IR_LANDINGPAD, builder_type(self, type), NULL, 0);
}

void belay_add_clause(belay_value *landing_pad, belay_value *constant) {
  ENTER(OWNER(landing_pad));
  append_operand(landing_pad, IR_LANDINGPAD, constant, NULL);
}

/* Vectors and aggregates */

belay_value *belay_build_extract_element(belay_builder *builder, belay_value *vector, belay_value *index) {
  ENTER(OWNER(builder), NULL);
  return INSERT(builder, IR_EXTRACTELEMENT, ir_scalar_type(value_type(self, vector)), vector, index);
}

belay_value *belay_build_insert_element(belay_builder *builder, belay_value *vector, belay_value *element,
                                        belay_value *index) {
  ENTER(OWNER(builder), NULL);
  return INSERT(builder, IR_INSERTELEMENT, value_type(self, vector), vector, element, index);
}

belay_value *belay_build_shuffle_vector(belay_builder *builder, belay_value *left, belay_value *right, const int *lanes,
                                        unsigned count) {
  ENTER(OWNER(builder), NULL);
  NEED(self, lanes, "the array of lanes is NULL");
  const IrType *type = ir_vector_type(self->ir, &self->trap, ir_scalar_type(value_type(self, left)), count);
  belay_value *result = INSERT(builder, IR_SHUFFLEVECTOR, type, left, right);
  inst_of(result)->lanes = arena_copy(arena, lanes, count * sizeof *lanes);
  return result;
}

static const IrType *member_type(belay_module *module, belay_value *aggregate, unsigned index) {
  const IrType *type = value_type(module, aggregate);
  NEED(module, ir_is_aggregate(type) && index < type->count, "'%s' has no member %u",
       ir_type_name(&module->ir->arena, type), index);
  return ir_member_type(type, index);
}

static belay_value *with_path(belay_value *value, unsigned index) {
  IrPath *path = arena_allocate(value->body->arena, sizeof *path + sizeof path->indices[0]);
  path->count = 1;
  path->indices[0] = index;
  inst_of(value)->path = path;
  return value;
}

static belay_value *insert_value(belay_builder *builder, belay_value *aggregate, belay_value *member, unsigned index) {
  member_type(builder->module, aggregate, index);
  return with_path(INSERT(builder, IR_INSERTVALUE, value_type(builder->module, aggregate), aggregate, member), index);
}

belay_value *belay_build_extract_value(belay_builder *builder, belay_value *aggregate, unsigned index) {
  ENTER(OWNER(builder), NULL);
  return with_path(INSERT(builder, IR_EXTRACTVALUE, member_type(self, aggregate, index), aggregate), index);
}

belay_value *belay_build_insert_value(belay_builder *builder, belay_value *aggregate, belay_value *member,
                                      unsigned index) {
  ENTER(OWNER(builder), NULL);
  return insert_value(builder, aggregate, member, index);
}

/* Memory */

static belay_value *aligned(belay_value *value, uint32_t alignment) {
  inst_of(value)->log_alignment = (uint8_t)lowest_bit(alignment);
  return value;
}

void belay_set_alignment(belay_value *value, unsigned bytes) {
  ENTER(OWNER(value));
  NEED(self, is_power_of_two(bytes), "an alignment must be a power of two");
  if (value->kind == VALUE_GLOBAL) {
    value->global->alignment = bytes;
    return;
  }
  IrOp op = builder_inst(self, value)->op;
  NEED(self, op >= IR_ALLOCA && op <= IR_ATOMICRMW && op != IR_FENCE, "'%s' has no alignment", ir_op_name(op));
  aligned(value, bytes);
}

belay_value *belay_build_alloca(belay_builder *builder, belay_type *type, belay_value *count) {
  ENTER(OWNER(builder), NULL);
  const IrType *element = builder_sized_type(self, type);
  if (!count) count = small_integer(self, 1);
  belay_value *result = INSERT(builder, IR_ALLOCA, ir_pointer_type(self->ir, &self->trap, 0), count);
  inst_of(result)->element_type = element;
  return aligned(result, element->alignment);
}

belay_value *belay_build_load(belay_builder *builder, belay_type *type, belay_value *pointer) {
  ENTER(OWNER(builder), NULL);
  const IrType *loaded = builder_sized_type(self, type);
  return aligned(INSERT(builder, IR_LOAD, loaded, pointer), loaded->alignment);
}

belay_value *belay_build_store(belay_builder *builder, belay_value *value, belay_value *pointer) {
  ENTER(OWNER(builder), NULL);
  return aligned(INSERT(builder, IR_STORE, void_type(self), pointer, value), value_type(self, value)->alignment);
}

static belay_value *element_pointer(belay_builder *builder, belay_type *type, belay_value *pointer,
                                    belay_value *const *indices, unsigned count) {
  belay_module *module = builder->module;
  NEED(module, indices || !count, "the array of indices is NULL");
  belay_value **operands = ARENA_ARRAY(&module->ir->arena, belay_value *, count + (uint64_t)1);
  const IrType *result_type = value_type(module, operands[0] = pointer);
  for (unsigned i = 0; i < count; i++) {
    const IrType *index = value_type(module, operands[i + 1] = indices[i]);
    if (result_type->kind == IR_TYPE_POINTER) result_type = shaped_like(module, index, result_type);
  }
  belay_value *result = builder_insert(builder, IR_GEP, result_type, operands, count + 1);
  inst_of(result)->element_type = builder_type(module, type);
  return result;
}

belay_value *belay_build_gep(belay_builder *builder, belay_type *type, belay_value *pointer,
                             belay_value *const *indices, unsigned count) {
  ENTER(OWNER(builder), NULL);
  return element_pointer(builder, type, pointer, indices, count);
}

belay_value *belay_build_struct_gep(belay_builder *builder, belay_type *type, belay_value *pointer, unsigned member) {
  ENTER(OWNER(builder), NULL);
  return element_pointer(builder, type, pointer, (belay_value *[]){small_integer(self, 0), small_integer(self, member)},
                         2);
}

belay_value *belay_build_va_arg(belay_builder *builder, belay_value *list, belay_type *type) {
  ENTER(OWNER(builder), NULL);
  return INSERT(builder, IR_VA_ARG, builder_type(self, type), list);
}

static uint8_t convert_ordering(belay_module *module, belay_ordering ordering) {
  return (uint8_t)builder_choice(module, ordering, IR_NOT_ATOMIC, IR_SEQ_CST);
}

void belay_set_ordering(belay_value *load_or_store, belay_ordering ordering) {
  ENTER(OWNER(load_or_store));
  IrInst *inst = builder_inst(self, load_or_store);
  NEED(self, inst->op == IR_LOAD || inst->op == IR_STORE, "the instruction is neither a load nor a store");
  inst->ordering = convert_ordering(self, ordering);
}

belay_value *belay_build_fence(belay_builder *builder, belay_ordering ordering) {
  ENTER(OWNER(builder), NULL);
  belay_value *result = builder_insert(builder, IR_FENCE, void_type(self), NULL, 0);
  inst_of(result)->ordering = convert_ordering(self, ordering);
  return result;
}

/* An atomic update is aligned to its size, which may be more than its type's alignment. */
static belay_value *make_atomic(belay_value *value, const IrType *type, belay_ordering ordering, uint32_t detail) {
  inst_of(value)->ordering = convert_ordering(value->module, ordering);
  inst_of(value)->detail = (uint8_t)detail;
  return aligned(value, MAX(type->bits / 8, 1));
}

belay_value *belay_build_atomic_rmw(belay_builder *builder, belay_rmw_op op, belay_value *pointer, belay_value *value,
                                    belay_ordering ordering) {
  ENTER(OWNER(builder), NULL);
  const IrType *type = value_type(self, value);
  uint32_t update = builder_choice(self, op, IR_UPDATE_XCHG, IR_UPDATE_FMINIMUM);
  return make_atomic(INSERT(builder, IR_ATOMICRMW, type, pointer, value), type, ordering, update);
}

belay_value *belay_build_cmpxchg(belay_builder *builder, belay_value *pointer, belay_value *expected,
                                 belay_value *desired, belay_ordering success, belay_ordering failure) {
  ENTER(OWNER(builder), NULL);
  const IrType *members[] = {value_type(self, expected), integer_type(self, 1)};
  const IrType *type = ir_struct_type(self->ir, &self->trap, members, 2, false);
  uint8_t on_failure = convert_ordering(self, failure);
  return make_atomic(INSERT(builder, IR_CMPXCHG, type, pointer, expected, desired), members[0], success, on_failure);
}

/* Control */

belay_value *belay_build_ret(belay_builder *builder, belay_value *value) {
  ENTER(OWNER(builder), NULL);
  return INSERT(builder, IR_RET, void_type(self), value);
}

belay_value *belay_build_ret_void(belay_builder *builder) {
  ENTER(OWNER(builder), NULL);
  return builder_insert(builder, IR_RET, void_type(self), NULL, 0);
}

belay_value *belay_build_aggregate_ret(belay_builder *builder, belay_value *const *values, unsigned count) {
  ENTER(OWNER(builder), NULL);
  const IrType *type = builder_body(builder)->global->signature.type->element;
  NEED(self, ir_is_aggregate(type) && type->count == count, "the function does not return %u values", count);
  NEED(self, values || !count, "the array of values is NULL");
  belay_value *result = wrap_constant(self, ir_constant_undef(arena, type));
  for (unsigned i = 0; i < count; i++) result = insert_value(builder, result, values[i], i);
  return INSERT(builder, IR_RET, void_type(self), result);
}

static belay_value *branch(belay_builder *builder, IrOp op, belay_value *const *operand, belay_block *const *targets,
                           unsigned count) {
  belay_value *result = builder_insert(builder, op, void_type(builder->module), operand, operand != NULL);
  builder_set_successors(result, targets, count);
  return result;
}

belay_value *belay_build_br(belay_builder *builder, belay_block *target) {
  ENTER(OWNER(builder), NULL);
  return branch(builder, IR_BR, NULL, &target, 1);
}

belay_value *belay_build_cond_br(belay_builder *builder, belay_value *condition, belay_block *yes, belay_block *no) {
  ENTER(OWNER(builder), NULL);
  return branch(builder, IR_BR, &condition, (belay_block *[]){yes, no}, 2);
}

belay_value *belay_build_indirect_br(belay_builder *builder, belay_value *address, belay_block *const *targets,
                                     unsigned count) {
  ENTER(OWNER(builder), NULL);
  return branch(builder, IR_INDIRECTBR, &address, targets, count);
}

belay_value *belay_build_resume(belay_builder *builder, belay_value *exception) {
  ENTER(OWNER(builder), NULL);
  return branch(builder, IR_RESUME, &exception, NULL, 0);
}

belay_value *belay_build_unreachable(belay_builder *builder) {
  ENTER(OWNER(builder), NULL);
  return branch(builder, IR_UNREACHABLE, NULL, NULL, 0);
}

void belay_set_weights(belay_value *instruction, const uint32_t *weights, unsigned count) {
  ENTER(OWNER(instruction));
  IrInst *inst = builder_inst(self, instruction);
  bool is_branch = inst->op == IR_BR || inst->op == IR_SWITCH || inst->op == IR_INDIRECTBR;
  NEED(self, is_branch || inst->op == IR_SELECT, "'%s' has no weights", ir_op_name(inst->op));
  uint32_t choices = is_branch ? ir_block(instruction->body, inst->block)->successor_count : 2;
  NEED(self, weights && count == choices, "the instruction needs %u weights", choices);
  inst->weights = arena_copy(arena, weights, count * sizeof *weights);
}
