/* Each write to a union sets its word and three shadows. Promotion then drops whichever nothing reads.
 *
 *   What is written                        word   HELD   KNOWN   DOUBT
 *   a reference r                          0      r      r       null
 *   an integer n                           n      null   null    null
 *   the bits n of a known reference r      n      null   r       null
 *   n, which may be either                 n      null   null    not null
 *
 * Read as an integer, it is the word or HELD's present bits. Read as a reference, it is KNOWN or else the word. Such a
 * read also uses DOUBT, which only serves to be caught crossing a safepoint. */
#include "gc/frame/unions.h"

#include "gc/references/calls.h"
#include "gc/references/crossings.h"
#include "ir/edit.h"
#include "opt/scalar/split_access.h"
#include "support/sort.h"

typedef enum Shadow { HELD, KNOWN, DOUBT, SHADOW_COUNT } Shadow;

typedef struct Content {
  IrValue word, shadows[SHADOW_COUNT];
} Content;

typedef struct Separation {
  const GcLocals *locals;
  IrFunction *function;
  const IrType *word, *reference;
  IrValue null;
  IrValue *replacements;
} Separation;

/* ---- Words and their shadows ---- */

static IrValue load(const Separation *s, IrValue anchor, const IrType *type, IrValue pointer, uint64_t bytes) {
  IrValue address = ir_insert_constant_offset(s->function, anchor, pointer, (int64_t)bytes);
  return IR_INSERT(s->function, anchor, IR_LOAD, type, address);
}

static void store(const Separation *s, IrValue anchor, IrValue pointer, uint64_t bytes, IrValue value) {
  IrValue address = ir_insert_constant_offset(s->function, anchor, pointer, (int64_t)bytes);
  IR_INSERT(s->function, anchor, IR_STORE, ir_void_type(s->function), address, value);
}

static void store_shadows(const Separation *s, IrValue anchor, const GcPlace *place, Content content) {
  for (Shadow i = 0; i < SHADOW_COUNT; i++) store(s, anchor, place->shadows[i], 0, content.shadows[i]);
}

static Content load_place(const Separation *s, IrValue anchor, const GcPlace *place) {
  Content content = {.word = load(s, anchor, s->word, place->alloca, place->offset)};
  for (Shadow i = 0; i < SHADOW_COUNT; i++) content.shadows[i] = load(s, anchor, s->reference, place->shadows[i], 0);
  return content;
}

static void store_place(const Separation *s, IrValue anchor, const GcPlace *place, Content content) {
  store(s, anchor, place->alloca, place->offset, content.word);
  store_shadows(s, anchor, place, content);
}

static Content of_reference(const Separation *s, IrValue reference) {
  return (Content){ir_zero(s->function, s->word), {reference, reference, s->null}};
}

static Content of_integer(const Separation *s, IrValue word) { return (Content){word, {s->null, s->null, s->null}}; }

static Content of_either(const Separation *s, IrValue anchor, IrValue word) {
  return (Content){word, {s->null, s->null, IR_INSERT(s->function, anchor, IR_COPY, s->reference, s->null)}};
}

static IrValue as_integer(const Separation *s, IrValue anchor, Content content) {
  IrValue bits = IR_INSERT(s->function, anchor, IR_PTRTOINT, s->word, content.shadows[HELD]);
  return IR_INSERT(s->function, anchor, IR_OR, s->word, content.word, bits);
}

/* For a reader that may take it for a reference. The result has the type of `word`, a cast of the content's. */
static IrValue prefer_known(const Separation *s, IrValue anchor, Content content, IrValue known, IrValue word) {
  IrFunction *function = s->function;
  IR_INSERT(function, anchor, IR_KEEP_ALIVE, ir_void_type(function), content.shadows[DOUBT]);
  IrValue is_known = IR_INSERT(function, anchor, IR_ICMP, ir_bits_type(function, 1), content.shadows[KNOWN], s->null);
  ir_inst(function, is_known)->detail = IR_NE;
  return IR_INSERT(function, anchor, IR_SELECT, ir_type_of(function, word), is_known, known, word);
}

static IrValue as_reference(const Separation *s, IrValue anchor, Content content) {
  IrValue cast = IR_INSERT(s->function, anchor, IR_INTTOPTR, s->reference, content.word);
  return prefer_known(s, anchor, content, content.shadows[KNOWN], cast);
}

static IrValue as_either(const Separation *s, IrValue anchor, Content content) {
  IrValue bits = IR_INSERT(s->function, anchor, IR_PTRTOINT, s->word, content.shadows[KNOWN]);
  return prefer_known(s, anchor, content, bits, content.word);
}

/* ---- Any word in memory ---- */

static const GcPlace *union_at(const Separation *s, IrValue pointer, uint64_t bytes) {
  const GcPlace *place = gc_place_at(s->locals, pointer, bytes);
  return place && place->shadows ? place : NULL;
}

static bool is_always_reference(const Separation *s, IrValue value, uint64_t bytes) {
  const GcPointer *pointer = gc_pointer(&s->locals->addresses, value);
  if (!pointer || !pointer->is_exact) return false;
  const GcPlace *place = gc_place_at(s->locals, value, bytes);
  const GcLocal *local = s->locals->of[pointer->addresses.items->object];
  if (place) return !(place->uses & GC_IS_UNION) && !local->is_doubtful;
  return gc_has_reference_at(local->type, pointer->addresses.items->offset + bytes);
}

static Content load_anywhere(const Separation *s, IrValue anchor, IrValue pointer, uint64_t bytes) {
  const GcPlace *place = union_at(s, pointer, bytes);
  if (place) return load_place(s, anchor, place);
  if (is_always_reference(s, pointer, bytes)) return of_reference(s, load(s, anchor, s->reference, pointer, bytes));
  return of_either(s, anchor, load(s, anchor, s->word, pointer, bytes));
}

static void store_anywhere(const Separation *s, IrValue anchor, IrValue pointer, uint64_t bytes, Content content) {
  const GcPlace *place = union_at(s, pointer, bytes);
  if (place)
    store_place(s, anchor, place, content);
  else if (is_always_reference(s, pointer, bytes))
    store(s, anchor, pointer, bytes, as_reference(s, anchor, content));
  else
    store(s, anchor, pointer, bytes, as_either(s, anchor, content));
}

/* ---- Accesses ---- */

/* The shadows for a write, of something that is not a reference, over the whole of a place. */
static Content describe_write(const Separation *s, const GcAccess *access, const GcPlace *place, uint64_t bytes) {
  Content content = of_integer(s, 0);
  GcPlaceUse written = gc_written_content(s->locals, access, bytes);
  IrInst value = *ir_inst(s->function, access->other);
  if (access->kind == GC_FILL || value.op == IR_CONSTANT) return content;
  if ((value.op == IR_PTRTOINT || value.op == IR_ADDRSPACECAST) &&
      ir_is_reference(ir_type_of(s->function, value.operands[0])) && access->size == s->word->size) {
    content.shadows[KNOWN] = value.operands[0];
    return content;
  }
  if (value.op == IR_LOAD &&
      (union_at(s, value.operands[0], bytes) || is_always_reference(s, value.operands[0], bytes))) {
    content = load_anywhere(s, access->other, value.operands[0], bytes);
    content.shadows[HELD] = s->null;
    return content;
  }
  /* An integer is meant as one if the place is read as integers and has its references written as such. For what was
   * computed here, either sign is enough. */
  const unsigned signs = GC_GETS_REFERENCE | GC_READ_AS_BITS;
  bool is_integer = written == GC_GETS_BITS ? place->uses & signs : written == GC_GETS_WORD && !(~place->uses & signs);
  return is_integer ? content : of_either(s, access->user, 0);
}

/* Puts all that a union holds in its word, for the time of an access that does not take it for a reference. */
static void show_bits(const Separation *s, const GcAccess *access, const GcPlace *place, uint64_t bytes) {
  IrValue before = access->user, after = ir_inst(s->function, before)->next;
  bool reads = access->kind == GC_READ || access->kind == GC_COPY_FROM;
  if (!reads && access->kind != GC_PASS && gc_covers(s->locals, access, bytes)) {
    store_shadows(s, before, place, describe_write(s, access, place, bytes));
    return;
  }
  Content old = load_place(s, before, place);
  store(s, before, place->alloca, place->offset, (access->kind == GC_PASS ? as_either : as_integer)(s, before, old));
  if (reads)
    store(s, after, place->alloca, place->offset, old.word);
  else
    store_shadows(s, after, place, access->kind == GC_PASS ? of_either(s, before, 0) : of_integer(s, 0));
}

static void separate_access(const Separation *s, const GcAccess *access, const GcPlace *place) {
  uint64_t bytes = place->offset - access->address.offset;
  bool is_copy = access->kind == GC_COPY_FROM || access->kind == GC_COPY_TO;
  if (is_copy && gc_covers(s->locals, access, bytes)) return;
  if (access->kind == GC_PASS || !access->type || !ir_is_reference(access->type)) {
    show_bits(s, access, place, bytes);
    return;
  }
  if (access->kind == GC_READ)
    s->replacements[access->user] = as_reference(s, access->user, load_place(s, access->user, place));
  else
    store_place(s, access->user, place, of_reference(s, access->other));
  ir_remove(s->function, access->user);
}

static void copy_bytes(const Separation *s, IrValue call, uint64_t start, uint64_t end) {
  if (start >= end) return;
  const IrValue *arguments = ir_arguments(ir_inst(s->function, call));
  IrValue to = ir_insert_constant_offset(s->function, call, arguments[0], (int64_t)start);
  IrValue from = ir_insert_constant_offset(s->function, call, arguments[1], (int64_t)start);
  gc_insert_copy(s->function, call, to, from, end - start);
}

/* Cuts a copy at the unions of either side, whose accesses these are. */
static void separate_copy(const Separation *s, const GcAccess *sides, const GcAccess *end) {
  VEC(uint64_t) cuts = {0};
  for (const GcAccess *side = sides; side != end; side++) {
    GcPlaces near = gc_places_near(s->locals, side);
    VEC_FOR_EACH (place, &near)
      if ((*place)->shadows && gc_covers(s->locals, side, (*place)->offset - side->address.offset))
        VEC_PUSH(s->locals->scratch, &cuts, (*place)->offset - side->address.offset);
  }
  if (!cuts.count) return;
  sort_words(s->locals->scratch, cuts.items, cuts.count);
  IrValue call = sides->user;
  const IrValue *arguments = ir_arguments(ir_inst(s->function, call));
  uint64_t done = 0;
  VEC_FOR_EACH (cut, &cuts) {
    if (*cut < done) continue;
    copy_bytes(s, call, done, *cut);
    store_anywhere(s, call, arguments[0], *cut, load_anywhere(s, call, arguments[1], *cut));
    done = *cut + s->word->size;
  }
  copy_bytes(s, call, done, sides->size);
  ir_remove(s->function, call);
}

/* The accesses are those of one instruction. A call that is given a union twice shows it once. */
static void separate_user(const Separation *s, const GcAccess *first, const GcAccess *end) {
  bool is_copy = first->is_plain && (first->kind == GC_COPY_FROM || first->kind == GC_COPY_TO);
  for (const GcAccess *access = first; access != end; access++) {
    if (!access->is_plain && access->kind != GC_PASS) continue;
    GcPlaces near = gc_places_near(s->locals, access);
    VEC_FOR_EACH (item, &near) {
      GcPlace *place = *item;
      if (!place->shadows || (access->kind == GC_PASS && place->shown_to == access->user)) continue;
      place->shown_to = access->user;
      if (!access->address.stride || access->kind == GC_PASS) separate_access(s, access, place);
    }
  }
  if (is_copy) separate_copy(s, first, end);
}

void gc_separate_unions(const GcLocals *locals, const IndexVec *chosen) {
  IrFunction *function = locals->function;
  uint32_t count = function->insts.count;
  Separation s = {locals, function, ir_word_type(function),
                  .reference = ir_pointer_type(function->module, locals->scratch->trap, IR_MANAGED_SPACE),
                  .replacements = ARENA_ZEROED(locals->scratch, IrValue, count)};
  s.null = ir_zero(function, s.reference);
  VEC_FOR_EACH (alloca, chosen)
    VEC_FOR_EACH (place, &locals->of[*alloca]->places) {
      if (!((*place)->uses & GC_IS_UNION)) continue;
      (*place)->shadows = ARENA_ARRAY(locals->scratch, IrValue, SHADOW_COUNT);
      for (Shadow i = 0; i < SHADOW_COUNT; i++) (*place)->shadows[i] = ir_insert_alloca(function, s.reference);
      store_shadows(&s, ir_inst(function, *alloca)->next, *place, of_integer(&s, 0));
    }
  const GcAccess *access = locals->addresses.accesses.items, *end = access + locals->addresses.accesses.count;
  while (access != end) {
    const GcAccess *first = access;
    while (access != end && access->user == first->user) access++;
    separate_user(&s, first, access);
  }
  ir_replace_values(function, s.replacements, count);
}

bool gc_scalarize_union_accesses(const GcLocals *locals) {
  IrFunction *function = locals->function;
  uint32_t count = function->insts.count;
  IrValue *replacements = NULL;
  VEC_FOR_EACH (access, &locals->addresses.accesses) {
    const GcLocal *local = locals->of[access->address.object];
    if (!local->has_unions || local->is_doubtful || !access->is_plain || !access->type ||
        !gc_is_composite(access->type) || !opt_can_expand(access->type, 0, access->size) ||
        ir_inst(function, access->user)->op == IR_NOP)
      continue;
    if (!replacements) replacements = ARENA_ZEROED(locals->scratch, IrValue, count);
    replacements[access->user] = opt_expand_access(function, access->user);
  }
  if (replacements) ir_replace_values(function, replacements, count);
  return replacements;
}
