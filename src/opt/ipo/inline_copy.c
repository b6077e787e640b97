/* Copies a packed body into its caller, leaving out what the preview found to be constant or dead.
 *
 * The caller's block is cut after the call. Its first half goes on with the callee's entry, and the returns jump to the
 * second. But a block with the only return becomes the start of that half, so a callee of one block needs no cut. */
#include "ir/calls.h"
#include "ir/funclets.h"
#include "ir/inline_debug.h"
#include "opt/ipo/inliner.h"
#include "opt/ipo/ipo.h"
#include "support/padded.h"

enum { SMALLEST_SHARED_ALLOCA = 12, CONSTANT_HASHES = 64 };

typedef struct Copy {
  Inliner *inliner;
  IrFunction *function;
  const Version *version;
  const IrFunction *body;
  Preview preview;
  CallSite site;
  IrInst call;
  InlinedDebug debug;
  IrValue *values;         /* What each has become; 0 if it is left out. */
  IrValue first_copy;      /* The instructions' copies start here. */
  IrValue *operands;       /* For all of those, laid out as the callee's are. */
  IrBlockId *blocks, rest; /* `rest` has what followed the call, */
  IrValue after;           /* which starts with this. */
  IrEdge pad;              /* Of an invoke. */
  IndexVec allocas, results, calls;
  const IrValue *funclets; /* Of the callee's blocks, if it has any. Those are cleanups, */
  IndexVec cleanup_calls;  /* and an exception that leaves one ends the program. */
  bool is_leaf;
} Copy;

static uint32_t *room_for(Arena *scratch, IndexVec *room, uint32_t count) {
  VEC_RESERVE(scratch, room, count);
  return memset(room->items, 0, count * sizeof(uint32_t));
}

/* ---- Values ---- */

static bool is_live(const Copy *c, IrBlockId block) { return !c->preview.known || c->preview.is_live[block]; }

/* Many copies bring the same few. The hash is of no address, since the order of the values may bear on the code. */
static IrValue share_constant(Copy *c, const IrConstant *constant) {
  bool is_address = constant->kind == IR_CONSTANT_ADDRESS;
  if (!is_address && (constant->kind != IR_CONSTANT_BITS || constant->type->bits > 64))
    return ir_add_constant(c->function, constant);
  uint64_t hash = is_address ? constant->global->index : 5 * constant->word + constant->type->bits / 8;
  IrValue *slot = &c->inliner->constants[hash % CONSTANT_HASHES];
  const IrConstant *old = ir_as_constant(c->function, *slot);
  bool is_same = old && old->type == constant->type && old->kind == constant->kind &&
                 (is_address ? old->global == constant->global && old->offset == constant->offset &&
                                   constant->global->index != IR_UNLISTED
                             : old->word == constant->word);
  return is_same ? *slot : (*slot = ir_add_constant(c->function, constant));
}

/* Makes room for the instructions that are to be copied, and finds their operands. */
static void number_values(Copy *c) {
  IrFunction *function = c->function;
  const IrPacked *packed = c->version->packed;
  const IrConstant *const *known = c->preview.known;
  IrValue *values = c->values, count = c->body->insts.count;
  VEC_FOR_EACH (leaf, &packed->leaves) {
    const IrInst *inst = ir_inst(c->body, *leaf);
    values[*leaf] = inst->op == IR_CONSTANT ? share_constant(c, inst->constant) : ir_add_copy(function, inst);
  }
  for (IrValue value = 1; known && value < count; value++)
    if (known[value] && !values[value]) values[value] = share_constant(c, known[value]);
  IrValue next = c->first_copy = function->insts.count;
  for (IrValue value = 1; value < count; value++) {
    bool is_copied = !values[value] & is_live(c, either(values[value], 0, ir_inst(c->body, value)->block));
    values[value] = either(is_copied, next, values[value]);
    next += is_copied;
  }
  VEC_RESERVE(function->arena, &function->insts, next - c->first_copy);
  function->insts.count = next;
  c->operands = ARENA_ARRAY(function->arena, IrValue, packed->operands.count);
  for (uint32_t i = 0; i < packed->operands.count; i++) c->operands[i] = values[packed->operands.items[i]];
}

/* A reference that is passed or returned is a base, and the collector must not now take it for a part of something
 * else. That matters if the callee has some effects, unless it was never meant to be called. */
static bool bounds_bases(const Copy *c, uint32_t effects) {
  return c->function->global->strategy && effects & ~(uint32_t)c->call.call->promises.lacks &&
         c->call.call->promises.role == IR_NO_ROLE && !ir_call_has(c->function, &c->call, IR_ALWAYSINLINE);
}

static IrValue copy_argument(Copy *c, uint32_t index) {
  IrFunction *function = c->function;
  IrValue pointer = ir_arguments(&c->call)[index];
  const IrAttributes *attributes = ir_parameter_attributes(&c->body->global->signature, index);
  if (ir_has(attributes, IR_BYVAL) || ir_inst(function, alias_strip_offsets(function, pointer))->op == IR_ALLOCA)
    c->inliner->work |= OPT_ALLOCAS;
  if (!ir_has(attributes, IR_BYVAL))
    return bounds_bases(c, IR_COLLECTS) ? ir_keep_bases(function, c->site.call, pointer) : pointer;
  IrValue alloca = ir_insert_alloca(function, attributes->type);
  ir_inst(function, alloca)->log_alignment =
      (uint8_t)highest_bit(MAX(attributes->alignment, attributes->type->alignment));
  IrValue size = ir_integer(function, ir_word_type(function), attributes->type->size);
  ir_insert_bulk_access(function, c->site.call, IR_INTRINSIC_MEMCPY, alloca, pointer, size);
  return alloca;
}

/* ---- Calls ---- */

static void join_deopt_states(const Copy *c, IrInst *inst) {
  uint32_t added = c->call.call->deopt_count, start = (uint32_t)(ir_deopt_operands(inst) - inst->operands);
  IrValue *operands = ARENA_ARRAY(c->function->arena, IrValue, (uint64_t)inst->operand_count + added);
  memcpy(operands, inst->operands, start * sizeof *operands);
  memcpy(operands + start, ir_deopt_operands(&c->call), added * sizeof *operands);
  memcpy(operands + start + added, inst->operands + start, (inst->operand_count - start) * sizeof *operands);
  inst->operands = operands;
  inst->operand_count += added;
  inst->call->deopt_count += added;
}

/* Only a collected function makes safepoints of its intrinsics. */
static bool must_not_collect(const Copy *c, const IrCall *call) {
  if (!call->intrinsic) return c->is_leaf;
  bool is_plain = c->is_leaf || (c->function->global->strategy && !c->body->global->strategy);
  return is_plain && ir_intrinsic_has(call->intrinsic, IR_COLLECTS) && !call->has_deopt;
}

/* A tail call kept out of the callee's frame, but its arguments may now point into the caller's. */
static void adapt_call(Copy *c, IrValue value, const IrInst *original) {
  IrInst *inst = ir_inst(c->function, value);
  if (inst->call->intrinsic == IR_INTRINSIC_NOALIAS_SCOPE_DECL) {
    ir_remove(c->function, value);
    return;
  }
  IrCall *call = inst->call = arena_copy(c->function->arena, inst->call, sizeof *call);
  bool is_different = inst->operands[0] && !ir_as_constant(c->body, original->operands[0]);
  if (call->tail != IR_NO_TAIL) is_different |= ir_is_fixed_call(inst), call->tail = IR_NO_TAIL_MARK;
  if (call->has_deopt && c->call.call->has_deopt) join_deopt_states(c, inst);
  if (must_not_collect(c, call) && !ir_has(call->signature.function, IR_GC_LEAF)) {
    ir_mark_leaf_call(c->function->arena, call);
    is_different = true;
  }
  call->heat = inline_heat(c->site.frequency * inline_frequency(call));
  call->is_retyped |= c->call.call->is_retyped;
  call->inline_depth = (uint16_t)MIN(call->inline_depth + c->call.call->inline_depth + 1, UINT16_MAX);
  if (is_different || !(call->promises.marks & IR_IS_SETTLED)) opt_describe_call(c->inliner->optimizer, value);
  IndexVec *list = c->funclets && c->funclets[original->block] ? &c->cleanup_calls : &c->calls;
  if (!call->intrinsic) VEC_PUSH(c->inliner->scratch, list, value);
}

/* ---- Instructions ---- */

/* A scope holds within one call of its function, and the caller may now have several. And what a barrier reads is the
 * collector's to change, which it could not if that had the type of a field. */
static const IrAttachments *without_tags(const Copy *c, const IrAttachments *list) {
  bool loses_types = c->call.call->is_retyped || c->call.call->promises.role == IR_ROLE_GC_BARRIER;
  if (!loses_types && !alias_tags_have_scopes(list)) return list;
  Arena *arena = c->function->arena;
  IrAttachment *items = ARENA_ARRAY(arena, IrAttachment, list->count);
  uint32_t count = 0;
  for (const IrAttachment *item = list->items; item < list->items + list->count; item++) {
    bool is_type = item->kind == IR_MD_TBAA || item->kind == IR_MD_TBAA_STRUCT;
    if (item->kind != IR_MD_ALIAS_SCOPE && item->kind != IR_MD_NOALIAS && !(is_type && loses_types))
      items[count++] = *item;
  }
  return ir_make_attachments(arena, list->op, list->type, items, count);
}

static void adapt_pad(Copy *c, IrValue copy) {
  IrFunction *function = c->function;
  if (ir_inst(function, copy)->op == IR_RESUME)
    VEC_PUSH(c->inliner->scratch, &c->inliner->resumptions, (Resumption){copy, c->pad});
  else
    inline_add_clauses(function, copy, ir_inst(function, ir_block_start(function, c->pad.to))->previous);
}

/* A call still has the callee's particulars, and a phi its `incoming`. */
static void copy_contents(Copy *c, IrBlockId id) {
  IrFunction *function = c->function;
  const IrValue *operands = c->version->packed->operands.items;
  IR_FOR_EACH_INST (value, c->body, id) {
    if (UNLIKELY(c->debug.callee != NULL)) ir_inline_records(&c->debug, value, c->blocks[id], c->values);
    IrValue copy = c->values[value];
    if (copy < c->first_copy) continue;
    const IrInst *original = ir_inst(c->body, value);
    IrInst *inst = ir_inst(function, copy);
    *inst = *original;
    inst->operands = c->operands + (original->operands - operands);
    inst->debug_location = UNLIKELY(function->debug) ? ir_inlined_location(&c->debug, original->debug_location) : 0;
    if (inst->attachments) inst->attachments = without_tags(c, inst->attachments);
    if (LIKELY(inst->op != IR_ALLOCA) || !ir_is_static_alloca(c->body, original)) {
      ir_append(function, c->blocks[id], copy);
    } else {
      IrValue first = ir_block(function, 0)->first;
      first ? ir_link_before(function, first, copy) : ir_append(function, 0, copy);
      VEC_PUSH(c->inliner->scratch, &c->allocas, copy);
    }
    if (UNLIKELY(inst->op == IR_RESUME || inst->op == IR_LANDINGPAD) && c->call.op == IR_INVOKE) adapt_pad(c, copy);
  }
}

/* ---- Blocks ---- */

/* Puts the block that returns before what followed the call, which is taken off its own block for a moment. */
static void copy_exit(Copy *c, IrBlockId id) {
  IrFunction *function = c->function;
  IrBlock *block = ir_block(function, c->blocks[id]);
  IrValue last = block->last, before = block->last = ir_inst(function, c->after)->previous;
  *(before ? &ir_inst(function, before)->next : &block->first) = 0;
  copy_contents(c, id);
  IrValue end = block->last;
  IrInst *ret = ir_inst(function, end);
  ir_inst(function, ret->next = c->after)->previous = end;
  block->last = last;
  if (ret->operand_count) VEC_PUSH(c->inliner->scratch, &c->results, ret->operands[0]);
  ir_remove(function, end);
}

/* The callee's phis have their operands in the order of the edges, which is how its columns are counted here. */
static void copy_edges(Copy *c, IrBlockId id, uint32_t *columns) {
  IrEdges *edges = &c->inliner->edges;
  const IrBlock *block = ir_block(c->body, id);
  IrEdge *list = ARENA_ARRAY(edges->scratch, IrEdge, block->successor_count);
  for (uint32_t i = 0; i < block->successor_count; i++)
    list[i] = (IrEdge){c->blocks[block->successors[i]], columns[block->successors[i]]++};
  if (!is_live(c, id)) return;
  const IrInst *last = ir_terminator(c->function, c->blocks[id]);
  if (last->op == IR_RET) {
    IrEdge edge = {c->rest, 0};
    if (c->results.count) edge = ir_edges_add_column(edges, edge);
    VEC_PUSH(edges->scratch, &c->results, last->operand_count ? last->operands[0] : 0);
    ir_edges_jump(edges, c->blocks[id], edge);
  } else if (last->op == IR_CLEANUPRET && !block->successor_count && c->call.op == IR_INVOKE) {
    ir_edges_set(edges, c->blocks[id], &c->pad, 1);
  } else if (c->preview.known && c->preview.taken[id]) {
    ir_edges_jump(edges, c->blocks[id], list[c->preview.taken[id] - 1]);
  } else {
    ir_edges_set(edges, c->blocks[id], list, block->successor_count);
  }
}

static void copy_blocks(Copy *c, IrBlockId exit) {
  Inliner *inliner = c->inliner;
  uint32_t count = c->body->blocks.count, *columns = room_for(inliner->scratch, &inliner->columns, count);
  c->blocks = room_for(inliner->scratch, &inliner->blocks, count);
  c->blocks[0] = c->call.block;
  for (IrBlockId id = 1; id < count; id++) {
    const IrInst *first = ir_inst(c->body, ir_block(c->body, id)->first);
    uint32_t column_count = either(first->op == IR_PHI, first->operand_count, 0);
    if (id == exit) {
      IrJunction *junction = ir_junction(&inliner->edges, c->blocks[id] = c->rest);
      junction->column_count = junction->column_capacity = column_count;
    } else if (is_live(c, id)) {
      c->blocks[id] = ir_edges_add_block(&inliner->edges, column_count);
    }
  }
  for (IrBlockId id = 0; id < count; id++) {
    if (id == exit) {
      copy_exit(c, id);
      continue;
    }
    if (is_live(c, id)) copy_contents(c, id);
    copy_edges(c, id, columns);
  }
}

/* The only block that is left to return, if there is one. */
static IrBlockId find_exit(const Copy *c) {
  IrBlockId exit = 0;
  uint32_t count = 0;
  for (IrBlockId id = 0; id < c->body->blocks.count; id++) {
    bool returns = (ir_terminator(c->body, id)->op == IR_RET) & is_live(c, id);
    exit = either(returns, id, exit);
    count += returns;
  }
  return count == 1 ? exit : IR_NO_BLOCK;
}

static IrValue join_results(Copy *c) {
  if (c->results.count <= 1) return c->results.count ? c->results.items[0] : ir_undef(c->function, c->call.type);
  IrValue phi = ir_edges_add_phi(&c->inliner->edges, c->rest, c->call.type);
  memcpy(ir_inst(c->function, phi)->operands, c->results.items, c->results.count * sizeof(IrValue));
  return phi;
}

/* An allocator, marked or not, may cut its objects out of a larger one. What only reads is no allocator. */
static IrValue as_promised(const Copy *c, IrValue result) {
  bool is_marked = c->call.call->promises.role == IR_ROLE_GC_ALLOCATOR;
  return is_marked || bounds_bases(c, IR_WRITES | IR_COLLECTS) ? ir_keep_bases(c->function, c->after, result) : result;
}

/* ---- The frame ---- */

/* So that the callee's larger allocas can share their memory with others, and its dynamic ones are given back. */
static void bound_frame(Copy *c, IrValue start, IrValue end) {
  IrFunction *function = c->function;
  const IrType *nothing = ir_void_type(function);
  VEC_FOR_EACH (alloca, &c->allocas) {
    const IrInst *inst = ir_inst(function, *alloca);
    if (c->version->has_lifetimes || inst->element_type->size < SMALLEST_SHARED_ALLOCA ||
        inst->element_type->has_references || inst->flags)
      continue;
    IR_INSERT_INTRINSIC(function, start, IR_INTRINSIC_LIFETIME_START, nothing, *alloca);
    IR_INSERT_INTRINSIC(function, end, IR_INTRINSIC_LIFETIME_END, nothing, *alloca);
  }
  if (!c->version->has_dynamic_frame) return;
  IrValue saved = ir_insert_intrinsic(function, start, IR_INTRINSIC_STACKSAVE,
                                      ir_pointer_type(function->module, function->arena->trap, 0), NULL, 0);
  IR_INSERT_INTRINSIC(function, end, IR_INTRINSIC_STACKRESTORE, nothing, saved);
}

/* ---- The whole ---- */

static void copy_body(Copy *c) {
  IrEdges *edges = &c->inliner->edges;
  IrBlockId exit = find_exit(c);
  if (!edges->function && (exit || c->call.op == IR_INVOKE)) *edges = ir_open_edges(c->function, c->inliner->scratch);
  if (c->call.op == IR_INVOKE) {
    c->pad = ir_edge(edges, c->call.block, 1);
    ir_edges_drop_unwinding(edges, c->call.block);
  }
  c->after = ir_inst(c->function, c->site.call)->next;
  if (exit) c->rest = ir_edges_cut(edges, c->after);
  c->debug = ir_begin_inlined_debug(c->function, c->site.call, c->body, c->inliner->scratch);
  number_values(c);
  c->blocks = &c->call.block;
  /* Down a chain of calls, what follows would be moved again at each link. */
  exit ? copy_blocks(c, c->call.call->inline_depth ? IR_NO_BLOCK : exit) : copy_exit(c, 0);
  VEC_FOR_EACH (call, &c->version->packed->calls)
    if (c->values[*call] >= c->first_copy) adapt_call(c, c->values[*call], ir_inst(c->body, *call));
}

static void note_result(Inliner *inliner, IrValue call, IrValue result) {
  IndexVec *replacements = &inliner->replacements;
  while (replacements->count <= call) VEC_PUSH(inliner->scratch, replacements, 0);
  replacements->items[call] = result;
}

static void add_sites(Inliner *inliner, CallSite site, const IndexVec *calls) {
  VEC_FOR_EACH (call, calls) {
    site.call = *call;
    site.frequency = inline_frequency(ir_inst(inliner->function, *call)->call);
    VEC_PUSH(inliner->scratch, &inliner->sites, site);
  }
}

void inline_copy(Inliner *inliner, CallSite site, const Decision *decision) {
  Optimizer *optimizer = inliner->optimizer;
  IrFunction *function = inliner->function;
  const Version *version = decision->callee;
  const IrFunction *body = &version->packed->body;
  Copy c = {inliner,
            function,
            version,
            body,
            decision->preview,
            site,
            *ir_inst(function, site.call),
            .values = room_for(inliner->scratch, &inliner->values, body->insts.count)};
  if (!inliner->constants) inliner->constants = ARENA_ZEROED(inliner->scratch, IrValue, CONSTANT_HASHES);
  if (version->rarities.has_funclets) c.funclets = ir_find_funclets(body, inliner->scratch);
  c.is_leaf = function->module->has_collector && ir_call_has(function, &c.call, IR_GC_LEAF);
  for (uint32_t i = 0; i < body->global->signature.type->count; i++) c.values[i + 1] = copy_argument(&c, i);
  copy_body(&c);
  bound_frame(&c, site.call, c.after);
  if (c.call.type->kind != IR_TYPE_VOID) note_result(inliner, site.call, as_promised(&c, join_results(&c)));
  ir_remove(function, site.call);

  for (uint32_t i = c.calls.count; i-- && c.call.op == IR_INVOKE;) inline_make_invoke(inliner, c.calls.items[i], c.pad);
  site.bringer = program_summary(optimizer->program, body->global)->order;
  add_sites(inliner, site, &c.calls);
  site.is_in_funclet = true;
  add_sites(inliner, site, &c.cleanup_calls);
  inliner->work |= OPT_CHANGED | (OPT_LOCAL_WORK & ~OPT_ALLOCAS) | OPT_OBJECTS | (c.allocas.count ? OPT_ALLOCAS : 0);
  /* The calls after it were judged before it was seen to make an object. */
  if (version->returns_new_object) inliner->work |= OPT_INLINING;
  optimizer->allocates |= version->allocates;
  optimizer->copied_count += version->copied_count + body->insts.count;
  optimizer->rarities.may_spin |=
      version->rarities.may_spin || (!version->is_straight && !(version->promises.lacks & IR_DIVERGES) &&
                                     !ir_has(body->global->signature.function, IR_MUSTPROGRESS));
  optimizer->rarities.has_funclets |= version->rarities.has_funclets;
  optimizer->rarities.has_assembly |= version->rarities.has_assembly;
  optimizer->rarities.has_large_values |= version->rarities.has_large_values;
  optimizer->rarities.needs_lowering |= version->rarities.needs_lowering;
}
