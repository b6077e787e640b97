// An AST interpreter with closures and boxed integers; every node is run by an indirect call.
// sizes: stress=9 bench=33
#include "managed.h"

typedef struct Node GC *Node;
typedef struct Scope GC *Scope;
typedef Ref (*Evaluator)(Node, Scope);
struct Node {
  Header header;
  Node a, b, c;
  Evaluator evaluate;
  int64_t number;
};
struct Scope {
  Header header;
  Ref value;
  Scope outer;
};
typedef GC struct {
  Header header;
  Node body;
  Scope scope;
} * Closure;

INLINE Ref eval(Node node, Scope scope) { return node->evaluate(node, scope); }

INLINE Scope bind(Ref value, Scope outer) {
  Scope scope = NEW(Scope, 2);
  scope->value = value;
  scope->outer = outer;
  return scope;
}

static Ref eval_number(Node node, Scope scope) {
  (void)scope;
  return box(node->number);
}

static Ref eval_variable(Node node, Scope scope) {
  for (int64_t i = node->number; i; i--) scope = scope->outer;
  return scope->value;
}

static Ref eval_add(Node node, Scope scope) {
  Ref left = eval(node->a, scope), right = eval(node->b, scope);
  return box(unbox(left) + unbox(right));
}

static Ref eval_if_below(Node node, Scope scope) {
  return eval(unbox(eval(node->a, scope)) < node->number ? node->b : node->c, scope);
}

static Ref eval_lambda(Node node, Scope scope) {
  Closure closure = NEW(Closure, 2);
  closure->body = node->a;
  closure->scope = scope;
  return closure;
}

static Ref eval_apply(Node node, Scope scope) {
  Closure closure = eval(node->a, scope);
  Ref argument = eval(node->b, scope);
  return eval(closure->body, bind(argument, closure->scope));
}

static Ref eval_letrec(Node node, Scope scope) {
  Scope inner = bind(0, scope);
  inner->value = eval(node->a, inner);
  return eval(node->b, inner);
}

static NOINLINE Node make(Evaluator evaluate, int64_t number, Node a, Node b, Node c) {
  Node node = NEW(Node, 3);
  node->a = a;
  node->b = b;
  node->c = c;
  node->evaluate = evaluate;
  node->number = number;
  return node;
}

static Node number(int64_t value) { return make(eval_number, value, 0, 0, 0); }
static Node variable(int64_t depth) { return make(eval_variable, depth, 0, 0, 0); }
static Node add(Node a, Node b) { return make(eval_add, 0, a, b, 0); }
static Node lambda(Node body) { return make(eval_lambda, 0, body, 0, 0); }
static Node apply(Node function, Node argument) { return make(eval_apply, 0, function, argument, 0); }

void managed_main(int64_t n) {
  Node fib = lambda(
      make(eval_if_below, 2, variable(0), variable(0),
           add(apply(variable(1), add(variable(0), number(-1))), apply(variable(1), add(variable(0), number(-2))))));
  report("fib", unbox(eval(make(eval_letrec, 0, fib, apply(variable(0), number(n)), 0), 0)));

  // Church numerals: applying `twice` to a function k times composes it 2^k times.
  Node twice = lambda(lambda(apply(variable(1), apply(variable(1), variable(0)))));
  Node step = lambda(add(variable(0), number(3)));
  for (int64_t i = 0; i < n * 2 / 3; i++) step = apply(twice, step);
  int64_t total = unbox(eval(apply(step, number(0)), 0));
  CHECK(total == (int64_t)3 << n * 2 / 3);
  report("church", total);
}
