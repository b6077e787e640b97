/* The verifier's walk over a body: blocks, edges, dominance and phis. */
#include "ir/funclets.h"
#include "ir/verify/verifier.h"
#include "support/padded.h"

#include <stdarg.h>
#include <stdio.h>

void verifier_fail(const Verifier *verifier, const char *format, ...) {
  Trap *trap = verifier->scratch->trap;
  char message[sizeof trap->error.message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);

  const IrInst *inst = verifier->inst;
  SourcePosition position = inst && inst->position != NO_POSITION ? inst->position : verifier->global->position;
  if (position != NO_POSITION) trap_reject(trap, position, "%s", message);

  /* With no source to point into, use the names that the printer gives. */
  Buffer place = {.arena = verifier->scratch};
  ir_print_name(&place, '@', verifier->global->name);
  if (inst) buffer_printf(&place, ", block %%b%u, '%s'", inst->block, ir_op_name(inst->op));
  trap_reject(trap, NO_POSITION, "in %.*s: %s", STRING_ARGS(buffer_string(&place)), message);
}

static FlowEdges *find_all_predecessors(const IrFunction *function, Arena *scratch) {
  FlowEdges *predecessors = ARENA_ZEROED(scratch, FlowEdges, function->blocks.count);
  uint32_t **next = ARENA_ARRAY(scratch, uint32_t *, function->blocks.count);
  for (IrBlockId id = 0; id < function->blocks.count; id++)
    for (uint32_t i = 0; i < ir_block(function, id)->successor_count; i++)
      predecessors[ir_block(function, id)->successors[i]].count++;
  for (IrBlockId id = 0; id < function->blocks.count; id++)
    predecessors[id].nodes = next[id] = ARENA_ARRAY(scratch, uint32_t, predecessors[id].count);
  for (IrBlockId id = 0; id < function->blocks.count; id++)
    for (uint32_t i = 0; i < ir_block(function, id)->successor_count; i++)
      *next[ir_block(function, id)->successors[i]]++ = id;
  return predecessors;
}

FlowEdges verifier_predecessors(Verifier *verifier, IrBlockId block) {
  const Flow *flow = &verifier->flow;
  if (!verifier->predecessors)
    verifier->predecessors = flow->reachable_count == flow->node_count
                                 ? flow->predecessors
                                 : find_all_predecessors(verifier->function, verifier->scratch);
  return verifier->predecessors[block];
}

typedef struct BlockNotes {
  uint32_t edges_left;  /* From this block, that the phi at hand has yet to name. */
  IrValue incoming;     /* What that phi takes from it. */
  IrBlockId sole_entry; /* The source of the only edge into it from outside what it dominates, or IR_NO_BLOCK. */
  bool knows_sole_entry;
  IrValue head;
} BlockNotes;

/* The blocks in which a value may be used, as an interval of the dominator tree's preorder. */
typedef struct Scope {
  uint32_t first, count;
} Scope;

#define EVERYWHERE ((Scope){0, UINT32_MAX})

typedef struct Walk {
  Verifier verifier;
  BlockNotes *notes;
  Scope *scopes;  /* By value. Empty until the walk has met it, and for those that need a closer look at each use. */
  uint32_t exits; /* The traits of all the terminators. */
} Walk;

static IrBlockId sole_entry(Walk *walk, IrBlockId block) {
  BlockNotes *notes = &walk->notes[block];
  if (notes->knows_sole_entry) return notes->sole_entry;
  const Flow *flow = &walk->verifier.flow;
  uint32_t entries = 0;
  for (uint32_t i = 0; i < flow->predecessors[block].count; i++) {
    if (flow_dominates(flow, block, flow->predecessors[block].nodes[i])) continue;
    notes->sole_entry = entries++ ? IR_NO_BLOCK : flow->predecessors[block].nodes[i];
  }
  notes->knows_sole_entry = true;
  return notes->sole_entry;
}

static bool is_reachable(const Verifier *verifier, IrBlockId block) { return verifier->flow.rank[block] != FLOW_NONE; }

static inline Scope scope_of_block(const Verifier *verifier, IrBlockId block) {
  if (UNLIKELY(!is_reachable(verifier, block))) return (Scope){UINT32_MAX - 1, 0};
  const Flow *flow = &verifier->flow;
  return (Scope){flow->tree_entered[block], flow->tree_left[block] - flow->tree_entered[block]};
}

static inline bool is_in_scope(Scope scope, Scope place) { return place.first - scope.first < scope.count; }

/* An invoke's result exists only beyond its normal edge. */
static inline bool reaches_end_of(Walk *walk, const IrInst *definition, IrBlockId block) {
  const Verifier *verifier = &walk->verifier;
  if (!is_reachable(verifier, block)) return true;
  if (!is_reachable(verifier, definition->block)) return false;
  if (LIKELY(definition->op != IR_INVOKE)) return flow_dominates(&verifier->flow, definition->block, block);
  IrBlockId normal = ir_block(verifier->function, definition->block)->successors[0];
  return flow_dominates(&verifier->flow, normal, block) && sole_entry(walk, normal) == definition->block;
}

static void verify_aggregate_type(Verifier *verifier, const IrType *type) {
  REQUIRE(type->is_sized, "a value cannot have the opaque type '%s'", TYPE_NAME(type));
  REQUIRE(ir_is_large(type) || type->part_count <= IR_MAX_VALUE_PARTS,
          "a value of type '%s' has too many empty elements: the limit is %d", TYPE_NAME(type), IR_MAX_VALUE_PARTS);
  verifier->rarities.has_large_values |= ir_is_large(type);
}

static inline void verify_value_type(Verifier *verifier, const IrType *type) {
  if (UNLIKELY(ir_is_aggregate(type))) verify_aggregate_type(verifier, type);
}

static inline bool is_intrinsic(const IrConstant *constant) {
  return constant->kind == IR_CONSTANT_ADDRESS && constant->global->intrinsic;
}

/* Most constants may be used anywhere. To say so beforehand spares a surprise at the first use of each. */
static void admit_constants(Walk *walk) {
  const IrFunction *function = walk->verifier.function;
  const IrInst *insts = function->insts.items;
  IrValue *constants = ARENA_ARRAY(walk->verifier.scratch, IrValue, function->insts.count);
  uint32_t count = 0;
  for (IrValue value = 1, end = function->insts.count; value < end; value++)
    push_if(insts[value].op == IR_CONSTANT, constants, &count, value);
  for (uint32_t i = 0; i < count; i++) {
    const IrInst *inst = &insts[constants[i]];
    walk->scopes[constants[i]].count =
        either(is_intrinsic(inst->constant) | ir_is_aggregate(inst->type), 0, EVERYWHERE.count);
  }
}

/* An operand that is in no block. */
static inline void verify_free_operand(Walk *walk, const IrInst *operand, uint32_t index) {
  Verifier *verifier = &walk->verifier;
  const IrInst *user = verifier->inst;
  switch (operand->op) {
  case IR_CONSTANT:
    if (is_intrinsic(operand->constant))
      REQUIRE(ir_is_call(user->op) && index == 0, "cannot take the address of an intrinsic");
    else
      walk->scopes[user->operands[index]] = EVERYWHERE;
    verify_value_type(verifier, operand->type);
    break;
  case IR_ARGUMENT: break;
  case IR_INLINE_ASM: REQUIRE(ir_is_call(user->op) && index == 0, "cannot take the address of inline assembly"); break;
  case IR_METADATA:
    REQUIRE(ir_is_call(user->op) && user->call->intrinsic && index - 1 < user->call->argument_count,
            "only an intrinsic can take metadata as an argument");
    break;
  default: verifier_fail(verifier, "operand %u is not defined", index + 1);
  }
}

/* An operand that is not yet known to be usable in this block. */
static OUT_OF_LINE void verify_operand(Walk *walk, uint32_t index) {
  Verifier *verifier = &walk->verifier;
  const IrInst *user = verifier->inst, *operand = ir_inst(verifier->function, user->operands[index]);
  if (operand->block == IR_NO_BLOCK) {
    verify_free_operand(walk, operand, index);
  } else if (operand->block == user->block) {
    REQUIRE(!is_reachable(verifier, user->block),
            "operand is used before it is defined: a definition must dominate all its uses");
  } else {
    REQUIRE(reaches_end_of(walk, operand, user->block),
            "operand is not defined on every path to here: a definition must dominate all its uses");
  }
}

static bool same_value(const Verifier *verifier, IrValue a, IrValue b) {
  const IrConstant *constant = ir_as_constant(verifier->function, a);
  return a == b || (constant && ir_constant_equal(verifier->scratch, constant, ir_as_constant(verifier->function, b)));
}

static void verify_incoming_scope(Walk *walk, const IrInst *phi, uint32_t index) {
  Verifier *verifier = &walk->verifier;
  const IrInst *operand = ir_inst(verifier->function, phi->operands[index]);
  IrBlockId from = phi->incoming[index];
  if (operand->block == IR_NO_BLOCK)
    verify_free_operand(walk, operand, index);
  else if (operand->op == IR_INVOKE && operand->block == from)
    REQUIRE(ir_block(verifier->function, from)->successors[0] == phi->block || !is_reachable(verifier, from),
            "an invoke has no result on its unwind edge: a definition must dominate all its uses");
  else
    REQUIRE(reaches_end_of(walk, operand, from),
            "phi's value %u is not defined on every path to its block: a definition must dominate all its uses",
            index + 1);
}

static OUT_OF_LINE void verify_phi(Walk *walk, const IrInst *phi) {
  Verifier *verifier = &walk->verifier;
  REQUIRE(!phi->previous || ir_inst(verifier->function, phi->previous)->op == IR_PHI,
          "phis must come first in their block");
  REQUIRE(phi->type->is_sized, "a phi cannot have type '%s'", TYPE_NAME(phi->type));
  REQUIRE(phi->block, "the entry block cannot have a phi");
  FlowEdges predecessors = verifier_predecessors(verifier, phi->block);
  REQUIRE(phi->operand_count == predecessors.count,
          "phi needs one entry for each edge from a predecessor: it has %u entries and %u edges", phi->operand_count,
          predecessors.count);
  for (uint32_t i = 0; i < predecessors.count; i++) {
    walk->notes[predecessors.nodes[i]].edges_left++;
    walk->notes[predecessors.nodes[i]].incoming = 0;
  }
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    BlockNotes *from = &walk->notes[phi->incoming[i]];
    REQUIRE(from->edges_left, "phi's entry %u does not match an edge from a predecessor", i + 1);
    REQUIRE(!from->incoming || same_value(verifier, from->incoming, phi->operands[i]),
            "phi has different values for the same predecessor");
    from->edges_left--;
    from->incoming = phi->operands[i];
    if (!is_in_scope(walk->scopes[phi->operands[i]], scope_of_block(verifier, phi->incoming[i])))
      verify_incoming_scope(walk, phi, i);
    REQUIRE(operand_type(verifier, i) == phi->type, "phi of type '%s' has a value of type '%s'", TYPE_NAME(phi->type),
            TYPE_NAME(operand_type(verifier, i)));
  }
}

static OUT_OF_LINE void verify_block(Walk *walk, IrBlockId id) {
  Verifier *verifier = &walk->verifier;
  const IrInst *insts = verifier->function->insts.items, *inst;
  Scope *scopes = walk->scopes, here = scope_of_block(verifier, id);
  IrValue value = ir_block(verifier->function, id)->first;
  for (;; value = inst->next) {
    inst = verifier->inst = &insts[value];
    verify_value_type(verifier, inst->type);
    if (inst->op == IR_PHI) {
      verify_phi(walk, inst);
    } else {
      for (uint32_t i = 0; i < inst->operand_count; i++)
        if (!is_in_scope(scopes[inst->operands[i]], here)) verify_operand(walk, i);
      verifier_rules[inst->op](verifier, inst);
      if (ir_is_terminator(inst->op)) break; /* Which leaves an invoke with no scope. */
    }
    scopes[value] = here;
  }
  REQUIRE(!inst->next, "a terminator must be the last instruction of its block");
}

static void verify_terminators(Walk *walk) {
  Verifier *verifier = &walk->verifier;
  const IrFunction *function = verifier->function;
  for (IrBlockId id = 0; id < function->blocks.count; id++) {
    const IrBlock *block = ir_block(function, id);
    verifier->inst = block->last ? ir_inst(function, block->last) : NULL;
    REQUIRE(block->last, "block %%b%u is empty: it must end with a terminator", id);
    REQUIRE(ir_is_terminator(verifier->inst->op), "a block must end with a terminator");
    if (block->successor_count)
      FOR_EACH_PADDED(i, block->successor_count, 2,
                      REQUIRE(block->successors[i], "the entry block cannot have predecessors"));
    walk->exits |= ir_op_properties[verifier->inst->op];
  }
}

static void verify_edge(Verifier *verifier, const IrInst *head, bool unwinds) {
  const IrInst *exit = verifier->inst;
  if (exit->op == IR_INVOKE && unwinds)
    REQUIRE(ir_op_has(head->op, IR_OP_PAD) && head->op != IR_CATCHPAD,
            "an invoke's unwind destination must start with a landingpad, a catchswitch or a cleanuppad");
  else if (unwinds)
    REQUIRE(head->op == IR_CATCHSWITCH || head->op == IR_CLEANUPPAD,
            "a %s must unwind to a catchswitch or a cleanuppad", ir_op_name(exit->op));
  else if (exit->op == IR_CATCHSWITCH)
    REQUIRE(head->op == IR_CATCHPAD && ir_inst(verifier->function, head->operands[0]) == exit,
            "a catchswitch's handler must start with a catchpad that is within it");
  else
    REQUIRE(!ir_op_has(head->op, IR_OP_PAD), "only the unwind edge of an invoke can lead to a %s",
            ir_op_name(head->op));
}

static void verify_unwind_edges(Walk *walk) {
  Verifier *verifier = &walk->verifier;
  const IrFunction *function = verifier->function;
  for (IrBlockId id = 0; id < function->blocks.count; id++) walk->notes[id].head = ir_block_head(function, id);
  for (IrBlockId id = 0; id < function->blocks.count; id++) {
    const IrBlock *block = ir_block(function, id);
    verifier->inst = ir_inst(function, block->last);
    uint32_t plain = block->successor_count - (ir_unwind_successor(function, id) != IR_NO_BLOCK);
    for (uint32_t i = 0; i < block->successor_count; i++)
      verify_edge(verifier, ir_inst(function, walk->notes[block->successors[i]].head), i == plain);
  }
}

IrRarities ir_verify_function(const IrFunction *function, Arena *scratch) {
  Walk walk = {.verifier = {.global = function->global, .function = function, .scratch = scratch},
               .notes = ARENA_ZEROED(scratch, BlockNotes, function->blocks.count),
               .scopes = ARENA_ZEROED(scratch, Scope, function->insts.count)};
  Verifier *verifier = &walk.verifier;
  const IrType *type = function->global->signature.type;
  for (uint32_t i = 0; i < type->count; i++) {
    verify_value_type(verifier, type->members[i]);
    walk.scopes[i + 1] = EVERYWHERE;
  }
  verify_value_type(verifier, type->element);
  REQUIRE(function->blocks.count, "a function's body needs at least one block");
  REQUIRE(!ir_block(function, 0)->address_id, "cannot take the address of the entry block");
  verify_terminators(&walk);

  admit_constants(&walk);
  verifier->flow = ir_dominators(function, scratch);
  for (IrBlockId id = 0; id < function->blocks.count; id++) verify_block(&walk, id);
  if (walk.exits & IR_OP_CALL || function->global->personality) verify_unwind_edges(&walk);
  return verifier->rarities;
}
