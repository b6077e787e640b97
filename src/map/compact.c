/* Writes the compact map.
 *
 * All that it says about a safepoint is made of shapes: runs of bytes that may name earlier shapes. Equal shapes are
 * stored once in a table. A set of roots is a tree of shapes, and a change to the set makes new ones only along one
 * path. So a thousand safepoints that each add a root share all but a few bytes with their neighbours, and yet a
 * walk reads any of their sets directly. */
#include "map/formats.h"
#include "mir/target.h"

enum { LEAF_PAIRS = 8, FAN_OUT_BITS = 2, REGISTER_ROOT_LIMIT = 30 };
_Static_assert(COMPACT_FAN_OUT == 1 << FAN_OUT_BITS, "a level of a tree is chosen by whole bits");

typedef uint32_t ShapeId; /* Within one function. 0 is none. */

/* Where a shape names another, whose offset is not known until the table is joined. */
typedef struct Link {
  uint32_t at;
  ShapeId shape;
} Link;

typedef struct ShapeEnd {
  uint32_t byte, link;
} ShapeEnd;

typedef struct Safepoint {
  uint32_t offset;
  ShapeId shape;
} Safepoint;

struct CompactShapes {
  const uint8_t *bytes;
  const Link *links;
  const ShapeEnd *ends; /* Shape n lies between items n - 1 and n. */
  const Safepoint *safepoints;
  uint32_t shape_count, safepoint_count;
  uint8_t pointer_bytes, version;
};

typedef struct TreeNode {
  struct TreeNode *children[COMPACT_FAN_OUT];
  uint32_t members; /* Of a leaf. */
  ShapeId shape;    /* Holds unless `has_changed`. */
  bool has_changed;
} TreeNode;

typedef struct Tree {
  TreeNode root;
  unsigned depth, leaf_size;
} Tree;

typedef struct Encoder {
  const MirFunction *function;
  Arena *scratch;
  unsigned pointer_bytes;
  bool has_narrow_roots;
  Buffer bytes;
  VEC(Link) links;
  VEC(ShapeEnd) ends;

  /* A base is a bit, in `registers` or `slots`. Derived pointers, and bases in odd places, are listed as pairs. */
  uint32_t registers;
  Tree slots, pairs;
  MapLocation first_slot;
  LocationNumbers pair_numbers;
  const RootChange **listed; /* By pair number. */
} Encoder;

/* ---- Shapes ---- */

static void put_link(Encoder *encoder, ShapeId shape) {
  VEC_PUSH(encoder->scratch, &encoder->links, (Link){(uint32_t)encoder->bytes.size, shape});
}

static ShapeId end_shape(Encoder *encoder) {
  if (encoder->bytes.size > INT32_MAX) trap_reject(encoder->scratch->trap, NO_POSITION, "the map is over 2 GiB");
  VEC_PUSH(encoder->scratch, &encoder->ends, (ShapeEnd){(uint32_t)encoder->bytes.size, encoder->links.count});
  return encoder->ends.count - 1;
}

static void put_location(Encoder *encoder, const MapLocation *location) {
  unsigned kind = location->kind - LOCATION_REGISTER + COMPACT_REGISTER;
  unsigned reg = kind == COMPACT_CONSTANT ? 0 : location->reg;
  buffer_put_uleb(&encoder->bytes, reg << COMPACT_KIND_BITS | kind);
  if (kind == COMPACT_REGISTER) return;
  buffer_put_sleb(&encoder->bytes,
                  kind == COMPACT_CONSTANT ? location->value : map_frame_offset(location->value, encoder->scratch));
}

/* ---- Sets of roots ---- */

static Tree make_tree(uint64_t size, unsigned leaf_size) {
  Tree tree = {.leaf_size = leaf_size};
  while ((uint64_t)leaf_size << FAN_OUT_BITS * tree.depth < size) tree.depth++;
  return tree;
}

static void tree_set(Tree *tree, uint32_t member, bool is_present, Arena *scratch) {
  TreeNode *node = &tree->root;
  uint32_t leaf = member / tree->leaf_size, bit = 1U << member % tree->leaf_size;
  for (unsigned level = tree->depth; level--;) {
    node->has_changed = true;
    TreeNode **child = &node->children[(leaf >> FAN_OUT_BITS * level) % COMPACT_FAN_OUT];
    if (!*child) *child = ARENA_NEW(scratch, TreeNode);
    node = *child;
  }
  node->has_changed = true;
  node->members = is_present ? node->members | bit : node->members & ~bit;
}

/* A leaf of slots is its bits, and any other node is a shape that holds its children. */
static void put_slots(Encoder *encoder, const TreeNode *node, unsigned depth) {
  if (node && depth)
    put_link(encoder, node->shape);
  else
    buffer_put_uleb(&encoder->bytes, node ? node->members : 0);
}

static void shape_slots(Encoder *encoder, TreeNode *node, unsigned depth) {
  if (!depth || !node->has_changed) return;
  bool is_empty = true;
  for (unsigned i = 0; i < COMPACT_FAN_OUT; i++) {
    TreeNode *child = node->children[i];
    if (!child) continue;
    shape_slots(encoder, child, depth - 1);
    is_empty &= !child->shape && !child->members;
  }
  for (unsigned i = 0; i < COMPACT_FAN_OUT && !is_empty; i++) put_slots(encoder, node->children[i], depth - 1);
  node->shape = is_empty ? 0 : end_shape(encoder);
  node->has_changed = false;
}

static ShapeId shape_pair_leaf(Encoder *encoder, uint32_t members, uint32_t leaf) {
  if (!members) return 0;
  buffer_put_uleb(&encoder->bytes, count_bits(members) << 1);
  FOR_EACH_BIT (member, members) {
    const RootChange *pair = encoder->listed[(size_t)leaf * LEAF_PAIRS + member];
    MapLocation base = pair->base;
    if (pair->derived.size < encoder->pointer_bytes) {
      base.reg += COMPACT_NARROW;
      encoder->has_narrow_roots = true;
    }
    put_location(encoder, &base);
    put_location(encoder, &pair->derived);
  }
  return end_shape(encoder);
}

/* Pairs say where they are, so their tree needs no empty children, and no node with only one. */
static ShapeId shape_pairs(Encoder *encoder, TreeNode *node, unsigned depth, uint32_t position) {
  if (!node->has_changed) return node->shape;
  node->has_changed = false;
  if (!depth) return node->shape = shape_pair_leaf(encoder, node->members, position);

  ShapeId children[COMPACT_FAN_OUT];
  unsigned count = 0;
  for (unsigned i = 0; i < COMPACT_FAN_OUT; i++) {
    if (!node->children[i]) continue;
    ShapeId child = shape_pairs(encoder, node->children[i], depth - 1, position * COMPACT_FAN_OUT + i);
    if (child) children[count++] = child;
  }
  if (count <= 1) return node->shape = count ? children[0] : 0;
  buffer_put_uleb(&encoder->bytes, count << 1 | 1);
  for (unsigned i = 0; i < count; i++) put_link(encoder, children[i]);
  return node->shape = end_shape(encoder);
}

/* Whether a place is a whole number of words from the first slot. */
static bool is_slot(const Encoder *encoder, const MapLocation *place) {
  return place->kind == LOCATION_INDIRECT && place->reg == encoder->first_slot.reg &&
         !((uint64_t)place->value & (encoder->pointer_bytes - 1));
}

static bool is_bit(const Encoder *encoder, const MapLocation *place) {
  if (place->size < encoder->pointer_bytes) return false;
  return place->kind == LOCATION_REGISTER ? place->reg < REGISTER_ROOT_LIMIT : is_slot(encoder, place);
}

static bool is_listed(const Encoder *encoder, const RootChange *change) {
  return change->is_added && !(is_bit(encoder, &change->derived) && map_same_location(&change->base, &change->derived));
}

/* Finds how far the roots spread, and so how deep the trees are. */
static void plan_trees(Encoder *encoder, const MachineCode *code) {
  int64_t lowest = INT32_MAX, highest = INT32_MIN;
  for (const CodeRecord *record = code->records.items; record < code->records.items + code->records.count; record++) {
    for (const RootChange *change = record->changes, *end = change + record->change_count; change < end; change++) {
      const MapLocation *place = &change->derived;
      if (place->kind == LOCATION_INDIRECT && !encoder->first_slot.kind) encoder->first_slot = *place;
      if (is_listed(encoder, change)) map_number_location(&encoder->pair_numbers, place, encoder->scratch);
      if (!is_slot(encoder, place)) continue;
      lowest = MIN(lowest, map_frame_offset(place->value, encoder->scratch));
      highest = MAX(highest, place->value);
    }
  }
  if (lowest > highest) lowest = highest = 0;
  if (!encoder->first_slot.kind) {
    const MirTarget *target = encoder->function->target;
    encoder->first_slot.reg = target->registers[target->stack_pointer].dwarf;
  }
  encoder->first_slot.value = lowest;
  encoder->slots = make_tree((uint64_t)(highest - lowest) / encoder->pointer_bytes + 1, COMPACT_LEAF_SLOTS);
  encoder->pairs = make_tree(encoder->pair_numbers.numbers.count, LEAF_PAIRS);
  encoder->listed = ARENA_ZEROED(encoder->scratch, const RootChange *, encoder->pair_numbers.numbers.count);
}

static void apply_change(Encoder *encoder, const RootChange *change) {
  const MapLocation *place = &change->derived;
  uint32_t number = map_find_location(&encoder->pair_numbers, place);
  if (number != TABLE_ABSENT && (encoder->listed[number] || is_listed(encoder, change))) {
    encoder->listed[number] = change->is_added ? change : NULL;
    tree_set(&encoder->pairs, number, change->is_added, encoder->scratch);
  } else if (place->kind == LOCATION_REGISTER) {
    uint32_t bit = 1U << place->reg;
    encoder->registers = change->is_added ? encoder->registers | bit : encoder->registers & ~bit;
  } else {
    uint32_t slot = (uint32_t)(place->value - encoder->first_slot.value) / encoder->pointer_bytes;
    tree_set(&encoder->slots, slot, change->is_added, encoder->scratch);
  }
}

/* ---- Frames and safepoints ---- */

static ShapeId shape_frame(Encoder *encoder, RecordFrame kind) {
  const MirFunction *function = encoder->function;
  const MirFrame *frame = &function->frame;
  const MirTarget *target = function->target;
  bool varies = map_frame_size_varies(function);
  CompactFrame shape = {
      .top = varies ? -frame->frame_pointer_offset : map_frame_offset((int64_t)frame->size, encoder->scratch),
      .top_register = (uint8_t)target->registers[varies ? target->frame_pointer : target->stack_pointer].dwarf,
      .first_slot = (int32_t)encoder->first_slot.value,
      .slot_register = (uint8_t)encoder->first_slot.reg,
      .return_address = frame->return_address_offset,
      .depth = (uint8_t)encoder->slots.depth,
  };
  if (kind != RECORD_IN_FRAME) {
    shape.top = (int32_t)function->dag->target->return_address_bytes;
    shape.top_register =
        kind == RECORD_OUTSIDE_FRAME ? (uint8_t)target->registers[target->stack_pointer].dwarf : UNUSABLE_FRAME;
    shape.return_address = -shape.top;
  }
  CompactSave saves[REGISTER_LIMIT];
  FOR_EACH_BIT (reg, kind == RECORD_IN_FRAME ? frame->saved : 0) {
    if (frame->saved_at[reg] == frame->return_address_offset) continue;
    int32_t words = frame->saved_at[reg] / (int32_t)encoder->pointer_bytes;
    if (!fits_signed(words, 16))
      trap_reject(encoder->scratch->trap, NO_POSITION, "a tail call has too many arguments for the compact map");
    saves[shape.save_count++] = (CompactSave){target->registers[reg].dwarf, (int16_t)words};
  }
  buffer_put(&encoder->bytes, &shape, sizeof shape);
  buffer_put(&encoder->bytes, saves, shape.save_count * sizeof *saves);
  return end_shape(encoder);
}

/* Whether a live-in value is in a register that the call overwrites. */
static bool is_lost(const Encoder *encoder, const CodeRecord *record, const Recorded *value) {
  if (value->kind != RECORDED_OPERAND) return false;
  Register reg = mir_call_operand(record->inst, value->index)->reg;
  if (reg >= REGISTER_LIMIT) return false;
  RegisterSet halved = value->size > sizeof(uint64_t) ? encoder->function->target->half_preserved : 0;
  return (record->inst->call->clobbers | halved) & BIT(reg);
}

static ShapeId shape_details(Encoder *encoder, const CodeRecord *record) {
  const Site *site = record->site;
  if (site->id == COMPACT_DEFAULT_ID && !site->values.count && !site->allocas.count) return 0;
  buffer_put_uleb(&encoder->bytes, site->id);
  buffer_put_uleb(&encoder->bytes, site->allocas.count);
  buffer_put_uleb(&encoder->bytes, site->values.count);
  for (uint32_t i = 0; i < site->allocas.count; i++) put_location(encoder, &record->allocas[i]);
  for (uint32_t i = 0; i < site->values.count; i++) {
    const MapLocation *value = &record->values[i];
    put_location(encoder, value);
    if (value->kind != LOCATION_CONSTANT)
      buffer_put_uleb(&encoder->bytes, (uint64_t)value->size << 1 | is_lost(encoder, record, &site->values.items[i]));
  }
  return end_shape(encoder);
}

static ShapeId shape_safepoint(Encoder *encoder, const CodeRecord *record, ShapeId frame) {
  for (uint32_t i = 0; i < record->change_count; i++) apply_change(encoder, &record->changes[i]);
  shape_slots(encoder, &encoder->slots.root, encoder->slots.depth);
  ShapeId pairs = shape_pairs(encoder, &encoder->pairs.root, encoder->pairs.depth, 0);
  ShapeId details = shape_details(encoder, record);

  put_link(encoder, frame);
  buffer_put_uleb(&encoder->bytes, encoder->registers << COMPACT_FLAG_BITS | (pairs ? COMPACT_HAS_PAIRS : 0) |
                                       (details ? COMPACT_HAS_DETAILS : 0));
  put_slots(encoder, &encoder->slots.root, encoder->slots.depth);
  if (pairs) put_link(encoder, pairs);
  if (details) put_link(encoder, details);
  return end_shape(encoder);
}

/* The oldest that will do. A runtime that knows only the first would take a signed address for native code. */
static uint8_t version_for(const MachineCode *code) {
  VEC_FOR_EACH (rule, &code->unwind_rules)
    if (rule->kind == UNWIND_SIGNING) return COMPACT_SIGNED_VERSION;
  return COMPACT_VERSION;
}

const CompactShapes *map_encode_compact(const MachineCode *code, Arena *keep, Arena *scratch) {
  uint32_t count = 0;
  for (const CodeRecord *record = code->records.items; record < code->records.items + code->records.count; record++)
    count += record->site->kind == SITE_STATEPOINT;
  if (!count) return NULL;

  Encoder encoder = {.function = code->function,
                     .scratch = scratch,
                     .pointer_bytes = type_size(code->function->dag->target->pointer_type),
                     .bytes = {.arena = scratch}};
  end_shape(&encoder); /* Number 0. */
  plan_trees(&encoder, code);
  ShapeId frames[RECORD_FRAME_COUNT] = {0};
  Safepoint *safepoints = ARENA_ARRAY(keep, Safepoint, count), *next = safepoints;
  VEC_FOR_EACH (record, &code->records) {
    if (record->site->kind != SITE_STATEPOINT) continue;
    if (!frames[record->frame]) frames[record->frame] = shape_frame(&encoder, record->frame);
    *next++ = (Safepoint){record->offset, shape_safepoint(&encoder, record, frames[record->frame])};
  }

  CompactShapes *shapes = ARENA_NEW(keep, CompactShapes);
  *shapes = (CompactShapes){.bytes = arena_copy(keep, encoder.bytes.bytes, encoder.bytes.size),
                            .links = arena_copy(keep, encoder.links.items, encoder.links.count * sizeof(Link)),
                            .ends = arena_copy(keep, encoder.ends.items, encoder.ends.count * sizeof(ShapeEnd)),
                            .safepoints = safepoints,
                            .shape_count = encoder.ends.count,
                            .safepoint_count = count,
                            .pointer_bytes = (uint8_t)encoder.pointer_bytes,
                            .version = encoder.has_narrow_roots ? COMPACT_NARROW_VERSION : version_for(code)};
  return shapes;
}

/* ---- Tables ---- */

typedef struct Joiner {
  Arena *scratch;
  Buffer heap; /* Starts with a byte that is no shape, so that offset 0 can mean none. */
  Table known;
  IndexVec offsets; /* In the heap, of the shapes of the function at hand. */
} Joiner;

static uint32_t store_shape(Joiner *joiner, const CompactShapes *shapes, ShapeId shape) {
  Buffer *heap = &joiner->heap;
  size_t start = heap->size;
  uint32_t byte = shapes->ends[shape - 1].byte;
  for (uint32_t i = shapes->ends[shape - 1].link; i < shapes->ends[shape].link; i++) {
    buffer_put(heap, shapes->bytes + byte, shapes->links[i].at - byte);
    buffer_put_uleb(heap, joiner->offsets.items[shapes->links[i].shape]);
    byte = shapes->links[i].at;
  }
  buffer_put(heap, shapes->bytes + byte, shapes->ends[shape].byte - byte);
  if (heap->size > INT32_MAX) trap_reject(joiner->scratch->trap, NO_POSITION, "the map is over 2 GiB");

  String bytes = {(const char *)heap->bytes + start, heap->size - start};
  uint32_t offset = table_find(&joiner->known, bytes);
  if (offset != TABLE_ABSENT) {
    heap->size = start;
    return offset;
  }
  *table_enter(&joiner->known, joiner->scratch, arena_copy_string(joiner->scratch, bytes)) = (uint32_t)start;
  return (uint32_t)start;
}

static void write_table(Buffer *out, const Safepoint *safepoints, uint32_t count, String heap, uint8_t pointer_bytes,
                        uint8_t version) {
  uint32_t first = safepoints[0].offset;
  CompactHeader header = {.version = version,
                          .index_bytes = count <= UINT16_MAX && heap.length <= UINT16_MAX ? 2 : 4,
                          .pointer_bytes = pointer_bytes,
                          .first_offset = first,
                          .page_count = ((safepoints[count - 1].offset - first) >> COMPACT_PAGE_BITS) + 1,
                          .safepoint_count = count};
  size_t start = out->size;
  buffer_put_zeros(out, sizeof header);
  for (uint32_t page = 0, before = 0; page <= header.page_count; page++) {
    while (before < count && (safepoints[before].offset - first) >> COMPACT_PAGE_BITS < page) before++;
    buffer_put(out, &before, header.index_bytes);
  }
  for (uint32_t i = 0; i < count; i++) buffer_put(out, &safepoints[i].shape, header.index_bytes);
  for (uint32_t i = 0; i < count; i++) buffer_put8(out, (uint8_t)(safepoints[i].offset - first));
  buffer_put_string(out, heap);
  header.size = (uint32_t)(out->size - start);
  memcpy(out->bytes + start, &header, sizeof header);
}

void map_join_compact(Buffer *out, const PlacedShapes *functions, uint32_t count, Arena *scratch) {
  Joiner joiner = {.scratch = scratch, .heap = {.arena = scratch}};
  buffer_put8(&joiner.heap, 0);
  VEC(Safepoint) safepoints = {0};
  uint8_t version = 0;
  for (const PlacedShapes *function = functions; function < functions + count; function++) {
    const CompactShapes *shapes = function->shapes;
    version = MAX(version, shapes->version);
    joiner.offsets.count = 0;
    for (ShapeId shape = 0; shape < shapes->shape_count; shape++) {
      uint32_t offset = shape ? store_shape(&joiner, shapes, shape) : 0;
      VEC_PUSH(scratch, &joiner.offsets, offset);
    }
    for (uint32_t i = 0; i < shapes->safepoint_count; i++) {
      uint64_t offset = function->offset + shapes->safepoints[i].offset;
      if (offset > INT32_MAX) trap_reject(scratch->trap, NO_POSITION, "a section of code with maps is over 2 GiB");
      VEC_PUSH(scratch, &safepoints, (Safepoint){(uint32_t)offset, joiner.offsets.items[shapes->safepoints[i].shape]});
    }
  }
  write_table(out, safepoints.items, safepoints.count, buffer_string(&joiner.heap), functions->shapes->pointer_bytes,
              version);
}
