/* Numbers the scopes. They form a tree: a pad lies in the pad that it unwinds to, or if that is outside the catch which
 * holds it, in that catch. The numbers follow a preorder, so what a try block or its catches hold is a range of them.
 */
#include "lower/funclets/outliner.h"
#include "support/words.h"

/* A catchswitch's block has two nodes, for its try block and for its catches. The root is the first of block 0. */
static uint32_t body_node(IrBlockId pad) { return 2 * pad; }
static uint32_t catches_node(IrBlockId pad) { return 2 * pad + 1; }

static const IrInst *pad_of(const Outliner *outliner, IrBlockId block) {
  return ir_inst(outliner->function, outliner->blocks[block].pad);
}

static const IrInst *parent_of(const Outliner *outliner, const IrInst *pad) {
  const IrInst *parent = ir_inst(outliner->function, pad->operands[0]);
  return parent->op == IR_CONSTANT ? NULL : parent;
}

static bool is_structured(const Outliner *outliner, IrValue pad) {
  if (ir_has_personality(outliner->function->global, STRING("__C_specific_handler"))) return true;
  if (ir_has_personality(outliner->function->global, IR_CXX_PERSONALITY)) return false;
  outliner_reject(outliner, pad, "funclets need the personality __CxxFrameHandler3 or __C_specific_handler");
}

/* A cleanup that never returns has lost its way to the catches around it. An exception that finds no catch runs no
 * cleanup, so this one gets a try block of its own. That is needless if all it does is what would happen anyway. */
static bool needs_own_try(const Outliner *outliner, IrBlockId block) {
  const IrInst *pad = pad_of(outliner, block), *first = ir_inst(outliner->function, pad->next);
  if (pad->op != IR_CLEANUPPAD || outliner->blocks[block].returns || outliner->handlers->is_structured) return false;
  const IrGlobal *callee = ir_is_call(first->op) ? ir_direct_callee(outliner->function, first) : NULL;
  return !callee || !words_contain("__std_terminate ?terminate@@YAXXZ", callee->name);
}

/* A parent dominates what it holds, so it has been seen by then. An __except has no funclet: it runs in its parent. */
static void add_pad(Outliner *outliner, IrBlockId block, IrValue value) {
  IrHandlers *handlers = outliner->handlers;
  const IrInst *pad = ir_inst(outliner->function, value), *parent = parent_of(outliner, pad);
  BlockInfo *info = &outliner->blocks[block];
  handlers->is_structured = is_structured(outliner, value);
  if (parent && parent->op == IR_CLEANUPPAD)
    outliner_reject(outliner, value, "with this personality, a cleanup cannot have pads within it");
  info->pad = value;
  info->unwind = pad->op == IR_CATCHSWITCH ? ir_unwind_successor(outliner->function, block) : IR_NO_BLOCK;
  info->part = parent ? outliner->blocks[parent->block].part : 0;
  if (pad->op == IR_CATCHSWITCH || (pad->op == IR_CATCHPAD && handlers->is_structured)) return;
  info->part = outliner->parts.count;
  VEC_PUSH(outliner->scratch, &outliner->parts, (Part){block, block});
  VEC_PUSH(outliner->keep, &handlers->catches, 0);
}

static void find_pads(Outliner *outliner) {
  const IrFunction *function = outliner->function;
  IrValue landing_pad = 0, other = 0;
  for (uint32_t i = 0; i < outliner->flow.reachable_count; i++) {
    IrBlockId block = outliner->flow.order[i];
    IrValue head = ir_block_head(function, block);
    if (ir_inst(function, head)->op == IR_LANDINGPAD)
      landing_pad = head;
    else if (ir_op_has(ir_inst(function, head)->op, IR_OP_PAD))
      add_pad(outliner, block, other = head);
    const IrInst *last = ir_inst(function, ir_block(function, block)->last);
    if (last->op != IR_CLEANUPRET) continue;
    BlockInfo *cleanup = &outliner->blocks[ir_inst(function, last->operands[0])->block];
    cleanup->unwind = ir_unwind_successor(function, block);
    cleanup->returns = true;
  }
  if (landing_pad && other)
    outliner_reject(outliner, landing_pad, "a function cannot have both landingpads and funclets");
}

static FlowEdges *build_tree(const Outliner *outliner) {
  FlowEdgeList edges = {0};
  for (uint32_t i = 0; i < outliner->flow.reachable_count; i++) {
    IrBlockId block = outliner->flow.order[i], unwind = outliner->blocks[block].unwind;
    if (!outliner->blocks[block].pad || pad_of(outliner, block)->op == IR_CATCHPAD) continue;
    const IrInst *parent = parent_of(outliner, pad_of(outliner, block));
    uint32_t above = unwind != IR_NO_BLOCK && parent_of(outliner, pad_of(outliner, unwind)) == parent
                         ? body_node(unwind)
                     : parent ? catches_node(parent_of(outliner, parent)->block)
                              : body_node(0);
    VEC_PUSH(outliner->scratch, &edges, (FlowEdge){above, body_node(block)});
    if (pad_of(outliner, block)->op == IR_CATCHSWITCH || needs_own_try(outliner, block))
      VEC_PUSH(outliner->scratch, &edges, (FlowEdge){above, catches_node(block)});
  }
  return flow_group_edges(&edges, 2 * outliner->flow.node_count, outliner->scratch);
}

static const IrGlobal *named_global(const Outliner *outliner, IrValue pad, const char *role) {
  const IrConstant *constant = ir_as_constant(outliner->function, ir_inst(outliner->function, pad)->operands[1]);
  if (constant && constant->kind == IR_CONSTANT_ADDRESS && !constant->offset) return constant->global;
  if (!constant || !ir_constant_is_zero(constant)) outliner_reject(outliner, pad, "%s must be a global or null", role);
  return NULL;
}

static void add_try(Outliner *outliner, IrBlockId block) {
  IrHandlers *handlers = outliner->handlers;
  const IrBlock *dispatch = ir_block(outliner->function, block);
  uint32_t count = dispatch->successor_count - pad_of(outliner, block)->detail;
  IrTry try = {.first = outliner->blocks[block].scope, .catching = handlers->scopes.count - 1};
  for (uint32_t i = 0; i < count; i++) {
    const BlockInfo *handler = &outliner->blocks[dispatch->successors[i]];
    const IrInst *pad = ir_inst(outliner->function, handler->pad);
    uint64_t flags;
    if (handlers->is_structured) {
      if (i || pad->operand_count != 2)
        outliner_reject(outliner, handler->pad, "a __try has one handler, with one filter");
      handlers->scopes.items[try.first].filter = named_global(outliner, handler->pad, "a filter");
      continue;
    }
    if (pad->operand_count != 4 || !ir_match_bits(outliner->function, pad->operands[2], &flags))
      outliner_reject(outliner, handler->pad, "a catchpad takes a type, constant flags, and a place for the object");
    VEC_PUSH(outliner->keep, &try.catches,
             (IrCatch){named_global(outliner, handler->pad, "a caught type"), (uint32_t)flags, 0, handler->part});
    handlers->catches.items[handler->part] = handlers->tries.count + 1;
  }
  VEC_PUSH(outliner->keep, &handlers->tries, try);
}

/* Its catch is never reached. */
static void add_own_try(Outliner *outliner, const BlockInfo *cleanup) {
  enum { CATCHES_ANY_TYPE = 64 };
  IrTry try = {.first = cleanup->scope - 1, .catching = outliner->handlers->scopes.count - 1};
  VEC_PUSH(outliner->keep, &try.catches, (IrCatch){NULL, CATCHES_ANY_TYPE, 0, cleanup->part});
  VEC_PUSH(outliner->keep, &outliner->handlers->tries, try);
}

typedef struct Visit {
  uint32_t node, next_child, scope;
  uint32_t try; /* Of catches: its index. */
} Visit;

/* A try block is listed after those in its body and before those in its catches, which is how the routine searches. */
static Visit enter(Outliner *outliner, uint32_t node, uint32_t outer) {
  IrHandlers *handlers = outliner->handlers;
  IrBlockId block = node / 2;
  BlockInfo *info = &outliner->blocks[block];
  bool is_body = node == body_node(block), is_cleanup = pad_of(outliner, block)->op == IR_CLEANUPPAD;
  if (is_body && needs_own_try(outliner, block)) {
    VEC_PUSH(outliner->keep, &handlers->scopes, (IrScope){.outer = outer});
    outer = handlers->scopes.count - 1;
  }
  Visit visit = {node, 0, handlers->scopes.count, handlers->tries.count};
  VEC_PUSH(outliner->keep, &handlers->scopes,
           (IrScope){.outer = outer, .cleanup = is_body && is_cleanup ? info->part : 0});
  if (is_body)
    info->scope = visit.scope;
  else if (is_cleanup)
    add_own_try(outliner, info);
  else
    add_try(outliner, block);
  return visit;
}

void funclets_number_scopes(Outliner *outliner) {
  IrHandlers *handlers = outliner->handlers;
  VEC_PUSH(outliner->scratch, &outliner->parts, (Part){0, 0});
  VEC_PUSH(outliner->keep, &handlers->catches, 0);
  VEC_PUSH(outliner->keep, &handlers->scopes, (IrScope){0});
  find_pads(outliner);

  const FlowEdges *tree = build_tree(outliner);
  VEC(Visit) path = {0};
  VEC_PUSH(outliner->scratch, &path, (Visit){.node = body_node(0)});
  while (path.count) {
    Visit *visit = &VEC_LAST(&path);
    if (visit->next_child < tree[visit->node].count) {
      Visit child = enter(outliner, tree[visit->node].nodes[visit->next_child++], visit->scope);
      VEC_PUSH(outliner->scratch, &path, child);
      continue;
    }
    if (visit->node == catches_node(visit->node / 2))
      handlers->tries.items[visit->try].last = handlers->scopes.count - 1;
    path.count--;
  }
  for (IrBlockId block = 0; block < outliner->flow.node_count; block++)
    if (outliner->blocks[block].pad && pad_of(outliner, block)->op != IR_CATCHPAD && !outliner->blocks[block].scope)
      outliner_reject(outliner, outliner->blocks[block].pad, "pads cannot unwind to one another in a cycle");
}
