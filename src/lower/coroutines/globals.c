/* The functions and variables that coroutines add to a module. */
#include "lower/coroutines/splitter.h"
#include "support/buffer.h"

static IrGlobal *add_local(IrModule *module, IrGlobalKind kind, String stem, const char *suffix) {
  Buffer name = {.arena = &module->arena};
  buffer_put_string(&name, stem);
  buffer_print(&name, suffix);
  size_t length = name.size;
  for (uint32_t number = 1; ir_find_global(module, buffer_string(&name)); number++) {
    name.size = length;
    buffer_printf(&name, ".%u", number);
  }
  IrGlobal *global = ir_add_global(module, kind, arena_copy_string(&module->arena, buffer_string(&name)));
  global->linkage = IR_LINK_INTERNAL;
  global->is_defined = global->is_dso_local = true;
  return global;
}

static IrGlobal *add_part(IrModule *module, String stem, const char *suffix, const IrCoroutine *coroutine) {
  Trap *trap = module->arena.trap;
  const IrType *pointer = ir_pointer_type(module, trap, 0);
  IrGlobal *part = add_local(module, IR_GLOBAL_FUNCTION, stem, suffix);
  part->value_type = part->signature.type =
      ir_function_type(module, trap, ir_simple_type(module, IR_TYPE_VOID), &pointer, 1, false);
  part->coroutine = coroutine;
  return part;
}

static const IrAttributes *without(Arena *arena, const IrAttributes *attributes, const IrAttribute *list,
                                   size_t count) {
  if (!attributes) return NULL;
  IrAttributes *copy = arena_copy(arena, attributes, sizeof *attributes);
  for (size_t i = 0; i < count; i++) *(list[i] < 64 ? &copy->flags : &copy->rare_flags) &= ~BIT(list[i] % 64);
  return copy;
}

static void add_parts(IrModule *module, IrGlobal *ramp) {
  static const char *const suffixes[] = {[COROUTINE_RESUME] = ".resume", [COROUTINE_DESTROY] = ".destroy"};
  static const IrAttribute unsplit[] = {IR_PRESPLITCOROUTINE, IR_MEMORY, IR_NORETURN, IR_NORECURSE};
  static const IrAttribute of_ramp[] = {IR_ALWAYSINLINE, IR_ALLOCKIND, IR_ALLOCSIZE, IR_RETURNS_TWICE, IR_SPECULATABLE};
  IrCoroutine *coroutine = ARENA_NEW(&module->arena, IrCoroutine);
  coroutine->source = *ramp;
  ramp->coroutine = coroutine;
  ramp->signature.function = without(&module->arena, ramp->signature.function, unsplit, COUNT_OF(unsplit));
  for (CoroutinePart which = 0; which < COROUTINE_RAMP; which++) {
    IrGlobal *part = add_part(module, ramp->name, suffixes[which], coroutine);
    part->signature.function = without(&module->arena, ramp->signature.function, of_ramp, COUNT_OF(of_ramp));
    part->position = ramp->position;
    part->section = ramp->section;
    part->strategy = ramp->strategy;
    part->collector = ramp->collector;
    part->personality = ramp->personality;
    coroutine->parts[which] = part;
  }
}

/* The coroutine of llvm.coro.noop has no source. */
static void add_noop(IrModule *module) {
  Arena *arena = &module->arena;
  const IrGlobal *known = ir_find_global(module, STRING(NOOP_FRAME));
  if (known) trap_reject(arena->trap, known->position, "llvm.coro.noop needs the name '" NOOP_FRAME "'");
  const IrCoroutine *coroutine = ARENA_NEW(arena, IrCoroutine);
  const IrType *pointer = ir_pointer_type(module, arena->trap, 0);
  const IrConstant *idle = ir_constant_address(arena, pointer, add_part(module, STRING("coro.noop"), "", coroutine), 0);
  IrGlobal *frame = add_local(module, IR_GLOBAL_VARIABLE, STRING(NOOP_FRAME), "");
  IrConstant *contents = ARENA_NEW(arena, IrConstant);
  contents->kind = IR_CONSTANT_AGGREGATE;
  contents->type = frame->value_type = ir_array_type(module, arena->trap, pointer, COROUTINE_RAMP);
  contents->elements = arena_copy(arena, (const IrConstant *[]){idle, idle}, COROUTINE_RAMP * sizeof(IrConstant *));
  frame->initializer = contents;
  frame->is_constant = true;
}

static bool is_marked(const IrGlobal *function, bool may_be_old) {
  return ir_has(function->signature.function, IR_PRESPLITCOROUTINE) ||
         (may_be_old && ir_string_attribute(function->signature.function, "coroutine.presplit"));
}

static bool has_unsplit_id(IrModule *module, const IrGlobal *function, Arena *scratch) {
  enum { PARTS_ARGUMENT = 3 };
  const IrFunction *body = module->load_body(module, function, scratch);
  bool found = false;
  VEC_FOR_EACH (inst, &body->insts) {
    if (ir_intrinsic_of(inst) != IR_INTRINSIC_CORO_ID || inst->call->argument_count <= PARTS_ARGUMENT) continue;
    const IrConstant *parts = ir_as_constant(body, ir_arguments(inst)[PARTS_ARGUMENT]);
    found |= parts && ir_constant_is_zero(parts);
  }
  arena_reset(scratch);
  return found;
}

/* Until LLVM 15 a front end had to declare its intrinsics, and did not have to mark its coroutines. */
void coroutines_add_globals(IrModule *module, Arena *scratch) {
  bool declares = ir_find_global(module, STRING("llvm.coro.id")), has_marks = false;
  VEC_FOR_EACH (global, &module->globals) {
    if (UNLIKELY((*global)->coroutine != NULL)) return;
    has_marks |= is_marked(*global, declares);
  }
  for (uint32_t i = 0, count = has_marks || declares ? module->globals.count : 0; i < count; i++) {
    IrGlobal *global = module->globals.items[i];
    if (global->kind != IR_GLOBAL_FUNCTION || !global->is_defined) continue;
    if (has_marks ? is_marked(global, declares) : has_unsplit_id(module, global, scratch)) add_parts(module, global);
  }
  if (ir_find_global(module, STRING("llvm.coro.noop")) || (has_marks && !declares)) add_noop(module);
}

IrFunction *coroutines_load_body(IrModule *module, const IrGlobal *function, Arena *arena) {
  const IrGlobal *source = &function->coroutine->source;
  if (source->is_defined) return module->load_body(module, source, arena);
  IrFunction *body = ir_function_create(module, function, arena);
  IrBlockId block = ir_add_block(body);
  ir_append(body, block, ir_add_inst(body, IR_RET, ir_void_type(body), NULL, 0));
  return body;
}
