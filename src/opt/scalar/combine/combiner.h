/* What the files of this folder share.
 *
 * A rewrite looks at one instruction, whose operands are final. It returns 0 if it has nothing to offer; the
 * instruction itself if it has changed or removed it; or else a value to take its place. What it inserts goes before
 * the instruction, just as it is written: the walk steps back, and simplifies that in its turn. */
#ifndef BELAY_OPT_SCALAR_COMBINE_COMBINER_H
#define BELAY_OPT_SCALAR_COMBINE_COMBINER_H

#include "analysis/constant_fold.h"
#include "analysis/range.h"
#include "ir/calls.h"
#include "ir/edges.h"
#include "opt/optimizer.h"
#include "support/padded.h"

typedef struct Note {
  uint32_t uses;           /* Only a guide: nothing is changed in place on its word. */
  uint32_t relation;       /* The latest fact that relates it to another value, plus 1. */
  uint32_t touched;        /* If it is the base of addresses: when many of them were last accessed at once. */
  bool may_differ;         /* It may be replaced, be known to be a constant, or be a select. */
  bool is_nonzero;         /* Of a constant. */
  bool is_described;       /* It has a Known. */
  bool has_arrivals : 1;   /* A phi that is yet to be visited has one too, of the edges that have been. */
  bool is_released : 1;    /* It has no use, and is no longer counted as one of its operands'. */
  bool leans_on_flags : 1; /* What was known of it would not hold without them. */
} Note;

/* Something that was learnt on the way down the dominator tree, and is forgotten on the way back. */
typedef struct Fact {
  IrValue value, other;  /* With no other value, what was known of the first has been narrowed. */
  IrPredicate predicate; /* How it compares with the other. */
  uint32_t earlier;      /* The value's latest relation before this, */
  Known before;          /* and what was known of it. */
} Fact;

/* An instruction that a load may be forwarded from, or not past. */
typedef struct Access {
  IrValue inst;
  Location location; /* Of a load, a store, or what a bulk access writes. */
} Access;

typedef VEC(Access) AccessList;

typedef struct BlockNote {
  AccessList accesses;
  bool *is_live;       /* For each column: its edge may be taken. */
  uint32_t live_count; /* The edges into it that have been found live, */
  IrBlockId from;      /* and where the last of them leaves, */
  uint32_t from_index; /* as which successor. */
  uint32_t fact_count; /* At its end, once it has been told. */
  uint32_t search;     /* The last search for a load's value that came here, */
  uint32_t source;     /* and the access that it found, plus 1. */
  IrValue value;
  uint32_t barrier;       /* When the last call that may write anything was passed, on the worst way to its end; */
  uint32_t least_barrier; /* and on the best way to its start. */
  uint8_t failure_count;  /* Of the searches that came to its start. */
  bool is_visited, is_listed, is_header;
  bool has_one_entry;  /* No other edge can be the first way in. */
  bool is_told;        /* What holds on the way in has been learnt. */
  bool lacks_arrivals; /* An edge into it has come from a block that was skipped. */
} BlockNote;

typedef struct Combiner {
  Optimizer *optimizer;
  IrFunction *function;
  Arena *scratch;
  const IrType *truth, *word, *byte;
  Flow flow;
  IrEdges edges;
  Aliases aliases;

  Note *notes;
  Known *knowns; /* Where the walk is now. */
  IrValue *replacements;
  uint32_t first_count, noted_count, capacity;
  IrValue *numbers; /* A hash table of the constants, and of the values that have been visited. */
  uint32_t number_count, number_mask;
  IndexVec constants; /* Those that there were at the start. */
  BlockNote *blocks;
  IndexVec untold;  /* Room for a path in the dominator tree. */
  IndexVec headers; /* Those that have been visited. */
  VEC(Fact) facts;
  uint32_t *fingerprints; /* See combine.c. */
  bool is_large, skips_blocks;
  int64_t budget; /* Of rewrites. */

  /* The clock counts accesses. A hash table with no keys says when each word was last touched, or some other. */
  uint32_t search, clock, touched_globals, touch_mask, *touches;
  AccessList room; /* For the lists of the blocks that are still to be visited. */
  IrValue located; /* The last access whose location was found. */
  Location location;

  IrBlockId block;
  IrValue at;
  uint32_t digest;       /* Of its operands. */
  bool is_listed_ahead;  /* The accesses that follow in the block are on its list too, for one search. */
  bool may_have_stopped; /* Something earlier in the block may not continue. */
  OptWork work;
} Combiner;

#define EMIT(c, op, type, ...) IR_INSERT((c)->function, (c)->at, op, type, __VA_ARGS__)
#define EMIT_INTRINSIC(c, intrinsic, type, ...)                                                                        \
  IR_INSERT_INTRINSIC((c)->function, (c)->at, intrinsic, type, __VA_ARGS__)

static inline IrInst *inst_of(const Combiner *c, IrValue value) { return ir_inst(c->function, value); }
static inline const IrType *type_of(const Combiner *c, IrValue value) { return inst_of(c, value)->type; }
static inline bool is_constant(const Combiner *c, IrValue value) { return inst_of(c, value)->op == IR_CONSTANT; }
static inline bool is_undefined(const Combiner *c, IrValue value) {
  return is_constant(c, value) && inst_of(c, value)->constant->kind == IR_CONSTANT_UNDEF;
}
static inline bool is_poison(const Combiner *c, IrValue value) {
  return is_undefined(c, value) && inst_of(c, value)->constant->is_poison;
}
static inline bool match_word(const Combiner *c, IrValue value, uint64_t *word) {
  return ir_match_bits(c->function, value, word);
}
static inline bool is_word(const Combiner *c, IrValue value, uint64_t wanted) {
  uint64_t word;
  return match_word(c, value, &word) && word == (wanted & low_bits(type_of(c, value)->bits));
}
static inline bool has_one_use(const Combiner *c, IrValue value) {
  return value < c->noted_count && c->notes[value].uses == 1;
}
static inline IrValue resolved(const Combiner *c, IrValue value) {
  return value < c->noted_count ? ir_resolve(c->replacements, value) : value;
}

static inline bool is_small_integer(const IrType *type) { return (type->kind == IR_TYPE_INTEGER) & (type->bits <= 64); }

static inline Known known_of(const Combiner *c, IrValue value) {
  if (value < c->noted_count && c->notes[value].is_described) return c->knowns[value];
  const IrInst *inst = inst_of(c, value);
  unsigned bits = inst->type->bits;
  if (inst->op != IR_CONSTANT) return known_nothing(bits);
  if (LIKELY(inst->constant->kind == IR_CONSTANT_BITS && bits <= 64)) return known_word(inst->constant->word, bits);
  return (Known){range_between(constant_is_never_null(inst->constant), UINT64_MAX, bits), 0, 0};
}

static inline bool is_non_negative(const Combiner *c, IrValue value) {
  return known_of(c, value).zeros & BIT(type_of(c, value)->bits - 1);
}

static inline IrValue with_flags(const Combiner *c, IrValue value, uint32_t flags) {
  inst_of(c, value)->flags = flags;
  return value;
}

static inline IrValue emit_compare(Combiner *c, IrPredicate predicate, IrValue left, IrValue right) {
  return ir_insert_compare(c->function, c->at, predicate, left, right);
}

/* Whether an edge may be taken, as far as is known. */
static inline bool is_live_column(const Combiner *c, IrBlockId block, uint32_t column) {
  return c->blocks[block].is_live[column];
}

/* A digest of operands is the sum of these. Their order does not count, so it need not be settled if they commute.
 * Squaring keeps operands that only have the same sum apart. */
static inline uint32_t digest_of_operand(IrValue operand) { return operand * (operand + 0x2545f491U); }

static inline uint32_t digest_of(const IrInst *inst) {
  const IrValue *operands = or_zero(inst->operands, inst->operand_count);
  uint32_t digest = 0;
  FOR_EACH_PADDED(i, inst->operand_count, 2, digest += digest_of_operand(either(is_padding, 0, operands[i])));
  return digest;
}

/* That of a block is the sum of those of its instructions, so a removal or a merge can bring it up to date. */
static inline uint32_t fingerprint(IrValue value, uint32_t digest) { return (digest + 0x9e3779b1U) * (2 * value + 1); }

static inline bool is_unordered(const IrInst *access) {
  return !(access->flags & IR_VOLATILE) && (access->ordering == IR_NOT_ATOMIC || access->ordering == IR_UNORDERED);
}

/* visit.c */
void visit_block(Combiner *c);
void note_change(Combiner *c, const IrInst *inst); /* Adds the work that it may give other passes. */

/* values.c: notes, uses and value numbers. */
void values_start(Combiner *c);
void values_finish(Combiner *c);
void values_note_new(Combiner *c);
IrValue values_integer(Combiner *c, const IrType *type, uint64_t word);
IrValue values_set_operand(Combiner *c, IrValue user, uint32_t index, IrValue operand); /* Returns the user. */
IrValue values_remove(Combiner *c, IrValue value);                                      /* Returns it. */
void values_replace(Combiner *c, IrValue value, IrValue replacement);
IrValue values_number(Combiner *c, IrValue value); /* Of the one at hand: an equal one above it; or 0. */

/* With what has been added to the body. */
static inline void values_catch_up(Combiner *c) {
  if (UNLIKELY(c->function->insts.count > c->noted_count)) values_note_new(c);
}

/* facts.c */
bool facts_narrow(Combiner *c, IrValue value, Range range, uint64_t zeros, uint64_t ones); /* Whether it is news. */
void facts_exclude_null(Combiner *c, IrValue pointer);
void facts_learn(Combiner *c, IrValue condition, bool truth);
void facts_learn_edge(Combiner *c, IrBlockId from, uint32_t index);
Truth facts_decide(const Combiner *c, IrPredicate predicate, IrValue left, IrValue right);

static inline void facts_forget(Combiner *c, uint32_t kept_count) {
  for (; c->facts.count > kept_count; c->facts.count--) {
    const Fact *fact = &VEC_LAST(&c->facts);
    c->notes[fact->value].relation = fact->earlier;
    c->knowns[fact->value] = fact->before;
  }
}

/* describe.c: each works out what is known of a value of some operations, and gives it the flags that follow. */
typedef void (*Describer)(Combiner *c, IrValue value, Known *known);
void describe_binary(Combiner *c, IrValue value, Known *known);
void describe_resize(Combiner *c, IrValue value, Known *known);
void describe_pointer_cast(Combiner *c, IrValue value, Known *known);
void describe_select(Combiner *c, IrValue value, Known *known);
void describe_phi(Combiner *c, IrValue value, Known *known);
void describe_address(Combiner *c, IrValue value, Known *known);
void describe_alloca(Combiner *c, IrValue value, Known *known);
void describe_load(Combiner *c, IrValue value, Known *known);
void describe_call(Combiner *c, IrValue value, Known *known);
void describe_argument(Combiner *c, IrValue value, Known *known);

static ALWAYS_INLINE const Known *describe(Combiner *c, IrValue value, Describer describer) {
  const IrInst *inst = inst_of(c, value);
  Known *known = &c->knowns[value];
  Note *note = &c->notes[value];
  if (describer)
    describer(c, value, known);
  else
    *known = known_nothing(inst->type->bits);
  note->is_described = true;
  note->may_differ |= known_is_constant(known);
  note->leans_on_flags |=
      (inst->flags != 0) & (!range_is_full(known->range, inst->type->bits) | ((known->zeros | known->ones) != 0));
  return known;
}

/* The rewrites, a file for each group. */
IrValue match_rules(Combiner *c, IrValue value);
IrValue combine_cast(Combiner *c, IrValue value);
IrValue combine_bits(Combiner *c, IrValue value);
IrValue combine_icmp(Combiner *c, IrValue value);
IrValue combine_conjunction(Combiner *c, IrValue value);
IrValue combine_address(Combiner *c, IrValue value);
IrValue combine_distance(Combiner *c, IrValue value);
IrValue combine_phi(Combiner *c, IrValue value);
IrValue combine_over_choice(Combiner *c, IrValue value);
IrValue combine_select(Combiner *c, IrValue value);
IrValue combine_freeze(Combiner *c, IrValue value);
IrValue combine_member(Combiner *c, IrValue value);
IrValue split_aggregate_phi(Combiner *c, IrValue value);
IrValue combine_float(Combiner *c, IrValue value);
IrValue combine_call(Combiner *c, IrValue value);
IrValue combine_library_call(Combiner *c, IrValue value);
IrValue combine_load(Combiner *c, IrValue value);
IrValue combine_store(Combiner *c, IrValue value);
IrValue combine_terminator(Combiner *c, IrValue value);

/* Whether a value is a scalar add, sub or mul "with.overflow"; which, and the flag that says that it does not. */
bool match_checked_arithmetic(const Combiner *c, IrValue value, IrOp *op, uint32_t *flag);

/* The one value that a phi can be, or 0. */
IrValue phi_only_value(const Combiner *c, IrValue phi);

/* load_lists.c: the list of the accesses of the block at hand. */
void loads_start(Combiner *c);
void loads_note_access(Combiner *c, IrValue value); /* A load or a store that is unordered. */
void loads_note_other(Combiner *c, IrValue value, uint32_t effects);

/* The list is lent all the room that is left, and gives back what it has not used. */
static inline void loads_begin_block(Combiner *c) {
  c->blocks[c->block].accesses = c->room;
  c->blocks[c->block].is_listed = true;
}

static inline void loads_end_block(Combiner *c) {
  const AccessList *list = &c->blocks[c->block].accesses;
  c->room = (AccessList){list->items + list->count, 0, list->capacity - list->count};
}

/* Whether a value is `a and b`, or `a or b`, of truths, perhaps written as a select. */
static inline bool match_logic(const Combiner *c, IrValue value, bool is_and, IrValue parts[2]) {
  const IrInst *inst = inst_of(c, value);
  if (inst->type != c->truth) return false;
  bool is_select = inst->op == IR_SELECT;
  if (is_select ? !is_word(c, inst->operands[1 + is_and], !is_and) : inst->op != (is_and ? IR_AND : IR_OR))
    return false;
  parts[0] = inst->operands[0];
  parts[1] = inst->operands[is_select ? 2 - is_and : 1];
  return true;
}

/* What a truth is the negation of, or 0. */
static inline IrValue match_negation(const Combiner *c, IrValue value) {
  const IrInst *inst = inst_of(c, value);
  return inst->op == IR_XOR && inst->type == c->truth && is_word(c, inst->operands[1], 1) ? inst->operands[0] : 0;
}

static inline IrValue emit_negation(Combiner *c, IrValue truth) {
  return EMIT(c, IR_XOR, c->truth, truth, values_integer(c, c->truth, 1));
}

/* For a branch or a select whose two sides have been exchanged. */
static inline void swap_weights(const Combiner *c, IrInst *inst) {
  const uint32_t *weights = inst->weights;
  if (weights)
    inst->weights = arena_copy(c->function->arena, (uint32_t[]){weights[1], weights[0]}, 2 * sizeof *weights);
}

#endif
