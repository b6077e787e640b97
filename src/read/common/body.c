#include "read/common/body.h"

#include "read/common/upgrade.h"

/* A pass may read a little beyond a list, to save a branch. */
static IndexVec new_pool(Arena *arena, uint64_t size) {
  enum { SLACK = 4 };
  if (size > UINT32_MAX) trap_out_of_memory(arena->trap);
  return (IndexVec){ARENA_ARRAY(arena, uint32_t, size + SLACK), 0, (uint32_t)size};
}

void body_begin(Body *body, const Reader *module_reader, const IrGlobal *function, Arena *arena,
                uint32_t expected_size) {
  *body = (Body){.reader = *module_reader, .constant_capacity = 16};
  body->reader.arena = arena;
  body->reader.depth = 0;
  body->reader.detail = module_reader->module->detail;
  body->reader.attachments.capacity = 0; /* So that it gets a list of its own. */
  body->reader.position = function->position;
  body->function = ir_function_create(module_reader->module, function, arena);
  if (body->reader.detail >= IR_DETAIL_NAMES) body->function->names = body->names = ARENA_NEW(arena, IrNames);
  VEC_RESERVE(arena, &body->function->insts, expected_size);
  VEC_START(arena, &body->function->blocks, expected_size / 4 + 1);
  VEC_START(arena, &body->forwards, expected_size / 4 + 1);
  body->operands = new_pool(arena, 2 * (uint64_t)expected_size);
  body->edges = new_pool(arena, expected_size);
  if (module_reader->module->metadata->units) {
    body->function->debug = ARENA_NEW(arena, DebugBody);
    body->function->debug->subprogram = function->debug_node;
    VEC_RESERVE(arena, &body->function->debug->locations, expected_size / 2);
    VEC_RESERVE(arena, &body->function->debug->records, expected_size / 4);
    VEC_RESERVE(arena, &body->function->debug->operands, expected_size / 4);
  }
  while (body->constant_capacity < MIN(expected_size, 1024)) body->constant_capacity *= 2;
  body->constants = ARENA_ZEROED(arena, IrValue, body->constant_capacity);
}

void body_make_room(Body *body, uint32_t operand_count) {
  VEC_RESERVE(body->reader.arena, &body->function->insts, 1);
  if (body->operands.capacity >= operand_count) return;
  IndexVec pushed = body->operands;
  body->operands = new_pool(body->reader.arena, 2 * (uint64_t)operand_count + 512);
  body->operands.count = pushed.count;
  memcpy(body->operands.items, pushed.items, pushed.count * sizeof *pushed.items);
}

static void end_block(Body *body) {
  IrBlock *block = ir_block(body->function, body->block);
  block->first = ir_inst(body->function, 0)->next;
  block->last = body->last;
  ir_inst(body->function, 0)->next = 0;
}

void body_begin_block(Body *body) {
  if (body->last) end_block(body);
  body->block = body->function->blocks.count;
  body->last = 0;
  VEC_PUSH(body->reader.arena, &body->function->blocks, (IrBlock){0});
}

static inline uint32_t *take_edges(Body *body, uint32_t count) {
  if (UNLIKELY(body->edges.capacity - body->edges.count < count)) {
    VEC_PUSH(body->reader.arena, &body->filled_edges, body->edges);
    body->edges = new_pool(body->reader.arena, (uint64_t)count + 512);
  }
  body->edges.count += count;
  return body->edges.items + body->edges.count - count;
}

IrInst *body_emit_phi(Body *body, const IrType *type, uint32_t earlier_users) {
  uint32_t count = body->operands.count / 2, *entries = take_edges(body, 2 * count);
  for (size_t i = 0; i < count; i++) {
    entries[i] = body->operands.items[2 * i];
    entries[count + i] = body->operands.items[2 * i + 1];
  }
  body->forward_users.count = earlier_users;
  IrInst *phi = body_append(body, IR_PHI, type, 0);
  phi->operand_count = count;
  phi->operands = entries;
  phi->incoming = entries + count;
  return phi;
}

IrBlockId *body_successors(Body *body, uint32_t count) {
  IrBlock *block = ir_block(body->function, body->block);
  block->successor_count = count;
  return block->successors = take_edges(body, count);
}

void body_name(Body *body, IrStringList *list, uint32_t index, String name) {
  while (list->count <= index) VEC_PUSH(body->reader.arena, list, (String){0});
  list->items[index] = name;
}

void body_set_scope(Body *body, IrInst *inst, String scope) {
  if (string_equal(scope, STRING("singlethread")))
    inst->flags |= IR_SINGLE_THREAD;
  else if (scope.length && body->reader.detail == IR_DETAIL_VERBATIM)
    inst->text = arena_copy(body->reader.arena, &scope, sizeof scope);
}

/* Values that are in no block. */

static inline IrValue add_unplaced(Body *body, IrOp op, const IrType *type) {
  IrFunction *function = body->function;
  VEC_PUSH(function->arena, &function->insts,
           (IrInst){.op = (uint8_t)op, .block = IR_NO_BLOCK, .position = body->reader.position, .type = type});
  return function->insts.count - 1;
}

IrValue body_metadata(Body *body, MetadataValue operand) {
  IrAttachment node = {IR_MD_OPERAND, .node = metadata_as_node(operand)};
  if (node.node) { /* A register is named by a tuple that holds a string. */
    Metadata tuple = metadata_load_tuple(body->reader.module, operand.node, body->reader.arena);
    if (tuple.items.count == 1) operand = tuple.items.items[0];
  }
  const String *text =
      operand.kind == VALUE_STRING ? arena_copy(body->reader.arena, &operand.string, sizeof(String)) : NULL;
  IrValue value = add_unplaced(body, IR_METADATA, body->reader.types.metadata);
  IrInst *inst = ir_inst(body->function, value);
  inst->text = text;
  if (node.node && body->reader.detail >= IR_DETAIL_HINTS)
    inst->attachments = ir_make_attachments(body->reader.arena, IR_METADATA, inst->type, &node, 1);
  return value;
}

IrValue body_inline_asm(Body *body, const IrInlineAsm *assembly) {
  IrValue value = add_unplaced(body, IR_INLINE_ASM, body->reader.types.pointer);
  ir_inst(body->function, value)->assembly = assembly;
  return value;
}

static IrValue add_constant(Body *body, const IrConstant *constant) {
  IrValue value = add_unplaced(body, IR_CONSTANT, constant->type);
  ir_inst(body->function, value)->constant = constant;
  return value;
}

/* Along with its type and kind, what identifies a scalar constant. */
static uint64_t identity(const IrConstant *constant) {
  if (constant->kind == IR_CONSTANT_ADDRESS) return (uint64_t)(uintptr_t)constant->global + (uint64_t)constant->offset;
  return constant->kind == IR_CONSTANT_BITS ? constant->word : constant->is_poison;
}

static inline IrValue *probe(const Body *body, IrConstantKind kind, const IrType *type, uint64_t key,
                             const IrGlobal *global) {
  uint64_t hash = (key ^ key >> 32 ^ (uint64_t)(uintptr_t)type << 16) * 0x9e3779b97f4a7c15U;
  for (uint32_t index = (uint32_t)(hash >> 32);; index++) {
    IrValue *slot = &body->constants[index & (body->constant_capacity - 1)];
    if (!*slot) return slot;
    const IrConstant *other = ir_inst(body->function, *slot)->constant;
    if (other->type == type && other->kind == kind && identity(other) == key &&
        (kind != IR_CONSTANT_ADDRESS || other->global == global))
      return slot;
  }
}

static IrValue *find_slot(const Body *body, const IrConstant *constant) {
  const IrGlobal *global = constant->kind == IR_CONSTANT_ADDRESS ? constant->global : NULL;
  return probe(body, constant->kind, constant->type, identity(constant), global);
}

static IrValue fill_slot(Body *body, IrValue *slot, const IrConstant *constant) {
  IrValue value = *slot = add_constant(body, constant);
  if (++body->constant_count <= body->constant_capacity / 2) return value;
  const IrValue *old = body->constants;
  uint32_t old_capacity = body->constant_capacity;
  body->constants = ARENA_ZEROED(body->reader.arena, IrValue, (uint64_t)old_capacity * 4);
  body->constant_capacity *= 4;
  for (uint32_t i = 0; i < old_capacity; i++)
    if (old[i]) *find_slot(body, ir_inst(body->function, old[i])->constant) = old[i];
  return value;
}

static OUT_OF_LINE IrValue add_number(Body *body, IrValue *slot, const IrType *type, uint64_t word) {
  IrConstant *constant = ARENA_ARRAY(body->reader.arena, IrConstant, 1);
  *constant = (IrConstant){.kind = IR_CONSTANT_BITS, .type = type, .word = word};
  return fill_slot(body, slot, constant);
}

IrValue body_number(Body *body, const IrType *type, uint64_t word) {
  IrValue *slot = probe(body, IR_CONSTANT_BITS, type, word, NULL);
  return *slot ? *slot : add_number(body, slot, type, word);
}

IrValue body_address(Body *body, const IrType *type, const IrGlobal *global) {
  IrValue *slot = probe(body, IR_CONSTANT_ADDRESS, type, (uintptr_t)global, global);
  return *slot ? *slot : fill_slot(body, slot, ir_constant_address(body->reader.arena, type, global, 0));
}

static IrValue compute_deferred(Body *body, const DeferredConstant *deferred) {
  IrInst inst = deferred->shape;
  inst.type = deferred->constant.type;
  inst.position = body->reader.position;
  inst.block = IR_NO_BLOCK;
  inst.operands = ARENA_ARRAY(body->reader.arena, IrValue, inst.operand_count);
  for (uint32_t i = 0; i < inst.operand_count; i++) inst.operands[i] = body_constant(body, deferred->operands[i]);
  IrValue value = body->function->insts.count;
  VEC_PUSH(body->reader.arena, &body->function->insts, inst);
  VEC_PUSH(body->reader.arena, &body->deferred, value);
  return value;
}

/* It is only to be printed, so its spelling is all that a deferred one needs. */
static IrValue add_spelled(Body *body, const IrConstant *constant) {
  IrConstant *copy = arena_copy(body->reader.arena, constant, sizeof *constant);
  if (copy->kind == CONSTANT_DEFERRED) copy->kind = IR_CONSTANT_UNDEF;
  return add_constant(body, copy);
}

IrValue body_constant(Body *body, const IrConstant *constant) {
  if (UNLIKELY(constant->spelling) && body->reader.detail == IR_DETAIL_VERBATIM) return add_spelled(body, constant);
  if (constant->kind == CONSTANT_DEFERRED) return compute_deferred(body, (const DeferredConstant *)constant);
  if (!body_shares_constant(constant)) return add_constant(body, constant);
  IrValue *slot = find_slot(body, constant);
  return *slot ? *slot : fill_slot(body, slot, arena_copy(body->reader.arena, constant, sizeof *constant));
}

/* Calls. */

void body_open_bundle(Body *body, String tag) {
  IrBundleKind kind = IR_BUNDLE_LIVE;
  while (kind && !string_equal(tag, string_of(ir_bundle_tags[kind]))) kind--;
  if (kind && (body->bundle_mask & BIT(kind)))
    reader_reject(&body->reader, "a call may have only one \"%s\" bundle", ir_bundle_tags[kind]);
  body->bundle_mask |= (uint8_t)BIT(kind);
  VEC_PUSH(body->reader.arena, &body->bundles, (IrBundle){tag, kind, 0});
}

void body_push_bundled(Body *body, IrValue value) {
  IrBundle *bundle = &VEC_LAST(&body->bundles);
  bundle->operand_count++;
  VEC_PUSH(body->reader.arena, &body->bundled[bundle->kind], value);
}

static uint32_t push_bundled(Body *body, IrBundleKind kind) {
  VEC_FOR_EACH (value, &body->bundled[kind]) body_push(body, *value);
  return body->bundled[kind].count;
}

/* The bundles of an assumption are only hints, and a call's funclet follows from the graph. Any other may ask for code,
 * so it can be printed but not compiled. */
static bool keeps_other_bundles(Body *body, const IrCall *call) {
  if (call->intrinsic == IR_INTRINSIC_ASSUME) return body->reader.detail >= IR_DETAIL_HINTS;
  VEC_FOR_EACH (bundle, &body->bundles)
    if (!bundle->kind && body->reader.detail < IR_DETAIL_NAMES && !string_equal(bundle->tag, STRING("funclet")))
      reader_reject(&body->reader, "unsupported operand bundle \"%.*s\"", STRING_ARGS(bundle->tag));
  return body->reader.detail >= IR_DETAIL_NAMES;
}

static void push_bundles(Body *body, IrCall *call) {
  bool is_verbatim = body->reader.detail == IR_DETAIL_VERBATIM;
  bool has_others = (body->bundle_mask & BIT(IR_BUNDLE_OTHER)) && keeps_other_bundles(body, call);
  if (has_others) call->other_count = push_bundled(body, IR_BUNDLE_OTHER);
  call->has_transition = body->bundle_mask & BIT(IR_BUNDLE_TRANSITION);
  call->has_deopt = body->bundle_mask & BIT(IR_BUNDLE_DEOPT);
  call->transition_count = push_bundled(body, IR_BUNDLE_TRANSITION);
  call->deopt_count = push_bundled(body, IR_BUNDLE_DEOPT);
  if (call->intrinsic == IR_INTRINSIC_GC_STATEPOINT || is_verbatim)
    call->live_count = push_bundled(body, IR_BUNDLE_LIVE);
  if (has_others || is_verbatim) {
    call->bundle_count = body->bundles.count;
    call->bundles = arena_copy(body->reader.arena, body->bundles.items, call->bundle_count * sizeof(IrBundle));
  }
  body->bundle_mask = 0;
  body->bundles.count = 0;
  for (size_t kind = 0; kind < COUNT_OF(body->bundled); kind++) body->bundled[kind].count = 0;
}

IrInst *body_emit_call(Body *body, IrOp op, IrCall *call) {
  call->argument_count = body->operands.count - 1;
  call->intrinsic = body_intrinsic_of(body, body->operands.items[0]);
  if (call->intrinsic) upgrade_call(body, call);
  if (body->bundle_mask) push_bundles(body, call);
  IrInst *inst = body_emit(body, op, call->signature.type->element);
  inst->call = call;
  if (body_is_gc_intrinsic(call->intrinsic)) VEC_PUSH(body->reader.arena, &body->gc_calls, body->last);
  return inst;
}

/* The end. */

static void resolve(const Body *body, uint32_t *names, uint32_t count) {
  const Forward *forwards = body->forwards.items;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t name = names[i], if_forward = 0 - name / BODY_FORWARD; /* A mask, since a branch could not be guessed. */
    names[i] = (forwards[name & if_forward & ~BODY_FORWARD].definition & if_forward) | (name & ~if_forward);
  }
}

/* A reader knows only how many values it had made before an instruction, and the next may be a constant. */
static IrValue first_placed(const IrFunction *function, IrValue value) {
  while (value < function->insts.count && ir_inst(function, value)->block == IR_NO_BLOCK) value++;
  return value < function->insts.count ? value : 0;
}

static void resolve_forwards(Body *body) {
  IrFunction *function = body->function;
  resolve(body, body->edges.items, body->edges.count);
  VEC_FOR_EACH (edges, &body->filled_edges) resolve(body, edges->items, edges->count);
  IrValue resolved = 0;
  VEC_FOR_EACH (user, &body->forward_users) {
    if (*user <= resolved) continue;
    resolved = first_placed(function, *user);
    resolve(body, ir_inst(function, resolved)->operands, ir_inst(function, resolved)->operand_count);
  }
  if (function->debug && body->reader.detail == IR_DETAIL_VERBATIM)
    VEC_FOR_EACH (operand, &function->debug->operands) resolve(body, &operand->value, 1);
}

static void anchor_records(IrFunction *function) {
  IrValue next = 0;
  VEC_FOR_EACH (record, &function->debug->records)
    record->before = next = first_placed(function, MAX(next, record->before));
}

IrFunction *body_finish(Body *body) {
  IrFunction *function = body->function;
  end_block(body);
  if (body->forwards.count) resolve_forwards(body);
  if (function->debug) anchor_records(function);
  IrValue entry = ir_block(function, 0)->first;
  VEC_FOR_EACH (value, &body->deferred) ir_link_before(function, entry, *value);
  if (body->gc_calls.count) upgrade_statepoints(body);
  body->reader.position = function->global->position;
  for (uint32_t i = 0; function->attachments && i < function->attachments->count; i++)
    body_check_attachment(body, &function->attachments->items[i]);
  return function;
}
