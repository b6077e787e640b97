/* One walk numbers the values and lists their operands. The size of the copy is then known, and it is filled in order.
 */
#include "ir/pack.h"

#include "ir/metadata.h"
#include "ir/records.h"
#include "support/padded.h"

enum { RECENT_COMMONS = 1 << 12 };

typedef struct IrCommon {
  const void *bytes;
  uint32_t size, hash;
} IrCommon;

typedef struct Packer {
  const IrFunction *from;
  const Arena *dying;
  Arena *lasting, *scratch;
  IrCommon *recent; /* Or NULL. */
  Flow flow;
  IndexVec order, origins; /* What each block and each value was, */
  IrBlockId *blocks;       /* and what each has become. */
  IrValue *values;
  IndexVec operands, edges; /* As in IrPacked. */
  uint32_t leaf_count, call_count;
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

/* Whatever was kept last in its slot is shared if it is the same. */
static const void *keep_once(const Packer *p, const void *bytes, size_t size) {
  if (!p->recent) return arena_copy(p->lasting, bytes, size);
  uint32_t hash = hash_bytes(bytes, size);
  IrCommon *common = &p->recent[hash % RECENT_COMMONS];
  if (!common->bytes || common->hash != hash || common->size != size || memcmp(common->bytes, bytes, size) != 0)
    *common = (IrCommon){arena_copy(p->lasting, bytes, size), (uint32_t)size, hash};
  return common->bytes;
}

static const IrConstant *rescue_constant(const Packer *p, const IrConstant *constant) {
  if (!arena_owns(p->dying, constant)) return constant;
  bool is_flat = constant->kind == IR_CONSTANT_ADDRESS
                     ? !arena_owns(p->dying, constant->global)
                     : constant->kind == IR_CONSTANT_BITS && constant->type->bits <= 64;
  return is_flat && !constant->spelling ? keep_once(p, constant, sizeof *constant)
                                        : ir_rescue_constant(constant, p->dying, p->lasting);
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

static void rescue_call(const Packer *p, IrCall *call) {
  IrSignature *signature = &call->signature;
  signature->function = rescue_attributes(p, signature->function);
  signature->result = rescue_attributes(p, signature->result);
  if (signature->parameters && arena_owns(p->dying, signature->parameters)) {
    const IrAttributes **parameters = ARENA_ARRAY(p->scratch, const IrAttributes *, call->argument_count);
    for (uint32_t i = 0; i < call->argument_count; i++) parameters[i] = rescue_attributes(p, signature->parameters[i]);
    signature->parameters = keep_once(p, parameters, call->argument_count * sizeof *parameters);
  }
  if (!call->bundle_count || !arena_owns(p->dying, call->bundles)) return;
  IrBundle *bundles = arena_copy(p->lasting, call->bundles, call->bundle_count * sizeof *bundles);
  for (uint32_t i = 0; i < call->bundle_count; i++) bundles[i].tag = rescue_string(p, bundles[i].tag);
  call->bundles = bundles;
}

static void rescue_leaf(const Packer *p, IrInst *inst) {
  if (inst->op == IR_CONSTANT) {
    inst->constant = rescue_constant(p, inst->constant);
  } else if (inst->op == IR_INLINE_ASM && arena_owns(p->dying, inst->assembly)) {
    IrInlineAsm *assembly = arena_copy(p->lasting, inst->assembly, sizeof *assembly);
    assembly->text = rescue_string(p, assembly->text);
    assembly->constraints = rescue_string(p, assembly->constraints);
    inst->assembly = assembly;
  } else if (inst->op == IR_METADATA && inst->text) {
    String text = rescue_string(p, *inst->text);
    inst->text = arena_copy(p->lasting, &text, sizeof text);
  }
}

/* Those that may point to weights, lanes or a path. */
static const bool has_table[IR_OP_COUNT] = {
    [IR_SELECT] = true,        [IR_BR] = true,           [IR_SWITCH] = true,     [IR_INDIRECTBR] = true,
    [IR_SHUFFLEVECTOR] = true, [IR_EXTRACTVALUE] = true, [IR_INSERTVALUE] = true};

static void rescue_particulars(const Packer *p, const IrFunction *to, IrInst *inst) {
  inst->attachments = rescue_attachments(p, inst->block == IR_NO_BLOCK ? inst->attachments : ir_attachments(inst));
  if (!has_table[inst->op]) return;
  if (inst->op == IR_SHUFFLEVECTOR)
    inst->lanes = RESCUE(p, inst->lanes, inst->type->count);
  else if (inst->op == IR_EXTRACTVALUE || inst->op == IR_INSERTVALUE)
    inst->path = rescue_bytes(p->dying, p->lasting, inst->path, sizeof(IrPath) + inst->path->count * sizeof(uint32_t));
  else
    inst->weights = RESCUE(p, inst->weights, inst->op == IR_SELECT ? 2 : ir_block(to, inst->block)->successor_count);
}

/* ---- Numbering ---- */

typedef struct Numbering {
  IrValue *values, *origins;
  uint32_t count;
} Numbering;

/* A value that has no number yet gets the next. So a leaf is taken when it is first asked for. */
static inline IrValue number_of(Numbering *n, IrValue value) {
  IrValue known = n->values[value], next = n->count;
  bool is_new = !known & (value != 0);
  push_if(is_new, n->origins, &n->count, value);
  return n->values[value] = either(is_new, next, known);
}

typedef struct PendingPhi {
  IrValue value;
  uint32_t first_operand;
} PendingPhi;

static inline void number_phi(Packer *p, Numbering *n, PendingPhi pending, IrValue *value_from) {
  const IrInst *phi = ir_inst(p->from, pending.value);
  FlowEdges sources = p->flow.predecessors[phi->block];
  for (uint32_t i = 0; i < phi->operand_count; i++) value_from[phi->incoming[i]] = phi->operands[i];
  for (uint32_t i = 0; i < sources.count; i++) {
    p->operands.items[pending.first_operand + i] = number_of(n, value_from[sources.nodes[i]]);
    VEC_PUSH(p->scratch, &p->edges, p->blocks[sources.nodes[i]]);
  }
}

static void number_values(Packer *p) {
  const IrFunction *from = p->from;
  Numbering n = {p->values, ARENA_ARRAY(p->scratch, IrValue, from->insts.count + 1), 0};
  VEC(PendingPhi) phis = {0};
  uint32_t call_count = 0, other_count = (uint32_t)from->global->signature.type->count + 1;
  for (; n.count < other_count; n.count++) n.origins[n.count] = n.values[n.count] = n.count;
  VEC_FOR_EACH (block, &p->order)
    IR_FOR_EACH_INST (value, from, *block) {
      const IrInst *inst = ir_inst(from, value);
      uint32_t count = inst->operand_count;
      VEC_RESERVE(p->scratch, &p->operands, (uint64_t)count + 1);
      if (UNLIKELY(inst->op == IR_PHI)) {
        VEC_PUSH(p->scratch, &phis, (PendingPhi){value, p->operands.count});
        p->operands.count += p->flow.predecessors[*block].count;
      } else {
        const IrValue *old = or_zero(inst->operands, count);
        IrValue *new = p->operands.items + p->operands.count;
        p->operands.count += count;
        FOR_EACH_PADDED(i, count, 2, new[i] = number_of(&n, old[i]));
      }
      call_count += ir_is_call(inst->op);
      other_count++;
      n.origins[n.values[value] = n.count] = value;
      n.count++;
    }
  IrValue *value_from = ARENA_ARRAY(p->scratch, IrValue, from->blocks.count);
  VEC_FOR_EACH (phi, &phis) number_phi(p, &n, *phi, value_from);
  VEC_PUSH(p->scratch, &p->operands, 0);
  p->origins = (IndexVec){n.origins, n.count, n.count};
  p->call_count = call_count;
  p->leaf_count = n.count - other_count;
}

static void number_blocks(Packer *p) {
  const Flow *flow = &p->flow;
  p->order = (IndexVec){flow->order, flow->reachable_count, flow->reachable_count};
  p->blocks = arena_copy(p->scratch, flow->rank, flow->node_count * sizeof *flow->rank);
  for (IrBlockId block = 0; p->from->global->block_address_count && block < flow->node_count; block++) {
    if (p->blocks[block] != FLOW_NONE || !ir_block(p->from, block)->address_id) continue;
    p->blocks[block] = p->order.count;
    VEC_PUSH(p->scratch, &p->order, block);
  }
}

static void list_successors(Packer *p) {
  IndexVec *edges = &p->edges;
  VEC_FOR_EACH (id, &p->order) {
    uint32_t count = ir_block(p->from, *id)->successor_count;
    const IrBlockId *successors = or_zero(ir_block(p->from, *id)->successors, count);
    VEC_RESERVE(p->scratch, edges, (uint64_t)count + 1);
    IrBlockId *new = edges->items + edges->count;
    FOR_EACH_PADDED(i, count, 2, new[i] = p->blocks[successors[i]]);
    edges->count += count;
  }
}

/* ---- Copying ---- */

static IndexVec copy_list(const IndexVec *list, Arena *arena) {
  return (IndexVec){arena_copy(arena, list->items, list->count * sizeof *list->items), list->count, list->count};
}

/* Gives a body's instructions and blocks their shares of two lists, and calls of their own. */
static void share_out(IrFunction *body, IrValue *operands, IrBlockId *edges, const IndexVec *calls) {
  VEC_FOR_EACH (inst, &body->insts) {
    inst->operands = operands;
    operands += inst->operand_count;
    if (LIKELY(inst->op != IR_PHI)) continue;
    inst->incoming = edges;
    edges += inst->operand_count;
  }
  VEC_FOR_EACH (block, &body->blocks) {
    block->successors = edges;
    edges += block->successor_count;
  }
  IrCall *next = ARENA_ARRAY(body->arena, IrCall, calls->count);
  VEC_FOR_EACH (value, calls) {
    *next = *ir_inst(body, *value)->call;
    ir_inst(body, *value)->call = next++;
  }
}

static void copy_values(const Packer *p, IrPacked *packed) {
  IrFunction *to = &packed->body;
  uint32_t count = p->origins.count, first = (uint32_t)to->global->signature.type->count + 1;
  uint32_t leaf_count = 0, call_count = 0, particular_count = 0;
  IrValue *leaves = ARENA_ARRAY(to->arena, IrValue, p->leaf_count + 1),
          *calls = ARENA_ARRAY(to->arena, IrValue, p->call_count + 1),
          *particulars = ARENA_ARRAY(p->scratch, IrValue, count);
  const IrValue *values = p->values;
  VEC_START(to->arena, &to->insts, count);
  to->insts.count = count;
  memcpy(to->insts.items, p->from->insts.items, first * sizeof(IrInst));
  for (IrValue value = first; value < count; value++) {
    const IrInst *old = ir_inst(p->from, p->origins.items[value]);
    IrInst *inst = ir_inst(to, value);
    bool is_leaf = old->block == IR_NO_BLOCK;
    *inst = *old;
    inst->block = either(is_leaf, IR_NO_BLOCK, p->blocks[either(is_leaf, 0, old->block)]);
    inst->next = values[old->next];
    inst->previous = values[old->previous];
    if (UNLIKELY(old->op == IR_PHI)) inst->operand_count = p->flow.predecessors[old->block].count;
    push_if(is_leaf, leaves, &leaf_count, value);
    push_if(ir_is_call(old->op), calls, &call_count, value);
    push_if((old->attachments != NULL) | (has_table[old->op] & (old->weights != NULL)), particulars, &particular_count,
            value);
  }
  packed->leaves = (IndexVec){leaves, leaf_count, leaf_count};
  packed->calls = (IndexVec){calls, call_count, call_count};
  for (uint32_t i = 0; i < particular_count; i++) rescue_particulars(p, to, ir_inst(to, particulars[i]));
  for (uint32_t i = 0; i < leaf_count; i++) rescue_leaf(p, ir_inst(to, leaves[i]));
}

static void copy_blocks(const Packer *p, IrFunction *to) {
  uint32_t count = to->blocks.count = p->order.count;
  VEC_START(to->arena, &to->blocks, count);
  for (IrBlockId id = 0; id < count; id++) {
    IrBlock *block = ir_block(to, id);
    *block = *ir_block(p->from, p->order.items[id]);
    block->first = p->values[block->first];
    block->last = p->values[block->last];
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
static DebugBody *pack_debug(const Packer *p, IrFunction *to) {
  DebugBody *debug = ir_copy_debug(p->from->debug, to->arena);
  uint32_t *numbers = ARENA_ZEROED(p->scratch, uint32_t, debug->locations.count + 1), kept = 0;
  debug->locations.count = 0;
  VEC_FOR_EACH (inst, &to->insts) pack_location(p, debug, numbers, &inst->debug_location);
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

/* ---- The whole ---- */

static Packer number_all(const IrFunction *function, Arena *lasting, Arena *scratch) {
  ir_open_records(function);
  ir_close_records(function, scratch);
  uint32_t count = function->insts.count;
  Packer p = {function,
              function->arena,
              lasting,
              scratch,
              .flow = ir_flow(function, scratch),
              .values = ARENA_ZEROED(scratch, IrValue, count)};
  VEC_START(scratch, &p.operands, 2 * count);
  VEC_START(scratch, &p.edges, 4 * p.flow.reachable_count);
  number_blocks(&p);
  number_values(&p);
  list_successors(&p);
  return p;
}

static uint64_t debug_size(const DebugBody *debug) {
  if (!debug) return 0;
  return sizeof *debug + ((uint64_t)debug->locations.count + debug->sites.count) * sizeof(DebugLocation) +
         (uint64_t)debug->operands.count * sizeof(DebugOperand) + (uint64_t)debug->records.count * sizeof(DebugRecord);
}

static uint64_t packed_size(const Packer *p) {
  uint64_t words = (uint64_t)p->leaf_count + p->call_count + 2 + p->operands.count + p->edges.count;
  return sizeof(IrPacked) + (uint64_t)p->origins.count * sizeof(IrInst) + (uint64_t)p->order.count * sizeof(IrBlock) +
         (uint64_t)p->call_count * sizeof(IrCall) + words * sizeof(uint32_t) + debug_size(p->from->debug);
}

static IrPacked *copy_all(const Packer *p, Arena *home) {
  const IrFunction *from = p->from;
  IrPacked *packed = ARENA_ARRAY(home, IrPacked, 1);
  *packed = (IrPacked){*from, .operands = copy_list(&p->operands, home), .edges = copy_list(&p->edges, home)};
  IrFunction *to = &packed->body;
  to->arena = home;
  to->kept_flow = NULL;
  to->attachments = rescue_attachments(p, from->attachments);
  copy_blocks(p, to);
  copy_values(p, packed);
  share_out(to, packed->operands.items, packed->edges.items, &packed->calls);
  VEC_FOR_EACH (call, &packed->calls) rescue_call(p, ir_inst(to, *call)->call);
  if (from->debug) to->debug = pack_debug(p, to);
  if (from->names) {
    IrNames names = {.values = pack_names(p, &from->names->values, p->values, to->insts.count, 0),
                     .blocks = pack_names(p, &from->names->blocks, p->blocks, to->blocks.count, FLOW_NONE)};
    to->names = arena_copy(p->lasting, &names, sizeof names);
  }
  return packed;
}

IrFunction *ir_pack(const IrFunction *function, Arena *arena, Arena *scratch) {
  Packer p = number_all(function, arena, scratch);
  return &copy_all(&p, arena)->body;
}

const IrPacked *ir_pack_for_good(const IrFunction *function, IrCommons *commons, Arena *home, Arena *scratch) {
  Packer p = number_all(function, commons->arena, scratch);
  if (!commons->recent) commons->recent = ARENA_ZEROED(commons->arena, IrCommon, RECENT_COMMONS);
  p.recent = commons->recent;
  arena_reserve(home, packed_size(&p));
  return copy_all(&p, home);
}

IrFunction *ir_unpack(const IrPacked *packed, Arena *arena) {
  IrFunction *body = arena_copy(arena, &packed->body, sizeof *body);
  body->arena = arena;
  body->kept_flow = ARENA_NEW(arena, IrKeptFlow);
  VEC_RESERVE(arena, &body->insts, body->insts.count + 64); /* Which moves them, since they had no room to spare. */
  VEC_RESERVE(arena, &body->blocks, 1);
  share_out(body, copy_list(&packed->operands, arena).items, copy_list(&packed->edges, arena).items, &packed->calls);
  if (body->debug) body->debug = ir_copy_debug(body->debug, arena);
  return body;
}
