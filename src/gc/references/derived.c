#include "gc/references/derived.h"

#include "gc/references/bases.h"
#include "gc/references/calls.h"

#include <inttypes.h>
#include <stdio.h>

/* ---- Computing them again ---- */

/* Each that is kept costs a pair in every map and a place in every live set that it spans. */
enum { MOST_KEPT = 256 };

typedef struct Displaced {
  IrValue from, distance; /* If the second is 0, it is `bytes`. */
  int64_t bytes;
} Displaced;

static void recompute_at_uses(const GcBody *body, const GcUses *uses, const Displaced *displaced) {
  IrFunction *function = body->function;
  IrValue *latest = ARENA_ZEROED(body->scratch, IrValue, function->insts.count);
  VEC_FOR_EACH (use, uses) {
    IrValue value = *gc_operand(body, *use), anchor = gc_before_use(body, *use);
    Displaced how = displaced[value];
    if (!how.from) continue;
    /* A phi must have one value for all the edges from one block. */
    if (!latest[value] || ir_inst(function, latest[value])->next != anchor)
      latest[value] = how.distance ? ir_insert_offset(function, anchor, how.from, how.distance)
                                   : ir_insert_constant_offset(function, anchor, how.from, how.bytes);
    *gc_operand(body, *use) = latest[value];
  }
}

static void recompute_constant_offsets(GcBody *body) {
  IrFunction *function = body->function;
  Displaced *displaced = ARENA_ZEROED(body->scratch, Displaced, function->insts.count);
  bool any = false;
  for (uint32_t i = 0; i < body->flow.reachable_count; i++)
    IR_FOR_EACH_INST (value, function, body->flow.order[i]) {
      const IrInst *inst = ir_inst(function, value);
      int64_t bytes;
      if (!gc_is_derivation(inst) || !ir_match_offset(function, inst, &bytes)) continue;
      Displaced inner = displaced[inst->operands[0]];
      displaced[value] = (Displaced){inner.from ? inner.from : inst->operands[0], 0,
                                     (int64_t)((uint64_t)inner.bytes + (uint64_t)bytes)};
      any = true;
    }
  if (!any) return;
  GcUses uses = gc_find_crossings(body, false);
  recompute_at_uses(body, &uses, displaced);
}

static bool are_too_many(const GcBody *body, const GcBases *bases, const GcUses *uses) {
  if (uses->count <= MOST_KEPT) return false;
  bool *is_counted = ARENA_ZEROED(body->scratch, bool, body->function->insts.count);
  uint32_t count = 0;
  VEC_FOR_EACH (use, uses) {
    IrValue value = *gc_operand(body, *use);
    count += !is_counted[value] && gc_may_be_derived(bases, value);
    is_counted[value] = true;
  }
  return count > MOST_KEPT;
}

/* A distance is a plain integer, which can wait anywhere. */
static void recompute_from_distances(GcBody *body, GcBases *bases) {
  IrFunction *function = body->function;
  GcUses uses = gc_find_crossings(body, false);
  Displaced *displaced = ARENA_ZEROED(body->scratch, Displaced, function->insts.count);
  VEC_FOR_EACH (use, &uses) {
    IrValue value = *gc_operand(body, *use);
    if (displaced[value].from || !gc_may_be_derived(bases, value)) continue;
    IrValue base = gc_base_of(bases, value);
    if (base == value || !gc_base_can_move(function, base)) continue;
    IrValue anchor = gc_after_definition(body, value);
    displaced[value] = (Displaced){base, gc_insert_distance(function, anchor, ir_word_type(function), base, value), 0};
  }
  recompute_at_uses(body, &uses, displaced);
}

/* ---- Intrinsics ---- */

/* The runtime may collect in the middle of the copy, so it is given each pointer as a base and an offset. */
static void lower_atomic_copy(const GcBody *body, GcBases *bases, IrValue call) {
  IrFunction *function = body->function;
  IrInst inst = *ir_inst(function, call);
  const IrValue *old = ir_arguments(&inst);
  uint64_t element_size = 0;
  if (!ir_match_bits(function, old[3], &element_size) || !is_power_of_two(element_size) || element_size > 16)
    trap_reject(function->arena->trap, inst.position, "the element size must be 1, 2, 4, 8 or 16");
  IrValue arguments[5] = {[4] = old[2]};
  for (size_t i = 0; i < 2; i++) {
    arguments[2 * i] = gc_base_of(bases, old[i]);
    arguments[2 * i + 1] = gc_insert_distance(function, call, ir_word_type(function), arguments[2 * i], old[i]);
  }
  char name[64];
  snprintf(name, sizeof name, "__llvm_%s_element_unordered_atomic_safepoint_%" PRIu64,
           inst.call->intrinsic == IR_INTRINSIC_MEMCPY_ATOMIC ? "memcpy" : "memmove", element_size);
  gc_redirect_call(function, call, name, inst.type, arguments, COUNT_OF(arguments));
}

static void lower_intrinsics(GcBody *body) {
  IrFunction *function = body->function;
  uint32_t count = function->insts.count;
  GcBases *bases = NULL;
  IrValue *replacements = NULL;
  for (IrValue value = 1; value < count; value++) {
    if (!gc_asks_for_base(ir_inst(function, value))) continue;
    if (!replacements) {
      bases = gc_analyze_bases(body);
      replacements = ARENA_ZEROED(body->scratch, IrValue, count);
    }
    IrInst inst = *ir_inst(function, value);
    if (inst.op != IR_CALL && !gc_is_safepoint(&inst))
      trap_reject(body->scratch->trap, inst.position, "this intrinsic cannot be invoked");
    if (gc_is_safepoint(&inst)) {
      lower_atomic_copy(body, bases, value);
      continue;
    }
    IrValue derived = ir_arguments(&inst)[0], base = gc_base_of(bases, derived);
    replacements[value] = inst.call->intrinsic == IR_INTRINSIC_GC_GET_POINTER_BASE
                              ? base
                              : gc_insert_distance(function, value, inst.type, base, derived);
  }
  if (replacements) ir_apply_replacements(function, replacements, count);
}

/* ---- Keeping bases alive ---- */

static void keep_alive(IrFunction *function, IrValue anchor, IrValue base) {
  const IrInst *previous = ir_inst(function, ir_inst(function, anchor)->previous);
  if (!gc_base_can_move(function, base) || (previous->op == IR_KEEP_ALIVE && previous->operands[0] == base)) return;
  IR_INSERT(function, anchor, IR_KEEP_ALIVE, ir_void_type(function), base);
}

/* The base must outlive every safepoint that the use does. */
static void keep_base_for(const GcBody *body, GcBases *bases, GcUse use, IrValue base) {
  IrFunction *function = body->function;
  IrValue anchor = gc_before_use(body, use);
  if (gc_is_deopt_operand(ir_inst(function, use.user), use.index)) {
    anchor = gc_after_definition(body, use.user);
  } else if (anchor != use.user && gc_is_safepoint(ir_inst(function, anchor))) {
    /* The unwind edge of an invoke. Only a phi can use the base there. */
    IrValue phi = gc_base_of(bases, use.user);
    if (phi == use.user)
      trap_reject(function->arena->trap, ir_inst(function, phi)->position,
                  "a derived pointer reaches an !is_base_value phi");
    base = phi;
    anchor = gc_after_definition(body, use.user);
  }
  keep_alive(function, anchor, base);
}

/* A record has a struct or vector whole, with no place for bases. Scalarization has left it a tree of insertions. */
static void check_deopt_composite(const GcBody *body, GcBases *bases, GcUse use) {
  IndexVec pending = {0};
  VEC_PUSH(body->scratch, &pending, *gc_operand(body, use));
  while (pending.count) {
    IrValue value = VEC_POP(&pending);
    const IrInst *inst = ir_inst(body->function, value);
    if (inst->op == IR_INSERTVALUE || inst->op == IR_INSERTELEMENT) {
      if (!inst->type->has_references) continue;
      VEC_PUSH(body->scratch, &pending, inst->operands[0]);
      VEC_PUSH(body->scratch, &pending, inst->operands[1]);
    } else if (gc_may_be_derived(bases, value) && gc_base_can_move(body->function, gc_base_of(bases, value))) {
      trap_reject(body->scratch->trap, ir_inst(body->function, use.user)->position,
                  "a struct or vector in deopt state cannot hold an interior pointer\n"
                  "pass the pointer as an operand of its own");
    }
  }
}

void gc_keep_bases(GcBody *body) {
  IrFunction *function = body->function;
  lower_intrinsics(body);
  recompute_constant_offsets(body);
  GcUses uses = gc_find_crossings(body, true);
  GcBases *bases = gc_analyze_bases(body);
  if (are_too_many(body, bases, &uses)) {
    recompute_from_distances(body, bases);
    uses = gc_find_crossings(body, true);
    bases = gc_analyze_bases(body);
  }
  uint32_t count = function->insts.count;

  IrValue *reported_with = ARENA_ZEROED(body->scratch, IrValue, count);
  GcUses fixed = {0}; /* Of pointers into what never moves. They change last, once every join has been filled. */
  bool any = false;
  VEC_FOR_EACH (use, &uses) {
    IrValue value = *gc_operand(body, *use);
    if (gc_is_composite(ir_type_of(function, value))) check_deopt_composite(body, bases, *use);
    if (!gc_may_be_derived(bases, value)) continue;
    IrValue base = gc_base_of(bases, value);
    if (gc_base_can_move(function, base)) {
      reported_with[value] = base;
      keep_base_for(body, bases, *use, base);
      any = true;
    } else {
      VEC_PUSH(body->scratch, &fixed, *use);
    }
  }
  IrValue *copies = ARENA_ZEROED(body->scratch, IrValue, fixed.count ? count : 0);
  VEC_FOR_EACH (use, &fixed) gc_make_stale(body, *use, copies);
  if (!any) return;
  function->bases = ARENA_ZEROED(function->arena, IrValue, function->insts.count);
  memcpy(function->bases, reported_with, count * sizeof(IrValue));
}
