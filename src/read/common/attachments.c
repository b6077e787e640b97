/* What the metadata that is attached to globals and instructions means, and debug records. */
#include "ir/dwarf.h"
#include "read/common/body.h"

void reader_attach_to_global(Reader *reader, IrGlobal *global, IrAttachment attachment) {
  bool is_variable = global->kind == IR_GLOBAL_VARIABLE;
  if (attachment.kind == IR_MD_DBG && !global->debug_node) global->debug_node = attachment.node;
  if (attachment.kind == IR_MD_ASSOCIATED && is_variable) global->associated_node = attachment.node;
  global->is_excluded |= attachment.kind == IR_MD_EXCLUDE && is_variable;
  global->is_absolute |= attachment.kind == IR_MD_ABSOLUTE_SYMBOL;
  VEC_PUSH(reader->arena, &reader->attachments, attachment);
}

const IrAttachments *reader_take_attachments(Reader *reader, IrOp op, const IrType *type) {
  uint32_t count = reader->attachments.count;
  reader->attachments.count = 0;
  return ir_make_attachments(reader->arena, op, type, reader->attachments.items, count);
}

static Profile load_profile(const Reader *reader, MetadataId node) {
  Metadata tuple = metadata_load_tuple(reader->module, node, reader->arena);
  const MetadataValue *tag = tuple.items.items;
  IndexVec weights = {0};
  if (tuple.items.count && tag->kind == VALUE_STRING && string_equal(tag->string, STRING("branch_weights")))
    VEC_FOR_EACH (item, &tuple.items)
      if (item->kind == VALUE_NUMBER) VEC_PUSH(reader->arena, &weights, (uint32_t)item->number);
  return (Profile){node, weights.count, weights.items};
}

/* Gives a branch, a switch or a select its weights, if there is one for each choice. */
static void attach_profile(Body *body, IrInst *inst, MetadataId node) {
  bool is_branch = inst->op == IR_BR || inst->op == IR_SWITCH || inst->op == IR_INDIRECTBR;
  uint32_t choices = is_branch ? ir_block(body->function, inst->block)->successor_count : inst->op == IR_SELECT ? 2 : 0;
  if (!choices) return;
  Profile *profile = body->profiles, *last = profile + COUNT_OF(body->profiles) - 1;
  while (profile < last && profile->node && profile->node != node) profile++;
  if (profile->node != node) *profile = load_profile(&body->reader, node);
  if (profile->count == choices) inst->weights = profile->weights;
}

/* What cannot be compiled can still be printed. */
void body_check_attachment(Body *body, const IrAttachment *attachment) {
  if ((attachment->kind == IR_MD_PCSECTIONS || attachment->kind == IR_MD_KCFI_TYPE) &&
      body->reader.detail < IR_DETAIL_NAMES)
    reader_reject(&body->reader, "the metadata '!%.*s' is not supported", STRING_ARGS(ir_attachment_name(attachment)));
}

/* Returns whether the attachment is of no more use to a pass. */
static bool absorb(Body *body, IrInst *inst, IrAttachment attachment) {
  switch (attachment.kind) {
  case IR_MD_PROF: attach_profile(body, inst, attachment.node); return !ir_is_call(inst->op);
  case IR_MD_UNPREDICTABLE: inst->flags |= IR_UNPREDICTABLE; return true;
  case IR_MD_IS_BASE_VALUE: inst->flags |= IR_IS_BASE; return true;
  case IR_MD_MAKE_IMPLICIT: inst->flags |= inst->op == IR_BR ? IR_MAKE_IMPLICIT : 0; return true;
  case IR_MD_ROOTED: inst->flags |= inst->op == IR_ALLOCA ? IR_ROOTED : 0; return true;
  case IR_MD_ASSIGN_ID: return true; /* The records that it is linked to become plain ones. */
  default: body_check_attachment(body, &attachment); return false;
  }
}

void body_attach(Body *body, IrInst *inst, IrAttachment attachment) {
  Reader *reader = &body->reader;
  if (reader->detail >= (absorb(body, inst, attachment) ? IR_DETAIL_VERBATIM : IR_DETAIL_HINTS))
    VEC_PUSH(reader->arena, &reader->attachments, attachment);
}

DebugOperand body_debug_constant(Body *body, const IrConstant *constant) {
  if (body->reader.detail < IR_DETAIL_NAMES || constant->kind == CONSTANT_DEFERRED)
    return metadata_as_operand(constant);
  return (DebugOperand){.value = body_constant(body, constant)};
}

DebugRecordKind body_record_kind(IrIntrinsic intrinsic) {
  switch (intrinsic) {
  case IR_INTRINSIC_DBG_DECLARE: return DEBUG_DECLARE;
  case IR_INTRINSIC_DBG_ASSIGN: return DEBUG_ASSIGN;
  case IR_INTRINSIC_DBG_LABEL: return DEBUG_LABEL;
  default: return DEBUG_VALUE;
  }
}

/* A variable that is still in an alloca is taken to be there throughout, as a declaration would say. */
void body_house_last_record(Body *body, MetadataId assignment, IrValue home, MetadataId home_expression) {
  const IrModule *module = body->reader.module;
  Arena *arena = body->reader.arena;
  DebugBody *debug = body->function->debug;
  DebugRecord *record = &VEC_LAST(&debug->records);
  if (body->reader.detail == IR_DETAIL_VERBATIM) {
    body_add_debug_operand(body, (DebugOperand){.value = home});
    record->operand_count++;
    body->first_debug_operand++;
    record->assignment = assignment;
    record->home_expression = home_expression;
    return;
  }
  if (ir_inst(body->function, home)->op != IR_ALLOCA || record->operand_count != 1) return;
  Metadata expression = metadata_load(module, record->expression, arena);
  const MetadataValue *first = expression.items.items;
  bool is_fragment = expression.items.count && first->kind == VALUE_NUMBER && first->number == DW_OP_LLVM_fragment;
  if ((expression.items.count && !is_fragment) || metadata_load(module, home_expression, arena).items.count) return;
  record->is_declaration = true;
  VEC_LAST(&debug->operands) = (DebugOperand){.value = home};
}
