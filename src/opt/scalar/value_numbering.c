/* Value numbering, in one walk of the blocks in reverse postorder. An instruction is folded, and then looked up among
 * those that dominate it with no call in between: keeping a value across a call costs more than computing it again, and
 * for a cast or a load of a reference it would be wrong.
 *
 * Memory's epochs form chains: each store knows the epoch before it. A load follows that chain past the stores that
 * cannot touch its bytes, until it meets one that wrote them, or the epoch of an earlier load of them.
 *
 * A block goes on with an epoch that all the edges into it bring, and otherwise starts its own, as a loop always does.
 * A branch on a constant brings nothing to where it cannot go. */
#include "ir/edit.h"
#include "ir/effects.h"
#include "opt/opt.h"
#include "opt/scalar/fold.h"
#include "support/padded.h"

enum { MAX_STORES_PASSED = 12, ENTRY_COUNT = 1024, SLOTS_PER_ENTRY = 8 };

typedef struct Facts {
  uint32_t calls, memory; /* The epochs just before the instruction. */
  IrValue base;           /* If not 0, it is this pointer plus a constant. */
  int32_t offset;
} Facts;

/* What an instruction computes. Equal keys mean equal values, if for a load memory is the same. */
typedef struct Key {
  const IrType *type;
  const void *more;
  uint32_t op, operands[3];
  uint32_t spread; /* Stands for `more` in the hash, since what is evicted must not depend on an address. */
} Key;

/* The last value with some key. Few are of use for long, so newer ones take its place, and its slot. */
typedef struct Entry {
  Key key;
  IrValue value;
} Entry;

typedef struct Slot {
  uint16_t check; /* Bits of the hash; 0 if it is vacant. */
  uint16_t entry;
} Slot;

/* How a block ends. */
typedef struct Exit {
  uint32_t calls, memory; /* 0 if it is not reached, or not yet. */
  IrBlockId only_target;  /* Or IR_NO_BLOCK. */
} Exit;

typedef struct Numbering {
  IrFunction *function;
  const Flow *flow;
  uint32_t old_count; /* Values from here on are constants that folding made. */
  IrValue *replacements;
  Facts *facts;
  Exit *exits;
  Entry *entries; /* A ring. */
  Slot *slots;
  uint32_t entries_made, slot_count;
} Numbering;

/* Arithmetic, mathematics and reductions, which are the first rows of the table. Any other counts as a call. */
static bool is_pure_intrinsic(const IrInst *inst) {
  return inst->call->intrinsic >= IR_INTRINSIC_ABS && inst->call->intrinsic < IR_INTRINSIC_MASKED_LOAD;
}

static bool is_real_call(const IrInst *inst) { return ir_is_call(inst->op) && !is_pure_intrinsic(inst); }

static bool is_plain_access(const IrInst *inst) {
  return !(inst->flags & IR_VOLATILE) && inst->ordering == IR_NOT_ATOMIC;
}

static bool may_write(const IrInst *inst) {
  if (inst->op == IR_LOAD) return !is_plain_access(inst);
  return ir_is_call(inst->op) ? !is_pure_intrinsic(inst) : ir_op_has(inst->op, IR_WRITES);
}

static inline bool are_same_key(const Key *a, const Key *b) {
  return a->type == b->type && a->more == b->more && a->op == b->op && a->operands[0] == b->operands[0] &&
         a->operands[1] == b->operands[1] && a->operands[2] == b->operands[2];
}

/* The last value that had this key, or 0. */
static inline IrValue *entry_for(Numbering *n, Key key) {
  uint32_t kind = (key.type->bits << 20) + (key.op << 10) + key.spread + 31 * key.operands[2];
  uint32_t hash = (kind * 0x85ebca6bu + key.operands[0] * 0x9e3779b1u + key.operands[1] * 0xc2b2ae35u) | 1;
  Slot *slot = &n->slots[(uint64_t)hash * n->slot_count >> 32];
  if (slot->check == (uint16_t)hash && are_same_key(&n->entries[slot->entry].key, &key))
    return &n->entries[slot->entry].value;
  *slot = (Slot){(uint16_t)hash, n->entries_made++ % ENTRY_COUNT};
  Entry *entry = &n->entries[slot->entry];
  entry->key = key;
  entry->value = 0;
  return &entry->value;
}

static IrValue unique_constant(Numbering *n, IrValue value) {
  const IrConstant *constant = ir_as_constant(n->function, value);
  bool is_address = constant->kind == IR_CONSTANT_ADDRESS;
  if (!is_address && (constant->kind != IR_CONSTANT_BITS || constant->type->bits > 64)) return value;
  uint64_t word = is_address ? (uint64_t)constant->offset : constant->word;
  IrValue *entry = entry_for(n, (Key){constant->type,
                                      is_address ? constant->global : NULL,
                                      IR_CONSTANT,
                                      {(uint32_t)word, (uint32_t)(word >> 32)},
                                      is_address ? 977 * constant->global->index : 0});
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
  IrValue *entry = entry_for(n, (Key){type, NULL, IR_LOAD, {at.base, (uint32_t)at.offset}, 0});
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
  uint32_t form = inst->op | (uint32_t)inst->detail << 8 | inst->operand_count << 16;
  Key key = {inst->type, inst->op == IR_GEP ? inst->element_type : NULL, form, {0}, 0};
  if (inst->flags & IR_IS_BASE) return 0;
  if (inst->op == IR_GEP && note_offset(n, value)) {
    key = (Key){inst->type, NULL, IR_GEP, {n->facts[value].base, (uint32_t)n->facts[value].offset}, 0};
  } else {
    if (inst->operand_count > COUNT_OF(key.operands)) return 0;
    key.operands[0] = inst->operands[0];
    key.operands[1] = inst->operands[inst->operand_count > 1];
    key.operands[2] = inst->operands[inst->operand_count - 1];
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
  if (inner->op != IR_INTTOPTR || inner->type->bits != inst->type->bits) return 0;
  if (ir_type_of(n->function, inner->operands[0]) != inst->type) return 0;
  return n->facts[inst->operands[0]].calls == n->facts[value].calls ? inner->operands[0] : 0;
}

static bool is_numbered_operation(IrOp op) {
  static const bool others[IR_OP_COUNT] = {
      [IR_FNEG] = true, [IR_ICMP] = true, [IR_FCMP] = true, [IR_SELECT] = true, [IR_GEP] = true};
  return others[op] | ir_op_has(op, IR_OP_INTEGER_BINARY | IR_OP_FLOAT_BINARY | IR_OP_CAST);
}

static IrValue find_equal(Numbering *n, IrValue value) {
  const IrInst *inst = ir_inst(n->function, value);
  if (inst->op == IR_LOAD) return ir_is_aggregate(inst->type) ? 0 : number_load(n, value);

  IrValue equal = inst->op == IR_PTRTOINT ? cancel_reference_cast(n, value) : 0;
  if (!equal) equal = opt_fold(n->function, value);
  if (equal) return equal >= n->old_count ? unique_constant(n, equal) : equal;
  return is_numbered_operation(ir_inst(n->function, value)->op) ? number_operation(n, value) : 0;
}

/* ---- Blocks ---- */

static bool may_be_taken(const Numbering *n, IrBlockId from, IrBlockId to) {
  const Exit *exit = &n->exits[from];
  if (n->flow->rank[from] >= n->flow->rank[to]) return true;
  return exit->calls && (exit->only_target == IR_NO_BLOCK || exit->only_target == to);
}

/* The only value that the edges which may be taken bring, or 0. Stale bits are never the same as a phi of them. */
static IrValue only_input(Numbering *n, IrValue value) {
  const IrInst *phi = ir_inst(n->function, value);
  IrValue only = 0;
  bool is_numbered = false;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    IrValue input = ir_resolve(n->replacements, phi->operands[i]);
    if (input == value || !may_be_taken(n, phi->incoming[i], phi->block)) continue;
    if ((only && input != only) || ir_inst(n->function, input)->flags & IR_STALE) return 0;
    only = input;
    is_numbered |= n->exits[phi->incoming[i]].calls != 0;
  }
  return is_numbered ? only : 0;
}

/* The epochs that a block starts with, or none if it cannot be reached. Its phis are numbered. */
static Exit enter_block(Numbering *n, IrBlockId block) {
  const uint32_t own = UINT32_MAX - block;
  FlowEdges predecessors = n->flow->predecessors[block];
  Exit entry = {0};
  bool is_reached = false, lost_edges = false;
  for (uint32_t i = 0; i < predecessors.count; i++) {
    IrBlockId from = predecessors.nodes[i];
    const Exit *exit = &n->exits[from];
    if (UNLIKELY(!may_be_taken(n, from, block))) {
      lost_edges = true;
      continue;
    }
    is_reached = is_reached || exit->calls || !flow_dominates(n->flow, block, from);
    entry.calls = either(exit->calls && (!entry.calls | (entry.calls == exit->calls)), exit->calls, own);
    entry.memory = either(exit->calls && (!entry.memory | (entry.memory == exit->memory)), exit->memory, own);
  }
  if (!is_reached || !n->exits[n->flow->dominator[block]].calls) return (Exit){0};
  IR_FOR_EACH_PHI (phi, n->function, block) {
    IrValue *same = &n->replacements[phi];
    *same = *same ? ir_resolve(n->replacements, *same) : lost_edges ? only_input(n, phi) : 0;
  }
  return entry;
}

/* What replaces a value that has been numbered is not replaced in its turn. */
static void number_block(Numbering *n, IrBlockId block, Exit epochs) {
  IrValue *replacements = n->replacements;
  IR_FOR_EACH_INST (value, n->function, block) {
    const IrInst *inst = ir_inst(n->function, value);
    if (inst->op == IR_PHI) continue;
    IrValue *operands = inst->operands;
    if (inst->operand_count)
      FOR_EACH_PADDED(i, inst->operand_count, 2,
                      operands[i] = either(replacements[operands[i]], replacements[operands[i]], operands[i]));
    n->facts[value].calls = epochs.calls;
    n->facts[value].memory = epochs.memory;
    if (ir_op_has(inst->op, IR_OP_COMPUTES) || (inst->op == IR_LOAD && is_plain_access(inst))) {
      replacements[value] = find_equal(n, value);
    } else if (may_write(inst)) {
      epochs.memory = value;
      if (is_real_call(inst)) epochs.calls = value;
    }
  }
  epochs.only_target = opt_known_target(n->function, block);
  n->exits[block] = epochs;
}

static void unite_constants(Numbering *n, Arena *scratch) {
  IrValue *constants = ARENA_ARRAY(scratch, IrValue, n->old_count);
  uint32_t count = 0;
  for (IrValue value = 1; value < n->old_count; value++)
    push_if(ir_inst(n->function, value)->op == IR_CONSTANT, constants, &count, value);
  for (uint32_t i = 0; i < count; i++) {
    IrValue unique = unique_constant(n, constants[i]);
    n->replacements[constants[i]] = unique * (unique != constants[i]);
  }
}

IrValue *opt_number_values(IrFunction *function, const Flow *flow, Arena *scratch) {
  Numbering n = {.function = function, .flow = flow, .old_count = function->insts.count};
  n.slot_count = SLOTS_PER_ENTRY * MIN(2 * (uint64_t)n.old_count, ENTRY_COUNT);
  /* Each instruction makes at most two constants. */
  n.entries = ARENA_ARRAY(scratch, Entry, MIN(3 * (uint64_t)n.old_count, ENTRY_COUNT));
  n.slots = ARENA_ZEROED(scratch, Slot, n.slot_count);
  n.replacements = ARENA_ZEROED(scratch, IrValue, 3 * (uint64_t)n.old_count);
  n.facts = ARENA_ZEROED(scratch, Facts, n.old_count);
  n.exits = ARENA_ZEROED(scratch, Exit, flow->node_count);
  unite_constants(&n, scratch);
  opt_find_trivial_phis(function, n.replacements, scratch);
  number_block(&n, 0, (Exit){UINT32_MAX, UINT32_MAX, 0});
  for (uint32_t i = 1; i < flow->reachable_count; i++) {
    Exit epochs = enter_block(&n, flow->order[i]);
    if (epochs.calls) number_block(&n, flow->order[i], epochs);
  }
  return n.replacements;
}
