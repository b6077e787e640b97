/* What the address map says of a function: its rows of lines, cut wherever an inlined call begins or ends. */
#include "debug/call_frame.h"
#include "debug/debug.h"
#include "debug/function.h"
#include "mir/target.h"
#include "support/sort.h"

/* The inlined call, or else the function itself, that a scope is part of. */
typedef struct Activation {
  String name;
  uint32_t caller; /* As MapSource has it. */
} Activation;

typedef struct Lister {
  const IrModule *module;
  const DebugFunction *function;
  FunctionSources *result;
  Arena *keep, *scratch;
  MetadataId last_file;
  String file_name;
} Lister;

static String load_name(const Lister *lister, MetadataId id, MetadataField field) {
  Metadata node = metadata_load(lister->module, id, lister->scratch);
  return arena_copy_string(lister->keep, metadata_string(&node, field));
}

/* Returns its index. */
static uint32_t add_source(Lister *lister, const Activation *activation, const LineRow *row) {
  if (row->file != lister->last_file)
    lister->file_name = load_name(lister, lister->last_file = row->file, FIELD_FILENAME);
  VEC_PUSH(lister->keep, &lister->result->sources,
           (MapSource){activation->name, lister->file_name, row->line, row->column, activation->caller});
  return lister->result->sources.count - 1;
}

static const Activation *find_activations(Lister *lister, String symbol) {
  const DebugFunction *function = lister->function;
  Activation *all = ARENA_ARRAY(lister->scratch, Activation, function->scopes.count);
  for (uint32_t i = 0; i < function->scopes.count; i++) {
    const Scope *scope = &function->scopes.items[i];
    if (i && !scope->is_call) {
      all[i] = all[scope->parent];
      continue;
    }
    all[i] = (Activation){load_name(lister, scope->node, FIELD_NAME), 0};
    if (i) all[i].caller = 1 + add_source(lister, &all[scope->parent], &scope->call);
    if (!i && !all[i].name.length) all[i].name = symbol;
  }
  return all;
}

/* A word for each edge of an inlined call. At one offset, the inner ones end first and begin last. */
#define BEGINS 0x80000000U
typedef VEC(uint64_t) Edges;

static Edges list_edges(const DebugFunction *function, Arena *scratch) {
  Edges edges = {0};
  for (uint32_t i = 1; i < function->scopes.count; i++) {
    if (!function->scopes.items[i].is_call) continue;
    VEC_FOR_EACH (span, &function->scopes.items[i].spans) {
      VEC_PUSH(scratch, &edges, sort_word(span->begin, BEGINS | i));
      VEC_PUSH(scratch, &edges, sort_word(span->end, ~BEGINS & ~i));
    }
  }
  sort_words(scratch, edges.items, edges.count);
  return edges;
}

static void list_rows(Lister *lister, String symbol) {
  const DebugFunction *function = lister->function;
  const Activation *activations = find_activations(lister, symbol);
  Edges edges = list_edges(function, lister->scratch);
  uint32_t scope = 0, row = 0, edge = 0;
  for (uint32_t offset = 0; offset < lister->result->size;) {
    while (row + 1 < function->rows.count && function->rows.items[row + 1].offset <= offset) row++;
    for (; edge < edges.count && edges.items[edge] >> 32 <= offset; edge++) {
      uint32_t word = (uint32_t)edges.items[edge];
      scope = word & BEGINS ? word & ~BEGINS : function->scopes.items[~BEGINS & ~word].parent;
    }
    uint32_t source = add_source(lister, &activations[scope], &function->rows.items[row]);
    VEC_PUSH(lister->keep, &lister->result->rows, (MapSourceRow){offset, source});
    offset = row + 1 < function->rows.count ? function->rows.items[row + 1].offset : UINT32_MAX;
    if (edge < edges.count) offset = MIN(offset, (uint32_t)(edges.items[edge] >> 32));
  }
}

const FunctionSources *debug_list_sources(const MachineCode *code, const DebugFunction *function,
                                          const ObjectTarget *target, Arena *keep, Arena *scratch) {
  if (!code->bytes.size) return NULL;
  const IrFunction *source = code->function->dag->source;
  FunctionSources *result = ARENA_NEW(keep, FunctionSources);
  result->size = (uint32_t)code->bytes.size;
  result->has_rules = !code->function->target->has_dwarf_unwind;
  Buffer rules = {.arena = keep};
  if (result->has_rules) call_frame_put_rules(&rules, target, code->unwind_rules.items, code->unwind_rules.count);
  result->rules = buffer_string(&rules);

  if (function) {
    list_rows(&(Lister){source->module, function, result, keep, scratch, .last_file = 0}, source->global->name);
  } else {
    VEC_PUSH(keep, &result->sources, (MapSource){.function = source->global->name});
    VEC_PUSH(keep, &result->rows, (MapSourceRow){0});
  }
  return result;
}
