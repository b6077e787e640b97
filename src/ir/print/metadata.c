/* Prints attachments, debug records, and the nodes that they lead to. */
#include "ir/metadata.h"
#include "ir/print/printer.h"
#include "ir/records.h"

static void print_metadata_name(Buffer *out, String name) {
  buffer_put8(out, '!');
  for (size_t i = 0; i < name.length; i++) {
    uint8_t c = (uint8_t)name.bytes[i];
    bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z', is_digit = c >= '0' && c <= '9';
    buffer_printf(out, is_letter || (is_digit && i) || (c && strchr("-$._", c)) ? "%c" : "\\%02X", c);
  }
}

static void print_attachment(Buffer *out, const IrAttachment *attachment, const char *separator) {
  buffer_print(out, separator);
  print_metadata_name(out, ir_attachment_name(attachment));
  buffer_printf(out, " !%u", attachment->node);
}

/* A loop's node may hold locations, and what else it says is only advice. */
static bool is_stripped(const IrModule *module, const IrAttachment *attachment, Arena *arena) {
  if (!module->printing.omits_debug) return false;
  Metadata loop = metadata_load_tuple(module, attachment->kind == IR_MD_LOOP ? attachment->node : 0, arena);
  VEC_FOR_EACH (item, &loop.items)
    if (item->kind == VALUE_NODE && module->metadata->load_location(module, item->node, arena).scope) return true;
  return attachment->kind == IR_MD_DBG || attachment->kind == IR_MD_ASSIGN_ID ||
         string_equal(ir_attachment_name(attachment), STRING("heapallocsite"));
}

void print_global_attachments(Buffer *out, const IrGlobal *global, const IrAttachments *list, const char *separator) {
  for (uint32_t i = 0; list && i < list->count; i++)
    if (!is_stripped(global->value_type->module, &list->items[i], out->arena))
      print_attachment(out, &list->items[i], separator);
}

void ir_print_location(Buffer *out, DebugLocation location) {
  buffer_printf(out, "!DILocation(line: %u", location.line);
  if (location.column) buffer_printf(out, ", column: %u", location.column);
  buffer_printf(out, ", scope: !%u", location.scope);
  if (location.inlined_at) buffer_printf(out, ", inlinedAt: !%u", location.inlined_at);
  if (location.marks & 1) buffer_print(out, ", isImplicitCode: true");
  if (location.marks >> 1)
    buffer_printf(out, ", atomGroup: %u, atomRank: %u", location.marks >> 4, location.marks >> 1 & 7);
  buffer_put8(out, ')');
}

/* ---- Instructions ---- */

/* Whether a location leads out to the function's own subprogram, as one that came with an inlined body does not. */
static bool is_own_location(const Printer *printer, MetadataId id) {
  const IrModule *module = printer->function->module;
  for (unsigned steps = 0; id && steps < IR_MAX_NESTING && id != printer->debug->subprogram; steps++) {
    DebugLocation location = module->metadata->load_location(module, id, printer->out->arena);
    Metadata scope = location.scope ? (Metadata){0} : metadata_load(module, id, printer->out->arena);
    id = location.inlined_at ? location.inlined_at
         : location.scope    ? location.scope
                             : metadata_node(&scope, FIELD_SCOPE);
  }
  return id == printer->debug->subprogram;
}

static bool is_own_loop(const Printer *printer, MetadataId id) {
  const IrModule *module = printer->function->module;
  Metadata loop = metadata_load_tuple(module, id, printer->out->arena);
  VEC_FOR_EACH (item, &loop.items)
    if (item->kind == VALUE_NODE && module->metadata->load_location(module, item->node, printer->out->arena).scope)
      return is_own_location(printer, item->node);
  return true;
}

static bool still_holds(const Printer *printer, const IrAttachment *attachment) {
  switch (attachment->kind) {
  case IR_MD_LOOP: return !printer->debug || is_own_loop(printer, attachment->node);
  case IR_MD_INVARIANT_LOAD:
  case IR_MD_INVARIANT_GROUP:
  case IR_MD_DEREFERENCEABLE:
  case IR_MD_DEREFERENCEABLE_OR_NULL:
  case IR_MD_NOALIAS: return !printer->has_statepoints;
  default: return true;
  }
}

/* Those that a pass finds in the instruction itself. */
static void print_absorbed(const Printer *printer, const IrBlock *block) {
  const IrInst *inst = printer->inst;
  bool is_branch = inst->op == IR_BR || inst->op == IR_SWITCH || inst->op == IR_INDIRECTBR;
  uint32_t choices = is_branch ? block->successor_count : inst->op == IR_SELECT ? 2 : 0;
  if (choices > 1 && inst->weights && !ir_attachment(inst, IR_MD_PROF)) {
    print_format(printer, ", !prof !{!\"branch_weights\"");
    for (uint32_t i = 0; i < choices; i++) print_format(printer, ", i32 $u", inst->weights[i]);
    print_format(printer, "}");
  }
  if ((inst->flags & IR_UNPREDICTABLE) && !ir_attachment(inst, IR_MD_UNPREDICTABLE))
    print_format(printer, ", !unpredictable !{}");
  if ((inst->flags & IR_MAKE_IMPLICIT) && inst->operand_count && !ir_attachment(inst, IR_MD_MAKE_IMPLICIT))
    print_format(printer, ", !make.implicit !{}");
  if ((inst->flags & IR_IS_BASE) && !ir_attachment(inst, IR_MD_IS_BASE_VALUE))
    print_format(printer, ", !is_base_value !{}");
  if ((inst->flags & IR_ROOTED) && !ir_attachment(inst, IR_MD_ROOTED)) print_format(printer, ", !belay.rooted !{}");
}

static DebugLocation location_at(const Printer *printer, uint32_t place) {
  return place ? printer->debug->locations.items[place - 1] : (DebugLocation){0};
}

static void print_debug_location(const Printer *printer) {
  DebugLocation location = location_at(printer, printer->inst->debug_location);
  /* LLVM wants one on each call that it could inline. */
  if (!location.scope && ir_is_call(printer->inst->op) && !printer->inst->call->intrinsic && !printer->is_verbatim)
    location = (DebugLocation){.scope = printer->debug->subprogram};
  if (!location.scope) return;
  print_format(printer, ", !dbg ");
  ir_print_location(printer->out, location);
}

void print_attachments(const Printer *printer, const IrBlock *block) {
  const IrAttachments *list = ir_attachments(printer->inst);
  print_absorbed(printer, block);
  for (uint32_t i = 0; list && i < list->count; i++)
    if ((printer->is_verbatim || still_holds(printer, &list->items[i])) &&
        !is_stripped(printer->function->module, &list->items[i], printer->out->arena))
      print_attachment(printer->out, &list->items[i], ", ");
  if (printer->debug) print_debug_location(printer);
}

/* ---- Debug records ---- */

static bool can_follow_record(const IrInst *inst) {
  return inst->block != IR_NO_BLOCK && inst->op != IR_PHI && inst->op != IR_LANDINGPAD;
}

/* The first instruction from `value` on that a record may stand before, or 0. `known` remembers the answers. */
static IrValue find_anchor(const IrFunction *function, IrValue *known, IrValue value) {
  IrValue end = value;
  while (end && !can_follow_record(ir_inst(function, end)))
    end = known[end] ? known[end] : ir_inst(function, end)->next;
  while (end && value != end) {
    IrValue next = known[value] ? known[value] : ir_inst(function, value)->next;
    known[value] = end;
    value = next;
  }
  return end;
}

static bool is_present(const IrFunction *function, IrValue value) {
  const IrInst *inst = ir_inst(function, value);
  return inst->type->is_sized && (inst->block != IR_NO_BLOCK || inst->op == IR_CONSTANT || inst->op == IR_ARGUMENT);
}

static uint64_t variable_bits(const Printer *printer, MetadataId variable) {
  const IrModule *module = printer->function->module;
  Metadata node = metadata_load(module, variable, printer->out->arena);
  MetadataId type = metadata_node(&node, FIELD_TYPE);
  for (unsigned steps = 0; type && steps < IR_MAX_NESTING && !metadata_number(&node, FIELD_SIZE); steps++) {
    node = metadata_load(module, type, printer->out->arena);
    type = node.kind == METADATA_DERIVED_TYPE ? metadata_node(&node, FIELD_BASE_TYPE) : 0;
  }
  return metadata_number(&node, FIELD_SIZE);
}

/* What promotion has left is said only of a variable that was simply in its alloca, and only within its bounds. */
static bool can_be_said(const Printer *printer, const DebugRecord *record) {
  const IrFunction *function = printer->function;
  if (record->is_declaration && record->operand_count && !printer->is_verbatim &&
      !is_present(function, printer->debug->operands.items[record->first_operand].value))
    return false;
  if (!record->is_store && !record->piece.bits) return true;
  return !metadata_load(function->module, record->expression, printer->out->arena).items.count &&
         (!record->piece.bits ||
          record->piece.first_bit + record->piece.bits <= variable_bits(printer, record->variable));
}

void print_place_records(Printer *printer) {
  const IrFunction *function = printer->function;
  Arena *arena = printer->out->arena;
  if (!function->debug || !function->module->metadata->print || function->module->printing.omits_debug) return;
  ir_close_records(function, arena);
  const DebugBody *debug = printer->debug = function->debug;
  printer->first_record = ARENA_ZEROED(arena, uint32_t, function->insts.count);
  printer->next_record = ARENA_ARRAY(arena, uint32_t, debug->records.count);
  IrValue *known = ARENA_ZEROED(arena, IrValue, function->insts.count);
  for (uint32_t i = debug->records.count; i--;) {
    const DebugRecord *record = &debug->records.items[i];
    if (!location_at(printer, record->location).scope || !can_be_said(printer, record)) continue;
    uint32_t *first = &printer->first_record[find_anchor(function, known, record->before)];
    printer->next_record[i] = *first;
    *first = i + 1;
  }
}

static void print_wrapped(const Printer *printer, DebugOperand operand, const char *unknown) {
  if (is_present(printer->function, operand.value))
    print_format(printer, "$o", operand.value);
  else if (operand.is_number)
    buffer_printf(printer->out, "i64 %lld", (long long)operand.number);
  else
    print_format(printer, unknown);
}

static void print_expression(const Printer *printer, MetadataId id) {
  const IrModule *module = printer->function->module;
  if (!id)
    print_format(printer, "!DIExpression()");
  else if (metadata_load(module, id, printer->out->arena).kind == METADATA_EXPRESSION)
    module->metadata->print(module, id, printer->out);
  else
    print_format(printer, "!$u", id);
}

static void print_record(const Printer *printer, const DebugRecord *record) {
  DebugRecordKind kind = record->is_declaration                                                        ? DEBUG_DECLARE
                         : record->is_store || (record->kind == DEBUG_ASSIGN && !printer->is_verbatim) ? DEBUG_VALUE
                                                                                                       : record->kind;
  const DebugOperand *operands = record->operand_count ? printer->debug->operands.items + record->first_operand : NULL;
  uint32_t count = operands ? record->operand_count - (kind == DEBUG_ASSIGN) : 0;
  print_format(printer, "    #$s(", debug_record_names[kind]);
  if (kind != DEBUG_LABEL) {
    bool is_list = record->is_list || count != 1;
    if (is_list) print_format(printer, "!DIArgList(");
    for (uint32_t i = 0; i < count; i++) {
      if (i) print_format(printer, ", ");
      print_wrapped(printer, operands[i], is_list ? "i1 poison" : "!{}");
    }
    print_format(printer, is_list ? "), " : ", ");
  }
  print_format(printer, "!$u, ", record->variable);
  if (kind != DEBUG_LABEL) {
    if (record->piece.bits && record->piece.bits != variable_bits(printer, record->variable))
      print_format(printer, "!DIExpression(DW_OP_LLVM_fragment, $u, $u)", record->piece.first_bit, record->piece.bits);
    else
      print_expression(printer, record->expression);
    print_format(printer, ", ");
  }
  if (kind == DEBUG_ASSIGN && operands) {
    print_format(printer, "!$u, ", record->assignment);
    print_wrapped(printer, operands[count], "!{}");
    print_format(printer, ", ");
    print_expression(printer, record->home_expression);
    print_format(printer, ", ");
  }
  ir_print_location(printer->out, location_at(printer, record->location));
  print_format(printer, ")\n");
}

void print_records(const Printer *printer, IrValue before) {
  for (uint32_t place = printer->first_record[before]; place; place = printer->next_record[place - 1])
    print_record(printer, &printer->debug->records.items[place - 1]);
}

/* ---- Nodes ---- */

void print_sites(const Printer *printer) {
  for (uint32_t i = 0; printer->debug && i < printer->debug->sites.count; i++) {
    print_format(printer, "!$u = distinct ", DEBUG_FIRST_SITE + i);
    ir_print_location(printer->out, printer->debug->sites.items[i]);
    print_format(printer, "\n");
  }
}

void ir_print_metadata_value(Buffer *out, MetadataValue value) {
  if (value.kind == VALUE_NODE) {
    buffer_printf(out, "!%u", value.node);
  } else if (value.kind == VALUE_STRING) {
    buffer_put8(out, '!');
    ir_print_quoted(out, value.string);
  } else if (value.constant) {
    ir_print_typed_constant(out, value.constant);
  } else {
    buffer_print(out, "null");
  }
}

void print_named_metadata(Buffer *out, const IrModule *module) {
  VEC_FOR_EACH (named, &module->named_metadata) {
    if (module->printing.omits_debug && string_starts_with(named->name, STRING("llvm.dbg."))) continue;
    print_metadata_name(out, named->name);
    buffer_print(out, " = ");
    module->metadata->print(module, named->tuple, out);
    buffer_put8(out, '\n');
  }
}

static uint32_t number_node(Numbering *numbering, Arena *arena, MetadataId id) {
  uint32_t key[2] = {id, id >= DEBUG_FIRST_SITE ? numbering->bodies : 0};
  uint32_t number = table_find(&numbering->numbers, (String){(const char *)key, sizeof key});
  if (number != TABLE_ABSENT) return number;
  *table_enter(&numbering->numbers, arena, (String){arena_copy(arena, key, sizeof key), sizeof key}) =
      numbering->ids.count;
  VEC_PUSH(arena, &numbering->ids, id);
  return numbering->ids.count - 1;
}

static const char *find(const char *from, const char *end, char c) {
  const char *found = from < end ? memchr(from, c, (size_t)(end - from)) : NULL;
  return found ? found : end;
}

/* Outside strings, which escape their quotes, digits follow a "!" only as a node's id. */
void print_renumbered(Buffer *out, Numbering *numbering, String text) {
  if (!text.length) return;
  const char *copied = text.bytes, *end = copied + text.length, *quote = NULL;
  for (const char *next = copied, *mark; (mark = find(next, end, '!')) < end;) {
    if (!quote) quote = find(copied, end, '"');
    for (next = mark + 1; quote < mark; quote = find(quote + 1, end, '"')) {
      quote = find(quote + 1, end - 1, '"');
      if (quote > mark) next = quote + 1;
    }
    if (next > mark + 1) continue;
    MetadataId id = 0;
    while (next < end && *next >= '0' && *next <= '9') id = 10 * id + (uint32_t)(*next++ - '0');
    if (!id) continue;
    buffer_put(out, copied, (size_t)(mark - copied));
    buffer_printf(out, "!%u", number_node(numbering, out->arena, id));
    copied = next;
  }
  buffer_put(out, copied, (size_t)(end - copied));
}

void print_numbered_nodes(Buffer *out, const IrModule *module, Numbering *numbering) {
  Buffer node = {.arena = out->arena};
  if (numbering->ids.count) buffer_put8(out, '\n');
  for (uint32_t number = 0; number < numbering->ids.count; number++) {
    if (numbering->ids.items[number] >= DEBUG_FIRST_SITE) continue;
    node.size = 0;
    module->metadata->print(module, numbering->ids.items[number], &node);
    buffer_printf(out, "!%u = ", number);
    print_renumbered(out, numbering, buffer_string(&node));
    buffer_put8(out, '\n');
  }
}
