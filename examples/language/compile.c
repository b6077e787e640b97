/* Compiles hitch in one pass. README.md describes the language. */
#include "emit.h"
#include "hitch.h"

#include <stdlib.h>
#include <string.h>

typedef struct Variable {
  const char *name;
  belay_value *value;
  const struct Variable *outer;
} Variable;

/* The function being compiled. It learns what it captures as it goes. */
typedef struct Scope {
  Emitter *e;
  struct Scope *enclosing;
  const Variable *variables;
  belay_value *closure;
  const Node *captures[MOST_OPERANDS];
  int capture_count;
} Scope;

/* What has been defined so far, in any module. A global's index is its place in `hitch_globals`. */
static const char *globals[GLOBAL_COUNT] = {[THROWN] = ""};
static const Node *records[GLOBAL_COUNT]; /* Each is a name, followed by those of its fields. */
static int global_count = THROWN + 1, record_count;

/* `is_tail`: nothing is left to do afterwards but return. */
static belay_value *expression(Scope *scope, const Node *node, bool is_tail);

static bool is(const Node *node, const char *word) { return node && strcmp(node->word, word) == 0; }

/* Checks the length of a list, counting from `items`. */
static int expect(const Node *form, const Node *items, int least, int most) {
  int count = 0;
  for (; items; items = items->next) count++;
  if (count < least || count > most) fail(form, count < least ? "too few operands" : "too many operands");
  return count;
}

static const char *name_of(const Node *node) {
  if (!*node->word) fail(node, "expected a name");
  return node->word;
}

static belay_value *value(Scope *scope, const Node *node) {
  return emit_result(scope->e, expression(scope, node, false), 0);
}

static int values(Scope *scope, const Node *form, const Node *items, belay_value **out, int least, int most) {
  int count = expect(form, items, least, most);
  for (; items; items = items->next) *out++ = value(scope, items);
  return count;
}

static belay_value *sequence(Scope *scope, const Node *items, bool is_tail) {
  for (; items->next; items = items->next) expression(scope, items, false);
  return expression(scope, items, is_tail);
}

/* Variables */

static int find_global(const char *name) {
  int index = global_count - 1;
  while (index >= 0 && strcmp(globals[index], name) != 0) index--;
  return index;
}

static bool is_local(const Scope *scope, const char *name) {
  for (; scope; scope = scope->enclosing)
    for (const Variable *variable = scope->variables; variable; variable = variable->outer)
      if (strcmp(variable->name, name) == 0) return true;
  return false;
}

static belay_value *variable(Scope *scope, const Node *name) {
  Emitter *e = scope->e;
  for (const Variable *variable = scope->variables; variable; variable = variable->outer)
    if (is(name, variable->name)) return variable->value;
  if (is_local(scope->enclosing, name->word)) {
    int index = 0;
    while (index < scope->capture_count && !is(name, scope->captures[index]->word)) index++;
    if (index == MOST_OPERANDS) fail(name, "too many captured variables");
    if (index == scope->capture_count) scope->captures[scope->capture_count++] = name;
    return emit_field(e, scope->closure, index);
  }
  if (find_global(name->word) < 0) fail(name, "not defined");
  return belay_build_load(e->builder, e->value, emit_global_address(e, find_global(name->word)));
}

/* Compiles `body` with a list of names bound to `given`. */
static belay_value *bind(Scope *scope, const Node *names, belay_value *const *given, const Node *body, bool is_tail) {
  if (!names) return sequence(scope, body, is_tail);
  Variable bound = {name_of(names), *given, scope->variables};
  scope->variables = &bound;
  belay_value *result = bind(scope, names->next, given + 1, body, is_tail);
  scope->variables = bound.outer;
  return result;
}

static belay_value *closure(Scope *scope, const Node *form, const char *name, const Node *parameters,
                            const Node *body) {
  Emitter *e = scope->e;
  belay_block *resume = belay_insert_block(e->builder), *handler = e->handler;
  int arity = expect(form, parameters, 0, MOST_OPERANDS - 1);
  belay_value *code = emit_function(e, NULL, emit_code_type(e, arity)), *operands[MOST_OPERANDS];
  belay_set_convention(code, BELAY_TAIL_CC);
  Scope inner = {.e = e, .enclosing = scope, .closure = belay_param(code, 0)};
  for (int i = 0; i < arity; i++) operands[i] = belay_param(code, i + 1);
  belay_value *result = bind(&inner, parameters, operands, body, true);
  belay_build_ret(e->builder, emit_results(e, &result, 1));

  belay_position_at_end(e->builder, resume);
  e->handler = handler;
  for (int i = 0; i < inner.capture_count; i++) operands[i] = variable(scope, inner.captures[i]);
  return emit_new_object(e, emit_shape(e, NULL, name, inner.capture_count, arity, code), operands, inner.capture_count);
}

/* Special forms. Each is given its keyword, whose operands follow it. */

static belay_value *compile_fn(Scope *scope, const Node *keyword, bool is_tail) {
  (void)is_tail;
  if (*keyword->next->word) fail(keyword, "expected a list of parameters");
  return closure(scope, keyword, "fn", keyword->next->first, keyword->next->next);
}

static belay_value *compile_let(Scope *scope, const Node *keyword, bool is_tail) {
  const Node *names = keyword->next, *body = names->next->next;
  int count = expect(keyword, names->first, 1, RESULT_COUNT);
  belay_value *given = expression(scope, names->next, false), *parts[RESULT_COUNT];
  for (int i = 0; i < count; i++) parts[i] = emit_result(scope->e, given, i);
  return bind(scope, names->first, parts, body, is_tail);
}

/* Where two paths meet. */
typedef struct Join {
  belay_block *block;
  belay_value *phi;
} Join;

static Join new_join(Emitter *e) {
  belay_block *here = belay_insert_block(e->builder), *block = emit_block(e);
  belay_position_at_end(e->builder, block);
  Join join = {block, belay_build_phi(e->builder, e->results)};
  belay_position_at_end(e->builder, here);
  return join;
}

static belay_value *arrive(Emitter *e, Join join, belay_value *given) {
  belay_add_incoming(join.phi, emit_results(e, &given, 1), belay_insert_block(e->builder));
  belay_build_br(e->builder, join.block);
  belay_position_at_end(e->builder, join.block);
  return join.phi;
}

static belay_value *compile_if(Scope *scope, const Node *keyword, bool is_tail) {
  Emitter *e = scope->e;
  const Node *test = keyword->next;
  belay_value *is_true = belay_build_icmp(e->builder, BELAY_NE, value(scope, test), emit_integer(e, 0));
  belay_block *yes = emit_block(e), *no = emit_block(e);
  Join join = new_join(e);
  belay_build_cond_br(e->builder, is_true, yes, no);
  belay_position_at_end(e->builder, yes);
  arrive(e, join, expression(scope, test->next, is_tail));
  belay_position_at_end(e->builder, no);
  return arrive(e, join, expression(scope, test->next->next, is_tail));
}

static belay_value *compile_try(Scope *scope, const Node *keyword, bool is_tail) {
  Emitter *e = scope->e;
  const Node *body = keyword->next, *names = body->next;
  expect(keyword, names->first, 1, 1);
  belay_block *outer = e->handler, *handler = emit_block(e);
  Join join = new_join(e);
  e->handler = handler;
  arrive(e, join, expression(scope, body, false)); /* The frame must stay, to catch. */
  e->handler = outer;
  belay_value *thrown = emit_catch(e, handler);
  return arrive(e, join, bind(scope, names->first, &thrown, names->next, is_tail));
}

static belay_value *compile_values(Scope *scope, const Node *keyword, bool is_tail) {
  (void)is_tail;
  belay_value *parts[RESULT_COUNT];
  return emit_results(scope->e, parts, values(scope, keyword, keyword->next, parts, 0, RESULT_COUNT));
}

static belay_value *compile_effect(Scope *scope, const Node *keyword, bool is_tail) {
  (void)is_tail;
  belay_value *operand = value(scope, keyword->next);
  emit_runtime_call(scope->e, is(keyword, "throw") ? "hitch_throw" : "hitch_print", operand);
  return operand;
}

static belay_value *compile_do(Scope *scope, const Node *keyword, bool is_tail) {
  return sequence(scope, keyword->next, is_tail);
}

static belay_value *truth(Emitter *e, belay_value *condition) {
  return belay_build_select(e->builder, condition, emit_integer(e, 1), emit_integer(e, 0));
}

static belay_value *compile_operator(Scope *scope, const Node *keyword, bool is_tail) {
  (void)is_tail;
  Emitter *e = scope->e;
  belay_builder *b = e->builder;
  belay_value *operands[2];
  values(scope, keyword, keyword->next, operands, 2, 2);
  if (is(keyword, "=")) return truth(e, belay_build_icmp(b, BELAY_EQ, operands[0], operands[1]));
  belay_value *x = emit_checked_number(e, operands[0]), *y = emit_checked_number(e, operands[1]),
              *one = emit_word(e, 1);
  switch (keyword->word[0]) {
  case '<': return truth(e, belay_build_icmp(b, BELAY_SLT, x, y));
  case '+': return emit_from_bits(e, belay_build_add(b, x, y));
  case '-': return emit_from_bits(e, belay_build_sub(b, x, y));
  case '*': return emit_from_bits(e, belay_build_mul(b, x, belay_build_ashr(b, y, one)));
  default: /* The quotient and the remainder. */
    emit_check(e, belay_build_icmp(b, BELAY_NE, y, emit_word(e, 0)), "hitch_division_by_zero");
    operands[0] = emit_from_bits(e, belay_build_shl(b, belay_build_sdiv(b, x, y), one));
    operands[1] = emit_from_bits(e, belay_build_srem(b, x, y));
    return emit_results(e, operands, 2);
  }
}

static const struct {
  const char *keyword;
  int least, most;
  belay_value *(*compile)(Scope *scope, const Node *keyword, bool is_tail);
} forms[] = {
    {"fn", 2, INT32_MAX, compile_fn}, {"let", 3, INT32_MAX, compile_let}, {"try", 3, INT32_MAX, compile_try},
    {"do", 1, INT32_MAX, compile_do}, {"if", 3, 3, compile_if},           {"values", 0, RESULT_COUNT, compile_values},
    {"throw", 1, 1, compile_effect},  {"print", 1, 1, compile_effect},    {"=", 2, 2, compile_operator},
    {"<", 2, 2, compile_operator},    {"+", 2, 2, compile_operator},      {"-", 2, 2, compile_operator},
    {"*", 2, 2, compile_operator},    {"/", 2, 2, compile_operator},
};

/* Records */

static belay_value *record_shape(Emitter *e, int index, bool is_new) {
  char symbol[32];
  snprintf(symbol, sizeof symbol, "hitch_record_%d", index);
  if (!is_new) return emit_external(e, symbol, e->shape, 0);
  const Node *name = records[index];
  return emit_shape(e, symbol, name_of(name), expect(name, name->next, 0, MOST_OPERANDS), NOT_CALLABLE, NULL);
}

/* Compiles `(point x y)`, `(point? p)` or `(point.x p)`. NULL if `head` is none of the record's names. */
static belay_value *record_operation(Scope *scope, const Node *head, int record) {
  Emitter *e = scope->e;
  const Node *name = records[record];
  if (strncmp(head->word, name->word, strlen(name->word)) != 0) return NULL;
  const char *suffix = head->word + strlen(name->word);
  int index = 0;
  const Node *field = name->next;
  for (; field && !(*suffix == '.' && is(field, suffix + 1)); field = field->next) index++;
  if (*suffix && !field && strcmp(suffix, "?") != 0) return NULL;

  belay_value *shape = record_shape(e, record, false), *operands[MOST_OPERANDS];
  if (!*suffix) return emit_new_object(e, shape, operands, values(scope, head, head->next, operands, index, index));
  values(scope, head, head->next, operands, 1, 1);
  belay_value *matches = belay_build_icmp(e->builder, BELAY_EQ, emit_shape_of(e, operands[0]), shape);
  if (!field) return truth(e, matches);
  emit_check(e, matches, "hitch_wrong_record");
  return emit_field(e, operands[0], index);
}

static belay_value *expression(Scope *scope, const Node *node, bool is_tail) {
  if (*node->word) {
    char *end;
    intptr_t integer = strtol(node->word, &end, 10);
    return *end ? variable(scope, node) : emit_integer(scope->e, integer);
  }
  const Node *head = node->first;
  for (size_t i = 0; i < sizeof forms / sizeof forms[0]; i++) {
    if (!is(head, forms[i].keyword)) continue;
    expect(head, head->next, forms[i].least, forms[i].most);
    return forms[i].compile(scope, head, is_tail);
  }
  for (int record = record_count; head && !is_local(scope, head->word) && record--;) {
    belay_value *result = record_operation(scope, head, record);
    if (result) return result;
  }
  belay_value *operands[MOST_OPERANDS];
  return emit_apply(scope->e, operands, values(scope, node, head, operands, 1, MOST_OPERANDS), is_tail);
}

/* The top level */

/* The name in `(define name ...)` or `(define (name ...) ...)`. */
static const Node *defined_name(const Node *keyword) {
  bool is_function = keyword->next && keyword->next->first;
  expect(keyword, keyword->next, 2, is_function ? INT32_MAX : 2);
  return is_function ? keyword->next->first : keyword->next;
}

/* Definitions may be used before they appear. */
static void declare(Emitter *e, const Node *keyword) {
  if (global_count == GLOBAL_COUNT || record_count == GLOBAL_COUNT) fail(keyword, "too many definitions");
  if (is(keyword, "record")) {
    expect(keyword, keyword->next, 1, INT32_MAX);
    records[record_count] = keyword->next;
    record_shape(e, record_count, true);
    record_count++;
  } else if (find_global(name_of(defined_name(keyword))) < 0) {
    globals[global_count++] = defined_name(keyword)->word;
  }
}

static void statement(Scope *scope, const Node *form, bool echo) {
  const Node *keyword = form->first;
  if (is(keyword, "define")) {
    const Node *name = defined_name(keyword), *rest = keyword->next->next;
    belay_value *defined =
        name == keyword->next ? value(scope, rest) : closure(scope, keyword, name->word, name->next, rest);
    belay_build_store(scope->e->builder, defined, emit_global_address(scope->e, find_global(name->word)));
  } else if (!is(keyword, "record")) {
    belay_value *result = value(scope, form);
    if (echo && !is(keyword, "print")) emit_runtime_call(scope->e, "hitch_print", result);
  }
}

void compile(belay_module *module, const char *entry, const Node *program, bool echo) {
  Emitter emitter = emitter_create(module), *e = &emitter;
  for (const Node *form = program; form; form = form->next)
    if (is(form->first, "define") || is(form->first, "record")) declare(e, form->first);

  belay_type *status = belay_int_type(module, 32);
  emit_function(e, entry, belay_function_type(status, NULL, 0, false));
  belay_block *last_resort = e->handler = emit_block(e);
  Scope scope = {.e = e};
  for (const Node *form = program; form; form = form->next) statement(&scope, form, echo);
  belay_build_ret(e->builder, belay_const_int(status, 0));

  e->handler = NULL;
  emit_runtime_call(e, "hitch_report", emit_catch(e, last_resort));
  belay_build_ret(e->builder, belay_const_int(status, 1));
}
