/* Walks a stack by the compact map.
 *
 * A walk knows, for each register, where its value in the frame at hand is kept: in an anchor, or in the frame of
 * the callee that saved it last. A root in a register is then just another address. */
#include "internal.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* A table's header, worked out. A walk keeps the last, since a caller tends to be near its callee. */
typedef struct TableView {
  uintptr_t first_address, page_count;
  const uint8_t *pages, *shapes, *places, *heap;
  bool is_wide;
} TableView;

/* A safepoint's shape, decoded. */
typedef struct Safepoint {
  uintptr_t return_address;
  const uint8_t *heap, *saves;
  CompactFrame layout;
  uint32_t head, slots, pairs, details;
} Safepoint;

/* A deep stack returns to the same few places again and again, so a walk remembers what it has looked up. */
enum { MEMO_BITS = 6 };

typedef struct Finder {
  TableView view;
  Safepoint memo[1 << MEMO_BITS];
} Finder;

struct belay_frame {
  const Safepoint *safepoint;
  char *stack_pointer;
  void **homes[REGISTER_INDEX_LIMIT];

  /* Where the deopt value after the last one read is, so that reading them in order is linear. */
  size_t next_value_index;
  const uint8_t *next_value;
};

uint64_t belay_take_leb(const uint8_t **next, bool is_signed) {
  uint64_t value = 0;
  for (unsigned shift = 7;; shift += 7) {
    uint64_t byte = *(*next)++;
    value |= (byte & 0x7f) << (shift - 7);
    if (byte >= 0x80) continue;
    return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
  }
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
    uint32_t index = first + (uint32_t)__builtin_ctzl(matches) / 8;
    return index < end ? view->heap + read_index(view, view->shapes, index) : NULL;
  }
  return NULL;
}

static const uint8_t *find_elsewhere(TableView *view, uintptr_t return_address) {
  for (belay_map_format format = BELAY_MAP_COMPACT; format <= BELAY_MAP_LLVM; format++) {
    Span span = belay_search_maps(format, return_address);
    const CompactHeader *table = span.table;
    if (!table) continue;
    view->first_address = span.code + table->first_offset;
    view->page_count = table->page_count;
    view->is_wide = table->index_bytes == sizeof(uint32_t);
    view->pages = (const uint8_t *)(table + 1);
    view->shapes = view->pages + (view->page_count + 1) * table->index_bytes;
    view->places = view->shapes + (size_t)table->safepoint_count * table->index_bytes;
    view->heap = view->places + table->safepoint_count;
    const uint8_t *shape = find_in_table(view, return_address);
    if (shape) return shape;
  }
  return NULL;
}

/* NULL if the address is in native code. Leaves `in_use` as it is. */
ALWAYS_INLINE const Safepoint *find_safepoint(Finder *finder, uintptr_t return_address, const Safepoint *in_use) {
  uint32_t index = (uint32_t)return_address * 0x9e3779b1U >> (32 - MEMO_BITS);
  Safepoint *found = &finder->memo[index];
  if (found->return_address == return_address) return found;
  const uint8_t *shape = find_in_table(&finder->view, return_address);
  if (!shape && !(shape = find_elsewhere(&finder->view, return_address))) return NULL;

  if (found == in_use) found = &finder->memo[index ^ 1];
  const uint8_t *heap = finder->view.heap, *layout = heap + take_uleb(&shape);
  uint32_t head = (uint32_t)take_uleb(&shape);
  found->return_address = return_address;
  found->heap = heap;
  found->saves = layout + sizeof found->layout;
  memcpy(&found->layout, layout, sizeof found->layout);
  found->head = head;
  found->slots = (uint32_t)take_uleb(&shape);
  found->pairs = head & COMPACT_HAS_PAIRS ? (uint32_t)take_uleb(&shape) : 0;
  found->details = head & COMPACT_HAS_DETAILS ? (uint32_t)take_uleb(&shape) : 0;
  return found;
}

/* ---- Frames ---- */

ALWAYS_INLINE char *value_of(const belay_frame *frame, unsigned reg) {
  return reg == STACK_POINTER ? frame->stack_pointer : *frame->homes[reg];
}

static void start_at_anchor(belay_frame *frame, belay_anchor *anchor) {
  static const uint8_t registers[] = ANCHOR_REGISTERS;
  for (size_t i = 0; i < COUNT_OF(registers); i++) frame->homes[registers[i]] = &anchor->registers[i];
  char(*floats)[8] = (char(*)[8])(&anchor->previous + 1);
  for (int i = 0; i < ANCHOR_FLOAT_COUNT; i++)
    frame->homes[register_index(FIRST_ANCHOR_FLOAT + i)] = (void **)floats[i];
  frame->homes[STACK_POINTER] = (void **)&frame->stack_pointer;
  frame->stack_pointer = (char *)(anchor + 1);
}

ALWAYS_INLINE void note_saves(belay_frame *frame, const Safepoint *safepoint, char *top) {
  for (size_t i = 0, count = safepoint->layout.save_count; i < count; i++) {
    CompactSave save;
    memcpy(&save, safepoint->saves + i * sizeof save, sizeof save);
    frame->homes[register_index(save.reg)] = (void **)top + save.words;
  }
}

ALWAYS_INLINE size_t walk(belay_anchor *anchor, belay_frame_visitor *visit, void *context) {
  Finder finder;
  finder.view = (TableView){0};
  for (size_t i = 0; i < COUNT_OF(finder.memo); i++) finder.memo[i].return_address = UINTPTR_MAX;
  belay_frame frame;
  size_t count = 0;
  belay_begin_searches();
  for (bool goes_on = true; anchor && goes_on; anchor = anchor->previous) {
    start_at_anchor(&frame, anchor);
    for (const Safepoint *next = find_safepoint(&finder, anchor->return_address, NULL); next && goes_on; count++) {
      const Safepoint *safepoint = frame.safepoint = next;
      char *top = value_of(&frame, safepoint->layout.top_register) + safepoint->layout.top;
      uintptr_t caller;
      memcpy(&caller, top + safepoint->layout.return_address, sizeof caller);

      /* The look-up is a chain of loads. Started first, it runs while the visit's branches are being mispredicted. */
      next = find_safepoint(&finder, caller, safepoint);
      frame.next_value = NULL;
      goes_on = visit(&frame, context);
      note_saves(&frame, safepoint, top);
      frame.stack_pointer = top;
    }
  }
  belay_end_searches();
  return count;
}

size_t belay_visit_frames(belay_anchor *anchor, belay_frame_visitor *visit, void *context) {
  return walk(anchor, visit, context);
}

const void *belay_frame_return_address(const belay_frame *frame) {
  return (const void *)frame->safepoint->return_address;
}

/* ---- Locations ---- */

typedef struct Place {
  unsigned kind, reg;
  int64_t value;
} Place;

static Place take_place(const uint8_t **next) {
  uintptr_t head = take_uleb(next);
  Place place = {head % (1 << COMPACT_KIND_BITS), register_index(head >> COMPACT_KIND_BITS), 0};
  if (place.kind != COMPACT_REGISTER) place.value = (int64_t)belay_take_leb(next, true);
  return place;
}

/* Where a register's or an indirect location's value is kept; or the value of a direct one. */
static void *address_of(const belay_frame *frame, Place place) {
  void **home = frame->homes[place.reg];
  return place.kind == COMPACT_REGISTER ? (void *)home : (char *)*home + place.value;
}

/* ---- Roots ---- */

typedef struct RootVisitor {
  belay_root_visitor *visit;
  void *context;
} RootVisitor;

ALWAYS_INLINE void visit_leaf(void **first, uintptr_t bits, RootVisitor visitor) {
  for (; bits; bits &= bits - 1) visitor.visit(first + __builtin_ctzl(bits), visitor.context);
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

/* Returns whether any pair is a base's own. */
static bool step_pairs(const belay_frame *frame, uintptr_t node, PairStep step, RootVisitor visitor) {
  const uint8_t *next = frame->safepoint->heap + node;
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

    /* A reference in a packed structure may be at any address. */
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
  return has_bases;
}

ALWAYS_INLINE bool visit_roots(const belay_frame *frame, void *root_visitor) {
  RootVisitor visitor = *(const RootVisitor *)root_visitor;
  const Safepoint *safepoint = frame->safepoint;
  if (safepoint->pairs && step_pairs(frame, safepoint->pairs, SUBTRACT_BASES, visitor))
    step_pairs(frame, safepoint->pairs, VISIT_BASES, visitor);
  for (uintptr_t bits = safepoint->head >> COMPACT_FLAG_BITS; bits; bits &= bits - 1)
    visitor.visit(frame->homes[__builtin_ctzl(bits)], visitor.context);
  if (safepoint->slots) {
    const CompactFrame *layout = &safepoint->layout;
    void **first = (void **)(value_of(frame, layout->slot_register) + layout->first_slot);
    if (layout->depth)
      visit_slot_tree(safepoint->heap, safepoint->slots, layout->depth, first, visitor);
    else
      visit_leaf(first, safepoint->slots, visitor);
  }
  if (safepoint->pairs) step_pairs(frame, safepoint->pairs, ADD_BASES, visitor);
  return true;
}

void belay_frame_visit_roots(const belay_frame *frame, belay_root_visitor *visit, void *context) {
  visit_roots(frame, &(RootVisitor){visit, context});
}

size_t belay_visit_roots(belay_anchor *anchor, belay_root_visitor *visit, void *context) {
  return walk(anchor, visit_roots, &(RootVisitor){visit, context});
}

/* ---- Details ---- */

typedef struct Details {
  uint64_t id;
  size_t object_count, value_count;
  const uint8_t *locations; /* The objects', and then the values'. */
} Details;

static Details details_of(const belay_frame *frame) {
  Details details = {.id = COMPACT_DEFAULT_ID, .locations = frame->safepoint->heap + frame->safepoint->details};
  if (!frame->safepoint->details) return details;
  details.id = belay_take_leb(&details.locations, false);
  details.object_count = take_uleb(&details.locations);
  details.value_count = take_uleb(&details.locations);
  return details;
}

uint64_t belay_frame_id(const belay_frame *frame) { return details_of(frame).id; }
size_t belay_frame_deopt_count(const belay_frame *frame) { return details_of(frame).value_count; }
size_t belay_frame_object_count(const belay_frame *frame) { return details_of(frame).object_count; }

void *belay_frame_object(const belay_frame *frame, size_t index) {
  Details details = details_of(frame);
  if (index >= details.object_count) return NULL;
  while (index--) take_place(&details.locations);
  return address_of(frame, take_place(&details.locations));
}

size_t belay_frame_deopt_value(const belay_frame *frame, size_t index, void *value, size_t capacity) {
  Details details = details_of(frame);
  if (index >= details.value_count) return 0;
  belay_frame *cursor = (belay_frame *)frame; /* It is a variable of the walk. */
  if (!frame->next_value || frame->next_value_index > index) {
    cursor->next_value = details.locations;
    cursor->next_value_index = 0;
    while (details.object_count--) take_place(&cursor->next_value);
  }
  Place place;
  uintptr_t size_and_loss;
  do {
    place = take_place(&cursor->next_value);
    size_and_loss = place.kind == COMPACT_CONSTANT ? sizeof place.value << 1 : take_uleb(&cursor->next_value);
  } while (cursor->next_value_index++ < index);
  if (size_and_loss & 1) return 0;

  size_t size = size_and_loss >> 1;
  void *address = place.kind == COMPACT_CONSTANT ? &place.value : address_of(frame, place);
  if (place.kind == COMPACT_DIRECT) size = sizeof address;
  if (capacity)
    memcpy(value, place.kind == COMPACT_DIRECT ? (void *)&address : address, size < capacity ? size : capacity);
  return size;
}
