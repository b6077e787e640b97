/* The second tier: from a function's instructions, and what the interpreter has noted of them, to belay's IR.
 *
 * Each slot is an alloca, which belay turns into values. Every value is a reference to belay, integers too: the
 * collector knows to leave those alone. Every call that is a safepoint has the state that the interpreter would need.
 */
#include "vm.h"

#include <stdio.h>
#include <stdlib.h>

#if UINTPTR_MAX > UINT32_MAX
#define WORD "i64"
#define ALIGNED "align 8"
#else
#define WORD "i32"
#define ALIGNED "align 4"
#endif
#define VALUE "ptr addrspace(1)"

/* Each module starts as this text, so that the optimizer can inline the fast paths. */
// clang-format off
static const char helpers[] =
  "%Thread = type { ptr, ptr, i8 }\n"
  "%Field = type { ptr, " WORD " }\n"
  "%Record = type { ptr, " WORD " }\n"
  "declare " VALUE " @\"vm interpret\"(ptr, ptr, " VALUE ", " VALUE ", " VALUE ", " VALUE ")\n"
  "declare " VALUE " @\"vm primitive\"(ptr, ptr, " VALUE ")\n"
  "declare " VALUE " @\"vm allocate\"(ptr, " WORD ") cold\n"
  "declare void @\"vm yield\"(ptr) cold\n"
  "declare void @\"vm guess_failed\"(ptr) cold noreturn\n"
  "declare void @\"vm remember\"(" VALUE ") cold \"gc-leaf-function\"\n"
  "declare " WORD " @\"vm find_field\"(ptr, " VALUE ") cold \"gc-leaf-function\"\n"

  /* The empty deopt states of these two are joined to their callers'. */
  "define internal void @\"do poll\"(ptr %thread) alwaysinline gc \"piton\" {\n"
  "  %flag = getelementptr %Thread, ptr %thread, i32 0, i32 2\n"
  "  %byte = load atomic i8, ptr %flag monotonic, align 1\n"
  "  %must_stop = icmp ne i8 %byte, 0\n"
  "  br i1 %must_stop, label %stop, label %done\n"
  "stop:\n"
  "  call void @\"vm yield\"(ptr %thread) [ \"deopt\"() ]\n"
  "  br label %done\n"
  "done:\n"
  "  ret void\n"
  "}\n"

  "define internal " VALUE " @\"do allocate\"(ptr %thread, " WORD " %size) alwaysinline gc \"piton\" {\n"
  "  %start = load ptr, ptr %thread\n"
  "  %end = getelementptr i8, ptr %start, " WORD " %size\n"
  "  %place = getelementptr %Thread, ptr %thread, i32 0, i32 1\n"
  "  %limit = load ptr, ptr %place\n"
  "  %fits = icmp ule ptr %end, %limit\n"
  "  br i1 %fits, label %fast, label %slow\n"
  "fast:\n"
  "  store ptr %end, ptr %thread\n"
  "  %record = addrspacecast ptr %start to " VALUE "\n"
  "  ret " VALUE " %record\n"
  "slow:\n"
  "  %other = call " VALUE " @\"vm allocate\"(ptr %thread, " WORD " %size) [ \"deopt\"() ]\n"
  "  ret " VALUE " %other\n"
  "}\n"

  "define internal void @\"do barrier\"(" VALUE " %record) alwaysinline \"gc-leaf-function\" {\n"
  "  %place = getelementptr %Record, " VALUE " %record, i32 0, i32 1\n"
  "  %word = load atomic " WORD ", " VALUE " %place monotonic, " ALIGNED "\n"
  "  %is_quiet = icmp ne " WORD " %word, 0\n"
  "  br i1 %is_quiet, label %remember, label %done\n"
  "remember:\n"
  "  call void @\"vm remember\"(" VALUE " %record)\n"
  "  br label %done\n"
  "done:\n"
  "  ret void\n"
  "}\n"

  /* An inline cache. It is a variable, and not code, so that a miss costs no system call. */
  "define internal " WORD " @\"do find_field\"(ptr %instruction, " VALUE " %record) alwaysinline \"gc-leaf-function\" {\n"
  "  %field = load atomic ptr, ptr %instruction acquire, " ALIGNED "\n"
  "  %cached = load ptr, ptr %field\n"
  "  %shape = load ptr, " VALUE " %record\n"
  "  %hits = icmp eq ptr %shape, %cached\n"
  "  br i1 %hits, label %hit, label %miss\n"
  "hit:\n"
  "  %place = getelementptr %Field, ptr %field, i32 0, i32 1\n"
  "  %index = load " WORD ", ptr %place\n"
  "  ret " WORD " %index\n"
  "miss:\n"
  "  %found = call " WORD " @\"vm find_field\"(ptr %instruction, " VALUE " %record)\n"
  "  ret " WORD " %found\n"
  "}\n";
// clang-format on

typedef struct Translator {
  belay_module *module;
  belay_builder *builder;
  belay_type *word, *pointer, *value, *entry;
  belay_value *function, *thread, *slots[MOST_SLOTS];
  Code *code;
  Instruction *at;
  belay_block **blocks; /* For each instruction that is jumped to. */
} Translator;

static Translator begin_module(belay_context *context, const char *name) {
  Translator t = {.module = belay_module_read(context, "helpers", helpers, sizeof helpers - 1)};
  t.builder = belay_builder_create(t.module);
  t.word = belay_int_type(t.module, 8 * sizeof(void *));
  t.pointer = belay_pointer_type(t.module, 0);
  t.value = belay_pointer_type(t.module, BELAY_MANAGED_SPACE);
  t.entry = belay_function_type(t.value, (belay_type *[]){t.pointer, t.value, t.value, t.value, t.value}, 5, false);
  t.function = belay_add_function(t.module, name, t.entry);
  t.thread = belay_param(t.function, 0);
  belay_set_gc(t.function, "piton");
  belay_position_at_end(t.builder, belay_append_block(t.function));
  return t;
}

/* ---- Small things ---- */

static belay_value *word(const Translator *t, intptr_t number) { return belay_const_int(t->word, number); }

static belay_value *constant(belay_type *type, const void *pointer) {
  return belay_const_bits(type, &(uint64_t){(uintptr_t)pointer}, 1);
}

static belay_value *to_bits(const Translator *t, belay_value *value) {
  return belay_build_cast(t->builder, BELAY_PTRTOINT, value, t->word);
}

/* A slot by its distance from the first that is free before the instruction. */
static belay_value *load(const Translator *t, intptr_t offset) {
  return belay_build_load(t->builder, t->value, t->slots[t->at->depth + offset]);
}

static void store(const Translator *t, intptr_t offset, belay_value *value) {
  belay_build_store(t->builder, value, t->slots[t->at->depth + offset]);
}

/* A record's word: its shape is the first. */
static belay_value *word_of(const Translator *t, belay_value *record, belay_value *index) {
  return belay_build_gep(t->builder, t->word, record, &index, 1);
}

#define ARGUMENTS(...) (belay_value *[]){__VA_ARGS__}, sizeof((belay_value *[]){__VA_ARGS__}) / sizeof(belay_value *)

static belay_value *call(const Translator *t, const char *name, belay_value *const *arguments, unsigned count) {
  belay_value *callee = belay_find_global(t->module, name);
  return belay_build_call(t->builder, belay_global_value_type(callee), callee, arguments, count);
}

/* ---- Safepoints and guesses ---- */

/* If the frame is replaced during the call, the interpreter does the instruction again; or, if the call stands for
 * so many `operands`, goes on after it with the call's result in their place. */
static belay_value *call_with_state(const Translator *t, int operands, const char *name, belay_value *const *arguments,
                                    unsigned count) {
  belay_value *state[STATE_SLOTS + MOST_SLOTS];
  int slot_count = t->at->depth - operands;
  state[STATE_CODE] = constant(t->pointer, t->code);
  state[STATE_PC] = word(t, t->at - t->code->function->instructions + (operands > 0));
  state[STATE_TAKES_RESULT] = word(t, operands > 0);
  for (int i = 0; i < slot_count; i++) state[STATE_SLOTS + i] = belay_build_load(t->builder, t->value, t->slots[i]);
  belay_value *result = call(t, name, arguments, count);
  belay_add_bundle(result, "deopt", state, STATE_SLOTS + (unsigned)slot_count);
  return result;
}

/* The call marks this frame, and so never comes back to it. */
static void give_up(const Translator *t) {
  call_with_state(t, 0, "vm guess_failed", ARGUMENTS(t->thread));
  belay_build_unreachable(t->builder);
}

/* Returns the branch. */
static belay_value *guess(const Translator *t, belay_int_predicate test, belay_value *left, belay_value *right) {
  belay_block *right_way = belay_append_block(t->function), *wrong_way = belay_append_block(t->function);
  belay_value *branch =
      belay_build_cond_br(t->builder, belay_build_icmp(t->builder, test, left, right), right_way, wrong_way);
  belay_position_at_end(t->builder, wrong_way);
  give_up(t);
  belay_position_at_end(t->builder, right_way);
  return branch;
}

static void guess_tag(const Translator *t, belay_value *bits, int tag) {
  guess(t, BELAY_EQ, belay_build_and(t->builder, bits, word(t, 1)), word(t, tag));
}

/* ---- Instructions ---- */

static belay_value *to_value(const Translator *t, belay_value *bits) {
  return belay_build_cast(t->builder, BELAY_INTTOPTR, bits, t->value);
}

static belay_value *to_truth(const Translator *t, belay_int_predicate test, belay_value *left, belay_value *right) {
  belay_value *holds = belay_build_icmp(t->builder, test, left, right);
  return belay_build_select(t->builder, holds, constant(t->value, from_integer(1)), constant(t->value, NULL));
}

static belay_value *translate_arithmetic(const Translator *t) {
  belay_builder *b = t->builder;
  belay_value *left = to_bits(t, load(t, -2)), *right = to_bits(t, load(t, -1)), *one = word(t, 1);
  guess_tag(t, belay_build_and(b, left, right), 1);
  switch (t->at->op) {
  case OP_LESS: return to_truth(t, BELAY_SLT, left, right);
  case OP_ADD: return to_value(t, belay_build_sub(b, belay_build_add(b, left, right), one));
  case OP_SUBTRACT: return to_value(t, belay_build_add(b, belay_build_sub(b, left, right), one));
  default: break;
  }
  if (t->at->op != OP_MULTIPLY) guess(t, BELAY_NE, right, one);
  belay_binary_op op = t->at->op == OP_MULTIPLY ? BELAY_MUL : t->at->op == OP_DIVIDE ? BELAY_SDIV : BELAY_SREM;
  left = belay_build_ashr(b, left, one);
  right = belay_build_ashr(b, right, one);
  return to_value(t, belay_build_or(b, belay_build_shl(b, belay_build_binary(b, op, left, right), one), one));
}

static belay_value *translate_global(const Translator *t) {
  Global *global = &program.globals[t->at->operand];
  Value value = global->state == GLOBAL_CONSTANT ? global->value : NULL;
  if (is_integer(value)) {
    t->code->assumed_globals |= (uint64_t)1 << t->at->operand;
    return constant(t->value, value);
  }
  belay_value *loaded = belay_build_load(t->builder, t->value, constant(t->pointer, (const void *)&global->value));
  belay_set_ordering(loaded, BELAY_SEQ_CST);
  return loaded;
}

static belay_value *translate_call(const Translator *t) {
  char name[32];
  snprintf(name, sizeof name, STUB_NAME, (int)t->at->operand);
  if (!belay_find_global(t->module, name)) belay_add_function(t->module, name, t->entry);
  return call_with_state(t, MOST_PARAMETERS, name,
                         ARGUMENTS(t->thread, load(t, -4), load(t, -3), load(t, -2), load(t, -1)));
}

static belay_value *translate_new(const Translator *t) {
  const Shape *shape = t->at->shape;
  belay_value *record =
      call_with_state(t, 0, "do allocate", ARGUMENTS(t->thread, word(t, (intptr_t)record_size(shape))));
  belay_build_store(t->builder, constant(t->pointer, shape), record);
  belay_build_store(t->builder, word(t, 0), word_of(t, record, word(t, 1)));
  for (int i = 0; i < shape->count; i++)
    belay_build_store(t->builder, load(t, i - shape->count), word_of(t, record, word(t, 2 + i)));
  return record;
}

/* Where only one shape has been met, no other is expected. Nor is nil, which makes the load of the shape fault. */
static belay_value *find_field_in(const Translator *t, belay_value *record) {
  const Field *cached = t->at->cache;
  guess_tag(t, to_bits(t, record), 0);
  belay_add_flags(guess(t, BELAY_NE, record, constant(t->value, NULL)), BELAY_MAKE_IMPLICIT);
  belay_value *index = word(t, (intptr_t)cached->index);
  if (t->at->is_varied)
    index = call(t, "do find_field", ARGUMENTS(constant(t->pointer, t->at), record));
  else
    guess(t, BELAY_EQ, belay_build_load(t->builder, t->pointer, record), constant(t->pointer, cached->shape));
  return word_of(t, record, belay_build_add(t->builder, index, word(t, 2)));
}

/* Goes to `otherwise` if the top slot is nil. */
static void branch_on_top(const Translator *t, belay_block *otherwise) {
  belay_block *next = belay_append_block(t->function);
  belay_build_cond_br(t->builder, belay_build_icmp(t->builder, BELAY_NE, load(t, -1), constant(t->value, NULL)), next,
                      otherwise);
  belay_position_at_end(t->builder, next);
}

static void translate_get(const Translator *t) {
  belay_block *done = belay_append_block(t->function);
  if (t->at->is_varied) branch_on_top(t, done);
  store(t, -1, belay_build_load(t->builder, t->value, find_field_in(t, load(t, -1))));
  belay_build_br(t->builder, done);
  belay_position_at_end(t->builder, done);
}

static void translate_set(const Translator *t) {
  belay_value *record = load(t, -2), *value = load(t, -1);
  belay_build_store(t->builder, value, find_field_in(t, record));
  call(t, "do barrier", ARGUMENTS(record));
  store(t, -2, value);
}

static void translate_instruction(const Translator *t) {
  belay_builder *b = t->builder;
  intptr_t operand = t->at->operand;
  switch (t->at->op) {
  case OP_CONSTANT: store(t, 0, constant(t->value, (const void *)operand)); break;
  case OP_LOCAL: store(t, 0, load(t, operand - t->at->depth)); break;
  case OP_SET_LOCAL: store(t, operand - t->at->depth, load(t, -1)); break;
  case OP_GLOBAL: store(t, 0, translate_global(t)); break;
  case OP_POP: break;
  case OP_SLIDE: store(t, -1 - operand, load(t, -1)); break;
  case OP_ADD:
  case OP_SUBTRACT:
  case OP_MULTIPLY:
  case OP_DIVIDE:
  case OP_REMAINDER:
  case OP_LESS: store(t, -2, translate_arithmetic(t)); break;
  case OP_EQUAL: store(t, -2, to_truth(t, BELAY_EQ, load(t, -2), load(t, -1))); break;
  case OP_JUMP: belay_build_br(b, t->blocks[operand]); break;
  case OP_JUMP_IF_NIL: branch_on_top(t, t->blocks[operand]); break;
  case OP_LOOP:
    call_with_state(t, 0, "do poll", ARGUMENTS(t->thread));
    belay_build_br(b, t->blocks[operand]);
    break;
  case OP_CALL: store(t, -MOST_PARAMETERS, translate_call(t)); break;
  case OP_RETURN: belay_build_ret(b, load(t, -1)); break;
  case OP_NEW: store(t, -operand, translate_new(t)); break;
  case OP_GET: translate_get(t); break;
  case OP_SET: translate_set(t); break;
  case OP_SET_GLOBAL:
  case OP_PRINT:
  case OP_SPAWN:
  case OP_JOIN:
    store(t, -1, call_with_state(t, 1, "vm primitive", ARGUMENTS(t->thread, constant(t->pointer, t->at), load(t, -1))));
    break;
  }
}

/* ---- Functions ---- */

static void translate_entry(Translator *t, const Function *function) {
  int deepest = 0;
  for (const Instruction *at = function->instructions; at < function->instructions + function->length; at++) {
    bool jumps = at->op == OP_JUMP || at->op == OP_JUMP_IF_NIL || at->op == OP_LOOP;
    if (jumps && !t->blocks[at->operand]) t->blocks[at->operand] = belay_append_block(t->function);
    if (at->depth > deepest) deepest = at->depth;
  }
  for (int i = 0; i < deepest; i++) t->slots[i] = belay_build_alloca(t->builder, t->value, NULL);
  for (int i = 0; i < function->parameter_count; i++)
    belay_build_store(t->builder, belay_param(t->function, 1 + (unsigned)i), t->slots[i]);
  call_with_state(t, 0, "do poll", ARGUMENTS(t->thread));
}

/* What the interpreter has never run is not compiled. */
belay_module *translate_function(belay_context *context, Code *code, const char *name) {
  const Function *function = code->function;
  Translator t = begin_module(context, name);
  t.code = code;
  t.at = function->instructions;
  t.blocks = (belay_block **)allocate_or_fail((size_t)function->length * sizeof(belay_block *));
  if (settings.profiles) belay_set_source(t.function, program.path, (unsigned)function->line);
  if (settings.profiles) belay_set_location(t.builder, (unsigned)function->line, 0);
  translate_entry(&t, function);
  for (int pc = 0; pc < function->length; pc++, t.at++) {
    bool is_reached = !belay_block_is_terminated(belay_insert_block(t.builder));
    if (t.blocks[pc] && is_reached) belay_build_br(t.builder, t.blocks[pc]);
    if (t.blocks[pc]) belay_position_at_end(t.builder, t.blocks[pc]);
    if (!t.blocks[pc] && !is_reached) continue;
    if (settings.profiles) belay_set_location(t.builder, (unsigned)t.at->line, 0);
    if (t.at->has_run)
      translate_instruction(&t);
    else
      give_up(&t);
  }
  free((void *)t.blocks);
  return t.module;
}

belay_module *translate_adapter(belay_context *context, Function *function, const char *name) {
  Translator t = begin_module(context, name);
  belay_value *arguments[2 + MOST_PARAMETERS] = {t.thread, constant(t.pointer, function)};
  for (unsigned i = 0; i < MOST_PARAMETERS; i++) arguments[2 + i] = belay_param(t.function, 1 + i);
  belay_build_ret(t.builder, call(&t, "vm interpret", arguments, 2 + MOST_PARAMETERS));
  return t.module;
}
