#include "analysis/declared.h"

#include "analysis/library.h"
#include "ir/effects.h"
#include "ir/metadata.h"

/* ---- Promises ---- */

static void add_allocator_promises(IrPromises *promises, const IrSignature *signature) {
  const IrAttributes *attributes = signature->function;
  uint64_t kind = ir_attribute_number(attributes, IR_ALLOCKIND);
  if (kind & IR_ALLOCATES) promises->role = IR_ROLE_ALLOCATOR;
  if (kind & IR_ALLOCATES && kind & IR_ZEROES) promises->marks |= IR_RETURNS_ZEROED;
  if (kind & IR_FREES && ir_has(ir_parameter_attributes(signature, 0), IR_ALLOCPTR))
    promises->role = IR_ROLE_DEALLOCATOR;
}

static IrPromises of_function_attributes(const IrAttributes *attributes) {
  IrPromises promises = {0};
  if (!attributes) return promises;
  IrMemoryEffect memory = ir_memory_effects(attributes);
  if (!(memory & IR_READS_ARGUMENTS)) promises.unread = IR_ALL_ARGUMENTS;
  if (!(memory & IR_WRITES_ARGUMENTS)) promises.unwritten = IR_ALL_ARGUMENTS;
  if (!(memory & IR_READS_OTHER)) promises.lacks |= IR_READS;
  if (!(memory & IR_WRITES_OTHER)) promises.lacks |= IR_WRITES;
  if (!(memory & IR_WRITES_INACCESSIBLE)) promises.lacks |= IR_PINNED;
  if (!(memory & IR_READS_INACCESSIBLE)) promises.marks |= IR_IS_STATELESS;
  if (ir_has(attributes, IR_NOUNWIND)) promises.lacks |= IR_UNWINDS;
  if (ir_has(attributes, IR_WILLRETURN)) promises.lacks |= IR_DIVERGES;
  if (ir_has(attributes, IR_GC_LEAF)) promises.lacks |= IR_COLLECTS;
  if (ir_has(attributes, IR_NORETURN)) promises.marks |= IR_NEVER_RETURNS;
  if (ir_has(attributes, IR_COLD)) promises.marks |= IR_IS_COLD;
  if (ir_has(attributes, IR_RETURNS_TWICE)) promises.marks |= IR_IS_FIXED;
  return promises;
}

/* `count` is how many arguments there are, or UINT32_MAX if there may be any number beyond the type's. */
static IrPromises of_signature(const IrSignature *signature, uint32_t count) {
  IrPromises promises = of_function_attributes(signature->function);
  if (ir_has(signature->result, IR_NOALIAS)) promises.marks |= IR_RETURNS_FRESH;
  if (ir_has(signature->result, IR_NONNULL)) promises.marks |= IR_RETURNS_NONNULL;
  if (ir_has(signature->function, IR_ALLOCKIND) && (signature->type->count || !signature->parameters))
    add_allocator_promises(&promises, signature);
  IrArgumentSet read = 0, written = 0, captured = 0, copied = 0;
  for (uint32_t i = 0; i < MIN(count, MAX(signature->type->count, IR_LAST_ARGUMENT_BIT) + 1); i++) {
    bool is_declared = i < signature->type->count;
    const IrTypeKind kind = is_declared ? ir_scalar_type(signature->type->members[i])->kind : IR_TYPE_POINTER;
    if (kind != IR_TYPE_POINTER && kind != IR_TYPE_STRUCT && kind != IR_TYPE_ARRAY) continue;
    const IrAttributes *attributes = is_declared ? ir_parameter_attributes(signature, i) : NULL;
    IrArgumentSet bit = ir_argument_bit(i);
    if (ir_has(attributes, IR_BYVAL)) {
      copied |= bit;
      continue;
    }
    if (!ir_has(attributes, IR_READNONE) && !ir_has(attributes, IR_WRITEONLY)) read |= bit;
    if (!ir_has(attributes, IR_READNONE) && !ir_has(attributes, IR_READONLY)) written |= bit;
    if (ir_capture(attributes) != IR_NOT_CAPTURED) captured |= bit;
  }
  promises.unread = (promises.unread | ~read) & ~copied;
  promises.unwritten |= ~written;
  promises.uncaptured |= ~captured;
  return promises;
}

static bool has_allocator_type(const IrType *type) {
  return ir_is_reference(type->element) && type->count == 2 && !type->is_variadic &&
         type->members[0]->kind == IR_TYPE_INTEGER && type->members[1]->kind == IR_TYPE_INTEGER &&
         type->members[0]->bits <= 64 && type->members[1]->bits <= 64;
}

IrPromises declared_of_function(const IrGlobal *function) {
  const IrSignature *signature = &function->signature;
  if (!signature->type) return (IrPromises){0};
  if (function->intrinsic && function->intrinsic != IR_UNKNOWN_INTRINSIC)
    return ir_intrinsic_promises(function->intrinsic);
  IrPromises promises =
      of_signature(signature, signature->type->is_variadic ? UINT32_MAX : (uint32_t)signature->type->count);
  if (function->intrinsic) promises.lacks |= IR_COLLECTS | IR_UNWINDS;
  if (function->is_like_setjmp) promises.marks |= IR_IS_FIXED;
  if (ir_string_attribute(signature->function, "gc-allocator") && has_allocator_type(signature->type)) {
    promises.role = IR_ROLE_GC_ALLOCATOR;
    promises.lacks |= IR_READS | IR_WRITES | IR_DIVERGES;
    promises.marks |= IR_RETURNS_FRESH | IR_RETURNS_ZEROED | IR_RETURNS_NONNULL;
  }
  if (ir_string_attribute(signature->function, "gc-barrier") && signature->type->count &&
      ir_is_reference(signature->type->members[0]))
    promises.role = IR_ROLE_GC_BARRIER;
  return promises;
}

/* The library's promises hold unless either side says that the name means something else. Only an expression that
 * says `new` or `delete` may be left out, and the front end marks those as built in. */
static IrPromises of_library(const IrFunction *function, const IrInst *inst, const IrGlobal *callee) {
  const LibraryFunction *library = library_find(callee, inst->call->signature.type);
  if (!library) return (IrPromises){0};
  const IrAttributes *caller = function->global->signature.function;
  bool is_asked_for = ir_has(inst->call->signature.function, IR_BUILTIN);
  bool is_refused = ir_call_has(function, inst, IR_NOBUILTIN) || !library_is_leaf(library);
  if (is_refused && !is_asked_for) return (IrPromises){0};
  bool is_opaque = ir_call_has(function, inst, IR_STRICTFP);
  for (uint32_t i = 0; caller && i < caller->string_count; i++)
    is_opaque |= string_starts_with(caller->strings[i].key, STRING("no-builtin"));
  if (is_opaque) return (IrPromises){.lacks = library_is_leaf(library) ? IR_COLLECTS : 0};
  return library_promises(library);
}

static bool is_guaranteed_tail_call(const IrCall *call, bool guarantees_fast_tail_calls) {
  uint32_t convention = call->signature.convention;
  if (call->tail != IR_TAIL) return call->tail == IR_MUST_TAIL;
  return convention == IR_CC_TAIL || convention == IR_CC_SWIFT_TAIL || convention == IR_CC_GHC ||
         (convention == IR_CC_FAST && guarantees_fast_tail_calls);
}

static bool has_own_record(const IrCall *call) {
  const IrAttributes *attributes = call->signature.function;
  if (call->safepoint &&
      (call->statepoint_id != IR_DEFAULT_STATEPOINT_ID || call->patch_bytes || call->statepoint_flags))
    return true;
  return attributes && attributes->string_count &&
         (ir_string_attribute(attributes, "statepoint-id") ||
          ir_string_attribute(attributes, "statepoint-num-patch-bytes"));
}

void declared_settle_call(const IrFunction *function, IrInst *inst, IrPromises of_callee,
                          bool guarantees_fast_tail_calls) {
  IrCall *call = inst->call;
  if (ir_is_poll(inst)) return;
  if (call->intrinsic && call->intrinsic != IR_UNKNOWN_INTRINSIC) {
    const IrConstant *is_volatile =
        ir_intrinsic_has(call->intrinsic, IR_IS_BULK_ACCESS) ? ir_as_constant(function, ir_arguments(inst)[3]) : NULL;
    call->promises = ir_intrinsic_promises(call->intrinsic);
    if (is_volatile && !ir_constant_is_zero(is_volatile)) call->promises = (IrPromises){.marks = IR_IS_FIXED};
    if (call->intrinsic == IR_INTRINSIC_TRAP || call->intrinsic == IR_INTRINSIC_UBSANTRAP)
      call->promises.marks |= IR_NEVER_RETURNS | IR_IS_COLD;
    return;
  }
  IrPromises promises = of_signature(&call->signature, call->argument_count);
  IrArgumentSet copied = 0;
  for (uint32_t i = 0; call->signature.parameters && i < call->argument_count; i++)
    if (ir_has(call->signature.parameters[i], IR_BYVAL)) copied |= ir_argument_bit(i);
  const IrGlobal *callee = ir_direct_callee(function, inst);
  const IrInst *target = ir_inst(function, inst->operands[0]);
  if (callee && callee->signature.type == call->signature.type) ir_add_promises(&promises, of_callee);
  if (callee) ir_add_promises(&promises, of_library(function, inst, callee));
  if (callee && callee->is_like_setjmp) promises.marks |= IR_IS_FIXED;
  promises.unread &= ~copied;
  if (target->op == IR_INLINE_ASM) {
    promises.lacks |= IR_COLLECTS | (target->assembly->can_unwind ? 0 : IR_UNWINDS);
    promises.marks |= IR_IS_FIXED;
    if (target->assembly->has_side_effects) promises.lacks &= ~IR_PINNED;
  }
  if (is_guaranteed_tail_call(call, guarantees_fast_tail_calls) || has_own_record(call) || call->has_transition ||
      call->other_count || call->live_count || call->safepoint == IR_STATEPOINT)
    promises.marks |= IR_IS_FIXED;
  /* Patch bytes stand for code that is yet to be written. */
  if (call->patch_bytes || ir_string_attribute(call->signature.function, "statepoint-num-patch-bytes"))
    promises = (IrPromises){.marks = IR_IS_FIXED};
  if (call->safepoint) promises.lacks &= ~IR_COLLECTS;
  if (call->has_deopt) promises.lacks &= ~(IR_READS | IR_PINNED);
  if (call->other_count || call->live_count) promises.lacks &= ~(IR_READS | IR_WRITES);
  if (promises.marks & IR_IS_FIXED) promises.lacks &= ~IR_PINNED;
  if (promises.marks & IR_IS_FIXED || call->has_deopt) promises.role = IR_NO_ROLE, promises.library = LIBRARY_OTHER;
  call->promises = promises;
}

/* ---- Values ---- */

static void apply_attributes(const IrFunction *function, Known *known, const IrAttributes *attributes,
                             const IrType *type) {
  if (!attributes) return;
  const IrAttributeValue *range = ir_has(attributes, IR_RANGE) ? ir_attribute_value(attributes, IR_RANGE) : NULL;
  if (range && range->number == type->bits && range->bounds[0] != range->bounds[1])
    range_intersect(&known->range, range_between(range->bounds[0], range->bounds[1] - 1, type->bits), type->bits);
  if (type->kind != IR_TYPE_POINTER) return;
  bool is_object =
      ir_has(attributes, IR_DEREFERENCEABLE) || ir_has(attributes, IR_BYVAL) || ir_has(attributes, IR_SRET);
  if (ir_has(attributes, IR_NONNULL) || (is_object && null_is_invalid(function, type)))
    range_intersect(&known->range, range_between(1, UINT64_MAX, type->bits), type->bits);
  if (attributes->alignment) known->zeros |= attributes->alignment - 1;
}

static Range attached_range(const IrFunction *function, MetadataId node, unsigned bits, Arena *scratch) {
  Metadata bounds = metadata_load_tuple(function->module, node, scratch);
  Range all = range_full(bits);
  for (uint32_t i = 0; i + 1 < bounds.items.count; i += 2) {
    const MetadataValue *pair = &bounds.items.items[i];
    if (pair[0].kind != VALUE_NUMBER || pair[1].kind != VALUE_NUMBER) return range_full(bits);
    Range piece = range_between(pair[0].number, pair[1].number - 1, bits);
    all = i ? range_unite(all, piece, bits) : piece;
  }
  return all;
}

/* Without `noundef` a broken promise only gives poison, and then the load could not stand for one that has none. */
void declared_narrow_load(const IrFunction *function, const IrInst *load, Known *known, Arena *scratch) {
  const IrAttachments *list = ir_attachments(load);
  uint64_t kinds = 0;
  for (uint32_t i = 0; list && i < list->count; i++) kinds |= BIT(list->items[i].kind);
  if (!(kinds & BIT(IR_MD_NOUNDEF)) || !(kinds & (BIT(IR_MD_RANGE) | BIT(IR_MD_NONNULL)))) return;
  unsigned bits = load->type->bits;
  Range range = kinds & BIT(IR_MD_NONNULL)
                    ? range_between(1, UINT64_MAX, bits)
                    : attached_range(function, ir_find_attachment(list, IR_MD_RANGE), bits, scratch);
  known_settle(known, range, 0, 0, bits);
}

Known declared_known(const IrFunction *function, IrValue value, Arena *scratch) {
  const IrInst *inst = ir_inst(function, value);
  unsigned bits = inst->type->bits;
  Known known = known_nothing(bits);
  if (inst->op == IR_ARGUMENT) {
    apply_attributes(function, &known, ir_parameter_attributes(&function->global->signature, value - 1), inst->type);
  } else if (inst->op == IR_LOAD) {
    declared_narrow_load(function, inst, &known, scratch);
    return known;
  } else {
    const IrGlobal *callee = ir_direct_callee(function, inst);
    if (inst->call->promises.marks & IR_RETURNS_NONNULL) known.range = range_between(1, UINT64_MAX, bits);
    apply_attributes(function, &known, inst->call->signature.result, inst->type);
    if (callee && callee->signature.type == inst->call->signature.type)
      apply_attributes(function, &known, callee->signature.result, inst->type);
  }
  return known_from(known.range, known.zeros, 0, bits);
}

uint64_t declared_dereferenceable(const IrFunction *function, IrValue value) {
  if (ir_inst(function, value)->op != IR_ARGUMENT) return 0;
  const IrAttributes *attributes = ir_parameter_attributes(&function->global->signature, value - 1);
  if ((ir_has(attributes, IR_BYVAL) || ir_has(attributes, IR_SRET)) && attributes->type) return attributes->type->size;
  return ir_attribute_number(attributes, IR_DEREFERENCEABLE);
}
