/* What a caller and a callee must have in common, for one's code to mean the same in the other. */
#include "ir/edit.h"
#include "ir/linkage.h"
#include "opt/ipo/inline_cost.h"

static unsigned stack_protection(const IrAttributes *attributes) {
  return ir_has(attributes, IR_SSPREQ) ? 3 : ir_has(attributes, IR_SSPSTRONG) ? 2 : ir_has(attributes, IR_SSP);
}

static bool is_mode(String key) {
  return string_starts_with(key, STRING("no-builtin")) || string_starts_with(key, STRING("denormal-fp-math")) ||
         string_starts_with(key, STRING("probe-stack")) || string_starts_with(key, STRING("no-jump-tables"));
}

/* The callee's string attributes that say how its instructions are to be compiled must be the caller's too. */
static bool has_same_modes(const IrAttributes *caller, const IrAttributes *callee) {
  for (uint32_t i = 0; callee && i < callee->string_count; i++) {
    const IrStringAttribute *wanted = &callee->strings[i];
    bool matters = is_mode(wanted->key), is_shared = false;
    for (uint32_t k = 0; matters && caller && k < caller->string_count; k++)
      is_shared |=
          string_equal(wanted->key, caller->strings[k].key) && string_equal(wanted->value, caller->strings[k].value);
    if (matters && !is_shared && !string_equal(wanted->value, STRING("false"))) return false;
  }
  return true;
}

static const char *in_attributes(const IrAttributes *caller, const Version *version, bool is_forced) {
  const IrAttributes *callee = version->packed->body.global->signature.function;
  if (caller == callee) return NULL;
  if (ir_has(caller, IR_STRICTFP) != ir_has(callee, IR_STRICTFP))
    return "only one of the two has strict floating point";
  if (ir_has(callee, IR_NULL_POINTER_IS_VALID) && !ir_has(caller, IR_NULL_POINTER_IS_VALID))
    return "null is valid only in it";
  if (ir_has(caller, IR_NAKED)) return "the caller is naked";
  if (is_forced) return NULL;
  if (version->frame_size && stack_protection(callee) > stack_protection(caller))
    return "the caller's stack is less protected";
  if (ir_has(callee, IR_NOIMPLICITFLOAT) && !ir_has(caller, IR_NOIMPLICITFLOAT))
    return "only it keeps out of the float registers";
  if (callee && callee->stack_alignment) return "it aligns its stack";
  return has_same_modes(caller, callee) ? NULL : "it is compiled in another mode";
}

static const char *in_collectors(const IrGlobal *caller, const IrGlobal *callee) {
  if (callee->strategy && callee->strategy != caller->strategy) return "the caller has another collector, or none";
  if (callee->strategy == IR_GC_SHADOW_STACK) return "it has an entry on the shadow stack";
  if (callee->strategy && ir_has(caller->signature.function, IR_GC_LEAF) &&
      !ir_has(callee->signature.function, IR_GC_LEAF))
    return "the caller is a leaf";
  return NULL;
}

/* A function cannot both have a frame pointer and spend its register. One that does neither may yet be given one. */
static bool contend_for_frame_pointer(const Version *caller, const Version *callee) {
  if (callee->needs_frame_pointer && caller->spends_frame_pointer) return true;
  return callee->spends_frame_pointer && (!caller->spends_frame_pointer || caller->needs_frame_pointer);
}

/* Likewise for assembly that names such a register. But where inlining is asked for, operands may depend on it. */
static bool assembly_contends(const Summary *caller, const Summary *callee, const Version *version, bool is_forced) {
  if (caller->names_frame_register && version->needs_frame_pointer) return true;
  return callee->names_frame_register && (!is_forced || caller->early.needs_frame_pointer);
}

/* They need a frame pointer, which some conventions pass arguments in. */
static bool may_gain_funclets(const IrGlobal *caller, const IrGlobal *callee) {
  uint32_t convention = caller->signature.convention;
  return !caller->strategy && !caller->coroutine &&
         (convention == IR_CC_C || convention == IR_CC_FAST || convention == callee->signature.convention);
}

static const char *in_unwinding(const IrFunction *function, const IrInst *call, const Version *callee, Arena *scratch) {
  if (!callee->has_pads) return NULL;
  const IrConstant *own = function->global->personality;
  if (!own || !ir_constant_equal(scratch, own, callee->packed->body.global->personality))
    return "it has another personality";
  if (callee->rarities.has_funclets)
    return may_gain_funclets(function->global, callee->packed->body.global) ? NULL : "the caller cannot have funclets";
  if (call->op != IR_INVOKE) return NULL;
  const IrType *type = ir_type_of(
      function, ir_inst(function, ir_block_start(function, ir_block(function, call->block)->successors[1]))->previous);
  VEC_FOR_EACH (inst, &callee->packed->body.insts)
    if (inst->op == IR_RESUME &&
        (type->kind == IR_TYPE_TOKEN || ir_type_of(&callee->packed->body, inst->operands[0]) != type))
      return "its exceptions cannot be handed to this landing pad";
  return NULL;
}

/* A safepoint puts every reference in the frame, so a call costs more there. A level or two of a recursion saves most
 * calls of its base case. */
static bool may_unroll(const Optimizer *optimizer, const IrInst *call, const IrGlobal *callee) {
  return optimizer->program->has_gc_allocator && callee->strategy && callee == optimizer->function->global &&
         call->call->inline_depth < 2 && !optimizer->size_goal;
}

const char *inline_find_obstacle(const Optimizer *optimizer, const IrInst *call, const Version *callee) {
  const IrFunction *function = optimizer->function;
  const IrGlobal *caller = function->global, *global = callee->packed->body.global;
  if (callee->obstacle) return callee->obstacle;
  if ((global == caller || callee->is_recursive) && !may_unroll(optimizer, call, global)) return "it is recursive";
  if (ir_is_interposable(global) && !ir_call_has(function, call, IR_ALWAYSINLINE))
    return "another definition may take its place";
  if (call->call->signature.convention != global->signature.convention) return "it is called with another convention";
  if (ir_is_fixed_call(call) || call->op == IR_CALLBR) return "the call must stay as it is";
  const Summary *own = program_summary(optimizer->program, caller),
                *other = program_summary(optimizer->program, global);
  bool is_forced = ir_call_has(function, call, IR_ALWAYSINLINE);
  if (other->features & ~own->features) return "it uses features of the processor that the caller does not";
  if (contend_for_frame_pointer(&own->early, callee)) return "only one of the two can have a frame pointer";
  if (assembly_contends(own, other, callee, is_forced)) return "assembly takes a register that the frame may need";
  const char *reason = in_attributes(caller->signature.function, callee, is_forced);
  if (!reason) reason = in_collectors(caller, global);
  return reason ? reason : in_unwinding(function, call, callee, optimizer->scratch);
}
