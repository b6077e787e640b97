#include "gc/frame/hidden.h"

#include "analysis/constant_fold.h"
#include "gc/references/safepoints.h"
#include "ir/edit.h"
#include "opt/scalar/split_access.h"
#include "support/sort.h"

/* How many places may be looked at, in all. */
enum { STEPS_PER_INST = 64, MORE_STEPS = 1 << 20 };

typedef struct Search {
  GcLocals locals;
  IrFunction *function;
  Arena *scratch;
  uint32_t word;
  uint64_t steps_left;
  Table numbers; /* In `places`, by alloca and offset. */
  VEC(GcPlace *) places;
  bool has_vague_reference; /* One is accessed through a pointer that may be into a lost object. */
} Search;

static void take_steps(Search *s, const GcAccess *access, uint64_t count) {
  if (count > s->steps_left)
    trap_reject(s->scratch->trap, ir_inst(s->function, access->user)->position,
                "too many references in allocas whose types do not show them");
  s->steps_left -= count;
}

/* ---- Types ---- */

bool gc_has_reference_at(const IrType *type, uint64_t offset) {
  uint64_t start;
  const IrType *reference = opt_find_reference(type, offset, &start);
  return reference && start == offset && !ir_is_narrow_reference(reference);
}

static const IrType *narrow_reference_at(const IrType *type, uint64_t offset) {
  uint64_t start;
  const IrType *reference = offset < type->size ? opt_find_reference(type, offset, &start) : NULL;
  return reference && start == offset && ir_is_narrow_reference(reference) ? reference : NULL;
}

typedef struct Range {
  uint64_t start, end;
} Range;

/* Lists the references that lie wholly in a range. Recursion follows the type, whose depth is limited. */
static void list_references(Search *s, const GcAccess *access, IndexVec *offsets, const IrType *type, uint64_t at,
                            Range range) {
  if (!type->has_references || at >= range.end || at + type->size <= range.start) return;
  if (ir_is_reference(type)) {
    if (at >= range.start && at + type->size <= range.end) VEC_PUSH(s->scratch, offsets, (uint32_t)at);
    return;
  }
  uint64_t i = type->kind != IR_TYPE_STRUCT && range.start > at ? (range.start - at) / type->element->size : 0;
  for (; i < type->count && at + ir_member_offset(type, i) < range.end; i++) {
    take_steps(s, access, 1);
    list_references(s, access, offsets, ir_member_type(type, i), at + ir_member_offset(type, i), range);
  }
}

static const IrType *without_arrays(const IrType *type) {
  while (type->kind == IR_TYPE_ARRAY) type = type->element;
  return type;
}

/* Whether it is plain that two types, from these offsets on, have their references in the same places. */
static bool are_alike(const IrType *a, uint64_t a_offset, const IrType *b, uint64_t b_offset) {
  a = without_arrays(a);
  return a == without_arrays(b) && a->size && a_offset % a->size == b_offset % a->size;
}

/* The outermost array that holds an offset, which an index is taken not to leave; or an empty range. */
static Range array_around(const IrType *type, uint64_t offset) {
  uint64_t start = 0;
  while (type->kind == IR_TYPE_STRUCT && offset - start < type->size) {
    uint64_t index = opt_member_before(type, offset - start);
    start += type->offsets[index];
    type = type->members[index];
  }
  return type->kind == IR_TYPE_ARRAY && offset - start < type->size ? (Range){start, start + type->size} : (Range){0};
}

/* The bytes that `size` at an address may be. */
static Range find_range(const GcLocal *local, GcAddress address, uint64_t size) {
  uint64_t limit = local->type->size;
  if (!address.stride) return address.offset < limit ? (Range){address.offset, address.offset + size} : (Range){0};
  Range array = array_around(local->type, address.offset);
  return array.end && address.offset + size <= array.end ? array : (Range){0, limit};
}

/* How far an offset is past the last start, up to it, that an address with a stride may have. */
static uint64_t past_stride(GcAddress address, uint64_t offset) {
  uint64_t ahead = offset - address.offset;
  return (int64_t)ahead >= 0 ? ahead % address.stride : (address.stride - -ahead % address.stride) % address.stride;
}

/* ---- Finding the places ---- */

static GcPlace *enter_place(Search *s, IrValue alloca, uint64_t offset) {
  GcLocal *local = s->locals.of[alloca];
  local->is_doubtful |= narrow_reference_at(local->type, offset) != NULL;
  if (offset >= local->type->size || offset + s->word > local->type->size || gc_has_reference_at(local->type, offset))
    return NULL;
  uint64_t key = sort_word(alloca, (uint32_t)offset);
  uint32_t number = table_find(&s->numbers, (String){(const char *)&key, sizeof key});
  if (number != TABLE_ABSENT) return s->places.items[number];
  *table_enter(&s->numbers, s->scratch, (String){arena_copy(s->scratch, &key, sizeof key), sizeof key}) =
      s->places.count;
  GcPlace *place = ARENA_NEW(s->scratch, GcPlace);
  *place = (GcPlace){.alloca = alloca, .offset = (uint32_t)offset};
  VEC_PUSH(s->scratch, &s->places, place);
  VEC_PUSH(s->scratch, &local->places, place);
  local->is_doubtful |= opt_overlaps_reference(local->type, offset, s->word);
  return place;
}

static void link_places(Search *s, GcPlace *source, GcPlace *sink) {
  VEC_PUSH(s->scratch, &source->sinks, sink);
  VEC_PUSH(s->scratch, &sink->sources, source);
}

/* An optimizer moves constants out of indices, so `a[i - 1]` may seem to start in whatever comes before `a`. */
static bool reaches_only_declared(Search *s, const GcAccess *access, const GcLocal *local, GcAddress address) {
  const IrType *type = local->type;
  Range array = array_around(type, address.offset);
  if (!type->has_references) return false;
  if (array.end && gc_has_reference_at(type, address.offset)) return true;
  uint64_t stride = MIN(address.stride, GC_UNKNOWN_SIZE), run = 0;
  bool is_in_array = array.end - array.start >= 2 * stride;
  uint64_t first = (address.stride - past_stride(address, 0)) % address.stride;
  for (uint64_t offset = first; offset < type->size; offset += stride) {
    take_steps(s, access, 1);
    run = gc_has_reference_at(type, offset) ? run + 1 : 0;
    if (run && !is_in_array) return true;
    if (run > 1)
      trap_reject(s->scratch->trap, ir_inst(s->function, access->user)->position,
                  "there is no telling which array of its alloca this index is into\n"
                  "give the array of references an alloca of its own");
  }
  return false;
}

/* There is a reference `bytes` past an address. It comes with `uses`, or from `source` if that is not NULL. */
static void note_reference(Search *s, const GcAccess *access, GcAddress address, uint64_t bytes, unsigned uses,
                           GcPlace *source) {
  GcLocal *local = s->locals.of[address.object];
  local->is_doubtful |= !local->has_size && !local->type->has_references;
  if (!local->has_size) return;
  address.offset += bytes;
  Range range = find_range(local, address, s->word);
  if (address.stride && reaches_only_declared(s, access, local, address)) return;
  uint64_t stride = address.stride ? MIN(address.stride, GC_UNKNOWN_SIZE) : GC_UNKNOWN_SIZE;
  uint64_t skipped = address.stride ? (address.stride - past_stride(address, range.start)) % address.stride : 0;
  for (uint64_t offset = range.start + MIN(skipped, GC_UNKNOWN_SIZE); offset < range.end; offset += stride) {
    take_steps(s, access, 1);
    GcPlace *place = enter_place(s, address.object, offset);
    if (!place) continue;
    place->uses |= uses;
    local->is_indexed |= address.stride != 0;
    if (source) link_places(s, source, place);
  }
}

/* The same for the one at an offset in a type. A narrow one has no place but where its alloca declares one. */
static void note_member(Search *s, const GcAccess *access, GcAddress address, uint64_t bytes, unsigned uses,
                        const IrType *type, uint64_t offset) {
  GcLocal *local = s->locals.of[address.object];
  const IrType *narrow = narrow_reference_at(type, offset);
  if (!narrow)
    note_reference(s, access, address, bytes, uses, NULL);
  else if (narrow != narrow_reference_at(local->type, address.offset + bytes))
    local->is_doubtful = true;
}

static void note_typed_access(Search *s, const GcAccess *access) {
  const IrInst *user = ir_inst(s->function, access->user);
  s->has_vague_reference |= !gc_pointer(&s->locals.addresses, user->operands[access->operand])->is_exact;
  const IrType *declared = s->locals.of[access->address.object]->type;
  if (!access->address.stride && are_alike(declared, access->address.offset, access->type, 0)) return;
  IndexVec offsets = {0};
  list_references(s, access, &offsets, access->type, 0, (Range){0, access->size});
  unsigned uses = access->kind == GC_WRITE || access->kind == GC_PASS ? GC_GETS_REFERENCE : 0;
  VEC_FOR_EACH (offset, &offsets) note_member(s, access, access->address, *offset, uses, access->type, *offset);
}

static void copy_declared_references(Search *s, const GcAccess *copy) {
  const GcPointer *other = gc_pointer(&s->locals.addresses, copy->other);
  const IrType *type = s->locals.of[copy->address.object]->type;
  uint64_t start = copy->address.offset;
  if (!type->has_references || start >= type->size) return;
  VEC_FOR_EACH (address, &other->addresses) {
    if (are_alike(type, start, s->locals.of[address->object]->type, address->offset)) continue;
    IndexVec offsets = {0};
    list_references(s, copy, &offsets, type, 0, (Range){start, MIN(start + copy->size, GC_UNKNOWN_SIZE)});
    VEC_FOR_EACH (offset, &offsets)
      note_member(s, copy, *address, *offset - start, copy->kind == GC_COPY_FROM ? GC_GETS_REFERENCE : 0, type,
                  *offset);
  }
}

/* Whether an access may touch a place, and how far into the access that starts; below 0 if it starts before. */
static bool touches(const GcLocals *locals, const GcAccess *access, const GcPlace *place, uint64_t *bytes) {
  uint64_t word = locals->function->module->layout.pointer_size, stride = access->address.stride;
  *bytes = stride ? past_stride(access->address, place->offset) : place->offset - access->address.offset;
  if (stride && *bytes >= access->size) *bytes -= stride;
  return *bytes < access->size || -*bytes < word;
}

bool gc_covers(const GcLocals *locals, const GcAccess *access, uint64_t bytes) {
  return bytes < access->size && bytes + locals->function->module->layout.pointer_size <= access->size;
}

static void follow_copies(Search *s) {
  for (uint32_t i = 0; i < s->places.count; i++) {
    GcPlace *place = s->places.items[i];
    VEC_FOR_EACH (number, &s->locals.of[place->alloca]->copies) {
      const GcAccess *copy = &s->locals.addresses.accesses.items[*number];
      uint64_t bytes;
      take_steps(s, copy, 1);
      if (!touches(&s->locals, copy, place, &bytes) || !gc_covers(&s->locals, copy, bytes)) continue;
      VEC_FOR_EACH (address, &gc_pointer(&s->locals.addresses, copy->other)->addresses)
        note_reference(s, copy, *address, bytes, 0, copy->kind == GC_COPY_FROM ? place : NULL);
    }
  }
}

static void note_access(Search *s, const GcAccess *access) {
  GcLocal *local = s->locals.of[access->address.object];
  const IrInst *user = ir_inst(s->function, access->user);
  if (access->type && access->type->has_references) note_typed_access(s, access);
  if (access->kind == GC_PASS) {
    local->is_passed = true;
    local->escapes |= gc_may_collect(s->function, user) || user->op != IR_CALL || user->call->tail == IR_MUST_TAIL;
  } else if (access->kind == GC_ESCAPE) {
    local->escapes = true;
    local->is_in_variable |= user->op == IR_STORE && gc_pointer(&s->locals.addresses, user->operands[0]);
  } else if ((access->kind == GC_COPY_FROM || access->kind == GC_COPY_TO) &&
             gc_pointer(&s->locals.addresses, access->other)) {
    VEC_PUSH(s->scratch, &local->copies, (uint32_t)(access - s->locals.addresses.accesses.items));
    copy_declared_references(s, access);
  }
}

static void sort_places(Search *s, GcLocal *local) {
  uint32_t count = local->places.count;
  uint64_t *order = ARENA_ARRAY(s->scratch, uint64_t, count);
  GcPlace **found = arena_copy(s->scratch, local->places.items, count * sizeof(GcPlace *));
  for (uint32_t i = 0; i < count; i++) order[i] = sort_word(found[i]->offset, i);
  sort_words(s->scratch, order, count);
  for (uint32_t i = 0; i < count; i++) {
    local->places.items[i] = found[(uint32_t)order[i]];
    local->is_doubtful |= i && local->places.items[i - 1]->offset + s->word > local->places.items[i]->offset;
  }
}

/* The number of the first place that starts at or after an offset. */
static uint32_t first_place_from(const GcLocal *local, uint64_t offset) {
  uint32_t low = 0, high = local->places.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (local->places.items[middle]->offset < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

GcPlaces gc_places_near(const GcLocals *locals, const GcAccess *access) {
  const GcLocal *local = locals->of[access->address.object];
  if (!local->places.count) return (GcPlaces){0};
  bool is_whole = access->kind == GC_PASS || access->kind == GC_ESCAPE;
  Range range = is_whole ? (Range){0, local->type->size} : find_range(local, access->address, access->size);
  uint64_t overhang = MIN(range.start, locals->function->module->layout.pointer_size - 1U);
  uint32_t first = first_place_from(local, range.start - overhang);
  return (GcPlaces){local->places.items + first, first_place_from(local, range.end) - first};
}

GcPlace *gc_place_at(const GcLocals *locals, IrValue value, uint64_t bytes) {
  const GcPointer *pointer = gc_pointer(&locals->addresses, value);
  if (!pointer || !pointer->is_exact) return NULL;
  const GcLocal *local = locals->of[pointer->addresses.items->object];
  uint64_t offset = pointer->addresses.items->offset + bytes;
  uint32_t number = first_place_from(local, offset);
  return number < local->places.count && local->places.items[number]->offset == offset ? local->places.items[number]
                                                                                       : NULL;
}

/* ---- What they hold ---- */

GcPlaceUse gc_written_content(const GcLocals *locals, const GcAccess *access, uint64_t bytes) {
  const IrInst *value = ir_inst(locals->function, access->other);
  bool covers = gc_covers(locals, access, bytes);
  if (covers && access->type && gc_has_reference_at(access->type, bytes)) return GC_GETS_REFERENCE;
  if (value->op == IR_CONSTANT)
    return value->constant->kind == IR_CONSTANT_UNDEF || ir_constant_is_zero(value->constant) ? 0 : GC_GETS_BITS;
  if (!covers || !access->type || ir_is_float(access->type)) return GC_GETS_BITS;
  bool is_computed =
      ir_is_binary(value->op) || value->op == IR_GEP || value->op == IR_ALLOCA ||
      (ir_is_cast(value->op) && ir_type_of(locals->function, value->operands[0])->bits != value->type->bits);
  if (is_computed) return GC_GETS_BITS;
  return access->size > locals->function->module->layout.pointer_size ? GC_GETS_UNKNOWN : GC_GETS_WORD;
}

/* Whether a constant variable has, some way past an address, a word that is neither zero nor a reference. */
static bool is_constant_number(const Search *s, IrValue pointer, uint64_t bytes) {
  const IrConstant *address = ir_as_constant(s->function, pointer);
  const IrConstant *whole = address && address->kind == IR_CONSTANT_ADDRESS ? constant_contents(address->global) : NULL;
  uint64_t offset = whole ? (uint64_t)address->offset + bytes : 0;
  if (!whole || offset >= whole->type->size || gc_has_reference_at(whole->type, offset)) return false;
  const IrConstant *word = constant_read(s->scratch, whole, offset, ir_word_type(s->function));
  return word && word->kind == IR_CONSTANT_BITS && !ir_constant_is_zero(word);
}

static unsigned find_use(Search *s, const GcAccess *access, GcPlace *place, uint64_t bytes) {
  const GcLocals *locals = &s->locals;
  bool covers = gc_covers(locals, access, bytes);
  bool is_typed = covers && access->type && gc_has_reference_at(access->type, bytes);
  switch (access->kind) {
  case GC_READ: return is_typed ? 0 : GC_READ_AS_BITS;
  case GC_WRITE: {
    const IrInst *value = ir_inst(s->function, access->other);
    GcPlace *source =
        covers && !is_typed && value->op == IR_LOAD ? gc_place_at(locals, value->operands[0], bytes) : NULL;
    if (source) link_places(s, source, place);
    return gc_written_content(locals, access, bytes);
  }
  case GC_FILL: return gc_written_content(locals, access, bytes);
  case GC_COPY_FROM: return 0;
  case GC_COPY_TO: {
    const GcPointer *source = gc_pointer(&locals->addresses, access->other);
    if (!covers || is_constant_number(s, access->other, bytes)) return GC_GETS_BITS;
    return source && source->is_exact ? 0 : GC_GETS_UNKNOWN;
  }
  default: return is_typed ? 0 : GC_GETS_UNKNOWN;
  }
}

static void note_uses(Search *s, const GcAccess *access) {
  GcPlaces near = gc_places_near(&s->locals, access);
  take_steps(s, access, near.count);
  VEC_FOR_EACH (place, &near) {
    uint64_t bytes;
    if (touches(&s->locals, access, *place, &bytes) || access->kind == GC_PASS || access->kind == GC_ESCAPE)
      (*place)->uses |= find_use(s, access, *place, bytes);
  }
}

/* Clearing a reference, or looking at its bits, does not make it something else. Nor does copying it as a word. But
 * what is written both ways, or comes from elsewhere and is read both ways, is not always a reference. */
static bool is_union(unsigned uses) {
  if (uses & GC_GETS_BITS) return true;
  if (uses & GC_GETS_WORD) return uses & (GC_GETS_REFERENCE | GC_READ_AS_BITS);
  return (uses & GC_GETS_UNKNOWN) && (uses & GC_READ_AS_BITS);
}

static void add_uses(Search *s, GcPlace *place, unsigned uses) {
  if (uses & ~place->uses) VEC_PUSH(s->scratch, &s->places, place);
  place->uses |= uses;
}

/* A copy takes contents forwards, and the way that they are read backwards. Empties the list of places. */
static void spread_uses(Search *s) {
  while (s->places.count) {
    GcPlace *place = VEC_POP(&s->places);
    if (is_union(place->uses)) place->uses |= GC_IS_UNION;
    s->locals.of[place->alloca]->has_unions |= (place->uses & GC_IS_UNION) != 0;
    s->locals.has_words |= (place->uses & GC_GETS_WORD) != 0;
    VEC_FOR_EACH (sink, &place->sinks) add_uses(s, *sink, place->uses & ~GC_READ_AS_BITS);
    VEC_FOR_EACH (source, &place->sources) add_uses(s, *source, place->uses & GC_READ_AS_BITS);
  }
}

/* A union's reference can be kept apart from its other members only if it is plain what each access does to it. */
static void doubt_vague_access(Search *s, const GcAccess *access) {
  GcLocal *local = s->locals.of[access->address.object];
  if (!local->has_unions || access->kind == GC_PASS) return;
  const IrInst *user = ir_inst(s->function, access->user);
  const GcPointer *other = ir_is_call(user->op) ? gc_pointer(&s->locals.addresses, access->other) : NULL;
  bool is_clear = access->is_plain && gc_pointer(&s->locals.addresses, user->operands[access->operand])->is_exact;
  if (access->type && access->type->has_references) is_clear &= opt_can_expand(access->type, 0, access->size);
  if (other) /* A copy is made piece by piece, so its two sides must not overlap. */
    VEC_FOR_EACH (address, &other->addresses)
      is_clear &= address->object != access->address.object || ir_intrinsic_of(user) != IR_INTRINSIC_MEMMOVE;
  if (is_clear) return;
  GcPlaces near = gc_places_near(&s->locals, access);
  uint64_t bytes;
  VEC_FOR_EACH (place, &near)
    local->is_doubtful |= ((*place)->uses & GC_IS_UNION) && touches(&s->locals, access, *place, &bytes);
}

static void add_local(Search *s, IrValue alloca) {
  const IrInst *inst = ir_inst(s->function, alloca);
  GcLocal *local = s->locals.of[alloca] = ARENA_NEW(s->scratch, GcLocal);
  uint64_t count = 0;
  local->type = inst->element_type;
  local->has_size =
      ir_match_bits(s->function, inst->operands[0], &count) && count && local->type->size <= GC_UNKNOWN_SIZE / count;
  if (local->has_size && count > 1)
    local->type = ir_array_type(s->function->module, s->scratch->trap, local->type, count);
  VEC_PUSH(s->scratch, &s->locals.allocas, alloca);
}

GcLocals gc_find_hidden_references(IrFunction *function, Arena *scratch) {
  uint32_t count = function->insts.count;
  Search s = {{.function = function, .scratch = scratch, .of = ARENA_ZEROED(scratch, GcLocal *, count)},
              function,
              scratch,
              .word = function->module->layout.pointer_size,
              .steps_left = (uint64_t)STEPS_PER_INST * count + MORE_STEPS};
  GcLocals *locals = &s.locals;
  for (IrValue value = 1; value < count; value++)
    if (ir_inst(function, value)->op == IR_ALLOCA) add_local(&s, value);
  if (!locals->allocas.count) return *locals;
  locals->addresses = gc_follow_addresses(function, &locals->allocas, scratch);
  VEC_FOR_EACH (access, &locals->addresses.accesses) note_access(&s, access);
  VEC_FOR_EACH (alloca, &locals->addresses.lost) {
    GcLocal *local = locals->of[*alloca];
    local->escapes = true;
    local->is_doubtful |= s.has_vague_reference && !local->type->has_references;
  }
  if (s.places.count) {
    follow_copies(&s);
    VEC_FOR_EACH (alloca, &locals->allocas)
      if (locals->of[*alloca]->places.count) sort_places(&s, locals->of[*alloca]);
    VEC_FOR_EACH (access, &locals->addresses.accesses) note_uses(&s, access);
    spread_uses(&s);
    VEC_FOR_EACH (access, &locals->addresses.accesses) doubt_vague_access(&s, access);
  }
  VEC_FOR_EACH (alloca, &locals->allocas) {
    GcLocal *local = locals->of[*alloca];
    local->is_doubtful |= local->has_unions && local->escapes;
    local->is_doubtful |= local->is_indexed && (local->escapes || local->is_passed);
    locals->hides_any |= local->is_doubtful || local->places.count;
  }
  return *locals;
}
