/* The graph's attributes. A function or a call has a list of sets, by place; a set is a list of attributes in LLVM's
 * order. An empty list is NULL.
 *
 * An attribute's `op` is LLVM's number for its kind, or 0 for a string. Its bytes are its number and then any bounds,
 * its `inner` is its type, and a string's operands are its key and its value. */
#ifndef BELAY_GRAPH_ATTRIBUTE_H
#define BELAY_GRAPH_ATTRIBUTE_H

#include "graph/value.h"

enum { PLACE_FUNCTION, PLACE_RESULT, PLACE_FIRST_PARAMETER };
enum { LAST_ATTRIBUTE_KIND = 101 }; /* The kinds after it are the old spellings that only belay's builder has. */

unsigned graph_attribute_kind(IrAttribute attribute);
IrAttribute graph_attribute_of_kind(unsigned kind);
IrAttribute graph_attribute_named(String name); /* IR_GC_LEAF, which has no kind, if there is none such. */

Value *graph_attribute(Graph *graph, IrAttribute attribute, uint64_t number);
Value *graph_type_attribute(IrAttribute attribute, Type *type);
Value *graph_range_attribute(Graph *graph, IrAttribute attribute, uint32_t bits, const uint64_t *bounds,
                             uint32_t count);
Value *graph_string_attribute(Graph *graph, String key, String value);

/* As the IR has it, but for a type. Not for a string. */
IrAttributeValue graph_attribute_value(const Value *attribute);

/* A set of attributes in any order, which it sorts. Of two of a kind or a key, the later counts. */
Value *graph_attribute_set(Graph *graph, Value **attributes, uint32_t count);

static inline Value *graph_attributes_at(const Value *owner, uint32_t place) {
  return owner->attributes && place < owner->attributes->operand_count ? graph_operand(owner->attributes, place) : NULL;
}
void graph_set_attributes_at(Value *owner, uint32_t place, Value *set);
Value *graph_attribute_list(Graph *graph, Value *const *sets, uint32_t count);

/* A kind of 0 asks for the string with that key. */
Value *graph_find_attribute(const Value *set, unsigned kind, String key);
void graph_add_attribute(Value *owner, uint32_t place, Value *attribute);
void graph_remove_attribute(Value *owner, uint32_t place, unsigned kind, String key);

#endif
