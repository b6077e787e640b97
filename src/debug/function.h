/* What is kept of one function's debug information, and the state of the thread that condenses it.
 * Offsets count from the function's first byte. */
#ifndef BELAY_DEBUG_FUNCTION_H
#define BELAY_DEBUG_FUNCTION_H

#include "debug/nodes.h"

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
  uint32_t last_rank; /* Of the blocks that have its code. */
  bool is_inlined;    /* Or within a scope that is. */
  bool is_call;       /* An inlined subprogram, */
  LineRow call;       /* and where it was called. */
  VEC(Span) spans;    /* In order. */
} Scope;

/* Of one that has code. */
static inline Span scope_bounds(const Scope *scope) {
  return (Span){scope->spans.items[0].begin, VEC_LAST(&scope->spans).end};
}

typedef struct LocationEntry {
  Span span;
  uint32_t start, length; /* Among the function's expressions. */
} LocationEntry;

typedef struct Variable {
  MetadataId node;
  uint32_t scope;
  uint32_t argument; /* Counting from 1; 0 if it is no parameter. */
  uint32_t first_entry, entry_count;
  bool stays; /* Its only entry holds throughout. */
} Variable;

struct DebugFunction {
  MetadataId unit;
  uint32_t prologue_end;
  uint16_t frame_base; /* A DWARF register. */
  VEC(LineRow) rows;
  VEC(Scope) scopes;
  VEC(Variable) variables; /* A scope's parameters are in order, and before its other variables. */
  VEC(LocationEntry) entries;
  Buffer expressions;
  bool needs_frame_entry;
  VEC(UnwindRule) unwind_rules; /* If so. */
};

typedef struct Condenser {
  const MachineCode *code;
  const IrFunction *source;
  const DebugBody *body;
  DebugFunction *function; /* Its lists are in `scratch` until they are complete. */
  Arena *keep, *scratch;
  DebugNodes *nodes;
  bool allows_computed_values;
  PairMap scope_indices;
} Condenser;

/* versions.c. The second says whether a location may be a value that is computed, rather than kept anywhere. */
uint32_t debug_version(const IrModule *module, const Options *options);
bool debug_allows_computed_values(const IrModule *module, const Options *options);

/* scopes.c: finds the rows, from that of the function's first line on, and the spans of the scopes. */
void condenser_follow_code(Condenser *condenser, LineRow opening);

/* The index of a scope, which is added if it is new. */
uint32_t condenser_find_scope(Condenser *condenser, MetadataId node, MetadataId inlined_at);

/* variables.c */
void condenser_locate_variables(Condenser *condenser, MetadataId retained);

#endif
