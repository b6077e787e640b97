#include "object/unwind/funclets.h"

#include "object/builder.h"
#include "support/sort.h"

/* From some place in the code on, calls are in this scope. */
typedef struct Stretch {
  SymbolId part;
  uint32_t offset, scope;
} Stretch;

typedef struct FuncletTables {
  Object *object;
  SectionId section;
  const IrHandlers *handlers;
  SymbolId *starts; /* Of the function and of each funclet. They are labels, which are defined as each comes. */
  SymbolId summary; /* C++'s FuncInfo. */
  VEC(Stretch) stretches;
} FuncletTables;

static void put_number(const FuncletTables *tables, uint32_t number) {
  object_append(tables->object, tables->section, arena_copy(tables->object->arena, &number, 4), 4, 4);
}

static void put_address(const FuncletTables *tables, SymbolId symbol, int64_t addend) {
  data_append_image_address(tables->object, tables->section, symbol, addend);
}

static SymbolId symbol_of(const FuncletTables *tables, const IrGlobal *global) {
  return global ? object_global_symbol(tables->object, global) : 0;
}

static SymbolId label_here(const FuncletTables *tables) {
  return object_label(tables->object, tables->section, object_section_at(tables->object, tables->section)->size);
}

static void define_label(Object *object, SymbolId label, SectionId section, uint64_t offset) {
  object_symbol_at(object, label)->section = section;
  object_symbol_at(object, label)->value = offset;
}

/* ---- __try: for each run of calls, a row for each scope around it, innermost first ---- */

/* The routine compares return addresses, and so the bounds are one byte late. */
static uint32_t put_scope_rows(const FuncletTables *tables, const uint32_t *reentries, uint32_t start, uint32_t end,
                               uint32_t inner) {
  enum { TAKES_EVERYTHING = 1 };
  const IrScope *scopes = tables->handlers->scopes.items;
  uint32_t count = 0;
  for (const IrScope *scope = &scopes[inner]; scope != scopes; scope = &scopes[scope->outer]) {
    if (!scope->cleanup && !scope->reentry) continue;
    put_address(tables, tables->starts[0], start + 1);
    put_address(tables, tables->starts[0], end + 1);
    if (scope->cleanup || scope->filter)
      put_address(tables, scope->cleanup ? tables->starts[scope->cleanup] : symbol_of(tables, scope->filter), 0);
    else
      put_number(tables, TAKES_EVERYTHING);
    put_address(tables, scope->cleanup ? 0 : tables->starts[0], reentries[scope->reentry]);
    count++;
  }
  return count;
}

/* The routine runs no __finally whose rows take in the place that it is going to. So a run ends at each re-entry. */
static void put_scope_table(const FuncletTables *tables, const ExceptionTable *table) {
  Object *object = tables->object;
  uint32_t *reentries = ARENA_ZEROED(object->arena, uint32_t, tables->handlers->scopes.count);
  VEC(uint64_t) limits = {0};
  VEC_FOR_EACH (call, &table->calls)
    if (call->landing) VEC_PUSH(object->arena, &limits, reentries[call->scope] = call->landing);
  VEC_PUSH(object->arena, &limits, UINT64_MAX);
  sort_words(object->arena, limits.items, limits.count);
  const uint64_t *limit = limits.items;
  uint32_t *count = ARENA_NEW(object->arena, uint32_t);
  object_append(object, tables->section, count, sizeof *count, 4);
  const CodeCall *calls = table->calls.items;
  for (uint32_t first = 0, last = 0; first < table->calls.count; first = ++last) {
    if (calls[first].landing) continue;
    while (*limit <= calls[first].start) limit++;
    while (last + 1 < table->calls.count && !calls[last + 1].landing && calls[last + 1].scope == calls[first].scope &&
           calls[last + 1].end < *limit)
      last++;
    *count += put_scope_rows(tables, reentries, calls[first].start, calls[last].end, calls[first].scope);
  }
}

/* ---- C++, whose states are the scopes' numbers less 1 ---- */

/* In a catch, a call that lets its exceptions out of the catch is in the catch's own scope. */
static void note_stretches(FuncletTables *tables, const PlacedFunction *part, const ExceptionTable *table) {
  const IrHandlers *handlers = tables->handlers;
  uint32_t try = handlers->catches.items[part->global->funclet];
  uint32_t least = try ? handlers->tries.items[try - 1].catching : 0,
           most = try ? handlers->tries.items[try - 1].last : UINT32_MAX;
  VEC_PUSH(tables->object->arena, &tables->stretches, (Stretch){part->start, 0, least});
  VEC_FOR_EACH (call, &table->calls) {
    uint32_t scope = call->scope >= least && call->scope <= most ? call->scope : least;
    if (!call->landing && scope != VEC_LAST(&tables->stretches).scope)
      VEC_PUSH(tables->object->arena, &tables->stretches, (Stretch){part->start, call->start + 1, scope});
  }
}

static SymbolId put_catches(const FuncletTables *tables, const IrTry *try) {
  SymbolId start = label_here(tables);
  VEC_FOR_EACH (handler, &try->catches) {
    put_number(tables, handler->flags);
    put_address(tables, symbol_of(tables, handler->type), 0);
    put_number(tables, handler->object);
    put_address(tables, tables->starts[handler->funclet], 0);
    put_number(tables, IR_ANCHOR_PRIVATE);
  }
  return start;
}

static SymbolId put_tries(const FuncletTables *tables) {
  const IrHandlers *handlers = tables->handlers;
  SymbolId *catches = ARENA_ARRAY(tables->object->arena, SymbolId, handlers->tries.count);
  for (uint32_t i = 0; i < handlers->tries.count; i++) catches[i] = put_catches(tables, &handlers->tries.items[i]);
  SymbolId start = handlers->tries.count ? label_here(tables) : 0;
  VEC_FOR_EACH (try, &handlers->tries) {
    put_number(tables, try->first - 1);
    put_number(tables, try->catching - 2);
    put_number(tables, try->last - 1);
    put_number(tables, try->catches.count);
    put_address(tables, *catches++, 0);
  }
  return start;
}

static void put_summary(const FuncletTables *tables) {
  enum { MAGIC = 0x19930522, ONLY_SYNCHRONOUS = 1 };
  const IrHandlers *handlers = tables->handlers;
  SymbolId tries = put_tries(tables), scopes = label_here(tables);
  for (uint32_t i = 1; i < handlers->scopes.count; i++) {
    const IrScope *scope = &handlers->scopes.items[i];
    put_number(tables, scope->outer - 1);
    put_address(tables, scope->cleanup ? tables->starts[scope->cleanup] : 0, 0);
  }
  SymbolId stretches = label_here(tables);
  VEC_FOR_EACH (stretch, &tables->stretches) {
    put_address(tables, stretch->part, stretch->offset);
    put_number(tables, stretch->scope - 1);
  }
  define_label(tables->object, tables->summary, tables->section,
               object_section_at(tables->object, tables->section)->size);
  put_number(tables, MAGIC);
  put_number(tables, handlers->scopes.count - 1);
  put_address(tables, scopes, 0);
  put_number(tables, handlers->tries.count);
  put_address(tables, tries, 0);
  put_number(tables, tables->stretches.count);
  put_address(tables, stretches, 0);
  put_number(tables, IR_ANCHOR_PRIVATE);
  put_number(tables, 0); /* It has no exception specification. */
  put_number(tables, ONLY_SYNCHRONOUS);
}

static FuncletTables *begin_tables(Object *object, SectionId section, const IrHandlers *handlers) {
  FuncletTables *tables = ARENA_NEW(object->arena, FuncletTables);
  *tables = (FuncletTables){object, section, handlers, ARENA_ARRAY(object->arena, SymbolId, handlers->catches.count),
                            .summary = handlers->is_structured ? 0 : object_label(object, 0, 0)};
  for (uint32_t i = 0; i < handlers->catches.count; i++) tables->starts[i] = object_label(object, 0, 0);
  return tables;
}

void funclet_tables_add(Object *object, SectionId section, const PlacedFunction *part, const ExceptionTable *table) {
  const IrHandlers *handlers = table->handlers;
  uint32_t number = part->global->funclet;
  if (!number) object->builder->funclets = begin_tables(object, section, handlers);
  FuncletTables *tables = object->builder->funclets;
  define_label(object, tables->starts[number], part->section, part->offset);
  if (handlers->is_structured) {
    if (!number) put_scope_table(tables, table);
    return;
  }
  if (table->personality) put_address(tables, tables->summary, 0);
  note_stretches(tables, part, table);
  if (number + 1 == handlers->catches.count) put_summary(tables);
}
