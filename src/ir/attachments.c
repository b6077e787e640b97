#include "ir/attachments.h"

static const String names[IR_MD_OPERAND + 1] = {
#define X(name, spelling) [IR_MD_##name] = {spelling, sizeof(spelling) - 1},
    IR_ATTACHMENT_KINDS(X)
#undef X
};

IrAttachmentKind ir_find_attachment_kind(String name, IrAttachmentKind limit) {
  for (IrAttachmentKind kind = IR_MD_OTHER + 1; kind < limit; kind++)
    if (string_equal(name, names[kind])) return kind;
  return IR_MD_OTHER;
}

String ir_attachment_name(const IrAttachment *attachment) {
  return attachment->kind ? names[attachment->kind] : attachment->name;
}

static IrAttachments *new_list(Arena *arena, IrOp op, const IrType *type, uint32_t room) {
  IrAttachments *list = arena_allocate(arena, sizeof *list + (uint64_t)room * sizeof *list->items);
  *list = (IrAttachments){.type = type, .op = op};
  return list;
}

const IrAttachments *ir_make_attachments(Arena *arena, IrOp op, const IrType *type, const IrAttachment *items,
                                         uint32_t count) {
  if (!count) return NULL;
  IrAttachments *list = new_list(arena, op, type, count);
  for (; list->count < count; list->count++) {
    IrAttachment item = items[list->count];
    if (!item.kind) item.name = arena_copy_string(arena, item.name);
    list->items[list->count] = item;
  }
  return list;
}

MetadataId ir_find_attachment(const IrAttachments *list, IrAttachmentKind kind) {
  for (uint32_t i = list ? list->count : 0; i--;) /* An instruction's last of a kind wins. */
    if (list->items[i].kind == kind) return list->items[i].node;
  return 0;
}

MetadataId ir_find_named_attachment(const IrAttachments *list, String name) {
  for (uint32_t i = list ? list->count : 0; i--;)
    if (string_equal(ir_attachment_name(&list->items[i]), name)) return list->items[i].node;
  return 0;
}

const IrAttachments *ir_copy_attachments(Arena *arena, const IrAttachments *list) {
  return list ? ir_make_attachments(arena, list->op, list->type, list->items, list->count) : NULL;
}

/* Any attachment may be dropped, so a long list is not searched. */
const IrAttachments *ir_common_attachments(Arena *arena, const IrAttachments *a, const IrAttachments *b) {
  enum { LONGEST = 32 };
  if (a == b) return a;
  if (!a || !b || a->op != b->op || a->type != b->type || MAX(a->count, b->count) > LONGEST) return NULL;
  IrAttachments *common = new_list(arena, a->op, a->type, a->count);
  for (const IrAttachment *item = a->items; item < a->items + a->count; item++) {
    MetadataId other = item->kind ? ir_find_attachment(b, item->kind) : ir_find_named_attachment(b, item->name);
    if (other == item->node) common->items[common->count++] = *item;
  }
  return common->count ? common : NULL;
}
