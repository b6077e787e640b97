/* Prints attributes and calling conventions. */
#include "ir/print/printer.h"

#include <inttypes.h>

void print_convention(Buffer *out, uint32_t convention) {
  if (convention == IR_CC_C) return;
  if (ir_convention_name(convention))
    buffer_printf(out, " %s", ir_convention_name(convention));
  else
    buffer_printf(out, " cc %u", convention);
}

static void print_words(Buffer *out, IrAttribute attribute, uint64_t bits, const char *separator) {
  const char *before = "";
  for (const IrAttributeWord *word = ir_attribute_words(attribute); word->spelling; word++) {
    if (word->bits ? (bits & word->bits) != word->bits : *before) continue;
    buffer_printf(out, "%s%s", before, word->spelling);
    bits &= ~(uint64_t)word->bits;
    before = separator;
  }
}

static void print_memory(Buffer *out, uint64_t number) {
  uint64_t usual = number >> 2 * IR_OTHER_MEMORY & 3;
  bool has_started = usual || !number;
  if (has_started) print_words(out, IR_MEMORY, usual, " ");
  for (unsigned kind = 0; kind < IR_MEMORY_KIND_COUNT; kind++, number >>= 2) {
    if ((number & 3) == usual) continue;
    buffer_printf(out, "%s%s: ", has_started ? ", " : "", ir_memory_kinds[kind]);
    print_words(out, IR_MEMORY, number & 3, " ");
    has_started = true;
  }
}

static void print_captures(Buffer *out, uint64_t number) {
  uint64_t others = number >> IR_CAPTURE_BITS, result = number & low_bits(IR_CAPTURE_BITS);
  if (others || !result) print_words(out, IR_CAPTURES, others, ", ");
  if (others == result) return;
  buffer_print(out, others ? ", ret: " : "ret: ");
  print_words(out, IR_CAPTURES, result, ", ");
}

static void print_ranges(Buffer *out, const IrAttributeValue *value, bool is_list) {
  uint32_t bits = (uint32_t)value->number;
  if (!is_list) buffer_printf(out, "i%u ", bits);
  for (uint32_t i = 0; i < value->bound_count; i++) {
    buffer_printf(out, "%s%s", i ? ", " : "", is_list && i % 2 == 0 ? "(" : "");
    ir_print_integer(out, value->bounds + (size_t)i * ((bits + 63) / 64), bits, true);
    if (is_list && i % 2) buffer_put8(out, ')');
  }
}

static void print_argument(Buffer *out, const IrAttributeValue *value) {
  uint64_t number = value->number;
  switch (value->attribute) {
  case IR_MEMORY: print_memory(out, number); break;
  case IR_CAPTURES: print_captures(out, number); break;
  case IR_UWTABLE:
  case IR_NOFPCLASS: print_words(out, value->attribute, number, " "); break;
  case IR_ALLOCKIND:
    buffer_put8(out, '"');
    print_words(out, IR_ALLOCKIND, number, ",");
    buffer_put8(out, '"');
    break;
  case IR_RANGE:
  case IR_INITIALIZES: print_ranges(out, value, value->attribute == IR_INITIALIZES); break;
  case IR_ALLOCSIZE:
  case IR_VSCALE_RANGE:
    buffer_printf(out, "%u", (uint32_t)(number >> 32));
    if (value->attribute != IR_ALLOCSIZE || (uint32_t)number != IR_NO_COUNT_ARGUMENT)
      buffer_printf(out, ",%u", (uint32_t)number);
    break;
  default: buffer_printf(out, "%" PRIu64, number);
  }
}

static void print_attribute(Buffer *out, const IrAttributes *set, IrAttribute attribute) {
  IrArgumentForm form = ir_attribute_form(attribute);
  const IrAttributeValue *value = ir_attribute_value(set, attribute);
  if (attribute == IR_GC_LEAF && ir_string_attribute(set, "gc-leaf-function")) return;
  bool is_usual_table = attribute == IR_UWTABLE && (!value || value->number == ir_attribute_words(attribute)->bits);
  bool is_bare = form == IR_TAKES_NOTHING || is_usual_table;
  if (!is_bare && form != IR_TAKES_TYPE && !value) return;
  buffer_printf(out, " %s", ir_attribute_name(attribute));
  if (is_bare) return;
  buffer_put8(out, '(');
  if (value)
    print_argument(out, value);
  else if (set->type)
    ir_print_type(out, set->type);
  else
    buffer_print(out, "i8");
  buffer_put8(out, ')');
}

void ir_print_attribute(Buffer *out, IrAttributeValue value) {
  bool has_value = ir_attribute_form(value.attribute) != IR_TAKES_NOTHING;
  print_attribute(out, &(IrAttributes){.values = &value, .value_count = has_value}, value.attribute);
}

void print_attributes(Buffer *out, const IrAttributes *attributes, uint64_t omitted) {
  if (!attributes) return;
  FOR_EACH_BIT (attribute, attributes->flags & ~omitted) print_attribute(out, attributes, (IrAttribute)attribute);
  FOR_EACH_BIT (attribute, attributes->rare_flags) print_attribute(out, attributes, (IrAttribute)(64 + attribute));
  if (attributes->alignment)
    buffer_printf(out, " align %" PRIu64, MAX(attributes->alignment, ir_attribute_number(attributes, IR_ALIGN)));
  if (attributes->stack_alignment) buffer_printf(out, " alignstack(%u)", attributes->stack_alignment);
  for (uint32_t i = 0; i < attributes->string_count; i++) {
    buffer_put8(out, ' ');
    ir_print_quoted(out, attributes->strings[i].key);
    if (!attributes->strings[i].value.length) continue;
    buffer_put8(out, '=');
    ir_print_quoted(out, attributes->strings[i].value);
  }
}

/* Text may give a function's alignment among its attributes, but it is printed with its placement. */
void print_function_attributes(Buffer *out, const IrAttributes *attributes, uint64_t omitted) {
  if (!attributes) return;
  IrAttributes unaligned = *attributes;
  unaligned.alignment = 0;
  print_attributes(out, &unaligned, omitted);
}

/* To LLVM, a statepoint may free any object and write to all memory. */
uint64_t print_outdated_attributes(const Printer *printer, const IrType *type) {
  if (!printer || !printer->has_statepoints) return 0;
  if (!type) return BIT(IR_MEMORY) | BIT(IR_NOSYNC) | BIT(IR_NOFREE) | BIT(IR_SPECULATABLE);
  if (!type->has_references) return 0;
  return BIT(IR_DEREFERENCEABLE) | BIT(IR_DEREFERENCEABLE_OR_NULL) | BIT(IR_NOALIAS) | BIT(IR_NOFREE) |
         BIT(IR_READNONE) | BIT(IR_READONLY) | BIT(IR_WRITEONLY) | BIT(IR_WRITABLE);
}
