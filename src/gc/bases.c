/* Bases of derived pointers.
 *
 * A reference's origin is what is left when its getelementptrs are stripped. An origin that is a load, a call, an
 * argument or a cast is a base. One that merges others, a phi or a select, is a base too unless a derived pointer
 * can reach it. If one can, but everything that reaches it comes from one place, as with a pointer that steps through
 * an array, it has the base of that place. Only what is left needs a parallel merge of bases, and gets one when it is
 * first asked for.
 *
 * A pointer at a constant offset is cheaper to compute again than to keep, so it never crosses a safepoint. */
#include "gc/passes.h"
#include "opt/opt.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct Bases {
  GcBody *body;
  IrFunction *function;
  uint32_t old_count; /* Values from here on are bases, or are never asked about. */
  IrValue *origins, *sources;
  bool *is_mixed;       /* Of a merge: a derived pointer can reach it. */
  IrValue *base_merges; /* Of a merge that is its own source. */
  IndexVec unfilled;    /* Merges whose parallel merge has no operands yet. */
} Bases;

static bool is_derivation(const IrInst *inst) {
  return inst->op == IR_GEP && ir_is_reference(inst->type) && !(inst->flags & IR_IS_BASE);
}

static bool is_merge(const IrInst *inst) {
  return (inst->op == IR_PHI || inst->op == IR_SELECT) && ir_is_reference(inst->type) && !(inst->flags & IR_IS_BASE);
}

/* ---- Constant offsets ---- */

typedef struct Displaced {
  IrValue from;
  int64_t bytes;
} Displaced;

static void recompute_constant_offsets(GcBody *body) {
  IrFunction *function = body->function;
  Displaced *displaced = ARENA_ZEROED(body->scratch, Displaced, function->insts.count);
  bool any = false;
  for (uint32_t i = 0; i < body->flow.reachable_count; i++)
    IR_FOR_EACH_INST (value, function, body->flow.order[i]) {
      const IrInst *inst = ir_inst(function, value);
      int64_t bytes;
      if (!is_derivation(inst) || !opt_match_offset(function, inst, &bytes)) continue;
      Displaced inner = displaced[inst->operands[0]];
      displaced[value] =
          (Displaced){inner.from ? inner.from : inst->operands[0], (int64_t)((uint64_t)inner.bytes + (uint64_t)bytes)};
      any = true;
    }
  if (!any) return;
  GcUses uses = gc_find_crossings(body, false);
  IrValue *latest = ARENA_ZEROED(body->scratch, IrValue, function->insts.count);
  VEC_FOR_EACH (use, &uses) {
    IrValue value = *gc_operand(body, *use), anchor = gc_before_use(body, *use);
    if (!displaced[value].from) continue;
    /* A phi must have one value for all the edges from one block. */
    if (!latest[value] || ir_inst(function, latest[value])->next != anchor)
      latest[value] = opt_insert_constant_offset(function, anchor, displaced[value].from, displaced[value].bytes);
    *gc_operand(body, *use) = latest[value];
  }
}

/* ---- Finding bases ---- */

/* Recursion follows a constant expression, whose depth is limited. */
static const IrConstant *constant_base(Arena *arena, const IrConstant *constant) {
  if (constant->kind == IR_CONSTANT_EXPRESSION && constant->op == IR_GEP)
    return constant_base(arena, constant->operands[0]);
  if (constant->kind != IR_CONSTANT_ADDRESS || !constant->offset) return constant;
  return ir_constant_address(arena, constant->type, constant->global, 0);
}

static IrValue origin_of(const Bases *b, IrValue value) { return b->origins[value] ? b->origins[value] : value; }

static void add_merge(Bases *b, IrValue merge, OptEdges *edges, IndexVec *mixed) {
  Arena *scratch = b->body->scratch;
  const IrInst *inst = ir_inst(b->function, merge);
  for (uint32_t i = inst->op == IR_SELECT; i < inst->operand_count; i++) {
    IrValue origin = origin_of(b, inst->operands[i]);
    const IrConstant *constant = ir_as_constant(b->function, origin);
    if (!b->is_mixed[merge] &&
        (origin != inst->operands[i] || (constant && constant_base(scratch, constant) != constant))) {
      b->is_mixed[merge] = true;
      VEC_PUSH(scratch, mixed, merge);
    }
    if (!is_merge(ir_inst(b->function, origin))) VEC_PUSH(scratch, edges, (OptEdge){0, origin});
    VEC_PUSH(scratch, edges, (OptEdge){origin, merge});
  }
}

static void find_origins(Bases *b) {
  const IrFunction *function = b->function;
  Arena *scratch = b->body->scratch;
  b->old_count = function->insts.count;
  b->origins = ARENA_ZEROED(scratch, IrValue, b->old_count);
  b->is_mixed = ARENA_ZEROED(scratch, bool, b->old_count);
  IndexVec merges = {0}, mixed = {0};
  for (uint32_t i = 0; i < b->body->flow.reachable_count; i++)
    IR_FOR_EACH_INST (value, function, b->body->flow.order[i]) {
      const IrInst *inst = ir_inst(function, value);
      if (is_derivation(inst)) b->origins[value] = origin_of(b, inst->operands[0]);
      if (is_merge(inst)) VEC_PUSH(scratch, &merges, value);
    }

  OptEdges edges = {0};
  VEC_FOR_EACH (merge, &merges) add_merge(b, *merge, &edges, &mixed);
  if (!mixed.count) return;
  const FlowEdges *users = opt_group_edges(&edges, b->old_count, scratch);
  while (mixed.count) {
    FlowEdges next = users[VEC_POP(&mixed)];
    for (uint32_t i = 0; i < next.count; i++) {
      if (!b->is_mixed[next.nodes[i]]) VEC_PUSH(scratch, &mixed, next.nodes[i]);
      b->is_mixed[next.nodes[i]] = true;
    }
  }
  b->sources = opt_find_sources(users, b->old_count, scratch);
  b->base_merges = ARENA_ZEROED(scratch, IrValue, b->old_count);
}

/* May leave merges unfilled. */
static IrValue name_base(Bases *b, IrValue value) {
  IrFunction *function = b->function;
  IrValue origin = origin_of(b, value);
  if (b->is_mixed[origin]) origin = b->sources[origin];
  const IrConstant *constant = ir_as_constant(function, origin);
  if (constant) {
    const IrConstant *base = constant_base(function->arena, constant);
    return base == constant ? origin : ir_add_constant(function, base);
  }
  if (!b->is_mixed[origin]) return origin;
  if (!b->base_merges[origin]) {
    const IrInst *merge = ir_inst(function, origin);
    b->base_merges[origin] = merge->op == IR_PHI
                                 ? opt_insert_parallel_phi(function, origin, merge->type)
                                 : opt_insert(function, origin, IR_SELECT, merge->type, merge->operands, 3);
    ir_inst(function, b->base_merges[origin])->flags |= IR_IS_BASE;
    VEC_PUSH(b->body->scratch, &b->unfilled, origin);
  }
  return b->base_merges[origin];
}

static IrValue base_of(Bases *b, IrValue value) {
  IrValue base = name_base(b, value);
  while (b->unfilled.count) {
    IrValue merge = VEC_POP(&b->unfilled);
    IrInst inst = *ir_inst(b->function, merge);
    IrValue *operands = ir_inst(b->function, b->base_merges[merge])->operands;
    for (uint32_t i = inst.op == IR_SELECT; i < inst.operand_count; i++) operands[i] = name_base(b, inst.operands[i]);
  }
  return base;
}

/* ---- Intrinsics ---- */

static IrValue insert_distance(IrFunction *function, IrValue anchor, const IrType *type, IrValue base,
                               IrValue derived) {
  if (base == derived) return opt_zero(function, type);
  IrValue end = OPT_INSERT(function, anchor, IR_PTRTOINT, type, derived);
  IrValue start = OPT_INSERT(function, anchor, IR_PTRTOINT, type, base);
  return OPT_INSERT(function, anchor, IR_SUB, type, end, start);
}

/* The runtime may collect in the middle of the copy, so it is given each pointer as a base and an offset. */
static void lower_atomic_copy(Bases *b, IrValue call) {
  IrFunction *function = b->function;
  IrInst inst = *ir_inst(function, call);
  const IrValue *old = ir_arguments(&inst);
  uint64_t element_size = 0;
  if (!opt_match_bits(function, old[3], &element_size) || !is_power_of_two(element_size) || element_size > 16)
    trap_reject(function->arena->trap, inst.position, "the element size must be 1, 2, 4, 8 or 16");
  IrValue arguments[5] = {[4] = old[2]};
  for (size_t i = 0; i < 2; i++) {
    arguments[2 * i] = base_of(b, old[i]);
    arguments[2 * i + 1] = insert_distance(function, call, opt_word_type(function), arguments[2 * i], old[i]);
  }
  char name[64];
  snprintf(name, sizeof name, "__llvm_%s_element_unordered_atomic_safepoint_%" PRIu64,
           inst.call->intrinsic == IR_INTRINSIC_MEMCPY_ATOMIC ? "memcpy" : "memmove", element_size);
  gc_redirect_call(function, call, name, inst.type, arguments, COUNT_OF(arguments));
}

static bool asks_for_base(const IrInst *inst) {
  IrIntrinsic intrinsic = opt_intrinsic(inst);
  if (intrinsic == IR_INTRINSIC_MEMCPY_ATOMIC || intrinsic == IR_INTRINSIC_MEMMOVE_ATOMIC) return gc_is_safepoint(inst);
  return intrinsic == IR_INTRINSIC_GC_GET_POINTER_BASE || intrinsic == IR_INTRINSIC_GC_GET_POINTER_OFFSET;
}

static void lower_intrinsics(GcBody *body) {
  IrFunction *function = body->function;
  Bases b = {.body = body, .function = function};
  IrValue *replacements = NULL;
  for (IrValue value = 1, count = function->insts.count; value < count; value++) {
    if (!asks_for_base(ir_inst(function, value))) continue;
    if (!replacements) {
      find_origins(&b);
      replacements = ARENA_ZEROED(body->scratch, IrValue, count);
    }
    IrInst inst = *ir_inst(function, value);
    if (inst.op != IR_CALL && !gc_is_safepoint(&inst))
      trap_reject(body->scratch->trap, inst.position, "this intrinsic cannot be invoked");
    if (gc_is_safepoint(&inst)) {
      lower_atomic_copy(&b, value);
      continue;
    }
    IrValue derived = ir_arguments(&inst)[0], base = base_of(&b, derived);
    replacements[value] = inst.call->intrinsic == IR_INTRINSIC_GC_GET_POINTER_BASE
                              ? base
                              : insert_distance(function, value, inst.type, base, derived);
  }
  if (replacements) opt_apply_replacements(function, replacements, b.old_count);
}

/* ---- Keeping bases alive ---- */

static bool can_move(const IrFunction *function, IrValue base) {
  return ir_inst(function, base)->op != IR_CONSTANT && ir_inst(function, base)->op != IR_ALLOCA;
}

static void keep_alive(IrFunction *function, IrValue anchor, IrValue base) {
  const IrInst *previous = ir_inst(function, ir_inst(function, anchor)->previous);
  if (!can_move(function, base) || (previous->op == IR_KEEP_ALIVE && previous->operands[0] == base)) return;
  OPT_INSERT(function, anchor, IR_KEEP_ALIVE, opt_void_type(function), base);
}

/* The base must outlive every safepoint that the use does. */
static void keep_base_for(Bases *b, GcUse use, IrValue base) {
  IrFunction *function = b->function;
  IrValue anchor = gc_before_use(b->body, use);
  if (gc_is_deopt_operand(ir_inst(function, use.user), use.index)) {
    anchor = gc_after_definition(b->body, use.user);
  } else if (anchor != use.user && gc_is_safepoint(ir_inst(function, anchor))) {
    /* The unwind edge of an invoke. Only a phi can use the base there. */
    IrValue phi = base_of(b, use.user);
    if (phi == use.user)
      trap_reject(function->arena->trap, ir_inst(function, phi)->position,
                  "a derived pointer reaches an !is_base_value phi");
    base = phi;
    anchor = gc_after_definition(b->body, use.user);
  }
  keep_alive(function, anchor, base);
}

/* A record has a struct or vector whole, with no place for bases. Splitting has left it a tree of insertions. */
static void check_deopt_composite(Bases *b, GcUse use) {
  IndexVec pending = {0};
  VEC_PUSH(b->body->scratch, &pending, *gc_operand(b->body, use));
  while (pending.count) {
    IrValue value = VEC_POP(&pending);
    const IrInst *inst = ir_inst(b->function, value);
    if (inst->op == IR_INSERTVALUE || inst->op == IR_INSERTELEMENT) {
      if (!inst->type->has_references) continue;
      VEC_PUSH(b->body->scratch, &pending, inst->operands[0]);
      VEC_PUSH(b->body->scratch, &pending, inst->operands[1]);
    } else if ((b->origins[value] || b->is_mixed[value]) && can_move(b->function, base_of(b, value))) {
      trap_reject(b->body->scratch->trap, ir_inst(b->function, use.user)->position,
                  "a struct or vector in deopt state cannot hold an interior pointer\n"
                  "pass the pointer as an operand of its own");
    }
  }
}

void gc_find_bases(GcBody *body) {
  IrFunction *function = body->function;
  lower_intrinsics(body);
  recompute_constant_offsets(body);
  GcUses uses = gc_find_crossings(body, true);
  Bases b = {.body = body, .function = function};
  find_origins(&b);

  IrValue *bases = ARENA_ZEROED(body->scratch, IrValue, b.old_count);
  GcUses fixed = {0}; /* Of pointers into what never moves. They change last, once every merge has been filled. */
  bool any = false;
  VEC_FOR_EACH (use, &uses) {
    IrValue value = *gc_operand(body, *use);
    if (gc_is_composite(ir_type_of(function, value))) check_deopt_composite(&b, *use);
    if (!b.origins[value] && !b.is_mixed[value]) continue;
    IrValue base = base_of(&b, value);
    if (can_move(function, base)) {
      bases[value] = base;
      keep_base_for(&b, *use, base);
      any = true;
    } else {
      VEC_PUSH(body->scratch, &fixed, *use);
    }
  }
  IrValue *copies = ARENA_ZEROED(body->scratch, IrValue, fixed.count ? b.old_count : 0);
  VEC_FOR_EACH (use, &fixed) gc_make_stale(body, *use, copies);
  if (!any) return;
  function->bases = ARENA_ZEROED(function->arena, IrValue, function->insts.count);
  memcpy(function->bases, bases, b.old_count * sizeof(IrValue));
}
