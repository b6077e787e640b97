#include "ir/pack.h"

#include "ir/edges.h"
#include "ir/metadata.h"
#include "ir/records.h"

typedef struct Packer {
  const IrFunction *from;
  IrFunction *to;
  const Arena *dying;
  Arena *lasting, *scratch;
  IrCommons *commons; /* Or NULL. */
  IrValue *values;    /* What each has become, or 0. */
  IrBlockId *blocks;
} Packer;

/* ---- What never changes ---- */

#define RESCUE(p, items, count) rescue_bytes((p)->dying, (p)->lasting, items, (count) * sizeof *(items))

static const void *rescue_bytes(const Arena *dying, Arena *lasting, const void *bytes, uint64_t size) {
  return bytes && arena_owns(dying, bytes) ? arena_copy(lasting, bytes, (size_t)size) : bytes;
}

static String rescue_string(const Packer *p, String string) {
  return (String){RESCUE(p, string.bytes, string.length), string.length};
}

const IrConstant *ir_rescue_constant(const IrConstant *constant, const Arena *dying, Arena *lasting) {
  if (!constant || !arena_owns(dying, constant)) return constant;
  IrConstant *copy = arena_copy(lasting, constant, sizeof *constant);
  const IrType *type = copy->type;
  copy->spelling = NULL;
  if (copy->kind == IR_CONSTANT_BITS && type->bits > 64) {
    copy->words = rescue_bytes(dying, lasting, copy->words, (type->bits + 63) / 64 * sizeof(uint64_t));
  } else if (copy->kind == IR_CONSTANT_ADDRESS && arena_owns(dying, copy->global)) { /* An undeclared intrinsic. */
    IrGlobal *global = arena_copy(lasting, copy->global, sizeof *global);
    global->name = arena_copy_string(lasting, global->name);
    copy->global = global;
  } else if (copy->kind == IR_CONSTANT_DATA) {
    copy->data = rescue_bytes(dying, lasting, copy->data, type->size);
  } else if (copy->kind == IR_CONSTANT_EXPRESSION) {
    for (unsigned i = 0; i < 2; i++) copy->operands[i] = ir_rescue_constant(copy->operands[i], dying, lasting);
  } else if (copy->kind == IR_CONSTANT_AGGREGATE) {
    const IrConstant **elements = ARENA_ARRAY(lasting, const IrConstant *, type->count);
    for (uint64_t i = 0; i < type->count; i++)
      elements[i] = i && constant->elements[i] == constant->elements[i - 1]
                        ? elements[i - 1]
                        : ir_rescue_constant(constant->elements[i], dying, lasting);
    copy->elements = elements;
  }
  return copy;
}

static void *keep_once(const Packer *p, const void *bytes, size_t size) {
  uint32_t number = p->commons ? table_find(&p->commons->numbers, (String){bytes, size}) : TABLE_ABSENT;
  if (number != TABLE_ABSENT) return (void *)p->commons->items.items[number];
  void *copy = arena_copy(p->lasting, bytes, size);
  if (!p->commons) return copy;
  *table_enter(&p->commons->numbers, p->lasting, (String){copy, size}) = p->commons->items.count;
  VEC_PUSH(p->lasting, &p->commons->items, copy);
  return copy;
}

static const IrAttributes *rescue_attributes(const Packer *p, const IrAttributes *attributes) {
  if (!attributes || !arena_owns(p->dying, attributes)) return attributes;
  IrAttributes flat = *attributes;
  bool is_flat = !flat.string_count;
  for (uint32_t i = 0; i < flat.value_count; i++) is_flat &= !flat.values[i].bound_count;
  if (!is_flat) return ir_copy_attributes(p->lasting, attributes);
  flat.strings = NULL;
  flat.values = flat.value_count ? keep_once(p, flat.values, flat.value_count * sizeof *flat.values) : NULL;
  return keep_once(p, &flat, sizeof flat);
}

static const IrAttachments *rescue_attachments(const Packer *p, const IrAttachments *list) {
  if (!list || !arena_owns(p->dying, list)) return list;
  if (ir_find_attachment(list, IR_MD_OTHER)) return ir_copy_attachments(p->lasting, list);
  return keep_once(p, list, sizeof *list + list->count * sizeof *list->items);
}

static IrCall *pack_call(const Packer *p, const IrCall *call) {
  IrCall copy;
  memcpy(&copy, call, sizeof copy);
  IrSignature *signature = &copy.signature;
  signature->function = rescue_attributes(p, signature->function);
  signature->result = rescue_attributes(p, signature->result);
  if (signature->parameters && arena_owns(p->dying, signature->parameters)) {
    const IrAttributes **parameters = ARENA_ARRAY(p->scratch, const IrAttributes *, call->argument_count);
    for (uint32_t i = 0; i < call->argument_count; i++) parameters[i] = rescue_attributes(p, signature->parameters[i]);
    signature->parameters = keep_once(p, parameters, call->argument_count * sizeof *parameters);
  }
  if (call->bundle_count) {
    IrBundle *bundles = arena_copy(p->lasting, call->bundles, call->bundle_count * sizeof *bundles);
    for (uint32_t i = 0; i < call->bundle_count; i++) bundles[i].tag = rescue_string(p, bundles[i].tag);
    copy.bundles = bundles;
  } else {
    copy.bundles = NULL;
  }
  return keep_once(p, &copy, sizeof copy);
}

static void rescue_leaf(const Packer *p, IrInst *inst) {
  if (inst->op == IR_CONSTANT) {
    inst->constant = ir_rescue_constant(inst->constant, p->dying, p->lasting);
  } else if (inst->op == IR_INLINE_ASM && arena_owns(p->dying, inst->assembly)) {
    IrInlineAsm *assembly = arena_copy(p->lasting, inst->assembly, sizeof *assembly);
    assembly->text = rescue_string(p, assembly->text);
    assembly->constraints = rescue_string(p, assembly->constraints);
    inst->assembly = assembly;
  } else if (inst->op == IR_METADATA && inst->text) {
    String text = rescue_string(p, *inst->text);
    inst->text = arena_copy(p->lasting, &text, sizeof text);
  }
  inst->attachments = rescue_attachments(p, inst->attachments);
}

/* ---- Values ---- */

/* A leaf is taken when it is first asked for. */
static inline IrValue packed_value(const Packer *p, IrValue value) {
  if (LIKELY(p->values[value])) return p->values[value];
  const IrInst *leaf = ir_inst(p->from, value);
  if (leaf->op == IR_NOP || leaf->block != IR_NO_BLOCK) return 0;
  IrInst *copy = &p->to->insts.items[p->values[value] = p->to->insts.count++];
  *copy = *leaf;
  rescue_leaf(p, copy);
  return p->values[value];
}

static void pack_particulars(const Packer *p, IrInst *inst, const IrBlock *block) {
  inst->attachments = rescue_attachments(p, ir_attachments(inst));
  switch (inst->op) {
  case IR_CALL:
  case IR_INVOKE:
  case IR_CALLBR: inst->call = pack_call(p, inst->call); break;
  case IR_SELECT: inst->weights = RESCUE(p, inst->weights, 2); break;
  case IR_BR:
  case IR_SWITCH:
  case IR_INDIRECTBR: inst->weights = RESCUE(p, inst->weights, block->successor_count); break;
  case IR_SHUFFLEVECTOR: inst->lanes = RESCUE(p, inst->lanes, inst->type->count); break;
  case IR_EXTRACTVALUE:
  case IR_INSERTVALUE:
    inst->path = rescue_bytes(p->dying, p->lasting, inst->path, sizeof(IrPath) + inst->path->count * sizeof(uint32_t));
    break;
  default: break;
  }
}

static void pack_block(const Packer *p, IrBlockId old) {
  IrFunction *to = p->to;
  const IrBlock *block = ir_block(p->from, old);
  IrBlockId id = p->blocks[old];
  IrBlock *copy = ir_block(to, id);
  *copy = (IrBlock){0, 0, ARENA_ARRAY(to->arena, IrBlockId, block->successor_count), block->successor_count,
                    block->address_id};
  for (uint32_t i = 0; i < block->successor_count; i++) copy->successors[i] = p->blocks[block->successors[i]];
  IR_FOR_EACH_INST (value, p->from, old) {
    const IrInst *inst = ir_inst(p->from, value);
    IrValue *operands = ARENA_ARRAY(to->arena, IrValue, inst->operand_count);
    for (uint32_t i = 0; i < inst->operand_count && inst->op != IR_PHI; i++)
      operands[i] = packed_value(p, inst->operands[i]);
    IrValue packed = p->values[value] = to->insts.count++;
    IrInst *new = ir_inst(to, packed);
    *new = *inst;
    new->operands = operands;
    new->block = id;
    new->previous = copy->last;
    new->next = 0;
    *(copy->last ? &ir_inst(to, copy->last)->next : &copy->first) = packed;
    copy->last = packed;
    pack_particulars(p, new, block);
  }
}

static void pack_phis(const Packer *p, IrBlockId old) {
  IR_FOR_EACH_PHI (value, p->from, old) {
    const IrInst *phi = ir_inst(p->from, value);
    IrInst *copy = ir_inst(p->to, p->values[value]);
    copy->incoming = ARENA_ARRAY(p->to->arena, IrBlockId, phi->operand_count);
    for (uint32_t i = 0; i < phi->operand_count; i++) {
      copy->operands[i] = packed_value(p, phi->operands[i]);
      copy->incoming[i] = p->blocks[phi->incoming[i]];
    }
  }
}

/* ---- What lies beside them ---- */

static void pack_location(const Packer *p, DebugBody *debug, uint32_t *numbers, uint32_t *location) {
  if (!*location) return;
  if (!numbers[*location]) {
    debug->locations.items[debug->locations.count++] = p->from->debug->locations.items[*location - 1];
    numbers[*location] = debug->locations.count;
  }
  *location = numbers[*location];
}

/* A constant that only a record names is not taken, lest the body seem any larger for its debug information. */
static DebugBody *pack_debug(const Packer *p, Arena *scratch) {
  DebugBody *debug = ir_copy_debug(p->from->debug, p->to->arena);
  uint32_t *numbers = ARENA_ZEROED(scratch, uint32_t, debug->locations.count + 1), kept = 0;
  debug->locations.count = 0;
  VEC_FOR_EACH (inst, &p->to->insts) pack_location(p, debug, numbers, &inst->debug_location);
  VEC_FOR_EACH (record, &debug->records) {
    if (!(record->before = p->values[record->before])) continue;
    pack_location(p, debug, numbers, &record->location);
    debug->records.items[kept++] = *record;
  }
  debug->records.count = kept;
  VEC_FOR_EACH (operand, &debug->operands) {
    const IrConstant *constant = ir_as_constant(p->from, operand->value);
    IrValue packed = p->values[operand->value];
    if (constant && !packed) *operand = metadata_as_operand(constant);
    operand->value = packed;
  }
  return debug;
}

static IrStringList pack_names(const Packer *p, const IrStringList *names, const uint32_t *places, uint32_t count,
                               uint32_t absent) {
  IrStringList packed = {ARENA_ZEROED(p->lasting, String, count), count, count};
  for (uint32_t i = 0; i < names->count; i++)
    if (places[i] != absent) packed.items[places[i]] = rescue_string(p, names->items[i]);
  return packed;
}

static IrFunction *pack(const IrFunction *function, IrCommons *commons, Arena *arena, Arena *scratch) {
  ir_open_records(function);
  ir_close_records(function, scratch);
  Flow flow = ir_flow(function, scratch);
  IrFunction *to = arena_copy(arena, function, sizeof *function);
  Packer p = {function,
              to,
              function->arena,
              arena,
              scratch,
              commons,
              ARENA_ZEROED(scratch, IrValue, function->insts.count),
              arena_copy(scratch, flow.rank, flow.node_count * sizeof *flow.rank)};
  IndexVec order = {flow.order, flow.reachable_count, flow.reachable_count};
  for (IrBlockId block = 0; block < flow.node_count && function->global->block_address_count; block++) {
    if (p.blocks[block] != FLOW_NONE || !ir_block(function, block)->address_id) continue;
    p.blocks[block] = order.count;
    VEC_PUSH(scratch, &order, block);
  }
  to->arena = arena;
  to->kept_flow = NULL;
  to->blocks.items = ARENA_ARRAY(arena, IrBlock, to->blocks.count = to->blocks.capacity = order.count);
  to->insts.items = ARENA_ARRAY(scratch, IrInst, function->insts.count);
  to->insts.count = (uint32_t)function->global->signature.type->count + 1;
  for (IrValue value = 0; value < to->insts.count; value++)
    *ir_inst(to, p.values[value] = value) = *ir_inst(function, value);

  VEC_FOR_EACH (block, &order) pack_block(&p, *block);
  VEC_FOR_EACH (block, &order) pack_phis(&p, *block);
  ir_open_edges(to, scratch); /* Which sorts the phis. */
  if (function->debug) to->debug = pack_debug(&p, scratch);
  to->attachments = rescue_attachments(&p, function->attachments);
  to->insts.items = arena_copy(arena, to->insts.items, (to->insts.capacity = to->insts.count) * sizeof(IrInst));
  if (function->names) {
    IrNames names = {.values = pack_names(&p, &function->names->values, p.values, to->insts.count, 0),
                     .blocks = pack_names(&p, &function->names->blocks, p.blocks, to->blocks.count, FLOW_NONE)};
    to->names = arena_copy(arena, &names, sizeof names);
  }
  return to;
}

IrFunction *ir_pack(const IrFunction *function, Arena *arena, Arena *scratch) {
  return pack(function, NULL, arena, scratch);
}

const IrFunction *ir_pack_for_good(const IrFunction *function, IrCommons *commons, Arena *arena, Arena *scratch) {
  return pack(function, commons, arena, scratch);
}
