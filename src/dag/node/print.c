/* Prints a DAG for people and tests to read. Leaves are written where they are used; dead nodes are left out. */
#include "dag/node/dag.h"
#include "dag/node/target.h"

#include <inttypes.h>

static const char *const op_names[] = {
#define X(name, ...) #name,
    DAG_OPS(X)
#undef X
};

const char *dag_op_name(const Dag *dag, DagOp op) {
  return dag_is_target_op(op) ? dag->target->ops[op - DAG_FIRST_TARGET_OP].name : op_names[op];
}

static void print_lower_case(Buffer *out, const char *name) {
  for (; *name; name++) buffer_put8(out, *name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
}

static void print_global(Buffer *out, const IrGlobal *global) {
  buffer_printf(out, "@%.*s", STRING_ARGS(global->name));
}

static void print_slot(Buffer *out, SlotId slot, int64_t offset) {
  if (slot < FIRST_LOCAL_SLOT)
    buffer_print(out, slot == OUTGOING_SLOT ? "outgoing" : "incoming");
  else
    buffer_printf(out, "slot%" PRIu32, slot);
  if (offset) buffer_printf(out, "%+" PRId64, offset);
}

static void print_pool(Buffer *out, const PoolConstant *constant, uint32_t size) {
  for (uint32_t i = 0; i < size; i++) buffer_printf(out, "%c%02x", i ? ' ' : '<', constant->bytes[i]);
  buffer_put8(out, '>');
}

static void print_value(Buffer *out, const Dag *dag, DagValue value) {
  const DagNode *node = dag_node(dag, value);
  switch (node->op) {
  case DAG_UNDEF: buffer_print(out, "undef"); break;
  case DAG_CONSTANT:
    buffer_printf(out, type_is_float(node->type) ? "0x%" PRIx64 : "%" PRId64, dag_integer(node));
    break;
  case DAG_POOL_ADDRESS: buffer_put8(out, '&'); /* fall through */
  case DAG_WIDE_CONSTANT: print_pool(out, &dag->pool.items[node->a], dag->pool.items[node->a].size); break;
  case DAG_GLOBAL:
    print_global(out, dag->globals.items[node->a]);
    if (node->b) buffer_printf(out, "%+" PRId32, (int32_t)node->b);
    break;
  case DAG_SLOT: print_slot(out, node->a, (int32_t)node->b); break;
  case DAG_BLOCK_ADDRESS:
    print_global(out, dag->globals.items[node->a]);
    buffer_printf(out, ".address%" PRIu32, node->b);
    break;
  default: buffer_printf(out, "%%%" PRIu32, value);
  }
}

static void print_place(Buffer *out, Register place) {
  if (place == IN_ANY_REGISTER || place == ANYWHERE || place == ANYWHERE_THROUGHOUT)
    buffer_print(out, place == IN_ANY_REGISTER ? "register" : place == ANYWHERE ? "anywhere" : "throughout");
  else
    buffer_printf(out, "r%u", place);
}

static void print_recorded(Buffer *out, const Dag *dag, const DagCall *call, const char *title, const Recorded *items,
                           uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    const Recorded *item = &items[i];
    buffer_printf(out, "%s%s", i ? "," : " ", i ? " " : title);
    switch (item->kind) {
    case RECORDED_OPERAND: print_value(out, dag, call->operands.items[item->index].value); break;
    case RECORDED_CONSTANT: buffer_printf(out, "%" PRId64, item->value); break;
    case RECORDED_RESULT: buffer_print(out, "result"); break;
    case RECORDED_ADDRESS: print_slot(out, item->index, item->value); break;
    case RECORDED_MEMORY:
      buffer_printf(out, "%" PRIu32 " bytes at ", item->size);
      print_slot(out, item->index, item->value);
    }
  }
  if (count) buffer_put8(out, ')');
}

static void print_call(Buffer *out, const Dag *dag, const DagCall *call) {
  if (call->is_tail) buffer_print(out, " tail");
  if (call->assembly) buffer_print(out, " assembly");
  if (call->callee) {
    buffer_put8(out, ' ');
    print_global(out, call->callee);
  }
  for (uint32_t i = 0; i < call->operands.count; i++) {
    buffer_print(out, i ? ", " : " ");
    print_value(out, dag, call->operands.items[i].value);
    buffer_put8(out, ':');
    print_place(out, call->operands.items[i].place);
  }
  for (uint32_t i = 0; i < call->results.count; i++) {
    buffer_print(out, i ? ", " : " -> ");
    print_place(out, call->results.items[i]);
  }
  if (call->returned_operand >= 0) buffer_printf(out, " returned %" PRId32, call->returned_operand);
  if (call->popped_bytes) buffer_printf(out, " pops %" PRIu32, call->popped_bytes);
  if (call->tail_offset) buffer_printf(out, " at %" PRId32, call->tail_offset);

  const Site *site = call->site;
  if (!site) return;
  static const char *const kinds[] = {"statepoint", "stackmap", "patchpoint"};
  buffer_printf(out, " %s %" PRIu64 "%s", kinds[site->kind], site->id, site->implies_roots ? " implied" : "");
  print_recorded(out, dag, call, "values(", site->values.items, site->values.count);
  print_recorded(out, dag, call, "pairs(", site->pairs.items, site->pairs.count);
  print_recorded(out, dag, call, "allocas(", site->allocas.items, site->allocas.count);
}

/* What a node holds besides its operands. */
static void print_fields(Buffer *out, const Dag *dag, const DagNode *node) {
  switch (node->op) {
  case DAG_CALL:
  case DAG_RETURN: print_call(out, dag, dag->calls.items[node->a]); return;
  case DAG_INCOMING: buffer_printf(out, " r%" PRIu32, node->a); return;
  case DAG_COMPARE:
  case DAG_COMPARE_PAIR: buffer_printf(out, " %s", ir_predicate_name(node->detail)); return;
  case DAG_SHUFFLE:
    buffer_put8(out, ' ');
    print_pool(out, &dag->pool.items[node->c], type_lanes(node->type));
    return;
  case DAG_ATOMIC_UPDATE: buffer_printf(out, " %s", ir_update_name(node->c)); /* fall through */
  case DAG_LOAD:
  case DAG_STORE:
  case DAG_LOAD_PAIR:
  case DAG_STORE_PAIR:
  case DAG_EXCHANGE_PAIR:
  case DAG_COMPARE_EXCHANGE:
  case DAG_FENCE:
    if (node->detail & DAG_ORDERING_MASK) buffer_printf(out, " %s", ir_ordering_name(node->detail & DAG_ORDERING_MASK));
    if (node->detail & DAG_VOLATILE) buffer_print(out, " volatile");
    return;
  case DAG_THREAD_LOCAL:
    buffer_put8(out, ' ');
    print_global(out, dag->globals.items[node->a]);
    break;
  default: break;
  }
  if (node->detail) buffer_printf(out, " #%u", node->detail);
}

static void print_node(Buffer *out, const Dag *dag, DagValue value) {
  const DagNode *node = dag_node(dag, value);
  buffer_print(out, "  ");
  if (node->type != TYPE_VOID) buffer_printf(out, "%%%" PRIu32 " = ", value);
  print_lower_case(out, dag_op_name(dag, node->op));
  if (node->type != TYPE_VOID) {
    buffer_put8(out, '.');
    print_lower_case(out, machine_types[node->type].name);
  }
  const DagValue *operands;
  for (uint32_t i = 0, count = dag_operands(dag, node, &operands); i < count; i++) {
    buffer_print(out, i ? ", " : " ");
    print_value(out, dag, operands[i]);
  }
  print_fields(out, dag, node);
  if (node->flags & DAG_REFERENCE) buffer_print(out, node->flags & DAG_DERIVED ? " derived" : " reference");
  if (dag->info[value].base) {
    buffer_print(out, " from ");
    print_value(out, dag, dag->info[value].base);
  }
  buffer_put8(out, '\n');
}

static void print_predecessors(Buffer *out, const Dag *dag, const DagBlock *block) {
  for (uint32_t i = 0; i < block->predecessor_count; i++)
    buffer_printf(out, "%s b%" PRIu32, i ? "," : " from", dag->predecessors[block->first_predecessor + i]);
  buffer_put8(out, '\n');
}

static void print_successors(Buffer *out, const Dag *dag, const DagBlock *block) {
  for (uint32_t i = 0; i < block->successor_count; i++) {
    const DagEdge *edge = &dag->edges.items[block->first_edge + i];
    buffer_printf(out, "%s b%" PRIu32, i ? "," : "    to", edge->to);
    if (block->has_weights) buffer_printf(out, " (%" PRIu32 ")", edge->weight);
  }
  if (block->successor_count) buffer_put8(out, '\n');
}

void dag_print(Buffer *out, const Dag *dag) {
  buffer_print(out, "dag ");
  print_global(out, dag->source->global);
  buffer_put8(out, '\n');
  for (SlotId slot = FIRST_LOCAL_SLOT; slot < dag->slots.count; slot++) {
    const Slot *info = &dag->slots.items[slot];
    buffer_printf(out, "  slot%" PRIu32 ": %" PRIu64 " bytes, align %" PRIu32, slot, info->size, info->alignment);
    for (uint32_t i = 0; i < info->roots.count; i++)
      buffer_printf(out, ", %sroot %" PRIu32, info->roots.items[i] & SLOT_NARROW_ROOT ? "narrow " : "",
                    info->roots.items[i] & ~SLOT_NARROW_ROOT);
    buffer_put8(out, '\n');
  }
  for (const DagBlockId *id = dag->order.items; id < dag->order.items + dag->order.count; id++) {
    const DagBlock *block = &dag->blocks.items[*id];
    buffer_printf(out, "b%" PRIu32 ":%s%s", *id, block->flags & BLOCK_COLD ? " cold" : "",
                  block->flags & BLOCK_LANDING ? " landing" : "");
    print_predecessors(out, dag, block);
    for (DagValue value = block->first; value < block->end; value++)
      if (!dag_is_leaf(dag_op(dag, value)) && (dag->info[value].uses || dag->nodes[value].flags & DAG_PINNED))
        print_node(out, dag, value);
    print_successors(out, dag, block);
  }
  buffer_put8(out, '\n');
}
