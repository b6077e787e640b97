/* Names a body's values and blocks, and prints operands. */
#include "ir/print/printer.h"

#include <stdarg.h>

/* A blockaddress may be printed far from its function, so a block that one names is called after its `address_id`,
 * unless the source's names have been looked up. */
#define TAKEN "taken"

static bool makes_up_labels(const Printer *printer) {
  const IrGlobal *global = printer->function->global;
  return global->block_address_count && !(printer->is_verbatim && global->block_labels);
}

/* Empty if it has none. */
static String name_of(const Printer *printer, bool is_block, uint32_t index) {
  const IrNames *names = printer->function->names;
  const IrStringList *list = !names || printer->function->module->printing.omits_names ? NULL
                             : is_block                                                ? &names->blocks
                                                                                       : &names->values;
  String name = list && index < list->count ? list->items[index] : (String){0};
  return makes_up_labels(printer) && string_starts_with(name, STRING(TAKEN)) ? (String){0} : name;
}

static bool has_made_up_label(const Printer *printer, IrBlockId block) {
  return ir_block(printer->function, block)->address_id && makes_up_labels(printer);
}

Printer print_begin_body(Buffer *out, const IrFunction *function) {
  Printer printer = {.out = out, .function = function, .is_verbatim = print_is_verbatim(function->module)};
  printer.value_numbers = ARENA_ARRAY(out->arena, uint32_t, function->insts.count);
  printer.block_numbers = ARENA_ARRAY(out->arena, uint32_t, function->blocks.count);
  memset(printer.value_numbers, 0xff, function->insts.count * sizeof *printer.value_numbers);
  uint32_t next = 0;
  for (IrValue argument = 1; argument <= function->global->signature.type->count; argument++)
    if (!name_of(&printer, false, argument).length) printer.value_numbers[argument] = next++;
  for (IrBlockId block = 0; block < function->blocks.count; block++) {
    if (!name_of(&printer, true, block).length && !has_made_up_label(&printer, block))
      printer.block_numbers[block] = next++;
    IR_FOR_EACH_INST (value, function, block) {
      const IrInst *inst = ir_inst(function, value);
      if (inst->type->kind != IR_TYPE_VOID && !name_of(&printer, false, value).length)
        printer.value_numbers[value] = next++;
      printer.has_statepoints |= ir_is_call(inst->op) && inst->call->safepoint && !printer.is_verbatim;
    }
  }
  return printer;
}

/* A body that was built has no names. Its values and blocks go by their indices, as they do in messages. */
static void print_local_name(const Printer *printer, bool is_block, uint32_t index) {
  String name = name_of(printer, is_block, index);
  if (name.length)
    ir_print_name(printer->out, 0, name);
  else if (printer->function->names)
    buffer_printf(printer->out, "%u", (is_block ? printer->block_numbers : printer->value_numbers)[index]);
  else
    buffer_printf(printer->out, "%c%u", is_block ? 'b' : 'v', index);
}

void print_block_name(const Printer *printer, IrBlockId block) {
  if (has_made_up_label(printer, block))
    buffer_printf(printer->out, TAKEN "%u", ir_block(printer->function, block)->address_id);
  else
    print_local_name(printer, true, block);
}

void print_addressed_block(Buffer *out, const IrGlobal *function, uint32_t address_id, bool is_verbatim) {
  if (is_verbatim && function->block_labels)
    buffer_put_string(out, function->block_labels[address_id]);
  else
    buffer_printf(out, TAKEN "%u", address_id);
}

void ir_print_verbatim(IrModule *module, Arena *arena) {
  module->detail = IR_DETAIL_VERBATIM;
  VEC_FOR_EACH (item, &module->globals) {
    IrGlobal *global = *item;
    if (!global->block_address_count || !global->is_defined) continue;
    const IrFunction *body = module->load_body(module, global, arena);
    if (!body->names) continue;
    String *labels = ARENA_ZEROED(arena, String, global->block_address_count + 1);
    global->block_labels = labels;
    Buffer text = {.arena = arena};
    Printer printer = print_begin_body(&text, body);
    for (IrBlockId block = 0; block < body->blocks.count; block++) {
      text.size = 0;
      print_block_name(&printer, block);
      labels[ir_block(body, block)->address_id] = arena_copy_string(arena, buffer_string(&text));
    }
  }
}

static void print_assembly(Buffer *out, const IrInlineAsm *assembly) {
  buffer_printf(out, "asm %s%s%s%s", assembly->has_side_effects ? "sideeffect " : "",
                assembly->aligns_stack ? "alignstack " : "", assembly->is_intel ? "inteldialect " : "",
                assembly->can_unwind ? "unwind " : "");
  ir_print_quoted(out, assembly->text);
  buffer_print(out, ", ");
  ir_print_quoted(out, assembly->constraints);
}

static void print_metadata(const Printer *printer, const IrInst *operand) {
  if (ir_attachment(operand, IR_MD_OPERAND)) {
    buffer_printf(printer->out, "!%u", ir_attachment(operand, IR_MD_OPERAND));
    return;
  }
  const String *text = operand->text;
  IrIntrinsic intrinsic = ir_is_call(printer->inst->op) ? printer->inst->call->intrinsic : IR_NO_INTRINSIC;
  bool is_node = !text || intrinsic == IR_INTRINSIC_READ_REGISTER || intrinsic == IR_INTRINSIC_READ_VOLATILE_REGISTER ||
                 intrinsic == IR_INTRINSIC_WRITE_REGISTER;
  if (is_node) buffer_print(printer->out, "!{");
  if (text) {
    buffer_put8(printer->out, '!');
    ir_print_quoted(printer->out, *text);
  }
  if (is_node) buffer_put8(printer->out, '}');
}

static void print_value(const Printer *printer, IrValue value) {
  const IrInst *inst = ir_inst(printer->function, value);
  switch (inst->op) {
  case IR_CONSTANT: ir_print_constant(printer->out, inst->constant); break;
  case IR_INLINE_ASM: print_assembly(printer->out, inst->assembly); break;
  case IR_METADATA: print_metadata(printer, inst); break;
  default: buffer_put8(printer->out, '%'); print_local_name(printer, false, value);
  }
}

void print_format(const Printer *printer, const char *format, ...) {
  Buffer *out = printer->out;
  va_list arguments;
  va_start(arguments, format);
  for (; *format; format++) {
    if (*format != '$') {
      buffer_put8(out, (uint8_t)*format);
      continue;
    }
    switch (*++format) {
    case 't': ir_print_type(out, va_arg(arguments, const IrType *)); break;
    case 's': buffer_print(out, va_arg(arguments, const char *)); break;
    case 'u': buffer_printf(out, "%u", va_arg(arguments, uint32_t)); break;
    case 'b':
      buffer_put8(out, '%');
      print_block_name(printer, va_arg(arguments, IrBlockId));
      break;
    default: {
      IrValue value = va_arg(arguments, IrValue);
      if (*format == 'o') {
        ir_print_type(out, ir_type_of(printer->function, value));
        buffer_put8(out, ' ');
      }
      print_value(printer, value);
    }
    }
  }
  va_end(arguments);
}

void print_operands(const Printer *printer, const IrValue *operands, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) print_format(printer, i ? ", $o" : "$o", operands[i]);
}

void print_labels(const Printer *printer, const IrBlockId *blocks, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) print_format(printer, i ? ", label $b" : "label $b", blocks[i]);
}
