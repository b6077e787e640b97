/* Widening narrow accesses to neighbouring bytes into single ones, as they are made: the loads that an `or` assembles
 * into a number, and the stores of constants, of a number's pieces or of two neighbouring loads. Either may be in
 * reverse order. */
#include "dag/node/maker.h"

/* An address. Two with the same base are a known distance apart; base 0 is like no other. */
typedef struct BasedAddress {
  uint64_t base;
  int64_t offset;
} BasedAddress;

/* An address as a constant distance from a base, which has no offset of its own. */
static BasedAddress find_base(const Dag *dag, DagValue address) {
  const DagNode *node = dag_node(dag, address);
  if (node->op == DAG_SLOT || node->op == DAG_GLOBAL)
    return (BasedAddress){(uint64_t)node->op << 32 | node->a, (int32_t)node->b};
  int64_t offset = 0;
  dag_match_with_constant(dag, address, DAG_ADD, &address, &offset);
  return fits_signed(offset, 32) ? (BasedAddress){address, offset} : (BasedAddress){0};
}

static bool can_reverse(const Dag *dag, MachineType type) { return dag_action(dag, DAG_BSWAP, type) != DAG_EXPAND; }

/* ---- Loads ---- */

/* Where the bytes of a number were loaded from. */
typedef struct Assembly {
  unsigned present; /* A bit for each byte. */
  int64_t offsets[8];
  uint64_t base;
  DagValue lowest; /* The lowest address. */
  int64_t lowest_offset;
} Assembly;

static bool add_load(const Dag *dag, Assembly *assembly, DagValue value, unsigned first, bool is_reversed) {
  const DagNode *load = dag_node(dag, value);
  if (load->op != DAG_LOAD || load->flags != DAG_READS ||
      dag->info[value].memory_epoch != dag->maker->here.memory_epoch)
    return false;
  BasedAddress place = find_base(dag, load->a);
  if (!place.base || (assembly->present && place.base != assembly->base)) return false;
  if (!assembly->present || place.offset < assembly->lowest_offset) {
    assembly->lowest = load->a;
    assembly->lowest_offset = place.offset;
  }
  assembly->base = place.base;
  for (unsigned i = 0, size = type_size(load->type); i < size; i++) {
    if (assembly->present >> (first + i) & 1) return false;
    assembly->present |= 1u << (first + i);
    assembly->offsets[first + i] = place.offset + (is_reversed ? size - 1 - i : i);
  }
  return true;
}

/* Adds a value that is shifted left by `first` bytes. None may reach byte `end`, where it would have been cut off. */
static bool add_bytes(const Dag *dag, Assembly *assembly, DagValue value, unsigned first, unsigned end,
                      unsigned depth) {
  const DagNode *node = dag_node(dag, value);
  int64_t count;
  end = MIN(end, first + type_size(node->type));
  if (!depth--) return false;
  switch (node->op) {
  case DAG_OR:
    return add_bytes(dag, assembly, node->b, first, end, depth) && add_bytes(dag, assembly, node->a, first, end, depth);
  case DAG_ZERO_EXTEND: return add_bytes(dag, assembly, node->a, first, end, depth);
  case DAG_SHL:
    return dag_match_constant(dag, node->b, &count) && count % 8 == 0 &&
           add_bytes(dag, assembly, node->a, first + (unsigned)count / 8, end, depth);
  default: break;
  }
  bool swaps = node->op == DAG_BSWAP || (node->op == DAG_ROTL && node->type == TYPE_I16 &&
                                         dag_match_constant(dag, node->b, &count) && count == 8);
  return first + type_size(node->type) <= end && add_load(dag, assembly, swaps ? node->a : value, first, swaps);
}

DagValue dag_widen_loads(Dag *dag, const DagNode *node) {
  Assembly assembly;
  assembly.present = 0;
  unsigned end = type_size(node->type);
  if (!add_bytes(dag, &assembly, node->b, 0, end, 8) || !add_bytes(dag, &assembly, node->a, 0, end, 8)) return 0;
  unsigned first = lowest_bit(assembly.present), size = count_bits(assembly.present);
  if (assembly.present >> first != low_bits(size) || !is_power_of_two(size)) return 0;
  bool is_reversed = assembly.offsets[first] != assembly.lowest_offset;
  for (unsigned i = 0; i < size; i++)
    if (assembly.offsets[first + i] != assembly.lowest_offset + (is_reversed ? size - 1 - i : i)) return 0;
  MachineType type = type_integer_of(8 * size);
  if (is_reversed && !can_reverse(dag, type)) return 0;
  DagValue value = dag_load(dag, type, assembly.lowest, 0);
  if (is_reversed) value = dag_unary(dag, DAG_BSWAP, type, value);
  return dag_binary_constant(dag, DAG_SHL, dag_resize(dag, value, node->type, DAG_ZERO_EXTEND), 8 * (int64_t)first);
}

/* ---- Stores ---- */

static bool overlaps(const RecentStore *store, int64_t offset, unsigned size) {
  return store->offset < offset + size && offset < store->offset + store->size;
}

/* A store that an access might touch can no longer be put off. */
static void forget_touched(StoreRun *run, BasedAddress place, unsigned size) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < run->count && place.base == run->base; i++)
    if (!overlaps(&run->stores[i], place.offset, size)) run->stores[kept++] = run->stores[i];
  run->count = kept;
}

void dag_note_read(Dag *dag, const DagNode *node) {
  forget_touched(&dag->maker->stores, node->op == DAG_LOAD ? find_base(dag, node->a) : (BasedAddress){0},
                 type_size(node->type));
}

/* What was just loaded is the low half of a load of twice the size. Nothing uses that load unless the program has read
 * the high half too, at the same time, and stores it alongside. */
static bool describe_copy(Dag *dag, DagValue value, RecentStore *store) {
  DagNode load = *dag_node(dag, value);
  const StoreRun *run = &dag->maker->stores;
  uint32_t epoch = dag->info[value].memory_epoch;
  if (load.flags != DAG_READS || dag_is_reference(dag, value)) return false;
  if (epoch == dag->maker->here.memory_epoch) {
    store->source = dag_load(dag, type_integer_of(16u * store->size), load.a, 0);
    return dag_op(dag, store->source) == DAG_LOAD;
  }
  DagValue source = run->count ? run->stores[run->count - 1].source : 0;
  const DagNode *whole = dag_node(dag, source);
  if (whole->op != DAG_LOAD || whole->flags != DAG_READS || dag->info[source].memory_epoch != epoch ||
      type_size(whole->type) != 2u * store->size)
    return false;
  BasedAddress own = find_base(dag, load.a), low = find_base(dag, whole->a);
  store->source = source;
  store->bits = 8 * (uint64_t)store->size;
  return own.base && own.base == low.base && own.offset == low.offset + store->size;
}

/* Returns false if the value is neither a constant nor a piece of a wider one. */
static bool describe_value(Dag *dag, DagValue value, RecentStore *store) {
  int64_t constant;
  if (dag_match_constant(dag, value, &constant)) {
    store->bits = (uint64_t)constant & low_bits(8u * store->size);
    return true;
  }
  if (dag_op(dag, value) == DAG_LOAD) return describe_copy(dag, value, store);
  if (!dag_match(dag, value, DAG_TRUNCATE)) return false;
  store->source = dag_node(dag, value)->a;
  bool is_shifted = dag_match_with_constant(dag, store->source, DAG_LSHR, &store->source, &constant);
  store->bits = is_shifted ? (uint64_t)constant : 0;
  return !dag_is_reference(dag, store->source);
}

/* Makes `low` the two together, if they can be. */
static bool join_stores(const Dag *dag, RecentStore *low, const RecentStore *high) {
  uint64_t bits = 8 * (uint64_t)low->size;
  if (low->size != high->size || low->offset + low->size != high->offset || low->source != high->source ||
      2 * bits > dag_word_bits(dag))
    return false;
  if (low->source) {
    bool is_reversed = low->bits == high->bits + bits;
    if (!is_reversed && high->bits != low->bits + bits) return false;
    if (low->size > 1 && (low->is_reversed != is_reversed || high->is_reversed != is_reversed)) return false;
    if (is_reversed && !can_reverse(dag, type_integer_of(2 * (unsigned)bits))) return false;
    low->is_reversed = is_reversed;
  }
  low->bits = low->source ? MIN(low->bits, high->bits) : high->bits << bits | low->bits;
  low->size *= 2;
  return true;
}

static DagValue joined_value(Dag *dag, const RecentStore *store) {
  MachineType type = type_integer_of(8u * store->size);
  if (!store->source) return dag_constant(dag, type, (int64_t)store->bits);
  DagValue piece =
      dag_resize(dag, dag_binary_constant(dag, DAG_LSHR, store->source, (int64_t)store->bits), type, DAG_ZERO_EXTEND);
  return store->is_reversed ? dag_unary(dag, DAG_BSWAP, type, piece) : piece;
}

/* Takes over the earlier stores that it can. They stay in place, but unpinned, and so dead. */
static bool absorb_neighbours(Dag *dag, StoreRun *run, RecentStore *store) {
  bool has_grown = false;
  for (uint32_t i = run->count; i--;) {
    RecentStore earlier = run->stores[i], low = earlier.offset < store->offset ? earlier : *store;
    if (!join_stores(dag, &low, earlier.offset < store->offset ? store : &earlier)) continue;
    *store = low;
    dag->nodes[earlier.node].flags = 0;
    run->stores[i] = run->stores[--run->count];
    i = run->count;
    has_grown = true;
  }
  return has_grown;
}

void dag_store_widening(Dag *dag, DagValue address, DagValue value, unsigned access) {
  DagMaker *maker = dag->maker;
  StoreRun *run = &maker->stores;
  MachineType type = dag_type(dag, value);
  RecentStore store = {.address = address, .size = type_size(type)};
  bool can_widen = type_is_integer(type) && type < dag->target->pointer_type && !(access & DAG_VOLATILE) &&
                   dag->optimizes && describe_value(dag, value, &store);
  if (run->memory_epoch != maker->here.memory_epoch || access & DAG_VOLATILE) run->count = 0;
  if (!can_widen && !run->count) {
    dag_store(dag, address, value, access);
    return;
  }
  BasedAddress place = find_base(dag, address);
  store.offset = place.offset;
  forget_touched(run, place, store.size);
  bool has_grown = can_widen && absorb_neighbours(dag, run, &store);
  dag_store(dag, store.address, has_grown ? joined_value(dag, &store) : value, has_grown ? 0 : access);
  store.node = dag->node_count - 1;
  run->base = place.base;
  run->memory_epoch = maker->here.memory_epoch;
  if (!can_widen || !place.base || dag_op(dag, store.node) != DAG_STORE) return;
  if (run->count == COUNT_OF(run->stores)) memmove(run->stores, run->stores + 1, --run->count * sizeof store);
  run->stores[run->count++] = store;
}
