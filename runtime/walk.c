/* Walks a stack by the compact map.
 *
 * A walk knows, for each register, where its value in the frame at hand is kept: in an anchor, or in the frame of
 * the callee that saved it last. A root in a register is then just another address. */
#include "frame.h"
#include "system.h"

/* A table's header, worked out. A walk keeps the last, since a caller tends to be near its callee. */
typedef struct TableView {
  uintptr_t first_address, page_count;
  const uint8_t *pages, *shapes, *places, *heap;
  bool is_wide;
} TableView;

enum { SIMPLE_SLOTS = 6 };

/* A shape that a walk has met. It is simple if the stack pointer alone finds its top and its few roots. */
typedef struct KnownShape {
  Shape decoded;
  uint64_t simple_bit; /* Its own in a set of shapes. 0 if it is not simple, and then what follows is unused. */
  intptr_t slot_offsets[SIMPLE_SLOTS];
  int32_t return_offset; /* From the stack pointer, as those are. */
  uint32_t slot_count;
  char *last_top; /* Of the latest frame that had it. */
} KnownShape;

typedef struct Safepoint {
  uintptr_t return_address;
  KnownShape *shape;
} Safepoint;

/* A deep stack returns to the same places again and again, and they have fewer shapes still. A walk remembers both. */
enum { SAFEPOINT_BITS = 9, SHAPE_LIMIT = 48, SHAPE_BUCKETS = 128 };

typedef struct Finder {
  TableView view;
  Safepoint safepoints[1 << SAFEPOINT_BITS]; /* By hash; a newer one evicts an older. */
  KnownShape *by_encoding[SHAPE_BUCKETS];
  unsigned shape_count;
  KnownShape shapes[SHAPE_LIMIT];
} Finder;

ALWAYS_INLINE int lowest_bit(uintptr_t word) {
  return sizeof word == sizeof(long) ? __builtin_ctzl((unsigned long)word) : __builtin_ctzll(word);
}

/* ---- Finding a safepoint ---- */

ALWAYS_INLINE uint32_t read_index(const TableView *view, const uint8_t *array, uintptr_t position) {
  return view->is_wide ? ((const uint32_t *)array)[position] : ((const uint16_t *)array)[position];
}

ALWAYS_INLINE const uint8_t *find_in_table(const TableView *view, uintptr_t return_address) {
  uintptr_t offset = return_address - view->first_address, page = offset >> COMPACT_PAGE_BITS;
  if (page >= view->page_count) return NULL;
  uint32_t end = read_index(view, view->pages, page + 1);

  /* A word of places at a time, since a branch on each would be mispredicted. The heap follows them. */
  const uintptr_t ones = UINTPTR_MAX / 0xff;
  for (uint32_t first = read_index(view, view->pages, page); first < end; first += sizeof(uintptr_t)) {
    uintptr_t differences;
    memcpy(&differences, view->places + first, sizeof differences);
    differences ^= ones * (uint8_t)offset;
    uintptr_t matches = (differences - ones) & ~differences & ones << 7;
    if (!matches) continue;
    uint32_t index = first + (uint32_t)lowest_bit(matches) / 8;
    return index < end ? view->heap + read_index(view, view->shapes, index) : NULL;
  }
  return NULL;
}

static const uint8_t *find_in_list(TableView *view, List list, uintptr_t return_address) {
  Span span = belay_search_maps(list, return_address);
  const CompactHeader *table = span.table;
  if (!table) return NULL;
  view->first_address = span.code + table->first_offset;
  view->page_count = table->page_count;
  view->is_wide = table->index_bytes == sizeof(uint32_t);
  view->pages = (const uint8_t *)(table + 1);
  view->shapes = view->pages + (view->page_count + 1) * table->index_bytes;
  view->places = view->shapes + (size_t)table->safepoint_count * table->index_bytes;
  view->heap = view->places + table->safepoint_count;
  return find_in_table(view, return_address);
}

static const uint8_t *find_elsewhere(TableView *view, uintptr_t return_address) {
  const uint8_t *shape = find_in_list(view, LIST_COMPACT, return_address);
  return shape ? shape : find_in_list(view, LIST_LLVM, return_address);
}

static void decode_shape(Shape *shape, const uint8_t *heap, const uint8_t *encoding) {
  const uint8_t *next = encoding, *frame = heap + take_uleb(&next);
  uint32_t head = (uint32_t)take_uleb(&next);
  CompactFrame layout;
  memcpy(&layout, frame, sizeof layout);
  *shape = (Shape){encoding, heap, frame + sizeof layout, layout, .registers = head >> COMPACT_FLAG_BITS};
  shape->slots = (uint32_t)take_uleb(&next);
  shape->pairs = head & COMPACT_HAS_PAIRS ? (uint32_t)take_uleb(&next) : 0;
  shape->details = head & COMPACT_HAS_DETAILS ? (uint32_t)take_uleb(&next) : 0;
}

bool belay_find_shape(List list, uintptr_t return_address, Shape *shape) {
  TableView view;
  belay_begin_searches();
  const uint8_t *encoding = find_in_list(&view, list, return_address);
  if (encoding) decode_shape(shape, view.heap, encoding);
  belay_end_searches();
  return encoding;
}

static void forget_all(Finder *finder) {
  memset(finder->safepoints, 0, sizeof finder->safepoints);
  memset((void *)finder->by_encoding, 0, sizeof finder->by_encoding);
  finder->shape_count = 0;
}

/* Returns whether the shape is simple. */
static bool find_offsets(KnownShape *shape) {
  CompactFrame layout = shape->decoded.layout;
  if (shape->decoded.registers || shape->decoded.pairs || layout.depth) return false;
  if (layout.top_register != STACK_POINTER || layout.slot_register != STACK_POINTER) return false;
  for (uint32_t bits = shape->decoded.slots; bits; bits &= bits - 1) {
    if (shape->slot_count == SIMPLE_SLOTS) return false;
    shape->slot_offsets[shape->slot_count++] = layout.first_slot + lowest_bit(bits) * (intptr_t)sizeof(void *);
  }
  shape->return_offset = layout.top + layout.return_address;
  return true;
}

static KnownShape *add_shape(Finder *finder, const uint8_t *encoding) {
  KnownShape *shape = &finder->shapes[finder->shape_count];
  *shape = (KnownShape){0};
  decode_shape(&shape->decoded, finder->view.heap, encoding);
  shape->simple_bit = (uint64_t)find_offsets(shape) << finder->shape_count++;
  return shape;
}

/* NULL if the address is in native code. There must be room for a shape. */
ALWAYS_INLINE KnownShape *find_shape(Finder *finder, uintptr_t return_address) {
  Safepoint *known = &finder->safepoints[(uint32_t)return_address * 0x9e3779b1U >> (32 - SAFEPOINT_BITS)];
  if (known->return_address == return_address) return known->shape;
  const uint8_t *encoding = find_in_table(&finder->view, return_address);
  if (!encoding && !(encoding = find_elsewhere(&finder->view, return_address))) return NULL;
  for (uintptr_t probe = (uintptr_t)encoding;; probe++) {
    KnownShape **bucket = &finder->by_encoding[probe % SHAPE_BUCKETS];
    if (!*bucket) *bucket = add_shape(finder, encoding);
    if ((*bucket)->decoded.encoding != encoding) continue;
    *known = (Safepoint){return_address, *bucket};
    return *bucket;
  }
}

/* ---- Frames ---- */

/* Of the frames that saved a register the outermost counts, which has the highest address. So they can be noted in
 * any order, once `frame` has gone past them all. A home that is higher still is on another stack. */
ALWAYS_INLINE void note_saves(belay_frame *frame, const Shape *shape, char *top) {
  uintptr_t end = (uintptr_t)frame->registers.stack_pointer;
  for (size_t i = 0, count = shape->layout.save_count; i < count; i++) {
    CompactSave save = save_at(shape, i);
    void **place = (void **)top + save.words, ***home = &frame->registers.homes[register_index(save.reg)];
    if ((uintptr_t)place > (uintptr_t)*home || (uintptr_t)*home >= end) *home = place;
  }
}

typedef struct RootVisitor {
  belay_root_visitor *visit;
  void *context;
} RootVisitor;

typedef struct MixedVisitor {
  RootVisitor wide;
  belay_narrow_root_visitor *visit_narrow;
} MixedVisitor;

/* Visits the roots of a run of simple frames, leaves `frame` at the one after, and returns their number.
 *
 * A loop whose count changes from frame to frame is mispredicted each time, which costs more than all the rest. So
 * there is none: roots are listed at a fixed width and visited in batches, and only the last frame of each shape has
 * its saves noted. */
static __attribute__((noinline)) size_t visit_simple_frames(Finder *finder, belay_frame *frame, KnownShape *shape,
                                                            RootVisitor visitor) {
  enum { BATCH = 64 };
  char *roots[BATCH + SIMPLE_SLOTS], **end = roots, *stack_pointer = frame->registers.stack_pointer;
  uintptr_t return_address;
  uint64_t passed = 0;
  size_t count = 0;
  do {
    return_address = read_return_address(stack_pointer + shape->return_offset);
#pragma GCC unroll 8
    for (size_t i = 0; i < SIMPLE_SLOTS; i++) end[i] = stack_pointer + shape->slot_offsets[i];
    end += shape->slot_count;
    shape->last_top = stack_pointer += shape->decoded.layout.top;
    passed |= shape->simple_bit;
    count++;

    shape = finder->shape_count < SHAPE_LIMIT ? find_shape(finder, return_address) : NULL;
    if (shape && !shape->simple_bit) shape = NULL;
    if (shape && end < roots + BATCH) continue;
    for (char **root = roots; root < end; root++) visitor.visit((void **)*root, visitor.context);
    end = roots;
  } while (shape);

  frame->registers.stack_pointer = stack_pointer;
  frame->registers.return_address = return_address;
  for (; passed; passed &= passed - 1) {
    shape = &finder->shapes[__builtin_ctzll(passed)];
    note_saves(frame, &shape->decoded, shape->last_top);
  }
  return count;
}

/* Visits a frame, and goes on to its caller. */
ALWAYS_INLINE bool visit_frame(belay_frame *frame, const Shape *shape, belay_frame_visitor *visit, void *context) {
  if (shape->layout.top_register == UNUSABLE_FRAME)
    belay_stop_walk(frame->registers.return_address, "LLVM's map and its unwind table do not describe it");
  char *top = value_of(frame, shape->layout.top_register) + shape->layout.top;
  frame->shape = shape;
  frame->next_value = NULL;
  bool goes_on = visit(frame, context);
  int32_t saved_at = shape->layout.return_address;
  leave_frame(&frame->registers, top, saved_at ? top + saved_at : (char *)frame->registers.homes[RETURN_REGISTER]);
  note_saves(frame, shape, top);
  return goes_on;
}

/* With `roots`, simple frames go to that and not to `visit`. */
static size_t walk(belay_anchor *anchor, belay_frame_visitor *visit, void *context, const RootVisitor *roots) {
  Finder finder;
  finder.view = (TableView){0};
  forget_all(&finder);
  NativeFrames natives;
  memset(&natives, 0, offsetof(NativeFrames, rules));
  belay_frame frame;
  size_t count = 0;
  belay_begin_searches();
  for (bool goes_on = true; anchor && goes_on; anchor = anchor->previous) {
    belay_open_anchor(&frame.registers, anchor);
    Shape fault;
    if (frame.registers.is_interrupted && belay_find_shape(LIST_FAULTS, frame.registers.return_address, &fault)) {
      natives.is_in_signal = true;
      goes_on = visit_frame(&frame, &fault, visit, context);
      count++;
    }
    while (goes_on) {
      if (finder.shape_count == SHAPE_LIMIT) forget_all(&finder);
      KnownShape *shape = find_shape(&finder, frame.registers.return_address);
      if (!shape) {
        bool has_called_entry = frame.registers.stack_pointer == (char *)(anchor + 1);
        if (!belay_pass_native_frame(&frame.registers, &natives, has_called_entry)) break;
      } else if (roots && shape->simple_bit) {
        count += visit_simple_frames(&finder, &frame, shape, *roots);
      } else {
        goes_on = visit_frame(&frame, &shape->decoded, visit, context);
        count++;
      }
    }
  }
  belay_end_searches();
  return count;
}

size_t belay_visit_frames(belay_anchor *anchor, belay_frame_visitor *visit, void *context) {
  return walk(anchor, visit, context, NULL);
}

/* ---- Roots ---- */

ALWAYS_INLINE void visit_leaf(void **first, uintptr_t bits, RootVisitor visitor) {
  for (; bits; bits &= bits - 1) visitor.visit(first + lowest_bit(bits), visitor.context);
}

static void visit_slot_tree(const uint8_t *heap, uintptr_t node, unsigned depth, void **first, RootVisitor visitor) {
  const uint8_t *next = heap + node;
  size_t child_slots = (size_t)COMPACT_LEAF_SLOTS << 2 * (depth - 1);
  for (unsigned i = 0; i < COMPACT_FAN_OUT; i++) {
    uintptr_t child = take_uleb(&next);
    if (child && depth > 1)
      visit_slot_tree(heap, child, depth - 1, first + i * child_slots, visitor);
    else if (child)
      visit_leaf(first + i * child_slots, child, visitor);
  }
}

/* While the bases move, each derived pointer is held as its distance from its base. */
typedef enum PairStep { SUBTRACT_BASES, VISIT_BASES, ADD_BASES } PairStep;

/* A reference in a packed structure may be at any address. */
static void step_pair(void *base, void *derived, PairStep step, RootVisitor visitor) {
  char *base_value;
  uintptr_t value;
  memcpy((void *)&base_value, base, sizeof base_value);
  memcpy(&value, derived, sizeof value);
  if (step == VISIT_BASES) {
    bool is_aligned = (uintptr_t)base % sizeof(void *) == 0;
    visitor.visit(is_aligned ? (void **)base : (void **)&base_value, visitor.context);
    if (!is_aligned) memcpy(base, (void *)&base_value, sizeof base_value);
  } else {
    value += step == ADD_BASES ? (uintptr_t)base_value : -(uintptr_t)base_value;
    memcpy(derived, &value, sizeof value);
  }
}

static void step_narrow_pair(void *base, void *derived, PairStep step, const MixedVisitor *visitor) {
  uint32_t base_value, value;
  memcpy(&base_value, base, sizeof base_value);
  memcpy(&value, derived, sizeof value);
  bool is_in_place = step == VISIT_BASES && (uintptr_t)base % sizeof value == 0;
  if (step == VISIT_BASES)
    visitor->visit_narrow(is_in_place ? base : &value, visitor->wide.context);
  else
    value += step == ADD_BASES ? base_value : -base_value;
  if (!is_in_place) memcpy(derived, &value, sizeof value);
}

/* Returns whether any pair is a base's own. */
static bool step_pairs(const belay_frame *frame, uintptr_t node, PairStep step, const MixedVisitor *visitor) {
  const uint8_t *next = frame->shape->heap + node;
  uintptr_t head = take_uleb(&next);
  bool has_bases = false;
  for (uintptr_t count = head >> 1; count--;) {
    if (head & 1) {
      has_bases |= step_pairs(frame, take_uleb(&next), step, visitor);
      continue;
    }
    Place base_place = take_place(&next), derived_place = take_place(&next);
    if (base_place.kind == COMPACT_CONSTANT) continue;
    void *base = address_of(frame, base_place), *derived = address_of(frame, derived_place);
    has_bases |= base == derived;
    if ((base == derived) != (step == VISIT_BASES)) continue;
    if (!base_place.is_narrow)
      step_pair(base, derived, step, visitor->wide);
    else if (visitor->visit_narrow)
      step_narrow_pair(base, derived, step, visitor);
    else
      belay_stop_walk(frame->registers.return_address, "one has 32 bits, and needs belay_visit_mixed_roots");
  }
  return has_bases;
}

static bool visit_roots(const belay_frame *frame, void *mixed_visitor) {
  RootVisitor visitor = ((const MixedVisitor *)mixed_visitor)->wide;
  const Shape *shape = frame->shape;
  if (shape->pairs && step_pairs(frame, shape->pairs, SUBTRACT_BASES, mixed_visitor))
    step_pairs(frame, shape->pairs, VISIT_BASES, mixed_visitor);
  for (uintptr_t bits = shape->registers; bits; bits &= bits - 1)
    visitor.visit(frame->registers.homes[lowest_bit(bits)], visitor.context);
  if (shape->slots) {
    const CompactFrame *layout = &shape->layout;
    void **first = (void **)(value_of(frame, layout->slot_register) + layout->first_slot);
    if (layout->depth)
      visit_slot_tree(shape->heap, shape->slots, layout->depth, first, visitor);
    else
      visit_leaf(first, shape->slots, visitor);
  }
  if (shape->pairs) step_pairs(frame, shape->pairs, ADD_BASES, mixed_visitor);
  return true;
}

void belay_frame_visit_mixed_roots(const belay_frame *frame, belay_root_visitor *visit,
                                   belay_narrow_root_visitor *visit_narrow, void *context) {
  visit_roots(frame, &(MixedVisitor){{visit, context}, visit_narrow});
}

void belay_frame_visit_roots(const belay_frame *frame, belay_root_visitor *visit, void *context) {
  belay_frame_visit_mixed_roots(frame, visit, NULL, context);
}

size_t belay_visit_mixed_roots(belay_anchor *anchor, belay_root_visitor *visit, belay_narrow_root_visitor *visit_narrow,
                               void *context) {
  MixedVisitor visitor = {{visit, context}, visit_narrow};
  return walk(anchor, visit_roots, &visitor, &visitor.wide);
}

size_t belay_visit_roots(belay_anchor *anchor, belay_root_visitor *visit, void *context) {
  return belay_visit_mixed_roots(anchor, visit, NULL, context);
}
