/* What is kept of one function's debug information, and the state of the thread that condenses it.
 * Offsets count from the function's first byte. */
#ifndef BELAY_DEBUG_FUNCTION_H
#define BELAY_DEBUG_FUNCTION_H

#include "debug/debug.h"
#include "read/dwarf.h"
#include "read/metadata.h"

typedef struct Span {
  uint32_t begin, end;
} Span;

typedef struct LineRow {
  uint32_t offset, line, column;
  MetadataId file;
} LineRow;

/* A subprogram or a lexical block, in one of the places where it was inlined or in none. */
typedef struct Scope {
  MetadataId node;
  uint32_t parent; /* It comes earlier; the function's own scope is 0. */
  uint32_t depth;
  bool is_inlined; /* Or within a scope that is. */
  bool is_call;    /* An inlined subprogram, */
  LineRow call;    /* and where it was called. */
  VEC(Span) spans; /* In order. */
} Scope;

typedef struct LocationEntry {
  Span span;
  String expression;
} LocationEntry;

typedef struct Variable {
  MetadataId node;
  uint32_t scope;
  uint32_t argument; /* Counting from 1; 0 if it is no parameter. */
  String home;       /* Its location throughout, if it has one; or else: */
  VEC(LocationEntry) entries;
} Variable;

struct DebugFunction {
  MetadataId unit;
  uint32_t prologue_end;
  uint16_t frame_base; /* A DWARF register. */
  VEC(LineRow) rows;
  VEC(Scope) scopes;
  VEC(Variable) variables; /* A scope's parameters are in order, and before its other variables. */
};

/* A map from pairs of numbers, the first of which is not 0. A zeroed one is empty. */
typedef struct PairMap {
  struct PairEntry *entries;
  uint32_t count, capacity;
} PairMap;

/* The pair's value, which is TABLE_ABSENT if the pair is new. The pointer holds until the next call. */
uint32_t *pair_map_enter(PairMap *map, Arena *arena, uint32_t first, uint32_t second);

/* What a scope's node says. */
typedef struct ScopeNode {
  MetadataKind kind;
  MetadataId parent, file;
} ScopeNode;

typedef struct Condenser {
  const MachineCode *code;
  const IrFunction *source;
  const DebugBody *body;
  DebugFunction *function; /* Its lists are in `scratch` until they are complete. */
  Arena *keep, *scratch;
  PairMap node_indices, scope_indices, variable_indices;
  VEC(ScopeNode) nodes;
} Condenser;

/* scopes.c: the index of a scope, which is added if it is new. */
uint32_t condenser_find_scope(Condenser *condenser, MetadataId node, MetadataId inlined_at);

/* variables.c */
void condenser_locate_variables(Condenser *condenser, MetadataId retained);

#endif
