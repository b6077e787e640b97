/* What hitch's compiler and its runtime agree on. */
#ifndef HITCH_RUNTIME_H
#define HITCH_RUNTIME_H

#include <stdint.h>

/* An even value is twice an integer; an odd one is the address of an object, plus one. So zero is a valid value. */
typedef uintptr_t Value;

/* What the objects of one record type, or the closures of one function, have in common. */
typedef struct Shape {
  intptr_t field_count; /* A record's fields, or the variables that a closure captured. */
  intptr_t arity;       /* NOT_CALLABLE for a record. */
  void (*code)(void);
  const char *name;
} Shape;

enum { NOT_CALLABLE = -1 };

typedef struct Object {
  const Shape *shape; /* During a collection, the value of its copy once it has one. */
  Value fields[];
} Object;

/* The roots that are on no stack. The first is the exception in flight; the rest are a program's definitions. */
enum { THROWN = 0, GLOBAL_COUNT = 1024 };
extern Value hitch_globals[GLOBAL_COUNT];

/* Compiled code takes room from `hitch_next` up to `hitch_limit`, and calls hitch_collect when there is too little. */
extern Value hitch_next, hitch_limit;
void hitch_collect(uintptr_t bytes);

_Noreturn void hitch_throw(Value value);
void hitch_print(Value value);
void hitch_report(Value uncaught);

/* What failed checks throw. */
extern const Object hitch_not_a_number, hitch_wrong_record, hitch_bad_call, hitch_division_by_zero;

#endif
