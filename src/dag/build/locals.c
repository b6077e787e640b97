/* Allocas: the slots of the static ones, the dynamic ones, and the stack protector.
 *
 * Two static allocas share a slot if neither may be alive, by its lifetime markers, where the other starts. What may
 * be alive is a forward dataflow problem over sets of the allocas that have markers.
 *
 * Under a stack protector, those that could overflow lie end to end in one slot, whose last word is the guard.
 *
 * Cost  Linear in the body, times the words in a set, of which there are at most SHARING_LIMIT / 64.
 */
#include "dag/build/builder.h"
#include "ir/limits.h"
#include "support/bitset.h"
#include "support/sort.h"

#include <stdlib.h>

enum {
  SLOT_SIZE_LIMIT = INT32_MAX,
  ROOTED_SIZE_LIMIT = 1 << 24,
  SHARING_LIMIT = 1024, /* How many allocas may take part. */
  SHARING_PASSES = 16,  /* If what is alive has not settled by then, nothing is shared. */
  PROTECTED_BUFFER_SIZE = 8,
};

typedef struct Local {
  IrValue alloca;
  uint32_t size, alignment;
  SlotId slot;
} Local;

typedef struct Sharing {
  Dag *dag;
  VEC(Local) locals;
  uint32_t *numbers; /* For each IR value: 1 + its index in `locals`, or 0. */
  uint32_t words;
  uint64_t *conflicts; /* A set for each local. */
} Sharing;

static uint32_t alignment_of(Dag *dag, const IrInst *alloca) {
  if (alloca->log_alignment > 30) dag_reject(dag, "the stack cannot be aligned to more than 1 GiB");
  /* A module with no data layout gets "align 4" for an i64 from LLVM's tools, but not from its text. */
  return MAX(1u << alloca->log_alignment, MIN(alloca->element_type->alignment, 8));
}

/* 0 unless the alloca is static. */
static uint32_t static_size(const Dag *dag, const IrInst *alloca) {
  const IrConstant *count = ir_as_constant(dag->source, alloca->operands[0]);
  uint64_t size = alloca->element_type->size, limit = alloca->flags & IR_ROOTED ? ROOTED_SIZE_LIMIT : SLOT_SIZE_LIMIT;
  if (alloca->block || !count || count->kind != IR_CONSTANT_BITS || count->type->bits > 64) return 0;
  return count->word <= limit / MAX(size, 1) ? (uint32_t)MAX(size * count->word, 1) : 0;
}

DagValue dag_build_alloca(Dag *dag, const IrInst *alloca) {
  uint32_t size = static_size(dag, alloca), alignment = alignment_of(dag, alloca);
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
    VEC_PUSH(dag->arena, &dag->slots.items[slot].roots, (uint32_t)offset);
    return;
  }
  for (uint64_t i = 0; i < type->count; i++)
    add_roots(dag, slot, ir_member_type(type, i), offset + ir_member_offset(type, i));
}

/* Every safepoint reports its references, even one that comes before it, so it is cleared on entry. */
static DagValue build_rooted(Dag *dag, const IrInst *alloca) {
  DagValue address = dag_build_alloca(dag, alloca);
  uint64_t size = static_size(dag, alloca), stride = MAX(alloca->element_type->size, 1);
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
    if (dag->builder->values[alloca] || !dag->builder->use_counts[alloca] || !static_size(dag, inst)) continue;
    if (self->locals.count == SHARING_LIMIT) continue;
    dag->maker->here.origin = alloca;
    VEC_PUSH(dag->arena, &self->locals, (Local){alloca, static_size(dag, inst), alignment_of(dag, inst), 0});
    self->numbers[alloca] = self->locals.count;
  }
  return self->locals.count > 1;
}

/* Returns whether the set grew. */
static bool unite(uint64_t *into, const uint64_t *from, uint32_t words) {
  uint64_t added = 0;
  for (uint32_t i = 0; i < words; i++) {
    added |= from[i] & ~into[i];
    into[i] |= from[i];
  }
  return added;
}

/* One pass over the blocks, whose markers are listed in the same order. Returns whether another is needed. */
static bool spread_lifetimes(Sharing *self, uint64_t *alive_at) {
  const Dag *dag = self->dag;
  const Flow *flow = &dag->builder->flow;
  const IrValue *next = dag->builder->lifetime_markers.items, *end = next + dag->builder->lifetime_markers.count;
  uint64_t alive[SHARING_LIMIT / 64];
  bool goes_back = false;
  for (uint32_t rank = 0; rank < flow->reachable_count; rank++) {
    IrBlockId block = flow->order[rank];
    memcpy(alive, alive_at + (size_t)block * self->words, self->words * sizeof *alive);
    for (; next < end && ir_inst(dag->source, *next)->block == block; next++) {
      const IrInst *marker = ir_inst(dag->source, *next);
      uint32_t number = self->numbers[marked_alloca(dag, marker)];
      if (!number--) continue;
      bitset_remove(alive, number);
      if (marker->call->intrinsic != IR_INTRINSIC_LIFETIME_START) continue;
      unite(self->conflicts + (size_t)number * self->words, alive, self->words);
      bitset_add(alive, number);
    }
    for (uint32_t i = 0; i < flow->successors[block].count; i++) {
      IrBlockId successor = flow->successors[block].nodes[i];
      goes_back |=
          unite(alive_at + (size_t)successor * self->words, alive, self->words) && flow->rank[successor] <= rank;
    }
  }
  return goes_back;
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
    unite(excluded + (size_t)choice * self->words, self->conflicts + (size_t)number * self->words, self->words);
    dag->builder->values[local->alloca] = dag_slot(dag, first + choice, 0);
  }
}

static void share_slots(Dag *dag) {
  Sharing self = {.dag = dag, .numbers = ARENA_ZEROED(dag->arena, uint32_t, dag->source->insts.count)};
  if (!find_locals(&self)) return;
  self.words = (self.locals.count + 63) / 64;
  self.conflicts = ARENA_ZEROED(dag->arena, uint64_t, (size_t)self.locals.count * self.words);
  uint64_t *alive_at = ARENA_ZEROED(dag->arena, uint64_t, (uint64_t)dag->source->blocks.count * self.words);
  for (unsigned pass = 0; pass < SHARING_PASSES; pass++) {
    if (spread_lifetimes(&self, alive_at)) continue;
    assign_slots(&self);
    return;
  }
}

/* ---- The stack protector ---- */

DagValue dag_load_stack_guard(Dag *dag) {
  MachineType word = dag->target->pointer_type;
  const Options *options = dag->options;
  int32_t offset = options->has_guard_offset ? options->guard_offset : dag->target->stack_guard_offset;
  const char *name = options->guard_symbol;
  if (!name && !offset && !options->has_guard_offset) name = "__stack_chk_guard";
  if (!name && options->code_model == CODE_MODEL_KERNEL)
    dag_reject(dag, "in the kernel code model, the stack protector's guard must be a global");
  DagValue home =
      name ? dag_global(dag, ir_runtime_symbol(dag->source->module, dag->arena->trap, IR_GLOBAL_VARIABLE, name), 0)
           : dag_offset(dag, dag_make(dag, (DagNode){.op = DAG_THREAD_POINTER, .type = word}), offset);
  return dag_load(dag, word, home, DAG_VOLATILE | DAG_ALIGNED);
}

void dag_check_stack_guard(Dag *dag) {
  if (!dag->builder->stack_guard) return;
  DagValue kept = dag_load(dag, dag->target->pointer_type, dag->builder->stack_guard, DAG_VOLATILE | DAG_ALIGNED);
  DagBlockId intact = dag_begin_if(dag, dag_compare(dag, IR_NE, kept, dag_load_stack_guard(dag)));
  dag_call_library(dag, "__stack_chk_fail", NULL, 0, NULL, NULL, 0);
  VEC_LAST(&dag->calls)->never_returns = true;
  dag_end_unreachable(dag);
  dag_begin_block(dag, intact);
}

/* Whether a type is, or has as a member, an array of bytes long enough for `ssp` to guard. */
static bool holds_buffer(const IrType *type, uint32_t least, unsigned *budget) {
  if (type->size < least || !ir_is_aggregate(type)) return false;
  if (type->kind == IR_TYPE_ARRAY) return type->element->size == 1;
  if (!*budget) return true;
  --*budget;
  for (uint64_t i = 0; i < type->count; i++)
    if (holds_buffer(type->members[i], least, budget)) return true;
  return false;
}

static void protect_stack(Dag *dag, const IrAttributes *attributes) {
  DagBuilder *builder = dag->builder;
  bool guards_all = ir_has(attributes, IR_SSPSTRONG) || ir_has(attributes, IR_SSPREQ),
       is_needed = ir_has(attributes, IR_SSPREQ);
  uint32_t word = type_size(dag->target->pointer_type), alignment = word;
  SlotId slot = dag_add_slot(dag, 0, 1);
  const String *stated = ir_string_attribute(attributes, "stack-protector-buffer-size");
  uint32_t least =
      stated ? (uint32_t)strtoul(arena_copy_string(dag->arena, *stated).bytes, NULL, 10) : PROTECTED_BUFFER_SIZE;
  uint64_t end = 0;
  VEC_FOR_EACH (name, &builder->allocas) {
    const IrInst *alloca = ir_inst(dag->source, dag->maker->here.origin = *name);
    uint32_t size = static_size(dag, alloca);
    unsigned budget = IR_MAX_NESTING;
    bool is_buffer = !size || (size >= least && size > alloca->element_type->size) ||
                     holds_buffer(alloca->element_type, least, &budget);
    if (builder->values[*name] || !builder->use_counts[*name] || !(guards_all || is_buffer)) continue;
    is_needed = true;
    if (!size) continue;
    alignment = MAX(alignment, alignment_of(dag, alloca));
    end = align_up(end, alignment_of(dag, alloca)) + size;
    if (end > SLOT_SIZE_LIMIT - 2 * word) dag_reject(dag, "the frame is too large");
    builder->values[*name] = dag_slot(dag, slot, (int32_t)(end - size));
  }
  if (!is_needed) return;
  end = align_up(end, word);
  dag->slots.items[slot] = (Slot){.size = end + word, .alignment = alignment};
  builder->stack_guard = dag_slot(dag, slot, (int32_t)end);
  dag_store(dag, builder->stack_guard, dag_load_stack_guard(dag), DAG_VOLATILE | DAG_ALIGNED);
}

/* In unoptimized code, a debugger looks for every variable. */
static void keep_unused_variables(Dag *dag) {
  DagBuilder *builder = dag->builder;
  VEC_FOR_EACH (name, &builder->allocas) {
    const IrInst *alloca = ir_inst(dag->source, dag->maker->here.origin = *name);
    if (!builder->use_counts[*name] && !builder->values[*name] && static_size(dag, alloca))
      builder->values[*name] = dag_build_alloca(dag, alloca);
  }
}

void dag_plan_locals(Dag *dag) {
  DagBuilder *builder = dag->builder;
  VEC_FOR_EACH (name, &builder->allocas) {
    const IrInst *alloca = ir_inst(dag->source, dag->maker->here.origin = *name);
    if (alloca->flags & IR_ROOTED) builder->values[*name] = build_rooted(dag, alloca);
  }
  const IrAttributes *attributes = dag->source->global->signature.function;
  if (attributes && attributes->flags & (BIT(IR_SSP) | BIT(IR_SSPSTRONG) | BIT(IR_SSPREQ)) &&
      !ir_has(attributes, IR_NAKED))
    protect_stack(dag, attributes);
  if (dag->optimizes && builder->lifetime_markers.count > 2 && !dag->frame.calls_returns_twice) share_slots(dag);
  if (!dag->optimizes) keep_unused_variables(dag);
}
