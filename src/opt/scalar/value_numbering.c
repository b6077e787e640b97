/* Value numbering, in one walk of the dominator tree. An instruction is folded, and then looked up among those that
 * dominate it with no call in between: keeping a value across a call costs more than computing it again, and for
 * a cast or a load of a reference it would be wrong.
 *
 * Memory's epochs form chains: each store knows the epoch before it. A load follows that chain past the stores that
 * cannot touch its bytes, until it meets one that wrote them, or the epoch of an earlier load of them. */
#include "analysis/epochs.h"
#include "analysis/frontier.h"
#include "ir/edit.h"
#include "ir/effects.h"
#include "opt/opt.h"
#include "opt/scalar/fold.h"

enum { MAX_STORES_PASSED = 12 };

typedef struct Facts {
  uint32_t calls, memory; /* The epochs just before the instruction. */
  IrValue base;           /* If not 0, it is this pointer plus a constant. */
  int32_t offset;
} Facts;

/* What an instruction computes. Equal keys mean equal values, if for a load memory is the same. */
typedef struct Key {
  const void *type, *more;
  uint32_t op, operands[3];
} Key;

typedef struct Entry {
  Key key;
  IrValue value;
} Entry;

typedef struct Numbering {
  IrFunction *function;
  const Flow *flow;
  Arena *scratch;
  uint32_t old_count; /* Values from here on are constants that folding made. */
  IrValue *replacements;
  Facts *facts;
  uint32_t *slots; /* A hash table of indices in `entries`, plus 1. */
  uint32_t slot_mask;
  VEC(Entry) entries;
} Numbering;

static bool is_pure_intrinsic(const IrInst *inst) {
  return inst->call->intrinsic >= IR_INTRINSIC_ABS && inst->call->intrinsic < IR_INTRINSIC_MASKED_LOAD;
}

static bool is_real_call(const IrInst *inst) { return ir_is_call(inst->op) && !is_pure_intrinsic(inst); }

static bool is_plain_access(const IrInst *inst) {
  return !(inst->flags & IR_VOLATILE) && inst->ordering == IR_NOT_ATOMIC;
}

static bool may_write(const IrInst *inst) {
  if (inst->op == IR_LOAD) return !is_plain_access(inst);
  return (inst->op >= IR_STORE && inst->op <= IR_VA_ARG) || is_real_call(inst);
}

static bool ends_call_epoch(const IrFunction *function, const IrInst *inst) {
  (void)function;
  return is_real_call(inst);
}

static bool ends_memory_epoch(const IrFunction *function, const IrInst *inst) {
  (void)function;
  return may_write(inst);
}

/* The last value that had this key, or 0. The pointer holds until the next call. */
static IrValue *entry_for(Numbering *n, Key key) {
  const uint32_t multiplier = 0x9e3779b1;
  uint32_t hash = (uint32_t)((uintptr_t)key.type + 7 * (uintptr_t)key.more) + key.op;
  for (unsigned i = 0; i < COUNT_OF(key.operands); i++) hash = (hash ^ hash >> 15 ^ key.operands[i]) * multiplier;
  for (uint32_t slot = hash ^ hash >> 15;; slot++) {
    uint32_t *number = &n->slots[slot & n->slot_mask];
    if (!*number) {
      VEC_PUSH(n->scratch, &n->entries, (Entry){key, 0});
      *number = n->entries.count;
    }
    Entry *entry = &n->entries.items[*number - 1];
    if (memcmp(&entry->key, &key, sizeof key) == 0) return &entry->value;
  }
}

static IrValue unique_constant(Numbering *n, IrValue value) {
  const IrConstant *constant = ir_as_constant(n->function, value);
  bool is_address = constant->kind == IR_CONSTANT_ADDRESS;
  if (!is_address && (constant->kind != IR_CONSTANT_BITS || constant->type->bits > 64)) return value;
  uint64_t word = is_address ? (uint64_t)constant->offset : constant->word;
  IrValue *entry = entry_for(n, (Key){constant->type,
                                      is_address ? constant->global : NULL,
                                      IR_CONSTANT,
                                      {(uint32_t)word, (uint32_t)(word >> 32)}});
  return *entry ? *entry : (*entry = value);
}

/* ---- Memory ---- */

typedef struct Location {
  IrValue base;
  int32_t offset;
} Location;

static Location location_of(const Numbering *n, IrValue pointer) {
  if (pointer >= n->old_count || !n->facts[pointer].base) return (Location){pointer, 0};
  return (Location){n->facts[pointer].base, n->facts[pointer].offset};
}

/* The alloca or variable that a pointer is plainly into, or NULL. */
static const void *object_of(const Numbering *n, IrValue pointer) {
  const IrInst *inst = ir_inst(n->function, pointer);
  for (unsigned steps = 0; steps < 4 && inst->op == IR_GEP; steps++) inst = ir_inst(n->function, inst->operands[0]);
  if (inst->op == IR_ALLOCA) return inst;
  if (inst->op != IR_CONSTANT || inst->constant->kind != IR_CONSTANT_ADDRESS) return NULL;
  const IrGlobal *global = inst->constant->global;
  /* The linker may give a declaration the address of some other symbol. */
  return global->kind == IR_GLOBAL_VARIABLE && global->is_defined && global->linkage <= IR_LINK_INTERNAL ? global
                                                                                                         : NULL;
}

static bool may_overlap(const Numbering *n, Location a, const IrType *a_type, Location b, const IrType *b_type) {
  if (a.base == b.base)
    return (int64_t)a.offset - b.offset < (int64_t)ir_store_size(b_type) &&
           (int64_t)b.offset - a.offset < (int64_t)ir_store_size(a_type);
  const void *a_object = object_of(n, a.base), *b_object = a_object ? object_of(n, b.base) : NULL;
  return !b_object || a_object == b_object;
}

static bool is_available(const Numbering *n, IrValue earlier, IrValue value) {
  return earlier && n->facts[earlier].calls == n->facts[value].calls &&
         flow_dominates(n->flow, ir_inst(n->function, earlier)->block, ir_inst(n->function, value)->block);
}

static IrValue number_load(Numbering *n, IrValue load) {
  const IrFunction *function = n->function;
  const IrType *type = ir_type_of(function, load);
  Location at = location_of(n, ir_inst(function, load)->operands[0]);
  IrValue *entry = entry_for(n, (Key){type, NULL, IR_LOAD, {at.base, (uint32_t)at.offset}});
  IrValue earlier = is_available(n, *entry, load) ? *entry : 0;
  uint32_t epoch = n->facts[load].memory;
  for (unsigned passed = 0; passed < MAX_STORES_PASSED; passed++, epoch = n->facts[epoch].memory) {
    if (earlier && n->facts[earlier].memory == epoch) {
      ir_intersect(n->function, ir_inst(function, earlier), ir_inst(function, load));
      return earlier;
    }
    const IrInst *store = epoch < n->old_count ? ir_inst(function, epoch) : NULL;
    if (!store || store->op != IR_STORE || !is_plain_access(store)) break;
    Location written = location_of(n, store->operands[0]);
    const IrType *written_type = ir_type_of(function, store->operands[1]);
    if (written.base == at.base && written.offset == at.offset && written_type == type) return store->operands[1];
    if (may_overlap(n, at, type, written, written_type)) break;
  }
  *entry = load;
  return 0;
}

/* ---- Pure operations ---- */

static bool note_offset(Numbering *n, IrValue value) {
  const IrInst *inst = ir_inst(n->function, value);
  Location from = location_of(n, inst->operands[0]);
  int64_t bytes;
  if (!ir_match_offset(n->function, inst, &bytes) || !fits_signed(bytes, 30) || !fits_signed(from.offset, 30))
    return false;
  n->facts[value].base = from.base;
  n->facts[value].offset = from.offset + (int32_t)bytes;
  return true;
}

/* What a comparison is known to give in a block that only one side of a branch on it leads to, or 0. Moving objects
 * keeps references equal or unequal, so that holds across calls too. */
static IrValue known_truth(Numbering *n, IrValue comparison, IrBlockId block) {
  IrBlockId from = ir_inst(n->function, comparison)->block;
  const IrInst *branch = ir_inst(n->function, ir_block(n->function, from)->last);
  if (branch->op != IR_BR || !branch->operand_count || branch->operands[0] != comparison ||
      ir_orders_references(n->function, ir_inst(n->function, comparison)))
    return 0;
  for (unsigned side = 0; side < 2; side++) {
    IrBlockId target = ir_block(n->function, from)->successors[side];
    if (n->flow->predecessors[target].count == 1 && flow_dominates(n->flow, target, block))
      return unique_constant(n, ir_integer(n->function, ir_type_of(n->function, comparison), !side));
  }
  return 0;
}

static IrValue number_operation(Numbering *n, IrValue value) {
  const IrInst *inst = ir_inst(n->function, value);
  Key key = {inst->type, inst->op == IR_GEP ? inst->element_type : NULL, inst->op | (uint32_t)inst->detail << 8, {0}};
  if (inst->flags & IR_IS_BASE) return 0;
  if (inst->op == IR_GEP && note_offset(n, value)) {
    key = (Key){inst->type, NULL, IR_GEP, {n->facts[value].base, (uint32_t)n->facts[value].offset}};
  } else {
    if (inst->operand_count > COUNT_OF(key.operands)) return 0;
    for (uint32_t i = 0; i < inst->operand_count; i++) key.operands[i] = inst->operands[i];
  }
  IrValue *entry = entry_for(n, key);
  IrValue known = inst->op == IR_ICMP && *entry ? known_truth(n, *entry, inst->block) : 0;
  if (known) return known;
  /* Comparing again is cheaper than keeping a truth value from another block. */
  bool is_local = inst->op == IR_ICMP || inst->op == IR_FCMP;
  if (is_available(n, *entry, value) && (!is_local || ir_inst(n->function, *entry)->block == inst->block)) {
    IrInst *kept = ir_inst(n->function, *entry);
    ir_intersect(n->function, kept, inst);
    if (inst->op == IR_GEP && kept->operands[0] != inst->operands[0])
      kept->flags &= ~(uint32_t)IR_PROMISES; /* Another route. */
    return *entry;
  }
  *entry = value;
  return 0;
}

/* An integer survives being a reference, so long as no call comes in between. */
static IrValue cancel_reference_cast(const Numbering *n, IrValue value) {
  const IrInst *inst = ir_inst(n->function, value), *inner = ir_inst(n->function, inst->operands[0]);
  if (inst->op != IR_PTRTOINT || inner->op != IR_INTTOPTR || inner->type->bits != inst->type->bits) return 0;
  if (ir_type_of(n->function, inner->operands[0]) != inst->type) return 0;
  return n->facts[inst->operands[0]].calls == n->facts[value].calls ? inner->operands[0] : 0;
}

static IrValue find_equal(Numbering *n, IrValue value) {
  const IrInst *inst = ir_inst(n->function, value);
  if (inst->op == IR_LOAD) return is_plain_access(inst) && !ir_is_aggregate(inst->type) ? number_load(n, value) : 0;
  if (inst->op > IR_GEP || inst->op == IR_PHI) return 0;
  IrValue equal = cancel_reference_cast(n, value);
  if (!equal) equal = opt_fold(n->function, value);
  if (equal) return equal >= n->old_count ? unique_constant(n, equal) : equal;
  IrOp op = ir_inst(n->function, value)->op;
  return op <= IR_SELECT || op == IR_GEP ? number_operation(n, value) : 0;
}

static void number_block(Numbering *n, IrBlockId block, uint32_t calls, uint32_t memory) {
  IR_FOR_EACH_INST (value, n->function, block) {
    if (n->replacements[value]) continue;
    const IrInst *inst = ir_inst(n->function, value);
    for (uint32_t i = 0; i < inst->operand_count && inst->op != IR_PHI; i++)
      inst->operands[i] = ir_resolve(n->replacements, inst->operands[i]);
    n->facts[value].calls = calls;
    n->facts[value].memory = memory;
    if (may_write(inst)) {
      memory = value;
      if (is_real_call(inst)) calls = value;
    } else {
      n->replacements[value] = find_equal(n, value);
    }
  }
}

void opt_number_values(IrFunction *function, const Flow *flow, Arena *scratch) {
  Numbering n = {.function = function, .flow = flow, .scratch = scratch, .old_count = function->insts.count};
  /* Each instruction makes at most one constant and one entry, and the table stays at most half full. */
  uint32_t present = 1;
  VEC_FOR_EACH (inst, &function->insts) present += inst->op != IR_NOP;
  if (present > UINT32_MAX / 8) trap_out_of_memory(scratch->trap);
  n.slot_mask = (4U << highest_bit(present)) - 1;
  n.slots = ARENA_ZEROED(scratch, uint32_t, n.slot_mask + 1);
  n.replacements = ARENA_ZEROED(scratch, IrValue, (uint64_t)n.old_count + present);
  n.facts = ARENA_ZEROED(scratch, Facts, n.old_count);

  for (IrValue value = 1; value < n.old_count; value++) {
    IrValue unique = ir_inst(function, value)->op == IR_CONSTANT ? unique_constant(&n, value) : value;
    if (unique != value) n.replacements[value] = unique;
  }
  opt_find_trivial_phis(function, n.replacements, scratch);
  Epochs calls = epochs_find(function, flow, ends_call_epoch, scratch);
  Epochs memory = epochs_find(function, flow, ends_memory_epoch, scratch);
  const uint32_t *order = frontier_dominator_order(flow, scratch);
  for (uint32_t i = 0; i < flow->reachable_count; i++)
    number_block(&n, order[i], calls.at_start[order[i]], memory.at_start[order[i]]);
  ir_apply_replacements(function, n.replacements, n.old_count);
}
