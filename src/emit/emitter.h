/* What the files that make up emission share.
 *
 * A relaxable is a jump or some padding: its size depends on distances. Until relaxation each takes one byte, so that
 * a draft offset says on which side of one it lies. */
#ifndef BELAY_EMIT_EMITTER_H
#define BELAY_EMIT_EMITTER_H

#include "emit/if_convert.h"
#include "emit/layout.h"
#include "emit/null_checks.h"
#include "emit/target.h"

#define NO_LABEL UINT32_MAX

typedef struct Relaxable {
  uint32_t draft_offset, listing_offset;
  uint32_t form; /* Of a jump; of padding, the alignment. */
  Label label;   /* NO_LABEL for padding. */
  uint32_t offset, size;
} Relaxable;

typedef struct LabelPosition {
  uint32_t draft_offset, relaxables_before;
} LabelPosition;

/* The sum of the unwind rules so far. */
typedef struct UnwindState {
  Register top_register;
  int64_t top_offset;
  RegisterSet saved;
  bool is_signed;
} UnwindState;

typedef struct EmitterState {
  Arena *arena;
  MachineCode *code;
  Layout layout;
  const Predicated *predicated;
  const NullChecks *null_checks;
  VEC(Relaxable) relaxables;
  VEC(LabelPosition) labels;
  uint32_t *growth; /* By n, what relaxation adds to the draft offsets that have n relaxables before them. */
  bool has_lines;
  UnwindState unwind, outside_frame, inside_frame;
  int32_t saved_at[REGISTER_LIMIT];
  uint32_t shadow_end; /* No call or label may come before this draft offset. */
  struct RootTracker *roots;
  const bool *is_marked;     /* For each block, whether an indirect jump may reach it; NULL if none is marked. */
  const IndexVec *addresses; /* For a listing: by block, the address_ids that stand for it. Or NULL. */
} EmitterState;

static inline uint32_t emit_offset(const Emitter *emitter) { return (uint32_t)emitter->bytes->size; }

/* relax.c */
void emit_alignment(Emitter *emitter, uint32_t alignment);

/* Sizes and writes the relaxables, and corrects the draft offsets in the code's lists. */
void emit_relax(Emitter *emitter);
uint32_t emit_label_offset(const EmitterState *state, Label label);

/* record.c */
void emit_site(Emitter *emitter, const MirInst *call);
void emit_end_shadow(Emitter *emitter);

/* roots.c: follows the references through a block that has statepoints, instruction by instruction. */
struct RootTracker *roots_create(const MirFunction *function, Arena *arena);
void roots_enter_block(struct RootTracker *roots, const MirBlock *block);
void roots_describe(struct RootTracker *roots, const MirInst *statepoint, CodeRecord *record);

#endif
