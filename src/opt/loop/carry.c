/* In a[i] = a[i - 1] + x, each trip would wait for the last one's store to come back from memory. The load becomes a
 * phi of the stored value, and of a load before the loop for the first trip. */
#include "opt/loop/compute.h"
#include "opt/loop/memory.h"

enum { MOST_STORES = 8, MOST_LOADS = 32, MOST_CARRIED = 4 };

typedef struct Sweep {
  IrValue access;
  const IrType *type;
  Evolution address;
} Sweep;

typedef struct Carrier {
  Nest *nest;
  LoopMemory memory;
  uint32_t store_count;
  Sweep stores[MOST_STORES];
  IndexVec harmless;
  IrValue *replacements;
  uint32_t value_count;
} Carrier;

static bool match_sweep(const Loop *loop, IrValue value, IrOp op, Sweep *sweep) {
  const IrInst *inst = ir_inst(loop->function, value);
  if (inst->op != op || !ir_is_plain_access(inst) || !loop_always_runs(loop, inst->block)) return false;
  sweep->access = value;
  sweep->type = accessed_type(loop->function, inst);
  return !ir_is_aggregate(sweep->type) && evolution_find(loop, inst->operands[0], &sweep->address) &&
         magnitude(sweep->address.step) >= sweep->type->size && fits_signed(sweep->address.step, 32);
}

/* The store of the trip before that a load reads, if nothing else writes there between the two. */
static const Sweep *find_source(Carrier *carrier, const Sweep *load) {
  const Sweep *source = NULL;
  int64_t step = load->address.step, size = (int64_t)load->type->size;
  carrier->harmless.count = 0;
  for (const Sweep *store = carrier->stores; store < carrier->stores + carrier->store_count; store++) {
    int64_t lead, own = (int64_t)store->type->size;
    if (store->address.step != step ||
        !sum_distance(carrier->nest->function, &store->address.start, &load->address.start, &lead) ||
        !fits_signed(lead, 32))
      continue;
    bool misses = (lead >= size || lead <= -own) && (lead - step >= size || lead - step <= -own);
    if (!misses && (source || lead != step || store->type != load->type)) return NULL;
    if (!misses) source = store;
    VEC_PUSH(carrier->nest->scratch, &carrier->harmless, store->access);
  }
  if (!source) return NULL;
  Location range = nest_locate_range(carrier->nest, load->access);
  if (!alias_may_forward(&carrier->nest->aliases, &range,
                         ir_inst(carrier->nest->function, source->access)->operands[1]))
    return NULL;
  return memory_is_accessed(&carrier->memory, &range, IR_WRITES, &carrier->harmless) ? NULL : source;
}

static void carry(Carrier *carrier, const Loop *loop, const Sweep *load, const Sweep *store) {
  Nest *nest = carrier->nest;
  IrFunction *function = nest->function;
  opt_remark(nest->optimizer, load->access, "load replaced by what the trip before stored");
  Cursor at = {function, nest_end_of(nest, loop->entry)};
  IrValue address = compute_sum(at, &load->address.start);
  IrValue first =
      ir_insert_load(function, at.anchor, load->type, address, ir_inst(function, load->access)->log_alignment);
  IrValue phi = ir_insert_phi(function, loop->header, load->type, 0);
  nest_add_incoming(nest, phi, first, loop->entry);
  nest_add_incoming(nest, phi, ir_inst(function, store->access)->operands[1], loop->latch);
  if (!carrier->replacements) carrier->replacements = ARENA_ZEROED(nest->scratch, IrValue, carrier->value_count);
  carrier->replacements[load->access] = phi;
  nest->has_changed = true;
}

static void carry_in_loop(Carrier *carrier, const Loop *loop) {
  Nest *nest = carrier->nest;
  const IndexVec *insts = &nest->body.insts;
  nest_list_body(nest, loop);
  memory_begin(&carrier->memory, nest, loop);
  carrier->store_count = 0;
  for (uint32_t i = 0; i < insts->count && carrier->store_count < MOST_STORES; i++)
    carrier->store_count += match_sweep(loop, insts->items[i], IR_STORE, &carrier->stores[carrier->store_count]);
  for (uint32_t i = 0, loads = 0, carried = 0; carrier->store_count && i < nest->body.sure_count; i++) {
    Sweep load;
    if (loads == MOST_LOADS || carried == MOST_CARRIED || !match_sweep(loop, insts->items[i], IR_LOAD, &load)) continue;
    const Sweep *source = find_source(carrier, &load);
    if (source) carry(carrier, loop, &load, source);
    carried += source != NULL;
    loads++;
  }
}

OptWork opt_carry_stores(Optimizer *optimizer) {
  Nest nest;
  if (!nest_find(&nest, optimizer)) return 0;
  Carrier carrier = {.nest = &nest, .value_count = nest.function->insts.count};
  VEC_FOR_EACH (loop, &nest.loops)
    if (!loop->height && loop_is_simple(loop)) carry_in_loop(&carrier, loop);
  if (nest.has_changed) ir_apply_replacements(nest.function, carrier.replacements, carrier.value_count);
  return nest_finish(&nest, OPT_VALUES);
}
