/* What the parts of the import share. Private to this folder. */
#ifndef BELAY_GRAPH_IMPORT_IMPORTER_H
#define BELAY_GRAPH_IMPORT_IMPORTER_H

#include "graph/constant.h"
#include "graph/import/import.h"
#include "graph/metadata.h"

/* From an address or an id to a handle. */
typedef struct ImportMap {
  Table places;
  VEC(void *) handles;
} ImportMap;

typedef struct Importer {
  Graph *graph;
  Module *module;
  ImportRequest request;
  const IrModule *exported; /* Of an update. */
  Arena *arena, *body_arena;
  ImportMap types, nodes;
  Value **globals;               /* By index, and likewise */
  Value ***addressed_blocks;     /* a function's blocks by their address ids. */
  VEC(const IrGlobal *) pending; /* Those that have been named, in order. */
} Importer;

/* constant.c */
void **import_entry(Importer *importer, ImportMap *map, uint64_t key); /* Holds until the next. */
Type *import_type(Importer *importer, const IrType *type);
Value *import_constant(Importer *importer, const IrConstant *constant);
Value *import_addressed_block(Importer *importer, const IrGlobal *function, uint32_t address_id);

/* The first `count` parameters' attributes go `shift` places further on. */
Value *import_attributes(Importer *importer, const IrSignature *signature, uint32_t count, uint32_t shift);

/* module.c */
Value *import_global(Importer *importer, const IrGlobal *global);

/* metadata.c */
Value *import_node(Importer *importer, MetadataId id); /* NULL for 0. */
void import_attachments(Importer *importer, Value *owner, const IrAttachments *list);

/* body.c */
void import_body(Importer *importer, Value *function, const IrGlobal *global);

#endif
