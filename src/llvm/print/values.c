/* Prints operands: names, constants, metadata and attributes. */
#include "graph/attribute.h"
#include "graph/number.h"
#include "ir/print/print.h"
#include "llvm/print/writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_plain(char c) {
  return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '-' || c == '.' || c == '_';
}

void show_name(Writer *writer, const char *sigil, String name) {
  size_t plain = 0;
  while (plain < name.length && is_plain(name.bytes[plain])) plain++;
  show_format(writer, plain == name.length && !is_digit(*name.bytes) ? "$s$S" : "$s$q", sigil, name);
}

void show_metadata_name(Writer *writer, String name) {
  buffer_put8(writer->out, '!');
  for (size_t i = 0; i < name.length; i++) {
    char c = name.bytes[i];
    buffer_printf(writer->out, (is_plain(c) || c == '$') && (i || !is_digit(c)) ? "%c" : "\\%02X", (uint8_t)c);
  }
}

/* Constants */

/* LLVM drops the digits of a number that seem to be beyond 20 bits before it rounds, so it may keep none to round by.
 */
static bool is_cut_short(double number) {
  char text[48];
  snprintf(text, sizeof text, "%.30e", fabs(number));
  const char *end = strchr(text, 'e');
  if (end[-25] != '9') return false;
  int twos;
  uint64_t significand = (uint64_t)ldexp(frexp(fabs(number), &twos), 53);
  int places = MAX(53 - twos - __builtin_ctzll(significand), 0); /* After the point, in binary and in decimal. */
  int bits = (int)floor(log2(fabs(number)) + places * log2(10)) + 1;
  return strtol(end + 1, NULL, 10) + 1 + places - (bits - 20) * 59 / 196 <= 6;
}

/* In decimal if six digits give it exactly. The point is not the locale's. */
static void show_double(Buffer *out, Value *real) {
  bool is_rounded;
  double number = number_as_double(real, &is_rounded);
  uint64_t word = *graph_words(real);
  bool is_finite = number - number == 0;
  char text[32];
  snprintf(text, sizeof text, "%.5e", number);
  if (is_finite && strtod(text, NULL) == number && !is_cut_short(number)) {
    const char *end = strchr(text, 'e');
    buffer_printf(out, "%.*s.%.5s0%s", 1 + (*text == '-'), text, end - 5, end);
    return;
  }
  if (real->type->kind == IR_TYPE_FLOAT && !is_finite)
    word = word >> 31 << 63 | (uint64_t)0x7ff << 52 | (word & low_bits(23)) << 29; /* A conversion would quiet it. */
  else
    memcpy(&word, &number, sizeof word);
  buffer_printf(out, "0x%" PRIX64, word);
}

static void show_number(Buffer *out, Value *number) {
  const uint64_t *words = graph_words(number);
  uint32_t bits = number->type->bits;
  switch (number->type->kind) {
  case IR_TYPE_HALF: buffer_printf(out, "0xH%04" PRIX64, words[0]); break;
  case IR_TYPE_BFLOAT: buffer_printf(out, "0xR%04" PRIX64, words[0]); break;
  case IR_TYPE_X86_FP80: buffer_printf(out, "0xK%04" PRIX64 "%016" PRIX64, words[1], words[0]); break;
  case IR_TYPE_FP128: buffer_printf(out, "0xL%016" PRIX64 "%016" PRIX64, words[0], words[1]); break;
  case TYPE_PPC_FP128: buffer_printf(out, "0xM%016" PRIX64 "%016" PRIX64, words[0], words[1]); break;
  case IR_TYPE_INTEGER:
    bits == 1 ? buffer_print(out, *words ? "true" : "false") : ir_print_integer(out, words, bits, true);
    break;
  default: show_double(out, number);
  }
}

static void show_members(Writer *writer, Value *constant) {
  const Type *type = constant->type;
  const Value *splat = graph_is_vector(type) ? graph_splat_element(constant) : NULL;
  if (splat && (splat->kind == KIND_NUMBER || type->kind == TYPE_SCALABLE_VECTOR)) {
    show_format(writer, "splat ($o)", splat);
  } else if (constant->kind == KIND_DATA && type->kind == IR_TYPE_ARRAY && type->element->bits == 8) {
    show_format(writer, "c$q", graph_bytes(constant));
  } else {
    bool is_array = type->kind == IR_TYPE_ARRAY, is_data = constant->kind == KIND_DATA;
    show_format(writer, is_array ? "[" : type->element ? "<" : type->is_packed ? "<{ " : "{ ");
    for (uint64_t i = 0; i < (is_data ? type->count : constant->operand_count); i++)
      show_format(writer, i ? ", $o" : "$o",
                  is_data ? graph_member(constant, i) : graph_operand(constant, (uint32_t)i));
    show_format(writer, is_array ? "]" : type->element ? ">" : type->is_packed ? " }>" : " }");
  }
}

void show_mask(Writer *writer, const Type *type, const int32_t *lanes) {
  uint32_t count = (uint32_t)type->count, zeros = 0, poisons = 0;
  for (uint32_t i = 0; i < count; i++) zeros += !lanes[i], poisons += lanes[i] < 0;
  show_format(writer, ", <$s$u x i32> $s", type->kind == IR_TYPE_VECTOR ? "" : "vscale x ", count,
              zeros == count     ? "zeroinitializer"
              : poisons == count ? "poison"
                                 : "<");
  if (zeros == count || poisons == count) return;
  for (uint32_t i = 0; i < count; i++)
    show_format(writer, lanes[i] < 0 ? "$si32 poison" : "$si32 $u", i ? ", " : "", (uint32_t)lanes[i]);
  show_format(writer, ">");
}

static void show_expression(Writer *writer, const Value *expression) {
  const int64_t *range = expression->op == IR_GEP && expression->size ? expression->bytes : NULL;
  show_format(writer, "$s", graph_op_name(expression));
  ir_print_flags(writer->out, expression->flags & graph_allowed_flags(expression));
  if (range) buffer_printf(writer->out, " inrange(%" PRId64 ", %" PRId64 ")", range[0], range[1]);
  show_format(writer, expression->inner ? " ($t, " : " (", expression->inner);
  for (uint32_t i = 0; i < expression->operand_count; i++)
    show_format(writer, i ? ", $o" : "$o", graph_operand(expression, i));
  if (expression->op == IR_SHUFFLEVECTOR) show_mask(writer, expression->type, expression->bytes);
  show_format(writer, ir_is_cast(expression->op) ? " to $t)" : ")", expression->type);
}

static void show_block_address(Writer *writer, const Value *block) {
  const Value *current = writer->function;
  bool is_foreign = !block->name && block->parent && block->parent != current;
  if (is_foreign) number_locals(writer, block->parent);
  show_format(writer, "blockaddress($v, $v)", block->parent, block);
  if (is_foreign && current) number_locals(writer, current);
}

static void show_signed_pointer(Writer *writer, const Value *constant) {
  uint32_t count = constant->operand_count;
  while (count > 2 && graph_is_zero(graph_operand(constant, count - 1))) count--;
  for (uint32_t i = 0; i < count; i++) show_format(writer, i ? ", $o" : "ptrauth ($o", graph_operand(constant, i));
  show_format(writer, ")");
}

static void show_placed(Writer *writer, const Value *value) {
  bool is_global = value->kind == KIND_GLOBAL;
  if (value->name) {
    show_name(writer, is_global ? "@" : "%", graph_name(value));
  } else if (is_global && value->global->module) {
    if (!writer->module) writer->module = value->global->module;
    number_module(writer);
    show_format(writer, "@$u", value->number);
  } else {
    bool is_numbered = value->number < writer->locals.count && writer->locals.items[value->number] == value;
    show_format(writer, is_numbered ? "%$u" : "<badref>", value->number);
  }
}

static void show_value(Writer *writer, Value *value) {
  unsigned type = value->type->kind;
  switch (value->kind) {
  case KIND_NUMBER: show_number(writer->out, value); break;
  case KIND_ZERO:
    show_format(writer, type == IR_TYPE_POINTER ? "null" : type == IR_TYPE_TOKEN ? "none" : "zeroinitializer");
    break;
  case KIND_UNDEF: show_format(writer, "undef"); break;
  case KIND_POISON: show_format(writer, "poison"); break;
  case KIND_DATA:
  case KIND_AGGREGATE: show_members(writer, value); break;
  case KIND_EXPRESSION: show_expression(writer, value); break;
  case KIND_BLOCK_ADDRESS: show_block_address(writer, graph_operand(value, 0)); break;
  case KIND_SIGNED_POINTER: show_signed_pointer(writer, value); break;
  case KIND_ASSEMBLY:
    show_format(writer, "asm $s$s$s$s$q, $q", value->flags & ASM_HAS_SIDE_EFFECTS ? "sideeffect " : "",
                value->flags & ASM_ALIGNS_STACK ? "alignstack " : "",
                value->flags & ASM_IS_INTEL ? "inteldialect " : "", value->flags & ASM_UNWINDS ? "unwind " : "",
                graph_bytes(graph_operand(value, 0)), graph_bytes(graph_operand(value, 1)));
    break;
  default: graph_is_metadata(value) ? show_format(writer, "$m", value) : show_placed(writer, value);
  }
}

/* Metadata. A node that no module numbers goes by its address. */

static void show_reference(void *user, Buffer *out, const Value *metadata) {
  Writer *writer = user;
  if (!metadata)
    buffer_print(out, "null");
  else if (metadata->kind == KIND_STRING)
    show_format(writer, "!$q", graph_bytes(metadata));
  else if (metadata->kind != KIND_NODE)
    show_format(writer, "$o", graph_unwrap((Value *)metadata));
  else if (metadata->stamp == writer->stamp)
    show_format(writer, "!$u", metadata->number);
  else if (is_written_in_place(metadata) || metadata->op == METADATA_LOCATION)
    show_node(writer, metadata);
  else
    buffer_printf(out, "<0x%" PRIxPTR ">", (uintptr_t)metadata);
}

void show_node(Writer *writer, const Value *node) { graph_print_node(writer->out, node, show_reference, writer); }

void show_attachments(Writer *writer, const Value *owner, const char *separator) {
  if (owner->kind == KIND_INSTRUCTION && owner->location) show_format(writer, ", !dbg $m", owner->location);
  for (uint32_t i = 0; i < graph_attachment_count(owner); i++) {
    show_format(writer, separator);
    show_metadata_name(writer, graph_attachment_name(graph_of(owner), graph_attachment_kind_at(owner->attachments, i)));
    show_format(writer, " $m", graph_operand(owner->attachments, i));
  }
}

/* Attributes */

void show_attribute(Writer *writer, const Value *attribute, bool is_in_group) {
  if (!attribute->op) {
    String text = graph_bytes(graph_operand(attribute, 1));
    show_format(writer, text.length ? " $q=$q" : " $q", graph_bytes(graph_operand(attribute, 0)), text);
    return;
  }
  IrAttributeValue value = graph_attribute_value(attribute);
  const char *name = ir_attribute_name(value.attribute);
  IrArgumentForm form = ir_attribute_form(value.attribute);
  if (form == IR_TAKES_TYPE)
    show_format(writer, attribute->inner ? " $s($t)" : " $s", name, attribute->inner);
  else if (form == IR_TAKES_ALIGNMENT)
    buffer_printf(writer->out,
                  is_in_group                   ? " %s=%" PRIu64
                  : value.attribute == IR_ALIGN ? " %s %" PRIu64
                                                : " %s(%" PRIu64 ")",
                  name, value.number);
  else if (value.attribute == IR_UWTABLE && !value.number)
    show_format(writer, " $s", name);
  else
    ir_print_attribute(writer->out, value);
}

void show_convention(Writer *writer, unsigned convention) {
  if (convention)
    ir_convention_name(convention) ? show_format(writer, " $s", ir_convention_name(convention))
                                   : show_format(writer, " cc$u", convention);
}

static void show_directive(Writer *writer, char letter, va_list *arguments) {
  Buffer *out = writer->out;
  switch (letter) {
  case 's': buffer_print(out, va_arg(*arguments, const char *)); return;
  case 'S': buffer_put_string(out, va_arg(*arguments, String)); return;
  case 'q': ir_print_quoted(out, va_arg(*arguments, String)); return;
  case 'u': buffer_printf(out, "%u", va_arg(*arguments, uint32_t)); return;
  case 't': graph_print_type(out, va_arg(*arguments, const Type *), number_struct, writer); return;
  default: break;
  }
  Value *value = va_arg(*arguments, Value *);
  if (letter == 'm') {
    show_reference(writer, out, value);
  } else if (letter == 'a') {
    for (uint32_t i = 0; value && i < value->operand_count; i++) show_attribute(writer, graph_operand(value, i), false);
  } else if (!value) {
    buffer_print(out, "<null operand!>");
  } else {
    if (letter == 'o') show_format(writer, "$t ", value->type);
    show_value(writer, value);
  }
}

void show_format(Writer *writer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (; *format; format++)
    *format == '$' ? show_directive(writer, *++format, &arguments) : buffer_put8(writer->out, (uint8_t)*format);
  va_end(arguments);
}
