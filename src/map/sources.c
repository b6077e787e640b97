/* Writes the address map. Equal strings, and equal sources, are stored once in a table. */
#include "map/formats.h"

typedef struct Joiner {
  Arena *scratch;
  Buffer heap; /* Starts with zeros, so that offset 0 is none, and the empty string. */
  Table known;
  VEC(AddressRow) rows;
} Joiner;

/* The bytes are followed by at least one zero if `is_string`. */
static uint32_t store(Joiner *joiner, String bytes, bool is_string) {
  if (!bytes.length) return 0;
  String key = arena_copy_string(joiner->scratch, bytes);
  key.length += is_string;
  uint32_t *offset = table_enter(&joiner->known, joiner->scratch, key);
  if (*offset != TABLE_ABSENT) return *offset;
  if (joiner->heap.size > INT32_MAX) trap_reject(joiner->scratch->trap, NO_POSITION, "the address map is over 2 GiB");
  *offset = (uint32_t)joiner->heap.size;
  buffer_put_string(&joiner->heap, key);
  buffer_align(&joiner->heap, _Alignof(AddressSource));
  return *offset;
}

static uint32_t store_rules(Joiner *joiner, const PlacedSources *placed) {
  if (!placed->sources->has_rules) return 0;
  Buffer bytes = {.arena = joiner->scratch};
  buffer_put(&bytes, &(AddressRules){(uint32_t)placed->offset, (uint32_t)placed->sources->rules.length},
             sizeof(AddressRules));
  buffer_put_string(&bytes, placed->sources->rules);
  return store(joiner, buffer_string(&bytes), false);
}

static void add_row(Joiner *joiner, uint64_t offset, uint32_t source) {
  if (offset > INT32_MAX) trap_reject(joiner->scratch->trap, NO_POSITION, "a section of code with maps is over 2 GiB");
  if (joiner->rows.count && VEC_LAST(&joiner->rows).offset == offset) joiner->rows.count--;
  if (!joiner->rows.count || VEC_LAST(&joiner->rows).source != source)
    VEC_PUSH(joiner->scratch, &joiner->rows, (AddressRow){(uint32_t)offset, source});
}

static void add_function(Joiner *joiner, const PlacedSources *placed) {
  const FunctionSources *function = placed->sources;
  uint32_t rules = store_rules(joiner, placed),
           *offsets = ARENA_ARRAY(joiner->scratch, uint32_t, function->sources.count);
  for (uint32_t i = 0; i < function->sources.count; i++) {
    const MapSource *source = &function->sources.items[i];
    AddressSource stored = {.line = source->line, .column = source->column, .rules = rules};
    stored.function = store(joiner, source->function, true);
    stored.file = store(joiner, source->file, true);
    stored.caller = source->caller ? offsets[source->caller - 1] : 0;
    offsets[i] = store(joiner, (String){(const char *)&stored, sizeof stored}, false);
  }
  VEC_FOR_EACH (row, &function->rows) add_row(joiner, placed->offset + row->offset, offsets[row->source]);
  add_row(joiner, placed->offset + function->size, 0);
}

void map_join_sources(Buffer *out, const PlacedSources *functions, uint32_t count, uint32_t pointer_bytes,
                      Arena *scratch) {
  Joiner joiner = {.scratch = scratch, .heap = {.arena = scratch}};
  buffer_put32(&joiner.heap, 0);
  for (uint32_t i = 0; i < count; i++) add_function(&joiner, &functions[i]);
  size_t row_bytes = joiner.rows.count * sizeof(AddressRow);
  AddressHeader header = {.version = ADDRESS_VERSION,
                          .pointer_bytes = (uint8_t)pointer_bytes,
                          .size = (uint32_t)(sizeof header + row_bytes + joiner.heap.size),
                          .row_count = joiner.rows.count};
  buffer_put(out, &header, sizeof header);
  buffer_put(out, joiner.rows.items, row_bytes);
  buffer_put_string(out, buffer_string(&joiner.heap));
}
