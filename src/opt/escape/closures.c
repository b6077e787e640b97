/* A call through a closure is given the closure, and so might change the very field that says what to call. Suppose
 * that none does. Then each call's callee is known, and its body shows whether that is so. If no callee changes the
 * field or lets the object out, then by induction the supposition was right. */
#include "ir/linkage.h"
#include "opt/escape/escape.h"
#include "opt/escape/names.h"
#include "opt/ipo/guess.h"

enum { STEPS_PER_INST = 16, MORE_STEPS = 1 << 12, MOST_CODE_FIELDS = 8 };

/* A field that is given a function's address just after the allocation, and never anything else. */
typedef struct CodeField {
  int64_t offset;
  IrValue store, code;
} CodeField;

typedef struct Closure {
  const Name *name;
  uint32_t count;
  CodeField fields[MOST_CODE_FIELDS];
} Closure;

typedef struct Resolver {
  Optimizer *optimizer;
  IrFunction *function;
  Arena *scratch;
  int64_t steps_left;
  IrValue *supposed;    /* For each load of a code field, the function. */
  IrValue *likely;      /* The same, whether or not it can be proved. */
  IrValue *scanned_for; /* For each instruction, the last object that may have escaped by then. */
} Resolver;

static const IrGlobal *as_function(const IrFunction *function, IrValue value) {
  const IrConstant *constant = ir_as_constant(function, value);
  bool is_global = constant && constant->kind == IR_CONSTANT_ADDRESS && !constant->offset;
  return is_global && constant->global->kind == IR_GLOBAL_FUNCTION ? constant->global : NULL;
}

/* Whether a use may change a code field, or let something else do so. */
static bool endangers(const IrFunction *function, const Closure *closure, const Use *use) {
  if (use->kind == USE_LOAD || use->kind == USE_COMPARE || use->kind == USE_UPKEEP) return false;
  const IrInst *inst = ir_inst(function, use->user);
  if (ir_is_call(inst->op) && use->operand && use->operand <= inst->call->argument_count)
    return !(inst->call->promises.uncaptured & inst->call->promises.unwritten & ir_argument_bit(use->operand - 1));
  if (use->kind != USE_STORE || use->stride) return true;
  int64_t size = (int64_t)ir_store_size(accessed_type(function, inst)), word = function->module->layout.pointer_size;
  for (uint32_t i = 0; i < closure->count; i++)
    if (use->offset < closure->fields[i].offset + word && closure->fields[i].offset < use->offset + size) return true;
  return false;
}

static bool is_only_borrowed(Resolver *r, const Closure *closure, const Use *use) {
  const IrInst *call = ir_inst(r->function, use->user);
  if (!ir_is_call(call->op) || call->operands[use->operand] != closure->name->value || !use->operand) return false;
  IrValue code = call->operands[0];
  if (r->supposed[code]) code = r->supposed[code];
  const IrGlobal *callee = as_function(r->function, code);
  if (!callee || callee->signature.type != call->call->signature.type || use->operand > callee->signature.type->count)
    return false;
  Summary *summary = ir_is_exact_definition(callee) ? program_summary(r->optimizer->program, callee) : NULL;
  const Version *version = summary ? program_version(r->optimizer, summary) : NULL;
  const IrFunction *body = version && version->packed && !version->obstacle ? &version->packed->body : NULL;
  if (!body || (r->steps_left -= body->insts.count) < 0) return false;
  Names names = escape_find_names(body, &(IndexVec){&(IrValue){use->operand}, 1, 1}, r->scratch);
  VEC_FOR_EACH (name, &names.all)
    VEC_FOR_EACH (inner, &(*name)->uses) {
      inner->offset = (int64_t)((uint64_t)inner->offset + closure->name->tag);
      if (inner->kind != USE_JOIN && endangers(body, closure, inner)) return false;
    }
  return true;
}

static bool is_first_store(const Closure *closure, IrValue store) {
  for (uint32_t i = 0; i < closure->count; i++)
    if (closure->fields[i].store == store) return true;
  return false;
}

static const CodeField *loaded_field(const IrFunction *function, const Closure *closure, const Use *use) {
  for (uint32_t i = 0; use->kind == USE_LOAD && !use->stride && i < closure->count; i++)
    if (closure->fields[i].offset == use->offset &&
        ir_type_of(function, use->user) == ir_type_of(function, closure->fields[i].code))
      return &closure->fields[i];
  return NULL;
}

/* Whether a store is reached from the allocation before any load that might read it. */
static bool is_initializer(Resolver *r, IrValue allocation, IrValue store) {
  const IrInst *inst = ir_inst(r->function, allocation);
  IrValue value = inst->op != IR_INVOKE
                      ? inst->next
                      : ir_block(r->function, ir_block(r->function, inst->block)->successors[0])->first;
  for (; value && value != store && --r->steps_left > 0; value = ir_inst(r->function, value)->next) {
    inst = ir_inst(r->function, value);
    if (inst->op == IR_LOAD && inst->type == ir_type_of(r->function, ir_inst(r->function, store)->operands[1]))
      return false;
  }
  return value == store;
}

static Closure find_code_fields(Resolver *r, const Name *name) {
  Closure closure = {.name = name};
  VEC_FOR_EACH (use, &name->uses) {
    if (use->kind != USE_STORE || use->stride || closure.count == MOST_CODE_FIELDS) continue;
    IrValue code = ir_inst(r->function, use->user)->operands[1];
    if (as_function(r->function, code) && !endangers(r->function, &closure, use) &&
        is_initializer(r, name->value, use->user))
      closure.fields[closure.count++] = (CodeField){use->offset, use->user, code};
  }
  return closure;
}

/* Withdraws the supposition for the loads that can come after an escape, and before the next object is made. */
static void withdraw_after(Resolver *r, IrValue object, const Names *names, IndexVec *starts) {
  const IrFunction *function = r->function;
  while (starts->count && r->steps_left > 0) {
    IrValue value = VEC_POP(starts);
    IrBlockId block = ir_inst(function, value)->block;
    for (; value && value != object && r->scanned_for[value] != object; value = ir_inst(function, value)->next) {
      r->scanned_for[value] = object;
      r->steps_left--;
      if (r->supposed[value] && names->of[ir_inst(function, value)->operands[0]]->value == object)
        r->supposed[value] = 0;
    }
    for (uint32_t i = 0; !value && i < ir_block(function, block)->successor_count; i++)
      VEC_PUSH(r->scratch, starts, ir_block(function, ir_block(function, block)->successors[i])->first);
  }
}

/* Leaves in `supposed` only what it has proved, and returns whether there is any. */
static bool resolve_closure(Resolver *r, const Names *names, const Name *name) {
  Closure closure = find_code_fields(r, name);
  IndexVec loads = {0}, escapes = {0};
  VEC_FOR_EACH (use, &name->uses) {
    const CodeField *field = loaded_field(r->function, &closure, use);
    if (!field) continue;
    r->supposed[use->user] = r->likely[use->user] = field->code;
    VEC_PUSH(r->scratch, &loads, use->user);
  }
  if (!loads.count) return false;
  VEC_FOR_EACH (use, &name->uses) {
    if (!endangers(r->function, &closure, use) || (use->kind == USE_STORE && is_first_store(&closure, use->user)))
      continue;
    if (!is_only_borrowed(r, &closure, use)) VEC_PUSH(r->scratch, &escapes, use->user);
  }
  withdraw_after(r, name->value, names, &escapes);
  bool is_any = false;
  VEC_FOR_EACH (load, &loads) {
    if (r->steps_left <= 0) r->supposed[*load] = 0;
    is_any |= r->supposed[*load] != 0;
  }
  return is_any;
}

static bool has_indirect_calls(const IrFunction *function) {
  VEC_FOR_EACH (inst, &function->insts)
    if (ir_is_call(inst->op) && ir_inst(function, inst->operands[0])->op != IR_CONSTANT) return true;
  return false;
}

static Guesses find_guesses(const Resolver *r, const IrInst *inst) {
  const IrGlobal *likely =
      guess_is_possible(r->function, inst) ? as_function(r->function, r->likely[inst->operands[0]]) : NULL;
  if (!likely) return guess_by_type(r->optimizer->program, r->function, inst);
  bool is_of_use = likely->is_defined && !ir_has(likely->signature.function, IR_NOINLINE) &&
                   likely->signature.type == inst->call->signature.type;
  return (Guesses){is_of_use, {likely}};
}

static OptWork guess_the_rest(const Resolver *r) {
  IndexVec calls = {0};
  VEC(Guesses) all = {0};
  for (IrBlockId block = 0; block < r->function->blocks.count; block++)
    IR_FOR_EACH_INST (value, r->function, block) {
      Guesses guesses = find_guesses(r, ir_inst(r->function, value));
      if (!guesses.count) continue;
      VEC_PUSH(r->scratch, &calls, value);
      VEC_PUSH(r->scratch, &all, guesses);
    }
  return guess_callees(r->optimizer, &calls, all.items);
}

OptWork opt_resolve_closures(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  Arena *scratch = optimizer->scratch;
  if ((!optimizer->allocates && !optimizer->program->guesses) || !has_indirect_calls(function)) return 0;
  IndexVec allocations = escape_list_allocations(function, scratch);
  if (!allocations.count && !optimizer->program->guesses) return 0;
  uint32_t count = function->insts.count;
  Resolver r = {optimizer,
                function,
                scratch,
                STEPS_PER_INST * (int64_t)count + MORE_STEPS,
                ARENA_ZEROED(scratch, IrValue, count),
                ARENA_ZEROED(scratch, IrValue, count),
                ARENA_ZEROED(scratch, IrValue, count)};
  Names names = escape_find_names(function, &allocations, scratch);
  bool is_any = false;
  VEC_FOR_EACH (allocation, &allocations) is_any |= resolve_closure(&r, &names, names.of[*allocation]);
  if (!is_any) return optimizer->program->has_gc_allocator && !optimizer->size_goal ? guess_the_rest(&r) : 0;
  ir_apply_replacements(function, r.supposed, count);
  return OPT_CHANGED | OPT_CALLS | OPT_INLINING | OPT_VALUES;
}
