/* What a function's attributes ask of its stack: a frame pointer, probes, and a stack protector.
 *
 * The locals that a protector guards share one slot, whose last word is the guard. Large arrays lie just below that,
 * then small ones, and then the rest; so an array that overflows meets the guard before any other kind of variable.
 */
#include "dag/build/builder.h"
#include "ir/limits.h"
#include "support/words.h"

static const IrAttributes *own_attributes(const Dag *dag) { return dag->source->global->signature.function; }

static uint32_t number_attribute(Dag *dag, const char *key, uint32_t otherwise) {
  const String *stated = ir_string_attribute(own_attributes(dag), key);
  uint64_t number = otherwise;
  if (stated && !word_to_number(*stated, UINT32_MAX, &number)) dag_reject(dag, "\"%s\" takes a number", key);
  return (uint32_t)number;
}

static FramePointer frame_pointer_of(Dag *dag) {
  static const struct {
    const char *word;
    FramePointer meaning;
  } choices[] = {{"none", FRAME_POINTER_NONE},
                 {"all", FRAME_POINTER_ALL},
                 {"non-leaf", FRAME_POINTER_NON_LEAF},
                 {"non-leaf-no-reserve", FRAME_POINTER_IF_CALLING},
                 {"reserved", FRAME_POINTER_RESERVED}};
  const String *wanted = ir_string_attribute(own_attributes(dag), "frame-pointer");
  if (!wanted) return dag->options->frame_pointer;
  for (size_t i = 0; i < COUNT_OF(choices); i++)
    if (string_equal(*wanted, string_of(choices[i].word))) return choices[i].meaning;
  dag_reject(dag, "\"frame-pointer\" cannot be \"%.*s\"", STRING_ARGS(*wanted));
}

/* Probing more often than was asked does no harm, but a longer step could pass the system's own guard. */
static void plan_probes(Dag *dag, String method) {
  const DagTarget *target = dag->target;
  /* Apple's compilers name their library's routine, which does no more than the loop does. */
  bool is_own = method.length && !words_contain("inline-asm __chkstk_darwin ___chkstk_darwin", method);
  if (!method.length && (!target->probe_routine || ir_string_attribute(own_attributes(dag), "no-stack-arg-probe")))
    return;
  uint32_t asked = MAX(number_attribute(dag, "stack-probe-size", target->guard_page_bytes), target->stack_alignment);
  dag->frame.least_probed = asked;
  dag->frame.probe_interval = (uint32_t)BIT(highest_bit(MIN(asked, target->guard_page_bytes)));
  if (is_own && !target->calls_probe_routines)
    dag_reject(dag, "on this target, \"probe-stack\" must be \"inline-asm\"");
  dag->frame.probe_routine = is_own ? arena_copy_string(dag->arena, method).bytes : target->probe_routine;
}

/* ---- The stack protector ---- */

DagValue dag_load_stack_guard(Dag *dag) {
  MachineType word = dag->target->pointer_type;
  StackGuard guard = dag->target->guard;
  if (!guard.symbol && dag->options->code_model == CODE_MODEL_KERNEL)
    dag_reject(dag, "in the kernel code model, the stack protector's guard must be a global");
  DagValue home =
      guard.symbol
          ? dag_global(dag, ir_runtime_symbol(dag->source->module, dag->arena->trap, IR_GLOBAL_VARIABLE, guard.symbol),
                       0)
          : dag_offset(dag, dag_make(dag, (DagNode){.op = DAG_THREAD_POINTER, .type = word}), guard.offset);
  return dag_load(dag, word, home, DAG_VOLATILE | DAG_ALIGNED);
}

static DagValue mix_guard(Dag *dag, DagValue guard) {
  return dag->target->guard.checker ? dag_binary(dag, DAG_XOR, guard, dag->builder->stack_guard) : guard;
}

void dag_check_stack_guard(Dag *dag) {
  if (!dag->builder->stack_guard) return;
  DagValue kept = dag_load(dag, dag->target->pointer_type, dag->builder->stack_guard, DAG_VOLATILE | DAG_ALIGNED);
  kept = mix_guard(dag, kept);
  DagBlockId intact = dag_begin_if(dag, dag_compare(dag, IR_NE, kept, dag_load_stack_guard(dag)));
  const char *checker = dag->target->guard.checker;
  dag_call_library(dag, checker ? checker : "__stack_chk_fail", &kept, checker != NULL, NULL, NULL, 0);
  VEC_LAST(&dag->calls)->never_returns = true;
  dag_end_unreachable(dag);
  dag_begin_block(dag, intact);
}

/* The greater, the nearer to the guard. */
typedef enum Risk { UNGUARDED, ADDRESS_TAKEN, SMALL_ARRAY, LARGE_ARRAY } Risk;

typedef struct Protector {
  bool is_strong;       /* Otherwise it guards only large arrays of bytes. */
  uint32_t large_bytes; /* The least that a large array has. */
  unsigned budget;      /* Of structs to look into, for the local at hand. */
} Protector;

static Risk risk_of_array(const Protector *protector, uint64_t size) {
  return size >= protector->large_bytes ? LARGE_ARRAY : protector->is_strong ? SMALL_ARRAY : UNGUARDED;
}

static Risk risk_of_type(Protector *protector, const IrType *type) {
  if (type->kind == IR_TYPE_ARRAY)
    return protector->is_strong || type->element->size == 1 ? risk_of_array(protector, type->size) : UNGUARDED;
  if (type->kind != IR_TYPE_STRUCT) return UNGUARDED;
  if (!protector->budget) return risk_of_array(protector, type->size);
  protector->budget--;
  Risk worst = UNGUARDED;
  for (uint64_t i = 0; i < type->count && worst != LARGE_ARRAY; i++) {
    Risk risk = risk_of_type(protector, type->members[i]);
    worst = MAX(worst, risk);
  }
  return worst;
}

static Risk risk_of_local(const Dag *dag, Protector protector, const IrInst *alloca) {
  uint32_t size = dag_static_size(dag, alloca);
  if (!size) return LARGE_ARRAY;
  Risk risk = size > MAX(alloca->element_type->size, 1) ? risk_of_array(&protector, size)
                                                        : risk_of_type(&protector, alloca->element_type);
  return risk == UNGUARDED && protector.is_strong ? ADDRESS_TAKEN : risk;
}

typedef struct Guarded {
  IrValue alloca;
  Risk risk;
  uint32_t depth; /* From the guard down to its start. */
} Guarded;

typedef VEC(Guarded) GuardedVec;

/* Returns how far below the guard they reach, at a multiple of their alignment. */
static uint32_t lay_out_guarded(Dag *dag, GuardedVec locals, uint32_t *alignment) {
  static const Risk downwards[] = {LARGE_ARRAY, SMALL_ARRAY, ADDRESS_TAKEN};
  uint64_t depth = 0;
  for (size_t i = 0; i < COUNT_OF(downwards); i++) {
    VEC_FOR_EACH (local, &locals) {
      if (local->risk != downwards[i]) continue;
      const IrInst *alloca = ir_inst(dag->source, dag->maker->here.origin = local->alloca);
      uint32_t own = dag_alloca_alignment(dag, alloca);
      *alignment = MAX(*alignment, own);
      depth = align_up(depth + dag_static_size(dag, alloca), own);
      if (align_up(depth, *alignment) > SLOT_SIZE_LIMIT - 16) dag_reject(dag, "the frame is too large");
      local->depth = (uint32_t)depth;
    }
  }
  return (uint32_t)align_up(depth, *alignment);
}

static void protect_stack(Dag *dag) {
  enum { USUAL_LARGE_BYTES = 8 };
  DagBuilder *builder = dag->builder;
  bool is_needed = ir_has(own_attributes(dag), IR_SSPREQ);
  Protector protector = {is_needed || ir_has(own_attributes(dag), IR_SSPSTRONG),
                         number_attribute(dag, "stack-protector-buffer-size", USUAL_LARGE_BYTES), IR_MAX_NESTING};
  GuardedVec locals = {0};
  VEC_FOR_EACH (name, &builder->allocas) {
    const IrInst *alloca = ir_inst(dag->source, *name);
    Risk risk =
        builder->values[*name] || !builder->use_counts[*name] ? UNGUARDED : risk_of_local(dag, protector, alloca);
    is_needed |= risk != UNGUARDED;
    if (risk != UNGUARDED && dag_static_size(dag, alloca)) VEC_PUSH(dag->arena, &locals, (Guarded){*name, risk, 0});
  }
  if (!is_needed) return;

  uint32_t word = type_size(dag->target->pointer_type), alignment = word;
  uint32_t guard = lay_out_guarded(dag, locals, &alignment);
  SlotId slot = dag->frame.guarded_slot = dag_add_slot(dag, guard + word, alignment);
  VEC_FOR_EACH (local, &locals) builder->values[local->alloca] = dag_slot(dag, slot, (int32_t)(guard - local->depth));
  builder->stack_guard = dag_slot(dag, slot, (int32_t)guard);
  dag_store(dag, builder->stack_guard, mix_guard(dag, dag_load_stack_guard(dag)), DAG_VOLATILE | DAG_ALIGNED);
}

void dag_plan_stack(Dag *dag) {
  const IrAttributes *attributes = own_attributes(dag);
  dag->frame.frame_pointer = frame_pointer_of(dag) | dag->target->frame_pointer;
  if (dag->source->global->requests.flags & IR_PROBE_STACK)
    plan_probes(dag, *ir_string_attribute(attributes, "probe-stack"));
  else if (dag->target->probe_routine)
    plan_probes(dag, STRING(""));
  if (attributes && attributes->flags & (BIT(IR_SSP) | BIT(IR_SSPSTRONG) | BIT(IR_SSPREQ)) &&
      !ir_has(attributes, IR_NAKED))
    protect_stack(dag);
}
