/* Allocas: the slots of the static ones, and the dynamic ones.
 *
 * Two static allocas share a slot if neither may be alive, by its lifetime markers, where the other starts. What may
 * be alive is a forward dataflow problem over sets of the allocas that have markers.
 *
 * Cost  Linear in the body, times the words in a set, of which there are at most SHARING_LIMIT / 64.
 */
#include "dag/build/builder.h"
#include "support/bitset.h"
#include "support/padded.h"
#include "support/sort.h"

enum {
  ROOTED_SIZE_LIMIT = 1 << 24,
  SHARING_LIMIT = 1024, /* How many allocas may take part. */
  SHARING_PASSES = 16,  /* If what is alive has not settled by then, nothing is shared. */
};

typedef struct Local {
  IrValue alloca;
  uint32_t size, alignment;
  SlotId slot;
} Local;

typedef struct Marker {
  uint32_t rank, local;
  bool starts;
} Marker;

typedef struct Sharing {
  Dag *dag;
  VEC(Local) locals;
  uint32_t *numbers; /* For each IR value: 1 + its index in `locals`, or 0. */
  Marker *markers;   /* Those of the locals, in the order of their blocks; and one with a rank past them all. */
  uint32_t words;
  uint64_t *conflicts; /* A set for each local. */
} Sharing;

uint32_t dag_alloca_alignment(Dag *dag, const IrInst *alloca) {
  if (alloca->log_alignment > 30) dag_reject(dag, "the stack cannot be aligned to more than 1 GiB");
  /* A module with no data layout gets "align 4" for an i64 from LLVM's tools, but not from its text. */
  return MAX(1u << alloca->log_alignment, MIN(alloca->element_type->alignment, 8));
}

uint32_t dag_static_size(const Dag *dag, const IrInst *alloca) {
  const IrConstant *count = ir_as_constant(dag->source, alloca->operands[0]);
  uint64_t size = alloca->element_type->size, limit = alloca->flags & IR_ROOTED ? ROOTED_SIZE_LIMIT : SLOT_SIZE_LIMIT;
  if (alloca->block || !count || count->kind != IR_CONSTANT_BITS || count->type->bits > 64) return 0;
  return count->word <= limit / MAX(size, 1) ? (uint32_t)MAX(size * count->word, 1) : 0;
}

DagValue dag_build_alloca(Dag *dag, const IrInst *alloca) {
  uint32_t size = dag_static_size(dag, alloca), alignment = dag_alloca_alignment(dag, alloca);
  if (size) return dag_slot(dag, dag_add_slot(dag, size, alignment), 0);
  if (alloca->flags & IR_ROOTED)
    dag_reject(dag, "an alloca that holds references must be in the entry block, and of a fixed size under 16 MiB");
  int64_t granule = dag->target->stack_alignment;
  DagValue count = dag_word(dag, alloca->operands[0], DAG_ZERO_EXTEND);
  DagValue bytes = dag_binary_constant(dag, DAG_MUL, count, (int64_t)alloca->element_type->size);
  bytes = dag_binary_constant(dag, DAG_AND, dag_offset(dag, bytes, granule - 1), -granule);
  dag->frame.moves_stack = true;
  return dag_make(dag, (DagNode){.op = DAG_ALLOCATE, .type = dag->target->pointer_type, .a = bytes, .b = alignment});
}

/* ---- Roots ---- */

static void add_roots(Dag *dag, SlotId slot, const IrType *type, uint64_t offset) {
  if (!type->has_references) return;
  if (type->kind == IR_TYPE_POINTER) {
    VEC_PUSH(dag->arena, &dag->slots.items[slot].roots,
             (uint32_t)offset | (ir_is_narrow_reference(type) ? SLOT_NARROW_ROOT : 0));
    return;
  }
  for (uint64_t i = 0; i < type->count; i++)
    add_roots(dag, slot, ir_member_type(type, i), offset + ir_member_offset(type, i));
}

/* Every safepoint reports its references, even one that comes before it, so it is cleared on entry. */
static DagValue build_rooted(Dag *dag, const IrInst *alloca) {
  DagValue address = dag_build_alloca(dag, alloca);
  uint64_t size = dag_static_size(dag, alloca), stride = MAX(alloca->element_type->size, 1);
  for (uint64_t offset = 0; offset + stride <= size; offset += stride)
    add_roots(dag, dag_node(dag, address)->a, alloca->element_type, offset);
  dag_clear_bytes(dag, address, size, 0);
  return address;
}

/* ---- Sharing ---- */

/* The alloca that a marker names, through the casts of typed pointers; or 0. */
static IrValue marked_alloca(const Dag *dag, const IrInst *marker) {
  IrValue name = ir_arguments(marker)[0];
  for (unsigned depth = 0; depth < 4; depth++) {
    const IrInst *inst = ir_inst(dag->source, name);
    if (inst->op == IR_ALLOCA || inst->op == IR_CONSTANT) return name;
    if (inst->op != IR_BITCAST && inst->op != IR_GEP) break;
    name = inst->operands[0];
  }
  return 0;
}

/* Returns false if some marker might name any alloca. */
static bool find_locals(Sharing *self) {
  Dag *dag = self->dag;
  VEC_FOR_EACH (name, &dag->builder->lifetime_markers) {
    const IrInst *marker = ir_inst(dag->source, *name);
    IrValue alloca = marked_alloca(dag, marker);
    if (!alloca) return false;
    const IrInst *inst = ir_inst(dag->source, alloca);
    if (marker->call->intrinsic != IR_INTRINSIC_LIFETIME_START || inst->op != IR_ALLOCA || self->numbers[alloca])
      continue;
    if (dag->builder->values[alloca] || !dag->builder->use_counts[alloca] || !dag_static_size(dag, inst)) continue;
    if (self->locals.count == SHARING_LIMIT) continue;
    dag->maker->here.origin = alloca;
    VEC_PUSH(dag->arena, &self->locals,
             (Local){alloca, dag_static_size(dag, inst), dag_alloca_alignment(dag, inst), 0});
    self->numbers[alloca] = self->locals.count;
  }
  return self->locals.count > 1;
}

static void list_markers(Sharing *self) {
  const Dag *dag = self->dag;
  Marker *next = self->markers = ARENA_ARRAY(dag->arena, Marker, dag->builder->lifetime_markers.count + 1);
  VEC_FOR_EACH (name, &dag->builder->lifetime_markers) {
    const IrInst *marker = ir_inst(dag->source, *name);
    uint32_t number = self->numbers[marked_alloca(dag, marker)];
    *next = (Marker){dag->builder->flow.rank[marker->block], number - 1,
                     marker->call->intrinsic == IR_INTRINSIC_LIFETIME_START};
    next += number != 0;
  }
  next->rank = FLOW_NONE;
}

/* One pass over the blocks, for one word of the sets. Returns whether another is needed. */
static bool spread_lifetimes(Sharing *self, uint32_t word, uint64_t *alive_at) {
  const Flow *flow = &self->dag->builder->flow;
  const Marker *next = self->markers;
  uint64_t gone_back = 0;
  for (uint32_t rank = 0; rank < flow->reachable_count; rank++) {
    IrBlockId block = flow->order[rank];
    uint64_t alive = alive_at[block];
    for (; next->rank == rank; next++) {
      uint64_t own = (uint64_t)(next->local / 64 == word) << next->local % 64, if_starting = -(uint64_t)next->starts;
      alive &= ~own;
      self->conflicts[(size_t)next->local * self->words + word] |= alive & if_starting;
      alive |= own & if_starting;
    }
    FlowEdges successors = flow->successors[block];
    if (!successors.count) continue;
    FOR_EACH_PADDED(i, successors.count, 2, {
      IrBlockId to = successors.nodes[i];
      gone_back |= alive & ~alive_at[to] & -(uint64_t)(flow->rank[to] <= rank);
      alive_at[to] |= alive;
    });
  }
  return gone_back;
}

/* Each local, from the largest, takes the first slot that holds none that it conflicts with. */
static void assign_slots(Sharing *self) {
  Dag *dag = self->dag;
  uint32_t count = self->locals.count;
  uint64_t *order = ARENA_ARRAY(dag->arena, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) {
    order[i] = (uint64_t)~self->locals.items[i].size << 32 | i;
    for (uint32_t word = 0; word < self->words; word++)
      FOR_EACH_BIT (bit, self->conflicts[(size_t)i * self->words + word])
        bitset_add(self->conflicts + (size_t)(64 * word + bit) * self->words, i);
  }
  sort_words(dag->arena, order, count);
  SlotId first = dag->slots.count;
  uint64_t *excluded = ARENA_ZEROED(dag->arena, uint64_t, (size_t)count * self->words); /* For each slot. */
  for (uint32_t i = 0; i < count; i++) {
    uint32_t number = (uint32_t)order[i], choice = 0;
    const Local *local = &self->locals.items[number];
    while (bitset_has(excluded + (size_t)choice * self->words, number)) choice++;
    if (first + choice == dag->slots.count) dag_add_slot(dag, local->size, 1);
    Slot *slot = &dag->slots.items[first + choice];
    slot->alignment = MAX(slot->alignment, local->alignment);
    for (uint32_t word = 0; word < self->words; word++)
      excluded[(size_t)choice * self->words + word] |= self->conflicts[(size_t)number * self->words + word];
    dag->builder->values[local->alloca] = dag_slot(dag, first + choice, 0);
  }
}

static void share_slots(Dag *dag) {
  Sharing self = {.dag = dag, .numbers = ARENA_ZEROED(dag->arena, uint32_t, dag->source->insts.count)};
  if (!find_locals(&self)) return;
  self.words = (self.locals.count + 63) / 64;
  self.conflicts = ARENA_ZEROED(dag->arena, uint64_t, (size_t)self.locals.count * self.words);
  list_markers(&self);
  uint64_t *alive_at = ARENA_ARRAY(dag->arena, uint64_t, dag->source->blocks.count);
  for (uint32_t word = 0; word < self.words; word++) {
    memset(alive_at, 0, dag->source->blocks.count * sizeof *alive_at);
    for (unsigned pass = 1; spread_lifetimes(&self, word, alive_at); pass++)
      if (pass == SHARING_PASSES) return;
  }
  assign_slots(&self);
}

/* In unoptimized code, a debugger looks for every variable. */
static void keep_unused_variables(Dag *dag) {
  DagBuilder *builder = dag->builder;
  VEC_FOR_EACH (name, &builder->allocas) {
    const IrInst *alloca = ir_inst(dag->source, dag->maker->here.origin = *name);
    if (!builder->use_counts[*name] && !builder->values[*name] && dag_static_size(dag, alloca))
      builder->values[*name] = dag_build_alloca(dag, alloca);
  }
}

static void place_anchor(Dag *dag) {
  DagBuilder *builder = dag->builder;
  const IrInst *alloca = ir_inst(dag->source, dag->maker->here.origin = builder->anchor);
  if (alloca->op != IR_ALLOCA || !dag_static_size(dag, alloca)) trap_bug(dag->arena->trap, "an anchor is not static");
  if (!builder->values[builder->anchor]) builder->values[builder->anchor] = dag_build_alloca(dag, alloca);
  dag->frame.anchor_slot = dag_node(dag, builder->values[builder->anchor])->a;
  dag->slots.items[dag->frame.anchor_slot].alignment = dag->target->stack_alignment;
  dag->frame.takes_frame_address = true;
}

void dag_plan_locals(Dag *dag) {
  DagBuilder *builder = dag->builder;
  VEC_FOR_EACH (name, &builder->allocas) {
    const IrInst *alloca = ir_inst(dag->source, dag->maker->here.origin = *name);
    if (alloca->flags & IR_ROOTED) builder->values[*name] = build_rooted(dag, alloca);
  }
  if (builder->anchor && dag->target->lacks_frame_chain) place_anchor(dag);
  dag_plan_stack(dag);
  if (dag->optimizes && builder->lifetime_markers.count > 2 && !dag->frame.calls_returns_twice) share_slots(dag);
  if (!dag->optimizes) keep_unused_variables(dag);
}
