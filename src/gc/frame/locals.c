#include "gc/frame/locals.h"

#include "gc/frame/unions.h"
#include "gc/references/crossings.h"
#include "opt/opt.h"

enum { MOST_ROUNDS = 4 }; /* Each follows the addresses through one more level of variables. */

/* ---- Types ---- */

typedef VEC(const IrType *) Members;

typedef struct Layout {
  IrFunction *function;
  Arena *scratch;
  Members members;
  uint64_t size;
  GcPlaces places; /* Those that are yet to be added. */
} Layout;

static void add_member(Layout *layout, uint64_t offset, const IrType *type) {
  if (offset > layout->size)
    VEC_PUSH(layout->scratch, &layout->members,
             ir_array_type(layout->function->module, layout->scratch->trap, ir_bits_type(layout->function, 8),
                           offset - layout->size));
  if (type) VEC_PUSH(layout->scratch, &layout->members, type);
  layout->size = offset + (type ? type->size : 0);
}

static void add_places_before(Layout *layout, uint64_t end) {
  for (; layout->places.count && (*layout->places.items)->offset < end; layout->places.items++, layout->places.count--)
    if (!((*layout->places.items)->uses & GC_IS_UNION))
      add_member(layout, (*layout->places.items)->offset,
                 ir_pointer_type(layout->function->module, layout->scratch->trap, IR_MANAGED_SPACE));
}

/* Adds the declared references, each after the places before it. Recursion follows the type, whose depth is limited. */
static void add_declared(Layout *layout, const IrType *type, uint64_t offset) {
  if (!type->has_references) return;
  add_places_before(layout, offset);
  if (ir_is_reference(type) || !layout->places.count || (*layout->places.items)->offset >= offset + type->size) {
    if (offset >= layout->size) add_member(layout, offset, type);
    return;
  }
  for (uint64_t i = 0; i < type->count; i++)
    add_declared(layout, ir_member_type(type, i), offset + ir_member_offset(type, i));
}

/* To a packed struct of what holds references, and the bytes between. */
static void retype(const GcLocals *locals, IrValue alloca) {
  IrFunction *function = locals->function;
  const GcLocal *local = locals->of[alloca];
  bool has_references = false;
  VEC_FOR_EACH (place, &local->places) has_references |= !((*place)->uses & GC_IS_UNION);
  if (!has_references) return;
  Layout layout = {function, locals->scratch, .places = {local->places.items, local->places.count}};
  add_declared(&layout, local->type, 0);
  add_places_before(&layout, local->type->size);
  add_member(&layout, local->type->size, NULL);
  IrValue one = ir_integer(function, ir_bits_type(function, 32), 1);
  IrInst *inst = ir_inst(function, alloca);
  inst->log_alignment = (uint8_t)MAX(inst->log_alignment, highest_bit(local->type->alignment));
  inst->element_type =
      ir_struct_type(function->module, locals->scratch->trap, layout.members.items, layout.members.count, true);
  inst->operands[0] = one;
}

/* Types the locals that are neither doubtful nor, if it `waits`, in a variable. */
static void settle(GcLocals *locals, bool waits) {
  if (!locals->hides_any) return;
  if (gc_scalarize_union_accesses(locals)) *locals = gc_find_hidden_references(locals->function, locals->scratch);
  IndexVec unions = {0};
  VEC_FOR_EACH (alloca, &locals->allocas) {
    const GcLocal *local = locals->of[*alloca];
    if (local->is_doubtful || (waits && local->is_in_variable)) continue;
    if (local->has_unions) VEC_PUSH(locals->scratch, &unions, *alloca);
    retype(locals, *alloca);
  }
  if (unions.count) gc_separate_unions(locals, &unions);
}

/* ---- Before promotion ---- */

/* Promotes all but the locals that promotion must not see until they have been settled. */
static bool promote_others(const GcLocals *locals, bool holds_copies) {
  IndexVec held = {0};
  VEC_FOR_EACH (alloca, &locals->allocas) {
    const GcLocal *local = locals->of[*alloca];
    IrInst *inst = ir_inst(locals->function, *alloca);
    bool is_unsettled = holds_copies && (local->places.count || local->copies.count);
    if ((inst->flags & IR_ROOTED) || !(is_unsettled || local->is_doubtful || local->is_in_variable)) continue;
    inst->flags |= IR_ROOTED;
    VEC_PUSH(locals->scratch, &held, *alloca);
  }
  bool any = opt_promote_allocas(locals->function, locals->scratch);
  VEC_FOR_EACH (alloca, &held) ir_inst(locals->function, *alloca)->flags &= ~IR_ROOTED;
  return any;
}

static bool is_any_in_variable(const GcLocals *locals) {
  VEC_FOR_EACH (alloca, &locals->allocas)
    if (locals->of[*alloca]->is_in_variable) return true;
  return false;
}

/* The variables that are plain go first, since they hide what happens to the others. If an address is still in one,
 * that is part of something which is copied, and has to be settled before it can go. */
bool gc_type_locals(IrFunction *function, bool promotes, Arena *scratch) {
  GcLocals locals = gc_find_hidden_references(function, scratch);
  bool any_promoted = false;
  for (unsigned round = 0; promotes && round < MOST_ROUNDS; round++) {
    bool in_variable = is_any_in_variable(&locals);
    if (!in_variable && (round || !locals.has_words)) break;
    bool has_promoted = promote_others(&locals, true);
    if (!has_promoted && in_variable) {
      locals = gc_find_hidden_references(function, scratch);
      settle(&locals, true);
      has_promoted = promote_others(&locals, false);
    }
    locals = gc_find_hidden_references(function, scratch);
    any_promoted |= has_promoted;
    if (!has_promoted) break;
  }
  settle(&locals, true);
  VEC_FOR_EACH (alloca, &locals.allocas)
    if (locals.of[*alloca]->is_doubtful || locals.of[*alloca]->is_in_variable)
      ir_inst(function, *alloca)->flags |= IR_ROOTED;
  return any_promoted;
}

/* ---- After it ---- */

/* A buffer that nothing but the function and its leaves can reach needs no map if no safepoint comes between its uses.
 * So it is if they all see one epoch, and are in no loop or have an alloca for each time round. */
static void refuse_doubtful(const GcLocals *locals) {
  IrFunction *function = locals->function;
  Flow flow = ir_flow(function, locals->scratch);
  flow_find_dominators(&flow, locals->scratch);
  flow_find_loops(&flow, locals->scratch);
  const uint32_t *epochs = gc_find_epochs(function, &flow, gc_may_collect, locals->scratch);
  uint32_t *used_in = ARENA_ZEROED(locals->scratch, uint32_t, function->insts.count);
  VEC_FOR_EACH (access, &locals->addresses.accesses) {
    IrValue alloca = access->address.object;
    uint32_t epoch = epochs[access->user];
    if (!locals->of[alloca]->is_doubtful || !epoch) continue;
    if (!used_in[alloca]) used_in[alloca] = epoch;
    bool may_repeat = flow.loop[ir_inst(function, access->user)->block] != FLOW_NONE && epoch != epochs[alloca];
    if (locals->of[alloca]->escapes || used_in[alloca] != epoch || may_repeat)
      trap_reject(locals->scratch->trap, ir_inst(function, alloca)->position,
                  "this alloca holds references, but not always in the same places, so no stack map could describe it\n"
                  "give it a type that has a reference wherever one may be, and keep other data out of those places");
  }
}

void gc_type_remaining_locals(IrFunction *function, Arena *scratch) {
  GcLocals locals = gc_find_hidden_references(function, scratch);
  VEC_FOR_EACH (alloca, &locals.allocas) {
    if (!locals.of[*alloca]->is_doubtful) continue;
    refuse_doubtful(&locals);
    break;
  }
  settle(&locals, false);
}
