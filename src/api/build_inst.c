/* The builder's instructions, other than calls. */
#include "api/builder.h"
#include "graph/metadata.h"

static Value *insert(belay_builder *builder, IrOp op, Type *type, belay_value *const *operands, unsigned count) {
  return builder_place(builder,
                       graph_instruction(op, type, builder_operands(builder_body(builder), operands, count), count));
}

/* Inserts an instruction with the operands that follow its type. */
#define INSERT(builder, op, type, ...)                                                                                 \
  insert(builder, op, type, (belay_value *[]){__VA_ARGS__}, COUNT_OF(((belay_value *[]){__VA_ARGS__})))

static Type *type_of(belay_module *module, belay_value *value) { return builder_value(module, value)->type; }
static Type *void_type(Graph *graph) { return graph_simple_type(graph, IR_TYPE_VOID); }
static belay_value *small_integer(Graph *graph, uint32_t number) {
  return wrap_value(graph_small_integer(graph, 32, number));
}

/* Arithmetic */

belay_value *belay_build_binary(belay_builder *builder, belay_binary_op op, belay_value *left, belay_value *right) {
  ENTER(builder_owner(builder), NULL);
  return wrap_value(INSERT(builder, builder_choice(self, op, IR_ADD, IR_FREM), type_of(self, left), left, right));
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
  ENTER(builder_owner(builder), NULL);
  return wrap_value(INSERT(builder, IR_FNEG, type_of(self, value), value));
}
// clang-format on

belay_value *belay_build_freeze(belay_builder *builder, belay_value *value) {
  ENTER(builder_owner(builder), NULL);
  return wrap_value(INSERT(builder, IR_FREEZE, type_of(self, value), value));
}

belay_value *belay_build_cast(belay_builder *builder, belay_cast_op op, belay_value *value, belay_type *type) {
  ENTER(builder_owner(builder), NULL);
  return wrap_value(
      INSERT(builder, builder_choice(self, op, IR_TRUNC, IR_ADDRSPACECAST), builder_type(self, type), value));
}

static belay_value *compare(belay_builder *builder, IrOp op, IrPredicate test, belay_value *left, belay_value *right) {
  belay_module *module = builder->module;
  Value *result = INSERT(builder, op, graph_lanewise_type(graph_integer_type(&module->graph, 1), type_of(module, left)),
                         left, right);
  result->detail = (uint8_t)test;
  return wrap_value(result);
}

belay_value *belay_build_icmp(belay_builder *builder, belay_int_predicate test, belay_value *left, belay_value *right) {
  ENTER(builder_owner(builder), NULL);
  return compare(builder, IR_ICMP, builder_choice(self, (unsigned)test - BELAY_EQ, IR_EQ, IR_SLE), left, right);
}

belay_value *belay_build_fcmp(belay_builder *builder, belay_real_predicate test, belay_value *left,
                              belay_value *right) {
  ENTER(builder_owner(builder), NULL);
  return compare(builder, IR_FCMP, builder_choice(self, test, IR_FALSE, IR_TRUE), left, right);
}

belay_value *belay_build_select(belay_builder *builder, belay_value *condition, belay_value *yes, belay_value *no) {
  ENTER(builder_owner(builder), NULL);
  return wrap_value(INSERT(builder, IR_SELECT, type_of(self, yes), condition, yes, no));
}

belay_value *belay_add_flags(belay_value *instruction, unsigned flags) {
  ENTER(value_owner(instruction), NULL);
  NEED(self, flags < BELAY_MAKE_IMPLICIT * 2, "unknown flags");
  builder_instruction(self, instruction)->flags |=
      flags & BELAY_MAKE_IMPLICIT ? (flags ^ BELAY_MAKE_IMPLICIT) | IR_MAKE_IMPLICIT : flags;
  return instruction;
}

/* Instructions that grow */

static Value *growing(belay_module *module, belay_value *value, IrOp op) {
  Value *instruction = builder_instruction(module, value);
  NEED(module, instruction->op == op, "the instruction is not a %s", ir_op_name(op));
  return instruction;
}

belay_value *belay_build_phi(belay_builder *builder, belay_type *type) {
  ENTER(builder_owner(builder), NULL);
  return wrap_value(insert(builder, IR_PHI, builder_type(self, type), NULL, 0));
}

void belay_add_incoming(belay_value *phi, belay_value *value, belay_block *from) {
  ENTER(value_owner(phi));
  Value *instruction = growing(self, phi, IR_PHI), *body = body_of(instruction);
  graph_append_pair(instruction, *builder_operands(body, &value, 1), *builder_blocks(body, &from, 1));
}

void belay_add_case(belay_value *switch_instruction, belay_value *constant, belay_block *target) {
  ENTER(value_owner(switch_instruction));
  Value *instruction = growing(self, switch_instruction, IR_SWITCH);
  NEED(self, !graph_attachment(instruction, GRAPH_PROF), "the switch already has its weights");
  graph_append_pair(instruction, *builder_blocks(body_of(instruction), &target, 1), builder_constant(self, constant));
}

belay_value *belay_build_landing_pad(belay_builder *builder, belay_type *type) {
  ENTER(builder_owner(builder), NULL);
  return wrap_value(insert(builder, IR_LANDINGPAD, builder_type(self, type), NULL, 0));
}

void belay_add_clause(belay_value *landing_pad, belay_value *constant) {
  ENTER(value_owner(landing_pad));
  graph_append_operand(growing(self, landing_pad, IR_LANDINGPAD), builder_constant(self, constant));
}

/* Vectors and aggregates */

belay_value *belay_build_extract_element(belay_builder *builder, belay_value *vector, belay_value *index) {
  ENTER(builder_owner(builder), NULL);
  return wrap_value(INSERT(builder, IR_EXTRACTELEMENT, graph_scalar_type(type_of(self, vector)), vector, index));
}

belay_value *belay_build_insert_element(belay_builder *builder, belay_value *vector, belay_value *element,
                                        belay_value *index) {
  ENTER(builder_owner(builder), NULL);
  return wrap_value(INSERT(builder, IR_INSERTELEMENT, type_of(self, vector), vector, element, index));
}

belay_value *belay_build_shuffle_vector(belay_builder *builder, belay_value *left, belay_value *right, const int *lanes,
                                        unsigned count) {
  ENTER(builder_owner(builder), NULL);
  NEED(self, lanes, "the array of lanes is NULL");
  Value *result = INSERT(builder, IR_SHUFFLEVECTOR, builder_vector_type(graph_scalar_type(type_of(self, left)), count),
                         left, right);
  result->indices = graph_string(graph, (String){(const char *)lanes, count * sizeof *lanes});
  return wrap_value(result);
}

static Type *member_type(belay_module *module, belay_value *aggregate, unsigned index) {
  const Type *type = type_of(module, aggregate);
  NEED(module, (type->kind == IR_TYPE_STRUCT || type->kind == IR_TYPE_ARRAY) && index < type->count,
       "'%s' has no member %u", builder_type_name(type), index);
  return graph_member_type(type, index);
}

static belay_value *with_path(Value *instruction, unsigned index) {
  instruction->indices = graph_path(graph_of(instruction), &index, 1);
  return wrap_value(instruction);
}

static belay_value *insert_value(belay_builder *builder, belay_value *aggregate, belay_value *member, unsigned index) {
  member_type(builder->module, aggregate, index);
  return with_path(INSERT(builder, IR_INSERTVALUE, type_of(builder->module, aggregate), aggregate, member), index);
}

belay_value *belay_build_extract_value(belay_builder *builder, belay_value *aggregate, unsigned index) {
  ENTER(builder_owner(builder), NULL);
  return with_path(INSERT(builder, IR_EXTRACTVALUE, member_type(self, aggregate, index), aggregate), index);
}

belay_value *belay_build_insert_value(belay_builder *builder, belay_value *aggregate, belay_value *member,
                                      unsigned index) {
  ENTER(builder_owner(builder), NULL);
  return insert_value(builder, aggregate, member, index);
}

/* Memory */

static belay_value *aligned(Value *instruction, uint64_t alignment) {
  instruction->log_alignment = (uint8_t)lowest_bit(alignment);
  return wrap_value(instruction);
}

static const TypeLayout *measure(const belay_module *module, Type *type) {
  return layout_measure(&module->built->layout, type);
}

void belay_set_alignment(belay_value *value, unsigned bytes) {
  ENTER(value_owner(value));
  NEED(self, is_power_of_two(bytes), "an alignment must be a power of two");
  if (builder_value(self, value)->kind == KIND_GLOBAL) {
    builder_global(self, value)->global->traits.alignment = bytes;
    return;
  }
  Value *instruction = builder_instruction(self, value);
  NEED(self, graph_has(instruction, IR_OP_ALIGNED), "'%s' has no alignment", graph_op_name(instruction));
  aligned(instruction, bytes);
}

belay_value *belay_build_alloca(belay_builder *builder, belay_type *type, belay_value *count) {
  ENTER(builder_owner(builder), NULL);
  Type *element = builder_sized_type(self, type);
  if (!count) count = small_integer(graph, 1);
  Value *result = INSERT(builder, IR_ALLOCA, graph_pointer_type(graph, 0), count);
  result->inner = element;
  return aligned(result, measure(self, element)->alignment);
}

belay_value *belay_build_load(belay_builder *builder, belay_type *type, belay_value *pointer) {
  ENTER(builder_owner(builder), NULL);
  Type *loaded = builder_sized_type(self, type);
  return aligned(INSERT(builder, IR_LOAD, loaded, pointer), measure(self, loaded)->alignment);
}

belay_value *belay_build_store(belay_builder *builder, belay_value *value, belay_value *pointer) {
  ENTER(builder_owner(builder), NULL);
  return aligned(INSERT(builder, IR_STORE, void_type(graph), value, pointer),
                 measure(self, type_of(self, value))->alignment);
}

static belay_value *element_pointer(belay_builder *builder, belay_type *type, belay_value *pointer,
                                    belay_value *const *indices, unsigned count) {
  belay_module *module = builder->module;
  Value *const *checked = builder_operands(builder_body(builder), indices, count);
  Value *result = INSERT(builder, IR_GEP, type_of(module, pointer), pointer);
  for (unsigned i = 0; i < count; i++) {
    graph_append_operand(result, checked[i]);
    result->type = graph_address_type((Value *[]){result, checked[i]}, 2);
  }
  result->inner = builder_type(module, type);
  return wrap_value(result);
}

belay_value *belay_build_gep(belay_builder *builder, belay_type *type, belay_value *pointer,
                             belay_value *const *indices, unsigned count) {
  ENTER(builder_owner(builder), NULL);
  return element_pointer(builder, type, pointer, indices, count);
}

belay_value *belay_build_struct_gep(belay_builder *builder, belay_type *type, belay_value *pointer, unsigned member) {
  ENTER(builder_owner(builder), NULL);
  return element_pointer(builder, type, pointer,
                         (belay_value *[]){small_integer(graph, 0), small_integer(graph, member)}, 2);
}

belay_value *belay_build_va_arg(belay_builder *builder, belay_value *list, belay_type *type) {
  ENTER(builder_owner(builder), NULL);
  return wrap_value(INSERT(builder, IR_VA_ARG, builder_type(self, type), list));
}

static uint8_t convert_ordering(belay_module *module, belay_ordering ordering) {
  return (uint8_t)builder_choice(module, ordering, IR_NOT_ATOMIC, IR_SEQ_CST);
}

void belay_set_ordering(belay_value *load_or_store, belay_ordering ordering) {
  ENTER(value_owner(load_or_store));
  Value *instruction = builder_instruction(self, load_or_store);
  NEED(self, instruction->op == IR_LOAD || instruction->op == IR_STORE,
       "the instruction is neither a load nor a store");
  instruction->ordering = convert_ordering(self, ordering);
}

belay_value *belay_build_fence(belay_builder *builder, belay_ordering ordering) {
  ENTER(builder_owner(builder), NULL);
  Value *result = insert(builder, IR_FENCE, void_type(graph), NULL, 0);
  result->ordering = convert_ordering(self, ordering);
  return wrap_value(result);
}

/* An atomic update is aligned to its size, which may be more than its type's alignment. */
static belay_value *make_atomic(Value *instruction, Type *type, belay_ordering ordering, uint32_t detail) {
  belay_module *module = value_owner(instruction);
  instruction->ordering = convert_ordering(module, ordering);
  instruction->detail = (uint8_t)detail;
  return aligned(instruction, MAX(measure(module, type)->bits / 8, 1));
}

belay_value *belay_build_atomic_rmw(belay_builder *builder, belay_rmw_op op, belay_value *pointer, belay_value *value,
                                    belay_ordering ordering) {
  ENTER(builder_owner(builder), NULL);
  Type *type = type_of(self, value);
  uint32_t update = builder_choice(self, op, IR_UPDATE_XCHG, IR_UPDATE_FMINIMUM);
  return make_atomic(INSERT(builder, IR_ATOMICRMW, type, pointer, value), type, ordering, update);
}

belay_value *belay_build_cmpxchg(belay_builder *builder, belay_value *pointer, belay_value *expected,
                                 belay_value *desired, belay_ordering success, belay_ordering failure) {
  ENTER(builder_owner(builder), NULL);
  Type *members[] = {builder_sized_type(self, wrap_type(type_of(self, expected))), graph_integer_type(graph, 1)};
  Type *type = graph_struct_type(graph, members, 2, false);
  uint8_t on_failure = convert_ordering(self, failure);
  return make_atomic(INSERT(builder, IR_CMPXCHG, type, pointer, expected, desired), members[0], success, on_failure);
}

/* Control */

static belay_value *branch(belay_builder *builder, IrOp op, belay_value *const *operand, belay_block *const *targets,
                           unsigned count) {
  Value *const *blocks = builder_blocks(builder_body(builder), targets, count);
  Value *result = insert(builder, op, void_type(&builder->module->graph), operand, operand != NULL);
  for (unsigned i = 0; i < count; i++) graph_append_operand(result, blocks[i]);
  return wrap_value(result);
}

belay_value *belay_build_ret(belay_builder *builder, belay_value *value) {
  ENTER(builder_owner(builder), NULL);
  return branch(builder, IR_RET, &value, NULL, 0);
}

belay_value *belay_build_ret_void(belay_builder *builder) {
  ENTER(builder_owner(builder), NULL);
  return branch(builder, IR_RET, NULL, NULL, 0);
}

belay_value *belay_build_aggregate_ret(belay_builder *builder, belay_value *const *values, unsigned count) {
  ENTER(builder_owner(builder), NULL);
  Type *type = builder_body(builder)->inner->element;
  NEED(self, (type->kind == IR_TYPE_STRUCT || type->kind == IR_TYPE_ARRAY) && type->count == count,
       "the function does not return %u values", count);
  NEED(self, values || !count, "the array of values is NULL");
  belay_value *result = wrap_value(graph_undef(type));
  for (unsigned i = 0; i < count; i++) result = insert_value(builder, result, values[i], i);
  return branch(builder, IR_RET, &result, NULL, 0);
}

belay_value *belay_build_br(belay_builder *builder, belay_block *target) {
  ENTER(builder_owner(builder), NULL);
  return branch(builder, IR_BR, NULL, &target, 1);
}

belay_value *belay_build_cond_br(belay_builder *builder, belay_value *condition, belay_block *yes, belay_block *no) {
  ENTER(builder_owner(builder), NULL);
  return branch(builder, IR_BR, &condition, (belay_block *[]){no, yes}, 2);
}

belay_value *belay_build_switch(belay_builder *builder, belay_value *value, belay_block *otherwise) {
  ENTER(builder_owner(builder), NULL);
  return branch(builder, IR_SWITCH, &value, &otherwise, 1);
}

belay_value *belay_build_indirect_br(belay_builder *builder, belay_value *address, belay_block *const *targets,
                                     unsigned count) {
  ENTER(builder_owner(builder), NULL);
  return branch(builder, IR_INDIRECTBR, &address, targets, count);
}

belay_value *belay_build_resume(belay_builder *builder, belay_value *exception) {
  ENTER(builder_owner(builder), NULL);
  return branch(builder, IR_RESUME, &exception, NULL, 0);
}

belay_value *belay_build_unreachable(belay_builder *builder) {
  ENTER(builder_owner(builder), NULL);
  return branch(builder, IR_UNREACHABLE, NULL, NULL, 0);
}

void belay_set_weights(belay_value *instruction, const uint32_t *weights, unsigned count) {
  ENTER(value_owner(instruction));
  Value *owner = builder_instruction(self, instruction);
  bool is_branch = owner->op == IR_BR || owner->op == IR_SWITCH || owner->op == IR_INDIRECTBR;
  NEED(self, is_branch || owner->op == IR_SELECT, "'%s' has no weights", graph_op_name(owner));
  uint32_t choices = is_branch ? graph_successor_count(owner) : 2;
  NEED(self, weights && count == choices, "the instruction needs %u weights", choices);
  Operands list;
  Value **items = operands_begin(&list, graph, count + 1);
  items[0] = graph_string(graph, STRING("branch_weights"));
  for (unsigned i = 0; i < count; i++) items[i + 1] = graph_wrap(graph_small_integer(graph, 32, weights[i]));
  if (count > 1) graph_set_attachment(owner, GRAPH_PROF, graph_tuple(graph, 0, items, count + 1));
  operands_end(&list, NULL);
}
