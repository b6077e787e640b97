#include "gc/frame/addresses.h"

#include "gc/references/calls.h"
#include "gc/references/canonicalize.h"
#include "ir/edit.h"
#include "support/padded.h"

enum { MOST_ADDRESSES = 16 };

typedef struct Following {
  const IrFunction *function;
  Arena *scratch;
  GcAddresses result;
  Flow flow; /* Found when it is first needed. */
  IndexVec pending;

} Following;

/* ---- From pointer to pointer ---- */

static const bool may_pass[IR_OP_COUNT] = {
    [IR_GEP] = true,           [IR_BITCAST] = true, [IR_ADDRSPACECAST] = true,  [IR_FREEZE] = true,
    [IR_PHI] = true,           [IR_SELECT] = true,  [IR_EXTRACTELEMENT] = true, [IR_INSERTELEMENT] = true,
    [IR_SHUFFLEVECTOR] = true, [IR_CALL] = true};

/* Whether an instruction's value is an address in the same object as one of its operands. */
static inline bool passes_address(const IrInst *inst, uint32_t operand) {
  if (inst->op != IR_CALL) return may_pass[inst->op] && ir_scalar_type(inst->type)->kind == IR_TYPE_POINTER;
  return operand == 1 && (inst->call->intrinsic == IR_INTRINSIC_PTRMASK || gc_is_identity(inst->call->intrinsic));
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
  while (b) {
    uint64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static uint64_t distance(uint64_t a, uint64_t b) { return MIN(a - b, b - a); }

/* Whether an index is the same constant in all its lanes. */
static bool match_index(const Following *f, IrValue value, uint64_t *index) {
  const IrConstant *constant = ir_as_constant(f->function, value);
  if (constant && constant->type->kind == IR_TYPE_VECTOR) constant = ir_constant_splat(f->scratch, constant);
  if (!constant || constant->kind != IR_CONSTANT_BITS) return false;
  *index = (uint64_t)sign_extend(ir_constant_word(constant, 0), MIN(constant->type->bits, 64));
  return true;
}

/* What an instruction adds to the address that it passes on. */
static GcAddress find_step(const Following *f, const IrInst *inst) {
  GcAddress step = {.stride = ir_intrinsic_of(inst) == IR_INTRINSIC_PTRMASK};
  if (inst->op != IR_GEP) return step;
  const IrType *type = inst->element_type;
  for (uint32_t i = 1; i < inst->operand_count; i++) {
    uint64_t index = 0;
    bool is_constant = match_index(f, inst->operands[i], &index);
    if (i > 1 && type->kind == IR_TYPE_STRUCT) {
      step.offset += type->offsets[index];
      type = type->members[index];
      continue;
    }
    if (i > 1) type = type->element;
    step.offset += index * type->size;
    if (!is_constant) step.stride = common_divisor(step.stride, type->size);
  }
  return step;
}

static bool goes_round_loop(Following *f, const IrInst *inst, uint32_t operand) {
  if (inst->op != IR_PHI) return false;
  if (!f->flow.node_count) f->flow = ir_flow(f->function, f->scratch);
  return f->flow.rank[inst->incoming[operand]] >= f->flow.rank[inst->block];
}

/* Returns whether the pointer has changed. Two addresses in one object are kept apart, unless there may be no end to
 * them. Then the first stands for both, with a stride. */
static bool add_address(Following *f, IrValue user, uint32_t operand, GcAddress address) {
  GcPointer *pointer = f->result.pointers[user];
  GcAddress *kin = NULL;
  bool is_full = pointer->addresses.count == MOST_ADDRESSES;
  VEC_FOR_EACH (old, &pointer->addresses) {
    if (old->object != address.object) continue;
    uint64_t apart = common_divisor(address.stride, distance(old->offset, address.offset));
    /* An index stays in its array, and another start may be in another. */
    if (common_divisor(old->stride, apart) == old->stride &&
        (old->offset == address.offset || is_full || goes_round_loop(f, ir_inst(f->function, user), operand)))
      return false;
    if (!kin || old->offset == address.offset) kin = old;
  }
  if (kin && (is_full || kin->offset == address.offset || goes_round_loop(f, ir_inst(f->function, user), operand))) {
    kin->stride = common_divisor(common_divisor(kin->stride, address.stride), distance(kin->offset, address.offset));
    return true;
  }
  if (is_full)
    VEC_PUSH(f->scratch, &f->result.lost, address.object);
  else
    VEC_PUSH(f->scratch, &pointer->addresses, address);
  return !is_full;
}

static void pass_addresses(Following *f, IrValue user, uint32_t operand) {
  const IrInst *inst = ir_inst(f->function, user);
  const GcPointer *from = f->result.pointers[inst->operands[operand]];
  GcPointer **to = &f->result.pointers[user];
  if (!*to) *to = ARENA_NEW(f->scratch, GcPointer);
  GcAddress step = find_step(f, inst);
  (*to)->is_exact = from->is_exact && !step.stride && inst->type->kind == IR_TYPE_POINTER && inst->op != IR_PHI &&
                    inst->op != IR_SELECT;
  bool has_changed = false;
  for (uint32_t i = 0; i < from->addresses.count; i++) {
    GcAddress address = from->addresses.items[i];
    address.offset += step.offset;
    address.stride = common_divisor(address.stride, step.stride);
    has_changed |= add_address(f, user, operand, address);
  }
  if (has_changed) VEC_PUSH(f->scratch, &f->pending, user);
}

static void follow(Following *f, const IrValue *passers, uint32_t count) {
  const IrFunction *function = f->function;
  FlowEdgeList edges = {0}; /* From a pointer to a number in `uses`, */
  FlowEdgeList uses = {0};  /* which has a user and the number of an operand. */
  bool has_start = false;
  for (uint32_t k = 0; k < count; k++) {
    IrValue user = passers[k];
    const IrInst *inst = ir_inst(function, user);
    if (ir_scalar_type(inst->type)->kind != IR_TYPE_POINTER) continue;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
      if (!passes_address(inst, i) || ir_as_constant(function, inst->operands[i])) continue;
      has_start |= f->result.pointers[inst->operands[i]] != NULL;
      VEC_PUSH(f->scratch, &edges, (FlowEdge){inst->operands[i], uses.count});
      VEC_PUSH(f->scratch, &uses, (FlowEdge){user, i});
    }
  }
  if (!has_start) return;
  const FlowEdges *uses_of = flow_group_edges(&edges, function->insts.count, f->scratch);
  while (f->pending.count) {
    FlowEdges next = uses_of[VEC_POP(&f->pending)];
    for (uint32_t i = 0; i < next.count; i++)
      pass_addresses(f, uses.items[next.nodes[i]].from, uses.items[next.nodes[i]].to);
  }
}

/* ---- Uses ---- */

static void add_access(Following *f, GcAccess access) {
  const IrInst *inst = ir_inst(f->function, access.user);
  uint64_t word = f->function->module->layout.pointer_size;
  if (!access.size) access.size = access.type ? MIN(ir_store_size(access.type), GC_UNKNOWN_SIZE) : GC_UNKNOWN_SIZE;
  VEC_FOR_EACH (address, &f->result.pointers[inst->operands[access.operand]]->addresses) {
    access.address = *address;
    /* However it was computed, an aligned access is at a whole word. */
    if (address->stride % word && ir_op_has(inst->op, IR_OP_ALIGNED) &&
        BIT(MIN(inst->log_alignment, ir_inst(f->function, address->object)->log_alignment)) >= word)
      access.address = (GcAddress){address->object, address->offset & -word, word};
    VEC_PUSH(f->scratch, &f->result.accesses, access);
  }
}

static void add_bulk_access(Following *f, GcAccess access, const IrInst *call, bool copies, bool is_atomic) {
  const IrValue *arguments = ir_arguments(call);
  uint64_t size = GC_UNKNOWN_SIZE, is_volatile = true;
  bool is_known = ir_match_bits(f->function, arguments[2], &size) && size < GC_UNKNOWN_SIZE;
  if (!size) return;
  if (!is_atomic) ir_match_bits(f->function, arguments[3], &is_volatile);
  access.kind = !copies ? GC_FILL : access.operand == 1 ? GC_COPY_TO : GC_COPY_FROM;
  access.is_plain = is_known && !is_volatile;
  access.other = arguments[access.operand == 1];
  access.size = is_known ? size : 0;
  add_access(f, access);
}

/* Returns false if the intrinsic is like any other call. */
static bool add_intrinsic_access(Following *f, GcAccess access, const IrInst *call) {
  const IrValue *arguments = ir_arguments(call);
  switch (call->call->intrinsic) {
  case IR_INTRINSIC_LIFETIME_START:
  case IR_INTRINSIC_LIFETIME_END:
  case IR_INTRINSIC_OBJECTSIZE:
  case IR_INTRINSIC_VAR_ANNOTATION:
  case IR_INTRINSIC_PREFETCH: return true;
  case IR_INTRINSIC_MEMCPY:
  case IR_INTRINSIC_MEMCPY_INLINE:
  case IR_INTRINSIC_MEMMOVE: add_bulk_access(f, access, call, true, false); return true;
  case IR_INTRINSIC_MEMCPY_ATOMIC:
  case IR_INTRINSIC_MEMMOVE_ATOMIC: add_bulk_access(f, access, call, true, true); return true;
  case IR_INTRINSIC_MEMSET:
  case IR_INTRINSIC_MEMSET_INLINE: add_bulk_access(f, access, call, false, false); return true;
  case IR_INTRINSIC_MEMSET_ATOMIC: add_bulk_access(f, access, call, false, true); return true;
  case IR_INTRINSIC_MASKED_LOAD:
  case IR_INTRINSIC_MASKED_EXPANDLOAD:
  case IR_INTRINSIC_MASKED_GATHER:
    access.kind = access.operand == 1 ? GC_READ : GC_ESCAPE;
    access.type = call->call->intrinsic == IR_INTRINSIC_MASKED_GATHER ? call->type->element : call->type;
    break;
  case IR_INTRINSIC_MASKED_STORE:
  case IR_INTRINSIC_MASKED_COMPRESSSTORE:
  case IR_INTRINSIC_MASKED_SCATTER:
    access.kind = access.operand == 2 ? GC_WRITE : GC_ESCAPE;
    access.type = ir_type_of(f->function, access.other = arguments[0]);
    if (call->call->intrinsic == IR_INTRINSIC_MASKED_SCATTER) access.type = access.type->element;
    break;
  default: return false;
  }
  if (access.kind == GC_ESCAPE) access.type = NULL;
  add_access(f, access);
  return true;
}

static void add_argument_access(Following *f, GcAccess access, const IrInst *call) {
  uint32_t index = access.operand - 1;
  access.kind = GC_PASS;
  if (index < call->call->argument_count) {
    if (add_intrinsic_access(f, access, call)) return;
    const IrAttributes *attributes =
        gc_argument_attributes(f->function, call, index, BIT(IR_SRET) | BIT(IR_BYVAL) | BIT(IR_ELEMENTTYPE));
    if (attributes && attributes->type && attributes->type->is_sized) access.type = attributes->type;
    if (ir_has(attributes, IR_BYVAL)) access.kind = GC_COPY_FROM;
  }
  add_access(f, access);
}

static void add_use(Following *f, IrValue user, uint32_t operand) {
  const IrInst *inst = ir_inst(f->function, user);
  GcAccess access = {.kind = GC_ESCAPE, .user = user, .operand = operand};
  if (inst->op == IR_ICMP || passes_address(inst, operand)) return;
  if (ir_is_call(inst->op)) {
    add_argument_access(f, access, inst);
    return;
  }
  if (operand || !ir_op_has(inst->op, IR_OP_ALIGNED)) {
    add_access(f, access);
    return;
  }
  access.is_plain = !(inst->flags & IR_VOLATILE) && inst->ordering == IR_NOT_ATOMIC;
  access.type = inst->op == IR_LOAD ? inst->type : ir_type_of(f->function, inst->operands[1]);
  if (!access.type->size) return;
  access.kind = GC_READ;
  if (inst->op != IR_STORE) add_access(f, access);
  access.kind = GC_WRITE;
  access.other = inst->operands[inst->operand_count - 1];
  if (inst->op != IR_LOAD) add_access(f, access);
}

GcAddresses gc_follow_addresses(const IrFunction *function, const IndexVec *objects, Arena *scratch) {
  uint32_t count = function->insts.count;
  Following f = {function, scratch, .result = {count, ARENA_ZEROED(scratch, GcPointer *, count)}};
  VEC_FOR_EACH (object, objects) {
    GcPointer *pointer = f.result.pointers[*object] = ARENA_NEW(scratch, GcPointer);
    VEC_START(scratch, &pointer->addresses, 1);
    VEC_PUSH(scratch, &pointer->addresses, (GcAddress){.object = *object});
    pointer->is_exact = true;
    VEC_PUSH(scratch, &f.pending, *object);
  }
  IrValue *users = ARENA_ARRAY(scratch, IrValue, count), *passers = ARENA_ARRAY(scratch, IrValue, count);
  uint32_t user_count = 0, passer_count = 0;
  for (IrValue value = 1; value < count; value++)
    push_if(ir_inst(function, value)->operand_count, users, &user_count, value);
  for (uint32_t i = 0; i < user_count; i++)
    push_if(may_pass[ir_inst(function, users[i])->op], passers, &passer_count, users[i]);
  follow(&f, passers, passer_count);
  for (const IrValue *user = users; user < users + user_count; user++) {
    const IrInst *inst = ir_inst(function, *user);
    uintptr_t uses_any = 0;
    FOR_EACH_PADDED(i, inst->operand_count, 2, uses_any |= (uintptr_t)f.result.pointers[inst->operands[i]]);
    for (uint32_t i = 0; UNLIKELY(uses_any) && i < inst->operand_count; i++)
      if (f.result.pointers[inst->operands[i]]) add_use(&f, *user, i);
  }
  return f.result;
}
