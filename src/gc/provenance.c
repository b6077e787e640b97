#include "gc/provenance.h"

#include "gc/frame/addresses.h"
#include "gc/references/canonicalize.h"

typedef struct Checking {
  GcBody *body;
  const IrFunction *function;
  Arena *scratch;
  const FlowEdges *carriers; /* For each value, the users that carry its references along. */
} Checking;

/* ---- Where references come from ---- */

static bool takes_references(const IrFunction *function, const IrInst *inst) {
  for (uint32_t i = 0; i < inst->operand_count; i++)
    if (ir_type_of(function, inst->operands[i])->has_references) return true;
  return false;
}

/* What is loaded, passed, returned or cast from bits is a base: the front end promises that. */
static bool gives_base(const IrFunction *function, const IrInst *inst) {
  static const bool by_op[IR_OP_COUNT] = {
      [IR_ARGUMENT] = true, [IR_CONSTANT] = true,     [IR_ALLOCA] = true, [IR_LOAD] = true,
      [IR_CMPXCHG] = true,  [IR_ATOMICRMW] = true,    [IR_VA_ARG] = true, [IR_LANDINGPAD] = true,
      [IR_INTTOPTR] = true, [IR_ADDRSPACECAST] = true};
  if (!ir_is_call(inst->op)) return by_op[inst->op];
  IrIntrinsic intrinsic = inst->call->intrinsic;
  if (gc_is_masked_load(intrinsic) || intrinsic == IR_INTRINSIC_GC_GET_POINTER_BASE ||
      intrinsic == IR_INTRINSIC_THREADLOCAL_ADDRESS || intrinsic == IR_INTRINSIC_PATCHPOINT)
    return true;
  /* With no reference to start from, assembly and the other intrinsics are like a cast. */
  bool is_opaque = intrinsic || ir_inst(function, inst->operands[0])->op == IR_INLINE_ASM;
  return !is_opaque || !takes_references(function, inst);
}

bool gc_is_unproven(const IrFunction *function, const IrInst *inst) {
  return !gives_base(function, inst) && !gc_carries_references(inst) && !(inst->flags & IR_IS_BASE) &&
         inst->op != IR_NOP;
}

static const FlowEdges *find_carriers(const IrFunction *function, Arena *scratch) {
  FlowEdgeList edges = {0};
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (!inst->type->has_references || !gc_carries_references(inst) || (inst->flags & IR_IS_BASE)) continue;
    for (uint32_t i = 0; i < inst->operand_count; i++) VEC_PUSH(scratch, &edges, (FlowEdge){inst->operands[i], value});
  }
  return flow_group_edges(&edges, function->insts.count, scratch);
}

typedef bool SourceTest(const IrFunction *function, const IrInst *inst, const IrValue *known);

/* For each value, one that passes the test and may reach it; or 0. */
static IrValue *spread(const Checking *c, SourceTest *is_source, const IrValue *known) {
  const IrFunction *function = c->function;
  IrValue *sources = ARENA_ZEROED(c->scratch, IrValue, function->insts.count);
  IndexVec pending = {0};
  for (IrValue value = 1; value < function->insts.count; value++)
    if (ir_type_of(function, value)->has_references && is_source(function, ir_inst(function, value), known))
      VEC_PUSH(c->scratch, &pending, sources[value] = value);
  while (pending.count) {
    IrValue value = VEC_POP(&pending);
    for (uint32_t i = 0; i < c->carriers[value].count; i++) {
      IrValue user = c->carriers[value].nodes[i];
      if (sources[user]) continue;
      sources[user] = sources[value];
      VEC_PUSH(c->scratch, &pending, user);
    }
  }
  return sources;
}

static bool is_unproven(const IrFunction *function, const IrInst *inst, const IrValue *known) {
  (void)known;
  return gc_is_unproven(function, inst);
}

static bool can_move(const IrFunction *function, const IrInst *inst, const IrValue *known) {
  (void)function, (void)known;
  return inst->op != IR_CONSTANT && inst->op != IR_ALLOCA &&
         (!gc_carries_references(inst) || (inst->flags & IR_IS_BASE));
}

static bool is_interior(const IrFunction *function, const IrInst *inst, const IrValue *movable) {
  (void)function;
  return inst->op == IR_GEP && !(inst->flags & IR_IS_BASE) && movable[inst->operands[0]];
}

/* The only copies so far are those that gc/frame/unions.h makes of its doubts. */
static _Noreturn void refuse_unproven(const Checking *c, IrValue source) {
  const IrInst *inst = ir_inst(c->function, source);
  if (inst->op == IR_COPY)
    trap_reject(c->scratch->trap, inst->position,
                "there is no telling whether this puts a reference in the alloca, which may be read as one after a "
                "safepoint\n"
                "store references as 'ptr addrspace(1)', or give the alloca a type that has one there");
  trap_reject(c->scratch->trap, inst->position,
              "this may give an interior pointer, whose base a later safepoint would need\n"
              "if it gives the start of an object, mark it '!is_base_value !{}'");
}

static void check_crossings(const Checking *c, const IrValue *unproven) {
  GcUses uses = gc_find_crossings(c->body, true);
  VEC_FOR_EACH (use, &uses)
    if (unproven[*gc_operand(c->body, *use)]) refuse_unproven(c, unproven[*gc_operand(c->body, *use)]);
  VEC_FOR_EACH (inst, &c->function->insts)
    for (uint32_t i = 0; gc_asks_for_base(inst) && i < inst->operand_count; i++)
      if (unproven[inst->operands[i]]) refuse_unproven(c, unproven[inst->operands[i]]);
}

/* ---- Rooted allocas ---- */

/* For each instruction, whether a safepoint can come after it. */
static const bool *find_safepoints_ahead(const Checking *c) {
  const IrFunction *function = c->function;
  const Flow *flow = &c->body->flow;
  bool *is_ahead = ARENA_ZEROED(c->scratch, bool, function->insts.count);
  IndexVec pending = {0};
  for (IrValue value = 1; value < function->insts.count; value++)
    if (gc_is_safepoint(ir_inst(function, value))) VEC_PUSH(c->scratch, &pending, value);
  while (pending.count) {
    IrValue value = VEC_POP(&pending);
    if (is_ahead[value]) continue;
    is_ahead[value] = true;
    const IrInst *inst = ir_inst(function, value);
    if (inst->previous) VEC_PUSH(c->scratch, &pending, inst->previous);
    for (uint32_t i = 0; !inst->previous && i < flow->predecessors[inst->block].count; i++)
      VEC_PUSH(c->scratch, &pending, ir_block(function, flow->predecessors[inst->block].nodes[i])->last);
  }
  return is_ahead;
}

static void check_rooted_stores(const Checking *c, const IndexVec *rooted, const IrValue *unproven) {
  const IrValue *interior = spread(c, is_interior, spread(c, can_move, NULL));
  const bool *is_ahead = NULL;
  GcAddresses addresses = gc_follow_addresses(c->function, rooted, c->scratch);
  VEC_FOR_EACH (access, &addresses.accesses) {
    if (access->kind != GC_WRITE || !(interior[access->other] || unproven[access->other])) continue;
    if (!is_ahead) is_ahead = find_safepoints_ahead(c);
    if (!is_ahead[access->user]) continue;
    if (unproven[access->other]) refuse_unproven(c, unproven[access->other]);
    trap_reject(c->scratch->trap, ir_inst(c->function, access->user)->position,
                "this may put an interior pointer in an alloca that stays in memory, where a safepoint would take it "
                "for a base\n"
                "store the base and an offset; or if it is the start of an object, mark what computes it "
                "'!is_base_value !{}'");
  }
}

/* ---- Variadic arguments ---- */

static void check_variadic_read(const Checking *c, IrValue read, const uint32_t *epochs) {
  if (epochs[read] != c->body->blocks.at_start[0])
    trap_reject(c->scratch->trap, ir_inst(c->function, read)->position,
                "this reads a reference among variadic arguments after a safepoint, which could not report it\n"
                "read it before any call or loop");
}

/* Most front ends write out what va_arg does: they load a pointer from the list, and the argument through that. */
static void check_variadic_loads(const Checking *c, const IndexVec *allocas, const uint32_t *epochs) {
  const IrFunction *function = c->function;
  GcAddresses locals = gc_follow_addresses(function, allocas, c->scratch);
  bool *is_list = ARENA_ZEROED(c->scratch, bool, function->insts.count);
  VEC_FOR_EACH (access, &locals.accesses) {
    IrIntrinsic intrinsic = ir_intrinsic_of(ir_inst(function, access->user));
    is_list[access->address.object] |= intrinsic == IR_INTRINSIC_VA_START || intrinsic == IR_INTRINSIC_VA_COPY;
  }
  IndexVec areas = {0};
  VEC_FOR_EACH (access, &locals.accesses)
    if (is_list[access->address.object] && access->kind == GC_READ && access->type->kind == IR_TYPE_POINTER)
      VEC_PUSH(c->scratch, &areas, access->user);
  GcAddresses arguments = gc_follow_addresses(function, &areas, c->scratch);
  VEC_FOR_EACH (access, &arguments.accesses)
    if (access->kind == GC_READ && access->type->has_references) check_variadic_read(c, access->user, epochs);
}

void gc_check_provenance(GcBody *body) {
  const IrFunction *function = body->function;
  Checking c = {.body = body, .function = function, .scratch = body->scratch};
  IndexVec allocas = {0}, rooted = {0}, variadic = {0};
  bool has_unproven = false;
  for (IrValue value = 1; value < function->insts.count; value++) {
    const IrInst *inst = ir_inst(function, value);
    if (inst->op == IR_ALLOCA) VEC_PUSH(c.scratch, &allocas, value);
    if (inst->op != IR_NOP && (inst->flags & IR_ROOTED)) VEC_PUSH(c.scratch, &rooted, value);
    if (!inst->type->has_references) continue;
    if (inst->op == IR_VA_ARG) VEC_PUSH(c.scratch, &variadic, value);
    has_unproven |= gc_is_unproven(function, inst);
  }
  if (has_unproven || rooted.count) {
    c.carriers = find_carriers(function, c.scratch);
    const IrValue *unproven = spread(&c, is_unproven, NULL);
    if (has_unproven) check_crossings(&c, unproven);
    if (rooted.count) check_rooted_stores(&c, &rooted, unproven);
  }
  if (!variadic.count && !function->global->signature.type->is_variadic) return;
  const uint32_t *epochs = gc_find_epochs(function, &body->flow, body->is_event, c.scratch);
  VEC_FOR_EACH (read, &variadic) check_variadic_read(&c, *read, epochs);
  check_variadic_loads(&c, &allocas, epochs);
}
