/* The state of the thread that writes an object's debug information. */
#ifndef BELAY_DEBUG_WRITER_H
#define BELAY_DEBUG_WRITER_H

#include "debug/die.h"
#include "debug/function.h"

typedef struct Compiled {
  const PlacedFunction *placed;
  const DebugFunction *function;
} Compiled;

typedef struct SourceFile {
  uint32_t directory;
  String name;
} SourceFile;

typedef struct Unit {
  uint32_t number; /* Counting from 1. */
  Metadata node;
  Die *die;
  VEC(Compiled) functions;
  const PlacedFunction *base; /* Its first function, if all are in one section: lists count from there. */
} Unit;

/* A node that has an entry, which is yet to be filled in. */
typedef struct Undescribed {
  MetadataId node;
  Die *die;
  Unit *unit; /* Where it goes if it has no scope. */
} Undescribed;

struct DebugWriter {
  Output output;
  const IrModule *module;
  Arena *arena;
  bool has_dwarf, has_codeview;
  Arena *scratch; /* For the nodes that one entry is made from. */
  VEC(Unit *) units;
  Unit *unit; /* The one at hand. */
  PairMap unit_indices, global_indices;
  NodeMap die_indices;
  PairMap copy_indices; /* Of the further entries of a node, by the unit that has each. */
  VEC(Die *) dies;
  VEC(Undescribed) queue;
  MetadataId recent_this[2];

  VEC(String) directories; /* The first is that of the compilation, */
  VEC(SourceFile) files;   /* and the first unit's own file. */
  Table directory_indices, file_indices;
  PairMap file_nodes;
};

/* describe.c: the one entry of a type, a scope or a variable; NULL for no node. It is filled in by describe_all, and
 * then adopted by its scope's entry unless another has adopted it. */
Die *describe_node(DebugWriter *writer, MetadataId node);
void describe_all(DebugWriter *writer);

/* Units share their entries, but one that has code must be in the unit that has the code. This opens again, in the
 * unit at hand, the namespaces that a node is in, and returns the innermost. */
Die *describe_scope_in_unit(DebugWriter *writer, MetadataId node);

/* codeview.c */
void codeview_write(DebugWriter *writer);

/* frames.c */
void frames_add(Output *output, const Compiled *compiled);

/* lines.c: the number of a file in the line tables. */
uint32_t lines_find_file(DebugWriter *writer, MetadataId file);
void lines_write(DebugWriter *writer);

#endif
