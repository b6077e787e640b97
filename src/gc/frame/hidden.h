/* Finds the references in allocas whose types do not show them: unions, and locals declared as so many bytes or words.
 *
 * There is a place for a reference wherever the function may load or store one, wherever an argument's attribute has
 * one, and wherever a copy between allocas takes one to or from. What else happens to a place says whether it always
 * holds a reference, or is a union that does so only sometimes.
 *
 * Cost        Linear in the body and in the places that each access touches. Too many of those are an error.
 */
#ifndef BELAY_GC_FRAME_HIDDEN_H
#define BELAY_GC_FRAME_HIDDEN_H

#include "gc/frame/addresses.h"

typedef enum GcPlaceUse {
  GC_GETS_REFERENCE = 1 << 0,
  GC_GETS_BITS = 1 << 1,    /* That the function computed, or that do not fill it. */
  GC_GETS_WORD = 1 << 2,    /* An integer from elsewhere, which is how optimizers copy a reference. */
  GC_GETS_UNKNOWN = 1 << 3, /* From a callee, or in a copy that has no type. */
  GC_READ_AS_BITS = 1 << 4,
  GC_IS_UNION = 1 << 5,
} GcPlaceUse;

typedef struct GcPlace GcPlace;
struct GcPlace {
  IrValue alloca;
  uint32_t offset;
  unsigned uses;                 /* GcPlaceUse */
  VEC(GcPlace *) sources, sinks; /* What it is copied from and to. */
  IrValue *shadows, shown_to;    /* For gc/frame/unions.h. */
};

typedef struct GcLocal {
  const IrType *type;    /* As declared, with its count; the element's if that is not a constant. */
  VEC(GcPlace *) places; /* By offset. Only those that the type lacks. */
  IndexVec copies;       /* Numbers of accesses. */
  bool has_size;
  bool has_unions;
  bool is_passed, escapes; /* To a call that may collect counts as escaping. */
  bool is_in_variable;     /* Its address is stored in another alloca. */
  bool is_indexed;         /* It has places at offsets that vary. */
  bool is_doubtful;        /* There is no telling, at a safepoint, which of its words are references. */
} GcLocal;

typedef struct GcLocals {
  IrFunction *function;
  Arena *scratch;
  IndexVec allocas;
  GcLocal **of; /* For each value that is one of them. */
  GcAddresses addresses;
  bool hides_any, has_words; /* Some local has places or is doubtful; some place has GC_GETS_WORD. */
} GcLocals;

GcLocals gc_find_hidden_references(IrFunction *function, Arena *scratch);

/* The places that an access may touch are among these. */
typedef struct GcPlaces {
  GcPlace **items;
  uint32_t count;
} GcPlaces;
GcPlaces gc_places_near(const GcLocals *locals, const GcAccess *access);

/* The place at which a pointer certainly is, once `bytes` are added; or NULL. */
GcPlace *gc_place_at(const GcLocals *locals, IrValue pointer, uint64_t bytes);

/* Whether an access covers the whole of a place that starts `bytes` into it. */
bool gc_covers(const GcLocals *locals, const GcAccess *access, uint64_t bytes);

/* Whether a type has a reference of a whole word that starts at an offset. */
bool gc_has_reference_at(const IrType *type, uint64_t offset);

/* What a GC_WRITE or a GC_FILL gives a place that starts `bytes` into it; 0 if it only clears it. */
GcPlaceUse gc_written_content(const GcLocals *locals, const GcAccess *access, uint64_t bytes);

#endif
