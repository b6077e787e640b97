/* What the metadata in a body means. */
#include "read/body.h"
#include "read/dwarf.h"

Attachment body_find_attachment(String kind) {
  static const String kinds[ATTACHMENT_COUNT] = {
#define KIND(name, spelling) [ATTACHMENT_##name] = {spelling, sizeof(spelling) - 1}
      KIND(PROFILE, "prof"),
      KIND(UNPREDICTABLE, "unpredictable"),
      KIND(IS_BASE, "is_base_value"),
      KIND(ROOTED, "belay.rooted"),
      KIND(ASSOCIATED, "associated"),
      KIND(EXCLUDE, "exclude"),
      KIND(ABSOLUTE, "absolute_symbol"),
#undef KIND
  };
  for (Attachment attachment = 1; attachment < ATTACHMENT_COUNT; attachment++)
    if (string_equal(kind, kinds[attachment])) return attachment;
  return ATTACHMENT_IGNORED;
}

void reader_attach_to_global(IrGlobal *global, Attachment attachment, MetadataId node) {
  if (attachment == ATTACHMENT_ASSOCIATED && global->kind == IR_GLOBAL_VARIABLE) global->associated_node = node;
  global->is_excluded |= attachment == ATTACHMENT_EXCLUDE && global->kind == IR_GLOBAL_VARIABLE;
  global->is_absolute |= attachment == ATTACHMENT_ABSOLUTE;
}

/* Gives a branch, a switch or a select its weights, if there is one for each choice. */
static void attach_profile(Body *body, IrInst *inst, MetadataId node) {
  Arena *arena = body->reader.arena;
  bool is_branch = inst->op == IR_BR || inst->op == IR_SWITCH || inst->op == IR_INDIRECTBR;
  uint32_t choices = is_branch ? ir_block(body->function, inst->block)->successor_count : inst->op == IR_SELECT ? 2 : 0;
  if (!choices) return;
  Metadata profile = metadata_load_tuple(body->reader.module, node, arena);
  const MetadataValue *tag = profile.items.items;
  if (!profile.items.count || tag->kind != VALUE_STRING || !string_equal(tag->string, STRING("branch_weights"))) return;
  IndexVec weights = {0};
  VEC_FOR_EACH (item, &profile.items)
    if (item->kind == VALUE_NUMBER) VEC_PUSH(arena, &weights, (uint32_t)item->number);
  if (weights.count == choices) inst->weights = weights.items;
}

void body_attach(Body *body, IrInst *inst, Attachment attachment, MetadataId node) {
  if (attachment == ATTACHMENT_PROFILE) attach_profile(body, inst, node);
  if (attachment == ATTACHMENT_UNPREDICTABLE) inst->flags |= IR_UNPREDICTABLE;
  if (attachment == ATTACHMENT_IS_BASE) inst->flags |= IR_IS_BASE;
  if (attachment == ATTACHMENT_ROOTED && inst->op == IR_ALLOCA) inst->flags |= IR_ROOTED;
}

void body_add_record(Body *body, DebugRecord record) {
  DebugBody *debug = body->function->debug;
  if (debug->records.count)
    record.first_operand = VEC_LAST(&debug->records).first_operand + VEC_LAST(&debug->records).operand_count;
  record.operand_count = debug->operands.count - record.first_operand;
  VEC_PUSH(body->reader.arena, &debug->records, record);
}

/* A variable that is still in an alloca is taken to be there throughout, as a declaration would say. */
void body_house_last_record(Body *body, IrValue home, MetadataId home_expression) {
  const IrModule *module = body->reader.module;
  Arena *arena = body->reader.arena;
  DebugBody *debug = body->function->debug;
  DebugRecord *record = &VEC_LAST(&debug->records);
  if (ir_inst(body->function, home)->op != IR_ALLOCA || record->operand_count != 1) return;
  Metadata expression = metadata_load(module, record->expression, arena);
  const MetadataValue *first = expression.items.items;
  bool is_fragment = expression.items.count && first->kind == VALUE_NUMBER && first->number == DW_OP_LLVM_fragment;
  if ((expression.items.count && !is_fragment) || metadata_load(module, home_expression, arena).items.count) return;
  record->is_declaration = true;
  VEC_LAST(&debug->operands) = (DebugOperand){.value = home};
}
