/* Makes the graph's form of a module that was read. Errors are raised on the graph's trap, and may leave part of the
 * work done. Bodies are not verified, but one that cannot be read is an error. */
#ifndef BELAY_GRAPH_IMPORT_IMPORT_H
#define BELAY_GRAPH_IMPORT_IMPORT_H

#include "graph/module.h"

/* Memory for one import. The caller zeroes it, and releases it afterwards, even after an error. */
typedef struct ImportMemory {
  Arena module, body;
} ImportMemory;

static inline void import_release(ImportMemory *memory) {
  arena_release(&memory->module);
  arena_release(&memory->body);
}

typedef struct ImportRequest {
  IrModule *ir;
  bool shares_structs; /* One that the graph has already, by name and by members, is used again. */

  /* If not NULL, only the functions that this module declares are defined, with what they need, as copies to inline. */
  const Module *client;
} ImportRequest;

/* Fills an empty module. */
void graph_import(Module *module, ImportRequest request, ImportMemory *memory);

/* Brings a module up to date with `ir`, which was read from what passes printed of `exported`, the module's export to
 * transform. Globals and arguments keep their handles. If `function` was all that was exported, only its body changes.
 */
void graph_update(Module *module, Value *function, IrModule *ir, const IrModule *exported, ImportMemory *memory);

#endif
