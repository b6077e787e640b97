/* The sizes of the graph's types, by any data layout, even one that no target of belay's could have. */
#ifndef BELAY_GRAPH_LAYOUT_H
#define BELAY_GRAPH_LAYOUT_H

#include "graph/type.h"

typedef struct DataLayout {
  String text;
  uint64_t key; /* A hash of the rules; never 0. */
  IrLayoutRules rules;
} DataLayout;

/* Returns false if the text, which the layout keeps, is malformed. */
bool layout_parse(DataLayout *layout, String text);
void layout_adopt_rules(DataLayout *layout, const IrLayoutRules *rules);

static inline uint32_t layout_pointer_bits(const DataLayout *layout, uint32_t address_space) {
  return ir_layout_rule(&layout->rules, IR_RULE_POINTER, address_space).bits;
}

/* A type with no size has size 0. The result holds until the type is measured by another layout. */
const TypeLayout *layout_measure_anew(const DataLayout *layout, Type *type);
static inline const TypeLayout *layout_measure(const DataLayout *layout, Type *type) {
  return LIKELY(type->layout_key == layout->key) ? &type->layout : layout_measure_anew(layout, type);
}

#endif
