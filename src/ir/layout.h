/* Data layouts: the sizes and alignments that a module was written for. An optimizer has already turned members into
 * offsets by them, so the module's own counts, and the target's only where it states none. */
#ifndef BELAY_IR_LAYOUT_H
#define BELAY_IR_LAYOUT_H

#include "support/base.h"

/* A target's. */
typedef struct IrLayout {
  uint8_t pointer_size;
  const char *text; /* As `target datalayout` has it. */
} IrLayout;

/* By the letters that start them. */
typedef enum IrRuleKind {
  IR_RULE_INTEGER = 'i',
  IR_RULE_FLOAT = 'f',
  IR_RULE_VECTOR = 'v',
  IR_RULE_POINTER = 'p',
  IR_RULE_AGGREGATE = 'a',
} IrRuleKind;

typedef struct IrLayoutRule {
  uint32_t key;  /* The width; of a pointer, the address space; of aggregates, 0. */
  uint32_t bits; /* Of a pointer, */
  uint32_t index_bits;
  uint32_t alignment, preferred; /* In bytes. */
  uint8_t kind;                  /* IrRuleKind */
} IrLayoutRule;

enum { IR_MAX_LAYOUT_RULES = 48 };

/* What a layout's text says, and LLVM's defaults for the rest. */
typedef struct IrLayoutRules {
  bool is_big_endian;
  uint32_t alloca_space, global_space, program_space;
  uint32_t function_alignment; /* What any function's address may be assumed to have. */
  uint32_t count;
  IrLayoutRule items[IR_MAX_LAYOUT_RULES];
} IrLayoutRules;

/* Returns the first part of the text that makes no sense, or one with no bytes if all does. */
String ir_parse_layout(String text, IrLayoutRules *rules);

/* The rule for a type, whether or not the layout has one for just that width or address space. */
IrLayoutRule ir_layout_rule(const IrLayoutRules *rules, IrRuleKind kind, uint32_t key);

static inline uint32_t ir_natural_alignment(uint32_t bits) {
  return bits <= 8 ? 1 : (uint32_t)BIT(highest_bit(bits - 1) - 2);
}

#endif
