/* Converts LLVM's stack maps to compact tables as they are added, so that there is only one walker.
 *
 * LLVM's format does not say where a frame keeps its return address or saved registers. The unwind tables do. */
#include "frame.h"

#include <stdlib.h>

typedef struct Converter {
  const uint8_t *next, *end;
  const uint64_t *constants;
  uint32_t constant_count;
  belay_map_status status;
  Conversion *result;
  bool is_unusable; /* Of the safepoint at hand. */

  uint8_t *table; /* Of the function at hand. */
  size_t size, capacity, heap;
} Converter;

typedef struct Root {
  LlvmLocation base, derived;
} Root;

static void fail(Converter *converter, belay_map_status status) {
  if (converter->status == BELAY_MAP_OK) converter->status = status;
}

static const void *take(Converter *converter, uint64_t size) {
  if (size > (uint64_t)(converter->end - converter->next)) {
    fail(converter, BELAY_MAP_UNREADABLE);
    return NULL;
  }
  converter->next += size;
  return converter->next - size;
}

static const LlvmRecordHeader *take_record(Converter *converter) {
  const LlvmRecordHeader *record = take(converter, sizeof *record);
  if (!record || !take(converter, (record->location_count * sizeof(LlvmLocation) + 7) / 8 * 8)) return NULL;
  const uint16_t *live_outs = take(converter, 2 * sizeof *live_outs);
  return live_outs && take(converter, (live_outs[1] | 1U) * sizeof(LlvmLiveOut)) ? record : NULL;
}

/* ---- Writing shapes ---- */

static void put(Converter *converter, const void *bytes, size_t size) {
  if (converter->capacity - converter->size < size) {
    size_t capacity = 2 * converter->capacity + size;
    uint8_t *table = realloc(converter->table, capacity);
    if (!table) {
      fail(converter, BELAY_MAP_NO_MEMORY);
      return;
    }
    converter->table = table;
    converter->capacity = capacity;
  }
  memcpy(converter->table + converter->size, bytes, size);
  converter->size += size;
}

static void put_leb(Converter *converter, uint64_t value, bool is_signed) {
  for (bool is_last = false; !is_last;) {
    uint8_t byte = value & 0x7f;
    value = is_signed ? (uint64_t)((int64_t)value >> 7) : value >> 7;
    is_last = value == (is_signed && (byte & 0x40) ? UINT64_MAX : 0);
    put(converter, &(uint8_t){is_last ? byte : byte | 0x80}, 1);
  }
}

static void put_uleb(Converter *converter, uint64_t value) { put_leb(converter, value, false); }
static size_t next_shape(const Converter *converter) { return converter->size - converter->heap; }

static bool is_preserved(unsigned dwarf) {
  static const uint8_t registers[] = ANCHOR_REGISTERS;
  for (int i = 0; i < ANCHOR_FLOAT_COUNT; i++)
    if ((int)dwarf == FIRST_ANCHOR_FLOAT + i) return true;
  return dwarf < 32 && memchr(registers, (int)dwarf, sizeof registers);
}

static bool is_addressable(unsigned dwarf) { return dwarf == STACK_POINTER || is_preserved(dwarf); }
static bool is_constant(const LlvmLocation *location) { return location->kind >= LLVM_CONSTANT; }

static bool is_narrow(const LlvmLocation *location) { return location->size < sizeof(void *); }
static size_t lane_count(const LlvmLocation *root) { return is_narrow(root) ? 1 : root->size / sizeof(void *); }

static void put_location(Converter *converter, const LlvmLocation *location, unsigned bias) {
  int64_t value = location->value;
  if (location->kind == LLVM_CONSTANT_INDEX && (uint32_t)value < converter->constant_count)
    value = (int64_t)converter->constants[value];
  else if (location->kind < LLVM_REGISTER || location->kind > LLVM_CONSTANT)
    fail(converter, BELAY_MAP_UNREADABLE);
  unsigned kind = is_constant(location) ? COMPACT_CONSTANT : location->kind - LLVM_REGISTER + COMPACT_REGISTER;
  if ((kind == COMPACT_DIRECT || kind == COMPACT_INDIRECT) && !is_addressable(location->reg))
    converter->is_unusable = true;
  put_uleb(converter, (location->reg + bias) << COMPACT_KIND_BITS | kind);
  if (kind != COMPACT_REGISTER) put_leb(converter, (uint64_t)value, true);
}

static size_t put_frame(Converter *converter, const FrameRules *rules) {
  size_t shape = next_shape(converter);
  CompactFrame frame = {.top = rules->top,
                        .top_register = (uint8_t)rules->top_register,
                        .return_address = rules->saved_at[rules->return_register]};
  if (!frame.return_address || !is_addressable(rules->top_register) || rules->is_top_indirect || rules->from_register)
    converter->is_unusable = true;
  CompactSave saves[REGISTER_INDEX_LIMIT];
  for (unsigned i = 0; i < REGISTER_INDEX_LIMIT; i++)
    if (rules->saved_at[i] && i != rules->return_register && i != STACK_POINTER)
      saves[frame.save_count++] = (CompactSave){(uint16_t)i, (int16_t)(rules->saved_at[i] / (int32_t)sizeof(void *))};
  put(converter, &frame, sizeof frame);
  put(converter, saves, frame.save_count * sizeof *saves);
  return shape;
}

static int compare_places(const LlvmLocation *a, const LlvmLocation *b) {
  if (a->kind != b->kind || a->reg != b->reg) return (a->kind << 16 | a->reg) - (b->kind << 16 | b->reg);
  return a->value < b->value ? -1 : a->value > b->value;
}

/* A place that is listed as a derived pointer is one, so that pair comes first. */
static int compare_roots(const void *a, const void *b) {
  const Root *x = a, *y = b;
  int order = compare_places(&x->derived, &y->derived);
  return order ? order : !compare_places(&x->base, &x->derived) - !compare_places(&y->base, &y->derived);
}

/* LLVM lists a vector as one pair, may list a place twice, and need not give a base a pair of its own. */
static size_t put_pairs(Converter *converter, const LlvmLocation *first, const LlvmLocation *end) {
  size_t count = 0, kept = 0;
  for (const LlvmLocation *pair = first; pair < end; pair += 2) count += 2 * lane_count(&pair[1]);
  Root *roots = malloc((count + 1) * sizeof *roots);
  if (!roots) {
    fail(converter, BELAY_MAP_NO_MEMORY);
    return 0;
  }
  count = 0;
  for (const LlvmLocation *pair = first; pair < end; pair += 2) {
    if (is_constant(&pair[0]) || is_constant(&pair[1]) || pair[0].kind == LLVM_DIRECT || pair[1].kind == LLVM_DIRECT)
      continue;
    for (int i = 0; i < 2; i++)
      if (pair[i].kind == LLVM_REGISTER && (pair[i].size > sizeof(void *) || !is_preserved(pair[i].reg)))
        converter->is_unusable = true;
    if (is_narrow(&pair[1]) && pair[1].size != sizeof(uint32_t)) converter->is_unusable = true;
    Root root = {pair[0], pair[1]};
    for (size_t lane = 0; lane < lane_count(&pair[1]); lane++) {
      roots[count++] = root;
      roots[count++] = (Root){root.base, root.base};
      root.base.value += (int32_t)sizeof(void *);
      root.derived.value += (int32_t)sizeof(void *);
    }
  }
  qsort(roots, count, sizeof *roots, compare_roots);
  for (size_t i = 0; i < count; i++)
    if (!kept || compare_places(&roots[kept - 1].derived, &roots[i].derived)) roots[kept++] = roots[i];

  size_t shape = kept ? next_shape(converter) : 0;
  if (kept) put_uleb(converter, kept << 1);
  for (size_t i = 0; i < kept; i++) {
    put_location(converter, &roots[i].base, is_narrow(&roots[i].derived) ? COMPACT_NARROW : 0);
    put_location(converter, &roots[i].derived, 0);
  }
  free(roots);
  return shape;
}

/* A statepoint's locations. */
typedef struct Parts {
  const LlvmLocation *values, *pairs, *objects, *end;
} Parts;

/* Returns false for a record that is a stack map's or a patch point's, as far as that can be told. */
static bool split_record(const LlvmRecordHeader *record, Parts *parts) {
  const LlvmLocation *locations = (const LlvmLocation *)(record + 1);
  if (record->location_count < LLVM_STATEPOINT_PREFIX) return false;
  for (unsigned i = 0; i < LLVM_STATEPOINT_PREFIX; i++)
    if (locations[i].kind != LLVM_CONSTANT) return false;
  if ((uint32_t)locations[0].value > LLVM_LAST_CONVENTION || (uint32_t)locations[1].value > LLVM_STATEPOINT_FLAGS)
    return false;
  if ((uint32_t)locations[2].value > (uint32_t)record->location_count - LLVM_STATEPOINT_PREFIX) return false;
  parts->values = locations + LLVM_STATEPOINT_PREFIX;
  parts->pairs = parts->objects = parts->values + locations[2].value;
  parts->end = locations + record->location_count;

  /* LLVM gives the address of a stack object that is relocated as a pair of direct locations, anywhere in the list. */
  for (const LlvmLocation *next = parts->pairs; next < parts->end; next += 2) {
    if (next->kind == LLVM_DIRECT && (next + 1 == parts->end || next[1].kind == LLVM_DIRECT)) continue;
    if (next + 1 == parts->end) return false;
    parts->objects = next + 2;
  }
  return true;
}

static size_t put_safepoint(Converter *converter, uint64_t id, const Parts *parts, const FrameRules *rules) {
  size_t frame = put_frame(converter, rules), pairs = put_pairs(converter, parts->pairs, parts->objects);
  size_t details = next_shape(converter);
  put_uleb(converter, id);
  put_uleb(converter, (size_t)(parts->end - parts->objects));
  put_uleb(converter, (size_t)(parts->pairs - parts->values));
  for (const LlvmLocation *object = parts->objects; object < parts->end; object++) put_location(converter, object, 0);
  for (const LlvmLocation *value = parts->values; value < parts->pairs; value++) {
    put_location(converter, value, 0);
    bool is_lost = value->kind == LLVM_REGISTER && (!is_preserved(value->reg) || value->size > sizeof(uint64_t));
    if (!is_constant(value)) put_uleb(converter, (unsigned)value->size << 1 | is_lost);
  }

  size_t shape = next_shape(converter);
  put_uleb(converter, frame);
  put_uleb(converter, COMPACT_HAS_DETAILS | (pairs ? COMPACT_HAS_PAIRS : 0));
  put_uleb(converter, 0);
  if (pairs) put_uleb(converter, pairs);
  put_uleb(converter, details);
  return shape;
}

static size_t put_unusable_safepoint(Converter *converter) {
  size_t frame = next_shape(converter);
  put(converter, &(CompactFrame){.top_register = UNUSABLE_FRAME}, sizeof(CompactFrame));
  size_t shape = next_shape(converter);
  put_uleb(converter, frame);
  put(converter, (uint8_t[2]){0}, 2); /* No registers, and no slots. */
  converter->result->has_unusable_frames = true;
  return shape;
}

/* ---- Tables ---- */

/* Takes records up to the next statepoint that returns after `offset`. */
static const LlvmRecordHeader *take_statepoint(Converter *converter, uint64_t *left, uint32_t offset, Parts *parts) {
  while (*left) {
    --*left;
    const LlvmRecordHeader *record = take_record(converter);
    if (!record) return NULL;
    if (record->offset > offset && split_record(record, parts)) return record;
  }
  return NULL;
}

/* Sets `table`, unless the function has no statepoint, or has a compact map too. */
static void convert_function(Converter *converter, const LlvmFunction *function) {
  const uint8_t *first_record = converter->next;
  CompactHeader header = {.version = COMPACT_VERSION, .index_bytes = sizeof(uint32_t), .pointer_bytes = sizeof(void *)};
  const LlvmRecordHeader *record;
  Parts parts;
  uint64_t left = function->record_count;
  uint32_t offset = 0;
  for (; (record = take_statepoint(converter, &left, offset, &parts)); header.safepoint_count++)
    offset = record->offset;
  if (!header.safepoint_count || !function->address || converter->status != BELAY_MAP_OK) return;
  if (belay_find_shape(LIST_COMPACT, (uintptr_t)function->address + offset, &(Shape){0})) return;

  header.page_count = (offset >> COMPACT_PAGE_BITS) + 1;
  size_t shapes = sizeof header + (header.page_count + 1) * sizeof(uint32_t);
  size_t places = shapes + header.safepoint_count * sizeof(uint32_t);
  converter->heap = places + header.safepoint_count;
  converter->size = converter->capacity = converter->heap + 1;
  converter->table = calloc(1, converter->capacity);
  if (!converter->table) {
    fail(converter, BELAY_MAP_NO_MEMORY);
    return;
  }
  memcpy(converter->table, &header, sizeof header);

  RuleReader reader;
  start_reading_rules(&reader, NULL);
  bool has_rules = true;
  converter->next = first_record;
  left = function->record_count;
  offset = 0;
  for (size_t i = 0; (record = take_statepoint(converter, &left, offset, &parts)); i++) {
    offset = record->offset;
    has_rules = has_rules && belay_read_frame_rules(&reader, (uintptr_t)function->address + offset);
    converter->is_unusable = !has_rules;
    uint32_t shape = has_rules ? (uint32_t)put_safepoint(converter, record->id, &parts, &reader.rules) : 0;
    if (converter->is_unusable) shape = (uint32_t)put_unusable_safepoint(converter);
    ((uint32_t *)(converter->table + shapes))[i] = shape;
    ((uint32_t *)(converter->table + sizeof header))[(offset >> COMPACT_PAGE_BITS) + 1]++;
    converter->table[places + i] = (uint8_t)offset;
  }
  uint32_t *pages = (uint32_t *)(converter->table + sizeof header);
  for (uint32_t page = 0; page < header.page_count; page++) pages[page + 1] += pages[page];
  ((CompactHeader *)converter->table)->size = (uint32_t)converter->size;
}

static void convert_table(Converter *converter) {
  Conversion *result = converter->result;
  const LlvmHeader *header = take(converter, sizeof *header);
  if (header && header->version != LLVM_VERSION) fail(converter, BELAY_MAP_UNSUPPORTED);
  if (!header || converter->status != BELAY_MAP_OK) return;
  const LlvmFunction *functions = take(converter, (uint64_t)header->function_count * sizeof *functions);
  converter->constants = take(converter, (uint64_t)header->constant_count * sizeof(uint64_t));
  converter->constant_count = header->constant_count;
  if (converter->status != BELAY_MAP_OK) return;
  Span *more = realloc(result->spans, (result->count + header->function_count + 1) * sizeof *more);
  if (!more) {
    fail(converter, BELAY_MAP_NO_MEMORY);
    return;
  }
  result->spans = more;
  for (uint32_t i = 0; i < header->function_count && converter->status == BELAY_MAP_OK; i++) {
    converter->table = NULL;
    convert_function(converter, &functions[i]);
    if (converter->table)
      more[result->count++] = (Span){(uintptr_t)functions[i].address, (CompactHeader *)converter->table};
  }
}

belay_map_status belay_convert_llvm_maps(Extent section, Conversion *conversion) {
  if ((uintptr_t)section.start % LLVM_ALIGNMENT) return BELAY_MAP_UNREADABLE;
  Converter converter = {
      .next = (const uint8_t *)section.start, .end = (const uint8_t *)section.end, .result = conversion};
  while (converter.next < converter.end && converter.status == BELAY_MAP_OK) {
    if (*converter.next)
      convert_table(&converter);
    else
      take(&converter, LLVM_ALIGNMENT); /* The linker's padding. */
  }
  return converter.status;
}
