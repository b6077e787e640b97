// Map, filter and fold over short arrays, with iterator objects, closures and boxed integers.
// sizes: stress=2 bench=21000
#include "managed.h"

enum { CUSTOMERS = 50 };
typedef GC struct {
  Header header;
  int64_t price, quantity, day;
} * Order;
typedef GC struct {
  Header header;
  Order order;
  int64_t amount;
} * Line;
typedef struct List GC *List;
struct List {
  Header header;
  Ref head;
  List tail;
};
typedef struct Closure GC *Closure;
typedef GC struct {
  Header header;
  RefArray orders;
  List invoice;
  Closure reminder;
  int64_t discount, limit;
} * Customer;

// A closure takes two arguments, and ignores the second unless it is folding.
typedef Ref (*Code)(Closure, Ref, Ref);
struct Closure {
  Header header;
  Ref captured;
  Code code;
  int64_t number;
};

// `next` returns null at the end.
typedef struct Iterator GC *Iterator;
struct Iterator {
  Header header;
  Ref source;
  Closure function;
  Ref (*next)(Iterator);
  int64_t index;
};

static Closure closure(Code code, Ref captured, int64_t number) {
  Closure result = NEW(Closure, 1);
  result->code = code, result->captured = captured, result->number = number;
  return result;
}

static Iterator iterator(Ref (*next)(Iterator), Ref source, Closure function) {
  Iterator result = NEW(Iterator, 2);
  result->next = next, result->source = source, result->function = function;
  return result;
}

static Ref call(Closure function, Ref a, Ref b) { return NONNULL(function)->code(function, a, b); }
static Ref next(Iterator items) { return NONNULL(items)->next(items); }

static Ref array_next(Iterator self) {
  RefArray array = self->source;
  return self->index < length(NONNULL(array)) ? ELEMENT(array, self->index++) : 0;
}

static Ref map_next(Iterator self) {
  Ref item = next(self->source);
  return item ? call(self->function, item, 0) : 0;
}

static Ref filter_next(Iterator self) {
  for (Ref item; (item = next(self->source));)
    if (unbox(NONNULL(call(self->function, item, 0)))) return item;
  return 0;
}

static Iterator each(RefArray array) { return iterator(array_next, array, 0); }
static Iterator map(Iterator items, Closure function) { return iterator(map_next, items, function); }
static Iterator filter(Iterator items, Closure test) { return iterator(filter_next, items, test); }

static Ref fold(Iterator items, Ref sum, Closure combine) {
  for (Ref item; (item = next(items)); gc_poll()) sum = call(combine, item, sum);
  return sum;
}

static Ref is_since(Closure self, Ref order, Ref unused) { return box(NONNULL((Order)order)->day >= self->number); }
static Ref is_large(Closure self, Ref line, Ref unused) { return box(NONNULL((Line)line)->amount > self->number); }
static Ref add_amount(Closure self, Ref line, Ref sum) {
  return box(unbox(NONNULL(sum)) + NONNULL((Line)line)->amount);
}

static Ref to_line(Closure self, Ref item, Ref unused) {
  Order order = item;
  int64_t amount = NONNULL(order)->price * NONNULL(order)->quantity;
  int64_t discount = NONNULL((Customer)self->captured)->discount;
  Line line = NEW(Line, 1);
  line->order = order, line->amount = amount - (amount * discount >> 7);
  return line;
}

static Ref prepend(Closure self, Ref item, Ref rest) {
  List list = NEW(List, 2);
  list->head = item, list->tail = rest;
  return list;
}

static NOINLINE Order new_order(int64_t random, int64_t day) {
  Order order = NEW(Order, 0);
  order->price = 1 + random % 500, order->quantity = 1 + random / 500 % 4, order->day = day;
  return order;
}

static int64_t bill(Customer customer, int64_t day) {
  Closure pricing = closure(to_line, customer, 0);
  Iterator recent = filter(each(NONNULL(customer)->orders), closure(is_since, 0, day - 20));
  int64_t owed = unbox(NONNULL(fold(map(recent, pricing), box(0), closure(add_amount, 0, 0))));
  if (owed > NONNULL(customer)->limit) NONNULL(customer)->reminder = pricing;
  Iterator large = filter(map(each(NONNULL(customer)->orders), pricing), closure(is_large, 0, 250));
  NONNULL(customer)->invoice = fold(large, 0, closure(prepend, 0, 0));
  return owed;
}

static NOINLINE uint64_t post(Customer customer, uint64_t digest) {
  for (List list = NONNULL(customer)->invoice; list; list = list->tail) {
    Line line = list->head;
    digest = mix(digest, NONNULL(line)->amount + NONNULL(NONNULL(line)->order)->day);
  }
  Closure reminder = NONNULL(customer)->reminder;
  if (reminder) digest = mix(digest, NONNULL((Line)call(reminder, ELEMENT(customer->orders, 0), 0))->amount);
  NONNULL(customer)->reminder = 0;
  return digest;
}

void managed_main(int64_t days) {
  uint64_t seed = 1, digest = 0;
  RefArray customers = new_refs(CUSTOMERS);
  for (int64_t i = 0; i < CUSTOMERS; i++) {
    Customer customer = NEW(Customer, 3);
    customer->orders = new_refs(4 + i % 13), customer->discount = i % 30, customer->limit = 8000;
    for (int64_t j = 0; j < length(customer->orders); j++)
      ELEMENT(customer->orders, j) = new_order(next_random(&seed), 0);
    ELEMENT(customers, i) = customer;
  }
  int64_t owed = 0;
  for (int64_t day = 0; day < days; day++)
    for (int64_t i = 0; i < length(customers); i++) {
      Customer customer = ELEMENT(customers, i);
      RefArray orders = NONNULL(customer)->orders;
      ELEMENT(orders, day % length(NONNULL(orders))) = new_order(next_random(&seed), day - day % 3 * 9);
      owed += bill(customer, day);
      digest = post(customer, digest);
    }
  report("owed", owed);
  report("digest", digest);
}
