/* Attributes. LLVM's index for a place is one less than the graph's, so that of the function wraps round. */
#include "graph/attribute.h"
#include "llvm/core/core.h"

API unsigned LLVMGetLastEnumAttributeKind(void) { return LAST_ATTRIBUTE_KIND + 1; }

API unsigned LLVMGetEnumAttributeKindForName(const char *name, size_t length) {
  unsigned kind = graph_attribute_kind(graph_attribute_named((String){name, length}));
  return kind <= LAST_ATTRIBUTE_KIND ? kind : 0;
}

/* For kind 0, which the name of an attribute that LLVM 22 no longer has is given, there is none, and none is added. */
API Value *LLVMCreateEnumAttribute(Graph *graph, unsigned kind, uint64_t number) {
  return kind - 1 < LAST_ATTRIBUTE_KIND ? graph_attribute(graph, graph_attribute_of_kind(kind), number) : NULL;
}

API Value *LLVMCreateTypeAttribute(Graph *graph, unsigned kind, Type *type) {
  return type && kind - 1 < LAST_ATTRIBUTE_KIND ? graph_type_attribute(graph_attribute_of_kind(kind), type)
                                                : LLVMCreateEnumAttribute(graph, kind, 0);
}

API Value *LLVMCreateConstantRangeAttribute(Graph *graph, unsigned kind, unsigned bits, const uint64_t *lower,
                                            const uint64_t *upper) {
  Type *type = graph_integer_type(graph, bits);
  size_t count = (bits + 63) / 64;
  Buffer bounds = {.arena = &graph->arena};
  buffer_put_string(&bounds, graph_bytes(graph_number(type, lower, count, 0)));
  buffer_put_string(&bounds, graph_bytes(graph_number(type, upper, count, 0)));
  return kind - 1 < LAST_ATTRIBUTE_KIND
             ? graph_range_attribute(graph, graph_attribute_of_kind(kind), bits, (const uint64_t *)bounds.bytes, 2)
             : NULL;
}

API Value *LLVMCreateStringAttribute(Graph *graph, const char *key, unsigned key_length, const char *text,
                                     unsigned length) {
  return graph_string_attribute(graph, (String){key, key_length}, (String){text, length});
}

API unsigned LLVMGetEnumAttributeKind(Value *attribute) { return attribute ? attribute->op : 0; }
API uint64_t LLVMGetEnumAttributeValue(Value *attribute) {
  return attribute && attribute->op ? graph_attribute_value(attribute).number : 0;
}
API Type *LLVMGetTypeAttributeValue(Value *attribute) { return attribute->inner; }
API const char *LLVMGetStringAttributeKind(Value *attribute, unsigned *length) {
  return GIVE_TEXT(graph_bytes(graph_operand(attribute, 0)), length);
}
API const char *LLVMGetStringAttributeValue(Value *attribute, unsigned *length) {
  return GIVE_TEXT(graph_bytes(graph_operand(attribute, 1)), length);
}
API Bool LLVMIsEnumAttribute(Value *attribute) {
  return attribute && !attribute->inner && attribute->size == sizeof(uint64_t);
}
API Bool LLVMIsStringAttribute(Value *attribute) { return attribute && !attribute->op; }
API Bool LLVMIsTypeAttribute(Value *attribute) { return attribute && attribute->inner; }

static unsigned list(const Value *owner, unsigned index, Value **attributes) {
  const Value *set = graph_attributes_at(owner, index + 1);
  for (uint32_t i = 0; set && attributes && i < set->operand_count; i++) attributes[i] = graph_operand(set, i);
  return set ? set->operand_count : 0;
}

/* Functions and calls have the same operations under other names. */
#define OPERATIONS(Prefix, Suffix, Count, List)                                                                        \
  API void LLVMAdd##Prefix##Attribute##Suffix(Value *owner, unsigned index, Value *attribute) {                        \
    graph_add_attribute(owner, index + 1, attribute);                                                                  \
  }                                                                                                                    \
  API unsigned LLVMGet##Count(Value *owner, unsigned index) { return list(owner, index, NULL); }                       \
  API void LLVMGet##List(Value *owner, unsigned index, Value **attributes) { list(owner, index, attributes); }         \
  API Value *LLVMGet##Prefix##EnumAttribute##Suffix(Value *owner, unsigned index, unsigned kind) {                     \
    return kind ? graph_find_attribute(graph_attributes_at(owner, index + 1), kind, STRING("")) : NULL;                \
  }                                                                                                                    \
  API Value *LLVMGet##Prefix##StringAttribute##Suffix(Value *owner, unsigned index, const char *key,                   \
                                                      unsigned length) {                                               \
    return graph_find_attribute(graph_attributes_at(owner, index + 1), 0, (String){key, length});                      \
  }                                                                                                                    \
  API void LLVMRemove##Prefix##EnumAttribute##Suffix(Value *owner, unsigned index, unsigned kind) {                    \
    if (kind) graph_remove_attribute(owner, index + 1, kind, STRING(""));                                              \
  }                                                                                                                    \
  API void LLVMRemove##Prefix##StringAttribute##Suffix(Value *owner, unsigned index, const char *key,                  \
                                                       unsigned length) {                                              \
    graph_remove_attribute(owner, index + 1, 0, (String){key, length});                                                \
  }
OPERATIONS(, AtIndex, AttributeCountAtIndex, AttributesAtIndex)
OPERATIONS(CallSite, , CallSiteAttributeCount, CallSiteAttributes)

API void LLVMAddTargetDependentFunctionAttr(Value *function, const char *key, const char *text) {
  graph_add_attribute(function, PLACE_FUNCTION,
                      graph_string_attribute(graph_of(function), text_of(key), text_of(text)));
}

API void LLVMSetInstrParamAlignment(Value *call, unsigned index, unsigned bytes) {
  graph_add_attribute(call, index + 1, graph_attribute(graph_of(call), IR_ALIGN, bytes));
}
