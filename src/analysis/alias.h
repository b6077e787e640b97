/* Alias analysis: whether two accesses may touch the same bytes, and what an instruction may do to some.
 *
 * A pointer is followed back through getelementptrs to the object that it is into. Offsets and strides tell places in
 * one object apart; allocas, variables, new objects and `noalias` arguments differ from one another; and one that is
 * never captured differs from whatever is loaded or returned. After that, the front end's tags decide.
 *
 * Two pointers are compared as they are at one moment. A caller that compares accesses in different turns of a loop
 * must have one whose address does not change in it.
 *
 * Cost        Constant for each question, after one scan of the body when captures first matter.
 */
#ifndef BELAY_ANALYSIS_ALIAS_H
#define BELAY_ANALYSIS_ALIAS_H

#include "analysis/alias_tags.h"
#include "ir/effects.h"

#define LOCATION_ONWARDS (UINT64_MAX - 1) /* A size: all from the address on. */
#define LOCATION_ANYWHERE UINT64_MAX      /* All of the object. */

typedef struct Location {
  const IrGlobal *global; /* The object, if it is a global; */
  IrValue object;         /* and otherwise this. */
  IrValue base;           /* The address is this plus `offset`. 0 for the global itself. */
  int64_t offset;
  uint64_t size;

  /* It is also the object's address plus `displacement`, plus some multiple of `stride`, unless that is 0. */
  int64_t displacement;
  uint64_t stride; /* A power of two. */
  bool is_onwards; /* The multiple is not negative. */

  bool is_managed;                  /* It is reached through a reference. */
  bool is_past_scopes;              /* It is compared with accesses for which its scopes need not hold. */
  const IrType *type;               /* Of a load or a store, */
  const IrAttachments *attachments; /* and its tags. */
} Location;

typedef struct Aliases {
  const IrFunction *function;
  AliasTags *tags;
  Arena *arena;
  const IrValue *replacements; /* A table that the pass has yet to apply, */
  uint32_t replacement_count;  /* and its size, which may be 0. */

  /* NULL, or a time for each of some blocks, such that none leads to a block with an earlier one. Questions are then
   * about the blocks whose time is `now`, and later captures do not count. */
  const uint32_t *times;
  uint32_t timed_count, now;

  /* Found when they are first needed. */
  bool *is_captured;
  uint32_t *capture_times;
  uint32_t scanned_count;
  bool captures_all;  /* Some pointer could not be followed, or a call returns twice. */
  bool has_puns;      /* Somewhere a reference becomes bits, or bits a reference. */
  bool renews_scopes; /* One is declared where a loop might come. */
} Aliases;

/* What a pointer is a short chain of getelementptrs from. That is quicker to find than its location. */
static inline IrValue alias_strip_offsets(const IrFunction *function, IrValue pointer) {
  for (unsigned steps = 0; steps < 32 && ir_inst(function, pointer)->op == IR_GEP; steps++)
    pointer = ir_inst(function, pointer)->operands[0];
  return pointer;
}

Location alias_locate(const Aliases *aliases, IrValue pointer, uint64_t size);
/* Whether a location's object is only where the search gave up. A list of the uses of each object then lacks one. */
bool alias_is_midway(const Aliases *aliases, IrValue object);
/* Only as far as `base`, from which getelementptrs derive it: gives the displacement and the stride. */
Location alias_locate_from(const IrFunction *function, IrValue pointer, IrValue base);

Location alias_locate_access(const Aliases *aliases, const IrInst *load_or_store);
/* Likewise in place, since to copy what has only just been written is slow. */
void alias_locate_access_in(const Aliases *aliases, const IrInst *load_or_store, Location *location);

/* What a memcpy, a memmove or a memset writes, which is its argument 0, or reads, which is argument 1. */
Location alias_locate_bulk(const Aliases *aliases, const IrInst *call, uint32_t argument);

static inline bool alias_same_base(const Location *a, const Location *b) {
  return a->base == b->base && a->global == b->global;
}

/* Whether all of one is known to lie within the other. */
static inline bool alias_covers(const Location *outer, const Location *inner) {
  return alias_same_base(outer, inner) && outer->size < LOCATION_ONWARDS && inner->size <= outer->size &&
         inner->offset >= outer->offset && (uint64_t)(inner->offset - outer->offset) <= outer->size - inner->size;
}

/* For a search that goes on to other blocks, and so perhaps round a loop: a scope declared there holds for one trip. */
void alias_leave_block(Aliases *aliases, Location *location);

bool alias_may_overlap(Aliases *aliases, const Location *a, const Location *b);

/* Whether an instruction may do any of IR_READS and IR_WRITES to a location. A collection reads whatever may hold a
 * reference. It writes no reference, which stays the same value; but it may change what is not declared a field. */
bool alias_may_access(Aliases *aliases, const IrInst *inst, const Location *location, uint32_t effects);

/* Likewise for a poll that is yet to be placed. */
bool alias_poll_may_access(Aliases *aliases, const Location *location, uint32_t effects);

/* Whether a load from a location may be given the value that was stored there. What is loaded is a base, whatever it
 * was derived from: so a bump allocator makes its objects. */
static inline bool alias_may_forward(const Aliases *aliases, const Location *location, IrValue stored) {
  return !location->type->has_references || ir_inst(aliases->function, location->object)->op == IR_ALLOCA ||
         !ir_is_plainly_derived(aliases->function, stored);
}

/* Whether a copy of a pointer is stored, returned or passed on, so that it might be met again as another value. */
bool alias_is_captured(Aliases *aliases, IrValue pointer);

/* Whether a value is an alloca, a new object or a `noalias` argument, and no copy of its address is ever made. */
bool alias_is_private(Aliases *aliases, IrValue object);

/* Whether nothing changes it while the function runs. */
bool alias_is_constant(Aliases *aliases, const Location *location);

/* Of the alloca or the variable that a location is in; otherwise 0. */
uint64_t alias_object_size(const Aliases *aliases, const Location *location);

/* Whether a load from it cannot fault, wherever in the function its address is defined. */
bool alias_is_dereferenceable(const Aliases *aliases, const Location *location);
/* Leaves a load of such a location only the claims that hold even where the program would not have run it. */
void alias_limit_claims(const Aliases *aliases, IrInst *load, const Location *location);

/* Whether objects that have different addresses are meant. */
bool alias_are_distinct_objects(const Aliases *aliases, const Location *a, const Location *b);

#endif
