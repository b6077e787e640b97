/* Stores to neighbouring addresses in a block are the seeds. From each group, a tree of packs grows up through the
 * operands for as long as all its lanes do the same thing, and ends in neighbouring loads or in lanes that are gathered
 * one by one.
 *
 * The vector code goes where the last of the stores was, except that loads stay where their last was. The scalars are
 * left for whatever else uses them, and so count as saved only if nothing does. */
#include "analysis/uses.h"
#include "opt/loop/nest.h"
#include "opt/vector/lanes.h"
#include "opt/vector/vector.h"

enum {
  MOST_LANES = 16,
  MOST_PACKS = 32,
  MOST_DEPTH = 10,
  MOST_SEEDS = 32,   /* Stores that are considered together. */
  MOST_PASSED = 128, /* Instructions that an access may move past. */
  LEAST_GAIN = 2,
};

typedef enum PackForm { PACK_GATHERED, PACK_SPLAT, PACK_LOADED, PACK_COMPUTED } PackForm;

typedef struct Pack {
  PackForm form;
  IrValue scalars[MOST_LANES];
  struct Pack *operands[MOST_LANE_OPERANDS];
  uint32_t use_count; /* In the tree. */
  IrValue last;       /* Of its loads. */
  IrValue vector;
} Pack;

typedef struct Seed {
  IrValue store;
  Location location;
} Seed;

typedef struct Packer {
  Optimizer *optimizer;
  IrFunction *function;
  const VectorTarget *target;
  Aliases aliases;
  uint32_t *use_counts, old_count;
  int64_t budget; /* In packs and alias questions. */
  bool has_changed;

  IrBlockId block;
  uint32_t seed_count;
  Seed seeds[MOST_SEEDS];

  uint32_t width, pack_count;
  IrValue stores[MOST_LANES];
  Pack packs[MOST_PACKS];
} Packer;

/* ---- Memory ---- */

static bool is_among(const IrValue *values, uint32_t count, IrValue value) {
  for (uint32_t i = 0; i < count; i++)
    if (values[i] == value) return true;
  return false;
}

/* The last of some accesses of one block, unless that is far away. */
static IrValue find_last(const Packer *packer, const IrValue *accesses) {
  IrValue last = accesses[0], at = last;
  for (unsigned steps = 0; at && steps < MOST_PASSED; steps++, at = ir_inst(packer->function, at)->next)
    if (is_among(accesses, packer->width, at)) last = at;
  return last;
}

/* The last of some accesses, if each of the others can be put off until then; otherwise 0. The stores at the root are
 * no obstacle, since they go later still. */
static IrValue find_meeting_place(Packer *packer, const IrValue *accesses, uint32_t effects) {
  IrValue last = find_last(packer, accesses);
  packer->budget -= MOST_PASSED / 4;
  for (uint32_t lane = 0; lane < packer->width; lane++) {
    Location location = alias_locate_access(&packer->aliases, ir_inst(packer->function, accesses[lane]));
    unsigned steps = 0;
    for (IrValue at = accesses[lane]; at != last; at = ir_inst(packer->function, at)->next) {
      if (!at || steps++ == MOST_PASSED) return 0;
      const IrInst *inst = ir_inst(packer->function, at);
      if (!ir_effects(inst) || is_among(packer->stores, packer->width, at)) continue;
      if (packer->budget-- < 0 || !ir_always_continues(inst) ||
          alias_may_access(&packer->aliases, inst, &location, effects))
        return 0;
    }
  }
  return last;
}

static bool are_neighbouring_loads(Packer *packer, const IrValue *loads) {
  Location first = alias_locate_access(&packer->aliases, ir_inst(packer->function, loads[0]));
  for (uint32_t lane = 0; lane < packer->width; lane++) {
    const IrInst *load = ir_inst(packer->function, loads[lane]);
    Location own = alias_locate_access(&packer->aliases, load);
    if (!ir_is_plain_access(load) || !has_plain_address(packer->function, load) || !alias_same_base(&own, &first) ||
        own.offset != first.offset + (int64_t)(lane * first.size))
      return false;
  }
  return first.type->bits == 8 * first.size;
}

/* ---- Growing the tree ---- */

static bool are_alike(const IrFunction *function, IrValue a, IrValue b) {
  const IrInst *first = ir_inst(function, a), *second = ir_inst(function, b);
  if (first->op != second->op || first->type != second->type || first->block != second->block ||
      first->detail != second->detail)
    return false;
  if (ir_is_cast(first->op) || first->op == IR_ICMP || first->op == IR_FCMP)
    return ir_type_of(function, first->operands[0]) == ir_type_of(function, second->operands[0]);
  return ir_intrinsic_of(first) == ir_intrinsic_of(second);
}

/* How well one value would follow another in a pack. */
static unsigned affinity(const Packer *packer, IrValue previous, IrValue value) {
  if (previous == value) return 2;
  if (!are_alike(packer->function, previous, value)) return 0;
  const IrInst *load = ir_inst(packer->function, value);
  if (load->op != IR_LOAD) return 1;
  Location before = alias_locate_access(&packer->aliases, ir_inst(packer->function, previous)),
           own = alias_locate_access(&packer->aliases, load);
  return alias_same_base(&before, &own) && own.offset == before.offset + (int64_t)own.size ? 3 : 1;
}

static Pack *grow(Packer *packer, const IrValue *scalars, unsigned depth);

static bool grow_operands(Packer *packer, Pack *pack, unsigned depth) {
  IrValue columns[MOST_LANE_OPERANDS][MOST_LANES];
  uint32_t count = 0;
  for (uint32_t lane = 0; lane < packer->width; lane++) {
    const IrInst *inst = ir_inst(packer->function, pack->scalars[lane]);
    const IrValue *operands = lanes_operands(packer->function, inst, &count);
    if (!operands) return false;
    bool swaps =
        lane && ir_op_has(inst->op, IR_OP_COMMUTES) &&
        affinity(packer, columns[0][lane - 1], operands[1]) + affinity(packer, columns[1][lane - 1], operands[0]) >
            affinity(packer, columns[0][lane - 1], operands[0]) + affinity(packer, columns[1][lane - 1], operands[1]);
    for (uint32_t i = 0; i < count; i++) columns[i][lane] = operands[swaps ? 1 - i : i];
  }
  const IrInst *first = ir_inst(packer->function, pack->scalars[0]);
  if (packer->pack_count + count + depth * MOST_LANE_OPERANDS > MOST_PACKS ||
      lanes_cost(packer->target, packer->function, first, first->type->bits, packer->width, true) >= NO_VECTOR_FORM)
    return false;
  for (uint32_t i = 0; i < count; i++) pack->operands[i] = grow(packer, columns[i], depth + 1);
  return true;
}

/* There is always room: each level above keeps enough for its other operands. */
static Pack *grow(Packer *packer, const IrValue *scalars, unsigned depth) {
  size_t bytes = packer->width * sizeof *scalars;
  Pack *pack = packer->packs;
  while (pack < packer->packs + packer->pack_count && memcmp(pack->scalars, scalars, bytes) != 0) pack++;
  if (pack < packer->packs + packer->pack_count) {
    pack->use_count++;
    return pack;
  }
  *pack = (Pack){.use_count = 1};
  memcpy(pack->scalars, scalars, bytes);
  packer->pack_count++;
  packer->budget -= packer->width;
  const IrInst *first = ir_inst(packer->function, scalars[0]);
  bool is_splat = true, is_regular = (first->block == packer->block || first->op == IR_LOAD) && depth < MOST_DEPTH;
  for (uint32_t lane = 1; lane < packer->width; lane++) {
    is_splat &= scalars[lane] == scalars[0];
    is_regular =
        is_regular && are_alike(packer->function, scalars[0], scalars[lane]) && !is_among(scalars, lane, scalars[lane]);
  }
  if (is_splat)
    pack->form = PACK_SPLAT;
  else if (is_regular && first->op == IR_LOAD)
    pack->form =
        are_neighbouring_loads(packer, scalars) && (pack->last = find_meeting_place(packer, scalars, IR_WRITES))
            ? PACK_LOADED
            : PACK_GATHERED;
  else if (is_regular && grow_operands(packer, pack, depth))
    pack->form = PACK_COMPUTED;
  return pack;
}

/* ---- Costs ---- */

static bool has_one_count(const Packer *packer, const Pack *counts) {
  const IrConstant *first = counts ? ir_as_constant(packer->function, counts->scalars[0]) : NULL;
  for (uint32_t lane = 1; first && lane < packer->width; lane++) {
    const IrConstant *other = ir_as_constant(packer->function, counts->scalars[lane]);
    if (!other || !ir_constant_equal(packer->optimizer->scratch, first, other)) return false;
  }
  return first || (counts && counts->form == PACK_SPLAT);
}

/* `*dies` is whether all that uses its scalars in the tree goes, and becomes whether they do. Until uses are counted,
 * all are taken to. */
static int gain_of_pack(const Packer *packer, const Pack *pack, bool *dies) {
  const IrInst *first = ir_inst(packer->function, pack->scalars[0]);
  int variables = 0, saved = 0;
  for (uint32_t lane = 0; lane < packer->width; lane++) {
    IrValue scalar = pack->scalars[lane];
    variables += !ir_as_constant(packer->function, scalar);
    if (packer->use_counts)
      *dies = *dies && scalar < packer->old_count && packer->use_counts[scalar] == pack->use_count;
    saved += (int)lanes_scalar_cost(ir_inst(packer->function, scalar));
  }
  if (!variables) return ir_is_float(first->type) ? 0 : -1; /* Scalar floats would be loaded too. */
  if (pack->form == PACK_GATHERED) return -2 * variables;
  if (pack->form == PACK_SPLAT) return ir_is_float(first->type) ? -1 : -2;
  unsigned cost = pack->form == PACK_LOADED
                      ? 1
                      : lanes_cost(packer->target, packer->function, first, first->type->bits, packer->width,
                                   has_one_count(packer, pack->operands[1 + !!pack->operands[2]]));
  return (*dies ? saved : 0) - (int)cost;
}

/* A pack comes before its operands, unless another shares them. */
static int gain_of_tree(const Packer *packer) {
  bool stays[MOST_PACKS] = {0};
  int gain = (int)packer->width - 1;
  for (uint32_t i = 0; i < packer->pack_count; i++) {
    const Pack *pack = &packer->packs[i];
    bool dies = !stays[i];
    gain += gain_of_pack(packer, pack, &dies);
    for (uint32_t j = 0; j < MOST_LANE_OPERANDS && pack->operands[j]; j++)
      stays[pack->operands[j] - packer->packs] |= !dies;
  }
  return gain;
}

/* ---- Rewriting ---- */

static IrValue emit(Packer *packer, Pack *pack, Cursor at) {
  IrFunction *function = packer->function;
  if (pack->vector) return pack->vector;
  if (pack->form == PACK_SPLAT) return pack->vector = lanes_splat(at, pack->scalars[0], packer->width);
  if (pack->form == PACK_GATHERED) return pack->vector = lanes_gather(at, pack->scalars, packer->width);
  const IrType *type = lanes_type(function, ir_type_of(function, pack->scalars[0]), packer->width);
  if (pack->form == PACK_LOADED) {
    IrValue address = ir_inst(function, pack->scalars[0])->operands[0];
    return pack->vector =
               ir_insert_load(function, pack->last, type, address, ir_inst(function, pack->scalars[0])->log_alignment);
  }
  IrValue operands[MOST_LANE_OPERANDS];
  for (uint32_t i = 0; i < MOST_LANE_OPERANDS && pack->operands[i]; i++)
    operands[i] = emit(packer, pack->operands[i], at);
  pack->vector = lanes_insert_like(at, pack->scalars[0], type, operands);
  for (uint32_t lane = 1; lane < packer->width; lane++)
    ir_inst(function, pack->vector)->flags &= ir_inst(function, pack->scalars[lane])->flags;
  return pack->vector;
}

static bool try_to_pack(Packer *packer, const Seed *seeds, uint32_t width) {
  IrFunction *function = packer->function;
  IrValue *stores = packer->stores, stored[MOST_LANES];
  for (uint32_t lane = 0; lane < width; lane++)
    stored[lane] = ir_inst(function, stores[lane] = seeds[lane].store)->operands[1];
  packer->width = width;
  packer->pack_count = 0;
  Pack *root = grow(packer, stored, 0);
  /* The back end joins narrow copies and constants into words, which are better than vectors of that size. */
  bool is_word = width * seeds->location.size <= function->module->layout.pointer_size;
  if (root->form == PACK_GATHERED || (is_word && root->form != PACK_COMPUTED)) return false;
  if (!packer->use_counts) {
    if (gain_of_tree(packer) < LEAST_GAIN) return false;
    packer->old_count = function->insts.count;
    packer->use_counts = uses_count(function, packer->optimizer->scratch);
  }
  IrValue last = gain_of_tree(packer) >= LEAST_GAIN ? find_meeting_place(packer, stores, IR_READS | IR_WRITES) : 0;
  if (!last) return false;
  opt_remark(packer->optimizer, last, "%u stores packed", width);
  IrValue vector = emit(packer, root, (Cursor){function, last});
  ir_insert_store(function, last, ir_inst(function, stores[0])->operands[0], vector,
                  ir_inst(function, stores[0])->log_alignment);
  for (uint32_t lane = 0; lane < width; lane++) ir_remove(function, stores[lane]);
  return packer->has_changed = true;
}

/* ---- Seeds ---- */

/* Those with one base are kept together, by their offsets. */
static void add_seed(Packer *packer, IrValue store) {
  Seed seed = {store, alias_locate_access(&packer->aliases, ir_inst(packer->function, store))};
  uint32_t place = 0;
  while (place < packer->seed_count && !alias_same_base(&packer->seeds[place].location, &seed.location)) place++;
  while (place < packer->seed_count && alias_same_base(&packer->seeds[place].location, &seed.location) &&
         packer->seeds[place].location.offset <= seed.location.offset)
    place++;
  memmove(&packer->seeds[place + 1], &packer->seeds[place], (packer->seed_count++ - place) * sizeof seed);
  packer->seeds[place] = seed;
}

static uint32_t run_length(const Packer *packer, uint32_t start) {
  const Location *first = &packer->seeds[start].location;
  uint32_t length = 1,
           most = MIN(packer->seed_count - start, MIN(MOST_LANES, packer->target->register_bits / first->type->bits));
  for (; length < most; length++) {
    const Location *next = &packer->seeds[start + length].location;
    if (next->type != first->type || !alias_same_base(first, next) ||
        next->offset != first->offset + (int64_t)(length * first->size))
      break;
  }
  return length;
}

static void pack_seeds(Packer *packer) {
  for (uint32_t start = 0, width; start + 1 < packer->seed_count && packer->budget > 0; start += width) {
    width = (uint32_t)BIT(highest_bit(run_length(packer, start)));
    while (width > 1 &&
           (width * packer->seeds[start].location.size < 8 || !try_to_pack(packer, &packer->seeds[start], width)))
      width /= 2;
  }
  packer->seed_count = 0;
}

OptWork opt_vectorize_blocks(Optimizer *optimizer) {
  IrFunction *function = optimizer->function;
  const VectorTarget *target = lanes_target(optimizer);
  if (!target) return 0;
  Packer *packer = ARENA_ARRAY(optimizer->scratch, Packer, 1);
  memset(packer, 0, offsetof(Packer, seeds));
  packer->optimizer = optimizer;
  packer->function = function;
  packer->target = target;
  packer->aliases = opt_aliases(optimizer);
  packer->budget = 16 * ((int64_t)function->insts.count + MOST_PASSED);
  for (packer->block = 0; packer->block < function->blocks.count; packer->block++)
    IR_FOR_EACH_INST (value, function, packer->block) {
      const IrInst *inst = ir_inst(function, value);
      if (inst->op == IR_STORE && ir_is_plain_access(inst) && has_plain_address(function, inst)) {
        const IrType *type = ir_type_of(function, inst->operands[1]);
        if (!lanes_can_hold(type) || type->bits == 1) continue;
        if (packer->seed_count == MOST_SEEDS) pack_seeds(packer);
        add_seed(packer, value);
      } else if (packer->seed_count && (!inst->next || !ir_always_continues(inst))) {
        pack_seeds(packer);
      }
    }
  return packer->has_changed ? OPT_CHANGED | OPT_VALUES : 0;
}
