/* The first tier. It notes what it meets, for the compiler to guess by, and takes over when a guess is wrong. */
#include "vm.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void note(atomic_bool *fact) {
  if (!atomic_load_explicit(fact, memory_order_relaxed)) atomic_store_explicit(fact, true, memory_order_relaxed);
}

static void poll(Thread *thread) {
  if (atomic_load_explicit(&thread->must_stop, memory_order_relaxed)) thread_yield(thread);
}

/* ---- Records ---- */

uintptr_t find_field(Instruction *instruction, Value value) {
  for (int i = 0; is_record(value) && i < value->shape->count; i++) {
    if (value->shape->fields[i].name != instruction->name) continue;
    const Field *last = atomic_exchange(&instruction->cache, &value->shape->fields[i]);
    if (last->shape && last->shape != value->shape) note(&instruction->is_varied);
    return (uintptr_t)i;
  }
  fail(instruction->line, "no field %s", instruction->name);
}

static Value *field_of(Instruction *instruction, Value value) {
  const Field *cached = instruction->cache;
  uintptr_t index = is_record(value) && value->shape == cached->shape ? cached->index : find_field(instruction, value);
  return &value->fields[index];
}

/* `values` are roots, and so are read after the allocation. */
static Value make_record(Thread *thread, const Shape *shape, const Value *values) {
  Record *record = heap_allocate(thread, record_size(shape));
  record->shape = shape;
  atomic_init(&record->is_quiet, false);
  memcpy((void *)record->fields, (const void *)values, (size_t)shape->count * sizeof(Value));
  return record;
}

/* ---- Primitives ---- */

static void print_value(Value value, int depth) {
  if (is_integer(value)) printf("%" PRIdPTR, to_integer(value));
  if (!value) printf("nil");
  if (!is_record(value)) return;
  printf("(new");
  for (int i = 0; depth && i < value->shape->count; i++) {
    printf(" %s ", value->shape->fields[i].name);
    print_value(value->fields[i], depth - 1);
  }
  printf(depth ? ")" : " ...)");
}

/* The first and second assignments stop the world, which may move the value. */
static Value assign_global(Thread *thread, int number, Value value) {
  Global *global = &program.globals[number];
  if (global->state == GLOBAL_VARIABLE) {
    global->value = value;
    return value;
  }
  thread->value = value;
  world_stop(thread);
  if (global->state == GLOBAL_CONSTANT) tiers_invalidate(number);
  global->value = value = thread->value;
  global->state = global->state == GLOBAL_UNSET ? GLOBAL_CONSTANT : GLOBAL_VARIABLE;
  world_resume();
  return value;
}

Value run_primitive(Thread *thread, const Instruction *instruction, Value argument) {
  switch (instruction->op) {
  case OP_SET_GLOBAL: return assign_global(thread, (int)instruction->operand, argument);
  case OP_JOIN: return thread_join(thread, is_integer(argument) ? to_integer(argument) : -1, instruction->line);
  case OP_SPAWN: {
    Thread *created = thread_create(&program.functions[instruction->operand], argument);
    thread_start(created);
    return from_integer((uintptr_t)created->number);
  }
  default:
    flockfile(stdout);
    print_value(argument, 4);
    putchar('\n');
    funlockfile(stdout);
    return argument;
  }
}

/* ---- The loop ---- */

static Value calculate(const Instruction *instruction, Value left, Value right) {
  if (!is_integer(left) || !is_integer(right)) fail(instruction->line, "not an integer");
  intptr_t a = to_integer(left), b = to_integer(right);
  if (!b && (instruction->op == OP_DIVIDE || instruction->op == OP_REMAINDER))
    fail(instruction->line, "division by zero");
  switch (instruction->op) {
  case OP_ADD: return from_integer((uintptr_t)(a + b));
  case OP_SUBTRACT: return from_integer((uintptr_t)(a - b));
  case OP_MULTIPLY: return from_integer((uintptr_t)a * (uintptr_t)b);
  case OP_DIVIDE: return from_integer((uintptr_t)(a / b));
  case OP_REMAINDER: return from_integer((uintptr_t)(a % b));
  default: return a < b ? from_integer(1) : NULL;
  }
}

static Value call(Thread *thread, Function *callee, const Value *arguments) {
  if (callee->code) return callee->entry(thread, arguments[0], arguments[1], arguments[2], arguments[3]);
  return interpret(thread, callee, arguments[0], arguments[1], arguments[2], arguments[3]);
}

/* Returns the next instruction's number. Until then the frame is as it was, and its slots in use are roots. */
static int step(Thread *thread, Frame *frame, Instruction *at) {
  Value *top = frame->slots + at->depth;
  intptr_t operand = at->operand;
  switch (at->op) {
  case OP_CONSTANT: *top = (Value)operand; break;
  case OP_LOCAL: *top = frame->slots[operand]; break;
  case OP_SET_LOCAL: frame->slots[operand] = top[-1]; break;
  case OP_GLOBAL: *top = program.globals[operand].value; break;
  case OP_POP:
  case OP_RETURN: break;
  case OP_SLIDE: top[-1 - operand] = top[-1]; break;
  case OP_ADD:
  case OP_SUBTRACT:
  case OP_MULTIPLY:
  case OP_DIVIDE:
  case OP_REMAINDER:
  case OP_LESS: top[-2] = calculate(at, top[-2], top[-1]); break;
  case OP_EQUAL: top[-2] = top[-2] == top[-1] ? from_integer(1) : NULL; break;
  case OP_JUMP: return (int)operand;
  case OP_JUMP_IF_NIL: return top[-1] ? frame->pc + 1 : (int)operand;
  case OP_LOOP:
    tiers_heat(thread, frame->function);
    poll(thread);
    return (int)operand;
  case OP_CALL: top[-MOST_PARAMETERS] = call(thread, &program.functions[operand], top - MOST_PARAMETERS); break;
  case OP_NEW: top[-operand] = make_record(thread, at->shape, top - operand); break;
  case OP_GET:
    if (top[-1])
      top[-1] = *field_of(at, top[-1]);
    else
      note(&at->is_varied);
    break;
  case OP_SET:
    *field_of(at, top[-2]) = top[-1];
    if (top[-2]->is_quiet) heap_remember(top[-2]);
    top[-2] = top[-1];
    break;
  case OP_SET_GLOBAL:
  case OP_PRINT:
  case OP_SPAWN:
  case OP_JOIN: top[-1] = run_primitive(thread, at, top[-1]); break;
  }
  return frame->pc + 1;
}

static Value run(Thread *thread, Frame *frame) {
  frame->caller = thread->frames;
  thread->frames = frame;
  tiers_heat(thread, frame->function);
  poll(thread);
  for (;;) {
    Instruction *at = &frame->function->instructions[frame->pc];
    note(&at->has_run);
    if (at->op == OP_RETURN) {
      thread->frames = frame->caller;
      return frame->slots[at->depth - 1];
    }
    frame->pc = step(thread, frame, at);
  }
}

Value interpret(Thread *thread, Function *function, Value a, Value b, Value c, Value d) {
  return run(thread, &(Frame){.function = function, .slots = {a, b, c, d}});
}

Value interpret_resumed(Thread *thread) {
  Frame frame = thread->resumed;
  return run(thread, &frame);
}
