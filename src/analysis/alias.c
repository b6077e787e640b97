#include "analysis/alias.h"

#include "analysis/constant_fold.h"
#include "analysis/declared.h"
#include "ir/edit.h"
#include "ir/linkage.h"
#include "support/padded.h"

enum { MOST_STEPS = 32, MOST_INDUCTION_STEPS = 4, MOST_INDUCTION_EDGES = 4 };

static inline IrValue resolve(const Aliases *aliases, IrValue value) {
  while (value < aliases->replacement_count && UNLIKELY(aliases->replacements[value]))
    value = aliases->replacements[value];
  return value;
}

/* ---- Following a pointer ---- */

/* The one value with which a phi starts, if on its other edges it is only itself moved along; otherwise 0. */
static IrValue induction_start(const Aliases *aliases, IrValue phi) {
  const IrInst *inst = ir_inst(aliases->function, phi);
  IrValue start = 0;
  if (inst->operand_count > MOST_INDUCTION_EDGES) return 0;
  for (uint32_t i = 0; i < inst->operand_count; i++) {
    IrValue incoming = resolve(aliases, inst->operands[i]), from = incoming;
    for (unsigned steps = 0; steps < MOST_INDUCTION_STEPS && ir_inst(aliases->function, from)->op == IR_GEP; steps++)
      from = resolve(aliases, ir_inst(aliases->function, from)->operands[0]);
    if (from == phi) continue;
    if (start && start != incoming) return 0;
    start = incoming;
  }
  return start;
}

static void add_stride(Location *location, uint64_t stride) {
  uint64_t both = location->stride | stride;
  location->stride = both & -both;
}

/* Returns whether all its indices are constants. */
static ALWAYS_INLINE bool step_through(const Aliases *aliases, const IrInst *gep, Location *location) {
  const IrType *type = gep->element_type;
  const IrInst *first = ir_inst(aliases->function, gep->operands[gep->operand_count - 1]);
  if (LIKELY(gep->operand_count == 2 && first->op == IR_CONSTANT && first->type->bits == 64 &&
             first->constant->kind == IR_CONSTANT_BITS)) {
    location->displacement = (int64_t)((uint64_t)location->displacement + first->constant->word * type->size);
    return true;
  }
  bool is_constant = true;
  for (uint32_t i = 1; i < gep->operand_count; i++) {
    IrValue operand = resolve(aliases, gep->operands[i]);
    uint64_t index = 0;
    bool is_known = ir_match_bits(aliases->function, operand, &index);
    if (i > 1 && type->kind == IR_TYPE_STRUCT) {
      location->displacement = (int64_t)((uint64_t)location->displacement + type->offsets[index]);
      type = type->members[index];
      continue;
    }
    if (i > 1) type = type->element;
    if (is_known) index = (uint64_t)sign_extend(index, ir_type_of(aliases->function, operand)->bits);
    location->displacement = (int64_t)((uint64_t)location->displacement + index * type->size);
    if (is_known) continue;
    add_stride(location, type->size);
    location->is_onwards &= (gep->flags & IR_NO_UNSIGNED_WRAP) && (gep->flags & IR_IN_BOUNDS);
    is_constant = false;
  }
  return is_constant;
}

static void locate(const Aliases *aliases, IrValue pointer, uint64_t size, Location *restrict location) {
  IrValue at = resolve(aliases, pointer);
  const IrInst *inst = ir_inst(aliases->function, at);
  *location = (Location){.base = at, .size = size, .is_onwards = true, .is_managed = inst->type->has_references};
  unsigned bits = inst->type->kind == IR_TYPE_POINTER ? inst->type->bits : 0;
  for (unsigned steps = 0; bits && steps < MOST_STEPS; steps++, inst = ir_inst(aliases->function, at)) {
    IrValue from;
    if (inst->op == IR_GEP && !(inst->flags & IR_IS_BASE)) {
      from = resolve(aliases, inst->operands[0]);
      if (step_through(aliases, inst, location) && location->base == at)
        location->base = from, location->offset = location->displacement;
    } else if (inst->op == IR_GEP &&
               ir_is_gc_allocation(ir_inst(aliases->function, from = resolve(aliases, inst->operands[0])))) {
      step_through(aliases, inst, location); /* A new object with a tag, which stays the base. */
    } else if (inst->op == IR_PHI && (from = induction_start(aliases, at))) {
      location->stride = 1;
      location->is_onwards = false;
    } else {
      break;
    }
    at = from;
  }
  location->object = at;
  if (inst->op == IR_CONSTANT && inst->constant->kind == IR_CONSTANT_ADDRESS) {
    location->global = inst->constant->global;
    location->object = 0;
    location->displacement = (int64_t)((uint64_t)location->displacement + (uint64_t)inst->constant->offset);
    if (location->base == at) location->base = 0, location->offset = location->displacement;
  }
  /* So that sums of offsets and sizes cannot overflow. */
  uint64_t bias = BIT(bits == 64 ? 47 : MAX(bits, 2) - 2);
  if (UNLIKELY((((uint64_t)location->offset + bias) | ((uint64_t)location->displacement + bias)) >= 2 * bias)) {
    location->base = resolve(aliases, pointer);
    location->offset = location->displacement = 0;
    location->stride = 1;
    location->is_onwards = false;
  }
  if (size >= BIT(48) && size != LOCATION_ANYWHERE) location->size = LOCATION_ONWARDS;
}

Location alias_locate(const Aliases *aliases, IrValue pointer, uint64_t size) {
  Location location;
  locate(aliases, pointer, size, &location);
  return location;
}

bool alias_is_midway(const Aliases *aliases, IrValue object) {
  const IrInst *inst = ir_inst(aliases->function, object);
  return inst->op == IR_PHI ? induction_start(aliases, object) != 0 : inst->op == IR_GEP && !(inst->flags & IR_IS_BASE);
}

Location alias_locate_from(const IrFunction *function, IrValue pointer, IrValue base) {
  Location location = {.object = base};
  for (; pointer != base; pointer = ir_inst(function, pointer)->operands[0])
    step_through(&(Aliases){.function = function}, ir_inst(function, pointer), &location);
  return location;
}

void alias_locate_access_in(const Aliases *aliases, const IrInst *inst, Location *location) {
  const IrType *type = inst->op == IR_LOAD ? inst->type : ir_type_of(aliases->function, inst->operands[1]);
  locate(aliases, inst->operands[0], ir_store_size(type), location);
  location->type = type;
  location->attachments = ir_attachments(inst);
}

Location alias_locate_access(const Aliases *aliases, const IrInst *inst) {
  Location location;
  alias_locate_access_in(aliases, inst, &location);
  return location;
}

Location alias_locate_bulk(const Aliases *aliases, const IrInst *call, uint32_t argument) {
  uint64_t size;
  if (!ir_match_bits(aliases->function, resolve(aliases, ir_arguments(call)[2]), &size)) size = LOCATION_ONWARDS;
  return alias_locate(aliases, ir_arguments(call)[argument], MIN(size, LOCATION_ONWARDS));
}

/* ---- Objects ---- */

typedef enum ObjectKind {
  OBJECT_UNKNOWN,  /* Such as a phi, which may be any of the others. */
  OBJECT_FOREIGN,  /* Loaded or returned: it can only be a local one that was captured. */
  OBJECT_ARGUMENT, /* Never a local one. */
  OBJECT_GLOBAL,
  OBJECT_LOCAL, /* An alloca, a new object or a `noalias` argument. */
} ObjectKind;

static ObjectKind kind_of_value(const IrFunction *function, IrValue object) {
  const IrInst *inst = ir_inst(function, object);
  const IrAttributes *attributes;
  switch (inst->op) {
  case IR_ALLOCA: return OBJECT_LOCAL;
  case IR_ARGUMENT:
    attributes = ir_parameter_attributes(&function->global->signature, object - 1);
    return ir_has(attributes, IR_NOALIAS) || ir_has(attributes, IR_BYVAL) ? OBJECT_LOCAL : OBJECT_ARGUMENT;
  case IR_CALL:
  case IR_INVOKE: return inst->call->promises.marks & IR_RETURNS_FRESH ? OBJECT_LOCAL : OBJECT_FOREIGN;
  case IR_CONSTANT: return OBJECT_ARGUMENT;
  case IR_LOAD:
  case IR_EXTRACTVALUE:
  case IR_INTTOPTR: return OBJECT_FOREIGN;
  default: return OBJECT_UNKNOWN;
  }
}

static ObjectKind kind_of(const Aliases *aliases, const Location *location) {
  if (!location->global) return kind_of_value(aliases->function, location->object);
  return location->global->kind == IR_GLOBAL_VARIABLE ? OBJECT_GLOBAL : OBJECT_ARGUMENT;
}

static inline void capture(Aliases *aliases, IrValue object, const IrInst *by) {
  if (aliases->times) {
    uint32_t time = by->block < aliases->timed_count ? aliases->times[by->block] : 0,
             *first = &aliases->capture_times[object];
    *first = aliases->is_captured[object] ? MIN(*first, time) : time;
  }
  aliases->is_captured[object] = true;
}

static void capture_pointer(Aliases *aliases, IrValue pointer, const IrInst *by) {
  IrOp op = ir_inst(aliases->function, pointer = resolve(aliases, pointer))->op;
  if (op == IR_GEP || op == IR_PHI || op == IR_CONSTANT) {
    Location location;
    locate(aliases, pointer, 0, &location);
    if (location.global && !location.global->is_unaliased) return;
    pointer = location.object; /* 0 stands for all the globals that are unaliased. */
    aliases->captures_all |= alias_is_midway(aliases, pointer);
  }
  capture(aliases, pointer, by);
}

static inline void capture_operand(Aliases *aliases, const IrInst *user, uint32_t index) {
  IrValue operand = user->operands[index];
  if (ir_type_of(aliases->function, operand)->kind == IR_TYPE_POINTER) capture_pointer(aliases, operand, user);
}

static void scan_call(Aliases *aliases, const IrInst *inst) {
  const IrCall *call = inst->call;
  if (ir_is_fixed_call(inst)) aliases->captures_all |= ir_call_has(aliases->function, inst, IR_RETURNS_TWICE);
  aliases->renews_scopes |= (call->intrinsic == IR_INTRINSIC_NOALIAS_SCOPE_DECL) & (inst->block != 0);
  uint32_t told_count = MIN(call->argument_count, IR_LAST_ARGUMENT_BIT);
  FOR_EACH_BIT (i, ~(uint64_t)call->promises.uncaptured & low_bits(told_count))
    capture_operand(aliases, inst, 1 + (uint32_t)i);
  bool spares_rest = call->promises.uncaptured & ir_argument_bit(IR_LAST_ARGUMENT_BIT);
  for (uint32_t i = 1 + either(spares_rest, call->argument_count, told_count); i < inst->operand_count; i++)
    capture_operand(aliases, inst, i);
}

static void scan_other(Aliases *aliases, IrValue user) {
  const IrInst *inst = ir_inst(aliases->function, user);
  if (inst->op == IR_PHI && induction_start(aliases, user)) return;
  aliases->has_puns |= ir_is_reference_cast(aliases->function, inst);
  for (uint32_t i = ir_op_has(inst->op, IR_OP_ALIGNED); i < inst->operand_count; i++) capture_operand(aliases, inst, i);
}

/* For the common operations, the kinds of its own type with which it can do nothing to a pointer but look at it, go
 * through it or move it along. */
enum { ANY_KIND = UINT16_MAX, NO_POINTER = ANY_KIND & ~(1 << IR_TYPE_POINTER) };
// clang-format off
static const uint16_t harmless_kinds[IR_OP_COUNT] = {
  [IR_NOP] = ANY_KIND,  [IR_ARGUMENT] = ANY_KIND, [IR_CONSTANT] = ANY_KIND, [IR_ALLOCA] = ANY_KIND,
  [IR_ADD] = ANY_KIND,  [IR_SUB] = ANY_KIND,      [IR_MUL] = ANY_KIND,      [IR_SHL] = ANY_KIND,
  [IR_LSHR] = ANY_KIND, [IR_AND] = ANY_KIND,      [IR_OR] = ANY_KIND,       [IR_XOR] = ANY_KIND,
  [IR_ZEXT] = ANY_KIND, [IR_SEXT] = ANY_KIND,     [IR_TRUNC] = ANY_KIND,    [IR_ICMP] = ANY_KIND,
  [IR_LOAD] = ANY_KIND, [IR_BR] = ANY_KIND,       [IR_SWITCH] = ANY_KIND,   [IR_UNREACHABLE] = ANY_KIND,
  [IR_PHI] = NO_POINTER, [IR_SELECT] = NO_POINTER, [IR_EXTRACTVALUE] = ANY_KIND, [IR_GEP] = 1 << IR_TYPE_POINTER,
};
// clang-format on

static void scan(Aliases *aliases) {
  const IrFunction *function = aliases->function;
  uint32_t count = aliases->scanned_count = function->insts.count, user_count = 0, store_count = 0;
  aliases->is_captured = ARENA_ZEROED(aliases->arena, bool, count);
  if (aliases->times) aliases->capture_times = ARENA_ARRAY(aliases->arena, uint32_t, count);
  IrValue *users = ARENA_ARRAY(aliases->arena, IrValue, count), *stores = ARENA_ARRAY(aliases->arena, IrValue, count);
  const IrInst *insts = function->insts.items;
  for (IrValue value = 1; value < count; value++) {
    const IrInst *inst = &insts[value];
    bool is_harmless = harmless_kinds[inst->op] >> inst->type->kind & 1, is_base = inst->flags & IR_IS_BASE;
    push_if(is_base | !is_harmless, users, &user_count, value);
  }
  uint32_t other_count = 0;
  for (uint32_t i = 0; i < user_count; i++) {
    IrValue user = users[i];
    push_if(insts[user].op == IR_STORE, stores, &store_count, user);
    push_if(insts[user].op != IR_STORE, users, &other_count, user);
  }
  for (uint32_t i = 0; i < store_count; i++) capture_operand(aliases, &insts[stores[i]], 1);
  for (uint32_t i = 0; i < other_count; i++) {
    if (ir_is_call(insts[users[i]].op))
      scan_call(aliases, &insts[users[i]]);
    else
      scan_other(aliases, users[i]);
  }
}

bool alias_is_captured(Aliases *aliases, IrValue pointer) {
  if (!aliases->is_captured) scan(aliases);
  if (pointer >= aliases->scanned_count || aliases->captures_all) return true;
  /* A global may have been captured by an earlier run of this very function. */
  return aliases->is_captured[pointer] &&
         !(aliases->times && pointer && aliases->capture_times[pointer] > aliases->now);
}

bool alias_is_private(Aliases *aliases, IrValue object) {
  return object && kind_of_value(aliases->function, object) == OBJECT_LOCAL && !alias_is_captured(aliases, object);
}

/* What it has whether or not it is accessed. */
static unsigned log_alignment_of(const Aliases *aliases, const Location *location) {
  const IrInst *object = ir_inst(aliases->function, location->object);
  uint64_t alignment = 1;
  if (location->global) alignment = MAX(location->global->alignment, 1);
  if (object->op == IR_ALLOCA) alignment = BIT(object->log_alignment);
  if (object->op == IR_ARGUMENT) alignment = ~declared_known(aliases->function, location->object, aliases->arena).zeros;
  return lowest_bit(alignment | (uint64_t)location->displacement | location->stride);
}

void alias_limit_claims(const Aliases *aliases, IrInst *load, const Location *location) {
  load->attachments = NULL;
  load->log_alignment = (uint8_t)MIN(load->log_alignment, log_alignment_of(aliases, location));
}

uint64_t alias_object_size(const Aliases *aliases, const Location *location) {
  const IrGlobal *global = location->global;
  if (global)
    return global->kind == IR_GLOBAL_VARIABLE && ir_is_exact_definition(global) ? global->value_type->size : 0;
  const IrInst *inst = ir_inst(aliases->function, location->object);
  uint64_t count;
  if (inst->op != IR_ALLOCA || !ir_match_bits(aliases->function, resolve(aliases, inst->operands[0]), &count)) return 0;
  return count <= UINT32_MAX && inst->element_type->size <= UINT32_MAX ? count * inst->element_type->size : 0;
}

static bool lies_within(const Location *location, uint64_t size) {
  return !location->stride && location->displacement >= 0 && location->size <= size &&
         (uint64_t)location->displacement <= size - location->size;
}

bool alias_is_dereferenceable(const Aliases *aliases, const Location *location) {
  uint64_t size = alias_object_size(aliases, location);
  if (!size && location->object) size = declared_dereferenceable(aliases->function, location->object);
  return size && lies_within(location, size);
}

bool alias_are_distinct_objects(const Aliases *aliases, const Location *a, const Location *b) {
  if (a->object == b->object || (a->global && a->global->has_unnamed_address) ||
      (b->global && b->global->has_unnamed_address))
    return false;
  return lies_within(a, alias_object_size(aliases, a)) && lies_within(b, alias_object_size(aliases, b));
}

/* ---- Pairs ---- */

static bool ends_by(int64_t start, uint64_t size, int64_t limit) {
  return size < LOCATION_ONWARDS && start + (int64_t)size <= limit;
}

static bool are_apart_in_one_object(const Location *a, const Location *b) {
  if (a->size == LOCATION_ANYWHERE || b->size == LOCATION_ANYWHERE) return false;
  if (a->base == b->base) return ends_by(a->offset, a->size, b->offset) || ends_by(b->offset, b->size, a->offset);
  if (!a->stride && b->is_onwards && ends_by(a->displacement, a->size, b->displacement)) return true;
  if (!b->stride && a->is_onwards && ends_by(b->displacement, b->size, a->displacement)) return true;
  uint64_t both = a->stride | b->stride, stride = both & -both;
  uint64_t gap = (uint64_t)(b->displacement - a->displacement) & (stride - 1);
  return stride && a->size <= gap && b->size <= stride - gap;
}

static bool are_in_different_objects(Aliases *aliases, const Location *a, const Location *b) {
  ObjectKind a_kind = kind_of(aliases, a), b_kind = kind_of(aliases, b);
  if (a_kind == OBJECT_GLOBAL && b_kind == OBJECT_GLOBAL) return true;
  if (b_kind == OBJECT_GLOBAL && a_kind != OBJECT_LOCAL) return are_in_different_objects(aliases, b, a);
  if (a_kind == OBJECT_GLOBAL && a->global->is_unaliased && b_kind != OBJECT_LOCAL)
    return b_kind != OBJECT_UNKNOWN && !alias_is_captured(aliases, 0);
  if (b_kind == OBJECT_LOCAL && a_kind != OBJECT_LOCAL) return are_in_different_objects(aliases, b, a);
  if (a_kind != OBJECT_LOCAL || b_kind == OBJECT_UNKNOWN) return false;
  return b_kind != OBJECT_FOREIGN || !alias_is_captured(aliases, a->object);
}

void alias_leave_block(Aliases *aliases, Location *location) {
  if (!alias_tags_have_scopes(location->attachments)) return;
  if (!aliases->is_captured) scan(aliases);
  location->is_past_scopes = aliases->renews_scopes;
}

bool alias_may_overlap(Aliases *aliases, const Location *a, const Location *b) {
  if (a->object == b->object && a->global == b->global) {
    if (are_apart_in_one_object(a, b)) return false;
    if (a->base == b->base) return true; /* Whatever the tags say: programs do this, and mean it. */
  } else if (are_in_different_objects(aliases, a, b)) {
    return false;
  }
  return !alias_tags_separate(aliases->tags, a->attachments, b->attachments, !(a->is_past_scopes | b->is_past_scopes));
}

/* ---- Instructions ---- */

bool alias_is_constant(Aliases *aliases, const Location *location) {
  if (location->global) return location->global->kind == IR_GLOBAL_VARIABLE && location->global->is_constant;
  if (ir_inst(aliases->function, location->object)->op == IR_ARGUMENT) {
    const IrAttributes *attributes =
        ir_parameter_attributes(&aliases->function->global->signature, location->object - 1);
    if (ir_has(attributes, IR_NOALIAS) && ir_has(attributes, IR_READONLY) && !location->is_managed) return true;
  }
  return alias_tags_are_constant(aliases->tags, location->attachments);
}

static bool may_hold_references(const Aliases *aliases, const Location *location) {
  if (location->is_managed || (location->type && location->type->has_references)) return true;
  if (location->global) return location->global->value_type && location->global->value_type->has_references;
  const IrInst *object = ir_inst(aliases->function, location->object);
  return object->op == IR_ALLOCA ? object->element_type->has_references
                                 : !location->type && aliases->function->module->has_collector;
}

static bool collection_may_access(Aliases *aliases, IrRole role, const Location *location, uint32_t effects) {
  IrStrategy strategy = aliases->function->global->strategy;
  if (!aliases->function->module->has_collector) return false;
  /* These keep references in plain pointers, and reach them by the addresses of their roots. */
  if (strategy == IR_GC_SHADOW_STACK || ir_has_frame_tables(strategy))
    return !alias_is_private(aliases, location->object);
  if (!may_hold_references(aliases, location)) return false;
  if (effects & IR_READS) return true;
  const IrType *type = location->type;
  if (type && ir_is_reference(ir_scalar_type(type))) return false;
  if (!aliases->is_captured) scan(aliases);
  if (!type || !location->is_managed || aliases->has_puns) return true;
  /* What is not said to be a field may be the collector's own, as the age that a barrier tests is. */
  return role != IR_ROLE_GC_ALLOCATOR && !ir_is_float(ir_scalar_type(type)) &&
         !alias_tags_are_typed(aliases->tags, location->attachments);
}

bool alias_poll_may_access(Aliases *aliases, const Location *location, uint32_t effects) {
  /* A poll has no deopt state, so it reads only references, and the counts and tags that say where they are. */
  if (effects & IR_READS && location->type && ir_is_float(ir_scalar_type(location->type))) effects = IR_WRITES;
  return collection_may_access(aliases, IR_ROLE_GC_POLL, location, effects);
}

static bool call_may_access(Aliases *aliases, const IrInst *inst, const Location *location, uint32_t effects) {
  const IrCall *call = inst->call;
  uint32_t possible = ~(uint32_t)call->promises.lacks & ir_intrinsic_properties[call->intrinsic];
  if (ir_is_poll(inst) && location->is_managed) return alias_poll_may_access(aliases, location, effects);
  if (possible & effects && !alias_is_private(aliases, location->object)) return true;
  if (call->intrinsic == IR_INTRINSIC_STACKRESTORE && effects & IR_WRITES &&
      !ir_is_static_alloca(aliases->function, ir_inst(aliases->function, location->object)))
    return true;
  if (possible & IR_COLLECTS && collection_may_access(aliases, call->promises.role, location, effects)) return true;
  IrArgumentSet touched =
      (effects & IR_READS ? ~call->promises.unread : 0) | (effects & IR_WRITES ? ~call->promises.unwritten : 0);
  for (uint32_t i = 0; touched && i < call->argument_count; i++) {
    const IrType *type = ir_type_of(aliases->function, ir_arguments(inst)[i]);
    if (!(touched & ir_argument_bit(i))) continue;
    if (type->kind != IR_TYPE_POINTER) {
      bool may_hide_pointer = ir_is_aggregate(type) || ir_scalar_type(type)->kind == IR_TYPE_POINTER;
      if (may_hide_pointer && !alias_is_private(aliases, location->object)) return true;
      continue;
    }
    Location argument = ir_intrinsic_has(call->intrinsic, IR_IS_BULK_ACCESS)
                            ? alias_locate_bulk(aliases, inst, i)
                            : alias_locate(aliases, ir_arguments(inst)[i], LOCATION_ANYWHERE);
    if (alias_may_overlap(aliases, &argument, location)) return true;
  }
  return false;
}

bool alias_may_access(Aliases *aliases, const IrInst *inst, const Location *location, uint32_t effects) {
  if (ir_is_call(inst->op)) return call_may_access(aliases, inst, location, effects);
  if (!(ir_effects(inst) & effects)) return false;
  bool orders_others = ir_acquires(inst->ordering) || ir_releases(inst->ordering) || inst->op == IR_VA_ARG;
  /* These copy and destroy the exception, which may do anything. */
  if (UNLIKELY(inst->op == IR_CATCHPAD || inst->op == IR_CATCHRET)) return !alias_is_private(aliases, location->object);
  if (UNLIKELY(orders_others) && !alias_is_private(aliases, location->object)) return true;
  if (inst->op == IR_FENCE) return false;
  Location touched = inst->op == IR_VA_ARG ? alias_locate(aliases, inst->operands[0], LOCATION_ONWARDS)
                                           : alias_locate_access(aliases, inst);
  return alias_may_overlap(aliases, &touched, location);
}
