/* What the parts of the export share. Private to this folder. */
#ifndef BELAY_GRAPH_EXPORT_EXPORTER_H
#define BELAY_GRAPH_EXPORT_EXPORTER_H

#include "graph/export/export.h"
#include "graph/metadata.h"
#include "read/common/body.h"

typedef struct Exporter {
  Reader reader;
  Module *module;
  uint32_t stamp;
  ExportPurpose purpose;
  bool is_whole;
  bool has_roots; /* The globals that it is to define have all been named. */
  MetadataSource source;
  VEC(Value *) globals; /* By index, */
  VEC(Value *) nodes;   /* by id less 1, */
  VEC(Type *) numbered; /* and the structs that have no names, by the numbers that they are given. */
  Table indices;        /* Of the globals that are not known by their own names, by those that they are given. */
  Value *blocks;
  uint32_t visited_nodes, unnamed_globals;
} Exporter;

/* Each of these converts its argument the first time, and afterwards only looks. */

const IrType *export_new_type(Exporter *exporter, Type *type);
static inline const IrType *export_type(Exporter *exporter, Type *type) {
  return LIKELY(type->stamp == exporter->stamp) ? type->exported : export_new_type(exporter, type);
}

/* constant.c */
const IrConstant *export_new_constant(Exporter *exporter, Value *constant);
static inline const IrConstant *export_constant(Exporter *exporter, Value *constant) {
  bool is_known = constant->kind != KIND_GLOBAL && constant->stamp == exporter->stamp;
  return LIKELY(is_known) ? constant->exported : export_new_constant(exporter, constant);
}
const IrAttributes *export_attributes(Exporter *exporter, Value *set, bool of_function);

/* `count` is that of the parameters or arguments, whose list lies in `arena`. */
IrSignature export_signature(Exporter *exporter, const Value *owner, uint32_t count, Arena *arena);

/* module.c: the global's address. */
const IrConstant *export_global(Exporter *exporter, Value *global);

/* metadata.c. What a node leads to is converted by export_finish_nodes. */
MetadataId export_node(Exporter *exporter, Value *node);
MetadataValue export_metadata(Exporter *exporter, Value *metadata);
DebugLocation export_location(Exporter *exporter, const Value *node);
const IrAttachment *export_attachments(Exporter *exporter, Value *list);
void export_finish_nodes(Exporter *exporter);
void export_named_metadata(Exporter *exporter);

/* body.c */
void export_prepare_body(Exporter *exporter, Value *function);
IrFunction *export_load_body(IrModule *ir, const IrGlobal *function, Arena *arena);

#endif
