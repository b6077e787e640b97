/* piton: a small dynamic language, and a VM for it. docs/vm.md walks through it. */
#ifndef PITON_VM_H
#define PITON_VM_H

#include <belay/builder.h>
#include <belay/jit.h>
#include <belay/runtime.h>

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_PARAMETERS = 4, MOST_SLOTS = 48, MOST_FIELDS = 8, MOST_GLOBALS = 64, MOST_FUNCTIONS = 256 };

/* ---- Values: nil is null, an integer has its lowest bit set, and anything else is a record ---- */

typedef struct Record *Value;

static inline bool is_integer(Value value) { return (uintptr_t)value & 1; }
static inline bool is_record(Value value) { return value && !is_integer(value); }
static inline Value from_integer(uintptr_t number) { return (Value)(number << 1 | 1); }
static inline intptr_t to_integer(Value value) { return (intptr_t)value >> 1; }

typedef struct Field {
  const struct Shape *shape;
  uintptr_t index;
  const char *name;
} Field;

/* Records whose fields have the same names, in the same order, have the same shape. */
typedef struct Shape {
  int count;
  Field fields[MOST_FIELDS];
  struct Shape *next;
} Shape;

typedef struct Record {
  const Shape *shape;         /* NULL once it has been moved, */
  _Atomic uintptr_t is_quiet; /* and then this is where to. Otherwise: it is old, and points to nothing young. */
  Value fields[];
} Record;

static inline size_t record_size(const Shape *shape) { return sizeof(Record) + (size_t)shape->count * sizeof(Value); }

/* ---- Programs ---- */

/* A stack machine's. A frame's first slots are its parameters and variables. */
// clang-format off
typedef enum Op {
  OP_CONSTANT, OP_LOCAL, OP_SET_LOCAL, OP_GLOBAL, OP_POP,
  OP_SLIDE, /* Drops `operand` slots from under the top one. */
  OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_REMAINDER, OP_LESS, OP_EQUAL,
  OP_JUMP, OP_JUMP_IF_NIL, OP_LOOP, OP_CALL, OP_RETURN,
  OP_NEW, OP_GET, OP_SET,
  OP_SET_GLOBAL, OP_PRINT, OP_SPAWN, OP_JOIN, /* The primitives, which both tiers leave to run_primitive. */
} Op;
// clang-format on

typedef struct Instruction {
  _Atomic(const Field *) cache;   /* The field that it met last. Never NULL. */
  atomic_bool has_run, is_varied; /* The second once it has met nil, or two shapes. */
  Op op;
  int depth, line; /* How many slots are in use before it. */
  intptr_t operand;
  const Shape *shape;
  const char *name;
} Instruction;

struct Thread;
typedef Value Entry(struct Thread *thread, Value, Value, Value, Value);

typedef struct Function {
  const char *name;
  int parameter_count, length, line;
  Instruction *instructions;
  belay_image *stub;
  Entry *entry; /* The stub, which leads to the best code that there is. */
  atomic_int heat;
  _Atomic(struct Code *) code;
} Function;

/* Compiled code may take a global for a constant until it is assigned a second time. */
typedef enum GlobalState { GLOBAL_UNSET, GLOBAL_CONSTANT, GLOBAL_VARIABLE } GlobalState;

typedef struct Global {
  _Atomic(Value) value;
  _Atomic(GlobalState) state;
  const char *name;
} Global;

typedef struct Program {
  const char *path;
  Function functions[MOST_FUNCTIONS];
  Global globals[MOST_GLOBALS];
  int function_count, global_count;
} Program;

extern Program program;

/* parse.c. Returns the function that is the top level. */
Function *parse_program(const char *text);

/* ---- Threads ---- */

/* The interpreter's. */
typedef struct Frame {
  struct Frame *caller;
  Function *function;
  int pc;
  Value slots[MOST_SLOTS];
} Frame;

typedef struct Thread {
  char *next, *limit; /* Its part of the nursery. Compiled code knows these three members. */
  atomic_bool must_stop;
  Frame *frames;        /* The newest. */
  belay_anchor *anchor; /* While it is not running. */
  Frame resumed;        /* What a compiled frame is being turned into. */
  Value value;          /* Its argument, and then its result. */
  Function *function;
  bool has_ended;
  pthread_t system;
  struct Thread *older;
  intptr_t number;
} Thread;

/* threads.c. The lock guards the list, and is held for as long as the world is stopped. */
extern Thread *threads;
extern pthread_mutex_t world_lock;

Thread *thread_create(Function *function, Value argument);
void thread_start(Thread *thread);
Value thread_join(Thread *thread, intptr_t number, int line);
void threads_finish(void);

/* Between these a thread touches no value, and the others need not wait for it. */
void thread_pause(Thread *thread);
void thread_resume(Thread *thread);
void thread_yield(Thread *thread); /* What a poll does if `must_stop` is set. */

void world_stop(Thread *thread);
void world_resume(void);

/* ---- heap.c ---- */

void heap_create(void);
Record *heap_allocate(Thread *thread, size_t size);
void heap_remember(Record *record);

/* ---- interpret.c ---- */

Value interpret(Thread *thread, Function *function, Value a, Value b, Value c, Value d);
Value interpret_resumed(Thread *thread);
Value run_primitive(Thread *thread, const Instruction *instruction, Value argument);
uintptr_t find_field(Instruction *instruction, Value value); /* An inline cache's miss. */

/* ---- The compiled tier ---- */

typedef struct Code {
  Function *function;
  belay_image *image;
  uint64_t assumed_globals; /* A bit for each that it takes for a constant. */
  bool is_on_a_stack;
  struct Code *next;
} Code;

/* By a function's number. The names that the VM makes up have a space, which no program's can. */
#define STUB_NAME "stub %d"

/* The deopt state of each of its calls. The frame's slots follow. */
enum { STATE_CODE, STATE_PC, STATE_TAKES_RESULT, STATE_SLOTS };

/* translate.c. Each makes a module that defines a function of that name. */
belay_module *translate_function(belay_context *context, Code *code, const char *name);
belay_module *translate_adapter(belay_context *context, Function *function, const char *name);

/* tiers.c */
void tiers_start(void);
void tiers_stop(void);
void tiers_heat(Thread *thread, Function *function);
void tiers_invalidate(int global); /* These two while the world is stopped. */
void tiers_free_unused_code(void);

/* profile.c */
void profile_start(void);
void profile_print(void);

/* ---- main.c ---- */

typedef struct Settings {
  bool is_stressed, waits_for_compiler, only_interprets, checks_code, prints_ir, prints_counts, profiles;
} Settings;

// clang-format off
typedef enum Count {
  COUNT_COMPILED, COUNT_FREED, COUNT_FAILED_GUESSES, COUNT_INVALIDATED_FRAMES, COUNT_FAULTS, COUNT_MINOR, COUNT_MAJOR,
  COUNT_KINDS
} Count;
// clang-format on

extern Settings settings;
extern atomic_long counts[COUNT_KINDS];

_Noreturn void fail(int line, const char *format, ...) __attribute__((format(printf, 2, 3)));
void *allocate_or_fail(size_t size); /* Zeroed. */

#endif
