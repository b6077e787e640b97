/* From text to instructions, in one pass. README.md has the language. */
#include "vm.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NESTING = 200 };

/* The function at hand. */
typedef struct Builder {
  Function *function;
  int depth;
  const char *names[MOST_SLOTS]; /* Of the slots that are variables. */
} Builder;

static const char *next;
static int line = 1, nesting;

/* ---- Words ---- */

/* Equal names are equal pointers. */
static const char *intern(const char *start, size_t length) {
  static struct Name {
    struct Name *next;
    char text[];
  } * names;
  struct Name *name = names;
  while (name && (strncmp(name->text, start, length) != 0 || name->text[length])) name = name->next;
  if (name) return name->text;
  name = allocate_or_fail(sizeof *name + length + 1);
  name->next = names;
  names = name;
  return memcpy(name->text, start, length);
}

static char peek(void) {
  for (;; next++) {
    if (*next == ';') next += strcspn(next, "\n");
    if (!isspace((unsigned char)*next)) return *next;
    line += *next == '\n';
  }
}

static bool accept(char wanted) { return peek() == wanted && next++; }

static void expect(char wanted) {
  if (!accept(wanted)) fail(line, "expected '%c'", wanted);
}

static const char *take_word(void) {
  peek();
  size_t length = strcspn(next, "(); \t\r\n");
  if (!length) fail(line, "expected a name or a number");
  next += length;
  return intern(next - length, length);
}

/* ---- Names ---- */

/* A function or a global may be named before it is defined. */
static Function *find_function(const char *name) {
  int i = 0;
  while (i < program.function_count && program.functions[i].name != name) i++;
  if (i == MOST_FUNCTIONS) fail(line, "too many functions");
  if (i == program.function_count) program.functions[program.function_count++] = (Function){.name = name, .line = line};
  return &program.functions[i];
}

static int find_global(const char *name) {
  int i = 0;
  while (i < program.global_count && program.globals[i].name != name) i++;
  if (i == MOST_GLOBALS) fail(line, "too many globals");
  if (i == program.global_count) program.globals[program.global_count++].name = name;
  return i;
}

static int find_local(const Builder *builder, const char *name) {
  int slot = builder->depth - 1;
  while (slot >= 0 && builder->names[slot] != name) slot--;
  return slot;
}

static const Shape *find_shape(const char *const *names, int count) {
  static Shape *shapes;
  for (const Shape *shape = shapes; shape; shape = shape->next) {
    int same = 0;
    while (same < count && shape->fields[same].name == names[same]) same++;
    if (same == count && shape->count == count) return shape;
  }
  Shape *shape = allocate_or_fail(sizeof *shape);
  *shape = (Shape){.count = count, .next = shapes};
  for (int i = 0; i < count; i++) shape->fields[i] = (Field){shape, (uintptr_t)i, names[i]};
  return shapes = shape;
}

/* ---- Instructions ---- */

/* `growth` is how many more slots are in use after it. The result lasts until the next is added. */
static Instruction *emit(Builder *builder, Op op, intptr_t operand, int growth) {
  static const Field no_field;
  Function *function = builder->function;
  if (!(function->length & (function->length - 1))) {
    function->instructions = realloc(function->instructions, (size_t)(2 * function->length + 1) * sizeof(Instruction));
    if (!function->instructions) fail(0, "out of memory");
  }
  Instruction *instruction = &function->instructions[function->length++];
  *instruction = (Instruction){.cache = &no_field, .op = op, .depth = builder->depth, .line = line, .operand = operand};
  if (builder->depth + growth >= MOST_SLOTS) fail(line, "too many values at once");
  if (growth > 0) builder->names[builder->depth] = NULL;
  builder->depth += growth;
  return instruction;
}

static int emit_jump(Builder *builder, Op op, int growth) {
  emit(builder, op, 0, growth);
  return builder->function->length - 1;
}

static void land_here(const Builder *builder, int jump) {
  builder->function->instructions[jump].operand = builder->function->length;
}

/* ---- Forms. Each leaves one value, and stops before its closing parenthesis. ---- */

static void parse_expression(Builder *builder);

static void parse_sequence(Builder *builder) {
  if (peek() == ')') emit(builder, OP_CONSTANT, 0, 1);
  for (bool is_first = true; peek() != ')'; is_first = false) {
    if (!is_first) emit(builder, OP_POP, 0, -1);
    parse_expression(builder);
  }
}

static void parse_if(Builder *builder) {
  parse_expression(builder);
  int otherwise = emit_jump(builder, OP_JUMP_IF_NIL, -1);
  parse_expression(builder);
  int end = emit_jump(builder, OP_JUMP, -1);
  land_here(builder, otherwise);
  parse_sequence(builder);
  land_here(builder, end);
}

static void parse_while(Builder *builder) {
  int top = builder->function->length;
  parse_expression(builder);
  int end = emit_jump(builder, OP_JUMP_IF_NIL, -1);
  parse_sequence(builder);
  emit(builder, OP_POP, 0, -1);
  emit(builder, OP_LOOP, top, 0);
  land_here(builder, end);
  emit(builder, OP_CONSTANT, 0, 1);
}

static void parse_let(Builder *builder) {
  int count = 0;
  for (expect('('); !accept(')'); count++) {
    const char *name = take_word();
    parse_expression(builder);
    builder->names[builder->depth - 1] = name;
  }
  parse_sequence(builder);
  emit(builder, OP_SLIDE, count, -count);
  builder->names[builder->depth - 1] = NULL;
}

static void parse_assignment(Builder *builder) {
  const char *name = take_word();
  int slot = find_local(builder, name);
  parse_expression(builder);
  emit(builder, slot < 0 ? OP_SET_GLOBAL : OP_SET_LOCAL, slot < 0 ? find_global(name) : slot, 0);
}

static void parse_new(Builder *builder) {
  const char *names[MOST_FIELDS];
  int count = 0;
  for (; peek() != ')'; parse_expression(builder)) {
    if (count == MOST_FIELDS) fail(line, "too many fields");
    names[count++] = take_word();
  }
  emit(builder, OP_NEW, count, 1 - count)->shape = find_shape(names, count);
}

static void parse_get(Builder *builder) {
  parse_expression(builder);
  const char *name = take_word();
  emit(builder, OP_GET, 0, 0)->name = name;
}

static void parse_set(Builder *builder) {
  parse_expression(builder);
  const char *name = take_word();
  parse_expression(builder);
  emit(builder, OP_SET, 0, -1)->name = name;
}

static void parse_spawn(Builder *builder) {
  const Function *function = find_function(take_word());
  parse_expression(builder);
  emit(builder, OP_SPAWN, function - program.functions, 0);
}

/* Every call passes as many arguments as any function has: nil for those that are left out. */
static void parse_call(Builder *builder, const Function *function) {
  for (int i = 0; i < MOST_PARAMETERS; i++)
    if (peek() == ')')
      emit(builder, OP_CONSTANT, 0, 1);
    else
      parse_expression(builder);
  emit(builder, OP_CALL, function - program.functions, 1 - MOST_PARAMETERS);
}

static void parse_definition(Builder *outer) {
  expect('(');
  Builder builder = {.function = find_function(take_word())};
  if (builder.function->length) fail(line, "%s is defined twice", builder.function->name);
  builder.function->line = line;
  while (!accept(')')) {
    if (builder.depth == MOST_PARAMETERS) fail(line, "too many parameters");
    builder.names[builder.depth++] = take_word();
  }
  builder.function->parameter_count = builder.depth;
  parse_sequence(&builder);
  emit(&builder, OP_RETURN, 0, 0);
  emit(outer, OP_CONSTANT, 0, 1);
}

static void parse_form(Builder *builder) {
  static const struct {
    const char *name;
    void (*parse)(Builder *builder); /* Or else it is an operation on so many values. */
    Op op;
    int count;
  } forms[] = {
      {"do", .parse = parse_sequence},
      {"if", .parse = parse_if},
      {"while", .parse = parse_while},
      {"let", .parse = parse_let},
      {":=", .parse = parse_assignment},
      {"new", .parse = parse_new},
      {"get", .parse = parse_get},
      {"set", .parse = parse_set},
      {"spawn", .parse = parse_spawn},
      {"define", .parse = parse_definition},
      {"+", NULL, OP_ADD, 2},
      {"-", NULL, OP_SUBTRACT, 2},
      {"*", NULL, OP_MULTIPLY, 2},
      {"/", NULL, OP_DIVIDE, 2},
      {"%", NULL, OP_REMAINDER, 2},
      {"<", NULL, OP_LESS, 2},
      {"=", NULL, OP_EQUAL, 2},
      {"print", NULL, OP_PRINT, 1},
      {"join", NULL, OP_JOIN, 1},
  };
  const char *name = take_word();
  size_t i = 0, count = sizeof forms / sizeof *forms;
  while (i < count && strcmp(name, forms[i].name) != 0) i++;
  if (i == count) {
    parse_call(builder, find_function(name));
  } else if (forms[i].parse) {
    forms[i].parse(builder);
  } else {
    for (int operand = 0; operand < forms[i].count; operand++) parse_expression(builder);
    emit(builder, forms[i].op, 0, 1 - forms[i].count);
  }
}

static void parse_expression(Builder *builder) {
  if (accept('(')) {
    if (++nesting > DEEPEST_NESTING) fail(line, "too deeply nested");
    parse_form(builder);
    expect(')');
    nesting--;
    return;
  }
  const char *word = take_word();
  char *end;
  intptr_t number = (intptr_t)strtoll(word, &end, 10);
  int slot = find_local(builder, word);
  if (!*end || strcmp(word, "nil") == 0)
    emit(builder, OP_CONSTANT, *end ? 0 : (intptr_t)from_integer((uintptr_t)number), 1);
  else
    emit(builder, slot < 0 ? OP_GLOBAL : OP_LOCAL, slot < 0 ? find_global(word) : slot, 1);
}

Function *parse_program(const char *text) {
  Builder builder = {.function = find_function("top level")};
  for (next = text; peek(); emit(&builder, OP_POP, 0, -1)) parse_expression(&builder);
  emit(&builder, OP_CONSTANT, 0, 1);
  emit(&builder, OP_RETURN, 0, 0);
  for (const Function *function = program.functions; function < program.functions + program.function_count; function++)
    if (!function->length) fail(function->line, "%s is not defined", function->name);
  return builder.function;
}
