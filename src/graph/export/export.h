/* Hands a module of the graph to the pipeline, as a reader would: an IrModule whose bodies are made on demand.
 *
 * All that a body names is converted beforehand, on the caller's thread, and noted on the graph's own types and values.
 * So `load_body` changes nothing, and any thread may run it. The graph must stay as it is while the IrModule is in use,
 * and a later export or printing of the same graph ends that use. */
#ifndef BELAY_GRAPH_EXPORT_EXPORT_H
#define BELAY_GRAPH_EXPORT_EXPORT_H

#include "graph/module.h"

typedef enum ExportPurpose {
  EXPORT_TO_COMPILE,
  /* The text that is printed after passes is to come back by graph_update. So every global has a name in it, and
   * most nodes are only a tuple of GRAPH_NODE_MARK and their id. */
  EXPORT_TO_TRANSFORM,
  /* Likewise, for passes that in LLVM change only bodies. The front end may yet use any global, so none looks local or
   * discardable. */
  EXPORT_TO_TRANSFORM_BODIES,
} ExportPurpose;

#define GRAPH_NODE_MARK "belay.node"

/* A function's blocks may be named from outside it, so its export to transform has a variable that lists them all. */
#define GRAPH_BLOCK_LIST STRING("belay.blocks")

/* Fills an empty IrModule, and raises errors on its trap. With a `function`, that is the only definition but for
 * its poll, and only what they name is declared: this takes time in proportion to the function, and not to the module.
 */
void graph_export(IrModule *ir, Module *module, Value *function, ExportPurpose purpose);

/* What an exported module's parts were made from; NULL for those that the pipeline has added. */
Value *graph_exported_global(const IrModule *ir, String name);
Value *graph_exported_blocks(const IrModule *ir); /* The array of addresses that GRAPH_BLOCK_LIST holds. */
Value *graph_exported_node(const IrModule *ir, MetadataId id);
Type *graph_exported_struct(const IrModule *ir, const IrType *type);
ExportPurpose graph_export_purpose(const IrModule *ir);

#endif
