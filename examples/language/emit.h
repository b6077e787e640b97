/* How hitch's values, objects, calls and exceptions look in belay's IR. */
#ifndef HITCH_EMIT_H
#define HITCH_EMIT_H

#include "runtime.h"

#include <belay/builder.h>

/* Every function returns this many values. Those that it does not give are zero. */
enum { RESULT_COUNT = 3, MOST_OPERANDS = 32 };

typedef struct Emitter {
  belay_module *module;
  belay_builder *builder;
  belay_type *word, *pointer, *value, *results, *shape;
  belay_value *allocator;
  belay_block *handler; /* Of the innermost `try` in the function at hand, or NULL. */
} Emitter;

Emitter emitter_create(belay_module *module);

/* Starts a function, and positions the builder in it. */
belay_value *emit_function(Emitter *e, const char *name, belay_type *type);
belay_type *emit_code_type(Emitter *e, int arity);
belay_block *emit_block(Emitter *e);

belay_value *emit_word(Emitter *e, intptr_t word);
belay_value *emit_bits(Emitter *e, belay_value *value);
belay_value *emit_from_bits(Emitter *e, belay_value *bits);
belay_value *emit_integer(Emitter *e, intptr_t integer);
belay_value *emit_checked_number(Emitter *e, belay_value *value); /* Its bits, which are twice the number. */

/* An expression gives either one value or all RESULT_COUNT. These convert. */
belay_value *emit_result(Emitter *e, belay_value *given, int index);
belay_value *emit_results(Emitter *e, belay_value *const *values, int count);

belay_value *emit_shape(Emitter *e, const char *symbol, const char *name, int field_count, int arity,
                        belay_value *code);
belay_value *emit_new_object(Emitter *e, belay_value *shape, belay_value *const *fields, int count);
belay_value *emit_shape_of(Emitter *e, belay_value *value);
belay_value *emit_field(Emitter *e, belay_value *object, int index);
belay_value *emit_global_address(Emitter *e, int index);

/* `operands` are the closure and then its arguments. */
belay_value *emit_apply(Emitter *e, belay_value *const *operands, int count, bool is_tail);
void emit_runtime_call(Emitter *e, const char *name, belay_value *argument);

/* Throws the runtime's object named `failure` unless the condition holds. */
void emit_check(Emitter *e, belay_value *condition, const char *failure);

/* Positions the builder in a handler, and gives the value that was thrown. */
belay_value *emit_catch(Emitter *e, belay_block *handler);

/* Something that the runtime or an earlier module defines. */
belay_value *emit_external(Emitter *e, const char *name, belay_type *type, unsigned address_space);

#endif
