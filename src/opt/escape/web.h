/* Partial escape analysis. What its parts share; escape.h has the essay. */
#ifndef BELAY_OPT_ESCAPE_WEB_H
#define BELAY_OPT_ESCAPE_WEB_H

#include "analysis/frequency.h"
#include "opt/escape/names.h"

/* What a name may stand for, at some place. */
typedef enum State { MAY_BE_VIRTUAL = 1 << 0, MAY_BE_NULL = 1 << 1, MAY_BE_REAL = 1 << 2 } State;

/* A name in a block where it is live. Objects are only put in the heap as a block starts, so one state holds for all
 * of the rest. */
struct Spot {
  Name *name;
  IrBlockId block;
  uint8_t arriving, state; /* State: before that and after. */
  bool is_changed;         /* The block may write to the object. */
  bool needs_heap;         /* It escapes here, or is so likely to that waiting would gain nothing. */
  float chance;            /* That it escapes, here or later. */
  struct Link *out, *in;

  IrValue start, address, flag, serial, *fields; /* What virtualize.c has loaded. */
};

/* The object of one spot goes on to be that of another. */
typedef struct Link {
  Spot *from, *to;
  float chance;
  struct Link *next_out, *next_in;
} Link;

static inline bool spot_allocates(const Spot *spot) { return spot->needs_heap && spot->arriving & MAY_BE_VIRTUAL; }

/* Whether only the running program can tell if an access is to the heap. */
static inline bool is_mixed(State state) { return state & MAY_BE_VIRTUAL && state & MAY_BE_REAL; }

typedef struct Field {
  uint32_t offset;
  uint8_t log_alignment;
  bool is_written;
  const IrType *type;
} Field;

/* The names that joins connect. They have one layout. */
struct Web {
  NameVec names;
  VEC(Spot *) spots; /* By block, in reverse postorder. */
  VEC(Field) fields; /* By offset. */
  const IrType *type;
  Name *model;    /* An allocation, of which a join's is a copy. */
  IrValue header; /* The constant that all its objects keep, or 0. */
  bool is_settled;
  bool is_seldom_real;             /* Where a name may be either. */
  bool has_addresses, has_serials; /* Some name is not always virtual; some comparison needs to tell objects apart. */
};

typedef struct Escape {
  IrFunction *function;
  Arena *scratch;
  bool may_mix;
  Flow flow;
  Frequencies frequencies;
  Names names;
  uint32_t *positions; /* Of the instructions, in reverse postorder. */
  int64_t steps_left;
  bool has_casts, has_fences, is_exported;

  /* Found when they are first needed. */
  bool *is_bits, *is_sealed;
  Spot **spot_at; /* For each block; stale unless it is of the name at hand. */
} Escape;

/* The name that a value is, if it is one of a web's. */
static inline Name *web_member(const Escape *escape, const Web *web, IrValue value) {
  Name *name = name_of(&escape->names, value);
  return name && !name->is_pinned && name->web == web ? name : NULL;
}

static inline bool use_escapes(const Escape *escape, const Use *use) {
  return use->kind == USE_ESCAPE || (use->kind == USE_JOIN && escape->names.of[use->user]->is_pinned);
}

/* Each of these four returns false if it has pinned a name or made a use an escape. The web must then be made again. */

/* Finds the spots, and where the objects are needed in the heap. */
bool escape_place(Escape *escape, Web *web);

/* Finds the fields. */
bool escape_lay_out(Escape *escape, Web *web);

/* Finds the states, and keeps only what is allowed and pays. */
bool escape_find_states(Escape *escape, Web *web);

/* Sees to it that an object with two names is neither changed nor put in the heap. */
bool escape_keep_identity(Escape *escape, Web *web);

/* Whether a value is made from a reference's bits, or goes to make a reference. */
bool escape_is_bits(Escape *escape, IrValue value);

/* Whether a block starts inside a sequence that a safepoint would break. */
bool escape_is_sealed(Escape *escape, IrBlockId block);

/* Moves the objects of settled webs into allocas. Nothing else in `escape` holds afterwards. */
void escape_virtualize(Escape *escape, Web *const *webs, uint32_t count);

#endif
