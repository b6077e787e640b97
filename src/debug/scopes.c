/* A function's lines and scopes: follows the code from its first byte to its last, and notes where each changes. */
#include "debug/function.h"

/* Deeper scopes, which only a cycle in the metadata has, count as the function's own. */
enum { MAX_SCOPE_DEPTH = 1000 };

static uint32_t find_scope(Condenser *condenser, MetadataId id, MetadataId inlined_at, uint32_t depth) {
  if (!id || depth > MAX_SCOPE_DEPTH) return 0;
  uint32_t index = *pair_map_enter(&condenser->scope_indices, condenser->scratch, id, inlined_at);
  if (index != TABLE_ABSENT) return index;
  NodeSummary node = nodes_summarize(condenser->nodes, id);
  Scope scope = {.node = id, .is_inlined = inlined_at, .is_call = node.kind == METADATA_SUBPROGRAM && inlined_at};
  if (scope.is_call) {
    DebugLocation call = ir_load_site(condenser->source, inlined_at, condenser->scratch);
    scope.call = (LineRow){0, call.line, call.column, nodes_summarize(condenser->nodes, call.scope).file};
    index = find_scope(condenser, call.scope, call.inlined_at, depth + 1);
  } else {
    bool is_block = node.kind == METADATA_LEXICAL_BLOCK || node.kind == METADATA_LEXICAL_BLOCK_FILE;
    index = is_block ? find_scope(condenser, node.scope, inlined_at, depth + 1) : 0;
  }
  DebugFunction *function = condenser->function;
  if ((scope.is_call || node.kind == METADATA_LEXICAL_BLOCK) && function->scopes.items[index].depth < MAX_SCOPE_DEPTH) {
    scope.parent = index;
    scope.depth = function->scopes.items[index].depth + 1;
    index = function->scopes.count;
    VEC_PUSH(condenser->scratch, &function->scopes, scope);
  }
  return *pair_map_enter(&condenser->scope_indices, condenser->scratch, id, inlined_at) = index;
}

uint32_t condenser_find_scope(Condenser *condenser, MetadataId node, MetadataId inlined_at) {
  return find_scope(condenser, node, inlined_at, 0);
}

/* At `offset`, leaves one scope and those around it, and enters another, as far as they differ. */
static void change_scope(Condenser *condenser, uint32_t from, uint32_t to, uint32_t offset) {
  Scope *scopes = condenser->function->scopes.items;
  while (from != to) {
    if (scopes[from].depth >= scopes[to].depth) {
      Scope *left = &scopes[from];
      VEC_LAST(&left->spans).end = offset;
      left->spans.count -= VEC_LAST(&left->spans).begin == offset;
      from = left->parent;
    } else {
      Scope *entered = &scopes[to];
      if (!entered->spans.count || VEC_LAST(&entered->spans).end != offset)
        VEC_PUSH(condenser->scratch, &entered->spans, (Span){offset, offset});
      to = entered->parent;
    }
  }
}

static uint32_t location_of(const Condenser *condenser, const CodeLine *line) {
  return ir_inst(condenser->source, line->inst->origin)->debug_location;
}

/* An instruction with no location goes with those before it; but the first in a block, which may be reached from
 * anywhere, goes with those after it. What comes before the entry's first location is the prologue. */
static uint32_t first_location(const Condenser *condenser, const CodeLine *line) {
  const CodeLine *end = condenser->code->lines.items + condenser->code->lines.count;
  while (!location_of(condenser, line) && line + 1 < end && line[1].block == line->block) line++;
  return location_of(condenser, line);
}

static void add_row(Condenser *condenser, LineRow row) {
  DebugFunction *function = condenser->function;
  if (function->rows.count > 1 && VEC_LAST(&function->rows).offset == row.offset) function->rows.count--;
  const LineRow *last = &VEC_LAST(&function->rows);
  if (last->line == row.line && last->column == row.column && last->file == row.file && function->rows.count > 1)
    return;
  VEC_PUSH(condenser->scratch, &function->rows, row);
}

static void begin_function(Condenser *condenser, LineRow opening) {
  DebugFunction *function = condenser->function;
  Scope own = {.node = condenser->body->subprogram};
  VEC_PUSH(condenser->keep, &own.spans, (Span){0, (uint32_t)condenser->code->bytes.size});
  VEC_PUSH(condenser->scratch, &function->scopes, own);
  VEC_RESERVE(condenser->scratch, &function->rows, condenser->code->lines.count + 1);
  VEC_PUSH(condenser->scratch, &function->rows, opening);
  function->prologue_end = UINT32_MAX;
  pair_map_grow(&condenser->scope_indices, condenser->scratch, condenser->body->locations.count / 4);
}

void condenser_follow_code(Condenser *condenser, LineRow opening) {
  const MachineCode *code = condenser->code;
  DebugFunction *function = condenser->function;
  begin_function(condenser, opening);
  DebugLocation current = {0};
  uint32_t scope = 0, last_number = 0;
  MetadataId file = 0;
  VEC_FOR_EACH (line, &code->lines) {
    bool starts_block = line != code->lines.items && line->block != line[-1].block;
    uint32_t number = starts_block ? first_location(condenser, line) : location_of(condenser, line);
    bool moves = number && number != last_number && line->offset < code->bytes.size;
    if (!moves && !starts_block) continue;
    if (moves) {
      DebugLocation location = condenser->body->locations.items[(last_number = number) - 1];
      if (location.scope != current.scope) file = nodes_summarize(condenser->nodes, location.scope).file;
      if (location.scope != current.scope || location.inlined_at != current.inlined_at) {
        uint32_t next = condenser_find_scope(condenser, location.scope, location.inlined_at);
        change_scope(condenser, scope, next, line->offset);
        scope = next;
      }
      current = location;
      add_row(condenser, (LineRow){line->offset, location.line, location.column, file});
      if (location.line) function->prologue_end = MIN(function->prologue_end, line->offset);
    }
    uint32_t *rank = &function->scopes.items[scope].last_rank;
    *rank = MAX(*rank, mir_block(code->function, line->block)->rank);
  }
  change_scope(condenser, scope, 0, (uint32_t)code->bytes.size);
  for (Scope *scopes = function->scopes.items, *inner = &VEC_LAST(&function->scopes); inner != scopes; inner--)
    scopes[inner->parent].last_rank = MAX(scopes[inner->parent].last_rank, inner->last_rank);
}
