/* Writes a record of metadata as text. That takes a number wherever LLVM would print the name of a constant. */
#include "ir/print/print.h"
#include "read/bitcode/nodes.h"

#include <inttypes.h>

typedef struct NodePrinter {
  Decoder decoder;
  const MetadataScope *scope;
  Buffer *out;
  bool has_fields;
} NodePrinter;

static Buffer *begin_field(NodePrinter *printer, const char *name) {
  buffer_printf(printer->out, "%s%s: ", printer->has_fields ? ", " : "", name);
  printer->has_fields = true;
  return printer->out;
}

static void print_number(NodePrinter *printer, const char *name, uint64_t number) {
  buffer_printf(begin_field(printer, name), "%" PRIu64, number);
}

static void print_flag(NodePrinter *printer, const char *name, bool is_set) {
  if (is_set) buffer_print(begin_field(printer, name), "true");
}

/* The rest of the record's operands. */
static void print_list(NodePrinter *printer, unsigned bias) {
  Bitstream *stream = &printer->decoder.stream;
  for (const char *separator = ""; bitstream_remaining(stream); separator = ", ") {
    buffer_print(printer->out, separator);
    ir_print_metadata_value(printer->out,
                            node_follow(&printer->decoder, printer->scope, bitstream_take(stream) + bias));
  }
}

static void print_reference(NodePrinter *printer, const char *name, NodeOperand operand, uint64_t word) {
  MetadataValue value = node_follow(&printer->decoder, printer->scope, word);
  bool is_size = operand.form == FORM_SIZE && value.kind == VALUE_NUMBER;
  if (is_size)
    print_number(printer, name, value.number);
  else if (operand.form == FORM_TEXT)
    ir_print_quoted(begin_field(printer, name), value.kind == VALUE_STRING ? value.string : STRING(""));
  else
    ir_print_metadata_value(begin_field(printer, name), value);
}

static void print_operand(NodePrinter *printer, NodeOperand operand, uint64_t word, bool is_reference) {
  const char *name = schema_field_name(operand.field);
  if (!operand.form || (!word && !operand.is_required) ||
      (operand.form == FORM_OPTIONAL && (uint32_t)word == UINT32_MAX))
    return;
  if (is_reference)
    print_reference(printer, name, operand, word);
  else if (operand.form == FORM_BOOLEAN)
    buffer_print(begin_field(printer, name), word ? "true" : "false");
  else if (operand.form == FORM_SIGNED)
    buffer_printf(begin_field(printer, name), "%d", (int32_t)word);
  else if (operand.field == FIELD_LANGUAGE && word >> 63) /* DWARF 6 names a language apart from its version. */
    print_number(printer, "sourceLanguageName", word & ~BIT(63));
  else
    print_number(printer, name, word);
}

/* Takes `count` words of an integer. */
static void print_integer(NodePrinter *printer, const char *name, uint64_t bits, uint64_t count, bool is_signed) {
  Bitstream *stream = &printer->decoder.stream;
  if (!bits || bits > IR_MAX_INTEGER_BITS) bitstream_reject(stream, "an integer has an invalid width");
  const uint64_t *words = decoder_take_words(stream, (uint32_t)bits, count);
  ir_print_integer(begin_field(printer, name), words, (uint32_t)bits, is_signed);
}

/* What a layout has no form for. The stream is past the operands that it has. */
static void print_oddities(NodePrinter *printer) {
  static const char *const checksums[] = {"CSK_MD5", "CSK_SHA1", "CSK_SHA256"};
  Bitstream *stream = &printer->decoder.stream;
  const uint64_t *words = stream->operands.items;
  uint32_t count = stream->operands.count;
  switch (stream->code) {
  case NODE_GENERIC:
    buffer_put8(begin_field(printer, "operands"), '{');
    print_list(printer, 0);
    buffer_put8(printer->out, '}');
    break;
  case NODE_ENUMERATOR:
    print_integer(printer, "value", count > 1 ? words[1] : 0, bitstream_remaining(stream), !(words[0] & 2));
    print_flag(printer, "isUnsigned", words[0] & 2);
    break;
  case NODE_FIXED_POINT_TYPE:
    for (int i = 0; i < 2; i++) {
      uint64_t shape = bitstream_take(stream);
      print_integer(printer, i ? "denominator" : "numerator", (uint32_t)shape, shape >> 32, true);
    }
    break;
  case NODE_FILE:
    if (count > NODE_CHECKSUM_KIND + 1 && words[NODE_CHECKSUM_KIND] - 1 < COUNT_OF(checksums) &&
        words[NODE_CHECKSUM_KIND + 1])
      buffer_print(begin_field(printer, "checksumkind"), checksums[words[NODE_CHECKSUM_KIND] - 1]);
    break;
  case NODE_DERIVED_TYPE: {
    if (count > NODE_ADDRESS_SPACE && words[NODE_ADDRESS_SPACE])
      print_number(printer, "dwarfAddressSpace", words[NODE_ADDRESS_SPACE] - 1);
    uint64_t signing = bitstream_take_optional(stream);
    if (!signing) break;
    print_number(printer, "ptrAuthKey", signing & 15);
    print_flag(printer, "ptrAuthIsAddressDiscriminated", signing >> 4 & 1);
    print_number(printer, "ptrAuthExtraDiscriminator", signing >> 5 & UINT16_MAX);
    print_flag(printer, "ptrAuthIsaPointer", signing >> 21 & 1);
    print_flag(printer, "ptrAuthAuthenticatesNullValues", signing >> 22 & 1);
    break;
  }
  case NODE_NAMESPACE: print_flag(printer, "exportSymbols", words[0] & 2); break;
  case NODE_LABEL: print_flag(printer, "isArtificial", words[0] & 2); break;
  default: break;
  }
}

static void print_fields(NodePrinter *printer, const NodeLayout *layout) {
  Bitstream *stream = &printer->decoder.stream;
  uint64_t flags = bitstream_take(stream);
  buffer_printf(printer->out, "%s!%s(", flags & 1 ? "distinct " : "", schema_kind_name(layout->kind));
  for (uint32_t i = 0; i < layout->count && bitstream_remaining(stream); i++)
    print_operand(printer, layout->operands[i], bitstream_take(stream),
                  node_is_reference(layout, layout->operands[i], flags));
  print_oddities(printer);
  buffer_put8(printer->out, ')');
}

void bitcode_print_node(const IrModule *module, MetadataId id, Buffer *out) {
  NodePrinter printer = {.decoder = {.stream.arena = out->arena, .bitcode = module->loader}, .out = out};
  const MetadataEntry *entry = &printer.decoder.bitcode->entries.items[id - 1];
  Bitstream *stream = &printer.decoder.stream;
  if (entry->kind == ENTRY_LOCATION) {
    if (entry->is_distinct) buffer_print(out, "distinct ");
    ir_print_location(out, bitcode_load_location(module, id, out->arena));
    return;
  }
  if (entry->kind != ENTRY_RECORD) bitstream_reject(stream, "a string or a value stands for a node of metadata");
  uint64_t room[NODE_ROOM];
  node_read_entry(&printer.decoder, entry, room);
  printer.scope = entry->scope;
  if (node_layout(stream->code)) {
    print_fields(&printer, node_layout(stream->code));
  } else if (stream->code == NODE_EXPRESSION) {
    buffer_print(out, "!DIExpression(");
    for (bitstream_take(stream); bitstream_remaining(stream);) {
      uint64_t word = bitstream_take(stream);
      buffer_printf(out, "%" PRIu64 "%s", word, bitstream_remaining(stream) ? ", " : "");
    }
    buffer_put8(out, ')');
  } else if (stream->code == NODE_TUPLE || stream->code == NODE_DISTINCT_TUPLE || stream->code == NODE_NAMED_TUPLE) {
    buffer_print(out, stream->code == NODE_DISTINCT_TUPLE ? "distinct !{" : "!{");
    print_list(&printer, stream->code == NODE_NAMED_TUPLE);
    buffer_put8(out, '}');
  } else {
    bitstream_reject(stream, "a node of metadata is of an unknown kind");
  }
}
