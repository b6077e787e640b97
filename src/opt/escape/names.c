#include "opt/escape/names.h"

#include "analysis/alias.h"
#include "analysis/library.h"
#include "ir/calls.h"
#include "opt/scalar/split_access.h"

enum { DEEPEST_DERIVATION = 4, MOST_LOG_ALIGNMENT = 4 };

uint64_t escape_allocation_size(const IrFunction *function, const IrInst *inst) {
  if (!ir_is_call(inst->op) || inst->type->kind != IR_TYPE_POINTER) return 0;
  const IrPromises *promises = &inst->call->promises;
  uint32_t size_index = 0, count_index = promises->library == LIBRARY_CALLOC ? 1 : IR_NO_COUNT_ARGUMENT;
  if (promises->role != IR_ROLE_ALLOCATOR && promises->role != IR_ROLE_GC_ALLOCATOR) return 0;
  if (promises->role == IR_ROLE_ALLOCATOR && !promises->library) {
    const IrGlobal *callee = ir_direct_callee(function, inst);
    const IrAttributes *attributes = callee ? callee->signature.function : NULL;
    if (!ir_has(attributes, IR_ALLOCSIZE) ||
        !(ir_attribute_number(attributes, IR_ALLOCKIND) & (IR_ZEROES | IR_LEAVES_UNINITIALIZED)))
      return 0;
    size_index = (uint32_t)(ir_attribute_number(attributes, IR_ALLOCSIZE) >> 32);
    count_index = (uint32_t)ir_attribute_number(attributes, IR_ALLOCSIZE);
  }
  uint64_t size, count = 1;
  if (size_index >= inst->call->argument_count || !ir_match_bits(function, ir_arguments(inst)[size_index], &size))
    return 0;
  if (count_index != IR_NO_COUNT_ARGUMENT &&
      (count_index >= inst->call->argument_count || !ir_match_bits(function, ir_arguments(inst)[count_index], &count)))
    return 0;
  return size <= UINT16_MAX && count <= UINT16_MAX ? size * count : 0;
}

IndexVec escape_list_allocations(const IrFunction *function, Arena *scratch) {
  IndexVec allocations = {0};
  VEC_FOR_EACH (inst, &function->insts)
    if (ir_is_call(inst->op) && (inst->call->promises.role == IR_ROLE_ALLOCATOR || ir_is_gc_allocation(inst)) &&
        inst->type->kind == IR_TYPE_POINTER)
      VEC_PUSH(scratch, &allocations, (IrValue)(inst - function->insts.items));
  return allocations;
}

static const FlowEdges *find_users(const IrFunction *function, Arena *scratch) {
  FlowEdgeList edges = {0};
  IrValue *last_user = ARENA_ZEROED(scratch, IrValue, function->insts.count);
  for (IrValue user = 1; user < function->insts.count; user++) {
    const IrInst *inst = ir_inst(function, user);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      IrValue value = inst->operands[i];
      const IrInst *operand = ir_inst(function, value);
      if (operand->type->kind != IR_TYPE_POINTER || operand->op == IR_CONSTANT || operand->op == IR_LOAD) continue;
      if (last_user[value] != user) VEC_PUSH(scratch, &edges, (FlowEdge){value, user});
      last_user[value] = user;
    }
  }
  return flow_group_edges(&edges, function->insts.count, scratch);
}

static void add_name(Names *names, Name name) {
  if (names->of[name.value]) return;
  names->of[name.value] = arena_copy(names->scratch, &name, sizeof name);
  VEC_PUSH(names->scratch, &names->all, names->of[name.value]);
}

static void add_root(Names *names, IrValue root) {
  const IrFunction *function = names->function;
  Name name = {root, root, .size = (uint32_t)escape_allocation_size(function, ir_inst(function, root))};
  const IrInst *sum = ir_inst(function, names->users[root].count == 1 ? names->users[root].nodes[0] : 0);
  int64_t tag;
  if (name.size && sum->op == IR_GEP && sum->flags & IR_IS_BASE && ir_match_offset(function, sum, &tag) && tag > 0 &&
      tag <= name.size) {
    name.value = names->users[root].nodes[0];
    name.tag = (uint32_t)tag;
  }
  add_name(names, name);
  names->of[root] = names->of[name.value];
}

/* A phi cannot have its operand made again just before it, as other users can. */
static bool is_followed(const Names *names, IrValue value) {
  const IrInst *inst = ir_inst(names->function, value);
  if (inst->op != IR_GEP || inst->type->kind != IR_TYPE_POINTER || inst->flags & IR_IS_BASE) return false;
  for (uint32_t i = 0; i < names->users[value].count; i++)
    if (ir_inst(names->function, names->users[value].nodes[i])->op == IR_PHI) return false;
  return true;
}

/* Recursion is no deeper than DEEPEST_DERIVATION. */
static void follow(Names *names, Name *name, IrValue pointer, unsigned depth) {
  for (uint32_t i = 0; i < names->users[pointer].count; i++) {
    IrValue user = names->users[pointer].nodes[i];
    IrOp op = ir_inst(names->function, user)->op;
    if (!depth && (op == IR_PHI || op == IR_SELECT)) add_name(names, (Name){user, .tag = name->tag});
    if (depth == DEEPEST_DERIVATION || !is_followed(names, user)) continue;
    names->of[user] = name;
    VEC_PUSH(names->scratch, &name->derived, user);
    follow(names, name, user, depth + 1);
  }
}

static UseKind classify_argument(const Names *names, const IrInst *call, uint32_t operand, const Name *name) {
  uint64_t size;
  if (call->op != IR_CALL || !operand) return USE_ESCAPE;
  if (is_barrier(call) || (call->call->promises.role == IR_ROLE_DEALLOCATOR && call->type->kind == IR_TYPE_VOID))
    return ir_arguments(call)[0] == name->value ? USE_UPKEEP : USE_ESCAPE;
  bool is_bulk = opt_match_bulk_call(names->function, call, &size);
  return is_bulk && ir_argument_alignment(call, operand - 1) <= MOST_LOG_ALIGNMENT ? USE_BULK : USE_ESCAPE;
}

static UseKind classify(const Names *names, IrValue user, uint32_t operand, const Name *name) {
  const IrInst *inst = ir_inst(names->function, user);
  bool is_whole = inst->operands[operand] == name->value;
  switch (inst->op) {
  case IR_LOAD:
  case IR_STORE:
    if (operand || inst->flags & IR_VOLATILE || (inst->ordering != IR_NOT_ATOMIC && inst->ordering != IR_UNORDERED))
      return USE_ESCAPE;
    return inst->op == IR_LOAD ? USE_LOAD : USE_STORE;
  case IR_ICMP: return is_whole && (inst->detail == IR_EQ || inst->detail == IR_NE) ? USE_COMPARE : USE_ESCAPE;
  case IR_PHI:
  case IR_SELECT: return is_whole && names->of[user]->tag == name->tag ? USE_JOIN : USE_ESCAPE;
  default: return classify_argument(names, inst, operand, name);
  }
}

static void add_uses(Names *names) {
  const IrFunction *function = names->function;
  for (IrValue user = 1; user < names->value_count; user++) {
    const IrInst *inst = ir_inst(function, user);
    if (inst->op == IR_GEP && names->of[user]) continue;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      Name *name = names->of[inst->operands[i]];
      if (!name) continue;
      Use use = {classify(names, user, i, name), user, i, .offset = name->tag,
                 .block = inst->op == IR_PHI ? inst->incoming[i] : inst->block};
      if (inst->operands[i] != name->value) {
        Location place = alias_locate_from(function, inst->operands[i], name->value);
        use.offset = (int64_t)((uint64_t)place.displacement + name->tag);
        use.stride = place.stride;
      }
      VEC_PUSH(names->scratch, &name->uses, use);
    }
  }
}

Names escape_find_names(const IrFunction *function, const IndexVec *roots, Arena *scratch) {
  uint32_t count = function->insts.count;
  Names names = {function, scratch, .of = ARENA_ZEROED(scratch, Name *, count), count, find_users(function, scratch)};
  VEC_FOR_EACH (root, roots) add_root(&names, *root);
  for (uint32_t i = 0; i < names.all.count; i++) follow(&names, names.all.items[i], names.all.items[i]->value, 0);
  add_uses(&names);
  return names;
}

Name *escape_holder(const Names *names, const Use *use) {
  const IrInst *inst = ir_inst(names->function, use->user);
  if (inst->op == IR_STORE && use->operand) return name_behind(names, inst->operands[0]);
  return is_barrier(inst) ? name_behind(names, ir_arguments(inst)[0]) : NULL;
}

bool escape_is_leaf_by_place(const IrFunction *function, const IrInst *call) {
  const IrGlobal *callee = ir_direct_callee(function, call);
  return ir_has(call->call->signature.function, IR_GC_LEAF) &&
         !(callee && ir_has(callee->signature.function, IR_GC_LEAF));
}

bool escape_may_be_fence(const IrFunction *function, const IrInst *inst) {
  if (!ir_is_call(inst->op)) return inst->op == IR_FENCE;
  return ir_effects(inst) & IR_WRITES &&
         (inst->call->intrinsic == IR_UNKNOWN_INTRINSIC || ir_inst(function, inst->operands[0])->op == IR_INLINE_ASM);
}
