/* Atomic accesses. One that the target cannot make at its size and alignment calls libatomic; an update that it
 * lacks becomes a loop around a compare-and-exchange. */
#include "dag/build/builder.h"

#include <stdio.h>

typedef struct Atomic {
  DagValue address;
  const IrType *type;    /* Of the value. */
  const IrType *carrier; /* Of its bits, as the target or the library takes them. */
  MachineType machine;   /* Of the carrier's parts; VOID if the library does the work. */
  bool is_pair;          /* It has two. */
  bool has_sized_call;   /* The library has a function for this very size. */
  unsigned access;
} Atomic;

static Atomic describe(Dag *dag, const IrInst *inst, const IrType *type) {
  uint64_t size = ir_store_size(type), word = type_size(dag->target->pointer_type);
  bool is_natural = is_power_of_two(size) && BIT(inst->log_alignment) >= size;
  Atomic atomic = {
      .address = dag_scalar(dag, inst->operands[0]), .type = type, .has_sized_call = is_natural && size <= 2 * word};
  atomic.access = inst->ordering | DAG_ALIGNED | (inst->flags & IR_VOLATILE ? DAG_VOLATILE : 0);
  if (is_natural && size <= dag->target->max_atomic_bytes)
    atomic.machine = type_integer_of(8 * (unsigned)MIN(size, word));
  atomic.is_pair = atomic.machine && size > word;
  atomic.carrier = value_integer_type(dag, atomic.machine ? 8 * (uint32_t)size : type->bits);
  return atomic;
}

static Value c_ordering(Dag *dag, IrOrdering ordering) {
  static const uint8_t numbers[] = {
      [IR_UNORDERED] = 0, [IR_MONOTONIC] = 0, [IR_ACQUIRE] = 2, [IR_RELEASE] = 3, [IR_ACQ_REL] = 4, [IR_SEQ_CST] = 5};
  return value_integer(dag, value_integer_type(dag, 32), numbers[ordering]);
}

/* A value's address, for the library's functions of any size. */
static Value by_address(Dag *dag, Value value) {
  DagValue address = value_temporary(dag, value.type);
  value_store(dag, address, value, 1, 0);
  return value_of_node(dag, address);
}

/* Calls __atomic_NAME_SIZE(address, arguments...) or __atomic_NAME(size, address, arguments...). */
static Value call_library(Dag *dag, const Atomic *atomic, const char *stem, const Value *arguments, unsigned count,
                          const IrType *result) {
  unsigned size = (unsigned)ir_store_size(atomic->type), used = 0;
  char name[40];
  snprintf(name, sizeof name, atomic->has_sized_call ? "__atomic_%s_%u" : "__atomic_%s", stem, size);
  Value all[6], address = value_of_node(dag, atomic->address);
  if (!atomic->has_sized_call) all[used++] = value_integer(dag, address.type, size);
  all[used++] = address;
  for (unsigned i = 0; i < count; i++) all[used++] = arguments[i];
  return value_call(dag, name, all, used, result);
}

static Value load(Dag *dag, const Atomic *atomic, IrOrdering ordering) {
  if (atomic->machine) {
    unsigned access = (atomic->access & ~(unsigned)DAG_ORDERING_MASK) | ordering;
    if (atomic->is_pair) return value_load_pair(dag, atomic->address, access);
    return value_single(dag, atomic->carrier, dag_load(dag, atomic->machine, atomic->address, access));
  }
  Value order = c_ordering(dag, ordering);
  if (atomic->has_sized_call) return call_library(dag, atomic, "load", &order, 1, atomic->carrier);
  DagValue buffer = value_temporary(dag, atomic->carrier);
  call_library(dag, atomic, "load", (Value[]){value_of_node(dag, buffer), order}, 2, NULL);
  return value_load(dag, atomic->carrier, buffer, 1, 0);
}

static void store(Dag *dag, const Atomic *atomic, Value bits) {
  if (atomic->is_pair && value_store_pair(dag, atomic->address, bits, atomic->access)) return;
  if (atomic->machine) {
    dag_store(dag, atomic->address, bits.parts[0], atomic->access);
    return;
  }
  if (!atomic->has_sized_call) bits = by_address(dag, bits);
  call_library(dag, atomic, "store", (Value[]){bits, c_ordering(dag, atomic->access & DAG_ORDERING_MASK)}, 2, NULL);
}

/* Returns the old bits. */
static Value compare_exchange(Dag *dag, const Atomic *atomic, Value expected, Value desired, Value *matched) {
  const IrType *truth = value_integer_type(dag, 1);
  if (atomic->is_pair) {
    DagValue operands[] = {atomic->address, expected.parts[0], expected.parts[1], desired.parts[0], desired.parts[1]};
    DagNode node = {
        .op = DAG_EXCHANGE_PAIR, .type = atomic->machine, .detail = atomic->access, .b = COUNT_OF(operands)};
    node.a = dag_list(dag, operands, node.b);
    Value old = value_new(dag, atomic->carrier, 2);
    old.parts[0] = dag_append(dag, node, (MachineType[]){atomic->machine, TYPE_I8}, 2);
    old.parts[1] = old.parts[0] + 1;
    *matched = value_single(dag, truth, old.parts[0] + 2);
    dag_assume_extended(dag, matched->parts[0], 1, DAG_ZERO_EXTEND);
    return old;
  }
  if (atomic->machine) {
    DagValue results[2];
    DagNode node = {.op = DAG_COMPARE_EXCHANGE,
                    .type = atomic->machine,
                    .detail = atomic->access,
                    .operands = {atomic->address, expected.parts[0], desired.parts[0]}};
    dag_make_results(dag, node, results);
    *matched = value_single(dag, truth, results[1]);
    return value_single(dag, atomic->carrier, results[0]);
  }
  IrOrdering ordering = atomic->access & DAG_ORDERING_MASK;
  Value arguments[4];
  arguments[0] = by_address(dag, expected);
  arguments[1] = atomic->has_sized_call ? desired : by_address(dag, desired);
  arguments[2] = c_ordering(dag, ordering);
  arguments[3] = c_ordering(dag, ordering == IR_ACQ_REL   ? IR_ACQUIRE
                                 : ordering == IR_RELEASE ? IR_MONOTONIC
                                                          : ordering);
  *matched = call_library(dag, atomic, "compare_exchange", arguments, 4, truth);
  return value_load(dag, atomic->carrier, arguments[0].parts[0], 1, 0);
}

static Value updated(Dag *dag, IrUpdate update, Value old, Value operand) {
  // clang-format off
  static const uint8_t ops[] = {
    [IR_UPDATE_ADD] = DAG_ADD, [IR_UPDATE_SUB] = DAG_SUB, [IR_UPDATE_AND] = DAG_AND, [IR_UPDATE_OR] = DAG_OR,
    [IR_UPDATE_XOR] = DAG_XOR, [IR_UPDATE_MAX] = DAG_SMAX, [IR_UPDATE_MIN] = DAG_SMIN, [IR_UPDATE_UMAX] = DAG_UMAX,
    [IR_UPDATE_UMIN] = DAG_UMIN, [IR_UPDATE_FADD] = DAG_FADD, [IR_UPDATE_FSUB] = DAG_FSUB, [IR_UPDATE_FMAX] = DAG_FMAXNUM,
    [IR_UPDATE_FMIN] = DAG_FMINNUM, [IR_UPDATE_USUB_SAT] = DAG_USUB_SAT, [IR_UPDATE_FMAXIMUM] = DAG_FMAXIMUM,
    [IR_UPDATE_FMINIMUM] = DAG_FMINIMUM,
  };
  // clang-format on
  switch (update) {
  case IR_UPDATE_XCHG: return operand;
  case IR_UPDATE_NAND: return value_binary_constant(dag, DAG_XOR, value_binary(dag, DAG_AND, old, operand), -1);
  case IR_UPDATE_UINC_WRAP: {
    Value next = value_binary_constant(dag, DAG_ADD, old, 1), wraps = value_compare(dag, IR_UGE, old, operand);
    return value_select(dag, wraps, value_integer(dag, old.type, 0), next);
  }
  case IR_UPDATE_UDEC_WRAP: {
    Value next = value_binary_constant(dag, DAG_SUB, old, 1); /* From 0 it is all ones, and so wraps too. */
    return value_select(dag, value_compare(dag, IR_UGE, next, operand), operand, next);
  }
  case IR_UPDATE_USUB_COND: {
    Value difference = value_binary(dag, DAG_SUB, old, operand);
    return value_select(dag, value_compare(dag, IR_UGE, old, operand), difference, old);
  }
  default: return value_binary(dag, ops[update], old, operand);
  }
}

/* Whether it is one of those that a DAG_ATOMIC_UPDATE does. */
static bool may_be_native(IrUpdate update) {
  return BIT(update) & (BIT(IR_UPDATE_XCHG) | BIT(IR_UPDATE_ADD) | BIT(IR_UPDATE_SUB) | BIT(IR_UPDATE_AND) |
                        BIT(IR_UPDATE_NAND) | BIT(IR_UPDATE_OR) | BIT(IR_UPDATE_XOR) | BIT(IR_UPDATE_MAX) |
                        BIT(IR_UPDATE_MIN) | BIT(IR_UPDATE_UMAX) | BIT(IR_UPDATE_UMIN));
}

/* Returns the old bits. */
static Value update(Dag *dag, const Atomic *atomic, IrUpdate kind, Value operand) {
  if (atomic->machine && !atomic->is_pair && may_be_native(kind) && operand.type->kind != IR_TYPE_VECTOR) {
    DagValue old, bits = value_bitcast(dag, operand, atomic->carrier).parts[0];
    DagNode node = {.op = DAG_ATOMIC_UPDATE,
                    .type = atomic->machine,
                    .detail = atomic->access,
                    .operands = {atomic->address, bits, kind}};
    if (dag_try(dag, node, &old)) return value_single(dag, atomic->carrier, old);
  }
  Value first = value_load(dag, atomic->carrier, atomic->address, 1, DAG_VOLATILE), matched; /* Only a guess. */
  DagBlockId loop = dag_add_block(dag), after = dag_add_block(dag);
  dag_jump(dag, loop);
  dag_begin_block(dag, loop);
  Value expected = value_phi(dag, first);
  Value desired = updated(dag, kind, value_bitcast(dag, expected, atomic->type), operand);
  Value old = compare_exchange(dag, atomic, expected, value_bitcast(dag, desired, atomic->carrier), &matched);
  dag_branch(dag, matched.parts[0], after, loop, NULL);
  value_fill_phi(dag, expected, first, old);
  dag_begin_block(dag, after);
  return old;
}

/* One ordering that is as strong as both of a cmpxchg's. */
static IrOrdering stronger_ordering(IrOrdering success, IrOrdering failure) {
  if (success == IR_SEQ_CST || failure == IR_SEQ_CST) return IR_SEQ_CST;
  return !ir_acquires(failure) ? success : ir_releases(success) ? IR_ACQ_REL : IR_ACQUIRE;
}

void dag_build_atomic(Dag *dag, IrValue name) {
  const IrInst *inst = ir_inst(dag->source, name);
  if (inst->op == IR_FENCE) {
    if (inst->flags & IR_SINGLE_THREAD)
      dag_clobber_memory(dag);
    else
      dag_make(dag, (DagNode){.op = DAG_FENCE, .detail = inst->ordering});
    return;
  }
  Atomic atomic = describe(dag, inst, inst->op == IR_LOAD ? inst->type : ir_type_of(dag->source, inst->operands[1]));
  if (inst->op == IR_LOAD) {
    dag_define(dag, name, value_bitcast(dag, load(dag, &atomic, inst->ordering), inst->type));
    return;
  }
  Value operand = dag_value(dag, inst->operands[1]);
  if (inst->op == IR_ATOMICRMW) {
    dag_define(dag, name, value_bitcast(dag, update(dag, &atomic, inst->detail, operand), inst->type));
    return;
  }
  operand = value_bitcast(dag, operand, atomic.carrier);
  if (inst->op == IR_STORE) {
    store(dag, &atomic, operand);
    return;
  }
  atomic.access = (atomic.access & ~(unsigned)DAG_ORDERING_MASK) | stronger_ordering(inst->ordering, inst->detail);
  Value matched, desired = value_bitcast(dag, dag_value(dag, inst->operands[2]), atomic.carrier);
  Value old = value_bitcast(dag, compare_exchange(dag, &atomic, operand, desired, &matched), atomic.type);
  dag_define(dag, name, value_pair(dag, inst->type, old, matched));
}
